/* Transitions with the same ends share an edge, and those that stay at a location are listed in its
 * box, as the internal transitions of a UML state chart are. Graphviz keeps edges clear of boxes,
 * but draws them through the labels of loops.
 */
#include "formats/machines/diagram.h"

#include "base/escape.h"
#include "base/sort.h"

/* A line of a label has about this many bytes. */
enum { LABEL_WIDTH = 44 };

static const char *const MISSED_EDGE = ", color=red, fontcolor=red, style=dashed";
static const char *const MISSED_BOX = ", color=red, fontcolor=red, style=\"dashed,rounded\"";

typedef struct {
    text *out;
    const machine_file *file;
    bool *missed_locations, *missed_transitions;
    bool in_table; /* the label is in Graphviz's HTML, and not in quotes */
} drawing;

/* ---- Labels ---- */

/* Graphviz reads entities and backslashes in both kinds of label. */
static const char *escape_of(const drawing *d, char c)
{
    switch (c) {
    case '\\':
        return "\\\\";
    case '&':
        return "&amp;";
    case '"':
        return d->in_table ? "&quot;" : "\\\"";
    case '<':
        return d->in_table ? "&lt;" : NULL;
    case '>':
        return d->in_table ? "&gt;" : NULL;
    default:
        return NULL;
    }
}

static void add_escaped(drawing *d, const char *words, size_t length)
{
    text plain = text_in(d->out->pool);
    text_format(&plain, "%.*s", (int)length, words);
    escape_controls(&plain, 0);
    for (size_t i = 0; i < plain.length; i++) {
        const char *escape = escape_of(d, plain.bytes[i]);
        if (escape)
            text_add(d->out, escape);
        else
            text_add_char(d->out, plain.bytes[i]);
    }
    text_free(&plain);
}

static void add_name(drawing *d, const char *before, const char *name)
{
    text_add(d->out, before);
    add_escaped(d, name, strlen(name));
}

static bool is_joint(const char *space)
{
    return space[-1] == ',' || strncmp(space, " and ", 5) == 0 || strncmp(space, " or ", 4) == 0;
}

/* A line ends at a space: if it can, at a comma or connective, in as few brackets as possible. */
static size_t line_length(const char *words)
{
    size_t best = 0, i = 0;
    int depth = 0, best_cost = 0;
    for (; words[i] && i <= LABEL_WIDTH; i++) {
        depth += (strchr("([{", words[i]) != NULL) - (strchr(")]}", words[i]) != NULL);
        if (i <= LABEL_WIDTH / 4 || words[i] != ' ')
            continue;
        int cost = is_joint(words + i) ? depth : depth + LABEL_WIDTH;
        if (best == 0 || cost <= best_cost) {
            best = i;
            best_cost = cost;
        }
    }
    if (words[i] && best > 0)
        return best;
    while (((unsigned char)words[i] & 0xc0) == 0x80)
        i++;
    return i;
}

static void add_wrapped(drawing *d, const char *before, const char *words)
{
    for (; words && *words; before = "          ") {
        size_t length = line_length(words);
        text_add(d->out, before);
        add_escaped(d, words, length);
        text_add(d->out, d->in_table ? "<br/>" : "\\l");
        words += length + (words[length] == ' ');
    }
}

/* A transition with several sources has its guard and updates only at the first. */
static void write_transition(drawing *d, uint32_t index)
{
    const transition_system *sys = &d->file->system;
    const transition *t = &sys->transitions.items[index];
    const transition_text *written = &d->file->texts.items[index];
    text head = text_in(d->out->pool);
    text_add(&head, written->name);
    if (written->trigger) {
        const char *values = strchr(written->trigger, '(');
        text_format(&head, ": %c%s%s", t->sends ? '!' : '?', sys->gates.items[t->gate].name,
                    values ? values : "");
    }
    bool is_first = written->first_copy == index;
    if (!is_first && (written->guard || written->updates))
        text_add(&head, " ...");
    add_wrapped(d, " ", text_string(&head));
    text_free(&head);
    if (is_first) {
        add_wrapped(d, "     when ", written->guard);
        add_wrapped(d, "     do ", written->updates);
    }
}

/* ---- Locations ---- */

static bool is_loop(const transition_system *sys, uint32_t index)
{
    return sys->transitions.items[index].source == sys->transitions.items[index].target;
}

static void write_table(drawing *d, const location *at)
{
    d->in_table = true;
    add_name(d, "<<table border=\"0\" cellspacing=\"0\"><tr><td>", at->name);
    text_add(d->out, "</td></tr><hr/>\n");
    vec_each (index, &at->leaving) {
        if (!is_loop(&d->file->system, *index))
            continue;
        text_format(d->out,
                    "      <tr><td align=\"left\" balign=\"left\"><font point-size=\"10\"%s>",
                    d->missed_transitions[*index] ? " color=\"red\"" : "");
        write_transition(d, *index);
        text_add(d->out, "</font></td></tr>\n");
    }
    text_add(d->out, "    </table>>");
    d->in_table = false;
}

static void write_location(drawing *d, uint32_t index)
{
    const location *at = &d->file->system.locations.items[index];
    bool has_loops = false;
    vec_each (leaving, &at->leaving)
        has_loops |= is_loop(&d->file->system, *leaving);
    text_format(d->out, "    n%u [label=", index);
    if (has_loops) {
        write_table(d, at);
    } else {
        add_name(d, "\"", at->name);
        text_add_char(d->out, '"');
    }
    text_format(d->out, "%s];\n", d->missed_locations[index] ? MISSED_BOX : "");
}

/* ---- Edges ---- */

typedef struct {
    uint32_t target;
    bool is_missed;
    uint32_t transition;
} arrow;

static int compare_arrows(const void *left, const void *right, void *unused)
{
    (void)unused;
    const arrow *a = left, *b = right;
    if (a->target != b->target)
        return a->target < b->target ? -1 : 1;
    if (a->is_missed != b->is_missed)
        return a->is_missed ? 1 : -1;
    return (a->transition > b->transition) - (a->transition < b->transition);
}

/* Those that a suite misses do not share an edge with the others. */
static void write_edges(drawing *d, uint32_t source)
{
    const transition_system *sys = &d->file->system;
    pool *p = d->out->pool;
    vec(arrow) arrows = {0};
    vec_each (index, &sys->locations.items[source].leaving)
        if (!is_loop(sys, *index))
            vec_push(p, &arrows,
                     (arrow){sys->transitions.items[*index].target, d->missed_transitions[*index],
                             *index});
    if (arrows.count > 1)
        sort_items(p, arrows.items, arrows.count, sizeof(arrow), compare_arrows, NULL);
    for (uint32_t i = 0; i < arrows.count;) {
        arrow first = arrows.items[i];
        text_format(d->out, "    n%u -> n%u [label=\"", source, first.target);
        while (i < arrows.count && arrows.items[i].target == first.target &&
               arrows.items[i].is_missed == first.is_missed)
            write_transition(d, arrows.items[i++].transition);
        text_format(d->out, "\"%s];\n", first.is_missed ? MISSED_EDGE : "");
    }
    vec_free(p, &arrows);
}

static void write_machine(drawing *d, const machine *m)
{
    const transition_system *sys = &d->file->system;
    uint32_t first = m->first_location;
    text_format(d->out, "  subgraph cluster_%u {\n", first);
    text_add(d->out, sys->machines.count == 1 ? "    peripheries=0;\n" : "");
    add_name(d, "    label=\"", m->name);
    text_format(d->out, "\";\n    start%u [shape=point, fillcolor=black];\n    start%u -> n%u;\n",
                first, first,
                (uint32_t)term_number_value(sys->terms, sys->initial.items[m->slot]).top);
    for (uint32_t at = first; at < first + m->location_count; at++) {
        write_location(d, at);
        write_edges(d, at);
    }
    text_add(d->out, "  }\n");
}

void diagram_write(text *out, const machine_file *file, const goal_set *goals)
{
    const transition_system *sys = &file->system;
    pool *p = pool_new(out->pool);
    drawing d = {out, file, .missed_locations = pool_array(p, bool, sys->locations.count),
                 .missed_transitions = pool_array(p, bool, sys->transitions.count)};
    for (uint32_t i = 0; goals && i < goals->goals.count; i++) {
        const goal *g = &goals->goals.items[i];
        bool *missed = g->transition == NO_INDEX ? &d.missed_locations[g->location]
                                                 : &d.missed_transitions[g->transition];
        *missed |= g->status != GOAL_COVERED;
    }
    add_name(&d, "digraph \"", sys->name);
    text_add(out,
             "\" {\n  graph [fontname=Helvetica, color=gray75, nodesep=0.4, pad=0.2];\n"
             "  node [fontname=Helvetica, shape=box, style=\"rounded,filled\", fillcolor=gray95];\n"
             "  edge [fontname=Helvetica, fontsize=10, color=gray40];\n");
    vec_each (m, &sys->machines)
        write_machine(&d, m);
    text_add(out, "}\n");
    pool_free(p);
}
