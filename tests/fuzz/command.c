#include "tests/fuzz/command.h"

#include "cli/program.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_ARGUMENTS = 64, USUAL_WORK = 300000, USUAL_MEMORY = 32 << 20 };

/* ---- Files ---- */

static const char *path_of(trial *t, const char *name)
{
    const char *folder = getenv("TMPDIR");
    text path = text_in(t->pool);
    text_format(&path, "%s/sonde-fuzz-%ld-%s", folder ? folder : "/tmp", (long)getpid(), name);
    return text_string(&path);
}

static FILE *create(trial *t, const char *path)
{
    remove(path);
    FILE *file = fopen(path, "wbx");
    trial_expect(t, file != NULL, "a temporary file can be made");
    return file;
}

static const char *store(trial *t, const memory_file *given)
{
    const char *path = path_of(t, given->name);
    FILE *file = create(t, path);
    fwrite(given->contents.bytes, 1, given->contents.length, file);
    fclose(file);
    return path;
}

/* ---- Running ---- */

static bool lies_within(piece file, place where)
{
    size_t lines = 1;
    for (size_t i = 0; i < file.length; i++)
        lines += file.bytes[i] == '\n' || file.bytes[i] == '\r';
    return where.line <= lines && where.column >= 1 && where.column <= file.length + 1;
}

static outcome execute(trial *t, env *e, char *const *arguments)
{
    const char *out_path = path_of(t, "out");
    FILE *out = create(t, out_path);
    char *notes;
    size_t notes_length;
    program s = {.output = fileno(out), .notes = open_memstream(&notes, &notes_length)};
    size_t memory_limit = e->memory.limit;
    outcome o = {.status = program_run(&s, e, arguments)};
    o.work = e->budget.work;
    o.had_little_memory = memory_limit < USUAL_MEMORY || e->memory.peak > USUAL_MEMORY / 2 ||
                          e->failure.kind == FAILURE_MEMORY;
    env_destroy(e);
    fclose(out);
    fclose(s.notes);
    arena kept = arena_in(t->pool);
    o.out = read_whole_file(t->pool, out_path);
    o.notes = arena_string(&kept, notes, notes_length);
    free(notes);
    remove(out_path);
    text_format(&t->log, "%s%s[status %d, work %" PRIu64 "]\n", o.out.bytes, o.notes, o.status,
                e->budget.work);
    return o;
}

static void expect_orderly_end(trial *t, const env *e, outcome o, piece first, piece second)
{
    place where = e->failure.where;
    trial_expect(t, o.status == STATUS_DONE || *o.notes || o.out.length > 0,
                 "a failure is explained");
    trial_expect(t, where.line == 0 || lies_within(first, where) || lies_within(second, where),
                 "an error's place is in the file");
    trial_expect(t, e->memory.used == 0, "all memory is freed");
    trial_expect_no_confession(t, o.out.bytes);
    trial_expect_no_confession(t, o.notes);
}

/* ---- Choosing the circumstances ---- */

/* Small values make restarts, reductions and fallbacks happen on small inputs. A command
 * that judges the rows of another keeps the limit on patterns, or it would refuse the rules. */
static void add_heuristics(trial *t, text *line, bool is_judge)
{
    for (uint64_t count = rng_below(&t->random, 12); count > 0; count--) {
        const option_info *o = &option_table[rng_below(&t->random, option_count)];
        int32_t chosen = o->least + (int32_t)rng_below(&t->random, 4);
        if (is_judge && strcmp(o->name, "strings.max-states") == 0)
            continue;
        text_format(line, " --option=%s=%d", o->name, chosen < o->greatest ? chosen : o->greatest);
    }
}

/* Now and then a limit is so low that it strikes in the middle of any phase, or high enough
 * for the costlier methods. */
static void choose_limits(rng *r, env *e)
{
    uint64_t work = rng_below(r, 32) == 0 ? 8 * USUAL_WORK : USUAL_WORK;
    if (rng_below(r, 12) == 0)
        work = 1 + rng_below(r, USUAL_WORK >> rng_below(r, 10));
    budget_start(&e->budget, 0, work);
    e->memory.limit = USUAL_MEMORY;
    if (rng_below(r, 24) == 0)
        e->memory.limit = 1 + rng_below(r, (1 << 20) >> rng_below(r, 4));
}

outcome try_command(trial *t, const memory_file *first, const memory_file *second,
                    const char *format, ...)
{
    char flags[512];
    va_list values;
    va_start(values, format);
    vsnprintf(flags, sizeof flags, format, values);
    va_end(values);
    text line = text_in(t->pool);
    text_format(&line, "sonde %s", flags);
    if (rng_flip(&t->random))
        add_heuristics(t, &line, second != NULL);
    env e;
    env_init(&e, NULL, NULL);
    choose_limits(&t->random, &e);
    text_format(&t->log, "$ %s  # within %" PRIu64 " ticks and %zu bytes\n", text_string(&line),
                e.budget.work_limit, e.memory.limit);

    char *arguments[MAX_ARGUMENTS] = {0}, *rest;
    size_t count = 0;
    while ((arguments[count] = strtok_r(count ? NULL : line.bytes, " ", &rest)))
        count++;
    arguments[count] = (char *)store(t, first);
    arguments[count + 1] = second ? (char *)store(t, second) : NULL;
    outcome o = execute(t, &e, arguments);
    for (; arguments[count]; count++)
        remove(arguments[count]);
    expect_orderly_end(t, &e, o, first->contents, (second ? second : first)->contents);
    return o;
}
