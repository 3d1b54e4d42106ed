#include "tests/fuzz/fuzz.h"

#include "base/map.h"

#include <stdio.h>
#include <stdlib.h>

const fuzz_target fuzz_targets[] = {
    {"smtlib", "smtlib", fuzz_smtlib},
    {"dimacs", "dimacs", fuzz_dimacs},
    {"sonde", "sonde", fuzz_sonde},
    {"pattern", "pattern", fuzz_pattern},
    {"lustre", "lustre", fuzz_lustre},
    {"csv", "rows", fuzz_csv},
    {"jsonl", "rows", fuzz_jsonl},
    {"schema", "schema", fuzz_schema},
    {"answers", "rows", fuzz_answers},
    {"api", "dimacs", fuzz_api},
    {NULL, NULL, NULL},
};

bool trial_run(const fuzz_target *target, piece input, uint64_t variant)
{
    env e;
    env_init(&e, NULL, NULL);
    trial t = {.pool = env_new_pool(&e),
               .input = input,
               .random = rng_seeded(hash_bytes(input.bytes, input.length), variant)};
    t.log = text_in(t.pool);
    target->run(&t);
    if (getenv("FUZZ_LOG"))
        fputs(text_string(&t.log), stderr);
    env_destroy(&e);
    return t.answered;
}

void trial_expect(trial *t, bool is_kept, const char *promise)
{
    if (is_kept)
        return;
    fputs("The input:\n", stderr);
    fwrite(t->input.bytes, 1, t->input.length, stderr);
    fputs("\nThe run:\n", stderr);
    fwrite(text_string(&t->log), 1, t->log.length, stderr);
    fprintf(stderr, "\nBROKEN PROMISE: %s\n", promise);
    abort();
}

bool trial_input_has(const trial *t, const char *word)
{
    for (size_t at = 0; at + strlen(word) <= t->input.length; at++)
        if (t->input.bytes[at] == *word && strncmp(t->input.bytes + at, word, strlen(word)) == 0)
            return true;
    return false;
}

void trial_expect_no_confession(trial *t, const char *said)
{
    static const char *const confessions[] = {"did not pass its check", "failed its check",
                                              "passed the final check", "a fault of sonde's own"};
    for (size_t i = 0; i < sizeof confessions / sizeof *confessions; i++)
        trial_expect(t, !strstr(said, confessions[i]) || trial_input_has(t, confessions[i]),
                     "what the search finds passes the evaluator's check");
}

const char *trial_pick(trial *t, const char *alternatives)
{
    uint32_t count = 1;
    for (const char *c = alternatives; *c; c++)
        count += *c == '|';
    for (uint64_t skipped = rng_below(&t->random, count); skipped > 0; skipped--)
        alternatives += strcspn(alternatives, "|") + 1;
    text picked = text_in(t->pool);
    text_add_bytes(&picked, alternatives, strcspn(alternatives, "|"));
    return text_string(&picked);
}

piece read_whole_file(pool *p, const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file) {
        perror(path);
        abort();
    }
    text read = text_in(p);
    char block[4096];
    for (size_t count; (count = fread(block, 1, sizeof block, file)) > 0;)
        text_add_bytes(&read, block, count);
    fclose(file);
    return (piece){text_string(&read), read.length};
}

piece target_words(pool *p, const fuzz_target *target)
{
    text path = text_in(p);
    text_format(&path, "tests/fuzz/words/%s.txt", target->words);
    return read_whole_file(p, text_string(&path));
}
