#include "smt/flat/plan.h"

#include "analysis/conjuncts.h"

/* Each round carries ranges across one more equation. */
enum { RANGE_ROUNDS = 3 };

enum { FEW_EQUATIONS = 20 };

bool is_positional(const term_store *ts, term t)
{
    if (kind_of(ts, t) != TERM_STRING_OP || term_is_scanning_replacement(ts, t))
        return false;
    switch ((string_op)term_data(ts, t)) {
    case STRING_CONCAT:
    case STRING_LENGTH:
    case STRING_IS_DIGIT:
    case STRING_IN_REGEX:
    case STRING_SAME_REGEX:
        return false;
    case STRING_PREFIX:
    case STRING_SUFFIX:
    case STRING_CONTAINS:
    case STRING_LESS:
    case STRING_LESS_EQUAL:
        return !term_is_constant(ts, term_arg(ts, t, 0)) &&
               !term_is_constant(ts, term_arg(ts, t, 1));
    default:
        return true;
    }
}

static bool is_membership(const term_store *ts, term t)
{
    return kind_of(ts, t) == TERM_STRING_OP && term_data(ts, t) == STRING_IN_REGEX;
}

bool can_flatten(regexes *store, const term_store *ts, term t)
{
    if (is_membership(ts, t))
        return regex_of_term(store, ts, term_arg(ts, t, 1)) != NO_REGEX;
    if (term_is_scanning_replacement(ts, t))
        return false;
    return kind_of(ts, t) == TERM_STRING_OP || kind_of(ts, t) == TERM_VAR ||
           operator_of(ts, t)->theory == THEORY_CORE;
}

static flat_note *listed_note(flat_plan *plan, term t)
{
    return &plan->notes.items[term_map_get(&plan->note_of, t, 0)];
}

/* ---- Classes ---- */

static flat_note *class_at(flat_plan *plan, term t)
{
    flat_note *notes = plan->notes.items;
    uint32_t i = term_map_get(&plan->note_of, t, 0);
    for (; notes[i].parent != i; i = notes[i].parent)
        notes[i].parent = notes[notes[i].parent].parent;
    return &notes[i];
}

static bool is_open_string(const term_store *ts, term t)
{
    return sort_of(ts, t) == SORT_STRING && !term_is_constant(ts, t);
}

static void join_strings(flat_plan *plan, term t)
{
    const term_store *ts = plan->terms;
    flat_note *root = is_open_string(ts, t) ? class_at(plan, t) : NULL;
    for (uint32_t i = 0; i < term_arity(ts, t); i++) {
        if (!is_open_string(ts, term_arg(ts, t, i)))
            continue;
        flat_note *other = class_at(plan, term_arg(ts, t, i));
        root = root ? root : other;
        other->parent = root->parent;
        root->is_positional |= other->is_positional;
        root->is_foreign |= other->is_foreign;
    }
    if (root) {
        root->is_positional |= is_positional(ts, t);
        root->is_foreign |= !can_flatten(plan->regexes, ts, t);
    }
}

/* ---- Ranges ---- */

/* What an atom says of one term, or of a string's length. */
typedef struct {
    term subject; /* or NO_TERM */
    usual_range range;
} range_hint;

static range_hint hint_of_comparison(const term_store *ts, term atom, bool holds)
{
    bool constant_first = term_is_constant(ts, term_arg(ts, atom, 0));
    term constant = term_arg(ts, atom, !constant_first);
    range_hint hint = {term_arg(ts, atom, constant_first), ANY_RANGE};
    if (!term_is_constant(ts, constant))
        return (range_hint){0};
    if (kind_of(ts, hint.subject) == TERM_STRING_OP && term_data(ts, hint.subject) == STRING_LENGTH)
        hint.subject = term_arg(ts, hint.subject, 0);
    usual_range point = usual_of_term(ts, constant, NULL);
    if (kind_of(ts, atom) == TERM_EQ)
        hint.range = holds ? point : ANY_RANGE;
    else if (constant_first == holds)
        hint.range.low = holds ? point.low : point.low + 1;
    else
        hint.range.high = holds ? point.high : point.high - 1;
    return hint;
}

static range_hint hint_of_atom(flat_plan *plan, term atom, bool holds)
{
    const term_store *ts = plan->terms;
    if (kind_of(ts, atom) == TERM_LE || kind_of(ts, atom) == TERM_EQ)
        return hint_of_comparison(ts, atom, holds);
    if (!holds || !is_membership(ts, atom) || !can_flatten(plan->regexes, ts, atom))
        return (range_hint){0};
    const regex_node *n =
        regex_at(plan->regexes, regex_of_term(plan->regexes, ts, term_arg(ts, atom, 1)));
    usual_range lengths = {n->shortest,
                           n->longest == REGEX_UNBOUNDED ? INFINITY : (double)n->longest};
    return (range_hint){term_arg(ts, atom, 0), lengths};
}

/* An empty string says little, since that is what an unused slot is pinned to. */
static void note_comparison(flat_plan *plan, term atom)
{
    range_hint hint = hint_of_atom(plan, atom, true);
    if (!hint.subject || (hint.range.high == 0 && kind_of(plan->terms, atom) == TERM_EQ))
        return;
    usual_range *seen = &listed_note(plan, hint.subject)->seen;
    if (hint.range.low > -INFINITY && hint.range.low < seen->low)
        seen->low = hint.range.low;
    if (hint.range.high < INFINITY && hint.range.high > seen->high)
        seen->high = hint.range.high;
}

static void note_facts(flat_plan *plan, const term_vec *formulas)
{
    term_store *ts = plan->terms;
    conjunct_splitter splitter = {.pool = pool_new(plan->pool), .terms = ts};
    term_vec facts = {0};
    vec_each (formula, formulas)
        append_conjuncts(&splitter, *formula, &facts);
    vec_each (fact, &facts) {
        bool holds = kind_of(ts, *fact) != TERM_NOT;
        range_hint hint = hint_of_atom(plan, holds ? *fact : term_arg(ts, *fact, 0), holds);
        if (hint.subject) {
            flat_note *note = listed_note(plan, hint.subject);
            note->sure = usual_meet(note->sure, hint.range);
        }
    }
    pool_free(splitter.pool);
}

static usual_range range_of_variable(const flat_note *note, bool is_string)
{
    usual_range range = note->sure;
    if (range.low == -INFINITY && note->seen.low < INFINITY)
        range.low = note->seen.low;
    if (range.high == INFINITY && note->seen.high > -INFINITY)
        range.high = note->seen.high;
    if (is_string && range.low < 0)
        range.low = 0;
    if (range.high < range.low)
        range.high = range.low;
    return range;
}

/* A variable that equals a term has seen that term's range. */
static void note_equation(flat_plan *plan, term variable, term other)
{
    usual_range range = listed_note(plan, other)->usual;
    if (kind_of(plan->terms, variable) != TERM_VAR || term_is_constant(plan->terms, other) ||
        range.high == INFINITY)
        return;
    flat_note *note = listed_note(plan, variable);
    note->seen = usual_hull(note->seen, range);
}

static void spread_ranges(flat_plan *plan)
{
    const term_store *ts = plan->terms;
    vec(usual_range) operands = {0};
    vec_each (note, &plan->notes) {
        term t = note->term;
        operands.count = 0;
        for (uint32_t i = 0; i < term_arity(ts, t); i++)
            vec_push(plan->pool, &operands, listed_note(plan, term_arg(ts, t, i))->usual);
        note->usual = kind_of(ts, t) == TERM_VAR
                          ? range_of_variable(note, sort_of(ts, t) == SORT_STRING)
                          : usual_of_term(ts, t, operands.items);
        for (uint32_t i = 0; kind_of(ts, t) == TERM_EQ && i < 2; i++)
            note_equation(plan, term_arg(ts, t, i), term_arg(ts, t, 1 - i));
    }
    vec_free(plan->pool, &operands);
}

/* ---- The plan ---- */

static void list_terms(flat_plan *plan, const term_vec *formulas)
{
    walker w = walker_in(pool_new(plan->pool), plan->terms);
    vec_each (formula, formulas) {
        walker_add(&w, *formula);
        for (term t; (t = walker_next(&w)) != NO_TERM;) {
            uint32_t index = plan->notes.count;
            term_map_set(plan->pool, &plan->note_of, t, index);
            vec_push(plan->pool, &plan->notes,
                     (flat_note){.term = t, .parent = index, .sure = ANY_RANGE, .seen = NO_RANGE});
            join_strings(plan, t);
            note_comparison(plan, t);
            env_charge(plan->pool->env, 20 + term_arity(plan->terms, t));
        }
    }
    pool_free(w.pool);
}

static void count_equations(flat_plan *plan)
{
    const term_store *ts = plan->terms;
    uint64_t count = 0;
    vec_each (note, &plan->notes) {
        term t = note->term;
        uint64_t sides = 0;
        for (uint32_t i = 0; i < term_arity(ts, t); i++)
            sides += listed_note(plan, term_arg(ts, t, i))->is_flat;
        if (kind_of(ts, t) == TERM_EQ || kind_of(ts, t) == TERM_DISTINCT)
            count += sides * (sides - 1) / 2;
    }
    plan->has_many_equations = count > FEW_EQUATIONS;
}

static void choose_classes(flat_plan *plan)
{
    const term_store *ts = plan->terms;
    vec_each (note, &plan->notes) {
        if (!is_open_string(ts, note->term))
            continue;
        const flat_note *root = class_at(plan, note->term);
        note->is_flat = root->is_positional && !root->is_foreign;
        plan->has_flat |= note->is_flat;
        if (!note->is_flat || kind_of(ts, note->term) != TERM_VAR)
            continue;
        if (note->usual.high > plan->longest)
            plan->longest = note->usual.high;
        plan->fingerprint += hash_mix(note->term, usual_clamp(note->usual.high, 0, MAX_FLAT_WIDTH));
    }
}

flat_plan *flat_plan_new(pool *p, term_store *ts, const term_vec *formulas)
{
    flat_plan *plan = pool_make(p, flat_plan);
    *plan = (flat_plan){.pool = p, .terms = ts, .regexes = regexes_new(p)};
    list_terms(plan, formulas);
    note_facts(plan, formulas);
    for (int round = 0; round < RANGE_ROUNDS; round++)
        spread_ranges(plan);
    choose_classes(plan);
    count_equations(plan);
    return plan;
}

void flat_plan_cancel(flat_plan *plan)
{
    vec_each (note, &plan->notes)
        note->is_flat = false;
    plan->has_flat = false;
}
