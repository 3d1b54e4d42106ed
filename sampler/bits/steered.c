#include "sampler/bits/steered.h"

#include "sampler/bits/finder.h"

enum {
    LEAST_SEARCH_TICKS = 60000,      /* ticks for one search, */
    SEARCH_TICKS_PER_GATE = 100,     /* besides this */
    TICKS_PER_ROW = 60000,           /* for searches, on average; */
    MAGNITUDE_TICKS_PER_ROW = 12000, /* of those */
    EVEN_TICKS_PER_ROW = 150000,
    FIRST_SEARCHES = 16,  /* that a block may make before it has earned them */
    SOURCE_DRAWS = 3,     /* for a demand, before the solver is asked */
    FEW_DEMANDS = 4,      /* more are seldom met by chance */
    OPEN_EDGE_ONE_IN = 3, /* rows aim at an edge that the block lacks, while there is one, */
    ANY_EDGE_ONE_IN = 80, /* and at any edge */
    ENDS_PER_COLUMN = 4,  /* the least and greatest value, unsigned and signed */
    LEAST_MAGNITUDE_WIDTH = 12,
    MAGNITUDE_PERCENT = 24, /* of a column's values at most, and 1 for each two of its bits */
    CROWD_ONE_IN = 20,      /* a value in more of the rows is avoided */
    LEAST_CROWD = 3,
    MAX_REST_BITS = 10,
};

/* Of a goal or a column, within the block. */
typedef struct {
    uint32_t hits;
    uint32_t failures;    /* since it was last reached */
    uint32_t repeats;     /* of earlier rows, that it has led to */
    uint32_t rests_until; /* the row before which it is not tried again */
} pursuit;

struct steered_rows {
    blasted_part *part;
    bit_source *source;
    bit_goals goals;
    bool is_even;
    uint64_t patience;
    rng *random; /* of the row at hand */

    /* Within the block. What it allocates is in the finder's pool. */
    bit_finder *finder;
    pursuit *cases, *columns;
    index_vec open;    /* untried: the edges of the block, or the cases of a row's choice */
    map tally;         /* by the hash of a column's value, or of a row: the rows that have it */
    index_vec pursued; /* the cases that the row at hand was to meet */
    uint32_t row;
    int64_t spare_ticks, magnitude_ticks;
};

/* ---- Demands ---- */

static answer search(steered_rows *s)
{
    const env *e = s->part->pool->env;
    uint64_t start = e->budget.work;
    answer found = finder_solve(s->finder, s->random, quota_of(e, s->patience));
    s->spare_ticks -= (int64_t)(e->budget.work - start);
    return found;
}

/* Half of the searches forget the row's values, which may be all that its old case allowed. */
static void aim_anew(steered_rows *s)
{
    if (rng_flip(s->random))
        logic_draw_inputs(s->part->logic, s->random, s->finder->aim);
    else
        finder_aim(s->finder, s->finder->solution, 0);
}

/* Unless the answer is ANSWER_SAT, the row and its demands stay as they were. */
static answer add_demand(steered_rows *s, net demand, bit_source *source)
{
    bit_finder *f = s->finder;
    vec_push(f->pool, &f->demands, demand);
    bool is_met = finder_holds(f, demand);
    if (f->demands.count > FEW_DEMANDS)
        source = NULL;
    for (int i = 0; source && !is_met && i < SOURCE_DRAWS; i++) {
        bit_source_draw(source, s->random, f->aim);
        is_met = finder_accept_aim(f);
    }
    if (is_met)
        return ANSWER_SAT;
    if (!source)
        aim_anew(s);
    answer found = search(s);
    if (found != ANSWER_SAT)
        f->demands.count--;
    return found;
}

/* Looks for a row like this one in which as many of the finder's first nets are true as can be. */
static void follow_first_nets(steered_rows *s)
{
    bit_finder *f = s->finder;
    finder_aim(f, f->solution, 0);
    search(s);
    f->first.count = 0;
}

static void note_outcome(const steered_rows *s, pursuit *p, bool is_reached)
{
    p->failures = is_reached ? 0 : p->failures + (p->failures < MAX_REST_BITS);
    p->rests_until = s->row + (1U << p->failures) / 2;
}

static uint32_t random_start(steered_rows *s, uint32_t count)
{
    return count > 0 ? (uint32_t)rng_below(s->random, count) : 0;
}

/* ---- Cases ---- */

/* The chance is what the case lacks of its share some rows from now, spread over those rows. Were
 * it pursued as soon as it fell short, the rare cases of all columns would come in the same rows.
 */
static bool is_due(steered_rows *s, uint32_t index)
{
    enum { HORIZON = 40 };
    const bit_goal *goal = &s->goals.cases.items[index];
    const pursuit *p = &s->cases[index];
    double lack = goal->share * (s->row + HORIZON) - p->hits;
    return lack > 0 && !goal->is_impossible && p->rests_until <= s->row &&
           rng_unit(s->random) * HORIZON < lack;
}

/* Only a case that is the row's first demand can be found impossible. */
static void insist_on_case(steered_rows *s, uint32_t index)
{
    const bit_goal *goal = &s->goals.cases.items[index];
    answer found = add_demand(s, goal->condition, goal->source);
    note_outcome(s, &s->cases[index], found == ANSWER_SAT);
    if (found == ANSWER_UNSAT)
        s->cases[index].rests_until = UINT32_MAX;
}

/* One case is insisted on. One search then meets as many of the others as it can. */
static void pursue_cases(steered_rows *s)
{
    bit_finder *f = s->finder;
    const bit_goal *goals = s->goals.cases.items;
    uint32_t count = s->goals.cases.count, start = random_start(s, count);
    for (uint32_t k = 0; k < count; k++) {
        uint32_t index = (start + k) % count;
        if (!is_due(s, index))
            continue;
        vec_push(f->pool, &s->pursued, index);
        if (f->demands.count == 0 && (s->spare_ticks >= 0 || goals[index].source))
            insist_on_case(s, index);
    }
    bool lacks_one = false;
    vec_each (index, &s->pursued) {
        if (s->cases[*index].rests_until > s->row)
            continue;
        vec_push(f->pool, &f->first, goals[*index].condition);
        lacks_one |= !finder_holds(f, goals[*index].condition);
    }
    if (lacks_one && s->spare_ticks >= 0)
        follow_first_nets(s);
    f->first.count = 0;
    vec_each (index, &s->pursued)
        if (finder_holds(f, goals[*index].condition))
            vec_push(f->pool, &f->demands, goals[*index].condition);
}

static uint32_t take_open(steered_rows *s)
{
    uint32_t *picked = &s->open.items[rng_below(s->random, s->open.count)], taken = *picked;
    *picked = vec_last(&s->open);
    s->open.count--;
    return taken;
}

static void open_all(steered_rows *s, uint32_t count)
{
    s->open.count = 0;
    for (uint32_t i = 0; i < count; i++)
        vec_push(s->finder->pool, &s->open, i);
}

/* Each choice in turn gets one of the cases that the earlier ones leave. */
static void pick_cases_evenly(steered_rows *s)
{
    vec_each (choice, &s->goals.choices) {
        open_all(s, choice->count);
        while (s->open.count > 0 && (s->spare_ticks >= 0 || s->finder->demands.count == 0)) {
            const bit_goal *goal = &s->goals.cases.items[choice->first + take_open(s)];
            if (!goal->is_impossible && add_demand(s, goal->condition, goal->source) == ANSWER_SAT)
                break;
        }
    }
}

/* ---- Edges ---- */

/* Bit 0 of `end` asks for the greatest value, and bit 1 takes the highest bit for a sign. */
static net bit_of_end(const steered_rows *s, output_run column, uint32_t end, uint32_t bit)
{
    bool is_sign = (end & 2) && bit + 1 == column.width;
    return net_not_if(output_nets(s->part, column)[bit], (end & 1) == is_sign);
}

static void lean_to_end(steered_rows *s, output_run column, uint32_t end, uint32_t lowest_bit)
{
    for (uint32_t bit = lowest_bit; bit < column.width; bit++)
        vec_push(s->finder->pool, &s->finder->first, bit_of_end(s, column, end, bit));
    follow_first_nets(s);
}

/* Settles the bits from the highest down. The lean leaves few that need a search. */
static void reach_end(steered_rows *s, output_run column, uint32_t end)
{
    bit_finder *f = s->finder;
    lean_to_end(s, column, end, 0);
    int64_t most_debt = FIRST_SEARCHES * (int64_t)s->patience;
    for (uint32_t bit = column.width; bit-- > 0 && s->spare_ticks > -most_debt;) {
        net demand = bit_of_end(s, column, end, bit);
        answer found = add_demand(s, demand, NULL);
        if (found == ANSWER_UNKNOWN)
            return;
        if (found == ANSWER_UNSAT)
            vec_push(f->pool, &f->demands, net_not(demand));
    }
}

static uint32_t edge_count(const steered_rows *s)
{
    return ENDS_PER_COLUMN * s->goals.wide_columns.count + s->part->thresholds.width;
}

static bool reach_edge(steered_rows *s, uint32_t edge)
{
    const output_run thresholds = s->part->thresholds;
    if (edge < thresholds.width)
        return add_demand(s, output_nets(s->part, thresholds)[edge], NULL) == ANSWER_SAT;
    edge -= thresholds.width;
    reach_end(s, s->goals.wide_columns.items[edge / ENDS_PER_COLUMN], edge % ENDS_PER_COLUMN);
    return true;
}

static void pursue_edge(steered_rows *s)
{
    if (s->open.count > 0 && rng_below(s->random, OPEN_EDGE_ONE_IN) == 0) {
        while (s->open.count > 0 && s->spare_ticks >= 0 && !reach_edge(s, take_open(s)))
            continue;
    } else if (edge_count(s) > 0 && rng_below(s->random, ANY_EDGE_ONE_IN) == 0 &&
               s->spare_ticks >= 0) {
        reach_edge(s, (uint32_t)rng_below(s->random, edge_count(s)));
    }
}

/* ---- Wide columns ---- */

/* Most leading bits become zeros, and some ones, as those of a small negative number are. */
static void draw_magnitude(steered_rows *s, output_run column)
{
    enum { LEAST_BITS = 3, ONES_ONE_IN = 5 };
    uint32_t percent = column.width / 2 < MAGNITUDE_PERCENT ? column.width / 2 : MAGNITUDE_PERCENT;
    if (column.width < LEAST_MAGNITUDE_WIDTH || rng_below(s->random, 100) >= percent)
        return;
    uint32_t kept = LEAST_BITS + (uint32_t)rng_below(s->random, column.width - LEAST_BITS);
    lean_to_end(s, column, rng_below(s->random, ONES_ONE_IN) == 0, kept);
}

static uint32_t rows_with_value(const steered_rows *s, uint64_t hash)
{
    uint32_t count = map_get(&s->tally, hash);
    return count == MAP_NONE ? 0 : count;
}

static bool is_crowded(const steered_rows *s, output_run column)
{
    uint32_t count = rows_with_value(s, column_hash(s->part, column, s->finder->solution));
    return count >= LEAST_CROWD && count > s->row / CROWD_ONE_IN;
}

static void avoid_crowd(steered_rows *s, output_run column, pursuit *p)
{
    if (p->rests_until > s->row || !is_crowded(s, column))
        return;
    const net *bits = output_nets(s->part, column);
    for (uint32_t bit = column.width; bit-- > 0;)
        vec_push(s->finder->pool, &s->finder->first, net_not_if(bits[bit], rng_flip(s->random)));
    follow_first_nets(s);
    if (s->finder->demands.count == 0)
        note_outcome(s, p, !is_crowded(s, column));
}

static void draw_magnitudes(steered_rows *s)
{
    uint32_t count = s->goals.wide_columns.count, start = random_start(s, count);
    int64_t before = s->spare_ticks;
    s->magnitude_ticks += MAGNITUDE_TICKS_PER_ROW;
    for (uint32_t k = 0; k < count && before - s->spare_ticks < s->magnitude_ticks; k++)
        draw_magnitude(s, s->goals.wide_columns.items[(start + k) % count]);
    s->magnitude_ticks -= before - s->spare_ticks;
}

static void avoid_crowds(steered_rows *s)
{
    uint32_t count = s->goals.wide_columns.count, start = random_start(s, count);
    int64_t reserve = (int64_t)s->patience / 2; /* for the cases of the next rows */
    for (uint32_t k = 0; k < count && s->spare_ticks >= reserve; k++)
        avoid_crowd(s, s->goals.wide_columns.items[(start + k) % count],
                    &s->columns[(start + k) % count]);
}

/* ---- Rows ---- */

static uint64_t row_hash(const steered_rows *s)
{
    uint64_t hash = 0;
    vec_each (code, &s->part->code_bits)
        hash = hash_mix(hash, column_hash(s->part, *code, s->finder->solution));
    return hash;
}

static void add_to_tally(steered_rows *s, uint64_t hash)
{
    map_put(s->finder->pool, &s->tally, hash, rows_with_value(s, hash) + 1);
}

static void count_row(steered_rows *s)
{
    for (uint32_t i = 0; i < s->goals.cases.count; i++)
        s->cases[i].hits += finder_holds(s->finder, s->goals.cases.items[i].condition);
    vec_each (column, &s->goals.wide_columns)
        add_to_tally(s, column_hash(s->part, *column, s->finder->solution));
    add_to_tally(s, row_hash(s));
}

static void start_row(steered_rows *s)
{
    bit_finder *f = s->finder;
    f->demands.count = s->pursued.count = 0;
    bit_source_draw(s->source, s->random, f->solution);
    logic_simulate(f->logic, f->solution);
}

/* The case of a choice is worth a repeated row, but the truth of a condition is not. */
static void rest_conditions(steered_rows *s)
{
    vec_each (index, &s->pursued) {
        pursuit *p = &s->cases[*index];
        p->repeats += p->repeats < MAX_REST_BITS;
        if (*index >= s->goals.first_condition)
            p->rests_until = s->row + (1U << p->repeats);
    }
}

static void spread_row(steered_rows *s)
{
    start_row(s);
    pursue_edge(s);
    pursue_cases(s);
    if (s->spare_ticks >= (int64_t)s->patience)
        draw_magnitudes(s);
    avoid_crowds(s);
    if (s->goals.wide_columns.count > 0 && rows_with_value(s, row_hash(s)) > 0) {
        rest_conditions(s);
        start_row(s);
        pursue_cases(s);
        avoid_crowds(s);
    }
}

static void even_row(steered_rows *s)
{
    start_row(s);
    pick_cases_evenly(s);
    avoid_crowds(s);
}

const uint64_t *steered_rows_draw(steered_rows *s, rng *random)
{
    s->random = random;
    s->row++;
    s->spare_ticks += s->is_even ? EVEN_TICKS_PER_ROW : TICKS_PER_ROW;
    if (s->is_even)
        even_row(s);
    else
        spread_row(s);
    count_row(s);
    return s->finder->solution;
}

void steered_rows_restart(steered_rows *s)
{
    if (s->finder)
        pool_free(s->finder->pool);
    s->finder = finder_new(s->part->pool, s->part->logic);
    s->cases = pool_array(s->finder->pool, pursuit, s->goals.cases.count + 1);
    s->columns = pool_array(s->finder->pool, pursuit, s->goals.wide_columns.count + 1);
    s->open = s->pursued = (index_vec){0};
    s->tally = (map){0};
    s->row = 0;
    s->magnitude_ticks = 0;
    s->spare_ticks = FIRST_SEARCHES * (int64_t)s->patience;
    open_all(s, edge_count(s));
    vec_each (goal, &s->goals.cases)
        if (goal->source)
            bit_source_restart(goal->source);
}

steered_rows *steered_rows_new(blasted_part *b, bit_source *source, const sample_request *request)
{
    steered_rows *s = pool_make(b->pool, steered_rows);
    s->part = b;
    s->source = source;
    s->goals = bit_goals_of(b, source, request);
    s->is_even = request->mode == SAMPLE_EVEN;
    s->patience = LEAST_SEARCH_TICKS + SEARCH_TICKS_PER_GATE * (uint64_t)logic_size(b->logic);
    return s;
}
