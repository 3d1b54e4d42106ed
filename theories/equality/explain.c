/* The proof forest. Each merge adds one edge, so two equal nodes are joined by one path, and that
 * path stays the same however much is merged later. This is what lets explanations be lazy.
 */
#include "theories/equality/internal.h"

/* Turns the edges around so that `m.a` is the root of its tree, and hangs it under `m.b`. */
void add_proof_edge(egraph *g, merge m)
{
    enode toward = m.b;
    edge_reason why = m.why;
    for (enode n = m.a; n != NO_ENODE;) {
        node *at = node_at(g, n);
        enode next = at->toward;
        edge_reason next_why = at->why;
        at->toward = toward;
        at->why = why;
        toward = n;
        why = next_why;
        n = next;
    }
}

void remove_proof_edge(egraph *g, enode a, enode b)
{
    node_at(g, node_at(g, a)->toward == b ? a : b)->toward = NO_ENODE;
}

static void reset_stamps(egraph *g)
{
    vec_each (n, &g->nodes)
        n->on_path = n->explained = 0;
    g->path_stamp = g->explain_stamp = 0;
}

/* Climbs from both by turns, so that the cost is that of the path and not of the tree's depth. */
static enode common_ancestor(egraph *g, enode a, enode b)
{
    uint32_t stamp = ++g->path_stamp;
    enode climbers[] = {a, b};
    for (uint32_t turn = 0;; turn = 1 - turn) {
        if (climbers[turn] == NO_ENODE)
            continue;
        node *at = node_at(g, climbers[turn]);
        if (at->on_path == stamp)
            return climbers[turn];
        at->on_path = stamp;
        climbers[turn] = at->toward;
    }
}

static void require_equal(egraph *g, enode a, enode b)
{
    if (a != b)
        vec_push(g->pool, &g->to_explain, (enode_pair){a, b});
}

static void count_congruence(egraph *g, enode a, enode b)
{
    uint32_t threshold = (uint32_t)g->env->options.ackermann_uses;
    if (threshold == 0)
        return;
    uint64_t key = a < b ? map_pair(a, b) : map_pair(b, a);
    uint32_t uses = map_get(&g->congruence_uses, key);
    uses = uses == MAP_NONE ? 1 : uses + 1;
    if (uses <= threshold)
        map_put(g->pool, &g->congruence_uses, key, uses);
    if (uses == threshold)
        vec_push(g->pool, &g->hot_congruences, (enode_pair){a, b});
}

static void explain_edge(egraph *g, merge edge, literal_vec *reasons)
{
    const node *a = node_at(g, edge.a);
    const node *b = node_at(g, edge.b);
    const node *equality = a->is_equality ? a : b;
    switch (edge.why) {
    case BY_CONGRUENCE:
    case BY_CROSSED_CONGRUENCE:
        for (uint32_t i = 0; i < a->arity; i++)
            require_equal(g, arg_of(g, a, i), arg_of(g, b, edge.why == BY_CONGRUENCE ? i : 1 - i));
        if (!a->is_equality)
            count_congruence(g, edge.a, edge.b);
        break;
    case BY_EQUAL_SIDES:
        require_equal(g, arg_of(g, equality, 0), arg_of(g, equality, 1));
        break;
    case BY_DISTINCT_CONSTANTS:
        for (uint32_t i = 0; i < 2; i++)
            require_equal(g, arg_of(g, equality, i), class_root(g, arg_of(g, equality, i)));
        break;
    default:
        vec_push(g->pool, reasons, (literal){edge.why});
        return;
    }
    CERTIFY(congruence_hint(g->checker, a->term, b->term));
}

static void explain_path(egraph *g, enode from, enode ancestor, literal_vec *reasons)
{
    for (enode n = from; n != ancestor; n = node_at(g, n)->toward) {
        node *at = node_at(g, n);
        if (at->explained != g->explain_stamp)
            explain_edge(g, (merge){n, at->toward, at->why}, reasons);
        at->explained = g->explain_stamp;
        g->env->budget.work += 2;
    }
}

static void explain_required(egraph *g, literal_vec *reasons)
{
    if (g->path_stamp > INT32_MAX || g->explain_stamp > INT32_MAX)
        reset_stamps(g);
    g->explain_stamp++;
    while (g->to_explain.count > 0) {
        enode_pair pair = vec_pop(&g->to_explain);
        enode ancestor = common_ancestor(g, pair.a, pair.b);
        explain_path(g, pair.a, ancestor, reasons);
        explain_path(g, pair.b, ancestor, reasons);
    }
}

void egraph_explain(egraph *g, enode a, enode b, literal_vec *reasons)
{
    require_equal(g, a, b);
    explain_required(g, reasons);
}

/* The merge would make two constants equal. */
bool report_clash(egraph *g, merge m)
{
    g->conflict.count = 0;
    require_equal(g, m.a, class_root(g, m.a));
    require_equal(g, m.b, class_root(g, m.b));
    explain_edge(g, m, &g->conflict);
    explain_required(g, &g->conflict);
    return sat_conflict(g->core, g->conflict.items, g->conflict.count);
}

bool egraph_take_hot_congruence(egraph *g, enode_pair *pair)
{
    if (g->hot_congruences.count == 0)
        return false;
    *pair = vec_pop(&g->hot_congruences);
    return true;
}
