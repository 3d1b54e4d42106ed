#include "sampler/construct/crowding.h"

enum {
    CROWDED_ONE_IN = 15, /* rows have a value that is just too common, */
    FREE_REPEATS = 3,    /* besides these */
    FORGET_PERIOD = 6,   /* rows between two that may push a tally out */
    MAX_EXCUSE_BITS = 8,
};

static int64_t key_of(const wide_column *column, const sls *s)
{
    num n = sls_number(s, column->node);
    return num_is_small_int(n) ? n.top : (int64_t)num_hash(n);
}

static value_tally *tally_of(wide_column *column, int64_t key)
{
    for (value_tally *t = column->tallies; t < column->tallies + COUNTED_VALUES; t++)
        if (t->key == key && t->count > 0)
            return t;
    return NULL;
}

void crowding_restart(wide_column_vec *columns)
{
    vec_each (column, columns)
        *column = (wide_column){column->node, .in_use = column->in_use};
}

static bool is_crowded(const wide_column *column, const value_tally *t)
{
    return t->count > FREE_REPEATS + column->uses / CROWDED_ONE_IN && t->count >= t->excused;
}

value_tally *crowded_value(wide_column *column, const sls *s)
{
    value_tally *t = tally_of(column, key_of(column, s));
    return t && is_crowded(column, t) && sls_holds(s, &column->in_use) ? t : NULL;
}

interval_set crowded_numbers(const wide_column *column, const sls *s, arena *a)
{
    interval_set numbers = intervals_at(a, num_copy(a, sls_number(s, column->node)), true, false);
    for (const value_tally *t = column->tallies; t < column->tallies + COUNTED_VALUES; t++)
        if (is_crowded(column, t) && t->key != INT64_MIN)
            numbers = intervals_unite(a, numbers, intervals_at(a, num_of(t->key), true, false),
                                      sls_node_at(s->graph, column->node)->is_whole);
    return numbers;
}

void crowding_fail(value_tally *kept)
{
    kept->failures += kept->failures < MAX_EXCUSE_BITS;
    kept->excused = kept->count + (1U << kept->failures) / 2;
}

/* A new value takes the place of the rarest, but only now and then, so that a value of one row in
 * twenty is still there when it comes again. */
static void count_value(wide_column *column, int64_t key)
{
    value_tally *own = tally_of(column, key);
    if (own) {
        own->count++;
    } else if (column->uses < COUNTED_VALUES || column->uses % FORGET_PERIOD == 0) {
        value_tally *rarest = column->tallies;
        for (value_tally *t = rarest; t < column->tallies + COUNTED_VALUES; t++)
            if (t->count < rarest->count)
                rarest = t;
        *rarest = (value_tally){key, .count = 1};
    }
    column->uses++;
}

void crowding_observe(wide_column_vec *columns, const sls *s)
{
    vec_each (column, columns)
        if (sls_holds(s, &column->in_use))
            count_value(column, key_of(column, s));
}
