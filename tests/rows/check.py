"""`sonde check` on files as people save them."""

import json
import os
import subprocess
import unittest

FORM = """
enum Plan { free, team }
plan: Plan
unit_price: decimal(2) in 0..5000
start: date in 2024-01-01..
name: string matches /[A-Zé][a-zé, ]*/
paid: bool
require free_is_free: plan == free implies unit_price == 0
"""
CLEAN = """plan,unit_price,start,name,paid
team,1234.50,2024-02-13,Zoé,true
free,0.25,2023-12-31,"Lee, jo",false
"""


def check(problem, rows, *flags):
    """Returns the exit status, the rows printed, and the messages."""
    done = subprocess.run([os.environ["SONDE"], "check", "-e", problem, "-", *flags],
                          input=rows.encode() if isinstance(rows, str) else rows,
                          capture_output=True, timeout=100)
    printed = [json.loads(line) for line in done.stdout.splitlines()]
    return done.returncode, printed, done.stderr.decode()


def breaks(problem, rows, *flags):
    return [row["sonde"]["breaks"] for row in check(problem, rows, "--all", *flags)[1]]


class Check(unittest.TestCase):
    def test_bad_rows_are_printed_with_what_they_break(self):
        status, rows, notes = check(FORM, CLEAN)
        self.assertEqual((status, notes), (1, "sonde: 2 rows checked, 1 bad\n"))
        self.assertEqual(rows, [{"plan": "free", "unit_price": 0.25, "start": "2023-12-31",
                                 "name": "Lee, jo", "paid": False,
                                 "sonde": {"row": 2, "breaks": ["start", "free_is_free"]}}])

    def test_saved_forms_give_the_result_of_the_clean_file(self):
        semicolons = CLEAN.replace(",", ";").replace('"Lee; jo"', "Lee, jo")
        forms = [
            "\ufeff" + CLEAN.replace("\n", "\r\n"),
            CLEAN.replace("\n", "\r").rstrip(),
            CLEAN.encode("utf-16"),
            "sep=;\n" + semicolons.replace(".", ","),
            semicolons.replace(";", "\t"),
            semicolons.replace(";", " | "),
            'The "big plan, 2024\nplan\n,,,,\n' + CLEAN.replace("true\n", "TRUE\n\n,,,,\n"),
            'PAID,Note,"Name",Start,Unit Price,Plan,\nYes,"a\nb",Zoé,13.02.2024,"1,234.5",Team,\n'
            '0,,"Lee, jo","Dec 31, 2023",$0.25,FREE,\n',
            '[{"plan": "team", "unit_price": "2469/2", "start": "2024-02-13", "name": "Zo\\u00e9",'
            '\n"paid": true, "sonde": {"why": []}}, {"Plan": "free", "unit_price": 25e-2,'
            '"start": "2023-12-31T00:00:00", "name": "Lee, jo", "paid": false}]',
        ]
        expected = check(FORM, CLEAN, "--all")
        for form in forms:
            with self.subTest(form):
                self.assertEqual(check(FORM, form, "--all"), expected)

    def test_what_is_ambiguous_is_named_and_never_guessed(self):
        cases = [
            ("x: real", 'x\n"1,234"\n', "2:1: error: x: '1,234' is ambiguous: the comma"),
            ("x: real", "x\n1,234\n", "2:3: error: this row has 2 cells"),
            ("x, y: real", "x;y\n1.234;0,5\n", "this file has decimal commas"),
            ("x: int", "x\n1.23457E+15\n", "dropped its last digits"),
            ("x: real", "x\n5%\n", "5 or for 0.05"),
            ("x: date", "x\n01/02/2024\n", "--dates dmy"),
            ("x: date", "x\n45292\n", "1900 or from 1904"),
            ("x: datetime", "x\n2024-01-01T10:00+02:00\n", "no zones"),
            ("x: int", "x,X\n1,2\n", "columns 1 and 2 are both named 'x'"),
            ("seats, y: int", "seets,y\n1,2\n", "no column 'seats'; did you mean 'seets'?"),
            ("x: string", 'x\n"a\n', "2:1: error: the quote that opens"),
            ("x: int", '{"x": 1}\n{"x" 2}', "2:6: error: expected ':'"),
            ("x: int", '{"x": ' + "[" * 100000, "at most 200 deep"),
            ("x: int", b"PK\3\4", "save them as CSV"),
        ]
        for problem, rows, message in cases:
            with self.subTest(rows[:40]):
                status, printed, notes = check(problem, rows)
                self.assertEqual((status, printed), (2, []))
                self.assertIn(message, notes)

    def test_dates_follow_the_order_given(self):
        for order, day in (("dmy", "2024-02-01"), ("mdy", "2024-01-02")):
            self.assertEqual(check("x: date", "x\n1/2/2024", "--all", "--dates", order)[1][0]["x"],
                             day)

    def test_a_value_of_the_wrong_type_leaves_the_other_rules_checked(self):
        status, rows, _ = check(FORM, CLEAN.replace("0.25", "0.255"), "--lines")
        self.assertEqual((status, rows[0]["sonde"]), (1, {
            "row": 2, "line": 3, "breaks": ["unit_price", "start"],
            "unreadable": "unit_price: '0.255' has more than 2 decimal places"}))

    def test_lists_longer_than_declared_are_judged_whole(self):
        problem = "xs: list(1..2) of int in 0..9 require small: sum(xs) < 20"
        rows = [[], [1, 2, 3], [9, 9, 1, 1, 10], [1], [0] * 600000]
        self.assertEqual(breaks(problem, "\n".join(json.dumps({"xs": xs}) for xs in rows)),
                         [["xs"], ["xs"], ["xs", "xs[]", "small"], [], ["xs"]])

    def test_a_map_may_not_repeat_or_invent_keys(self):
        problem = "enum E {a, b} m: map(0..2) of E to int"
        rows = '{"m": {"b": 1, "a": 1}} {"m": {"a": 1, "a": 2}} {"m": {"a": 1, "b": 1, "c": 1}}'
        self.assertEqual(breaks(problem, rows), [[], ["m"], ["m"]])

    def test_vars_limits_the_rules_to_those_columns(self):
        self.assertEqual(breaks(FORM, "plan,unit_price\nfree,1\n", "--vars", "plan,unit_price"),
                         [["free_is_free"]])

    def test_smtlib_constraints_go_by_name_or_by_line(self):
        problem = "(declare-const x Int)\n(assert (! (> x 0) :named up))\n(assert (< x (- 5)))"
        self.assertEqual(breaks(problem, "x\n0\n"), [["up", "line 3: (< x (- 5))"]])

    def test_a_division_by_zero_in_smtlib_has_any_one_result(self):
        problem = """(declare-const x Int) (declare-const y Int)
            (assert (! (= (div 1 x) 7) :named seven)) (assert (! (= (div 1 x) y) :named same))"""
        self.assertEqual(breaks(problem, "x,y\n0,7\n0,8\n1,1\n"), [[], ["same"], ["seven"]])


if __name__ == "__main__":
    unittest.main()
