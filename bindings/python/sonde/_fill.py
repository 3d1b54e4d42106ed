"""Typed rows from the commands that keep keys unique or complete the caller's rows."""

from __future__ import annotations

import ctypes
import json
import os
import warnings
from collections import deque
from decimal import Decimal
from typing import TYPE_CHECKING, Any, Iterable, Iterator, Mapping, Union

from . import _library as c
from ._context import flag_texts
from ._errors import Conflict, Incomplete, Unsatisfiable
from ._library import quick, slow
from ._source import Text, text_of
from ._values import Row, from_json, to_json

if TYPE_CHECKING:
    from ._solver import _Query

Data = Union[Text, Iterable[Mapping[str, Any]]]

_NUMBER = "sonde.row"  # a column that the command carries, and that leads back to the caller's row


def given_json(value: Any) -> str:
    """The library judges the values, so one that JSON lacks, such as a UUID, goes as its text."""
    if isinstance(value, Mapping):
        return "{%s}" % ",".join(
            f"{json.dumps(key if isinstance(key, str) else given_json(key).strip(chr(34)))}:"
            + given_json(item) for key, item in value.items())
    if isinstance(value, (list, tuple)):
        return "[%s]" % ",".join(map(given_json, value))
    try:
        return to_json(Decimal(repr(value)) if type(value) is float else value)
    except (TypeError, ValueError):
        return json.dumps(str(value))


def data_text(data: Data | None) -> str | None:
    """A path stands for its file, and dicts for their lines of JSON."""
    if data is None:
        return None
    if isinstance(data, (str, os.PathLike)):
        return text_of(data)
    if isinstance(data, (bytes, Mapping)) or not isinstance(data, Iterable):
        raise TypeError(f"expected a str, a Path or dicts as the data, found {type(data).__name__}")
    lines = []
    for row in data:
        if not isinstance(row, Mapping):
            raise TypeError(f"expected a row as a dict, found {type(row).__name__}")
        lines.append(given_json(row) + "\n")
    return "".join(lines)


class Feed:
    """Hands the caller's rows to the library, and keeps those that it has not finished."""

    def __init__(self, rows: Iterable[Mapping[str, Any]]) -> None:
        if isinstance(rows, (str, bytes, Mapping)):
            raise TypeError(f"expected an iterable of dicts, found {rows!r}")
        self._rows = enumerate(rows)
        self._waiting: deque[tuple[int, Mapping[str, Any]]] = deque()
        self._line = ctypes.create_string_buffer(1)
        self.raised: BaseException | None = None

    def read(self) -> int | None:
        """An exception cannot cross the library, so it ends the rows, and is raised after them."""
        try:
            for number, row in self._rows:
                if not isinstance(row, Mapping):
                    raise TypeError(f"expected a row as a dict, found {row!r}")
                self._waiting.append((number, dict(row)))
                line = given_json({**row, _NUMBER: number}) + "\n"
                self._line = ctypes.create_string_buffer(line.encode())
                return ctypes.addressof(self._line)
        except BaseException as error:
            self.raised = error
        return None

    def given_for(self, values: Row) -> Mapping[str, Any]:
        number = values.pop(_NUMBER)
        while self._waiting[0][0] < number:
            self._waiting.popleft()
        return self._waiting[0][1]


_READER = c.Reader(Feed.read)
ctypes.pythonapi.Py_IncRef(ctypes.py_object(_READER))  # as for the watcher


def command_rows(query: _Query, command: str, seed: int | str, flags: Mapping[str, Any],
                 feed: Feed | None = None, is_endless: bool = False) -> Iterator[Row]:
    context = query.in_new_context(True, seed=seed)
    context.start_command([command.encode(), None, None], flag_texts(flags))
    if feed:
        context.status(quick.stream_data, _READER, feed)
    status, line = context.next_line()
    told = 0 if feed or status != c.OK else _warn(context.lines(quick.get_notes))
    while status == c.OK:
        values = from_json(line.encode())
        yield context.typed(values, query.names, feed.given_for(values) if feed else {})
        context.listen()
        status, line = context.next_line()
    if feed and feed.raised:
        quick.error(context.pointer)
        raise feed.raised
    if status in (c.UNKNOWN, c.ERROR):
        raise context.error()
    if status == c.UNSAT:
        raise Unsatisfiable(
            Conflict(context.lines(slow.get_conflict), context.lines(slow.get_warnings)))
    notes = context.lines(quick.get_notes)
    if status == c.REJECTED:
        raise Incomplete("\n".join(notes))
    if not is_endless:
        _warn(notes[told:])


def _warn(notes: list[str]) -> int:
    for note in notes:
        warnings.warn(note, RuntimeWarning, stacklevel=3)
    return len(notes)
