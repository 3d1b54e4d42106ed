/* Writes JSON values as rows, in the session's format.
 *
 * In JSON Lines a row is the value as it is or, if it has notes, {"value": ..., "sonde": {...}}. In
 * tables and CSV each property of the schema has a column, and one more holds what is left.
 */
#ifndef SONDE_COMMANDS_SCHEMAS_VALUE_SHEET_H
#define SONDE_COMMANDS_SCHEMAS_VALUE_SHEET_H

#include "commands/command.h"
#include "formats/schema/schema.h"

typedef struct value_sheet value_sheet;

/* The names of the notes must last as long as the session. */
value_sheet *value_sheet_new(session *s, const json_schema *schema, const char *const *note_names,
                             uint32_t note_count);

/* There is a cell for each note, which may be absent. Calls `output_ready`. */
void value_sheet_write(value_sheet *v, const datum *given, const cell *notes);

/* Ends the table. One without rows still has its header. */
void value_sheet_finish(value_sheet *v);

#endif
