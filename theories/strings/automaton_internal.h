/* The inside of an automaton, for the files that build and read it. */
#ifndef SONDE_THEORIES_STRINGS_AUTOMATON_INTERNAL_H
#define SONDE_THEORIES_STRINGS_AUTOMATON_INTERNAL_H

#include "base/real.h"
#include "theories/strings/automaton.h"
#include "theories/strings/draft.h"
#include "theories/strings/scripts.h"

typedef struct {
    uint32_t low, high;
    uint32_t target;
} automaton_edge;

typedef struct {
    uint32_t first_edge, end_edge; /* by ascending character */
    bool accepting;
} automaton_state;

/* State 0 is the start. The tables have a row of states for each length up to the longest held.
 * Bounds on the length are not in the states: a path counts only if its length is in `lengths`. */
struct automaton {
    pool *pool;
    vec(automaton_state) states;
    vec(automaton_edge) edges;
    index_vec lengths, alphabet;
    bool cut, endless, can_count;
    bool forks; /* some neighbouring edges have the same range; ranges overlap in no other way */
    uint32_t cells;         /* in each table */
    vec(uint64_t) finishes; /* bits: whether exactly so many more characters can be accepted */
    num *counts;            /* in how many ways */
    num total;              /* 0 until they are needed */
    arena numbers;
    bulk *sizes; /* the same to 53 bits, which is enough to draw by */
    bulk size;   /* 0 until they are needed */
    const draft_plan *drafts;
    const script_twins *twins; /* or null */
};

static inline size_t automaton_cell(const automaton *a, uint32_t state, uint32_t remaining)
{
    return (size_t)remaining * a->states.count + state;
}

/* A row of `finishes` has a word for each state, with a bit for each of so many lengths. */
enum { LENGTHS_PER_WORD = 64 };

static inline bool automaton_finishes(const automaton *a, uint32_t state, uint32_t remaining)
{
    uint64_t word = a->finishes.items[automaton_cell(a, state, remaining / LENGTHS_PER_WORD)];
    return word >> remaining % LENGTHS_PER_WORD & 1;
}

typedef struct {
    index_vec states; /* each after its successors, unless they lead back to it */
    bool has_cycle;   /* of several states */
} finishing_order;

finishing_order finishing_order_of(const automaton *a, pool *p);

/* Adds a row to `finishes`. */
void add_finishing_words(automaton *a, const finishing_order *order);

#endif
