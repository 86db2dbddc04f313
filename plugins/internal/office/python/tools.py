"""The tools, by the names and with the arguments that the Go side declares."""

from collections.abc import Callable
from typing import Any

import batch
import calc
import calc_edit
import closed
import impress
import impress_edit
import paths
import saving
import writer
import writer_edit
from base import OfficeError
from call import Call
from document import CALC, IMPRESS, WRITER, Document, on_screen

_READERS = {WRITER: writer.read, CALC: calc.read, IMPRESS: impress.read}
_OPERATIONS = {WRITER: writer_edit.OPERATIONS, CALC: calc_edit.OPERATIONS, IMPRESS: impress_edit.OPERATIONS}
_REPORTED_EDITS = 50


def read_document(call: Call, path: str = "", offset: int = 0, limit: int = 0) -> str:
    def read_open(document: Document) -> str:
        facts = [str(document), document.path or "never saved"]
        facts += ["modified"] if document.model.isModified() else []
        facts += ["read-only"] if document.model.isReadonly() else []
        note = f"\n[{obstacle}]" if (obstacle := document.obstacle()) else ""
        return f"{', '.join(facts)}{note}\n{_READERS[document.kind](document, offset, limit)}"

    def read_closed(document: Document) -> str:
        reader = calc.read_whole if document.kind == CALC else _READERS[document.kind]
        return f"{document.kind} file {file}\n{reader(document, offset, limit)}"

    if not path:
        return on_screen(call, read_open)
    file = paths.existing(path)
    if file.suffix.lower() == ".pdf":
        return closed.read_pdf(call, file, offset, limit)
    return closed.read(call, file, read_closed)


def read_range(call: Call, range: str = "", formulas: bool = False, json: bool = False) -> str:
    def read(document: Document) -> str:
        document.require_idle()  # or the screen would show one thing and the answer another
        return calc.read_range(document, range, formulas, json)

    return on_screen(call, read, CALC)


def write_range(call: Call, range: str, values: list[list[calc.Value]]) -> str:
    def write(document: Document) -> str:
        batch.require_editable(document)
        with batch.undo_step(document):
            return f"In {document}: {calc.write(document, range, values)}."

    return on_screen(call, write, CALC)


def edit_document(call: Call, edits: list[dict[str, Any]]) -> str:
    def edit(document: Document) -> str:
        if all(edit["op"] == "select" for edit in edits):
            document.require_idle()
        else:
            batch.require_editable(document)
        if document.kind == IMPRESS:
            impress_edit.prepare(document)
        reports = batch.apply(document, _OPERATIONS[document.kind], edits)
        if len(reports) > _REPORTED_EDITS:
            reports[_REPORTED_EDITS - 1 : -1] = ["..."]
        return "\n".join([f"In {document}:", *reports])

    if not edits:
        raise OfficeError("edits is empty")
    return on_screen(call, edit)


def save_document(call: Call, path: str | None = None, slide: int | None = None) -> str:
    return on_screen(call, lambda document: saving.save(document, path, slide))


TOOLS: dict[str, Callable[..., str]] = {
    tool.__name__: tool for tool in (read_document, read_range, write_range, edit_document, save_document)
}
