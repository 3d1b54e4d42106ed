#!/usr/bin/env python3
"""Checks that each folder includes only itself and the folders before it, but for BANS."""

import re
import sys
from pathlib import Path

LAYERS = """include base terms checkers analysis sat theories smt opt sampler query mbt formats
    instances script tune commands api cli""".split()
BANS = {
    "formats": "sat theories smt opt sampler query".split(),  # it solves nothing
    "tune": LAYERS[2:LAYERS.index("tune")],  # it knows nothing of what it runs
    "cli": "analysis sat theories smt opt sampler query mbt".split(),  # it decides nothing
}
# The builders of bit-vectors rewrite, so their assertions call a checker.
EXCEPTIONS = {"terms/build_bits.c": "checkers/formulas/formulas.h"}
INCLUDE = re.compile(r'\s*#\s*include\s*"([^"]+)"')


def faults(root: Path) -> list[str]:
    found = []
    for rank, layer in enumerate(LAYERS):
        allowed = set(LAYERS[: rank + 1]) - set(BANS.get(layer, []))
        for path in sorted((root / layer).rglob("*")):
            if path.suffix not in (".c", ".h", ".def"):
                continue
            name = path.relative_to(root).as_posix()
            for number, line in enumerate(path.read_text().splitlines(), 1):
                match = INCLUDE.match(line)
                if not match or match[1] in ("sonde.h", EXCEPTIONS.get(name)):
                    continue
                if match[1].split("/")[0] not in allowed or ".." in match[1]:
                    found.append(f"{name}:{number}: {layer}/ may not include {match[1]}")
    return found


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent
    found = faults(root)
    for fault in found:
        print(fault, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
