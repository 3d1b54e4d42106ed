/* Plug-ins that behave: the example theory beside an eager encoding, and rules on numbers. */
#include "base/random.h"
#include "examples/plugins/acyclic.h"
#include "tests/api/support.h"

#ifdef __SANITIZE_ADDRESS__
enum { SEEDS = 40 };
#else
enum { SEEDS = 120 };
#endif

/* ---- The example theory, on seeded random graphs with random clauses over their edges ---- */

typedef struct {
    sonde *s;
    graph g;
    sonde_term edges[MAX_EDGES], weight, rule;
} instance;

static const char *edge_name(char name[16], size_t edge)
{
    snprintf(name, 16, "e%u", (unsigned)edge);
    return name;
}

/* A graph has no cycle if its nodes can be ranked so that each edge leads up. */
static sonde_term ranked(instance *in, size_t nodes)
{
    sonde *s = in->s;
    sonde_term ranks[MAX_NODES], leads_up[MAX_EDGES];
    for (size_t i = 0; i < nodes; i++)
        ranks[i] = sonde_int_var(s, "rank");
    for (size_t e = 0; e < in->g.edge_count; e++)
        leads_up[e] =
            sonde_implies(s, in->edges[e], sonde_lt(s, ranks[in->g.from[e]], ranks[in->g.to[e]]));
    return sonde_all(s, leads_up, in->g.edge_count);
}

/* Mostly positive, so that it calls for cycles. */
static sonde_term random_clause(instance *in, rng *r)
{
    sonde_term members[3];
    size_t count = 2 + rng_below(r, 2);
    for (size_t i = 0; i < count; i++) {
        members[i] = in->edges[rng_below(r, in->g.edge_count)];
        if (rng_below(r, 6) == 0)
            members[i] = sonde_not(in->s, members[i]);
    }
    return sonde_any(in->s, members, count);
}

static void make_instance(instance *in, uint64_t seed, size_t nodes, size_t edges, int is_eager)
{
    rng r = rng_seeded(seed, 0);
    sonde *s = in->s = sonde_new(NULL);
    in->g.edge_count = edges;
    in->weight = sonde_int(s, 0);
    for (size_t e = 0; e < edges; e++) {
        char name[16];
        in->g.from[e] = rng_below(&r, nodes);
        in->g.to[e] = (in->g.from[e] + 1 + rng_below(&r, nodes - 1)) % nodes;
        in->edges[e] = sonde_bool_var(s, edge_name(name, e));
        sonde_term own = sonde_int(s, 1 + (int64_t)rng_below(&r, 9));
        in->weight = sonde_add(s, in->weight, sonde_ite(s, in->edges[e], own, sonde_int(s, 0)));
    }
    for (uint64_t clauses = rng_below(&r, 2 * edges); clauses > 0; clauses--)
        assert_ok(sonde_assert(s, random_clause(in, &r)));
    in->rule = is_eager ? ranked(in, nodes) : acyclic(s, &in->g, in->edges);
    assert_ok(sonde_assert_named(s, in->rule, "no cycle"));
}

static uint64_t chosen_edges(instance *in)
{
    uint64_t set = 0;
    for (size_t e = 0; e < in->g.edge_count; e++) {
        int is_chosen = 0;
        assert_ok(sonde_get_bool(in->s, in->edges[e], &is_chosen));
        set |= (uint64_t)is_chosen << e;
    }
    return set;
}

static sonde_status solve_alike(instance both[2], sonde_choice choice)
{
    sonde_status status = sonde_solve(both[0].s, choice);
    assert_true(status == SONDE_SAT || status == SONDE_UNSAT);
    assert_int_equal(sonde_solve(both[1].s, choice), status);
    if (status == SONDE_SAT && choice != SONDE_ANY)
        assert_int_equal(chosen_edges(&both[0]), chosen_edges(&both[1]));
    return status;
}

static void make_both(instance both[2], uint64_t seed, size_t nodes, size_t edges)
{
    make_instance(&both[0], seed, nodes, edges, 0);
    make_instance(&both[1], seed, nodes, edges, 1);
}

static void free_both(instance both[2])
{
    sonde_free(both[0].s);
    sonde_free(both[1].s);
}

static void answers_and_extremes_agree_with_an_eager_encoding(void **state)
{
    (void)state;
    static instance both[2];
    int satisfiable = 0, by_cycles = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        make_both(both, seed, 4 + seed % 6, 10 + seed % 25);
        if (solve_alike(both, SONDE_ANY) == SONDE_SAT) {
            satisfiable++;
            solve_alike(both, SONDE_MIN);
            solve_alike(both, SONDE_MAX);
        } else {
            by_cycles += strstr(sonde_get_conflict(both[0].s), "no cycle") != NULL;
        }
        free_both(both);
    }
    assert_in_range(satisfiable, SEEDS / 4, SEEDS - SEEDS / 12);
    assert_true(by_cycles >= SEEDS / 20);
}

static void objectives_and_bounds_agree_with_an_eager_encoding(void **state)
{
    (void)state;
    static instance both[2];
    for (uint64_t seed = 0; seed < SEEDS / 5; seed++) {
        make_both(both, seed, 5, 12);
        char found[2][32] = {"", ""};
        for (int i = 0; i < 2; i++) {
            const char *least = "none";
            if (sonde_bound(both[i].s, both[i].weight, SONDE_MIN) == SONDE_SAT)
                assert_ok(sonde_get_optimum(both[i].s, 0, NULL, &least));
            snprintf(found[i], sizeof found[i], "%s", least);
            assert_ok(sonde_maximize(both[i].s, both[i].weight));
        }
        assert_string_equal(found[0], found[1]);
        solve_alike(both, SONDE_MIN);
        free_both(both);
    }
}

static void scopes_and_assumptions_agree_with_an_eager_encoding(void **state)
{
    (void)state;
    static instance both[2];
    for (uint64_t seed = 0; seed < SEEDS / 6; seed++) {
        make_both(both, seed, 7, 24);
        rng moves = rng_seeded(seed, 1);
        for (uint64_t step = 0, depth = 0; step < 20; step++) {
            int pops = depth > 0 && rng_flip(&moves);
            depth = pops ? depth - 1 : depth + 1;
            for (int i = 0; i < 2; i++) {
                rng r = rng_seeded(seed, 2 + step);
                assert_ok(pops ? sonde_pop(both[i].s) : sonde_push(both[i].s));
                if (!pops)
                    assert_ok(sonde_assert(both[i].s, random_clause(&both[i], &r)));
                assert_ok(sonde_assume(both[i].s, both[i].edges[rng_below(&r, 24)]));
            }
            solve_alike(both, SONDE_ANY);
        }
        free_both(both);
    }
}

enum { FEW_EDGES = 8, SUBSETS = 1 << FEW_EDGES };

/* Counts how often each set of edges comes in so many rows, and returns how many rows came. */
static int tally_rows(instance *in, sonde_choice choice, int most, int counts[SUBSETS])
{
    char name[16];
    memset(counts, 0, SUBSETS * sizeof *counts);
    for (size_t e = 0; choice == SONDE_EVERY && e < FEW_EDGES; e++)
        assert_ok(sonde_select(in->s, edge_name(name, e)));
    sonde_status status = sonde_prepare(in->s, choice);
    int rows = 0;
    for (; rows < most && status == SONDE_SAT && (status = sonde_next(in->s)) == SONDE_SAT; rows++)
        counts[chosen_edges(in)]++;
    assert_true(status == SONDE_SAT || status == SONDE_END || status == SONDE_UNSAT);
    return rows;
}

static void rows_of_every_kind_are_the_solutions_of_an_eager_encoding(void **state)
{
    (void)state;
    static const sonde_choice choices[] = {SONDE_SPREAD, SONDE_EVEN, SONDE_BOUNDARY, SONDE_COVER};
    static instance both[2];
    for (uint64_t seed = 0; seed < SEEDS / 10; seed++) {
        int solutions[SUBSETS], counts[SUBSETS];
        make_both(both, seed, 4, FEW_EDGES);
        int total = tally_rows(&both[1], SONDE_EVERY, SUBSETS + 1, solutions);
        tally_rows(&both[0], SONDE_EVERY, SUBSETS + 1, counts);
        assert_memory_equal(counts, solutions, sizeof counts);
        for (size_t i = 0; i < sizeof choices / sizeof *choices; i++) {
            assert_int_equal(tally_rows(&both[0], choices[i], 50, counts) > 0, total > 0);
            for (int set = 0; set < SUBSETS; set++)
                assert_true(solutions[set] || !counts[set]);
        }
        free_both(both);
    }
}

static void random_rows_are_uniform(void **state)
{
    (void)state;
    enum { EXPECTED = 40 };
    static instance both[2];
    double chi_square = 0;
    int freedom = 0;
    for (uint64_t seed = 0; seed < 8; seed++) {
        int solutions[SUBSETS], counts[SUBSETS];
        make_both(both, seed, 4, FEW_EDGES);
        int total = tally_rows(&both[1], SONDE_EVERY, SUBSETS + 1, solutions);
        tally_rows(&both[0], SONDE_RANDOM, EXPECTED * total, counts);
        assert_string_equal(sonde_get_warnings(both[0].s), "");
        for (int set = 0; set < SUBSETS; set++) {
            assert_int_equal(counts[set] > 0, solutions[set]);
            double excess = counts[set] - EXPECTED * solutions[set];
            chi_square += excess * excess / EXPECTED;
        }
        freedom += total > 0 ? total - 1 : 0;
        free_both(both);
    }
    assert_true(freedom > 100 && chi_square < 1.4 * freedom);
}

/* ---- Rules on numbers ---- */

static int64_t watched_int(sonde *view, size_t index)
{
    int64_t n = 0;
    sonde_get_int64(view, sonde_watched(view, index), &n);
    return n;
}

static int is_prime(void *calls, sonde *view)
{
    int64_t n = watched_int(view, 0), divisor = 2;
    ++*(int *)calls;
    while (divisor * divisor <= n && n % divisor != 0)
        divisor++;
    return n > 1 && divisor * divisor > n;
}

static sonde_term plug_rule(sonde *s, int (*accepts)(void *, sonde *), void *user,
                            const sonde_term *terms, size_t count)
{
    sonde_plugin rule = {.size = sizeof rule, .name = "rule", .user = user, .accepts = accepts};
    return sonde_plug(s, &rule, terms, count);
}

static void a_rule_serves_in_any_formula_and_in_a_copy(void **state)
{
    sonde *s = *state;
    int calls = 0;
    sonde_term x = int_between(s, "x", 89, 130), prime = plug_rule(s, is_prime, &calls, &x, 1);
    assert_ok(sonde_assert(s, sonde_eq(s, prime, sonde_gt(s, x, sonde_int(s, 100)))));
    sonde *copy = sonde_copy(s);
    assert_sat(sonde_solve(s, SONDE_MIN));
    assert_int_equal(int_value(s, x), 90);
    sonde_reset(s);
    assert_sat(sonde_solve(copy, SONDE_MAX));
    assert_int_equal(int_value(copy, sonde_find(copy, "x")), 127);
    sonde_free(copy);
}

static void an_assumed_rule_is_in_the_core(void **state)
{
    sonde *s = *state;
    int calls = 0;
    sonde_term x = int_between(s, "x", 114, 126), prime = plug_rule(s, is_prime, &calls, &x, 1);
    assert_ok(sonde_assume(s, sonde_gt(s, x, sonde_int(s, 5))));
    assert_ok(sonde_assume(s, prime));
    assert_int_equal(sonde_solve(s, SONDE_ANY), SONDE_UNSAT);
    const sonde_term *core;
    size_t count;
    assert_ok(sonde_get_core(s, &core, &count));
    assert_true(count == 1 && core[0] == prime);
    assert_non_null(strstr(sonde_get_conflict(s), "(rule x)"));
    assert_sat(sonde_solve(s, SONDE_ANY));
}

static void a_rejection_rules_out_only_what_was_read(void **state)
{
    sonde *s = *state;
    int calls = 0;
    sonde_term both[] = {int_between(s, "x", 114, 126), sonde_real_var(s, "unread")};
    assert_ok(sonde_assert(s, plug_rule(s, is_prime, &calls, both, 2)));
    assert_int_equal(sonde_solve(s, SONDE_ANY), SONDE_UNSAT);
    assert_int_equal(calls, 13);
}

static int is_at_most_seven(void *calls, sonde *view)
{
    ++*(int *)calls;
    sonde_add_lemma(view, sonde_le(view, sonde_watched(view, 0), sonde_int(view, 7)));
    return watched_int(view, 0) <= 7;
}

static void a_lemma_may_have_new_atoms(void **state)
{
    sonde *s = *state;
    int calls = 0;
    sonde_term x = sonde_int_var(s, "x"), twice = sonde_add(s, x, x);
    assert_ok(sonde_assert(s, plug_rule(s, is_at_most_seven, &calls, &twice, 1)));
    assert_ok(sonde_maximize(s, x));
    assert_sat(sonde_solve(s, SONDE_ANY));
    assert_int_equal(int_value(s, x), 3);
    assert_true(calls < 30);
}

/* The rule: if the flag is set, the number is at most seven. */
static int limits_if_flagged(void *user, sonde *view)
{
    int flag = 0;
    (void)user;
    sonde_get_bool(view, sonde_watched(view, 1), &flag);
    return !flag || watched_int(view, 0) <= 7;
}

static void state_limit_if_flagged(void *user, sonde *view)
{
    (void)user;
    sonde_term is_small = sonde_le(view, sonde_watched(view, 0), sonde_int(view, 7));
    if (sonde_truth(view, 1) == 1)
        sonde_add_lemma(view, sonde_implies(view, sonde_watched(view, 1), is_small));
}

static void a_propagator_may_add_lemmas_with_new_atoms(void **state)
{
    sonde *s = *state;
    sonde_plugin rule = {.size = sizeof rule,
                         .name = "limit",
                         .accepts = limits_if_flagged,
                         .propagate = state_limit_if_flagged};
    sonde_term both[] = {sonde_int_var(s, "x"), sonde_bool_var(s, "flag")};
    assert_ok(sonde_set_option(s, "smt.plugin-rejections", "1"));
    assert_ok(sonde_assert(s, sonde_plug(s, &rule, both, 2)));
    assert_ok(sonde_assert(s, sonde_gt(s, both[0], sonde_int(s, 100))));
    assert_ok(sonde_assume(s, both[1]));
    assert_int_equal(sonde_solve(s, SONDE_ANY), SONDE_UNSAT);
    assert_sat(sonde_solve(s, SONDE_ANY));
}

static int is_below_fifty(void *user, sonde *view)
{
    (void)user;
    return watched_int(view, 0) < 50;
}

static void a_number_is_unbounded_only_if_the_rule_lets_it_be(void **state)
{
    sonde *s = *state;
    sonde_extent extent;
    sonde_term x = sonde_int_var(s, "x"), y = sonde_int_var(s, "y");
    assert_ok(sonde_set_option(s, "smt.plugin-rejections", "100"));
    assert_ok(sonde_assert(s, plug_rule(s, is_below_fifty, NULL, &x, 1)));
    assert_ok(sonde_assert(s, sonde_le(s, x, y)));
    assert_sat(sonde_bound(s, y, SONDE_MAX));
    assert_ok(sonde_get_optimum(s, 0, &extent, NULL));
    assert_int_equal(extent, SONDE_UNBOUNDED);
    assert_int_equal(sonde_bound(s, x, SONDE_MAX), SONDE_UNKNOWN);
    assert_error(s, "rejected too many");
}

static int is_odd(void *user, sonde *view)
{
    (void)user;
    return watched_int(view, 0) % 2 != 0;
}

static void a_judged_number_without_a_bound_stays_within_64_bits(void **state)
{
    sonde *s = *state;
    sonde_term x = sonde_int_var(s, "x");
    assert_ok(sonde_assert(s, plug_rule(s, is_odd, NULL, &x, 1)));
    assert_ok(sonde_assert(s, sonde_gt(s, x, sonde_int(s, 101))));
    assert_sat(sonde_solve(s, SONDE_MIN));
    assert_int_equal(int_value(s, x), 103);
    assert_int_equal(sonde_solve(s, SONDE_MAX), SONDE_UNKNOWN);
    assert_error(s, "a number that has no bound");
    assert_sat(sonde_prepare(s, SONDE_BOUNDARY));
    assert_sat(sonde_next(s));
    do
        assert_in_range(int_value(s, x), 103, INT64_C(1) << 48);
    while (sonde_next(s) == SONDE_SAT);
}

static int is_below_a_far_bound(void *user, sonde *view)
{
    const int64_t bound = INT64_C(1) << 50;
    (void)user;
    sonde_add_lemma(view, sonde_lt(view, sonde_watched(view, 0), sonde_int(view, bound)));
    return watched_int(view, 0) < bound;
}

static void a_lemma_beside_an_acceptance_bounds_a_number(void **state)
{
    sonde *s = *state;
    sonde_term x = sonde_int_var(s, "x");
    assert_ok(sonde_assert(s, plug_rule(s, is_below_a_far_bound, NULL, &x, 1)));
    assert_sat(sonde_solve(s, SONDE_MAX));
    assert_int_equal(int_value(s, x), (INT64_C(1) << 50) - 1);
}

static int are_both_large(void *user, sonde *view)
{
    (void)user;
    int64_t x = watched_int(view, 0), y = watched_int(view, 1);
    return x > 50000 && y > 50000;
}

static void rejections_lead_the_search_away_from_where_it_began(void **state)
{
    sonde *s = *state;
    sonde_term both[] = {int_between(s, "x", 0, 1000000), int_between(s, "y", 0, 1000000)};
    assert_ok(sonde_assert(s, plug_rule(s, are_both_large, NULL, both, 2)));
    assert_sat(sonde_solve(s, SONDE_ANY));
}

static int is_rare(void *user, sonde *view)
{
    (void)user;
    return watched_int(view, 0) % 3001 == 1234;
}

static void rows_of_a_rare_rule_do_not_repeat(void **state)
{
    sonde *s = *state;
    sonde_term x = int_between(s, "x", 0, 1000000000);
    assert_ok(sonde_assert(s, plug_rule(s, is_rare, NULL, &x, 1)));
    assert_sat(sonde_prepare(s, SONDE_RANDOM));
    assert_string_equal(sonde_get_warnings(s), "");
    for (int64_t i = 0, last = -1; i < 5; i++, last = int_value(s, x)) {
        assert_sat(sonde_next(s));
        assert_true(int_value(s, x) != last && int_value(s, x) % 3001 == 1234);
    }
}

static int is_rarer(void *user, sonde *view)
{
    (void)user;
    return watched_int(view, 0) % 30011 == 12345;
}

static void rejection_goes_on_where_the_solver_gives_up(void **state)
{
    sonde *s = *state;
    sonde_term x = int_between(s, "x", 0, 1000000000);
    assert_ok(sonde_set_option(s, "smt.plugin-rejections", "10"));
    assert_ok(sonde_assert(s, plug_rule(s, is_rarer, NULL, &x, 1)));
    assert_sat(sonde_solve(s, SONDE_RANDOM));
    assert_int_equal(int_value(s, x) % 30011, 12345);
}

static int is_very_rare(void *user, sonde *view)
{
    (void)user;
    return watched_int(view, 0) == 7777;
}

static void state_the_value(void *user, sonde *view)
{
    (void)user;
    sonde_add_lemma(view, sonde_eq(view, sonde_watched(view, 0), sonde_int(view, 7777)));
}

static void rows_of_a_very_rare_rule_come_with_a_warning(void **state)
{
    sonde *s = *state;
    sonde_plugin rule = {
        .size = sizeof rule, .name = "rare", .accepts = is_very_rare, .propagate = state_the_value};
    sonde_term x = int_between(s, "x", 0, 1000000000);
    assert_ok(sonde_assert(s, sonde_plug(s, &rule, &x, 1)));
    static const sonde_choice modes[] = {SONDE_RANDOM, SONDE_SPREAD, SONDE_EVEN};
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++) {
        assert_sat(sonde_solve(s, modes[i]));
        assert_int_equal(int_value(s, x), 7777);
        assert_non_null(strstr(sonde_get_warnings(s), "x may repeat"));
    }
}

static void commands_heed_the_rule(void **state)
{
    sonde *s = *state;
    int calls = 0;
    const char *line;
    sonde_term x = int_between(s, "x", 24, 36);
    assert_ok(sonde_assert_named(s, plug_rule(s, is_prime, &calls, &x, 1), "prime"));
    assert_ok(sonde_run(s, "max", NULL, NULL, NULL));
    assert_ok(sonde_next_line(s, &line, NULL));
    assert_string_equal(line, "{\"x\":31}");
    assert_ok(sonde_run(s, "check", NULL, "x\n29\n30\n", NULL));
    assert_ok(sonde_next_line(s, &line, NULL));
    assert_true(strstr(line, "30") && strstr(line, "prime"));
    assert_int_equal(sonde_next_line(s, &line, NULL), SONDE_REJECTED);
}

/* ---- Bit-vectors: the rule is that they all differ ---- */

enum { WORDS = 4 };

typedef struct {
    size_t indices[WORDS], count;
    int64_t values[WORDS];
    int rejections;
} word_trail;

static int all_differ(void *user, sonde *view)
{
    for (size_t i = 0; i < WORDS; i++) {
        for (size_t k = 0; k < i; k++) {
            if (watched_int(view, i) == watched_int(view, k)) {
                ((word_trail *)user)->rejections++;
                return 0;
            }
        }
    }
    return 1;
}

static void note_word(void *user, sonde *view, size_t index, int truth)
{
    word_trail *t = user;
    if (truth != 1 || sonde_truth(view, index) != 1 || t->count == WORDS) {
        sonde_fail(view, "a wrong assignment");
        return;
    }
    t->indices[t->count] = index;
    t->values[t->count++] = watched_int(view, index);
}

static void keep_words(void *user, sonde *view, size_t count)
{
    (void)view;
    ((word_trail *)user)->count = count;
}

static void blame_equal_words(void *user, sonde *view)
{
    const word_trail *t = user;
    for (size_t i = 0; i < t->count; i++)
        for (size_t k = 0; k < i; k++)
            if (t->values[i] == t->values[k])
                sonde_blame(view, (size_t[]){t->indices[i], t->indices[k]}, 2);
}

static void a_bit_vector_is_assigned_once_its_bits_are(void **state)
{
    sonde *s = *state;
    word_trail trail = {0};
    sonde_plugin theory = {.size = sizeof theory,
                           .name = "differ",
                           .user = &trail,
                           .accepts = all_differ,
                           .assign = note_word,
                           .backtrack = keep_words,
                           .propagate = blame_equal_words};
    sonde_term words[WORDS];
    for (int i = 0; i < WORDS; i++)
        words[i] = sonde_bits_var(s, "word", 3);
    assert_ok(sonde_assert(s, sonde_plug(s, &theory, words, WORDS)));
    for (uint64_t values = 3; values <= WORDS; values++) {
        assert_ok(sonde_push(s));
        for (int i = 0; i < WORDS; i++)
            assert_ok(
                sonde_assert(s, sonde_binary(s, "bvult", words[i], sonde_bits(s, values, 3))));
        assert_int_equal(sonde_solve(s, SONDE_ANY), values < WORDS ? SONDE_UNSAT : SONDE_SAT);
        assert_ok(sonde_pop(s));
    }
    assert_int_equal(trail.rejections, 0);
    assert_sat(sonde_solve(s, SONDE_MAX));
    for (int i = 0; i < WORDS; i++)
        assert_int_equal(int_value(s, words[i]), 7 - i);
}

/* ---- Decisions ---- */

static void decide_last_open(void *decisions, sonde *view)
{
    for (size_t i = 8; i-- > 0;) {
        if (sonde_truth(view, i) < 0) {
            sonde_decide(view, i, i % 2 == 0);
            ++*(int *)decisions;
            return;
        }
    }
}

static void a_heuristic_picks_the_solution_but_not_the_answer(void **state)
{
    sonde *s = *state;
    int decisions = 0;
    sonde_term x = int_between(s, "x", 0, 99), flags[8];
    for (int i = 0; i < 8; i++)
        flags[i] = i == 0 ? sonde_gt(s, x, sonde_int(s, 70)) : sonde_bool_var(s, "flag");
    sonde_plugin heuristic = {
        .size = sizeof heuristic, .name = "last", .user = &decisions, .decide = decide_last_open};
    assert_ok(sonde_set_option(s, "smt.dive-after", "0"));
    assert_ok(sonde_assert(s, sonde_plug(s, &heuristic, flags, 8)));
    for (int round = 1; round <= 2; round++) {
        assert_sat(sonde_solve(s, SONDE_ANY));
        assert_int_equal(decisions, 8 * round);
        for (int i = 0, truth; i < 8; i++) {
            assert_ok(sonde_get_bool(s, flags[i], &truth));
            assert_int_equal(truth, i % 2 == 0);
        }
    }
    assert_sat(sonde_solve(s, SONDE_MIN));
    assert_int_equal(int_value(s, x), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(answers_and_extremes_agree_with_an_eager_encoding),
        cmocka_unit_test(objectives_and_bounds_agree_with_an_eager_encoding),
        cmocka_unit_test(scopes_and_assumptions_agree_with_an_eager_encoding),
        cmocka_unit_test(rows_of_every_kind_are_the_solutions_of_an_eager_encoding),
        cmocka_unit_test(random_rows_are_uniform),
        context_test(a_rule_serves_in_any_formula_and_in_a_copy),
        context_test(an_assumed_rule_is_in_the_core),
        context_test(a_rejection_rules_out_only_what_was_read),
        context_test(a_lemma_may_have_new_atoms),
        context_test(a_propagator_may_add_lemmas_with_new_atoms),
        context_test(a_number_is_unbounded_only_if_the_rule_lets_it_be),
        context_test(a_judged_number_without_a_bound_stays_within_64_bits),
        context_test(a_lemma_beside_an_acceptance_bounds_a_number),
        context_test(rejections_lead_the_search_away_from_where_it_began),
        context_test(rows_of_a_rare_rule_do_not_repeat),
        context_test(rejection_goes_on_where_the_solver_gives_up),
        context_test(rows_of_a_very_rare_rule_come_with_a_warning),
        context_test(commands_heed_the_rule),
        context_test(a_bit_vector_is_assigned_once_its_bits_are),
        context_test(a_heuristic_picks_the_solution_but_not_the_answer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
