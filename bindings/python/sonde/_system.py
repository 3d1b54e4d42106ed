"""A Python object as the system that the command "run" tests."""

from __future__ import annotations

import ctypes
import os
from typing import Any, Protocol

from . import _library as c

_START, _SEND, _RECEIVE, _STOP, _REPORT = range(5)
_GIVE_UP, _SERVED, _SILENT, _CRASHED = range(4)


class System(Protocol):
    """Takes and gives lines of JSON, as a program would. It may have `start` and `stop` too."""

    def send(self, line: str) -> None:
        """Take a line."""

    def receive(self, wait: float) -> str | None:
        """Give the next line, or None if there is none within so many seconds."""


class Crash(Exception):
    """From `send` or `receive`: the test fails, and the system is started again.

    Any other exception ends the run, and comes out of it.
    """


class Server:
    """Answers the library for one context. `watch.raised` gets what the system raises."""

    def __init__(self, system: System, junit: str | os.PathLike[str] | None, watch: Any) -> None:
        self._system = system
        self._junit = junit
        self._watch = watch
        self._answer = b""  # must outlive the callback

    def _serve(self, request: int, line: bytes, wait: float) -> tuple[int, str]:
        try:
            if request == _SEND:
                self._system.send(line.decode())
            elif request == _RECEIVE:
                answer = self._system.receive(wait)
                return (_SILENT, "") if answer is None else (_SERVED, answer)
            elif request == _REPORT and self._junit is not None:
                with open(self._junit, "wb") as file:
                    file.write(line)
            elif request in (_START, _STOP):
                getattr(self._system, "start" if request == _START else "stop", lambda: None)()
        except Crash as crash:
            return _CRASHED, str(crash)
        return _SERVED, ""

    def answer(self, request: int, line: bytes, wait: float, place: Any) -> int:
        try:
            reply, text = self._serve(request, line, wait)
            self._answer = text.replace("\0", "\\0").encode(errors="backslashreplace")
            place[0] = ctypes.cast(ctypes.c_char_p(self._answer), ctypes.c_void_p)
            return reply
        except BaseException as error:
            if self._watch.raised is None:
                self._watch.raised = error
            return _GIVE_UP


SERVE = c.Serve(Server.answer)
