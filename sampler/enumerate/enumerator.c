/* Each part has a cursor, and these turn like the wheels of an odometer, the last one fastest. */
#include "sampler/enumerate/enumerator.h"

#include "sampler/enumerate/counter.h"
#include "sampler/enumerate/cursor.h"
#include "sampler/uniform/arrangement.h"
#include "terms/build.h"
#include "terms/strings.h"

enum { LONG_COUNT_TICKS = 200000000 }; /* after which a count is called slow */

struct enumerator {
    pool *pool;
    sample_request request;
    components components;
    part_cursor **cursors; /* by group */
    value *row, *listed;
    bool is_empty, is_started, is_over;
    bool **wanted; /* by group and member */
    slow_count_listener listener;
};

/* ---- Listing ---- */

static part_cursor *cursor_for(enumerator *l, const problem *of, const group *g,
                               const bool *wanted_slots)
{
    part piece = part_of_group(&l->components, g);
    bool *wanted = pool_array(l->pool, bool, g->member_count);
    for (uint32_t i = 0; i < g->member_count; i++)
        wanted[i] =
            g->members[i] < of->slots.count && (!wanted_slots || wanted_slots[g->members[i]]);
    l->wanted[g - l->components.groups.items] = wanted;
    part_cursor *c = NULL;
    if (g->member_count == 1 && wanted[0])
        c = cursor_by_ranking(l->pool, &piece, &l->request);
    if (!c)
        c = cursor_by_shapes(l->pool, &piece, wanted, &l->request);
    if (!c && !has_large_distinct(l->pool, &piece))
        c = cursor_by_bisection(l->pool, &piece, wanted, &l->request);
    if (!c && (part_has_bit_vector(&piece) || part_features_of(l->pool, &piece).bits))
        c = cursor_by_bits(l->pool, &piece, wanted);
    return c ? c : cursor_by_solving(l->pool, &piece, wanted, &l->request);
}

static bool turn(enumerator *l, uint32_t index)
{
    const group *g = &l->components.groups.items[index];
    env_charge(l->pool->env, 1 + g->member_count);
    if (!l->cursors[index]->next(l->cursors[index], l->listed))
        return false;
    for (uint32_t i = 0; i < g->member_count; i++)
        l->row[g->members[i]] = l->listed[i];
    return true;
}

enumerator *enumerator_new(pool *p, const problem *of, const bool *wanted,
                           const sample_request *request)
{
    enumerator *l = pool_make(p, enumerator);
    *l = (enumerator){p, *request, .components = components_in(p, of->terms)};
    l->request.mode = SAMPLE_UNIFORM;
    request_attach(&l->request, p, of);
    components *st = &l->components;
    vec_each (next, &of->slots)
        components_add_variable(st, next->variable);
    vec_each (next, &of->constraints)
        components_add_conjuncts(st, next->formula);
    bound_optional_numbers(st, of, &l->request);
    components_split(st);
    l->cursors = pool_array(p, part_cursor *, st->groups.count);
    l->wanted = pool_array(p, bool *, st->groups.count);
    l->row = pool_array(p, value, st->members.count + 1);
    l->listed = pool_array(p, value, st->members.count + 1);
    for (uint32_t i = 0; i < st->groups.count && !l->is_empty; i++) {
        l->cursors[i] = cursor_for(l, of, &st->groups.items[i], wanted);
        l->is_empty = !turn(l, i);
    }
    return l;
}

bool enumerator_is_empty(const enumerator *l)
{
    return l->is_empty;
}

/* The first group with infinitely many values, or NO_GROUP. One that was only suspected of that is
 * cleared once the list has ended. */
static uint32_t endless_group(const enumerator *l)
{
    for (uint32_t i = 0; i < l->components.groups.count && !l->is_empty; i++)
        if (l->cursors[i]->endless != NO_VARIABLE && !(l->is_over && l->cursors[i]->is_unproved))
            return i;
    return NO_GROUP;
}

uint32_t enumerator_endless_slot(const enumerator *l)
{
    uint32_t i = endless_group(l);
    return i == NO_GROUP ? NO_SLOT : l->components.groups.items[i].members[l->cursors[i]->endless];
}

bool enumerator_is_too_long(const enumerator *l)
{
    return l->cursors[endless_group(l)]->is_too_long;
}

bool enumerator_may_be_finite(const enumerator *l)
{
    return l->cursors[endless_group(l)]->is_unproved;
}

/* Whether the list leaves out a solution for the characters of this variable. */
static answer omits_values(enumerator *l, const part_cursor *c, uint32_t variable)
{
    enum { TICKS = 20000000 };
    const part *of = &c->part;
    if (part_excludes_string(l->pool, of, of->variables[variable], c->unlisted[variable]))
        return ANSWER_UNSAT;
    terms_mark mark = terms_here(of->terms);
    solver *s = part_solver(l->pool, of);
    solver_assert(s, term_in_regex(of->terms, of->variables[variable], c->unlisted[variable]));
    solver_limit_work(s, TICKS);
    answer found = solver_check(s, NULL, 0);
    solver_free(s);
    terms_rewind(of->terms, mark);
    env_charge(l->pool->env, 1); /* unwinds if it was the run's limit that left the question open */
    return found;
}

omission enumerator_omission(enumerator *l)
{
    omission suspected = {NO_SLOT, false};
    for (uint32_t i = 0; i < l->components.groups.count && !l->is_empty; i++) {
        const group *g = &l->components.groups.items[i];
        for (uint32_t k = 0; k < g->member_count; k++) {
            const part_cursor *c = l->cursors[i];
            answer found = c->unlisted[k] == NO_TERM ? ANSWER_UNSAT : omits_values(l, c, k);
            if (found == ANSWER_SAT || c->omitting == k)
                return (omission){g->members[k], true};
            if (found == ANSWER_UNKNOWN)
                suspected.slot = g->members[k];
        }
    }
    return suspected;
}

void omission_write(text *out, const problem *p, omission left_out)
{
    text_format(
        out,
        "%s left out: those in which %s has other characters than sonde chooses; to include "
        "some, name them in a pattern",
        left_out.is_proved ? "solutions are" : "solutions may be",
        p->slots.items[left_out.slot].name);
}

const value *enumerator_next(enumerator *l)
{
    if (l->is_empty || l->is_over)
        return NULL;
    /* Turns the last wheel that has a next value, and starts those after it again. */
    uint32_t count = l->components.groups.count, wheel = count;
    while (l->is_started && wheel > 0 && !turn(l, wheel - 1))
        wheel--;
    l->is_over = l->is_started && wheel == 0;
    l->is_started = true;
    for (; !l->is_over && wheel < count; wheel++)
        turn(l, wheel);
    return l->is_over ? NULL : l->row;
}

/* ---- Counting ---- */

/* For integers of any size, which a circuit does not have. */
static bool count_line(enumerator *l, group *g, arena *a, num *count)
{
    if (g->member_count != 1 || !components_solve_line(&l->components, g) || !g->whole ||
        num_is_zero(l->components.members.items[g->members[0]].slope))
        return false;
    *count = NUM_ZERO;
    for (uint32_t i = 0; i < g->line.count; i++) {
        interval next = g->line.items[i];
        if (next.low_end == END_INFINITE || next.high_end == END_INFINITE)
            return false;
        *count = num_add(a, *count, num_add(a, num_sub(a, next.high, next.low), NUM_ONE));
    }
    return true;
}

static void report_slow_count(const enumerator *l, uint32_t index)
{
    const group *g = &l->components.groups.items[index];
    index_vec slots = {0};
    for (uint32_t i = 0; i < g->member_count; i++)
        if (l->wanted[index][i])
            vec_push(l->pool, &slots, g->members[i]);
    if (l->listener.is_slow)
        l->listener.is_slow(l->listener.context, slots.items, slots.count);
}

/* The cursor has given its first solution already. */
static bool count_with_cursor(enumerator *l, uint32_t index, work_quota quota, arena *a, num *count)
{
    part_cursor *c = l->cursors[index];
    if (c->count)
        return c->count(c, quota, a, count);
    *count = NUM_ONE;
    if (!turn(l, index) || count_line(l, &l->components.groups.items[index], a, count))
        return true;
    work_quota patience = quota_of(l->pool->env, LONG_COUNT_TICKS);
    for (*count = num_of(2); turn(l, index); count->top++) {
        if (quota_is_spent(l->pool->env, quota))
            return false;
        if (quota_is_spent(l->pool->env, patience)) {
            report_slow_count(l, index);
            patience = (work_quota){0};
        }
    }
    return true;
}

static bool count_part(enumerator *l, uint32_t index, work_quota quota, arena *a, num *count)
{
    const env *e = l->pool->env;
    part piece = part_of_group(&l->components, &l->components.groups.items[index]);
    bool is_cut = l->request.has_range || l->request.max_length > 0;
    const bool *wanted = l->wanted[index];
    if (!memchr(wanted, true, piece.variable_count)) {
        *count = NUM_ONE;
        return true;
    }
    if (is_cut || !counter_suits(l->pool, l->cursors[index], wanted))
        return count_with_cursor(l, index, quota, a, count);
    if (count_with_cursor(l, index, quota_tighter(quota, quota_of(e, quick_count_ticks(e))), a,
                          count) ||
        count_by_parts(l->pool, &piece, wanted, quota_tighter(quota, quota_of(e, LONG_COUNT_TICKS)),
                       a, count))
        return true;
    report_slow_count(l, index);
    return !quota_is_spent(e, quota) &&
           part_count_by_cursor(l->pool, &piece, wanted, quota, a, count);
}

typedef bool (*group_counter)(enumerator *l, uint32_t index, work_quota quota, arena *a,
                              num *count);

static bool multiply_counts(enumerator *l, group_counter count_group, work_quota quota, arena *a,
                            num *total)
{
    *total = l->is_empty ? NUM_ZERO : NUM_ONE;
    for (uint32_t i = 0; i < l->components.groups.count && !l->is_empty; i++) {
        num count;
        if (!count_group(l, i, quota, a, &count))
            return false;
        *total = num_mul(a, *total, count);
    }
    l->is_over = true;
    return true;
}

bool part_count_by_cursor(pool *p, const part *of, const bool *wanted, work_quota quota, arena *a,
                          num *total)
{
    problem *whole = part_problem(p, of);
    enumerator *l = enumerator_new(p, whole, wanted, &(sample_request){.mode = SAMPLE_UNIFORM});
    return endless_group(l) == NO_GROUP && multiply_counts(l, count_with_cursor, quota, a, total);
}

bool enumerator_count_within(enumerator *l, work_quota quota, arena *a, num *total)
{
    return multiply_counts(l, count_part, quota, a, total);
}

num enumerator_count(enumerator *l, arena *a)
{
    num total;
    if (!enumerator_count_within(l, (work_quota){0}, a, &total))
        env_fail(l->pool->env, FAILURE_LIMIT, "the solutions could not be counted");
    return total;
}

void enumerator_listen(enumerator *l, slow_count_listener listener)
{
    l->listener = listener;
}
