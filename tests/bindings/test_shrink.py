"""Shrinking, and the decorator for tests."""

import itertools
import os
import random
import tempfile
import traceback
import unittest
from datetime import date
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from unittest import mock

import sonde

ORDER = """
record Line { quantity: int in 1..20, price: decimal(2) in 0.01..500 }
total: decimal(2)
lines: list(1..6) of Line
note: optional string
require sums: total == sum(l.quantity * l.price for l in lines)
"""


def order(*lines, note=None):
    return {"total": sum(quantity * Decimal(price) for quantity, price in lines), "note": note,
            "lines": [{"quantity": quantity, "price": Decimal(price)} for quantity, price in lines]}


class Shrinking(unittest.TestCase):
    def shrink(self, rules, row, fails):
        """Also checks that no row is tried twice, and that each breaks what the first does."""
        tried = []
        least = sonde.shrink(rules, row, lambda each: tried.append(each) or fails(each))
        self.assertEqual(len(set(map(repr, tried))), len(tried))
        if isinstance(rules, sonde.Schema):
            breaks = [bad.breaks for bad in rules.check(tried)]
        else:
            breaks = [bad["sonde"]["breaks"] for bad in sonde.run("check", rules, tried)]
        self.assertEqual(breaks, breaks[:1] * len(tried))
        self.assertTrue(fails(least))
        return least

    def test_no_neighbour_of_the_result_is_valid_simpler_and_failing(self):
        chance = random.Random(1)
        for _ in range(20):
            a, b, c, modulus = (chance.randint(*ends) for ends in [(-2, 2)] * 3 + [(2, 4)])
            rule = f"{a} * x + {b} * y <= {c} + z and (x + y) % {modulus} != 1"
            points = itertools.product(range(-3, 7), repeat=3)
            valid = [dict(zip("xyz", p)) for p in points]
            valid = [row for row in valid if eval(rule, {}, row)]
            failing = chance.sample(valid, len(valid) // 4)
            least = self.shrink("x, y, z: int in -3..6  require " + rule.replace("%", "mod"),
                                failing[0], failing.__contains__)
            for name, value in least.items():
                for nearer in range(0, value, 1 if value > 0 else -1):
                    self.assertNotIn({**least, name: nearer}, failing, rule)

    def test_a_threshold_is_found_exactly_among_the_allowed_numbers(self):
        rules = "x: int in 100..1000000  require x mod 7 == 3"
        self.assertEqual(self.shrink(rules, {"x": 700003}, lambda r: r["x"] > 5000), {"x": 5001})
        self.assertEqual(self.shrink(rules, {"x": 700003}, lambda r: True), {"x": 101})

    def test_a_total_follows_its_lines_and_any_line_may_go(self):
        start = order((3, "9.99"), (17, "123.45"), (2, "80.00"), note="hello")
        least = self.shrink(ORDER, start, lambda r: any(n["quantity"] > 9 for n in r["lines"]))
        self.assertEqual(least, order((10, "0.01")))

    def test_lines_merge_where_only_their_sum_matters(self):
        start = order((1, "300.00"), (1, "400.00"), (1, "350.00"))
        least = self.shrink(ORDER, start, lambda r: r["total"] > 1000)
        self.assertEqual(len(least["lines"]), 1)

    def test_a_later_factor_makes_up_for_an_earlier_one(self):
        least = self.shrink(ORDER, order((4, "30.00")), lambda r: r["total"] >= 120)
        self.assertEqual(least, order((1, "120.00")))

    def test_values_that_only_the_predicate_ties_move_together(self):
        rules = "x, y: int in 10..100000  s, t: string"
        least = self.shrink(rules, {"x": 70000, "y": 70123, "s": "Kx9", "t": "Kx9"},
                            lambda r: r["y"] - r["x"] == 123 and r["s"] == r["t"] != "")
        self.assertEqual(least, {"x": 10, "y": 133, "s": "a", "t": "a"})

    def test_an_invalid_row_goes_on_breaking_just_its_rule(self):
        rules = "x, y: int in 0..1000  xs: list(0..2) of int  require apart: y > x + 10"
        self.assertEqual(self.shrink(rules, {"x": 900, "y": 800, "xs": [4]}, lambda r: True),
                         {"x": 0, "y": 0, "xs": []})
        self.assertEqual(self.shrink(rules, {"x": 5, "y": 80, "xs": [4, 5, 6, 7]}, lambda r: True),
                         {"x": 0, "y": 11, "xs": [0, 0, 0]})

    def test_each_type_goes_to_its_simplest_value(self):
        rules = """enum Size { small, medium, large }
            size: Size  flag: bool  day: date in 1950-01-01..2030-12-31  ratio: real in 0..9
            code: string matches /[A-Z]{2}-\\d{3}(-[a-z]+)?/  either: int in 5..9 | string
            stock: map(0..3) of int in 1..9 to bool"""
        start = {"size": "large", "flag": True, "day": date(2020, 5, 6), "ratio": Fraction(22, 7),
                 "code": "QZ-481-abc", "either": "text", "stock": {2: True, 5: True, 8: False}}
        self.assertEqual(
            self.shrink(rules, start, lambda r: r["ratio"] > 2 and 5 in r["stock"]),
            {"size": "small", "flag": False, "day": date(1950, 1, 1), "ratio": 3, "code": "AA-000",
             "either": 5, "stock": {5: False}})

    def test_a_schemas_value_keeps_its_keywords(self):
        schema = sonde.Schema({"type": "object", "required": ["id", "kind"], "properties": {
            "id": {"type": "integer", "minimum": 1000, "multipleOf": 250},
            "kind": {"enum": ["box", "parcel"]},
            "tags": {"type": "array", "items": {"type": "string", "minLength": 2}}}})
        start = {"id": 90250, "kind": "parcel", "tags": ["one", "t@wo", "three"], "more": [1]}
        least = self.shrink(schema, start, lambda v: v["id"] > 2100 and "@" in str(v.get("tags")))
        self.assertEqual(least, {"id": 2250, "kind": "box", "tags": ["a@"]})
        self.assertEqual(self.shrink(schema, {"id": 750, "kind": "box"}, lambda v: True),
                         {"id": 0, "kind": "box"})

    def test_rules_over_a_schema_mend_what_a_step_breaks(self):
        amount = {"type": "integer", "minimum": 1, "maximum": 100000}
        names = ["price", "count", "total"]
        with tempfile.TemporaryDirectory() as folder:
            rules = Path(folder, "rules.sonde")
            rules.write_text("require total == price + count")
            schema = sonde.Schema({"type": "object", "required": names,
                                   "properties": dict.fromkeys(names, amount)}, rules=rules)
            least = self.shrink(schema, dict(zip(names, [500, 30, 530])), lambda v: v["count"] > 6)
        self.assertEqual(least, {"price": 1, "count": 7, "total": 8})

    def test_the_search_ends_after_its_budget_of_calls(self):
        start, tried = {"text": "z" * 1000}, []
        least = sonde.shrink("text: string", start, lambda row: tried.append(1) or row == start)
        self.assertEqual((least, len(tried)), (start, 1 + 2000))

    def test_a_row_that_passes_is_refused(self):
        with self.assertRaisesRegex(ValueError, "does not fail"):
            sonde.shrink("x: int", {"x": 1}, lambda row: False)

    def test_an_exception_of_the_predicate_comes_out(self):
        with self.assertRaises(ZeroDivisionError):
            sonde.shrink("x: int", {"x": 9}, lambda row: 1 / row["x"])


class Decorator(unittest.TestCase):
    def failure_of(self, test):
        with self.assertRaises(AssertionError) as caught:
            test()
        return "".join(traceback.format_exception_only(AssertionError, caught.exception))

    @sonde.given(ORDER, count=30)
    def test_a_method_gets_native_values_by_name(self, total, row):
        self.assertIsInstance(total, Decimal)
        self.assertEqual(total, sum(n["quantity"] * n["price"] for n in row["lines"]))

    @sonde.given("x: int in 1..9", invalid=True)
    def test_invalid_rows_come_alone(self, x):
        self.assertIn(x, (0, 10))

    def test_the_failure_is_that_of_the_least_row_and_has_the_seed(self):
        @sonde.given("x: int in 1..1000")
        def small(x):
            assert x < 321, f"{x} is large"

        with mock.patch.dict(os.environ, SONDE_SEED="77"):
            shown = self.failure_of(small)
        self.assertIn("321 is large", shown)
        if hasattr(BaseException, "add_note"):
            self.assertIn("fails for {'x': 321}", shown)
            self.assertIn("SONDE_SEED=77", shown)

    def test_returning_false_is_a_failure(self):
        @sonde.given("x: int in 1..1000", seed=1)
        def small(x):
            return x < 50

        self.assertIn("small returned False", self.failure_of(small))

    def test_a_skip_while_shrinking_does_not_hide_the_failure(self):
        failed = []

        @sonde.given("x: int in 1..1000", seed=1)
        def small(x):
            if failed and x < 500:
                self.skipTest("too small")
            if x > 600:
                failed.append(x)
                self.fail(f"{x} is large")

        try:
            self.assertIn("601 is large", self.failure_of(small))
        except unittest.SkipTest:
            self.fail("the test was skipped")

    def rows_of(self, rules, count):
        rows = []
        sonde.given(rules, count=count, seed=1)(lambda row: rows.append(row))()
        self.assertTrue(sonde.run("check", rules, rows).passed)
        return rows

    def test_columns_that_no_rule_relates_are_equal_and_next_to_each_other(self):
        rows = self.rows_of("""record Pass { ends: date in 2001-01-01..2090-01-01 }
            day: date in 2000-01-01..2080-01-01  ticket: optional Pass
            a: string matches /[a-m]{9}/  b: string matches /[c-z]{9}|[a-m]{9}/""", 100)
        gaps = {(row["ticket"]["ends"] - row["day"]).days for row in rows if row["ticket"]}
        self.assertLessEqual({-1, 0, 1}, gaps)
        self.assertTrue(any(row["a"] == row["b"] != "a" * 9 for row in rows))

    def test_related_rows_keep_the_rules_that_forbid_or_follow_them(self):
        rows = self.rows_of("""x: int in 1000..900000  y: int in 5000..800000  total: int
            require x != y  require total == x + y""", 100)
        self.assertLessEqual({-1, 1}, {row["x"] - row["y"] for row in rows})

    def test_some_random_rows_have_round_numbers_that_the_rules_do_not_name(self):
        rows = self.rows_of("x: int in 1234..987654", 200)
        self.assertGreater(len({row["x"] for row in rows if row["x"] % 1000 == 0}), 4)

    def test_the_richest_planned_row_comes_first(self):
        rows = self.rows_of("xs: list(0..5) of int in 1..9", 1)
        self.assertGreater(len(set(rows[0]["xs"])), 1)

    def test_one_seed_gives_the_same_rows(self):
        def rows(seed):
            seen = []
            sonde.given("x: int in 1..99999", count=40, seed=seed)(lambda x: seen.append(x))()
            return seen

        self.assertEqual(rows(1), rows(1))
        self.assertNotEqual(rows(1), rows(2))

    def test_a_schema_gives_its_values_as_row(self):
        @sonde.given(sonde.Schema({"type": "array", "items": {"type": "integer"}}), seed=1)
        def short(row):
            assert len(row) < 2, row

        self.assertIn("[0, 0]", self.failure_of(short))

    def test_rules_without_a_row_do_not_pass(self):
        with self.assertRaises(sonde.Unsatisfiable):
            sonde.given("x: int in 1..9  require x > 9")(lambda x: None)()

    def test_a_test_that_takes_no_row_is_refused(self):
        with self.assertRaisesRegex(TypeError, "needs a parameter"):
            sonde.given("x: int")(lambda y: None)


if __name__ == "__main__":
    unittest.main()
