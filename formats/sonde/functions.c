/* The built-in functions of a fixed number of arguments. */
#include "formats/sonde/lower.h"

#include "terms/calendar.h"
#include "terms/strings.h"

typedef struct {
    const char *name;
    uint32_t least_arguments, most_arguments;
    symbolic (*lower)(spec *s, const expression *call, int variant);
    int variant;
} function;

static symbolic argument(spec *s, const expression *call, uint32_t index)
{
    return symbolic_unwrap(s->builder, spec_lower(s, call->operands[index]));
}

/* Of a union, only the cases of these kinds. */
static symbolic first_argument(spec *s, const expression *call, kind_set kinds)
{
    return symbolic_narrow(s->builder, argument(s, call, 0), kinds);
}

static _Noreturn void refuse_argument(spec *s, const expression *call, const char *wanted,
                                      symbolic found)
{
    spec_fail(s, call->operands[0]->first->where, "%s takes %s, not %s", call->token->text, wanted,
              symbolic_describe(s->builder, found));
}

static symbolic result_of(spec *s, symbolic from, type_kind kind, term t)
{
    return symbolic_requiring(s->builder, symbolic_scalar(s->builder, type_plain(kind), t),
                              from.defined);
}

/* Its type is null if the value has no length. */
static symbolic length_of(spec *s, symbolic v, place where)
{
    if (v.type->kind == TYPE_UNION) {
        symbolic *lengths = arena_array(&s->memory, symbolic, v.type->count);
        for (uint32_t i = 0; i < v.type->count; i++)
            lengths[i] = length_of(s, symbolic_member(v, i), where);
        return union_select(s->builder, v, lengths, where);
    }
    if (v.type->kind == TYPE_STRING)
        return result_of(s, v, TYPE_INT, term_string_op(s->terms, STRING_LENGTH, v.parts, 1));
    if (v.type->kind != TYPE_LIST && v.type->kind != TYPE_MAP)
        return (symbolic){0};
    builder_note_range(s->builder, v.parts[0], 0, v.type->capacity);
    return result_of(s, v, TYPE_INT, v.parts[0]);
}

static symbolic lower_length(spec *s, const expression *call, int variant)
{
    (void)variant;
    symbolic v = argument(s, call, 0);
    symbolic length = length_of(s, v, call->token->where);
    if (!length.type)
        refuse_argument(s, call, "a string, a list or a map", v);
    return length;
}

static symbolic lower_abs(spec *s, const expression *call, int variant)
{
    (void)variant;
    symbolic v = first_argument(s, call, NUMBER_KINDS);
    const data_type *type = arithmetic_negate(s->builder, v, call->operands[0]->first->where).type;
    term size = term_abs(s->terms, *v.parts);
    if (size > *v.parts && !term_is_constant(s->terms, size))
        map_put(s->pool, &s->builder->inside_abs, size, *v.parts);
    if (kind_of(s->terms, size) == TERM_ITE) {
        const char *inside = lexer_quote(&s->in, call->operands[0]->first, call->operands[0]->end);
        spec_note_phrase(s, term_arg(s->terms, size, 0),
                         builder_format(s->builder, "%s >= 0", inside));
    }
    return symbolic_requiring(s->builder, symbolic_scalar(s->builder, type, size), v.defined);
}

static symbolic lower_round(spec *s, const expression *call, int how)
{
    symbolic v = first_argument(s, call, NUMBER_KINDS);
    int64_t places = 0;
    if (call->count > 1) {
        term t = spec_lower_kind(s, call->operands[1], TYPE_INT).parts[0];
        if (kind_of(s->terms, t) != TERM_NUMBER ||
            !num_to_int64(term_number_value(s->terms, t), &places) || places < 0 ||
            places > TYPE_MAX_PLACES)
            spec_fail(s, call->operands[1]->first->where,
                      "the number of places must be a constant from 0 to %d", TYPE_MAX_PLACES);
    }
    symbolic rounded =
        arithmetic_round(s->builder, v, (uint32_t)places, how, call->operands[0]->first->where);
    if (v.type->kind == TYPE_REAL || v.type->places > places)
        spec_note_rounding(s, *rounded.parts, lexer_quote(&s->in, call->first, call->end),
                           how == ROUND_NEAREST ? PHRASE_NEAREST : PHRASE_FLOOR);
    return rounded;
}

static symbolic lower_popcount(spec *s, const expression *call, int variant)
{
    (void)variant;
    return bitwise_count(s->builder, argument(s, call, 0), call->token->where);
}

static symbolic lower_wrap(spec *s, const expression *call, int variant)
{
    (void)variant;
    symbolic v = argument(s, call, 0);
    symbolic width = argument(s, call, 1);
    spec_refuse_negative(s, width, call->operands[1], "a width");
    symbolic low = bitwise_wrap(s->builder, v, width, call->token->where);
    spec_note_operand(s, v, call->operands[0]);
    spec_note_bits(s, low, call->first, call->end);
    return low;
}

enum { PART_DATE, PART_YEAR, PART_MONTH, PART_DAY, PART_WEEKDAY };

static symbolic lower_date_part(spec *s, const expression *call, int part)
{
    static term (*const parts[])(term_store *, term) = {NULL, term_year, term_month, term_day,
                                                        term_weekday};
    symbolic v = first_argument(s, call, KIND(TYPE_DATE) | KIND(TYPE_DATETIME));
    if (v.type->kind != TYPE_DATE && v.type->kind != TYPE_DATETIME)
        refuse_argument(s, call, "a date or a datetime", v);
    term date = v.type->kind == TYPE_DATE ? *v.parts : moment_count(s->builder, v, SECONDS_PER_DAY);
    if (part == PART_DATE)
        return result_of(s, v, TYPE_DATE, date);
    term t = parts[part](s->terms, date);
    if (part == PART_YEAR && !term_is_constant(s->terms, t))
        map_put(s->pool, &s->builder->date_of_year, t, date);
    return result_of(s, v, TYPE_INT, t);
}

static symbolic clock_argument(spec *s, const expression *call)
{
    symbolic v = first_argument(s, call, KIND(TYPE_TIME) | KIND(TYPE_DATETIME));
    if (v.type->kind != TYPE_TIME && v.type->kind != TYPE_DATETIME)
        refuse_argument(s, call, "a time or a datetime", v);
    return v;
}

/* A `unit` of 0 asks for the whole time of day. */
static symbolic lower_time_part(spec *s, const expression *call, int unit)
{
    symbolic v = clock_argument(s, call);
    bool is_plain_time = v.type->kind == TYPE_TIME && kind_of(s->terms, *v.parts) == TERM_VAR;
    if (unit != 0 && unit != SECONDS_PER_HOUR)
        v = moment_within(s->builder, v, (int64_t)unit * 60);
    else if (!is_plain_time)
        v = moment_within(s->builder, v, SECONDS_PER_DAY);
    v.type = type_timed(s->builder, TYPE_TIME, v.type->places);
    return unit == 0 ? v : result_of(s, v, TYPE_INT, moment_count(s->builder, v, unit));
}

/* The fraction of the second, in whole units of 10^-places seconds. */
static symbolic lower_fraction(spec *s, const expression *call, int places)
{
    symbolic v = moment_within(s->builder, clock_argument(s, call), 1);
    v.type = type_decimal(s->builder, v.type->places);
    v = arithmetic_round(s->builder, v, (uint32_t)places, ROUND_DOWN, call->token->where);
    return result_of(s, v, TYPE_INT, *v.parts);
}

static symbolic lower_string_test(spec *s, const expression *call, int op)
{
    symbolic whole = spec_lower_kind(s, call->operands[0], TYPE_STRING);
    symbolic part = spec_lower_kind(s, call->operands[1], TYPE_STRING);
    term whole_first[] = {*whole.parts, *part.parts}, part_first[] = {*part.parts, *whole.parts};
    term holds = term_string_op(s->terms, op, op == STRING_CONTAINS ? whole_first : part_first, 2);
    return symbolic_test(s->builder, term_and(s->terms, whole.defined, part.defined), holds);
}

static symbolic lower_to_string(spec *s, const expression *call, int variant)
{
    (void)variant;
    term_store *ts = s->terms;
    symbolic v = first_argument(s, call, KIND(TYPE_INT) | KIND(TYPE_ENUM));
    if (v.type->kind == TYPE_ENUM)
        return result_of(s, v, TYPE_STRING, label_text(s->builder, v, call->token->where));
    if (v.type->kind != TYPE_INT)
        refuse_argument(s, call, "an int or a label", v);
    term digits = term_string_op(ts, STRING_FROM_INT, v.parts, 1);
    term size = term_neg(ts, *v.parts), minus = term_string(ts, &(uint32_t){'-'}, 1);
    term with_sign[] = {minus, term_string_op(ts, STRING_FROM_INT, &size, 1)};
    term negative = term_string_op(ts, STRING_CONCAT, with_sign, 2);
    term is_natural = term_le(ts, term_int(ts, 0), *v.parts);
    return result_of(s, v, TYPE_STRING, term_ite(ts, is_natural, digits, negative));
}

static symbolic lower_to_int(spec *s, const expression *call, int variant)
{
    (void)variant;
    term_store *ts = s->terms;
    symbolic v = first_argument(s, call, KIND(TYPE_STRING));
    if (v.type->kind != TYPE_STRING)
        refuse_argument(s, call, "a string of digits (for a number, use round or floor)", v);
    term n = term_string_op(ts, STRING_TO_INT, v.parts, 1);
    return symbolic_requiring(s->builder, result_of(s, v, TYPE_INT, n),
                              term_le(ts, term_int(ts, 0), n));
}

static symbolic lower_code_point(spec *s, const expression *call, int variant)
{
    (void)variant;
    term_store *ts = s->terms;
    symbolic v = first_argument(s, call, KIND(TYPE_STRING));
    if (v.type->kind != TYPE_STRING)
        refuse_argument(s, call, "a string of one character", v);
    term code = term_string_op(ts, STRING_TO_CODE, v.parts, 1);
    return symbolic_requiring(s->builder, result_of(s, v, TYPE_INT, code),
                              term_le(ts, term_int(ts, 0), code));
}

static symbolic lower_end(spec *s, const expression *call, int last)
{
    symbolic holder = spec_lower(s, call->operands[0]);
    if (symbolic_contents(holder).type->kind == TYPE_UNION)
        holder = symbolic_narrow(s->builder, holder, KIND(TYPE_LIST));
    symbolic list = symbolic_contents(holder);
    if (list.type->kind != TYPE_LIST)
        refuse_argument(s, call, "a list", list);
    term index = term_int(s->terms, last ? -1 : 0);
    if (last)
        index = term_add(s->terms, list.parts[0], index);
    symbolic element =
        collection_get(s->builder, list, symbolic_integer(s->builder, index), call->token->where);
    return symbolic_within(s->builder, holder, element, call->token->where);
}

static symbolic lower_side_of_map(spec *s, const expression *call, int keys)
{
    symbolic dictionary = spec_lower_kind(s, call->operands[0], TYPE_MAP);
    return collection_of_map(s->builder, dictionary, keys, call->token->where);
}

static symbolic lower_remove(spec *s, const expression *call, int variant)
{
    (void)variant;
    symbolic v = first_argument(s, call, COLLECTION_KINDS);
    if (v.type->kind != TYPE_LIST && v.type->kind != TYPE_MAP)
        refuse_argument(s, call, "a list or a map", v);
    return collection_remove(s->builder, v, argument(s, call, 1), call->operands[1]->first->where);
}

static const function functions[] = {
    {"length", 1, 1, lower_length, 0},
    {"abs", 1, 1, lower_abs, 0},
    {"round", 1, 2, lower_round, ROUND_NEAREST},
    {"floor", 1, 2, lower_round, ROUND_DOWN},
    {"ceil", 1, 2, lower_round, ROUND_UP},
    {"popcount", 1, 1, lower_popcount, 0},
    {"wrap", 2, 2, lower_wrap, 0},
    {"date", 1, 1, lower_date_part, PART_DATE},
    {"year", 1, 1, lower_date_part, PART_YEAR},
    {"month", 1, 1, lower_date_part, PART_MONTH},
    {"day", 1, 1, lower_date_part, PART_DAY},
    {"weekday", 1, 1, lower_date_part, PART_WEEKDAY},
    {"time", 1, 1, lower_time_part, 0},
    {"hour", 1, 1, lower_time_part, SECONDS_PER_HOUR},
    {"minute", 1, 1, lower_time_part, SECONDS_PER_MINUTE},
    {"second", 1, 1, lower_time_part, 1},
    {"millisecond", 1, 1, lower_fraction, 3},
    {"microsecond", 1, 1, lower_fraction, 6},
    {"nanosecond", 1, 1, lower_fraction, 9},
    {"contains", 2, 2, lower_string_test, STRING_CONTAINS},
    {"starts_with", 2, 2, lower_string_test, STRING_PREFIX},
    {"ends_with", 2, 2, lower_string_test, STRING_SUFFIX},
    {"string", 1, 1, lower_to_string, 0},
    {"int", 1, 1, lower_to_int, 0},
    {"code_point", 1, 1, lower_code_point, 0},
    {"first", 1, 1, lower_end, false},
    {"last", 1, 1, lower_end, true},
    {"keys", 1, 1, lower_side_of_map, true},
    {"values", 1, 1, lower_side_of_map, false},
    {"remove", 2, 2, lower_remove, 0},
};

enum { FUNCTION_COUNT = sizeof functions / sizeof *functions };

bool function_is_built_in(const char *name)
{
    for (size_t i = 0; i < FUNCTION_COUNT; i++)
        if (strcmp(name, functions[i].name) == 0)
            return true;
    return aggregate_named(name, NULL) != NULL;
}

void function_refuse_unknown(spec *s, const lexeme *name)
{
    spelling guess = {.word = name->text};
    for (const lexeme *t = s->tokens; t->kind != LEXEME_END; t++) {
        if (!lexeme_is(t, "let") || t[1].kind != LEXEME_NAME || !lexeme_is(t + 2, "("))
            continue;
        if (lexeme_is(t + 1, name->text) && t->where.line >= name->where.line)
            spec_fail(s, name->where,
                      "'%s' is defined only on line %u; a function must come before its use, and "
                      "none can call itself through another",
                      name->text, t->where.line);
    }
    vec_each (known, &s->meanings)
        if (known->function)
            spelling_consider(&guess,
                              arena_string(&s->memory, known->name, strcspn(known->name, "(")));
    standard_suggest(s, name, &guess, false);
    aggregate_named(name->text, &guess);
    for (size_t i = 0; i < FUNCTION_COUNT; i++)
        spelling_consider(&guess, functions[i].name);
    if (lexeme_is(name, "size") || lexeme_is(name, "unique"))
        guess.best = lexeme_is(name, "size") ? "length" : "distinct";
    spec_fail(s, name->where, "unknown function '%s'%s", name->text,
              spelling_hint(&guess, &s->memory));
}

symbolic function_lower(spec *s, const expression *call)
{
    const lexeme *name = call->token;
    const defined_function *defined = spec_find_function(s, name->text);
    if (defined)
        return defined_function_lower(s, defined, call);
    const aggregate *over_many = aggregate_named(name->text, NULL);
    if (over_many)
        return aggregate_lower(s, over_many, call);
    for (const function *f = functions; f < functions + FUNCTION_COUNT; f++) {
        if (strcmp(name->text, f->name) != 0)
            continue;
        if (call->count < f->least_arguments || call->count > f->most_arguments)
            spec_fail(s, name->where, "%s takes %s, not %u", f->name,
                      f->most_arguments == 1    ? "one argument"
                      : f->least_arguments == 1 ? "one or two arguments"
                                                : "two arguments",
                      call->count);
        if (call->count == 1 || expression_is_literal(call->operands[1]))
            spec_refuse_spelled_variable(s, call->operands[0]);
        return f->lower(s, call, f->variant);
    }
    defined = standard_function(s, name->text);
    if (!defined)
        function_refuse_unknown(s, name);
    return defined_function_lower(s, defined, call);
}
