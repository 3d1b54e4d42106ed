/* The syntax of unions: `A | B` as a type, and the test `x is A`. */
#include "formats/sonde/lower.h"

/* ---- Types ---- */

static bool takes_size(const lexeme *t)
{
    static const char *const words[] = {"string", "decimal", "list", "map", "time", "datetime"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (lexeme_is(t, words[i]))
            return true;
    return false;
}

/* After `int in 1..5 |`, anything that can be an integer belongs to the range. */
bool spec_starts_type(void *context, const lexeme *t)
{
    while (lexeme_is(t, "("))
        t++;
    if (t->kind != LEXEME_NAME)
        return lexeme_is(t, "none");
    if (lexeme_is(t + 1, "(") && !t[1].starts_line)
        return takes_size(t) && !spec_find_function(context, t->text);
    const meaning *found = spec_find(context, t->text);
    if (!found || found->kind != MEANING_VALUE)
        return true;
    if (lexeme_is(t + 1, ".") || lexeme_is(t + 1, "["))
        return false;
    const term *parts = found->value.parts;
    return found->value.type->kind != TYPE_INT ||
           !term_is_constant(((spec *)context)->terms, parts[0]);
}

static union_case read_case(spec *s)
{
    const lexeme *first = s->in.at;
    if (lexer_accept(&s->in, "none"))
        return (union_case){type_optional(s->builder, type_plain(TYPE_NOTHING), first->where),
                            NULL};
    if (first->kind == LEXEME_STRING)
        lexer_expected(&s->in,
                       "a type, as in 'string in {\"a\", \"b\"}' or 'enum { \"a\", \"b\" }'");
    const data_type *type = spec_read_single_type(s);
    /* The types of the standard module start with a capital, and no built-in one does. */
    bool is_named = spec_find_type(s, first->text) || (*first->text >= 'A' && *first->text <= 'Z');
    return (union_case){type, is_named ? first->text : NULL};
}

const data_type *spec_read_type(spec *s)
{
    place where = s->in.at->where;
    vec(union_case) cases = {0};
    do {
        union_case next = read_case(s);
        vec_push(s->pool, &cases, next);
    } while (lexer_accept(&s->in, "|"));
    if (lexeme_is(s->in.at, "?"))
        spec_fail(s, s->in.at->where,
                  "write 'optional' before the type, or the '?' after the name");
    const data_type *type = cases.items[0].type;
    if (cases.count > 1 || symbolic_is_none((symbolic){.type = type}))
        type = type_union(s->builder, cases.items, cases.count, where);
    vec_free(s->pool, &cases);
    return type;
}

/* ---- `is` ---- */

static bool is_word_for(const char *word, const data_type *t)
{
    static const char *const words[] = {[TYPE_DECIMAL] = "decimal",
                                        [TYPE_ENUM] = "enum",
                                        [TYPE_RECORD] = "record",
                                        [TYPE_LIST] = "list",
                                        [TYPE_MAP] = "map"};
    return strcmp(word, words[t->kind] ? words[t->kind] : type_plain(t->kind)->name) == 0;
}

static bool is_case_of(const data_type *wanted, const data_type *t)
{
    if (wanted->kind == TYPE_OPTIONAL)
        wanted = wanted->element;
    for (uint32_t i = 0; wanted->kind == TYPE_UNION && i < wanted->count; i++)
        if (is_case_of(wanted->members[i], t))
            return true;
    bool is_whole = !wanted->limits && !wanted->clauses;
    return wanted == t || (is_whole && wanted->names && wanted->names == t->names);
}

bool spec_names_case(spec *s, const data_type *t, const expression *e)
{
    if (t->kind != TYPE_UNION || e->kind != SYNTAX_NAME)
        return false;
    const char *name = e->token->text;
    const meaning *known = spec_find(s, name);
    if (known && known->kind != MEANING_TYPE)
        return false;
    for (uint32_t i = 0; i < t->count; i++)
        if (strcmp(t->names[i], name) == 0 || is_word_for(name, t->members[i]))
            return true;
    return spec_find_type(s, name) != NULL;
}

term spec_lower_is(spec *s, symbolic v, const expression *right)
{
    problem_builder *pb = s->builder;
    const lexeme *name = right->token;
    bool is_negated = lexeme_is(right->joint + 1, "not");
    if (lexeme_is(name, "none"))
        return symbolic_compare(pb, is_negated ? "!=" : "==", v, spec_lower(s, right), name->where);
    v = symbolic_unwrap(pb, v);
    if (v.type->kind != TYPE_UNION)
        spec_fail(s, right->joint->where,
                  "'is' asks for the case of a union, and %s is no union; to compare, write '=='",
                  symbolic_describe(pb, v));
    const meaning *named = spec_find_type(s, name->text);
    term holds = FALSE_TERM;
    bool is_found = false;
    for (uint32_t i = 0; i < v.type->count; i++) {
        const data_type *own = v.type->members[i];
        bool is_meant = named ? is_case_of(named->value.type, own) : is_word_for(name->text, own);
        if (!is_meant && strcmp(v.type->names[i], name->text) != 0)
            continue;
        holds = term_or(s->terms, holds, union_has_case(pb, v, i));
        is_found = true;
    }
    if (!is_found)
        spec_fail(s, name->where, "'%s' is no case of %s", name->text, symbolic_describe(pb, v));
    return term_and(s->terms, v.defined, term_signed(s->terms, holds, !is_negated));
}

/* ---- Values ---- */

symbolic spec_lower_union_member(spec *s, symbolic whole, const lexeme *name)
{
    symbolic member = union_member(s->builder, whole, name->text, name->where);
    if (member.type)
        return member;
    spelling guess = {.word = name->text};
    for (uint32_t i = 0; i < whole.type->count; i++) {
        const data_type *own = whole.type->members[i];
        spec_ask_supplier(s, own, name->text, name->where);
        for (uint32_t k = 0; own->kind == TYPE_RECORD && k < own->count; k++)
            spelling_consider(&guess, own->names[k]);
    }
    spec_fail(s, name->where, "no case of %s has a member '%s'%s", whole.type->name, name->text,
              spelling_hint(&guess, &s->memory));
}

static symbolic lower_branches_as(spec *s, const expression *e, const data_type *type)
{
    symbolic result = spec_lower_as(s, e->operands[e->count - 1], type);
    for (uint32_t i = e->count - 1; i > 0; i -= 2) {
        term condition = spec_lower_condition(s, e->operands[i - 2]);
        symbolic then = spec_lower_as(s, e->operands[i - 1], type);
        result = symbolic_choose(s->builder, condition, then, result, e->first->where);
    }
    return result;
}

symbolic spec_lower_towards(spec *s, const expression *e, const data_type *type)
{
    const data_type *inner = type->kind == TYPE_OPTIONAL ? type->element : type;
    if (type->has_union && e->kind == SYNTAX_IF)
        return lower_branches_as(s, e, type);
    if (!type->has_union || e->kind != SYNTAX_LIST || inner->kind != TYPE_LIST || e->count == 0)
        return spec_lower(s, e);
    symbolic *items = arena_array(&s->memory, symbolic, e->count);
    for (uint32_t i = 0; i < e->count; i++)
        items[i] = spec_lower_as(s, e->operands[i], inner->element);
    place where = e->first->where;
    return collection_list(s->builder, type_resized(s->builder, inner, e->count, where), items,
                           where);
}
