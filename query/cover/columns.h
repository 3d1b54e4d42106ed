/* The *columns* of `cover`, and their *levels*: the cases that it combines.
 *
 * A column is a scalar, the length of a list or map, or the presence of an optional record. The
 * members of a record are columns of their own. One with few values has a level for each, and a
 * wider one for each *class* of values that the rules treat alike. An expression over several
 * columns, one of them wide, is a column too where the rules compare it. It has only classes.
 *
 * Invariant: every valid row is in exactly one level of each column.
 */
#ifndef SONDE_QUERY_COVER_COLUMNS_H
#define SONDE_QUERY_COVER_COLUMNS_H

#include "query/cover/groups.h"
#include "query/covering_array/covering.h"

/* A column with more values than this goes by classes. */
enum { MAX_SINGLE_VALUES = 64 };

/* Each costs the engine a solver's work, and a large script compares thousands. */
enum { MAX_EXPRESSION_COLUMNS = 16 };

typedef enum {
    LEVEL_VALUE,  /* the slot has the value `example` */
    LEVEL_CLASS,  /* it has one of several */
    LEVEL_NONE,   /* the optional value is missing */
    LEVEL_UNUSED, /* the record that the column is a member of is missing */
} level_kind;

typedef struct {
    level_kind kind;
    term formula;
    value example; /* of a class, only if the column `has_examples` */

    /* A class is some numbers, or else what its column's single values leave, or else everything.
     * Tests may have split it further, which gives it facts. */
    bool has_span, is_rest;
    interval span;
    term_vec facts;
} column_level;

typedef struct {
    uint32_t slot;
    uint32_t flag; /* the slot that says whether an optional scalar or list is there, or NO_SLOT */
    vec(column_level) levels;

    /* Whether a row is valid depends only on its level here. So any value of a class that is valid
     * at all can stand for the others. */
    bool has_examples;
    bool has_unused_tests; /* they would have made too many classes */

    term subject;          /* of an expression, whose `slot` is one that it reads; else NO_TERM */
    bool is_operand;       /* the column of some expression reads it */
    bool ends_expressions; /* further ones were left out */
} cover_column;

typedef vec(cover_column) column_vec;

/* ---- columns.c ---- */

/* Those of the fields, also those with a single level. They live in the pool of the groups.
 * `is_wanted` picks some by their slots, or is null. */
column_vec columns_of_fields(rule_groups *r, const index_vec *fields, const bool *is_wanted);

bool column_has_class(const cover_column *c);

/* The column as the engine takes it. Appends any formulas that this needs to the `rules`, which
 * grow in the pool of the groups. */
covering_factor column_factor(rule_groups *r, const cover_column *c, term_vec *rules);

/* The level of a valid row. */
uint32_t column_level_in(const cover_column *c, model *row);

/* ---- classes.c. Until columns.c is done with them, levels assume that the slot is in use. ---- */

void column_add_value(rule_groups *r, cover_column *c, value v);

/* Gives the column its levels if its sort and its own rules settle them. */
bool column_read_levels(rule_groups *r, cover_column *c);

/* Gives it the classes into which constants cut it, and returns the tests that are left. */
term_vec column_cut(rule_groups *r, cover_column *c);

/* ---- survey.c ---- */

/* Finds the levels of columns of one group with its solver. */
void survey_group(rule_groups *r, cover_column *const *columns, uint32_t count);

/* Splits the classes of a column by each test that can go both ways in them. */
void survey_split(rule_groups *r, cover_column *c, const term_vec *tests);

/* ---- expressions.c ---- */

/* Appends those over the columns, which have their levels. */
void add_expression_columns(rule_groups *r, column_vec *columns);

#endif
