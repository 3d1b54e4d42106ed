/* Each result is compared with what follows from listing all the points of a random problem. */
#include "opt/bounds.h"
#include "opt/extremes.h"
#include "query/boundary/boundary.h"
#include "query/invalid/invalid.h"
#include "query/query.h"
#include "terms/build.h"
#include "tests/opt/puzzle.h"
#include "tests/support.h"

enum { SEEDS = 60, OBJECTIVES = 3 };

static uint64_t seed_count(void)
{
    const char *wanted = getenv("SONDE_TEST_SEEDS");
    return wanted ? strtoull(wanted, NULL, 10) : SEEDS;
}

static uint64_t current_seed;

#define expect(condition) ((condition) ? (void)0 : fail_with_seed(#condition))

static void fail_with_seed(const char *condition)
{
    fail_msg("seed %llu: %s", (unsigned long long)current_seed, condition);
}

static void for_each_puzzle(pool *p, void (*check)(puzzle *))
{
    for (current_seed = 0; current_seed < seed_count(); current_seed++) {
        p->env->options.opt_large = current_seed % 4 < 2 ? 0 : options_default().opt_large;
        puzzle *z = puzzle_new(p, current_seed);
        check(z);
        pool_free(z->pool);
    }
}

static answer answer_for(const puzzle *z)
{
    return z->solutions.count ? ANSWER_SAT : ANSWER_UNSAT;
}

static term variable_at(const puzzle *z, uint32_t index)
{
    return z->problem.slots.items[index].variable;
}

static num slot_number(const value *row, uint32_t index)
{
    return row[index].kind == VALUE_BOOL ? num_of(row[index].index) : row[index].number;
}

/* ---- Optima ---- */

static num cost_at(puzzle *z, const value *row, const objective *goal)
{
    if (goal->kind != OBJECTIVE_PREFERENCES) {
        num n = puzzle_number(z, row, goal->term);
        return goal->kind == OBJECTIVE_MAXIMIZE ? num_neg(&z->numbers, n) : n;
    }
    num penalty = NUM_ZERO;
    vec_each (wish, &goal->preferences)
        if (!puzzle_holds(z, row, wish->formula))
            penalty = num_add(&z->numbers, penalty, wish->weight);
    return penalty;
}

static objective some_objective(puzzle *z)
{
    objective goal = {.kind = (objective_kind)rng_below(&z->random, 3), .term = puzzle_sum(z)};
    for (int i = 0; goal.kind == OBJECTIVE_PREFERENCES && i < 8; i++) {
        num weight = num_fraction(&z->numbers, (int64_t)rng_below(&z->random, 12) - 2, 2);
        term formula = puzzle_formula(z, 1);
        vec_push(z->pool, &goal.preferences, (preference){formula, weight});
    }
    return goal;
}

static int compare_costs(puzzle *z, const value *a, const value *b, const objective *goals,
                         uint32_t count)
{
    int order = 0;
    for (uint32_t i = 0; i < count && order == 0; i++)
        order = num_compare(cost_at(z, a, &goals[i]), cost_at(z, b, &goals[i]));
    return order;
}

static const value *best_solution(puzzle *z, const objective *goals, uint32_t count)
{
    const value *best = z->solutions.items->values;
    vec_each (s, &z->solutions)
        if (compare_costs(z, s->values, best, goals, count) < 0)
            best = s->values;
    return best;
}

static void check_priority(puzzle *z, priority how)
{
    solver *s = solver_new(z->pool, z->terms);
    vec_each (c, &z->problem.constraints)
        solver_assert(s, c->formula);
    optimizer *o = optimizer_new(z->pool, z->terms);
    expect(optimizer_start(o, s, NULL, 0) == answer_for(z));
    if (z->solutions.count == 0)
        return;
    objective goals[OBJECTIVES];
    for (uint32_t i = 0; i < OBJECTIVES; i++)
        goals[i] = some_objective(z);
    const optimum *found = optimizer_meet(o, goals, OBJECTIVES, how);
    value row[PUZZLE_SLOTS];
    for (uint32_t i = 0; i < PUZZLE_SLOTS; i++)
        row[i] = model_eval(optimizer_model(o), variable_at(z, i));
    expect(puzzle_broken(z, row) == 0);
    for (uint32_t i = 0; i < OBJECTIVES; i++) {
        const value *best =
            how == PRIORITY_BOX ? best_solution(z, goals + i, 1) : best_solution(z, goals, i + 1);
        num cost = cost_at(z, best, &goals[i]);
        bool negated = goals[i].kind == OBJECTIVE_MAXIMIZE;
        expect(found[i].kind == OPTIMUM_ATTAINED);
        expect(num_equal(found[i].value, negated ? num_neg(&z->numbers, cost) : cost));
        expect((how == PRIORITY_BOX && i > 0) || num_equal(cost_at(z, row, &goals[i]), cost));
    }
}

static void check_optima(puzzle *z)
{
    check_priority(z, PRIORITY_LEX);
    check_priority(z, PRIORITY_BOX);
}

static void lexicographic_and_box_optima_are_the_best(void **state)
{
    for_each_puzzle(*state, check_optima);
}

static void check_extreme_rows(puzzle *z)
{
    extremes *x = extremes_new(z->pool, z->terms);
    for (uint32_t round = 0; round < 4; round++) {
        uint32_t first = (uint32_t)rng_below(&z->random, PUZZLE_SLOTS);
        extremes_request request = {value_order_default(round % 2), &first, 1, false};
        objective_kind kind = round % 2 ? OBJECTIVE_MAXIMIZE : OBJECTIVE_MINIMIZE;
        objective goals[PUZZLE_SLOTS + 2] = {some_objective(z),
                                             {kind, .term = variable_at(z, first)}};
        for (uint32_t i = 0; i < PUZZLE_SLOTS; i++)
            goals[i + 2] = (objective){kind, .term = variable_at(z, i)};
        uint32_t skipped = round < 3;
        if (!skipped)
            vec_push(z->pool, &z->problem.objectives, goals[0]);
        const extreme_row *found = extremes_find(x, &z->problem, &request);
        expect(found->answer == answer_for(z) && !found->reason);
        if (z->solutions.count == 0)
            return;
        const value *best = best_solution(z, goals + skipped, PUZZLE_SLOTS + 2 - skipped);
        for (uint32_t i = 0; i < PUZZLE_SLOTS; i++)
            expect(value_equal(&z->numbers, found->row[i], best[i]));
    }
}

static void extreme_rows_are_first_in_order(void **state)
{
    for_each_puzzle(*state, check_extreme_rows);
}

/* ---- Fronts ---- */

static bool dominates(const value *a, const value *b)
{
    bool better = false;
    for (uint32_t i = 0; i < PUZZLE_SLOTS; i++) {
        if (num_less(slot_number(b, i), slot_number(a, i)))
            return false;
        better |= num_less(slot_number(a, i), slot_number(b, i));
    }
    return better;
}

/* Solutions are listed in lexicographic order, which is also that of the front. */
static const point *next_undominated(const puzzle *z, const point *from)
{
    for (; from < z->solutions.items + z->solutions.count; from++) {
        const point *other = z->solutions.items;
        while (other < from && !dominates(other->values, from->values))
            other++;
        if (other == from)
            return from;
    }
    return NULL;
}

typedef struct {
    puzzle *puzzle;
    const point *due;
} front_walk;

static bool check_point(void *context, const extreme_row *found)
{
    front_walk *walk = context;
    expect(walk->due != NULL);
    for (uint32_t i = 0; walk->due && i < PUZZLE_SLOTS; i++)
        expect(value_equal(&walk->puzzle->numbers, found->row[i], walk->due->values[i]));
    walk->due = next_undominated(walk->puzzle, walk->due + 1);
    return true;
}

static void check_front(puzzle *z)
{
    static const uint32_t all[] = {0, 1, 2};
    extremes_request request = {value_order_default(false), all, PUZZLE_SLOTS, false};
    front_walk walk = {z, z->solutions.items};
    extremes *x = extremes_new(z->pool, z->terms);
    expect(extremes_front(x, &z->problem, &request, check_point, &walk)->answer == ANSWER_UNSAT);
    expect(walk.due == NULL);
}

static void fronts_hold_exactly_the_undominated_rows(void **state)
{
    for_each_puzzle(*state, check_front);
}

/* ---- Domains ---- */

static bool can_take(const puzzle *z, uint32_t index, num n)
{
    vec_each (s, &z->solutions)
        if (num_equal(slot_number(s->values, index), n))
            return true;
    return false;
}

static bool domain_has(puzzle *z, const domain *d, num n, bool whole)
{
    arena *a = &z->numbers;
    vec_each (s, &d->intervals) {
        bool on_stride = num_is_zero(s->stride)
                             ? !whole || num_is_int(n)
                             : num_is_int(num_div(a, num_sub(a, n, s->phase), s->stride));
        if (on_stride && intervals_contain((interval_set){&s->range, 1}, n))
            return true;
    }
    return false;
}

static void check_domains(puzzle *z)
{
    static const bool all[] = {true, true, true};
    uint32_t limit = rng_flip(&z->random) ? 2 : 16;
    bounds found = bounds_find(z->pool, &z->problem, all, limit);
    expect(found.answer == answer_for(z) && !found.reason);
    for (uint32_t i = 0; i < PUZZLE_SLOTS && z->solutions.count; i++) {
        const slot_bounds *b = &found.slots[i];
        bool whole = sort_of(z->terms, variable_at(z, i)) != SORT_REAL;
        expect(can_take(z, i, b->least.value) && can_take(z, i, b->greatest.value));
        expect(b->values.complete || limit == 2);
        for (int64_t quarters = -28; quarters <= 28; quarters++) {
            num n = num_fraction(&z->numbers, quarters, 4);
            bool possible = can_take(z, i, n);
            bool listed = domain_has(z, &b->values, n, whole);
            expect(listed == possible || (possible && !b->values.complete));
            expect(!possible || (!num_less(n, b->least.value) && !num_less(b->greatest.value, n)));
        }
    }
}

static void domains_hold_exactly_the_possible_values(void **state)
{
    for_each_puzzle(*state, check_domains);
}

/* ---- Boundaries ---- */

static bool some_row_has(puzzle *z, const boundary *b, term t, num n)
{
    vec_each (row, &b->rows)
        if (num_equal(puzzle_number(z, *row, t), n))
            return true;
    return false;
}

static void check_slot_edges(puzzle *z, const boundary *b, uint32_t index)
{
    bool whole = sort_of(z->terms, variable_at(z, index)) != SORT_REAL;
    vec(num) values = {0};
    for (int64_t halves = -10; halves <= 10; halves++)
        if (can_take(z, index, num_fraction(&z->numbers, halves, 2)))
            vec_push(z->pool, &values, num_fraction(&z->numbers, halves, 2));
    for (uint32_t i = 0; i < values.count; i++) {
        const num *n = &values.items[i];
        bool near_end = i < 2 || i + 2 >= values.count;
        bool is_edge = near_end || !whole || n[1].top - n[-1].top > 2 || llabs(n->top) <= 1;
        expect(!is_edge || some_row_has(z, b, variable_at(z, index), *n));
    }
}

/* Some row has the least value of `high - low` that any solution with `side` has. */
static void check_tight(puzzle *z, const boundary *b, term side, term low, term high)
{
    objective slack = {OBJECTIVE_MINIMIZE, .term = term_sub(z->terms, high, low)};
    const value *best = NULL;
    vec_each (s, &z->solutions)
        if (puzzle_holds(z, s->values, side) &&
            (!best || compare_costs(z, s->values, best, &slack, 1) < 0))
            best = s->values;
    expect(!best || some_row_has(z, b, slack.term, puzzle_number(z, best, slack.term)));
}

static void check_reached(puzzle *z, const boundary *b, term formula)
{
    vec_each (s, &z->solutions) {
        if (puzzle_holds(z, s->values, formula)) {
            expect(some_row_has(z, b, formula, NUM_ONE));
            return;
        }
    }
}

static void check_formula_edges(puzzle *z, const boundary *b, term t, bool positive)
{
    term_store *ts = z->terms;
    term_kind kind = kind_of(ts, t);
    const term *args = term_args(ts, t);
    if (kind == TERM_LE) {
        check_tight(z, b, t, args[0], args[1]);
        check_tight(z, b, term_not(ts, t), args[1], args[0]);
    } else if (kind == TERM_EQ) {
        check_reached(z, b, t);
        check_tight(z, b, term_lt(ts, args[0], args[1]), args[0], args[1]);
        check_tight(z, b, term_lt(ts, args[1], args[0]), args[1], args[0]);
    } else {
        for (uint32_t i = 0; i < term_arity(ts, t); i++) {
            if (kind == (positive ? TERM_OR : TERM_AND))
                check_reached(z, b, positive ? args[i] : term_not(ts, args[i]));
            if (kind != TERM_ITE || i > 0 || kind_of(ts, args[0]) == TERM_LE)
                check_formula_edges(z, b, args[i], positive != (kind == TERM_NOT));
        }
    }
}

static void check_boundary(puzzle *z)
{
    value_order order = value_order_default(false);
    boundary b = boundary_find(z->pool, &z->problem, &order);
    expect(b.answer == answer_for(z) && !b.reason);
    if (z->solutions.count == 0)
        return;
    vec_each (row, &b.rows)
        expect(puzzle_broken(z, *row) == 0);
    vec_each (e, &b.goals) {
        expect(e->met != ANSWER_UNKNOWN);
        if (e->met == ANSWER_SAT)
            expect(puzzle_holds(z, b.rows.items[e->row], e->formula));
        else
            check_reached(z, &(boundary){.answer = ANSWER_UNSAT}, e->formula);
    }
    for (uint32_t i = 0; i < PUZZLE_SLOTS; i++)
        check_slot_edges(z, &b, i);
    vec_each (c, &z->problem.constraints)
        if (!c->structural)
            check_formula_edges(z, &b, c->formula, true);
}

static void boundary_rows_touch_every_edge(void **state)
{
    for_each_puzzle(*state, check_boundary);
}

/* ---- Invalid rows ---- */

typedef struct {
    puzzle *puzzle;
    uint32_t broken, implied; /* sets of constraints */
} breach_log;

static void check_breach(void *context, const breach *b)
{
    breach_log *log = context;
    puzzle *z = log->puzzle;
    uint32_t own = 1U << b->constraint;
    expect(!b->is_undecided && !b->is_unproved);
    if (!b->row) {
        log->implied |= b->kind == BREACH_WHOLE ? own : 0;
        return;
    }
    log->broken |= own;
    expect(puzzle_broken(z, b->row) == own);
    term formula = z->problem.constraints.items[b->constraint].formula;

    if (b->kind != BREACH_AMOUNT || formula != b->atom)
        return;
    num excess = puzzle_number(z, b->row, b->excess);
    vec_each (p, &z->points) {
        bool competes = p->broken == own && puzzle_holds(z, p->values, b->when.formula);
        num other = competes ? puzzle_number(z, p->values, b->excess) : excess;
        expect(num_sign(other) < 0 || !num_less(other, excess));
    }
}

static void check_invalid(puzzle *z)
{
    value_order order = value_order_default(false);
    breach_log log = {.puzzle = z};
    const char *reason;
    expect(invalid_find(z->pool, &z->problem, &order, check_breach, &log, &reason) ==
           answer_for(z));
    expect(!reason);
    for (uint32_t i = 0; i < z->problem.constraints.count && z->solutions.count; i++) {
        bool breakable = false;
        vec_each (p, &z->points)
            breakable |= p->broken == 1U << i;
        expect((log.broken >> i & 1) == breakable);
        expect((log.implied >> i & 1) ==
               (!breakable && !z->problem.constraints.items[i].structural));
    }
}

static void invalid_rows_break_one_constraint_by_the_least_amount(void **state)
{
    for_each_puzzle(*state, check_invalid);
}

/* ---- Conflicts ---- */

static bool can_hold(const puzzle *z, uint32_t constraints)
{
    vec_each (p, &z->points)
        if (!(p->broken & constraints))
            return true;
    return false;
}

typedef struct {
    const constraint *all;
    uint32_t bits;
} named_constraints;

static void name_constraint(void *user, const query_row *row)
{
    named_constraints *named = user;
    named->bits |= 1U << (row->constraint - named->all);
}

static void check_conflict(puzzle *z)
{
    while (z->solutions.count > 0 && z->problem.constraints.count < 16) {
        term formula = puzzle_formula(z, 1);
        vec_push(z->pool, &z->problem.constraints, (constraint){.formula = formula});
    }
    vec_each (p, &z->points)
        p->broken = puzzle_broken(z, p->values);
    named_constraints named = {z->problem.constraints.items, 0};
    query *q = query_new(z->pool, z->problem.terms);
    query_start(q, &z->problem, &(query_request){.question = ASK_CONFLICT},
                (query_listener){.row = name_constraint, .user = &named});
    expect((query_result(q).answer == ANSWER_SAT) == can_hold(z, UINT32_MAX));
    if (query_result(q).answer == ANSWER_SAT)
        return;
    expect(!query_result(q).reason && !can_hold(z, named.bits));
    for (uint32_t bit = 1; bit <= named.bits; bit *= 2)
        expect(!(named.bits & bit) || can_hold(z, named.bits & ~bit));
}

static void conflicts_are_minimal(void **state)
{
    for_each_puzzle(*state, check_conflict);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(lexicographic_and_box_optima_are_the_best),
        pool_test(extreme_rows_are_first_in_order),
        pool_test(fronts_hold_exactly_the_undominated_rows),
        pool_test(domains_hold_exactly_the_possible_values),
        pool_test(boundary_rows_touch_every_edge),
        pool_test(invalid_rows_break_one_constraint_by_the_least_amount),
        pool_test(conflicts_are_minimal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
