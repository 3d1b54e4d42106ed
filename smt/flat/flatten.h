/* From strings to arithmetic: a short string becomes a length and a row of integers, one for each
 * character, and every operator becomes logic on those (as in Kieżun and others, 2009).
 *
 * The result is a relaxation. Where a test depends on a character beyond the row, or on a term that
 * is not `exact`, its outcome is a new variable that is free. So every model of the formulas gives
 * one of their flat forms, and `unsat` carries over; a flat model has to be checked.
 */
#ifndef SONDE_SMT_FLAT_FLATTEN_H
#define SONDE_SMT_FLAT_FLATTEN_H

#include "smt/flat/plan.h"
#include "terms/build.h"
#include "terms/linear.h"
#include "terms/scoped_map.h"

/* The other fields describe the string wherever `exact` holds. It may be longer than its row. */
typedef struct {
    term exact;
    term length;
    uint32_t width;
    const term *codes;   /* `width` of them; that of a character that is not present is arbitrary */
    const term *present; /* `width + 1`: whether the length is more than 0, 1, 2... */
} flat_string;

typedef struct {
    term result;        /* NO_TERM for a flat string */
    flat_string string; /* which has this instead */
    usual_range usual;
} flat_form;

/* Where there are many equations, most of them only have to be false, and are so by chance. Each is
 * then a free variable until a model gets it wrong. */
typedef struct {
    term variable;
    term left, right;
} deferred_equation;

typedef struct {
    uint32_t forms, variables, deferred;
    uint64_t size;
    arena_mark rows;
} flat_scope;

typedef struct {
    pool *pool;
    term_store *terms;
    const flat_plan *plan;
    /* Unless this is set, the parts of a concatenation and numerals are exact only at their usual
     * lengths. That spares the cases for slices that run off the end, which rules forbid anyway. */
    bool is_precise;

    scoped_map form_of;
    vec(flat_form) forms;
    term_vec variables; /* the flat ones */
    term_vec facts;     /* that define new variables; the user asserts and removes them */
    vec(deferred_equation) deferred;
    scoped_map defined; /* the variables of those that have got their meaning since */
    vec(flat_scope) scopes;
    arena rows;

    uint64_t size;     /* about how many terms the strings have taken */
    bool is_too_large; /* after this or the next, results mean nothing */
    bool is_outdated;  /* a term needs another plan */

    vec(walk_frame) stack;
    term_vec args;
    vec(usual_range) ranges;
    linear sum;
} flat_encoder;

/* ---- translate.c ---- */

flat_encoder flat_encoder_in(pool *p, const flat_plan *plan, bool is_precise);
term flattened(flat_encoder *f, term formula);

/* Adds facts that define some of the deferred equations which a model gets wrong. It has values for
 * the strings and for the flat forms. False if there are none. */
bool define_equations(flat_encoder *f, model *m);

void flat_encoder_push(flat_encoder *f);
void flat_encoder_pop(flat_encoder *f);

static inline flat_form *flat_form_of(const flat_encoder *f, term t)
{
    return &f->forms.items[scoped_get(&f->form_of, t)];
}

/* ---- pieces.c: strings from strings ---- */

/* Counts work that is about to be done. False if the encoding would be too large. */
bool flat_afford(flat_encoder *f, uint64_t terms);

/* `value` where `exact` holds, and otherwise anything. */
term flat_if_exact(flat_encoder *f, term exact, term value);

/* Whether the string has at least so many characters. */
term flat_reaches(flat_encoder *f, flat_string s, uint32_t length);

/* The same string, but exact only at these lengths, and only if it ends within its row. */
flat_string flat_narrowed(flat_encoder *f, flat_string s, usual_range lengths);

static inline flat_string flat_whole(flat_encoder *f, flat_string s)
{
    return flat_narrowed(f, s, ANY_RANGE);
}

/* A string whose `codes` and `present` the caller fills in. */
flat_string flat_blank(flat_encoder *f, uint32_t width, term **codes, term **present);

flat_string flat_variable(flat_encoder *f, uint32_t width);
flat_string flat_literal(flat_encoder *f, term literal);
flat_string flat_ite(flat_encoder *f, term condition, flat_string a, flat_string b);
flat_string flat_concat(flat_encoder *f, flat_string a, flat_string b);

/* A number, and the values at which the string that depends on it has to be exact. */
typedef struct {
    term term;
    usual_range range;
} flat_number;

flat_string flat_substring(flat_encoder *f, flat_string s, flat_number start, flat_number count);
flat_string flat_replace(flat_encoder *f, flat_string s, flat_string part, flat_string by);

/* ---- predicates.c ---- */

term flat_equal(flat_encoder *f, flat_string a, flat_string b);
term flat_less(flat_encoder *f, flat_string a, flat_string b);
term flat_in_regex(flat_encoder *f, flat_string s, regex language);

/* For STRING_PREFIX, STRING_SUFFIX or STRING_CONTAINS. */
term flat_has_part(flat_encoder *f, string_op op, flat_string s, flat_string part);

term flat_index_of(flat_encoder *f, flat_string s, flat_string part, term start);

/* ---- numerals.c ---- */

term flat_is_numeral(flat_encoder *f, flat_string s);

/* With a modulus that is not zero, some number that has the same remainder. */
term flat_to_int(flat_encoder *f, flat_string s, num modulus);

flat_string flat_from_int(flat_encoder *f, term n, usual_range digits);
term flat_to_code(flat_encoder *f, flat_string s);
flat_string flat_from_code(flat_encoder *f, term code);

static inline term code_between(term_store *ts, term code, uint32_t low, uint32_t high)
{
    return term_and(ts, low == 0 ? TRUE_TERM : term_ge(ts, code, term_int(ts, low)),
                    high == MAX_CODE_POINT ? TRUE_TERM : term_le(ts, code, term_int(ts, high)));
}

#endif
