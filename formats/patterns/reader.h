/* What the files that read a pattern share. */
#ifndef SONDE_FORMATS_PATTERNS_READER_H
#define SONDE_FORMATS_PATTERNS_READER_H

#include "formats/patterns/parts.h"
#include "formats/patterns/pattern.h"

typedef struct {
    pool *pool;
    term_store *terms;
    scanner text;
    pattern_options options;
    subpattern_maker maker;
    uint32_t depth;
    char_set set;    /* of the class being read */
    char_set listed; /* its part that is written out, unlike that of \W or a dot */
    bool is_open;    /* it has a part that is written as what it leaves out */
    index_vec example;
    bool lacks_example;
    bool has_anchors; /* which the example may break */
} pattern_reader;

static inline bool reads_ecmascript(const pattern_reader *r)
{
    return r->options.dialect == DIALECT_ECMASCRIPT;
}

/* Reads what stands for one character, and adds such a character to the example. Null if there is
 * only that one. */
const subpattern *pattern_read_class(pattern_reader *r);

/* These leave the example alone. */
const subpattern *pattern_word_class(pattern_reader *r);
const subpattern *pattern_dot_class(pattern_reader *r, bool matches_all);

#endif
