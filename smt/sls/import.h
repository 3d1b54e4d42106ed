/* Copies formulas into the store of a graph.
 *
 * A variable whose bounds leave it one value, as the length of a `list(300)` has, is replaced by
 * that value on the way. The rules on the elements then lose their guards.
 */
#ifndef SONDE_SMT_SLS_IMPORT_H
#define SONDE_SMT_SLS_IMPORT_H

#include "smt/sls/graph.h"

/* Fills in the graph's formulas, as conjuncts. The two vectors grow in `scratch`. False if the
 * formulas have a sort, an operator or a variable that the graph cannot have. */
bool import_problem(pool *scratch, sls_graph *g, const sls_problem *of, term_vec *variables,
                    term_vec *watched);

#endif
