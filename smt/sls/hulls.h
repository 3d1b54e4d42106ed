/* The least and greatest value that intervals allow each variable of a graph. */
#ifndef SONDE_SMT_SLS_HULLS_H
#define SONDE_SMT_SLS_HULLS_H

#include "smt/sls/definitions.h"
#include "smt/sls/graph.h"

/* Sets the `hull` of each number. False if the formulas cannot hold. */
bool find_hulls(pool *scratch, sls_graph *g, const variable_definitions *d);

#endif
