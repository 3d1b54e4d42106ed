#include "theories/arith/matching.h"

#include "base/env.h"

void matching_clear(value_matching *m)
{
    m->variables.count = m->runs.count = m->cells.count = 0;
    map_clear(&m->cell_of);
}

void matching_add_variable(value_matching *m, int64_t wanted, int64_t stride)
{
    vec_push(m->pool, &m->variables,
             (matched_variable){m->runs.count, 0, stride, wanted, MAP_NONE, MAP_NONE, MAP_NONE});
}

void matching_add_run(value_matching *m, int64_t first, int64_t last)
{
    vec_push(m->pool, &m->runs, (value_run){first, last});
    vec_last(&m->variables).run_count++;
}

static uint32_t cell_at(const value_matching *m, int64_t value)
{
    m->pool->env->budget.work++;
    return map_get(&m->cell_of, (uint64_t)value);
}

static uint32_t new_cell(value_matching *m, int64_t value)
{
    uint32_t cell = m->cells.count;
    map_put(m->pool, &m->cell_of, (uint64_t)value, cell);
    vec_push(m->pool, &m->cells, (taken_value){value, MAP_NONE, cell});
    return cell;
}

/* The variable takes the cell, its parent takes the one that it had, and so on. */
static void augment(value_matching *m, uint32_t variable, uint32_t cell)
{
    while (cell != MAP_NONE) {
        matched_variable *x = &m->variables.items[variable];
        uint32_t given_up = x->cell;
        x->cell = cell;
        x->value = m->cells.items[cell].value;
        m->cells.items[cell].holder = variable;
        cell = given_up;
        variable = x->parent;
    }
}

/* The least free value from this one on. */
static int64_t next_free(value_matching *m, int64_t value)
{
    taken_value *cells = m->cells.items;
    for (uint32_t cell, before = MAP_NONE; (cell = cell_at(m, value)) != MAP_NONE;) {
        if (before != MAP_NONE)
            cells[before].further = cells[cell].further;
        before = cell;
        value = cells[cells[cell].further].value + 1;
    }
    return value;
}

static bool find_free_between(value_matching *m, value_run run, int64_t stride, int64_t *found)
{
    *found = stride == 1 ? next_free(m, run.first) : run.first;
    while (stride > 1 && *found <= run.last && cell_at(m, *found) != MAP_NONE)
        *found += stride;
    return *found <= run.last;
}

static bool run_has(value_run run, int64_t stride, int64_t value)
{
    return run.first <= value && value <= run.last && (value - run.first) % stride == 0;
}

static const value_run *run_with_value(const value_matching *m, const matched_variable *x)
{
    m->pool->env->budget.work += x->run_count;
    for (uint32_t i = 0; i < x->run_count; i++)
        if (run_has(m->runs.items[x->first_run + i], x->stride, x->value))
            return &m->runs.items[x->first_run + i];
    return NULL;
}

/* Looks first just above the value that the variable has or wants. */
static bool find_free(value_matching *m, const matched_variable *x, int64_t *found)
{
    const value_run *own = run_with_value(m, x);
    if (own && find_free_between(m, (value_run){x->value, own->last}, x->stride, found))
        return true;
    for (uint32_t i = 0; i < x->run_count; i++)
        if (find_free_between(m, m->runs.items[x->first_run + i], x->stride, found))
            return true;
    return false;
}

/* Queues the holders of the variable's values, which are all taken. Those of `seen` are queued. */
static void meet_holders(value_matching *m, uint32_t variable, value_run *seen)
{
    const matched_variable *x = &m->variables.items[variable];
    for (uint32_t i = 0; i < x->run_count; i++) {
        value_run run = m->runs.items[x->first_run + i];
        if (seen->first <= run.first && run.last <= seen->last)
            continue;
        for (int64_t value = run.first; value <= run.last; value += x->stride) {
            uint32_t holder = m->cells.items[cell_at(m, value)].holder;
            matched_variable *y = &m->variables.items[holder];
            if (y->met_in == x->met_in)
                continue;
            y->met_in = x->met_in;
            y->parent = variable;
            vec_push(m->pool, &m->met, holder);
        }
        if (x->stride == 1 && run.last - run.first > seen->last - seen->first)
            *seen = run;
    }
}

/* Breadth first, so that few variables lose the values that they wanted. */
static bool find_path(value_matching *m, uint32_t start)
{
    value_run seen = {1, 0};
    m->met.count = 0;
    m->variables.items[start].met_in = start;
    vec_push(m->pool, &m->met, start);
    for (uint32_t i = 0; i < m->met.count; i++) {
        uint32_t variable = m->met.items[i];
        int64_t value;
        if (find_free(m, &m->variables.items[variable], &value)) {
            augment(m, variable, new_cell(m, value));
            return true;
        }
        meet_holders(m, variable, &seen);
    }
    return false;
}

bool matching_complete(value_matching *m)
{
    for (uint32_t i = 0; i < m->variables.count; i++) {
        const matched_variable *x = &m->variables.items[i];
        if (run_with_value(m, x) && cell_at(m, x->value) == MAP_NONE)
            augment(m, i, new_cell(m, x->value));
    }
    for (uint32_t i = 0; i < m->variables.count; i++)
        if (m->variables.items[i].cell == MAP_NONE && !find_path(m, i))
            return false;
    return true;
}
