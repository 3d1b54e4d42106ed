/* The built-in operators. Those of terms/operators.c are read by their names and signatures there;
 * this file adds their irregular syntax, and the operators that only abbreviate others. */
#include "formats/smtlib/operators.h"

#include "terms/arrays.h"
#include "terms/bitvectors.h"
#include "terms/build.h"
#include "terms/datatypes.h"
#include "terms/strings.h"

static term_store *store(const application *a)
{
    return a->reader->terms;
}

/* ---- Shapes that many operators share ---- */

static term build_on(const application *a, const builtin *b, const term *args, uint32_t count)
{
    if (b->binary)
        return b->binary(store(a), args[0], args[1]);
    if (b->unary)
        return b->unary(store(a), args[0]);
    return term_build(store(a), &(term_node){b->kind, .arity = count, .data = b->variant}, args);
}

static term plain(const application *a, const builtin *b)
{
    return build_on(a, b, a->args, a->count);
}

static term from_left(const application *a, const builtin *b)
{
    term result = a->args[0];
    for (uint32_t i = 1; i < a->count; i++)
        result = build_on(a, b, (term[]){result, a->args[i]}, 2);
    return result;
}

static term chain(const application *a, const builtin *b)
{
    for (uint32_t i = 0; i + 1 < a->count; i++)
        a->args[i] = build_on(a, b, a->args + i, 2);
    return a->count == 2 ? a->args[0] : term_all(store(a), a->args, a->count - 1);
}

/* `=` and `distinct`. Beside a number, a Bool counts as one. */
static term of_one_sort(const application *a, const builtin *b)
{
    sort common = sort_of(store(a), a->args[0]);
    for (uint32_t i = 1; i < a->count; i++)
        common = common_sort(common, sort_of(store(a), a->args[i]));
    for (uint32_t i = 0; i < a->count; i++)
        if (!sort_is_numeric(common) || !sort_is_numeric(sort_of(store(a), a->args[i])))
            require_sort(a, i, common);
    return b->kind == TERM_EQ ? chain(a, b) : plain(a, b);
}

/* ---- Logic and arithmetic ---- */

static term truth_value(const application *a, const builtin *b)
{
    (void)a;
    return term_bool(b->variant);
}

static term from_right(const application *a, const builtin *b)
{
    term result = a->args[a->count - 1];
    for (uint32_t i = a->count - 1; i-- > 0;)
        result = b->binary(store(a), a->args[i], result);
    return result;
}

static term if_then_else(const application *a, const builtin *b)
{
    sort s = common_sort(sort_of(store(a), a->args[1]), sort_of(store(a), a->args[2]));
    require_sort(a, 1, s);
    require_sort(a, 2, s);
    return plain(a, b);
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
        result = term_divide_open(store(a), b->kind, result, a->args[i]);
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

uint32_t required_index(const application *a, const builtin *b, uint32_t i)
{
    if (i >= a->head->index_count)
        env_fail_at(a->reader->env, FAILURE_INPUT, a->head->where,
                    "'%s' needs an index, as in (_ %s 3)", b->name, b->name);
    return a->head->indices[i];
}

static term index_term(const application *a, const builtin *b, uint32_t i)
{
    return term_int(store(a), required_index(a, b, i));
}

static term divisible(const application *a, const builtin *b)
{
    term_store *ts = store(a);
    if (required_index(a, b, 0) == 0)
        env_fail_at(a->reader->env, FAILURE_INPUT, a->head->where,
                    "the index of '%s' must be above 0", b->name);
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
    return build_on(a, b, (term[]){a->args[0], array_index(a, 0)}, 2);
}

static term array_write(const application *a, const builtin *b)
{
    term index = array_index(a, 1);
    require_sort(a, a->count - 1, sort_result(store(a), sort_of(store(a), a->args[0])));
    return build_on(a, b, (term[]){a->args[0], index, a->args[a->count - 1]}, 3);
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

static term index_of(const application *a, const builtin *b)
{
    term args[] = {a->args[0], a->args[1], a->count > 2 ? a->args[2] : term_int(store(a), 0)};
    return build_on(a, b, args, 3);
}

static term character(const application *a, const builtin *b)
{
    if (required_index(a, b, 0) > MAX_CODE_POINT)
        env_fail_at(a->reader->env, FAILURE_INPUT, a->head->where,
                    "the greatest code point is #x%X", MAX_CODE_POINT);
    return term_string(store(a), a->head->indices, 1);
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

/* ---- The tables ---- */

/* The operators of `operator_table` whose operands are not simply passed on. */
static const builtin irregular[] = {
    {.kind = TERM_EQ, .build = of_one_sort},
    {.kind = TERM_DISTINCT, .build = of_one_sort},
    {.kind = TERM_ITE, .build = if_then_else},
    {.kind = TERM_LE, .build = chain},
    {.kind = TERM_MUL, .build = from_left},
    {.kind = TERM_DIV, .build = divide},
    {.kind = TERM_INT_DIV, .build = divide},
    {.kind = TERM_MOD, .build = divide},
    {.kind = TERM_SELECT, .build = array_read},
    {.kind = TERM_STORE, .build = array_write},
    {.kind = TERM_CONST_ARRAY, .build = constant_array},
    {.kind = TERM_STRING_OP, STRING_INDEX_OF, .build = index_of},
    {.kind = TERM_STRING_OP, STRING_LESS, .build = chain},
    {.kind = TERM_STRING_OP, STRING_LESS_EQUAL, .build = chain},
    {.kind = TERM_REGEX_OP, REGEX_DIFFERENCE, .build = from_left},
    {.kind = TERM_REGEX_OP, REGEX_LOOP, .build = loop, .most_indices = 2},
    {.kind = TERM_BITS_OP, BITS_AND, .build = from_left},
    {.kind = TERM_BITS_OP, BITS_OR, .build = from_left},
    {.kind = TERM_BITS_OP, BITS_XOR, .build = from_left},
    {.kind = TERM_BITS_OP, BITS_ADD, .build = from_left},
    {.kind = TERM_BITS_OP, BITS_SUB, .build = from_left},
    {.kind = TERM_BITS_OP, BITS_MUL, .build = from_left},
};

static const builtin core_abbreviations[] = {
    {"true", "", truth_value, .variant = true},
    {"false", "", truth_value, .variant = false},
    {"=>", "BB*", from_right, .binary = term_implies},
    {"xor", "B*", from_left, .binary = term_xor},
};

static const builtin abbreviations[] = {
    {"implies", "BB*", from_right, .binary = term_implies},
    {"iff", "BB*", chain, .binary = term_eq},
    {"at-most", "B*", cardinality, .binary = term_le, .most_indices = 1},
    {"at-least", "B*", cardinality, .binary = term_ge, .most_indices = 1},
    {"-", "N*", .build = minus},
    {"rem", "II", plain, .binary = signed_remainder},
    {"^", "NN", .build = power},
    {"abs", "N", plain, .unary = term_abs},
    {"<", "NN*", chain, .binary = term_lt},
    {">=", "NN*", chain, .binary = term_ge},
    {">", "NN*", chain, .binary = term_gt},
    {"is_int", "N", plain, .unary = term_is_int},
    {"divisible", "I", divisible, .most_indices = 1},
    {"char", "", character, .most_indices = 1},
    {"bv2int", "V", plain, .unary = term_bits_to_int, .most_indices = 1},
    {"re.^", "R", exact_loop, .most_indices = 1},

    /* The names before version 2.6. */
    {"str.to.int", "S", plain, .kind = TERM_STRING_OP, STRING_TO_INT},
    {"int.to.str", "I", plain, .kind = TERM_STRING_OP, STRING_FROM_INT},
    {"str.in.re", "SR", plain, .kind = TERM_STRING_OP, STRING_IN_REGEX},
    {"str.to.re", "S", plain, .kind = TERM_REGEX_OP, REGEX_OF_STRING},
    {"re.nostr", "", plain, .kind = TERM_REGEX_OP, REGEX_NONE},
    {"re.complement", "R", plain, .kind = TERM_REGEX_OP, REGEX_COMPLEMENT},
};

static void add_builtin(smtlib_reader *r, const builtin *b, bool is_core)
{
    smtlib_symbol s = {.kind = SYMBOL_OPERATOR, .name = b->name, .number = is_core, .detail = b};
    s.length = (uint32_t)strlen(b->name);
    symbols_add(r->pool, &r->names, s);
}

static void add_operator(smtlib_reader *r, term_kind kind, uint32_t variant, const char *name,
                         const char *signature)
{
    if (!signature)
        return;
    builtin *b = pool_make(r->pool, builtin);
    *b = (builtin){.kind = kind, .variant = variant, .build = plain};
    for (size_t i = 0; i < sizeof irregular / sizeof *irregular; i++)
        if (irregular[i].kind == kind && irregular[i].variant == variant)
            *b = irregular[i];
    b->name = name;
    b->signature = signature;
    add_builtin(r, b, operator_table[kind].theory == THEORY_CORE);
}

void reader_add_operators(smtlib_reader *r)
{
    for (size_t i = 0; i < sizeof core_abbreviations / sizeof *core_abbreviations; i++)
        add_builtin(r, &core_abbreviations[i], true);
    for (term_kind kind = 0; kind < TERM_KIND_COUNT; kind++) {
        const operator_info *op = &operator_table[kind];
        add_operator(r, kind, 0, op->name, op->signature);
        for (uint32_t i = 0; op->variants && op->variants[i].name; i++)
            add_operator(r, kind, i, op->variants[i].name, op->variants[i].signature);
    }
    for (size_t i = 0; i < sizeof abbreviations / sizeof *abbreviations; i++)
        add_builtin(r, &abbreviations[i], false);
    for (const builtin *b = make_bits_builtins(r->pool); b->name; b++)
        add_builtin(r, b, false);
}

bool operator_may_be_hidden(const smtlib_symbol *s)
{
    return !s->number;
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
    case 'V':
    case 'W':
        if (letter == 'W' && i > 0)
            expected = sort_of(store(a), a->args[0]);
        else if (!sort_is_bits(store(a), s))
            fail_operand(a, i, "a bit-vector");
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
        if (letter[1] != '*')
            letter++;
    }
    return b->build(a, b);
}
