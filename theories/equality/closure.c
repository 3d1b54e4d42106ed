/* Merging classes, finding the congruences that follow, and undoing both. */
#include "theories/equality/internal.h"

/* ---- Signatures ---- */

static uint64_t equality_signature(enode a, enode b)
{
    return a < b ? map_pair(a, b) : map_pair(b, a);
}

static enode find_equality(const egraph *g, enode a, enode b)
{
    map_cursor candidates = map_find(&g->signatures, equality_signature(a, b));
    for (enode found; (found = map_next(&candidates)) != MAP_NONE;)
        if (node_at(g, found)->is_equality)
            return found;
    return NO_ENODE;
}

static void enter_signature(egraph *g, enode n, uint64_t signature)
{
    map_add(g->pool, &g->signatures, signature, n);
    vec_push(g->pool, &g->trail, (undo){UNDO_SIGNATURE, n, .signature = signature});
}

static void request_merge(egraph *g, enode a, enode b, edge_reason why)
{
    if (class_root(g, a) != class_root(g, b))
        vec_push(g->pool, &g->merges, (merge){a, b, why});
}

static bool index_equality(egraph *g, enode n)
{
    const node *equality = node_at(g, n);
    enode left = class_root(g, arg_of(g, equality, 0));
    enode right = class_root(g, arg_of(g, equality, 1));
    if (left == right) {
        request_merge(g, n, TRUE_NODE, BY_EQUAL_SIDES);
        return false;
    }
    if (node_at(g, left)->is_constant && node_at(g, right)->is_constant) {
        request_merge(g, n, FALSE_NODE, BY_DISTINCT_CONSTANTS);
        return false;
    }
    enode twin = find_equality(g, left, right);
    if (twin == NO_ENODE) {
        enter_signature(g, n, equality_signature(left, right));
        return true;
    }
    bool crossed = class_root(g, arg_of(g, node_at(g, twin), 0)) != left;
    request_merge(g, n, twin, crossed ? BY_CROSSED_CONGRUENCE : BY_CONGRUENCE);
    return false;
}

static bool are_congruent(const egraph *g, const node *a, const node *b)
{
    if (a->symbol != b->symbol || a->arity != b->arity || b->is_equality)
        return false;
    for (uint32_t i = 0; i < a->arity; i++)
        if (class_root(g, arg_of(g, a, i)) != class_root(g, arg_of(g, b, i)))
            return false;
    return true;
}

/* Enters an application under its present signature and returns true, unless another one stands
 * for it from now on. */
bool index_application(egraph *g, enode n)
{
    const node *application = node_at(g, n);
    if (application->is_equality)
        return index_equality(g, n);
    uint64_t signature = hash_mix(1, application->symbol);
    for (uint32_t i = 0; i < application->arity; i++)
        signature = hash_mix(signature, class_root(g, arg_of(g, application, i)));
    map_cursor candidates = map_find(&g->signatures, signature);
    for (enode twin; (twin = map_next(&candidates)) != MAP_NONE;) {
        if (are_congruent(g, application, node_at(g, twin))) {
            request_merge(g, n, twin, BY_CONGRUENCE);
            return twin == n;
        }
    }
    enter_signature(g, n, signature);
    return true;
}

/* ---- Merging ---- */

static void imply_because_equal(egraph *g, literal l, enode a, enode b)
{
    sat_imply(g->core, g->id, l, g->implications.count);
    vec_push(g->pool, &g->implications, (enode_pair){a, b});
}

/* A member whose literal already has the other value is caught when that is announced. */
static void repoint_members(egraph *g, enode absorbed, enode root)
{
    enode n = absorbed;
    do {
        node *member = node_at(g, n);
        member->root = root;
        if (root <= TRUE_NODE && sat_truth(g->core, member->literal) == TRUTH_UNKNOWN)
            imply_because_equal(g, negate_if(member->literal, root == FALSE_NODE), n, root);
        n = member->next;
    } while (n != absorbed);
}

static void swap_successors(node *a, node *b)
{
    enode next = a->next;
    a->next = b->next;
    b->next = next;
}

/* An equation between shared terms has an arithmetic meaning of its own. */
static void queue_for_arithmetic(egraph *g, merge m, enode_pair members)
{
    if (!node_at(g, m.a)->is_shared || !node_at(g, m.b)->is_shared)
        vec_push(g->pool, &g->to_tell, members);
    else if (m.why == BY_CONGRUENCE)
        vec_push(g->pool, &g->to_tell, (enode_pair){m.a, m.b});
}

static void join_classes(egraph *g, merge m)
{
    enode from = class_root(g, m.a);
    enode to = class_root(g, m.b);
    node *absorbed = node_at(g, from);
    node *root = node_at(g, to);
    vec_push(g->pool, &g->trail, (undo){UNDO_MERGE, from, .a = m.a, .b = m.b, root->uses.count});
    CERTIFY(certify_merge(g, m));
    add_proof_edge(g, m);
    repoint_members(g, from, to);
    swap_successors(absorbed, root);
    root->size += absorbed->size;
    if (root->shared_member == NO_ENODE)
        root->shared_member = absorbed->shared_member;
    else if (absorbed->shared_member != NO_ENODE)
        queue_for_arithmetic(g, m, (enode_pair){absorbed->shared_member, root->shared_member});
    vec_each (use, &absorbed->uses)
        if (index_application(g, *use))
            vec_push(g->pool, &root->uses, *use);
    g->env->budget.work += 4 + absorbed->size + 4 * (uint64_t)absorbed->uses.count;
}

static bool tell_arithmetic(egraph *g, enode a, enode b)
{
    term left = node_at(g, a)->term, right = node_at(g, b)->term;
    literal bounds[2];
    g->bounds(g->bounds_context, left, right, bounds);
    for (int i = 0; i < 2; i++) {
        if (sat_truth(g->core, bounds[i]) == TRUTH_TRUE)
            continue;
        CERTIFY(congruence_declare_consequence(g->checker, bounds[i].code, left, right));
        if (sat_truth(g->core, bounds[i]) == TRUTH_FALSE) {
            g->conflict.count = 0;
            vec_push(g->pool, &g->conflict, negate(bounds[i]));
            egraph_explain(g, a, b, &g->conflict);
            return sat_conflict(g->core, g->conflict.items, g->conflict.count);
        }
        imply_because_equal(g, bounds[i], a, b);
    }
    return true;
}

static bool apply_merge(egraph *g, merge m)
{
    const node *a = node_at(g, class_root(g, m.a));
    const node *b = node_at(g, class_root(g, m.b));
    if (a == b)
        return true;
    if (a->is_constant && b->is_constant)
        return report_clash(g, m);
    bool a_survives =
        a->is_constant || (!b->is_constant && a->size + a->uses.count > b->size + b->uses.count);
    join_classes(g, a_survives ? (merge){m.b, m.a, m.why} : m);
    g->env->counters.merges++;
    return true;
}

bool close_congruences(egraph *g)
{
    bool consistent = true;
    for (uint32_t i = 0; consistent && i < g->merges.count; i++)
        consistent = apply_merge(g, g->merges.items[i]);
    for (uint32_t i = 0; consistent && i < g->to_tell.count; i++)
        consistent = tell_arithmetic(g, g->to_tell.items[i].a, g->to_tell.items[i].b);
    g->merges.count = g->to_tell.count = 0;
    return consistent;
}

/* ---- Undoing ---- */

static void split_classes(egraph *g, const undo *step)
{
    node *absorbed = node_at(g, step->node);
    node *root = node_at(g, absorbed->root);
    root->uses.count = step->uses;
    root->size -= absorbed->size;
    if (root->shared_member == absorbed->shared_member)
        root->shared_member = NO_ENODE;
    swap_successors(absorbed, root);
    enode n = step->node;
    do {
        node_at(g, n)->root = step->node;
        n = node_at(g, n)->next;
    } while (n != step->node);
    remove_proof_edge(g, step->a, step->b);
}

static void remove_newest_node(egraph *g)
{
    node *newest = &vec_pop(&g->nodes);
    for (uint32_t i = 0; i < newest->arity; i++) {
        index_vec *uses = &node_at(g, class_root(g, arg_of(g, newest, i)))->uses;
        if (uses->count > 0 && vec_last(uses) == g->nodes.count)
            uses->count--;
    }
    g->args.count = newest->first_arg;
    g->node_of_term.items[newest->term] = 0;
    vec_free(g->pool, &newest->uses);
}

static void unshare(egraph *g, enode n)
{
    node *root = node_at(g, class_root(g, n));
    node_at(g, n)->is_shared = false;
    if (root->shared_member == n)
        root->shared_member = NO_ENODE;
}

void undo_to(egraph *g, uint32_t trail_size)
{
    while (g->trail.count > trail_size) {
        const undo *step = &vec_pop(&g->trail);
        if (step->kind == UNDO_MERGE)
            split_classes(g, step);
        else if (step->kind == UNDO_SIGNATURE)
            map_remove(&g->signatures, step->signature, step->node);
        else if (step->kind == UNDO_SHARING)
            unshare(g, step->node);
        else
            remove_newest_node(g);
    }
    g->merges.count = g->to_tell.count = 0;
}
