/* Precedence climbing. The calls nest once for each level of the tree, which is limited. */
#include "formats/sonde/expression.h"

#include "terms/calendar.h"

typedef enum {
    BINDS_NOT_AT_ALL,
    BINDS_IMPLIES,
    BINDS_OR,
    BINDS_AND,
    BINDS_NOT,
    BINDS_COMPARE,
    BINDS_RANGE,
    BINDS_BIT_OR,
    BINDS_BIT_XOR,
    BINDS_BIT_AND,
    BINDS_SHIFT,
    BINDS_SUM,
    BINDS_PRODUCT,
    BINDS_NEGATE,
    BINDS_POWER,
} strength;

typedef struct {
    lexer *in;
    uint32_t depth;
    type_start_test starts_type; /* or null */
    void *context;
    const lexeme *foreign_brace; /* or null */
} expression_parser;

const char *const rule_words[] = {"require", "prefer", "usually", "minimize", "maximize", NULL};

static expression *read_at(expression_parser *p, strength least);

const time_unit *time_unit_named(const lexeme *t)
{
    static const time_unit units[] = {
        {"nanosecond", false, 1, 9},
        {"microsecond", false, 1, 6},
        {"millisecond", false, 1, 3},
        {"second", false, 1, 0},
        {"minute", false, SECONDS_PER_MINUTE, 0},
        {"hour", false, SECONDS_PER_HOUR, 0},
        {"day", false, SECONDS_PER_DAY, 0},
        {"week", false, (int64_t)7 * SECONDS_PER_DAY, 0},
        {"month", true, 1, 0},
        {"year", true, 12, 0},
    };
    for (size_t i = 0; t->kind == LEXEME_NAME && !t->quoted && i < sizeof units / sizeof *units;
         i++) {
        size_t length = strlen(units[i].name);
        if (strncmp(t->text, units[i].name, length) == 0 &&
            (t->text[length] == '\0' || strcmp(t->text + length, "s") == 0))
            return &units[i];
    }
    return NULL;
}

/* Elsewhere `is` is an ordinary name. */
static bool is_case_test(const lexeme *t)
{
    return lexeme_is(t, "is") && !t->starts_line && !t[1].starts_line &&
           (t[1].kind == LEXEME_NAME || lexeme_is(t + 1, "not") || lexeme_is(t + 1, "none"));
}

static strength strength_of(const lexeme *t)
{
    static const struct {
        const char *written;
        strength binds;
    } operators[] = {
        {"implies", BINDS_IMPLIES}, {"or", BINDS_OR},       {"and", BINDS_AND},
        {"==", BINDS_COMPARE},      {"!=", BINDS_COMPARE},  {"<", BINDS_COMPARE},
        {"<=", BINDS_COMPARE},      {">", BINDS_COMPARE},   {">=", BINDS_COMPARE},
        {"matches", BINDS_COMPARE}, {"in", BINDS_COMPARE},  {"..", BINDS_RANGE},
        {"+", BINDS_SUM},           {"-", BINDS_SUM},       {"*", BINDS_PRODUCT},
        {"/", BINDS_PRODUCT},       {"div", BINDS_PRODUCT}, {"mod", BINDS_PRODUCT},
        {"|", BINDS_BIT_OR},        {"^", BINDS_BIT_XOR},   {"&", BINDS_BIT_AND},
        {"<<", BINDS_SHIFT},        {">>", BINDS_SHIFT},    {"**", BINDS_POWER},
    };
    if (lexeme_is(t, "not") && (lexeme_is(t + 1, "in") || lexeme_is(t + 1, "matches")))
        return BINDS_COMPARE;
    if (is_case_test(t))
        return BINDS_COMPARE;
    for (size_t i = 0; i < sizeof operators / sizeof *operators; i++)
        if (lexeme_is(t, operators[i].written))
            return operators[i].binds;
    return BINDS_NOT_AT_ALL;
}

static _Noreturn void refuse_depth(const expression_parser *p)
{
    env_fail_at(p->in->env, FAILURE_INPUT, p->in->at->where,
                "an expression may nest at most %d deep; name a part of it with 'let'",
                EXPRESSION_MAX_DEPTH);
}

static expression *begin(const expression_parser *p, syntax_kind kind, const lexeme *first)
{
    env_charge(p->in->env, 10);
    expression *e = arena_array(p->in->memory, expression, 1);
    *e = (expression){.kind = kind, .height = 1, .token = first, .first = first};
    return e;
}

static expression *finish(const expression_parser *p, expression *e)
{
    e->end = p->in->at;
    return e;
}

/* The array of operands doubles whenever their count reaches a power of two. */
static void add(const expression_parser *p, expression *e, expression *operand)
{
    if ((e->count & (e->count - 1)) == 0) {
        expression **larger = arena_array(p->in->memory, expression *, e->count ? 2 * e->count : 1);
        for (uint32_t i = 0; i < e->count; i++)
            larger[i] = e->operands[i];
        e->operands = larger;
    }
    e->operands[e->count++] = operand;
    if (operand && operand->height >= e->height)
        e->height = operand->height + 1;
    if (e->height > EXPRESSION_MAX_DEPTH)
        refuse_depth(p);
}

static expression *around(const expression_parser *p, syntax_kind kind, expression *operand)
{
    expression *e = begin(p, kind, operand->first);
    e->token = p->in->at;
    add(p, e, operand);
    return e;
}

static expression *read_whole(expression_parser *p)
{
    return read_at(p, BINDS_IMPLIES);
}

static expression *read_name(expression_parser *p, const char *what)
{
    return finish(p, begin(p, SYNTAX_NAME, lexer_expect_name(p->in, what)));
}

static expression *read_clauses(expression_parser *p, expression *body)
{
    expression *each = around(p, SYNTAX_EACH, body);
    for (;;) {
        if (lexer_accept(p->in, "if") || lexer_accept(p->in, "where")) {
            add(p, each, read_whole(p));
        } else if (lexeme_is(p->in->at, "for")) {
            expression *clause = begin(p, SYNTAX_FOR, lexer_take(p->in));
            add(p, clause, read_name(p, "a name for each element"));
            if (lexer_accept(p->in, ","))
                add(p, clause, read_name(p, "a second name"));
            lexer_expect(p->in, "in");
            add(p, clause, read_at(p, BINDS_RANGE));
            add(p, each, finish(p, clause));
        } else {
            return finish(p, each);
        }
        /* Lowering nests once for each clause. */
        each->height += 2;
    }
}

static _Noreturn void refuse_time_as_entry(const lexer *in, const lexeme *time)
{
    env_fail_at(in->env, FAILURE_INPUT, time->where, "'%s' is read as a time; " MAP_SPACING_ADVICE,
                time->text);
}

static void read_item(expression_parser *p, expression *e)
{
    if (e->kind == SYNTAX_RECORD) {
        const lexeme *name = lexer_expect_any_name(p->in, "the name of a member");
        lexer_expect(p->in, ":");
        add(p, e, read_whole(p));
        e->operands[e->count - 1]->joint = name;
        return;
    }
    expression *item = read_whole(p);
    add(p, e, lexeme_is(p->in->at, "for") ? read_clauses(p, item) : item);
    if (e->kind == SYNTAX_SET && e->count == 1 && lexeme_is(p->in->at, ":"))
        e->kind = SYNTAX_MAP;
    if (e->kind == SYNTAX_MAP) {
        if (!lexeme_is(p->in->at, ":") && item->first->kind == LEXEME_TIME)
            refuse_time_as_entry(p->in, item->first);
        lexer_expect(p->in, ":");
        add(p, e, read_whole(p));
    }
}

static expression *read_items(expression_parser *p, expression *e, const char *closer)
{
    while (!lexeme_is(p->in->at, closer)) {
        read_item(p, e);
        if (!lexer_accept(p->in, ","))
            break;
    }
    const lexeme *next = p->in->at;
    bool runs_on = lexeme_is(next, ":") || (next->kind == LEXEME_NUMBER && !next->follows_space);
    if (runs_on && is_set_of_times(e))
        refuse_time_as_entry(p->in, e->operands[0]->first);
    lexer_expect(p->in, closer);
    return finish(p, e);
}

static expression *read_if(expression_parser *p, expression *e)
{
    do {
        add(p, e, read_whole(p));
        lexer_expect(p->in, "then");
        add(p, e, read_whole(p));
        if (!lexer_accept(p->in, "else"))
            lexer_expected(p->in, "'else' (for a rule with no other case, write 'A implies B')");
    } while (lexer_accept(p->in, "if"));
    add(p, e, read_whole(p));
    return finish(p, e);
}

static bool accept_on_line(lexer *in, const char *written)
{
    return !in->at->starts_line && lexer_accept(in, written);
}

static bool is_constant_token(const lexeme *t)
{
    return t->kind >= LEXEME_NUMBER || lexeme_is(t, "true") || lexeme_is(t, "false") ||
           lexeme_is(t, "none");
}

/* A name before a colon starts the next declaration. */
static bool is_label(const lexeme *t)
{
    return t->kind == LEXEME_NAME && t->starts_line && lexeme_is_declared(t);
}

static expression *read_primary(expression_parser *p)
{
    const lexeme *t = p->in->at;
    if (is_constant_token(t))
        return finish(p, begin(p, SYNTAX_LITERAL, lexer_take(p->in)));
    if (lexer_accept(p->in, "if"))
        return read_if(p, begin(p, SYNTAX_IF, t));
    if (lexer_accept(p->in, "["))
        return read_items(p, begin(p, SYNTAX_LIST, t), "]");
    if (lexer_accept(p->in, "{"))
        return read_items(p, begin(p, SYNTAX_SET, t), "}");
    if (lexer_accept(p->in, "(")) {
        expression *inner = read_whole(p);
        lexer_expect(p->in, ")");
        inner->first = t;
        return finish(p, inner);
    }
    if (t->kind != LEXEME_NAME && !lexeme_is(t, "in")) /* a common label */
        lexer_expected(p->in, "an expression");
    lexer_take(p->in);
    if (accept_on_line(p->in, "("))
        return read_items(p, begin(p, SYNTAX_CALL, t), ")");
    bool has_members = lexeme_is(lexer_peek(p->in, 2), ":");
    if ((has_members || lexeme_is(lexer_peek(p->in, 1), "}")) && p->in->at != p->foreign_brace &&
        accept_on_line(p->in, "{"))
        return read_items(p, begin(p, SYNTAX_RECORD, t), "}");
    return finish(p, begin(p, SYNTAX_NAME, t));
}

static expression *read_suffixes(expression_parser *p, expression *e)
{
    for (;;) {
        const lexeme *t = p->in->at;
        if (lexer_accept(p->in, ".")) {
            e = around(p, SYNTAX_MEMBER, e);
            if (p->in->at->kind == LEXEME_RESERVED)
                lexer_take(p->in);
            else
                lexer_expect_any_name(p->in, "the name of a member");
        } else if (accept_on_line(p->in, "[")) {
            e = around(p, SYNTAX_INDEX, e);
            add(p, e, read_whole(p));
            lexer_expect(p->in, "]");
        } else if (!t->starts_line && time_unit_named(t) && !lexeme_is_declared(t)) {
            e = around(p, SYNTAX_UNIT, e);
            lexer_take(p->in);
        } else {
            return e;
        }
        finish(p, e);
    }
}

static bool is_among(const lexeme *t, const char *const *words)
{
    while (*words && !lexeme_is(t, *words))
        words++;
    return *words != NULL;
}

static bool starts_rule_or_declaration(const lexeme *t)
{
    return (t->kind == LEXEME_NAME || t->kind == LEXEME_STRING) &&
           (is_among(t, rule_words) || lexeme_is_declared(t));
}

/* These words may also name values, so what follows them decides: `weight 3` and `type T` are
 * clauses, but in `1 .. weight do` and `0 .. input days` the word ends the range. */
static bool starts_clause(const lexeme *t)
{
    static const char *const words[] = {"let",    "const", "type",  "enum",   "record",
                                        "weight", "do",    "input", "output", "initial",
                                        "reach",  "avoid", NULL};
    if (t->kind != LEXEME_NAME || t[1].starts_line)
        return false;
    if (lexeme_is(t, "var"))
        return t[1].kind == LEXEME_NAME;
    bool is_operand =
        lexeme_is(t + 1, "do") || lexeme_is(t + 1, "weight") || time_unit_named(t + 1);
    if (is_operand && !lexeme_is(t, "do") && !lexeme_is(t + 2, "="))
        return false;
    return is_among(t, words) && (t[1].kind == LEXEME_NAME || t[1].kind == LEXEME_NUMBER) &&
           !starts_rule_or_declaration(t + 1);
}

/* An older file may have a value named `where`. A clause differs in that its line speaks of `it`.
 */
static bool starts_rule_of_type(const lexeme *t)
{
    if (!lexeme_is(t, "where") && !lexeme_is(t, "typically"))
        return false;
    if (t[1].kind != LEXEME_NAME && t[1].kind != LEXEME_NUMBER && !lexeme_is(t + 1, "(") &&
        !lexeme_is(t + 1, "not"))
        return false;
    for (t++; t->kind != LEXEME_END && !t->starts_line; t++)
        if (lexeme_is(t, "it"))
            return !lexeme_is_declared(t);
    return false;
}

/* After `18..` the line may go on with something else: another statement, a clause or a share. */
static bool starts_upper_end(const lexeme *t)
{
    if (t->starts_line || lexeme_is(t, "to"))
        return false;
    bool is_share = t->kind == LEXEME_NUMBER && lexeme_is(t + 1, "%");
    if (t->follows_space &&
        (is_share || starts_rule_or_declaration(t) || starts_clause(t) || starts_rule_of_type(t)))
        return false;
    return t->kind == LEXEME_NAME || is_constant_token(t) || lexeme_is(t, "(") ||
           lexeme_is(t, "-") || lexeme_is(t, "~");
}

static expression *read_range(expression_parser *p, expression *low)
{
    expression *e = begin(p, SYNTAX_RANGE, low ? low->first : p->in->at);
    lexer_take(p->in);
    add(p, e, low);
    add(p, e, !low || starts_upper_end(p->in->at) ? read_at(p, BINDS_BIT_OR) : NULL);
    return finish(p, e);
}

static expression *read_operand(expression_parser *p)
{
    syntax_kind prefix = lexeme_is(p->in->at, "-")   ? SYNTAX_NEGATE
                         : lexeme_is(p->in->at, "~") ? SYNTAX_INVERT
                                                     : SYNTAX_NOT;
    if (prefix != SYNTAX_NOT || lexeme_is(p->in->at, "not")) {
        expression *e = begin(p, prefix, lexer_take(p->in));
        add(p, e, read_at(p, prefix == SYNTAX_NOT ? BINDS_NOT : BINDS_NEGATE));
        return finish(p, e);
    }
    if (lexeme_is(p->in->at, ".."))
        return read_range(p, NULL);
    return read_suffixes(p, read_primary(p));
}

/* `x > 1 & x < 5` is the chain `x > (1 & x) < 5`, which is hardly ever what its author means. */
static void refuse_bare_links(const expression_parser *p, const expression *chain)
{
    for (uint32_t i = 1; i + 1 < chain->count; i++) {
        const expression *middle = chain->operands[i];
        if (middle->kind != SYNTAX_BITWISE || middle->first != middle->operands[0]->first ||
            strength_of(middle->token) == BINDS_SHIFT)
            continue;
        const char *symbol = middle->token->text;
        env_fail_at(p->in->env, FAILURE_INPUT, middle->token->where,
                    "'%s' binds tighter than a comparison; to join conditions, write %s; if "
                    "the chain is meant, write (%s)",
                    symbol,
                    *symbol == '&'   ? "'and'"
                    : *symbol == '|' ? "'or'"
                                     : "(...) != (...)",
                    expression_words(p->in, middle));
    }
}

/* What follows `is`. */
static expression *read_case_name(expression_parser *p)
{
    lexer_accept(p->in, "not");
    if (lexeme_is(p->in->at, "none"))
        return read_primary(p);
    return read_name(p, "the name of a type");
}

static bool ends_limits(const expression_parser *p)
{
    const lexeme *t = p->in->at;
    return p->starts_type && lexeme_is(t, "|") && p->starts_type(p->context, t + 1);
}

static expression *read_run(expression_parser *p, expression *first, strength binds)
{
    static const syntax_kind kinds[] = {
        [BINDS_IMPLIES] = SYNTAX_IMPLIES, [BINDS_OR] = SYNTAX_OR,
        [BINDS_AND] = SYNTAX_AND,         [BINDS_COMPARE] = SYNTAX_COMPARE,
        [BINDS_SUM] = SYNTAX_SUM,         [BINDS_PRODUCT] = SYNTAX_PRODUCT,
        [BINDS_BIT_OR] = SYNTAX_BITWISE,  [BINDS_BIT_XOR] = SYNTAX_BITWISE,
        [BINDS_BIT_AND] = SYNTAX_BITWISE, [BINDS_SHIFT] = SYNTAX_BITWISE,
        [BINDS_POWER] = SYNTAX_POWER,
    };
    expression *run = around(p, kinds[binds], first);
    while (strength_of(p->in->at) == binds && !ends_limits(p)) {
        const lexeme *joint = lexer_take(p->in);
        if (lexeme_is(joint, "not"))
            lexer_take(p->in);
        if (is_label(p->in->at))
            env_fail_at(p->in->env, FAILURE_INPUT, joint->where,
                        "expected an expression after '%s'", joint->text);
        /* An exponent takes all further powers, so those group to the right. */
        strength next = binds == BINDS_POWER ? BINDS_NEGATE : binds + 1;
        add(p, run, lexeme_is(joint, "is") ? read_case_name(p) : read_at(p, next));
        run->operands[run->count - 1]->joint = joint;
    }
    if (binds == BINDS_COMPARE)
        refuse_bare_links(p, run);
    return finish(p, run);
}

static expression *read_at(expression_parser *p, strength least)
{
    if (++p->depth > EXPRESSION_MAX_DEPTH)
        refuse_depth(p);
    expression *e = read_operand(p);
    for (strength binds; (binds = strength_of(p->in->at)) >= least && !ends_limits(p);)
        e = binds == BINDS_RANGE ? read_range(p, e) : read_run(p, e, binds);
    p->depth--;
    return e;
}

expression *expression_read(lexer *in)
{
    return read_whole(&(expression_parser){.in = in});
}

expression *expression_read_before(lexer *in, const lexeme *brace)
{
    return read_whole(&(expression_parser){in, .foreign_brace = brace});
}

expression *expression_read_clauses(lexer *in, expression *body)
{
    return read_clauses(&(expression_parser){.in = in}, body);
}

expression *expression_read_range(lexer *in)
{
    return read_at(&(expression_parser){.in = in}, BINDS_RANGE);
}

expression *expression_read_limits(lexer *in, type_start_test starts_type, void *context)
{
    return read_at(&(expression_parser){in, 0, starts_type, context, NULL}, BINDS_RANGE);
}

expression *expression_read_target(lexer *in)
{
    expression_parser p = {.in = in};
    return read_suffixes(&p, read_name(&p, "the name of a variable"));
}
