/* The body of a `purpose`. */
#include "formats/machines/parser.h"

#include "terms/build.h"

/* Names may go without their machine where only one machine has them. */
static bool is_unique(const machine_parser *p, uint32_t machine_index, const char *name)
{
    for (uint32_t i = 0; i < p->sys->machines.count; i++) {
        if (i == machine_index)
            continue;
        if (name_find(&p->location_names, i, name) != NO_INDEX)
            return false;
        vec_each (v, &p->variables.items[i])
            if (strcmp(v->name->text, name) == 0)
                return false;
    }
    return true;
}

static void bind_name(machine_parser *p, uint32_t machine_index, const char *name, symbolic v)
{
    const char *owner = p->sys->machines.items[machine_index].name;
    spec_bind(p->spec, qualified_name(p->spec, owner, name), (place){0}, v);
    if (is_unique(p, machine_index, name) && !spec_find(p->spec, name))
        spec_bind(p->spec, name, (place){0}, v);
}

/* A location is a condition: that its machine is there. */
void bind_state_names(machine_parser *p)
{
    for (uint32_t i = 0; i < p->sys->machines.count; i++)
        vec_each (v, &p->variables.items[i])
            bind_name(p, i, v->name->text, v->value);
    for (uint32_t i = 0; i < p->sys->locations.count; i++) {
        const location *at = &p->sys->locations.items[i];
        const char *owner = p->sys->machines.items[at->machine].name;
        if (!spec_find(p->spec, qualified_name(p->spec, owner, at->name)))
            bind_name(
                p, at->machine, at->name,
                symbolic_scalar(p->spec->builder, type_plain(TYPE_BOOL), system_is_at(p->sys, i)));
    }
}

/* The entry of the table that the expression names, or NO_INDEX. */
static uint32_t find_named(machine_parser *p, const name_table *table, const expression *e)
{
    bool is_qualified = e->kind == SYNTAX_MEMBER && e->operands[0]->kind == SYNTAX_NAME;
    uint32_t found = NO_INDEX;
    for (uint32_t i = 0; i < p->sys->machines.count && (is_qualified || e->kind == SYNTAX_NAME);
         i++) {
        const char *owner = p->sys->machines.items[i].name;
        uint32_t index = name_find(table, i, e->token->text);
        if (index == NO_INDEX || (is_qualified && !lexeme_is(e->operands[0]->token, owner)))
            continue;
        if (found != NO_INDEX)
            spec_fail(p->spec, e->first->where,
                      "several machines have '%s'; say which, as in '%s.%s'", e->token->text, owner,
                      e->token->text);
        found = index;
    }
    return found;
}

/* An unknown name may be a misspelt transition, which the reader of expressions cannot suggest. */
static void check_spelling(machine_parser *p, const expression *e)
{
    const char *written = lexer_quote(p->in, e->first, e->end);
    bool is_qualified = e->kind == SYNTAX_MEMBER && e->operands[0]->kind == SYNTAX_NAME &&
                        !spec_find(p->spec, e->operands[0]->token->text);
    if (is_qualified)
        written = qualified_name(p->spec, e->operands[0]->token->text, e->token->text);
    if ((!is_qualified && e->kind != SYNTAX_NAME) || spec_find(p->spec, written))
        return;
    spelling guess = {.word = written};
    for (uint32_t i = 0; i < p->sys->transitions.count; i++) {
        const char *owner = p->sys->machines.items[p->sys->transitions.items[i].machine].name;
        const char *name = p->file->texts.items[i].name;
        spelling_consider(&guess, is_qualified ? qualified_name(p->spec, owner, name) : name);
    }
    vec_each (m, &p->spec->meanings)
        spelling_consider(&guess, m->name);
    spec_fail(p->spec, e->first->where, "'%s' is no location, transition or variable%s", written,
              spelling_hint(&guess, &p->spec->memory));
}

static bool accept_kind(lexer *in, const char *word)
{
    const lexeme *next = lexer_peek(in, 1);
    return next->kind == LEXEME_NAME && !next->starts_line && lexer_accept(in, word);
}

/* How many transitions were written as the one that starts at `first`. */
static uint32_t count_copies(const machine_file *file, uint32_t first)
{
    uint32_t end = first + 1;
    while (end < file->texts.count && file->texts.items[end].first_copy == first)
        end++;
    return end - first;
}

/* The transition that `reset[idle]` names, or NO_INDEX if `reset` is none with several sources. */
static uint32_t find_copy(machine_parser *p, const expression *e)
{
    if (e->kind != SYNTAX_INDEX || e->operands[1]->kind != SYNTAX_NAME)
        return NO_INDEX;
    uint32_t first = find_named(p, &p->transition_names, e->operands[0]);
    if (first == NO_INDEX || !strchr(p->sys->transitions.items[first].name, '['))
        return NO_INDEX;
    const lexeme *source = e->operands[1]->token;
    spelling guess = {.word = source->text};
    for (uint32_t i = first, end = first + count_copies(p->file, first); i < end; i++) {
        const char *name = p->sys->locations.items[p->sys->transitions.items[i].source].name;
        if (strcmp(name, source->text) == 0)
            return i;
        spelling_consider(&guess, name);
    }
    spec_fail(p->spec, source->where, "'%s' does not leave '%s'%s", e->operands[0]->token->text,
              source->text, spelling_hint(&guess, &p->spec->memory));
}

static stage firing(const machine_parser *p, uint32_t first, uint32_t count)
{
    uint32_t source = count == 1 ? p->sys->transitions.items[first].source : NO_INDEX;
    return (stage){first, count, TRUE_TERM, source};
}

static stage read_stage(machine_parser *p)
{
    bool wants_location = accept_kind(p->in, "location");
    bool wants_transition = !wants_location && accept_kind(p->in, "transition");
    const expression *e = expression_read(p->in);
    uint32_t copy = wants_location ? NO_INDEX : find_copy(p, e);
    if (copy != NO_INDEX)
        return firing(p, copy, 1);
    uint32_t at = wants_transition ? NO_INDEX : find_named(p, &p->location_names, e);
    uint32_t fired = wants_location ? NO_INDEX : find_named(p, &p->transition_names, e);
    if (at != NO_INDEX && fired != NO_INDEX)
        spec_fail(
            p->spec, e->first->where,
            "'%s' is both a location and a transition; put 'location' or 'transition' before it",
            e->token->text);
    if (fired != NO_INDEX)
        return firing(p, fired, count_copies(p->file, fired));
    if (at != NO_INDEX)
        return (stage){NO_INDEX, 0, system_is_at(p->sys, at), at};
    check_spelling(p, e);
    if (wants_location || wants_transition)
        spec_fail(p->spec, e->first->where, "expected the name of a %s",
                  wants_location ? "location" : "transition");
    return (stage){NO_INDEX, 0, spec_lower_condition(p->spec, e), NO_INDEX};
}

void parse_purpose(machine_parser *p)
{
    pool *in_file = p->sys->pool;
    const lexeme *name = lexer_take(p->in);
    purpose made = {name->text, name->where, .avoided = FALSE_TERM};
    lexer_expect(p->in, "{");
    while (!lexer_accept(p->in, "}")) {
        if (lexer_accept(p->in, ";"))
            continue;
        bool is_wanted = lexer_accept(p->in, "reach");
        if (!is_wanted && !lexer_accept(p->in, "avoid"))
            lexer_expected(p->in, "'reach', 'avoid' or '}'");
        do {
            stage s = read_stage(p);
            if (is_wanted)
                vec_push(in_file, &made.stages, s);
            else if (s.transition != NO_INDEX)
                for (uint32_t i = 0; i < s.transition_count; i++)
                    vec_push(in_file, &made.avoided_transitions, s.transition + i);
            else
                made.avoided = term_or(p->sys->terms, made.avoided, s.condition);
        } while (lexer_accept(p->in, ","));
    }
    if (made.stages.count == 0)
        spec_fail(p->spec, name->where, "the purpose '%s' has nothing to 'reach'", name->text);
    vec_push(in_file, &p->file->purposes, made);
}
