/* A regular language that holds every value which a string can still take.
 *
 * It comes from the rules that speak of the string alone, also where they depend on a condition
 * that is settled, and from equations that build it of parts. Checks say what is settled.
 */
#include "analysis/conjuncts.h"
#include "opt/internal.h"
#include "theories/strings/automaton.h"
#include "theories/strings/regular.h"

enum {
    MAX_NESTING = 5,      /* of parts within parts */
    MAX_HULL_CHECKS = 24, /* after which nothing more counts as settled */
};

typedef struct {
    optimizer *owner;
    pool *pool;
    term_store *terms;
    term_vec facts;
    term_vec open;     /* the variables whose languages are being made */
    map is_impossible; /* by formula */
    bool reads_parts;
} hull_maker;

static bool is_impossible(hull_maker *h, term formula)
{
    uint32_t known = map_get(&h->is_impossible, formula);
    if (known != MAP_NONE)
        return known;
    if (model_holds(h->owner->best, formula) || h->is_impossible.count >= MAX_HULL_CHECKS)
        return formula == FALSE_TERM;
    bool refuted = optimizer_refutes(h->owner, formula);
    map_add(h->pool, &h->is_impossible, formula, refuted);
    return refuted;
}

static term any_string(term_store *ts)
{
    return term_regex_constant(ts, REGEX_ALL);
}

static term numerals(term_store *ts)
{
    term digits = term_regex_unary(ts, REGEX_STAR, term_regex_range(ts, '0', '9'));
    term positive = term_regex_binary(ts, REGEX_CONCAT, term_regex_range(ts, '1', '9'), digits);
    term natural = term_regex_binary(ts, REGEX_UNION, term_regex_range(ts, '0', '0'), positive);
    return term_regex_unary(ts, REGEX_OPTION, natural);
}

static term hull_of_variable(hull_maker *h, term x, uint32_t depth);
static term hull_of_part(hull_maker *h, term t, uint32_t depth);

static term hull_of_ite(hull_maker *h, term t, uint32_t depth)
{
    term_store *ts = h->terms;
    term_vec ways = {0};
    for (; kind_of(ts, t) == TERM_ITE; t = term_arg(ts, t, 2)) {
        term condition = term_arg(ts, t, 0);
        if (is_impossible(h, term_not(ts, condition))) {
            t = term_arg(ts, t, 1);
            break;
        }
        if (!is_impossible(h, condition))
            vec_push(h->pool, &ways, hull_of_part(h, term_arg(ts, t, 1), depth + 1));
    }
    vec_push(h->pool, &ways, hull_of_part(h, t, depth + 1));
    return term_regex_op(ts, REGEX_UNION, ways.items, ways.count);
}

static term hull_of_part(hull_maker *h, term t, uint32_t depth)
{
    term_store *ts = h->terms;
    term found = value_to_term(ts, SORT_STRING, model_eval(h->owner->best, t));
    if (found == t || is_impossible(h, term_ne(ts, t, found)))
        return term_regex_unary(ts, REGEX_OF_STRING, found);
    if (depth >= MAX_NESTING)
        return any_string(ts);
    if (kind_of(ts, t) == TERM_VAR)
        return hull_of_variable(h, t, depth);
    if (kind_of(ts, t) == TERM_ITE)
        return hull_of_ite(h, t, depth);
    if (kind_of(ts, t) == TERM_STRING_OP && term_data(ts, t) == STRING_FROM_INT)
        return numerals(ts);
    if (kind_of(ts, t) != TERM_STRING_OP || term_data(ts, t) != STRING_CONCAT)
        return any_string(ts);
    uint32_t count = term_arity(ts, t);
    term *parts = pool_array(h->pool, term, count);
    for (uint32_t i = 0; i < count; i++)
        parts[i] = hull_of_part(h, term_arg(ts, t, i), depth + 1);
    return term_regex_op(ts, REGEX_CONCAT, parts, count);
}

/* For an atom that equates `x` with a term, or gives it a prefix or suffix; else NO_TERM. */
static term hull_of_link(hull_maker *h, term atom, term x, uint32_t depth)
{
    term_store *ts = h->terms;
    const term *args = term_args(ts, atom);
    if (kind_of(ts, atom) == TERM_EQ && (args[0] == x || args[1] == x))
        return hull_of_part(h, args[args[0] == x], depth + 1);
    bool is_prefix = term_data(ts, atom) == STRING_PREFIX;
    if (kind_of(ts, atom) != TERM_STRING_OP ||
        (!is_prefix && term_data(ts, atom) != STRING_SUFFIX) || args[1] != x)
        return NO_TERM;
    term affix = hull_of_part(h, args[0], depth + 1);
    return is_prefix ? term_regex_binary(ts, REGEX_CONCAT, affix, any_string(ts))
                     : term_regex_binary(ts, REGEX_CONCAT, any_string(ts), affix);
}

static term_map terms_with(hull_maker *h, pool *p, term x)
{
    term_map with = {0};
    walker w = walker_in(p, h->terms);
    term_map_set(p, &with, x, 0);
    vec_each (fact, &h->facts) {
        walker_add(&w, *fact);
        for (term t; (t = walker_next(&w)) != NO_TERM;) {
            env_charge(p->env, 1 + term_arity(h->terms, t));
            for (uint32_t i = 0; i < term_arity(h->terms, t); i++)
                if (term_map_has(&with, term_arg(h->terms, t, i)))
                    term_map_set(p, &with, t, 0);
        }
    }
    return with;
}

/* A disjunction whose one case with `x` has to hold is that case. */
static term without_guards(hull_maker *h, term fact, const term_map *with, term *guards)
{
    term_store *ts = h->terms;
    *guards = FALSE_TERM;
    if (kind_of(ts, fact) != TERM_OR)
        return fact;
    term own = NO_TERM;
    for (uint32_t i = 0; i < term_arity(ts, fact); i++) {
        term way = term_arg(ts, fact, i);
        if (term_map_has(with, way))
            own = own ? term_or(ts, own, way) : way;
        else
            *guards = term_or(ts, *guards, way);
    }
    return own;
}

static void add_hull_of_fact(hull_maker *h, term x, term fact, const term_map *with, uint32_t depth,
                             term_vec *languages)
{
    term_store *ts = h->terms;
    term guards;
    term own = without_guards(h, fact, with, &guards);
    if (model_holds(h->owner->best, guards))
        return;
    term language = regex_of_formula(h->pool, ts, own, x);
    if (language == NO_TERM && h->reads_parts && term_arity(ts, own) == 2)
        language = hull_of_link(h, own, x, depth);
    if (language != NO_TERM && is_impossible(h, guards)) {
        vec_push(h->pool, languages, language);
    } else if (language == NO_TERM && kind_of(ts, own) == TERM_AND && depth < MAX_NESTING) {
        for (uint32_t i = 0; i < term_arity(ts, own); i++)
            if (term_map_has(with, term_arg(ts, own, i)))
                add_hull_of_fact(h, x, term_or(ts, guards, term_arg(ts, own, i)), with, depth + 1,
                                 languages);
    }
}

static term hull_of_variable(hull_maker *h, term x, uint32_t depth)
{
    vec_each (outer, &h->open)
        if (*outer == x)
            return any_string(h->terms);
    vec_push(h->pool, &h->open, x);
    pool *scratch = pool_new(h->pool);
    term_map with = terms_with(h, scratch, x);
    term_vec languages = {0};
    vec_each (fact, &h->facts)
        if (term_map_has(&with, *fact))
            add_hull_of_fact(h, x, *fact, &with, depth, &languages);
    pool_free(scratch);
    h->open.count--;
    return term_regex_op(h->terms, REGEX_INTERSECTION, languages.items, languages.count);
}

term optimizer_string_hull(optimizer *o, pool *p, term variable, bool reads_parts)
{
    hull_maker h = {.owner = o, .pool = p, .terms = o->terms, .reads_parts = reads_parts};
    conjunct_splitter splitter = {.pool = p, .terms = o->terms};
    vec_each (formula, solver_assertions(o->solver))
        append_conjuncts(&splitter, *formula, &h.facts);
    vec_each (formula, &o->given)
        append_conjuncts(&splitter, *formula, &h.facts);
    return hull_of_variable(&h, variable, 0);
}
