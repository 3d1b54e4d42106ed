/* What the parts of the reader share. */
#ifndef SONDE_FORMATS_MACHINES_PARSER_H
#define SONDE_FORMATS_MACHINES_PARSER_H

#include "formats/machines/reader.h"
#include "formats/sonde/spec.h"

/* Indices by name, apart for each owner. */
typedef struct {
    map by_hash;
    vec(struct name_entry) entries;
} name_table;

typedef struct {
    const lexeme *name;
    symbolic value;
} variable;

typedef vec(variable) variable_vec;

/* A gate as the first machine declared it. */
typedef struct {
    variable_vec parameters;
    place where;
    bool is_input, is_output;
} shared_gate;

/* Builds one system. Machines are read again for each system that they are in. */
typedef struct {
    spec *spec;
    lexer *in;
    machine_file *file;
    transition_system *sys;
    vec(shared_gate) gates;
    vec(variable_vec) variables; /* by machine */
    name_table gate_names, location_names, transition_names;
    walker walk;
    model *constants; /* has no values */
} parser;

/* NO_INDEX if the owner has no such name. */
uint32_t name_find(const name_table *table, uint32_t owner, const char *name);
void name_add(pool *p, name_table *table, uint32_t owner, const char *name, uint32_t index);

/* Offers each of the owner's names as a correction. */
void name_consider(const name_table *table, uint32_t owner, spelling *guess);

/* `Till.credit`, in the specification's memory. */
const char *qualified_name(spec *s, const char *owner, const char *name);

/* Lets expressions name the variables and locations of all the machines. */
void bind_state_names(parser *p);

/* Both start at the name, after the keyword. */
void parse_machine(parser *p);
void parse_purpose(parser *p);

#endif
