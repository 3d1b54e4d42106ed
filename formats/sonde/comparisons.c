/* Chains of comparisons, and the tests `in` and `matches`. */
#include "formats/sonde/lower.h"

#include "formats/sonde/pattern.h"
#include "terms/strings.h"

typedef struct {
    symbolic value;
    const char *words; /* for the value */
    term defined;      /* the value, and all that it has been compared with */
} tested_value;

/* Under a schema, a property hides the label of its name. */
static void refuse_hidden_label(spec *s, symbolic labelled, symbolic named, const expression *e)
{
    const data_type *type = symbolic_contents(labelled).type;
    type_kind kind = symbolic_contents(named).type->kind;
    if (!s->supplier.ask || e->kind != SYNTAX_NAME || type->kind != TYPE_ENUM ||
        kind == TYPE_ENUM || kind == TYPE_UNION)
        return;
    for (uint32_t i = 0; i < type->count; i++) {
        if (strcmp(type->names[i], e->token->text) == 0)
            spec_fail(s, e->first->where,
                      "'%s' is a property here; for the label, write \"%s\" in quotes",
                      type->names[i], type->names[i]);
    }
}

/* With an end of a range, which may be open, or with a member of a set. */
static term compare_with(spec *s, tested_value *x, const char *relation, const expression *e)
{
    if (!e)
        return TRUE_TERM;
    symbolic other = spec_lower(s, e);
    refuse_hidden_label(s, x->value, other, e);
    if (!symbolic_is_none(other))
        x->defined = term_and(s->terms, x->defined, symbolic_unwrap(s->builder, other).defined);
    term holds = symbolic_compare(s->builder, relation, x->value, other, e->first->where);
    const char *written = expression_words(&s->in, e);
    spec_note_comparison(
        s, holds, builder_format(s->builder, "%s %s %s", x->words, relation, written), false);
    return holds;
}

static term within(spec *s, tested_value *x, const expression *e)
{
    if (e->kind != SYNTAX_RANGE)
        return compare_with(s, x, "==", e);
    term above = compare_with(s, x, ">=", e->operands[0]);
    return term_and(s->terms, above, compare_with(s, x, "<=", e->operands[1]));
}

/* A union has no value here unless it is a string. */
static symbolic as_string(spec *s, tested_value *x, place where)
{
    symbolic string = symbolic_convert(s->builder, x->value, type_plain(TYPE_STRING), where);
    x->defined = term_and(s->terms, x->defined, string.defined);
    return string;
}

static term lower_membership(spec *s, tested_value *x, const expression *e)
{
    term_store *ts = s->terms;
    place where = e->first->where;
    if (e->kind == SYNTAX_RANGE)
        return within(s, x, e);
    if (e->kind == SYNTAX_SET || e->kind == SYNTAX_LIST) {
        term *cases = arena_array(&s->memory, term, e->count + 1);
        for (uint32_t i = 0; i < e->count; i++)
            cases[i] = within(s, x, e->operands[i]);
        return term_any(ts, cases, e->count);
    }
    symbolic whole = symbolic_narrow(s->builder, spec_lower(s, e), COLLECTION_KINDS);
    whole = symbolic_narrow(s->builder, whole, KIND(TYPE_STRING));
    x->defined = term_and(ts, x->defined, whole.defined);
    if (whole.type->kind == TYPE_LIST || whole.type->kind == TYPE_MAP)
        return collection_contains(s->builder, whole, x->value, where);
    if (whole.type->kind != TYPE_STRING)
        spec_fail(s, where, "expected a range, a set, a list, a map or a string, found %s",
                  symbolic_describe(s->builder, whole));
    term args[] = {*whole.parts, *as_string(s, x, where).parts};
    return term_and(ts, x->defined, term_string_op(ts, STRING_CONTAINS, args, 2));
}

static term lower_match(spec *s, tested_value *x, const expression *e)
{
    term_store *ts = s->terms;
    if (e->kind != SYNTAX_LITERAL || e->token->kind != LEXEME_PATTERN)
        spec_fail(s, e->first->where, "expected a pattern between slashes, such as /[a-z]+/");
    symbolic string = as_string(s, x, e->joint->where);
    term args[] = {*string.parts,
                   pattern_lower(ts, e->token, s->is_standard ? NULL : s->phrased).regex};
    return term_and(ts, x->defined, term_string_op(ts, STRING_IN_REGEX, args, 2));
}

/* A test and its negation are both false where they are not defined. */
static term lower_test(spec *s, symbolic v, const expression *left, const expression *right)
{
    bool negated = lexeme_is(right->joint, "not");
    bool is_membership = lexeme_is(negated ? right->joint + 1 : right->joint, "in");
    tested_value x = {v, expression_words(&s->in, left),
                      symbolic_is_none(v) ? TRUE_TERM : symbolic_unwrap(s->builder, v).defined};
    term holds = is_membership ? lower_membership(s, &x, right) : lower_match(s, &x, right);
    return negated ? term_and(s->terms, x.defined, term_not(s->terms, holds)) : holds;
}

/* A loop lowers the same comparison many times. */
static const char *words_of_link(spec *s, const expression *left, const expression *right)
{
    if (!right->link_words)
        ((expression *)right)->link_words = lexer_quote(&s->in, left->first, right->end);
    return right->link_words;
}

/* A string that spells a variable is meant as the variable, unless the other side may equal it. */
static void refuse_idle_string(spec *s, const expression *string, const expression *other)
{
    if (!spec_spells_variable(s, string))
        return;
    bool may_be_meant = !expression_is_literal(other) && !lexeme_is(string->end, "is");
    if (may_be_meant && other->kind != SYNTAX_RANGE && other->kind != SYNTAX_SET) {
        type_kind kind = symbolic_contents(spec_lower(s, other)).type->kind;
        may_be_meant = kind == TYPE_STRING || kind == TYPE_ENUM || kind > TYPE_RECORD;
    }
    if (!may_be_meant)
        spec_refuse_spelled_variable(s, string);
}

symbolic comparisons_lower(spec *s, const expression *chain)
{
    term *links = arena_array(&s->memory, term, chain->count);
    symbolic so_far = spec_lower(s, chain->operands[0]);
    for (uint32_t i = 0; i + 1 < chain->count; i++) {
        const expression *left = chain->operands[i], *right = chain->operands[i + 1];
        const char *words = words_of_link(s, left, right);
        spec_note_operand(s, so_far, left);
        refuse_idle_string(s, left, right);
        refuse_idle_string(s, right, left);
        bool is_case_test = lexeme_is(right->joint, "is");
        if (right->joint->kind != LEXEME_RESERVED && !is_case_test) {
            symbolic next = spec_lower(s, right);
            spec_note_operand(s, next, right);
            refuse_hidden_label(s, so_far, next, right);
            refuse_hidden_label(s, next, so_far, left);
            links[i] =
                symbolic_compare(s->builder, right->joint->text, so_far, next, right->joint->where);
            spec_note_comparison(s, links[i], words,
                                 symbolic_contents(next).type->kind == TYPE_BOOL);
            so_far = next;
        } else if (i + 2 == chain->count) {
            links[i] =
                is_case_test ? spec_lower_is(s, so_far, right) : lower_test(s, so_far, left, right);
            spec_note_phrase(s, links[i], words);
        } else {
            spec_fail(s, chain->operands[i + 2]->joint->where,
                      "a chain cannot go on after 'in', 'is' or 'matches'; add parentheses");
        }
    }
    return symbolic_truth(s->builder, term_all(s->terms, links, chain->count - 1));
}
