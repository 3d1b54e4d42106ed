/* Mends a row where the caller judges the rows, and the rules say only part of what is valid. */
#include "query/covering_array/oracle.h"

#include "base/sort.h"

answer outside_complete(level_oracle *o, const level_id *wanted, level_id *row)
{
    const outside_judge *judge = &o->outside;
    const level_space *space = o->space;
    for (uint32_t f = 0; f < space->factor_count; f++)
        judge->levels[judge->given_factor[f]] =
            wanted[f] == NO_LEVEL ? ANY_LEVEL : wanted[f] - space->first[f];
    answer found = judge->complete(judge->user, judge->levels);
    for (uint32_t f = 0; row && found == ANSWER_SAT && f < space->factor_count; f++)
        row[f] = space->first[f] + judge->levels[judge->given_factor[f]];
    return found;
}

typedef struct {
    level_oracle *oracle;
    const level_id *row; /* as it was */
    level_id *fixed;     /* the levels that are kept so far; otherwise NO_LEVEL */
    level_id *valid;     /* a valid row that has them */
    level_id *trial;
    index_vec kept; /* the factors of `fixed`, in the order in which they came */
} row_mender;

/* Whether no valid row has the levels of the core, and those of the first `count` kept factors. */
static bool is_refused(row_mender *m, const level_id *core, uint32_t core_count, uint32_t count)
{
    const level_space *space = m->oracle->space;
    for (uint32_t f = 0; f < space->factor_count; f++)
        m->trial[f] = NO_LEVEL;
    for (uint32_t i = 0; i < core_count; i++)
        m->trial[space->factor_of[core[i]]] = core[i];
    for (uint32_t i = 0; i < count; i++)
        m->trial[m->kept.items[i]] = m->row[m->kept.items[i]];
    return outside_complete(m->oracle, m->trial, NULL) == ANSWER_UNSAT;
}

/* No valid row has the kept levels. This forbids a few of them that suffice, if there are such.
 * Each is the last of the shortest run that is refused together with those found before. */
static void learn_refusal(row_mender *m)
{
    level_id core[MAX_STRENGTH];
    for (uint32_t count = 0, high = m->kept.count; count < MAX_STRENGTH && high > 0;) {
        high--;
        core[count++] = m->row[m->kept.items[high]];
        if (high == 0 || is_refused(m, core, count, 0)) {
            sort_indices(core, count);
            nogoods_forbid(&m->oracle->nogoods, core, count);
            return;
        }
        for (uint32_t low = 1; low < high;) {
            uint32_t middle = low + (high - low) / 2;
            if (is_refused(m, core, count, middle))
                high = middle;
            else
                low = middle + 1;
        }
    }
}

/* Keeps the row's levels of these factors as far as they fit, the last ones first. Halving takes
 * few questions where most of them do. */
static void keep_levels(row_mender *m, const uint32_t *factors, uint32_t count)
{
    bool is_known = true;
    for (uint32_t i = 0; i < count; i++) {
        m->fixed[factors[i]] = m->row[factors[i]];
        is_known &= m->valid[factors[i]] == m->row[factors[i]];
    }
    vec_append(m->oracle->pool, &m->kept, factors, count);
    answer found = is_known ? ANSWER_SAT : outside_complete(m->oracle, m->fixed, m->valid);
    if (found == ANSWER_SAT)
        return;
    if (found == ANSWER_UNSAT && count == 1)
        learn_refusal(m);
    m->kept.count -= count;
    for (uint32_t i = 0; i < count; i++)
        m->fixed[factors[i]] = NO_LEVEL;
    if (count > 1) {
        keep_levels(m, factors + count / 2, count - count / 2);
        keep_levels(m, factors, count / 2);
    }
}

static void keep_other_levels(row_mender *m, const uint32_t *worth)
{
    level_oracle *o = m->oracle;
    o->scratch.count = 0;
    for (uint32_t f = 0; f < o->space->factor_count; f++)
        if (m->fixed[f] == NO_LEVEL)
            vec_push(o->pool, &o->scratch, f);
    sort_factors_by_worth(o, &o->scratch, worth);
    if (o->scratch.count > 0)
        keep_levels(m, o->scratch.items, o->scratch.count);
}

answer outside_mend(level_oracle *o, level_id *row, const level_id *forced, uint32_t forced_count,
                    const uint32_t *worth)
{
    size_t width = o->space->factor_count;
    level_id *room = o->outside.rows;
    row_mender m = {o, row, room, room + width, .trial = room + 2 * width};
    for (uint32_t f = 0; f < width; f++)
        m.fixed[f] = NO_LEVEL;
    for (uint32_t i = 0; i < forced_count; i++) {
        m.fixed[o->space->factor_of[forced[i]]] = forced[i];
        vec_push(o->pool, &m.kept, o->space->factor_of[forced[i]]);
    }
    answer found = outside_complete(o, m.fixed, m.valid);
    if (found == ANSWER_UNSAT)
        learn_refusal(&m);
    if (found == ANSWER_SAT) {
        keep_other_levels(&m, worth);
        memcpy(row, m.valid, width * sizeof *row);
    }
    vec_free(o->pool, &m.kept);
    return found;
}

void oracle_ask_outside(level_oracle *o, const covering_request *request,
                        const uint32_t *given_factor)
{
    uint32_t width = o->space->factor_count;
    o->outside = (outside_judge){request->complete, request->user, given_factor,
                                 pool_array(o->pool, uint32_t, width),
                                 pool_array(o->pool, level_id, 3 * (size_t)width)};
    rule_group check = {.is_outside = true};
    for (uint32_t f = 0; f < width; f++) {
        vec_push(o->pool, &check.factors, f);
        vec_push(o->pool, &o->checks_of[f], o->checks.count);
    }
    vec_push(o->pool, &o->checks, check);
}
