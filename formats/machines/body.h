/* A machine while it is being read, as the files that read its parts share it. */
#ifndef SONDE_FORMATS_MACHINES_BODY_H
#define SONDE_FORMATS_MACHINES_BODY_H

#include "formats/machines/parser.h"

/* A gate as this machine declares it. */
typedef struct {
    uint32_t gate;
    bool sends;
    term domain;
    named_value_vec parameters;
} machine_port;

typedef struct {
    const lexeme *first;
    uint32_t count;
} location_mentions;

typedef struct {
    machine_parser *parser;
    spec *spec;
    lexer *in;
    transition_system *sys;
    uint32_t index;
    const char *name;
    machine_instance *instance;
    named_value_vec variables;
    index_vec first_slots; /* by variable */
    vec(machine_port) ports;
    name_table constant_names, variable_names, port_names, written_names;
    const lexeme *initial;
    uint32_t start;
    vec(location_mentions) mentions;        /* by location, from the machine's first */
    vec(struct written_transition) written; /* they wait until all the locations are known */

    /* Release 0.1.0 took every name in a gate for that of a parameter. */
    bool has_later_syntax;        /* so that release cannot have read this machine */
    vec(const lexeme *) compared; /* names in gates that it would have bound */
} machine_body;

/* ---- machine.c ---- */

void body_reject_repeat(machine_body *b, const name_table *table, const lexeme *name);

/* ---- instance.c ---- */

/* Reads the constants after a machine's name, if it has any, and gives them their values. */
void instance_bind_constants(machine_body *b);

/* The name that a gate of the machine has in the system. */
const lexeme *instance_gate_name(machine_body *b, const lexeme *declared);

void instance_refuse_unused(machine_body *b);

/* ---- transition.c ---- */

void body_read_transition(machine_body *b);

/* Gives the system a transition for each source of each one that was written. */
void body_add_transitions(machine_body *b);

/* Where the transition ends whose `on` has been read. The lexer stays where it is. */
const lexeme *body_transition_end(const machine_body *b);

/* ---- trigger.c ---- */

/* Reads what follows `on`, binds its names, and makes its equalities the transition's guard. */
void body_read_trigger(machine_body *b, transition *t);

void body_warn_of_changed_names(machine_body *b);

/* ---- locations.c ---- */

/* A location is declared by its first mention. */
uint32_t body_location(machine_body *b, const lexeme *name);

/* Whether the best candidate is so close that a word which is no error deserves a warning. */
bool spelling_is_slip(const spelling *guess);

void body_warn_of_locations(machine_body *b, uint32_t first_transition);

#endif
