"""sonde finds test data that satisfies constraints.

>>> x, y = Int("x"), Int("y")
>>> Solver().solve([x, y], [x + y == 10, x >= 0, y >= 0], "min")
{'x': 0, 'y': 10}
"""

from ._errors import Error, Incomplete, InputError, Rejected, Unknown, Unsatisfiable, Unsupported
from ._given import given, shrink
from ._library import quick as _quick
from ._machine import Machine, Transition
from ._plugins import Computed, Plugin, Predicate, View
from ._run import Run
from ._schema import BadValue, BoundaryValue, InvalidValue, Schema
from ._solver import Bound, BoundaryRow, InvalidRow, Optimum, Solver, run
from ._source import Source, read
from ._system import Crash
from ._terms import (All, Any, Bits, BitsConstant, Bool, Date, DateTime, Decimal, Distinct, Enum,
                     If, Int, Real, String, Sum, Term, Time, Variable)
from ._values import Row

__version__: str = _quick.version().decode()

__all__ = [
    "All", "Any", "BadValue", "Bits", "BitsConstant", "Bool", "Bound", "BoundaryRow",
    "BoundaryValue", "Computed", "Crash", "Date", "DateTime", "Decimal", "Distinct", "Enum",
    "Error", "If", "Incomplete", "InputError", "Int", "InvalidRow", "InvalidValue", "Machine",
    "Optimum", "Plugin", "Predicate", "Real", "Rejected", "Row", "Run", "Schema", "Solver",
    "Source", "String", "Sum", "Term", "Time", "Transition", "Unknown", "Unsatisfiable",
    "Unsupported", "Variable", "View", "given", "read", "run", "shrink",
]

for _exception in Error, Incomplete, InputError, Rejected, Unknown, Unsatisfiable, Unsupported:
    _exception.__module__ = __name__  # as tracebacks show it
