"""Plug-ins from Python. A predicate must act as the formula that it computes."""

import contextlib
import doctest
import gc
import io
import itertools
import os
import random
import re
import runpy
import signal
import threading
import unittest
import warnings
import zlib
from collections import Counter
from datetime import date
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import sonde
from sonde import Computed, Plugin, Predicate, Solver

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


class Table:
    """Accepts some tuples of values, and may refute the others in the search or by a lemma."""

    def __init__(self, accepted, terms, teaches):
        self.accepted, self.terms, self.teaches = accepted, terms, teaches

    def accepts(self, view):
        values = tuple(view)
        if self.teaches and values not in self.accepted:
            view.add_lemma(~sonde.All(term == value for term, value in zip(self.terms, values)))
        return values in self.accepted


class PropagatingTable(Table):
    def propagate(self, view):
        known = [i for i in range(len(view)) if view.truth(i) is not None]
        fitting = [row for row in self.accepted if all(row[i] == view[i] for i in known)]
        if not fitting:
            for index in [*known, *known]:
                view.blame([index])
            return view.blame([])
        for index in range(len(view)):
            if len({row[index] for row in fitting}) == 1:
                view.imply(index, fitting[0][index])


class TinyProblem:
    """Makes random terms, each with a function that gives its value in a row."""

    variables = [*map(sonde.Bool, "abc"), x, y]
    rows = list(itertools.product(*[(False, True)] * 3, range(3), range(3)))

    def __init__(self, seed):
        self.random = random.Random(seed)

    def number(self, depth):
        kind, i = self.random.randrange(6 if depth else 4), self.random.choice([3, 4])
        if kind < 3:
            return self.variables[i], lambda row: row[i]
        if kind == 3:
            return x * y % 3, lambda row: row[3] * row[4] % 3
        (p, f), (q, g) = self.formula(depth - 1), self.number(depth - 1)
        return sonde.If(p, q, 1), lambda row: g(row) if f(row) else 1

    def plugin(self, depth):
        r = self.random
        makers = r.choices([self.formula, self.number], [3, 1], k=r.randint(1, 3))
        terms, readers = zip(*(make(depth - 1) for make in makers))
        values = [range(3) if make == self.number else (False, True) for make in makers]
        accepted = [row for row in itertools.product(*values) if r.random() < 0.6]
        kind = Table if self.number in makers else r.choice([Table, PropagatingTable])
        return (Plugin(kind(accepted, terms, r.random() < 0.3), terms),
                lambda row: tuple(read(row) for read in readers) in accepted)

    def formula(self, depth):
        kind, i = self.random.randrange(10 if depth else 3), self.random.randrange(3)
        if kind < 2:
            return self.variables[i], lambda row: row[i]
        if kind == 2:
            (p, f), (q, g) = self.number(depth), self.number(0)
            return p <= q, lambda row: f(row) <= g(row)
        p, f = self.plugin(depth)
        if kind < 5:
            return p, f
        q, g = self.formula(depth - 1)
        return [(~p, lambda row: not f(row)),
                (p | q, lambda row: f(row) or g(row)),
                (p != q, lambda row: f(row) != g(row)),
                (p == self.variables[i], lambda row: f(row) == row[i]),
                (x == sonde.If(p, y, 2), lambda row: row[3] == (row[4] if f(row) else 2))][kind - 5]


class Nesting(unittest.TestCase):
    def assert_answers(self, solver, rows):
        self.assertEqual(frozen(solver.solutions()), rows)
        self.assertEqual(solver.is_satisfiable(), bool(rows))
        if not rows:
            return
        for choice, wanted in ("min", rows[0]), ("max", rows[-1]):
            self.assertEqual(tuple(solver.solve(choice=choice).values()), wanted)
        gaps = [row[3] - 2 * row[4] for row in rows]
        self.assertEqual(solver.bounds(x - 2 * y), ((min(gaps), True), (max(gaps), True)))
        self.assertLessEqual(set(frozen(solver.sample(count=3))), set(rows))

    def test_tiny_problems_are_decided_wherever_their_plugins_stand(self):
        for seed in range(12 * ROUNDS):
            with self.subTest(seed), warnings.catch_warnings():
                warnings.simplefilter("ignore")
                made, solver = TinyProblem(seed), Solver(seed=seed)
                solver.declare(*made.variables)
                solver.add(x.between(0, 2), y.between(0, 2))
                rules, readers = zip(*(made.formula(2) for _ in range(3)))
                rows = [row for row in made.rows if readers[0](row) and readers[1](row)]
                solver.add(*rules[:2])
                with solver.scope():
                    solver.add(rules[2])
                    self.assert_answers(solver, list(filter(readers[2], rows)))
                self.assert_answers(solver, rows)

    def test_a_predicate_may_watch_a_variable_that_another_defines(self):
        solver, other = Solver(), sonde.Bool("other")
        solver.add(Predicate(lambda v: not v, flag) == other, Predicate(lambda v: not v, other))
        self.assertEqual(solver.solve(), {"flag": True, "other": False})

    def test_several_blames_are_one_reason(self):
        class NotBoth:
            def accepts(self, view):
                return not all(view[:2])

            def propagate(self, view):
                if view.truth(0) and view.truth(1):
                    view.blame([0])
                    view.blame([1])

        a, b, c = map(sonde.Bool, "abc")
        solver = Solver()
        solver.add(Plugin(NotBoth(), [a, b, c]))
        self.assertFalse(solver.is_satisfiable([a, b]))
        self.assertTrue(solver.is_satisfiable([a]) and solver.is_satisfiable([b]))
        self.assertEqual(len(list(solver.solutions())), 6)


def crc16(n):
    return zlib.crc32(str(n).encode()) & 0xffff


class Functions(unittest.TestCase):
    def test_a_computed_field_is_solved_for(self):
        solver = Solver("x, y: int in 0..65535", seed=1)
        solver.add(Computed(y, crc16, x))
        row = solver.solve()
        self.assertEqual(row["y"], crc16(row["x"]))
        for choice, n in ("min", 0), ("max", 65535):
            self.assertEqual(solver.solve(choice=choice), {"x": n, "y": crc16(n)})
        self.assertEqual(solver.solve([x], [y < 5000], "min")["x"],
                         next(n for n in range(999) if crc16(n) < 5000))

    def test_rows_with_a_chain_of_computed_fields_vary(self):
        solver = Solver("x, y: int in 0..65535  price: decimal(2)  word: string", seed=1)
        solver.add(Computed(word, str, solver["price"]), y < 40000, Computed(y, crc16, x),
                   Computed(solver["price"], lambda n: Decimal(n).scaleb(-2), y))
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            rows = list(solver.sample(count=60))
        for row in rows:
            self.assertEqual((row["y"], row["price"] * 100, row["word"]),
                             (crc16(row["x"]), row["y"], str(row["price"])))
            self.assertLess(row["y"], 40000)
        self.assertGreater(len({row["x"] for row in rows}), 40)

    def test_a_result_of_the_wrong_type_names_the_function(self):
        with self.assertRaisesRegex(TypeError, "'str': it returned '.*', which y cannot be"):
            Solver().solve(None, [Computed(y, str, x)])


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
        self.assertIn(("is_prime(x)", "is_prime rejects x"), [row[1:] for row in solver.invalid()])
        with self.assertRaises(sonde.Unsatisfiable) as caught:
            solver.solve(constraints=[x > 23])
        self.assertIn("is_prime(x)", caught.exception.conflict)

    def test_a_conflict_that_may_not_be_minimal_says_so(self):
        solver = Solver("x: int in 0..9", **{"smt.plugin-rejections": 50})
        with self.assertRaises(sonde.Unsatisfiable) as caught:
            solver.solve(None, [Predicate(lambda n: False, x)])
        self.assertEqual(caught.exception.conflict, ["x", "lambda(x)"])
        self.assertIn("fewer may do", str(caught.exception))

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

    def test_slips_name_the_plugin_and_what_was_expected(self):
        def solve(**methods):
            code = type("Mine", (), {"accepts": lambda self, view: not view[1], **methods})()
            Solver().solve(None, [Plugin(code, [x > 0, flag, y > 0]), flag])

        for message, methods in [
            ("found None", {"accepts": lambda self, view: None}),
            ("found a generator", {"accepts": lambda self, view: (v for v in view)}),
            ("found a term", {"accepts": lambda self, view: x > 0}),
            ("a term as a lemma", {"accepts": lambda self, view: view.add_lemma(view[0] < 3)}),
            ("the index of a", {"propagate": lambda self, view: view.imply(flag, False)}),
            ("`propagate` must call", {"propagate": lambda self, view: [(1, False)]}),
            ("`decide` must return", {"decide": lambda self, view: 0}),
            ("`explain` must return", {"explain": lambda *_: None,
                                       "propagate": lambda self, view: view.imply(1, False)}),
            ("did you mean `propagate`", {"propogate": lambda self, view: None}),
        ]:
            with self.subTest(message), self.assertRaisesRegex(TypeError, f"'Mine': .*{message}"):
                solve(**methods)

    def test_a_function_that_fails_beyond_the_bounds_spoils_no_message(self):
        with self.assertRaises(sonde.Unsatisfiable) as caught:
            Solver("x: int in 0..1").solve(None, [Predicate(lambda n: [False, False][n], x)])
        self.assertEqual(str(caught.exception), "no solution")

    def test_only_terms_are_watched(self):
        for operand, message in ("x", r"solver\['x'\]"), ([x, y], "one by one"):
            with self.assertRaisesRegex(TypeError, message):
                Predicate(bool, operand)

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
