#include "formats/text/spelling.h"

#include "formats/text/scanner.h"

enum { LONGEST_WORD = 64 };

static uint32_t least_of(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

/* Counts insertions, deletions, replacements and swaps of neighbours. Case is free. */
static uint32_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    uint32_t rows[3][LONGEST_WORD + 1] = {{0}};
    for (size_t i = 0; i <= a_length; i++) {
        uint32_t *row = rows[i % 3];
        const uint32_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                row[j] = (uint32_t)(i + j);
                continue;
            }
            uint32_t replace = above[j - 1] + (ascii_lower(a[i - 1]) != ascii_lower(b[j - 1]));
            row[j] = least_of(replace, least_of(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = least_of(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

void spelling_consider(spelling *s, const char *candidate)
{
    size_t length = strlen(s->word), candidate_length = strlen(candidate);
    if (length > LONGEST_WORD || candidate_length > LONGEST_WORD)
        return;
    uint32_t distance = edit_distance(s->word, length, candidate, candidate_length);
    bool is_close = distance < length && distance <= (length + 2) / 3;
    bool is_abbreviation = length >= 3 && strncmp(s->word, candidate, length) == 0;
    if ((is_close || is_abbreviation) && (!s->best || distance < s->distance)) {
        s->best = candidate;
        s->distance = distance;
    }
}

const char *spelling_hint(const spelling *s, arena *storage)
{
    if (!s->best)
        return "";
    text hint = text_in(storage->pool);
    text_format(&hint, "; did you mean '%s'?", s->best);
    return text_string(&hint);
}
