/* Array terms and their meaning. */
#ifndef SONDE_TERMS_ARRAYS_H
#define SONDE_TERMS_ARRAYS_H

#include "terms/model.h"
#include "terms/sorts.h"

sort sort_array(term_store *ts, sort index, sort element);

/* The size of the index sort, as `sort_size` counts, if each declared sort has just one element. */
uint32_t array_fewest_indices(pool *p, const term_store *ts, sort array);

term term_select(term_store *ts, term array, term index);
term term_store_into(term_store *ts, term array, term index, term element);
term term_const_array(term_store *ts, sort array, term element);

/* As `value_table`, in the one form that an array has: where the index sort is finite, the default
 * is the commonest element, and the least of those. */
value array_value(arena *a, term_store *ts, sort array, value fallback, const value *entries,
                  uint32_t count);

/* For the tables of operators and sorts. */
term array_build(term_store *ts, const term_node *head, const term *args);
value array_eval(model *m, term t, const value *args);
void array_write_const(text *out, const term_store *ts, term t);
extern const sort_methods array_sort_methods;

#endif
