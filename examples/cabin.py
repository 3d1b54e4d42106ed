"""Validates the bookings of cabin.sonde, with one slip: it counts a child twice."""

import json
import sys

for line in sys.stdin:
    row = json.loads(line)
    adults, children = row["adults"], row["children"]
    accepted = 1 <= adults <= 9 and 0 <= children <= 9 and adults + 2 * children <= 12
    print(json.dumps({"accepted": accepted}), flush=True)
