#include "instances/listing/derivatives.h"

/* An atom on the item at this index is a *test* of the value in hand. */
#define TESTED_INDEX UINT32_MAX

enum { MOST_ITEM_CELLS = 1 << 12 };

typedef struct {
    inspector *inspector;
    uint32_t part; /* an index or a key */
    claim test, truth;
} deriver;

static claim test_atom(claim_store *st, predicate p)
{
    if (p == PREDICATE_ANY || p == PREDICATE_NONE)
        return p == PREDICATE_ANY ? CLAIM_TRUE : CLAIM_FALSE;
    return claim_atom(st, (claim_node){CLAIM_ITEM, .count = TESTED_INDEX, .inner = p});
}

static claim after_item(void *user, claim atom)
{
    const deriver *d = user;
    claim_store *st = d->inspector->claims;
    const claim_node *node = claim_at(st, atom);
    if (node->kind == CLAIM_SIZE && node->count <= d->part)
        return CLAIM_FALSE;
    if (node->kind == CLAIM_ITEM && node->count == d->part)
        return test_atom(st, test_of_atom(st, node));
    if (node->kind == CLAIM_ITEMS && node->count <= d->part)
        return claim_and(st, test_atom(st, test_of_atom(st, node)), atom);
    if (node->kind != CLAIM_CONTAINS || node->count == 0)
        return atom;
    claim_node fewer = *node;
    claim counted = --fewer.count == 0 ? CLAIM_TRUE : claim_atom(st, fewer);
    return claim_if(st, test_atom(st, node->inner), counted, atom);
}

static claim after_member(void *user, claim atom)
{
    const deriver *d = user;
    claim_store *st = d->inspector->claims;
    const claim_node *node = claim_at(st, atom);
    if (node->kind == CLAIM_SIZE)
        return node->count == 0 ? CLAIM_FALSE : claim_size(st, 0, node->count - 1);
    if (node->kind == CLAIM_HAS && node->key == d->part)
        return CLAIM_TRUE;
    if (node->kind == CLAIM_MEMBER && node->key == d->part)
        return test_atom(st, node->inner);
    if (node->kind == CLAIM_MEMBERS && inspect_applies_to_key(d->inspector, node, d->part))
        return claim_and(st, test_atom(st, node->inner), atom);
    return atom;
}

static claim after_absence(void *user, claim atom)
{
    const deriver *d = user;
    const claim_node *node = claim_at(d->inspector->claims, atom);
    if ((node->kind != CLAIM_HAS && node->kind != CLAIM_MEMBER) || node->key != d->part)
        return atom;
    return node->kind == CLAIM_HAS ? CLAIM_FALSE : CLAIM_TRUE;
}

static claim after_test(void *user, claim atom)
{
    const deriver *d = user;
    return atom == d->test ? d->truth : atom;
}

static claim first_test(inspector *in, claim c)
{
    index_vec atoms = {0};
    claim_collect_atoms(in, c, &atoms);
    claim found = NO_CLAIM;
    for (uint32_t i = 0; i < atoms.count && found == NO_CLAIM; i++) {
        const claim_node *node = claim_at(in->claims, atoms.items[i]);
        if (node->kind == CLAIM_ITEM && node->count == TESTED_INDEX)
            found = atoms.items[i];
    }
    vec_free(in->pool, &atoms);
    return found;
}

/* Decides the tests in every way that some value does. */
static void decide_tests(inspector *in, claim_derivative start, derivative_vec *out)
{
    derivative_vec open = {0};
    vec_push(in->pool, &open, start);
    while (open.count > 0) {
        claim_derivative next = vec_pop(&open);
        deriver d = {in, .test = first_test(in, next.rest)};
        if (d.test == NO_CLAIM) {
            if (next.rest != CLAIM_FALSE)
                vec_push(in->pool, out, next);
            continue;
        }
        predicate tested = claim_at(in->claims, d.test)->inner;
        for (int holds = 0; holds < 2; holds++) {
            d.truth = holds ? CLAIM_TRUE : CLAIM_FALSE;
            claim rest = claim_rewrite(in, next.rest, after_test, &d);
            if (rest == CLAIM_FALSE)
                continue;
            predicate side = holds ? tested : predicate_not(in->claims, tested);
            predicate cell = predicate_and(in->claims, next.cell, side);
            if (inspect_exists(in, cell))
                vec_push(in->pool, &open, (claim_derivative){cell, rest});
        }
    }
    vec_free(in->pool, &open);
}

void derive_by_item(inspector *in, claim c, uint32_t index, predicate cell, derivative_vec *out)
{
    claim rest = claim_rewrite(in, c, after_item, &(deriver){in, .part = index});
    decide_tests(in, (claim_derivative){cell, rest}, out);
}

void derive_by_member(inspector *in, claim c, json_key key, derivative_vec *out)
{
    claim rest = claim_rewrite(in, c, after_member, &(deriver){in, .part = key});
    decide_tests(in, (claim_derivative){PREDICATE_ANY, rest}, out);
}

claim derive_by_absence(inspector *in, claim c, json_key key)
{
    return claim_rewrite(in, c, after_absence, &(deriver){in, .part = key});
}

claim derive_by_repeat(inspector *in, claim c)
{
    claim unique = claim_atom(in->claims, (claim_node){.kind = CLAIM_UNIQUE});
    return claim_rewrite(in, c, after_test, &(deriver){in, .test = unique, .truth = CLAIM_FALSE});
}

bool derivative_accepts(inspector *in, claim c)
{
    return inspect_claim(in, c, &(datum){.kind = DATUM_LIST});
}

static void split_cells(inspector *in, predicate test, index_vec *cells)
{
    for (uint32_t i = 0, count = cells->count; i < count; i++) {
        predicate inside = predicate_and(in->claims, cells->items[i], test);
        predicate outside =
            predicate_and(in->claims, cells->items[i], predicate_not(in->claims, test));
        if (inspect_exists(in, inside) && inspect_exists(in, outside)) {
            cells->items[i] = inside;
            vec_push(in->pool, cells, outside);
        }
    }
    if (cells->count > MOST_ITEM_CELLS)
        env_fail(in->env, FAILURE_LIMIT, "the unique items of an array have too many cases");
}

void split_item_values(inspector *in, const index_vec *atoms, index_vec *cells)
{
    vec_push(in->pool, cells, PREDICATE_ANY);
    vec_each (atom, atoms) {
        const claim_node *node = claim_at(in->claims, *atom);
        if (node->kind >= CLAIM_ITEM && node->kind <= CLAIM_CONTAINS)
            split_cells(in, test_of_atom(in->claims, node), cells);
    }
}
