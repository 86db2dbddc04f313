"""One call of a tool: its windows, its cancellation, and the limit on waiting for LibreOffice."""

import contextlib
import threading
from collections.abc import Callable, Iterator
from typing import TypedDict

from base import OfficeError

RESPONSE_SECONDS = 20


class Window(TypedDict):
    """A window of LibreOffice's that the call may be about."""

    id: int
    pid: int
    title: str
    dialog: str  # the title of a modal dialog of the same process, or empty


class Call:
    def __init__(self, windows: list[Window], fail: Callable[[str], None]) -> None:
        self.windows = windows
        self.on_cancel: Callable[[], None] = lambda: None
        self._fail = fail
        self._timer: threading.Timer | None = None
        self._cancelled = threading.Event()

    def cancel(self) -> None:
        self._cancelled.set()
        self.on_cancel()

    def check(self) -> None:
        if self._cancelled.is_set():
            raise OfficeError("the call was cancelled")

    @contextlib.contextmanager
    def expecting_response(self) -> Iterator[None]:
        """Fails the call unless the block, which must change nothing until then, calls responded or ends in time."""

        def give_up() -> None:
            self.cancel()
            self._fail(
                f"LibreOffice has not responded for {RESPONSE_SECONDS}s, so nothing was done; "
                "it is busy, frozen or asking something: look at the screen, then try again"
            )

        self._timer = threading.Timer(RESPONSE_SECONDS, give_up)
        self._timer.start()
        try:
            yield
        finally:
            self._timer.cancel()

    def responded(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer.join()
        self.check()
