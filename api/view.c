/* What a plug-in says through its view. It is only checked and noted here; the search acts on it
 * once the plug-in has returned. */
#include "api/plugins.h"

#include "terms/build.h"

static api_plugins *running_plugins(sonde *view)
{
    if (!view->viewed)
        api_fail(view, "expected the view that a plug-in's function is given, found a context");
    return view->viewed;
}

/* `allowed` has a bit for each request, and `where` names their functions. */
static api_plugins *running_in(sonde *view, uint32_t allowed, const char *what, const char *where)
{
    api_plugins *all = running_plugins(view);
    if (!(allowed >> all->call->request & 1))
        api_fail(view, "%s may be called only in %s", what, where);
    return all;
}

static term watched_term(sonde *view, size_t index)
{
    const plugin_call *c = running_plugins(view)->call;
    if (index >= c->count)
        api_fail(view, "there is no watched term %zu: it has %u", index, c->count);
    return c->operands[index];
}

/* 1 plus its place among the assignments, or 0. */
static uint32_t position_of_watched(sonde *view, size_t index)
{
    term t = watched_term(view, index);
    const plugin_call *c = view->viewed->call;
    if (sort_of(c->terms, t) != SORT_BOOL && term_width(c->terms, t) == 0)
        api_fail(view, "watched term %zu is no formula or bit-vector, so it is never assigned",
                 index);
    return c->positions[index];
}

static void require_watched_formula(sonde *view, size_t index)
{
    if (sort_of(view->viewed->call->terms, watched_term(view, index)) != SORT_BOOL)
        api_fail(view, "watched term %zu is no formula, so it cannot be implied or decided", index);
}

static bool watched_has_value(const plugin_call *c, size_t index)
{
    return c->request == PLUGIN_ACCEPTS || c->positions[index] > 0;
}

void api_require_viewed_value(sonde *view, term t)
{
    const api_plugins *all = view->viewed;
    if (all->call->request == PLUGIN_ACCEPTS)
        return;
    for (uint32_t i = all->stand_ins.count; i-- > 0;)
        if (all->stand_ins.items[i] == t && watched_has_value(all->call, all->reply.read.items[i]))
            return;
    api_fail(view, "outside `accepts`, only a watched term that is assigned has a value");
}

sonde_term sonde_watched(sonde *view, size_t index)
{
    RETURN_ON_FAILURE_IN_VIEW(view, SONDE_NO_TERM);
    term t = watched_term(view, index);
    api_plugins *all = view->viewed;
    uint32_t width = term_width(all->call->terms, t);
    sort s = width > 0 ? sort_bits(view->terms, width) : sort_of(all->call->terms, t);
    vec_reserve(view->pool, &all->stand_ins, all->stand_ins.count + 1);
    vec_reserve(view->pool, &all->reply.read, all->stand_ins.count + 1);
    term first_new = terms_count(view->terms);
    term stand_in = term_skolem(view->terms, s, SKOLEM_OTHER, (uint32_t)index, 0);
    if (stand_in >= first_new) {
        vec_push(view->pool, &all->stand_ins, stand_in);
        vec_push(view->pool, &all->reply.read, (uint32_t)index);
        if (watched_has_value(all->call, index))
            model_set(view->row_model, stand_in, all->call->values[index]);
    }
    return api_handle(view, stand_in);
}

int sonde_truth(sonde *view, size_t index)
{
    RETURN_ON_FAILURE_IN_VIEW(view, -1);
    const plugin_call *c =
        running_in(view, ~(1U << PLUGIN_ACCEPTS), "sonde_truth", "a search, not in `accepts`")
            ->call;
    uint32_t position = position_of_watched(view, index);
    return position > 0 ? c->trail[position - 1].truth : -1;
}

sonde_status sonde_imply(sonde *view, size_t index, int truth_value)
{
    RETURN_STATUS_ON_FAILURE_IN_VIEW(view);
    api_plugins *all = running_in(view, 1U << PLUGIN_PROPAGATE, "sonde_imply", "`propagate`");
    require_watched_formula(view, index);
    vec_push(view->pool, &all->reply.literals, (plugin_literal){(uint32_t)index, truth_value != 0});
    return SONDE_OK;
}

static void check_reason(sonde *view, size_t index)
{
    const plugin_call *c = view->viewed->call;
    uint32_t position = position_of_watched(view, index);
    if (position == 0)
        api_fail(view, "watched term %zu is not assigned, so it is no reason", index);
    if (c->request == PLUGIN_EXPLAIN && index == c->subject.index)
        api_fail(view, "watched term %zu is no reason for itself", index);
    if (position > c->earlier)
        api_fail(view, "watched term %zu was assigned after term %u, so it is no reason for that",
                 index, c->subject.index);
}

sonde_status sonde_blame(sonde *view, const size_t *indices, size_t count)
{
    RETURN_STATUS_ON_FAILURE_IN_VIEW(view);
    api_plugins *all = running_in(view, 1U << PLUGIN_PROPAGATE | 1U << PLUGIN_EXPLAIN,
                                  "sonde_blame", "`propagate` and `explain`");
    if (count > 0)
        api_require(view, indices, "an array of indices");
    for (size_t i = 0; i < count; i++)
        check_reason(view, indices[i]);
    for (size_t i = 0; i < count; i++)
        vec_push(view->pool, &all->reply.blamed, (uint32_t)indices[i]);
    all->reply.has_blamed = true;
    return SONDE_OK;
}

sonde_status sonde_add_lemma(sonde *view, sonde_term formula)
{
    enum { TICKS_PER_LEMMA = 64 };
    RETURN_STATUS_ON_FAILURE_IN_VIEW(view);
    api_plugins *all = running_in(view, 1U << PLUGIN_ACCEPTS | 1U << PLUGIN_PROPAGATE,
                                  "sonde_add_lemma", "`accepts` and `propagate`");
    term lemma = api_formula(view, formula);
    sonde *s = all->owner;
    if (env_spend_unpaused(&s->env, TICKS_PER_LEMMA)) {
        api_record_error(view, api_cause_of(s, FAILURE_LIMIT), (place){0}, "",
                         limits_reason(&s->env));
        return SONDE_UNKNOWN;
    }
    if (all->call->request == PLUGIN_ACCEPTS && !model_holds(view->row_model, lemma))
        all->reply.lemmas_reject = true;
    vec_push(view->pool, &all->reply.lemmas, lemma);
    return SONDE_OK;
}

sonde_status sonde_decide(sonde *view, size_t index, int truth_value)
{
    RETURN_STATUS_ON_FAILURE_IN_VIEW(view);
    api_plugins *all = running_in(view, 1U << PLUGIN_DECIDE, "sonde_decide", "`decide`");
    require_watched_formula(view, index);
    if (position_of_watched(view, index) > 0)
        api_fail(view, "watched term %zu is assigned already, so it cannot be decided", index);
    if (all->reply.literals.count > 0)
        api_fail(view, "it may make only one decision at a time");
    vec_push(view->pool, &all->reply.literals, (plugin_literal){(uint32_t)index, truth_value != 0});
    return SONDE_OK;
}

sonde_status sonde_fail(sonde *view, const char *reason)
{
    RETURN_STATUS_ON_FAILURE_IN_VIEW(view);
    api_plugins *all = running_plugins(view);
    api_require_text(view, reason, "a reason");
    api_blame_plugin(all, FAILURE_INPUT, reason);
    return SONDE_OK;
}
