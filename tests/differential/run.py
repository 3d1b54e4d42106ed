#!/usr/bin/env python3
"""Compares sonde with Z3 on random scripts, and shrinks those on which they disagree.

Example: tests/differential/run.py --sonde build/sonde --count 2000
"""

import argparse
import os
import sys
from collections import Counter
from pathlib import Path

from judge import Failure, Judge, Written
from scripts import FAMILIES, generate
from shrink import shrink

BATCH_SIZE = 500


def report(failure: Failure, folder: Path | None) -> None:
    script = failure.script
    name = f"{failure.kind}-{script.family}-{script.seed}"
    text = f"; {name}: {failure.detail}\n{Written(script).text(queries=False)}"
    print(text, flush=True)
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{name}.smt2").write_text(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sonde", default=os.environ.get("SONDE", "build/sonde"))
    parser.add_argument("--z3", default="z3")
    parser.add_argument("--option", action="append", default=[], help="NAME=VALUE, for sonde")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=2000, help="how many seeds")
    parser.add_argument("--family", choices=FAMILIES, default="", help="only scripts of this kind")
    parser.add_argument("--shrink", type=int, default=3, help="how many failures to shrink")
    parser.add_argument("--save", type=Path, help="a folder for the shrunk scripts")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    options = [word for option in arguments.option for word in ("--option", option)]
    judge = Judge([arguments.sonde, *options, "-"], [arguments.z3, "-in"])
    failures: list[Failure] = []
    end = arguments.first + arguments.count
    for start in range(arguments.first, end, BATCH_SIZE):
        seeds = range(start, min(start + BATCH_SIZE, end))
        failures += judge.failures([generate(seed, arguments.family) for seed in seeds])

    print(", ".join(f"{count} {name}" for name, count in sorted(judge.counts.items())))
    kinds = Counter((failure.kind, failure.script.family) for failure in failures)
    examples = {(failure.kind, failure.script.family): failure for failure in reversed(failures)}
    for (kind, family), count in kinds.items():
        print(f"{count} {kind} in {family}, first at seed {examples[kind, family].script.seed}")
    hasty = Judge(judge.sonde, judge.z3, milliseconds=100)
    for key in list(kinds)[:arguments.shrink]:
        report(shrink(hasty, examples[key]), arguments.save)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
