/* What the tests of the local search share: a search on some formulas, and ways to judge it. */
#ifndef SONDE_TESTS_SMT_SLS_SUPPORT_H
#define SONDE_TESTS_SMT_SLS_SUPPORT_H

#include "tests/support.h"

#include "formats/sonde/read.h"
#include "smt/sls/internal.h"
#include "terms/build.h"

typedef struct {
    pool *pool;
    term_store *terms;
    term_vec variables, formulas;
    sls_graph *graph; /* this and the search are null if the formulas were refused */
    sls *search;
    rng random;
    model *judge;
} sls_fixture;

static inline automaton *test_automaton(pool *p, term_store *ts, term regex, uint32_t max_length)
{
    automaton *strings = automaton_new(p, ts, regex, max_length, ALPHABET_PRINTABLE);
    if (strings)
        automaton_keep_to_alphabet(strings);
    return strings;
}

static inline sls_fixture *empty_fixture(pool *parent, uint64_t seed)
{
    pool *p = pool_new(parent);
    sls_fixture *f = pool_make(p, sls_fixture);
    *f = (sls_fixture){p, terms_new(p), .random = rng_seeded(seed, 0)};
    f->judge = model_new(p, f->terms);
    return f;
}

static inline void compile_fixture(sls_fixture *f)
{
    enum { LONGEST = 12 };
    f->graph = sls_compile(f->pool, &(sls_problem){f->terms, f->variables.items, f->formulas.items,
                                                   .variable_count = f->variables.count,
                                                   .formula_count = f->formulas.count});
    if (!f->graph)
        return;
    sls_drop_terms(f->graph);
    f->search = sls_new(f->graph, (sls_settings){DRAW_EVEN, LONGEST, test_automaton});
    f->search->random = &f->random;
}

/* The variables are the slots of the text, in their order. */
static inline sls_fixture *fixture_of(pool *parent, const char *source, uint64_t seed)
{
    sls_fixture *f = empty_fixture(parent, seed);
    problem read = problem_in(f->pool, f->terms);
    spec_read_problem(&read, source, strlen(source), 0);
    vec_each (next, &read.slots)
        vec_push(f->pool, &f->variables, next->variable);
    vec_each (next, &read.constraints)
        vec_push(f->pool, &f->formulas, next->formula);
    compile_fixture(f);
    return f;
}

/* Whether the evaluator finds all the formulas true of the search's present values. */
static inline bool is_confirmed(sls_fixture *f)
{
    arena a = arena_in(f->pool);
    value *values = arena_array(&a, value, f->variables.count + 1);
    sls_read_variables(f->search, &a, values);
    model_clear(f->judge);
    for (uint32_t i = 0; i < f->variables.count; i++)
        model_set(f->judge, f->variables.items[i], values[i]);
    arena_free(&a);
    vec_each (formula, &f->formulas)
        if (!model_holds(f->judge, *formula))
            return false;
    return true;
}

/* Searches from random inputs, a few times over. What it finds must be a solution. */
static inline bool is_solved(sls_fixture *f, uint64_t patience)
{
    enum { RESTARTS = 4 };
    for (int i = 0; i < RESTARTS; i++) {
        sls_draw_inputs(f->search, false);
        if (sls_search(f->search, patience)) {
            assert_true(is_confirmed(f));
            return true;
        }
    }
    return false;
}

/* Of all that a move can change and an undo must restore. */
static inline uint64_t state_hash(const sls *s)
{
    uint64_t hash = hash_mix(hash_mix(1, (uint64_t)s->cost), s->broken.count);
    for (sls_id id = 0; id < s->graph->nodes.count; id++) {
        const sls_node *n = sls_at(s, id);
        bool is_asleep = sls_is_asleep(s, id);
        hash = hash_mix(hash, is_asleep);
        if (!is_asleep || n->kind != SLS_SUM)
            hash = hash_mix(hash, n->is_string ? value_hash(sls_value(s, id))
                                               : num_hash(sls_number(s, id)));
        for (uint32_t i = 0; n->kind == SLS_CLASHES && i < n->arity; i++)
            hash = hash_mix(hash, sls_occurrences(s, id, sls_value(s, n->wires[i].node)));
    }
    vec_each (next, &s->constraints)
        hash = hash_mix(hash_mix(hash, (uint64_t)next->cost), next->broken_at != 0);
    return hash;
}

/* Makes random moves. An undo must restore the state, and a move that is kept must leave the state
 * that a fresh evaluation gives. */
static inline void check_moves(sls_fixture *f, int moves)
{
    sls *s = f->search;
    uint32_t inputs = f->graph->inputs.count;
    sls_draw_inputs(s, false);
    for (int i = 0; i < moves && inputs > 0; i++) {
        uint64_t before = state_hash(s);
        sls_begin(s);
        for (uint32_t changes = 1 + random_below(s, 3); changes > 0; changes--) {
            uint32_t input = random_below(s, inputs);
            sls_set(s, f->graph->inputs.items[input].node, sls_draw_input(s, input));
            sls_flush(s);
        }
        if (rng_flip(s->random)) {
            sls_undo(s);
            assert_int_equal(state_hash(s), before);
        } else if (by_chance(s, 4)) {
            uint64_t after = state_hash(s);
            sls_evaluate(s);
            assert_int_equal(state_hash(s), after);
        }
    }
}

#endif
