"""A solver is a log of statements. A context that has heard them is only a cache.

The log is a linked list that never changes, so an iterator or an exception can keep it as it was
and replay it into a context of its own. A question takes the cached context away while it runs and
gives it back only if nothing was raised. So no two threads share one, and Ctrl-C spoils none.
"""

from __future__ import annotations

import copy
import itertools
import threading
import warnings
from contextlib import contextmanager
from typing import (Any, Callable, Iterable, Iterator, Literal, Mapping, NamedTuple, Optional,
                    Sequence, TypeVar, Union)

from . import _library as c
from ._context import Alarm, Context, Options
from ._errors import Conflict, Error, InputError, Unknown, Unsatisfiable
from ._fill import Data, Feed, command_rows, data_text
from ._library import quick, slow
from ._run import Run
from ._seeds import Seeds
from ._source import Text, text_of
from ._terms import Operand, Term, Variable, formula, ordered
from ._values import Row, encode, read_fraction

Variables = Optional[Iterable[Union[Variable, str]]]
Column = Union[Variable, str]
Keys = Union[None, Column, Sequence[Union[Column, Sequence[Column]]]]
Constraints = Iterable[Union[Term, bool]]
Log = Optional[tuple[Any, Callable[..., None], tuple[Any, ...]]]  # earlier, method, arguments
T = TypeVar("T")

_CHOICES = {"any": c.ANY, "min": c.MIN, "max": c.MAX, "random": c.RANDOM, "spread": c.SPREAD}
_MODES = {"spread": c.SPREAD, "uniform": c.RANDOM, "even": c.EVEN}


class Bound(NamedTuple):
    """`value` is None if there is no bound. One that is not attained can only be approached."""

    value: Any
    attained: bool


class Optimum(NamedTuple):
    row: Row
    objectives: list[Bound]


class BoundaryRow(NamedTuple):
    row: Row
    reasons: list[str]


class InvalidRow(NamedTuple):
    row: Row
    breaks: str
    how: str


def look_up(table: dict[str, int], key: str) -> int:
    if key not in table:
        raise ValueError(f"expected one of {', '.join(map(repr, table))}, found {key!r}")
    return table[key]


def without_none(options: Options) -> Options:
    return {name: value for name, value in options.items() if value is not None}


def _count(what: str, n: int, least: int = 0) -> int:
    if not isinstance(n, int) or not least <= n < 2**63:
        raise ValueError(f"expected an int from {least} to 2**63 - 1 as {what}, found {n!r}")
    return n


def _variable(value: object) -> Variable:
    if not isinstance(value, Variable):
        raise TypeError(f"expected a variable, found {value!r}")
    return value


def _replay(log: Log, context: Context) -> Context:
    statements = []
    while log:
        statements.append(log[1:])
        log = log[0]
    for method, arguments in reversed(statements):
        method(context, *arguments)
    return context


def _objectives(context: Context) -> list[Bound]:
    bounds: list[Bound] = []
    while found := context.optimum(len(bounds)):
        value = None if found[0] is None else read_fraction(found[0])
        is_whole = value is not None and value.denominator == 1
        bounds.append(Bound(int(value or 0) if is_whole else value, found[1]))
    return bounds


def _warn(context: Context, warned: list[str]) -> list[str]:
    """Gives the warnings that are new, and returns them all."""
    lines = context.lines(slow.get_warnings)
    for line in lines:
        if line not in warned:
            warnings.warn(line, RuntimeWarning, stacklevel=4)
    return lines


class _Query:
    """A solver as it was when it was asked, and what holds for this question alone."""

    __slots__ = ("seeds", "log", "options", "alarm", "names", "variables", "formulas", "subject")

    def __init__(self, solver: Solver, variables: Variables, constraints: Constraints) -> None:
        self.seeds = solver._own_seeds()
        self.log, self.options = solver._log, solver._options
        self.alarm: Alarm = solver._alarm
        if isinstance(variables, (str, Term)) or isinstance(constraints, Term):
            raise TypeError("expected lists of variables and of constraints")
        self.variables: list[Variable] = []
        names = []
        for variable in () if variables is None else variables:
            if not isinstance(variable, str):
                self.variables.append(_variable(variable))
                variable = variable.name
            names.append(variable)
        self.names: list[str] | None = None if variables is None else names
        self.formulas = list(map(formula, constraints))
        self.subject: Term | None = None  # whose bounds are wanted

    def state(self, context: Context, always_selects: bool = False) -> None:
        context.declare(self.variables)
        context.add(self.formulas)
        # In an empty context, variables that were declared first already come first.
        if self.names and (always_selects or self.log or len(self.names) > len(self.variables)):
            context.select(self.names)

    def in_new_context(self, is_for_reports: bool, **options: Any) -> Context:
        context = Context({**self.options, **options}, self.alarm)
        context.is_for_reports = is_for_reports
        self.state(_replay(self.log, context), always_selects=True)
        return context

    def conflict(self, seconds: int | None) -> list[str]:
        context = self.in_new_context(True, **({"timeout": seconds} if seconds else {}))
        if self.subject is not None:
            context.add([self.subject == self.subject], encode(f"{self.subject!r} has a value"))
        if context.status(slow.solve, c.ANY) != c.UNSAT:
            return []
        return Conflict(context.lines(slow.get_conflict), context.lines(slow.get_warnings))

    def rows(self, choice: int, read: Callable[[Context, Row], T], skip: int = 0,
             count: int | None = None, **options: Any) -> Iterator[T]:
        """A limit may leave some rows, which come before the exception. `count` is how many the
        caller means to take."""
        context = self.in_new_context(choice in (c.BOUNDARY, c.INVALID), **options)
        status = context.run(slow.prepare, choice)
        if status == c.UNSAT and choice != c.EVERY:
            raise Unsatisfiable(self.conflict)
        if status in (c.UNKNOWN, c.ERROR):
            error = context.error()
            while isinstance(error, Unknown) and context.run(slow.next) == c.SAT:
                yield read(context, context.row(self.names))
            raise error
        warned = _warn(context, [])
        if skip:
            context.status(slow.skip, skip)
        until_review = min(count or c.WATCHED_ROWS, c.WATCHED_ROWS)
        while status == c.SAT and context.status(slow.next) == c.SAT:
            found = read(context, context.row(self.names))
            until_review -= 1
            if until_review == 0 and choice in (c.SPREAD, c.EVEN):
                _warn(context, warned)
            yield found
            context.listen()

    def own_samples(self, choice: int, skip: int, count: int | None,
                    seed: int | str) -> Iterator[Row]:
        """After a fork, go on with other rows than the parent, unless the user chose the seed."""
        seeds = self.seeds
        while True:
            rows = self.rows(choice, lambda _, row: row, skip, count, seed=seed)
            while not seeds.is_inherited:
                row = next(rows, None)
                if row is None:
                    return
                yield row
            seeds = Seeds(None)
            seed = seeds.first

    def front(self) -> Iterator[Optimum]:
        context = self.in_new_context(False, priority="pareto")
        while (status := context.status(slow.solve, c.ANY)) == c.SAT:
            point = Optimum(context.row(self.names), _objectives(context))
            if not point.objectives:
                raise InputError("a front needs objectives")
            yield point
            context.listen()
        if status == c.UNSAT:
            raise Unsatisfiable(self.conflict)


class Solver:
    """Holds constraints, and answers questions about them.

    Each question takes the `variables` that its rows should have, as variables or names; None
    stands for all. It also takes `constraints` that hold for that question alone.
    """

    def __init__(self, text: Text = "", **options: Any) -> None:
        """Take a text for `parse` and options for `configure`."""
        self._lock = threading.RLock()
        self._alarm = Alarm()
        self._log: Log = None
        self._outer_logs: list[Log] = []
        self._cache: list[tuple[Log, Options, Context]] = []
        self._options: Options = {}
        self._seeds: Seeds
        self.configure(**{"seed": None, **options})
        if text != "":
            self.parse(text)

    def __copy__(self) -> Solver:
        """Make an independent solver with the same statements, scopes and options."""
        twin = Solver(**self._options)
        with self._lock:
            twin._seeds = copy.copy(self._seeds)
            twin._cache.clear()
            twin._log, twin._outer_logs = self._log, self._outer_logs.copy()
        return twin

    # ---- Options ----

    def configure(self, **options: Any) -> None:
        """Set seed, timeout, work, memory, priority, epsilon, range, max_length or alphabet.

        None unsets one.
        """
        if options.get("priority") == "pareto":
            raise InputError("use front() for the priority pareto")
        with self._lock:
            seeds = Seeds(options["seed"]) if "seed" in options else self._seeds
            merged = without_none({**self._options, **options, "seed": seeds.first})
            checked = Context(merged, self._alarm)
            self._options, self._seeds = merged, seeds
            self._cache.clear()
            if "seed" in options and not self._log:
                seeds.next("contexts")
                self._cache.append((None, merged, checked))

    @property
    def seed(self) -> int:
        """The same seed and calls give the same rows. If none was given, `random` chose it."""
        return int(self._own_seeds().first)

    def _own_seeds(self) -> Seeds:
        if self._seeds.is_inherited:
            self.configure(seed=None)
        return self._seeds

    def interrupt(self) -> None:
        """From another thread: make the searches that are running raise Unknown."""
        self._alarm.count += 1

    # ---- Statements ----

    def _take(self, log: Log, options: Options) -> Context:
        try:
            its_log, its_options, context = self._cache.pop()
        except IndexError:
            pass
        else:
            if its_options is options and its_log is log:
                context.listen()
                return context
        seed = self._seeds.next("contexts")
        return _replay(log, Context({**options, "seed": seed}, self._alarm))

    def _state(self, method: Callable[..., None], *arguments: Any) -> None:
        with self._lock:
            log, options = self._log, self._options
            context = self._take(log, options)
            method(context, *arguments)
            self._log = log = (log, method, arguments)
            self._cache[:] = [(log, options, context)]

    def parse(self, text: Text) -> None:
        """Add the variables, constraints and objectives of a .sonde or SMT-LIB text."""
        self._state(Context.parse, text_of(text))

    def declare(self, *variables: Variable) -> None:
        """Add variables in this order. Otherwise they are added where they are first used."""
        self._state(Context.declare, [_variable(variable) for variable in variables])

    def add(self, *constraints: Term | bool, name: str | None = None) -> None:
        """Conflicts and invalid rows call the constraints by the name."""
        self._state(Context.add, [formula(constraint) for constraint in constraints],
                    None if name is None else encode(name))

    def minimize(self, term: Term) -> None:
        self._state(Context.aim, quick.minimize, ordered(term))

    def maximize(self, term: Term) -> None:
        self._state(Context.aim, quick.maximize, ordered(term))

    def prefer(self, constraint: Term, weight: int = 1, group: str = "") -> None:
        """Each group is one objective: the least total weight of those that do not hold."""
        self._state(Context.aim, quick.prefer, formula(constraint), _count("weight", weight, 1),
                    encode(group))

    def push(self) -> None:
        with self._lock:
            outer = self._log
            self._state(Context.push)
            self._outer_logs.append(outer)

    def pop(self) -> None:
        """Forget all that was stated since the matching push."""
        with self._lock:
            if not self._outer_logs:
                raise Error("there is no push to pop")
            inner, self._log = self._log, self._outer_logs.pop()
            try:
                its_log, options, context = self._cache.pop()
            except IndexError:
                return
            if its_log is inner:
                context.pop()
                self._cache[:] = [(self._log, options, context)]

    @contextmanager
    def scope(self) -> Iterator[Solver]:
        """Push, and pop at the end of the `with`."""
        self.push()
        try:
            yield self
        finally:
            self.pop()

    # ---- Questions ----

    def _ask(self, query: _Query, question: Callable[[Context], T]) -> T:
        context = self._take(query.log, query.options)
        needs_scope = query.log and (query.names or query.formulas or query.subject is not None)
        if needs_scope:
            context.push()
        query.state(context)
        answer = question(context)
        if needs_scope:
            context.pop()
        elif not query.log:
            context.reset()
        self._cache[:] = [(query.log, query.options, context)]
        return answer

    def _find(self, query: _Query, choice: int, read: Callable[[Context], T]) -> T:
        answer: T | None = self._ask(query, lambda context: (
            read(context) if context.search(query.names, slow.solve, choice) == c.SAT else None))
        if answer is None:
            raise Unsatisfiable(query.conflict)
        return answer

    def __getitem__(self, name: str) -> Variable:
        """Return a variable of a text, or a part of one such as "lines[0].sku"."""
        encode(name)
        found = self._ask(_Query(self, None, ()), lambda context: context.type_of(name))
        if not found:
            raise KeyError(name)
        if not found.is_scalar:
            raise TypeError(f"{name!r} is of the type {found.name}: only single values are terms, "
                            "so name its parts, as in 'digits[0]' or 'order.total'")
        return Variable(name, found)

    def is_satisfiable(self, constraints: Constraints = ()) -> bool:
        return self._ask(_Query(self, None, constraints),
                         lambda context: context.status(slow.solve, c.ANY)) == c.SAT

    def solve(self, variables: Variables = None, constraints: Constraints = (),
              choice: Literal["any", "min", "max", "random", "spread"] = "any") -> Row:
        """Find one row. "min" and "max" meet the objectives, and then go by the variables."""
        query = _Query(self, variables, constraints)
        return self._find(query, look_up(_CHOICES, choice),
                          lambda context: context.row(query.names))

    def optimize(self, variables: Variables = None, constraints: Constraints = ()) -> Optimum:
        """Find a row that meets the objectives, and the value of each."""
        query = _Query(self, variables, constraints)
        return self._find(query, c.ANY,
                          lambda context: Optimum(context.row(query.names), _objectives(context)))

    def bounds(self, term: Operand, constraints: Constraints = ()) -> tuple[Bound, Bound]:
        """Find the lower and the upper bound of a term, whatever the objectives."""
        query = _Query(self, None, constraints)
        query.subject = subject = ordered(term)

        def bound(context: Context, choice: int) -> Bound:
            if context.status(slow.bound, context.handle(subject), choice) == c.UNSAT:
                raise Unsatisfiable(query.conflict)
            digits, attained = context.optimum(0) or (None, False)
            return Bound(digits and subject._type.read_number(digits), attained)

        return self._ask(query, lambda context: (bound(context, c.MIN), bound(context, c.MAX)))

    # ---- Iterators. Each is lazy, and answers for the solver as it was at the call. ----

    def sample(self, variables: Variables = None, constraints: Constraints = (), *,
               count: int | None = None, mode: Literal["spread", "uniform", "even"] = "spread",
               seed: int | None = None, skip: int = 0, unique_by: Keys = None) -> Iterator[Row]:
        """Draw random rows, without end unless there is a `count`, from row number `skip` on."""
        query = _Query(self, variables, constraints)
        choice, first = look_up(_MODES, mode), _count("skip", skip)
        count = None if count is None else _count("count", count)
        if unique_by is not None:
            flags = {"n": c.MOST_ROWS if count is None else count, "mode": mode, "skip": first,
                     "unique_by": unique_by}
            chosen = query.seeds.next("samples") if seed is None else seed
            return command_rows(query, "sample", chosen, flags, is_endless=count is None)
        if seed is None:
            rows = query.own_samples(choice, first, count, query.seeds.next("samples"))
        else:
            rows = query.rows(choice, lambda _, row: row, first, count, seed=seed)
        return rows if count is None else itertools.islice(rows, count)

    def fill(self, rows: Iterable[Mapping[str, Any]], variables: Variables = None,
             constraints: Constraints = (), *, count: int | tuple[int, int] = 1,
             mode: Literal["spread", "uniform", "even"] = "spread", seed: int | None = None,
             unique_by: Keys = None) -> Iterator[Row]:
        """Complete each partial row `count` times. If some fail, Incomplete comes at the end."""
        query = _Query(self, variables, constraints)
        look_up(_MODES, mode)
        return command_rows(query, "fill", query.seeds.next("samples") if seed is None else seed,
                            {"n": count, "mode": mode, "unique_by": unique_by}, Feed(rows))

    def solutions(self, variables: Variables = None,
                  constraints: Constraints = ()) -> Iterator[Row]:
        """List each combination of the variables' values once. There must be finitely many."""
        query = _Query(self, variables, constraints)
        rows = query.rows(c.EVERY, lambda _, row: row)
        return itertools.islice(rows, 1) if query.names == [] else rows

    def boundary(self, variables: Variables = None,
                 constraints: Constraints = ()) -> Iterator[BoundaryRow]:
        """List a few valid rows that together touch every edge."""
        return _Query(self, variables, constraints).rows(
            c.BOUNDARY, lambda context, row: BoundaryRow(row, context.lines(quick.get_reasons)))

    def invalid(self, variables: Variables = None,
                constraints: Constraints = ()) -> Iterator[InvalidRow]:
        """List rows that each break one constraint, as narrowly as possible."""
        def read(context: Context, row: Row) -> InvalidRow:
            breaks, *how = context.lines(quick.get_reasons)
            return InvalidRow(row, breaks, "\n".join(how))

        return _Query(self, variables, constraints).rows(c.INVALID, read)

    def cover(self, variables: Variables = None, constraints: Constraints = (), *,
              strength: int = 2, effort: int = 5, seed: int | None = None) -> Iterator[Row]:
        """List few valid rows that hold every feasible combination of `strength` columns."""
        seeded = {} if seed is None else {"seed": seed}
        return _Query(self, variables, constraints).rows(
            c.COVER, lambda _, row: row, 0, None, strength=strength, effort=effort, **seeded)

    def front(self, variables: Variables = None,
              constraints: Constraints = ()) -> Iterator[Optimum]:
        """List the points of the objectives' Pareto front."""
        return _Query(self, variables, constraints).front()

    def run(self, command: str, data: Data | None = None, /, **flags: Any) -> Run:
        """Like `sonde.run`, with this solver's problem as the first file, and with its options."""
        return Run(_Query(self, None, ()), command, None, data_text(data), flags)


def run(command: str, source: Text, data: Data | None = None, /, **flags: Any) -> Run:
    """Run any command of the program, such as "check" or "tests", on the texts of its files."""
    return Run(_Query(Solver(), None, ()), command, text_of(source), data_text(data), flags)
