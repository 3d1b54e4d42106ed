/* Giving the inputs values, and reading the variables back. */
#include "base/num_bits.h"
#include "smt/sls/internal.h"

enum {
    MAX_USES_SEEN = 24, /* when the leeway of a node is worked out */
    EVEN_TRIES = 4,     /* of a resampling, before it looks close to the present value */
    MAX_TRIES = 10,
    MAX_OVERFLOWS = 200,          /* draws in a row whose values are too large to compute with, */
    MAX_OVERFLOW_TICKS = 1 << 24, /* and the work that they may take */
};

num sls_snap(sls *s, uint32_t input, num n, interval within)
{
    arena *a = &s->values;
    number_stride stride = s->graph->inputs.items[input].stride;
    if (stride.step < 2)
        return n;
    num past = num_mod(a, num_sub(a, n, num_of(stride.residue)), num_of(stride.step));
    num below = num_sub(a, n, past), above = num_add(a, below, num_of(stride.step));
    bool goes_up = interval_has(&within, above) &&
                   (2 * past.top > stride.step || !interval_has(&within, below));
    return goes_up ? above : interval_has(&within, below) ? below : n;
}

/* Its usual values, less those that a constraint on the input itself rules out. */
static interval_set allowed_values(sls *s, uint32_t input)
{
    interval_set values = s->inputs[input].usual;
    for (uint32_t at = s->cells[input].constraint; at; at = s->constraints.items[at - 1].next) {
        const sls_wire *condition = &s->constraints.items[at - 1].condition;
        interval_set left = intervals_intersect(
            &s->values, values, condition_values(s->graph, &s->values, condition, true));
        values = left.count > 0 ? left : values;
    }
    return values;
}

value sls_draw_input(sls *s, uint32_t input)
{
    const sls_input *of = &s->graph->inputs.items[input];
    const sls_node *n = sls_at(s, of->node);
    s->work += 2;
    if (n->is_string) {
        value drawn = value_string(NULL, 0);
        sls_draw_string(s, of->language, s->inputs[input].strings, ANY_STRING_LENGTH, &drawn);
        return drawn;
    }
    /* Sorting would gather the edges of a whole run at its ends. */
    draw_style style = s->inputs[input].is_ordered ? DRAW_EVEN : s->settings.style;
    if (style == DRAW_VARIED && s->inputs[input].is_clock)
        style = DRAW_EDGED;
    interval from = draw_interval(s->random, allowed_values(s, input), n->is_whole, style);
    num drawn = draw_number(&s->values, s->random, from, n->is_whole, style, NUM_ZERO);
    return value_number(sls_snap(s, input, drawn, from));
}

static void draw_inputs(sls *s, void *argument)
{
    bool are_alike = *(const bool *)argument;
    arena_clear(&s->values);
    if (are_alike)
        sls_choose_parts(s);
    for (uint32_t i = 0; i < s->graph->inputs.count; i++) {
        if (s->cells[i].is_decided)
            s->cells[i].now = value_copy(&s->values, sls_given_value(s, i));
        if (s->inputs[i].is_pinned)
            continue;
        if (!are_alike || !sls_draw_from_part(s, i, &s->cells[i].now))
            s->cells[i].now = sls_draw_input(s, i);
    }
    sls_evaluate(s);
    sls_narrow_to_given(s);
    sls_sort_runs(s);
}

void sls_draw_inputs(sls *s, bool are_alike)
{
    env *e = s->pool->env;
    work_quota quota = quota_of(e, MAX_OVERFLOW_TICKS);
    for (int tries = 1; !sls_attempt(s, draw_inputs, &are_alike); tries++)
        if (tries == MAX_OVERFLOWS || quota_is_spent(e, quota))
            env_fail_again(e);
}

void sls_save_inputs(const sls *s, arena *a, value *saved)
{
    vec_each (input, &s->graph->inputs)
        *saved++ = value_copy(a, sls_value(s, input->node));
}

void sls_restore_inputs(sls *s, const value *saved)
{
    arena_clear(&s->values);
    vec_each (input, &s->graph->inputs)
        s->cells[input->node].now = value_copy(&s->values, *saved++);
    sls_evaluate(s);
}

void sls_adopt(sls *s, const value *variables)
{
    const sls_graph *g = s->graph;
    pool *scratch = pool_new(s->pool);
    model *m = model_new(scratch, g->terms);
    for (uint32_t i = 0; i < g->variables.count; i++)
        if (!g->variables.items[i].is_function)
            model_set(m, g->variables.items[i].variable, variables[i]);
    arena_clear(&s->values);
    for (uint32_t i = 0; i < g->inputs.count; i++) {
        const sls_input *input = &g->inputs.items[i];
        value v = model_eval(m, input->meaning);
        if (v.kind == VALUE_BOOL)
            v = value_number(num_of(v.index));
        bool fits = v.kind == VALUE_STRING ? sls_matches(s, input->language, v)
                                           : set_holds(sls_at(s, input->node)->reach, v.number);
        s->cells[input->node].now = fits ? value_copy(&s->values, v) : sls_draw_input(s, i);
    }
    pool_free(scratch);
    sls_evaluate(s);
}

void sls_read_variables(const sls *s, arena *a, value *variables)
{
    vec_each (v, &s->graph->variables) {
        value now = sls_value(s, v->node);
        if (now.kind == VALUE_STRING)
            *variables++ = value_copy(a, now);
        else if (v->is_function)
            *variables++ = value_table(a, 1, now, NULL, 0);
        else if (v->is_truth)
            *variables++ = value_bool(num_is_one(now.number));
        else
            *variables++ = value_number(num_copy(a, now.number));
    }
}

/* ---- Drawing one input afresh ---- */

/* The values around the present one at which a wire fails, if it alone keeps a clause true. */
static interval allowed_by_clause(const sls *s, const sls_use *use)
{
    const sls_cell *clause = &s->cells[use->owner];
    const sls_wire *w = use->wire;
    if (!clause->constraint || clause->now.index != 1 || clause->level > s->frontier ||
        w->set.count != 1 || sls_holds(s, w) ||
        s->constraints.items[clause->constraint - 1].cost > 0)
        return ALL_NUMBERS;
    interval set = *w->set.items;
    if (w->negated)
        return set;
    if (interval_is_above(&set, sls_number(s, w->node)))
        return (interval){NUM_ZERO, set.low, END_INFINITE,
                          set.low_end == END_OPEN ? END_CLOSED : END_OPEN};
    return (interval){set.high, NUM_ZERO, set.high_end == END_OPEN ? END_CLOSED : END_OPEN,
                      END_INFINITE};
}

static interval allowed_by_constraints(const sls *s, sls_id id, bool only_those_that_hold)
{
    const sls_cell *cell = &s->cells[id];
    interval allowed = ALL_NUMBERS;
    if (cell->level > s->frontier || sls_is_asleep(s, id))
        return allowed;
    for (uint32_t at = cell->constraint; at; at = s->constraints.items[at - 1].next) {
        const sls_constraint *c = &s->constraints.items[at - 1];
        if (!c->condition.negated && c->condition.set.count > 0 &&
            (c->cost == 0 || !only_those_that_hold))
            allowed = interval_meet(allowed, intervals_hull(c->condition.set));
    }
    for (uint32_t i = 0; i < cell->use_count && i < MAX_USES_SEEN; i++)
        if (s->uses[cell->first_use + i].kind == SLS_ALL)
            allowed = interval_meet(allowed, allowed_by_clause(s, &s->uses[cell->first_use + i]));
    return allowed;
}

interval sls_leeway(const sls *s, arena *a, sls_id id)
{
    const sls_cell *cell = &s->cells[id];
    interval leeway = allowed_by_constraints(s, id, false);
    for (uint32_t i = 0; i < cell->use_count && i < MAX_USES_SEEN; i++) {
        const sls_use *use = &s->uses[cell->first_use + i];
        if (use->kind != SLS_SUM)
            continue;
        interval sums = allowed_by_constraints(s, use->owner, true);
        if (sums.low_end == END_INFINITE && sums.high_end == END_INFINITE)
            continue;
        interval changes = interval_shifted(a, sums, num_neg(a, sls_number(s, use->owner)));
        changes = interval_unscaled(a, changes, use->wire->factor, sls_at(s, id)->is_whole);
        leeway = interval_meet(leeway, interval_shifted(a, changes, cell->now.number));
    }
    return sls_at(s, id)->is_whole ? interval_rounded(a, leeway) : leeway;
}

/* The node through which the constraints see an input: that of its variable, if they are equal. */
static sls_id face_of(const sls *s, uint32_t input)
{
    const sls_variable *v = &s->graph->variables.items[s->graph->inputs.items[input].variable];
    return v->own == input && num_equal(sls_number(s, input), sls_number(s, v->node)) ? v->node
                                                                                      : input;
}

static bool try_value(sls *s, sls_id id, value v)
{
    sls_begin(s);
    sls_set(s, id, v);
    sls_flush(s);
    if (s->broken.count == 0)
        return true;
    sls_undo(s);
    return false;
}

/* Slice sampling (Neal, 2003): a value that fails cuts off all that lies beyond it. */
static void resample_number(sls *s, uint32_t input, sls_id id)
{
    arena *a = &s->values;
    bool whole = sls_at(s, id)->is_whole;
    num now = sls_number(s, id);
    interval_set leeway = intervals_of(a, sls_leeway(s, a, face_of(s, input)), whole);
    interval_set slice = intervals_intersect(a, s->inputs[input].usual, leeway);
    for (uint32_t tries = 0; tries < MAX_TRIES && slice.count > 0; tries++) {
        interval from = draw_interval(s->random, slice, whole, s->settings.style);
        num next = tries < EVEN_TRIES ? draw_number(a, s->random, from, whole, DRAW_EVEN, now)
                                      : draw_near(a, s->random, from, whole, now);
        next = sls_snap(s, input, next, from);
        s->work += 8;
        if (num_equal(next, now) ? tries < EVEN_TRIES : try_value(s, id, value_number(next)))
            return;
        interval rest = {next, next, END_OPEN, END_INFINITE};
        if (num_less(now, next))
            rest = (interval){next, next, END_INFINITE, END_OPEN};
        if (!num_equal(next, now))
            slice = intervals_intersect(a, slice, intervals_of(a, rest, whole));
    }
}

/* The node that counts the ones of this one, directly or in its low bits; or null. */
static const sls_node *count_of_ones_in(const sls *s, sls_id id, bool looks_further)
{
    const sls_cell *cell = &s->cells[id];
    for (uint32_t i = 0; i < cell->use_count && i < MAX_USES_SEEN; i++) {
        sls_id owner = s->uses[cell->first_use + i].owner;
        const sls_node *n = sls_at(s, owner);
        if (n->kind == SLS_REMAINDER && looks_further)
            n = count_of_ones_in(s, owner, false);
        if (n && n->kind == SLS_ONES)
            return n;
    }
    return NULL;
}

/* A random place among the counted bits of `n` that has this digit. There must be one. */
static uint32_t place_of_digit(sls *s, const sls_node *count, num n, bool digit, uint32_t places)
{
    uint32_t at = count->bits.low;
    for (uint32_t left = random_below(s, places); num_bit(n, at) != digit || left-- > 0;)
        at++;
    return at;
}

/* Numbers with few ones are densest near zero, so slice sampling drifts to the low bits. These
 * moves exchange a one with a zero, which keeps the count and favours no place. */
static void exchange_bits(sls *s, uint32_t input, sls_id id, const sls_node *count)
{
    arena *a = &s->values;
    uint32_t width = count->bits.width;
    uint32_t ones = num_count_ones(num_slice(a, sls_number(s, id), count->bits.low, width));
    for (uint32_t tries = 0; tries < MAX_TRIES && ones > 0 && ones < width; tries++) {
        num now = sls_number(s, id);
        num one = num_shift_left(a, NUM_ONE, place_of_digit(s, count, now, true, ones));
        num zero = num_shift_left(a, NUM_ONE, place_of_digit(s, count, now, false, width - ones));
        num next = num_add(a, num_sub(a, now, one), zero);
        s->work += 8 + width / 8;
        if (set_holds(s->inputs[input].usual, next))
            try_value(s, id, value_number(next));
    }
}

static void resample(sls *s, void *argument)
{
    uint32_t input = *(const uint32_t *)argument;
    sls_id id = s->graph->inputs.items[input].node;
    if (sls_at(s, id)->is_string) {
        try_value(s, id, sls_draw_input(s, input));
        return;
    }
    resample_number(s, input, id);
    const sls_node *count = count_of_ones_in(s, id, true);
    if (count && num_sign(sls_number(s, id)) >= 0)
        exchange_bits(s, input, id, count);
}

void sls_resample(sls *s, uint32_t input)
{
    sls_attempt_moves(s, resample, &input);
    s->inputs[input].has_moved = false;
    sls_tidy(s);
}

void sls_loosen(sls *s, bool all)
{
    for (uint32_t i = 0; i < s->graph->inputs.count; i++)
        if ((all || s->inputs[i].has_moved) && s->inputs[i].reluctance == 0 &&
            !s->inputs[i].is_pinned)
            sls_resample(s, i);
}

static void kick(sls *s, void *argument)
{
    uint32_t input = *(const uint32_t *)argument;
    sls_set(s, s->graph->inputs.items[input].node, sls_draw_input(s, input));
    sls_flush(s);
}

void sls_kick(sls *s, uint32_t input)
{
    sls_attempt_moves(s, kick, &input);
}

static void pin(sls *s, void *argument)
{
    const sls_change *change = argument;
    sls_set(s, change->node, change->to);
    sls_flush(s);
}

void sls_pin(sls *s, uint32_t input, value v)
{
    sls_attempt_moves(s, pin, &(sls_change){input, v});
    s->inputs[input].is_pinned = true;
}
