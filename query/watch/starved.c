/* Each possible case of a choice is *due* a quarter of an equal share of the rows, and is *starved*
 * if it gets clearly less. That is no fault where the cases compete, as 20 flags do of which one is
 * set, or where a target frequency or the even mode sets the shares.
 *
 * So the watch speaks only if it can mend the sample: keep half of it, and replace the other half
 * by copies of a few rows that make up what each case then lacks. Where values are given, that must
 * work beside those of each of several rows.
 */
#include "query/watch/review.h"

#include "analysis/typical.h"
#include "base/real.h"
#include "terms/slot_text.h"

#define DUE_OF_EQUAL_SHARE 0.25
#define DEVIATIONS 2 /* by which a count must fall short of what is due */

enum { WITNESSES = 8 };

typedef struct {
    uint32_t slot;
    term formula;
    double rows; /* that it lacks */
} case_demand;

typedef vec(case_demand) demand_vec;

static bool is_judged(const watched_column *c)
{
    return c->is_shown && !c->is_typical && c->uses >= LEAST_USES;
}

static term case_in_use(const review *r, uint32_t index, const column_case *c)
{
    return term_and(r->terms, r->problem->slots.items[index].in_use, c->formula);
}

/* Finds the cases that are possible though no row has them. False if that is not settled. */
static bool find_unseen_cases(review_room *m)
{
    review *r = m->review;
    term_vec unseen = {0};
    for (;; unseen.count = 0) {
        vec_each (index, &m->slots)
            vec_each (c, &r->columns[*index].cases)
                if (is_judged(&r->columns[*index]) && !c->is_possible)
                    vec_push(m->pool, &unseen, case_in_use(r, *index, c));
        if (unseen.count == 0)
            return true;
        term any = term_any(r->terms, unseen.items, unseen.count);
        answer found = room_check(m, &any, 1);
        if (found != ANSWER_SAT)
            return found == ANSWER_UNSAT;
        vec_each (index, &m->slots)
            vec_each (c, &r->columns[*index].cases)
                c->is_possible |= model_holds(solver_model(m->solver), case_in_use(r, *index, c));
    }
}

static double rows_due(const watched_column *column)
{
    uint32_t possible = 0;
    vec_each (c, &column->cases)
        possible += c->is_possible;
    return possible < 2 ? 0 : DUE_OF_EQUAL_SHARE * column->uses / possible;
}

/* The rarest of those that are starved, or null. */
static const column_case *starved_case(const watched_column *column)
{
    double due = rows_due(column);
    const column_case *rarest = NULL;
    vec_each (c, &column->cases)
        if (c->is_possible && c->count + DEVIATIONS * real_sqrt(due) < due &&
            (!rarest || c->count < rarest->count))
            rarest = c;
    return is_judged(column) ? rarest : NULL;
}

static demand_vec list_demands(review_room *m)
{
    const review *r = m->review;
    demand_vec demands = {0};
    vec_each (index, &m->slots) {
        const watched_column *column = &r->columns[*index];
        double due = is_judged(column) ? rows_due(column) : 0;
        vec_each (c, &column->cases)
            if (c->is_possible && c->count / 2.0 < due)
                vec_push(m->pool, &demands,
                         (case_demand){*index, case_in_use(r, *index, c), due - c->count / 2.0});
    }
    return demands;
}

/* Finds a row that meets the first demand of as many columns as fit. */
static bool pack_row(review_room *m, const demand_vec *demands, term_vec *assumed)
{
    assumed->count = 0;
    for (uint32_t i = 0; i < demands->count; i++)
        if (i == 0 || demands->items[i].slot != demands->items[i - 1].slot)
            vec_push(m->pool, assumed, demands->items[i].formula);
    for (;;) {
        answer found = room_check(m, assumed->items, assumed->count);
        if (found != ANSWER_UNSAT || solver_core(m->solver)->count < 2)
            return found == ANSWER_SAT;
        term dropped = vec_last(solver_core(m->solver));
        uint32_t kept = 0;
        vec_each (formula, assumed)
            if (*formula != dropped)
                assumed->items[kept++] = *formula;
        assumed->count = kept;
    }
}

static bool can_be_mended(review_room *m)
{
    demand_vec demands = list_demands(m);
    term_vec assumed = {0};
    double rows_left = m->review->row_count / 2.0;
    while (demands.count > 0 && rows_left >= 0) {
        if (!pack_row(m, &demands, &assumed))
            return false;
        double copies = 0;
        uint32_t kept = 0;
        vec_each (d, &demands) {
            if (!model_holds(solver_model(m->solver), d->formula))
                demands.items[kept++] = *d;
            else if (d->rows > copies)
                copies = d->rows;
        }
        demands.count = kept;
        rows_left -= copies;
    }
    return rows_left >= 0;
}

/* Whether the test passes beside the given values of `count` rows, evenly spaced. */
static bool holds_beside_given(review_room *m, bool (*test)(review_room *), uint32_t count)
{
    if (!m->review->given)
        return test(m);
    bool holds = true;
    for (uint32_t i = 0; i < count && holds; i++) {
        room_push(m);
        room_hold_given(m, i * (m->review->row_count - 1) / (WITNESSES - 1));
        holds = test(m);
        room_pop(m);
    }
    return holds;
}

static void warn_of_starving(review *r, uint32_t index, const column_case *c)
{
    const watched_column *column = &r->columns[index];
    bool is_absent = c->count == 0;
    text_format(r->out, "%s is dull: it ", r->problem->slots.items[index].name);
    if (c->branch != NO_TERM) {
        text_format(r->out, "%stakes branch %td of its pattern", is_absent ? "never " : "",
                    c - column->cases.items + 1);
    } else {
        text_add(r->out, is_absent ? "is never " : "is ");
        write_slot_plain(r->out, r->problem, index, value_of_constant(r->terms, c->constant));
    }
    if (is_absent)
        text_format(r->out, " in %u rows, though the rules allow it\n", column->uses);
    else
        text_format(r->out, " in %u of %u rows, though the rules allow more\n", c->count,
                    column->uses);
}

/* A type's target sets the shares of its own columns, but should not starve the others. */
static void mark_typical_columns(review_room *m, const target_frequency *target)
{
    review *r = m->review;
    term_vec traits = {0};
    append_traits(&(conjunct_splitter){m->pool, r->terms, .keeps_negations = true}, target,
                  &traits);
    walker walk = walker_in(m->pool, r->terms);
    vec_each (trait, &traits) {
        walker_add(&walk, *trait);
        while (walker_next(&walk) != NO_TERM)
            continue;
    }
    vec_each (index, &m->slots)
        r->columns[*index].is_typical |= term_map_has(&walk.seen, column_variable(r, *index));
}

void find_starved_cases(review_room *m)
{
    review *r = m->review;
    if (r->request->mode != SAMPLE_SPREAD)
        return;
    vec_each (target, &r->problem->target_frequencies) {
        if (components_group_of(&r->groups, target->formula) != m->group)
            continue;
        if (!target->is_declared)
            return;
        mark_typical_columns(m, target);
    }
    if (!holds_beside_given(m, find_unseen_cases, 1))
        return;
    bool is_any_starved = false;
    vec_each (index, &m->slots)
        is_any_starved |= starved_case(&r->columns[*index]) != NULL;
    if (!is_any_starved || !holds_beside_given(m, can_be_mended, WITNESSES))
        return;
    vec_each (index, &m->slots) {
        const column_case *c = starved_case(&r->columns[*index]);
        if (c && review_may_warn(r))
            warn_of_starving(r, *index, c);
    }
}
