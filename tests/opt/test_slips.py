"""`boundary` and `invalid` aim at the slips of a validator, end by themselves, and say why."""
import json
import os
import re
import subprocess
import unittest
from fractions import Fraction
from typing import Any

Row = dict[str, Any]

# Its hard goals ask for the factors of a large number.
HARD = """x, y: int in 2..1000000000000
          n: int in 1..9
          require apart: n > 5 implies x * y != 32416190071 * 71582788379
          require small: n <= 7"""


def run(command: str, rules: str, *flags: str) -> tuple[list[Row], str]:
    done = subprocess.run([os.environ["SONDE"], command, "-e", rules, *flags],
                          capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    rows = [json.loads(line, parse_float=Fraction) for line in done.stdout.splitlines()]
    return rows, done.stderr


def values(command: str, rules: str, *names: str, breaks: str = "") -> set[tuple[Any, ...]]:
    return {tuple(row[name] for name in names) for row in run(command, rules)[0]
            if not breaks or row["sonde"]["breaks"] == breaks}


def reasons(rules: str) -> list[str]:
    return [row["sonde"]["why"] for row in run("invalid", rules)[0]]


class Branches(unittest.TestCase):
    LIMITS = """room: enum { single, twin, double, suite }
                guests: int in 0..9
                require r: guests <= if room in {twin, double} then 2
                                     else if room == single then 1 else 6"""

    def test_each_label_has_rows_on_both_sides_of_its_limit(self) -> None:
        limits = {("single", 1), ("twin", 2), ("double", 2), ("suite", 6)}
        self.assertLessEqual(limits, values("boundary", self.LIMITS, "room", "guests"))
        self.assertEqual(values("invalid", self.LIMITS, "room", "guests", breaks="r"),
                         {(room, most + 1) for room, most in limits})

    def test_a_limit_from_a_map_is_missed_for_each_key(self) -> None:
        rules = """zone: enum { near, far }  weight: int in 0..99
                   const most = {near: 30, far: 10}  require r: weight <= most[zone]"""
        self.assertEqual(values("invalid", rules, "zone", "weight", breaks="r"),
                         {("near", 31), ("far", 11)})

    def test_an_equation_is_off_by_one_both_ways_in_each_branch(self) -> None:
        rules = "x: int in 0..99  y: int  require r: y == if x < 10 then 5 else min(x, 50)"
        found = {((x >= 10) + (x > 50), y - (5 if x < 10 else min(x, 50)))
                 for x, y in values("invalid", rules, "x", "y", breaks="r")}
        self.assertEqual(found, {(branch, error) for branch in range(3) for error in (-1, 1)})

    def test_a_threshold_between_two_limits_decides_a_row_on_each_side(self) -> None:
        rules = "x, y: int in 0..99  require r: x <= if y <= 10 then 5 else 8"
        self.assertTrue(any(y == 11 and x > 5 for x, y in values("boundary", rules, "x", "y")))
        self.assertTrue(any(y == 10 and x <= 8
                            for x, y in values("invalid", rules, "x", "y", breaks="r")))

    def test_a_threshold_at_which_both_branches_agree_is_also_met_where_they_differ(self) -> None:
        rules = "x: int in 0..99  y: int  require y == if x <= 50 then 0 else 2 * (x - 50)"
        self.assertLessEqual({(49,), (50,), (51,)}, values("boundary", rules, "x"))

    def test_max_and_abs_turn_in_some_row(self) -> None:
        rules = "x, y: int in 0..99  z: int  require z == max(x, 30) + abs(y - 70)"
        found = values("boundary", rules, "x", "y")
        self.assertLessEqual({29, 30}, {x for x, _ in found})
        self.assertLessEqual({69, 70}, {y for _, y in found})


class Logic(unittest.TestCase):
    def test_an_equivalence_is_broken_in_both_directions(self) -> None:
        rules = "big: bool  x: int in 0..99  require r: big == (x >= 40)"
        self.assertEqual(values("invalid", rules, "big", "x", breaks="r"),
                         {(True, 39), (False, 40)})
        self.assertLessEqual({(True, 40), (False, 39)}, values("boundary", rules, "big", "x"))

    def test_a_consequence_also_holds_without_its_cause(self) -> None:
        self.assertEqual(values("boundary", "a, b: bool  require a implies b", "a", "b"),
                         {(False, False), (False, True), (True, True)})

    def test_each_member_of_a_set_and_each_other_one_decides_a_row(self) -> None:
        for kind, a, b, c, d in (("enum { a, b, c, d }", "a", "b", "c", "d"),
                                 ("int in {0, 7, 19, 25}", 0, 7, 19, 25)):
            rules = f"k: {kind}  x: int in 0..9  require r: k in {{{a}, {b}}} implies x <= 3"
            self.assertEqual(values("invalid", rules, "k", "x", breaks="r"), {(a, 4), (b, 4)})
            valid = values("boundary", rules, "k", "x")
            self.assertLessEqual({(a, 3), (b, 3)}, valid)
            self.assertEqual({k for k, x in valid if x > 3}, {c, d})

    def test_a_rule_for_all_elements_is_also_broken_after_a_good_one(self) -> None:
        rows, _ = run("invalid", "xs: list(0..5) of int  require all(x <= 7 for x in xs)")
        found = [[x > 7 for x in row["xs"]] for row in rows if len(row["xs"]) <= 5]
        self.assertEqual(found, [[True], [False, True]])

    def test_an_any_also_fails_for_want_of_elements(self) -> None:
        rules = """xs: list(0..2) of int  n: int
                   require r: length(xs) <= 0 implies n >= 20 and any(x > 22 for x in xs)"""
        self.assertTrue(any(n >= 20 for n, in values("invalid", rules, "n", breaks="r")))

    def test_the_element_that_can_be_wrong_alone_is_chosen(self) -> None:
        rules = "xs: list(2) of int in 0..  require xs[0] >= xs[1]"
        [xs] = [row["xs"] for row in run("invalid", rules)[0] if row["sonde"]["breaks"] == "xs[]"]
        self.assertEqual([x < 0 for x in xs], [False, True])

    def test_a_distance_is_missed_on_both_sides(self) -> None:
        self.assertEqual(values("invalid", "x: int  require abs(x - 10) <= 2", "x"), {(7,), (13,)})


class Rounding(unittest.TestCase):
    def test_ties_tell_the_ways_to_round_apart(self) -> None:
        rules = "x: decimal(2) in -50..50  y: int  require y == round(x)"
        found = values("boundary", rules, "x", "y")
        ties = {(y > 0, y % 2) for x, y in found if abs(x - y) == Fraction(1, 2)}
        self.assertEqual(len(ties), 4)
        self.assertTrue(any(0 < y - x < Fraction(1, 2) for x, y in found))
        self.assertTrue(any(0 < x - y < Fraction(1, 2) for x, y in found))

    def test_a_ceiling_has_rows_at_a_step_and_beside_it(self) -> None:
        rules = "t: int in 70..990  h: int  require h == ceil(t / 60)"
        self.assertLessEqual({59, 0, 1}, {t % 60 for t, in values("boundary", rules, "t")})


class Reasons(unittest.TestCase):
    def test_a_reason_names_the_element_that_is_wrong(self) -> None:
        self.assertEqual(reasons("tags: list(0..2) of string(1..3)"),
                         ["tags has too many elements", "tags[0] is too short",
                          "tags[0] is too long"])

    def test_a_reason_uses_the_words_of_the_rule(self) -> None:
        self.assertEqual(reasons("a, b: date  require 1 <= b - a <= 28"),
                         ["b - a is too low", "b - a is too high"])
        self.assertIn("guests is too high when room is twin", reasons(Branches.LIMITS))

    def test_a_reason_for_an_equivalence_states_both_sides(self) -> None:
        self.assertCountEqual(reasons("p: bool  n: optional int  require p == (n != none)"),
                              ["p is false, but n is given", "n is missing, but p is true"])

    def test_a_case_without_a_row_is_named_and_counted(self) -> None:
        _, notes = run("invalid", "x: int in 0..9  require x <= 5")
        self.assertIn("no row breaks only x in this way: x is too high", notes)
        self.assertIn("2 of 3 goals met in 2 rows; 1 cannot be met", notes)


class Mutants(unittest.TestCase):
    def assert_all_exposed(self, rules: str) -> None:
        program = os.environ["SONDE"]
        rows = b"".join(subprocess.run([program, command, "-e", rules], capture_output=True,
                                       check=True).stdout for command in ("boundary", "invalid"))
        missed = subprocess.run([program, "mutate", "-e", rules, "-"], input=rows,
                                capture_output=True, check=True)
        self.assertEqual(missed.stdout.decode(), "")

    def test_each_entry_of_a_table_is_read(self) -> None:
        self.assert_all_exposed(r"""s: string matches /[A-F]\d/
            const t = {"A": 1, "B": 2, "C": 3, "D": 4, "E": 5, "F": 6}
            require int(s[1]) == t[s[0]]""")

    def test_an_entry_is_read_where_only_a_late_lookup_can(self) -> None:
        self.assert_all_exposed("""s: string matches /AAA[A-E]/  n: int
            const t = {"A": 1, "B": 2, "C": 3, "D": 4, "E": 5}
            require n == sum(t[c] for c in s)""")

    def test_each_entry_of_a_table_is_a_limit(self) -> None:
        self.assert_all_exposed("""m: int in 1..12  d: int in 1..
            const days = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]
            require d <= days[m - 1]""")

    def test_each_entry_of_a_table_of_tables_is_a_limit(self) -> None:
        self.assert_all_exposed("""a, b: int in 0..2  x: int
            const t = [[1, 2, 3], [4, 5, 6], [7, 8, 9]]  require x <= t[a][b]""")

    def test_a_later_element_has_the_edges_that_the_first_cannot(self) -> None:
        self.assert_all_exposed(r"""m: map(1..3) of string matches /\/|\/[a-z]{2,6}/ to bool
                                    require "/" in m""")

    def test_a_divisor_is_told_from_its_neighbours(self) -> None:
        self.assert_all_exposed("""m: int in 0..59  f: int in 0..29
                                   require not (f < 2 and m mod 10 != 0)""")

    def test_all_is_told_from_any_where_no_element_can_fail_alone(self) -> None:
        self.assert_all_exposed("""p: list(3) of int in 0..100  require sum(p) == 100
                                   require all(x mod 5 == 0 for x in p)""")

    def test_all_is_told_from_any_where_the_first_two_elements_agree(self) -> None:
        rows, _ = run("invalid", """p: list(4) of int in 0..9  require p[0] == p[1] and p[2] == p[3]
                                    require r: all(x < 5 for x in p)""")
        self.assertTrue(any(row["p"][0] < 5 for row in rows if row["sonde"]["breaks"] == "r"))

    def test_the_last_index_of_a_range_fails_alone(self) -> None:
        rows, _ = run("invalid", """h: list(4) of list(0..2) of bool
            require all(not (any(h[i]) and any(h[i + 1])) for i in 0..2)""")
        self.assertIn([False, True, True], [list(map(any, row["h"][1:])) for row in rows])

    def test_a_recursive_function_has_rows_at_its_limits(self) -> None:
        rules = """(declare-datatype L ((nil) (c (h Int) (t L)))) (declare-const l L)
            (define-fun-rec ok ((l L)) Bool (or (= l nil) (and (<= 10 (h l) 20) (ok (t l)))))
            (assert (ok l))"""
        for command, heads in (("boundary", {10, 20}), ("invalid", {9, 21})):
            rows = [row["l"] for row in run(command, rules)[0]]
            self.assertLessEqual(heads, {row["c"]["h"] for row in rows if row != "nil"})

    def test_ignoring_case_brings_no_rare_letter(self) -> None:
        self.assertTrue(all(s.isascii()
                            for s, in values("boundary", "s: string matches /[a-z]{3}/i", "s")))


class Budgets(unittest.TestCase):
    def test_a_rule_that_is_hard_to_break_with_long_lists_is_broken_with_short_ones(self) -> None:
        rows, _ = run("invalid", """
            record Person { sex: enum { f, m }, born: int in 1700..2020,
                            mother, father: optional int in 0..9 }
            people: list(3..10) of Person
            require all(p.mother == none or (people[p.mother].sex == f
                        and p.born - people[p.mother].born in 15..50) for p in people)
            require all(p.father == none or (people[p.father].sex == m
                        and p.born - people[p.father].born in 15..75) for p in people)
            require proband: people[0].mother != none and people[0].father != none
            require all(any(q.mother == i or q.father == i for q in people)
                        for i in 1..length(people) - 1)""")
        self.assertIn("proband", [row["sonde"]["breaks"] for row in rows])

    def test_a_hard_goal_is_given_up_and_the_others_are_met(self) -> None:
        rows, notes = run("invalid", HARD)
        self.assertIn("not decided whether a row can break only apart", notes)
        self.assertRegex(notes, r"goals met in \d+ rows.*; 1 not decided")
        self.assertIn(8, [row["n"] for row in rows if row["sonde"]["breaks"] == "small"])

    def test_the_summary_counts_the_goals_that_stay_undecided(self) -> None:
        rows, notes = run("boundary", HARD)
        self.assertLessEqual({1, 7}, {row["n"] for row in rows})
        summary = re.search(r"(\d+) of (\d+) goals met.*", notes)
        assert summary
        rest = re.findall(r"; (\d+) (?:cannot be met|not decided)", summary[0])
        self.assertIn("not decided", summary[0])
        self.assertEqual(int(summary[1]) + sum(map(int, rest)), int(summary[2]))


if __name__ == "__main__":
    unittest.main()
