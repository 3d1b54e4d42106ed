#!/usr/bin/env python3
"""Coverage, fault detection and time of sonde's suites for a folder of Lustre models.

Suites are scored by `sonde mutate`, with another seed than they were made with. If the folder has a
baseline.tsv, its column `steps` gives each model's --max-steps, and `jkind_seconds` a time to
compare with.
"""
import argparse
import csv
import os
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, mean, median
from typing import Sequence

from common import SONDE, Failure, print_table, problem_files

GOALS = r"(\d+) goals?: (\d+) covered, (\d+) proved unreachable, (\d+) not reached"

# The options that switch each technique off, and whether it belongs to the search for faults.
TECHNIQUES: list[tuple[str, list[str], bool]] = [
    ("nothing", [], False),
    ("simulation towards goals", ["simulation-work=0"], False),
    ("solving for goals", ["solve=0"], False),
    ("induction", ["induction=0"], False),
    ("invariants from simulation", ["invariants=0"], False),
    ("varying earlier tests", ["feedback=0"], False),
    ("boundary values", ["edges=0"], False),
    ("scrambling free inputs", ["scrambles=0"], False),
    ("extending tests to an output", ["observe=0"], False),
    ("nothing", [], True),
    ("the whole search for faults", ["mutants=0"], True),
    ("exposing mutants by simulation", ["hunt-work=0"], True),
    ("exposing mutants by solving", ["miter-work=0"], True),
    ("varying earlier tests", ["feedback=0"], True),
    ("boundary values", ["edges=0"], True),
    ("local search on the suite", ["refine-work=0"], True),
    ("exposing each mutant again", ["detections=1"], True),
]


@dataclass
class Model:
    path: Path
    cover: str
    steps: int
    peer_seconds: float


@dataclass
class Suite:
    goals: list[int]  # all, covered, unreachable, not reached
    steps: int
    exposed: float  # percent
    seconds: float
    megabytes: float


def find(pattern: str, notes: str) -> list[int]:
    found = re.search(pattern, notes)
    if not found:
        raise Failure(f"sonde said: {notes}")
    return [int(number) for number in found.groups()]


def notes_of(*arguments: str) -> str:
    done = subprocess.run([SONDE, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
                          text=True)
    if done.returncode:
        raise Failure(f"sonde {' '.join(arguments)}: {done.stderr}")
    return done.stderr


def make_suite(model: Model, faults: bool, options: Sequence[str] = ()) -> Suite:
    command = [SONDE, "tests", str(model.path), "--cover", model.cover, "--seed", "1"]
    command += ["--max-steps", str(model.steps)] if faults else []
    command += [word for option in options for word in ("--option", f"lustre.{option}")]
    with tempfile.NamedTemporaryFile(suffix=".jsonl") as suite:
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=suite, stderr=subprocess.PIPE, text=True) as process:
            notes = process.stderr.read() if process.stderr else ""
            used = os.wait4(process.pid, 0)[2]
        seconds = time.perf_counter() - start
        replay = [str(model.path), suite.name]
        confirmed = notes_of("simulate", *replay)
        scored = notes_of("mutate", *replay, "--seed", "2")
    goals = find(GOALS, notes)
    if find(r"covers (\d+) of", confirmed)[0] < goals[1]:
        raise Failure(f"{model.path.name} does not replay: {confirmed}")
    exposed, mutants = find(r"exposes (\d+) of (\d+)", scored)
    return Suite(goals, find(r"steps: (\d+)", notes)[0], 100 * exposed / max(mutants, 1), seconds,
                 used.ru_maxrss / 1024)


def report_models(models: Sequence[Model], faults: bool) -> None:
    suites = [make_suite(model, faults) for model in models]
    print_table("With --max-steps" if faults else "Without --max-steps",
                ["model", "goals", "covered", "unreachable", "not reached", "steps", "exposed %",
                 "seconds", "MB"],
                [[model.path.stem, *map(str, s.goals), str(s.steps), f"{s.exposed:.1f}",
                  f"{s.seconds:.2f}", f"{s.megabytes:.0f}"] for model, s in zip(models, suites)])
    times = [s.seconds for s in suites]
    print(f"\nmean exposed {mean(s.exposed for s in suites):.1f}%; median {median(times):.2f} s, "
          f"longest {max(times):.1f} s, largest {max(s.megabytes for s in suites):.0f} MB")
    if not faults and all(model.peer_seconds for model in models):
        ratio = geometric_mean(t / model.peer_seconds for t, model in zip(times, models))
        print(f"time over jkind_seconds, geometric mean: {ratio:.4f}")


def report_techniques(models: Sequence[Model], faults: bool) -> None:
    rows = []
    for name, options, is_for_faults in TECHNIQUES:
        if is_for_faults == faults:
            suites = [make_suite(model, faults, options) for model in models]
            rows.append([name, *(str(sum(s.goals[i] for s in suites)) for i in (1, 2)),
                         str(sum(s.steps for s in suites)),
                         f"{mean(s.exposed for s in suites):.1f}",
                         f"{sum(s.seconds for s in suites):.1f}"])
    print_table(f"{len(models)} models, {'with' if faults else 'without'} --max-steps",
                ["switched off", "covered", "unreachable", "steps", "exposed %", "seconds"], rows)


def list_models(folder: Path, cover: str, steps: int) -> list[Model]:
    baseline = folder / "baseline.tsv"
    if not baseline.exists():
        return [Model(path, cover, steps, 0) for path in problem_files(folder, ".lus")]
    with baseline.open() as table:
        return [Model(folder / row["model"], cover, int(row["steps"]), float(row["jkind_seconds"]))
                for row in csv.DictReader(table, delimiter="\t") if row["cover"] == cover]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cover", default="mcdc")
    parser.add_argument("--faults", action="store_true", help="make suites with --max-steps")
    parser.add_argument("--steps", type=int, default=500, help="where no baseline gives them")
    parser.add_argument("--ablate", action="store_true", help="switch each technique off in turn")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth model")
    arguments = parser.parse_args()
    models = list_models(arguments.folder, arguments.cover, arguments.steps)[::arguments.every]
    (report_techniques if arguments.ablate else report_models)(models, arguments.faults)


if __name__ == "__main__":
    try:
        main()
    except Failure as failure:
        sys.exit(f"bench: {failure}")
