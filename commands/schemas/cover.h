/* What a user's own values cover, for `check --strength` with a schema. */
#ifndef SONDE_COMMANDS_SCHEMAS_COVER_H
#define SONDE_COMMANDS_SCHEMAS_COVER_H

#include "commands/command.h"
#include "instances/listing/suites.h"

/* Reads --strength and --vars. Null if the schema has no instance. */
instance_suite *schema_coverage_new(session *s, const json_schema *schema);

/* Says what the kept values cover. False if that is not known exactly. */
bool schema_coverage_note(session *s, instance_suite *suite);

#endif
