/* Lemmas that define the string operators by a few simple ones. */
#include "theories/strings/internal.h"
#include "theories/strings/regular.h"

/* A constant position up to this is also stated as a language, which `check_languages` can use. */
enum { MAX_REGULAR_POSITION = 256 };

/* The parts into which an operator cuts its operand. */
enum { PART_BEFORE, PART_AFTER, FIRST_NUMBERED_PART };

static void state(strings *s, term formula)
{
    if (formula != TRUE_TERM)
        s->host->add_lemma(s->host, formula);
}

static void state_if(strings *s, term condition, term formula)
{
    state(s, term_implies(s->terms, condition, formula));
}

static term part_of(term_store *ts, term t, uint32_t which)
{
    return term_skolem(ts, SORT_STRING, SKOLEM_STRING, t, which);
}

static term joined(term_store *ts, term a, term b, term c)
{
    return term_string_op(ts, STRING_CONCAT, (term[]){a, b, c}, 3);
}

static term substring(term_store *ts, term string, term start, term length)
{
    return term_string_op(ts, STRING_SUBSTR, (term[]){string, start, length}, 3);
}

static term contains(term_store *ts, term whole, term part)
{
    return term_string_op(ts, STRING_CONTAINS, (term[]){whole, part}, 2);
}

static term is_empty(term_store *ts, term string)
{
    return term_eq(ts, string, term_string(ts, NULL, 0));
}

static term equals_int(term_store *ts, term t, int64_t n)
{
    return term_eq(ts, t, term_int(ts, n));
}

static term at_least(term_store *ts, term t, int64_t n)
{
    return term_ge(ts, t, term_int(ts, n));
}

static term is_long(term_store *ts, term string, term length)
{
    term exact = term_eq(ts, term_length(ts, string), length);
    if (!term_is_constant(ts, length))
        return exact;
    num n = term_number_value(ts, length);
    if (num_sign(n) <= 0 || num_less(num_of(MAX_REGULAR_POSITION), n))
        return exact;
    term any = term_regex_op(ts, REGEX_ANY_CHAR, NULL, 0);
    term so_many = term_regex_loop(ts, any, (uint32_t)n.top, (uint32_t)n.top);
    return term_and(ts, exact, term_in_regex(ts, string, so_many));
}

static void reduce_substring(strings *s, term t, term whole, term start, term length)
{
    term_store *ts = s->terms;
    term size = term_length(ts, whole);
    term before = start == term_int(ts, 0) ? term_string(ts, NULL, 0) : part_of(ts, t, PART_BEFORE);
    term after = part_of(ts, t, PART_AFTER);
    term inside = term_all(
        ts, (term[]){at_least(ts, start, 0), term_lt(ts, start, size), at_least(ts, length, 1)}, 3);
    term fits = term_le(ts, term_add(ts, start, length), size);
    state_if(s, inside, term_eq(ts, whole, joined(ts, before, t, after)));
    state_if(s, inside, is_long(ts, before, start));
    state_if(s, inside, term_ite(ts, fits, is_long(ts, t, length), is_empty(ts, after)));
    state_if(s, term_not(ts, inside), is_empty(ts, t));
}

void cut_at_first(strings *s, term whole, term part, term *before, term *after)
{
    term_store *ts = s->terms;
    term occurs = contains(ts, whole, part);
    term key =
        term_intern(ts, TERM_STRING_OP, SORT_BOOL, STRING_CONTAINS, (term[]){whole, part}, 2);
    *before = part_of(ts, key, PART_BEFORE);
    *after = part_of(ts, key, PART_AFTER);
    term all_but_last =
        substring(ts, part, term_int(ts, 0), term_sub(ts, term_length(ts, part), term_int(ts, 1)));
    term earlier = term_string_op(ts, STRING_CONCAT, (term[]){*before, all_but_last}, 2);
    state_if(s, occurs, term_eq(ts, whole, joined(ts, *before, part, *after)));
    state_if(s, occurs,
             term_ite(ts, is_empty(ts, part), is_empty(ts, *before),
                      term_not(ts, contains(ts, earlier, part))));
}

static void reduce_index_of(strings *s, term t, const term *args)
{
    term_store *ts = s->terms;
    term start = term_arity(ts, t) > 2 ? args[2] : term_int(ts, 0);
    term size = term_length(ts, args[0]);
    term rest = start == term_int(ts, 0) ? args[0] : substring(ts, args[0], start, size);
    term before;
    term after;
    cut_at_first(s, rest, args[1], &before, &after);
    term found = term_all(
        ts, (term[]){at_least(ts, start, 0), term_le(ts, start, size), contains(ts, rest, args[1])},
        3);
    state(s, term_ite(ts, found, term_eq(ts, t, term_add(ts, start, term_length(ts, before))),
                      equals_int(ts, t, -1)));
}

static void reduce_replace(strings *s, term t, const term *args)
{
    term_store *ts = s->terms;
    term before;
    term after;
    cut_at_first(s, args[0], args[1], &before, &after);
    state(s, term_ite(ts, contains(ts, args[0], args[1]),
                      term_eq(ts, t, joined(ts, before, args[2], after)), term_eq(ts, t, args[0])));
}

static void reduce_contains(strings *s, term t, term whole, term part)
{
    term_store *ts = s->terms;
    term around = joined(ts, part_of(ts, t, PART_BEFORE), part, part_of(ts, t, PART_AFTER));
    state_if(s, t, term_eq(ts, whole, around));
    state_if(s, term_or(ts, is_empty(ts, part), term_eq(ts, whole, part)), t);
}

static void reduce_affix(strings *s, term t, term affix, term whole)
{
    term_store *ts = s->terms;
    term length = term_length(ts, affix);
    term start = term_data(ts, t) == STRING_PREFIX ? term_int(ts, 0)
                                                   : term_sub(ts, term_length(ts, whole), length);
    state(s, term_eq(ts, t, term_eq(ts, affix, substring(ts, whole, start, length))));
}

static term code_at(term_store *ts, term string, term position)
{
    term letter = term_string_op(ts, STRING_AT, (term[]){string, position}, 2);
    return term_string_op(ts, STRING_TO_CODE, &letter, 1);
}

/* The order of strings embeds in that of the reals, which arithmetic knows to be transitive. */
static term rank_of(term_store *ts, term string)
{
    sort signature = sort_function(ts, &(sort){SORT_STRING}, 1, SORT_REAL);
    return term_apply(ts, term_skolem(ts, signature, SKOLEM_STRING, NO_TERM, 0), &string);
}

/* Two different strings agree up to some position and differ there. The end has code -1. */
static void reduce_order(strings *s, term t, term a, term b)
{
    term_store *ts = s->terms;
    term position = term_skolem(ts, SORT_INT, SKOLEM_STRING, a < b ? a : b, a < b ? b : a);
    term zero = term_int(ts, 0);
    term same = term_eq(ts, a, b);
    term code_a = code_at(ts, a, position);
    term code_b = code_at(ts, b, position);
    term fork[] = {
        at_least(ts, position, 0),
        term_ite(ts, t, term_lt(ts, rank_of(ts, a), rank_of(ts, b)),
                 term_lt(ts, rank_of(ts, b), rank_of(ts, a))),
        term_eq(ts, substring(ts, a, zero, position), substring(ts, b, zero, position)),
        term_ite(ts, t, term_lt(ts, code_a, code_b), term_lt(ts, code_b, code_a)),
    };
    state(s, term_ite(ts, same, term_data(ts, t) == STRING_LESS ? term_not(ts, t) : t,
                      term_all(ts, fork, 4)));
}

static void reduce_to_code(strings *s, term t, term string)
{
    term_store *ts = s->terms;
    state(s, term_ite(ts, equals_int(ts, term_length(ts, string), 1),
                      term_eq(ts, t, letter_at(s, string, 0)), equals_int(ts, t, -1)));
}

static void reduce_from_code(strings *s, term t, term code)
{
    term_store *ts = s->terms;
    term valid =
        term_and(ts, at_least(ts, code, 0), term_le(ts, code, term_int(ts, MAX_CODE_POINT)));
    term back = term_string_op(ts, STRING_TO_CODE, &t, 1);
    state(s, term_ite(ts, valid, term_eq(ts, back, code), is_empty(ts, t)));
}

static term is_numeral(term_store *ts, term string)
{
    return term_in_regex(ts, string,
                         term_regex_loop(ts, term_regex_range(ts, '0', '9'), 1, REGEX_UNBOUNDED));
}

static void reduce_to_int(strings *s, term t, term string)
{
    term_store *ts = s->terms;
    state(s, term_ite(ts, is_numeral(ts, string), at_least(ts, t, 0), equals_int(ts, t, -1)));
    state_if(s, at_least(ts, t, 0), at_least(ts, term_length(ts, string), 1));
}

static void reduce_from_int(strings *s, term t, term number)
{
    term_store *ts = s->terms;
    term padded[] = {term_regex_range(ts, '0', '0'),
                     term_regex_loop(ts, term_regex_range(ts, '0', '9'), 1, REGEX_UNBOUNDED)};
    term back = term_string_op(ts, STRING_TO_INT, &t, 1);
    state(s, term_ite(ts, at_least(ts, number, 0), term_eq(ts, back, number), is_empty(ts, t)));
    state(s, term_not(ts, term_in_regex(ts, t, term_regex_op(ts, REGEX_CONCAT, padded, 2))));
}

static void reduce_concat(strings *s, term t)
{
    term_store *ts = s->terms;
    term_vec lengths = {0};
    for (uint32_t i = 0; i < term_arity(ts, t); i++)
        vec_push(s->host->pool, &lengths, term_length(ts, term_arg(ts, t, i)));
    state(s, term_eq(ts, term_length(ts, t), term_sum(ts, lengths.items, lengths.count)));
    vec_free(s->host->pool, &lengths);
}

bool list_regex_leaves(strings *s, pool *p, term atom, term_vec *leaves)
{
    term_store *ts = s->terms;
    term_vec stack = {0};
    map seen = {0};
    vec_push(p, &stack, term_arg(ts, atom, 1));
    if (term_data(ts, atom) == STRING_SAME_REGEX)
        vec_push(p, &stack, term_arg(ts, atom, 0));
    while (stack.count > 0) {
        term t = vec_pop(&stack);
        if (term_is_constant(ts, t) || map_get(&seen, t) != MAP_NONE)
            continue;
        map_add(p, &seen, t, 0);
        if (sort_of(ts, t) != SORT_REGEX)
            vec_push(p, leaves, t);
        else if (kind_of(ts, t) != TERM_REGEX_OP && kind_of(ts, t) != TERM_ITE)
            return false;
        else if (regex_of_term(s->regexes, ts, t) == NO_REGEX)
            vec_append(p, &stack, term_args(ts, t), term_arity(ts, t));
    }
    return true;
}

/* Membership in an expression with variables: its outermost operator, as far as that goes. */
static void open_membership(strings *s, pool *p, term t)
{
    term_store *ts = s->terms;
    term string = term_arg(ts, t, 0);
    term language = term_arg(ts, t, 1);
    regex_op op = kind_of(ts, language) == TERM_REGEX_OP ? term_data(ts, language) : REGEX_NONE;
    if (op != REGEX_CONCAT && op != REGEX_UNION && op != REGEX_INTERSECTION)
        return;
    uint32_t count = term_arity(ts, language);
    term *parts = pool_array(p, term, count);
    term *members = pool_array(p, term, count);
    for (uint32_t i = 0; i < count; i++) {
        parts[i] = op == REGEX_CONCAT ? part_of(ts, t, FIRST_NUMBERED_PART + i) : string;
        members[i] = term_in_regex(ts, parts[i], term_arg(ts, language, i));
    }
    term all = op == REGEX_UNION ? term_any(ts, members, count) : term_all(ts, members, count);
    if (op == REGEX_CONCAT)
        state_if(s, t,
                 term_and(ts, all,
                          term_eq(ts, string, term_string_op(ts, STRING_CONCAT, parts, count))));
    else
        state(s, term_eq(ts, t, all));
}

/* Makes sure that the candidate has a value for everything inside the expressions. */
static void expose_leaves(strings *s, term t)
{
    term_store *ts = s->terms;
    pool *p = pool_new(s->host->pool);
    term_vec leaves = {0};
    list_regex_leaves(s, p, t, &leaves);
    vec_each (leaf, &leaves) {
        if (sort_of(ts, *leaf) == SORT_BOOL)
            s->host->split(s->host, *leaf);
        else
            state(s, at_least(ts, term_length(ts, *leaf), 0));
    }
    if (term_data(ts, t) == STRING_IN_REGEX)
        open_membership(s, p, t);
    pool_free(p);
}

static bool reduce_same_regex(strings *s, term t)
{
    regex x = regex_of_term(s->regexes, s->terms, term_arg(s->terms, t, 0));
    regex y = regex_of_term(s->regexes, s->terms, term_arg(s->terms, t, 1));
    if (x == NO_REGEX || y == NO_REGEX) {
        expose_leaves(s, t);
        return false;
    }
    bool differ = regex_search(s->regexes, regex_mismatch(s->regexes, x, y)).found;
    state(s, differ ? term_not(s->terms, t) : t);
    return true;
}

static bool reduce_predicate(strings *s, term t, const term *args)
{
    term_store *ts = s->terms;
    term subject;
    term language = regex_of_predicate(ts, t, &subject);
    string_op op = term_data(ts, t);
    if (language != NO_TERM)
        state(s, term_eq(ts, t, term_in_regex(ts, subject, language)));
    else if (op == STRING_CONTAINS)
        reduce_contains(s, t, args[0], args[1]);
    else if (op == STRING_PREFIX || op == STRING_SUFFIX)
        reduce_affix(s, t, args[0], args[1]);
    else
        reduce_order(s, t, args[0], args[1]);
    return language != NO_TERM || op != STRING_CONTAINS;
}

bool reduce_string_op(strings *s, term t)
{
    term_store *ts = s->terms;
    const term *args = term_args(ts, t);
    switch ((string_op)term_data(ts, t)) {
    case STRING_CONCAT:
        reduce_concat(s, t);
        return false;
    case STRING_LENGTH:
        state(s, at_least(ts, t, 0));
        state(s, term_eq(ts, at_least(ts, t, 1), term_not(ts, is_empty(ts, args[0]))));
        return false;
    case STRING_TO_INT:
        reduce_to_int(s, t, args[0]);
        return false;
    case STRING_IN_REGEX:
        if (regex_of_term(s->regexes, ts, args[1]) == NO_REGEX)
            expose_leaves(s, t);
        return false;
    case STRING_SAME_REGEX:
        return reduce_same_regex(s, t);
    case STRING_AT:
        reduce_substring(s, t, args[0], args[1], term_int(ts, 1));
        return true;
    case STRING_SUBSTR:
        reduce_substring(s, t, args[0], args[1], args[2]);
        return true;
    case STRING_INDEX_OF:
        reduce_index_of(s, t, args);
        return true;
    case STRING_REPLACE:
        reduce_replace(s, t, args);
        return true;
    case STRING_REPLACE_ALL:
        outline_replacement(s, t);
        return false;
    case STRING_REPLACE_REGEX:
    case STRING_REPLACE_REGEX_ALL:
        expose_leaves(s, t);
        outline_replacement(s, t);
        return false;
    case STRING_TO_CODE:
        reduce_to_code(s, t, args[0]);
        return true;
    case STRING_FROM_CODE:
        reduce_from_code(s, t, args[0]);
        return true;
    case STRING_FROM_INT:
        reduce_from_int(s, t, args[0]);
        return false;
    default:
        return reduce_predicate(s, t, args);
    }
}
