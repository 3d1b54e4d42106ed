/* The built-in operators: one table of names and signatures, and how each is built. */
#include "formats/smtlib/operators.h"

#include "terms/arrays.h"
#include "terms/build.h"
#include "terms/datatypes.h"
#include "terms/strings.h"

typedef term (*binary_builder)(term_store *ts, term a, term b);

/* A signature has a letter per operand: Bool, Int, Numeric, String, Regex, an Array, or anything
 * (?). A final * repeats the last letter any number of times more. */
typedef struct builtin {
    const char *name, *signature;
    term (*build)(const application *a, const struct builtin *b);
    union {
        uint32_t code;
        term (*unary)(term_store *ts, term a);
        binary_builder binary;
        term (*variadic)(term_store *ts, const term *args, uint32_t count);
    };
    uint8_t most_indices;
} builtin;

static term_store *store(const application *a)
{
    return a->reader->terms;
}

/* ---- Shapes that many operators share ---- */

static term constant(const application *a, const builtin *b)
{
    (void)a;
    return b->code;
}

static term unary(const application *a, const builtin *b)
{
    return b->unary(store(a), a->args[0]);
}

static term variadic(const application *a, const builtin *b)
{
    return b->variadic(store(a), a->args, a->count);
}

static term from_left(const application *a, const builtin *b)
{
    term result = a->args[0];
    for (uint32_t i = 1; i < a->count; i++)
        result = b->binary(store(a), result, a->args[i]);
    return result;
}

static term chain(const application *a, const builtin *b)
{
    for (uint32_t i = 0; i + 1 < a->count; i++)
        a->args[i] = b->binary(store(a), a->args[i], a->args[i + 1]);
    return a->count == 2 ? a->args[0] : term_all(store(a), a->args, a->count - 1);
}

/* Beside a number, a Bool counts as one. */
static void unify_operands(const application *a)
{
    sort common = sort_of(store(a), a->args[0]);
    for (uint32_t i = 1; i < a->count; i++)
        common = common_sort(common, sort_of(store(a), a->args[i]));
    for (uint32_t i = 0; i < a->count; i++)
        if (!sort_is_numeric(common) || !sort_is_numeric(sort_of(store(a), a->args[i])))
            require_sort(a, i, common);
}

static term equal(const application *a, const builtin *b)
{
    unify_operands(a);
    return chain(a, b);
}

static term distinct(const application *a, const builtin *b)
{
    unify_operands(a);
    return variadic(a, b);
}

static term on_strings(const application *a, const builtin *b)
{
    return term_string_op(store(a), (string_op)b->code, a->args, a->count);
}

static term on_regexes(const application *a, const builtin *b)
{
    return term_regex_op(store(a), (regex_op)b->code, a->args, a->count);
}

/* ---- Logic and arithmetic ---- */

static term implies(term_store *ts, const term *args, uint32_t count)
{
    term result = args[count - 1];
    for (uint32_t i = count - 1; i-- > 0;)
        result = term_implies(ts, args[i], result);
    return result;
}

static term if_then_else(const application *a, const builtin *b)
{
    (void)b;
    sort s = common_sort(sort_of(store(a), a->args[1]), sort_of(store(a), a->args[2]));
    require_sort(a, 1, s);
    require_sort(a, 2, s);
    return term_ite(store(a), a->args[0], a->args[1], a->args[2]);
}

static term minus(const application *a, const builtin *b)
{
    (void)b;
    if (a->count == 1)
        return term_neg(store(a), a->args[0]);
    for (uint32_t i = 1; i < a->count; i++)
        a->args[i] = term_neg(store(a), a->args[i]);
    return term_sum(store(a), a->args, a->count);
}

static term divide(const application *a, const builtin *b)
{
    term result = a->args[0];
    for (uint32_t i = 1; i < a->count; i++)
        result = term_divide_open(store(a), (term_kind)b->code, result, a->args[i]);
    return result;
}

/* Z3's `rem` takes the sign of the divisor. */
static term signed_remainder(term_store *ts, term x, term y)
{
    term modulus = term_divide_open(ts, TERM_MOD, x, y);
    term not_negative = term_ge(ts, y, term_int(ts, 0));
    return term_ite(ts, not_negative, modulus, term_neg(ts, modulus));
}

static term power(const application *a, const builtin *b)
{
    enum { MAX_EXPONENT = 1024 };
    term_store *ts = store(a);
    int64_t exponent = 0;
    if (kind_of(ts, a->args[1]) != TERM_NUMBER ||
        !num_to_int64(term_number_value(ts, a->args[1]), &exponent) || exponent < 1 ||
        exponent > MAX_EXPONENT)
        env_fail_at(a->reader->env, FAILURE_UNSUPPORTED, a->head->where,
                    "'%s' is supported only with a constant exponent from 1 to %d", b->name,
                    MAX_EXPONENT);
    term result = a->args[0];
    while (--exponent > 0)
        result = term_mul(ts, result, a->args[0]);
    return result;
}

static term index_term(const application *a, const builtin *b, uint32_t i)
{
    if (i >= a->head->index_count)
        env_fail_at(a->reader->env, FAILURE_INPUT, a->head->where,
                    "'%s' needs an index, as in (_ %s 3)", b->name, b->name);
    return term_int(store(a), a->head->indices[i]);
}

static term divisible(const application *a, const builtin *b)
{
    term_store *ts = store(a);
    term rest = term_divide(ts, TERM_MOD, a->args[0], index_term(a, b, 0));
    return term_eq(ts, rest, term_int(ts, 0));
}

static term cardinality(const application *a, const builtin *b)
{
    term_store *ts = store(a);
    term zero = term_int(ts, 0);
    term one = term_int(ts, 1);
    for (uint32_t i = 0; i < a->count; i++)
        a->args[i] = term_ite(ts, a->args[i], one, zero);
    term sum = term_sum(ts, a->args, a->count);
    return b->binary(ts, sum, index_term(a, b, 0));
}

/* ---- Arrays ---- */

/* The operands between the array and the last `others`, as one term. */
static term array_index(const application *a, uint32_t others)
{
    term_store *ts = store(a);
    sort index = sort_describe(ts, sort_of(ts, a->args[0]))->parts[0];
    if (!sort_is_index_list(ts, index)) {
        require_count(a, 2 + others, 2 + others);
        require_sort(a, 1, index);
        return a->args[1];
    }
    const datatype *list = datatype_of(ts, index);
    require_count(a, 1 + list->field_count + others, 1 + list->field_count + others);
    for (uint32_t i = 0; i < list->field_count; i++)
        require_sort(a, 1 + i, list->fields[i].sort);
    return term_construct(ts, index, 0, a->args + 1);
}

static term array_read(const application *a, const builtin *b)
{
    (void)b;
    return term_select(store(a), a->args[0], array_index(a, 0));
}

static term array_write(const application *a, const builtin *b)
{
    (void)b;
    term index = array_index(a, 1);
    require_sort(a, a->count - 1, sort_result(store(a), sort_of(store(a), a->args[0])));
    return term_store_into(store(a), a->args[0], index, a->args[a->count - 1]);
}

static term constant_array(const application *a, const builtin *b)
{
    sort s = a->head->as;
    if (s == NO_SORT || kind_of_sort(store(a), s) != SORT_KIND_ARRAY)
        env_fail_at(a->reader->env, FAILURE_INPUT, a->head->where,
                    "'%s' needs the sort of an array, as in (as const (Array Int Int))", b->name);
    require_sort(a, 0, sort_result(store(a), s));
    return term_const_array(store(a), s, a->args[0]);
}

/* ---- Strings and regular expressions ---- */

static term string_less(term_store *ts, term x, term y)
{
    return term_string_op(ts, STRING_LESS, (term[]){x, y}, 2);
}

static term string_less_equal(term_store *ts, term x, term y)
{
    return term_string_op(ts, STRING_LESS_EQUAL, (term[]){x, y}, 2);
}

static term index_of(const application *a, const builtin *b)
{
    term args[] = {a->args[0], a->args[1], a->count > 2 ? a->args[2] : term_int(store(a), 0)};
    return term_string_op(store(a), (string_op)b->code, args, 3);
}

static term character(const application *a, const builtin *b)
{
    index_term(a, b, 0);
    if (a->head->indices[0] > MAX_CODE_POINT)
        env_fail_at(a->reader->env, FAILURE_INPUT, a->head->where,
                    "the greatest code point is #x%X", MAX_CODE_POINT);
    return term_string(store(a), a->head->indices, 1);
}

static term regex_difference(term_store *ts, term x, term y)
{
    return term_regex_op(ts, REGEX_DIFFERENCE, (term[]){x, y}, 2);
}

static term repeat(const application *a, const term *args, uint32_t count)
{
    enum { MAX_REPEATS = 1000000 };
    term_store *ts = store(a);
    for (uint32_t i = 1; i < count; i++) {
        if (kind_of(ts, args[i]) != TERM_NUMBER || num_sign(term_number_value(ts, args[i])) < 0)
            env_fail_at(a->reader->env, FAILURE_UNSUPPORTED, a->head->where,
                        "the counts of 're.loop' must be numerals");
        if (num_less(num_of(MAX_REPEATS), term_number_value(ts, args[i])))
            env_fail_at(a->reader->env, FAILURE_LIMIT, a->head->where,
                        "a pattern may be repeated at most %d times", MAX_REPEATS);
    }
    return term_regex_op(ts, REGEX_LOOP, args, count);
}

/* Before version 2.6 the counts were operands. */
static term loop(const application *a, const builtin *b)
{
    if (a->head->index_count == 0 && a->count > 1)
        return repeat(a, a->args, a->count);
    require_count(a, 1, 1);
    term args[] = {a->args[0], index_term(a, b, 0), NO_TERM};
    if (a->head->index_count == 2)
        args[2] = index_term(a, b, 1);
    return repeat(a, args, 1U + a->head->index_count);
}

static term exact_loop(const application *a, const builtin *b)
{
    term count = index_term(a, b, 0);
    return repeat(a, (term[]){a->args[0], count, count}, 3);
}

/* ---- The table. A letter in lower case is an optional operand. ---- */

static const builtin builtins[] = {
    {"true", "", constant, .code = TRUE_TERM},
    {"false", "", constant, .code = FALSE_TERM},
    {"not", "B", unary, .unary = term_not},
    {"and", "b*", variadic, .variadic = term_all},
    {"or", "b*", variadic, .variadic = term_any},
    {"=>", "BB*", variadic, .variadic = implies},
    {"xor", "B*", from_left, .binary = term_xor},
    {"=", "??*", equal, .binary = term_eq},
    {"distinct", "??*", distinct, .variadic = term_distinct},
    {"ite", "B??", if_then_else, .code = 0},
#define CORE_COUNT 10
    {"implies", "BB*", variadic, .variadic = implies},
    {"iff", "BB*", chain, .binary = term_eq},
    {"at-most", "B*", cardinality, .binary = term_le, 1},
    {"at-least", "B*", cardinality, .binary = term_ge, 1},

    {"+", "N*", variadic, .variadic = term_sum},
    {"-", "N*", minus, .code = 0},
    {"*", "N*", from_left, .binary = term_mul},
    {"/", "NN*", divide, .code = TERM_DIV},
    {"div", "II*", divide, .code = TERM_INT_DIV},
    {"mod", "II", divide, .code = TERM_MOD},
    {"rem", "II", from_left, .binary = signed_remainder},
    {"^", "NN", power, .code = 0},
    {"abs", "N", unary, .unary = term_abs},
    {"<=", "NN*", chain, .binary = term_le},
    {"<", "NN*", chain, .binary = term_lt},
    {">=", "NN*", chain, .binary = term_ge},
    {">", "NN*", chain, .binary = term_gt},
    {"to_real", "N", unary, .unary = term_to_real},
    {"to_int", "N", unary, .unary = term_to_int},
    {"is_int", "N", unary, .unary = term_is_int},
    {"divisible", "I", divisible, .code = 0, 1},

    {"select", "A?*", array_read, .code = 0},
    {"store", "A??*", array_write, .code = 0},
    {"const", "?", constant_array, .code = 0},

    {"char", "", character, .code = 0, 1},
    {"str.++", "S*", on_strings, .code = STRING_CONCAT},
    {"str.len", "S", on_strings, .code = STRING_LENGTH},
    {"str.at", "SI", on_strings, .code = STRING_AT},
    {"str.substr", "SII", on_strings, .code = STRING_SUBSTR},
    {"str.prefixof", "SS", on_strings, .code = STRING_PREFIX},
    {"str.suffixof", "SS", on_strings, .code = STRING_SUFFIX},
    {"str.contains", "SS", on_strings, .code = STRING_CONTAINS},
    {"str.indexof", "SSi", index_of, .code = STRING_INDEX_OF},
    {"str.replace", "SSS", on_strings, .code = STRING_REPLACE},
    {"str.<", "SS*", chain, .binary = string_less},
    {"str.<=", "SS*", chain, .binary = string_less_equal},
    {"str.is_digit", "S", on_strings, .code = STRING_IS_DIGIT},
    {"str.to_code", "S", on_strings, .code = STRING_TO_CODE},
    {"str.from_code", "I", on_strings, .code = STRING_FROM_CODE},
    {"str.to_int", "S", on_strings, .code = STRING_TO_INT},
    {"str.from_int", "I", on_strings, .code = STRING_FROM_INT},
    {"str.in_re", "SR", on_strings, .code = STRING_IN_REGEX},
    {"str.to_re", "S", on_regexes, .code = REGEX_OF_STRING},
    {"re.none", "", on_regexes, .code = REGEX_NONE},
    {"re.all", "", on_regexes, .code = REGEX_ALL},
    {"re.allchar", "", on_regexes, .code = REGEX_ANY_CHAR},
    {"re.range", "SS", on_regexes, .code = REGEX_RANGE},
    {"re.++", "R*", on_regexes, .code = REGEX_CONCAT},
    {"re.union", "R*", on_regexes, .code = REGEX_UNION},
    {"re.inter", "R*", on_regexes, .code = REGEX_INTERSECTION},
    {"re.diff", "RR*", from_left, .binary = regex_difference},
    {"re.comp", "R", on_regexes, .code = REGEX_COMPLEMENT},
    {"re.*", "R", on_regexes, .code = REGEX_STAR},
    {"re.+", "R", on_regexes, .code = REGEX_PLUS},
    {"re.opt", "R", on_regexes, .code = REGEX_OPTION},
    {"re.loop", "Rii", loop, .code = 0, 2},
    {"re.^", "R", exact_loop, .code = 0, 1},

    /* The names before version 2.6. */
    {"str.to.int", "S", on_strings, .code = STRING_TO_INT},
    {"int.to.str", "I", on_strings, .code = STRING_FROM_INT},
    {"str.in.re", "SR", on_strings, .code = STRING_IN_REGEX},
    {"str.to.re", "S", on_regexes, .code = REGEX_OF_STRING},
    {"re.nostr", "", on_regexes, .code = REGEX_NONE},
    {"re.complement", "R", on_regexes, .code = REGEX_COMPLEMENT},
};

void reader_add_operators(smtlib_reader *r)
{
    for (const builtin *b = builtins; b < builtins + sizeof builtins / sizeof *b; b++) {
        smtlib_symbol s = {.kind = SYMBOL_OPERATOR, .name = b->name, .detail = b};
        s.length = (uint32_t)strlen(b->name);
        symbols_add(r->pool, &r->names, s);
    }
}

bool operator_may_be_hidden(const smtlib_symbol *s)
{
    return (const builtin *)s->detail >= builtins + CORE_COUNT;
}

static bool is_optional(char letter)
{
    return letter >= 'a' && letter <= 'z';
}

static void check_count(const application *a, const char *signature)
{
    uint32_t least = 0;
    uint32_t greatest = 0;
    for (; *signature && *signature != '*'; signature++, greatest++)
        least += !is_optional(*signature);
    require_count(a, least, *signature ? UINT32_MAX : greatest);
}

static void check_operand(const application *a, uint32_t i, char letter)
{
    sort s = sort_of(store(a), a->args[i]);
    sort expected = s;
    switch (letter) {
    case 'B':
    case 'b':
        expected = SORT_BOOL;
        break;
    case 'I':
    case 'i':
        expected = SORT_INT;
        break;
    case 'S':
        expected = SORT_STRING;
        break;
    case 'R':
        expected = SORT_REGEX;
        break;
    case 'N':
        if (s == SORT_BOOL)
            expected = SORT_INT;
        else if (!sort_is_numeric(s))
            fail_operand(a, i, "Int or Real");
        break;
    case 'A':
        if (kind_of_sort(store(a), s) != SORT_KIND_ARRAY)
            fail_operand(a, i, "an array");
        break;
    default:
        break;
    }
    if (s != expected)
        require_sort(a, i, expected);
}

term apply_operator(const application *a)
{
    const builtin *b = symbols_at(&a->reader->names, a->head->symbol)->detail;
    if (a->head->index_count > b->most_indices)
        env_fail_at(a->reader->env, FAILURE_INPUT, a->head->where, "'%s' has too many indices",
                    b->name);
    check_count(a, b->signature);
    const char *letter = b->signature;
    for (uint32_t i = 0; i < a->count; i++) {
        check_operand(a, i, *letter);
        letter += letter[1] != '*';
    }
    return b->build(a, b);
}
