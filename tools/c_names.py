"""The names that a C file declares and mentions, read from its tokens without preprocessing.

That is enough for this project's plain declarations, and needs no tool where a package is built.
A misreading gives a single file that does not compile, which the package tests would show.
"""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

TOKEN = re.compile(
    r"""/\*.*?\*/ | //[^\n]* | \#include[^\n]* | "(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])*'
    | (?P<directive> ^\#(?:\\\n|[^\n])* )
    | (?P<code> \.?\d[\w.]* | \w+ | -> | \.\.\. | \S )""",
    re.VERBOSE | re.DOTALL | re.MULTILINE)
TAG_WORDS = ("struct", "union", "enum")


class Token(NamedTuple):
    text: str
    start: int
    end: int


@dataclass
class Outline:
    declared: set[str] = field(default_factory=set)  # at file scope, tags and macros included
    macros: set[str] = field(default_factory=set)
    mentions: list[Token] = field(default_factory=list)  # names, but not those of members
    # The first token and the name of each declaration that is neither static nor a type.
    external: list[tuple[Token, str]] = field(default_factory=list)
    exported: set[str] = field(default_factory=set)  # those names
    used: set[str] = field(default_factory=set)  # in bodies, initialisers and macros


@dataclass
class Block:
    kind: str  # "file", "struct", "union", "enum", or "code" for a body or an initialiser
    in_code: bool = False
    depth: int = 0  # of parentheses and brackets


def is_name(text: str) -> bool:
    return text.isidentifier() and not text.startswith("_")


def read_directive(found: Outline, text: str, start: int, end: int) -> None:
    words = [Token(m[0], *m.span()) for m in TOKEN.finditer(text, start + 1, end) if m["code"]]
    if words[0].text == "define":
        found.macros.add(words[1].text)
    for before, word in zip(words, words[1:]):
        if is_name(word.text) and before.text not in (".", "->"):
            found.mentions.append(word)
            found.used.add(word.text)


def is_declarator(block: Block, before: list[str], after: list[str]) -> bool:
    if before == ["(", "*"] and after[0] == ")":
        return block.depth == 1
    if block.depth > 0:
        return False
    if after[0] == "(":
        return block.kind == "file" and after[1] != "*"
    return after[0] in (";", ",", "[", "=", ":")


def read_code(found: Outline, tokens: list[Token]) -> None:
    words = ["", "", *(token.text for token in tokens), "", ""]
    blocks = [Block("file")]
    first, is_initialiser = 0, False  # of the declaration at file scope
    for i, token in enumerate(tokens):
        block, before, after = blocks[-1], words[i:i + 2], words[i + 3:i + 5]
        if token.text == "{":
            kind = next((word for word in before if word in TAG_WORDS), "code")
            blocks.append(Block(kind, block.in_code or kind == "code"))
        elif token.text == "}":
            if blocks.pop().kind == "code" and len(blocks) == 1 and not is_initialiser:
                first = i + 1
        elif token.text in ("(", "[", ")", "]"):
            block.depth += 1 if token.text in "([" else -1
            if block.kind == "file" and block.depth == 0 and tokens[first].text.isupper():
                first = i + 1  # a macro that stands for a definition
        elif block.kind == "file" and token.text in ("=", ";"):
            is_initialiser = token.text == "="
            first = first if is_initialiser else i + 1
        elif is_name(token.text) and before[1] not in (".", "->"):
            if block.kind in ("struct", "union") and is_declarator(block, before, after):
                continue
            found.mentions.append(token)
            if block.in_code or is_initialiser:
                found.used.add(token.text)
            elif before[1] in TAG_WORDS:
                found.declared.add(token.text)
            elif block.kind == "enum" and block.depth == 0 and before[1] in ("{", ","):
                found.declared.add(token.text)
            elif block.kind == "file" and is_declarator(block, before, after):
                found.declared.add(token.text)
                specifiers = set(words[first + 2:i + 2])
                if not token.text.isupper() and not specifiers & {"static", "typedef"}:
                    found.external.append((tokens[first], token.text))


def outline(text: str) -> Outline:
    found = Outline()
    tokens = []
    for match in TOKEN.finditer(text):
        if match["directive"]:
            read_directive(found, text, *match.span())
        elif match["code"]:
            tokens.append(Token(match[0], *match.span()))
    read_code(found, tokens)
    found.declared |= found.macros
    found.exported = {name for _, name in found.external}
    return found
