/* The standard module, whose text is standard.sonde. A definition is read when it is first used.
 *
 * So that it can be found, each starts a line with `type` or `let`. They use each other only as
 * types and functions, and those whose names start with `_` are not for users.
 */
#include "formats/sonde/lower.h"

static const char standard_text[] = {
#include "formats/sonde/standard.def"
};

static const loaded_file standard_file = {"standard", standard_text, sizeof standard_text - 1};

static spec *standard_spec(spec *s)
{
    if (!s->main->standard) {
        spec *library = spec_beside(s, &standard_file);
        library->is_standard = library->sees_standard = true;
        spec_open_text(library, standard_file.bytes, standard_file.length);
        s->main->standard = library;
    }
    return s->main->standard;
}

static bool starts_definition(const spec *asker, const lexeme *t, bool of_type)
{
    return t->starts_line && lexeme_is(t, of_type ? "type" : "let") &&
           (asker->is_standard || t[1].text[0] != '_');
}

static const lexeme *definition_of(spec *s, const char *name, bool of_type)
{
    for (const lexeme *t = standard_spec(s)->tokens; t->kind != LEXEME_END; t++)
        if (starts_definition(s, t, of_type) && lexeme_is(t + 1, name))
            return t;
    return NULL;
}

static void read_definition_at(spec *library, const lexeme *start)
{
    const lexeme *before = library->in.at;
    library->in.at = start;
    spec_read_definition(library);
    library->in.at = before;
}

const defined_function *standard_function(spec *s, const char *name)
{
    if (!s->sees_standard || (*name == '_' && !s->is_standard))
        return NULL;
    spec *library = standard_spec(s);
    const lexeme *start = spec_find_function(library, name) ? NULL : definition_of(s, name, false);
    if (start)
        read_definition_at(library, start);
    return spec_find_function(library, name);
}

const data_type *standard_type(spec *s, const lexeme *name)
{
    const lexeme *start = s->sees_standard ? definition_of(s, name->text, true) : NULL;
    if (!start)
        return NULL;
    spec *library = standard_spec(s);
    if (!spec_find(library, name->text))
        read_definition_at(library, start);
    if (s->passages)
        vec_push(s->pool, s->passages, (passage){PASSAGE_STANDARD, name, NULL});
    const data_type *defined = spec_find(library, name->text)->value.type;
    data_type *type = arena_copy(&s->memory, defined, sizeof *defined);
    type_limits *limits = arena_copy(&s->memory, defined->limits, sizeof *limits);
    limits->where = name->where;
    limits->text = builder_format(s->builder, ": %s", name->text);
    type->limits = limits;
    for (const type_clause **link = &type->clauses; *link;) {
        type_clause *clause = arena_copy(&s->memory, *link, sizeof *clause);
        clause->where = name->where;
        *link = clause;
        link = &clause->earlier;
    }
    return type;
}

const lexeme *standard_form(spec *s, const lexeme *name, const lexeme **end)
{
    const lexeme *first = definition_of(s, name->text, true) + 3;
    for (*end = first; !(*end)->starts_line && (*end)->kind != LEXEME_END;)
        ++*end;
    return first;
}

void standard_suggest(spec *s, const lexeme *name, spelling *guess, bool types)
{
    if (!s->sees_standard && definition_of(s, name->text, types))
        spec_fail(s, name->where, "unknown %s '%s'; it comes with 'import standard'",
                  types ? "type" : "function", name->text);
    if (!s->sees_standard)
        return;
    for (const lexeme *t = standard_spec(s)->tokens; t->kind != LEXEME_END; t++)
        if (starts_definition(s, t, types))
            spelling_consider(guess, t[1].text);
}
