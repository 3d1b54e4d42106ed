/* Sorts and terms. A term is an index into its store; equal structure gives an equal index.
 *
 * Invariants: a term's operands have smaller indices than it has, so ascending order is a
 * topological order. Operands, names and constants never move. Terms die only in bulk, newest
 * first, through `terms_rewind`. A failure while making a term leaves the store whole.
 *
 * This header reads terms; build.h makes them.
 */
#ifndef SONDE_TERMS_TERM_H
#define SONDE_TERMS_TERM_H

#include "base/map.h"
#include "base/num.h"

typedef uint32_t term;
typedef uint32_t sort;
typedef index_vec term_vec;

enum { NO_TERM, FALSE_TERM, TRUE_TERM };
enum { SORT_BOOL, SORT_INT, SORT_REAL, SORT_STRING, SORT_REGEX, FIRST_USER_SORT };

#define NO_SORT UINT32_MAX

typedef enum {
    SORT_KIND_BUILT_IN,
    SORT_KIND_DECLARED,
    SORT_KIND_ARRAY,    /* parts: index, element */
    SORT_KIND_FUNCTION, /* parts: the parameters, then the result */
    SORT_KIND_DATATYPE,
} sort_kind;

typedef struct {
    sort_kind kind;
    uint32_t part_count;
    const sort *parts;
    const char *name;                /* null for arrays and functions */
    const struct datatype *datatype; /* see datatypes.h */
} sort_info;

/* `data` is the number that `term_data` returns. */
typedef enum {
    TERM_BOOL,    /* FALSE_TERM and TRUE_TERM */
    TERM_NUMBER,  /* Int or Real */
    TERM_STRING,  /* data: the length */
    TERM_ELEMENT, /* data: which element of a declared sort; different ones are distinct */
    TERM_VAR,     /* of any sort; a function symbol is a variable of a function sort */

    TERM_NOT,
    TERM_AND,
    TERM_OR,
    TERM_ITE,
    TERM_EQ,       /* of two operands of one sort, or an Int and a Real */
    TERM_DISTINCT, /* of three or more, likewise */

    /* Int and Real operands mix freely. The three divisions give 0, 0 and the dividend when the
     * divisor is 0; `term_divide_open` builds SMT-LIB's unspecified result from them. */
    TERM_LE, /* the only order: a < b is (not (<= b a)) */
    TERM_ADD,
    TERM_MUL, /* of two operands; a constant one comes first */
    TERM_DIV, /* real division, never by a constant */
    TERM_INT_DIV,
    TERM_MOD,
    TERM_TO_INT,
    TERM_TO_REAL,

    TERM_APPLY, /* data: the function symbol */

    TERM_SELECT,
    TERM_STORE,
    TERM_CONST_ARRAY,

    TERM_CONSTRUCT, /* data: the constructor */
    TERM_FIELD,     /* data: the field */
    TERM_IS,        /* data: the constructor */

    TERM_STRING_OP, /* data: a `string_op`, see strings.h */
    TERM_REGEX_OP,  /* data: a `regex_op`; the sort is SORT_REGEX */
} term_kind;

typedef struct {
    term_kind kind;
    sort sort;
    uint32_t arity;
    uint32_t data;
    const void *payload; /* the operands, or a leaf's name, number or code points */
    uint32_t hash;
    term next; /* in the hash bucket, which lists newer terms first */
} term_node;

/* A function symbol with a body, which may call it. */
typedef struct {
    term function, body;
    const term *parameters;
} definition;

typedef struct {
    pool *pool;
    env *env;
    arena data; /* lives and dies with the terms */
    vec(term_node) nodes;
    term_vec buckets;
    vec(sort_info) sorts; /* from FIRST_USER_SORT on */
    map compound_sorts;   /* array and function sorts, by the hash of their parts */
    vec(definition) definitions;
    term_vec scratch; /* operands being gathered by one builder */
    arena folding;    /* numbers being computed by one builder */
} term_store;

typedef struct {
    uint32_t terms, sorts, definitions;
    arena_mark data;
} terms_mark;

/* The store lives in `p`, and dies with it. */
term_store *terms_new(pool *p);

terms_mark terms_here(const term_store *ts);

/* Forgets every term and sort made since the mark. Solvers must have popped them first. */
void terms_rewind(term_store *ts, terms_mark mark);

static inline uint32_t terms_count(const term_store *ts)
{
    return ts->nodes.count;
}

static inline term_kind kind_of(const term_store *ts, term t)
{
    return ts->nodes.items[t].kind;
}

static inline sort sort_of(const term_store *ts, term t)
{
    return ts->nodes.items[t].sort;
}

static inline uint32_t term_arity(const term_store *ts, term t)
{
    return ts->nodes.items[t].arity;
}

static inline uint32_t term_data(const term_store *ts, term t)
{
    return ts->nodes.items[t].data;
}

static inline const term *term_args(const term_store *ts, term t)
{
    return ts->nodes.items[t].payload;
}

static inline term term_arg(const term_store *ts, term t, uint32_t i)
{
    return term_args(ts, t)[i];
}

static inline num term_number_value(const term_store *ts, term t)
{
    return *(const num *)ts->nodes.items[t].payload;
}

static inline const uint32_t *term_string_chars(const term_store *ts, term t)
{
    return ts->nodes.items[t].payload;
}

/* Null for a variable that the solver made up. */
static inline const char *term_var_name(const term_store *ts, term t)
{
    return term_data(ts, t) ? NULL : ts->nodes.items[t].payload;
}

/* Two different constants of one sort have different values. */
static inline bool term_is_constant(const term_store *ts, term t)
{
    return kind_of(ts, t) < TERM_VAR;
}

static inline bool sort_is_numeric(sort s)
{
    return s == SORT_INT || s == SORT_REAL;
}

const sort_info *sort_describe(const term_store *ts, sort s); /* valid until the next new sort */

static inline sort_kind kind_of_sort(const term_store *ts, sort s)
{
    return s < FIRST_USER_SORT ? SORT_KIND_BUILT_IN : ts->sorts.items[s - FIRST_USER_SORT].kind;
}

/* The element sort of an array, or the result sort of a function. */
sort sort_result(const term_store *ts, sort s);

/* A new sort each time. The name is copied. */
sort sort_declare(term_store *ts, sort_kind kind, const char *name);

sort sort_array(term_store *ts, sort index, sort element);
sort sort_function(term_store *ts, const sort *parameters, uint32_t count, sort result);

/* Gives a function symbol a body over the variables `parameters`, for `define-fun-rec`. */
void term_define(term_store *ts, term function, const term *parameters, term body);

/* Null for an uninterpreted function. */
const definition *term_definition(const term_store *ts, term function);

#endif
