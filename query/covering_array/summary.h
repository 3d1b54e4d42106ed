/* What `cover` and `check --strength` say about the rows as a whole, whatever their columns are. */
#ifndef SONDE_QUERY_COVERING_ARRAY_SUMMARY_H
#define SONDE_QUERY_COVERING_ARRAY_SUMMARY_H

#include "query/covering_array/covering.h"

#define NOTHING_TO_COMBINE "no column takes part, so there is nothing to combine\n"

typedef struct {
    covering_tally tally;
    uint32_t strength;
    uint32_t row_count, given_count;
    bool has_drawn_levels; /* some given rows were completed */
    bool is_cut_short;     /* a limit ended the search for fewer rows */
    const char *reason;    /* why the work is not done; or null */
} covering_summary;

/* "pair", "triples" and the like. */
const char *combinations_noun(uint32_t strength, uint64_t count);

/* These write whole lines. The first writes none unless there were too few columns. */
void covering_write_strength(text *out, uint32_t strength, uint32_t asked);
void covering_write_summary(text *out, const covering_summary *s);

/* What the engine's kept rows cover and lack. */
typedef void (*level_writer)(void *user, text *out, uint32_t factor, uint32_t level);
void covering_write_coverage(text *out, const covering_summary *s, covering *engine,
                             level_writer write_level, void *user);

/* Names the first few combinations that were not decided. */
void covering_write_undecided(text *out, const covering_summary *s, covering *engine,
                              level_writer write_level, void *user);

#endif
