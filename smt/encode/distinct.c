/* A `distinct` of integers, which arithmetic takes as one constraint. */
#include "checkers/formulas/formulas.h"
#include "smt/encode/traced.h"
#include "smt/engine.h"
#include "terms/build.h"

#include <assert.h>

enum {
    MOST_PAIRED = 3,       /* operands, whose pairs cost less than counting does */
    OPERAND_DEPTH = 2,     /* an operand is split into the branches of this many nested `ite`s */
    MOST_VALUES = 20,      /* so few values get a literal each, for each member, */
    VALUES_PER_MEMBER = 2, /* if the members fill them this well */
    COLLISION_TRIES = 6,   /* pairs that are tried for being equal before all are considered */
};

static bool is_of_integers(const term_store *ts, term distinct)
{
    for (uint32_t i = 0; i < term_arity(ts, distinct); i++)
        if (sort_of(ts, term_arg(ts, distinct, i)) != SORT_INT)
            return false;
    return true;
}

bool suits_arithmetic(const engine *e, term distinct)
{
    return !e->simplifier.has_met_functions && is_of_integers(e->terms, distinct) &&
           term_arity(e->terms, distinct) > MOST_PAIRED;
}

term all_pairs_differ(engine *e, term distinct)
{
    const term *args = term_args(e->terms, distinct);
    term_vec pairs = {0};
    for (uint32_t i = 0; i < term_arity(e->terms, distinct); i++)
        for (uint32_t j = 0; j < i; j++)
            vec_push(e->pool, &pairs, term_ne(e->terms, args[j], args[i]));
    term all = term_all(e->terms, pairs.items, pairs.count);
    vec_free(e->pool, &pairs);
    return all;
}

/* ---- Members ---- */

typedef struct {
    term value;
    literal in_use;
    bool is_main; /* it is the first of its operand */
    term guard;   /* of the operand, if that is an `ite` and this is its first branch */
} operand_branch;

typedef vec(operand_branch) operand_branch_vec;

static void list_branches(engine *e, operand_branch b, uint32_t depth, operand_branch_vec *out)
{
    if (sat_truth(e->core, b.in_use) == TRUTH_FALSE)
        return;
    if (depth == 0 || kind_of(e->terms, b.value) != TERM_ITE) {
        vec_push(e->pool, out, b);
        return;
    }
    literal condition = encode_formula(e, term_arg(e->terms, b.value, 0));
    term guard = depth == OPERAND_DEPTH ? term_arg(e->terms, b.value, 0) : b.guard;
    for (uint32_t i = 1; i <= 2; i++) {
        literal taken = gate_both(&e->gates, b.in_use, negate_if(condition, i == 2));
        list_branches(e,
                      (operand_branch){term_arg(e->terms, b.value, i), taken, false,
                                       i == 1 ? guard : NO_TERM},
                      depth - 1, out);
    }
}

/* A sum over the same list has `ite(guard, value, 0)` for the element. */
static void add_branch(engine *e, const operand_branch *b)
{
    arith_add_to_distinct(e->arith, b->in_use, encode_sum(e, b->value, NO_TERM));
    if (b->guard == NO_TERM)
        return;
    term addend = term_ite(e->terms, b->guard, b->value, term_int(e->terms, 0));
    if (scoped_has(&e->leaves, addend))
        arith_note_addend(e->arith, scoped_get(&e->leaves, addend));
}

/* ---- A literal for each value, as in the direct encoding of a puzzle ---- */

/* The usual values of all the main branches. False if some have none. */
static bool find_usual_values(engine *e, const operand_branch_vec *branches, value_run *all)
{
    *all = (value_run){INT64_MAX, INT64_MIN};
    vec_each (b, branches) {
        value_run own;
        if (!b->is_main)
            continue;
        arith_sum sum = encode_sum(e, b->value, NO_TERM);
        if (!arith_usual_values(e->arith, sum, &own))
            return false;
        all->first = own.first < all->first ? own.first : all->first;
        all->last = own.last > all->last ? own.last : all->last;
    }
    return all->first <= all->last;
}

/* Adds the literals for the branch being below or above those values. */
static void add_escapes(engine *e, const operand_branch *b, value_run all, literal_vec *escapes)
{
    term_store *ts = e->terms;
    literal above = encode_formula(e, term_le(ts, term_int(ts, all.first), b->value));
    literal below = encode_formula(e, term_le(ts, b->value, term_int(ts, all.last)));
    vec_append(e->pool, escapes, ((literal[]){negate(above), negate(below)}), 2);
}

/* No more members are in use than there are values. Matching would show that for one set of members
 * after the other, which is too slow where they are picked by a filter. */
static void limit_members(engine *e, literal holds, const operand_branch_vec *branches,
                          value_run all)
{
    term_store *ts = e->terms;
    literal_vec clause = {0};
    term_vec counted = {0};
    term zero = term_int(ts, 0), one = term_int(ts, 1);
    vec_each (b, branches) {
        if (!b->is_main || b->guard == NO_TERM)
            continue;
        literal is_picked = encode_formula(e, b->guard);
        vec_push(e->pool, &clause, gate_both(&e->gates, is_picked, negate(b->in_use)));
        add_escapes(e, b, all, &clause);
        vec_push(e->pool, &counted, term_ite(ts, b->guard, one, zero));
    }
    if (counted.count > all.last - all.first + 1) {
        term total = term_sum(ts, counted.items, counted.count);
        literal fits =
            encode_formula(e, term_le(ts, total, term_int(ts, all.last - all.first + 1)));
        vec_append(e->pool, &clause, ((literal[]){negate(holds), fits}), 2);
        sat_add_clause(e->core, clause.items, clause.count);
    }
    vec_free(e->pool, &clause);
    vec_free(e->pool, &counted);
}

/* Whether the operands are in use by conditions of their own, and not by the length of a list. */
static bool is_filtered(const term_store *ts, term distinct)
{
    term subjects[2];
    for (uint32_t i = 0; i < 2; i++) {
        term operand = term_arg(ts, distinct, term_arity(ts, distinct) - 1 - i);
        if (kind_of(ts, operand) != TERM_ITE)
            return false;
        term guard = term_arg(ts, operand, 0);
        subjects[i] = kind_of(ts, guard) == TERM_LE ? term_arg(ts, guard, 1) : guard;
    }
    return subjects[0] != subjects[1] || kind_of(ts, subjects[0]) != TERM_VAR;
}

static void add_clause_unless(engine *e, literal_vec *escapes, const literal *more, uint32_t count)
{
    vec_append(e->pool, escapes, more, count);
    sat_add_clause(e->core, escapes->items, escapes->count);
    escapes->count -= count;
}

/* No two take one value. As many members as there are values take them all, if they stay within. */
static void encode_by_values(engine *e, literal holds, const operand_branch_vec *branches,
                             value_run all)
{
    term_store *ts = e->terms;
    literal_vec takers = {0}, escapes = {0};
    uint32_t width = (uint32_t)(all.last - all.first + 1), inside = 0;
    vec_push(e->pool, &escapes, negate(holds));
    vec_each (b, branches) {
        if (!b->is_main || inside++ >= width)
            continue;
        vec_push(e->pool, &escapes, negate(b->in_use));
        add_escapes(e, b, all, &escapes);
    }
    for (int64_t value = all.first; value <= all.last; value++) {
        takers.count = 0;
        vec_each (b, branches) {
            if (!b->is_main)
                continue;
            literal is_there = encode_formula(e, term_eq(ts, b->value, term_int(ts, value)));
            literal takes = gate_both(&e->gates, b->in_use, is_there);
            vec_each (other, &takers)
                sat_add_clause(e->core, (literal[]){negate(holds), negate(takes), negate(*other)},
                               3);
            vec_push(e->pool, &takers, takes);
        }
        if (inside >= width)
            add_clause_unless(e, &escapes, takers.items, width);
    }
    vec_free(e->pool, &takers);
    vec_free(e->pool, &escapes);
}

void define_distinct(engine *e, term distinct)
{
    operand_branch_vec branches = {0};
    uint32_t operands = term_arity(e->terms, distinct);
    literal holds = known_literal(e, distinct);
    for (uint32_t i = 0; i < operands; i++) {
        uint32_t first = branches.count;
        list_branches(
            e, (operand_branch){term_arg(e->terms, distinct, i), LITERAL_TRUE, false, NO_TERM},
            OPERAND_DEPTH, &branches);
        if (first < branches.count)
            branches.items[first].is_main = true;
    }
    arith_new_distinct(arithmetic_of(e), holds);
    vec_push(e->pool, &e->distincts, distinct);
    vec_each (b, &branches)
        add_branch(e, b);
    env_charge(e->env, 8 * (uint64_t)branches.count);
    value_run all;
    int64_t width = find_usual_values(e, &branches, &all) ? all.last - all.first + 1 : INT64_MAX;
    if (operands <= (uint32_t)e->env->options.pairwise_distinct && width <= MOST_VALUES &&
        width <= (int64_t)operands * VALUES_PER_MEMBER)
        encode_by_values(e, holds, &branches, all);
    if (operands > width && is_filtered(e->terms, distinct))
        limit_members(e, holds, &branches, all);
    vec_free(e->pool, &branches);
}

/* ---- A `distinct` that is false ---- */

/* Neighbours are tried from both ends of the list in turn. */
static void ask_for_collision(engine *e, term distinct)
{
    term_store *ts = e->terms;
    uint32_t pairs = term_arity(ts, distinct) - 1;
    uint32_t attempt = e->collision_tries++;
    if (attempt < COLLISION_TRIES && attempt < pairs) {
        const term *args = term_args(ts, distinct);
        uint32_t at = attempt % 2 ? pairs - 1 - attempt / 2 : attempt / 2;
        vec_push(e->pool, &e->pending_splits, term_eq(ts, args[at], args[at + 1]));
    } else {
        term lemma = term_implies(ts, all_pairs_differ(e, distinct), distinct);
        assert(lemma_is_valid(ts, lemma));
        if (request_lemma(e, lemma))
            trace_lemma(e, "arithmetic", lemma);
    }
}

void check_distincts(engine *e)
{
    for (uint32_t i = 0; i < e->distincts.count; i++)
        if (assigned_truth(e, e->distincts.items[i]) == TRUTH_FALSE &&
            !arith_distinct_collides(e->arith, i))
            ask_for_collision(e, e->distincts.items[i]);
}
