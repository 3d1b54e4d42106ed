/* Random calls, right and wrong. Whatever came before, a solution satisfies what was accepted.
 * An argument sets the number of contexts, for longer runs under the sanitizers.
 */
#include "base/random.h"
#include "sonde.h"
#include "tests/support.h"

enum { CALLS = 150 };

typedef struct {
    sonde *s;
    rng random;
    sonde_term terms[CALLS + 1]; /* dead ones too */
    uint32_t term_count;
    sonde_term facts[CALLS];
    uint32_t fact_count, scopes[CALLS], depth;
    uint64_t solutions;
} caller;

static uint32_t below(caller *c, uint32_t bound)
{
    return (uint32_t)rng_below(&c->random, bound);
}

static sonde_term any_term(caller *c)
{
    uint32_t reach = c->term_count > 6 && below(c, 4) > 0 ? 6 : c->term_count;
    return c->terms[c->term_count - 1 - below(c, reach)];
}

static sonde_term build(caller *c)
{
    static sonde_term (*const variables[])(sonde *, const char *) = {
        sonde_int_var, sonde_int_var, sonde_real_var, sonde_bool_var, sonde_string_var, sonde_find};
    static sonde_term (*const unary[])(sonde *, sonde_term) = {sonde_not, sonde_neg, sonde_abs,
                                                               sonde_length};
    static sonde_term (*const binary[])(sonde *, sonde_term, sonde_term) = {
        sonde_eq,  sonde_ne,  sonde_lt,  sonde_le,  sonde_and, sonde_or,
        sonde_add, sonde_sub, sonde_mul, sonde_div, sonde_mod, sonde_concat};
    static sonde_term (*const variadic[])(sonde *, const sonde_term *, size_t) = {
        sonde_all, sonde_any, sonde_sum, sonde_distinct};
    sonde_term args[] = {any_term(c), any_term(c), any_term(c)};
    switch (below(c, 12)) {
    case 0:
    case 1:
        return variables[below(c, 6)](c->s, "x");
    case 2:
        return sonde_int(c->s, (int64_t)below(c, 9) - 4);
    case 3:
        return unary[below(c, 4)](c->s, args[0]);
    case 4:
        return variadic[below(c, 4)](c->s, args, below(c, 4));
    case 5:
        return sonde_ite(c->s, args[0], args[1], args[2]);
    default:
        return binary[below(c, 12)](c->s, args[0], args[1]);
    }
}

static void state(caller *c)
{
    static const char *const texts[] = {"x: optional decimal(1) in 0..2  prefer x > 1",
                                        "(declare-const y Int)(assert (< x y))", "x: int require"};
    sonde_term t = any_term(c);
    uint32_t choice = below(c, 40);
    if (choice < 20 && sonde_assert(c->s, t) == SONDE_OK)
        c->facts[c->fact_count++] = t;
    else if (choice >= 20 && choice < 25 && sonde_push(c->s) == SONDE_OK)
        c->scopes[c->depth++] = c->fact_count;
    else if (choice >= 25 && choice < 30 && sonde_pop(c->s) == SONDE_OK)
        c->fact_count = c->scopes[--c->depth];
    else if (choice >= 30 && choice < 33)
        sonde_assume(c->s, t);
    else if (choice >= 33 && choice < 36)
        sonde_parse(c->s, texts[choice - 33]);
    else if (choice == 36 || choice == 37)
        sonde_prefer(c->s, t, 2, choice == 36 ? "group" : NULL);
    else if (choice == 38)
        sonde_minimize(c->s, t);
    if (choice == 39) {
        sonde_reset(c->s);
        c->fact_count = c->depth = 0;
    }
    sonde_error(c->s);
}

static void search(caller *c)
{
    sonde_choice choice = (sonde_choice)below(c, SONDE_INVALID + 1);
    sonde_status status =
        choice < SONDE_BOUNDARY ? sonde_solve(c->s, choice) : sonde_prepare(c->s, choice);
    if (status == SONDE_SAT && choice >= SONDE_BOUNDARY)
        status = sonde_next(c->s);
    assert_int_not_equal(status, SONDE_ERROR);
    if (status == SONDE_UNSAT)
        sonde_get_conflict(c->s);
    if (status != SONDE_SAT || choice == SONDE_INVALID)
        return;
    c->solutions++;
    assert_non_null(sonde_get_json(c->s, NULL));
    sonde_get_text(c->s, any_term(c), NULL);
    for (uint32_t i = 0; i < c->fact_count; i++) {
        int holds = 0;
        assert_int_equal(sonde_get_bool(c->s, c->facts[i], &holds), SONDE_OK);
        assert_true(holds);
    }
}

static uint64_t contexts = 150;

static void solutions_satisfy_what_was_accepted(void **unused)
{
    (void)unused;
    uint64_t solutions = 0;
    for (uint64_t seed = 0; seed < contexts; seed++) {
        caller c = {.s = sonde_new(&(sonde_config){.work_limit = 100000}),
                    .random = rng_seeded(seed, 0),
                    .term_count = 1};
        for (int call = 0; call < CALLS; call++) {
            uint32_t choice = below(&c, 20);
            sonde_term built = choice < 14 ? build(&c) : SONDE_NO_TERM;
            if (built != SONDE_NO_TERM)
                c.terms[c.term_count++] = built;
            if (choice == 14)
                search(&c);
            else if (choice > 14)
                state(&c);
        }
        sonde_free(c.s);
        solutions += c.solutions;
    }
    assert_true(solutions > contexts);
}

int main(int count, char **arguments)
{
    if (count > 1)
        contexts = strtoull(arguments[1], NULL, 10);
    const struct CMUnitTest tests[] = {cmocka_unit_test(solutions_satisfy_what_was_accepted)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
