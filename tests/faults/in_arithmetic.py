"""Faults in each kind of conflict, reason and lemma of linear arithmetic."""

import random

from fault import Fault


def script(sort: str, names: str, *formulas: str) -> str:
    declarations = "".join(f"(declare-const {name} {sort})" for name in names.split())
    return declarations + "".join(f"(assert {f})\n" for f in formulas) + "(check-sat)\n"


def number(n: int) -> str:
    return str(n) if n >= 0 else f"(- {-n})"


def random_sums(sort: str, seed: int, relations: str, clauses: int, width: int) -> str:
    """Clauses of `width` comparisons, each of a sum of three of eight variables."""
    draw = random.Random(seed)
    names = [f"x{i}" for i in range(8)]

    def comparison() -> str:
        terms = " ".join(f"(* {number(draw.choice([-9, -6, -4, -2, 2, 3, 5, 6, 10]))} {name})"
                         for name in draw.sample(names, 3))
        return f"({draw.choice(relations.split())} (+ {terms}) {number(draw.randint(-40, 40))})"

    ranges = [f"(<= (- 30) {name} 30)" for name in names]
    rules = [f"(or false {' '.join(comparison() for _ in range(width))})" for _ in range(clauses)]
    return script(sort, " ".join(names), *ranges, *rules)


def schedule(jobs: int) -> str:
    """Jobs of length 3 on one machine, in a time that is too short."""
    names = [f"t{i}" for i in range(jobs)]
    ranges = [f"(<= 0 {name} {3 * jobs - 4})" for name in names]
    turns = [f"(or (>= (- {a} {b}) 3) (>= (- {b} {a}) 3))" for a in names for b in names if a < b]
    return script("Int", " ".join(names), *ranges, *turns)


def all_different(*rules: str) -> str:
    ranges = [f"(<= 1 {name} 50)" for name in "abcde"]
    return script("Int", "a b c d e", "(distinct a b c d e)", *ranges, *rules)


REALS = random_sums("Real", 1, "<= < >", 90, 2)
INTEGERS = random_sums("Int", 1, "<=", 45, 2)
EQUATIONS = random_sums("Int", 1, "=", 7, 3)
PIGEONS = all_different(*(f"(<= {name} 5)" for name in "abcde"))
SUMS = all_different("(or (<= (+ a b c d e) 14) (<= (+ a b c d e) 15))", "(>= (+ a b c d e) 15)")
PAIRS = all_different("(= (+ a b) (+ c c))", "(<= 0 (- a c) 1)", "(<= 0 (- d e) 1)")
SEARCH = ("smt.substitute=0",)


def fault(name: str, file: str, right: str, wrong: str, problem: str, *options: str) -> Fault:
    return Fault(f"arithmetic: {name}", f"theories/arith/{file}", right, wrong,
                 "arithmetic_lemma_holds", problem, SEARCH + options)


FAULTS = [
    fault("a comparison gets the wrong atom", "atoms.c",
          "negate(atoms_literal(a, m.var, at, true))",
          "negate(atoms_literal(a, m.var, at, false))", REALS),
    fault("strict atoms are ordered last", "atoms.c", "t->is_strict - s->is_strict",
          "s->is_strict - t->is_strict",
          script("Real", "x y", "(<= x 1)", "(or (< x 1) (< y x))", "(or (>= x 1) (> y x))")),
    fault("a simplex conflict has the wrong row", "simplex.c",
          "(monomial){num_neg(n, a->row.denominator), broken->var}",
          "(monomial){NUM_MINUS_ONE, broken->var}", REALS),
    fault("a reason is weakened too far", "explain.c", "surplus = left;", "", REALS),
    fault("a derived bound is always strict", "bounds.c",
          "b.is_strict = e.strict_count > own->is_strict;", "b.is_strict = true;", EQUATIONS),
    fault("a column that is not zero is dropped", "tableau.c",
          "!num_is_zero(a->bounds.items[reason].at) || delta_sign(simplex_value(a, leaving)) != 0",
          "false", random_sums("Real", 1, "=", 6, 1)),
    fault("a path of differences is too short", "difference.c",
          "c->distances[cell] = head + onward[*target];",
          "c->distances[cell] = head + onward[*target] - UNIT;", schedule(6),
          "arith.closure-density=0", "arith.closure-delay=0"),
    fault("the GCD test miscounts the fixed part", "cuts.c", "num fixed_part = NUM_ZERO;",
          "num fixed_part = NUM_ONE;", EQUATIONS),
    fault("a Gomory cut is too deep", "cuts.c", "num_div(n, rate, below) :",
          "num_div(n, rate, above) :", INTEGERS, "arith.gomory-period=1", "arith.cut-bits=60",
          "arith.lattice-period=0", "arith.thin-period=0"),
    fault("equations tighten a bound too far", "equalities.c",
          "b->side == UPPER ? delta_floor(n, periods) :",
          "b->side == UPPER ? num_sub(n, delta_floor(n, periods), NUM_ONE) :", EQUATIONS,
          "arith.lattice-period=1", "arith.thin-period=0"),
    fault("a conflict of equations omits one", "hermite.c", "explain_cite_fixed(h->arith, cause);",
          "", EQUATIONS, "arith.lattice-period=1", "arith.thin-period=0"),
    fault("a member's range loses its last value", "hall.c",
          "add_scaled_run(a, m, hull.first, hull.last);",
          "add_scaled_run(a, m, hull.first, hull.last - 1);", PIGEONS, "smt.pairwise-distinct=2"),
    fault("different members are packed too loosely", "distinct_sums.c",
          "num_add(n, taken, NUM_ONE)", "num_add(n, taken, num_of(2))", SUMS),
    fault("a pair is kept from the wrong difference", "distinct.c",
          "num_sub(&a->numbers, x->offset, y->offset)", "NUM_ONE", PAIRS),
]
