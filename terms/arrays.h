/* Array terms and their meaning. */
#ifndef SONDE_TERMS_ARRAYS_H
#define SONDE_TERMS_ARRAYS_H

#include "terms/model.h"

term term_select(term_store *ts, term array, term index);
term term_store_into(term_store *ts, term array, term index, term element);
term term_const_array(term_store *ts, sort array, term element);

/* The value of an array operator on these operand values, in `m->results`. */
value array_eval(model *m, term t, const value *args);

#endif
