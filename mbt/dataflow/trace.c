#include "mbt/dataflow/trace.h"

sequence sequence_copy(arena *a, const netlist *c, sequence s)
{
    size_t count = (size_t)s.length * c->stimuli.count;
    sequence copy = {arena_array(a, num, count + 1), s.length};
    for (size_t i = 0; i < count; i++)
        copy.inputs[i] = num_copy(a, s.inputs[i]);
    return copy;
}

trace *trace_new(pool *p, const netlist *c, uint32_t max_bits)
{
    trace *t = pool_make(p, trace);
    t->pool = p;
    t->netlist = c;
    t->kept_digits = arena_in(p);
    t->unit = (lane_unit){.values = arena_in(p), .max_bits = max_bits, .live = ALL_LANES};
    t->blank = pool_array(p, bundle, c->wires.count);
    for (wire_id id = 0; id < c->wires.count; id++) {
        const wire *w = wire_at(c, id);
        if (w->op == WIRE_CONSTANT)
            t->blank[id] = bundle_of(&t->unit, w->sort, c->constants.items[w->data]);
        else if (w->op == WIRE_PRE || w->op == WIRE_FREE)
            t->blank[id] = bundle_of(&t->unit, w->sort, NUM_ZERO);
        else if (w->fixed)
            t->blank[id] = bundle_apply(&t->unit, w, t->blank);
        else if (w->op != WIRE_INPUT)
            vec_push(p, &t->moving, id);
    }
    t->fixed_overflow = t->unit.overflow;
    t->start = arena_here(&t->unit.values);
    return t;
}

void trace_clear(trace *t)
{
    arena_rewind(&t->unit.values, t->start);
    arena_clear(&t->kept_digits);
    t->steps = t->first_frame = t->forgotten = t->kept.count = t->kept_known.count = 0;
    t->overflowed = 0;
}

static void read_inputs(trace *t, bundle *frame, const sequence *batch)
{
    const netlist *c = t->netlist;
    num column[LANE_COUNT] = {0};
    for (uint32_t i = 0; i < (t->steps ? c->step_stimuli : c->stimuli.count); i++) {
        for (lanes left = t->unit.live; left;) {
            uint32_t lane = take_lane(&left);
            column[lane] = sequence_row(c, batch[lane], t->steps)[i];
        }
        frame[c->stimuli.items[i].wire] = bundle_gather(&t->unit, stimulus_sort(c, i), column);
    }
    if (t->steps == 0)
        vec_each (r, &c->registers)
            if (wire_at(c, *r)->data)
                frame[*r] = frame[c->stimuli.items[wire_at(c, *r)->data - 1].wire];
}

lanes trace_breaks(const trace *t, uint32_t step, const assertion *asserted)
{
    const bundle *frame = trace_frame(t, step);
    lanes judged = t->strict ? ALL_LANES : frame_known(t->netlist, frame, asserted->wire);
    return judged & ~frame[asserted->wire].bits;
}

lanes trace_step(trace *t, const sequence *batch, uint32_t count)
{
    const netlist *c = t->netlist;
    lanes running = 0;
    for (uint32_t lane = 0; lane < count; lane++)
        running |= (lanes)(batch[lane].length > t->steps) << lane;
    t->unit.live = running &= t->steps ? t->valid.items[t->steps - 1] : ALL_LANES;
    t->unit.overflow = t->fixed_overflow;

    size_t frames = t->steps - t->first_frame;
    vec_reserve(t->pool, &t->values, (frames + 1) * c->wires.count);
    bundle *frame = t->values.items + frames * c->wires.count;
    memcpy(frame, t->blank, c->wires.count * sizeof *frame);
    if (t->steps)
        vec_each (r, &c->registers)
            frame[*r] = trace_frame(t, t->steps - 1)[wire_at(c, *r)->in[0]];
    read_inputs(t, frame, batch);
    vec_each (id, &t->moving)
        frame[*id] = bundle_apply(&t->unit, wire_at(c, *id), frame);

    lanes valid = running & ~t->unit.overflow;
    t->overflowed |= running & t->unit.overflow;
    vec_each (asserted, &c->assertions)
        valid &= ~trace_breaks(t, t->steps, asserted);
    t->valid.count = t->steps++;
    vec_push(t->pool, &t->valid, valid);
    env_spend(t->pool->env, LANE_COUNT + c->wires.count + t->unit.work);
    t->unit.work = 0;
    return running & ~valid;
}

bool trace_goes_on(const trace *t, const sequence *batch, uint32_t count)
{
    if (t->steps > 0 && !vec_last(&t->valid))
        return false;
    for (uint32_t lane = 0; lane < count; lane++)
        if (batch[lane].length > t->steps)
            return true;
    return false;
}

void trace_run(trace *t, const sequence *batch, uint32_t count)
{
    for (trace_clear(t); trace_goes_on(t, batch, count);)
        trace_step(t, batch, count);
}

static num trace_value(trace *t, uint32_t step, wire_id w, uint32_t lane)
{
    return bundle_get(&t->unit.values, wire_at(t->netlist, w)->sort, trace_frame(t, step)[w], lane);
}

void trace_forget(trace *t, uint32_t signals)
{
    const netlist *c = t->netlist;
    t->kept_signals = signals;
    for (; t->forgotten < t->steps; t->forgotten++) {
        for (uint32_t i = 0; i < signals; i++) {
            vec_push(t->pool, &t->kept,
                     num_copy(&t->kept_digits, trace_signal(t, t->forgotten, i, 0)));
            vec_push(t->pool, &t->kept_known, trace_signal_is_known(t, t->forgotten, i, 0));
        }
    }

    arena moved = arena_in(t->pool);
    num *carried = arena_array(&moved, num, c->registers.count + 1);
    for (uint32_t i = 0; i < c->registers.count; i++) {
        wire_id source = wire_at(c, c->registers.items[i])->in[0];
        carried[i] = num_copy(&moved, trace_value(t, t->steps - 1, source, 0));
    }
    arena_rewind(&t->unit.values, t->start);
    t->first_frame = t->steps - 1;
    for (uint32_t i = 0; i < c->registers.count; i++) {
        wire_id source = wire_at(c, c->registers.items[i])->in[0];
        t->values.items[source] =
            bundle_of(&t->unit, wire_at(c, source)->sort, num_copy(&t->unit.values, carried[i]));
    }
    arena_free(&moved);
}

static uint64_t observe_step(trace *t, uint32_t step)
{
    const netlist *c = t->netlist;
    const bundle *frame = trace_frame(t, step);
    lanes *observed = trace_observed(t, step);
    uint64_t work = c->model_wires / 2;
    for (wire_id id = c->model_wires; id-- > 0;) {
        const wire *w = wire_at(c, id);
        if (!observed[id])
            continue;
        if (w->op == WIRE_PRE) {
            if (step)
                trace_observed(t, step - 1)[w->in[0]] |= observed[id];
            continue;
        }
        for (uint32_t i = 0; i < wire_arity(w->op); i++, work++) {
            sensitizer way = wire_sensitizer(w, i);
            observed[w->in[i]] |= observed[id] & lanes_where(frame[way.control], way.outcome) &
                                  frame_known(c, frame, way.control);
        }
    }
    return work;
}

void trace_observe(trace *t, flow_oracle o, uint32_t horizon)
{
    const netlist *c = t->netlist;
    t->observed.count = 0;
    vec_extend(t->pool, &t->observed, (size_t)horizon * c->model_wires);
    for (uint32_t step = horizon; step-- > 0;) {
        for (uint32_t i = c->input_count; i < oracle_end(c, o); i++) {
            wire_id seen = c->signals.items[i].wire;
            trace_observed(t, step)[seen] =
                t->valid.items[step] & frame_known(c, trace_frame(t, step), seen);
        }
        env_spend(t->pool->env, observe_step(t, step));
    }
}

uint32_t trace_length(const trace *t, uint32_t lane)
{
    uint32_t length = 0;
    while (length < t->steps && t->valid.items[length] & lane_bit(lane))
        length++;
    return length;
}

num trace_signal(trace *t, uint32_t step, uint32_t signal, uint32_t lane)
{
    if (step < t->forgotten)
        return t->kept.items[(size_t)step * t->kept_signals + signal];
    return trace_value(t, step, t->netlist->signals.items[signal].wire, lane);
}

bool trace_signal_is_known(const trace *t, uint32_t step, uint32_t signal, uint32_t lane)
{
    const netlist *c = t->netlist;
    if (step < t->forgotten)
        return t->kept_known.items[(size_t)step * t->kept_signals + signal];
    return frame_known(c, trace_frame(t, step), c->signals.items[signal].wire) & lane_bit(lane);
}
