"""Judges replies on strings by the definitions of SMT-LIB, where Z3 4.8 lacks the operators.

A model is evaluated. An `unsat` is tested against all short strings of two letters, which finds
most wrong ones, though it proves none right.
"""

import itertools
import re
from functools import lru_cache
from typing import Any, Callable, Iterable

from scripts import Term

SHORT_STRINGS = ["".join(letters) for length in range(4)
                 for letters in itertools.product("ab", repeat=length)]
MOST_ASSIGNMENTS = 400
BINDING = re.compile(r'\((\w+) ("(?:[^"]|"")*"|true|false)\)')
ESCAPE = re.compile(r"\\u\{([0-9a-f]+)\}")

Language = Callable[[str], bool]


def concatenation(first: Language, second: Language) -> Language:
    return lambda s: any(first(s[:i]) and second(s[i:]) for i in range(len(s) + 1))


def star(body: Language) -> Language:
    @lru_cache(maxsize=None)
    def accepts(s: str) -> bool:
        return not s or any(body(s[:i]) and accepts(s[i:]) for i in range(1, len(s) + 1))
    return accepts


def first_match(s: str, language: Language, least: int) -> tuple[int, int] | None:
    """The leftmost, and then the shortest."""
    return next(((start, end) for start in range(len(s) + 1)
                 for end in range(start + least, len(s) + 1) if language(s[start:end])), None)


def replace_re(s: str, language: Language, new: str) -> str:
    match = first_match(s, language, 0)
    return s[:match[0]] + new + s[match[1]:] if match else s


def replace_re_all(s: str, language: Language, new: str) -> str:
    match = first_match(s, language, 1)
    return s[:match[0]] + new + replace_re_all(s[match[1]:], language, new) if match else s


MEANINGS: dict[str, Callable[..., Any]] = {
    "not": lambda p: not p,
    "and": lambda *ps: all(ps),
    "or": lambda *ps: any(ps),
    "=>": lambda p, q: not p or q,
    "xor": lambda p, q: p != q,
    "=": lambda x, y: x == y,
    "distinct": lambda *xs: len(set(xs)) == len(xs),
    "ite": lambda p, x, y: x if p else y,
    "<": lambda x, y: x < y,
    "str.len": len,
    "str.++": lambda *parts: "".join(parts),
    "str.contains": lambda s, part: part in s,
    "str.prefixof": lambda part, s: s.startswith(part),
    "str.suffixof": lambda part, s: s.endswith(part),
    "str.replace": lambda s, old, new: s.replace(old, new, 1),
    "str.replace_all": lambda s, old, new: s.replace(old, new) if old else s,
    "str.replace_re": replace_re,
    "str.replace_re_all": replace_re_all,
    "str.in_re": lambda s, language: language(s),
    "str.to_re": lambda word: lambda s: s == word,
    "re.++": concatenation,
    "re.*": star,
    "re.+": lambda body: concatenation(body, star(body)),
    "re.union": lambda x, y: lambda s: x(s) or y(s),
    "re.inter": lambda x, y: lambda s: x(s) and y(s),
    "re.comp": lambda x: lambda s: not x(s),
}


@lru_cache(maxsize=None)
def constant(text: str) -> Any:
    if text[0] == '"':
        return ESCAPE.sub(lambda found: chr(int(found[1], 16)), text[1:-1].replace('""', '"'))
    if text.startswith("(str.to_re"):
        return MEANINGS["str.to_re"](text.split('"')[1])
    if text.startswith("(re.range"):
        _, low, _, high, _ = text.split('"')
        return lambda s: len(s) == 1 and low <= s <= high
    return {"true": True, "false": False, "re.none": lambda s: False, "re.all": lambda s: True,
            "re.allchar": lambda s: len(s) == 1}[text]


def evaluate(term: Term, values: dict[str, Any]) -> Any:
    if term.args:
        return MEANINGS[term.head](*[evaluate(arg, values) for arg in term.args])
    return values[term.head] if term.head in values else constant(term.head)


def is_model(formulas: Iterable[Term], reply: str) -> bool:
    """`reply` is that to `get-value`."""
    values = {name: constant(text) for name, text in BINDING.findall(reply)}
    return all(evaluate(formula, values) for formula in formulas)


def has_short_model(formulas: list[Term], variables: list[str]) -> bool:
    strings = [name for name in variables if name[0] == "s"]
    flags = [name for name in variables if name[0] != "s"]
    choices = SHORT_STRINGS
    while len(choices) ** len(strings) > MOST_ASSIGNMENTS:
        choices = choices[:-1]
    for words in itertools.product(choices, repeat=len(strings)):
        for truths in itertools.product((False, True), repeat=len(flags)):
            values = dict(zip(strings + flags, words + truths))
            if all(evaluate(formula, values) for formula in formulas):
                return True
    return False
