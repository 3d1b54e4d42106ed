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
    bool shares_sorts;
    bool rebuilds; /* through the builders, which a variable that is bound to a constant needs */
} term_copier;

static inline term_copier term_copier_in(pool *p, const term_store *from, term_store *to)
{
    return (term_copier){.pool = p, .from = from, .to = to};
}

/* Into a new store in `p` that has all the sorts of `from`, which must outlive it. Any term can be
 * copied then. A function symbol loses its body, until `term_copy_definition`. */
term_copier term_copier_with_sorts(pool *p, const term_store *from);

void term_copy_definition(term_copier *c, term function);

/* Says what a variable is in the other store. One that is not bound gets a new variable there. */
void term_copier_bind(term_copier *c, term variable, term copy);

/* NO_TERM if the term needs a sort or a function that the user has declared, other than through
 * bound variables. */
term term_copy(term_copier *c, term root);

#endif
