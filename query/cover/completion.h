/* Completes a *draft* of a row, in which some slots are fixed and some formulas are wanted.
 *
 * Each group of rules is completed by itself. If all its slots are fixed, the evaluator only
 * confirms it. Otherwise the fixed values are substituted, and a sampler draws the others. Drafts
 * that leave the same formulas share their sampler.
 */
#ifndef SONDE_QUERY_COVER_COMPLETION_H
#define SONDE_QUERY_COVER_COMPLETION_H

#include "query/cover/groups.h"
#include "sampler/sampler.h"

typedef struct {
    sampler *sampler;
    index_vec slots;       /* that it draws */
    const value *slow_row; /* its last draw, if that took much work; or null */
} open_slots;

typedef struct {
    rule_groups *groups;
    sample_request request;
    const bool *is_shown; /* by slot; the others may have dull values */
    bool is_hasty;        /* the solver stands in for new samplers, and slow ones repeat */
    const char *reason;   /* after ANSWER_UNKNOWN */

    /* The draft, and then the row. */
    value *values;
    bool *is_fixed;
    term *wanted; /* by group */

    arena drawn;
    model *row;
    substitution fixing;
    term_vec formulas;
    index_vec open;
    vec(open_slots) samplers;
    map sampler_of; /* by the formula that is left */
    uint64_t sampler_count;
    size_t kept_bytes;
} row_draft;

/* It lives in the pool of the groups. */
row_draft *draft_new(rule_groups *r, sample_request request, const bool *is_shown);

void draft_clear(row_draft *d);

/* The value is not copied. */
static inline void draft_fix(row_draft *d, uint32_t index, value v)
{
    d->values[index] = v;
    d->is_fixed[index] = true;
}

/* The formula reads only slots of that group. */
void draft_want(row_draft *d, uint32_t group_index, term formula);

/* Whether such a formula can hold in the draft, as far as a search of so many ticks tells. */
answer draft_allows(row_draft *d, uint32_t group_index, term formula, uint64_t ticks);

/* These give the open slots values, which last until the draft is cleared. */
answer draft_complete_group(row_draft *d, uint32_t group_index);
answer draft_complete(row_draft *d);

/* The row as a model. It lasts until the next call on the draft. */
model *draft_model(row_draft *d);

#endif
