#include "sampler/frequencies/targets.h"

target_list target_list_of(pool *p, const target_frequency *targets, uint32_t count)
{
    target_list list = {targets, count, .given_at = pool_array(p, uint32_t, count)};
    for (uint32_t i = 0; i < count; i++)
        vec_push(p, &list.conditions, targets[i].formula);
    map index_of = {0};
    for (uint32_t i = 0; i < count; i++) {
        term given = targets[i].given;
        list.given_at[i] = ALWAYS_GIVEN;
        if (given == NO_TERM || given == TRUE_TERM)
            continue;
        if (map_get(&index_of, given) == MAP_NONE) {
            map_add(p, &index_of, given, list.conditions.count);
            vec_push(p, &list.conditions, given);
        }
        list.given_at[i] = map_get(&index_of, given);
    }
    map_free(p, &index_of);
    return list;
}
