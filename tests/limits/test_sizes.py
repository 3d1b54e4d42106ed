"""An input of absurd size is refused or answered at once: within a little work and memory."""

import json
import unittest

from support import IS_SANITIZED, run

BILLION = 10**9
MOST_WORK = 50_000_000
STRING = "(declare-const s String)"
INT = "(declare-const x Int)"
TREE = "(declare-datatype T ((leaf) (node (left T) (right T)))) (declare-const t T)"
A = '(str.to_re "a")'
NODE = "node n(x: {}) returns (y: bool); let y = {}; tel;"
COUNTER = "machine M { var c: int = 0 input go initial a t: a -> a on go when c < 3 do c = c + 1 }"
PAIR = "x, y: int in 0..9 require x < y"


def doubled(first, step):
    """A hundred definitions, each from two of the one before. In `step`, @ is that one's number."""
    return first + "".join(step.replace("#", str(i + 1)).replace("@", str(i)) for i in range(100))


def doubled_term(sort, first, step):
    return doubled(f"(define-fun d0 () {sort} {first})", f"(define-fun d# () {sort} {step})")


def repeated(count, regex):
    return f"((_ re.^ {count}) {regex})"


class Sizes(unittest.TestCase):
    def run_at_once(self, command, text):
        status, out, err = run(f"{command} --memory 400 --timeout 100 --stats=json", text)
        notes, _, statistics = err.rpartition('{"seconds"')
        self.assertLess(json.loads('{"seconds"' + statistics)["work"], MOST_WORK)
        return status, out, notes

    def assert_refused(self, command, cases):
        for text, message in cases:
            with self.subTest(text[:100]):
                status, out, err = self.run_at_once(command, text)
                self.assertEqual((status, out), (2, ""), err)
                self.assertRegex(err, rf"^<stdin>:\d+:\d+: error: .*{message}")

    def assert_answered(self, cases):
        for command, text, answer in cases:
            with self.subTest(text[:100]):
                status, out, err = self.run_at_once(command, text)
                self.assertEqual(status, 0, err)
                self.assertRegex(out, answer)

    def test_smtlib_past_a_limit_is_refused_with_its_place(self):
        cases = [
            (f"{STRING} (assert (str.in_re s {repeated(BILLION, A)}))", "at most 1000000 times"),
            (f"{STRING} (assert (str.in_re s ((_ re.loop 1 {BILLION}) {A})))", "1000000 times"),
            (f"{STRING} (assert (str.in_re s (re.loop {A} {BILLION})))", "1000000 times"),
            (doubled_term("Int", "3", "(* d@ d@)"), "more than 262144 bits"),
            (doubled("(define-sort S0 () Int)", "(define-sort S# () (Array S@ S@))")
             + "(declare-const a S100)", "100 deep and 2000 characters"),
            (doubled("(define-sort S0 (T) T)", "(define-sort S# (T) (S@ (S@ T)))")
             + "(declare-const a (S100 Int))", "100 deep"),
            (doubled("(declare-datatype D0 ((c0)))",
                     "(declare-datatype D# ((c# (l# D@) (r# D@))))"),
             "more than 16777216 parts"),
            (f"{INT} (assert (= x {'9' * 10**6}))", "more than 262144 bits"),
            (f"{INT} (assert (< x 0.{'0' * 10**6}1))", "more than 262144 bits"),
            (f"{INT} (assert (= x (^ 2 {BILLION})))", "exponent from 1 to 1024"),
            (f"{INT} (assert (= x (^ (^ (^ 2 1000) 1000) 1000)))", "more than 262144 bits"),
            (f"(push {BILLION})", "the limit here is 1048576"),
            ("(push 1000) (push 1048000)", "at most 1048576 scopes"),
            (f"(declare-sort U {BILLION})", "the limit here is 16"),
        ]
        self.assert_refused("min", cases)
        for text, message in cases:
            with self.subTest(text[:100]):
                status, out, _ = self.run_at_once("solve", text + "(check-sat)")
                self.assertEqual(status, 2)
                self.assertRegex(out, rf'^\(error "line 1 column \d+: .*{message}(.|\n)*unknown\n$')

    @unittest.skipIf(IS_SANITIZED, "it makes two million terms first")
    def test_a_function_that_doubles_is_refused(self):
        text = doubled("(declare-fun d0 (Int) Int)", "(define-fun d# ((y Int)) Int (d@ (d@ y)))")
        self.assert_refused("min", [(text, "expands to too many terms")])

    def test_a_dimacs_header_cannot_ask_for_much_more_than_the_file_holds(self):
        self.assert_refused("solve", [
            (f"p cnf {BILLION} 1\n1 0\n", r"variables up to 2\^26"),
            ("p cnf 60000000 1\n1 0\n", r"may declare 2\^20 variables"),
            (f"p cnf 1 {BILLION}\n1 0\n", "as many clauses as the header announces"),
        ])

    def test_the_language_refuses_what_is_past_a_limit(self):
        too_many = "more than 500000 values"
        self.assert_refused("solve", [
            (f"s: string matches /a{{{BILLION}}}/", "at most 100000"),
            (f"xs: list({BILLION}) of int", too_many),
            (f"xs: map(0..{BILLION}) of int to bool", too_many),
            ("xs: list(1000) of list(1000) of list(1000) of int", too_many),
            (doubled("x: int let d0 = [x]", " let d# = d@ + d@"), too_many),
            (doubled("record R0 { v: int }", " record R# { a: R@, b: R@ }"), too_many),
            (doubled("const d0 = 3", " const d# = d@ * d@"), "more than 262144 bits"),
            (f"x: int require all(x != i for i in 0..{BILLION})", "more than 5000000 operations"),
            ("xs: list(10000) of string require distinct(xs)", "more than 5000000 operations"),
            (f"x: int in 0..1e{BILLION}", "at most 3 digits"),
            (f"x: decimal({BILLION})", "0 to 100 places"),
            (f"x: real require round(x, {BILLION}) == 1", "from 0 to 100"),
            ("x: int require x == " + "9" * 10**6, "at most 20000 digits"),
            ("x: int require x == 0x" + "f" * 10**6, "at most 20000 digits"),
        ])

    def test_models_refuse_what_is_past_a_limit(self):
        first = "node n0(x: int) returns (y: int); let y = x; tel;"
        call = "node n#(x: int) returns (y: int); let y = n@(n@(x)); tel;"
        self.assert_refused("tests", [
            (doubled(first, call), "more than 4194304 operations"),
            (NODE.format(f"int[{BILLION}]", "true"), "from 1 to 65536 elements"),
            (NODE.format("int[1000][1000][1000]", "true"), "more than 65536 parts"),
            (NODE.format("t100", "true")
             + doubled("type t0 = int;", "type t# = struct {a: t@; b: t@};"),
             "more than 65536 parts"),
            (NODE.format("int", "true") + doubled("const c0 = 3;", "const c# = [c@, c@];"),
             "more than 65536 parts"),
            (NODE.format("int", "x > " + "9" * 10**6), "at most 20000 digits"),
            (f"machine M {{ var c: list(0..{BILLION}) of int = [] initial a }}", "500000 values"),
            (COUNTER + doubled(" const d0 = 3", " const d# = d@ * d@"), "more than 262144 bits"),
        ])

    def test_a_solution_too_large_to_hold_is_undecided(self):
        too_long = "a string would be too long"
        thousand_cubed = repeated(1000, repeated(1000, repeated(1000, A)))
        for text, reason in [
            (f"{STRING} (assert (str.in_re s {thousand_cubed}))", too_long),
            ("s: string matches /((a{1000}){1000}){1000}/", too_long),
            (f"{STRING} (assert (= (str.len s) {BILLION}))", too_long),
            (f'{STRING} (assert (= (str.at s {BILLION}) "a"))', too_long),
            (f"s: string({BILLION})", too_long),
            (STRING + doubled_term("String", '"ab"', "(str.++ d@ d@)") + "(assert (= s d100))",
             too_long),
            (doubled('s: string let d0 = "ab"', " let d# = d@ + d@") + " require s == d100",
             too_long),
            (STRING + doubled_term("RegLan", A, "(re.++ d@ d@)") + "(assert (str.in_re s d100))",
             too_long),
            (TREE + doubled_term("T", "leaf", "(node d@ d@)") + "(assert (= t d100))",
             "more than 16777216 parts"),
        ]:
            for command in "min", "sample --seed 1", "boundary":
                with self.subTest(command=command, text=text[:100]):
                    status, out, err = self.run_at_once(command, text)
                    self.assertEqual((status, out), (3, ""))
                    self.assertIn(reason, err)

    def test_a_value_too_large_to_print_is_an_error_and_the_script_goes_on(self):
        for definitions, message in [
            (doubled_term("String", '"ab"', "(str.++ d@ d@)"), "too long"),
            (doubled_term("RegLan", A, "(re.++ d@ d@)"), "too long to print"),
            (TREE + doubled_term("T", "leaf", "(node d@ d@)"), "more than 16777216 parts"),
        ]:
            with self.subTest(definitions[:100]):
                queries = "(check-sat) (get-value (d100)) (check-sat)"
                _, out, _ = self.run_at_once("solve", definitions + queries)
                self.assertRegex(out, rf'^sat\n\(error "line 1 column \d+: .*{message}"\)\nsat\n$')

    def test_what_is_large_only_when_written_out_is_answered(self):
        sums = INT + doubled_term("Int", "x", "(+ d@ d@)")
        logic = INT + doubled_term("Bool", "(> x 0)", "(and (or d@ (= x #)) (or d@ (< x (- #))))")
        matching = "(assert (str.in_re s d100)) (assert (= (str.len s) 1)) (check-sat) (eval s)"
        self.assert_answered([
            ("solve", sums + "(assert (= x 3)) (check-sat) (eval d100)", f"^sat\n{3 * 2**100}\n$"),
            ("min", logic + "(assert d100)", '^{"x":1}'),
            ("invalid", sums + "(assert (> d100 5))", '^{"x":0,'),
            ("solve", STRING + doubled_term("RegLan", f"(re.opt {A})", "(re.++ d@ d@)") + matching,
             '^sat\n"a"\n$'),
            ("solve", STRING + doubled_term("RegLan", A, "(re.union d@ (re.+ d@))") + matching,
             '^sat\n"a"\n$'),
            ("min", doubled("x: int let d0 = x", " let d# = d@ + d@") + " require d100 > 5",
             '^{"x":1}'),
            ("solve", "s: string matches /((a{1,1000}b?){1,1000}){1,1000}/", '^{"s":"a"}'),
            ("min", f"s: string(0..{BILLION})", '^{"s":""}'),
            ("enumerate --count", f"x, y: int in 1..{BILLION}", f"^{BILLION**2}\n"),
            ("min", f"(declare-const r Real) (assert (= r 0.{'0' * 70000}1))",
             '^{"r":0.0{70000}1}'),
            ("sample --seed 1 --skip 9e18 -n 1", PAIR, '^{"x":'),
            ("sample --seed 1 --unique -n 1e18", PAIR, "^(.*\n){45}$"),
            ("enumerate -n 1e18", PAIR, "^(.*\n){45}$"),
            ("tests --depth 1e8 --max-steps 1e18", COUNTER, '^{"test":1,'),
        ])

    def test_a_conflict_is_named_though_fewer_rules_cannot_be_decided(self):
        status, _, notes = self.run_at_once("solve", """x, y, z: int
            require small: x <= 9 and y <= 9 and z <= 9
            require positive: x > 0 and y > 0 and z > 0
            require cubes: x * x * x + y * y * y == z * z * z""")
        self.assertEqual(status, 1)
        self.assertRegex(notes, r"(?s)search for fewer.*small.*positive.*cubes")

    def test_flags_have_ranges(self):
        for command, text in [
            (f"sample --jobs {BILLION}", PAIR),
            ("sample -n 1e30", PAIR),
            ("sample --skip 1e30", PAIR),
            (f"sample --max-length {BILLION}", PAIR),
            ("sample --range 0..1e999999", PAIR),
            ("min --epsilon 1e-999999", PAIR),
            (f"bounds --max-intervals {BILLION}", PAIR),
            (f"tests --depth {BILLION}", COUNTER),
            (f"tests --repeat {BILLION}", COUNTER),
            (f"tests --depth {BILLION}", NODE.format("int", "x > 0")),
        ]:
            with self.subTest(command):
                status, out, err = self.run_at_once(command, text)
                self.assertEqual((status, out), (2, ""))
                self.assertRegex(err, f"expected .* after {command.split()[1]}")


if __name__ == "__main__":
    unittest.main()
