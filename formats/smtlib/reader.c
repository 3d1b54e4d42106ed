/* The reader's scopes and names, and the commands that state a problem. */
#include "formats/smtlib/reader.h"

#include "formats/smtlib/operators.h"
#include "formats/smtlib/sorts.h"
#include "formats/text/scanner.h"
#include "terms/bitvectors.h"
#include "terms/build.h"
#include "terms/print.h"

enum { MAX_LEVELS = 1 << 20 };

static reader_mark mark_here(const smtlib_reader *r)
{
    return (reader_mark){.names = r->names.stack.count,
                         .families = r->families.stack.count,
                         .instances = r->instances.stack.count,
                         .constraints = r->constraints.count,
                         .goals = r->goals.count,
                         .data = arena_here(&r->data),
                         .terms = terms_here(r->terms)};
}

static void forget_assertions(smtlib_reader *r, const reader_mark *mark)
{
    r->constraints.count = mark->constraints;
    r->goals.count = mark->goals;
}

static void forget_names(smtlib_reader *r, const reader_mark *mark)
{
    symbols_truncate(r->pool, &r->names, mark->names);
    symbols_truncate(r->pool, &r->families, mark->families);
    symbols_truncate(r->pool, &r->instances, mark->instances);
    arena_rewind(&r->data, mark->data);
}

smtlib_reader *reader_new(pool *p, term_store *ts, byte_source source)
{
    smtlib_reader *r = pool_make(p, smtlib_reader);
    *r = (smtlib_reader){.pool = p,
                         .env = p->env,
                         .terms = ts,
                         .lexer = lex_open(p, source),
                         .data = arena_in(p),
                         .temporary = arena_in(p),
                         .expansion = substitution_in(p, ts),
                         .scratch = text_in(p)};
    reader_add_syntax(r);
    reader_add_operators(r);
    reader_add_sorts(r);
    r->start = r->command = mark_here(r);
    return r;
}

/* ---- Names ---- */

bool reader_is_lingering(const smtlib_reader *r, const smtlib_symbol *s)
{
    return s->kind != SYMBOL_OPERATOR && symbols_index(&r->names, s) < r->lingering.names;
}

/* Between bars, a reserved word is a name like any other. */
static bool is_reserved(const smtlib_reader *r, const smtlib_symbol *s)
{
    if (s->kind == SYMBOL_SYNTAX)
        return !r->lexer.token.quoted && strcmp(s->name, "match") != 0;
    return s->kind == SYMBOL_OPERATOR && !operator_may_be_hidden(s);
}

static bool may_be_hidden(const smtlib_reader *r, const symbol_table *table, const smtlib_symbol *s)
{
    uint32_t index = symbols_index(table, s);
    if (s->kind == SYMBOL_FAMILY) /* Any sort but Bool is the script's own in some logic. */
        return index > 0 && (index < r->start.families || index < r->lingering.families);
    if (s->kind == SYMBOL_OPERATOR || s->kind == SYMBOL_SYNTAX)
        return !is_reserved(r, s);
    return reader_is_lingering(r, s);
}

static smtlib_symbol copy_name(smtlib_reader *r, arena *a)
{
    const smtlib_token *token = &r->lexer.token;
    lex_require(&r->lexer, LEX_SYMBOL, "a name");
    return (smtlib_symbol){.name = arena_string(a, token->bytes, token->length),
                           .length = token->length};
}

static smtlib_symbol copy_new_name(smtlib_reader *r, arena *a)
{
    smtlib_symbol s = copy_name(r, a);
    if (r->names_are_text && utf8_prefix(s.name, s.length, false) < s.length)
        env_fail_at(r->env, FAILURE_INPUT, r->lexer.token.where,
                    "expected a name in UTF-8; save the file in that encoding");
    s.needs_bars = r->lexer.token.quoted && !smtlib_is_simple_symbol(s.name);
    return s;
}

static _Noreturn void fail_taken(smtlib_reader *r)
{
    env_fail_at(r->env, FAILURE_INPUT, r->lexer.token.where, "'%.*s' is already defined",
                SHOWN(r->lexer.token));
}

smtlib_symbol read_new_name(smtlib_reader *r, const symbol_table *table, arena *a)
{
    smtlib_symbol s = copy_new_name(r, a);
    const smtlib_symbol *taken = symbols_find(table, s.name, s.length);
    if (taken && !may_be_hidden(r, table, taken))
        fail_taken(r);
    return s;
}

smtlib_symbol read_new_function_name(smtlib_reader *r, arena *a)
{
    smtlib_symbol s = copy_new_name(r, a);
    const smtlib_symbol *taken = symbols_find(&r->names, s.name, s.length);
    if (taken && is_reserved(r, taken))
        fail_taken(r);
    return s;
}

smtlib_symbol *read_local(smtlib_reader *r, symbol_kind kind)
{
    smtlib_symbol s = copy_name(r, &r->temporary);
    s.kind = (uint8_t)kind;
    return symbols_at(&r->locals, symbols_stage(r->pool, &r->locals, s));
}

void reader_reveal_locals(smtlib_reader *r, uint32_t first)
{
    for (uint32_t i = first; i < r->locals.stack.count; i++) {
        uint32_t hidden = symbols_reveal(r->pool, &r->locals, i);
        if (hidden != NO_SYMBOL && hidden >= first)
            env_fail_at(r->env, FAILURE_INPUT, r->lexer.token.where, "'%s' is bound twice",
                        symbols_at(&r->locals, i)->name);
    }
}

void reader_import(smtlib_reader *r, const char *name, term variable)
{
    smtlib_symbol s = {.kind = SYMBOL_TERM, .name = name, .number = variable};
    s.length = (uint32_t)strlen(name);
    symbols_add(r->pool, &r->names, s);
    r->start = mark_here(r);
}

/* ---- Assertions and objectives ---- */

static const char *keep_echo(smtlib_reader *r)
{
    const char *echo = lex_finish_echo(&r->lexer);
    return arena_string(&r->data, echo, strlen(echo));
}

void read_constraint(smtlib_reader *r, place where)
{
    constraint c = {.where = where};
    if (r->text_limit)
        lex_start_echo(&r->lexer, r->text_limit);
    c.formula = read_term_of(r, SORT_BOOL);
    if (r->text_limit)
        c.text = keep_echo(r);
    if (r->last_label != NO_SYMBOL && symbols_at(&r->names, r->last_label)->number == c.formula)
        c.name = symbols_at(&r->names, r->last_label)->name;
    vec_push(r->pool, &r->constraints, c);
}

static void state_assert(smtlib_reader *r)
{
    lex_next(&r->lexer);
    read_constraint(r, r->command_place);
    reader_end_command(r);
}

static num read_weight(smtlib_reader *r)
{
    place where = r->lexer.token.where;
    term weight = read_term(r);
    if (kind_of(r->terms, weight) != TERM_NUMBER)
        env_fail_at(r->env, FAILURE_INPUT, where, "expected a number as the weight");
    return term_number_value(r->terms, weight);
}

static void read_goal_attributes(smtlib_reader *r, script_goal goal)
{
    smtlib_lexer *l = &r->lexer;
    while (lex_next(l) != LEX_CLOSE) {
        if (goal.kind == OBJECTIVE_PREFERENCES && (lex_is(l, ":weight") || lex_is(l, ":dweight"))) {
            lex_next(l);
            goal.weight = read_weight(r);
            continue;
        }
        if (!lex_is(l, ":id"))
            lex_unexpected(l, goal.kind == OBJECTIVE_PREFERENCES ? ":weight, :id or ')'" : "')'");
        lex_expect(l, LEX_SYMBOL, "a name");
        lex_start_echo(l, SIZE_MAX);
        goal.name = keep_echo(r);
    }
    vec_push(r->pool, &r->goals, goal);
}

static void state_assert_soft(smtlib_reader *r)
{
    lex_next(&r->lexer);
    term formula = read_term_of(r, SORT_BOOL);
    read_goal_attributes(r, (script_goal){OBJECTIVE_PREFERENCES, formula, NUM_ONE, ""});
}

static void read_objective(smtlib_reader *r, objective_kind kind)
{
    term_store *ts = r->terms;
    lex_next(&r->lexer);
    place where = r->lexer.token.where;
    lex_start_echo(&r->lexer, SIZE_MAX);
    term t = read_term(r);
    if (sort_of(ts, t) == SORT_BOOL)
        t = convert_term(ts, t, SORT_INT);
    if (term_width(ts, t) > 0)
        t = term_bits_to_int(ts, t);
    if (!sort_is_numeric(sort_of(ts, t)))
        env_fail_at(r->env, FAILURE_INPUT, where,
                    "expected an Int, Real or bit-vector objective, found %s",
                    sort_text(r, sort_of(ts, t)));
    read_goal_attributes(r, (script_goal){kind, t, NUM_ONE, keep_echo(r)});
}

static void state_minimize(smtlib_reader *r)
{
    read_objective(r, OBJECTIVE_MINIMIZE);
}

static void state_maximize(smtlib_reader *r)
{
    read_objective(r, OBJECTIVE_MAXIMIZE);
}

/* ---- Commands ---- */

/* Every logic is accepted. It only says whether `1` is a Real. */
static void state_set_logic(smtlib_reader *r)
{
    lex_next(&r->lexer);
    const char *logic = copy_name(r, &r->temporary).name;
    reader_end_command(r);
    r->real_numerals = strstr(logic, "LRA") || strstr(logic, "NRA") || strstr(logic, "RDL");
}

static void state_set_info(smtlib_reader *r)
{
    smtlib_lexer *l = &r->lexer;
    lex_expect(l, LEX_KEYWORD, "a keyword");
    bool is_version = lex_is(l, ":smt-lib-version");
    if (lex_next(l) == LEX_CLOSE)
        return;
    if (is_version)
        r->old_strings = lex_is(l, "2.5") || lex_is(l, "2.0");
    lex_skip_expression(l);
    reader_end_command(r);
}

bool reader_begin_command(smtlib_reader *r)
{
    symbols_truncate(r->pool, &r->locals, 0);
    arena_clear(&r->temporary);
    r->frames.count = r->operands.count = r->unfinished.count = 0;
    r->expanded = 0;
    r->has_parameters = false;
    r->last_label = NO_SYMBOL;
    r->command = mark_here(r);
    r->awaits_command = true;
    if (lex_next(&r->lexer) == LEX_END)
        return false;
    r->command_place = r->lexer.token.where;
    lex_require(&r->lexer, LEX_OPEN, "'(' to start a command");
    lex_expect(&r->lexer, LEX_SYMBOL, "the name of a command");
    r->awaits_command = false;
    return true;
}

void reader_end_command(smtlib_reader *r)
{
    lex_expect(&r->lexer, LEX_CLOSE, "')' to end the command");
}

static bool at_assertion(const smtlib_lexer *l)
{
    return lex_is_word(l, "assert") || lex_is_word(l, "assert-soft");
}

void reader_refuse_assertion(smtlib_reader *r)
{
    if (at_assertion(&r->lexer))
        lex_unexpected(&r->lexer, "')' to end the command");
}

void reader_skip_rest(smtlib_reader *r)
{
    while (r->lexer.depth > 0 && lex_next(&r->lexer) != LEX_END)
        reader_refuse_assertion(r);
}

void reader_skip_command(smtlib_reader *r)
{
    reader_skip_rest(r);
    lex_require(&r->lexer, LEX_CLOSE, "')' to end the command");
}

bool reader_at_query(const smtlib_reader *r)
{
    static const char *const names[] = {"echo",  "eval", "simplify",    "display",
                                        "apply", "help", "help-tactic", "labels"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (lex_is(&r->lexer, names[i]))
            return true;
    return lex_starts_with(&r->lexer, "get-");
}

bool reader_at_lost_text(const smtlib_reader *r)
{
    smtlib_token_kind kind = r->lexer.token.kind;
    if (kind == LEX_END || kind == LEX_CLOSE)
        return false;
    return r->awaits_command || at_assertion(&r->lexer);
}

bool reader_state(smtlib_reader *r)
{
    static const struct {
        const char *name;
        void (*state)(smtlib_reader *r);
    } statements[] = {
        {"declare-fun", state_declare_fun},
        {"assert", state_assert},
        {"declare-const", state_declare_const},
        {"define-fun", state_define_fun},
        {"define-const", state_define_const},
        {"define-fun-rec", state_define_fun_rec},
        {"define-funs-rec", state_define_funs_rec},
        {"declare-sort", state_declare_sort},
        {"define-sort", state_define_sort},
        {"declare-datatype", state_declare_datatype},
        {"declare-datatypes", state_declare_datatypes},
        {"assert-soft", state_assert_soft},
        {"minimize", state_minimize},
        {"maximize", state_maximize},
        {"set-logic", state_set_logic},
        {"set-info", state_set_info},
    };
    for (size_t i = 0; i < sizeof statements / sizeof *statements; i++) {
        if (lex_is(&r->lexer, statements[i].name)) {
            statements[i].state(r);
            return true;
        }
    }
    return false;
}

void reader_fail_unknown_command(smtlib_reader *r)
{
    env_fail_at(r->env, FAILURE_INPUT, r->lexer.token.where, "unknown command '%.*s'",
                SHOWN(r->lexer.token));
}

void reader_abandon_command(smtlib_reader *r)
{
    r->lexer.echo_limit = 0;
    symbols_truncate(r->pool, &r->locals, 0);
    forget_assertions(r, &r->command);
    forget_names(r, &r->command);
}

/* ---- Scopes ---- */

uint32_t reader_levels(smtlib_reader *r, bool popping)
{
    uint32_t levels = 1;
    if (lex_next(&r->lexer) != LEX_CLOSE) {
        levels = (uint32_t)lex_numeral(&r->lexer, popping ? UINT32_MAX : MAX_LEVELS);
        reader_end_command(r);
    }
    if (popping && levels > r->scopes.count)
        env_fail_at(r->env, FAILURE_INPUT, r->command_place, "cannot pop %u: only %u pushed",
                    levels, r->scopes.count);
    if (!popping && levels > MAX_LEVELS - r->scopes.count)
        env_fail_at(r->env, FAILURE_LIMIT, r->command_place, "at most %d scopes may be open",
                    MAX_LEVELS);
    return levels;
}

void reader_push(smtlib_reader *r)
{
    vec_push(r->pool, &r->scopes, mark_here(r));
}

static void rewind_to(smtlib_reader *r, const reader_mark *mark)
{
    forget_assertions(r, mark);
    forget_names(r, mark);
    terms_rewind(r->terms, mark->terms);
}

void reader_pop(smtlib_reader *r)
{
    const reader_mark *mark = &vec_pop(&r->scopes);
    if (r->global_declarations)
        forget_assertions(r, mark);
    else
        rewind_to(r, mark);
    r->command = mark_here(r);
}

void reader_reset_assertions(smtlib_reader *r)
{
    r->scopes.count = 0;
    forget_assertions(r, &r->start);
    r->command = mark_here(r);
    if (!r->global_declarations)
        r->lingering = r->command;
}

void reader_reset(smtlib_reader *r)
{
    r->scopes.count = 0;
    rewind_to(r, &r->start);
    r->command = r->lingering = r->start;
    r->global_declarations = r->old_strings = r->real_numerals = false;
}

/* ---- As a problem ---- */

void reader_export_objectives(const smtlib_reader *r, problem *p)
{
    symbol_table groups = {0};
    vec_each (goal, &r->goals) {
        objective o = {.kind = goal->kind, .name = goal->name};
        if (goal->kind != OBJECTIVE_PREFERENCES) {
            o.term = goal->term;
            vec_push(p->pool, &p->objectives, o);
            continue;
        }
        smtlib_symbol group = {.name = goal->name, .length = (uint32_t)strlen(goal->name)};
        const smtlib_symbol *known = symbols_find(&groups, group.name, group.length);
        group.number = known ? known->number : p->objectives.count;
        if (!known) {
            symbols_add(p->pool, &groups, group);
            vec_push(p->pool, &p->objectives, o);
        }
        vec_push(p->pool, &p->objectives.items[group.number].preferences,
                 (preference){.formula = goal->term, .weight = goal->weight});
    }
    vec_free(p->pool, &groups.stack);
    map_free(p->pool, &groups.visible);
}

void reader_export(const smtlib_reader *r, problem *p)
{
    vec_each (s, &r->names.stack)
        if (s->kind == SYMBOL_DECLARED && s->visible && sort_of(r->terms, s->number) != SORT_REGEX)
            problem_add_variable(p, s->number);
    vec_append(p->pool, &p->constraints, r->constraints.items, r->constraints.count);
}
