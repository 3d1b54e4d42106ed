/* What `cover` and `check --strength` say, in the user's words. */
#include "query/cover/internal.h"

#include "query/wording.h"
#include "terms/datatypes.h"
#include "terms/slot_text.h"

/* Of each kind; the rest is counted. */
enum { MAX_NAMED = 8 };

/* ---- Levels ---- */

static void write_expression(text *out, const wording *w, term subject)
{
    const term_store *ts = w->problem->terms;
    phrase words = problem_phrase(w->problem, subject);
    if (words.text)
        text_format(out, "%s (from ", words.text);
    else
        text_add(out,
                 sort_of(ts, subject) == SORT_BOOL ? "the equality of " : "the comparison of ");
    write_slot_names(out, w, subject);
    text_add(out, words.text ? ")" : "");
}

static void write_column_name(text *out, const wording *w, const cover_column *c)
{
    const slot *s = &w->problem->slots.items[c->slot];
    if (c->subject != NO_TERM)
        write_expression(out, w, c->subject);
    else if (s->kind == SLOT_PRESENCE || s->is_case)
        write_slot_owner(out, w, c->slot);
    else
        write_slot_name(out, w, c->slot);
}

static void write_end(text *out, const wording *w, const cover_column *c, num end)
{
    write_slot_plain(out, w->problem, c->slot, value_number(end));
}

static void write_span(text *out, const wording *w, const cover_column *c, const interval *span)
{
    bool has_low = span->low_end != END_INFINITE, has_high = span->high_end != END_INFINITE;
    if (span->low_end == END_CLOSED && span->high_end == END_CLOSED) {
        write_column_name(out, w, c);
        text_add(out, " in ");
        write_end(out, w, c, span->low);
        text_add(out, "..");
        write_end(out, w, c, span->high);
        return;
    }
    if (has_low && has_high) {
        write_end(out, w, c, span->low);
        text_add(out, span->low_end == END_OPEN ? " < " : " <= ");
    }
    write_column_name(out, w, c);
    if (has_high)
        text_add(out, span->high_end == END_OPEN ? " < " : " <= ");
    else
        text_add(out, span->low_end == END_OPEN ? " > " : " >= ");
    write_end(out, w, c, has_high ? span->high : span->low);
}

static void write_class_fact(text *out, const wording *w, const cover_column *c, term fact)
{
    const term_store *ts = w->problem->terms;
    term variable = w->problem->slots.items[c->slot].variable;
    if (kind_of(ts, fact) == TERM_IS && term_arg(ts, fact, 0) == variable) {
        write_column_name(out, w, c);
        text_format(out, " is %s",
                    datatype_of(ts, sort_of(ts, variable))->constructors[term_data(ts, fact)].name);
    } else {
        write_fact(out, w, fact, NO_TERM);
    }
}

/* Whether constants have cut the column, so that a span tells its classes apart. */
static bool is_cut(const cover_column *c, const interval *span)
{
    vec_each (other, &c->levels)
        if (other->kind == LEVEL_VALUE ||
            (other->has_span &&
             (other->span.low_end != span->low_end ||
              (span->low_end != END_INFINITE && !num_equal(other->span.low, span->low)))))
            return true;
    return false;
}

static void write_class(text *out, const wording *w, const cover_column *c,
                        const column_level *level)
{
    size_t start = out->length;
    if (level->has_span && is_cut(c, &level->span)) {
        write_span(out, w, c, &level->span);
    } else if (level->is_rest) {
        write_column_name(out, w, c);
        text_add(out, " is any other value");
    }
    vec_each (fact, &level->facts) {
        text_add(out, out->length > start ? " and " : "");
        write_class_fact(out, w, c, *fact);
    }
    if (out->length == start)
        write_fact(out, w, w->problem->slots.items[c->slot].in_use, NO_TERM);
}

static void write_level(text *out, const wording *w, const cover_column *c, uint32_t index)
{
    const column_level *level = &c->levels.items[index];
    const slot *s = &w->problem->slots.items[c->slot];
    bool lacks_operand = c->subject != NO_TERM && level->facts.count == 0;
    if (level->kind == LEVEL_CLASS && !lacks_operand) {
        write_class(out, w, c, level);
    } else if (level->kind == LEVEL_NONE) {
        write_fact(out, w, term_not(w->problem->terms, s->in_use), NO_TERM);
    } else if (lacks_operand) {
        text_add(out, "a value is missing for ");
        write_column_name(out, w, c);
    } else if (level->kind == LEVEL_UNUSED) {
        text_add(out, "there is no ");
        write_column_name(out, w, c);
    } else if (level->example.kind == VALUE_BOOL) {
        write_fact(out, w, term_signed(w->problem->terms, s->variable, level->example.index),
                   NO_TERM);
    } else {
        write_column_name(out, w, c);
        text_add(out, " is ");
        if (value_is_compound(level->example))
            write_quoted_term(out, w,
                              value_to_term(w->problem->terms,
                                            sort_of(w->problem->terms, s->variable),
                                            level->example));
        else
            write_slot_plain(out, w->problem, c->slot, level->example);
    }
}

/* ---- Columns ---- */

static void write_passive_columns(const cover_suite *s, const wording *w, text *out)
{
    uint32_t count = s->passive.count;
    for (uint32_t i = 0; i < count && i < MAX_NAMED; i++) {
        text_add(out, i > 0 ? ", " : "");
        write_column_name(out, w, &s->passive.items[i]);
    }
    if (count > MAX_NAMED)
        text_format(out, " and %u more", count - MAX_NAMED);
    if (count > 0)
        text_format(out,
                    " %s no part: the rules leave %s one value, or split %s values into no cases; "
                    "a goal asks for a row with the values that you want\n",
                    count == 1 ? "takes" : "take", count == 1 ? "it" : "each",
                    count == 1 ? "its" : "their");
}

static void write_column_notes(const cover_suite *s, const wording *w, text *out)
{
    write_passive_columns(s, w, out);
    vec_each (c, &s->columns) {
        if (c->subject != NO_TERM) {
            write_column_name(out, w, c);
            text_format(out, " is a column too, with %u classes\n", c->levels.count);
        }
        if (c->ends_expressions)
            text_format(out, "only the first %d expressions are columns\n", MAX_EXPRESSION_COLUMNS);
        if (!c->has_unused_tests)
            continue;
        write_column_name(out, w, c);
        text_format(out, " has %u classes, so further tests of it split none\n", c->levels.count);
    }
    covering_write_strength(out, s->strength, s->request.aim.strength);
}

/* Once every feasible combination is in a row, so is every feasible level. */
static void write_dead_levels(const cover_suite *s, const wording *w, text *out)
{
    uint32_t count = 0;
    vec(bool) occurs = {0};
    for (uint32_t i = 0; i < s->columns.count; i++) {
        const cover_column *c = &s->columns.items[i];
        if (c->subject != NO_TERM)
            continue; /* the user has declared none of its levels */
        occurs.count = 0;
        vec_extend(s->pool, &occurs, c->levels.count);
        for (uint32_t row = 0; row < suite_engine_rows(s); row++)
            occurs.items[suite_levels(s, row)[i]] = true;
        for (uint32_t level = 0; level < c->levels.count; level++) {
            if (occurs.items[level] || c->levels.items[level].kind == LEVEL_UNUSED ||
                count++ >= MAX_NAMED)
                continue;
            text_add(out, "never occurs: ");
            write_level(out, w, c, level);
            text_add_char(out, '\n');
        }
    }
    if (count > MAX_NAMED)
        text_format(out, "%u more never %s\n", count - MAX_NAMED,
                    count - MAX_NAMED == 1 ? "occurs" : "occur");
}

/* ---- Summaries ---- */

static void write_goals(const cover_suite *s, text *out)
{
    uint32_t met = 0, count = s->problem->goals.count;
    for (uint32_t i = 0; i < count; i++) {
        if (s->goals[i].met == ANSWER_SAT)
            met++;
        else
            text_format(out, "%s: %s\n",
                        s->goals[i].met == ANSWER_UNSAT ? "cannot be met" : "not decided",
                        s->problem->goals.items[i].name);
    }
    if (count > 0)
        text_format(out, "%u of %u goals met\n", met, count);
}

static covering_summary summary_of(const cover_suite *s)
{
    return (covering_summary){.tally = cover_suite_tally(s),
                              .strength = s->strength,
                              .row_count = s->row_count,
                              .given_count = s->given.count,
                              .has_drawn_levels = s->has_drawn_levels,
                              .is_cut_short = s->is_cut_short,
                              .reason = s->reason};
}

void suite_write_summary(cover_suite *s, text *out)
{
    wording w = wording_for(s->pool, s->problem);
    covering_tally tally = cover_suite_tally(s);
    bool is_whole = tally.undecided + tally.open == 0;
    write_column_notes(s, &w, out);
    if (is_whole)
        write_dead_levels(s, &w, out);
    write_goals(s, out);
    if (!s->engine) {
        text_add(out, NOTHING_TO_COMBINE);
        text_add(out, s->reason ? s->reason : "");
        return;
    }
    covering_summary summary = summary_of(s);
    covering_write_summary(out, &summary);
}

typedef struct {
    const cover_suite *suite;
    const wording *words;
} level_namer;

static void write_missed_level(void *user, text *out, uint32_t factor, uint32_t level)
{
    const level_namer *namer = user;
    write_level(out, namer->words, &namer->suite->columns.items[factor], level);
}

void suite_write_coverage(cover_suite *s, text *out)
{
    wording w = wording_for(s->pool, s->problem);
    write_column_notes(s, &w, out);
    if (!s->engine) {
        text_add(out, NOTHING_TO_COMBINE);
        return;
    }
    covering_summary summary = summary_of(s);
    covering_write_coverage(out, &summary, s->engine, write_missed_level, &(level_namer){s, &w});
}
