"""Large problems: work and memory grow in proportion, and the shortcuts change no answer."""
import json
import os
import random
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "bench"))
import families  # noqa: E402
import scaling  # noqa: E402

SONDE = os.path.abspath(os.environ["SONDE"])
scaling.SONDE = SONDE


def run(*arguments):
    return subprocess.run([SONDE, *arguments], capture_output=True, text=True, timeout=120)


@unittest.skipIf(os.environ.get("SONDE_SANITIZERS", "none") != "none", "it takes too long")
class Growth(unittest.TestCase):
    def cost(self, name, command, size):
        [family] = [family for family in families.FAMILIES if family.name == name]
        problem = family.make(size)
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch, name + family.suffix)
            path.write_text(problem.text)
            done = run(*scaling.command_line(command, path, problem)[1:], "--stats=json")
            self.assertEqual(done.returncode, 0, done.stderr)
            self.assertTrue(scaling.is_right(command, path, problem, done.stdout))
        stats = json.loads(done.stderr.splitlines()[-1])
        return stats["work"], stats["memory.peak"]

    def assert_linear(self, size, *cases):
        for case in cases:
            with self.subTest(case):
                small = self.cost(*case.split("/"), size)
                large = self.cost(*case.split("/"), scaling.GROWTH * size)
                self.assertLessEqual(large[0], scaling.ALLOWED * small[0], "work")
                self.assertLessEqual(large[1], scaling.ALLOWED * small[1], "memory")

    def test_extreme_rows_of_linked_variables(self):
        self.assert_linear(100, "chain/max", "shuffled-chain/max", "running-sums/max",
                           "long-sum/min", "distinct/max", "records/max", "deep-logic/min",
                           "selects/min", "open-chain/max", "strict-chain/min", "distinct-list/min")

    def test_bounds_of_linked_variables(self):
        self.assert_linear(100, "chain/bounds", "open-chain/bounds", "strict-chain/bounds",
                           "long-sum/bounds", "long-list/bounds", "distinct/bounds")

    def test_boundary_rows_of_linked_variables(self):
        self.assert_linear(50, "chain/boundary", "long-sum/boundary", "running-sums/boundary")

    def test_first_solutions_of_linked_variables(self):
        self.assert_linear(200, "long-sum/enumerate", "running-sums/enumerate")

    def test_searches_that_would_be_quadratic(self):
        self.assert_linear(500, "counting/script", "cycle/script", "stores/script",
                           "script-equalities/script")
        self.assert_linear(4000, "ite-of-constants/script")

    def test_edges_of_many_rules_or_labels_on_few_variables(self):
        self.assert_linear(200, "holes/boundary", "holes/invalid", "disjuncts/boundary",
                           "labels/boundary")

    def test_suites_of_machines(self):
        self.assert_linear(400, "states/tests", "states/mutate", "transitions/tests",
                           "transitions/simulate")

    def test_many_objectives(self):
        self.assert_linear(100, "objectives/script", "soft/script")


def random_rules(chance):
    """Half of the problems are convex. Some variables lack a bound."""
    names = [f"x{i}" for i in range(chance.randint(2, 5))]
    sorts = chance.choice([["int"], ["real"], ["int", "real"]])
    is_convex = chance.random() < 0.5

    def number():
        a, b = chance.sample(names, 2)
        forms = [a, a, f"{a} - {b}", f"{a} + {b}", f"{chance.randint(-3, 3)} * {a} + {b}"]
        if not is_convex:
            forms += [f"(if {a} < {b} then {a} else 2)"] + [f"{a} mod 3"] * (sorts == ["int"])
        return chance.choice(forms)

    def comparison():
        relation = chance.choice(["<", "<=", ">", ">=", "<=", "=="] + ["!="] * (not is_convex))
        return f"{number()} {relation} {chance.randint(-4, 8)}"

    def rule():
        forms = [comparison(), f"{comparison()} or {comparison()}", f"distinct({', '.join(names)})"]
        return forms[0] if is_convex else chance.choice(forms)

    ranges = ["", " in 0..", " in ..9", " in -3..9", " in 0..6", " in 0..6"]
    lines = [f"{name}: {chance.choice(sorts)}{chance.choice(ranges)}" for name in names]
    lines += [f"require {rule()}" for _ in range(chance.randint(1, 4))]
    return "\n".join(lines)


def random_differences(chance):
    """With strict and missing bounds."""
    kind, count = chance.choice(["int", "real"]), chance.randint(3, 30)
    lines = [f"x{i}: {kind}" for i in range(count)]
    for _ in range(count + 2):
        i, j = sorted(chance.sample(range(count), 2), reverse=chance.random() < 0.1)
        lines.append(f"require x{i} {chance.choice(['<', '<='])} x{j} + {chance.randint(-2, 3)}")
    for relation in chance.sample(["> -5", ">= -90", "< 70", "<= 500", ">= 3000000000"], 2):
        lines.append(f"require x{chance.randrange(count)} {relation}")
    return "\n".join(lines)


class Shortcuts(unittest.TestCase):
    def assert_same_answers(self, generate):
        for seed in range(int(os.environ.get("SONDE_TEST_SEEDS", 15))):
            rules = generate(random.Random(seed))
            for command in ["min"], ["max"], ["bounds"]:
                with_them, without = (
                    run(*command, "-e", rules, "--timeout", "60", f"--option=opt.large={large}",
                        "--option=opt.lines=0") for large in (0, 1000))
                self.assertIn(without.returncode, (0, 1), without.stderr)
                self.assertEqual((with_them.returncode, with_them.stdout),
                                 (without.returncode, without.stdout), f"{command}\n{rules}")

    def test_answers_are_those_of_the_solver(self):
        self.assert_same_answers(random_rules)

    def test_strict_and_missing_bounds_are_those_of_the_solver(self):
        self.assert_same_answers(random_differences)


class Tables(unittest.TestCase):
    """So many rules or transitions on one variable that they are sifted."""

    def rows(self, *arguments):
        done = run(*arguments)
        self.assertEqual(done.returncode, 0, done.stderr)
        return [json.loads(line) for line in done.stdout.splitlines()]

    def test_a_rule_is_broken_alone_only_where_no_other_overlaps_it(self):
        rules = "x: int in 0..1000\n" + "".join(f"require x != {3 * i}\n" for i in range(200))
        rows = self.rows("invalid", "-e", rules + "require x < 30 or x > 60")
        self.assertEqual({row["x"] for row in rows},
                         {-1, 1001, 31, 59} | set(range(0, 30, 3)) | set(range(63, 600, 3)))

    def test_boundary_rows_touch_both_sides_of_each_run_of_holes(self):
        holes = [n for n in range(1, 600) if n % 5 in (1, 2, 3)]
        rules = "x: int in 0..600\n" + "".join(f"require x != {n}\n" for n in holes)
        self.assertEqual(sorted(row["x"] for row in self.rows("boundary", "-e", rules)),
                         sorted(set(range(601)) - set(holes)))

    def test_each_row_takes_a_new_label_in_both_columns(self):
        rows = self.rows("boundary", "-e", families.labels(300).text)
        self.assertEqual([len({row[name] for row in rows}) for name in "ab"], [300, 300])
        self.assertLessEqual(len(rows), 301)

    def test_a_mutant_takes_steps_that_its_written_guard_would_not(self):
        text = "machine M {\nvar last: int = 0\ninput put(v: int in 0..49)\noutput got(k: int)\n"
        text += "initial a\nsay: b -> a on got(k) when k == last\n"
        text += "".join(f"t{i}: a -> b on put(v) when v == {i} do last = {i}\n" for i in range(50))
        with tempfile.TemporaryDirectory() as scratch:
            model, suite = Path(scratch, "m.sonde"), Path(scratch, "m.jsonl")
            model.write_text(text + "}")
            suite.write_text(run("tests", str(model), "--seed", "1").stdout)
            done = run("mutate", str(model), str(suite))
        self.assertIn("the suite exposes", done.stderr)
        self.assertNotIn("t7", done.stdout)  # such as `v >= 7`, which shows only where v is not 7


if __name__ == "__main__":
    unittest.main()
