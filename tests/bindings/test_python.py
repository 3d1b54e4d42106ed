"""The Python package. ruby_test.rb holds the same tests for Ruby."""

import copy
import doctest
import gc
import itertools
import operator
import os
import pickle
import re
import signal
import threading
import unittest
import weakref
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import sonde

HERE = Path(__file__).resolve().parent
x, y, r, s = sonde.Int("x"), sonde.Int("y"), sonde.Real("r"), sonde.String("s")


def value_of(variable, term, *constraints):
    return sonde.Solver().solve([variable], [variable == term, *constraints])[variable.name]


def pigeons(holes=14):
    """No solution, and no quick way to see it."""
    sits = [[sonde.Bool(f"p{i}_{j}") for j in range(holes)] for i in range(holes + 1)]
    apart = [~(a & b) for hole in zip(*sits) for a, b in itertools.combinations(hole, 2)]
    return [*map(sonde.Any, sits), *apart]


class Values(unittest.TestCase):
    def test_constants_come_back_as_they_went_in(self):
        for variable, value in [
            (x, -2**63), (x, 2**63), (x, -10**5000), (r, Fraction(1, 3**10000)), (r, Fraction(5)),
            (r, Fraction(-5, 4)), (s, 'a\0"\\\n\u00e9\U0001F600'), (s, ""), (sonde.Bool("b"), True),
            (sonde.Decimal("d", 30), Decimal("-1234567890." + "123" * 10)),
            (sonde.Date("d"), date.min), (sonde.Time("t"), time(23, 59, 59)),
            (sonde.DateTime("t"), datetime(9999, 12, 31, 1, 2, 3)),
            (sonde.Enum("e", ["a", "b"]), "b"),
        ]:
            with self.subTest(variable.name):
                found = value_of(variable, value)
                self.assertTrue(found == value and type(found) is type(value))

    def test_a_text_gives_native_values(self):
        row = sonde.Solver((HERE / "types.sonde").read_text()).solve()
        self.assertEqual(repr(row), repr({
            "line": {"price": Decimal("1.50"), "due": date(1500, 3, 1)},
            "opens": {-3: time(9, 30)}, "flags": {True: [Fraction(1, 3)]},
            "prices": [({"price": Decimal("1.50"), "due": None}, Decimal("7.0"))],
            "placed": datetime(1969, 12, 31, 23, 59, 59), "size": "large", "note": None,
            "none_yet": []}))

    def test_an_inexact_value_is_refused(self):
        self.assertEqual(value_of(r, 0.375), Fraction(3, 8))
        moment = sonde.DateTime("t")
        for variable, value in [
            (r, 0.1), (r, 1e23), (r, float("nan")), (r, Decimal("inf")), (s, "\ud800"),
            (moment, datetime(2026, 1, 1, 0, 0, 0, 1)), (sonde.Enum("e", ["a"]), "b"),
            (moment, datetime(2026, 1, 1, tzinfo=timezone.utc)),
        ]:
            with self.subTest(repr(value)), self.assertRaises(ValueError):
                variable == value
        self.assertRaises(ValueError, operator.add, sonde.Date("d"), timedelta(hours=1))


class Terms(unittest.TestCase):
    def test_nothing_is_divided_by_zero(self):
        for rule in 10 // y == 5, 10 % y != 3, 10 / y >= -9:
            found = sonde.Solver().solutions([y], [rule, y.between(0, 2)])
            self.assertGreater(min(row["y"] for row in found), 0, rule)

    def test_a_comparison_on_an_absent_value_is_false(self):
        form = sonde.Solver("age: optional int in 1..2")
        self.assertEqual(list(form.solutions(constraints=[form["age"] != 2])), [{"age": 1}])
        self.assertEqual(list(form.solutions(constraints=[~(form["age"] > 0)])), [{"age": None}])

    def test_operators_agree_with_python(self):
        names = "add sub mul floordiv mod truediv lt le gt ge ne".split()
        for a, b in itertools.product([-7, 0, 6], [-3, 2, 6]):
            for op in (getattr(operator, name) for name in names):
                wanted = op(Fraction(a), b)
                result = sonde.Bool("b") if isinstance(wanted, bool) else r
                for left, right in (x, y), (x, b), (a, y):
                    self.assertEqual(value_of(result, op(left, right), x == a, y == b), wanted)
        self.assertEqual(value_of(y, abs(-x) ** 5 + sum([x, x]) + x ** 0, x == 2), 37)

    def test_dates_move_and_strings_join(self):
        day, other = sonde.Date("day"), sonde.Date("other")
        self.assertEqual(value_of(other, timedelta(1) + day + 1, day == date(2024, 2, 28)),
                         date(2024, 3, 1))
        self.assertEqual(value_of(x, date(2024, 3, 1) - day, day == date(2024, 2, 1)), 29)
        self.assertEqual(value_of(sonde.String("t"), "<" + s + ">", s.matches("[a-c]{3}"),
                                  s.starts_with("c"), s.ends_with("b"), s.contains("a")), "<cab>")

    def test_a_mistake_raises_at_once(self):
        for mistake in [
            lambda: 0 < x < 5, lambda: x > 0 and y > 0, lambda: not x > 0, lambda: x in [1, 2],
            lambda: x in {1, 2}, lambda: x > 0 & y > 0, lambda: max(x, y), lambda: "a" in s,
            lambda: x == "1", lambda: x == operator, lambda: r // 2, lambda: s < "a",
            lambda: sonde.Date("d") == datetime(2026, 1, 1), lambda: sonde.Date("d") > 5,
            lambda: sonde.Solver().add(x), lambda: sonde.Solver().solve([x + 1]),
            lambda: sonde.Solver().solve([x, sonde.Real("x")]),
        ]:
            self.assertRaises(TypeError, mistake)
        self.assertRaises(ZeroDivisionError, operator.truediv, x, 0)

    def test_depth_and_sharing_cost_nothing(self):
        deep, shared = x > 0, x
        for i in range(20000):
            deep = ~deep if i % 2 else deep & (x > 0)
        for _ in range(200):
            shared = shared + shared
        self.assertEqual(value_of(y, shared, x == 1, deep | ~deep), 2**200)
        self.assertLess(len(repr(deep) + repr(shared)), 1000)

    def test_a_term_shows_as_it_would_be_written(self):
        early = sonde.Date("d") < date(2026, 1, 2)
        self.assertEqual(repr(early & ((x - (y - 1) - 2) * 3 == r) | ~s.matches("a")),
                         "d < 2026-01-02 and (x - (y - 1) - 2) * 3 == r or not(matches(s, 'a'))")


class Bits(unittest.TestCase):
    def test_operators_on_bit_vectors_wrap_round_and_are_unsigned(self):
        a, b, out = sonde.Bits("a", 8), sonde.Bits("b", 8), sonde.Bits("out", 8)
        for op in (operator.add, operator.sub, operator.mul, operator.floordiv, operator.mod,
                   operator.and_, operator.or_, operator.xor, operator.lshift, operator.rshift):
            for term in op(a, b), op(a, 3), op(200, b):
                self.assertEqual(value_of(out, term, a == 200, b == 3), op(200, 3) % 256, term)
        for term, wanted in [
            (~a, 55), (-a, 56), (a << 999, 0), (a + -1, 199), (a.signed_div(5), -11 % 256),
            (a.signed_rem(5), 255), (a.signed_mod(5), 4), (a.signed_shift_right(3), 0xf9),
            (a.rotate_left(4), 0x8c), (a.rotate_right(9), 100), (x.to_bits(8), 0xfe),
            (a.extract(7, 4).zero_extend(4), 12), (a.extract(7, 4).sign_extend(4), 0xfc),
            (a.extract(3, 0).concat(sonde.BitsConstant(-1, 4)), 0x8f), (sonde.If(a > 9, 1, a), 1),
        ]:
            self.assertEqual(value_of(out, term, a == 200, x == -2), wanted, term)
        for term, wanted in (a.to_int(), 200), (a.to_int(signed=True), -56), (a.popcount(), 3):
            self.assertEqual(value_of(x, term, a == 200), wanted, term)

    def test_conditions_on_bit_vectors_say_whether_they_are_signed(self):
        a = sonde.Bits("a", 8)
        for condition, least, greatest in [
            (a > 100, 101, 255), (a.signed_gt(100), 101, 127), (a.signed_le(-2), 128, 254),
            (a.signed_lt(0), 128, 255), (a.signed_ge(0), 0, 127), (a.bit(6), 64, 255),
            (a.one_of(range(250, 256)), 250, 255), (a.add_overflows(6), 250, 255),
            (a.add_overflows(6, signed=True), 122, 127), (a.sub_overflows(6), 0, 5),
            (a.mul_overflows(2, signed=True), 64, 191),
        ]:
            self.assertEqual(sonde.Solver().bounds(a, [condition]),
                             ((least, True), (greatest, True)), condition)

    def test_wide_values_and_those_of_a_script_come_back_as_ints(self):
        wide = sonde.Bits("wide", 20000)
        self.assertEqual(value_of(wide, 3**12000), 3**12000)
        solver = sonde.Solver("(declare-const w (_ BitVec 70))")
        solver.maximize(solver["w"] >> 1)
        self.assertEqual((solver["w"].width, solver.solve(choice="min")), (70, {"w": 2**70 - 2}))

    def test_bit_operators_on_ints_mean_what_they_do_in_python(self):
        out = sonde.Int("out")
        for n, form in itertools.product((-77, 1234), (
                "n & 0x35", "0x35 | n", "n ^ -6", "~n", "n << 3", "n >> 2", "1 << (n & 7)",
                "2 ** (n & 7)", "(n & 255) ^ n >> 4")):
            self.assertEqual(value_of(out, eval(form, {"n": x}), x == n), eval(form, {"n": n}))
        self.assertEqual(value_of(out, x.wrap(8).popcount(), x == -2), 7)

    def test_mistakes_with_bits_are_refused(self):
        a = sonde.Bits("a", 8)
        for error, mistake in [
            (ValueError, lambda: a == 256), (ValueError, lambda: a < -1),
            (ValueError, lambda: sonde.Bits("b", 0)), (ValueError, lambda: a.extract(8, 0)),
            (ValueError, lambda: x << -1), (ZeroDivisionError, lambda: a // 0),
            (TypeError, lambda: a + sonde.Bits("b", 9)), (TypeError, lambda: a == x),
            (TypeError, lambda: x + a), (TypeError, lambda: a / 2), (TypeError, lambda: r & 1),
            (TypeError, lambda: x.signed_lt(1)), (TypeError, lambda: a & (a > 1)),
            (sonde.InputError, lambda: sonde.Solver().add(x & y == 1)),
        ]:
            self.assertRaises(error, mistake)

    def test_an_exact_quotient_of_bits_is_refused_with_advice(self):
        a = sonde.Bits("a", 8)
        for mistake in lambda: a / 2, lambda: 2 / a:
            self.assertRaisesRegex(TypeError, "write //", mistake)

    def test_a_reason_does_not_show_how_a_bit_operator_is_lowered(self):
        rules = [x.between(0, 9), x.wrap(8) & y == 3, y.between(0, 9)]
        said = str(list(sonde.Solver().invalid([x, y], rules)))
        self.assertIn("the number made from the bits of x, y is too low", said)

    def test_a_text_may_mention_a_bit_vector(self):
        solver = sonde.Solver()
        solver.add(sonde.Bits("a", 8) < 5)
        solver.parse("(assert (bvugt a #x03))")
        self.assertEqual(solver.solve(), {"a": 4})

    def test_terms_on_bits_are_shown_as_they_were_written(self):
        a = sonde.Bits("a", 8)
        self.assertEqual(repr((a + 1) & 15 < a.rotate_left(2)), "a + 1 & 15 < rotate_left(a, 2)")
        self.assertEqual(repr((x | 1) << 2), "(x | 1) << 2")


class Questions(unittest.TestCase):
    def test_the_variables_give_the_order_and_leave_no_trace(self):
        solver = sonde.Solver("x, y: int in 0..10  require x + y == 10")
        self.assertEqual(solver.solve([y, "x"], [r == y], "min"), {"y": 0, "x": 10})
        self.assertEqual(solver.solve(choice="min"), {"x": 0, "y": 10})
        self.assertRaises(KeyError, solver.__getitem__, "r")

    def test_parts_of_a_text_are_terms(self):
        solver = sonde.Solver("xs: list(1..3) of int in 0..9  due: optional date")
        wanted = [solver["length(xs)"] == 2, solver["xs[1]"] > 4, solver["present(due)"],
                  solver["due"] > date(2026, 1, 1)]
        self.assertEqual(solver.solve(None, wanted, "min"), {"xs": [0, 5], "due": date(2026, 1, 2)})
        self.assertRaises(TypeError, solver.__getitem__, "xs")

    def test_a_pop_forgets_and_a_copy_goes_its_own_way(self):
        solver, large = sonde.Solver(), y > 5
        solver.add(x.between(0, 9))
        for _ in range(2):
            with solver.scope():
                solver.add(large)
                solver.parse("(declare-const z Int)(assert (= z (+ x y)))")
                twin = copy.copy(solver)
                self.assertEqual(solver.solve(choice="min"), {"x": 0, "y": 6, "z": 6})
            self.assertEqual(solver.solve(choice="max"), {"x": 9})
        self.assertFalse(twin.is_satisfiable([twin["z"] < 6]))
        self.assertRaises(sonde.Error, solver.pop)

    def test_objectives_give_optima_and_a_front(self):
        solver = sonde.Solver("x, y: int in 0..2  require x + y == 2  maximize x  maximize y")
        self.assertEqual(sorted(point.row["x"] for point in solver.front()), [0, 1, 2])
        solver.prefer(x == 0, weight=3)
        solver.minimize(r)
        self.assertEqual(solver.optimize([x], [2 * r > 1]), (
            {"x": 2}, [(2, True), (0, True), (3, True), (Fraction(1, 2), False)]))

    def test_bounds_are_native_values(self):
        solver = sonde.Solver((HERE / "types.sonde").read_text())
        for name, value in [("line.due", date(1500, 3, 1)), ("line.price", Decimal("1.5")),
                            ("values(opens)[0]", time(9, 30)), ("size", "large")]:
            self.assertEqual(solver.bounds(solver[name]), ((value, True), (value, True)))

    def test_bounds_leave_no_trace_and_add_nothing_to_a_conflict(self):
        solver = sonde.Solver("age: optional int in 1..5")
        age = solver["age"]
        self.assertEqual(solver.bounds(age + x * 0), ((1, True), (5, True)))
        self.assertRaises(KeyError, solver.__getitem__, "x")
        for constraint, conflict in [(age > 7, ["age", "age > 7"]),
                                     (~(age > 0), ["age", "not(age > 0)", "age has a value"])]:
            with self.assertRaises(sonde.Unsatisfiable) as raised:
                solver.bounds(age, [constraint])
            self.assertEqual(raised.exception.conflict, conflict)

    def test_iterators_keep_to_the_solver_as_it_was(self):
        solver = sonde.Solver("x: int in 0..1000000", seed=7)
        first, second = solver.sample(seed=3), solver.sample(seed=3)
        rows = []
        for row, same in itertools.islice(zip(first, second), 20):
            solver.add(x < 0)
            self.assertFalse(solver.is_satisfiable())
            self.assertEqual(row, same)
            rows.append(row)
        fresh = sonde.Solver("x: int in 0..1000000", seed=3)
        self.assertEqual(list(fresh.sample(count=5, skip=15)), rows[15:])
        self.assertNotEqual(list(fresh.sample(count=20)), rows)

    def test_random_solutions_differ_and_follow_the_seed(self):
        def draw(solver):
            return [solver.solve([x], [x.between(0, 10**9)], "random")["x"] for _ in range(9)]
        solver = sonde.Solver()
        found = draw(solver)
        self.assertEqual(len(set(found)), 9)
        self.assertEqual(draw(sonde.Solver(seed=solver.seed)), found)

    def test_edges_and_invalid_rows_have_reasons(self):
        solver = sonde.Solver("xs: list(0..1) of bool")
        solver.add(x >= 3, name="large")
        self.assertIn((2, "large"), [(row["x"], breaks) for row, breaks, _ in solver.invalid()])
        self.assertIn(2, [len(found.row["xs"]) for found in solver.invalid()])
        self.assertTrue(all(reasons and row["x"] >= 3 for row, reasons in solver.boundary()))
        self.assertEqual(len(list(solver.solutions(["xs"]))), 3)
        self.assertEqual(list(solver.solutions([x], [x < 0])), [])
        self.assertRaisesRegex(sonde.InputError, "infinitely many", list, solver.solutions())


class Failures(unittest.TestCase):
    def test_a_conflict_outlives_the_scope_and_the_process(self):
        solver = sonde.Solver("x: int in 1..5  y: int in 1..5")
        with solver.scope(), self.assertRaises(sonde.Unsatisfiable) as raised:
            solver.add(x > 7, name="large")
            next(solver.sample())
        self.assertEqual(pickle.loads(pickle.dumps(raised.exception)).conflict, ["x", "large"])

    def test_bad_input_has_a_place_and_changes_nothing(self):
        solver = sonde.Solver("x: int in 1..5")
        with self.assertRaises(sonde.InputError) as raised:
            solver.parse("y: int\nrequire y > z")
        self.assertEqual((raised.exception.line, raised.exception.column), (2, 13))
        self.assertRaises(sonde.Unsupported, solver.parse, "(declare-const b Float32)")
        self.assertRaises(sonde.InputError, solver.add, x > 3, s.matches("a("))
        self.assertRaises(sonde.InputError, solver.parse, "x: bool")
        self.assertRaises(sonde.InputError, solver.configure, colour=1)
        self.assertRaises(ValueError, solver.parse, "y: int\0 require false")
        self.assertEqual(solver.solve(choice="min"), {"x": 1})

    def test_a_limit_raises_unknown_with_the_best_so_far(self):
        solver = sonde.Solver(work=1000000)
        solver.add(x.between(0, 1), (x == 1).implies(sonde.All(pigeons())))
        solver.maximize(x)
        with self.assertRaisesRegex(sonde.Unknown, "work limit") as raised:
            solver.solve([x])
        self.assertEqual((raised.exception.kind, raised.exception.best), ("limit", {"x": 0}))
        with self.assertRaises(sonde.Unknown) as raised:
            sonde.Solver("xs: list(100000) of int", memory=1)
        self.assertEqual(raised.exception.kind, "memory")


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
        s = sonde.String("s")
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

    def test_ctrl_c_or_another_thread_ends_a_command(self):
        hard = sonde.Solver()
        hard.add(*pigeons())
        run = hard.run("min")
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        with self.assertRaises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.3)
            list(run)
        with ThreadPoolExecutor() as pool:
            reading = pool.submit(list, run)
            while not reading.done():
                threading.Event().wait(0.1)
                run.interrupt()
        self.assertEqual(reading.exception().kind, "interrupted")


def in_child(work):
    reader, writer = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            os.write(writer, repr(work()).encode())
        finally:
            os._exit(0)
    os.close(writer)
    with open(reader) as said:
        os.waitpid(child, 0)
        return said.read()


class Host(unittest.TestCase):
    def test_rows_that_are_not_quite_uniform_come_with_a_warning(self):
        solver = sonde.Solver("x, y: real in 0..1  require y == x * x")
        with self.assertWarnsRegex(RuntimeWarning, "x, y may be far from uniform"):
            next(solver.sample(mode="uniform"))

    def test_even_rows_give_each_case_the_same_share(self):
        solver = sonde.Solver("rare: bool  x: int in 0..9999  require rare implies x < 5", seed=1)
        count = sum(row["rare"] for row in solver.sample(mode="even", count=1000))
        self.assertAlmostEqual(count, 500, delta=80)

    def test_after_a_fork_only_a_given_seed_gives_the_same_rows(self):
        for seed in None, 7:
            solver = sonde.Solver("x: int in 0..1e15", seed=seed)
            rows = solver.sample(mode="uniform")
            next(rows)
            machine = sonde.Machine("machine M { input a(n: int in 0..1e15)  initial s\n"
                                    "t: s -> s on a(n) }", seed=seed)
            for work in [lambda: solver.solve(choice="random"), lambda: next(rows),
                         lambda: next(solver.sample(mode="uniform")), lambda: solver.seed,
                         lambda: copy.copy(solver).seed, lambda: machine.choose("t")]:
                found = {in_child(work), in_child(work), repr(work())}
                self.assertEqual(len(found), 3 if seed is None else 1, found)

    def test_ctrl_c_ends_a_search_and_leaves_the_solver_usable(self):
        solver, hard = sonde.Solver("x: int in 1..5"), pigeons()
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        for delay in 0.0001, 0.001, 0.004, 0.01, 0.03, 0.1:
            for search in solver.solve, lambda *given: next(solver.sample(*given)):
                with self.assertRaises(KeyboardInterrupt):
                    signal.setitimer(signal.ITIMER_REAL, delay)
                    search(None, hard)
                self.assertEqual(solver.solve(choice="max"), {"x": 5})

    def test_another_thread_runs_asks_and_interrupts_during_a_search(self):
        solver, hard = sonde.Solver("x: int in 1..5"), pigeons()
        with ThreadPoolExecutor() as pool:
            search = pool.submit(solver.solve, None, hard)
            while not search.done():
                threading.Event().wait(0.1)
                self.assertEqual(solver.solve(choice="max"), {"x": 5})
                solver.interrupt()
        self.assertEqual(search.exception().kind, "interrupted")

    def test_threads_share_a_solver(self):
        solver = sonde.Solver("x, y: int in 0..")

        def work(n):
            solver.add(sonde.Int(f"v{n}") == n)
            return solver.solve([x, y], [x + y == n], "min")["y"]

        with ThreadPoolExecutor(4) as pool:
            self.assertEqual(list(pool.map(work, range(200))), list(range(200)))
        self.assertEqual(len(solver.solve()), 202)

    def test_a_dropped_solver_frees_its_context_with_no_collection(self):
        gc.disable()
        self.addCleanup(gc.enable)
        solver = sonde.Solver("x: int in 1..5")
        solver.solve()
        context = weakref.ref(solver._cache[0][2])
        del solver
        self.assertIsNone(context())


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


class Manual(unittest.TestCase):
    def test_the_examples_print_what_they_show(self):
        page = HERE.parents[1] / "docs" / "python.md"
        session = "\n".join(re.findall(r"^```pycon\n(.*?)^```", page.read_text(), re.M | re.S))
        examples = doctest.DocTestParser().get_doctest(session, {}, page.name, None, 0)
        result = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
        self.assertTrue(result.attempted and not result.failed)


class RichTypes(unittest.TestCase):
    def test_a_union_gives_the_value_of_its_case(self):
        solver = sonde.Solver("""
            record A { kind: enum { a }, v: string in {"2026-01-01"} }
            record B { kind: enum { b }, v: date in {2026-01-01}, note?: bool in {true} }
            u: A | B | int in {1} | decimal(1) in {1.5} | real in {1/3} | list(1) of time in {9:30}
        """)
        day = date(2026, 1, 1)
        wanted = [{"kind": "a", "v": "2026-01-01"}, {"kind": "b", "v": day}, 1, Decimal("1.5"),
                  {"kind": "b", "v": day, "note": True}, Fraction(1, 3), [time(9, 30)]]
        self.assertCountEqual([repr(row["u"]) for row in solver.solutions()], map(repr, wanted))
        case = solver["case(u)"]
        self.assertEqual(solver.solve(["u"], [case == "int"]), {"u": 1})

    def test_limits_tell_cases_of_one_form_apart(self):
        solver = sonde.Solver("""
            record A { n: int in {1}, v: date in {2026-01-01} }
            record B { n: int in {2}, v: string in {"2026-01-01"} }
            u: A | B | int in {1} | real in {2}
        """)
        wanted = [{"n": 1, "v": date(2026, 1, 1)}, {"n": 2, "v": "2026-01-01"}, 1, Fraction(2)]
        self.assertCountEqual([repr(row["u"]) for row in solver.solutions()], map(repr, wanted))
        self.assertEqual(repr(list(solver.fill([{"u": 2}]))), repr([{"u": Fraction(2)}]))
        self.assertIn({"u": 2}, list(solver.run("enumerate")))

    def test_the_key_of_a_none_may_be_left_out(self):
        solver = sonde.Solver("note?: bool  n: int in 1..2")
        self.assertEqual(solver.solve(choice="min"), {"n": 1})
        self.assertEqual(solver.solve(["note"], choice="min"), {})
        self.assertEqual(solver.solve(["note"], [solver["note"]]), {"note": True})

    def test_any_text_is_a_name_or_a_label(self):
        lang = sonde.Enum('the "lang"\\', ["en-GB", "if", "é"])
        self.assertEqual([value_of(lang, label) for label in ("en-GB", "é")], ["en-GB", "é"])
        self.assertEqual(value_of(sonde.Date("in"), date(2026, 1, 1)), date(2026, 1, 1))

    def test_fractions_of_a_second_are_never_rounded(self):
        at, fine, whole = sonde.DateTime("at", 3), sonde.DateTime("fine", 9), sonde.DateTime("w")
        moment = datetime(1969, 12, 31, 23, 59, 59, 250000)
        self.assertEqual(value_of(at, moment), moment)
        self.assertEqual(value_of(sonde.Time("t", 2), time(1, 2, 3, 40000)), time(1, 2, 3, 40000))
        self.assertEqual(value_of(fine, at + 1, at == moment), "1970-01-01T00:00:00.250000000")
        self.assertEqual(value_of(fine, "2026-01-01T00:00:00.000000001")[-3:], "001")
        later = at + timedelta(milliseconds=750)
        self.assertEqual(value_of(whole, later, at == moment), datetime(1970, 1, 1))
        self.assertEqual(value_of(r, at - datetime(1970, 1, 1), at == moment), Fraction(-3, 4))
        for mistake in (lambda: at == moment.replace(microsecond=1), lambda: sonde.Time("t", 10),
                        lambda: at + timedelta(microseconds=1)):
            self.assertRaises(ValueError, mistake)


if __name__ == "__main__":
    unittest.main()
