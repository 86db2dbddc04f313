"""Reads and writes the cells of a Calc document."""

import datetime
import itertools
import json
from collections.abc import Iterator

import cells
from base import OfficeError, Uno, confirm, count, elements, quote
from cells import Area
from document import Document
from paging import PAGE_CHARACTERS, page

Value = str | int | float | bool | None

MAX_CELLS = 250_000
_DATE, _TIME, _LOGICAL = 2, 4, 1024  # bits of NumberFormat
_ERROR_RESULT = 4
_SECONDS_PER_DAY = 86_400
_LISTED = 10  # how many merges, hidden rows or errors a note names
_PREVIEW_ROWS, _PREVIEW_COLUMNS = 5, 20


def values(document: Document, area: Area, formulas: bool = False) -> list[list[Value]]:
    """Returns numbers in full, dates and times as ISO 8601, and errors as they are shown."""
    source = area.cells
    rows: list[list[Value]] = [list(row) for row in source.getDataArray()]
    origin = document.model.NullDate
    day_zero = datetime.datetime(origin.Year, origin.Month, origin.Day)
    for group in elements(source.UniqueCellFormatRanges):
        kind = document.model.NumberFormats.getByKey(group.NumberFormat).Type
        if kind & (_DATE | _TIME | _LOGICAL):
            for address in group.RangeAddresses:
                for x, y in Area.at(area.sheet, address).positions():
                    row = rows[y - area.top]
                    if isinstance(number := row[x - area.left], float):
                        row[x - area.left] = _typed(number, kind, day_zero)
    if formulas:
        for row, sources in zip(rows, source.getFormulaArray(), strict=True):
            row[:] = [f if f.startswith(("=", "{=")) else value for value, f in zip(row, sources, strict=True)]
    for y, row in enumerate(rows):
        if None in row:
            document.call.check()
            row[:] = [source.getCellByPosition(x, y).String if value is None else value for x, value in enumerate(row)]
    return rows


def _typed(number: float, kind: int, day_zero: datetime.datetime) -> Value:
    if kind & _LOGICAL:
        return bool(number)
    try:
        seconds = round(number * _SECONDS_PER_DAY)
        if kind & _DATE:
            moment = day_zero + datetime.timedelta(seconds=seconds)
            return moment.isoformat(" ") if seconds % _SECONDS_PER_DAY else moment.date().isoformat()
    except OverflowError:
        return number
    return f"{'-' if seconds < 0 else ''}{abs(seconds) // 3600:02}:{abs(seconds) // 60 % 60:02}:{abs(seconds) % 60:02}"


def _field(value: Value) -> str:
    if isinstance(value, str):
        needs_quotes = "\t" in value or "\n" in value or "\r" in value or value.startswith('"')
        return '"' + value.replace('"', '""') + '"' if needs_quotes else value
    if isinstance(value, bool):
        return str(value).upper()
    return f"{value:.0f}" if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else f"{value:.15g}"


def _line(row: list[Value]) -> str:
    return "\t".join(map(_field, row))


def read_range(document: Document, range: str, formulas: bool, as_json: bool) -> str:
    asked = cells.parse(document, range)
    if asked.open or asked.width * asked.height > MAX_CELLS:
        asked = asked.clipped()
    # A range with both corners comes whole. One that is open comes in pages, in which a cell takes at least a tab.
    most = PAGE_CHARACTERS if asked.open and not as_json else MAX_CELLS
    area = asked.rows(asked.top, min(asked.bottom, asked.top + most // asked.width - 1))
    rows = values(document, area, formulas)
    if as_json:
        plain = [[int(v) if isinstance(v, float) and v.is_integer() and abs(v) < 2**53 else v for v in row] for row in rows]
        rest = str(asked.rows(area.bottom + 1, asked.bottom)) if area.bottom < asked.bottom else ""
        return json.dumps({"range": str(area), "values": plain} | ({"rest": rest} if rest else {}), ensure_ascii=False)
    lines = [_line(row) for row in rows]
    if asked.open:
        fitting = sum(size <= PAGE_CHARACTERS for size in itertools.accumulate(len(line) + 1 for line in lines))
        lines = lines[: max(1, fitting)]
    if (following := asked.top + len(lines)) <= asked.bottom:
        rest = str(asked.rows(following, asked.bottom))
        lines.append(
            f"[rows to {asked.bottom + 1} follow; read {rest.rstrip('0123456789') if asked.open and ':' in rest else rest}]"
        )
    return "\n".join(lines)


def _some(names: list[str]) -> str:
    return ", ".join(names[:_LISTED]) + (f" and {len(names) - _LISTED} more" if len(names) > _LISTED else "")


def _gaps(shown: list[tuple[int, int]], last: int) -> list[tuple[int, int]]:
    gaps, following = [], 0
    for start, end in [*sorted(shown), (last + 1, last + 1)]:
        if start > following:
            gaps.append((following, start - 1))
        following = max(following, end + 1)
    return gaps


def _describe(document: Document, sheet: Uno) -> str:
    area = cells.used(sheet)
    start = sheet.createCursor()
    start.gotoStartOfUsedArea(False)
    top = min(start.RangeAddress.StartRow, area.bottom)
    first = values(
        document, Area(sheet, 0, top, min(area.right, _PREVIEW_COLUMNS - 1), min(area.bottom, top + _PREVIEW_ROWS - 1))
    )
    facts = ["empty" if first == [[""]] else f"used {area.name}"]
    states = {
        "active": sheet.Name == document.controller.ActiveSheet.Name,
        "hidden": not sheet.IsVisible,
        "protected": sheet.isProtected(),
    }
    facts += [state for state, holds in states.items() if holds]
    if shown := area.cells.queryVisibleCells().RangeAddresses:
        if rows := _gaps([(a.StartRow, a.EndRow) for a in shown], area.bottom):
            facts.append("hidden rows " + _some([f"{a + 1}:{b + 1}" for a, b in rows]))
        if columns := _gaps([(a.StartColumn, a.EndColumn) for a in shown], area.right):
            facts.append("hidden columns " + _some([f"{cells.column_name(a)}:{cells.column_name(b)}" for a, b in columns]))
    if merged := list(itertools.islice(cells.merges(area), _LISTED + 1)):
        facts.append("merged " + ", ".join(merge.name for merge in merged[:_LISTED]) + (" and more" if merged[_LISTED:] else ""))
    if charts := sheet.Charts.Count:
        facts.append(count(charts, "chart"))
    preview = (
        [] if first == [[""]] else [f"  {y}\t{_line(row)[:400]}".replace("\n", "\\n") for y, row in enumerate(first, top + 1)]
    )
    return "\n".join([f"sheet {quote(sheet.Name, 300)}: {'; '.join(facts)}", *preview])


def read(document: Document, offset: int, limit: int) -> str:
    sheets = list(document.model.Sheets)[offset:]
    return page((_describe(document, sheet) for sheet in sheets), offset, limit, "sheets")


def read_whole(document: Document, offset: int, limit: int) -> str:
    """Lists every row, for a file that is not open and so cannot be read by range."""

    def lines() -> Iterator[str]:
        skip = offset
        for sheet in document.model.Sheets:
            area = cells.used(sheet)
            if not skip:
                yield f"sheet {quote(sheet.Name, 300)}: used {area.name}"
            step = max(1, PAGE_CHARACTERS // area.width)
            for top in range(max(0, skip - 1), area.height, step):
                rows = values(document, area.rows(top, min(area.bottom, top + step - 1)))
                yield from (f"  {y}\t{_line(row)}".replace("\n", "\\n") for y, row in enumerate(rows, top + 1))
            skip = max(0, skip - area.height - 1)

    return page(lines(), offset, limit, "lines")


def is_formula(value: Value) -> bool:
    return isinstance(value, str) and len(value) > 1 and value[0] == "="


def _stored(value: Value) -> str | float:
    """Returns a value as Calc's arrays hold it."""
    if value is None or isinstance(value, str):
        return (value or "").replace("\r\n", "\n").replace("\r", "\n")
    if isinstance(value, list | dict):
        raise OfficeError("a cell's value must be a string, a number, a boolean or null")
    if (isinstance(value, int) and abs(value) > 2**53) or abs(value) == float("inf"):
        raise OfficeError(f"{value!s:.40} has more digits than a cell keeps; pass it as a string")
    return float(value)


def _entry(value: Value) -> str:
    """Returns a value as setFormulaArray takes it, where an apostrophe marks text."""
    stored = _stored(value)
    if isinstance(value, bool):
        return "=TRUE()" if value else "=FALSE()"
    if isinstance(stored, float):
        return repr(stored)
    return cells.api_formula(stored) if is_formula(stored) else stored and "'" + stored


def _make_undo_complete(target: Uno) -> None:
    """LibreOffice 7.4 undoes a written array only where the cells were not empty. An array formula it undoes whole."""
    if target.queryEmptyCells().Count:
        target.setArrayFormula("=0")
        target.clearContents(cells.CONTENTS)


def _write_block(area: Area, rows: list[list[Value]]) -> None:
    cells.require_unprotected(area.sheet, area)
    for merge in cells.merges(area):
        for x, y in merge.positions():
            covered = (x, y) != (merge.left, merge.top) and area.left <= x <= area.right and area.top <= y <= area.bottom
            if covered and rows[y - area.top][x - area.left] not in (None, ""):
                raise OfficeError(
                    f"{cells.column_name(x)}{y + 1} is hidden under the merged cell {merge.name}; "
                    "write to its first cell, or unmerge it"
                )
    target = area.cells
    wanted = tuple(tuple(map(_stored, row)) for row in rows)
    _make_undo_complete(target)
    if any(isinstance(value, bool) or is_formula(value) for row in rows for value in row):
        target.setFormulaArray(tuple(tuple(map(_entry, row)) for row in rows))
    else:
        target.setDataArray(wanted)
    got = target.getDataArray()
    if got == wanted:
        return
    sources = target.getFormulaArray()
    for y, row in enumerate(wanted):
        for x, value in enumerate(row):
            if got[y][x] != value and not (is_formula(value) and sources[y][x].startswith("=")):
                confirm(f"{cells.column_name(area.left + x)}{area.top + y + 1}", got[y][x], value)


def write(document: Document, range: str, rows: list[list[Value]], sheet: str | None = None) -> str:
    """Writes rows from the first cell of a range. A short row leaves the cells after it as they are."""
    given, width = cells.parse(document, range, sheet), max(map(len, rows), default=0)
    if not 0 < width * len(rows) <= MAX_CELLS:
        raise OfficeError(f"values must hold 1 to {MAX_CELLS} cells, as a list of rows")
    area = Area(given.sheet, given.left, given.top, given.left + width - 1, given.top + len(rows) - 1)
    bounded = given.width * given.height > 1 and given != cells.used(given.sheet)
    room = given if bounded else Area.at(given.sheet, given.sheet.RangeAddress)
    if area.right > room.right or area.bottom > room.bottom:
        raise OfficeError(
            f"{count(len(rows), 'row')} of {count(width, 'value')} do not fit in {room.name} from {area.name.split(':')[0]}"
        )
    top = area.top
    for length, group in itertools.groupby(rows, len):
        block = list(group)
        if length:
            document.call.check()
            _write_block(Area(area.sheet, area.left, top, area.left + length - 1, top + len(block) - 1), block)
        top += len(block)
    show(document, area)
    return f"wrote {count(sum(map(len, rows)), 'cell')} to {area}{outcome(document, area)}"


def outcome(document: Document, area: Area) -> str:
    """Says what the formulas in an area came to."""
    source, report = area.cells, ""
    if formulas := source.queryFormulaCells(7).RangeAddresses:
        first = Area(area.sheet, formulas[0].StartColumn, formulas[0].StartRow, formulas[0].StartColumn, formulas[0].StartRow)
        report = f"; {first.name} gives {quote(_line(values(document, first)[0]))}"
    if failed := [Area.at(area.sheet, address) for address in source.queryFormulaCells(_ERROR_RESULT).RangeAddresses]:
        first_few = itertools.islice((position for part in failed for position in part.positions()), _LISTED)
        shown = [f"{cells.column_name(x)}{y + 1} {area.sheet.getCellByPosition(x, y).String}" for x, y in first_few]
        report += f"; {count(sum(part.width * part.height for part in failed), 'formula')} gave an error: {', '.join(shown)}"
    return report


def show(document: Document, area: Area) -> None:
    """Scrolls a change on the active sheet into view, for whoever watches. The selection stays."""
    view = document.controller
    visible = view.VisibleRange
    if visible.Sheet != area.sheet.RangeAddress.Sheet:
        return
    if area.bottom < visible.StartRow or area.top > visible.EndRow:
        view.FirstVisibleRow = area.top
    if area.right < visible.StartColumn or area.left > visible.EndColumn:
        view.FirstVisibleColumn = area.left
