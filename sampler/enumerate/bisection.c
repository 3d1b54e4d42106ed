/* Lists a circuit's solutions in ascending order, by halving the span of one wanted variable after
 * another and propagating. Below the wanted variables, one solution is enough. Where dead ends pile
 * up, the solver vets each box until the next solution is found.
 */
#include "base/sort.h"
#include "sampler/enumerate/cursor.h"
#include "sampler/uniform/decision_diagram.h"
#include "sampler/uniform/proposal.h"

enum {
    DEAD_ENDS_BEFORE_SOLVER = 200, /* it costs more than propagation, but meets none */
    QUESTIONS_PER_ORACLE = 500,    /* then a new one is made, lest its terms pile up */
    COUNTING_EFFORT = 400000000,   /* ticks for a decision diagram; then boxes are counted */
    LEAST_LEAP = 32,               /* gates; fewer are fixed one at a time */
};

typedef struct {
    uint32_t position;  /* in `order` */
    uint32_t mark;      /* the box before the split */
    span upper_half;    /* empty once it has been taken */
    uint32_t unsettled; /* how many branches just before it are not propagated in that box */
} bisection_branch;

typedef struct {
    part_cursor cursor;
    lowering *lowering;
    sample_space space;
    box box;
    index_vec order; /* the wanted gates, then the inputs */
    uint32_t wanted_count;
    vec(bisection_branch) branches;
    vec(restriction) path; /* the half that each branch is in */
    wide *point;
    arena data;
    bool is_started;
    uint32_t leap_length, splits;
    uint32_t dead_ends; /* since the last solution */
    oracle *oracle;
    uint32_t questions;
    work_quota quota; /* of a count */
} bisection;

static bool solver_allows(bisection *s)
{
    if (s->questions++ % QUESTIONS_PER_ORACLE == 0) {
        oracle_free(s->oracle);
        s->oracle = oracle_new(s->space.pool, s->space.circuit, s->space.proved);
        oracle_confine(s->oracle, s->space.limits);
    }
    return oracle_ask(s->oracle, s->path.items, s->path.count, 0) != ANSWER_UNSAT;
}

static bool enter(bisection *s, span half)
{
    gate_id id = s->order.items[vec_last(&s->branches).position];
    s->path.count = s->branches.count - 1;
    for (uint32_t i = 1; i <= vec_last(&s->branches).unsettled; i++)
        box_revisit(&s->box, s->path.items[s->path.count - i].gate);
    vec_push(s->space.pool, &s->path, (restriction){id, half});
    return box_restrict(&s->box, id, half) && box_settle(&s->box) &&
           (s->dead_ends < DEAD_ENDS_BEFORE_SOLVER || solver_allows(s));
}

/* Moves to the next box that splits no later than `last_position`. False if there is none. */
static bool back_up(bisection *s, uint32_t last_position)
{
    while (s->branches.count > 0) {
        bisection_branch *b = &vec_last(&s->branches);
        span half = b->upper_half;
        box_undo(&s->box, b->mark);
        b->upper_half = EMPTY_SPAN;
        if (span_is_empty(half) || b->position >= last_position)
            s->branches.count--;
        else if (enter(s, half))
            return true;
        else
            s->dead_ends++;
    }
    return false;
}

/* The first gate in order that is not fixed; the count of them if all are. */
static uint32_t open_position(const bisection *s)
{
    uint32_t position = s->branches.count > 0 ? vec_last(&s->branches).position : 0;
    while (position < s->order.count && span_is_point(s->box.spans[s->order.items[position]]))
        position++;
    return position;
}

static bool split(bisection *s, uint32_t position)
{
    span whole = s->box.spans[s->order.items[position]];
    wide middle = whole.low + (whole.high - whole.low) / 2;
    vec_push(s->space.pool, &s->branches,
             (bisection_branch){position, s->box.trail.count, {middle + 1, whole.high}, 0});
    return enter(s, (span){whole.low, middle});
}

/* Gives the next `length` gates their least values, and only then propagates: in a long sum, that
 * costs as much for one gate as for all. False, and no change, if no solution is left. */
static bool leap(bisection *s, uint32_t position, uint32_t length)
{
    uint32_t first = s->branches.count, mark = s->box.trail.count;
    s->path.count = first;
    for (uint32_t at = position; at < position + length; at++) {
        gate_id id = s->order.items[at];
        span whole = s->box.spans[id];
        if (span_is_point(whole))
            continue;
        bisection_branch added = {
            at, s->box.trail.count, {whole.low + 1, whole.high}, s->path.count - first};
        vec_push(s->space.pool, &s->branches, added);
        vec_push(s->space.pool, &s->path, (restriction){id, span_at(whole.low)});
        box_restrict(&s->box, id, span_at(whole.low));
    }
    if (box_settle(&s->box))
        return true;
    box_undo(&s->box, mark);
    s->branches.count = first;
    return false;
}

/* While many wanted gates are left, leaps over half of them, and halves a leap that fails. After a
 * dead end it only splits, until the next solution. */
static bool descend(bisection *s, uint32_t position)
{
    uint32_t left = s->wanted_count > position ? s->wanted_count - position : 0;
    if (s->leap_length > left / 2)
        s->leap_length = left / 2;
    for (; s->leap_length >= LEAST_LEAP && s->dead_ends == 0; s->leap_length /= 2)
        if (leap(s, position, s->leap_length))
            return true;
    if (++s->splits % LEAST_LEAP == 0)
        s->leap_length = left;
    return split(s, position);
}

static bool is_solution(bisection *s)
{
    const circuit *c = s->space.circuit;
    vec_each (input, &c->inputs)
        s->point[*input] = s->box.spans[*input].low;
    env_charge(s->space.pool->env, c->size);
    return circuit_evaluate(c, s->box.spans, s->point) == NO_GATE;
}

static bool holds_only_solutions(const bisection *s)
{
    const circuit *c = s->space.circuit;
    for (gate_id id = 0; id < c->gates.count; id++)
        if (c->gates.items[id].kind != CIRCUIT_INPUT &&
            !span_covers(s->box.spans[id], gate_image(&c->gates.items[id], s->box.spans)))
            return false;
    return true;
}

/* Goes on to the next box that is a solution or, with `in_bulk`, has nothing but solutions. */
static bool advance(bisection *s, bool in_bulk)
{
    bool is_live = !s->is_started || back_up(s, s->wanted_count);
    s->is_started = true;
    while (is_live && !quota_is_spent(s->space.pool->env, s->quota)) {
        uint32_t position = open_position(s);
        bool is_fixed = position == s->order.count;
        if (is_fixed ? is_solution(s) : in_bulk && holds_only_solutions(s)) {
            s->dead_ends = 0;
            return true;
        }
        if (!is_fixed && (in_bulk ? split(s, position) : descend(s, position)))
            continue;
        s->dead_ends++;
        is_live = back_up(s, s->order.count);
    }
    s->is_started = false;
    s->dead_ends = 0;
    return false;
}

static bool next_solution(part_cursor *self, value *values)
{
    bisection *s = (bisection *)self;
    if (!advance(s, false))
        return false;
    arena_clear(&s->data);
    lowering_read(s->lowering, s->point, NULL, &s->data, values);
    return true;
}

static int by_rising_width(const void *a, const void *b, void *spans)
{
    span x = ((const span *)spans)[*(const gate_id *)a],
         y = ((const span *)spans)[*(const gate_id *)b];
    return (x.high - x.low > y.high - y.low) - (x.high - x.low < y.high - y.low);
}

/* The widest inputs are split last, so that a box holds many of their values. */
static bool count_boxes(bisection *s, work_quota quota, arena *a, num *total)
{
    arena sums[2] = {arena_in(s->space.pool), arena_in(s->space.pool)};
    num sum = NUM_ZERO;
    const index_vec *inputs = &s->space.circuit->inputs;
    s->order.count = 0;
    vec_append(s->space.pool, &s->order, inputs->items, inputs->count);
    sort_items(s->space.pool, s->order.items, inputs->count, sizeof(gate_id), by_rising_width,
               s->space.limits);
    s->wanted_count = inputs->count;
    s->quota = quota;
    for (int turn = 0; advance(s, true); turn ^= 1) {
        num volume = NUM_ONE;
        arena_clear(&sums[turn]);
        vec_each (input, &s->space.circuit->inputs) {
            span side = s->box.spans[*input];
            volume =
                num_mul(&sums[turn], volume, wide_to_num(&sums[turn], side.high - side.low + 1));
        }
        sum = num_copy(&sums[turn], num_add(&sums[turn], sum, volume));
    }
    *total = num_copy(a, sum);
    return !quota_is_spent(a->pool->env, quota);
}

/* For when every input is wanted. */
static bool count_solutions(part_cursor *self, work_quota quota, arena *a, num *total)
{
    bisection *s = (bisection *)self;
    back_up(s, 0);
    s->is_started = false;
    if (proposal_count(s->space.pool, s->space.circuit, s->space.limits, a, total))
        return true;
    const env *e = a->pool->env;
    if (quota_is_spent(e, quota))
        return false;
    uint64_t effort = quota_tighter(quota, quota_of(e, COUNTING_EFFORT)).end - e->budget.work;
    const diagram *d = diagram_new(&s->space, effort);
    if (!d)
        return count_boxes(s, quota, a, total);
    *total = diagram_count(d, a);
    return true;
}

static bool refuse_to_count(part_cursor *self, work_quota quota, arena *a, num *total)
{
    (void)self, (void)total;
    if (quota.end == 0)
        env_fail(a->pool->env, FAILURE_LIMIT,
                 "the strings that depend on other variables have too many values to count");
    return false;
}

/* Looks at the classes of strings that a variable can reach. False if the list would be wrong. */
static bool survey_string(bisection *s, uint32_t variable, bool wanted)
{
    const token_table *tokens = &s->lowering->tokens;
    gate_id id = s->lowering->circuit.outputs.items[variable];
    bool is_bounded = s->space.request->max_length > 0;
    s->cursor.unlisted[variable] = wanted ? tokens->unlisted : NO_TERM;
    vec_each (c, &tokens->classes) {
        if (c->is_endless && tokens->by_length && !is_bounded)
            return false;
        if (!wanted || (c->is_whole && !c->is_endless) ||
            !span_overlaps(c->tokens, s->space.limits[id]))
            continue;
        s->path.count = 0;
        vec_push(s->space.pool, &s->path, (restriction){id, c->tokens});
        if (!solver_allows(s))
            continue;
        if (c->is_endless && !is_bounded)
            s->cursor.endless = variable;
        if (!c->is_whole)
            s->cursor.count = refuse_to_count;
    }
    return true;
}

static bool survey_variables(bisection *s, const bool *wanted)
{
    const part *of = &s->lowering->part;
    const circuit *c = s->space.circuit;
    bool *is_wanted = pool_array(s->space.pool, bool, c->gates.count);
    for (uint32_t i = 0; i < of->variable_count; i++) {
        if (wanted[i])
            vec_push(s->space.pool, &s->order, c->outputs.items[i]);
        is_wanted[c->outputs.items[i]] |= wanted[i];
    }
    s->wanted_count = s->order.count;
    vec_append(s->space.pool, &s->order, c->inputs.items, c->inputs.count);
    vec_each (input, &c->inputs)
        if (!is_wanted[*input] && !span_is_point(s->space.limits[*input]))
            s->cursor.count = NULL;
    for (uint32_t i = 0; i < of->variable_count; i++) {
        sort kind = sort_of(of->terms, of->variables[i]);
        if (kind_of_sort(of->terms, kind) == SORT_KIND_DECLARED && wanted[i])
            return false;
        if (kind == SORT_STRING && !survey_string(s, i, wanted[i]))
            return false;
    }
    return true;
}

static bool has_finite_list(const sample_space *s)
{
    vec_each (output, &s->circuit->outputs)
        if (!span_is_finite(s->proved[*output]) && !(s->request->has_range && !s->is_cut))
            return false;
    return true;
}

part_cursor *cursor_by_bisection(pool *parent, const part *of, const bool *wanted,
                                 const sample_request *request)
{
    pool *p = pool_new(parent);
    bisection *s = pool_make(p, bisection);
    s->data = arena_in(p);
    s->lowering = lower_part(p, of, FOR_LISTING, request_max_length(request), NUM_ONE);
    if (s->lowering && !s->lowering->grid) {
        s->cursor = cursor_of(p, &s->lowering->part, next_solution);
        s->cursor.count = count_solutions;
        s->space = (sample_space){p, s->lowering, &s->lowering->circuit, .request = request};
        if (space_prove(&s->space, true) == ANSWER_SAT && has_finite_list(&s->space) &&
            space_limit(&s->space) == ANSWER_SAT && !s->space.anchor &&
            survey_variables(s, wanted)) {
            s->box = box_in(p, s->space.circuit, s->space.limits);
            s->point = pool_array(p, wide, s->space.circuit->gates.count);
            return &s->cursor;
        }
    }
    pool_free(p);
    return NULL;
}
