/* Invariants: a value that is missing from `possible` has a false literal, and that of a fixed
 * value is true; the core may be ahead of both. A lookup with at most one open operand is *armed*,
 * or that operand's last change is still in the queue. An armed lookup watches each cell that it
 * can select, so that a change of the cell finds it.
 */
#include "theories/equality/tables.h"

#include "theories/equality/certify_tables.h"

enum { NOT_FIXED = MAX_TABLE_VALUES };

/* A lookup selects the cell that has this entry if its open operand takes this value. */
typedef struct {
    uint32_t lookup;
    table_unknown open, result;
    uint32_t value;
} cell_watch;

typedef struct {
    value_mask possible;
    uint8_t fixed; /* its value, or NOT_FIXED */
    bool is_boolean, is_queued;
} unknown_state;

typedef struct {
    index_vec lookups; /* those that have it as the result, then those that have it as an operand */
    uint32_t results;
    vec(cell_watch) watches;
} unknown_uses;

typedef struct {
    const table_unknown *cells;
    table_unknown result;
    uint32_t first_operand, arity;
    value_mask armed_for; /* the values of `open` when it was armed; 0 while it is not */
    table_unknown open;   /* while armed, it selects the cell `base + stride * value` */
    uint32_t base, stride;
} table_lookup;

typedef struct {
    table_unknown unknown;
    value_mask possible; /* before; it was not fixed */
} unknown_change;

typedef struct {
    uint32_t changes, armed, reasons;
} table_level;

struct table_solver {
    pool *pool;
    env *env;
    sat *core;
    theory_id id;
    uint32_t width;
    table_certifier *certifier; /* with assertions on */

    vec(unknown_state) states;
    vec(unknown_uses) uses;
    literal_vec literals; /* `width` for each unknown */
    vec(table_lookup) lookups;
    index_vec operands;

    index_vec queue; /* of changed unknowns */
    uint32_t queue_done;
    vec(unknown_change) changes;
    index_vec armed;
    literal_vec reasons; /* lists that end in NO_LITERAL; a hint is where one starts */
    vec(table_level) levels;
};

literal tables_literal(const table_solver *t, table_unknown u, uint32_t v)
{
    return t->literals.items[u * t->width + v];
}

uint32_t tables_value(const table_solver *t, table_unknown u)
{
    return t->states.items[u].fixed;
}

static bool is_fixed(const table_solver *t, table_unknown u)
{
    return t->states.items[u].fixed != NOT_FIXED;
}

static value_mask possible_values(const table_solver *t, table_unknown u)
{
    return t->states.items[u].possible;
}

/* ---- Implying ---- */

static void add_reason(table_solver *t, literal l)
{
    vec_push(t->pool, &t->reasons, l);
}

/* The reasons are those from `first` on. */
static bool imply_from(table_solver *t, literal l, uint32_t first)
{
    if (sat_truth(t->core, l) == TRUTH_FALSE) {
        add_reason(t, negate(l));
        return sat_conflict(t->core, t->reasons.items + first, t->reasons.count - first);
    }
    add_reason(t, NO_LITERAL);
    sat_imply(t->core, t->id, l, first);
    return true;
}

/* Implies `l` from two more literals and the operands of the lookup, but for the open one. */
static bool imply_by_lookup(table_solver *t, const table_lookup *lookup, literal l, literal a,
                            literal b)
{
    if (sat_truth(t->core, l) == TRUTH_TRUE)
        return true;
    uint32_t first = t->reasons.count;
    for (uint32_t i = 0; i < lookup->arity; i++) {
        table_unknown operand = t->operands.items[lookup->first_operand + i];
        if (operand != lookup->open)
            add_reason(t, tables_literal(t, operand, tables_value(t, operand)));
    }
    add_reason(t, a);
    add_reason(t, b);
    CERTIFY(certify_next_by(t->certifier, (uint32_t)(lookup - t->lookups.items)));
    return imply_from(t, l, first);
}

/* ---- Lookups ---- */

/* With all operands fixed, what is known of `from` holds of `to`. */
static bool copy_values(table_solver *t, const table_lookup *lookup, table_unknown from,
                        table_unknown to)
{
    literal selects = tables_literal(t, lookup->open, tables_value(t, lookup->open));
    if (is_fixed(t, from)) {
        uint32_t v = tables_value(t, from);
        return imply_by_lookup(t, lookup, tables_literal(t, to, v), selects,
                               tables_literal(t, from, v));
    }
    for (value_mask gone = possible_values(t, to) & ~possible_values(t, from); gone;
         gone &= gone - 1) {
        uint32_t v = least_in_mask(gone);
        if (!imply_by_lookup(t, lookup, negate(tables_literal(t, to, v)), selects,
                             negate(tables_literal(t, from, v))))
            return false;
    }
    return true;
}

static bool equate_with_cell(table_solver *t, const table_lookup *lookup, table_unknown cell)
{
    table_unknown result = lookup->result;
    if (is_fixed(t, cell))
        return copy_values(t, lookup, cell, result);
    return copy_values(t, lookup, result, cell) &&
           (is_fixed(t, result) || copy_values(t, lookup, cell, result));
}

/* The cell and the result have no value in common. Unless one of them is fixed, the reason would be
 * too long to be worth learning from. */
static bool strike_out(table_solver *t, const table_lookup *lookup, table_unknown cell, uint32_t v)
{
    table_unknown fixed = is_fixed(t, cell) ? cell : lookup->result;
    table_unknown other = is_fixed(t, cell) ? lookup->result : cell;
    if (!is_fixed(t, fixed))
        return true;
    uint32_t taken = tables_value(t, fixed);
    return imply_by_lookup(t, lookup, negate(tables_literal(t, lookup->open, v)),
                           tables_literal(t, fixed, taken),
                           negate(tables_literal(t, other, taken)));
}

/* Whether there may be something to imply. There seldom is, and the parts of this test are hard to
 * predict, so it has no branch. */
static inline bool is_at_odds(const table_solver *t, cell_watch r, value_mask of_cell)
{
    value_mask of_open = possible_values(t, r.open);
    value_mask of_result = possible_values(t, r.result);
    bool may_select = of_open >> r.value & 1;
    bool must_select = of_open == mask_of_value(r.value);
    return (must_select & (of_cell != of_result)) | (may_select & !(of_cell & of_result));
}

static bool revise_selection(table_solver *t, cell_watch r, table_unknown cell)
{
    const table_lookup *lookup = &t->lookups.items[r.lookup];
    if (is_fixed(t, r.open))
        return equate_with_cell(t, lookup, cell);
    return (possible_values(t, cell) & possible_values(t, r.result)) ||
           strike_out(t, lookup, cell, r.value);
}

static table_unknown selected_cell(const table_lookup *lookup, uint32_t v)
{
    return lookup->cells[lookup->base + lookup->stride * v];
}

/* False if two operands are open. If none is, any stands in for the open one. */
static bool find_open_operand(const table_solver *t, table_lookup *lookup)
{
    const table_unknown *operands = t->operands.items + lookup->first_operand;
    lookup->open = operands[0];
    for (uint32_t i = 1; i < lookup->arity; i++) {
        if (is_fixed(t, operands[i]) || operands[i] == lookup->open)
            continue;
        if (!is_fixed(t, lookup->open))
            return false;
        lookup->open = operands[i];
    }
    lookup->base = lookup->stride = 0;
    for (uint32_t i = 0; i < lookup->arity; i++) {
        bool is_open = operands[i] == lookup->open;
        lookup->base = lookup->base * t->width + (is_open ? 0 : tables_value(t, operands[i]));
        lookup->stride = lookup->stride * t->width + is_open;
    }
    return true;
}

static void arm_lookup(table_solver *t, uint32_t index)
{
    table_lookup *lookup = &t->lookups.items[index];
    lookup->armed_for = possible_values(t, lookup->open);
    vec_push(t->pool, &t->armed, index);
    for (value_mask left = lookup->armed_for; left; left &= left - 1) {
        uint32_t v = least_in_mask(left);
        vec_push(t->pool, &t->uses.items[selected_cell(lookup, v)].watches,
                 (cell_watch){index, lookup->open, lookup->result, v});
    }
}

static void disarm_lookup(table_solver *t, table_lookup *lookup)
{
    for (; lookup->armed_for; lookup->armed_for &= lookup->armed_for - 1)
        t->uses.items[selected_cell(lookup, least_in_mask(lookup->armed_for))].watches.count--;
}

static bool revise_lookup(table_solver *t, uint32_t index)
{
    table_lookup *lookup = &t->lookups.items[index];
    if (!lookup->armed_for) {
        if (!find_open_operand(t, lookup))
            return true;
        arm_lookup(t, index);
    }
    for (value_mask left = possible_values(t, lookup->open); left; left &= left - 1) {
        uint32_t v = least_in_mask(left);
        cell_watch watcher = {index, lookup->open, lookup->result, v};
        table_unknown cell = selected_cell(lookup, v);
        if (is_at_odds(t, watcher, possible_values(t, cell)) && !revise_selection(t, watcher, cell))
            return false;
    }
    return true;
}

static bool propagate_change(table_solver *t, table_unknown u)
{
    const unknown_uses *uses = &t->uses.items[u];
    uint32_t lookups = is_fixed(t, u) ? uses->lookups.count : uses->results;
    t->env->budget.work += 2 + uses->watches.count + 4 * (uint64_t)lookups;
    value_mask possible = possible_values(t, u);
    vec_each (watcher, &uses->watches)
        if (is_at_odds(t, *watcher, possible) && !revise_selection(t, *watcher, u))
            return false;
    for (uint32_t i = 0; i < lookups; i++)
        if (!revise_lookup(t, uses->lookups.items[i]))
            return false;
    return true;
}

/* ---- What the SAT core calls ---- */

static void enqueue_unknown(table_solver *t, table_unknown u)
{
    if (!t->states.items[u].is_queued)
        vec_push(t->pool, &t->queue, u);
    t->states.items[u].is_queued = true;
}

static void narrow_unknown(table_solver *t, table_unknown u, value_mask possible)
{
    vec_push(t->pool, &t->changes, (unknown_change){u, possible_values(t, u)});
    t->states.items[u].possible = possible;
    enqueue_unknown(t, u);
}

static bool fix_unknown(table_solver *t, table_unknown u, uint32_t v)
{
    literal holds = tables_literal(t, u, v);
    uint32_t hint = t->reasons.count;
    add_reason(t, holds);
    add_reason(t, NO_LITERAL);
    for (value_mask left = possible_values(t, u) & ~mask_of_value(v); left; left &= left - 1) {
        literal rival = tables_literal(t, u, least_in_mask(left));
        if (sat_truth(t->core, rival) == TRUTH_TRUE)
            return sat_conflict(t->core, (literal[]){holds, rival}, 2);
        if (sat_truth(t->core, rival) == TRUTH_UNKNOWN)
            sat_imply(t->core, t->id, negate(rival), hint);
    }
    narrow_unknown(t, u, mask_of_value(v));
    t->states.items[u].fixed = (uint8_t)v;
    return true;
}

static bool rule_out_value(table_solver *t, table_unknown u, uint32_t v)
{
    value_mask left = possible_values(t, u) & ~mask_of_value(v);
    narrow_unknown(t, u, left);
    if (left & (left - 1))
        return true;
    uint32_t last = least_in_mask(left);
    if (sat_truth(t->core, tables_literal(t, u, last)) == TRUTH_TRUE)
        return true;
    uint32_t first = t->reasons.count;
    for (uint32_t other = 0; other < t->width; other++)
        if (other != last)
            add_reason(t, negate(tables_literal(t, u, other)));
    return imply_from(t, tables_literal(t, u, last), first);
}

static bool assign_value(void *self, literal l, uint32_t atom)
{
    table_solver *t = self;
    table_unknown u = atom / MAX_TABLE_VALUES;
    uint32_t v = atom % MAX_TABLE_VALUES;
    if (is_fixed(t, u))
        return true;
    if (t->states.items[u].is_boolean)
        return fix_unknown(t, u, !is_negated(l));
    return is_negated(l) ? rule_out_value(t, u, v) : fix_unknown(t, u, v);
}

/* Stops at the first change that implies something, so that the clauses see that first. */
static bool propagate_lookups(void *self)
{
    table_solver *t = self;
    for (uint32_t reasons = t->reasons.count; t->queue_done < t->queue.count;) {
        table_unknown u = t->queue.items[t->queue_done++];
        t->states.items[u].is_queued = false;
        if (!propagate_change(t, u))
            return false;
        if (t->reasons.count > reasons)
            return true;
    }
    t->queue.count = t->queue_done = 0;
    return true;
}

static void explain_value(void *self, literal l, uint32_t hint, literal_vec *reasons)
{
    (void)l;
    table_solver *t = self;
    for (const literal *reason = t->reasons.items + hint; literal_exists(*reason); reason++)
        vec_push(sat_pool(t->core), reasons, *reason);
}

static final_result accept_tables(void *self)
{
    (void)self;
    return FINAL_DONE;
}

static void open_table_level(void *self)
{
    table_solver *t = self;
    vec_push(t->pool, &t->levels,
             (table_level){t->changes.count, t->armed.count, t->reasons.count});
}

static void backtrack_tables(void *self, uint32_t level)
{
    table_solver *t = self;
    table_level kept = t->levels.items[level];
    while (t->queue.count > t->queue_done)
        t->states.items[vec_pop(&t->queue)].is_queued = false;
    while (t->armed.count > kept.armed)
        disarm_lookup(t, &t->lookups.items[vec_pop(&t->armed)]);
    while (t->changes.count > kept.changes) {
        unknown_change change = vec_pop(&t->changes);
        t->states.items[change.unknown].possible = change.possible;
        t->states.items[change.unknown].fixed = NOT_FIXED;
    }
    t->reasons.count = kept.reasons;
    t->levels.count = level;
}

static const theory_methods table_methods = {
    .name = "tables",
    .assign = assign_value,
    .propagate = propagate_lookups,
    .explain = explain_value,
    .final_check = accept_tables,
    .open_level = open_table_level,
    .backtrack = backtrack_tables,
};

/* ---- Stating the problem ---- */

table_solver *tables_new(pool *p, sat *core, uint32_t width)
{
    table_solver *t = pool_alloc(p, sizeof *t);
    *t = (table_solver){.pool = p, .env = p->env, .core = core, .width = width};
    t->id = sat_add_theory(core, &table_methods, t);
    CERTIFY(t->certifier = certify_tables(p, core, t->id, t, width));
    return t;
}

static literal *new_unknown(table_solver *t, unknown_state state)
{
    vec_push(t->pool, &t->states, state);
    vec_push(t->pool, &t->uses, (unknown_uses){0});
    for (uint32_t v = 0; v < t->width; v++)
        vec_push(t->pool, &t->literals, LITERAL_FALSE);
    return t->literals.items + t->literals.count - t->width;
}

table_unknown tables_add_unknown(table_solver *t, value_mask values)
{
    table_unknown u = t->states.count;
    literal *literals = new_unknown(t, (unknown_state){.possible = values, .fixed = NOT_FIXED});
    if (values == 0)
        sat_add_clause(t->core, &LITERAL_FALSE, 1);
    if (__builtin_popcount(values) == 1) {
        t->states.items[u].fixed = (uint8_t)least_in_mask(values);
        literals[least_in_mask(values)] = LITERAL_TRUE;
    } else {
        for (; values; values &= values - 1) {
            uint32_t v = least_in_mask(values);
            literals[v] = literal_of(sat_new_atom(t->core, t->id, u * MAX_TABLE_VALUES + v));
        }
    }
    CERTIFY(lookup_declare_unknown(t->certifier->checker, (const uint32_t *)literals));
    return u;
}

table_unknown tables_add_boolean(table_solver *t)
{
    table_unknown u = t->states.count;
    value_mask both = mask_of_value(0) | mask_of_value(1);
    literal *literals =
        new_unknown(t, (unknown_state){.possible = both, .fixed = NOT_FIXED, .is_boolean = true});
    literals[1] = literal_of(sat_new_atom(t->core, t->id, u * MAX_TABLE_VALUES));
    literals[0] = negate(literals[1]);
    CERTIFY(lookup_declare_unknown(t->certifier->checker, (const uint32_t *)literals));
    return u;
}

void tables_add_lookup(table_solver *t, table_unknown result, const table_unknown *cells,
                       const table_unknown *operands, uint32_t arity)
{
    uint32_t index = t->lookups.count;
    vec_push(
        t->pool, &t->lookups,
        (table_lookup){
            .cells = cells, .result = result, .first_operand = t->operands.count, .arity = arity});
    vec_append(t->pool, &t->operands, operands, arity);
    for (uint32_t i = 0; i < arity; i++)
        if (!is_fixed(t, operands[i]))
            vec_push(t->pool, &t->uses.items[operands[i]].lookups, index);
    unknown_uses *uses = &t->uses.items[result];
    vec_push(t->pool, &uses->lookups, index);
    vec_last(&uses->lookups) = uses->lookups.items[uses->results];
    uses->lookups.items[uses->results++] = index;
    enqueue_unknown(t, result);
    CERTIFY(lookup_declare(t->certifier->checker, result, cells, operands, arity));
}
