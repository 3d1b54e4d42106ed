#include "query/invalid/cases.h"

#include "analysis/edges.h"

/* Recursion is on the depth of a type, which the reader limits. */
static void map_elements(violation_finder *f, const field *whole)
{
    const slot *slots = f->problem->slots.items;
    for (uint32_t i = 0; i < whole->child_count; i++) {
        const field *part = &whole->children[i];
        map_elements(f, part);
        if (whole->kind != FIELD_LIST && whole->kind != FIELD_MAP)
            continue;
        const field *first = &whole->children[whole->kind == FIELD_MAP ? i % 2 : 0];
        for (uint32_t at = 0; at < part->slot_count && at < first->slot_count; at++) {
            uint32_t same = term_map_get(&f->first_element, slots[first->slot + at].variable, 0);
            term_map_set(f->pool, &f->first_element, slots[part->slot + at].variable, same);
        }
    }
}

violation_finder violation_finder_for(pool *p, const problem *pr)
{
    violation_finder f = {.pool = p,
                          .terms = pr->terms,
                          .problem = pr,
                          .walk = conditions_in(p, pr->terms, FORMULA_FAILS)};
    for (uint32_t i = 0; i < pr->slots.count; i++)
        term_map_set(p, &f.first_element, pr->slots.items[i].variable, i);
    vec_each (whole, &pr->fields)
        map_elements(&f, whole);
    return f;
}

static const slot *first_element_of(const violation_finder *f, term t)
{
    if (!term_map_has(&f->first_element, t))
        return NULL;
    return &f->problem->slots.items[term_map_get(&f->first_element, t, 0)];
}

/* From the atom's words, or else from its operands as they would be in element 0. */
static uint64_t family_of(const violation_finder *f, occurrence at)
{
    const char *words = problem_phrase(f->problem, at.term).text;
    if (words)
        return hash_mix(hash_bytes(words, strlen(words)), at.positive);
    const term_store *ts = f->terms;
    uint64_t family = hash_mix(map_pair(kind_of(ts, at.term), term_data(ts, at.term)), at.positive);
    for (uint32_t i = 0; i <= term_arity(ts, at.term); i++) {
        term part = i > 0                     ? term_arg(ts, at.term, i - 1)
                    : term_arity(ts, at.term) ? NO_TERM
                                              : at.term;
        const slot *s = first_element_of(f, part);
        family = hash_mix(family, s ? s->variable : part);
    }
    return family;
}

/* A test of a length that the lowering made, to see whether an element is there. */
static bool is_guard(const violation_finder *f, occurrence at)
{
    if (!f->phrased || kind_of(f->terms, at.term) != TERM_LE || at.required ||
        problem_phrase(f->problem, at.term).text)
        return false;
    for (uint32_t i = 0; i < 2; i++) {
        const slot *s = first_element_of(f, term_arg(f->terms, at.term, i));
        if (s && s->kind == SLOT_LENGTH)
            return true;
    }
    return false;
}

static void add_case(violation_finder *f, occurrence at, breach_kind kind, term fails, term excess)
{
    violation_case s = {at, kind, fails, term_and(f->terms, at.decides, fails), .excess = excess};
    bool is_second = f->cases.count > 0 && vec_last(&f->cases).at.term == at.term;
    s.family = hash_mix(family_of(f, at), is_second);
    vec_push(f->pool, &f->cases, s);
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

static void add_cases_of_atom(violation_finder *f, occurrence at)
{
    term_store *ts = f->terms;
    term fails = term_signed(ts, at.term, !at.positive);
    if (is_comparison(ts, at.term) && (at.positive || kind_of(ts, at.term) == TERM_LE)) {
        edge_side ways[2];
        uint32_t count = comparison_sides(ts, at.term, !at.positive, ways);
        for (uint32_t i = 0; i < count; i++)
            add_case(f, at, BREACH_AMOUNT, ways[i].formula, ways[i].slack);
    } else if (at.positive && string_operand(ts, at.term)) {
        add_case(f, at, BREACH_MISSPELT, fails, string_operand(ts, at.term));
    } else {
        add_case(f, at, BREACH_ATOM, fails, NO_TERM);
    }
}

void find_violation_cases(violation_finder *f, term formula)
{
    f->cases.count = 0;
    f->phrased = problem_phrase(f->problem, formula).text != NULL;
    conditions_forget(&f->walk);
    conditions_start(&f->walk, formula);
    for (occurrence at; conditions_next(&f->walk, &at);)
        if (f->walk.operands.count == 0 && !is_guard(f, at))
            add_cases_of_atom(f, at);
}
