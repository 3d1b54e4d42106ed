/* The row in hand is the shrinker's best row. Slots that a change has set stay pinned, so that the
 * repair of a later change does not undo it.
 */
#include "query/shrink/coincidences.h"

#include "base/random.h"
#include "query/shrink/internal.h"
#include "query/slot_facts.h"

enum { MOST_PLANNED_PAIRS = 48, MOST_PLANNED_ROWS = 100, TRIES_PER_PAIR = 6 };
enum { ROWS_PER_CHANGED_ROW = 3, MOST_ROUNDED_SLOTS = 8 };

/* Repairs may spend so many ticks at first, and so many more for each row. */
enum { FIRST_CREDIT = 10000000, CREDIT_PER_ROW = 50000 };

/* Apart from the streams of the sampler, which has the same seed. */
#define COINCIDENCE_STREAM UINT64_MAX

typedef struct {
    uint32_t first, second;
    int64_t distance;    /* from the first slot's value to the second's */
    uint32_t tries_left; /* 0 once some row has it */
} slot_pair;

struct coincidences {
    row_shrinker repair;
    bool is_prepared;
    vec(slot_pair) planned;
    uint32_t row_count;
    int64_t credit;
    rng chance;
    index_vec choices;
};

/* ---- Pairs ---- */

static sort sort_of_slot(const problem *p, uint32_t at)
{
    return sort_of(p->terms, p->slots.items[at].variable);
}

static bool is_number_or_string(const problem *p, uint32_t at)
{
    slot_kind kind = p->slots.items[at].kind;
    return kind != SLOT_ENUM && kind != SLOT_LENGTH &&
           (sort_is_numeric(sort_of_slot(p, at)) || sort_of_slot(p, at) == SORT_STRING);
}

static bool have_one_type(const problem *p, uint32_t x, uint32_t y)
{
    const slot *one = &p->slots.items[x], *other = &p->slots.items[y];
    return one->kind == other->kind && one->places == other->places &&
           sort_of_slot(p, x) == sort_of_slot(p, y);
}

/* Near columns come first, in case there are too many. A list takes part with its first element,
 * and with the same member of its second. */
static void plan_equal_pairs(coincidences *c)
{
    pool *own = c->repair.pool;
    const problem *p = c->repair.problem;
    slot_facts facts = slot_facts_for(own, p);
    index_vec columns = {0};
    for (uint32_t at = 0; at < p->slots.count; at++)
        if (is_number_or_string(p, at) && facts.of[at].earlier_elements < 2)
            vec_push(own, &columns, at);
    for (uint32_t gap = 1; gap < columns.count && c->planned.count < MOST_PLANNED_PAIRS; gap++) {
        env_charge(own->env, columns.count);
        for (uint32_t i = gap; i < columns.count && c->planned.count < MOST_PLANNED_PAIRS; i++) {
            uint32_t x = columns.items[i - gap], y = columns.items[i];
            bool are_first = facts.of[x].earlier_elements + facts.of[y].earlier_elements == 0;
            if (have_one_type(p, x, y) && (are_first || facts.of[y].first_element == x))
                vec_push(own, &c->planned, (slot_pair){x, y, 0, TRIES_PER_PAIR});
        }
    }
}

static void plan_neighbours(coincidences *c)
{
    for (uint32_t i = 0, count = c->planned.count; i < count; i++) {
        slot_pair pair = c->planned.items[i];
        if (sort_of_slot(c->repair.problem, pair.first) != SORT_INT)
            continue;
        for (pair.distance = -1; pair.distance <= 1; pair.distance += 2)
            vec_push(c->repair.pool, &c->planned, pair);
    }
}

coincidences *coincidences_new(pool *p, const problem *of, uint64_t seed)
{
    coincidences *c = pool_make(p, coincidences);
    *c = (coincidences){.repair = row_shrinker_in(p, of, pool_array(p, value, of->slots.count + 1)),
                        .credit = FIRST_CREDIT,
                        .chance = rng_seeded(seed, COINCIDENCE_STREAM)};
    plan_equal_pairs(c);
    plan_neighbours(c);
    return c;
}

/* ---- Changes ---- */

static void take_row(coincidences *c, const value *row)
{
    row_shrinker *s = &c->repair;
    arena_clear(&s->scratch);
    memcpy(s->best, row, s->slot_count * sizeof *row);
    if (!c->is_prepared)
        repair_prepare(s);
    c->is_prepared = true;
    shape_note_used(s);
    draft_begin(s);
}

static void count_row(coincidences *c)
{
    c->row_count++;
    c->credit += CREDIT_PER_ROW;
}

static bool is_changeable(const row_shrinker *s, uint32_t at)
{
    return s->slots[at].is_used && !s->slots[at].is_pinned;
}

/* Pins the slot, if the row can be repaired for that. */
static bool set_slot(coincidences *c, uint32_t at, value v)
{
    row_shrinker *s = &c->repair;
    env *e = s->pool->env;
    if (c->credit <= 0)
        return false;
    uint64_t work_before = e->budget.work;
    s->trials = shrink_trials_of(e, (shrink_budget){0});
    memcpy(s->draft, s->best, s->slot_count * sizeof *s->draft);
    draft_pin(s, at, v);
    bool is_set = repair_draft(s, 0) && draft_breaks_the_same(s);
    c->credit -= (int64_t)(e->budget.work - work_before);
    s->slots[at].is_pinned = is_set;
    if (is_set) {
        memcpy(s->best, s->draft, s->slot_count * sizeof *s->best);
        shape_note_used(s);
    }
    return is_set;
}

static bool follow_slot(coincidences *c, uint32_t leader, uint32_t follower, int64_t distance)
{
    row_shrinker *s = &c->repair;
    value v = s->best[leader];
    if (distance != 0 && !num_can_be_big() && num_bits(v.number) >= 63)
        return false;
    if (distance != 0)
        v = value_number(num_add(&s->scratch, v.number, num_of(distance)));
    s->slots[leader].is_pinned = true;
    bool has_followed = set_slot(c, follower, v);
    s->slots[leader].is_pinned = has_followed;
    return has_followed;
}

static bool make_pair(coincidences *c, slot_pair pair)
{
    return follow_slot(c, pair.first, pair.second, pair.distance) ||
           follow_slot(c, pair.second, pair.first, -pair.distance);
}

/* ---- Planned rows ---- */

bool coincidences_are_due(const coincidences *c)
{
    vec_each (pair, &c->planned)
        if (pair->tries_left > 0)
            return c->row_count < MOST_PLANNED_ROWS && c->credit > 0;
    return false;
}

const value *with_due_coincidences(coincidences *c, const value *row)
{
    row_shrinker *s = &c->repair;
    count_row(c);
    take_row(c, row);
    const value *changed = NULL;
    vec_each (pair, &c->planned) {
        if (pair->tries_left == 0 || !is_changeable(s, pair->first) ||
            !is_changeable(s, pair->second))
            continue;
        pair->tries_left--;
        if (make_pair(c, *pair)) {
            pair->tries_left = 0;
            changed = s->best;
        }
    }
    return changed;
}

/* ---- Random rows ---- */

/* A changeable number or string, of the same type as `like` unless that is NO_SLOT; or NO_SLOT. */
static uint32_t pick_slot(coincidences *c, uint32_t like)
{
    row_shrinker *s = &c->repair;
    c->choices.count = 0;
    for (uint32_t at = 0; at < s->slot_count; at++)
        if (at != like && is_changeable(s, at) && is_number_or_string(s->problem, at) &&
            (like == NO_SLOT || have_one_type(s->problem, like, at)))
            vec_push(s->pool, &c->choices, at);
    if (c->choices.count == 0)
        return NO_SLOT;
    return c->choices.items[rng_below(&c->chance, c->choices.count)];
}

static void make_random_pair(coincidences *c)
{
    slot_pair pair = {.first = pick_slot(c, NO_SLOT)};
    pair.second = pair.first == NO_SLOT ? NO_SLOT : pick_slot(c, pair.first);
    if (pair.second == NO_SLOT)
        return;
    if (sort_of_slot(c->repair.problem, pair.first) == SORT_INT && rng_flip(&c->chance))
        pair.distance = 1;
    make_pair(c, pair);
}

/* A digit and then zeros, of any length up to that of `x`. People favour 1, 2 and 5. */
static num round_number_like(coincidences *c, num x)
{
    static const int64_t digits[] = {1, 1, 1, 1, 2, 2, 5, 5, 5, 3, 4, 6, 7, 8, 9};
    enum { MOST_ZEROS = 17 };
    double magnitude = num_to_double(num_abs(&c->repair.scratch, x));
    uint32_t most_zeros = 0;
    for (uint64_t power = 10; most_zeros < MOST_ZEROS && (double)power <= magnitude; power *= 10)
        most_zeros++;
    int64_t rounded = digits[rng_below(&c->chance, sizeof digits / sizeof *digits)];
    for (uint64_t zeros = rng_below(&c->chance, most_zeros + 1); zeros > 0; zeros--)
        rounded *= 10;
    return num_of(num_sign(x) < 0 ? -rounded : rounded);
}

static void round_some_numbers(coincidences *c)
{
    row_shrinker *s = &c->repair;
    for (uint64_t left = 1 + rng_below(&c->chance, MOST_ROUNDED_SLOTS); left > 0; left--) {
        uint32_t at = pick_slot(c, NO_SLOT);
        if (at != NO_SLOT && (slot_is_amount(s, at) || sort_of_slot(s->problem, at) == SORT_REAL))
            set_slot(c, at, value_number(round_number_like(c, s->best[at].number)));
    }
}

const value *with_random_coincidences(coincidences *c, const value *row)
{
    count_row(c);
    if (rng_below(&c->chance, ROWS_PER_CHANGED_ROW) != 0)
        return row;
    take_row(c, row);
    if (rng_flip(&c->chance))
        make_random_pair(c);
    else
        round_some_numbers(c);
    return c->repair.best;
}
