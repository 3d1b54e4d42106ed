"""Runs every data command on the two examples, and judges the rows without the solver."""

import csv
import io
import json
import os
import re
import subprocess
import unittest
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


def sonde(*arguments, given=None):
    return subprocess.run([os.environ["SONDE"], *map(str, arguments)], input=given,
                          capture_output=True, timeout=200)


def failing(**rules):
    return {name for name, holds in rules.items() if not holds}


def is_price(amount):
    return isinstance(amount, Decimal) and amount.as_tuple().exponent == -2


def judge_subscription(row):
    plan, seats, price = row["plan"], row["seats"], row["price"]
    start, end = date.fromisoformat(row["start"]), date.fromisoformat(row["end"])
    assert plan in ("free", "team", "site") and isinstance(seats, int) and is_price(price)
    return failing(
        seats=1 <= seats <= 500,
        price=0 <= price <= 5000,
        start=2024 <= start.year <= 2030,
        email=re.fullmatch(r"[a-z]{3,10}@example\.(com|org)", row["email"]),
        free_is_small=plan != "free" or seats <= 3,
        site_is_large=plan != "site" or seats >= 100,
        priced=price == (0 if plan == "free" else seats * Decimal("12.50")),
        term=28 <= (end - start).days <= 365,
        weekday_start=start.isoweekday() <= 5,
    )


def judge_order(row):
    lines, stock, placed = row["lines"], row["stock"], datetime.fromisoformat(row["placed"])
    assert set(stock) <= {"north", "south", "west"} and isinstance(row["express"], bool)
    assert is_price(row["total"]) and all(is_price(line["price"]) for line in lines)
    return failing(
        lines=1 <= len(lines) <= 5,
        stock=1 <= len(stock) <= 3,
        placed=placed.year == 2026,
        one_line_per_sku=len({line["sku"] for line in lines}) == len(lines),
        total_adds_up=row["total"] == sum(line["quantity"] * line["price"] for line in lines),
        credit_limit=row["total"] <= 2000,
        north_can_ship=sum(line["quantity"] for line in lines) <= stock.get("north", -10**30),
        express_by_noon=not row["express"] or placed.hour < 12,
        **{
            "lines[].sku": all(re.fullmatch("[A-Z]{3}-[0-9]{4}", line["sku"]) for line in lines),
            "lines[].quantity": all(1 <= line["quantity"] <= 20 for line in lines),
            "lines[].price": all(Decimal("0.01") <= line["price"] <= 500 for line in lines),
            "stock[]": all(0 <= count <= 40 for count in stock.values()),
        },
    )


JUDGES = {"subscription.sonde": judge_subscription, "order.sonde": judge_order}


def parse(output):
    return [json.loads(line, parse_float=Decimal) for line in output.splitlines()]


class Examples(unittest.TestCase):
    def output(self, command, example, *flags):
        done = sonde(command, EXAMPLES / example, *flags)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def test_rows_of_every_command_are_valid(self):
        commands = [("solve",), ("min",), ("max",), ("boundary",), ("enumerate", "-n", 50),
                    ("sample", "-n", 1000, "--seed", 1),
                    ("sample", "-n", 300, "--seed", 1, "--mode", "uniform")]
        for example, judge in JUDGES.items():
            for command, *flags in commands:
                with self.subTest(example=example, command=command, flags=flags):
                    rows = parse(self.output(command, example, *flags))
                    self.assertGreaterEqual(len(rows), flags[1] if flags else 1)
                    for row in rows:
                        self.assertEqual(judge(row), set(), row)

    def test_an_invalid_row_breaks_only_what_it_names_and_check_agrees(self):
        for example, judge in JUDGES.items():
            output = self.output("invalid", example)
            checked = sonde("check", EXAMPLES / example, "-", given=output)
            self.assertEqual(checked.returncode, 1)
            self.assertEqual(len(parse(checked.stdout)), len(parse(output)))
            self.assertGreater(len(parse(output)), 10)
            for row, report in zip(parse(output), parse(checked.stdout)):
                self.assertEqual(judge(row), {row["sonde"]["breaks"]}, row)
                self.assertEqual(report["sonde"]["breaks"], [row["sonde"]["breaks"]])

    def test_bounds_follow_from_the_rules(self):
        rows = parse(self.output("bounds", "subscription.sonde"))
        bounds = {row["name"]: (row["min"], row["max"]) for row in rows}
        self.assertEqual(bounds["seats"], (1, 400))
        self.assertEqual(bounds["end"], ("2024-01-29", "2031-12-31"))

    def test_max_takes_strings_by_length_and_then_by_character(self):
        self.assertEqual(parse(self.output("max", "subscription.sonde"))[0]["email"],
                         "zzzzzzzzzz@example.org")

    def test_usually_sets_the_share(self):
        rows = parse(self.output("sample", "order.sonde", "-n", 2000, "--seed", 2))
        self.assertAlmostEqual(sum(row["express"] for row in rows) / len(rows), 0.2, delta=0.04)

    def test_every_format_reads_back_as_the_same_rows(self):
        for example in JUDGES:
            flags = ("-n", 40, "--seed", 3)
            expected = parse(self.output("sample", example, *flags))
            for style in (("--format", "csv"), ("--format", "csv-excel"), ("--numbers", "string")):
                output = self.output("sample", example, *flags, *style)
                checked = sonde("check", EXAMPLES / example, "-", "--all", given=output)
                self.assertEqual(checked.returncode, 0, checked.stderr)
                rows = parse(checked.stdout)
                for row in rows:
                    del row["sonde"]
                self.assertEqual(rows, expected)

    def test_csv_is_what_another_reader_expects(self):
        flags = ("sample", "order.sonde", "-n", 20, "--seed", 4)
        table = csv.DictReader(io.StringIO(self.output(*flags, "--format", "csv").decode()))
        self.assertEqual([json.loads(row["lines"], parse_float=Decimal) for row in table],
                         [row["lines"] for row in parse(self.output(*flags))])


if __name__ == "__main__":
    unittest.main()
