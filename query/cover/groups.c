#include "query/cover/groups.h"

#include "analysis/calls.h"
#include "sampler/part.h"

/* What a term reads is one slot, or one of these. */
#define READS_NOTHING UINT32_MAX
#define READS_SEVERAL (UINT32_MAX - 1)

typedef struct {
    rule_groups *groups;
    pool *scratch;
    term_map reads;
    walker walk, entangling;
} rule_reader;

static uint32_t read_by(const rule_reader *r, term t)
{
    return term_map_get(&r->reads, t, READS_SEVERAL);
}

static bool is_wide_slot(const rule_reader *r, uint32_t index)
{
    const problem *p = r->groups->problem;
    return index < p->slots.count && sort_of(p->terms, p->slots.items[index].variable) != SORT_BOOL;
}

static uint32_t read_by_operands(const rule_reader *r, term t)
{
    const term_store *ts = r->groups->terms;
    uint32_t found = kind_of(ts, t) == TERM_APPLY ? read_by(r, term_data(ts, t)) : READS_NOTHING;
    for (uint32_t i = 0; i < term_arity(ts, t); i++) {
        uint32_t next = read_by(r, term_arg(ts, t, i));
        if (found == READS_NOTHING)
            found = next;
        else if (next != READS_NOTHING && next != found)
            return READS_SEVERAL;
    }
    return found;
}

static bool is_atom(const term_store *ts, term t)
{
    if (kind_of(ts, t) == TERM_EQ || kind_of(ts, t) == TERM_DISTINCT)
        return sort_of(ts, term_arg(ts, t, 0)) != SORT_BOOL;
    return sort_of(ts, t) == SORT_BOOL && operator_of(ts, t)->role != OPERATOR_CONNECTIVE;
}

/* A declared sort has no constants, so earlier variables stand in: `c = red` is a test of `c`. */
static uint32_t later_element(const rule_reader *r, term t)
{
    const term_store *ts = r->groups->terms;
    if (kind_of(ts, t) != TERM_EQ)
        return READS_SEVERAL;
    const term *sides = term_args(ts, t);
    if (kind_of_sort(ts, sort_of(ts, sides[0])) != SORT_KIND_DECLARED ||
        kind_of(ts, sides[0]) != TERM_VAR || kind_of(ts, sides[1]) != TERM_VAR)
        return READS_SEVERAL;
    uint32_t left = read_by(r, sides[0]), right = read_by(r, sides[1]);
    return left > right ? left : right;
}

static void entangle_operands(const rule_reader *r, term t)
{
    const term_store *ts = r->groups->terms;
    for (uint32_t i = 0; i < term_arity(ts, t); i++) {
        term operand = term_arg(ts, t, i);
        if (sort_of(ts, operand) != SORT_BOOL && is_wide_slot(r, read_by(r, operand)))
            r->groups->of[read_by(r, operand)].is_entangled = true;
    }
}

static bool wraps_lowered_test(const problem *p, term t)
{
    if (kind_of(p->terms, t) == TERM_NOT || !problem_phrase(p, t).text)
        return false;
    for (uint32_t i = 0; i < term_arity(p->terms, t); i++)
        if (!problem_phrase(p, term_arg(p->terms, t, i)).text)
            return true;
    return false;
}

static void note_test(rule_groups *g, slot_rules *rules, const constraint *source, term t)
{
    rules->has_words |= source->where.line > 0 && g->problem->phrases.count > 0;
    if (is_atom(g->terms, t))
        vec_push(g->pool, &rules->tests, t);
    else if (wraps_lowered_test(g->problem, t))
        vec_push(g->pool, &rules->conditions, t);
}

static bool is_stated(const constraint *c)
{
    return !c->structural && !c->declared;
}

static void read_subterms(rule_reader *r, const constraint *source, term formula)
{
    rule_groups *g = r->groups;
    walker_add(&r->walk, formula);
    for (term t; (t = walker_next(&r->walk)) != NO_TERM;) {
        if (kind_of(g->terms, t) == TERM_VAR)
            continue;
        uint32_t found = read_by_operands(r, t);
        term_map_set(r->scratch, &r->reads, t, found);
        if (found == READS_SEVERAL) {
            entangle_operands(r, t);
            found = later_element(r, t);
        }
        if (is_stated(source) && is_wide_slot(r, found) && sort_of(g->terms, t) == SORT_BOOL)
            note_test(g, &g->of[found], source, t);
    }
}

/* For a formula whose atoms cut no classes, and so may tell the values of one class apart. */
static void entangle_all(rule_reader *r, term formula)
{
    walker_add(&r->entangling, formula);
    for (term t; (t = walker_next(&r->entangling)) != NO_TERM;)
        if (kind_of(r->groups->terms, t) == TERM_VAR && is_wide_slot(r, read_by(r, t)))
            r->groups->of[read_by(r, t)].is_entangled = true;
}

/* True if the formula is a slot's own rule, or pins it while it is not in use. */
static bool take_own_rule(const rule_reader *r, term formula, bool counts_as_stated)
{
    rule_groups *g = r->groups;
    term_store *ts = g->terms;
    if (read_by(r, formula) == READS_SEVERAL) {
        if (kind_of(ts, formula) != TERM_OR || term_arity(ts, formula) != 2)
            return false;
        term guard = term_arg(ts, formula, 0);
        formula = term_arg(ts, formula, 1);
        if (!is_wide_slot(r, read_by(r, formula)))
            return false;
        const slot *s = &g->problem->slots.items[read_by(r, formula)];
        if (guard != term_not(ts, s->in_use))
            return guard == s->in_use && formula == term_eq(ts, s->variable, s->idle);
    }
    if (is_wide_slot(r, read_by(r, formula))) {
        slot_rules *rules = &g->of[read_by(r, formula)];
        vec_push(g->pool, &rules->own, formula);
        if (counts_as_stated)
            rules->stated_count++;
    }
    return true;
}

/* The user's rules come first, since a subterm is walked only once. */
static void read_constraints(rule_reader *r, bool are_stated)
{
    conjunct_splitter splitter = {r->scratch, r->groups->terms, .keeps_negations = true};
    term_vec conjuncts = {0};
    vec_each (c, &r->groups->problem->constraints) {
        if (is_stated(c) != are_stated)
            continue;
        conjuncts.count = 0;
        append_conjuncts(&splitter, c->formula, &conjuncts);
        vec_each (formula, &conjuncts) {
            read_subterms(r, c, *formula);
            if (!take_own_rule(r, *formula, are_stated) && !are_stated)
                entangle_all(r, *formula);
        }
    }
}

/* Nothing is known of how a recursive function tests the slots that its body reads. */
static void entangle_bodies(rule_reader *r)
{
    rule_groups *g = r->groups;
    walker rules = walker_in(r->scratch, g->terms), bodies = walker_in(r->scratch, g->terms);
    term_vec called = {0};
    vec_each (formula, &g->components.formulas) {
        walker_add(&rules, *formula);
        for (term t; (t = walker_next(&rules)) != NO_TERM;)
            if (is_recursive_call(g->terms, t))
                append_called_terms(&bodies, t, &called);
    }
    vec_each (t, &called) {
        uint32_t index = read_by(r, *t);
        if (kind_of(g->terms, *t) == TERM_VAR && index < g->problem->slots.count)
            g->of[index].is_in_body = g->of[index].is_entangled = true;
    }
}

static void read_slot_rules(rule_groups *g)
{
    const problem *p = g->problem;
    pool *scratch = pool_new(g->pool);
    rule_reader r = {g, scratch, .walk = walker_in(scratch, g->terms),
                     .entangling = walker_in(scratch, g->terms)};
    bool has_wide_slot = false;
    for (uint32_t i = 0; i < p->slots.count; i++) {
        term_map_set(scratch, &r.reads, p->slots.items[i].variable, i);
        has_wide_slot |= is_wide_slot(&r, i);
    }
    if (has_wide_slot) {
        read_constraints(&r, true);
        read_constraints(&r, false);
        vec_each (s, &p->slots)
            entangle_all(&r, s->in_use);
    }
    if (g->terms->definitions.count > 0)
        entangle_bodies(&r);
    pool_free(scratch);
}

rule_groups *rule_groups_new(pool *p, const problem *of)
{
    rule_groups *g = pool_make(p, rule_groups);
    *g = (rule_groups){p,
                       of,
                       of->terms,
                       components_in(p, of->terms),
                       pool_array(p, slot_rules, of->slots.count + 1),
                       .random = rng_seeded(0, 0)};
    components *st = &g->components;
    vec_each (s, &of->slots)
        components_add_variable(st, s->variable);
    vec_each (c, &of->constraints)
        components_add_conjuncts(st, c->formula);
    vec_each (wanted, &of->goals)
        components_link(st, wanted->formula, wanted->formula);
    vec_each (target, &of->target_frequencies)
        if (target->is_declared)
            components_link(st, target->formula, target->formula);
    components_split(st);
    g->solvers = pool_array(p, solver *, st->groups.count + 1);
    read_slot_rules(g);
    return g;
}

solver *solver_of_group(rule_groups *r, uint32_t group_index, uint64_t ticks)
{
    if (!r->solvers[group_index]) {
        part rules = part_of_group(&r->components, &r->components.groups.items[group_index]);
        r->solvers[group_index] = part_solver(r->pool, &rules);
        solver_randomize(r->solvers[group_index], &r->random);
    }
    solver_limit_work(r->solvers[group_index], ticks);
    return r->solvers[group_index];
}
