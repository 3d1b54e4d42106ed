/* Visits each independent group, packs its goals into rows, and joins the rows of all groups. */
#include "query/boundary/goals.h"

#include "analysis/typical.h"

enum { MIN_GOALS_PER_DIVE = 16 };

/* Each two strings that a check finds equal, as all unused ones are, leave the difference of their
 * lengths in the solver's tableau. With so many strings, each search and each row gets a scope. */
enum { MANY_STRINGS = 32 };

enum { LONE_CHECK_PARTS = 8 }; /* a goal alone is checked with one part in so many of a budget */

static bool brings_a_pattern(boundary_goal_kind kind)
{
    return kind == EDGE_OF_PATTERN || kind == EDGE_BEYOND_ASCII;
}

void planner_add(planner *pl, boundary_goal e)
{
    /* A date can be both the end of a month and of a year. Goals that cannot be met all have the
     * formula `false`, and each is reported. */
    bool may_repeat =
        e.formula == FALSE_TERM || (e.kind >= EDGE_MONTH_START && e.kind <= EDGE_YEAR_END);
    if (!may_repeat && e.kind != EDGE_STATED && term_map_has(&pl->stated, e.formula))
        return;
    term_map_set(pl->parts.pool, &pl->stated, e.formula, 0);
    vec_push(pl->pool, &pl->result.goals, e);
    pl->packer.has_patterns |= brings_a_pattern(e.kind);
    packer_add(&pl->packer,
               (packed_goal){e.formula, .fixes = e.fixes, .family = hash_mix(pl->family, e.kind)});
}

void planner_offer(planner *pl, goal_candidate *s, boundary_goal e)
{
    optimizer *o = pl->parts.optimizer;
    if (!o->gave_up) {
        planner_add(pl, e);
        return;
    }
    if (!s->best)
        s->best = model_new(pl->parts.pool, o->terms);
    model_copy(s->best, o->best);
    s->goal.fixes = e.fixes;
    s->is_stalled = s->reached == e.formula;
    s->reached = e.formula;
}

/* ---- Searches ---- */

static bool is_about_slot(const goal_candidate *s)
{
    return s->goal.kind < EDGE_TIGHT && s->goal.formula == NO_TERM;
}

static uint64_t counted_as(const goal_candidate *s)
{
    return hash_mix(s->family, s->variant);
}

static uint32_t goals_of_family(const planner *pl, const goal_candidate *s)
{
    uint32_t count = map_get(&pl->met_families, counted_as(s));
    return count == MAP_NONE ? 0 : count;
}

void planner_count(planner *pl, const goal_candidate *s)
{
    if (s->enough > 0)
        map_put(pl->parts.pool, &pl->met_families, counted_as(s), goals_of_family(pl, s) + 1);
}

static bool is_needless(const planner *pl, const goal_candidate *s)
{
    return s->enough > 0 && goals_of_family(pl, s) >= s->enough;
}

/* Such a goal is unlikely to be the only one that shows a slip of a program. */
static bool is_minor(const planner *pl, const goal_candidate *s)
{
    boundary_goal_kind kind = s->goal.kind;
    if (is_about_slot(s) && pl->facts.of[s->goal.slot].first_element != s->goal.slot)
        return true;
    if (is_about_slot(s))
        return kind != EDGE_LEAST && kind != EDGE_GREATEST && kind != EDGE_VALUE;
    return kind == EDGE_TIGHT_BEYOND || kind == EDGE_BARELY_ROUNDED || kind == EDGE_ROUNDED_MOST ||
           kind == EDGE_OF_OPERATION;
}

/* A branch may contradict the limit that is sought in it. Hard rules can hide that from the
 * session's solver, so a new one looks at the goal alone. */
static bool contradicts_itself(planner *pl, const goal_candidate *s)
{
    if (!s->goal.optional || !s->goal.when.branch || s->best)
        return false;
    solver *alone = solver_new(pl->parts.pool, pl->parts.terms);
    solver_assert(alone, s->goal.formula);
    solver_limit_work(alone, pl->effort.first_budget / LONE_CHECK_PARTS);
    bool paused = limits_pause(pl->pool->env, false);
    bool is_refuted = solver_check(alone, NULL, 0) == ANSWER_UNSAT;
    limits_pause(pl->pool->env, paused);
    solver_free(alone);
    return is_refuted;
}

static void attempt(planner *pl, goal_candidate *s)
{
    optimizer *o = pl->parts.optimizer;
    s->is_settled = is_needless(pl, s);
    if (s->is_settled || (is_about_slot(s) && !slot_search_is_ready(pl, s)) ||
        !effort_begin(&pl->effort, o, s->family))
        return;
    if (s->best)
        optimizer_return_to(o, s->best);
    pl->family = s->family;
    bool is_apart = begin_apart(o, brings_a_pattern(s->goal.kind) || pl->packer.has_many_strings);
    if (is_about_slot(s))
        search_slot_goal(pl, s);
    else
        search_constraint_goal(pl, s);
    end_apart(o, is_apart);
    o->assumed.count = 0;
    s->is_settled = effort_end(&pl->effort, o) || contradicts_itself(pl, s);
}

/* Holds where the search for a goal of a constraint would have nothing left to do. */
static term ideal_of(planner *pl, const goal_candidate *s)
{
    term_store *ts = pl->parts.terms;
    term narrow = slack_at_floor(pl->parts.optimizer, s->side, s->slack);
    term ideal = term_and(ts, s->goal.formula, narrow);
    return s->decisive ? term_and(ts, ideal, s->decisive) : ideal;
}

/* In a large group, a check for each goal would take quadratic time. A dive meets many at once, so
 * dives go first, for as long as they do. */
static void dive_for_goals(planner *pl, uint32_t first)
{
    optimizer *o = pl->parts.optimizer;
    term_vec ideals = {0};
    for (uint32_t i = first; i < pl->searches.count; i++)
        vec_push(pl->parts.pool, &ideals, ideal_of(pl, &pl->searches.items[i]));
    goal_candidate *searches = pl->searches.items + first;
    for (uint32_t met = MIN_GOALS_PER_DIVE; met >= MIN_GOALS_PER_DIVE;) {
        met = o->aim.hints.count = 0;
        for (uint32_t i = 0; i < ideals.count; i++)
            if (!searches[i].is_settled && !is_needless(pl, &searches[i]))
                vec_push(o->pool, &o->aim.hints, ideals.items[i]);
        propagation_follow_hints(o);
        o->aim.hints.count = 0;
        for (uint32_t i = 0; i < ideals.count; i++) {
            if (searches[i].is_settled || !model_holds(o->best, ideals.items[i]))
                continue;
            attempt(pl, &searches[i]);
            met += searches[i].is_settled;
        }
    }
    vec_free(pl->parts.pool, &ideals);
}

typedef enum { MAJOR_GOALS = 1, MINOR_GOALS = 2 } goal_ranks;

/* Returns whether none of these goals is worth another round. */
static bool run_round(planner *pl, goal_ranks ranks)
{
    bool is_done = true;
    vec_each (s, &pl->searches) {
        uint32_t index = (uint32_t)(s - pl->searches.items);
        if (index == pl->slot_search_count && pl->effort.round == 0 &&
            pl->parts.optimizer->propagation)
            dive_for_goals(pl, index);
        if (s->is_settled || s->is_stalled ||
            !(ranks & (is_minor(pl, s) ? MINOR_GOALS : MAJOR_GOALS)))
            continue;
        attempt(pl, s);
        is_done &= s->is_settled || s->is_stalled;
    }
    return is_done;
}

/* Minor goals get only half of what the others leave of the reserve. */
static void run_searches(planner *pl)
{
    effort_first_round(&pl->effort);
    if (run_round(pl, MAJOR_GOALS | MINOR_GOALS))
        return;
    while (effort_next_round(&pl->effort) && !run_round(pl, MAJOR_GOALS))
        continue;
    uint64_t held_back = pl->effort.reserve / 2;
    pl->effort.reserve -= held_back;
    effort_first_round(&pl->effort);
    while (effort_next_round(&pl->effort) && !run_round(pl, MINOR_GOALS))
        continue;
    pl->effort.reserve += held_back;
}

/* The best that an unfinished search has found is a goal too. */
static void add_unproved_goals(planner *pl)
{
    vec_each (s, &pl->searches) {
        if (s->is_settled || !s->best || is_needless(pl, s))
            continue;
        planner_count(pl, s);
        boundary_goal nearest = s->goal;
        nearest.formula = s->reached;
        nearest.is_unproved = true;
        optimizer_return_to(pl->parts.optimizer, s->best);
        planner_add(pl, nearest);
    }
}

/* Counts the searches that found nothing in their budgets, or were never begun. */
static void add_undecided_goals(planner *pl)
{
    vec_each (s, &pl->searches) {
        if (s->is_settled || s->best || is_needless(pl, s))
            continue;
        planner_count(pl, s);
        s->goal.met = ANSWER_UNKNOWN;
        if (s->goal.kind != EDGE_BELOW_HOLE) /* there may be none */
            vec_push(pl->pool, &pl->result.goals, s->goal);
    }
}

/* ---- Groups ---- */

/* A group that has run out of rows takes its typical one, or else starts again with its first. */
static void join_rows(planner *pl, const packed_rows *by_group)
{
    const components *st = &pl->parts.components;
    uint32_t count = 1;
    for (uint32_t g = 0; g < st->groups.count; g++)
        count = by_group[g].count > count ? by_group[g].count : count;
    for (uint32_t r = 0; r < count; r++) {
        value *row = arena_array(&pl->numbers, value, pl->parts.problem->slots.count);
        for (uint32_t g = 0; g < st->groups.count; g++) {
            const value *part = by_group[g].items[r % by_group[g].count];
            if (r >= by_group[g].count && pl->typical_rows[g])
                part = pl->typical_rows[g];
            for (uint32_t i = partition_slot_count(&pl->parts, &st->groups.items[g]); i-- > 0;)
                row[st->groups.items[g].members[i]] = part[i];
        }
        vec_push(pl->pool, &pl->result.rows, row);
    }
}

static answer visit_group(planner *pl, uint32_t index, bool last)
{
    const group *g = &pl->parts.components.groups.items[index];
    answer found = partition_visit(&pl->parts, g, NULL, 0, last);
    packer *c = &pl->packer;
    c->optimizer = pl->parts.optimizer;
    c->goals.count = c->columns.count = 0;
    c->has_patterns = false;
    c->traits = pl->traits[index];
    for (uint32_t i = 0, count = partition_slot_count(&pl->parts, g); i < count; i++)
        vec_push(c->pool, &c->columns, pl->parts.problem->slots.items[g->members[i]].variable);
    uint32_t strings = 0;
    vec_each (column, &c->columns)
        strings += sort_of(pl->parts.terms, *column) == SORT_STRING;
    c->has_many_strings = strings >= MANY_STRINGS;
    pl->result.reason = partition_reason(&pl->parts, &pl->numbers, pl->result.reason);
    return found;
}

/* Every group gets one row first, so that a limit still leaves whole rows. */
static answer find_first_rows(planner *pl, packed_rows *by_group)
{
    for (uint32_t at = 0; at < pl->parts.components.groups.count; at++) {
        uint64_t started = pl->pool->env->budget.work;
        answer found = visit_group(pl, at, false);
        if (found != ANSWER_SAT)
            return found;
        effort_note_valid_row(&pl->effort, pl->pool->env->budget.work - started);
        optimizer_tidy(pl->parts.optimizer);
        if (pl->traits[at].count > 0) {
            packer_finish_row(&pl->packer);
            pl->typical_rows[at] = packer_read_row(&pl->packer);
        }
        vec_push(pl->parts.pool, &by_group[at], packer_read_row(&pl->packer));
    }
    return ANSWER_SAT;
}

static packed_rows pack_goals(planner *pl)
{
    effort_top_up(&pl->effort);
    packed_rows rows = packer_pack(&pl->packer);
    uint32_t first = pl->result.goals.count - pl->packer.goals.count;
    for (uint32_t i = 0; i < pl->packer.goals.count; i++) {
        pl->result.goals.items[first + i].met = pl->packer.goals.items[i].met;
        pl->result.goals.items[first + i].row = pl->packer.goals.items[i].row;
    }
    return rows;
}

/* `next` is the first of the candidates that no earlier group has taken. */
static void list_searches(planner *pl, uint32_t index, uint32_t *next)
{
    const group *g = &pl->parts.components.groups.items[index];
    pl->searches.count = 0;
    for (uint32_t i = 0, count = partition_slot_count(&pl->parts, g); i < count; i++)
        list_slot_searches(pl, g->members[i]);
    pl->slot_search_count = pl->searches.count;
    for (; *next < pl->candidates.count && pl->candidates.items[*next].group == index; ++*next)
        vec_push(pl->parts.pool, &pl->searches, pl->candidates.items[*next]);
}

/* In a session on the group. */
static packed_rows pack_group(planner *pl, const group *g)
{
    partition_hint_use(&pl->parts, g);
    partition_formulas(&pl->parts, g, &pl->formulas);
    pl->hole_work = 0;
    run_searches(pl);
    add_unproved_goals(pl);
    packed_rows rows = pack_goals(pl);
    if (pl->bounds.pool)
        pool_free(pl->bounds.pool);
    pl->bounds.pool = NULL;
    return rows;
}

/* Without variables there is no group, and each goal is a constant. */
static void add_constant_goals(planner *pl)
{
    vec_each (candidate, &pl->candidates) {
        boundary_goal goal = candidate->goal;
        goal.met = goal.formula == TRUE_TERM ? ANSWER_SAT : ANSWER_UNSAT;
        vec_push(pl->pool, &pl->result.goals, goal);
    }
}

/* A group that a limit leaves no time for keeps its first row, and its goals are still counted. */
static void plan_groups(planner *pl, packed_rows *by_group)
{
    const env *e = pl->pool->env;
    uint32_t group_count = pl->parts.components.groups.count;
    if (group_count == 0)
        add_constant_goals(pl);
    for (uint32_t at = 0, next = 0; at < group_count; at++) {
        list_searches(pl, at, &next);
        if (!limits_reached(e) && visit_group(pl, at, at + 1 == group_count) == ANSWER_SAT) {
            packed_rows rows = pack_group(pl, &pl->parts.components.groups.items[at]);
            if (rows.count > 0)
                by_group[at] = rows;
        }
        add_undecided_goals(pl);
    }
    if (limits_reached(e) && !pl->result.reason)
        pl->result.reason = limits_reason(e);
}

static void drop_needless_goals(boundary *b)
{
    uint32_t kept = 0;
    vec_each (e, &b->goals)
        if (!e->optional || e->met != ANSWER_UNSAT)
            b->goals.items[kept++] = *e;
    b->goals.count = kept;
}

boundary boundary_find(pool *p, const problem *pr, const value_order *order)
{
    pool *scratch = pool_new(p);
    planner pl = {.parts = partition_in(scratch, pr->terms),
                  .order = order,
                  .pool = p,
                  .numbers = arena_in(p),
                  .effort = effort_for(scratch, pr->terms),
                  .facts = slot_facts_for(scratch, pr),
                  .ends = pool_array(scratch, slot_ends, pr->slots.count + 1)};
    pl.packer = (packer){.pool = scratch,
                         .epsilon = order->epsilon,
                         .max_misses = p->env->options.opt_misses,
                         .values = &pl.numbers,
                         .effort = &pl.effort};
    partition_load(&pl.parts, pr, false);
    vec_each (wanted, &pr->goals)
        components_link(&pl.parts.components, wanted->formula, wanted->formula);
    pl.traits = split_with_traits(&pl.parts.components, pr);
    pl.typical_rows = pool_array(scratch, const value *, pl.parts.components.groups.count + 1);
    find_goal_candidates(&pl);
    packed_rows *by_group = pool_array(scratch, packed_rows, pl.parts.components.groups.count + 1);
    bool paused = limits_pause(p->env, true);
    pl.result.answer = find_first_rows(&pl, by_group);
    if (pl.result.answer == ANSWER_SAT) {
        plan_groups(&pl, by_group);
        join_rows(&pl, by_group);
        drop_needless_goals(&pl.result);
    }
    limits_pause(p->env, paused);
    pool_free(scratch);
    return pl.result;
}
