"""Addresses and formulas of Calc, in its own notation and in Excel's."""

import dataclasses
import re
from collections.abc import Iterator

from base import OfficeError, Uno, elements, quote
from document import Document

CONTENTS = 1 | 2 | 4 | 16  # CellFlags: numbers, dates, text and formulas

_CORNER = r"\$?([A-Za-z]{1,3})?\$?(\d{1,9})?"
_CELLS = re.compile(f"{_CORNER}(?:(:){_CORNER})?")
_STRING = r'"[^"]*"'  # a doubled quote reads as two strings
_TOKENS = re.compile(_STRING + r"""|'(?:[^']|'')*'!?|\{(?:[^}"]|"[^"]*")*\}|\[[^]]*\]|(?<=\w)!(?=[$A-Za-z\d])|,""")


def column_name(index: int) -> str:
    return (column_name(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def column_index(name: str) -> int:
    index = 0
    for letter in name.upper():
        index = index * 26 + ord(letter) - ord("A") + 1
    return index - 1


@dataclasses.dataclass(frozen=True)
class Area:
    """A rectangle of cells, counted from 0. An open one was named without its rows or its columns."""

    sheet: Uno
    left: int
    top: int
    right: int
    bottom: int
    open: bool = False

    @classmethod
    def at(cls, sheet: Uno, address: Uno) -> "Area":
        return cls(sheet, address.StartColumn, address.StartRow, address.EndColumn, address.EndRow)

    @property
    def width(self) -> int:
        return self.right - self.left + 1

    @property
    def height(self) -> int:
        return self.bottom - self.top + 1

    @property
    def cells(self) -> Uno:
        return self.sheet.getCellRangeByPosition(self.left, self.top, self.right, self.bottom)

    @property
    def name(self) -> str:
        first, last = f"{column_name(self.left)}{self.top + 1}", f"{column_name(self.right)}{self.bottom + 1}"
        return first if first == last else f"{first}:{last}"

    def __str__(self) -> str:
        sheet: str = self.sheet.Name
        if not re.fullmatch(r"\w+", sheet):
            sheet = "'" + sheet.replace("'", "''") + "'"
        return f"{sheet}.{self.name}"

    def positions(self) -> Iterator[tuple[int, int]]:
        return ((x, y) for y in range(self.top, self.bottom + 1) for x in range(self.left, self.right + 1))

    def rows(self, top: int, bottom: int) -> "Area":
        return dataclasses.replace(self, top=top, bottom=bottom)

    def clipped(self) -> "Area":
        """Leaves out the rows and columns past the last that are used."""
        end = used(self.sheet)
        return dataclasses.replace(
            self, right=max(self.left, min(self.right, end.right)), bottom=max(self.top, min(self.bottom, end.bottom))
        )


def used(sheet: Uno) -> Area:
    """Returns the area from A1 to the last row and column with content."""
    cursor = sheet.createCursor()
    cursor.gotoEndOfUsedArea(False)
    end = cursor.RangeAddress
    return Area(sheet, 0, 0, end.EndColumn, end.EndRow, open=True)


def find_sheet(document: Document, name: str | None) -> Uno:
    if name is None:
        return document.controller.ActiveSheet
    sheet = _sheet_named(document, name)
    if not sheet:
        names = ", ".join(map(quote, document.model.Sheets.ElementNames[:30]))
        raise OfficeError(f"there is no sheet {quote(name)}; the sheets are {names}")
    return sheet


def _sheet_named(document: Document, name: str) -> Uno:
    sheets = document.model.Sheets
    for spelling in (name, re.sub(r"^\$?'(.*)'$|^\$(.*)", lambda m: (m[1] or m[2] or "").replace("''", "'"), name)):
        if sheets.hasByName(spelling):
            return sheets.getByName(spelling)
    return None


def parse(document: Document, text: str, sheet_name: str | None = None) -> Area:
    """Finds A1, A1:C9, A:C, 2:5 or A2:C, after an optional sheet and a dot or !; or a sheet; or a named range."""
    text = text.strip()
    prefix = re.fullmatch(r"(.+?)[.!]([$A-Za-z\d]+)(?::(?:\1[.!])?([$A-Za-z\d]+))?", text)
    if area := _area(find_sheet(document, sheet_name), text):
        return area
    if sheet := _sheet_named(document, text) if text else find_sheet(document, sheet_name):
        return used(sheet)
    if prefix and (area := _area(find_sheet(document, prefix[1]), ":".join(filter(None, prefix.groups()[1:])))):
        return area
    for named in (document.model.NamedRanges, document.model.DatabaseRanges):
        if named.hasByName(text) and (cells := named.getByName(text).ReferredCells):
            return Area.at(cells.Spreadsheet, cells.RangeAddress)
    raise OfficeError(f"{quote(text)} is not a range within a sheet; write it as B2, A1:C9, Sheet2.A:A or 3:5, or name a sheet")


def _area(sheet: Uno, text: str) -> Area | None:
    match = _CELLS.fullmatch(text)
    if not match:
        return None
    column1, row1, colon, column2, row2 = match.groups()
    if not colon:
        column2, row2 = column1, row1
    columns, rows = bool(column1 and column2), bool(row1 and row2)
    if not ((columns and rows) or (colon and ((columns and not row2) or (rows and not column1 and not column2)))):
        return None
    whole = sheet.RangeAddress
    left, right = sorted((column_index(column1), column_index(column2))) if columns else (0, whole.EndColumn)
    top, bottom = sorted((int(row1 or 1) - 1, int(row2) - 1 if row2 else whole.EndRow))
    if top < 0 or bottom > whole.EndRow or right > whole.EndColumn:
        return None
    return Area(sheet, left, top, right, bottom, open=not (columns and rows))


def api_formula(formula: str) -> str:
    """Rewrites Excel's commas and Sheet!A1 as the API wants them. Calc's own notation passes unchanged."""

    def rewrite(match: re.Match[str]) -> str:
        token = match[0]
        if token[0] == "{" and "," in re.sub(_STRING, "", token):
            return re.sub(_STRING + "|[;,]", lambda part: {";": "|", ",": ";"}.get(part[0], part[0]), token)
        if token[-1] == "!":
            return token[:-1] + "."
        return ";" if token == "," else token

    return _TOKENS.sub(rewrite, formula)


def merges(area: Area) -> Iterator[Area]:
    """Yields the merged areas that overlap an area."""

    def origins(part: Area) -> Iterator[Area]:
        if not part.cells.getIsMerged():  # true if any merge starts in it
            return
        if part.height > 1:
            middle = (part.top + part.bottom) // 2
            yield from origins(part.rows(part.top, middle))
            yield from origins(part.rows(middle + 1, part.bottom))
        elif part.width > 1:
            middle = (part.left + part.right) // 2
            yield from origins(dataclasses.replace(part, right=middle))
            yield from origins(dataclasses.replace(part, left=middle + 1))
        else:
            yield _with_merges(part)

    return (
        merge
        for merge in origins(_with_merges(area))
        if merge.left <= area.right and merge.right >= area.left and merge.top <= area.bottom and merge.bottom >= area.top
    )


def _with_merges(area: Area) -> Area:
    cursor = area.sheet.createCursorByRange(area.cells)
    cursor.collapseToMergedArea()
    return Area.at(area.sheet, cursor.RangeAddress)


def require_unprotected(sheet: Uno, area: Area | None = None) -> None:
    """Refuses a protected sheet, unless an area is given whose cells are all unlocked."""
    if not sheet.isProtected():
        return
    if area is None or any(group.CellProtection.IsLocked for group in elements(area.cells.UniqueCellFormatRanges)):
        raise OfficeError(f"sheet {quote(sheet.Name)} is protected; lift that under Tools > Protect Sheet")
