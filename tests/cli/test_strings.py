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

    def count(self, rules: str) -> int:
        return int(self.output("enumerate", "--count", "-e", rules))

    def test_named_characters_are_kept_beside_any_others(self) -> None:
        for pattern, count in (
            (r"[a\x00]", 2), (r"[\x00-\xff]", 256), (r"[\x00-\x7f]", 128), ("é|.", 96),
            (r"[a-z\u{80}-\u{2FFFF}]", 26 + 0x30000 - 0x80 - 0x800), (r"[\W\t]", 33),
            (r"[^\S\n]", 5), (".", 95), ("[^a]", 94), (r"[\s\S]", 95), (r"\D", 85),
            (r"(?!.*a)[^b]", 93),
        ):
            with self.subTest(pattern):
                self.assertEqual(self.count(f"s: string matches /{pattern}/"), count)
        literals = ", ".join(json.dumps(chr(c)) for c in range(32, 32 + 384))
        self.assertEqual(self.count(f"s: string in {{{literals}}} require s matches /./"), 384)

    def test_wildcards_and_orders_name_no_characters(self) -> None:
        script = "(declare-const s String) (assert (str.in_re s re.allchar))"
        self.assertEqual(self.count(script), 95)
        self.assertEqual(self.count('s: string(1..1) require s < "b"'), ord("b") - 32)
        self.assertEqual(self.count('s: string(1..1) require s > "b"'), 126 - ord("b"))

    def test_named_characters_are_chosen(self) -> None:
        for kind in "string", "optional string", "list(1..2) of string":
            for limit, least, greatest in (
                ("matches /é|./", " ", "é"), (r"matches /[\x00-\xff]/", "\0", "ÿ"),
                ('in {"k", "K", "\u212a"}', "K", "\u212a"),
            ):
                rules = ("-e", f"s: {kind} {limit}")
                with self.subTest(rules):
                    self.assertEqual(set(strings_in(self.rows("max", *rules))), {greatest})
                    self.assertLessEqual(set(strings_in(self.rows("min", *rules))), {least})
                    drawn = self.rows("sample", "-n", "3000", "--seed", "1", *rules)
                    self.assertIn(greatest, set(strings_in(drawn)))

    def test_a_list_says_when_the_alphabet_leaves_solutions_out(self) -> None:
        for rules, is_partial in (
            ("s: string(1..1)", True),
            ("s: string matches /[^a]/", True),
            ("s: optional string(1..1)", True),
            ('s, t: string(0..1) require s + t == t + s and t == ""', True),
            (r"s: string matches /[\x00-\xff]/", False),
            ('s: string(1..1) require s < " "', False),
            ("s: string(0..1) n: int in 0..0 require length(s) == n", False),
            ("s, t: string matches /[abé]/ require s != t", False),
            ('s, t: string require s + t == "aé"', False),
        ):
            for command in (("enumerate",), ("enumerate", "--count"),
                            (*SAMPLE, "--unique", "--alphabet", "ascii")):
                with self.subTest(rules=rules, command=command):
                    status, _, err = run(*command, "-e", rules)
                    self.assertEqual((status, "left out" in err), (0, is_partial))
                    self.assertEqual(" exist" in err, "sample" in command and not is_partial)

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
            self.assertEqual([c for row in table for c in row
                              if FORMULA.match(c) or UNASKED.search(c)], [])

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

    def test_a_lone_none_differs_from_the_empty_string(self) -> None:
        for rules in ("record A {s: string matches /a?/} a: optional A",
                      "s: optional string matches /a?/", "s: optional string matches /a/"):
            out = self.output("enumerate", "-e", rules, "--format", "csv")
            read = run("check", "-e", rules, "-", "--all", stdin=out)[1].splitlines()
            rows = [{k: v for k, v in json.loads(r).items() if k != "sonde"} for r in read]
            self.assertEqual(rows, self.rows("enumerate", "-e", rules))
            self.assertEqual("sonde.none" in out, "?" in rules)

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

    def test_a_run_says_when_it_cuts_declared_lengths(self) -> None:
        for kind in "string", "optional string":
            err = run(*SAMPLE, "-e", f"s: {kind} matches /a{{1,9000}}b{{1,9000}}/")[2]
            self.assertIn("lack the longest strings", err)
        self.assertNotIn("longest", run(*SAMPLE, "-e", "s: string(1..9000) t: optional string")[2])

    def test_the_lengths_of_a_long_pattern_are_found_once(self) -> None:
        err = run("boundary", "-e", "s: string matches /[a-z]{1,300}@[a-z]{1,3000}/", "--stats")[2]
        self.assertLess(int(re.findall(r"^work +(\d+)", err, re.MULTILINE)[0]), 300_000_000)

    def test_ordered_strings_do_not_slow_later_checks(self) -> None:
        err = run("boundary", "-e", "m: map(0..4) of string(1..10) to string(0..20)", "--stats")[2]
        self.assertLess(int(re.findall(r"^work +(\d+)", err, re.MULTILINE)[0]), 140_000_000)

    def test_a_long_neighbour_does_not_lift_the_greatest_length(self) -> None:
        rules = "a: string(1..1000) b: string require a != b"
        self.assertEqual(max(self.lengths("b", *SAMPLE, "-e", rules, "--max-length", "9")), 9)

    def test_bounds_on_the_length_count_exactly(self) -> None:
        rules = "s: string(4..8) matches /x(ab|cd){1,9}/"
        self.assertEqual(self.output("enumerate", "--count", "-e", rules).strip(), "12")


class Unique(Command):
    def test_a_run_says_when_repeats_cost_a_share(self) -> None:
        rules = ("--unique", "--seed", "1", "-e", "id: int in 1..1000 usually id < 100 90%")
        self.assertIn("`usually id < 100` holds in about 20% of the rows, not 90%",
                      run("sample", "-n", "500", *rules)[2])
        self.assertEqual(run("sample", "-n", "10", *rules)[2], "")


class Positions(Command):
    """Strings whose single characters matter. The work of each run is held to a limit."""

    def answer(self, command: str, rules: str) -> list[Any]:
        status, out, err = run(command, "-e", rules, "--stats")
        self.assertEqual(status, 0, err)
        self.assertLess(int(re.findall(r"(?m)^work +(\d+)", err)[0]), 60_000_000)
        return [json.loads(line) for line in out.splitlines()]

    def test_invalid_finds_a_wrong_check_digit(self) -> None:
        rows = self.answer("invalid", r"""
            ean: string matches /\d{13}/
            require check: sum((1 + 2 * (i mod 2)) * int(ean[i]) for i in 0..12) mod 10 == 0""")
        self.assertEqual({row["sonde"]["breaks"] for row in rows}, {"ean", "check"})

    def test_a_long_numeral_has_a_greatest_value_with_a_remainder(self) -> None:
        rows = self.answer("max", r"""
            iban: string matches /DE\d{20}/
            require int(iban[4..21] + "1314" + iban[2..3]) mod 97 == 1""")
        self.assertEqual(rows, [{"iban": "DE99999999999999999941"}])

    def test_a_map_can_have_many_string_keys(self) -> None:
        rows = self.answer("solve", "m: map(40) of string matches /[A-Z]{4}/ to bool")
        self.assertEqual(len(rows[0]["m"]), 40)

    def test_many_sliced_codes_can_differ(self) -> None:
        rows = self.answer("solve", r"""
            codes: list(40) of string matches /[A-Z]\d{3}/
            require distinct(codes) and all(int(c[1..3]) >= 500 for c in codes)""")
        self.assertEqual(len(set(rows[0]["codes"])), 40)

    def test_thousands_of_words_have_a_least_and_a_greatest(self) -> None:
        words = ", ".join(f'"w{n * n}"' for n in range(3, 3000))
        for command, word in [("min", "w9"), ("max", "w8994001")]:
            self.assertEqual(self.answer(command, f"w: string in {{{words}}}"), [{"w": word}])

    def test_only_the_first_words_of_a_long_set_get_near_misses(self) -> None:
        words = ", ".join(f'"w{n * n}"' for n in range(3, 1000))
        self.assertIn(len(self.answer("invalid", f"w: string in {{{words}}}")), range(1, 33))

    def test_a_long_string_is_settled_after_its_prefix(self) -> None:
        rows = self.answer("max", """
            host: string matches /[a-z]{3,20}/  port: int in 1..65535  url: string(10..900)
            require starts_with(url, host + ":" + string(port) + "/")""")
        self.assertEqual(rows[0]["url"], ("z" * 20 + ":65535/").ljust(900, "~"))

    def test_extremes_of_built_strings_are_those_of_all_the_rows(self) -> None:
        names = "a: string matches /[a-c]{1,2}/  n: int in 8..11  on: bool"
        for rule in ['s == a + "-" + string(n) and not contains(s, "c-1")',
                     's == (if on then a else string(n)) + a and s[0] != s[1]',
                     '(on implies s == a + "x") and (not on implies s == string(n) + a)',
                     's == a + a and (n > 9 implies s matches /b.*/) and on == (s < "b")']:
            for declarations in [f"s: string(2..5)  {names}", f"{names}  s: string(2..5)"]:
                rules = f"{declarations}  require {rule}"
                rows = sorted(self.rows("enumerate", "-e", rules), key=lambda row: [
                    (len(v), v) if isinstance(v, str) else v for v in row.values()])
                self.assertEqual(self.answer("min", rules), rows[:1], rules)
                self.assertEqual(self.answer("max", rules), rows[-1:], rules)


if __name__ == "__main__":
    unittest.main()
