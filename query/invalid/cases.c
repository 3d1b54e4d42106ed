#include "query/invalid/cases.h"

#include "analysis/calls.h"
#include "analysis/edges.h"
#include "query/bit_edges.h"

typedef struct {
    rule_parts *parts;
    pool *pool;
    pattern_edge_table *patterns;
    map edged;      /* by family: how many atoms have the cases of their patterns */
    map misspelt;   /* how many atoms have near misses of each string */
    occurrence any; /* the outermost loop above the latest part that needs but one element */
    case_vec cases;
} case_collector;

/* For `length(xs)`, or a sum that starts with it, such as `length(xs) - 1`. */
static bool is_list_length(const rule_parts *r, term t)
{
    uint32_t index =
        variable_slot(r->facts, kind_of(r->terms, t) == TERM_ADD ? term_arg(r->terms, t, 0) : t);
    return index != NO_SLOT && r->facts->problem->slots.items[index].kind == SLOT_LENGTH;
}

/* A test of a length that the lowering made, to see whether an element is there. */
static bool is_guard(const rule_parts *r)
{
    bool is_lowered = r->phrased || (r->rule->declared && !r->at.positive);
    if (!is_lowered || kind_of(r->terms, r->at.term) != TERM_LE || r->at.required ||
        problem_phrase_in(r->facts->problem, r->rule, r->at.term).text)
        return false;
    const term *sides = term_args(r->terms, r->at.term);
    return is_list_length(r, sides[0]) || is_list_length(r, sides[1]);
}

static bool is_presence(const rule_parts *r, term t)
{
    uint32_t index = variable_slot(r->facts, t);
    return index != NO_SLOT && r->facts->problem->slots.items[index].kind == SLOT_PRESENCE;
}

static bool compares_a_length(const rule_parts *r, term t)
{
    for (uint32_t i = 0; kind_of(r->terms, t) == TERM_LE && i < 2; i++) {
        term side = term_arg(r->terms, t, i);
        uint32_t index = measured_slot(r->facts, side);
        if (index == NO_SLOT)
            continue;
        const slot *s = &r->facts->problem->slots.items[index];
        if (s->kind == SLOT_LENGTH || s->variable != side)
            return true;
    }
    return false;
}

/* The user's words for it are true where it fails. */
static bool is_antecedent(const rule_parts *r)
{
    term helps = term_signed(r->terms, r->at.term, r->at.positive);
    phrase words = problem_phrase_in(r->facts->problem, r->rule, helps);
    if (is_presence(r, r->at.term) || !words.text)
        return !r->at.positive;
    return words.negated;
}

/* Whether the comparison around the latest atom helps the rule by being false. */
static bool is_in_denied_comparison(const rule_parts *r)
{
    if (!r->at.context)
        return false;
    phrase outer = problem_phrase_in(r->facts->problem, r->rule, r->at.context);
    return outer.kind == PHRASE_COMPARISON && outer.negated;
}

/* Such as a test of one element, to which `x in xs` is lowered. */
static bool is_lowered_test(const rule_parts *r)
{
    bool is_equation = kind_of(r->terms, r->at.term) == TERM_EQ && r->at.positive;
    return r->kind == PART_LABEL_TEST || is_equation;
}

static atom_role role_of(const rule_parts *r)
{
    const problem *pr = r->facts->problem;
    bool is_in_if = r->at.two_sided && !r->at.opposite;
    if (is_presence(r, r->at.term))
        return r->at.positive && !is_in_if && !is_in_denied_comparison(r) ? ROLE_FAULT
                                                                          : ROLE_MACHINERY;
    if (r->phrased && r->at.context && !r->at.required) {
        phrase own = problem_phrase_in(pr, r->rule, r->at.term);
        phrase outer = problem_phrase_in(pr, r->rule, r->at.context);
        bool is_within = outer.kind == PHRASE_COMPARISON && own.text != outer.text;
        if (is_within && !(is_in_if && rule_parts_is_written(r, r->at.term)))
            return ROLE_MACHINERY;
        if (!own.text && (compares_a_length(r, r->at.term) || (!is_in_if && is_lowered_test(r))))
            return ROLE_MACHINERY;
    }
    return is_in_if || (is_antecedent(r) && !r->at.opposite) ? ROLE_CIRCUMSTANCE : ROLE_FAULT;
}

/* Adds a case for each situation. `way` counts the ways in which the atom can fail. */
static void add_cases(case_collector *list, breach_kind kind, term fails, term excess, uint32_t way)
{
    const rule_parts *r = list->parts;
    term_store *ts = r->terms;
    uint64_t family = hash_mix(part_family(r, r->at.term, r->at.positive), way);
    vec_each (when, &r->situations) {
        violation_case s = {r->at, kind, fails, .excess = excess, .when = *when};
        s.applies = term_and(ts, r->at.premise, term_and(ts, when->formula, fails));
        s.broken = term_and(ts, r->at.decides, s.applies);
        s.is_label_test = r->kind == PART_LABEL_TEST;
        s.is_written = s.is_label_test || rule_parts_is_written(r, r->at.term);
        s.is_antecedent = is_antecedent(r);
        s.role = role_of(r);
        s.wanted = r->tells_divisors;
        if (list->any.term) { /* no one element is to blame */
            s.role = ROLE_MACHINERY;
            s.at.context = list->any.term;
        }
        s.family = hash_mix(family, situation_family(r, when));
        vec_push(list->pool, &list->cases, s);
    }
}

/* A case for each edge of a pattern, in the first element of a list that can show it. */
static void add_pattern_cases(case_collector *list)
{
    const rule_parts *r = list->parts;
    term_store *ts = r->terms;
    uint64_t family = part_family(r, r->at.term, r->at.positive);
    if (!count_edged_element(list->pool, &list->edged, family))
        return;
    pattern_edge_vec edges = pattern_edges(list->patterns, r->at.term, !r->at.positive);
    vec_each (edge, &edges) {
        term fails = pattern_edge_formula(ts, r->at.term, !r->at.positive, edge);
        violation_case s = {r->at,
                            BREACH_ATOM,
                            fails,
                            .when = vec_last(&r->situations),
                            .edge = edge->words,
                            .family = hash_mix(family, map_pair(edge->strings, 0))};
        s.hint = pattern_edge_hint(ts, r->at.term, edge);
        s.applies = term_and(ts, r->at.premise, fails);
        s.broken = term_and(ts, r->at.decides, s.applies);
        vec_push(list->pool, &list->cases, s);
    }
}

/* The string operand to misspell: the first variable, or else the first that is no constant. */
static term string_operand(const term_store *ts, term atom)
{
    term found = NO_TERM;
    for (uint32_t i = term_arity(ts, atom); i-- > 0;) {
        term operand = term_arg(ts, atom, i);
        if (sort_of(ts, operand) != SORT_STRING || term_is_constant(ts, operand))
            continue;
        if (kind_of(ts, operand) == TERM_VAR || !found || kind_of(ts, found) != TERM_VAR)
            found = operand;
    }
    return kind_of(ts, atom) == TERM_DISTINCT ? NO_TERM : found;
}

/* Of a long set of words, only the first get near misses. */
static bool may_misspell(case_collector *list, term string)
{
    if (string == NO_TERM)
        return false;
    uint32_t earlier = map_get(&list->misspelt, string) + 1; /* MAP_NONE wraps to 0 */
    map_put(list->pool, &list->misspelt, string, earlier);
    return earlier < MAX_LABELS;
}

/* A program whose mask lacks a bit accepts the row in which only that bit is wrong. */
static void add_mask_cases(case_collector *list, const mask_test *test)
{
    uint32_t bits[MAX_MASK_BITS];
    for (uint32_t i = 0, count = mask_test_bits(test, bits); i < count; i++)
        add_cases(list, BREACH_ATOM, mask_test_miss(list->parts->terms, test, bits[i]), NO_TERM,
                  i + 1);
}

/* A plain remainder is one only if the user wrote it with `&` or `wrap`. */
static bool is_meant_as_mask(const case_collector *list, const mask_test *test)
{
    return kind_of(list->parts->terms, test->masked) != TERM_MOD ||
           problem_phrase(list->parts->facts->problem, test->masked).is_mask;
}

static void add_cases_of_atom(case_collector *list)
{
    term_store *ts = list->parts->terms;
    occurrence at = list->parts->at;
    term fails = term_signed(ts, at.term, !at.positive);
    bool is_atom = list->parts->kind == PART_ATOM;
    mask_test test;
    if (at.positive && mask_test_read(ts, at.term, &test) && is_meant_as_mask(list, &test)) {
        add_mask_cases(list, &test);
        add_cases(list, BREACH_ATOM, fails, NO_TERM, 0);
    } else if (is_atom && has_edge_sides(ts, at.term) &&
               (at.positive || is_any_order(ts, at.term))) {
        edge_side ways[2];
        uint32_t count = comparison_sides(ts, at.term, !at.positive, ways);
        for (uint32_t i = 0; i < count; i++)
            add_cases(list, BREACH_AMOUNT, ways[i].formula, ways[i].slack, i);
    } else if (is_pattern_test(ts, at.term)) {
        add_pattern_cases(list);
        add_cases(list, BREACH_ATOM, fails, NO_TERM, 0);
    } else if (is_atom && at.positive && may_misspell(list, string_operand(ts, at.term))) {
        add_cases(list, BREACH_MISSPELT, fails, string_operand(ts, at.term), 0);
    } else {
        add_cases(list, BREACH_ATOM, fails, NO_TERM, 0);
    }
}

/* An `any` also fails for want of elements, when none of its atoms applies. The case comes late,
 * since the row of an atom mostly shows it. */
static void add_case_of_disjunction(case_collector *list)
{
    const rule_parts *r = list->parts;
    term_store *ts = r->terms;
    if (kind_of(ts, r->at.term) != TERM_OR || !r->at.positive ||
        (r->at.required && r->at.term != list->any.term) || r->at.two_sided ||
        !problem_phrase_in(r->facts->problem, r->rule, r->at.term).text)
        return;
    violation_case s = {r->at,
                        BREACH_ATOM,
                        term_not(ts, r->at.term),
                        .when = {.formula = TRUE_TERM},
                        .is_antecedent = true,
                        .role = ROLE_CIRCUMSTANCE,
                        .family = part_family(r, r->at.term, true)};
    s.applies = term_and(ts, r->at.premise, s.fails);
    s.broken = term_and(ts, r->at.decides, s.applies);
    vec_push(list->pool, &list->cases, s);
}

/* That a loop holds for its first element, and that `part` of it fails. If it can be, only the
 * element at `index` fails. */
static void add_later_element(case_collector *list, const occurrence *part, uint32_t index)
{
    const rule_parts *r = list->parts;
    term_store *ts = r->terms;
    const occurrence *elements = r->walk.operands.items;
    violation_case s = {*part,
                        BREACH_ATOM,
                        term_signed(ts, part->term, !r->at.positive),
                        .when = {.formula = TRUE_TERM},
                        .role = ROLE_MACHINERY,
                        .family = hash_mix(part_family(r, r->at.term, r->at.positive), index > 1),
                        .is_later_element = true};
    term first_holds = term_signed(ts, elements[0].term, r->at.positive);
    s.applies = term_and(ts, r->at.premise, s.fails);
    s.broken = term_and(ts, r->at.decides, term_and(ts, first_holds, s.applies));
    s.wanted = elements[index].decides;
    vec_push(list->pool, &list->cases, s);
}

/* A list whose only element is wrong cannot show that a program reads just the first, or takes
 * `any` for `all`. So the later elements have a case. Over a fixed range of indices the last has
 * one of its own, since a loop may stop short of it. */
static void add_later_elements(case_collector *list)
{
    const rule_parts *r = list->parts;
    const occurrence *last = &vec_last(&r->walk.operands);
    add_later_element(list, &r->at, 1);
    bool is_always_there = term_is_leaf(r->terms, last->term) ||
                           problem_phrase_in(r->facts->problem, r->rule, last->term).text;
    if (r->walk.operands.count > 2 && is_always_there)
        add_later_element(list, last, r->walk.operands.count - 1);
}

static void track_loops(case_collector *list)
{
    const rule_parts *r = list->parts;
    if (r->at.depth <= list->any.depth)
        list->any = (occurrence){0};
    if (!rule_parts_is_loop(r))
        return;
    if (r->at.positive == (kind_of(r->terms, r->at.term) == TERM_AND))
        add_later_elements(list);
    else if (r->at.positive && !list->any.term)
        list->any = r->at;
}

case_vec find_violation_cases(pool *p, rule_parts *parts, pattern_edge_table *patterns,
                              const constraint *rule)
{
    case_collector list = {.parts = parts, .pool = p, .patterns = patterns};
    rule_parts_start(parts, rule);
    while (rule_parts_next(parts)) {
        track_loops(&list);
        if (parts->kind == PART_CONNECTIVE)
            add_case_of_disjunction(&list);
        else if (!is_guard(parts) && !is_recursive_call(parts->terms, parts->at.term))
            add_cases_of_atom(&list);
    }
    return list.cases;
}
