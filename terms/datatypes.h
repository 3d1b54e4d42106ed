/* Algebraic datatypes: their declarations, terms and meaning. */
#ifndef SONDE_TERMS_DATATYPES_H
#define SONDE_TERMS_DATATYPES_H

#include "terms/model.h"
#include "terms/sorts.h"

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
    bool is_index_list; /* it joins the several indices of an array into one */

    /* `datatypes_define` works out the rest. */
    uint32_t base_constructor; /* one that leads to a smallest value */
    uint32_t size;             /* see `sort_size` */
    uint32_t depth;            /* of the smallest value */
    value smallest;
} datatype;

/* Gives sorts from `sort_declare` their constructors, copying everything. They may refer to each
 * other. Returns false if one of them has no finite value. Recursion through an array unwinds with
 * FAILURE_UNSUPPORTED. */
bool datatypes_define(term_store *ts, const sort *sorts, const datatype *bodies, uint32_t count);

static inline const datatype *datatype_of(const term_store *ts, sort s)
{
    return sort_describe(ts, s)->datatype;
}

static inline bool sort_is_index_list(const term_store *ts, sort s)
{
    return kind_of_sort(ts, s) == SORT_KIND_DATATYPE && datatype_of(ts, s)->is_index_list;
}

/* Whether it is a datatype, and more than an enumeration. */
static inline bool sort_has_fields(const term_store *ts, sort s)
{
    return kind_of_sort(ts, s) == SORT_KIND_DATATYPE && datatype_of(ts, s)->field_count > 0;
}

static inline bool constructor_has_field(const constructor *c, uint32_t field)
{
    return field - c->first_field < c->field_count;
}

/* The function that gives a field of the values that other constructors made. */
term wrong_field_function(term_store *ts, sort s, uint32_t field);

term term_construct(term_store *ts, sort s, uint32_t constructor, const term *args);
term term_field(term_store *ts, uint32_t field, term a);
term term_is(term_store *ts, uint32_t constructor, term a);

/* For the tables of operators and sorts. */
term datatype_build(term_store *ts, const term_node *head, const term *args);
value datatype_eval(model *m, term t, const value *args);
void datatype_write_operator(text *out, const term_store *ts, term t);
extern const sort_methods datatype_sort_methods;

#endif
