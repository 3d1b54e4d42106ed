/* Times test generation and online stepping. Run it from the root of the project. */
#include "base/random.h"
#include "formats/machines/reader.h"
#include "mbt/machines/stepper.h"

#include <stdio.h>
#include <time.h>

enum { ONLINE_STEPS = 1000000, ONLINE_PARTS = 10, DEFAULT_DEPTH = 50, COUNTER_DEPTH = 600 };

/* The other transitions give a search many ways to go astray. */
static const char COUNTER[] = "machine Counter {\n"
                              "  var count: int = 0\n"
                              "  var other: int = 0\n"
                              "  var total: int = 0\n"
                              "  input tick, skip, clear, finish, add(amount: int in 1..100)\n"
                              "  initial counting\n"
                              "  a: counting -> counting on add(n) do total = total + n\n"
                              "  s: counting -> counting on skip do other = other + 1\n"
                              "  t: counting -> counting on tick do count = count + 1\n"
                              "  c: counting -> counting on clear do count = 0\n"
                              "  f: counting -> done on finish when count == 500\n"
                              "}\n";

static double cpu_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

static transition_system *read_text(pool *p, const char *source)
{
    return &machine_file_read(p, terms_new(p), source, strlen(source), NULL)->system;
}

static const char *file_text(pool *p, const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        env_fail(p->env, FAILURE_INPUT, "cannot open %s", path);
    text all = text_in(p);
    char block[BUFSIZ];
    for (size_t size; (size = fread(block, 1, sizeof block, file)) > 0;)
        text_add_bytes(&all, block, size);
    (void)fclose(file);
    return text_string(&all);
}

static void time_coverage(pool *p, const char *name, const char *source, uint32_t depth,
                          const char *target)
{
    double start = cpu_seconds();
    goal_set *goals = goals_new(p, read_text(p, source), 1U << COVER_TRANSITIONS, NUM_ONE);
    suite made = suite_generate(p, goals, &(suite_request){.depth = depth});
    uint32_t counts[GOAL_STATUS_COUNT];
    goals_count(goals, counts);
    printf("%-8s %u of %u transitions in %u tests, %.3f s (target: %s)\n", name,
           counts[GOAL_COVERED], goals->goals.count, made.tests.count, cpu_seconds() - start,
           target);
}

/* A step lists the transitions that can fire, chooses values for one, and takes it. */
static void time_stepping(pool *p, const char *name, const char *source)
{
    const transition_system *sys = read_text(p, source);
    stepper *s = stepper_new(p, sys, 1);
    rng random = rng_seeded(1, 0);
    printf("%-8s microseconds an online step, by tenths of a million (target: 20):", name);
    for (int part = 0; part < ONLINE_PARTS; part++) {
        double start = cpu_seconds();
        for (int done = 0; done < ONLINE_STEPS / ONLINE_PARTS;) {
            const index_vec *ready = stepper_fireable(s);
            if (ready->count == 0) {
                stepper_restart(s);
                continue;
            }
            uint32_t t = ready->items[rng_below(&random, ready->count)];
            const value *row;
            if (!stepper_choose(s, t, VALUES_RANDOM, &row) ||
                !stepper_step(s, sys->transitions.items[t].gate, row))
                env_fail(p->env, FAILURE_INPUT, "%s did not fire", sys->transitions.items[t].name);
            done++;
        }
        printf(" %.1f", (cpu_seconds() - start) * 1e6 * ONLINE_PARTS / ONLINE_STEPS);
    }
    printf("\n");
}

static void run(void *argument)
{
    pool *p = argument;
    const char *vending = file_text(p, "examples/vending.sonde");
    const char *large = file_text(p, "examples/large.sonde");
    time_coverage(p, "vending", vending, DEFAULT_DEPTH, "all but one in 1 s");
    time_coverage(p, "large", large, DEFAULT_DEPTH, "all in 10 s");
    time_coverage(p, "counter", COUNTER, COUNTER_DEPTH, "all in 5 s");
    time_stepping(p, "vending", vending);
    time_stepping(p, "large", large);
}

int main(void)
{
    env e;
    env_init(&e, NULL, NULL);
    bool ok = env_protect(&e, run, env_new_pool(&e));
    if (!ok)
        (void)fprintf(stderr, "%s\n", e.failure.message);
    env_destroy(&e);
    return !ok;
}
