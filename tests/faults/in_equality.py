"""Faults in congruence closure, in what it tells arithmetic, and in finite tables."""

import random

from fault import Fault


def random_equations(sort: str, relations: str, clauses: int) -> str:
    """Clauses of three comparisons between five constants and their images under f."""
    draw = random.Random(1)
    names = list("abcde")

    def side() -> str:
        return draw.choice(names + [f"(f {draw.choice(names)} {draw.choice(names)})"] * 5)

    def comparison() -> str:
        return f"({draw.choice(relations.split())} {side()} {side()})"

    return (f"(declare-sort U 0) (declare-fun f ({sort} {sort}) {sort})"
            + "".join(f"(declare-const {name} {sort})" for name in names)
            + "".join(f"(assert (or {comparison()} {comparison()} {comparison()}))\n"
                      for _ in range(clauses))
            + "(check-sat)\n")


def group_that_does_not_commute(size: int) -> str:
    members = [f"e{i}" for i in range(size)]
    pairs = [(a, b) for a in members for b in members]
    rules = [f"(distinct {' '.join(members)})"]
    rules += [f"(or {' '.join(f'(= (f {a} {b}) {c})' for c in members)})" for a, b in pairs]
    rules += [f"(distinct {' '.join(f'(f {a} {b})' for b in members)})" for a in members]
    rules += [f"(distinct {' '.join(f'(f {b} {a})' for b in members)})" for a in members]
    rules += [f"(= (f (f {a} {b}) {c}) (f {a} (f {b} {c})))" for a, b in pairs for c in members]
    rules += [f"(= (f (f {a} {b}) (f {b} {a})) (f {a} (f {b} (f {b} {a}))))" for a, b in pairs]
    rules += [f"(or {' '.join(f'(distinct (f {a} {b}) (f {b} {a}))' for a, b in pairs)})"]
    return ("(declare-sort U 0) (declare-fun f (U U) U)"
            + "".join(f"(declare-const {name} U)" for name in members)
            + "".join(f"(assert {rule})\n" for rule in rules) + "(check-sat)\n")


CASES = "(declare-sort U 0) (declare-fun f (U U) U)" + "".join(
    f"(declare-const {name} U)" for name in "abcdeg") + """
(assert (or (= a b) (= a c))) (assert (or (= d e) (= d g)))
(assert (distinct (f a d) (f b e))) (assert (distinct (f a d) (f b g)))
(assert (distinct (f a d) (f c e))) (assert (distinct (f a d) (f c g)))
(check-sat)
"""
PURE = random_equations("U", "= distinct", 600)
MIXED = random_equations("Int", "= = distinct <", 500)
GROUP = group_that_does_not_commute(5)
EQUALITY, TABLES = "equality_lemma_holds", "table_lemma_holds"

FAULTS = [
    Fault("equality: a reason omits the first operands", "theories/equality/explain.c",
          "for (uint32_t i = 0; i < a->arity; i++)", "for (uint32_t i = 1; i < a->arity; i++)",
          EQUALITY, CASES),
    Fault("equality: a clash omits a side", "theories/equality/explain.c",
          "require_equal(g, m.a, class_root(g, m.a));", "", EQUALITY, PURE),
    Fault("equality: any two equations with one side alike are congruent",
          "theories/equality/closure.c", "return a < b ? map_pair(a, b) : map_pair(b, a);",
          "return a < b ? a : b;", EQUALITY, PURE),
    Fault("equality: arithmetic is told the opposite", "theories/equality/closure.c",
          "imply_because_equal(g, bounds[i], a, b);",
          "imply_because_equal(g, negate(bounds[i]), a, b);", EQUALITY, MIXED),
    Fault("equality: an Ackermann clause omits an operand", "smt/search.c",
          "for (uint32_t i = 0; i < term_arity(ts, a); i++)",
          "for (uint32_t i = 1; i < term_arity(ts, a); i++)", EQUALITY, CASES,
          ("equality.ackermann=1", "equality.ackermann-pause=1")),
    Fault("tables: a reason omits the fixed operands", "theories/equality/tables.c",
          "if (operand != lookup->open)", "if (false)", TABLES, GROUP),
    Fault("tables: the reason for a last value omits a rival", "theories/equality/tables.c",
          "if (other != last)", "if (other > last)", TABLES, GROUP),
]
