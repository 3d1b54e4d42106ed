/* Leaves keywords out, in ever smaller groups, for as long as the schema stays empty.
 *
 * That is sound only if leaving one out weakens the schema. It does not under `not`, `oneOf` or the
 * condition of an `if`, so a node that can be reached in that way is *pinned* until those are gone.
 * Its keywords stay. A keyword that leads to it in a plain way is left out or blamed in their
 * place.
 */
#include "instances/keyword_conflict.h"

#include "base/files.h"
#include "base/sort.h"

enum { WORK_PER_CHECK = 2000000, WORK_IN_ALL = 50000000 };

enum { REACHED_PLAINLY = 1, REACHED_PINNED = 2 };

typedef struct {
    const schema_node *node;
    uint8_t way;
} node_visit;

typedef struct {
    pool *pool;
    const json_schema *schema;
    const query_request *request;
    work_quota quota;
    bool *is_ignored, *is_tried; /* by keyword */
    uint8_t *ways;               /* by node: how it can be reached now */
    vec(node_visit) pending;
    bool has_unevaluated; /* such a keyword can be reached */
    bool is_minimal;
} keyword_search;

/* ---- The graph ---- */

static uint32_t child_count(const schema_keyword *k)
{
    if (k->branches)
        return k->count;
    return k->inner ? 1 : 0;
}

/* It may be null. */
static const schema_node *child_at(const schema_keyword *k, uint32_t index)
{
    return k->inner ? k->inner : k->branches[index];
}

static bool pins_child(const schema_keyword *k, uint32_t index)
{
    return k->kind == KEYWORD_NOT || k->kind == KEYWORD_ONE_OF ||
           (k->kind == KEYWORD_IF && index == 0) ||
           (k->kind == KEYWORD_CONTAINS && k->most != NO_SIZE_LIMIT);
}

static bool is_unevaluated(const schema_keyword *k)
{
    return k->kind == KEYWORD_UNEVALUATED_ITEMS || k->kind == KEYWORD_UNEVALUATED_PROPERTIES;
}

static bool has_keyword_left(const keyword_search *c, const schema_node *node)
{
    for (uint32_t i = 0; i < node->keyword_count; i++)
        if (!c->is_ignored[node->keywords[i].id])
            return true;
    return false;
}

/* Whether it can be blamed. The others only lead to keywords that can. */
static bool is_suspect(const keyword_search *c, const schema_keyword *k)
{
    if (c->is_ignored[k->id])
        return false;
    for (uint32_t i = 0; i < child_count(k); i++)
        if (child_at(k, i) && c->ways[child_at(k, i)->id] & REACHED_PINNED)
            return true;
    return child_count(k) == 0 || k->kind == KEYWORD_CONTAINS || is_unevaluated(k);
}

/* Without a keyword, its members or items may count as additional or unevaluated. */
static bool can_be_left_out(const keyword_search *c, const schema_node *node,
                            const schema_keyword *k)
{
    if (c->ways[node->id] & REACHED_PINNED)
        return false;
    if (c->has_unevaluated && child_count(k) > 0 && k->kind != KEYWORD_NOT && !is_unevaluated(k))
        return false;
    bool names_members = k->kind == KEYWORD_PROPERTY || k->kind == KEYWORD_PATTERN_PROPERTY;
    for (uint32_t i = 0; names_members && i < node->keyword_count; i++) {
        const schema_keyword *beside = &node->keywords[i];
        if (beside->kind == KEYWORD_ADDITIONAL_PROPERTIES && !c->is_ignored[beside->id] &&
            has_keyword_left(c, beside->inner))
            return false;
    }
    return true;
}

static void reach(keyword_search *c, const schema_node *node, uint8_t way)
{
    if (!node || c->ways[node->id] & way)
        return;
    c->ways[node->id] |= way;
    vec_push(c->pool, &c->pending, (node_visit){node, way});
}

static void find_ways(keyword_search *c)
{
    memset(c->ways, 0, c->schema->node_count);
    c->has_unevaluated = false;
    reach(c, c->schema->root, REACHED_PLAINLY);
    while (c->pending.count > 0) {
        node_visit at = vec_pop(&c->pending);
        for (uint32_t i = 0; i < at.node->keyword_count; i++) {
            const schema_keyword *k = &at.node->keywords[i];
            if (c->is_ignored[k->id])
                continue;
            c->has_unevaluated |= is_unevaluated(k);
            for (uint32_t j = 0; j < child_count(k); j++)
                reach(c, child_at(k, j), pins_child(k, j) ? REACHED_PINNED : at.way);
        }
    }
}

typedef enum { ALL_SUSPECTS, UNTRIED_SUSPECTS, REMOVABLE_SUSPECTS } suspect_choice;

/* Those that are removable are untried too. */
static schema_keyword_vec find_suspects(keyword_search *c, suspect_choice which)
{
    schema_keyword_vec found = {0};
    for (uint32_t n = 0; n < c->schema->node_count; n++) {
        const schema_node *node = c->schema->nodes[n];
        if (c->ways[n] != REACHED_PLAINLY && node != c->schema->root)
            continue;
        for (uint32_t i = 0; i < node->keyword_count; i++) {
            const schema_keyword *k = &node->keywords[i];
            if (is_suspect(c, k) && (which == ALL_SUSPECTS || !c->is_tried[k->id]) &&
                (which != REMOVABLE_SUSPECTS || can_be_left_out(c, node, k)))
                vec_push(c->pool, &found, k);
        }
    }
    return found;
}

/* ---- Checks ---- */

typedef struct {
    const keyword_search *search;
    pool *pool;
    answer result;
} emptiness_check;

static void check_emptiness(void *argument)
{
    emptiness_check *check = argument;
    const keyword_search *c = check->search;
    instance_search *s = instances_new(check->pool, c->schema, c->request, c->is_ignored);
    instances_limit_work(s, WORK_PER_CHECK);
    env_charge(c->pool->env, c->schema->node_count);
    check->result = instances_exist(s, predicate_of_node(instances_claims(s), c->schema->root));
}

static bool may_try_more(keyword_search *c)
{
    bool is_over = limits_reached(c->pool->env) || quota_is_spent(c->pool->env, c->quota);
    c->is_minimal &= !is_over;
    return !is_over;
}

static void set_ignored(keyword_search *c, const schema_keyword *const *group, uint32_t count,
                        bool is_ignored)
{
    for (uint32_t i = 0; i < count; i++)
        c->is_ignored[group[i]->id] = is_ignored;
}

static answer answer_without(keyword_search *c, const schema_keyword *const *group, uint32_t count)
{
    if (!may_try_more(c))
        return ANSWER_UNKNOWN;
    env *e = c->pool->env;
    emptiness_check check = {c, pool_new(c->pool), ANSWER_UNKNOWN};
    set_ignored(c, group, count, true);
    if (!env_protect(e, check_emptiness, &check) && e->failure.kind != FAILURE_LIMIT)
        env_fail_again(e);
    set_ignored(c, group, count, false);
    pool_free(check.pool);
    return check.result;
}

static void leave_out_most(keyword_search *c, const schema_keyword *const *group, uint32_t count)
{
    answer found = answer_without(c, group, count);
    if (found == ANSWER_UNSAT) {
        set_ignored(c, group, count, true);
    } else if (count == 1) {
        c->is_minimal &= found == ANSWER_SAT;
    } else if (may_try_more(c)) {
        leave_out_most(c, group + count / 2, count - count / 2);
        leave_out_most(c, group, count / 2);
    }
}

/* ---- Endless values ---- */

typedef struct {
    const schema_node *node;
    uint32_t keyword, child;
} loop_step;

/* The keywords that lead back to a node on the path from the root. */
static schema_keyword_vec find_loops(keyword_search *c)
{
    enum { UNSEEN, ON_PATH, LEFT };
    uint8_t *states = pool_array(c->pool, uint8_t, c->schema->node_count);
    schema_keyword_vec loops = {0};
    vec(loop_step) path = {0};
    vec_push(c->pool, &path, (loop_step){.node = c->schema->root});
    while (path.count > 0) {
        loop_step *at = &vec_last(&path);
        states[at->node->id] = ON_PATH;
        if (at->keyword == at->node->keyword_count) {
            states[vec_pop(&path).node->id] = LEFT;
            continue;
        }
        const schema_keyword *k = &at->node->keywords[at->keyword];
        if (c->is_ignored[k->id] || k->kind == KEYWORD_NOT || at->child == child_count(k)) {
            *at = (loop_step){at->node, at->keyword + 1, 0};
            continue;
        }
        const schema_node *next = child_at(k, at->child++);
        if (next && states[next->id] == ON_PATH)
            vec_push(c->pool, &loops, k);
        else if (next && states[next->id] == UNSEEN)
            vec_push(c->pool, &path, (loop_step){.node = next});
    }
    return loops;
}

static bool only_asks_for_parts(const schema_keyword *k)
{
    if (k->kind == KEYWORD_TYPE)
        return (k->count & (1 << JSON_ARRAY | 1 << JSON_OBJECT)) != 0;
    return k->kind == KEYWORD_REQUIRED || k->kind == KEYWORD_MIN_ITEMS ||
           k->kind == KEYWORD_MIN_PROPERTIES || k->kind == KEYWORD_CONTAINS ||
           k->kind == KEYWORD_ONE_OF;
}

static const schema_keyword *endless_loop(keyword_search *c, const keyword_conflict *found)
{
    vec_each (k, &found->keywords)
        if (!only_asks_for_parts(*k))
            return NULL;
    schema_keyword_vec loops = find_loops(c);
    for (uint32_t count = 1; count <= loops.count; count++)
        if (answer_without(c, loops.items, count) == ANSWER_SAT)
            return loops.items[count - 1];
    return NULL;
}

/* ---- The whole ---- */

static void leave_out_unpinned(keyword_search *c)
{
    for (;;) {
        find_ways(c);
        schema_keyword_vec group = find_suspects(c, REMOVABLE_SUSPECTS);
        if (group.count == 0)
            return;
        leave_out_most(c, group.items, group.count);
        vec_each (k, &group)
            c->is_tried[(*k)->id] = true;
    }
}

/* They have to stay, so all that can be learned is whether each is needed. */
static void test_the_rest(keyword_search *c)
{
    schema_keyword_vec rest = find_suspects(c, UNTRIED_SUSPECTS);
    for (uint32_t i = 0; i < rest.count && c->is_minimal; i++)
        if (answer_without(c, &rest.items[i], 1) != ANSWER_SAT)
            c->is_minimal = false;
}

static int compare_places(const void *left, const void *right, void *context)
{
    (void)context;
    const schema_keyword *a = *(const schema_keyword *const *)left;
    const schema_keyword *b = *(const schema_keyword *const *)right;
    if (a->where.file != b->where.file)
        return strcmp(a->where.file ? a->where.file->name : "",
                      b->where.file ? b->where.file->name : "");
    uint64_t first = map_pair(a->where.line, a->where.column);
    uint64_t second = map_pair(b->where.line, b->where.column);
    return (first > second) - (first < second);
}

keyword_conflict find_keyword_conflict(pool *p, const json_schema *schema,
                                       const query_request *request)
{
    keyword_search c = {p,
                        schema,
                        request,
                        quota_of(p->env, WORK_IN_ALL),
                        .is_ignored = pool_array(p, bool, schema->keyword_count + 1),
                        .is_tried = pool_array(p, bool, schema->keyword_count + 1),
                        .ways = pool_array(p, uint8_t, schema->node_count),
                        .is_minimal = true};
    leave_out_unpinned(&c);
    test_the_rest(&c);
    keyword_conflict found = {find_suspects(&c, ALL_SUSPECTS), .is_minimal = c.is_minimal};
    sort_items(p, found.keywords.items, found.keywords.count, vec_item_size(&found.keywords),
               compare_places, NULL);
    found.loop = endless_loop(&c, &found);
    return found;
}
