#include "smt/preprocess/congruences.h"

#include "terms/build.h"
#include "terms/linear.h"
#include "terms/walk.h"

enum { MOST_ALTERNATIVES = 16 };

/* What a round has done with a variable. */
typedef enum { LEAF_FREE, LEAF_USED, LEAF_REPLACED } leaf_role;

typedef struct {
    term variable, sum;
} replacement;

typedef struct {
    pool *pool;
    term_store *terms;
    term_vec clauses; /* with the replacements of earlier rounds */
    vec(replacement) replacements;
    term_map roles;
    linear first, other;
    substitution substitution;
} congruence_finder;

static bool is_choice_of_equations(const term_store *ts, term fact)
{
    if (kind_of(ts, fact) != TERM_OR || term_arity(ts, fact) > MOST_ALTERNATIVES)
        return false;
    for (uint32_t i = 0; i < term_arity(ts, fact); i++) {
        term equation = term_arg(ts, fact, i);
        if (kind_of(ts, equation) != TERM_EQ ||
            sort_of(ts, term_arg(ts, equation, 0)) != SORT_INT ||
            sort_of(ts, term_arg(ts, equation, 1)) != SORT_INT)
            return false;
    }
    return true;
}

static void add_equation(linear *sum, num factor, term equation)
{
    linear_add(sum, factor, term_arg(sum->terms, equation, 0));
    linear_add(sum, num_neg(&sum->numbers, factor), term_arg(sum->terms, equation, 1));
}

/* The greatest number modulo which the second equation is the first, times `sign`. */
static num modulus_between(congruence_finder *f, term first, term second, num sign)
{
    linear *sum = &f->other;
    linear_clear(sum);
    add_equation(sum, NUM_ONE, first);
    add_equation(sum, sign, second);
    linear_finish(sum);
    arena *n = &f->first.numbers;
    num modulus = num_copy(n, num_abs(n, sum->constant));
    vec_each (part, &sum->parts)
        modulus = num_copy(n, num_gcd(n, modulus, part->coefficient));
    return modulus;
}

/* A number modulo which the clause implies its first equation. */
static num modulus_of_clause(congruence_finder *f, term clause)
{
    const term *equations = term_args(f->terms, clause);
    num modulus = NUM_ZERO;
    for (uint32_t i = 1; i < term_arity(f->terms, clause) && !num_is_one(modulus); i++) {
        num alike = modulus_between(f, equations[0], equations[i], NUM_MINUS_ONE);
        num mirrored = modulus_between(f, equations[0], equations[i], NUM_ONE);
        modulus = num_gcd(&f->first.numbers, modulus, num_max(alike, mirrored));
    }
    return modulus;
}

/* A variable for which `first` can be solved, if no other replacement of the round is in the way.
 */
static linear_part *pick_variable(congruence_finder *f)
{
    linear_part *chosen = NULL;
    vec_each (part, &f->first.parts) {
        leaf_role role = term_map_get(&f->roles, part->leaf, LEAF_FREE);
        if (role == LEAF_REPLACED || kind_of(f->terms, part->leaf) != TERM_VAR)
            return NULL;
        if (role == LEAF_FREE && num_is_one(num_abs(&f->first.numbers, part->coefficient)))
            chosen = part;
    }
    return chosen;
}

/* Leaves the clause's first equation in `first`, and returns the part to solve it for. Null if the
 * clause implies no congruence of use. */
static linear_part *read_congruence(congruence_finder *f, term clause, num *modulus)
{
    if (!is_choice_of_equations(f->terms, clause))
        return NULL;
    linear_clear(&f->first);
    add_equation(&f->first, NUM_ONE, term_arg(f->terms, clause, 0));
    linear_finish(&f->first);
    linear_part *chosen = f->first.parts.count > 1 ? pick_variable(f) : NULL;
    *modulus = chosen ? modulus_of_clause(f, clause) : NUM_ONE;
    return num_less(NUM_ONE, *modulus) ? chosen : NULL;
}

static void find_replacement(congruence_finder *f, term clause)
{
    term_store *ts = f->terms;
    linear *sum = &f->first;
    num modulus;
    linear_part *chosen = read_congruence(f, clause, &modulus);
    if (!chosen)
        return;
    linear_part solved = *chosen;
    *chosen = (linear_part){modulus, term_var(ts, SORT_INT, NULL)};
    vec_each (part, &sum->parts)
        term_map_set(f->pool, &f->roles, part->leaf, LEAF_USED);
    term_map_set(f->pool, &f->roles, solved.leaf, LEAF_REPLACED);
    term rest = linear_to_term(sum, ts);
    vec_push(
        f->pool, &f->replacements,
        (replacement){solved.leaf, num_is_one(solved.coefficient) ? term_neg(ts, rest) : rest});
}

static void bind_replacements(congruence_finder *f, uint32_t first)
{
    substitution_clear(&f->substitution);
    for (uint32_t i = first; i < f->replacements.count; i++)
        substitution_bind(&f->substitution, f->replacements.items[i].variable,
                          f->replacements.items[i].sum);
}

/* False if it finds nothing. */
static bool run_round(congruence_finder *f)
{
    uint32_t earlier = f->replacements.count;
    term_map_clear(&f->roles);
    vec_each (clause, &f->clauses)
        find_replacement(f, *clause);
    if (f->replacements.count == earlier)
        return false;
    bind_replacements(f, earlier);
    vec_each (clause, &f->clauses)
        *clause = substitute(&f->substitution, *clause);
    for (uint32_t i = 0; i < earlier; i++)
        f->replacements.items[i].sum = substitute(&f->substitution, f->replacements.items[i].sum);
    return true;
}

static congruence_finder congruence_finder_in(pool *p, term_store *ts)
{
    return (congruence_finder){.pool = p,
                               .terms = ts,
                               .first = linear_in(p, ts),
                               .other = linear_in(p, ts),
                               .substitution = substitution_in(p, ts)};
}

bool has_congruences(pool *p, term_store *ts, const term_vec *facts)
{
    if (p->env->options.congruence_work == 0)
        return false;
    congruence_finder f = congruence_finder_in(pool_new(p), ts);
    bool found = false;
    num modulus;
    vec_each (fact, facts)
        found = found || read_congruence(&f, *fact, &modulus);
    pool_free(f.pool);
    return found;
}

void expose_congruences(pool *p, term_store *ts, term_vec *facts)
{
    if (p->env->options.congruence_work == 0)
        return;
    pool *scratch = pool_new(p);
    congruence_finder f = congruence_finder_in(scratch, ts);
    vec_each (fact, facts)
        if (is_choice_of_equations(ts, *fact))
            vec_push(scratch, &f.clauses, *fact);
    /* Along a chain, each round finds one more and longer sum. */
    work_quota quota = quota_of(p->env, (uint64_t)p->env->options.congruence_work);
    for (bool found = true; found && !quota_is_spent(p->env, quota);)
        found = run_round(&f);
    if (f.replacements.count > 0) {
        bind_replacements(&f, 0);
        vec_each (fact, facts)
            *fact = substitute(&f.substitution, *fact);
        vec_each (r, &f.replacements)
            vec_push(p, facts, term_eq(ts, r->variable, r->sum));
    }
    p->env->counters.congruences += f.replacements.count;
    pool_free(scratch);
}
