/* Adding plug-ins, calling them, and reporting their failures. */
#include "api/plugins.h"

#include "terms/build.h"

#include <stdio.h>

/* ---- Failures ---- */

void api_blame_plugin(api_plugins *all, failure_kind kind, const char *message)
{
    enum { SHOWN_NAME = 80, SHOWN_MESSAGE = 400 };
    if (all->failure.kind != FAILURE_NONE)
        return;
    all->failure = (failure){.kind = kind};
    snprintf(all->failure.message, sizeof all->failure.message, "plug-in '%.*s': %.*s", SHOWN_NAME,
             all->called->head.name, SHOWN_MESSAGE, message);
}

static void pass_on_failure(api_plugins *all)
{
    env *e = &all->owner->env;
    if (all->failure.kind == FAILURE_NONE)
        return;
    if (!limits_reached(e))
        e->budget.stopped = STOP_WORK;
    limits_poll_soon(e);
    e->failure = all->failure;
    env_fail_again(e);
}

bool api_take_plugin_failure(sonde *s)
{
    if (!s->plugins || s->plugins->failure.kind == FAILURE_NONE)
        return false;
    s->env.failure = s->plugins->failure;
    s->plugins->failure.kind = FAILURE_NONE;
    return true;
}

/* ---- The view ---- */

/* The view's memory counts as its owner's. */
static void *allocate_for_view(void *owner, void *block, size_t old_size, size_t new_size)
{
    memory *m = &((sonde *)owner)->env.memory;
    if (m->limit && new_size > old_size && m->used + (new_size - old_size) > m->limit)
        return NULL;
    void *moved = m->allocate(m->user, block, old_size, new_size);
    if (moved || new_size == 0)
        m->used += new_size - old_size;
    return moved;
}

static void set_up_view(void *argument)
{
    sonde *view = argument;
    api_set_up(view);
    view->row_model = model_new(view->pool, view->terms);
}

static void make_view(api_plugins *all)
{
    sonde *view = all->view;
    if (!view)
        view = sonde_new(&(sonde_config){.allocate = allocate_for_view, .user = all->owner});
    if (view) {
        all->view = view;
        view->viewed = all;
        view->callback = IN_WATCHER;
        view->scopes = (__typeof__(view->scopes)){0};
    }
    if (!view || !env_protect(&view->env, set_up_view, view))
        env_fail(&all->owner->env, FAILURE_MEMORY, "out of memory");
}

void api_free_view(sonde *s)
{
    sonde *view = s->plugins ? s->plugins->view : NULL;
    if (!view)
        return;
    view->callback = IN_NO_CALLBACK;
    sonde_free(view);
}

/* The terms of the last call die. */
static void clear_view(api_plugins *all)
{
    sonde *view = all->view;
    model_clear(view->row_model);
    api_rewind(view, &view->scopes.items[0]);
    view->scopes.items[0].stamp = ++view->last_stamp;
    view->results.model = view->row_model;
    view->error[0] = 0;
    view->error_is_unread = view->was_refused = all->owner->was_refused = false;
    plugin_reply *r = &all->reply;
    r->accepts = r->has_blamed = r->lemmas_reject = false;
    r->read.count = r->blamed.count = r->literals.count = r->lemmas.count = 0;
    all->stand_ins.count = 0;
}

/* ---- Calls ---- */

static void run_function(api_plugins *all)
{
    const sonde_plugin *p = &all->called->given;
    const plugin_call *c = all->call;
    sonde *view = all->view;
    switch (c->request) {
    case PLUGIN_ACCEPTS:
        all->reply.accepts = p->accepts(p->user, view) != 0;
        break;
    case PLUGIN_ASSIGN:
        p->assign(p->user, view, c->subject.index, c->subject.truth);
        break;
    case PLUGIN_BACKTRACK:
        p->backtrack(p->user, view, c->earlier);
        break;
    case PLUGIN_PROPAGATE:
        p->propagate(p->user, view);
        break;
    case PLUGIN_EXPLAIN:
        p->explain(p->user, view, c->subject.index, c->subject.truth, c->earlier);
        break;
    case PLUGIN_DECIDE:
        p->decide(p->user, view);
        break;
    }
}

static void check_conduct(api_plugins *all)
{
    const sonde *view = all->view;
    if (view->error[0] && view->cause == SONDE_NO_MEMORY)
        api_blame_plugin(all, FAILURE_MEMORY, view->error);
    if (all->owner->was_refused)
        api_blame_plugin(all, FAILURE_INPUT, "it called its context, and may use only the view");
    if (view->was_refused)
        api_blame_plugin(all, FAILURE_INPUT, "a view takes no variable, statement or search");
    if (view->error_is_unread)
        api_blame_plugin(all, FAILURE_INPUT, view->error);
    if (all->call->request == PLUGIN_EXPLAIN && !all->reply.has_blamed)
        api_blame_plugin(all, FAILURE_INPUT, "it was asked to explain, and gave no reasons");
    if (all->reply.accepts && all->reply.lemmas_reject)
        api_blame_plugin(all, FAILURE_INPUT, "it accepted values that break its own lemma");
}

static uint64_t mix_in_scalar(uint64_t hash, value v)
{
    if (v.kind == VALUE_NUMBER)
        return hash_mix(hash, num_hash(v.number));
    for (uint32_t i = 0; v.kind == VALUE_STRING && i < v.index; i++)
        hash = hash_mix(hash, v.chars[i]);
    return hash_mix(hash, (uint64_t)v.index << 32);
}

/* What has been learned from a verdict is wrong once that changes. The last verdicts are kept,
 * which is enough to catch one that differs when a model is confirmed. */
static void check_verdict(api_plugins *all)
{
    /* Digits of pi. After a plain start, the hash so far can equal that of a small number. */
    uint64_t hash = hash_mix(0x243f6a8885a308d3U, all->called->serial);
    for (uint32_t i = 0; i < all->call->count; i++)
        hash = mix_in_scalar(hash, all->call->values[i]);
    uint64_t *known = &all->verdicts[(hash >> 32) % REMEMBERED_VERDICTS];
    uint64_t entry = hash << 1 | all->reply.accepts;
    if ((*known ^ entry) == 1)
        api_blame_plugin(all, FAILURE_INPUT, "it has both accepted and rejected the same values");
    *known = entry;
}

static void copy_lemmas(api_plugins *all)
{
    if (all->copying)
        pool_free(all->copying);
    all->copying = NULL;
    all->copying = pool_new(all->owner->pool);
    term_copier copier = term_copier_in(all->copying, all->view->terms, all->call->terms);
    copier.rebuilds = true;
    for (uint32_t i = 0; i < all->stand_ins.count; i++)
        term_copier_bind(&copier, all->stand_ins.items[i],
                         all->call->operands[all->reply.read.items[i]]);
    vec_each (lemma, &all->reply.lemmas)
        *lemma = term_copy(&copier, *lemma);
}

static const plugin_reply *call_plugin(plugin_host *host, uint32_t index, const plugin_call *call)
{
    enum { TICKS_PER_CALL = 32 };
    api_plugins *all = (api_plugins *)host;
    sonde *s = all->owner;
    pass_on_failure(all);
    if (!all->view || !all->view->row_model)
        make_view(all);
    all->called = &all->list.items[index];
    all->call = call;
    clear_view(all);

    s->callback = IN_WATCHER;
    all->view->callback = IN_VIEW;
    run_function(all);
    all->view->callback = IN_WATCHER;
    s->callback = IN_NO_CALLBACK;

    check_conduct(all);
    bool is_verdict = call->request == PLUGIN_ACCEPTS;
    if (is_verdict && all->failure.kind == FAILURE_NONE)
        check_verdict(all);
    pass_on_failure(all);
    limits_poll_soon(&s->env); /* the user's code takes time that no tick counts */
    env_spend(&s->env, TICKS_PER_CALL + (is_verdict ? 4 * (uint64_t)call->count : 0));
    if (call->takes_lemmas && all->reply.lemmas.count > 0)
        copy_lemmas(all);
    return &all->reply;
}

/* ---- The list ---- */

static const plugin *find_plugin(const plugin_host *host, uint32_t index)
{
    return &((const api_plugins *)host)->list.items[index].head;
}

static uint32_t requests_answered(const sonde_plugin *p)
{
    return (p->accepts ? 1U << PLUGIN_ACCEPTS : 0) | (p->assign ? 1U << PLUGIN_ASSIGN : 0) |
           (p->backtrack ? 1U << PLUGIN_BACKTRACK : 0) |
           (p->propagate ? 1U << PLUGIN_PROPAGATE : 0) | (p->explain ? 1U << PLUGIN_EXPLAIN : 0) |
           (p->decide ? 1U << PLUGIN_DECIDE : 0);
}

static uint32_t add_plugin(sonde *s, sonde_plugin given)
{
    if (!s->plugins) {
        s->plugins = pool_make(s->pool, api_plugins);
        s->plugins->host = (plugin_host){find_plugin, call_plugin};
        s->plugins->owner = s;
        s->env.plugins = &s->plugins->host;
    }
    api_plugins *all = s->plugins;
    given.name = arena_string(&s->terms->data, given.name, strlen(given.name));
    vec_push(s->pool, &all->list,
             (api_plugin){{given.name, requests_answered(&given)}, given, ++all->last_serial});
    return all->list.count - 1;
}

uint32_t api_plugin_count(const sonde *s)
{
    return s->plugins ? s->plugins->list.count : 0;
}

void api_keep_plugins(sonde *s, uint32_t count)
{
    if (s->plugins)
        s->plugins->list.count = count;
}

void api_copy_plugins(sonde *to, const sonde *from)
{
    for (uint32_t i = 0; i < api_plugin_count(from); i++)
        add_plugin(to, from->plugins->list.items[i].given);
}

/* A later release may add members, which a program built for it leaves zero unless it needs them.
 */
static void check_plugin(sonde *s, const sonde_plugin *p)
{
    api_require(s, p, "a plug-in");
    if (p->size < sizeof *p)
        api_fail(s, "expected sizeof(sonde_plugin) as the size of a plug-in, found %zu", p->size);
    for (size_t i = sizeof *p; i < p->size; i++)
        if (((const unsigned char *)p)[i] != 0)
            env_fail(&s->env, FAILURE_UNSUPPORTED, "the plug-in needs a later release of sonde");
    if (api_require_text(s, p->name, "the name of a plug-in") == 0 || strchr(p->name, '\n'))
        api_fail(s, "the name of a plug-in must be one line, and not empty");
    if (!p->accepts && (p->propagate || !p->decide))
        api_fail(s, "a plug-in needs `accepts` to confirm solutions, unless it only decides");
    if (p->assign && !p->backtrack)
        api_fail(s, "a plug-in that has `assign` needs `backtrack` too");
}

sonde_term sonde_plug(sonde *s, const sonde_plugin *functions, const sonde_term *watched,
                      size_t count)
{
    RETURN_ON_FAILURE(s, SONDE_NO_TERM);
    check_plugin(s, functions);
    if (count > 0)
        api_require(s, watched, "an array of terms");
    s->operands.count = 0;
    for (size_t i = 0; i < count; i++) {
        term t = api_term(s, watched[i]);
        if (sort_of(s->terms, t) > SORT_STRING && term_width(s->terms, t) == 0)
            api_reject_sort(s, t, "Bool, Int, Real, String or BitVec");
        vec_push(s->pool, &s->operands, t);
    }
    term_node head = {TERM_PLUGIN, SORT_BOOL, s->operands.count, .data = add_plugin(s, *functions)};
    term formula = term_build(s->terms, &head, s->operands.items);
    if (s->has_partial_terms && functions->accepts)
        formula = api_require_operands(s, formula, s->operands.items, s->operands.count);
    return api_handle(s, formula);
}
