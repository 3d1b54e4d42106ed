"""Rules and heuristics in the user's own code.

A signal handler runs as soon as Python code does. In a function that would be before its `try`,
and ctypes would swallow the exception and pass garbage on. So the library calls only built-in
functions, and these resume a generator inside its `try`.
"""

from __future__ import annotations

import ctypes
import difflib
import functools
import inspect
import threading
import typing
from ctypes import byref, c_int, c_size_t, c_void_p
from decimal import Decimal
from types import GeneratorType
from typing import Any, Awaitable, Callable, Generator, Iterable, Iterator

from ._context import Context
from ._errors import InputError
from ._library import quick
from ._terms import All, Operand, Term, Variable, _lift, _Node, formula
from ._values import BOOL, Type, encode

_Accepts = ctypes.CFUNCTYPE(c_int, ctypes.py_object, c_void_p)
_ACCEPTS = _Accepts(GeneratorType.send)
ctypes.pythonapi.Py_IncRef(ctypes.py_object(_ACCEPTS))  # as for the watcher

# The other functions of a sonde_plugin, and what they take after the user's pointer and the view.
_GUIDES: dict[str, list[Any]] = {"assign": [c_size_t, c_int], "backtrack": [c_size_t],
                                 "propagate": [], "explain": [c_size_t, c_int, c_size_t],
                                 "decide": []}
_METHODS = ("accepts", *_GUIDES)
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
        if not isinstance(index, int):
            raise self._rule.misuse(f"expected the index of a watched term, found {index!r}")
        if not 0 <= index < len(self):
            raise IndexError(f"there is no watched term {index!r}: there are {len(self)}")
        return index

    def _say(self, function: Any, *arguments: Any) -> None:
        self._context._require(function(self._context.pointer, *arguments))

    def __len__(self) -> int:
        return len(self._rule.terms)

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, index: int | slice) -> Any:
        """A rejection rules out just the values that were read."""
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        if isinstance(index, int) and -len(self) <= index < 0:
            index += len(self)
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
        """In `propagate`: these assignments break the rule together. Several calls add up."""
        listed = list(map(self._index, indices))
        self._say(quick.blame, (c_size_t * len(listed))(*listed), len(listed))

    def add_lemma(self, lemma: Term) -> None:
        """In `accepts` or `propagate`: a formula over watched terms that follows from the rule."""
        if not isinstance(lemma, Term):
            raise self._rule.misuse(f"expected a term as a lemma, found {lemma!r}: write it over "
                                    "the watched terms, such as x < 3, and not over their values")
        term = formula(lemma)
        self._context._handles.clear()  # their ids may be those of new terms by now
        self._say(quick.add_lemma, self._context.handle(term))


def _verdict(rule: _Rule, returned: object) -> bool:
    """Refuse what would be true or false whatever the values are."""
    if returned is True or returned is False:
        return returned
    if returned is None:
        raise rule.misuse("expected True or False as its verdict, found None: add the missing "
                          "`return`, or put the result into bool()")
    if isinstance(returned, (Term, Iterator, Awaitable)) or callable(returned):
        found = "a term" if isinstance(returned, Term) else f"a {type(returned).__name__}"
        raise rule.misuse(f"expected True or False as its verdict, found {found}")
    return bool(returned)


def _tell(rule: _Rule, name: str, view: View, *numbers: int) -> bool:
    method = getattr(rule.code, name)
    if name == "accepts":
        return _verdict(rule, method(view))
    if name == "assign":
        index, truth = numbers
        method(index, view[index] if rule.terms[index].width else bool(truth))
    elif name == "backtrack":
        method(numbers[0])
    elif name == "propagate":
        if isinstance(returned := method(view), (Iterable, Term)):
            raise rule.misuse(f"`propagate` must call the view, but it returned {returned!r}")
    elif name == "explain":
        reasons = method(numbers[0], bool(numbers[1]), numbers[2])
        listed = list(reasons) if isinstance(reasons, Iterable) else None
        if listed is None or not all(isinstance(index, int) for index in listed):
            raise rule.misuse(f"`explain` must return indices, found {listed or reasons!r}")
        view.blame(listed)
    elif (decision := method(view)) is not None:
        is_pair = isinstance(decision, (tuple, list)) and len(decision) == 2
        if not is_pair or not isinstance(decision[0], int):
            raise rule.misuse(f"`decide` must return (index, truth) or None, found {decision!r}")
        view._say(quick.decide, view._index(decision[0]), bool(decision[1]))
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

    def misuse(self, message: str) -> TypeError:
        return TypeError(f"plug-in '{self.name.decode()}': {message}")

    def plug(self, context: Context, operands: list[int]) -> Any:
        struct = _Struct(ctypes.sizeof(_Struct), self.name)
        for name in _METHODS:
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


def _watchable(value: object) -> Term:
    if isinstance(value, str):
        raise TypeError(f"expected a term to watch, found the text {value!r}: "
                        f"for a variable of that name, write solver[{value!r}]")
    if isinstance(value, Iterable):
        raise TypeError(f"expected a term to watch, found a {type(value).__name__}: "
                        "pass its terms one by one, as in Predicate(f, *terms)")
    return _lift(value)


def _refuse_misspelt_methods(rule: _Rule) -> None:
    missing = [name for name in _METHODS if not hasattr(rule.code, name)]
    for own in dir(rule.code):
        if own.startswith("_") or own in _METHODS:
            continue
        meant = difflib.get_close_matches(own.lower(), missing, 1, 0.8)
        member = inspect.getattr_static(rule.code, own, None)
        if meant and (callable(member) or isinstance(member, (classmethod, staticmethod))):
            raise rule.misuse(f"sonde never calls `{own}`: did you mean `{meant[0]}`? "
                              "If not, begin its name with _")


def Plugin(code: object, terms: Iterable[Operand], *, name: str | None = None) -> Term:
    """The condition that `code` accepts the terms. Each method but the first may be left out:

        accepts(view) -> bool                    the whole rule, on the terms' values
        assign(index, value)                     the search has assigned a formula or bit-vector
        backtrack(count)                         it keeps only the first so many assignments
        propagate(view)                          may imply, blame and add lemmas
        explain(index, truth, count) -> indices  which of the first so many implied it
        decide(view) -> (index, truth) or None   the next decision

    One that only decides needs no `accepts`. One that has `assign` needs `backtrack`.
    """
    if isinstance(code, type):
        raise TypeError(f"expected an object, found the class {code.__name__}")
    if isinstance(terms, (str, Term)):
        raise TypeError(f"expected a list of terms to watch, found {terms!r}")
    watched = tuple(map(_watchable, terms))
    rule = _Rule(code, watched, type(code).__name__ if name is None else name)
    _refuse_misspelt_methods(rule)
    return _Node("plugin", BOOL, watched, (rule,))


def _name_of(function: object, given: str | None) -> str:
    if not callable(function):
        raise TypeError(f"expected a function, found {function!r}")
    return getattr(function, "__name__", "predicate").strip("<>") if given is None else given


class _Test(typing.NamedTuple):
    function: Callable[..., object]

    def accepts(self, view: View) -> object:
        return self.function(*view)


def Predicate(function: Callable[..., object], *terms: Operand, name: str | None = None) -> Term:
    """The condition that the function returns something true for the values of the terms."""
    return Plugin(_Test(function), terms, name=_name_of(function, name))


def _has_value(term: Term, value: Operand) -> Term:
    """For a value from a view, where a number may stand for a label or a date."""
    if type(value) is int and not term.width:
        return _Node("eq", BOOL, (term, value))
    return term == value


class _Computation(typing.NamedTuple):
    function: Callable[..., Any]

    def accepts(self, view: View) -> object:
        (*inputs, result), (*values, found) = view._rule.terms, view
        wanted = self.function(*values)
        try:
            conclusion = result == wanted
        except (TypeError, ValueError) as error:
            raise view._rule.misuse(f"it returned {wanted!r}, which {result!r} cannot be: "
                                    f"{error}") from None
        view.add_lemma(All(map(_has_value, inputs, values)).implies(conclusion))
        return found == wanted


def Computed(result: Term, function: Callable[..., Any], *terms: Operand,
             name: str | None = None) -> Term:
    """The condition that `result` is what the function returns for the values of the terms."""
    return Plugin(_Computation(function), (*terms, result), name=_name_of(function, name))
