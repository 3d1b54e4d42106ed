/* Runs of inputs that must ascend. Random values are in order only by a chance of one in n!, and
 * mending them pair by pair would crowd them together, so they are sorted as they are drawn. */
#include "smt/sls/internal.h"

#include "base/sort.h"

enum { MAX_CLAUSE = 4 }; /* wires of a clause whose order is heeded: the rest say "if in use" */

typedef struct sls_runs {
    index_vec members; /* nodes that stand for inputs; NO_SLS_ID ends each run */
    index_vec inputs;
    value_vec values;
} sls_runs;

/* The input whose value a node has wherever it is not a constant, or NO_SLS_ID. */
static sls_id input_behind(const sls *s, sls_id id)
{
    const sls_node *n = sls_at(s, id);
    if (n->kind == SLS_CHOICE && sls_at(s, n->wires[1].node)->kind == SLS_CONSTANT)
        id = n->wires[2].node;
    return sls_at(s, id)->kind == SLS_INPUT ? id : NO_SLS_ID;
}

/* Whether the condition, with this truth, puts one operand of its node before the other. */
static bool read_order(sls *s, const sls_wire *condition, bool truth, sls_id pair[2])
{
    const sls_node *n = sls_at(s, condition->node);
    bool is_difference = n->kind == SLS_SUM && n->arity == 2 && num_is_one(n->wires[0].factor) &&
                         num_equal(n->wires[1].factor, NUM_MINUS_ONE);
    bool is_less = n->kind == SLS_STRING_OP && (n->op == STRING_LESS || n->op == STRING_LESS_EQUAL);
    if (!is_difference && !is_less)
        return false;
    interval_set allowed = condition_values(s->graph, &s->values, condition, truth);
    if (allowed.count == 0)
        return false;
    interval hull = intervals_hull(allowed);
    bool ascends = is_less ? num_is_one(hull.low) : interval_is_below(&hull, NUM_ONE);
    if (is_difference && !ascends && !interval_is_above(&hull, NUM_MINUS_ONE))
        return false;
    pair[!ascends] = n->wires[0].node;
    pair[ascends] = n->wires[1].node;
    return input_behind(s, pair[0]) != NO_SLS_ID && input_behind(s, pair[1]) != NO_SLS_ID;
}

typedef struct {
    map next, previous; /* by node */
    index_vec firsts;
} order_links;

static void link_order(sls *s, order_links *links, const sls_wire *condition, bool truth)
{
    sls_id pair[2];
    if (!read_order(s, condition, truth, pair) || map_get(&links->next, pair[0]) != MAP_NONE ||
        map_get(&links->previous, pair[1]) != MAP_NONE)
        return;
    map_put(s->pool, &links->next, pair[0], pair[1]);
    map_put(s->pool, &links->previous, pair[1], pair[0]);
    vec_push(s->pool, &links->firsts, pair[0]);
}

void sls_find_runs(sls *s)
{
    s->runs = pool_make(s->pool, sls_runs);
    order_links links = {0};
    vec_each (need, &s->graph->needs) {
        const sls_node *n = sls_at(s, need->node);
        bool is_clause = n->kind == SLS_ALL && condition_holds(need, NUM_ZERO);
        link_order(s, &links, need, true);
        for (uint32_t i = 0; is_clause && n->arity <= MAX_CLAUSE && i < n->arity; i++)
            link_order(s, &links, &n->wires[i], false);
    }
    vec_each (first, &links.firsts) {
        if (map_get(&links.previous, *first) != MAP_NONE)
            continue;
        for (sls_id id = *first; id != MAP_NONE; id = map_get(&links.next, id))
            vec_push(s->pool, &s->runs->members, id);
        vec_push(s->pool, &s->runs->members, NO_SLS_ID);
    }
    map_free(s->pool, &links.next);
    map_free(s->pool, &links.previous);
    vec_free(s->pool, &links.firsts);
}

static int by_value(const void *x, const void *y, void *context)
{
    value pair[] = {*(const value *)x, *(const value *)y};
    if (pair[0].kind == VALUE_NUMBER)
        return num_compare(pair[0].number, pair[1].number);
    return string_apply(context, STRING_LESS, pair, 2).index ? -1 : 1;
}

static bool is_in_domain(sls *s, sls_id id, value v)
{
    const sls_node *n = sls_at(s, id);
    if (n->is_string)
        return sls_matches(s, s->graph->inputs.items[n->input].language, v);
    return set_holds(n->reach, v.number) && (!n->is_whole || num_is_int(v.number));
}

static void sort_run(sls *s, sls_runs *r)
{
    sort_items(s->pool, r->values.items, r->values.count, sizeof(value), by_value, &s->values);
    for (uint32_t i = 0; i < r->inputs.count; i++)
        if (is_in_domain(s, r->inputs.items[i], r->values.items[i]))
            sls_set(s, r->inputs.items[i], r->values.items[i]);
    r->inputs.count = r->values.count = 0;
}

void sls_sort_runs(sls *s)
{
    sls_runs *r = s->runs;
    vec_each (member, &r->members) {
        if (*member == NO_SLS_ID) {
            sort_run(s, r);
        } else if (sls_at(s, *member)->kind == SLS_INPUT ||
                   active_branch(s, sls_at(s, *member)) == 2) {
            vec_push(s->pool, &r->inputs, input_behind(s, *member));
            vec_push(s->pool, &r->values, sls_value(s, *member));
        }
    }
    sls_flush(s);
}
