/* Lack of memory, limits, interrupts, threads and small stacks, over scenarios for every layer.
 *
 * With the argument `full`, no allocation is skipped and terms nest a million deep. A further
 * argument is a pattern for the names of the tests to run.
 */
#include "tests/support.h"

#include "tests/limits/trial.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

/* Sanitizers make frames larger, and everything slower. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
enum { STACK_BYTES = 1 << 20, QUICK_TRIALS = 5, QUICK_DEPTH = 500 };
#else
enum { STACK_BYTES = 256 << 10, QUICK_TRIALS = 40, QUICK_DEPTH = 20000 };
#endif
enum { THREADS = 8, FULL_DEPTH = 1000000 };

static bool is_full;

static void sweep(const scenarios *all, fault kind, bool separate_blocks, size_t most_trials)
{
    for (size_t i = 0; i < all->count; i++) {
        trial calm = {.separate_blocks = separate_blocks};
        void *right = all->learn(i, &calm);
        size_t stride = is_full ? 1 : calm.allocations / most_trials + 1;
        for (size_t at = 1 + kind % stride; at <= calm.allocations; at += stride)
            all->try(i, &(trial){kind, at, separate_blocks}, right);
        free(right);
    }
}

static void sweep_everything(fault kind)
{
    sweep(&command_scenarios, kind, true, QUICK_TRIALS);
    sweep(&library_scenarios, kind, true, 4 * QUICK_TRIALS);
}

/* As the library is shipped, small blocks are cut from chunks, and allocations are few. */
static void each_call_of_the_allocator_may_fail(void **state)
{
    (void)state;
#ifdef __SANITIZE_ADDRESS__
    skip(); /* it has no chunks */
#endif
    for (fault kind = FAULT_ONE_ALLOCATION; kind <= FAULT_ALL_ALLOCATIONS; kind++) {
        sweep(&command_scenarios, kind, false, SIZE_MAX);
        sweep(&library_scenarios, kind, false, SIZE_MAX);
    }
}

static void each_block_may_fail(void **state)
{
    (void)state;
    sweep_everything(FAULT_ONE_ALLOCATION);
}

static void memory_may_run_out_at_each_block(void **state)
{
    (void)state;
    sweep_everything(FAULT_ALL_ALLOCATIONS);
}

static void work_may_run_out_anywhere(void **state)
{
    (void)state;
    sweep_everything(FAULT_WORK);
}

static void an_interrupt_may_come_anywhere(void **state)
{
    (void)state;
    sweep_everything(FAULT_INTERRUPT);
}

/* ---- Threads, each with a small stack ---- */

static pthread_t start_thread(void *(*run)(void *), void *argument)
{
    pthread_attr_t small;
    pthread_t thread;
    pthread_attr_init(&small);
    assert_int_equal(pthread_attr_setstacksize(&small, STACK_BYTES), 0);
    assert_int_equal(pthread_create(&thread, &small, run, argument), 0);
    pthread_attr_destroy(&small);
    return thread;
}

typedef struct {
    void **commands, **plays; /* what each scenario gives undisturbed */
    atomic_bool may_end;
} crowd;

static void **learn_all(const scenarios *all)
{
    void **learned = calloc(all->count, sizeof *learned);
    assert_non_null(learned);
    for (size_t i = 0; i < all->count; i++)
        learned[i] = all->learn(i, &(trial){FAULT_NONE});
    return learned;
}

static void forget_all(const scenarios *all, void **learned)
{
    for (size_t i = 0; i < all->count; i++)
        free(learned[i]);
    free(learned);
}

static void *run_every_scenario(void *argument)
{
    crowd *c = argument;
    for (size_t i = 0; i < command_scenarios.count; i++)
        command_scenarios.try(i, &(trial){FAULT_NONE}, c->commands[i]);
    do {
        for (size_t i = 0; i < library_scenarios.count; i++)
            library_scenarios.try(i, &(trial){FAULT_OUTSIDE}, c->plays[i]);
    } while (!c->may_end);
    return NULL;
}

static void threads_with_their_own_contexts_do_not_meet(void **state)
{
    enum { INTERRUPTED_CALLS = 100 };
    (void)state;
    crowd c = {learn_all(&command_scenarios), learn_all(&library_scenarios)};
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        threads[i] = start_thread(run_every_scenario, &c);
    while (interrupt_library_scenarios() < INTERRUPTED_CALLS)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    c.may_end = true;
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    forget_all(&command_scenarios, c.commands);
    forget_all(&library_scenarios, c.plays);
}

/* One more level around a term that says x > 2, or that equals x. */
typedef struct {
    sonde_term (*wrap)(sonde *s, sonde_term inner, sonde_term yes, sonde_term x);
    bool is_formula;
} nesting;

static sonde_term in_logic(sonde *s, sonde_term inner, sonde_term yes, sonde_term x)
{
    (void)x;
    return sonde_not(s, sonde_implies(s, yes, sonde_not(s, sonde_and(s, yes, inner))));
}

static sonde_term in_arithmetic(sonde *s, sonde_term inner, sonde_term yes, sonde_term x)
{
    (void)yes;
    return sonde_add(s, sonde_mul(s, sonde_int(s, -1), inner), sonde_add(s, x, x));
}

static sonde_term in_choices(sonde *s, sonde_term inner, sonde_term yes, sonde_term x)
{
    return sonde_ite(s, yes, sonde_ite(s, sonde_not(s, yes), sonde_neg(s, x), inner),
                     sonde_int(s, 0));
}

static bool gives(sonde *s, sonde_status status, sonde_term t, int64_t least, int64_t greatest)
{
    int64_t n;
    return status == SONDE_SAT && sonde_get_int64(s, t, &n) == SONDE_OK && least <= n &&
           n <= greatest;
}

static void *use_deep_term(void *argument)
{
    const nesting *how = argument;
    sonde *s = sonde_new(NULL);
    sonde_parse(s, "x: int in 0..9  yes: bool  require yes");
    sonde_term x = sonde_find(s, "x"), yes = sonde_find(s, "yes"), two = sonde_int(s, 2);
    sonde_term deep = how->is_formula ? sonde_gt(s, x, two) : x;
    for (int depth = 0; depth < (is_full ? FULL_DEPTH : QUICK_DEPTH); depth += 2)
        deep = how->wrap(s, deep, yes, x);
    sonde_assert(s, how->is_formula ? deep : sonde_gt(s, deep, two));
    sonde_term shown = how->is_formula ? sonde_ite(s, deep, x, two) : deep;
    bool works =
        gives(s, sonde_solve(s, SONDE_ANY), shown, 3, 9) &&
        gives(s, sonde_solve(s, SONDE_MIN), shown, 3, 3) &&
        gives(s, sonde_solve(s, SONDE_MAX), shown, 9, 9) &&
        gives(s, sonde_bound(s, shown, SONDE_MIN), x, 3, 3) &&
        gives(s, sonde_solve(s, SONDE_RANDOM), shown, 3, 9) &&
        gives(s, sonde_solve(s, SONDE_SPREAD), shown, 3, 9) &&
        (!is_full ||
         (sonde_prepare(s, SONDE_BOUNDARY) == SONDE_SAT && gives(s, sonde_next(s), shown, 3, 9))) &&
        sonde_assert(s, sonde_le(s, x, two)) == SONDE_OK &&
        sonde_solve(s, SONDE_ANY) == SONDE_UNSAT && (!how->is_formula || sonde_get_conflict(s));
    sonde_free(s);
    return works ? argument : NULL;
}

static void deep_terms_need_no_stack(void **state)
{
    (void)state;
    nesting nestings[] = {{in_logic, true}, {in_arithmetic, false}, {in_choices, false}};
    for (size_t i = 0; i < sizeof nestings / sizeof *nestings; i++) {
        void *result;
        pthread_join(start_thread(use_deep_term, &nestings[i]), &result);
        assert_ptr_equal(result, &nestings[i]);
    }
}

int main(int count, char **arguments)
{
    is_full = count > 1 && strcmp(arguments[1], "full") == 0;
    if (count > 1 + is_full)
        cmocka_set_test_filter(arguments[1 + is_full]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_call_of_the_allocator_may_fail),
        cmocka_unit_test(each_block_may_fail),
        cmocka_unit_test(memory_may_run_out_at_each_block),
        cmocka_unit_test(work_may_run_out_anywhere),
        cmocka_unit_test(an_interrupt_may_come_anywhere),
        cmocka_unit_test(deep_terms_need_no_stack),
        cmocka_unit_test(threads_with_their_own_contexts_do_not_meet),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
