"""A document, and how the one in a window is found."""

import functools
import time
from collections.abc import Callable

import uno
import unohelper
from com.sun.star.frame import XStatusListener

import connect
from base import OfficeError, Uno, properties, quote, struct
from call import Call, Window

WRITER, CALC, IMPRESS = "Writer", "Calc", "Impress"
_SERVICES = {
    WRITER: "com.sun.star.text.TextDocument",
    CALC: "com.sun.star.sheet.SpreadsheetDocument",
    IMPRESS: "com.sun.star.presentation.PresentationDocument",
}
_SYSTEM_XWINDOW = 6
_LOADING_SECONDS = 30
_LOADING_POLL_SECONDS = 0.1


def kind_of(model: Uno) -> str:
    services = getattr(model, "SupportedServiceNames", ())
    return next((kind for kind, service in _SERVICES.items() if service in services), "")


class _Status(unohelper.Base, XStatusListener):  # type: ignore[misc]
    enabled = False

    def statusChanged(self, event: Uno) -> None:
        self.enabled = event.IsEnabled

    def disposing(self, event: Uno) -> None:
        pass


class Document:
    def __init__(self, call: Call, office: connect.Office, controller: Uno, dialog: str = "") -> None:
        self.call = call
        self.office = office
        self.controller = controller  # of the window that was asked for: a document can have several
        self.model: Uno = controller.Model
        self.kind = kind_of(self.model)
        self.dialog = dialog

    @property
    def path(self) -> str:
        url: str = self.model.getURL()
        return str(uno.fileUrlToSystemPath(url)) if url.startswith("file:") else url

    def __str__(self) -> str:
        return f"{self.kind} document {quote(self.model.Title)}"

    def command(self, name: str, **arguments: object) -> None:
        """Runs what a menu item would."""
        helper = self.office.service("frame.DispatchHelper")
        helper.executeDispatch(self.controller.Frame, ".uno:" + name, "", 0, properties(**arguments))

    def enabled(self, command: str) -> bool:
        _, url = self.office.service("util.URLTransformer").parseStrict(struct("util.URL", Complete=".uno:" + command))
        status = _Status()
        if dispatch := self.controller.Frame.queryDispatch(url, "", 0):
            dispatch.addStatusListener(status, url)  # which reports the present state at once
            dispatch.removeStatusListener(status, url)
        return status.enabled

    def obstacle(self) -> str:
        """Says what is going on in the window that a change would collide with."""
        if self.dialog:
            return f"the dialog {quote(self.dialog)} is open in LibreOffice; answer or close it first"
        if self.kind == CALC and self.enabled("InsertMode"):  # only the cell editor has that command
            return "a cell is being edited; press Enter to keep what was typed, or Escape to drop it"
        return ""

    def require_idle(self) -> None:
        if obstacle := self.obstacle():
            raise OfficeError(f"nothing was done: {obstacle}")


class _Loading(Exception):
    """A window is shown before its document is in it."""


def on_screen(call: Call, work: Callable[[Document], str], kind: str = "") -> str:
    """Runs work on the document of the first of the call's windows that has one, of the kind if given."""

    def attempt(window: Window, office: connect.Office) -> str | None:
        controller = _controller(office, window["id"])
        found = kind_of(controller.Model) if controller else ""
        return work(Document(call, office, controller, window["dialog"])) if found and kind in ("", found) else None

    deadline = time.monotonic() + _LOADING_SECONDS
    windows = list(call.windows)
    while windows:
        try:
            if (result := connect.run(call, windows[0]["pid"], functools.partial(attempt, windows[0]))) is not None:
                return result
            windows.pop(0)
        except _Loading:
            if windows[0]["dialog"] or time.monotonic() > deadline:
                raise OfficeError(
                    "LibreOffice is still opening a document, or asks something about it; look at the screen"
                ) from None
            time.sleep(_LOADING_POLL_SECONDS)
    titles = ", ".join(quote(window["title"]) for window in call.windows[:10])
    raise OfficeError(f"a {kind or 'Writer, Calc or Impress'} document is needed, and there is none in {titles}; open one first")


def _controller(office: connect.Office, window: int) -> Uno:
    for frame in office.desktop.Frames:
        handle = frame.ContainerWindow.getWindowHandle(uno.ByteSequence(b""), _SYSTEM_XWINDOW)
        if handle is not None and handle.WindowHandle == window:
            if frame.isActionLocked() or not frame.Controller:
                raise _Loading
            return frame.Controller
    return None
