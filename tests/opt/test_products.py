"""Extremes of rules with products, quotients and `distinct`: exact, and with little work."""
import itertools
import json
import os
import random
import subprocess
import unittest

ROUNDS = 30
VALUES = range(-3, 6)
LITTLE_WORK = 40_000_000


def ask(command, source, *flags):
    done = subprocess.run([os.environ["SONDE"], command, "-e", source, "--stats=json", *flags],
                          capture_output=True, text=True, timeout=120)
    work = json.loads(done.stderr.splitlines()[-1])["work"]
    return done.returncode, [json.loads(line) for line in done.stdout.splitlines()], work


def ends(found):
    return {row["name"]: (row["min"], row["max"]) for row in found}


def expression(chance, depth):
    """Reads the same in Python, but for `div` and `mod`."""
    if depth == 0:
        return chance.choice(["x[0]", "x[1]", "x[2]", "x[3]", f"({chance.randint(-4, 9)})"])
    a, b = expression(chance, depth - 1), expression(chance, chance.randrange(depth))
    return chance.choice([
        f"({a} * {b})", f"({a} * {b})", f"({a} * ({a} - 2))", f"({a} - {b})", f"max({a}, {b})",
        f"({a} div (abs({b}) + 1))", f"({a} mod (abs({b}) + 2))", "sum(v * v for v in x)"])


def rule(chance):
    if chance.random() < 0.3:
        return chance.choice(["distinct(x)", "sum(x) == 7", "sum((v - 1) * v for v in x) <= 21",
                              "sum(v * v for v in x) >= 60"])
    relation = chance.choice(["<=", ">=", "=="])
    return f"{expression(chance, 2)} {relation} {expression(chance, 1)}"


def solutions(rules):
    text = " and ".join(rules).replace("div", "//").replace("mod", "%")
    holds = eval("lambda x: " + text, {"distinct": lambda x: len(set(x)) == len(x)})
    return [list(x) for x in itertools.product(VALUES, repeat=4) if holds(x)]


class AgainstBruteForce(unittest.TestCase):
    def test_least_and_greatest_rows_and_bounds(self):
        for seed in range(ROUNDS):
            chance = random.Random(seed)
            rules = [rule(chance) for _ in range(chance.randint(1, 3))]
            source = "x: list(4) of int in -3..5\n" + "".join(f"require {r}\n" for r in rules)
            valid = solutions(rules)
            flags = ["--option", f"opt.prune={seed % 2}"]
            with self.subTest(source):
                status, least, _ = ask("min", source, *flags)
                self.assertEqual(status, 0 if valid else 1)
                if not valid:
                    continue
                self.assertEqual(least, [{"x": min(valid)}])
                self.assertEqual(ask("max", source, *flags)[1], [{"x": max(valid)}])
                found = ends(ask("bounds", source, *flags)[1])
                for i, values in enumerate(zip(*valid)):
                    self.assertEqual(found[f"x[{i}]"], (min(values), max(values)))

    def test_variables_are_not_interchangeable_if_a_function_reads_one(self):
        source = "".join(f"(declare-const x{i} Int)(assert (<= 0 x{i} 9))" for i in range(4)) + """
            (define-fun-rec f ((n Int)) Bool (ite (<= n 0) (< x0 3) (f (- n 1))))
            (declare-const k Int)(assert (<= 0 k 2))(assert (f k))
            (assert (<= (+ x0 x1 x2 x3 k) 30))"""
        found = ends(ask("bounds", source)[1])
        self.assertEqual([found[f"x{i}"] for i in range(4)], [(0, 2), (0, 9), (0, 9), (0, 9)])


class Effort(unittest.TestCase):
    def assert_bounds(self, source, name, wanted):
        status, found, work = ask("bounds", source)
        self.assertEqual((status, ends(found)[name]), (0, wanted))
        self.assertLess(work, LITTLE_WORK)

    def test_the_turns_of_a_check_share_its_rounds_of_lemmas(self):
        script = """(declare-const x Int) (declare-const y Int)
                    (assert (= (* x x) (* 2 y y))) (assert (> x 0)) (check-sat)"""
        done = subprocess.run([os.environ["SONDE"], "-e", script, "--stats=json", "--option",
                               "arith.product-rounds=100"], capture_output=True, text=True)
        self.assertEqual(done.stdout, "unknown\n")
        self.assertLessEqual(json.loads(done.stderr.splitlines()[-1])["arith.product-rounds"], 101)

    def test_a_sum_of_products_is_bounded_by_its_ranges(self):
        self.assert_bounds("record L { n: int in 1..30, cents: int in 5..9000 }\n"
                           "ls: list(1..12) of L\ntotal: int\n"
                           "require total == sum(l.n * l.cents for l in ls)", "total", (5, 3240000))

    def test_a_sum_of_squares_bounds_each_of_its_terms(self):
        self.assert_bounds("xs: list(20) of int in -100..100\n"
                           "require sum(xs) == 0 and sum(x * x for x in xs) <= 1000",
                           "xs[19]", (-30, 30))

    def test_a_rounded_product_of_few_variables_is_searched(self):
        litres = [314159 * r * r * h // 10**8 for r in range(10, 201) for h in range(2 * r, 401)]
        self.assert_bounds("r: decimal(2) in 0.1..2\nh: decimal(2) in 0.1..4\nv: int\n"
                           "require v == floor(3141.59 * r * r * h) and v <= 20000 and h >= 2 * r",
                           "v", (min(litres), max(v for v in litres if v <= 20000)))

    def test_a_distinct_list_is_no_longer_than_its_values_allow(self):
        self.assert_bounds("record Seat { row: int in 1..8, place: enum { A, B, C, D } }\n"
                           "s: list(0..40) of Seat\nrequire distinct(s)", "length(s)", (0, 32))

    def test_different_numbers_have_a_least_sum(self):
        self.assert_bounds("s: list(0..25) of int in 1..90\nrequire distinct(s) and sum(s) <= 150",
                           "length(s)", (0, 16))

    def test_a_filter_picks_no_more_members_than_there_are_values(self):
        self.assert_bounds("record S { on: bool, port: int in 1..25 }\nss: list(40) of S\nn: int\n"
                           "require distinct(s.port for s in ss if s.on)\n"
                           "require n == count(s.on for s in ss)", "n", (0, 25))


if __name__ == "__main__":
    unittest.main()
