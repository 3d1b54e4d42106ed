#include "checkers/formulas/point.h"

#include "base/num_bits.h"
#include "terms/bitvectors.h"
#include "terms/datatypes.h"

#ifndef NDEBUG

enum {
    MOST_NESTING = 4, /* of a datum or a table; this bounds the recursion */
    MOST_DRAWN_LENGTH = 5,
    CONSTANT_TRIES = 4,
};

claim_point claim_point_for(const formula_claim *c, uint64_t seed)
{
    return (claim_point){.pool = c->pool,
                         .claim = c,
                         .terms = c->terms,
                         .model = model_new(c->pool, c->terms),
                         .random = rng_seeded(seed, 0),
                         .values = arena_in(c->pool)};
}

static value some_constant(claim_point *p, value otherwise)
{
    const term_vec *constants = &p->claim->constants;
    for (int i = 0; i < CONSTANT_TRIES && constants->count > 0; i++) {
        value v = value_of_constant(p->terms, constants->items[point_choose(p, constants->count)]);
        if (v.kind == otherwise.kind)
            return v;
    }
    return otherwise;
}

static num draw_step(claim_point *p)
{
    return num_of((int64_t)point_choose(p, 3) - 1);
}

static num some_integer(claim_point *p, uint32_t bits)
{
    arena *a = &p->values;
    num n;
    switch (point_choose(p, 5)) {
    case 0:
        return num_of(point_choose(p, 5));
    case 1:
        return draw_step(p);
    case 2:
        n = num_floor(a, some_constant(p, value_number(NUM_ONE)).number);
        break;
    case 3:
        n = num_shift_left(a, NUM_ONE, rng_flip(&p->random) ? bits - 1 : point_choose(p, bits));
        break;
    default:
        n = rng_num_below(a, &p->random, num_shift_left(a, NUM_ONE, bits));
    }
    n = num_add(a, n, draw_step(p));
    return point_choose(p, 3) == 0 ? num_neg(a, n) : n;
}

uint32_t point_draw_character(claim_point *p)
{
    static const uint32_t usual[] = {'a', 'b', 'a', 'b', '0', '1', '9', 0, MAX_CODE_POINT};
    value word = some_constant(p, value_string(NULL, 0));
    if (word.index == 0 || point_choose(p, 4) == 0)
        return usual[point_choose(p, sizeof usual / sizeof *usual)];
    return word.chars[point_choose(p, word.index)];
}

/* Of few characters and of constants, so that one string often contains another. */
static value some_string(claim_point *p)
{
    value pieces[MOST_DRAWN_LENGTH];
    uint32_t count = point_choose(p, MOST_DRAWN_LENGTH);
    uint32_t *chars = arena_array(&p->values, uint32_t, MOST_DRAWN_LENGTH);
    for (uint32_t i = 0; i < count; i++) {
        chars[i] = point_draw_character(p);
        pieces[i] = value_string(&chars[i], 1);
        if (point_choose(p, 3) == 0)
            pieces[i] = some_constant(p, pieces[i]);
    }
    return string_apply(&p->values, STRING_CONCAT, pieces, count);
}

static value draw_nested(claim_point *p, sort s, uint32_t nesting);

/* NOLINTNEXTLINE(misc-no-recursion): at most MOST_NESTING deep */
static value draw_datum(claim_point *p, sort s, uint32_t nesting)
{
    const datatype *d = datatype_of(p->terms, s);
    uint32_t index = point_choose(p, d->constructor_count);
    const constructor *c = &d->constructors[index];
    value *parts = arena_array(&p->values, value, c->field_count);
    for (uint32_t i = 0; i < c->field_count; i++)
        parts[i] = draw_nested(p, d->fields[c->first_field + i].sort, nesting);
    return value_data(p->pool->env, index, parts, c->field_count);
}

/* NOLINTNEXTLINE(misc-no-recursion): at most MOST_NESTING deep */
static value draw_table(claim_point *p, sort s, uint32_t nesting)
{
    uint32_t entries = point_choose(p, 3);
    uint32_t count = 1 + entries * sort_describe(p->terms, s)->part_count;
    value *parts = arena_array(&p->values, value, count);
    for (uint32_t i = 0; i < count; i++)
        parts[i] = draw_nested(p, table_part_sort(p->terms, s, i), nesting);
    return table_of_sort(&p->values, p->terms, s, parts[0], parts + 1, entries);
}

/* NOLINTNEXTLINE(misc-no-recursion): at most MOST_NESTING deep */
static value draw_nested(claim_point *p, sort s, uint32_t nesting)
{
    enum { INTEGER_BITS = 12, ELEMENTS = 3 };
    arena *a = &p->values;
    uint32_t width = sort_width(p->terms, s);
    env_charge(p->pool->env, 8);
    if (s == SORT_BOOL)
        return value_bool(rng_flip(&p->random));
    if (width > 0)
        return value_number(num_wrap(a, some_integer(p, width), width));
    if (sort_is_numeric(s)) {
        num denominator = num_of(s == SORT_REAL ? 1 + point_choose(p, 3) : 1);
        return value_number(num_div(a, some_integer(p, INTEGER_BITS), denominator));
    }
    if (s == SORT_STRING)
        return some_string(p);
    if (kind_of_sort(p->terms, s) == SORT_KIND_DECLARED)
        return value_element(point_choose(p, ELEMENTS));
    if (s == SORT_REGEX || nesting == MOST_NESTING)
        return value_default(a, p->terms, s);
    return sort_is_table(p->terms, s) ? draw_table(p, s, nesting + 1)
                                      : draw_datum(p, s, nesting + 1);
}

value point_draw_value(claim_point *p, sort s)
{
    return draw_nested(p, s, 0);
}

void point_draw(claim_point *p)
{
    const term_vec *variables = &p->claim->variables;
    model_clear(p->model);
    arena_clear(&p->values);
    map_clear(&p->languages);
    for (uint32_t i = 0; i < variables->count; i++) {
        term x = variables->items[i], earlier = variables->items[point_choose(p, i + 1)];
        sort s = sort_of(p->terms, x);
        bool repeats = earlier != x && sort_of(p->terms, earlier) == s && point_choose(p, 3) == 0;
        model_set(p->model, x, repeats ? point_value(p, earlier) : point_draw_value(p, s));
    }
    compute_skolems(p->claim, p->model);
}

#endif
