/* The library as the host of a command (commands/host.h): texts come in, and lines go out. */
#include "api/context.h"

#include "api/system.h"
#include "commands/host.h"

typedef struct api_run {
    session session; /* first, so that the two have one address */
    sonde *context;
    options heuristics; /* the command's own, which it may change */
    file_store *files;
    sonde_reader read; /* of the data, or null */
    void *reader;
    sonde_writer write; /* of a trace or a proof, or null */
    void *writer;
    api_system system;
    exit_status status;
    failure failure; /* that has ended the command, and waits for the lines before it to be read */
    sonde_cause cause;
    const char *limit; /* that was reached, or null */
    text lines;
    size_t lines_read; /* in bytes */
    text notes;
    size_t last_note; /* where it starts */
} api_run;

/* ---- The host ---- */

static void keep_lines(session *s, const char *bytes, size_t length)
{
    text_add_bytes(&((api_run *)s)->lines, bytes, length);
}

static void keep_note(session *s, bool continues, place where, const char *message)
{
    api_run *r = (api_run *)s;
    text_add(&r->notes, r->notes.length > 0 ? "\n" : "");
    if (!continues)
        r->last_note = r->notes.length;
    if (where.line > 0)
        text_format(&r->notes, "%s:%u:%u: ", where.file ? where.file->name : s->current->name,
                    where.line, where.column);
    text_add(&r->notes, message);
}

static void state_problem(const session *s, problem *into)
{
    api_restate(((const api_run *)s)->context, into, s->spare_elements);
}

static void read_piece(session *s, session_operand *in)
{
    api_run *r = (api_run *)s;
    const char *piece;
    do {
        limits_check(s->env);
        r->context->callback = IN_WATCHER; /* it may no more use the context than a watcher may */
        piece = r->read(r->reader);
        r->context->callback = IN_NO_CALLBACK;
    } while (piece && !*piece);
    in->is_whole = piece == NULL;
    if (piece)
        text_add_bytes(&in->read, piece,
                       api_require_text(r->context, piece, "a piece of the data"));
    in->source.bytes = text_string(&in->read);
    in->source.length = in->read.length;
}

static int write_by_caller(session *s, const char *name, const char *bytes, size_t length)
{
    api_run *r = (api_run *)s;
    r->context->callback = IN_WATCHER;
    int error = r->write(r->writer, name, bytes, length);
    r->context->callback = IN_NO_CALLBACK;
    return error;
}

static int open_by_caller(session *s, const char *flag_name, const char *name)
{
    api_run *r = (api_run *)s;
    api_loader *loader = &r->context->loader;
    if (!r->write)
        env_fail(s->env, FAILURE_INPUT, "%s needs a writer; see sonde_set_writer", flag_name);
    if (loader->load && strcmp(text_string(&loader->path), name) == 0)
        env_fail(s->env, FAILURE_INPUT, "%s would overwrite %s, which the command also uses",
                 flag_name, name);
    return write_by_caller(s, name, "", 0);
}

api_system *api_system_of(session *s)
{
    return &((api_run *)s)->system;
}

static const session_host library_host = {keep_lines,
                                          keep_note,
                                          .read_more = read_piece,
                                          .state_problem = state_problem,
                                          .system = &api_system_methods,
                                          .open_log = open_by_caller,
                                          .write_log = write_by_caller};

/* ---- Starting ---- */

static session_operand *operand_of(sonde *s, const char *name, const char *what, const char *given)
{
    pool *p = s->call_pool;
    session_operand *in = pool_make(p, session_operand);
    *in = (session_operand){.read = text_in(p), .is_whole = true};
    text_add_bytes(&in->read, given, api_require_text(s, given, what));
    in->source = (source){name, text_string(&in->read), .length = in->read.length};
    return in;
}

/* The loader's path says that a text is a schema, and may have a fragment. */
static void name_schema(sonde *s, session_operand *in)
{
    if (!s->loader.load)
        return;
    arena names = arena_in(s->call_pool);
    const char *path = arena_string(&names, text_string(&s->loader.path), s->loader.path.length);
    size_t length = length_before_fragment(path);
    const char *name = arena_string(&names, path, length);
    language of;
    if (!language_of_name(name, &of) || of != LANGUAGE_SCHEMA)
        return;
    in->file_name = in->source.name = name;
    in->fragment = path[length] ? path + length + 1 : NULL;
}

/* Takes `name` or `name=value`, for a flag without its dashes. */
static void give_flag(sonde *s, session *to, const char *given)
{
    api_require_text(s, given, "a flag");
    text written = text_in(to->pool);
    size_t length = strcspn(given, "=");
    text_format(&written, "%s%s", length == 1 ? "-" : "--", given);
    length += written.length - strlen(given);
    const flag *f = flag_named(to->command, text_string(&written), length);
    if (!f || flag_is_for_program(f))
        api_fail(s, "'%s' has no flag '%.*s'%s", to->command->name, (int)strcspn(given, "="), given,
                 f ? " in the library; its limits are options of the context" : "");
    bool has_value = written.length > length;
    if (has_value != (f->value != NULL))
        api_fail(s, has_value ? "'%s': the flag takes no value" : "'%s': the flag needs a value",
                 given);
    session_give(to, f, written.bytes + length + (has_value ? 1 : 0));
}

sonde_status sonde_run(sonde *s, const char *command_name, const char *source_text,
                       const char *data, const char *const *flags)
{
    RETURN_STATUS_ON_FAILURE(s);
    s->results.run = NULL; /* so that its verdict cannot be taken for that of this one */
    api_require_text(s, command_name, "the name of a command");
    pool *p = s->call_pool = pool_new(s->pool);
    api_run *r = pool_make(p, api_run);
    *r = (api_run){.session = {.host = &library_host, .command = command_named(command_name)},
                   .context = s,
                   .heuristics = s->env.options,
                   .files = api_new_files(s, p),
                   .status = STATUS_UNFINISHED,
                   .lines = text_in(p),
                   .notes = text_in(p)};
    session *run = &r->session;
    if (!run->command)
        api_fail(s, "there is no command '%s'", command_name);
    session_open(run, p);
    run->defaults = s->settings.defaults;
    run->names_cases = s->settings.names_cases;
    run->operands[0] = source_text ? operand_of(s, "<source>", "the source", source_text) : NULL;
    if (source_text)
        name_schema(s, run->operands[0]);
    run->operands[1] = data ? operand_of(s, "<data>", "the data", data) : NULL;
    run->operand_count = data ? 2 : 1;
    for (size_t i = 0; flags && flags[i]; i++)
        give_flag(s, run, flags[i]);
    api_begin_search(s);
    s->results.pool = p;
    s->call_pool = NULL;
    s->results.run = r;
    api_end_limits(s);
    return SONDE_OK;
}

/* ---- Reading ---- */

static const char *end_of_line(const api_run *r)
{
    size_t unread = r->lines.length - r->lines_read;
    return unread > 0 ? memchr(r->lines.bytes + r->lines_read, '\n', unread) : NULL;
}

static void advance_to_line(void *argument)
{
    api_run *r = argument;
    if (!r->session.has_begun)
        session_prepare(&r->session);
    while (r->status == STATUS_UNFINISHED && !end_of_line(r)) {
        r->status = session_advance(&r->session);
        output_flush(&r->session);
    }
}

/* What a command sets in the environment, as a script may, holds only while it works. */
static void work(sonde *s, api_run *r)
{
    options own = s->env.options;
    size_t memory_limit = s->env.memory.limit;
    s->env.options = r->heuristics;
    s->env.files = r->files;
    r->lines.length = r->lines_read = 0;
    s->env.failure.kind = FAILURE_NONE;
    api_start_limits(s);
    bool has_failed = !env_protect(&s->env, advance_to_line, r);
    bool has_plugin_failed = api_take_plugin_failure(s);
    if (has_failed)
        r->status = session_recover(&r->session);
    else if (has_plugin_failed)
        r->status = STATUS_BAD_INPUT;
    has_failed |= has_plugin_failed;
    /* A script answers a lack of memory with a reply, and then stops. */
    if (has_failed || (r->status == STATUS_UNDECIDED && s->env.failure.kind == FAILURE_MEMORY))
        r->failure = s->env.failure;
    r->cause = api_cause_of(s, r->failure.kind != FAILURE_NONE ? r->failure.kind : FAILURE_LIMIT);
    r->limit = limits_reached(&s->env) ? limits_reason(&s->env) : NULL;
    api_end_limits(s);
    r->heuristics = s->env.options;
    s->env.options = own;
    s->env.memory.limit = memory_limit;
}

/* Why a command has not ended well, where no failure says so. A script has it in a reply. At a
 * limit the last note tells what is missing, and otherwise all of them may. */
static const char *explanation(api_run *r)
{
    if (r->notes.length > 0)
        return text_string(&r->notes) + (r->limit ? r->last_note : 0);
    const char *reply =
        r->status == STATUS_BAD_INPUT ? strstr(text_string(&r->lines), "(error ") : NULL;
    if (reply)
        return arena_string(&r->session.terms->data, reply, strcspn(reply, "\n"));
    return r->limit ? r->limit : "the answer is unknown";
}

static sonde_status conclude(sonde *s, api_run *r)
{
    if (r->status == STATUS_DONE)
        return SONDE_END;
    s->results.conflict = r->session.conflict;
    s->results.hints = r->session.hints.length > 0 ? text_string(&r->session.hints) : NULL;
    if (r->status == STATUS_NO_SOLUTION)
        return r->session.conflict ? SONDE_UNSAT : SONDE_REJECTED;
    const failure *f = &r->failure;
    if (f->kind != FAILURE_NONE) {
        bool is_in_data = f->where.line > 0 && !f->where.file && r->session.operands[1] &&
                          r->session.current == &r->session.operands[1]->source;
        api_record_error(s, r->cause, f->where, is_in_data ? "in the data: " : "", f->message);
    } else {
        sonde_cause cause = r->status == STATUS_BAD_INPUT ? SONDE_BAD_INPUT : r->cause;
        api_record_error(s, cause, (place){0}, "", explanation(r));
    }
    return r->status == STATUS_UNDECIDED && r->cause != SONDE_NO_MEMORY ? SONDE_UNKNOWN
                                                                        : SONDE_ERROR;
}

static api_run *running(sonde *s)
{
    if (!s->results.run)
        api_fail(s, "no command is running: it lasts until the next search, statement or variable");
    return s->results.run;
}

sonde_status sonde_stream_data(sonde *s, sonde_reader read, void *user)
{
    RETURN_STATUS_ON_FAILURE(s);
    api_run *r = running(s);
    session *run = &r->session;
    if (!read)
        api_fail(s, "expected a function that reads the data, found a null pointer");
    if (run->operands[1] || run->has_begun || r->status != STATUS_UNFINISHED)
        api_fail(s, "the command has its data already, or has begun without");
    session_operand *in = pool_make(run->pool, session_operand);
    *in = (session_operand){.source = {.name = "<data>", .bytes = ""}, .read = text_in(run->pool)};
    run->operands[1] = in;
    run->operand_count = 2;
    r->read = read;
    r->reader = user;
    return SONDE_OK;
}

sonde_status sonde_set_system(sonde *s, sonde_system serve, void *user)
{
    RETURN_STATUS_ON_FAILURE(s);
    api_run *r = running(s);
    if (!serve)
        api_fail(s, "expected a function that stands for the system, found a null pointer");
    if (r->session.has_begun || r->status != STATUS_UNFINISHED)
        api_fail(s, "the command has begun without a system");
    r->system = (api_system){s, serve, user};
    return SONDE_OK;
}

sonde_status sonde_set_writer(sonde *s, sonde_writer write, void *user)
{
    RETURN_STATUS_ON_FAILURE(s);
    api_run *r = running(s);
    if (!write)
        api_fail(s, "expected a function that writes, found a null pointer");
    if (r->session.has_begun || r->status != STATUS_UNFINISHED)
        api_fail(s, "the command has begun without a writer");
    r->write = write;
    r->writer = user;
    return SONDE_OK;
}

sonde_status sonde_next_line(sonde *s, const char **line, size_t *length)
{
    RETURN_STATUS_ON_FAILURE(s);
    api_require(s, line, "a place for the line");
    *line = NULL;
    api_run *r = running(s);
    if (r->status == STATUS_UNFINISHED && !end_of_line(r))
        work(s, r);
    const char *end = end_of_line(r);
    if (!end)
        return conclude(s, r);
    const char *start = r->lines.bytes + r->lines_read;
    text_add_bytes(api_start_text(s), start, (size_t)(end - start));
    *line = text_string(&s->returned);
    if (length)
        *length = s->returned.length;
    r->lines_read += s->returned.length + 1;
    return SONDE_OK;
}

const char *sonde_get_notes(sonde *s)
{
    RETURN_ON_FAILURE(s, NULL);
    return text_string(&running(s)->notes);
}

const char *sonde_get_totals(sonde *s)
{
    RETURN_ON_FAILURE(s, NULL);
    const session *run = &running(s)->session;
    cell totals = cell_object(run->totals.items, run->totals.count);
    cell_write_json(api_start_text(s), &totals, false);
    return text_string(&s->returned);
}
