/* From a row of the rules' problem to a whole value of the schema. */
#ifndef SONDE_INSTANCES_RULES_COMPLETION_H
#define SONDE_INSTANCES_RULES_COMPLETION_H

#include "formats/schema/validate.h"
#include "instances/instance_rows.h"
#include "instances/rules/lowering.h"

/* ---- pins.c ---- */

/* An open interval; an end that is not there is null. */
typedef struct {
    const field *field;
    const num *low, *high;
} loose_number;

/* The JSON values that agree with a row, or with all of it that is not *loose*. */
typedef struct {
    const lowered_rules *lowered;
    const value *row;
    pool *pool;   /* of the next two */
    map is_loose; /* by the address of a field, with all below it */
    vec(loose_number) intervals;
} row_pins;

predicate pins_predicate(const row_pins *pins, claim_store *st, arena *scratch);

typedef struct {
    constraint rule; /* no row that it excludes has a value */
    bool is_general; /* it names no single number or string */
    bool is_proved;  /* otherwise another spelling of a time may have one */
} row_lesson;

/* For a row whose values the root refuses: the same for as many rows as it can find. `accepted` is
 * null, or a row that the root allows; a slot of it that is no number is passed over. */
row_lesson learn_from_row(lowered_rules *l, const value *row, const value *accepted,
                          instance_search *search, predicate root);

/* ---- completion.c ---- */

typedef struct {
    const instance_question *question;
    schema_validator *validator;
    arena scratch;
    map part_of; /* from a mention's address to its objects in the question's search */

    /* Each row that is searched for leaves its claims behind, so this search is made anew now and
     * then. */
    instance_search *search;
    query_request request;
    predicate root;
    uint32_t searched_rows;
    uint64_t search_count;
    work_quota lifetime;
    uint64_t search_ticks; /* what a row has lately cost it */
} row_completer;

row_completer row_completer_for(const instance_question *q);

/* Makes `search` and `root` fit for one more row. What the search gave before may die. */
void completer_renew_search(row_completer *c);

/* After ANSWER_SAT, the value lasts as long as `out`, but only until the next call. */
answer complete_rule_row(row_completer *c, const lowered_rules *l, const value *row,
                         instance_style style, arena *out, datum *found);

#endif
