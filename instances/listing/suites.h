/* Few instances that hold every feasible combination of the columns' levels: what
 * query/cover/suite.h is for a problem.
 *
 * The engine of query/covering_array/ first gets only the plain rules, such as that a member of an
 * absent object is absent. If every row that it makes has an instance, those rules were enough.
 * Otherwise it starts again, and asks the search about each row.
 */
#ifndef SONDE_INSTANCES_LISTING_SUITES_H
#define SONDE_INSTANCES_LISTING_SUITES_H

#include "instances/instance_rows.h"
#include "query/covering_array/covering.h"

typedef struct instance_suite instance_suite;

/* In the question's pool. The root must have instances. The names are those of --vars. Too many
 * combinations unwind with FAILURE_INPUT. */
instance_suite *instance_suite_new(const instance_question *q, const char *const *names,
                                   uint32_t name_count);

/* Counts an instance that the user has. With `is_printed`, it is copied and comes first. */
void instance_suite_keep(instance_suite *s, const datum *instance, bool is_printed);

/* Gives the rows that are kept to be printed. */
void instance_suite_give_kept(instance_suite *s);

/* Gives the other rows, and then the summary as notes. */
query_outcome instance_suite_answer(instance_suite *s);

/* In place of that: notes on what the kept instances cover and lack. */
query_outcome instance_suite_measure(instance_suite *s);

/* After either. What is `covered` includes what the kept instances lack. */
covering_tally instance_suite_tally(const instance_suite *s);
uint64_t instance_suite_given_count(const instance_suite *s);

#endif
