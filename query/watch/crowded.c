/* A column is *crowded* if one value is in more than a tenth of the rows. That is no fault where
 *
 *   - the value is tied to a choice, as a fee of 0 may be to a plan or to a branch of a rule;
 *   - the column has few values anyway, or beside those that are given; or
 *   - its neighbours leave it little room, as 50 counts that add up to 100 do.
 *
 * A position of a code counts as a column too, though with its few characters it takes far more to
 * crowd it.
 */
#include "query/watch/review.h"

#include "base/real.h"
#include "terms/slot_text.h"
#include "terms/strings.h"

#define FAIR_SHARE 0.1
#define FAIR_SHARE_OF_CHARACTER 0.5
#define DEVIATIONS 4 /* by which a count must pass the first */

enum {
    WITNESSES = 5,     /* rows with the value, none of which may tie it down */
    POSITION_ROOM = 8, /* characters */
    LONGEST_CODE = 64,
    FAIR_ROOM = 12, /* values, among which each could keep below the fair share */
};

static bool is_crowded(const watched_column *c, double deviations)
{
    double fair = FAIR_SHARE * c->uses;
    return c->is_shown && !c->is_narrow && !c->is_opaque && c->uses >= LEAST_USES &&
           c->top_count > fair + deviations * real_sqrt(fair * (1 - FAIR_SHARE));
}

/* Whether there are `count` rows in which none of the terms has the same value twice. */
static bool can_vary(review_room *m, const term *terms, uint32_t term_count, uint32_t count)
{
    term_store *ts = m->review->terms;
    solver *s = room_push(m);
    for (; count > 0 && room_check(m, NULL, 0) == ANSWER_SAT; count--) {
        for (uint32_t i = 0; i < term_count; i++) {
            term found =
                value_to_term(ts, sort_of(ts, terms[i]), model_eval(solver_model(s), terms[i]));
            solver_assert(s, term_ne(ts, terms[i], found));
        }
    }
    room_pop(m);
    return count == 0;
}

static bool can_slots_vary(review_room *m, const uint32_t *slots, uint32_t slot_count,
                           uint32_t count)
{
    const review *r = m->review;
    term_vec variables = {0};
    solver *s = room_push(m);
    room_hold_given(m, r->columns[slots[0]].top_row);
    for (uint32_t i = 0; i < slot_count; i++) {
        solver_assert(s, r->problem->slots.items[slots[i]].in_use);
        vec_push(m->pool, &variables, column_variable(r, slots[i]));
    }
    bool can = can_vary(m, variables.items, slot_count, count);
    room_pop(m);
    return can;
}

/* Whether a term has `count` values among the rows that make the same choices as this one. */
static bool is_free_in_row(review_room *m, term t, uint32_t row, uint32_t count)
{
    solver *s = room_push(m);
    room_hold_branches(m, row);
    vec_each (other, &m->slots)
        if (m->review->columns[*other].is_narrow)
            solver_assert(s, room_equals(m, *other, m->review->rows[row][*other]));
    bool is_free = can_vary(m, &t, 1, count);
    room_pop(m);
    return is_free;
}

/* The same for a few of the suspect rows, evenly spaced. */
static bool is_free_in_rows(review_room *m, term t, const index_vec *suspects, uint32_t count)
{
    for (uint32_t i = 0; i < WITNESSES; i++) {
        uint32_t row = suspects->items[(2 * i + 1) * suspects->count / (2 * WITNESSES)];
        if (!is_free_in_row(m, t, row, count))
            return false;
    }
    return true;
}

static bool is_free_of_choices(review_room *m, uint32_t index)
{
    review *r = m->review;
    const watched_column *c = &r->columns[index];
    index_vec suspects = {0};
    for (uint32_t row = 0; row < r->row_count; row++)
        if (c->in_use[row] &&
            value_equal(&r->scratch, r->rows[row][index], r->rows[c->top_row][index]))
            vec_push(m->pool, &suspects, row);
    return is_free_in_rows(m, column_variable(r, index), &suspects, FAIR_ROOM);
}

static bool has_values(review_room *m, uint32_t index, uint32_t count)
{
    const review *r = m->review;
    return (!r->given && r->columns[index].distinct >= count) ||
           can_slots_vary(m, &index, 1, count);
}

/* Whether all the columns that are crowded, or nearly so, could vary at once. */
static bool can_vary_together(review_room *m, uint32_t row)
{
    index_vec crowded = {0};
    vec_each (index, &m->slots) {
        const watched_column *c = &m->review->columns[*index];
        if (is_crowded(c, 0) && c->in_use[row] && has_values(m, *index, FAIR_ROOM))
            vec_push(m->pool, &crowded, *index);
    }
    return crowded.count < 2 || can_slots_vary(m, crowded.items, crowded.count, FAIR_ROOM);
}

static void warn_of_crowding(review *r, uint32_t index)
{
    enum { LONGEST_SHOWN = 40 };
    const watched_column *c = &r->columns[index];
    value top = r->rows[c->top_row][index];
    text words = text_in(r->pool);
    if (top.kind == VALUE_STRING && top.index > LONGEST_SHOWN)
        text_add(&words, "the same");
    else
        write_slot_plain(&words, r->problem, index, top);
    text_format(r->out, "%s is dull: it is %s in %u of %u rows, though the rules leave it room\n",
                r->problem->slots.items[index].name, text_string(&words), c->top_count, c->uses);
}

void find_crowded_columns(review_room *m)
{
    review *r = m->review;
    bool has_common_room = false;
    vec_each (index, &m->slots) {
        if (quota_is_spent(r->env, m->quota))
            return;
        if (!is_crowded(&r->columns[*index], DEVIATIONS) || !is_free_of_choices(m, *index) ||
            !has_values(m, *index, AMPLE_ROOM))
            continue;
        has_common_room = has_common_room || can_vary_together(m, r->columns[*index].top_row);
        if (!has_common_room || !review_may_warn(r))
            return;
        warn_of_crowding(r, *index);
    }
}

/* ---- Positions of codes ---- */

/* A *code* is a string of a pattern that has one length in all rows. 0 for any other column. */
static uint32_t code_length(const review *r, uint32_t index)
{
    const watched_column *c = &r->columns[index];
    if (c->patterns.count == 0 || !c->is_shown || c->is_narrow || c->is_opaque || c->is_key ||
        c->uses < LEAST_USES || is_crowded(c, DEVIATIONS))
        return 0;
    uint32_t length = r->rows[c->top_row][index].index;
    for (uint32_t row = 0; row < r->row_count; row++)
        if (c->in_use[row] && r->rows[row][index].index != length)
            return 0;
    return length <= LONGEST_CODE ? length : 0;
}

/* Lists the rows that have the commonest character, if more than half do (Boyer and Moore's
 * majority vote). */
static void list_majority(review_room *m, uint32_t index, uint32_t position, index_vec *rows)
{
    const review *r = m->review;
    const bool *in_use = r->columns[index].in_use;
    uint32_t leader = 0, lead = 0;
    for (uint32_t row = 0; row < r->row_count; row++) {
        if (!in_use[row])
            continue;
        uint32_t character = r->rows[row][index].chars[position];
        if (lead == 0)
            leader = character;
        lead = character == leader ? lead + 1 : lead - 1;
    }
    rows->count = 0;
    for (uint32_t row = 0; row < r->row_count; row++)
        if (in_use[row] && r->rows[row][index].chars[position] == leader)
            vec_push(m->pool, rows, row);
}

/* Most codes have fixed parts, and this tells them without the solver: the pattern refuses a few
 * other digits and letters in that place of one value. */
static bool is_literal_at(review *r, uint32_t index, uint32_t position)
{
    const watched_column *c = &r->columns[index];
    value code = r->rows[c->top_row][index];
    uint32_t changed[LONGEST_CODE], fitting = 0;
    memcpy(changed, code.chars, code.index * sizeof *changed);
    for (const char *other = "19BZbz"; *other; other++) {
        changed[position] = (uint32_t)*other;
        fitting += changed[position] != code.chars[position] &&
                   regex_matches(&r->scratch, r->terms, c->patterns.items[0],
                                 value_string(changed, code.index));
    }
    return fitting == 0;
}

static bool is_position_free(review_room *m, uint32_t index, uint32_t position,
                             const index_vec *suspects)
{
    term_store *ts = m->review->terms;
    term code = column_variable(m->review, index);
    term length = term_int(ts, code_length(m->review, index));
    term character = term_string_op(ts, STRING_AT, (term[]){code, term_int(ts, position)}, 2);
    solver_assert(room_push(m), term_eq(ts, term_length(ts, code), length));
    bool is_free = is_free_in_rows(m, character, suspects, POSITION_ROOM);
    room_pop(m);
    return is_free;
}

static void find_crowded_position(review_room *m, uint32_t index)
{
    review *r = m->review;
    const watched_column *c = &r->columns[index];
    index_vec suspects = {0};
    for (uint32_t at = 0, length = code_length(r, index); at < length; at++) {
        list_majority(m, index, at, &suspects);
        if (suspects.count <= FAIR_SHARE_OF_CHARACTER * c->uses || is_literal_at(r, index, at) ||
            !is_position_free(m, index, at, &suspects))
            continue;
        text words = text_in(m->pool);
        write_slot_plain(&words, r->problem, index,
                         value_string(r->rows[suspects.items[0]][index].chars + at, 1));
        if (review_may_warn(r))
            text_format(
                r->out,
                "%s[%u] is dull: it is %s in %u of %u rows, though the rules leave it room\n",
                r->problem->slots.items[index].name, at, text_string(&words), suspects.count,
                c->uses);
        return;
    }
}

void find_crowded_positions(review_room *m)
{
    vec_each (index, &m->slots)
        if (!quota_is_spent(m->review->env, m->quota))
            find_crowded_position(m, *index);
}
