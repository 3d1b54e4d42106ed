/* Checks the goals that a test claims.
 *
 * A claim is a goal as `goal_describe` once wrote it, and the model may have been laid out anew
 * since. So lines, columns, blanks and comments count for nothing, and neither does the number of a
 * call, which follows the order of the equations. Goals that are alike but for these can stand for
 * each other, and each claim of a test needs one of its own.
 */
#include "commands/models/lustre_suite.h"

#include "base/map.h"
#include "base/sort.h"
#include "formats/text/scanner.h"

/* What is left of a goal or a claim, however the model is laid out. */
typedef struct {
    const char *variable, *expression;
    bool is_cut; /* only the start of the expression is known */
    bool outcome;
} goal_key;

typedef struct {
    const claim *claim;
    goal_key key;
} keyed_claim;

struct claim_checker {
    session *session;
    const netlist *netlist;
    const flow_goal_vec *goals;
    vec(goal_key) keys; /* by goal */
    map by_variable;    /* goals */
    uint32_t *taken;    /* by goal: the last turn in which it confirmed a claim */
    uint32_t turn;
};

/* Turns `count~2.n` into `count~.n`. */
static const char *without_call_number(pool *p, const char *name, const char *end)
{
    text kept = text_in(p);
    for (const char *at = name; at < end; at++) {
        text_add_char(&kept, *at);
        const char *after = at + 1;
        while (*at == '~' && after < end && is_ascii_digit(*after))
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
    key->variable = without_call_number(p, name, name + strcspn(name, ": "));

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

static map_cursor goals_in(const claim_checker *k, const char *variable)
{
    return map_find(&k->by_variable, hash_bytes(variable, strlen(variable)));
}

static void index_goals(claim_checker *k)
{
    pool *p = k->session->pool;
    for (uint32_t i = k->keys.count; i < k->goals->count; i++) {
        goal_key key = key_of_goal(p, k->netlist, &k->goals->items[i]);
        vec_push(p, &k->keys, key);
        map_add(p, &k->by_variable, hash_bytes(key.variable, strlen(key.variable)), i);
    }
}

claim_checker *claim_checker_new(session *s, const netlist *c, const flow_goal_vec *goals)
{
    claim_checker *k = pool_make(s->pool, claim_checker);
    *k = (claim_checker){.session = s, .netlist = c, .goals = goals};
    k->taken = pool_array(s->pool, uint32_t, goals->count + 1);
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

static bool confirm(claim_checker *k, const keyed_claim *one, const lanes *covering, uint32_t lane,
                    const char *test)
{
    bool exists = false;
    map_cursor candidates = goals_in(k, one->key.variable);
    for (uint32_t i; (i = map_next(&candidates)) != MAP_NONE;) {
        env_charge(k->session->env, 1);
        if (!fits(&one->key, &k->keys.items[i]))
            continue;
        exists = true;
        if (covering[i] & lane_bit(lane) && k->taken[i] != k->turn) {
            k->taken[i] = k->turn;
            return true;
        }
    }
    note_at(k->session, one->claim->where, "test %s does not cover this goal%s", test,
            exists ? "" : ", which the model does not have");
    return false;
}

uint32_t claims_confirm(claim_checker *k, const test_notes *test, const lanes *covering,
                        uint32_t lane)
{
    if (!test->claims.count)
        return 0;
    index_goals(k);
    k->turn++;
    pool *p = pool_new(k->session->pool);
    vec(keyed_claim) claims = {0};
    vec_each (given, &test->claims) {
        keyed_claim one = {.claim = given};
        if (read_claim(p, given->goal, &one.key))
            vec_push(p, &claims, one);
        else
            note_at(k->session, given->where, "test %s claims something that is no goal",
                    test->name);
    }
    sort_items(p, claims.items, claims.count, sizeof *claims.items, compare_claims, NULL);
    uint32_t confirmed = 0;
    vec_each (one, &claims)
        confirmed += confirm(k, one, covering, lane, test->name);
    pool_free(p);
    return confirmed;
}
