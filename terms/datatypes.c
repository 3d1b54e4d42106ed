/* Datatypes: their sizes and smallest values, their terms, and how they are written. */
#include "terms/datatypes.h"

#include "terms/build.h"
#include "terms/print.h"

/* Functions on sorts recurse no deeper than the smallest value of the sort. */
enum { MAX_DATATYPE_DEPTH = 250 };

static uint32_t constructor_size(const term_store *ts, const datatype *d, const constructor *c)
{
    uint32_t size = 1;
    for (uint32_t i = 0; i < c->field_count; i++)
        size = at_most_many((uint64_t)size * sort_size(ts, d->fields[c->first_field + i].sort));
    return size;
}

static value ranked_datum(arena *a, term_store *ts, sort s, uint32_t rank)
{
    const datatype *d = datatype_of(ts, s);
    if (d->field_count == 0)
        return value_data(ts->env, rank, NULL, 0);
    const constructor *c = d->constructors;
    for (; rank >= constructor_size(ts, d, c); c++)
        rank -= constructor_size(ts, d, c);
    value *parts = arena_array(a, value, c->field_count);
    for (uint32_t i = c->field_count; i-- > 0;)
        parts[i] = sort_take_digit(a, ts, d->fields[c->first_field + i].sort, &rank);
    return value_data(ts->env, (uint32_t)(c - d->constructors), parts, c->field_count);
}

static const char *copy_name(term_store *ts, const char *name)
{
    return name ? arena_string(&ts->data, name, strlen(name)) : NULL;
}

static datatype *copy_datatype(term_store *ts, const datatype *body)
{
    constructor *constructors = arena_array(&ts->data, constructor, body->constructor_count);
    for (uint32_t i = 0; i < body->constructor_count; i++) {
        constructors[i] = body->constructors[i];
        constructors[i].name = copy_name(ts, constructors[i].name);
    }
    datatype_field *fields = arena_array(&ts->data, datatype_field, body->field_count);
    for (uint32_t i = 0; i < body->field_count; i++)
        fields[i] = (datatype_field){copy_name(ts, body->fields[i].name), body->fields[i].sort};
    datatype *d = arena_array(&ts->data, datatype, 1);
    *d = (datatype){.constructor_count = body->constructor_count,
                    .field_count = body->field_count,
                    .constructors = constructors,
                    .fields = fields,
                    .is_index_list = body->is_index_list,
                    .size = MANY_VALUES};
    return d;
}

/* Of the sort's smallest value; 0 while that is not known. */
static uint32_t sort_depth(const term_store *ts, sort s)
{
    if (kind_of_sort(ts, s) == SORT_KIND_DATATYPE)
        return datatype_of(ts, s) ? datatype_of(ts, s)->depth : 0;
    uint32_t deepest = 0;
    for (uint32_t i = 0; i < sort_describe(ts, s)->part_count; i++) {
        uint32_t depth = sort_depth(ts, sort_describe(ts, s)->parts[i]);
        if (depth == 0)
            env_fail(ts->env, FAILURE_UNSUPPORTED,
                     "a datatype cannot be recursive through an array");
        deepest = depth > deepest ? depth : deepest;
    }
    return deepest + 1;
}

static uint32_t constructor_depth(const term_store *ts, const datatype *d, const constructor *c)
{
    uint32_t deepest = 0;
    for (uint32_t i = 0; i < c->field_count; i++) {
        uint32_t depth = sort_depth(ts, d->fields[c->first_field + i].sort);
        if (depth == 0)
            return 0;
        deepest = depth > deepest ? depth : deepest;
    }
    return deepest + 1;
}

static bool find_smallest(term_store *ts, datatype *d)
{
    uint32_t least = 0;
    for (uint32_t i = 0; i < d->constructor_count; i++) {
        uint32_t depth = constructor_depth(ts, d, &d->constructors[i]);
        if (depth && (!least || depth < least)) {
            least = depth;
            d->base_constructor = i;
        }
    }
    if (!least)
        return false;
    if (least > MAX_DATATYPE_DEPTH)
        env_fail(ts->env, FAILURE_LIMIT, "datatypes nest more than %d deep", MAX_DATATYPE_DEPTH);
    const constructor *c = &d->constructors[d->base_constructor];
    value *parts = arena_array(&ts->data, value, c->field_count);
    for (uint32_t i = 0; i < c->field_count; i++)
        parts[i] = value_default(&ts->data, ts, d->fields[c->first_field + i].sort);
    d->smallest = value_data(ts->env, d->base_constructor, parts, c->field_count);
    d->depth = least;
    return true;
}

/* Sizes start at MANY_VALUES, where those of recursive datatypes stay. */
static bool find_size(const term_store *ts, datatype *d)
{
    uint64_t size = 0;
    for (uint32_t i = 0; i < d->constructor_count; i++)
        size += constructor_size(ts, d, &d->constructors[i]);
    d->size = at_most_many(size);
    return d->size != MANY_VALUES;
}

bool datatypes_define(term_store *ts, const sort *sorts, const datatype *bodies, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t f = 0; f < bodies[i].field_count; f++)
            sort_depth(ts, bodies[i].fields[f].sort); /* refuses recursion through an array */
    }
    datatype **defined = arena_array(&ts->data, datatype *, count);
    for (uint32_t i = 0; i < count; i++) {
        defined[i] = copy_datatype(ts, &bodies[i]);
        ts->sorts.items[sorts[i] - FIRST_USER_SORT].datatype = defined[i];
    }
    for (bool progress = true; progress;) {
        progress = false;
        for (uint32_t i = 0; i < count; i++) {
            datatype *d = defined[i];
            env_charge(ts->env, 1 + d->field_count);
            progress |= d->depth == 0 && find_smallest(ts, d);
            progress |= d->depth > 0 && d->size == MANY_VALUES && find_size(ts, d);
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        if (defined[i]->depth == 0)
            return false;
    }
    return true;
}

term term_construct(term_store *ts, sort s, uint32_t constructor_index, const term *args)
{
    const datatype *d = datatype_of(ts, s);
    const constructor *c = &d->constructors[constructor_index];
    if (c->field_count == 0)
        return term_intern(ts, TERM_CONSTRUCT, s, constructor_index, NULL, 0);
    term *coerced = pool_array(ts->pool, term, c->field_count);
    for (uint32_t i = 0; i < c->field_count; i++)
        coerced[i] = term_coerce(ts, args[i], d->fields[c->first_field + i].sort);
    term t = term_intern(ts, TERM_CONSTRUCT, s, constructor_index, coerced, c->field_count);
    pool_release(ts->pool, coerced, c->field_count * sizeof *coerced);
    return t;
}

term term_field(term_store *ts, uint32_t field, term a)
{
    const datatype *d = datatype_of(ts, sort_of(ts, a));
    if (kind_of(ts, a) == TERM_CONSTRUCT) {
        const constructor *c = &d->constructors[term_data(ts, a)];
        if (constructor_has_field(c, field))
            return term_arg(ts, a, field - c->first_field);
    }
    return term_intern(ts, TERM_FIELD, d->fields[field].sort, field, &a, 1);
}

term term_is(term_store *ts, uint32_t constructor_index, term a)
{
    const datatype *d = datatype_of(ts, sort_of(ts, a));
    if (kind_of(ts, a) == TERM_CONSTRUCT)
        return term_bool(term_data(ts, a) == constructor_index);
    if (d->constructor_count == 1)
        return TRUE_TERM;
    if (d->constructors[constructor_index].field_count == 0)
        return term_eq(ts, a, term_construct(ts, sort_of(ts, a), constructor_index, NULL));
    return term_intern(ts, TERM_IS, SORT_BOOL, constructor_index, &a, 1);
}

term datatype_build(term_store *ts, const term_node *head, const term *args)
{
    if (head->kind == TERM_CONSTRUCT)
        return term_construct(ts, head->sort, head->data, args);
    return (head->kind == TERM_FIELD ? term_field : term_is)(ts, head->data, args[0]);
}

term wrong_field_function(term_store *ts, sort s, uint32_t field)
{
    sort function = sort_function(ts, &s, 1, datatype_of(ts, s)->fields[field].sort);
    return term_skolem(ts, function, SKOLEM_WRONG_FIELD, field, 0);
}

static value field_value(model *m, term t, value whole)
{
    term_store *ts = m->terms;
    sort s = sort_of(ts, term_arg(ts, t, 0));
    uint32_t field = term_data(ts, t);
    const constructor *c = &datatype_of(ts, s)->constructors[whole.index];
    if (constructor_has_field(c, field))
        return whole.parts[field - c->first_field];
    term function = wrong_field_function(ts, s, field);
    if (!term_map_has(&m->bound, function))
        return value_default(&m->results, ts, sort_of(ts, t));
    value table = m->bindings.items[term_map_get(&m->bound, function, 0)].value;
    return value_table_lookup(&m->results, table, &whole);
}

value datatype_eval(model *m, term t, const value *args)
{
    uint32_t data = term_data(m->terms, t);
    if (kind_of(m->terms, t) == TERM_IS)
        return value_bool(args[0].index == data);
    if (kind_of(m->terms, t) == TERM_FIELD)
        return field_value(m, t, args[0]);
    uint32_t count = term_arity(m->terms, t);
    const value *parts = count ? arena_copy(&m->results, args, count * sizeof *args) : NULL;
    return value_data(m->pool->env, data, parts, count);
}

/* The operands alone may leave open which instance of a parametric datatype is meant. */
static void write_constructor(text *out, const term_store *ts, sort s, uint32_t index)
{
    const sort_info *info = sort_describe(ts, s);
    bool is_parametric = info->name[0] == '(';
    text_add(out, is_parametric ? "(as " : "");
    smtlib_write_symbol(out, info->datatype->constructors[index].name);
    if (is_parametric)
        text_format(out, " %s)", info->name);
}

void datatype_write_operator(text *out, const term_store *ts, term t)
{
    uint32_t data = term_data(ts, t);
    if (kind_of(ts, t) == TERM_CONSTRUCT) {
        write_constructor(out, ts, sort_of(ts, t), data);
        return;
    }
    const datatype *d = datatype_of(ts, sort_of(ts, term_arg(ts, t, 0)));
    bool is_test = kind_of(ts, t) == TERM_IS;
    text_add(out, is_test ? "(_ is " : "");
    smtlib_write_symbol(out, is_test ? d->constructors[data].name : d->fields[data].name);
    text_add(out, is_test ? ")" : "");
}

static uint32_t write_datum(text *out, const term_store *ts, const value_frame *f)
{
    bool is_bare = sort_is_index_list(ts, f->sort);
    if (f->done == 0 && !is_bare) {
        text_add(out, f->value.part_count ? "(" : "");
        write_constructor(out, ts, f->sort, f->value.index);
    }
    if (f->done == f->value.part_count) {
        text_add(out, f->value.part_count && !is_bare ? ")" : "");
        return NO_VALUE_PART;
    }
    text_add(out, is_bare && f->done == 0 ? "" : " ");
    return f->done;
}

static value smallest_datum(arena *a, term_store *ts, sort s)
{
    (void)a;
    return datatype_of(ts, s)->smallest;
}

static uint32_t count_data(const term_store *ts, sort s)
{
    return datatype_of(ts, s)->size;
}

static term datum_to_term(term_store *ts, sort s, value x, const term *parts)
{
    return term_construct(ts, s, x.index, parts);
}

const sort_methods datatype_sort_methods = {THEORY_DATATYPES,         .smallest = smallest_datum,
                                            .size = count_data,       .ranked = ranked_datum,
                                            .to_term = datum_to_term, .write_to_part = write_datum};
