/* Where the sampling set defines the auxiliary variables, each row has one extension already.
 * Otherwise they are eliminated, one connected component at a time: its clauses give way to a
 * disjunction of cubes, each of which blocks itself for the search for the next (McMillan, 2002).
 */
#include "sampler/sampling_set.h"

#include "sampler/part.h"
#include "terms/build.h"

/* Past either of these the clauses stay as they are, and the rows may not be uniform. */
enum { MAX_CUBES = 4096, WORK_ALLOWED = 200000000 };

typedef struct {
    pool *pool;
    term_store *terms;
    const problem *problem;
    components components;          /* its members are the auxiliary variables */
    term_map is_auxiliary, in_cube; /* sets */
    substitution twins;             /* a copy of each auxiliary variable */
    solver *solver;
    work_quota quota;
    term_vec literals, cube, cubes;
} clause_projector;

static term atom_of(const term_store *ts, term literal_term)
{
    return kind_of(ts, literal_term) == TERM_NOT ? term_arg(ts, literal_term, 0) : literal_term;
}

static bool is_auxiliary(const clause_projector *j, term literal_term)
{
    return term_map_has(&j->is_auxiliary, atom_of(j->terms, literal_term));
}

/* Valid until the next call. */
static term_vec *literals_of(clause_projector *j, term clause)
{
    j->literals.count = 0;
    if (kind_of(j->terms, clause) != TERM_OR)
        vec_push(j->pool, &j->literals, clause);
    else
        for (uint32_t i = 0; i < term_arity(j->terms, clause); i++)
            vec_push(j->pool, &j->literals, term_arg(j->terms, clause, i));
    return &j->literals;
}

static const term_vec *auxiliary_literals_of(clause_projector *j, term clause)
{
    term_vec *literals = literals_of(j, clause);
    uint32_t kept = 0;
    vec_each (l, literals)
        if (is_auxiliary(j, *l))
            literals->items[kept++] = *l;
    literals->count = kept;
    return literals;
}

/* Padoa's method: no two solutions differ in these auxiliary variables alone. */
static bool is_defined(clause_projector *j, const group *component, const term_vec *clauses)
{
    solver_push(j->solver);
    vec_each (clause, clauses) {
        solver_assert(j->solver, *clause);
        solver_assert(j->solver, substitute(&j->twins, *clause));
    }
    j->cube.count = 0;
    for (uint32_t i = 0; i < component->member_count; i++) {
        term own = j->components.members.items[component->members[i]].variable;
        term differs = term_xor(j->terms, own, substitute(&j->twins, own));
        vec_push(j->pool, &j->cube, differs);
    }
    solver_assert(j->solver, term_any(j->terms, j->cube.items, j->cube.count));
    answer result = check_within(j->solver, j->pool->env, j->quota);
    solver_pop(j->solver);
    return result == ANSWER_UNSAT;
}

/* Literals of the sampling set that, with the model's auxiliary values, satisfy the clauses. */
static term cube_of_model(clause_projector *j, const term_vec *clauses)
{
    model *m = solver_model(j->solver);
    j->cube.count = 0;
    term_map_clear(&j->in_cube);
    vec_each (clause, clauses) {
        term needed = NO_TERM;
        bool is_satisfied = false;
        const term_vec *literals = literals_of(j, *clause);
        env_charge(j->pool->env, literals->count);
        vec_each (l, literals) {
            if (!model_holds(m, *l))
                continue;
            is_satisfied |= is_auxiliary(j, *l) || term_map_has(&j->in_cube, *l);
            needed = *l;
        }
        if (!is_satisfied) {
            term_map_set(j->pool, &j->in_cube, needed, 0);
            vec_push(j->pool, &j->cube, needed);
        }
    }
    return term_all(j->terms, j->cube.items, j->cube.count);
}

/* NO_TERM if it takes too many cubes or too much work. */
static term eliminate(clause_projector *j, const term_vec *clauses)
{
    solver_push(j->solver);
    vec_each (clause, clauses)
        solver_assert(j->solver, *clause);
    j->cubes.count = 0;
    answer result;
    while ((result = check_within(j->solver, j->pool->env, j->quota)) == ANSWER_SAT &&
           j->cubes.count < MAX_CUBES) {
        term cube = cube_of_model(j, clauses);
        vec_push(j->pool, &j->cubes, cube);
        solver_assert(j->solver, term_not(j->terms, cube));
    }
    solver_pop(j->solver);
    return result == ANSWER_UNSAT ? term_any(j->terms, j->cubes.items, j->cubes.count) : NO_TERM;
}

static void find_components(clause_projector *j)
{
    const problem *of = j->problem;
    vec_each (f, &of->fields) {
        if (!f->is_auxiliary)
            continue;
        term variable = of->slots.items[f->slot].variable;
        term_map_set(j->pool, &j->is_auxiliary, variable, true);
        components_add_variable(&j->components, variable);
        substitution_bind(&j->twins, variable, term_var(j->terms, SORT_BOOL, NULL));
    }
    vec_each (c, &of->constraints) {
        const term_vec *hidden = auxiliary_literals_of(j, c->formula);
        if (hidden->count > 1)
            components_add_conjuncts(&j->components,
                                     term_any(j->terms, hidden->items, hidden->count));
    }
    components_split(&j->components);
}

/* The clauses of each component and, after those, the ones without auxiliary variables. */
static term_vec *sort_clauses(clause_projector *j)
{
    uint32_t count = j->components.groups.count;
    term_vec *lists = pool_array(j->pool, term_vec, count + 1);
    vec_each (c, &j->problem->constraints) {
        const term_vec *hidden = auxiliary_literals_of(j, c->formula);
        term first = hidden->count > 0 ? atom_of(j->terms, hidden->items[0]) : NO_TERM;
        uint32_t list = first == NO_TERM ? count : components_member(&j->components, first)->group;
        vec_push(j->pool, &lists[list], c->formula);
    }
    return lists;
}

bool project_clauses(pool *p, const problem *of, term_vec *formulas)
{
    pool *own = pool_new(p);
    clause_projector j = {.pool = own,
                          .terms = of->terms,
                          .problem = of,
                          .components = components_in(own, of->terms),
                          .twins = substitution_in(own, of->terms),
                          .solver = solver_new(own, of->terms),
                          .quota = quota_of(p->env, WORK_ALLOWED)};
    find_components(&j);
    const term_vec *lists = sort_clauses(&j);
    const term_vec *plain = &lists[j.components.groups.count];
    vec_append(p, formulas, plain->items, plain->count);
    bool is_even = true;
    for (uint32_t i = 0; i < j.components.groups.count; i++) {
        const term_vec *clauses = &lists[i];
        if (clauses->count == 0)
            continue;
        bool defined = is_defined(&j, &j.components.groups.items[i], clauses);
        term projected = defined ? NO_TERM : eliminate(&j, clauses);
        if (projected != NO_TERM)
            vec_push(p, formulas, projected);
        else
            vec_append(p, formulas, clauses->items, clauses->count);
        is_even &= defined || projected != NO_TERM;
    }
    pool_free(own);
    return is_even;
}

bool hides_auxiliaries(const problem *p, const bool *wanted)
{
    if (!wanted)
        return false;
    bool has_auxiliary = false;
    vec_each (f, &p->fields) {
        if (f->is_auxiliary && wanted[f->slot])
            return false;
        has_auxiliary |= f->is_auxiliary;
    }
    return has_auxiliary;
}
