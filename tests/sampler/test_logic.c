/* Each way to count and draw the solutions of a logic, on random gates, against trying them all. */
#include "sampler/bits/backbone.h"
#include "sampler/bits/cases.h"
#include "sampler/bits/count.h"
#include "sampler/bits/diagram.h"
#include "sampler/bits/finder.h"
#include "sampler/bits/source.h"
#include "tests/support.h"

enum { INPUTS = 10, SETTINGS = 1 << INPUTS, LOGICS = 300, DRAWS_PER_SOLUTION = 30 };

typedef struct {
    bit_logic *logic; /* its outputs are its inputs */
    uint32_t shown;   /* a mask of the inputs */
    bool is_solution[SETTINGS];
    uint32_t count; /* of the solutions that differ in a shown input */
} tried_logic;

static net some_net(const bit_logic *l, rng *random)
{
    uint32_t reach = rng_flip(random) ? INPUTS : logic_size(l) - 1;
    return 2 + (net)rng_below(random, 2 * (uint64_t)reach);
}

static net some_gate(bit_logic *l, rng *random)
{
    net a = some_net(l, random), b = some_net(l, random), c = some_net(l, random);
    switch (rng_below(random, 5)) {
    case 0:
        return net_and(&l->nets, a, b);
    case 1:
        return net_xor(&l->nets, a, b);
    case 2:
        return net_ite(&l->nets, a, b, c);
    case 3:
        return net_parity(&l->nets, a, b, c);
    default:
        return net_majority(&l->nets, a, b, c);
    }
}

static void try_all_settings(tried_logic *t)
{
    uint64_t *words = logic_words(t->logic->pool, t->logic);
    bool is_counted[SETTINGS] = {false};
    for (uint32_t setting = 0; setting < SETTINGS; setting++) {
        for (uint32_t i = 0; i < INPUTS; i++)
            words[i + 1] = setting >> i;
        t->is_solution[setting] = logic_simulate(t->logic, words) & 1;
        t->count += t->is_solution[setting] && !is_counted[setting & t->shown];
        is_counted[setting & t->shown] |= t->is_solution[setting];
    }
}

static tried_logic some_logic(pool *p, rng *random, bool hides)
{
    tried_logic t = {.logic = logic_new(p),
                     .shown = hides ? (uint32_t)rng_below(random, SETTINGS) : SETTINGS - 1};
    bit_logic *l = t.logic;
    for (uint32_t i = 0; i < INPUTS; i++)
        vec_push(l->pool, &l->outputs,
                 logic_add_input(l, (bit_origin){i / 4, i % 4, !(t.shown >> i & 1)}));
    for (uint64_t rules = 1 + rng_below(random, 7); rules > 0; rules--) {
        for (uint64_t gates = rng_below(random, 8); gates > 0; gates--)
            some_gate(l, random);
        net rule = some_gate(l, random);
        vec_push(l->pool, &l->required, rule);
    }
    try_all_settings(&t);
    return t;
}

static uint32_t setting_in(const bit_logic *l, const uint64_t *words)
{
    uint32_t setting = 0;
    for (uint32_t i = 0; i < INPUTS; i++)
        setting |= (uint32_t)lane_holds(words, 0, l->outputs.items[i]) << i;
    return setting;
}

static void counts_agree_with_trying_all(void **state)
{
    rng random = rng_seeded(1, 0);
    for (int i = 0; i < LOGICS; i++) {
        pool *p = pool_new(*state);
        arena a = arena_in(p);
        tried_logic t = some_logic(p, &random, i % 2 == 1);
        num total;
        assert_true(logic_count_by_diagram(t.logic, 10000000, &a, &total));
        assert_int_equal(total.top, t.count);
        assert_true(logic_count(logic_reduced(p, t.logic, NET_TRUE), (work_quota){0}, &a, &total));
        assert_int_equal(total.top, t.count);
        uint32_t found = 0;
        for (bit_finder *f = finder_new(p, t.logic);
             finder_find_other(f, (work_quota){0}) == ANSWER_SAT;)
            found++;
        assert_int_equal(found, t.count);
        pool_free(p);
    }
}

static void a_list_has_each_solution_once_and_starts_again(void **state)
{
    rng random = rng_seeded(2, 0);
    for (int i = 0; i < LOGICS; i++) {
        pool *p = pool_new(*state);
        tried_logic t = some_logic(p, &random, i % 2 == 1);
        const bit_logic *l = logic_reduced(p, t.logic, NET_TRUE);
        bit_lister lister = lister_of_inputs(finder_new(p, l));
        for (int turn = 0; turn < 2; turn++) {
            bool is_listed[SETTINGS] = {false};
            uint32_t count = 0;
            for (; lister_next(&lister, (work_quota){0}) == ANSWER_SAT; count++) {
                uint32_t setting = setting_in(l, lister.finder->solution);
                assert_true(t.is_solution[setting]);
                assert_false(is_listed[setting & t.shown]);
                is_listed[setting & t.shown] = true;
            }
            assert_int_equal(count, t.count);
        }
        pool_free(p);
    }
}

/* Pearson's statistic has the mean n - 1 and the variance 2 (n - 1); this allows 6 deviations. */
static void expect_uniform(const tried_logic *t, const uint32_t *hits)
{
    double excess = 1.0 - t->count;
    for (uint32_t setting = 0; setting < SETTINGS; setting++) {
        double off = (double)hits[setting] - DRAWS_PER_SOLUTION;
        if (t->is_solution[setting])
            excess += off * off / DRAWS_PER_SOLUTION;
        else
            assert_int_equal(hits[setting], 0);
    }
    assert_true(excess < 0 || excess * excess < 72.0 * (t->count + 3));
}

/* With little effort the diagram leaves requirements out, and the cases are split. */
static void cases_are_uniform_at_any_effort(void **state)
{
    rng random = rng_seeded(3, 0);
    uint32_t split = 0;
    for (int i = 0; i < LOGICS; i++) {
        pool *p = pool_new(*state);
        tried_logic t = some_logic(p, &random, false);
        bit_cases *cases = bit_cases_new(p, t.logic, (uint64_t)(i % 4) * 1500, &random);
        assert_true(bit_cases_refine(cases, (uint64_t)(i % 3) * 20, 10000000, &random));
        assert_int_equal(bit_cases_are_empty(cases), t.count == 0);
        split += t.count > 0 && strstr(bit_cases_name(cases), "cases") != NULL;
        uint32_t hits[SETTINGS] = {0};
        for (uint32_t draws = DRAWS_PER_SOLUTION * t.count; draws > 0; draws--) {
            bool inputs[INPUTS];
            uint32_t setting = 0;
            bit_cases_draw(cases, &random, inputs);
            for (uint32_t k = 0; k < INPUTS; k++)
                setting |= (uint32_t)inputs[k] << k;
            hits[setting]++;
        }
        expect_uniform(&t, hits);
        pool_free(p);
    }
    assert_true(split > 0);
}

static void draw_from_source(pool *p, const tried_logic *t, uint64_t effort, rng *random,
                             uint32_t *hits)
{
    bit_source_request request = {effort, 40000, .walk_steps = 3};
    bit_source *source;
    answer found = bit_source_prepare(p, t->logic, NET_TRUE, &request, &source);
    assert_int_equal(found, t->count > 0 ? ANSWER_SAT : ANSWER_UNSAT);
    uint64_t *words = logic_words(p, t->logic);
    for (uint32_t draws = DRAWS_PER_SOLUTION * t->count; draws > 0; draws--) {
        bit_source_draw(source, random, words);
        hits[setting_in(t->logic, words)]++;
    }
}

static void a_source_is_uniform(void **state)
{
    rng random = rng_seeded(4, 0);
    for (int i = 0; i < LOGICS; i++) {
        pool *p = pool_new(*state);
        tried_logic t = some_logic(p, &random, false);
        uint32_t hits[SETTINGS] = {0};
        draw_from_source(p, &t, 1000000, &random, hits);
        expect_uniform(&t, hits);
        pool_free(p);
    }
}

static void a_backbone_keeps_the_solutions_and_leaves_no_fixed_input(void **state)
{
    rng random = rng_seeded(6, 0);
    uint32_t found = 0;
    for (int i = 0; i < LOGICS; i++) {
        pool *p = pool_new(*state);
        tried_logic t = some_logic(p, &random, false);
        tried_logic tight = {logic_with_backbone(p, t.logic, 10000000, &random), .shown = t.shown};
        uint32_t ever_set = 0, ever_clear = 0;
        for (uint32_t setting = 0; setting < SETTINGS; setting++) {
            ever_set |= t.is_solution[setting] ? setting : 0;
            ever_clear |= t.is_solution[setting] ? ~setting : 0;
        }
        uint32_t left = INPUTS;
        if (tight.logic) {
            try_all_settings(&tight);
            assert_memory_equal(tight.is_solution, t.is_solution, sizeof t.is_solution);
            left = logic_reduced(p, tight.logic, NET_TRUE)->inputs.count;
            found++;
        }
        assert_true(t.count == 0 || left <= (uint32_t)__builtin_popcount(ever_set & ever_clear));
        pool_free(p);
    }
    assert_true(found > 0);
}

static void a_walk_meets_every_solution_and_nothing_else(void **state)
{
    rng random = rng_seeded(5, 0);
    for (int i = 0; i < LOGICS / 10; i++) {
        pool *p = pool_new(*state);
        tried_logic t = some_logic(p, &random, false);
        uint32_t hits[SETTINGS] = {0};
        draw_from_source(p, &t, 0, &random, hits);
        for (uint32_t setting = 0; setting < SETTINGS; setting++)
            assert_int_equal(hits[setting] > 0, t.is_solution[setting]);
        pool_free(p);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(counts_agree_with_trying_all),
        pool_test(a_list_has_each_solution_once_and_starts_again),
        pool_test(cases_are_uniform_at_any_effort),
        pool_test(a_source_is_uniform),
        pool_test(a_backbone_keeps_the_solutions_and_leaves_no_fixed_input),
        pool_test(a_walk_meets_every_solution_and_nothing_else),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
