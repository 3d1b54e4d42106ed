#include "theories/strings/regular.h"

#include "terms/build.h"
#include "terms/linear.h"
#include "terms/strings/regex.h"
#include "theories/strings/automaton.h"

/* The substrings of a longer literal would make a large expression. */
enum { MAX_SEARCHED_LITERAL = 256 };

static term empty_string(term_store *ts)
{
    return term_regex_unary(ts, REGEX_OF_STRING, term_string(ts, NULL, 0));
}

/* The prefixes of the literal, or its substrings if `anywhere`. */
static term pieces_of(term_store *ts, term literal, bool anywhere)
{
    const uint32_t *chars = term_string_chars(ts, literal);
    term prefixes = empty_string(ts);
    term substrings = prefixes;
    for (uint32_t i = term_data(ts, literal); i-- > 0;) {
        prefixes =
            term_regex_binary(ts, REGEX_CONCAT, term_regex_range(ts, chars[i], chars[i]), prefixes);
        prefixes = term_regex_unary(ts, REGEX_OPTION, prefixes);
        if (anywhere)
            substrings = term_regex_binary(ts, REGEX_UNION, prefixes, substrings);
    }
    return anywhere ? substrings : prefixes;
}

static term suffixes_of(term_store *ts, term literal)
{
    const uint32_t *chars = term_string_chars(ts, literal);
    term suffixes = empty_string(ts);
    for (uint32_t i = 0; i < term_data(ts, literal); i++) {
        suffixes =
            term_regex_binary(ts, REGEX_CONCAT, suffixes, term_regex_range(ts, chars[i], chars[i]));
        suffixes = term_regex_unary(ts, REGEX_OPTION, suffixes);
    }
    return suffixes;
}

/* The strings that come before the literal in dictionary order, and perhaps itself. */
static term before(term_store *ts, term literal, bool or_equal)
{
    const uint32_t *chars = term_string_chars(ts, literal);
    term rest = or_equal ? empty_string(ts) : term_regex_constant(ts, REGEX_NONE);
    for (uint32_t i = term_data(ts, literal); i-- > 0;) {
        /* As a negated class, since an order asks for no character by name. */
        term lower =
            term_regex_binary(ts, REGEX_DIFFERENCE, term_regex_constant(ts, REGEX_ANY_CHAR),
                              term_regex_range(ts, chars[i], MAX_CODE_POINT));
        term cases[] = {
            empty_string(ts),
            term_regex_binary(ts, REGEX_CONCAT, lower, term_regex_constant(ts, REGEX_ALL)),
            term_regex_binary(ts, REGEX_CONCAT, term_regex_range(ts, chars[i], chars[i]), rest)};
        rest = term_regex_op(ts, REGEX_UNION, cases, 3);
    }
    return rest;
}

static term with_literal_first(term_store *ts, string_op op, term literal)
{
    term all = term_regex_constant(ts, REGEX_ALL);
    if (op == STRING_PREFIX)
        return term_regex_binary(ts, REGEX_CONCAT, term_regex_unary(ts, REGEX_OF_STRING, literal),
                                 all);
    if (op == STRING_SUFFIX)
        return term_regex_binary(ts, REGEX_CONCAT, all,
                                 term_regex_unary(ts, REGEX_OF_STRING, literal));
    if (op == STRING_CONTAINS)
        return term_data(ts, literal) > MAX_SEARCHED_LITERAL ? NO_TERM
                                                             : pieces_of(ts, literal, true);
    return term_regex_unary(ts, REGEX_COMPLEMENT, before(ts, literal, op == STRING_LESS));
}

static term with_literal_second(term_store *ts, string_op op, term literal)
{
    term all = term_regex_constant(ts, REGEX_ALL);
    if (op == STRING_PREFIX)
        return pieces_of(ts, literal, false);
    if (op == STRING_SUFFIX)
        return term_data(ts, literal) > MAX_SEARCHED_LITERAL ? NO_TERM : suffixes_of(ts, literal);
    if (op == STRING_CONTAINS)
        return term_regex_op(ts, REGEX_CONCAT,
                             (term[]){all, term_regex_unary(ts, REGEX_OF_STRING, literal), all}, 3);
    return before(ts, literal, op == STRING_LESS_EQUAL);
}

term regex_of_predicate(term_store *ts, term predicate, term *subject)
{
    string_op op = term_data(ts, predicate);
    const term *args = term_args(ts, predicate);
    *subject = args[0];
    if (op == STRING_IN_REGEX)
        return args[1];
    if (op == STRING_IS_DIGIT)
        return term_regex_range(ts, '0', '9');
    if (op == STRING_SAME_REGEX)
        return NO_TERM;
    if (term_is_constant(ts, args[1]))
        return with_literal_second(ts, op, args[1]);
    *subject = args[1];
    return term_is_constant(ts, args[0]) ? with_literal_first(ts, op, args[0]) : NO_TERM;
}

typedef struct {
    pool *pool;
    term_store *terms;
    term variable;
    map results; /* by formula */
    linear difference;
} formula_reader;

/* Reads `a <= b` or `a = b` where the difference is a multiple of the length plus a constant. */
static term read_length_comparison(formula_reader *r, term atom)
{
    term_store *ts = r->terms;
    linear *d = &r->difference;
    linear_read(d, term_arg(ts, atom, 0), term_arg(ts, atom, 1));
    if (d->parts.count != 1 || d->parts.items[0].leaf != term_length(ts, r->variable))
        return NO_TERM;
    num factor = d->parts.items[0].coefficient;
    num limit = num_div(&d->numbers, num_neg(&d->numbers, d->constant), factor);
    if (num_less(num_of(MAX_STRING_LENGTH), limit))
        return NO_TERM;
    bool is_equality = kind_of(ts, atom) == TERM_EQ;
    num least = is_equality || num_sign(factor) < 0 ? num_ceil(&d->numbers, limit) : NUM_ZERO;
    num most = is_equality || num_sign(factor) > 0 ? num_floor(&d->numbers, limit)
                                                   : num_of(REGEX_UNBOUNDED);
    if (num_sign(most) < 0)
        return term_regex_constant(ts, REGEX_NONE);
    return term_regex_loop(ts, term_regex_constant(ts, REGEX_ANY_CHAR),
                           (uint32_t)num_max(least, NUM_ZERO).top, (uint32_t)most.top);
}

static term read_atom(formula_reader *r, term atom)
{
    term_store *ts = r->terms;
    term_kind kind = kind_of(ts, atom);
    if (kind == TERM_BOOL)
        return term_regex_constant(ts, atom == TRUE_TERM ? REGEX_ALL : REGEX_NONE);
    if (kind == TERM_STRING_OP) {
        term subject;
        term strings = regex_of_predicate(ts, atom, &subject);
        return subject == r->variable ? strings : NO_TERM;
    }
    if (kind != TERM_EQ && kind != TERM_LE)
        return NO_TERM;
    const term *args = term_args(ts, atom);
    if (sort_is_numeric(sort_of(ts, args[0])))
        return read_length_comparison(r, atom);
    if (args[0] != r->variable && args[1] != r->variable)
        return NO_TERM;
    term other = args[args[0] == r->variable];
    return term_is_constant(ts, other) ? term_regex_unary(ts, REGEX_OF_STRING, other) : NO_TERM;
}

static bool is_connective(const term_store *ts, term t)
{
    term_kind kind = kind_of(ts, t);
    return kind == TERM_NOT || kind == TERM_AND || kind == TERM_OR || kind == TERM_ITE ||
           (kind == TERM_EQ && sort_of(ts, term_arg(ts, t, 0)) == SORT_BOOL);
}

static term regex_if(term_store *ts, term condition, term then, term otherwise)
{
    return term_regex_binary(ts, REGEX_UNION,
                             term_regex_binary(ts, REGEX_INTERSECTION, condition, then),
                             term_regex_binary(ts, REGEX_DIFFERENCE, otherwise, condition));
}

static term read_connective(formula_reader *r, term t)
{
    term_store *ts = r->terms;
    uint32_t count = term_arity(ts, t);
    term *parts = pool_array(r->pool, term, count);
    for (uint32_t i = 0; i < count; i++)
        parts[i] = map_get(&r->results, term_arg(ts, t, i));
    switch (kind_of(ts, t)) {
    case TERM_NOT:
        return term_regex_unary(ts, REGEX_COMPLEMENT, parts[0]);
    case TERM_AND:
        return term_regex_op(ts, REGEX_INTERSECTION, parts, count);
    case TERM_OR:
        return term_regex_op(ts, REGEX_UNION, parts, count);
    case TERM_ITE:
        return regex_if(ts, parts[0], parts[1], parts[2]);
    default:
        return regex_if(ts, parts[0], parts[1], term_regex_unary(ts, REGEX_COMPLEMENT, parts[1]));
    }
}

static term read_formula(formula_reader *r, term formula)
{
    term_store *ts = r->terms;
    term_vec stack = {0};
    vec_push(r->pool, &stack, formula);
    while (stack.count > 0) {
        term t = vec_last(&stack);
        for (uint32_t i = 0; is_connective(ts, t) && i < term_arity(ts, t); i++) {
            if (map_get(&r->results, term_arg(ts, t, i)) == MAP_NONE)
                vec_push(r->pool, &stack, term_arg(ts, t, i));
        }
        if (vec_last(&stack) != t)
            continue;
        term strings = is_connective(ts, t) ? read_connective(r, t) : read_atom(r, t);
        if (strings == NO_TERM)
            return NO_TERM;
        map_put(r->pool, &r->results, vec_pop(&stack), strings);
    }
    return map_get(&r->results, formula);
}

term regex_of_formula(pool *p, term_store *ts, term formula, term variable)
{
    pool *own = pool_new(p);
    formula_reader r = {
        .pool = own, .terms = ts, .variable = variable, .difference = linear_in(own, ts)};
    term strings = read_formula(&r, formula);
    if (strings != NO_TERM && regex_of_term(regexes_new(own), ts, strings) == NO_REGEX)
        strings = NO_TERM;
    pool_free(own);
    return strings;
}
