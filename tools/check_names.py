#!/usr/bin/env python3
"""Checks that a name means one thing in the whole source.

What a header declares is declared nowhere else, and no two files define a type of the same name.
So all that two files may share is the name of a private function, variable or constant.

Declarations are read from the text, without preprocessing. That is enough for this project's plain
C, and needs no compiler.
"""

import re
import sys
from collections import defaultdict
from pathlib import Path
from typing import Iterator, NamedTuple

from check_layers import LAYERS

NOT_CODE = r"""/\*(?s:.*?)\*/|//.*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
DIRECTIVE = r"(?m)^#(?:\\\n|.)*"
TABLE = r'(?m)^(?:#define(?:\\\n|[^\\\n]|\\.)*\n)+#include ".*\.def"'
# The rest see the code with the insides of its brackets blanked out.
ATTRIBUTE = r"\b(?:[A-Z_]+|__attribute__|_Static_assert)\( *\)"
STATEMENT = r"\w[^;]*?(?:;|\)\s*\{ *\})"
TAG = r"\b(?:struct|union|enum) (\w+) \{"
DECLARATOR = r"(\w+)\s*(?:\( *\)|\[ *\])*\s*(?:=[^,;]*)?(?:[,;]|(?<=\))\s*\{)"


class Declaration(NamedTuple):
    name: str  # that of a struct, union or enum is written as `tag NAME`
    kind: str  # "macro", "enumerator", "type", "static" or "external"
    start: int  # in the text


def blank(pattern: str, text: str) -> str:
    """Puts spaces in the place of each match, so that positions stay as they are."""
    return re.sub(pattern, lambda match: " " * len(match[0]), text)


def outermost(code: str) -> str:
    """Blanks out what is inside brackets."""
    pieces, depth = [], 0
    for piece in re.split(r"([][(){}])", code):
        depth -= piece in (")", "]", "}")
        pieces.append(piece if depth == 0 else " " * len(piece))
        depth += piece in ("(", "[", "{")
    return "".join(pieces)


def declarations(text: str) -> Iterator[Declaration]:
    """Those at file scope, but for macros that only serve to expand a table."""
    code = blank(NOT_CODE, blank(TABLE, text))
    for macro in re.finditer(r"(?m)^#define (\w+)", code):
        if f"#undef {macro[1]}\n" not in code:
            yield Declaration(macro[1], "macro", macro.start())
    code = blank(r"(?ms)^#ifdef __cplusplus.*?^#endif", code)
    code = re.sub(r"\(\*(\w+)\)", r"  \1 ", blank(DIRECTIVE, code))  # a pointer to a function
    for statement in re.finditer(STATEMENT, blank(ATTRIBUTE, outermost(code))):
        words, (start, end) = statement[0].split(), statement.span()
        for tag in re.findall(TAG, statement[0]):
            yield Declaration(f"tag {tag}", "type", start)
        if words[-1] != "}":  # a function's enumerators are its own
            for body in re.findall(r"\benum (?:\w+ )?\{([^}]*)\}", code[start:end]):
                for name in re.findall(r"(?:^|,)\s*(\w+)", outermost(body)):
                    yield Declaration(name, "enumerator", start)
        kind = "type" if "typedef" in words else "static" if "static" in words else "external"
        if not re.fullmatch(r"struct \w+;", statement[0]):
            for name in re.findall(DECLARATOR, statement[0]):
                yield Declaration(name, kind, start)


def faults(root: Path) -> list[str]:
    files: dict[str, set[str]] = defaultdict(set)
    must_be_unique = set()
    for path in (path for layer in LAYERS for path in (root / layer).rglob("*.[ch]")):
        for name, kind, _ in declarations(path.read_text(encoding="utf-8")):
            if path.suffix == ".c" and kind == "external":
                continue  # it defines what a header declares
            files[name].add(path.relative_to(root).as_posix())
            if path.suffix == ".h" or kind == "type":
                must_be_unique.add(name)
    return [f"{name} is declared in {', '.join(sorted(files[name]))}"
            for name in sorted(must_be_unique) if len(files[name]) > 1]


def main() -> int:
    found = faults(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[1])
    for fault in found:
        print(fault, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
