/* What `cover` and `check --strength` share for a schema. */
#ifndef SONDE_COMMANDS_SCHEMAS_COVER_H
#define SONDE_COMMANDS_SCHEMAS_COVER_H

#include "commands/command.h"
#include "instances/listing/suites.h"

/* Reads --vars. */
instance_suite *schema_suite_new(session *s, const instance_question *q);

#endif
