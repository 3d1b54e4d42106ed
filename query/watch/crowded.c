/* A column is *crowded* if one value is in more than a tenth of the rows. That is no fault where
 *
 *   - the value is tied to a choice, as a fee of 0 may be to a plan or to a branch of a rule;
 *   - the column has few values anyway; or
 *   - its neighbours leave it little room, as 50 counts that add up to 100 do.
 */
#include "query/watch/review.h"

#include "base/real.h"
#include "terms/slot_text.h"

#define FAIR_SHARE 0.1
#define DEVIATIONS 4 /* by which a count must pass that share */

enum {
    WITNESSES = 5,  /* rows with the value, none of which may tie it down */
    FAIR_ROOM = 12, /* values, among which each could keep below the fair share */
};

static bool is_crowded(const watched_column *c, double deviations)
{
    double fair = FAIR_SHARE * c->uses;
    return c->is_shown && !c->is_narrow && !c->is_opaque && c->uses >= LEAST_USES &&
           c->top_count > fair + deviations * real_sqrt(fair * (1 - FAIR_SHARE));
}

/* Whether there are `count` rows in which none of these slots has the same value twice. */
static bool can_vary(review_room *m, const uint32_t *slots, uint32_t slot_count, uint32_t count)
{
    const review *r = m->review;
    solver *s = room_push(m);
    for (uint32_t i = 0; i < slot_count; i++)
        solver_assert(s, r->problem->slots.items[slots[i]].in_use);
    for (; count > 0 && room_check(m, NULL, 0) == ANSWER_SAT; count--) {
        for (uint32_t i = 0; i < slot_count; i++) {
            value found = model_eval(solver_model(s), column_variable(r, slots[i]));
            solver_assert(s, term_not(r->terms, room_equals(m, slots[i], found)));
        }
    }
    room_pop(m);
    return count == 0;
}

static bool is_free_in_row(review_room *m, uint32_t index, const value *row)
{
    solver *s = room_push(m);
    room_hold_branches(m, row);
    vec_each (other, &m->slots)
        if (m->review->columns[*other].is_narrow)
            solver_assert(s, room_equals(m, *other, row[*other]));
    bool is_free = can_vary(m, &index, 1, FAIR_ROOM);
    room_pop(m);
    return is_free;
}

static bool is_free_of_choices(review_room *m, uint32_t index)
{
    review *r = m->review;
    const watched_column *c = &r->columns[index];
    value top = r->rows[c->top_row][index];
    for (uint32_t row = 0, seen = 0; row < r->row_count; row++) {
        if (!c->in_use[row] || !value_equal(&r->scratch, r->rows[row][index], top))
            continue;
        bool is_witness = seen++ % ((c->top_count + WITNESSES - 1) / WITNESSES) == 0;
        if (is_witness && !is_free_in_row(m, index, r->rows[row]))
            return false;
    }
    return true;
}

static bool has_values(review_room *m, uint32_t index, uint32_t count)
{
    return m->review->columns[index].distinct >= count || can_vary(m, &index, 1, count);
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
    return crowded.count < 2 || can_vary(m, crowded.items, crowded.count, FAIR_ROOM);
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
