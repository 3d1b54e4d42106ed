#include "terms/problem.h"

#include "terms/build.h"

void problem_prefer_value(problem *p, term defined, const char *name)
{
    objective has_value = {.kind = OBJECTIVE_PREFERENCES, .name = name, .is_implied = true};
    vec_push(p->pool, &has_value.preferences, (preference){defined, NUM_ONE});
    vec_push(p->pool, &p->objectives, has_value);
}

void problem_add_objective(problem *p, objective added, term defined)
{
    term_store *ts = p->terms;
    vec_reserve(p->pool, &p->objectives, p->objectives.count + 2);
    if (defined != TRUE_TERM) {
        term zero = term_number(ts, sort_of(ts, added.term), NUM_ZERO);
        added.term = term_ite(ts, defined, added.term, zero);
        problem_prefer_value(p, defined, added.name);
    }
    vec_push(p->pool, &p->objectives, added);
}
