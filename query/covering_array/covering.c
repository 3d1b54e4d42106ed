#include "query/covering_array/internal.h"

#include "base/sort.h"

enum { TICKS_BETWEEN_REPORTS = 1 << 22 };

static int compare_sizes(const void *a, const void *b, void *factors)
{
    uint32_t x = ((const covering_factor *)factors)[*(const uint32_t *)a].level_count;
    uint32_t y = ((const covering_factor *)factors)[*(const uint32_t *)b].level_count;
    return (x > y) - (x < y);
}

static void number_levels(covering *c)
{
    uint32_t count = c->request.factor_count;
    uint32_t *given = pool_array(c->pool, uint32_t, count);
    for (uint32_t f = 0; f < count; f++)
        given[f] = f;
    sort_items(c->pool, given, count, sizeof *given, compare_sizes, (void *)c->request.factors);
    covering_factor *factors = pool_array(c->pool, covering_factor, count);
    level_id *first = pool_array(c->pool, level_id, count + 1);
    for (uint32_t f = 0; f < count; f++) {
        factors[f] = c->request.factors[given[f]];
        first[f + 1] = first[f] + factors[f].level_count;
    }
    uint32_t *factor_of = pool_array(c->pool, uint32_t, first[count]);
    for (uint32_t f = 0; f < count; f++)
        for (level_id l = first[f]; l < first[f + 1]; l++)
            factor_of[l] = f;
    c->given_factor = given;
    c->space = (level_space){count, first[count], factors, first, factor_of};
}

covering *covering_new(pool *parent, term_store *ts, const covering_request *request)
{
    pool *p = pool_new(parent);
    covering *c = pool_make(p, covering);
    *c = (covering){.pool = p,
                    .env = ts->env,
                    .request = *request,
                    .random = rng_seeded(request->seed, 0),
                    .given_row = pool_array(p, uint32_t, request->factor_count),
                    .offered = pool_array(p, level_id, request->factor_count)};
    number_levels(c);
    c->tally.total = covering_size(request->factors, request->factor_count, request->strength);
    c->open_with = pool_array(p, uint32_t, c->space.level_count);
    combinations_init(&c->table, p, &c->space, request->strength);
    answer rest = oracle_init(&c->oracle, p, ts, &c->space, request->rules, request->rule_count);
    if (request->complete)
        oracle_ask_outside(&c->oracle, request, c->given_factor);
    if (rest == ANSWER_SAT)
        covering_survey(c);
    else if (rest == ANSWER_UNSAT)
        c->tally.infeasible = c->tally.total;
    else
        c->tally.undecided = c->tally.total;
    return c;
}

void covering_free(covering *c)
{
    pool_free(c->pool);
}

static const level_id *read_offer(covering *c, const uint32_t *levels)
{
    for (uint32_t f = 0; f < c->space.factor_count; f++)
        c->offered[f] = c->space.first[f] + levels[c->given_factor[f]];
    return c->offered;
}

void covering_keep(covering *c, const uint32_t *levels)
{
    const level_id *row = read_offer(c, levels);
    vec_append(c->pool, &c->kept, row, c->space.factor_count);
    covering_exempt_row(c, row);
    c->kept_combinations = c->tally.covered;
}

typedef struct {
    const combination_table *table;
    level_id pivot;
    uint64_t count;
} open_counter;

static void count_open(void *user, const combination_run *run)
{
    open_counter *counter = user;
    const combination_entry *entries =
        counter->table->entries + run->base + run->pivot_offsets[counter->pivot];
    for (uint32_t i = 0; i < run->count; i++)
        counter->count += entries[run->offsets[run->levels[i]]].weight > 0;
}

uint64_t covering_gain(covering *c, const uint32_t *levels)
{
    const level_id *row = read_offer(c, levels);
    open_counter counter = {.table = &c->table};
    for (uint32_t f = c->table.strength - 1; f < c->space.factor_count; f++) {
        counter.pivot = row[f];
        combination_walk walk = {row, f, f, f, count_open, &counter};
        env_charge(c->env, combinations_walk(&c->table, &walk));
    }
    return counter.count;
}

void covering_report(covering *c)
{
    if (!c->request.progress || c->env->budget.work < c->next_report)
        return;
    c->next_report = c->env->budget.work + TICKS_BETWEEN_REPORTS;
    c->request.progress(c->request.user, &c->tally, covering_row_count(c));
}

/* False if one of the environment's limits ended the work. Any other failure goes on. */
static bool run_to_limit(covering *c, void (*work)(void *), void *argument)
{
    if (env_protect(c->env, work, argument))
        return true;
    if (c->env->failure.kind != FAILURE_LIMIT || !limits_reached(c->env))
        env_fail_again(c->env);
    return false;
}

static void build(void *argument)
{
    covering *c = argument;
    covering_add_greedy_rows(c);
    c->tally.least_rows = covering_row_count(c) - made_row_count(c) + covering_lower_bound(c);
}

bool covering_build(covering *c)
{
    return run_to_limit(c, build, c);
}

typedef struct {
    covering *covering;
    uint32_t effort;
} shrink_call;

static void shrink(void *argument)
{
    const shrink_call *call = argument;
    covering_drop_rows(call->covering, call->effort);
}

static void remove_dropped_rows(covering *c)
{
    uint32_t width = c->space.factor_count, end = c->made.count;
    c->made.count = c->dropped_count = 0;
    for (uint32_t at = 0; at < end; at += width)
        if (c->made.items[at] != NO_LEVEL) {
            memmove(c->made.items + c->made.count, c->made.items + at, width * sizeof(level_id));
            c->made.count += width;
        }
}

bool covering_shrink(covering *c, uint32_t effort)
{
    if (covering_row_count(c) <= c->tally.least_rows)
        return true;
    bool is_done = run_to_limit(c, shrink, &(shrink_call){c, effort});
    remove_dropped_rows(c);
    return is_done;
}

uint32_t covering_row_count(const covering *c)
{
    return c->kept.count / c->space.factor_count + made_row_count(c);
}

const uint32_t *covering_row(const covering *c, uint32_t index)
{
    size_t at = (size_t)index * c->space.factor_count;
    const level_id *row =
        at < c->kept.count ? c->kept.items + at : c->made.items + (at - c->kept.count);
    for (uint32_t f = 0; f < c->space.factor_count; f++)
        c->given_row[c->given_factor[f]] = row[f] - c->space.first[f];
    return c->given_row;
}

covering_tally covering_count(const covering *c)
{
    return c->tally;
}

uint64_t covering_kept_count(const covering *c)
{
    return c->kept_combinations;
}

/* Gives the visitor the request's factors of a combination in ascending order, each with its level.
 */
static bool visit_combination(const covering *c, uint32_t index, combination_visitor visit,
                              void *user)
{
    uint32_t factors[MAX_STRENGTH], levels[MAX_STRENGTH];
    level_id found[MAX_STRENGTH];
    combination_levels(&c->table, index, found);
    for (uint32_t j = 0; j < c->table.strength; j++) {
        uint32_t f = c->space.factor_of[found[j]], at = j;
        for (; at > 0 && factors[at - 1] > c->given_factor[f]; at--) {
            factors[at] = factors[at - 1];
            levels[at] = levels[at - 1];
        }
        factors[at] = c->given_factor[f];
        levels[at] = found[j] - c->space.first[f];
    }
    return visit(user, factors, levels);
}

void covering_each_undecided(covering *c, combination_visitor visit, void *user)
{
    vec_each (index, &c->undecided)
        if (!visit_combination(c, *index, visit, user))
            return;
}

void covering_each_missed(covering *c, combination_visitor visit, void *user)
{
    for (uint32_t index = 0; index < c->table.count; index++)
        if (c->table.entries[index].weight > 0 && !visit_combination(c, index, visit, user))
            return;
}
