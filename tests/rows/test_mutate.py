"""`sonde mutate` on rules and rows."""
import json
import os
import re
import subprocess
import unittest

DIGIT = "x: int in 0..9  "


def sonde(*arguments, stdin=""):
    return subprocess.run([os.environ["SONDE"], *arguments], input=stdin, capture_output=True,
                          text=True, timeout=120)


def mutate(rules, rows, *flags):
    text = rows if isinstance(rows, str) else "".join(json.dumps(row) + "\n" for row in rows)
    return sonde("mutate", "-e", rules, "-", *flags, stdin=text)


def missed(rules, rows):
    """By its words, the row that would expose each fault."""
    done = mutate(rules, rows)
    assert done.returncode == 0, done.stderr
    return {row["sonde"]["fault"]: row for row in map(json.loads, done.stdout.splitlines())}


def xs(*values):
    return [{"x": value} for value in values]


class Mutate(unittest.TestCase):
    def test_rows_at_and_past_each_limit_expose_everything(self):
        done = mutate(DIGIT, xs(-1, 0, 9, 10))
        self.assertEqual((done.returncode, done.stdout), (0, ""))
        self.assertEqual(done.stderr, "sonde: the rows expose 7 of 7 faults (100.0%)\n")

    def test_a_missed_fault_has_its_place_and_a_row_that_would_expose_it(self):
        found = missed("x: int\nrequire x <= 5", xs(4, 6))
        self.assertEqual(found["`<` for `<=` in `x <= 5`"], {"x": 5, "sonde": {
            "valid": True, "line": 2, "column": 11, "kind": "comparison",
            "fault": "`<` for `<=` in `x <= 5`"}})
        self.assertEqual(sorted(found), ["`4` for `5` in `x <= 5`", "`<` for `<=` in `x <= 5`"])

    def test_a_row_that_breaks_two_rules_exposes_neither(self):
        found = missed("x, y: int  require x < 5  require y < 5", [{"x": 5, "y": 5}])
        self.assertIn("the rule `x < 5` is left out", found)
        self.assertIn("the rule `y < 5` is left out", found)

    def test_a_function_without_parameters_may_have_a_built_in_name(self):
        found = missed("let round() = 1  let wrap() = 2  x: int  require x > round() + wrap()",
                       xs(9))
        self.assertIn("`>=` for `>` in `x > round() + wrap()`", found)

    def test_an_escape_in_braces_is_one_character(self):
        found = missed(r"s: string matches /\x{41}+/", [{"s": "A"}])
        self.assertIn(r"`\x{41}*` for `\x{41}+` in `/\x{41}+/`", found)

    def test_faults_that_no_row_could_expose_are_set_apart(self):
        done = mutate(DIGIT + "require x < 50", xs(-1, 0, 9, 10))
        self.assertEqual(done.stdout, "")
        self.assertIn("7 of 7 faults", done.stderr)
        self.assertIn("4 more are harmless", done.stderr)

    def test_each_kind_of_slip_is_told_in_the_words_of_the_file(self):
        cases = {
            "a, b: bool  require a or b": ["`and` for `or` in `a or b`",
                                           "`a` is left out of `a or b`"],
            "a, b: bool  require a == b": ["only `b implies a`, and not the reverse"],
            "x: decimal(2)  require x > 0.10": ["`0.09` for `0.10` in `x > 0.10`"],
            "d: date in 2026-03-01..": ["`(2026-03-01 - 1 day)` for `2026-03-01` in "
                                        "`d: date in 2026-03-01..`"],
            "x: int in {1, 5}": ["`5` is left out of `x: int in {1, 5}`"],
            DIGIT + "y: int  require y == if x < 3 then 1 else if x < 6 then 2 else 3": [
                "the branch `if x < 6 then 2` is left out", "the branch `else 3` is left out"],
            DIGIT + "y: int  require y == min(5, x)": ["`5` is left out of `min(5, x)`"],
            DIGIT + "y: int  require y == round(x / 2)": [
                "`floor` for `round` in `round(x / 2)`",
                "halves go to the even neighbour in `round(x / 2)`"],
            DIGIT + "const most = 4  require x <= most": ["`5` for `4` in `most = 4`"],
            r"s: string matches /(?=.*\d)(a|[0-9]{2})x?/": [
                f"{words} in `/(?=.*\\d)(a|[0-9]{{2}})x?/`" for words in (
                    "the look-ahead `(?=.*\\d)` is left out", "the branch `[0-9]{2}` is left out",
                    "`[0-9]{2,3}` for `[0-9]{2}`", "`[0-8]` for `[0-9]`", "`x?` is left out",
                    "the end is not anchored", "the start is not anchored")],
        }
        for rules, faults in cases.items():
            with self.subTest(rules):
                valid = sonde("min", "-e", rules).stdout
                invalid = sonde("invalid", "-e", rules).stdout.splitlines()[0]
                self.assertLessEqual(set(faults), {*missed(rules, valid), *missed(rules, invalid)})

    def test_only_a_tie_below_an_odd_number_tells_the_ways_to_round_halves_apart(self):
        rules = DIGIT + "y: int  require y == round(x / 2)"
        ties = "halves go to the even neighbour in `round(x / 2)`"
        self.assertIn(ties, missed(rules, [{"x": x, "y": (x + 1) // 2} for x in (2, 3, 6, 7)]))
        self.assertNotIn(ties, missed(rules, [{"x": 5, "y": 3}]))

    def test_elements_that_are_not_there_expose_nothing(self):
        found = missed("xs: list(0..2) of int in 1..9", [{"xs": []}, {"xs": [5]}])
        self.assertIn(1, found["`2` for `1` in `xs: list(0..2) of int in 1..9`"]["xs"])
        self.assertEqual(len(found["`3` for `2` in `xs: list(0..2)`"]["xs"]), 3)

    def test_the_rows_that_it_prints_expose_the_rest(self):
        for name in "examples/order.sonde", "examples/subscription.sonde":
            one = sonde("min", name).stdout
            more = sonde("mutate", name, "-", stdin=one).stdout
            self.assertIn("(100.0%)", sonde("mutate", name, "-", stdin=one + more).stderr)

    def test_csv_gives_the_same_answer_as_json(self):
        name = "examples/order.sonde"
        answers = [sonde("mutate", name, "-", stdin=sonde("invalid", name, "--format", form).stdout)
                   for form in ("jsonl", "csv-excel")]
        self.assertEqual(*((done.stdout, done.stderr) for done in answers))

    def test_the_verdict_on_each_printed_row_is_that_of_check(self):
        name = "examples/order.sonde"
        rows = sonde("mutate", name, "-", stdin=sonde("min", name).stdout).stdout
        judged = sonde("check", name, "-", "--all", stdin=rows).stdout
        self.assertEqual([json.loads(line)["sonde"]["valid"] for line in rows.splitlines()],
                         [not json.loads(line)["sonde"]["breaks"] for line in judged.splitlines()])

    def test_smtlib_rules_get_faults_in_their_terms(self):
        found = missed("(declare-const x Int) (assert (<= x 5))", xs(4, 6))
        self.assertEqual({row["x"] for row in found.values()}, {5})
        self.assertIn("`4` for `5` in the rule `(<= x 5)`", found)

    def test_mutants_draws_so_many(self):
        done = mutate(DIGIT, xs(5), "--mutants", "3", "--seed", "1")
        self.assertIn("3 of 7 edits are drawn", done.stderr)
        self.assertEqual(re.search(r"of (\d+) faults", done.stderr)[1], "3")

    def test_the_status_tells_no_rows_from_no_solution_and_bad_input(self):
        self.assertEqual(mutate(DIGIT, "x\n").returncode, 3)
        self.assertEqual(mutate(DIGIT + "require x > 9", xs(1)).returncode, 1)
        self.assertEqual(mutate("d: date", "d\n01/02/2026\n").returncode, 2)
        self.assertEqual(mutate("d: date", "d\n01/02/2026\n", "--dates", "dmy").returncode, 0)
        self.assertEqual(mutate(DIGIT, xs(1), "--oracle", "all").returncode, 2)

    def test_an_unreadable_row_is_pointed_at(self):
        done = mutate(DIGIT, "x\n1\nabc\n")
        self.assertEqual(done.returncode, 0)
        self.assertRegex(done.stderr, r"3:1: warning: this row exposes nothing: x: ")


if __name__ == "__main__":
    unittest.main()
