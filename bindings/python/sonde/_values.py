"""Types, and values on their way between Python and sonde's texts."""

from __future__ import annotations

import json
import numbers
import re
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import Any, Callable, Mapping, Sequence

Row = dict[str, Any]
Reader = Callable[[Any], Any]

MAX_WIDTH = 65536
EPOCH = datetime(1970, 1, 1)
SECOND, DAY = timedelta(seconds=1), timedelta(days=1)
MICROSECOND, HOST_PLACES = timedelta(microseconds=1), 6

# ---- Numbers. Python limits the digits of `int` and `str`, so long ones go through Decimal. ----

_ALWAYS_ALLOWED_DIGITS = 640


def _read_integer(digits: str) -> int:
    return int(digits) if len(digits) < _ALWAYS_ALLOWED_DIGITS else int(Decimal(digits))


def read_fraction(value: int | Decimal | str) -> Fraction:
    if not isinstance(value, str):
        return Fraction(*value.as_integer_ratio())
    top, _, bottom = value.partition("/")
    return Fraction(_read_integer(top), _read_integer(bottom)) if bottom else Fraction(Decimal(top))


def number_text(value: Any) -> str:
    """Write a number as "12", "0.5" or "1/3". Only an integer has neither point nor slash."""
    if isinstance(value, numbers.Integral):
        return f"{Decimal(int(value)):f}"
    if isinstance(value, numbers.Rational):
        return f"{number_text(value.numerator)}/{number_text(value.denominator)}"
    if not isinstance(value, (float, Decimal)):
        raise TypeError(f"expected a number, found {value!r}")
    exact = Decimal(value)
    if not exact.is_finite():
        raise ValueError(f"expected a finite number, found {value}")
    if isinstance(value, float) and exact != Decimal(float.__repr__(value)):
        raise ValueError(f"the float {value} is not exactly that number: "
                         f"write decimal.Decimal('{value}') or a Fraction")
    digits = f"{exact:f}"
    return digits if "." in digits else digits + ".0"


# ---- Times ----

def _require_no_zone(value: datetime | time) -> None:
    if value.tzinfo is not None:
        raise ValueError(f"expected no time zone, found {value}")


def seconds_in(value: datetime | time | timedelta) -> Fraction:
    """Count from the start of 1970, or from midnight."""
    if not isinstance(value, timedelta):
        _require_no_zone(value)
        value = (value if isinstance(value, datetime) else datetime.combine(EPOCH, value)) - EPOCH
    return Fraction(value // MICROSECOND, 10 ** HOST_PLACES)


def _parse_moment(name: str, text: str) -> tuple[datetime | time, Fraction]:
    """Return the whole seconds and the fraction, which may be finer than Python's types."""
    whole, _, digits = text.partition(".")
    fraction = Fraction(f"0.{digits or 0}")
    if name == "time":
        return time.fromisoformat(whole), fraction
    return datetime.fromisoformat(whole), fraction


def seconds_in_text(name: str, text: str) -> Fraction:
    whole, fraction = _parse_moment(name, text)
    return seconds_in(whole) + fraction


def _read_moment(name: str, text: str) -> datetime | time:
    whole, fraction = _parse_moment(name, text)
    return whole.replace(microsecond=int(fraction * 10 ** HOST_PLACES))


# ---- JSON ----

_decode = json.JSONDecoder(parse_float=Decimal).raw_decode
_decode_long = json.JSONDecoder(parse_float=Decimal, parse_int=_read_integer).raw_decode


def from_json(source: bytes) -> Any:
    text = source.decode(errors="surrogatepass")
    try:
        return _decode(text)[0]
    except ValueError:
        return _decode_long(text)[0]


def _key_json(key: Any) -> str:
    written = to_json(key)
    return written if written.startswith('"') else f'"{written}"'


def to_json(value: Any) -> str:
    if value is None or isinstance(value, (bool, str)):
        return json.dumps(value)
    if isinstance(value, (datetime, time)):
        _require_no_zone(value)
    if isinstance(value, (date, time)):
        return f'"{value.isoformat()}"'
    if isinstance(value, Mapping):
        return "{%s}" % ",".join(f"{_key_json(k)}:{to_json(v)}" for k, v in value.items())
    if isinstance(value, (list, tuple)):
        return "[%s]" % ",".join(map(to_json, value))
    digits = number_text(value)
    return f'"{digits}"' if "/" in digits else digits


def encode(text: str) -> bytes:
    """Prepare a name or a source for C, where a zero would cut it short."""
    if not isinstance(text, str):
        raise TypeError(f"expected a str, found {text!r}")
    if "\0" in text:
        raise ValueError("a name or text cannot hold the character U+0000")
    return text.encode()


def quoted(name: str) -> str:
    """Write any text as a name of the .sonde language."""
    return '"%s"' % re.sub(r'[\x00-\x1f"\\]', lambda found: "\\u{%x}" % ord(found[0]), name)


# ---- Types ----

def _calendar_reader(parse: Reader) -> Reader:
    # An invalid row may lie outside the calendar, and then has a number.
    return lambda value: parse(value) if isinstance(value, str) else value


_SCALAR_READERS: dict[str, Reader] = {
    "real": read_fraction,
    "decimal": Decimal,
    "date": _calendar_reader(date.fromisoformat),
    "time": _calendar_reader(lambda text: _read_moment("time", text)),
    "datetime": _calendar_reader(lambda text: _read_moment("datetime", text)),
}
_KEY_READERS: dict[str, Reader] = {"int": _read_integer, "bool": "true".__eq__}
_COMPOUNDS = ("record", "list", "map", "optional", "union", "other")


def _unchanged(value: Any) -> Any:
    return value


def row_reader(described: Mapping[str, Any]) -> Callable[[Row], Row]:
    readers = {name: _reader(member) for name, member in described.items()}
    return lambda row: {name: readers[name](value) for name, value in row.items()}


def _union_reader(cases: Mapping[str, Any]) -> Reader:
    readers = {name: _reader(case) for name, case in cases.items()}

    def read(named: Mapping[str, Any]) -> Any:
        (name, value), = named.items()
        return readers[name](value)
    return read


def _reader(described: Mapping[str, Any]) -> Reader:
    name = described["type"]
    if name == "record":
        return row_reader(described["members"])
    if name == "union":
        return _union_reader(described["cases"])
    if name in ("time", "datetime") and described.get("places", 0) > HOST_PLACES:
        return _unchanged
    if "of" not in described:
        return _SCALAR_READERS.get(name, _unchanged)
    read = _reader(described["of"])
    if name == "optional":
        return lambda value: None if value is None else read(value)
    if name == "list":
        return lambda values: [read(value) for value in values]
    keys = described["keys"]
    read_key = _KEY_READERS.get(keys["type"]) or _reader(keys)
    if keys["type"] in _COMPOUNDS:
        return lambda pairs: [(read_key(key), read(value)) for key, value in pairs]
    return lambda entries: {read_key(key): read(value) for key, value in entries.items()}


class Type:
    """A type as `sonde_describe` gives it. Terms can be compared if they are of one `family`."""

    __slots__ = ("name", "labels", "width", "places", "text", "family", "read", "_inside")

    def __init__(self, described: Mapping[str, Any]) -> None:
        self.name: str = described["type"]
        self.labels: Sequence[str] = described.get("labels", ())
        self.width: int = described.get("width", 0)
        self.text = f"bits({self.width})" if self.width else self.name
        self.places: int = described.get("places", 0)
        if self.name == "decimal" or self.places:
            self.text += f"({self.places:d})"
        if self.name == "enum":
            self.text += " { %s }" % ", ".join(
                label if label.isidentifier() and label.isascii() else quoted(label)
                for label in self.labels)
        self.family = self.name if self.name in ("time", "datetime") else self.text
        if self.name in ("int", "real", "decimal"):
            self.family = "number"
        self.read = _reader(described)
        self._inside = Type(described["of"]) if self.name == "optional" else None

    @property
    def as_term(self) -> Type:
        """The term of an optional variable is its value."""
        return self._inside or self

    @property
    def is_scalar(self) -> bool:
        return self.name not in _COMPOUNDS

    def read_number(self, digits: str) -> Any:
        """Return the value that a term of this type stands for when its number is `digits`."""
        if self.name in ("real", "decimal"):
            return self.read(digits)
        n = _read_integer(digits)
        if self.labels:
            return self.labels[n]
        if self.name == "date":
            return EPOCH.date() + n * DAY
        seconds, fraction = divmod(n, 10 ** self.places)
        if self.name != "datetime" and (self.name != "time" or not 0 <= seconds < DAY // SECOND):
            return n
        moment = EPOCH + seconds * SECOND
        whole = (moment.time() if self.name == "time" else moment).isoformat()
        return self.read(f"{whole}.{fraction:0{self.places}}")


def timed_type(name: str, places: int) -> Type:
    if type(places) is not int or not 0 <= places <= 9:
        raise ValueError(f"expected from 0 to 9 places of a second, found {places!r}")
    return Type({"type": name, "places": places})


def bits_type(width: int) -> Type:
    if type(width) is not int or not 1 <= width <= MAX_WIDTH:
        raise ValueError(f"expected a width from 1 to {MAX_WIDTH} bits, found {width!r}")
    return Type({"type": "bits", "width": width})


BOOL, INT, REAL, STRING, DATE = (
    Type({"type": name}) for name in "bool int real string date".split())
