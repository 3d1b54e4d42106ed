#include "query/covering_array/nogoods.h"

level_set level_chunk(const level_space *space, level_id first)
{
    uint32_t f = space->factor_of[first];
    uint32_t count = space->first[f + 1] - first;
    return (level_set){f, first,
                       count < LEVELS_PER_CHUNK ? ((uint64_t)1 << count) - 1 : UINT64_MAX};
}

void nogoods_init(nogoods *n, pool *p, const level_space *space)
{
    *n = (nogoods){.pool = p,
                   .space = space,
                   .conditions = arena_in(p),
                   .with_level = pool_array(p, index_vec, space->level_count),
                   .left = pool_array(p, uint64_t, space->level_count),
                   .chunks_left = pool_array(p, uint32_t, space->factor_count)};
    for (uint32_t f = 0; f < space->factor_count; f++)
        for (level_id l = space->first[f]; l < space->first[f + 1]; l += LEVELS_PER_CHUNK) {
            n->left[l] = level_chunk(space, l).bits;
            n->chunks_left[f]++;
        }
}

void nogoods_add(nogoods *n, nogood added)
{
    if (added.count == 0) {
        n->is_unsatisfiable = true;
        return;
    }
    added.conditions =
        arena_copy(&n->conditions, added.conditions, added.count * sizeof(level_set));
    vec_push(n->pool, &n->all, added);
    for (uint32_t i = 0; i < added.count; i++)
        for (uint64_t bits = added.conditions[i].bits; bits; bits &= bits - 1) {
            level_id level = added.conditions[i].first + (uint32_t)__builtin_ctzll(bits);
            vec_push(n->pool, &n->with_level[level], n->all.count - 1);
        }
}

void nogoods_forbid(nogoods *n, const level_id *levels, uint32_t count)
{
    level_set *conditions = pool_array(n->pool, level_set, count + 1);
    for (uint32_t i = 0; i < count; i++)
        conditions[i] = level_set_of(n->space, levels[i]);
    nogoods_add(n, (nogood){conditions, count});
    pool_release(n->pool, conditions, (count + 1) * sizeof(level_set));
}

const nogood *nogoods_find_met(const nogoods *n, const level_id *row, uint32_t factor)
{
    const index_vec *watching = &n->with_level[row[factor]];
    n->pool->env->budget.work += watching->count;
    vec_each (index, watching)
        if (nogood_is_met(n->all.items[*index], row))
            return &n->all.items[*index];
    return NULL;
}

/* ---- Propagation ---- */

static void strike(nogoods *n, level_set s)
{
    s.bits &= n->left[s.first];
    if (s.bits == 0)
        return;
    vec_push(n->pool, &n->trail, s);
    n->left[s.first] &= ~s.bits;
    if (n->left[s.first] == 0)
        n->chunks_left[s.factor]--;
}

void nogoods_undo(nogoods *n, uint32_t trail_length)
{
    while (n->trail.count > trail_length) {
        level_set s = vec_pop(&n->trail);
        if (n->left[s.first] == 0)
            n->chunks_left[s.factor]++;
        n->left[s.first] |= s.bits;
    }
}

/* If all conditions but one must hold, strikes out the levels of that one. False if all must. */
static bool visit(nogoods *n, nogood g)
{
    const level_set *open = NULL;
    for (const level_set *c = g.conditions; c < g.conditions + g.count; c++) {
        uint64_t left = n->left[c->first];
        if ((left & c->bits) == 0)
            return true;
        if ((left & ~c->bits) == 0 && n->chunks_left[c->factor] == 1)
            continue;
        if (open)
            return true;
        open = c;
    }
    if (open)
        strike(n, *open);
    return open != NULL;
}

static level_id least_level_left(const nogoods *n, uint32_t factor)
{
    level_id first = n->space->first[factor];
    while (n->left[first] == 0)
        first += LEVELS_PER_CHUNK;
    return first + (uint32_t)__builtin_ctzll(n->left[first]);
}

/* A condition that must hold has every level that is left, so one level's list finds them all. */
static bool propagate(nogoods *n, uint32_t from)
{
    for (uint32_t i = from; i < n->trail.count; i++) {
        const index_vec *watching = &n->with_level[least_level_left(n, n->trail.items[i].factor)];
        n->pool->env->budget.work += 1 + watching->count;
        vec_each (index, watching)
            if (!visit(n, n->all.items[*index]))
                return false;
    }
    return true;
}

bool nogoods_restart(nogoods *n)
{
    nogoods_undo(n, n->root);
    while (!n->is_unsatisfiable && n->settled < n->all.count) {
        n->is_unsatisfiable = !visit(n, n->all.items[n->settled++]) || !propagate(n, n->root);
        n->root = n->trail.count;
    }
    return !n->is_unsatisfiable;
}

bool nogoods_fix(nogoods *n, level_id level)
{
    if (!nogoods_allow(n, level))
        return false;
    uint32_t before = n->trail.count;
    level_set kept = level_set_of(n->space, level);
    const level_id *first = n->space->first;
    for (level_id l = first[kept.factor]; l < first[kept.factor + 1]; l += LEVELS_PER_CHUNK)
        strike(n, (level_set){kept.factor, l, l == kept.first ? ~kept.bits : UINT64_MAX});
    if (propagate(n, before))
        return true;
    nogoods_undo(n, before);
    return false;
}
