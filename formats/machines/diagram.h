/* Draws machines in Graphviz's DOT language. */
#ifndef SONDE_FORMATS_MACHINES_DIAGRAM_H
#define SONDE_FORMATS_MACHINES_DIAGRAM_H

#include "formats/machines/reader.h"

/* Marks the locations and transitions that have a goal which is not covered. `goals` may be null.
 */
void diagram_write(text *out, const machine_file *file, const goal_set *goals);

#endif
