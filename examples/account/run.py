"""Sends the inputs of a suite to the program, and prints a log for `sonde simulate` to judge."""

import json
import sys

from account import Account, Declined


def log(test: int, gate: str, values: dict[str, int]) -> None:
    print(json.dumps({"test": test, "gate": gate, "values": values}))


def send(account: Account, test: int, gate: str, values: dict[str, int]) -> None:
    log(test, gate, values)
    try:
        balance = getattr(account, gate)(**values)
    except Declined:
        log(test, "declined", {})
        return
    if balance is not None:
        log(test, "accepted", {"balance": balance})


def main() -> None:
    for line in sys.stdin:
        test = json.loads(line)
        account = Account()
        for step in test["steps"]:
            if step["direction"] == "input":
                send(account, test["test"], step["gate"], step["values"])


if __name__ == "__main__":
    main()
