"""Stepping a state machine beside a running system."""

from __future__ import annotations

import threading
import warnings
from ctypes import byref, c_char_p
from typing import Any, Literal, Mapping, NamedTuple

from . import _library as c
from ._adapter import AdaptedSystem, Adapter
from ._context import Alarm, Context
from ._errors import InputError, Rejected
from ._fill import Data
from ._library import quick, slow
from ._run import Run
from ._seeds import Seeds
from ._solver import look_up, run, without_none
from ._source import Text, text_of
from ._values import Row, encode, from_json, row_reader, to_json

_CHOICES = {"any": c.ANY, "min": c.MIN, "max": c.MAX, "random": c.RANDOM, "boundary": c.BOUNDARY}


class Transition(NamedTuple):
    name: str
    gate: str
    direction: Literal["input", "output"]


class Machine:
    """Tracks every state that a model can be in."""

    def __init__(self, text: Text, name: str | None = None, **options: Any) -> None:
        """Start the machine or system of this name; by default the last system or only machine."""
        self._seeds = Seeds(options.get("seed"))
        self._lock = threading.RLock()
        self._alarm = Alarm()
        self._context = Context(without_none({**options, "seed": self._seeds.first}), self._alarm)
        source = text_of(text)
        self._source, self._options = source, {**options, "main": name}
        self._context.import_for(source)
        self._context.status(slow.machine_load, encode(source),
                             None if name is None else encode(name))
        for line in self._context.lines(slow.get_warnings):
            warnings.warn(line, RuntimeWarning, stacklevel=2)
        described = from_json(self._context.text(quick.machine_describe))
        self._gates = {name: gate["parameters"] for name, gate in described["gates"].items()}
        self._gate_of: dict[str, str] = described["transitions"]
        self._read_state = row_reader(described["state"])

    @property
    def seed(self) -> int:
        self._renew_seed()
        return int(self._seeds.first)

    def _renew_seed(self) -> None:
        with self._lock:
            if self._seeds.is_inherited:
                self._seeds = Seeds(None)
                self._context.set_option("seed", self._seeds.first)

    def interrupt(self) -> None:
        """From another thread: make the call that is running raise Unknown."""
        self._alarm.count += 1

    def _status(self, function: Any, *arguments: Any) -> int:
        with self._lock:
            self._context.listen()
            return self._context.status(function, *arguments)

    def _json(self, function: Any) -> Any:
        with self._lock:
            self._context.listen()
            return from_json(self._context.text(function))

    def states(self) -> list[Row]:
        return [self._read_state(state) for state in self._json(slow.machine_states)]

    def fireable(self) -> list[Transition]:
        return [Transition(found["transition"], found["gate"], found["direction"])
                for found in self._json(slow.machine_fireable)]

    def choose(self, transition: Transition | str,
               choice: Literal["any", "min", "max", "random", "boundary"] = "random") -> Row | None:
        """Find parameters with which a transition can fire now, if it can, and take no step."""
        name = transition.name if isinstance(transition, Transition) else transition
        found = c_char_p()
        with self._lock:
            self._renew_seed()
            self._status(slow.machine_choose, encode(name), look_up(_CHOICES, choice), byref(found))
            if found.value is None:
                return None
            values = from_json(found.value)
        gate = self._gate_of.get(name) or next(
            gate for whole, gate in self._gate_of.items() if whole.partition(".")[2] == name)
        return row_reader(self._gates[gate])(values)

    def step(self, gate: str, parameters: Mapping[str, Any] | None = None, /, **more: Any) -> None:
        """Take an input that was sent or an output that was seen, or raise Rejected.

        A step past a bound of the model raises Unknown, since the system may be right.
        """
        values = {**(parameters or {}), **more}
        for name in values:
            if name not in self._gates.get(gate, values):
                raise InputError(f"'{gate}' has no parameter '{name}'")
        written = to_json(values)
        if self._status(slow.machine_step, encode(gate), written.encode()) == c.REJECTED:
            raise self._rejection(f"{gate} {written}" if values else gate)

    def silence(self) -> None:
        """Take the observation that no output comes, or raise Rejected or Unknown."""
        if self._status(slow.machine_silence) == c.REJECTED:
            raise self._rejection("silence")

    def back(self) -> bool:
        """Undo the last step or silence, and say whether there was one."""
        return self._status(slow.machine_back) == c.OK

    def run(self, adapter: Adapter, suite: Data | None = None, **flags: Any) -> Run:
        """Test a system online, or with a stored suite, as the command "run" does.

        A failure raises Rejected, and an open verdict Unknown. The machine's own state stays.
        """
        system = AdaptedSystem(adapter, self._gates)
        seed = flags.pop("seed", None)
        outcome = run("run", self._source, suite, system=system,
                      **{**self._options, **flags, "name_cases": 1,
                         "seed": self.seed if seed is None else seed})
        if outcome.passed:
            return outcome
        rejected = Rejected("\n".join(outcome.notes))
        rejected.log = list(outcome)
        raise rejected from system.raised

    def _rejection(self, what: str) -> Rejected:
        with self._lock:
            expected = self._context.text(slow.machine_expected).decode()
        return Rejected(f"the model does not allow {what} in {to_json(self.states()[:3])}; "
                        f"expected {expected}")
