"""Patterns against Python's `re` and `unicodedata`, and through the commands."""
import itertools
import json
import os
import re
import subprocess
import unicodedata
import unittest
from random import Random

SONDE = os.environ.get("SONDE", "build/sonde")
SEEDS = range(int(os.environ.get("SONDE_TEST_SEEDS", "2")))
STRINGS = ["".join(s) for n in range(5) for s in itertools.product("ab-", repeat=n)]
ATOMS = ("a", "b", "-", ".", "[ab]", "[^a]", r"\w")
ANCHORS = ("^", "$", r"\b", r"\B")
COUNTS = ("*", "*", "+", "?", "{2}", "{0,2}", "{2,}")


def sonde(command, text, *flags, stdin=""):
    return subprocess.run([SONDE, command, "-e", text, *flags], input=stdin, text=True,
                          encoding="utf-8", capture_output=True, timeout=60)


def rows(command, text, *flags, stdin=""):
    done = sonde(command, text, *flags, "--format", "jsonl", stdin=stdin)
    assert done.returncode in (0, 1), (text, done.stderr)
    return [json.loads(line) for line in done.stdout.split("\n") if line]


def values(command, pattern, *flags):
    return [row["s"] for row in rows(command, f"s: string matches /{pattern}/", *flags)]


def assertion(random, depth):
    if depth == 0 or random.random() < 0.3:
        return random.choice(ANCHORS)
    if random.random() < 0.6:
        return f"(?{random.choice('=!')}{pattern(random, depth - 1)})"
    seen = random.choices(ATOMS, k=random.randint(1, 2))  # Python wants one width
    if random.random() < 0.4:
        seen.insert(random.randint(0, 2), assertion(random, depth - 1))
    return f"(?<{random.choice('=!')}{''.join(seen)})"


def item(random, depth):
    if random.random() < 0.3:
        return assertion(random, depth)
    is_group = depth > 0 and random.random() < 0.5
    atom = f"(?:{pattern(random, depth - 1)})" if is_group else random.choice(ATOMS)
    counts = COUNTS + ("{1,9}",) * (is_group and depth == 1)  # too many rounds to unroll
    return atom + random.choice(counts) if random.random() < 0.6 else atom


def pattern(random, depth):
    return "|".join("".join(item(random, depth) for _ in range(random.randint(1, 3)))
                    for _ in range(random.choice((1, 1, 2))))


def in_python(source):
    """Before 3.14, its \\B does not match the empty string."""
    return re.compile(source.replace(r"\B", r"(?!\b)"), re.ASCII)


def verdicts(sources, given):
    """Takes those out of the list that are past the limit on states."""
    while True:
        rules = "".join(f"require p{i}: s matches /{p}/\n" for i, p in enumerate(sources))
        done = sonde("check", rules + "s: string", "-", "--all", "--format", "jsonl", stdin=given)
        if "too many states" not in done.stderr:
            return [json.loads(line) for line in done.stdout.splitlines()]
        del sources[int(done.stderr.split(":")[1]) - 1]


class AgainstPython(unittest.TestCase):
    def test_check_gives_the_verdict_of_re_on_all_short_strings(self):
        given = "".join(json.dumps({"s": s}) + "\n" for s in STRINGS)
        for seed in SEEDS:
            random = Random(seed)
            sources = [pattern(random, 2) for _ in range(30)] + [r".{1,300}\b.{0,2}\B-?"]
            judged = verdicts(sources, given)
            self.assertGreater(len(sources), 27)
            for i, source in enumerate(sources):
                passed = [r["s"] for r in judged if f"p{i}" not in r["sonde"]["breaks"]]
                self.assertEqual(passed, list(filter(in_python(source).fullmatch, STRINGS)), source)

    def test_flags_within_a_pattern_hold_to_the_end_of_their_group(self):
        strings = ["".join(s) for n in range(4) for s in itertools.product("aAbB\n", repeat=n)]
        given = "".join(json.dumps({"s": s}) + "\n" for s in strings)
        cases = {p: p for p in ("(?i)ab|b", "(?is)a.", r"(?m)a$\n^b", r"(?i)\Aa+\Z", r"a\Z\n?",
                                "a(?i:b|a)b", "(?i)a(?-i:b)b", "(?i)[^a]")}
        cases.update({"^(?i)ab$": "(?i)ab", "(a(?i)b)a": "a(?i:b)a", "a(?i)b|b": "a(?i:b)|(?i:b)"})
        judged = verdicts(list(cases), given)
        for i, (source, same) in enumerate(cases.items()):
            passed = [r["s"] for r in judged if f"p{i}" not in r["sonde"]["breaks"]]
            self.assertEqual(passed, list(filter(in_python(same).fullmatch, strings)), source)

    def test_enumerate_lists_the_strings_that_re_matches(self):
        for seed in range(5 * len(SEEDS)):
            source = pattern(Random(-seed), 2)
            text = f"s: string matches /[ab-]{{0,4}}/ require s matches /{source}/"
            done = sonde("enumerate", text, "--format", "jsonl")
            if "need too many states" in done.stderr:
                continue
            self.assertEqual(sorted(json.loads(line)["s"] for line in done.stdout.splitlines()),
                             sorted(filter(in_python(source).fullmatch, STRINGS)), source)


class Commands(unittest.TestCase):
    VALIDATORS = (r"^(?:(?!--)[a-z-]){1,12}$", r"^[a-z\d](?:[a-z\d]|-(?=[a-z\d])){0,8}$",
                  r"^(?:(?!-)[a-z-]{1,5}(?<!-)\.)+[a-z]{2,3}$", r"(?:a(?=b)|[bc])+x",
                  r"^(?:1?\d(?:\.(?!$)|$)){4}$", r"[a-z ]{0,5}\bcat\b[a-z ]{0,5}")

    def test_rows_are_valid_or_invalid_as_they_claim(self):
        for source in self.VALIDATORS:
            matches = in_python(source).fullmatch
            drawn = values("sample", source, "-n", "100", "--seed", "1")
            self.assertGreater(len(set(drawn)), 70, source)
            self.assertTrue(all(map(matches, drawn + values("boundary", source))), source)
            self.assertFalse(any(map(matches, values("invalid", source))), source)

    def test_an_invalid_row_fails_only_the_look_ahead_in_a_repetition(self):
        found = values("invalid", self.VALIDATORS[0])
        self.assertTrue(any("--" in s and re.fullmatch("[a-z-]{1,12}", s) for s in found), found)

    def test_mutate_leaves_out_each_look_around_and_narrows_a_property(self):
        done = sonde("mutate", r"s: string matches /\b(?:(?!ab)\p{L})+(?<!x)(?:,|$)/", "-",
                     stdin='{"s": "c"}\n')
        for words in ("look-ahead `(?!ab)`", "look-behind `(?<!x)`", "takes only ASCII"):
            self.assertIn(words, done.stdout)

    def test_mutate_leaves_flags_in_their_place(self):
        done = sonde("mutate", r"s: string matches /(?is)^(?-i:ab|c)d\Z/", "-",
                     stdin='{"s": "cD"}\n')
        for words in ("start is not anchored", "end is not anchored", "`ab`"):
            self.assertIn(words, done.stdout)


class Properties(unittest.TestCase):
    def members(self, written, flags=""):
        text = f"s: string matches /{written}/{flags} require s matches /[ -\\u052f]/"
        return {row["s"] for row in rows("enumerate", text)}

    def test_categories_are_those_of_unicodedata(self):
        for name in ("Lu", "L", "N", "P", "Sc", "M"):
            expected = {c for c in map(chr, range(32, 0x530))
                        if unicodedata.category(c).startswith(name)}
            self.assertEqual(self.members(f"\\p{{{name}}}"), expected, name)

    def test_every_name_of_a_property_gives_the_same_count(self):
        for count, names in ((1831, ("Lu", "Uppercase_Letter", "gc=Lu", "uppercase letter")),
                             (518, ("Greek", "Script=Greek", "sc=Grek", "IsGreek")),
                             (522, ("scx=Greek",)), (22, ("ASCII_Hex_Digit", "AHex"))):
            for name in names:
                done = sonde("enumerate", f"s: string matches /\\p{{{name}}}/", "--count")
                self.assertEqual(int(done.stdout), count, name)

    def test_a_negation_holds_all_other_characters_also_when_case_is_ignored(self):
        self.assertEqual(self.members(r"[^\P{Lu}]"), self.members(r"\p{Lu}"))
        self.assertLessEqual(set("aAéÉω"), self.members(r"\p{Lu}", "i"))
        self.assertEqual(self.members(r"\P{Lu}", "i") & set("aAé1"), {"1"})

    def test_letters_are_mostly_ascii_with_some_of_other_scripts(self):
        drawn = values("sample", r"\p{L}{1,20}", "-n", "1000", "--seed", "1")
        self.assertTrue(600 < sum(map(str.isascii, drawn)) < 900)
        scripts = {unicodedata.name(c, "?").split()[0] for c in "".join(drawn)}
        self.assertLessEqual({"LATIN", "GREEK", "CYRILLIC", "CJK"}, scripts)
        self.assertEqual(values("min", r"\p{Lu}\p{Ll}+"), ["Aa"])

    def test_an_order_between_strings_of_letters_knows_the_gaps_in_the_class(self):
        text = r"a, b, c: string matches /\p{Lu}/ require a < b and b < c "
        between = text + 'require a > "\u00d5" and c < "\u00da"'  # U+D7 is a sign
        self.assertEqual(rows("solve", between), [{"a": "\u00d6", "b": "\u00d8", "c": "\u00d9"}])
        self.assertIn("no solution", sonde("solve", between.replace("\u00da", "\u00d9")).stderr)

    def test_boundary_reaches_the_edges_of_two_ordered_strings_of_letters(self):
        found = rows("boundary", r"a, b: string matches /\p{L}+/ require a < b")
        self.assertTrue(all(r["a"] < r["b"] and (r["a"] + r["b"]).isalpha() for r in found))
        for name, letter in itertools.product("ab", "AZaz\u00aa"):
            self.assertTrue(any(letter in r[name] for r in found), (name, letter))


class Hints(unittest.TestCase):
    def hints(self, command, text, *flags, stdin=""):
        notes = sonde(command, text, *flags, stdin=stdin).stderr
        return re.findall(r"hint: the whole string must match .* write (.*)", notes)

    def test_a_conflict_that_a_search_would_not_have_says_how_to_write_the_search(self):
        for written, advice in ((r"/^(?=.*\d)(?=.*[A-Z])/", r"/^(?=.*\d)(?=.*[A-Z]).*/"),
                                ("/^https?:/", "/^https?:.*/"), (r"/\d/", r"/.*\d.*/"),
                                (r"/\.pdf$/i", r"/.*\.pdf$/i"), ("/^a|b$/", "/.*(?:^a|b$).*/")):
            for command in ("sample", "min", "boundary"):
                self.assertEqual(self.hints(command, f"s: string(8..20) matches {written}"),
                                 [advice], (command, written))
            self.assertEqual(len(rows("min", f"s: string(8..20) matches {advice}")), 1)

    def test_the_advice_ends_the_conflict(self):
        for written, advice in ((r"/(?=.*\d)[a-z]{2}/", r"/.*(?=.*\d)[a-z]{2}.*/"),
                                ("/(?i)^1A/", "/(?i)^1A.*/"), ("/(?i)A|X/", "/(?i).*(?:A|X).*/")):
            text = 's: string require s == "1ab2" require s matches '
            self.assertEqual(self.hints("min", text + written), [advice])
            self.assertEqual(rows("min", text + advice), [{"s": "1ab2"}])

    def test_each_pattern_that_only_looks_around_gets_it(self):
        text = r"a: optional string matches /(?=.*\d)/ b: optional string matches /(?=.*x)/"
        self.assertEqual(self.hints("sample", text), [r"/.*(?=.*\d).*/", "/.*(?=.*x).*/"])

    def test_check_does_not_blame_a_pattern_for_rows_that_break_another_rule(self):
        text = r"s: string x: int require x > 0 require not (s matches /\d+/)"
        self.assertEqual(self.hints("check", text, "-", stdin='{"s": "a1", "x": 0}\n'), [])

    def test_only_the_patterns_to_blame_are_named(self):
        text = r"s: string(8..9) matches /[a-z\d]+/ require s matches /\d/ t: string matches /x/"
        self.assertEqual(self.hints("min", text), [r"/.*\d.*/"])
        text = r"t: string matches /^\d$/ s: string(8..9) matches /\d/"
        self.assertEqual(self.hints("min", text), [r"/.*\d.*/"])

    def test_there_is_none_where_a_search_would_not_help(self):
        for text in (r"s: string(8..20) matches /^\d$/", r"s: string(0..2) matches /\d{3}/",
                     r"s: string matches /\d/ x: int in 0..1 require x > 1",
                     r"s: string(8..20) matches /^\d$/ t: string matches /\d/",
                     r"s: string matches /^(?=.*\d).{8,}/", r"s: string matches /^a[\s\S]*/",
                     r"s: string matches /(?i)^a\Z/", "s: string matches /(?:)/",
                     "s: string matches /^a.*/", "s: string matches /^a$|^b$/"):
            self.assertEqual(self.hints("min", text), [], text)

    def test_a_pattern_with_one_anchor_gets_it_although_it_has_solutions(self):
        self.assertEqual(self.hints("sample", "s: string matches /^https?:/"), ["/^https?:.*/"])

    def test_check_gives_it_if_a_search_would_accept_most_rows(self):
        for given, advice in ((("a1", "b2", "c"), [r"/.*\d.*/"]), (("1", "2", "33"), [])):
            lines = "".join(json.dumps({"s": s}) + "\n" for s in given)
            found = self.hints("check", r"s: string matches /\d/", "-", stdin=lines)
            self.assertEqual(found, advice)


if __name__ == "__main__":
    unittest.main()
