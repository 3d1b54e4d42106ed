/* Shrinks a JSON value on which a caller's test fails: what query/shrink/shrinker.h is for a row.
 *
 * Every value that is tested breaks just the keywords and rules that the given value breaks: none,
 * if that is valid. No value is tested twice, and the given one not at all.
 */
#ifndef SONDE_INSTANCES_SHRINK_INSTANCE_SHRINKER_H
#define SONDE_INSTANCES_SHRINK_INSTANCE_SHRINKER_H

#include "instances/instance_rows.h"
#include "query/shrink/shrinker.h"

typedef struct {
    retest (*test)(void *user, const datum *value); /* the value lasts until it returns */
    void *user;
    shrink_budget budget;
} instance_shrink_request;

typedef struct {
    const datum *value;
    shrink_tally tally;
} shrunk_instance;

/* The result lives in the question's pool. The question's listener is not used. */
shrunk_instance shrink_instance(const instance_question *q, const datum *given,
                                const instance_shrink_request *request);

#endif
