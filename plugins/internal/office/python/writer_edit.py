"""The edits of a Writer document."""

import json

import picture
import tracked
import writer
from base import OfficeError, Uno, confirm, count, elements, enum, lines_of, numbered, quote
from batch import Operation
from document import Document
from look import Look, assign, style_name

Value = str | int | float | bool | None

_PARAGRAPH_BREAK = 0
_LIST_STYLES = {"bullet": "List 1", "number": "Numbering 123", "none": ""}
_MAX_TABLE_CELLS = 10_000
_LONGEST_MOVE = 30_000  # a cursor counts in 16 bits


def _paragraphs(document: Document, first: int, last: int | None) -> list[Uno]:
    every = writer.body(document).paragraphs
    last = first if last is None else last
    numbered(every, first, "paragraph")
    numbered(every, last, "paragraph")
    chosen = every[first - 1 if first > 0 else -1 : last if last > 0 else None]
    if not chosen:
        raise OfficeError(f"to ({last}) is before paragraph ({first})")
    return chosen


def _span(first: Uno, last: Uno) -> Uno:
    cursor = first.Text.createTextCursorByRange(first.Start)
    cursor.gotoRange(last.End, True)
    return cursor


def _table(document: Document, number: int) -> Uno:
    return numbered(writer.body(document).tables(), number, "table")


def _cell(table: Uno, name: str) -> Uno:
    if name.upper() not in table.CellNames:
        raise OfficeError(f"the table has no cell {quote(name)}; read_document shows the names of its cells")
    return table.getCellByName(name.upper())


def _search(document: Document, find: str) -> Uno:
    if not find:
        raise OfficeError("find is empty")
    search = document.model.createReplaceDescriptor()
    search.SearchString, search.SearchCaseSensitive = find, True
    return search


def _not_found(find: str) -> OfficeError:
    return OfficeError(f"{quote(find)} is not in the document; case matters, and a match lies within one paragraph")


def _matches(document: Document, find: str, occurrence: int | None) -> list[Uno]:
    search = _search(document, find)
    changes = tracked.Changes(document.model)
    found = [match for match in document.model.findAll(search) or () if not changes.is_deleted(match)]
    if not found:
        raise _not_found(find)
    return found if occurrence is None else [numbered(found, occurrence, "occurrence")]


def _require_unprotected(place: Uno) -> None:
    section, cell = place.TextSection, place.Cell
    while section and not section.IsProtected:
        section = section.ParentSection
    if section or (cell and cell.IsProtected):
        raise OfficeError(f"{quote(place.String)} is in a protected section or cell; lift the protection first")


def _set_text(document: Document, place: Uno, text: str) -> Uno:
    """Puts text in the place of a range, whose formatting it takes, and returns its range. A line break starts a paragraph."""
    _require_unprotected(place)
    lines = lines_of(text)
    if len(lines) > 1 or "\n" in place.String:
        writer.forget_body(document)
    if document.model.RecordChanges:  # the old text stays, marked, and the new goes after it
        end = place.Text.createTextCursorByRange(place.End)
        place.String = ""
        place = end
    place.String = "\r".join(lines)
    if not text:
        confirm("the text", place.String, "")
    # place now covers the new text, but too much of it by one for every emoji.
    written, length = place.Text.createTextCursorByRange(place.End), len("\r".join(lines))
    for done in range(0, length, _LONGEST_MOVE):
        written.goLeft(min(_LONGEST_MOVE, length - done), True)
    confirm("the text", lines_of(written.String), lines)
    return written


def _set_list(document: Document, place: Uno, kind: str) -> None:
    if all(writer.list_kind(part) == kind for part in elements(place) if not writer.is_table(part)):
        return  # and its numbers go on
    if kind != "none":
        # A built-in style is made at its first use. If undo removed it, redo would make a plain numbered one.
        manager = document.model.UndoManager
        manager.lock()
        try:
            document.model.StyleFamilies.getByName("NumberingStyles").getByName(_LIST_STYLES[kind]).getPropertyValue(
                "NumberingRules"
            )
        finally:
            manager.unlock()
    assign(place, {"NumberingStyleName": _LIST_STYLES[kind]})
    start = place.Text.createTextCursorByRange(place.Start)
    if kind == "number" and start.ListLabelString != "1.":  # it goes on from the last list of this style
        start.ParaIsNumberingRestart = True


def _format(document: Document, place: Uno, style: str | None, list: str | None, look: Look) -> None:
    _require_unprotected(place)
    if style is not None:
        assign(place, {"ParaStyleName": style_name(document.model, "ParagraphStyles", style)})
    if list is not None:
        _set_list(document, place, list)
    assign(place, look.properties())


def _targets(
    document: Document,
    find: str | None,
    occurrence: int | None,
    paragraph: int | None,
    to: int | None,
    table: int | None,
    range: str | None,
) -> list[Uno]:
    """Returns the text ranges that an edit names, or else the selection."""
    if sum(target is not None for target in (find, paragraph, table)) > 1:
        raise OfficeError("give only one of find, paragraph and table")
    for field, given, base, needed in (
        ("occurrence", occurrence, "find", find),
        ("to", to, "paragraph", paragraph),
        ("range", range, "table", table),
    ):
        if given is not None and needed is None:
            raise OfficeError(f"{field} goes with {base}")
    if find is not None:
        return _matches(document, find, occurrence)
    if paragraph is not None:
        chosen = _paragraphs(document, paragraph, to)
        return [_span(chosen[0], chosen[-1])]
    if table is not None:
        return _cell_texts(_table(document, table), range)
    selection = document.controller.Selection
    if selection and selection.supportsService("com.sun.star.text.TextTableCursor"):
        return _cell_texts(document.controller.ViewCursor.TextTable, selection.RangeName)
    parts = selection if selection and selection.supportsService("com.sun.star.text.TextRanges") else ()
    if selected := [_span(part, part) for part in parts if part.String]:
        return selected
    raise OfficeError("no text is selected; give find, paragraph or table")


def _cell_texts(table: Uno, range: str | None) -> list[Uno]:
    names = table.CellNames
    if range is not None:
        first, _, last = range.upper().partition(":")
        for corner in (first, last or first):
            _cell(table, corner)
        (left, top), (right, bottom) = writer.cell_position(first), writer.cell_position(last or first)
        positions = ((name, *writer.cell_position(name)) for name in names)
        names = [
            name
            for name, x, y in positions
            if min(left, right) <= x <= max(left, right) and min(top, bottom) <= y <= max(top, bottom)
        ]
    return [_whole(table.getCellByName(name)) for name in names]


def _whole(cell: Uno) -> Uno:
    cursor = cell.createTextCursor()
    cursor.gotoStart(False)
    cursor.gotoEnd(True)
    return cursor


def _show(document: Document, place: Uno) -> None:
    """Scrolls to a change, for whoever watches."""
    document.controller.select(place.End)


def _new_paragraph(document: Document, after: int | None, plain: bool = True) -> Uno:
    """Returns a cursor in an empty paragraph after the numbered one, or at the end.

    Unless it is to be plain, it has the list and the formatting of the one before.
    """
    text = document.model.Text
    neighbour = (
        tracked.paragraph_at(text.End) if after is None else numbered(writer.body(document).paragraphs, after or 1, "paragraph")
    )
    writer.forget_body(document)
    if after == 0:
        if writer.is_table(next(elements(text))):
            raise OfficeError("the document starts with a table; press alt+Enter at its start to get a paragraph before it")
        cursor = text.createTextCursorByRange(neighbour.Start)
        _require_unprotected(cursor)
        text.insertControlCharacter(cursor, _PARAGRAPH_BREAK, False)
        cursor.gotoPreviousParagraph(False)
    else:
        cursor = text.createTextCursorByRange(neighbour.End)
        _require_unprotected(cursor)
        if after is None and not neighbour.String and not _holds_object(neighbour):
            return cursor
        text.insertControlCharacter(cursor, _PARAGRAPH_BREAK, False)
        if plain:
            if cursor.NumberingRules:
                cursor.NumberingStyleName = ""
            cursor.setAllPropertiesToDefault()
    # As after Enter, a heading is followed by body text.
    follower = document.model.StyleFamilies.getByName("ParagraphStyles").getByName(cursor.ParaStyleName).FollowStyle
    if follower and follower != cursor.ParaStyleName:
        cursor.ParaStyleName = follower
    return cursor


def _holds_object(paragraph: Uno) -> bool:
    return any(portion.TextPortionType == "Frame" for portion in elements(paragraph))


def _replace_all(document: Document, find: str, text: str) -> tuple[int, Uno]:
    """Leaves the work to Writer, which is far faster, and returns the count and the first place."""
    search = _search(document, find)
    found = document.model.findAll(search)
    if not found:
        raise _not_found(find)
    total, first = found.Count, found.getByIndex(0)
    place = first.Text.createTextCursorByRange(first.Start)
    search.ReplaceString = text
    if (done := document.model.replaceAll(search)) != total:
        raise OfficeError(f"only {done} of {total} matches could be replaced; the others are in protected sections or cells")
    if text and document.model.findAll(_search(document, text)).Count < total:
        raise OfficeError("LibreOffice did not take it: the new text is not in every place")
    return total, place


def replace(
    document: Document,
    *,
    text: str,
    find: str | None = None,
    occurrence: int | None = None,
    paragraph: int | None = None,
    to: int | None = None,
    table: int | None = None,
    range: str | None = None,
) -> str:
    if table is not None and range is None:
        raise OfficeError("give the table's cell as range, such as B2")
    is_plain = len(lines_of(text)) == 1 and not document.model.RecordChanges and not tracked.Changes(document.model)
    if find and is_plain and (occurrence, paragraph, to, table, range) == (None,) * 5:
        total, first = _replace_all(document, find, text)
    else:
        places = _targets(document, find, occurrence, paragraph, to, table, range)
        if to is not None and any(map(writer.is_table, elements(places[0]))):
            raise OfficeError("there is a table between those paragraphs; replace those on each side of it")
        total = len(places)
        for place in reversed(places):
            document.call.check()
            first = _set_text(document, place, text)
    _show(document, first)
    paragraph_text = tracked.Changes(document.model).marked(tracked.paragraph_at(first))
    return f"replaced {count(total, 'time')}; the first is now in {quote(paragraph_text, 160)}"


def insert(
    document: Document, *, text: str, after: int | None = None, style: str | None = None, list: str | None = None, look: Look
) -> str:
    plain = style is not None or (after is None and list is None)
    cursor = _set_text(document, _new_paragraph(document, after, plain), text)
    _format(document, cursor, style, list, look)
    _show(document, cursor)
    where = "at the end" if after in (None, -1) else f"from number {(after or 0) + 1}"
    style = tracked.paragraph_at(cursor).ParaStyleName
    return f"inserted {count(len(lines_of(text)), 'paragraph')} {where}, in style {quote(style)}"


def delete(
    document: Document,
    *,
    find: str | None = None,
    occurrence: int | None = None,
    paragraph: int | None = None,
    to: int | None = None,
    table: int | None = None,
) -> str:
    if find is not None or (paragraph is None and table is None):
        places = _targets(document, find, occurrence, paragraph, to, table, None)
        for place in reversed(places):
            _set_text(document, place, "")
        return f"deleted the text in {count(len(places), 'place')}"
    _targets(document, find, occurrence, paragraph, to, table, None)  # refuses a mixture
    if table is not None:
        doomed, tables = _table(document, table), document.model.TextTables
        name = doomed.Name
        doomed.dispose()
        writer.forget_body(document)
        if document.model.RecordChanges:
            return (
                f"marked table {table} as deleted" if tables.hasByName(name) else f"deleted table {table}, which is not tracked"
            )
        confirm("whether the table is there", tables.hasByName(name), False)
        return f"deleted table {table}"
    chosen = _paragraphs(document, paragraph or 0, to)
    for doomed in reversed(chosen):
        _delete_paragraph(document, doomed)
    writer.forget_body(document)
    if document.model.RecordChanges:
        return f"marked {count(len(chosen), 'paragraph')} as deleted, since changes are tracked"
    return f"deleted {count(len(chosen), 'paragraph')}; {len(writer.body(document).paragraphs)} are left"


def _delete_paragraph(document: Document, paragraph: Uno) -> None:
    place = _span(paragraph, paragraph)
    _require_unprotected(place)
    if document.model.RecordChanges:
        if place.goRight(1, True) and place.TextTable:
            place.goLeft(1, True)
        place.String = ""
        return
    _set_text(document, place, "")
    paragraph.dispose()  # Writer keeps the last one of a document or a section, now empty


def format(
    document: Document,
    *,
    find: str | None = None,
    occurrence: int | None = None,
    paragraph: int | None = None,
    to: int | None = None,
    table: int | None = None,
    range: str | None = None,
    style: str | None = None,
    list: str | None = None,
    look: Look,
) -> str:
    if style is None and list is None and look == Look():
        raise OfficeError("give what to set, such as style, list, font or bold")
    places = _targets(document, find, occurrence, paragraph, to, table, range)
    for place in places:
        document.call.check()
        _format(document, place, style, list, look)
    if (find, paragraph, table) != (None, None, None):
        _show(document, places[0])
    first = f"{quote(places[0].String)} in style {quote(tracked.paragraph_at(places[0]).ParaStyleName)}"
    return f"formatted {count(len(places), 'place')}, the first being {first}"


def table(document: Document, *, values: list[list[Value]], after: int | None = None) -> str:
    rows, columns = len(values), max(map(len, values), default=0)
    if not 0 < rows * columns <= _MAX_TABLE_CELLS:
        raise OfficeError(f"values must hold 1 to {_MAX_TABLE_CELLS} cells, as a list of rows")
    new = document.model.createInstance("com.sun.star.text.TextTable")
    new.initialize(rows, columns)
    cursor = _new_paragraph(document, after)
    document.model.Text.insertTextContent(cursor, new, False)
    for y, row in enumerate(values):
        document.call.check()
        for x, value in enumerate(row):
            if text := _as_text(value):
                _set_text(document, _whole(new.getCellByPosition(x, y)), text)
    _show(document, _whole(new.getCellByPosition(0, 0)))
    # The table went before the new paragraph, which is needed only at the end or before another table.
    following = document.model.Text.createTextCursorByRange(cursor)
    if not document.model.RecordChanges and following.goRight(1, False) and not following.TextTable:
        next(elements(cursor)).dispose()
    number = [each.Name for each in writer.body(document).tables()].index(new.Name) + 1
    return f"inserted table {number}, of {count(new.Rows.Count, 'row')} and {count(new.Columns.Count, 'column')}"


def _as_text(value: Value) -> str:
    return value if isinstance(value, str) else "" if value is None else json.dumps(value)


def _lines(document: Document, number: int, range: str, inserting: bool) -> str:
    """Inserts or deletes rows (2:3) or columns (B:C) of a table."""
    target = _table(document, number)
    first, _, last = range.upper().partition(":")
    last = last or first
    if (first + last).isdecimal():
        lines, start, end, noun = target.Rows, int(first) - 1, int(last) - 1, "row"
    elif len(first + last) == 2 and (first + last).isalpha():
        lines, start, end, noun = target.Columns, ord(first) - ord("A"), ord(last) - ord("A"), "column"
    else:
        raise OfficeError("range must name rows, as 2:3, or columns, as B:C")
    before, amount = lines.Count, end - start + 1
    if not 0 < amount <= _MAX_TABLE_CELLS or start < 0 or (start > before if inserting else end >= before or amount == before):
        raise OfficeError(f"{quote(range)} does not fit: the table has {count(before, noun)}, and must keep one")
    (lines.insertByIndex if inserting else lines.removeByIndex)(start, amount)
    if inserting or not document.model.RecordChanges:
        confirm(f"the number of {noun}s", lines.Count, before + amount if inserting else before - amount)
    return f"table {number} has {count(lines.Count, noun)}"


def insert_cells(document: Document, *, table: int, range: str) -> str:
    return _lines(document, table, range, True)


def delete_cells(document: Document, *, table: int, range: str) -> str:
    return _lines(document, table, range, False)


def image(document: Document, *, path: str, after: int | None = None, width: float | None = None) -> str:
    cursor = _new_paragraph(document, after)
    sheet = document.model.StyleFamilies.getByName("PageStyles").getByName(cursor.PageStyleName or "Standard")
    room = (sheet.Width - sheet.LeftMargin - sheet.RightMargin, sheet.Height - sheet.TopMargin - sheet.BottomMargin)
    frame = document.model.createInstance("com.sun.star.text.TextGraphicObject")
    frame.Graphic, frame.Size = picture.load(document, path, width, room)
    frame.AnchorType = enum("text.TextContentAnchorType", "AS_CHARACTER")
    document.model.Text.insertTextContent(cursor, frame, False)
    confirm("whether the image is there", document.model.GraphicObjects.hasByName(frame.Name), True)
    _show(document, cursor)
    return f"inserted image {quote(frame.Name)}, {frame.Width / 1000:.1f} cm wide"


def select(
    document: Document,
    *,
    find: str | None = None,
    occurrence: int | None = None,
    paragraph: int | None = None,
    to: int | None = None,
    table: int | None = None,
) -> str:
    if (find, paragraph, table) == (None, None, None):
        raise OfficeError("give find, paragraph or table")
    place = _targets(document, find, occurrence, paragraph, to, table, None)[0]
    if table is not None:
        target = _table(document, table)
        names = [name for row in writer.table_rows(target) for name in row]
        document.controller.select(place.Start)
        if len(names) > 1:
            document.command("SelectTable")
            confirm("the selected table", document.controller.ViewCursor.TextTable.Name, target.Name)
            return f"selected table {table}, {document.controller.Selection.RangeName}"
    document.controller.select(place)
    confirm("the selection", document.controller.Selection.getByIndex(0).String, place.String)
    return f"selected {quote(place.String)}"


OPERATIONS: dict[str, Operation] = {
    "replace": replace,
    "insert": insert,
    "delete": delete,
    "format": format,
    "table": table,
    "image": image,
    "insert_cells": insert_cells,
    "delete_cells": delete_cells,
    "select": select,
}
