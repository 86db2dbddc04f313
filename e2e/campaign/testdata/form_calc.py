"""The campaign's sheet. It starts Calc, and reads the cells through Calc's own API."""

import os
import signal
import subprocess
import time

import uno
from com.sun.star.connection import NoConnectException
from witness import Witness

LINK = "pipe,name=campaign;urp;"
CELLS = ["A1", "B1", "A2", "B2", "C7", "Z90"]


def freeze(seconds):
    os.killpg(office.pid, signal.SIGSTOP)
    time.sleep(seconds)
    os.killpg(office.pid, signal.SIGCONT)


def find_sheet():
    local = uno.getComponentContext()
    resolver = local.ServiceManager.createInstanceWithContext("com.sun.star.bridge.UnoUrlResolver", local)
    while True:
        try:
            remote = resolver.resolve(f"uno:{LINK}StarOffice.ComponentContext")
            return remote.getByName("/singletons/com.sun.star.frame.theDesktop").CurrentComponent.Sheets.getByIndex(0)
        except (NoConnectException, AttributeError):
            time.sleep(0.5)


office = subprocess.Popen(["soffice", "--calc", "--nologo", "--norestore", f"--accept={LINK}"], start_new_session=True)
sheet = find_sheet()
witness = Witness(lambda: {name: sheet.getCellRangeByName(name).String for name in CELLS}, lambda _: None)
witness.freeze = freeze
while witness.poll():
    time.sleep(0.02)
