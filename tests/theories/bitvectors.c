/* The circuits against the evaluator, and what the solver does without a search. */
#include "base/random.h"
#include "tests/script.h"
#include "theories/bitvectors/datapath.h"

/* ---- Circuits ---- */

enum { INPUTS = 6 }; /* so that a word holds all their settings */

static uint64_t settings_of(const uint64_t *outputs, net x)
{
    return net_is_negated(x) ? ~outputs[net_source(x)] : outputs[net_source(x)];
}

/* By gate: its output in each setting of the inputs. */
static uint64_t *simulate(pool *p, const net_graph *n)
{
    uint64_t *outputs = pool_array(p, uint64_t, n->gates.count);
    for (uint32_t i = 1; i < n->gates.count; i++) {
        const net_gate *g = &n->gates.items[i];
        for (uint64_t setting = 0; i <= INPUTS && setting < 64; setting++)
            outputs[i] |= (setting >> (i - 1) & 1) << setting;
        if (i > INPUTS)
            outputs[i] =
                net_compute(g->kind, settings_of(outputs, g->inputs[0]),
                            settings_of(outputs, g->inputs[1]), settings_of(outputs, g->inputs[2]));
    }
    return outputs;
}

static num number_on(const uint64_t *outputs, const net *bus, uint32_t width, uint32_t setting)
{
    int64_t n = 0;
    for (uint32_t i = 0; i < width; i++)
        n |= (int64_t)(settings_of(outputs, bus[i]) >> setting & 1) << i;
    return num_of(n);
}

/* Constants, leading zeros and repeated inputs all take special paths. */
static net *some_bus(datapath d, rng *random)
{
    net *bus = bus_new(d);
    uint64_t used = rng_flip(random) ? d.width : rng_below(random, d.width + 1);
    uint64_t choices = rng_below(random, 4) == 0 ? 2 : 2 * (INPUTS + 1);
    for (uint32_t i = 0; i < d.width; i++)
        bus[i] = i < used ? (net)rng_below(random, choices) : NET_FALSE;
    return bus;
}

static void check_circuit(pool *p, bits_op op, rng *random)
{
    net_graph n;
    net_graph_init(&n, p);
    for (int i = 0; i < INPUTS; i++)
        net_input(&n);
    arena a = arena_in(p);
    datapath d = {&n, &a, 1 + (uint32_t)rng_below(random, 9)};
    const net *x = some_bus(d, random), *y = some_bus(d, random);
    net order = bus_at_most(d, op == BITS_SLE, x, y), equal = bus_equal(d, x, y);
    const net *result = op < BITS_ULE ? bus_apply(d, op, x, y) : &order;
    const uint64_t *outputs = simulate(p, &n);
    for (uint32_t setting = 0; setting < 64; setting++) {
        num left = number_on(outputs, x, d.width, setting);
        num right = number_on(outputs, y, d.width, setting);
        assert_int_equal(number_on(outputs, result, op < BITS_ULE ? d.width : 1, setting).top,
                         bits_compute(&a, op, d.width, left, right).top);
        assert_int_equal(number_on(outputs, &equal, 1, setting).top, num_equal(left, right));
    }
}

static void every_circuit_computes_its_operator(void **state)
{
    rng random = rng_seeded(1, 0);
    for (bits_op op = 0; op <= BITS_SLE; op++) {
        for (int round = 0; round < 300; round++) {
            pool *p = pool_new(*state);
            check_circuit(p, op, &random);
            pool_free(p);
        }
    }
}

/* ---- Scripts ---- */

#define WORDS                                                                                      \
    "(define-sort W () (_ BitVec 48))(declare-const x W)(declare-const y W)(declare-const z W)"    \
    "(declare-const m (Array W (_ BitVec 8)))(define-fun one () W (_ bv1 48))"

/* Returns what the script has counted. */
static counters expect_replies(void **state, const char *script, const char *replies)
{
    pool *p = pool_new(*state);
    p->env->counters = (counters){0};
    text out = script_replies(p, script);
    assert_string_equal(text_string(&out), replies);
    pool_free(p);
    return ((pool *)*state)->env->counters;
}

static void expect_identity(void **state, const char *equation)
{
    text script = text_in(*state);
    text_format(&script, WORDS "(assert (not %s))(check-sat)", equation);
    assert_int_equal(expect_replies(state, text_string(&script), "unsat\n").decisions, 0);
}

static void sums_in_another_order_need_no_search(void **state)
{
    expect_identity(state, "(= (bvadd (bvadd x y) z) (bvadd x (bvadd z y)))");
    expect_identity(state, "(= (bvsub (bvmul (_ bv3 48) x) x) (bvshl x one))");
    expect_identity(state, "(= (bvadd (bvnot x) one) (bvneg x))");
    expect_identity(state, "(distinct (bvadd x y one) (bvadd y x))");
}

static void products_are_multiplied_out_to_show_an_identity(void **state)
{
    expect_identity(state, "(= (bvmul x (bvadd y z)) (bvadd (bvmul z x) (bvmul x y)))");
    expect_identity(state, "(= (bvmul x (bvmul y z)) (bvmul (bvmul y x) z))");
    expect_identity(state, "(= x (bvadd (bvmul y (bvsdiv x y)) (bvsrem x y)))");
}

static void bounds_at_offsets_from_one_word_are_merged(void **state)
{
    expect_identity(state, "(=> (bvule (bvadd x y (_ bv7 48)) (_ bv100 48))"
                           "    (bvslt (bvadd (bvsub y (_ bv20 48)) x) (_ bv74 48)))");
}

static void a_counter_has_only_the_bits_that_it_can_reach(void **state)
{
    enum { STEPS = 40 };
    text script = text_in(*state);
    text_add(&script, WORDS "(define-fun n0 () W (_ bv0 48))");
    for (int i = 0; i < STEPS; i++)
        text_format(&script,
                    "(define-fun n%d () W (ite (= ((_ extract %d %d) x) #b1) (bvadd n%d one) n%d))",
                    i + 1, i, i, i, i);
    text_format(&script, "(assert (bvugt n%d (_ bv%d 48)))(check-sat)", STEPS, STEPS);
    assert_int_equal(expect_replies(state, text_string(&script), "unsat\n").decisions, 0);
}

static void a_word_that_is_stored_and_loaded_is_itself(void **state)
{
    expect_identity(state, "(let ((n (store (store m x ((_ extract 7 0) y))"
                           "                (bvadd x one) ((_ extract 15 8) y))))"
                           "  (= (concat (select n (bvadd one x)) (select n x))"
                           "     ((_ extract 15 0) y)))");
}

/* The keys are in runs, repeated, or powers of two, which make the deepest tree. */
static void a_table_of_stores_is_read_without_trying_each_entry(void **state)
{
    rng random = rng_seeded(1, 0);
    for (int round = 0; round < 4; round++) {
        text script = text_in(*state);
        text_add(&script, WORDS "(define-fun t0 () (Array W (_ BitVec 8)) m)"
                                "(define-fun e0 () (_ BitVec 8) (select m x))");
        for (int i = 0; i < 48; i++) {
            unsigned long long key = round == 0 ? 1ULL << i : rng_below(&random, 30U << round);
            unsigned element = (unsigned)rng_below(&random, 256);
            text_format(
                &script,
                "(define-fun t%d () (Array W (_ BitVec 8)) (store t%d (_ bv%llu 48) #x%02x))"
                "(define-fun e%d () (_ BitVec 8) (ite (= x (_ bv%llu 48)) #x%02x e%d))",
                i + 1, i, key, element, i + 1, key, element, i);
        }
        text_add(&script, "(assert (distinct (select t48 x) e48))(check-sat)");
        assert_int_equal(expect_replies(state, text_string(&script), "unsat\n").array_lemmas, 0);
    }
}

static void free_indices_are_apart_from_the_start(void **state)
{
    const char *script = WORDS "(assert (distinct (select m x) (select m y) (select m z)))"
                               "(check-sat)";
    assert_int_equal(expect_replies(state, script, "sat\n").array_lemmas, 0);
}

static void definitions_are_found_inside_vectors_of_one_bit(void **state)
{
    const char *script =
        WORDS "(assert (= #b0 (bvnot (bvand (bvcomp y (bvadd x one)) (bvcomp z (bvsub y one))))))"
              "(assert (distinct x z))(check-sat)";
    assert_int_equal(expect_replies(state, script, "unsat\n").substituted, 2);
}

static void a_product_that_does_not_matter_is_not_built(void **state)
{
    const char *script = WORDS "(assert (bvult (bvmul x y) z))(assert (bvult z (bvmul y x)))"
                               "(check-sat)";
    assert_int_equal(expect_replies(state, script, "unsat\n").bits_completed, 0);
}

static void a_product_is_built_again_after_a_pop(void **state)
{
    expect_replies(state,
                   WORDS "(assert (= (bvmul x y) z))(assert (bvult x (_ bv9 48)))"
                         "(assert (bvult y x))(check-sat)"
                         "(push)(assert (= z (_ bv35 48)))(check-sat)(get-value (x))(pop)"
                         "(push)(assert (= z (_ bv37 48)))(check-sat)(pop)",
                   "sat\nsat\n((x #x000000000007))\nunsat\n");
}

/* The scope fixes bits of the product that only the older term `q` reads after it. */
static void bits_that_a_scope_fixed_are_open_after_its_pop(void **state)
{
    expect_replies(state,
                   WORDS "(define-fun p () W (bvmul x y))(define-fun q () W (bvxor p z))"
                         "(assert (= ((_ extract 0 0) q) #b0))(check-sat)"
                         "(assert (and (= x (_ bv6 48)) (= y (_ bv7 48)) (= z (_ bv0 48))))"
                         "(push)(assert (bvugt p (_ bv50 48)))(check-sat)"
                         "(assert (bvult (bvor p y) x))(check-sat)(pop)"
                         "(assert (bvugt q (_ bv50 48)))(check-sat)",
                   "sat\nunsat\nunsat\nunsat\n");
}

/* Nearly all its adders fold to constants, so a limit would not be seen by the gates alone. */
static void a_product_that_makes_few_gates_is_still_charged(void **state)
{
    enum { WIDTH = 1024 };
    pool *p = *state;
    net_graph n;
    net_graph_init(&n, p);
    arena a = arena_in(p);
    datapath d = {&n, &a, WIDTH};
    net *sparse = bus_of_number(d, NUM_ZERO), *constant = bus_of_number(d, NUM_ZERO);
    sparse[WIDTH - 1] = net_input(&n);
    for (uint32_t i = 0; i < WIDTH; i += 2)
        constant[i] = NET_TRUE;
    uint64_t before = p->env->budget.work;
    bus_apply(d, BITS_MUL, sparse, constant);
    assert_true(p->env->budget.work - before > WIDTH * WIDTH / 32);
}

static void the_operators_of_other_solvers_mean_what_they_do_there(void **state)
{
    static const char *const facts[] = {
        "(= (bvinc a) (bvadd a #b00001))",
        "(= (bvdec a) (bvsub a #b00001))",
        "(= (bvrol a #b00111) ((_ rotate_left 2) a) (ext_rotate_left a #b00010))",
        "(= (bvror a #b00110) ((_ rotate_right 1) a) (ext_rotate_right a #b00001))",
        "(= (bvrol a #b00101) a (bvror (bvrol a b) b))",
        "(= (bvredxor (concat a a #b1)) #b1 (bvredxor #b10110) (bvnot (bvredxor #b10010)))",
        "(= (bvredor a) (bvnot (bvredand (bvnot a))) (ite (= a #b00000) #b0 #b1))",
        "(= ((_ nat2bv 5) (+ (bv2int a) 33)) (bvinc a))",
        "(= (bvudiv0 a) #b11111)",
        "(= (bvsdiv0 a) (ite (bvslt a #b00000) #b00001 #b11111))",
        "(= a (bvurem0 a) (bvsrem0 a) (bvsmod0 a))",
        "(= (concat (bvudiv_i a b) (bvurem_i a b)) (concat (bvudiv a b) (bvurem a b)))",
        "(= (concat (bvsdiv_i a b) (bvsrem_i a b)) (concat (bvsdiv a b) (bvsrem a b)))",
        "(= (bvsmod_i a b) (bvsmod a b))",
        "(= (mkbv ((_ bit2bool 3) a) ((_ bit2bool 4) a)) ((_ extract 4 3) a))",
        "(xor (bvumul_noovfl a b) (bvumulo a b))",
        "(= (bvsmul_noovfl a b) (bvsle (bvmul (wide a) (wide b)) (wide #b01111)))",
        "(= (bvsmul_noudfl a b) (bvsge (bvmul (wide a) (wide b)) (wide #b10000)))",
        "(= ((_ repeat 6) a) (concat a a a a a a))",
        "(= ((_ repeat 75) ((_ extract 4 4) a)) ((_ sign_extend 74) ((_ extract 4 4) a)))",
    };
    for (size_t i = 0; i < sizeof facts / sizeof *facts; i++) {
        text script = text_in(*state);
        text_format(&script,
                    "(declare-const a (_ BitVec 5))(declare-const b (_ BitVec 5))"
                    "(define-fun wide ((x (_ BitVec 5))) (_ BitVec 10) ((_ sign_extend 5) x))"
                    "(assert (not %s))(check-sat)",
                    facts[i]);
        expect_replies(state, text_string(&script), "unsat\n");
    }
}

static void a_function_on_bits_has_few_arguments(void **state)
{
    expect_replies(state,
                   "(declare-fun f ((_ BitVec 1)) Int)(declare-const a (_ BitVec 1))"
                   "(declare-const b (_ BitVec 1))(declare-const c (_ BitVec 1))"
                   "(assert (< (f a) (f b)))(check-sat)(assert (< (f b) (f c)))(check-sat)",
                   "sat\nunsat\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(every_circuit_computes_its_operator),
        pool_test(sums_in_another_order_need_no_search),
        pool_test(products_are_multiplied_out_to_show_an_identity),
        pool_test(bounds_at_offsets_from_one_word_are_merged),
        pool_test(a_counter_has_only_the_bits_that_it_can_reach),
        pool_test(a_word_that_is_stored_and_loaded_is_itself),
        pool_test(a_table_of_stores_is_read_without_trying_each_entry),
        pool_test(free_indices_are_apart_from_the_start),
        pool_test(definitions_are_found_inside_vectors_of_one_bit),
        pool_test(a_product_that_does_not_matter_is_not_built),
        pool_test(a_product_is_built_again_after_a_pop),
        pool_test(bits_that_a_scope_fixed_are_open_after_its_pop),
        pool_test(a_product_that_makes_few_gates_is_still_charged),
        pool_test(the_operators_of_other_solvers_mean_what_they_do_there),
        pool_test(a_function_on_bits_has_few_arguments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
