/* Theories that work by lemmas on demand, on top of equality and linear arithmetic.
 *
 * The encoder treats an extension's operators as uninterpreted: each application, and each operand
 * that is not a regular expression, is a node of the e-graph. When the search has a *candidate*
 * (a full assignment that equality and arithmetic accept), each extension inspects it and either
 * accepts it or rules it out with lemmas. An extension is made when its first term is encoded.
 */
#ifndef SONDE_THEORIES_EXTENSION_H
#define SONDE_THEORIES_EXTENSION_H

#include "terms/model.h"
#include "theories/equality/egraph.h"

typedef struct theory_host theory_host;

/* What the solver offers an extension. */
struct theory_host {
    pool *pool; /* dies with the solver's search state */
    term_store *terms;
    egraph *graph;
    arena *values; /* lasts as long as the candidate */

    /* Adds a formula that holds in the theory, or that defines new variables. It is encoded once
     * the extension has returned, and stays until the current scope is popped. Returns false if
     * the solver has had this lemma before. */
    bool (*add_lemma)(theory_host *host, term formula);

    /* Has the search decide `formula`, trying true first. For a case split, or for two terms of
     * different classes whose values must not be equal by accident. False if already encoded. */
    bool (*split)(theory_host *host, term formula);

    /* The candidate's value of a term that has been encoded. Bool, numeric and declared sorts have
     * theirs from the start; for other sorts this calls `class_value`, once per class. */
    value (*value_of)(theory_host *host, term t);

    /* A bound on an encoded numeric term: the latest one of the candidate, or else one that holds
     * in every model of this check. False if none is known on that side. */
    bool (*end_of)(theory_host *host, term t, bool upper, bool latest, num *end);

    /* Sets a variable in the model, during `complete_model`. */
    void (*set_value)(theory_host *host, term variable, value v);

    /* Ends the check with `unknown`. The reason is a string constant. */
    void (*give_up)(theory_host *host, const char *reason);
};

/* Any method but `create` may be null. */
typedef struct {
    void *(*create)(theory_host *host);

    /* Called once for each encoded term that has one of the extension's operators or sorts, and
     * for each equality between terms of its sorts, after the operands. May add lemmas. */
    void (*register_term)(void *self, term t);

    /* A check goes in rounds, each over all extensions, and ends after the first round in which one
     * adds a new lemma or split. `check_classes` may read only the values that are there from the
     * start. `check_values` may read any: it is where accidental equalities are found. */
    void (*check_classes)(void *self);
    void (*check_values)(void *self);

    /* A value for a class of the extension's sort, after `check_classes` has accepted. Classes that
     * are equal in value but must differ are for `check_values` to resolve; the solver does so for
     * operands of uninterpreted functions. */
    value (*class_value)(void *self, enode root);

    /* Gives values to variables that are not nodes, such as SKOLEM_WRONG_FIELD functions. */
    void (*complete_model)(void *self);

    /* Bounded search. `bound` returns a formula for the search to assume, or NO_TERM. If an
     * `unsat` depends on it, `widen` relaxes it, or returns the reason for `unknown`. */
    void (*begin_check)(void *self);
    term (*bound)(void *self);
    const char *(*widen)(void *self);

    /* A pop forgets every term that was registered or made since the push; they may die. An
     * extension that is made inside scopes gets a `push` for each. */
    void (*push)(void *self);
    void (*pop)(void *self);
} extension;

extern const extension string_extension;    /* TERM_STRING_OP; once made, all of sort String */
extern const extension array_extension;     /* array sorts and operators */
extern const extension datatype_extension;  /* datatype sorts and operators */
extern const extension recursion_extension; /* applications of functions that have a body */

/* Products of two non-constants, and divisions by a non-constant. To arithmetic these are plain
 * variables; neither they nor their operands are nodes, but `value_of` reads them. */
extern const extension product_extension;

/* For `assert`: false if a checker shows that the lemma is wrong. */
bool extension_lemma_holds(const extension *source, const void *self, const term_store *ts,
                           term lemma);

#endif
