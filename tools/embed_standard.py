#!/usr/bin/env python3
"""Writes the standard module as a C string, without its comments."""

import argparse
import re
import sys
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[1] / "formats" / "sonde"


def embedded(module: str) -> str:
    lines = [line.strip() for line in module.splitlines()]
    # A question mark is escaped after another, since C would read a trigraph.
    quoted = ['"' + re.sub(r'[\\"]|(?<=\?)\?', r"\\\g<0>", line) + '\\n"\n'
              for line in lines if line and not line.startswith("#")]
    return "/* Made from standard.sonde by tools/embed_standard.py. */\n" + "".join(quoted)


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
