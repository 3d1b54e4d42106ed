"""Commands and machines from Python."""

import pickle
import unittest
from datetime import date
from decimal import Decimal
from fractions import Fraction

import sonde
from support import HERE, pigeons, s, x, y


def example(name):
    return (HERE.parents[1] / "examples" / name).read_text()


class Commands(unittest.TestCase):
    def test_a_suite_for_a_machine_is_made_replayed_and_scored(self):
        model = example("account/account.sonde")
        suite = sonde.run("tests", model, values="min", seed=1)
        self.assertEqual(next(iter(suite))["steps"][0]["gate"], "deposit")
        self.assertEqual([suite.totals[name] for name in ("goals", "covered")], [7, 7])
        self.assertTrue(sonde.run("simulate", model, suite.text).passed)
        other = model.replace("accepted(balance)", "accepted(balance + 1)")
        self.assertFalse(sonde.run("simulate", other, suite.text).passed)
        score = sonde.run("mutate", model, suite.text)
        self.assertEqual([score.totals[name] for name in ("faults", "exposed")],
                         [73, 73 - len(list(score))])
        self.assertIn("Account.pay_out", [survivor["transition"] for survivor in score])
        strong = sonde.run("tests", model, cover=["mcdc", "boundary"], seed=1)
        self.assertGreater(sonde.run("mutate", model, strong.text).totals["exposed"],
                           score.totals["exposed"])
        self.assertRegex(sonde.run("draw", model).text, "(?s)^digraph.*too_much.*}\n$")

    def test_rows_are_scored_by_a_text_or_by_the_solvers_own_rules(self):
        rules, rows = "x: int  require x <= 5", "x\n4\n6\n"
        score = sonde.run("mutate", rules, rows)
        self.assertEqual(score.totals, {"faults": 4, "exposed": 2, "undecided": 0, "harmless": 0})
        self.assertEqual({row["x"] for row in score}, {5})
        self.assertEqual({row["x"] for row in sonde.Solver(rules).run("mutate", rows)}, {5})

    def test_a_suite_for_a_lustre_model_is_made_replayed_and_scored(self):
        model = example("pump.lus")
        suite = sonde.run("tests", model, cover="mcdc", seed=1)
        self.assertEqual([suite.totals[name] for name in ("goals", "covered")], [24, 24])
        steps = [step for test in suite for step in test["steps"]]
        self.assertEqual(len(steps), suite.totals["steps"])
        self.assertEqual({step["mode"] for step in steps}, {"Idle", "Filling", "Locked"})
        replay = sonde.run("simulate", model, suite.text, cover="mcdc")
        self.assertEqual((replay.passed, replay.totals["covered"]), (True, 24))
        score = sonde.run("mutate", model, suite.text, seed=1)
        self.assertEqual(score.totals, {"faults": 153, "exposed": 153 - len(list(score))})
        self.assertGreater(score.totals["exposed"], 100)

    def test_a_csv_file_is_checked_against_texts_and_built_constraints(self):
        solver = sonde.Solver("x: int in 1..9  price: decimal(2)")
        solver.add(solver["price"] <= 10 * x)
        solver.add(x != 7, name="unlucky")
        checked = solver.run("check", (HERE / "prices.csv").read_text())
        solver.add(x < 0)
        self.assertEqual(list(checked), [
            {"x": 1, "price": Decimal("10.01"), "sonde": {"row": 2, "breaks": ["price <= x * 10"]}},
            {"x": 7, "price": Decimal("0.10"), "sonde": {"row": 3, "breaks": ["unlucky"]}}])
        self.assertEqual((checked.passed, checked.totals, checked.notes), (
            False, {"rows": 3, "bad": 2, "undecided": 0}, ["3 rows checked, 2 bad"]))
        self.assertTrue(sonde.run("check", "x: int in 1..9", "\ufeffx\r\n5\r\n").passed)

    def test_a_line_may_hold_a_zero(self):
        run = sonde.run("min", "s: string matches /a\\x00b/", format="csv")
        self.assertEqual(run.text, 's\r\n"a\0b"\r\n')

    def test_an_interrupt_ends_a_stream_and_a_limit_leaves_the_text_so_far(self):
        stream = sonde.run("sample", "x: int", n=10**15)
        with self.assertRaisesRegex(sonde.Unknown, "interrupted"):
            for _ in stream:
                stream.interrupt()
        with self.assertRaises(sonde.Unknown) as raised:
            sonde.run("enumerate", "s: string matches /a*/", n=999).text
        self.assertTrue(raised.exception.best.startswith('{"s":""}\n'))

    def test_the_alphabet_is_an_option_and_a_flag(self):
        def is_ascii(rows):
            return all(row["s"].isascii() for row in rows)
        rules = "s: string(1..9)"
        self.assertFalse(is_ascii(sonde.run("sample", rules, n=99, seed=1)))
        self.assertTrue(is_ascii(sonde.run("sample", rules, n=99, seed=1, alphabet="ascii")))
        solver = sonde.Solver(rules, seed=1)
        self.assertFalse(is_ascii(solver.sample(count=99)))
        solver.configure(alphabet="ascii")
        self.assertTrue(is_ascii(solver.sample(count=99)))
        self.assertRaises(sonde.InputError, solver.configure, alphabet="greek")

    def test_keywords_become_flags(self):
        def rows(command, **flags):
            return list(sonde.run(command, "x: int  y: int in 0..1  s: string", **flags))
        self.assertEqual(rows("max", range=(-3, 4), max_length=1, vars=None),
                         [{"x": 4, "y": 1, "s": "~"}])
        self.assertEqual(len(rows("enumerate", vars=[y, "x"], n=3, count=False)), 3)
        self.assertEqual(sorted(row["y"] for row in rows("sample", vars="y", n=2, unique=True)),
                         [0, 1])
        self.assertRaisesRegex(sonde.InputError, "no flag 'colour'", rows, "min", colour=1)
        self.assertRaisesRegex(sonde.InputError, "no command", rows, "least")

    def test_rows_come_lazily_and_every_reading_gives_the_same(self):
        rules = "x: int in 0..1e30"
        self.assertIn("x", next(iter(sonde.run("sample", rules, n=10**15))))
        drawn = sonde.run("sample", rules)
        rows = list(drawn)
        self.assertEqual(drawn.text, "".join('{"x":%d}\n' % row["x"] for row in rows))
        self.assertEqual(list(sonde.Solver(rules, seed=drawn.seed).run("sample")), rows)
        self.assertNotEqual(list(sonde.run("sample", rules)), rows)

    def test_a_script_gives_its_replies_before_its_error(self):
        script = sonde.run("solve", "(check-sat) (assert y)")
        lines = script.lines()
        self.assertEqual(next(lines), "sat")
        self.assertRaises(sonde.InputError, list, lines)
        self.assertRaises(sonde.InputError, lambda: script.passed)
        self.assertEqual(script.notes, [])
        self.assertRaisesRegex(sonde.InputError, "found 'sat'", list, script)

    def test_a_pattern_that_is_meant_as_a_search_gets_a_hint_beside_the_conflict(self):
        for ask in (lambda: list(sonde.run("min", r"s: string(8..20) matches /\d/")),
                    lambda: sonde.Solver().solve([s], [s.matches(r"\d"), s.length() == 8])):
            with self.assertRaises(sonde.Unsatisfiable) as raised:
                ask()
            self.assertIn(r"write /.*\d.*/", str(pickle.loads(pickle.dumps(raised.exception))))
            self.assertNotIn("hint", "".join(raised.exception.conflict))

    def test_failures_raise_what_they_do_elsewhere(self):
        with self.assertRaises(sonde.InputError) as raised:
            list(sonde.run("min", "y: int\nrequire y > z"))
        self.assertEqual((raised.exception.line, raised.exception.column), (2, 13))
        with self.assertRaises(sonde.Unsatisfiable) as raised:
            list(sonde.run("min", "x: int in 1..5  require large: x > 7"))
        self.assertEqual(raised.exception.conflict, ["x", "large"])
        hard = sonde.Solver()
        hard.add(*pigeons())
        for run, kind in [(hard.run("min", timeout=0.05), "limit"),
                          (hard.run("sample", work=10000), "limit"),
                          (sonde.run("min", "xs: list(100000) of int", memory=1), "memory")]:
            with self.assertRaises(sonde.Unknown) as raised:
                list(run)
            self.assertEqual(raised.exception.kind, kind)


class Machines(unittest.TestCase):
    def test_a_misspelt_location_is_warned_of(self):
        with self.assertWarnsRegex(RuntimeWarning, "did you mean 'idle'"):
            sonde.Machine("machine M { initial idle a: idle -> idle b: idle -> idel }")

    def test_native_values_go_in_and_out(self):
        echo = sonde.Machine((HERE / "echo.sonde").read_text())
        note = {"day": date(2024, 2, 29), "price": Decimal("1.50"), "share": Fraction(1, 3),
                "tags": {10**30: "a\0\U0001F600"}}
        self.assertIsNone(echo.choose("answer"))
        echo.step("say", note=note)
        self.assertEqual(echo.states(), [{"Echo": "busy", "Echo.last": note}])
        self.assertEqual(echo.choose(*echo.fireable()), {"note": note})
        self.assertRaises(sonde.Rejected, echo.silence)
        self.assertRaises(sonde.Rejected, echo.step, "reply", note={**note, "price": 2})
        self.assertRaises(sonde.InputError, echo.step, "reply", note=note, extra=1)
        self.assertRaises(sonde.InputError, echo.step, "shout")
        echo.step("reply", {"note": note})
        self.assertEqual([echo.back() for _ in range(3)], [True, True, False])

    def test_a_step_past_a_bound_is_unknown(self):
        stack = sonde.Machine("""machine M { var xs: list(0..1) of int = []  input push(x: int)
                                 initial s  put: s -> s on push(x) do xs = xs + [x] }""")
        stack.step("push", x=1)
        with self.assertRaisesRegex(sonde.Unknown, "M.xs") as caught:
            stack.step("push", x=2)
        self.assertEqual(caught.exception.kind, "too_hard")
        self.assertEqual(stack.states(), [{"M": "s", "M.xs": [1]}])


if __name__ == "__main__":
    unittest.main()
