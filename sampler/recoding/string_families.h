/* Strings that a part compares with each other form a *family*, which has classes of its own (see
 * strings/tokens.h). An ordered family is also cut at its literals into *bands*: every string of
 * one band comes before every string of the next.
 */
#ifndef SONDE_SAMPLER_RECODING_STRING_FAMILIES_H
#define SONDE_SAMPLER_RECODING_STRING_FAMILIES_H

#include "sampler/strings/tokens.h"

typedef struct {
    automaton *strings; /* or null for a single one */
    value single;
    uint64_t matches; /* a bit per pattern */
    num count, first;
    uint32_t band; /* twice the number of cuts below it, plus one if it is a cut */
} numbered_class;

typedef struct {
    index_vec variables; /* of the part */
    term_vec tests;      /* of its first variable: one for each literal and pattern */
    bool is_ordered;
    term_vec cuts;      /* literals */
    term_vec cut_tests; /* that the first variable is above a cut */
    token_table tokens;
    vec(numbered_class) classes; /* in each band, the single strings in order and then by size */
} string_family;

typedef struct {
    pool *pool;
    const part *part;
    term_store *terms;
    vec(string_family) all; /* by group of the links; some have no variables */
    components links;
    term_vec order;       /* the subterms of the formulas, operands first */
    term_map subject;     /* the one variable that a term has, or TRUE_TERM if it has several */
    term_map test_of;     /* by atom that tests a pattern: the same test in its family */
    bool has_rough_count; /* of some class */
} family_set;

/* Null if the strings cannot be cut into classes. Their `first` numbers are left to the caller. */
family_set *find_families(pool *p, const part *of, uint32_t max_length);

/* Of a string variable, or of a term that relates strings. */
static inline string_family *family_of_strings(const family_set *of, term t)
{
    return &of->all.items[components_group_of(&of->links, t)];
}

/* Among the `matches` of a class. */
static inline uint64_t bit_of_test(const string_family *f, term test)
{
    return (uint64_t)1 << term_map_get(&f->tokens.index_of, test, 0);
}

bool orders_strings(const term_store *ts, term t);

/* Whether a term takes whole strings, for which their numbers can stand. */
bool relates_strings(const term_store *ts, term t);

/* For two values, in dictionary order. */
int compare_strings(const void *a, const void *b, void *context);

/* Replaces the numbers among a row's values by strings. Those of one class become random strings of
 * it that are in the same order. */
void spell_family(const string_family *f, rng *random, arena *a, value *values);

#endif
