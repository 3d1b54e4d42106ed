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
    BINDS_PREFIX,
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
    [LUS_ARROW] = {WIRE_ARROW, BINDS_ARROW}, [LUS_IMPLIES] = {WIRE_IMPLIES, BINDS_IMPLIES},
    [LUS_OR] = {WIRE_OR, BINDS_OR},          [LUS_XOR] = {WIRE_XOR, BINDS_OR},
    [LUS_AND] = {WIRE_AND, BINDS_AND},       [LUS_EQ] = {WIRE_EQ, BINDS_COMPARISON},
    [LUS_NE] = {WIRE_NE, BINDS_COMPARISON},  [LUS_LT] = {WIRE_LT, BINDS_COMPARISON},
    [LUS_LE] = {WIRE_LE, BINDS_COMPARISON},  [LUS_GT] = {WIRE_GT, BINDS_COMPARISON},
    [LUS_GE] = {WIRE_GE, BINDS_COMPARISON},  [LUS_PLUS] = {WIRE_ADD, BINDS_SUM},
    [LUS_MINUS] = {WIRE_SUB, BINDS_SUM},     [LUS_STAR] = {WIRE_MUL, BINDS_PRODUCT},
    [LUS_SLASH] = {WIRE_DIV, BINDS_PRODUCT}, [LUS_DIV] = {WIRE_INT_DIV, BINDS_PRODUCT},
    [LUS_MOD] = {WIRE_MOD, BINDS_PRODUCT},
};

static void emit(yard *y, lus_instruction instruction)
{
    vec_push(y->program->pool, &y->program->code, instruction);
}

static void push_operator(yard *y, wire_op op, uint32_t count, precedence binds)
{
    lus_instruction instruction = {LUS_DO_OPERATOR, op, count, 0, lus_next(y->lexer)};
    vec_push(y->program->pool, &y->stack, (pending){.instruction = instruction, .binds = binds});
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

/* Returns whether the name is a whole operand, and not the start of a call or record. */
static bool read_name(yard *y)
{
    lus_lexer *l = y->lexer;
    lus_token name = lus_next(l);
    if (lus_peek(l, 0) == LUS_OPEN_CURLY && lus_peek(l, 2) != LUS_BECOMES) {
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
    case LUS_REAL:
    case LUS_FLOOR:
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
        return read_name(y);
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
