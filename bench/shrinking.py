"""Ten planted bugs in pricing.py: how soon sonde and Hypothesis find each, and how small a row.

Both call the same test, which compares the price with that of the function without the bug. A row's
size is its number of lines and coupons, and then the bits of all its inputs; see the worker.
"""
import json
import os
import subprocess
import sys
from statistics import geometric_mean, median_low
from typing import Any

from common import BENCH, BUILD, Failure, print_table
from pricing import BUGS

SEEDS, EXAMPLES = 5, 3000

Trial = dict[str, Any]


def trials_of(tool: str, python: str, seeds: int, examples: int) -> list[Trial]:
    places = {"SONDE_LIBRARY": str(BUILD / "include" / "libsonde.so"),
              "PYTHONPATH": str(BENCH.parent / "bindings" / "python")}
    worker = [python, "-B", str(BENCH / "shrinking_worker.py"), tool, str(seeds), str(examples)]
    run = subprocess.run(worker, env={**os.environ, **places}, cwd=BUILD, capture_output=True,
                         text=True)
    if run.returncode != 0:
        raise Failure(f"{python} could not run {tool}: {run.stderr.strip().splitlines()[-1]}")
    return [json.loads(line) for line in run.stdout.splitlines()]


def finds(trials: list[Trial], bug: str) -> list[Trial]:
    return [trial for trial in trials if trial["bug"] == bug and trial["first"]]


def usual_first(found: list[Trial]) -> float:
    return geometric_mean(trial["first"] for trial in found)


def usual_size(found: list[Trial]) -> list[int]:
    return median_low(trial["size"] for trial in found)


def cells(found: list[Trial]) -> list[str]:
    if not found:
        return ["0", "", "", ""]
    return [str(len(found)), f"{usual_first(found):.1f}", "{}, {}".format(*usual_size(found)),
            str(median_low(trial["calls"] - trial["first"] for trial in found))]


def usual_cost(trials: list[Trial]) -> float:
    """A seed that misses its bug counts with all the examples that it ran."""
    return geometric_mean(trial["first"] or trial["calls"] for trial in trials)


def compare(ours: list[Trial], theirs: list[Trial]) -> None:
    columns = ["seeds", "examples", "size", "calls"]
    print_table("Seeds that find the bug; for those, examples until then (geometric mean), size of "
                "the shrunk row and calls to shrink it (medians)",
                ["bug", *(f"{tool} {c}" for tool in ("sonde", "Hypothesis") for c in columns)],
                [[bug, *cells(finds(ours, bug)), *cells(finds(theirs, bug))] for bug in BUGS])
    pairs = [(finds(ours, bug), finds(theirs, bug)) for bug in BUGS]
    both = [(a, b) for a, b in pairs if a and b]
    print(f"\nOnly Hypothesis finds {sum(bool(b) and not a for a, b in pairs)}, and only sonde "
          f"{sum(bool(a) and not b for a, b in pairs)}.")
    if both:
        ratio = geometric_mean(usual_first(b) / usual_first(a) for a, b in both)
        larger = sum(usual_size(a) > usual_size(b) for a, b in both)
        print(f"On the {len(both)} that both find, Hypothesis needs {ratio:.1f} times the "
              f"examples, and sonde's row is larger for {larger}.")
    print(f"Over all bugs and seeds, misses included, Hypothesis needs "
          f"{usual_cost(theirs) / usual_cost(ours):.1f} times the examples.")


def report(python: str, seeds: int, examples: int) -> None:
    theirs = trials_of("hypothesis", python, seeds, examples)
    compare(trials_of("sonde", sys.executable, seeds, examples), theirs)
