"""`sonde tune` on scripts, rules and models."""

import json
import os
import random
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SONDE = os.path.abspath(os.environ.get("SONDE", ROOT / "build" / "sonde"))
WORK = ["--work", "3e6"]
TINY = "(declare-const x Int) (assert (< 2 x 4)) (check-sat)"
GAUGE = """machine gauge {
  input level(n: int in 0..100000)
  output low
  output middle
  output high
  initial idle
  to_a: idle -> a on level(n) when n < 300
  to_b: idle -> b on level(n) when n >= 300 and n <= 7000
  to_c: idle -> c on level(n) when n > 7000
  from_a: a -> idle on low
  from_b: b -> idle on middle
  from_c: c -> idle on high
}"""


def chain(length):
    """Easy once its definitions are substituted."""
    lines = [f"(declare-const x{i} Int)" for i in range(length + 1)]
    lines += [f"(assert (= x{i + 1} (+ x{i} {i})))" for i in range(length)]
    return "\n".join(lines) + f"(assert (or (< x{length} x0) (< x{length} x1))) (check-sat)"


def random_clauses(seed):
    chance = random.Random(seed)
    clauses = [[chance.choice([v, -v]) for v in chance.sample(range(1, 41), 3)] for _ in range(175)]
    return "p cnf 40 175\n" + "".join("{} {} {} 0\n".format(*clause) for clause in clauses)


class Tune(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def sonde(self, *arguments):
        done = subprocess.run([SONDE, *map(str, arguments)], cwd=self.folder, capture_output=True,
                              text=True, stdin=subprocess.DEVNULL, timeout=120)
        return done.returncode, done.stdout, done.stderr

    def save(self, name, text, encoding="utf-8"):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(text, encoding=encoding)
        return name

    def chains(self):
        return [self.save(f"{length}.smt2", chain(length)) for length in range(20, 32, 2)]

    def work(self, *arguments):
        return json.loads(self.sonde(*arguments, "--stats=json")[2])["work"]

    def test_the_flags_save_work_on_another_file(self):
        start = ["--option", "smt.substitute=0"]
        status, flags, notes = self.sonde("tune", *self.chains(), *WORK, *start)
        self.assertEqual(status, 0, notes)
        self.assertRegex(flags, r"\A((--option [\w.-]+=\d+ ?)+\n)?\Z")
        self.assertRegex(notes, r"held out 2 files: [\d.]+% less work")
        self.assertNotIn("too small", notes)
        other = self.save("other.smt2", chain(40))
        self.assertLess(self.work(other, *flags.split()), 0.75 * self.work(other, *start))

    def test_a_setting_that_loses_on_the_held_out_file_is_withheld(self):
        wasted = self.save("wasted.smt2", "(assert false)" + chain(20))  # substitution only costs
        asked = ["tune", *self.chains()[:2], wasted, *WORK, "--option", "smt.substitute=0"]
        runs = (self.sonde(*asked, "--stats", "--seed", seed) for seed in range(20))
        status, flags, notes = next(run for run in runs if "not tuned on: wasted" in run[2])
        self.assertEqual((status, flags), (0, "--option smt.substitute=0\n"))
        self.assertRegex(notes, r"held out 1 file: a loss.*\n.*withheld for that loss")

    def test_a_held_out_gain_that_means_nothing_is_called_so(self):
        idle = self.save("idle.smt2", "(check-sat)")
        asked = ["tune", *self.chains()[:2], idle, *WORK, "--option", "smt.substitute=0"]
        runs = (self.sonde(*asked, "--stats", "--seed", seed) for seed in range(20))
        status, flags, notes = next(run for run in runs if "not tuned on: idle" in run[2])
        self.assertEqual(status, 0)
        self.assertNotIn("smt.substitute=0", flags)
        self.assertRegex(notes, r"held out 1 file: .*\n.*too small .* no better than the start")

    def test_the_help_says_that_a_format_replaces_the_flags(self):
        self.assertRegex(self.sonde("tune", "--help")[1], r"--format .*\n.*in place of flags")

    def test_the_same_files_give_the_same_flags_and_notes(self):
        files = [self.save(f"{seed}.cnf", random_clauses(seed)) for seed in range(4)]
        self.assertEqual(self.sonde("tune", *files, *WORK), self.sonde("tune", *files, *WORK))

    def test_nothing_is_printed_if_nothing_beats_the_defaults(self):
        status, flags, notes = self.sonde("tune", "-e", "p cnf 1 1 1 0")
        self.assertEqual((status, flags), (0, ""))
        self.assertIn("none beats the defaults", notes)

    def test_the_start_is_part_of_the_flags_in_any_format(self):
        asked = ["tune", "-e", "p cnf 1 1 1 0", "--option", "sat.turn=7"]
        self.assertEqual(self.sonde(*asked)[1], "--option sat.turn=7\n")
        self.assertEqual(self.sonde(*asked, "--format", "csv")[1].split(),
                         ["option,value", "sat.turn,7"])

    def test_the_runs_are_not_traced(self):
        self.sonde("tune", self.save("a.cnf", random_clauses(0)), "--trace", "trace.jsonl", *WORK)
        self.assertEqual(len((self.folder / "trace.jsonl").read_text().splitlines()), 2)

    def test_a_copy_is_not_held_out(self):
        files = [self.save("a.smt2", chain(20)), self.save("b.smt2", chain(20), "utf-16"),
                 self.save("c.smt2", chain(22))]
        notes = self.sonde("tune", *files, *WORK, "--option", "smt.substitute=0")[2]
        self.assertIn("b.smt2 is left out, since it is the same as a.smt2", notes)
        self.assertIn("too little to hold out", notes)

    def test_each_file_imports_from_its_own_folder(self):
        for folder, name in ("a", "x"), ("b", "y"):
            self.save(f"{folder}/limit.sonde", f"let most_{name} = 5")
            self.save(f"{folder}/rules.sonde",
                      f'import "limit.sonde"\n{name}: int in 0..most_{name}\nmaximize {name}')
        self.assertEqual(self.sonde("tune", "a/rules.sonde", "b/rules.sonde", *WORK)[0], 0)

    def test_further_files_may_be_a_list(self):
        first, *others = self.chains()
        self.assertEqual(self.sonde("tune", first, "--files", ",".join(others), *WORK),
                         self.sonde("tune", first, *others, *WORK))

    def test_files_without_an_answer_are_left_out(self):
        unknown = self.save("unknown.smt2", "(set-option :rlimit 1)" + chain(20))
        status, flags, notes = self.sonde("tune", unknown)
        self.assertEqual((status, flags), (3, ""))
        self.assertIn("left out, for an unknown answer: unknown.smt2", notes)
        status, _, notes = self.sonde("tune", self.save("a.smt2", chain(20)), "--work", "100")
        self.assertEqual(status, 3)
        self.assertIn("as too hard for this --work: a.smt2", notes)

    def test_bad_and_mixed_files_are_named(self):
        good = self.save("good.smt2", TINY)
        for arguments, message in [
            ([self.save("bad.smt2", "(check-sat)\n(assert y)")], "bad.smt2:2:9: error: unknown"),
            ([self.save("bad.sonde", "x: int\nrequire y")], "bad.sonde:2:9: error:"),
            ([self.save("bad.cnf", "p cnf 1 1\nx 0")], "bad.cnf:2:1: error:"),
            ([self.save("idle.smt2", "(assert true)")], "idle.smt2 has no check-sat"),
            ([self.save("empty.smt2", "")], "empty.smt2 is empty"),
            ([self.save("pet.json", "{}")], "does not take a JSON Schema"),
            (["missing.smt2"], "cannot read missing.smt2"),
            ([ROOT / "examples/vending.sonde"], "is a machine; tune each kind apart"),
            (["--max-steps", "5"], "--max-steps is only for models"),
        ]:
            with self.subTest(message):
                status, flags, notes = self.sonde("tune", good, *arguments)
                self.assertEqual((status, flags), (2, ""))
                self.assertIn(message, notes)

    def test_a_model_gains_on_mutants_that_it_was_not_tuned_on(self):
        model = self.save("gauge.sonde", GAUGE)
        start = ["--option", "walk-edges=0"]
        status, flags, notes = self.sonde("tune", model, "--work", "3e7", *start)
        self.assertEqual(status, 0, notes)
        self.assertNotIn("walk-edges=0", flags)
        shares = re.search(r"held out .* other half .*: (.*)% exposed in place of (.*)%", notes)
        self.assertGreater(float(shares[1]), float(shares[2]))

    def test_a_lustre_model_takes_the_flags_of_tests(self):
        model = ROOT / "tests/limits/problems/alarm.lus"
        status, _, notes = self.sonde("tune", model, "--work", "1e7", "--depth", "3")
        self.assertEqual(status, 0, notes)
        self.assertRegex(notes, r"tried \d+ settings")
        self.assertIn("for a Lustre model, --cover is",
                      self.sonde("tune", model, "--cover", "pairs")[2])


if __name__ == "__main__":
    unittest.main()
