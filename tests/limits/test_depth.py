"""Nesting needs no stack, or is refused at a depth that a small stack holds.

The usual depth would overflow that stack at 16 bytes a level. Set SONDE_DEPTH for another.
"""

import json
import os
import tempfile
import unittest

from support import IS_SANITIZED, run

USUAL_DEPTH = 500 if IS_SANITIZED else 20000
DEPTH = int(os.environ.get("SONDE_DEPTH", USUAL_DEPTH))
TOO_DEEP = max(USUAL_DEPTH, 1000)
READ = "(assert (> (select a d) 0))"
PRELUDE = """(declare-const x Int) (assert (<= 0 x 9)) (declare-const p Bool) (declare-const q Bool)
(assert p) (assert (not q))"""
LIST = "(declare-datatype L ((nil) (cons (head Int) (tail L))))"


def nest(before, core, after, depth=DEPTH):
    levels = depth // max(before.count("(") - before.count(")"), 1)
    return before * levels + core + after * levels


# Each is a sort, a term and what it needs declared. With `d` for the term, the last says x > 2.
TERMS = {
    "not": ("Bool", nest("(not (not ", "(> x 2)", "))"), "", "d"),
    "and, or": ("Bool", nest("(and p (or q ", "(> x 2)", "))"), "", "d"),
    "=>": ("Bool", nest("(=> p (=> (not q) ", "(> x 2)", "))"), "", "d"),
    "+": ("Int", nest("(+ x ", "x", ")"), "", f"(> d {2 * DEPTH + 2})"),
    "*": ("Int", nest("(* (- 1) (+ 1 (* (- 1) (+ 1 ", "x", "))))"), "", "(> d 2)"),
    "ite": ("Int", nest("(ite q 0 (ite (not p) 1 ", "x", "))"), "", "(> d 2)"),
    "let": ("Int", nest("(let ((x (+ x 1))) ", "x", ")"), "", f"(> d {DEPTH + 2})"),
    "defined function": ("Int", nest("(f ", "x", ")"), "(define-fun f ((n Int)) Int (+ n 1))",
                         f"(> d {DEPTH + 2})"),
}
THEORY_TERMS = {
    "function": ("Int", nest("(f ", "x", ")"), "(declare-fun f (Int) Int) (assert (= (f x) x))",
                 "(> d 2)"),
    "store": ("(Array Int Int)", nest("(store (store ", "a", " 1 x) 2 0)"),
              "(define-const a (Array Int Int) ((as const (Array Int Int)) 0))",
              "(> (select d 1) 2)"),
    "str.++": ("String", nest('(str.++ "a" ', '(ite (> x 2) "b" "")', ")"), "",
               f"(> (str.len d) {DEPTH})"),
    "regex": ("RegLan", nest('(re.union (str.to_re "a") (re.inter re.allchar ', "b", "))"),
              '(define-const b RegLan (str.to_re "b"))', '(str.in_re (ite (> x 2) "b" "c") d)'),
    "datatype": ("L", nest("(cons x ", "nil", ")"), LIST + "(declare-const l L)",
                 "(and (= l d) (> (head l) 2))"),
}


def script(sort, term, declarations, condition):
    return f"{PRELUDE} {declarations} (define-fun d () {sort} {term}) (assert {condition})"


def values_of_x(out):
    return [int(line.split(",")[0].removeprefix('{"x":')) for line in out.splitlines()]


class Terms(unittest.TestCase):
    def each(self, command, terms, queries=""):
        for name, parts in terms.items():
            status, out, err = run(command, script(*parts) + queries)
            self.assertEqual(status, 0, f"{name}: {err} {out[:200]}")
            yield name, out

    def test_deep_terms_are_solved_and_printed(self):
        queries = "(assert (< x 4)) (check-sat) (get-value (x d)) (assert (< x 3)) (check-sat)"
        for name, out in self.each("solve", TERMS | THEORY_TERMS, queries):
            self.assertTrue(out.startswith("sat\n((x 3) (d ") and out.endswith("))\nunsat\n"), name)
            self.assertEqual(out.count("("), out.count(")"), name)

    def test_deep_terms_have_extremes_and_bounds(self):
        for name, out in self.each("min", TERMS | THEORY_TERMS):
            self.assertEqual(values_of_x(out), [3], name)
        for name, out in self.each("bounds", TERMS | THEORY_TERMS):
            self.assertIn('{"name":"x","min":3,"max":9,', out, name)

    def test_deep_terms_are_sampled(self):
        for mode in "spread", "uniform":
            for name, out in self.each(f"sample -n 2 --seed 1 --mode {mode}", TERMS | THEORY_TERMS):
                self.assertEqual([3 <= x <= 9 for x in values_of_x(out)], [True, True], name)

    def test_deep_terms_have_boundary_rows(self):
        slow_terms = {} if DEPTH == USUAL_DEPTH else THEORY_TERMS
        for name, out in self.each("boundary", TERMS | slow_terms):
            self.assertEqual((min(values_of_x(out)), max(values_of_x(out))), (3, 9), name)

    def test_the_largest_numbers_fit_on_the_stack(self):
        top, bottom = "7" * 78000, "3" * 77999 + "1"
        text = f"(declare-const r Real) (assert (= r (/ {top} {bottom}))) (assert (> r 2))"
        self.assertEqual(run("min", text)[:2], (0, f'{{"r":"{top}/{bottom}"}}\n'))


class Limited(unittest.TestCase):
    def assert_limit(self, command, make, limit, message):
        """`make` gives a text that nests so deep."""
        status, _, err = run(command, make(limit))
        self.assertEqual(status, 0, err)
        status, _, err = run(command, make(TOO_DEEP))
        self.assertEqual(status, 2)
        self.assertRegex(err, rf"^<stdin>:\d+:\d+: error: .*{message}")

    def test_the_language_nests_as_deep_as_it_says(self):
        for before, after in [("(", ")"), ("abs(", ")"), ("sum(", " for i in 1..1)"),
                              ("first([", "])"), ("if x > 5 then ", " else 1"), ("- ", "")]:
            with self.subTest(before):
                levels = 4 if "for" in after else 2 if "[" in before else 1
                self.assert_limit(
                    "min", lambda n: f"x: int in 0..9 require 0 <= {before * n}x{after * n}",
                    196 // levels, "200")
        self.assert_limit("boundary", lambda n: "x: " + "list(1) of " * n + "bool", 31, "32")
        self.assert_limit("min", lambda n: f"s: string matches /{'(a' * n}{')?' * n}/", 50, "50")

    def test_runs_in_the_language_are_not_nesting(self):
        for rule in ["x" + " + x" * DEPTH + f" == {3 * DEPTH + 3}",
                     "x > 2" + " and x < 9 or x == 7" * DEPTH,
                     "x >= 0 implies " * DEPTH + "x > 2",
                     "if x < 3 then false else " * DEPTH + "true"]:
            self.assertEqual(run("min", f"x: int in 0..9 require {rule}")[:2], (0, '{"x":3}\n'))

    def test_sorts_nest_as_deep_as_they_say(self):
        def arrays(n):
            return f"(declare-const a {'(Array Int ' * n}Bool{')' * n})"

        def records(n):
            return "(declare-datatype D0 ((c0 (v Bool))))" + "".join(
                f"(declare-datatype D{i + 1} ((c{i + 1} (f{i + 1} D{i}))))" for i in range(n)
            ) + f"(declare-const a (Array D{n} Int)) (declare-const d D{n})" + READ

        def both(n):
            return "(declare-datatype D0 ((c0 (v Bool))))" + "".join(
                f"(declare-datatype D{i + 1} ((c{i + 1} (f{i + 1} (Array Int D{i})))))"
                for i in range(n)
            ) + f"(declare-const d D{n}) (assert (v " + "".join(
                f"(select (f{i + 1} " for i in range(n)) + "d" + ") 0)" * n + "))"

        self.assert_limit("min", both, 124, "250 deep")
        self.assert_limit("sample --seed 1", arrays, 99, "100 deep")
        self.assert_limit("sample --seed 1", records, 248, "250 deep")

    def test_lustre_expressions_nest_freely_and_calls_as_deep_as_they_say(self):
        def calls(n):
            return "node n0(x: int) returns (y: bool); let y = x > 0; tel;" + "".join(
                f"node n{i + 1}(x: int) returns (y: bool); let y = n{i}(x); tel;" for i in range(n))

        def arrays(n):
            return f"node n(x: int{'[1]' * n}) returns (y: bool); let y = x = x; tel;"

        deep = f"node n(x: int) returns (y: bool); let y = {nest('(not ', '(x > 0)', ')')}; tel;"
        status, _, err = run("tests --seed 1", deep)
        self.assertEqual(status, 0)
        self.assertIn("2 goals: 2 covered", err)
        self.assert_limit("tests --seed 1", calls, 256, "256 deep")
        self.assert_limit("tests --seed 1", arrays, 63, "64")

    def test_json_nests_as_deep_as_it_says(self):
        def check(depth):
            cells = depth // 2
            row = '{"l":' + '{"cons":{"head":1,"tail":' * cells + '"nil"' + "}}" * cells
            with tempfile.NamedTemporaryFile("w") as rows:
                print(row + "}", file=rows, flush=True)
                return run("check --all", LIST + "(declare-const l L)", rows.name)

        status, out, _ = check(198)
        self.assertEqual((status, out.count("cons"), json.loads(out)["sonde"]["row"]), (0, 99, 1))
        status, _, err = check(TOO_DEEP)
        self.assertEqual(status, 2)
        self.assertIn("at most 200 deep", err)


if __name__ == "__main__":
    unittest.main()
