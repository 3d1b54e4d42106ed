/* Rows that come again, and rows that are near copies of the row before.
 *
 * Fair rows repeat too, once they cover much of what there is. The share of rows that came more
 * than once is the Good-Turing estimate of how much that would be, and the solver's rows would then
 * be among the watched ones about as often. If they nearly all are new, the sample has kept to a
 * corner. The solver keeps the choices of a repeated row, since a choice may leave no room and
 * still deserves its share.
 */
#include "query/watch/review.h"

#include "terms/bitvectors.h"

#define FAIR_REPEATS 0.1
#define FAIR_REPEATS_OF_DATA 0.95 /* since a datatype's shapes are choices that are not seen */
#define EXPECTED_HITS 12.0        /* among the solver's rows, if the sample is fair */
#define FEW_HITS 0.25             /* of those expected */

#define NEAR_COPY 0.75 /* the share of its values that a near copy keeps */
#define FAIR_NEAR_COPIES 0.1

enum {
    WITNESSES = 4,
    LEAST_TRIALS = 16,
    AIMS = 1000,      /* points between two numbers */
    FEW_CHOICES = 12, /* narrow columns, which are then all kept */
};

/* ---- Repeats ---- */

typedef struct {
    review_room *room;
    uint64_t *hashes; /* by row, of its shown slots */
    map first_row;
    index_vec repeats; /* rows that came before */
    uint32_t lone_count;
    rng random;
} row_tally;

static uint64_t hash_row(const review *r, const value *row)
{
    uint64_t hash = 0;
    for (uint32_t i = 0; i < r->problem->slots.count; i++)
        if (r->columns[i].is_shown)
            hash = hash_mix(hash, value_hash(row[i]));
    return hash;
}

static row_tally tally_rows(review_room *m)
{
    const review *r = m->review;
    row_tally t = {m, pool_array(m->pool, uint64_t, r->row_count), .random = rng_seeded(0, 0)};
    bool *has_repeat = pool_array(m->pool, bool, r->row_count);
    for (uint32_t row = 0; row < r->row_count; row++) {
        t.hashes[row] = hash_row(r, r->rows[row]);
        uint32_t first = map_get(&t.first_row, t.hashes[row]);
        if (first == MAP_NONE) {
            map_add(m->pool, &t.first_row, t.hashes[row], row);
            t.lone_count++;
            continue;
        }
        vec_push(m->pool, &t.repeats, row);
        t.lone_count -= !has_repeat[first];
        has_repeat[first] = true;
    }
    return t;
}

static bool agree_in(review *r, uint32_t index, uint32_t row, uint32_t other)
{
    return value_equal(&r->scratch, r->rows[row][index], r->rows[other][index]);
}

static uint32_t count_agreeing(review *r, const index_vec *rows, uint32_t witness, uint32_t index)
{
    uint32_t count = 0;
    vec_each (row, rows)
        count += agree_in(r, index, *row, witness);
    return count;
}

static void keep_agreeing(review *r, index_vec *rows, uint32_t witness, uint32_t index)
{
    uint32_t kept = 0;
    vec_each (row, rows)
        if (agree_in(r, index, *row, witness))
            rows->items[kept++] = *row;
    rows->count = kept;
}

/* To keep all of many choices would leave nothing to vary. Those that matter are the ones that set
 * the witness apart from the other rows, and the most telling is taken first. */
static void hold_telling_choices(row_tally *t, uint32_t witness, const index_vec *choices)
{
    review_room *m = t->room;
    review *r = m->review;
    index_vec others = {0};
    for (uint32_t row = 0; row < r->row_count; row++)
        if (t->hashes[row] != t->hashes[witness])
            vec_push(m->pool, &others, row);
    for (;;) {
        uint32_t best = NO_SLOT, fewest = others.count;
        vec_each (index, choices) {
            uint32_t count = count_agreeing(r, &others, witness, *index);
            if (count < fewest) {
                fewest = count;
                best = *index;
            }
        }
        if (best == NO_SLOT)
            return;
        keep_agreeing(r, &others, witness, best);
        solver_assert(m->solver, room_equals(m, best, r->rows[witness][best]));
    }
}

static void hold_choices(row_tally *t, uint32_t witness)
{
    review_room *m = t->room;
    const review *r = m->review;
    index_vec choices = {0};
    vec_each (index, &m->slots)
        if (r->columns[*index].is_narrow)
            vec_push(m->pool, &choices, *index);
    vec_each (index, &choices)
        if (choices.count <= FEW_CHOICES || r->problem->slots.items[*index].kind == SLOT_LENGTH ||
            r->problem->slots.items[*index].kind == SLOT_PRESENCE)
            solver_assert(m->solver, room_equals(m, *index, r->rows[witness][*index]));
    if (choices.count > FEW_CHOICES)
        hold_telling_choices(t, witness, &choices);
}

/* Rules out the solver's row, and says whether it is among the watched ones. */
static bool take_solver_row(row_tally *t, value *row, term_vec *equations)
{
    review_room *m = t->room;
    const review *r = m->review;
    equations->count = 0;
    vec_each (index, &m->slots) {
        if (!r->columns[*index].is_shown)
            continue;
        row[*index] = model_eval(solver_model(m->solver), column_variable(r, *index));
        vec_push(m->pool, equations, room_equals(m, *index, row[*index]));
    }
    term same = term_all(r->terms, equations->items, equations->count);
    solver_assert(m->solver, term_not(r->terms, same));
    return map_get(&t->first_row, hash_row(r, row)) != MAP_NONE;
}

/* The solver is as fond of edges as a dull sample may be, so it is pointed between two rows. */
static void aim_between_rows(row_tally *t, uint32_t witness)
{
    review_room *m = t->room;
    review *r = m->review;
    arena *a = &r->scratch;
    const value *other = r->rows[rng_below(&t->random, r->row_count)];
    vec_each (index, &m->slots) {
        term variable = column_variable(r, *index);
        bool is_whole =
            sort_of(r->terms, variable) == SORT_INT || term_width(r->terms, variable) > 0;
        if (r->columns[*index].is_narrow || !is_whole)
            continue;
        num from = r->rows[witness][*index].number, to = other[*index].number;
        num share = num_fraction(a, (int64_t)rng_below(&t->random, AIMS), AIMS);
        num aim = num_floor(
            a, num_add(a, num_mul(a, from, share), num_mul(a, to, num_sub(a, NUM_ONE, share))));
        solver_prefer(m->solver, room_equals(m, *index, value_number(aim)));
        if (rng_flip(&t->random))
            return;
    }
}

static bool has_unseen_room(row_tally *t, uint32_t witness, bool aims)
{
    review_room *m = t->room;
    const review *r = m->review;
    double coverage = 1 - (double)t->lone_count / r->row_count;
    uint32_t trials = (uint32_t)(EXPECTED_HITS / coverage), hits = 0;
    if (trials < LEAST_TRIALS)
        trials = LEAST_TRIALS;
    double most_hits = FEW_HITS * coverage * trials;
    value *row = pool_array(m->pool, value, m->slots.count + 1);
    term_vec equations = {0};
    solver_randomize(room_push(m), &t->random);
    room_hold_branches(m, witness);
    hold_choices(t, witness);
    for (; trials > 0 && hits < most_hits; trials--) {
        if (aims)
            aim_between_rows(t, witness);
        if (room_check(m, NULL, 0) != ANSWER_SAT)
            break;
        hits += take_solver_row(t, row, &equations);
    }
    room_pop(m);
    return trials == 0 && hits < most_hits;
}

/* Elements of declared sorts and functions have many forms that mean the same. */
static double fair_repeats(const review *r)
{
    double fair = FAIR_REPEATS;
    for (uint32_t i = 0; i < r->problem->slots.count; i++) {
        sort_kind kind = kind_of_sort(r->terms, sort_of(r->terms, column_variable(r, i)));
        if (kind == SORT_KIND_ARRAY && !r->columns[i].is_shown)
            continue;
        if (kind > SORT_KIND_STRING && kind != SORT_KIND_DATATYPE && kind != SORT_KIND_BITS)
            return 1;
        if (r->columns[i].is_opaque)
            fair = FAIR_REPEATS_OF_DATA;
    }
    return fair;
}

void find_repeated_rows(review_room *m)
{
    review *r = m->review;
    row_tally t = tally_rows(m);
    if (t.repeats.count <= fair_repeats(r) * r->row_count)
        return;
    for (uint32_t i = 0; i < WITNESSES; i++) {
        uint32_t witness = t.repeats.items[(2 * i + 1) * t.repeats.count / (2 * WITNESSES)];
        if (!has_unseen_room(&t, witness, false) && !has_unseen_room(&t, witness, true))
            return;
    }
    if (review_may_warn(r))
        text_format(r->out,
                    "the rows are dull: only %u of %u differ, though the rules leave room for "
                    "many more\n",
                    r->row_count - t.repeats.count, r->row_count);
}

/* ---- Near copies ---- */

static uint32_t count_near_copies(review *r, const index_vec *slots, uint32_t distance)
{
    uint32_t copies = 0;
    for (uint32_t row = 0; row < r->row_count; row++) {
        uint32_t other = (row + distance) % r->row_count, used = 0, same = 0;
        vec_each (index, slots) {
            const bool *in_use = r->columns[*index].in_use;
            used += in_use[row] || in_use[other];
            same += in_use[row] && in_use[other] && agree_in(r, *index, row, other);
        }
        copies += used > 0 && same >= NEAR_COPY * used;
    }
    return copies;
}

/* Rows that lie far apart show how alike the rules make any two, so this needs no solver. Given
 * values may be sorted, though, and then make neighbours alike. */
void find_near_copies(review_room *m)
{
    enum { NAMES_SHOWN = 4 };
    review *r = m->review;
    index_vec varying = {0};
    vec_each (index, &m->slots)
        if (r->columns[*index].is_shown && r->columns[*index].distinct > 1)
            vec_push(m->pool, &varying, *index);
    if (varying.count == 0 || r->given)
        return;
    uint32_t copies = count_near_copies(r, &varying, 1);
    double excess = copies - FAIR_NEAR_COPIES * r->row_count;
    if (excess <= 0 || excess <= 2.0 * count_near_copies(r, &varying, r->row_count / 2) ||
        !review_may_warn(r))
        return;
    for (uint32_t i = 0; i < NAMES_SHOWN && i < varying.count; i++)
        text_format(r->out, "%s%s", i > 0 ? ", " : "",
                    r->problem->slots.items[varying.items[i]].name);
    if (varying.count > NAMES_SHOWN)
        text_format(r->out, " and %u more", varying.count - NAMES_SHOWN);
    text_format(r->out, " %s dull: %u of %u rows repeat the row before there, or nearly so\n",
                varying.count == 1 ? "is" : "are", copies, r->row_count);
}
