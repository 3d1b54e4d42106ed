"""Plug-ins from Python. A predicate must act as the formula that it computes."""

import contextlib
import doctest
import gc
import io
import os
import random
import re
import runpy
import signal
import threading
import unittest
import warnings
from collections import Counter
from datetime import date
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import sonde
from sonde import Plugin, Predicate, Solver

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples" / "plugins"
Acyclic = runpy.run_path(str(EXAMPLES / "acyclic.py"))["Acyclic"]
ROUNDS = int(os.environ.get("SONDE_ROUNDS", "1"))

x, y, z = sonde.Int("x"), sonde.Int("y"), sonde.Int("z")
flag, word, byte = sonde.Bool("flag"), sonde.String("word"), sonde.Bits("byte", 4)


def declared(**options):
    solver = Solver("x, y: int in -2..5  flag: bool  word: string matches /[ab]{1,2}/", **options)
    solver.declare(byte)
    return solver


def random_rule(r):
    """A function, its operands, and the formula that says the same."""
    n = r.randint(0, 4)
    return r.choice([
        (lambda a, b: (a + b) % 3 == n % 3, (x, y), (x + y) % 3 == n % 3),
        (lambda a: a > n, (x * y,), x * y > n),
        (lambda a, b: a != b, (x, 2 * y - n), x != 2 * y - n),
        (lambda a, b: a or b > n, (flag, y), flag | (y > n)),
        (lambda a, b: a != b, (x < n, y < x), (x < n) ^ (y < x)),
        (lambda w, a: len(w) == a, (word, x), word.length() == x),
        (lambda w: w.startswith("ba"), (word + "a",), (word + "a").starts_with("ba")),
        (lambda b: b & 3 == n % 4, (byte,), (byte & 3) == n % 4),
        (lambda b, a: b < a, (byte + 1, x), (byte + 1).to_int() < x),
        (lambda a: a == n % 2, (x & 1,), (x & 1) == n % 2),
        (lambda q: q > 1, (x / y,), x / y > 1),
    ])


def random_solvers(seed):
    """One with predicates, and one with their formulas."""
    r = random.Random(seed)
    pair = declared(seed=seed), declared(seed=seed)
    for index in range(r.randint(1, 3)):
        function, operands, meaning = random_rule(r)
        other = random_rule(r)[2]
        place = r.choice([lambda p: p, lambda p: p, lambda p: ~p, lambda p: p | other,
                          lambda p: p == other, lambda p: sonde.If(p, x, y) > 1])
        for solver, rule in zip(pair, (Predicate(function, *operands), meaning)):
            solver.add(place(rule), name=f"rule {index}")
    return pair


def frozen(rows):
    return sorted(tuple(row.values()) for row in rows)


class Agreement(unittest.TestCase):
    def assert_valid(self, eager, rows):
        for row in rows:
            self.assertTrue(eager.is_satisfiable([eager[k] == v for k, v in row.items()]), row)

    def test_predicates_give_the_answers_of_their_formulas(self):
        for seed in range(15 * ROUNDS):
            with self.subTest(seed):
                plugged, eager = random_solvers(seed)
                self.assertEqual(plugged.is_satisfiable(), eager.is_satisfiable())
                if not eager.is_satisfiable():
                    continue
                for choice in "min", "max":
                    self.assertEqual(plugged.solve(choice=choice), eager.solve(choice=choice))
                self.assertEqual(plugged.bounds(x - 2 * y), eager.bounds(x - 2 * y))
                self.assertEqual(frozen(plugged.solutions([x, flag])),
                                 frozen(eager.solutions([x, flag])))

    def test_rows_of_every_kind_heed_predicates(self):
        for seed in range(3 * ROUNDS):
            with self.subTest(seed), warnings.catch_warnings():
                warnings.simplefilter("ignore")
                plugged, eager = random_solvers(seed)
                if not eager.is_satisfiable():
                    continue
                for mode in "uniform", "spread", "even":
                    self.assert_valid(eager, plugged.sample(count=8, mode=mode))
                self.assert_valid(eager, (found.row for found in plugged.boundary()))
                covering = list(plugged.cover([x, flag], effort=0))
                self.assert_valid(declared(), covering)
                self.assertEqual(set(frozen(covering)), set(frozen(eager.solutions([x, flag]))))
                for row, _, _ in plugged.invalid():
                    self.assertFalse(eager.is_satisfiable([eager[k] == v for k, v in row.items()]))
                for command, flags in ("bounds", {}), ("enumerate", {"count": True, "vars": "x,y"}):
                    self.assertEqual(plugged.run(command, **flags).text,
                                     eager.run(command, **flags).text)

    def test_a_theory_on_bit_vectors_agrees_with_its_formula(self):
        class SaysIfEqual:
            """The last term says whether the first two are equal."""
            trail = []

            def accepts(self, view):
                return (view[0] == view[1]) == view[2]

            def assign(self, index, value):
                self.trail.append((index, value))

            def backtrack(self, count):
                del self.trail[count:]

            def propagate(self, view):
                known = dict(self.trail)
                assert known == {i: view[i] for i in range(3) if view.truth(i) is not None}
                if 0 in known and 1 in known:
                    view.imply(2, known[0] == known[1])

            def explain(self, index, truth, count):
                return 0, 1

        words = [byte, byte * byte + 3, x.to_bits(4), (x + y).to_bits(4), sonde.BitsConstant(2, 4)]
        for seed in range(6 * ROUNDS):
            with self.subTest(seed):
                r = random.Random(seed)
                a, b, condition = *r.sample(words, 2), r.choice([flag, x < y, byte.bit(0)])
                plugged, eager = declared(), declared()
                plugged.add(Plugin(SaysIfEqual(), [a, b, condition]))
                eager.add((a == b) == condition)
                self.assertEqual(plugged.solve(choice="max"), eager.solve(choice="max"))
                self.assertEqual(frozen(plugged.solutions([x, byte])),
                                 frozen(eager.solutions([x, byte])))

    def test_the_example_theory_counts_graphs_while_two_lists_take_turns(self):
        edges = [(a, b) for a in range(3) for b in range(3)]
        solver = Solver()
        solver.add(Plugin(Acyclic(edges), [sonde.Bool(str(edge)) for edge in edges]))
        first, second = zip(*zip(solver.solutions(), solver.solutions()))
        self.assertEqual((len(set(frozen(first))), frozen(first)), (25, frozen(second)))

    def test_threads_take_turns_with_a_plugin_that_has_a_state(self):
        edges = [(a, b) for a in range(3) for b in range(3)]
        solver, counts = Solver(), []
        solver.add(Plugin(Acyclic(edges), [sonde.Bool(str(edge)) for edge in edges]))
        threads = [threading.Thread(target=lambda: counts.append(len(list(solver.solutions()))))
                   for _ in range(3)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        self.assertEqual(counts, [25] * 3)


def is_prime(n):
    return n > 1 and all(n % d for d in range(2, int(n ** 0.5) + 1))


class Rules(unittest.TestCase):
    def test_uniform_rows_are_exactly_uniform(self):
        solver = Solver("x: int in 1..30", seed=1)
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            rows = solver.sample([x], [Predicate(is_prime, x)], count=1000, mode="uniform")
            counts = Counter(row["x"] for row in rows)
        self.assertEqual(sorted(counts), list(filter(is_prime, range(31))))
        self.assertLess(sum((n - 100) ** 2 / 100 for n in counts.values()), 28)

    def test_a_heuristic_hides_no_missing_bound(self):
        idle = type("Idle", (), {"decide": lambda self, view: None})()
        self.assertEqual(Solver().bounds(x, [x * y > 5, Plugin(idle, [x < y])]),
                         ((None, False), (None, False)))

    def test_values_have_their_python_types(self):
        solver = Solver("""d: date in {2026-02-28}  p: decimal(2) in {1.25}  r: real in {1/3}
                           e: enum { a, b } in {b}  s: string in {"é\\u{0}"}  n: int in {-7}""")
        seen = []
        solver.add(Predicate(lambda *values: not seen.append(values),
                             *(solver[name] for name in "dpresn"), flag, 2**70))
        solver.solve(constraints=[flag])
        self.assertEqual(repr(seen[-1]), repr((date(2026, 2, 28), Decimal("1.25"), Fraction(1, 3),
                                               "b", "é\0", -7, True, 2**70)))

    def test_a_decimal_has_all_its_places(self):
        solver = Solver("price: decimal(2) in 12.4..12.6")
        solver.add(Predicate(lambda price: str(price).endswith("0"), solver["price"]))
        self.assertEqual(sorted(str(row["price"]) for row in solver.solutions()),
                         ["12.40", "12.50", "12.60"])

    def test_a_predicate_of_an_absent_value_is_false(self):
        solver = Solver("x: optional int in 0..1")
        self.assertEqual(frozen(solver.solutions(None, [Predicate(lambda n: True, x)])),
                         [(0,), (1,)])

    def test_conflicts_and_invalid_rows_name_the_function(self):
        solver = Solver("x: int in 23..28")
        solver.add(Predicate(is_prime, x))
        self.assertIn("is_prime(x)", [found.breaks for found in solver.invalid()])
        with self.assertRaises(sonde.Unsatisfiable) as caught:
            solver.solve(constraints=[x > 23])
        self.assertIn("is_prime(x)", caught.exception.conflict)

    def test_a_lemma_is_written_over_the_watched_terms(self):
        total = x + y

        class Small:
            def accepts(self, view):
                view.add_lemma(total <= sonde.Int("z") + 7)
                return view[0] <= view[1] + 7

        self.assertEqual(Solver().bounds(x, [Plugin(Small(), [total, z]), y >= z, x >= 0])[1],
                         (7, True))


class Faults(unittest.TestCase):
    def test_an_exception_from_any_method_comes_out_and_leaves_the_solver_usable(self):
        edges = [(0, 1), (1, 2), (2, 0), (1, 0)]
        chosen = [sonde.Bool(str(edge)) for edge in edges]
        for method in "accepts", "assign", "backtrack", "propagate", "explain", "decide":
            for error in KeyError("mine"), KeyboardInterrupt():
                with self.subTest(method):
                    def fail(*_):
                        raise error

                    theory, solver = Acyclic(edges), Solver()
                    solver.add(Plugin(theory, chosen), chosen[0] == chosen[3],
                               chosen[1] == chosen[2])
                    theory.decide = lambda view: None
                    solver.configure()
                    setattr(theory, method, fail)
                    with self.assertRaises(type(error)) as caught:
                        solver.solve(chosen, choice="max")
                    self.assertIs(caught.exception, error)
                    delattr(theory, method)
                    self.assertEqual(list(solver.solve(chosen, choice="max").values()),
                                     [False, True, True, False])

    def test_a_signal_that_comes_while_the_library_works_is_not_lost(self):
        def ring(*_):
            raise KeyboardInterrupt

        solver = Solver(timeout=30, **{"smt.plugin-rejections": 0})
        solver.add(Predicate(lambda n: False, x))
        self.addCleanup(signal.signal, signal.SIGALRM, signal.signal(signal.SIGALRM, ring))
        gc.disable()  # any finalizer that it runs would swallow the exception
        self.addCleanup(gc.enable)
        for round in range(1, 20):
            with self.assertRaises(KeyboardInterrupt):
                signal.setitimer(signal.ITIMER_REAL, 0.002 + round / 10000)
                solver.solve()

    def test_wrong_moves_are_input_errors(self):
        kept = []

        def plugged(**methods):
            methods["accepts"] = lambda self, view: not kept.append(view)
            return Solver().solve(None, [Plugin(type("Wrong", (), methods)(), [flag, x, x > 0])])

        plugged()
        with self.assertRaisesRegex(sonde.InputError, "lasts only until"):
            kept[0][0]
        with self.assertRaisesRegex(sonde.InputError, "no formula"):
            plugged(decide=lambda self, view: (1, True))
        with self.assertRaisesRegex(sonde.InputError, "not assigned"):
            plugged(propagate=lambda self, view: view.blame([0]))
        with self.assertRaisesRegex(sonde.InputError, "'y', which is not watched"):
            plugged(propagate=lambda self, view: view.add_lemma(y > 0))
        with self.assertRaisesRegex(sonde.InputError, "the plug-in bool"):
            plugged(propagate=lambda self, view: view.add_lemma(Predicate(bool, x)))
        with self.assertRaisesRegex(TypeError, "found the class"):
            Plugin(Acyclic, [flag])
        with self.assertRaises(IndexError):
            plugged(propagate=lambda self, view: view.imply(-1, True))
        with self.assertRaisesRegex(sonde.InputError, "needs `accepts`"):
            Solver().add(Plugin(object(), [flag]))

    def test_a_rule_that_changes_its_mind_is_an_error(self):
        verdicts = iter([True, False] * 100)
        with self.assertRaisesRegex(sonde.InputError, "both accepted and rejected"):
            Solver().solve([x], [Predicate(lambda n: next(verdicts), x)])


class Manual(unittest.TestCase):
    def test_the_examples_print_what_they_show(self):
        page = ROOT / "docs" / "plugins.md"
        session = "\n".join(re.findall(r"^```pycon\n(.*?)^```", page.read_text(), re.M | re.S))
        examples = doctest.DocTestParser().get_doctest(session, {}, page.name, None, 0)
        result = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
        self.assertTrue(result.attempted and not result.failed)

    def test_the_shipped_examples_run_and_are_short(self):
        outputs = {"acyclic": r"(drop: .*\n){2}$", "first_fail": r"(\.*Q\.*\n){8}[1-9]"}
        for name, wanted in outputs.items():
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                runpy.run_path(str(EXAMPLES / f"{name}.py"), run_name="__main__")
            self.assertRegex(printed.getvalue(), "^" + wanted)
        for file in EXAMPLES.glob("*.*"):
            self.assertLess(len(file.read_text().splitlines()), 100, file.name)


if __name__ == "__main__":
    unittest.main()
