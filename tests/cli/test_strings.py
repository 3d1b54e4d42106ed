"""The strings that commands choose: their characters, their lengths, and their form in CSV."""

import csv
import io
import json
import re
import unittest
from typing import Any, Iterator

from support import run

SAMPLE = ("sample", "-n", "300", "--seed", "1")
UNIFORM = (*SAMPLE, "--mode", "uniform")
CHOOSERS = [("solve",), ("min",), ("max",), ("boundary",), ("invalid",), SAMPLE, UNIFORM]
FORMULA = re.compile(r" *([=@]|[-+].*[A-Za-z|])")
UNASKED = re.compile("[\0-\x1f\x7f-\x9f\ud800-\udfff]")
MACHINE = r"""
machine Form {
  input send(a: string(1..3), b: string(1..3), mail: string matches /[+=a-z]{2}x/)
  initial open
  post: open -> open on send(a, b, mail) when b < a
}
"""


def strings_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, (list, dict)):
        for part in value.values() if isinstance(value, dict) else value:
            yield from strings_in(part)


class Command(unittest.TestCase):
    def output(self, *arguments: str) -> str:
        status, out, err = run(*arguments)
        self.assertEqual(status, 0, err)
        return str(out)

    def rows(self, *arguments: str) -> list[Any]:
        return [json.loads(line) for line in self.output(*arguments).split("\n")[:-1]]

    def table(self, *arguments: str, form: str = "csv") -> list[list[str]]:
        return list(csv.reader(io.StringIO(self.output(*arguments, "--format", form))))[1:]


class Characters(Command):
    def test_no_command_chooses_controls_or_surrogates(self) -> None:
        for rules in (
            "a, b, c: string(1..2) require b < a and c < b",
            r"s: string(1..3) matches /[^\x00-\x7f]+/ t: string require s != t",
            "a, b: string(2..4) require a[0] == b[1] and a < b and contains(b, a)",
        ):
            for command in CHOOSERS:
                with self.subTest(rules=rules, command=command):
                    found = list(strings_in(self.rows(*command, "-e", rules)))
                    self.assertTrue(found)
                    self.assertEqual([s for s in found if UNASKED.search(s)], [])

    def test_strings_within_datatypes_and_arrays_have_no_controls(self) -> None:
        order = "(assert (str.< {1} {0})) (assert (= (str.len {0}) (str.len {1}) 1))"
        for script in (
            "(declare-datatype P ((p (s String) (t String)))) (declare-const x P)"
            + order.format("(s x)", "(t x)"),
            "(declare-const a (Array Int String))" + order.format("(select a 1)", "(select a 2)"),
        ):
            for command in ("min",), ("max",), ("boundary",):
                with self.subTest(script=script, command=command):
                    found = "".join(strings_in(self.rows(*command, "-e", script)))
                    self.assertRegex(found, r"\A[ -~]+\Z")

    def test_controls_that_the_rules_name_or_force_are_used(self) -> None:
        self.assertEqual(self.rows("min", "-e", r"s: string matches /[\ta]/"), [{"s": "\t"}])
        self.assertEqual(self.rows("min", "-e", 's: string(1..1) require s < " "'), [{"s": "\0"}])
        rules = r'a: string in {"x", "y"} b: string require a == "x" implies b == "\n"'
        self.assertEqual(self.rows("min", "-e", rules), [{"a": "x", "b": "\n"}])

    def test_a_range_skips_the_surrogates(self) -> None:
        rows = self.rows("enumerate", "-e", r"s: string matches /[\ud7ff-\ue000]/")
        self.assertEqual(rows, [{"s": "\ud7ff"}, {"s": "\ue000"}])

    def test_a_forced_surrogate_is_refused(self) -> None:
        script = r'(declare-const s String) (assert (= s "\u{d800}"))'
        for form in "jsonl", "csv-raw":
            status, out, err = run("min", "-e", script, "--format", form)
            self.assertEqual((status, out), (2, ""))
            self.assertIn("U+D800", err)
        self.assertIn(r"\u{d800}", self.output("min", "-e", script, "--format", "smt2"))

    def test_a_surrogate_within_a_value_is_refused(self) -> None:
        for script in (
            r'(declare-const a (Array Int String)) (assert (= (select a 1) "\u{dc00}"))',
            r'(declare-datatype B ((b (s String)))) (declare-const x B)'
            r'(assert (= (s x) "\u{dc00}"))',
        ):
            status, out, err = run("min", "-e", script)
            self.assertEqual((status, out), (2, ""))
            self.assertIn("U+DC00", err)

    def test_rare_case_variants_are_listed_but_not_chosen(self) -> None:
        rules = "s: string matches /k/i"
        for command, wanted in (("enumerate",), "kK\u212a"), (SAMPLE, "kK"), (("max",), "k"):
            self.assertEqual({r["s"] for r in self.rows(*command, "-e", rules)}, set(wanted))


class Csv(Command):
    def test_chosen_strings_are_no_formulas_and_obey_the_rules(self) -> None:
        for rules in (
            "s: string(1..3) t: optional string(1..2) require s != t",
            r"s: string matches /[\w.+-]+@x/ code: string matches /[A-Z]\d/",
            "a, b: string(0..2) c: string(2..4) require c == a + b",
            's: string(1..4) require s < "A"',
            "a, b: string(2..3) require a[0] == b[1] and a != b and contains(a, b)",
        ):
            for command in CHOOSERS:
                with self.subTest(rules=rules, command=command):
                    out = self.output(*command, "-e", rules, "--format", "csv")
                    cells = [c for row in csv.reader(io.StringIO(out)) for c in row]
                    self.assertEqual([c for c in cells if FORMULA.match(c)], [])
                    status = run("check", "-e", rules, "-", stdin=out)[0]
                    self.assertEqual(status, 1 if command == ("invalid",) else 0)

    def test_suites_have_no_formulas_or_controls(self) -> None:
        for values in "min", "max", "boundary", "random":
            table = self.table("tests", "-e", MACHINE, "--values", values, "--seed", "1")
            self.assertTrue(table)
            self.assertEqual([c for c in table[0] if FORMULA.match(c) or UNASKED.search(c)], [])

    def test_numbers_and_phone_numbers_stay_as_they_are(self) -> None:
        for text in "-5", "+1.5e-3", "-1/3", "+49 30 123-456", "+1 (555) 123", "-", "a=b":
            self.assertEqual(self.table("min", "-e", f's: string in {{"{text}"}}'), [[text]])

    def test_a_forced_formula_stops_the_command(self) -> None:
        for text in "=1", " =1", "@a", "-A1", "-2+3", "+SUM(1)", "-e5", "\t=1":
            rules = f"s: string in {{{json.dumps(text)}}}"
            for command in ("min",), ("enumerate",), SAMPLE, (*SAMPLE, "--jobs", "2"):
                status, out, err = run(*command, "-e", rules, "--format", "csv")
                self.assertEqual(status, 2)
                self.assertIn(out, ("", "s\r\n"))
                self.assertRegex(err, "csv-excel.*csv-raw")
            self.assertEqual(self.table("min", "-e", rules, form="csv-raw"), [[text]])

    def test_a_listed_formula_is_not_left_out_in_silence(self) -> None:
        for command in ("min",), SAMPLE:
            self.assertEqual(
                run(*command, "-e", 's: string in {"=a", "bbb"}', "--format", "csv")[0], 2)

    def test_formulas_in_given_rows_and_names_stop_the_command(self) -> None:
        row = '{"s": "=A1"}'
        self.assertEqual(
            run("check", "-e", "s: string(0..1)", "-", "--format", "csv", stdin=row)[0], 2)
        self.assertEqual(run("min", "-e", "(declare-const -a Bool)", "--format", "csv")[0], 2)

    def test_a_domain_that_starts_with_a_minus_is_in_parentheses(self) -> None:
        table = self.table("bounds", "--domains", "-e", "x: int in -10..10 require x mod 5 == 0")
        self.assertIn("(-10..10 by 5)", table[0])

    def test_a_formula_after_a_semicolon_is_in_quotes(self) -> None:
        out = self.output("min", "-e", 's: string in {"a;=1"}', "--format", "csv")
        self.assertEqual(out, 's\r\n"a;=1"\r\n')

    def test_a_lone_empty_cell_is_a_row(self) -> None:
        self.assertEqual(self.table("enumerate", "-e", "x: optional int in 1..1"), [[""], ["1"]])


class Lengths(Command):
    def lengths(self, name: str, *arguments: str) -> set[int]:
        return {len(s) for row in self.rows(*arguments) for s in strings_in(row[name])}

    def test_declared_lengths_are_used_in_full(self) -> None:
        for rules, longest in (
            ("s: string(300..20000)", 20000),
            ("s: optional string(1..17000)", 17000),
            ("s: list(1..2) of string(0..1000)", 1000),
            ("s: string matches /id-[a-z]{1,5000}/", 5003),
            ("s: string(1..3000) n: int require n == length(s)", 3000),
        ):
            with self.subTest(rules=rules):
                drawn = self.lengths("s", *SAMPLE, "-e", rules)
                self.assertEqual(max(drawn), longest)
                self.assertGreater(len({n * 10 // longest for n in drawn}), 8)
                self.assertGreater(max(self.lengths("s", *UNIFORM, "-e", rules)), 0.9 * longest)
                self.assertEqual(self.lengths("s", "max", "-e", rules), {longest})
                self.assertLess({longest - 1, longest}, self.lengths("s", "boundary", "-e", rules))

    def test_several_long_counts_are_used_in_full(self) -> None:
        rules = ("-e", "s: string matches /[a-z]{1,300}@[a-z]{1,3000}/", "--timeout", "60")
        self.assertEqual(self.rows("max", *rules), [{"s": "z" * 300 + "@" + "z" * 3000}])
        self.assertEqual(max(self.lengths("s", *SAMPLE, *rules)), 3301)
        self.assertIn(3301, self.lengths("s", "boundary", *rules))
        self.assertIn("approximate", run(*UNIFORM, *rules)[2])

    def test_the_lengths_of_a_long_pattern_are_found_once(self) -> None:
        err = run("boundary", "-e", "s: string matches /[a-z]{1,300}@[a-z]{1,3000}/", "--stats")[2]
        self.assertLess(int(re.findall(r"^work +(\d+)", err, re.MULTILINE)[0]), 300_000_000)

    def test_a_long_neighbour_does_not_lift_the_greatest_length(self) -> None:
        rules = "a: string(1..1000) b: string require a != b"
        self.assertEqual(max(self.lengths("b", *SAMPLE, "-e", rules, "--max-length", "9")), 9)

    def test_bounds_on_the_length_count_exactly(self) -> None:
        rules = "s: string(4..8) matches /x(ab|cd){1,9}/"
        self.assertEqual(self.output("enumerate", "--count", "-e", rules).strip(), "12")


if __name__ == "__main__":
    unittest.main()
