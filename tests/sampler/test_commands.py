"""The commands `sample` and `enumerate`, as a user runs them."""
import collections
import json
import os
import subprocess
import unittest

PAIR = "x: int in 0..99  y: int  require x < y or y == -7"
THEORIES = """(declare-sort U 0) (declare-const u U) (declare-const v U) (declare-fun f (Int) Int)
(declare-datatype L ((nil) (cons (head Int) (tail L)))) (declare-const l L) (declare-const i Int)
(declare-const a (Array Int Int)) (declare-const free String) (declare-const b Bool)
(assert (distinct u v)) (assert (> (f i) (select a i))) (assert ((_ is cons) l))"""


def sonde(*arguments):
    return subprocess.run([os.environ["SONDE"], *map(str, arguments)], capture_output=True,
                          text=True, timeout=120)


def sample(problem, *flags):
    return sonde("sample", "-e", problem, "--seed", 1, *flags)


def rows(done):
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


class Sample(unittest.TestCase):
    def test_a_divisor_that_is_a_variable_takes_many_values(self):
        done = sample("(declare-const q Int) (declare-const pack Int) (assert (<= 1 q 100000)) "
                      "(assert (<= 2 pack 480)) (assert (= 0 (mod q pack)))", "-n", 500)
        packs = collections.Counter(row["pack"] for row in rows(done))
        self.assertLess(max(packs.values()), 50)

    def test_a_division_by_zero_has_the_result_that_the_rules_need(self):
        done = sample("(declare-const n Int) (assert (<= 0 n 3)) (assert (= 7 (div 5 n)))")
        self.assertEqual({row["n"] for row in rows(done)}, {0})

    def test_threads_and_skipping_keep_the_bytes(self):
        for problem, mode, count in (PAIR, "spread", 40000), (PAIR, "uniform", 40000), \
                (THEORIES, "spread", 2100):
            whole = sample(problem, "-n", count, "--mode", mode).stdout
            self.assertEqual(len(whole.splitlines()), count)
            threaded = sample(problem, "-n", count, "--mode", mode, "--jobs", 3).stdout
            self.assertTrue(threaded == whole)
            tail = sample(problem, "-n", 5, "--mode", mode, "--skip", 2050).stdout
            self.assertEqual(tail.splitlines(), whole.splitlines()[2050:2055])

    def test_threads_keep_what_is_said_about_the_first_rows(self):
        problem = "q: list(8) of int in 0..999  require distinct(q) and sum(q) mod 97 == 1"
        for skip in 0, 24, 1000:
            alone, threaded = (sample(problem, "-n", 3000, "--skip", skip, "--jobs", jobs)
                               for jobs in (1, 3))
            self.assertTrue((alone.stdout, alone.stderr) == (threaded.stdout, threaded.stderr))

    def test_says_once_that_prefer_does_not_steer(self):
        said = sample("x: int in 0..9  prefer x == 1  prefer x < 3", "-n", 3).stderr
        self.assertRegex(said, r"\Asonde: `prefer` does not steer sample; .* `usually`\n\Z")
        self.assertEqual(sample("x: optional int in 0..9  minimize x", "-n", 3).stderr, "")

    def test_variables_of_every_sort_vary(self):
        drawn = rows(sample(THEORIES, "-n", 100))
        for name in drawn[0]:
            self.assertGreater(len({json.dumps(row[name]) for row in drawn}), 1, name)

    def test_unique_finds_every_solution_and_says_that_there_are_no_more(self):
        done = sample("x: int in 1..60  y: int in 1..60  require x < y", "-n", 5000, "--unique")
        self.assertEqual(sorted((row["x"], row["y"]) for row in rows(done)),
                         [(x, y) for x in range(1, 61) for y in range(x + 1, 61)])
        self.assertIn("only 1770 different solutions", done.stderr)

    def test_unique_tells_apart_values_that_differ_only_deep_down(self):
        deep = "(cons 0 " * 70 + "(ite b (cons 1 nil) (cons 2 nil))" + ")" * 70
        problem = ("(declare-datatype L ((nil) (cons (head Int) (tail L)))) (declare-const l L)"
                   f"(declare-const b Bool) (assert (= l {deep}))")
        first, second = rows(sample(problem, "--unique", "-n", 2, "--vars", "l"))
        self.assertNotEqual(first, second)

    def test_an_unbounded_integer_fills_64_bits_and_stays_within_them(self):
        for problem in "x: int in 0..", "x, y: int  require y <= 0 and x + y > 5":
            drawn = [n for row in rows(sample(problem, "-n", 3000)) for n in row.values()]
            self.assertTrue(-2**63 <= min(drawn) and 2**62 < max(drawn) < 2**63, problem)
        searched = ("(declare-fun f (Int) Int) (declare-const x Int) (declare-const y Int)"
                    "(assert (> y x 0)) (assert (> (f x) 0))")
        self.assertLess(max(row["y"] for row in rows(sample(searched, "-n", 1000))), 2**63)

    def test_uniform_names_the_columns_where_it_is_approximate(self):
        notes = sample(THEORIES, "--mode", "uniform").stderr
        self.assertIn("the values of l may be far from uniform", notes)
        self.assertEqual(sample(THEORIES, "--mode", "uniform", "--vars", "b,free").stderr, "")
        self.assertEqual(sample(THEORIES).stderr, "")

    def test_uniform_counts_the_values_of_datatypes(self):
        option = "(declare-datatypes ((O 1)) ((par (T) ((no) (some (v T)))))) "
        for rules, share in (
                ("(declare-const o (O Int)) (assert (=> ((_ is some) o) (<= 1 (v o) 9)))", 1 / 10),
                ("(declare-const o (O (O Bool)))", 1 / 4),
                ("(declare-const o (O Bool)) (declare-const p (O Bool)) (assert (distinct o p))",
                 1 / 3)):
            done = sample(option + rules, "--mode", "uniform", "-n", 4000)
            seen = sum(row["o"] == "no" for row in rows(done)) / 4000
            self.assertAlmostEqual(seen, share, delta=0.03, msg=rules)
            self.assertEqual(done.stderr, "")

    def test_range_bounds_open_sides_in_the_variables_own_units(self):
        problem = "p: decimal(2)  n: int  require n < 500"
        drawn = rows(sample(problem, "-n", 500, "--range", "0..100"))
        self.assertEqual((min(row["p"] for row in drawn), max(row["p"] for row in drawn)), (0, 100))
        self.assertEqual((min(row["n"] for row in drawn), max(row["n"] for row in drawn)), (0, 499))

    def test_a_range_without_zero_keeps_absent_values_and_short_lists(self):
        problem = "n: optional int  xs: list(0..1) of int"
        wanted = [{"n": n, "xs": xs} for n in (None, 1, 2) for xs in ([], [1], [2])]
        self.assertCountEqual(rows(sonde("enumerate", "-e", problem, "--range", "1..2")), wanted)
        for mode in "spread", "uniform":
            drawn = rows(sample(problem, "-n", 300, "--range", "1..2", "--mode", mode))
            self.assertEqual(set(map(json.dumps, drawn)), set(map(json.dumps, wanted)))

    def test_solutions_beyond_the_range_are_still_found(self):
        problem = "x: int  y: int  require 10000000000000 < x < y"
        self.assertEqual(len(rows(sample(problem, "--mode", "uniform"))), 10)

    def test_numbers_beside_a_function_keep_to_the_range(self):
        problem = ("(declare-fun f (Int) Int) (declare-const x Int) (declare-const y Int) "
                   "(assert (< x y (f x)))")
        for more, flags, low, high in (("", ("--range", "0..9"), 0, 9),
                                       ("", ("--mode", "even"), -2**31, 2**31 - 1),
                                       ("(assert (< y 500))", ("--range", "0..9"), 0, 499),
                                       ("(assert (> x 100))", ("--range", "0..9"), 101, 130)):
            drawn = rows(sample(problem + more, "-n", 200, *flags))
            values = {row[name] for row in drawn for name in "xy"}
            self.assertTrue(low <= min(values) and max(values) <= high, (more, flags))
            self.assertGreater(max(values) - min(values), min(high - low, 16) / 2)

    def test_strings_beside_a_function_stay_short(self):
        problem = ("(declare-fun f (String) Int) (declare-const s String) (declare-const t String) "
                   "(assert (> (f s) (str.len t))) (assert (> (str.len s) 1))")
        drawn = rows(sample(problem, "-n", 300, "--max-length", 5, "--vars", "s,t"))
        self.assertEqual(max(len(row[name]) for row in drawn for name in "st"), 5)

    def test_uniform_keeps_a_case_whose_freedom_comes_first(self):
        problem = """first: bool  xs: list(400) of int in 0..9  ys: list(400) of int in 0..9
            require all(x != 3 and (x == 0 or first) for x in xs)
            require all(y != 3 and (y == 0 or not first) for y in ys)"""
        done = sample(problem, "--mode", "uniform", "-n", 200, "--vars", "first", "--stats")
        self.assertIn("decision diagram, exact", done.stderr)
        self.assertAlmostEqual(sum(row["first"] for row in rows(done)), 100, delta=30)

    def test_a_shuffle_owes_nothing_to_earlier_blocks(self):
        names = [f"a{i}" for i in range(65)]
        problem = "(declare-datatype P ((pair (on Bool) (word (_ BitVec 8)))))" + "".join(
            f"(declare-const {a} P) (assert (bvult (word {a}) #xc0))" for a in names)
        problem += f"(assert (distinct {' '.join(names)}))"
        whole = sample(problem, "--mode", "uniform", "-n", 1026, "--vars", "a0,a64", "--stats")
        tail = sample(problem, "--mode", "uniform", "-n", 2, "--vars", "a0,a64", "--skip", 1024)
        self.assertIn("shuffle", whole.stderr)
        self.assertEqual(rows(tail), rows(whole)[1024:])

    def test_a_string_built_from_others_follows_them(self):
        problem = 'id: int in 1..9999  ref: string  require ref == "INV-" + string(id)'
        drawn = rows(sample(problem, "-n", 200, "--mode", "uniform"))
        self.assertTrue(all(row["ref"] == f"INV-{row['id']}" for row in drawn))
        self.assertGreater(len({row["id"] for row in drawn}), 190)

    def test_many_small_groups_take_little_memory(self):
        problem = "".join(f"x{i}: int in 0..9 y{i}: int in 0..9 require x{i} < y{i} "
                          for i in range(2000))
        self.assertEqual(len(rows(sample(problem, "-n", 2, "--memory", 150))), 2)

    def test_summary_draws_a_bar_per_value(self):
        done = sample("b: bool  usually b 100%", "--summary", "-n", 50)
        self.assertEqual(done.stdout, "b (50 values)\n  true 100.0% " + "#" * 40 + "\n")

    def test_no_solution_is_exit_1(self):
        for command in "sample", "enumerate":
            done = sonde(command, "-e", "x: int  y: int  z: int  require x < y < z < x")
            self.assertEqual((done.returncode, done.stdout), (1, ""))


class Usually(unittest.TestCase):
    WEIGHTS = 30, 20, 15, 10, 8, 6, 5, 3, 2, 1

    def expect_shares(self, rules, percents):
        """The conditions mean the same in Python. Returns the rows of the last mode."""
        lines = "".join(f"\nusually {condition} {n}%" for condition, n in percents.items())
        for mode in "uniform", "spread":
            done = sample(rules + lines, "-n", 6000, "--mode", mode)
            drawn = rows(done)
            self.assertNotIn("its share", done.stderr)
            for condition, percent in percents.items():
                holds, share = compile(condition, "usually", "eval"), percent / 100
                seen = sum(eval(holds, {}, row) for row in drawn) / len(drawn)
                error = (share * (1 - share) / len(drawn)) ** 0.5
                self.assertAlmostEqual(seen, share, delta=4.5 * error, msg=(mode, condition))
        return drawn

    def test_many_weights_on_one_column(self):
        self.expect_shares("op: int in 0..99",
                           {f"op == {i}": n for i, n in enumerate(self.WEIGHTS)})
        self.expect_shares("op: int in 0..999", {f"op == {i}": 1 for i in range(60)})

    def test_weights_on_linked_columns(self):
        self.expect_shares("a, b, c: int in 0..11  require a + b + c <= 28",
                           {f"{v} == {i}": n for v in "abc" for i, n in enumerate(self.WEIGHTS)})

    def test_dozens_of_linked_flags_keep_their_shares_and_vary(self):
        flags = [f"b{i}" for i in range(40)]
        rules = f"{', '.join(flags)}: bool  require {' or '.join(flags)}"
        rules += "".join(f" require not (b{i} and b{i + 1})" for i in range(0, 39, 3))
        drawn = self.expect_shares(rules, {name: 5 + i for i, name in enumerate(flags)})
        self.assertGreater(len(set(map(json.dumps, drawn))), 0.95 * len(drawn))

    def test_linked_lines_on_strings_and_defined_columns_keep_their_shares(self):
        rules = ("xs: list(8) of int in 0..999  total: int  name: string matches /[a-z]{1,9}/ "
                 'require total == sum(xs)  require name == "root" implies xs[0] > 0')
        percents = {f"xs[{i}] < 100": 10 * i + 5 for i in range(8)}
        drawn = self.expect_shares(rules, {**percents, "total > 3000": 20, 'name == "root"': 3})
        common = collections.Counter(row["xs"][7] for row in drawn).most_common(1)[0][1]
        self.assertLess(common, 0.1 * len(drawn))

    def test_among_many_lines_the_earlier_of_two_that_clash_wins(self):
        lines = "".join(f" usually {v} < 3 50%" for v in "bcde")
        done = sample("a, b, c, d, e: int in 0..9  require a + b + c + d + e < 42" + lines +
                      " usually a == 1 80%  usually a == 2 80%", "-n", 1000)
        self.assertAlmostEqual(sum(row["a"] == 1 for row in rows(done)), 800, delta=40)
        self.assertEqual(done.stderr.count("its share"), 1)
        self.assertIn("`usually a == 2` holds in about", done.stderr)

    def test_a_share_that_cannot_be_kept_is_named(self):
        done = sample("a: int in 0..9  usually a == 1 80%  usually a == 2 80%")
        self.assertIn("`usually a == 2` holds in about 20% of the rows, not 80%", done.stderr)
        self.assertNotIn("a == 1", done.stderr)


class FixedLists(unittest.TestCase):
    def test_many_unrelated_records_are_exactly_uniform(self):
        done = sample("record Line { small: bool, count: int in 1..20 }  lines: list(400) of Line  "
                      "require all(l.small implies l.count < 5 for l in lines)",
                      "-n", 20, "--mode", "uniform")
        self.assertEqual(done.stderr, "")
        small = [line["small"] for row in rows(done) for line in row["lines"]]
        self.assertAlmostEqual(sum(small) / len(small), 4 / 24, delta=0.02)


class Enumerate(unittest.TestCase):
    def test_an_infinite_set_is_refused_by_name_unless_capped(self):
        for kind in "int", "real in 0..1", "string":
            problem = f"b: bool  wide: {kind}"
            done = sonde("enumerate", "-e", problem)
            self.assertEqual(done.returncode, 2)
            self.assertIn("wide has infinitely many", done.stderr)
            capped = rows(sonde("enumerate", "-e", problem, "-n", 30))
            self.assertEqual(len({json.dumps(row) for row in capped}), 30)

    def test_a_very_long_string_is_not_called_infinite(self):
        done = sonde("enumerate", "--count", "-e", "s: string(1..100000)")
        self.assertEqual(done.returncode, 2)
        self.assertIn("s can be too long to list or count", done.stderr)

    def test_projection_hides_an_unbounded_variable(self):
        self.assertEqual(sonde("enumerate", "-e", PAIR, "--vars", "x", "--count").stdout, "100\n")

    def test_a_real_that_bounded_integers_define_is_finite(self):
        problem = "x, y: int in 1..6  r: real  require r == x / y"
        self.assertEqual(sonde("enumerate", "-e", problem, "--count").stdout, "36\n")
        self.assertEqual(sonde("enumerate", "-e", problem, "--count", "--vars", "r").stdout, "23\n")
        done = sonde("enumerate", "-e", "r: real  y: int in 1..  require r == 1 / y", "--vars", "r")
        self.assertEqual(done.returncode, 2)

    def test_isolated_reals_are_listed(self):
        listed = rows(sonde("enumerate", "-e", "x: real  require 3 * x == 1 or x == 2.5"))
        self.assertCountEqual(listed, [{"x": "1/3"}, {"x": 2.5}])

    def test_strings_that_depend_on_each_other_are_counted(self):
        problem = "s: string matches /[a-c]{1,2}/  t: string matches /[a-c]/  require s != t"
        self.assertEqual(sonde("enumerate", "-e", problem, "--count").stdout, "33\n")
        self.assertEqual(len(rows(sonde("enumerate", "-e", problem))), 33)


if __name__ == "__main__":
    unittest.main()
