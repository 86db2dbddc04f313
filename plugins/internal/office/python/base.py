"""What every module needs: the error that callers see, and UNO's plain values."""

import json
import re
from collections.abc import Iterator
from typing import Any

import uno

# An object of LibreOffice's. Its interfaces are known only at run time.
Uno = Any

HUNDREDTHS_MM_PER_CM = 1000
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _set_member(self: Uno, name: str, value: object) -> None:
    if name.startswith("__"):
        BaseException.__setattr__(self, name, value)
    else:
        setattr(self.__dict__["value"], name, value)


# The binding takes every attribute of an exception for a UNO member, so that contextlib
# fails on __traceback__. It looks this function up whenever it makes a class.
uno._uno_struct__setattr__ = _set_member


class OfficeError(Exception):
    """Says what happened and what to do. Its text is the tool's error."""


def struct(name: str, **fields: object) -> Uno:
    value = uno.createUnoStruct("com.sun.star." + name)
    for field, content in fields.items():
        setattr(value, field, content)
    return value


def enum(name: str, value: str) -> Uno:
    return uno.Enum("com.sun.star." + name, value)


def properties(**values: object) -> tuple[Uno, ...]:
    return tuple(struct("beans.PropertyValue", Name=name, Value=value) for name, value in values.items())


def elements(container: Uno) -> Iterator[Uno]:
    enumeration = container.createEnumeration()
    while enumeration.hasMoreElements():
        yield enumeration.nextElement()


def quote(text: str, limit: int = 80) -> str:
    """Shows a user's text in a message, on one line and cut."""
    return json.dumps(text[:limit], ensure_ascii=False) + ("..." if len(text) > limit else "")


def count(n: int, noun: str) -> str:
    return f"{n} {noun}" + ("" if n == 1 else "s")


def numbered(items: list[Uno], number: int, noun: str) -> Uno:
    """Returns the item that has a number, counted from 1. The last one is also -1."""
    if not items or (number != -1 and not 1 <= number <= len(items)):
        raise OfficeError(f"there is no {noun} {number}: there are {len(items)}, numbered from 1")
    return items[-1 if number == -1 else number - 1]


def confirm(what: str, got: object, wanted: object) -> None:
    """Holds what was read back against what was asked for."""
    if got != wanted:
        raise OfficeError(f"LibreOffice did not take it: {what} reads back as {got!r:.200}, not {wanted!r:.200}")


def require_printable(value: object) -> None:
    """Refuses arguments with characters that no document can hold."""
    if isinstance(value, str) and (match := _UNPRINTABLE.search(value)):
        raise OfficeError(f"nothing was done: a document cannot hold the character U+{ord(match[0]):04X}; leave it out")
    if isinstance(value, list | dict):
        for part in value.values() if isinstance(value, dict) else value:
            require_printable(part)


def lines_of(text: str) -> list[str]:
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
