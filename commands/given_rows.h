/* Reads the user's own rows, which are the second operand, and judges each by the problem.
 *
 *     given_rows *g = given_rows_open(s, problem, true);
 *     while (given_rows_next(g))
 *         ...
 *     given_rows_close(g);
 */
#ifndef SONDE_COMMANDS_GIVEN_ROWS_H
#define SONDE_COMMANDS_GIVEN_ROWS_H

#include "commands/command.h"
#include "formats/rows/decode.h"
#include "query/check.h"

#define DATES_FLAG                                                                                 \
    {                                                                                              \
        "--dates", "dmy|mdy", "whether the day or the month comes first in 01/02/2026"             \
    }
#define DECIMAL_FLAG                                                                               \
    {                                                                                              \
        "--decimal", "point|comma", "which mark sets off the decimal places, for 1.234 and 1,234"  \
    }

/* What those two flags say. The mark is 0 if it is not given. */
date_order declared_date_order(session *s);
char declared_decimal_mark(session *s);

/* How they would settle an ambiguous value, to follow the decoder's message. */
const char *advice_on_doubt(doubt which);

/* Whether a key or column holds sonde's own notes on a row, such as `sonde.why`. */
bool is_name_of_notes(const char *name);

/* How many bad places of one kind a command points at. */
enum { PLACES_SHOWN = 5 };

/* All that depends on how many slots the lists have. */
typedef struct {
    pool *pool;
    const problem *problem;
    decoder decoder;
    judge *judge;
    value *row;
} row_layout;

typedef struct {
    session *session;
    index_vec fields; /* that are read */
    row_layout layout;
    uint32_t spare;        /* elements beyond the declared sizes of lists */
    uint32_t layout_count; /* it changes with the layout */
    uint64_t count, ambiguous_count;

    /* Of the current row, which is in the layout: */
    const datum *record;
    bool *known;              /* by field: whether it has a value */
    const row_faults *faults; /* among the constraints on known fields */
    vec(cell) breaks;         /* the names of the unreadable fields and the broken constraints */
    text unreadable;          /* what is wrong with those fields */

    /* The reader's own. */
    record_reader *reader;
    date_order dates;
    char decimal_mark;
    bool is_json, may_be_empty, has_noted_accents;
    strange_keys strangers;
    name_vec columns;        /* of all variables, those of `fields` first */
    uint32_t refused_spare;  /* no layout has so much */
    uint32_t refused_room;   /* likewise for bit operators */
    uint64_t unjudged_count; /* of rules in rows, for lack of that room */
    text label;
} given_rows;

/* Reads --vars, --dates, --decimal and the header. If `may_grow`, a row with too long a list or too
 * wide a number gets a new layout, from the first operand. Otherwise that list is unreadable, and
 * the bit operators on that number are not judged. */
given_rows *given_rows_open(session *s, const problem *p, bool may_grow);

/* False at the end. A row with an ambiguous value is reported, counted and passed over. */
bool given_rows_next(given_rows *g);

/* Tells which lines and keys were passed over. */
void given_rows_close(given_rows *g);

#endif
