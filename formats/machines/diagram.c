#include "formats/machines/diagram.h"

#include "base/escape.h"

static const char *const MISSED = ", color=red, fontcolor=red, style=dashed";

static void add_escaped(text *out, const char *before, const char *words)
{
    if (!words)
        return;
    text_add(out, before);
    text plain = text_in(out->pool);
    text_add(&plain, words);
    escape_controls(&plain, 0);
    for (size_t i = 0; i < plain.length; i++) {
        if (plain.bytes[i] == '"' || plain.bytes[i] == '\\')
            text_add_char(out, '\\');
        text_add_char(out, plain.bytes[i]);
    }
    text_free(&plain);
}

static void write_transition(text *out, const machine_file *file, uint32_t index, bool is_missed)
{
    const transition *t = &file->system.transitions.items[index];
    const transition_text *written = &file->texts.items[index];
    text_format(out, "    n%u -> n%u [label=\"", t->source, t->target);
    add_escaped(out, "", strchr(t->name, '.') + 1);
    add_escaped(out, t->sends ? ": !" : ": ?", written->trigger);
    add_escaped(out, "\\nwhen ", written->guard);
    add_escaped(out, "\\ndo ", written->updates);
    text_format(out, "\"%s];\n", is_missed ? MISSED : "");
}

void diagram_write(text *out, const machine_file *file, const goal_set *goals)
{
    const transition_system *sys = &file->system;
    pool *p = pool_new(out->pool);
    bool *missed_locations = pool_array(p, bool, sys->locations.count);
    bool *missed_transitions = pool_array(p, bool, sys->transitions.count);
    for (uint32_t i = 0; goals && i < goals->goals.count; i++) {
        const goal *g = &goals->goals.items[i];
        bool *missed = g->transition == NO_INDEX ? &missed_locations[g->location]
                                                 : &missed_transitions[g->transition];
        *missed |= g->status != GOAL_COVERED;
    }
    add_escaped(out, "digraph \"", sys->name);
    text_add(out, "\" {\n  node [shape=ellipse];\n  edge [fontsize=10];\n");
    vec_each (m, &sys->machines) {
        uint32_t first = m->first_location;
        text_format(out, "  subgraph cluster_%u {\n", first);
        add_escaped(out, "    label=\"", m->name);
        text_format(out, "\";\n    start%u [shape=point];\n    start%u -> n%u;\n", first, first,
                    (uint32_t)term_number_value(sys->terms, sys->initial.items[m->slot]).top);
        for (uint32_t at = first; at < first + m->location_count; at++) {
            text_format(out, "    n%u [label=\"", at);
            add_escaped(out, "", sys->locations.items[at].name);
            text_format(out, "\"%s];\n", missed_locations[at] ? MISSED : "");
            vec_each (index, &sys->locations.items[at].leaving)
                write_transition(out, file, *index, missed_transitions[*index]);
        }
        text_add(out, "  }\n");
    }
    text_add(out, "}\n");
    pool_free(p);
}
