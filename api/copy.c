/* A context's problem over again: in a new context, or beside it for one question. */
#include "api/context.h"

#include "terms/print.h"

/* A constraint that was built has no words of its own, so it is called by its term. */
static void name_by_terms(problem *p)
{
    enum { SHOWN_TERM_LENGTH = 200 };
    text words = text_in(p->pool);
    vec_each (c, &p->constraints) {
        if (c->text || c->name || c->structural)
            continue;
        words.length = 0;
        smtlib_write_term(&words, p->terms, c->formula, SHOWN_TERM_LENGTH);
        c->name = arena_string(&p->terms->data, text_string(&words), words.length);
    }
}

const uint32_t *api_restate(const sonde *s, problem *into, uint32_t spare_elements)
{
    const problem *own = &s->stated.problem;
    term_copier copier = term_copier_in(pool_new(into->pool), own->terms, into->terms);
    uint32_t *slots = pool_array(into->pool, uint32_t, own->slots.count + 1);
    stated again = {.problem = *into};
    stated_repeat(&again, &s->stated, spare_elements, &copier, slots);
    *into = again.problem;
    uint32_t first_assumption = own->constraints.count - s->results.assumption_count;
    for (uint32_t i = first_assumption; i < own->constraints.count; i++) {
        term assumed = term_copy(&copier, own->constraints.items[i].formula);
        vec_push(into->pool, &into->constraints, (constraint){.formula = assumed});
    }
    pool_free(copier.pool);
    name_by_terms(into);
    return slots;
}

static void fill_copy(void *original)
{
    const sonde *s = original;
    sonde *copy = s->unfinished_copy;
    copy->env.options = s->env.options;
    copy->env.memory.limit = s->env.memory.limit;
    copy->settings = s->settings;
    copy->sampler_count = s->sampler_count;
    api_set_up(copy);
    api_copy_plugins(copy, s);
    arena digits = arena_in(copy->pool);
    value_order *order = &copy->settings.defaults.order;
    order->epsilon = num_copy(&digits, order->epsilon);
    order->low = num_copy(&digits, order->low);
    order->high = num_copy(&digits, order->high);

    pool *scratch = pool_new(copy->pool);
    term_copier copier = term_copier_in(scratch, s->terms, copy->terms);
    stated_repeat(&copy->stated, &s->stated, 0, &copier,
                  pool_array(scratch, uint32_t, s->stated.problem.slots.count + 1));
    api_index_slots(copy, &copy->stated.problem, 0);
    pool_free(scratch);
}

sonde *sonde_copy(sonde *s)
{
    RETURN_ON_FAILURE(s, NULL);
    if (s->statement_was_dropped)
        api_fail_again(s);
    s->callback = IN_ALLOCATOR; /* the copy's allocator must not change what is being copied */
    sonde *copy = s->unfinished_copy = sonde_new(&s->config);
    bool is_filled = copy && env_protect(&copy->env, fill_copy, s);
    s->unfinished_copy = NULL;
    if (copy && !is_filled) {
        s->env.failure = copy->env.failure;
        sonde_free(copy);
    }
    s->callback = IN_NO_CALLBACK;
    if (!copy)
        env_fail(&s->env, FAILURE_MEMORY, "out of memory");
    if (!is_filled)
        env_fail_again(&s->env);
    return copy;
}
