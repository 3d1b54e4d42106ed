"""The recipe that seeds a database, judged by SQLite."""
import sqlite3
import subprocess
import sys
import tempfile
import unittest
from contextlib import closing
from pathlib import Path

SEED = Path(__file__).resolve().parents[2] / "examples/shop/seed.py"

FAULTS = {
    "broken foreign keys": "PRAGMA foreign_key_check",
    "orders whose lines do not add up": """SELECT id FROM orders WHERE total IS NOT
        (SELECT sum(quantity * price) FROM lines WHERE order_id = orders.id)""",
    "customers past their credit": """SELECT id FROM customers WHERE credit <
        (SELECT sum(total) FROM orders WHERE customer = customers.id)""",
    "orders before joining": """SELECT number FROM orders JOIN customers ON customer = customers.id
        WHERE placed < since""",
}


class Shop(unittest.TestCase):
    def test_the_database_is_sound_and_varied(self):
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run([sys.executable, SEED, f"{folder}/shop.db", "100"], check=True)
            with closing(sqlite3.connect(f"{folder}/shop.db")) as database:
                for fault, question in FAULTS.items():
                    self.assertEqual(database.execute(question).fetchall(), [], fault)
                customers, names, tiers = database.execute(
                    "SELECT count(*), count(DISTINCT name), count(DISTINCT tier) FROM customers"
                ).fetchone()
                totals, = database.execute("SELECT count(DISTINCT total) FROM orders").fetchone()
                sizes = database.execute("SELECT DISTINCT count(*) FROM lines GROUP BY order_id")
                self.assertEqual(sorted(sizes), [(n,) for n in range(1, 6)])
        self.assertEqual((customers, tiers), (100, 3))
        self.assertGreater(names, 90)
        self.assertGreater(totals, 140)


if __name__ == "__main__":
    unittest.main()
