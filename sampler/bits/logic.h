/* Sampling and counting work on a *logic*: a netlist, the nets that must be true, and the nets
 * that a caller wants to read. A solution is a setting of the inputs that meets the requirements.
 *
 * Settings are simulated 64 at once. Each gate then has a word, and a *lane* is one bit position of
 * all those words.
 *
 * Invariant: the inputs come first, so input i is gate i + 1.
 */
#ifndef SONDE_SAMPLER_BITS_LOGIC_H
#define SONDE_SAMPLER_BITS_LOGIC_H

#include "base/env.h"
#include "base/random.h"
#include "theories/bitvectors/netlist.h"

#define NO_NET UINT32_MAX

enum { LOGIC_LANES = 64 };

typedef index_vec net_vec;

/* Which bit of which variable an input is. */
typedef struct {
    uint32_t word, bit;
    bool is_hidden; /* solutions that differ only in such inputs count as one */
} bit_origin;

typedef struct {
    pool *pool; /* its own */
    net_graph nets;
    vec(bit_origin) inputs;
    net_vec required, outputs;
} bit_logic;

/* In a child pool of `parent`, with no inputs yet. */
bit_logic *logic_new(pool *parent);

/* Only before the first gate is made. */
net logic_add_input(bit_logic *l, bit_origin origin);

static inline net logic_input(uint32_t index)
{
    return 2 * (index + 1);
}

static inline bool logic_is_input(const bit_logic *l, net x)
{
    return net_source(x) - 1 < l->inputs.count;
}

static inline uint32_t logic_size(const bit_logic *l)
{
    return l->nets.gates.count;
}

/* Whether it is seen to have no solution. */
static inline bool logic_is_false(const bit_logic *l)
{
    return l->required.count == 1 && l->required.items[0] == NET_FALSE;
}

uint32_t logic_shown_count(const bit_logic *l); /* of the inputs that are not hidden */

/* By gate: the longest way down to an input. */
uint32_t *logic_depths(pool *p, const bit_logic *l);

/* ---- Simulation ---- */

static inline uint64_t net_word(const uint64_t *words, net x)
{
    return words[net_source(x)] ^ (0 - (uint64_t)net_is_negated(x));
}

static inline bool lane_holds(const uint64_t *words, uint32_t lane, net x)
{
    return net_word(words, x) >> lane & 1;
}

static inline void lane_set_input(uint64_t *words, uint32_t lane, uint32_t input, bool is_set)
{
    words[input + 1] = (words[input + 1] & ~((uint64_t)1 << lane)) | (uint64_t)is_set << lane;
}

static inline uint64_t *logic_words(pool *p, const bit_logic *l)
{
    return pool_array(p, uint64_t, logic_size(l));
}

void logic_draw_inputs(const bit_logic *l, rng *random, uint64_t *words);

/* Computes the words of the gates from those of the inputs. Returns the lanes with a solution. */
uint64_t logic_simulate(const bit_logic *l, uint64_t *words);

/* ---- Copying ---- */

typedef struct {
    pool *pool;
    const net_graph *from;
    net_graph *to;
    net *images;            /* by gate: its copy, or NO_NET */
    const net *definitions; /* or null; by gate: the net that an input stands for, or NO_NET */
    index_vec stack;
} net_copier;

net_copier net_copier_in(pool *p, const net_graph *from, net_graph *to);

/* Each input that it depends on must have an image or a definition. */
net net_copy(net_copier *c, net x);

/* Makes each requirement a net that is no conjunction, and drops those that are true. */
void logic_split_requirements(bit_logic *l);

/* A logic with the same requirements and `assumed`, in a child pool of `parent`. Its outputs are
 * the inputs of `l`. */
bit_logic *logic_over_inputs(pool *parent, const bit_logic *l, net assumed);

/* Some inputs of a logic that no requirement links to the others. */
typedef struct {
    bit_logic *logic;  /* it has no outputs */
    index_vec members; /* by its inputs: those of the whole */
} logic_piece;

typedef vec(logic_piece) logic_piece_vec;

/* For a logic that is not false. An input that no requirement reads is in no piece. */
logic_piece_vec logic_pieces(pool *p, const bit_logic *l);

/* The input that does most to settle these nets, among those that are not hidden; or NO_NET. */
net logic_pivot(const bit_logic *l, const net_vec *nets);

/* ---- eliminate.c ---- */

/* A logic without the inputs that requirements define. The solutions correspond one to one, and
 * give the same outputs. It is in a child pool of `parent`, and meets `assumed` too. */
bit_logic *logic_reduced(pool *parent, const bit_logic *whole, net assumed);

#endif
