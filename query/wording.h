/* The words of which reasons are made: names of slots, and statements about formulas.
 *
 * The user's words for a condition are said to be true or false as they are in the row at hand, so
 * such a statement cannot be wrong. Without a row, they get the truth that the formula asks for.
 */
#ifndef SONDE_QUERY_WORDING_H
#define SONDE_QUERY_WORDING_H

#include "base/map.h"
#include "query/rule_parts.h"
#include "terms/linear.h"
#include "terms/model.h"

typedef struct {
    const problem *problem;
    slot_facts facts;
    linear sum;
    model *row;
    bool has_row;
    bool has_built_rule; /* some rule comes from calls of the library, and not from a text */
} wording;

wording wording_for(pool *p, const problem *pr);

/* The row that the next words are about, or null. */
void wording_set_row(wording *w, const value *row);

/* The value of a map goes by its key in the row: `votes[red]` for `values(votes)[0]`. */
void write_slot_name(text *out, const wording *w, uint32_t index);

/* The `xs` of `length(xs)` or `present(xs)`. */
void write_slot_owner(text *out, const wording *w, uint32_t index);

/* The first few slots that a term reads. */
void write_slot_names(text *out, const wording *w, term t);

/* Whether the term is seen to read the slot of this variable. */
bool reads_slot(pool *p, const wording *w, term t, term variable);

/* The user's words for a rule about every element do not say which. This adds " for lines[2]", if
 * the term reads just one or two, and the row has them. */
void write_read_elements(text *out, const wording *w, term t, const char *words);

/* A term as SMT-LIB has it, for a problem that was read from that. */
void write_quoted_term(text *out, const wording *w, term t);

/* An Int or a bit-vector in the user's words, which may be those for the number that it spells. */
void write_integer_term(text *out, const wording *w, term word);

void write_slot_constant(text *out, const wording *w, uint32_t index, term constant);

/* For an equation of a slot with a constant: the slot, or else NO_SLOT. */
uint32_t slot_of_equation(const wording *w, term t, term *constant);

bool phrase_is_true(const wording *w, phrase words);

/* Says that a formula holds: "weight <= 5 is false", "note is missing". Where it has no words, the
 * statement is about `context`, which may be NO_TERM. */
void write_fact(text *out, const wording *w, term formula, term context);

/* "voucher has one digit too few" */
void write_pattern_edge(text *out, const wording *w, term test, const char *words);

/* "room is twin" */
void write_own_label(text *out, const wording *w, const situation *s);

/* " when room is twin" */
void write_situation(text *out, const wording *w, const situation *s);

/* "os is linux, so os in {macos, ios} is false" */
void write_label_test(text *out, const wording *w, term holds, const situation *s);

#endif
