"""`usually` with a table of weights, and for each element."""
import json
import math
import os
import subprocess
import unittest

SONDE = os.environ.get("SONDE", "build/sonde")


def sample(text, count=2000, *flags):
    command = [SONDE, "sample", "-e", text, "-n", str(count), "--seed", "1", "--format", "jsonl"]
    done = subprocess.run([*command, *flags], text=True, encoding="utf-8", capture_output=True,
                          timeout=60)
    return [json.loads(line) for line in done.stdout.split("\n") if line], done.stderr


class ShareTest(unittest.TestCase):
    def rows(self, text, count=2000, *flags):
        rows, notes = sample(text, count, *flags)
        self.assertEqual(len(rows), count, notes)
        self.assertNotIn("usually", notes)
        return rows

    def assert_share(self, truths, share):
        truths = list(truths)
        error = 4.5 * math.sqrt(share * (1 - share) / len(truths))
        self.assertAlmostEqual(sum(truths) / len(truths), share, delta=error + 1e-9)


class Tables(ShareTest):
    def test_keys_may_be_of_any_scalar_type(self):
        rows = self.rows("""
            enum Kind { a, b, c }  const few = {1, 2}  const heavy = 3
            k: Kind  s: string(0..5)  d: date  f: bool  o: optional int in 0..9
            xs: list(0..5) of bool
            p: decimal(2) in 0..10  t: time  n: int in 0..9
            usually k { a: heavy, b: 1 }
            usually s { "": 1, {"x", "y"}: 1, else: 2 }
            usually d { 2026-01-01..2026-01-31: 70%, else: 30% }
            usually f { true: 0.9, false: 0.1 }
            usually o { none: 1, 3: 1, else: 2 }
            usually length(xs) { 0: 1, 4..: 3 }
            usually p { ..0.99: 1, 5: 1, else: 0 }
            usually t { 09:00..17:00: 4, else: 1 }
            usually n {
                few: 1
                else: 1
            }""")
        for test, share in ((lambda r: r["k"] == "a", .75), (lambda r: r["k"] == "c", 0),
                            (lambda r: r["s"] == "", .25), (lambda r: r["s"] in ("x", "y"), .25),
                            (lambda r: r["d"].startswith("2026-01"), .7), (lambda r: r["f"], .9),
                            (lambda r: r["o"] is None, .25), (lambda r: r["o"] == 3, .25),
                            (lambda r: len(r["xs"]) > 3, .75), (lambda r: len(r["xs"]) == 2, 0),
                            (lambda r: float(r["p"]) == 5, .5), (lambda r: r["n"] in (1, 2), .5),
                            (lambda r: "09" < r["t"] <= "17:00:00", .8)):
            self.assert_share(map(test, rows), share)

    def test_a_value_belongs_to_the_first_key_that_has_it(self):
        rows = self.rows("x: int in 0..99 usually x { 5: 1, 0..9: 1, 9..: 2 }")
        for values, share in (({5}, .25), (set(range(10)), .5)):
            self.assert_share((r["x"] in values for r in rows), share)

    def test_fifty_entries_get_their_shares_in_every_mode_when_rules_link_the_column(self):
        table = ", ".join(f"{i}: {i + 1}" for i in range(50))
        for mode in ("spread", "even", "uniform"):
            rows = self.rows(f"x, y: int in 0..99 require x < y usually x {{ {table} }}", 4000,
                             "--mode", mode)
            for i in range(50):
                self.assert_share((r["x"] == i for r in rows), (i + 1) / 1275)

    def test_an_impossible_entry_is_named_and_the_others_keep_their_proportions(self):
        for more in ("", "y: int in 0..99 require x <= y"):
            entries = ", ".join(f"{i}: 10" for i in range(10, 20))
            rows, notes = sample(f"x: int in 0..99 {more} require x != 7 "
                                 f"usually x {{ 7: 1, 0: 100, {entries} }}")
            self.assertEqual(notes.count("usually"), 1, notes)
            self.assertIn("`usually x { 7 }` holds in no row", notes)
            self.assert_share((r["x"] == 0 for r in rows), .5)

    def test_a_record_after_usually_is_still_a_record(self):
        rows = self.rows("usually p == P { x: 1 } 60%  record P { x: int in 0..9 }  p: P")
        self.assert_share((r["p"]["x"] == 1 for r in rows), .6)


class Elements(ShareTest):
    def test_each_element_has_its_share_and_the_lengths_stay_even(self):
        for most, mode in ((2, "spread"), (8, "spread"), (8, "even"), (4, "uniform")):
            rows = self.rows(f"xs: list(0..{most}) of int in 0..1000 "
                             "usually x == 0 30% for x in xs", 2000, "--mode", mode)
            for i in range(most):
                self.assert_share((r["xs"][i] == 0 for r in rows if len(r["xs"]) > i), .3)
            for length in range(most + 1):
                self.assertGreater(sum(len(r["xs"]) == length for r in rows), 1000 / (most + 1))

    def test_a_hundred_elements_each_follow_a_table(self):
        rows = self.rows("xs: list(100) of int in 0..1000 "
                         "usually x { 0: 1, 1..9: 2, else: 1 } for x in xs", 400)
        for i in range(100):
            self.assert_share((1 <= r["xs"][i] <= 9 for r in rows), .5)
        self.assertGreater(len({x for r in rows for x in r["xs"]}), 900)

    def test_loops_may_nest_count_and_choose(self):
        rows = self.rows("""
            record Line { gift: bool, sizes: list(0..3) of int in 0..99 }
            lines: list(0..4) of Line
            usually l.gift 20% for l in lines
            usually s == i 70% for i, l in lines if not l.gift for s in l.sizes
            usually length(lines) { 0: 1, 1..3: 1, 4: 2 }""")
        self.assert_share((len(r["lines"]) == 4 for r in rows), .5)
        self.assert_share((line["gift"] for r in rows for line in r["lines"]), .2)
        self.assert_share((s == i for r in rows for i, line in enumerate(r["lines"])
                           if not line["gift"] for s in line["sizes"]), .7)

    def test_a_share_that_the_rules_forbid_is_named_once(self):
        for rule in ("all(x > 0 for x in xs)", "count(x == 0 for x in xs) <= 1"):
            _, notes = sample(f"xs: list(0..20) of int in 0..9 require {rule} "
                              "usually x == 0 50% for x in xs", 100)
            self.assertEqual(notes.count("`usually x == 0 for x in xs` holds"), 1, notes)


class Unions(unittest.TestCase):
    def test_a_key_may_name_a_case(self):
        rows, _ = sample("record A { x: bool }  u: A | int | string  "
                         "usually u { A: 70, int: 30 }", 1000)
        kinds = [type(row["u"]) for row in rows]
        self.assertAlmostEqual(kinds.count(dict), 700, delta=60)
        self.assertAlmostEqual(kinds.count(int), 300, delta=60)


class Mistakes(unittest.TestCase):
    def test_each_gets_a_place_and_advice(self):
        for rule, column, words in (
                ("x { 0: 0 }", 9, "above 0"), ("x { 0: x }", 16, "a constant number"),
                ("x { 0: -1 }", 16, "0 or more"), ("x { else: 1, 0: 1 }", 22, "last entry"),
                ("x { 1:30 }", 13, "space after each colon"), ("x { }", 13, "an expression"),
                ("xs { 0: 1 }", 9, "length(...)"), ('x { "a": 1 }', 13, "string"),
                ("x { 1: 70%, 2: 20% }", 9, "add up to 100%"), ("x { 1: 3 -1: 1 }", 20, "a comma"),
                ("y == 0 for y in x", 25, "expected a list")):
            _, notes = sample(f"x: int xs: list(2) of int\nusually {rule}")
            self.assertIn(f":2:{column}: error", notes, rule)
            self.assertIn(words, notes, rule)


if __name__ == "__main__":
    unittest.main()
