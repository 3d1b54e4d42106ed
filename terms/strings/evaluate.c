/* What each string operator means. */
#include "terms/strings.h"
#include "terms/strings/regex.h"

static value value_int(int64_t n)
{
    return value_number(num_of(n));
}

/* Any integer outside the range of positions acts as one just outside it. */
static int64_t position_of(value integer)
{
    return num_min(num_max(integer.number, NUM_MINUS_ONE), num_of(UINT32_MAX)).top;
}

static value substring(value s, int64_t start, int64_t length)
{
    if (start < 0 || start >= s.index || length <= 0)
        return value_string(NULL, 0);
    int64_t left = s.index - start;
    return value_string(s.chars + start, (uint32_t)(length < left ? length : left));
}

static uint32_t total_length(env *e, const value *parts, uint32_t count)
{
    uint64_t length = 0;
    for (uint32_t i = 0; i < count; i++)
        length += parts[i].index;
    if (length > MAX_STRING_LENGTH)
        env_fail(e, FAILURE_LIMIT, "a string would be too long");
    return (uint32_t)length;
}

static void write_parts(env *e, uint32_t *out, const value *parts, uint32_t count)
{
    for (uint32_t i = 0; i < count; out += parts[i++].index) {
        env_charge(e, parts[i].index / 4);
        if (parts[i].index > 0)
            memcpy(out, parts[i].chars, parts[i].index * sizeof *out);
    }
}

static value concatenate(arena *a, const value *parts, uint32_t count)
{
    uint32_t length = total_length(a->pool->env, parts, count);
    uint32_t *chars = arena_array(a, uint32_t, length);
    write_parts(a->pool->env, chars, parts, count);
    return value_string(chars, length);
}

static value concatenate_in_model(model *m, const value *parts, uint32_t count)
{
    enum { SHORT = 256 };
    env *e = m->pool->env;
    uint32_t length = total_length(e, parts, count);
    if (length <= SHORT)
        return concatenate(&m->results, parts, count);
    growing_string *g = &m->joined;
    uint32_t at = 0, before = 0;
    while (at < count && !(g->chars && parts[at].chars == g->chars && parts[at].index == g->length))
        before += parts[at++].index;
    uint32_t after = length - before - g->length;
    if (at < count && before <= g->room_before && after <= g->room_after) {
        *g = (growing_string){g->chars - before, length, g->room_before - before,
                              g->room_after - after};
        write_parts(e, g->chars, parts, at);
        write_parts(e, g->chars + length - after, parts + at + 1, count - at - 1);
    } else {
        uint32_t room = at < count ? length / 2 : 0;
        *g = (growing_string){arena_array(&m->results, uint32_t, length + 2 * room) + room, length,
                              room, room};
        write_parts(e, g->chars, parts, count);
    }
    return value_string(g->chars, length);
}

static bool occurs_at(value s, value part, int64_t start)
{
    if (start < 0 || start + part.index > s.index)
        return false;
    return part.index == 0 || !memcmp(s.chars + start, part.chars, part.index * sizeof *s.chars);
}

static int64_t find(const arena *a, value s, value part, int64_t start)
{
    for (int64_t at = start; at >= 0 && at + part.index <= s.index; at++) {
        env_charge(a->pool->env, 1 + part.index / 16);
        if (occurs_at(s, part, at))
            return at;
    }
    return -1;
}

static value replace(arena *a, value s, value old, value new)
{
    int64_t at = find(a, s, old, 0);
    if (at < 0)
        return s;
    value parts[] = {substring(s, 0, at), new, substring(s, at + old.index, s.index)};
    return concatenate(a, parts, 3);
}

/* Frees the vector. */
static value join_pieces(arena *a, value_vec *pieces)
{
    value joined = concatenate(a, pieces->items, pieces->count);
    vec_free(a->pool, pieces);
    return joined;
}

static value replace_all(arena *a, value s, value old, value new)
{
    value_vec pieces = {0};
    for (int64_t at; old.index > 0 && (at = find(a, s, old, 0)) >= 0;) {
        vec_push(a->pool, &pieces, substring(s, 0, at));
        vec_push(a->pool, &pieces, new);
        s = substring(s, at + old.index, s.index);
    }
    vec_push(a->pool, &pieces, s);
    return join_pieces(a, &pieces);
}

/* A single replacement takes an empty match, and a repeated one does not. */
value regex_replace(arena *a, const term_store *ts, string_op op, const value *args)
{
    bool repeats = op == STRING_REPLACE_REGEX_ALL;
    value rest = args[0];
    value_vec pieces = {0};
    do {
        first_match match = regex_find(a, ts, args[1].index, rest, repeats ? 1 : 0);
        if (!match.found)
            break;
        vec_push(a->pool, &pieces, substring(rest, 0, match.start));
        vec_push(a->pool, &pieces, args[2]);
        rest = substring(rest, match.start + match.length, rest.index);
    } while (repeats);
    vec_push(a->pool, &pieces, rest);
    return join_pieces(a, &pieces);
}

/* In dictionary order. */
static bool precedes(value x, value y)
{
    for (uint32_t i = 0; i < x.index && i < y.index; i++) {
        if (x.chars[i] != y.chars[i])
            return x.chars[i] < y.chars[i];
    }
    return x.index < y.index;
}

static bool is_numeral(value s)
{
    for (uint32_t i = 0; i < s.index; i++) {
        if (s.chars[i] < '0' || s.chars[i] > '9')
            return false;
    }
    return s.index > 0;
}

static value to_int(arena *a, value s)
{
    if (!is_numeral(s))
        return value_int(-1);
    char *digits = arena_array(a, char, s.index);
    for (uint32_t i = 0; i < s.index; i++)
        digits[i] = (char)s.chars[i];
    num n = NUM_ZERO;
    num_parse(a, digits, s.index, &n);
    return value_number(n);
}

static value from_int(arena *a, num n)
{
    if (num_sign(n) < 0)
        return value_string(NULL, 0);
    text digits = text_in(a->pool);
    num_write(&digits, n);
    uint32_t *chars = arena_array(a, uint32_t, digits.length);
    for (size_t i = 0; i < digits.length; i++)
        chars[i] = (unsigned char)digits.bytes[i];
    value result = value_string(chars, (uint32_t)digits.length);
    text_free(&digits);
    return result;
}

static value from_code(arena *a, int64_t code)
{
    if (code < 0 || code > MAX_CODE_POINT)
        return value_string(NULL, 0);
    return value_string(arena_copy(a, &(uint32_t){(uint32_t)code}, sizeof(uint32_t)), 1);
}

value string_apply(arena *a, string_op op, const value *args, uint32_t count)
{
    switch (op) {
    case STRING_CONCAT:
        return concatenate(a, args, count);
    case STRING_LENGTH:
        return value_int(args[0].index);
    case STRING_AT:
        return substring(args[0], position_of(args[1]), 1);
    case STRING_SUBSTR:
        return substring(args[0], position_of(args[1]), position_of(args[2]));
    case STRING_PREFIX:
        return value_bool(occurs_at(args[1], args[0], 0));
    case STRING_SUFFIX:
        return value_bool(occurs_at(args[1], args[0], (int64_t)args[1].index - args[0].index));
    case STRING_CONTAINS:
        return value_bool(find(a, args[0], args[1], 0) >= 0);
    case STRING_INDEX_OF:
        return value_int(find(a, args[0], args[1], count > 2 ? position_of(args[2]) : 0));
    case STRING_REPLACE:
        return replace(a, args[0], args[1], args[2]);
    case STRING_REPLACE_ALL:
        return replace_all(a, args[0], args[1], args[2]);
    case STRING_LESS:
        return value_bool(precedes(args[0], args[1]));
    case STRING_LESS_EQUAL:
        return value_bool(!precedes(args[1], args[0]));
    case STRING_IS_DIGIT:
        return value_bool(args[0].index == 1 && is_numeral(args[0]));
    case STRING_TO_CODE:
        return value_int(args[0].index == 1 ? (int64_t)args[0].chars[0] : -1);
    case STRING_FROM_CODE:
        return from_code(a, position_of(args[0]));
    case STRING_TO_INT:
        return to_int(a, args[0]);
    default:
        return from_int(a, args[0].number);
    }
}

/* No finite test shows that two languages are equal, so this alone rests on the search for a
 * string in their difference. The matcher confirms one that is found. */
static bool same_language(model *m, term x, term y)
{
    pool *p = pool_new(m->pool);
    regexes *store = regexes_new(p);
    regex rx = regex_of_term(store, m->terms, x);
    regex ry = regex_of_term(store, m->terms, y);
    value witness;
    bool differ = regex_example(store, regex_mismatch(store, rx, ry), &m->results, &witness);
    pool_free(p);
    if (differ && regex_matches(&m->results, m->terms, x, witness) ==
                      regex_matches(&m->results, m->terms, y, witness))
        env_fail(m->pool->env, FAILURE_LIMIT, "two regular expressions could not be compared");
    return !differ;
}

/* The value of a regular expression is the expression with its operands' values put in. */
static term without_variables(model *m, term t, const value *args)
{
    term_store *ts = m->terms;
    uint32_t count = term_arity(ts, t);
    term *operands = arena_array(&m->results, term, count);
    bool changed = false;
    for (uint32_t i = 0; i < count; i++) {
        term operand = term_arg(ts, t, i);
        if (args[i].kind == VALUE_REGEX)
            operands[i] = args[i].index;
        else if (term_is_constant(ts, operand))
            operands[i] = operand;
        else
            operands[i] = value_to_term(ts, sort_of(ts, operand), args[i]);
        changed |= operands[i] != operand;
    }
    return changed ? term_regex_op(ts, term_data(ts, t), operands, count) : t;
}

value string_eval(model *m, term t, const value *args)
{
    if (kind_of(m->terms, t) == TERM_REGEX_OP)
        return (value){.kind = VALUE_REGEX, .index = without_variables(m, t, args)};
    string_op op = term_data(m->terms, t);
    if (op == STRING_CONCAT)
        return concatenate_in_model(m, args, term_arity(m->terms, t));
    if (op == STRING_IN_REGEX)
        return value_bool(regex_matches(&m->results, m->terms, args[1].index, args[0]));
    if (string_op_replaces_regex(op))
        return regex_replace(&m->results, m->terms, op, args);
    if (op == STRING_SAME_REGEX)
        return value_bool(same_language(m, args[0].index, args[1].index));
    return string_apply(&m->results, op, args, term_arity(m->terms, t));
}
