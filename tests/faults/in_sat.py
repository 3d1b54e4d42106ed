"""Faults in the SAT core, for the checker of learned clauses."""

import itertools

from fault import Fault


def pigeons(holes: int) -> str:
    places = [range(1 + p * holes, 1 + (p + 1) * holes) for p in range(holes + 1)]
    clauses = [*places, *((-x, -y) for a, b in itertools.combinations(places, 2)
                          for x, y in zip(a, b))]
    lines = (" ".join(map(str, clause)) + " 0\n" for clause in clauses)
    return f"p cnf {holes * (holes + 1)} {len(clauses)}\n" + "".join(lines)


ASSUMING = """(declare-const a Bool) (declare-const b Bool) (declare-const c Bool)
(assert (or (not a) b)) (assert (or (not b) c)) (check-sat-assuming (a (not c)))"""

FAULTS = [
    Fault("minimisation drops a literal that is needed", "sat/analyze.c",
          "if (!is_removable(s, literals[i]))", "if (i > 1 && !is_removable(s, literals[i]))",
          "a learned clause must follow", pigeons(4)),
    Fault("a core lacks an assumption", "sat/analyze.c",
          "vec_push(s->pool, &s->core, true_literal_of(s, v));", "",
          "a core must fail", ASSUMING),
    Fault("a binary clause counts as a unit", "sat/clauses.c",
          "if (count == 1) {", "if (count <= 2) {",
          "a root literal must follow", pigeons(4)),
]
