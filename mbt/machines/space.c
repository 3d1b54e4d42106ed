#include "mbt/machines/space.h"

#include "base/sort.h"
#include "mbt/machines/liveness.h"
#include "terms/build.h"

/* What `steps` holds besides regions. */
#define STEP_EMPTY (MAP_NONE - 1)
#define STEP_UNDECIDED (MAP_NONE - 2)

/* The most states that are listed in place of a projection. Each takes a check. */
enum { MAX_LISTED = 64 };

enum { DEAR_WORK = 30000 };

static bool is_fixed(const space *sp, term cell)
{
    return cell != NO_TERM && term_is_constant(sp->terms, cell);
}

/* The region with the cells in `next` and the relations in `rest`. */
static region_id intern(space *sp)
{
    uint32_t count = sp->rest.count ? sort_unique(sp->rest.items, sp->rest.count) : 0;
    vec_push(sp->pool, &sp->next, count);
    vec_append(sp->pool, &sp->next, sp->rest.items, count);
    size_t size = sp->next.count * sizeof(term);
    uint64_t hash = hash_bytes(sp->next.items, size);
    map_cursor c = map_find(&sp->by_hash, hash);
    for (region_id r; (r = map_next(&c)) != MAP_NONE;)
        if (region_relation_count(sp, r) == count &&
            memcmp(region_cells(sp, r), sp->next.items, size) == 0)
            return r;
    sp->terms->env->counters.regions++;
    vec_push(sp->pool, &sp->regions, arena_copy(&sp->memory, sp->next.items, size));
    map_add(sp->pool, &sp->by_hash, hash, sp->regions.count - 1);
    return sp->regions.count - 1;
}

uint64_t space_check_work(const space *sp)
{
    int64_t most = sp->terms->env->options.path_check_work;
    int64_t left = sp->allowance > DEAR_WORK ? sp->allowance : DEAR_WORK;
    return (uint64_t)(left < most ? left : most);
}

void space_allow(space *sp, int64_t ticks)
{
    sp->allowance = ticks;
    solver_limit_work(sp->solver, space_check_work(sp));
}

void space_bill(space *sp, uint64_t work_before)
{
    int64_t work = (int64_t)(sp->terms->env->budget.work - work_before);
    if (work >= DEAR_WORK)
        space_allow(sp, sp->allowance - work);
}

/* Whether a check that was not answered may be under a greater allowance. */
static bool is_rationed(const space *sp)
{
    return sp->allowance < sp->terms->env->options.path_check_work;
}

space *space_new(pool *p, const transition_system *sys, const term_vec *watched)
{
    term_store *ts = sys->terms;
    space *sp = pool_make(p, space);
    *sp = (space){.pool = p,
                  .sys = sys,
                  .terms = ts,
                  .facts = facts_new(p, ts),
                  .solver = solver_new(p, ts),
                  .width = sys->state.slots.count,
                  .memory = arena_in(p),
                  .primed = pool_array(p, term, sys->state.slots.count),
                  .constants = substitution_in(p, ts),
                  .renaming = substitution_in(p, ts)};
    space_allow(sp, NO_ALLOWANCE);
    for (uint32_t i = 0; i < sp->width; i++) {
        sp->primed[i] = term_var(ts, sort_of(ts, system_variable(sys, i)), NULL);
        term_map_set(p, &sp->slot_of, system_variable(sys, i), i);
        term_map_set(p, &sp->slot_of, sp->primed[i], i);
    }
    sp->live = live_slots(sys, sp->facts, &sp->slot_of, watched);
    vec_append(p, &sp->next, sys->initial.items, sp->width);
    intern(sp);
    return sp;
}

static answer ask_solver(space *sp, term formula)
{
    if (formula == TRUE_TERM || formula == FALSE_TERM)
        return formula == TRUE_TERM ? ANSWER_SAT : ANSWER_UNSAT;
    uint32_t known = map_get(&sp->answers, formula);
    if (known != MAP_NONE)
        return (answer)known;
    sp->terms->env->counters.path_checks++;
    solver_push(sp->solver);
    solver_assert(sp->solver, formula);
    answer result = solver_check(sp->solver, NULL, 0);
    solver_pop(sp->solver);
    if (result == ANSWER_UNKNOWN && limits_reached(sp->terms->env))
        env_fail(sp->terms->env, FAILURE_LIMIT, "%s", limits_reason(sp->terms->env));
    if (result != ANSWER_UNKNOWN || !is_rationed(sp))
        map_put(sp->pool, &sp->answers, formula, result);
    return result;
}

static answer check_facts(space *sp)
{
    return sp->facts->contradictory ? ANSWER_UNSAT : ask_solver(sp, facts_relations(sp->facts));
}

answer space_check(space *sp, term formula)
{
    facts_clear(sp->facts);
    facts_add(sp->facts, formula);
    return check_facts(sp);
}

bool space_is_about_state(space *sp, term t)
{
    support s = facts_support(sp->facts, t);
    for (uint32_t i = 0; i < s.count; i++)
        if (!term_map_has(&sp->slot_of, s.variables[i]))
            return false;
    return true;
}

bool space_is_label(const space *sp, const transition *t, term operand)
{
    while (kind_of(sp->terms, operand) == TERM_ITE) {
        term last = term_arg(sp->terms, operand, 2);
        operand = term_is_constant(sp->terms, last) ? term_arg(sp->terms, operand, 1) : last;
    }
    uint32_t index = term_map_get(&sp->slot_of, operand, NO_INDEX);
    if (index != NO_INDEX)
        return sp->sys->state.slots.items[index].kind == SLOT_ENUM;
    if (t->gate != NO_INDEX)
        vec_each (parameter, &sp->sys->gates.items[t->gate].parameters.slots)
            if (parameter->variable == operand)
                return parameter->kind == SLOT_ENUM;
    return false;
}

bool region_allows(const space *sp, region_id r, const move *m)
{
    for (uint32_t i = 0; i < m->part_count; i++) {
        const transition *t = move_part(sp->sys, m, i);
        if (region_location(sp, r, t->machine) != t->source)
            return false;
    }
    return true;
}

void region_moves(const space *sp, region_id r, index_vec *moves)
{
    moves->count = 0;
    for (uint32_t i = 0; i < sp->sys->machines.count; i++)
        vec_each (m, &sp->sys->locations.items[region_location(sp, r, i)].moves)
            if (region_allows(sp, r, &sp->sys->moves.items[*m]))
                vec_push(sp->pool, moves, *m);
}

/* ---- Steps. Only the part of a region that is tied to the move is worked on. ---- */

static void open_region(space *sp, region_id r)
{
    const term *cells = region_cells(sp, r);
    substitution_clear(&sp->constants);
    for (uint32_t i = 0; i < sp->width; i++)
        if (is_fixed(sp, cells[i]))
            substitution_bind(&sp->constants, system_variable(sp->sys, i), cells[i]);
    sp->next.count = sp->rest.count = sp->pulled.count = 0;
    vec_append(sp->pool, &sp->next, cells, sp->width);
    vec_append(sp->pool, &sp->rest, region_relations(sp, r), region_relation_count(sp, r));
    term_map_clear(&sp->is_pulled);
    facts_clear(sp->facts);
}

static void want_variables(space *sp, term t)
{
    support s = facts_support(sp->facts, t);
    for (uint32_t i = 0; i < s.count; i++) {
        if (!term_map_has(&sp->is_pulled, s.variables[i])) {
            term_map_set(sp->pool, &sp->is_pulled, s.variables[i], 0);
            vec_push(sp->pool, &sp->pulled, s.variables[i]);
        }
    }
}

/* Moves all that is known of the term's variables from `next` and `rest` to the facts. */
static void pull(space *sp, term t)
{
    sp->parts.count = 0;
    want_variables(sp, t);
    while (sp->pulled.count > 0) {
        term variable = vec_pop(&sp->pulled);
        uint32_t index = term_map_get(&sp->slot_of, variable, NO_INDEX);
        if (index != NO_INDEX && sp->next.items[index] != NO_TERM) {
            facts_add(sp->facts, sp->next.items[index]);
            sp->next.items[index] = NO_TERM;
        }
        uint32_t kept = 0;
        vec_each (relation, &sp->rest) {
            if (support_has(facts_support(sp->facts, *relation), variable)) {
                vec_push(sp->pool, &sp->parts, *relation);
                want_variables(sp, *relation);
            } else {
                sp->rest.items[kept++] = *relation;
            }
        }
        sp->rest.count = kept;
    }
    vec_each (relation, &sp->parts)
        facts_add(sp->facts, *relation);
}

static void forget(space *sp, uint32_t index)
{
    term variable = system_variable(sp->sys, index);
    if (is_fixed(sp, sp->next.items[index]))
        sp->next.items[index] = NO_TERM;
    else if (sp->next.items[index] != NO_TERM || sp->rest.count > 0)
        pull(sp, variable);
    if (term_map_has(&sp->is_pulled, variable))
        facts_unknown(sp->facts, variable)->hidden = true;
}

static bool is_dead_after(const space *sp, const move *m, uint32_t index)
{
    for (uint32_t i = 0; i < m->part_count; i++) {
        const transition *t = move_part(sp->sys, m, i);
        const machine *owner = &sp->sys->machines.items[t->machine];
        if (index - owner->slot < owner->slot_count)
            return !sp->live[t->target][index - owner->slot];
    }
    return false;
}

static void apply_updates(space *sp, const move *m)
{
    vec_each (u, &m->updates)
        if (!is_dead_after(sp, m, u->slot))
            pull(sp, substitute(&sp->constants, u->value));
    vec_each (u, &m->updates)
        forget(sp, u->slot);
    for (uint32_t i = 0; i < sp->width; i++)
        if (is_dead_after(sp, m, i))
            forget(sp, i);
    vec_each (u, &m->updates) {
        if (is_dead_after(sp, m, u->slot))
            continue;
        term after = substitute(&sp->constants, u->value);
        if (term_is_constant(sp->terms, after))
            sp->next.items[u->slot] = after;
        else
            facts_add(sp->facts, term_eq(sp->terms, sp->primed[u->slot], after));
    }
}

/* The first spare variable of the sort that neither `rest` nor this step has in use. */
static term take_spare(space *sp, sort s)
{
    vec_each (spare, &sp->spares) {
        if (sort_of(sp->terms, *spare) == s && !term_map_has(&sp->is_pulled, *spare)) {
            term_map_set(sp->pool, &sp->is_pulled, *spare, 0);
            return *spare;
        }
    }
    vec_push(sp->pool, &sp->spares, term_var(sp->terms, s, NULL));
    term_map_set(sp->pool, &sp->is_pulled, vec_last(&sp->spares), 0);
    return vec_last(&sp->spares);
}

/* The projected facts, with new values under the state's names and old ones under spare names. */
static term renamed_facts(space *sp)
{
    facts *f = sp->facts;
    term_map_clear(&sp->is_pulled);
    vec_each (relation, &sp->rest)
        want_variables(sp, *relation);
    substitution_clear(&sp->renaming);
    vec_each (u, &f->unknowns) {
        if (u->gone)
            continue;
        term name = u->hidden
                        ? take_spare(sp, sort_of(sp->terms, u->variable))
                        : system_variable(sp->sys, term_map_get(&sp->slot_of, u->variable, 0));
        substitution_bind(&sp->renaming, u->variable, name);
    }
    return substitute(&sp->renaming, facts_formula(f));
}

/* Lists the variables that are tied to hidden ones, if these are left and none has a wide range. */
static bool is_worth_listing(space *sp, term relations)
{
    support s = facts_support(sp->facts, relations);
    sp->pulled.count = 0;
    for (uint32_t i = 0; i < s.count; i++) {
        const unknown *u = facts_unknown(sp->facts, s.variables[i]);
        uint64_t size = integers_count(u->values);
        if (sort_of(sp->terms, u->variable) > SORT_INT ||
            (u->hidden && size > MAX_LISTED && size != UINT64_MAX))
            return false;
        if (!u->hidden)
            vec_push(sp->pool, &sp->pulled, u->variable);
    }
    return sp->pulled.count < s.count;
}

/* The solver's values for the `pulled` variables, as equations. */
static term last_solution(space *sp)
{
    term_store *ts = sp->terms;
    term solution = TRUE_TERM;
    vec_each (variable, &sp->pulled) {
        value v = model_eval(solver_model(sp->solver), *variable);
        solution = term_and(ts, solution,
                            term_eq(ts, *variable, value_to_term(ts, sort_of(ts, *variable), v)));
    }
    return solution;
}

/* Puts the solutions for the `pulled` variables in `parts`. False if there are too many. */
static bool list_solutions(space *sp, term relations)
{
    term_store *ts = sp->terms;
    answer more = ANSWER_UNKNOWN;
    sp->parts.count = 0;
    solver_push(sp->solver);
    solver_assert(sp->solver, relations);
    while (sp->parts.count <= MAX_LISTED &&
           (more = solver_check(sp->solver, NULL, 0)) == ANSWER_SAT) {
        term solution = last_solution(sp);
        vec_push(sp->pool, &sp->parts, solution);
        solver_assert(sp->solver, term_not(ts, solution));
    }
    solver_pop(sp->solver);
    return more == ANSWER_UNSAT;
}

/* Remainders and multiples resist projection, but often leave few states. As a list of those, the
 * region forgets its past after all. */
static void project_by_listing(space *sp)
{
    facts *f = sp->facts;
    term relations = facts_relations(f);
    if (!is_worth_listing(sp, relations))
        return;
    if (!list_solutions(sp, relations))
        return;
    f->relations.count = 0;
    vec_each (u, &f->unknowns)
        u->gone |= u->hidden;
    facts_add(f,
              term_any(sp->terms, sp->parts.items, sort_unique(sp->parts.items, sp->parts.count)));
}

static region_id close_region(space *sp)
{
    facts *f = sp->facts;
    vec_each (u, &f->unknowns)
        u->hidden |= !term_map_has(&sp->slot_of, u->variable);
    facts_project(f);
    if (f->relations.count > 0)
        project_by_listing(sp);
    term after = renamed_facts(sp);
    facts_clear(f);
    facts_add(f, after);
    vec_each (u, &f->unknowns) {
        uint32_t index = term_map_get(&sp->slot_of, u->variable, NO_INDEX);
        term domain = u->fixed == NO_TERM ? facts_domain(f, u) : TRUE_TERM;
        if (index != NO_INDEX)
            sp->next.items[index] = domain == TRUE_TERM ? u->fixed : domain;
        else if (domain != TRUE_TERM)
            vec_push(sp->pool, &sp->rest, domain);
    }
    vec_append(sp->pool, &sp->rest, f->relations.items, f->relations.count);
    return intern(sp);
}

static uint32_t compute_step(space *sp, region_id from, const move *m, term condition)
{
    env_charge(sp->terms->env, sp->width);
    open_region(sp, from);
    term guard =
        substitute(&sp->constants, term_and(sp->terms, m ? m->guard : TRUE_TERM, condition));
    if (guard == FALSE_TERM)
        return STEP_EMPTY;
    pull(sp, guard);
    facts_add(sp->facts, guard);
    answer possible = check_facts(sp);
    if (possible != ANSWER_SAT)
        return possible == ANSWER_UNSAT ? STEP_EMPTY : STEP_UNDECIDED;
    if (m)
        apply_updates(sp, m);
    return close_region(sp);
}

region_id space_step(space *sp, region_id from, uint32_t move_index, term condition)
{
    if (move_index == NO_INDEX && condition == TRUE_TERM)
        return from;
    uint32_t edge = map_get(&sp->edges, map_pair(move_index, condition));
    if (edge == MAP_NONE) {
        edge = sp->edges.count;
        map_put(sp->pool, &sp->edges, map_pair(move_index, condition), edge);
    }
    uint32_t to = map_get(&sp->steps, map_pair(from, edge));
    if (to == MAP_NONE) {
        const move *m = move_index == NO_INDEX ? NULL : &sp->sys->moves.items[move_index];
        to = compute_step(sp, from, m, condition);
        if (to != STEP_UNDECIDED || !is_rationed(sp))
            map_put(sp->pool, &sp->steps, map_pair(from, edge), to);
    }
    sp->undecided |= to == STEP_UNDECIDED;
    return to < STEP_UNDECIDED ? to : NO_REGION;
}

term space_pin(space *sp, region_id r)
{
    open_region(sp, r);
    pull(sp, term_all(sp->terms, region_relations(sp, r), region_relation_count(sp, r)));
    solver_push(sp->solver);
    solver_assert(sp->solver, facts_formula(sp->facts));
    sp->pulled.count = 0;
    vec_each (u, &sp->facts->unknowns)
        if (term_map_has(&sp->slot_of, u->variable))
            vec_push(sp->pool, &sp->pulled, u->variable);
    term pinned = solver_check(sp->solver, NULL, 0) == ANSWER_SAT ? last_solution(sp) : TRUE_TERM;
    solver_pop(sp->solver);
    return pinned;
}

/* ---- Subsumption ---- */

static bool cell_covers(space *sp, uint32_t index, term outer, term inner)
{
    if (inner == NO_TERM)
        return false;
    uint32_t known = map_get(&sp->answers, map_pair(outer, inner));
    if (known == MAP_NONE) {
        facts_clear(sp->facts);
        term variable = system_variable(sp->sys, index);
        facts_add(sp->facts, is_fixed(sp, inner) ? term_eq(sp->terms, variable, inner) : inner);
        facts_add(sp->facts, term_not(sp->terms, outer));
        known = sp->facts->contradictory;
        map_put(sp->pool, &sp->answers, map_pair(outer, inner), known);
    }
    return known;
}

static bool has_relation(const space *sp, region_id r, term relation)
{
    for (uint32_t i = 0; i < region_relation_count(sp, r); i++)
        if (region_relations(sp, r)[i] == relation)
            return true;
    return false;
}

/* Earlier values are matched by name, which is one of the ways to choose them. */
static bool implies_relation(space *sp, region_id r, term relation)
{
    open_region(sp, r);
    term broken = substitute(&sp->constants, term_not(sp->terms, relation));
    pull(sp, broken);
    facts_add(sp->facts, broken);
    return check_facts(sp) == ANSWER_UNSAT;
}

bool space_covers(space *sp, region_id outer, region_id inner)
{
    const term *wide = region_cells(sp, outer);
    const term *narrow = region_cells(sp, inner);
    for (uint32_t i = 0; i < sp->width; i++)
        if (wide[i] != narrow[i] && is_fixed(sp, wide[i]))
            return false;
    for (uint32_t i = 0; i < sp->width; i++)
        if (wide[i] != narrow[i] && wide[i] != NO_TERM && !cell_covers(sp, i, wide[i], narrow[i]))
            return false;
    for (uint32_t i = 0; i < region_relation_count(sp, outer); i++) {
        term relation = region_relations(sp, outer)[i];
        if (!has_relation(sp, inner, relation) && !implies_relation(sp, inner, relation))
            return false;
    }
    return true;
}
