/* Reads types, and the definitions that give names to types and values. */
#include "formats/sonde/lower.h"

#include "base/num_bits.h"
#include "formats/sonde/pattern.h"
#include "terms/calendar.h"

#include <stdlib.h>

enum { MAX_INTEGER_BITS = 512 };

static _Noreturn void refuse_variable_limit(spec *s, place where)
{
    spec_fail(s, where, "a declaration takes only constants; to relate variables, use 'require'");
}

/* As the upper end of a datetime, a date includes its whole day. */
static term declared_constant(spec *s, symbolic given, const data_type *type, bool is_upper_end,
                              place where)
{
    term_store *ts = s->terms;
    symbolic v = symbolic_convert(s->builder, given, type, where);
    if (!term_is_constant(ts, *v.parts) || v.defined != TRUE_TERM)
        refuse_variable_limit(s, where);
    if (!is_upper_end || type->kind != TYPE_DATETIME || given.type->kind != TYPE_DATE)
        return *v.parts;
    num day = moment_units(s->builder, type, SECONDS_PER_DAY);
    return term_add(ts, *v.parts, term_number(ts, SORT_INT, num_sub(&s->memory, day, NUM_ONE)));
}

static term read_constant(spec *s, const expression *e, const data_type *type, bool is_upper_end)
{
    return e ? declared_constant(s, spec_lower(s, e), type, is_upper_end, e->first->where)
             : NO_TERM;
}

static type_range read_range(spec *s, const expression *e, const data_type *type)
{
    bool has_ends = e->kind == SYNTAX_RANGE;
    if (has_ends && !sort_is_numeric(type_sort(type)))
        spec_fail(s, e->first->where, "a %s has no range%s", type->name,
                  type->kind == TYPE_STRING ? "; for its length, write string(1..10)" : "");
    type_range range = {read_constant(s, has_ends ? e->operands[0] : e, type, false), NO_TERM};
    range.high = read_constant(s, has_ends ? e->operands[1] : e, type, true);
    if (has_ends && range.low != NO_TERM && range.high != NO_TERM &&
        num_less(term_number_value(s->terms, range.high), term_number_value(s->terms, range.low)))
        spec_fail(s, e->first->where, "this range is empty; write the lower end first");
    return range;
}

/* Reads `(3)` or `(1..5)`. */
static void read_size(spec *s, type_limits *limits)
{
    lexer_expect(&s->in, "(");
    const expression *e = expression_read_range(&s->in);
    spec_note_passage(s, PASSAGE_VALUE, e);
    lexer_expect(&s->in, ")");
    limits->where = e->first->where;
    limits->text = expression_words(&s->in, e);
    type_range size = read_range(s, e, type_plain(TYPE_INT));
    term least = size.low != NO_TERM ? size.low : size.high;
    if (num_sign(term_number_value(s->terms, least)) < 0)
        spec_fail(s, e->first->where, "a size cannot be negative");
    limits->length = size;
}

/* A range for each element of the constant list that `e` names. */
static void allow_list(spec *s, const expression *e, const data_type *type, type_limits *limits)
{
    place where = e->first->where;
    symbolic list = spec_lower_kind(s, e, TYPE_LIST);
    type_range *ranges = arena_array(&s->memory, type_range, list.type->capacity + 1);
    uint32_t count = 0;
    for (; count < list.type->capacity; count++) {
        term is_in_use = collection_holds(s->builder, list, count);
        if (is_in_use == FALSE_TERM)
            break;
        if (is_in_use != TRUE_TERM)
            refuse_variable_limit(s, where);
        symbolic item = symbolic_unwrap(s->builder, collection_element(list, count));
        if (term_and(s->terms, list.defined, item.defined) == FALSE_TERM)
            spec_fail(s, where, "an element of '%s' has no value", e->token->text);
        ranges[count].low = declared_constant(s, item, type, false, where);
        ranges[count].high = declared_constant(s, item, type, true, where);
    }
    if (list.defined != TRUE_TERM)
        refuse_variable_limit(s, where);
    limits->ranges = ranges;
    limits->range_count = count;
}

static void allow_ranges(spec *s, const expression *e, const data_type *type, type_limits *limits)
{
    bool is_set = e->kind == SYNTAX_SET || e->kind == SYNTAX_LIST;
    if (!is_set && e->kind != SYNTAX_RANGE)
        spec_fail(s, e->first->where, "expected a range such as 1..9, or a set such as {1, 5}");
    limits->range_count = is_set ? e->count : 1;
    type_range *ranges = arena_array(&s->memory, type_range, limits->range_count + 1);
    for (uint32_t i = 0; i < limits->range_count; i++)
        ranges[i] = read_range(s, is_set ? e->operands[i] : e, type);
    limits->ranges = ranges;
}

/* The values after `in`: a range, a set, or a constant list. */
static void read_allowed(spec *s, const data_type *type, type_limits *limits)
{
    const expression *e = expression_read_limits(&s->in, spec_starts_type, s);
    spec_note_passage(s, PASSAGE_VALUE, e);
    if (e->kind == SYNTAX_NAME)
        allow_list(s, e, type, limits);
    else
        allow_ranges(s, e, type, limits);
    if (limits->range_count == 0)
        spec_fail(s, e->first->where, "this set is empty");
}

/* Reads what may follow a scalar type: a string's length, and `in` or `matches`. */
static const data_type *read_limits(spec *s, const data_type *type)
{
    lexer *in = &s->in;
    const lexeme *first = in->at;
    type_limits limits = {0};
    if (type->kind == TYPE_STRING && lexeme_is(first, "(")) {
        read_size(s, &limits);
        limits.example = term_string(s->terms, &(uint32_t){0}, 0);
    }
    if (lexer_accept(in, "in")) {
        read_allowed(s, type, &limits);
    } else if (lexer_accept(in, "matches")) {
        if (type->kind != TYPE_STRING)
            spec_fail(s, first->where, "only a string can match a pattern");
        if (in->at->kind != LEXEME_PATTERN)
            lexer_expected(in, "a pattern between slashes, such as /[a-z]+/");
        spec_note_passage(s, PASSAGE_PATTERN, NULL);
        lowered_pattern pattern =
            pattern_lower(s->terms, lexer_take(in), s->is_standard ? NULL : s->phrased);
        limits.pattern = pattern.regex;
        limits.example = pattern.example;
    }
    if (in->at == first)
        return type;
    if (type->limits)
        spec_fail(s, first->where, "this type already has limits; add more with 'require'");
    limits.where = first->where;
    limits.text = builder_format(s->builder, "%s%s", lexeme_is(first, "(") ? ": string" : " ",
                                 lexer_quote(in, first, in->at));
    return type_limited(s->builder, type, limits);
}

/* The number in a name such as `u8` or `i64`, or 0 for any other name. */
static uint32_t size_in_name(const char *name)
{
    size_t digits = strspn(name + 1, "0123456789");
    if ((*name != 'u' && *name != 'i') || name[1] == '0' || digits > 4 || name[1 + digits])
        return 0;
    return (uint32_t)strtoul(name + 1, NULL, 10);
}

/* An open end of a range stops at the end of the whole. */
static void fit_range(spec *s, type_range *range, type_range whole, const lexeme *word)
{
    term_store *ts = s->terms;
    range->low = range->low != NO_TERM ? range->low : whole.low;
    range->high = range->high != NO_TERM ? range->high : whole.high;
    term ascending[] = {whole.low, range->low, range->high, whole.high};
    for (size_t i = 0; i < 3; i++)
        if (term_le(ts, ascending[i], ascending[i + 1]) != TRUE_TERM)
            spec_fail(s, word[2].where, "these values do not all fit in %s", word->text);
}

/* `u8` or the like, with any `in` after it. */
static const data_type *read_sized_integer(spec *s, const lexeme *word)
{
    uint32_t size = size_in_name(word->text);
    if (size > MAX_INTEGER_BITS)
        spec_fail(s, word->where, "a sized integer has from 1 to %d bits", MAX_INTEGER_BITS);
    bool is_signed = *word->text == 'i';
    num high = num_wrap(&s->memory, NUM_MINUS_ONE, size - is_signed);
    num low = is_signed ? num_bit_not(&s->memory, high) : NUM_ZERO;
    type_range whole = {term_number(s->terms, SORT_INT, low), NO_TERM};
    whole.high = term_number(s->terms, SORT_INT, high);
    type_limits limits = {&whole, 1, .where = word->where};
    if (lexer_accept(&s->in, "in"))
        read_allowed(s, type_plain(TYPE_INT), &limits);
    else if (s->passages)
        vec_push(s->pool, s->passages, (passage){PASSAGE_WIDTH, word, NULL});
    type_range *ranges = arena_copy(&s->memory, limits.ranges, limits.range_count * sizeof whole);
    for (uint32_t i = 0; i < limits.range_count; i++)
        fit_range(s, &ranges[i], whole, word);
    limits.ranges = ranges;
    limits.text = builder_format(s->builder, ": %s", lexer_quote(&s->in, word, s->in.at));
    return type_limited(s->builder, type_plain(TYPE_INT), limits);
}

static uint32_t read_places(spec *s, const char *owner, int most)
{
    const expression *e = expression_read(&s->in);
    num places = term_number_value(s->terms, read_constant(s, e, type_plain(TYPE_INT), false));
    if (num_sign(places) < 0 || num_less(num_of(most), places))
        spec_fail(s, e->first->where, "%s has from 0 to %d places", owner, most);
    return (uint32_t)places.top;
}

static const data_type *read_decimal(spec *s)
{
    if (!lexer_accept(&s->in, "("))
        lexer_expected(&s->in, "the number of places, as in decimal(2)");
    uint32_t places = read_places(s, "a decimal", TYPE_MAX_PLACES);
    if (lexeme_is(s->in.at, ","))
        lexer_expected(&s->in, "')' (give only the places, and limit the size with 'in')");
    lexer_expect(&s->in, ")");
    return type_decimal(s->builder, places);
}

/* The `(3)` after `time` or `datetime`, if it is there. */
static const data_type *read_timed(spec *s, type_kind kind)
{
    if (s->in.at->starts_line || !lexer_accept(&s->in, "("))
        return type_plain(kind);
    uint32_t places = read_places(s, "a second", TYPE_MAX_SECOND_PLACES);
    lexer_expect(&s->in, ")");
    return type_timed(s->builder, kind, places);
}

static const data_type *read_collection(spec *s, const lexeme *word)
{
    lexer *in = &s->in;
    if (!lexeme_is(in->at, "("))
        lexer_expected(in, builder_format(s->builder, "a size, as in %s(0..5) of ...", word->text));
    type_limits size = {0};
    read_size(s, &size);
    if (size.length.high == NO_TERM)
        spec_fail(s, size.where, "a %s needs a greatest size, as in 0..5", word->text);
    lexer_expect(in, "of");
    const data_type *key = NULL;
    if (lexeme_is(word, "map")) {
        place where = in->at->where;
        key = spec_read_type(s);
        if (key->kind == TYPE_OPTIONAL)
            spec_fail(s, where, "the keys of a map cannot be optional");
        lexer_expect(in, "to");
    }
    return type_collection(s->builder, key, spec_read_type(s), size, word->where);
}

static const type_kind word_types[] = {TYPE_BOOL, TYPE_INT,  TYPE_REAL,    TYPE_STRING,
                                       TYPE_DATE, TYPE_TIME, TYPE_DATETIME};

static _Noreturn void refuse_type(spec *s, const lexeme *name)
{
    static const char *const others[][2] = {
        {"decimal", "decimal"}, {"list", "list"},   {"map", "map"},     {"optional", "optional"},
        {"integer", "int"},     {"long", "int"},    {"number", "int"},  {"boolean", "bool"},
        {"float", "real"},      {"double", "real"}, {"text", "string"}, {"timestamp", "datetime"},
        {"array", "list"},      {"byte", "u8"},     {"uint8", "u8"},    {"uint16", "u16"},
        {"uint32", "u32"},      {"uint64", "u64"},
    };
    for (const lexeme *t = name; t->kind != LEXEME_END; t++)
        if ((lexeme_is(t, "enum") || lexeme_is(t, "record") || lexeme_is(t, "type")) &&
            lexeme_is(t + 1, name->text))
            spec_fail(s, name->where, "'%s' is defined only on line %u; move that above this line",
                      name->text, t->where.line);
    if (lexeme_is(name, "set"))
        spec_fail(s, name->where,
                  "there is no type 'set'; declare 'xs: list(0..5) of ...' and 'require "
                  "distinct(xs)', or for one of a few values, 'int in {1, 5}'");
    static const char *const sized[] = {"bit", "bits", "bitvec", "BitVec", "uint", "unsigned"};
    for (size_t i = 0; i < sizeof sized / sizeof *sized; i++)
        if (lexeme_is(name, sized[i]))
            spec_fail(s, name->where,
                      "there is no type '%s'; for 8 bits write 'u8', or 'i8' with a sign",
                      name->text);
    spelling guess = {.word = name->text};
    spec_suggest_names(s, &guess, true);
    standard_suggest(s, name, &guess, true);
    for (size_t i = 0; i < sizeof word_types / sizeof *word_types; i++)
        spelling_consider(&guess, type_plain(word_types[i])->name);
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        spelling_consider(&guess, others[i][0]);
        if (guess.best == others[i][0])
            guess.best = others[i][1];
    }
    spec_fail(s, name->where, "unknown type '%s'%s", name->text, spelling_hint(&guess, &s->memory));
}

static const data_type *read_enum(spec *s, const char *name, place where);

const meaning *spec_find_type(const spec *s, const char *name)
{
    const meaning *found = spec_find(s, name);
    while (found && found->kind != MEANING_TYPE)
        found = found->hidden == MAP_NONE ? NULL : &s->meanings.items[found->hidden];
    return found;
}

static const data_type *read_bare_type(spec *s)
{
    if (lexer_accept(&s->in, "(")) {
        const data_type *inner = spec_read_type(s);
        lexer_expect(&s->in, ")");
        return inner;
    }
    if (s->in.at->kind == LEXEME_NUMBER)
        lexer_expected(&s->in, "a type, as in 'int in 1..9'");
    const lexeme *word = lexer_expect_name(&s->in, "a type");
    if (lexeme_is(word, "time") || lexeme_is(word, "datetime"))
        return read_timed(s, lexeme_is(word, "time") ? TYPE_TIME : TYPE_DATETIME);
    for (size_t i = 0; i < sizeof word_types / sizeof *word_types; i++)
        if (lexeme_is(word, type_plain(word_types[i])->name))
            return type_plain(word_types[i]);
    if (lexeme_is(word, "decimal"))
        return read_decimal(s);
    if (lexeme_is(word, "list") || lexeme_is(word, "map"))
        return read_collection(s, word);
    if (lexeme_is(word, "optional"))
        return type_optional(s->builder, spec_read_type(s), word->where);
    if (lexeme_is(word, "enum"))
        return read_enum(s, "enum", word->where);
    const meaning *found = spec_find_type(s, word->text);
    if (!found && size_in_name(word->text) > 0)
        return read_sized_integer(s, word);
    const data_type *standard = found ? NULL : standard_type(s, word);
    if (standard)
        return standard;
    if (!found)
        refuse_type(s, word);
    if (!found->value.type)
        spec_fail(s, word->where,
                  "a record cannot contain itself; put the records in a list, and let each name "
                  "another by its index, as in 'parent: optional int in 0..9'");
    return found->value.type;
}

const data_type *spec_read_single_type(spec *s)
{
    if (++s->type_depth > TYPE_MAX_DEPTH)
        spec_fail(s, s->in.at->where, "types may nest at most %d deep", TYPE_MAX_DEPTH);
    const data_type *type = read_bare_type(s);
    s->type_depth--;
    return type_is_scalar(type) ? read_limits(s, type) : type;
}

/* Reads a label or the name of a member, which must differ from those before it. A reserved word
 * will do, since it can be written after a dot. */
static const lexeme *read_listed_name(spec *s, name_list *names, const char *what)
{
    bool is_reserved = s->in.at->kind == LEXEME_RESERVED;
    const lexeme *name = is_reserved ? lexer_take(&s->in) : lexer_expect_any_name(&s->in, what);
    name_list_add(s->builder, names, name->text, name->where);
    names->has_quoted |= name->quoted != NULL;
    return name;
}

static bool goes_on(lexer *in)
{
    if (!lexer_accept(in, ","))
        lexer_accept(in, ";");
    return !lexer_accept(in, "}");
}

static const data_type *read_enum(spec *s, const char *name, place where)
{
    name_list labels = {0};
    const lexeme *opener = lexer_expect(&s->in, "{");
    do
        read_listed_name(s, &labels, labels.names.count ? "a label or '}'" : "a label");
    while (goes_on(&s->in));
    const data_type *type = type_enum(s->builder, name, labels, where);
    int64_t index = 0;
    for (const lexeme *t = opener; t < s->in.at; t++)
        if (t->kind == LEXEME_NAME || t->kind == LEXEME_RESERVED)
            spec_define(s, t, MEANING_LABEL,
                        symbolic_scalar(s->builder, type, term_int(s->terms, index++)));
    return type;
}

static const data_type *read_record(spec *s, const lexeme *name)
{
    name_list names = {0};
    vec(const data_type *) members = {0};
    lexer_expect(&s->in, "{");
    do {
        const lexeme *first = s->in.at;
        do {
            read_listed_name(s, &names, names.names.count ? "a member or '}'" : "a member");
            lexer_accept(&s->in, "?");
        } while (lexer_accept(&s->in, ","));
        const lexeme *colon = lexer_expect(&s->in, ":");
        const data_type *type = spec_read_type(s);
        for (const lexeme *t = first; t < colon; t++) {
            if (t->kind == LEXEME_SYMBOL)
                continue;
            const data_type *own =
                lexeme_is(t + 1, "?") ? type_omissible(s->builder, type, t->where) : type;
            vec_push(s->pool, &members, own);
        }
    } while (goes_on(&s->in));
    return type_record(s->builder, name->text, names, members.items, name->where);
}

static void read_named_value(spec *s, const lexeme *name)
{
    const data_type *type = lexer_accept(&s->in, ":") ? spec_read_type(s) : NULL;
    lexer_expect(&s->in, "=");
    const expression *e = expression_read(&s->in);
    spec_note_passage(s, PASSAGE_VALUE, e);
    spec_begin_statement(s);
    symbolic v = type ? spec_lower_as(s, e, type) : spec_lower(s, e);
    spec_define(s, name, MEANING_VALUE, v);
    vec_last(&s->meanings).is_set_of_times = is_set_of_times(e);
    vec_last(&s->meanings).sources = s->used;
}

bool spec_read_definition(spec *s)
{
    const lexeme *word = s->in.at, *next = lexer_peek(&s->in, 1);
    bool names_value = lexeme_is(word, "const") || lexeme_is(word, "let");
    bool names_type =
        lexeme_is(word, "enum") || lexeme_is(word, "record") || lexeme_is(word, "type");
    if (!(names_value || names_type) || lexeme_is_declared(word) || lexeme_is(next, ","))
        return false;
    lexer_take(&s->in);
    const lexeme *name =
        (names_value ? lexer_expect_any_name : lexer_expect_name)(&s->in, "a name");
    if (names_value && lexeme_is(s->in.at, "(")) {
        spec_read_function(s, name);
    } else if (names_value) {
        read_named_value(s, name);
    } else if (lexeme_is(word, "type")) {
        lexer_expect(&s->in, "=");
        const data_type *type = spec_read_clauses(s, name, spec_read_type(s));
        spec_define(s, name, MEANING_TYPE, (symbolic){.type = type});
    } else {
        uint32_t index = s->meanings.count;
        spec_define(s, name, MEANING_TYPE, (symbolic){0});
        const data_type *type =
            lexeme_is(word, "enum") ? read_enum(s, name->text, name->where) : read_record(s, name);
        s->meanings.items[index].value.type = type;
    }
    return true;
}
