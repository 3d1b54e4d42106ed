/* From fields to columns, and from columns to the factors of the engine. */
#include "query/cover/columns.h"

#include "base/sort.h"

/* Recursion is on the depth of a type, which the reader limits. */
static void add_columns(pool *p, column_vec *columns, const field *f)
{
    if (f->kind == FIELD_OPTIONAL &&
        (f->children->kind == FIELD_SCALAR || f->children->kind == FIELD_LIST ||
         f->children->kind == FIELD_MAP)) {
        vec_push(p, columns, (cover_column){.slot = f->children->slot, .flag = f->slot});
        return;
    }
    if (f->kind != FIELD_RECORD)
        vec_push(p, columns, (cover_column){.slot = f->slot, .flag = NO_SLOT});
    if (f->kind == FIELD_LIST || f->kind == FIELD_MAP)
        return;
    for (uint32_t i = 0; i < f->child_count; i++)
        add_columns(p, columns, &f->children[i]);
}

static int compare_groups(const void *a, const void *b, void *groups)
{
    uint32_t left = group_of_slot(groups, (*(cover_column *const *)a)->slot);
    uint32_t right = group_of_slot(groups, (*(cover_column *const *)b)->slot);
    return (left > right) - (left < right);
}

static void find_levels(rule_groups *r, const column_vec *columns)
{
    vec(cover_column *) open = {0};
    vec_each (c, columns)
        if (!column_read_levels(r, c))
            vec_push(r->pool, &open, c);
    if (open.count > 1)
        sort_items(r->pool, open.items, open.count, vec_item_size(&open), compare_groups, r);
    for (uint32_t first = 0, end = 0; first < open.count; first = end) {
        while (end < open.count && compare_groups(&open.items[first], &open.items[end], r) == 0)
            end++;
        survey_group(r, open.items + first, end - first);
    }
    vec_free(r->pool, &open);
}

/* When the column as a whole is part of the row, be it only as a none. */
static term column_in_use(const problem *p, const cover_column *c)
{
    if (c->subject != NO_TERM)
        return TRUE_TERM;
    return p->slots.items[c->flag == NO_SLOT ? c->slot : c->flag].in_use;
}

static void add_absences(rule_groups *r, cover_column *c)
{
    term_store *ts = r->terms;
    const slot *s = &r->problem->slots.items[c->slot];
    if (c->levels.count == 1 && c->levels.items->kind == LEVEL_CLASS)
        *c->levels.items =
            (column_level){LEVEL_CLASS, TRUE_TERM, .example = c->levels.items->example};
    if (s->in_use == TRUE_TERM || (c->flag == NO_SLOT && c->levels.count < 2))
        return;
    vec_each (level, &c->levels)
        level->formula = term_and(ts, s->in_use, level->formula);
    term in_use = column_in_use(r->problem, c);
    value idle = value_of_constant(ts, s->idle);
    if (c->flag != NO_SLOT) {
        term is_none = term_and(ts, in_use, term_not(ts, s->in_use));
        vec_push(r->pool, &c->levels, (column_level){LEVEL_NONE, is_none, .example = idle});
    }
    if (in_use != TRUE_TERM)
        vec_push(r->pool, &c->levels,
                 (column_level){LEVEL_UNUSED, term_not(ts, in_use), .example = idle});
}

column_vec columns_of_fields(rule_groups *r, const index_vec *fields, const bool *is_wanted)
{
    column_vec columns = {0};
    vec_each (index, fields)
        add_columns(r->pool, &columns, &r->problem->fields.items[*index]);
    uint32_t kept = 0;
    vec_each (c, &columns)
        if (!is_wanted || is_wanted[c->slot])
            columns.items[kept++] = *c;
    columns.count = kept;
    find_levels(r, &columns);
    vec_each (c, &columns)
        add_absences(r, c);
    add_expression_columns(r, &columns);
    return columns;
}

uint32_t column_level_in(const cover_column *c, model *row)
{
    uint32_t level = 0;
    while (level + 1 < c->levels.count && !model_holds(row, c->levels.items[level].formula))
        level++;
    return level;
}

/* ---- Factors ---- */

bool column_has_class(const cover_column *c)
{
    vec_each (level, &c->levels)
        if (level->kind == LEVEL_CLASS)
            return true;
    return false;
}

/* The engine needs no solver for variables that levels fix. So where it can, a class shrinks to its
 * example. A new Boolean says whether the column is in use, as its idle value does not tell. */
covering_factor column_factor(rule_groups *r, const cover_column *c, term_vec *rules)
{
    enum { MOST_VARIABLES = 3 };
    term_store *ts = r->terms;
    const slot *slots = r->problem->slots.items;
    term variable = slots[c->slot].variable, in_use = column_in_use(r->problem, c);
    bool shrinks = c->has_examples && column_has_class(c),
         fixes_slot = shrinks || !column_has_class(c);
    term *variables = pool_array(r->pool, term, MOST_VARIABLES);
    uint32_t width = 0, count = c->levels.count;
    if (fixes_slot)
        variables[width++] = variable;
    if (c->flag != NO_SLOT)
        variables[width++] = slots[c->flag].variable;
    if (in_use != TRUE_TERM) {
        variables[width] = term_var(ts, SORT_BOOL, NULL);
        vec_push(r->pool, rules, term_eq(ts, variables[width], in_use));
        width++;
    }

    term *formulas = pool_array(r->pool, term, count);
    value *values = pool_array(r->pool, value, (size_t)count * width + 1), *next = values;
    for (uint32_t i = 0; i < count; i++) {
        const column_level *level = &c->levels.items[i];
        formulas[i] = level->formula;
        if (shrinks && level->kind == LEVEL_CLASS) {
            term example = value_to_term(ts, sort_of(ts, variable), level->example);
            formulas[i] = term_and(ts, slots[c->slot].in_use, term_eq(ts, variable, example));
        }
        if (fixes_slot)
            *next++ = level->example;
        if (c->flag != NO_SLOT)
            *next++ = value_bool(level->kind == LEVEL_VALUE || level->kind == LEVEL_CLASS);
        if (in_use != TRUE_TERM)
            *next++ = value_bool(level->kind != LEVEL_UNUSED);
    }
    if (shrinks)
        vec_push(r->pool, rules, term_any(ts, formulas, count));
    return (covering_factor){.levels = formulas,
                             .level_count = count,
                             .variables = variables,
                             .variable_count = width,
                             .values = values};
}
