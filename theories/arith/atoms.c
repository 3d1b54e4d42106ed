/* Variables and atoms: one slack for each sum up to scale, one atom for each bound. */
#include "base/sort.h"
#include "theories/arith/certify.h"
#include "theories/arith/traced.h"

arith_var arith_new_var(arith *a, bool is_integer)
{
    vec_push(a->pool, &a->vars, (arith_variable){.is_integer = is_integer});
    CERTIFY(certify_variable(a));
    return a->vars.count - 1;
}

static uint64_t hash_sum(arith_sum sum)
{
    uint64_t hash = 0;
    for (uint32_t i = 0; i < sum.count; i++) {
        num c = sum.monomials[i].coefficient;
        hash = hash_mix(hash, num_is_small_int(c) ? (uint64_t)c.top : num_hash(c));
        hash = hash_mix(hash, sum.monomials[i].var);
    }
    return hash;
}

static bool same_sum(arith_sum x, arith_sum y)
{
    if (x.count != y.count)
        return false;
    for (uint32_t i = 0; i < x.count; i++)
        if (x.monomials[i].var != y.monomials[i].var ||
            !num_equal(x.monomials[i].coefficient, y.monomials[i].coefficient))
            return false;
    return true;
}

static arith_var slack_for(arith *a, arith_sum sum)
{
    uint64_t hash = hash_sum(sum);
    map_cursor cursor = map_find(&a->slack_index, hash);
    for (arith_var known; (known = map_next(&cursor)) != MAP_NONE;)
        if (same_sum(sum, slack_sum(arith_var_at(a, known))))
            return known;

    arith_var v = arith_new_var(a, true);
    arith_variable *slack = arith_var_at(a, v);
    slack->is_slack = slack->is_basic = slack->is_stale = true;
    vec_reserve(a->pool, &slack->terms, sum.count + 1);
    for (uint32_t i = 0; i < sum.count; i++) {
        monomial m = sum.monomials[i];
        arith_variable *x = arith_var_at(a, m.var);
        assert(!x->is_slack);
        slack->is_integer &= x->is_integer;
        vec_push(a->pool, &slack->terms, m);
        vec_push(a->pool, &x->terms, (monomial){m.coefficient, v});
    }
    vec_push(a->pool, &slack->terms, (monomial){NUM_MINUS_ONE, v});
    CERTIFY(certify_slack(a));
    map_add(a->pool, &a->slack_index, hash, v);
    a->env->counters.arith_slacks++;
    return v;
}

static uint64_t hash_atom(const atom *t)
{
    uint64_t at = num_is_small_int(t->at) ? (uint64_t)t->at.top : num_hash(t->at);
    return hash_mix(hash_mix(0, map_pair(t->var, t->is_strict)), at);
}

static inline int compare_atoms(const atom *s, const atom *t)
{
    int order = num_compare(s->at, t->at);
    return order ? order : t->is_strict - s->is_strict;
}

literal atoms_literal(arith *a, arith_var v, num at, bool is_strict)
{
    arith_variable *x = arith_var_at(a, v);
    atom t = {.at = at, .var = v, .rank = x->atoms.count, .is_strict = is_strict};
    if (x->is_integer) {
        t.at = delta_floor(&a->numbers, (delta_num){at, num_of(-is_strict)});
        t.is_strict = false;
    }
    uint64_t hash = hash_atom(&t);
    map_cursor cursor = map_find(&a->atom_index, hash);
    for (uint32_t known; (known = map_next(&cursor)) != MAP_NONE;)
        if (a->atoms.items[known].var == v && compare_atoms(&a->atoms.items[known], &t) == 0)
            return a->atoms.items[known].literal;

    uint32_t index = a->atoms.count;
    t.at = num_copy(&a->numbers, t.at);
    t.literal = literal_of(sat_new_atom(a->core, a->id, index));
    vec_push(a->pool, &a->atoms, t);
    CERTIFY(certify_atom(a));
    map_add(a->pool, &a->atom_index, hash, index);
    if (x->sorted_atoms == x->atoms.count)
        vec_push(a->pool, &a->unsorted, v);
    vec_push(a->pool, &x->atoms, index);
    a->env->counters.arith_atoms++;
    if (tracer_of(a->env))
        trace_bound_atom(a, &t);
    return t.literal;
}

static int by_variable(const void *x, const void *y, void *context)
{
    (void)context;
    return ((const monomial *)x)->var < ((const monomial *)y)->var ? -1 : 1;
}

monomial atoms_normalize(arith *a, arith_sum sum)
{
    if (sum.count == 1)
        return sum.monomials[0];
    arena *n = &a->numbers;
    monomial_vec *terms = &a->sum.terms;
    terms->count = 0;
    vec_append(a->pool, terms, sum.monomials, sum.count);
    sort_items(a->pool, terms->items, terms->count, sizeof(monomial), by_variable, NULL);

    /* Over a leading coefficient of 1, lowest terms are coprime integers. */
    num leading = terms->items[0].coefficient;
    vec_each (m, terms)
        m->coefficient = num_copy(n, divided_by(n, m->coefficient, leading));
    a->sum.denominator = NUM_ONE;
    combination_reduce(&a->sum);
    arith_var slack = slack_for(a, (arith_sum){.monomials = terms->items, .count = terms->count});
    return (monomial){divided_by(n, leading, a->sum.denominator), slack};
}

void atoms_add_in_originals(arith *a, combination *c, num factor, arith_var v)
{
    const arith_variable *x = arith_var_at(a, v);
    if (!x->is_slack) {
        combination_add(c, factor, v);
        return;
    }
    arith_sum sum = slack_sum(x);
    for (const monomial *m = sum.monomials; m != sum.monomials + sum.count; m++)
        combination_add(c, num_mul(&a->numbers, factor, m->coefficient), m->var);
}

static literal compare_with_zero(arith *a, arith_sum sum, bound_side zero_is)
{
    if (sum.count == 0) {
        int sign = num_sign(sum.constant);
        return (zero_is == UPPER ? sign <= 0 : sign >= 0) ? LITERAL_TRUE : LITERAL_FALSE;
    }
    monomial m = atoms_normalize(a, sum);
    num at = num_neg(&a->numbers, divided_by(&a->numbers, sum.constant, m.coefficient));
    if (side_times(zero_is, m.coefficient) == UPPER)
        return atoms_literal(a, m.var, at, false);
    return negate(atoms_literal(a, m.var, at, true));
}

literal arith_at_most_zero(arith *a, arith_sum sum)
{
    literal l = compare_with_zero(a, sum, UPPER);
    CERTIFY(certify_comparison(a, l, sum, UPPER));
    return l;
}

literal arith_at_least_zero(arith *a, arith_sum sum)
{
    literal l = compare_with_zero(a, sum, LOWER);
    CERTIFY(certify_comparison(a, l, sum, LOWER));
    return l;
}

static int by_bound(const void *x, const void *y, void *context)
{
    const atom *atoms = context;
    return compare_atoms(&atoms[*(const uint32_t *)x], &atoms[*(const uint32_t *)y]);
}

/* Sorts the new atoms, and merges them in from the back. */
static void sort_variable(arith *a, arith_variable *x)
{
    atom *atoms = a->atoms.items;
    uint32_t *order = x->atoms.items;
    uint32_t old = x->sorted_atoms;
    uint32_t added = x->atoms.count - old;
    sort_items(a->pool, order + old, added, sizeof *order, by_bound, atoms);
    index_vec newer = {0};
    vec_append(a->pool, &newer, order + old, added);
    while (newer.count) {
        uint32_t rank = old + newer.count - 1;
        bool old_is_last = old && by_bound(&order[old - 1], &vec_last(&newer), atoms) > 0;
        order[rank] = old_is_last ? order[--old] : vec_pop(&newer);
        atoms[order[rank]].rank = rank;
    }
    vec_free(a->pool, &newer);
    x->sorted_atoms = x->atoms.count;
}

void atoms_sort(arith *a)
{
    vec_each (v, &a->unsorted) {
        arith_variable *x = arith_var_at(a, *v);
        sort_variable(a, x);
        for (bound_side s = LOWER; s <= UPPER; s++) {
            const arith_bound *b = bound_of(a, *v, s);
            if (b)
                bound_imply(a, atoms_implied_by(a, b), x->bounds[s]);
        }
    }
    a->unsorted.count = 0;
}

const atom *atoms_implied_by(const arith *a, const arith_bound *b)
{
    /* An upper bound makes the atoms from some rank on true; a lower one those before it false. */
    const arith_variable *x = arith_var_at(a, b->var);
    atom key = {.at = b->at, .is_strict = b->side == UPPER ? b->is_strict : !b->is_strict};
    int least_order = b->side == UPPER ? 0 : 1;
    uint32_t low = 0;
    for (uint32_t high = x->sorted_atoms; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (compare_atoms(&a->atoms.items[x->atoms.items[middle]], &key) >= least_order)
            high = middle;
        else
            low = middle + 1;
    }
    uint32_t rank = b->side == UPPER ? low : low - 1;
    return rank < x->sorted_atoms ? &a->atoms.items[x->atoms.items[rank]] : NULL;
}

void atoms_find_stated(const arith *a, arith_var v, const atom *stated[2])
{
    stated[LOWER] = stated[UPPER] = NULL;
    vec_each (index, &arith_var_at(a, v)->atoms) {
        const atom *t = &a->atoms.items[*index];
        truth assigned = t->is_learned ? TRUTH_UNKNOWN : sat_truth(a->core, t->literal);
        if (assigned == TRUTH_FALSE)
            stated[LOWER] = t;
        else if (assigned == TRUTH_TRUE && !stated[UPPER])
            stated[UPPER] = t;
    }
}

/* Removes the variable's atoms from number `first` on. */
static void drop_atoms(arith *a, arith_variable *x, uint32_t first)
{
    uint32_t kept = 0;
    uint32_t sorted = x->sorted_atoms;
    for (uint32_t rank = 0; rank < x->atoms.count; rank++) {
        uint32_t index = x->atoms.items[rank];
        a->atoms.items[index].rank = index < first ? kept : UINT32_MAX;
        if (index < first)
            x->atoms.items[kept++] = index;
        else if (rank < sorted)
            x->sorted_atoms--;
    }
    x->atoms.count = kept;
}

static void drop_last_variable(arith *a)
{
    arith_variable *x = &vec_pop(&a->vars);
    if (x->is_slack) {
        arith_sum definition = slack_sum(x);
        map_remove(&a->slack_index, hash_sum(definition), a->vars.count);
        for (uint32_t i = 0; i < definition.count; i++)
            arith_var_at(a, definition.monomials[i].var)->terms.count--;
    }
    vec_free(a->pool, &x->terms);
    vec_free(a->pool, &x->atoms);
}

void atoms_forget(arith *a, arith_scope since)
{
    for (uint32_t i = since.atoms; i < a->atoms.count; i++) {
        const atom *t = &a->atoms.items[i];
        map_remove(&a->atom_index, hash_atom(t), i);
        if (t->rank != UINT32_MAX)
            drop_atoms(a, arith_var_at(a, t->var), since.atoms);
    }
    a->atoms.count = since.atoms;
    while (a->vars.count > since.variables)
        drop_last_variable(a);
    uint32_t kept = 0;
    vec_each (v, &a->unsorted)
        if (*v < a->vars.count &&
            arith_var_at(a, *v)->sorted_atoms < arith_var_at(a, *v)->atoms.count)
            a->unsorted.items[kept++] = *v;
    a->unsorted.count = kept;
}
