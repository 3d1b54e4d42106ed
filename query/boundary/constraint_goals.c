/* The edges that constraints have: comparisons, disjuncts, branches and string literals. */
#include "query/boundary/goals.h"

#include "analysis/conditions.h"
#include "analysis/edges.h"
#include "base/sort.h"

/* Of a `distinct` with more operands, only neighbours are compared. */
enum { MAX_ALL_PAIRS = 8 };

/* A goal takes a check of the whole problem, so goals at every depth would take quadratic time.
 * Disjuncts and branches are goals down to this depth, or further in a smaller problem. */
enum { LEAST_GOAL_DEPTH = 64, DEPTH_TIMES_TERMS = 1 << 24 };

typedef struct {
    planner *planner;
    pool *pool;
    term_store *terms;
    uint32_t constraint, comparisons, disjuncts, branches;
    bool phrased; /* then only the parts that the user wrote are goals */
    uint32_t deepest;
    condition_walk walk;
    term_map other; /* for a string slot: the formula "it is none of its literals" */
    linear sum;
} constraint_scan;

/* The slot that a term is, or null. */
static const slot *slot_of(const constraint_scan *sc, term t)
{
    const partition *parts = &sc->planner->parts;
    if (kind_of(sc->terms, t) != TERM_VAR)
        return NULL;
    size_t m = (size_t)(components_member(&parts->components, t) - parts->components.members.items);
    return m < parts->problem->slots.count ? &parts->problem->slots.items[m] : NULL;
}

static void add_candidate(constraint_scan *sc, goal_candidate s, term place_in_group)
{
    planner *pl = sc->planner;
    s.goal.constraint = sc->constraint;
    s.group = components_group_of(&pl->parts.components, place_in_group);
    bool is_written = s.goal.kind < EDGE_TIGHT || !sc->phrased ||
                      problem_phrase(pl->parts.problem, s.goal.subject).text;
    if (s.group != NO_GROUP && is_written)
        vec_push(pl->parts.pool, &pl->candidates, s);
}

/* ---- Comparisons ---- */

/* That the slots which a comparison reads directly are in use; FALSE_TERM if it only tests the
 * label of an enumeration, since each label is a goal already. */
static term comparison_matters(constraint_scan *sc, term a, term b)
{
    linear *sum = &sc->sum;
    linear_read(sum, a, b);
    term in_use = TRUE_TERM;
    vec_each (part, &sum->parts) {
        const slot *s = slot_of(sc, part->leaf);
        if (s && s->kind == SLOT_ENUM && sum->parts.count == 1)
            return FALSE_TERM;
        in_use = term_and(sc->terms, in_use, s ? s->in_use : TRUE_TERM);
    }
    return in_use;
}

/* For each side, the goal that it holds with as little slack as can be. */
static void add_sides(constraint_scan *sc, const occurrence *at, const edge_side *sides,
                      uint32_t count, bool helps, term matters)
{
    if (matters == FALSE_TERM || (at->required && !helps))
        return;
    term_kind kind = kind_of(sc->terms, at->term);
    bool is_main = helps && (kind == TERM_LE || (kind == TERM_EQ && at->positive));
    for (uint32_t i = 0; i < count; i++) {
        boundary_goal e = {.kind = helps ? EDGE_TIGHT : EDGE_TIGHT_BEYOND,
                           .formula = term_and(sc->terms, matters, sides[i].formula),
                           .subject = term_signed(sc->terms, at->term, helps == at->positive),
                           .ordinal = sc->comparisons,
                           .optional = !is_main || matters != TRUE_TERM};
        add_candidate(sc,
                      (goal_candidate){e, sides[i].slack, matters,
                                       .decisive = helps ? at->decides : TRUE_TERM},
                      at->term);
    }
}

static void scan_comparison(constraint_scan *sc, const occurrence *at)
{
    term_store *ts = sc->terms;
    bool is_order = kind_of(ts, at->term) == TERM_LE;
    term matters = comparison_matters(sc, term_arg(ts, at->term, 0), term_arg(ts, at->term, 1));
    edge_side sides[2];
    sc->comparisons++;
    if (is_order || !at->required)
        add_sides(sc, at, sides, comparison_sides(ts, at->term, true, sides), at->positive,
                  matters);
    /* The members of a set of values are each other's neighbours. */
    if (is_order || !at->in_set)
        add_sides(sc, at, sides, comparison_sides(ts, at->term, false, sides), !at->positive,
                  matters);
}

static void scan_distinct(constraint_scan *sc, const occurrence *at)
{
    const term *args = term_args(sc->terms, at->term);
    uint32_t arity = term_arity(sc->terms, at->term);
    edge_side sides[2];
    sc->comparisons++;
    for (uint32_t i = 0; i < arity; i++) {
        for (uint32_t j = i + 1; j < arity && (j == i + 1 || arity <= MAX_ALL_PAIRS); j++) {
            uint32_t count = unequal_sides(sc->terms, args[i], args[j], sides);
            add_sides(sc, at, sides, count, at->positive, comparison_matters(sc, args[i], args[j]));
        }
    }
}

static void scan_string_literal(constraint_scan *sc, term equality, term variable, term constant)
{
    const slot *s = slot_of(sc, variable);
    if (!s || kind_of(sc->terms, constant) != TERM_STRING)
        return;
    boundary_goal e = {.kind = EDGE_VALUE,
                       .formula = term_and(sc->terms, s->in_use, equality),
                       .slot = (uint32_t)(s - sc->planner->parts.problem->slots.items),
                       .subject = constant};
    add_candidate(sc, (goal_candidate){.goal = e, .decisive = TRUE_TERM}, variable);
    term other = term_map_get(&sc->other, variable, s->in_use);
    term_map_set(sc->pool, &sc->other, variable,
                 term_and(sc->terms, other, term_not(sc->terms, equality)));
}

/* ---- Connectives ---- */

static void scan_disjuncts(constraint_scan *sc, const occurrence *at)
{
    for (uint32_t i = sc->walk.operands.count; at->depth < sc->deepest && i-- > 0;) {
        const occurrence *disjunct = &sc->walk.operands.items[i];
        term holds = term_signed(sc->terms, disjunct->term, at->positive);
        boundary_goal e = {EDGE_DISJUNCT, holds, .subject = holds,
                           .ordinal = sc->disjuncts + i + 1};
        add_candidate(sc, (goal_candidate){.goal = e, .decisive = disjunct->decides},
                      disjunct->term);
    }
    sc->disjuncts += sc->walk.operands.count;
}

static void scan_branches(constraint_scan *sc, const occurrence *at)
{
    term condition = term_arg(sc->terms, at->term, 0);
    for (uint32_t branch = 2; at->depth < sc->deepest && branch > 0; branch--) {
        term taken = term_signed(sc->terms, condition, branch == 1);
        boundary_goal e = {EDGE_BRANCH, taken, .subject = taken, .ordinal = sc->branches + branch};
        add_candidate(sc, (goal_candidate){.goal = e, .decisive = at->decides}, condition);
    }
    sc->branches += 2;
}

static void scan(constraint_scan *sc, const occurrence *at)
{
    term_store *ts = sc->terms;
    term_kind kind = kind_of(ts, at->term);
    const term *args = term_args(ts, at->term);
    if (kind == TERM_ITE) {
        scan_branches(sc, at);
    } else if (kind == (at->positive ? TERM_OR : TERM_AND)) {
        scan_disjuncts(sc, at);
    } else if (is_comparison(ts, at->term)) {
        scan_comparison(sc, at);
    } else if (kind == TERM_DISTINCT && sort_is_numeric(sort_of(ts, args[0]))) {
        scan_distinct(sc, at);
    } else if (kind == TERM_EQ) {
        scan_string_literal(sc, at->term, args[0], args[1]);
        scan_string_literal(sc, at->term, args[1], args[0]);
    }
}

static int compare_groups(const void *a, const void *b, void *context)
{
    (void)context;
    uint32_t first = ((const goal_candidate *)a)->group;
    uint32_t second = ((const goal_candidate *)b)->group;
    return (first > second) - (first < second);
}

void find_goal_candidates(planner *pl)
{
    const problem *p = pl->parts.problem;
    constraint_scan sc = {.planner = pl, .pool = pool_new(pl->parts.pool), .terms = p->terms};
    sc.sum = linear_in(sc.pool, sc.terms);
    sc.walk = conditions_in(sc.pool, sc.terms, FORMULA_HOLDS);
    sc.deepest = LEAST_GOAL_DEPTH + DEPTH_TIMES_TERMS / terms_count(sc.terms);
    for (; sc.constraint < p->constraints.count; sc.constraint++) {
        const constraint *c = &p->constraints.items[sc.constraint];
        sc.comparisons = sc.disjuncts = sc.branches = 0;
        sc.phrased = problem_phrase(p, c->formula).text != NULL;
        if (!c->structural)
            conditions_start(&sc.walk, c->formula);
        for (occurrence at; conditions_next(&sc.walk, &at);)
            scan(&sc, &at);
    }
    for (uint32_t i = 0; i < p->slots.count; i++) {
        term variable = p->slots.items[i].variable;
        boundary_goal e = {EDGE_OTHER_STRING, term_map_get(&sc.other, variable, NO_TERM), .slot = i,
                           .optional = true};
        if (e.formula)
            add_candidate(&sc, (goal_candidate){.goal = e, .decisive = TRUE_TERM}, variable);
    }
    sort_items(sc.pool, pl->candidates.items, pl->candidates.count, sizeof(goal_candidate),
               compare_groups, NULL);
    pool_free(sc.pool);
}

/* Minimises the slack, and states the result of a single variable as the goals of slots do. */
static void tighten(planner *pl, const goal_candidate *s, boundary_goal *e)
{
    optimizer *o = pl->parts.optimizer;
    term_store *ts = o->terms;
    tighten_slack(o, s->slack, pl->order->epsilon);
    linear_read(&o->sum, s->slack, NO_TERM);
    e->fixes = o->sum.parts.count == 1 ? o->sum.parts.items[0].leaf : s->slack;
    term tight = term_equals(ts, e->fixes, optimizer_value(o, e->fixes));
    e->formula = term_and(ts, s->in_use, tight);
}

void add_candidate_goal(planner *pl, const goal_candidate *s)
{
    optimizer *o = pl->parts.optimizer;
    boundary_goal e = s->goal;
    if (optimizer_keep_if_possible(o, e.formula)) {
        if (s->slack)
            tighten(pl, s, &e);
        if (s->decisive != TRUE_TERM && optimizer_keep_if_possible(o, s->decisive))
            e.formula = term_and(o->terms, e.formula, s->decisive);
        planner_add(pl, e);
    } else if (!e.optional) {
        planner_add(pl, e);
    }
    o->assumed.count = 0;
}
