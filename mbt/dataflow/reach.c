/* Settles the goals that simulation missed. Bounded model checking (Biere, Cimatti, Clarke and Zhu,
 * 1999) looks for them a step deeper each round, and induction takes out those that cannot be met.
 *
 * A test must meet a goal whatever the unknown values are, and a proof must rule it out whatever
 * they are. So a model that has such values is encoded twice, once for each task.
 */
#include "mbt/dataflow/prover.h"
#include "mbt/dataflow/search.h"

#include "base/sort.h"
#include "terms/build.h"

enum {
    MAX_GIVE_UPS = 2,       /* undecided checks, after which a goal leaves its work to the others */
    MAX_LISTED_VALUES = 16, /* in a range, for each unseen value to be tried as an invariant */
    CHEAP_INDUCTION = 16,   /* million ticks, within which a fruitless k still leads to the next */
};

typedef struct {
    flow_goal *goal;
    term met;          /* for certain, at a step of the finder's system */
    term possible;     /* for some unknown values, at a step of the system for proofs */
    term wanted;       /* by a test that ends at the step being searched */
    uint32_t give_ups; /* steps at which its check was undecided */
} target;

typedef struct {
    flow_search *search;
    pool *pool;
    prover *finder;           /* of tests; the same as `base` if nothing is unknown */
    prover *base, *step;      /* for proofs */
    const encoding *encoding; /* of those two */
    term_store *terms;
    vec(target) targets; /* the goals that were open when this round began */
    term_map proved;
    term_vec assumptions, choices;
} goal_solver;

static term goal_term(const encoding *e, const flow_goal *goal)
{
    term_store *ts = e->system.terms;
    term site = e->value[goal->site];
    term met = term_and(ts, e->value[goal->counts], term_signed(ts, site, goal->outcome));
    met = term_and(ts, met, encode_known(e, goal->unknown));
    return e->observed ? term_and(ts, met, e->observed[goal->site]) : met;
}

static void list_targets(goal_solver *r)
{
    vec_each (goal, &r->search->goals) {
        if (goal->status != GOAL_OPEN)
            continue;
        term possible = goal_term(r->encoding, goal);
        term met = goal_term(r->finder->path.encoding, goal);
        if (possible == FALSE_TERM)
            goal->status = GOAL_UNREACHABLE;
        else
            vec_push(r->pool, &r->targets, (target){goal, met, possible, FALSE_TERM, 0});
    }
}

static void drop_settled(goal_solver *r)
{
    uint32_t kept = 0;
    vec_each (t, &r->targets)
        if (t->goal->status == GOAL_OPEN && t->give_ups < MAX_GIVE_UPS)
            r->targets.items[kept++] = *t;
    r->targets.count = kept;
}

static uint32_t count_open(const target *group, uint32_t count)
{
    uint32_t open = 0;
    for (uint32_t i = 0; i < count; i++)
        open += group[i].goal->status == GOAL_OPEN;
    return open;
}

/* Covers goals of the group until none can be at this step. False if that stays undecided, as it
 * also does when a witness has numbers too big to simulate. */
static bool exhaust(goal_solver *r, const target *group, uint32_t count, uint32_t step)
{
    prover *v = r->finder;
    term ends = term_and(v->terms, prover_reach(v, step),
                         unrolled(&v->path, v->path.encoding->settled, step));
    for (;;) {
        r->assumptions.count = r->choices.count = 0;
        vec_push(r->pool, &r->assumptions, ends);
        for (uint32_t i = 0; i < count; i++)
            if (group[i].goal->status == GOAL_OPEN)
                vec_push(r->pool, &r->choices, group[i].wanted);
        uint32_t open = r->choices.count;
        answer result = prover_check(v, &r->assumptions, &r->choices);
        if (result == ANSWER_UNSAT)
            vec_each (choice, &r->choices)
                solver_assert(v->solver, term_implies(v->terms, ends, term_not(v->terms, *choice)));
        if (result != ANSWER_SAT)
            return result == ANSWER_UNSAT;
        explore_witness(r->search, prover_witness(v, &r->search->kept, step + 1), NO_MUTANT);
        if (count_open(group, count) == open)
            return false;
    }
}

/* Asks for all the goals at once, and for fewer at a time where that is too hard. */
static void search_step(goal_solver *r, uint32_t step)
{
    prover *v = r->finder;
    prover_reach(v, step);
    vec_each (t, &r->targets) {
        term now = unrolled(&v->path, t->met, step);
        t->wanted = v->path.encoding->observed ? term_or(v->terms, t->wanted, now) : now;
    }
    for (uint32_t at = 0, size = r->targets.count; at < r->targets.count;) {
        target *group = &r->targets.items[at];
        uint32_t count = size < r->targets.count - at ? size : r->targets.count - at;
        if (exhaust(r, group, count, step)) {
            at += count;
        } else if (count > 1) {
            size = (count + 3) / 4;
        } else {
            group->give_ups++;
            at++;
        }
    }
    drop_settled(r);
}

static void suggest(goal_solver *r, term_vec *candidates, term claim)
{
    if (!term_is_constant(r->terms, claim) && !term_map_has(&r->proved, claim))
        vec_push(r->pool, candidates, claim);
}

/* That a register keeps to the values that it has had, or at least to their bounds or sign. */
static void suggest_values(goal_solver *r, term_vec *candidates, const value_record *record)
{
    term_store *ts = r->terms;
    term x = r->encoding->value[record->source];
    if (!record->any)
        return;
    int32_t low = __builtin_ctzll(record->any) - VALUE_OFFSET;
    int32_t high = 63 - __builtin_clzll(record->any) - VALUE_OFFSET;
    if (sort_of(ts, x) == SORT_BOOL) {
        if (low == high)
            suggest(r, candidates, term_signed(ts, x, low != 0));
        return;
    }
    if (low > -VALUE_OFFSET)
        suggest(r, candidates, term_ge(ts, x, term_int(ts, low)));
    if (low > 0)
        suggest(r, candidates, term_ge(ts, x, term_int(ts, 0)));
    if (high < VALUE_OFFSET - 1)
        suggest(r, candidates, term_le(ts, x, term_int(ts, high)));
    for (int32_t n = low + 1; high - low < MAX_LISTED_VALUES && n < high; n++)
        if (!(record->any >> (n + VALUE_OFFSET) & 1))
            suggest(r, candidates, term_ne(ts, x, term_int(ts, n)));
}

/* Forbids the prophecies that cannot come true, which the next induction can then rely on. */
static void forbid_false_prophecies(goal_solver *r)
{
    pool *p = pool_new(r->pool);
    prover *anywhere = prover_new(p, r->encoding, true);
    anywhere->check_work = r->step->check_work;
    anywhere->quota = r->step->quota;
    vec_each (invariant, &r->step->invariants)
        prover_add_invariant(anywhere, *invariant);
    prophecy_vec refuted = {0};
    vec_append(p, &refuted, r->encoding->prophecies.items, r->encoding->prophecies.count);
    refute_prophecies(anywhere, &refuted);
    vec_each (one, &refuted) {
        prover_add_invariant(r->base, term_not(r->terms, one->made));
        prover_add_invariant(r->step, term_not(r->terms, one->made));
    }
    pool_free(p);
}

/* Returns whether a greater k is worth trying: this one settled a goal, or cost little. */
static bool rule_out(goal_solver *r, uint32_t k)
{
    uint32_t open = r->targets.count;
    work_quota cheap = search_allowance(r->search, CHEAP_INDUCTION);
    term_vec candidates = {0};
    vec_each (t, &r->targets)
        suggest(r, &candidates, term_not(r->terms, t->possible));
    if (r->search->env->options.lustre_invariants)
        vec_each (record, &r->search->values)
            suggest_values(r, &candidates, record);
    candidates.count = sort_unique(candidates.items, candidates.count);
    bool decided = prove_by_induction(r->base, r->step, k, &candidates);
    vec_each (invariant, &candidates) {
        term_map_set(r->pool, &r->proved, *invariant, true);
        prover_add_invariant(r->step, *invariant);
    }
    vec_each (t, &r->targets)
        if (term_map_has(&r->proved, term_not(r->terms, t->possible)))
            t->goal->status = GOAL_UNREACHABLE;
    drop_settled(r);
    if (r->targets.count && r->encoding->prophecies.count)
        forbid_false_prophecies(r);
    return decided && (r->targets.count < open || !quota_is_spent(r->search->env, cheap));
}

static answer check_first_step(goal_solver *r, prover *v)
{
    r->assumptions.count = r->choices.count = 0;
    vec_push(r->pool, &r->choices, prover_reach(v, 0));
    vec_push(r->pool, &r->assumptions, unrolled(&v->path, v->path.encoding->settled, 0));
    return prover_check(v, &r->assumptions, &r->choices);
}

/* For when simulation has found no step that meets the assertions. */
static void find_first_step(goal_solver *r)
{
    flow_search *s = r->search;
    if (check_first_step(r, r->finder) == ANSWER_SAT)
        explore_witness(s, prover_witness(r->finder, &s->kept, 1), NO_MUTANT);
    else
        s->has_no_run = check_first_step(r, r->base) == ANSWER_UNSAT;
}

static encoding *encode_for(goal_solver *r, unknowns_reading reading)
{
    encoding *e = encode_netlist(r->pool, r->search->netlist, reading);
    if (r->search->request.criterion == CRITERION_OBSERVABLE)
        encode_observation(e, r->search->request.oracle);
    return e;
}

static bool has_unknowns(const netlist *c)
{
    vec_each (w, &c->wires)
        if (w->partial)
            return true;
    return false;
}

static void make_provers(goal_solver *r)
{
    const flow_search *s = r->search;
    const options *o = &s->env->options;
    r->encoding = encode_for(r, UNKNOWNS_FREE);
    r->terms = r->encoding->system.terms;
    r->finder = r->base = prover_new(r->pool, r->encoding, false);
    r->step = prover_new(r->pool, r->encoding, true);
    if (has_unknowns(s->netlist))
        r->finder = prover_new(r->pool, encode_for(r, UNKNOWNS_SIMULATED), false);
    uint64_t check_work = (uint64_t)o->lustre_check_work * 1000000;
    r->finder->check_work = r->base->check_work = r->step->check_work = check_work;
    r->finder->quota = r->base->quota = search_allowance(s, o->lustre_reach_work);
    r->step->quota = search_allowance(s, o->lustre_reach_work / 2);
}

void reach_goals(flow_search *s)
{
    const options *o = &s->env->options;
    goal_solver r = {.search = s, .pool = pool_new(s->pool)};
    make_provers(&r);
    if (!s->corpus.count)
        find_first_step(&r);
    list_targets(&r);

    bool proves = true;
    for (uint32_t length = 1; r.targets.count && length <= s->request.depth; length++) {
        search_step(&r, length - 1);
        bool is_power_of_two = !(length & (length - 1));
        if (proves && r.targets.count && is_power_of_two && length <= (uint32_t)o->lustre_induction)
            proves = rule_out(&r, length);
    }
    vec_each (t, &r.targets)
        if (!t->give_ups)
            t->goal->status = GOAL_NOT_REACHED;
    pool_free(r.pool);
}
