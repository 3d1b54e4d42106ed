#include "opt/bounds.h"

#include "opt/alike.h"
#include "opt/partition.h"

/* The effort for a domain, in which one interval can take several rounds to find. */
enum { ROUNDS_PER_INTERVAL = 4, SPARE_ROUNDS = 32, WORK_PER_ROUND = 200000 };

/* A test of whether slots are interchangeable must be able to spare so many of them. */
enum { LEAST_INTERCHANGED = 3 };

/* Each end gets this many ticks before any gets more, so that a hard one cannot starve the rest. */
enum { FIRST_TICKS_PER_END = 1 << 23 };

typedef struct {
    partition parts;
    pool *pool; /* of the result */
    arena numbers;
    const bool *wanted;
    uint32_t intervals;
    bounds result;
    term_vec formulas;  /* of the group, and then the slot's condition of use */
    uint32_t proved;    /* how many of the first assumptions hold in every model */
    bool is_hasty;      /* in the first round */
    bool is_unfinished; /* some end is unproved */
} bounds_search;

/* `guess` is the end of a slot that is alike, or null. */
static optimum find_end(bounds_search *b, term variable, bool greatest, const optimum *guess)
{
    optimizer *o = b->parts.optimizer;
    o->aim.has_guess = guess && guess->kind == OPTIMUM_ATTAINED;
    if (o->aim.has_guess)
        o->aim.guess = greatest ? num_neg(&o->numbers, guess->value) : guess->value;
    optimum end = optimizer_extreme(o, term_measure(o->terms, variable), greatest);
    o->aim.has_guess = false;
    return optimum_copy(&b->numbers, end);
}

static answer assume_in_use(bounds_search *b, const slot *s)
{
    optimizer *o = b->parts.optimizer;
    o->assumed.count = b->proved;
    answer used = model_holds(o->best, s->in_use) ? ANSWER_SAT : optimizer_move_to(o, s->in_use);
    if (used == ANSWER_SAT && s->in_use != TRUE_TERM)
        optimizer_keep(o, s->in_use);
    return used;
}

/* Of two results for one end. */
static optimum better_end(optimum earlier, optimum later, bool greatest)
{
    bool is_worse = later.kind == OPTIMUM_UNPROVED &&
                    num_compare(later.value, earlier.value) == (greatest ? -1 : 1);
    if (is_worse)
        later.value = earlier.value;
    return later;
}

/* The least goes first, and finds out whether the slot is in use. `alike` may be null. */
static void bound_slot(bounds_search *b, uint32_t index, bool greatest, const slot_bounds *alike)
{
    optimizer *o = b->parts.optimizer;
    const slot *s = &b->parts.problem->slots.items[index];
    slot_bounds *out = &b->result.slots[index];
    optimum *end = greatest ? &out->greatest : &out->least;
    bool is_first = b->is_hasty ? !greatest : out->used == ANSWER_UNKNOWN && !greatest;
    if (!is_first && (out->used != ANSWER_SAT || end->kind != OPTIMUM_UNPROVED))
        return;
    o->quota = quota_of(o->env, b->is_hasty ? FIRST_TICKS_PER_END : 0);
    answer used = assume_in_use(b, s);
    if (used == ANSWER_SAT) {
        bool has_guess = alike && alike->used == ANSWER_SAT;
        const optimum *guess = !has_guess ? NULL : greatest ? &alike->greatest : &alike->least;
        optimum found = find_end(b, s->variable, greatest, guess);
        *end = is_first ? found : better_end(*end, found, greatest);
    }
    if (is_first) {
        out->used = used;
        out->greatest = (optimum){.kind = OPTIMUM_UNPROVED, .value = out->least.value};
    }
    b->is_unfinished |=
        used == ANSWER_UNKNOWN || (used == ANSWER_SAT && end->kind == OPTIMUM_UNPROVED);
    o->quota = (work_quota){0};
}

static void find_values(bounds_search *b, const slot *s, slot_bounds *out)
{
    optimizer *o = b->parts.optimizer;
    if (out->used != ANSWER_SAT || assume_in_use(b, s) != ANSWER_SAT)
        return;
    uint64_t rounds = (uint64_t)b->intervals * ROUNDS_PER_INTERVAL + SPARE_ROUNDS;
    domain_limits limits = {b->intervals, rounds, rounds * WORK_PER_ROUND};
    vec_push(b->parts.pool, &b->formulas, s->in_use);
    out->values =
        domain_find(b->pool, o, &b->formulas, term_measure(o->terms, s->variable), limits);
    b->formulas.count--;
}

/* The lengths of lists go first, since they tell which elements are in use. A length with one value
 * is bound in `known`, and the remaining slots are added to `others`. */
static void find_lengths(bounds_search *b, const group *g, substitution *known, index_vec *others)
{
    optimizer *o = b->parts.optimizer;
    for (uint32_t i = 0, count = partition_slot_count(&b->parts, g); i < count; i++) {
        const slot *s = &b->parts.problem->slots.items[g->members[i]];
        slot_bounds *out = &b->result.slots[g->members[i]];
        if (s->kind != SLOT_LENGTH || !b->wanted[g->members[i]]) {
            vec_push(known->pool, others, g->members[i]);
            continue;
        }
        bound_slot(b, g->members[i], false, NULL);
        bound_slot(b, g->members[i], true, NULL);
        if (s->in_use != TRUE_TERM || out->used != ANSWER_SAT ||
            out->greatest.kind != OPTIMUM_ATTAINED)
            continue;
        term most = term_constant(o->terms, out->greatest.value);
        o->assumed.count = b->proved++;
        optimizer_keep(o, term_le(o->terms, s->variable, most));
        if (out->least.kind == OPTIMUM_ATTAINED && num_equal(out->least.value, out->greatest.value))
            substitution_bind(known, s->variable, most);
    }
}

static uint32_t count_alike(const uint32_t *predecessors, uint32_t count)
{
    uint32_t alike = 0;
    for (uint32_t i = 0; i < count; i++)
        alike += predecessors[i] != NO_SLOT;
    return alike;
}

static void find_ends(bounds_search *b, const group *g)
{
    const problem *of = b->parts.problem;
    pool *scratch = pool_new(b->parts.pool);
    substitution known = substitution_in(scratch, of->terms);
    index_vec slots = {0};
    find_lengths(b, g, &known, &slots);
    uint32_t *before = alike_predecessors(scratch, of, slots.items, slots.count);
    partition_formulas(&b->parts, g, &b->formulas);
    bool are_same =
        count_alike(before, slots.count) >= LEAST_INTERCHANGED &&
        alike_are_interchangeable(of, slots.items, before, slots.count, &b->formulas, &known);
    for (int greatest = 0; greatest < 2; greatest++) {
        for (uint32_t i = 0; i < slots.count; i++) {
            uint32_t m = slots.items[i];
            bool has_alike = before[i] != NO_SLOT && b->wanted[slots.items[before[i]]];
            const slot_bounds *alike = has_alike ? &b->result.slots[slots.items[before[i]]] : NULL;
            if (b->wanted[m] && alike && are_same)
                b->result.slots[m] = *alike;
            else if (b->wanted[m])
                bound_slot(b, m, greatest, alike);
        }
    }
    pool_free(scratch);
}

static void find_domains(bounds_search *b, const group *g)
{
    partition_formulas(&b->parts, g, &b->formulas);
    for (uint32_t i = 0, count = partition_slot_count(&b->parts, g); i < count; i++) {
        uint32_t m = g->members[i];
        if (b->wanted[m])
            find_values(b, &b->parts.problem->slots.items[m], &b->result.slots[m]);
    }
}

/* With no `work`, only sees whether every group has a solution. */
static answer sweep(bounds_search *b, void (*work)(bounds_search *, const group *))
{
    const components *st = &b->parts.components;
    answer result = ANSWER_SAT;
    vec_each (g, &st->groups) {
        answer found = partition_visit(&b->parts, g, NULL, 0, g == &vec_last(&st->groups));
        if (work && found == ANSWER_SAT) {
            b->proved = 0;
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
    b.is_hasty = true;
    if (b.result.answer == ANSWER_SAT)
        sweep(&b, find_ends);
    b.is_hasty = false;
    if (b.is_unfinished && !limits_reached(p->env))
        sweep(&b, find_ends);
    if (b.result.answer == ANSWER_SAT && intervals > 0)
        sweep(&b, find_domains);
    limits_pause(p->env, paused);
    pool_free(scratch);
    return b.result;
}
