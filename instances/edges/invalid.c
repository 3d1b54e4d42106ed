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
    map values_given; /* by hash */
    map types_given;  /* by the part and the words, since branches repeat those */
    bool *is_broken;  /* by keyword: whether it has a row in which no other is */
    bool *has_note;   /* by keyword: whether it has a note that no row breaks it */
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
        if (fault->level == 0 && !fault->is_undecided &&
            (g->site->condition || !leads_to(fault->keyword, g->site)))
            add_pointer(w, &pointers, fault->keyword->pointer);
    }
    return pointers;
}

static answer give_invalid_row(keyword_breaker *b, const schema_goal *g, predicate whole)
{
    edge_walk *w = b->walk;
    datum found;
    arena_clear(&w->scratch);
    answer met = edge_row_value(w, whole, false, &found);
    if (met != ANSWER_SAT)
        return met;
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
static answer with_most_others(edge_walk *w, const schema_site *s, uint32_t keyword, predicate *p)
{
    predicate all = predicate_and(w->claims, *p, schema_site_rest(w, s, keyword));
    if (edge_exists(w, all)) {
        *p = all;
        return ANSWER_SAT;
    }
    answer found = edge_check(w, *p);
    if (found != ANSWER_SAT)
        return found;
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
    answer found = with_most_others(w, g->site, g->keyword, &p);
    for (const schema_site *s = g->site; s->parent && found == ANSWER_SAT; s = s->parent) {
        p = schema_site_demand(w, s, p, true);
        found = with_most_others(w, s->parent, s->via, &p);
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
    answer found = break_with_others(b, g, g->narrow);
    if (found != ANSWER_SAT && g->wide != NO_PREDICATE)
        found = break_with_others(b, g, g->wide);
    if (found != ANSWER_SAT) {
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
