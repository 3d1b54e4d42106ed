/* `sonde_parse` */
#include "api/context.h"

#include "formats/language.h"

const char *stated_read(const stated *st, problem *read, pool *memory, const char *source,
                        uint32_t spare_elements)
{
    size_t length = strlen(source);
    language of = language_of(NULL, source, length);
    if (of != LANGUAGE_SONDE && of != LANGUAGE_SMTLIB)
        env_fail(memory->env, FAILURE_INPUT,
                 "expected .sonde or SMT-LIB, found %s: run a command on it",
                 of == LANGUAGE_DIMACS   ? "DIMACS"
                 : of == LANGUAGE_LUSTRE ? "Lustre"
                                         : "a JSON Schema");
    *read = problem_in(memory, st->problem.terms);
    read->room = st->problem.room;
    vec_append(memory, &read->slots, st->problem.slots.items, st->problem.slots.count);
    read_problem(read, of, source, length, spare_elements);
    arena kept = arena_in(memory);
    return arena_string(&kept, source, length);
}

typedef struct {
    sonde *context;
    const char *source;
    api_scope before; /* what a failure goes back to */
} parse_request;

static void parse(void *argument)
{
    parse_request *request = argument;
    sonde *s = request->context;
    problem read;
    s->call_pool = pool_new(s->pool);
    file_store *files = s->env.files = api_new_files(s, s->call_pool);
    const char *source = stated_read(&s->stated, &read, s->call_pool, request->source, 0);
    vec_each (f, &read.fields)
        if (api_field_named(s, f->name))
            api_fail(s, "the text declares '%s', but there is such a variable already", f->name);
    api_change(s);
    request->before.stated = stated_here(&s->stated); /* without the last search's assumptions */
    api_index_slots(s, &read, s->stated.problem.slots.count);
    stated_adopt(&s->stated, &read, source, files);
    s->call_pool = NULL;
}

sonde_status sonde_parse(sonde *s, const char *source)
{
    RETURN_STATUS_ON_FAILURE(s);
    s->call = CALL_STATEMENT;
    api_require_text(s, source, "a text");
    api_start_limits(s);
    parse_request request = {s, source, api_scope_here(s)};
    if (!env_protect(&s->env, parse, &request)) {
        api_rewind(s, &request.before);
        env_fail_again(&s->env);
    }
    api_end_limits(s);
    return SONDE_OK;
}
