#include "sampler/completion/excerpt.h"

#include "terms/copy.h"

/* A body may call a function that an earlier pass has not seen. */
static void copy_definitions(term_copier *c)
{
    for (bool has_copied = true; has_copied;) {
        has_copied = false;
        vec_each (d, &c->from->definitions) {
            term copy = map_get(&c->copies, d->function);
            if (copy == MAP_NONE || term_definition(c->to, copy))
                continue;
            term_copy_definition(c, d->function);
            has_copied = true;
        }
    }
}

problem *problem_excerpt(pool *p, const problem *whole, const problem_selection *chosen)
{
    term_copier c = term_copier_with_sorts(p, whole->terms);
    c.rebuilds = chosen->replaced.count > 0;
    problem *made = pool_make(p, problem);
    *made = problem_in(p, c.to);
    vec_each (index, &chosen->slots) {
        vec_push(p, &made->slots, whole->slots.items[*index]);
        vec_last(&made->slots).variable = term_copy(&c, whole->slots.items[*index].variable);
    }
    vec_each (index, &chosen->replaced) {
        term variable = whole->slots.items[*index].variable;
        term_copier_bind(&c, variable,
                         value_to_term(c.to, sort_of(c.from, variable), chosen->values[*index]));
    }
    vec_each (s, &made->slots) {
        s->in_use = term_copy(&c, s->in_use);
        s->idle = s->idle == NO_TERM || s->in_use == TRUE_TERM ? NO_TERM : term_copy(&c, s->idle);
    }
    vec_each (formula, &chosen->formulas)
        vec_push(p, &made->constraints, (constraint){.formula = term_copy(&c, *formula)});
    vec_each (index, &chosen->targets) {
        target_frequency target = whole->target_frequencies.items[*index];
        target.formula = term_copy(&c, target.formula);
        target.given = target.given == NO_TERM ? NO_TERM : term_copy(&c, target.given);
        if (!term_is_constant(c.to, target.formula))
            vec_push(p, &made->target_frequencies, target);
    }
    copy_definitions(&c);
    map_free(p, &c.copies);
    return made;
}
