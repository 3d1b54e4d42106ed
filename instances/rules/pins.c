/* A row as a predicate, and what to learn if the schema refuses it. */
#include "instances/rules/completion.h"

#include "instances/json_values.h"
#include "instances/rules/row_values.h"

static bool is_loose(const row_pins *pins, const field *f)
{
    return map_get(&pins->is_loose, (uintptr_t)f) != MAP_NONE;
}

static const loose_number *interval_of(const row_pins *pins, const field *f)
{
    vec_each (interval, &pins->intervals)
        if (interval->field == f)
            return interval;
    return NULL;
}

/* The mention of a field's child. It is null for an item with no type. */
static const mention *mention_of_child(const mention *m, const field *f, uint32_t index)
{
    return f->kind == FIELD_RECORD ? m->members.items[index] : f->kind == FIELD_LIST ? m->item : m;
}

typedef struct {
    const row_pins *pins;
    claim_store *claims;
    arena *scratch;
} pinning;

static predicate pin_scalar(const pinning *w, const field *f)
{
    claim_store *st = w->claims;
    const loose_number *interval = interval_of(w->pins, f);
    if (!interval) {
        datum own =
            json_of_slot(w->scratch, &w->pins->lowered->problem, f->slot, w->pins->row[f->slot]);
        return predicate_among(st, &own, 1);
    }
    claim within = interval->high ? claim_on_number(st, CLAIM_BELOW, *interval->high) : CLAIM_TRUE;
    if (interval->low)
        within =
            claim_and(st, within, claim_not(claim_on_number(st, CLAIM_AT_MOST, *interval->low)));
    return predicate_only(st, JSON_NUMBER, within);
}

static predicate pin_field(const pinning *w, const mention *m, const field *f)
{
    claim_store *st = w->claims;
    const value *row = w->pins->row;
    if (!m || is_loose(w->pins, f))
        return PREDICATE_ANY;
    if (f->kind == FIELD_SCALAR)
        return pin_scalar(w, f);
    child_range used = field_children_in_use(f, row);
    if (f->kind == FIELD_OPTIONAL && used.end == 0)
        return predicate_only(st, JSON_NULL, CLAIM_TRUE);
    if (f->kind == FIELD_OPTIONAL && is_loose(w->pins, &f->children[used.first]))
        return predicate_where(st, JSON_NULL, CLAIM_FALSE);
    if (f->kind == FIELD_OPTIONAL || f->kind == FIELD_UNION)
        return pin_field(w, m, &f->children[used.first]);

    claim *parts = arena_array(w->scratch, claim, 2 * used.end + 1);
    uint32_t count = 0;
    if (f->kind == FIELD_LIST)
        parts[count++] = claim_size(st, used.end, used.end);
    for (uint32_t i = 0; i < used.end; i++) {
        const field *child = &f->children[i];
        const mention *own = mention_of_child(m, f, i);
        predicate inner = pin_field(w, own, child);
        if (f->kind == FIELD_LIST) {
            parts[count++] = claim_atom(st, (claim_node){CLAIM_ITEM, .count = i, .inner = inner});
            continue;
        }
        json_key key = claims_key(st, own->name, (uint32_t)strlen(own->name));
        parts[count++] = claim_atom(st, (claim_node){CLAIM_MEMBER, .key = key, .inner = inner});
        if (!is_loose(w->pins, child) && (child->kind != FIELD_OPTIONAL || row[child->slot].index))
            parts[count++] = claim_atom(st, (claim_node){CLAIM_HAS, .key = key});
    }
    return predicate_only(st, f->kind == FIELD_LIST ? JSON_ARRAY : JSON_OBJECT,
                          claim_all(st, parts, count));
}

predicate pins_predicate(const row_pins *pins, claim_store *st, arena *scratch)
{
    const lowered_rules *l = pins->lowered;
    return pin_field(&(pinning){pins, st, scratch}, l->source->root, &l->whole);
}

/* ---- Lessons ---- */

typedef struct {
    lowered_rules *lowered;
    instance_search *search;
    predicate root;
    row_pins pins;
    arena scratch;
    term agrees; /* with what is still pinned */
    text names;
    row_lesson lesson;
    const value *accepted;
} learner;

static bool is_still_refused(learner *w)
{
    claim_store *st = instances_claims(w->search);
    predicate pinned = pins_predicate(&w->pins, st, &w->scratch);
    return instances_exist(w->search, predicate_and(st, w->root, pinned)) == ANSWER_UNSAT;
}

static void narrow_interval(loose_number *around, num own, const num *end)
{
    if (!num_less(own, *end) && (!around->low || num_less(*around->low, *end)))
        around->low = end;
    if (!num_less(*end, own) && (!around->high || num_less(*end, *around->high)))
        around->high = end;
}

/* Between the nearest bounds that the schema states for the number, under any condition. */
static loose_number interval_around(const mention *m, const field *f, num own)
{
    loose_number around = {.field = f};
    vec_each (n, &m->nodes) {
        for (uint32_t i = 0; i < n->node->keyword_count; i++) {
            const schema_keyword *k = &n->node->keywords[i];
            if (k->kind == KEYWORD_MINIMUM || k->kind == KEYWORD_MAXIMUM)
                narrow_interval(&around, own, &k->number);
        }
    }
    return around;
}

static bool widen_number(learner *w, const mention *m, const field *f)
{
    problem_builder *pb = w->lowered->builder;
    const slot *s = &pb->problem->slots.items[f->slot];
    if (json_type_of_field(pb->problem, f) != JSON_NUMBER ||
        sort_of(pb->terms, s->variable) != SORT_INT)
        return false;
    num own = num_div(&w->scratch, w->pins.row[f->slot].number, power_of_ten(pb, s->places));
    loose_number interval = interval_around(m, f, own);
    if (w->accepted && w->accepted[f->slot].kind == VALUE_NUMBER) {
        num *other = arena_array(&w->scratch, num, 1);
        *other = num_div(&w->scratch, w->accepted[f->slot].number, power_of_ten(pb, s->places));
        narrow_interval(&interval, own, other);
    }
    vec_push(w->pins.pool, &w->pins.intervals, interval);
    bool is_bound = interval.low && num_equal(*interval.low, own);
    if (is_bound || !is_still_refused(w)) {
        w->pins.intervals.count--;
        return false;
    }
    const data_type *type = type_decimal(pb, s->places);
    if (interval.low) {
        term end = units_at_least(pb, type, *interval.low, true);
        w->agrees = term_and(pb->terms, w->agrees, term_le(pb->terms, end, s->variable));
    }
    if (interval.high) {
        term end = units_at_most(pb, type, *interval.high, true);
        w->agrees = term_and(pb->terms, w->agrees, term_le(pb->terms, s->variable, end));
    }
    return true;
}

static void keep_slot(learner *w, const mention *m, const field *f)
{
    const problem *p = &w->lowered->problem;
    const slot *s = &p->slots.items[f->slot];
    text_format(&w->names, "%s%s", w->names.length > 0 ? ", " : "", s->name);
    if (f->kind == FIELD_SCALAR && widen_number(w, m, f))
        return;
    sort of = sort_of(p->terms, s->variable);
    term own = value_to_term(p->terms, of, w->pins.row[f->slot]);
    w->agrees = term_and(p->terms, w->agrees, term_eq(p->terms, s->variable, own));
    if (f->kind == FIELD_SCALAR && of != SORT_BOOL && s->kind != SLOT_ENUM)
        w->lesson.is_general = false;
    if (s->kind == SLOT_TIME || s->kind == SLOT_DATETIME)
        w->lesson.is_proved = false;
}

static void loosen_field(learner *w, const mention *m, const field *f)
{
    if (!m)
        return;
    map_put(w->pins.pool, &w->pins.is_loose, (uintptr_t)f, true);
    if (is_still_refused(w))
        return;
    map_remove(&w->pins.is_loose, (uintptr_t)f, true);
    if (f->kind != FIELD_RECORD)
        keep_slot(w, m, f);
    child_range used = field_children_in_use(f, w->pins.row);
    for (uint32_t i = used.first; i < used.end; i++)
        loosen_field(w, mention_of_child(m, f, i), &f->children[i]);
}

row_lesson learn_from_row(lowered_rules *l, const value *row, const value *accepted,
                          instance_search *search, predicate root)
{
    pool *scratch = pool_new(l->pool);
    learner w = {l,
                 search,
                 root,
                 {l, row, .pool = scratch},
                 arena_in(scratch),
                 TRUE_TERM,
                 text_in(scratch),
                 {.is_general = true},
                 accepted};
    w.lesson.is_proved = is_still_refused(&w);
    loosen_field(&w, l->source->root, &l->whole);
    const char *words =
        builder_format(l->builder, "the rest of the schema refuses some values of %s",
                       w.names.length > 0 ? text_string(&w.names) : "this type");
    w.lesson.rule = (constraint){term_not(l->problem.terms, w.agrees), words, .structural = true};
    pool_free(scratch);
    return w.lesson;
}
