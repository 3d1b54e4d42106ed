/* The constants that single tokens spell. Each function reads the current token. */
#ifndef SONDE_FORMATS_SMTLIB_LITERALS_H
#define SONDE_FORMATS_SMTLIB_LITERALS_H

#include "formats/smtlib/reader.h"

/* A numeral or a decimal, or NO_TERM. Like Z3, takes `-5` too, which is a symbol by the standard.
 */
term read_numeral(smtlib_reader *r);

term read_string_literal(smtlib_reader *r);
term read_bits_literal(smtlib_reader *r); /* #b101 or #x1f */

/* The rest of `(_ bv5 8)`, or NO_TERM if the token is no such name. */
term read_bits_numeral(smtlib_reader *r);

/* The next two tokens, which end `(_ BitVec 8)`. */
uint32_t read_width(smtlib_reader *r);

/* A numeral, or hexadecimal as in `(_ char #x41)`. */
uint32_t read_index(smtlib_reader *r);

#endif
