/* Parses everything but statements, expressions and the items of contracts. */
#include "formats/lustre/syntax.h"

void lus_declare(lus_program *program, uint32_t space, lus_token name, uint32_t index)
{
    if (lus_find(program, space, name.symbol) != MAP_NONE)
        refuse(program, name.where, "`%s` is declared twice", lus_name(program, name));
    map_put(program->pool, &program->names, map_pair(space, name.symbol), index);
}

/* At the token that was just read. */
static _Noreturn void fail_on_feature(lus_program *program, const char *feature)
{
    env_fail_at(program->pool->env, FAILURE_UNSUPPORTED, program->lexer.previous.where,
                "%s is not supported", feature);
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

static lus_type *parse_subrange(lus_program *program)
{
    lus_lexer *l = &program->lexer;
    lus_type type = {.name = l->previous, .sort = SORT_INT, .bounded = true};
    lus_expect(l, LUS_OPEN_SQUARE);
    type.written[0] = lus_parse_expression(program);
    lus_expect(l, LUS_COMMA);
    type.written[1] = lus_parse_expression(program);
    lus_expect(l, LUS_CLOSE_SQUARE);
    lus_expect(l, LUS_OF);
    lus_expect(l, LUS_INT);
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
    if (lus_at_sized_word(l))
        return lus_word_type(program, lus_parse_sized_word(program));
    if (lus_accept(l, LUS_OPEN_SQUARE))
        fail_on_feature(program, "a tuple type");
    if (lus_peek(l, 0) < LUS_FIRST_NAME)
        lus_fail_expecting(l, "a type");
    if (lus_peek(l, 1) == LUS_LT) {
        lus_next(l);
        fail_on_feature(program, "a type with parameters");
    }
    return new_type(program, (lus_type){.kind = LUS_TYPE_NAMED, .name = lus_next(l)});
}

/* After `[` or `^`. The second takes a number, a name or an expression in brackets. */
static lus_range parse_length(lus_program *program)
{
    lus_lexer *l = &program->lexer;
    bool is_square = l->previous.symbol == LUS_OPEN_SQUARE;
    if (is_square || lus_accept(l, LUS_OPEN)) {
        lus_range code = lus_parse_expression(program);
        lus_expect(l, is_square ? LUS_CLOSE_SQUARE : LUS_CLOSE);
        return code;
    }
    bool is_number = lus_peek(l, 0) == LUS_INTEGER;
    if (!is_number && lus_peek(l, 0) < LUS_FIRST_NAME)
        lus_fail_expecting(l, "the size of the array");
    lus_instruction only = {.action = is_number ? LUS_DO_LITERAL : LUS_DO_NAME,
                            .token = lus_next(l)};
    vec_push(program->pool, &program->code, only);
    return (lus_range){program->code.count - 1, program->code.count};
}

lus_type *lus_parse_type(lus_program *program)
{
    lus_lexer *l = &program->lexer;
    lus_type *type = parse_element_type(program);
    while (lus_accept(l, LUS_OPEN_SQUARE) || lus_accept(l, LUS_CARET)) {
        lus_type array = {.kind = LUS_TYPE_ARRAY, .name = l->previous, .element = type};
        array.written[0] = parse_length(program);
        type = new_type(program, array);
    }
    return type;
}

/* `a, b : int; c : bool`, with or without a last semicolon. Among inputs, a group may be `const`.
 */
static void parse_members(lus_program *program, lus_members *members, bool are_inputs)
{
    lus_lexer *l = &program->lexer;
    while (lus_peek(l, 0) >= LUS_FIRST_NAME || (are_inputs && lus_peek(l, 0) == LUS_CONST)) {
        uint32_t first = members->count;
        lus_member member = {.is_constant = lus_accept(l, LUS_CONST)};
        do {
            member.name = lus_parse_name(program, true);
            vec_push(program->pool, members, member);
        } while (lus_accept(l, LUS_COMMA));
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
    parse_members(program, &type->members, false);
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
    if (lus_peek(l, 0) == LUS_SEMICOLON)
        fail_on_feature(program, "a type with no definition");
    if (lus_peek(l, 0) == LUS_LT)
        fail_on_feature(program, "a type with parameters");
    lus_expect(l, LUS_EQ);
    bool is_record = lus_accept(l, LUS_STRUCT) || lus_peek(l, 0) == LUS_OPEN_CURLY;
    lus_type *type = is_record                 ? parse_record(program, name)
                     : lus_accept(l, LUS_ENUM) ? parse_enumeration(program, name)
                                               : lus_parse_type(program);
    lus_expect(l, LUS_SEMICOLON);
    vec_push(program->pool, &program->types, (lus_member){.name = name, .type = type});
}

void lus_parse_constant(lus_program *program, lus_token name)
{
    lus_lexer *l = &program->lexer;
    lus_constant constant = {.name = name};
    if (lus_accept(l, LUS_COLON))
        constant.type = lus_parse_type(program);
    if (lus_peek(l, 0) == LUS_SEMICOLON)
        fail_on_feature(program, "a constant with no value");
    lus_expect(l, LUS_EQ);
    constant.code = lus_parse_expression(program);
    for (uint32_t at = constant.code.start; at < constant.code.end; at++) {
        const lus_instruction *step = &program->code.items[at];
        uint32_t locals = LUS_SPACE_LOCALS + program->parsed_node;
        if (step->action == LUS_DO_NAME &&
            lus_find(program, locals, step->token.symbol) != MAP_NONE)
            env_fail_at(program->pool->env, FAILURE_UNSUPPORTED, step->token.where,
                        "a constant that uses a parameter is not supported; make it a variable");
    }
    lus_expect(l, LUS_SEMICOLON);
    add_constant(program, constant);
}

static uint32_t parse_parameters(lus_program *program, lus_node *node, bool are_inputs)
{
    uint32_t before = node->variables.count;
    lus_expect(&program->lexer, LUS_OPEN);
    parse_members(program, &node->variables, are_inputs);
    lus_expect(&program->lexer, LUS_CLOSE);
    return node->variables.count - before;
}

static lus_node parse_signature(lus_program *program)
{
    lus_lexer *l = &program->lexer;
    lus_node node = {.name = lus_parse_name(program, true)};
    node.annotated.start = program->annotated.count;
    if (lus_peek(l, 0) == LUS_LT)
        fail_on_feature(program, "a node with type parameters");
    node.input_count = parse_parameters(program, &node, true);
    lus_expect(l, LUS_RETURNS);
    node.output_count = parse_parameters(program, &node, false);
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

static lus_token local_constant_name(lus_program *program, const lus_node *node, lus_token name)
{
    return lus_qualified(program, lus_name(program, node->name), " ", name);
}

/* A node's own constants become global ones under other names. */
static void rename_if_local(lus_program *program, const lus_node *node, lus_token *name)
{
    lus_token renamed = local_constant_name(program, node, *name);
    if (lus_find(program, LUS_SPACE_CONSTANTS, renamed.symbol) != MAP_NONE)
        *name = renamed;
}

static void rename_local_constants(lus_program *program, const lus_node *node, uint32_t from)
{
    vec_each (variable, &node->variables) {
        lus_token name = variable->name;
        rename_if_local(program, node, &name);
        if (name.symbol != variable->name.symbol)
            refuse(program, name.where, "`%s` is declared twice",
                   lus_name(program, variable->name));
    }
    for (uint32_t at = from; at < program->code.count; at++)
        if (program->code.items[at].action == LUS_DO_NAME)
            rename_if_local(program, node, &program->code.items[at].token);
    for (uint32_t at = node->annotated.start; at < program->annotated.count; at++)
        rename_if_local(program, node, &program->annotated.items[at]);
}

static void declare_variables(lus_program *program, const lus_node *node, uint32_t from)
{
    for (uint32_t i = from; i < node->variables.count; i++)
        lus_declare(program, LUS_SPACE_LOCALS + program->parsed_node, node->variables.items[i].name,
                    i);
}

static void parse_body(lus_program *program, lus_node *node)
{
    lus_lexer *l = &program->lexer;
    uint32_t first_instruction = program->code.count;
    uint32_t constants = program->constants.count;
    uint32_t parameters = node->variables.count;
    while (lus_accept(l, LUS_VAR) || lus_accept(l, LUS_CONST)) {
        if (l->previous.symbol == LUS_VAR)
            parse_members(program, &node->variables, false);
        else
            do
                lus_parse_constant(program, local_constant_name(program, node, lus_expect_name(l)));
            while (lus_peek(l, 0) >= LUS_FIRST_NAME);
    }
    declare_variables(program, node, parameters);
    place_contracts(program, node, lus_expect(l, LUS_LET).start);
    while (!lus_accept(l, LUS_TEL))
        lus_parse_statement(program, node);
    if (!lus_accept(l, LUS_SEMICOLON))
        lus_accept(l, LUS_DOT);
    if (program->constants.count > constants)
        rename_local_constants(program, node, first_instruction);
}

/* A `const` after a signature is the function's own if a body follows, and else a global one. */
static bool body_follows(lus_lexer *l)
{
    lus_lexer saved = *l;
    while (lus_accept(l, LUS_CONST)) {
        do {
            lus_skip_to(l, LUS_SEMICOLON);
            lus_next(l);
        } while (lus_peek(l, 0) >= LUS_FIRST_NAME && lus_peek(l, 1) < LUS_FIRST_NAME);
    }
    bool has_body = lus_peek(l, 0) == LUS_VAR || lus_peek(l, 0) == LUS_LET;
    lus_lexer_return(l, &saved);
    return has_body;
}

/* JKind's `function` has no body, and Kind 2's has one unless it is `imported`. */
static void parse_node(lus_program *program, bool is_function)
{
    lus_lexer *l = &program->lexer;
    bool is_imported = lus_peek(l, 1) >= LUS_FIRST_NAME && lus_accept_word(l, "imported");
    lus_node node = parse_signature(program);
    lus_declare(program, LUS_SPACE_NODES, node.name, program->nodes.count);
    declare_variables(program, &node, 0);
    node.is_function = is_function;
    node.is_imported = node.has_guarantees = is_imported || (is_function && !body_follows(l));
    if (node.is_imported) {
        lus_peek(l, 0); /* passes the contracts */
        place_contracts(program, &node, l->ahead[0].start);
    } else {
        parse_body(program, &node);
    }
    node.annotated.end = program->annotated.count;
    vec_push(program->pool, &program->nodes, node);
    program->parsed_node = program->nodes.count;
}

void lus_parse(lus_program *program, uint32_t length)
{
    lus_lexer *l = &program->lexer;
    lus_lexer_open(l, program->pool, program->netlist->source, length);
    program->marked_main = MAP_NONE;
    program->has_words = lus_mentions_words(program->netlist->source);
    for (sort s = SORT_BOOL; s <= SORT_REAL; s++)
        program->scalars[s] = (lus_type){.sort = s, .size = 1, .depth = 1};
    while (!lus_accept(l, LUS_END)) {
        if (lus_accept(l, LUS_TYPE))
            parse_type_declaration(program);
        else if (lus_accept(l, LUS_CONST))
            lus_parse_constant(program, lus_expect_name(l));
        else if (lus_accept(l, LUS_NODE) || lus_accept(l, LUS_FUNCTION))
            parse_node(program, l->previous.symbol == LUS_FUNCTION);
        else if (lus_accept_word(l, "contract"))
            parse_contract_declaration(program);
        else
            lus_fail_expecting(l, "`node`, `function`, `const` or `type`");
    }
    place_contracts(program, NULL, length);
}
