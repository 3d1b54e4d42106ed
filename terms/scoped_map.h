/* A number for some terms, where what was set in a scope is unset by its pop. An entry is set at
 * most once. All zeros is an empty map.
 */
#ifndef SONDE_TERMS_SCOPED_MAP_H
#define SONDE_TERMS_SCOPED_MAP_H

#include "terms/term.h"

#define ABSENT UINT32_MAX

typedef struct {
    index_vec cells;  /* by term: the number plus one */
    term_vec log;     /* the terms set since the outermost push */
    index_vec scopes; /* lengths of the log */
} scoped_map;

static inline uint32_t scoped_get(const scoped_map *m, term t)
{
    return t < m->cells.count ? m->cells.items[t] - 1 : ABSENT;
}

static inline bool scoped_has(const scoped_map *m, term t)
{
    return scoped_get(m, t) != ABSENT;
}

static inline void scoped_set(pool *p, scoped_map *m, term t, uint32_t number)
{
    enum { SLACK = 64 };
    if (t >= m->cells.count)
        vec_extend(p, &m->cells, (size_t)t + SLACK);
    if (m->scopes.count > 0)
        vec_push(p, &m->log, t);
    m->cells.items[t] = number + 1;
}

static inline void scoped_map_push(pool *p, scoped_map *m)
{
    vec_push(p, &m->scopes, m->log.count);
}

static inline void scoped_map_pop(scoped_map *m)
{
    for (uint32_t kept = vec_pop(&m->scopes); m->log.count > kept;)
        m->cells.items[vec_pop(&m->log)] = 0;
}

#endif
