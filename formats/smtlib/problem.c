/* Runs through a script without solving, to gather the problem of its last check. */
#include "formats/smtlib/problem.h"

#include "formats/smtlib/reader.h"

enum { CONSTRAINT_TEXT_LIMIT = 200 };

static bool is_check(const smtlib_lexer *l)
{
    return lex_is(l, "check-sat") || lex_is(l, "check-sat-assuming") ||
           lex_is(l, "check-sat-using");
}

static uint64_t count_checks(pool *p, byte_span script)
{
    smtlib_lexer l = lex_open(p, source_of_span(&script));
    uint64_t count = 0;
    while (lex_next(&l) != LEX_END) {
        if (l.token.kind != LEX_OPEN || l.depth != 1)
            continue;
        lex_next(&l);
        if (lex_is(&l, "exit"))
            break;
        count += is_check(&l);
    }
    return count;
}

static void read_command(smtlib_reader *r)
{
    smtlib_lexer *l = &r->lexer;
    if (reader_state(r))
        return;
    if (lex_is(l, "push")) {
        for (uint32_t levels = reader_levels(r, false); levels > 0; levels--) {
            env_charge(r->env, 16);
            reader_push(r);
        }
        return;
    }
    if (lex_is(l, "pop")) {
        for (uint32_t levels = reader_levels(r, true); levels > 0; levels--)
            reader_pop(r);
        return;
    }
    if (lex_is(l, "reset")) {
        reader_reset(r);
    } else if (lex_is(l, "reset-assertions")) {
        reader_reset_assertions(r);
    } else if (lex_is(l, "set-option")) {
        lex_expect(l, LEX_KEYWORD, "the name of an option");
        if (lex_is(l, ":global-declarations") || lex_is(l, ":global-decls"))
            r->global_declarations = lex_next(l) == LEX_SYMBOL && lex_is(l, "true");
    } else if (!is_check(l) && !reader_at_query(r)) {
        reader_fail_unknown_command(r);
    }
    reader_skip_command(r);
}

/* Its assumptions become constraints. */
static void read_last_check(smtlib_reader *r)
{
    smtlib_lexer *l = &r->lexer;
    if (lex_is(l, "check-sat-using")) {
        reader_skip_command(r);
        return;
    }
    bool has_list = lex_is(l, "check-sat-assuming");
    if (has_list)
        lex_expect(l, LEX_OPEN, "a list of assumptions");
    while (lex_next(l) != LEX_CLOSE)
        read_constraint(r, l->token.where);
    if (has_list)
        reader_end_command(r);
}

static const char *keep(arena *a, const char *string)
{
    return string ? arena_string(a, string, strlen(string)) : NULL;
}

static void export_for_good(const smtlib_reader *r, problem *into)
{
    uint32_t constraints = into->constraints.count;
    uint32_t objectives = into->objectives.count;
    reader_export(r, into);
    reader_export_objectives(r, into);
    arena texts = arena_in(into->pool);
    for (uint32_t i = constraints; i < into->constraints.count; i++) {
        constraint *c = &into->constraints.items[i];
        c->name = keep(&texts, c->name);
        c->text = keep(&texts, c->text);
    }
    for (uint32_t i = objectives; i < into->objectives.count; i++) {
        objective *o = &into->objectives.items[i];
        o->name = *o->name ? keep(&texts, o->name) : NULL;
    }
}

typedef struct {
    smtlib_reader *reader;
    uint64_t checks_left;
} script_reading;

static bool changes_scope(const smtlib_lexer *l)
{
    return lex_is(l, "push") || lex_is(l, "pop") || lex_is(l, "reset") ||
           lex_is(l, "reset-assertions");
}

/* A rule that was added below the last check counts too, up to a change of scope. */
static void read_to_last_check(void *argument)
{
    script_reading *job = argument;
    smtlib_reader *r = job->reader;
    bool is_past_it = false;
    while (reader_begin_command(r) && !lex_is(&r->lexer, "exit")) {
        if (is_past_it && changes_scope(&r->lexer))
            break;
        if (is_check(&r->lexer) && --job->checks_left == 0) {
            read_last_check(r);
            is_past_it = true;
        } else {
            read_command(r);
        }
    }
}

void smtlib_read_problem(problem *into, const char *bytes, size_t length)
{
    pool *p = pool_new(into->pool);
    byte_span script = {bytes, length};
    uint64_t checks_left = count_checks(p, script);
    smtlib_reader *r = reader_new(p, into->terms, source_of_span(&script));
    r->text_limit = CONSTRAINT_TEXT_LIMIT;
    r->names_are_text = true;
    vec_each (s, &into->slots)
        if (s->kind == SLOT_PLAIN && s->name)
            reader_import(r, s->name, s->variable);

    env_locate(p->env, read_to_last_check, &(script_reading){r, checks_left},
               &r->lexer.token.where);
    export_for_good(r, into);
    pool_free(p);
}
