"""Reaches the LibreOffice that owns a window.

LibreOffice takes API connections only when told to. Every running instance listens on a socket
for the command lines of later starts, and one such line, --accept, is all that it takes.
Writing to that socket, unlike running soffice, cannot start a second instance.
"""

import contextlib
import fcntl
import os
import socket
import struct
import time
from collections.abc import Callable
from concurrent import futures
from pathlib import Path
from typing import Any, TypeVar

import uno
import unohelper
from com.sun.star.awt import XCallback
from com.sun.star.connection import NoConnectException
from com.sun.star.uno import RuntimeException

from base import OfficeError, Uno, properties
from call import Call

T = TypeVar("T")

POLL_SECONDS = 0.02
_ALIVE_SECONDS = 1


class Office:
    """A connection to one LibreOffice."""

    def __init__(self, pipe: str) -> None:
        local = uno.getComponentContext()
        resolver = local.ServiceManager.createInstanceWithContext("com.sun.star.bridge.UnoUrlResolver", local)
        self.context: Uno = resolver.resolve(f"uno:pipe,name={pipe};urp;StarOffice.ComponentContext")
        self.desktop: Uno = self.service("frame.Desktop")

    def service(self, name: str) -> Uno:
        return self.context.ServiceManager.createInstanceWithContext("com.sun.star." + name, self.context)

    def settings(self, path: str) -> Uno:
        return self.service("configuration.ConfigurationProvider").createInstanceWithArguments(
            "com.sun.star.configuration.ConfigurationUpdateAccess", properties(nodepath="/org.openoffice.Office." + path)
        )

    def on_main_thread(self, work: Callable[[], T]) -> T:
        """Has LibreOffice call work from its event loop, so that the calls which work makes run on its main thread.

        No input or repainting then comes between them, and its toolkit is not used from two threads.
        """
        callback = _Callback(work)
        self.service("awt.AsyncCallback").addCallback(callback, None)
        while not futures.wait([callback.outcome], _ALIVE_SECONDS).done:
            self.context.getServiceManager()  # raises if LibreOffice has ended
        result: T = callback.outcome.result()
        return result


class _Callback(unohelper.Base, XCallback):  # type: ignore[misc]
    def __init__(self, work: Callable[[], object]) -> None:
        self.work = work
        self.outcome: futures.Future[Any] = futures.Future()

    def notify(self, _: object) -> None:
        try:
            self.outcome.set_result(self.work())
        except Exception as error:
            self.outcome.set_exception(error)


def await_pipe(pipe: str, check: Callable[[], None]) -> Office:
    """Connects as soon as the pipe is there. check raises when it is time to give up."""
    while True:
        try:
            return Office(pipe)
        except NoConnectException:
            check()
            time.sleep(POLL_SECONDS)


_offices: dict[int, Office] = {}


def run(call: Call, pid: int, work: Callable[[Office], T]) -> T:
    """Runs work in a LibreOffice, when no other call of either plugin is using it."""

    def begin() -> T:
        call.responded()
        return work(office)

    try:
        process = os.open(f"/proc/{pid}", os.O_RDONLY)
    except FileNotFoundError:
        raise _unreachable(pid) from None
    try:
        with call.expecting_response():
            fcntl.flock(process, fcntl.LOCK_EX)
            call.check()
            office = _connect(pid, call.check)
            return office.on_main_thread(begin)
    finally:
        os.close(process)


def _connect(pid: int, check: Callable[[], None]) -> Office:
    if pid in _offices:
        try:
            _offices[pid].desktop.getFrames()
            return _offices[pid]
        except RuntimeException:  # it has ended, and the number is another's now
            del _offices[pid]
    pipe = f"deskhost-{pid}"
    start_socket = next((path for path in sockets(pid) if "_SingleOfficeIPC_" in path.name), None)
    if not start_socket:
        raise _unreachable(pid)
    _send_arguments(pid, start_socket, f"--accept=pipe,name={pipe};urp;")
    office = await_pipe(pipe, check)
    # It was made under LibreOffice's umask, which may let a group in.
    start_socket.with_name(f"OSL_PIPE_{os.getuid()}_{pipe}").chmod(0o600)
    _offices[pid] = office
    return office


def sockets(pid: int) -> set[Path]:
    """Returns the sockets on which this very process listens. Their names depend on its profile."""
    held = set()
    with contextlib.suppress(OSError):
        for descriptor in Path(f"/proc/{pid}/fd").iterdir():
            with contextlib.suppress(FileNotFoundError):
                held.add(os.readlink(descriptor))
    table = Path(f"/proc/{pid}/net/unix").read_text(errors="replace").splitlines()
    entries = (line.split(maxsplit=6)[-1].partition(" ") for line in table)
    return {Path(path) for inode, _, path in entries if f"/OSL_PIPE_{os.getuid()}_" in path and f"socket:[{inode}]" in held}


def _send_arguments(pid: int, path: Path, argument: str) -> None:
    with socket.socket(socket.AF_UNIX) as connection:
        try:
            connection.connect(str(path))
        except OSError:
            raise _unreachable(pid) from None
        peer, _, _ = struct.unpack("3i", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
        if peer != pid or not connection.recv(64).startswith(b"InternalIPC::SendArguments"):
            raise _unreachable(pid)
        # The 0 stands for no working directory, and commas separate arguments.
        connection.sendall(b"InternalIPC::Arguments0," + argument.replace(",", "\\,").encode() + b"\0")
        connection.recv(64)


def _unreachable(pid: int) -> OfficeError:
    return OfficeError(
        f"the window's LibreOffice (process {pid}) cannot be reached: it has ended, or runs as another user, "
        "on another machine, or as a Flatpak or snap; use the GUI tools, or open the file with the system's soffice"
    )
