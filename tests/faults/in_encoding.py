"""Faults in the clauses of gates, and in what the encoder states about terms."""

from fault import Fault
from in_formulas import NUMBERS, REWRITE, script

GATE = "gate_has_its_clauses"
FLAGS = {"p q r s": "Bool"}
BYTES = {"x y z": "(_ BitVec 8)"}

FAULTS = [
    Fault("gate-sign", "smt/encode/gates.c", "b = negate_if(b, flip);", "", GATE,
          script(FLAGS, "(or s (ite p (not q) r))")),
    Fault("gate-folding", "smt/encode/gates.c", "return negate_if(high, flip);", "return high;",
          GATE, script(FLAGS, "(not p)", "(or s (= p q))"), ("smt.substitute=0",)),
    Fault("gate-carry", "theories/bitvectors/clauses.c",
          "add_ternary(e, inputs[i], inputs[(i + 1) % 3], negate(out));",
          "add_ternary(e, inputs[i], inputs[i], negate(out));", GATE,
          script(BYTES, "(bvult (bvadd x y) z)")),
    Fault("gate-conjunct", "theories/bitvectors/clauses.c",
          "vec_push(e->pool, &e->conjuncts, net_gate_of(e->nets, x)->inputs[0]);", "", GATE,
          script(BYTES, "(= (= x y) (bvult y z))")),
    Fault("lifted-switch", "smt/encode/ite.c", "q.relation == AT_MOST ? term_le(ts, tree, q.bound)",
          "q.relation == AT_MOST ? term_lt(ts, tree, q.bound)", REWRITE,
          script(NUMBERS, "(or (< z x) (<= (ite (= x 1) 5 (ite (< y z) 7 9)) 7))")),
    Fault("extreme-branch", "smt/encode/ite.c", "        return -1;", "        return 1;",
          "builder_keeps_value", script(NUMBERS, "(< z (ite (<= x y) x y))")),
    Fault("quotient-range", "smt/encode/arith.c", "confine(e, remainder, term_abs(ts, divisor));",
          "confine(e, remainder, divisor);", "fact_is_implied",
          script(NUMBERS, "(< y (div x (- 3)))")),
    Fault("bit-weights", "smt/encode/bits.c", "power_of_two(e, i), digit",
          "power_of_two(e, i / 2), digit", REWRITE,
          script({"x": "(_ BitVec 8)", "r": "Real"}, "(< r (to_real (bv2nat x)) (+ r 0.5))")),
]
