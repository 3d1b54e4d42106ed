/* Covers goals by concrete walks. They prove nothing, but a step costs the same whatever the types
 * are, while a region of strings or maps can take the solver long. */
#include "mbt/machines/generator.h"

/* A test ends after so many detours in a row have met no goal. Every fourth is twice as long. */
enum { MAX_DETOURS = 24, DETOURS_OF_A_LENGTH = 4, IDLE_TESTS = 3, WORK_FOR_A_GOAL = 1000000 };

bool wander_by_way(generator *g, const way *w)
{
    course *c = g->course;
    const move *m = w->action.move == NO_INDEX ? NULL : &g->sys->moves.items[w->action.move];
    for (uint32_t i = 0; m && i < m->part_count; i++) {
        const transition *part = move_part(g->sys, m, i);
        if (state_location(g->sys, course_state(c), part->machine) != part->source)
            return false;
    }
    return c->length + action_is_step(w->action) <= g->request->depth &&
           course_take(c, w->action, NULL);
}

static bool wander_to_goal(generator *g, bool may_refuse)
{
    for (uint32_t i = 0; i < g->sys->machines.count; i++) {
        uint32_t at = state_location(g->sys, course_state(g->course), i);
        vec_each (index, &g->goals->ways_at[at]) {
            const way *w = &g->goals->ways.items[*index];
            if (g->wanted[w->goal] && (may_refuse || w->action.refused == NO_INDEX) &&
                wander_by_way(g, w)) {
                g->wanted[w->goal] = false;
                return true;
            }
        }
    }
    return false;
}

static bool take_detour(generator *g, uint32_t steps, bool may_refuse)
{
    course *c = g->course;
    uint32_t start = c->path.count;
    for (uint32_t i = 0; !wander_to_goal(g, may_refuse); i++) {
        if (i == steps || c->length >= g->request->depth || !course_wander(c)) {
            course_cut(c, start);
            return false;
        }
    }
    return true;
}

static bool wander_once(generator *g, work_quota quota)
{
    course *c = g->course;
    course_start(c);
    for (uint32_t misses = 0; misses < MAX_DETOURS && !quota_is_spent(g->env, quota);) {
        c->taste = misses % 2 ? rng_bits(&g->random) : 0;
        bool gains = take_detour(g, 1U << misses / DETOURS_OF_A_LENGTH, misses > MAX_DETOURS / 2);
        misses = gains ? 0 : misses + 1;
        if (gains && vec_last(&c->path).refused != NO_INDEX)
            break;
    }
    if (c->path.count == 0)
        return false;
    course_drain(c, g->request->depth);
    return draft_adopt(g);
}

void wander_for_goals(generator *g)
{
    uint32_t open = 0;
    g->has_wandered = true;
    for (uint32_t i = 0; i < g->goals->goals.count; i++) {
        g->wanted[i] = g->goals->goals.items[i].status == GOAL_OPEN;
        open += g->wanted[i];
    }
    work_quota quota = quota_of(g->env, (uint64_t)WORK_FOR_A_GOAL * (open < 50 ? open : 50));
    for (uint32_t idle = 0; open > 0 && idle < IDLE_TESTS && !quota_is_spent(g->env, quota);)
        idle = wander_once(g, quota) ? 0 : idle + 1;
}

/* ---- Walks for variety. A test that ends at its goal seldom shows what the last steps did. ----
 */

enum { STEPS_FOR_A_TRANSITION = 30, MAX_VARIED_STEPS = 2000 };

enum { VARIETY_SHARE = 10 /* ticks for each of the option `search-visits` */ };

/* Notes each three moves in a row that the course has. Returns whether some were new. */
static bool note_triples(generator *g, map *seen)
{
    uint32_t known = seen->count, last = NO_INDEX, before_last = NO_INDEX;
    vec_each (a, &g->course->path) {
        map_put(g->pool, seen, hash_mix(map_pair(before_last, last), a->move), 0);
        before_last = last;
        last = a->move;
    }
    return seen->count > known;
}

/* Leaves room within the depth for the outputs that are due at the end. */
static void take_varied_walk(generator *g, work_quota quota)
{
    course *c = g->course;
    uint32_t longest = (uint32_t)g->env->options.walk_length;
    uint32_t depth = g->request->depth < longest ? g->request->depth : longest;
    course_start(c);
    c->taste = rng_bits(&g->random);
    while (c->length < depth - depth / 5 && !quota_is_spent(g->env, quota) && course_wander(c))
        continue;
    course_drain(c, depth);
    while (c->path.count > 0 &&
           move_is_hidden(g->sys, &g->sys->moves.items[vec_last(&c->path).move]))
        course_cut(c, c->path.count - 1);
}

void wander_for_variety(generator *g)
{
    uint64_t wanted = (uint64_t)STEPS_FOR_A_TRANSITION * g->sys->transitions.count, steps = 0;
    wanted = wanted < MAX_VARIED_STEPS ? wanted : MAX_VARIED_STEPS;
    work_quota quota = quota_of(g->env, VARIETY_SHARE * (uint64_t)g->env->options.search_visits);
    map seen = {0};
    for (uint32_t idle = 0;
         idle < IDLE_TESTS && steps < wanted && !quota_is_spent(g->env, quota);) {
        take_varied_walk(g, quota);
        bool is_kept = note_triples(g, &seen) && draft_keep_course(g);
        steps += is_kept ? g->course->length : 0;
        idle = is_kept ? 0 : idle + 1;
    }
    map_free(g->pool, &seen);
}
