"""A Python function as the system under test: shrinking, and the decorator for tests.

The command "run" has the loop. It picks the rows, shrinks the first that fails, and tries no other.
"""

from __future__ import annotations

import functools
import inspect
import os
import re
import sys
import warnings
from typing import Any, Callable, Union

from ._errors import Error
from ._fill import given_json
from ._run import Run
from ._schema import _SCHEMA_NAME, Schema, _with_decimals, _with_floats
from ._solver import Constraints, Solver, _Query
from ._source import Text
from ._values import from_json

Test = Callable[..., Any]
Rules = Union[Solver, Schema, Text]

SEED_VARIABLE = "SONDE_SEED"

_SHORTFALL = re.compile("warning: |are left out: ")  # in the notes of a run that passes


class _Subject:
    """Rules or a schema: its commands, and its rows as `sample` gives them."""

    def __init__(self, rules: Rules, constraints: Constraints = ()) -> None:
        if isinstance(rules, os.PathLike) and _SCHEMA_NAME.fullmatch(os.fspath(rules)):
            rules = Schema(rules)
        self._rules = rules if isinstance(rules, (Solver, Schema)) else Solver(rules)
        solver = self._rules._solver if isinstance(self._rules, Schema) else self._rules
        self._query = _Query(solver, None, constraints)
        if self._query.formulas and isinstance(self._rules, Schema):
            raise TypeError("a schema takes further rules as `rules`, and not as `constraints`")
        self._context = self._query.in_new_context(True)
        self.seed = solver.seed
        self.names = list(self._context._types)

    def run(self, command: str, data: str | None = None, **flags: Any) -> Run:
        if isinstance(self._rules, Schema):
            return self._rules.run(command, data, **flags)
        return Run(self._query, command, None, data, {**flags, "name_cases": int(command == "run")})

    def read(self, line: str) -> Any:
        value = from_json(line.encode())
        if isinstance(self._rules, Schema):
            return _with_floats(value) if self._rules._floats else value
        return self._context.typed(value, None, {})

    def write(self, row: Any) -> str:
        is_schema = isinstance(self._rules, Schema)
        return given_json({"value": _with_decimals(row), "sonde": {}} if is_schema else row) + "\n"


class _Predicate:
    """Speaks for a function, on rows that are all valid or all invalid."""

    def __init__(self, fails: Callable[[str], bool], are_valid: bool) -> None:
        self._fails = fails
        self._pass = '{"accepted":true}' if are_valid else '{"accepted":false}'
        self._answer: str | None = None
        self.least: str | None = None

    def send(self, line: str) -> None:
        self._answer = self._pass
        if line == self.least or self._fails(line):
            self.least, self._answer = line, '{"error":"the test fails"}'

    def receive(self, wait: float) -> str | None:
        answer, self._answer = self._answer, None
        return answer


def shrink(rules: Rules, row: Any, fails: Callable[[Any], object]) -> Any:
    """Find a simpler row for which `fails` is true, and that breaks just the rules that `row` does.

    Raise ValueError if it is not true for `row` itself.
    """
    subject = _Subject(rules)
    data = subject.write(row)
    system = _Predicate(lambda line: bool(fails(subject.read(line))),
                        subject.run("check", data).passed)
    subject.run("run", data, system=system).text
    if system.least is None:
        raise ValueError("the row does not fail, so there is nothing to shrink")
    return subject.read(system.least)


def _is_skip(error: BaseException) -> bool:
    """An expected failure counts as one."""
    pytest = sys.modules.get("pytest")
    unittest = sys.modules.get("unittest")
    if pytest and isinstance(error, (pytest.skip.Exception, pytest.xfail.Exception)):
        return True
    return unittest is not None and isinstance(error, unittest.SkipTest)


def _is_failure(error: BaseException) -> bool:
    """pytest's own failures are no Exceptions."""
    pytest = sys.modules.get("pytest")
    if _is_skip(error) or (pytest and isinstance(error, pytest.exit.Exception)):
        return False
    return isinstance(error, (Exception, pytest.fail.Exception) if pytest else Exception)


def _chosen_seed(given: int | None, usual: int) -> int:
    text = os.environ.get(SEED_VARIABLE, "").strip()
    if given is not None or not text:
        return usual if given is None else given
    if not (text.isascii() and text.isdigit()):
        raise ValueError(f"expected a whole number in {SEED_VARIABLE}, found {text!r}")
    return int(text)


def _run_test(subject: _Subject, test: Callable[[Any], object], invalid: bool, count: int | None,
              seed: int) -> None:
    __tracebackhide__ = True
    errors: list[BaseException] = []  # the last is that of the least row

    def fails(line: str) -> bool:
        __tracebackhide__ = True
        try:
            test(subject.read(line))
        except BaseException as error:
            if errors and _is_skip(error):  # it must not hide the failure that is being shrunk
                return False
            if not _is_failure(error):
                raise
            if not errors or error.__class__ is errors[0].__class__:  # else another bug
                errors[:] = [error]
                return True
        return False

    system = _Predicate(fails, not invalid)
    if invalid:
        rows = subject.run("invalid").text
        if not rows:
            raise ValueError("no row breaks these rules, so the test would never run")
        run = subject.run("run", rows, system=system, seed=seed)
    else:
        run = subject.run("run", system=system, seed=seed, n=count, valid_only=True)
    has_passed = run.passed
    if system.least is None:
        if not has_passed:
            raise Error("\n".join(run.notes))
        for warning in filter(_SHORTFALL.search, run.notes):
            warnings.warn(warning, RuntimeWarning, stacklevel=3)
        return
    note = (f"sonde: the test fails for {subject.read(system.least)!r}\n"
            f"sonde: to repeat it, set {SEED_VARIABLE}={seed} or give seed={seed}")
    if sys.version_info >= (3, 11):
        errors[0].add_note(note)
    else:
        print(note, file=sys.stderr)
    raise errors[0]


def given(rules: Rules, constraints: Constraints = (), *, invalid: bool = False,
          count: int | None = None, seed: int | None = None) -> Callable[[Test], Test]:
    """Run a test on the valid rows of the command "run", or with `invalid` on invalid ones.

    A parameter with the name of a variable gets its value, and `row` gets the whole row. The others
    are left to pytest. A test fails if it raises or returns False. The failure is shrunk, and
    raised with the row and the seed as a note.
    """
    if invalid and count is not None:
        raise TypeError("`count` is for valid rows; a test gets all the invalid ones")
    subject = _Subject(rules, constraints)

    def decorate(test: Test) -> Test:
        if (inspect.iscoroutinefunction(test) or inspect.isgeneratorfunction(test)
                or inspect.isasyncgenfunction(test)):
            raise TypeError(f"{test.__name__} must be a plain function, which runs when called")
        signature = inspect.signature(test)
        taken = [name for name in signature.parameters if name in (*subject.names, "row")]
        if not taken:
            other = ", or one for a variable" if subject.names else " for the whole value"
            raise TypeError(f"{test.__name__} needs a parameter `row`{other}")

        @functools.wraps(test)
        def on_rows(*arguments: Any, **fixtures: Any) -> None:
            __tracebackhide__ = True

            def on_row(row: Any) -> None:
                __tracebackhide__ = True
                values = {name: row.get(name) if name in subject.names else row for name in taken}
                if test(*arguments, **fixtures, **values) is False:
                    raise AssertionError(f"{test.__name__} returned False")

            _run_test(subject, on_row, invalid, count, _chosen_seed(seed, subject.seed))

        left = [each for name, each in signature.parameters.items() if name not in taken]
        setattr(on_rows, "__signature__", signature.replace(parameters=left))
        return on_rows

    return decorate
