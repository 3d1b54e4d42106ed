"""The program that account.sonde models. It has a planted fault: see docs/machines.md."""

DAILY_LIMIT = 500


class Declined(Exception):
    """The account will not pay this amount out."""


class Account:
    def __init__(self) -> None:
        self.balance = 0
        self.paid_today = 0

    def deposit(self, amount: int) -> int:
        self.balance += amount
        return self.balance

    def withdraw(self, amount: int) -> int:
        if amount > self.balance or self.paid_today + amount >= DAILY_LIMIT:
            raise Declined
        self.balance -= amount
        self.paid_today += amount
        return self.balance

    def midnight(self) -> None:
        self.paid_today = 0
