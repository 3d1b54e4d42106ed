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

    def test_a_quoted_value_is_text_whatever_the_row_holds(self):
        for given, quoted in (("\ud800\a", r"'\ud800\u0007'"),
                              ("x" + "é" * 40, "'x" + "é" * 29 + "...'")):
            rows = check("n: int", json.dumps({"n": given}))[1]
            self.assertEqual(rows[0]["sonde"]["unreadable"], f"n: {quoted} is not a number")

    def test_a_decomposed_accent_is_pointed_out(self):
        rules = 'name: string  require name != "Zo\u00eb"'
        status, _, notes = check(rules, "name\nAnn\nZoe\u0308\nZoe\u0308y\n")
        self.assertEqual((status, notes.count("normalise the file to NFC")), (0, 1))
        self.assertIn("line 3: name has an accent", notes)

    def test_a_file_without_rows_does_not_pass(self):
        for empty in "", "[]", CLEAN.splitlines()[0]:
            status, _, notes = check(FORM, empty)
            self.assertEqual(status, 3)
            self.assertIn("no rows", notes)

    def test_notes_never_share_a_name_with_a_variable(self):
        status, rows, notes = check("(declare-const sonde Int)", '{"sonde": 1}', "--all")
        self.assertEqual((status, rows), (2, []))
        self.assertIn("notes under the name 'sonde'", notes)

    def test_saved_forms_give_the_result_of_the_clean_file(self):
        semicolons = CLEAN.replace(",", ";").replace('"Lee; jo"', "Lee, jo")
        forms = [
            "\ufeff" + CLEAN.replace("\n", "\r\n"),
            CLEAN.replace("\n", "\r").rstrip(),
            CLEAN.encode("utf-16"),
            "sep=;\n" + semicolons.replace(".", ","),
            semicolons.replace(";", "\t"),
            semicolons.replace(";", " | "),
            CLEAN.replace("true\n", "TRUE\n\n"),
            CLEAN.replace("true", "true,").replace("false", "false,"),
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
            ("x, y: real", "x;y\n1.234;0,5\n", "the point could be a thousands separator"),
            ("x, y: real", "x\ty\n1,234\t38,40\n", "--decimal comma"),
            ("x: int", "x\n1.000\n", "the point could be a thousands separator"),
            ("x: real", 'x\n1.234\n"0,5"\n', "2:1: error: x: '1.234' is ambiguous"),
            ("x, y: real", "x;y\n1,234;0\n0,5;0\n0.5;0\n", "2:1: error: x: '1,234' is ambiguous"),
            ("x: real", "x\n1.234\n" + "1\n" * 2000 + '"0,5"', "2003:1: error: x: '0,5' makes"),
            ("x: date", "x\n13/02/2026\n02/13/2026\n", "some dates have the day first"),
            ("x, y: date", "x,y\n01/02/2026,13/02/2026\n", "--dates dmy"),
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

    def test_a_cell_is_settled_by_its_own_column_or_by_a_flag(self):
        for problem, rows, flags, first in [
            ("x: real", "x;y\n1,234;0.5\n0,5;0.5", [], 1.234),
            ("x: real", "x;y\n1.234;0.5\n0,5;0.5", [], 1234),
            ("x: real", "x;y\n1.234;0,5\n0.5;0,5", [], 1.234),
            ("x: real", 'x,y\n1.234,"0,5"', [], 1.234),
            ("x: int", 'x\n"1,234"\n"1,234,567"', [], 1234),
            ("x: int", "x;y\n1.000;a", ["--decimal", "comma"], 1000),
            ("x: int", "x;y\n1.000;a", ["--decimal", "point"], 1),
            ("x: date", "x\n01/02/2026\n13/02/2026", [], "2026-02-01"),
            ("x: date", "x\n01/02/2026\n02/13/2026", [], "2026-01-02"),
        ]:
            with self.subTest(rows):
                status, printed, _ = check(problem, rows, "--all", *flags)
                self.assertEqual((status, printed[0]["x"]), (0, first))

    def test_lines_that_are_passed_over_are_named(self):
        rows = 'The "big plan, 2024\nplan\n,,,,\n' + CLEAN.replace("true\n", "true\n# no\n")
        rows += ",,,,\n"
        status, printed, notes = check(FORM, rows, "--all")
        self.assertEqual((status, printed), check(FORM, CLEAN, "--all")[:2])
        self.assertIn("2 title lines (the first on line 1), 1 comment (line 6), "
                      "1 empty row (line 8)", notes)
        self.assertIn("1 title line (line 1)", check("x: int", 'Report\n""\nx\n1\n')[2])
        self.assertIn("1 comment (line 2)", check("x: int", '{"x": 1}\n// {"x": 2}\n')[2])

    def test_an_empty_row_is_bad_unless_it_pads_the_file(self):
        status, rows, notes = check("a, x: int", "a,x\n,\n1,2\n,\n\n,\n3,4\n,\n,\n", "--lines")
        self.assertEqual((status, [row["sonde"]["line"] for row in rows]), (1, [2, 4, 6]))
        self.assertIn("2 empty rows (the first on line 8)", notes)
        self.assertIn("5 rows checked, 3 bad", notes)
        self.assertEqual(breaks("x: int", "x\n1\n\n2\n\n"), [[], ["x"], []])

    def test_a_cell_without_a_heading_is_not_lost_in_silence(self):
        status, _, notes = check("a, x: int", "a,x,\n1,2,50\n")
        self.assertEqual(status, 2)
        self.assertIn("2:5: error: this cell is past the last heading", notes)
        status, _, notes = check("a, x: int", ",a,x\n0,1,2\n1,1,2\n")
        self.assertEqual(status, 0)
        self.assertIn("2 unheaded cells (the first on line 2)", notes)

    def test_a_declared_decimal_mark_rules_out_the_other(self):
        rows = "x;y\n1,5;\n1.5;\n1.234,5;\n1,234.5;\n1.234.567;\n1,234,567;\n"
        self.assertEqual(breaks("x: real", rows, "--decimal", "point"), [["x"], []] * 3)
        self.assertEqual(breaks("x: real", rows, "--decimal", "comma"), [[], ["x"]] * 3)

    def test_a_lone_surrogate_is_judged_but_not_printed(self):
        rows = '{"s": "\\ud83d", "n": 1}\n{"s": "\\ud83d", "n": 2}\n'
        for flags, printed in ([], [2]), (["--all"], [1, 2]):
            status, found, notes = check("s: string n: int in 1..1", rows, *flags)
            self.assertEqual((status, [row["n"] for row in found]), (1, printed))
            self.assertNotIn("s", found[0])
            self.assertIn("2:1: warning: s holds U+D83D", notes)

    def test_a_null_character_in_a_cell_is_shown(self):
        for problem, cell in (("x: int", "30"), ("x: bool", "true"), ("x: date", "2026-01-01"),
                              ("enum E {a} x: E", "a"), ("x: optional int", "NULL"),
                              ("x: optional int", "")):
            with self.subTest(problem):
                rows = check(problem, f"x,y\n{cell}\0,the rest\n")[1]
                self.assertIn(f"'{cell}\\u0000'", rows[0]["sonde"]["unreadable"])

    def test_a_column_in_use_is_no_misspelling(self):
        notes = check("record S {w: int, d: int} s: S n: int", "s.w,n\n1,2\n")[2]
        self.assertIn("no column 's.d'; to check only", notes)

    def test_no_row_is_dropped_or_padded(self):
        for rows, message in [
            ("n,s\n5,a\nn,s,t\n1,a,b\n", "2:1: error: this row is under another header"),
            ("5,a,\nn,s,t\n1,a,b\n", "1:1: error: this line could be a row"),
            ("n,s,t\n1,a,b\n40\n", "3:1: error: this row has 1 cell, but the header has 3"),
            ("n,s,t\n#N/A,b\n", "this row has 2 cells"),
            ("n,s,t\n#12\n", "this row has 1 cell"),
            ("n,s,t\n1,a,\n1,234,a,\n", "this row has 4 cells, the first row 3"),
            ('n,s,t\n1,"a,b\n2,"c",d\n', "3:4: error: text follows the quote"),
            ('{"n": 1, "s": "a", "n": 2}', "has the key 'n' twice"),
            ('{"n": 1, "s": "a", "N": 2}', "the key 'N' is a second spelling"),
        ]:
            with self.subTest(rows):
                status, _, notes = check("n: int s: string t: optional string", rows)
                self.assertEqual(status, 2)
                self.assertIn(message, notes)

    def test_a_repeated_key_is_found_in_objects_of_any_size(self):
        for size in [0, 100]:
            others = "".join(f'"k{i}": 0, ' for i in range(size))
            self.assertEqual(check("x: int", '{"x": 1, %s"x": 1}' % others)[0], 2)
            self.assertEqual(breaks("record R {x: int} r: R", '{"r": {"x": 1, %s"x": 1}}' % others),
                             [["r"]])

    def test_a_misspelt_key_is_not_taken_for_a_none(self):
        problem = "record R {voucher: optional int} r: R coupon: optional int"
        for rows, status, message in [
            ('{"r": {}, "cuopon": 1}', 2, "the key 'cuopon' may be meant"),
            ('{"r": {"vouchr": 1}}', 2, "r.voucher: it has no value, but the key 'vouchr'"),
            ('{"r": {}, "rebate": 1}', 0, "the key 'rebate' names no variable"),
            ('{"r.vouchr": 1}', 0, "the key 'r.vouchr' names no variable"),
        ]:
            with self.subTest(rows):
                found, _, notes = check(problem, rows)
                self.assertEqual(found, status)
                self.assertIn(message, notes)

    def test_a_variable_never_gets_the_value_of_one_spelt_alike(self):
        self.assertEqual(breaks("a, A: int", '{"A": 1}'), [["a"]])
        self.assertIn("no column 'a'", check("a, A: int", "A\n1\n", "--vars", "a")[2])

    def test_integers_may_be_hexadecimal_or_binary(self):
        rules = "a: u8  b: i16  c: optional int"
        for rows in ("a,b,c\n0b1_0010,-0x5,0XdeadBEEF\n",
                     '{"a": "#x12", "b": "-0b101", "c": "0xdeadbeef"}'):
            status, (row,), _ = check(rules, rows, "--all")
            self.assertEqual((status, row["a"], row["b"], row["c"]), (0, 18, -5, 0xdeadbeef))
        self.assertEqual(breaks(rules, "a,b,c\n0x100,0x7fff,\n1,0x10000,\n"), [["a"], ["b"]])

    def test_the_bits_of_a_negative_number_are_not_guessed_at(self):
        for cell in "0xFFFB", "0x8000", "0xFFFFFFFB":
            status, _, notes = check("b: optional i16", f"b\n{cell}\n")
            self.assertEqual(status, 2)
            self.assertIn("the bits of a negative number", notes)

    def test_json_values_have_their_types(self):
        for kind, good, bad in [
            ("real", ['25', '"25"', '"-1/3"', '"1.250"', '1.250', '1E+15'],
             ['"$25"', '"1,5"', '" 25"', '"007"', '1.000.000', '5-', 'true', '"1e3"', '[1]']),
            ("bool", ["true"], ['"true"', "1", '"yes"']),
            ("string", ['"7"', '"#N/A"'], ["7", "null"]),
            ("enum {free, null}", ['"free"', '"null"'],
             ['"FREE"', '"f-r-e-e"', '"free\\u0000junk"', '" free"', "null"]),
            ("date", ['"2026-02-28"'], ["20260228", '"13/02/2026"']),
            ("map(1..1) of bool to int", ['{"true": 1}'], ['{"yes": 1}']),
            ("map(1..1) of int to int", ['{"-5": 1}'], ['{"(5)": 1}']),
        ]:
            with self.subTest(kind):
                rows = "\n".join('{"x": %s}' % value for value in good + bad)
                self.assertEqual(breaks(f"x: {kind}", rows), [[]] * len(good) + [["x"]] * len(bad))

    def test_a_label_in_a_cell_may_differ_only_in_case(self):
        self.assertEqual(breaks("x: enum {free}", "x\n FREE \nf-r-e-e\nfr ee\n"),
                         [[], ["x"], ["x"]])

    def test_case_is_ignored_in_every_script(self):
        self.assertEqual(breaks("łódź: enum {žlutá}", "ŁÓDŹ\nŽLUTÁ\n"), [[]])

    def test_errors_of_spreadsheets_are_bad_cells(self):
        for kind in ["optional int", "string", "optional string", "optional enum {na}"]:
            self.assertEqual(breaks(f"x: {kind}", "x\n#N/A\n#DIV/0!\n#WERT!\nErr:502\n"),
                             [["x"]] * 4)
        self.assertEqual(breaks('x: string in {"#N/A"}', "x\n#N/A\n"), [[]])
        self.assertEqual(breaks("x: string", 'x\n"#N/A"\n#1\n'), [[], []])

    def test_a_lone_empty_cell_is_a_row(self):
        for kind, values in [("optional int", [None, None]), ("optional string", ["", None]),
                             ("optional string(3..5)", [None, None])]:
            status, rows, _ = check(f"x: {kind}", 'x\r\n""\r\n\r\n', "--all")
            self.assertEqual((status, [row["x"] for row in rows]), (0, values))
        self.assertEqual(breaks("x: int", 'x\n""\n'), [["x"]])

    def test_spaces_are_a_string_and_not_a_none(self):
        self.assertEqual(breaks("x: optional string(3..5)", "x,y\n ,1\n,1\n"), [["x"], []])

    def test_times_are_read_in_the_forms_of_iso_8601(self):
        cells = ["2026-02-28t09:30:00z", "20260228T093000", "2026-02-28T09:30:00+0000",
                 "2026-02-28 09:30:00+00", "2026-02-28 09:30 UTC"]
        rows = check("x: datetime", "x\n" + "\n".join(cells), "--all")[1]
        self.assertEqual([row["x"] for row in rows], ["2026-02-28T09:30:00"] * len(cells))

    def test_minutes_and_seconds_are_not_taken_for_a_time_of_day(self):
        status, _, notes = check("x: time", "x\n09:30.0\n")
        self.assertEqual(status, 2)
        self.assertIn("may have dropped its hour", notes)

    def test_the_name_of_a_month_is_no_day(self):
        self.assertEqual(breaks("x: date", "x\nJan Feb 2026\n2026-05-May\n2026-May-05\n"),
                         [["x"], ["x"], []])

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

    RECURSIVE = """(declare-const x Int) (declare-const y Int) (declare-const z Int)
        (define-fun-rec f ((n Int)) Int (ite (<= n 0) x (f (- n 1))))
        (define-fun-rec g ((n Int)) Int (ite (<= n 0) (div 7 z) (g (- n 1))))"""

    def test_a_recursive_function_reads_the_row(self):
        problem = self.RECURSIVE + "(assert (! (= (f 2) (div y z)) :named same))"
        self.assertEqual(breaks(problem, "x,y,z\n1,4,2\n2,4,2\n"), [["same"], []])
        problem = self.RECURSIVE + "(assert (! (= (f 2) y (div 1 z)) :named same))"
        self.assertEqual(breaks(problem, "x,y,z\n1,4,0\n4,4,0\n"), [["same"], []])

    def test_a_division_by_zero_in_a_recursive_function_has_any_result(self):
        problem = self.RECURSIVE + "(assert (! (= (g 2) y) :named same))"
        self.assertEqual(breaks(problem, "x,y,z\n0,4,0\n0,4,1\n"), [[], ["same"]])

    def test_vars_passes_over_a_rule_whose_function_reads_another_column(self):
        problem = self.RECURSIVE + "(assert (= (f 2) y))"
        self.assertEqual(breaks(problem, "y\n4\n", "--vars", "y"), [[]])


if __name__ == "__main__":
    unittest.main()
