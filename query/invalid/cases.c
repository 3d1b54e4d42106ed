#include "query/invalid/cases.h"

#include "opt/internal.h"

/* Recursion is on the depth of a type, which the reader limits. */
static void map_elements(side_finder *f, const field *whole)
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

side_finder side_finder_for(pool *p, const problem *pr)
{
    side_finder f = {.pool = p, .terms = pr->terms, .problem = pr};
    for (uint32_t i = 0; i < pr->slots.count; i++)
        term_map_set(p, &f.first_element, pr->slots.items[i].variable, i);
    vec_each (whole, &pr->fields)
        map_elements(&f, whole);
    return f;
}

static const slot *first_element_of(const side_finder *f, term t)
{
    if (!term_map_has(&f->first_element, t))
        return NULL;
    return &f->problem->slots.items[term_map_get(&f->first_element, t, 0)];
}

/* From the atom's words, or else from its operands as they would be in element 0. */
static uint64_t family_of(const side_finder *f, position at)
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
static bool is_guard(const side_finder *f, position at)
{
    if (!f->phrased || kind_of(f->terms, at.term) != TERM_LE || at.needed ||
        problem_phrase(f->problem, at.term).text)
        return false;
    for (uint32_t i = 0; i < 2; i++) {
        const slot *s = first_element_of(f, term_arg(f->terms, at.term, i));
        if (s && s->kind == SLOT_LENGTH)
            return true;
    }
    return false;
}

static void visit(side_finder *f, position at)
{
    if (term_map_has(&f->seen[at.positive], at.term))
        return;
    term_map_set(f->pool, &f->seen[at.positive], at.term, 0);
    vec_push(f->pool, &f->stack, at);
}

static void add_side(side_finder *f, position at, breach_kind kind, term fails, term excess)
{
    side s = {at, kind, fails, term_and(f->terms, at.context, fails), .excess = excess};
    bool is_second = f->sides.count > 0 && vec_last(&f->sides).at.term == at.term;
    s.family = hash_mix(family_of(f, at), is_second);
    vec_push(f->pool, &f->sides, s);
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

static void add_sides_of_atom(side_finder *f, position at)
{
    term_store *ts = f->terms;
    term_kind kind = kind_of(ts, at.term);
    const term *args = term_args(ts, at.term);
    term fails = term_signed(ts, at.term, !at.positive);
    if (kind == TERM_LE) {
        add_side(f, at, BREACH_AMOUNT, fails, term_sub(ts, args[!at.positive], args[at.positive]));
    } else if (kind == TERM_EQ && at.positive && sort_is_numeric(sort_of(ts, args[0]))) {
        for (int i = 0; i < 2; i++)
            add_side(f, at, BREACH_AMOUNT, term_lt(ts, args[i], args[!i]),
                     term_sub(ts, args[!i], args[i]));
    } else if (at.positive && string_operand(ts, at.term)) {
        add_side(f, at, BREACH_MISSPELT, fails, string_operand(ts, at.term));
    } else {
        add_side(f, at, BREACH_ATOM, fails, NO_TERM);
    }
}

/* An operand is the reason that a conjunction fails if all those before and after it hold. */
static void visit_conjuncts(side_finder *f, position at)
{
    term_store *ts = f->terms;
    uint32_t arity = term_arity(ts, at.term);
    const term *args = term_args(ts, at.term);
    vec_extend(f->pool, &f->before, arity);
    term *before = f->before.items;
    before[0] = at.context;
    for (uint32_t i = 1; i < arity; i++)
        before[i] = term_and(ts, before[i - 1], term_signed(ts, args[i - 1], at.positive));
    term after = TRUE_TERM;
    for (uint32_t i = arity; i-- > 0;) {
        visit(f, (position){args[i], at.positive, at.needed, term_and(ts, before[i], after)});
        after = term_and(ts, after, term_signed(ts, args[i], at.positive));
    }
}

void sides_find(side_finder *f, term formula)
{
    term_store *ts = f->terms;
    f->sides.count = 0;
    f->phrased = problem_phrase(f->problem, formula).text != NULL;
    term_map_clear(&f->seen[false]);
    term_map_clear(&f->seen[true]);
    for (visit(f, (position){formula, true, true, TRUE_TERM}); f->stack.count > 0;) {
        position at = vec_pop(&f->stack);
        term_kind kind = kind_of(ts, at.term);
        const term *args = term_args(ts, at.term);
        if (kind == TERM_NOT) {
            visit(f, (position){args[0], !at.positive, at.needed, at.context});
        } else if (kind == TERM_ITE) {
            for (uint32_t i = 2; i > 0; i--)
                visit(f, (position){args[i], at.positive, false,
                                    term_and(ts, at.context, term_signed(ts, args[0], i == 1))});
        } else if (kind == (at.positive ? TERM_AND : TERM_OR)) {
            visit_conjuncts(f, at);
        } else if (kind == TERM_AND || kind == TERM_OR) {
            for (uint32_t i = term_arity(ts, at.term); i-- > 0;)
                visit(f, (position){args[i], at.positive, false, at.context});
        } else if (!is_guard(f, at)) {
            add_sides_of_atom(f, at);
        }
    }
}
