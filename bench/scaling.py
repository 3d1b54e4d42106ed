"""How CPU time and peak memory grow when an easy problem becomes ten times as large."""
import json
import subprocess
import tempfile
from fnmatch import fnmatch
from pathlib import Path
from typing import Sequence

from common import PROGRAMS, SONDE, Failure, Run, measure, print_table
from families import FAMILIES, Family, Problem

GROWTH = 10
ALLOWED = 15
LEAST_SECONDS = 0.006  # a size is doubled until it takes this long, so that start-up is small
DOUBLINGS = 5
MOST_INVALID_BYTES = 10000  # `invalid` may print n rows of n values
LIMIT_SECONDS = 4
RETRIES = 2  # of a large run that is short enough for noise to have made it too steep
NOISY_SECONDS = 0.5
ROWS = ["-n", "10"]
ARGUMENTS: dict[str, list[str]] = {
    "script": [], "spread": ["sample", "--seed", "1", *ROWS],
    "uniform": ["sample", "--seed", "1", "--mode", "uniform", *ROWS],
    "unique": ["sample", "--seed", "1", "--unique", *ROWS],
    "enumerate": ["enumerate", *ROWS], "tests": ["tests", "--seed", "1"]}
READS_OUTPUT_OF = {"check": "spread", "simulate": "tests", "mutate": "tests"}


def command_line(command: str, path: Path, problem: Problem) -> list[str]:
    if path.suffix == ".api":
        return [str(PROGRAMS / "scaling-api"), command, *problem.flags]
    if command not in READS_OUTPUT_OF:
        words = [word for word in ARGUMENTS.get(command, [command])
                 if "-n" not in problem.flags or word not in ROWS]
        return [SONDE, *words, str(path), *problem.flags]
    earlier = subprocess.run([*command_line(READS_OUTPUT_OF[command], path, problem),
                              "--timeout", str(LIMIT_SECONDS)], capture_output=True, text=True)
    path.with_suffix(".jsonl").write_text(earlier.stdout)
    return [SONDE, command, str(path), str(path.with_suffix(".jsonl"))]


def replay(command: str, path: Path, output: str) -> "subprocess.CompletedProcess[str]":
    path.with_suffix(".jsonl").write_text(output)
    return subprocess.run([SONDE, command, str(path), str(path.with_suffix(".jsonl"))],
                          capture_output=True, text=True)


def is_right(command: str, path: Path, problem: Problem, output: str) -> bool:
    """For a run that ended with status 0, which is all that some commands have to say."""
    if path.suffix == ".api" or command in READS_OUTPUT_OF:
        return True
    if command == "script":
        return output.startswith(problem.replies)
    if command == "tests":
        return bool(output) and replay("simulate", path, output).returncode == 0
    if command == "bounds":
        ends = [(row["min"], row["max"]) for row in map(json.loads, output.splitlines())]
        return bool(ends) and problem.ends in (None, ends)
    extreme = {"min": problem.least, "max": problem.greatest}.get(command)
    if extreme is not None:
        return list(json.loads(output).values()) == extreme
    bad = replay("check", path, output)
    if command == "invalid":
        return len(bad.stdout.splitlines()) == len(output.splitlines()) > 0
    return bool(output) and bad.returncode == 0


def run_at(family: Family, command: str, size: int, scratch: Path) -> Run:
    problem = family.make(size)
    path = scratch / (family.name + family.suffix)
    path.write_text(problem.text)
    run = measure(command_line(command, path, problem), LIMIT_SECONDS)
    if run.status > 0 or (run.status == 0 and not is_right(command, path, problem, run.output)):
        raise Failure(f"{family.name}/{command} at size {size} is wrong (exit {run.status})")
    return run


def compare(family: Family, command: str, scratch: Path) -> list[str]:
    """Where the output grows faster than the problem, the ratios are for ten times the output."""
    size = family.size // 10 if command in ("boundary", "invalid") else family.size
    most = size << DOUBLINGS
    small = run_at(family, command, size, scratch)
    while small.cpu < LEAST_SECONDS and size < most:
        if command == "invalid" and len(small.output) > MOST_INVALID_BYTES:
            break
        size *= 2
        small = run_at(family, command, size, scratch)
    large = run_at(family, command, GROWTH * size, scratch)
    for _ in range(RETRIES):
        if ALLOWED < large.cpu / small.cpu < 2 * ALLOWED and large.cpu < NOISY_SECONDS:
            large = min(large, run_at(family, command, GROWTH * size, scratch), key=lambda r: r.cpu)
    bulk = max(1, len(large.output) / max(1, len(small.output)) / GROWTH)
    bulk = bulk if bulk > 2 else 1
    time, memory = large.cpu / small.cpu / bulk, large.kilobytes / small.kilobytes / bulk
    notes = ["per output"] * (bulk > 1) + ["stopped"] * (large.status < 0)
    notes += ["too steep"] * (max(time, memory) > ALLOWED or large.status < 0)
    return [f"{family.name}/{command}", f"{size:,}", f"{1000 * small.cpu:.0f}",
            f"{1000 * large.cpu:.0f}", f"{time:.1f}", f"{memory:.1f}", ", ".join(notes)]


def report(patterns: Sequence[str]) -> None:
    """A pattern is a family, or FAMILY/COMMAND with wildcards. None means everything."""
    chosen = [(family, command) for family in FAMILIES for command in family.commands
              if any(pattern == family.name or fnmatch(f"{family.name}/{command}", pattern)
                     for pattern in patterns or ["*"])]
    if not chosen:
        raise Failure("the families are " + ", ".join(family.name for family in FAMILIES))
    with tempfile.TemporaryDirectory() as scratch:
        rows = [compare(family, command, Path(scratch)) for family, command in chosen]
    print_table(f"Growth from size n to {GROWTH}n",
                ["problem", "n", "ms at n", f"ms at {GROWTH}n", "time", "memory", "note"], rows)
    steep = sum("too steep" in row[-1] for row in rows)
    print(f"\n{len(rows) - steep} of {len(rows)} grow at most {ALLOWED} times")
