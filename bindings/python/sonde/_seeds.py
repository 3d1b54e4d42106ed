"""The seeds of solvers and machines."""

from __future__ import annotations

import itertools
import os
import random

_LIMIT = 2**63
_STEP = 0x1E3779B97F4A7C15


class Seeds:
    """A first seed, and a series of others from it for each purpose."""

    def __init__(self, given: int | str | None) -> None:
        # Python seeds `random` anew after a fork.
        self.first = random.randrange(_LIMIT) if given is None else given
        self._chosen_in = os.getpid() if given is None else None
        self._counters = {"contexts": itertools.count(), "samples": itertools.count(),
                          "runs": itertools.count()}

    def __copy__(self) -> Seeds:
        """Start the same series again."""
        twin = Seeds(self.first)
        twin._chosen_in = self._chosen_in
        return twin

    @property
    def is_inherited(self) -> bool:
        """Whether sonde chose it before a fork, so that another process has it too."""
        return self._chosen_in is not None and self._chosen_in != os.getpid()

    def next(self, purpose: str) -> int | str:
        index = next(self._counters[purpose])
        return (int(self.first) + index * _STEP) % _LIMIT if index else self.first
