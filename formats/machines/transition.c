/* A transition of a machine. One with several sources becomes a transition for each of them. */
#include "formats/machines/body.h"

#include "terms/build.h"

enum { MAX_WEIGHT = 1000000, MAX_COPIES = 100000, LONGEST_CLAUSE = 400 };

typedef struct written_transition {
    const lexeme *name;
    transition common; /* without a source; its target is NO_INDEX if it stays where it is */
    transition_text text;
    index_vec listed; /* the sources, or the exceptions to `*` */
    bool leaves_any;
} written_transition;

/* ---- Updates ---- */

static uint32_t assigned_variable(machine_body *b, const expression *target)
{
    const lexeme *root = expression_root(target);
    uint32_t index = name_find(&b->variable_names, 0, root->text);
    if (index == NO_INDEX)
        spec_fail(b->spec, root->where, "'%s' is not a variable of %s%s", root->text, b->name,
                  name_hint(&b->variable_names, 0, root->text, &b->spec->memory));
    return index;
}

typedef struct {
    uint32_t variable;
    symbolic value;
    bool is_whole;      /* not just a part of it has been assigned */
    bool may_lack_room; /* a list or map in it can overflow */
} pending_update;

/* When an update would be defined if lists and maps could be of any size. */
static term defined_at_any_size(spec *s, symbolic before, const expression *target,
                                const expression *e)
{
    /* The caller lowers this text again, and only that counts against the limit on size. */
    uint64_t steps_left = s->builder->steps_left;
    before.defined = TRUE_TERM;
    s->builder->ignores_capacity = true;
    term defined = spec_lower_update(s, before, target, e).defined;
    s->builder->ignores_capacity = false;
    s->builder->steps_left = steps_left;
    return defined;
}

static void add_assignment(machine_body *b, transition *t, const pending_update *a)
{
    spec *s = b->spec;
    for (uint32_t i = 0; i < a->value.type->width; i++) {
        uint32_t index = b->first_slots.items[a->variable] + i;
        term before = system_variable(b->sys, index);
        term after = term_coerce(s->terms, a->value.parts[i], sort_of(s->terms, before));
        if (after != before)
            vec_push(b->sys->pool, &t->updates, (update){index, after});
    }
    term fits = symbolic_allowed(s->builder, a->value);
    if (a->may_lack_room)
        fits = term_and(s->terms, fits, a->value.defined);
    if (fits == TRUE_TERM)
        return;
    const char *name = qualified_name(s, b->name, b->variables.items[a->variable].name->text);
    vec_push(b->sys->pool, &t->overflows,
             (overflow){name, NO_INDEX, term_not(s->terms, fits), b->first_slots.items[a->variable],
                        a->value.type->width});
}

/* An update that is not defined, such as one past the end of a list, blocks the transition. */
static void read_updates(machine_body *b, transition *t)
{
    spec *s = b->spec;
    vec(pending_update) all = {0};
    do {
        const expression *target = expression_read_target(b->in);
        uint32_t index = assigned_variable(b, target);
        uint32_t i = 0;
        while (i < all.count && all.items[i].variable != index)
            i++;
        if (i < all.count && (all.items[i].is_whole || target->kind == SYNTAX_NAME))
            spec_fail(s, target->first->where,
                      "'%s' is assigned twice, but updates are simultaneous",
                      expression_root(target)->text);
        if (i == all.count)
            vec_push(s->pool, &all,
                     (pending_update){index, b->variables.items[index].value,
                                      .is_whole = target->kind == SYNTAX_NAME});
        lexer_expect(b->in, "=");
        pending_update *a = &all.items[i];
        const expression *e = expression_read(b->in);
        term defined = defined_at_any_size(s, a->value, target, e);
        a->value = spec_lower_update(s, a->value, target, e);
        a->may_lack_room |= a->value.defined != defined;
        t->domain = term_and(s->terms, t->domain, a->value.defined);
        t->unbounded_domain = term_and(s->terms, t->unbounded_domain, defined);
    } while (lexer_accept(b->in, ","));
    vec_each (a, &all)
        add_assignment(b, t, a);
    vec_free(s->pool, &all);
}

static uint32_t read_weight(machine_body *b)
{
    const lexeme *given = lexer_take(b->in);
    if (given->kind != LEXEME_NUMBER || !num_is_small_int(given->number) ||
        given->number.top > MAX_WEIGHT)
        spec_fail(b->spec, given->where, "a weight is a whole number from 0 to %d", MAX_WEIGHT);
    return (uint32_t)given->number.top;
}

/* ---- Reading ---- */

/* Clauses are not reserved words, so the next transition may be named like one. */
static bool accept_clause(lexer *in, const char *word)
{
    return !lexeme_is(lexer_peek(in, 1), ":") && lexer_accept(in, word);
}

const lexeme *body_transition_end(const machine_body *b)
{
    lexer ahead = *b->in;
    if (accept_clause(&ahead, "when"))
        expression_read(&ahead);
    if (accept_clause(&ahead, "do")) {
        do {
            expression_read_target(&ahead);
            lexer_expect(&ahead, "=");
            expression_read(&ahead);
        } while (lexer_accept(&ahead, ","));
    }
    return ahead.at;
}

/* The tokens from `first` to the present one. A diagram has room for more than a message has. */
static const char *quote_clause(machine_body *b, const lexeme *first)
{
    text words = text_in(b->spec->pool);
    for (const lexeme *t = first; t != b->in->at && words.length <= LONGEST_CLAUSE; t++) {
        if (t != first && (t->follows_space || t->starts_line))
            text_add_char(&words, ' ');
        text_add(&words, lexeme_written(t));
    }
    const char *kept = words.length > LONGEST_CLAUSE
                           ? lexer_quote(b->in, first, b->in->at)
                           : arena_string(&b->spec->memory, text_string(&words), words.length);
    text_free(&words);
    return kept;
}

static bool is_listed(const written_transition *w, uint32_t location_index)
{
    vec_each (listed, &w->listed)
        if (*listed == location_index)
            return true;
    return false;
}

static void read_ends(machine_body *b, written_transition *w)
{
    lexer *in = b->in;
    w->leaves_any = lexer_accept(in, "*");
    if (!w->leaves_any || lexer_accept(in, "except")) {
        do {
            const lexeme *name = lexer_expect_name(
                in, w->leaves_any ? "a location" : "the location that the transition leaves");
            uint32_t index = body_location(b, name);
            env_charge(b->spec->env, w->listed.count);
            if (is_listed(w, index))
                spec_fail(b->spec, name->where, "'%s' is listed twice", name->text);
            vec_push(b->spec->pool, &w->listed, index);
        } while (lexer_accept(in, ","));
    }
    lexer_expect(in, "->");
    bool stays = lexer_accept(in, "*");
    w->common.target =
        stays ? NO_INDEX
              : body_location(b, lexer_expect_name(in, "the location that the transition enters"));
    b->has_later_syntax |= stays || w->leaves_any || w->listed.count > 1;
}

/* The guard so far is that of the constants in the gate, which have no words of their own. */
static void read_guard(machine_body *b, transition *t)
{
    spec *s = b->spec;
    problem *wording = pool_make(b->sys->pool, problem);
    *wording = problem_in(b->sys->pool, s->terms);
    walker *w = &b->parser->walk;
    walker_forget(w);
    walker_add(w, t->guard);
    for (term part; (part = walker_next(w)) != NO_TERM;)
        if (sort_of(s->terms, part) == SORT_BOOL)
            problem_add_phrase(wording, part, (phrase){.text = ""});
    s->phrased = wording;
    t->guard = term_and(s->terms, t->guard, spec_lower_condition(s, expression_read(b->in)));
    s->phrased = NULL;
    t->wording = wording;
}

void body_read_transition(machine_body *b)
{
    spec *s = b->spec;
    lexer *in = b->in;
    written_transition w = {.name = lexer_take(in)};
    body_reject_repeat(b, &b->written_names, w.name);
    transition *t = &w.common;
    *t = (transition){qualified_name(s, b->name, w.name->text),
                      w.name->where,
                      b->index,
                      .gate = NO_INDEX,
                      .guard = TRUE_TERM,
                      .domain = TRUE_TERM,
                      .unbounded_domain = TRUE_TERM,
                      .weight = 1};
    lexer_expect(in, ":");
    read_ends(b, &w);
    uint32_t scope = spec_enter_scope(s);
    const lexeme *first = in->at + 1;
    if (accept_clause(in, "on")) {
        body_read_trigger(b, t);
        w.text.trigger = quote_clause(b, first);
    }
    first = in->at + 1;
    if (accept_clause(in, "when")) {
        read_guard(b, t);
        w.text.guard = quote_clause(b, first);
    }
    first = in->at + 1;
    if (accept_clause(in, "do")) {
        read_updates(b, t);
        w.text.updates = quote_clause(b, first);
    }
    if (accept_clause(in, "weight"))
        t->weight = read_weight(b);
    spec_leave_scope(s, scope);
    name_add(s->pool, &b->written_names, 0, w.name->text, b->written.count);
    vec_push(s->pool, &b->written, w);
}

/* ---- A transition for each source ---- */

static void add_transition(machine_body *b, const written_transition *w, uint32_t source)
{
    transition_system *sys = b->sys;
    transition t = w->common;
    t.source = source;
    t.target = t.target == NO_INDEX ? source : t.target;
    if (w->leaves_any || w->listed.count > 1) {
        if (++b->parser->copy_count > MAX_COPIES)
            spec_fail(b->spec, t.where,
                      "the transitions with several sources have more than %d sources in all",
                      MAX_COPIES);
        t.name =
            builder_format(b->spec->builder, "%s[%s]", t.name, sys->locations.items[source].name);
    }
    t.overflows = (overflow_vec){0};
    vec_append(sys->pool, &t.overflows, w->common.overflows.items, w->common.overflows.count);
    vec_each (own, &t.overflows)
        own->transition = sys->transitions.count;
    vec_push(sys->pool, &sys->transitions, t);
    vec_push(sys->pool, &b->parser->file->texts, w->text);
}

void body_add_transitions(machine_body *b)
{
    transition_system *sys = b->sys;
    vec_each (w, &b->written) {
        uint32_t first = sys->transitions.count;
        w->text.name = w->name->text;
        w->text.first_copy = first;
        name_add(b->spec->pool, &b->parser->transition_names, b->index, w->name->text, first);
        if (w->leaves_any) {
            for (uint32_t i = sys->machines.items[b->index].first_location;
                 i < sys->locations.count; i++) {
                env_charge(b->spec->env, w->listed.count);
                if (!is_listed(w, i))
                    add_transition(b, w, i);
            }
        } else {
            vec_each (source, &w->listed)
                add_transition(b, w, *source);
        }
        if (sys->transitions.count == first)
            spec_fail(b->spec, w->name->where, "'%s' excepts every location, so it leaves none",
                      w->name->text);
    }
}
