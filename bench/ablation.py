#!/usr/bin/env python3
"""Compares sets of options by their work on folders of SMT-LIB files, with a cactus plot.

Work is counted in ticks, so the figures are the same on any machine and under any load.

Example: bench/ablation.py FOLDER --set sat.restarts=0 --set sat.restarts=2,sat.luby-unit=64
"""
import argparse
import json
import subprocess
import sys
import tempfile
from codecs import BOM_UTF8
from pathlib import Path
from statistics import geometric_mean
from typing import Optional

from common import SONDE, Failure, draw_cactus, print_table, problem_files, unpacked
from race import answers_in

DEFAULTS = "defaults"
Works = dict[str, Optional[int]]  # for each set of options; None if it did not solve the file


def solve(sonde: str, path: Path, options: str, limit: int) -> tuple[list[str], int]:
    """The answers and the work. The solver's own limit holds for each check."""
    settings = [] if options == DEFAULTS else options.split(",")
    script = f"(set-option :rlimit {limit})".encode() + path.read_bytes().removeprefix(BOM_UTF8)
    done = subprocess.run([sonde, "-", "--stats=json", *(f"--option={s}" for s in settings)],
                          input=script, capture_output=True)
    output, notes = done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace")
    answers = answers_in(output)
    if done.returncode < 0 or not answers:
        raise Failure(f"{path} with {options}: {output + notes or 'no answer'}".strip())
    return answers, json.loads(notes.splitlines()[-1])["work"]


def compare(sonde: str, path: Path, sets: list[str], limit: int) -> Works:
    works: Works = dict.fromkeys(sets)
    agreed = None
    for options in sets:
        answers, work = solve(sonde, path, options, limit)
        if "unknown" in answers or work > limit:
            continue
        if agreed is not None and answers != agreed:
            raise Failure(f"{path}: {options} changes an answer")
        agreed, works[options] = answers, work
    return works


def summary(options: str, results: list[Works], limit: int) -> list[str]:
    """An unsolved file counts as twice the limit."""
    ratios = [(works[options] or 2 * limit) / (works[DEFAULTS] or 2 * limit) for works in results]
    total = sum(works[options] or 2 * limit for works in results)
    return [options, str(sum(works[options] is not None for works in results)),
            f"{total / 1e6:,.1f}", f"{geometric_mean(ratios):.2f}",
            str(sum(ratio < 0.9 for ratio in ratios)), str(sum(ratio > 1.1 for ratio in ratios))]


def report(arguments: argparse.Namespace) -> None:
    sets = list(dict.fromkeys([DEFAULTS, *arguments.sets]))
    limit = int(arguments.work)
    files = [path for folder in arguments.folders
             for path in problem_files(folder, ".smt2", ".smt2.xz")[::arguments.every]]
    with tempfile.TemporaryDirectory() as scratch:
        results = [compare(arguments.sonde, unpacked(path, Path(scratch)), sets, limit)
                   for path in files]
    if arguments.verbose:
        print_table("Ticks", ["file", *sets],
                    ([path.name, *(f"{work:,}" if work else "-" for work in works.values())]
                     for path, works in zip(files, results)))
    print_table(f"Work on {len(files)} files, with {limit:,} ticks for each",
                ["options", "solved", "million ticks", "ratio", "better", "worse"],
                (summary(options, results, limit) for options in sets))
    costs = {options: [float(work) for works in results if (work := works[options])]
             for options in sets}
    draw_cactus(costs, len(files), f"ticks for the hardest of them (limit {limit:,})",
                arguments.plot)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--set", dest="sets", action="append", default=[], metavar="NAME=VALUE,...",
                        help="options to compare with the defaults; may be repeated")
    parser.add_argument("--work", type=float, default=1e9, metavar="TICKS", help="for each file")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth file")
    parser.add_argument("--plot", type=Path, default=Path("cactus.svg"), metavar="PICTURE")
    parser.add_argument("--sonde", default=SONDE, metavar="PROGRAM")
    parser.add_argument("-v", "--verbose", action="store_true", help="a line for each file")
    try:
        report(parser.parse_args())
    except (Failure, OSError) as failure:
        sys.exit(f"ablation: {failure}")


if __name__ == "__main__":
    main()
