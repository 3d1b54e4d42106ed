#include "tests/fuzz/command.h"

#include "cli/program.h"
#include "tests/fuzz/redirect.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>

enum {
    MAX_ARGUMENTS = 64,
    USUAL_WORK = 300000,
    USUAL_MEMORY = 32 << 20,
};

typedef struct {
    trial *trial;
    session session;
    char *arguments[MAX_ARGUMENTS];
    const memory_file *files[MAX_OPERANDS];
    size_t offsets[MAX_OPERANDS];
    text out;
    uint64_t work_limit;
    size_t memory_limit;
    exit_status status;
} run;

/* ---- In place of the system's files ---- */

static run *current;
FILE *redirected_stderr;

int redirected_open(const char *path, int flags)
{
    (void)flags;
    return strcmp(path, current->files[0]->name) != 0;
}

/* Blocks of any size arrive, as from a pipe. */
ssize_t redirected_read(int descriptor, void *bytes, size_t capacity)
{
    piece contents = current->files[descriptor]->contents;
    size_t *offset = &current->offsets[descriptor];
    size_t count = 1 + rng_below(&current->trial->random, capacity < 4096 ? capacity : 4096);
    if (count > contents.length - *offset)
        count = contents.length - *offset;
    memcpy(bytes, contents.bytes + *offset, count);
    *offset += count;
    return (ssize_t)count;
}

ssize_t redirected_write(int descriptor, const void *bytes, size_t length)
{
    (void)descriptor;
    text_add_bytes(&current->out, bytes, length);
    return (ssize_t)length;
}

/* ---- The run, as in cli/main.c ---- */

static void run_guarded(void *argument)
{
    run *r = argument;
    session *s = &r->session;
    s->pool = env_new_pool(s->env);
    s->out = text_in(s->pool);
    s->aligned = text_in(s->pool);
    for (const command *const *c = commands; *c; c++)
        if (strcmp((*c)->name, r->arguments[0]) == 0)
            s->command = *c;
    read_arguments(s, r->arguments + 1, false);
    apply_settings(s);
    s->env->memory.limit = r->memory_limit;
    budget_start(&s->env->budget, 0, r->work_limit);
    s->terms = terms_new(s->pool);
    r->status = s->command->run(s);
}

static bool lies_within(const source *file, place where)
{
    size_t lines = 1;
    for (size_t i = 0; i < file->length; i++)
        lines += file->bytes[i] == '\n' || file->bytes[i] == '\r';
    return where.line <= lines && where.column >= 1 && where.column <= file->length + 1;
}

/* Returns whether the failure is well formed. */
static bool report(run *r)
{
    session *s = &r->session;
    const failure *f = &s->env->failure;
    s->out.length = s->ready;
    report_failure(s, f);
    bool is_limit = f->kind == FAILURE_LIMIT || f->kind == FAILURE_MEMORY;
    r->status = is_limit ? STATUS_UNDECIDED : STATUS_BAD_INPUT;
    return f->message[0] && (f->where.line == 0 || lies_within(s->current, f->where));
}

static outcome execute(run *r)
{
    trial *t = r->trial;
    env e;
    env_init(&e, NULL, NULL);
    r->session.env = &e;
    current = r;
    char *notes;
    size_t notes_length;
    redirected_stderr = open_memstream(&notes, &notes_length);

    bool ran = env_protect(&e, run_guarded, r);
    e.memory.limit = 0;
    budget_start(&e.budget, 0, 0);
    bool is_well_reported = ran || report(r);
    output_end_table(&r->session);
    env_destroy(&e);

    fclose(redirected_stderr);
    arena kept = arena_in(t->pool);
    outcome o = {
        r->status, {text_string(&r->out), r->out.length}, arena_string(&kept, notes, notes_length)};
    free(notes);
    current = NULL;
    text_format(&t->log, "%s%s[status %d, work %" PRIu64 "]\n", o.out.bytes, o.notes, o.status,
                e.budget.work);
    trial_expect(t, is_well_reported, "an error has a message, and its place is in the file");
    trial_expect(t, e.memory.used == 0, "all memory is freed");
    trial_expect_no_confession(t, o.out.bytes);
    trial_expect_no_confession(t, o.notes);
    return o;
}

/* ---- Choosing the circumstances ---- */

/* Small values make restarts, reductions and fallbacks happen on small inputs. */
static void add_heuristics(trial *t, text *line)
{
    for (uint64_t count = rng_below(&t->random, 12); count > 0; count--) {
        const option_info *o = &option_table[rng_below(&t->random, option_count)];
        int32_t chosen = o->least + (int32_t)rng_below(&t->random, 4);
        text_format(line, " --option=%s=%d", o->name, chosen < o->greatest ? chosen : o->greatest);
    }
}

/* Now and then a limit is so low that it strikes in the middle of any phase. */
static void choose_limits(run *r)
{
    rng *random = &r->trial->random;
    r->work_limit = USUAL_WORK;
    r->memory_limit = USUAL_MEMORY;
    if (rng_below(random, 12) == 0)
        r->work_limit = 1 + rng_below(random, USUAL_WORK >> rng_below(random, 10));
    if (rng_below(random, 24) == 0)
        r->memory_limit = 1 + rng_below(random, (1 << 20) >> rng_below(random, 4));
}

outcome run_command(trial *t, const memory_file *first, const memory_file *second,
                    const char *format, ...)
{
    char flags[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(flags, sizeof flags, format, arguments);
    va_end(arguments);
    text line = text_in(t->pool);
    text_format(&line, "%s %s %s", flags, first->name, second ? second->name : "");
    if (rng_flip(&t->random))
        add_heuristics(t, &line);

    run r = {.trial = t, .files = {first, second}, .out = text_in(t->pool)};
    choose_limits(&r);
    text_format(&t->log, "$ sonde %s  # within %" PRIu64 " ticks and %zu bytes\n",
                text_string(&line), r.work_limit, r.memory_limit);
    char *rest;
    r.arguments[0] = strtok_r(line.bytes, " ", &rest);
    for (int i = 1; r.arguments[i - 1] && i < MAX_ARGUMENTS - 1; i++)
        r.arguments[i] = strtok_r(NULL, " ", &rest);
    return execute(&r);
}
