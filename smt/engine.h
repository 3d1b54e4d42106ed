/* The search state behind a solver: the SAT core, the theories, and how terms map to them.
 *
 * Encoding goes in two steps so that nothing recurses. Meeting a term such as a numeric `ite` only
 * gives it a variable or a node; `define_pending` later adds the clauses that say what it means,
 * which may meet more terms. Between calls from the solver nothing is pending.
 *
 * Each assertion of a scope is guarded by that scope's selector, which every check assumes. All
 * other clauses only define new variables, so what is learned about older ones outlives a pop.
 */
#ifndef SONDE_SMT_ENGINE_H
#define SONDE_SMT_ENGINE_H

#include "analysis/ranges/ranges.h"
#include "smt/encode/gates.h"
#include "smt/preprocess/domain.h"
#include "smt/preprocess/simplify.h"
#include "smt/solver.h"
#include "terms/linear.h"
#include "theories/arith/arith.h"
#include "theories/bitvectors/blast.h"
#include "theories/extension.h"

typedef enum {
    EXTENSION_DATATYPES,
    EXTENSION_RECURSION,
    EXTENSION_ARRAYS,
    EXTENSION_STRINGS,
    EXTENSION_PRODUCTS,
    EXTENSION_COUNT,
} extension_id;

typedef struct engine engine;
typedef struct finite_solver finite_solver;
typedef struct propagators propagators;

typedef struct {
    theory_host host; /* first, so that a host leads back to its engine */
    engine *engine;
    const extension *methods; /* null until the extension is made */
    void *self;
    uint32_t made_in; /* the number of scopes then */
    literal bound;    /* assumed in this round of the search, or NO_LITERAL */
} hosted_extension;

typedef struct {
    literal selector; /* or NO_LITERAL while nothing is asserted */
    uint32_t variables, equations, distincts, remainder_tests, plugged;
} engine_scope;

typedef struct {
    blaster blaster;
    net_encoder encoder;
    index_vec scopes; /* how many gates had a literal */
} bit_solver;

struct engine {
    pool *pool;
    env *env;
    term_store *terms;
    sat *core;
    arith *arith; /* these three are null until a term needs them */
    egraph *graph;
    bit_solver *bits;
    finite_solver *finite; /* in their place, if the whole problem is finite; it is then pruned */
    hosted_extension extensions[EXTENSION_COUNT];
    propagators *propagators; /* null until a plug-in propagates or decides */
    vec(engine_scope) scopes;
    bool is_pruned; /* it has lost solutions, so it can only repeat its one check */
    bool restates;  /* it states its facts by counts and congruences */
    bool has_counts;
    uint64_t restating_ticks; /* roughly what it takes to make one that does; 0 if that is no use */

    simplifier simplifier;
    gates gates;
    scoped_map literals; /* the codes of the formulas' literals */
    scoped_map leaves;   /* the arithmetic variables of numeric terms */
    scoped_map lemmas;   /* a set */
    scoped_map measured; /* the set of equations whose literal arithmetic or gates define */
    term_vec variables;  /* the encoded ones, which the model must give a value */
    term_vec equations;  /* of numbers or bit-vectors, which two theories may come to need */
    uint32_t equations_seen;
    bool sharing_changed;     /* since then */
    term_vec distincts;       /* those that arithmetic has, in its order */
    term_vec remainder_tests; /* the comparisons that have a `mod` */
    uint32_t remainder_tests_seen;
    term_vec plugged; /* the formulas of plug-ins */
    uint32_t plugged_defined;
    uint32_t collision_tries; /* in this check, to make one of them false */

    term_vec pending_leaves, pending_distincts, pending_aliases, pending_lemmas, pending_splits;
    term_vec pending_foreign, pending_circuits; /* of the bit-vectors */
    uint32_t nodes_defined;

    const term_vec *const *formulas; /* of the check, as in its request */
    ranges *ranges;                  /* of those; null until an extension asks for a bound */

    arena values; /* of the candidate */
    term_map class_index;
    value_vec class_values;
    map elements_used; /* by declared sort */
    uint32_t strings_used;
    num next_token; /* above every number that arithmetic gave a node */
    const char *gave_up;
    model *model;

    linear sum;
    term_map labels;
    vec(monomial) monomials;
    term_vec formula_stack, node_stack;
    index_vec conjuncts;
    literal_vec inputs, assumed;
};

static inline bool is_node(const engine *e, term t)
{
    return e->graph && egraph_node(e->graph, t) != NO_ENODE;
}

/* NO_LITERAL if the formula has not been encoded. */
static inline literal known_literal(const engine *e, term formula)
{
    return scoped_has(&e->literals, formula) ? (literal){scoped_get(&e->literals, formula)}
                                             : NO_LITERAL;
}

static inline truth assigned_truth(const engine *e, term formula)
{
    literal l = known_literal(e, formula);
    return literal_exists(l) ? sat_truth(e->core, l) : TRUTH_UNKNOWN;
}

/* engine.c */
engine *engine_new(pool *parent, term_store *ts, model *m);
void engine_assert(engine *e, const term *assertions, uint32_t count, bool may_prune);
literal engine_literal(engine *e, term formula); /* simplified, encoded and defined */
void define_pending(engine *e);
void note_variable(engine *e, term variable);
void engine_push(engine *e);
void engine_pop(engine *e);

/* encode/logic.c. All encoding is at the root. */
literal encode_formula(engine *e, term formula);
void encode_fact(engine *e, term formula, literal guard); /* adds: guard implies formula */

/* encode/arith.c */
arith *arithmetic_of(engine *e);
arith_sum encode_sum(engine *e, term a, term b);       /* a - b, or a; valid until the next sum */
literal encode_comparison(engine *e, term comparison); /* `sum` holds its left less its right */
void encode_equality_bounds(void *self, term a, term b, literal bounds[2]);
void define_leaf(engine *e, term leaf);

/* encode/bits.c */
const net *encode_bus(engine *e, term t);
bool suits_bits(const engine *e, term formula);
literal encode_bits_formula(engine *e, term formula);
void require_bits_formula(engine *e, signed_term fact, literal guard);
void define_foreign(engine *e, term t);
void define_number_of_bits(engine *e, term leaf);
num candidate_bits(engine *e, term t);
void check_bit_classes(engine *e);
void check_postponed(engine *e);
void complete_circuit(engine *e, term postponed);
void push_bits(engine *e);
void pop_bits(engine *e);

/* encode/counters.c */
void add_counter_atoms(engine *e);

/* encode/distinct.c */
bool suits_arithmetic(const engine *e, term distinct);
term all_pairs_differ(engine *e, term distinct);
void define_distinct(engine *e, term distinct); /* which has its literal */
void check_distincts(engine *e);                /* those that are false in the candidate */

/* encode/finite.c */
bool encode_finite(engine *e, const finite_domain *domain); /* all its facts, or nothing */
void complete_finite_model(engine *e);

/* encode/gaps.c */
void note_remainder_test(engine *e, term comparison); /* `sum` as for `encode_comparison` */
void note_remainder_gaps(engine *e);                  /* of those, once nothing else is pending */
void note_excluded_value(engine *e, term equation, literal holds);
void note_alternatives(engine *e, term disjunction, literal holds);

/* encode/ite.c */
term lift_comparison(engine *e, term comparison); /* `sum` as for `encode_comparison` */
void define_ite_leaf(engine *e, term ite);
void define_ite_node(engine *e, term ite);

/* encode/nodes.c */
enode encode_node(engine *e, term t);
bool is_graph_atom(const engine *e, term formula);
void define_node(engine *e, enode n);
void share_leaf(engine *e, term leaf);
bool is_token_equation(const engine *e, term comparison);
void share_equations(engine *e);

/* extensions.c */
void register_with(engine *e, extension_id id, term t);
void register_node(engine *e, enode n);
extension_id extension_of_sort(const engine *e, sort s); /* EXTENSION_COUNT if none */
bool request_lemma(engine *e, term formula);
bool request_split(engine *e, term formula);
bool has_extensions(const engine *e);
void push_extensions(engine *e);
void pop_extensions(engine *e);

/* candidate.c */
value candidate_value(engine *e, term t);
void start_candidate(engine *e, bool may_move);
bool accept_candidate(engine *e);
bool accept_ray(engine *e); /* from an accepted candidate, along which the atoms keep their truth */
void build_model(engine *e);

/* search.c */
typedef struct {
    const literal *assumptions;
    uint32_t count;
    const term_vec *formulas[2]; /* the assertions and the assumptions, as they were given */
    work_quota quota;
    rng *random;    /* or null */
    term objective; /* encoded, or NO_TERM */
    /* The counter of rounds on products at which the check gives up, over all its turns; or 0. */
    uint64_t last_product_round;
    uint32_t rejections; /* by plug-ins, over all its turns */
    arena *numbers;      /* for the next */
    local_minimum minimum;
    const char *reason; /* for ANSWER_UNKNOWN */
} engine_request;

answer engine_search(engine *e, engine_request *q);

/* propagators.c. Plug-ins hear of a search only between the last two. */
void define_plugged(engine *e, term formula); /* which has its literal */
void start_propagators(propagators *all);
void stop_propagators(propagators *all);

/* verdicts.c. Both are about the model that was just built. */
literal find_wrong_verdict(engine *e, engine_request *q); /* if there is one, a lemma is pending */
void pin_judged_operands(engine *e, literal_vec *assumptions); /* to their values */

#endif
