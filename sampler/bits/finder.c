#include "sampler/bits/finder.h"

#include "base/sort.h"

static int by_significance(const void *a, const void *b, void *origins)
{
    uint32_t x = ((const bit_origin *)origins)[*(const uint32_t *)a].bit;
    uint32_t y = ((const bit_origin *)origins)[*(const uint32_t *)b].bit;
    return (x > y) - (x < y);
}

bit_finder *finder_new(pool *parent, const bit_logic *l)
{
    pool *p = pool_new(parent);
    bit_finder *f = pool_make(p, bit_finder);
    *f = (bit_finder){.pool = p,
                      .logic = l,
                      .encoder = {.pool = p, .core = sat_new(p), .nets = &l->nets},
                      .solution = logic_words(p, l),
                      .aim = logic_words(p, l)};
    vec_each (x, &l->required)
        net_require(&f->encoder, *x, LITERAL_TRUE);
    for (uint32_t i = 0; i < l->inputs.count; i++)
        vec_push(p, &f->rising, i);
    sort_items(p, f->rising.items, f->rising.count, sizeof(uint32_t), by_significance,
               l->inputs.items);
    return f;
}

void finder_aim(bit_finder *f, const uint64_t *words, uint32_t lane)
{
    for (uint32_t id = 1; id <= f->logic->inputs.count; id++)
        f->aim[id] = words[id] >> lane;
}

bool finder_accept_aim(bit_finder *f)
{
    bool holds = logic_simulate(f->logic, f->aim) & 1;
    vec_each (x, &f->demands)
        holds &= lane_holds(f->aim, 0, *x);
    vec_each (x, &f->first)
        holds &= lane_holds(f->aim, 0, *x);
    if (holds) {
        memcpy(f->solution, f->aim, logic_size(f->logic) * sizeof *f->aim);
        f->decisions = f->logic->inputs.count;
    }
    return holds;
}

/* False if a demand is known to fail, which needs no search. */
static bool encode_demands(bit_finder *f)
{
    sat_backtrack_to_root(f->encoder.core);
    f->assumptions.count = 0;
    vec_each (x, &f->demands) {
        literal l = net_literal(&f->encoder, *x);
        if (sat_truth(f->encoder.core, l) == TRUTH_FALSE)
            return false;
        vec_push(f->pool, &f->assumptions, l);
    }
    vec_each (x, &f->first)
        net_literal(&f->encoder, *x);
    return true;
}

/* Inputs go before gates. Low bits first leaves sums, products and ranges nearly even, since the
 * high bits then follow. Counts of bits need a random order. So half of the searches take each. */
static void shuffle_decisions(bit_finder *f, rng *random)
{
    net_encoder *e = &f->encoder;
    sat_shuffle(e->core, random);
    f->order.count = 0;
    vec_append(f->pool, &f->order, f->rising.items, f->rising.count);
    bool is_shuffled = rng_flip(random);
    while (f->order.count > 0) {
        uint32_t at = f->order.count - 1;
        if (is_shuffled)
            at = (uint32_t)rng_below(random, f->order.count);
        net input = logic_input(f->order.items[at]);
        f->order.items[at] = vec_last(&f->order);
        f->order.count--;
        if (net_is_encoded(e, input))
            sat_prioritize(e->core, var_of(net_literal(e, input)));
    }
}

static void steer_search(bit_finder *f, rng *random)
{
    net_encoder *e = &f->encoder;
    if (random)
        shuffle_decisions(f, random);
    vec_each (id, &e->encoded) {
        literal l = net_literal(e, net_not_if(2 * *id, !(f->aim[*id] & 1)));
        sat_set_phase(e->core, l);
    }
    env_charge(f->pool->env, e->encoded.count);
    vec_each (x, &f->first) {
        literal l = net_literal(e, *x);
        sat_set_phase(e->core, l);
        sat_prioritize(e->core, var_of(l));
    }
}

static answer run_solver(bit_finder *f, work_quota quota)
{
    net_encoder *e = &f->encoder;
    sat_limit_work(e->core, quota);
    f->pool->env->counters.sample_solver_calls++;
    answer found = sat_solve(e->core, f->assumptions.items, f->assumptions.count);
    env_charge(f->pool->env, 1); /* unwinds if it was the run's limit that ended the search */
    if (found != ANSWER_SAT)
        return found;
    for (uint32_t id = 1; id <= f->logic->inputs.count; id++)
        f->solution[id] = net_is_encoded(e, 2 * id)
                              ? sat_truth(e->core, net_literal(e, 2 * id)) == TRUTH_TRUE
                              : f->aim[id];
    logic_simulate(f->logic, f->solution);
    f->decisions = sat_level(e->core);
    return ANSWER_SAT;
}

static void aim_at_inputs(bit_finder *f, const net_vec *nets)
{
    vec_each (x, nets)
        if (logic_is_input(f->logic, *x))
            f->aim[net_source(*x)] = !net_is_negated(*x);
}

answer finder_solve(bit_finder *f, rng *random, work_quota quota)
{
    aim_at_inputs(f, &f->first);
    aim_at_inputs(f, &f->demands);
    if (finder_accept_aim(f))
        return ANSWER_SAT;
    if (!encode_demands(f))
        return ANSWER_UNSAT;
    steer_search(f, random);
    return run_solver(f, quota);
}

answer finder_solve_again(bit_finder *f, work_quota quota)
{
    return encode_demands(f) ? run_solver(f, quota) : ANSWER_UNSAT;
}

void finder_require(bit_finder *f, net x)
{
    sat_backtrack_to_root(f->encoder.core);
    literal l = net_literal(&f->encoder, x);
    sat_add_clause(f->encoder.core, &l, 1);
}

/* ---- Listing ---- */

answer finder_find_other(bit_finder *f, work_quota quota)
{
    net_encoder *e = &f->encoder;
    answer found = quota_is_spent(f->pool->env, quota) ? ANSWER_UNKNOWN : run_solver(f, quota);
    if (found != ANSWER_SAT)
        return found;
    sat_backtrack_to_root(e->core);
    literal_vec clause = {0};
    for (uint32_t i = 0; i < f->logic->inputs.count; i++) {
        net other = net_not_if(logic_input(i), finder_holds(f, logic_input(i)));
        if (!f->logic->inputs.items[i].is_hidden)
            vec_push(f->pool, &clause, net_literal(e, other));
    }
    sat_add_clause(e->core, clause.items, clause.count);
    vec_free(f->pool, &clause);
    return found;
}

bit_lister lister_of(bit_finder *f, const net *nets, uint32_t count)
{
    bit_lister l = {.finder = f, .is_flipped = pool_array(f->pool, bool, count + 1)};
    vec_append(f->pool, &l.nets, nets, count);
    return l;
}

bit_lister lister_of_inputs(bit_finder *f)
{
    net_vec shown = {0};
    for (uint32_t i = f->logic->inputs.count; i-- > 0;)
        if (!f->logic->inputs.items[i].is_hidden)
            vec_push(f->pool, &shown, logic_input(i));
    return lister_of(f, shown.items, shown.count);
}

/* Looks for a solution in which the nets before `at` stay as they are, and that one changes. */
static answer flip_net(bit_lister *l, uint32_t at, work_quota quota)
{
    bit_finder *f = l->finder;
    f->demands.count = 0;
    for (uint32_t i = 0; i <= at; i++) {
        net x = l->nets.items[i];
        vec_push(f->pool, &f->demands, net_not_if(x, finder_holds(f, x) == (i == at)));
    }
    finder_aim(f, f->solution, 0);
    return finder_solve(f, NULL, quota);
}

answer lister_next(bit_lister *l, work_quota quota)
{
    answer found = ANSWER_UNSAT;
    uint32_t at = l->is_started ? l->nets.count : 0;
    if (!l->is_started) {
        l->finder->demands.count = 0;
        found = finder_solve(l->finder, NULL, quota);
    }
    for (; at > 0; at--) {
        if (l->is_flipped[at - 1])
            continue;
        if (quota_is_spent(l->finder->pool->env, quota))
            return ANSWER_UNKNOWN;
        found = flip_net(l, at - 1, quota);
        l->is_flipped[at - 1] = found != ANSWER_UNKNOWN;
        if (found != ANSWER_UNSAT)
            break;
    }
    if (found != ANSWER_UNKNOWN)
        l->is_started = found == ANSWER_SAT;
    if (found == ANSWER_SAT)
        memset(l->is_flipped + at, 0, (l->nets.count - at) * sizeof(bool));
    return found;
}
