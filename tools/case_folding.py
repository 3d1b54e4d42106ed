#!/usr/bin/env python3
"""Prints base/case_folding.def, the table of Unicode's simple case folding.

    tools/case_folding.py > base/case_folding.def
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

DEBIAN_DATA = Path("/usr/share/unicode/CaseFolding.txt")  # in the package unicode-data

OPENING = """\
/* Made by tools/case_folding.py from {source} of the Unicode Character Database.
 * {copyright} For terms of use, see https://www.unicode.org/terms_of_use.html
 * The data is modified: only the simple foldings are kept, and they are joined into runs.
 *
 * FOLD(first, last, step, distance): every `step`th character from `first` to `last` folds to the
 * one that is `distance` further on. The runs ascend and do not overlap.
 */
"""


@dataclass
class Run:
    first: int
    last: int
    step: int
    distance: int


def simple_foldings(data: str) -> dict[int, int]:
    """Simple folding is the mappings of status C (common) and S (simple)."""
    entries = (line.split("; ") for line in data.splitlines() if line and line[0] != "#")
    return {int(e[0], 16): int(e[2], 16) for e in entries if e[1] in ("C", "S")}


def runs_of(foldings: dict[int, int]) -> list[Run]:
    runs: list[Run] = []
    for code, folded in sorted(foldings.items()):
        if runs and runs[-1].distance == folded - code:
            run = runs[-1]
            step = code - run.last
            if step == run.step or (run.first == run.last and step == 2):
                run.last, run.step = code, step
                continue
        runs.append(Run(code, code, 1, folded - code))
    return runs


def table(data: str) -> str:
    source, _, copyright = (line.removeprefix("# ") for line in data.splitlines()[:3])
    lines = (f"FOLD({run.first:#x}, {run.last:#x}, {run.step}, {run.distance})\n"
             for run in runs_of(simple_foldings(data)))
    return OPENING.format(source=source, copyright=copyright) + "".join(lines)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=DEBIAN_DATA)
    print(table(parser.parse_args().data.read_text(encoding="utf-8")), end="")
