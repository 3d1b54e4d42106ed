"""A fault to plant. Each file `in_*.py` of this folder has a list of them, named FAULTS."""

import importlib
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]


class Fault(NamedTuple):
    name: str
    file: str  # a C file, from the root of the source
    right: str  # a part of one line, which stands in that file just once
    wrong: str  # what takes its place
    checker: str  # a part of the message of the assertion that must fail
    script: str  # SMT-LIB or DIMACS, on which the fault shows
    options: tuple[str, ...] = ()  # each NAME=VALUE

    def places(self) -> int:
        return (ROOT / self.file).read_text(encoding="utf-8").count(self.right)

    def planted(self) -> str:
        if self.places() != 1:
            raise ValueError(f"{self.file} does not have just one `{self.right}`")
        return (ROOT / self.file).read_text(encoding="utf-8").replace(self.right, self.wrong)


def all_faults() -> list[Fault]:
    tables = sorted(Path(__file__).parent.glob("in_*.py"))
    return [fault for table in tables for fault in importlib.import_module(table.stem).FAULTS]
