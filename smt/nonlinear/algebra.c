/* The loop: check the linear problem, and add lemmas that its model breaks. */
#include "smt/nonlinear/internal.h"
#include "smt/nonlinear/nonlinear.h"
#include "smt/preprocess/simplify.h"

typedef struct {
    const check_question *question;
    work_quota quota;
    linear_relaxation relaxation;
    solver *linear;
    simplifier simplifier;
    term_vec assumed; /* the linear form of each assumption */
    answer answer;
} algebra_call;

static void assert_lemmas(algebra_call *c)
{
    vec_each (lemma, &c->relaxation.lemmas)
        solver_assert(c->linear, *lemma);
    c->relaxation.lemmas.count = 0;
}

static void relax_question(algebra_call *c)
{
    linear_relaxation *x = &c->relaxation;
    const term_vec *assertions = c->question->assertions;
    term_vec facts = {0};
    simplify_assertions(&c->simplifier, assertions->items, assertions->count, &facts);
    vec_each (fact, &facts) {
        term relaxed = relax_formula(x, *fact);
        vec_push(x->pool, &x->lemmas, relaxed);
    }
    vec_each (assumption, c->question->assumptions)
        vec_push(x->pool, &c->assumed, relax_formula(x, simplified(&c->simplifier, *assumption)));
    x->stated_products = x->ring.named.count;
    vec_append(x->pool, &x->formulas, x->lemmas.items, x->lemmas.count);
    vec_append(x->pool, &x->formulas, c->assumed.items, c->assumed.count);
}

/* The model of the linear problem may be a solution, whatever it makes of the products. Through the
 * body of a recursive function, the definitions of the two solvers could form a cycle. */
static bool take_solution(algebra_call *c)
{
    const check_question *q = c->question;
    if (c->relaxation.terms->definitions.count > 0)
        return false;
    model *found = solver_model(c->linear);
    vec_each (eliminated, &c->simplifier.eliminated)
        model_define(found, eliminated->variable, eliminated->definition);
    if (!solves_question(q, found))
        return false;
    model_copy(q->model, found);
    return true;
}

static answer refine_relaxation(algebra_call *c)
{
    linear_relaxation *x = &c->relaxation;
    env *e = x->pool->env;
    for (; !quota_is_spent(e, c->quota); x->round++) {
        assert_lemmas(c);
        solver_limit_work(c->linear, c->quota.end - e->budget.work);
        answer found = solver_check(c->linear, c->assumed.items, c->assumed.count);
        if (found == ANSWER_UNSAT)
            take_translated_core(c->question, c->linear, c->assumed.items);
        if (found != ANSWER_SAT || take_solution(c))
            return found;
        ring_use_model(&x->ring, solver_model(c->linear));
        if (!gather_hypotheses(x))
            break;
        find_negative_squares(x);
        multiply_hypotheses(x);
        correct_residues(x);
        if (x->lemmas.count == 0)
            break;
    }
    return ANSWER_UNKNOWN;
}

static void run_algebra(void *call)
{
    algebra_call *c = call;
    linear_relaxation *x = &c->relaxation;
    x->ring = polynomial_ring_in(x->pool, x->terms);
    x->walker = walker_in(x->pool, x->terms);
    c->simplifier = simplifier_in(x->pool, x->terms);
    c->linear = solver_new(x->pool, x->terms);
    relax_question(c);
    if (x->degree > 0)
        c->answer = refine_relaxation(c);
}

answer check_by_algebra(const check_question *q, work_quota quota)
{
    term_store *ts = q->model->terms;
    env *e = ts->env;
    pool *p = pool_new(q->pool);
    terms_mark mark = terms_here(ts);
    algebra_call c = {q, quota, {.pool = p, .terms = ts}, .answer = ANSWER_UNKNOWN};
    bool has_ended = env_protect(e, run_algebra, &c);
    pool_free(p);
    if (c.answer != ANSWER_SAT)
        terms_rewind(ts, mark);
    if (!has_ended && e->failure.kind == FAILURE_MEMORY)
        env_fail_again(e);
    return c.answer;
}
