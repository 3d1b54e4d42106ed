"""The data commands obey the sampling set of a DIMACS file."""

import collections
import itertools
import json
import random
import unittest

from support import run

# x1 = false leaves the other variables 1 extension, and x1 = true leaves them 8.
LOPSIDED = "p cnf 4 3\nc ind 1 0\n1 2 0\n1 3 0\n1 4 0\n"


def rows(*arguments: str) -> list[dict]:
    status, out, err = run(*arguments)
    assert (status, err) == (0, ""), err
    return [json.loads(line) for line in out.splitlines()]


class SamplingSets(unittest.TestCase):
    def test_counts_are_projected(self) -> None:
        for formula, count in [
            ("p cnf 3 1\nc ind 1 0\n1 2 3 0\n", 2),
            ("c p show 1 0\r\nc\tp show 3 1\r\np cnf 3 1\r\n1 2 3 0\r\n", 4),
            ("p cnf 3 1\r1 2 3 0\rc ind 2 0", 2),
            ("p cnf 3 1\nc p show 0\n1 2 3 0\n", 1),
            ("c ind is short for independent\nc index 1\np cnf 3 1\n1 2 3 0\n", 7),
        ]:
            self.assertEqual(rows("enumerate", "--count", "-e", formula), [count], formula)

    def test_vars_overrides_the_set(self) -> None:
        self.assertEqual(rows("enumerate", "--count", "--vars", "x2,x3", "-e", LOPSIDED), [4])

    def test_a_variable_outside_the_header_is_refused(self) -> None:
        status, _, err = run("sample", "-e", "p cnf 2 0\r\nc ind 1 3 0\r\n")
        self.assertEqual(status, 2)
        self.assertRegex(err, "2:9.*sampling set")

    def test_a_checked_row_needs_an_extension_or_brings_its_own(self) -> None:
        formula = "p cnf 2 2\nc ind 1 0\n1 2 0\n1 -2 0\n"
        for given, status in [
            ('{"x1":true}\n', 0),
            ('{"x1":false}\n', 1),
            ("x1\ntrue\n", 0),
            ("x1\nfalse\n", 1),
        ]:
            self.assertEqual(run("check", "-e", formula, "-", stdin=given)[0], status, given)
        for x2, status in [("true", 0), ("false", 1)]:
            given = f"x1,x2\nfalse,{x2}\n"
            self.assertEqual(run("check", "-e", LOPSIDED, "-", stdin=given)[0], status, given)

    def test_uniform_rows_do_not_count_extensions(self) -> None:
        draw = random.Random(1)
        for _ in range(30):
            clauses = [
                [v * draw.choice((1, -1)) for v in draw.sample(range(1, 9), draw.choice((2, 3)))]
                for _ in range(7)
            ]
            expected = {
                values[:3]
                for values in itertools.product((False, True), repeat=8)
                if all(any(values[abs(v) - 1] == (v > 0) for v in c) for c in clauses)
            }
            formula = "p cnf 8 7\nc ind 1 2 3 0\n"
            formula += "".join(" ".join(map(str, c)) + " 0\n" for c in clauses)
            count = str(400 * len(expected))
            drawn = rows("sample", "--mode", "uniform", "--seed", "1", "-n", count, "-e", formula)
            seen = collections.Counter(tuple(row.values()) for row in drawn)
            self.assertEqual(set(seen), expected, formula)
            self.assertTrue(all(310 < n < 490 for n in seen.values()), (formula, seen))

    def test_a_projection_that_is_too_large_is_reported(self) -> None:
        # The parity of x1 to x20 takes 2^19 cubes, and x41 is free if x1 holds.
        clauses = ["20 -40 0", "-20 40 0", "21 0", "1 21 41 0", "1 -21 41 0"]
        for i in range(1, 20):
            a, b = 20 + i, 21 + i
            clauses += [f"-{i} -{a} -{b} 0", f"{i} {a} -{b} 0", f"{i} -{a} {b} 0"]
            clauses += [f"-{i} {a} {b} 0"]
        shown = " ".join(map(str, range(1, 21)))
        formula = f"p cnf 41 {len(clauses)}\nc ind {shown} 0\n" + "\n".join(clauses)
        status, _, err = run("sample", "--mode", "uniform", "--seed", "1", "-e", formula)
        self.assertEqual(status, 0)
        self.assertIn("far from uniform over the sampling set", err)


if __name__ == "__main__":
    unittest.main()
