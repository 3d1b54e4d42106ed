#include "sampler/enumerate/projection.h"

#include "analysis/edges.h"
#include "sampler/enumerate/alphabet.h"
#include "sampler/enumerate/rewrites.h"
#include "sampler/subterms.h"
#include "terms/build.h"

enum { MAX_WITNESSES = 48, MAX_TEST_POINTS = 24 };

/* A hidden string may have any characters, and would lose some if it were shown or spelt. */
static bool may_leave_alphabet(const restatement *r, term hidden, term words)
{
    return sort_of(r->terms, hidden) == SORT_STRING && !is_confined(r, hidden, words);
}

/* ---- Variables that the wanted ones determine ---- */

/* Padoa's method: in two solutions that agree on the wanted variables, can one of these differ?
 * Those that do are dropped, until none can. */
static void keep_determined(pool *p, const restatement *r, work_quota quota, term_vec *candidates)
{
    term_store *ts = r->terms;
    substitution twins = substitution_in(p, ts);
    vec_each (variable, &r->variables)
        if (is_hidden(r, *variable))
            substitution_bind(&twins, *variable, term_var(ts, sort_of(ts, *variable), NULL));
    part whole = restated_part(r);
    solver *s = part_solver(p, &whole);
    vec_each (formula, &r->formulas)
        solver_assert(s, substitute(&twins, *formula));
    term_vec differences = {0};
    while (candidates->count > 0) {
        differences.count = 0;
        vec_each (variable, candidates)
            vec_push(p, &differences, term_ne(ts, *variable, substitute(&twins, *variable)));
        solver_assert(s, term_any(ts, differences.items, differences.count));
        answer found = check_within(s, p->env, quota);
        if (found == ANSWER_UNSAT)
            return;
        uint32_t kept = 0;
        for (uint32_t i = 0; found == ANSWER_SAT && i < candidates->count; i++)
            if (!model_holds(solver_model(s), differences.items[i]))
                candidates->items[kept++] = candidates->items[i];
        candidates->count = kept;
    }
}

bool show_determined_variables(restatement *r, term words, work_quota quota)
{
    term_store *ts = r->terms;
    pool *p = pool_new(r->pool);
    term_vec determined = {0};
    vec_each (variable, &r->variables)
        if (is_hidden(r, *variable) && !may_leave_alphabet(r, *variable, words))
            vec_push(p, &determined, *variable);
    keep_determined(p, r, quota, &determined);
    substitution shown = substitution_in(p, ts);
    vec_each (variable, &determined)
        substitution_bind(&shown, *variable, term_var(ts, sort_of(ts, *variable), NULL));
    vec_each (variable, &r->variables)
        *variable = substitute(&shown, *variable);
    if (determined.count > 0)
        restate_by(r, &shown);
    pool_free(p);
    return determined.count > 0;
}

/* ---- Characters ---- */

bool spell_projected_strings(restatement *r, term words, pool *p, term_map *hidden)
{
    r->meanings.count = 0;
    vec_each (variable, &r->variables) {
        if (!is_hidden(r, *variable))
            vec_push(r->pool, &r->meanings, *variable);
        else if (may_leave_alphabet(r, *variable, words))
            return false;
    }
    if (!spell_confined_strings(r, words))
        return false;
    walker wanted = walker_in(r->pool, r->terms);
    vec_each (meaning, &r->meanings)
        visit_subterms(&wanted, *meaning);
    vec_each (variable, &r->variables)
        if (!term_map_has(&wanted.seen, *variable))
            term_map_set(p, hidden, *variable, true);
    return true;
}

/* ---- Clusters: hidden variables that formulas link without the help of wanted ones ---- */

static term find_leader(pool *p, term_map *leaders, term t)
{
    term leader = t;
    while (term_map_get(leaders, leader, NO_TERM) != leader)
        leader = term_map_get(leaders, leader, NO_TERM);
    if (t != NO_TERM)
        term_map_set(p, leaders, t, leader);
    return leader;
}

/* A union-find forest over the terms that have a hidden variable. */
static term_map find_clusters(pool *p, const restatement *r)
{
    part whole = restated_part(r);
    term_vec subterms = part_subterms(p, &whole);
    term_map leaders = {0};
    vec_each (t, &subterms) {
        term own = is_hidden(r, *t) ? *t : NO_TERM;
        for (uint32_t i = 0; i < term_arity(r->terms, *t); i++) {
            term other = find_leader(p, &leaders, term_arg(r->terms, *t, i));
            if (own == NO_TERM)
                own = other;
            else if (other != NO_TERM)
                term_map_set(p, &leaders, other, own);
        }
        term_map_set(p, &leaders, *t, own);
    }
    return leaders;
}

/* ---- Witnesses ---- */

typedef struct {
    pool *pool;
    term_store *terms;
    term_vec hidden; /* one cluster */
    term formula;    /* all that is said about them */
    term_vec given;  /* the formulas without a hidden variable */
    substitution choice;
    walker walk, inner_walk;
    linear sum;
    term_vec points;
} witness_finder;

static term with_value(witness_finder *w, term formula, term variable, term by)
{
    substitution_clear(&w->choice);
    substitution_bind(&w->choice, variable, by);
    return substitute(&w->choice, formula);
}

/* The values at which a comparison changes its truth (Loos and Weispfenning, 1993). */
static void find_test_points(witness_finder *w, term formula, term variable)
{
    term_store *ts = w->terms;
    w->points.count = 0;
    if (!sort_is_numeric(sort_of(ts, variable)))
        return;
    walker_forget(&w->walk);
    walker_add(&w->walk, formula);
    for (term t; (t = walker_next(&w->walk)) != NO_TERM;) {
        bool has_room = w->points.count < MAX_TEST_POINTS;
        term point =
            has_room && is_comparison(ts, t) ? crossing_point(ts, &w->sum, t, variable) : NO_TERM;
        if (point != NO_TERM && !is_subterm_of(&w->inner_walk, variable, point))
            vec_push(w->pool, &w->points, point);
    }
}

/* The formula without the variable, and still true in the model. A constant test point is best,
 * since it keeps the formula simple, and the model's own value is the last resort. */
static term without_variable(witness_finder *w, term formula, term variable, model *m)
{
    static const int64_t offsets[] = {0, 1, -1};
    term_store *ts = w->terms;
    find_test_points(w, formula, variable);
    for (int pass = 0; pass < 2; pass++) {
        vec_each (point, &w->points) {
            for (uint32_t i = 0; i < 3 && term_is_constant(ts, *point) == (pass == 0); i++) {
                term near = offsets[i] ? term_add(ts, *point, term_int(ts, offsets[i])) : *point;
                term result = with_value(w, formula, variable, near);
                if (model_holds(m, result))
                    return result;
            }
        }
    }
    term own = value_to_term(ts, sort_of(ts, variable), model_eval(m, variable));
    return with_value(w, formula, variable, own);
}

/* A later witness often covers all that an earlier one did. `s` has the given formulas. */
static void drop_needless_witnesses(witness_finder *w, solver *s, term_vec *covered,
                                    work_quota quota)
{
    term_store *ts = w->terms;
    vec_each (rows, covered) {
        term own = *rows;
        *rows = FALSE_TERM;
        solver_push(s);
        solver_assert(s, own);
        solver_assert(s, term_not(ts, term_any(ts, covered->items, covered->count)));
        if (check_within(s, w->pool->env, quota) != ANSWER_UNSAT)
            *rows = own;
        solver_pop(s);
    }
}

/* A formula over the wanted variables that says, where the given ones hold, that the cluster has
 * values. Each solution that no witness covers yet gives another. NO_TERM if they are too many. */
static term cover_by_witnesses(witness_finder *w, work_quota quota)
{
    term_store *ts = w->terms;
    const env *e = w->pool->env;
    solver *s = solver_new(w->pool, ts);
    vec_each (formula, &w->given)
        solver_assert(s, *formula);
    solver_push(s);
    solver_assert(s, w->formula);
    term_vec covered = {0};
    answer found;
    while ((found = check_within(s, e, quota)) == ANSWER_SAT && covered.count < MAX_WITNESSES) {
        term rows = w->formula;
        vec_each (variable, &w->hidden) {
            if (quota_is_spent(e, quota))
                return NO_TERM;
            rows = without_variable(w, rows, *variable, solver_model(s));
        }
        vec_push(w->pool, &covered, rows);
        solver_assert(s, term_not(ts, rows));
    }
    if (found != ANSWER_UNSAT)
        return NO_TERM;
    solver_pop(s);
    drop_needless_witnesses(w, s, &covered, quota);
    term any = term_any(ts, covered.items, covered.count);
    solver_assert(s, term_not(ts, any));
    return check_within(s, e, quota) == ANSWER_UNSAT ? TRUE_TERM : any;
}

static bool eliminate_cluster(restatement *r, term_map *leaders, pool *p, term leader,
                              work_quota quota)
{
    term_store *ts = r->terms;
    witness_finder w = {p,
                        ts,
                        .choice = substitution_in(p, ts),
                        .walk = walker_in(p, ts),
                        .inner_walk = walker_in(p, ts),
                        .sum = linear_in(p, ts)};
    term_vec own = {0}, others = {0}, remaining = {0};
    vec_each (formula, &r->formulas) {
        term cluster = find_leader(p, leaders, *formula);
        vec_push(p, cluster == leader ? &own : &others, *formula);
        if (cluster == NO_TERM)
            vec_push(p, &w.given, *formula);
    }
    vec_each (variable, &r->variables)
        vec_push(p, find_leader(p, leaders, *variable) == leader ? &w.hidden : &remaining,
                 *variable);
    w.formula = term_all(ts, own.items, own.count);
    term projected = cover_by_witnesses(&w, quota);
    if (projected == NO_TERM)
        return false;
    r->formulas.count = r->variables.count = 0;
    vec_append(r->pool, &r->variables, remaining.items, remaining.count);
    vec_append(r->pool, &r->formulas, others.items, others.count);
    conjunct_splitter splitter = {.pool = r->pool, .terms = ts};
    append_conjuncts(&splitter, projected, &r->formulas);
    return true;
}

bool eliminate_hidden_variables(restatement *r, work_quota quota)
{
    pool *p = pool_new(r->pool);
    term_map leaders = find_clusters(p, r);
    term_vec clusters = {0};
    vec_each (variable, &r->variables)
        if (find_leader(p, &leaders, *variable) == *variable)
            vec_push(p, &clusters, *variable);
    bool has_eliminated = false;
    vec_each (leader, &clusters)
        has_eliminated |= eliminate_cluster(r, &leaders, p, *leader, quota);
    pool_free(p);
    return has_eliminated;
}
