"""Test data from a JSON Schema."""

from __future__ import annotations

import os
import re
import warnings
from decimal import Decimal
from fractions import Fraction
from typing import Any, Iterable, Iterator, Literal, Mapping, NamedTuple

from . import _library as c
from ._fill import given_json
from ._run import Run
from ._solver import Solver, _Query
from ._source import Source, Text, read
from ._values import from_json

_SCHEMA_NAME = re.compile(r"(?!\s*\{)(.+?\.(?:json|ya?ml))(?:#(.*))?", re.IGNORECASE)


class BoundaryValue(NamedTuple):
    value: Any
    reasons: list[str]


class InvalidValue(NamedTuple):
    value: Any
    breaks: str
    how: str


class BadValue(NamedTuple):
    """`position` counts from 0."""

    position: int
    value: Any
    breaks: list[str]


def _with_floats(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_floats(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_floats(item) for item in value]
    return float(value) if isinstance(value, Decimal) else value


def _with_decimals(value: Any) -> Any:
    """A number that JSON lacks must not go as its text, which would pass for a string."""
    if isinstance(value, Mapping):
        return {key: _with_decimals(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_with_decimals(item) for item in value]
    if isinstance(value, Fraction):
        places = value.denominator.bit_length()
        units = value * 10**places
        if units.denominator == 1:
            return Decimal(f"{units}e-{places}")
    elif not isinstance(value, (float, Decimal)) or Decimal(value).is_finite():
        return value
    raise ValueError(f"JSON has no number {value}")


def _source_of(given: Text | Mapping[str, Any] | bool) -> tuple[Source, str | None]:
    """Return the text, under a name that marks it as a schema, and the fragment of its path."""
    if isinstance(given, Source):
        return given, None
    if isinstance(given, (Mapping, bool)):
        return Source(given_json(_with_decimals(given)), "<schema>.json"), None
    named = _SCHEMA_NAME.fullmatch(os.fspath(given))
    if named:
        return read(named[1]), named[2]
    return (Source(given, "<schema>.json") if isinstance(given, str) else read(given)), None


def _one_count(count: int | None, n: int | None) -> int | None:
    if count is not None and n is not None:
        raise TypeError("give `count` or `n`, not both")
    return n if count is None else count


class Schema:
    """A JSON Schema, or one schema of an OpenAPI file. Each question reads it anew.

    Further keywords of a question are the command's flags, as for `sonde.run`.
    """

    def __init__(self, schema: Text | Mapping[str, Any] | bool, pointer: str | None = None, *,
                 draft: int | str | None = None,
                 message: Literal["request", "response"] | None = None,
                 assert_formats: bool = False, floats: bool = False,
                 rules: str | os.PathLike[str] | None = None, **options: Any) -> None:
        """Take a path, which may have a fragment, a text or a dict; and a solver's options.

        A number with a fraction is a `Decimal`, or with `floats` the nearest `float`.
        `rules` is a file of further rules for each question that names none itself.
        """
        self._source, fragment = _source_of(schema)
        if pointer is not None and fragment is not None:
            raise ValueError("give the pointer after a # or as an argument, not both")
        self._flags = {"pointer": fragment if pointer is None else pointer, "draft": draft,
                       "message": message, "assert_formats": assert_formats, "rules": rules}
        self._floats = floats
        self._solver = Solver(**options)

    def run(self, command: str, data: str | None = None, /, **flags: Any) -> Run:
        """Like `sonde.run`, for the command's text, notes and totals."""
        flags = {**self._flags, **flags}
        if flags.get("rules") is not None:
            flags["rules"] = os.fspath(flags["rules"])
        query = _Query(self._solver, None, ())
        return Run(query, command, self._source, data, flags)

    def _rows(self, command: str, data: str | None = None, /, **flags: Any) -> Iterator[Any]:
        run = self.run(command, data, **flags)
        heard: set[str] = set()

        def warn(notes: list[str]) -> None:
            for note in notes:
                if note not in heard and (command == "sample" or "warning: " in note):
                    warnings.warn(note, RuntimeWarning, stacklevel=2)
            heard.update(notes)

        rows = (from_json(line.encode()) for line in run._run(warn))
        return map(_with_floats, rows) if self._floats else rows

    def sample(self, count: int | None = None, **flags: Any) -> Iterator[Any]:
        """Draw random values, without end unless there is a `count`."""
        count = _one_count(count, flags.pop("n", None))
        return self._rows("sample", n=c.MOST_ROWS if count is None else count, **flags)

    def min(self, **flags: Any) -> Any:
        return list(self._rows("min", **flags))[0]

    def max(self, **flags: Any) -> Any:
        return list(self._rows("max", **flags))[0]

    def enumerate(self, count: int | None = None, **flags: Any) -> Iterator[Any]:
        """List each value once. Without a `count` there must be finitely many."""
        count = _one_count(count, flags.pop("n", None))
        return self._rows("enumerate", n=count, **flags)

    def boundary(self, **flags: Any) -> Iterator[BoundaryValue]:
        """List a few valid values that together touch every edge."""
        return (BoundaryValue(row["value"], row["sonde"]["why"])
                for row in self._rows("boundary", **flags))

    def invalid(self, **flags: Any) -> Iterator[InvalidValue]:
        """List values that each break one keyword, which is named by its pointer."""
        return (InvalidValue(row["value"], row["sonde"]["breaks"], row["sonde"]["why"])
                for row in self._rows("invalid", **flags))

    def cover(self, **flags: Any) -> Iterator[Any]:
        """List few valid values that hold every feasible combination of `strength` choices."""
        return (row["value"] for row in self._rows("cover", **flags))

    def check(self, values: Iterable[Any], **flags: Any) -> list[BadValue]:
        """Return those of the values that are not valid."""
        if isinstance(values, (str, bytes, Mapping)):
            raise TypeError(f"expected a list of values, found {type(values).__name__}")
        given = list(values)
        lines = "".join(given_json({"value": value, "sonde": {}}) + "\n"
                        for value in _with_decimals(given))
        notes = [row["sonde"] for row in self._rows("check", lines, **flags)] if given else []
        return [BadValue(bad["row"] - 1, given[bad["row"] - 1], bad["breaks"]) for bad in notes]
