/* Mostly the rest of a value has nothing to do with the mentioned parts. Then it is enough to draw
 * an instance, put the row's values into it, and ask the validator. Otherwise the search is asked.
 */
#include "instances/rules/completion.h"

#include "instances/json_values.h"
#include "instances/rules/row_values.h"

/* Between these, drawing may cost as much as a search would. */
enum { LEAST_DRAWS = 8, MOST_DRAWS = 256 };
enum { ROWS_PER_SEARCH = 256, TICKS_PER_SEARCH = 1 << 19 };

row_completer row_completer_for(const instance_question *q)
{
    return (row_completer){q, schema_validator_new(q->pool, q->schema),
                           .scratch = arena_in(q->pool)};
}

void completer_renew_search(row_completer *c)
{
    const instance_question *q = c->question;
    arena_clear(&c->scratch);
    if (c->search && ++c->searched_rows < ROWS_PER_SEARCH &&
        !quota_is_spent(q->pool->env, c->lifetime))
        return;
    if (c->search)
        instances_free(c->search);
    query_request *request = &c->request;
    *request = q->request;
    request->seed = hash_mix(q->request.seed, ++c->search_count);
    c->search = instances_new(q->pool, q->schema, request, NULL);
    c->root = predicate_of_node(instances_claims(c->search), q->schema->root);
    c->searched_rows = 0;
    c->lifetime = quota_of(q->pool->env, TICKS_PER_SEARCH);
}

typedef struct {
    row_completer *completer;
    const problem *problem;
    const value *row;
    instance_style style;
    arena *out;
} row_overlay;

/* A random object for the row's values to go into. */
static datum draw_object(const row_overlay *o, const mention *m)
{
    const instance_question *q = o->completer->question;
    uint64_t key = (uintptr_t)m;
    predicate part = map_get(&o->completer->part_of, key);
    if (part == MAP_NONE) {
        claim_store *st = instances_claims(q->search);
        part = predicate_only(st, JSON_OBJECT, CLAIM_TRUE);
        vec_each (n, &m->nodes)
            if (n->applies != APPLIES_PERHAPS)
                part = predicate_and(st, part, predicate_of_node(st, n->node));
        if (instances_exist(q->search, part) != ANSWER_SAT)
            part = PREDICATE_NONE;
        map_put(q->pool, &o->completer->part_of, key, part);
    }
    return part == PREDICATE_NONE ? (datum){.kind = DATUM_OBJECT}
                                  : instances_draw(q->search, part, o->style, o->out);
}

static datum overlay_field(const row_overlay *o, const mention *m, const field *f,
                           const datum *base);

/* False if the key is to be left out. */
static bool overlay_member(const row_overlay *o, const mention *m, const field *f,
                           const datum *base, datum *member)
{
    bool is_none = f->kind == FIELD_OPTIONAL && !o->row[f->slot].index;
    if (is_none && m->may_be_absent && (!base || base->kind != DATUM_NULL))
        return false;
    *member = json_named(overlay_field(o, m, f, base), m->name, (uint32_t)strlen(m->name));
    return true;
}

static datum overlay_object(const row_overlay *o, const mention *m, const field *f, datum base)
{
    datum *members = arena_array(o->out, datum, base.count + m->members.count + 1);
    uint32_t count = 0;
    for (uint32_t i = 0; i < base.count; i++) {
        const datum *own = &base.items[i];
        uint32_t at = mention_find_member(m, own->name, own->name_length);
        if (at == m->members.count)
            members[count++] = *own;
        else
            count +=
                overlay_member(o, m->members.items[at], &f->children[at], own, &members[count]);
    }
    for (uint32_t i = 0; i < m->members.count; i++)
        if (!mentioned_member(&base, m->members.items[i]))
            count += overlay_member(o, m->members.items[i], &f->children[i], NULL, &members[count]);
    return (datum){DATUM_OBJECT, .text = "", .count = count, .items = members};
}

static datum overlay_array(const row_overlay *o, const mention *m, const field *f,
                           const datum *base)
{
    uint32_t count = field_children_in_use(f, o->row).end;
    datum *items = arena_array(o->out, datum, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        const datum *own = base && i < base->count ? &base->items[i] : NULL;
        if (m->item)
            items[i] = overlay_field(o, m->item, &f->children[i], own);
        else
            items[i] = own ? *own
                           : instances_draw(o->completer->question->search, PREDICATE_ANY, o->style,
                                            o->out);
    }
    return (datum){DATUM_LIST, .text = "", .count = count, .items = items};
}

static datum overlay_field(const row_overlay *o, const mention *m, const field *f,
                           const datum *base)
{
    child_range used = field_children_in_use(f, o->row);
    switch (f->kind) {
    case FIELD_SCALAR:
        return json_of_slot(o->out, o->problem, f->slot, o->row[f->slot]);
    case FIELD_LIST:
        return overlay_array(o, m, f, base && base->kind == DATUM_LIST ? base : NULL);
    case FIELD_RECORD:
        return overlay_object(o, m, f,
                              base && base->kind == DATUM_OBJECT ? *base : draw_object(o, m));
    default:
        return used.first == used.end ? json_null()
                                      : overlay_field(o, m, &f->children[used.first], base);
    }
}

answer complete_rule_row(row_completer *c, const lowered_rules *l, const value *row,
                         instance_style style, arena *out, datum *found)
{
    const instance_question *q = c->question;
    row_overlay o = {c, &l->problem, row, style, out};
    env *e = q->pool->env;
    work_quota drawing = quota_of(e, c->search_ticks + 1);
    arena_mark mark = arena_here(out);
    for (uint32_t i = 0; i < LEAST_DRAWS || (i < MOST_DRAWS && !quota_is_spent(e, drawing)); i++) {
        datum base = instances_draw(q->search, q->root, style, out);
        *found = overlay_field(&o, l->source->root, &l->whole, &base);
        if (schema_validate(c->validator, q->schema->root, found) == SCHEMA_MET)
            return ANSWER_SAT;
        arena_rewind(out, mark);
    }
    uint64_t began = e->budget.work;
    completer_renew_search(c);
    claim_store *st = instances_claims(c->search);
    predicate pinned = pins_predicate(&(row_pins){.lowered = l, .row = row}, st, &c->scratch);
    pinned = predicate_and(st, c->root, pinned);
    answer exists = instances_exist(c->search, pinned);
    if (exists == ANSWER_SAT)
        *found = instances_draw(c->search, pinned, style, out);
    c->search_ticks = (3 * c->search_ticks + e->budget.work - began) / 4;
    return exists;
}
