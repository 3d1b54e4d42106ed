"""What users stored with a release opens whole. A release's folder here never changes."""

import csv
import json
import os
import subprocess
import sys
import unittest
from fractions import Fraction
from pathlib import Path

FIRST = Path(__file__).resolve().parent / "0.1.0"

# A system that insists on the inputs of a suite, and gives its outputs.
ACTOR = """
import json, sys
for test in map(json.loads, open(sys.argv[1])):
    for step in test["steps"]:
        message = {"gate": step["gate"], "values": step["values"]}
        if step["direction"] == "input":
            assert json.loads(input()) == message
        else:
            print(json.dumps(message), flush=True)
    assert input() == '{"reset":true}'
    print('{"reset":true}', flush=True)
"""


def objects(text):
    return [json.loads(line, parse_float=Fraction) for line in text.splitlines()]


def stored(name):
    return objects((FIRST / name).read_text(encoding="utf-8"))


class FirstRelease(unittest.TestCase):
    def rows(self, *arguments, status=0):
        done = subprocess.run([os.environ["SONDE"], *arguments], cwd=FIRST, capture_output=True,
                              encoding="utf-8", timeout=120)
        self.assertEqual(done.returncode, status, done.stderr)
        return objects(done.stdout)

    def test_rows_come_back_with_their_values_from_every_format(self):
        for rules in "order", "subscription":
            files = [path for path in FIRST.glob(f"{rules}*")
                     if path.suffix != ".sonde" and "invalid" not in path.name]
            self.assertGreaterEqual(len(files), 3)
            for path in files:
                with self.subTest(path.name):
                    found = self.rows("check", f"{rules}.sonde", path.name, "--all")
                    self.assertEqual([row.pop("sonde")["breaks"] for row in found], [[]] * 12)
                    self.assertEqual(found, stored(f"{rules}.jsonl"))

    def test_invalid_rows_break_the_rule_that_they_name(self):
        for rules in "order", "subscription":
            with open(FIRST / f"{rules}-invalid.csv", newline="", encoding="utf-8") as file:
                named = [[row["sonde.breaks"]] for row in csv.DictReader(file)]
            found = self.rows("check", f"{rules}.sonde", f"{rules}-invalid.csv", status=1)
            self.assertEqual([row["sonde"]["breaks"] for row in found], named)

    def test_every_step_of_a_machine_suite_is_allowed(self):
        for model in "channel", "smartcard", "vending":
            wanted = [(step["gate"], step["values"], "allowed")
                      for test in stored(f"{model}.jsonl") for step in test["steps"]]
            for suite in f"{model}.jsonl", f"{model}.csv":
                with self.subTest(suite):
                    found = self.rows("simulate", f"{model}.sonde", suite)
                    self.assertEqual([(step["gate"], step["values"], step["verdict"])
                                      for step in found], wanted)

    def test_a_machine_suite_is_sent_as_it_was_stored(self):
        for model in "channel", "smartcard", "vending":
            for suite in f"{model}.jsonl", f"{model}.csv":
                with self.subTest(suite):
                    self.assertEqual(self.rows("run", f"{model}.sonde", "--suite", suite, "--",
                                               sys.executable, "-Sc", ACTOR, f"{model}.jsonl"), [])

    def test_a_lustre_suite_replays_with_its_outputs(self):
        wanted = [test["steps"] for test in stored("pump.jsonl")]
        for suite in "pump.jsonl", "pump.csv":
            self.assertEqual([test["steps"] for test in self.rows("simulate", "pump.lus", suite)],
                             wanted)

    def test_a_script_keeps_its_least_row(self):
        self.assertEqual(self.rows("min", "sum.smt2"), [{"x": 0, "y": 10}])


if __name__ == "__main__":
    unittest.main()
