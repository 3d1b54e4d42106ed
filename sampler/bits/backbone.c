/* Each candidate is true in the first solution. The solver either proves it, or finds a solution
 * that rules it out, along with others. */
#include "sampler/bits/backbone.h"

#include "sampler/bits/finder.h"

enum {
    FIRST_SOLUTION_SHARE = 4, /* it may take one of so many parts of the effort */
    MAX_HALVINGS = 4,         /* of the patience, while searches end without an answer */
};

typedef struct {
    bit_finder *finder;
    net_vec candidates; /* the next is the last */
    net_vec proved;
    rng *random;
    uint32_t halvings;
    answer last; /* of the searches */
} backbone_search;

/* Fixed inputs are tested before ties, and the high bits of a word first. */
static net_vec list_candidates(pool *p, bit_logic *l)
{
    net_vec all = {0};
    for (uint32_t i = 1; i < l->inputs.count; i++)
        vec_push(p, &all, net_xor(&l->nets, logic_input(i - 1), logic_input(i)));
    for (uint32_t i = 0; i < l->inputs.count; i++)
        vec_push(p, &all, logic_input(i));
    return all;
}

static answer solve_at_random(backbone_search *s, work_quota quota)
{
    logic_draw_inputs(s->finder->logic, s->random, s->finder->aim);
    return finder_solve(s->finder, s->random, quota);
}

static void drop_broken_candidates(backbone_search *s)
{
    uint32_t kept = 0;
    vec_each (x, &s->candidates)
        if (finder_holds(s->finder, *x))
            s->candidates.items[kept++] = *x;
    s->candidates.count = kept;
}

/* Proofs come in runs, and need no random aim. A solution rules out more with one. */
static void test_candidate(backbone_search *s, net x)
{
    bit_finder *f = s->finder;
    f->demands.count = 0;
    vec_push(f->pool, &f->demands, net_not(x));
    work_quota quota = quota_of(f->pool->env, finder_patience(f->logic) >> s->halvings);
    answer found = s->last == ANSWER_SAT ? solve_at_random(s, quota) : finder_solve_again(f, quota);
    s->last = found;
    s->halvings = found == ANSWER_UNKNOWN ? s->halvings + (s->halvings < MAX_HALVINGS) : 0;
    if (found == ANSWER_SAT)
        drop_broken_candidates(s);
    if (found == ANSWER_UNSAT) {
        finder_require(f, x);
        vec_push(f->pool, &s->proved, x);
    }
}

bit_logic *logic_with_backbone(pool *parent, const bit_logic *l, uint64_t effort, rng *random)
{
    const env *e = parent->env;
    work_quota quota = quota_of(e, effort);
    bit_logic *copy = logic_over_inputs(parent, l, NET_TRUE);
    backbone_search s = {.candidates = list_candidates(copy->pool, copy), .random = random};
    s.finder = finder_new(copy->pool, copy);
    s.last = solve_at_random(&s, quota_of(e, 1 + effort / FIRST_SOLUTION_SHARE));
    if (s.last == ANSWER_SAT) {
        vec_each (x, &s.candidates)
            *x = net_not_if(*x, !finder_holds(s.finder, *x));
        while (s.candidates.count > 0 && !quota_is_spent(e, quota))
            test_candidate(&s, vec_pop(&s.candidates));
    }
    if (s.proved.count == 0) {
        pool_free(copy->pool);
        return NULL;
    }
    vec_append(copy->pool, &copy->required, s.proved.items, s.proved.count);
    pool_free(s.finder->pool);
    return copy;
}
