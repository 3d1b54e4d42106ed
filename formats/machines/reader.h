/* Reads the machines, systems and purposes of a .sonde file (docs/machines-reference.md). */
#ifndef SONDE_FORMATS_MACHINES_READER_H
#define SONDE_FORMATS_MACHINES_READER_H

#include "mbt/machines/goals.h"

/* Where a transition's parts are in the source, as text on one line; null if it has none. */
typedef struct {
    const char *name, *trigger, *guard, *updates;
    uint32_t first_copy; /* one with several sources is a run of transitions, which starts here */
} transition_text;

typedef struct {
    place where;
    const char *message;
} machine_warning;

/* The names of transitions and state variables start with their machine's: `Till.credit`. Those of
 * locations do not. The first field of each machine is its location, and has the machine's name. */
typedef struct {
    transition_system system;
    vec(purpose) purposes;
    vec(transition_text) texts; /* by transition */
    vec(machine_warning) warnings;
} machine_file;

/* Gives the system or machine of this name. Without a name, the last system, or else the only
 * machine. Everything lives in `p`; bad input unwinds with a place. */
machine_file *machine_file_read(pool *p, term_store *ts, const char *bytes, size_t length,
                                const char *name);

/* Unwinds if there is none. */
const purpose *machine_file_purpose(const machine_file *file, const char *name);

#endif
