/* Between the rows of the rules' problem and JSON values.
 *
 * A none is a null or a missing key. Dates and times are as in RFC 3339: they are written in UTC,
 * and read as the same instant in UTC.
 */
#ifndef SONDE_INSTANCES_RULES_ROW_VALUES_H
#define SONDE_INSTANCES_RULES_ROW_VALUES_H

#include "instances/rules/lowering.h"

/* For a scalar of the type's JSON type. NO_TERM if the type has no such value. */
term constant_of_json(problem_builder *pb, const data_type *type, const datum *given);

datum json_of_slot(arena *out, const problem *p, uint32_t index, value v);

/* The JSON type of a field that is neither optional nor a union. */
json_type json_type_of_field(const problem *p, const field *f);

typedef struct {
    const lowered_rules *lowered;
    arena *memory;
    value *row;
    bool has_grown;        /* for judging: a mention has got more room, so lower the rules again */
    const mention *unread; /* the first that had a value of another type, or none */
} row_reading;

/* Fills in the slots of the mentioned variables, and says for each whether that has worked. */
void row_read_variables(row_reading *r, const datum *whole, bool *known);

/* The member of an object that a mention names, or null. */
const datum *mentioned_member(const datum *object, const mention *m);

#endif
