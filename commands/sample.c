/* `sonde sample`: random rows. */
#include "commands/sample.h"

#include "commands/host.h"
#include "commands/unique_by.h"
#include "query/watch/watch.h"

enum { DEFAULT_SUMMARY_ROWS = 10000 };

/* ---- Histograms ---- */

static void add_to_summary(void *printer, const query_row *row)
{
    const row_printer *p = printer;
    summary_add(p->session->state, row->values);
}

static exit_status print_summary(row_printer *p)
{
    session *s = p->session;
    index_vec fields = fields_or_default(s->pool, p->problem, p->request.fields);
    summary *histograms = s->state = summary_new(s->pool, p->problem, &fields);
    for (uint64_t pass = 0; pass < 2; pass++) {
        if (pass > 0) {
            summary_turn(histograms);
            query_seek(p->query, 0);
        }
        for (uint64_t done = 0; query_step(p->query); done++)
            if (done % SAMPLE_BLOCK_ROWS == 0)
                progress(s, (pass * p->request.count + done) / 2, p->request.count, "rows");
    }
    summary_write(histograms, &s->out);
    output_ready(s);
    return printer_finish(p);
}

/* ---- Rows ---- */

/* The main thread draws the rows that are watched, and goes on to the end of a block. Their pace
 * sets the size of a chunk: a thread takes several blocks at a time if they are so quick that
 * handing them over would show. */
static void print_in_threads(row_printer *p, uint32_t thread_count)
{
    enum { MAX_BLOCKS_PER_CHUNK = 16 };
    static const double chunk_seconds = 0.003;
    double started = budget_clock();
    while (p->row_count < WATCHED_ROWS || (p->request.skip + p->row_count) % SAMPLE_BLOCK_ROWS != 0)
        if (!query_step(p->query))
            return;
    if (p->row_count == p->request.count)
        return;
    double seconds_per_row = (budget_clock() - started) / (double)p->row_count;
    sample_job job = {p->request, p->sheet, p->row_count, SAMPLE_BLOCK_ROWS, thread_count};
    job.request.is_unwatched = true;
    while (job.rows_per_chunk < (uint64_t)MAX_BLOCKS_PER_CHUNK * SAMPLE_BLOCK_ROWS &&
           (double)job.rows_per_chunk * seconds_per_row < chunk_seconds)
        job.rows_per_chunk *= 2;
    p->session->host->draw_in_threads(p->session, &job);
}

static void note_plan(row_printer *p)
{
    text lines = text_in(p->session->pool);
    query_write_plan(p->query, &lines);
    note_each_line(p->session, text_string(&lines));
}

static void note_ignored_preferences(session *s, const problem *p)
{
    bool has_preferences = false;
    vec_each (o, &p->objectives)
        has_preferences |= o->kind == OBJECTIVE_PREFERENCES && !o->is_implied;
    if (has_preferences && (!s->operands[0] || s->operands[0]->language == LANGUAGE_SONDE))
        note(s, "`prefer` does not steer sample; for a rule that most rows meet, write `usually`");
}

question session_mode(session *s)
{
    static const question modes[] = {ASK_SPREAD, ASK_UNIFORM, ASK_EVEN};
    return modes[flag_choice(s, "--mode", 0)];
}

static exit_status run_sample(session *s)
{
    bool is_summary = flag_given(s, "--summary");
    query_request request = session_request(s, session_mode(s));
    request.count =
        flag_count(s, "-n", 0, ALL_ROWS, is_summary ? DEFAULT_SUMMARY_ROWS : DEFAULT_SAMPLE_ROWS);
    request.skip = flag_count(s, "--skip", 0, ALL_ROWS, 0);
    request.unique = flag_given(s, "--unique");
    uint32_t jobs = (uint32_t)flag_count(s, "--jobs", 1, MAX_SAMPLE_JOBS, 1);
    row_printer *p = printer_new(s, request);
    read_unique_by(s, p->problem, &p->request);
    p->request.seed = session_seed(s);

    printer_start(p, is_summary ? add_to_summary : print_values);
    if (query_result(p->query).answer != ANSWER_SAT)
        return printer_finish(p);
    note_ignored_preferences(s, p->problem);
    if (s->wants_stats)
        note_plan(p);
    if (is_summary)
        return print_summary(p);
    bool has_keys = request.unique || p->request.key_count > 0;
    bool has_threads = s->host->draw_in_threads && !s->trace; /* a trace is one sequence */
    if (jobs == 1 || has_keys || request.count == 0 || !has_threads)
        return STATUS_UNFINISHED;
    print_in_threads(p, jobs);
    return printer_finish(p);
}

static const flag sample_flags[] = {
    {"-n", "ROWS", "how many rows (default 10)"},
    MODE_FLAG,
    {"--unique", NULL, "never repeat a row"},
    UNIQUE_BY_FLAG,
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
    .shared_flags =
        TAKES_SEED | TAKES_VARS | TAKES_RANGE | TAKES_MAX_LENGTH | TAKES_ALPHABET | TAKES_SCHEMA,
    .flags = sample_flags,
    .run = run_sample,
    .resume = print_next_row,
};
