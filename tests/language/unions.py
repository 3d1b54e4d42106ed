"""Random small unions. Python lists their values, and sonde must have just those."""
import itertools
import json
import os
import subprocess
import tempfile
import unittest
from decimal import Decimal
from pathlib import Path
from random import Random

SONDE = os.path.abspath(os.environ.get("SONDE", "build/sonde"))
SEEDS = range(int(os.environ.get("SONDE_TEST_SEEDS", "30")))
MOST_VALUES = 400

# A value is a pair of its kind and its contents, so that 1 is 1.0 but not true. An object is the
# set of its members that are not null.
NULL = ("null", None)


def numbers(*listed):
    return {("number", Decimal(n)) for n in listed}


def strings(*listed):
    return {("string", text) for text in listed}


SCALARS = {
    "bool": {("bool", False), ("bool", True)},
    "int in 1..2": numbers(1, 2), "int in 2..3": numbers(2, 3), "int in {0, 3}": numbers(0, 3),
    "decimal(1) in 1.9..2": numbers("1.9", 2), "enum { a, b }": strings("a", "b"),
    'enum { b, "1" }': strings("b", "1"), 'string in {"a", ""}': strings("a", ""),
    "string matches /[ab1]/": strings("a", "b", "1"),
    "string matches /2|true/": strings("2", "true"),
    "date in 2026-01-01..2026-01-02": strings("2026-01-01", "2026-01-02"),
}


def random_type(random, records, depth):
    """Its text and its values. It adds the records that it needs."""
    shape = random.choice(("scalar", "scalar", "list", "record", "record", "union")[:depth * 6 + 1])
    if shape == "scalar":
        return random.choice(list(SCALARS.items()))
    if shape == "union":
        return random_union(random, records, depth - 1)
    if shape == "list":
        text, items = random_type(random, records, depth - 1)
        least = random.randrange(2)
        return (f"(list({least}..1) of {text})",
                {("list", (item,)) for item in items} | ({("list", ())} if least == 0 else set()))
    members, choices = [], []
    for name in random.sample("pq", random.randint(1, 2)):
        text, values = random_type(random, records, depth - 1)
        colon = random.choice((":", ":", "?:", ": optional"))
        members.append(f"{name}{colon} {text}")
        choices.append([(name, value) for value in values | ({NULL} if colon != ":" else set())])
    records.append(f"record R{len(records)} {{ {', '.join(members)} }}")
    return f"R{len(records) - 1}", {
        ("object", frozenset(pair for pair in pairs if pair[1] != NULL))
        for pairs in itertools.product(*choices)}


def random_union(random, records, depth):
    cases = [random_type(random, records, depth) for _ in range(random.randint(2, 3))]
    return f"({' | '.join(text for text, _ in cases)})", set().union(*(own for _, own in cases))


def value_of(given):
    if isinstance(given, dict):
        return "object", frozenset((key, value_of(item)) for key, item in given.items()
                                   if item is not None)
    if isinstance(given, list):
        return "list", tuple(map(value_of, given))
    return {bool: "bool", str: "string"}.get(type(given), "number"), given


def values_in(lines):
    return [value_of(json.loads(line, parse_float=Decimal).get("x")) for line in lines.splitlines()]


class Unions(unittest.TestCase):
    def check_one(self, folder, expected):
        def sonde(command, *flags, rows=None):
            if rows is not None:
                Path(folder, "rows").write_bytes(rows.encode())
            done = subprocess.run([SONDE, command, "x.sonde", *flags], cwd=folder, timeout=60,
                                  capture_output=True)
            self.assertIn(done.returncode, (0, 1), done.stderr)
            return done.stdout.decode()

        self.assertCountEqual(values_in(sonde("enumerate")), expected)
        self.assertEqual(int(sonde("enumerate", "--count")), len(expected))
        invalid = values_in(sonde("invalid"))
        self.assertFalse(expected.intersection(invalid))
        for name in "jsonl", "csv":
            self.assertEqual(sonde("check", "rows", rows=sonde("enumerate", "--format", name)), "")
            if invalid:
                printed = sonde("invalid", "--format", name)
                self.assertEqual(values_in(sonde("check", "rows", rows=printed)), invalid)

    def test_each_value_is_one_row_and_keeps_its_verdict_when_it_is_read(self):
        for seed in SEEDS:
            records = []
            text, expected = random_union(Random(seed), records, 2)
            source = "\n".join([*records, f"x: {text}"])
            if len(expected) > MOST_VALUES:
                continue
            with self.subTest(source), tempfile.TemporaryDirectory() as folder:
                Path(folder, "x.sonde").write_text(source)
                self.check_one(folder, expected)


if __name__ == "__main__":
    unittest.main()
