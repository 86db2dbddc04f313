"""Loads a picture, to be embedded in a document."""

import tempfile
from pathlib import Path

import paths
from base import HUNDREDTHS_MM_PER_CM, OfficeError, Uno, properties, struct
from document import Document

_HUNDREDTHS_MM_PER_PIXEL = 2540 / 96


def load(document: Document, path: str, width: float | None, room: tuple[int, int]) -> tuple[Uno, Uno]:
    """Returns the picture and its size: width centimetres wide, or else its own, shrunk to fit the room."""
    file = paths.existing(path)
    graphic = document.office.service("graphic.GraphicProvider").queryGraphic(properties(URL=file.as_uri()))
    if not graphic:
        raise OfficeError(f"{file} is not a picture that LibreOffice can read")
    w, h = graphic.Size100thMM.Width, graphic.Size100thMM.Height
    if not w or not h:
        w, h = graphic.SizePixel.Width * _HUNDREDTHS_MM_PER_PIXEL, graphic.SizePixel.Height * _HUNDREDTHS_MM_PER_PIXEL
    scale = width * HUNDREDTHS_MM_PER_CM / w if width else min(1, room[0] / w, room[1] / h)
    return graphic, struct("awt.Size", Width=round(w * scale), Height=round(h * scale))


def insert_shape(document: Document, page: Uno, graphic: Uno, size: Uno) -> Uno:
    """Adds a picture to the sheet or slide that is shown, and returns its shape. No shape may be selected.

    Only the command can be undone. It gets a blank to replace, since about some pictures it would ask a question.
    """
    before = list(page)
    with tempfile.NamedTemporaryFile(suffix=".pbm") as blank:
        blank.write(b"P1\n8 8\n" + b"0 " * 64)
        blank.flush()
        document.command("InsertGraphic", FileName=Path(blank.name).as_uri(), AsLink=False)
    shape = next((shape for shape in page if shape not in before and shape.ShapeType.endswith("GraphicObjectShape")), None)
    if not shape:
        raise OfficeError("LibreOffice did not insert the picture")
    shape.Graphic, shape.Size = graphic, size
    return shape
