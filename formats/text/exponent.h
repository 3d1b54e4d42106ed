/* The `e-3` of a number such as 2.5e-3. */
#ifndef SONDE_FORMATS_TEXT_EXPONENT_H
#define SONDE_FORMATS_TEXT_EXPONENT_H

#include "base/num.h"
#include "formats/text/scanner.h"

/* Reads `e` or `E`, perhaps a sign, and up to `most_digits` digits, which is at most 9. Gives 0 and
 * stays put if they do not come next. */
int32_t scanner_exponent(scanner *s, uint32_t most_digits);

num times_power_of_ten(arena *a, num n, int64_t exponent);

#endif
