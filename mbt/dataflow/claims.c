/* Checks the goals that a test claims.
 *
 * A claim is a goal as `goal_describe` once wrote it, and the model may have been laid out anew
 * since. So lines, columns, blanks and comments count for nothing, and neither does the number of a
 * call, which follows the order of the equations. Goals that are alike but for these can stand for
 * each other, and each claim of a test needs one of its own.
 */
#include "mbt/dataflow/replay.h"

#include "base/map.h"
#include "base/sort.h"

/* What is left of a goal or a claim, however the model is laid out. */
typedef struct {
    const char *variable, *expression;
    bool is_cut; /* only the start of the expression is known */
    bool outcome;
} goal_key;

typedef struct {
    goal_claim *claim;
    goal_key key;
} keyed_claim;

struct claim_checker {
    pool *pool;
    const flow_replay *replay;
    vec(goal_key) keys; /* by goal */
    map by_variable;    /* goals */
    uint32_t *taken;    /* by goal: the last test for which it confirmed a claim, plus one */
};

/* Turns `count~2.n` into `count~.n`. */
static const char *without_call_number(pool *p, const char *name, const char *end)
{
    text kept = text_in(p);
    for (const char *at = name; at < end; at++) {
        text_add_char(&kept, *at);
        const char *after = at + 1;
        while (*at == '~' && after < end && *after >= '0' && *after <= '9')
            after++;
        if (after < end && *after == '.')
            at = after - 1;
    }
    return text_string(&kept);
}

static bool starts_comment(const char *at)
{
    return !strncmp(at, "--", 2) || !strncmp(at, "(*", 2) || !strncmp(at, "/*", 2);
}

/* Adds the code up to the first comment, without its blanks, and returns where it stopped. A
 * description has `?` for the bytes of a no-break space. */
static const char *add_code(text *out, const char *at, const char *end)
{
    for (; at < end && !starts_comment(at); at++)
        if (*at > ' ' && *at <= '~' && *at != '?')
            text_add_char(out, *at);
    return at;
}

static const char *skip_comment(const char *at, const char *end)
{
    if (*at == '-')
        return at + strcspn(at, "\r\n");
    const char *closer = strstr(at + 2, *at == '(' ? "*)" : "*/");
    return closer ? closer + 2 : end;
}

static goal_key key_of_goal(pool *p, const netlist *c, const flow_goal *goal)
{
    const origin *from = &c->origins.items[goal->site];
    const char *name = from->signal == NO_SIGNAL ? "" : c->signals.items[from->signal].name;
    const char *end = c->source + from->end;
    text code = text_in(p);
    for (const char *at = c->source + from->start; (at = add_code(&code, at, end)) < end;)
        at = skip_comment(at, end);
    env_charge(p->env, from->end - from->start);
    return (goal_key){without_call_number(p, name, name + strlen(name)), text_string(&code), false,
                      goal->outcome};
}

/* False if this is no description of a goal. */
static bool read_claim(pool *p, const char *description, goal_key *key)
{
    const char *name = description + strspn(description, "0123456789:");
    const char *open = strchr(name, '`');
    const char *close = strrchr(name, '`');
    if (open == close)
        return false;
    key->outcome = !strcmp(close, "` is true");
    if (!key->outcome && strcmp(close, "` is false") != 0)
        return false;
    name += strncmp(name, " in ", 4) ? 0 : 4;
    const char *name_end = open;
    while (name_end > name && strchr(": ", name_end[-1]))
        name_end--;
    key->variable = without_call_number(p, name, name_end);

    key->is_cut = close - open > 4 && !strncmp(close - 3, "...", 3);
    if (key->is_cut)
        close -= strchr("-(/", close[-4]) ? 4 : 3; /* that may be half of a comment's opener */
    text code = text_in(p);
    key->is_cut |= add_code(&code, open + 1, close) < close;
    key->expression = text_string(&code);
    return true;
}

static bool fits(const goal_key *claimed, const goal_key *goal)
{
    size_t length = strlen(claimed->expression) + !claimed->is_cut;
    return claimed->outcome == goal->outcome && !strcmp(claimed->variable, goal->variable) &&
           !strncmp(claimed->expression, goal->expression, length);
}

/* Most suites claim nothing, so this waits for the first claim. */
static void index_goals(claim_checker *k)
{
    const flow_replay *r = k->replay;
    for (uint32_t i = k->keys.count; i < r->goals.count; i++) {
        goal_key key = key_of_goal(k->pool, r->trace->netlist, &r->goals.items[i]);
        vec_push(k->pool, &k->keys, key);
        map_add(k->pool, &k->by_variable, hash_bytes(key.variable, strlen(key.variable)), i);
    }
}

claim_checker *claim_checker_new(const flow_replay *r)
{
    pool *p = r->trace->pool;
    claim_checker *k = pool_make(p, claim_checker);
    *k = (claim_checker){p, r, .taken = pool_array(p, uint32_t, r->goals.count + 1)};
    return k;
}

/* A claim that says more fits fewer goals, so it chooses first. */
static int compare_claims(const void *a, const void *b, void *unused)
{
    (void)unused;
    const goal_key *x = &((const keyed_claim *)a)->key;
    const goal_key *y = &((const keyed_claim *)b)->key;
    if (x->is_cut != y->is_cut)
        return x->is_cut - y->is_cut;
    return x->is_cut ? strcmp(y->expression, x->expression) : 0;
}

static claim_status confirm(claim_checker *k, const goal_key *claimed)
{
    const flow_replay *r = k->replay;
    claim_status status = CLAIM_NO_SUCH_GOAL;
    map_cursor candidates =
        map_find(&k->by_variable, hash_bytes(claimed->variable, strlen(claimed->variable)));
    for (uint32_t i; (i = map_next(&candidates)) != MAP_NONE;) {
        env_charge(k->pool->env, 1);
        if (!fits(claimed, &k->keys.items[i]))
            continue;
        status = CLAIM_UNMET;
        if (r->covering[i] & lane_bit(r->lane) && k->taken[i] != r->index + 1) {
            k->taken[i] = r->index + 1;
            return CLAIM_CONFIRMED;
        }
    }
    return status;
}

void claims_check(claim_checker *k, given_test *given)
{
    if (given->claims.count == 0)
        return;
    index_goals(k);
    pool *p = pool_new(k->pool);
    vec(keyed_claim) claims = {0};
    vec_each (claim, &given->claims) {
        keyed_claim one = {.claim = claim};
        if (read_claim(p, claim->goal, &one.key))
            vec_push(p, &claims, one);
        else
            claim->status = CLAIM_MALFORMED;
    }
    sort_items(p, claims.items, claims.count, sizeof *claims.items, compare_claims, NULL);
    vec_each (one, &claims)
        one->claim->status = confirm(k, &one->key);
    pool_free(p);
}
