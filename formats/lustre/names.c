/* Names that take more than one token, and those of machine integers. */
#include "formats/lustre/syntax.h"

enum { MAX_PATH_PARTS = 16 };

bool lus_is_declared(const lus_program *program, lus_symbol name)
{
    return lus_find(program, LUS_SPACE_LOCALS + program->parsed_node, name) != MAP_NONE ||
           lus_find(program, LUS_SPACE_CONSTANTS, name) != MAP_NONE ||
           lus_find(program, LUS_SPACE_NODES, name) != MAP_NONE;
}

lus_token lus_qualified(lus_program *program, const char *prefix, const char *separator,
                        lus_token name)
{
    text spelling = text_in(program->pool);
    text_format(&spelling, "%s%s%s", prefix, separator, lus_name(program, name));
    name.symbol = lus_intern(&program->lexer, spelling.bytes, spelling.length);
    text_free(&spelling);
    return name;
}

lus_token lus_parse_name(lus_program *program, bool declares)
{
    lus_lexer *l = &program->lexer;
    lus_token name = lus_expect_name(l);
    uint32_t end = name.end;
    for (uint32_t parts = 0; parts < MAX_PATH_PARTS && lus_selector_length(l, end); parts++) {
        end += lus_selector_length(l, end);
        lus_symbol longer = lus_intern(l, l->text + name.start, end - name.start);
        if (declares || l->text[end] == '(' || lus_is_declared(program, longer)) {
            name.symbol = longer;
            name.end = end;
        }
    }
    while (l->previous.end < name.end && lus_peek(l, 0) != LUS_END)
        lus_next(l);
    return name;
}

machine_word lus_word_named(const char *name)
{
    static const char widths[][6] = {"int8", "int16", "int32", "int64"};
    bool is_signed = name[0] != 'u';
    for (uint32_t i = 0; i < COUNT_OF(widths); i++)
        if (!strcmp(is_signed ? name : name + 1, widths[i]))
            return (machine_word){(uint8_t)(8 << i), is_signed};
    return (machine_word){0};
}

bool lus_at_sized_word(lus_lexer *l)
{
    return (lus_at_word(l, "sint") || lus_at_word(l, "uint")) &&
           (lus_peek(l, 1) == LUS_AT || (lus_peek(l, 1) == LUS_LT && lus_peek(l, 3) == LUS_GT));
}

machine_word lus_parse_sized_word(lus_program *program)
{
    lus_lexer *l = &program->lexer;
    bool is_signed = lus_at_word(l, "sint");
    lus_next(l);
    lus_accept(l, LUS_AT);
    lus_expect(l, LUS_LT);
    lus_token digits = lus_expect(l, LUS_INTEGER);
    num bits = lus_number(program, digits);
    if (num_is_zero(bits) || num_less(num_of(MAX_MACHINE_BITS), bits))
        refuse(program, digits.where, "a machine integer has from 1 to %d bits", MAX_MACHINE_BITS);
    lus_expect(l, LUS_GT);
    return (machine_word){(uint8_t)bits.top, is_signed};
}

bool lus_mentions_words(const char *source)
{
    for (const char *at = source; (at = strstr(at, "int")); at++) {
        const char *start = at > source && (at[-1] == 'u' || at[-1] == 's') ? at - 1 : at;
        bool follows_letter =
            start > source && ascii_lower(start[-1]) >= 'a' && ascii_lower(start[-1]) <= 'z';
        if (!follows_letter && (is_ascii_digit(at[3]) || at[3] == '<' || at[3] == '@'))
            return true;
    }
    return false;
}
