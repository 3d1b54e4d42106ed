/* Algebraic datatypes: their declarations, terms and meaning. */
#ifndef SONDE_TERMS_DATATYPES_H
#define SONDE_TERMS_DATATYPES_H

#include "terms/model.h"

typedef struct {
    const char *name;
    sort sort;
} datatype_field;

typedef struct {
    const char *name;
    uint32_t first_field, field_count;
} constructor;

/* Constructors and fields are numbered within their datatype. */
typedef struct datatype {
    uint32_t constructor_count, field_count;
    const constructor *constructors;
    const datatype_field *fields;
    uint32_t base_constructor; /* one that leads to a smallest value */
} datatype;

/* Gives sorts from `sort_declare` their constructors, copying everything. They may refer to each
 * other. Returns false if one of them has no finite value. */
bool datatypes_define(term_store *ts, const sort *sorts, const datatype *bodies, uint32_t count);

term term_construct(term_store *ts, sort s, uint32_t constructor, const term *args);
term term_field(term_store *ts, uint32_t field, term a);
term term_is(term_store *ts, uint32_t constructor, term a);

/* The value of a datatype operator on these operand values, in `m->results`. */
value datatype_eval(model *m, term t, const value *args);

value datatype_default(arena *a, term_store *ts, sort s);

#endif
