/* Which literal to decide next: VSIDS (Moskewicz and others, 2001) with phase saving.
 *
 * Variables that have been in no conflict stay out of the heap and are taken last, oldest first.
 * In an encoded circuit that means inputs before gates, and the gates follow by propagation.
 */
#include "sat/internal.h"

static const double MAX_ACTIVITY = 1e100;

static void rescale_activities(sat *s)
{
    vec_each (activity, &s->activity)
        *activity /= MAX_ACTIVITY;
    heap_scale(&s->order, 1 / MAX_ACTIVITY);
    s->bump /= MAX_ACTIVITY;
}

static void set_activity(sat *s, bool_var v, double activity)
{
    s->activity.items[v] = activity;
    s->variables.items[v].active = true;
    if (heap_has(&s->order, v) || sat_truth(s, literal_of(v)) == TRUTH_UNKNOWN)
        heap_set(s->pool, &s->order, v, activity);
}

void bump_variable(sat *s, bool_var v)
{
    set_activity(s, v, s->activity.items[v] + s->bump);
}

/* A search that roams forgets twice as fast. */
void decay_activities(sat *s)
{
    double growth = 1000.0 / s->env->options.sat_decay;
    s->bump *= may_roam(s) ? growth * growth : growth;
    if (s->bump > MAX_ACTIVITY)
        rescale_activities(s);
}

void sat_prioritize(sat *s, bool_var v)
{
    double top = heap_is_empty(&s->order) ? 0 : s->activity.items[heap_top(&s->order)];
    if (top >= s->activity.items[v])
        set_activity(s, v, top + s->bump);
}

void sat_set_phase(sat *s, literal l)
{
    sat_variable_of(s, l)->phase = is_negated(l);
    sat_variable_of(s, l)->model_phase = is_negated(l);
    sat_variable_of(s, l)->insisted = true;
}

void save_model_phases(sat *s)
{
    uint32_t first = s->head.level > 0 ? s->level_starts.items[0] : s->trail.count;
    for (uint32_t i = first; i < s->trail.count; i++)
        sat_variable_of(s, s->trail.items[i])->model_phase = is_negated(s->trail.items[i]);
}

void sat_shuffle(sat *s, rng *random)
{
    backtrack(s, 0);
    for (bool_var v = 1; v < s->variables.count; v++) {
        sat_set_phase(s, negate_if(literal_of(v), rng_flip(random)));
        set_activity(s, v, s->bump * rng_unit(random));
    }
    s->env->budget.work += 4 * (uint64_t)s->variables.count;
}

static bool is_assigned(const sat *s, bool_var v)
{
    return sat_truth(s, literal_of(v)) != TRUTH_UNKNOWN;
}

/* 0, which is never unassigned, if there is none. */
static bool_var next_variable(sat *s)
{
    for (; !heap_is_empty(&s->order); heap_pop(&s->order)) {
        s->env->budget.work += 4;
        if (!is_assigned(s, heap_top(&s->order)))
            return heap_top(&s->order);
    }
    for (; s->first_idle < s->variables.count; s->first_idle++)
        if (!is_assigned(s, s->first_idle))
            return s->first_idle;
    return 0;
}

/* The last phase finds a model sooner. But it also brings back every atom that happened to be true,
 * and with it work for the theories, so the turns that aim at a refutation return to the last
 * model. */
static bool saved_phase(const sat *s, const sat_variable *v)
{
    if (!s->env->options.sat_phase_saving)
        return true;
    return may_roam(s) && !s->restart.by_luby ? v->model_phase : v->phase;
}

static literal decision_of_theories(const sat *s)
{
    literal chosen = NO_LITERAL;
    for (uint32_t i = 0; i < s->theory_count && !literal_exists(chosen); i++)
        if (s->theories[i].methods->decide)
            chosen = s->theories[i].methods->decide(s->theories[i].self);
    return chosen;
}

literal pick_decision(sat *s)
{
    if (s->trail.count == s->variables.count)
        return NO_LITERAL;
    literal chosen = decision_of_theories(s);
    if (literal_exists(chosen))
        return chosen;
    bool_var id = next_variable(s);
    sat_variable *v = &s->variables.items[id];
    if (v->insisted) {
        v->insisted = false;
        return negate_if(literal_of(id), v->phase);
    }
    literal saved = negate_if(literal_of(id), saved_phase(s, v));
    const theory *t = v->owner == NO_OWNER ? NULL : &s->theories[v->owner];
    return t && t->methods->choose_phase ? t->methods->choose_phase(t->self, saved, v->atom)
                                         : saved;
}

/* The decisions that a restart would make again (van der Tak, Ramos and Heule, 2011). */
uint32_t reusable_level(sat *s, uint32_t floor)
{
    double next = s->activity.items[next_variable(s)];
    uint32_t level = floor;
    while (level < s->head.level &&
           s->activity.items[var_of(s->trail.items[s->level_starts.items[level]])] > next)
        level++;
    return level;
}
