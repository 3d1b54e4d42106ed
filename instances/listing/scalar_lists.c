#include "instances/listing/scalar_lists.h"

#include "instances/json_values.h"
#include "sampler/enumerate/enumerator.h"
#include "terms/build.h"
#include "terms/strings.h"

enum {
    MOST_LISTED_SCALARS = 1 << 30,
    MOST_SEARCHED_SCALARS = 64, /* a list that only the search can make counts as endless then */
    FIRST_STRINGS = 64,
    COUNTING_TICKS = 1 << 26,
};

static void add_datum(scalar_list *l, const datum *d)
{
    vec_push(l->inspector->pool, &l->found, (listed_scalar){d->text, d->length});
}

void scalar_list_add(scalar_list *l, value v)
{
    datum d = json_of_scalar(&l->inspector->data, v);
    add_datum(l, &d);
}

static void finish_list(scalar_list *l)
{
    l->is_complete = true;
    l->count = num_of(l->found.count);
}

/* ---- Constants ---- */

static void offer_constant(scalar_list *l, value v)
{
    datum d = json_of_scalar(&l->inspector->data, v);
    if (inspect_claim(l->inspector, l->claim, &d))
        add_datum(l, &d);
}

/* False unless every value is one that the claim names. */
static bool list_constants(scalar_list *l, const index_vec *atoms)
{
    inspector *in = l->inspector;
    value_vec named = {0};
    claim other = l->claim;
    vec_each (atom, atoms) {
        const claim_node *node = claim_at(in->claims, *atom);
        if (node->kind != CLAIM_AMONG)
            continue;
        vec_append(in->pool, &named, node->values, node->count);
        other = claim_and(in->claims, other, claim_not(*atom));
    }
    bool is_all = instances_exist(in->question->search,
                                  predicate_only(in->claims, l->type, other)) == ANSWER_UNSAT;
    if (is_all) {
        values_sort(&in->data, named.items, named.count);
        for (uint32_t i = 0; i < named.count; i++)
            if (i == 0 || !value_equal(&in->data, named.items[i - 1], named.items[i]))
                offer_constant(l, named.items[i]);
        finish_list(l);
    }
    vec_free(in->pool, &named);
    return is_all;
}

/* ---- By the search, for formats ---- */

static void extend_by_search(scalar_list *l, uint32_t wanted)
{
    inspector *in = l->inspector;
    predicate p = predicate_only(in->claims, l->type, l->claim);
    while (l->found.count < wanted && !l->is_complete) {
        answer more;
        const datum *next = instances_nth(in->question->search, p, l->found.count, &more);
        if (next) {
            add_datum(l, next);
            continue;
        }
        finish_list(l);
        l->is_unproved = more != ANSWER_UNSAT;
        if (l->is_unproved)
            in->doubt = "it is not known whether a number or string has more values";
    }
}

/* ---- Strings, by the enumerator for rules ---- */

typedef struct {
    problem problem;
    sample_request request;
} string_problem;

static term term_of_atom(term_store *ts, const claim_node *atom, term string)
{
    if (atom->kind == CLAIM_MATCHES)
        return term_in_regex(ts, string, atom->regex);
    if (atom->kind == CLAIM_SIZE)
        return term_le(ts, term_length(ts, string), term_int(ts, atom->count));
    term among = FALSE_TERM;
    for (const value *v = atom->values; v < atom->values + atom->count; v++)
        among = term_or(ts, among, term_eq(ts, string, term_string(ts, v->chars, v->index)));
    return among;
}

static term term_of_claim(inspector *in, claim c, term string, map *done)
{
    term_store *ts = in->claims->terms;
    if (claim_is_negated(c))
        return term_not(ts, term_of_claim(in, claim_not(c), string, done));
    term formula = map_get(done, c);
    if (formula != MAP_NONE)
        return formula;
    const claim_node *node = claim_at(in->claims, c);
    formula = claim_is_atom(in->claims, c) ? term_of_atom(ts, node, string)
                                           : term_bool(node->kind == CLAIM_ALL);
    for (uint32_t i = 0; i < node->part_count; i++) {
        term part = term_of_claim(in, node->parts[i], string, done);
        formula =
            node->kind == CLAIM_ALL ? term_and(ts, formula, part) : term_or(ts, formula, part);
    }
    map_put(in->pool, done, c, formula);
    return formula;
}

/* An enumerator must not be kept while other terms are made, so each batch starts a new one. The
 * batches grow fourfold, which keeps the work linear. */
static void extend_strings(scalar_list *l, uint32_t wanted)
{
    const string_problem *source = l->state;
    uint64_t batch = l->found.count < FIRST_STRINGS ? FIRST_STRINGS : 4 * (uint64_t)l->found.count;
    pool *p = pool_new(l->inspector->pool);
    enumerator *rows = enumerator_new(p, &source->problem, NULL, &source->request);
    for (uint64_t i = 0; (i < wanted || i < batch) && !l->is_complete; i++) {
        const value *row = enumerator_next(rows);
        if (!row)
            finish_list(l);
        else if (i == l->found.count)
            scalar_list_add(l, row[0]);
    }
    pool_free(p);
}

static void start_strings(scalar_list *l, bool is_limited)
{
    inspector *in = l->inspector;
    term_store *ts = in->claims->terms;
    string_problem *source = l->state = pool_make(in->pool, string_problem);
    source->problem = problem_in(in->pool, ts);
    const query_request *request = &in->question->request;
    if (is_limited && request->has_max_length)
        source->request.max_length = sample_request_of(request).max_length;
    term string = term_var(ts, SORT_STRING, "string");
    problem_add_variable(&source->problem, string);
    map done = {0};
    term formula = term_of_claim(in, l->claim, string, &done);
    map_free(in->pool, &done);
    vec_push(in->pool, &source->problem.constraints, (constraint){.formula = formula});
    l->extend = extend_strings;

    pool *p = pool_new(in->pool);
    enumerator *rows = enumerator_new(p, &source->problem, NULL, &source->request);
    l->is_endless = enumerator_endless_slot(rows) != NO_SLOT;
    l->omits_characters = !l->is_endless && enumerator_omission(rows).slot != NO_SLOT;
    if (!l->is_endless && !enumerator_is_empty(rows))
        l->is_endless =
            !enumerator_count_within(rows, quota_of(in->env, COUNTING_TICKS), &in->data, &l->count);
    pool_free(p);
}

/* ---- Any list ---- */

static bool has_only_kinds(const claim_store *st, const index_vec *atoms, uint32_t kinds)
{
    vec_each (atom, atoms)
        if (!(kinds >> claim_at(st, *atom)->kind & 1))
            return false;
    return true;
}

static void start_list(scalar_list *l, const index_vec *atoms, bool is_limited)
{
    const claim_store *st = l->inspector->claims;
    if (list_constants(l, atoms))
        return;
    if (l->type == JSON_NUMBER && has_only_kinds(st, atoms, ~(1U << CLAIM_OPAQUE)) &&
        number_list_start(l, atoms, is_limited))
        return;
    if (l->type == JSON_STRING &&
        has_only_kinds(st, atoms, 1 << CLAIM_AMONG | 1 << CLAIM_MATCHES | 1 << CLAIM_SIZE)) {
        start_strings(l, is_limited);
        return;
    }
    l->extend = extend_by_search;
    l->is_endless = scalar_list_reach(l, MOST_SEARCHED_SCALARS + 1) > MOST_SEARCHED_SCALARS;
}

scalar_list *scalar_list_new(inspector *in, json_type type, claim c, bool is_limited)
{
    scalar_list *l = pool_make(in->pool, scalar_list);
    *l = (scalar_list){in, type, .claim = c};
    if (type == JSON_NULL && c == CLAIM_TRUE)
        vec_push(in->pool, &l->found, (listed_scalar){"", 0});
    if (type == JSON_BOOLEAN) {
        offer_constant(l, value_bool(false));
        offer_constant(l, value_bool(true));
    }
    if (type <= JSON_BOOLEAN || c == CLAIM_FALSE) {
        finish_list(l);
        return l;
    }
    index_vec atoms = {0};
    claim_collect_atoms(in, c, &atoms);
    start_list(l, &atoms, is_limited);
    vec_free(in->pool, &atoms);
    return l;
}

uint32_t scalar_list_reach(scalar_list *l, uint32_t most)
{
    if (l->found.count < most && !l->is_complete)
        l->extend(l, most);
    return l->found.count < most ? l->found.count : most;
}

datum scalar_list_at(scalar_list *l, uint64_t index)
{
    static const datum_kind kinds[] = {DATUM_NULL, DATUM_BOOL, DATUM_NUMBER, DATUM_STRING};
    if (index >= MOST_LISTED_SCALARS || scalar_list_reach(l, (uint32_t)index + 1) <= index)
        env_fail(l->inspector->env, FAILURE_LIMIT,
                 "a number or string has too many values to list");
    listed_scalar found = l->found.items[index];
    return (datum){kinds[l->type], .text = found.text, .length = found.length};
}
