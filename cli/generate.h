/* `sonde --generate`: the man page and shell completion, written from the tables of commands and
 * flags so that they always agree with the program.
 */
#ifndef SONDE_CLI_GENERATE_H
#define SONDE_CLI_GENERATE_H

#include "base/text.h"

/* `kind` is man, bash, zsh or fish; anything else, or null, fails. */
void write_generated(text *out, const char *kind);

/* ---- completion.c ---- */

void write_bash_completion(text *out);
void write_zsh_completion(text *out);
void write_fish_completion(text *out);

#endif
