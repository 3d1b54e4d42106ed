"""Strings that follow a pattern: the shares of its parts, its alphabet, and its edges."""

import json
import re
import unittest
from collections import Counter

from support import run

HOST = r"localhost|(\d{1,3}\.){3}\d{1,3}|[a-z0-9-]{1,40}\.(com|org|io|museum)"
PASSWORD = r"(?=.*[0-9])(?=.*[a-z])(?=.*[A-Z])(?=.*[!?+#%]).{10,40}"
CONTROL = re.compile("[\0-\x1f\x7f-\x9f]")


def rows(command, rules, *flags):
    status, out, err = run(command, "-e", rules, *flags)
    assert status == 0, err
    return [json.loads(line) for line in out.split("\n") if line]


def sampled(rules, *flags):
    return [row["s"] for row in rows("sample", rules, "-n", "1000", "--seed", "1", *flags)]


def matching(pattern):
    return f"s: string matches /{pattern}/"


def commonest(values):
    return Counter(values).most_common(1)[0][1]


class Shares(unittest.TestCase):
    def test_each_branch_gets_its_share(self):
        hosts = sampled(matching(HOST))
        for branch in "localhost", r"[\d.]+":
            self.assertGreater(sum(bool(re.fullmatch(branch, s)) for s in hosts), 150, branch)
        for ending in ".com", ".org", ".io", ".museum":
            self.assertGreater(sum(s.endswith(ending) for s in hosts), 60, ending)

    def test_a_word_keeps_its_share_beside_endless_parts(self):
        urls = sampled(matching(r"[a-z]+:(localhost|[a-z]+\.com)(:\d+)?"))
        self.assertGreater(sum(":localhost" in s for s in urls), 200)

    def test_a_long_branch_appears_beside_an_endless_one_unless_a_length_is_given(self):
        image = matching("[a-z]+(:[a-z]+|@sha256:[a-f0-9]{64})")
        for rules in image, image + " t: string(0..1) require s != t":
            self.assertGreater(sum("@" in s for s in sampled(rules)), 250)
        self.assertEqual(max(map(len, sampled(image, "--max-length", "64"))), 64)

    def test_words_of_a_set_are_even_whatever_they_share(self):
        words = ["x", "y"] + [f"item{i}" for i in range(18)]
        counts = Counter(sampled("s: string in {%s}" % ", ".join(map(json.dumps, words))))
        self.assertGreater(min(counts[word] for word in words), 25)

    def test_every_length_appears_and_the_empty_string_is_rare(self):
        for most in 1, 5, 30:
            strings = sampled(f"s: string(0..{most})")
            self.assertEqual({len(s) for s in strings}, set(range(most + 1)))
            self.assertLess(commonest(strings), 70)

    def test_the_ends_of_a_sum_of_counts_appear(self):
        lengths = {len(s) for s in sampled(matching(r"(\w{1,9} ){1,5}\w{1,9}"))}
        self.assertLessEqual({3, 59}, lengths)

    def test_the_characters_of_a_code_are_even(self):
        codes = sampled(matching(r"[A-Z_]{2}\d{3}"))
        self.assertLess(commonest(s[0] for s in codes), 60)
        self.assertLess(commonest(s[4] for s in codes), 135)

    def test_what_look_aheads_ask_for_is_not_left_to_the_end(self):
        passwords = sampled(matching(PASSWORD))
        self.assertLess(sum(s[-1] in "!?+#%" for s in passwords), 150)
        self.assertEqual({len(s) for s in passwords}, set(range(10, 41)))

    def test_a_pattern_with_too_many_subsets_is_used_in_full(self):
        rules = matching(".{1,64}@.{1,255}")
        lengths = {len(s) for s in sampled(rules)}
        self.assertLessEqual({3, 320}, lengths)
        self.assertGreater(len(lengths), 250)

    def test_deep_and_empty_parts_end(self):
        for depth, variety in (3, 100), (45, 10):
            nest = "(" * depth + "a?" + "b?)*" * depth
            self.assertGreater(len(set(sampled(f"s: string(0..12) matches /{nest}/"))), variety)


class Alphabets(unittest.TestCase):
    def test_free_text_has_other_scripts_and_no_control_characters(self):
        strings = sampled("s: string(1..40)")
        self.assertTrue(100 < sum(not s.isascii() for s in strings) < 300)
        for script in "[à-ÿ]", "[а-я]", "[\u4e00-\u9fff]", "[\U0001f600-\U0001f64f]":
            self.assertRegex("".join(strings), script)
        self.assertNotRegex("".join(strings), CONTROL)

    def test_ascii_adds_nothing_but_keeps_what_is_named(self):
        text = "".join(sampled(matching("é.{1,9}"), "--alphabet", "ascii"))
        self.assertEqual({c for c in text if not " " <= c <= "~"}, {"é"})

    def test_any_has_the_control_characters_that_the_pattern_allows(self):
        text = "".join(sampled(matching(".{1,40}"), "--alphabet", "any"))
        self.assertLessEqual(set("\0\t\r"), set(text))
        self.assertNotIn("\n", text)

    def test_other_characters_go_only_where_the_pattern_is_free(self):
        strings = sampled(matching(r"[a-z]{3}=[^;а-я]{3}"))
        self.assertTrue(all(re.fullmatch(r"[a-z]{3}=[^;а-я]{3}", s) for s in strings))
        self.assertFalse(all(s.isascii() for s in strings))

    def test_uniform_rows_are_ascii_unless_asked(self):
        uniform = ("s: string(1..9)", "--mode", "uniform")
        self.assertTrue("".join(sampled(*uniform)).isascii())
        self.assertFalse("".join(sampled(*uniform, "--alphabet", "text")).isascii())

    def test_other_characters_make_no_number_a_formula(self):
        status, _, err = run("sample", "-e", matching("-.{1,2}"), "-n", "1000", "--format", "csv",
                             "--seed", "1")
        self.assertEqual(status, 0, err)

    def test_an_unknown_alphabet_is_refused(self):
        status, _, err = run("sample", "-e", "s: string", "--alphabet", "greek")
        self.assertEqual(status, 2)
        self.assertIn("ascii|text|any", err)


SLIPS = {
    r"[A-Z]{2}\d{4}": [r".*[A-Z]{2}\d{4}", r"[A-Z]{2}\d{4}.*", r"[A-Y]{2}\d{4}", r"[A-Z]{2}\w{4}",
                       r"[A-Z]{2}[1-9]{4}", r"[A-Za-z]{2}\d{4}", r"[A-Z[]{2}\d{4}",
                       r"[A-Z]{2}[/-9]{4}", r"[A-Z]{1,2}\d{4}", r"[A-Z]{2}\d{4,5}"],
    r"[a-z]{2,8}\.(png|jpg|gif)": [r"[a-z]{2,8}.(png|jpg|gif)", r"[a-z]{2,8}\.?(png|jpg|gif)",
                                   r"[a-z]{2,8}\.(png|gif)", r"[a-z]{3,8}\.(png|jpg|gif)",
                                   r"[a-z]{2,7}\.(png|jpg|gif)", r"[a-z]{2,8}\.(?i:png|jpg|gif)"],
    r"\d{5}(-\d{4})?": [r"\d{5}", r"\d{5}-\d{4}", r"\d{5}(-\d{4})*", r"\d{5}(-[1-9]{4})?",
                        r"\d{5}(-\d{3,4})?", r"\d{5}(-\w{4})?"],
    r"none|\d+(,\d+)*": [r"\d+(,\d+)*", r"none.*|\d+(,\d+)*", r"none|.*\d+(,\d+)*",
                         r"none|\d(,\d+)*", r"none|\d+(,\d+)?", r"none|\d+(,\d*)*"],
    r"(?=.*\d)(?=.*[!?])(?!admin|root)\S{6,9}": [
        r"(?=.*[!?])(?!admin|root)\S{6,9}", r"(?=.*\d)(?!admin|root)\S{6,9}",
        r"(?=.*\d)(?=.*!)(?!admin|root)\S{6,9}", r"(?=.*[1-9])(?=.*[!?])(?!admin|root)\S{6,9}",
        r"(?=.*\d)(?=.*[!?])(?!admin)\S{6,9}", r"(?=.*\d)(?=.*[!?])(?!root)\S{6,9}",
        r"(?=.*\d)(?=.*[!?])(?!admin|root).{6,9}", r"(?=.*\d)(?=.*[!?])(?!admin|root)\S{6,}"],
}


def reasons(command, rules, *flags):
    """The strings of the column `s`, by each reason that a row gives."""
    return {why: row["s"] for row in rows(command, rules, *flags)
            for why in row["sonde"]["why"].split("; ")}


class Edges(unittest.TestCase):
    def test_some_row_exposes_each_slip(self):
        for pattern, slips in SLIPS.items():
            valid, invalid = ([row["s"] for row in rows(command, matching(pattern))]
                              for command in ("boundary", "invalid"))
            for slip in slips:
                with self.subTest(pattern=pattern, slip=slip):
                    accepts = re.compile(slip, re.ASCII).fullmatch
                    self.assertTrue(any(map(accepts, invalid)) or not all(map(accepts, valid)))

    def test_reasons_name_the_part_and_the_way(self):
        found = reasons("invalid", matching(r"[A-Z]{2}\d{3}"))
        self.assertRegex(found["s has one digit too few"], r"^[A-Z]{2}\d{2}$")
        self.assertRegex(found["s has '[' in place of a capital letter"], r"^\[[A-Z]\d{3}$")
        found = reasons("invalid", matching(r"\d{4}-\d{4}"))
        self.assertRegex(found[r"s has one digit too many in the 2nd \d{4}"], r"^\d{4}-\d{5}$")
        self.assertRegex(found["s lacks '-'"], r"^\d{8}$")
        self.assertNotRegex(reasons("invalid", matching(PASSWORD))["s has no digit"], r"\d")

    def test_a_forbidden_pattern_is_broken_by_each_branch(self):
        rules = "s: string(1..9) require not s matches /admin|root|guest/"
        self.assertLessEqual({"admin", "root", "guest"}, set(reasons("invalid", rules).values()))

    def test_the_edges_of_an_optional_string_or_an_element_are_in_use(self):
        for declared in "optional", "list(0..30) of":
            rules = f"s: {declared} string matches /red|green|blue/"
            shown = json.dumps([row["s"] for row in rows("boundary", rules)])
            for colour in "red", "green", "blue":
                self.assertIn(colour, shown)
            self.assertLess(len(rows("invalid", rules)), 12)

    def test_a_near_miss_is_short_where_the_rules_allow(self):
        for least in 1, 100:
            found = reasons("invalid", f"s: string({least}..2000) matches /[a-z]+=[0-9]+/")
            self.assertEqual(len(found["s has '_' in place of '='"]), max(least, 3))

    def test_a_huge_pattern_has_few_goals(self):
        pattern = "-".join(f"[a-{chr(ord('b') + i % 24)}]{{1,{2 + i}}}" for i in range(60))
        self.assertLess(len(rows("invalid", matching(pattern))), 100)

    def test_a_longest_string_is_not_ascii(self):
        for rules, mark in (("s: string(1..40)", "[^\0-\uffff]"),
                            (matching("[a-zа-я]{1,40}"), "[а-я]")):
            longest = [row["s"] for row in rows("boundary", rules) if len(row["s"]) == 40]
            self.assertRegex("".join(longest), mark)
        plain = rows("boundary", "s: string(1..40)", "--alphabet", "ascii")
        self.assertTrue(all(row["s"].isascii() for row in plain))

    def test_control_characters_and_look_alikes_come_only_when_asked_for(self):
        def misses(*flags):
            return {row["s"] for row in rows("invalid", matching(r"\d"), *flags)}
        self.assertRegex("".join(misses()), "^[ -~]+\\Z")
        self.assertIn("\u0663", misses("--alphabet", "text"))
        self.assertTrue(any(re.fullmatch("[0-9]\n", s) for s in misses("--alphabet", "any")))

    def test_no_edge_is_a_formula_in_csv(self):
        for command in "boundary", "invalid":
            status, out, err = run(command, "-e", matching("[A-Z=+]{2}x"), "--format", "csv")
            self.assertEqual(status, 0, err)
            self.assertNotRegex(out, "(?m)^[=+@]")


if __name__ == "__main__":
    unittest.main()
