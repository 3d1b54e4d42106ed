#include "instances/numbered.h"

static void build_numbered(void *argument)
{
    numbered_instances *n = argument;
    instance_question *q = &n->question;
    q->search = instances_new(q->pool, q->schema, &q->request, NULL);
    q->root = predicate_of_node(instances_claims(q->search), q->schema->root);
    inspector *in = inspector_new(q);
    n->builder = (set_builder){in, outlines_new(in), .counts = false};
    const place_outline *outline = outline_of_node(n->builder.outlines, q->schema->root);
    n->set = value_sets_build(&n->builder, q->root, outline, (set_window){0});
}

/* A scalar is reached by listing all those before it. */
static bool has_short_lists(const set_builder *b)
{
    enum { LONGEST_LIST = 1 << 17 };
    vec_each (set, &b->sets)
        if ((*set)->size_of[JSON_NUMBER] > LONGEST_LIST ||
            (*set)->size_of[JSON_STRING] > LONGEST_LIST)
            return false;
    return true;
}

numbered_instances *number_instances(const instance_question *q)
{
    env *e = q->pool->env;
    pool *own = pool_new(q->pool);
    numbered_instances *n = pool_make(own, numbered_instances);
    n->question = *q;
    n->question.pool = own;
    bool is_built = env_protect(e, build_numbered, n);
    if (!is_built && (e->failure.kind != FAILURE_LIMIT || limits_reached(e)))
        env_fail_again(e);
    if (is_built && !n->set->total.is_endless && !n->builder.inspector->doubt &&
        numbered_count(n) > 0 && numbered_count(n) < MOST_NUMBERED && has_short_lists(&n->builder))
        return n;
    pool_free(own);
    return NULL;
}
