#include "commands/run/machine_report.h"

#include "commands/models/models.h"

enum { MAX_SHOWN_STEPS = 20 };

static const char *gate_name_of(const transition_system *sys, const step *s)
{
    return s->gate == NO_INDEX ? NULL : sys->gates.items[s->gate].name;
}

static void write_log_as_json(describer *words, const test *log, row_style style, text *out)
{
    vec_each (s, &log->steps) {
        cell members[] = {
            cell_named("gate", cell_text(gate_name_of(words->sys, s))),
            cell_named("direction", cell_text(step_direction(words->sys, s))),
            cell_named("values", step_values_cell(&words->strings, words->sys, s)),
        };
        cell record = cell_object(members, 3);
        cell_write_styled_json(out, &record, style);
        text_add_char(out, '\n');
    }
}

static void write_log_as_sheet(describer *words, const test *log, row_style style, text *out)
{
    enum { NOTES = 2 };
    static const char *const notes[NOTES + 1] = {"direction", "gate", NULL};
    pool *p = words->pool;
    name_vec columns = parameter_columns(p, words->sys);
    vec_push(p, &columns, NULL);
    sheet *rows = suite_sheet(p, style, notes, columns.items, NULL, out);
    vec_each (s, &log->steps) {
        cell *cells = pool_array(p, cell, NOTES + columns.count);
        cells[0] = cell_text(step_direction(words->sys, s));
        cells[1] = cell_text(gate_name_of(words->sys, s));
        cell values = step_values_cell(&words->strings, words->sys, s);
        for (uint32_t i = 0; i < values.count; i++)
            for (uint32_t j = 0; columns.items[j]; j++)
                if (strcmp(columns.items[j], values.items[i].name) == 0)
                    cells[NOTES + j] = values.items[i];
        sheet_write(rows, out, cells);
    }
}

/* A terminal gets JSON Lines too, since `simulate` reads no table. */
static void print_log(session *s, describer *words, const test *log)
{
    bool is_chosen = flag_given(s, "--format") || !s->out_is_terminal;
    row_style style = is_chosen ? session_row_style(s) : (row_style){.format = FORMAT_JSONL};
    if (style.format == FORMAT_JSONL)
        write_log_as_json(words, log, style, &s->out);
    else
        write_log_as_sheet(words, log, style, &s->out);
    output_ready(s);
    output_end_table(s);
}

static void write_last_steps(describer *words, const test *log, text *out)
{
    uint32_t first = log->steps.count > MAX_SHOWN_STEPS ? log->steps.count - MAX_SHOWN_STEPS : 0;
    text_add(out, first > 0 ? "steps: ..., " : log->steps.count > 0 ? "steps: " : "steps: none");
    for (uint32_t i = first; i < log->steps.count; i++)
        text_format(out, "%s%s", i > first ? ", " : "", describe_step(words, &log->steps.items[i]));
}

static void note_lines(session *s, const char *lines)
{
    while (*lines) {
        size_t length = strcspn(lines, "\n");
        note_line(s, "  %.*s", (int)length, lines);
        lines += lines[length] ? length + 1 : length;
    }
}

void report_machine_failure(test_run *run, replay *r, const char *name, const failed_test *failed,
                            const char *trouble)
{
    session *s = run->session;
    const test *log = &failed->log;
    describer words = describer_in(s->pool, r->tracker.sys, NULL);
    replay_run(r, log);
    const layer *before = &r->layers.items[r->layer_count - 1];
    const char *expected = describe_outputs(&words, &r->tracker, before);
    if (failed->status == TALK_TROUBLE && failed->awaits_reset)
        expected = "the answer to the reset";
    else if (!expected)
        expected = "no output";
    const char *came =
        failed->status == TALK_REJECTED ? describe_step(&words, &vec_last(&log->steps)) : trouble;

    text message = text_in(s->pool);
    text_format(&message, "expected %s; got: %.*s", expected, (int)strcspn(came, "\n"), came);
    text details = text_in(s->pool);
    write_last_steps(&words, log, &details);
    text_format(&details, "\nexpected: %s\ngot: %s\nstate: %s", expected, came,
                describe_state(&words, layer_state(&r->tracker, before, before->count - 1)));
    if (before->count > 1)
        text_format(&details, ", or one of %u more", before->count - 1);
    if (r->layer_count > 1 && log->steps.items[r->layer_count - 2].kind == STEP_SILENCE)
        text_add(&details, "\nif the output was only late, raise --wait");
    if (failed->status == TALK_REJECTED && vec_last(&log->steps).kind == STEP_SILENCE &&
        !run->system->has_ever_answered)
        text_add(&details, "\ndoes the program flush its output after each line?");
    note_lines(s, text_string(&details));
    text_add_char(&details, '\n');
    write_log_as_json(&words, log, (row_style){.format = FORMAT_JSONL}, &details);
    test_run_record(run, name, SUITE_FAILS, text_string(&message), text_string(&details));
    print_log(s, &words, log);
}
