"""The commands min, max, bounds, boundary and invalid, as a user runs them."""
import datetime
import json
import os
import re
import subprocess
import unittest
from fractions import Fraction
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
SUBSCRIPTION = str(EXAMPLES / "subscription.sonde")
ORDER = str(EXAMPLES / "order.sonde")


def run(*arguments, text=None):
    return subprocess.run([os.environ["SONDE"], *arguments], input=text, capture_output=True,
                          text=True, timeout=120)


def rows(*arguments):
    done = run(*arguments)
    assert done.returncode == 0, done.stderr
    return [json.loads(line, parse_float=Fraction) for line in done.stdout.splitlines()]


def column(found, name):
    return [row[name] for row in found]


def breaks(printed):
    return [json.loads(line)["sonde"]["breaks"] for line in printed.splitlines()]


def domain(source, *flags):
    [first, *_] = rows("bounds", "--domains", "-e", source, *flags)
    return [(part["min"], part["max"], part.get("stride")) for part in first["domain"]]


class Extremes(unittest.TestCase):
    def test_a_long_string_does_not_make_a_bounded_number_unbounded(self):
        source = "s: string n: int k: int require n == length(s) and n + k <= 100000 and k >= 0"
        self.assertEqual(column(rows("bounds", "-e", source), "max"), [100000, 100000])
        source = "s: string n: int require n == length(s)"
        self.assertEqual(column(rows("bounds", "-e", source), "max"), [None])

    def test_lengths_that_can_be_pumped_are_unbounded(self):
        for rules in ("s, t: string", "s, t: string matches /x(abc)*y/",
                      's, t: string require s == t + "x"',
                      "s, t: string require s != t and length(s) > length(t)"):
            self.assertEqual(column(rows("bounds", "--all", "-e", rules), "max"), [None, None])

    def test_a_length_is_not_unbounded_without_a_proof(self):
        source = '(declare-const s String) (assert (= (str.at s 2) "a"))'
        done = run("bounds", "--all", "-e", source)
        self.assertEqual(done.returncode, 3)
        self.assertIsNotNone(json.loads(done.stdout)["max"])
        self.assertIn("no proof", done.stderr)

    SUM = "x, y: int in 0..10\nrequire x + y == 10"

    def test_variables_go_in_order_of_declaration(self):
        self.assertEqual(rows("min", "-e", self.SUM), [{"x": 0, "y": 10}])
        self.assertEqual(rows("max", "-e", self.SUM), [{"x": 10, "y": 0}])

    def test_vars_go_first(self):
        self.assertEqual(rows("min", "-e", self.SUM, "--vars", "y"), [{"x": 10, "y": 0}])

    def test_box_gives_a_row_for_each_variable(self):
        self.assertEqual(column(rows("min", "-e", self.SUM, "--priority", "box"), "x"), [0, 10])

    def test_pareto_gives_every_unbeaten_row(self):
        source = "x, y: int in 0..3\nrequire x + 2 * y <= 5"
        found = rows("max", "-e", source, "--priority", "pareto")
        self.assertEqual(found, [{"x": 3, "y": 1}, {"x": 1, "y": 2}])

    def test_pareto_limits_an_unbounded_variable_and_says_so(self):
        done = run("max", "-e", "x: int", "--priority", "pareto", "--range", "0..9")
        self.assertEqual(json.loads(done.stdout), {"x": 9})
        self.assertIn("x is unbounded above", done.stderr)

    def test_only_the_first_unbounded_variables_get_a_note_each(self):
        done = run("max", "-e", ", ".join(f"x{i}" for i in range(50)) + ": int")
        self.assertEqual(done.stderr.count("is unbounded above"), 20)
        self.assertIn("30 more have a strict bound or none", done.stderr)

    def test_objectives_of_the_file_come_first(self):
        source = self.SUM + "\nprefer x >= 4\nmaximize y"
        for command in "solve", "min", "max":
            self.assertEqual(rows(command, "-e", source), [{"x": 4, "y": 6}])

    def test_strict_bound_is_fixed_within_epsilon_before_the_next_variable(self):
        found = rows("min", "-e", "x, y: real\nrequire 0 < x < y", "--epsilon", "0.25")
        self.assertEqual(found, [{"x": Fraction(1, 4), "y": Fraction(1, 2)}])

    def test_interval_narrower_than_epsilon_still_gives_a_valid_value(self):
        [row] = rows("min", "-e", "x: real\nrequire 0 < x < 0.000000000001")
        self.assertTrue(0 < Fraction(row["x"]) < Fraction(1, 10**12))

    def test_unbounded_variable_takes_the_valid_value_nearest_to_the_range(self):
        done = run("min", "-e", "x: int\nrequire x mod 7 == 0", "--range", "-100..100")
        self.assertEqual(json.loads(done.stdout), {"x": -98})
        self.assertIn("x is unbounded below", done.stderr)
        self.assertEqual(rows("max", "-e", "x: int\nrequire x > 500", "--range", "0..9"),
                         [{"x": 501}])
        self.assertEqual(rows("max", "-e", "x: decimal(2)", "--range", "0..9"), [{"x": 9}])

    def test_bound_beyond_the_range_is_not_narrowed(self):
        self.assertEqual(rows("max", "-e", f"x: int in 0..{10**30}"), [{"x": 10**30}])

    def test_unbounded_product_takes_the_end_of_the_range(self):
        source = "x: int\ny: int in 2..3\nz: int\nrequire z == x * y"
        self.assertEqual(rows("max", "-e", source, "--range", "0..9"), [{"x": 9, "y": 3, "z": 27}])

    def test_strings_go_by_length_and_then_by_character(self):
        source = "a, b: string matches /z|[b-y]{2,3}/\nrequire a != b"
        self.assertEqual(rows("min", "-e", source), [{"a": "z", "b": "bb"}])
        self.assertEqual(rows("max", "-e", source), [{"a": "yyy", "b": "yyx"}])

    def test_max_length_limits_only_strings_with_no_longest_form(self):
        source = "a: string matches /x*/\nb: string matches /x{0,9}/"
        self.assertEqual(rows("max", "-e", source, "--max-length", "3"),
                         [{"a": "xxx", "b": "x" * 9}])

    def test_number_that_grows_with_a_string_stops_with_it(self):
        source = "n: int\ns: string matches /(ab)*/\nrequire n == length(s)"
        self.assertEqual(rows("max", "-e", source, "--max-length", "5"), [{"n": 4, "s": "abab"}])
        self.assertEqual(column(rows("bounds", "-e", source), "max"), [None])

    def test_strict_bound_beside_a_string_or_a_product(self):
        for source in ("r: real\ns: string matches /(ab){1,3}/\nrequire 0 < r < length(s)",
                       "r, y: real\nrequire 0 < r < 6 and 0 < y < 2 and r * y < 1"):
            self.assertEqual(column(rows("max", "-e", source), "r"), [Fraction("5.999999")])

    def test_lists_and_optional_values(self):
        source = "xs: list(0..2) of int in 1..5\no: optional int in 3..4"
        self.assertEqual(rows("min", "-e", source), [{"xs": [], "o": None}])
        self.assertEqual(rows("max", "-e", source), [{"xs": [5, 5], "o": 4}])

    def test_functions_are_settled_where_they_are_read(self):
        source = "(declare-fun f (Int) Int) (declare-const x Int) (assert (< 2 (f 0) x 9))"
        self.assertEqual(column(rows("min", "-e", source), "x"), [4])

    def test_timeout_gives_the_best_row_so_far(self):
        source = "top: int\nxs: list(13) of int in 0..1000\nrequire all(x <= top for x in xs)\n" \
                 "require distinct(abs(x - y) for i, x in xs for j, y in xs if i < j)"
        for seconds in "0.3", "3", "30":  # a slow machine gets more time to have a row
            done = run("min", "-e", source, "--timeout", seconds)
            if done.stdout:
                break
        row = json.loads(done.stdout)
        self.assertEqual((done.returncode, row["sonde"]["optimal"]), (3, False))
        self.assertLessEqual(row["sonde"].get("bound", 0), 106)
        self.assertLessEqual(max(row["xs"]), row["top"])

    def test_epsilon_must_be_positive(self):
        self.assertEqual(run("min", "-e", "x: real", "--epsilon", "0").returncode, 2)


class Bounds(unittest.TestCase):
    def test_strict_and_missing_ends(self):
        self.assertEqual(rows("bounds", "-e", "x: real\nrequire x > 1"),
                         [{"name": "x", "min": 1, "max": None, "min_attained": False,
                           "max_attained": False}])

    def test_values_print_in_their_own_form(self):
        found = {row["name"]: (row["min"], row["max"]) for row in rows("bounds", SUBSCRIPTION)}
        self.assertEqual(found["seats"], (1, 400))
        self.assertEqual(found["end"], ("2024-01-29", "2031-12-31"))
        self.assertEqual(found["plan"], ("free", "site"))

    def test_strings_are_bounded_by_length_when_asked_for(self):
        [row] = rows("bounds", SUBSCRIPTION, "--vars", "email")
        self.assertEqual((row["name"], row["min"], row["max"]), ("length(email)", 15, 22))

    def test_domain_has_holes_that_other_variables_make(self):
        self.assertEqual(domain("n: int\na, b: int in 0..\nrequire n == 3 * a + 5 * b"),
                         [(0, 0, None), (3, 3, None), (5, 6, None), (8, None, None)])

    def test_domain_has_strides(self):
        self.assertEqual(domain("n: int\nk: int in 0..1000000000\nrequire n == 6 * k + 1"),
                         [(1, 6000000001, 6)])
        self.assertEqual(domain("r: real\nk: int in 0..\nrequire 4 * r == k"),
                         [(0, None, Fraction(1, 4))])

    def test_domain_of_a_real_is_a_projection(self):
        source = "x, y: real\nrequire x < y < x + 1\nrequire 0 <= y <= 2 or y == 7"
        self.assertEqual(domain(source), [(-1, 2, None), (6, 7, None)])

    def test_long_domain_is_capped_with_a_note(self):
        source = f"x: int in {{{', '.join(str(n * n) for n in range(2, 30))}}}"
        done = run("bounds", "--domains", "--max-intervals", "3", "-e", source)
        row = json.loads(done.stdout)
        self.assertEqual(column(row["domain"], "min"), [4, 9, 16])
        self.assertFalse(row["domain_complete"])
        self.assertIn("more values", done.stderr)


class Boundary(unittest.TestCase):
    def test_independent_ranges_share_rows(self):
        source = "".join(f"v{i}: int in -{i + 5}..{i + 9}\n" for i in range(100))
        found = rows("boundary", "-e", source)
        self.assertLessEqual(len(found), 7)
        for i in range(100):
            self.assertEqual(set(column(found, f"v{i}")), {-i - 5, -i - 4, -1, 0, 1, i + 8, i + 9})

    def test_every_row_is_valid_and_has_reasons(self):
        for problem in SUBSCRIPTION, ORDER:
            printed = run("boundary", problem).stdout
            self.assertEqual(run("check", problem, "-", text=printed).returncode, 0)
            self.assertTrue(all(json.loads(line)["sonde"]["why"] for line in printed.splitlines()))

    def test_dates_reach_month_ends_and_leap_days(self):
        found = rows("boundary", "-e", "d: date in 1995-03-10..1997-03-10")
        days = [datetime.date.fromisoformat(day) for day in column(found, "d")]
        self.assertLessEqual({(2, 29), (2, 28), (12, 31), (1, 1)}, {(d.month, d.day) for d in days})

    def test_a_special_day_that_the_rules_mostly_skip_is_met_or_refuted(self):
        done = run("boundary", "-e", """d: date in 2000-01-01..2099-12-31
            require day(d) in 10..20 or month(d) == 7 and year(d) == 2050""")
        self.assertIn('"2050-07-01"', done.stdout)
        self.assertIn('"2050-07-31"', done.stdout)
        self.assertIn("cannot be met: d at the start of a year", done.stderr)
        self.assertNotIn("not decided", done.stderr)

    def test_the_elements_of_a_list_of_unions_share_their_rows(self):
        records = "".join(f"record R{i} {{ s{i}: string(1..20), n{i}: int in 0..100 }}\n"
                          for i in range(10))
        cases = " | ".join(f"R{i}" for i in range(10))
        done = run("boundary", "-e", f"{records} xs: list(0..5) of {cases}")
        self.assertRegex(done.stderr, r"(\d+) of \1 goals met")
        self.assertLess(len(done.stdout.splitlines()), 60)

    def test_lists_and_strings_are_empty_and_longest(self):
        found = rows("boundary", "-e", "xs: list(0..4) of bool\ns: string matches /a{0,6}/")
        self.assertEqual({len(xs) for xs in column(found, "xs")}, {0, 1, 3, 4})
        self.assertEqual({len(s) for s in column(found, "s")}, {0, 1, 5, 6})

    def test_strings_reach_both_ends_of_their_pattern(self):
        found = rows("boundary", "-e", r"s: string matches /[A-Z]\d/")
        self.assertEqual(column(found, "s"), ["A0", "Z9"])

    def test_goal_that_cannot_be_met_is_reported(self):
        done = run("boundary", "-e", 'x: int in 1..5\nrequire r: x < 3 or x > 9')
        self.assertIn("cannot be met: r: x > 9 is true", done.stderr)


class Invalid(unittest.TestCase):
    def rows_that_break(self, name, script):
        done = run("invalid", "-", text=script)
        self.assertEqual(done.returncode, 0, done.stderr)
        found = map(json.loads, done.stdout.splitlines())
        return [row for row in found if row["sonde"]["breaks"] == name]

    def test_a_row_is_invalid_whatever_a_division_by_zero_gives(self):
        start = """(declare-const n Int) (declare-const t Int) (assert (<= 0 n 9))
                   (assert (<= 1 t 100))
                   (define-fun-rec share ((a Int) (b Int) (k Int)) Int
                       (ite (<= k 0) (div a b) (share a b (- k 1))))"""
        for share in "(div t n)", "(share t n 2)":
            found = self.rows_that_break("avg", f"{start} (assert (! (= {share} 5) :named avg))")
            self.assertTrue(found)
            for row in found:
                self.assertNotEqual(row["t"] // row["n"], 5)
        both = "(assert (! (and (distinct n 0) (= (div t n) 5)) :named avg))"
        self.assertIn(0, column(self.rows_that_break("avg", start + both), "n"))

    def test_a_row_is_invalid_whatever_a_wrong_selector_gives(self):
        found = self.rows_that_break("big", """
            (declare-datatype Pay ((cash) (card (limit Int)))) (declare-const p Pay)
            (assert (! (> (limit p) 9) :named big))""")
        self.assertEqual(column(found, "p"), [{"card": {"limit": 9}}])

    def test_each_side_of_a_range_is_missed_by_one(self):
        found = rows("invalid", "-e", "(declare-const x Int)\n(assert (! (<= 1 x 9) :named digit))")
        self.assertEqual([(row["x"], row["sonde"]["breaks"]) for row in found],
                         [(0, "digit"), (10, "digit")])

    def test_constraint_without_a_name_goes_by_its_line_and_text(self):
        [row] = rows("invalid", "-e", "(declare-const x Real)\n(assert (<= x 2.5))")
        self.assertEqual(row["x"], Fraction("2.500001"))
        self.assertEqual(row["sonde"]["breaks"], "line 2: (<= x 2.5)")

    def test_implied_constraint_is_reported(self):
        done = run("invalid", "-e", "x: int\nrequire tight: x > 5\nrequire loose: x > 0")
        self.assertEqual(json.loads(done.stdout)["x"], 5)
        self.assertIn("implied by the others: loose", done.stderr)

    def test_string_just_misses_its_pattern(self):
        found = column(rows("invalid", "-e", r"code: string matches /[A-Z]{2}-\d{3}/"), "code")
        self.assertEqual(set(map(len, found)), {5, 6, 7})
        self.assertFalse(any(re.fullmatch(r"[A-Z]{2}-\d{3}", code) for code in found))

    def test_missing_value_breaks_a_rule_that_reads_it(self):
        found = rows("invalid", "-e", "x: optional int in 1..9\nrequire big: x > 3")
        self.assertEqual([row["x"] for row in found if row["sonde"]["breaks"] == "big"], [3, None])

    def test_definition_of_a_regular_expression_is_not_broken(self):
        found = rows("invalid", "-e", '(declare-const r RegLan) (declare-const s String)'
                     '(assert (= r (str.to_re "a"))) (assert (! (str.in_re s r) :named in))')
        self.assertEqual({row["sonde"]["breaks"] for row in found}, {"in"})

    def test_list_has_one_row_for_each_side(self):
        found = column(rows("invalid", "-e", "xs: list(1..3) of int in 1..9"), "xs")
        self.assertEqual(sorted(map(len, found)), [0, 1, 1, 4])
        self.assertEqual([xs for xs in found if len(xs) == 1], [[0], [10]])

    def test_check_names_the_same_one_constraint(self):
        for problem in SUBSCRIPTION, ORDER:
            printed = run("invalid", problem).stdout
            judged = run("check", problem, "-", text=printed).stdout
            self.assertEqual(breaks(judged), [[name] for name in breaks(printed)])


class Conflicts(unittest.TestCase):
    def test_every_command_names_only_the_constraints_in_conflict(self):
        source = "x, y: int\nrequire a: x > y\nrequire b: y > 0\nrequire c: x < 9\nrequire d: x < y"
        for command in "solve", "min", "max", "bounds", "boundary", "invalid":
            done = run(command, "-e", source)
            self.assertEqual((done.returncode, done.stdout), (1, ""))
            self.assertEqual(re.findall(r"line (\d): (\w)", done.stderr), [("2", "a"), ("5", "d")])

    def test_conflict_over_a_list_mentions_its_size(self):
        done = run("min", "-e", "xs: list(1..5) of int in 1..9\nrequire big: sum(xs) == 100")
        self.assertRegex(done.stderr, r"line 2: big.*\n  given line 1: .*length\(xs\) in 1..5")


if __name__ == "__main__":
    unittest.main()
