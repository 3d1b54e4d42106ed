"""A quick slice of the comparison with Z3, and the scripts that it has caught sonde out on."""

import os
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

from judge import Judge
from scripts import generate

SONDE = os.environ.get("SONDE", "build/sonde")
REGRESSIONS = Path(__file__).parent / "regressions"
EXPECT = "; expect: "


class Regressions(unittest.TestCase):
    def test_each_script_gets_its_expected_replies(self):
        for path in sorted(REGRESSIONS.glob("*.smt2")):
            with self.subTest(path.name):
                lines = path.read_text().splitlines()
                expected = [line[len(EXPECT):] for line in lines if line.startswith(EXPECT)]
                done = subprocess.run([SONDE, path], capture_output=True, text=True, timeout=60)
                self.assertEqual(done.stdout.splitlines(), expected)


class Reference(unittest.TestCase):
    def test_the_definitions_confirm_replacements_and_word_equations(self):
        judge = Judge([SONDE, "-"], [])
        failures = judge.failures([generate(seed, family) for seed in range(100)
                                   for family in ("replacements", "equations")])
        self.assertEqual([(f.script.seed, f.kind) for f in failures], [])
        self.assertGreater(min(judge.counts["sat"], judge.counts["unsat"]), 30)


@unittest.skipUnless(shutil.which("z3"), "needs z3 on PATH")
class Slice(unittest.TestCase):
    def assert_confirmed(self, scripts, *flags):
        """Z3 must really decide most of the claims. Returns the counts of the answers."""
        judge = Judge([SONDE, *flags, "-"], ["z3", "-in"])
        self.assertEqual([(f.script.seed, f.kind) for f in judge.failures(scripts)], [])
        counts = judge.counts
        self.assertLess(counts["unconfirmed"], (counts["sat"] + counts["unsat"]) / 10, counts)
        return counts

    def test_z3_confirms_every_reply(self):
        counts = self.assert_confirmed([generate(seed) for seed in range(760)])
        self.assertGreater(min(counts["sat"], counts["unsat"]), 200)

    def test_z3_confirms_the_dive_for_large_problems(self):
        self.assert_confirmed([generate(seed) for seed in range(250)], "--option=smt.dive-after=0")

    def test_z3_confirms_algebra_and_bisection(self):
        self.assert_confirmed([generate(seed, f"{sort}-polynomials") for seed in range(40)
                               for sort in ("integer", "real")], "--option=arith.product-rounds=0")

    def test_a_solver_that_lies_is_caught(self):
        liar = ("import subprocess, sys\n"
                "replies = subprocess.run([sys.argv[1], '-'], stdout=subprocess.PIPE).stdout\n"
                "sys.stdout.buffer.write(replies.replace(b' true)', b' false)'))")
        judge = Judge([sys.executable, "-c", liar, SONDE], ["z3", "-in"])
        failures = judge.failures([generate(seed, "integer") for seed in range(50)])
        self.assertIn("wrong-sat", [failure.kind for failure in failures])


if __name__ == "__main__":
    unittest.main()
