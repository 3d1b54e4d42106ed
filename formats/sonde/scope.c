/* A specification's names and scopes, and the words for its conditions. */
#include "formats/sonde/lower.h"

#include "analysis/edges.h"
#include "terms/bitvectors.h"

enum { MAX_NOTED_ENTRIES = 64 }; /* of a table; each becomes a goal of `boundary` */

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

void spec_begin_statement(spec *s)
{
    s->used = (statement_set)1 << s->statement_count++ % 64;
    if (s->phrased)
        s->phrased->sources = s->used;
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

void spec_note_phrase(spec *s, term formula, const char *words)
{
    if (s->phrased)
        problem_add_phrase(s->phrased, formula, (phrase){.text = words});
}

void spec_note_operand(spec *s, symbolic v, const expression *e)
{
    v = symbolic_contents(v);
    if (s->phrased && v.type->kind == TYPE_BOOL && !term_is_leaf(s->terms, *v.parts))
        spec_note_phrase(s, *v.parts, expression_words(&s->in, e));
    if (!s->phrased || !type_is_scalar(v.type) || !sort_is_numeric(type_sort(v.type)) ||
        v.type->kind == TYPE_ENUM)
        return;
    if (v.type->kind >= TYPE_DATE && v.type->kind <= TYPE_DATETIME)
        return; /* reasons would call it too high or too low */
    term t = without_scale(s->terms, *v.parts);
    if (!term_is_leaf(s->terms, t))
        problem_add_phrase(s->phrased, t,
                           (phrase){expression_words(&s->in, e), .kind = PHRASE_OPERAND});
}

void spec_note_lookup(spec *s, symbolic table, symbolic key, symbolic element, const expression *e)
{
    term entries = NO_TERM;
    for (uint32_t i = 0; s->phrased && i < element.type->width; i++) {
        term part = element.parts[i];
        if (kind_of(s->terms, part) != TERM_ITE || sort_of(s->terms, part) == SORT_BOOL)
            continue;
        if (entries == NO_TERM)
            entries = table_entries(s->builder, table, key, MAX_NOTED_ENTRIES, e->first->where);
        if (kind_of(s->terms, entries) != TERM_OR)
            return;
        phrase said = {expression_words(&s->in, e), .kind = PHRASE_OPERAND, .meaning = entries};
        problem_add_phrase(s->phrased, part, said);
    }
}

void spec_note_rounding(spec *s, term rounded, const char *words, phrase_kind kind)
{
    const term_store *ts = s->terms;
    bool goes_by_sign = kind_of(ts, rounded) == TERM_ITE;
    for (uint32_t side = 1; s->phrased && side <= 1U + goes_by_sign; side++) {
        term t = goes_by_sign ? term_arg(ts, rounded, side) : rounded;
        t = kind_of(ts, t) == TERM_MUL ? term_arg(ts, t, 1) : t;
        if (kind_of(ts, t) == TERM_TO_INT ||
            (kind_of(ts, t) == TERM_INT_DIV && term_is_constant(ts, term_arg(ts, t, 1))))
            problem_add_phrase(s->phrased, t, (phrase){words, .kind = kind});
    }
}

void spec_note_bits(spec *s, symbolic result, const lexeme *first, const lexeme *end)
{
    term_store *ts = s->terms;
    term t = *result.parts;
    if (!s->phrased || term_is_leaf(ts, t) || kind_of(ts, t) == TERM_ITE)
        return;
    phrase said = problem_phrase(s->phrased, t);
    if (said.text) {
        problem_add_phrase(s->phrased, t, said);
        return;
    }
    said = (phrase){lexer_quote(&s->in, first, end), .is_mask = true, .kind = PHRASE_OPERAND};
    problem_add_phrase(s->phrased, t, said);
    term bits = term_is_bits_op(ts, t, BITS_TO_INT) ? term_arg(ts, t, 0)
                                                    : map_get(&s->builder->signed_bits_of, t);
    /* A shift has edges at its width, which is not the user's. */
    if (bits == MAP_NONE || kind_of(ts, bits) != TERM_BITS_OP || term_data(ts, bits) > BITS_XOR)
        return;
    problem_add_phrase(s->phrased, bits, said);
    problem_add_phrase(s->phrased, term_bits_to_int(ts, bits), said);
}

void spec_note_comparison(spec *s, term formula, const char *words, bool of_truths)
{
    term_store *ts = s->terms;
    term compared = s->builder->compared;
    if (!s->phrased)
        return;
    bool of_scalars = compared != TRUE_TERM && !of_truths;
    phrase said = {words, .kind = of_scalars ? PHRASE_COMPARISON : PHRASE_CONDITION,
                   .meaning = formula};
    problem_add_phrase(s->phrased, formula, said);
    problem_add_phrase(s->phrased, compared, said);
    bool negated = kind_of(ts, compared) == TERM_NOT;
    term whole = negated ? term_arg(ts, compared, 0) : compared;
    if (kind_of(ts, whole) != TERM_AND && kind_of(ts, whole) != TERM_OR)
        return;
    for (uint32_t i = 0; i < term_arity(ts, whole); i++)
        problem_add_phrase(s->phrased, term_signed(ts, term_arg(ts, whole, i), !negated), said);
}
