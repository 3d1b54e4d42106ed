/* `sonde check` with a schema: which keywords each of a user's own values breaks. */
#include "commands/given_rows.h"
#include "commands/schemas/cover.h"
#include "commands/schemas/forms.h"
#include "commands/schemas/given_values.h"
#include "commands/schemas/rule_notes.h"
#include "commands/schemas/value_sheet.h"
#include "formats/schema/validate.h"

#include <inttypes.h>

typedef struct {
    session *session;
    value_sheet *sheet;
    bool shows_lines;
    uint64_t row_count, bad_rows, undecided_rows;
    uint64_t *last_broken; /* by keyword: the last row that names it */
    vec(cell) breaks, reasons;
    arena sentences;
    text sentence;
} value_checker;

static cell reason_for(value_checker *c, const schema_fault *fault)
{
    text *out = &c->sentence;
    out->length = 0;
    if (fault->level > 0)
        text_format(out, "in the nearest branch (%s), ", fault->keyword->pointer);
    text_format(out, "%s%s%s", fault->path, *fault->path ? ": " : "", fault->message);
    return cell_text(arena_string(&c->sentences, out->bytes, out->length));
}

/* A part that the rules cannot read needs no word of its own where a keyword is broken. */
static void add_broken_rules(value_checker *c, rule_verdict by_rules, schema_verdict by_schema)
{
    pool *p = c->session->pool;
    bool is_unread = by_rules.unread && by_schema != SCHEMA_BROKEN;
    for (uint32_t i = 0; i < by_rules.broken_count + is_unread; i++) {
        bool is_rule = i < by_rules.broken_count;
        const char *name = is_rule ? by_rules.broken[i] : by_rules.unread;
        c->sentence.length = 0;
        text_format(&c->sentence, "%s %s", name,
                    is_rule ? "does not hold" : "lacks the type or format that the rules need");
        vec_push(p, &c->breaks, cell_text(name));
        vec_push(p, &c->reasons,
                 cell_text(arena_string(&c->sentences, c->sentence.bytes, c->sentence.length)));
    }
}

static void write_checked(value_checker *c, const datum *given, schema_report report,
                          rule_verdict by_rules)
{
    pool *p = c->session->pool;
    c->breaks.count = c->reasons.count = 0;
    arena_clear(&c->sentences);
    for (uint32_t i = 0; i < report.count; i++) {
        const schema_fault *fault = &report.faults[i];
        uint64_t *last = &c->last_broken[fault->keyword->id];
        vec_push(p, &c->reasons, reason_for(c, fault));
        if (fault->level == 0 && !fault->is_undecided && *last != c->row_count) {
            vec_push(p, &c->breaks, cell_text(fault->keyword->pointer));
            *last = c->row_count;
        }
    }
    add_broken_rules(c, by_rules, report.verdict);
    cell notes[4];
    uint32_t count = 0;
    notes[count++] = cell_number(num_of((int64_t)c->row_count));
    if (c->shows_lines)
        notes[count++] = cell_number(num_of(given->where.line));
    notes[count++] = cell_list(c->breaks.items, c->breaks.count);
    notes[count] =
        c->reasons.count > 0 ? cell_list(c->reasons.items, c->reasons.count) : cell_absent();
    value_sheet_write(c->sheet, given, notes);
}

static exit_status conclude_values(value_checker *c)
{
    session *s = c->session;
    note(s, "%" PRIu64 " row%s checked, %" PRIu64 " bad", c->row_count,
         c->row_count == 1 ? "" : "s", c->bad_rows);
    note_total(s, "rows", c->row_count);
    note_total(s, "bad", c->bad_rows);
    note_total(s, "undecided", c->undecided_rows);
    if (c->undecided_rows > 0)
        note(s, "%" PRIu64 " could not be decided", c->undecided_rows);
    if (c->bad_rows > 0)
        return STATUS_NO_SOLUTION;
    if (c->row_count == 0)
        note(s, "the file has no rows, so nothing is known to be good");
    return c->row_count == 0 || c->undecided_rows > 0 ? STATUS_UNDECIDED : STATUS_DONE;
}

static exit_status check_values(session *s)
{
    static const char *const plain[] = {"row", "breaks", "why"};
    static const char *const with_lines[] = {"row", "line", "breaks", "why"};
    const json_schema *schema = session_schema(s);
    schema_validator *validator = schema_validator_new(s->pool, schema);
    value_checker c = {s, .shows_lines = flag_given(s, "--lines"), .sentences = arena_in(s->pool),
                       .sentence = text_in(s->pool)};
    c.sheet = value_sheet_new(s, schema, c.shows_lines ? with_lines : plain, c.shows_lines ? 4 : 3);
    c.last_broken = pool_array(s->pool, uint64_t, schema->keyword_count + 1);
    const loaded_file *rules = session_rules_file(s);
    rule_judge *by_file = rules ? rule_judge_new(rule_source_new(s->pool, schema, rules)) : NULL;
    bool shows_all = flag_given(s, "--all");
    bool measures = flag_given(s, "--strength");
    if (!measures && flag_given(s, "--vars"))
        env_fail(s->env, FAILURE_INPUT, "with a schema, --vars needs --strength");
    instance_suite *coverage = measures ? schema_coverage_new(s, schema) : NULL;
    given_values *values = given_values_open(s, schema);
    for (const datum *given; (given = given_values_next(values)) != NULL;) {
        if (++c.row_count % 1024 == 0)
            progress(s, c.row_count, 0, "rows");
        schema_report report = schema_explain(validator, schema->root, given);
        rule_verdict by_rules = by_file ? rules_judge(by_file, given) : (rule_verdict){0};
        bool is_bad = report.verdict == SCHEMA_BROKEN || !rules_are_met(by_rules);
        if (is_bad)
            c.bad_rows++;
        if (!is_bad && report.verdict == SCHEMA_UNDECIDED && c.undecided_rows++ < PLACES_SHOWN &&
            report.count > 0)
            note_at(s, report.faults->value->where, "warning: %s (%s)", report.faults->message,
                    report.faults->keyword->pointer);
        if (coverage && !is_bad && report.verdict == SCHEMA_MET)
            instance_suite_keep(coverage, given, false);
        if (is_bad || shows_all)
            write_checked(&c, given, report, by_rules);
    }
    if (session_row_style(s).format != FORMAT_TABLE || c.bad_rows > 0)
        value_sheet_finish(c.sheet);
    output_end_table(s);
    given_values_close(values);
    exit_status status = conclude_values(&c);
    if (schema->keyword_count == 0 && !rules)
        note(s, "the schema constrains nothing, so no row could be bad; the order of the files is "
                "'check SCHEMA ROWS'");
    if (measures && !schema_coverage_note(s, coverage) && status == STATUS_DONE)
        return STATUS_UNDECIDED;
    return status;
}

const schema_form check_for_schemas = {"check", "--all --decimal --lines --rules --strength --vars",
                                       check_values, NULL};
