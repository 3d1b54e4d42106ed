/* A theory: the edges whose formulas are true form no cycle. An edge that would close one is
 * implied to be false, and the path that is its reason is only traced if a conflict needs it. */
#include <sonde.h>

enum { MAX_NODES = 64, MAX_EDGES = 512, NO_EDGE = MAX_EDGES };

typedef struct {
    size_t edge_count, from[MAX_EDGES], to[MAX_EDGES];
    size_t trail[MAX_EDGES], assigned; /* for each assignment its edge, or NO_EDGE if it is false */
} graph;

/* Whether the listed edges lead back from the end of `edge` to its start. `via` then has the edge
 * by which each node of such a path is entered. */
static int closes_cycle(const graph *g, const size_t *listed, size_t count, size_t edge,
                        size_t via[MAX_NODES])
{
    int reached[MAX_NODES] = {0};
    reached[g->to[edge]] = 1;
    for (int has_grown = 1; has_grown;) {
        has_grown = 0;
        for (const size_t *e = listed; e < listed + count; e++) {
            if (*e != NO_EDGE && reached[g->from[*e]] && !reached[g->to[*e]]) {
                has_grown = reached[g->to[*e]] = 1;
                via[g->to[*e]] = *e;
            }
        }
    }
    return reached[g->from[edge]];
}

static int has_no_cycle(void *user, sonde *view)
{
    const graph *g = user;
    size_t chosen[MAX_EDGES], via[MAX_NODES], count = 0;
    for (size_t edge = 0; edge < g->edge_count; edge++) {
        int is_chosen = 0;
        sonde_get_bool(view, sonde_watched(view, edge), &is_chosen);
        if (is_chosen && closes_cycle(g, chosen, count, edge, via))
            return 0;
        if (is_chosen)
            chosen[count++] = edge;
    }
    return 1;
}

static void assign_edge(void *user, sonde *view, size_t edge, int truth)
{
    graph *g = user;
    (void)view;
    g->trail[g->assigned++] = truth ? edge : NO_EDGE;
}

static void keep_edges(void *user, sonde *view, size_t count)
{
    (void)view;
    ((graph *)user)->assigned = count;
}

/* If such an edge is true already, that is a conflict. */
static void forbid_closing_edges(void *user, sonde *view)
{
    const graph *g = user;
    size_t via[MAX_NODES];
    for (size_t edge = 0; edge < g->edge_count; edge++)
        if (sonde_truth(view, edge) != 0 && closes_cycle(g, g->trail, g->assigned, edge, via))
            sonde_imply(view, edge, 0);
}

static void blame_path(void *user, sonde *view, size_t edge, int truth, size_t count)
{
    const graph *g = user;
    size_t via[MAX_NODES] = {0}, path[MAX_NODES], length = 0;
    (void)truth;
    closes_cycle(g, g->trail, count, edge, via);
    for (size_t node = g->from[edge]; node != g->to[edge]; node = g->from[via[node]])
        path[length++] = via[node];
    sonde_blame(view, path, length);
}

/* `chosen` has a formula for each edge. */
static sonde_term acyclic(sonde *s, graph *g, const sonde_term *chosen)
{
    sonde_plugin plugin = {.size = sizeof plugin,
                           .name = "acyclic",
                           .user = g,
                           .accepts = has_no_cycle,
                           .assign = assign_edge,
                           .backtrack = keep_edges,
                           .propagate = forbid_closing_edges,
                           .explain = blame_path};
    return sonde_plug(s, &plugin, chosen, g->edge_count);
}
