/* Parses everything but expressions and the items of contracts. */
#include "formats/lustre/syntax.h"

void lus_declare(lus_program *program, uint32_t space, lus_token name, uint32_t index)
{
    if (lus_find(program, space, name.symbol) != MAP_NONE)
        refuse(program, name.where, "`%s` is declared twice", lus_name(program, name));
    map_put(program->pool, &program->names, map_pair(space, name.symbol), index);
}

static lus_type *new_type(lus_program *program, lus_type contents)
{
    lus_type *type = pool_make(program->pool, lus_type);
    *type = contents;
    return type;
}

num lus_number(lus_program *program, lus_token token)
{
    num value = NUM_ZERO;
    netlist *c = program->netlist;
    enum { MAX_DIGITS = 20000 };
    if (token.end - token.start > MAX_DIGITS)
        refuse(program, token.where, "a number may have at most %d digits", MAX_DIGITS);
    if (!num_parse(&c->data, c->source + token.start, token.end - token.start, &value))
        refuse(program, token.where, "this number cannot be read");
    return value;
}

static num parse_bound(lus_program *program)
{
    bool negative = lus_accept(&program->lexer, LUS_MINUS);
    num bound = lus_number(program, lus_expect(&program->lexer, LUS_INTEGER));
    return negative ? num_neg(&program->netlist->data, bound) : bound;
}

static lus_type *parse_subrange(lus_program *program)
{
    lus_lexer *l = &program->lexer;
    lus_type type = {.name = l->previous, .sort = SORT_INT, .bounded = true};
    lus_expect(l, LUS_OPEN_SQUARE);
    type.low = parse_bound(program);
    lus_expect(l, LUS_COMMA);
    type.high = parse_bound(program);
    lus_expect(l, LUS_CLOSE_SQUARE);
    lus_expect(l, LUS_OF);
    lus_expect(l, LUS_INT);
    if (num_less(type.high, type.low))
        refuse(program, type.name.where, "this subrange is empty");
    return new_type(program, type);
}

static lus_type *parse_element_type(lus_program *program)
{
    lus_lexer *l = &program->lexer;
    if (lus_accept(l, LUS_BOOL))
        return &program->scalars[SORT_BOOL];
    if (lus_accept(l, LUS_INT))
        return &program->scalars[SORT_INT];
    if (lus_accept(l, LUS_REAL))
        return &program->scalars[SORT_REAL];
    if (lus_accept(l, LUS_SUBRANGE))
        return parse_subrange(program);
    if (lus_peek(l, 0) < LUS_FIRST_NAME)
        lus_fail_expecting(l, "a type");
    return new_type(program, (lus_type){.kind = LUS_TYPE_NAMED, .name = lus_next(l)});
}

lus_type *lus_parse_type(lus_program *program)
{
    lus_lexer *l = &program->lexer;
    lus_type *type = parse_element_type(program);
    while (lus_accept(l, LUS_OPEN_SQUARE)) {
        lus_token digits = lus_expect(l, LUS_INTEGER);
        num length = lus_number(program, digits);
        if (num_is_zero(length) || num_less(num_of(LUS_MAX_TYPE_SIZE), length))
            refuse(program, digits.where, "an array has from 1 to %d elements", LUS_MAX_TYPE_SIZE);
        lus_expect(l, LUS_CLOSE_SQUARE);
        type = new_type(program, (lus_type){.kind = LUS_TYPE_ARRAY,
                                            .name = digits,
                                            .element = type,
                                            .length = (uint32_t)length.top});
    }
    return type;
}

/* `a, b : int; c : bool`, with or without a last semicolon. */
static void parse_members(lus_program *program, lus_members *members)
{
    lus_lexer *l = &program->lexer;
    while (lus_peek(l, 0) >= LUS_FIRST_NAME) {
        uint32_t first = members->count;
        do
            vec_push(program->pool, members, (lus_member){.name = lus_expect_name(l)});
        while (lus_accept(l, LUS_COMMA));
        lus_expect(l, LUS_COLON);
        lus_type *type = lus_parse_type(program);
        for (uint32_t i = first; i < members->count; i++)
            members->items[i].type = type;
        if (lus_peek(l, 0) >= LUS_FIRST_NAME)
            lus_fail_expecting(l, "`;`");
        lus_accept(l, LUS_SEMICOLON);
    }
}

static lus_type *parse_record(lus_program *program, lus_token name)
{
    lus_type *type = new_type(program, (lus_type){.kind = LUS_TYPE_RECORD, .name = name});
    lus_expect(&program->lexer, LUS_OPEN_CURLY);
    parse_members(program, &type->members);
    if (!type->members.count)
        lus_fail_expecting(&program->lexer, "a field");
    lus_expect(&program->lexer, LUS_CLOSE_CURLY);
    map seen = {0};
    vec_each (member, &type->members) {
        if (map_get(&seen, member->name.symbol) != MAP_NONE)
            refuse(program, member->name.where, "the field `%s` is declared twice",
                   lus_name(program, member->name));
        map_put(program->pool, &seen, member->name.symbol, 0);
    }
    map_free(program->pool, &seen);
    return type;
}

static void add_constant(lus_program *program, lus_constant constant)
{
    lus_declare(program, LUS_SPACE_CONSTANTS, constant.name, program->constants.count);
    vec_push(program->pool, &program->constants, constant);
}

static lus_type *parse_enumeration(lus_program *program, lus_token name)
{
    lus_lexer *l = &program->lexer;
    netlist *c = program->netlist;
    lus_type *type = new_type(program, (lus_type){.name = name, .sort = SORT_INT, .bounded = true});
    vec(const char *) labels = {0};
    lus_expect(l, LUS_OPEN_CURLY);
    do {
        lus_token label = lus_expect_name(l);
        add_constant(program, (lus_constant){.name = label, .type = type, .label = labels.count});
        vec_push(c->pool, &labels,
                 arena_string(&c->data, c->source + label.start, label.end - label.start));
    } while (lus_accept(l, LUS_COMMA));
    lus_expect(l, LUS_CLOSE_CURLY);
    vec_push(c->pool, &c->enumerations, (label_set){labels.items, labels.count});
    type->enumeration = c->enumerations.count;
    type->high = num_of(labels.count - 1);
    return type;
}

static void parse_type_declaration(lus_program *program)
{
    lus_lexer *l = &program->lexer;
    lus_token name = lus_expect_name(l);
    lus_declare(program, LUS_SPACE_TYPES, name, program->types.count);
    lus_expect(l, LUS_EQ);
    lus_type *type = lus_accept(l, LUS_STRUCT) ? parse_record(program, name)
                     : lus_accept(l, LUS_ENUM) ? parse_enumeration(program, name)
                                               : lus_parse_type(program);
    lus_expect(l, LUS_SEMICOLON);
    vec_push(program->pool, &program->types, (lus_member){name, type});
}

void lus_parse_constant(lus_program *program, lus_token name)
{
    lus_lexer *l = &program->lexer;
    lus_constant constant = {.name = name};
    if (lus_accept(l, LUS_COLON))
        constant.type = lus_parse_type(program);
    lus_expect(l, LUS_EQ);
    constant.code = lus_parse_expression(program);
    lus_expect(l, LUS_SEMICOLON);
    add_constant(program, constant);
}

static lus_range parse_targets(lus_program *program)
{
    lus_lexer *l = &program->lexer;
    uint32_t start = program->targets.count;
    bool bracketed = lus_accept(l, LUS_OPEN);
    if (!bracketed || lus_peek(l, 0) != LUS_CLOSE) {
        do
            vec_push(program->pool, &program->targets, lus_expect_name(l));
        while (lus_accept(l, LUS_COMMA));
    }
    if (lus_peek(l, 0) == LUS_DOT || lus_peek(l, 0) == LUS_OPEN_SQUARE)
        env_fail_at(program->pool->env, FAILURE_UNSUPPORTED, l->previous.where,
                    "an equation for a part of `%s` is not supported; define all of it at once",
                    lus_name(program, l->previous));
    if (bracketed)
        lus_expect(l, LUS_CLOSE);
    return (lus_range){start, program->targets.count};
}

/* Only `--%MAIN` means anything for tests. The others list variables for a model checker. */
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
            vec_push(program->pool, &program->annotated, lus_expect_name(l));
        while (lus_accept(l, LUS_COMMA));
    }
    lus_expect(l, LUS_SEMICOLON);
}

static void parse_statement(lus_program *program, lus_node *node)
{
    lus_lexer *l = &program->lexer;
    lus_symbol first = lus_peek(l, 0);
    if (first >= LUS_MAIN && first <= LUS_REALIZABLE) {
        parse_annotation(program);
        return;
    }
    if (first < LUS_FIRST_NAME && first != LUS_OPEN && first != LUS_ASSERT)
        lus_fail_expecting(l, "an equation or `tel`");
    lus_statement statement = {.where = l->ahead[0].where};
    statement.is_assertion = lus_accept(l, LUS_ASSERT);
    if (!statement.is_assertion) {
        statement.targets = parse_targets(program);
        lus_expect(l, LUS_EQ);
    }
    statement.code = lus_parse_expression(program);
    lus_expect(l, LUS_SEMICOLON);
    vec_push(program->pool, &node->statements, statement);
}

static uint32_t parse_parameters(lus_program *program, lus_node *node)
{
    uint32_t before = node->variables.count;
    lus_expect(&program->lexer, LUS_OPEN);
    parse_members(program, &node->variables);
    lus_expect(&program->lexer, LUS_CLOSE);
    return node->variables.count - before;
}

static lus_node parse_signature(lus_program *program)
{
    lus_lexer *l = &program->lexer;
    lus_node node = {.name = lus_expect_name(l), .annotated.start = program->annotated.count};
    node.input_count = parse_parameters(program, &node);
    lus_expect(l, LUS_RETURNS);
    node.output_count = parse_parameters(program, &node);
    lus_accept(l, LUS_SEMICOLON);
    return node;
}

/* The contracts up to that offset belong to the node, if they are after its name. */
static void place_contracts(lus_program *program, lus_node *node, uint32_t end)
{
    const lus_tokens *passed = &program->lexer.contracts;
    for (; program->contracts_placed < passed->count; program->contracts_placed++) {
        lus_token inside = passed->items[program->contracts_placed];
        if (inside.start > end)
            return;
        if (!node || inside.start < node->name.start)
            refuse(program, inside.where,
                   "a contract must stand between the signature of a node and its `let`");
        vec_push(program->pool, &node->contracts, inside);
    }
}

/* Its items are read if it is imported. */
static void parse_contract_declaration(lus_program *program)
{
    lus_lexer *l = &program->lexer;
    lus_node contract = parse_signature(program);
    lus_declare(program, LUS_SPACE_CONTRACTS, contract.name, program->contracts.count);
    lus_expect(l, LUS_LET);
    lus_peek(l, 0);
    lus_token inside = l->ahead[0];
    while (lus_peek(l, 0) != LUS_TEL && lus_peek(l, 0) != LUS_END)
        lus_next(l);
    inside.end = lus_expect(l, LUS_TEL).start;
    lus_accept(l, LUS_SEMICOLON);
    vec_push(program->pool, &contract.contracts, inside);
    vec_push(program->pool, &program->contracts, contract);
}

static void parse_node(lus_program *program)
{
    lus_lexer *l = &program->lexer;
    lus_node node = parse_signature(program);
    lus_declare(program, LUS_SPACE_NODES, node.name, program->nodes.count);
    while (lus_accept(l, LUS_VAR))
        parse_members(program, &node.variables);
    for (uint32_t i = 0; i < node.variables.count; i++)
        lus_declare(program, LUS_SPACE_LOCALS + program->nodes.count, node.variables.items[i].name,
                    i);
    place_contracts(program, &node, lus_expect(l, LUS_LET).start);
    while (!lus_accept(l, LUS_TEL))
        parse_statement(program, &node);
    if (!lus_accept(l, LUS_SEMICOLON))
        lus_accept(l, LUS_DOT);
    node.annotated.end = program->annotated.count;
    vec_push(program->pool, &program->nodes, node);
}

void lus_parse(lus_program *program, uint32_t length)
{
    lus_lexer *l = &program->lexer;
    lus_lexer_open(l, program->pool, program->netlist->source, length);
    program->marked_main = MAP_NONE;
    for (sort s = SORT_BOOL; s <= SORT_REAL; s++)
        program->scalars[s] = (lus_type){.sort = s, .size = 1, .depth = 1};
    while (!lus_accept(l, LUS_END)) {
        if (lus_accept(l, LUS_TYPE))
            parse_type_declaration(program);
        else if (lus_accept(l, LUS_CONST))
            lus_parse_constant(program, lus_expect_name(l));
        else if (lus_accept(l, LUS_NODE))
            parse_node(program);
        else if (lus_accept_word(l, "contract"))
            parse_contract_declaration(program);
        else if (lus_accept(l, LUS_FUNCTION))
            env_fail_at(program->pool->env, FAILURE_UNSUPPORTED, l->previous.where,
                        "a `function` is not supported, since a test needs its results; write it "
                        "as a `node` with a body");
        else
            lus_fail_expecting(l, "`node`, `const` or `type`");
    }
    place_contracts(program, NULL, length);
}
