/* The edges that constraints have: comparisons, disjuncts, branches and string literals. */
#include "query/boundary/goals.h"

#include "base/sort.h"

enum { MAX_SIBLINGS = 16, MAX_ALL_PAIRS = 8 };

/* A goal takes a check of the whole problem, so goals at every depth would take quadratic time.
 * Disjuncts and branches are goals down to this depth, or further in a smaller problem. */
enum { LEAST_GOAL_DEPTH = 64, DEPTH_TIMES_TERMS = 1 << 24 };

/* A subterm, and how the constraint depends on it. */
typedef struct {
    term term;
    bool positive; /* the truth value that helps the constraint */
    bool required; /* it has that value in every solution */
    term decisive;
    bool in_set;    /* it is one of very many disjuncts, which are each other's neighbours */
    uint32_t depth; /* the choices around it */
} occurrence;

typedef struct {
    planner *planner;
    pool *pool;
    term_store *terms;
    uint32_t constraint, comparisons, disjuncts, branches;
    bool phrased; /* then only the parts that the user wrote are goals */
    uint32_t deepest;
    vec(occurrence) stack;
    term_map seen[2]; /* by polarity */
    term_map other;   /* for a string slot: the formula "it is none of its literals" */
    linear sum;
} scanner;

/* The slot that a term is, or null. */
static const slot *slot_of(const scanner *sc, term t)
{
    const partition *parts = &sc->planner->parts;
    if (kind_of(sc->terms, t) != TERM_VAR)
        return NULL;
    size_t m = (size_t)(structure_member(&parts->structure, t) - parts->structure.members.items);
    return m < parts->problem->slots.count ? &parts->problem->slots.items[m] : NULL;
}

static void add_site(scanner *sc, site s, term place_in_group)
{
    planner *pl = sc->planner;
    s.edge.constraint = sc->constraint;
    s.group = structure_group_of(&pl->parts.structure, place_in_group);
    bool is_written = s.edge.kind < EDGE_TIGHT || !sc->phrased ||
                      problem_phrase(pl->parts.problem, s.edge.subject).text;
    if (s.group != NO_GROUP && is_written)
        vec_push(pl->parts.pool, &pl->sites, s);
}

static void visit(scanner *sc, occurrence at)
{
    if (term_is_constant(sc->terms, at.term) || term_map_has(&sc->seen[at.positive], at.term))
        return;
    term_map_set(sc->pool, &sc->seen[at.positive], at.term, 0);
    vec_push(sc->pool, &sc->stack, at);
}

/* ---- Comparisons ---- */

/* That the slots which a comparison reads directly are in use; FALSE_TERM if it only tests the
 * label of an enumeration, since each label is a goal already. */
static term comparison_matters(scanner *sc, term a, term b)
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

/* The goal that `side` holds with `high - low` as small as can be. */
static void add_side(scanner *sc, const occurrence *at, term side, term low, term high, bool helps)
{
    term matters = comparison_matters(sc, low, high);
    if (matters == FALSE_TERM || (at->required && !helps))
        return;
    edge e = {.kind = helps ? EDGE_TIGHT : EDGE_TIGHT_BEYOND,
              .formula = term_and(sc->terms, matters, side),
              .subject = term_signed(sc->terms, at->term, helps == at->positive),
              .ordinal = sc->comparisons};
    bool is_main = helps && (kind_of(sc->terms, at->term) == TERM_LE || at->positive) &&
                   kind_of(sc->terms, at->term) != TERM_DISTINCT;
    site s = {
        .edge = e,
        .slack = term_sub(sc->terms, high, low),
        .in_use = matters,
        .decisive = helps ? at->decisive : TRUE_TERM,
    };
    s.edge.optional = !is_main || matters != TRUE_TERM;
    add_site(sc, s, at->term);
}

static void add_unequal_sides(scanner *sc, const occurrence *at, term a, term b, bool helps)
{
    add_side(sc, at, term_lt(sc->terms, a, b), a, b, helps);
    add_side(sc, at, term_lt(sc->terms, b, a), b, a, helps);
}

static void scan_comparison(scanner *sc, const occurrence *at)
{
    term_store *ts = sc->terms;
    const term *args = term_args(ts, at->term);
    uint32_t arity = term_arity(ts, at->term);
    sc->comparisons++;
    if (kind_of(ts, at->term) == TERM_LE) {
        add_side(sc, at, at->term, args[0], args[1], at->positive);
        add_side(sc, at, term_not(ts, at->term), args[1], args[0], !at->positive);
    } else if (kind_of(ts, at->term) == TERM_EQ) {
        if (!at->required)
            add_side(sc, at, at->term, args[0], args[1], at->positive);
        if (!at->in_set)
            add_unequal_sides(sc, at, args[0], args[1], !at->positive);
    } else {
        for (uint32_t i = 0; i < arity; i++)
            for (uint32_t j = i + 1; j < arity && (j == i + 1 || arity <= MAX_ALL_PAIRS); j++)
                add_unequal_sides(sc, at, args[i], args[j], at->positive);
    }
}

static void scan_string_literal(scanner *sc, term equality, term variable, term constant)
{
    const slot *s = slot_of(sc, variable);
    if (!s || kind_of(sc->terms, constant) != TERM_STRING)
        return;
    edge e = {.kind = EDGE_VALUE,
              .formula = term_and(sc->terms, s->in_use, equality),
              .slot = (uint32_t)(s - sc->planner->parts.problem->slots.items),
              .subject = constant};
    add_site(sc, (site){.edge = e, .decisive = TRUE_TERM}, variable);
    term other = term_map_get(&sc->other, variable, s->in_use);
    term_map_set(sc->pool, &sc->other, variable,
                 term_and(sc->terms, other, term_not(sc->terms, equality)));
}

/* ---- Connectives ---- */

static term siblings_fail(scanner *sc, const occurrence *at, uint32_t own)
{
    uint32_t arity = term_arity(sc->terms, at->term);
    term all = at->decisive;
    for (uint32_t i = 0; i < arity && arity <= MAX_SIBLINGS; i++)
        if (i != own)
            all = term_and(sc->terms, all,
                           term_signed(sc->terms, term_arg(sc->terms, at->term, i), !at->positive));
    return all;
}

static void scan_disjunction(scanner *sc, const occurrence *at)
{
    term_store *ts = sc->terms;
    uint32_t arity = term_arity(ts, at->term);
    for (uint32_t i = arity; i-- > 0;) {
        term operand = term_arg(ts, at->term, i);
        term holds = term_signed(ts, operand, at->positive);
        term alone = term_and(ts, holds, siblings_fail(sc, at, i));
        edge e = {.kind = EDGE_DISJUNCT,
                  .formula = holds,
                  .subject = holds,
                  .ordinal = sc->disjuncts + i + 1};
        if (at->depth < sc->deepest)
            add_site(sc, (site){.edge = e, .decisive = alone}, operand);
        visit(sc, (occurrence){operand, at->positive, false, alone, arity > MAX_SIBLINGS,
                               at->depth + 1});
    }
    sc->disjuncts += arity;
}

static void scan_choice(scanner *sc, const occurrence *at)
{
    term_store *ts = sc->terms;
    const term *args = term_args(ts, at->term);
    for (uint32_t branch = 2; branch > 0; branch--) {
        term taken = term_signed(ts, args[0], branch == 1);
        edge e = {.kind = EDGE_BRANCH,
                  .formula = taken,
                  .subject = taken,
                  .ordinal = sc->branches + branch};
        if (at->depth < sc->deepest)
            add_site(sc, (site){.edge = e, .decisive = at->decisive}, args[0]);
        visit(sc, (occurrence){args[branch], at->positive, false, term_and(ts, at->decisive, taken),
                               false, at->depth + 1});
    }
    sc->branches += 2;
    visit(sc, (occurrence){args[0], true, false, at->decisive, false, at->depth});
}

static void scan(scanner *sc, const occurrence *at)
{
    term_store *ts = sc->terms;
    term_kind kind = kind_of(ts, at->term);
    const term *args = term_args(ts, at->term);
    if (kind == TERM_NOT) {
        visit(sc,
              (occurrence){args[0], !at->positive, at->required, at->decisive, false, at->depth});
        return;
    }
    if (kind == TERM_ITE) {
        scan_choice(sc, at);
        return;
    }
    bool is_connective = kind == TERM_AND || kind == TERM_OR;
    if (is_connective && (kind == TERM_OR) == at->positive) {
        scan_disjunction(sc, at);
        return;
    }
    if (kind == TERM_LE || kind == TERM_EQ || kind == TERM_DISTINCT) {
        if (sort_is_numeric(sort_of(ts, args[0]))) {
            scan_comparison(sc, at);
        } else if (kind == TERM_EQ) {
            scan_string_literal(sc, at->term, args[0], args[1]);
            scan_string_literal(sc, at->term, args[1], args[0]);
        }
    }
    for (uint32_t i = term_arity(ts, at->term); i-- > 0;)
        visit(sc, (occurrence){args[i], at->positive || !is_connective,
                               at->required && is_connective, at->decisive, false, at->depth});
}

static int compare_sites(const void *a, const void *b, void *context)
{
    (void)context;
    uint32_t first = ((const site *)a)->group;
    uint32_t second = ((const site *)b)->group;
    return (first > second) - (first < second);
}

void sites_find(planner *pl)
{
    const problem *p = pl->parts.problem;
    scanner sc = {.planner = pl, .pool = pool_new(pl->parts.pool), .terms = p->terms};
    sc.sum = linear_in(sc.pool, sc.terms);
    sc.deepest = LEAST_GOAL_DEPTH + DEPTH_TIMES_TERMS / terms_count(sc.terms);
    for (; sc.constraint < p->constraints.count; sc.constraint++) {
        const constraint *c = &p->constraints.items[sc.constraint];
        sc.comparisons = sc.disjuncts = sc.branches = 0;
        sc.phrased = problem_phrase(p, c->formula).text != NULL;
        if (!c->structural)
            visit(&sc, (occurrence){c->formula, true, true, TRUE_TERM, false, 0});
        while (sc.stack.count > 0) {
            occurrence next = vec_pop(&sc.stack);
            scan(&sc, &next);
            env_charge(p->terms->env, 1 + term_arity(p->terms, next.term));
        }
    }
    for (uint32_t i = 0; i < p->slots.count; i++) {
        term variable = p->slots.items[i].variable;
        edge e = {EDGE_OTHER_STRING, term_map_get(&sc.other, variable, NO_TERM), .slot = i,
                  .optional = true};
        if (e.formula)
            add_site(&sc, (site){.edge = e, .decisive = TRUE_TERM}, variable);
    }
    sort_items(sc.pool, pl->sites.items, pl->sites.count, sizeof(site), compare_sites, NULL);
    pool_free(sc.pool);
}

/* Minimises the slack, and states the result of a single variable as the goals of slots do. */
static void tighten(planner *pl, const site *s, edge *e)
{
    optimizer *o = pl->parts.optimizer;
    term_store *ts = o->terms;
    optimizer_hold(o, s->slack, optimizer_extreme(o, s->slack, false), pl->order->epsilon);
    linear_read(&o->sum, s->slack, NO_TERM);
    e->fixes = o->sum.parts.count == 1 ? o->sum.parts.items[0].leaf : s->slack;
    term tight = term_equals(ts, e->fixes, optimizer_value(o, e->fixes));
    e->formula = term_and(ts, s->in_use, tight);
}

void edges_of_site(planner *pl, const site *s)
{
    optimizer *o = pl->parts.optimizer;
    edge e = s->edge;
    if (optimizer_try(o, e.formula)) {
        if (s->slack)
            tighten(pl, s, &e);
        if (s->decisive != TRUE_TERM && optimizer_try(o, s->decisive))
            e.formula = term_and(o->terms, e.formula, s->decisive);
        planner_add(pl, e);
    } else if (!e.optional) {
        planner_add(pl, e);
    }
    o->assumed.count = 0;
}
