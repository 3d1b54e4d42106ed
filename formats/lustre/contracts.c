/* Turns the assumptions of a Kind 2 contract into a node that asserts them.
 *
 * That node takes the inputs and outputs of the one that the contract is about, and has its ghost
 * variables as locals. An import is a call of another such node. Only what an assumption needs is
 * parsed, so guarantees and modes may use any part of Kind 2's language.
 */
#include "formats/lustre/syntax.h"

typedef struct {
    lus_token text; /* from its first name to its `;` */
    bool is_constant, parsed;
} ghost;

typedef struct {
    lus_program *program;
    lus_lexer *lexer;
    uint32_t node;
    vec(ghost) ghosts;
    map ghost_named; /* by symbol */
} contract_reader;

static lus_node *made_node(const contract_reader *r)
{
    return &r->program->nodes.items[r->node];
}

/* A name that no model can spell. */
static lus_token qualified(lus_program *program, const char *prefix, const char *separator,
                           lus_token name)
{
    text spelling = text_in(program->pool);
    text_format(&spelling, "%s%s%s", prefix, separator, lus_name(program, name));
    name.symbol = lus_intern(&program->lexer, spelling.bytes, spelling.length);
    text_free(&spelling);
    return name;
}

static lus_token constant_name(const contract_reader *r, lus_token name)
{
    return qualified(r->program, lus_name(r->program, made_node(r)->name), "::", name);
}

/* Its statements are read when its turn comes. */
static uint32_t add_contract_node(lus_program *program, lus_token name, lus_node about)
{
    uint32_t index = program->nodes.count;
    lus_node made = {.name = name, .contracts = about.contracts, .is_contract = true};
    made.input_count = about.input_count + about.output_count;
    for (uint32_t i = 0; i < made.input_count; i++) {
        lus_declare(program, LUS_SPACE_LOCALS + index, about.variables.items[i].name, i);
        vec_push(program->pool, &made.variables, about.variables.items[i]);
    }
    lus_declare(program, LUS_SPACE_NODES, name, index);
    vec_push(program->pool, &program->nodes, made);
    return index;
}

/* Passes over tokens and whole brackets, up to the `wanted` one or a `;`. */
static void skip_to(lus_lexer *l, lus_symbol wanted)
{
    for (uint32_t depth = 0;; lus_next(l)) {
        lus_symbol s = lus_peek(l, 0);
        if (!depth && (s == wanted || s == LUS_SEMICOLON))
            return;
        bool closes = s == LUS_CLOSE || s == LUS_CLOSE_SQUARE || s == LUS_CLOSE_CURLY;
        if (s == LUS_END || (closes && !depth) || lus_at_word(l, "assume") ||
            lus_at_word(l, "import"))
            lus_fail_expecting(l, depth ? "a closing bracket" : "`;`");
        if (s == LUS_OPEN || s == LUS_OPEN_SQUARE || s == LUS_OPEN_CURLY)
            depth++;
        else if (closes)
            depth--;
    }
}

static void name_ghost(contract_reader *r, lus_token name)
{
    if (map_get(&r->ghost_named, name.symbol) != MAP_NONE ||
        lus_find(r->program, LUS_SPACE_LOCALS + r->node, name.symbol) != MAP_NONE)
        refuse(r->program, name.where, "`%s` is declared twice", lus_name(r->program, name));
    map_put(r->program->pool, &r->ghost_named, name.symbol, r->ghosts.count);
}

static void list_ghost(contract_reader *r, bool is_constant)
{
    lus_lexer *l = r->lexer;
    lus_token first = lus_expect_name(l);
    name_ghost(r, first);
    while (lus_peek(l, 0) != LUS_EQ && lus_peek(l, 0) != LUS_SEMICOLON) {
        if (lus_accept(l, LUS_COMMA))
            name_ghost(r, lus_expect_name(l));
        else if (lus_accept(l, LUS_OPEN_SQUARE))
            skip_to(l, LUS_CLOSE_SQUARE);
        else if (lus_next(l).symbol == LUS_END)
            lus_fail_expecting(l, "`=`");
    }
    lus_expect(l, LUS_EQ);
    skip_to(l, LUS_SEMICOLON);
    first.end = l->ahead[0].end;
    vec_push(r->program->pool, &r->ghosts, (ghost){first, is_constant, false});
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
        if (used->is_constant)
            step->token = constant_name(r, step->token);
        if (used->parsed)
            continue;
        used->parsed = true;
        lus_lexer_enter(r->lexer, used->text);
        if (used->is_constant)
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
    lus_instruction call = {.action = LUS_DO_CALL,
                            .token = qualified(program, "contract", " ", name)};
    if (lus_find(program, LUS_SPACE_NODES, call.token.symbol) == MAP_NONE)
        add_contract_node(program, call.token, program->contracts.items[declared]);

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
    lus_accept_word(l, "weakly");
    if (lus_accept_word(l, "assume"))
        parse_assumption(r);
    else if (lus_accept_word(l, "import"))
        parse_import(r);
    else if (lus_accept(l, LUS_VAR) || lus_accept(l, LUS_CONST))
        list_ghost(r, l->previous.symbol == LUS_CONST);
    else if (lus_accept_word(l, "guarantee") || lus_accept_word(l, "mode") ||
             lus_accept_word(l, "assumption_vars"))
        skip_to(l, LUS_SEMICOLON);
    else
        lus_fail_expecting(l, "`assume`, `guarantee`, `mode`, `import`, `var` or `const`");
    lus_expect(l, LUS_SEMICOLON);
}

static void parse_contract(lus_program *program, uint32_t node)
{
    contract_reader r = {.program = program, .lexer = &program->lexer, .node = node};
    uint32_t first_instruction = program->code.count;
    for (uint32_t i = 0; i < made_node(&r)->contracts.count; i++) {
        lus_lexer_enter(r.lexer, made_node(&r)->contracts.items[i]);
        while (lus_peek(r.lexer, 0) != LUS_END)
            parse_item(&r);
    }
    parse_used_ghosts(&r, first_instruction);
}

uint32_t lus_parse_assumptions(lus_program *program, uint32_t node)
{
    lus_node about = program->nodes.items[node];
    if (!about.contracts.count)
        return MAP_NONE;
    uint32_t first =
        add_contract_node(program, qualified(program, "contract of", " ", about.name), about);
    for (uint32_t next = first; next < program->nodes.count; next++)
        parse_contract(program, next);
    return first;
}
