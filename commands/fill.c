/* `sonde fill`: completes the user's partial rows.
 *
 * Rows are read in *batches*, whose given keys are set aside before any key is drawn. Without
 * --unique-by, a batch is one row.
 */
#include "commands/given_rows.h"
#include "commands/host.h"
#include "commands/partial_rows.h"
#include "commands/sample.h"
#include "commands/unique_by.h"
#include "query/watch/watch.h"
#include "sampler/sampling_set.h"

#include <inttypes.h>

enum { MAX_BATCH_ROWS = 100000, MAX_BATCH_VALUES = 2000000, MAX_COPIES = 1000000000 };

typedef struct {
    partial_row row;
    uint64_t copies; /* whole rows that it is to give */
} waiting_row;

typedef struct {
    session *session;
    const problem *problem;
    query_request request;
    uint64_t least_copies, most_copies;
    partial_rows *input;
    carrier *output; /* once the header is written */
    key_keeper *keeper;
    row_watch *watch; /* null for uniform rows, and once it has spoken */

    vec(waiting_row) batch;
    uint32_t at;   /* the row in hand, */
    uint64_t copy; /* and how many it has given */
    bool has_ended, has_no_solution;
    uint64_t written, refused, undecided, short_of_keys;
    size_t warned_length;
} fill_run;

/* ---- Rows that give less than they should ---- */

static void write_shortage(fill_run *f, text *out, key_outcome outcome)
{
    text_format(out, "the key %s has run out", f->request.keys[outcome.key].name);
    if (outcome.needs_longer_strings)
        text_add(out, "; more values need a greater --max-length");
    else if (outcome.omission)
        text_format(out, "; %s", outcome.omission);
    *(outcome.needs_longer_strings ? &f->undecided : &f->short_of_keys) += 1;
}

static void report_row(fill_run *f, const partial_row *row, key_outcome outcome)
{
    session *s = f->session;
    pool *scratch = pool_new(s->pool);
    text why = text_in(scratch);
    if (outcome.is_repeat) {
        text_format(&why, "it repeats the key %s of an earlier row",
                    f->request.keys[outcome.key].name);
        f->refused++;
    } else if (outcome.answer == ANSWER_UNKNOWN) {
        text_format(&why, "it is not known whether any values fit: %s", outcome.reason);
        f->undecided++;
    } else if (outcome.key != NO_UNIQUE_KEY) {
        write_shortage(f, &why, outcome);
    } else {
        f->has_no_solution = !partial_row_write_conflict(&why, f->problem, row);
        f->refused++;
    }
    text again = text_in(scratch);
    if (f->copy > 0)
        text_format(&again, " more than %" PRIu64 " time%s", f->copy, f->copy == 1 ? "" : "s");
    if (!f->has_no_solution)
        note(s, "%s:%u: row %" PRIu64 " cannot be completed%s: %s", s->operands[1]->source.name,
             row->line, row->number + 1, text_string(&again), text_string(&why));
    pool_free(scratch);
}

/* ---- Filling ---- */

static uint64_t copies_of(const fill_run *f, uint64_t number)
{
    if (f->least_copies == f->most_copies)
        return f->least_copies;
    rng random = rng_seeded(~f->request.seed, number);
    return f->least_copies + rng_below(&random, f->most_copies - f->least_copies + 1);
}

static void start_output(fill_run *f)
{
    f->output = partial_rows_carrier(f->input);
    print_header(f->session, f->problem, carrier_sheet(f->output));
    output_ready(f->session);
}

static void read_batch(fill_run *f)
{
    uint64_t width = f->problem->slots.count;
    uint32_t most = f->request.key_count > 0 ? MAX_BATCH_ROWS : 1;
    partial_rows_release(f->input);
    f->batch.count = f->at = 0;
    while (f->batch.count < most && f->batch.count * width < MAX_BATCH_VALUES && !f->has_ended) {
        waiting_row next = {0};
        f->has_ended = !partial_rows_next(f->input, &next.row);
        if (!f->output)
            start_output(f);
        if (f->has_ended)
            break;
        next.copies = copies_of(f, next.row.number);
        if (next.copies > 0)
            keeper_reserve(f->keeper, next.row.is_given, next.row.values);
        vec_push(f->session->pool, &f->batch, next);
    }
}

static void note_new_warnings(fill_run *f)
{
    const char *lines = keeper_warnings(f->keeper) + f->warned_length;
    note_each_line(f->session, lines);
    f->warned_length += strlen(lines);
}

/* Where rows were dropped for their keys, the rest are not the sampler's mix. */
static void end_watch(fill_run *f)
{
    text lines = text_in(f->session->pool);
    if (f->watch && !keeper_has_dropped(f->keeper))
        watch_write_warnings(f->watch, &lines);
    note_each_line(f->session, text_string(&lines));
    f->watch = NULL;
}

/* False if there is none. */
static bool write_next_copy(fill_run *f, const partial_row *row)
{
    uint64_t number = row->number * f->most_copies + f->copy;
    key_outcome outcome = keeper_draw(f->keeper, row->is_given, number, row->values);
    note_new_warnings(f);
    if (outcome.answer != ANSWER_SAT) {
        report_row(f, row, outcome);
        return false;
    }
    carrier_write(f->output, &f->session->out, row->values, row->carried, NULL, 0);
    output_ready(f->session);
    f->written++;
    if (f->watch)
        watch_add(f->watch, row->values, row->is_given);
    if (f->watch && watch_is_full(f->watch))
        end_watch(f);
    return true;
}

static exit_status conclude_fill(fill_run *f)
{
    session *s = f->session;
    const partial_rows *in = f->input;
    output_end_table(s);
    partial_rows_close(f->input);
    end_watch(f);
    uint64_t bad = f->refused + f->short_of_keys + in->unreadable_count + in->ambiguous_count;
    note_total(s, "rows", in->count);
    note_total(s, "written", f->written);
    note_total(s, "bad", bad);
    note_total(s, "undecided", f->undecided);
    if (f->has_no_solution) {
        note_conflict(s, f->problem);
        return STATUS_NO_SOLUTION;
    }
    if (bad + f->undecided > 0)
        note(s, "%" PRIu64 " of %" PRIu64 " row%s not completed", bad + f->undecided, in->count,
             in->count == 1 ? "" : "s");
    if (in->count == 0)
        note(s, "%s has no rows", s->operands[1]->source.name);
    if (in->ambiguous_count > 0)
        return STATUS_BAD_INPUT;
    return bad > 0 ? STATUS_NO_SOLUTION : f->undecided > 0 ? STATUS_UNDECIDED : STATUS_DONE;
}

static exit_status fill_next_row(session *s)
{
    fill_run *f = s->state;
    if (f->at == f->batch.count)
        read_batch(f);
    if (f->at == f->batch.count || f->has_no_solution)
        return conclude_fill(f);
    const waiting_row *in_hand = &f->batch.items[f->at];
    if (in_hand->copies == 0 || !write_next_copy(f, &in_hand->row) ||
        ++f->copy == in_hand->copies) {
        f->at++;
        f->copy = 0;
    }
    return f->has_no_solution ? conclude_fill(f) : STATUS_UNFINISHED;
}

/* ---- Starting ---- */

static bool parse_copies(const char *bytes, size_t length, arena *a, uint64_t *count)
{
    num n;
    if (!num_parse(a, bytes, length, &n) || !num_is_small_int(n) || n.top < 0 || n.top > MAX_COPIES)
        return false;
    *count = (uint64_t)n.top;
    return true;
}

static void read_copies(fill_run *f)
{
    session *s = f->session;
    const char *given = flag_text(s, "-n"), *dots = given ? strstr(given, "..") : NULL;
    arena digits = arena_in(s->pool);
    if (!dots)
        f->least_copies = f->most_copies = flag_count(s, "-n", 0, MAX_COPIES, 1);
    else if (!parse_copies(given, (size_t)(dots - given), &digits, &f->least_copies) ||
             !parse_copies(dots + 2, strlen(dots + 2), &digits, &f->most_copies) ||
             f->most_copies < f->least_copies)
        env_fail(s->env, FAILURE_INPUT,
                 "expected a count or two ascending ones such as 0..5 after -n, found '%s'", given);
}

static bool keys_need_auxiliaries(const fill_run *f)
{
    bool *is_in_key = pool_array(f->session->pool, bool, f->problem->slots.count + 1);
    for (uint32_t key = 0; key < f->request.key_count; key++)
        vec_each (index, &f->request.keys[key].slots)
            is_in_key[*index] = true;
    return !hides_auxiliaries(f->problem, is_in_key);
}

static exit_status run_fill(session *s)
{
    fill_run *f = s->state = pool_make(s->pool, fill_run);
    *f = (fill_run){s, .request = session_request(s, session_mode(s))};
    read_copies(f);
    f->problem = session_problem(s);
    read_unique_by(s, f->problem, &f->request);
    index_vec shown = fields_or_default(s->pool, f->problem, session_fields(s, f->problem));
    f->input = partial_rows_open(s, f->problem, shown);
    f->request.seed = session_seed(s);
    sample_request request = sample_request_of(&f->request);
    const bool *is_shown = slots_of_fields(s->pool, f->problem, shown);
    if (request.mode == SAMPLE_UNIFORM)
        request.projects = hides_auxiliaries(f->problem, is_shown) && !keys_need_auxiliaries(f);
    else
        f->watch = watch_new(s->pool, f->problem, is_shown, &request);
    f->keeper =
        keeper_new(s->pool, f->problem, f->request.keys, f->request.key_count, &request, NULL);
    return STATUS_UNFINISHED;
}

static const flag fill_flags[] = {
    {"-n", "ROWS", "how many whole rows for each partial one: a count, or a range such as 0..5"},
    MODE_FLAG,
    UNIQUE_BY_FLAG,
    DATES_FLAG,
    DECIMAL_FLAG,
    {NULL, NULL, NULL},
};

const command fill_command = {
    .name = "fill",
    .operands = "FILE ROWS",
    .summary = "your own partial rows, completed with random values",
    .example = "sonde fill examples/subscription.sonde plans.csv --unique-by email",
    .shared_flags = TAKES_SEED | TAKES_VARS | TAKES_RANGE | TAKES_MAX_LENGTH | TAKES_ALPHABET,
    .flags = fill_flags,
    .run = run_fill,
    .resume = fill_next_row,
};
