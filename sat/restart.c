/* When to restart. Restarting as soon as glue rises (Biere and Fröhlich, 2015) suits refutations,
 * and the long runs of Luby's sequence suit the search for a model, so the two take turns
 * (Oh, 2015).
 */
#include "sat/internal.h"

enum { RESTART_NEVER, RESTART_BY_GLUE, RESTART_BY_LUBY, RESTART_IN_TURNS };
enum { FAST_WINDOW = 32, SLOW_WINDOW = 4096 }; /* conflicts in the recent and the usual glue */

void reset_restarts(sat *s)
{
    restart_state *r = &s->restart;
    r->by_luby = s->env->options.sat_restarts == RESTART_BY_LUBY;
    r->began = r->last = s->conflicts;
    r->turns = r->value_conflicts = 0;
    r->turn_ends = s->conflicts + (uint64_t)s->env->options.sat_turn;
    r->luby_count = r->luby_term = 1;
}

/* A plain mean until the window has filled. */
static void update_average(double *average, double sample, uint64_t samples, uint64_t window)
{
    *average += (sample - *average) / (double)(samples < window ? samples : window);
}

void note_glue(sat *s, uint32_t glue)
{
    update_average(&s->restart.fast_glue, glue, s->conflicts, FAST_WINDOW);
    update_average(&s->restart.slow_glue, glue, s->conflicts, SLOW_WINDOW);
}

/* Knuth's "reluctant doubling". */
static void advance_luby(restart_state *r)
{
    if ((r->luby_count & -r->luby_count) == r->luby_term) {
        r->luby_count++;
        r->luby_term = 1;
    } else {
        r->luby_term *= 2;
    }
}

static void change_turns(sat *s)
{
    restart_state *r = &s->restart;
    r->by_luby = !r->by_luby;
    uint64_t round = ++r->turns / 2 + 1;
    r->turn_ends = s->conflicts + (uint64_t)s->env->options.sat_turn * round * round;
}

bool restart_is_due(sat *s)
{
    const options *o = &s->env->options;
    restart_state *r = &s->restart;
    uint64_t since = s->conflicts - r->last;
    if (o->sat_restarts == RESTART_NEVER)
        return false;
    if (o->sat_restarts == RESTART_IN_TURNS && s->conflicts >= r->turn_ends) {
        change_turns(s);
    } else if (r->by_luby) {
        if (since < r->luby_term * (uint64_t)o->sat_luby_unit)
            return false;
        advance_luby(r);
    } else if (since < (uint64_t)o->sat_restart_gap ||
               100 * r->fast_glue <= o->sat_restart_margin * r->slow_glue) {
        return false;
    }
    r->last = s->conflicts;
    return true;
}
