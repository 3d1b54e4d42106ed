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

/* The tables that have a row for each kind are listed in sorts.h. Add a new kind last, so that a
 * table which lacks its row is too short to compile. */
typedef enum {
    SORT_KIND_BOOL = SORT_BOOL, /* each built-in sort is a kind of its own */
    SORT_KIND_INT = SORT_INT,
    SORT_KIND_REAL = SORT_REAL,
    SORT_KIND_STRING = SORT_STRING,
    SORT_KIND_REGEX = SORT_REGEX,
    SORT_KIND_DECLARED,
    SORT_KIND_ARRAY,    /* parts: index, element */
    SORT_KIND_FUNCTION, /* parts: the parameters, then the result */
    SORT_KIND_DATATYPE,
    SORT_KIND_BITS,
    SORT_KIND_COUNT
} sort_kind;

typedef struct {
    sort_kind kind;
    uint32_t width; /* of a bit-vector; otherwise 0 */
    uint32_t part_count;
    const sort *parts;
    const char *name;                /* null for arrays and functions */
    const struct datatype *datatype; /* see datatypes.h */
} sort_info;

/* Each kind has a row in `operator_table`, and their order means nothing. `data` is the number that
 * `term_data` returns. */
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

    TERM_BITS,    /* a constant bit-vector; `term_number_value` reads it */
    TERM_BITS_OP, /* data: a `bits_op`, see bitvectors.h */
    TERM_EXTRACT, /* data: the lowest bit that it takes */

    TERM_PLUGIN, /* data: which plug-in judges the operands; see plugin.h */
    TERM_KIND_COUNT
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
    map compound_sorts;   /* array, function and bit-vector sorts, by a hash */
    vec(definition) definitions;
    term_vec scratch; /* operands being gathered by one builder */
    arena folding;    /* numbers being computed by one builder */
} term_store;

typedef struct {
    uint32_t terms, sorts, definitions;
    arena_mark data;
} terms_mark;

/* ---- The table of operators, in operators.c ---- */

typedef enum {
    THEORY_CORE, /* connectives, equality, and the leaves that need nothing but equality */
    THEORY_ARITHMETIC,
    THEORY_FUNCTIONS,
    THEORY_ARRAYS,
    THEORY_DATATYPES,
    THEORY_STRINGS,
    THEORY_BITVECTORS,
    THEORY_PLUGINS,
    THEORY_COUNT
} theory_kind;

typedef enum {
    OPERATOR_CONSTANT = 1,
    OPERATOR_VARIABLE,
    OPERATOR_CONNECTIVE,  /* with `ite`, whatever its sort */
    OPERATOR_INTERPRETED, /* the encoder translates it itself */
    OPERATOR_APPLICATION, /* the e-graph holds it and its operands */
} operator_role;

/* One of several operators that share a kind, and that `data` tells apart. */
typedef struct {
    const char *name, *signature;
    sort result;
    bool is_indexed; /* its later operands are numerals, written as in ((_ re.loop 1 3) r) */
} operator_variant;

struct model;
struct value;

typedef struct {
    const char *name; /* in SMT-LIB */
    /* What SMT-LIB lets it take, as a letter per operand: Bool, Int, Numeric, String, Regex, Array,
     * any bit-Vector, a bit-vector as Wide as the first operand, or anything (?). One in lower case
     * is optional, and a final * repeats the last letter. */
    const char *signature;
    theory_kind theory;
    operator_role role;
    const operator_variant *variants; /* by `data`, up to one without a name; or null */

    /* One of these four makes it from operands, unless it is a leaf. See `term_build`. */
    term (*unary)(term_store *ts, term a);
    term (*binary)(term_store *ts, term a, term b);
    term (*variadic)(term_store *ts, const term *args, uint32_t count);
    term (*general)(term_store *ts, const term_node *head, const term *args);

    /* Its value, given those of its operands. For speed the core, arithmetic and functions have
     * none: the evaluator has them in its loop. */
    struct value (*evaluate)(struct model *m, term t, const struct value *args);

    void (*write)(text *out, const term_store *ts, term t); /* where the name is not enough */

    bool is_lookup;  /* it reads an entry of an array or function */
    bool needs_sort; /* `data` and the sorts of the operands do not determine its sort */
    /* It is nested deeply in its own first operand. Only the outermost of such a chain gets a
     * value, and `evaluate` gets no `args`. */
    bool is_chain;
} operator_info;

extern const operator_info operator_table[TERM_KIND_COUNT];

/* ---- The store ---- */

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

static inline const operator_info *operator_of(const term_store *ts, term t)
{
    return &operator_table[kind_of(ts, t)];
}

/* Two different constants of one sort have different values. */
static inline bool term_is_constant(const term_store *ts, term t)
{
    return operator_of(ts, t)->role == OPERATOR_CONSTANT;
}

static inline bool term_is_leaf(const term_store *ts, term t)
{
    return kind_of(ts, t) == TERM_VAR || term_is_constant(ts, t);
}

/* Whether the operator is one of the core or of arithmetic. */
static inline bool term_is_basic(const term_store *ts, term t)
{
    theory_kind theory = operator_of(ts, t)->theory;
    return theory == THEORY_CORE || theory == THEORY_ARITHMETIC;
}

static inline bool sort_is_numeric(sort s)
{
    return s == SORT_INT || s == SORT_REAL;
}

const sort_info *sort_describe(const term_store *ts, sort s); /* valid until the next new sort */

static inline sort_kind kind_of_sort(const term_store *ts, sort s)
{
    return s < FIRST_USER_SORT ? (sort_kind)s : ts->sorts.items[s - FIRST_USER_SORT].kind;
}

/* Whether it is a sort of arrays or functions, whose values are tables. */
static inline bool sort_is_table(const term_store *ts, sort s)
{
    return kind_of_sort(ts, s) == SORT_KIND_ARRAY || kind_of_sort(ts, s) == SORT_KIND_FUNCTION;
}

/* The element sort of an array, or the result sort of a function. */
sort sort_result(const term_store *ts, sort s);

/* A new sort each time. The name is copied. */
sort sort_declare(term_store *ts, sort_kind kind, const char *name);

/* The one sort of the kind whose parts are `first` and then `last`. */
sort sort_compound(term_store *ts, sort_kind kind, const sort *first, uint32_t count, sort last);

sort sort_function(term_store *ts, const sort *parameters, uint32_t count, sort result);

/* Gives a function symbol a body over the variables `parameters`, for `define-fun-rec`. */
void term_define(term_store *ts, term function, const term *parameters, term body);

/* Null for an uninterpreted function. */
const definition *term_definition(const term_store *ts, term function);

#endif
