/* What the e-graph tells its checker (checkers/equality/congruence.h). */
#include "theories/equality/internal.h"

#ifndef NDEBUG

#include "sat/events.h"

#include <assert.h>

static void heed_checker(egraph *g, bool equality_lemma_holds)
{
    assert(equality_lemma_holds);
    g->env->counters.checks_proved++;
}

/* The core never asks for the reason of a literal at the root, where the checker has every merge.
 */
static void observe_equality(void *self, const sat *core, const sat_event *event)
{
    egraph *g = self;
    if (event->kind == SAT_EVENT_POPPED)
        congruence_forget_literals(g->checker, event->number);
    if (event->theory && event->by == g->id &&
        (event->kind != SAT_EVENT_IMPLIED || sat_level(core) == 0))
        heed_checker(g, congruence_admits_clause(g->checker, (const uint32_t *)event->literals,
                                                 event->count));
}

void certify_graph(egraph *g)
{
    g->checker = congruence_checker_new(pool_annex(g->pool), g->terms);
    sat_observe(g->core, observe_equality, g);
}

void certify_merge(egraph *g, merge m)
{
    if (sat_level(g->core) > 0)
        return;
    if (m.why < BY_DISTINCT_CONSTANTS && sat_truth(g->core, (literal){m.why}) == TRUTH_TRUE)
        congruence_assume(g->checker, m.why);
    heed_checker(g,
                 congruence_admits_fact(g->checker, node_at(g, m.a)->term, node_at(g, m.b)->term));
}

void egraph_certify_congruence(egraph *g, enode_pair pair, const term_vec *clause)
{
    term a = node_at(g, pair.a)->term, b = node_at(g, pair.b)->term;
    congruence_hint(g->checker, a, b);
    for (uint32_t i = 0; i < term_arity(g->terms, a); i++)
        congruence_hint(g->checker, term_arg(g->terms, a, i), term_arg(g->terms, b, i));
    heed_checker(g, congruence_admits_formulas(g->checker, clause->items, clause->count));
}

#endif
