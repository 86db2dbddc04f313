"""The worker of the office plugins: one JSON request a line on stdin, one answer a line on stdout.

It stays between calls, since LibreOffice calls back into it to undo what it does not record itself.
"""

import functools
import json
import os
import sys
import threading
import traceback
from typing import Any

try:
    import uno  # noqa: F401 (it makes com.sun.star importable)
except ImportError:
    os._exit(3)  # the Go side explains

from com.sun.star.lang import DisposedException
from com.sun.star.uno import Exception as UnoException

import tools
from base import OfficeError, require_printable
from call import Call

_output = threading.Lock()
_calls: dict[int, Call] = {}


def answer(number: int, **outcome: str) -> None:
    with _output:
        print(json.dumps({"id": number, **outcome}), flush=True)


def fail(number: int, text: str) -> None:
    answer(number, error=text)


def run(request: dict[str, Any], call: Call) -> None:
    number, arguments = request["id"], request["arguments"]
    arguments.pop("window", None)  # the Go side has made the call's windows of it
    try:
        require_printable(arguments)
        answer(number, text=tools.TOOLS[request["tool"]](call, **arguments))
    except OfficeError as error:
        fail(number, str(error))
    except DisposedException:
        fail(number, "the document or LibreOffice was closed during the call; see what is open")
    except UnoException as error:
        fail(number, f"LibreOffice refused: {type(error).__name__} {error.Message:.300}")
    except Exception:
        fail(number, "a bug in the office plugin:\n" + traceback.format_exc(limit=-3))
    finally:
        del _calls[number]


def serve() -> None:
    for line in sys.stdin.buffer:
        request = json.loads(line)
        number = request["id"]
        if request.get("cancel"):
            if running := _calls.get(number):
                running.cancel()
            continue
        call = _calls[number] = Call(request.get("windows", []), functools.partial(fail, number))
        threading.Thread(target=run, args=(request, call), daemon=True).start()
    for call in list(_calls.values()):
        call.cancel()
    os._exit(0)  # the bridge's threads would hold up a normal exit


serve()
