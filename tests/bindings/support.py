"""What the tests of the Python package share. Those of the Ruby gem are their twins."""

import itertools
from pathlib import Path

import sonde

HERE = Path(__file__).resolve().parent
x, y, r, s = sonde.Int("x"), sonde.Int("y"), sonde.Real("r"), sonde.String("s")


def value_of(variable, term, *constraints):
    return sonde.Solver().solve([variable], [variable == term, *constraints])[variable.name]


def pigeons(holes=14):
    """No solution, and no quick way to see it."""
    sits = [[sonde.Bool(f"p{i}_{j}") for j in range(holes)] for i in range(holes + 1)]
    apart = [~(a & b) for hole in zip(*sits) for a, b in itertools.combinations(hole, 2)]
    return [*map(sonde.Any, sits), *apart]
