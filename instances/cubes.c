/* Hands a cube to the theory of its type, and finds the atoms that a refusal rests on. */
#include "instances/internal.h"

static bool solve_scalar(instance_search *s, json_type type, const index_vec *cube,
                         instance_case *result)
{
    const char *reason = NULL;
    answer found = scalars_check(s->scalars, type, cube->items, cube->count, &reason);
    if (found == ANSWER_UNKNOWN)
        s->doubt = reason;
    if (found == ANSWER_SAT && result) {
        result->scalar = scalars_case(s->scalars, type, cube->items, cube->count);
        result->example = json_of_scalar(&s->data, scalar_example(s->scalars, result->scalar));
    }
    return found == ANSWER_SAT;
}

static bool solve_container(instance_search *s, json_type type, const index_vec *cube,
                            instance_case *result, index_vec *suspects)
{
    vec_each (atom, cube)
        if (claim_at(s->claims, *atom)->kind == CLAIM_OPAQUE) {
            s->doubt = "too many patterns or `contains` bear on an `unevaluated` keyword";
            return false;
        }
    pool *p = result ? s->pool : pool_new(s->pool);
    bool found = type == JSON_OBJECT ? solve_object(s, p, cube, result, suspects)
                                     : solve_array(s, p, cube, result);
    if (!result)
        pool_free(p);
    if (found && result &&
        (result->size > MOST_INSTANCE_VALUES || result->depth > DEEPEST_INSTANCE)) {
        s->doubt = "an instance would be too large or too deep";
        return false;
    }
    return found;
}

bool theory_accepts(instance_search *s, json_type type, const index_vec *cube,
                    instance_case *result, index_vec *suspects)
{
    env_charge(s->env, 8 + 4 * (uint64_t)cube->count);
    const char *outer_doubt = s->doubt;
    bool found =
        type == JSON_NULL || (type < JSON_ARRAY ? solve_scalar(s, type, cube, result)
                                                : solve_container(s, type, cube, result, suspects));
    if (found)
        s->doubt = outer_doubt;
    return found;
}

void minimize_cube(instance_search *s, json_type type, index_vec *core)
{
    index_vec rest = {0};
    for (uint32_t run = (core->count + 1) / 2; run > 0; run = run > 1 ? (run + 1) / 2 : 0)
        for (uint32_t at = 0; at < core->count && !quota_is_spent(s->env, s->quota);) {
            uint32_t end = at + run < core->count ? at + run : core->count;
            rest.count = 0;
            vec_append(s->pool, &rest, core->items, at);
            vec_append(s->pool, &rest, core->items + end, core->count - end);
            if (rest.count == 0 || theory_accepts(s, type, &rest, NULL, NULL)) {
                at = end;
                continue;
            }
            memcpy(core->items, rest.items, rest.count * sizeof *rest.items);
            core->count = rest.count;
        }
    vec_free(s->pool, &rest);
}
