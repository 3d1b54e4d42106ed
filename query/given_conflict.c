/* Each given value becomes a rule of its own, and the conflict is that of any problem. */
#include "query/given_conflict.h"

#include "terms/build.h"
#include "terms/model.h"

typedef struct {
    pool *pool;
    problem extended;
    uint32_t own_count; /* of its constraints */
    index_vec slot_of;  /* by further constraint */
    given_conflict found;
} conflict_search;

static void add_member(void *user, const query_row *row)
{
    conflict_search *c = user;
    uint32_t index = (uint32_t)(row->constraint - c->extended.constraints.items);
    if (index < c->own_count)
        vec_push(c->pool, &c->found.constraints, index);
    else if (!row->is_given)
        vec_push(c->pool, &c->found.slots, c->slot_of.items[index - c->own_count]);
}

/* A slot that is not in use is no value of the user's. */
static void state_given_values(pool *scratch, conflict_search *c, const bool *is_given,
                               const value *row)
{
    problem *p = &c->extended;
    model *m = model_new(scratch, p->terms);
    for (uint32_t i = 0; i < p->slots.count; i++)
        if (is_given[i])
            model_set(m, p->slots.items[i].variable, row[i]);
    for (uint32_t i = 0; i < p->slots.count; i++) {
        term variable = p->slots.items[i].variable;
        if (!is_given[i] || !model_holds(m, p->slots.items[i].in_use))
            continue;
        term constant = value_to_term(p->terms, sort_of(p->terms, variable), row[i]);
        vec_push(scratch, &p->constraints,
                 (constraint){.formula = term_eq(p->terms, variable, constant)});
        vec_push(scratch, &c->slot_of, i);
    }
}

given_conflict find_given_conflict(pool *p, const problem *of, const bool *is_given,
                                   const value *row)
{
    pool *scratch = pool_new(p);
    terms_mark mark = terms_here(of->terms);
    conflict_search c = {p, *of, .own_count = of->constraints.count};
    memset(&c.extended.constraints, 0, sizeof c.extended.constraints);
    vec_append(scratch, &c.extended.constraints, of->constraints.items, of->constraints.count);
    state_given_values(scratch, &c, is_given, row);
    query *q = query_new(scratch, of->terms);
    query_start(q, &c.extended, &(query_request){.question = ASK_CONFLICT},
                (query_listener){.row = add_member, .user = &c});
    c.found.answer = query_result(q).answer;
    pool_free(scratch);
    terms_rewind(of->terms, mark);
    return c.found;
}
