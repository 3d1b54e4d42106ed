"""Tests pricing.py with one tool, and prints a line of JSON for each bug and seed.

Usage: shrinking_worker.py sonde|hypothesis SEEDS EXAMPLES
"""
import json
import sys
from datetime import date
from decimal import Decimal
from pathlib import Path

from pricing import BUGS, price

FIRST_DAY, LAST_DAY = date(2024, 1, 1), date(2026, 12, 31)
TIERS = ["guest", "member", "gold"]
COUNTRIES = ["DE", "FR", "GB", "US", "CH"]
DELIVERIES = ["standard", "express", "pickup"]
CATEGORIES = ["book", "food", "clothing", "electronics"]
KINDS = ["percent", "fixed"]


def size(order):
    """The lines and coupons; then the bits of each input's distance from its least value."""
    coupon = order["coupon"]
    distances = [TIERS.index(order["tier"]), COUNTRIES.index(order["country"]), order["points"],
                 DELIVERIES.index(order["delivery"]), (order["day"] - FIRST_DAY).days]
    for line in order["lines"]:
        distances += [CATEGORIES.index(line["category"]), line["quantity"] - 1,
                      int(line["price"] * 100) - 1, line["grams"] - 1]
    if coupon:
        distances += [KINDS.index(coupon["kind"]), coupon["amount"] - 1,
                      (coupon["expires"] - FIRST_DAY).days]
    return len(order["lines"]) + bool(coupon), sum(n.bit_length() for n in distances)


def with_sonde(test, seed, examples):
    import sonde
    rules = Path(__file__).with_name("pricing.sonde")
    sonde.given(rules, count=examples, seed=seed)(lambda row: test(row))()


def with_hypothesis(test, seed, examples):
    import hypothesis
    from hypothesis import strategies as st

    days = st.dates(FIRST_DAY, LAST_DAY)
    # With `st.builds(dict, ...)`, Hypothesis deletes more lines, but tends to find bugs later.
    lines = st.fixed_dictionaries({
        "category": st.sampled_from(CATEGORIES),
        "quantity": st.integers(1, 99),
        "price": st.decimals(Decimal("0.01"), 2000, places=2),
        "grams": st.integers(1, 30000)})

    @st.composite
    def coupons(draw):
        kind = draw(st.sampled_from(KINDS))
        amount = draw(st.integers(1, 50 if kind == "percent" else 100))
        return {"kind": kind, "amount": amount, "expires": draw(days)}

    @st.composite
    def orders(draw):
        tier, country = draw(st.sampled_from(TIERS)), draw(st.sampled_from(COUNTRIES))
        order = {"tier": tier, "country": country,
                 "delivery": draw(st.sampled_from(DELIVERIES[:3 if country == "DE" else 2])),
                 "day": draw(days), "lines": draw(st.lists(lines, min_size=1, max_size=8)),
                 "coupon": draw(st.none() | coupons())}
        subtotal = sum(line["quantity"] * line["price"] for line in order["lines"])
        most = 0 if tier == "guest" else min(10000, int(subtotal * 100))
        return {**order, "points": draw(st.integers(0, most)), "subtotal": subtotal}

    @hypothesis.seed(seed)
    @hypothesis.settings(max_examples=examples, database=None, deadline=None,
                         report_multiple_bugs=False, phases=["generate", "shrink"],
                         suppress_health_check=list(hypothesis.HealthCheck))
    @hypothesis.given(orders())
    def run(order):
        test(order)

    run()


def trial(tool, bug, seed, examples):
    found = {"bug": bug, "seed": seed, "calls": 0, "first": None}

    def test(order):
        found["calls"] += 1
        if price(order, bug) != price(order):
            found.update(first=found["first"] or found["calls"], size=size(order), order=order)
            raise AssertionError(bug)

    try:
        tool(test, seed, examples)
    except AssertionError:
        pass
    return found


if __name__ == "__main__":
    chosen = {"sonde": with_sonde, "hypothesis": with_hypothesis}[sys.argv[1]]
    for each_seed in range(1, int(sys.argv[2]) + 1):
        for each_bug in BUGS:
            result = trial(chosen, each_bug, each_seed, int(sys.argv[3]))
            print(json.dumps(result, default=str), flush=True)
