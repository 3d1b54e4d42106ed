/* The evaluator decides, except where a constraint divides by zero or takes a field that a value
 * lacks. SMT-LIB allows any result there and a row does not record it, so the solver is asked
 * whether some result would do. The same goes for an auxiliary variable that the row leaves out.
 */
#include "query/check.h"

#include "base/sort.h"
#include "query/room_limits.h"
#include "smt/solver.h"
#include "terms/build.h"

enum { MENTIONS_UNKNOWN = 1, MENTIONS_OPEN_RESULT = 2 };

struct judge {
    pool *pool;
    const problem *problem;
    model *model;
    walker walk;
    term_map slot_of;
    term_map mentions; /* for each term, under the flags in `known` */
    bool *known;
    row_faults faults;
    index_vec passed_limits; /* of room */
};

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
                         p->fields.items[i].is_auxiliary ? MENTIONS_OPEN_RESULT : MENTIONS_UNKNOWN);
    for (uint32_t i = 0; i < p->constraints.count; i++) {
        walker_add(&j->walk, p->constraints.items[i].formula);
        for (term t; (t = walker_next(&j->walk)) != NO_TERM;) {
            term symbol = kind_of(ts, t) == TERM_APPLY ? term_data(ts, t) : t;
            uint32_t found = term_map_get(&j->mentions, symbol, 0);
            if (kind_of(ts, symbol) == TERM_VAR && !term_map_has(&j->slot_of, symbol) &&
                !term_definition(ts, symbol))
                found |= MENTIONS_OPEN_RESULT;
            if (kind_of(ts, t) == TERM_FIELD)
                found |= MENTIONS_OPEN_RESULT;
            for (uint32_t arg = 0; arg < term_arity(ts, t); arg++)
                found |= term_map_get(&j->mentions, term_arg(ts, t, arg), 0);
            term_map_set(j->pool, &j->mentions, t, found);
        }
    }
}

judge *judge_new(pool *p, const problem *of)
{
    judge *j = pool_make(p, judge);
    *j = (judge){.pool = p, .problem = of, .walk = walker_in(p, of->terms)};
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

static void assert_at_row(const judge *j, solver *s, walker *walk, term formula, const value *row)
{
    term_store *ts = j->problem->terms;
    solver_assert(s, formula);
    walker_add(walk, formula);
    for (term t; (t = walker_next(walk)) != NO_TERM;) {
        bool is_application = kind_of(ts, t) == TERM_APPLY;
        uint32_t at = term_map_get(&j->slot_of, is_application ? term_data(ts, t) : t, UINT32_MAX);
        bool is_left_out = kind_of(ts, t) == TERM_VAR && term_map_get(&j->mentions, t, 0) != 0;
        if (at == UINT32_MAX || is_left_out)
            continue;
        term fixed =
            is_application ? look_up(ts, t, row[at]) : value_to_term(ts, sort_of(ts, t), row[at]);
        solver_assert(s, term_eq(ts, t, fixed));
    }
}

static bool is_open(const judge *j, term formula)
{
    return term_map_get(&j->mentions, formula, 0) == MENTIONS_OPEN_RESULT;
}

/* A good row then takes one check, not one for each constraint. */
static bool all_can_hold(const judge *j, solver *s, walker *walk, const value *row)
{
    solver_push(s);
    vec_each (c, &j->problem->constraints)
        if (is_open(j, c->formula))
            assert_at_row(j, s, walk, c->formula, row);
    answer found = solver_check(s, NULL, 0);
    solver_pop(s);
    return found == ANSWER_SAT;
}

/* Open results are shared, so each such constraint joins those that were accepted before it. */
static void judge_open_constraints(judge *j, const value *row)
{
    const problem *p = j->problem;
    terms_mark mark = terms_here(p->terms);
    pool *scratch = pool_new(j->pool);
    solver *s = solver_new(scratch, p->terms);
    walker walk = walker_in(scratch, p->terms);
    bool is_good = all_can_hold(j, s, &walk, row);
    for (uint32_t i = 0; i < p->constraints.count && !is_good; i++) {
        term formula = p->constraints.items[i].formula;
        if (!is_open(j, formula))
            continue;
        solver_push(s);
        walker_forget(&walk);
        assert_at_row(j, s, &walk, formula, row);
        answer found = solver_check(s, NULL, 0);
        if (found != ANSWER_SAT) {
            vec_push(j->pool, found == ANSWER_UNSAT ? &j->faults.broken : &j->faults.undecided, i);
            solver_pop(s);
        }
    }
    pool_free(scratch);
    model_clear(j->model);
    terms_rewind(p->terms, mark);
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
    bool needs_solver = false;
    for (uint32_t i = 0; i < p->constraints.count; i++) {
        const constraint *c = &p->constraints.items[i];
        uint32_t mentions = term_map_get(&j->mentions, c->formula, 0);
        if (c->structural || (mentions & MENTIONS_UNKNOWN) || model_holds(j->model, c->formula))
            continue;
        if (mentions & MENTIONS_OPEN_RESULT)
            needs_solver = true;
        else
            vec_push(j->pool, &j->faults.broken, i);
    }
    if (breaks_declaration(j))
        withdraw_verdicts(j);
    if (needs_solver)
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
