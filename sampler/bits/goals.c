#include "sampler/bits/goals.h"

#include "base/sort.h"
#include "sampler/bits/finder.h"

enum {
    FEW_VALUES = 24, /* make a column a choice */
    SURVEY_ROWS = 48,
    LISTING_TICKS = 2000000,      /* for the values of one column, */
    ALL_LISTING_TICKS = 30000000, /* and of all */
    SOURCE_EFFORT = 300000,       /* for the source of one case, */
    ALL_SOURCES_TICKS = 15000000, /* and for all */
    SOURCE_COST = 10000,
};

/* Of an equal share, below which a case is pursued. */
static const double column_share = 0.45, condition_share = 0.06;

typedef struct {
    pool *pool;
    blasted_part *part;
    bit_goals goals;
    uint64_t *survey; /* by input: a solution in each of the first lanes */
    index_vec *seen;  /* by column: the hashes of its values in those */
    net_vec cubes;    /* for each case of a choice, the nets that are true in it */
    index_vec widths; /* by choice: how many those are */
} goal_planner;

uint64_t column_hash(const blasted_part *b, output_run column, const uint64_t *words)
{
    const net *bits = output_nets(b, column);
    uint64_t hash = column.first, digit = 0;
    for (uint32_t i = 0; i < column.width; i++) {
        digit = digit << 1 | lane_holds(words, 0, bits[i]);
        if (i % 64 == 63 || i + 1 == column.width)
            hash = hash_mix(hash_mix(hash, 0), digit);
    }
    return hash;
}

static void take_survey(goal_planner *p, bit_source *source, rng *random)
{
    const blasted_part *b = p->part;
    uint64_t *row = logic_words(p->pool, b->logic);
    p->survey = logic_words(p->pool, b->logic);
    p->seen = pool_array(p->pool, index_vec, b->columns.count + 1);
    for (uint32_t lane = 0; lane < SURVEY_ROWS; lane++) {
        bit_source_draw(source, random, row);
        logic_simulate(b->logic, row);
        for (uint32_t i = 0; i < b->logic->inputs.count; i++)
            lane_set_input(p->survey, lane, i, lane_holds(row, 0, logic_input(i)));
        for (uint32_t i = 0; i < b->columns.count; i++)
            vec_push(p->pool, &p->seen[i], (uint32_t)column_hash(b, b->columns.items[i], row));
    }
}

/* ---- Choices ---- */

/* Appends a cube for each value of the column. Returns their number, or 0 if they are not few. */
static uint32_t list_values(goal_planner *p, bit_finder *f, output_run column, work_quota quota)
{
    const net *bits = output_nets(p->part, column);
    bit_lister lister = lister_of(f, bits, column.width);
    uint32_t count = 0, before = p->cubes.count;
    answer found;
    finder_aim(f, p->survey, 0);
    while ((found = lister_next(&lister, quota)) == ANSWER_SAT && count++ < FEW_VALUES)
        for (uint32_t i = 0; i < column.width; i++)
            vec_push(p->pool, &p->cubes, net_not_if(bits[i], !finder_holds(f, bits[i])));
    if (found != ANSWER_UNSAT || count == 1)
        p->cubes.count = before;
    return found == ANSWER_UNSAT ? count : 0;
}

/* A column of a few bits needs no list: its impossible cases show when they are pursued. */
static uint32_t assume_values(goal_planner *p, output_run column)
{
    const net *bits = output_nets(p->part, column);
    for (uint32_t n = 0; n < 1U << column.width; n++)
        for (uint32_t i = 0; i < column.width; i++)
            vec_push(p->pool, &p->cubes, net_not_if(bits[i], !(n >> i & 1)));
    return 1U << column.width;
}

static void sort_columns(goal_planner *p)
{
    enum { NARROW = 4 };
    blasted_part *b = p->part;
    const env *e = p->pool->env;
    work_quota all = quota_of(e, ALL_LISTING_TICKS);
    bit_finder *f = finder_new(p->pool, b->logic);
    uint32_t first = 0;
    for (uint32_t i = 0; i < b->columns.count; i++) {
        output_run column = b->columns.items[i];
        uint32_t count = 0;
        if (sort_unique(p->seen[i].items, SURVEY_ROWS) <= FEW_VALUES && !quota_is_spent(e, all))
            count = list_values(p, f, column, quota_of(e, LISTING_TICKS));
        if (count == 0 && column.width <= NARROW)
            count = assume_values(p, column);
        if (count == 0)
            vec_push(b->pool, &p->goals.wide_columns, column);
        if (count < 2)
            continue;
        vec_push(b->pool, &p->goals.choices, (bit_choice){first, count});
        vec_push(p->pool, &p->widths, column.width);
        first += count;
    }
}

static void add_cases_of_choices(goal_planner *p)
{
    blasted_part *b = p->part;
    const net *next = p->cubes.items;
    for (uint32_t i = 0; i < p->goals.choices.count; i++) {
        uint32_t count = p->goals.choices.items[i].count;
        for (uint32_t k = 0; k < count; k++) {
            bit_goal goal = {.condition = NET_TRUE, .share = column_share / count};
            for (uint32_t bit = 0; bit < p->widths.items[i]; bit++)
                goal.condition = net_and(&b->logic->nets, goal.condition, *next++);
            vec_push(b->pool, &p->goals.cases, goal);
        }
    }
}

static void add_cases_of_conditions(goal_planner *p)
{
    blasted_part *b = p->part;
    bool *is_known = pool_array(p->pool, bool, logic_size(b->logic));
    is_known[0] = true;
    vec_each (x, &b->logic->required)
        is_known[net_source(*x)] = true;
    vec_each (goal, &p->goals.cases)
        is_known[net_source(goal->condition)] = true;
    for (uint32_t i = 0; i < b->conditions.width; i++) {
        net x = output_nets(b, b->conditions)[i];
        for (int side = 0; side < 2 && !is_known[net_source(x)]; side++)
            vec_push(b->pool, &p->goals.cases,
                     (bit_goal){.condition = net_not_if(x, side), .share = condition_share / 2});
        is_known[net_source(x)] = true;
    }
}

/* ---- Sources ---- */

/* A case with less than twice the share that it is due may fall short. In the even mode,
 * every case is asked for. */
static void add_sources(goal_planner *p, const sample_request *request)
{
    blasted_part *b = p->part;
    const bit_logic *l = b->logic;
    uint64_t *words = logic_words(p->pool, l);
    memcpy(words, p->survey, (l->inputs.count + 1) * sizeof *words);
    logic_simulate(l, words);
    work_quota quota = quota_of(p->pool->env, ALL_SOURCES_TICKS);
    bit_source_request exact = {SOURCE_EFFORT, SOURCE_COST, true, .seed = request->seed};
    vec_each (goal, &p->goals.cases) {
        uint64_t lanes = net_word(words, goal->condition) << (LOGIC_LANES - SURVEY_ROWS);
        bool is_rare = __builtin_popcountll(lanes) < 2 * goal->share * SURVEY_ROWS;
        if ((is_rare || request->mode == SAMPLE_EVEN) && !quota_is_spent(p->pool->env, quota))
            goal->is_impossible = bit_source_prepare(b->pool, l, goal->condition, &exact,
                                                     &goal->source) == ANSWER_UNSAT;
    }
}

bit_goals bit_goals_of(blasted_part *b, bit_source *source, const sample_request *request)
{
    goal_planner p = {.pool = pool_new(b->pool), .part = b};
    rng random = rng_seeded(request->seed, UINT64_MAX - 1);
    take_survey(&p, source, &random);
    sort_columns(&p);
    add_cases_of_choices(&p);
    p.goals.first_condition = p.goals.cases.count;
    if (request->mode == SAMPLE_SPREAD)
        add_cases_of_conditions(&p);
    if (bit_source_is_exact(source))
        add_sources(&p, request);
    pool_free(p.pool);
    return p.goals;
}
