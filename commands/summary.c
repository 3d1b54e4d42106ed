/* `sonde sample --summary`: a histogram per slot, in constant memory. The first pass over the rows
 * finds each slot's values if they are few, and its least and greatest *measure*: a number itself,
 * or the size of anything else. The second pass counts.
 */
#include "base/sort.h"
#include "commands/sample.h"
#include "formats/rows/scalar.h"

#include <inttypes.h>

enum {
    MAX_VALUES = 16, /* that get a bar each */
    EVEN_BINS = 10,
    BAR_WIDTH = 40,
    MAGNITUDE_STEP = 1000000, /* between bins, where the range is too wide for even ones */
};

typedef struct {
    value least; /* the bar's own value, or the least measure in its bin */
    uint64_t count;
} bar;

typedef struct {
    vec(bar) bars;
    bool is_binned;
    num least, greatest;
    uint64_t count;
} histogram;

struct summary {
    pool *pool;
    const problem *problem;
    const index_vec *fields;
    histogram *histograms; /* by slot */
    arena kept, scratch;
    bool is_counting;
};

summary *summary_new(pool *p, const problem *of, const index_vec *fields)
{
    summary *h = pool_make(p, summary);
    *h = (summary){p,           of,          fields, pool_array(p, histogram, of->slots.count),
                   arena_in(p), arena_in(p), false};
    return h;
}

static num measure(value v)
{
    if (v.kind == VALUE_NUMBER)
        return v.number;
    return num_of(v.kind == VALUE_TABLE ? value_table_size(v) : v.index);
}

static bar *bar_of(summary *h, const histogram *of, value v)
{
    for (uint32_t i = of->bars.count; i-- > 0;) {
        bar *b = &of->bars.items[i];
        if (of->is_binned ? !num_less(measure(v), b->least.number)
                          : value_equal(&h->scratch, b->least, v))
            return b;
    }
    return NULL;
}

static void add_value(summary *h, uint32_t index, value v)
{
    histogram *of = &h->histograms[index];
    if (h->is_counting) {
        bar_of(h, of, v)->count++;
        return;
    }
    if (of->count == 0 || num_less(measure(v), of->least))
        of->least = num_copy(&h->kept, measure(v));
    if (of->count == 0 || num_less(of->greatest, measure(v)))
        of->greatest = num_copy(&h->kept, measure(v));
    of->count++;
    if (of->bars.count <= MAX_VALUES && !bar_of(h, of, v))
        vec_push(h->pool, &of->bars, (bar){value_copy(&h->kept, v), 0});
}

/* Slots that are not in use are left out. Fields nest no deeper than the reader allows types to. */
static void add_field(summary *h, const field *f, const value *row)
{
    child_range used = field_children_in_use(f, row);
    if (f->kind != FIELD_RECORD)
        add_value(h, f->slot, row[f->slot]);
    for (uint32_t i = used.first; i < used.end; i++)
        add_field(h, &f->children[i], row);
}

void summary_add(summary *h, const value *row)
{
    arena_clear(&h->scratch);
    vec_each (index, h->fields)
        add_field(h, &h->problem->fields.items[*index], row);
}

static void add_bin(summary *h, histogram *of, num least)
{
    if (num_less(vec_last(&of->bars).least.number, least) && !num_less(of->greatest, least))
        vec_push(h->pool, &of->bars, (bar){value_number(least), 0});
}

static void add_magnitude_bins(summary *h, histogram *of)
{
    enum { POWERS = 3 };
    arena *a = &h->kept;
    for (int power = -POWERS; power <= POWERS; power++) {
        num size = num_power(a, num_of(MAGNITUDE_STEP), (uint32_t)(power < 0 ? -power : power));
        add_bin(h, of, power == 0 ? NUM_ZERO : power < 0 ? num_neg(a, size) : size);
    }
}

static void make_bins(summary *h, histogram *of, bool is_real)
{
    arena *a = &h->kept;
    of->is_binned = true;
    of->bars.count = 0;
    vec_push(h->pool, &of->bars, (bar){value_number(of->least), 0});
    num range = num_sub(a, of->greatest, of->least);
    if (num_less(num_of((int64_t)MAGNITUDE_STEP * MAGNITUDE_STEP), range) &&
        num_less(num_abs(a, num_min(of->least, num_neg(a, of->greatest))),
                 num_mul(a, range, num_of(2)))) {
        add_magnitude_bins(h, of);
        return;
    }
    num width = num_div(a, is_real ? range : num_add(a, range, NUM_ONE), num_of(EVEN_BINS));
    for (int i = 1; i < EVEN_BINS; i++)
        add_bin(h, of,
                num_add_product(a, of->least, is_real ? width : num_ceil(a, width), num_of(i)));
}

static int compare_bars(const void *a, const void *b, void *scratch)
{
    return value_compare(scratch, ((const bar *)a)->least, ((const bar *)b)->least);
}

static sort sort_of_slot(const summary *h, uint32_t index)
{
    return sort_of(h->problem->terms, h->problem->slots.items[index].variable);
}

void summary_turn(summary *h)
{
    h->is_counting = true;
    for (uint32_t i = 0; i < h->problem->slots.count; i++) {
        histogram *of = &h->histograms[i];
        if (of->bars.count > MAX_VALUES)
            make_bins(h, of, sort_of_slot(h, i) == SORT_REAL);
        else if (of->bars.count > 1)
            sort_items(h->pool, of->bars.items, of->bars.count, sizeof(bar), compare_bars,
                       &h->scratch);
    }
}

/* ---- Writing ---- */

static void write_bound(const summary *h, text *out, uint32_t index, num n)
{
    cell shown = sort_is_numeric(sort_of_slot(h, index))
                     ? cell_slot(h->problem, index, value_number(n))
                     : cell_number(n);
    cell_write_plain(out, &shown);
}

static void write_label(summary *h, text *out, uint32_t index, uint32_t position)
{
    const histogram *of = &h->histograms[index];
    value least = of->bars.items[position].least;
    if (!of->is_binned) {
        cell shown = cell_slot(h->problem, index, least);
        cell_write_plain(out, &shown);
        return;
    }
    num greatest =
        position + 1 < of->bars.count ? of->bars.items[position + 1].least.number : of->greatest;
    if (position + 1 < of->bars.count && sort_of_slot(h, index) != SORT_REAL)
        greatest = num_sub(&h->scratch, greatest, NUM_ONE);
    write_bound(h, out, index, least.number);
    if (num_equal(greatest, least.number))
        return;
    text_add(out, " .. ");
    write_bound(h, out, index, greatest);
}

static const char *measure_name(const term_store *ts, sort s)
{
    sort_kind kind = kind_of_sort(ts, s);
    return s == SORT_STRING             ? ", by length"
           : sort_is_table(ts, s)       ? ", by number of entries"
           : kind == SORT_KIND_DATATYPE ? ", by number of constructor"
                                        : "";
}

static int columns_in(const text *label)
{
    int columns = 0;
    for (size_t i = 0; i < label->length; i++)
        columns += (label->bytes[i] & 0xc0) != 0x80;
    return columns;
}

static void write_histogram(summary *h, text *out, uint32_t index)
{
    const histogram *of = &h->histograms[index];
    cell name = cell_text(h->problem->slots.items[index].name);
    cell_write_plain(out, &name);
    text_format(out, " (%" PRIu64 " values%s)\n", of->count,
                of->is_binned ? measure_name(h->problem->terms, sort_of_slot(h, index)) : "");
    text labels[MAX_VALUES + 1];
    int width = 0;
    uint64_t tallest = 1;
    for (uint32_t i = 0; i < of->bars.count; i++) {
        labels[i] = text_in(h->pool);
        write_label(h, &labels[i], index, i);
        width = columns_in(&labels[i]) > width ? columns_in(&labels[i]) : width;
        tallest = of->bars.items[i].count > tallest ? of->bars.items[i].count : tallest;
    }
    for (uint32_t i = 0; i < of->bars.count; i++) {
        double count = (double)of->bars.items[i].count;
        text_format(out, "  %s%*s %5.1f%%%s", text_string(&labels[i]),
                    width - columns_in(&labels[i]), "", 100 * count / (double)of->count,
                    count > 0 ? " " : "");
        for (int k = 0; k < count * BAR_WIDTH / (double)tallest; k++)
            text_add_char(out, '#');
        text_add_char(out, '\n');
        text_free(&labels[i]);
    }
}

void summary_write(summary *h, text *out)
{
    const char *gap = "";
    vec_each (index, h->fields) {
        const field *f = &h->problem->fields.items[*index];
        for (uint32_t i = f->slot; i < f->slot + f->slot_count; i++) {
            if (h->histograms[i].count == 0)
                continue;
            text_add(out, gap);
            write_histogram(h, out, i);
            gap = "\n";
        }
    }
}
