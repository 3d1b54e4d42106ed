/* Mends a row where the caller judges the rows, and the rules say only part of what is valid. */
#include "query/covering/oracle.h"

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
} row_mender;

/* Keeps the row's levels of these factors as far as they fit, the last ones first. Halving takes
 * few questions where most of them do. */
static void keep_levels(row_mender *m, const uint32_t *factors, uint32_t count)
{
    bool is_known = true;
    for (uint32_t i = 0; i < count; i++) {
        m->fixed[factors[i]] = m->row[factors[i]];
        is_known &= m->valid[factors[i]] == m->row[factors[i]];
    }
    if (is_known || outside_complete(m->oracle, m->fixed, m->valid) == ANSWER_SAT)
        return;
    for (uint32_t i = 0; i < count; i++)
        m->fixed[factors[i]] = NO_LEVEL;
    if (count > 1) {
        keep_levels(m, factors + count / 2, count - count / 2);
        keep_levels(m, factors, count / 2);
    }
}

/* Forbids the fewest of the forced levels that no valid row has. */
static void learn_refusal(row_mender *m, const level_id *forced, uint32_t forced_count)
{
    level_oracle *o = m->oracle;
    level_id needed[MAX_STRENGTH];
    uint32_t count = 0;
    for (uint32_t i = 0; i < forced_count; i++) {
        level_id *level = &m->fixed[o->space->factor_of[forced[i]]];
        *level = NO_LEVEL;
        if (outside_complete(o, m->fixed, NULL) != ANSWER_UNSAT)
            *level = needed[count++] = forced[i];
    }
    nogoods_forbid(&o->nogoods, needed, count);
}

answer outside_mend(level_oracle *o, level_id *row, const level_id *forced, uint32_t forced_count,
                    const uint32_t *worth)
{
    uint32_t width = o->space->factor_count;
    row_mender m = {o, row, o->outside.rows, o->outside.rows + width};
    for (uint32_t f = 0; f < width; f++)
        m.fixed[f] = NO_LEVEL;
    for (uint32_t i = 0; i < forced_count; i++)
        m.fixed[o->space->factor_of[forced[i]]] = forced[i];
    answer found = outside_complete(o, m.fixed, m.valid);
    if (found == ANSWER_UNSAT)
        learn_refusal(&m, forced, forced_count);
    if (found != ANSWER_SAT)
        return found;
    o->scratch.count = 0;
    for (uint32_t f = 0; f < width; f++)
        if (m.fixed[f] == NO_LEVEL)
            vec_push(o->pool, &o->scratch, f);
    sort_factors_by_worth(o, &o->scratch, worth);
    keep_levels(&m, o->scratch.items, o->scratch.count);
    memcpy(row, m.valid, width * sizeof *row);
    return ANSWER_SAT;
}

void oracle_ask_outside(level_oracle *o, const covering_request *request,
                        const uint32_t *given_factor)
{
    uint32_t width = o->space->factor_count;
    o->outside = (outside_judge){request->complete, request->user, given_factor,
                                 pool_array(o->pool, uint32_t, width),
                                 pool_array(o->pool, level_id, 2 * (size_t)width)};
    rule_group check = {.is_outside = true};
    for (uint32_t f = 0; f < width; f++) {
        vec_push(o->pool, &check.factors, f);
        vec_push(o->pool, &o->checks_of[f], o->checks.count);
    }
    vec_push(o->pool, &o->checks, check);
}
