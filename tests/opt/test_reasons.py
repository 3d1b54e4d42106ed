"""What `boundary` and `invalid` say of a row is true of it, and their notes are worth reading."""
import json
import os
import re
import subprocess
import unittest
from fractions import Fraction
from typing import Any

Row = dict[str, Any]

# Their expressions are also Python, once `FUNCTIONS` are defined.
RULES = [
    """a, b: int in 0..900  c: int in 1..50  close: bool
       require r: close == (a / (b + c) < 0.25)""",
    "x, y: int in -20..20  require r: y != 0 and x / y <= 2",
    "x: int in {-9, 0, 9}  y: int in 0..9  require r: abs(x) > 5 or y > 3",
    """bio: optional string(0..9)
       require r: bio == none or not contains(bio, "http")""",
    """xs: list(1..4) of int in 0..99  low: bool
       require r: low == (last(xs) < 10 or length(xs) > 3)""",
    "x, y: int in 0..99  require r: x <= (if y <= 10 then 5 else 8)",
    "x, y, z: int in 0..99  require r: z == max(x, 30) + abs(y - 70)",
    """n: optional int in 0..20  k: int in 0..20
       require r: k > 5 implies n > k""",
    """votes: map(2..3) of enum { red, blue, green } to int in 0..50
       require r: sum(values(votes)) <= 90""",
]

FUNCTIONS = {"contains": lambda whole, part: part in whole, "last": lambda xs: xs[-1],
             "length": len, "values": dict.values, "none": None,
             "red": "red", "blue": "blue", "green": "green"}


def run(command: str, rules: str, *flags: str) -> tuple[list[Row], str]:
    done = subprocess.run([os.environ["SONDE"], command, "-e", rules, *flags],
                          capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    rows = [json.loads(line, parse_float=Fraction) for line in done.stdout.splitlines()]
    return rows, done.stderr


def reasons(rules: str, *flags: str) -> list[str]:
    return [row["sonde"]["why"] for row in run("invalid", rules, *flags)[0]]


def holds(condition: str, row: Row) -> bool:
    """A condition that reads a missing value, or divides by zero, is false."""
    condition = re.sub(r"if (.*) then (.*) else", r"\2 if \1 else", condition)
    try:
        return bool(eval(condition, FUNCTIONS | row))
    except (TypeError, ZeroDivisionError):
        return False


def claims(row: Row) -> list[tuple[str, bool]]:
    """The conditions that a row's reasons name, each with the truth that they give it."""
    why = row["sonde"]["why"]
    found = []
    for reason in [why] if isinstance(why, str) else why:
        for part in re.split(r" when |, but | and also ", reason.removeprefix("r: ")):
            if said := re.fullmatch(r"(.*) is (?:barely )?(true|false)(?: for .*)?", part):
                found.append((said[1], said[2] == "true"))
            elif said := re.fullmatch(r"(\w+) is (given|missing)", part):
                found.append((f"{said[1]} != none", said[2] == "given"))
            elif said := re.fullmatch(r"(votes\[\w+\]) is too (high|low)", part):
                found.append((f"{said[1]} > 0", said[2] == "high"))
    return found


class Truth(unittest.TestCase):
    def test_each_condition_that_a_reason_names_has_that_truth_in_its_row(self) -> None:
        for rules in RULES:
            rows = run("boundary", rules)[0] + run("invalid", rules)[0]
            stated = [(row, *claim) for row in rows for claim in claims(row)]
            self.assertTrue(stated, rules)
            for row, condition, truth in stated:
                self.assertEqual(holds(condition, row), truth, (rules, row, condition))

    def test_a_case_within_a_quotient_is_not_blamed(self) -> None:
        for row in run("invalid", RULES[0])[0]:
            if row["sonde"]["breaks"] == "r":
                self.assertIn("a / (b + c)", row["sonde"]["why"])

    def test_that_a_value_is_given_is_no_reason_where_it_is_wrong(self) -> None:
        self.assertEqual(reasons(RULES[3]), ["bio is too long", 'contains(bio, "http") is true'])
        self.assertEqual(reasons("""xs: list(2) of optional int
                                    require all(x == none or x >= 5 for x in xs)""")[-2:],
                         ["xs[0] is too low", "xs[1] is too low"])

    def test_the_length_of_a_list_is_not_blamed_for_its_elements(self) -> None:
        rows, _ = run("invalid", """xs: list(1..5) of int in 1..100
            require r: all(xs[i] >= 2 * xs[i - 1] for i in 1..length(xs) - 1)""")
        self.assertEqual([row["sonde"]["why"] for row in rows if row["sonde"]["breaks"] == "r"],
                         ["xs[1] is too low for xs[0]", "xs[2] is too low for xs[1]"])

    def test_an_element_that_is_not_there_is_not_blamed(self) -> None:
        rows, _ = run("invalid", """xs: list(0..2) of int  n: int
            require length(xs) <= 0 implies n >= 20 and any(x > 22 for x in xs)""")
        said = [row["sonde"]["why"] for row in rows if not row["xs"]]
        self.assertIn("any(x > 22 for x in xs) is false", said)
        self.assertFalse([why for why in said if "xs[0]" in why])

    def test_a_premise_is_told_along_with_what_fails(self) -> None:
        self.assertEqual(reasons("k: int  n: optional int  require k >= 7 implies n != none"),
                         ["n is missing when k >= 7 is true"])

    def test_a_factor_of_the_limit_is_not_blamed(self) -> None:
        self.assertEqual(reasons("a, b, rated: int  require a + b <= rated * 15"),
                         ["a + b is too high"])

    def test_no_element_is_blamed_for_one_that_is_lacking(self) -> None:
        for rule in ("b in xs", "any(x == b for x in xs)"):
            said = reasons(f"xs: list(2) of enum {{ a, b, c }}  require {rule}")
            self.assertEqual({why.split(" is false")[0] for why in said if "elements" not in why},
                             {rule})

    def test_a_value_too_many_is_blamed_and_not_the_flag(self) -> None:
        self.assertIn("n is given when p is false",
                      reasons("p: bool  n: optional int  require if p then n == 1 else n == none"))

    def test_a_value_that_a_sum_leaves_out_is_not_missing(self) -> None:
        said = reasons("""xs: list(2) of optional int  n: optional int
                          require sum(x for x in xs if x != none) > 9 implies n != none""")
        self.assertEqual({why.split(" when ")[0] for why in said if "elements" not in why},
                         {"n is missing"})

    def test_a_target_frequency_has_no_part_in_a_reason(self) -> None:
        rules = """s: string matches /[AB]\\d/  const t = {"A": 1, "B": 2}
                   require int(s[1]) == t[s[0]]"""
        self.assertEqual(reasons(rules + ' usually s[0] == "A"'), reasons(rules))


class Wording(unittest.TestCase):
    def test_each_kind_of_slip_has_plain_words(self) -> None:
        for rules, why in [
            ("x: int  require x mod 8 == 0", "x is not a multiple of 8"),
            ('s: string  require s == "7200"', 's is "6200" instead of "7200"'),
            ("x, y, z: int  require distinct(x, y, z) and x < z and y < z", "x equals y"),
            ("a, b: date  require a <= b and b <= 2030-01-01", "b is too early for a"),
            ("t: datetime  require 07:00 <= time(t)", "07:00 <= time(t) is false"),
            (r"s: string matches /\d:\d:\d/", "s has '_' in place of the 1st ':'"),
            (r"s: string matches /\d:\d:\d/", r"s has the 2nd \d twice"),
            ("k, x: int  const t = {1: 5, 2: 7}  require x <= t[k]", "x is too high when k is 2"),
            ("k, x: int  const t = [5, 7]  require x <= t[k - 1]",
             "x is too high at entry 2 of t[k - 1]"),
        ]:
            self.assertIn(why, reasons(rules))

    def test_a_wrong_label_is_named_with_the_right_one(self) -> None:
        self.assertCountEqual(
            reasons("g: enum { A, B }  m: int  require g == if m >= 90 then A else B"),
            ["g is B instead of A when m >= 90 is true",
             "g is A instead of B when m >= 90 is false"])

    def test_the_value_of_a_map_goes_by_its_key(self) -> None:
        self.assertIn("m[only] is too high", reasons("m: map(1) of enum { only } to int in 0..5"))

    def test_a_long_expression_keeps_its_end(self) -> None:
        long = " + ".join(f"{k} * x * y" for k in range(2, 20))
        self.assertRegex(reasons(f"x, y: int  require ({long}) mod 11 == 0")[0],
                         r"^\(2 \* x .*\.\.\..*\) mod 11 == 0 is false$")

    def test_a_few_marks_of_a_class_are_written_out(self) -> None:
        self.assertIn("s has 'a', which is outside [!#$%]", reasons("s: string matches /[!#$%]/"))

    def test_smtlib_terms_are_quoted(self) -> None:
        rows, notes = run("invalid", "(declare-const w Int) (assert (> 9 (mod w 16)))")
        self.assertEqual([row["sonde"]["why"] for row in rows], ["(mod w 16) is too high"])
        self.assertIn("1 of 1 goals", notes)


class Notes(unittest.TestCase):
    def test_a_condition_is_credited_only_to_rules_that_state_it(self) -> None:
        head = "n: u3  a: u8  b: bool  xs: list(3) of u16 "
        for rules, foreign in (
                ("require one: n <= 3  require two: b implies a mod 2 ** n == 0", "n <= 3"),
                ("let low = n <= 3  require one: low  require two: a < 1 << n", "n <= 3"),
                ("require one: a >> 4 > 1  require two: a & 0xf0 < 200", "a >> 4"),
                ("require one: all(x mod 16 == xs[0] mod 16 for x in xs) "
                 "require two: distinct(x div 16 for x in xs)", "x mod 16")):
            for command in "boundary", "invalid":
                rows, notes = run(command, head + rules)
                self.assertNotIn(f"two: {foreign}", f"{rows} {notes}")

    def test_a_condition_of_a_definition_is_credited_to_the_rules_that_use_it(self) -> None:
        rows, _ = run("boundary", "n: u8  b: bool  let low = n <= 3  let ok = b or low "
                                  "require r: ok")
        self.assertIn("r: n <= 3 is barely true", str(rows))

    def test_a_goal_that_one_element_meets_is_not_called_impossible(self) -> None:
        _, notes = run("boundary", """n: int in 3..5  xs: list(3..5) of int in 0..9
            require length(xs) == n  require all(x == 1 for i, x in xs if i < n - 1)""")
        self.assertNotIn("i < n - 1", notes)

    def test_a_length_below_zero_is_no_goal(self) -> None:
        _, notes = run("invalid", "xs: list(0..4) of bool  s: string(0..9)")
        self.assertEqual(notes, "sonde: 2 of 2 goals met in 2 rows\n")

    def test_holes_get_a_note_only_if_some_are_known_to_lack_rows(self) -> None:
        self.assertIn("x has more holes",
                      run("boundary", "x: int in 0..999  require x mod 7 in {0, 1, 3}")[1])
        self.assertNotIn("holes", run("boundary", """x, y: int in 1..9999
                                                     require x * y <= 500000""")[1])

    def test_a_condition_that_nobody_wrote_gets_no_note(self) -> None:
        _, notes = run("boundary", "p: int in {16, 24}  s: string  require s == string(p)")
        self.assertNotIn("a condition on", notes)

    def test_a_pattern_of_ascii_leaves_no_goal_beyond_it(self) -> None:
        _, notes = run("boundary", r"""name: string matches /[a-z]{2,10}/
            key: string matches /(?=.*[a-z])(?=.*[A-Z])(?=.*\d)[A-Za-z\d]{10,24}/
            require not contains(key, name)""")
        self.assertNotIn("not decided", notes)

    def test_the_last_element_of_a_range_is_wrong_in_some_row(self) -> None:
        self.assertIn("xs[4] is too high",
                      reasons("xs: list(5) of int  require all(xs[i] <= 7 for i in 0..4)"))


if __name__ == "__main__":
    unittest.main()
