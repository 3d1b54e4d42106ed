/* Lists the goals that constraints suggest: comparisons, disjuncts, branches, labels, patterns and
 * string literals. */
#include "query/boundary/scan.h"

#include "analysis/edges.h"
#include "base/sort.h"

/* Of a `distinct` with more operands, only so many neighbours are compared, and the last two. */
enum { MAX_ALL_PAIRS = 8 };

/* The members of a longer declared set are no goals, and neither are the later parts of a rule
 * about more elements or pairs. */
enum { MAX_MEMBERS = 256, MAX_REPEATED_PARTS = 512 };

/* A goal takes a check of the whole problem, so goals at every depth would take quadratic time.
 * Disjuncts and branches are goals down to this depth, or further in a smaller problem. */
enum { LEAST_GOAL_DEPTH = 64, DEPTH_TIMES_TERMS = 1 << 24 };

/* The slot that a term is, or null. */
static const slot *slot_of(const constraint_scan *sc, term t)
{
    uint32_t index = variable_slot(&sc->planner->facts, t);
    return index == NO_SLOT ? NULL : &sc->planner->parts.problem->slots.items[index];
}

/* Where the user's words are known, only the parts that the user wrote are goals. */
void scan_add_candidate(constraint_scan *sc, goal_candidate s, term place_in_group)
{
    planner *pl = sc->planner;
    s.goal.constraint = sc->constraint;
    if (sc->parts.unfolded)
        place_in_group = sc->parts.rule->formula;
    s.group = components_group_of(&pl->parts.components, place_in_group);
    s.family = hash_mix(hash_mix(0, map_pair(sc->constraint, s.goal.kind)), s.family);
    s.family = hash_mix(s.family, situation_family(&sc->parts, &s.goal.when));
    if (s.goal.subject)
        s.family = hash_mix(s.family, part_family(&sc->parts, s.goal.subject, true));
    bool is_written = s.goal.kind < EDGE_TIGHT || s.goal.kind == EDGE_OF_PATTERN ||
                      rule_parts_is_written(&sc->parts, s.goal.subject);
    if ((s.goal.kind == EDGE_DISJUNCT || s.goal.kind == EDGE_BRANCH) && !s.goal.when.label)
        s.is_subsumed = rule_parts_is_label_test(&sc->parts, s.goal.subject);
    if (sc->parts.phrased && s.goal.kind >= EDGE_TIGHT &&
        !problem_phrase_in(pl->parts.problem, sc->parts.rule, s.goal.subject).text)
        s.goal.optional = true; /* the user would not know what it is that cannot be met */
    if (sc->parts.unfolded && s.premise) { /* a call may have no value where it is not made */
        s.goal.formula = term_and(sc->terms, s.goal.formula, s.premise);
        s.in_use = s.in_use ? term_and(sc->terms, s.in_use, s.premise) : NO_TERM;
        s.goal.optional = true;
    }
    if (s.enough == 0 && sc->parts.phrased && s.goal.kind >= EDGE_TIGHT)
        s.enough = GOALS_PER_FAMILY;
    if (s.group != NO_GROUP && is_written && !(s.is_subsumed && s.goal.optional))
        vec_push(pl->parts.pool, &pl->candidates, s);
}

/* ---- Comparisons ---- */

/* That the slots which a comparison reads directly are in use; FALSE_TERM if it only tests the
 * label of an enumeration, since each label is a goal already. */
static term comparison_matters(constraint_scan *sc, term a, term b)
{
    if (term_width(sc->terms, a) > 0)
        return TRUE_TERM;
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

/* For each side, the goal that it holds with as little slack as can be. If that is what the
 * constraint needs, there is also one for each situation. */
static void add_sides(constraint_scan *sc, const occurrence *at, const edge_side *sides,
                      uint32_t count, bool helps, term matters)
{
    if (matters == FALSE_TERM || ((at->required || at->two_sided) && !helps))
        return;
    term_store *ts = sc->terms;
    bool is_order = is_any_order(ts, at->term);
    bool is_main = helps && (is_order || (kind_of(ts, at->term) == TERM_EQ && at->positive));
    uint32_t situations = helps && is_order ? sc->parts.situations.count : 1;
    uint32_t first = sc->parts.situations.count - situations;
    for (uint32_t i = 0; i < count * situations; i++) {
        edge_side side = sides[i % count];
        situation when = sc->parts.situations.items[first + i / count];
        term in_use = term_and(ts, matters, when.formula);
        if (when.formula != TRUE_TERM)
            in_use = term_and(ts, in_use, at->premise);
        boundary_goal e = {.kind = helps ? EDGE_TIGHT : EDGE_TIGHT_BEYOND,
                           .formula = term_and(ts, in_use, side.formula),
                           .subject = term_signed(ts, at->term, helps == at->positive),
                           .ordinal = sc->comparisons,
                           .optional = !is_main || in_use != TRUE_TERM || at->two_sided,
                           .when = when};
        goal_candidate s = helps ? deciding_goal(e, at) : (goal_candidate){.goal = e};
        s.premise = helps || sc->parts.unfolded ? at->premise : NO_TERM;
        s.telling = helps ? sc->parts.tells_divisors : NO_TERM;
        s.slack = side.slack;
        s.side = side.formula;
        s.in_use = in_use;
        s.family = i % count;
        s.is_threshold = at->two_sided && !at->opposite;
        s.is_subsumed = situations > 1 && when.formula == TRUE_TERM && sc->parts.phrased;
        s.enough = when.formula != TRUE_TERM;
        scan_add_candidate(sc, s, at->term);
    }
}

static void scan_comparison(constraint_scan *sc, const occurrence *at)
{
    term_store *ts = sc->terms;
    bool is_order = is_any_order(ts, at->term);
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

/* An operand that stands for an element of a list chooses between that element's key, which comes
 * first, and numbers that mean nothing. Returns the key, and adds when it is chosen to `chosen`. */
static term key_of_operand(term_store *ts, term operand, term *chosen)
{
    for (int depth = 0; depth < 2 && kind_of(ts, operand) == TERM_ITE; depth++) {
        *chosen = term_and(ts, *chosen, term_arg(ts, operand, 0));
        operand = term_arg(ts, operand, 1);
    }
    return operand;
}

static void scan_pair(constraint_scan *sc, const occurrence *at, uint32_t i, uint32_t j)
{
    term_store *ts = sc->terms;
    term chosen = TRUE_TERM;
    term a = key_of_operand(ts, term_arg(ts, at->term, i), &chosen);
    term b = key_of_operand(ts, term_arg(ts, at->term, j), &chosen);
    edge_side sides[2];
    uint32_t count = unequal_sides(ts, a, b, sides);
    add_sides(sc, at, sides, count, at->positive,
              term_and(ts, chosen, comparison_matters(sc, a, b)));
}

static void scan_distinct(constraint_scan *sc, const occurrence *at)
{
    uint32_t arity = term_arity(sc->terms, at->term);
    sc->comparisons++;
    for (uint32_t i = 0; i + 1 < arity; i++) {
        if (i >= MAX_ALL_PAIRS && i + 2 < arity)
            continue;
        for (uint32_t j = i + 1; j < arity && (j == i + 1 || arity <= MAX_ALL_PAIRS); j++)
            scan_pair(sc, at, i, j);
    }
}

static void scan_string_literal(constraint_scan *sc, term equality, term variable, term constant)
{
    const slot *s = slot_of(sc, variable);
    if (!s || kind_of(sc->terms, constant) != TERM_STRING)
        return;
    boundary_goal e = {.kind = EDGE_VALUE,
                       .formula = term_and(sc->terms, s->in_use, equality),
                       .fixes = variable,
                       .slot = (uint32_t)(s - sc->planner->parts.problem->slots.items),
                       .subject = constant};
    scan_add_candidate(sc, (goal_candidate){.goal = e}, variable);
    term other = term_map_get(&sc->other, variable, s->in_use);
    term_map_set(sc->pool, &sc->other, variable,
                 term_and(sc->terms, other, term_not(sc->terms, equality)));
}

/* A goal for each edge of a pattern, in the first element of a list that can meet it. */
static void scan_pattern(constraint_scan *sc, const occurrence *at)
{
    term_store *ts = sc->terms;
    uint64_t family = part_family(&sc->parts, at->term, at->positive);
    if (at->depth >= sc->deepest || !count_edged_element(sc->pool, &sc->edged, family))
        return;
    const slot *s = slot_of(sc, term_arg(ts, at->term, 0));
    pattern_edge_vec edges = pattern_edges(&sc->patterns, at->term, at->positive);
    vec_each (edge, &edges) {
        term at_edge = pattern_edge_formula(ts, at->term, at->positive, edge);
        boundary_goal e = {EDGE_OF_PATTERN, term_and(ts, s ? s->in_use : TRUE_TERM, at_edge),
                           .subject = at->term, .optional = true, .words = edge->words};
        goal_candidate candidate = deciding_goal(e, at);
        candidate.hint = pattern_edge_hint(ts, at->term, edge);
        candidate.variant = (uint32_t)(edge - edges.items);
        candidate.enough = 1;
        scan_add_candidate(sc, candidate, at->term);
    }
}

/* ---- Labels ---- */

/* Each label decides the constraint in some row, so that none can be added to a set or left out. */
static void scan_label_test(constraint_scan *sc, const occurrence *at)
{
    if (at->required || at->depth >= sc->deepest)
        return;
    const slot *slots = sc->planner->parts.problem->slots.items;
    vec_each (when, &sc->parts.situations) {
        term formula = term_and(sc->terms, slots[when->slot].in_use, when->formula);
        formula = term_and(sc->terms, formula, at->decides);
        boundary_goal e = {EDGE_BRANCH,
                           formula,
                           .fixes = slots[when->slot].variable,
                           .subject = term_signed(sc->terms, at->term, at->positive),
                           .optional = true,
                           .when = *when};
        scan_add_candidate(sc, (goal_candidate){.goal = e, .enough = 1}, at->term);
    }
}

/* ---- Tables ---- */

/* An order has a goal at its limit for each entry. Any other atom has one that reads the entry. */
static void scan_entries(constraint_scan *sc, const occurrence *at)
{
    if (kind_of(sc->terms, at->term) == TERM_LE)
        return;
    term holds = term_signed(sc->terms, at->term, at->positive);
    vec_each (when, &sc->parts.entries) {
        term formula = term_and(sc->terms, at->premise, when->formula);
        boundary_goal e = {EDGE_BRANCH, term_and(sc->terms, formula, holds), .subject = holds,
                           .optional = true, .when = *when};
        goal_candidate s = deciding_goal(e, at);
        s.enough = 1;
        scan_add_candidate(sc, s, at->term);
    }
}

/* ---- Connectives ---- */

/* The string that a formula equates with a literal, or NO_TERM. */
static term string_fixed_by(const term_store *ts, term formula)
{
    for (uint32_t i = 0; kind_of(ts, formula) == TERM_EQ && i < 2; i++)
        if (kind_of(ts, term_arg(ts, formula, i)) == TERM_STRING)
            return term_arg(ts, formula, 1 - i);
    return NO_TERM;
}

static void scan_disjuncts(constraint_scan *sc, const occurrence *at)
{
    term_store *ts = sc->terms;
    const occurrence *disjuncts = sc->parts.walk.operands.items;
    uint32_t count = sc->parts.walk.operands.count;
    term all = at->decides;
    for (uint32_t i = count; at->depth < sc->deepest && i-- > 0;) {
        term holds = term_signed(ts, disjuncts[i].term, at->positive);
        boundary_goal e = {EDGE_DISJUNCT, holds, .subject = holds, .ordinal = sc->disjuncts + i + 1,
                           .optional = at->two_sided};
        e.fixes = string_fixed_by(ts, holds);
        scan_add_candidate(sc, deciding_goal(e, &disjuncts[i]), disjuncts[i].term);
        all = count == 2 && rule_parts_is_written(&sc->parts, holds) ? term_and(ts, all, holds)
                                                                     : FALSE_TERM;
    }
    /* This tells `or` from an exclusive one, and `implies` from an equivalence. In a recursive
     * function, the first disjunct mostly says that the second has no value. */
    if (all != FALSE_TERM && at->depth < sc->deepest && !sc->parts.unfolded) {
        boundary_goal e = {EDGE_BOTH_DISJUNCTS, all, .optional = true,
                           .subject = term_signed(ts, at->term, at->positive),
                           .ordinal = sc->disjuncts + 1};
        scan_add_candidate(sc, (goal_candidate){.goal = e, .enough = 1}, at->term);
    }
    sc->disjuncts += count;
}

/* For the condition of an `if`, or a side of an equivalence. */
static void scan_branches(constraint_scan *sc, term condition, const occurrence *at)
{
    for (uint32_t branch = 2; at->depth < sc->deepest && branch > 0; branch--) {
        term taken = term_signed(sc->terms, condition, branch == 1);
        boundary_goal e = {EDGE_BRANCH, taken, .subject = taken, .ordinal = sc->branches + branch};
        scan_add_candidate(sc, deciding_goal(e, at), condition);
    }
    sc->branches += 2;
}

static void scan_connective(constraint_scan *sc, const occurrence *at)
{
    term_kind kind = kind_of(sc->terms, at->term);
    if (kind == TERM_ITE || kind == TERM_EQ)
        scan_branches(sc, term_arg(sc->terms, at->term, 0), at);
    else if (kind == (at->positive ? TERM_OR : TERM_AND))
        scan_disjuncts(sc, at);
    else if (sc->parts.phrased)
        conditions_keep_operands(&sc->parts.walk, MAX_REPEATED_PARTS);
}

static void scan_atom(constraint_scan *sc, const occurrence *at)
{
    term_store *ts = sc->terms;
    term_kind kind = kind_of(ts, at->term);
    const term *args = term_args(ts, at->term);
    if (has_edge_sides(ts, at->term)) {
        scan_comparison(sc, at);
    } else if (kind == TERM_DISTINCT && is_ordered_value(ts, args[0])) {
        scan_distinct(sc, at);
    } else if (kind == TERM_EQ) {
        scan_string_literal(sc, at->term, args[0], args[1]);
        scan_string_literal(sc, at->term, args[1], args[0]);
    } else if (is_pattern_test(ts, at->term)) {
        scan_pattern(sc, at);
    }
    scan_entries(sc, at);
    vec_each (choice, &sc->parts.choices) {
        occurrence reached = {.decides = term_and(ts, at->decides, choice->path),
                              .premise = choice->path,
                              .depth = choice->depth};
        scan_branches(sc, term_arg(ts, choice->term, 0), &reached);
    }
    scan_operators(sc);
}

/* The goals of the slots cover a declaration, but for its pattern and the members of a long set. */
static bool has_own_goals(const term_store *ts, const constraint *c)
{
    if (c->declared)
        return kind_of(ts, c->formula) == TERM_OR && term_arity(ts, c->formula) > MAX_LABELS &&
               term_arity(ts, c->formula) <= MAX_MEMBERS;
    return !c->structural;
}

static void scan_constraint(constraint_scan *sc, const constraint *c)
{
    sc->comparisons = sc->disjuncts = sc->branches = 0;
    rule_parts_start(&sc->parts, c);
    while (rule_parts_next(&sc->parts)) {
        if (sc->parts.kind == PART_CONNECTIVE)
            scan_connective(sc, &sc->parts.at);
        else if (sc->parts.kind == PART_LABEL_TEST)
            scan_label_test(sc, &sc->parts.at);
        else
            scan_atom(sc, &sc->parts.at);
    }
}

static void scan_declared_patterns(constraint_scan *sc, const constraint *c)
{
    sc->parts.rule = c;
    sc->parts.unfolded = false;
    conditions_start(&sc->declarations, c->formula);
    for (occurrence at; conditions_next(&sc->declarations, &at);) {
        if (!is_pattern_test(sc->terms, at.term))
            continue;
        scan_pattern(sc, &at);
        if (at.positive)
            term_map_set(sc->planner->parts.pool, &sc->planner->declared_patterns,
                         term_arg(sc->terms, at.term, 0), term_arg(sc->terms, at.term, 1));
    }
}

static int compare_groups(const void *a, const void *b, void *context)
{
    (void)context;
    uint32_t first = ((const goal_candidate *)a)->group;
    uint32_t second = ((const goal_candidate *)b)->group;
    return (first > second) - (first < second);
}

/* A goal that is a constant goes with the first group. */
static void add_stated_goals(planner *pl)
{
    vec_each (wanted, &pl->parts.problem->goals) {
        uint32_t own = components_group_of(&pl->parts.components, wanted->formula);
        boundary_goal e = {EDGE_STATED, wanted->formula, .words = wanted->name};
        vec_push(pl->parts.pool, &pl->candidates,
                 (goal_candidate){e, .group = own == NO_GROUP ? 0 : own,
                                  .family = hash_mix(EDGE_STATED, wanted->formula)});
    }
}

void find_goal_candidates(planner *pl)
{
    const problem *p = pl->parts.problem;
    constraint_scan sc = {.planner = pl, .pool = pool_new(pl->parts.pool), .terms = p->terms};
    sc.patterns = (pattern_edge_table){.pool = pl->pool, .terms = sc.terms};
    sc.sum = linear_in(sc.pool, sc.terms);
    sc.parts = rule_parts_in(sc.pool, &pl->facts, FORMULA_HOLDS);
    sc.deepest = LEAST_GOAL_DEPTH + DEPTH_TIMES_TERMS / terms_count(sc.terms);
    sc.declarations = conditions_in(sc.pool, sc.terms, FORMULA_HOLDS);
    for (; sc.constraint < p->constraints.count; sc.constraint++) {
        const constraint *c = &p->constraints.items[sc.constraint];
        if (has_own_goals(sc.terms, c))
            scan_constraint(&sc, c);
        else if (c->declared)
            scan_declared_patterns(&sc, c);
    }
    for (uint32_t i = 0; i < p->slots.count; i++) {
        term variable = p->slots.items[i].variable;
        boundary_goal e = {EDGE_OTHER_STRING, term_map_get(&sc.other, variable, NO_TERM), .slot = i,
                           .optional = true};
        if (e.formula)
            scan_add_candidate(&sc, (goal_candidate){.goal = e}, variable);
    }
    add_stated_goals(pl);
    sort_items(sc.pool, pl->candidates.items, pl->candidates.count, sizeof(goal_candidate),
               compare_groups, NULL);
    pool_free(sc.pool);
}
