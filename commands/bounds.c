/* `sonde bounds`. */
#include "opt/bounds.h"

#include "commands/conflict.h"
#include "formats/rows/sheet.h"

enum { DEFAULT_INTERVALS = 64, MAX_INTERVALS = 1000000, STRETCH_MEMBERS = 5 };
enum { UNFINISHED_NOTED = 20 };

typedef struct {
    session *session;
    const problem *problem;
    sheet *sheet;
    row_style style;
    uint32_t intervals; /* 0 without --domains */
    uint32_t slot;
    uint32_t unfinished; /* variables so far on which a limit has ended the work */
} printer;

static sort sort_of_slot(const problem *p, uint32_t index)
{
    return sort_of(p->terms, p->slots.items[index].variable);
}

static cell value_cell(const printer *p, num n)
{
    sort s = sort_of_slot(p->problem, p->slot);
    if (s == SORT_STRING)
        return cell_number(n);
    return s == SORT_BOOL ? cell_bool(!num_is_zero(n))
                          : cell_slot(p->problem, p->slot, value_number(n));
}

static cell stride_cell(const printer *p, num stride)
{
    bool has_units = p->problem->slots.items[p->slot].kind == SLOT_DECIMAL;
    return has_units ? value_cell(p, stride) : cell_number(stride);
}

static cell end_cell(const printer *p, num n, end_kind end)
{
    return end == END_INFINITE ? cell_null() : value_cell(p, n);
}

static cell domain_as_objects(const printer *p, const domain *d)
{
    pool *owner = p->session->pool;
    cell *items = pool_array(owner, cell, d->stretches.count + 1);
    for (uint32_t i = 0; i < d->stretches.count; i++) {
        const stretch *s = &d->stretches.items[i];
        bool strided = !num_is_zero(s->stride);
        bool has_end = s->range.low_end != END_INFINITE || s->range.high_end != END_INFINITE;
        cell *members = pool_array(owner, cell, STRETCH_MEMBERS + 1);
        members[0] = cell_named("min", end_cell(p, s->range.low, s->range.low_end));
        members[1] = cell_named("max", end_cell(p, s->range.high, s->range.high_end));
        members[2] = cell_named("min_attained", cell_bool(s->range.low_end == END_CLOSED));
        members[3] = cell_named("max_attained", cell_bool(s->range.high_end == END_CLOSED));
        members[4] = cell_named("stride", strided ? stride_cell(p, s->stride) : cell_absent());
        members[STRETCH_MEMBERS] = cell_named("through", value_cell(p, s->phase));
        items[i] = cell_object(members, STRETCH_MEMBERS + (strided && !has_end));
    }
    return cell_list(items, d->stretches.count);
}

static void write_cell(text *out, cell c)
{
    cell_write_plain(out, &c);
}

static void write_labels(const printer *p, text *out, const stretch *s)
{
    int64_t step = num_is_zero(s->stride) ? 1 : s->stride.top;
    for (int64_t label = s->range.low.top; label <= s->range.high.top; label += step) {
        text_add(out, label == s->range.low.top ? "" : ", ");
        write_cell(out, value_cell(p, num_of(label)));
    }
}

/* 3, 1..17, 0<..<1, 5.., 0..100 by 5 */
static void write_stretch(const printer *p, text *out, const stretch *s)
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

static cell domain_cell(const printer *p, const domain *d)
{
    if (p->style.format == FORMAT_JSONL || p->style.format == FORMAT_SMT2)
        return domain_as_objects(p, d);
    text line = text_in(p->session->pool);
    vec_each (s, &d->stretches) {
        text_add(&line, s == d->stretches.items ? "" : ", ");
        write_stretch(p, &line, s);
    }
    if (!d->complete)
        text_add(&line, line.length ? ", ..." : "...");
    return cell_text(text_string(&line));
}

static void note_unproved(const printer *p, const char *name, const char *end, optimum found)
{
    if (found.kind != OPTIMUM_UNPROVED)
        return;
    text bound = text_in(p->session->pool);
    if (found.has_bound) {
        text_add(&bound, "; it cannot get past ");
        write_cell(&bound, value_cell(p, found.bound));
    }
    note(p->session, "the %s of %s is only the best so far%s", end, name, text_string(&bound));
}

static cell optimum_cell(const printer *p, optimum found)
{
    return found.kind == OPTIMUM_UNBOUNDED ? cell_null() : value_cell(p, found.value);
}

static bool is_reached(optimum found)
{
    return found.kind == OPTIMUM_ATTAINED || found.kind == OPTIMUM_UNPROVED;
}

static void print_slot(printer *p, const slot_bounds *found)
{
    text label = text_in(p->session->pool);
    text_format(&label, sort_of_slot(p->problem, p->slot) == SORT_STRING ? "length(%s)" : "%s",
                p->problem->slots.items[p->slot].name);
    const char *name = text_string(&label);
    bool is_proved = found->used != ANSWER_UNKNOWN && found->least.kind != OPTIMUM_UNPROVED &&
                     found->greatest.kind != OPTIMUM_UNPROVED;
    bool is_cut = limits_reached(p->session->env) && p->intervals && !found->values.complete;
    bool is_noted = found->used == ANSWER_UNSAT || (is_proved && !is_cut) ||
                    ++p->unfinished <= UNFINISHED_NOTED;
    if (found->used != ANSWER_SAT) {
        if (is_noted)
            note(p->session, "%s %s", name,
                 found->used == ANSWER_UNSAT ? "is in no valid row" : "was not reached");
        return;
    }
    if (is_noted) {
        note_unproved(p, name, "min", found->least);
        note_unproved(p, name, "max", found->greatest);
    }
    cell optimal = cell_bool(is_proved);
    cell cells[] = {cell_text(name),
                    optimum_cell(p, found->least),
                    optimum_cell(p, found->greatest),
                    cell_bool(is_reached(found->least)),
                    cell_bool(is_reached(found->greatest)),
                    p->intervals ? domain_cell(p, &found->values) : optimal,
                    cell_bool(found->values.complete),
                    optimal};
    if (p->intervals && !found->values.complete && is_noted)
        note(p->session, "%s may have more values than are shown; --max-intervals raises the limit",
             name);
    sheet_write(p->sheet, &p->session->out, cells);
    output_ready(p->session);
    text_free(&label);
}

static void open_sheet(printer *p, bool shows_optimal)
{
    static const char *const columns[] = {"name", "min", "max", "min_attained", "max_attained"};
    p->style = session_row_style(p->session);
    p->sheet = sheet_new(p->session->pool, p->style);
    for (size_t i = 0; i < sizeof columns / sizeof *columns; i++)
        sheet_add_column(p->sheet, columns[i]);
    if (p->intervals) {
        sheet_add_column(p->sheet, "domain");
        sheet_add_column(p->sheet, "domain_complete");
    }
    if (shows_optimal)
        sheet_add_note(p->sheet, "optimal");
    sheet_write_header(p->sheet, &p->session->out);
}

/* Booleans and strings are listed when asked for, or when there is nothing else. */
static index_vec chosen_slots(session *s, const problem *p)
{
    index_vec fields = session_fields(s, p);
    index_vec slots = {0};
    bool all = flag_given(s, "--all") || flag_given(s, "--vars");
    for (int round = 0; round < 2 && slots.count == 0; round++, all = true) {
        vec_each (index, &fields) {
            const field *f = &p->fields.items[*index];
            for (uint32_t i = f->slot; i < f->slot + f->slot_count; i++) {
                sort type = sort_of_slot(p, i);
                if (sort_is_numeric(type) || (all && (type == SORT_BOOL || type == SORT_STRING)))
                    vec_push(s->pool, &slots, i);
            }
        }
    }
    return slots;
}

static exit_status run_bounds(session *s)
{
    printer p = {.session = s};
    if (flag_given(s, "--domains") || flag_given(s, "--max-intervals"))
        p.intervals =
            (uint32_t)flag_count(s, "--max-intervals", 1, MAX_INTERVALS, DEFAULT_INTERVALS);
    p.problem = session_problem(s);
    index_vec slots = chosen_slots(s, p.problem);
    bool *wanted = pool_array(s->pool, bool, p.problem->slots.count + 1);
    vec_each (index, &slots)
        wanted[*index] = true;
    bounds found = bounds_find(s->pool, p.problem, wanted, p.intervals);
    if (found.answer != ANSWER_SAT)
        return report_no_row(s, p.problem, found.answer, found.reason);

    limits_pause(s->env, true);
    open_sheet(&p, found.reason != NULL);
    vec_each (index, &slots) {
        p.slot = *index;
        print_slot(&p, &found.slots[*index]);
    }
    if (p.unfinished > UNFINISHED_NOTED)
        note(s, "%u more variables are unfinished", p.unfinished - UNFINISHED_NOTED);
    if (slots.count == 0)
        note(s, "no variable is a number, a Boolean or a string");
    if (found.reason)
        note(s, "%s: not every bound is proved", found.reason);
    return found.reason ? STATUS_UNDECIDED : STATUS_DONE;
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
