/* Packs the goals of `boundary` into few rows, from the leaves of the schema up.
 *
 * A *bundle* is a set of goals that one value of a site meets. A *lane* is a list of bundles that
 * are likely to exclude each other: those of one keyword, with those of the sites under it. A site
 * that holds makes each of its bundles from the first bundle of every lane. It tries them all at
 * once, and halves the list where that fails. So a hundred members need no more rows than one does.
 */
#include "instances/edges/internal.h"

/* A bundle is closed after so many checks have failed. Where many lanes exclude each other,
 * trying on is in vain, so each bundle that takes only a few heads halves the number. At the
 * least, heads are tried one by one. */
enum { MOST_PACKING_MISSES = 24, LEAST_PACKING_MISSES = 1, FEW_HEADS = 2 };

typedef struct {
    predicate values;
    index_vec goals;
    uint32_t stage; /* how far a lone goal has been eased; see `ease` */
} goal_bundle;

typedef vec(goal_bundle) bundle_vec;

typedef struct {
    bundle_vec bundles;
    uint32_t next;
} bundle_lane;

typedef struct {
    edge_walk *walk;
    schema_goal_vec goals;
    bundle_vec *of_site; /* with the site's whole predicate */
    map said;            /* the hashes of the reasons that have been given */
    vec(struct unmet_goal {
        uint32_t goal;
        answer why;
    }) unmet;

    /* For the bundle being made. */
    const schema_site *site;
    goal_bundle open;
    uint32_t misses, most_misses, heads;
} goal_packer;

enum { STAGE_PACKED, STAGE_PREFERRED, STAGE_PLAIN, STAGE_WIDE };

static goal_bundle lone_bundle(goal_packer *k, uint32_t goal, predicate values, uint32_t stage)
{
    goal_bundle b = {values, .stage = stage};
    vec_push(k->walk->pool, &b.goals, goal);
    return b;
}

static void give_up(goal_packer *k, uint32_t goal, answer why)
{
    vec_push(k->walk->pool, &k->unmet, (struct unmet_goal){goal, why});
}

static predicate base_of_goal(edge_walk *w, const schema_goal *g)
{
    return schema_goal_base(w, g->site, g->keyword);
}

/* Replaces a bundle that has no value at the site: by its single goals, or by an easier form of its
 * one goal. */
static void ease(goal_packer *k, goal_bundle b, answer why, bundle_vec *into)
{
    edge_walk *w = k->walk;
    uint32_t stage = b.goals.count > 1 ? STAGE_PREFERRED : b.stage + 1;
    vec_each (goal, &b.goals) {
        schema_goal *g = &k->goals.items[*goal];
        if (stage > STAGE_WIDE || (stage == STAGE_WIDE && g->wide == NO_PREDICATE)) {
            give_up(k, *goal, why);
            continue;
        }
        predicate p =
            predicate_and(w->claims, base_of_goal(w, g), stage == STAGE_WIDE ? g->wide : g->narrow);
        p = schema_site_lift(w, g->site, k->site, p, stage == STAGE_PREFERRED);
        vec_push(w->pool, into, lone_bundle(k, *goal, p, stage));
    }
}

/* ---- Merging the lanes of a site ---- */

static goal_bundle *head_of(bundle_lane *lane)
{
    return &lane->bundles.items[lane->next];
}

/* A head that fits no value at all must not block its lane. */
static void review_head(goal_packer *k, bundle_lane *lane)
{
    edge_walk *w = k->walk;
    goal_bundle head = *head_of(lane);
    predicate alone =
        predicate_and(w->claims, predicate_of_node(w->claims, k->site->node), head.values);
    answer found = edge_check(w, alone);
    if (found == ANSWER_UNKNOWN && head.goals.count == 1)
        found = edge_check_harder(w, alone);
    if (found == ANSWER_SAT && k->heads > 0)
        return;
    lane->next++;
    if (found == ANSWER_SAT) {
        k->open.values = alone;
        k->heads++;
        vec_append(w->pool, &k->open.goals, head.goals.items, head.goals.count);
    } else {
        ease(k, head, found, &lane->bundles);
    }
}

static void take_heads(goal_packer *k, bundle_lane *lanes, uint32_t count)
{
    edge_walk *w = k->walk;
    if (count == 0 || (k->misses >= k->most_misses && k->heads > 0))
        return;
    predicate *parts = pool_array(w->pool, predicate, count + 1);
    for (uint32_t i = 0; i < count; i++)
        parts[i] = head_of(&lanes[i])->values;
    parts[count] = k->open.values;
    predicate all = edge_all(w, parts, count + 1);
    pool_release(w->pool, parts, sizeof(predicate) * (count + 1));

    if (edge_exists(w, all)) {
        k->open.values = all;
        k->heads += count;
        for (uint32_t i = 0; i < count; i++) {
            const index_vec *goals = &head_of(&lanes[i])->goals;
            vec_append(w->pool, &k->open.goals, goals->items, goals->count);
            lanes[i].next++;
        }
    } else if (count == 1) {
        k->misses++;
        review_head(k, lanes);
    } else {
        take_heads(k, lanes, count / 2);
        take_heads(k, lanes + count / 2, count - count / 2);
    }
}

static void merge_lanes(goal_packer *k, bundle_lane *lanes, uint32_t count)
{
    edge_walk *w = k->walk;
    k->most_misses = MOST_PACKING_MISSES;
    for (;;) {
        uint32_t kept = 0;
        for (uint32_t i = 0; i < count; i++)
            if (lanes[i].next < lanes[i].bundles.count)
                lanes[kept++] = lanes[i];
        count = kept;
        if (count == 0)
            return;
        k->open = (goal_bundle){.values = predicate_of_node(w->claims, k->site->node)};
        edge_make_room(w);
        k->misses = 0;
        k->heads = 0;
        if (k->most_misses > LEAST_PACKING_MISSES)
            take_heads(k, lanes, count);
        else
            for (uint32_t i = 0; i < count; i++)
                take_heads(k, &lanes[i], 1);
        if (k->heads > FEW_HEADS || count <= MOST_PACKING_MISSES)
            k->most_misses = MOST_PACKING_MISSES;
        else if (k->most_misses > LEAST_PACKING_MISSES)
            k->most_misses /= 2;
        if (k->heads > 0)
            vec_push(w->pool, &k->of_site[k->site->id], k->open);
    }
}

/* ---- The lanes of a site ---- */

static void add_own_goals(goal_packer *k, uint32_t first, bundle_vec *lane)
{
    edge_walk *w = k->walk;
    for (uint32_t i = first; i < k->goals.count; i++) {
        schema_goal *g = &k->goals.items[i];
        predicate base = base_of_goal(w, g);
        answer found = edge_check(w, predicate_and(w->claims, base, g->narrow));
        if (found != ANSWER_SAT && g->wide != NO_PREDICATE) {
            g->narrow = g->wide;
            g->wide = NO_PREDICATE;
            found = edge_check(w, predicate_and(w->claims, base, g->narrow));
        }
        predicate p = g->site->holds ? g->narrow : predicate_and(w->claims, base, g->narrow);
        if (found == ANSWER_UNSAT)
            give_up(k, i, found);
        else
            vec_push(w->pool, lane, lone_bundle(k, i, p, STAGE_PLAIN));
    }
}

static bool is_required_beside(const schema_node *node, const schema_keyword *property)
{
    for (uint32_t i = 0; i < node->keyword_count; i++) {
        const schema_keyword *k = &node->keywords[i];
        if (k->kind == KEYWORD_REQUIRED && k->name_length == property->name_length &&
            memcmp(k->name, property->name, k->name_length) == 0)
            return true;
    }
    return false;
}

/* That the path to the site is taken at all. Null where that goes without saying. */
static const char *entry_in_words(edge_walk *w, const schema_site *s)
{
    if (!s->parent || !s->holds || s->condition)
        return NULL;
    const schema_keyword *k = keyword_into(s);
    if (k->kind == KEYWORD_APPLY || s->step == STEP_KEY)
        return NULL;
    if (k->kind == KEYWORD_PROPERTY && is_required_beside(s->parent->node, k))
        return NULL;
    if (k->kind == KEYWORD_DEPENDENT)
        return edge_words(w, "%s is present", member_in_words(w, s, k->name, k->name_length));
    if (s->step != STEP_IN_PLACE)
        return edge_words(w, "%s is present", s->name);
    return edge_words(w, "%s meets %s", s->name, s->node->pointer);
}

static void add_entry(goal_packer *k, bundle_vec *lane)
{
    edge_walk *w = k->walk;
    const schema_site *s = k->site;
    const char *words = entry_in_words(w, s);
    if (!words || predicate_is_none(w->claims, predicate_of_node(w->claims, s->node)))
        return;
    bool is_declared = s->step == STEP_IN_PLACE || keyword_into(s)->kind == KEYWORD_PROPERTY;
    aim_rank rank = is_declared ? AIM_NEEDED : AIM_EXTRA;
    vec_push(w->pool, &k->goals,
             (schema_goal){s, NO_OWN_KEYWORD, rank, PREDICATE_ANY, NO_PREDICATE, .words = words});
    add_own_goals(k, k->goals.count - 1, lane);
}

static void add_child(goal_packer *k, const schema_site *child, bundle_vec *lane)
{
    edge_walk *w = k->walk;
    vec_each (b, &k->of_site[child->id]) {
        predicate p = k->site->holds ? schema_site_demand(w, child, b->values, true)
                                     : schema_site_lift(w, child, k->site, b->values, true);
        vec_push(w->pool, lane, (goal_bundle){p, b->goals, STAGE_PREFERRED});
    }
    vec_free(w->pool, &k->of_site[child->id]);
}

static void pack_site(goal_packer *k, const schema_site *s)
{
    edge_walk *w = k->walk;
    k->site = s;
    uint32_t count = s->node->keyword_count, child = s->first_child;
    bundle_lane *lanes = pool_array(w->pool, bundle_lane, count + 1);
    add_entry(k, &lanes[0].bundles);
    for (uint32_t i = 0; i < count; i++) {
        bundle_vec *lane = s->holds ? &lanes[i + 1].bundles : &k->of_site[s->id];
        uint32_t first = k->goals.count;
        edge_make_room(w);
        schema_goals_make(w, s, i, &k->goals);
        add_own_goals(k, first, lane);
        for (; child < s->first_child + s->child_count && w->sites.items[child]->via == i; child++)
            add_child(k, w->sites.items[child], lane);
    }
    merge_lanes(k, lanes, count + 1);
    pool_release(w->pool, lanes, sizeof(bundle_lane) * (count + 1));
}

/* ---- Rows ---- */

static uint64_t hash_of_words(const char *words)
{
    return hash_bytes(words, strlen(words));
}

/* Several nodes may have the same words for one part, which are then said once. */
static void give_bundle(goal_packer *k, const goal_bundle *b, const datum *found)
{
    edge_walk *w = k->walk;
    const char **reasons = arena_array(&w->scratch, const char *, b->goals.count);
    uint32_t count = 0;
    vec_each (goal, &b->goals) {
        const schema_goal *g = &k->goals.items[*goal];
        const char *reason = schema_goal_reason(w, g);
        if (map_get(&k->said, hash_of_words(reason)) != w->tally.rows)
            reasons[count++] = reason;
        map_put(w->pool, &k->said, hash_of_words(reason), w->tally.rows);
        w->tally.met++;
        w->tally.unproved += g->is_unproved;
    }
    question_give_row(w->question, (instance_row){found, reasons, .reason_count = count});
    w->tally.rows++;
}

/* Rules mostly keep out only a few goals of a bundle, so the others can still share rows. */
static void halve_bundle(goal_packer *k, goal_bundle b, bundle_vec *into)
{
    edge_walk *w = k->walk;
    goal_bundle halves[2] = {{.values = PREDICATE_ANY}, {.values = PREDICATE_ANY}};
    for (uint32_t i = 0; i < b.goals.count; i++) {
        goal_bundle *half = &halves[i >= b.goals.count / 2];
        const schema_goal *g = &k->goals.items[b.goals.items[i]];
        predicate p = predicate_and(w->claims, base_of_goal(w, g), g->narrow);
        p = schema_site_lift(w, g->site, k->site, p, true);
        half->values = predicate_and(w->claims, half->values, p);
        half->stage = STAGE_PREFERRED;
        vec_push(w->pool, &half->goals, b.goals.items[i]);
    }
    vec_append(w->pool, into, halves, 2);
}

static void give_rows(goal_packer *k, bundle_vec *rows)
{
    edge_walk *w = k->walk;
    k->site = w->sites.items[0];
    for (uint32_t i = 0; i < rows->count; i++) {
        goal_bundle b = rows->items[i];
        datum found;
        answer met = edge_check_harder(w, b.values);
        if (met == ANSWER_SAT)
            met = edge_row_value(w, b.values, true, &found);
        if (met == ANSWER_SAT)
            give_bundle(k, &b, &found);
        else if (w->question->rules && b.goals.count > 1)
            halve_bundle(k, b, rows);
        else
            ease(k, b, met, rows);
        arena_clear(&w->scratch);
        edge_make_room(w);
    }
}

/* It comes first and waits for nothing, so a run that is cut short has a row. */
static void give_leanest(goal_packer *k)
{
    edge_walk *w = k->walk;
    schema_goal g = {w->sites.items[0], NO_OWN_KEYWORD,
                     AIM_NEEDED,        PREDICATE_ANY,
                     NO_PREDICATE,      .words = "the value has only what is required"};
    vec_push(w->pool, &k->goals, g);
    bundle_vec rows = {0};
    vec_push(w->pool, &rows, lone_bundle(k, k->goals.count - 1, w->question->root, STAGE_WIDE));
    give_rows(k, &rows);
}

static void note_unmet(goal_packer *k)
{
    edge_walk *w = k->walk;
    vec_each (unmet, &k->unmet) {
        const schema_goal *g = &k->goals.items[unmet->goal];
        const char *reason = schema_goal_reason(w, g);
        if (map_get(&k->said, hash_of_words(reason)) != MAP_NONE)
            continue; /* a note must not deny a row */
        if (edge_count_unmet(w, g, unmet->why))
            edge_note(w, "%s: %s",
                      unmet->why == ANSWER_UNSAT ? "cannot be met" : edge_undecided_words(w),
                      reason);
    }
}

static void find_boundary_rows(void *walk)
{
    edge_walk *w = walk;
    schema_sites_find(w, true);
    goal_packer k = {.walk = w, .of_site = pool_array(w->pool, bundle_vec, w->sites.count)};
    give_leanest(&k);
    for (uint32_t i = w->sites.count; i-- > 0;)
        pack_site(&k, w->sites.items[i]);
    give_rows(&k, &k.of_site[0]);
    note_unmet(&k);
}

query_outcome boundary_instances(const instance_question *q)
{
    return edge_walk_run(q, find_boundary_rows);
}
