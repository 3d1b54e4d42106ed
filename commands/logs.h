/* A *log* is a file that a command writes beside its output: that of --trace or of --proof.
 *
 * One that cannot be made is refused at once. If it fails later, as on a full disk, the command
 * goes on without it and gives all its output, and fails only then.
 */
#ifndef SONDE_COMMANDS_LOGS_H
#define SONDE_COMMANDS_LOGS_H

#include "base/line_writer.h"
#include "commands/command.h"

/* Has the host make the file that this flag names. Null if the flag is not given. */
line_writer *session_open_log(session *s, const char *flag_name);

/* Fails if the flag, which names a file to write, has a name such as rules.sonde. */
void refuse_name_of_problem(session *s, const char *flag_name);

/* For session.c. The environment is traced only from `logs_resume` to `logs_pause` or `logs_end`,
 * since a context may do other work between a command's rows. */
void logs_resume(session *s);
void logs_pause(session *s);
void logs_flush(session *s);
void logs_end(session *s, exit_status status, const char *why); /* `why` may be null */
void logs_require_written(session *s);

#endif
