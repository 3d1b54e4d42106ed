/* Sorts the rules into groups, and puts into the solver those that must hold while one fails. */
#include "query/invalid/breaker.h"

#include "analysis/typical.h"

/* A solver simplifies what is asserted, but not what is assumed. So in a problem of at most this
 * size, each rule gets a new solver in which the others are asserted. */
enum { SMALL_RULES = 128, SMALL_TERMS = 1 << 15 };

void split_rules(breaker *b, const problem *pr)
{
    partition_load(&b->parts, pr, true);
    b->traits = split_with_traits(&b->parts.components, pr);
    b->rules = pool_array(b->pool, index_vec, b->parts.components.groups.count + 1);
    b->failures = pool_array(b->pool, sieve *, b->parts.components.groups.count + 1);
    uint32_t count = 0;
    for (uint32_t i = 0; i < pr->constraints.count; i++) {
        if (!constraint_is_rule(pr->terms, constraint_at(b, i)) ||
            group_of_constraint(b, i) == NO_GROUP)
            continue;
        vec_push(b->pool, &b->rules[group_of_constraint(b, i)], i);
        count++;
    }
    b->is_small = count <= SMALL_RULES && terms_count(b->terms) <= SMALL_TERMS;
}

/* The formulas of the group's rules, but for the one that is `left_out`. */
static term_vec other_rules(breaker *b, uint32_t left_out)
{
    const index_vec *rules = rules_of_group(b);
    term_vec others = {.items = arena_array(&b->values, term, rules->count + 1)};
    vec_each (rule, rules)
        if (*rule != left_out)
            others.items[others.count++] = constraint_at(b, *rule)->formula;
    return others;
}

static sieve *failures_of_group(breaker *b)
{
    sieve **failures = &b->failures[b->group - b->parts.components.groups.items];
    if (!*failures) {
        term_vec formulas = other_rules(b, UINT32_MAX);
        vec_each (formula, &formulas)
            *formula = term_not(b->terms, *formula);
        *failures = sieve_new(b->pool, b->terms, formulas.items, formulas.count);
    }
    return *failures;
}

/* The other rules that may fail where this one does. In a table of rules such as
 * `code == 7 implies ...`, those are few. */
static term_vec rules_beside(breaker *b, const rule_search *r)
{
    const index_vec *rules = rules_of_group(b);
    if (rules->count <= SMALL_RULES)
        return other_rules(b, r->constraint);
    const index_vec *near = sieve_beside(failures_of_group(b), r->fails);
    term_vec others = {.items = arena_array(&b->values, term, near->count + 1)};
    vec_each (i, near)
        if (rules->items[*i] != r->constraint)
            others.items[others.count++] = constraint_at(b, rules->items[*i])->formula;
    return others;
}

/* Leaves the solver with the group's structural constraints, and with these. */
static void assert_anew(breaker *b, term_vec formulas)
{
    partition *pt = &b->parts;
    if (b->is_small)
        partition_leave(pt);
    if (pt->solver)
        solver_pop(pt->solver);
    else
        pt->solver = solver_new(pt->pool, pt->terms);
    if (!b->is_small)
        solver_push(pt->solver);
    for (uint32_t i = 0; i < b->group->formula_count; i++)
        solver_assert(pt->solver, pt->components.formulas.items[b->group->formulas[i]]);
    vec_each (formula, &formulas)
        solver_assert(pt->solver, *formula);
    b->asserted = formulas.count == 0 ? b->group : NULL;
}

/* Makes the formulas hold in the session that begins next. Returns those that it has to assume. */
static term_vec prepare_solver(breaker *b, term_vec formulas)
{
    bool are_few_of_many = formulas.count + b->group->formula_count <= SMALL_RULES / 2 &&
                           rules_of_group(b)->count > SMALL_RULES;
    if (b->is_small || are_few_of_many) {
        assert_anew(b, formulas);
        return (term_vec){0};
    }
    if (b->asserted != b->group)
        assert_anew(b, (term_vec){0});
    return formulas;
}

answer start_at_valid_row(breaker *b)
{
    term_vec assumed = prepare_solver(b, other_rules(b, UINT32_MAX));
    return optimizer_start_coreless(b->parts.optimizer, b->parts.solver, assumed.items,
                                    assumed.count);
}

/* The valid row alone is no model if it took a result for a division by zero. */
static bool enter_group(breaker *b, const group *g)
{
    if (b->group == g)
        return true;
    b->group = g;
    model_clear(b->valid_model);
    for (uint32_t i = 0; i < partition_slot_count(&b->parts, g); i++)
        model_set(b->valid_model, b->parts.problem->slots.items[g->members[i]].variable,
                  b->valid[g->members[i]]);
    bool is_model = true;
    term_vec rules = other_rules(b, UINT32_MAX);
    vec_each (rule, &rules)
        is_model &= model_holds(b->valid_model, *rule);
    for (uint32_t i = 0; i < g->formula_count; i++)
        is_model &= model_holds(b->valid_model, b->parts.components.formulas.items[g->formulas[i]]);
    if (is_model)
        return true;
    if (start_at_valid_row(b) != ANSWER_SAT) {
        b->group = NULL;
        return false;
    }
    model_copy(b->valid_model, b->parts.optimizer->best);
    return true;
}

bool enter_rule(breaker *b, rule_search *r)
{
    optimizer *o = b->parts.optimizer;
    arena_clear(&b->values);
    if (!enter_group(b, &b->parts.components.groups.items[group_of_constraint(b, r->constraint)]))
        return false;
    term_vec assumed = prepare_solver(b, rules_beside(b, r));
    optimizer_start_at(o, b->parts.solver, assumed.items, assumed.count,
                       r->broken ? r->broken : b->valid_model);
    optimizer_expect(o, r->fails);
    return true;
}
