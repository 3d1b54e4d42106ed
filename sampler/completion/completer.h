/* Completes rows in which some slots are *given*: the others get random values that fit them.
 *
 *     completer *c = completer_new(pool, problem, &request);
 *     ... write the given values into `row`, and their flags into `is_given` ...
 *     if (completer_draw(c, is_given, number, row) == ANSWER_SAT)
 *
 * A row depends only on the problem, the request, its number and its given values. What is prepared
 * for one set of given slots serves all rows that give those, in bounded memory. To complete rows
 * under a formula, add it to the constraints of a copy of the problem.
 *
 * The problem must outlive the completer and stay as it is. Later terms may come and go. Limits
 * unwind with FAILURE_LIMIT; after any failure a completer can only be freed.
 */
#ifndef SONDE_SAMPLER_COMPLETION_COMPLETER_H
#define SONDE_SAMPLER_COMPLETION_COMPLETER_H

#include "analysis/components.h"
#include "sampler/sampler.h"

typedef struct completer completer;

/* In a child pool of `parent`. The request's range must last as long. If it `projects`, auxiliary
 * values that are drawn mean nothing. */
completer *completer_new(pool *parent, const problem *p, const sample_request *request);
void completer_free(completer *c);

/* `is_given` and `row` have an entry per slot, and no function is given. After ANSWER_SAT the row
 * is whole, and what its new values point to lasts until the next call. Ascending numbers are
 * fastest.
 */
answer completer_draw(completer *c, const bool *is_given, uint64_t number, value *row);

/* After ANSWER_UNKNOWN: why. */
const char *completer_reason(const completer *c);

/* A line for each way in which the rows so far fall short of what was asked. */
const char *completer_warnings(completer *c);

/* The problem's conjuncts and their groups. The first members are the slots. */
const components *completer_rules(const completer *c);

#endif
