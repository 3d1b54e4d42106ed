"""The search behind `sonde cover`: wide rules against brute force, and the sizes of suites."""

import itertools
import json
import random
import unittest

from support import run


def cover(source, *flags):
    code, out, notes = run("cover", "-e", source, "--seed=1", *flags)
    assert code == 0, (source, notes)
    return [tuple(json.loads(line).values()) for line in out.splitlines()], notes


def combinations(rows, strength):
    return {c for row in rows for c in itertools.combinations(enumerate(row), strength)}


def columns(count, kind):
    return ", ".join(f"c{i}" for i in range(count)) + f": {kind}\n"


def random_rule(chance, names):
    """A rule that reads the same in Python, and has too many cases to be listed."""
    total = " + ".join(f"{chance.choice([1, 1, 2, -1])} * {name}" for name in names)
    product = " * ".join(chance.sample(names, 3))
    a, b = chance.sample(names, 2)
    return chance.choice([
        f"{total} {chance.choice(['<', '<=', '==', '>=', '>', '!='])} {chance.randint(3, 12)}",
        f"{total} + {product} <= {chance.randint(6, 20)}",
        f"{a} == {b} or {total} == {chance.randint(3, 12)}",
    ])


class Search(unittest.TestCase):
    def test_arithmetic_over_all_columns_agrees_with_brute_force(self):
        names = [f"c{i}" for i in range(7)]
        for seed in range(6):
            chance = random.Random(seed)
            rules = [random_rule(chance, names) for _ in range(1 + seed % 2)]
            allows = eval(f"lambda {', '.join(names)}: ({') and ('.join(rules)})")
            valid = {row for row in itertools.product(range(5), repeat=7) if allows(*row)}
            source = columns(7, "int in 0..4") + "".join(f"require {rule}\n" for rule in rules)
            rows, _ = cover(source, "--effort=2")
            self.assertLessEqual(set(rows), valid, source)
            self.assertEqual(combinations(rows, 2), combinations(valid, 2), source)

    def test_every_strength_is_covered(self):
        valid = {row for row in itertools.product(range(3), repeat=7) if row[0] != row[6]}
        for strength in range(1, 7):
            source = columns(7, "int in 0..2") + "require c0 != c6"
            rows, _ = cover(source, f"--strength={strength}", "--effort=1")
            self.assertLessEqual(set(rows), valid)
            self.assertEqual(combinations(rows, strength), combinations(valid, strength))

    def test_known_optima_are_reached(self):
        # Kleitman and Spencer (1973) for Booleans; orthogonal arrays for the others.
        for count, kind, strength, least in [(35, "bool", 2, 8), (11, "bool", 3, 12),
                                             (5, "int in 1..4", 2, 16), (4, "int in 1..3", 3, 27)]:
            rows, _ = cover(columns(count, kind), f"--strength={strength}", "--effort=4")
            self.assertEqual(len(rows), least, (count, kind))

    def test_a_limit_on_a_count_costs_few_rows(self):
        # Each row has at most 6 of the 190 pairs of two options that are on.
        names = ", ".join(f"c{i}" for i in range(20))
        rows, _ = cover(columns(20, "bool") + f"require count({names}) <= 4", "--effort=4")
        self.assertLessEqual(len(rows), 40)

    def test_columns_with_more_than_64_levels_obey_rules(self):
        source = "a, b: optional int in 1..64  c: bool  require a == none or c or a == b"
        rows, notes = cover(source, "--effort=1")
        self.assertTrue(all(a is None or c or a == b for a, b, c in rows))
        self.assertEqual(len(combinations(rows, 2)), 65 * 65 + 2 * 65 * 2)
        self.assertNotIn("infeasible", notes)


if __name__ == "__main__":
    unittest.main()
