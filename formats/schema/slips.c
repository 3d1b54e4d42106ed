/* Warns of keywords that are well formed, but can hardly mean what they say. */
#include "formats/schema/reader.h"
#include "formats/schema/types.h"
#include "formats/sonde/token.h"

static bool types_allow(uint32_t types, json_type type)
{
    return types & (1U << type | (type == JSON_NUMBER ? JSON_INTEGER_BIT : 0U));
}

static bool types_allow_datum(schema_reader *r, uint32_t types, const datum *d)
{
    num n;
    if (d->kind == DATUM_NUMBER && !(types & 1U << JSON_NUMBER) && exact_number(&r->data, d, &n) &&
        num_less(num_floor(&r->data, n), n))
        return false;
    return types_allow(types, json_type_of(d));
}

static void warn_of_excluded_value(schema_reader *r, uint32_t types, const schema_keyword *k)
{
    for (const datum *d = k->values; d < k->values + k->count; d++) {
        if (types_allow_datum(r, types, d))
            continue;
        const char *hint = "";
        if (d->kind == DATUM_BOOL && types_allow(types, JSON_STRING))
            hint = "; YAML 1.1 makes Booleans of words such as NO and on";
        else if (types_allow(types, JSON_ARRAY))
            hint = "; for the items of an array, put it under 'items'";
        bool has_text = d->kind > DATUM_NULL && d->kind < DATUM_LIST;
        schema_warn(r, d->where, "the 'type' beside it rules out %s, so it never occurs%s",
                    has_text ? schema_quote(r, d->text, d->length) : "this value", hint);
        return;
    }
}

static void warn_of_other_types(schema_reader *r, const schema_node *node, uint32_t types)
{
    static const char *const plurals[] = {[JSON_NUMBER] = "numbers",
                                          [JSON_STRING] = "strings",
                                          [JSON_ARRAY] = "arrays",
                                          [JSON_OBJECT] = "objects"};
    size_t own = strlen(node->pointer);
    for (const schema_keyword *k = node->keywords; k < node->keywords + node->keyword_count; k++) {
        json_type limited = keyword_limited_type(k);
        if (k->kind == KEYWORD_ENUM)
            warn_of_excluded_value(r, types, k);
        if (limited == JSON_TYPE_COUNT || k->kind == KEYWORD_FORMAT ||
            types_allow(types, limited) || strncmp(k->pointer, node->pointer, own) != 0 ||
            k->pointer[own] != '/')
            continue;
        const char *name = k->pointer + own + 1;
        schema_warn(r, k->where, "'%.*s' has no effect: it is about %s, which 'type' rules out",
                    (int)strcspn(name, "/"), name, plurals[limited]);
    }
}

/* A path such as /api/ is a fair pattern, so an anchor must stand next to a slash. */
static void warn_of_slashes(schema_reader *r, const schema_keyword *k)
{
    const char *last = strrchr(k->name, '/');
    if (*k->name == '/' && last > k->name && last[1 + strspn(last + 1, "gimsuy")] == '\0' &&
        (k->name[1] == '^' || last[-1] == '$'))
        schema_warn(r, k->where, "the slashes around %s are part of the pattern; remove them",
                    schema_quote(r, k->name, k->name_length));
}

/* For a required name that no part of the schema declares. */
static void warn_of_misspelling(schema_reader *r, const schema_node *node,
                                const schema_keyword *required)
{
    spelling guess = {.word = required->name};
    env_charge(r->pool->env, 20 * (uint64_t)node->keyword_count);
    for (uint32_t i = 0; i < node->keyword_count; i++) {
        if (node->keywords[i].kind == KEYWORD_PROPERTY)
            spelling_consider(&guess, node->keywords[i].name);
    }
    if (guess.best)
        schema_warn(r, required->where, "%s is required, but is not under 'properties'%s",
                    schema_quote(r, required->name, required->name_length),
                    spelling_hint(&guess, &r->data));
}

void slips_warn(schema_reader *r)
{
    enum { MOST_GUESSES = 100 }; /* since each looks at all the properties beside it */
    map declared = {0};
    vec_each (source, &r->sources) {
        for (uint32_t i = 0; i < source->node->keyword_count; i++) {
            const schema_keyword *k = &source->node->keywords[i];
            if (k->kind == KEYWORD_PROPERTY)
                map_put(r->pool, &declared, hash_bytes(k->name, k->name_length), 0);
        }
    }
    uint32_t guesses = 0;
    vec_each (source, &r->sources) {
        const schema_node *node = source->node;
        for (uint32_t i = 0; source->at.value && i < node->keyword_count; i++) {
            const schema_keyword *k = &node->keywords[i];
            if (k->kind == KEYWORD_TYPE && k->count != 0)
                warn_of_other_types(r, node, k->count);
            if (k->kind == KEYWORD_PATTERN || k->kind == KEYWORD_PATTERN_PROPERTY)
                warn_of_slashes(r, k);
            if (k->kind == KEYWORD_REQUIRED &&
                map_get(&declared, hash_bytes(k->name, k->name_length)) == MAP_NONE &&
                guesses++ < MOST_GUESSES)
                warn_of_misspelling(r, node, k);
        }
    }
}
