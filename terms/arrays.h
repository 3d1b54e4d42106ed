/* Array terms and their meaning. */
#ifndef SONDE_TERMS_ARRAYS_H
#define SONDE_TERMS_ARRAYS_H

#include "terms/model.h"

term term_select(term_store *ts, term array, term index);
term term_store_into(term_store *ts, term array, term index, term element);
term term_const_array(term_store *ts, sort array, term element);

/* As `value_table`, in the one form that an array has: where the index sort is finite, the default
 * is the commonest element, and the least of those. */
value array_value(arena *a, term_store *ts, sort array, value fallback, const value *entries,
                  uint32_t count);

/* The value of a read or a constant array on these operand values, in `m->results`. */
value array_eval(model *m, term t, const value *args);

/* The value of a chain of stores at once, since a table for each link would take quadratic space.
 * The model has evaluated their indices and elements, and the array at the chain's end. */
value store_eval(model *m, term t);

#endif
