/* The vector. `vec(T)` is a struct type; all zeros is an empty one.
 *
 * Its memory belongs to the pool that is passed when it grows, which must always be the same.
 * The macros evaluate the vector more than once, and an item once, after any growth.
 */
#ifndef SONDE_BASE_VEC_H
#define SONDE_BASE_VEC_H

#include "base/pool.h"

#include <string.h>

#define vec(type)                                                                                  \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                      \
        uint32_t count, capacity;                                                                  \
    }

typedef vec(uint32_t) index_vec;

/* Returns `items`, moved to a block with room for at least `needed` of them. */
void *vec_grow(pool *p, void *items, uint32_t *capacity, size_t needed, size_t item_size);

#define vec_item_size(v) sizeof(__typeof__(*(v)->items))

#define vec_reserve(p, v, needed)                                                                  \
    ((void)((size_t)(needed) > (v)->capacity &&                                                    \
            ((v)->items = vec_grow(p, (v)->items, &(v)->capacity, needed, vec_item_size(v)))))

/* The item must not itself change the vector. */
#define vec_push(p, v, ...)                                                                        \
    (vec_reserve(p, v, (size_t)(v)->count + 1), (v)->items[(v)->count] = (__VA_ARGS__),            \
     (void)(v)->count++)

#define vec_append(p, v, source, added)                                                            \
    ((void)((added) > 0 && (vec_reserve(p, v, (size_t)(v)->count + (added)),                       \
                            memcpy((v)->items + (v)->count, source, (added)*vec_item_size(v)),     \
                            (v)->count += (uint32_t)(added))))

/* Makes the vector at least `needed` long; new items are zeroed. */
#define vec_extend(p, v, needed)                                                                   \
    ((void)((size_t)(needed) > (v)->count &&                                                       \
            (vec_reserve(p, v, needed),                                                            \
             memset((v)->items + (v)->count, 0, ((needed) - (v)->count) * vec_item_size(v)),       \
             (v)->count = (uint32_t)(needed))))

#define vec_pop(v) ((v)->items[--(v)->count])
#define vec_last(v) ((v)->items[(v)->count - 1])

#define vec_free(p, v)                                                                             \
    (pool_release(p, (v)->items, (v)->capacity * vec_item_size(v)), (v)->items = NULL,             \
     (void)((v)->count = (v)->capacity = 0))

/* Points `item` at each item in turn. The vector must not grow meanwhile. */
#define vec_each(item, v)                                                                          \
    for (__typeof__((v)->items + 0) item = (v)->items, /* NOLINT(bugprone-macro-parentheses) */    \
         item##_end = (item) ? (item) + (v)->count : NULL;                                         \
         (item) != item##_end; (item)++)

#endif
