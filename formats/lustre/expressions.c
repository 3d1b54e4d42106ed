/* Parses an expression to postfix code, by operator precedence (Dijkstra's shunting yard). The
 * stack holds operators that wait for their last operand, and brackets that are still open.
 */
#include "formats/lustre/syntax.h"

typedef enum {
    BINDS_NOTHING, /* an open bracket */
    BINDS_ELSE,
    BINDS_ARROW,
    BINDS_IMPLIES,
    BINDS_OR,
    BINDS_AND,
    BINDS_COMPARISON,
    BINDS_SUM,
    BINDS_PRODUCT,
    BINDS_BIT_OR,
    BINDS_BIT_AND,
    BINDS_SHIFT,
    BINDS_PREFIX,
    BINDS_REPEAT,
} precedence;

typedef struct {
    lus_instruction instruction;
    precedence binds;
    lus_symbol separator, closer; /* of a bracket; LUS_END if it takes no separator */
    lus_token label;              /* in a record: the field being read */
} pending;

typedef struct {
    lus_program *program;
    lus_lexer *lexer;
    vec(pending) stack;
} yard;

static const struct {
    uint8_t op, binds;
} infixes[LUS_FIRST_NAME] = {
    [LUS_ARROW] = {WIRE_ARROW, BINDS_ARROW},
    [LUS_IMPLIES] = {WIRE_IMPLIES, BINDS_IMPLIES},
    [LUS_OR] = {WIRE_OR, BINDS_OR},
    [LUS_XOR] = {WIRE_XOR, BINDS_OR},
    [LUS_AND] = {WIRE_AND, BINDS_AND},
    [LUS_EQ] = {WIRE_EQ, BINDS_COMPARISON},
    [LUS_NE] = {WIRE_NE, BINDS_COMPARISON},
    [LUS_LT] = {WIRE_LT, BINDS_COMPARISON},
    [LUS_LE] = {WIRE_LE, BINDS_COMPARISON},
    [LUS_GT] = {WIRE_GT, BINDS_COMPARISON},
    [LUS_GE] = {WIRE_GE, BINDS_COMPARISON},
    [LUS_PLUS] = {WIRE_ADD, BINDS_SUM},
    [LUS_MINUS] = {WIRE_SUB, BINDS_SUM},
    [LUS_STAR] = {WIRE_MUL, BINDS_PRODUCT},
    [LUS_SLASH] = {WIRE_DIV, BINDS_PRODUCT},
    [LUS_DIV] = {WIRE_INT_DIV, BINDS_PRODUCT},
    [LUS_MOD] = {WIRE_MOD, BINDS_PRODUCT},
    [LUS_BIT_OR] = {WIRE_BIT_OR, BINDS_BIT_OR},
    [LUS_BIT_AND] = {WIRE_BIT_AND, BINDS_BIT_AND},
};

static void emit(yard *y, lus_instruction instruction)
{
    vec_push(y->program->pool, &y->program->code, instruction);
}

static void push_waiting(yard *y, lus_instruction instruction, precedence binds)
{
    vec_push(y->program->pool, &y->stack, (pending){.instruction = instruction, .binds = binds});
}

static lus_instruction operator_at(lus_token token, wire_op op, uint32_t count)
{
    return (lus_instruction){.action = LUS_DO_OPERATOR, .op = op, .count = count, .token = token};
}

static void push_operator(yard *y, wire_op op, uint32_t count, precedence binds)
{
    push_waiting(y, operator_at(lus_next(y->lexer), op, count), binds);
}

static pending *open_bracket(yard *y, lus_action action, lus_token token, lus_symbol separator,
                             lus_symbol closer)
{
    pending bracket = {.instruction = {.action = action, .token = token},
                       .separator = separator,
                       .closer = closer};
    vec_push(y->program->pool, &y->stack, bracket);
    return &vec_last(&y->stack);
}

static void read_label(yard *y, pending *record)
{
    record->label = lus_expect_name(y->lexer);
    lus_expect(y->lexer, LUS_EQ);
}

/* Reads a cast or a `!`. In JKind these are names, so they are operators only if they are not
 * declared. `int8(x)` is parsed as a call, since a node of that name may come later. */
static bool read_word_operator(yard *y)
{
    lus_lexer *l = y->lexer;
    if (!y->program->has_words || lus_is_declared(y->program, lus_peek(l, 0)))
        return false;
    const char *name = lus_spelling(l, lus_peek(l, 0));
    if (name[0] == '!') {
        push_waiting(y, operator_at(lus_split(l), WIRE_BIT_NOT, 1), BINDS_PREFIX);
        return true;
    }
    lus_instruction cast = operator_at(l->ahead[0], WIRE_CAST, 1);
    cast.word = lus_word_named(name);
    if (lus_at_sized_word(l)) {
        cast.word = lus_parse_sized_word(y->program);
    } else {
        lus_symbol next = cast.word.bits ? lus_peek(l, 1) : LUS_END;
        if (next != LUS_INTEGER && next != LUS_MINUS && next != LUS_PRE && next < LUS_FIRST_NAME)
            return false;
        lus_next(l);
    }
    push_waiting(y, cast, BINDS_PREFIX);
    return true;
}

/* `::m` */
static void read_mode(yard *y)
{
    lus_token mark = lus_next(y->lexer);
    lus_token name = lus_qualified(y->program, "", "::", lus_expect_name(y->lexer));
    name.where = mark.where;
    name.start = mark.start;
    emit(y, (lus_instruction){.action = LUS_DO_NAME, .token = name});
}

/* Returns whether the name is a whole operand, and not the start of a call or record. */
static bool read_name(yard *y)
{
    lus_lexer *l = y->lexer;
    lus_token name = lus_parse_name(y->program, false);
    if (lus_peek(l, 0) == LUS_OPEN && lus_peek(l, 2) == LUS_COLON)
        lus_fail_if_foreign(l, name);
    if (lus_peek(l, 0) == LUS_OPEN_CURLY && lus_peek(l, 2) != LUS_BECOMES) {
        if (lus_peek(l, 2) != LUS_EQ)
            lus_fail_if_foreign(l, name);
        lus_next(l);
        read_label(y, open_bracket(y, LUS_DO_RECORD, name, LUS_SEMICOLON, LUS_CLOSE_CURLY));
        return false;
    }
    bool is_call = lus_accept(l, LUS_OPEN);
    if (is_call && !lus_accept(l, LUS_CLOSE)) {
        open_bracket(y, LUS_DO_CALL, name, LUS_COMMA, LUS_CLOSE);
        return false;
    }
    name.end = l->previous.end;
    emit(y, (lus_instruction){.action = is_call ? LUS_DO_CALL : LUS_DO_NAME, .token = name});
    return true;
}

/* Reads a prefix operator or an opening bracket, or else an operand, and returns true for that. */
static bool read_start(yard *y)
{
    lus_lexer *l = y->lexer;
    lus_symbol s = lus_peek(l, 0);
    switch (s) {
    case LUS_INTEGER:
    case LUS_DECIMAL:
    case LUS_TRUE:
    case LUS_FALSE:
        emit(y, (lus_instruction){.action = LUS_DO_LITERAL, .token = lus_next(l)});
        return true;
    case LUS_PRE:
    case LUS_NOT:
    case LUS_MINUS:
        push_operator(y,
                      s == LUS_PRE   ? WIRE_PRE
                      : s == LUS_NOT ? WIRE_NOT
                                     : WIRE_NEGATE,
                      1, BINDS_PREFIX);
        return false;
    case LUS_COLONS:
        read_mode(y);
        return true;
    case LUS_INT:
        push_operator(y, WIRE_CAST, 1, BINDS_PREFIX);
        return false;
    case LUS_REAL:
    case LUS_FLOOR:
        if (s == LUS_REAL && lus_peek(l, 1) != LUS_OPEN) {
            push_operator(y, WIRE_TO_REAL, 1, BINDS_PREFIX);
            return false;
        }
        open_bracket(y, LUS_DO_OPERATOR, lus_next(l), LUS_END, LUS_CLOSE)->instruction.op =
            s == LUS_REAL ? WIRE_TO_REAL : WIRE_FLOOR;
        lus_expect(l, LUS_OPEN);
        return false;
    case LUS_CONDACT:
        open_bracket(y, LUS_DO_CONDACT, lus_next(l), LUS_COMMA, LUS_CLOSE);
        lus_expect(l, LUS_OPEN);
        return false;
    case LUS_IF:
        open_bracket(y, LUS_DO_OPERATOR, lus_next(l), LUS_END, LUS_THEN)->instruction.op = WIRE_IF;
        return false;
    case LUS_OPEN:
        open_bracket(y, LUS_DO_TUPLE, lus_next(l), LUS_COMMA, LUS_CLOSE);
        return false;
    case LUS_OPEN_SQUARE:
        open_bracket(y, LUS_DO_ARRAY, lus_next(l), LUS_COMMA, LUS_CLOSE_SQUARE);
        return false;
    default:
        if (s < LUS_FIRST_NAME)
            lus_fail_expecting(l, "an expression");
        return !read_word_operator(y) && read_name(y);
    }
}

static void reduce(yard *y, precedence at_least)
{
    while (y->stack.count && vec_last(&y->stack).binds >= at_least)
        emit(y, vec_pop(&y->stack).instruction);
}

/* The call that was just read runs on the clock, so the condact takes over its arguments. */
static void absorb_call(yard *y, lus_instruction *condact)
{
    lus_instruction call = vec_pop(&y->program->code);
    if (call.action != LUS_DO_CALL)
        refuse(y->program, call.token.where,
               "the second argument of `condact` must be a call of a node");
    condact->token.symbol = call.token.symbol;
    condact->arguments = call.count;
    condact->count = 1 + call.count;
}

/* An item of the innermost bracket has ended. Returns whether an operand must follow. */
static bool end_item(yard *y)
{
    lus_lexer *l = y->lexer;
    pending *bracket = &vec_last(&y->stack);
    lus_instruction *made = &bracket->instruction;
    made->count++;
    if (made->action == LUS_DO_RECORD)
        emit(y, (lus_instruction){.action = LUS_DO_LABEL, .token = bracket->label});
    if (made->token.symbol == LUS_CONDACT && made->count == 2)
        absorb_call(y, made);

    if (made->action == LUS_DO_ELEMENT && lus_accept(l, LUS_DOTS)) {
        made->action = LUS_DO_SLICE;
        bracket->separator = LUS_END;
        return true;
    }
    if (bracket->separator != LUS_END && lus_accept(l, bracket->separator)) {
        if (made->action == LUS_DO_RECORD)
            read_label(y, bracket);
        if (made->action == LUS_DO_ELEMENT) {
            made->action = LUS_DO_SET_ELEMENT;
            bracket->separator = LUS_END;
        }
        return true;
    }
    if (made->token.symbol == LUS_CONDACT)
        lus_fail_expecting(l, "`,` and a call of a node");
    made->token.end = lus_expect(l, bracket->closer).end;
    if (bracket->closer == LUS_THEN) {
        bracket->closer = LUS_ELSE;
        return true;
    }
    if (bracket->closer == LUS_ELSE) {
        made->count++;
        bracket->binds = BINDS_ELSE;
        return true;
    }
    emit(y, vec_pop(&y->stack).instruction);
    return false;
}

/* Reads what follows an operand. Returns whether another must follow; if not, the expression ends.
 */
static bool read_continuation(yard *y)
{
    lus_lexer *l = y->lexer;
    for (;;) {
        lus_symbol s = lus_peek(l, 0);
        if (lus_accept(l, LUS_DOT)) {
            emit(y, (lus_instruction){
                        .action = LUS_DO_FIELD, .count = 1, .token = lus_expect_name(l)});
        } else if (lus_accept(l, LUS_OPEN_SQUARE)) {
            open_bracket(y, LUS_DO_ELEMENT, l->previous, LUS_BECOMES, LUS_CLOSE_SQUARE)
                ->instruction.count = 1;
            return true;
        } else if (lus_accept(l, LUS_OPEN_CURLY)) {
            open_bracket(y, LUS_DO_SET_FIELD, lus_expect_name(l), LUS_END, LUS_CLOSE_CURLY)
                ->instruction.count = 1;
            lus_expect(l, LUS_BECOMES);
            return true;
        } else if (s < LUS_FIRST_NAME && infixes[s].binds) {
            precedence binds = infixes[s].binds;
            bool groups_rightwards = binds <= BINDS_IMPLIES;
            reduce(y, binds + groups_rightwards);
            push_operator(y, infixes[s].op, 2, binds);
            return true;
        } else if (lus_at_word(l, "lsh") || lus_at_word(l, "rsh")) {
            reduce(y, BINDS_SHIFT);
            push_operator(y, lus_at_word(l, "lsh") ? WIRE_SHIFT_LEFT : WIRE_SHIFT_RIGHT, 2,
                          BINDS_SHIFT);
            return true;
        } else if (s == LUS_CARET) {
            reduce(y, BINDS_REPEAT);
            lus_instruction repeat = {.action = LUS_DO_REPEAT, .count = 2, .token = lus_next(l)};
            push_waiting(y, repeat, BINDS_REPEAT);
            return true;
        } else {
            reduce(y, BINDS_ELSE);
            if (!y->stack.count)
                return false;
            if (end_item(y))
                return true;
        }
    }
}

lus_range lus_parse_expression(lus_program *program)
{
    yard y = {.program = program, .lexer = &program->lexer};
    uint32_t start = program->code.count;
    while (!read_start(&y) || read_continuation(&y))
        continue;
    vec_free(program->pool, &y.stack);
    return (lus_range){start, program->code.count};
}
