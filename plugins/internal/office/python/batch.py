"""Runs a list of edits as one undo step, which is taken back if any of them fails."""

import contextlib
import dataclasses
import inspect
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import unohelper
from com.sun.star.document import XUndoAction
from com.sun.star.lang import DisposedException
from com.sun.star.uno import Exception as UnoException

from base import OfficeError, quote
from document import CALC, Document
from look import Look

# An operation takes the document, and an edit's fields as keywords. It returns what it read back.
# A parameter named look gathers the fields of Look.
Operation = Callable[..., str]

_TITLE = "Agent edit"
_LOOK_FIELDS = [field.name for field in dataclasses.fields(Look)]


class _Action(unohelper.Base, XUndoAction):  # type: ignore[misc]
    Title = _TITLE

    def __init__(self, undo: Callable[[], object], redo: Callable[[], object]) -> None:
        self._undo, self._redo = undo, redo

    def undo(self) -> None:
        self._undo()

    def redo(self) -> None:
        self._redo()


def record(document: Document, undo: Callable[[], object], redo: Callable[[], object]) -> None:
    """Adds to the undo step a change that LibreOffice does not record when it is made through the API.

    In Calc, neither function may change the document: Calc would record that, and free the step that it is undoing.
    """
    document.model.UndoManager.addUndoAction(_Action(undo, redo))


@contextlib.contextmanager
def undo_step(document: Document) -> Iterator[None]:
    model, manager = document.model, document.model.UndoManager
    modified = model.isModified()
    sheet = document.controller.ActiveSheet.Name if document.kind == CALC else ""
    # A step in which nothing changed is dropped, so only a new title tells that this one is on top.
    taken = [int(m[1]) for title in manager.getAllUndoActionTitles() if (m := re.fullmatch(_TITLE + r" (\d+)", title))]
    title = f"{_TITLE} {max(taken, default=0) + 1}"
    manager.enterUndoContext(title)
    try:
        yield
        document.call.check()
    except Exception:
        manager.leaveUndoContext()
        if manager.isUndoPossible() and manager.getCurrentUndoActionTitle() == title:
            manager.undo()
            manager.clearRedo()
        if sheet:  # a range without a sheet must mean what it did
            document.controller.ActiveSheet = model.Sheets.getByName(sheet)
        model.setModified(modified)
        raise
    manager.leaveUndoContext()


def require_editable(document: Document) -> None:
    document.require_idle()
    if document.model.isReadonly():
        raise OfficeError(f"nothing was done: {document} is read-only; choose Edit > Edit Mode, or save it under another path")
    if document.office.settings("Common/Undo").Steps < 1:
        raise OfficeError(
            "nothing was done: undo is switched off in LibreOffice's settings, so a failed edit could not be taken back"
        )


def apply(document: Document, operations: Mapping[str, Operation], edits: list[dict[str, Any]]) -> list[str]:
    steps = []
    for number, edit in enumerate(edits, 1):
        with _blaming(number, edit["op"]):
            steps.append(_bind(document, operations, edit))
    reports = []
    with undo_step(document):
        for number, (edit, step) in enumerate(zip(edits, steps, strict=True), 1):
            with _blaming(number, edit["op"]):
                document.call.check()
                reports.append(f"{number}. {step()}")
    return reports


@contextlib.contextmanager
def _blaming(number: int, op: str) -> Iterator[None]:
    try:
        yield
    except DisposedException:
        raise
    except (OfficeError, UnoException) as error:
        cause = error if isinstance(error, OfficeError) else f"LibreOffice refused: {type(error).__name__} {error.Message:.200}"
        raise OfficeError(f"edit {number} ({op:.30}): {cause}\nNo edit was kept.") from None


def _bind(document: Document, operations: Mapping[str, Operation], edit: dict[str, Any]) -> Callable[[], str]:
    fields = dict(edit)
    op = fields.pop("op")
    if op not in operations:
        raise OfficeError(f"{document.kind} has no op {quote(op)}; it has {', '.join(operations)}")
    parameters = dict(list(inspect.signature(operations[op]).parameters.items())[1:])
    known = [name for name in parameters if name != "look"] + (_LOOK_FIELDS if "look" in parameters else [])
    if unknown := [name for name in fields if name not in known]:
        raise OfficeError(f"in {document.kind} it takes no {', '.join(unknown)}; it takes {', '.join(known)}")
    if "look" in parameters:
        fields["look"] = Look(**{name: fields.pop(name) for name in _LOOK_FIELDS if name in fields})
    if missing := [name for name, p in parameters.items() if p.default is p.empty and name not in fields]:
        raise OfficeError(f"it needs {' and '.join(missing)}")
    return lambda: operations[op](document, **fields)
