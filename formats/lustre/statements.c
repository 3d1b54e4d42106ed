/* Parses what stands between `let` and `tel`. */
#include "formats/lustre/syntax.h"

/* The `[i][j]` after the one target of an equation. */
static lus_range parse_indices(lus_program *program)
{
    lus_lexer *l = &program->lexer;
    uint32_t start = program->targets.count;
    while (lus_peek(l, 0) == LUS_OPEN_SQUARE && lus_peek(l, 1) >= LUS_FIRST_NAME &&
           lus_peek(l, 2) == LUS_CLOSE_SQUARE) {
        lus_next(l);
        vec_push(program->pool, &program->targets, lus_next(l));
        lus_next(l);
    }
    return (lus_range){start, program->targets.count};
}

static void parse_targets(lus_program *program, lus_statement *equation)
{
    lus_lexer *l = &program->lexer;
    uint32_t start = program->targets.count;
    lus_token name = {0};
    bool bracketed = lus_accept(l, LUS_OPEN);
    if (!bracketed || lus_peek(l, 0) != LUS_CLOSE) {
        do {
            name = lus_parse_name(program, false);
            vec_push(program->pool, &program->targets, name);
        } while (lus_accept(l, LUS_COMMA));
    }
    equation->targets = (lus_range){start, program->targets.count};
    if (program->targets.count == start + 1)
        equation->indices = parse_indices(program);
    if (lus_peek(l, 0) == LUS_DOT || lus_peek(l, 0) == LUS_OPEN_SQUARE)
        env_fail_at(program->pool->env, FAILURE_UNSUPPORTED, name.where,
                    "an equation for a part of `%s` is not supported; define all of it at once",
                    lus_name(program, name));
    if (bracketed)
        lus_expect(l, LUS_CLOSE);
}

/* Only the names in it are kept, to be checked. */
static void parse_annotated(lus_program *program)
{
    lus_accept(&program->lexer, LUS_STRING);
    lus_range code = lus_parse_expression(program);
    for (uint32_t at = code.start; at < code.end; at++)
        if (program->code.items[at].action == LUS_DO_NAME)
            vec_push(program->pool, &program->annotated, program->code.items[at].token);
    program->code.count = code.start;
}

/* Kind 2's `check` states a property, and may use any part of its language. */
static bool skip_check(lus_program *program)
{
    lus_lexer *l = &program->lexer;
    if (!lus_at_word(l, "check") || lus_is_declared(program, lus_peek(l, 0)) ||
        lus_peek(l, 1) == LUS_EQ)
        return false;
    lus_next(l);
    lus_skip_to(l, LUS_SEMICOLON);
    lus_expect(l, LUS_SEMICOLON);
    return true;
}

/* Only `--%MAIN` means anything for tests. The others are for a model checker. */
static void parse_annotation(lus_program *program)
{
    lus_lexer *l = &program->lexer;
    lus_token annotation = lus_next(l);
    if (annotation.symbol == LUS_MAIN) {
        if (program->marked_main != MAP_NONE && program->marked_main != program->nodes.count)
            refuse(program, annotation.where, "a second node is marked `--%%MAIN`");
        program->marked_main = program->nodes.count;
        lus_accept(l, LUS_SEMICOLON);
        return;
    }
    if (lus_peek(l, 0) != LUS_SEMICOLON) {
        do
            parse_annotated(program);
        while (lus_accept(l, LUS_COMMA));
    }
    lus_expect(l, LUS_SEMICOLON);
}

void lus_parse_statement(lus_program *program, lus_node *node)
{
    lus_lexer *l = &program->lexer;
    lus_symbol first = lus_peek(l, 0);
    if (first >= LUS_MAIN && first <= LUS_REALIZABLE) {
        parse_annotation(program);
        return;
    }
    if (skip_check(program))
        return;
    if (first == LUS_IF)
        env_fail_at(program->pool->env, FAILURE_UNSUPPORTED, l->ahead[0].where,
                    "an `if` around equations is not supported; write it in each equation");
    if (first < LUS_FIRST_NAME && first != LUS_OPEN && first != LUS_ASSERT)
        lus_fail_expecting(l, "an equation or `tel`");
    lus_statement statement = {.where = l->ahead[0].where};
    statement.is_assertion = lus_accept(l, LUS_ASSERT);
    if (!statement.is_assertion) {
        parse_targets(program, &statement);
        lus_expect(l, LUS_EQ);
    }
    statement.code = lus_parse_expression(program);
    lus_expect(l, LUS_SEMICOLON);
    vec_push(program->pool, &node->statements, statement);
}
