/* Functions over a small finite domain, as a theory of the SAT core.
 *
 * An *unknown* has a literal for each value that it can take, and exactly one of them holds. A
 * function is a table of unknowns, its *cells*. A *lookup* says that an unknown equals the cell
 * that its operands select. Once at most one operand is open, a lookup also strikes out the values
 * of that operand whose cell cannot equal the result: the negative propagation of model finders
 * (Zhang and Zhang, 1995), which congruence closure lacks.
 *
 * Everything is stated at the root, and the core must have no scopes.
 */
#ifndef SONDE_THEORIES_EQUALITY_TABLES_H
#define SONDE_THEORIES_EQUALITY_TABLES_H

#include "sat/sat.h"

typedef struct table_solver table_solver;
typedef uint32_t table_unknown;
typedef uint32_t value_mask; /* a bit for each value */

enum { MAX_TABLE_VALUES = 32 };

static inline value_mask mask_of_value(uint32_t v)
{
    return (value_mask)1 << v;
}

static inline uint32_t least_in_mask(value_mask values)
{
    return (uint32_t)__builtin_ctz(values);
}

/* Lives in `p`, and adds itself to the core. The values are the numbers below `width`, which is at
 * least 2. */
table_solver *tables_new(pool *p, sat *core, uint32_t width);

table_unknown tables_add_unknown(table_solver *t, value_mask values);
table_unknown tables_add_boolean(table_solver *t); /* 0 is false, and 1 true */

/* The literal for `u = v`; a constant where that is settled from the start. */
literal tables_literal(const table_solver *t, table_unknown u, uint32_t v);

/* The cell for the values a, b, c is `cells[(a * width + b) * width + c]`. Only those that the
 * operands can select are read. There is at least one operand, and `cells` is not copied. */
void tables_add_lookup(table_solver *t, table_unknown result, const table_unknown *cells,
                       const table_unknown *operands, uint32_t arity);

/* After the core has found a model. */
uint32_t tables_value(const table_solver *t, table_unknown u);

#endif
