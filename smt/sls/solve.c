#include "smt/sls/solve.h"

#include "base/sort.h"
#include "smt/sls/sls.h"

enum {
    FIRST_WORK = 2000, /* of the first search, besides some for each wire; later ones get more */
    FIRST_WORK_PER_WIRE = 8,
    SHORT_STRING = 12,   /* the greatest that is drawn, where the rules give none */
    MANY_CHOICES = 5000, /* so many disjunctions of orders make a linear problem worth a try */
};

static bool is_hard_for_simplex(const term_store *ts, term t)
{
    term_kind kind = kind_of(ts, t);
    if (kind == TERM_MUL)
        return !term_is_constant(ts, term_arg(ts, t, 0));
    return kind == TERM_DIV || kind == TERM_INT_DIV || kind == TERM_MOD || kind == TERM_TO_INT ||
           (kind == TERM_STRING_OP && term_data(ts, t) != STRING_IN_REGEX &&
            term_data(ts, t) != STRING_LENGTH) ||
           (kind == TERM_DISTINCT && sort_is_numeric(sort_of(ts, term_arg(ts, t, 0))));
}

/* Such as that two tasks do not overlap. */
static bool is_choice_of_orders(const term_store *ts, term t)
{
    uint32_t orders = 0;
    for (uint32_t i = 0; kind_of(ts, t) == TERM_OR && i < term_arity(ts, t); i++) {
        term option = term_arg(ts, t, i);
        term atom = kind_of(ts, option) == TERM_NOT ? term_arg(ts, option, 0) : option;
        orders += kind_of(ts, atom) == TERM_LE;
    }
    return orders >= 2;
}

/* False if local search is not worth a try. */
static bool list_variables(pool *p, const term_store *ts, const term_vec *formulas, term_vec *found)
{
    bool is_worthwhile = false;
    uint32_t choices = 0;
    walker w = walker_in(p, ts);
    vec_each (formula, formulas) {
        walker_add(&w, *formula);
        for (term t; (t = walker_next(&w)) != NO_TERM;) {
            if ((sort_of(ts, t) >= FIRST_USER_SORT && term_width(ts, t) == 0) ||
                (kind_of(ts, t) == TERM_APPLY && !is_by_zero(ts, t)))
                return false;
            if (kind_of(ts, t) == TERM_VAR)
                vec_push(p, found, t);
            is_worthwhile |= is_hard_for_simplex(ts, t);
            choices += is_choice_of_orders(ts, t);
        }
    }
    sort_indices(found->items, found->count);
    return is_worthwhile || choices >= MANY_CHOICES;
}

static automaton *printable_automaton(pool *p, term_store *ts, term regex, uint32_t max_length)
{
    automaton *strings = automaton_new(p, ts, regex, max_length, ALPHABET_PRINTABLE);
    if (strings)
        automaton_keep_to_alphabet(strings);
    return strings;
}

/* Every other search starts from the given values, and the rest from random ones. */
static bool search_with_restarts(sls *s, const value *start, work_quota quota)
{
    s->quota = quota;
    const env *e = s->pool->env;
    uint64_t work = FIRST_WORK + FIRST_WORK_PER_WIRE * s->graph->size;
    for (uint32_t round = 0; !quota_is_spent(e, quota); round++, work += work / 4) {
        if (round % 2 == 0)
            sls_adopt(s, start);
        else
            sls_draw_inputs(s, round % 4 == 3);
        if (round % 4 == 1 ? sls_sweep(s, work) : sls_search(s, work))
            return true;
    }
    return false;
}

static sls_outcome solve_for(pool *p, const term_vec *variables, const term_vec *formulas, model *m,
                             rng *random, uint64_t ticks)
{
    sls_graph *g = sls_compile(p, &(sls_problem){m->terms, variables->items, formulas->items,
                                                 .variable_count = variables->count,
                                                 .formula_count = formulas->count});
    sls *s = g ? sls_new(g, (sls_settings){DRAW_EVEN, SHORT_STRING, printable_automaton}) : NULL;
    if (!s || !sls_can_draw_strings(s))
        return SLS_STUCK;
    s->random = random;
    arena a = arena_in(p);
    value *values = arena_array(&a, value, variables->count + 1);
    for (uint32_t i = 0; i < variables->count; i++)
        values[i] = value_copy(&a, model_eval(m, variables->items[i]));
    if (!search_with_restarts(s, values, quota_of(p->env, ticks)))
        return SLS_STUCK;
    sls_read_variables(s, &a, values);
    model_clear(m);
    for (uint32_t i = 0; i < variables->count; i++)
        model_set(m, variables->items[i], values[i]);
    return SLS_SOLVED;
}

typedef struct {
    pool *pool;
    const term_vec *formulas;
    model *model;
    rng *random;
    uint64_t ticks;
    sls_outcome outcome;
} sls_call;

static void run_call(void *argument)
{
    sls_call *c = argument;
    term_vec variables = {0};
    if (list_variables(c->pool, c->model->terms, c->formulas, &variables))
        c->outcome = solve_for(c->pool, &variables, c->formulas, c->model, c->random, c->ticks);
}

/* A number or a pattern that outgrows its limit here need not stop the solver. */
sls_outcome sls_solve(pool *parent, const term_vec *formulas, model *m, rng *random, uint64_t ticks)
{
    env *e = parent->env;
    sls_call call = {pool_new(parent), formulas, m, random, ticks, SLS_UNSUITED};
    bool has_ended = env_protect(e, run_call, &call);
    pool_free(call.pool);
    if (!has_ended && (e->failure.kind != FAILURE_LIMIT || limits_reached(e)))
        env_fail_again(e);
    return call.outcome;
}
