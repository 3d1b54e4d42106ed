/* A cell is something to print, in whichever format: a number, a text, a user's variable, or a list
 * or object of further cells. It points to its contents and owns nothing.
 */
#ifndef SONDE_FORMATS_ROWS_CELL_H
#define SONDE_FORMATS_ROWS_CELL_H

#include "terms/problem.h"

typedef enum {
    FORMAT_TABLE, /* lines of cells between tabs, which table.h then aligns */
    FORMAT_JSONL,
    FORMAT_CSV,       /* refuses a value that a spreadsheet would run */
    FORMAT_CSV_EXCEL, /* puts an apostrophe before it */
    FORMAT_CSV_RAW,   /* writes it as it is */
    FORMAT_SMT2,
} row_format;

static inline bool format_is_csv(row_format format)
{
    return format == FORMAT_CSV || format == FORMAT_CSV_EXCEL || format == FORMAT_CSV_RAW;
}

typedef struct {
    row_format format;
    bool quote_numbers; /* in JSON */
    bool to_terminal;   /* CSV then escapes control characters, as the other formats always do */
    bool names_cases;   /* JSON then has a union as {"Card": VALUE} */
} row_style;

/* Reads `table`, `jsonl`, `csv`, `csv-excel`, `csv-raw` or `smt2`. */
bool row_format_named(const char *name, row_format *format);

typedef enum {
    CELL_ABSENT, /* left out of an object; an empty cell under a header */
    CELL_NULL,
    CELL_BOOL,
    CELL_NUMBER,
    CELL_TEXT,  /* UTF-8 */
    CELL_SLOT,  /* a value in the form of its slot: a date, a label, a price */
    CELL_FIELD, /* a whole variable, taken from a row */
    CELL_LIST,  /* texts are joined by "; " in tables and CSV; other lists are JSON there */
    CELL_OBJECT,
} cell_kind;

typedef struct cell {
    cell_kind kind;
    uint32_t count;   /* of `items`; or the truth value; or the index of the slot */
    const char *name; /* as a member of an object */
    union {
        num number;
        const char *text;
        const struct cell *items;
        struct {
            const problem *owner;
            const field *field;
            union {
                const value *row;
                value single;
            };
        };
    };
} cell;

static inline cell cell_absent(void)
{
    return (cell){.kind = CELL_ABSENT};
}

static inline cell cell_null(void)
{
    return (cell){.kind = CELL_NULL};
}

static inline cell cell_bool(bool truth)
{
    return (cell){.kind = CELL_BOOL, .count = truth};
}

static inline cell cell_number(num n)
{
    return (cell){.kind = CELL_NUMBER, .number = n};
}

/* A null pointer gives an absent cell. */
static inline cell cell_text(const char *string)
{
    return (cell){.kind = string ? CELL_TEXT : CELL_ABSENT, .text = string};
}

static inline cell cell_slot(const problem *p, uint32_t index, value v)
{
    return (cell){.kind = CELL_SLOT, .count = index, .owner = p, .single = v};
}

/* `row` is indexed by the problem's slots, but only those of the field are read. */
static inline cell cell_field(const problem *p, const field *f, const value *row)
{
    return (cell){.kind = CELL_FIELD, .owner = p, .field = f, .row = row};
}

static inline cell cell_list(const cell *items, uint32_t count)
{
    return (cell){.kind = CELL_LIST, .count = count, .items = items};
}

/* Each member has gone through `cell_named`. */
static inline cell cell_object(const cell *members, uint32_t count)
{
    return (cell){.kind = CELL_OBJECT, .count = count, .items = members};
}

static inline cell cell_named(const char *name, cell c)
{
    c.name = name;
    return c;
}

/* On one line, with no line end. */
void cell_write_json(text *out, const cell *c, bool quote_numbers);

/* The same, with all that a style says about JSON. */
void cell_write_styled_json(text *out, const cell *c, row_style style);

/* For people, as in a table or a message: no control characters, and quotes only where needed. */
void cell_write_plain(text *out, const cell *c);

/* An S-expression. */
void cell_write_smt2(text *out, const cell *c);

#endif
