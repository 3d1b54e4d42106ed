#!/usr/bin/env python3
"""Writes the standard module as the bytes of a C array, without its comments.

ISO C does not promise a string literal of that length.
"""

import argparse
import sys
import textwrap
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[1] / "formats" / "sonde"


def embedded(module: str) -> str:
    lines = [line.strip() for line in module.splitlines()]
    kept = "".join(line + "\n" for line in lines if line and not line.startswith("#"))
    numbers = textwrap.fill(", ".join(map(str, kept.encode("ascii") + b"\0")), width=100)
    return f"/* Made from standard.sonde by tools/embed_standard.py. */\n{numbers}\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="only fail if it is out of date")
    text = embedded((FOLDER / "standard.sonde").read_text(encoding="utf-8"))
    target = FOLDER / "standard.def"
    if not parser.parse_args().check:
        target.write_text(text, encoding="utf-8")
    elif target.read_text(encoding="utf-8") != text:
        sys.exit("standard.def is out of date: run tools/embed_standard.py")


if __name__ == "__main__":
    main()
