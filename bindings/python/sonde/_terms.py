"""Terms are immutable trees that belong to no solver. Types are checked as they are built."""

from __future__ import annotations

import typing
from datetime import date, datetime, time, timedelta
from decimal import Decimal as HostDecimal
from fractions import Fraction
from typing import Iterable, NoReturn, Union

from ._show import show
from ._values import (BOOL, DATE, DAY, EPOCH, HOST_PLACES, INT, REAL, STRING, Type, bits_type,
                      encode, number_text, seconds_in, seconds_in_text, timed_type)

Operand = Union["Term", bool, int, float, Fraction, HostDecimal, str, date, time, timedelta]

_CLOCKS = ("time", "datetime")
_MOMENTS = ("date", *_CLOCKS)


class Term:
    """An expression. `_op` names a builder of sonde.h, which takes `_operands` and then `_data`.

    An integer operand needs no term of its own, which saves a fifth of a small solve. For the `_op`
    "named", `_data` is the name of an operator and its indices.
    """

    __slots__ = ("_op", "_type", "_operands", "_data")

    def __init__(self, op: str, of: Type, operands: tuple[Term | int, ...],
                 data: tuple[typing.Any, ...] = ()) -> None:
        self._op = op
        self._type = of
        self._operands = operands
        self._data = data

    def __bool__(self) -> NoReturn:
        raise TypeError("a term has no truth value yet: use & | ~ for and, or, not, with "
                        "comparisons in parentheses; between for a < x < b; one_of for in; and "
                        "sonde.If for if")

    # With a hash, `x in {1, 2}` would quietly be False.
    __hash__ = None  # type: ignore[assignment]

    def __repr__(self) -> str:
        return show(self)

    # ---- Comparisons ----

    def __eq__(self, other: Operand) -> Term:  # type: ignore[override]
        return _Node("eq", BOOL, _sides(self, other, False))

    def __ne__(self, other: Operand) -> Term:  # type: ignore[override]
        return _Node("ne", BOOL, _sides(self, other, False))

    def __lt__(self, other: Operand) -> Term:
        return _order("lt", self, other)

    def __le__(self, other: Operand) -> Term:
        return _order("le", self, other)

    def __gt__(self, other: Operand) -> Term:
        return _order("gt", self, other)

    def __ge__(self, other: Operand) -> Term:
        return _order("ge", self, other)

    def between(self, low: Operand, high: Operand) -> Term:
        """Both ends are included."""
        return (self >= low) & (self <= high)

    def one_of(self, values: Iterable[Operand]) -> Term:
        if isinstance(values, range) and values.step == 1:
            if self._type.width:
                return self.between(values[0], values[-1]) if values else Any(())
            return _of(INT, self).between(values.start, values.stop - 1)
        return Any(self == value for value in values)

    # ---- Logic, and the same on the bits of an int or a bit-vector ----

    def __invert__(self) -> Term:
        if _has_bits(self):
            return _named("bvnot" if self._type.width else "~", self._type, (self,))
        return _Node("not", BOOL, (formula(self),))

    def __and__(self, other: Term | int) -> Term:
        return _connect(("and", "&", "bvand"), self, other)

    def __or__(self, other: Term | int) -> Term:
        return _connect(("or", "|", "bvor"), self, other)

    def __xor__(self, other: Term | int) -> Term:
        return _connect(("ne", "^", "bvxor"), self, other)

    __rand__, __ror__, __rxor__ = __and__, __or__, __xor__

    def implies(self, other: Term | bool) -> Term:
        return _Node("implies", BOOL, (formula(self), formula(other)))

    # ---- Arithmetic ----

    def __neg__(self) -> Term:
        if self._type.width:
            return _named("bvneg", self._type, (self,))
        return _arithmetic("neg", self)

    def __pos__(self) -> Term:
        return self if self._type.width else _number(self)

    def __abs__(self) -> Term:
        return _arithmetic("abs", self)

    def __add__(self, other: Operand) -> Term:
        return _add(self, other)

    def __radd__(self, other: Operand) -> Term:
        if isinstance(other, timedelta) or self._type.width:
            return _add(self, other)
        return _add(_lift(other), self)

    def __sub__(self, other: Operand) -> Term:
        return _subtract(self, other)

    def __rsub__(self, other: Operand) -> Term:
        return _subtract(_beside(self, other), self)

    def __mul__(self, other: Operand) -> Term:
        return _binary("mul", self, other)

    __rmul__ = __mul__

    def __truediv__(self, other: Operand) -> Term:
        if self._type.width or isinstance(other, Term) and other._type.width:
            raise TypeError("a bit-vector has no exact quotient: write // or signed_div")
        return _Node("div", REAL, (_number(self), _number(_divisor(other))))

    def __rtruediv__(self, other: Operand) -> Term:
        return _lift(other) / self

    def __floordiv__(self, other: Term | int) -> Term:
        return _floored("int_div", self, other)

    def __rfloordiv__(self, other: int) -> Term:
        return _floored("int_div", other, self)

    def __mod__(self, other: Term | int) -> Term:
        return _floored("mod", self, other)

    def __rmod__(self, other: int) -> Term:
        return _floored("mod", other, self)

    def __pow__(self, exponent: Term | int) -> Term:
        if isinstance(exponent, Term):
            return _on_ints("**", self, exponent)
        if not isinstance(exponent, int) or exponent < 0:
            raise TypeError(f"expected an int that is not negative as exponent, found {exponent!r}")
        if exponent < 2:
            return _number(self) if exponent else _lift(1)
        half = self ** (exponent // 2)
        return half * half * self if exponent % 2 else half * half

    def __rpow__(self, base: int) -> Term:
        return _on_ints("**", base, self)

    # ---- Bits ----

    def __lshift__(self, distance: Term | int) -> Term:
        return _move_bits(("<<", "bvshl"), self, distance)

    def __rlshift__(self, other: int) -> Term:
        return _beside(self, other) << self

    def __rshift__(self, distance: Term | int) -> Term:
        """A bit-vector is filled with zeros."""
        return _move_bits((">>", "bvlshr"), self, distance)

    def __rrshift__(self, other: int) -> Term:
        return _beside(self, other) >> self

    def popcount(self) -> Term:
        """The number of ones, as an int."""
        return _named("popcount", INT, (self.to_int() if self._type.width else _of(INT, self),))

    def wrap(self, width: int) -> Term:
        """The low bits of an int, as an int that is not negative."""
        return _on_ints("wrap", self, _index(width))

    def to_bits(self, width: int) -> Term:
        """The low bits of an int, as a bit-vector."""
        return _named("int_to_bv", bits_type(width), (_of(INT, self),), width)

    # ---- Bit-vectors. The operators above take them for unsigned. ----

    @property
    def width(self) -> int:
        """0 unless it is a bit-vector."""
        return self._type.width

    def to_int(self, *, signed: bool = False) -> Term:
        return _named("sbv_to_int" if signed else "ubv_to_int", INT, (_bits(self),))

    def signed_lt(self, other: Term | int) -> Term:
        return _on_bits("bvslt", self, other, BOOL)

    def signed_le(self, other: Term | int) -> Term:
        return _on_bits("bvsle", self, other, BOOL)

    def signed_gt(self, other: Term | int) -> Term:
        return _on_bits("bvsgt", self, other, BOOL)

    def signed_ge(self, other: Term | int) -> Term:
        return _on_bits("bvsge", self, other, BOOL)

    def signed_div(self, other: Term | int) -> Term:
        """Rounds towards zero, as in C."""
        return _on_bits("bvsdiv", self, other)

    def signed_rem(self, other: Term | int) -> Term:
        """Has the sign of the dividend, as in C."""
        return _on_bits("bvsrem", self, other)

    def signed_mod(self, other: Term | int) -> Term:
        """Has the sign of the divisor, as in Python."""
        return _on_bits("bvsmod", self, other)

    def signed_shift_right(self, distance: Term | int) -> Term:
        return _on_bits("bvashr", self, _unsigned(distance))

    def add_overflows(self, other: Term | int, *, signed: bool = False) -> Term:
        return _overflows("add", self, other, signed)

    def sub_overflows(self, other: Term | int, *, signed: bool = False) -> Term:
        return _overflows("sub", self, other, signed)

    def mul_overflows(self, other: Term | int, *, signed: bool = False) -> Term:
        return _overflows("mul", self, other, signed)

    def extract(self, high: int, low: int) -> Term:
        """Both ends are included, and bit 0 is the least significant."""
        if not _index(low) <= _index(high) < _bits(self).width:
            raise ValueError(f"expected the highest and then the lowest bit to take, from "
                             f"{self.width - 1} down to 0, found {high} and {low}")
        return _named("extract", bits_type(high - low + 1), (self,), high, low)

    def bit(self, index: int) -> Term:
        """The condition that this bit is set."""
        return self.extract(index, index) == 1

    def concat(self, low: Term) -> Term:
        return _named("concat", bits_type(_bits(self).width + _bits(low).width), (self, low))

    def zero_extend(self, added: int) -> Term:
        return _named("zero_extend", bits_type(_bits(self).width + _index(added)), (self,), added)

    def sign_extend(self, added: int) -> Term:
        return _named("sign_extend", bits_type(_bits(self).width + _index(added)), (self,), added)

    def rotate_left(self, places: int) -> Term:
        return _named("rotate_left", self._type, (self,), _index(places) % _bits(self).width)

    def rotate_right(self, places: int) -> Term:
        return _named("rotate_right", self._type, (self,), _index(places) % _bits(self).width)

    # ---- Strings ----

    def length(self) -> Term:
        return _Node("length", INT, (_of(STRING, self),))

    def contains(self, part: Term | str) -> Term:
        return _Node("contains", BOOL, (_of(STRING, self), _of(STRING, part)))

    def starts_with(self, part: Term | str) -> Term:
        return _Node("starts_with", BOOL, (_of(STRING, self), _of(STRING, part)))

    def ends_with(self, part: Term | str) -> Term:
        return _Node("ends_with", BOOL, (_of(STRING, self), _of(STRING, part)))

    def matches(self, pattern: str) -> Term:
        """The whole string matches a pattern of the .sonde language."""
        return _Node("matches", BOOL, (_of(STRING, self),), (encode(pattern),))


class _Node(Term):
    """Any other term. If Variable derived from it, Python would turn `x + 1 < y` around."""

    __slots__ = ()


class Variable(Term):
    """Two variables of one name are the same variable."""

    __slots__ = ("name",)

    def __init__(self, name: str, of: Type) -> None:
        self._op, self._type, self._operands, self._data = "variable", of, (), (encode(name),)
        self.name = name


# ---- Operands ----

def _integer(n: int, of: Type = INT) -> Term:
    return _Node("integer", of, (n,))


def _units(seconds: Fraction, of: Type, shown: object) -> int:
    units: Fraction = seconds * 10 ** of.places
    if units.denominator != 1:
        wanted = f"at most {of.places} places of a second" if of.places else "whole seconds"
        raise ValueError(f"expected {wanted}, found {shown}")
    return units.numerator


def _in_finest(terms: tuple[Term, ...]) -> tuple[Term, ...]:
    """Give times or datetimes the most places that one of them has."""
    if terms[0]._type.name not in _CLOCKS:
        return terms
    of = max((term._type for term in terms), key=lambda own: own.places)
    return tuple(term if term._type.places == of.places
                 else _Node("mul", of, (term, 10 ** (of.places - term._type.places)))
                 for term in terms)


def _lift(value: object) -> Term:
    if isinstance(value, Term):
        return value
    if isinstance(value, bool):
        return _Node("bool", BOOL, (), (value,))
    if isinstance(value, int):
        return _integer(int(value))
    if isinstance(value, str):
        characters = value.encode()
        return _Node("sized_string", STRING, (), (characters, len(characters)))
    if isinstance(value, (datetime, time)):
        of = timed_type("time" if isinstance(value, time) else "datetime",
                        HOST_PLACES if value.microsecond else 0)
        return _integer(_units(seconds_in(value), of, value), of)
    if isinstance(value, date):
        return _integer((value - EPOCH.date()).days, DATE)
    digits = number_text(value)
    return _Node("number", INT if digits.lstrip("-").isdigit() else REAL, (), (digits.encode(),))


def _mismatch(expected: str, found: Term) -> TypeError:
    hint = "; put comparisons in parentheses beside & and |" if expected == "bool" else ""
    return TypeError(f"expected {expected}, found {found!r} of type {found._type.text}{hint}")


def _of(expected: Type, value: object) -> Term:
    term = value if isinstance(value, Term) else _lift(value)
    if term._type.name != expected.name:
        raise _mismatch(expected.name, term)
    return term


def formula(value: object) -> Term:
    return value if isinstance(value, Term) and value._type.name == "bool" else _of(BOOL, value)


def _number(value: object) -> Term:
    term = _lift(value)
    if term._type.family != "number":
        raise _mismatch("a number", term)
    return term


def ordered(value: object) -> Term:
    term = _lift(value)
    if term._type.name in ("bool", "string"):
        raise _mismatch("a number, date, time or label", term)
    return term


def _beside(model: Term, value: object) -> Term:
    """Beside a bit-vector, an int is one of the same width."""
    if model._type.width and type(value) is int:
        return BitsConstant(value, model._type.width)
    return _lift(value)


def _like(model: Term, value: object) -> Term:
    of = model._type
    if of.labels and isinstance(value, str):
        if value not in of.labels:
            raise ValueError(f"expected one of {', '.join(of.labels)}, found {value!r}")
        return _integer(of.labels.index(value), of)
    if of.name in _CLOCKS and isinstance(value, str):
        return _integer(_units(seconds_in_text(of.name, value), of, value), of)
    if isinstance(value, (datetime, time)) and _lift(value)._type.name == of.name:
        return _integer(_units(seconds_in(value), of, value), of)
    term = _beside(model, value)
    if term._type.family != of.family:
        raise _mismatch(f"a value like {model!r} of type {of.text}", term)
    return term


def _sides(a: Term, b: object, needs_order: bool) -> tuple[Term, Term | int]:
    if type(b) is int and a._type.family == "number":
        return a, b
    left, right = _in_finest((ordered(a) if needs_order else a, _like(a, b)))
    return left, right


def _alike(values: Iterable[object]) -> tuple[Term, ...]:
    given = list(values)
    if not given:
        return ()
    model = _lift(next((value for value in given if isinstance(value, Term)), given[0]))
    return _in_finest(tuple(_like(model, value) for value in given))


def _widest(numbers: tuple[Term, ...]) -> Type:
    return INT if all(term._type.name == "int" for term in numbers) else REAL


def _divisor(value: object) -> object:
    if not isinstance(value, Term) and value == 0:
        raise ZeroDivisionError("division of a term by zero")
    return value


# ---- Operators that go by their names ----

def _named(name: str, of: Type, operands: tuple[Term | int, ...], *indices: int) -> Term:
    return _Node("named", of, operands, (name, *indices))


def _has_bits(term: Term) -> bool:
    return term._type.name in ("int", "bits")


def _bits(value: object) -> Term:
    term = _lift(value)
    if not term._type.width:
        raise _mismatch("a bit-vector", term)
    return term


def _index(n: int) -> int:
    if type(n) is not int or n < 0:
        raise ValueError(f"expected an int that is not negative, found {n!r}")
    return n


def _unsigned(value: object) -> object:
    if type(value) is int and value < 0:
        raise ValueError(f"expected an unsigned number, found {value}: only the methods for signed "
                         "bit-vectors, such as signed_lt, take it for negative")
    return value


def _on_bits(name: str, a: Term, b: object, result: Type | None = None) -> Term:
    return _named(name, result or a._type, (_bits(a), _like(a, b)))


def _on_ints(name: str, a: object, b: object) -> Term:
    return _named(name, INT, (_of(INT, a), _of(INT, b)))


def _overflows(op: str, a: Term, b: object, signed: bool) -> Term:
    return _on_bits(f"bv{'s' if signed else 'u'}{op}o", a, b if signed else _unsigned(b), BOOL)


# ---- Operators that depend on the types ----

def _order(op: str, a: Term, b: object) -> Term:
    if a._type.width:
        return _on_bits("bvu" + op, a, _unsigned(b), BOOL)
    return _Node(op, BOOL, _sides(a, b, True))


def _connect(names: tuple[str, str, str], a: Term, b: object) -> Term:
    """The names are for conditions, ints and bit-vectors."""
    if not _has_bits(a) or _lift(b)._type.name == "bool":
        return _Node(names[0], BOOL, (formula(a), formula(b)))
    return _on_bits(names[2], a, b) if a._type.width else _on_ints(names[1], a, b)


def _move_bits(names: tuple[str, str], a: Term, distance: object) -> Term:
    if type(distance) is int and distance < 0:
        raise ValueError("negative shift count")
    if not a._type.width:
        return _on_ints(names[0], a, distance)
    return _on_bits(names[1], a, min(distance, a.width) if type(distance) is int else distance)


def _arithmetic(op: str, *values: object) -> Term:
    numbers = tuple(map(_number, values))
    return _Node(op, _widest(numbers), numbers)


def _binary(op: str, a: Term, other: object) -> Term:
    if a._type is INT and (type(other) is int or isinstance(other, Term) and other._type is INT):
        return _Node(op, INT, (a, other))
    if a._type.width:
        return _on_bits("bv" + op, a, other)
    return _arithmetic(op, a, other)


def _shift(op: str, moment: Term, span: object) -> Term:
    of = moment._type
    if isinstance(span, timedelta):
        units = Fraction(seconds_in(span) * 10 ** of.places,
                         seconds_in(DAY) if of.name == "date" else 1)
        if units.denominator != 1:
            raise ValueError(f"a {of.text} cannot move by {span}")
        return _Node(op, of, (moment, _integer(units.numerator)))
    amount = _of(INT, span)
    return _Node(op, of, (moment, amount * 10 ** of.places if of.places else amount))


def _add(a: Term, other: object) -> Term:
    if a._type.name in _MOMENTS:
        return _shift("add", a, other)
    if a._type.name == "string":
        return _Node("concat", STRING, (a, _of(STRING, other)))
    b = other if type(other) is int else _lift(other)
    if isinstance(b, Term) and b._type.name in _MOMENTS:
        return _shift("add", b, a)
    return _binary("add", a, b)


def _subtract(a: Term, other: object) -> Term:
    if a._type.name not in _MOMENTS:
        return _binary("sub", a, other)
    if not isinstance(other, timedelta) and _lift(other)._type.name == a._type.name:
        both = _in_finest((a, _lift(other)))
        units, places = _Node("sub", INT, both), both[0]._type.places
        return _arithmetic("div", units, 10 ** places) if places else units
    return _shift("sub", a, other)


def _floored(op: str, dividend: object, divisor: object) -> Term:
    """Python rounds a quotient down, and sonde so that the remainder is not negative."""
    for model in dividend, divisor:
        if isinstance(model, Term) and model._type.width:
            return _on_bits("bvurem" if op == "mod" else "bvudiv",
                            _beside(model, _unsigned(dividend)), _unsigned(_divisor(divisor)))
    a, b = _of(INT, dividend), _of(INT, _divisor(divisor))
    by_positive = _Node(op, INT, (a, b))
    mirrored: Term = _Node(op, INT, (-a, -b))
    by_negative = -mirrored if op == "mod" else mirrored
    if isinstance(divisor, int):
        return by_positive if divisor > 0 else by_negative
    return If(b < 0, by_negative, by_positive)


# ---- Functions ----

def Bool(name: str) -> Variable:
    return Variable(name, BOOL)


def Int(name: str) -> Variable:
    return Variable(name, INT)


def Real(name: str) -> Variable:
    return Variable(name, REAL)


def String(name: str) -> Variable:
    return Variable(name, STRING)


def Bits(name: str, width: int) -> Variable:
    """A bit-vector. In a row it is an int that is not negative."""
    return Variable(name, bits_type(width))


def BitsConstant(n: int, width: int) -> Term:
    """A negative number is in two's complement."""
    of = bits_type(width)
    if type(n) is not int or not -(1 << width - 1) <= n < 1 << width:
        raise ValueError(f"expected an int that fits into {of.text}, found {n!r}")
    return _named("int_to_bv", of, (n,), width)


def Decimal(name: str, places: int) -> Variable:
    return Variable(name, Type({"type": "decimal", "places": places}))


def Date(name: str) -> Variable:
    return Variable(name, DATE)


def Time(name: str, places: int = 0) -> Variable:
    return Variable(name, timed_type("time", places))


def DateTime(name: str, places: int = 0) -> Variable:
    return Variable(name, timed_type("datetime", places))


def Enum(name: str, labels: Iterable[str]) -> Variable:
    """The labels are ordered as listed."""
    if isinstance(labels, str):
        raise TypeError("expected a list of labels, found one str")
    labels = [encode(label).decode() for label in labels]
    return Variable(name, Type({"type": "enum", "labels": tuple(labels)}))


def All(formulas: Iterable[Term | bool]) -> Term:
    return _Node("all", BOOL, tuple(map(formula, formulas)))


def Any(formulas: Iterable[Term | bool]) -> Term:
    return _Node("any", BOOL, tuple(map(formula, formulas)))


def Sum(numbers: Iterable[Operand]) -> Term:
    return _arithmetic("sum", *numbers)


def Distinct(values: Iterable[Operand]) -> Term:
    return _Node("distinct", BOOL, _alike(values))


def If(condition: Term | bool, then: Operand, otherwise: Operand) -> Term:
    branches = _alike((then, otherwise))
    of = branches[0]._type
    return _Node("ite", _widest(branches) if of.family == "number" else of,
                 (formula(condition), *branches))
