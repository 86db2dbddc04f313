"""Answers the campaign from inside a form, through two files in the directory that is the first argument.

A request is one line: ID OP DELAY LENGTH, with times in ms. The reply is the ID, and a NAME=VALUE line for each part of the state.
"""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

SIZES = ["Small", "Medium", "Large", "Extra large"]
ITEMS = [f"Item {n}" for n in range(1, 41)]


class Witness:
    def __init__(self, state: Callable[[], dict[str, object]], dialog: Callable[[bool], object]) -> None:
        self.state, self.dialog = state, dialog
        self.freeze: Callable[[float], object] = time.sleep
        self.clicks: dict[str, int] = {}
        self.answered = ""
        self.due: tuple[float, str, float] | None = None

    def clicked(self, name: str) -> None:
        self.clicks[name] = self.clicks.get(name, 0) + 1

    def poll(self) -> bool:
        """Call it often, from the main loop. It returns True, which keeps a GLib timer going."""
        if self.due and time.monotonic() >= self.due[0]:
            (_, op, length), self.due = self.due, None
            self.freeze(length) if op == "freeze" else self.dialog(True)
        folder = Path(sys.argv[1])
        number, op, delay, millis = (folder / "request").read_text().split()
        if number == self.answered:
            return True
        self.answered = number
        if op == "dismiss":
            self.dialog(False)
        elif op != "state":
            self.due = (time.monotonic() + int(delay) / 1000, op, int(millis) / 1000)
        state = {**self.state(), **self.clicks, "pending": bool(self.due)}
        lines = [f"{k}={str(v).lower() if isinstance(v, bool) else v}".replace("\n", "\\n") for k, v in state.items()]
        (folder / "reply.new").write_text("\n".join([number, *lines]), encoding="utf-8")
        os.replace(folder / "reply.new", folder / "reply")
        return True
