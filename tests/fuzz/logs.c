/* --trace and --proof. Both write to standard output here, among the answers. */
#include "formats/rows/json.h"
#include "tests/fuzz/command.h"

static bool is_json(trial *t, const char *line, size_t length)
{
    if (utf8_prefix(line, length, false) < length)
        return false;
    scanner s = scanner_of_utf8(line, length);
    arena scratch = arena_in(t->pool);
    const char *expected;
    bool is_value = json_read(&s, &scratch, &expected) != NULL;
    arena_free(&scratch);
    return is_value && s.at == s.end;
}

/* Checks the lines of the trace, and returns the others. */
static text without_trace(trial *t, piece out)
{
    static const char start[] = "{\"event\":";
    text rest = text_in(t->pool);
    for (const char *line = out.bytes, *end = line + out.length, *next; line < end; line = next) {
        const char *newline = memchr(line, '\n', (size_t)(end - line));
        next = newline ? newline + 1 : end;
        if (strncmp(line, start, strlen(start)) == 0)
            trial_expect(t, newline && is_json(t, line, (size_t)(newline - line)),
                         "a line of a trace is JSON");
        else
            text_add_bytes(&rest, line, (size_t)(next - line));
    }
    return rest;
}

/* Such a script may print a time, an amount of memory, or what passes for an event. */
static bool may_answer_differently(const trial *t)
{
    return trial_input_has(t, "timeout") || trial_input_has(t, "statistics") ||
           trial_input_has(t, "memory") || trial_input_has(t, "event");
}

void expect_same_with_trace(trial *t, const memory_file *file)
{
    if (may_answer_differently(t))
        return;
    rng same_circumstances = t->random;
    outcome plain = try_command(t, file, NULL, "solve --seed 1");
    t->random = same_circumstances;
    outcome traced = try_command(t, file, NULL, "solve --seed 1 --trace -");
    text answers = without_trace(t, traced.out);
    if (traced.had_little_memory)
        return; /* a trace takes some of it */
    trial_expect(t, strcmp(text_string(&answers), plain.out.bytes) == 0,
                 "a trace changes no answer");
    trial_expect(t, traced.status == plain.status && traced.work == plain.work,
                 "a trace changes neither the status nor the work");
}

void expect_proof_only_of_unsat(trial *t, const memory_file *formula)
{
    const char *out = try_command(t, formula, NULL, "solve --proof -").out.bytes;
    bool has_empty_clause = strncmp(out, "0\n", 2) == 0 || strstr(out, "\n0\n");
    if (strstr(out, "s UNSATISFIABLE"))
        trial_expect(t, has_empty_clause, "a refutation ends with the empty clause");
    if (strstr(out, "s SATISFIABLE"))
        trial_expect(t, !has_empty_clause, "a satisfiable formula has no refutation");
}
