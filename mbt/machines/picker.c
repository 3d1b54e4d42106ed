#include "mbt/machines/picker.h"

enum { SAMPLES = 48, MAX_PICKS = 4 };

typedef enum { PICK_EDGE, PICK_REUSED, PICK_SAMPLED } pick_kind;

picker picker_in(pool *p, const transition_system *sys, sample_request sampling)
{
    return (picker){p,
                    interpreter_new(p, sys),
                    sampling,
                    rng_seeded(sampling.seed, 2),
                    .samples = pool_array(p, const value *, sys->gates.count + 1),
                    .memory = arena_in(p),
                    .picked = arena_in(p)};
}

static const value *sample_gate(picker *k, const problem *parameters)
{
    term_store *ts = parameters->terms;
    uint32_t width = parameters->slots.count;
    value *rows = arena_array(&k->memory, value, (size_t)SAMPLES * width);
    sampler *s = sampler_new(k->pool, parameters, &k->sampling);
    for (uint32_t n = 0; n < SAMPLES; n++) {
        const value *drawn = sampler_answer(s) == ANSWER_SAT ? sampler_draw(s) : NULL;
        for (uint32_t i = 0; i < width; i++) {
            sort of = sort_of(ts, parameters->slots.items[i].variable);
            rows[n * width + i] =
                drawn ? value_copy(&k->memory, drawn[i]) : value_default(&k->memory, ts, of);
        }
    }
    sampler_free(s);
    return rows;
}

/* One parameter that is being picked. */
typedef struct {
    const value *state;
    uint32_t gate, index;
    uint32_t sample; /* the same for a whole row, since its slots may depend on each other */
    const slot *slot;
    sort sort;
    interval_set allowed;
} parameter_pick;

static value sampled_value(picker *k, const parameter_pick *p)
{
    const problem *parameters = &k->interpreter->sys->gates.items[p->gate].parameters;
    if (!k->samples[p->gate])
        k->samples[p->gate] = sample_gate(k, parameters);
    return k->samples[p->gate][p->sample * parameters->slots.count + p->index];
}

static bool is_allowed(const parameter_pick *p, num n)
{
    for (const interval *piece = p->allowed.items; piece < p->allowed.items + p->allowed.count;
         piece++)
        if ((piece->low_end == END_INFINITE || !num_less(n, piece->low)) &&
            (piece->high_end == END_INFINITE || !num_less(piece->high, n)))
            return true;
    return false;
}

/* The value of a variable or an earlier parameter of the same kind, if there is one. */
static value reused_value(picker *k, const parameter_pick *p)
{
    const transition_system *sys = k->interpreter->sys;
    const value *chosen = NULL;
    uint32_t width = sys->state.slots.count, seen = 0;
    for (uint32_t i = 0; i < width + p->index; i++) {
        const slot *other = i < width ? &sys->state.slots.items[i] : p->slot - p->index + i - width;
        const value *own = i < width ? &p->state[i] : &k->row.items[i - width];
        if (other->kind == p->slot->kind && sort_of(sys->terms, other->variable) == p->sort &&
            (p->sort != SORT_INT || is_allowed(p, own->number)) &&
            model_holds(k->interpreter->values, other->in_use) &&
            rng_below(&k->random, ++seen) == 0)
            chosen = own;
    }
    return chosen ? *chosen : sampled_value(k, p);
}

static value pick_integer(picker *k, const parameter_pick *p, pick_kind kind)
{
    interval piece = p->allowed.items[rng_below(&k->random, p->allowed.count)];
    bool has_low = piece.low_end != END_INFINITE, has_high = piece.high_end != END_INFINITE;
    value edge =
        value_number(has_low && (!has_high || rng_flip(&k->random)) ? piece.low : piece.high);
    if (kind == PICK_EDGE && (has_low || has_high))
        return edge;
    value v = kind != PICK_SAMPLED ? reused_value(k, p) : sampled_value(k, p);
    if (is_allowed(p, v.number))
        return v;
    uint64_t count = integers_count(p->allowed);
    if (count == UINT64_MAX)
        return edge;
    return value_number(num_of(integers_member(p->allowed, rng_below(&k->random, count))));
}

static pick_kind draw_pick_kind(picker *k)
{
    const options *o = &k->pool->env->options;
    int32_t chance = (int32_t)rng_below(&k->random, 10);
    if (k->repeats_values && rng_below(&k->random, 4) > 0)
        return PICK_REUSED;
    if (chance < o->walk_edges)
        return PICK_EDGE;
    return chance < o->walk_edges + o->walk_reuse ? PICK_REUSED : PICK_SAMPLED;
}

static value pick_value(picker *k, const parameter_pick *p)
{
    const guard_reader *reader = &k->interpreter->reader;
    uint64_t count = integers_count(p->allowed);
    bool is_listed = p->sort > SORT_INT ? count <= reader->named.count
                                        : count <= 2 || p->slot->kind == SLOT_ENUM;
    if (is_listed && count != UINT64_MAX)
        return guard_value(reader, p->sort,
                           integers_member(p->allowed, rng_below(&k->random, count)));
    if (p->sort == SORT_BOOL)
        return value_bool(rng_flip(&k->random));
    pick_kind kind = draw_pick_kind(k);
    if (p->sort == SORT_INT)
        return pick_integer(k, p, kind);
    if (kind == PICK_EDGE && reader->named.count > 0)
        return reader->named.items[rng_below(&k->random, reader->named.count)];
    return kind == PICK_REUSED ? reused_value(k, p) : sampled_value(k, p);
}

/* A dead end after the first parameter says nothing about other picks. */
static answer pick_row(picker *k, const value *state, uint32_t gate_index, term formula)
{
    interpreter *it = k->interpreter;
    const problem *parameters = &it->sys->gates.items[gate_index].parameters;
    arena_clear(&it->reader.results);
    arena_clear(&k->picked);
    term_map_clear(&k->open);
    vec_each (parameter, &parameters->slots)
        term_map_set(k->pool, &k->open, parameter->variable, 0);
    parameter_pick p = {state, gate_index, .sample = (uint32_t)rng_below(&k->random, SAMPLES)};
    for (; p.index < parameters->slots.count; p.index++) {
        p.slot = &parameters->slots.items[p.index];
        p.sort = sort_of(it->sys->terms, p.slot->variable);
        p.allowed = guard_solve(&it->reader, formula, p.slot->variable, &k->open);
        if (p.allowed.count == 0)
            return p.index == 0 ? ANSWER_UNSAT : ANSWER_UNKNOWN;
        k->row.items[p.index] = value_copy(&k->picked, pick_value(k, &p));
        model_set(it->values, p.slot->variable, k->row.items[p.index]);
        term_map_unset(&k->open, p.slot->variable);
    }
    return model_holds(it->values, formula) ? ANSWER_SAT : ANSWER_UNKNOWN;
}

const value *picker_draw(picker *k, const value *state, uint32_t gate_index, term formula)
{
    uint32_t count = gate_width(k->interpreter->sys, gate_index);
    vec_extend(k->pool, &k->row, count + 1);
    interpreter_load(k->interpreter, state);
    if (count == 0)
        return model_holds(k->interpreter->values, formula) ? k->row.items : NULL;
    answer found = ANSWER_UNKNOWN;
    for (uint32_t i = 0; i < MAX_PICKS && found == ANSWER_UNKNOWN; i++)
        found = pick_row(k, state, gate_index, formula);
    return found == ANSWER_SAT ? k->row.items : NULL;
}
