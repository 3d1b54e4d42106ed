/* `sonde bounds`. */
#include "commands/rows.h"

enum { DEFAULT_INTERVALS = 64, MAX_INTERVALS = 1000000, INTERVAL_MEMBERS = 5 };

/* The slot whose bounds are being written. */
typedef struct {
    pool *pool;
    const problem *problem;
    uint32_t slot;
} bounded_slot;

static sort sort_of_slot(const problem *p, uint32_t index)
{
    return sort_of(p->terms, p->slots.items[index].variable);
}

static cell value_cell(const bounded_slot *p, num n)
{
    sort s = sort_of_slot(p->problem, p->slot);
    if (s == SORT_STRING)
        return cell_number(n);
    return s == SORT_BOOL ? cell_bool(!num_is_zero(n))
                          : cell_slot(p->problem, p->slot, value_number(n));
}

static cell stride_cell(const bounded_slot *p, num stride)
{
    bool has_units = p->problem->slots.items[p->slot].kind == SLOT_DECIMAL;
    return has_units ? value_cell(p, stride) : cell_number(stride);
}

static cell end_cell(const bounded_slot *p, num n, end_kind end)
{
    return end == END_INFINITE ? cell_null() : value_cell(p, n);
}

static cell domain_as_objects(const bounded_slot *p, const domain *d)
{
    pool *owner = p->pool;
    cell *items = pool_array(owner, cell, d->intervals.count + 1);
    for (uint32_t i = 0; i < d->intervals.count; i++) {
        const strided_interval *s = &d->intervals.items[i];
        bool strided = !num_is_zero(s->stride);
        bool has_end = s->range.low_end != END_INFINITE || s->range.high_end != END_INFINITE;
        cell *members = pool_array(owner, cell, INTERVAL_MEMBERS + 1);
        members[0] = cell_named("min", end_cell(p, s->range.low, s->range.low_end));
        members[1] = cell_named("max", end_cell(p, s->range.high, s->range.high_end));
        members[2] = cell_named("min_attained", cell_bool(s->range.low_end == END_CLOSED));
        members[3] = cell_named("max_attained", cell_bool(s->range.high_end == END_CLOSED));
        members[4] = cell_named("stride", strided ? stride_cell(p, s->stride) : cell_absent());
        members[INTERVAL_MEMBERS] = cell_named("through", value_cell(p, s->phase));
        items[i] = cell_object(members, INTERVAL_MEMBERS + (strided && !has_end));
    }
    return cell_list(items, d->intervals.count);
}

static void write_cell(text *out, cell c)
{
    cell_write_plain(out, &c);
}

static void write_labels(const bounded_slot *p, text *out, const strided_interval *s)
{
    int64_t step = num_is_zero(s->stride) ? 1 : s->stride.top;
    for (int64_t label = s->range.low.top; label <= s->range.high.top; label += step) {
        text_add(out, label == s->range.low.top ? "" : ", ");
        write_cell(out, value_cell(p, num_of(label)));
    }
}

/* 3, 1..17, 0<..<1, 5.., 0..100 by 5 */
static void write_strided_interval(const bounded_slot *p, text *out, const strided_interval *s)
{
    const interval *range = &s->range;
    if (p->problem->slots.items[p->slot].kind == SLOT_ENUM) {
        write_labels(p, out, s);
        return;
    }
    if (range->low_end != END_INFINITE)
        write_cell(out, value_cell(p, range->low));
    if (range->low_end == END_CLOSED && range->high_end == END_CLOSED &&
        num_equal(range->low, range->high))
        return;
    text_format(out, "%s..%s", range->low_end == END_OPEN ? "<" : "",
                range->high_end == END_OPEN ? "<" : "");
    if (range->high_end != END_INFINITE)
        write_cell(out, value_cell(p, range->high));
    if (num_is_zero(s->stride))
        return;
    text_add(out, " by ");
    write_cell(out, stride_cell(p, s->stride));
    if (range->low_end == END_INFINITE && range->high_end == END_INFINITE) {
        text_add(out, " through ");
        write_cell(out, value_cell(p, s->phase));
    }
}

static cell domain_cell(const bounded_slot *p, row_format format, const domain *d)
{
    if (format == FORMAT_JSONL || format == FORMAT_SMT2)
        return domain_as_objects(p, d);
    text line = text_in(p->pool);
    vec_each (s, &d->intervals) {
        text_add(&line, s == d->intervals.items ? "" : ", ");
        write_strided_interval(p, &line, s);
    }
    if (!d->complete)
        text_add(&line, line.length ? ", ..." : "...");
    return cell_text(text_string(&line));
}

static cell optimum_cell(const bounded_slot *p, optimum found)
{
    return found.kind == OPTIMUM_UNBOUNDED ? cell_null() : value_cell(p, found.value);
}

static bool is_reached(optimum found)
{
    return found.kind == OPTIMUM_ATTAINED || found.kind == OPTIMUM_UNPROVED;
}

static void open_bounds_sheet(row_printer *p)
{
    static const char *const columns[] = {"name", "min", "max", "min_attained", "max_attained"};
    p->sheet = sheet_new(p->session->pool, session_row_style(p->session));
    for (size_t i = 0; i < sizeof columns / sizeof *columns; i++)
        sheet_add_column(p->sheet, columns[i]);
    if (p->request.intervals) {
        sheet_add_column(p->sheet, "domain");
        sheet_add_column(p->sheet, "domain_complete");
    }
    if (query_result(p->query).reason)
        sheet_add_note(p->sheet, "optimal");
    sheet_write_header(p->sheet, &p->session->out);
}

static void print_bounds(void *printer, const query_row *row)
{
    row_printer *p = printer;
    session *s = p->session;
    const slot_bounds *found = row->bounds;
    bounded_slot of = {pool_new(s->pool), p->problem, row->slot};
    if (!p->sheet)
        open_bounds_sheet(p);
    cell optimal = cell_bool(found->least.kind != OPTIMUM_UNPROVED &&
                             found->greatest.kind != OPTIMUM_UNPROVED);
    cell cells[] = {cell_text(row->subject),
                    optimum_cell(&of, found->least),
                    optimum_cell(&of, found->greatest),
                    cell_bool(is_reached(found->least)),
                    cell_bool(is_reached(found->greatest)),
                    p->request.intervals
                        ? domain_cell(&of, session_row_style(s).format, &found->values)
                        : optimal,
                    cell_bool(found->values.complete),
                    optimal};
    sheet_write(p->sheet, &s->out, cells);
    output_ready(s);
    pool_free(of.pool);
}

static exit_status run_bounds(session *s)
{
    query_request request = session_request(s, ASK_BOUNDS);
    request.all_sorts = flag_given(s, "--all");
    if (flag_given(s, "--domains") || flag_given(s, "--max-intervals"))
        request.intervals =
            (uint32_t)flag_count(s, "--max-intervals", 1, MAX_INTERVALS, DEFAULT_INTERVALS);
    row_printer *p = printer_new(s, request);
    printer_start(p, print_bounds);
    if (!p->sheet && query_result(p->query).answer == ANSWER_SAT)
        open_bounds_sheet(p);
    return printer_finish(p);
}

static const flag bounds_flags[] = {
    {"--domains", NULL, "also the exact set of values, as intervals with strides"},
    {"--max-intervals", "N", "the most intervals to show for one variable (default 64)"},
    {"--all", NULL, "also Booleans and the lengths of strings"},
    {NULL, NULL, NULL},
};

const command bounds_command = {
    .name = "bounds",
    .operands = "FILE",
    .summary = "the least and greatest value of each variable",
    .example = "sonde bounds examples/subscription.sonde --domains",
    .shared_flags = TAKES_VARS,
    .flags = bounds_flags,
    .run = run_bounds,
};
