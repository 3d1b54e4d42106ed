#include "query/covering_array/oracle.h"

#include "analysis/components.h"
#include "base/sort.h"

enum {
    FIRST_CHECK_TICKS = 1 << 26, /* ticks for one check; each one that gives up halves them */
    LEAST_CHECK_TICKS = 1 << 19,
    MOST_LEARNED_LEVELS = MAX_STRENGTH,
    MOST_NOGOODS_PER_LEVEL = 256, /* in the mean, for a refusal to be learned */
    MOST_JUDGED = 1 << 20,        /* levels that a check remembers */
};

/* ---- Sorting the rules into nogoods and checks ---- */

/* What could not be tabulated. In a *stand-in* for a formula, the variables that levels fix are
 * replaced by new ones, so that they connect it to no other formula. */
typedef struct {
    level_oracle *oracle;
    components stand_ins;
    substitution renaming;
    term_map owner;      /* of the new variables */
    term_vec rules;      /* pairs: a rule and its stand-in */
    index_vec undecided; /* pairs: a factor, and the stand-in for one of its levels */
} leftovers;

static term stand_in_for(leftovers *l, term formula)
{
    level_oracle *o = l->oracle;
    tabulator_find_factors(&o->tabulator, formula);
    substitution_clear(&l->renaming);
    /* A guard of its own keeps the stand-in from being a constant. */
    term guard = term_var(o->terms, SORT_BOOL, NULL);
    term_map_set(l->stand_ins.pool, &l->owner, guard, NO_FACTOR);
    vec_each (f, &o->tabulator.factors) {
        const covering_factor *factor = &o->space->factors[*f];
        for (const term *v = factor->variables; v < factor->variables + factor->variable_count;
             v++) {
            if (term_map_get(&o->tabulator.owner, *v, NO_FACTOR) != *f)
                continue;
            term renamed = term_var(o->terms, sort_of(o->terms, *v), NULL);
            term_map_set(l->stand_ins.pool, &l->owner, renamed, *f);
            substitution_bind(&l->renaming, *v, renamed);
        }
    }
    components_link(&l->stand_ins, guard, substitute(&l->renaming, formula));
    return guard;
}

/* A level may say more than the values of its variables, as "is present, and below 18" does. */
static void sort_levels(leftovers *l, uint32_t f)
{
    level_oracle *o = l->oracle;
    const covering_factor *factor = &o->space->factors[f];
    term joined = NO_TERM;
    for (uint32_t i = 0; i < factor->level_count; i++) {
        const index_vec *named = &o->tabulator.factors;
        if (tabulator_find_factors(&o->tabulator, factor->levels[i]) && named->count == 1 &&
            named->items[0] == f && factor->variable_count == 1)
            continue;
        if (tabulate_rule(&o->tabulator, factor->levels[i], o->space->first[f] + i, &o->nogoods))
            continue;
        term stand_in = stand_in_for(l, factor->levels[i]);
        if (joined == NO_TERM) {
            joined = stand_in;
            vec_push(l->stand_ins.pool, &l->undecided, f);
            vec_push(l->stand_ins.pool, &l->undecided, joined);
        }
        components_link(&l->stand_ins, joined, stand_in);
    }
}

static void make_checks(leftovers *l)
{
    level_oracle *o = l->oracle;
    components *st = &l->stand_ins;
    components_split(st);
    vec_extend(o->pool, &o->checks, st->groups.count);
    for (uint32_t i = 0; i < l->rules.count; i += 2) {
        rule_group *check = &o->checks.items[components_group_of(st, l->rules.items[i + 1])];
        vec_push(o->pool, &check->rules, l->rules.items[i]);
    }
    for (uint32_t i = 0; i < l->undecided.count; i += 2) {
        rule_group *check = &o->checks.items[components_group_of(st, l->undecided.items[i + 1])];
        vec_push(o->pool, &check->factors, l->undecided.items[i]);
        check->needs_solver = true;
    }
    vec_each (m, &st->members) {
        rule_group *check = &o->checks.items[m->group];
        uint32_t f = term_map_get(&o->tabulator.owner, m->variable, NO_FACTOR);
        f = term_map_get(&l->owner, m->variable, f);
        if (f != NO_FACTOR)
            vec_push(o->pool, &check->factors, f);
        if (!term_map_has(&l->owner, m->variable))
            check->needs_solver = true;
    }
    for (uint32_t i = 0; i < o->checks.count; i++) {
        rule_group *check = &o->checks.items[i];
        if (!check->needs_solver && check->rules.count == 1)
            check->sum = level_sum_of(&o->tabulator, check->rules.items[0]);
        index_vec *factors = &check->factors;
        factors->count = sort_unique(factors->items, factors->count);
        vec_each (f, factors)
            vec_push(o->pool, &o->checks_of[*f], i);
    }
}

static void sort_rules(level_oracle *o)
{
    pool *p = pool_new(o->pool);
    leftovers l = {o, components_in(p, o->terms), .renaming = substitution_in(p, o->terms)};
    vec_each (rule, &o->rules) {
        if (tabulate_rule(&o->tabulator, *rule, NO_LEVEL, &o->nogoods))
            continue;
        term pair[] = {*rule, stand_in_for(&l, *rule)};
        vec_append(p, &l.rules, pair, 2);
    }
    for (uint32_t f = 0; f < o->space->factor_count; f++)
        sort_levels(&l, f);
    make_checks(&l);
    pool_free(p);
}

/* ---- Asking a solver ---- */

static term assumption_of(level_oracle *o, level_id level)
{
    if (o->assumptions[level] != NO_TERM)
        return o->assumptions[level];
    uint32_t f = o->space->factor_of[level], i = level - o->space->first[f];
    const covering_factor *factor = &o->space->factors[f];
    term all = factor->levels[i];
    for (uint32_t v = 0; v < factor->variable_count; v++) {
        term variable = factor->variables[v];
        term fixed = value_to_term(o->terms, sort_of(o->terms, variable),
                                   factor->values[(size_t)i * factor->variable_count + v]);
        all = term_and(o->terms, all, term_eq(o->terms, variable, fixed));
    }
    return o->assumptions[level] = all;
}

static solver *solver_of(level_oracle *o, rule_group *g)
{
    if (g->solver)
        return g->solver;
    g->solver = solver_new(o->pool, o->terms);
    vec_each (rule, &g->rules)
        solver_assert(g->solver, *rule);
    return g->solver;
}

static void learn_core(level_oracle *o, solver *s, index_vec *levels)
{
    const term_vec *core = solver_core(s);
    uint32_t count = 0;
    vec_each (level, levels) {
        bool is_in_core = false;
        vec_each (member, core)
            is_in_core |= *member == assumption_of(o, *level);
        if (is_in_core)
            levels->items[count++] = *level;
    }
    if (count <= MOST_LEARNED_LEVELS &&
        o->nogoods.all.count / MOST_NOGOODS_PER_LEVEL <= o->space->level_count)
        nogoods_forbid(&o->nogoods, levels->items, count);
}

/* Checks the group's rules with the ascending levels in `scratch`. */
static answer ask_solver(level_oracle *o, rule_group *g)
{
    solver *s = solver_of(o, g);
    o->assumed.count = 0;
    vec_each (level, &o->scratch) {
        term assumed = assumption_of(o, *level);
        vec_push(o->pool, &o->assumed, assumed);
    }
    solver_limit_work(s, o->patience);
    answer found = solver_check(s, o->assumed.items, o->assumed.count);
    env_charge(o->terms->env, 0);
    if (found == ANSWER_UNSAT)
        learn_core(o, s, &o->scratch);
    if (found == ANSWER_UNKNOWN && o->patience > LEAST_CHECK_TICKS)
        o->patience /= 2;
    return found;
}

/* ---- Checks ---- */

static bool decide_check(level_oracle *o, rule_group *check)
{
    if (check->is_outside)
        return outside_complete(o, o->scratch.items, NULL) == ANSWER_SAT;
    if (check->needs_solver)
        return ask_solver(o, check) == ANSWER_SAT;
    vec_each (level, &o->scratch)
        tabulator_set_level(&o->tabulator, *level);
    vec_each (rule, &check->rules)
        if (!model_holds(o->tabulator.model, *rule))
            return false;
    return true;
}

bool oracle_check_accepts(level_oracle *o, rule_group *check, const level_id *row)
{
    uint64_t hash = 0;
    uint32_t count = check->factors.count;
    o->scratch.count = 0;
    vec_each (f, &check->factors) {
        vec_push(o->pool, &o->scratch, row[*f]);
        hash = hash_mix(hash, row[*f]);
    }
    env_charge(o->terms->env, count);
    map_cursor cursor = map_find(&check->verdicts, hash);
    for (uint32_t known; (known = map_next(&cursor)) != MAP_NONE;)
        if (memcmp(check->judged.items + known / 2, o->scratch.items, count * sizeof *row) == 0)
            return known % 2;
    if (check->judged.count > MOST_JUDGED) {
        check->judged.count = 0;
        map_clear(&check->verdicts);
    }
    uint32_t at = check->judged.count;
    vec_append(o->pool, &check->judged, o->scratch.items, count);
    bool accepts = decide_check(o, check);
    map_add(o->pool, &check->verdicts, hash, at * 2 + accepts);
    return accepts;
}

rule_group *oracle_find_refusal(level_oracle *o, const level_id *row, uint32_t factor)
{
    vec_each (index, &o->checks_of[factor])
        if (!oracle_check_accepts(o, &o->checks.items[*index], row))
            return &o->checks.items[*index];
    return NULL;
}

answer oracle_init(level_oracle *o, pool *p, term_store *ts, const level_space *space,
                   const term *rules, uint32_t rule_count)
{
    *o = (level_oracle){.pool = p,
                        .terms = ts,
                        .space = space,
                        .checks_of = pool_array(p, index_vec, space->factor_count),
                        .assumptions = pool_array(p, term, space->level_count),
                        .patience = FIRST_CHECK_TICKS};
    nogoods_init(&o->nogoods, p, space);
    tabulator_init(&o->tabulator, p, ts, space);
    conjunct_splitter splitter = {.pool = p, .terms = ts};
    for (uint32_t i = 0; i < rule_count; i++)
        env_charge(ts->env, append_conjuncts(&splitter, rules[i], &o->rules));
    sort_rules(o);
    if (!nogoods_restart(&o->nogoods))
        return ANSWER_UNSAT;
    answer all = ANSWER_SAT;
    vec_each (check, &o->checks) {
        answer found = check->factors.count == 0 ? ask_solver(o, check) : ANSWER_SAT;
        if (found == ANSWER_UNSAT)
            return found;
        if (found == ANSWER_UNKNOWN)
            all = found;
    }
    return all;
}

/* ---- Mending ---- */

static void find_parts(level_oracle *o)
{
    pool *p = pool_new(o->pool);
    components st = components_in(p, o->terms);
    term *anchors = pool_array(p, term, o->space->factor_count);
    for (uint32_t f = 0; f < o->space->factor_count; f++) {
        anchors[f] = term_var(o->terms, SORT_BOOL, NULL);
        for (level_id l = o->space->first[f]; l < o->space->first[f + 1]; l++)
            components_link(&st, anchors[f], assumption_of(o, l));
    }
    vec_each (rule, &o->rules)
        components_add_formula(&st, *rule);
    components_split(&st);
    vec_extend(o->pool, &o->parts, st.groups.count);
    for (uint32_t i = 0; i < st.groups.count; i++)
        for (uint32_t j = 0; j < st.groups.items[i].formula_count; j++)
            vec_push(o->pool, &o->parts.items[i].rules,
                     st.formulas.items[st.groups.items[i].formulas[j]]);
    o->part_of = pool_array(o->pool, uint32_t, o->space->factor_count);
    for (uint32_t f = 0; f < o->space->factor_count; f++) {
        o->part_of[f] = components_group_of(&st, anchors[f]);
        vec_push(o->pool, &o->parts.items[o->part_of[f]].factors, f);
    }
    pool_free(p);
}

static int compare_worth(const void *a, const void *b, void *worth)
{
    uint32_t x = ((const uint32_t *)worth)[*(const uint32_t *)a];
    uint32_t y = ((const uint32_t *)worth)[*(const uint32_t *)b];
    return (x > y) - (x < y);
}

void sort_factors_by_worth(level_oracle *o, index_vec *factors, const uint32_t *worth)
{
    sort_items(o->pool, factors->items, factors->count, sizeof(uint32_t), compare_worth,
               (void *)worth);
}

static void prefer_row(level_oracle *o, rule_group *part, const level_id *row,
                       const uint32_t *worth)
{
    o->scratch.count = 0;
    vec_append(o->pool, &o->scratch, part->factors.items, part->factors.count);
    sort_factors_by_worth(o, &o->scratch, worth);
    vec_each (f, &o->scratch)
        solver_prefer(solver_of(o, part), assumption_of(o, row[*f]));
}

/* False if the model has no level of some factor, which the caller's factors should rule out. */
static bool read_levels(level_oracle *o, rule_group *part, level_id *row)
{
    model *found = solver_model(part->solver);
    vec_each (f, &part->factors) {
        if (model_holds(found, assumption_of(o, row[*f])))
            continue;
        level_id l = o->space->first[*f];
        while (l < o->space->first[*f + 1] && !model_holds(found, assumption_of(o, l)))
            l++;
        if (l == o->space->first[*f + 1])
            return false;
        row[*f] = l;
    }
    return true;
}

static answer mend_part(level_oracle *o, uint32_t index, level_id *row, const level_id *forced,
                        uint32_t forced_count, const uint32_t *worth)
{
    rule_group *part = &o->parts.items[index];
    prefer_row(o, part, row, worth);
    o->scratch.count = 0;
    for (uint32_t i = 0; i < forced_count; i++)
        if (o->part_of[o->space->factor_of[forced[i]]] == index)
            vec_push(o->pool, &o->scratch, forced[i]);
    answer found = ask_solver(o, part);
    return found == ANSWER_SAT && !read_levels(o, part, row) ? ANSWER_UNKNOWN : found;
}

answer oracle_mend(level_oracle *o, level_id *row, const level_id *forced, uint32_t forced_count,
                   const uint32_t *worth)
{
    if (o->outside.complete)
        return outside_mend(o, row, forced, forced_count, worth);
    uint32_t mended = NO_GROUP;
    for (uint32_t f = 0; f < o->space->factor_count; f++) {
        if (mended != NO_GROUP && o->part_of[f] == mended)
            continue;
        if (!nogoods_find_met(&o->nogoods, row, f) && !oracle_find_refusal(o, row, f))
            continue;
        if (!o->part_of)
            find_parts(o);
        mended = o->part_of[f];
        answer found = mend_part(o, mended, row, forced, forced_count, worth);
        if (found != ANSWER_SAT)
            return found;
    }
    return ANSWER_SAT;
}
