"""An object that takes and gives a machine's steps, as the system that the command "run" tests."""

from __future__ import annotations

from collections import deque
from typing import Any, Callable, Iterable, Mapping, Optional, Protocol, Union

from ._system import Crash
from ._values import Row, from_json, row_reader, to_json

# The name of a gate, or a name and its values.
Output = Union[str, tuple[str, Mapping[str, Any]]]
Outputs = Optional[Union[Output, Iterable[Output]]]


class Adapter(Protocol):
    """It may also have `receive(wait)`, which gives one more output or None."""

    def reset(self) -> Outputs:
        """Go to the initial state, and give any outputs that come by themselves there."""

    def send(self, gate: str, values: Row) -> Outputs:
        """Take an input, and give the outputs that it leads to."""


def _line_of(output: Output) -> str:
    if isinstance(output, str):
        return to_json({"gate": output})
    if not isinstance(output, (tuple, list)) or len(output) != 2:
        raise TypeError(f"expected a gate, or a gate and its values, found {output!r}")
    return to_json({"gate": output[0], "values": output[1]})


def _listed(outputs: Any) -> list[Output]:
    """Let a single output stand for a list of one."""
    is_pair = isinstance(outputs, tuple) and len(outputs) == 2 and isinstance(outputs[1], Mapping)
    return [outputs] if is_pair or isinstance(outputs, str) else list(outputs or ())


class AdaptedSystem:
    """An exception of the adapter fails the test, so that it is shrunk. `raised` has the last."""

    def __init__(self, adapter: Adapter, gates: Mapping[str, Any]) -> None:
        self._adapter = adapter
        self._readers = {name: row_reader(parameters) for name, parameters in gates.items()}
        self._lines: deque[str] = deque()
        self.raised: Exception | None = None

    def _outputs(self, call: Callable[..., Any], *arguments: Any) -> list[str]:
        try:
            outputs = _listed(call(*arguments))
        except Exception as error:
            self.raised = error
            raise Crash(f"{type(error).__name__}: {error}") from error
        return [_line_of(output) for output in outputs]

    def start(self) -> None:
        self._lines = deque(map(_line_of, _listed(self._adapter.reset())))

    def send(self, line: str) -> None:
        message = from_json(line.encode())
        if "gate" in message:
            values = self._readers[message["gate"]](message["values"])
            self._lines.extend(self._outputs(self._adapter.send, message["gate"], values))
        else:
            self._lines.extend([*self._late_outputs(0), line])
            self._lines.extend(self._outputs(self._adapter.reset))

    def _late_outputs(self, wait: float) -> list[str]:
        receive = getattr(self._adapter, "receive", None)
        return self._outputs(receive, wait) if receive else []

    def receive(self, wait: float) -> str | None:
        if not self._lines:
            self._lines.extend(self._late_outputs(wait))
        return self._lines.popleft() if self._lines else None
