/* Reads the user's own values, which are the second operand: JSON values of any type, the rows
 * that sonde prints with their notes, or CSV with a column for each property.
 */
#ifndef SONDE_COMMANDS_SCHEMAS_GIVEN_VALUES_H
#define SONDE_COMMANDS_SCHEMAS_GIVEN_VALUES_H

#include "commands/command.h"
#include "formats/schema/schema.h"

typedef struct given_values given_values;

/* Reads --decimal, and the header of a CSV file. */
given_values *given_values_open(session *s, const json_schema *schema);

/* Null at the end. The value lasts until the next call. */
const datum *given_values_next(given_values *g);

/* Tells which lines were passed over. */
void given_values_close(given_values *g);

#endif
