/* The least and the greatest instance, in the order that docs/schemas.md defines.
 *
 * A value is settled from the outside in: its type, then its length or its keys, and then each item
 * or member in turn. Each step narrows the claim as far as instances remain, so the result is
 * exact.
 */
#ifndef SONDE_INSTANCES_LISTING_EXTREMES_H
#define SONDE_INSTANCES_LISTING_EXTREMES_H

#include "instances/instance_rows.h"

/* Gives one row for ASK_MIN or ASK_MAX. The root must have instances. */
query_outcome instances_find_extreme(const instance_question *q);

#endif
