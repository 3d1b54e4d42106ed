"""Tiny problems from Python and Ruby, beside Z3's Python binding. See tiny_python.py."""
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Optional, Sequence

from common import BENCH, BUILD, Failure, print_table
from tiny import figure

TURNS = 3  # so that a slow spell of the machine does not fall on one side only
WORKERS = {"python": [sys.executable, "-B", str(BENCH / "tiny_python.py")],
           "ruby": ["ruby", str(BENCH / "tiny_ruby.rb")]}


def python_with_z3() -> str:
    """Z3_PYTHON, else the Python beside the z3 on PATH, else this one, else the system's."""
    program = shutil.which("z3")
    beside = str(Path(program).resolve().parent / "python3") if program else None
    for python in os.environ.get("Z3_PYTHON"), beside, sys.executable, "/usr/bin/python3":
        if python and shutil.which(python):
            if subprocess.run([python, "-c", "import z3"], capture_output=True).returncode == 0:
                return python
    raise Failure("no Python has Z3's binding: install python3-z3, or set Z3_PYTHON")


def run(command: Sequence[str]) -> dict[str, float]:
    """A worker prints lines of a label and a number."""
    bindings = BENCH.parent / "bindings"
    places = {"SONDE_LIBRARY": str(BUILD / "include" / "libsonde.so"),
              "PYTHONPATH": str(bindings / "python"), "RUBYLIB": str(bindings / "ruby" / "lib")}
    done = subprocess.run(command, env={**os.environ, **places}, capture_output=True, text=True)
    if done.returncode != 0:
        raise Failure(f"{command[0]}: {done.stderr.strip()}")
    lines = (line.rpartition(" ") for line in done.stdout.splitlines())
    return {label: float(number) for label, _, number in lines}


def report_times(languages: Sequence[str]) -> None:
    commands = [[python_with_z3(), *WORKERS["python"][1:], "z3"],
                *([*WORKERS[language], "sonde"] for language in languages)]
    turns = [[run(command) for command in commands] for _ in range(TURNS)]
    z3, *own = ({label: min(times[label] for times in runs) for label in runs[0]}
                for runs in zip(*turns))
    print_table("Microseconds to state, solve and read, in the best batch",
                ["workload", *languages, "Z3", *(f"Z3 / {language}" for language in languages)],
                ([label, *(figure(times[label]) for times in (*own, z3)),
                  *(figure(z3[label] / times[label]) for times in own)] for label in z3))


def report_memory(languages: Sequence[str], solves: int) -> None:
    peaks = [run([*WORKERS[language], "memory", str(solves)]) for language in languages]
    print_table("Peak MB of the process, with a new solver for every tenth solve",
                ["solves", *languages],
                ([f"{int(label):,}", *(f"{peak[label] / 1024:.1f}" for peak in peaks)]
                 for label in peaks[0]))


def report(only: Optional[str], solves: Optional[int]) -> None:
    languages = [only] if only else list(WORKERS)
    if solves:
        report_memory(languages, solves)
    else:
        report_times(languages)
