/* `sonde sample`: random rows. */
#include "commands/sample.h"

#include "commands/conflict.h"
#include "sampler/lister.h"
#include "sampler/row_set.h"
#include "sampler/shares.h"

#include <inttypes.h>

enum {
    DEFAULT_ROWS = 10,
    DEFAULT_SUMMARY_ROWS = 10000,
    MAX_JOBS = 256,
    REPEATS_BEFORE_LISTING = 3000,
};

sample_request request_from_flags(session *s)
{
    sample_request request = {.has_range = flag_given(s, "--range")};
    if (request.has_range)
        session_range(s, &request.range_low, &request.range_high);
    if (flag_given(s, "--max-length"))
        request.max_length = session_max_length(s);
    return request;
}

bool *slots_of_fields(pool *p, const problem *of, const index_vec *fields)
{
    bool *chosen = pool_array(p, bool, of->slots.count);
    vec_each (index, fields) {
        const field *f = &of->fields.items[*index];
        for (uint32_t i = 0; i < f->slot_count; i++)
            chosen[f->slot + i] = true;
    }
    return chosen;
}

void note_omission(session *s, const problem *p, omission left_out)
{
    if (left_out.slot == NO_SLOT)
        return;
    output_end_table(s);
    text words = text_in(s->pool);
    omission_write(&words, p, left_out);
    note(s, "%s", text_string(&words));
}

/* The rows of a run, after --skip and --unique. */
typedef struct {
    session *session;
    const problem *problem;
    sample_request request;
    sampler *sampler;
    uint64_t skip, count;
    const bool *shown; /* by slot */
    bool is_unique;
    row_set seen;
    lister *rest;        /* takes over once the sampler only repeats itself */
    share_count *shares; /* of the rows given; null unless they are unique */
    bool has_dropped;
} row_stream;

static bool is_new(row_stream *rows, const value *row)
{
    if (!row_set_add(&rows->seen, row, rows->shown, rows->problem->slots.count)) {
        rows->has_dropped = true;
        return false;
    }
    share_count_add(rows->shares, row);
    return true;
}

/* Null if every solution has been given. */
static const value *next_row(row_stream *rows)
{
    for (uint32_t repeats = 0; !rows->rest && repeats < REPEATS_BEFORE_LISTING; repeats++) {
        const value *row = sampler_draw(rows->sampler);
        if (!rows->is_unique || is_new(rows, row))
            return row;
    }
    if (!rows->rest)
        rows->rest = lister_new(rows->session->pool, rows->problem, rows->shown, &rows->request);
    const value *row;
    do
        row = lister_next(rows->rest);
    while (row && !is_new(rows, row));
    return row;
}

static void start_rows(row_stream *rows)
{
    row_set_clear(&rows->seen);
    rows->rest = NULL;
    sampler_seek(rows->sampler, rows->is_unique ? 0 : rows->skip);
    for (uint64_t i = 0; rows->is_unique && i < rows->skip && next_row(rows);)
        i++;
    if (rows->is_unique)
        share_count_clear(rows->shares);
}

static exit_status report_shortage(const row_stream *rows)
{
    uint32_t found = row_set_count(&rows->seen), endless = lister_endless_slot(rows->rest);
    if (endless != NO_SLOT) {
        note(rows->session, "only %u different rows were found; more need a greater --max-length",
             found);
        return STATUS_UNDECIDED;
    }
    omission left_out = lister_omission(rows->rest);
    if (left_out.slot != NO_SLOT) {
        note(rows->session, "only %u different row%s found, fewer than the %" PRIu64 " asked for",
             found, found == 1 ? " was" : "s were", rows->skip + rows->count);
        note_omission(rows->session, rows->problem, left_out);
        return STATUS_DONE;
    }
    note(rows->session, "only %u different solution%s, fewer than the %" PRIu64 " asked for", found,
         found == 1 ? " exists" : "s exist", rows->skip + rows->count);
    return STATUS_DONE;
}

static exit_status print_summary(row_stream *rows, const index_vec *fields)
{
    session *s = rows->session;
    summary *histograms = summary_new(s->pool, rows->problem, fields);
    uint64_t done = 0;
    for (uint64_t pass = 0; pass < 2; pass++) {
        if (pass > 0)
            summary_turn(histograms);
        start_rows(rows);
        const value *row;
        for (done = 0; done < rows->count && (row = next_row(rows)); done++) {
            summary_add(histograms, row);
            if (done % SAMPLE_BLOCK_ROWS == 0)
                progress(s, (pass * rows->count + done) / 2, rows->count, "rows");
        }
    }
    summary_write(histograms, &s->out);
    output_ready(s);
    return done < rows->count ? report_shortage(rows) : STATUS_DONE;
}

/* A thread takes several blocks at a time if they are so quick that handing them over would show.
 */
static void hand_over(const row_stream *rows, const sheet *layout, uint64_t done, uint32_t jobs,
                      double seconds_per_row)
{
    enum { MAX_BLOCKS_PER_CHUNK = 16 };
    static const double chunk_seconds = 0.003;
    sample_job job = {rows->request,     layout, rows->skip + done, rows->skip + rows->count,
                      SAMPLE_BLOCK_ROWS, done,   rows->count};
    while (job.rows_per_chunk < (uint64_t)MAX_BLOCKS_PER_CHUNK * SAMPLE_BLOCK_ROWS &&
           (double)job.rows_per_chunk * seconds_per_row < chunk_seconds)
        job.rows_per_chunk *= 2;
    sample_in_threads(rows->session, &job, jobs);
}

static exit_status print_rows(row_stream *rows, const index_vec *fields, uint32_t jobs)
{
    enum { ROWS_BEFORE_THREADS = 16, ROWS_PER_PROGRESS = 32 };
    session *s = rows->session;
    sheet *layout = sheet_new(s->pool, session_row_style(s));
    sheet_add_fields(layout, rows->problem, fields);
    sheet_write_header(layout, &s->out);
    start_rows(rows);
    double started = budget_clock();
    for (uint64_t done = 0; done < rows->count; done++) {
        if (jobs > 1 && !rows->is_unique && done >= ROWS_BEFORE_THREADS &&
            (rows->skip + done) % SAMPLE_BLOCK_ROWS == 0) {
            hand_over(rows, layout, done, jobs, (budget_clock() - started) / (double)done);
            break;
        }
        const value *row = next_row(rows);
        if (!row) {
            output_end_table(s);
            return report_shortage(rows);
        }
        sheet_write_row(layout, &s->out, row, NULL);
        output_ready(s);
        if (done % ROWS_PER_PROGRESS == 0)
            progress(s, done, rows->count, "rows");
    }
    return STATUS_DONE;
}

static void describe_groups(const row_stream *rows)
{
    text names = text_in(rows->session->pool);
    for (uint32_t i = 0; i < sampler_group_count(rows->sampler); i++) {
        group_report g = sampler_describe(rows->sampler, i);
        if (g.slot_count == 0)
            continue;
        names.length = 0;
        sampler_name_group(rows->sampler, g, &names);
        note(rows->session, "group %u (%s): %s, %s", i + 1, text_string(&names), g.engine,
             rows->request.mode == SAMPLE_SPREAD ? "spread"
             : g.exact                           ? "exact"
                                                 : "approximate");
    }
}

static void note_lines(session *s, text *lines)
{
    for (const char *line = text_string(lines), *end; (end = strchr(line, '\n')); line = end + 1)
        note(s, "%.*s", (int)(end - line), line);
}

static void print_warnings(const row_stream *rows)
{
    text warnings = text_in(rows->session->pool);
    sampler_write_warnings(rows->sampler, rows->shown, &warnings);
    note_lines(rows->session, &warnings);
}

static void print_lost_shares(const row_stream *rows)
{
    text losses = text_in(rows->session->pool);
    share_count_write_losses(rows->shares, sampler_shares(rows->sampler), &losses);
    output_end_table(rows->session);
    note_lines(rows->session, &losses);
}

/* Whether there is a sampling set, and --vars stays within it. */
static bool hides_auxiliaries(const row_stream *rows)
{
    bool has_auxiliary = false;
    vec_each (f, &rows->problem->fields) {
        if (f->is_auxiliary && rows->shown[f->slot])
            return false;
        has_auxiliary |= f->is_auxiliary;
    }
    return has_auxiliary;
}

static exit_status run_sample(session *s)
{
    bool is_summary = flag_given(s, "--summary");
    row_stream rows = {.session = s, .request = request_from_flags(s), .seen = row_set_in(s->pool)};
    rows.count =
        flag_count(s, "-n", 0, INT64_MAX, is_summary ? DEFAULT_SUMMARY_ROWS : DEFAULT_ROWS);
    rows.skip = flag_count(s, "--skip", 0, INT64_MAX, 0);
    rows.is_unique = flag_given(s, "--unique");
    rows.request.mode = (sample_mode)flag_choice(s, "--mode", SAMPLE_SPREAD);
    uint32_t jobs = (uint32_t)flag_count(s, "--jobs", 1, MAX_JOBS, 1);
    rows.problem = session_problem(s);
    index_vec fields = session_fields(s, rows.problem);
    rows.shown = slots_of_fields(s->pool, rows.problem, &fields);
    rows.request.projects = rows.request.mode == SAMPLE_UNIFORM && hides_auxiliaries(&rows);
    rows.request.seed = session_seed(s);

    rows.sampler = sampler_new(s->pool, rows.problem, &rows.request);
    if (sampler_answer(rows.sampler) == ANSWER_UNSAT)
        return report_conflict(s, rows.problem);
    if (sampler_answer(rows.sampler) == ANSWER_UNKNOWN)
        env_fail(s->env, FAILURE_LIMIT, "no solution was found: %s", sampler_reason(rows.sampler));
    if (s->wants_stats)
        describe_groups(&rows);
    print_warnings(&rows);
    if (rows.is_unique)
        rows.shares = share_count_new(s->pool, rows.problem);
    exit_status status =
        is_summary ? print_summary(&rows, &fields) : print_rows(&rows, &fields, jobs);
    if (rows.has_dropped)
        print_lost_shares(&rows);
    return status;
}

static const flag sample_flags[] = {
    {"-n", "ROWS", "how many rows (default 10)"},
    {"--mode", "spread|uniform",
     "every case and edge early (default), or each solution equally likely"},
    {"--unique", NULL, "never repeat a row"},
    {"--skip", "K", "start at row K of the seed's rows, counted from 0"},
    {"--jobs", "THREADS", "draw on several threads; the output stays the same"},
    {"--summary", NULL, "print a histogram per variable instead of the rows (default -n 10000)"},
    {NULL, NULL, NULL},
};

const command sample_command = {
    .name = "sample",
    .operands = "FILE",
    .summary = "random rows",
    .example = "sonde sample -n 5 --seed 1 -e 'x: int in 0..99  y: int  require x + y == 100'",
    .shared_flags = TAKES_SEED | TAKES_VARS | TAKES_RANGE | TAKES_MAX_LENGTH,
    .flags = sample_flags,
    .run = run_sample,
};
