"""One context of the C library, with the handles that terms have in it.

An exception may come between any two steps here, so a solver never uses a context again that has
raised one.
"""

from __future__ import annotations

import ctypes
import errno
import os
from contextlib import ExitStack
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint64
from decimal import Decimal
from typing import Any, Iterator, Mapping, NoReturn, Sequence

from . import _library as c
from ._errors import Error, InputError, Unknown, Unsupported
from ._library import quick, slow
from ._source import IMPORT, NO_IMPORT, Importer, Source
from ._terms import Term, Variable
from ._values import Row, Type, encode, from_json, number_text, quoted

Options = Mapping[str, Any]

_BUILDERS = vars(quick)
_VARIADIC = ("all", "any", "sum", "distinct")
_IRREGULAR = (*_VARIADIC, "named", "plugin")
_DECLARATIONS = {name: _BUILDERS[name + "_var"] for name in ("bool", "int", "real", "string")}
_assert, _int = _BUILDERS["assert"], quick.int
_RECURSION = 16  # levels of a term; deeper ones take a slower way


class Alarm:
    """Counts the calls of `interrupt`. A search stops if the count changes while it runs."""

    count = 0


class _Watch:
    __slots__ = ("alarm", "heard", "raised", "pointer")

    def __init__(self, alarm: Alarm, pointer: int) -> None:
        self.alarm = alarm
        self.pointer = pointer
        self.heard = alarm.count
        self.raised: BaseException | None = None

    def stop(self) -> None:
        """Only while the context is at work."""
        quick.interrupt(self.pointer)

    def answers(self) -> Iterator[bool]:
        """Say whether the search may go on, and keep what a signal handler raises meanwhile.

        Handlers run as soon as Python code does. In a function that would be before its `try`, and
        ctypes would swallow the exception; a generator resumes inside the `try`.
        """
        goes_on = True
        while True:
            try:
                yield goes_on
                while True:
                    yield self.heard == self.alarm.count
            except GeneratorExit:
                return
            except BaseException as error:
                self.raised, goes_on = error, False


_WATCHER = c.Watcher(next)
# A daemon thread may still be searching when the modules are torn down.
ctypes.pythonapi.Py_IncRef(ctypes.py_object(_WATCHER))


def _write_log(watch: _Watch, name: bytes, piece: int, length: int) -> int:
    """Start the file of a trace or a proof, or add to it."""
    try:
        with open(name, "ab" if length else "wb") as file:
            file.write(ctypes.string_at(piece, length))
    except OSError as error:
        return error.errno or errno.EIO
    except BaseException as error:
        watch.raised = error
        watch.heard -= 1  # which stops the search
        return errno.EINTR
    return 0


_WRITER = c.Writer(_write_log)


def _option_text(name: str, value: Any) -> str:
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, (str, Variable)):
        return value if isinstance(value, str) else value.name
    if isinstance(value, (tuple, list)):
        joint = ".." if name in ("range", "n") else ","
        return joint.join(_option_text(name, item) for item in value)
    return number_text(Decimal(repr(value)) if isinstance(value, float) else value)


def _flag_text(name: str, value: Any) -> bytes:
    setting = "" if value is True else "=" + _option_text(name, value)
    return encode(name.replace("_", "-") + setting)


def flag_texts(flags: Options) -> list[bytes]:
    """None and False leave a flag out, and a list that holds lists repeats it."""
    texts = []
    for name, value in flags.items():
        is_repeated = not _is_single(value) and (not value or not all(map(_is_single, value)))
        if value is not None and value is not False:
            texts += [_flag_text(name, use) for use in (value if is_repeated else [value])]
    return texts


def _is_single(value: Any) -> bool:
    return not isinstance(value, (tuple, list))


class Context:
    pointer: int | None = None
    _importer: Importer | None = None
    _plugins: tuple[tuple[Any, Any], ...] = ()  # the functions of each, and its lock or None
    is_for_reports = False  # a constraint without a name then gets its own text as one

    def __init__(self, options: Options, alarm: Alarm) -> None:
        self.pointer = quick.new(None)
        if not self.pointer:
            raise MemoryError("sonde could not make a context")
        self._watch = _Watch(alarm, self.pointer)
        self._answers = self._watch.answers()
        next(self._answers)
        quick.set_watcher(self.pointer, _WATCHER, self._answers)
        self._handles: dict[int, int] = {}  # by the id of a term, which its statement keeps alive
        self._types: dict[str, Type] = {}
        self._scopes: list[tuple[int, int, int]] = []
        self._has_text = False
        for name, value in {"name_cases": 1, **options}.items():
            self.set_option(name, value)

    def __del__(self, free: Any = quick.free) -> None:
        free(self.pointer)

    def __reduce__(self) -> Any:
        raise TypeError("a solver or machine cannot be copied or pickled")

    # ---- Calls and errors ----

    def error(self) -> Error:
        line, column = c_size_t(), c_size_t()
        cause = c.CAUSES[quick.error_cause(self.pointer, byref(line), byref(column))]
        file = quick.error_file(self.pointer)
        message = quick.error(self.pointer).decode(errors="replace")
        if cause in ("bad_input", "unsupported"):
            refusal = (InputError if cause == "bad_input" else Unsupported)(message)
            refusal.line, refusal.column = line.value or None, column.value or None
            refusal.file = file and os.fsdecode(file)
            return refusal
        unknown = Unknown(message)
        unknown.kind = cause
        return unknown

    def _fail(self) -> NoReturn:
        self._raise_what_was_kept()
        raise self.error()

    def _raise_what_was_kept(self) -> None:
        if self._watch.raised:
            quick.error(self.pointer)
            try:
                raise self._watch.raised
            finally:
                self._watch.raised = None

    def _require(self, status: int) -> None:
        if status != c.OK:
            raise self.error()

    def listen(self) -> None:
        """Let only later calls of `interrupt` count."""
        self._watch.heard = self._watch.alarm.count

    def raise_if_interrupted(self) -> None:
        """Between calls that are too short to ask the watcher."""
        if self._watch.heard != self._watch.alarm.count:
            unknown = Unknown("interrupted")
            unknown.kind = "interrupted"
            raise unknown

    def run(self, function: Any, *arguments: Any) -> Any:
        """Call a slow function, and raise what a signal handler or a plug-in raised meanwhile."""
        if self._plugins:
            result = self._run_with_plugins(function, arguments)
        else:
            result = function(self.pointer, *arguments)
        if self._watch.raised:
            self._raise_what_was_kept()
        return result

    def _run_with_plugins(self, function: Any, arguments: Sequence[Any]) -> Any:
        """A plug-in that keeps a state can follow only one thread's search at a time."""
        with ExitStack() as held:
            for lock in sorted((lock for _, lock in self._plugins if lock), key=id):
                held.enter_context(lock)
            return function(self.pointer, *arguments)

    def status(self, function: Any, *arguments: Any) -> int:
        found: int = self.run(function, *arguments)
        if found in (c.UNKNOWN, c.ERROR):
            raise self.error()
        return found

    def text(self, function: Any, *arguments: Any) -> bytes:
        found: bytes | None = self.run(function, *arguments)
        if found is None:
            raise self.error()
        return found

    def set_option(self, name: str, value: Any) -> None:
        self._require(quick.set_option(self.pointer, encode(name.replace("_", "-")),
                                       encode(_option_text(name, value))))

    def import_for(self, text: str | None) -> None:
        """Let the next text import files, if it is a Source."""
        if isinstance(text, Source):
            self._importer = Importer(text, self._watch)
            path = None if text.path is None else os.fsencode(text.path)
            self._require(quick.set_loader(self.pointer, IMPORT, self._importer, path))
        elif self._importer:
            self._require(quick.set_loader(self.pointer, NO_IMPORT, None, None))
            self._importer = None

    # ---- Terms ----

    def type_of(self, name: str) -> Type | None:
        """Look for a variable, or a part of one."""
        if name in self._types or not self._has_text:
            known = self._types.get(name)
            return known and known.as_term
        described = quick.describe(self.pointer, encode(name))
        if described is not None:
            return Type(from_json(described))
        error = self.error()
        if isinstance(error, Unknown):
            raise error
        return None

    def _variable(self, variable: Variable) -> Any:
        name, wanted = variable.name, variable._type
        found = self.type_of(name) if self._has_text else self._types.get(name)
        if found and found.text != wanted.text:
            raise TypeError(f"the variable {name!r} has the type {found.text}, not {wanted.text}")
        if not found:
            self._types[name] = wanted
            if wanted.name in _DECLARATIONS:
                return _DECLARATIONS[wanted.name](self.pointer, variable._data[0])
            if wanted.width:
                return quick.bits_var(self.pointer, variable._data[0], wanted.width)
            self.status(slow.parse, encode(f"{quoted(name)}: {wanted.text}"))
        return quick.find(self.pointer, variable._data[0])

    def _build(self, term: Term, depth: int) -> Any:
        operands = [self.handle(operand, depth) for operand in term._operands]
        if term._op == "integer":
            return operands[0]
        if term._op == "matches":
            return self.run(slow.matches, *operands, *term._data)
        if term._op == "named":
            return self._build_named(operands, *term._data)
        if term._op == "plugin":
            made = term._data[0].plug(self, operands)
            self._raise_what_was_kept()
            return made
        build = _BUILDERS[term._op]
        if term._op in _VARIADIC:
            return build(self.pointer, (c_uint64 * len(operands))(*operands), len(operands))
        return build(self.pointer, *operands, *term._data)

    def keep_plugin(self, functions: object, lock: object) -> None:
        self._plugins += ((functions, lock),)

    def _build_named(self, operands: list[int], name: str, *indices: int) -> Any:
        if name == "extract":
            return quick.extract(self.pointer, *indices, *operands)
        build = quick.indexed if indices else quick.binary if len(operands) == 2 else quick.unary
        return build(self.pointer, name.encode(), *indices, *operands)

    def _build_from_below(self, root: Term) -> int:
        """Build every operand before its user, so that none has far to recurse."""
        path = [(root, iter(root._operands))]
        while path:
            for operand in path[-1][1]:
                if isinstance(operand, Term) and id(operand) not in self._handles:
                    path.append((operand, iter(operand._operands)))
                    break
            else:
                made = self.handle(path.pop()[0])
        return made

    def handle(self, term: Term | int, depth: int = 0) -> int:
        """Build each node once, from left to right."""
        made: int | None
        if isinstance(term, int):
            made = (_int(self.pointer, term) if term.bit_length() < 64
                    else quick.number(self.pointer, number_text(term).encode()))
            return made or self._fail()
        made = self._handles.get(id(term))
        if made:
            return made
        if depth > _RECURSION:
            return self._build_from_below(term)
        if isinstance(term, Variable):
            made = self._variable(term)
        elif len(term._operands) == 2 and term._op not in _IRREGULAR:
            a, b = term._operands
            made = _BUILDERS[term._op](self.pointer, self.handle(a, depth + 1),
                                       self.handle(b, depth + 1))
        else:
            made = self._build(term, depth + 1)
        self._handles[id(term)] = made = made or self._fail()
        return made

    # ---- Statements ----

    def parse(self, source: str) -> None:
        self.import_for(source)
        self.status(slow.parse, encode(source))
        self._has_text = True
        for name, described in from_json(self.text(quick.describe, None)).items():
            if name not in self._types:
                self._types[name] = Type(described)

    def declare(self, variables: Sequence[Variable]) -> None:
        for variable in variables:
            self.handle(variable)

    def add(self, formulas: Sequence[Term], name: bytes | None = None) -> None:
        for formula in formulas:
            handle = self.handle(formula)
            label = name or self.is_for_reports and repr(formula).encode()
            if (quick.assert_named(self.pointer, handle, label) if label
                    else _assert(self.pointer, handle)) != c.OK:
                self._fail()

    def aim(self, function: Any, term: Term, *arguments: Any) -> None:
        self._require(function(self.pointer, self.handle(term), *arguments))

    def select(self, names: Sequence[str]) -> None:
        for name in names:
            self._require(quick.select(self.pointer, encode(name)))

    def push(self) -> None:
        self.status(slow.push)
        self._scopes.append((len(self._handles), len(self._types), len(self._plugins)))

    def pop(self) -> None:
        self._require(quick.pop(self.pointer))
        handle_count, type_count, plugin_count = self._scopes.pop()
        self._plugins = self._plugins[:plugin_count]
        while len(self._handles) > handle_count:
            self._handles.popitem()
        while len(self._types) > type_count:
            self._types.popitem()

    def reset(self) -> None:
        quick.reset(self.pointer)
        self._handles.clear()
        self._types.clear()
        self._scopes.clear()
        self._plugins = ()
        self._has_text = False

    # ---- Results ----

    def row(self, names: Sequence[str] | None) -> Row:
        values, types = from_json(quick.get_json(self.pointer, None) or self._fail()), self._types
        if self._watch.raised:  # by a plug-in that defines a variable
            self._raise_what_was_kept()
        wanted = values if names is None else names
        return {name: types[name].read(values[name]) for name in wanted if name in values}

    def typed(self, values: Row, names: Sequence[str] | None, given: Mapping[str, Any]) -> Row:
        """For a row that a command has printed. What it has only carried comes from `given`."""
        types = self._types
        row = {name: given.get(name, value) for name, value in values.items() if name not in types}
        for name in values if names is None else names:
            if name in types and name in values:
                row[name] = types[name].read(values[name])
        return row

    def search(self, names: Sequence[str] | None, function: Any, *arguments: Any) -> int:
        """Like `status`, but an Unknown has the best row so far."""
        try:
            return self.status(function, *arguments)
        except Unknown as unknown:
            if quick.get_json(self.pointer, None):
                unknown.best = self.row(names)
            raise

    def optimum(self, index: int) -> tuple[str | None, bool] | None:
        """Return an objective's value and whether that is attained, or None past the last."""
        extent, digits = c_int(), c_char_p()
        if quick.get_optimum(self.pointer, index, byref(extent), byref(digits)) == c.OK:
            return digits.value.decode() if digits.value else None, extent.value == c.ATTAINED
        error = self.error()
        if isinstance(error, Unknown):
            raise error
        return None

    def lines(self, function: Any) -> list[str]:
        text = self.text(function).decode(errors="replace")
        return text.split("\n") if text else []

    # ---- Commands ----

    def start_command(self, texts: Sequence[bytes | None], flags: Sequence[bytes]) -> None:
        self.status(slow.run, *texts, (c_char_p * (len(flags) + 1))(*flags))
        self.status(quick.set_writer, _WRITER, self._watch)

    def next_line(self) -> tuple[int, str]:
        line, length = ctypes.c_void_p(), c_size_t()
        status = self.run(slow.next_line, byref(line), byref(length))
        return status, ctypes.string_at(line, length.value).decode(errors="replace")
