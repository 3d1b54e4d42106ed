#include "theories/equality/certify_tables.h"

#ifndef NDEBUG

#include "sat/events.h"

#include <assert.h>

static void submit_clause(table_certifier *c, uint32_t lookup, const literal *clause,
                          uint32_t count)
{
    bool table_lemma_holds =
        lookup_admits_clause(c->checker, lookup, (const uint32_t *)clause, count);
    assert(table_lemma_holds);
    c->env->counters.checks_proved++;
}

/* The core never asks for the reason of a literal at the root. To do so here changes nothing. */
static void submit_root_literal(table_certifier *c, const sat *core, const sat_event *event)
{
    c->clause.count = 0;
    event->theory->explain(c->tables, event->literals[0], event->number, &c->clause);
    vec_each (l, &c->clause) {
        assert(sat_truth(core, *l) == TRUTH_TRUE);
        *l = negate(*l);
    }
    vec_push(sat_pool(core), &c->clause, event->literals[0]);
    submit_clause(c, c->last_lookup, c->clause.items, c->clause.count);
}

static void observe_tables(void *self, const sat *core, const sat_event *event)
{
    table_certifier *c = self;
    if (!event->theory || event->by != c->id)
        return;
    if (event->kind == SAT_EVENT_REASON) {
        bool_var implied = var_of(event->literals[event->count - 1]);
        submit_clause(c, c->lookup_behind.items[implied], event->literals, event->count);
    } else if (event->kind != SAT_EVENT_IMPLIED) {
        submit_clause(c, c->last_lookup, event->literals, event->count);
    } else if (sat_level(core) == 0) {
        submit_root_literal(c, core, event);
    } else {
        bool_var implied = var_of(event->literals[0]);
        vec_extend(c->pool, &c->lookup_behind, (size_t)implied + 1);
        c->lookup_behind.items[implied] = c->last_lookup;
    }
}

table_certifier *certify_tables(pool *p, sat *core, theory_id id, table_solver *t, uint32_t width)
{
    pool *annex = pool_annex(p);
    table_certifier *c = pool_make(annex, table_certifier);
    *c = (table_certifier){.pool = annex,
                           .env = p->env,
                           .checker = lookup_checker_new(annex, width),
                           .tables = t,
                           .id = id};
    sat_observe(core, observe_tables, c);
    return c;
}

#endif
