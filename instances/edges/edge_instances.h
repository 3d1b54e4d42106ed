/* Boundary and invalid rows of a schema. Both need a schema that has an instance, and both always
 * end. They give their rows and notes to the question's listener.
 */
#ifndef SONDE_INSTANCES_EDGES_EDGE_INSTANCES_H
#define SONDE_INSTANCES_EDGES_EDGE_INSTANCES_H

#include "instances/instance_rows.h"

/* A few valid values that together touch every edge. */
query_outcome boundary_instances(const instance_question *q);

/* For each keyword, and each way in which it can fail, a value that breaks nothing else. */
query_outcome invalid_instances(const instance_question *q);

#endif
