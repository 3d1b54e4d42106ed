"""Unions, keys that are left out, quoted names and fractions of a second, through the commands."""

import csv
import io
import itertools
import json
import tempfile
import unittest
from collections import Counter
from pathlib import Path

from support import run

FORMATS = ("jsonl", "csv", "csv-excel", "csv-raw")
PAYMENT = """
record Card { last4: string matches /\\d{4}/, fee: int in 0..2 }
record Invoice { days: int in 1..90, fee: decimal(1) in 0..2, memo?: string(1..3) }
payment: Card | Invoice
"""
# Each has cases that a careless reader would confuse.
CONFUSING = r"""
record A { kind: string in {"a"}, n: int in 1..5 }
record B { kind: string in {"b"}, n: int in 1..9 }
record C { n: int in 1..3, p?: bool }
record D { n: int in 2..5, q: optional bool }
overlap: int in 1..5 | int in 3..9 | decimal(1) in 8..10
tagged: A | B
loose: C | D
text: optional int in 0..9 | bool | string in {"7", "true", "TRUE", "", " ", "none", "[1]", "\"q\""}
codes: string in {"12", "null"} | enum { none, "1e3" }
when: date in 2026-01-01..2026-01-03 | time(2) | string matches /[a-z]{2}/ | real in 0..1
lists: (list(0..2) of int in 0..1) | (list(0..2) of string(1)) | map(0..1) of bool to A | B
"""
NAMES = r"""
record Inner { "a.b": int in 1..2, "say \"hi\"", "x,y"?: bool, "price (net)": int in 1..2 }
"content-type": enum { "application/json", "text/plain" }
"a,b", "if", " padded ", "é|\\": int in 1..2
inner: Inner
require "no plain, please": `content-type` != "text/plain" or inner."a.b" < `a,b`
"""


def output(command, source, *flags):
    status, out, err = run(command, "-e", source, *flags)
    assert status == 0, err
    return out


def rows(command, source, *flags):
    return [json.loads(line) for line in output(command, source, *flags).split("\n")[:-1]]


def values(source):
    return [row["x"] for row in rows("enumerate", source)]


def with_files(command, source, data, *flags):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "rules.sonde").write_bytes(source.encode())
        Path(folder, "rows").write_bytes(data.encode())
        return run(command, "rules.sonde", "rows", *flags, cwd=folder)


def rejected(source, data):
    """The rows that `check` prints, with its notes."""
    status, out, err = with_files("check", source, data)
    assert status in (0, 1), err
    return [json.loads(line) for line in out.split("\n")[:-1]]


def without_notes(found):
    return [{key: value for key, value in row.items() if key != "sonde"} for row in found]


class Case(unittest.TestCase):
    def assert_refused(self, source, words):
        status, _, err = run("solve", "-e", source)
        self.assertEqual(status, 2, source)
        self.assertIn(words, err)

    def assert_values(self, source, expected):
        self.assertCountEqual(map(json.dumps, values(source)), map(json.dumps, expected), source)

    def assert_round_trips(self, source):
        """A rule that nothing meets makes `check` print each row as it has read it."""
        drawn = "-n", "150", "--seed", "1", "--option", "strings.avoid-formulas=1"
        expected = rows("sample", source, *drawn)
        for flags in [("--format", name) for name in FORMATS] + [("--numbers", "string")]:
            printed = output("sample", source, *drawn, *flags)
            read = rejected(source + "\nrequire never: false", printed)
            self.assertEqual(without_notes(read), expected, flags)
            self.assertEqual({tuple(row["sonde"]["breaks"]) for row in read}, {("never",)}, flags)


class Unions(Case):
    def test_a_value_that_several_cases_have_is_one_row(self):
        for source, expected in (
            ("x: int in 1..3 | int in 2..5", [1, 2, 3, 4, 5]),
            ("x: int in 1..2 | decimal(1) in 1.9..2.1", [1, 2, 1.9, 2.1]),
            ('x: enum { a, b } | string in {"b", "c"} | enum { c, d }', list("abcd")),
            ("x: (list(0..1) of bool) | list(0..1) of int in 1..1", [[], [True], [False], [1]]),
            ("record A { p?: int in 1..1 } record B { q?: int in 1..1 } x: A | B",
             [{}, {"p": 1}, {"q": 1}]),
            ("x: bool | none | bool", [None, True, False]),
        ):
            self.assert_values(source, expected)
            self.assertEqual(rows("enumerate", source, "--count"), [len(expected)])

    def test_uniform_rows_go_by_values_and_other_modes_by_cases(self):
        source = "x: int in 1..6 | int in 4..8 | bool"
        drawn = Counter(map(str, rows("sample", source, "-n", "3000", "--mode", "uniform",
                                      "--seed", "1")))
        self.assertEqual(len(drawn), 10)
        self.assertTrue(all(230 < count < 370 for count in drawn.values()), drawn)
        for mode in "spread", "even":
            found = rows("sample", "x: int in 1..1000000 | bool | string(1..9)", "-n", "600",
                         "--mode", mode, "--seed", "1")
            kinds = Counter(type(row["x"]) for row in found)
            self.assertTrue(len(kinds) == 3 and min(kinds.values()) > 100, kinds)

    def test_a_bar_stays_in_a_range_if_a_number_follows(self):
        self.assert_values("const k = 4  x: int in 4..1 | k | bool", [4, 5, True, False])
        self.assert_values("x: int in 2..1 | (2) | string in {'a'}", [2, 3, "a"])

    def test_a_rule_reads_the_cases_that_it_applies_to(self):
        source = "x: int in 1..3 | string in {'a', 'bc'} | list(2) of int in 7..7  require "
        for rule, expected in (
            ("x is int", [1, 2, 3]), ("x is not int", ["a", "bc", [7, 7]]), ("x + 1 > 3", [3]),
            ("x != 2", [1, 3, "a", "bc", [7, 7]]), ("x in {1, 'a'}", [1, "a"]),
            ("length(x) == 2", ["bc", [7, 7]]), ("x matches /.*/", ["a", "bc"]),
            ("x not matches /a/", ["bc"]), ("sum(n for n in x) == 14", [[7, 7]]), ("x < 2", [1]),
        ):
            self.assert_values(source + rule, expected)

    def test_a_label_equals_the_string_that_spells_it(self):
        source = 'x: enum { auto, off } | string in {"auto", "b"}  s: string in {"off"}  require '
        for rule, expected in (('x == "auto"', ["auto"]), ('x != "auto"', ["b", "off"]),
                               ("x == s", ["off"]), ('x in {"off", "b"}', ["b", "off"])):
            self.assertCountEqual([row["x"] for row in rows("enumerate", source + rule)], expected)

    def test_a_date_stays_a_date_in_a_union_that_has_dates(self):
        for cases, expected in (("datetime | date", "2026-01-01"),
                                ("datetime | bool", "2026-01-01T00:00:00")):
            source = f"record R {{ v: {cases} }}  r: R  require r == R {{ v: 2026-01-01 }}"
            self.assertEqual(rows("enumerate", source), [{"r": {"v": expected}}])

    def test_a_member_of_another_case_is_none_and_a_shared_one_is_not(self):
        source = """record A { kind: enum { a }, n: int in 1..2, p: int in 5..5 }
                    record B { kind: enum { b }, n: decimal(1) in 1.9..2 }  x: A | B  require """
        a1, a2 = ({"kind": "a", "n": n, "p": 5} for n in (1, 2))
        b1, b2 = ({"kind": "b", "n": n} for n in (1.9, 2.0))
        for rule, expected in (("x.p == none", [b1, b2]), ("x.p != 4", [a1, a2]),
                               ("x.n == 2", [a2, b2]), ("x.kind == b", [b1, b2]),
                               ("x == B { kind: b, n: 2 }", [b2])):
            self.assert_values(source + rule, expected)

    def test_rows_read_back_as_they_were_in_every_format(self):
        self.assert_round_trips(PAYMENT + CONFUSING)

    def test_invalid_rows_stay_invalid_and_boundary_rows_valid_when_they_are_read(self):
        for name in "jsonl", "csv-raw":
            printed = output("invalid", CONFUSING, "--format", name)
            count = printed.count("\n") - (name != "jsonl")
            self.assertGreater(count, 15)
            self.assertEqual(len(rejected(CONFUSING, printed)), count)
        self.assertEqual(rejected(CONFUSING, output("boundary", CONFUSING)), [])

    def test_an_invalid_row_with_quoted_numbers_does_not_become_another_case(self):
        source = """record A { k: int in {1}, v: int in 1..2 }
            record B { k: int in {2}, v: string in {"1"} }  x: A | B"""
        printed = output("invalid", source, "--numbers", "string")
        self.assertIn('{"k":2,"v":1}', printed)
        self.assertEqual(len(rejected(source, printed)), printed.count("\n"))

    def test_a_case_with_a_form_of_its_own_may_depend_on_another_variable(self):
        self.assert_values("y: int in {2}  type T = int in 1..3 where it > y  x: T | bool",
                           [3, False, True])

    def test_check_names_the_fault_in_the_case_that_was_meant(self):
        given = [{"days": 91, "fee": 1}, {"days": "x", "fee": 1}, 5, {"Days": 3, "fee": 1, "z": 1}]
        found = rejected(PAYMENT, "".join(json.dumps({"payment": one}) + "\n" for one in given))
        self.assertEqual(len(found), 3)
        self.assertEqual(found[0]["sonde"]["breaks"], ["payment.days"])
        self.assertIn("payment<Invoice>.days: 'x'", found[1]["sonde"]["unreadable"])
        self.assertIn("fits no case of Card | Invoice", found[2]["sonde"]["unreadable"])

    def test_mutate_judges_a_value_by_all_cases_of_the_faulty_rules(self):
        def missed(source, *given):
            data = "".join(json.dumps({"x": n}) + "\n" for n in given)
            return with_files("mutate", source, data)[1]

        self.assertEqual(missed("x: int in 1..5 | int in 7..9", *range(11)), "")
        self.assertNotIn("`4` for `5`", missed("x: int in 1..5 | int in 3..9", 0))
        self.assertIn("`6` for `7`", missed("x: int in 1..5 | int in 7..9", 0))

    def test_cases_that_json_cannot_tell_apart_are_refused(self):
        for source in ("x: date | string", "x: string(0..9) | real",
                       "record R { a: int }  x: R | map(0..2) of string to int",
                       "y: int  type T = int where it > y  x: T | int",
                       "y: int  type T = int where it > y  x: int in 1..2 | T",
                       "record A { at: time } record B { at: string }  x: A | B"):
            self.assert_refused(source, "cannot be told apart")

    def test_mistakes_are_named(self):
        self.assert_refused("x: int | bool  require x is string", "is no case of int | bool")
        self.assert_refused("x: int  require x is int", "int is no union")
        self.assert_refused(PAYMENT + "require payment.day > 1", "did you mean 'days'")
        self.assert_refused("x: int | bool  require x == 'a'", "in any case")

    def test_is_remains_a_name(self):
        source = "x: int in 1..2  require x > 1  is: int in 1..  require is > x"
        self.assertEqual(rows("min", source), [{"x": 2, "is": 3}])

    def test_a_machine_holds_and_takes_unions_and_its_suite_replays(self):
        model = """
            record Card { pin: int in 1..3 }  record Invoice { days: int in 1..9, memo?: bool }
            type Payment = Card | Invoice | int in 0..2
            machine Till {
              var held: Payment = 0
              var since: time(3) = 00:00:00.250
              input pay(p: Payment)  input extend()  output show(p: Payment, at: time(3))
              initial idle
              take: idle -> paid on pay(p) when p is not int do held = p
              drop: idle -> idle on pay(p) when p is int
                do held = if p == 2 then Card { pin: 1 } else 1
              more: paid -> paid on extend() when held.days < 3
                do held.days = held.days + 1, since = since + 5 milliseconds
              tell: paid -> idle on show(p, at) when p == held and at == since
            }"""
        for name in "jsonl", "csv":
            suite = output("tests", model, "--format", name, "--seed", "1")
            self.assertIn("days", suite)
            status, _, err = with_files("simulate", model, suite)
            self.assertEqual(status, 0, err)


class AbsentKeys(Case):
    SOURCE = "record R { a?, b: int in 1..1 }  type?: int in 1..1  r?: R"

    def test_the_key_of_a_none_is_left_out(self):
        self.assertCountEqual(
            output("enumerate", self.SOURCE).split(),
            ["{%s}" % ",".join(filter(None, parts)) for parts in itertools.product(
                ("", '"type":1'), ("", '"r":{"b":1}', '"r":{"a":1,"b":1}'))])

    def test_a_null_is_read_as_a_missing_key_is(self):
        self.assertEqual(rejected(self.SOURCE, '{}\n{"type":null,"r":{"a":null,"b":1}}\n'), [])
        self.assert_round_trips(self.SOURCE)

    def test_notes_follow_a_row_without_keys(self):
        self.assertIn(["sonde"], [list(row) for row in rows("boundary", "x?: bool")])


class QuotedNames(Case):
    def test_rows_read_back_as_they_were_in_every_format(self):
        self.assert_round_trips(NAMES)

    def test_a_header_has_the_names_themselves(self):
        header = next(csv.reader(io.StringIO(output("min", NAMES, "--format", "csv"))))
        self.assertEqual(header, ["content-type", "a,b", "if", " padded ", "é|\\", "inner.a.b",
                                  'inner.say "hi"', "inner.x,y", "inner.price (net)"])

    def test_a_name_that_is_a_formula_is_refused_or_guarded(self):
        source = '"=1+1": int in 1..1'
        self.assertEqual(run("min", "-e", source, "--format", "csv")[0], 2)
        guarded = output("min", source, "--format", "csv-excel")
        self.assertEqual(guarded, "\ufeff'=1+1\r\n1\r\n")
        self.assertEqual(rejected(source, guarded), [])

    def test_smt2_has_only_symbols(self):
        self.assertIn("(define-fun |é%7C%5C| () Int 1)", output("min", NAMES, "--format", "smt2"))

    def test_vars_takes_a_name_with_or_without_quotes(self):
        for names in "a,b,content-type", '"a,b",`content-type`':
            found = rows("sample", NAMES, "--vars", names, "-n", "1")
            self.assertEqual(list(found[0]), ["a,b", "content-type"])

    def test_reports_use_the_names(self):
        row = rows("min", NAMES)[0]
        found = rejected(NAMES, json.dumps({**row, "content-type": "text/plain"}) + "\n"
                         + json.dumps({**row, "inner": {**row["inner"], "price (net)": "x"}}))
        self.assertEqual(found[0]["sonde"]["breaks"], ["no plain, please"])
        self.assertIn("inner.price (net): 'x'", found[1]["sonde"]["unreadable"])

    def test_a_string_that_is_meant_as_a_variable_gets_a_hint(self):
        for rule in ('"a-b" == "x"', '"a-b" in {"x"}', 'length("a-b") > 1', '"a-b" > n', 'a-b > 1'):
            self.assert_refused('"a-b": string  n: int  require ' + rule, "`a-b`")
        self.assertEqual(rows("min", '"a-b": bool  s: string  require s == "a-b"')[0]["s"], "a-b")

    def test_a_line_break_in_a_name_is_escaped_in_messages(self):
        source = r'"a\nb": int in 1..2  let f(`p-q`) = `p-q` > 2  require "c\nd": f(`a\nb`)'
        _, _, err = run("solve", "-e", source)
        self.assertEqual(err.split("\n")[1:3],
                         [r"  line 1: a\nb in 1..2", r"  line 1: c\nd: f(`a\nb`)"])

    def test_names_that_rows_could_not_hold_are_refused(self):
        self.assert_refused('record R { b: int }  "a.b": int  a: R', "could not tell them apart")
        self.assert_refused('"sonde.why": int', "kept for notes")
        self.assert_refused('"a\\x00": int', "U+0000")
        self.assert_refused('x: enum { "a-b" }  require x == "a_b"', "no label")


class Fractions(Case):
    def test_every_number_of_places_prints_its_least_and_greatest(self):
        for places in 0, 1, 3, 9:
            source = f"t: time({places})  at: datetime({places}) in 1969-12-31..9999-12-31"
            low, high = ("." + digit * places if places else "" for digit in "09")
            self.assertEqual(rows("min", source) + rows("max", source),
                             [{"t": "00:00:00" + low, "at": "1969-12-31T00:00:00" + low},
                              {"t": "23:59:59" + high, "at": "9999-12-31T23:59:59" + high}])

    def test_samples_are_spread_over_the_range_at_any_precision(self):
        for places, rule in itertools.product((0, 3, 9), ("", "require hour(at) != hour(t)")):
            source = f"t: time({places})  at: datetime({places}) in 2026-01-01..2026-01-30 {rule}"
            found = rows("sample", source, "-n", "1000", "--seed", "1")
            self.assertLess(sum(row["at"] < "2026-01-04" for row in found), 150)
            self.assertLess(sum(row["t"] < "02:24" for row in found), 150)

    def test_precisions_mix_exactly(self):
        source = "x: time(3) in 00:00:00.998..00:00:01.002  whole: time in {00:00:01} require "
        for rule, expected in (
            ("x == whole", ["01.000"]), ("x - whole == 1000 microseconds", ["01.001"]),
            ("x + 1500000 nanoseconds < whole", ["00.998"]), ("x > 00:00:01.0015", ["01.002"]),
            ("second(x) == 0", ["00.998", "00.999"]), ("millisecond(x) == 2", ["01.002"]),
            ("microsecond(x) == 999000", ["00.999"]), ("whole - 0.001 seconds == x", ["00.999"]),
            ("(x - whole) / 1 second == -0.002", ["00.998"]),
        ):
            self.assert_values(source + rule, ["00:00:" + end for end in expected])

    def test_calendar_rules_keep_the_fraction(self):
        found = rows("min", """a: datetime(3) in 2024-01-31T23:59:59.250..  b: datetime(6)
            require b == a + 1 month + 1 day and date(a) == 2024-01-31 and hour(b) == 23
            require time(b) == 23:59:59.25 and b <= 2024-03-01""")
        self.assertEqual(found,
                         [{"a": "2024-01-31T23:59:59.250", "b": "2024-03-01T23:59:59.250000"}])

    def test_rows_may_have_fewer_places_but_are_never_rounded(self):
        given = "t\n09:30\n09:30:00.5\n09:30:00.500000\n09:30:00.5001\n09:30:00.501\n"
        found = rejected("t: time(3) in 09:30..09:30:00.5", given)
        self.assertEqual([row.get("t") for row in found], [None, "09:30:00.501"])
        self.assertIn("more places", found[0]["sonde"]["unreadable"])

    def test_rows_read_back_as_they_were_in_every_format(self):
        self.assert_round_trips("a: datetime(9)  b: time(1)  c: map(1) of time(3) to datetime(4)")

    def test_boundary_rows_reach_the_last_unit_of_a_year(self):
        found = [row["at"] for row in rows("boundary", "at: datetime(9) in 2025-06-01..2026-06-01")]
        self.assertIn("2025-12-31T23:59:59.999999999", found)

    def test_digits_that_would_be_lost_are_refused(self):
        self.assert_refused("t: time(10)", "from 0 to 9 places")
        self.assert_refused("t: time(1) in 00:00:00.25..", "expected time(1), found time(2)")
        self.assert_refused("t: time  require t > 00:00:00.1234567891", "at most 9 places")


if __name__ == "__main__":
    unittest.main()
