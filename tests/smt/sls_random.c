/* Random formulas over every operator of the local search. Each is made to hold of a planted
 * model, and the evaluator judges all that the search says. An argument gives the number of seeds.
 */
#include "tests/smt/sls_support.h"

#include "theories/strings/regular.h"

enum { EACH_SORT = 3, POOL = 7, GROWTH = 5, FORMULAS = 5, DRAWS = 20, PATIENCE = 3000 };

static const sort sorts[] = {SORT_BOOL, SORT_INT, SORT_REAL, SORT_STRING};
enum { TRUTHS, INTEGERS, REALS, STRINGS, SORTS };

static uint64_t seed_count = 3000;

typedef struct {
    sls_fixture *fixture;
    term_store *terms;
    model *planted;
    term pools[SORTS][POOL]; /* the variables come first */
} planting;

static uint32_t below(planting *p, uint32_t bound)
{
    return (uint32_t)rng_below(&p->fixture->random, bound);
}

static term new_constant(planting *p, int of)
{
    uint32_t chars[4];
    int64_t n = (int64_t)below(p, 13) - 4;
    uint32_t length = below(p, 5);
    if (of == TRUTHS)
        return term_bool(length % 2);
    if (of != STRINGS)
        return term_number(p->terms, sorts[of],
                           num_fraction(NULL, n, of == REALS ? length + 1 : 1));
    for (uint32_t i = 0; i < length; i++)
        chars[i] = (uint32_t) "019ab"[below(p, 5)];
    return term_string(p->terms, chars, length);
}

static term some(planting *p, int of)
{
    return below(p, 5) ? p->pools[of][below(p, POOL)] : new_constant(p, of);
}

static term planted_value(planting *p, term t)
{
    return value_to_term(p->terms, sort_of(p->terms, t), model_eval(p->planted, t));
}

static term new_string_op(planting *p, int of)
{
    string_op op;
    do
        op = below(p, STRING_IN_REGEX);
    while (string_operators[op].result != sorts[of]);
    term args[3];
    uint32_t arity = 0;
    for (const char *letter = string_operators[op].signature; *letter; letter++)
        if (*letter != '*' || op == STRING_CONCAT)
            args[arity++] = some(p, *letter == 'I' || *letter == 'i' ? INTEGERS : STRINGS);
    return term_string_op(p->terms, op, args, arity);
}

static term new_number(planting *p, int of)
{
    term_store *ts = p->terms;
    term x = some(p, of);
    term y = some(p, of);
    switch (below(p, 6)) {
    case 0:
        return term_add(ts, x, y);
    case 1:
        return term_sub(ts, x, term_mul(ts, new_constant(p, of), y));
    case 2:
        return term_mul(ts, x, y);
    case 3:
        return term_divide(ts,
                           of == REALS   ? TERM_DIV
                           : below(p, 2) ? TERM_INT_DIV
                                         : TERM_MOD,
                           x, y);
    case 4:
        return of == REALS ? term_to_real(ts, some(p, INTEGERS)) : term_to_int(ts, some(p, REALS));
    default:
        return of == REALS ? term_abs(ts, x) : new_string_op(p, of);
    }
}

static term new_match(planting *p)
{
    term_store *ts = p->terms;
    term digits = term_regex_loop(ts, term_regex_range(ts, '0', '9'), below(p, 2), 3);
    term word = term_regex_unary(ts, REGEX_OF_STRING, new_constant(p, STRINGS));
    term pattern = term_regex_binary(ts, below(p, 2) ? REGEX_CONCAT : REGEX_UNION, word, digits);
    return term_in_regex(ts, some(p, STRINGS), pattern);
}

static term new_formula(planting *p)
{
    term_store *ts = p->terms;
    uint32_t kind = below(p, 9);
    int of = kind < 2 ? INTEGERS + (int)below(p, 2) : kind < 4 ? TRUTHS : (int)below(p, SORTS);
    term args[3];
    for (int i = 0; i < 3; i++)
        args[i] = some(p, of);
    switch (kind) {
    case 0:
    case 1:
        return term_le(ts, args[0], args[1]);
    case 2:
        return term_any(ts, args, 3);
    case 3:
        return term_and(ts, args[0], args[1]);
    case 4:
        return term_distinct(ts, args, 3);
    case 5:
        return below(p, 3) ? new_string_op(p, TRUTHS) : new_match(p);
    case 6:
        return term_eq(ts, args[0], planted_value(p, args[0]));
    default:
        return term_eq(ts, args[0], args[1]);
    }
}

static term new_term(planting *p, int of)
{
    if (below(p, 5) > 0)
        return of == TRUTHS    ? new_formula(p)
               : of == STRINGS ? new_string_op(p, of)
                               : new_number(p, of);
    term condition = some(p, TRUTHS);
    term then = some(p, of);
    return term_ite(p->terms, condition, then, some(p, of));
}

static void require(planting *p, term formula)
{
    vec_push(p->fixture->pool, &p->fixture->formulas,
             term_signed(p->terms, formula, model_holds(p->planted, formula)));
}

static void require_window(planting *p, term number)
{
    term_store *ts = p->terms;
    term at = planted_value(p, number);
    for (int side = -1; side <= 1; side += 2) {
        term end = term_add(
            ts, at, term_number(ts, sort_of(ts, number), num_of(side * (int64_t)below(p, 9))));
        require(p, side < 0 ? term_le(ts, end, number) : term_le(ts, number, end));
    }
}

static term new_variable(planting *p, int of, term planted)
{
    term made = term_var(p->terms, sorts[of], "v");
    model_set(p->planted, made, model_eval(p->planted, planted));
    vec_push(p->fixture->pool, &p->fixture->variables, made);
    if ((of == INTEGERS || of == REALS) && below(p, 4))
        require_window(p, made);
    return made;
}

/* A new variable that equals a term, always or under a guard. */
static term new_definition(planting *p, int of, term body)
{
    term guard = below(p, 2) ? TRUE_TERM : some(p, TRUTHS);
    term made = new_variable(
        p, of, model_holds(p->planted, guard) ? planted_value(p, body) : new_constant(p, of));
    require(p, term_implies(p->terms, guard, term_eq(p->terms, made, body)));
    return made;
}

static planting plant(pool *parent, uint64_t seed)
{
    sls_fixture *f = empty_fixture(parent, seed);
    planting p = {f, f->terms, .planted = model_new(f->pool, f->terms)};
    for (int of = 0; of < SORTS; of++)
        for (int i = 0; i < POOL; i++)
            p.pools[of][i] = i < EACH_SORT ? new_variable(&p, of, new_constant(&p, of))
                                           : p.pools[of][i - EACH_SORT];
    for (int i = 0; i < GROWTH * SORTS; i++) {
        int of = (int)below(&p, SORTS);
        term made = new_term(&p, of);
        made = below(&p, 5) ? made : new_definition(&p, of, made);
        p.pools[of][EACH_SORT + below(&p, POOL - EACH_SORT)] = made;
    }
    for (int i = 0; i < FORMULAS; i++)
        require(&p, new_formula(&p));
    require_window(&p, new_number(&p, INTEGERS));
    compile_fixture(f);
    return p;
}

static void check_invariants(sls_fixture *f)
{
    const sls *s = f->search;
    for (sls_id id = 0; id < f->graph->nodes.count; id++) {
        const sls_node *n = sls_at(s, id);
        assert_true(n->is_string || set_holds(n->reach, sls_number(s, id)));
        assert_true(n->is_string || !n->is_whole || num_is_int(sls_number(s, id)));
    }
    assert_int_equal(s->broken.count == 0, is_confirmed(f));
}

/* So the definitions and the domains have not cut the planted model off. */
static void check_adoption(planting *p)
{
    sls_fixture *f = p->fixture;
    value *planted = pool_array(f->pool, value, f->variables.count);
    for (uint32_t i = 0; i < f->variables.count; i++)
        planted[i] = model_eval(p->planted, f->variables.items[i]);
    sls_adopt(f->search, planted);
    assert_true(f->search->broken.count == 0 && is_confirmed(f));
    for (uint32_t i = 0; i < f->variables.count; i++)
        assert_true(model_holds(f->judge, term_eq(f->terms, f->variables.items[i],
                                                  planted_value(p, f->variables.items[i]))));
}

typedef struct {
    pool *pool;
    uint64_t seed;
    bool is_solved;
} planted_trial;

static void try_seed(void *argument)
{
    planted_trial *t = argument;
    planting p = plant(t->pool, t->seed);
    sls_fixture *f = p.fixture;
    if (!f->graph)
        fail_msg("the seed %d is refused", (int)t->seed);
    check_adoption(&p);
    check_moves(f, DRAWS);
    for (int i = 0; i < DRAWS; i++) {
        sls_draw_inputs(f->search, false);
        check_invariants(f);
        t->is_solved |= (i % 4 ? sls_search : sls_sweep)(f->search, t->is_solved ? 100 : PATIENCE);
        check_invariants(f);
    }
}

static void planted_problems_are_solved_and_the_evaluator_agrees_throughout(void **state)
{
    env *e = ((pool *)*state)->env;
    uint64_t solved = 0, ended = 0;
    for (uint64_t seed = 0; seed < seed_count; seed++) {
        planted_trial t = {pool_new(*state), .seed = seed};
        if (env_protect(e, try_seed, &t))
            ended++;
        else
            assert_false(num_can_be_big()); /* only 63 bits can be too few */
        solved += t.is_solved;
        pool_free(t.pool);
    }
    assert_in_range(solved, ended * 90 / 100, seed_count);
}

int main(int count, char **arguments)
{
    const struct CMUnitTest tests[] = {
        pool_test(planted_problems_are_solved_and_the_evaluator_agrees_throughout),
    };
    seed_count = count > 1 ? strtoull(arguments[1], NULL, 10) : seed_count;
    return cmocka_run_group_tests(tests, NULL, NULL);
}
