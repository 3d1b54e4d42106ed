"""The command, C, Python and Ruby give the same rows and reasons for each example."""

import datetime
import itertools
import json
import os
import re
import subprocess
import unittest
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import sonde

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
MOST = 200
COMMANDS = {
    "min": ["min"],
    "max": ["max"],
    "spread": ["sample", "--seed", "1", "-n", str(MOST)],
    "uniform": ["sample", "--seed", "1", "-n", str(MOST), "--mode", "uniform"],
    "boundary": ["boundary"],
    "invalid": ["invalid"],
    "enumerate": ["enumerate", "-n", str(MOST)],
}


def examples():
    """The files of rules in examples/, and those that the manual shows under a name."""
    found = {path.name: path.read_text(encoding="utf-8")
             for pattern in ("*.sonde", "*.smt2") for path in (ROOT / "examples").glob(pattern)}
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        blocks = re.findall(r"^```sonde (\S+)\n(.*?)^```", page.read_text(encoding="utf-8"),
                            re.MULTILINE | re.DOTALL)
        found.update({f"{page.name}: {name}": text for name, text in blocks})
    return {name: text for name, text in found.items()
            if not re.search(r"^machine ", text, re.MULTILINE)}


def plain(value):
    """One form for a value, however a language or JSON holds it."""
    if isinstance(value, dict):
        return [(plain(key), plain(item)) for key, item in value.items()]
    if isinstance(value, list):
        return [plain(item) for item in value]
    if isinstance(value, (datetime.date, datetime.time)):
        return value.isoformat()
    is_numeral = isinstance(value, str) and re.fullmatch(r"-?\d+([./]\d+)?", value, re.ASCII)
    return Fraction(value) if is_numeral or isinstance(value, Decimal) else value


def output(command, text):
    done = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout


def from_command(question, text):
    name, *flags = COMMANDS[question]
    for line in output([os.environ["SONDE"], name, "-", *flags], text).splitlines():
        row = json.loads(line, parse_float=Fraction)
        notes = row.pop("sonde", {})
        yield row, list(notes.values()) if question == "invalid" else notes.get("why", [])


def from_program(program, question, text):
    for block in output([*program, question, str(MOST)], text).split("\n\n")[:-1]:
        row, *reasons = block.split("\n")
        yield json.loads(row, parse_float=Fraction), reasons


def from_c(question, text):
    return from_program([os.environ["ASK"]], question, text)


def from_ruby(question, text):
    return from_program(["ruby", HERE / "ask.rb"], question, text)


def from_python(question, text):
    solver = sonde.Solver(text, seed=1)
    if question in ("min", "max"):
        return [(solver.solve(choice=question), [])]
    if question == "boundary":
        return solver.boundary()
    if question == "invalid":
        return [(row, [breaks, how]) for row, breaks, how in solver.invalid()]
    rows = solver.solutions() if question == "enumerate" else solver.sample(mode=question)
    return [(row, []) for row in itertools.islice(rows, MOST)]


def is_finite(text):
    done = subprocess.run([os.environ["SONDE"], "enumerate", "-", "--count", "--timeout", "0.5"],
                          input=text, capture_output=True, encoding="utf-8", timeout=300)
    return done.returncode != 2


class Doors(unittest.TestCase):
    maxDiff = 2000

    def test_every_door_gives_the_rows_and_reasons_of_the_command(self):
        self.assertGreater(len(examples()), 5)
        for (name, text), question in itertools.product(examples().items(), COMMANDS):
            if question == "enumerate" and not is_finite(text):
                continue
            wanted = [(plain(row), reasons) for row, reasons in from_command(question, text)]
            self.assertTrue(wanted, (name, question))
            for door in from_c, from_python, from_ruby:
                with self.subTest(example=name, question=question, door=door.__name__):
                    found = [(plain(row), reasons) for row, reasons in door(question, text)]
                    self.assertEqual(len(found), len(wanted))
                    for own, commands in zip(found, wanted):
                        self.assertEqual(own, commands)


if __name__ == "__main__":
    unittest.main()
