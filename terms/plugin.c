#include "terms/plugin.h"

#include "terms/build.h"
#include "terms/model.h"
#include "terms/print.h"

static bool accepts_values(term_store *ts, const term_node *head, const term *args,
                           const value *values)
{
    plugin_host *host = ts->env->plugins;
    if (!plugin_answers(host->find(host, head->data), PLUGIN_ACCEPTS))
        return true;
    plugin_call call = {PLUGIN_ACCEPTS, ts, args, head->arity, .values = values};
    return host->call(host, head->data, &call)->accepts;
}

term plugin_build(term_store *ts, const term_node *head, const term *args)
{
    for (uint32_t i = 0; i < head->arity; i++)
        if (!term_is_constant(ts, args[i]))
            return term_intern(ts, TERM_PLUGIN, SORT_BOOL, head->data, args, head->arity);
    value_vec values = {0};
    for (uint32_t i = 0; i < head->arity; i++)
        vec_push(ts->pool, &values, value_of_constant(ts, args[i]));
    bool holds = accepts_values(ts, head, args, values.items);
    vec_free(ts->pool, &values);
    return term_bool(holds);
}

value plugin_eval(model *m, term t, const value *args)
{
    term_store *ts = m->terms;
    return value_bool(accepts_values(ts, &ts->nodes.items[t], term_args(ts, t), args));
}

void plugin_write_operator(text *out, const term_store *ts, term t)
{
    smtlib_write_symbol(out, plugin_of(ts, t)->name);
}
