#include "opt/bounds.h"

#include "opt/partition.h"

/* The effort for a domain, in which one interval can take several rounds to find. */
enum { ROUNDS_PER_INTERVAL = 4, SPARE_ROUNDS = 32, WORK_PER_ROUND = 200000 };

typedef struct {
    partition parts;
    pool *pool; /* of the result */
    arena numbers;
    const bool *wanted;
    uint32_t intervals;
    bounds result;
    term_vec formulas; /* of the group, and then the slot's condition of use */
} bounds_search;

static optimum find_end(bounds_search *b, term variable, bool greatest)
{
    optimizer *o = b->parts.optimizer;
    return optimum_copy(&b->numbers,
                        optimizer_extreme(o, term_measure(o->terms, variable), greatest));
}

static answer assume_in_use(optimizer *o, const slot *s)
{
    o->assumed.count = 0;
    answer used = model_holds(o->best, s->in_use) ? ANSWER_SAT : optimizer_move_to(o, s->in_use);
    if (used == ANSWER_SAT && s->in_use != TRUE_TERM)
        optimizer_keep(o, s->in_use);
    return used;
}

static void find_least(bounds_search *b, const slot *s, slot_bounds *out)
{
    out->used = assume_in_use(b->parts.optimizer, s);
    if (out->used == ANSWER_SAT)
        out->least = find_end(b, s->variable, false);
}

static void find_greatest(bounds_search *b, const slot *s, slot_bounds *out)
{
    if (out->used == ANSWER_SAT && assume_in_use(b->parts.optimizer, s) == ANSWER_SAT)
        out->greatest = find_end(b, s->variable, true);
    else
        out->greatest = (optimum){.kind = OPTIMUM_UNPROVED, .value = out->least.value};
}

static void find_values(bounds_search *b, const slot *s, slot_bounds *out)
{
    optimizer *o = b->parts.optimizer;
    if (out->used != ANSWER_SAT || assume_in_use(o, s) != ANSWER_SAT)
        return;
    uint64_t rounds = (uint64_t)b->intervals * ROUNDS_PER_INTERVAL + SPARE_ROUNDS;
    domain_limits limits = {b->intervals, rounds, rounds * WORK_PER_ROUND};
    vec_push(b->parts.pool, &b->formulas, s->in_use);
    out->values =
        domain_find(b->pool, o, &b->formulas, term_measure(o->terms, s->variable), limits);
    b->formulas.count--;
}

typedef void (*slot_step)(bounds_search *, const slot *, slot_bounds *);

static void for_wanted(bounds_search *b, const group *g, slot_step step)
{
    for (uint32_t i = 0, count = partition_slot_count(&b->parts, g); i < count; i++) {
        uint32_t m = g->members[i];
        if (b->wanted[m])
            step(b, &b->parts.problem->slots.items[m], &b->result.slots[m]);
    }
}

static void find_ends(bounds_search *b, const group *g)
{
    for_wanted(b, g, find_least);
    for_wanted(b, g, find_greatest);
}

static void find_domains(bounds_search *b, const group *g)
{
    partition_formulas(&b->parts, g, &b->formulas);
    for_wanted(b, g, find_values);
}

/* With no `work`, only sees whether every group has a solution. */
static answer sweep(bounds_search *b, void (*work)(bounds_search *, const group *))
{
    const components *st = &b->parts.components;
    answer result = ANSWER_SAT;
    vec_each (g, &st->groups) {
        answer found = partition_visit(&b->parts, g, NULL, 0, g == &vec_last(&st->groups));
        if (work && found == ANSWER_SAT) {
            partition_hint_use(&b->parts, g);
            work(b, g);
        }
        b->result.reason = partition_reason(&b->parts, &b->numbers, b->result.reason);
        result = found == ANSWER_SAT ? result : found;
        if (found == ANSWER_UNSAT)
            break;
    }
    partition_leave(&b->parts);
    return result;
}

/* The cheaper questions go first, so that a limit leaves as much as it can. */
bounds bounds_find(pool *p, const problem *pr, const bool *wanted, uint32_t intervals)
{
    pool *scratch = pool_new(p);
    bounds_search b = {partition_in(scratch, pr->terms),
                       p,
                       arena_in(p),
                       wanted,
                       intervals,
                       .result.slots = pool_array(p, slot_bounds, pr->slots.count + 1)};
    partition_load(&b.parts, pr, false);
    components_split(&b.parts.components);
    bool paused = limits_pause(p->env, true);
    b.result.answer = sweep(&b, NULL);
    if (b.result.answer == ANSWER_SAT)
        sweep(&b, find_ends);
    if (b.result.answer == ANSWER_SAT && intervals > 0)
        sweep(&b, find_domains);
    limits_pause(p->env, paused);
    pool_free(scratch);
    return b.result;
}
