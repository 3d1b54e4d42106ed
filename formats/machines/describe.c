#include "formats/machines/describe.h"

#include "formats/rows/cell.h"

describer describer_in(pool *p, const transition_system *sys, const suite *tests)
{
    describer d = {p, sys, problem_in(p, sys->terms), .strings = arena_in(p), .out = text_in(p)};
    vec_append(p, &d.named.slots, sys->state.slots.items, sys->state.slots.count);
    vec_each (g, &sys->gates)
        vec_append(p, &d.named.slots, g->parameters.slots.items, g->parameters.slots.count);
    if (tests)
        vec_append(p, &d.named.slots, tests->symbols.items, tests->symbols.count);
    for (uint32_t i = 0; i < d.named.slots.count; i++)
        map_put(p, &d.slot_of, d.named.slots.items[i].variable, i);
    return d;
}

static const char *finish(describer *d)
{
    const char *bytes = text_string(&d->out);
    const char *kept = arena_string(&d->strings, bytes, d->out.length);
    d->out.length = 0;
    return kept;
}

const char *describe_formula(describer *d, term t)
{
    write_formula(d, t, NULL);
    return finish(d);
}

static void write_location(describer *d, uint32_t index)
{
    const location *at = &d->sys->locations.items[index];
    text_format(&d->out, "%s.%s", d->sys->machines.items[at->machine].name, at->name);
}

const char *describe_goal(describer *d, const goal_set *set, uint32_t index)
{
    const goal *g = &set->goals.items[index];
    const transition *transitions = d->sys->transitions.items;
    switch (g->criterion) {
    case COVER_STATES:
        text_add(&d->out, "state ");
        write_location(d, g->location);
        break;
    case COVER_TRANSITIONS:
        text_add(&d->out, transitions[g->transition].name);
        break;
    case COVER_PAIRS:
        text_format(&d->out, "%s then %s", transitions[g->other].name,
                    transitions[g->transition].name);
        break;
    case COVER_MCDC:
    case COVER_BOUNDARY:
        text_format(&d->out, "%s %s ", transitions[g->transition].name,
                    g->criterion == COVER_MCDC ? "decided by" : "at");
        if (!g->words)
            write_formula(d, g->subject, NULL);
        else if (g->nuance)
            text_format(&d->out, "%s %s", g->nuance, g->words);
        else if (g->is_denied)
            text_format(&d->out, strchr(g->words, ' ') ? "not (%s)" : "not %s", g->words);
        else
            text_add(&d->out, g->words);
        break;
    case COVER_UNSPECIFIED:
        text_format(&d->out, "unspecified %s in ", d->sys->gates.items[g->other].name);
        write_location(d, g->location);
        break;
    case COVER_PURPOSE:
        text_format(&d->out, "purpose %s", set->purpose->name);
    }
    return finish(d);
}

const char *describe_mutant(describer *d, const mutant *m)
{
    switch (m->kind) {
    case FAULT_GUARD:
        text_add(&d->out, "when ");
        write_formula(d, m->faulty, NULL);
        break;
    case FAULT_UPDATE:
        text_format(&d->out, "do %s = ", d->named.slots.items[m->index].name);
        write_formula(d, m->faulty, &d->named.slots.items[m->index]);
        break;
    case FAULT_LOST_UPDATE:
        text_format(&d->out, "leaves %s as it is", d->sys->state.fields.items[m->index].name);
        break;
    case FAULT_TARGET:
        text_format(&d->out, "-> %s", d->sys->locations.items[m->index].name);
    }
    return finish(d);
}

static void write_fields(describer *d, const problem *p, const value *row, bool with_names)
{
    vec_each (f, &p->fields) {
        text_add(&d->out, f == p->fields.items ? "" : ", ");
        if (with_names)
            text_format(&d->out, "%s = ", f->name);
        cell shown = cell_field(p, f, row);
        cell_write_plain(&d->out, &shown);
    }
}

const char *describe_step(describer *d, const step *s)
{
    if (s->gate == NO_INDEX)
        return "silence";
    const gate *g = &d->sys->gates.items[s->gate];
    text_add(&d->out, g->name);
    if (s->oversized) {
        text_add(&d->out, "(...)");
    } else if (g->parameters.fields.count > 0) {
        text_add_char(&d->out, '(');
        write_fields(d, &g->parameters, s->row, false);
        text_add_char(&d->out, ')');
    }
    return finish(d);
}

const char *describe_state(describer *d, const value *state)
{
    write_fields(d, &d->sys->state, state, true);
    return finish(d);
}
