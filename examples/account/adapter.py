"""Lets `sonde run` test the program: inputs come as lines of JSON, and outputs go as such."""

import json
import sys

from account import Account, Declined


def answer(gate: str, **values: int) -> None:
    print(json.dumps({"gate": gate, "values": values}), flush=True)


account = Account()
for message in map(json.loads, sys.stdin):
    if message.get("reset"):
        account = Account()
        print(json.dumps(message), flush=True)
        continue
    try:
        balance = getattr(account, message["gate"])(**message["values"])
        if balance is not None:
            answer("accepted", balance=balance)
    except Declined:
        answer("declined")
