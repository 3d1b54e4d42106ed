#!/usr/bin/env python3
"""Writes the library as one file, with its header.

The sources that the meson files list are joined, each header before its first use, and two things
change. All that sonde.h does not declare becomes static. A private name that an earlier file has
too gets its own file's name as a suffix; check_names.py sees to it that no other names clash.
"""

import argparse
import re
import shutil
from pathlib import Path

from check_layers import LAYERS
from check_names import NOT_CODE, blank, declarations

ROOT = Path(__file__).resolve().parents[1]
PUBLIC_HEADER = "sonde.h"
# For each choice of modules: the file, the lists of sources in the meson files, and its macros.
FORMS = {"all": ("sonde.c", "library_sources|full_sources", ""),
         "core": ("sonde-core.c", "library_sources|core_only_sources", "#define SONDE_CORE\n")}
CONDITIONS = {"base/bignum.c": "#ifdef SONDE_GMP", "base/no_bignum.c": "#ifndef SONDE_GMP"}
INCLUDE = re.compile(r'^#include "(.*)"\n', re.MULTILINE)
STRUCT = r"\b(?:struct|union) (?:\w+ )?\{(?:[^{}]|\{[^{}]*\})*\}"
# A static array cannot be declared without its size, so its definition must come before its uses.
UNSIZED_ARRAY = re.compile(r"^static .*\[\];\n", re.MULTILINE)

OPENING = """\
/* sonde {version} in one file, made from its sources by tools/amalgamate.py.
 *
 *     cc -O2 -c {name}               needs libc alone; a number past 63 bits gives "unknown"
 *     cc -O2 -DSONDE_GMP -c {name}   has numbers of any size; link with -lgmp
 *
 * The next line changes no number. It stops GCC's search for misleading indentation, which -Wall
 * starts and which is very slow in so long a file.
 */
#line 10
#ifndef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L
#endif
#if !defined NDEBUG && !defined SONDE_ASSERTIONS
#define NDEBUG
#endif
#define SONDE_VERSION "{version}"
{switches}
/* Fused multiply-adds would make sampled rows depend on the machine. */
#ifdef __clang__
#pragma STDC FP_CONTRACT OFF
#else
#pragma GCC optimize("fp-contract=off")
#endif

/* Some functions and tables serve only the command, or the modules that are left out. */
#pragma GCC diagnostic ignored "-Wunused-const-variable"
#pragma GCC diagnostic ignored "-Wunused-function"

#include "sonde.h"
"""


def listed_sources(lists: str) -> list[str]:
    """In the order of the layers."""
    paths = []
    for layer in LAYERS:
        for meson in sorted((ROOT / layer).rglob("meson.build")):
            for files in re.findall(rf"\b(?:{lists}) \+= files\(([^#]*?)\)$", meson.read_text(),
                                    re.MULTILINE):
                paths += [meson.parent / name for name in re.findall(r"'(.*?)'", files)]
    return [path.relative_to(ROOT).as_posix() for path in paths]


def made_static(text: str) -> str:
    starts = {d.start for d in declarations(text)
              if d.kind == "external" and not d.name.startswith("sonde_")}
    for start in sorted(starts, reverse=True):
        text = text[:start] + "static " + text[start:].removeprefix("extern ")
    text = re.sub(r"(?m)^(#define .*)\bextern ", r"\1static ", text)
    return UNSIZED_ARRAY.sub("", text)


def renamed(text: str, names: set[str], suffix: str) -> str:
    """Members keep their names. In the body of a struct, those are the words in lower case."""
    code = blank(r"(?:\.|->)\w+", blank(NOT_CODE, text))
    code = re.sub(STRUCT, lambda body: blank(r"\b[a-z]\w*", body[0]), code)
    return re.sub(r"\w+", lambda word: word[0] + suffix
                  if word[0] in names and code[word.start()] != " " else word[0], text)


def joined(path: str, written: set[str], private: set[str]) -> str:
    """A file, after those of its headers that are not yet written. Adds to both sets."""
    written.add(path)
    text = (ROOT / path).read_text(encoding="utf-8")
    headers = "".join(joined(name, written, private) for name in INCLUDE.findall(text)
                      if name.endswith(".h") and name not in written)
    if path.endswith(".c"):
        declared = list(declarations(text))
        own = {d.name for d in declared if d.kind in ("static", "enumerator")}
        text = renamed(text, own & private, "__" + re.sub(r"\W", "_", path))
        text += "".join(f"#undef {d.name}\n" for d in declared if d.kind == "macro")
        private |= own
    text = INCLUDE.sub(lambda m: "" if m[1].endswith(".h") else (ROOT / m[1]).read_text("utf-8"),
                       made_static(text))
    if path in CONDITIONS:
        text = f"{CONDITIONS[path]}\n{text}#endif\n"
    return f"{headers}\n/* {'=' * 30} {path} {'=' * 30} */\n\n{text}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the file and sonde.h go")
    parser.add_argument("--modules", choices=FORMS, default="all",
                        help="core writes sonde-core.c: the solver, the optimiser and the sampler")
    arguments = parser.parse_args()
    name, lists, switches = FORMS[arguments.modules]
    version = re.findall(r"^  version: '(.*)'", (ROOT / "meson.build").read_text(), re.MULTILINE)[0]
    written, private = {PUBLIC_HEADER}, set[str]()
    text = OPENING.format(name=name, version=version, switches=switches)
    text += "".join(joined(path, written, private) for path in listed_sources(lists))
    arguments.folder.mkdir(parents=True, exist_ok=True)
    (arguments.folder / name).write_text(text, encoding="utf-8")
    shutil.copyfile(ROOT / "include" / PUBLIC_HEADER, arguments.folder / PUBLIC_HEADER)


if __name__ == "__main__":
    main()
