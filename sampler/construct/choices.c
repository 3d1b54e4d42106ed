#include "sampler/construct/choices.h"

#include "terms/calendar.h"

enum {
    FEW_VALUES = 24,      /* make a column a choice, */
    FEW_LABELS = 200,     /* as do so many labels or lengths */
    MAX_CONDITIONS = 128, /* that count as choices; of more, a selection does */
    MAX_EDGES = 1024,     /* of comparisons; likewise */
    MAX_PIECES = 8,       /* of a column's range whose ends are all edges */
    EDGE_FAILURES = 3,    /* after which the block gives an edge up */
    OPEN_EDGE_ONE_IN = 3, /* rows aim at an edge that the block lacks, while there is one, */
    ANY_EDGE_ONE_IN = 80, /* and at any edge */
    MAX_REST_BITS = 12,
    WIDE_COLUMN = 50, /* values; with so many, none should be common */
};

/* Of an equal share, below which a case becomes a goal. */
static const double shape_share = 0.8, column_share = 0.4, condition_share = 0.06;

static interval_set allowed_values(const sls *s, arena *a, sls_id id)
{
    interval_set values = sls_node_at(s->graph, id)->reach;
    for (uint32_t at = s->cells[id].constraint; at; at = s->constraints.items[at - 1].next)
        values = intervals_intersect(a, values, s->constraints.items[at - 1].condition.set);
    return values;
}

interval_set variable_values(const sls *s, arena *a, const sls_variable *v)
{
    bool whole = sls_node_at(s->graph, v->node)->is_whole;
    return intervals_intersect(a, allowed_values(s, a, v->node), intervals_of(a, v->hull, whole));
}

static row_goal goal_at(sls *s, sls_id id, num n, sls_wire in_use)
{
    arena *a = &s->graph->data;
    return (row_goal){{id, .set = intervals_at(a, num_copy(a, n), true, false)}, .in_use = in_use};
}

/* That always holds. */
static sls_wire no_condition(sls_id id)
{
    return (sls_wire){id, .set = intervals_everything()};
}

/* ---- Columns ---- */

static bool add_choice(row_goals *g, sls *s, const sls_variable *v, interval_set values,
                       sls_wire in_use, bool is_shape)
{
    uint32_t most = is_shape ? FEW_LABELS : FEW_VALUES;
    double count = 0;
    for (uint32_t i = 0; i < values.count; i++) {
        bool is_countable =
            sls_node_at(s->graph, v->node)->is_whole || interval_is_point(values.items[i]);
        count += is_countable && !num_is_big(values.items[i].low)
                     ? interval_width(values.items[i]) + 1
                     : most + 1;
    }
    if (count > most || count < 2)
        return count <= most;
    row_choice made = {pool_array(g->pool, row_goal, (uint32_t)count), .is_column = true,
                       .is_shape = is_shape};
    made.input = v->own;
    for (uint32_t i = 0; i < values.count; i++)
        for (num n = values.items[i].low; interval_has(&values.items[i], n) && made.count < count;
             n = num_add(&s->graph->data, n, NUM_ONE))
            made.cases[made.count++] = goal_at(s, v->node, n, in_use);
    vec_push(g->pool, &g->choices, made);
    return true;
}

static void add_end(row_goals *g, sls *s, sls_id id, num at, sls_wire in_use, int direction)
{
    row_goal end = goal_at(s, id, at, in_use);
    end.direction = direction;
    vec_push(g->pool, &g->edges, end);
}

static void add_ends(row_goals *g, sls *s, sls_id id, interval_set values, sls_wire in_use)
{
    for (uint32_t i = 0; i < values.count; i++) {
        interval piece = values.items[i];
        bool is_first = i == 0, is_last = i + 1 == values.count;
        if (piece.low_end == END_CLOSED && (is_first || values.count <= MAX_PIECES))
            add_end(g, s, id, piece.low, in_use, is_first ? -1 : 0);
        if (piece.high_end == END_CLOSED && (is_last || values.count <= MAX_PIECES))
            add_end(g, s, id, piece.high, in_use, is_last ? 1 : 0);
    }
}

static void add_leap_day(row_goals *g, sls *s, sls_id id, interval_set days, sls_wire in_use)
{
    enum { LEAP_YEARS_APART = 8, FEBRUARY = 2, LEAP_DAY = 29 };
    int32_t first = calendar_date(intervals_hull(days).low.top).year;
    for (int32_t year = first; year <= first + LEAP_YEARS_APART; year++) {
        num day = num_of(calendar_days((civil_date){year, FEBRUARY, LEAP_DAY}));
        if (calendar_month_length(year, FEBRUARY) == LEAP_DAY && set_holds(days, day)) {
            add_end(g, s, id, day, in_use, 0);
            return;
        }
    }
}

static void add_string_goals(row_goals *g, sls *s, const sls_variable *v, sls_wire in_use)
{
    if (v->word_count > 0) {
        row_choice words = {pool_array(g->pool, row_goal, v->word_count), v->word_count, true,
                            .is_shape = true, .input = NO_SLS_ID};
        for (uint32_t i = 0; i < v->word_count; i++)
            words.cases[i] = goal_at(s, v->words[i], NUM_ONE, in_use);
        vec_push(g->pool, &g->choices, words);
    }
    if (v->own == NO_SLS_ID || v->word_count > 0)
        return;
    const automaton *strings = s->inputs[sls_node_at(s->graph, v->own)->input].strings;
    const index_vec *lengths = strings ? automaton_lengths(strings) : NULL;
    if (lengths && lengths->count > 1) {
        add_end(g, s, v->length, num_of(lengths->items[0]), in_use, -1);
        add_end(g, s, v->length, num_of(vec_last(lengths)), in_use, 1);
    }
}

static void add_column_goals(row_goals *g, sls *s, uint32_t index, const slot *of)
{
    const sls_variable *v = &s->graph->variables.items[index];
    sls_wire in_use = s->graph->watched.items[index];
    if (sls_node_at(s->graph, v->node)->is_string) {
        add_string_goals(g, s, v, in_use);
        return;
    }
    interval_set values = variable_values(s, &s->graph->data, v);
    bool is_shape =
        of && (of->kind == SLOT_ENUM || of->kind == SLOT_LENGTH || of->kind == SLOT_PRESENCE);
    if (add_choice(g, s, v, values, in_use, is_shape))
        return;
    add_ends(g, s, v->node, values, in_use);
    if (!sls_node_at(s->graph, v->node)->is_whole ||
        interval_width(intervals_hull(values)) >= WIDE_COLUMN)
        vec_push(g->pool, &g->wide_columns, (wide_column){v->node, .in_use = in_use});
    if (of && of->kind == SLOT_DATE && interval_is_finite(intervals_hull(values)))
        add_leap_day(g, s, v->node, values, in_use);
}

/* ---- The conditions and comparisons of the rules ---- */

static void add_condition(row_goals *g, sls *s, const sls_wire *condition)
{
    arena *a = &s->graph->data;
    interval_set allowed = allowed_values(s, a, condition->node);
    row_choice made = {pool_array(g->pool, row_goal, 2), .count = 2};
    for (int truth = 0; truth < 2; truth++) {
        interval_set values =
            intervals_intersect(a, allowed, condition_values(s->graph, a, condition, truth));
        if (values.count == 0)
            return;
        made.cases[truth] =
            (row_goal){{condition->node, .set = values}, .in_use = no_condition(condition->node)};
    }
    vec_push(g->pool, &g->choices, made);
}

static uint32_t condition_count(const sls_node *n)
{
    return n->kind == SLS_ALL ? n->arity : n->kind == SLS_CHOICE;
}

/* A condition on a column that is a choice adds nothing to its cases. */
static void add_conditions(row_goals *g, sls *s)
{
    pool *scratch = pool_new(g->pool);
    map seen = {0};
    vec_each (choice, &g->choices)
        for (uint32_t i = 0; i < choice->count; i++)
            map_put(scratch, &seen, choice->cases[i].condition.node, 0);
    vec(const sls_wire *) found = {0};
    vec_each (n, &s->graph->nodes) {
        for (const sls_wire *w = n->wires; w && w < n->wires + condition_count(n); w++) {
            if (map_get(&seen, w->node) != MAP_NONE || w->set.count == 0 ||
                s->cells[w->node].may_sleep)
                continue;
            uint64_t key = hash_mix(hash_mix(w->node + 1, num_hash(w->set.items->low)),
                                    num_hash(w->set.items->high));
            if (map_get(&seen, key) == MAP_NONE)
                vec_push(scratch, &found, w);
            map_put(scratch, &seen, key, 0);
        }
    }
    uint32_t count = found.count < MAX_CONDITIONS ? found.count : MAX_CONDITIONS;
    for (uint64_t i = 0; i < count; i++)
        add_condition(g, s, found.items[i * found.count / count]);
    pool_free(scratch);
}

static void add_comparison_edges(row_goals *g, sls *s)
{
    const sls_graph *graph = s->graph;
    uint32_t count = graph->edges.count < MAX_EDGES ? graph->edges.count : MAX_EDGES;
    for (uint64_t i = 0; i < count; i++) {
        sls_edge edge = graph->edges.items[i * graph->edges.count / count];
        interval_set allowed = allowed_values(s, &s->graph->data, edge.node);
        if (set_holds(allowed, edge.at) && interval_width(intervals_hull(allowed)) > 1 &&
            !s->cells[edge.node].may_sleep)
            add_end(g, s, edge.node, edge.at, no_condition(edge.node), 0);
    }
}

row_goals row_goals_of(sls *s, const slot *const *slots)
{
    row_goals g = {.pool = s->pool};
    for (uint32_t i = 0; i < s->graph->variables.count; i++)
        add_column_goals(&g, s, i, slots[i]);
    vec_each (choice, &g.choices)
        for (uint32_t i = 0; i < choice->count; i++)
            choice->cases[i].is_vital = choice->is_shape;
    if (s->settings.style == DRAW_VARIED) {
        add_conditions(&g, s);
        add_comparison_edges(&g, s);
    }
    for (sls_id id = 0; id < s->graph->nodes.count; id++) {
        const sls_node *n = sls_node_at(s->graph, id);
        bool reads_numeral = n->kind == SLS_STRING_OP && n->op == STRING_TO_INT;
        if (reads_numeral && sls_node_at(s->graph, n->wires->node)->kind == SLS_INPUT)
            vec_push(g.pool, &g.wide_columns, (wide_column){id, .in_use = no_condition(id)});
    }
    return g;
}

/* ---- Within a block ---- */

static void forget(row_goal *goal)
{
    goal->hits = goal->failures = goal->rests_until = 0;
}

void row_goals_restart(row_goals *g)
{
    g->row = g->open_edges.count = 0;
    crowding_restart(&g->wide_columns);
    vec_each (choice, &g->choices) {
        choice->uses = 0;
        for (uint32_t i = 0; i < choice->count; i++)
            forget(&choice->cases[i]);
    }
    for (uint32_t i = 0; i < g->edges.count; i++) {
        forget(&g->edges.items[i]);
        vec_push(g->pool, &g->open_edges, i);
    }
}

/* The case that is furthest below its share, if any is below by a whole row. */
static row_goal *neediest_case(row_goals *g, bool of_columns, bool is_thrifty, rng *random)
{
    row_goal *neediest = NULL;
    double least = 1;
    vec_each (choice, &g->choices) {
        double due = (choice->is_shape ? shape_share
                      : of_columns     ? column_share
                                       : condition_share) *
                     choice->uses / choice->count;
        if (choice->is_column != of_columns || due < 1)
            continue;
        for (row_goal *next = choice->cases; next < choice->cases + choice->count; next++) {
            bool may_be_waste = !choice->is_shape && (next->hits == 0 || next->failures > 0);
            if (next->hits + 1 > due || next->rests_until > g->row || (is_thrifty && may_be_waste))
                continue;
            double reached = (next->hits + rng_unit(random)) / due;
            if (reached < least) {
                least = reached;
                neediest = next;
            }
        }
    }
    return neediest;
}

row_goal *row_goals_pick(row_goals *g, bool is_thrifty, rng *random)
{
    if (!is_thrifty && g->open_edges.count > 0 && rng_below(random, OPEN_EDGE_ONE_IN) == 0)
        return &g->edges.items[g->open_edges.items[rng_below(random, g->open_edges.count)]];
    row_goal *picked = neediest_case(g, true, is_thrifty, random);
    if (picked || is_thrifty)
        return picked;
    if (rng_below(random, ANY_EDGE_ONE_IN) == 0 && g->edges.count > 0) {
        picked = &g->edges.items[rng_below(random, g->edges.count)];
        return picked->failures == 0 ? picked : NULL;
    }
    return rng_below(random, OPEN_EDGE_ONE_IN) == 0 ? neediest_case(g, false, false, random) : NULL;
}

void row_goals_fail(row_goals *g, row_goal *missed)
{
    missed->failures++;
    uint32_t bits = missed->failures - 1;
    missed->rests_until = g->row + (1U << (bits < MAX_REST_BITS ? bits : MAX_REST_BITS));
}

void row_goals_give_up(row_goal *missed)
{
    missed->failures = EDGE_FAILURES;
    missed->rests_until = UINT32_MAX;
}

static bool note_if_met(row_goal *goal, const sls *s)
{
    if (!sls_holds(s, &goal->condition))
        return false;
    goal->hits++;
    goal->failures = 0;
    goal->rests_until = goal->rests_until == UINT32_MAX ? 0 : goal->rests_until;
    return true;
}

void row_goals_observe(row_goals *g, const sls *s)
{
    g->row++;
    crowding_observe(&g->wide_columns, s);
    vec_each (choice, &g->choices) {
        if (!sls_holds(s, &choice->cases->in_use))
            continue;
        choice->uses++;
        for (uint32_t i = 0; i < choice->count && !note_if_met(&choice->cases[i], s); i++)
            continue;
    }
    uint32_t kept = 0;
    vec_each (index, &g->open_edges) {
        row_goal *edge = &g->edges.items[*index];
        if (!(sls_holds(s, &edge->in_use) && note_if_met(edge, s)) &&
            edge->failures < EDGE_FAILURES)
            g->open_edges.items[kept++] = *index;
    }
    g->open_edges.count = kept;
}
