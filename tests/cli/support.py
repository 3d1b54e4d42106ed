"""Runs the command under test."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SONDE = os.path.abspath(os.environ.get("SONDE", ROOT / "build" / "sonde"))
SUM = "x: int in 0..10\ny: int in 0..10\nrequire x + y == 10\n"


def run(*arguments, stdin="", program=SONDE, **options):
    data = stdin if isinstance(stdin, bytes) else stdin.encode()
    done = subprocess.run(
        [program, *arguments], input=data, capture_output=True, timeout=120, **options
    )
    return done.returncode, done.stdout.decode(), done.stderr.decode()


def pigeons(holes):
    """A script with no solution that takes a long time."""
    names = [[f"p{i}_{j}" for j in range(holes)] for i in range(holes + 1)]
    lines = [f"(declare-const {name} Bool)" for row in names for name in row]
    lines += [f"(assert (or {' '.join(row)}))" for row in names]
    lines += [
        f"(assert (not (and {a[j]} {b[j]})))"
        for j in range(holes)
        for i, a in enumerate(names)
        for b in names[:i]
    ]
    return "\n".join(lines)
