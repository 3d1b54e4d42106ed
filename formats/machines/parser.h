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

/* A part of a system: `name: of(arguments)`. Without a name of its own, it has that of `of`. */
typedef struct {
    const lexeme *name, *of;
    spec *home; /* of the system's file */
    struct instance_argument *arguments;
    uint32_t argument_count;
} machine_instance;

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
    model *constants;    /* has no values */
    uint32_t copy_count; /* of transitions with several sources */
} machine_parser;

/* `Till.credit`, in the specification's memory. */
const char *qualified_name(spec *s, const char *owner, const char *name);

/* Lets expressions name the variables and locations of all the machines. */
void bind_state_names(machine_parser *p);

/* Adds a warning to the file, unless another instance of the machine has given it. */
void parser_warn(machine_parser *p, place where, const char *message);

machine_instance parse_instance(spec *home);

/* Whether the machine, whose name this is where it is defined, has a constant without a default. */
bool machine_needs_arguments(const lexeme *name);

/* Both start at the name, after the keyword. */
void parse_machine(machine_parser *p, machine_instance *instance);
void parse_purpose(machine_parser *p);

#endif
