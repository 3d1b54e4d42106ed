#include "mbt/machines/online/walk.h"

#include "terms/build.h"

enum {
    SHORTEST_WALK = 32,
    LONGEST_WALK = 256,
    MOST_CANDIDATES = 12, /* for one input */
    FAIR_CANDIDATES = 2,
    SPARE_CANDIDATES = 16,  /* further ones, while none is safe */
    DRAWS_BEFORE_GUARD = 6, /* rows from a gate's types, before the guard is solved for one */
    SEARCHES_FOR_REUSE = 8,
    HEAVY_WEIGHT = 2,
};

typedef struct {
    uint32_t candidates;
    bool is_fair;      /* chance picks the transition, and candidates differ only in their values */
    double reuse;      /* the chance that a value is one from an earlier step */
    bool is_impatient; /* it may send while outputs are still to come */
    bool takes_risks;  /* every way on may go past a bound */
    uint64_t favourites; /* hashed with a transition, says whether this walk favours that */
} walk_style;

struct online_walker {
    forecaster *forecaster;
    dialogue *dialogue;
    const transition_system *sys;
    const goal_set *goals;
    rng random;
    sample_request sampling;
    sampler **samplers; /* by gate; null until one is needed */
    uint32_t *aims;     /* by goal: how often a walk has aimed at it */
    map effect_counts;
    walk_style style;
    index_vec moves; /* on inputs, that may be able to fire in `state` */
    const value *state;
    value_vec row, spare;
    arena drawn;
    effect_vec best_effects;
};

online_walker *online_walker_new(forecaster *f, const goal_set *goals, const suite_request *request)
{
    pool *p = f->dialogue->pool;
    online_walker *w = pool_make(p, online_walker);
    *w = (online_walker){f,
                         f->dialogue,
                         goals->sys,
                         goals,
                         rng_seeded(request->seed, 1),
                         sampling_for(request),
                         pool_array(p, sampler *, goals->sys->gates.count + 1),
                         pool_array(p, uint32_t, goals->goals.count + 1),
                         .drawn = arena_in(p)};
    return w;
}

/* ---- Values ---- */

static bool row_fits(online_walker *w, const move *m, const value *row)
{
    interpreter *it = w->dialogue->tracker->interpreter;
    interpreter_load(it, w->state);
    interpreter_give(it, m->gate, row);
    return model_holds(it->values, m->guard);
}

static const value *draw_from_types(online_walker *w, uint32_t gate_index)
{
    sampler **s = &w->samplers[gate_index];
    if (!*s) {
        w->sampling.seed = rng_bits(&w->random);
        *s = sampler_new(w->dialogue->pool, &w->sys->gates.items[gate_index].parameters,
                         &w->sampling);
    }
    return sampler_answer(*s) == ANSWER_SAT ? sampler_draw(*s) : NULL;
}

/* The values of such slots in some earlier input or output, or null. */
static const value *earlier_values(online_walker *w, const slot *like, uint32_t count)
{
    const test *log = &w->dialogue->log;
    for (uint32_t i = 0; i < SEARCHES_FOR_REUSE && log->steps.count > 0; i++) {
        /* Recent steps are likelier. */
        uint64_t reach = 1 + rng_below(&w->random, log->steps.count);
        const step *s = &log->steps.items[log->steps.count - 1 - rng_below(&w->random, reach)];
        uint32_t width = step_width(w->sys, s);
        if (width < count || count == 0)
            continue;
        uint32_t first = (uint32_t)rng_below(&w->random, width - count + 1);
        const slot *slots = w->sys->gates.items[s->gate].parameters.slots.items;
        if (slots_are_alike(w->sys->terms, like, slots + first, count))
            return s->row + first;
    }
    return NULL;
}

/* Guards often ask for a value that was stored before, and this is cheaper than to solve them. */
static const value *with_earlier_field(online_walker *w, const move *m, const value *row)
{
    const problem *p = &w->sys->gates.items[m->gate].parameters;
    const field *f = &p->fields.items[rng_below(&w->random, p->fields.count)];
    const value *earlier = earlier_values(w, p->slots.items + f->slot, f->slot_count);
    if (!earlier)
        return NULL;
    vec_extend(w->dialogue->pool, &w->spare, p->slots.count);
    memcpy(w->spare.items, row, p->slots.count * sizeof(value));
    memcpy(w->spare.items + f->slot, earlier, f->slot_count * sizeof(value));
    return w->spare.items;
}

static const value *draw_row(online_walker *w, const move *m)
{
    for (uint32_t i = 0; i < DRAWS_BEFORE_GUARD && move_parameter_count(w->sys, m) > 0; i++) {
        const value *row = draw_from_types(w, m->gate);
        if (row && i > 0)
            row = with_earlier_field(w, m, row);
        if (row && row_fits(w, m, row))
            return row;
    }
    value_choice how = rng_flip(&w->random) ? VALUES_RANDOM : VALUES_BOUNDARY;
    return stepper_choose_for(w->dialogue->stepper, w->state, m, how);
}

/* Replaces a field of `row` by an earlier value, or else some of its parts. */
static void reuse_values(online_walker *w, const move *m, const field *f)
{
    double chance = f->child_count > 0 ? w->style.reuse / 2 : w->style.reuse;
    const value *earlier = NULL;
    if (f->slot_count > 0 && rng_unit(&w->random) < chance)
        earlier = earlier_values(w, move_parameters(w->sys, m) + f->slot, f->slot_count);
    if (earlier) {
        memcpy(w->spare.items, w->row.items, w->row.count * sizeof(value));
        memcpy(w->spare.items + f->slot, earlier, f->slot_count * sizeof(value));
        if (row_fits(w, m, w->spare.items))
            memcpy(w->row.items + f->slot, earlier, f->slot_count * sizeof(value));
        return;
    }
    child_range used = field_children_in_use(f, w->row.items);
    for (uint32_t i = used.first; i < used.end; i++)
        reuse_values(w, m, &f->children[i]);
}

/* The more often a goal has been aimed at in vain, the less often it is tried again. */
static const value *aim_at_goal(online_walker *w, uint32_t move_index, uint32_t *aimed_at)
{
    vec_each (index, &w->goals->ways_by_move[move_index]) {
        const way *to = &w->goals->ways.items[*index];
        uint64_t aims = w->aims[to->goal];
        goal_status status = w->goals->goals.items[to->goal].status;
        if (status == GOAL_COVERED || status == GOAL_UNREACHABLE ||
            rng_below(&w->random, 1 + aims * aims) > 0)
            continue;
        w->aims[to->goal]++;
        move narrowed = w->sys->moves.items[move_index];
        narrowed.guard = term_and(w->sys->terms, narrowed.guard, to->action.condition);
        const value *row =
            stepper_choose_for(w->dialogue->stepper, w->state, &narrowed, VALUES_RANDOM);
        if (row) {
            *aimed_at = to->goal;
            return row;
        }
    }
    return NULL;
}

/* ---- Inputs ---- */

typedef struct {
    step input;
    input_risk risk;
    uint32_t goal;      /* that it meets, or NO_INDEX */
    uint32_t frequency; /* of its rarest effect */
} input_candidate;

static uint64_t weight_of(const online_walker *w, uint32_t move_index)
{
    const move *m = &w->sys->moves.items[move_index];
    bool is_favoured = hash_mix(w->style.favourites, m->parts[0]) >> 63;
    /* A gate with parameters has more to try. */
    uint64_t variety = (w->style.is_fair ? 2 : 1) + move_parameter_count(w->sys, m);
    return variety * move_part(w->sys, m, 0)->weight * (is_favoured ? HEAVY_WEIGHT : 1);
}

/* A position in `moves`. */
static uint32_t pick_move(online_walker *w)
{
    uint64_t total = 0;
    vec_each (index, &w->moves)
        total += weight_of(w, *index);
    uint64_t left = total > 0 ? rng_below(&w->random, total) : 0;
    uint32_t at = 0;
    for (; at + 1 < w->moves.count && left >= weight_of(w, w->moves.items[at]); at++)
        left -= weight_of(w, w->moves.items[at]);
    return at;
}

static void list_moves(online_walker *w, const value *state)
{
    w->state = state;
    w->moves.count = 0;
    state_each_move (m, w->sys, state) {
        if (move_is_input(w->sys, m))
            vec_push(w->dialogue->pool, &w->moves, *m_index);
    }
}

static step vary_input(online_walker *w, step input)
{
    pool *p = w->dialogue->pool;
    w->row.count = 0;
    vec_append(p, &w->row, input.row, step_width(w->sys, &input));
    vec_extend(p, &w->spare, w->row.count);
    vec_each (f, &w->sys->gates.items[input.gate].parameters.fields)
        reuse_values(w, &w->sys->moves.items[input.move], f);
    if (w->row.count > 0)
        input.row = w->row.items;
    return step_copy(&w->drawn, w->sys, input);
}

/* Drops the moves that are blocked, or have nothing more to draw. False if none is left. */
static bool draw_candidate(online_walker *w, input_candidate *c)
{
    while (w->moves.count > 0) {
        uint32_t at = pick_move(w);
        uint32_t move_index = w->moves.items[at];
        const move *m = &w->sys->moves.items[move_index];
        const value *row = draw_row(w, m);
        if (!row || move_parameter_count(w->sys, m) == 0) {
            w->moves.items[at] = vec_last(&w->moves);
            w->moves.count--;
        }
        if (!row)
            continue;
        c->input =
            step_copy(&w->drawn, w->sys, (step){STEP_VISIBLE, m->gate, row, .move = move_index});
        c->goal = NO_INDEX;
        const value *aimed = aim_at_goal(w, move_index, &c->goal);
        if (aimed)
            c->input.row = aimed;
        c->input = aimed ? step_copy(&w->drawn, w->sys, c->input) : vary_input(w, c->input);
        return true;
    }
    return false;
}

static uint32_t count_of_effect(const online_walker *w, uint64_t effect)
{
    uint32_t count = map_get(&w->effect_counts, effect);
    return count == MAP_NONE ? 0 : count;
}

static void weigh_candidate(online_walker *w, input_candidate *c)
{
    forecaster *f = w->forecaster;
    c->risk = forecast_input(f, &c->input);
    c->frequency = c->goal == NO_INDEX ? UINT32_MAX : 0;
    vec_each (effect, &f->effects)
        if (count_of_effect(w, *effect) < c->frequency)
            c->frequency = count_of_effect(w, *effect) + 1;
}

static input_candidate choose_input(online_walker *w)
{
    dialogue *d = w->dialogue;
    const layer *l = stepper_layer(d->stepper);
    input_candidate best = {.risk = INPUT_REFUSED};
    uint32_t state_index = (uint32_t)rng_below(&w->random, l->count);
    uint32_t states_left = l->count;
    arena_clear(&w->drawn);
    w->moves.count = 0;
    for (uint32_t i = 0; i < w->style.candidates + (best.risk == INPUT_SAFE ? 0 : SPARE_CANDIDATES);
         i++) {
        input_candidate next;
        while (!draw_candidate(w, &next)) {
            if (states_left-- == 0)
                return best;
            list_moves(w, layer_state(d->tracker, l, state_index++ % l->count));
        }
        weigh_candidate(w, &next);
        /* The other walks try the inputs that do nothing often enough. */
        bool is_idle = !w->forecaster->changes_state && step_width(w->sys, &next.input) == 0;
        if (w->style.is_fair && is_idle && next.goal == NO_INDEX)
            next.frequency = UINT32_MAX;
        if (next.risk > best.risk || (next.risk == best.risk && next.frequency >= best.frequency))
            continue;
        best = next;
        w->best_effects.count = 0;
        vec_append(d->pool, &w->best_effects, w->forecaster->effects.items,
                   w->forecaster->effects.count);
        if (w->style.is_fair && best.risk == INPUT_SAFE && !is_idle) {
            states_left = w->moves.count = 0;
            if (step_width(w->sys, &best.input) > 0)
                vec_push(d->pool, &w->moves, best.input.move);
        }
    }
    return best;
}

/* False if there is none to send. */
static bool send_some_input(online_walker *w)
{
    dialogue *d = w->dialogue;
    input_candidate chosen = choose_input(w);
    if (chosen.risk == INPUT_OVERFLOWS && d->log.steps.count == 0)
        w->style.takes_risks = true;
    if (chosen.risk == INPUT_REFUSED || (chosen.risk == INPUT_OVERFLOWS && !w->style.takes_risks))
        return false;
    vec_each (effect, &w->best_effects)
        map_put(d->pool, &w->effect_counts, *effect, count_of_effect(w, *effect) + 1);
    dialogue_send(d, &chosen.input);
    return true;
}

static walk_style new_walk_style(rng *random, bool is_fair)
{
    walk_style style = {is_fair ? FAIR_CANDIDATES : MOST_CANDIDATES, .is_fair = is_fair};
    style.reuse = (double)(1 + rng_below(random, 3)) / 4;
    style.is_impatient = rng_flip(random);
    style.favourites = rng_bits(random);
    return style;
}

void walk_online(online_walker *w, uint64_t max_steps)
{
    dialogue *d = w->dialogue;
    /* Most walks are short, but each length gets about as many steps in all. */
    uint64_t length = SHORTEST_WALK;
    while (length < LONGEST_WALK && rng_flip(&w->random))
        length *= 2;
    w->style = new_walk_style(&w->random, !w->style.is_fair);
    while (dialogue_goes_on(d) && d->log.steps.count < length && d->log.steps.count < max_steps) {
        uint32_t before = d->log.steps.count;
        bool hurries = w->style.is_impatient && rng_below(&w->random, 4) > 0;
        if (!hurries)
            dialogue_listen(d, ALL_OUTPUTS);
        if (!dialogue_goes_on(d) || d->log.steps.count >= max_steps || send_some_input(w))
            continue;
        if (hurries)
            dialogue_listen(d, 1);
        if (d->log.steps.count == before)
            break;
    }
    dialogue_end(d);
}
