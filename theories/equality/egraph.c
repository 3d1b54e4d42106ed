/* Nodes, and the e-graph's side of the theory interface. */
#include "theories/equality/internal.h"

/* ---- What the SAT core calls ---- */

static bool assign_node(void *self, literal l, uint32_t atom)
{
    egraph *g = self;
    const node *n = node_at(g, atom);
    enode truth_node = is_negated(l) ? FALSE_NODE : TRUE_NODE;
    if (n->is_equality && is_negated(l) && !node_at(g, arg_of(g, n, 0))->is_numeric)
        vec_push(g->pool, &g->disequalities, (enode_pair){arg_of(g, n, 0), arg_of(g, n, 1)});
    if (n->root == truth_node)
        return true;
    vec_push(g->pool, &g->merges, (merge){atom, truth_node, l.code});
    if (n->is_equality && !is_negated(l))
        vec_push(g->pool, &g->merges, (merge){arg_of(g, n, 0), arg_of(g, n, 1), l.code});
    return true;
}

static bool propagate_merges(void *self)
{
    return close_congruences(self);
}

static void explain_implication(void *self, literal l, uint32_t hint, literal_vec *reasons)
{
    (void)l;
    egraph *g = self;
    egraph_explain(g, g->implications.items[hint].a, g->implications.items[hint].b, reasons);
}

static final_result accept_closure(void *self)
{
    (void)self;
    return FINAL_DONE;
}

static checkpoint checkpoint_now(const egraph *g)
{
    return (checkpoint){g->trail.count, g->disequalities.count, g->implications.count};
}

static void restore(egraph *g, checkpoint to)
{
    undo_to(g, to.trail);
    g->disequalities.count = to.disequalities;
    g->implications.count = to.implications;
}

static void open_graph_level(void *self)
{
    egraph *g = self;
    vec_push(g->pool, &g->levels, checkpoint_now(g));
}

static void backtrack_graph(void *self, uint32_t level)
{
    egraph *g = self;
    restore(g, g->levels.items[level]);
    g->levels.count = level;
}

static void push_graph(void *self)
{
    egraph *g = self;
    vec_push(g->pool, &g->scopes, checkpoint_now(g));
    CERTIFY(congruence_push(g->checker));
}

static void pop_graph(void *self)
{
    egraph *g = self;
    restore(g, vec_pop(&g->scopes));
    map_free(g->pool, &g->congruence_uses);
    g->hot_congruences.count = 0;
    CERTIFY(congruence_pop(g->checker));
}

static const theory_methods methods = {
    .name = "equality",
    .assign = assign_node,
    .propagate = propagate_merges,
    .explain = explain_implication,
    .final_check = accept_closure,
    .open_level = open_graph_level,
    .backtrack = backtrack_graph,
    .push = push_graph,
    .pop = pop_graph,
};

/* ---- Nodes ---- */

static node *new_node(egraph *g, term t)
{
    const term_store *ts = g->terms;
    enode n = g->nodes.count;
    bool is_constant =
        term_is_constant(ts, t) || (kind_of(ts, t) == TERM_CONSTRUCT && term_arity(ts, t) == 0);
    vec_push(g->pool, &g->nodes,
             (node){.root = n,
                    .next = n,
                    .size = 1,
                    .first_arg = g->args.count,
                    .shared_member = NO_ENODE,
                    .literal = NO_LITERAL,
                    .toward = NO_ENODE,
                    .term = t,
                    .is_constant = is_constant,
                    .is_numeric = sort_is_numeric(sort_of(ts, t))});
    vec_extend(g->pool, &g->node_of_term, (size_t)t + 1);
    g->node_of_term.items[t] = n + 1;
    return node_at(g, n);
}

egraph *egraph_new(pool *p, sat *core, const term_store *ts, equality_bounds_fn bounds,
                   void *context)
{
    egraph *g = pool_alloc(p, sizeof *g);
    *g = (egraph){.pool = p,
                  .env = p->env,
                  .core = core,
                  .terms = ts,
                  .bounds = bounds,
                  .bounds_context = context};
    new_node(g, FALSE_TERM)->literal = LITERAL_FALSE;
    new_node(g, TRUE_TERM)->literal = LITERAL_TRUE;
    CERTIFY(certify_graph(g));
    g->id = sat_add_theory(core, &methods, g);
    return g;
}

/* With the sorts of the operands, this tells every two operators apart. */
static uint64_t symbol_of(const term_store *ts, term t)
{
    bool sort_matters = operator_of(ts, t)->needs_sort;
    _Static_assert(TERM_KIND_COUNT <= 1 << 6, "a kind fits below the sort");
    return map_pair((sort_matters ? sort_of(ts, t) << 6 : 0) | kind_of(ts, t), term_data(ts, t));
}

enode egraph_add(egraph *g, term t, bool congruent)
{
    const term_store *ts = g->terms;
    enode n = g->nodes.count;
    node *added = new_node(g, t);
    vec_push(g->pool, &g->trail, (undo){.kind = UNDO_NODE, .node = n});
    if (sort_of(ts, t) == SORT_BOOL) {
        added->literal = literal_of(sat_new_atom(g->core, g->id, n));
        CERTIFY(congruence_declare_atom(g->checker, added->literal.code, t));
    }
    if (!congruent || term_arity(ts, t) == 0)
        return n;

    added->arity = term_arity(ts, t);
    added->is_equality = kind_of(ts, t) == TERM_EQ;
    added->symbol = symbol_of(ts, t);
    for (uint32_t i = 0; i < added->arity; i++)
        vec_push(g->pool, &g->args, egraph_node(g, term_arg(ts, t, i)));
    if (index_application(g, n))
        for (uint32_t i = 0; i < added->arity; i++)
            vec_push(g->pool, &node_at(g, class_root(g, arg_of(g, added, i)))->uses, n);
    return n;
}

void egraph_share(egraph *g, enode n)
{
    node *root = node_at(g, class_root(g, n));
    if (node_at(g, n)->is_shared)
        return;
    vec_push(g->pool, &g->trail, (undo){.kind = UNDO_SHARING, .node = n});
    node_at(g, n)->is_shared = true;
    if (root->shared_member == NO_ENODE)
        root->shared_member = n;
    else
        vec_push(g->pool, &g->to_tell, (enode_pair){n, root->shared_member});
}

/* ---- Questions ---- */

enode egraph_shared_member(const egraph *g, enode n)
{
    return node_at(g, class_root(g, n))->shared_member;
}

bool egraph_is_shared(const egraph *g, enode n)
{
    return node_at(g, n)->is_shared;
}

uint32_t egraph_size(const egraph *g)
{
    return g->nodes.count;
}

enode egraph_node(const egraph *g, term t)
{
    return t < g->node_of_term.count ? g->node_of_term.items[t] - 1 : NO_ENODE;
}

term egraph_term(const egraph *g, enode n)
{
    return node_at(g, n)->term;
}

literal egraph_literal(const egraph *g, enode n)
{
    return node_at(g, n)->literal;
}

enode egraph_root(const egraph *g, enode n)
{
    return class_root(g, n);
}

const enode_pair *egraph_disequalities(const egraph *g, uint32_t *count)
{
    *count = g->disequalities.count;
    return g->disequalities.items;
}
