"""Faults in lemmas that are written as terms, in rewrites, and in circuits."""

from fault import Fault

LEMMA, REWRITE, CIRCUIT = "extension_lemma_holds", "rewrite_keeps_value", "circuit_is_right"


def script(sorts: dict[str, str], *assertions: str, prelude: str = "") -> str:
    declarations = [f"(declare-const {name} {sort})"
                    for names, sort in sorts.items() for name in names.split()]
    return "\n".join([prelude, *declarations, *(f"(assert {a})" for a in assertions),
                      "(check-sat)"])


ARRAYS = {"a b": "(Array Int Int)", "i j k": "Int"}
LIST = "(declare-datatype L ((nil) (one (it Int)) (cons (hd Int) (tl L))))"
SIZE = LIST + "(define-fun-rec size ((k L)) Int (ite ((_ is cons) k) (+ 1 (size (tl k))) 0))"
LISTS = {"l m": "L", "i": "Int"}
STRINGS = {"x y z": "String", "i j": "Int"}
NUMBERS = {"x y z": "Int"}
WORDS = {"x y z": "(_ BitVec 32)"}

FAULTS = [
    Fault("array-path", "theories/arrays/graph.c",
          "    if (w->index)", "    if (w->index && w->stores > 0)", LEMMA,
          script(ARRAYS, "(distinct (select (store (store a j 1) k 2) i) (select a i))",
                 "(distinct i j k)"),
          ("arrays.eager-reads=0",)),
    Fault("array-witness", "theories/arrays/arrays.c",
          "SKOLEM_ARRAY, x < y ? x : y, x < y ? y : x", "SKOLEM_ARRAY, x, x", LEMMA,
          script(ARRAYS, "(distinct a b)", "(= (select a i) (select b i))")),
    Fault("datatype-cases", "theories/datatypes/datatypes.c",
          "c = 0; c < type->constructor_count", "c = 1; c < type->constructor_count", LEMMA,
          script(LISTS, "(> (hd l) 0)", prelude=LIST)),
    Fault("datatype-cycle", "theories/datatypes/datatypes.c",
          "        if (outer == start)", "        if (outer)", LEMMA,
          script(LISTS, "(= l (cons 1 m))", "(= m (cons 2 l))", prelude=LIST),
          ("smt.substitute=0",)),
    Fault("recursion-bound", "theories/datatypes/result_bounds.c",
          "term_int(ts, r.low)", "term_int(ts, r.low + 1)", LEMMA,
          script(LISTS, "(= (size l) 2)", prelude=SIZE)),
    Fault("recursion-body", "theories/datatypes/recursion.c",
          "defined.parameters[i], term_arg(ts, call, i)",
          "defined.parameters[i], term_arg(ts, call, 0)", LEMMA,
          script(NUMBERS, "(= (add x y) 7)", "(> x 1)", prelude="(define-fun-rec add "
                 "((a Int) (b Int)) Int (ite (<= a 0) b (+ 1 (add (- a 1) b))))")),
    Fault("string-substring", "theories/strings/reduce.c",
          "at_least(ts, length, 1)}", "at_least(ts, length, 2)}", LEMMA,
          script(STRINGS, "(= (str.substr x i j) y)", "(> (str.len y) 1)"),
          ("strings.flat-turn=0",)),
    Fault("string-lengths", "theories/strings/lengths.c",
          "l->period = number - old;", "l->period = number - old + 1;", LEMMA,
          script(STRINGS, '(str.in_re x (re.* (re.union (str.to_re "aaa") (str.to_re "bbbbbb"))))',
                 "(= (str.len x) (+ (* 3 i) 1))")),
    Fault("string-words", "theories/strings/words.c",
          "!surplus.has_more[excess > 0]", "!surplus.has_more[excess < 0]", LEMMA,
          script({"x y": "String", "i": "Int", "p": "Bool"},
                 '(str.in_re (str.++ y x) (re.++ (str.to_re "1") (re.range "a" "c")))',
                 '(str.suffixof (str.++ (ite p y "z") (ite p x y)) (str.from_code i))'),
          ("strings.flat-turn=0", "smt.local-after=0")),
    Fault("string-replacement", "theories/strings/replace.c",
          "term_ge(ts, count, term_int(ts, 1))", "term_ge(ts, count, term_int(ts, 2))", LEMMA,
          script(STRINGS, '(= (str.replace_all x "<" "&lt;") y)', "(distinct x y)")),
    Fault("string-automaton", "theories/strings/spell.c",
          "high = moves[i].last;", "high = move_first(moves, i);", LEMMA,
          script(STRINGS, "(str.< x y)", '(str.< x "ab")',
                 '(str.in_re y (re.++ (re.range "b" "z") re.all))'),
          ("strings.flat-turn=0", "smt.local-after=0")),
    Fault("product-secant", "theories/arith/products.c",
          "step = -1; step <= 1; step += 2", "step = -2; step <= 2; step += 4", LEMMA,
          script(NUMBERS, "(= (* x x) (+ y 3))", "(< 10 x 1000)", "(< y 50)"),
          ("smt.local-after=0",)),
    Fault("product-remainder", "theories/arith/products.c",
          "term_ge(ts, rest, zero)", "term_gt(ts, rest, zero)", LEMMA,
          script(NUMBERS, "(= (div x y) (+ z 3))", "(> y z)")),
    Fault("bits-builder", "terms/build_bits.c",
          "op == BITS_SDIV || op == BITS_SLE ? NO_TERM", "op == BITS_SLE ? NO_TERM",
          "builder_keeps_value", script(WORDS, "(bvult (bvsdiv x #x00000000) y)")),
    Fault("bits-shift", "theories/bitvectors/rewrite.c",
          "places >= width && !is_signed", "places >= width", REWRITE,
          script(WORDS, "(bvult (bvashr x #x00000020) y)")),
    Fault("bits-sum", "theories/bitvectors/sums.c",
          "plus_constant(r, sides[1], num_neg(&r->numbers, r->constant))",
          "plus_constant(r, sides[1], r->constant)", REWRITE,
          script(WORDS, "(or (= (bvadd x z #x00000005) (bvadd y z)) (bvult x y))")),
    Fault("bits-read", "theories/bitvectors/reads.c",
          "written == index || without_offset(ts, written, &offset) != base", "written == index",
          REWRITE, script({"a": "(Array (_ BitVec 32) (_ BitVec 32))", **WORDS},
                          "(bvult (select (store a (bvadd y #x00001234) #x00000001) x) z)")),
    Fault("bits-bounds", "theories/bitvectors/bounds.c",
          "num_sub(a, values.items[i].low, NUM_ONE)", "values.items[i].low", "facts_are_equivalent",
          script(WORDS, "(bvult x #x12345678)", "(distinct x #x00abcdef)")),
    Fault("bits-divider", "theories/bitvectors/datapath.c",
          "net spilled = rest[size - 1];", "net spilled = NET_FALSE;", CIRCUIT,
          script({"x": "(_ BitVec 8)", "y": "(_ BitVec 4)"},
                 "(= (bvudiv x ((_ zero_extend 4) y)) #x07)")),
    Fault("bits-extent", "theories/bitvectors/extents.c",
          "(int128)a.high + b.high, width", "(int128)a.high + b.low, width", CIRCUIT,
          script({"x y": "(_ BitVec 8)", "z": "(_ BitVec 16)"},
                 "(bvult z (bvadd ((_ zero_extend 8) x) ((_ zero_extend 8) y)))")),
    Fault("ite-context", "smt/preprocess/ite_rules.c",
          "skip_known_test(ts, args[2], args[0], false)",
          "skip_known_test(ts, args[2], args[0], true)", REWRITE,
          script(NUMBERS, "(< z (ite (< x y) 1 (ite (< x y) x y)))")),
    Fault("common-equality", "smt/preprocess/common_equalities.c",
          "there && there->class == here->class &&", "there &&", "fact_is_implied",
          script({"a b c d": "U"}, "(or (and (= a b) (= b c)) (and (= a b) (= c d)))",
                 prelude="(declare-sort U 0)")),
]
