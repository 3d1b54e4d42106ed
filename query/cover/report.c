/* What `cover` and `check --strength` say, in the user's words. */
#include "query/cover/internal.h"

#include "query/wording.h"
#include "terms/datatypes.h"
#include "terms/slot_text.h"

#include <inttypes.h>

/* Of each kind; the rest is counted. */
enum { MAX_NAMED = 8, MAX_LISTED = 10 };

const char *combinations_noun(uint32_t strength, uint64_t count)
{
    static const char *const nouns[][2] = {{"value", "values"},
                                           {"pair", "pairs"},
                                           {"triple", "triples"},
                                           {"combination", "combinations"}};
    return nouns[strength > 3 ? 3 : strength - 1][count != 1];
}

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
    if (s->strength > 0 && s->strength < s->request.aim.strength)
        text_format(out, "only %u %s part, so the strength is %u\n", s->strength,
                    s->strength == 1 ? "column takes" : "columns take", s->strength);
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

static void write_uncovered(text *out, covering_tally tally)
{
    if (tally.infeasible > 0)
        text_format(out, "; %" PRIu64 " proved infeasible", tally.infeasible);
    if (tally.undecided > 0)
        text_format(out, "; %" PRIu64 " not decided", tally.undecided);
    if (tally.open > 0)
        text_format(out, "; %" PRIu64 " not tried", tally.open);
}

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

/* The lower bound counts the user's rows, with whatever was drawn for them. */
static void write_bound(const cover_suite *s, uint64_t least, text *out)
{
    const char *given = s->given.count > 0 ? " with them" : "";
    if (s->has_drawn_levels)
        given = " with them as completed";
    if (s->row_count <= least)
        text_format(out, "; no suite%s has fewer rows", given);
    else
        text_format(out, "; at least %" PRIu64 " %s needed%s", least,
                    least == 1 ? "row is" : "rows are", given);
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
        text_add(out, "no column takes part, so there is nothing to combine\n");
        text_add(out, s->reason ? s->reason : "");
        return;
    }
    text_format(out, "%u %s", s->row_count, s->row_count == 1 ? "row" : "rows");
    if (s->given.count > 0)
        text_format(out, ", %u of them given,", s->given.count);
    text_format(out, " %s %s%" PRIu64 " %s%s", s->row_count == 1 ? "covers" : "cover",
                is_whole && tally.covered > 1 ? "all " : "", tally.covered,
                is_whole ? "feasible " : "", combinations_noun(s->strength, tally.covered));
    write_uncovered(out, tally);
    if (is_whole)
        write_bound(s, tally.least_rows, out);
    text_add_char(out, '\n');
    if (!is_whole)
        text_format(out, "%s: the rows may lack up to %" PRIu64 " %s\n", s->reason,
                    tally.undecided + tally.open,
                    combinations_noun(s->strength, tally.undecided + tally.open));
    else if (limits_reached(s->pool->env))
        text_format(out, "%s: the suite is whole, but the search for %s was cut short\n", s->reason,
                    s->is_cut_short ? "fewer rows" : "varied values");
}

typedef struct {
    const cover_suite *suite;
    const wording *words;
    text *out;
    uint32_t count;
} missed_list;

static bool write_missed(void *user, const uint32_t *factors, const uint32_t *levels)
{
    missed_list *list = user;
    for (uint32_t i = 0; i < list->suite->strength; i++) {
        text_add(list->out, i == 0 ? "missing: " : ", ");
        write_level(list->out, list->words, &list->suite->columns.items[factors[i]], levels[i]);
    }
    text_add_char(list->out, '\n');
    return ++list->count < MAX_LISTED;
}

void suite_write_coverage(cover_suite *s, text *out)
{
    wording w = wording_for(s->pool, s->problem);
    write_column_notes(s, &w, out);
    if (!s->engine) {
        text_add(out, "no column takes part, so there is nothing to combine\n");
        return;
    }
    covering_tally tally = cover_suite_tally(s);
    uint64_t given = cover_suite_given_count(s);
    missed_list list = {s, &w, .out = out};
    if (tally.open == 0)
        covering_each_missed(s->engine, write_missed, &list);
    if (tally.covered - given > list.count)
        text_format(out, "%" PRIu64 " more missing; `sonde cover --extend` adds rows for all\n",
                    tally.covered - given - list.count);
    text_format(out, "the good rows cover %" PRIu64 " of %s%" PRIu64 " feasible %s", given,
                s->reason ? "at least " : "", tally.covered,
                combinations_noun(s->strength, tally.covered));
    if (!s->reason) {
        uint64_t tenths = 1000 * given / tally.covered;
        text_format(out, " (%" PRIu64 ".%" PRIu64 "%%)", tenths / 10, tenths % 10);
    }
    write_uncovered(out, tally);
    text_add_char(out, '\n');
    if (s->reason)
        text_format(out, "%s: more may be missing\n", s->reason);
}
