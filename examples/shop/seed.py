"""Seeds a new SQLite database: python3 seed.py shop.db [CUSTOMERS]"""
import sqlite3
import sys
from pathlib import Path

from faker import Faker

import sonde

HERE = Path(__file__).parent
MOST_ORDERS = 4  # of one customer


def rules(name):
    return sonde.Solver((HERE / name).read_text(), seed=1)


def cents(amount):
    return int(100 * amount)


def add_customers(database, count):
    """Yields what each customer's orders must fit. Together they stay within the credit."""
    fake = Faker()
    fake.seed_instance(1)
    people = ({"name": fake.name(), "city": fake.city()} for _ in range(count))
    for row in rules("customer.sonde").fill(people, mode="even", unique_by="id"):
        database.execute("INSERT INTO customers VALUES (?, ?, ?, ?, ?, ?)",
                         (row["id"], row["name"], row["city"], row["tier"], cents(row["credit"]),
                          row["since"].isoformat()))
        yield {"customer": row["id"], "since": row["since"],
               "allowance": row["credit"] // MOST_ORDERS}


def add_orders(database, customers):
    for row in rules("order.sonde").fill(customers, count=(0, MOST_ORDERS), mode="even",
                                         unique_by="number"):
        order = database.execute("INSERT INTO orders VALUES (NULL, ?, ?, ?, ?)",
                                 (row["customer"], row["number"], row["placed"].isoformat(),
                                  cents(row["total"]))).lastrowid
        database.executemany("INSERT INTO lines VALUES (?, ?, ?, ?)",
                             [(order, line["sku"], line["quantity"], cents(line["price"]))
                              for line in row["lines"]])


def seed(path, count):
    database = sqlite3.connect(path)
    database.execute("PRAGMA foreign_keys = ON")
    database.executescript((HERE / "schema.sql").read_text())
    with database:
        add_orders(database, add_customers(database, count))
    database.close()


if __name__ == "__main__":
    seed(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 200)
