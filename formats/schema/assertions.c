/* Reads the keywords that hold no schemas. */
#include "formats/patterns/pattern.h"
#include "formats/schema/keyword_readers.h"
#include "formats/schema/known_formats.h"
#include "formats/sonde/token.h"

static uint32_t type_bits_named(const written_keyword *w, const datum *name)
{
    static const char *const names[] = {"null",  "boolean", "number", "string",
                                        "array", "object",  "integer"};
    schema_reader *r = w->reader;
    if (name->kind != DATUM_STRING && name->kind != DATUM_NULL)
        keyword_refuse(w, "the name of a type, or a list of names");
    if (name->kind == DATUM_NULL) /* as YAML reads the bare word */
        return 1 << JSON_NULL;
    spelling guess = {.word = name->text};
    for (uint32_t i = 0; i < COUNT_OF(names); i++) {
        if (strcmp(name->text, names[i]) == 0)
            return 1U << i;
        spelling_consider(&guess, names[i]);
    }
    if (strcmp(name->text, "any") == 0)
        return (1 << JSON_TYPE_COUNT) - 1;
    if (strcmp(name->text, "file") == 0 && w->dialect.openapi != OPENAPI_NONE)
        return 1 << JSON_STRING;
    const char *hint = spelling_hint(&guess, &r->data);
    refuse(r, name->where, "%s is no type%s", schema_quote(r, name->text, name->length),
           *hint ? hint : "; there are null, boolean, integer, number, string, array and object");
}

static bool has_nullable(schema_dialect dialect)
{
    return dialect.openapi == OPENAPI_2 || dialect.openapi == OPENAPI_3_0;
}

void keyword_read_type(const written_keyword *w)
{
    const datum *given = w->at.value;
    uint32_t types = given->kind == DATUM_LIST ? 0 : type_bits_named(w, given);
    for (uint32_t i = 0; given->kind == DATUM_LIST && i < given->count; i++)
        types |= type_bits_named(w, &given->items[i]);
    if (has_nullable(w->dialect) && (datum_is_true(keyword_sibling(w, "nullable")) ||
                                     datum_is_true(keyword_sibling(w, "x-nullable"))))
        types |= 1 << JSON_NULL;
    keyword_add(w->reader, w->at,
                (schema_keyword){KEYWORD_TYPE, .count = types,
                                 .wants_bare_integer = w->dialect.draft == DRAFT_4});
}

/* As OpenAPI 3.0.3 has it: it widens the `type` beside it, and overrides no other keyword. */
void keyword_read_nullable(const written_keyword *w)
{
    const datum *labels = keyword_sibling(w, "enum");
    bool lists_null = !labels;
    for (uint32_t i = 0; labels && i < labels->count; i++)
        lists_null = lists_null || labels->items[i].kind == DATUM_NULL;
    place where = w->at.value->where;
    if (!datum_is_true(w->at.value))
        return;
    if (!has_nullable(w->dialect))
        schema_warn(w->reader, where,
                    "'nullable' is ignored outside OpenAPI 3.0; add \"null\" to 'type'");
    else if (!keyword_sibling(w, "type") && !keyword_sibling(w, "x-kubernetes-int-or-string"))
        schema_warn(w->reader, where, "'nullable' is ignored without a 'type' beside it");
    else if (!lists_null)
        schema_warn(w->reader, where, "'nullable' allows no null unless 'enum' lists it too");
}

static bool extension_counts(const written_keyword *w)
{
    if (w->dialect.openapi == OPENAPI_NONE)
        schema_warn(w->reader, w->at.value->where,
                    "'%s' is ignored outside a custom resource or an OpenAPI document",
                    w->at.value->name);
    return w->dialect.openapi != OPENAPI_NONE;
}

void keyword_read_int_or_string(const written_keyword *w)
{
    uint32_t types = JSON_INTEGER_BIT | 1 << JSON_STRING;
    if (datum_is_true(keyword_sibling(w, "nullable")))
        types |= 1 << JSON_NULL;
    if (datum_is_true(w->at.value) && extension_counts(w))
        keyword_add(w->reader, w->at,
                    (schema_keyword){KEYWORD_TYPE, .count = types, .wants_bare_integer = true});
}

/* The items of a `map` differ too, but that they differ in their keys is not stated. */
void keyword_read_list_type(const written_keyword *w)
{
    const char *kind = w->at.value->text;
    if ((strcmp(kind, "set") == 0 || strcmp(kind, "map") == 0) && extension_counts(w))
        keyword_add(w->reader, w->at, (schema_keyword){.kind = KEYWORD_UNIQUE_ITEMS});
}

static num number_in(schema_reader *r, const datum *given)
{
    num n;
    if (given->kind == DATUM_NUMBER && !exact_number(&r->data, given, &n))
        refuse(r, given->where, "%s is not a JSON number of at most %d digits",
               schema_quote(r, given->text, given->length), EXACT_MAX_DIGITS);
    if (given->kind == DATUM_NUMBER)
        return n;
    if (given->kind != DATUM_STRING || !exact_number(&r->data, given, &n))
        refuse(r, given->where, "'%s' must be a number", given->name);
    schema_warn(r, given->where, "'%s' is in quotes, and is read as a number", given->name);
    return n;
}

/* It recurses as deep as the data nest. */
static void check_constant(schema_reader *r, const datum *d)
{
    if (d->kind == DATUM_NUMBER)
        number_in(r, d);
    if (d->repeated)
        refuse(r, d->repeated->where, "this key is there twice");
    for (uint32_t i = 0; i < d->count; i++)
        check_constant(r, &d->items[i]);
}

void keyword_read_enum(const written_keyword *w)
{
    const datum *list = w->at.value;
    if (list->kind != DATUM_LIST)
        keyword_refuse(w, "a list");
    check_constant(w->reader, list);
    keyword_add(w->reader, w->at,
                (schema_keyword){list->count > 0 ? KEYWORD_ENUM : KEYWORD_TYPE,
                                 .count = list->count, .values = list->items});
}

void keyword_read_const(const written_keyword *w)
{
    check_constant(w->reader, w->at.value);
    keyword_add(w->reader, w->at,
                (schema_keyword){KEYWORD_ENUM, .count = 1, .values = w->at.value});
}

/* Draft 4 has only the flag. Its validators take any number but 0 in that place for `true`. */
static bool is_exclusive_flag(const written_keyword *w, const datum *given)
{
    return given->kind == DATUM_BOOL ||
           (w->dialect.draft == DRAFT_4 && w->dialect.openapi == OPENAPI_NONE);
}

void keyword_read_bound(const written_keyword *w)
{
    schema_reader *r = w->reader;
    const datum *flag =
        keyword_sibling(w, w->kind == KEYWORD_MINIMUM ? "exclusiveMinimum" : "exclusiveMaximum");
    schema_keyword bound = {w->kind, .number = number_in(r, w->at.value)};
    if (flag && is_exclusive_flag(w, flag))
        bound.is_exclusive =
            flag->kind == DATUM_BOOL ? datum_is_true(flag) : !num_is_zero(number_in(r, flag));
    keyword_add(r, w->at, bound);
}

void keyword_read_exclusive_bound(const written_keyword *w)
{
    schema_reader *r = w->reader;
    const datum *given = w->at.value;
    const char *plain = w->kind == KEYWORD_MINIMUM ? "minimum" : "maximum";
    if (!is_exclusive_flag(w, given))
        keyword_add(r, w->at,
                    (schema_keyword){w->kind, .is_exclusive = true, .number = number_in(r, given)});
    else if (given->kind != DATUM_BOOL)
        schema_warn(r, given->where, "'%s' is true or false in draft 4, so this number is no bound",
                    given->name);
    else if (datum_is_true(given) && !keyword_sibling(w, plain))
        schema_warn(r, given->where, "'%s' is ignored without '%s'", given->name, plain);
    else if (w->dialect.draft > DRAFT_4 && !w->dialect.is_assumed)
        schema_warn(r, given->where, "'%s' is a number in %s; this one is read as in draft 4",
                    given->name, dialect_name(w->dialect));
}

void keyword_read_multiple(const written_keyword *w)
{
    num step = number_in(w->reader, w->at.value);
    if (num_sign(step) <= 0)
        keyword_refuse(w, "above 0");
    keyword_add(w->reader, w->at, (schema_keyword){KEYWORD_MULTIPLE_OF, .number = step});
}

uint32_t keyword_count_in(schema_reader *r, const datum *given, bool is_least)
{
    num n = number_in(r, given);
    if (num_sign(n) < 0 && !is_least)
        refuse(r, given->where, "'%s' must not be negative", given->name);
    n = is_least ? num_ceil(&r->data, n) : num_floor(&r->data, n);
    return (uint32_t)num_min(num_max(n, NUM_ZERO), num_of(NO_SIZE_LIMIT - 1)).top;
}

void keyword_read_count(const written_keyword *w)
{
    bool is_least = w->kind == KEYWORD_MIN_LENGTH || w->kind == KEYWORD_MIN_ITEMS ||
                    w->kind == KEYWORD_MIN_PROPERTIES;
    uint32_t count = keyword_count_in(w->reader, w->at.value, is_least);
    keyword_add(w->reader, w->at, (schema_keyword){w->kind, .count = count});
}

typedef struct {
    term_store *terms;
    scanner source;
    term regex;
} pattern_attempt;

static void attempt_pattern(void *argument)
{
    pattern_attempt *attempt = argument;
    pattern_options search = {DIALECT_ECMASCRIPT, .is_search = true};
    attempt->regex = pattern_read(attempt->terms, attempt->source, search).regex;
}

term keyword_regex(schema_reader *r, const char *bytes, uint32_t length, place where)
{
    env *e = r->pool->env;
    uint32_t known = spelt_find(&r->patterns, bytes, length);
    if (known != MAP_NONE)
        return r->regexes.items[known];
    pattern_attempt attempt = {r->terms, scanner_of_utf8(bytes, length), NO_TERM};
    if (!env_protect(e, attempt_pattern, &attempt)) {
        if (e->failure.kind == FAILURE_MEMORY || limits_reached(e))
            env_fail_again(e);
        schema_warn(r, where, "sonde cannot honour the pattern %s: %s",
                    schema_quote(r, bytes, length), e->failure.message);
    }
    spelt_add(r->pool, &r->patterns, bytes, length, r->regexes.count);
    vec_push(r->pool, &r->regexes, attempt.regex);
    return attempt.regex;
}

void keyword_read_pattern(const written_keyword *w)
{
    const datum *given = w->at.value;
    if (given->kind != DATUM_STRING)
        keyword_refuse(w, "a string");
    term regex = keyword_regex(w->reader, given->text, given->length, given->where);
    keyword_add(w->reader, w->at,
                (schema_keyword){KEYWORD_PATTERN, .name = given->text, .name_length = given->length,
                                 .regex = regex});
}

/* Any string is a `password`, and is `binary`. */
void keyword_read_format(const written_keyword *w)
{
    const datum *given = w->at.value;
    const schema_format *format = schema_format_named(given->text);
    if (format)
        keyword_add(w->reader, w->at, (schema_keyword){KEYWORD_FORMAT, .format = format});
    else if (strcmp(given->text, "password") != 0 && strcmp(given->text, "binary") != 0)
        schema_warn(w->reader, given->where, "sonde does not know the format %s, and ignores it",
                    schema_quote(w->reader, given->text, given->length));
}

void keyword_read_unique(const written_keyword *w)
{
    if (w->at.value->kind != DATUM_BOOL)
        keyword_refuse(w, "true or false");
    if (datum_is_true(w->at.value))
        keyword_add(w->reader, w->at, (schema_keyword){.kind = KEYWORD_UNIQUE_ITEMS});
}

void keyword_require_each(const written_keyword *w, schema_location list)
{
    schema_reader *r = w->reader;
    spelt_table seen = {0};
    pool *p = pool_new(r->pool);
    for (uint32_t i = 0; i < list.value->count; i++) {
        const datum *name = &list.value->items[i];
        if (name->kind != DATUM_STRING)
            refuse(r, name->where, "the name of a property must be a string");
        if (spelt_find(&seen, name->text, name->length) != MAP_NONE ||
            openapi_omits_name(r, w->source->owner, name))
            continue;
        spelt_add(p, &seen, name->text, name->length, i);
        keyword_add(
            r, location_of(r, list, name),
            (schema_keyword){KEYWORD_REQUIRED, .name = name->text, .name_length = name->length});
    }
    pool_free(p);
}

void keyword_read_required(const written_keyword *w)
{
    const datum *given = w->at.value;
    if (given->kind == DATUM_LIST)
        keyword_require_each(w, w->at);
    else if (given->kind != DATUM_BOOL)
        keyword_refuse(w, "a list of names");
    else if (datum_is_true(given) && !keyword_sibling(w, "in")) /* as a parameter has */
        schema_warn(w->reader, given->where,
                    "'required: true' belongs to draft 3, and is ignored; list the name in the "
                    "object's 'required'");
}
