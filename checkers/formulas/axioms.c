/* The axioms of arrays (McCarthy, 1962) and of datatypes, as rules that merge classes. */
#include "base/env.h"
#include "checkers/formulas/classes.h"
#include "terms/arrays.h"
#include "terms/build.h"
#include "terms/datatypes.h"

#ifndef NDEBUG

/* ---- Arrays ---- */

/* A walk over the arrays that have the same element at an index. Without an index, it is over
 * those that agree at some index, since fewer stores lie between them than there are indices. */
typedef struct {
    term index, element; /* either may be NO_TERM */
    uint32_t most_stores;
} agreement;

static void meet_element(proof_classes *p, agreement *a, term element)
{
    if (a->element == NO_TERM)
        a->element = element;
    proof_merge(p, a->element, element);
}

static void reach_array(proof_classes *p, term array, uint32_t stores)
{
    uint32_t root = proof_class_of(p, array);
    if (map_get(&p->distances, root) != MAP_NONE)
        return;
    map_put(p->pool, &p->distances, root, stores);
    vec_push(p->pool, &p->queue, root);
}

static bool keeps_element(proof_classes *p, const agreement *a, term store, uint32_t stores)
{
    return a->index ? proved_unequal(p, a->index, term_arg(p->terms, store, 1))
                    : stores < a->most_stores;
}

/* Then it cannot be at the index. */
static bool stores_another_element(proof_classes *p, const agreement *a, term store)
{
    return a->index && a->element && proved_unequal(p, a->element, term_arg(p->terms, store, 2));
}

static bool is_at_index(proof_classes *p, const agreement *a, term t)
{
    return a->index && proved_equal(p, a->index, term_arg(p->terms, t, 1));
}

static void visit_array(proof_classes *p, agreement *a, uint32_t root)
{
    const term_store *ts = p->terms;
    const proof_node *nodes = p->nodes.items;
    uint32_t stores = map_get(&p->distances, root);
    for (uint32_t i = nodes[root].members; i; i = nodes[i].next_member) {
        term t = nodes[i].term;
        if (kind_of(ts, t) == TERM_CONST_ARRAY)
            meet_element(p, a, term_arg(ts, t, 0));
        else if (kind_of(ts, t) == TERM_STORE && is_at_index(p, a, t))
            meet_element(p, a, term_arg(ts, t, 2));
        else if (kind_of(ts, t) == TERM_STORE &&
                 (keeps_element(p, a, t, stores) || stores_another_element(p, a, t)))
            reach_array(p, term_arg(ts, t, 0), stores + 1);
    }
    for (uint32_t i = nodes[root].users; i; i = nodes[i].next_user) {
        term t = nodes[i].term;
        if (kind_of(ts, t) == TERM_SELECT && is_at_index(p, a, t))
            meet_element(p, a, t);
        else if (kind_of(ts, t) == TERM_STORE && keeps_element(p, a, t, stores))
            reach_array(p, t, stores + 1);
    }
}

/* Merges all the elements that it meets, and returns one or NO_TERM. */
static term walk_agreement(proof_classes *p, term array, agreement a)
{
    p->queue.count = 0;
    reach_array(p, array, 0);
    for (uint32_t next = 0; next < p->queue.count; next++)
        visit_array(p, &a, p->queue.items[next]);
    vec_each (root, &p->queue)
        map_remove(&p->distances, *root, map_get(&p->distances, *root));
    return a.element;
}

static term element_at(proof_classes *p, term array, term index)
{
    return walk_agreement(p, array, (agreement){.index = index});
}

/* Whether the lemma names the element, or the builders may have folded its equation away. */
static bool may_be_compared(const proof_classes *p, term element)
{
    return p->nodes.items[map_get(&p->node_of, element)].depth < LOGIC_DEPTH ||
           term_is_constant(p->terms, element) || sort_of(p->terms, element) == SORT_BOOL;
}

/* The witness of two arrays is an index at which they differ, if they do. */
static void apply_extensionality(proof_classes *p, term witness)
{
    const term *arrays = p->terms->nodes.items[witness].payload;
    if (map_get(&p->node_of, arrays[0]) == MAP_NONE || map_get(&p->node_of, arrays[1]) == MAP_NONE)
        return;
    term first = element_at(p, arrays[0], witness), second = element_at(p, arrays[1], witness);
    if (first && second && proved_equal(p, first, second))
        proof_merge(p, arrays[0], arrays[1]);
}

static void apply_constant_array(proof_classes *p, term t)
{
    uint32_t indices = array_fewest_indices(p->pool, p->terms, sort_of(p->terms, t));
    walk_agreement(p, t, (agreement){.most_stores = indices - 1});
}

/* ---- Datatypes ---- */

static const datatype *type_of_datum(const proof_classes *p, term t)
{
    return datatype_of(p->terms, sort_of(p->terms, t));
}

/* Each datum is made by some constructor. */
static void exclude_constructor(proof_classes *p, term datum, uint32_t index)
{
    uint64_t key = map_pair(proof_class_of(p, datum), index);
    if (map_get(&p->exclusions, key) != MAP_NONE)
        return;
    map_put(p->pool, &p->exclusions, key, 0);
    if (++proof_root(p, datum)->excluded == type_of_datum(p, datum)->constructor_count)
        p->is_contradictory = true;
}

static void apply_disequation(proof_classes *p, const term *sides)
{
    for (int i = 0; i < 2; i++)
        if (kind_of(p->terms, sides[i]) == TERM_CONSTRUCT && term_arity(p->terms, sides[i]) == 0)
            exclude_constructor(p, sides[!i], term_data(p->terms, sides[i]));
}

static void apply_tester(proof_classes *p, term t, term datum)
{
    term made = proof_root(p, datum)->label;
    if (made)
        proof_merge(p, t, term_bool(term_data(p->terms, made) == term_data(p->terms, t)));
    if (proved_equal(p, t, FALSE_TERM))
        exclude_constructor(p, datum, term_data(p->terms, t));
}

static void apply_selector(proof_classes *p, term t, term datum)
{
    const term_store *ts = p->terms;
    const proof_node *nodes = p->nodes.items;
    for (uint32_t i = proof_root(p, datum)->members; i; i = nodes[i].next_member) {
        if (kind_of(ts, nodes[i].term) != TERM_CONSTRUCT)
            continue;
        const constructor *c = &type_of_datum(p, datum)->constructors[term_data(ts, nodes[i].term)];
        if (constructor_has_field(c, term_data(ts, t)))
            proof_merge(p, t, term_arg(ts, nodes[i].term, term_data(ts, t) - c->first_field));
    }
}

static bool is_made_by(proof_classes *p, term datum, uint32_t index)
{
    const proof_node *nodes = p->nodes.items;
    for (uint32_t i = proof_root(p, datum)->users; i; i = nodes[i].next_user)
        if (kind_of(p->terms, nodes[i].term) == TERM_IS &&
            term_data(p->terms, nodes[i].term) == index &&
            proved_equal(p, nodes[i].term, TRUE_TERM))
            return true;
    return type_of_datum(p, datum)->constructor_count == 1;
}

/* A datum is its own constructor on its own fields. */
static void apply_construction(proof_classes *p, term t)
{
    const term_store *ts = p->terms;
    uint32_t first_field = type_of_datum(p, t)->constructors[term_data(ts, t)].first_field;
    term whole = NO_TERM;
    for (uint32_t i = 0; i < term_arity(ts, t); i++) {
        term part = term_arg(ts, t, i);
        if (kind_of(ts, part) != TERM_FIELD || term_data(ts, part) != first_field + i ||
            (whole && term_arg(ts, part, 0) != whole))
            return;
        whole = term_arg(ts, part, 0);
    }
    if (sort_of(ts, whole) == sort_of(ts, t) && map_get(&p->node_of, whole) != MAP_NONE &&
        is_made_by(p, whole, term_data(ts, t)))
        proof_merge(p, t, whole);
}

/* Counts each class once more or once less for each construction in this class that has it as a
 * part, and queues those that nothing has as a part then. */
static void count_parts(proof_classes *p, uint32_t root, int32_t *wholes, int32_t change)
{
    const proof_node *nodes = p->nodes.items;
    for (uint32_t i = nodes[root].members; i; i = nodes[i].next_member) {
        term t = nodes[i].term;
        for (uint32_t k = 0; kind_of(p->terms, t) == TERM_CONSTRUCT && k < term_arity(p->terms, t);
             k++) {
            uint32_t part = proof_class_of(p, term_arg(p->terms, t, k));
            wholes[part] += change;
            if (wholes[part] == 0)
                vec_push(p->pool, &p->queue, part);
        }
    }
}

/* Takes away the classes that are part of no other, for as long as there are any (Kahn, 1962). */
bool has_cyclic_datum(proof_classes *p)
{
    int32_t *wholes = pool_array(p->pool, int32_t, p->nodes.count);
    p->queue.count = 0;
    for (uint32_t i = 0; i < p->nodes.count; i++)
        count_parts(p, i, wholes, 1);
    for (uint32_t i = 0; i < p->nodes.count; i++)
        if (wholes[i] == 0)
            vec_push(p->pool, &p->queue, i);
    for (uint32_t next = 0; next < p->queue.count; next++)
        count_parts(p, p->queue.items[next], wholes, -1);
    return p->queue.count < p->nodes.count;
}

void apply_theory_axioms(proof_classes *p, const proof_node *n)
{
    term t = n->term;
    term_kind kind = kind_of(p->terms, t);
    const term *args = term_args(p->terms, t);
    if (kind == TERM_VAR && term_data(p->terms, t) == SKOLEM_ARRAY)
        apply_extensionality(p, t);
    else if (!n->is_open)
        return;
    else if (kind == TERM_SELECT)
        walk_agreement(p, args[0], (agreement){.index = args[1], .element = t});
    else if (kind == TERM_STORE && may_be_compared(p, args[2]))
        element_at(p, t, args[1]);
    else if (kind == TERM_CONST_ARRAY)
        apply_constant_array(p, t);
    else if (kind == TERM_EQ && proved_equal(p, t, FALSE_TERM))
        apply_disequation(p, args);
    else if (kind == TERM_IS)
        apply_tester(p, t, args[0]);
    else if (kind == TERM_FIELD)
        apply_selector(p, t, args[0]);
    else if (kind == TERM_CONSTRUCT)
        apply_construction(p, t);
}

#endif
