#include "formats/sonde/lower.h"

#include <stdarg.h>
#include <stdio.h>

/* A text may take this many steps to lower, and a few more for each of its bytes. */
enum { MAX_STEPS = 5000000, STEPS_PER_BYTE = 10 };

spec *spec_new(pool *p, term_store *ts, const char *bytes, size_t length)
{
    spec *s = pool_make(p, spec);
    *s = (spec){.pool = p,
                .env = p->env,
                .terms = ts,
                .memory = arena_in(p),
                .sum = linear_in(p, ts),
                .steps_left = MAX_STEPS + (uint64_t)STEPS_PER_BYTE * length};
    s->in = lexer_open(p, &s->memory, bytes, length);
    return s;
}

void spec_spend(spec *s, uint64_t steps, place where)
{
    if (steps > s->steps_left)
        spec_fail(s, where, "this expands to more than %d operations; use shorter lists here",
                  MAX_STEPS);
    s->steps_left -= steps;
    s->latest = where;
    env_charge(s->env, 10 * steps);
}

const char *spec_format(spec *s, const char *format, ...)
{
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    char *result = arena_alloc(&s->memory, size);
    (void)vsnprintf(result, size, format, again);
    va_end(again);
    va_end(arguments);
    return result;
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

const meaning *spec_find(const spec *s, const char *name)
{
    uint32_t index = find_meaning(s, name);
    return index == MAP_NONE ? NULL : &s->meanings.items[index];
}

void spec_bind(spec *s, const char *name, place where, symbolic v)
{
    uint32_t hidden = find_meaning(s, name);
    if (hidden != MAP_NONE)
        map_remove(&s->by_name, hash_name(name), hidden);
    map_add(s->pool, &s->by_name, hash_name(name), s->meanings.count);
    vec_push(s->pool, &s->meanings, (meaning){MEANING_VALUE, name, where, v, hidden});
}

/* A label yields to any other meaning, since `Plan.free` still reaches it. */
void spec_define(spec *s, const lexeme *name, meaning_kind kind, symbolic v)
{
    const meaning *earlier = spec_find(s, name->text);
    if (earlier && earlier->kind != MEANING_LABEL) {
        if (kind == MEANING_LABEL)
            return;
        spec_fail(s, name->where, "'%s' is already declared on line %u", name->text,
                  earlier->where.line);
    }
    if (earlier && kind == MEANING_LABEL)
        v.type = type_make(s, (data_type){.kind = TYPE_LABEL, .name = name->text}, name->where);
    spec_bind(s, name->text, name->where, v);
    vec_last(&s->meanings).kind = kind;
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
        if ((s->meanings.items[i].kind == MEANING_TYPE) == types)
            spelling_consider(guess, s->meanings.items[i].name);
}

void spec_note_range(spec *s, term t, int64_t low, int64_t high)
{
    if (map_get(&s->range_of, t) != MAP_NONE)
        return;
    map_put(s->pool, &s->range_of, t, s->ranges.count);
    vec_push(s->pool, &s->ranges, (known_range){low, high});
}

void spec_note_phrase(spec *s, term formula, const char *words)
{
    if (s->phrased)
        problem_add_phrase(s->phrased, formula, (phrase){words, false});
}

void spec_note_comparison(spec *s, term formula, const char *words)
{
    term_store *ts = s->terms;
    spec_note_phrase(s, formula, words);
    spec_note_phrase(s, s->compared, words);
    bool negated = kind_of(ts, s->compared) == TERM_NOT;
    term whole = negated ? term_arg(ts, s->compared, 0) : s->compared;
    if (kind_of(ts, whole) != TERM_AND && kind_of(ts, whole) != TERM_OR)
        return;
    for (uint32_t i = 0; i < term_arity(ts, whole); i++) {
        term bound = term_arg(ts, whole, i);
        spec_note_phrase(s, negated ? term_not(ts, bound) : bound, words);
    }
}
