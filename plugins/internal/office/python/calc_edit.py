"""The edits of a Calc document."""

import dataclasses
import itertools
import re

import uno
from com.sun.star.util import MalformedNumberFormatException

import calc
import cells
import picture
from base import HUNDREDTHS_MM_PER_CM, OfficeError, Uno, confirm, count, elements, enum, properties, quote, struct
from batch import Operation, record
from calc import Value
from cells import Area
from document import Document
from look import Look, assign, style_name

_DIAGRAMS = {"column": "Bar", "bar": "Bar", "line": "Line", "pie": "Pie", "area": "Area", "scatter": "XY"}
_CHART_SIZE = (16_000, 9_000)


def _area(document: Document, range: str | None, sheet: str | None = None) -> Area:
    """Returns the named range, or the used part of the named sheet, or else the selection."""
    if range is not None or sheet is not None:
        return cells.parse(document, range or "", sheet)
    selection = document.controller.Selection
    if not selection.supportsService("com.sun.star.sheet.SheetCellRange"):
        raise OfficeError("the selection is not one range of cells; give range")
    return Area.at(selection.Spreadsheet, selection.RangeAddress)


def _bounded(area: Area) -> Area:
    area = area.clipped() if area.open else area
    if area.width * area.height > calc.MAX_CELLS * 4:
        raise OfficeError(f"{area.name} has over {calc.MAX_CELLS * 4} cells; do it in parts")
    return area


def replace(document: Document, *, find: str, text: str, range: str | None = None, sheet: str | None = None) -> str:
    """Changes text cells itself, since Calc's own replace would turn 007 into 7."""
    if not find:
        raise OfficeError("find is empty")
    everywhere = range is None and sheet is None
    areas = [cells.used(each) for each in document.model.Sheets] if everywhere else [_area(document, range, sheet).clipped()]
    changed = 0
    for area in areas:
        source = area.cells
        search = source.createSearchDescriptor()
        search.SearchString, search.SearchCaseSensitive = find, True
        found = source.findAll(search)
        for cell in list(elements(found.Cells)) if found else ():
            document.call.check()
            if cell.Type.value == "TEXT" and find in (old := cell.String):
                cells.require_unprotected(area.sheet, Area.at(area.sheet, cell.RangeAddress))
                cell.setDataArray(((old.replace(find, text),),))
                confirm(cell.AbsoluteName, cell.getDataArray()[0][0], old.replace(find, text))
                changed += 1
    if not changed:
        raise OfficeError(f"{quote(find)} is in no text cell; case matters, and numbers and formulas are left alone")
    return f"replaced in {count(changed, 'cell')}"


def write(document: Document, *, range: str, values: list[list[Value]], sheet: str | None = None) -> str:
    return calc.write(document, range, values, sheet)


def fill(document: Document, *, range: str, text: str | None = None, sheet: str | None = None) -> str:
    """Copies the first cell, or without text the first row, over the range. References move along."""
    area = _bounded(_area(document, range, sheet))
    cells.require_unprotected(area.sheet, area)
    if merge := next(cells.merges(area), None):
        raise OfficeError(f"{merge.name} is merged; unmerge it, or fill around it")
    shown = (Area.at(area.sheet, address) for address in area.cells.queryVisibleCells().RangeAddresses)
    if sum(part.width * part.height for part in shown) < area.width * area.height:
        raise OfficeError(f"{area.name} has hidden rows or columns, which Calc passes over; show them, or use write_range")
    first = area.rows(area.top, area.top)
    if text is not None:
        calc.write(document, str(dataclasses.replace(first, right=area.left)), [[text]])
    if area.width > 1 and (text is not None or area.height == 1):
        _copy_along(first, "TO_RIGHT")
    if area.height > 1:
        _copy_along(area, "TO_BOTTOM")
    start, *rest = area.cells.getFormulaArray()
    for y, row in enumerate(rest, area.top + 2):
        if any(a != b and not (calc.is_formula(a) and calc.is_formula(b)) for a, b in zip(start, row, strict=True)):
            raise OfficeError(f"row {y} was not filled; use write_range")
    calc.show(document, area)
    return (
        f"filled {area}, down to {quote(area.cells.getCellByPosition(0, area.height - 1).Formula)}{calc.outcome(document, area)}"
    )


def _copy_along(area: Area, direction: str) -> None:
    area.cells.fillSeries(
        enum("sheet.FillDirection", direction),
        enum("sheet.FillMode", "SIMPLE"),
        enum("sheet.FillDateMode", "FILL_DATE_DAY"),
        0,
        1e307,
    )


def _column(area: Area, name: str, header: bool) -> int:
    """Returns the place in an area of the column with a heading, or else with a letter."""
    headings = [area.cells.getCellByPosition(x, 0).String.strip() for x in range(area.width)] if header else []
    if name in headings:
        return headings.index(name)
    if re.fullmatch("[A-Za-z]{1,3}", name) and area.left <= cells.column_index(name) <= area.right:
        return cells.column_index(name) - area.left
    raise OfficeError(
        f"{area.name} has no column {quote(name)}; give a letter, or one of the headings {', '.join(map(quote, headings[:30]))}"
    )


def sort(
    document: Document,
    *,
    columns: list[str],
    range: str | None = None,
    sheet: str | None = None,
    descending: bool = False,
    header: bool = True,
) -> str:
    area = cells.parse(document, range or "", sheet).clipped()
    if area.open:  # the header is the first row that holds anything
        filled = area.cells.queryContentCells(cells.CONTENTS).RangeAddresses
        area = area.rows(min((address.StartRow for address in filled), default=area.top), area.bottom)
    cells.require_unprotected(area.sheet, area)
    if not 1 <= len(columns) <= 3:
        raise OfficeError("columns must name 1 to 3 columns to sort by")
    if merge := next(cells.merges(area), None):
        raise OfficeError(f"{merge.name} is merged, and Calc cannot sort merged cells; unmerge it, or leave it out of range")
    keys = [_column(area, name, header) for name in columns]
    fields = tuple(struct("table.TableSortField", Field=key, IsAscending=not descending) for key in keys)
    area.cells.sort(
        properties(
            SortFields=uno.Any("[]com.sun.star.table.TableSortField", fields), ContainsHeader=header, BindFormatsToContent=True
        )
    )
    data = area.rows(min(area.top + header, area.bottom), area.bottom)
    key = dataclasses.replace(data, left=area.left + keys[0], right=area.left + keys[0])
    column = [value for (value,) in key.cells.getDataArray()]
    _confirm_order(document, column[::-1] if descending else column)
    ends = [quote(key.cells.getCellByPosition(0, y).String) for y in (0, key.height - 1)]
    done = f"sorted {data}, below its header" if header else f"sorted {data}"
    return f"{done}; column {cells.column_name(key.left)} runs from {ends[0]} to {ends[1]}"


def _confirm_order(document: Document, column: list[Value]) -> None:
    """Checks all numbers, and a sample of the text, whose order only LibreOffice's collator knows."""
    numbers = [value for value in column if isinstance(value, float)]
    texts = [value for value in column if isinstance(value, str) and value]
    collator = document.office.service("i18n.Collator")
    collator.loadDefaultCollator(document.model.CharLocale, 1)  # ignoring case
    sample = texts[:: max(1, len(texts) // 50)]
    if numbers != sorted(numbers) or any(collator.compareString(a, b) > 0 for a, b in itertools.pairwise(sample)):
        raise OfficeError(
            "the rows are not in order after Calc's sort; formulas in the key may refer to other rows, or rows are filtered"
        )


def format(
    document: Document,
    *,
    range: str | None = None,
    sheet: str | None = None,
    style: str | None = None,
    number_format: str | None = None,
    width: float | None = None,
    merge: bool | None = None,
    hidden: bool | None = None,
    look: Look,
) -> str:
    if (style, number_format, width, merge, hidden, look) == (None, None, None, None, None, Look()):
        raise OfficeError("give what to set, such as bold, background, number_format or width")
    area = _area(document, range, sheet)
    cells.require_unprotected(area.sheet)
    target = area.cells
    if style is not None:
        assign(target, {"CellStyle": style_name(document.model, "CellStyles", style)})
    assign(target, look.properties(cells=True))
    if number_format is not None:
        assign(target, {"NumberFormat": _number_format(document, number_format)})
    if merge:
        _merge(document, _bounded(area))
    elif merge is not None:
        target.merge(False)
        confirm("whether it is merged", target.getIsMerged(), False)
    if width == 0:
        target.Columns.OptimalWidth = True
    elif width is not None:
        target.Columns.Width = round(width * HUNDREDTHS_MM_PER_CM)
        confirm("the width in cm", round(target.Columns.Width / HUNDREDTHS_MM_PER_CM, 1), round(width, 1))
    if hidden is not None:
        assign(target.Rows if _is_rows(area) else target.Columns, {"IsVisible": not hidden})
    calc.show(document, area)
    return f"formatted {area}; its first cell shows {quote(target.getCellByPosition(0, 0).String)}"


def _merge(document: Document, area: Area) -> None:
    if other := next(cells.merges(area), None):
        raise OfficeError(f"{other.name} is merged already; unmerge it first")
    if any(value != "" for value in [value for row in area.cells.getDataArray() for value in row][1:]):
        raise OfficeError(f"merging {area.name} would hide content; only its first cell may have any")
    area.cells.merge(True)
    confirm("whether it is merged", area.cells.getIsMerged(), True)


def _number_format(document: Document, code: str) -> int:
    formats, english = document.model.NumberFormats, struct("lang.Locale", Language="en", Country="US")
    try:
        return int(formats.addNewConverted(code, english, english))
    except MalformedNumberFormatException:
        raise OfficeError(f"{quote(code)} is not a number format; examples are #,##0.00, 0% and YYYY-MM-DD") from None


def _is_rows(area: Area) -> bool:
    """Tells whole rows from whole columns."""
    whole = area.sheet.RangeAddress
    rows, columns = area.width == whole.EndColumn + 1, area.height == whole.EndRow + 1
    if rows == columns:
        raise OfficeError("range must name whole rows, as 2:3, or whole columns, as B:C")
    return bool(rows)


def _lines(document: Document, range: str, sheet: str | None, inserting: bool) -> str:
    area = _area(document, range, sheet)
    cells.require_unprotected(area.sheet)
    rows = _is_rows(area)
    lines, start, amount = (area.sheet.Rows, area.top, area.height) if rows else (area.sheet.Columns, area.left, area.width)
    # A range object follows its cells, so one past the change shows that the change was made.
    beyond = min(start + amount, lines.Count - 1)
    marker = area.sheet.getCellByPosition(*((0, beyond) if rows else (beyond, 0)))
    (lines.insertByIndex if inserting else lines.removeByIndex)(start, amount)
    moved = (marker.CellAddress.Row if rows else marker.CellAddress.Column) - beyond
    if beyond == start + amount:
        confirm("how far the cells after them moved", moved, amount if inserting else -amount)
    done = f"{'inserted' if inserting else 'deleted'} {count(amount, 'row' if rows else 'column')}"
    return f"{done}; the used range is {cells.used(area.sheet)}"


def insert_cells(document: Document, *, range: str, sheet: str | None = None) -> str:
    return _lines(document, range, sheet, True)


def delete_cells(document: Document, *, range: str, sheet: str | None = None) -> str:
    return _lines(document, range, sheet, False)


def order_columns(document: Document, *, columns: list[str], sheet: str | None = None) -> str:
    """Moves the named columns to the front, with their formats. Formulas follow, and the rest keep their order."""
    area = cells.used(cells.find_sheet(document, sheet))
    cells.require_unprotected(area.sheet)
    if merge := next((merge for merge in cells.merges(area) if merge.width > 1), None):
        raise OfficeError(f"{merge.name} is merged across columns; unmerge it first")
    wanted = [_column(area, name, True) for name in columns]
    if len(set(wanted)) < len(wanted):
        raise OfficeError("columns names a column twice")
    before, order = area.rows(0, 0).cells.getDataArray()[0], list(range(area.width))
    lines = area.sheet.Columns
    for place, column in enumerate(wanted):
        if (now := order.index(column)) != place:
            lines.insertByIndex(place, 1)
            source = lines.getByIndex(now + 1)
            lines.getByIndex(place).Width = source.Width
            area.sheet.moveRange(area.sheet.getCellByPosition(place, 0).CellAddress, source.RangeAddress)
            lines.removeByIndex(now + 1, 1)
            order.insert(place, order.pop(now))
    after = area.rows(0, 0).cells.getDataArray()[0]
    confirm("the first row", after, tuple(before[x] for x in order))
    return "the columns are " + ", ".join(quote(str(heading)) for heading in after[:30])


def delete(document: Document, *, range: str | None = None, sheet: str | None = None) -> str:
    """Empties a range, or removes a sheet."""
    if range is None and sheet is not None:
        name = cells.find_sheet(document, sheet).Name
        sheets = _sheets(document)
        if sheets.Count == 1:
            raise OfficeError("the only sheet cannot be deleted")
        sheets.removeByName(name)
        confirm("whether the sheet is there", sheets.hasByName(name), False)
        return _sheet_names(document)
    area = _area(document, range, sheet)
    cells.require_unprotected(area.sheet, area)
    area.cells.clearContents(cells.CONTENTS)
    confirm("what is left", area.cells.queryContentCells(cells.CONTENTS).RangeAddressesAsString, "")
    return f"emptied {area}"


def _sheets(document: Document) -> Uno:
    if document.model.isProtected():
        raise OfficeError("the document's structure is protected; lift that under Tools > Protect Spreadsheet Structure")
    return document.model.Sheets


def _sheet_names(document: Document) -> str:
    return "the sheets are " + ", ".join(map(quote, document.model.Sheets.ElementNames[:50]))


def _require_free_name(document: Document, name: str) -> None:
    if not name or re.search(r"[][*?:/\\]|^'|'$", name):
        raise OfficeError(f"{quote(name)} cannot name a sheet: it must not be empty, hold []*?:/\\ or start or end with '")
    if document.model.Sheets.hasByName(name):
        raise OfficeError(f"there is a sheet {quote(name)} already")


def _place(sheets: Uno, after: int | None) -> int:
    if after is not None and not 0 <= after <= sheets.Count:
        raise OfficeError(f"after must be 0 to {sheets.Count}, the number of sheets")
    return int(sheets.Count) if after is None else after


def add_sheet(document: Document, *, title: str, after: int | None = None) -> str:
    sheets = _sheets(document)
    _require_free_name(document, title)
    place = _place(sheets, after)
    sheets.insertNewByName(title, place)
    confirm("the new sheet's name", sheets.getByIndex(place).Name, title)
    return _sheet_names(document)


def set_sheet(document: Document, *, sheet: str | None = None, title: str | None = None, after: int | None = None) -> str:
    sheets, target = _sheets(document), cells.find_sheet(document, sheet)
    if title is None and after is None:
        raise OfficeError("give title to rename the sheet, or after to move it")
    if title is not None and title != target.Name:
        if title.casefold() != target.Name.casefold():
            _require_free_name(document, title)
        target.Name = title
        confirm("the name", target.Name, title)
    if after is not None:
        name, now = target.Name, target.RangeAddress.Sheet
        place = after - 1 if _place(sheets, after) > now else after
        if place != now:
            sheets.moveByName(name, after)
        confirm("the sheet in that place", sheets.getByIndex(place).Name, name)
    return _sheet_names(document)


def _free_corner(document: Document, sheet: Uno, at: str | None) -> Area:
    """Returns where an object goes: at a cell, or else to the right of the data."""
    if at is not None:
        return cells.parse(document, at, sheet.Name)
    column = cells.used(sheet).right + 2
    row = 1 + 21 * sheet.DrawPage.Count  # below those that are there
    return Area(sheet, column, row, column, row)


def chart(
    document: Document,
    *,
    range: str,
    type: str = "column",
    title: str | None = None,
    at: str | None = None,
    sheet: str | None = None,
    header: bool | None = None,
) -> str:
    """Charts one range, or several with commas between. The first column has the labels."""
    first, *others = re.findall(r"(?:'(?:[^']|'')*'|[^,;])+", range) or [""]
    areas = [cells.parse(document, first, sheet).clipped()]
    areas += [cells.parse(document, part, areas[0].sheet.Name).clipped() for part in others]
    corner = _free_corner(document, areas[0].sheet, at)
    cells.require_unprotected(corner.sheet)
    if not any(isinstance(value, float) for area in areas for row in area.cells.getDataArray() for value in row):
        raise OfficeError(f"{quote(range)} holds no numbers to chart")
    taken = {name for each in document.model.Sheets for name in each.Charts.ElementNames}
    name = next(name for n in itertools.count(1) if (name := f"Chart {n}") not in taken)
    position = corner.cells.Position
    box = struct("awt.Rectangle", X=position.X, Y=position.Y, Width=_CHART_SIZE[0], Height=_CHART_SIZE[1])
    last = areas[-1]
    has_header = last.cells.getCellByPosition(last.width - 1, 0).Type.value == "TEXT" if header is None else header
    has_labels = sum(area.width for area in areas) > 1 and type != "scatter"
    corner.sheet.Charts.addNewByName(name, box, tuple(area.cells.RangeAddress for area in areas), has_header, has_labels)
    drawing = corner.sheet.Charts.getByName(name).EmbeddedObject
    drawing.lockControllers()  # or each change draws it again
    try:
        diagram = f"com.sun.star.chart.{_DIAGRAMS[type]}Diagram"
        drawing.Diagram = drawing.createInstance(diagram)
        if type == "bar":
            drawing.Diagram.Vertical = True
        if type == "scatter":
            drawing.Diagram.Lines = False
        if title is not None:
            drawing.HasMainTitle = True
            assign(drawing.Title, {"String": title})
    finally:
        drawing.unlockControllers()
    confirm("the chart's type", drawing.Diagram.DiagramType, diagram)
    calc.show(document, corner)
    series = [s for plane in drawing.FirstDiagram.CoordinateSystems for kind in plane.ChartTypes for s in kind.DataSeries]
    guess = "; the first row is charted as data, so give header if it has headings" if header is None and not has_header else ""
    return f"added a {type} chart of {len(series)} series at {corner}{guess}"


def image(document: Document, *, path: str, at: str | None = None, width: float | None = None, sheet: str | None = None) -> str:
    corner = _free_corner(document, cells.find_sheet(document, sheet), at)
    cells.require_unprotected(corner.sheet)
    graphic, size = picture.load(document, path, width, _CHART_SIZE)
    select(document, range=str(corner))
    # Undoing the picture's naming is itself recorded unless recording is locked, which undoing any cell's change ends.
    # That record would free the step that is being undone, and crash Calc. So the lock is taken anew around it.
    manager = document.model.UndoManager
    record(document, undo=manager.unlock, redo=manager.lock)
    try:
        picture.insert_shape(document, corner.sheet.DrawPage, graphic, size).Position = corner.cells.Position
    finally:
        record(document, undo=manager.lock, redo=manager.unlock)
    select(document, range=str(corner))
    calc.show(document, corner)
    return f"inserted the image at {corner}"


def select(document: Document, *, range: str | None = None, sheet: str | None = None) -> str:
    area = cells.parse(document, range or "", sheet)
    if not area.sheet.IsVisible:
        raise OfficeError(f"sheet {quote(area.sheet.Name)} is hidden")
    document.controller.ActiveSheet = area.sheet
    document.controller.select(area.cells)
    selected = _area(document, None)
    confirm("the sheet of the selection", selected.sheet.Name, area.sheet.Name)
    return f"selected {selected}"


OPERATIONS: dict[str, Operation] = {
    "replace": replace,
    "write": write,
    "fill": fill,
    "sort": sort,
    "format": format,
    "chart": chart,
    "image": image,
    "delete": delete,
    "insert_cells": insert_cells,
    "delete_cells": delete_cells,
    "order_columns": order_columns,
    "add_sheet": add_sheet,
    "set_sheet": set_sheet,
    "select": select,
}
