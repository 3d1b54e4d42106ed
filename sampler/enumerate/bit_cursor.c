/* Lists and counts the solutions of a part that bits can state.
 *
 * The solver finds the first, which is all that a count needs. The others are the paths of a
 * diagram if one can be had, and else come from the solver too.
 */
#include "sampler/bits/blasted.h"
#include "sampler/bits/count.h"
#include "sampler/bits/diagram.h"
#include "sampler/bits/finder.h"
#include "sampler/enumerate/cursor.h"

enum { DIAGRAM_TICKS = 30000000 };

typedef struct {
    part_cursor cursor;
    blasted_part *part;
    bit_finder *finder;
    bit_lister lister;
    arena data;

    bool has_tried_diagram;
    const logic_diagram *diagram; /* or null */
    index_vec shown;              /* the inputs, in its order */
    uint32_t *nodes;              /* by those: where the path is before it */
    uint64_t *path;               /* by gate: the values of those on the path */
    bool is_on_path;
    const uint64_t *given; /* likewise the solution that came before the diagram, or null */
} bit_cursor;

/* ---- Paths ---- */

static uint32_t node_after(const bit_cursor *c, uint32_t at, bool is_set)
{
    const logic_diagram_node *n = &c->diagram->nodes.items[c->nodes[at]];
    bool is_tested = c->nodes[at] > BDD_FALSE && n->input == c->shown.items[at];
    return is_tested ? n->children[is_set] : c->nodes[at];
}

static void set_step(bit_cursor *c, uint32_t at, bool is_set)
{
    c->path[c->shown.items[at] + 1] = is_set;
    c->nodes[at + 1] = node_after(c, at, is_set);
}

/* As a binary counter does, but past the branches that have no solution. */
static bool next_path(bit_cursor *c)
{
    uint32_t at = c->is_on_path ? c->shown.count : 0;
    while (at > 0 &&
           (c->path[c->shown.items[at - 1] + 1] || node_after(c, at - 1, true) == BDD_FALSE))
        at--;
    c->is_on_path = !c->is_on_path || at > 0;
    if (at > 0)
        set_step(c, at - 1, true);
    for (; c->is_on_path && at < c->shown.count; at++)
        set_step(c, at, node_after(c, at, false) == BDD_FALSE);
    return c->is_on_path;
}

static bool path_was_given(const bit_cursor *c)
{
    for (uint32_t i = 0; c->given && i < c->shown.count; i++)
        if ((c->given[c->shown.items[i] + 1] & 1) != c->path[c->shown.items[i] + 1])
            return false;
    return c->given != NULL;
}

/* The hidden inputs stay as they were, unless the solver has to change them. */
static answer next_from_diagram(bit_cursor *c)
{
    bit_finder *f = c->finder;
    if (!next_path(c) || (path_was_given(c) && !next_path(c))) {
        c->given = NULL;
        return ANSWER_UNSAT;
    }
    f->demands.count = 0;
    vec_each (input, &c->shown)
        vec_push(f->pool, &f->demands, net_not_if(logic_input(*input), !c->path[*input + 1]));
    finder_aim(f, f->solution, 0);
    return finder_solve(f, NULL, (work_quota){0});
}

static void try_diagram(bit_cursor *c)
{
    pool *p = c->part->pool;
    const bit_logic *l = c->part->logic;
    c->has_tried_diagram = true;
    c->diagram = logic_diagram_of_shown(p, l, DIAGRAM_TICKS);
    if (!c->diagram)
        return;
    for (uint32_t level = 0; level < l->inputs.count; level++)
        if (!l->inputs.items[c->diagram->order[level]].is_hidden)
            vec_push(p, &c->shown, c->diagram->order[level]);
    c->nodes = pool_array(p, uint32_t, c->shown.count + 1);
    c->nodes[0] = c->diagram->root;
    c->path = logic_words(p, l);
    c->given = memcpy(logic_words(p, l), c->finder->solution, logic_size(l) * sizeof(uint64_t));
}

/* ---- The cursor ---- */

static bool next_solution(part_cursor *self, value *values)
{
    bit_cursor *c = (bit_cursor *)self;
    env *e = c->part->pool->env;
    if (c->lister.is_started && !c->has_tried_diagram)
        try_diagram(c);
    answer found = c->diagram ? next_from_diagram(c) : lister_next(&c->lister, (work_quota){0});
    if (found == ANSWER_UNKNOWN)
        env_fail(e, FAILURE_LIMIT, "%s", limits_reason(e));
    if (found == ANSWER_UNSAT)
        return false;
    arena_clear(&c->data);
    blasted_read(c->part, c->finder->solution, &c->data, values);
    return true;
}

static bool count_solutions(part_cursor *self, work_quota quota, arena *a, num *total)
{
    return logic_count(((bit_cursor *)self)->part->logic, quota, a, total);
}

part_cursor *cursor_by_bits(pool *p, const part *of, const bool *wanted)
{
    blasted_part *b =
        part_is_refuted(p, of) ? NULL : blast_part(p, of, (blast_request){.wanted = wanted});
    if (!b)
        return NULL;
    bit_cursor *c = pool_make(p, bit_cursor);
    bit_finder *f = finder_new(p, b->logic);
    *c = (bit_cursor){cursor_of(p, of, next_solution), b, f, lister_of_inputs(f),
                      .data = arena_in(p)};
    c->cursor.count = count_solutions;
    return &c->cursor;
}
