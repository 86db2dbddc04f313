"""Saves and exports a document."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from com.sun.star.io import IOException

import paths
from base import OfficeError, numbered, properties, quote
from document import CALC, IMPRESS, WRITER, Document

# LibreOffice's filters by extension. After a save the window shows the new file; an export is a copy.
_SAVES = {
    WRITER: {
        **{"odt": "writer8", "fodt": "OpenDocument Text Flat XML", "ott": "writer8_template", "rtf": "Rich Text Format"},
        **{"docx": "MS Word 2007 XML", "docm": "MS Word 2007 XML VBA", "dotx": "MS Word 2007 XML Template", "doc": "MS Word 97"},
    },
    CALC: {
        **{"ods": "calc8", "fods": "OpenDocument Spreadsheet Flat XML", "ots": "calc8_template", "xls": "MS Excel 97"},
        **{"xlsx": "Calc MS Excel 2007 XML", "xlsm": "Calc MS Excel 2007 VBA XML", "xltx": "Calc MS Excel 2007 XML Template"},
    },
    IMPRESS: {
        **{
            "odp": "impress8",
            "fodp": "OpenDocument Presentation Flat XML",
            "otp": "impress8_template",
            "ppt": "MS PowerPoint 97",
        },
        **{
            "pptx": "Impress MS PowerPoint 2007 XML",
            "ppsx": "Impress MS PowerPoint 2007 XML AutoPlay",
            "potx": "Impress MS PowerPoint 2007 XML Template",
        },
    },
}
CSV = "Text - txt - csv (StarCalc)"
_EXPORTS = {
    WRITER: {"pdf": "writer_pdf_Export", "txt": "Text (encoded)", "html": "HTML (StarWriter)", "htm": "HTML (StarWriter)"},
    CALC: {"pdf": "calc_pdf_Export", "csv": CSV, "tsv": CSV, "txt": CSV, "html": "HTML (StarCalc)", "htm": "HTML (StarCalc)"},
    IMPRESS: {"pdf": "impress_pdf_Export"},
}
_PICTURES = {
    "png": "image/png",
    "jpg": "image/jpeg",
    "jpeg": "image/jpeg",
    "gif": "image/gif",
    "bmp": "image/x-MS-bmp",
    "tif": "image/tiff",
    "tiff": "image/tiff",
    "svg": "image/svg+xml",
}

READABLE = {extension for formats in _SAVES.values() for extension in formats} | {"csv", "tsv", "pptm", "pps", "xlsb"}


def csv_options(extension: str, separator: str = "") -> str:
    """Returns the separator, the quote, and 76 for UTF-8."""
    return f"{separator or (ord(',') if extension == 'csv' else 9)},34,76"


def _own_separator(document: Document, file: Path) -> str:
    """Returns the separator with which the document was read from the file, if it was."""
    opened = {p.Name: p.Value for p in document.model.Args}
    if str(file) != document.path or opened.get("FilterName") != CSV:
        return ""
    return str(opened.get("FilterOptions", "")).partition(",")[0]


def save(document: Document, path: str | None, slide: int | None) -> str:
    document.require_idle()
    if not path and not document.path:
        raise OfficeError(f"{document} has never been saved; give path")
    file = paths.absolute(path or document.path)
    extension = file.suffix[1:].lower()
    saves, exports = _SAVES[document.kind], _EXPORTS[document.kind]
    pictures = _PICTURES if document.kind == IMPRESS else {}
    if extension not in saves | exports | pictures:
        raise OfficeError(
            f"{document.kind} cannot write {quote(file.name)}; end the path in one of {', '.join(saves | exports | pictures)}"
        )
    if slide is not None and extension not in pictures:
        raise OfficeError("slide is for saving one slide of a presentation as a picture")
    if os.path.lexists(file) and not os.path.isfile(file):
        raise OfficeError(f"{file} is there already, and is not a file")
    before = _stamp(file)
    try:
        if extension in pictures:
            done = _export_slide(document, file, pictures[extension], slide)
        elif extension in exports:
            done = _export(document, file, extension, exports[extension])
        elif str(file) == document.path and not document.model.isReadonly():
            document.model.store()
            done = f"Saved {document}"
        else:
            done = f"Saved {document}"
            document.model.storeAsURL(file.as_uri(), properties(FilterName=saves[extension], Overwrite=True))
    except IOException as error:
        raise OfficeError(
            f"{file} could not be written; it may be read-only, open elsewhere, or on a full disk ({error.Message:.200})"
        ) from None
    if _stamp(file) in (None, before):
        raise OfficeError(f"LibreOffice reported no error, but did not write {file}")
    return f"{done} as {file} ({file.stat().st_size} bytes)."


def _stamp(file: Path) -> tuple[int, int] | None:
    return (file.stat().st_ino, file.stat().st_mtime_ns) if os.path.exists(file) else None


@contextlib.contextmanager
def _no_sheet_warning(document: Document) -> Iterator[None]:
    """Newer versions say in a dialog, even to the API, that only the active sheet is saved."""
    settings = document.office.settings("Calc/Input")
    warns = getattr(settings, "WarnActiveSheet", False)
    if warns:
        settings.WarnActiveSheet = False
        settings.commitChanges()
    try:
        yield
    finally:
        if warns:
            settings.WarnActiveSheet = True
            settings.commitChanges()


def _export(document: Document, file: Path, extension: str, filter_name: str) -> str:
    options = {CSV: csv_options(extension, _own_separator(document, file)), "Text (encoded)": "UTF8,LF"}.get(filter_name, "")
    with _no_sheet_warning(document) if filter_name == CSV else contextlib.nullcontext():
        document.model.storeToURL(file.as_uri(), properties(FilterName=filter_name, FilterOptions=options, Overwrite=True))
    if str(file) == document.path and (document.kind != CALC or document.model.Sheets.Count == 1):
        document.model.setModified(False)
    if filter_name == CSV:
        return f"Exported sheet {quote(document.model.CurrentController.ActiveSheet.Name)} of {document}"
    return f"Exported {document}"


def _export_slide(document: Document, file: Path, media_type: str, slide: int | None) -> str:
    page = document.controller.CurrentPage if slide is None else numbered(list(document.model.DrawPages), slide, "slide")
    exporter = document.office.service("drawing.GraphicExportFilter")
    exporter.setSourceDocument(page)
    exporter.filter(properties(URL=file.as_uri(), MediaType=media_type))
    return f"Exported slide {page.Number} of {document}"
