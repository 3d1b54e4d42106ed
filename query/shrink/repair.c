/* A repair frees only the slots that broken conjuncts can reach, and puts in the values of all
 * others, so most products become linear. It frees the defined slots first, and the rest only if
 * that is not enough. Each free slot is assumed to keep its value, and each core gives up its
 * latest one.
 */
#include "analysis/conjuncts.h"
#include "query/shrink/internal.h"
#include "smt/solver.h"
#include "terms/build.h"
#include "terms/strings.h"

enum { TICKS_PER_SLOT = 20 };

/* One repair must leave work for the others. Past so many conjuncts it frees only defined slots. */
enum { REPAIR_CHECK_TICKS = 1000000, REPAIR_TICKS = 4000000, REPAIR_CONJUNCTS = 1000 };

static term variable_at(const row_shrinker *s, uint32_t at)
{
    return s->problem->slots.items[at].variable;
}

static void load_row(row_shrinker *s, const value *row)
{
    model_clear(s->model);
    for (uint32_t i = 0; i < s->slot_count; i++)
        model_set(s->model, variable_at(s, i), row[i]);
}

/* ---- What must be kept ---- */

typedef struct {
    row_shrinker *shrinker;
    term_map slot_of;
    walker walk;
} conjunct_reader;

static index_vec slots_under(conjunct_reader *r, term root)
{
    index_vec found = {0};
    walker_forget(&r->walk);
    walker_add(&r->walk, root);
    for (term t; (t = walker_next(&r->walk)) != NO_TERM;) {
        env_charge(r->shrinker->pool->env, 1);
        if (term_map_has(&r->slot_of, t))
            vec_push(r->shrinker->pool, &found, term_map_get(&r->slot_of, t, 0));
    }
    return found;
}

/* An equation defines the slot that is alone on one side; of two such slots, the later. */
static void note_equation(conjunct_reader *r, term formula)
{
    row_shrinker *s = r->shrinker;
    const term_store *ts = s->problem->terms;
    if (kind_of(ts, formula) != TERM_EQ)
        return;
    index_vec left = slots_under(r, term_arg(ts, formula, 0));
    index_vec right = slots_under(r, term_arg(ts, formula, 1));
    if (left.count == 1 && right.count > 0 && (right.count > 1 || left.items[0] > right.items[0]))
        s->slots[left.items[0]].is_defined = true;
    else if (right.count == 1 && left.count > 0)
        s->slots[right.items[0]].is_defined = true;
    vec_free(s->pool, &left);
    vec_free(s->pool, &right);
}

static void keep_conjunct(conjunct_reader *r, term formula)
{
    row_shrinker *s = r->shrinker;
    const term_store *ts = s->problem->terms;
    kept_conjunct kept = {formula, slots_under(r, formula)};
    vec_each (at, &kept.slots)
        vec_push(s->pool, &s->slots[*at].conjuncts, s->conjuncts.count);
    vec_push(s->pool, &s->conjuncts, kept);
    note_equation(r, formula);
    /* A rule about an element holds only if that is in use. */
    for (uint32_t i = 0; kind_of(ts, formula) == TERM_OR && i < term_arity(ts, formula); i++)
        note_equation(r, term_arg(ts, formula, i));
}

static void rank_slots(row_shrinker *s, bool defined)
{
    for (uint32_t i = 0; i < s->slot_count; i++)
        if (s->slots[i].is_defined == defined) {
            s->slots[i].rank = s->ranked.count;
            vec_push(s->pool, &s->ranked, i);
        }
}

void repair_prepare(row_shrinker *s)
{
    const problem *p = s->problem;
    conjunct_reader r = {.shrinker = s, .walk = walker_in(s->pool, p->terms)};
    for (uint32_t i = 0; i < s->slot_count; i++)
        term_map_set(s->pool, &r.slot_of, variable_at(s, i), i);
    conjunct_splitter splitter = {.pool = s->pool, .terms = p->terms};
    term_vec formulas = {0};
    for (uint32_t i = 0, next = 0; i < p->constraints.count; i++) {
        bool is_broken = next < s->broken.count && s->broken.items[next] == i;
        if (is_broken)
            next++;
        term formula = term_signed(p->terms, p->constraints.items[i].formula, !is_broken);
        append_conjuncts(&splitter, formula, &formulas);
    }
    /* One that rests on an open result may not hold for the evaluator. It is left to the judge. */
    load_row(s, s->best);
    vec_each (formula, &formulas)
        if (model_holds(s->model, *formula))
            keep_conjunct(&r, *formula);
    rank_slots(s, false);
    rank_slots(s, true);
}

/* ---- One repair ---- */

typedef struct {
    row_shrinker *shrinker;
    uint32_t first_free_rank;
    uint32_t sought; /* the slot that needs a value from `low` to `high`, or NO_SLOT */
    num low, high;

    pool *pool; /* of one attempt */
    bool frees_all;
    bool has_held_back; /* a slot that is only freed with all the others */
    bool *is_free, *is_reached;
    index_vec reached; /* conjuncts */
} repair_job;

static void reach_conjunct(repair_job *j, uint32_t index)
{
    if (!j->is_reached[index])
        vec_push(j->pool, &j->reached, index);
    j->is_reached[index] = true;
}

static void free_slot(repair_job *j, uint32_t at)
{
    j->is_free[at] = true;
    vec_each (index, &j->shrinker->slots[at].conjuncts)
        reach_conjunct(j, *index);
}

/* The best row keeps every conjunct, so only those on a changed slot can be broken. */
static void reach_broken_conjuncts(repair_job *j)
{
    row_shrinker *s = j->shrinker;
    load_row(s, s->draft);
    for (uint32_t at = 0; at < s->slot_count; at++) {
        if (value_equal(&s->scratch, s->draft[at], s->best[at]))
            continue;
        env_charge(s->pool->env, s->slots[at].conjuncts.count);
        vec_each (index, &s->slots[at].conjuncts)
            if (!model_holds(s->model, s->conjuncts.items[*index].formula))
                reach_conjunct(j, *index);
    }
}

static void reach_from_faults(repair_job *j)
{
    row_shrinker *s = j->shrinker;
    reach_broken_conjuncts(j);
    if (j->sought != NO_SLOT)
        free_slot(j, j->sought);
    for (uint32_t i = 0; i < j->reached.count; i++)
        vec_each (at, &s->conjuncts.items[j->reached.items[i]].slots) {
            const shrink_slot *info = &s->slots[*at];
            if (j->is_free[*at] || info->is_pinned || info->rank < j->first_free_rank)
                continue;
            if (info->is_defined || (j->frees_all && j->reached.count < REPAIR_CONJUNCTS))
                free_slot(j, *at);
            else
                j->has_held_back = true;
        }
}

static term draft_constant(const row_shrinker *s, uint32_t at)
{
    term_store *ts = s->problem->terms;
    return value_to_term(ts, sort_of(ts, variable_at(s, at)), s->draft[at]);
}

/* False if some conjunct cannot hold, whatever the free slots are. */
static bool state_reached(repair_job *j, solver *search)
{
    row_shrinker *s = j->shrinker;
    term_store *ts = s->problem->terms;
    substitution_clear(&s->fixing);
    env_charge(s->pool->env, TICKS_PER_SLOT * (uint64_t)j->reached.count);
    for (uint32_t at = 0; at < s->slot_count; at++)
        if (!j->is_free[at] && s->slots[at].conjuncts.count > 0)
            substitution_bind(&s->fixing, variable_at(s, at), draft_constant(s, at));
    vec_each (index, &j->reached) {
        term rest = substitute(&s->fixing, s->conjuncts.items[*index].formula);
        if (rest == FALSE_TERM)
            return false;
        solver_assert(search, rest);
    }
    if (j->sought != NO_SLOT) {
        term x = variable_at(s, j->sought);
        term measure = sort_of(ts, x) == SORT_STRING ? term_length(ts, x) : x;
        solver_assert(search, term_le(ts, term_number(ts, SORT_INT, j->low), measure));
        solver_assert(search, term_le(ts, measure, term_number(ts, SORT_INT, j->high)));
    }
    return true;
}

static bool solve_with_few_changes(repair_job *j, solver *search)
{
    row_shrinker *s = j->shrinker;
    term_store *ts = s->problem->terms;
    term_vec stays = {0};
    vec_each (at, &s->ranked)
        if (j->is_free[*at] && j->sought == NO_SLOT)
            vec_push(j->pool, &stays, term_eq(ts, variable_at(s, *at), draft_constant(s, *at)));
    solver_limit_work(search, REPAIR_CHECK_TICKS);
    work_quota quota = quota_of(s->pool->env, REPAIR_TICKS);
    while (shrink_may_go_on(&s->trials, 1) && !quota_is_spent(s->pool->env, quota)) {
        answer found = solver_check(search, stays.items, stays.count);
        if (found != ANSWER_UNSAT || solver_core(search)->count == 0)
            return found == ANSWER_SAT;
        term given_up = vec_last(solver_core(search));
        uint32_t count = 0;
        for (uint32_t i = 0; i < stays.count; i++)
            if (stays.items[i] != given_up)
                stays.items[count++] = stays.items[i];
        stays.count = count;
    }
    return false;
}

static bool solve_reached(repair_job *j)
{
    row_shrinker *s = j->shrinker;
    solver *search = solver_new(j->pool, s->problem->terms);
    if (!state_reached(j, search) || !solve_with_few_changes(j, search))
        return false;
    for (uint32_t at = 0; at < s->slot_count; at++)
        if (j->is_free[at] && (j->sought == NO_SLOT || j->sought == at))
            s->draft[at] =
                value_copy(&s->scratch, model_eval(solver_model(search), variable_at(s, at)));
    return true;
}

static bool attempt_repair(repair_job *j)
{
    row_shrinker *s = j->shrinker;
    if (!shrink_may_go_on(&s->trials, TICKS_PER_SLOT * (uint64_t)s->slot_count))
        return false;
    terms_mark mark = terms_here(s->problem->terms);
    j->pool = pool_new(s->pool);
    j->is_free = pool_array(j->pool, bool, s->slot_count + 1);
    j->is_reached = pool_array(j->pool, bool, s->conjuncts.count + 1);
    j->reached = (index_vec){0};
    reach_from_faults(j);
    bool is_repaired = (j->reached.count == 0 && j->sought == NO_SLOT) || solve_reached(j);
    pool_free(j->pool);
    model_clear(s->model);
    terms_rewind(s->problem->terms, mark);
    return is_repaired;
}

/* Most steps that are refused break a declared limit, which takes no look at the other slots. */
static bool pins_keep_their_limits(row_shrinker *s)
{
    for (uint32_t at = 0; at < s->slot_count; at++) {
        if (!s->slots[at].is_pinned)
            continue;
        model_set(s->model, variable_at(s, at), s->draft[at]);
        vec_each (index, &s->slots[at].conjuncts) {
            const kept_conjunct *kept = &s->conjuncts.items[*index];
            if (kept->slots.count == 1 && !model_holds(s->model, kept->formula))
                return false;
        }
    }
    return true;
}

static bool run_repair(repair_job *j)
{
    row_shrinker *s = j->shrinker;
    model_clear(s->model);
    if (!shrink_may_go_on(&s->trials, s->slot_count) || !pins_keep_their_limits(s))
        return false;
    if (attempt_repair(j))
        return true;
    j->frees_all = true;
    return j->has_held_back && attempt_repair(j);
}

bool repair_draft(row_shrinker *s, uint32_t first_free_rank)
{
    return run_repair(
        &(repair_job){.shrinker = s, .first_free_rank = first_free_rank, .sought = NO_SLOT});
}

bool repair_find_value(row_shrinker *s, uint32_t at, num low, num high, uint32_t first_free_rank)
{
    return run_repair(&(repair_job){
        .shrinker = s, .first_free_rank = first_free_rank, .sought = at, .low = low, .high = high});
}
