/* Holds the graph's invariant, by a depth-first search along the keywords that apply other schemas
 * to the very same value.
 */
#include "formats/schema/reader.h"

enum { HEIGHT_UNSEEN = 0, HEIGHT_OPEN = SCHEMA_MAX_DEPTH + 2 };

typedef struct {
    const schema_node *node;
    uint32_t keyword, branch; /* the next to follow */
    uint32_t height;          /* the nodes on its longest chain so far */
} chain_step;

/* Null when there are no more. Afterwards, `keyword` is the one that applies it. */
static const schema_node *next_applied(chain_step *step)
{
    for (; step->keyword < step->node->keyword_count; step->keyword++, step->branch = 0) {
        const schema_keyword *k = &step->node->keywords[step->keyword];
        if (k->kind == KEYWORD_APPLY || k->kind == KEYWORD_NOT || k->kind == KEYWORD_DEPENDENT) {
            if (step->branch++ == 0)
                return k->inner;
        }
        while (k->branches && step->branch < k->count) {
            if (k->branches[step->branch++])
                return k->branches[step->branch - 1];
        }
    }
    return NULL;
}

static void add_chain(env *e, chain_step *step, uint32_t inner_height)
{
    if (inner_height > SCHEMA_MAX_DEPTH)
        env_fail_at(e, FAILURE_INPUT, step->node->keywords[step->keyword].where,
                    "at most %d references and combinators may follow each other",
                    SCHEMA_MAX_DEPTH);
    if (inner_height >= step->height)
        step->height = inner_height + 1;
}

void loops_refuse(pool *p, const json_schema *schema)
{
    uint32_t *heights = pool_array(p, uint32_t, schema->node_count);
    vec(chain_step) path = {0};
    for (uint32_t id = 0; id < schema->node_count; id++) {
        if (heights[id] != HEIGHT_UNSEEN)
            continue;
        heights[id] = HEIGHT_OPEN;
        vec_push(p, &path, (chain_step){schema->nodes[id], .height = 1});
        while (path.count > 0) {
            chain_step *step = &vec_last(&path);
            const schema_node *inner = next_applied(step);
            if (!inner) {
                heights[step->node->id] = step->height;
                if (--path.count > 0)
                    add_chain(p->env, &vec_last(&path), step->height);
            } else if (heights[inner->id] == HEIGHT_OPEN) {
                env_fail_at(p->env, FAILURE_INPUT, step->node->keywords[step->keyword].where,
                            "this leads back to %s without going into an item or a property, so "
                            "no value could ever be judged",
                            inner->pointer);
            } else if (heights[inner->id] != HEIGHT_UNSEEN) {
                add_chain(p->env, step, heights[inner->id]);
            } else {
                heights[inner->id] = HEIGHT_OPEN;
                vec_push(p, &path, (chain_step){inner, .height = 1});
            }
        }
    }
}
