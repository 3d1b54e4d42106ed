#include "sampler/recoding/restatement.h"

#include "analysis/ranges/ranges.h"
#include "sampler/subterms.h"
#include "sampler/uniform/arrangement.h"

enum { DEFINITION_TICKS = 20000000 }; /* each definition takes a pass over all the formulas */

restatement restatement_of(pool *p, const part *of)
{
    restatement r = {.pool = p, .terms = of->terms};
    vec_append(p, &r.variables, of->variables, of->variable_count);
    vec_append(p, &r.meanings, of->variables, of->variable_count);
    vec_append(p, &r.formulas, of->formulas, of->formula_count);
    return r;
}

void restate_by(restatement *r, substitution *s)
{
    conjunct_splitter splitter = {.pool = r->pool, .terms = r->terms};
    term_vec before = r->formulas;
    r->formulas = (term_vec){0};
    vec_each (formula, &before)
        append_conjuncts(&splitter, substitute(s, *formula), &r->formulas);
    vec_each (meaning, &r->meanings)
        *meaning = substitute(s, *meaning);
    uint32_t kept = 0;
    vec_each (variable, &r->variables)
        if (substitute(s, *variable) == *variable)
            r->variables.items[kept++] = *variable;
    r->variables.count = kept;
    vec_free(r->pool, &before);
    vec_free(r->pool, &splitter.seen.cells);
}

/* ---- Definitions ---- */

/* One pass binds all its variables at once, so none of them may be in a definition of that pass. */
typedef struct {
    substitution definitions;
    walker body;
    walker read; /* has seen the definitions */
    sort only;
    const restatement *of;
} definition_pass;

/* A walk does not meet the function of a call. */
static bool reads_hidden(const restatement *r, term t)
{
    return is_hidden(r, kind_of(r->terms, t) == TERM_APPLY ? term_data(r->terms, t) : t);
}

static bool can_define(definition_pass *pass, term variable, term body)
{
    const term_store *ts = pass->body.terms;
    sort of = sort_of(ts, variable);
    if (kind_of(ts, variable) != TERM_VAR || of != sort_of(ts, body) ||
        (pass->only != NO_SORT && of != pass->only) ||
        term_map_has(&pass->definitions.results, variable) ||
        term_map_has(&pass->read.seen, variable))
        return false;
    walker_forget(&pass->body);
    walker_add(&pass->body, body);
    for (term t; (t = walker_next(&pass->body)) != NO_TERM;)
        if (t == variable || term_map_has(&pass->definitions.results, t) ||
            (reads_hidden(pass->of, t) && !is_hidden(pass->of, variable)))
            return false;
    return true;
}

static bool bind_definition(definition_pass *pass, term formula)
{
    const term_store *ts = pass->body.terms;
    for (uint32_t side = 0; kind_of(ts, formula) == TERM_EQ && side < 2; side++) {
        term variable = term_arg(ts, formula, side), body = term_arg(ts, formula, 1 - side);
        if (!can_define(pass, variable, body))
            continue;
        substitution_bind(&pass->definitions, variable, body);
        visit_subterms(&pass->read, body);
        return true;
    }
    return false;
}

bool restate_without_definitions(restatement *r, sort only)
{
    work_quota quota = quota_of(r->pool->env, DEFINITION_TICKS);
    uint32_t before = r->variables.count;
    for (bool has_found = true; has_found;) {
        pool *p = pool_new(r->pool);
        definition_pass pass = {substitution_in(p, r->terms), walker_in(p, r->terms),
                                walker_in(p, r->terms), only, r};
        has_found = false;
        for (uint32_t i = 0; i < r->formulas.count && !quota_is_spent(p->env, quota); i++)
            has_found |= bind_definition(&pass, r->formulas.items[i]);
        if (has_found)
            restate_by(r, &pass.definitions);
        pool_free(p);
    }
    return r->variables.count < before;
}

/* ---- Bounds ---- */

static const range_end *ends_of(ranges *known, term t)
{
    uint32_t node = ranges_node(known, t);
    return range_node_at(known, node)->ends;
}

/* Adds the variable's bounds to a list, or else binds it to its one value. */
static void note_bounds(ranges *known, term variable, substitution *s, term_vec *bounds)
{
    term_store *ts = known->terms;
    sort of = sort_of(ts, variable);
    if (of != SORT_INT && of != SORT_BOOL)
        return;
    const range_end *ends = ends_of(known, variable);
    term low = term_number(ts, SORT_INT, ends[LOW].at);
    if (is_single(ends))
        substitution_bind(s, variable, of == SORT_INT ? low : term_bool(ends[LOW].at.top != 0));
    if (is_single(ends) || of == SORT_BOOL)
        return;
    if (ends[LOW].kind == RANGE_CLOSED)
        vec_push(s->pool, bounds, term_le(ts, low, variable));
    if (ends[HIGH].kind == RANGE_CLOSED)
        vec_push(s->pool, bounds, term_le(ts, variable, term_number(ts, SORT_INT, ends[HIGH].at)));
}

static void fold_settled_formulas(restatement *r, pool *scratch, const term_vec *bounds)
{
    ranges known = ranges_in(scratch, r->terms);
    vec_each (bound, bounds)
        ranges_assume(&known, *bound);
    vec_each (formula, &r->formulas)
        ranges_node(&known, *formula);
    if (!ranges_sweep(&known))
        return;
    substitution s = substitution_in(scratch, r->terms);
    vec_each (node, &known.nodes)
        if (node->term != NO_TERM && sort_of(r->terms, node->term) == SORT_BOOL &&
            kind_of(r->terms, node->term) != TERM_VAR && is_single(node->ends))
            substitution_bind(&s, node->term, term_bool(node->ends[LOW].at.top != 0));
    restate_by(r, &s);
}

void restate_with_bounds(restatement *r)
{
    pool *scratch = pool_new(r->pool);
    ranges known = ranges_in(scratch, r->terms);
    vec_each (formula, &r->formulas)
        ranges_assume(&known, *formula);
    if (ranges_sweep(&known)) {
        substitution fixed = substitution_in(scratch, r->terms);
        term_vec bounds = {0};
        vec_each (variable, &r->variables)
            note_bounds(&known, *variable, &fixed, &bounds);
        restate_by(r, &fixed);
        fold_settled_formulas(r, scratch, &bounds);
        vec_append(r->pool, &r->formulas, bounds.items, bounds.count);
    } else {
        r->formulas.count = 0;
        vec_push(r->pool, &r->formulas, FALSE_TERM);
    }
    pool_free(scratch);
}

bool stated_bounds(const restatement *r, term variable, num *low, num *high)
{
    const term_store *ts = r->terms;
    bool is_stated[2] = {false, false};
    env_charge(ts->env, r->formulas.count);
    vec_each (formula, &r->formulas) {
        for (uint32_t side = 0; kind_of(ts, *formula) == TERM_LE && side < 2; side++) {
            term end = term_arg(ts, *formula, side);
            if (term_arg(ts, *formula, 1 - side) != variable || kind_of(ts, end) != TERM_NUMBER)
                continue;
            *(side == 0 ? low : high) = term_number_value(ts, end);
            is_stated[side] = true;
        }
    }
    return is_stated[0] && is_stated[1];
}

/* ---- The engine ---- */

/* The name of the engine, or null if no step applies. The elements of a list stand in a `distinct`
 * as they are only once its length is known. */
static const char *restate_for_uniform(restatement *r, const part *of,
                                       const sample_request *request)
{
    if (restate_as_characters(r, request_max_length(request), FOR_UNIFORM)) {
        restate_as_digits(r);
        return "characters";
    }
    if (restate_as_digits(r))
        return "digits";
    if (!has_large_distinct(r->pool, of))
        return NULL;
    restate_with_bounds(r);
    return r->variables.count < of->variable_count ? "shuffle" : NULL;
}

preparation recoding_prepare_restated(recoding *r, const restatement *restated)
{
    bool needs_exact = r->request.needs_exact;
    r->avoid = part_has_string(&r->part) ? formula_preference(r->pool, &r->part) : NULL;
    r->meanings.count = r->checked.count = 0;
    vec_append(r->pool, &r->meanings, restated->meanings.items, restated->meanings.count);
    vec_append(r->pool, &r->formulas, restated->formulas.items, restated->formulas.count);
    vec_append(r->pool, &r->codes_in_order, restated->variables.items, restated->variables.count);
    preparation result = recoding_prepare(r);
    bool falls_short = result.answer == ANSWER_SAT && needs_exact && !result.engine->exact;
    return falls_short ? recoding_abandon(r) : result;
}

preparation recoding_prepare_exactly(recoding *r, const restatement *restated)
{
    r->request.needs_exact = true;
    return recoding_prepare_restated(r, restated);
}

/* A small part of a large problem is first tried in a store of its own, where that is cheap. */
static bool may_be_restated(pool *p, const part *of, const sample_request *request)
{
    pool *scratch = pool_new(p);
    part isolated = part_isolated(scratch, of);
    bool may_be = true;
    if (isolated.terms != of->terms) {
        restatement trial = restatement_of(scratch, &isolated);
        may_be = restate_for_uniform(&trial, &isolated, request) != NULL;
    }
    pool_free(scratch);
    return may_be;
}

preparation prepare_restated(pool *p, const part *of, const sample_request *request)
{
    if (!may_be_restated(p, of, request))
        return UNSUITED;
    pool *scratch = pool_new(p);
    restatement restated = restatement_of(scratch, of);
    const char *name = restate_for_uniform(&restated, of, request);
    preparation result = UNSUITED;
    if (name)
        result = recoding_prepare_exactly(recoding_new(p, sizeof(recoding), name, of, request),
                                          &restated);
    pool_free(scratch);
    return result;
}
