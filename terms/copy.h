/* Copies terms into another store, without recursion. */
#ifndef SONDE_TERMS_COPY_H
#define SONDE_TERMS_COPY_H

#include "terms/term.h"

typedef struct {
    pool *pool;
    const term_store *from;
    term_store *to;
    map copies;
    term_vec stack, args;
} term_copier;

static inline term_copier term_copier_in(pool *p, const term_store *from, term_store *to)
{
    return (term_copier){.pool = p, .from = from, .to = to};
}

/* Says what a variable is in the other store. One that is not bound gets a new variable there. */
void term_copier_bind(term_copier *c, term variable, term copy);

/* NO_TERM if the term needs a sort or a function that the user has declared, other than through
 * bound variables. */
term term_copy(term_copier *c, term root);

#endif
