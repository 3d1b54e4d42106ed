/* Visiting and rewriting terms without recursion. Keep these structures and reuse them: the first
 * use costs time in proportion to the store, and starting afresh costs nothing.
 */
#ifndef SONDE_TERMS_WALK_H
#define SONDE_TERMS_WALK_H

#include "terms/term.h"

/* A number for some terms. All zeros is an empty map. */
typedef struct {
    vec(uint64_t) cells; /* by term: the epoch plus one in the high half, the number in the low */
    uint32_t epoch;
} term_map;

static inline bool term_map_has(const term_map *m, term t)
{
    return t < m->cells.count && m->cells.items[t] >> 32 == m->epoch + 1;
}

static inline uint32_t term_map_get(const term_map *m, term t, uint32_t if_absent)
{
    return term_map_has(m, t) ? (uint32_t)m->cells.items[t] : if_absent;
}

static inline void term_map_set(pool *p, term_map *m, term t, uint32_t number)
{
    vec_extend(p, &m->cells, (size_t)t + 1);
    m->cells.items[t] = (uint64_t)(m->epoch + 1) << 32 | number;
}

static inline void term_map_unset(term_map *m, term t)
{
    if (t < m->cells.count)
        m->cells.items[t] = 0;
}

void term_map_clear(term_map *m);

typedef struct {
    term term;
    uint32_t next_arg;
} walk_frame;

/* Yields each subterm once, operands first, and none that it has yielded since `walker_forget`:
 *
 *     walker_add(&w, root);
 *     for (term t; (t = walker_next(&w)) != NO_TERM;)
 *
 * The function symbol of an application is not an operand. Terms may be made during a walk.
 */
typedef struct {
    pool *pool;
    const term_store *terms;
    vec(walk_frame) stack;
    term_map seen;
} walker;

static inline walker walker_in(pool *p, const term_store *ts)
{
    return (walker){.pool = p, .terms = ts};
}

/* Add one root, and walk it to the end, before the next. */
void walker_add(walker *w, term root);
term walker_next(walker *w);
void walker_forget(walker *w);

/* Replaces terms by others of the same sort, all at once. Results are remembered, so bind
 * everything before the first `substitute`, and clear before binding again. */
typedef struct {
    pool *pool;
    term_store *terms;
    term_map results;
    vec(walk_frame) stack;
    term_vec args;
} substitution;

static inline substitution substitution_in(pool *p, term_store *ts)
{
    return (substitution){.pool = p, .terms = ts};
}

void substitution_bind(substitution *s, term from, term to);
void substitution_clear(substitution *s);
term substitute(substitution *s, term t);

#endif
