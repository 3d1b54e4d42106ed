#include "query/packer.h"

#include "analysis/conjuncts.h"

/* A witness spares a goal a second search when it is packed. That matters only where goals are
 * hard, so the memory for witnesses grows with the work done. */
enum { FREE_WITNESS_VALUES = 1 << 12, MAX_WITNESS_VALUES = 1 << 20, WORK_PER_WITNESS_VALUE = 64 };

enum { MAX_CONJUNCTS = 16 }; /* nested ones of a goal, in which equations are sought */

const value *packer_read_row(packer *pk)
{
    value *row = arena_array(pk->values, value, pk->columns.count);
    for (uint32_t i = 0; i < pk->columns.count; i++)
        row[i] = value_copy(pk->values, model_eval(pk->optimizer->best, pk->columns.items[i]));
    return row;
}

void packer_add(packer *pk, packed_goal wanted)
{
    uint64_t earned = FREE_WITNESS_VALUES + pk->pool->env->budget.work / WORK_PER_WITNESS_VALUE;
    bool has_room = pk->witness_values < MAX_WITNESS_VALUES && pk->witness_values < earned;
    packed_goal added = {wanted.formula, wanted.fixes,          wanted.slack,
                         wanted.family,  .met = ANSWER_UNKNOWN, .next_open = pk->goals.count + 1};
    if (pk->columns.count > 0 && has_room && model_holds(pk->optimizer->best, wanted.formula)) {
        added.witness = packer_read_row(pk);
        pk->witness_values += pk->columns.count;
    }
    vec_push(pk->pool, &pk->goals, added);
}

static uint64_t tidy(packer *pk)
{
    return pk->effort ? effort_tidy(pk->effort, pk->optimizer) : optimizer_tidy(pk->optimizer);
}

/* Each of a crowd of goals would leave an atom in the solver, for all later checks to assign. */
static answer move_to(packer *pk, term formula)
{
    bool is_apart =
        begin_apart(pk->optimizer, pk->has_patterns || pk->has_many_strings || pk->sieve);
    answer found = move_near(pk->optimizer, formula, 0);
    end_apart(pk->optimizer, is_apart);
    return found;
}

static bool can_move_to(packer *pk, term formula)
{
    optimizer *o = pk->optimizer;
    if (!pk->effort)
        return optimizer_move_to(o, formula) == ANSWER_SAT;
    if (pk->effort->extras == 0)
        return false;
    extra_work begun = effort_begin_extra(pk->effort, o);
    bool has_moved = move_to(pk, formula) == ANSWER_SAT;
    effort_end_extra(pk->effort, o, begun, has_moved);
    return has_moved;
}

/* Whether the goal fits into the row without making its strings worse. */
static bool fits(packer *pk, term formula, uint64_t untidiness)
{
    optimizer *o = pk->optimizer;
    if (!can_move_to(pk, formula))
        return false;
    optimizer_keep(o, formula);
    bool is_tidy = tidy(pk) <= untidiness;
    o->assumed.count--;
    if (!is_tidy)
        tidy(pk);
    return is_tidy;
}

/* The variable in a conjunct `x == constant`, or NO_TERM. */
static term equated_variable(const term_store *ts, signed_term conjunct)
{
    if ((conjunct & 1) || kind_of(ts, conjunct >> 1) != TERM_EQ)
        return NO_TERM;
    const term *sides = term_args(ts, conjunct >> 1);
    for (uint32_t i = 0; i < 2; i++)
        if (kind_of(ts, sides[i]) == TERM_VAR && term_is_constant(ts, sides[1 - i]))
            return sides[i];
    return NO_TERM;
}

static void read_conjuncts(packer *pk, term formula)
{
    const term_store *ts = pk->optimizer->terms;
    gather_conjuncts(pk->pool, ts, with_sign(ts, formula, false), MAX_CONJUNCTS, NULL,
                     &pk->conjuncts);
}

static void note_equations(packer *pk, term formula)
{
    read_conjuncts(pk, formula);
    vec_each (conjunct, &pk->conjuncts) {
        term variable = equated_variable(pk->optimizer->terms, *conjunct);
        if (variable != NO_TERM)
            term_map_set(pk->pool, &pk->equated, variable, 0);
    }
}

/* Whether the goal wants another value for a variable than the row's goals have given it, as one
 * about a further case of a union does. Such goals come in crowds, and would use up the misses. */
static bool clashes(packer *pk, term formula)
{
    read_conjuncts(pk, formula);
    vec_each (conjunct, &pk->conjuncts)
        if (term_map_has(&pk->equated, equated_variable(pk->optimizer->terms, *conjunct)) &&
            !model_holds(pk->optimizer->best, *conjunct >> 1))
            return true;
    return false;
}

/* The first goal from this one on that is undecided, or the number of goals. */
static uint32_t first_open(packer *pk, uint32_t from)
{
    packed_goal *goals = pk->goals.items;
    uint32_t open = from;
    while (open < pk->goals.count && goals[open].met != ANSWER_UNKNOWN)
        open = goals[open].next_open;
    while (from < open) {
        uint32_t next = goals[from].next_open;
        goals[from].next_open = open;
        from = next;
    }
    return open;
}

/* The goals that may hold in the optimiser's model, and how many of them the row has passed. */
typedef struct {
    const index_vec *goals; /* null if the model may have changed */
    uint32_t passed;
} likely_goals;

/* The first goal from this one on that may hold already, or else is worth a try. */
static uint32_t next_goal(packer *pk, likely_goals *likely, uint32_t from, bool may_try)
{
    if (!pk->sieve)
        return from;
    uint32_t first = may_try ? first_open(pk, from) : pk->goals.count;
    while (first < pk->goals.count && term_map_has(&pk->fixed, pk->goals.items[first].fixes))
        first = first_open(pk, pk->goals.items[first].next_run);
    if (first == first_open(pk, from))
        return first;
    if (!likely->goals)
        *likely = (likely_goals){.goals = sieve_in_model(pk->sieve, pk->optimizer->best)};
    for (; likely->passed < likely->goals->count; likely->passed++) {
        uint32_t index = likely->goals->items[likely->passed];
        if (index >= from)
            return index < first ? index : first;
    }
    return first;
}

static void fill_row(packer *pk, uint32_t first, uint32_t row)
{
    optimizer *o = pk->optimizer;
    int32_t misses = 0;
    uint64_t untidiness = tidy(pk);
    likely_goals likely = {0};
    term_map_clear(&pk->fixed);
    term_map_clear(&pk->equated);
    for (uint32_t i = first; i < pk->goals.count;
         i = next_goal(pk, &likely, i + 1, misses < pk->max_misses)) {
        packed_goal *g = &pk->goals.items[i];
        if (g->met != ANSWER_UNKNOWN)
            continue;
        if (!model_holds(o->best, g->formula)) {
            if (term_map_has(&pk->fixed, g->fixes) || misses >= pk->max_misses)
                continue;
            if (clashes(pk, g->formula)) {
                if (pk->sieve) /* a row must not pass each goal of a crowd */
                    misses++;
                continue;
            }
            likely.goals = NULL;
            if (!fits(pk, g->formula, untidiness)) {
                misses++;
                continue;
            }
        }
        optimizer_keep(o, g->formula);
        note_equations(pk, g->formula);
        if (g->slack) {
            hold_least(o, g->slack, NULL, pk->epsilon);
            likely.goals = NULL;
        }
        if (g->fixes)
            term_map_set(pk->pool, &pk->fixed, g->fixes, 0);
        g->met = ANSWER_SAT;
        g->row = row;
    }
}

void packer_finish_row(packer *pk)
{
    if (pk->traits.count > 0) {
        effort_make_typical(pk->effort, pk->optimizer, &pk->traits);
        tidy(pk);
    }
    pk->optimizer->assumed.count = 0;
}

void packer_one_row(packer *pk)
{
    bool paused = limits_pause(pk->pool->env, true);
    fill_row(pk, 0, 0);
    limits_pause(pk->pool->env, paused);
}

/* Assumes a goal that holds. A large session then moves to a model in which many later ones do. */
static void start_row(packer *pk, uint32_t first)
{
    optimizer *o = pk->optimizer;
    optimizer_keep(o, pk->goals.items[first].formula);
    if (!o->propagation)
        return;
    o->aim.hints.count = 0;
    uint32_t most = pk->sieve ? (uint32_t)pk->max_misses : UINT32_MAX;
    for (uint32_t i = first_open(pk, first + 1); i < pk->goals.count && o->aim.hints.count < most;
         i = first_open(pk, i + 1))
        vec_push(o->pool, &o->aim.hints, pk->goals.items[i].formula);
    propagation_follow_hints(o);
    o->aim.hints.count = 0;
}

/* False if the columns alone are no model, since it also gave a division by zero a result. */
static bool return_to_witness(packer *pk, const packed_goal *g)
{
    optimizer *o = pk->optimizer;
    if (!pk->witness)
        pk->witness = model_new(pk->pool, o->terms);
    model_clear(pk->witness);
    for (uint32_t i = 0; i < pk->columns.count; i++)
        model_set(pk->witness, pk->columns.items[i], g->witness[i]);
    if (!model_holds(pk->witness, g->formula) || !satisfies_assertions(o, pk->witness))
        return false;
    optimizer_return_to(o, pk->witness);
    return true;
}

static answer move_to_goal(packer *pk, const packed_goal *g)
{
    optimizer *o = pk->optimizer;
    if (model_holds(o->best, g->formula) || (g->witness && return_to_witness(pk, g)))
        return ANSWER_SAT;
    if (!effort_begin(pk->effort, o, g->family))
        return ANSWER_UNKNOWN;
    answer found = move_to(pk, g->formula);
    effort_end(pk->effort, o);
    return found;
}

/* Returns whether every goal is decided. */
static bool pack_round(packer *pk, packed_rows *rows)
{
    bool is_done = true;
    for (uint32_t i = 0; i < pk->goals.count; i++) {
        packed_goal *g = &pk->goals.items[i];
        if (g->met != ANSWER_UNKNOWN)
            continue;
        answer found = move_to_goal(pk, g);
        if (found == ANSWER_SAT) {
            bool is_apart = begin_apart(pk->optimizer, pk->has_many_strings);
            start_row(pk, i);
            fill_row(pk, i, rows->count);
            packer_finish_row(pk);
            end_apart(pk->optimizer, is_apart);
            vec_push(pk->pool, rows, packer_read_row(pk));
        } else if (g->witness) {
            g->met = ANSWER_SAT;
            g->row = rows->count;
            vec_push(pk->pool, rows, g->witness);
        } else {
            g->met = found;
            is_done &= found == ANSWER_UNSAT;
        }
    }
    return is_done;
}

static sieve *index_goals(packer *pk, pool *p)
{
    packed_goal *goals = pk->goals.items;
    term *formulas = pool_array(p, term, pk->goals.count);
    for (uint32_t i = pk->goals.count; i-- > 0;) {
        formulas[i] = goals[i].formula;
        bool is_in_run = i + 1 < pk->goals.count && goals[i + 1].fixes == goals[i].fixes;
        goals[i].next_run = is_in_run ? goals[i + 1].next_run : i + 1;
    }
    return sieve_new(p, pk->optimizer->terms, formulas, pk->goals.count);
}

packed_rows packer_pack(packer *pk)
{
    packed_rows rows = {0};
    pool *scratch = pool_new(pk->pool);
    if (is_worth_sifting(pk->goals.count, pk->columns.count))
        pk->sieve = index_goals(pk, scratch);
    effort_first_round(pk->effort);
    while (!pack_round(pk, &rows) && effort_next_round(pk->effort))
        continue;
    pk->sieve = NULL;
    pool_free(scratch);
    return rows;
}
