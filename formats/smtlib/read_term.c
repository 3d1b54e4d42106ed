/* Reads terms with a stack of frames, one for each parenthesis that is still open.
 *
 * Each step returns a finished term, or NO_TERM when it has moved to the start of a subterm that it
 * needs. The subterms that a frame has so far are at the top of `operands`.
 */
#include "formats/smtlib/literals.h"
#include "formats/smtlib/operators.h"
#include "formats/smtlib/sorts.h"
#include "terms/build.h"

typedef enum {
    WORD_LET,
    WORD_ANNOTATE,
    WORD_INDEXED,
    WORD_AS,
    WORD_MATCH,
    WORD_NONE
} reserved_word;

typedef enum {
    FRAME_APPLICATION,
    FRAME_BINDING, /* waits for the value of the newest local */
    FRAME_LET_BODY,
    FRAME_ANNOTATION,
    FRAME_MATCH, /* operands: the subject, then for each case its constructor and its result */
} frame_kind;

typedef struct term_frame {
    frame_kind kind;
    uint32_t first_operand, first_local;
    application_head head;
} term_frame;

void reader_add_syntax(smtlib_reader *r)
{
    static const char *const words[] = {"let", "!", "_", "as", "match"};
    for (uint32_t i = 0; i < WORD_NONE; i++) {
        smtlib_symbol s = {.kind = SYMBOL_SYNTAX, .name = words[i], .number = i};
        s.length = (uint32_t)strlen(words[i]);
        symbols_add(r->pool, &r->names, s);
    }
}

static void open_frame(smtlib_reader *r, frame_kind kind, application_head head)
{
    term_frame frame = {kind, r->operands.count, r->locals.stack.count, head};
    vec_push(r->pool, &r->frames, frame);
}

static term close_frame(smtlib_reader *r, term result)
{
    const term_frame *frame = &vec_pop(&r->frames);
    r->operands.count = frame->first_operand;
    if (r->locals.stack.count > frame->first_local)
        symbols_truncate(r->pool, &r->locals, frame->first_local);
    return result;
}

/* ---- Names ---- */

static uint32_t find_name(const smtlib_reader *r, const char *name, uint32_t length)
{
    return symbols_find_hashed(&r->names, name, length, hash_bytes(name, length));
}

/* Of the current token. A name that was declared between bars does not take the word's place. */
static reserved_word word_of(const smtlib_reader *r, uint32_t symbol)
{
    const smtlib_symbol *s = symbols_at(&r->names, symbol);
    while (s->needs_bars && !r->lexer.token.quoted && s->hides != NO_SYMBOL)
        s = symbols_at(&r->names, s->hides);
    return s->kind == SYMBOL_SYNTAX ? (reserved_word)s->number : WORD_NONE;
}

/* Among the overloads of a symbol: a constructor of the family or, if that is null, of any. */
static const smtlib_symbol *find_constructor(const smtlib_reader *r, uint32_t symbol,
                                             const sort_family *family)
{
    const smtlib_symbol *s = symbol == NO_SYMBOL ? NULL : symbols_at(&r->names, symbol);
    while (s && (s->kind != SYMBOL_CONSTRUCTOR || (family && s->detail != family)))
        s = symbols_overloaded(&r->names, s);
    return s;
}

static application_head plain_head(uint32_t symbol, place where)
{
    return (application_head){.symbol = symbol, .as = NO_SORT, .where = where};
}

static _Noreturn void fail_unsupported(smtlib_reader *r)
{
    env_fail_at(r->env, FAILURE_UNSUPPORTED, r->lexer.token.where,
                "unknown or unsupported operator '%.*s'", SHOWN(r->lexer.token));
}

static application_head read_function_name(smtlib_reader *r)
{
    const smtlib_token *token = &r->lexer.token;
    lex_require(&r->lexer, LEX_SYMBOL, "the name of a function");
    application_head head = plain_head(find_name(r, token->bytes, token->length), token->where);
    if (head.symbol != NO_SYMBOL)
        return head;
    if (lex_starts_with(&r->lexer, "is-"))
        head.symbol = find_name(r, token->bytes + 3, token->length - 3);
    if (!find_constructor(r, head.symbol, NULL))
        fail_unsupported(r);
    head.is_tester = true;
    return head;
}

/* `(_ name 1 2)` or `(_ is C)`, from the name on. */
static application_head read_indexed(smtlib_reader *r)
{
    smtlib_lexer *l = &r->lexer;
    bool is_tester = lex_is(l, "is");
    if (is_tester)
        lex_next(l);
    application_head head = read_function_name(r);
    if (is_tester) {
        if (!find_constructor(r, head.symbol, NULL))
            lex_unexpected(l, "a constructor");
        head.is_tester = true;
        lex_expect(l, LEX_CLOSE, "')' after the constructor");
        return head;
    }
    while (head.symbol != NO_SYMBOL && symbols_at(&r->names, head.symbol)->kind != SYMBOL_OPERATOR)
        head.symbol = symbols_at(&r->names, head.symbol)->hides;
    if (head.symbol == NO_SYMBOL)
        fail_unsupported(r);
    while (lex_next(l) != LEX_CLOSE) {
        if (head.index_count == 2)
            lex_unexpected(l, "')' after the indices");
        head.indices[head.index_count++] = read_index(r);
    }
    return head;
}

static sort read_qualifying_sort(smtlib_reader *r)
{
    lex_next(&r->lexer);
    sort s = read_sort(r);
    lex_expect(&r->lexer, LEX_CLOSE, "')' after the sort");
    return s;
}

/* `(as name Sort)`, from the name on. */
static application_head read_qualified(smtlib_reader *r)
{
    application_head head = read_function_name(r);
    head.as = read_qualifying_sort(r);
    return head;
}

static term apply_to_nothing(smtlib_reader *r, application_head head)
{
    term none = NO_TERM;
    return apply(&(application){r, &head, &none, 0});
}

static term read_unknown_name(smtlib_reader *r)
{
    const smtlib_token *token = &r->lexer.token;
    term number = token->quoted ? NO_TERM : read_numeral(r);
    if (number != NO_TERM)
        return number;
    static const char *const theories[] = {"re.", "str.", "seq.", "set.", "fp.", "real."};
    for (size_t i = 0; i < sizeof theories / sizeof *theories; i++)
        if (lex_starts_with(&r->lexer, theories[i]))
            fail_unsupported(r);
    env_fail_at(r->env, FAILURE_INPUT, token->where, "unknown constant '%.*s'", SHOWN(*token));
}

static term read_name(smtlib_reader *r)
{
    const smtlib_token *token = &r->lexer.token;
    uint64_t hash = hash_bytes(token->bytes, token->length);
    uint32_t index = symbols_find_hashed(&r->locals, token->bytes, token->length, hash);
    if (index != NO_SYMBOL)
        return symbols_at(&r->locals, index)->number;
    index = symbols_find_hashed(&r->names, token->bytes, token->length, hash);
    if (index == NO_SYMBOL)
        return read_unknown_name(r);
    const smtlib_symbol *s = symbols_at(&r->names, index);
    if (s->kind == SYMBOL_DECLARED && !s->overloads &&
        kind_of_sort(r->terms, sort_of(r->terms, s->number)) != SORT_KIND_FUNCTION)
        return s->number;
    return apply_to_nothing(r, plain_head(index, token->where));
}

/* `(as @U_3 U)`, as models name the elements of a declared sort; from the name on. */
static term read_element(smtlib_reader *r)
{
    smtlib_token name = r->lexer.token;
    uint32_t digits = 0;
    while ((unsigned)(name.bytes[name.length - 1 - digits] - '0') <= 9)
        digits++;
    if (digits == 0)
        lex_unexpected(&r->lexer, "an element that ends in its number");
    r->lexer.token =
        (smtlib_token){LEX_NUMBER, false, name.bytes + name.length - digits, digits, name.where};
    uint32_t index = (uint32_t)lex_numeral(&r->lexer, INT32_MAX);
    sort s = read_qualifying_sort(r);
    if (kind_of_sort(r->terms, s) != SORT_KIND_DECLARED)
        env_fail_at(r->env, FAILURE_INPUT, name.where, "%s has no named elements", sort_text(r, s));
    return term_element(r->terms, s, index);
}

static term read_qualified_constant(smtlib_reader *r)
{
    const smtlib_token *token = &r->lexer.token;
    lex_expect(&r->lexer, LEX_SYMBOL, "a name");
    const smtlib_symbol *local = symbols_find(&r->locals, token->bytes, token->length);
    if (local) {
        place where = token->where;
        term t = convert_term(r->terms, local->number, read_qualifying_sort(r));
        if (t == NO_TERM)
            env_fail_at(r->env, FAILURE_INPUT, where, "'%s' is of another sort", local->name);
        return t;
    }
    if (lex_starts_with(&r->lexer, "@") && find_name(r, token->bytes, token->length) == NO_SYMBOL)
        return read_element(r);
    return apply_to_nothing(r, read_qualified(r));
}

/* ---- Applications ---- */

static term next_operand(smtlib_reader *r)
{
    if (lex_next(&r->lexer) != LEX_CLOSE)
        return NO_TERM;
    const term_frame *frame = &vec_last(&r->frames);
    vec_reserve(r->pool, &r->operands, 1);
    application a = {r, &frame->head, r->operands.items + frame->first_operand,
                     r->operands.count - frame->first_operand};
    return close_frame(r, apply(&a));
}

static application_head read_compound_head(smtlib_reader *r)
{
    lex_next(&r->lexer);
    bool is_indexed = lex_is(&r->lexer, "_");
    if (!is_indexed && !lex_is(&r->lexer, "as"))
        lex_unexpected(&r->lexer, "'_' or 'as' in the name of a function");
    lex_next(&r->lexer);
    return is_indexed ? read_indexed(r) : read_qualified(r);
}

static term read_indexed_constant(smtlib_reader *r)
{
    lex_next(&r->lexer);
    term bits = read_bits_numeral(r);
    return bits != NO_TERM ? bits : apply_to_nothing(r, read_indexed(r));
}

/* ---- let ---- */

static term next_binding(smtlib_reader *r)
{
    smtlib_lexer *l = &r->lexer;
    term_frame *frame = &vec_last(&r->frames);
    if (lex_next(l) == LEX_CLOSE) {
        reader_reveal_locals(r, frame->first_local);
        frame->kind = FRAME_LET_BODY;
    } else {
        lex_require(l, LEX_OPEN, "a binding, as (name term)");
        lex_next(l);
        read_local(r, SYMBOL_TERM);
    }
    lex_next(l);
    return NO_TERM;
}

/* ---- Annotations ---- */

static void read_label(smtlib_reader *r, term t)
{
    smtlib_symbol label = read_new_name(r, &r->names, &r->data);
    if (r->has_parameters)
        env_fail_at(r->env, FAILURE_INPUT, r->lexer.token.where,
                    "a term inside a function with parameters cannot be named");
    label.kind = SYMBOL_LABEL;
    label.number = t;
    symbols_add(r->pool, &r->names, label);
    r->last_label = r->names.stack.count - 1;
}

static void read_attributes(smtlib_reader *r, term t)
{
    smtlib_lexer *l = &r->lexer;
    for (lex_next(l); l->token.kind != LEX_CLOSE;) {
        lex_require(l, LEX_KEYWORD, "an attribute such as :named");
        bool is_label = lex_is(l, ":named");
        lex_next(l);
        if (is_label)
            read_label(r, t);
        else if (l->token.kind == LEX_KEYWORD || l->token.kind == LEX_CLOSE)
            continue;
        lex_skip_expression(l);
        lex_next(l);
    }
}

/* ---- match ---- */

enum { ANY_CONSTRUCTOR = INT32_MAX };

/* Stages the names in a pattern, and returns the constructor that it matches. */
static uint32_t read_pattern(smtlib_reader *r, term subject)
{
    smtlib_lexer *l = &r->lexer;
    bool has_fields = l->token.kind == LEX_OPEN;
    if (has_fields)
        lex_next(l);
    lex_require(l, LEX_SYMBOL, "a pattern");
    const sort_family *family = family_of_sort(r, sort_of(r->terms, subject));
    const smtlib_symbol *s =
        find_constructor(r, find_name(r, l->token.bytes, l->token.length), family);
    if (!s) {
        if (has_fields)
            lex_unexpected(l, "a constructor of the datatype that is matched");
        read_local(r, SYMBOL_TERM)->number = subject;
        return ANY_CONSTRUCTOR;
    }
    const constructor *c = &family->constructors[s->number];
    if (!has_fields && c->field_count > 0)
        lex_unexpected(l, "a constructor with a name for each field");
    for (uint32_t i = 0; i < c->field_count; i++) {
        lex_expect(l, LEX_SYMBOL, "a name for each field");
        if (!lex_is_word(l, "_"))
            read_local(r, SYMBOL_TERM)->number = term_field(r->terms, c->first_field + i, subject);
    }
    if (has_fields)
        lex_expect(l, LEX_CLOSE, "')' after the last field");
    return s->number;
}

static void require_every_constructor(smtlib_reader *r, const term_frame *frame)
{
    const term *operands = r->operands.items + frame->first_operand;
    const sort_family *family = family_of_sort(r, sort_of(r->terms, operands[0]));
    bool *covered = arena_array(&r->temporary, bool, family->constructor_count);
    memset(covered, 0, family->constructor_count * sizeof *covered);
    for (uint32_t i = 1; i < r->operands.count - frame->first_operand; i += 2) {
        if (operands[i] == ANY_CONSTRUCTOR)
            return;
        covered[operands[i]] = true;
    }
    for (uint32_t i = 0; i < family->constructor_count; i++)
        if (!covered[i])
            env_fail_at(r->env, FAILURE_INPUT, frame->head.where, "'match' has no case for '%s'",
                        family->constructors[i].name);
}

static term join_cases(smtlib_reader *r, const term_frame *frame)
{
    require_every_constructor(r, frame);
    application a = {r, &frame->head, r->operands.items + frame->first_operand,
                     r->operands.count - frame->first_operand};
    sort s = sort_of(r->terms, a.args[2]);
    for (uint32_t i = 2; i < a.count; i += 2)
        s = common_sort(s, sort_of(r->terms, a.args[i]));
    term result = NO_TERM;
    for (uint32_t i = a.count - 1; i > 0; i -= 2) {
        term branch = convert_term(r->terms, a.args[i], s);
        if (branch == NO_TERM)
            env_fail_at(r->env, FAILURE_INPUT, frame->head.where,
                        "the cases of 'match' must all be of sort %s", sort_text(r, s));
        if (result == NO_TERM || a.args[i - 1] == ANY_CONSTRUCTOR)
            result = branch;
        else
            result =
                term_ite(r->terms, term_is(r->terms, a.args[i - 1], a.args[0]), branch, result);
    }
    return result;
}

/* After the subject, or the result of a case. */
static term next_case(smtlib_reader *r, const term_frame *frame)
{
    smtlib_lexer *l = &r->lexer;
    term subject = r->operands.items[frame->first_operand];
    if (r->operands.count == frame->first_operand + 1) {
        const sort_family *family = family_of_sort(r, sort_of(r->terms, subject));
        if (!family || family->kind != FAMILY_DATATYPE)
            env_fail_at(r->env, FAILURE_INPUT, frame->head.where, "'match' needs a datatype");
        lex_expect(l, LEX_OPEN, "a list of cases");
    } else {
        lex_expect(l, LEX_CLOSE, "')' after the result of a case");
        symbols_truncate(r->pool, &r->locals, frame->first_local);
    }
    if (lex_next(l) == LEX_CLOSE) {
        lex_expect(l, LEX_CLOSE, "')' after the cases");
        return close_frame(r, join_cases(r, frame));
    }
    lex_require(l, LEX_OPEN, "a case, as (pattern term)");
    lex_next(l);
    uint32_t matched = read_pattern(r, subject);
    vec_push(r->pool, &r->operands, matched);
    reader_reveal_locals(r, frame->first_local);
    lex_next(l);
    return NO_TERM;
}

/* ---- The loop ---- */

static term begin_compound(smtlib_reader *r)
{
    smtlib_lexer *l = &r->lexer;
    if (lex_next(l) == LEX_OPEN) {
        open_frame(r, FRAME_APPLICATION, read_compound_head(r));
        return next_operand(r);
    }
    application_head head = read_function_name(r);
    reserved_word word = word_of(r, head.symbol);
    switch (word) {
    case WORD_LET:
        open_frame(r, FRAME_BINDING, head);
        lex_expect(l, LEX_OPEN, "a list of bindings");
        return next_binding(r);
    case WORD_ANNOTATE:
    case WORD_MATCH:
        open_frame(r, word == WORD_MATCH ? FRAME_MATCH : FRAME_ANNOTATION, head);
        lex_next(l);
        return NO_TERM;
    case WORD_INDEXED:
        return read_indexed_constant(r);
    case WORD_AS:
        return read_qualified_constant(r);
    default:
        open_frame(r, FRAME_APPLICATION, head);
        return next_operand(r);
    }
}

static term begin_term(smtlib_reader *r)
{
    const smtlib_token *token = &r->lexer.token;
    if (token->kind == LEX_SYMBOL)
        return read_name(r);
    if (token->kind == LEX_OPEN)
        return begin_compound(r);
    if (token->kind == LEX_STRING)
        return read_string_literal(r);
    if (token->kind == LEX_BITS)
        return read_bits_literal(r);
    term number = token->kind == LEX_NUMBER ? read_numeral(r) : NO_TERM;
    if (number == NO_TERM)
        lex_unexpected(&r->lexer, "a term");
    return number;
}

/* Hands a finished subterm to the innermost frame. */
static term continue_frame(smtlib_reader *r, term t)
{
    const term_frame *frame = &vec_last(&r->frames);
    switch (frame->kind) {
    case FRAME_APPLICATION:
        vec_push(r->pool, &r->operands, t);
        return next_operand(r);
    case FRAME_BINDING:
        vec_last(&r->locals.stack).number = t;
        lex_expect(&r->lexer, LEX_CLOSE, "')' after the value of a binding");
        return next_binding(r);
    case FRAME_LET_BODY:
        lex_expect(&r->lexer, LEX_CLOSE, "')' after the body of 'let'");
        return close_frame(r, t);
    case FRAME_ANNOTATION:
        read_attributes(r, t);
        return close_frame(r, t);
    default:
        vec_push(r->pool, &r->operands, t);
        return next_case(r, frame);
    }
}

term read_term(smtlib_reader *r)
{
    for (;;)
        for (term t = begin_term(r); t != NO_TERM; t = continue_frame(r, t))
            if (r->frames.count == 0)
                return t;
}

term read_term_of(smtlib_reader *r, sort expected)
{
    place where = r->lexer.token.where;
    term t = read_term(r);
    term converted = convert_term(r->terms, t, expected);
    if (converted == NO_TERM)
        env_fail_at(r->env, FAILURE_INPUT, where, "expected a term of sort %s, found %s",
                    sort_text(r, expected), sort_text(r, sort_of(r->terms, t)));
    return converted;
}
