"""Changes the text of a shape so that it can be undone, which Impress does not arrange for its API."""

import contextlib
import dataclasses
from collections.abc import Iterator

import impress
from base import Uno, elements, utf16_length
from batch import record
from document import Document

_CHARACTER = (
    *(
        name + script
        for name in ("CharFontName", "CharHeight", "CharWeight", "CharPosture", "CharLocale")
        for script in ("", "Asian", "Complex")
    ),
    *(
        "CharFontFamily",
        "CharFontPitch",
        "CharFontCharSet",
        "CharUnderline",
        "CharStrikeout",
        "CharOverline",
        "CharColor",
        "CharBackColor",
    ),
    *("CharEscapement", "CharEscapementHeight", "CharKerning", "CharCaseMap", "CharShadowed", "CharContoured", "CharRelief"),
)
_PARAGRAPH = (
    *("NumberingIsNumber", "ParaAdjust", "ParaLineSpacing", "WritingMode"),
    *("ParaLeftMargin", "ParaRightMargin", "ParaTopMargin", "ParaBottomMargin", "ParaFirstLineIndent"),
)
_LINE_BREAK = 1
_APPEND_PARAGRAPH = 5


@dataclasses.dataclass
class _Run:
    text: str
    field: Uno
    values: dict[str, object]


@dataclasses.dataclass
class _Paragraph:
    level: int | None
    rules: Uno  # its own bullets, if it has any
    values: dict[str, object]
    runs: list[_Run]


def _values(text: Uno, names: tuple[str, ...]) -> dict[str, object]:
    return dict(zip(names, text.getPropertyValues(names), strict=True))


def _reapply(text: Uno, values: dict[str, object]) -> None:
    """Sets only what differs, so that the rest still follows the slide's master."""
    for name, present in _values(text, tuple(values)).items():
        if present != values[name] and values[name] is not None:
            text.setPropertyValue(name, values[name])


def _copy(shape: Uno) -> list[_Paragraph]:
    if impress.is_unfilled(shape):
        return []
    return [
        _Paragraph(
            paragraph.NumberingLevel,
            paragraph.NumberingRules if paragraph.getPropertyState("NumberingRules").value == "DIRECT_VALUE" else None,
            _values(paragraph, _PARAGRAPH),
            [_Run(run.String, run.TextField, _values(run, _CHARACTER)) for run in elements(paragraph)],
        )
        for paragraph in impress.paragraphs(shape)
    ]


def _restore(shape: Uno, paragraphs: list[_Paragraph]) -> None:
    if not paragraphs:
        shape.String = "?"  # Impress crashes if it turns a shape with no text into an unfilled placeholder
        shape.IsEmptyPresentationObject = True
        return
    if impress.is_unfilled(shape):
        shape.IsEmptyPresentationObject = False
    shape.String = ""
    for number, paragraph in enumerate(paragraphs):
        if number:
            shape.insertControlCharacter(shape.End, _APPEND_PARAGRAPH, False)
        for run in paragraph.runs:
            _append(shape, run)
    for paragraph, target in zip(paragraphs, impress.paragraphs(shape), strict=True):
        if target.NumberingLevel != paragraph.level:
            target.NumberingLevel = -1 if paragraph.level is None else paragraph.level
        _reapply(target, paragraph.values)
        if paragraph.rules:
            target.NumberingRules = paragraph.rules
        cursor = shape.createTextCursorByRange(target.Start)
        for run in paragraph.runs:
            cursor.collapseToEnd()
            cursor.goRight(1 if run.field else utf16_length(run.text), True)
            _reapply(cursor, run.values)
    _refit(shape)


def _refit(shape: Uno) -> None:
    """A table fits its rows to the text when a cell is written, but not when a cursor in it is."""
    if hasattr(shape, "RowSpan"):
        shape.insertString(shape.End, "", False)


def _append(shape: Uno, run: _Run) -> None:
    cursor = shape.createTextCursorByRange(shape.End)
    if run.field:
        shape.insertTextContent(cursor, run.field, False)
    elif run.text == "\n":
        shape.insertControlCharacter(cursor, _LINE_BREAK, False)
    else:
        cursor.String = run.text


@contextlib.contextmanager
def changing(document: Document, shape: Uno) -> Iterator[None]:
    before = _copy(shape)
    after: list[_Paragraph] = []

    def undo() -> None:
        after[:] = _copy(shape)
        _restore(shape, before)

    record(document, undo, lambda: _restore(shape, after))
    yield
    _refit(shape)
    document.model.setModified(True)
