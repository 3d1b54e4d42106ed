"""Counts of small random problems, with and without --vars, against brute force.

With no effort for its cursors, the counter takes even a small problem apart. For a long run, give
the number of problems of each kind: `SONDE_TEST_SEEDS=2000`.
"""
import itertools
import math
import os
import random
import re
import unittest
from fractions import Fraction

from test_commands import sonde

PROBLEMS = int(os.environ.get("SONDE_TEST_SEEDS", 25))
FIRST_SEED = int(os.environ.get("SONDE_FIRST_SEED", 0))
WORDS = ["".join(w) for n in range(4) for w in itertools.product("a1-", repeat=n)]
PATTERNS = ["[a1]{1,2}", "a{0,3}", "[a1-]", "1{1,2}-?", "(a|a1|1-)", "[1-]{2}", "-?a", "1{1,3}"]


class Problem:
    """Rules are written once: in Python, which is nearly sonde's language too."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.lines, self.domains, self.rules, self.defined = [], {}, [], {}

    def integer(self, name, low, high):
        self.lines.append(f"{name}: int in {low}..{high}")
        self.domains[name] = range(low, high + 1)

    def string(self, name):
        pattern = self.random.choice(PATTERNS)
        self.lines.append(f"{name}: string matches /{pattern}/")
        self.domains[name] = [w for w in WORDS if re.fullmatch(pattern, w)]

    def define(self, name, kind, expression):
        self.lines.append(f"{name}: {kind}  require {name} == {self.spelt(expression)}")
        self.defined[name] = compile(expression, name, "eval")

    def require(self, rule):
        self.lines.append(f"require {self.spelt(rule)}")
        self.rules.append(compile(rule, "rule", "eval"))

    @staticmethod
    def spelt(expression):
        expression = re.sub(r"pick\(([^,]*), ([^,]*), ([^,]*), 0\)", r"(if \1 then \2 else \3)",
                            expression)
        return expression.replace("//", "div").replace("%", "mod").replace("exact(", "(")

    def count(self, names):
        words = {"string": str, "length": len, "exact": Fraction, "floor": math.floor,
                 "pick": lambda test, then, otherwise, _: then if test else otherwise}
        seen = set()
        for values in itertools.product(*self.domains.values()):
            row = dict(zip(self.domains, values))
            for name, expression in self.defined.items():
                row[name] = eval(expression, words, row)
            if all(eval(rule, words, row) for rule in self.rules):
                seen.add(tuple(row[name] for name in names))
        return len(seen)


def arithmetic(p):
    r, names = p.random, "wxyz"
    for name in names:
        low = r.randint(-4, 3)
        p.integer(name, low, low + r.randint(1, 8))

    def number():
        a, b, c = r.sample(names, 3)
        k = r.randint(2, 4)
        return r.choice([a, f"{a} + {b}", f"{a} - {b}", f"{k} * {a} - {b}", f"{a} * {b}",
                         f"({a} + {k} * {b}) % {k + 1}", f"{a} // {k}", f"{a} + {b} - {c}",
                         f"pick({a} < {b}, {c}, {k}, 0)", str(k),
                         f"floor(exact({k} * {a}) / ({b} + 5) + exact({c}) / {k})"])

    def test():
        a, b = r.sample(names, 2)
        return r.choice([f"{number()} {r.choice(['<', '<=', '==', '!=', '>='])} {number()}"] * 4 +
                        [f"{a} != {b}", f"exact({a}) / (2 * {b} + 9) <= exact({number()}) / 7"])

    for _ in range(r.randint(1, 3)):
        p.require(test() if r.random() < 0.7 else f"{test()} or {test()}")
    if r.random() < 0.5:
        p.define("total", "int", number())


def orders(p):
    r, names = p.random, "wxyz"
    for name in names:
        low = r.randint(-3, 5)
        p.integer(name, low, low + r.randint(2, 10))
    row = r.sample(names, 4)
    for a, b in zip(row, row[1:]):
        p.require(r.choice([f"{a} < {b}", f"{a} <= {b}", f"{a} + {r.randint(-3, 2)} <= {b}",
                            f"2 * {a} < 2 * {b} + {r.randint(-3, 3)}"]))


def polygons(p):
    r = p.random
    for name in "xy":
        p.integer(name, r.randint(-30, 0), r.randint(1, 30))
    steepest = r.choice([2, 3, 13])  # with small factors, corners are often whole points

    def side():
        a, b = (r.choice([-1, 1]) * r.randint(1, steepest) for _ in range(2))
        return f"{a} * x + {b} * y {r.choice(['<', '<='])} {r.randint(-2, 10 * steepest)}"

    for _ in range(r.randint(1, 4)):
        p.require(r.choice([side(), side(), f"{side()} or ({side()} and {side()})"]))


def wide_numbers(p):
    r = p.random
    p.integer("x", 0, r.randint(513, 530))
    p.integer("y", r.randint(-9, 0), 520)
    cut = r.randint(0, 520)
    p.require(r.choice(["x < y", "y <= x", f"{r.randint(-9, 3)} <= y - x <= {r.randint(3, 30)}"]))
    p.require(r.choice([f"x != {cut}", f"x <= {cut} or y == {r.randint(0, 520)}",
                        f"y > {cut} or x > 400", "x % 7 < 3", "x != y"]))


def strings(p):
    r = p.random
    p.string("s")
    p.string("t")
    low = r.choice([-2, 0, 8, 10])
    p.integer("n", low, low + r.randint(1, 5))
    p.integer("m", r.choice([0, 1, 10]), 12)
    pieces = ["s", "t", "string(n)", "string(m)", '"-"', '"1"', '"a"', "string(n + m)",
              'pick(m < 11, "a", "a1", 0)', 'pick(n > 9, s, "", 0)']
    p.define("joined", "string", " + ".join(r.choices(pieces, k=r.randint(1, 4))))
    for rule in r.sample([f"length(joined) <= {r.randint(2, 6)}", "s != t", "n < m",
                          "length(s) + length(t) == m % 5", 'joined != "a1"', "length(s) <= n",
                          "length(s) > 0 and length(t) > 0 and s[0] == t[0]"], r.randint(0, 2)):
        p.require(rule)


class RandomCounts(unittest.TestCase):
    def compare(self, kind, problems):
        for seed in range(FIRST_SEED, FIRST_SEED + problems):
            p = Problem(seed)
            kind(p)
            names = [*p.domains, *p.defined]
            wanted = p.random.sample(names, p.random.randint(1, len(names)))
            if p.random.random() < 0.4:
                wanted = ["joined"] if "joined" in names else names
            text = "\n".join(p.lines)
            done = sonde("enumerate", "-e", text, "--count", "--vars", ",".join(wanted),
                         "--option", "sample.plan-effort=0")
            with self.subTest(seed=seed):
                self.assertEqual(done.stdout.strip(), str(p.count(wanted)),
                                 f"{wanted}\n{text}\n{done.stderr}")

    def test_counts_of_arithmetic_are_exact(self):
        self.compare(arithmetic, PROBLEMS)

    def test_counts_of_chains_are_exact(self):
        self.compare(orders, PROBLEMS)

    def test_counts_of_polygons_are_exact(self):
        self.compare(polygons, PROBLEMS)

    def test_counts_of_wide_numbers_are_exact(self):
        self.compare(wide_numbers, PROBLEMS // 6)

    def test_counts_of_joined_strings_are_exact(self):
        self.compare(strings, PROBLEMS)


if __name__ == "__main__":
    unittest.main()
