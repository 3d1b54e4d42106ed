#include "instances/listing/parts.h"

#include "base/sort.h"

enum { MOST_CELLS_OF_PART = 1024 };

static void find_firm_atoms(part_settler *s)
{
    inspector *in = s->inspector;
    index_vec conjuncts = {0};
    claim_collect_conjuncts(in, s->claim, &conjuncts);
    /* Where such an atom also occurs inside another conjunct, it holds there too. */
    vec_each (c, &conjuncts)
        if (claim_is_atom(in->claims, *c) && !claim_is_negated(*c))
            map_put(in->pool, &s->firm, *c, 0);
    vec_free(in->pool, &conjuncts);
}

static bool is_firm(const part_settler *s, claim atom)
{
    return map_get(&s->firm, atom) != MAP_NONE;
}

void settler_init(part_settler *s, inspector *in, json_type type, claim c)
{
    *s = (part_settler){in, type, c, .uniqueness = CLAIM_TRUE, .is_plain = true};
    find_firm_atoms(s);
    index_vec atoms = {0};
    claim_collect_atoms(in, c, &atoms);
    vec_each (atom, &atoms) {
        const claim_node *node = claim_at(in->claims, *atom);
        if (node->kind == CLAIM_SIZE || node->kind == CLAIM_HAS)
            continue;
        if (node->kind == CLAIM_UNIQUE)
            s->uniqueness = *atom;
        else if (node->kind == CLAIM_MEMBER || node->kind == CLAIM_ITEM)
            map_add(in->pool, &s->atoms_of, type == JSON_ARRAY ? node->count : node->key, *atom);
        else
            vec_push(in->pool, &s->wide, *atom);
        bool is_on_all = node->kind == CLAIM_ITEMS && node->count == 0;
        s->is_plain &= is_firm(s, *atom) && (is_on_all || node->kind == CLAIM_UNIQUE);
    }
    vec_free(in->pool, &atoms);
}

void settler_free(part_settler *s)
{
    pool *p = s->inspector->pool;
    map_free(p, &s->firm);
    map_free(p, &s->atoms_of);
    vec_free(p, &s->wide);
}

static bool speaks_of(part_settler *s, const claim_node *atom, uint32_t part)
{
    if (atom->kind == CLAIM_MEMBERS)
        return inspect_applies_to_key(s->inspector, atom, part);
    return atom->kind == CLAIM_CONTAINS || (atom->kind == CLAIM_ITEMS && part >= atom->count);
}

/* Returns what the firm atoms demand, and appends the other tests. */
static predicate sort_tests(part_settler *s, uint32_t part, index_vec *tests)
{
    inspector *in = s->inspector;
    index_vec atoms = {0};
    map_cursor cursor = map_find(&s->atoms_of, part);
    for (claim atom; (atom = map_next(&cursor)) != MAP_NONE;)
        vec_push(in->pool, &atoms, atom);
    vec_each (atom, &s->wide)
        if (speaks_of(s, claim_at(in->claims, *atom), part))
            vec_push(in->pool, &atoms, *atom);
    predicate demand = PREDICATE_ANY;
    vec_each (atom, &atoms) {
        const claim_node *node = claim_at(in->claims, *atom);
        predicate test = test_of_atom(in->claims, node);
        if (is_firm(s, *atom) && node->kind != CLAIM_CONTAINS)
            demand = predicate_and(in->claims, demand, test);
        else
            vec_push(in->pool, tests, test);
    }
    vec_free(in->pool, &atoms);
    return demand;
}

/* An item takes its value away from the others, so their tests matter too. */
static void add_tests_for_uniqueness(part_settler *s, uint32_t part, const datum *earlier,
                                     index_vec *tests)
{
    inspector *in = s->inspector;
    index_vec atoms = {0};
    claim_collect_atoms(in, s->claim, &atoms);
    vec_each (atom, &atoms) {
        const claim_node *node = claim_at(in->claims, *atom);
        if (node->kind == CLAIM_ITEMS || (node->kind == CLAIM_ITEM && node->count > part))
            vec_push(in->pool, tests, test_of_atom(in->claims, node));
    }
    for (uint32_t i = 0; i < part && !is_firm(s, s->uniqueness); i++)
        vec_push(in->pool, tests, predicate_among(in->claims, &earlier[i], 1));
    vec_free(in->pool, &atoms);
}

static predicate cell_of(inspector *in, const index_vec *tests, const datum *given)
{
    predicate cell = PREDICATE_ANY;
    vec_each (test, tests) {
        bool holds = inspect_predicate(in, *test, given);
        cell = predicate_and(in->claims, cell, holds ? *test : predicate_not(in->claims, *test));
    }
    return cell;
}

static claim with_part(const part_settler *s, uint32_t part, predicate p)
{
    claim_node atom = {CLAIM_MEMBER, .key = part, .inner = p};
    if (s->type == JSON_ARRAY)
        atom = (claim_node){CLAIM_ITEM, .count = part, .inner = p};
    return claim_and(s->inspector->claims, s->claim, claim_atom(s->inspector->claims, atom));
}

/* Each instance shows a cell that the part can be in, until there is no other. */
static predicate feasible_cells(part_settler *s, uint32_t part, const index_vec *tests)
{
    inspector *in = s->inspector;
    claim_store *st = in->claims;
    predicate found = PREDICATE_NONE;
    for (uint32_t count = 0; count < MOST_CELLS_OF_PART; count++) {
        claim elsewhere = with_part(s, part, predicate_not(st, found));
        const datum *whole = inspect_witness(in, predicate_only(st, s->type, elsewhere));
        if (!whole)
            return found;
        const datum *given =
            s->type == JSON_ARRAY ? &whole->items[part] : member_with_key(in, whole, part);
        found = predicate_or(st, found, cell_of(in, tests, given));
    }
    in->doubt = "a member or item has too many cases";
    return found;
}

predicate settler_options(part_settler *s, uint32_t part, const datum *earlier, bool *is_free)
{
    inspector *in = s->inspector;
    claim_store *st = in->claims;
    index_vec tests = {0};
    predicate options = sort_tests(s, part, &tests);
    bool is_unique = s->uniqueness != CLAIM_TRUE;
    if (part > 0 && is_firm(s, s->uniqueness))
        options = predicate_and(st, options, predicate_not(st, predicate_among(st, earlier, part)));
    *is_free = is_unique ? s->is_plain : tests.count == 0;
    if (!*is_free) {
        if (is_unique)
            add_tests_for_uniqueness(s, part, earlier, &tests);
        tests.count = sort_unique(tests.items, tests.count);
        predicate cells = feasible_cells(s, part, &tests);
        if (instances_exist(in->question->search,
                            predicate_and(st, options, predicate_not(st, cells))) != ANSWER_UNSAT)
            options = predicate_and(st, options, cells);
    }
    vec_free(in->pool, &tests);
    return options;
}

void settler_choose(part_settler *s, uint32_t part, const datum *chosen)
{
    inspector *in = s->inspector;
    if (s->uniqueness != CLAIM_TRUE) {
        s->claim = with_part(s, part, predicate_among(in->claims, chosen, 1));
        return;
    }
    index_vec tests = {0};
    sort_tests(s, part, &tests);
    s->claim = with_part(s, part, cell_of(in, &tests, chosen));
    vec_free(in->pool, &tests);
}
