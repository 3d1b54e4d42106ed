/* Changes the codes of a recoding over numbers, one to one, until its solutions fill a fair part of
 * the box that bounds them: equations are solved, and thin strips and congruences become axes.
 * This is what lattice.h does for circuits, but in terms, and so in numbers of any size.
 */
#ifndef SONDE_SAMPLER_REBASE_H
#define SONDE_SAMPLER_REBASE_H

#include "sampler/recoding.h"

/* Numbers that have more bits than this are *wide*. */
enum { MAX_NARROW_BITS = 60 };

typedef struct {
    term code;
    num low, high;
} code_range;

typedef vec(code_range) range_vec;

/* Sets the formulas, and gives the range of each numeric code. Afterwards only integers are wide.
 * False if there is no solution or a range is unknown. The ranges live in `scratch`. */
bool rebase(recoding *r, pool *scratch, range_vec *ranges);

#endif
