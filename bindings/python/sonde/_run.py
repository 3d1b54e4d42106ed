"""Any command of the program, run by the library."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, Callable, Iterator, Mapping, NamedTuple

from . import _library as c
from ._context import flag_texts
from ._errors import Conflict, Error, InputError, Unknown, Unsatisfiable
from ._library import quick, slow
from ._system import SERVE, Server
from ._values import Row, encode, from_json

if TYPE_CHECKING:
    from ._solver import _Query

_CONTEXT_OPTIONS = ("seed", "timeout", "work", "memory", "name_cases")


class _Ending(NamedTuple):
    status: int
    notes: list[str]
    totals: dict[str, int]
    error: Error | None


class Run:
    """What a command prints. No work is done until it is read.

    A loop keeps no rows, so a later reading runs the command again, with the same seed. Once `text`
    has been read, everything comes from that.
    """

    def __init__(self, query: _Query, command: str, source: str | None, data: str | None,
                 keywords: Mapping[str, Any]) -> None:
        given = {name: value for name, value in keywords.items()
                 if value is not None and value is not False}
        self._options = {name: given.pop(name) for name in _CONTEXT_OPTIONS if name in given}
        if "seed" not in self._options:
            self._options["seed"] = query.seeds.next("runs")
        self._system, self._junit = given.pop("system", None), given.get("junit")
        if self._junit is not None:
            given["junit"] = os.fspath(self._junit)
        self._flags = flag_texts(given)
        self._texts = [encode(command), *(None if t is None else encode(t) for t in (source, data))]
        self._source = source
        self._query = query
        self._kept: list[str] | None = None
        self._ending: _Ending | None = None

    def __iter__(self) -> Iterator[Row]:
        for line in self.lines():
            if not line.startswith("{"):
                raise InputError(f"expected a row as JSON, found {line!r}: read text or lines()")
            yield from_json(line.encode())

    def lines(self) -> Iterator[str]:
        """Give the output line by line, without the newlines."""
        return self._run() if self._kept is None else iter(self._kept)

    def _run(self, hear: Callable[[list[str]], None] | None = None) -> Iterator[str]:
        """`hear` gets the notes so far before the first line, and all of them after the last."""
        context = self._query.in_new_context(True, **{"name_cases": 0, **self._options})
        context.import_for(self._source)
        context.start_command(self._texts, self._flags)
        if self._system is not None:
            server = Server(self._system, self._junit, context._watch)
            context.status(quick.set_system, SERVE, server)
        status, line = context.next_line()
        if hear and status == c.OK:
            hear(context.lines(quick.get_notes))
        while status == c.OK:
            yield line
            context.raise_if_interrupted()
            status, line = context.next_line()
        error = context.error() if status in (c.UNKNOWN, c.ERROR) else None
        if status == c.UNSAT:
            error = Unsatisfiable(
                Conflict(context.lines(slow.get_conflict), context.lines(slow.get_warnings)))
        self._ending = _Ending(status, context.lines(quick.get_notes),
                               from_json(context.text(quick.get_totals)), error)
        if error:
            raise error
        if hear:
            hear(self._ending.notes)

    @property
    def text(self) -> str:
        """The whole output, such as a suite, the replies to a script, or DOT."""
        lines: list[str] = []
        try:
            lines.extend(self.lines())
        except Unknown as unknown:
            unknown.best = "".join(line + "\n" for line in lines) or None
            raise
        self._kept = lines
        return "".join(line + "\n" for line in lines)

    def _ended(self, raises: bool = True) -> _Ending:
        try:
            if self._ending is None:
                self._kept = list(self._run())
        except Error:
            if self._ending is None:
                raise
        assert self._ending
        if raises and self._ending.error:
            raise self._ending.error
        return self._ending

    @property
    def notes(self) -> list[str]:
        """What the command says beside its rows, such as its summary; also if it has raised."""
        return self._ended(raises=False).notes

    @property
    def totals(self) -> dict[str, int]:
        """The figures of the summary, by name."""
        return self._ended().totals

    @property
    def passed(self) -> bool:
        """Whether the program would exit with 0: no row was bad, and no test failed."""
        return self._ended().status == c.END

    @property
    def seed(self) -> int:
        return int(self._options["seed"])

    def interrupt(self) -> None:
        """From another thread: make it raise Unknown, and with it its solver's other searches."""
        self._query.alarm.count += 1
