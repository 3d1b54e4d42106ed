/* What the parts of the reader of machines share. */
#ifndef SONDE_FORMATS_MACHINES_PARSER_H
#define SONDE_FORMATS_MACHINES_PARSER_H

#include "formats/machines/reader.h"
#include "formats/sonde/spec.h"
#include "formats/text/names.h"

typedef struct {
    const lexeme *name;
    symbolic value;
} named_value;

typedef vec(named_value) named_value_vec;

/* A gate as the first machine declared it. */
typedef struct {
    named_value_vec parameters;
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
    vec(named_value_vec) variables; /* by machine */
    name_table gate_names, location_names, transition_names;
    walker walk;
    model *constants; /* has no values */
} machine_parser;

/* `Till.credit`, in the specification's memory. */
const char *qualified_name(spec *s, const char *owner, const char *name);

/* Lets expressions name the variables and locations of all the machines. */
void bind_state_names(machine_parser *p);

/* Both start at the name, after the keyword. */
void parse_machine(machine_parser *p);
void parse_purpose(machine_parser *p);

#endif
