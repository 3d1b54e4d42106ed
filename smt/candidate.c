/* Model-based theory combination (de Moura and Bjørner, 2008).
 *
 * Each theory gives its terms values on its own. They need to agree on an equality only where it
 * shows: where a function is applied to equal values and gives different results. Only then is the
 * search asked to decide whether those operands are equal.
 */
#include "theories/candidate.h"
#include "base/sort.h"
#include "checkers/formulas/formulas.h"
#include "smt/encode/traced.h"
#include "smt/engine.h"
#include "terms/build.h"

#include <assert.h>

/* ---- Values ---- */

/* Of a term whose leaves arithmetic knows. */
static num measured_number(engine *e, term t)
{
    linear_read(&e->sum, t, NO_TERM);
    num total = e->sum.constant;
    vec_each (part, &e->sum.parts) {
        num leaf = arith_value(e->arith, scoped_get(&e->leaves, part->leaf));
        total = num_add_product(&e->values, total, part->coefficient, leaf);
    }
    return num_copy(&e->values, total);
}

static num class_number(engine *e, enode root)
{
    enode member = egraph_shared_member(e->graph, root);
    if (member != NO_ENODE)
        return measured_number(e, egraph_term(e->graph, member));
    num token = e->next_token;
    e->next_token = num_add(&e->values, token, NUM_ONE);
    return token;
}

/* "", "a", "b", ... skipping the literals of the problem. */
static value fresh_string(engine *e)
{
    enum { LETTERS = 26, LONGEST = 8 };
    for (;;) {
        uint32_t letters[LONGEST];
        uint32_t length = 0;
        for (uint32_t n = e->strings_used++; n > 0; n = (n - 1) / LETTERS)
            letters[length++] = 'a' + (n - 1) % LETTERS;
        term string = term_string(e->terms, letters, length);
        if (egraph_node(e->graph, string) == NO_ENODE)
            return value_of_constant(e->terms, string);
    }
}

static value fresh_element(engine *e, sort s)
{
    uint32_t index = map_get(&e->elements_used, s) + 1; /* MAP_NONE wraps to the first */
    while (egraph_node(e->graph, term_element(e->terms, s, index)) != NO_ENODE)
        index++;
    map_put(e->pool, &e->elements_used, s, index);
    return value_element(index);
}

static value new_class_value(engine *e, enode root)
{
    term t = egraph_term(e->graph, root);
    sort s = sort_of(e->terms, t);
    if (sort_is_numeric(s))
        return value_number(class_number(e, root));
    if (sort_is_bits(e->terms, s))
        return value_number(candidate_bits(e, t));
    extension_id id = extension_of_sort(e, s);
    if (id != EXTENSION_COUNT && e->extensions[id].methods->class_value)
        return e->extensions[id].methods->class_value(e->extensions[id].self, root);
    if (term_is_constant(e->terms, t))
        return value_of_constant(e->terms, t);
    if (kind_of_sort(e->terms, s) == SORT_KIND_DECLARED)
        return fresh_element(e, s);
    return s == SORT_STRING ? fresh_string(e) : value_default(&e->values, e->terms, s);
}

static value class_value(engine *e, enode n)
{
    enode root = egraph_root(e->graph, n);
    if (!term_map_has(&e->class_index, root)) {
        value v = new_class_value(e, root);
        term_map_set(e->pool, &e->class_index, root, e->class_values.count);
        vec_push(e->pool, &e->class_values, v);
    }
    return e->class_values.items[term_map_get(&e->class_index, root, 0)];
}

static num leaf_number(engine *e, term leaf)
{
    if (scoped_has(&e->leaves, leaf))
        return arith_value(e->arith, scoped_get(&e->leaves, leaf));
    return is_node(e, leaf) ? class_value(e, egraph_node(e->graph, leaf)).number : NUM_ZERO;
}

static num candidate_number(engine *e, term t)
{
    linear_read(&e->sum, t, NO_TERM);
    num total = num_copy(&e->values, e->sum.constant);
    uint32_t count = e->sum.parts.count;
    linear_part *parts = arena_copy(&e->values, e->sum.parts.items, count * sizeof *parts);
    for (uint32_t i = 0; i < count; i++)
        parts[i].coefficient = num_copy(&e->values, parts[i].coefficient);
    for (uint32_t i = 0; i < count; i++)
        total =
            num_add_product(&e->values, total, parts[i].coefficient, leaf_number(e, parts[i].leaf));
    return total;
}

value candidate_value(engine *e, term t)
{
    term_store *ts = e->terms;
    sort s = sort_of(ts, t);
    if (s == SORT_BOOL) {
        bool negated = kind_of(ts, t) == TERM_NOT;
        return value_bool((assigned_truth(e, negated ? term_arg(ts, t, 0) : t) == TRUTH_TRUE) !=
                          negated);
    }
    if (term_is_constant(ts, t))
        return value_of_constant(ts, t);
    if (scoped_has(&e->leaves, t))
        return value_number(leaf_number(e, t));
    if (is_node(e, t))
        return class_value(e, egraph_node(e->graph, t));
    if (sort_is_bits(ts, s))
        return value_number(candidate_bits(e, t));
    return sort_is_numeric(s) ? value_number(candidate_number(e, t))
                              : value_default(&e->values, ts, s);
}

/* ---- Shared numbers ---- */

typedef vec(arith_sum) sum_vec;

static void add_shared_sum(engine *e, sum_vec *sums, term t)
{
    arith_sum sum = encode_sum(e, t, NO_TERM);
    monomial *copy = arena_array(&e->values, monomial, sum.count);
    for (uint32_t i = 0; i < sum.count; i++)
        copy[i] =
            (monomial){num_copy(&e->values, sum.monomials[i].coefficient), sum.monomials[i].var};
    vec_push(e->pool, sums, (arith_sum){copy, sum.count, num_copy(&e->values, sum.constant)});
}

static void mark_operand_classes(engine *e)
{
    const term_store *ts = e->terms;
    for (enode n = 0; n < egraph_size(e->graph); n++) {
        term t = egraph_term(e->graph, n);
        for (uint32_t i = 0;
             operator_of(ts, t)->role == OPERATOR_APPLICATION && i < term_arity(ts, t); i++) {
            enode operand = egraph_node(e->graph, term_arg(ts, t, i));
            if (operand != NO_ENODE)
                term_map_set(e->pool, &e->class_index, egraph_root(e->graph, operand), 0);
        }
    }
}

static void add_shared_sums(engine *e, sum_vec *sums, bool operands)
{
    for (enode n = 0; n < egraph_size(e->graph); n++)
        if (egraph_shared_member(e->graph, n) == n &&
            term_map_has(&e->class_index, egraph_root(e->graph, n)) == operands)
            add_shared_sum(e, sums, egraph_term(e->graph, n));
}

/* One sum for each class that arithmetic gives its value. Returns how many are operands, which come
 * first. Only those are worth moving apart; results such as the lengths of strings are not. */
static uint32_t list_shared_sums(engine *e, sum_vec *sums)
{
    mark_operand_classes(e);
    add_shared_sums(e, sums, true);
    uint32_t operands = sums->count;
    add_shared_sums(e, sums, false);
    term_map_clear(&e->class_index);
    return operands;
}

static void reserve_shared_numbers(engine *e)
{
    for (enode n = 0; n < egraph_size(e->graph); n++) {
        if (egraph_shared_member(e->graph, n) != n)
            continue;
        num above = num_add(&e->values, num_floor(&e->values, class_value(e, n).number), NUM_ONE);
        e->next_token = num_max(e->next_token, above);
    }
}

/* Starts a candidate: forgets the last one's values, and gives every number a plain value. */
void start_candidate(engine *e, bool may_move)
{
    arena_clear(&e->values);
    term_map_clear(&e->class_index);
    map_clear(&e->elements_used);
    e->class_values.count = 0;
    e->strings_used = 0;
    e->next_token = NUM_ZERO;
    if (e->bits)
        net_forget_truths(&e->bits->encoder);
    if (!e->arith)
        return;
    sum_vec shared = {0};
    uint32_t operands = e->graph ? list_shared_sums(e, &shared) : 0;
    if (may_move && operands > 1 && e->env->options.separate)
        arith_separate(e->arith, shared.items, operands);
    arith_fix_values(e->arith, shared.items, shared.count);
    vec_free(e->pool, &shared);
    if (e->graph)
        reserve_shared_numbers(e);
}

/* ---- Functions must be functions ---- */

static bool is_application(const engine *e, enode n)
{
    return kind_of(e->terms, egraph_term(e->graph, n)) == TERM_APPLY;
}

static uint64_t hash_call(engine *e, term call)
{
    uint64_t hash = hash_mix(1, term_data(e->terms, call));
    for (uint32_t i = 0; i < term_arity(e->terms, call); i++)
        hash = hash_mix(hash, value_hash(candidate_value(e, term_arg(e->terms, call, i))));
    return hash;
}

static bool same_value(engine *e, term a, term b)
{
    value first = candidate_value(e, a);
    return value_equal(&e->values, first, candidate_value(e, b));
}

static bool same_call(engine *e, term a, term b)
{
    const term_store *ts = e->terms;
    bool same = term_data(ts, a) == term_data(ts, b);
    for (uint32_t i = 0; same && i < term_arity(ts, a); i++)
        same = same_value(e, term_arg(ts, a, i), term_arg(ts, b, i));
    return same;
}

/* For a number, the member of its class that arithmetic knows. */
static term shared_term(const engine *e, term t)
{
    enode member = egraph_shared_member(e->graph, egraph_node(e->graph, t));
    return member == NO_ENODE ? t : egraph_term(e->graph, member);
}

static void split_on_operands(engine *e, term a, term b)
{
    for (uint32_t i = 0; i < term_arity(e->terms, a); i++) {
        term x = term_arg(e->terms, a, i);
        term y = term_arg(e->terms, b, i);
        if (egraph_root(e->graph, egraph_node(e->graph, x)) !=
            egraph_root(e->graph, egraph_node(e->graph, y)))
            request_split(e, term_eq(e->terms, shared_term(e, x), shared_term(e, y)));
    }
}

/* Arithmetic has not heard of a disequality unless both of its sides are shared. */
static void check_disequalities(engine *e)
{
    vec_each (equation, &e->equations) {
        if (scoped_has(&e->measured, *equation) || !is_node(e, *equation) ||
            assigned_truth(e, *equation) != TRUTH_FALSE)
            continue;
        const term *sides = term_args(e->terms, *equation);
        if (same_value(e, sides[0], sides[1]))
            request_split(e, term_eq(e->terms, shared_term(e, sides[0]), shared_term(e, sides[1])));
    }
}

static void check_functions(engine *e)
{
    map calls = {0};
    for (enode n = 0; n < egraph_size(e->graph); n++) {
        if (!is_application(e, n))
            continue;
        term call = egraph_term(e->graph, n);
        uint64_t hash = hash_call(e, call);
        map_cursor candidates = map_find(&calls, hash);
        term earlier = map_next(&candidates);
        while (earlier != MAP_NONE && !same_call(e, earlier, call))
            earlier = map_next(&candidates);
        if (earlier == MAP_NONE)
            map_add(e->pool, &calls, hash, call);
        else if (!same_value(e, earlier, call))
            split_on_operands(e, earlier, call);
        env_charge(e->env, 8);
    }
    map_free(e->pool, &calls);
}

static bool was_refused(const engine *e)
{
    return e->gave_up || e->pending_lemmas.count > 0 || e->pending_splits.count > 0;
}

bool accept_candidate(engine *e)
{
    e->env->counters.candidates++;
    check_distincts(e);
    if (e->graph)
        check_disequalities(e);
    if (e->graph && e->bits)
        check_bit_classes(e);
    if (was_refused(e))
        return false;
    for (hosted_extension *p = e->extensions; p < e->extensions + EXTENSION_COUNT; p++)
        if (p->methods && p->methods->check_classes)
            p->methods->check_classes(p->self);
    if (was_refused(e))
        return false;
    for (hosted_extension *p = e->extensions; p < e->extensions + EXTENSION_COUNT; p++)
        if (p->methods && p->methods->check_values)
            p->methods->check_values(p->self);
    if (e->graph && !e->gave_up && (e->arith || e->bits || has_extensions(e)))
        check_functions(e);
    return !was_refused(e);
}

/* ---- Rays ----
 *
 * A candidate may be accepted only because two numbers happen to be equal: `f(x)` may be 1 since
 * `x` is 0 and `f(0)` is 1. A ray from it keeps no such equality unless an atom states it. Numbers
 * that differ do no harm, as the ray makes them equal at one point at most.
 */

/* For each number that has the value of an earlier one, their equation. */
static term_vec equations_by_value(engine *e, pool *p, const term *numbers, uint32_t count)
{
    value_numbers seen = {.pool = p, .scratch = &e->values};
    term_vec firsts = {0}, equations = {0};
    for (uint32_t i = 0; i < count; i++) {
        term t = numbers[i];
        uint32_t at = value_number_of(&seen, sort_of(e->terms, t), candidate_value(e, t));
        if (at == firsts.count)
            vec_push(p, &firsts, t);
        else
            vec_push(p, &equations, term_eq(e->terms, firsts.items[at], t));
    }
    env_charge(e->env, 8 * (uint64_t)count);
    return equations;
}

/* For a `distinct` that is false. The lemma on all pairs is the last resort. */
static void state_collision(engine *e, pool *p, term distinct)
{
    term_store *ts = e->terms;
    term_vec equations =
        equations_by_value(e, p, term_args(ts, distinct), term_arity(ts, distinct));
    vec_each (equation, &equations)
        if (assigned_truth(e, *equation) == TRUTH_TRUE)
            return;
    vec_each (equation, &equations)
        if (request_split(e, *equation))
            return;
    term lemma = term_implies(ts, all_pairs_differ(e, distinct), distinct);
    assert(lemma_is_valid(ts, lemma));
    if (request_lemma(e, lemma))
        trace_lemma(e, "arithmetic", lemma);
}

static void state_shared_equalities(engine *e, pool *p)
{
    term_vec shared = {0};
    for (enode n = 0; n < egraph_size(e->graph); n++)
        if (egraph_shared_member(e->graph, n) == n)
            vec_push(p, &shared, egraph_term(e->graph, n));
    term_vec equations = equations_by_value(e, p, shared.items, shared.count);
    vec_each (equation, &equations)
        request_split(e, *equation);
}

bool accept_ray(engine *e)
{
    pool *scratch = pool_new(e->pool);
    vec_each (distinct, &e->distincts)
        if (assigned_truth(e, *distinct) == TRUTH_FALSE)
            state_collision(e, scratch, *distinct);
    if (e->graph)
        state_shared_equalities(e, scratch);
    pool_free(scratch);
    return !was_refused(e);
}

/* ---- The model ---- */

static int by_function(const void *a, const void *b, void *terms)
{
    term f = term_data(terms, *(const term *)a);
    term g = term_data(terms, *(const term *)b);
    return (f > g) - (f < g);
}

/* The last result serves as the default, which saves its entries. */
static void tabulate(engine *e, const term *calls, uint32_t count)
{
    const term_store *ts = e->terms;
    uint32_t width = term_arity(ts, calls[0]);
    value *entries = arena_array(&e->values, value, (size_t)count * (width + 1));
    value *next = entries;
    for (uint32_t k = 0; k < count; k++) {
        for (uint32_t i = 0; i < width; i++)
            *next++ = candidate_value(e, term_arg(ts, calls[k], i));
        *next++ = candidate_value(e, calls[k]);
    }
    model_set(e->model, term_data(ts, calls[0]),
              value_table(&e->values, width, next[-1], entries, count));
}

static void tabulate_functions(engine *e)
{
    term_vec calls = {0};
    for (enode n = 0; n < egraph_size(e->graph); n++)
        if (is_application(e, n))
            vec_push(e->pool, &calls, egraph_term(e->graph, n));
    sort_items(e->pool, calls.items, calls.count, sizeof(term), by_function, e->terms);
    for (uint32_t first = 0, end = 0; first < calls.count; first = end) {
        while (end < calls.count && !by_function(&calls.items[first], &calls.items[end], e->terms))
            end++;
        tabulate(e, calls.items + first, end - first);
    }
    vec_free(e->pool, &calls);
}

void build_model(engine *e)
{
    model_clear(e->model);
    vec_each (x, &e->variables)
        model_set(e->model, *x, candidate_value(e, *x));
    vec_each (x, &e->simplifier.eliminated)
        model_define(e->model, x->variable, x->definition);
    if (e->graph)
        tabulate_functions(e);
    if (e->finite)
        complete_finite_model(e);
    for (hosted_extension *p = e->extensions; p < e->extensions + EXTENSION_COUNT; p++)
        if (p->methods && p->methods->complete_model)
            p->methods->complete_model(p->self);
}
