#include "sampler/enumerate/inequalities.h"

#include "base/sort.h"

bool read_integer_inequality(linear *sum, term formula)
{
    const term_store *ts = sum->terms;
    arena *a = &sum->numbers;
    bool is_strict = kind_of(ts, formula) == TERM_NOT;
    term atom = is_strict ? term_arg(ts, formula, 0) : formula;
    if (kind_of(ts, atom) != TERM_LE)
        return false;
    linear_read(sum, term_arg(ts, atom, is_strict), term_arg(ts, atom, !is_strict));
    if (sum->parts.count == 0)
        return false;
    linear_make_primitive(sum);
    sum->constant =
        is_strict ? num_add(a, num_floor(a, sum->constant), NUM_ONE) : num_ceil(a, sum->constant);
    return true;
}

static int compare_numbers(const void *a, const void *b, void *context)
{
    (void)context;
    return num_compare(*(const num *)a, *(const num *)b);
}

void sort_numbers(pool *p, num *numbers, uint32_t count)
{
    sort_items(p, numbers, count, sizeof *numbers, compare_numbers, NULL);
}
