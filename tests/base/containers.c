/* Memory, containers, text and budgets. */
#include "base/heap.h"
#include "base/map.h"
#include "base/random.h"
#include "base/sort.h"
#include "tests/support.h"

enum { KEYS = 200, STEPS = 20000 };

static void freeing_a_pool_frees_its_descendants(void **state)
{
    pool *p = *state;
    size_t before = p->env->memory.used;
    pool *child = pool_new(p);
    pool_alloc(pool_new(pool_new(child)), 1 << 20);
    pool_alloc(pool_new(child), 100);
    assert_true(p->env->memory.used > before + (1 << 20));
    pool_free(child);
    memory_trim(&p->env->memory);
    assert_int_equal(p->env->memory.used, before);
}

static void fill_memory(void *p)
{
    index_vec v = {0};
    for (uint32_t i = 0; i < INT32_MAX; i++)
        vec_push(p, &v, i);
}

static void the_memory_limit_unwinds(void **state)
{
    pool *p = *state;
    p->env->memory.limit = 1 << 20;
    assert_false(env_protect(p->env, fill_memory, p));
    assert_int_equal(p->env->failure.kind, FAILURE_MEMORY);
    assert_true(p->env->memory.peak <= 1 << 20);
}

static void rewinding_an_arena_keeps_what_came_before(void **state)
{
    arena a = arena_in(*state);
    const char *kept = arena_string(&a, "kept", 4);
    arena_mark mark = arena_here(&a);
    size_t held = a.held;
    for (int i = 0; i < 1000; i++)
        memset(arena_alloc(&a, 1000), 1, 1000);
    arena_rewind(&a, mark);
    assert_int_equal(a.held, held);
    assert_string_equal(kept, "kept");
}

static void a_map_behaves_as_an_array(void **state)
{
    rng r = rng_seeded(3, 0);
    map m = {0};
    uint32_t expected[KEYS];
    memset(expected, 0xff, sizeof expected);
    for (uint32_t step = 0; step < STEPS; step++) {
        uint64_t key = rng_below(&r, KEYS);
        assert_int_equal(map_get(&m, key << 40), expected[key]);
        if (rng_flip(&r)) {
            map_put(*state, &m, key << 40, expected[key] = step);
        } else if (expected[key] != MAP_NONE) {
            map_remove(&m, key << 40, expected[key]);
            expected[key] = MAP_NONE;
        }
    }
}

static void a_heap_yields_the_highest_priority(void **state)
{
    rng r = rng_seeded(4, 0);
    heap h = {0};
    double priorities[KEYS] = {0};
    for (uint32_t step = 0; step < STEPS; step++) {
        uint32_t id = (uint32_t)rng_below(&r, KEYS);
        heap_set(*state, &h, id, priorities[id] = 1 + rng_unit(&r));
        if (step % 3)
            continue;
        uint32_t top = heap_pop(&h);
        for (uint32_t other = 0; other < KEYS; other++)
            assert_true(priorities[other] <= priorities[top]);
        heap_remove(&h, id);
        priorities[top] = priorities[id] = 0;
    }
}

static int by_thousands(const void *a, const void *b, void *context)
{
    (void)context;
    return (int)(*(const uint32_t *)a / 1000) - (int)(*(const uint32_t *)b / 1000);
}

static void sorting_is_stable(void **state)
{
    rng r = rng_seeded(5, 0);
    uint32_t items[1000];
    uint32_t expected[1000];
    for (uint32_t i = 0; i < 1000; i++)
        expected[i] = items[i] = 1000 * (uint32_t)rng_below(&r, 20) + i;
    sort_items(*state, items, 1000, sizeof *items, by_thousands, NULL);
    assert_int_equal(sort_unique(expected, 1000), 1000);
    for (uint32_t i = 1; i < 1000; i++)
        assert_true(expected[i - 1] < expected[i]);
    assert_memory_equal(items, expected, sizeof items);
}

static void utf8_reads_what_it_writes_and_nothing_else(void **state)
{
    static const uint32_t valid[] = {0, 0x7f, 0x80, 0x7ff, 0x800, 0xffff, 0x10000, 0x10ffff};
    static const char *const invalid[] = {"\x80", "\xc0\x80", "\xe2\x82", "\xed\xa0\x80"};
    uint32_t read = 0;
    for (size_t i = 0; i < sizeof valid / sizeof *valid; i++) {
        text t = text_in(*state);
        text_add_utf8(&t, valid[i]);
        assert_int_equal(utf8_decode(t.bytes, t.length, &read), t.length);
        assert_int_equal(read, valid[i]);
    }
    for (size_t i = 0; i < sizeof invalid / sizeof *invalid; i++)
        assert_int_equal(utf8_decode(invalid[i], strlen(invalid[i]), &read), 0);
}

static void fail_with(void *argument)
{
    text *message = argument;
    env_fail(message->pool->env, FAILURE_INPUT, "%s", text_string(message));
}

static void a_long_message_is_cut_between_characters(void **state)
{
    text message = text_in(*state);
    while (message.length < FAILURE_MESSAGE_SIZE)
        text_add(&message, "€");
    env *e = message.pool->env;
    assert_false(env_protect(e, fail_with, &message));
    assert_string_equal(e->failure.message + strlen(e->failure.message) - strlen("€..."), "€...");
}

static void a_spent_budget_stays_spent_until_restarted(void **state)
{
    env *e = ((pool *)*state)->env;
    budget_start(&e->budget, 0, 100);
    assert_false(env_spend(e, 99));
    assert_true(env_spend(e, 1));
    assert_true(env_spend(e, 0));
    budget_start(&e->budget, 0, 0);
    assert_false(env_spend(e, 1000));
    e->budget.interrupted = true;
    assert_true(env_spend(e, 1 << 20));
    assert_string_equal(budget_reason(&e->budget), "interrupted");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(freeing_a_pool_frees_its_descendants),
        pool_test(the_memory_limit_unwinds),
        pool_test(rewinding_an_arena_keeps_what_came_before),
        pool_test(a_map_behaves_as_an_array),
        pool_test(a_heap_yields_the_highest_priority),
        pool_test(sorting_is_stable),
        pool_test(utf8_reads_what_it_writes_and_nothing_else),
        pool_test(a_long_message_is_cut_between_characters),
        pool_test(a_spent_budget_stays_spent_until_restarted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
