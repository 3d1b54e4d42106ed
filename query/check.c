/* The evaluator decides, except where a constraint divides by zero or takes a field that a value
 * lacks. SMT-LIB allows any result there and a row does not record it, so the solver is asked
 * whether some result would do. The same goes for an auxiliary variable that the row leaves out.
 */
#include "query/check.h"

#include "analysis/calls.h"
#include "analysis/defined.h"
#include "base/sort.h"
#include "query/room_limits.h"
#include "smt/solver.h"
#include "terms/build.h"

enum {
    MENTIONS_UNKNOWN = 1,     /* a field that the row lacks, so nothing is judged */
    MENTIONS_OPEN_RESULT = 2, /* a division or a selection, which may have no value */
    MENTIONS_AUXILIARY = 4,   /* a variable that may have any value */
};

struct judge {
    pool *pool;
    const problem *problem;
    model *model;
    walker walk, bodies;
    term_vec called; /* scratch, for the terms in the bodies of recursive functions */
    term_map slot_of;
    term_map mentions; /* for each term, under the flags in `known` */
    bool *known;
    row_faults faults;
    index_vec doubted;       /* open constraints that the evaluator finds false */
    index_vec passed_limits; /* of room */
};

/* What the term mentions by itself, apart from its operands. */
static uint32_t own_mentions(const judge *j, term t)
{
    const term_store *ts = j->problem->terms;
    term symbol = kind_of(ts, t) == TERM_APPLY ? term_data(ts, t) : t;
    if (kind_of(ts, t) == TERM_FIELD)
        return MENTIONS_OPEN_RESULT;
    if (kind_of(ts, symbol) != TERM_VAR)
        return 0;
    if (term_map_has(&j->slot_of, symbol) || term_definition(ts, symbol))
        return term_map_get(&j->mentions, symbol, 0);
    bool is_by_zero = symbol != t && term_data(ts, symbol) == SKOLEM_BY_ZERO;
    return is_by_zero ? MENTIONS_OPEN_RESULT : MENTIONS_AUXILIARY;
}

/* A recursive function mentions what the bodies behind it do. */
static void note_function(judge *j, term call)
{
    term function = term_data(j->problem->terms, call);
    if (term_map_has(&j->mentions, function))
        return;
    walker_forget(&j->bodies);
    j->called.count = 0;
    append_called_terms(&j->bodies, call, &j->called);
    uint32_t found = 0;
    vec_each (t, &j->called)
        found |= own_mentions(j, *t);
    term_map_set(j->pool, &j->mentions, function, found);
}

static void find_mentions(judge *j)
{
    const problem *p = j->problem;
    const term_store *ts = p->terms;
    term_map_clear(&j->mentions);
    walker_forget(&j->walk);
    for (uint32_t i = 0; i < p->fields.count; i++)
        for (uint32_t at = 0; at < p->fields.items[i].slot_count && !j->known[i]; at++)
            term_map_set(j->pool, &j->mentions,
                         p->slots.items[p->fields.items[i].slot + at].variable,
                         p->fields.items[i].is_auxiliary ? MENTIONS_AUXILIARY : MENTIONS_UNKNOWN);
    for (uint32_t i = 0; i < p->constraints.count; i++) {
        walker_add(&j->walk, p->constraints.items[i].formula);
        for (term t; (t = walker_next(&j->walk)) != NO_TERM;) {
            if (is_recursive_call(ts, t))
                note_function(j, t);
            uint32_t found = own_mentions(j, t);
            for (uint32_t arg = 0; arg < term_arity(ts, t); arg++)
                found |= term_map_get(&j->mentions, term_arg(ts, t, arg), 0);
            term_map_set(j->pool, &j->mentions, t, found);
        }
    }
}

judge *judge_new(pool *p, const problem *of)
{
    judge *j = pool_make(p, judge);
    *j = (judge){p, of, .walk = walker_in(p, of->terms), .bodies = walker_in(p, of->terms)};
    j->model = model_new(p, of->terms);
    j->known = pool_array(p, bool, of->fields.count + 1);
    for (uint32_t i = 0; i < of->slots.count; i++)
        term_map_set(p, &j->slot_of, of->slots.items[i].variable, i);
    find_mentions(j);
    return j;
}

/* A function's result, as a choice among the entries of its table. */
static term look_up(term_store *ts, term application, value table)
{
    sort result_sort = sort_of(ts, application);
    term result = value_to_term(ts, result_sort, table.parts[0]);
    for (uint32_t i = 0; i < value_table_size(table); i++) {
        const value *entry = value_table_entry(table, i);
        term matches = TRUE_TERM;
        for (uint32_t k = 0; k < table.index; k++) {
            term arg = term_arg(ts, application, k);
            term key = value_to_term(ts, sort_of(ts, arg), entry[k]);
            matches = term_and(ts, matches, term_eq(ts, arg, key));
        }
        result = term_ite(ts, matches, value_to_term(ts, result_sort, entry[table.index]), result);
    }
    return result;
}

/* A search for open results with which a row keeps some constraints. */
typedef struct {
    const judge *judge;
    const value *row;
    solver *solver;
    walker walk;
    term_vec parts;
    model *model;
} result_search;

/* If the term is a variable or an application that the row has a value for, asserts that. */
static void assert_value(result_search *s, term t)
{
    term_store *ts = s->judge->problem->terms;
    bool is_application = kind_of(ts, t) == TERM_APPLY;
    term symbol = is_application ? term_data(ts, t) : t;
    uint32_t at = term_map_get(&s->judge->slot_of, symbol, NO_SLOT);
    if (at == NO_SLOT || term_map_get(&s->judge->mentions, symbol, 0) != 0)
        return;
    term fixed =
        is_application ? look_up(ts, t, s->row[at]) : value_to_term(ts, sort_of(ts, t), s->row[at]);
    solver_assert(s->solver, term_eq(ts, t, fixed));
}

static void assert_at_row(result_search *s, term formula)
{
    solver_assert(s->solver, formula);
    s->parts.count = 0;
    walker_add(&s->walk, formula);
    for (term t; (t = walker_next(&s->walk)) != NO_TERM;)
        vec_push(s->walk.pool, &s->parts, t);
    for (uint32_t i = 0, count = s->parts.count; i < count; i++)
        if (is_recursive_call(s->walk.terms, s->parts.items[i]))
            append_called_terms(&s->walk, s->parts.items[i], &s->parts);
    vec_each (part, &s->parts)
        assert_value(s, *part);
}

/* No assertion can fix the results of a declared function that a recursive one applies to its
 * parameters. So the evaluator confirms the solver's results, with the row's own values. */
static answer check_at_row(result_search *s)
{
    answer found = solver_check(s->solver, NULL, 0);
    if (found != ANSWER_SAT)
        return found;
    const problem *p = s->judge->problem;
    model_copy(s->model, solver_model(s->solver));
    for (uint32_t i = 0; i < p->slots.count; i++)
        if (term_map_get(&s->judge->mentions, p->slots.items[i].variable, 0) == 0)
            model_set(s->model, p->slots.items[i].variable, s->row[i]);
    vec_each (formula, solver_assertions(s->solver))
        if (!model_holds(s->model, *formula))
            return ANSWER_UNKNOWN;
    return ANSWER_SAT;
}

static bool is_open(const judge *j, term formula)
{
    uint32_t mentions = term_map_get(&j->mentions, formula, 0);
    return mentions != 0 && !(mentions & MENTIONS_UNKNOWN);
}

/* A good row then takes one check, not one for each constraint. */
static bool all_can_hold(result_search *s)
{
    solver_push(s->solver);
    vec_each (c, &s->judge->problem->constraints)
        if (is_open(s->judge, c->formula))
            assert_at_row(s, c->formula);
    answer found = check_at_row(s);
    solver_pop(s->solver);
    return found == ANSWER_SAT;
}

/* Open results are shared, so each such constraint joins those that were accepted before it. */
static void ask_solver_about(judge *j, pool *scratch, const value *row)
{
    const problem *p = j->problem;
    result_search s = {j, row, solver_new(scratch, p->terms), walker_in(scratch, p->terms),
                       .model = model_new(scratch, p->terms)};
    if (all_can_hold(&s))
        return;
    for (uint32_t i = 0; i < p->constraints.count; i++) {
        term formula = p->constraints.items[i].formula;
        if (!is_open(j, formula))
            continue;
        solver_push(s.solver);
        walker_forget(&s.walk);
        assert_at_row(&s, formula);
        answer found = check_at_row(&s);
        if (found != ANSWER_SAT) {
            vec_push(j->pool, found == ANSWER_UNSAT ? &j->faults.broken : &j->faults.undecided, i);
            solver_pop(s.solver);
        }
    }
}

/* Whether each doubted constraint is false in the row without the help of an open result. */
static bool all_surely_fail(judge *j, pool *scratch)
{
    definedness meaning = definedness_in(scratch, j->problem->terms);
    vec_each (i, &j->doubted) {
        term formula = j->problem->constraints.items[*i].formula;
        if ((term_map_get(&j->mentions, formula, 0) & MENTIONS_AUXILIARY) ||
            !model_holds(j->model, defined_when(&meaning, formula)))
            return false;
    }
    return true;
}

static void judge_open_constraints(judge *j, const value *row)
{
    terms_mark mark = terms_here(j->problem->terms);
    pool *scratch = pool_new(j->pool);
    if (all_surely_fail(j, scratch))
        vec_append(j->pool, &j->faults.broken, j->doubted.items, j->doubted.count);
    else
        ask_solver_about(j, scratch, row);
    pool_free(scratch);
    model_clear(j->model);
    terms_rewind(j->problem->terms, mark);
    sort_indices(j->faults.broken.items, j->faults.broken.count);
}

/* ---- Values that are far outside their ranges ---- */

/* Only such a row can pass a limit of room that matters. In others, it reads a slot not in use. */
static bool breaks_declaration(const judge *j)
{
    vec_each (i, &j->faults.broken)
        if (j->problem->constraints.items[*i].declared)
            return true;
    return false;
}

static void want_room_for(judge *j, const room_limit *limit)
{
    num reached = model_number(j->model, limit->number);
    num wanted = limit->is_exponent ? reached : num_of(num_bits(reached));
    if (num_less(num_of(j->faults.wanted_room), wanted) && !num_less(num_of(MOST_ROOM), wanted))
        j->faults.wanted_room = (uint32_t)wanted.top;
}

static bool lacks_room(judge *j, term formula)
{
    bool lacks = false;
    walker_forget(&j->walk);
    for (walker_add(&j->walk, formula); walker_next(&j->walk) != NO_TERM;)
        continue;
    vec_each (i, &j->passed_limits) {
        const room_limit *limit = &j->problem->room_limits.items[*i];
        if (room_limit_was_seen(&j->walk, limit)) {
            lacks = true;
            want_room_for(j, limit);
        }
    }
    return lacks;
}

/* Takes back the verdict on each rule that rests on a limit which the row passes. */
static void withdraw_verdicts(judge *j)
{
    const problem *p = j->problem;
    j->passed_limits.count = 0;
    for (uint32_t i = 0; i < p->room_limits.count; i++)
        if (!model_holds(j->model, p->room_limits.items[i].holds))
            vec_push(j->pool, &j->passed_limits, i);
    if (j->passed_limits.count == 0)
        return;
    index_vec *broken = &j->faults.broken;
    uint32_t next = 0, kept = 0;
    for (uint32_t i = 0; i < p->constraints.count; i++) {
        const constraint *c = &p->constraints.items[i];
        bool is_broken = next < broken->count && broken->items[next] == i;
        bool is_known = !(term_map_get(&j->mentions, c->formula, 0) & MENTIONS_UNKNOWN);
        next += is_broken;
        if (is_known && !c->structural && lacks_room(j, c->formula))
            vec_push(j->pool, &j->faults.out_of_room, i);
        else if (is_broken)
            broken->items[kept++] = i;
    }
    broken->count = kept;
}

/* ---- A row ---- */

const row_faults *judge_row(judge *j, const value *row, const bool *known)
{
    const problem *p = j->problem;
    if (memcmp(known, j->known, p->fields.count) != 0) {
        memcpy(j->known, known, p->fields.count);
        find_mentions(j);
    }
    model_clear(j->model);
    for (uint32_t i = 0; i < p->fields.count; i++) {
        const field *f = &p->fields.items[i];
        for (uint32_t at = f->slot; at < f->slot + f->slot_count && known[i]; at++)
            model_set(j->model, p->slots.items[at].variable, row[at]);
    }
    j->faults.broken.count = j->faults.undecided.count = j->faults.out_of_room.count = 0;
    j->faults.wanted_room = 0;
    j->doubted.count = 0;
    for (uint32_t i = 0; i < p->constraints.count; i++) {
        const constraint *c = &p->constraints.items[i];
        uint32_t mentions = term_map_get(&j->mentions, c->formula, 0);
        if (c->structural || (mentions & MENTIONS_UNKNOWN) || model_holds(j->model, c->formula))
            continue;
        vec_push(j->pool, is_open(j, c->formula) ? &j->doubted : &j->faults.broken, i);
    }
    if (breaks_declaration(j))
        withdraw_verdicts(j);
    if (j->doubted.count > 0)
        judge_open_constraints(j, row);
    return &j->faults;
}

bool may_be_none_or_empty(pool *parent, const problem *p, const field *f)
{
    const field *leaf = f;
    while (leaf->child_count == 1 && (leaf->kind == FIELD_RECORD || leaf->kind == FIELD_OPTIONAL))
        leaf = leaf->children;
    if (leaf->slot == f->slot || leaf->kind != FIELD_SCALAR ||
        sort_of(p->terms, p->slots.items[leaf->slot].variable) != SORT_STRING)
        return false;
    pool *scratch = pool_new(parent);
    value *row = pool_array(scratch, value, p->slots.count);
    bool *known = pool_array(scratch, bool, p->fields.count);
    known[f - p->fields.items] = true;
    for (uint32_t i = f->slot; i < leaf->slot; i++)
        row[i] = value_bool(true);
    row[leaf->slot] = value_string((uint32_t[]){0}, 0);
    bool is_allowed = judge_row(judge_new(scratch, p), row, known)->broken.count == 0;
    pool_free(scratch);
    return is_allowed;
}
