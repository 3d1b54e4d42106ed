#include "sampler/enumerate/splits.h"

#include "analysis/edges.h"
#include "sampler/enumerate/inequalities.h"
#include "sampler/subterms.h"
#include "terms/build.h"

enum {
    LEAST_LINKS = 4, /* of a variable to others, for a split on it; a test counts as so many */
    MAX_CASES = 512, /* of a split by value; a number with more is *wide* */
    MAX_LENGTHS = 64,
    MAX_CUTS = 32,
};

static term_vec subterms_of(const restatement *r)
{
    part whole = restated_part(r);
    return part_subterms(r->pool, &whole);
}

/* ---- Values ---- */

/* 0 unless they are few. */
static uint32_t count_values(const restatement *r, arena *a, term variable, num *low)
{
    num high;
    if (sort_of(r->terms, variable) == SORT_BOOL)
        return 2;
    if (sort_of(r->terms, variable) != SORT_INT || !stated_bounds(r, variable, low, &high) ||
        num_less(high, *low) || !num_less(num_sub(a, high, *low), num_of(MAX_CASES)))
        return 0;
    return (uint32_t)num_sub(a, high, *low).top + 1;
}

/* By variable: how many terms over several variables have it as an operand, by itself or in a term
 * of its own. A test counts for more, since it may switch the others off. */
static term_map count_links(const restatement *r)
{
    const term_store *ts = r->terms;
    term_vec subterms = subterms_of(r);
    term_map subjects = find_subjects(r->pool, ts, &subterms), links = {0};
    vec_each (t, &subterms) {
        if (term_map_get(&subjects, *t, NO_TERM) != TRUE_TERM)
            continue;
        for (uint32_t i = 0; i < term_arity(ts, *t); i++) {
            term subject = term_map_get(&subjects, term_arg(ts, *t, i), NO_TERM);
            uint32_t worth = sort_of(ts, term_arg(ts, *t, i)) == SORT_BOOL ? LEAST_LINKS : 1;
            term_map_set(r->pool, &links, subject, term_map_get(&links, subject, 0) + worth);
        }
    }
    return links;
}

case_split split_by_value(const restatement *r)
{
    term_store *ts = r->terms;
    arena a = arena_in(r->pool);
    term_map links = count_links(r);
    case_split split = {.subject = NO_TERM};
    uint32_t most = LEAST_LINKS - 1;
    num low = NUM_ZERO;
    vec_each (variable, &r->variables) {
        if (term_map_get(&links, *variable, 0) > most && !is_hidden(r, *variable) &&
            count_values(r, &a, *variable, &low) > 0) {
            split.subject = *variable;
            most = term_map_get(&links, *variable, 0);
        }
    }
    uint32_t count = split.subject == NO_TERM ? 0 : count_values(r, &a, split.subject, &low);
    for (uint32_t i = 0; i < count; i++)
        vec_push(r->pool, &split.cases,
                 sort_of(ts, split.subject) == SORT_BOOL
                     ? term_bool(i)
                     : term_number(ts, SORT_INT, num_add(&a, low, num_of(i))));
    return split;
}

/* ---- Lengths ---- */

regex own_language(const restatement *r, regexes *store, term variable)
{
    regex all = ANY_STRING;
    vec_each (formula, &r->formulas) {
        term own = regex_of_formula(store->pool, r->terms, *formula, variable);
        regex language = own == NO_TERM ? NO_REGEX : regex_of_term(store, r->terms, own);
        if (language != NO_REGEX)
            all = regex_and(store, all, language);
    }
    return all;
}

/* The subterms of the formulas over several variables. */
static term_vec linking_subterms(const restatement *r)
{
    term_vec subterms = subterms_of(r), linking = {0};
    term_map subjects = find_subjects(r->pool, r->terms, &subterms);
    vec_each (formula, &r->formulas)
        if (term_map_get(&subjects, *formula, NO_TERM) == TRUE_TERM)
            vec_push(r->pool, &linking, *formula);
    return part_subterms(r->pool, &(part){r->terms, NULL, linking.items, 0, linking.count});
}

case_split split_by_length(const restatement *r)
{
    term_store *ts = r->terms;
    term_vec subterms = linking_subterms(r);
    vec_each (t, &subterms) {
        term string = is_string_length(ts, *t) ? term_arg(ts, *t, 0) : NO_TERM;
        if (string == NO_TERM || kind_of(ts, string) != TERM_VAR || is_hidden(r, string))
            continue;
        regexes *store = regexes_new(r->pool);
        regex language = own_language(r, store, string);
        uint32_t shortest = regex_at(store, language)->shortest;
        uint32_t longest = regex_at(store, language)->longest;
        if (longest == REGEX_UNBOUNDED || longest < shortest || longest - shortest >= MAX_LENGTHS)
            continue;
        case_split split = {.subject = *t};
        for (uint32_t length = shortest; length <= longest; length++)
            vec_push(r->pool, &split.cases, term_int(ts, length));
        return split;
    }
    return (case_split){.subject = NO_TERM};
}

/* ---- Positions ---- */

/* Whether wide numbers are only compared with leaves, and one of them with a variable. */
static bool only_compares(const restatement *r, const term_vec *subterms, const term_map *is_wide)
{
    const term_store *ts = r->terms;
    bool has_pair = false;
    vec_each (t, subterms) {
        for (uint32_t i = 0; i < term_arity(ts, *t); i++) {
            if (!term_map_has(is_wide, term_arg(ts, *t, i)))
                continue;
            if (!is_comparison(ts, *t) || !term_is_leaf(ts, term_arg(ts, *t, 1 - i)))
                return false;
            has_pair |= kind_of(ts, term_arg(ts, *t, 1 - i)) == TERM_VAR;
        }
    }
    return has_pair;
}

/* A *cut* is the last value of a case: after it, a comparison with a constant changes its truth. */
static case_split cut_at_constants(const restatement *r, const term_vec *subterms, term variable)
{
    term_store *ts = r->terms;
    arena a = arena_in(r->pool);
    vec(num) cuts = {0};
    vec_each (t, subterms) {
        for (uint32_t side = 0; is_comparison(ts, *t) && side < 2; side++) {
            term other = term_arg(ts, *t, 1 - side);
            if (term_arg(ts, *t, side) != variable || kind_of(ts, other) != TERM_NUMBER)
                continue;
            num at = term_number_value(ts, other);
            if (kind_of(ts, *t) == TERM_EQ || side == 0)
                vec_push(r->pool, &cuts, num_floor(&a, at));
            if (kind_of(ts, *t) == TERM_EQ || side == 1)
                vec_push(r->pool, &cuts, num_sub(&a, num_ceil(&a, at), NUM_ONE));
        }
    }
    sort_numbers(r->pool, cuts.items, cuts.count);
    case_split split = {.subject = NO_TERM};
    num low, high;
    term is_past = TRUE_TERM;
    bool is_bounded = stated_bounds(r, variable, &low, &high);
    for (uint32_t i = 0; is_bounded && i < cuts.count && split.cases.count < MAX_CUTS; i++) {
        if (num_less(cuts.items[i], low) || !num_less(cuts.items[i], high))
            continue;
        term is_within = term_le(ts, variable, term_number(ts, SORT_INT, cuts.items[i]));
        vec_push(r->pool, &split.cases, term_and(ts, is_past, is_within));
        is_past = term_not(ts, is_within);
        low = num_add(&a, cuts.items[i], NUM_ONE);
    }
    if (split.cases.count > 0)
        vec_push(r->pool, &split.cases, is_past);
    return split;
}

case_split split_by_position(const restatement *r)
{
    arena a = arena_in(r->pool);
    term_map is_wide = {0};
    num low;
    vec_each (variable, &r->variables)
        if (sort_of(r->terms, *variable) == SORT_INT && count_values(r, &a, *variable, &low) == 0)
            term_map_set(r->pool, &is_wide, *variable, true);
    term_vec subterms = subterms_of(r);
    case_split split = {.subject = NO_TERM};
    if (!only_compares(r, &subterms, &is_wide))
        return split;
    for (uint32_t i = 0; i < r->variables.count && split.cases.count == 0; i++)
        if (term_map_has(&is_wide, r->variables.items[i]) && !is_hidden(r, r->variables.items[i]))
            split = cut_at_constants(r, &subterms, r->variables.items[i]);
    return split;
}

/* ---- Comparisons ---- */

static bool is_linear_logic(const restatement *r, term t)
{
    const term_store *ts = r->terms;
    term_kind kind = kind_of(ts, t);
    if (kind == TERM_VAR)
        return sort_of(ts, t) == SORT_INT && !is_hidden(r, t);
    if (kind == TERM_MUL)
        return term_is_constant(ts, term_arg(ts, t, 0));
    return term_is_constant(ts, t) || kind == TERM_ADD || kind == TERM_TO_REAL || kind == TERM_LE ||
           operator_of(ts, t)->role == OPERATOR_CONNECTIVE;
}

case_split split_by_comparison(const restatement *r)
{
    const term_store *ts = r->terms;
    case_split none = {.subject = NO_TERM}, split = none;
    if (r->variables.count != 2)
        return none;
    term_vec subterms = subterms_of(r);
    vec_each (t, &subterms) {
        if (!is_linear_logic(r, *t))
            return none;
        bool has_cases =
            operator_of(ts, *t)->role == OPERATOR_CONNECTIVE && kind_of(ts, *t) != TERM_NOT;
        for (uint32_t i = 0; has_cases && i < term_arity(ts, *t) && split.subject == NO_TERM; i++) {
            term operand = term_arg(ts, *t, i);
            term atom = kind_of(ts, operand) == TERM_NOT ? term_arg(ts, operand, 0) : operand;
            if (kind_of(ts, atom) == TERM_LE)
                split.subject = atom;
        }
    }
    for (int truth = 0; truth < 2 && split.subject != NO_TERM; truth++)
        vec_push(r->pool, &split.cases, term_bool(truth));
    return split;
}

void restate_in_case(restatement *r, const case_split *split, uint32_t index)
{
    term chosen = split->cases.items[index];
    substitution s = substitution_in(r->pool, r->terms);
    if (split->subject == NO_TERM)
        vec_push(r->pool, &r->formulas, chosen);
    else
        substitution_bind(&s, split->subject, chosen);
    restate_by(r, &s);
    if (split->subject != NO_TERM && kind_of(r->terms, split->subject) != TERM_VAR)
        vec_push(r->pool, &r->formulas, term_eq(r->terms, split->subject, chosen));
}
