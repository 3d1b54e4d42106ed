/* What the commands say about --rules. */
#ifndef SONDE_COMMANDS_SCHEMAS_RULE_NOTES_H
#define SONDE_COMMANDS_SCHEMAS_RULE_NOTES_H

#include "commands/command.h"
#include "instances/rules/rules.h"

/* The file that --rules names, or null without that flag. */
const loaded_file *session_rules_file(session *s);

/* For a schema that has values, where none is known to meet the rules: says why. */
exit_status note_rules_unmet(session *s, const schema_rules *r, query_outcome found);

#endif
