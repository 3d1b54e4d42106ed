"""Counts and uniform rows of everyday rules, against brute force or a closed form."""
import collections
import itertools
import math
import os
import subprocess
import unittest

from test_commands import rows, sample, sonde

BITS = ", ".join(str(2**i) for i in range(32))
FIVE_BITS = f"w: int in 0..0xffffffff  require count((w div p) mod 2 == 1 for p in [{BITS}]) == 5"
IBAN = (r"iban: string matches /DE\d{20}/ "
        'require int(iban[4..21] + "1314" + iban[2..3]) mod 97 == 1')
DATED_CODE = (r"born: date in 2000-01-01..2009-12-31  code: string matches /\d{10}/ "
              "require int(code[0..1]) == year(born) mod 100 and int(code[2..3]) == month(born) "
              "require int(code[4..5]) == day(born) "
              "require int(code[9]) == sum(int(code[i]) * (i + 1) for i in 0..8) mod 10")


def count(problem, *flags):
    done = sonde("enumerate", "-e", problem, "--count", *flags)
    assert done.returncode == 0 and "no quick way" not in done.stderr, done.stderr
    return int(done.stdout)


class Counts(unittest.TestCase):
    def test_the_bits_of_a_word_are_counted_one_by_one(self):
        self.assertEqual(count(FIVE_BITS), math.comb(32, 5))

    def test_digits_keep_to_the_bounds_of_their_number(self):
        digits = " + ".join(f"(n div {10**i}) mod 10" for i in range(6))
        self.assertEqual(count(f"n: int in 1234..654321  require ({digits}) mod 7 == 3"),
                         sum(sum(map(int, str(n))) % 7 == 3 for n in range(1234, 654322)))

    def test_the_bytes_of_an_address_are_counted_within_its_ranges(self):
        self.assertEqual(count("ip: int in 0..0xffffffff "
                               "require ip div 16777216 in {10, 172, 192} "
                               "require (ip div 65536) mod 256 >= 16 and ip mod 256 in 1..254 "
                               "require (ip div 256) mod 256 != 255"), 3 * 240 * 255 * 254)

    def test_a_check_digit_in_a_string_leaves_one_string_in_so_many(self):
        self.assertEqual(count(r"s: string matches /\d{12}/  require "
                               "sum(int(s[i]) * (1 + 2 * (i mod 2)) for i in 0..11) mod 10 == 0"),
                         10**11)

    def test_strings_of_several_lengths_are_counted_once(self):
        words = [w for n in range(1, 7) for w in itertools.product("0123456a", repeat=n)]
        self.assertEqual(count("s: string matches /[0-6a]{1,6}/ "
                               "require s[0] == s[length(s) - 1]"),
                         sum(w[0] == w[-1] for w in words))

    def test_a_wide_number_is_counted_by_its_residues(self):
        self.assertEqual(count("n: int in 0..9999999999  c: int in 0..96  d: int in 0..9 "
                               "require (n * 1000 + c * 10 + d) mod 97 == 1"), 10**11)

    def test_defined_columns_add_nothing(self):
        self.assertEqual(count("net: decimal(2) in 0..1000000  rate: int in 1..30  vat: decimal(2) "
                               "require vat == round(net * rate / 100, 2)"), 30 * (10**8 + 1))

    def test_lists_of_strings_add_up_by_length(self):
        self.assertEqual(count("tags: list(0..4) of string matches /[a-z]{3,8}/"),
                         sum(sum(26**n for n in range(3, 9))**k for k in range(5)))

    def test_distinct_values_are_arrangements(self):
        self.assertEqual(count("xs: list(0..12) of int in 1..15  require distinct(xs)"),
                         sum(math.perm(15, k) for k in range(13)))
        self.assertEqual(count("xs: list(6) of string matches /[a-z]{5}/  require distinct(xs)"),
                         math.perm(26**5, 6))

    def test_distinct_records_and_the_keys_of_a_map_are_arrangements(self):
        self.assertEqual(count("record Card { rank: int in 2..14, suit: enum { C, D, H, S } } "
                               "hand: list(13) of Card  require distinct(hand)"), math.perm(52, 13))
        self.assertEqual(count("m: map(1..5) of string matches /[a-z]{3}/ to int in 0..9"),
                         sum(math.comb(26**3, k) * 10**k for k in range(1, 6)))

    def test_keys_that_repeat_among_values_are_no_arrangement(self):
        pairs = list(itertools.product(range(4), repeat=2))
        self.assertEqual(count("xs, ys: list(4) of int in 0..3  "
                               "require distinct(xs[i] + ys[i] for i in 0..3)"),
                         sum(len(set(map(sum, p))) == 4
                             for p in itertools.product(pairs, repeat=4)))

    def test_a_column_that_meets_all_others_is_split_into_cases(self):
        self.assertEqual(count("balls: list(6) of int in 1..49  bonus: int in 1..49 "
                               "require all(balls[i] < balls[i + 1] for i in 0..4) "
                               "require bonus not in balls"), math.comb(49, 6) * 43)

    def test_ascending_numbers_of_any_size_have_a_formula(self):
        self.assertEqual(count("a, b, c: int in 1..1000000000000  require a < b and b < c"),
                         math.comb(10**12, 3))

    def test_the_keys_of_a_map_are_placed_among_the_constants(self):
        self.assertEqual(count("m: map(4..4) of int in 1..65535 to bool "
                               "require 23 not in m  require 80 in m implies 443 in m"),
                         16 * (math.comb(65533, 4) + math.comb(65532, 2)))

    def test_an_end_is_counted_by_its_distance_from_the_start(self):
        self.assertEqual(count("start: int in 0..999999  end: int  require start mod 1000 < 300 "
                               "require 60 <= end - start <= 86400"), 300000 * 86341)

    def test_a_rounded_ratio_is_a_whole_quotient(self):
        self.assertEqual(count("w: int in 1..1200  h: int in 45..200 "
                               "require 12 <= floor(1000 * w / (h * h)) <= 40"),
                         sum(12 <= 1000 * w // (h * h) <= 40
                             for w in range(1, 1201) for h in range(45, 201)))

    def test_the_length_of_a_joined_string_is_a_sum(self):
        self.assertEqual(count("a, b: string matches /[a-z]{2,9}/  n: int in 1..99 "
                               'require a != b and length(a + "." + b + string(n)) <= 14'),
                         sum(26**(i + j) - (26**i if i == j else 0)
                             for i in range(2, 10) for j in range(2, 10) for n in range(1, 100)
                             if i + j + len(str(n)) <= 13))

    def test_two_wide_numbers_under_linear_rules_have_a_formula(self):
        n = 10**8
        self.assertEqual(count(f"price, deposit: int in 0..{7 * n - 1} "
                               "require 7 * deposit <= price"), 7 * n * (n + 1) // 2)

    def test_the_tip_of_a_polygon_is_counted(self):
        self.assertEqual(count("x, y: int in -1000000000..1000000000 "
                               "require x + y >= 0 and y <= 2 * x and 2 * x - y <= 900000000 "
                               "require x <= 300000000"),
                         3 * 300000000 * 300000001 // 2 + 300000001)

    def test_a_long_string_with_a_greatest_length_is_finite(self):
        self.assertEqual(count("s: string(1..400)  n: int  require n == length(s)"),
                         sum(95**n for n in range(1, 401)))
        self.assertEqual(count("s: string matches /a{1,200}/  t: string  require t == s + s"), 200)

    def test_a_date_in_a_code_fixes_its_digits(self):
        self.assertEqual(count(DATED_CODE), 3653 * 1000)


class ProjectedCounts(unittest.TestCase):
    def test_columns_that_can_always_be_completed_are_dropped(self):
        self.assertEqual(count("xs: list(6) of int in 1..30  load: list(0..5) of int in 1..20 "
                               "require sum(load) <= 5 * xs[0]", "--vars", "xs"), 30**6)

    def test_only_rows_that_can_be_completed_count(self):
        self.assertEqual(count("start, end: int in 1..1000000000  require end >= start + 500",
                               "--vars", "start"), 10**9 - 500)

    def test_a_joined_string_is_counted_by_its_parts(self):
        self.assertEqual(count("a, b, c: int in 0..255  ip: string "
                               'require ip == string(a) + "." + string(b) + "." + string(c)',
                               "--vars", "ip"), 256**3)

    def test_parts_that_run_together_are_not_counted_twice(self):
        self.assertEqual(count("a, b: int in 1..15  s: string  require s == string(a) + string(b)",
                               "--vars", "s"),
                         len({f"{a}{b}" for a in range(1, 16) for b in range(1, 16)}))

    def test_a_code_determines_the_date_in_it(self):
        self.assertEqual(count(DATED_CODE, "--vars", "code"), 3653 * 1000)

    def test_the_values_of_a_product_are_collected_from_few_rows(self):
        self.assertEqual(count("a, b: int in 1..300  area: int  require area == a * b", "--vars",
                               "area"), len({a * b for a in range(1, 301) for b in range(1, 301)}))

    def test_the_note_names_only_the_counted_columns(self):
        problem = "a, b: int in 1..999999  area: int  require area == a * b"
        with subprocess.Popen([os.environ["SONDE"], "enumerate", "-e", problem, "--count", "--vars",
                               "area", "--timeout", "100"], stderr=subprocess.PIPE) as run:
            note = run.stderr.readline()
            run.kill()
        self.assertIn(b"the values of area:", note)


class Alphabets(unittest.TestCase):
    """A count is the length of the list, whichever characters the cases of a split name."""

    def test_a_character_that_one_case_names_counts_in_all(self):
        self.assertEqual(count('s: string(1..1)  n: int in 0..3  require s != "é" or n > 0'),
                         4 * 96 - 1)
        self.assertEqual(count("s: string(1..2)  b: bool  require b implies s matches /[α-ω]+/"),
                         120 + 120**2 + 25 + 25**2)

    def test_strings_that_fall_apart_share_their_alphabet(self):
        self.assertEqual(count('s, t: string(5..5)  b: bool  require b implies s == "ééééé" '
                               "require b implies s != t"), 96**10 + 96**5 - 1)

    def test_a_case_without_printable_strings_adds_none(self):
        self.assertEqual(count('s: string(1..1)  n: int in 0..2  require n == 0 implies s > "~~"'),
                         2 * 95)

    def test_a_string_that_is_not_counted_has_any_characters(self):
        self.assertEqual(count("s, t: string(1..1)  require s[0] < t[0]", "--vars", "s"), 95)

    def test_a_string_that_is_made_from_a_code_keeps_to_the_alphabet(self):
        self.assertEqual(count("(declare-const s String) (declare-const n Int) "
                               "(assert (and (<= 0 n 200) (= s (str.from_code n))))",
                               "--option", "sample.plan-effort=0"), 95)


class Uniform(unittest.TestCase):
    def draw(self, problem):
        done = sample(problem, "-n", 2000, "--mode", "uniform")
        self.assertEqual(done.stderr, "")
        return rows(done)

    def test_each_bit_of_a_word_is_set_equally_often(self):
        words = [row["w"] for row in self.draw(FIVE_BITS)]
        for i in range(32):
            self.assertAlmostEqual(sum(w >> i & 1 for w in words) / 2000, 5 / 32, delta=0.035)

    def test_each_digit_of_an_account_number_is_even(self):
        ibans = [row["iban"] for row in self.draw(IBAN)]
        for i in range(2, 22):
            seen = collections.Counter(iban[i] for iban in ibans)
            self.assertLess(sum((seen[d] - 200)**2 / 200 for d in "0123456789"), 40, i)

    def test_a_long_permutation_is_a_shuffle(self):
        firsts = [row["xs"][0] for row in
                  self.draw("xs: list(100) of int in 1..100  require distinct(xs)")]
        seen = collections.Counter((x - 1) // 10 for x in firsts)
        self.assertLess(sum((seen[i] - 200)**2 / 200 for i in range(10)), 40)

    def test_rows_vary_where_a_walk_would_be_stuck(self):
        done = sample("g: list(5) of list(5) of int in 1..5  require all(distinct(r) for r in g) "
                      "require all(distinct(r[i] for r in g) for i in 0..4)",
                      "-n", 100, "--mode", "uniform", "--option", "sample.plan-effort=1")
        self.assertGreater(len(set(done.stdout.splitlines())), 95)
        self.assertIn("may be far from uniform", done.stderr)


if __name__ == "__main__":
    unittest.main()
