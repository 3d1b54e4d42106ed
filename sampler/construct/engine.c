/* The engine that constructs each row afresh. It draws the inputs, computes the columns that they
 * define, and lets local search mend what that leaves broken. The search is reluctant to change the
 * row's shape: its lengths, flags and labels. Rows owe each other nothing but their goals.
 */
#include "sampler/construct/choices.h"
#include "sampler/construct/confine.h"
#include "sampler/construct/pins.h"
#include "sampler/strings/language.h"

enum {
    TRIAL_ROWS = 5,      /* are made to learn what a row costs */
    FREE_WORK = 2000,    /* for any search, however small the graph */
    PATIENCE = 4,        /* a search is given up at so many times the usual work, */
    ATTEMPTS = 4,        /* and the row after so many searches, each twice as long */
    TRIAL_WORK = 400000, /* before the solver is asked whether there is a row at all, */
    TRIAL_WORK_PER_WIRE = 60,
    LONGER_TRIAL = 12,   /* and so many times as much if there may be */
    WASTE_PER_ROW = 400, /* work on goals that fail, besides as much as rows take */
    FEW_ENDLESS = 3,     /* inputs without bounds */
    FEW_VARIABLES = 64,
    CHEAP_WORK = 3000, /* for a row; if it takes no more, a walk is not considered */
    MAX_EFFORT = 3,    /* doublings of the patience, for a goal that has failed */
    PROBES = 2,        /* searches for a goal before it counts as out of reach, */
    VITAL_PROBES = 4,  /* and for a case of the shape */
    CLIMBING_STEPS = 40,
    LENGTH_RELUCTANCE = 6,
    LABEL_RELUCTANCE = 2,
};

typedef struct {
    sampling_engine engine;
    sls *search;
    row_goals goals;
    uint32_t need_count; /* the constraints that every row meets */
    uint64_t usual_work; /* of a row */
    uint64_t seed;
    bool sweeps;
    bool has_made_strings; /* some string is computed, and so may be a spreadsheet formula */
    value *anchor;         /* the inputs of a solution */
    value *saved;          /* inputs to go back to, */
    arena saved_values;
    arena demanded;    /* the sets of this row's demands */
    index_vec untried; /* cases */

    bool has_no_goals;       /* it stands in for an engine of uniform rows */
    uint32_t own_need_count; /* without the pins */
    value *pinned;           /* the inputs of a row that meets the pins, if there are any */
    arena pinned_values;

    /* Within the block */
    int64_t spare_work; /* for goals that may fail */
    int64_t crowd_work; /* for getting rid of common values */
    map impossible;     /* hashes of runs of cases that the even mode has failed on */
} construction;

static uint64_t patience(const construction *c)
{
    return FREE_WORK + PATIENCE * c->usual_work;
}

static void save(construction *c)
{
    arena_clear(&c->saved_values);
    sls_save_inputs(c->search, &c->saved_values, c->saved);
}

/* A search tends to stop as soon as it is past a limit, so what it has moved is drawn again. */
static void loosen(construction *c, bool all)
{
    sls *s = c->search;
    for (uint32_t i = 0; i < s->graph->inputs.count; i++)
        if ((all || s->inputs[i].has_moved) && s->inputs[i].reluctance == 0)
            sls_resample(s, i);
}

static bool has_unwanted_string(const construction *c)
{
    const sls *s = c->search;
    vec_each (v, &s->graph->variables)
        if (sls_node_at(s->graph, v->node)->is_string && sls_is_unwanted(s, sls_value(s, v->node)))
            return true;
    return false;
}

/* ---- One row ---- */

/* Adds a demand if it can be met. Otherwise the row stays as it was. */
static bool try_demand(construction *c, sls_wire condition, uint64_t work)
{
    sls *s = c->search;
    if (!sls_holds(s, &condition))
        save(c);
    sls_demand(s, condition);
    if (sls_search(s, work))
        return true;
    sls_retract(s, s->constraints.count - 1);
    sls_restore_inputs(s, c->saved);
    return false;
}

/* Gets rid of the values that are too common, where the row's shape allows that. */
static void avoid_crowds(construction *c)
{
    sls *s = c->search;
    arena_clear(&c->demanded);
    c->crowd_work += WASTE_PER_ROW + (int64_t)c->usual_work / 2;
    s->keeps_shape = true;
    vec_each (column, &c->goals.wide_columns) {
        value_tally *crowd = crowded_value(column, s);
        if (!crowd || c->crowd_work < 0)
            continue;
        uint64_t start = s->work;
        sls_wire other = {column->node, true, .set = crowded_numbers(column, s, &c->demanded)};
        if (try_demand(c, other, patience(c) / 2))
            crowd->failures = 0;
        else
            crowding_fail(crowd);
        c->crowd_work -= (int64_t)(s->work - start);
    }
    s->keeps_shape = false;
}

/* Leaves the goal demanded. With `switches`, it sweeps just if that is not the usual way. */
static bool search_afresh(construction *c, const row_goal *goal, uint64_t work, bool switches)
{
    sls *s = c->search;
    if (goal) {
        sls_demand(s, goal->in_use);
        sls_demand(s, goal->condition);
    }
    if (c->need_count > c->own_need_count)
        sls_restore_inputs(s, c->pinned);
    else
        sls_draw_inputs(s);
    return c->sweeps != switches ? sls_sweep(s, work) : sls_search(s, work);
}

static bool construct(construction *c, const row_goal *goal, uint64_t work)
{
    sls *s = c->search;
    bool is_found = search_afresh(c, goal, work, goal && goal->failures % 2 == 1);
    if (is_found) {
        loosen(c, false);
        avoid_crowds(c);
        loosen(c, false);
    }
    sls_retract(s, c->need_count);
    return is_found;
}

/* The last resort: random changes to a known solution, each mended or taken back. */
static void wander_from_anchor(construction *c)
{
    sls *s = c->search;
    sls_restore_inputs(s, c->anchor);
    for (uint64_t end = s->work + patience(c); s->work < end && s->graph->inputs.count > 0;) {
        save(c);
        sls_kick(s, (uint32_t)rng_below(s->random, s->graph->inputs.count));
        if (!sls_search(s, patience(c) / PATIENCE))
            sls_restore_inputs(s, c->saved);
    }
    loosen(c, true);
    s->pool->env->counters.sample_wanderings++;
}

static void construct_any(construction *c)
{
    for (int attempt = 0; attempt < ATTEMPTS; attempt++)
        if (construct(c, NULL, patience(c) << attempt))
            return;
    wander_from_anchor(c);
}

/* ---- Spread rows ---- */

/* Where a column cannot reach the bound that intervals gave it, bisects for its true end. */
static void climb(construction *c, const row_goal *end)
{
    sls *s = c->search;
    sls_id id = end->condition.node;
    num beyond = end->condition.set.items->low;
    if (!sls_node_at(s->graph, id)->is_whole || !try_demand(c, end->in_use, patience(c)))
        return;
    pool *scratch = pool_new(s->pool);
    arena a = arena_in(scratch);
    num bound = beyond;
    for (int i = 0; i < CLIMBING_STEPS && c->spare_work > -(int64_t)end->probe_work; i++) {
        num gap = num_mul(&a, num_sub(&a, beyond, sls_number(s, id)), num_of(end->direction));
        if (!num_less(NUM_ONE, gap))
            break;
        num middle =
            num_copy(&a, num_int_div(&a, num_add(&a, beyond, sls_number(s, id)), num_of(2)));
        interval further = interval_between(num_min(middle, bound), num_max(middle, bound));
        uint64_t start = s->work;
        if (try_demand(c, (sls_wire){id, .set = intervals_of(&a, further, true)}, patience(c) / 2))
            sls_retract(s, s->constraints.count - 1);
        else
            beyond = middle;
        c->spare_work -= (int64_t)(s->work - start);
    }
    sls_retract(s, c->need_count);
    pool_free(scratch);
}

/* Many goals are impossible, and each block would waste its work on them again. So a goal is first
 * probed, once, with random bits of its own: the verdict is then the same whichever block asks. */
static void probe(construction *c, row_goal *goal)
{
    sls *s = c->search;
    rng *rows_random = s->random;
    rng own = rng_seeded(c->seed ^ num_hash(goal->condition.set.items->low),
                         ~(uint64_t)goal->condition.node);
    uint64_t start = s->work;
    s->random = &own;
    goal->verdict = GOAL_OUT_OF_REACH;
    for (int i = 0; i < (goal->is_vital ? VITAL_PROBES : PROBES) && goal->verdict != GOAL_REACHABLE;
         i++) {
        if (search_afresh(c, goal, patience(c) << (i > 1 ? i - 1 : 0), i % 2 == 1))
            goal->verdict = GOAL_REACHABLE;
        sls_retract(s, c->need_count);
    }
    s->random = rows_random;
    goal->probe_work = s->work - start;
}

static bool is_out_of_reach(construction *c, row_goal *goal)
{
    if (goal->hits > 0 || c->need_count > c->own_need_count)
        return false;
    if (goal->verdict == GOAL_UNPROBED)
        probe(c, goal);
    return goal->verdict == GOAL_OUT_OF_REACH;
}

static void make_spread_row(construction *c)
{
    sls *s = c->search;
    c->spare_work += WASTE_PER_ROW + (int64_t)c->usual_work;
    row_goal *goal = row_goals_pick(&c->goals, c->spare_work < 0, s->random);
    bool is_hopeless = goal && is_out_of_reach(c, goal);
    if (is_hopeless) {
        c->spare_work -= (int64_t)goal->probe_work;
        row_goals_give_up(goal);
    } else if (goal) {
        uint64_t start = s->work;
        uint32_t effort = goal->failures < MAX_EFFORT ? goal->failures : MAX_EFFORT;
        if (construct(c, goal, patience(c) << effort))
            return;
        c->spare_work -= (int64_t)(s->work - start);
        row_goals_fail(&c->goals, goal);
    }
    construct_any(c);
    if (is_hopeless && goal->direction != 0)
        climb(c, goal);
}

/* ---- Even rows ---- */

/* Pins one of the cases that the choices before it leave, each as likely as another. Returns the
 * hash of the cases so far. */
static uint64_t pin_a_case(construction *c, const row_choice *choice, uint64_t earlier)
{
    sls *s = c->search;
    c->untried.count = 0;
    for (uint32_t i = 0; i < choice->count; i++)
        vec_push(s->pool, &c->untried, i);
    sls_demand(s, choice->cases->in_use);
    while (c->untried.count > 0) {
        uint32_t *picked = &c->untried.items[rng_below(s->random, c->untried.count)];
        const sls_wire *condition = &choice->cases[*picked].condition;
        uint64_t run = hash_mix(earlier, map_pair(condition->node, *picked));
        uint32_t failures = map_get(&c->impossible, run) + 1;
        if ((failures < ATTEMPTS || sls_holds(s, condition)) &&
            try_demand(c, *condition, patience(c)))
            return run;
        map_put(s->pool, &c->impossible, run, failures);
        *picked = vec_pop(&c->untried);
    }
    return earlier;
}

static void make_even_row(construction *c)
{
    uint64_t run = 1;
    construct_any(c);
    vec_each (choice, &c->goals.choices)
        if (sls_holds(c->search, &choice->cases->in_use))
            run = pin_a_case(c, choice, run);
    loosen(c, true);
    sls_retract(c->search, c->need_count);
}

/* ---- Pins ---- */

void construction_unpin(sampling_engine *self, rng *random)
{
    construction *c = (construction *)self;
    c->search->random = random;
    c->need_count = c->own_need_count;
    sls_retract(c->search, c->need_count);
    construct_any(c);
}

bool construction_pin(sampling_engine *self, uint32_t formula, bool wanted, bool is_urgent)
{
    enum { HASTE = 16 };
    construction *c = (construction *)self;
    const sls_graph *g = c->search->graph;
    sls_wire condition = g->watched.items[g->variables.count + formula];
    condition.negated ^= !wanted;
    if (try_demand(c, condition, is_urgent ? patience(c) : patience(c) / HASTE))
        return wanted;
    condition.negated = !condition.negated;
    sls_demand(c->search, condition);
    return !wanted;
}

void construction_keep_pins(sampling_engine *self)
{
    construction *c = (construction *)self;
    loosen(c, true);
    arena_clear(&c->pinned_values);
    sls_save_inputs(c->search, &c->pinned_values, c->pinned);
    c->need_count = c->search->constraints.count;
}

/* ---- The engine ---- */

static void draw(sampling_engine *self, rng *random, arena *a, value *values)
{
    enum { MAX_UNWANTED = 64 }; /* rows that are dropped before one is let through */
    construction *c = (construction *)self;
    c->search->random = random;
    for (uint32_t rows = 0; rows < MAX_UNWANTED; rows++) {
        if (c->has_no_goals)
            construct_any(c);
        else if (c->search->settings.style == DRAW_EVEN)
            make_even_row(c);
        else
            make_spread_row(c);
        if (!c->has_made_strings || !has_unwanted_string(c))
            break;
    }
    row_goals_observe(&c->goals, c->search);
    sls_read_variables(c->search, a, values);
}

static void restart(sampling_engine *self)
{
    enum { FREE_FAILURES = 64, DEAR_FAILURE = 20000 };
    construction *c = (construction *)self;
    c->spare_work =
        (int64_t)(FREE_FAILURES * (patience(c) < DEAR_FAILURE ? patience(c) : DEAR_FAILURE));
    c->crowd_work = 0;
    map_clear(&c->impossible);
    row_goals_restart(&c->goals);
}

static automaton *spread_automaton(pool *p, term_store *ts, term regex, uint32_t max_length)
{
    return language_automaton(p, ts, regex, max_length, FOR_SPREAD);
}

static sls *new_search(pool *p, const part *of, const term *pinnable, uint32_t count,
                       const slot **slots, const sample_request *request)
{
    term_vec watched = {0};
    for (uint32_t i = 0; i < of->variable_count; i++) {
        slots[i] = request_slot(request, of->variables[i]);
        vec_push(p, &watched, slots[i] ? slots[i]->in_use : TRUE_TERM);
    }
    vec_append(p, &watched, pinnable, count);
    sls_graph *g =
        sls_compile(p, &(sls_problem){of->terms, of->variables, of->formulas, watched.items,
                                      of->variable_count, of->formula_count, watched.count});
    if (!g)
        return NULL;
    sls_drop_terms(g);
    draw_style style = request->mode == SAMPLE_SPREAD ? DRAW_VARIED : DRAW_EVEN;
    sls *s = sls_new(g, (sls_settings){style, request_max_length(request),
                                       request->max_length ? spread_automaton : roomy_automaton});
    for (uint32_t i = 0; i < g->inputs.count; i++) {
        const slot *served = slots[g->inputs.items[i].variable];
        const automaton *strings = s->inputs[i].strings;
        if (g->inputs.items[i].language != NO_TERM && (!strings || automaton_is_empty(strings)))
            return NULL;
        if (served && served->kind == SLOT_LENGTH)
            s->inputs[i].reluctance = LENGTH_RELUCTANCE;
        else if ((served && (served->kind == SLOT_ENUM || served->kind == SLOT_PRESENCE)) ||
                 g->variables.items[g->inputs.items[i].variable].word_count > 0)
            s->inputs[i].reluctance = LABEL_RELUCTANCE;
    }
    return s;
}

/* Makes a few rows with ever longer searches, and sets the anchor and the usual work. */
static bool pass_trial(construction *c, uint64_t most)
{
    sls *s = c->search;
    arena kept = arena_in(s->pool);
    uint64_t start = s->work, work = FREE_WORK + 16 * s->graph->size;
    uint32_t rows = 0;
    while (rows < TRIAL_ROWS && s->work - start < (rows > 0 ? TRIAL_WORK : most)) {
        if (!construct(c, NULL, work))
            work += work / 2;
        else if (rows++ == 0)
            sls_save_inputs(s, &kept, c->anchor);
    }
    c->usual_work = (s->work - start) / (rows + !rows);
    return rows > 0;
}

/* Where rows are dear, sweeps get a trial too, and the cheaper way is kept. */
static bool pass_either_trial(construction *c, uint64_t most)
{
    c->sweeps = false;
    bool passes = pass_trial(c, most);
    uint64_t plain_work = passes ? c->usual_work : UINT64_MAX;
    if (plain_work < CHEAP_WORK)
        return true;
    c->sweeps = true;
    if (pass_trial(c, passes ? plain_work : most) && c->usual_work < plain_work)
        return true;
    c->sweeps = false;
    c->usual_work = plain_work;
    return passes;
}

/* Linear constraints on many numbers that have no bounds, or belong to no list, tend to leave a
 * thin region that random inputs miss by far. A walk that stays inside it does better. */
static bool suits_a_walk(const sls *s)
{
    uint32_t endless = 0;
    bool has_shape = false;
    vec_each (n, &s->graph->nodes) {
        if (n->is_string || n->kind > SLS_CHOICE)
            return false;
        if (n->kind == SLS_INPUT) {
            endless += !interval_is_finite(intervals_hull(n->reach));
            has_shape |= s->inputs[n->input].reluctance > 0;
        }
    }
    return endless > FEW_ENDLESS || (!has_shape && s->graph->variables.count > FEW_VARIABLES);
}

static answer try_out(construction *c, const part *of)
{
    enum { TICKS_PER_WORK = 8 };
    if (suits_a_walk(c->search)) {
        c->search->quota = quota_of(c->search->pool->env, TICKS_PER_WORK * TRIAL_ROWS * CHEAP_WORK);
        bool is_cheap = pass_trial(c, TRIAL_ROWS * CHEAP_WORK) && c->usual_work < CHEAP_WORK;
        c->search->quota = (work_quota){0};
        return is_cheap ? ANSWER_SAT : ANSWER_UNKNOWN;
    }
    uint64_t most = TRIAL_WORK + TRIAL_WORK_PER_WIRE * c->search->graph->size;
    if (pass_either_trial(c, most))
        return ANSWER_SAT;
    solver *prover = part_solver(c->search->pool, of);
    solver_limit_work(prover, TICKS_PER_WORK * most);
    answer found = solver_check(prover, NULL, 0);
    solver_free(prover);
    if (found == ANSWER_UNSAT)
        return found;
    return pass_either_trial(c, LONGER_TRIAL * most) ? ANSWER_SAT : ANSWER_UNKNOWN;
}

static void describe_strings(construction *c)
{
    const sls *s = c->search;
    for (uint32_t i = 0; i < s->graph->inputs.count; i++) {
        const automaton *strings = s->inputs[i].strings;
        c->engine.cuts_lengths |=
            strings && automaton_is_cut(strings) && !automaton_is_endless(strings);
    }
    vec_each (n, &s->graph->nodes)
        c->has_made_strings |= n->kind == SLS_STRING_OP && n->op != STRING_LENGTH;
}

preparation prepare_pinnable(pool *parent, const part *of, const term *formulas, uint32_t count,
                             const sample_request *request)
{
    pool *p = pool_new(parent);
    const slot **slots = pool_array(p, const slot *, of->variable_count + 1);
    construction *c = pool_make(p, construction);
    *c = (construction){{.name = "construction", .restart = restart, .draw = draw},
                        new_search(p, of, formulas, count, slots, request),
                        .saved_values = arena_in(p),
                        .demanded = arena_in(p)};
    answer found = ANSWER_UNKNOWN;
    if (c->search) {
        sls *s = c->search;
        rng random = rng_seeded(request->seed, UINT64_MAX);
        s->random = &random;
        c->anchor = pool_array(p, value, s->graph->inputs.count + 1);
        c->saved = pool_array(p, value, s->graph->inputs.count + 1);
        c->goals = row_goals_of(s, slots);
        confine_to_range(s, of, slots, request);
        c->need_count = s->constraints.count;
        c->seed = request->seed;
        c->has_no_goals = request->mode == SAMPLE_UNIFORM;
        c->own_need_count = c->need_count;
        c->pinned = pool_array(p, value, s->graph->inputs.count + 1);
        c->pinned_values = arena_in(p);
        describe_strings(c);
        found = try_out(c, of);
        s->random = NULL;
    }
    if (found == ANSWER_SAT)
        return prepared(&c->engine);
    pool_free(p);
    return (preparation){.answer = found};
}

preparation prepare_construction(pool *p, const part *of, const sample_request *request)
{
    return prepare_pinnable(p, of, NULL, 0, request);
}
