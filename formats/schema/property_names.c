#include "formats/schema/property_names.h"

static void gather_properties(pool *p, const schema_node *node, bool *is_seen,
                              schema_keyword_vec *found)
{
    if (!node || is_seen[node->id])
        return;
    is_seen[node->id] = true;
    for (uint32_t i = 0; i < node->keyword_count; i++) {
        const schema_keyword *k = &node->keywords[i];
        if (k->kind == KEYWORD_PROPERTY)
            vec_push(p, found, k);
        if (k->kind == KEYWORD_APPLY || k->kind == KEYWORD_DEPENDENT)
            gather_properties(p, k->inner, is_seen, found);
        bool is_choice = k->kind == KEYWORD_ANY_OF || k->kind == KEYWORD_ONE_OF;
        for (uint32_t b = 0; is_choice && b < k->count; b++)
            gather_properties(p, k->branches[b], is_seen, found);
        if (k->kind == KEYWORD_IF) {
            gather_properties(p, k->branches[1], is_seen, found);
            gather_properties(p, k->branches[2], is_seen, found);
        }
    }
}

void schema_find_properties(pool *p, const json_schema *schema, const schema_node *node,
                            schema_keyword_vec *found)
{
    bool *is_seen = pool_array(p, bool, schema->node_count);
    gather_properties(p, node, is_seen, found);
    pool_release(p, is_seen, schema->node_count * sizeof *is_seen);
}
