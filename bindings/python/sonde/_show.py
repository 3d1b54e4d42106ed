"""A term in short, in the notation of the .sonde language, for messages and reports."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ._values import number_text

if TYPE_CHECKING:
    from ._terms import Term

_DEPTH, _OPERANDS, _LENGTH = 7, 4, 200

# Each operator has a symbol, and a level that says how tightly it binds.
_INFIX = {
    "implies": ("implies", 1), "or": ("or", 2), "and": ("and", 3),
    "eq": ("==", 4), "ne": ("!=", 4), "lt": ("<", 4), "le": ("<=", 4), "gt": (">", 4),
    "ge": (">=", 4), "bvult": ("<", 4), "bvule": ("<=", 4), "bvugt": (">", 4), "bvuge": (">=", 4),
    "|": ("|", 5), "bvor": ("|", 5), "^": ("^", 6), "bvxor": ("^", 6),
    "&": ("&", 7), "bvand": ("&", 7),
    "<<": ("<<", 8), ">>": (">>", 8), "bvshl": ("<<", 8), "bvlshr": (">>", 8),
    "add": ("+", 9), "sub": ("-", 9), "concat": ("+", 9), "bvadd": ("+", 9), "bvsub": ("-", 9),
    "mul": ("*", 10), "div": ("/", 10), "int_div": ("div", 10), "mod": ("mod", 10),
    "bvmul": ("*", 10), "bvudiv": ("div", 10), "bvurem": ("mod", 10), "**": ("**", 11),
}
_GROUP_LEFT = (2, 3, 5, 6, 7, 8, 9, 10)


def show(term: Term) -> str:
    text = _show(term, _DEPTH, 0).replace("\n", "\\n")
    return text if len(text) <= _LENGTH else text[:_LENGTH] + "..."


def _show_leaf(term: Term) -> str:
    datum = term._data[0]
    if term._op == "bool":
        return str(datum).lower()
    return repr(datum.decode()) if term._op == "sized_string" else datum.decode() or "''"


def _show(term: Term | int, depth: int, outer_level: int) -> str:
    if isinstance(term, int):
        return number_text(term)
    if term._op == "integer":
        digits = number_text(term._operands[0])
        return digits if term._type.name == "int" else str(term._type.read_number(digits))
    if term._data and not term._operands and term._op != "plugin":
        return _show_leaf(term)
    if depth == 0:
        return "..."
    op, data = (term._data[0], term._data[1:]) if term._op == "named" else (term._op, term._data)
    if op == "plugin":
        op, data = data[0].name.decode(), ()
    elif op == "int_to_bv" and isinstance(term._operands[0], int):
        return number_text(term._operands[0])
    elif op in _INFIX and not (op == "concat" and term._type.width):
        symbol, level = _INFIX[op]
        left = _show(term._operands[0], depth - 1, level - (level in _GROUP_LEFT))
        text = f"{left} {symbol} {_show(term._operands[1], depth - 1, level)}"
        return text if level > outer_level else f"({text})"
    parts = [_show(operand, depth - 1, 0) for operand in term._operands[:_OPERANDS]]
    parts += ["..."] * (len(term._operands) > _OPERANDS)
    parts += [repr(datum.decode() if isinstance(datum, bytes) else datum) for datum in data]
    return f"{op}({', '.join(parts)})"
