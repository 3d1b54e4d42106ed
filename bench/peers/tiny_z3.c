/* The tiny workloads through Z3's C API, in one context. Z3 has no random values, so MODE_ROWS uses
 * the usual retry method: pick a value between the bounds, check it, and repeat until it is valid.
 * Only the first variable is picked, which is the cheapest form of the method.
 */
#include "../tiny.h"

#include <math.h>
#include <stdlib.h>
#include <z3.h>

enum { MAX_TERMS = 32, REAL_STEPS = 1000 };

const bool subject_reads_bounds = true;

static Z3_context context;
static Z3_optimize optimizer;
static Z3_solver solver;
static Z3_model model;
static Z3_ast numbers[MAX_TERMS], formulas[MAX_TERMS];
static unsigned number_count, formula_count;
static mode current;
static bool maximized;
static double first_low, first_high;

static Z3_ast ast_of(handle h)
{
    return (Z3_ast)(uintptr_t)h;
}

static Z3_sort sort_of(value_type type)
{
    if (type == TYPE_STRING)
        return Z3_mk_string_sort(context);
    return type == TYPE_INT ? Z3_mk_int_sort(context) : Z3_mk_real_sort(context);
}

static void keep_model(Z3_model next)
{
    if (next)
        Z3_model_inc_ref(context, next);
    if (model)
        Z3_model_dec_ref(context, model);
    model = next;
}

bool subject_supports(mode m)
{
    return m != MODE_RANDOM;
}

void subject_open(void)
{
    Z3_config config = Z3_mk_config();
    context = Z3_mk_context(config);
    Z3_del_config(config);
}

void subject_close(void)
{
    subject_reset();
    Z3_del_context(context);
}

void subject_reset(void)
{
    keep_model(NULL);
    if (optimizer)
        Z3_optimize_dec_ref(context, optimizer);
    if (solver)
        Z3_solver_dec_ref(context, solver);
    optimizer = NULL;
    solver = NULL;
    number_count = formula_count = 0;
}

handle subject_variable(value_type type, const char *name)
{
    Z3_ast variable = Z3_mk_const(context, Z3_mk_string_symbol(context, name), sort_of(type));
    if (type != TYPE_STRING)
        numbers[number_count++] = variable;
    return (uintptr_t)variable;
}

handle subject_number(value_type type, int64_t n)
{
    return (uintptr_t)Z3_mk_int64(context, n, sort_of(type));
}

handle subject_string(const char *characters)
{
    return (uintptr_t)Z3_mk_string(context, characters);
}

handle subject_apply(operation op, handle a, handle b)
{
    Z3_ast args[] = {ast_of(a), ast_of(b)};
    switch (op) {
    case OP_AND:
        return (uintptr_t)Z3_mk_and(context, 2, args);
    case OP_OR:
        return (uintptr_t)Z3_mk_or(context, 2, args);
    case OP_EQ:
        return (uintptr_t)Z3_mk_eq(context, args[0], args[1]);
    case OP_LT:
        return (uintptr_t)Z3_mk_lt(context, args[0], args[1]);
    case OP_LE:
        return (uintptr_t)Z3_mk_le(context, args[0], args[1]);
    default:
        return (uintptr_t)Z3_mk_add(context, 2, args);
    }
}

void subject_assert(handle formula)
{
    formulas[formula_count++] = ast_of(formula);
}

static bool optimize(mode m)
{
    if (optimizer)
        Z3_optimize_dec_ref(context, optimizer);
    maximized = m == MODE_MAX;
    optimizer = Z3_mk_optimize(context);
    Z3_optimize_inc_ref(context, optimizer);
    for (unsigned i = 0; i < formula_count; i++)
        Z3_optimize_assert(context, optimizer, formulas[i]);
    for (unsigned i = 0; i < number_count; i++)
        (m == MODE_MIN ? Z3_optimize_minimize : Z3_optimize_maximize)(context, optimizer,
                                                                      numbers[i]);
    if (Z3_optimize_check(context, optimizer, 0, NULL) != Z3_L_TRUE)
        return false;
    keep_model(Z3_optimize_get_model(context, optimizer));
    return true;
}

/* An optimum is a multiple of infinity, a number, and a multiple of epsilon. */
static double optimum_of(unsigned objective)
{
    Z3_ast_vector parts = maximized
                              ? Z3_optimize_get_upper_as_vector(context, optimizer, objective)
                              : Z3_optimize_get_lower_as_vector(context, optimizer, objective);
    Z3_ast_vector_inc_ref(context, parts);
    double number = Z3_get_numeral_double(context, Z3_ast_vector_get(context, parts, 1));
    Z3_ast_vector_dec_ref(context, parts);
    return number;
}

bool subject_solve(mode m)
{
    current = m;
    if (m != MODE_ROWS)
        return optimize(m);
    if (!optimize(MODE_MIN))
        return false;
    first_low = optimum_of(0);
    if (!optimize(MODE_MAX))
        return false;
    first_high = optimum_of(0);
    solver = Z3_mk_simple_solver(context);
    Z3_solver_inc_ref(context, solver);
    for (unsigned i = 0; i < formula_count; i++)
        Z3_solver_assert(context, solver, formulas[i]);
    return true;
}

bool subject_next(void)
{
    Z3_sort sort = Z3_get_sort(context, numbers[0]);
    bool is_int = Z3_get_sort_kind(context, sort) == Z3_INT_SORT;
    int steps = is_int ? 1 : REAL_STEPS;
    for (Z3_lbool found = Z3_L_FALSE; found != Z3_L_TRUE;) {
        int pick = (int)first_low * steps + rand() % ((int)(first_high - first_low) * steps + 1);
        Z3_ast value = is_int ? Z3_mk_int(context, pick, sort) : Z3_mk_real(context, pick, steps);
        Z3_solver_push(context, solver);
        Z3_solver_assert(context, solver, Z3_mk_eq(context, numbers[0], value));
        found = Z3_solver_check(context, solver);
        if (found == Z3_L_TRUE)
            keep_model(Z3_solver_get_model(context, solver));
        Z3_solver_pop(context, solver, 1);
    }
    return true;
}

static Z3_ast value_of(handle variable)
{
    Z3_ast value = NULL;
    Z3_model_eval(context, model, ast_of(variable), true, &value);
    return value;
}

int64_t subject_int(handle variable)
{
    int64_t n;
    return Z3_get_numeral_int64(context, value_of(variable), &n) ? n : INT32_MIN;
}

double subject_real(handle variable)
{
    if (current == MODE_ROWS)
        return Z3_get_numeral_double(context, value_of(variable));
    for (unsigned i = 0; i < number_count; i++)
        if (numbers[i] == ast_of(variable))
            return optimum_of(i);
    return NAN;
}

const char *subject_text(handle variable)
{
    return Z3_get_string(context, value_of(variable));
}
