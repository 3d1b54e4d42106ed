/* Names that are any text: strings where a name is declared or follows a dot, and words between
 * backquotes anywhere.
 */
#include "formats/sonde/lower.h"

#include "base/escape.h"

/* False if no name has this text. */
static bool write_name(text *out, const lexeme *string)
{
    for (uint32_t i = 0; i < string->char_count; i++)
        if (string->chars[i] == 0 || is_surrogate(string->chars[i]))
            return false;
    add_characters(out, string->chars, string->char_count);
    return true;
}

void lexeme_make_name(lexeme *string, arena *storage)
{
    text name = text_in(storage->pool);
    if (!write_name(&name, string))
        env_fail_at(storage->pool->env, FAILURE_INPUT, string->where,
                    "a name cannot hold U+0000 or a lone surrogate");
    string->kind = LEXEME_NAME;
    string->quoted = string->text;
    string->text = arena_string(storage, text_string(&name), name.length);
    text_free(&name);
}

const lexeme *lexer_expect_any_name(lexer *in, const char *what)
{
    if (in->at->kind == LEXEME_STRING)
        lexeme_make_name((lexeme *)in->at, in->memory);
    return lexer_expect_name(in, what);
}

bool lexeme_is_declared(const lexeme *t)
{
    return t->kind != LEXEME_END &&
           (lexeme_is(t + 1, ":") ||
            (lexeme_is(t + 1, "?") && (lexeme_is(t + 2, ":") || lexeme_is(t + 2, ","))));
}

static bool is_quoted_value(const meaning *m)
{
    return m && m->kind == MEANING_VALUE && m->is_quoted;
}

bool spec_spells_variable(spec *s, const expression *e)
{
    if (e->kind != SYNTAX_LITERAL || e->token->kind != LEXEME_STRING)
        return false;
    text name = text_in(s->pool);
    bool spells = write_name(&name, e->token) && is_quoted_value(spec_find(s, text_string(&name)));
    text_free(&name);
    return spells;
}

void spec_refuse_spelled_variable(spec *s, const expression *e)
{
    const char *written = e->token->text;
    if (spec_spells_variable(s, e))
        spec_fail(s, e->first->where, "in a rule, %s is a string; for the variable, write `%.*s`",
                  written, (int)strlen(written) - 2, written + 1);
}

void spec_refuse_start_of_name(spec *s, const char *word, place where)
{
    size_t length = strlen(word);
    vec_each (known, &s->meanings)
        if (known->is_quoted && strncmp(known->name, word, length) == 0 && known->name[length] &&
            strchr("-./: ", known->name[length]))
            spec_fail(s, where, "unknown name '%s'; did you mean `%s`, with the backquotes?", word,
                      known->name);
}

bool expression_is_literal(const expression *e)
{
    bool is_list = e->kind == SYNTAX_SET || e->kind == SYNTAX_LIST || e->kind == SYNTAX_RANGE ||
                   e->kind == SYNTAX_NEGATE;
    for (uint32_t i = 0; is_list && i < e->count; i++)
        if (e->operands[i] && !expression_is_literal(e->operands[i]))
            return false;
    return is_list || e->kind == SYNTAX_LITERAL;
}
