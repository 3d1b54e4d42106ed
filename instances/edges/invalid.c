/* The rows of `invalid`, one for each goal.
 *
 * Every goal first gets a small budget, and those that need more come after them. Last come the
 * keywords that cannot be broken alone, with as few others as a greedy search can do with.
 */
#include "instances/edges/internal.h"

#include "formats/schema/validate.h"

typedef struct {
    edge_walk *walk;
    schema_validator *validator;
    map values_given;    /* by hash */
    map types_given;     /* by the part and the words, since branches repeat those */
    map entangled_given; /* by the pointer and the words */
    bool *is_broken;     /* by keyword: whether it has a row in which no other is */
    bool *has_note;      /* by keyword: whether it has a note that no row breaks it */
    bool keeps_choices;  /* in the row in hand, `anyOf` and `oneOf` fail only through its keyword */
    schema_goal_vec hard, entangled;
} keyword_breaker;

typedef answer (*goal_check)(edge_walk *w, predicate p);

static const schema_keyword *keyword_of(const schema_goal *g)
{
    return &g->site->node->keywords[g->keyword];
}

/* ---- Rows ---- */

static bool leads_to(const schema_keyword *k, const schema_site *s)
{
    for (; s->parent; s = s->parent)
        if (keyword_into(s) == k)
            return true;
    return false;
}

typedef vec(const char *) pointer_vec;

static void add_pointer(edge_walk *w, pointer_vec *pointers, const char *pointer)
{
    vec_each (known, pointers)
        if (strcmp(*known, pointer) == 0)
            return;
    vec_push(w->pool, pointers, pointer);
}

/* The goal's keyword stands for each `anyOf` or `oneOf` that fails through it. */
static pointer_vec broken_pointers(keyword_breaker *b, const schema_goal *g, const datum *given)
{
    edge_walk *w = b->walk;
    pointer_vec pointers = {0};
    if (!g->site->condition)
        add_pointer(w, &pointers, keyword_of(g)->pointer);
    schema_report report = schema_explain(b->validator, w->question->schema->root, given);
    for (uint32_t i = 0; i < report.count; i++) {
        const schema_fault *fault = &report.faults[i];
        bool is_through_goal =
            leads_to(fault->keyword, g->site) || (b->keeps_choices && fault->keyword->branches);
        if (fault->level == 0 && !fault->is_undecided && (g->site->condition || !is_through_goal))
            add_pointer(w, &pointers, fault->keyword->pointer);
    }
    return pointers;
}

static bool is_named(const datum *member, const char *name, uint32_t length)
{
    return member->name_length == length && memcmp(member->name, name, length) == 0;
}

/* Where the site's member belongs: after the nearest one that is declared before it, or else in
 * front of the nearest that is declared after it. */
static uint32_t declared_place(edge_walk *w, const schema_site *s, const datum *others,
                               uint32_t count)
{
    const schema_node *node = s->parent->node;
    map places = {0};
    for (uint32_t i = 0; i < count; i++)
        map_put(w->pool, &places, hash_bytes(others[i].name, others[i].name_length), i);
    uint32_t place = MAP_NONE;
    for (uint32_t i = 0; count > 0 && i < node->keyword_count; i++) {
        const schema_keyword *k = &node->keywords[i];
        if (i > s->via && place != MAP_NONE)
            break;
        if (k->kind != KEYWORD_PROPERTY)
            continue;
        uint32_t at = map_get(&places, hash_bytes(k->name, k->name_length));
        if (at != MAP_NONE)
            place = i < s->via ? at + 1 : at;
    }
    map_free(w->pool, &places);
    return place == MAP_NONE ? count : place;
}

/* The search puts a broken member last. This moves each one on the site's path, and returns the
 * site's part, or null. What it changes is copied, since the search may share it. */
static datum *restore_order(edge_walk *w, const schema_site *s, datum *whole)
{
    if (!s->owner->parent)
        return whole;
    s = s->owner;
    datum *outer = restore_order(w, s->parent, whole);
    if (!outer || s->step == STEP_KEY || outer->count == 0)
        return NULL;
    datum *parts = arena_copy(&w->scratch, outer->items, outer->count * sizeof *parts);
    outer->items = parts;
    if (s->step == STEP_ITEM)
        return s->at < outer->count ? &parts[s->at] : NULL;
    const key_spelling *key = &w->claims->keys.items[s->at];
    uint32_t at = 0, others = outer->count - 1;
    while (at < others && !is_named(&parts[at], key->text, key->length))
        at++;
    if (keyword_into(s)->kind != KEYWORD_PROPERTY)
        return &parts[at];
    datum moved = parts[at];
    memmove(&parts[at], &parts[at + 1], (others - at) * sizeof *parts);
    at = declared_place(w, s, parts, others);
    memmove(&parts[at + 1], &parts[at], (others - at) * sizeof *parts);
    parts[at] = moved;
    return &parts[at];
}

static answer give_invalid_row(keyword_breaker *b, const schema_goal *g, predicate whole)
{
    edge_walk *w = b->walk;
    datum found;
    arena_clear(&w->scratch);
    answer met = edge_row_value(w, whole, false, &found);
    if (met != ANSWER_SAT)
        return met;
    restore_order(w, g->site, &found);
    uint64_t hash = json_hash(&found);
    if (map_get(&b->values_given, hash) == MAP_NONE) {
        map_put(w->pool, &b->values_given, hash, 0);
        pointer_vec broken = broken_pointers(b, g, &found);
        const char *reason = schema_goal_reason(w, g);
        question_give_row(w->question,
                          (instance_row){&found, &reason, 1, broken.items, broken.count});
        vec_free(w->pool, &broken);
        w->tally.rows++;
    }
    w->tally.met++;
    w->tally.unproved += g->is_unproved;
    return ANSWER_SAT;
}

/* ---- One keyword alone ---- */

static answer break_in_one_way(keyword_breaker *b, const schema_goal *g, predicate way,
                               goal_check check)
{
    edge_walk *w = b->walk;
    predicate part = predicate_and(w->claims, schema_goal_base(w, g->site, g->keyword), way);
    b->keeps_choices = true;
    answer found = check(w, part);
    if (found != ANSWER_SAT)
        return found;
    predicate whole = schema_site_lift(w, g->site, NULL, part, true);
    found = check(w, whole);
    if (found == ANSWER_UNSAT) {
        whole = schema_site_lift(w, g->site, NULL, part, false);
        found = check(w, whole);
    }
    return found == ANSWER_SAT ? give_invalid_row(b, g, whole) : found;
}

static answer break_alone(keyword_breaker *b, const schema_goal *g, goal_check check)
{
    answer found = break_in_one_way(b, g, g->narrow, check);
    if (found != ANSWER_SAT && g->wide != NO_PREDICATE) {
        schema_goal wider = *g;
        keyword_bound bound;
        wider.is_unproved = bound_of_keyword(keyword_of(g), &bound);
        found = break_in_one_way(b, &wider, g->wide, check);
    }
    if (found == ANSWER_SAT && !g->site->condition)
        b->is_broken[keyword_of(g)->id] = true;
    return found;
}

static void break_keyword(keyword_breaker *b, const schema_goal_vec *goals)
{
    edge_walk *w = b->walk;
    bool has_row = false;
    vec_each (g, goals) {
        if (g->rank == AIM_FALLBACK && has_row)
            continue;
        uint64_t key = hash_mix(hash_bytes(g->words, strlen(g->words)), g->site->owner->id);
        bool is_type = keyword_of(g)->kind == KEYWORD_TYPE && !g->site->condition;
        if (is_type && map_get(&b->types_given, key) != MAP_NONE) {
            has_row = true;
            continue;
        }
        answer found = break_alone(b, g, edge_check);
        if (found == ANSWER_SAT && is_type)
            map_put(w->pool, &b->types_given, key, 0);
        if (found == ANSWER_SAT)
            has_row = true;
        else if (found == ANSWER_UNKNOWN)
            vec_push(w->pool, &b->hard, *g);
        else if (g->rank != AIM_EXTRA)
            vec_push(w->pool, &b->entangled, *g);
    }
}

/* ---- With others ---- */

/* References and `allOf` are opened, so that one keyword in them does not cost the others. */
static void list_others(edge_walk *w, const schema_node *node, uint32_t but, predicate_vec *out)
{
    enum { MOST_OPENED_NODES = 32 };
    const schema_node *nodes[MOST_OPENED_NODES] = {node};
    for (uint32_t next = 0, count = 1; next < count; next++) {
        for (uint32_t i = 0; i < nodes[next]->keyword_count; i++) {
            const schema_keyword *k = &nodes[next]->keywords[i];
            if (next == 0 && i == but)
                continue;
            if (k->kind == KEYWORD_APPLY && count < MOST_OPENED_NODES)
                nodes[count++] = k->inner;
            else
                vec_push(w->pool, out, predicate_of_keyword(w->claims, nodes[next], i));
        }
    }
}

static predicate keep_what_fits(edge_walk *w, predicate p, const predicate *others, uint32_t count)
{
    predicate all = predicate_and(w->claims, p, edge_all(w, others, count));
    if (edge_exists(w, all))
        return all;
    if (count <= 1)
        return p;
    p = keep_what_fits(w, p, others, count / 2);
    return keep_what_fits(w, p, others + count / 2, count - count / 2);
}

/* Adds to `p` as much as it can of the node's other keywords. */
static answer with_most_others(keyword_breaker *b, const schema_site *s, uint32_t keyword,
                               const schema_site *last, predicate *p)
{
    edge_walk *w = b->walk;
    predicate all = predicate_and(w->claims, *p, schema_site_rest(w, s, keyword, last));
    if (edge_exists(w, all)) {
        *p = all;
        return ANSWER_SAT;
    }
    answer found = edge_check(w, *p);
    if (found != ANSWER_SAT)
        return found;
    for (uint32_t i = 0; i < s->node->keyword_count; i++)
        if (i != keyword && (s->node->keywords[i].inner || s->node->keywords[i].branches))
            b->keeps_choices = false;
    predicate_vec others = {0};
    list_others(w, s->node, keyword, &others);
    if (others.count > 0)
        *p = keep_what_fits(w, *p, others.items, others.count);
    vec_free(w->pool, &others);
    return ANSWER_SAT;
}

static answer break_with_others(keyword_breaker *b, const schema_goal *g, predicate way)
{
    edge_walk *w = b->walk;
    predicate met = predicate_of_keyword(w->claims, g->site->node, g->keyword);
    predicate p = predicate_and(w->claims, way, predicate_not(w->claims, met));
    const schema_site *last = g->site;
    b->keeps_choices = true;
    answer found = with_most_others(b, g->site, g->keyword, last, &p);
    for (const schema_site *s = g->site; s->parent && found == ANSWER_SAT; s = s->parent) {
        p = schema_site_demand(w, s, p, true);
        last = last_for_parent(s, last);
        found = with_most_others(b, s->parent, s->via, last, &p);
    }
    return found == ANSWER_SAT ? give_invalid_row(b, g, p) : found;
}

static void note_unbroken(edge_walk *w, const schema_goal *g, answer why)
{
    if (!edge_count_unmet(w, g, why))
        return;
    const char *reason = schema_goal_reason(w, g);
    edge_note(w, "%s %s in this way: %s",
              why == ANSWER_UNSAT ? "no row breaks" : "not decided whether a row can break only",
              keyword_of(g)->pointer, reason);
}

static void break_entangled(keyword_breaker *b, const schema_goal *g)
{
    uint32_t id = keyword_of(g)->id;
    if (b->is_broken[id] || b->has_note[id])
        return;
    const char *pointer = keyword_of(g)->pointer;
    uint64_t key =
        hash_mix(hash_bytes(pointer, strlen(pointer)), hash_bytes(g->words, strlen(g->words)));
    if (map_get(&b->entangled_given, key) != MAP_NONE)
        return;
    answer found = break_with_others(b, g, g->narrow);
    if (found != ANSWER_SAT && g->wide != NO_PREDICATE)
        found = break_with_others(b, g, g->wide);
    if (found == ANSWER_SAT) {
        map_put(b->walk->pool, &b->entangled_given, key, 0);
    } else {
        b->has_note[id] = true;
        note_unbroken(b->walk, g, found);
    }
}

/* ---- All goals ---- */

static void find_invalid_rows(void *walk)
{
    edge_walk *w = walk;
    const json_schema *schema = w->question->schema;
    keyword_breaker b = {
        .walk = w,
        .validator = schema_validator_new(w->pool, schema),
        .is_broken = pool_array(w->pool, bool, schema->keyword_count + 1),
        .has_note = pool_array(w->pool, bool, schema->keyword_count + 1),
    };
    schema_sites_find(w, false);
    schema_goal_vec goals = {0};
    vec_each (site, &w->sites) {
        for (uint32_t i = 0; i < (*site)->node->keyword_count; i++) {
            edge_make_room(w);
            goals.count = 0;
            schema_goals_make(w, *site, i, &goals);
            break_keyword(&b, &goals);
        }
    }
    vec_each (g, &b.hard) {
        answer found = break_alone(&b, g, edge_check_harder);
        if (found == ANSWER_UNKNOWN)
            note_unbroken(w, g, found);
        else if (found == ANSWER_UNSAT && g->rank != AIM_EXTRA)
            vec_push(w->pool, &b.entangled, *g);
    }
    vec_each (g, &b.entangled)
        break_entangled(&b, g);
}

query_outcome invalid_instances(const instance_question *q)
{
    return edge_walk_run(q, find_invalid_rows);
}
