/* The string and regular-expression operators, and their builders. */
#include "terms/build.h"
#include "terms/strings.h"

enum {
    /* Nested operators are merged, and literals joined, only up to these sizes, so that building a
     * long chain takes linear time. */
    MAX_MERGED_OPERANDS = 16,
    MAX_JOINED_LENGTH = 1024,
    MAX_JOINED_BESIDE_OTHERS = 64,
    MAX_CARRIED = 1 << 20,
    MAX_FIXED_OPERANDS = 3,
};

const operator_variant string_operators[STRING_OP_COUNT + 1] = {
    [STRING_CONCAT] = {"str.++", "S*", .result = SORT_STRING},
    [STRING_LENGTH] = {"str.len", "S", .result = SORT_INT},
    [STRING_AT] = {"str.at", "SI", .result = SORT_STRING},
    [STRING_SUBSTR] = {"str.substr", "SII", .result = SORT_STRING},
    [STRING_PREFIX] = {"str.prefixof", "SS", .result = SORT_BOOL},
    [STRING_SUFFIX] = {"str.suffixof", "SS", .result = SORT_BOOL},
    [STRING_CONTAINS] = {"str.contains", "SS", .result = SORT_BOOL},
    [STRING_INDEX_OF] = {"str.indexof", "SSi", .result = SORT_INT},
    [STRING_REPLACE] = {"str.replace", "SSS", .result = SORT_STRING},
    [STRING_REPLACE_ALL] = {"str.replace_all", "SSS", .result = SORT_STRING},
    [STRING_LESS] = {"str.<", "SS*", .result = SORT_BOOL},
    [STRING_LESS_EQUAL] = {"str.<=", "SS*", .result = SORT_BOOL},
    [STRING_IS_DIGIT] = {"str.is_digit", "S", .result = SORT_BOOL},
    [STRING_TO_CODE] = {"str.to_code", "S", .result = SORT_INT},
    [STRING_FROM_CODE] = {"str.from_code", "I", .result = SORT_STRING},
    [STRING_TO_INT] = {"str.to_int", "S", .result = SORT_INT},
    [STRING_FROM_INT] = {"str.from_int", "I", .result = SORT_STRING},
    [STRING_IN_REGEX] = {"str.in_re", "SR", .result = SORT_BOOL},
    [STRING_REPLACE_REGEX] = {"str.replace_re", "SRS", .result = SORT_STRING},
    [STRING_REPLACE_REGEX_ALL] = {"str.replace_re_all", "SRS", .result = SORT_STRING},
    [STRING_SAME_REGEX] = {"=", NULL, .result = SORT_BOOL},
};

const operator_variant regex_operators[REGEX_OP_COUNT + 1] = {
    [REGEX_NONE] = {"re.none", "", .result = SORT_REGEX},
    [REGEX_ALL] = {"re.all", "", .result = SORT_REGEX},
    [REGEX_ANY_CHAR] = {"re.allchar", "", .result = SORT_REGEX},
    [REGEX_OF_STRING] = {"str.to_re", "S", .result = SORT_REGEX},
    [REGEX_RANGE] = {"re.range", "SS", .result = SORT_REGEX},
    [REGEX_CONCAT] = {"re.++", "R*", .result = SORT_REGEX},
    [REGEX_UNION] = {"re.union", "R*", .result = SORT_REGEX},
    [REGEX_INTERSECTION] = {"re.inter", "R*", .result = SORT_REGEX},
    [REGEX_DIFFERENCE] = {"re.diff", "RR*", .result = SORT_REGEX},
    [REGEX_COMPLEMENT] = {"re.comp", "R", .result = SORT_REGEX},
    [REGEX_STAR] = {"re.*", "R", .result = SORT_REGEX},
    [REGEX_PLUS] = {"re.+", "R", .result = SORT_REGEX},
    [REGEX_OPTION] = {"re.opt", "R", .result = SORT_REGEX},
    [REGEX_LOOP] = {"re.loop", "Rii", .result = SORT_REGEX, .is_indexed = true},
};

static bool is_fixed_string(const term_store *ts, term t)
{
    return kind_of(ts, t) == TERM_STRING;
}

static bool is_empty_string(const term_store *ts, term t)
{
    return is_fixed_string(ts, t) && term_data(ts, t) == 0;
}

static bool is_regex(const term_store *ts, term t, regex_op op)
{
    return kind_of(ts, t) == TERM_REGEX_OP && term_data(ts, t) == op;
}

static term fold(term_store *ts, string_op op, const term *args, uint32_t count)
{
    value operands[MAX_FIXED_OPERANDS];
    for (uint32_t i = 0; i < count; i++) {
        if (!term_is_constant(ts, args[i]))
            return NO_TERM;
        operands[i] = value_of_constant(ts, args[i]);
    }
    arena scratch = arena_in(ts->pool);
    term result =
        value_to_term(ts, string_operators[op].result, string_apply(&scratch, op, operands, count));
    arena_free(&scratch);
    return result;
}

/* Appends the operands of `t` if it is a small application of the operator, and else `t`. */
static void add_merged(term_store *ts, term_vec *parts, term t, term_kind kind, uint32_t op)
{
    uint32_t arity = term_arity(ts, t);
    if (kind_of(ts, t) == kind && term_data(ts, t) == op && arity <= MAX_MERGED_OPERANDS)
        vec_append(ts->pool, parts, term_args(ts, t), arity);
    else
        vec_push(ts->pool, parts, t);
}

/* Beside other operands, long literals join only with their like, as the digits of a counter carry.
 * A nest that adds a little at each level then stays one flat concatenation. */
static bool may_join(uint32_t a, uint32_t b, bool all_literal)
{
    if (all_literal)
        return a + b <= MAX_JOINED_LENGTH;
    return a + b <= MAX_JOINED_BESIDE_OTHERS || (a < 2 * b && b < 2 * a && a + b <= MAX_CARRIED);
}

static term build_concat(term_store *ts, const term *args, uint32_t count)
{
    term_vec parts = {0};
    for (uint32_t i = 0; i < count; i++)
        add_merged(ts, &parts, args[i], TERM_STRING_OP, STRING_CONCAT);
    bool all_literal = true;
    vec_each (part, &parts)
        all_literal &= is_fixed_string(ts, *part);
    uint32_t kept = 0;
    vec_each (part, &parts) {
        term last = kept ? parts.items[kept - 1] : NO_TERM;
        if (is_empty_string(ts, *part))
            continue;
        if (last && is_fixed_string(ts, last) && is_fixed_string(ts, *part) &&
            may_join(term_data(ts, last), term_data(ts, *part), all_literal))
            parts.items[kept - 1] = fold(ts, STRING_CONCAT, (term[]){last, *part}, 2);
        else
            parts.items[kept++] = *part;
    }
    term result = kept == 0 ? term_string(ts, NULL, 0) : parts.items[0];
    if (kept > 1)
        result = term_intern(ts, TERM_STRING_OP, SORT_STRING, STRING_CONCAT, parts.items, kept);
    vec_free(ts->pool, &parts);
    return result;
}

static term simplify_membership(term_store *ts, term string, term regex)
{
    if (is_regex(ts, regex, REGEX_NONE) || is_regex(ts, regex, REGEX_ALL))
        return term_bool(is_regex(ts, regex, REGEX_ALL));
    if (is_regex(ts, regex, REGEX_OF_STRING))
        return term_eq(ts, string, term_arg(ts, regex, 0));
    return NO_TERM;
}

static term simplify_regex_replacement(term_store *ts, string_op op, const term *args)
{
    if (is_regex(ts, args[1], REGEX_NONE))
        return args[0];
    if (!is_regex(ts, args[1], REGEX_OF_STRING))
        return NO_TERM;
    return term_string_op(ts, op == STRING_REPLACE_REGEX ? STRING_REPLACE : STRING_REPLACE_ALL,
                          (term[]){args[0], term_arg(ts, args[1], 0), args[2]}, 3);
}

static term decide_at_once(term_store *ts, string_op op, const term *args)
{
    switch (op) {
    case STRING_PREFIX:
    case STRING_SUFFIX:
        return args[0] == args[1] || is_empty_string(ts, args[0]) ? TRUE_TERM : NO_TERM;
    case STRING_CONTAINS:
        return args[0] == args[1] || is_empty_string(ts, args[1]) ? TRUE_TERM : NO_TERM;
    case STRING_LESS:
        return args[0] == args[1] || is_empty_string(ts, args[1]) ? FALSE_TERM : NO_TERM;
    case STRING_LESS_EQUAL:
        return args[0] == args[1] || is_empty_string(ts, args[0]) ? TRUE_TERM : NO_TERM;
    case STRING_REPLACE:
        return args[1] == args[2] ? args[0] : NO_TERM;
    case STRING_REPLACE_ALL:
        if (args[1] == args[2] || is_empty_string(ts, args[0]) || is_empty_string(ts, args[1]))
            return args[0];
        return NO_TERM;
    case STRING_REPLACE_REGEX:
    case STRING_REPLACE_REGEX_ALL:
        return simplify_regex_replacement(ts, op, args);
    case STRING_IN_REGEX:
        return simplify_membership(ts, args[0], args[1]);
    case STRING_SAME_REGEX:
        return args[0] == args[1] ? TRUE_TERM : NO_TERM;
    default:
        return NO_TERM;
    }
}

term term_string_op(term_store *ts, string_op op, const term *args, uint32_t count)
{
    if (op == STRING_CONCAT)
        return build_concat(ts, args, count);
    term t = fold(ts, op, args, count);
    if (t == NO_TERM)
        t = decide_at_once(ts, op, args);
    return t != NO_TERM
               ? t
               : term_intern(ts, TERM_STRING_OP, string_operators[op].result, op, args, count);
}

term term_length(term_store *ts, term string)
{
    return term_string_op(ts, STRING_LENGTH, &string, 1);
}

term term_in_regex(term_store *ts, term string, term regex)
{
    return term_string_op(ts, STRING_IN_REGEX, (term[]){string, regex}, 2);
}

static term plain_regex(term_store *ts, regex_op op, const term *args, uint32_t count)
{
    return term_intern(ts, TERM_REGEX_OP, SORT_REGEX, op, args, count);
}

static term neutral_regex(term_store *ts, regex_op op)
{
    if (op == REGEX_CONCAT)
        return plain_regex(ts, REGEX_OF_STRING, (term[]){term_string(ts, NULL, 0)}, 1);
    return plain_regex(ts, op == REGEX_UNION ? REGEX_NONE : REGEX_ALL, NULL, 0);
}

static term build_associative(term_store *ts, regex_op op, const term *args, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (is_regex(ts, args[i], op == REGEX_UNION ? REGEX_ALL : REGEX_NONE))
            return args[i];
    }
    term neutral = neutral_regex(ts, op);
    term_vec parts = {0};
    for (uint32_t i = 0; i < count; i++) {
        if (args[i] != neutral)
            add_merged(ts, &parts, args[i], TERM_REGEX_OP, op);
    }
    term result = parts.count == 0 ? neutral : parts.items[0];
    if (parts.count > 1)
        result = plain_regex(ts, op, parts.items, parts.count);
    vec_free(ts->pool, &parts);
    return result;
}

static bool is_empty_range(const term_store *ts, term low, term high)
{
    if (!is_fixed_string(ts, low) || !is_fixed_string(ts, high))
        return false;
    return term_data(ts, low) != 1 || term_data(ts, high) != 1 ||
           term_string_chars(ts, low)[0] > term_string_chars(ts, high)[0];
}

term term_regex_op(term_store *ts, regex_op op, const term *args, uint32_t count)
{
    if (op == REGEX_CONCAT || op == REGEX_UNION || op == REGEX_INTERSECTION)
        return build_associative(ts, op, args, count);
    if (op == REGEX_RANGE && is_empty_range(ts, args[0], args[1]))
        return plain_regex(ts, REGEX_NONE, NULL, 0);
    if (op == REGEX_LOOP && count == 3 &&
        num_less(term_number_value(ts, args[2]), term_number_value(ts, args[1])))
        return plain_regex(ts, REGEX_NONE, NULL, 0);
    if (op == REGEX_STAR && is_regex(ts, args[0], REGEX_ANY_CHAR))
        return plain_regex(ts, REGEX_ALL, NULL, 0);
    if (op == REGEX_STAR && is_regex(ts, args[0], REGEX_STAR))
        return args[0];
    if (op == REGEX_COMPLEMENT && is_regex(ts, args[0], REGEX_COMPLEMENT))
        return term_arg(ts, args[0], 0);
    return plain_regex(ts, op, args, count);
}

term string_build(term_store *ts, const term_node *head, const term *args)
{
    if (head->kind == TERM_REGEX_OP)
        return term_regex_op(ts, head->data, args, head->arity);
    return term_string_op(ts, head->data, args, head->arity);
}

term term_regex_loop(term_store *ts, term regex, uint32_t least, uint32_t greatest)
{
    term args[] = {regex, term_int(ts, least), NO_TERM};
    if (greatest == REGEX_UNBOUNDED)
        return term_regex_op(ts, REGEX_LOOP, args, 2);
    args[2] = term_int(ts, greatest);
    return term_regex_op(ts, REGEX_LOOP, args, 3);
}

bool term_is_negated_class(const term_store *ts, term regex)
{
    return is_regex(ts, regex, REGEX_DIFFERENCE) && term_arity(ts, regex) == 2 &&
           is_regex(ts, term_arg(ts, regex, 0), REGEX_ANY_CHAR);
}
