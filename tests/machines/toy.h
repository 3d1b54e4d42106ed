/* Random machines with small domains, and an explicit-state search that shares no code with sonde.
 */
#ifndef SONDE_TESTS_MACHINES_TOY_H
#define SONDE_TESTS_MACHINES_TOY_H

#include "base/random.h"

enum { TOY_MACHINES = 2, TOY_LOCATIONS = 3, TOY_VALUES = 6, TOY_TRANSITIONS = 7 };
enum { TOY_LOCAL_STATES = TOY_LOCATIONS * TOY_VALUES * TOY_VALUES };
enum { TOY_STATES = TOY_LOCAL_STATES * TOY_LOCAL_STATES, TOY_NEVER = 1 << 20 };

/* Machine 0 sends `link` to machine 1. Alone, it sends it to the tester. */
typedef enum { TOY_INPUT, TOY_OUTPUT, TOY_LINK, TOY_INTERNAL } toy_gate;

/* factors . (x, y, p) + constant, perhaps modulo something. */
typedef struct {
    int factors[3], constant, modulus;
} toy_sum;

typedef struct {
    toy_sum sum;
    int relation; /* to zero */
} toy_atom;

typedef struct {
    int source, target;
    toy_gate gate;
    int shape; /* true, a, a and b, a or b, a and (b or c) */
    toy_atom atoms[3];
    bool assigns[2];
    toy_sum updates[2];
} toy_transition;

typedef struct {
    int machine_count;
    int initial[TOY_MACHINES][2];
    unsigned parameter_values; /* a bit for each */
    toy_transition transitions[TOY_MACHINES][TOY_TRANSITIONS];

    /* The purpose: reach x == `wanted_x` in machine 0, then this transition of the last machine,
     * avoiding a transition of machine 0 and y == `avoided_y` there. */
    int wanted_x, wanted_transition, avoided_transition, avoided_y;
} toy;

toy toy_new(uint64_t seed);
void toy_write(const toy *t, text *out);

/* The length of the shortest path that ends with each transition, or TOY_NEVER. */
void toy_distances(const toy *t, int distances[TOY_MACHINES][TOY_TRANSITIONS]);

int toy_purpose_length(const toy *t);

#endif
