/* Runs of inputs that must ascend. Random values are in order only by a chance of one in n!, and
 * mending them pair by pair would crowd them together, so they are sorted as they are drawn. */
#include "smt/sls/internal.h"

#include "base/sort.h"

typedef struct sls_runs {
    index_vec members; /* nodes that stand for inputs; NO_SLS_ID ends each run */
    map start_of;      /* by input: the position of its run, if that is sorted after moves */
    index_vec inputs;
    value_vec values;
} sls_runs;

enum {
    LONG_RUN = 5,
    MAX_RESORTED = 64, /* inputs of a run that is sorted again after a move */
};

static double width_of(const sls *s, sls_id id)
{
    return interval_width(intervals_hull(sls_at(s, id)->reach));
}

/* The node itself if it stands for an input; for `start + duration`, the start; or NO_SLS_ID. */
static sls_id member_in(const sls *s, sls_id id)
{
    if (input_behind(s, id) != NO_SLS_ID)
        return id;
    const sls_node *n = sls_at(s, unguarded(s, id));
    if (n->kind != SLS_SUM || n->arity != 2)
        return NO_SLS_ID;
    const sls_wire *wider =
        &n->wires[width_of(s, n->wires[1].node) > width_of(s, n->wires[0].node)];
    return num_is_one(wider->factor) && input_behind(s, wider->node) != NO_SLS_ID ? wider->node
                                                                                  : NO_SLS_ID;
}

/* Finds two operands of a sum that stand for like inputs, of which the first is added and the
 * second subtracted. Any other operand is a gap between them, as in `start + duration <=
 * next_start`. */
static bool read_difference(const sls *s, const sls_node *sum, sls_id pair[2])
{
    enum { MAX_OPERANDS = 3, ALIKE = 4 }; /* a range may be so many times as wide as the other */
    for (uint32_t i = 0; sum->arity <= MAX_OPERANDS && i < sum->arity * sum->arity; i++) {
        const sls_wire *x = &sum->wires[i / sum->arity], *y = &sum->wires[i % sum->arity];
        pair[0] = member_in(s, x->node);
        pair[1] = member_in(s, y->node);
        if (!num_is_one(x->factor) || !num_equal(y->factor, NUM_MINUS_ONE) ||
            pair[0] == NO_SLS_ID || pair[1] == NO_SLS_ID || pair[0] == pair[1])
            continue;
        double widths[] = {width_of(s, pair[0]), width_of(s, pair[1])};
        if (widths[0] <= ALIKE * widths[1] && widths[1] <= ALIKE * widths[0])
            return true;
    }
    return false;
}

/* Whether the condition, with this truth, puts one operand of its node before another. */
static bool read_order(sls *s, const sls_wire *condition, bool truth, sls_id pair[2])
{
    const sls_node *n = sls_at(s, condition->node);
    bool is_less = n->kind == SLS_STRING_OP && (n->op == STRING_LESS || n->op == STRING_LESS_EQUAL);
    sls_id read[2];
    for (uint32_t i = 0; is_less && i < 2; i++)
        if (input_behind(s, read[i] = n->wires[i].node) == NO_SLS_ID)
            return false;
    if (!is_less && (n->kind != SLS_SUM || !read_difference(s, n, read)))
        return false;
    interval_set allowed = condition_values(s->graph, &s->values, condition, truth);
    if (allowed.count == 0)
        return false;
    interval hull = intervals_hull(allowed);
    bool ascends = is_less ? num_is_one(hull.low) : interval_is_below(&hull, NUM_ONE);
    pair[!ascends] = read[0];
    pair[ascends] = read[1];
    return is_less || ascends || interval_is_above(&hull, NUM_MINUS_ONE);
}

/* The one wire of a clause that does not just say "if in use", or null. */
static const sls_wire *sole_claim(const sls *s, const sls_wire *need)
{
    const sls_node *n = sls_at(s, need->node);
    const sls_wire *claim = NULL;
    if (n->kind != SLS_ALL || !condition_holds(need, NUM_ZERO))
        return NULL;
    for (const sls_wire *w = n->wires; w < n->wires + n->arity; w++) {
        if (input_behind(s, w->node) != NO_SLS_ID)
            continue;
        if (claim)
            return NULL;
        claim = w;
    }
    return claim;
}

typedef struct {
    map next, previous; /* by node */
    index_vec firsts;
    map has_gap; /* by the first node of a link */
} order_links;

static void link_order(sls *s, order_links *links, const sls_wire *condition, bool truth)
{
    sls_id pair[2];
    if (!read_order(s, condition, truth, pair) || map_get(&links->next, pair[0]) != MAP_NONE ||
        map_get(&links->previous, pair[1]) != MAP_NONE ||
        sls_is_fixed(s, input_behind(s, pair[0])) || sls_is_fixed(s, input_behind(s, pair[1])))
        return;
    map_put(s->pool, &links->next, pair[0], pair[1]);
    map_put(s->pool, &links->previous, pair[1], pair[0]);
    vec_push(s->pool, &links->firsts, pair[0]);
    const sls_node *n = sls_at(s, condition->node);
    if (n->arity > 2 || input_behind(s, n->wires[0].node) == NO_SLS_ID ||
        input_behind(s, n->wires[1].node) == NO_SLS_ID)
        map_put(s->pool, &links->has_gap, pair[0], true);
}

static void add_run(sls *s, const order_links *links, sls_id first)
{
    sls_runs *r = s->runs;
    uint32_t start = r->members.count;
    bool has_gaps = false;
    for (sls_id id = first; id != MAP_NONE; id = map_get(&links->next, id)) {
        vec_push(s->pool, &r->members, id);
        has_gaps |= map_get(&links->has_gap, id) != MAP_NONE;
    }
    uint32_t length = r->members.count - start;
    for (uint32_t at = start; at < r->members.count; at++) {
        sls_id input = input_behind(s, r->members.items[at]);
        s->inputs[input].is_ordered = length >= LONG_RUN;
        if (!has_gaps && length <= MAX_RESORTED)
            map_put(s->pool, &r->start_of, input, start);
    }
    vec_push(s->pool, &r->members, NO_SLS_ID);
}

void sls_find_runs(sls *s)
{
    s->runs = pool_make(s->pool, sls_runs);
    order_links links = {0};
    vec_each (need, &s->graph->needs) {
        const sls_wire *claim = sole_claim(s, need);
        link_order(s, &links, claim ? claim : need, !claim);
    }
    vec_each (first, &links.firsts)
        if (map_get(&links.previous, *first) == MAP_NONE)
            add_run(s, &links, *first);
    map_free(s->pool, &links.has_gap);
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

static bool is_in_use(const sls *s, sls_id member)
{
    const sls_node *n = sls_at(s, member);
    return n->kind == SLS_INPUT || n->wires[active_branch(s, n)].node == input_behind(s, member);
}

/* Returns the position after the run's end. */
static uint32_t sort_run_at(sls *s, uint32_t at)
{
    sls_runs *r = s->runs;
    r->inputs.count = r->values.count = 0;
    for (; r->members.items[at] != NO_SLS_ID; at++) {
        sls_id member = r->members.items[at];
        if (is_in_use(s, member)) {
            vec_push(s->pool, &r->inputs, input_behind(s, member));
            vec_push(s->pool, &r->values, sls_value(s, member));
        }
    }
    s->work += 2 * (uint64_t)r->inputs.count;
    sort_run(s, r);
    return at + 1;
}

void sls_sort_runs(sls *s)
{
    for (uint32_t at = 0; at < s->runs->members.count;)
        at = sort_run_at(s, at);
    sls_flush(s);
}

void sls_sort_run_of(sls *s, sls_id input)
{
    uint32_t start = map_get(&s->runs->start_of, input);
    if (start == MAP_NONE)
        return;
    sort_run_at(s, start);
    sls_flush(s);
}
