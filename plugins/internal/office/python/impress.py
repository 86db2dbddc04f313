"""Reads an Impress document."""

from collections.abc import Iterator

from base import Uno, elements, quote
from document import Document
from paging import one_line, page

_ROLES = {
    "TitleTextShape": "title",
    "SubtitleShape": "subtitle",
    "OutlinerShape": "body",
    "NotesShape": "notes",
    "GraphicObjectShape": "image",
    "TableShape": "table",
    "OLE2Shape": "object",
    "TextShape": "text",
}


def role(shape: Uno) -> str:
    return _ROLES.get(shape.ShapeType.rpartition(".")[2], "shape")


def shapes(container: Uno) -> list[Uno]:
    """Returns the shapes of a slide in the order of their numbers, with groups opened."""
    return [leaf for shape in container for leaf in (shapes(shape) if shape.ShapeType.endswith("GroupShape") else [shape])]


def notes_of(slide: Uno) -> Uno:
    return next((shape for shape in slide.NotesPage if role(shape) == "notes"), None)


def is_unfilled(shape: Uno) -> bool:
    """Tells a placeholder that shows only its prompt, such as "Click to add Title"."""
    return bool(getattr(shape, "IsEmptyPresentationObject", False))


def cells_of(table: Uno) -> list[list[Uno]]:
    model = table.Model
    return [[model.getCellByPosition(x, y) for x in range(model.ColumnCount)] for y in range(model.RowCount)]


def paragraphs(text: Uno) -> list[Uno]:
    text.getString()  # or the enumeration ends where the text ended when it was last read
    return list(elements(text))


def outline(shape: Uno) -> list[str]:
    """Returns a shape's paragraphs, each after a tab for every level that it is indented."""
    if is_unfilled(shape) or not getattr(shape, "String", ""):
        return []
    return ["\t" * max(0, paragraph.NumberingLevel or 0) + paragraph.String for paragraph in paragraphs(shape)]


def _describe(number: int, slide: Uno, current: bool) -> Iterator[str]:
    facts = ["current"] if current else []
    if not slide.Visible:
        facts.append("hidden")
    if (fill := slide.Background) and fill.FillStyle.value == "SOLID":
        facts.append(f"background #{fill.FillColor:06X}")
    yield f"slide {number}" + (f" ({', '.join(facts)})" if facts else "")
    for index, shape in enumerate(shapes(slide), 1):
        lines = outline(shape)
        label = f"  shape {index} [{role(shape)}]"
        if role(shape) == "table":
            yield label
            yield from ("    " + " | ".join(one_line(cell.String) for cell in row) for row in cells_of(shape))
        elif len(lines) > 1:
            yield label
            yield from (
                "    " + "  " * (len(line) - len(line.lstrip("\t"))) + "- " + one_line(line.lstrip("\t")) for line in lines
            )
        else:
            yield f"{label} {one_line(lines[0]) if lines else quote(shape.Name) if shape.Name else ''}".rstrip()
    if (notes := notes_of(slide)) and not is_unfilled(notes) and notes.String:
        yield "  notes: " + one_line(notes.String)


def read(document: Document, offset: int, limit: int) -> str:
    current = getattr(document.controller, "CurrentPage", None)
    slides = list(enumerate(document.model.DrawPages, 1))[offset:]
    return page(("\n".join(_describe(n, slide, slide == current)) for n, slide in slides), offset, limit, "slides")
