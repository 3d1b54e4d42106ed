/* In builds with assertions: simulates the gates in 64 runs at once, for the checker of circuits,
 * and describes each gate to the checker of its clauses. */
#include "base/env.h"
#include "base/random.h"
#include "checkers/formulas/formulas.h"
#include "theories/bitvectors/blast.h"
#include "theories/certify_gates.h"

#ifndef NDEBUG

struct gate_runs {
    pool *pool;
    vec(uint64_t) outputs; /* of the first so many gates, with a bit for each run */
    uint64_t last_input;
    rng random;
    arena words; /* of one check */
};

/* The bits of a word are neighbouring inputs. In most runs an input seldom differs from the one
 * before, which gives small numbers, long carries and equal words. */
static uint64_t next_input(struct gate_runs *runs)
{
    static const uint64_t calm_runs[] = {0xeeeeeeeeeeeeeeee, 0xeeeeeeeeeeeeeeee, 0xcccccccccccccccc,
                                         0xcccccccccccccccc, 0x8888888888888888};
    uint64_t flips = rng_bits(&runs->random);
    for (size_t i = 0; i < sizeof calm_runs / sizeof *calm_runs; i++)
        flips &= rng_bits(&runs->random) | ~calm_runs[i];
    return runs->last_input ^= flips;
}

static uint64_t runs_of_net(const struct gate_runs *runs, net x)
{
    uint64_t output = runs->outputs.items[net_source(x)];
    return net_is_negated(x) ? ~output : output;
}

static struct gate_runs *simulate_gates(blaster *b)
{
    if (!b->runs) {
        pool *p = pool_annex(b->pool);
        b->runs = pool_make(p, struct gate_runs);
        *b->runs = (struct gate_runs){p, .random = rng_seeded(0, 0), .words = arena_in(p)};
        b->runs->last_input = rng_bits(&b->runs->random);
        vec_push(p, &b->runs->outputs, 0);
    }
    struct gate_runs *runs = b->runs;
    while (runs->outputs.count < b->nets.gates.count) {
        const net_gate *g = &b->nets.gates.items[runs->outputs.count];
        uint64_t output =
            g->kind == NET_INPUT
                ? next_input(runs)
                : net_compute(g->kind, runs_of_net(runs, g->inputs[0]),
                              runs_of_net(runs, g->inputs[1]), runs_of_net(runs, g->inputs[2]));
        vec_push(runs->pool, &runs->outputs, output);
    }
    return runs;
}

static simulated_word simulated(const blaster *b, term t, blasted_term known)
{
    uint32_t width = sort_of(b->terms, t) == SORT_BOOL ? 1 : term_width(b->terms, t);
    uint64_t *bits = known.bus ? arena_array(&b->runs->words, uint64_t, width) : NULL;
    for (uint32_t i = 0; bits && i < width; i++)
        bits[i] = runs_of_net(b->runs, known.bus[i]);
    return (simulated_word){bits, known.extent.low, known.extent.high};
}

bool circuit_is_right(blaster *b, term t, blasted_term result, bool is_stand_in)
{
    struct gate_runs *runs = simulate_gates(b);
    arena_clear(&runs->words);
    uint32_t arity = term_arity(b->terms, t);
    simulated_word *operands = arena_array(&runs->words, simulated_word, arity);
    for (uint32_t i = 0; i < arity; i++) {
        term part = term_arg(b->terms, t, i);
        operands[i] = simulated(b, part, b->buses.items[scoped_get(&b->bus_index, part)]);
    }
    if (is_stand_in)
        result =
            (blasted_term){NULL, extent_on_bus(result.extent, result.bus, term_width(b->terms, t))};
    return circuit_computes(b->terms, t, operands, simulated(b, t, result));
}

void forget_dead_gates(blaster *b)
{
    if (b->runs && b->runs->outputs.count > b->nets.gates.count)
        b->runs->outputs.count = b->nets.gates.count;
}

/* A conjunction that has no literal and no other reader counts as its inputs. */
void certify_net_gate(net_encoder *e, const net_gate *g)
{
    static const expected_gate kinds[] = {[NET_AND] = EXPECT_AND,
                                          [NET_XOR] = EXPECT_PARITY,
                                          [NET_PARITY] = EXPECT_PARITY,
                                          [NET_ITE] = EXPECT_ITE,
                                          [NET_MAJORITY] = EXPECT_MAJORITY};
    certify_gate(&e->checker, e->core, kinds[g->kind], NULL, 0);
    pool *annex = pool_annex(sat_pool(e->core));
    index_vec *inputs = &e->checked_inputs;
    inputs->count = 0;
    vec_append(annex, inputs, g->inputs, g->kind == NET_AND || g->kind == NET_XOR ? 2 : 3);
    for (uint32_t i = 0; i < inputs->count; i++) {
        net x = inputs->items[i];
        const net_gate *source = net_gate_of(e->nets, x);
        if (net_is_encoded(e, x)) {
            literal l = {e->codes.items[net_source(x)] - 1};
            certify_gate_input(e->checker, e->core, negate_if(l, net_is_negated(x)));
        } else if (g->kind == NET_AND && source->kind == NET_AND && !net_is_negated(x) &&
                   source->readers < 2) {
            vec_append(annex, inputs, source->inputs, 2);
        } else {
            gate_checker_add_unread_input(e->checker);
        }
    }
}

#endif
