"""Paths as callers write them. A relative one starts in the home directory."""

import os
from pathlib import Path

from base import OfficeError, quote


def absolute(path: str) -> Path:
    if not path or "\0" in path or len(os.fsencode(path)) > 4000 or "://" in path:
        raise OfficeError(f"{quote(path)} is not the path of a file")
    return Path(os.path.normpath(Path.home() / os.path.expanduser(path)))


def existing(path: str) -> Path:
    file = absolute(path)
    if not os.path.isfile(file):
        raise OfficeError(f"there is no file {quote(str(file), 300)}")
    if not os.access(file, os.R_OK):
        raise OfficeError(f"{file} may not be read")
    return file
