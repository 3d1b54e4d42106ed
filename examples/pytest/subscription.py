"""The program under test: it checks the form that ../subscription.sonde describes."""

import re
from datetime import date
from decimal import Decimal

SEATS = {"free": range(1, 4), "team": range(1, 501), "site": range(100, 501)}


class Refused(Exception):
    """The form is not valid."""


def subscribe(plan: str, seats: int, price: Decimal, start: date, end: date, email: str) -> int:
    """Return the number of days that the subscription runs."""
    days = (end - start).days
    if seats not in SEATS[plan]:
        raise Refused("seats")
    if price != (0 if plan == "free" else seats * Decimal("12.50")) or price > 5000:
        raise Refused("price")
    if not 2024 <= start.year <= 2030 or start.isoweekday() > 5 or not 28 <= days <= 365:
        raise Refused("dates")
    if not re.fullmatch(r"[a-z]{3,10}@example\.(com|org)", email):
        raise Refused("email")
    return days
