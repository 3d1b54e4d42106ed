"""Whole-process times and peak memory on folders of SMT-LIB files, beside the peers on PATH."""
import re
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Optional

from common import (SONDE, Failure, Run, best_of_three, draw_cactus, print_table, problem_files,
                    unpacked)

# The flags that each peer needs for a script with several checks or with scopes.
PEERS: dict[str, list[str]] = {"z3": [], "yices-smt2": ["--incremental"], "cvc5": ["--incremental"]}


@dataclass
class Result:
    path: Path
    runs: dict[str, Optional[Run]]  # None if the solver did not answer every check


def answers_in(output: str) -> list[str]:
    return re.findall(r"^(?:sat|unsat|unknown)$", output, re.M)


def race_file(path: Path, peers: list[str], limit: int, scratch: Path) -> Result:
    plain = unpacked(path, scratch)
    text = re.sub(r'\|[^|]*\||"[^"]*"|;.*', "", plain.read_text(errors="replace"))
    checks = len(re.findall(r"\(\s*check-sat", text))
    incremental = checks > 1 or re.search(r"\(\s*(push|check-sat-assuming)\b", text)
    optimises = re.search(r"\(\s*(minimize|maximize|assert-soft)\b", text)
    runs: dict[str, Optional[Run]] = dict.fromkeys(["sonde", *peers])
    agreed: Optional[list[str]] = None
    for name in runs:
        if optimises and name not in ("sonde", "z3"):
            continue
        command = [SONDE] if name == "sonde" else [name] + (PEERS[name] if incremental else [])
        run = best_of_three([*command, str(plain)], limit)
        answers = answers_in(run.output)
        if run.status < 0 or len(answers) != checks or "unknown" in answers:
            continue
        if agreed is not None and answers != agreed:
            raise Failure(f"{path}: {name} disagrees with another solver")
        agreed, runs[name] = answers, run
    return Result(path, runs)


def summary(label: str, results: list[Result], limit: int) -> list[str]:
    """An unsolved file counts as twice the limit in a ratio."""
    def cost(run: Optional[Run]) -> float:
        return run.wall if run else 2 * limit

    cells = [label, str(len(results))]
    for name in results[0].runs:
        solved = [run for result in results if (run := result.runs[name])]
        cells += [str(len(solved)), f"{sum(run.wall for run in solved):.2f}"]
        if name != "sonde":
            ratios = (cost(result.runs["sonde"]) / cost(result.runs[name]) for result in results)
            cells.append(f"{geometric_mean(ratios):.2f}" if solved else "-")
    return cells


def time_and_memory(run: Optional[Run]) -> str:
    return f"{run.wall:.3f}, {run.kilobytes / 1024:.1f}" if run else "-"


def peak_megabytes(results: list[Result], name: str) -> str:
    peaks = [run.kilobytes for result in results if (run := result.runs[name])]
    return f"{max(peaks) / 1024:.1f}" if peaks else "-"


def report(folders: list[Path], wanted: list[str], limit: int, every: int, verbose: bool,
           plot: Path) -> None:
    peers = [name for name in wanted if name in PEERS and shutil.which(name)]
    names = ["sonde", *peers]
    families = {}
    with tempfile.TemporaryDirectory() as scratch:
        for folder in folders:
            files = problem_files(folder, ".smt2", ".smt2.xz")[::every]
            families[folder.name] = [race_file(file, peers, limit, Path(scratch)) for file in files]
    everything = [result for results in families.values() for result in results]
    if len(families) > 1:
        families["all"] = everything

    if verbose:
        print_table("Seconds, and peak MB", ["file", *names],
                    ([result.path.name, *map(time_and_memory, result.runs.values())]
                     for result in everything))
    header = ["folder", "files", "sonde", "seconds"]
    header += [cell for name in peers for cell in (name, "seconds", "ratio")]
    print_table("Files solved, their total time, and the geometric mean of sonde's time over the "
                "peer's", header, (summary(*family, limit) for family in families.items()))
    print_table("Peak memory in MB", ["folder", *names],
                ([label, *(peak_megabytes(results, name) for name in names)]
                 for label, results in families.items()))
    times = {name: [run.wall for result in everything if (run := result.runs[name])]
             for name in names}
    draw_cactus(times, len(everything), f"seconds for the slowest of them (limit {limit})", plot)
