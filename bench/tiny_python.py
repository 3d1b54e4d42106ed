"""The workloads of tiny.c from Python, through sonde or Z3; bindings.py runs it.

Each round makes variables and terms with fresh constants, solves, and reads and checks the values.
Both keep one solver for all rounds, with Z3 in a scope per round, which is its fastest way.
"""
import importlib
import resource
import sys
import time
from typing import Any, Callable

WIDE = 268435455
BATCHES, BATCH_SECONDS = 15, 0.04

Solve = Callable[[list[Any], list[Any], str], list[Any]]


def holes(api: Any, solve: Solve, n: int, choice: str) -> bool:
    x = api.Int("x")
    either = api.Or(api.And(x > n, x < n + 9), api.And(x > n + 20, x < n + 29))
    [value] = solve([x], [either], choice)
    return bool(value == n + 1 if choice == "min" else n < value < n + 29)


def total(api: Any, solve: Solve, n: int, choice: str) -> bool:
    x, y = api.Int("x"), api.Int("y")
    a, b = solve([x, y], [x + y == n, x >= 0, y >= 0], choice)
    return bool(a + b == n and (a == 0 if choice == "min" else 0 <= a <= n))


def mixed(api: Any, solve: Solve, n: int, choice: str) -> bool:
    i, j, p, q, s = api.Int("i"), api.Int("j"), api.Real("p"), api.Real("q"), api.String("s")
    rules = [i > 0, i < WIDE, j > n, j <= WIDE, p > 0, p < WIDE, q > n, q <= WIDE, s == "text"]
    values = solve([i, j, p, q, s], rules, choice)
    return bool(values[4] == "text" and (values[1] == n + 1 if choice == "min" else values[1] > n))


WORKLOADS = {"holes": holes, "sum": total, "mixed": mixed}


def with_sonde() -> tuple[Any, Solve]:
    sonde: Any = importlib.import_module("sonde")
    sonde.And, sonde.Or = sonde.Term.__and__, sonde.Term.__or__
    solver = sonde.Solver()
    return sonde, lambda *question: list(solver.solve(*question).values())


def with_z3() -> tuple[Any, Solve]:
    z3: Any = importlib.import_module("z3")
    solvers = {"min": z3.Optimize(), "any": z3.SimpleSolver()}

    def solve(variables: list[Any], constraints: list[Any], choice: str) -> list[Any]:
        solver = solvers[choice]
        solver.push()
        solver.add(constraints)
        for variable in variables[:4] if choice == "min" else ():
            solver.minimize(variable)
        solver.check()
        model = solver.model()
        solver.pop()
        return [v.as_long() if v.is_int() else v.as_fraction() for v in map(
            model.eval, variables[:4])] + [model.eval(v).as_string() for v in variables[4:]]

    return z3, solve


def time_batch(one_round: Callable[[int], bool]) -> float:
    start, rounds = time.process_time(), 0
    while (spent := time.process_time() - start) < BATCH_SECONDS:
        for n in range(rounds, rounds := rounds + 20):
            if not one_round(n):
                sys.exit("wrong result")
    return 1e6 * spent / rounds


def print_times(api: Any, solve: Solve) -> None:
    for choice in "min", "any":
        for name, workload in WORKLOADS.items():
            times = [time_batch(lambda n: workload(api, solve, n, choice)) for _ in range(BATCHES)]
            print(name, choice, min(times))


def print_memory(solves: int) -> None:
    api, lasting = with_sonde()
    for n in range(1, solves + 1):
        solve = with_sonde()[1] if n % 10 == 0 else lasting
        if not (holes, total)[n % 2](api, solve, n, ("min", "any", "random")[n % 3]):
            sys.exit("wrong result")
        if n in (solves // 100, solves // 10, solves // 2, solves):
            print(n, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)


if __name__ == "__main__":
    if sys.argv[1] == "memory":
        print_memory(int(sys.argv[2]))
    else:
        print_times(*(with_z3() if sys.argv[1] == "z3" else with_sonde()))
