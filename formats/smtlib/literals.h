/* The constants that single tokens spell. Each function reads the current token. */
#ifndef SONDE_FORMATS_SMTLIB_LITERALS_H
#define SONDE_FORMATS_SMTLIB_LITERALS_H

#include "formats/smtlib/reader.h"

/* A numeral or a decimal, or NO_TERM. Like Z3, takes `-5` too, which is a symbol by the standard.
 */
term read_numeral(smtlib_reader *r);

term read_string_literal(smtlib_reader *r);

/* A numeral, or hexadecimal as in `(_ char #x41)`. */
uint32_t read_index(smtlib_reader *r);

#endif
