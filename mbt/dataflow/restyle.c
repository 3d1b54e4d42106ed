/* Gives inputs the style that was asked for, as far as their test still meets its requirements. The
 * solver leaves an input that does not matter at 0, and so do tests bred from its answers. */
#include "mbt/dataflow/selection.h"

#include "base/sort.h"

enum {
    REAL_GRID = 1000000, /* a real moves in steps of one over this */
    MAX_PASSES = 8,      /* more get linked inputs nearer to their extremes, and take longer */
};

typedef struct {
    selection *selection;
    flow_search *search;
    sequence test;
    index_vec requirements; /* those of the test, ascending */
} restyler;

static void fill_batch(restyler *y)
{
    for (uint32_t lane = 0; lane < LANE_COUNT; lane++)
        draw_extension(y->search->source, &y->search->batch[lane], y->test.length, y->test);
}

/* Adopts and returns the first valid lane that meets all the requirements; or LANE_COUNT. */
static uint32_t adopt_first(restyler *y)
{
    flow_search *s = y->search;
    selection *x = y->selection;
    for (uint32_t lane = 0; lane < LANE_COUNT; lane++)
        draw_hold_constants(s->source, s->batch[lane]);
    trace_run(s->trace, s->batch, LANE_COUNT);
    lanes valid = s->trace->steps == y->test.length ? vec_last(&s->trace->valid) : 0;
    selection_profile(x, &y->requirements, valid);
    while (valid) {
        uint32_t lane = take_lane(&valid);
        if (x->hits[lane].count == y->requirements.count) {
            memcpy(y->test.inputs, s->batch[lane].inputs,
                   (size_t)y->test.length * s->netlist->stimuli.count * sizeof(num));
            return lane;
        }
    }
    return LANE_COUNT;
}

/* Earlier lanes change more inputs. */
static void scramble(restyler *y)
{
    flow_search *s = y->search;
    const netlist *c = s->netlist;
    uint32_t cells = y->test.length * c->stimuli.count;
    fill_batch(y);
    s->source->wide = rng_flip(&s->random);
    for (uint32_t lane = 0; lane < LANE_COUNT; lane++) {
        for (uint32_t changes = (cells >> lane / 8) + 1; changes; changes--) {
            uint32_t at = (uint32_t)rng_below(&s->random, cells);
            s->batch[lane].inputs[at] =
                draw_input(s->source, s->batch[lane], at / c->stimuli.count, at % c->stimuli.count);
        }
    }
    adopt_first(y);
}

/* The end of the range of the input in that cell. */
static num extreme_input(const restyler *y, uint32_t at)
{
    const netlist *c = y->search->netlist;
    bool upwards = y->search->request.style == INPUTS_MAX;
    const signal_info *about = &c->stimuli.items[at % c->stimuli.count];
    if (wire_at(c, about->wire)->sort == SORT_BOOL)
        return num_of(upwards);
    if (about->bounded)
        return upwards ? about->high : about->low;
    return num_of(upwards ? INT32_MAX : INT32_MIN);
}

/* Moves as many inputs in a row to their extremes as can go, and returns how many that is. */
static uint32_t push_run(restyler *y, uint32_t from, uint32_t cells)
{
    fill_batch(y);
    for (uint32_t lane = 0; lane < LANE_COUNT; lane++)
        for (uint32_t at = from; at < from + LANE_COUNT - lane && at < cells; at++)
            y->search->batch[lane].inputs[at] = extreme_input(y, at);
    return LANE_COUNT - adopt_first(y);
}

/* Moves one input towards its extreme, by trying points between there and where it is, and then
 * between the best of those and the one before it. The last lane tries the least move. Returns
 * whether it moved. */
static bool push_input(restyler *y, uint32_t at)
{
    flow_search *s = y->search;
    arena *a = &s->kept;
    bool is_real = stimulus_sort(s->netlist, at % s->netlist->stimuli.count) == SORT_REAL;
    num unit = num_fraction(a, s->request.style == INPUTS_MAX ? -1 : 1, is_real ? REAL_GRID : 1);
    num start = y->test.inputs[at];
    for (num far = extreme_input(y, at); !search_stopped(s);) {
        num distance = num_ceil(a, num_div(a, num_sub(a, y->test.inputs[at], far), unit));
        if (num_sign(distance) <= 0)
            break;
        num stride = num_ceil(a, num_div(a, distance, num_of(LANE_COUNT - 1)));
        fill_batch(y);
        for (uint32_t lane = 0; lane < LANE_COUNT; lane++) {
            num units = num_min(num_mul(a, stride, num_of(lane)), num_sub(a, distance, NUM_ONE));
            s->batch[lane].inputs[at] = num_add_product(a, far, units, unit);
        }
        uint32_t lane = adopt_first(y);
        if (lane == 0 || lane == LANE_COUNT)
            break;
        far = num_add(a, s->batch[lane - 1].inputs[at], unit);
    }
    return !num_equal(start, y->test.inputs[at]);
}

/* An input that moves may make room for an earlier one, so there are a few passes. */
static void push_inputs(restyler *y)
{
    uint32_t cells = y->test.length * y->search->netlist->stimuli.count;
    bool moved = true;
    for (uint32_t pass = 0; moved && pass < MAX_PASSES; pass++) {
        moved = pass == 0;
        for (uint32_t at = 0; at < cells && !search_stopped(y->search);) {
            uint32_t run = pass ? 0 : push_run(y, at, cells);
            at += run;
            if (run < LANE_COUNT && at < cells)
                moved |= push_input(y, at++);
        }
    }
}

static void restyle(restyler *y)
{
    input_style style = y->search->request.style;
    if (style == INPUTS_MIN || style == INPUTS_MAX) {
        push_inputs(y);
        return;
    }
    for (int32_t round = 0; round < y->search->env->options.lustre_scrambles; round++)
        scramble(y);
}

/* A test must go on meeting the requirements that few others meet. It may lose the rest, so it no
 * longer counts for those. */
void selection_restyle(selection *x)
{
    flow_search *s = x->search;
    restyler y = {.selection = x, .search = s};
    bool is_extreme = s->request.style == INPUTS_MIN || s->request.style == INPUTS_MAX;
    uint32_t few =
        is_extreme || !s->request.aims_at_mutants ? 1 : (uint32_t)s->env->options.lustre_detections;
    work_quota end =
        is_extreme ? (work_quota){0} : search_allowance(s, s->env->options.lustre_selection_work);
    vec_each (c, &x->candidates) {
        if (!c->chosen || !s->netlist->stimuli.count || search_must_end(s, end))
            continue;
        y.requirements.count = 0;
        vec_each (one, &c->hits) {
            if (one->steps <= c->chosen && x->times_met[one->requirement] <= few)
                vec_push(x->pool, &y.requirements, one->requirement);
            else if (one->steps <= c->chosen)
                x->times_met[one->requirement]--;
        }
        sort_indices(y.requirements.items, y.requirements.count);
        y.test = (sequence){c->test.inputs, c->chosen};
        restyle(&y);
    }
}
