"""Reads a Writer document, and finds its parts by the numbers that the listing shows."""

import dataclasses
import re
import weakref
from collections.abc import Iterator

import tracked
from base import Uno, elements, quote
from document import Document
from paging import one_line, page

_LIST_KINDS = {5: "none", 6: "bullet", 8: "bullet"}  # by NumberingType


def is_table(element: Uno) -> bool:
    return hasattr(element, "CellNames")


@dataclasses.dataclass
class Body:
    """The paragraphs outside tables, and the tables with the nested ones, each in the order of reading."""

    paragraphs: list[Uno]
    outer_tables: list[Uno]

    def tables(self) -> list[Uno]:
        return [table for outer in self.outer_tables for table in _with_nested(outer)]


# Walking a long document takes seconds, so a call does it again only after its parts have changed.
_bodies: weakref.WeakKeyDictionary[Document, Body] = weakref.WeakKeyDictionary()


def forget_body(document: Document) -> None:
    _bodies.pop(document, None)


def body(document: Document) -> Body:
    if document in _bodies:
        return _bodies[document]
    parts = _bodies[document] = Body([], [])
    for element in elements(document.model.Text):
        (parts.outer_tables if is_table(element) else parts.paragraphs).append(element)
    return parts


def _with_nested(table: Uno) -> Iterator[Uno]:
    yield table
    for name in table.CellNames:
        for element in elements(table.getCellByName(name)):
            if is_table(element):
                yield from _with_nested(element)


def table_rows(table: Uno) -> list[list[str]]:
    """Returns the names of the cells, row by row. Those that a merge covers are left out."""
    rows: dict[str, list[str]] = {}
    for name in table.CellNames:
        rows.setdefault(re.sub(r"^\D+|\..*", "", name), []).append(name)
    return [rows[number] for number in sorted(rows, key=int)]


class _Listing:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.changes = tracked.Changes(document.model)
        self.tables = 0

    def lines(self, offset: int) -> Iterator[str]:
        """Yields a line for each paragraph and table row. Skipped paragraphs are counted and not read."""
        paragraphs = line = 0
        for element in elements(self.document.model.Text):
            self.document.call.check()
            if is_table(element):
                for row in self.table(element):
                    line += 1
                    if line > offset:
                        yield row
                continue
            paragraphs += 1
            line += 1
            if line > offset:
                yield f"{paragraphs} [{self.style(element)}] {self.text(element)}"
        yield from list(dict.fromkeys(self.margins()))[max(0, offset - line) :]

    def style(self, paragraph: Uno) -> str:
        name, label, listed = paragraph.getPropertyValues(("ParaStyleName", "ListLabelString", "NumberingIsNumber"))
        if label:
            return one_line(f"{name}, numbered {label}")
        if listed and list_kind(paragraph) == "bullet":
            return one_line(f"{name}, bullet")
        return one_line(name)

    def text(self, paragraph: Uno) -> str:
        return one_line(self.changes.marked(paragraph))

    def table(self, table: Uno) -> Iterator[str]:
        number = self.tables = self.tables + 1
        rows = table_rows(table)
        yield f"table {number}:"
        nested: list[str] = []
        for names in rows:
            cells = (self.content(table.getCellByName(name), nested) for name in names)
            yield "  " + " | ".join(f"{name}: {text}" for name, text in zip(names, cells, strict=True))
        yield from nested

    def content(self, text: Uno, nested: list[str]) -> str:
        """Returns the text of a cell or a frame on one line, and adds the lines of its tables to nested."""
        parts = []
        for element in elements(text):
            if is_table(element):
                parts.append(f"(table {self.tables + 1})")
                nested.extend(self.table(element))
            else:
                parts.append(self.text(element).replace("|", "\\|"))
        return "\\n".join(parts)

    def margins(self) -> Iterator[str]:
        """Yields the text that is outside the body."""
        model = self.document.model
        for style in model.StyleFamilies.getByName("PageStyles").ElementNames:
            sheet = model.StyleFamilies.getByName("PageStyles").getByName(style)
            if sheet.isInUse():
                for part in ("Header", "Footer"):
                    sides = (sheet.getPropertyValue(f"{part}Text{side}") for side in ("First", "Left", "Right"))
                    for text in (side.String for side in sides if side and side.String):
                        yield f"{part.lower()}: {one_line(text)}"
        for noun, notes in (("footnote", model.Footnotes), ("endnote", model.Endnotes)):
            for note in notes:
                yield f"{noun} {one_line(note.Anchor.String)}: {one_line(note.String)}"
        for field in elements(model.TextFields):
            if field.supportsService("com.sun.star.text.textfield.Annotation"):
                yield f"comment by {quote(field.Author)}: {one_line(field.Content)}"
        for shape in model.DrawPage:
            if shape.supportsService("com.sun.star.text.TextGraphicObject"):
                yield f"image {quote(shape.Name)}"
            elif text := getattr(shape, "String", ""):
                yield f"text box: {one_line(text)}"


def list_kind(paragraph: Uno) -> str:
    rules = paragraph.NumberingRules
    if not rules or not paragraph.NumberingIsNumber:
        return "none"
    kind = next(p.Value for p in rules.getByIndex(paragraph.NumberingLevel) if p.Name == "NumberingType")
    return _LIST_KINDS.get(kind, "number")


def read(document: Document, offset: int, limit: int) -> str:
    listing = _Listing(document)
    legend = tracked.LEGEND + "\n" if listing.changes else ""
    return legend + page(listing.lines(offset), offset, limit, "lines")


def cell_position(name: str) -> tuple[tuple[int, str], int]:
    """Returns what orders a cell's column, and its row. Writer's columns run A to Z, a to z, AA and on."""
    letters, row = re.split(r"(?<=\D)(?=\d)", name.partition(".")[0])
    return (len(letters), letters), int(row)
