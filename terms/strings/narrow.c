#include "terms/strings/narrow.h"

#include "base/sort.h"

static uint32_t operand_count(const regex_node *n)
{
    if (n->shape == SHAPE_SET)
        return 0;
    return n->shape == SHAPE_LOOP ? 1 : n->part_count;
}

/* Ascending, so that each comes after its operands. */
static regex_vec list_nodes(pool *p, const regexes *s, regex root)
{
    regex_vec nodes = {0};
    map seen = {0};
    vec_push(p, &nodes, root);
    for (uint32_t next = 0; next < nodes.count; next++) {
        const regex_node *n = regex_at(s, nodes.items[next]);
        env_charge(p->env, 1 + operand_count(n));
        for (uint32_t i = 0; i < operand_count(n); i++) {
            if (map_get(&seen, n->parts[i]) != MAP_NONE)
                continue;
            map_add(p, &seen, n->parts[i], 0);
            vec_push(p, &nodes, n->parts[i]);
        }
    }
    nodes.count = sort_unique(nodes.items, nodes.count);
    return nodes;
}

/* The characters, cut into runs at every end of a range. */
typedef struct {
    index_vec starts;  /* and then the end of the last run */
    uint32_t *minterm; /* by run */
    uint32_t minterm_count;
} character_runs;

static void split_minterms(pool *p, character_runs *runs, const regex_node *set)
{
    uint32_t *renamed = pool_array(p, uint32_t, 2 * runs->minterm_count); /* plus one, or 0 */
    runs->minterm_count = 0;
    env_charge(p->env, runs->starts.count / 4);
    for (uint32_t run = 0, passed = 0; run + 1 < runs->starts.count; run++) {
        if (passed < set->part_count && set->parts[passed] == runs->starts.items[run])
            passed++;
        uint32_t *name = &renamed[2 * runs->minterm[run] + passed % 2];
        if (*name == 0)
            *name = ++runs->minterm_count;
        runs->minterm[run] = *name - 1;
    }
}

static character_runs find_minterms(pool *p, const regexes *s, const regex_vec *sets)
{
    character_runs runs = {.minterm_count = 1};
    vec_push(p, &runs.starts, 0);
    vec_push(p, &runs.starts, MAX_CODE_POINT + 1);
    vec_each (set, sets)
        vec_append(p, &runs.starts, regex_at(s, *set)->parts, regex_at(s, *set)->part_count);
    env_charge(p->env, runs.starts.count);
    runs.starts.count = sort_unique(runs.starts.items, runs.starts.count);
    runs.minterm = pool_array(p, uint32_t, runs.starts.count);
    vec_each (set, sets)
        split_minterms(p, &runs, regex_at(s, *set));
    return runs;
}

static regex kept_characters(pool *p, regexes *s, const character_runs *runs,
                             uint32_t (*rank)(char_range range))
{
    char_range *best = pool_array(p, char_range, runs->minterm_count);
    for (uint32_t run = 0, met = 0; run + 1 < runs->starts.count; run++) {
        char_range range = {runs->starts.items[run], runs->starts.items[run + 1] - 1};
        uint32_t minterm = runs->minterm[run];
        if (minterm == met || rank(range) < rank(best[minterm]))
            best[minterm] = range;
        met += minterm == met;
    }
    regex_vec ranges = {0};
    for (uint32_t i = 0; i < runs->minterm_count; i++)
        vec_push(p, &ranges, regex_range(s, best[i].low, best[i].high));
    return regex_union(s, ranges.items, ranges.count);
}

static regex with_operands(regexes *s, regex r, const regex *operands, regex kept)
{
    regex_node n = *regex_at(s, r);
    switch (n.shape) {
    case SHAPE_SET:
        return n.part_count > 2 ? regex_and(s, r, kept) : r;
    case SHAPE_CONCAT:
        return regex_concat(s, operands[0], operands[1]);
    case SHAPE_UNION:
        return regex_union(s, operands, n.part_count);
    case SHAPE_INTERSECTION:
        return regex_intersection(s, operands, n.part_count);
    case SHAPE_NOT:
        return regex_not(s, operands[0]);
    case SHAPE_LOOP:
        return regex_loop(s, operands[0], n.parts[1], n.parts[2]);
    default:
        return r;
    }
}

regex regex_narrowed(regexes *s, regex r, uint32_t (*rank)(char_range range))
{
    if (!s->has_broad_set)
        return r;
    pool *p = pool_new(s->pool);
    regex_vec nodes = list_nodes(p, s, r), sets = {0}, operands = {0};
    bool is_broad = false;
    vec_each (node, &nodes) {
        const regex_node *n = regex_at(s, *node);
        if (n->shape == SHAPE_SET)
            vec_push(p, &sets, *node);
        is_broad |= n->shape == SHAPE_SET && is_broad_set(n->part_count);
    }
    if (is_broad) {
        character_runs runs = find_minterms(p, s, &sets);
        regex kept = kept_characters(p, s, &runs, rank);
        map narrowed = {0};
        vec_each (node, &nodes) {
            const regex_node *n = regex_at(s, *node);
            operands.count = 0;
            for (uint32_t i = 0; i < operand_count(n); i++)
                vec_push(p, &operands, map_get(&narrowed, n->parts[i]));
            map_add(p, &narrowed, *node, with_operands(s, *node, operands.items, kept));
        }
        r = regex_and(s, map_get(&narrowed, r), regex_loop(s, kept, 0, REGEX_UNBOUNDED));
    }
    pool_free(p);
    return r;
}
