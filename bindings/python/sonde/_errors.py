"""The exceptions. Each can be pickled, so that it can cross from one test process to another."""

from __future__ import annotations

from typing import Any, Callable

# A message must not take much longer than the search that it is about.
_SECONDS_FOR_MESSAGE = 1


class Error(Exception):
    """The base of sonde's exceptions."""


class InputError(Error, ValueError):
    """A text, name or option is wrong. In a text, `line` and `column` count from 1.

    `file` names the imported file that they are in, if they are not in the text itself.
    """

    file: str | None = None
    line: int | None = None
    column: int | None = None


class Unsupported(InputError):
    """The text is fine, but sonde lacks something that it uses."""


class Unknown(Error):
    """There is no answer.

    `kind` is "limit", "memory", "interrupted" or "too_hard", and the message gives the reason.
    `best` is the best row so far of an optimisation, or the text so far of a run; or None.
    """

    kind: str = "too_hard"
    best: Any = None


class Rejected(Error):
    """The machine does not allow the step, and has stayed where it was.

    From `Machine.run`, `log` has the steps of the shrunk test.
    """

    log: list[dict[str, Any]] | None = None


class Incomplete(Error):
    """Some rows could not be filled. The message has a line for each, with its place and why."""


class Conflict(list[str]):
    """The names of some constraints, with the library's hints on them."""

    def __init__(self, names: list[str], hints: list[str]) -> None:
        super().__init__(names)
        self.hints = hints


class Unsatisfiable(Error):
    """There is no solution."""

    def __init__(self, conflict: list[str] | Callable[[int | None], list[str]]) -> None:
        """Take the conflict, or a function that finds it within so many seconds."""
        super().__init__()
        self._conflict = conflict

    def _conflict_within(self, seconds: int | None) -> list[str]:
        if callable(self._conflict):
            self._conflict = self._conflict(seconds)
        return self._conflict

    def _conflict_if_quick(self) -> list[str]:
        try:
            return self._conflict_within(_SECONDS_FOR_MESSAGE)
        except Exception:  # a limit, or a plug-in that fails on values that break the other rules
            return []

    @property
    def conflict(self) -> list[str]:
        """A set of the constraints that cannot hold, which is found when first read.

        It is minimal, unless the message says that fewer may do.
        """
        return self._conflict_within(None)

    def __str__(self) -> str:
        conflict = self._conflict_if_quick()
        if not conflict:
            return "no solution"
        hints = conflict.hints if isinstance(conflict, Conflict) else []
        return "\n".join([f"no solution: these cannot all hold: {'; '.join(conflict)}", *hints])

    def __reduce__(self) -> tuple[Any, ...]:
        return Unsatisfiable, (self._conflict_if_quick(),)
