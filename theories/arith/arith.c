/* The theory as the SAT core sees it, and the upkeep of its memory. */
#include "theories/arith/certify.h"

/* Garbage below this many bytes is not worth a pass over the state. */
enum { LEAST_GARBAGE = 1 << 17, GARBAGE_PER_ITEM = 32 };

void arith_compact(arith *a)
{
    arena fresh = arena_in(a->pool);
    size_t items = a->tableau.entry_count + a->atoms.count + a->bounds.count;
    vec_each (x, &a->vars) {
        x->value = delta_copy(&fresh, x->value);
        vec_each (m, &x->terms)
            m->coefficient = num_copy(&fresh, m->coefficient);
        items += x->terms.count + 1;
    }
    vec_each (t, &a->atoms)
        t->at = num_copy(&fresh, t->at);
    vec_each (b, &a->bounds)
        b->at = num_copy(&fresh, b->at);
    vec_each (s, &a->saved)
        s->value = delta_copy(&fresh, s->value);
    vec_each (m, &a->members) {
        m->scale = num_copy(&fresh, m->scale);
        m->offset = num_copy(&fresh, m->offset);
    }
    sparse_relocate(&a->tableau, &fresh);
    a->delta = num_copy(&fresh, a->delta);
    arena_free(&a->numbers);
    a->numbers = fresh;
    a->collect_at = LEAST_GARBAGE + 3 * fresh.held + GARBAGE_PER_ITEM * items;
}

static bool on_assign(void *self, literal l, uint32_t atom_index)
{
    return bound_assign(self, l, atom_index);
}

/* False after a conflict. */
static bool check_bounds(arith *a)
{
    if (a->checked == a->bounds.count && heap_is_empty(&a->violated))
        return true;
    const uint64_t *pivots = &a->env->counters.arith_pivots;
    uint64_t before = *pivots;
    simplex_result result = simplex_check(a);
    if (result == SIMPLEX_FEASIBLE) {
        simplex_commit(a);
        return true;
    }
    /* The next check has much the same bounds, and goes on from here unless this one went far. */
    if (result == SIMPLEX_STOPPED || *pivots - before > (uint64_t)a->env->options.arith_bold_pivots)
        simplex_revert(a);
    if (result == SIMPLEX_STOPPED)
        return true;
    explain_cite_row(a, &a->row.terms);
    return explain_conflict(a);
}

static bool on_propagate(void *self)
{
    arith *a = self;
    arith_collect_garbage(a);
    if (a->unsorted.count)
        atoms_sort(a);
    if (a->level_starts.count == 0 && a->scopes.count == 0)
        a->lasting_bounds = a->bounds.count;
    bool implied_any = false;
    if (difference_is_on(a) && !difference_propagate(a, &implied_any))
        return false;
    if (difference_is_on(a))
        return a->groups.count == 0 || implied_any || distinct_propagate(a);
    if (a->closure && sat_level(a->core) == 0)
        difference_drop(a);
    if (!bound_propagate(a, &implied_any))
        return false;
    /* Clauses are cheaper than pivots, and the core comes back when it is through with them. */
    return implied_any || (check_bounds(a) && (a->groups.count == 0 || distinct_propagate(a)));
}

static void explain(void *self, literal l, uint32_t hint, literal_vec *reasons)
{
    explain_literal(self, l, hint, reasons);
}

static final_result final_check(void *self)
{
    arith *a = self;
    if (difference_is_on(a) && a->checked != a->bounds.count)
        difference_set_values(a);
    if (!check_bounds(a))
        return FINAL_CONTINUE;
    if (a->checked != a->bounds.count)
        return FINAL_STOP;
    uint32_t first_learned = a->atoms.count;
    final_result result = integers_check(a);
    for (uint32_t i = first_learned; i < a->atoms.count; i++)
        a->atoms.items[i].is_learned = true;
    if (result == FINAL_DONE)
        result = distinct_check(a);
    assert(result != FINAL_DONE || audit_state(a));
    return result;
}

/* The phase that the current values satisfy costs no pivot. */
static literal choose_phase(void *self, literal saved, uint32_t atom_index)
{
    arith *a = self;
    if (!a->env->options.arith_phase || difference_is_on(a))
        return saved;
    const atom *t = &a->atoms.items[atom_index];
    arith_bound wanted = atom_bound(a, t, is_negated(saved) ? UPPER : LOWER);
    return excess_over(&wanted, simplex_value(a, t->var)) <= 0 ? negate(saved) : saved;
}

static void on_open_level(void *self)
{
    arith *a = self;
    vec_push(a->pool, &a->level_starts, a->bounds.count);
}

static void on_backtrack(void *self, uint32_t level)
{
    arith *a = self;
    if (level >= a->level_starts.count)
        return;
    bound_undo(a, a->level_starts.items[level]);
    a->level_starts.count = level;
}

static void push(void *self)
{
    arith *a = self;
    vec_push(a->pool, &a->scopes,
             (arith_scope){a->vars.count, a->atoms.count, a->bounds.count, a->groups.count,
                           a->gaps.count});
    CERTIFY(checker_push(a->checker));
}

static void pop(void *self)
{
    arith *a = self;
    arith_scope scope = vec_pop(&a->scopes);
    if (a->closure)
        difference_drop(a);
    simplex_revert(a);
    bound_undo(a, scope.bounds);
    simplex_release(a, scope.variables);
    distinct_forget(a, scope);
    a->directions.count = 0;
    atoms_forget(a, scope);
    CERTIFY(checker_pop(a->checker));
}

static const theory_methods methods = {
    .name = "arithmetic",
    .assign = on_assign,
    .propagate = on_propagate,
    .explain = explain,
    .final_check = final_check,
    .choose_phase = choose_phase,
    .open_level = on_open_level,
    .backtrack = on_backtrack,
    .push = push,
    .pop = pop,
};

arith *arith_new(pool *p, sat *core)
{
    arith *a = pool_make(p, arith);
    a->pool = p;
    a->env = p->env;
    a->core = core;
    a->first_work = p->env->budget.work;
    a->numbers = arena_in(p);
    a->collect_at = LEAST_GARBAGE;
    a->sum = a->row = a->rates = (combination){.pool = p, .numbers = &a->numbers};
    a->tableau = (sparse_matrix){.pool = p, .numbers = &a->numbers};
    a->matching.pool = p;
    a->random = rng_seeded(0, 0);
    vec_extend(p, &a->bounds, 1);
    a->checked = a->propagated = a->eliminated = a->bounds.count;
    CERTIFY(certify_start(a));
    a->id = sat_add_theory(core, &methods, a);
    return a;
}
