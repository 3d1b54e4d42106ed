/* The parts of a pattern in words, for the reasons of boundary and invalid rows. */
#ifndef SONDE_QUERY_PATTERNS_WORDS_H
#define SONDE_QUERY_PATTERNS_WORDS_H

#include "analysis/pattern_tree.h"
#include "base/text.h"

/* In the syntax of a .sonde pattern. A long one is cut short with "...". */
void write_pattern(text *out, const pattern_node *n);

/* The same as a member of an intersection: (?=.*\d) or (?!admin). */
void write_look_ahead(text *out, const pattern_node *n);

/* In single quotes, with escapes for what cannot be seen. */
void write_quoted_characters(text *out, const uint32_t *chars, uint32_t count);

/* What a member of the class is called, such as "digit"; or null if it has no name. */
const char *class_noun(const pattern_node *n);

/* Whether the character can be shown as it is: no control, surrogate or mark of direction. */
bool is_visible_character(uint32_t c);

/* Whether the range that has this index among the parts of the class is the long s or the Kelvin
 * sign. Ignoring case brings these in, but nobody expects them of /[a-z]/i. */
static inline bool is_rare_case_variant(const pattern_node *class, uint32_t part)
{
    enum { LONG_S = 0x17f, KELVIN_SIGN = 0x212a };
    const uint32_t *range = class->set.items + part - part % 2;
    return range[1] == range[0] + 1 && (range[0] == LONG_S || range[0] == KELVIN_SIGN);
}

/* Whether it is `.*`, with or without line feeds. */
bool is_any_run(const pattern_node *n);

#endif
