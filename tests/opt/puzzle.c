#include "tests/opt/puzzle.h"

#include "terms/build.h"

enum { BOX = 5 };

static int64_t between(puzzle *z, int64_t low, int64_t high)
{
    return low + (int64_t)rng_below(&z->random, (uint64_t)(high - low + 1));
}

static term some_variable(puzzle *z)
{
    return z->problem.slots.items[between(z, 0, PUZZLE_SLOTS - 1)].variable;
}

static term some_number(puzzle *z)
{
    term_store *ts = z->terms;
    term v = some_variable(z);
    if (sort_of(ts, v) == SORT_BOOL)
        return term_ite(ts, v, term_int(ts, between(z, 1, 3)), term_int(ts, 0));
    term whole = sort_of(ts, v) == SORT_REAL ? term_to_int(ts, v) : v;
    switch (between(z, 0, 19)) {
    case 0:
        return term_divide(ts, TERM_MOD, whole, term_int(ts, between(z, 2, 4)));
    case 1:
        return term_divide(ts, TERM_INT_DIV, whole, term_int(ts, between(z, 0, 1) ? 2 : -3));
    case 2:
        return term_abs(ts, v);
    case 3:
        return term_mul(ts, whole, z->problem.slots.items[0].variable);
    default:
        return v;
    }
}

term puzzle_sum(puzzle *z)
{
    static const int64_t factors[] = {1, 1, 1, -1, -1, 2, -2, 3, 5};
    term parts[3];
    uint32_t count = (uint32_t)between(z, 0, 4) / 2 + 1;
    for (uint32_t i = 0; i < count; i++) {
        num factor = num_of(factors[between(z, 0, sizeof factors / sizeof *factors - 1)]);
        parts[i] = term_scale(z->terms, factor, some_number(z));
    }
    return term_sum(z->terms, parts, count);
}

static term some_atom(puzzle *z)
{
    static term (*const builders[])(term_store *, term, term) = {term_le, term_lt, term_ge,
                                                                 term_gt, term_eq, term_ne};
    term sum = puzzle_sum(z);
    term limit = term_int(z->terms, between(z, -BOX, BOX));
    return builders[between(z, 0, 5)](z->terms, sum, limit);
}

term puzzle_formula(puzzle *z, int depth)
{
    int64_t shape = between(z, 0, 7);
    if (depth == 0 || shape > 4)
        return some_atom(z);
    term a = puzzle_formula(z, depth - 1);
    term b = puzzle_formula(z, depth - 1);
    if (shape == 0)
        return term_ite(z->terms, some_atom(z), a, b);
    if (shape == 1)
        return term_not(z->terms, term_and(z->terms, a, b));
    return shape == 2 ? term_and(z->terms, a, b) : term_or(z->terms, a, b);
}

static void bind_row(puzzle *z, const value *row)
{
    model_clear(z->model);
    for (uint32_t i = 0; i < PUZZLE_SLOTS; i++)
        model_set(z->model, z->problem.slots.items[i].variable, row[i]);
}

num puzzle_number(puzzle *z, const value *row, term t)
{
    bind_row(z, row);
    value v = model_eval(z->model, t);
    return v.kind == VALUE_BOOL ? num_of(v.index) : v.number;
}

bool puzzle_holds(puzzle *z, const value *row, term formula)
{
    return num_is_one(puzzle_number(z, row, formula));
}

uint32_t puzzle_broken(puzzle *z, const value *row)
{
    bind_row(z, row);
    uint32_t broken = 0;
    for (uint32_t i = 0; i < z->problem.constraints.count; i++)
        broken |= (uint32_t)!model_holds(z->model, z->problem.constraints.items[i].formula) << i;
    return broken;
}

static void add_slot(puzzle *z, sort s, const char *name)
{
    term_store *ts = z->terms;
    term v = term_var(ts, s, name);
    problem_add_variable(&z->problem, v);
    if (s == SORT_BOOL)
        return;
    term steps = s == SORT_REAL ? term_scale(ts, num_of(2), v) : v;
    term box[] = {term_le(ts, term_int(ts, -BOX), steps), term_le(ts, steps, term_int(ts, BOX)),
                  s == SORT_REAL ? term_is_int(ts, steps) : TRUE_TERM};
    vec_push(z->pool, &z->problem.constraints,
             (constraint){.formula = term_all(ts, box, 3), .structural = true});
}

static void list_points(puzzle *z, point at, uint32_t index)
{
    if (index == PUZZLE_SLOTS) {
        at.broken = puzzle_broken(z, at.values);
        vec_push(z->pool, &z->points, at);
        if (!at.broken)
            vec_push(z->pool, &z->solutions, at);
        return;
    }
    sort s = sort_of(z->terms, z->problem.slots.items[index].variable);
    for (int64_t n = s == SORT_BOOL ? 0 : -BOX; n <= (s == SORT_BOOL ? 1 : BOX); n++) {
        num number = num_fraction(&z->numbers, n, s == SORT_REAL ? 2 : 1);
        at.values[index] = s == SORT_BOOL ? value_bool(n) : value_number(number);
        list_points(z, at, index + 1);
    }
}

puzzle *puzzle_new(pool *parent, uint64_t seed)
{
    pool *p = pool_new(parent);
    puzzle *z = pool_make(p, puzzle);
    *z = (puzzle){p, terms_new(p), rng_seeded(seed, 0), .numbers = arena_in(p)};
    z->problem = problem_in(p, z->terms);
    z->model = model_new(p, z->terms);
    add_slot(z, SORT_INT, "x");
    add_slot(z, between(z, 0, 3) ? SORT_INT : SORT_REAL, "y");
    add_slot(z, between(z, 0, 2) ? SORT_INT : SORT_BOOL, "z");
    for (int64_t left = between(z, 1, 4); left > 0; left--) {
        term formula = puzzle_formula(z, 2);
        vec_push(p, &z->problem.constraints, (constraint){.formula = formula});
    }
    list_points(z, (point){.broken = 0}, 0);
    return z;
}
