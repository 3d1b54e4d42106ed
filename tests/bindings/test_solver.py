"""The questions of a Solver, and how they fail."""

import copy
import doctest
import itertools
import pickle
import re
import unittest
from datetime import date, time
from decimal import Decimal
from fractions import Fraction

import sonde
from support import HERE, pigeons, r, s, x, y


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

    def test_rows_that_are_not_quite_uniform_come_with_a_warning(self):
        solver = sonde.Solver("x, y: real in 0..1  require y == x * x")
        with self.assertWarnsRegex(RuntimeWarning, "x, y may be far from uniform"):
            next(solver.sample(mode="uniform"))

    def test_even_rows_give_each_case_the_same_share(self):
        solver = sonde.Solver("rare: bool  x: int in 0..9999  require rare implies x < 5", seed=1)
        count = sum(row["rare"] for row in solver.sample(mode="even", count=1000))
        self.assertAlmostEqual(count, 500, delta=80)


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


class Manual(unittest.TestCase):
    def test_the_examples_print_what_they_show(self):
        page = HERE.parents[1] / "docs" / "python.md"
        session = "\n".join(re.findall(r"^```pycon\n(.*?)^```", page.read_text(), re.M | re.S))
        examples = doctest.DocTestParser().get_doctest(session, {}, page.name, None, 0)
        result = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
        self.assertTrue(result.attempted and not result.failed)


if __name__ == "__main__":
    unittest.main()
