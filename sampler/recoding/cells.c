/* Arrays and functions as their *cells*, each a variable of its own.
 *
 * A small array gets a cell for each index. A large one, or a function, gets a cell for each read,
 * which stands for the element unless an earlier read has the same index (Ackermann, 1954). A cell
 * that stands for nothing is as free as the element that no rule reads in its place, so what the
 * rules do read has the same distribution as before.
 */
#include "base/sort.h"
#include "sampler/recoding/restatement.h"
#include "sampler/values.h"
#include "terms/arrays.h"
#include "terms/bitvectors.h"
#include "terms/build.h"

enum {
    MAX_SMALL_ARRAY = 256,
    NEIGHBOURS = 16,      /* unread elements that get cells after each read one, */
    MAX_NEIGHBOURS = 256, /* and in a whole array */
    READING_TICKS = 20000000,
};

typedef struct {
    const term *keys; /* an index, or the operands of a call */
    term cell;        /* or NO_TERM for an element that no rule reads, which is drawn at random */
} table_cell;

typedef struct {
    term variable;
    vec(table_cell) cells; /* the first with some keys has their element */
    term rest;             /* the element for all other keys */
} celled_table;

typedef vec(celled_table) celled_table_vec;

typedef struct {
    restatement *restated;
    term_map *hidden;
    pool *pool;
    term_store *terms;
    work_quota quota;
    celled_table_vec tables; /* in the restatement's pool */
    term_map position;       /* by variable, in `tables` */
    term_map images;         /* those of arrays still have their variables */
    map reads;               /* by an array and an index */
    term_vec stack, operands;
} cell_reader;

static bool is_array(const term_store *ts, term t)
{
    return kind_of_sort(ts, sort_of(ts, t)) == SORT_KIND_ARRAY;
}

static sort index_sort_of(const term_store *ts, term array)
{
    return sort_describe(ts, sort_of(ts, array))->parts[0];
}

static uint32_t key_count(const term_store *ts, term table)
{
    return sort_describe(ts, sort_of(ts, table))->part_count - 1;
}

/* 0 for a large array or a function. */
static uint32_t small_size(const term_store *ts, term table)
{
    uint32_t size = is_array(ts, table) ? sort_size(ts, index_sort_of(ts, table)) : 0;
    return size <= MAX_SMALL_ARRAY ? size : 0;
}

static term index_at(const cell_reader *c, term array, uint32_t rank)
{
    arena a = arena_in(c->pool);
    sort s = index_sort_of(c->terms, array);
    term index = value_to_term(c->terms, s, sort_value(&a, c->terms, s, rank));
    arena_free(&a);
    return index;
}

static term new_cell(cell_reader *c, term table)
{
    restatement *r = c->restated;
    term cell = term_var(c->terms, sort_result(c->terms, sort_of(c->terms, table)), NULL);
    vec_push(r->pool, &r->variables, cell);
    if (is_hidden(r, table))
        term_map_set(r->pool, c->hidden, cell, true);
    return cell;
}

static void add_cell(cell_reader *c, celled_table *to, const term *keys)
{
    pool *p = c->restated->pool;
    size_t size = key_count(c->terms, to->variable) * sizeof *keys;
    table_cell added = {memcpy(pool_alloc(p, size), keys, size), new_cell(c, to->variable)};
    vec_push(p, &to->cells, added);
}

/* ---- Reading ---- */

static term read_variable(cell_reader *c, term variable, const term *keys)
{
    term_store *ts = c->terms;
    celled_table *table = &c->tables.items[term_map_get(&c->position, variable, 0)];
    if (small_size(ts, variable) == 0)
        add_cell(c, table, keys);
    env_charge(ts->env, table->cells.count);
    term element = vec_last(&table->cells).cell;
    for (uint32_t i = table->cells.count - 1; i-- > 0;) {
        const table_cell *earlier = &table->cells.items[i];
        term same = TRUE_TERM;
        for (uint32_t k = 0; k < key_count(ts, variable); k++)
            same = term_and(ts, same, term_eq(ts, earlier->keys[k], keys[k]));
        element = term_ite(ts, same, earlier->cell, element);
    }
    return element;
}

/* NO_TERM if it has not been read there yet. It is then the next to be. */
static term known_read(cell_reader *c, term array, term index)
{
    uint32_t element = map_get(&c->reads, map_pair(array, index));
    if (element != MAP_NONE)
        return element;
    vec_push(c->pool, &c->stack, array);
    return NO_TERM;
}

static term read_one(cell_reader *c, term array, term index)
{
    term_store *ts = c->terms;
    if (kind_of(ts, array) == TERM_VAR)
        return read_variable(c, array, &index);
    const term *args = term_args(ts, array);
    if (kind_of(ts, array) == TERM_CONST_ARRAY)
        return args[0];
    bool is_store = kind_of(ts, array) == TERM_STORE;
    term condition = is_store ? term_eq(ts, args[1], index) : args[0];
    term then = is_store ? args[2] : known_read(c, args[1], index);
    if (then == NO_TERM || condition == TRUE_TERM)
        return then;
    term otherwise = known_read(c, args[is_store ? 0 : 2], index);
    return otherwise == NO_TERM ? NO_TERM : term_ite(ts, condition, then, otherwise);
}

static term read_array(cell_reader *c, term array, term index)
{
    known_read(c, array, index);
    while (c->stack.count > 0) {
        term top = vec_last(&c->stack), element = read_one(c, top, index);
        env_charge(c->terms->env, 8);
        if (element == NO_TERM)
            continue;
        map_put(c->pool, &c->reads, map_pair(top, index), element);
        c->stack.count--;
    }
    return known_read(c, array, index);
}

static term same_cells(cell_reader *c, term a, term b)
{
    term_store *ts = c->terms;
    term same = small_size(ts, a) > 0 ? TRUE_TERM : NO_TERM;
    for (uint32_t rank = 0; rank < small_size(ts, a); rank++) {
        term index = index_at(c, a, rank), left = read_array(c, a, index);
        same = term_and(ts, same, term_eq(ts, left, read_array(c, b, index)));
    }
    return same;
}

/* NO_TERM if the term does more with arrays than cells can. */
static term image_of(cell_reader *c, term t)
{
    term_store *ts = c->terms;
    term_kind kind = kind_of(ts, t);
    bool has_array = is_array(ts, t);
    c->operands.count = 0;
    for (uint32_t i = 0; i < term_arity(ts, t); i++) {
        vec_push(c->pool, &c->operands, term_map_get(&c->images, term_arg(ts, t, i), NO_TERM));
        has_array |= is_array(ts, term_arg(ts, t, i));
    }
    const term *args = c->operands.items;
    if (kind == TERM_SELECT && !is_array(ts, t))
        return read_array(c, args[0], term_coerce(ts, args[1], index_sort_of(ts, args[0])));
    if (kind == TERM_EQ && has_array)
        return same_cells(c, args[0], args[1]);
    if (kind == TERM_APPLY && !has_array)
        return term_map_has(&c->position, term_data(ts, t))
                   ? read_variable(c, term_data(ts, t), args)
                   : NO_TERM;
    if (has_array && kind != TERM_VAR && kind != TERM_STORE && kind != TERM_ITE &&
        kind != TERM_CONST_ARRAY)
        return NO_TERM;
    return term_arity(ts, t) == 0 ? t : term_rebuild(ts, t, args);
}

/* ---- The part ---- */

/* A nameless function stands for the results of division by zero, which other engines keep plain.
 */
static bool can_have_cells(const term_store *ts, term table)
{
    const sort_info *info = sort_describe(ts, sort_of(ts, table));
    for (uint32_t i = 0; i < info->part_count; i++)
        if (sort_is_table(ts, info->parts[i]))
            return false;
    return is_array(ts, table) || (term_var_name(ts, table) && !term_definition(ts, table));
}

/* Takes the tables out of the variables. */
static bool list_tables(cell_reader *c)
{
    const term_store *ts = c->terms;
    restatement *r = c->restated;
    term_vec variables = r->variables;
    r->variables = (term_vec){0};
    vec_each (variable, &variables) {
        if (!sort_is_table(ts, sort_of(ts, *variable))) {
            vec_push(r->pool, &r->variables, *variable);
            continue;
        }
        if (!can_have_cells(ts, *variable))
            return false;
        celled_table table = {.variable = *variable};
        for (uint32_t rank = 0; rank < small_size(ts, *variable); rank++)
            add_cell(c, &table, (term[]){index_at(c, *variable, rank)});
        table.rest = table.cells.count > 0 ? vec_last(&table.cells).cell : new_cell(c, *variable);
        term_map_set(c->pool, &c->position, *variable, c->tables.count);
        vec_push(r->pool, &c->tables, table);
    }
    return true;
}

static bool read_formulas(cell_reader *c)
{
    part whole = restated_part(c->restated);
    term_vec subterms = part_subterms(c->pool, &whole);
    vec_each (t, &subterms) {
        term image = image_of(c, *t);
        if (image == NO_TERM || quota_is_spent(c->terms->env, c->quota))
            return false;
        term_map_set(c->pool, &c->images, *t, image);
    }
    vec_each (formula, &c->restated->formulas)
        *formula = term_map_get(&c->images, *formula, NO_TERM);
    return true;
}

static term array_of_cells(term_store *ts, const celled_table *table)
{
    term array = term_const_array(ts, sort_of(ts, table->variable), table->rest);
    for (uint32_t i = table->cells.count; i-- > 0;)
        array = term_store_into(ts, array, *table->cells.items[i].keys, table->cells.items[i].cell);
    return array;
}

/* Leaves the meanings as they are. */
static cell_outcome replace_tables(restatement *r, term_map *hidden, celled_table_vec *tables)
{
    term_store *ts = r->terms;
    pool *p = pool_new(r->pool);
    cell_reader c = {r, hidden, p, ts, .quota = quota_of(ts->env, READING_TICKS)};
    cell_outcome outcome = list_tables(&c) && read_formulas(&c) ? CELLS_EXACT : CELLS_FAILED;
    vec_each (table, &c.tables)
        if (outcome == CELLS_EXACT && small_size(ts, table->variable) == 0 &&
            !is_hidden(r, table->variable))
            outcome = CELLS_PARTIAL;
    *tables = c.tables;
    pool_free(p);
    return outcome;
}

/* No term stands for a function, so each stays its own meaning. */
static void spell_arrays(restatement *r, const celled_table_vec *tables)
{
    pool *p = pool_new(r->pool);
    substitution arrays = substitution_in(p, r->terms);
    vec_each (table, tables)
        if (is_array(r->terms, table->variable))
            substitution_bind(&arrays, table->variable, array_of_cells(r->terms, table));
    restate_by(r, &arrays);
    pool_free(p);
}

cell_outcome restate_as_cells(restatement *r, term_map *hidden)
{
    celled_table_vec tables;
    cell_outcome outcome = replace_tables(r, hidden, &tables);
    if (outcome != CELLS_FAILED)
        spell_arrays(r, &tables);
    return outcome;
}

/* ---- The engine ---- */

typedef struct {
    recoding recoding;
    celled_table_vec tables;
} cell_recoding;

/* A program's input is a buffer, of which one path reads only a part. So the elements at the start
 * of a large array and after each read get values of their own too, the nearest first. */
static void add_neighbours(pool *p, term_store *ts, celled_table *table)
{
    if (!is_array(ts, table->variable) || small_size(ts, table->variable) > 0)
        return;
    uint32_t width = sort_width(ts, index_sort_of(ts, table->variable)), reads = table->cells.count;
    map known = {0};
    vec_each (cell, &table->cells)
        map_put(p, &known, *cell->keys, 0);
    for (uint32_t distance = 1; width > 0 && distance <= NEIGHBOURS; distance++) {
        term step = term_bits(ts, width, num_of(distance));
        term before_start = term_bits(ts, width, NUM_MINUS_ONE);
        for (uint32_t i = 0; i <= reads && table->cells.count < reads + MAX_NEIGHBOURS; i++) {
            term from = i > 0 ? *table->cells.items[i - 1].keys : before_start;
            term index = term_bits_op(ts, BITS_ADD, from, step);
            if (map_get(&known, index) != MAP_NONE)
                continue;
            map_put(p, &known, index, 0);
            term *key = pool_make(p, term);
            *key = index;
            vec_push(p, &table->cells, (table_cell){key, NO_TERM});
        }
    }
}

static value table_of_cells(const recoding *r, const celled_table *table, const inventor *in)
{
    term_store *ts = r->part.terms;
    arena *a = in->arena;
    sort of = sort_of(ts, table->variable);
    uint32_t keys = key_count(ts, table->variable);
    value *entries = arena_array(a, value, table->cells.count * (keys + 1) + 1), *next = entries;
    for (uint32_t i = table->cells.count; i-- > 0;) {
        const table_cell *cell = &table->cells.items[i];
        for (uint32_t k = 0; k < keys; k++)
            *next++ = value_copy(a, model_eval(r->codes, cell->keys[k]));
        *next++ = cell->cell == NO_TERM ? invent_value(in, sort_result(ts, of))
                                        : value_copy(a, model_eval(r->codes, cell->cell));
    }
    return table_of_sort(a, ts, of, value_copy(a, model_eval(r->codes, table->rest)), entries,
                         table->cells.count);
}

static bool add_tables(recoding *r, rng *random, arena *a, value *values)
{
    inventor in = inventor_for(r->part.terms, &r->request, random, a);
    const celled_table *table = ((cell_recoding *)r)->tables.items;
    for (uint32_t i = 0; i < r->part.variable_count; i++) {
        if (r->meanings.items[i] != NO_TERM)
            continue;
        while (table->variable != r->part.variables[i])
            table++;
        values[i] = table_of_cells(r, table, &in);
    }
    return true;
}

/* A definition with a call in it would be read before the function has its value. */
static void drop_defined_arrays(restatement *r, const part *of)
{
    const term_store *ts = of->terms;
    index_vec sorts = {0};
    for (uint32_t i = 0; i < of->variable_count; i++) {
        if (kind_of_sort(ts, sort_of(ts, of->variables[i])) == SORT_KIND_FUNCTION)
            return;
        if (is_array(ts, of->variables[i]))
            vec_push(r->pool, &sorts, sort_of(ts, of->variables[i]));
    }
    sorts.count = sort_unique(sorts.items, sorts.count);
    vec_each (s, &sorts)
        restate_without_definitions(r, *s);
}

static void leave_tables_to_finish(cell_recoding *c, restatement *restated)
{
    term_store *ts = restated->terms;
    vec_each (table, &c->tables)
        add_neighbours(c->recoding.pool, ts, table);
    vec_each (meaning, &restated->meanings)
        if (sort_is_table(ts, sort_of(ts, *meaning)))
            *meaning = NO_TERM;
    c->recoding.finish = add_tables;
}

preparation prepare_cells(pool *p, const part *of, const sample_request *request)
{
    const term_store *ts = of->terms;
    bool has_table = false;
    for (uint32_t i = 0; i < of->variable_count; i++)
        has_table |= sort_is_table(ts, sort_of(ts, of->variables[i]));
    if (!has_table)
        return UNSUITED;
    cell_recoding *c = recoding_new(p, sizeof *c, "cells", of, request);
    recoding *r = &c->recoding;
    restatement restated = restatement_of(r->pool, of);
    drop_defined_arrays(&restated, of);
    bool has_definitions = restated.variables.count < of->variable_count;
    cell_outcome outcome = replace_tables(&restated, NULL, &c->tables);
    if (outcome == CELLS_FAILED || (outcome == CELLS_PARTIAL && request->needs_exact))
        return recoding_abandon(r);
    if (has_definitions)
        spell_arrays(&restated, &c->tables);
    else
        leave_tables_to_finish(c, &restated);
    r->engine.exact = outcome == CELLS_EXACT;
    return recoding_prepare_restated(r, &restated);
}
