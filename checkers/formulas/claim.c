#include "checkers/formulas/claim.h"

#include "base/env.h"
#include "base/sort.h"
#include "terms/build.h"
#include "terms/copy.h"

#ifndef NDEBUG

/* The depth of a term is the sum of the costs of the operators above it. A lemma seldom looks
 * into more than logic, sums and lengths. A rewrite looks at an operator and its operands. */
enum {
    FIRST_LEMMA_REACH = 8,
    FIRST_REWRITE_REACH = 17,
    HEAVY_COST = 8,
    LIGHT_REWRITE_COST = 4,
    FIRST_OPERANDS = 64, /* that are copied, for each operand at the top */
};

enum { NEVER_CUT, TOP_DEPTH };

typedef struct {
    formula_claim *claim;
    const term_store *source;
    uint32_t reach;
    uint64_t operands_left;
    map depth_of, opened;
    term_vec queue, met, sources, args;
} claim_copier;

/* ---- Choosing the terms to open ---- */

static bool is_light(const claim_copier *k, term t)
{
    const term_store *ts = k->source;
    string_op op = term_data(ts, t);
    skolem_meaning meaning = meaning_of_skolem(k->claim->statement, t);
    if (meaning != MEANS_NOTHING)
        return meaning == MEANS_LETTER || meaning == MEANS_STATE;
    if (kind_of(ts, t) == TERM_STRING_OP)
        return op == STRING_LENGTH || op == STRING_CONCAT || op == STRING_IN_REGEX;
    return kind_of(ts, t) == TERM_ADD || kind_of(ts, t) == TERM_MUL ||
           kind_of(ts, t) == TERM_TO_REAL || (sort_of(ts, t) == SORT_BOOL && term_is_basic(ts, t));
}

/* 0 for a term that no variable can stand for. */
static uint32_t cost_of_opening(const claim_copier *k, term t)
{
    const term_store *ts = k->source;
    skolem_meaning meaning = meaning_of_skolem(k->claim->statement, t);
    if (sort_of(ts, t) == SORT_REGEX || kind_of_sort(ts, sort_of(ts, t)) == SORT_KIND_FUNCTION ||
        meaning == MEANS_RANK || meaning == MEANS_ASSUMPTION ||
        (meaning == MEANS_NOTHING && term_arity(ts, t) == 0))
        return 0;
    /* To unfold a call is to run the builders, whose own checks must not unfold it again. */
    if (!k->claim->statement->is_lemma && kind_of(ts, t) == TERM_APPLY &&
        term_definition(ts, term_data(ts, t)))
        return k->reach;
    if (!is_light(k, t))
        return HEAVY_COST;
    return k->claim->statement->is_lemma ? 1 : LIGHT_REWRITE_COST;
}

static void meet(claim_copier *k, term t, uint32_t depth)
{
    pool *p = k->claim->pool;
    uint32_t known = map_get(&k->depth_of, t);
    env_charge(p->env, 8);
    if (known <= depth)
        return;
    if (known == MAP_NONE)
        vec_push(p, &k->met, t);
    map_put(p, &k->depth_of, t, depth);
    vec_push(p, &k->queue, t);
}

static uint32_t parameter_count(const term_store *ts, term function)
{
    return sort_describe(ts, sort_of(ts, function))->part_count - 1;
}

static const definition *body_of(const term_store *ts, term t)
{
    return kind_of_sort(ts, sort_of(ts, t)) == SORT_KIND_FUNCTION ? term_definition(ts, t) : NULL;
}

static void open_term(claim_copier *k, term t, uint32_t below)
{
    const term_store *ts = k->source;
    map_put(k->claim->pool, &k->opened, t, 0);
    k->sources.count = 0;
    list_skolem_sources(k->claim->pool, k->claim->statement, t, &k->sources);
    vec_each (source, &k->sources)
        meet(k, *source, below);
    for (uint32_t i = 0; i < term_arity(ts, t); i++)
        meet(k, term_arg(ts, t, i), below);
    if (kind_of(ts, t) == TERM_APPLY && k->sources.count == 0 &&
        meaning_of_skolem(k->claim->statement, t) == MEANS_NOTHING)
        meet(k, term_data(ts, t), below);
    const definition *d = body_of(ts, t);
    if (!d)
        return;
    meet(k, d->body, NEVER_CUT);
    for (uint32_t i = 0; i < parameter_count(ts, t); i++)
        meet(k, d->parameters[i], NEVER_CUT);
}

static void open_within_reach(claim_copier *k)
{
    for (uint32_t next = 0; next < k->queue.count; next++) {
        term t = k->queue.items[next];
        uint32_t depth = map_get(&k->depth_of, t), arity = term_arity(k->source, t);
        uint32_t cost = depth == NEVER_CUT ? 0 : cost_of_opening(k, t);
        if (kind_of(k->source, t) == TERM_PLUGIN) /* a check must not call the user's code */
            continue;
        if (cost > 0 && (depth + cost > k->reach || arity > k->operands_left))
            continue;
        if (cost > 0)
            k->operands_left -= arity;
        open_term(k, t, depth + cost);
    }
}

static void meet_side(claim_copier *k, claim_side side, uint32_t level)
{
    for (uint32_t i = 0; i < side.count; i++) {
        k->operands_left += (uint64_t)FIRST_OPERANDS << 2 * level;
        k->operands_left += (uint64_t)term_arity(k->source, side.args[i]) * HEAVY_COST << level;
        meet(k, side.args[i], TOP_DEPTH);
    }
}

/* ---- Copying, which goes past the builders, since they rewrite ---- */

static term add_claim_variable(formula_claim *c, sort s, const char *name)
{
    term variable = term_var(c->terms, s, name);
    vec_push(c->pool, &c->variables, variable);
    return variable;
}

static const term *copied_operands(claim_copier *k, const term *args, uint32_t count)
{
    k->args.count = 0;
    for (uint32_t i = 0; i < count; i++)
        vec_push(k->claim->pool, &k->args, claim_copy_of(k->claim, args[i]));
    return k->args.items;
}

static term copy_opened(claim_copier *k, term t)
{
    formula_claim *c = k->claim;
    const term_store *ts = k->source;
    term_node node = ts->nodes.items[t];
    if (term_is_constant(ts, t)) {
        term constant = value_to_term(c->terms, node.sort, value_of_constant(ts, t));
        vec_push(c->pool, &c->constants, constant);
        return constant;
    }
    const term *args = copied_operands(k, node.payload, node.arity);
    if (meaning_of_skolem(c->statement, t) != MEANS_NOTHING)
        return define_skolem(c, t, args);
    if (body_of(ts, t))
        return term_var(c->terms, node.sort, term_var_name(ts, t));
    if (node.kind == TERM_VAR)
        return add_claim_variable(c, node.sort, term_var_name(ts, t));
    if (node.kind == TERM_LE && sort_of(c->terms, args[0]) == SORT_STRING) /* of two ranks */
        return term_intern(c->terms, TERM_STRING_OP, SORT_BOOL, STRING_LESS_EQUAL, args, 2);
    uint32_t data = node.kind == TERM_APPLY ? claim_copy_of(c, node.data) : node.data;
    return term_intern(c->terms, node.kind, node.sort, data, args, node.arity);
}

static void copy_met_terms(claim_copier *k)
{
    formula_claim *c = k->claim;
    sort_indices(k->met.items, k->met.count);
    vec_each (t, &k->met) {
        bool is_opened = map_get(&k->opened, *t) != MAP_NONE;
        c->is_cut |= !is_opened;
        term copy =
            is_opened ? copy_opened(k, *t) : add_claim_variable(c, sort_of(k->source, *t), NULL);
        map_put(c->pool, &c->copies, *t, copy);
    }
    vec_each (t, &k->met) {
        const definition *d = body_of(k->source, *t);
        if (d)
            term_define(c->terms, claim_copy_of(c, *t),
                        copied_operands(k, d->parameters, parameter_count(k->source, *t)),
                        claim_copy_of(c, d->body));
    }
}

static term copy_side(claim_copier *k, claim_side side, sort s)
{
    const term *args = copied_operands(k, side.args, side.count);
    if (side.kind == TERM_AND && side.count <= 1)
        return side.count == 1 ? args[0] : TRUE_TERM;
    return term_intern(k->claim->terms, side.kind, s, side.data, args, side.count);
}

formula_claim *claim_new(pool *p, const solver_statement *statement, uint32_t level)
{
    formula_claim *c = pool_make(p, formula_claim);
    c->pool = p;
    c->statement = statement;
    c->terms = term_copier_with_sorts(p, statement->terms).to;
    uint32_t reach = statement->is_lemma ? FIRST_LEMMA_REACH : FIRST_REWRITE_REACH;
    claim_copier k = {c, statement->terms, .reach = reach << level};
    meet_side(&k, statement->left, level);
    meet_side(&k, statement->right, level);
    open_within_reach(&k);
    copy_met_terms(&k);

    term right = copy_side(&k, statement->right, SORT_BOOL);
    term sides[] = {copy_side(&k, statement->left, sort_of(c->terms, right)), right};
    if (statement->is_implication)
        c->formula = term_implies(c->terms, sides[0], right);
    else
        c->formula = term_intern(c->terms, TERM_EQ, SORT_BOOL, 0, sides, 2);
    return c;
}

#endif
