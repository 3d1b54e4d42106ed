"""Suites of machines that find faults: varied values, `--faults`, and proofs in `mutate`."""

import re
import tempfile
import unittest
from pathlib import Path

from test_commands import ACCOUNT, records, run

QUEUE = """
machine Q {
  var xs: list(0..3) of int in -5..5 = []
  input push(x: int in -5..5)  input pop  output value(x: int)
  initial idle
  put:  idle -> idle on push(x) do xs = xs + [x]
  ask:  idle -> busy on pop when length(xs) > 0
  give: busy -> idle on value(x) when x == xs[0] do xs = remove(xs, 0)
}
"""
LOOKUP = """
enum Key { a, b }
machine M {
  var db: map(2) of Key to int in 0..1 = {a: 0, b: 0}
  input get(k: Key, quiet: bool)  input set(k: Key)
  initial s
  put: s -> s on set(k) do db[k] = 1
  hit: s -> s on get(k, q) when db[k] > 0 and not q
}
"""
UNREAD = """
machine M {
  var n: int in 0..9 = 0
  var unread: int = 0
  input put(x: int in 0..9)  output show(x: int)
  initial a
  take: a -> b on put(x) do n = x, unread = x
  tell: b -> a on show(x) when x == n
}
"""
LATE_GUARD = """
machine M {
  var total: int = 0
  input add(x: int in 1..9)  input done
  initial a
  one: a -> b on add(x) do total = x
  two: b -> c on add(x) do total = total + x
  end: c -> d on done when total == 15
}
"""
WAKING = """
machine A { input g  initial a0  wake: a0 -> a1  take: a1 -> a1 on g }
machine B {
  var n: int = 0
  input g, h, k  output show(x: int)
  initial s
  put:   s -> b0 on h do n = n + 1
  first: b0 -> b0 on g
  rest:  b0 -> b1
  ask:   b1 -> b2 on k
  tell:  b2 -> s on show(n)
}
system S = A | B
"""


class Faults(unittest.TestCase):
    def model(self, text):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        path = Path(folder.name) / "model.sonde"
        path.write_text(text)
        return str(path)

    def score(self, model, *flags):
        status, suite, made = run("tests", model, *flags)
        self.assertEqual(status, 0, made)
        status, survivors, judged = run("mutate", model, "-", stdin=suite)
        self.assertEqual(status, 0, judged)
        return made, records(survivors), judged

    def test_default_values_vary_and_repeat(self):
        flags = ["tests", self.model(QUEUE), "--cover", "pairs"]
        out = run(*flags)[1]
        pushed = {s["values"].get("x") for t in records(out) for s in t["steps"]} - {None}
        self.assertGreater(len(pushed), 1)
        self.assertEqual(run(*flags)[1], out)
        self.assertNotEqual(run(*flags, "--seed", "5")[1], out)

    def test_a_default_suite_goes_on_after_its_goals(self):
        model = self.model(QUEUE)
        for flags, is_missed in ([], False), (["--strategy", "shortest"], True):
            survivors = self.score(model, *flags)[1]
            missed = {(row["transition"], row["kind"]) for row in survivors}
            self.assertEqual(("Q.give", "target") in missed, is_missed)

    def test_walks_keep_to_the_depth_and_are_few(self):
        tests = records(run("tests", self.model(QUEUE), "--depth", "10")[1])
        self.assertGreater(len(tests), 1)
        self.assertLessEqual(max(len(test["path"]) for test in tests), 10)
        self.assertLessEqual(sum(len(test["path"]) for test in tests[1:]), 3 * 30 + 10)

    def test_least_values_yield_to_a_late_guard(self):
        (test,) = records(run("tests", self.model(LATE_GUARD), "--values", "min")[1])
        self.assertEqual([s["values"].get("x") for s in test["steps"]], [6, 9, None])

    def test_goals_are_the_conditions_as_written(self):
        err = run("tests", self.model(LOOKUP), "--cover", "mcdc", "--unspecified", "--goals")[2]
        self.assertEqual(
            sorted(re.findall("decided by (.*)", err)),
            ["db[k] > 0", "not (db[k] > 0)", "not q", "q"],
        )

    def test_faults_leaves_none_that_an_output_can_show(self):
        self.assertIn("missed", [row["status"] for row in self.score(ACCOUNT)[1]])
        made, survivors, judged = self.score(ACCOUNT, "--faults")
        self.assertEqual({row["status"] for row in survivors}, {"allows more"})
        self.assertEqual(made.splitlines()[-1], judged.splitlines()[-1])

    def test_unspecified_inputs_expose_lax_guards(self):
        model = self.model(QUEUE)
        for flags, survives in ([], True), (["--unspecified"], False):
            survivors = self.score(model, "--faults", *flags)[1]
            self.assertEqual("Q.ask" in [row["transition"] for row in survivors], survives)

    def test_faults_in_an_unread_variable_are_equivalent(self):
        _, survivors, judged = self.score(self.model(UNREAD), "--faults")
        self.assertIn("3 proved equivalent", judged)
        self.assertNotIn("unread", str(survivors))

    def test_a_refusal_between_hidden_steps_exposes_only_faults_that_take_the_input(self):
        def survivors(log):
            rows = records(run("mutate", self.model(WAKING), "-", stdin=log)[1])
            return {(row["transition"], row["fault"]) for row in rows}

        log = '{"gate": "h"}\n'
        exposed = survivors(log) - survivors(log + '{"gate": "g", "unspecified": true}\n')
        self.assertEqual(exposed, {("B.rest", "when false"), ("B.rest", "-> b0")})

    def test_an_unspecified_input_that_depends_on_a_chosen_value_has_a_condition(self):
        model = self.model("""machine M { var n: int in 0..9 = 0
            output challenge(c: int in 0..9)  input answer(a: int in 0..9)  initial s
            ask: s -> t on challenge(c) do n = c
            ok:  t -> u on answer(a) when a == n }""")
        tests = records(run("tests", model, "--unspecified", "--values", "min")[1])
        conditions = {len(t["steps"]): t["steps"][-1].get("condition") for t in tests
                      if t["steps"][-1].get("unspecified")}
        self.assertEqual((conditions[1], conditions[3]), (None, None))
        self.assertIn("step1.c", conditions[2])

    def test_faults_keeps_to_max_steps(self):
        out = run("tests", ACCOUNT, "--faults", "--max-steps", "30")[1]
        self.assertIn(sum(len(test["path"]) for test in records(out)), range(1, 31))


if __name__ == "__main__":
    unittest.main()
