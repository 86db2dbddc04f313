"""Fonts, colours and alignment, which text, cells and shapes have under the same property names."""

import dataclasses
import difflib
import re

from base import OfficeError, Uno, confirm, enum, quote

_BOLD, _NORMAL = 150.0, 100.0
_PARAGRAPH_ADJUST = {"left": 0, "right": 1, "justify": 2, "center": 3}


@dataclasses.dataclass
class Look:
    font: str | None = None
    size: float | None = None
    bold: bool | None = None
    italic: bool | None = None
    underline: bool | None = None
    color: str | None = None
    background: str | None = None
    align: str | None = None

    def properties(self, cells: bool = False) -> dict[str, object]:
        values: dict[str, object] = {}
        for script in ("", "Asian", "Complex"):  # each kind of script has a font of its own
            if self.font is not None:
                values["CharFontName" + script] = self.font
            if self.size is not None:
                values["CharHeight" + script] = float(self.size)
            if self.bold is not None:
                values["CharWeight" + script] = _BOLD if self.bold else _NORMAL
            if self.italic is not None:
                values["CharPosture" + script] = enum("awt.FontSlant", "ITALIC" if self.italic else "NONE")
        if self.underline is not None:
            values["CharUnderline"] = int(self.underline)
        if self.color is not None:
            values["CharColor"] = rgb(self.color)
        if self.background is not None:
            values["CellBackColor" if cells else "CharBackColor"] = rgb(self.background)
        if self.align is not None and cells:
            values["HoriJustify"] = enum("table.CellHoriJustify", self.align.replace("justify", "block").upper())
        elif self.align is not None:
            values["ParaAdjust"] = _PARAGRAPH_ADJUST[self.align]
        return values


def rgb(color: str) -> int:
    if not re.fullmatch(r"#?[0-9a-fA-F]{6}", color):
        raise OfficeError(f"{quote(color)} is not a colour; write it as #RRGGBB")
    return int(color.lstrip("#"), 16)


def assign(target: Uno, values: dict[str, object]) -> None:
    """Sets properties, and reads them back."""
    for name, value in values.items():
        target.setPropertyValue(name, value)
        got = target.getPropertyValue(name)
        if not (isinstance(value, float) and abs(got - value) < 0.11):  # sizes are rounded to the document's unit
            confirm(name, got, value)


def style_name(model: Uno, family: str, name: str) -> str:
    """Returns the API's name of a style, given that or the name on the screen."""
    styles = model.StyleFamilies.getByName(family)
    names: list[str] = list(styles.ElementNames)
    for known in names:
        if known.casefold() == name.casefold():
            return known
    for known in names:
        if styles.getByName(known).DisplayName.casefold() == name.casefold():
            return known
    close = difflib.get_close_matches(name, names, 5, 0.4) or names[:10]
    raise OfficeError(f"there is no style {quote(name)}; there are {', '.join(map(quote, close))} and others")
