#include "query/slips.h"

#include "opt/optimizer.h"
#include "terms/build.h"
#include "terms/copy.h"

/* Every slip gets a quick check. Those that stay open then get long ones, while ticks are left. */
enum { QUICK_TICKS = 2000000, LONG_TICKS = 40000000, TICKS_FOR_LONG_CHECKS = 200000000 };

struct slip_judge {
    pool *pool;
    env *env;
    term_store *terms;
    const problem *problem;
    rule_slip_vec slips;
    map by_hash;      /* of what a slip replaces, and by what */
    map slot_by_name; /* by its hash */
    term_map is_rule, is_kept;
    index_vec open; /* the slips that may still be open */
    model *model;
    arena rows;
    bool has_valid_row;
};

static uint64_t hash_name(const char *name)
{
    return hash_bytes(name, strlen(name));
}

slip_judge *slip_judge_new(pool *p, const problem *of)
{
    slip_judge *j = pool_make(p, slip_judge);
    *j = (slip_judge){p, p->env, of->terms, of, .rows = arena_in(p)};
    j->model = model_new(p, of->terms);
    for (uint32_t i = 0; i < of->slots.count; i++)
        map_add(p, &j->slot_by_name, hash_name(of->slots.items[i].name), i);
    vec_each (c, &of->constraints)
        if (!c->structural)
            term_map_set(p, &j->is_rule, c->formula, true);
    return j;
}

const rule_slip_vec *slip_judge_slips(const slip_judge *j)
{
    return &j->slips;
}

/* ---- Adding slips ---- */

static void add_if_new(slip_judge *j, rule_slip slip)
{
    size_t size = slip.replaced.count * sizeof *slip.replaced.items;
    uint64_t hash =
        hash_mix(size > 0 ? hash_bytes(slip.replaced.items, size) : 0, slip.replacement);
    bool is_new = size > 0 || slip.replacement != TRUE_TERM;
    map_cursor cursor = map_find(&j->by_hash, hash);
    for (uint32_t i; is_new && (i = map_next(&cursor)) != MAP_NONE;) {
        const rule_slip *other = &j->slips.items[i];
        is_new = other->replacement != slip.replacement ||
                 other->replaced.count != slip.replaced.count ||
                 (size > 0 && memcmp(other->replaced.items, slip.replaced.items, size) != 0);
    }
    if (!is_new) {
        vec_free(j->pool, &slip.replaced);
        return;
    }
    map_add(j->pool, &j->by_hash, hash, j->slips.count);
    vec_push(j->pool, &j->open, j->slips.count);
    vec_push(j->pool, &j->slips, slip);
}

void slip_judge_add(slip_judge *j, uint32_t constraint_index, term replacement, uint32_t label)
{
    if (replacement == j->problem->constraints.items[constraint_index].formula)
        return;
    rule_slip slip = {.replacement = replacement, .label = label};
    vec_push(j->pool, &slip.replaced, constraint_index);
    add_if_new(j, slip);
}

/* Null for an element that only the faulty problem has room for. */
static const slot *own_slot(const slip_judge *j, const problem *faulty, uint32_t index)
{
    const slot *own = j->problem->slots.items;
    const char *name = faulty->slots.items[index].name;
    if (index < j->problem->slots.count && strcmp(own[index].name, name) == 0)
        return &own[index];
    map_cursor cursor = map_find(&j->slot_by_name, hash_name(name));
    for (uint32_t i; (i = map_next(&cursor)) != MAP_NONE;)
        if (strcmp(own[i].name, name) == 0)
            return &own[i];
    return NULL;
}

/* Each problem pins the slots that are not in use to constants of its own. False if a value would
 * mean something else in the faulty problem. */
static bool bind_slots(slip_judge *j, const problem *faulty, term_copier *copier)
{
    for (uint32_t i = 0; i < faulty->slots.count; i++) {
        const slot *theirs = &faulty->slots.items[i], *own = own_slot(j, faulty, i);
        term idle = theirs->idle == NO_TERM ? NO_TERM : term_copy(copier, theirs->idle);
        if (own ? own->places != theirs->places : idle == NO_TERM)
            return false;
        term stand_in = !own ? idle
                        : own->idle == idle || idle == NO_TERM
                            ? own->variable
                            : term_ite(j->terms, own->in_use, own->variable, idle);
        term_copier_bind(copier, theirs->variable, stand_in);
    }
    return true;
}

void slip_judge_add_problem(slip_judge *j, const problem *faulty, uint32_t label)
{
    pool *scratch = pool_new(j->pool);
    term_copier copier = term_copier_in(scratch, faulty->terms, j->terms);
    if (bind_slots(j, faulty, &copier)) {
        term_vec added = {0};
        term_map_clear(&j->is_kept);
        vec_each (c, &faulty->constraints) {
            term formula = c->structural ? TRUE_TERM : term_copy(&copier, c->formula);
            term_map_set(j->pool, &j->is_kept, formula, true);
            if (formula != TRUE_TERM && !term_map_has(&j->is_rule, formula))
                vec_push(scratch, &added, formula);
        }
        rule_slip slip = {.replacement = term_all(j->terms, added.items, added.count),
                          .label = label};
        for (uint32_t i = 0; i < j->problem->constraints.count; i++) {
            const constraint *c = &j->problem->constraints.items[i];
            if (!c->structural && c->formula != TRUE_TERM && !term_map_has(&j->is_kept, c->formula))
                vec_push(j->pool, &slip.replaced, i);
        }
        add_if_new(j, slip);
    }
    pool_free(scratch);
}

/* ---- Rows ---- */

static bool includes(const index_vec *whole, const index_vec *part)
{
    uint32_t found = 0;
    for (uint32_t i = 0; i < whole->count && found < part->count; i++)
        found += whole->items[i] == part->items[found];
    return found == part->count;
}

static void load_row(slip_judge *j, const value *row)
{
    model_clear(j->model);
    for (uint32_t i = 0; i < j->problem->slots.count; i++)
        model_set(j->model, j->problem->slots.items[i].variable, row[i]);
}

/* Gives the status to each open slip that the loaded row exposes. */
static void expose(slip_judge *j, const index_vec *broken, slip_status status, const value *row)
{
    bool is_valid = broken->count == 0;
    uint32_t kept = 0;
    env_spend(j->env, j->open.count);
    vec_each (index, &j->open) {
        rule_slip *slip = &j->slips.items[*index];
        if (slip->status == SLIP_OPEN && includes(&slip->replaced, broken) &&
            model_holds(j->model, slip->replacement) != is_valid) {
            slip->status = status;
            slip->row = row;
            slip->row_is_valid = is_valid;
        }
        if (slip->status == SLIP_OPEN)
            j->open.items[kept++] = *index;
    }
    j->open.count = kept;
}

void slip_judge_row(slip_judge *j, const value *row, const index_vec *broken)
{
    j->has_valid_row |= broken->count == 0;
    if (j->open.count == 0)
        return;
    load_row(j, row);
    expose(j, broken, SLIP_EXPOSED, NULL);
}

/* ---- The solver ---- */

typedef struct {
    slip_judge *judge;
    pool *pool;
    const rule_slip *slip;
    bool wants_valid;
    uint64_t ticks;

    answer found;
    const value *row;
    index_vec broken; /* in the judge's pool */
} slip_search;

static void assert_exposure(const slip_search *search, solver *s)
{
    const problem *p = search->judge->problem;
    const index_vec *replaced = &search->slip->replaced;
    term_vec given_up = {0};
    for (uint32_t i = 0; i < p->constraints.count; i++) {
        term formula = p->constraints.items[i].formula;
        if (!search->wants_valid && given_up.count < replaced->count &&
            replaced->items[given_up.count] == i)
            vec_push(search->pool, &given_up, formula);
        else
            solver_assert(s, formula);
    }
    solver_assert(s, term_signed(p->terms, search->slip->replacement, !search->wants_valid));
    if (!search->wants_valid)
        solver_assert(s, term_not(p->terms, term_all(p->terms, given_up.items, given_up.count)));
}

/* Without control characters and the like, where the row can do without them. */
static model *readable_model(const slip_search *search, solver *s)
{
    const problem *p = search->judge->problem;
    model *found = model_new(search->pool, p->terms);
    model_copy(found, solver_model(s));
    bool has_strings = false;
    vec_each (column, &p->slots)
        has_strings |= sort_of(p->terms, column->variable) >= SORT_STRING;
    optimizer *o = has_strings ? optimizer_new(search->pool, p->terms) : NULL;
    if (!o || optimizer_start(o, s, NULL, 0) != ANSWER_SAT)
        return found;
    optimizer_tidy(o);
    return optimizer_model(o);
}

static void search_for_row(void *argument)
{
    slip_search *search = argument;
    slip_judge *j = search->judge;
    const problem *p = j->problem;
    solver *s = solver_new(search->pool, j->terms);
    assert_exposure(search, s);
    solver_limit_work(s, search->ticks);
    search->found = solver_check(s, NULL, 0);
    if (search->found != ANSWER_SAT)
        return;
    model *m = readable_model(search, s);
    value *row = arena_array(&j->rows, value, p->slots.count + 1);
    for (uint32_t i = 0; i < p->slots.count; i++)
        row[i] = value_copy(&j->rows, model_eval(m, p->slots.items[i].variable));
    search->row = row;
    vec_each (index, &search->slip->replaced)
        if (!model_holds(m, p->constraints.items[*index].formula))
            vec_push(j->pool, &search->broken, *index);
}

/* A row that is found serves all the open slips that it exposes. */
static answer find_row(slip_judge *j, const rule_slip *slip, bool wants_valid, uint64_t ticks)
{
    slip_search search = {j, pool_new(j->pool), slip, wants_valid, .ticks = ticks};
    terms_mark mark = terms_here(j->terms);
    bool is_done = env_protect(j->env, search_for_row, &search);
    pool_free(search.pool);
    terms_rewind(j->terms, mark);
    if (!is_done && j->env->failure.kind != FAILURE_LIMIT)
        env_fail_again(j->env);
    if (is_done && search.found == ANSWER_SAT) {
        bool was_paused = limits_pause(j->env, true);
        load_row(j, search.row);
        expose(j, &search.broken, SLIP_MISSED, search.row);
        limits_pause(j->env, was_paused);
    }
    vec_free(j->pool, &search.broken);
    return is_done ? search.found : ANSWER_UNKNOWN;
}

bool slip_judge_finds_conflict(slip_judge *j)
{
    if (j->has_valid_row)
        return false;
    pool *scratch = pool_new(j->pool);
    terms_mark mark = terms_here(j->terms);
    solver *s = solver_new(scratch, j->terms);
    vec_each (c, &j->problem->constraints)
        solver_assert(s, c->formula);
    solver_limit_work(s, LONG_TICKS);
    answer found = solver_check(s, NULL, 0);
    pool_free(scratch);
    terms_rewind(j->terms, mark);
    return found == ANSWER_UNSAT;
}

static void settle(slip_judge *j, rule_slip *slip, uint64_t ticks)
{
    answer stricter =
        slip->replacement == TRUE_TERM ? ANSWER_UNSAT : find_row(j, slip, true, ticks);
    if (stricter == ANSWER_SAT)
        return;
    answer laxer = slip->replaced.count == 0 ? ANSWER_UNSAT : find_row(j, slip, false, ticks);
    if (stricter == ANSWER_UNSAT && laxer == ANSWER_UNSAT)
        slip->status = SLIP_HARMLESS;
}

void slip_judge_settle(slip_judge *j)
{
    vec_each (slip, &j->slips)
        if (slip->status == SLIP_OPEN && !limits_reached(j->env))
            settle(j, slip, QUICK_TICKS);
    work_quota quota = quota_of(j->env, TICKS_FOR_LONG_CHECKS);
    vec_each (slip, &j->slips)
        if (slip->status == SLIP_OPEN && !limits_reached(j->env) && !quota_is_spent(j->env, quota))
            settle(j, slip, LONG_TICKS);
}
