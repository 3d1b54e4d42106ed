/* A *stray* is a member that only other branches declare, such as the `lives` of a dog. The solver
 * gives every mentioned member a value, and a row may be laid over an instance of another branch.
 */
#include "instances/rules/rules.h"

typedef struct {
    schema_rules *rules;
    const datum *whole;
    arena *out;
    bool keeps_mentioned; /* since the share of a `usually` may rest on them */
} stray_sweep;

static bool node_declares(env *e, const schema_node *node, const datum *member)
{
    env_charge(e, 1 + node->keyword_count / 4);
    for (const schema_keyword *k = node->keywords; k < node->keywords + node->keyword_count; k++) {
        if (k->kind == KEYWORD_PROPERTY && k->name_length == member->name_length &&
            memcmp(k->name, member->name, k->name_length) == 0)
            return true;
    }
    return false;
}

static bool is_stray(const stray_sweep *w, const mention *m, const datum *object,
                     const datum *member)
{
    bool is_declared = false;
    vec_each (n, &m->nodes) {
        if (!node_declares(w->rules->question->pool->env, n->node, member))
            continue;
        if (n->applies != APPLIES_PERHAPS ||
            schema_validate(w->rules->completer.validator, n->node, object) == SCHEMA_MET)
            return false;
        is_declared = true;
    }
    return is_declared;
}

static bool is_still_good(const stray_sweep *w)
{
    const schema_rules *r = w->rules;
    return schema_validate(r->completer.validator, r->question->schema->root, w->whole) ==
               SCHEMA_MET &&
           rules_are_met(rules_judge(r->judge, w->whole));
}

static void try_without(const stray_sweep *w, datum *object, uint32_t index)
{
    datum full = *object;
    datum *others = arena_array(w->out, datum, full.count);
    for (uint32_t i = 0; i + 1 < full.count; i++)
        others[i] = full.items[i < index ? i : i + 1];
    object->items = others;
    object->count--;
    if (!is_still_good(w))
        *object = full;
}

/* It recurses as deep as the mentions nest. Parts may belong to the search, so it edits copies. */
static void sweep_strays(const stray_sweep *w, const mention *m, datum *part)
{
    if (!m || part->count == 0)
        return;
    datum *items = arena_array(w->out, datum, part->count);
    part->items = memcpy(items, part->items, part->count * sizeof *items);
    part->by_name = NULL;
    if (part->kind == DATUM_LIST) {
        for (uint32_t i = 0; i < part->count; i++)
            sweep_strays(w, m->item, &items[i]);
        return;
    }
    for (uint32_t i = 0; i < part->count; i++) {
        uint32_t at = mention_find_member(m, items[i].name, items[i].name_length);
        if (at < m->members.count)
            sweep_strays(w, m->members.items[at], &items[i]);
    }
    for (uint32_t i = part->count; i-- > 0;) {
        bool is_mentioned =
            mention_find_member(m, items[i].name, items[i].name_length) < m->members.count;
        if (!(is_mentioned && w->keeps_mentioned) && is_stray(w, m, part, &items[i]))
            try_without(w, part, i);
    }
}

void schema_rules_drop_strays(schema_rules *r, arena *out, datum *found)
{
    stray_sweep w = {r, found, out, .keeps_mentioned = false};
    vec_each (target, &r->lowered->problem.target_frequencies)
        w.keeps_mentioned |= !target->is_declared;
    sweep_strays(&w, r->source->root, found);
}
