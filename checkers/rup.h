/* Reverse unit propagation (Goldberg and Novikov, 2003): a clause follows from others if making its
 * literals false leads to a conflict by unit propagation alone.
 *
 * A literal is twice its variable, plus one if it is negated. A *fact* is a literal that follows by
 * unit propagation with nothing assumed. It stays when the clauses behind it go.
 */
#ifndef SONDE_CHECKERS_RUP_H
#define SONDE_CHECKERS_RUP_H

#include "base/pool.h"

typedef struct rup_checker rup_checker;

typedef enum {
    RUP_LASTING,
    RUP_DELETABLE, /* until `rup_delete` */
    RUP_PREMISE,   /* until `rup_drop_premises` */
} rup_lifetime;

rup_checker *rup_new(pool *p);

/* Takes a clause on trust. Until the next question that costs only a copy. */
void rup_add(rup_checker *r, const uint32_t *literals, uint32_t count, rup_lifetime lifetime);

/* The literals may be in any order. A clause that is not there is passed over. */
void rup_delete(rup_checker *r, const uint32_t *literals, uint32_t count);
void rup_drop_premises(rup_checker *r);

/* Whether the clause follows. */
bool rup_implies(rup_checker *r, const uint32_t *literals, uint32_t count);

/* Whether making all these literals true leads to a conflict. */
bool rup_refutes(rup_checker *r, const uint32_t *literals, uint32_t count);

/* Frees the variables from `first` on for a new meaning. A clause that has one of them goes, unless
 * facts make all of those false in it; then the rest of it stays. */
void rup_forget_variables(rup_checker *r, uint32_t first);

#endif
