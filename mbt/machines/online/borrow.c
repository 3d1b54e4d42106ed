#include "mbt/machines/online/borrow.h"

#include <math.h>

enum { MAX_BORROWED_DISTANCE = 16, MAX_STEPS_BACK = 200 };

typedef struct {
    const step *output; /* or null */
    uint32_t slot;
} lender;

static double distance_between(arena *a, value x, value y)
{
    if (x.kind == VALUE_NUMBER)
        return fabs(num_to_double(num_sub(a, x.number, y.number)));
    return x.kind == VALUE_STRING && value_equal(a, x, y) ? 0 : INFINITY;
}

/* The closest value, and of several the latest. */
static lender find_lender(dialogue *d, const cue *c, uint32_t index)
{
    const transition_system *sys = d->sys;
    const slot *own = &sys->gates.items[c->input.gate].parameters.slots.items[index];
    double least = own->kind == SLOT_ENUM ? 1 : MAX_BORROWED_DISTANCE + 1;
    lender best = {0};
    for (uint32_t back = 1; back <= c->past_count && back <= MAX_STEPS_BACK; back++) {
        const step *s = &c->past[c->past_count - back];
        if (!step_is_output(sys, s) || !s->row)
            continue;
        const problem *given = &sys->gates.items[s->gate].parameters;
        vec_each (f, &given->fields) {
            if (f->kind != FIELD_SCALAR ||
                !slots_are_alike(sys->terms, own, &given->slots.items[f->slot], 1))
                continue;
            double distance = distance_between(&d->memory, c->input.row[index], s->row[f->slot]);
            if (distance < least) {
                least = distance;
                best = (lender){s, f->slot};
            }
        }
    }
    return best;
}

static bool can_lend_for(const step *s, const step *output)
{
    return s->kind == STEP_VISIBLE && s->gate == output->gate && s->row;
}

/* The present test's output on that gate that lies as many of them back, or else its first. */
static const step *like_output(const dialogue *d, const cue *c, const step *output)
{
    uint32_t back = 0;
    for (const step *s = output; s < c->past + c->past_count; s++)
        back += can_lend_for(s, output) ? 1 : 0;
    const step *found = NULL;
    for (uint32_t i = d->log.steps.count; i > 0 && back > 0; i--) {
        if (can_lend_for(&d->log.steps.items[i - 1], output)) {
            found = &d->log.steps.items[i - 1];
            back--;
        }
    }
    return found;
}

const value *borrowed_row(dialogue *d, const cue *c)
{
    arena *a = &d->memory;
    uint32_t width = step_width(d->sys, &c->input);
    if (width == 0)
        return NULL;
    value *row = NULL;
    vec_each (f, &d->sys->gates.items[c->input.gate].parameters.fields) {
        lender then = f->kind == FIELD_SCALAR ? find_lender(d, c, f->slot) : (lender){0};
        const step *now = then.output ? like_output(d, c, then.output) : NULL;
        if (!now || value_equal(a, now->row[then.slot], then.output->row[then.slot]))
            continue;
        if (!row)
            row = arena_copy(a, c->input.row, width * sizeof(value));
        value lent = now->row[then.slot];
        if (lent.kind == VALUE_NUMBER) {
            num offset = num_sub(a, row[f->slot].number, then.output->row[then.slot].number);
            lent.number = num_add(a, lent.number, offset);
        }
        row[f->slot] = lent;
    }
    return row;
}
