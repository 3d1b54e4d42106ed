#!/usr/bin/env python3
"""Prints formats/patterns/properties.def, the table of the Unicode properties in patterns.

    tools/unicode_properties.py > formats/patterns/properties.def
"""

import argparse
from collections import defaultdict
from pathlib import Path
from typing import Iterator

DEBIAN_DATA = Path("/usr/share/unicode")  # in the package unicode-data
END = 0x30000  # of the characters that a string can hold
LINE = 92

BINARY = """ASCII_Hex_Digit Alphabetic Bidi_Control Cased Dash Default_Ignorable_Code_Point
    Diacritic Emoji Emoji_Component Emoji_Modifier Emoji_Modifier_Base Emoji_Presentation
    Extended_Pictographic Hex_Digit ID_Continue ID_Start Ideographic Join_Control Lowercase Math
    Noncharacter_Code_Point Pattern_Syntax Pattern_White_Space Quotation_Mark Regional_Indicator
    Sentence_Terminal Terminal_Punctuation Unified_Ideograph Uppercase Variation_Selector
    White_Space XID_Continue XID_Start""".split()

OPENING = """\
/* Made by tools/unicode_properties.py from the Unicode Character Database {version}.
 * {copyright} For terms of use, see https://www.unicode.org/terms_of_use.html
 * The data is modified: only some properties are kept, up to U+2FFFF, and they are packed.
 *
 * PROPERTY(kind, names, members): the kind is g for a general category, s for a script, x for a
 * script with its extensions where those differ, and b for a binary property. A category also has
 * the names of its groups. The members are the distances between the characters at which membership
 * flips, in base 26: a distance's last digit is a small letter, and its others are capitals.
 */
"""

Sets = dict[str, set[int]]


def records(path: Path) -> Iterator[list[str]]:
    for line in path.read_text(encoding="utf-8").splitlines():
        if data := line.partition("#")[0].strip():
            yield [field.strip() for field in data.split(";")]


def members(*paths: Path) -> Sets:
    found: Sets = defaultdict(set)
    for path in paths:
        for span, values, *_ in records(path):
            ends = [int(end, 16) for end in span.split("..")]
            for value in values.split():
                found[value].update(range(ends[0], min(ends[-1] + 1, END)))
    return found


def packed(characters: set[int]) -> str:
    digits, before = [], 0
    for flip in sorted(characters ^ {c + 1 for c in characters}):
        rest, last = divmod(flip - before, 26)
        number = chr(ord("a") + last)
        while rest:
            rest, digit = divmod(rest, 26)
            number = chr(ord("A") + digit) + number
        digits.append(number)
        before = flip
    return "".join(digits)


def entry(kind: str, names: list[str], characters: set[int]) -> str:
    data = packed(characters)
    lines = "".join(f'\n    "{data[i:i + LINE]}"' for i in range(0, len(data), LINE))
    head = f'PROPERTY("{kind}", "{" ".join(dict.fromkeys(names))}",'
    return f'{head} "{data}")\n' if len(head + data) < LINE else f"{head}{lines})\n"


def aliases(folder: Path, of: str) -> dict[str, list[str]]:
    return {r[1]: r[1:] for r in records(folder / "PropertyValueAliases.txt") if r[0] == of}


def categories(folder: Path) -> Iterator[str]:
    names = aliases(folder, "gc")
    for short, found in sorted(members(folder / "extracted/DerivedGeneralCategory.txt").items()):
        cased = names["LC"] + ["L&"] if short in ("Lu", "Ll", "Lt") else []
        yield entry("g", names[short] + names[short[0]] + cased, found)


def scripts(folder: Path) -> Iterator[str]:
    own, extended = members(folder / "Scripts.txt"), members(folder / "ScriptExtensions.txt")
    shared = set().union(*extended.values())
    for short, names in aliases(folder, "sc").items():
        if found := own[names[1]]:
            yield entry("s", names, found)
            if (wider := found - shared | extended[short]) != found:
                yield entry("x", names, wider)


def binary_properties(folder: Path) -> Iterator[str]:
    files = ["PropList.txt", "DerivedCoreProperties.txt", "emoji/emoji-data.txt"]
    found = members(*(folder / name for name in files))
    names = {r[1]: r for r in records(folder / "PropertyAliases.txt")}
    for name in BINARY:
        yield entry("b", names[name], found[name])
    yield entry("b", ["ASCII"], set(range(128)))


def table(folder: Path) -> str:
    source, _, copyright = (folder / "Scripts.txt").read_text(encoding="utf-8").splitlines()[:3]
    version = source.removeprefix("# Scripts-").removesuffix(".txt")
    opening = OPENING.format(version=version, copyright=copyright.removeprefix("# "))
    return "".join([opening, *categories(folder), *scripts(folder), *binary_properties(folder)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=DEBIAN_DATA)
    print(table(parser.parse_args().folder), end="")
