/* What replacing the matches of a pattern makes of a regular language. */
#ifndef SONDE_THEORIES_STRINGS_IMAGE_H
#define SONDE_THEORIES_STRINGS_IMAGE_H

#include "terms/strings/regex.h"

/* A language that holds every result of `str.replace_re`, or of `str.replace_re_all` if `repeats`,
 * on strings of `subject` and `replacement`. It holds no others if `replacement` is one string and
 * the automata are small. */
regex replacement_image(regexes *store, regex subject, regex pattern, regex replacement,
                        bool repeats);

#endif
