/* A symbolic transition system: the one form of state machines and of dataflow models.
 *
 * A *state* has a value for each slot of `state`. A *move* is one step of the whole system: given
 * values for the parameters of its gate that make its guard true, it makes all its updates at
 * once. Guards and updates are terms over the state's and the gate's slot variables.
 *
 * State machines add structure. Each machine keeps its location in a slot of the state. Its
 * *transitions* are what the user wrote, and `system_compose` turns them into moves: one
 * transition alone, or a sender and a receiver together. A dataflow node needs none of that: it is
 * one gate, whose parameters are its inputs, and one move, whose guard is its assertions.
 */
#ifndef SONDE_MBT_SYSTEM_H
#define SONDE_MBT_SYSTEM_H

#include "terms/problem.h"
#include "terms/walk.h"

#define NO_INDEX UINT32_MAX

typedef enum { GATE_INPUT, GATE_OUTPUT, GATE_HIDDEN } gate_direction;

typedef struct {
    const char *name;
    gate_direction direction; /* as the tester sees it */
    problem parameters;       /* its constraints are the declared ranges */
} gate;

typedef struct {
    uint32_t slot;
    term value;
} update;

typedef vec(update) update_vec;

/* When a transition would take a variable past what its type allows. A model has to end its lists
 * somewhere and the system need not, so what follows an overflow is unknown rather than wrong. */
typedef struct {
    const char *variable;
    uint32_t transition;
    term condition;
    uint32_t first_slot, slot_count; /* of the variable */
} overflow;

typedef vec(overflow) overflow_vec;

typedef struct {
    const char *name;
    uint32_t slot;       /* of the state: an Int that is the index of a location of the system */
    uint32_t slot_count; /* that one and the machine's variables, which follow it */
    uint32_t first_location, location_count;
    index_vec inputs; /* the gates that it declares as such */
} machine;

typedef struct {
    const char *name;
    uint32_t machine;
    index_vec moves;             /* those whose first transition starts here */
    index_vec own_moves;         /* those of them that are outputs or hidden */
    index_vec leaving, arriving; /* transitions */
} location;

typedef struct {
    const char *name;
    place where;
    uint32_t machine, source, target;
    uint32_t gate;          /* NO_INDEX if it is internal */
    bool sends;             /* its machine has the gate as an output */
    term guard;             /* as written */
    const problem *wording; /* has the phrases of the guard; or null */
    term domain; /* the parameters are in their declared ranges, and the updates are defined */
    term unbounded_domain; /* likewise, if lists and maps could be of any size */
    update_vec updates;
    overflow_vec overflows; /* their conditions hold only together with the guard */
    uint32_t weight;
    index_vec moves; /* those that it is a part of */
} transition;

typedef struct {
    uint32_t gate;      /* or NO_INDEX */
    term guard;         /* with the declared ranges; says nothing of where `parts` start */
    update_vec updates; /* locations included */
    uint32_t part_count;
    uint32_t parts[2];      /* transitions, the sender first */
    overflow_vec overflows; /* when nothing but the type of a variable blocks it */
} move;

typedef struct {
    pool *pool;
    term_store *terms;
    const char *name;
    problem state;    /* its constraints are the declared ranges, which always hold */
    term_vec initial; /* a constant for each slot of the state */
    vec(gate) gates;
    vec(move) moves;

    vec(machine) machines;
    vec(location) locations;
    vec(transition) transitions;
} transition_system;

static inline transition_system system_in(pool *p, term_store *ts)
{
    return (transition_system){.pool = p, .terms = ts, .state = problem_in(p, ts)};
}

static inline term system_variable(const transition_system *sys, uint32_t slot_index)
{
    return sys->state.slots.items[slot_index].variable;
}

/* How many values a row of the gate has. The gate may be NO_INDEX. */
static inline uint32_t gate_width(const transition_system *sys, uint32_t gate_index)
{
    return gate_index == NO_INDEX ? 0 : sys->gates.items[gate_index].parameters.slots.count;
}

static inline uint32_t move_parameter_count(const transition_system *sys, const move *m)
{
    return gate_width(sys, m->gate);
}

static inline const slot *move_parameters(const transition_system *sys, const move *m)
{
    return m->gate == NO_INDEX ? NULL : sys->gates.items[m->gate].parameters.slots.items;
}

/* An internal step has NO_INDEX for its gate, and is hidden. */
static inline gate_direction direction_of_gate(const transition_system *sys, uint32_t gate_index)
{
    return gate_index == NO_INDEX ? GATE_HIDDEN : sys->gates.items[gate_index].direction;
}

static inline bool move_is_input(const transition_system *sys, const move *m)
{
    return direction_of_gate(sys, m->gate) == GATE_INPUT;
}

static inline bool move_is_hidden(const transition_system *sys, const move *m)
{
    return direction_of_gate(sys, m->gate) == GATE_HIDDEN;
}

static inline const transition *move_part(const transition_system *sys, const move *m, uint32_t i)
{
    return &sys->transitions.items[m->parts[i]];
}

static inline uint64_t move_weight(const transition_system *sys, const move *m)
{
    uint64_t weight = 1;
    for (uint32_t i = 0; i < m->part_count; i++)
        weight *= move_part(sys, m, i)->weight;
    return weight;
}

/* Makes the moves from the transitions, and fills in the lists of locations and transitions. */
void system_compose(transition_system *sys);

/* Sets a move's guard and updates, in `s->pool`, from the transitions that are its parts. */
void system_join(const transition_system *sys, substitution *s, move *m);

/* False if it is proved that no move can fire in the initial state. */
bool system_has_run(pool *p, const transition_system *sys);

/* All the constraints of the state, or of a gate's parameters. */
term declared_ranges(const problem *p);

/* That a machine is at this location. */
term system_is_at(const transition_system *sys, uint32_t location_index);

/* The system may well take an input that overflows the model, so no test expects a refusal. */
term fires_or_overflows(term_store *ts, const move *m);

/* A formula about the state after a move, as one about the state before it. Clears `s`. */
term system_before(const transition_system *sys, substitution *s, const move *m, term after);

/* Clears `s` and binds the state's variables to `state` and, unless `m` is null, the parameters of
 * the move to `parameters`. Then `substitute` gives any term of the system at that step. */
void system_bind(const transition_system *sys, substitution *s, const term *state, const move *m,
                 const term *parameters);

/* After `system_bind`: overwrites `state` with the state after the move. */
void system_advance(substitution *s, const move *m, term *state);

#endif
