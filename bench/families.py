"""Easy problems of any size, with their answers, for scaling.py."""
import random
from dataclasses import dataclass, field
from typing import Callable, Iterable, Optional, Sequence

EDGES = "solve min max bounds boundary invalid "
ROWS = "spread uniform enumerate check "


@dataclass
class Problem:
    """A text, and those of its answers that `sonde check` or `simulate` cannot confirm."""
    text: str
    least: Optional[list[object]] = None
    greatest: Optional[list[object]] = None
    ends: Optional[Sequence[tuple[int, Optional[int]]]] = None  # of each number
    replies: str = "sat\n"  # how the output of a script starts
    flags: list[str] = field(default_factory=list)


@dataclass
class Family:
    name: str
    suffix: str
    size: int  # the least at which it is measured
    commands: list[str]
    make: Callable[[int], Problem]


FAMILIES: list[Family] = []
Maker = Callable[[int], Problem]


def family(suffix: str, size: int, commands: str) -> Callable[[Maker], Maker]:
    def register(make: Maker) -> Maker:
        name = make.__name__.replace("_", "-")
        FAMILIES.append(Family(name, suffix, size, commands.split(), make))
        return make
    return register


def each(pattern: str, count: int) -> str:
    """The pattern for each `i` below `count`, where `j` is the next number."""
    return "".join(pattern.format(i=i, j=i + 1) for i in range(count))


def joined(pattern: str, count: int, between: str) -> str:
    return between.join(pattern.format(i=i) for i in range(count))


def between(text: str, least: Iterable[int], greatest: Iterable[int]) -> Problem:
    """A problem whose least and greatest rows also show each variable's ends."""
    ends = list(zip(least, greatest))
    return Problem(text, [low for low, _ in ends], [high for _, high in ends], ends)


# ---- Rules for data ----

@family(".sonde", 200, EDGES + ROWS)
def ranges(n: int) -> Problem:
    return between(each("x{i}: int in {i}..1000000\n", n), range(n), [1000000] * n)


@family(".sonde", 200, EDGES + ROWS)
def pairs(n: int) -> Problem:
    text = each("x{i}, y{i}: int in 0..100\nrequire x{i} < y{i}\n", n)
    return between(text, [0, 1] * n, [99, 100] * n)


@family(".sonde", 200, EDGES + ROWS)
def chain(n: int) -> Problem:
    text = each(f"x{{i}}: int in 0..{3 * n}\n", n) + each("require x{i} < x{j}\n", n - 1)
    return between(text, range(n), range(2 * n + 1, 3 * n + 1))


@family(".sonde", 200, "solve min max bounds")
def shuffled_chain(n: int) -> Problem:
    rules = [f"require x{i} < x{i + 1}\n" for i in range(n - 1)]
    random.Random(1).shuffle(rules)
    text = each(f"x{{i}}: int in 0..{3 * n}\n", n) + "".join(rules)
    return between(text, range(n), range(2 * n + 1, 3 * n + 1))


@family(".sonde", 200, "solve min max bounds spread uniform")
def open_chain(n: int) -> Problem:
    text = each("x{i}: int\n", n) + "require x0 >= 0\n" + each("require x{i} < x{j}\n", n - 1)
    return Problem(text, list(range(n)), [2**31 - 1 + i for i in range(n)],
                   [(i, None) for i in range(n)])


@family(".sonde", 200, "solve min bounds")
def strict_chain(n: int) -> Problem:
    text = each("x{i}: real in 0..1\n", n) + each("require x{i} < x{j}\n", n - 1)
    return Problem(text, ends=[(0, 1)] * n)


@family(".sonde", 200, "solve min max bounds spread uniform")
def real_chain(n: int) -> Problem:
    text = each("x{i}: real\n", n) + each("require x{i} + 1 <= x{j}\n", n - 1)
    return between(text + f"require x0 >= 0 and x{n - 1} <= {3 * n}\n", range(n),
                   range(2 * n + 1, 3 * n + 1))


@family(".sonde", 200, EDGES + ROWS)
def equalities(n: int) -> Problem:
    text = "x0: int in 0..100\n" + each("x{j}: int\nrequire x{j} == x{i} + 2\n", n)
    return between(text, range(0, 2 * n + 1, 2), range(100, 2 * n + 101, 2))


@family(".sonde", 200, EDGES + ROWS)
def running_sums(n: int) -> Problem:
    text = "s0: int in 0..0\n" + each("x{i}: int in 0..9\ns{j}: int\n"
                                      "require s{j} == s{i} + x{i}\n", n)
    greatest = [0] + [value for i in range(n) for value in (9, 9 * i + 9)]
    return between(text, [0] * (2 * n + 1), greatest)


@family(".sonde", 200, EDGES + ROWS)
def long_sum(n: int) -> Problem:
    text = each("x{i}: int in 0..10\n", n) + f"require {joined('x{i}', n, ' + ')} == {5 * n}\n"
    zeros, tens = [0] * (n // 2), [10] * (n // 2)
    return Problem(text, [*zeros, *tens], [*tens, *zeros], [(0, 10)] * n)


@family(".sonde", 200, EDGES + ROWS)
def tree(n: int) -> Problem:
    rules = "".join(f"require x{i} <= x{(i - 1) // 2}\n" for i in range(1, n))
    return between(each("x{i}: int in 0..1000\n", n) + rules, [0] * n, [1000] * n)


@family(".sonde", 200, EDGES + ROWS)
def few_variables(n: int) -> Problem:
    rules = "".join(f"require {i + 1} * x + y <= z + {1000 * (i + 2)}\n" for i in range(n))
    return between("x, y, z: int in 0..1000\n" + rules, [0] * 3, [1000] * 3)


@family(".sonde", 200, EDGES + ROWS)
def holes(n: int) -> Problem:
    rules = "".join(f"require x != {3 * i + 1}\n" for i in range(n))
    return between(f"x: int in 0..{3 * n}\n" + rules, [0], [3 * n])


@family(".sonde", 200, EDGES + ROWS)
def disjuncts(n: int) -> Problem:
    cases = " or ".join(f"{10 * i} <= x <= {10 * i + 5}" for i in range(n))
    return between(f"x: int\nrequire {cases}\n", [0], [10 * n - 5])


@family(".sonde", 200, EDGES + ROWS)
def disjunctions(n: int) -> Problem:
    text = each("x{i}: int in 0..100\n", n) + each("require x{i} < 10 or x{j} > 90\n", n - 1)
    return between(text, [0] * n, [100] * n)


@family(".sonde", 200, "solve min max boundary invalid " + ROWS)
def implications(n: int) -> Problem:
    text = each("p{i}: bool\n", n) + each("require p{i} implies p{j}\n", n - 1)
    return Problem(text, [False] * n, [True] * n)


@family(".sonde", 100, EDGES + ROWS)
def distinct(n: int) -> Problem:
    text = each(f"x{{i}}: int in 1..{10 * n}\n", n) + f"require distinct({joined('x{i}', n, ', ')})"
    return Problem(text, list(range(1, n + 1)), list(range(10 * n, 9 * n, -1)), [(1, 10 * n)] * n)


@family(".sonde", 50, "solve min max boundary invalid " + ROWS)
def patterns(n: int) -> Problem:
    text = each("s{i}: string matches /[a-z]+-{i}/\nrequire length(s{i}) <= 12\n", n)
    return Problem(text, [f"a-{i}" for i in range(n)], [f"-{i}".rjust(12, "z") for i in range(n)])


@family(".sonde", 1000, "solve min max spread uniform")
def long_string(n: int) -> Problem:
    return Problem(f"s: string matches /[a-z]*/\nrequire length(s) == {n}\n", ["a" * n], ["z" * n])


@family(".sonde", 200, EDGES + ROWS)
def labels(n: int) -> Problem:
    text = f"enum E {{ {joined('e{i}', n, ', ')} }}\na, b: E\nrequire a != b\n"
    return Problem(text, ["e0", "e1"], [f"e{n - 1}", f"e{n - 2}"])


@family(".sonde", 50, EDGES + ROWS)
def records(n: int) -> Problem:
    return Problem("enum Kind { small, large }\n"
                   "record Line { kind: Kind, quantity: int in 1..20, gift: bool }\n"
                   f"lines: list({n}..{n}) of Line\n"
                   "require all(l.kind == small implies l.quantity < 5 for l in lines)\n",
                   [[{"kind": "small", "quantity": 1, "gift": False}] * n],
                   [[{"kind": "large", "quantity": 20, "gift": True}] * n])


@family(".sonde", 50, EDGES + ROWS)
def long_list(n: int) -> Problem:
    return Problem(f"xs: list(1..{n}) of int in 1..9\nrequire sum(x for x in xs) <= {9 * n}\n",
                   [[1]], [[9] * n])


@family(".sonde", 30, "solve min spread")
def distinct_list(n: int) -> Problem:
    return Problem(f"xs: list({n}..{n}) of int in 1..{10 * n}\nrequire distinct(x for x in xs)\n",
                   [list(range(1, n + 1))])


@family(".sonde", 20000, "spread uniform unique enumerate check")
def rows(n: int) -> Problem:
    return Problem("x, y: int in 0..100000\ncode: string matches /[A-Z]{3}/\nrequire x < y\n",
                   flags=["-n", str(n)])


# ---- Scripts ----

def script(body: str, replies: str = "sat\n") -> Problem:
    return Problem(body + "(check-sat)\n", replies=replies)


def constants(sort: str, n: int, name: str = "x") -> str:
    return each(f"(declare-const {name}{{i}} {sort})\n", n + 1)


@family(".smt2", 500, "script")
def script_ranges(n: int) -> Problem:
    return script(constants("Int", n) + each("(assert (<= {i} x{i} 1000000))\n", n))


@family(".smt2", 500, "script")
def script_chain(n: int) -> Problem:
    return script(constants("Int", n) + each(f"(assert (<= 0 x{{i}} {2 * n}))", n + 1)
                  + each("(assert (< x{i} x{j}))\n", n))


@family(".smt2", 500, "script")
def overfull_chain(n: int) -> Problem:
    return script(constants("Int", n) + each("(assert (< x{i} x{j}))\n", n)
                  + f"(assert (>= x0 0))(assert (< x{n} {n}))", "unsat\n")


@family(".smt2", 200, "script")
def cycle(n: int) -> Problem:
    return script(constants("Int", n) + each("(assert (< x{i} x{j}))\n", n)
                  + f"(assert (< x{n} x0))", "unsat\n")


@family(".smt2", 500, "script")
def script_equalities(n: int) -> Problem:
    return script(constants("Int", n)
                  + each("(assert (= x{j} (+ x{i} 1)))(assert (> x{j} 0))\n", n))


@family(".smt2", 500, "script")
def sparse_rows(n: int) -> Problem:
    row = "(assert (<= 0 x{0} 100))(assert (<= {3} (+ x{0} (* 2 x{1}) (- x{2})) 150))\n"
    return script(constants("Int", n)
                  + "".join(row.format(i, i + 1, 7 * i % n, i % 50) for i in range(n)))


@family(".smt2", 500, "script")
def script_sums(n: int) -> Problem:
    return script(constants("Int", n) + constants("Int", n, "s") + each(
        "(assert (<= 0 x{i} 9))(assert (= s{j} (+ s{i} x{i})))\n", n)
        + f"(assert (= s0 0))(assert (= s{n} {4 * n}))")


@family(".smt2", 500, "script")
def script_choices(n: int) -> Problem:
    return script(constants("Int", n) + "(assert (= x0 0))" + each(
        "(assert (or (= x{j} (+ x{i} 1)) (= x{j} (+ x{i} 2))))\n", n))


@family(".smt2", 200, "script")
def script_distinct(n: int) -> Problem:
    return script(constants("Int", n) + each(f"(assert (<= 1 x{{i}} {n}))\n", n)
                  + f"(assert (distinct {each('x{i} ', n)}))")


@family(".smt2", 500, "script min spread")
def functions(n: int) -> Problem:
    return script("(declare-fun f (Int) Int)" + constants("Int", n)
                  + each("(assert (and (<= {i} x{i}) (> (f x{i}) {i})))\n", n))


@family(".smt2", 2000, "script")
def congruences(n: int) -> Problem:
    return script("(declare-sort U 0)(declare-fun f (U) U)" + constants("U", n)
                  + each("(assert (= (f x{i}) x{j}))\n", n)
                  + f"(assert (= x0 x1))(assert (distinct x0 x{n}))", "unsat\n")


@family(".smt2", 500, "script")
def stores(n: int) -> Problem:
    return script(constants("(Array Int Int)", n)
                  + each("(assert (= x{j} (store x{i} {i} {j})))\n", n)
                  + f"(declare-const k Int)(assert (< 0 k {n}))(assert (= (select x{n} k) 7))")


@family(".smt2", 500, "script min")
def selects(n: int) -> Problem:
    return script("(declare-const a (Array Int Int))(assert (>= (select a 0) 0))"
                  + each("(assert (< (select a {i}) (select a {j})))\n", n))


@family(".smt2", 200, "script")
def lengths(n: int) -> Problem:
    return script(constants("String", n) + each(
        '(assert (str.in_re x{i} (re.+ (re.range "a" "z"))))'
        "(assert (<= 3 (str.len x{i}) (str.len x{j}) 9))\n", n))


@family(".smt2", 2000, "script")
def ite_of_constants(n: int) -> Problem:
    return script(constants("Bool", n) + "(declare-const y Int)(assert (> y 77))(assert (< y "
                  + each("(ite x{i} {i} ", n) + "0" + ")" * n + "))")


@family(".smt2", 2000, "script")
def ite_table(n: int) -> Problem:
    return script("(declare-const x Int)(declare-const y Int)(assert (> y 77))(assert (= y "
                  + each("(ite (= x {i}) {j} ", n) + "0" + ")" * n + "))")


@family(".smt2", 2000, "script")
def ite_of_sums(n: int) -> Problem:
    return script(constants("Bool", n) + "(declare-const y Int)(assert (< 77 "
                  + each("(ite x{i} (+ y {i}) ", n) + "y" + ")" * n + "))")


@family(".smt2", 1000, "script")
def counting(n: int) -> Problem:
    return script(constants("Bool", n) + f"(assert (= {n // 2} (+ {each('(ite x{i} 1 0) ', n)})))")


@family(".smt2", 2000, "script min max spread")
def deep_logic(n: int) -> Problem:
    return script(constants("Bool", n) + constants("Bool", n, "y") + "(assert "
                  + each("(or x{i} (and y{i} ", n) + f"x{n}" + "))" * n + ")")


@family(".smt2", 2000, "script min spread")
def deep_let(n: int) -> Problem:
    return script("(declare-const x0 Int)(assert " + each("(let ((x{j} (+ x{i} 1))) ", n)
                  + f"(> x{n} 0)" + ")" * n + ")")


@family(".smt2", 2000, "script")
def rounds(n: int) -> Problem:
    return script(constants("Int", 1) + "(assert (< 0 x0 x1))"
                  + each("(push 1)(assert (= (+ x0 x1) {i}))(check-sat)(pop 1)\n", n),
                  "unsat\n" * 3 + "sat\n" * (n - 2))


@family(".smt2", 200, "script")
def unrolling(n: int) -> Problem:
    step = "(declare-const x{j} Int)(assert (< x{i} x{j} (+ x{i} 5)))"
    return script("(declare-const x0 Int)(assert (= x0 0))" + each(step + "(check-sat)\n", n),
                  "sat\n" * (n + 1))


@family(".smt2", 200, "script")
def nested_scopes(n: int) -> Problem:
    step = "(push 1)(declare-const x{j} Int)(assert (< x{i} x{j}))(check-sat)\n"
    return script("(declare-const x0 Int)" + each(step, n), "sat\n" * (n + 1))


@family(".smt2", 200, "script")
def objectives(n: int) -> Problem:
    text = constants("Int", n) + each("(assert (<= {i} x{i} x{j}))(minimize x{i})\n", n)
    return Problem(text + f"(check-sat)(get-value (x{n - 1}))",
                   replies=f"sat\n((x{n - 1} {n - 1}))\n")


@family(".smt2", 200, "script")
def soft(n: int) -> Problem:
    text = constants("Int", n) + each("(assert-soft (> x{i} 5) :weight 2)"
                                      "(assert-soft (< x{i} 3) :weight 1)\n", n)
    return Problem(text + "(check-sat)(get-value ((> x0 5)))", replies="sat\n(((> x0 5) true))\n")


@family(".cnf", 2000, "script spread")
def dimacs(n: int) -> Problem:
    """Two clauses a variable, each with a positive literal."""
    chance = random.Random(1)
    triples = (chance.sample(range(1, n + 1), 3) for _ in range(2 * n))
    clauses = "".join(f"{a} -{b} {chance.choice((c, -c))} 0\n" for a, b, c in triples)
    return Problem(f"p cnf {n} {2 * n}\n{clauses}", replies="s SATISFIABLE\n")


# ---- Models ----

def machine(transitions: str, *flags: str) -> Problem:
    return Problem("machine M {\nvar total: int = 0\ninput put(v: int in 0..1000000)\ninput back\n"
                   f"initial s0\n{transitions}}}\n", flags=list(flags))


@family(".sonde", 100, "tests simulate mutate")
def states(n: int) -> Problem:
    edge = "t{0}: s{1} -> s{0} on put(v) when v mod 2 == {2} do total = v\n"
    return machine("".join(edge.format(i, (i - 1) // 2, i % 2) for i in range(1, n)))


@family(".sonde", 100, "tests simulate mutate")
def transitions(n: int) -> Problem:
    return machine(each("t{i}: s0 -> s0 on put(v) when v == {i} do total = v\n", n))


@family(".sonde", 100, "tests simulate mutate")
def steps(n: int) -> Problem:
    return machine(each("t{i}: s{i} -> s{j} on put(v) when v > {i} do total = total + v\n", n),
                   "--depth", str(n + 1))


@family(".sonde", 100, "tests simulate")
def counter(n: int) -> Problem:
    return machine("up: s0 -> s0 on put(v) do total = total + 1\n"
                   f"done: s0 -> s1 on back when total >= {n}\n", "--depth", str(n + 1))


@family(".lus", 50, "tests simulate mutate")
def equations(n: int) -> Problem:
    outputs = joined("y{i}", n, ", ")
    body = "".join(f"y{i} = a and (x > {i} or (false -> pre b));\n" for i in range(n))
    return Problem(f"node main(x: int; a, b: bool) returns ({outputs}: bool);\nlet\n{body}tel;\n")


@family(".lus", 20, "tests simulate")
def delay(n: int) -> Problem:
    return Problem("node main(a: bool) returns (late: bool);\nvar count: int;\nlet\n"
                   f"count = (0 -> pre count) + 1;\nlate = a and count > {n};\ntel;\n",
                   flags=["--depth", str(n + 2)])


@family(".api", 1000, "ranges chain find rounds rows")
def api(n: int) -> Problem:
    """scaling_api.c builds these problems itself."""
    return Problem("", flags=[str(n)])
