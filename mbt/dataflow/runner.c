/* Runs a mutant by writing its values over those of the trace, one step at a time, and taking them
 * back after each. */
#include "mbt/dataflow/mutants.h"

typedef struct {
    wire_id wire;
    bundle value;
} wire_value;

typedef vec(wire_value) wire_value_vec;

/* ROLE_NONE is for wires that never reach what the oracle sees. */
typedef enum { ROLE_NONE, ROLE_OPERATOR, ROLE_COPY, ROLE_REGISTER, ROLE_WATCHED } wire_role;

struct mutant_runner {
    pool *pool;
    trace *trace;
    const netlist *netlist;
    lane_unit unit;
    bundle zero[SORT_REAL + 1], one[SORT_REAL + 1];
    arena_mark start;
    uint32_t last_step;
    uint8_t *roles;         /* by wire */
    uint64_t *due;          /* a bit for each wire that must be worked out in this step */
    uint32_t last_due;      /* no later word has one */
    wire_value_vec undo;    /* the trace's own values */
    wire_value_vec carried; /* registers that will differ at the next step */
    wire_value_vec arrived; /* those that differ at this one */
};

mutant_runner *mutant_runner_new(pool *p, trace *t, flow_oracle o)
{
    const netlist *c = t->netlist;
    mutant_runner *r = pool_make(p, mutant_runner);
    *r = (mutant_runner){.pool = p, .trace = t, .netlist = c};
    r->unit = (lane_unit){.values = arena_in(p), .max_bits = t->unit.max_bits, .live = ALL_LANES};
    for (sort s = SORT_BOOL; s <= SORT_REAL; s++) {
        r->zero[s] = bundle_of(&r->unit, s, NUM_ZERO);
        r->one[s] = bundle_of(&r->unit, s, NUM_ONE);
    }
    r->start = arena_here(&r->unit.values);
    r->roles = pool_array(p, uint8_t, c->model_wires);
    const bool *matters = netlist_influence(p, c, o);
    for (wire_id id = 0; id < c->model_wires; id++) {
        wire_op op = wire_at(c, id)->op;
        if (matters[id])
            r->roles[id] = op == WIRE_PRE  ? ROLE_REGISTER
                           : op < WIRE_PRE ? ROLE_COPY
                                           : ROLE_OPERATOR;
    }
    for (uint32_t i = c->input_count; i < oracle_end(c, o); i++)
        r->roles[c->signals.items[i].wire] = ROLE_WATCHED;
    r->due = pool_array(p, uint64_t, c->model_wires / 64 + 1);
    return r;
}

static void begin(mutant_runner *r, uint32_t max_bits)
{
    arena_rewind(&r->unit.values, r->start);
    r->unit.max_bits = max_bits;
    r->unit.overflow = 0;
}

static void end(mutant_runner *r)
{
    env_spend(r->pool->env, r->unit.work);
    r->unit.work = 0;
}

/* `before` is the value that `inner` had a step ago, and gets the one that it has now. */
static bundle faulty_value(mutant_runner *r, const flow_mutant *m, const bundle *frame,
                           bundle *before)
{
    sort s = m->inner.sort;
    machine_word word = m->inner.word;
    bool is_leaf = m->inner.op == WIRE_CONSTANT || m->inner.op == WIRE_PRE;
    bundle inner = is_leaf ? frame[m->site] : bundle_apply(&r->unit, &m->inner, frame);
    bundle delayed = *before;
    *before = inner;
    r->unit.work += 6;
    switch (m->twist) {
    case TWIST_ADD_ONE:
        return bundle_calculate_as(&r->unit, word, WIRE_ADD, s, inner, r->one[s]);
    case TWIST_SUBTRACT_ONE:
        return bundle_calculate_as(&r->unit, word, WIRE_SUB, s, inner, r->one[s]);
    case TWIST_NEGATE:
        return s == SORT_BOOL ? (bundle){~inner.bits}
                              : bundle_calculate_as(&r->unit, word, WIRE_NEGATE, s, inner, inner);
    case TWIST_DELAY:
        return delayed;
    default:
        return inner;
    }
}

lanes mutant_suspects(mutant_runner *r, const flow_mutant *m)
{
    const trace *t = r->trace;
    lanes suspects = 0;
    begin(r, t->unit.max_bits);
    for (uint32_t step = 0; step < t->steps; step++) {
        r->unit.live = trace_observed(t, step)[m->site] & ~suspects;
        if (!r->unit.live)
            continue;
        const bundle *frame = trace_frame(t, step);
        bundle before = step ? trace_frame(t, step - 1)[m->site] : r->zero[m->inner.sort];
        bundle faulty = faulty_value(r, m, frame, &before);
        suspects |= r->unit.live & bundle_differences(m->inner.sort, faulty, frame[m->site]);
    }
    r->unit.work += t->steps;
    end(r);
    return suspects;
}

static void make_due(mutant_runner *r, wire_id id)
{
    r->due[id / 64] |= (uint64_t)1 << id % 64;
    r->last_due = id / 64 > r->last_due ? id / 64 : r->last_due;
}

static void overwrite(mutant_runner *r, bundle *frame, wire_id id, bundle faulty)
{
    vec_push(r->pool, &r->undo, (wire_value){id, frame[id]});
    frame[id] = faulty;
}

/* Gives a wire a value that differs, and tells its users. */
static inline void publish(mutant_runner *r, bundle *frame, wire_id id, bundle faulty)
{
    const netlist *c = r->netlist;
    overwrite(r, frame, id, faulty);
    uint32_t end_of_users = c->first_user.items[id + 1];
    for (uint32_t i = c->first_user.items[id]; i < end_of_users; i++) {
        wire_id user = c->users.items[i];
        if (r->roles[user] == ROLE_REGISTER)
            vec_push(r->pool, &r->carried, (wire_value){user, faulty});
        else if (r->roles[user] != ROLE_NONE)
            make_due(r, user);
    }
    r->unit.work += 2 + end_of_users - c->first_user.items[id];
}

/* The same if the value does differ. Returns the lanes in which the oracle sees that. */
static inline lanes spread(mutant_runner *r, bundle *frame, wire_id id, bundle faulty, bundle good)
{
    lanes differ = r->unit.live & bundle_differences(wire_at(r->netlist, id)->sort, faulty, good);
    r->unit.work += 4;
    if (differ)
        publish(r, frame, id, faulty);
    return r->roles[id] == ROLE_WATCHED ? differ & frame_known(r->netlist, frame, id) : 0;
}

static lanes run_step(mutant_runner *r, const flow_mutant *m, uint32_t step, bundle *before)
{
    bundle *frame = (bundle *)trace_frame(r->trace, step);
    bundle good_site = frame[m->site];
    wire_value_vec arrived = r->carried;
    r->carried = r->arrived;
    r->arrived = arrived;
    r->carried.count = r->last_due = 0;
    vec_each (held, &arrived) {
        if (held->wire == m->site)
            overwrite(r, frame, m->site, held->value);
        else
            publish(r, frame, held->wire, held->value);
    }
    make_due(r, m->site);

    lanes shown = 0;
    for (uint32_t word = arrived.count ? 0 : m->site / 64; word <= r->last_due; word++) {
        while (r->due[word]) {
            wire_id id = word * 64 + take_lane(&r->due[word]);
            if (id == m->site) {
                bundle faulty = faulty_value(r, m, frame, before);
                overwrite(r, frame, id, good_site);
                shown |= spread(r, frame, id, faulty, good_site);
            } else if (r->roles[id] == ROLE_COPY) {
                publish(r, frame, id, frame[wire_at(r->netlist, id)->in[0]]);
            } else {
                shown |= spread(r, frame, id,
                                bundle_apply(&r->unit, wire_at(r->netlist, id), frame), frame[id]);
            }
        }
    }
    while (r->undo.count) {
        wire_value own = vec_pop(&r->undo);
        frame[own.wire] = own.value;
    }
    return shown & ~r->unit.overflow;
}

lanes mutant_run(mutant_runner *r, const flow_mutant *m, lanes among, uint32_t max_bits,
                 uint32_t steps[LANE_COUNT])
{
    const trace *t = r->trace;
    lanes exposed = 0;
    bundle before = r->zero[m->inner.sort];
    begin(r, max_bits);
    r->carried.count = 0;
    for (uint32_t step = 0; step < t->steps && (steps || !exposed); step++) {
        r->unit.live = among & t->valid.items[step] & ~exposed & ~r->unit.overflow;
        if (!r->unit.live)
            break;
        lanes shown = run_step(r, m, step, &before);
        r->last_step = step;
        exposed |= shown;
        while (steps && shown)
            steps[take_lane(&shown)] = step;
    }
    end(r);
    return exposed;
}

uint32_t mutant_runner_last_step(const mutant_runner *r)
{
    return r->last_step;
}
