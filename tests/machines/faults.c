/* Faults in seeded random machines, against an exhaustive search of the product of model and
 * mutant. `test-machines-faults FIRST COUNT` runs other seeds.
 */
#include "mbt/machines/equivalence.h"
#include "mbt/machines/injector.h"
#include "tests/machines/support.h"
#include "tests/machines/toy.h"

#include <stdlib.h>

static uint64_t first_seed = 1, seed_count = 2;

enum { MAX_PAIRS = 60, LEAST_VALUE = -2, GREATEST_VALUE = 9 };

/* The states of the model and of the mutant after one trace. */
typedef struct {
    layer sides[2];
} layer_pair;

typedef struct {
    bool lacks_trace, adds_trace;
} comparison;

static const transition_system *toy_system(pool *p, uint64_t seed)
{
    toy made = toy_new(seed);
    text source = text_in(p);
    toy_write(&made, &source);
    return &read_machines(p, text_string(&source))->system;
}

static comparison compare_traces(pool *parent, const injector *in)
{
    pool *p = pool_new(parent);
    const transition_system *sys = in->sound;
    tracker trackers[] = {tracker_in(p, sys), tracker_in(p, &in->faulty)};
    layer_pair *pairs = pool_array(p, layer_pair, MAX_PAIRS + 1);
    for (int side = 0; side < 2; side++) {
        trackers[side].ignores_overflows = true;
        trackers[side].exact_states = UINT32_MAX;
        tracker_start(&trackers[side], (hints){0}, &pairs[0].sides[side]);
    }
    comparison found = {0};
    map seen = {0};
    for (uint32_t i = 0, count = 1; i < count; i++) {
        for (uint32_t g = 0; g < sys->gates.count; g++) {
            for (int n = LEAST_VALUE; n <= GREATEST_VALUE; n++) {
                if (sys->gates.items[g].direction == GATE_HIDDEN)
                    break;
                value row = value_number(num_of(n));
                step next = {STEP_VISIBLE, g, .row = &row};
                layer *after = pairs[count].sides;
                uint64_t hash = 0;
                for (int side = 0; side < 2; side++) {
                    tracker_step(&trackers[side], &pairs[i].sides[side], &next, (hints){0},
                                 &after[side]);
                    hash = hash_mix(hash, layer_hash(&trackers[side], &after[side]));
                }
                found.lacks_trace |= after[0].count > 0 && after[1].count == 0;
                found.adds_trace |= after[0].count == 0 && after[1].count > 0;
                if (after[0].count == 0 || count == MAX_PAIRS || map_get(&seen, hash) != MAP_NONE)
                    continue;
                map_put(p, &seen, hash, count++);
            }
        }
    }
    pool_free(p);
    return found;
}

static void proofs_agree_with_exhaustive_search(void **state)
{
    fault_score total = {0};
    for (uint64_t seed = first_seed; seed < first_seed + seed_count; seed++) {
        pool *p = pool_new(*state);
        const transition_system *sys = toy_system(p, seed);
        mutant_vec mutants = mutants_of(p, sys);
        mutants_prove(p, sys, &mutants);
        injector *in = injector_new(p, sys);
        vec_each (m, &mutants) {
            if (m->proof == PROOF_NONE)
                continue;
            injector_apply(in, m);
            comparison found = compare_traces(p, in);
            injector_remove(in, m);
            if (found.lacks_trace || (found.adds_trace && m->proof == PROOF_EQUIVALENT))
                fail_msg("seed %llu: mutant %d", (unsigned long long)seed,
                         (int)(m - mutants.items));
        }
        total.equivalent += mutants_score(&mutants).equivalent;
        total.laxer += mutants_score(&mutants).laxer;
        pool_free(p);
    }
    assert_true(total.equivalent > 0 && total.laxer > 0);
}

int main(int argc, char **argv)
{
    if (getenv("SONDE_SANITIZERS"))
        seed_count = 1;
    if (argc == 3) {
        first_seed = strtoull(argv[1], NULL, 10);
        seed_count = strtoull(argv[2], NULL, 10);
    }
    const struct CMUnitTest tests[] = {pool_test(proofs_agree_with_exhaustive_search)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
