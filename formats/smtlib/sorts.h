/* Sorts with parameters. The term store knows only plain sorts, so each name of a sort is a
 * *family*, and each use of it with particular arguments is an *instance*, made once.
 */
#ifndef SONDE_FORMATS_SMTLIB_SORTS_H
#define SONDE_FORMATS_SMTLIB_SORTS_H

#include "formats/smtlib/reader.h"
#include "terms/datatypes.h"

enum { MAX_SORT_ARITY = 16 };

/* A sort that may mention the parameters of the family in which it stands. */
typedef struct sort_pattern {
    const struct sort_family *family; /* null for a parameter */
    const struct sort_pattern *args;
    uint32_t parameter; /* or the width of a bit-vector */
} sort_pattern;

typedef struct {
    const char *name;
    sort_pattern pattern;
} field_pattern;

typedef enum {
    FAMILY_BUILT_IN,
    FAMILY_BITS,
    FAMILY_ARRAY,
    FAMILY_ALIAS,
    FAMILY_DECLARED,
    FAMILY_DATATYPE,
} family_kind;

typedef struct sort_family {
    const char *name;
    family_kind kind;
    uint32_t arity;
    sort built_in;
    sort_pattern alias;
    uint32_t constructor_count, field_count; /* no constructors until it is defined */
    const constructor *constructors;
    const field_pattern *fields;
} sort_family;

typedef struct sort_instance {
    const sort_family *family;
    sort args[MAX_SORT_ARITY]; /* zero past the arity */
} sort_instance;

void reader_add_sorts(smtlib_reader *r);

sort read_sort(smtlib_reader *r);

/* Null unless the sort was declared, or is a datatype. */
const sort_family *family_of_sort(const smtlib_reader *r, sort s);

/* The instance that a constructor makes of these operands, or NO_SORT if they leave it open. */
sort infer_instance(smtlib_reader *r, const sort_family *family, uint32_t constructor_index,
                    const term *args);

/* For messages; lasts for the command. */
const char *sort_text(smtlib_reader *r, sort s);

/* ---- For declaring sorts ---- */

/* With `may_be_new`, an unknown name becomes a datatype that is yet to be defined. Then a datatype
 * without arguments takes the parameters in scope, as in the form before version 2.6. */
sort_pattern read_sort_pattern(smtlib_reader *r, arena *a, bool may_be_new);

/* Adds the current token as the name of a family. */
sort_family *read_new_family(smtlib_reader *r, family_kind kind);

/* Reads `(A B)`, makes them the only locals, and returns how many there are. */
uint32_t read_sort_parameters(smtlib_reader *r);

sort sort_instantiate(smtlib_reader *r, const sort_instance *instance);

#endif
