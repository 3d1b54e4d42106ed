#!/usr/bin/env python3
"""Writes the library as one file, sonde.c, with its header.

The sources are joined, each header before its first use, and three things change. A name that two
files each have for themselves gets the second file's name as a suffix. All that sonde.h does not
declare becomes static. Files that no public function needs are left out.
"""

import argparse
import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from c_names import Outline, outline

ROOT = Path(__file__).resolve().parents[1]
LAYERS = "base terms analysis sat theories smt opt sampler query mbt formats script api".split()
PUBLIC_HEADER = "sonde.h"
CONDITIONS = {"base/bignum.c": "#ifdef SONDE_GMP", "base/no_bignum.c": "#ifndef SONDE_GMP"}
INCLUDE = re.compile(r'^#include "(.*)"\n', re.MULTILINE)
# A static array cannot be declared without its size, so its definition must come before its uses.
UNSIZED_ARRAY = re.compile(r"^static .*\[\];\n", re.MULTILINE)

OPENING = """\
/* sonde {version} in one file, made from its sources by tools/amalgamate.py.
 *
 *     cc -O2 -c sonde.c               needs libc alone; a number past 63 bits gives "unknown"
 *     cc -O2 -DSONDE_GMP -c sonde.c   has numbers of any size; link with -lgmp
 */
#ifndef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L
#endif
#if !defined NDEBUG && !defined SONDE_ASSERTIONS
#define NDEBUG
#endif
#define SONDE_VERSION "{version}"

/* Fused multiply-adds would make sampled rows depend on the machine. */
#ifdef __clang__
#pragma STDC FP_CONTRACT OFF
#else
#pragma GCC optimize("fp-contract=off")
#endif

/* Some functions and tables serve only the command. */
#pragma GCC diagnostic ignored "-Wunused-const-variable"
#pragma GCC diagnostic ignored "-Wunused-function"

#include "sonde.h"
"""


@dataclass
class Source:
    path: str
    text: str
    outline: Outline
    headers: list["Source"]  # all that it includes, each after those that it needs
    spellings: dict[str, str] = field(default_factory=dict)  # of the names that it introduces

    def visible(self) -> dict[str, str]:
        return {name: spelling for source in [*self.headers, self]
                for name, spelling in source.spellings.items()}


def load(path: str, loaded: dict[str, Source]) -> Source:
    if path not in loaded:
        text = (ROOT / path).read_text(encoding="utf-8")
        headers: dict[str, Source] = {}
        for name in INCLUDE.findall(text):
            if name.endswith(".h") and name != PUBLIC_HEADER:
                header = load(name, loaded)
                headers.update((h.path, h) for h in [*header.headers, header])
        loaded[path] = Source(path, text, outline(text), list(headers.values()))
    return loaded[path]


def needed_sources() -> list[Source]:
    """Those of api/ and all that they lead to, in the order of the layers."""
    loaded: dict[str, Source] = {}
    files = [load(path.relative_to(ROOT).as_posix(), loaded)
             for layer in LAYERS for path in sorted((ROOT / layer).rglob("*.c"))]
    needed: dict[str, Source] = {}
    used: set[str] = set()
    added = [f for f in files if f.path.startswith("api/")]
    while added:
        for file in added:
            needed.update((s.path, s) for s in [*file.headers, file])
            used = used.union(*(s.outline.used for s in [*file.headers, file]))
        added = [f for f in files if f.path not in needed and f.outline.exported & used]
    return [source for source in loaded.values() if source.path in needed]


def choose_spellings(sources: list[Source]) -> None:
    taken: set[str] = set()
    for source in sources:
        suffix = re.sub(r"\W", "_", source.path)
        inherited = source.visible()
        for name in sorted(source.outline.declared - inherited.keys()):
            source.spellings[name] = f"{name}__{suffix}" if name in taken else name
            taken.add(name)


def rewritten(source: Source) -> str:
    spellings = source.visible()
    edits = [(t.start, t.end, spellings[t.text]) for t in source.outline.mentions
             if spellings.get(t.text, t.text) != t.text]
    for first, name in source.outline.external:
        if not name.startswith("sonde_"):
            end = first.end + 1 if first.text == "extern" else first.start
            edits.append((first.start, end, "static "))
    pieces, position = [], 0
    for start, end, replacement in sorted(edits):
        pieces += [source.text[position:start], replacement]
        position = end
    text = UNSIZED_ARRAY.sub("", "".join(pieces) + source.text[position:])

    text = INCLUDE.sub(lambda m: "" if m[1].endswith(".h") else (ROOT / m[1]).read_text("utf-8"),
                       text)
    if source.path.endswith(".c"):
        text += "".join(f"#undef {spellings[name]}\n" for name in sorted(source.outline.macros))
    if source.path in CONDITIONS:
        text = f"{CONDITIONS[source.path]}\n{text}#endif\n"
    return f"\n/* {'=' * 30} {source.path} {'=' * 30} */\n\n{text}"


def project_version() -> str:
    return re.findall(r"^  version: '(.*)'", (ROOT / "meson.build").read_text(), re.MULTILINE)[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where sonde.c and sonde.h go")
    folder = parser.parse_args().folder
    sources = needed_sources()
    choose_spellings(sources)
    folder.mkdir(parents=True, exist_ok=True)
    text = OPENING.format(version=project_version()) + "".join(map(rewritten, sources))
    (folder / "sonde.c").write_text(text, encoding="utf-8")
    shutil.copyfile(ROOT / "include" / PUBLIC_HEADER, folder / PUBLIC_HEADER)


if __name__ == "__main__":
    main()
