/* `sonde enumerate`: every solution once, or how many there are. */
#include "commands/conflict.h"
#include "commands/sample.h"
#include "sampler/lister.h"

static void refuse_endless(session *s, const problem *p, const lister *rows)
{
    const slot *endless = &p->slots.items[lister_endless_slot(rows)];
    sort of = sort_of(p->terms, endless->variable);
    env_fail(s->env, FAILURE_INPUT,
             "%s %s infinitely many values: bound it%s, leave it out with --vars, or cap the rows "
             "with -n",
             endless->name, lister_may_be_finite(rows) ? "may have" : "has",
             of == SORT_INT      ? " (or give --range)"
             : of == SORT_STRING ? " (or give --max-length)"
                                 : "");
}

/* Lists up to `most` rows, and writes them unless `layout` is null. Returns how many there were. */
static uint64_t list_rows(session *s, lister *rows, const sheet *layout, uint64_t most)
{
    enum { ROWS_PER_PROGRESS = 64 };
    uint64_t done = 0;
    for (const value *row; done < most && (row = lister_next(rows)); done++) {
        if (layout) {
            sheet_write_row(layout, &s->out, row, NULL);
            output_ready(s);
        }
        if (done % ROWS_PER_PROGRESS == 0)
            progress(s, done, most < INT64_MAX ? most : 0, "rows");
    }
    return done;
}

static void print_count(session *s, num count)
{
    num_write(&s->out, count);
    text_add_char(&s->out, '\n');
    output_ready(s);
}

static exit_status run_enumerate(session *s)
{
    sample_request request = request_from_flags(s);
    uint64_t most = flag_count(s, "-n", 0, INT64_MAX, INT64_MAX);
    bool is_capped = flag_given(s, "-n"), only_counts = flag_given(s, "--count");
    const problem *p = session_problem(s);
    index_vec fields = session_fields(s, p);
    lister *rows = lister_new(s->pool, p, slots_of_fields(s->pool, p, &fields), &request);
    if (lister_endless_slot(rows) != NO_SLOT && !is_capped)
        refuse_endless(s, p, rows);

    if (only_counts && !is_capped) {
        arena a = arena_in(s->pool);
        print_count(s, lister_count(rows, &a));
        note_omission(s, p, lister_omission(rows));
    } else if (only_counts || !lister_is_empty(rows)) {
        sheet *layout = only_counts ? NULL : sheet_new(s->pool, session_row_style(s));
        if (layout) {
            sheet_add_fields(layout, p, &fields);
            sheet_write_header(layout, &s->out);
        }
        uint64_t done = list_rows(s, rows, layout, most);
        if (only_counts)
            print_count(s, num_of((int64_t)done));
        uint32_t endless = lister_endless_slot(rows);
        if (done < most && endless != NO_SLOT)
            env_fail(s->env, FAILURE_LIMIT, "further rows need a greater --max-length for %s",
                     p->slots.items[endless].name);
        if (done < most)
            note_omission(s, p, lister_omission(rows));
    }
    return lister_is_empty(rows) ? report_conflict(s, p) : STATUS_DONE;
}

static const flag enumerate_flags[] = {
    {"--count", NULL, "print only how many solutions there are"},
    {"-n", "ROWS", "stop after this many; needed if there are infinitely many"},
    {NULL, NULL, NULL},
};

const command enumerate_command = {
    .name = "enumerate",
    .operands = "FILE",
    .summary = "every solution once",
    .example = "sonde enumerate -e 'x: int in 0..9  y: int in 0..9  require x * y == 12'",
    .shared_flags = TAKES_VARS | TAKES_RANGE | TAKES_MAX_LENGTH,
    .flags = enumerate_flags,
    .run = run_enumerate,
};
