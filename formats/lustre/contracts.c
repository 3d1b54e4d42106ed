/* Turns a Kind 2 contract into statements.
 *
 * Those of an imported node become its own. For a main node with a body, they go to a new node that
 * takes its inputs and outputs. Ghost variables and modes are locals, and an import is a call of
 * another such node. A body says all that tests need, so beside one only what an assumption uses is
 * parsed, and guarantees may use any part of Kind 2's language.
 */
#include "formats/lustre/syntax.h"

typedef enum { GHOST_VARIABLES, GHOST_CONSTANT, GHOST_MODE } ghost_kind;

typedef struct {
    lus_token text; /* from its first name to its `;` */
    ghost_kind kind;
    bool parsed;
} ghost;

typedef struct {
    lus_program *program;
    lus_lexer *lexer;
    uint32_t node;
    vec(ghost) ghosts;
    map ghost_named; /* by symbol */
    uint32_t guarantees;
} contract_reader;

static lus_node *made_node(const contract_reader *r)
{
    return &r->program->nodes.items[r->node];
}

static lus_token constant_name(const contract_reader *r, lus_token name)
{
    return lus_qualified(r->program, lus_name(r->program, made_node(r)->name), "::", name);
}

/* Its statements are read when its turn comes. */
static uint32_t add_contract_node(lus_program *program, lus_token name, lus_node about,
                                  bool has_guarantees)
{
    uint32_t index = program->nodes.count;
    lus_node made = {.name = name, .contracts = about.contracts, .is_contract = true};
    made.has_guarantees = has_guarantees;
    made.input_count = about.input_count + about.output_count;
    for (uint32_t i = 0; i < made.input_count; i++) {
        lus_declare(program, LUS_SPACE_LOCALS + index, about.variables.items[i].name, i);
        vec_push(program->pool, &made.variables, about.variables.items[i]);
    }
    lus_declare(program, LUS_SPACE_NODES, name, index);
    vec_push(program->pool, &program->nodes, made);
    return index;
}

static void name_ghost(contract_reader *r, lus_token name)
{
    if (map_get(&r->ghost_named, name.symbol) != MAP_NONE ||
        lus_find(r->program, LUS_SPACE_LOCALS + r->node, name.symbol) != MAP_NONE)
        refuse(r->program, name.where, "`%s` is declared twice", lus_name(r->program, name));
    map_put(r->program->pool, &r->ghost_named, name.symbol, r->ghosts.count);
}

static void list_ghost(contract_reader *r, ghost_kind kind)
{
    lus_lexer *l = r->lexer;
    lus_token first = lus_expect_name(l);
    name_ghost(r, first);
    while (lus_peek(l, 0) != LUS_EQ && lus_peek(l, 0) != LUS_SEMICOLON) {
        if (lus_accept(l, LUS_COMMA))
            name_ghost(r, lus_expect_name(l));
        else if (lus_accept(l, LUS_OPEN_SQUARE))
            lus_skip_to(l, LUS_CLOSE_SQUARE);
        else if (lus_next(l).symbol == LUS_END)
            lus_fail_expecting(l, "`=`");
    }
    lus_expect(l, LUS_EQ);
    lus_skip_to(l, LUS_SEMICOLON);
    first.end = l->ahead[0].end;
    vec_push(r->program->pool, &r->ghosts, (ghost){first, kind, false});
}

/* `a, b : int, c : bool = e;` */
static void parse_ghost_variables(contract_reader *r)
{
    lus_program *program = r->program;
    lus_members *variables = &made_node(r)->variables;
    lus_statement equation = {.targets.start = program->targets.count};
    uint32_t untyped = variables->count;
    do {
        lus_token name = lus_expect_name(r->lexer);
        lus_declare(program, LUS_SPACE_LOCALS + r->node, name, variables->count);
        vec_push(program->pool, variables, (lus_member){.name = name});
        vec_push(program->pool, &program->targets, name);
        if (lus_peek(r->lexer, 0) == LUS_COMMA)
            continue;
        lus_expect(r->lexer, LUS_COLON);
        for (lus_type *type = lus_parse_type(program); untyped < variables->count; untyped++)
            variables->items[untyped].type = type;
    } while (lus_accept(r->lexer, LUS_COMMA));
    equation.targets.end = program->targets.count;
    equation.where = lus_expect(r->lexer, LUS_EQ).where;
    equation.code = lus_parse_expression(program);
    lus_expect(r->lexer, LUS_SEMICOLON);
    vec_push(program->pool, &made_node(r)->statements, equation);
}

static void emit_logic(contract_reader *r, wire_op op, lus_token at)
{
    lus_instruction joined = {.action = LUS_DO_OPERATOR, .op = op, .count = 2, .token = at};
    vec_push(r->program->pool, &r->program->code, joined);
}

/* Adds a Boolean variable, which the code from `start` on defines. */
static void define_truth(contract_reader *r, lus_token name, uint32_t start, bool is_guarantee)
{
    lus_program *program = r->program;
    lus_node *node = made_node(r);
    lus_declare(program, LUS_SPACE_LOCALS + r->node, name, node->variables.count);
    vec_push(program->pool, &node->variables,
             (lus_member){.name = name, .type = &program->scalars[SORT_BOOL]});
    lus_statement equation = {.is_guarantee = is_guarantee,
                              .where = name.where,
                              .targets = {program->targets.count, program->targets.count + 1},
                              .code = {start, program->code.count}};
    vec_push(program->pool, &program->targets, name);
    vec_push(program->pool, &node->statements, equation);
}

/* After `guarantee`, or after the `ensure` of a mode. */
static void parse_guarantee(contract_reader *r, const lus_token *mode)
{
    lus_program *program = r->program;
    lus_token keyword = r->lexer->previous;
    uint32_t start = program->code.count;
    if (mode) {
        lus_instruction active = {.action = LUS_DO_NAME, .token = keyword};
        active.token.symbol = mode->symbol;
        vec_push(program->pool, &program->code, active);
    }
    lus_accept(r->lexer, LUS_STRING);
    lus_parse_expression(program);
    if (mode)
        emit_logic(r, WIRE_IMPLIES, keyword);
    text name = text_in(program->pool);
    text_format(&name, "guarantee#%u", ++r->guarantees);
    keyword.symbol = lus_intern(r->lexer, name.bytes, name.length);
    text_free(&name);
    define_truth(r, keyword, start, true);
}

/* `m (require a; ensure b;)`. The variable `::m` is true when all its requirements are. */
static void parse_mode(contract_reader *r)
{
    lus_program *program = r->program;
    lus_lexer *l = r->lexer;
    lus_token name = lus_qualified(program, "", "::", lus_expect_name(l));
    lus_expect(l, LUS_OPEN);
    uint32_t start = program->code.count;
    while (lus_accept_word(l, "require")) {
        lus_token keyword = l->previous;
        lus_accept(l, LUS_STRING);
        if (lus_parse_expression(program).start > start)
            emit_logic(r, WIRE_AND, keyword);
        lus_expect(l, LUS_SEMICOLON);
    }
    if (program->code.count == start) {
        lus_instruction always = {.action = LUS_DO_LITERAL, .token = name};
        always.token.symbol = LUS_TRUE;
        vec_push(program->pool, &program->code, always);
    }
    define_truth(r, name, start, false);
    if (!made_node(r)->has_guarantees)
        return;
    while (lus_accept_word(l, "ensure")) {
        parse_guarantee(r, &name);
        lus_expect(l, LUS_SEMICOLON);
    }
    lus_expect(l, LUS_CLOSE);
}

static void list_mode(contract_reader *r)
{
    lus_token first = lus_expect_name(r->lexer);
    name_ghost(r, lus_qualified(r->program, "", "::", first));
    lus_skip_to(r->lexer, LUS_SEMICOLON);
    first.end = r->lexer->ahead[0].end;
    vec_push(r->program->pool, &r->ghosts, (ghost){first, GHOST_MODE, false});
}

/* Parses the ghost variables that the code from `from` on uses, and those that they use in turn. */
static void parse_used_ghosts(contract_reader *r, uint32_t from)
{
    lus_program *program = r->program;
    for (uint32_t at = from; at < program->code.count; at++) {
        lus_instruction *step = &program->code.items[at];
        uint32_t index = map_get(&r->ghost_named, step->token.symbol);
        if (step->action != LUS_DO_NAME || index == MAP_NONE)
            continue;
        ghost *used = &r->ghosts.items[index];
        if (used->kind == GHOST_CONSTANT)
            step->token = constant_name(r, step->token);
        if (used->parsed)
            continue;
        used->parsed = true;
        lus_lexer_enter(r->lexer, used->text);
        if (used->kind == GHOST_MODE)
            parse_mode(r);
        else if (used->kind == GHOST_CONSTANT)
            lus_parse_constant(program, constant_name(r, lus_expect_name(r->lexer)));
        else
            parse_ghost_variables(r);
    }
}

static void parse_assumption(contract_reader *r)
{
    lus_statement assumption = {.is_assertion = true, .where = r->lexer->previous.where};
    lus_accept(r->lexer, LUS_STRING);
    assumption.code = lus_parse_expression(r->program);
    vec_push(r->program->pool, &made_node(r)->statements, assumption);
}

/* Returns how many there are. */
static uint32_t parse_arguments(contract_reader *r)
{
    uint32_t count = 0;
    lus_expect(r->lexer, LUS_OPEN);
    if (lus_accept(r->lexer, LUS_CLOSE))
        return 0;
    do {
        lus_parse_expression(r->program);
        count++;
    } while (lus_accept(r->lexer, LUS_COMMA));
    lus_expect(r->lexer, LUS_CLOSE);
    return count;
}

static void parse_import(contract_reader *r)
{
    lus_program *program = r->program;
    lus_token name = lus_expect_name(r->lexer);
    uint32_t declared = lus_find(program, LUS_SPACE_CONTRACTS, name.symbol);
    if (declared == MAP_NONE)
        refuse(program, name.where, "unknown contract `%s`", lus_name(program, name));
    bool has_guarantees = made_node(r)->has_guarantees;
    const char *kind = has_guarantees ? "imported contract" : "contract";
    lus_instruction call = {.action = LUS_DO_CALL,
                            .token = lus_qualified(program, kind, " ", name)};
    if (lus_find(program, LUS_SPACE_NODES, call.token.symbol) == MAP_NONE)
        add_contract_node(program, call.token, program->contracts.items[declared], has_guarantees);

    lus_statement import = {.where = name.where, .code.start = program->code.count};
    call.count = parse_arguments(r);
    lus_expect(r->lexer, LUS_RETURNS);
    call.count += parse_arguments(r);
    vec_push(program->pool, &program->code, call);
    import.code.end = program->code.count;
    vec_push(program->pool, &made_node(r)->statements, import);
}

static void parse_item(contract_reader *r)
{
    lus_lexer *l = r->lexer;
    bool has_guarantees = made_node(r)->has_guarantees;
    lus_accept_word(l, "weakly");
    place *first = &r->program->netlist->first_guarantee;
    if (!first->line && (lus_at_word(l, "guarantee") || lus_at_word(l, "mode")))
        *first = l->ahead[0].where;
    if (lus_accept_word(l, "assume"))
        parse_assumption(r);
    else if (lus_accept_word(l, "import"))
        parse_import(r);
    else if (lus_accept(l, LUS_VAR) || lus_accept(l, LUS_CONST))
        list_ghost(r, l->previous.symbol == LUS_CONST ? GHOST_CONSTANT : GHOST_VARIABLES);
    else if (has_guarantees && lus_accept_word(l, "guarantee"))
        parse_guarantee(r, NULL);
    else if (has_guarantees && lus_accept_word(l, "mode"))
        parse_mode(r);
    else if (lus_accept_word(l, "mode"))
        list_mode(r);
    else if (lus_accept_word(l, "guarantee") || lus_accept_word(l, "assumption_vars"))
        lus_skip_to(l, LUS_SEMICOLON);
    else
        lus_fail_expecting(l, "`assume`, `guarantee`, `mode`, `import`, `var` or `const`");
    lus_expect(l, LUS_SEMICOLON);
}

static void parse_contract(lus_program *program, uint32_t node)
{
    contract_reader r = {.program = program, .lexer = &program->lexer, .node = node};
    program->parsed_node = node;
    uint32_t first_instruction = program->code.count;
    for (uint32_t i = 0; i < made_node(&r)->contracts.count; i++) {
        lus_lexer_enter(r.lexer, made_node(&r)->contracts.items[i]);
        while (lus_peek(r.lexer, 0) != LUS_END)
            parse_item(&r);
    }
    parse_used_ghosts(&r, first_instruction);
}

uint32_t lus_parse_contracts(lus_program *program, uint32_t main_node)
{
    lus_node about = program->nodes.items[main_node];
    uint32_t assumptions = MAP_NONE;
    if (about.contracts.count && !about.is_imported) {
        lus_token name = lus_qualified(program, "contract of", " ", about.name);
        assumptions = add_contract_node(program, name, about, false);
    }
    for (uint32_t node = 0; node < program->nodes.count; node++)
        if (program->nodes.items[node].is_contract || program->nodes.items[node].is_imported)
            parse_contract(program, node);
    return assumptions;
}
