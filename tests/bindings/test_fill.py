"""`fill` and `unique_by` in Python."""
import datetime
import itertools
import tempfile
import unittest
import uuid
from decimal import Decimal
from pathlib import Path

import sonde

RULES = "id: int in 1..50  day: date  credit, total: decimal(2) in 0..900  require total <= credit"


class Fill(unittest.TestCase):
    def test_values_keep_their_types_and_other_columns_their_objects(self):
        own, day = uuid.uuid4(), datetime.date(2026, 2, 28)
        row, = sonde.Solver(RULES).fill([{"own": own, "day": day, "credit": 9.99}])
        self.assertIs(row["own"], own)
        self.assertEqual((row["day"], row["credit"]), (day, Decimal("9.99")))
        self.assertEqual(list(row), ["own", "id", "day", "credit", "total"])

    def test_rows_are_read_only_as_they_are_needed(self):
        numbers = itertools.count()
        found = sonde.Solver(RULES).fill(({"n": n} for n in numbers), count=2)
        self.assertEqual([row["n"] for row in itertools.islice(found, 5)], [0, 0, 1, 1, 2])
        self.assertEqual(next(numbers), 3)

    def test_a_command_takes_its_rows_as_dicts_or_from_a_path(self):
        rows = list(sonde.Solver(RULES).sample(count=3))
        self.assertTrue(sonde.run("check", RULES, rows).passed)
        self.assertFalse(sonde.Solver(RULES).run("check", [{**rows[0], "id": 0}]).passed)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "rows.csv")
            path.write_text("n\r\n7\r\n", encoding="utf-16")
            self.assertTrue(sonde.run("check", "n: int in 7..8", path).passed)
        self.assertRaisesRegex(TypeError, "found int$", sonde.run, "check", RULES, [1])

    def test_the_name_of_a_file_in_place_of_a_text_gets_a_hint(self):
        self.assertRaisesRegex(sonde.InputError, "pass Path", sonde.Solver, "rules/pay.sonde")

    def test_a_row_that_fails_raises_after_the_others(self):
        found = sonde.Solver(RULES).fill([{"id": 0}, {"id": 1}], ["id"])
        self.assertEqual(next(found), {"id": 1})
        self.assertRaisesRegex(sonde.Incomplete, "row 1 .*id = 0 conflicts with id", next, found)

    def test_an_exception_of_the_callers_rows_is_passed_on(self):
        found = sonde.Solver(RULES).fill({"id": 1 // n} for n in (1, 0))
        self.assertEqual(next(found)["id"], 1)
        self.assertRaises(ZeroDivisionError, next, found)

    def test_a_flat_list_is_one_key_and_a_nested_one_is_several(self):
        solver = sonde.Solver("a, b: int in 1..4")
        self.assertEqual(len(list(solver.sample(unique_by=["a", solver["b"]]))), 16)
        with self.assertWarnsRegex(RuntimeWarning, "has run out after 4 rows"):
            self.assertEqual(len(list(solver.sample(count=9, unique_by=[["a"], ["b"]]))), 4)


if __name__ == "__main__":
    unittest.main()
