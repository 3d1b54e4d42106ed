/* Each harness on its seeds, on the inputs that once broke sonde, and on seeded edits of them. */
#include "tests/fuzz/fuzz.h"
#include "tests/support.h"

#include <glob.h>

enum { VARIANTS = 8, EDITS = 400, NOISE_LENGTH = 300, MAX_TARGETS = 16 };

static piece edited(pool *p, rng *r, const fuzz_target *target, piece original, piece words)
{
    text out = text_in(p);
    if (target->run != fuzz_api)
        mutate(r, original, rng_flip(r) ? original : words, &out);
    while (target->run == fuzz_api && out.length < NOISE_LENGTH)
        text_add_char(&out, (char)rng_bits(r));
    return (piece){text_string(&out), out.length};
}

static void keeps_its_promises(void **state)
{
    const fuzz_target *target = *state;
    env e;
    env_init(&e, NULL, NULL);
    pool *p = env_new_pool(&e);
    text pattern = text_in(p);
    text_format(&pattern, "tests/fuzz/inputs/%s/*", target->name);
    glob_t found;
    assert_int_equal(glob(text_string(&pattern), 0, NULL, &found), 0);
    piece words = target_words(p, target);
    rng r = rng_seeded(1, 0);
    uint32_t answered = 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        piece input = read_whole_file(p, found.gl_pathv[i]);
        for (uint64_t variant = 0; variant < VARIANTS; variant++)
            trial_run(target, input, variant);
        for (size_t edit = i; edit < EDITS; edit += found.gl_pathc)
            answered += trial_run(target, edited(p, &r, target, input, words), edit);
    }
    globfree(&found);
    env_destroy(&e);
    assert_true(answered >= EDITS / 20);
}

int main(void)
{
    struct CMUnitTest tests[MAX_TARGETS] = {0};
    for (size_t i = 0; fuzz_targets[i].name; i++)
        tests[i] = (struct CMUnitTest){fuzz_targets[i].name, keeps_its_promises,
                                       .initial_state = (void *)&fuzz_targets[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
