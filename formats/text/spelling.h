/* Suggests the name that a misspelt word may mean. */
#ifndef SONDE_FORMATS_TEXT_SPELLING_H
#define SONDE_FORMATS_TEXT_SPELLING_H

#include "base/text.h"

/* Finds the candidate that a misspelt word most likely means. Start with only `word` set. */
typedef struct {
    const char *word, *best;
    uint32_t distance;
} spelling;

void spelling_consider(spelling *s, const char *candidate);

/* "; did you mean 'x'?", or an empty string if nothing was close. */
const char *spelling_hint(const spelling *s, arena *storage);

#endif
