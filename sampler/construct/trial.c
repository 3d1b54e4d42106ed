/* Finds out whether construction suits a part, by making a few rows. */
#include "sampler/construct/construction.h"

enum {
    TRIAL_ROWS = 5,
    TRIAL_WORK = 400000,      /* before the solver is asked whether there is a row at all, */
    TRIAL_WORK_PER_WIRE = 60, /* besides this */
    LONGER_TRIAL = 12,        /* times as much, if there may be one */
    CHEAP_WORK = 3000,        /* for a row; if it takes no more, no other way is considered */
    DEAR_WORK = 150000,       /* if it takes more, any walk is better */
    FEW_ENDLESS = 3,          /* inputs without bounds */
    FEW_VARIABLES = 64,
};

/* Makes a few rows with ever longer searches, and sets the anchor and the usual work. */
static bool pass_trial(construction *c, uint64_t most)
{
    sls *s = c->search;
    arena kept = arena_in(s->pool);
    uint64_t start = s->work, work = LEAST_PATIENCE + 16 * s->graph->size;
    uint32_t rows = 0;
    while (rows < TRIAL_ROWS && s->work - start < (rows > 0 ? TRIAL_WORK : most)) {
        if (!construct_row(c, NULL, work))
            work += work / 2;
        else if (rows++ == 0)
            sls_save_inputs(s, &kept, c->anchor);
    }
    c->usual_work = (s->work - start) / (rows + !rows);
    return rows > 0;
}

/* While rows are dear, each other way to search gets a trial too, and the cheapest is kept. */
static bool pass_some_trial(construction *c, uint64_t most)
{
    enum { SWEEPS = 1, FIXES_LENGTH = 2 };
    uint32_t ways = c->fixed_lengths ? 4 : 2, best = 0;
    uint64_t least = UINT64_MAX;
    for (uint32_t way = 0; way < ways && least >= CHEAP_WORK; way++) {
        c->sweeps = way & SWEEPS;
        c->fixes_length = way & FIXES_LENGTH;
        if (pass_trial(c, least < UINT64_MAX ? ROW_ATTEMPTS * least : most) &&
            c->usual_work < least) {
            least = c->usual_work;
            best = way;
        }
    }
    c->sweeps = best & SWEEPS;
    c->fixes_length = best & FIXES_LENGTH;
    c->usual_work = least;
    return least < UINT64_MAX;
}

/* Whether a walk that stays inside the solutions is an alternative. Linear constraints on many
 * numbers that have no bounds, or belong to no list, tend to leave a *thin* region that random
 * inputs miss by far. */
static bool can_be_walked(const sls *s, bool *is_thin)
{
    uint32_t endless = 0;
    bool has_shape = false;
    vec_each (n, &s->graph->nodes) {
        if (n->is_string || n->kind > SLS_CHOICE)
            return false;
        if (n->kind == SLS_INPUT) {
            endless += !interval_is_finite(intervals_hull(n->reach));
            has_shape |= s->inputs[n->input].reluctance > 0;
        }
    }
    *is_thin = endless > FEW_ENDLESS || (!has_shape && s->graph->variables.count > FEW_VARIABLES);
    return *is_thin || !has_shape;
}

answer try_out_construction(construction *c, const part *of)
{
    enum { TICKS_PER_WORK = 8 };
    bool is_thin = false, can_walk = can_be_walked(c->search, &is_thin);
    if (is_thin) {
        c->search->quota = quota_of(c->search->pool->env, TICKS_PER_WORK * TRIAL_ROWS * CHEAP_WORK);
        bool is_cheap = pass_trial(c, TRIAL_ROWS * CHEAP_WORK) && c->usual_work < CHEAP_WORK;
        c->search->quota = (work_quota){0};
        return is_cheap ? ANSWER_SAT : ANSWER_UNKNOWN;
    }
    uint64_t most = TRIAL_WORK + TRIAL_WORK_PER_WIRE * c->search->graph->size;
    bool passes = pass_some_trial(c, most);
    if (can_walk && (!passes || c->usual_work > DEAR_WORK))
        return ANSWER_UNKNOWN;
    if (passes)
        return ANSWER_SAT;
    solver *prover = part_solver(c->search->pool, of);
    solver_limit_work(prover, TICKS_PER_WORK * most);
    answer found = solver_check(prover, NULL, 0);
    solver_free(prover);
    if (found == ANSWER_UNSAT)
        return found;
    return pass_some_trial(c, LONGER_TRIAL * most) ? ANSWER_SAT : ANSWER_UNKNOWN;
}
