/* A specification's texts, names and scopes. */
#include "formats/sonde/lower.h"

spec *spec_new(pool *p, term_store *ts, const char *bytes, size_t length)
{
    spec *s = pool_make(p, spec);
    *s = (spec){.pool = p, .env = p->env, .terms = ts, .memory = arena_in(p)};
    s->builder = builder_new(p, ts, NULL, length);
    s->main = s;
    s->key = text_in(p);
    spec_open_text(s, bytes, length);
    return s;
}

spec *spec_beside(spec *s, const loaded_file *file)
{
    spec *other = pool_make(s->pool, spec);
    *other = (spec){s->pool,    s->env,       s->terms,        arena_in(s->pool),
                    s->builder, .file = file, .main = s->main, .key = text_in(s->pool)};
    return other;
}

void spec_open_text(spec *s, const char *bytes, size_t length)
{
    s->in = lexer_open(s->pool, &s->memory, bytes, length);
    s->tokens = s->in.at;
    for (lexeme *t = (lexeme *)s->tokens; s->file; t++) {
        t->where.file = s->file;
        if (t->kind == LEXEME_END)
            break;
    }
}

const char *spec_line_words(spec *s, place where, place from)
{
    const char *name = where.file ? where.file->name : files_main_name(s->env);
    if (where.file == from.file)
        return builder_format(s->builder, "line %u", where.line);
    return builder_format(s->builder, "line %u of %s", where.line, name ? name : "the main text");
}

void spec_skip_braces(spec *s, const lexeme *name)
{
    const lexeme *opening = lexer_expect(&s->in, "{");
    for (uint32_t depth = 1; depth > 0;) {
        const lexeme *t = lexer_take(&s->in);
        if (t->kind == LEXEME_END)
            spec_fail(s, opening->where, "the '{' of '%s' has no '}'", name->text);
        depth += (uint32_t)lexeme_is(t, "{") - (uint32_t)lexeme_is(t, "}");
    }
}

symbolic spec_declare(spec *s, problem *into, const char *name, place where, const data_type *type)
{
    s->builder->problem = into;
    return builder_declare(s->builder, name, type, where);
}

static uint64_t hash_name(const char *name)
{
    return hash_bytes(name, strlen(name));
}

static uint32_t find_meaning(const spec *s, const char *name)
{
    map_cursor cursor = map_find(&s->by_name, hash_name(name));
    uint32_t index = map_next(&cursor);
    while (index != MAP_NONE && strcmp(s->meanings.items[index].name, name) != 0)
        index = map_next(&cursor);
    return index;
}

static bool is_unseen(const spec *s, uint32_t index)
{
    return index >= s->unseen.first && index < s->unseen.end;
}

const meaning *spec_find(const spec *s, const char *name)
{
    uint32_t index = find_meaning(s, name);
    while (is_unseen(s, index))
        index = s->meanings.items[index].hidden;
    return index == MAP_NONE ? NULL : &s->meanings.items[index];
}

void spec_bind(spec *s, const char *name, place where, symbolic v)
{
    uint32_t hidden = find_meaning(s, name);
    if (hidden != MAP_NONE)
        map_remove(&s->by_name, hash_name(name), hidden);
    map_add(s->pool, &s->by_name, hash_name(name), s->meanings.count);
    vec_push(s->pool, &s->meanings,
             (meaning){MEANING_VALUE, name, where, v, .hidden = hidden, .is_local = true});
}

/* A label yields to any other meaning, since `Plan.free` still reaches it. */
void spec_define(spec *s, const lexeme *name, meaning_kind kind, symbolic v)
{
    const meaning *earlier = spec_find(s, name->text);
    if (earlier && earlier->kind != MEANING_LABEL) {
        if (kind == MEANING_LABEL)
            return;
        spec_fail(s, name->where, "'%s' is already declared on %s", name->text,
                  spec_line_words(s, earlier->where, name->where));
    }
    if (earlier && kind == MEANING_LABEL)
        v.type =
            type_make(s->builder, (data_type){.kind = TYPE_LABEL, .name = name->text}, name->where);
    spec_bind(s, name->text, name->where, v);
    vec_last(&s->meanings).kind = kind;
    vec_last(&s->meanings).is_quoted = name->quoted != NULL;
    vec_last(&s->meanings).is_local = false;
}

uint32_t spec_enter_scope(const spec *s)
{
    return s->meanings.count;
}

void spec_leave_scope(spec *s, uint32_t scope)
{
    while (s->meanings.count > scope) {
        meaning last = vec_pop(&s->meanings);
        map_remove(&s->by_name, hash_name(last.name), s->meanings.count);
        if (last.hidden != MAP_NONE)
            map_add(s->pool, &s->by_name, hash_name(last.name), last.hidden);
    }
}

void spec_suggest_names(const spec *s, spelling *guess, bool types)
{
    for (uint32_t i = s->meanings.count; i-- > 0;)
        if ((s->meanings.items[i].kind == MEANING_TYPE) == types && !is_unseen(s, i))
            spelling_consider(guess, s->meanings.items[i].name);
}
