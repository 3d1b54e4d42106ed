#include "smt/preprocess/value_counts.h"

#include "base/map.h"
#include "base/sort.h"
#include "terms/build.h"
#include "terms/linear.h"

enum {
    FEWEST_VALUES = 3, /* with two, a variable is itself a multiple of a count */
    MOST_VALUES = 8,
    FEWEST_VARIABLES = 8,
};

typedef struct {
    term values[MOST_VALUES]; /* in the order of the terms, then NO_TERM */
    uint32_t count;
} value_list;

typedef struct {
    pool *pool;
    term_store *terms;
    term_vec added; /* the facts that define the counts */
    vec(value_list) lists;
    map list_of; /* by variable */
    linear sum;
} count_restater;

/* If the formula is `x = a or x = b or ...` for integers, returns `x`; else NO_TERM. */
static term read_alternatives(const term_store *ts, term formula, value_list *list)
{
    *list = (value_list){.count = term_arity(ts, formula)};
    if (kind_of(ts, formula) != TERM_OR || list->count > MOST_VALUES)
        return NO_TERM;
    term subject = NO_TERM;
    for (uint32_t i = 0; i < list->count; i++) {
        term equation = term_arg(ts, formula, i);
        if (kind_of(ts, equation) != TERM_EQ)
            return NO_TERM;
        const term *sides = term_args(ts, equation);
        bool number_first = kind_of(ts, sides[0]) == TERM_NUMBER;
        list->values[i] = sides[!number_first];
        if (kind_of(ts, list->values[i]) != TERM_NUMBER ||
            sort_of(ts, list->values[i]) != SORT_INT || (i > 0 && sides[number_first] != subject))
            return NO_TERM;
        subject = sides[number_first];
    }
    list->count = sort_unique(list->values, list->count);
    return subject;
}

static num extreme_value(const term_store *ts, const value_list *list, num (*pick)(num, num))
{
    num extreme = term_number_value(ts, list->values[0]);
    for (uint32_t i = 1; i < list->count; i++)
        extreme = pick(extreme, term_number_value(ts, list->values[i]));
    return extreme;
}

/* Whether most integers between the values are left out. */
static bool is_scattered(count_restater *r, const value_list *list)
{
    num span = num_sub(&r->sum.numbers, extreme_value(r->terms, list, num_max),
                       extreme_value(r->terms, list, num_min));
    return list->count >= FEWEST_VALUES && num_less(num_of(2 * (int64_t)list->count), span);
}

/* The values that all leaves of the sum have, if they also have one coefficient; else null. */
static const value_list *shared_values(const count_restater *r)
{
    const value_list *shared = NULL;
    vec_each (part, &r->sum.parts) {
        uint32_t index = map_get(&r->list_of, part->leaf);
        if (index == MAP_NONE || !num_equal(part->coefficient, r->sum.parts.items[0].coefficient))
            return NULL;
        const value_list *own = &r->lists.items[index];
        if (shared && memcmp(own, shared, sizeof *own) != 0)
            return NULL;
        shared = own;
    }
    return shared;
}

/* A count in unary: item k says that it is at least k. Item 0 is true, and the last says so of the
 * number of its formulas or of a limit, whichever is less. */
typedef term_vec unary_count;

static term reaches(const unary_count *c, uint32_t k)
{
    return k < c->count ? c->items[k] : FALSE_TERM;
}

static void add_clause(count_restater *r, term a, term b, term c)
{
    vec_push(r->pool, &r->added, term_any(r->terms, (term[]){a, b, c}, 3));
}

static unary_count add_counts(count_restater *r, unary_count a, unary_count b, uint32_t limit)
{
    term_store *ts = r->terms;
    unary_count sum = {0};
    vec_push(r->pool, &sum, TRUE_TERM);
    while (sum.count <= limit && sum.count < a.count + b.count - 1)
        vec_push(r->pool, &sum, term_var(ts, SORT_BOOL, NULL));
    for (uint32_t i = 0; i < a.count; i++) {
        for (uint32_t j = 0; j < b.count && i + j < sum.count; j++) {
            if (i + j > 0)
                add_clause(r, term_not(ts, a.items[i]), term_not(ts, b.items[j]), sum.items[i + j]);
            if (i + j + 1 < sum.count)
                add_clause(r, reaches(&a, i + 1), reaches(&b, j + 1),
                           term_not(ts, sum.items[i + j + 1]));
        }
    }
    return sum;
}

/* A new variable, which the facts define as the number of leaves of the sum that have the value.
 * They also say that this is at most `most`. It is Bailleux and Boufkhad's totalizer (2003). */
static term count_of_value(count_restater *r, term value, uint32_t most)
{
    term_store *ts = r->terms;
    vec(unary_count) queue = {0};
    vec_each (part, &r->sum.parts) {
        unary_count one = {0};
        vec_push(r->pool, &one, TRUE_TERM);
        vec_push(r->pool, &one, term_eq(ts, part->leaf, value));
        vec_push(r->pool, &queue, one);
    }
    for (uint32_t i = 0; i + 1 < queue.count; i += 2) {
        unary_count both = add_counts(r, queue.items[i], queue.items[i + 1], most + 1);
        vec_push(r->pool, &queue, both);
    }
    term count = term_var(ts, SORT_INT, NULL);
    for (uint32_t k = 0; k <= most + 1; k++)
        vec_push(r->pool, &r->added,
                 term_eq(ts, reaches(&vec_last(&queue), k), term_le(ts, term_int(ts, k), count)));
    vec_push(r->pool, &r->added, term_le(ts, count, term_int(ts, most)));
    return count;
}

/* The equation `sum = 0` on the counts. Those that have the least value need no count. */
static term equation_on_counts(count_restater *r, const value_list *list)
{
    term_store *ts = r->terms;
    arena *n = &r->sum.numbers;
    num size = num_of(r->sum.parts.count);
    num least = extreme_value(ts, list, num_min);
    num wanted = num_neg(n, num_div(n, r->sum.constant, r->sum.parts.items[0].coefficient));
    wanted = num_sub(n, wanted, num_mul(n, least, size));
    if (!num_is_int(wanted) || num_sign(wanted) < 0)
        return FALSE_TERM;
    ts->env->counters.counted_sums++;
    term total = term_int(ts, 0);
    term counted = total;
    for (uint32_t i = 0; i < list->count; i++) {
        num excess = num_sub(n, term_number_value(ts, list->values[i]), least);
        if (num_is_zero(excess))
            continue;
        num most = num_min(size, num_int_div(n, wanted, excess));
        term count = count_of_value(r, list->values[i], (uint32_t)most.top);
        total = term_add(ts, total, term_scale(ts, excess, count));
        counted = term_add(ts, counted, count);
    }
    vec_push(r->pool, &r->added, term_le(ts, counted, term_number(ts, SORT_INT, size)));
    return term_eq(ts, total, term_number(ts, SORT_INT, wanted));
}

/* If the fact is an equation to restate, leaves it in `sum` and returns its values; else null. */
static const value_list *read_countable(count_restater *r, term fact)
{
    const term_store *ts = r->terms;
    if (r->lists.count < FEWEST_VARIABLES || kind_of(ts, fact) != TERM_EQ ||
        sort_of(ts, term_arg(ts, fact, 0)) != SORT_INT)
        return NULL;
    linear_read(&r->sum, term_arg(ts, fact, 0), term_arg(ts, fact, 1));
    return r->sum.parts.count >= FEWEST_VARIABLES ? shared_values(r) : NULL;
}

static count_restater count_restater_for(pool *p, term_store *ts, const term_vec *facts)
{
    count_restater r = {.pool = p, .terms = ts, .sum = linear_in(p, ts)};
    vec_each (fact, facts) {
        value_list list;
        term x = read_alternatives(ts, *fact, &list);
        if (x == NO_TERM || !is_scattered(&r, &list))
            continue;
        map_put(p, &r.list_of, x, r.lists.count);
        vec_push(p, &r.lists, list);
    }
    return r;
}

uint64_t clauses_for_counts(pool *p, term_store *ts, const term_vec *facts)
{
    count_restater r = count_restater_for(pool_new(p), ts, facts);
    uint64_t clauses = 0;
    vec_each (fact, facts) {
        const value_list *list = read_countable(&r, *fact);
        if (list)
            clauses += (uint64_t)r.sum.parts.count * r.sum.parts.count * (list->count - 1);
    }
    pool_free(r.pool);
    return clauses <= (uint64_t)p->env->options.count_clauses ? clauses : 0;
}

bool restate_by_counts(pool *p, term_store *ts, term_vec *facts)
{
    if (clauses_for_counts(p, ts, facts) == 0)
        return false;
    count_restater r = count_restater_for(pool_new(p), ts, facts);
    vec_each (fact, facts) {
        const value_list *list = read_countable(&r, *fact);
        if (list)
            *fact = equation_on_counts(&r, list);
    }
    vec_append(p, facts, r.added.items, r.added.count);
    pool_free(r.pool);
    return true;
}
