"""Opens a file out of sight, to read it: no macro runs, no link is updated, and nothing is locked."""

import contextlib
import os
import secrets
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from com.sun.star.io import IOException
from com.sun.star.lang import IllegalArgumentException

import connect
import saving
from base import OfficeError, Uno, count, properties
from call import Call
from document import Document, kind_of
from paging import page

_MAX_COLUMNS = 16_384
_RESTART = 81  # the status with which LibreOffice asks to be started again, once it has made a profile


def read_pdf(call: Call, file: Path, offset: int, limit: int) -> str:
    if not shutil.which("pdftotext"):
        raise OfficeError("reading a PDF needs pdftotext; install the package poppler-utils")
    command = ["pdftotext", "-layout", "-enc", "UTF-8", "--", str(file), "-"]
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8", errors="replace"
    ) as program:
        call.on_cancel = program.kill
        text, complaint = program.communicate()
    if program.returncode:
        raise OfficeError(f"{file} cannot be read as a PDF: {complaint.strip()[-200:]}")
    pages = text.removesuffix("\f").split("\f")
    shown = (
        f"page {n}\n{content.rstrip() or '[no text: the page is blank or a picture]'}"
        for n, content in enumerate(pages, 1)
        if n > offset
    )
    return f"PDF {file}, {count(len(pages), 'page')}\n" + page(shown, offset, limit, "pages")


def read(call: Call, file: Path, reader: Callable[[Document], str]) -> str:
    """Uses the LibreOffice that is on the screen, or else one of its own, with no window and its own profile."""
    extension = file.suffix[1:].lower()
    if extension not in saving.READABLE:
        known = ", ".join(sorted(saving.READABLE))
        raise OfficeError(f"{file.name} is not a document; the path must end in one of pdf, {known}")

    def work(office: connect.Office) -> str:
        model = _load(office, file, extension)
        try:
            if not kind_of(model):
                raise OfficeError(f"{file} is not a Writer, Calc or Impress document")
            return reader(Document(call, office, model.CurrentController))
        finally:
            model.close(True)

    if call.windows:
        return connect.run(call, call.windows[0]["pid"], work)
    with _private_office(call) as office:
        return office.on_main_thread(lambda: work(office))


def _load(office: connect.Office, file: Path, extension: str) -> Uno:
    options = properties(Hidden=True, ReadOnly=True, AsTemplate=False, MacroExecutionMode=0, UpdateDocMode=0, PickListEntry=False)
    if extension in ("csv", "tsv"):
        # From line 1, with every column as text. Calc would make 7 of 007 and a date of 1/2, and work out formulas.
        as_text = "/".join(f"{column}/2" for column in range(1, _MAX_COLUMNS + 1))
        options += properties(FilterName=saving.CSV, FilterOptions=f"{saving.csv_options(extension)},1,{as_text}")
    model = None
    with contextlib.suppress(IllegalArgumentException, IOException):
        model = office.desktop.loadComponentFromURL(file.as_uri(), "_blank", 0, options)
    if not model:
        raise OfficeError(
            f"LibreOffice cannot open {file}: it is damaged, has a password, or needs a part of LibreOffice that is not installed"
        )
    # What no filter knows is opened as plain text, which would pass a damaged file off as its content.
    if any(p.Name == "FilterName" and p.Value.startswith("Text") for p in model.Args) and extension not in ("csv", "tsv"):
        model.close(True)
        raise OfficeError(f"{file} is damaged, or is not what its extension says")
    return model


@contextlib.contextmanager
def _private_office(call: Call) -> Iterator[connect.Office]:
    launcher = shutil.which("soffice")
    if not launcher:
        raise OfficeError("LibreOffice is not installed: there is no soffice on PATH")
    pipe = "deskhost-" + secrets.token_hex(8)
    with tempfile.TemporaryDirectory(prefix="deskhost-office-") as profile:
        # The program itself and not its launcher, so that there is one process to end.
        command = [
            str(Path(launcher).resolve().with_name("soffice.bin")),
            "--headless",
            "--norestore",
            f"--accept=pipe,name={pipe};urp;",
        ]
        command.append("-env:UserInstallation=" + Path(profile).as_uri())
        environment = os.environ | {"SAL_USE_VCLPLUGIN": "svp", "TMPDIR": profile}

        def start() -> subprocess.Popen[bytes]:
            null = subprocess.DEVNULL
            return subprocess.Popen(command, env=environment, stdin=null, stdout=null, stderr=null, umask=0o077)

        program = start()

        def check() -> None:
            nonlocal program
            call.check()
            if program.poll() == _RESTART:
                program = start()
            elif program.returncode is not None:
                raise OfficeError(f"LibreOffice did not start: it exited with status {program.returncode}")

        call.on_cancel = lambda: program.kill()
        try:
            office = connect.await_pipe(pipe, check)
            sockets = connect.sockets(program.pid)
            try:
                yield office
            finally:
                for socket in sockets:  # it gets no time to remove them
                    socket.unlink(missing_ok=True)
        finally:
            program.kill()
            program.wait()
