"""Rules and heuristics in the user's own code.

A signal handler runs as soon as Python code does. In a function that would be before its `try`,
and ctypes would swallow the exception and pass garbage on. So the library calls only built-in
functions, and these resume a generator inside its `try`.
"""

from __future__ import annotations

import ctypes
import functools
import threading
import typing
from ctypes import byref, c_int, c_size_t, c_void_p
from decimal import Decimal
from types import GeneratorType
from typing import Any, Callable, Generator, Iterable, Iterator

from ._context import Context
from ._errors import InputError
from ._library import quick
from ._terms import Operand, Term, Variable, _lift, _Node, formula
from ._values import BOOL, Type, encode

_Accepts = ctypes.CFUNCTYPE(c_int, ctypes.py_object, c_void_p)
_ACCEPTS = _Accepts(GeneratorType.send)
ctypes.pythonapi.Py_IncRef(ctypes.py_object(_ACCEPTS))  # as for the watcher

# The other functions of a sonde_plugin, and what they take after the user's pointer and the view.
_GUIDES: dict[str, list[Any]] = {"assign": [c_size_t, c_int], "backtrack": [c_size_t],
                                 "propagate": [], "explain": [c_size_t, c_int, c_size_t],
                                 "decide": []}
_FUNCTIONS = {name: ctypes.CFUNCTYPE(None, c_void_p, c_void_p, *more)
              for name, more in _GUIDES.items()}


class _Struct(ctypes.Structure):
    _fields_ = [("size", c_size_t), ("name", ctypes.c_char_p), ("user", ctypes.py_object),
                ("accepts", _Accepts), *_FUNCTIONS.items()]


def _identity(term: Term | int) -> int | str:
    return term.name if isinstance(term, Variable) else id(term)


class _LemmaBuilder(Context):
    """Builds terms in a view, where the watched ones are all that there is to start from."""

    def __init__(self, pointer: int, indices: dict[int | str, int], watch: Any) -> None:
        self.pointer, self._indices, self._watch, self._handles = pointer, indices, watch, {}

    # There is nothing to free, and a method would swallow what a signal handler raises in it.
    __del__: Any = tuple

    def handle(self, term: Term | int, depth: int = 0) -> int:
        index = self._indices.get(_identity(term))
        if index is not None:
            return int(quick.watched(self.pointer, index) or self._fail())
        if isinstance(term, Variable):
            raise InputError(f"a lemma has the variable {term.name!r}, which is not watched")
        if isinstance(term, Term) and term._op == "plugin":
            raise InputError(f"a lemma has the plug-in {term!r}, which is not watched")
        return super().handle(term, depth)


def _read_number(of: Type, digits: str) -> Any:
    """An invalid row may lie outside the labels or the calendar, and then has a number."""
    if of.name == "decimal":  # with all its places
        return Decimal(f"{Decimal(digits):.{of.places}f}")
    if of.labels and not 0 <= int(digits) < len(of.labels):
        return int(digits)
    try:
        return of.read_number(digits)
    except OverflowError:
        return int(digits)


class View:
    """What a plug-in sees and can say, until the method that is given it returns.

    It is the sequence of the watched terms' values. Outside `accepts`, only those that are assigned
    can be read.
    """

    def __init__(self, pointer: int, rule: _Rule, watch: Any) -> None:
        self._rule = rule
        self._open: _LemmaBuilder | None = _LemmaBuilder(pointer, rule.indices, watch)

    @property
    def _context(self) -> _LemmaBuilder:
        if self._open is None:
            raise InputError("a view lasts only until the method that is given it returns")
        return self._open

    def _index(self, index: int) -> int:
        if not isinstance(index, int) or not 0 <= index < len(self):
            raise IndexError(f"there is no watched term {index!r}: there are {len(self)}")
        return index

    def _say(self, function: Any, *arguments: Any) -> None:
        self._context._require(function(self._context.pointer, *arguments))

    def __len__(self) -> int:
        return len(self._rule.terms)

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, index: int) -> Any:
        """A rejection rules out just the values that were read."""
        context, of = self._context, self._rule.terms[self._index(index)]._type
        length = c_size_t()
        start = quick.get_text(context.pointer, quick.watched(context.pointer, index),
                               byref(length)) or context._fail()
        text = ctypes.string_at(start, length.value).decode(errors="surrogatepass")
        if of.name in ("bool", "string"):
            return text == "true" if of.name == "bool" else text
        return _read_number(of, text)

    def truth(self, index: int) -> bool | None:
        """Outside `accepts`: None if it is not assigned. An assigned bit-vector gives True."""
        pointer = self._context.pointer
        found = quick.truth(pointer, self._index(index))
        if found < 0 and quick.error_cause(pointer, None, None):
            self._context._fail()
        return None if found < 0 else bool(found)

    def imply(self, index: int, truth: bool) -> None:
        """In `propagate`. The reasons are asked of `explain`, if they are ever needed."""
        self._say(quick.imply, self._index(index), bool(truth))

    def blame(self, indices: Iterable[int]) -> None:
        """In `propagate`: these assignments break the rule together."""
        listed = list(map(self._index, indices))
        self._say(quick.blame, (c_size_t * len(listed))(*listed), len(listed))

    def add_lemma(self, lemma: Term | bool) -> None:
        """In `accepts` or `propagate`: a formula over watched terms that follows from the rule."""
        term = formula(lemma)
        self._context._handles.clear()  # their ids may be those of new terms by now
        self._say(quick.add_lemma, self._context.handle(term))


def _tell(rule: _Rule, name: str, view: View, *numbers: int) -> bool:
    method = getattr(rule.code, name)
    if name == "assign":
        index, truth = numbers
        method(index, view[index] if rule.terms[index].width else bool(truth))
    elif name == "backtrack":
        method(numbers[0])
    elif name == "explain":
        view.blame(method(numbers[0], bool(numbers[1]), numbers[2]))
    elif name == "decide":
        if (decision := method(view)) is not None:
            index, truth = decision
            view._say(quick.decide, view._index(index), bool(truth))
    else:
        return bool(method(view))
    return True


def _serve(rule: _Rule, name: str, watch: Any) -> Generator[int, Any, None]:
    """Take the arguments of each call one by one, and answer with the last.

    After an exception their count is lost, and what may be the view is known only in `accepts`.
    The other functions are then left to the interrupt.
    """
    skipped, count = (0, 1) if name == "accepts" else (1, 2 + len(_GUIDES[name]))
    answer, has_failed = 0, False
    while True:
        try:
            while not has_failed:
                arguments: list[int] = []
                while len(arguments) < count:
                    arguments.append((yield answer))
                view = View(arguments[skipped], rule, watch)
                try:
                    answer = watch.raised is None and _tell(rule, name, view, *arguments[2:])
                finally:
                    view._open = None
                if watch.raised:
                    quick.fail(arguments[skipped], b"it raised an exception")
            while True:
                pointer = yield 0
                if name == "accepts":
                    quick.fail(pointer, b"it raised an exception")
        except GeneratorExit:
            return
        except BaseException as error:
            watch.raised, has_failed = watch.raised or error, True
            watch.stop()


class _Rule:
    """A plug-in's code and terms. Each context that hears of it gets functions of its own."""

    def __init__(self, code: object, terms: tuple[Term, ...], name: str) -> None:
        self.code, self.terms, self.name = code, terms, encode(name)
        self.indices = {_identity(term): index for index, term in enumerate(terms)}
        self.lock = threading.RLock() if hasattr(code, "assign") else None

    def plug(self, context: Context, operands: list[int]) -> Any:
        struct = _Struct(ctypes.sizeof(_Struct), self.name)
        for name in ("accepts", *_GUIDES):
            if not hasattr(self.code, name):
                continue
            server = _serve(self, name, context._watch)
            next(server)
            if name == "accepts":
                struct.user, struct.accepts = server, _ACCEPTS
            else:  # `max` hands each of its arguments to the key
                setattr(struct, name, _FUNCTIONS[name](functools.partial(max, key=server.send)))
        context.keep_plugin(struct, self.lock)
        return quick.plug(context.pointer, byref(struct),
                          (ctypes.c_uint64 * len(operands))(*operands), len(operands))


def Plugin(code: object, terms: Iterable[Operand], *, name: str | None = None) -> Term:
    """The condition that `code` accepts the terms. Each method but the first may be left out:

        accepts(view) -> bool                    the whole rule, on the terms' values
        assign(index, value)                     the search has assigned a formula or bit-vector
        backtrack(count)                         it keeps only the first so many assignments
        propagate(view)                          may imply, blame and add lemmas
        explain(index, truth, count) -> indices  which of the first so many implied it
        decide(view) -> (index, truth) or None   the next decision

    One that only decides needs no `accepts`.
    """
    if isinstance(code, type):
        raise TypeError(f"expected an object, found the class {code.__name__}")
    watched = tuple(map(_lift, terms))
    rule = _Rule(code, watched, type(code).__name__ if name is None else name)
    return _Node("plugin", BOOL, watched, (rule,))


class _Test(typing.NamedTuple):
    function: Callable[..., object]

    def accepts(self, view: View) -> object:
        return self.function(*view)


def Predicate(function: Callable[..., object], *terms: Operand, name: str | None = None) -> Term:
    """The condition that the function returns something true for the values of the terms."""
    if not callable(function):
        raise TypeError(f"expected a function, found {function!r}")
    own_name = getattr(function, "__name__", "predicate").strip("<>")
    return Plugin(_Test(function), terms, name=own_name if name is None else name)
