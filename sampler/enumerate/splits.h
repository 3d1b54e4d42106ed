/* A *split* divides the solutions into cases, whose counts add up. It is never on a hidden
 * variable, since two of its values may complete the same row.
 */
#ifndef SONDE_SAMPLER_ENUMERATE_SPLITS_H
#define SONDE_SAMPLER_ENUMERATE_SPLITS_H

#include "sampler/recoding/restatement.h"
#include "terms/strings/regex.h"

/* Each lives in the restatement's pool, and has no cases if none was found. */
typedef struct {
    term subject;   /* or NO_TERM */
    term_vec cases; /* the values of the subject; without one, formulas */
} case_split;

/* On the variable with few values that links most others: a length, flag or label. */
case_split split_by_value(const restatement *r);

/* On the length of a short string that meets other variables. */
case_split split_by_length(const restatement *r);

/* Where wide numbers are only compared, with each other and with constants: on where one of them
 * lies among those constants. In the end that leaves chains. */
case_split split_by_position(const restatement *r);

/* For two numbers under linear rules: on a comparison within a connective. That leaves polygons. */
case_split split_by_comparison(const restatement *r);

void restate_in_case(restatement *r, const case_split *split, uint32_t index);

/* The strings that the formulas on this variable alone allow. */
regex own_language(const restatement *r, regexes *store, term variable);

#endif
