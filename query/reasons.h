/* In words: why a boundary row is there, and what an invalid row breaks. */
#ifndef SONDE_QUERY_REASONS_H
#define SONDE_QUERY_REASONS_H

#include "query/boundary/boundary.h"
#include "query/invalid/invalid.h"
#include "query/wording.h"

/* "seats at its greatest" */
void boundary_goal_write(text *out, const wording *w, const boundary_goal *e);

/* "seats is too high"; it does not name the constraint. */
void breach_write(text *out, wording *w, const breach *b);

#endif
