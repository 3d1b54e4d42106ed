/* Goals, and what is known of them.
 *
 * A goal that is met again while it is being searched counts as empty, since only finite values are
 * wanted. A failure that leans on that is *provisional*. As in Tarjan's algorithm for strongly
 * connected components, the oldest goal that it leans on settles it: for good if that fails too,
 * and by forgetting it if that has an instance after all.
 *
 * The stack holds only some dozens of goals. When it is full, the innermost one is *postponed*: the
 * search unwinds to its *base* goal, which takes up the postponed one as a new base and then starts
 * over.
 */
#include "instances/internal.h"

enum {
    USUAL_SEARCH_TICKS = 100000000,
    DEEPEST_SEARCH = 800,
    GOAL_LEVELS = 20, /* that a goal adds to the depth, since its frames are large */
    NO_OPEN_GOAL = INT32_MAX,
    OUT_OF_WORK = 0, /* older than any goal, so that nothing is settled */
};

instance_search *instances_new(pool *parent, const json_schema *schema,
                               const query_request *request, const bool *is_ignored)
{
    pool *p = pool_new(parent);
    instance_search *s = pool_make(p, instance_search);
    *s = (instance_search){.home = p,
                           .claims = claims_new(p, schema, is_ignored),
                           .random = rng_seeded(request->seed, 0),
                           .ticks = USUAL_SEARCH_TICKS};
    s->scalars = scalars_new(p, s->claims, request);
    instances_forget(s);
    return s;
}

void instances_free(instance_search *s)
{
    pool_free(s->home);
}

void instances_forget(instance_search *s)
{
    pool *p = pool_new(s->home);
    if (s->pool)
        pool_free(s->pool);
    *s = (instance_search){.home = s->home,
                           .pool = p,
                           .env = p->env,
                           .claims = s->claims,
                           .scalars = s->scalars,
                           .data = arena_in(p),
                           .random = s->random,
                           .leans_on = NO_OPEN_GOAL,
                           .ticks = s->ticks,
                           .left_out = s->left_out};
}

claim_store *instances_claims(const instance_search *s)
{
    return s->claims;
}

void instances_limit_work(instance_search *s, uint64_t ticks)
{
    s->ticks = ticks > 0 ? ticks : USUAL_SEARCH_TICKS;
}

const char *instances_reason(const instance_search *s)
{
    return s->reason;
}

undecided_parts instances_left_out(const instance_search *s)
{
    return s->left_out;
}

bool has_work_left(instance_search *s)
{
    env_charge(s->env, 8);
    if (s->depth == 0) {
        s->quota = quota_of(s->env, s->ticks);
        s->leans_on = NO_OPEN_GOAL;
    }
    if (!s->postponed && !quota_is_spent(s->env, s->quota))
        return true;
    s->doubt = "the search ran out of its budget of work";
    s->leans_on = OUT_OF_WORK;
    return false;
}

bool may_go_deeper(instance_search *s)
{
    if (!has_work_left(s))
        return false;
    if (s->depth >= DEEPEST_SEARCH) {
        s->doubt = "the search went too deep";
        if (s->innermost != s->base) {
            s->postponed = s->innermost;
            s->leans_on = OUT_OF_WORK;
        }
        return false;
    }
    s->depth++;
    return true;
}

/* ---- Goals ---- */

static instance_goal *goal_for(instance_search *s, json_type type, claim c)
{
    uint32_t index = map_get(&s->goal_index, map_pair(type, c));
    if (index != MAP_NONE)
        return s->goals.items[index];
    instance_goal *g = pool_make(s->pool, instance_goal);
    *g = (instance_goal){.type = type, .claim = c};
    map_put(s->pool, &s->goal_index, map_pair(type, c), s->goals.count);
    vec_push(s->pool, &s->goals, g);
    return g;
}

static void forget_provisional(instance_search *s, uint32_t from)
{
    while (s->provisional.count > from)
        vec_pop(&s->provisional)->state = SEARCH_NEW;
}

/* They lean on each other, so a doubt about one is a doubt about all. */
static void settle_provisional(instance_search *s, uint32_t from)
{
    for (uint32_t i = from; i < s->provisional.count && !s->doubt; i++)
        s->doubt = s->provisional.items[i]->doubt;
    while (s->provisional.count > from) {
        instance_goal *g = vec_pop(&s->provisional);
        g->state = SEARCH_EMPTY;
        g->doubt = s->doubt;
    }
}

static const instance_case *attempt_goal(instance_search *s, instance_goal *g)
{
    instance_goal *outer = s->innermost;
    s->innermost = g;
    s->depth += GOAL_LEVELS;
    const instance_case *found = search_for_case(s, g);
    s->depth -= GOAL_LEVELS;
    s->innermost = outer;
    /* Most goals are never searched again, and lemmas may rest on what was provisional. */
    forget_finder(g);
    return found;
}

static void search_goal(instance_search *s, instance_goal *g);

/* The goal stays open throughout, so a cycle through it is seen however long it is. */
static const instance_case *attempt_as_base(instance_search *s, instance_goal *g)
{
    for (;;) {
        uint32_t lean = s->leans_on, mark = s->provisional.count;
        const char *doubt = s->doubt;
        s->base = g;
        const instance_case *found = attempt_goal(s, g);
        instance_goal *postponed = s->postponed;
        s->base = s->postponed = NULL;
        if (found || !postponed)
            return found;
        forget_provisional(s, mark);
        s->leans_on = lean;
        s->doubt = doubt;
        if (!may_go_deeper(s))
            return NULL;
        if (postponed->state == SEARCH_NEW)
            search_goal(s, postponed);
        s->depth--;
    }
}

static void search_goal(instance_search *s, instance_goal *g)
{
    uint32_t outer_lean = s->leans_on, number = ++s->last_number, mark = s->provisional.count;
    const char *outer_doubt = s->doubt;
    g->state = SEARCH_OPEN;
    g->leans_on = number;
    g->doubt = s->doubt = NULL;
    s->leans_on = NO_OPEN_GOAL;
    const instance_case *found = s->base ? attempt_goal(s, g) : attempt_as_base(s, g);
    if (found) {
        vec_push(s->pool, &g->cases, found);
        g->state = SEARCH_INHABITED;
        forget_provisional(s, mark);
        s->leans_on = outer_lean;
        s->doubt = outer_doubt;
        return;
    }
    g->state = SEARCH_PROVISIONAL;
    g->leans_on = s->leans_on;
    g->doubt = s->doubt;
    bool is_outermost = s->depth == 1;
    if (is_outermost && s->leans_on == OUT_OF_WORK) {
        forget_provisional(s, mark);
        g->spent_ticks = s->ticks;
    }
    vec_push(s->pool, &s->provisional, g);
    if (is_outermost || s->leans_on >= number) {
        settle_provisional(s, mark);
        s->leans_on = outer_lean;
    } else if (outer_lean < s->leans_on) {
        s->leans_on = outer_lean;
    }
    if (!s->doubt)
        s->doubt = outer_doubt;
}

instance_goal *inhabited_goal(instance_search *s, json_type type, claim c)
{
    if (c == CLAIM_FALSE)
        return NULL;
    instance_goal *g = goal_for(s, type, c);
    if (g->spent_ticks > 0 && g->spent_ticks < s->ticks) {
        g->state = SEARCH_NEW;
        g->spent_ticks = 0;
    }
    if (g->state == SEARCH_NEW && may_go_deeper(s)) {
        search_goal(s, g);
        s->depth--;
    }
    if (g->state == SEARCH_INHABITED)
        return g;
    if ((g->state == SEARCH_OPEN || g->state == SEARCH_PROVISIONAL) && g->leans_on < s->leans_on)
        s->leans_on = g->leans_on;
    if (g->state != SEARCH_NEW && g->doubt)
        s->doubt = g->doubt;
    return NULL;
}

void search_again(instance_search *s, instance_goal *g)
{
    if (!may_go_deeper(s))
        return;
    uint64_t before = s->env->budget.work;
    const instance_case *found = search_for_case(s, g);
    g->work += s->env->budget.work - before;
    forget_provisional(s, 0);
    s->depth--;
    if (found) {
        vec_push(s->pool, &g->cases, found);
    } else {
        forget_finder(g);
        g->choice_count = 0; /* the work ran out, and would again */
    }
}

/* ---- Predicates ---- */

predicate_facts *facts_about(instance_search *s, predicate p)
{
    vec_extend(s->pool, &s->facts, (size_t)p + 1);
    if (!s->facts.items[p])
        s->facts.items[p] = pool_make(s->pool, predicate_facts);
    return s->facts.items[p];
}

/* A schema that has `properties` but no `type` also allows any number, but is about objects. */
void type_weights(instance_search *s, predicate p, uint32_t weights[JSON_TYPE_COUNT])
{
    enum { USUAL = 96, LESSER = 32, INCIDENTAL = 1, NULL_ODDS = 9 };
    claim claims[JSON_TYPE_COUNT];
    uint32_t free = 0, excluded = 0, sum = 0;
    for (json_type t = 0; t < JSON_TYPE_COUNT; t++) {
        claims[t] = predicate_claim(s->claims, p, t);
        free += claims[t] == CLAIM_TRUE;
        excluded += claims[t] == CLAIM_FALSE;
    }
    bool is_untyped = excluded <= 1 && free + excluded < JSON_TYPE_COUNT;
    for (json_type t = 0; t < JSON_TYPE_COUNT; t++) {
        if (claims[t] == CLAIM_FALSE)
            weights[t] = 0;
        else if (claims[t] == CLAIM_TRUE && is_untyped &&
                 !(predicate_named_types(s->claims, p) & 1U << t))
            weights[t] = INCIDENTAL;
        else if (t == JSON_NULL || (t >= JSON_ARRAY && free == JSON_TYPE_COUNT))
            weights[t] = LESSER;
        else
            weights[t] = USUAL;
        sum += weights[t];
    }
    if (weights[JSON_NULL] == LESSER && sum > LESSER * NULL_ODDS)
        weights[JSON_NULL] = sum / NULL_ODDS;
}

const instance_case *witness_of(instance_search *s, predicate p)
{
    /* Of equal weights, the first in this order is tried first. */
    static const json_type order[] = {JSON_NUMBER, JSON_STRING, JSON_BOOLEAN,
                                      JSON_OBJECT, JSON_ARRAY,  JSON_NULL};
    predicate_facts *facts = facts_about(s, p);
    if (facts->witness)
        return facts->witness;
    uint32_t weights[JSON_TYPE_COUNT];
    type_weights(s, p, weights);
    const char *outer_doubt = s->doubt;
    for (;;) {
        json_type type = order[0];
        for (uint32_t i = 1; i < JSON_TYPE_COUNT; i++)
            if (weights[order[i]] > weights[type])
                type = order[i];
        if (weights[type] == 0)
            return NULL;
        weights[type] = 0;
        const instance_goal *g = inhabited_goal(s, type, predicate_claim(s->claims, p, type));
        if (!g)
            continue;
        /* The search may have found it an older one, on which the new one rests. */
        if (!facts->witness)
            facts->witness = g->cases.items[0];
        s->doubt = outer_doubt;
        return facts->witness;
    }
}

static answer answer_for(instance_search *s, bool found)
{
    s->reason = found ? NULL : s->doubt;
    if (found)
        return ANSWER_SAT;
    return s->doubt ? ANSWER_UNKNOWN : ANSWER_UNSAT;
}

answer instances_exist(instance_search *s, predicate p)
{
    s->doubt = NULL;
    return answer_for(s, witness_of(s, p) != NULL);
}

const datum *instances_nth(instance_search *s, predicate p, uint32_t index, answer *more)
{
    s->doubt = NULL;
    const instance_case *found = nth_instance(s, p, index);
    *more = answer_for(s, found != NULL);
    return found ? &found->example : NULL;
}
