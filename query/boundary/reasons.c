/* In words: why a boundary row is there. */
#include "query/boundary/boundary.h"

#include "base/files.h"
#include "terms/build.h"
#include "terms/datatypes.h"
#include "terms/slot_text.h"

static const char *const slot_phrases[] = {
    [EDGE_LEAST] = "at its least",
    [EDGE_GREATEST] = "at its greatest",
    [EDGE_ABOVE_LEAST] = "just above its least",
    [EDGE_BELOW_GREATEST] = "just below its greatest",
    [EDGE_RANGE_LOW] = "very low (it has no least)",
    [EDGE_RANGE_HIGH] = "very high (it has no greatest)",
    [EDGE_BELOW_HOLE] = "just below a hole",
    [EDGE_ABOVE_HOLE] = "just above a hole",
    [EDGE_ZERO] = "at zero",
    [EDGE_BELOW_ZERO] = "just below zero",
    [EDGE_ABOVE_ZERO] = "just above zero",
    [EDGE_SIGNED_GREATEST] = "at its greatest as a signed number",
    [EDGE_SIGNED_LEAST] = "at its least as a signed number",
    [EDGE_VALUE] = "= ",
    [EDGE_OTHER_STRING] = "is none of the strings named",
    [EDGE_FIRST_STRING] = "first in order",
    [EDGE_LAST_STRING] = "last in order",
    [EDGE_BEYOND_ASCII] = "at its longest, and not ASCII",
    [EDGE_MONTH_START] = "at the start of a month",
    [EDGE_MONTH_END] = "at the end of a month",
    [EDGE_FEBRUARY_END] = "at the end of February in a common year",
    [EDGE_LEAP_DAY] = "on a leap day",
    [EDGE_YEAR_START] = "at the start of a year",
    [EDGE_YEAR_END] = "at the end of a year",
};

static const char *const unproved_phrases[] = {
    [EDGE_LEAST] = "as low as could be found",
    [EDGE_GREATEST] = "as high as could be found",
    [EDGE_ABOVE_LEAST] = "as little above its least as could be found",
    [EDGE_BELOW_GREATEST] = "as little below its greatest as could be found",
};

static const char *const rounding_phrases[] = {
    [EDGE_ODD_TIE] = "rounds a tie to an odd digit",
    [EDGE_EVEN_TIE] = "rounds a tie to an even digit",
    [EDGE_ROUNDED_OUTWARDS] = "rounds away from zero",
    [EDGE_ROUNDED_INWARDS] = "rounds towards zero",
    [EDGE_NOT_ROUNDED] = "has nothing to round",
    [EDGE_BARELY_ROUNDED] = "rounds by a little",
    [EDGE_ROUNDED_MOST] = "rounds by as much as it can",
};

static void write_slot_edge(text *out, const wording *w, const boundary_goal *e)
{
    const term_store *ts = w->problem->terms;
    const slot *s = &w->problem->slots.items[e->slot];
    bool of_length = e->kind < EDGE_VALUE && sort_of(ts, s->variable) == SORT_STRING;
    text_add(out, of_length ? "length(" : "");
    write_slot_name(out, w, e->slot);
    text_format(out, "%s %s", of_length ? ")" : "",
                (e->is_unproved ? unproved_phrases : slot_phrases)[e->kind]);
    if (e->kind != EDGE_VALUE)
        return;
    if (!e->formula) {
        text_add(out, "each of its values");
    } else if (kind_of_sort(ts, sort_of(ts, s->variable)) == SORT_KIND_DATATYPE) {
        text_add(out, datatype_of(ts, sort_of(ts, s->variable))->constructors[e->ordinal].name);
    } else {
        write_slot_plain(out, w->problem, e->slot, value_of_constant(ts, e->subject));
    }
}

/* Without the user's words, as in SMT-LIB, the parts of a constraint go by their numbers. */
static void write_numbered_part(text *out, const wording *w, const boundary_goal *e)
{
    if (e->kind == EDGE_BOTH_DISJUNCTS)
        text_format(out, "disjuncts %u and %u (", e->ordinal, e->ordinal + 1);
    else
        text_format(out, "%s %u (",
                    e->kind == EDGE_DISJUNCT ? "disjunct"
                    : e->kind == EDGE_BRANCH ? "branch"
                                             : "comparison",
                    e->ordinal);
    write_slot_names(out, w, e->subject);
    text_add(out, e->kind == EDGE_TIGHT          ? ") tight"
                  : e->kind == EDGE_TIGHT_BEYOND ? ") tight from the other side"
                                                 : ") taken");
}

/* A comparison is quoted, unless it is too long to read at a glance. */
static bool write_quoted_edge(text *out, const wording *w, const boundary_goal *e)
{
    enum { LONGEST_QUOTED_EDGE = 80 };
    const term_store *ts = w->problem->terms;
    bool truth = kind_of(ts, e->subject) != TERM_NOT;
    size_t start = out->length;
    write_quoted_term(out, w, truth ? e->subject : term_arg(ts, e->subject, 0));
    if (out->length - start > LONGEST_QUOTED_EDGE) {
        out->length = start;
        return false;
    }
    text_format(out, " is %s%s", e->is_unproved ? "" : "barely ", truth ? "true" : "false");
    return true;
}

static void write_unworded_part(text *out, const wording *w, const boundary_goal *e)
{
    bool is_tight = e->kind == EDGE_TIGHT || e->kind == EDGE_TIGHT_BEYOND;
    if (!is_tight || w->problem->phrases.count > 0 || !write_quoted_edge(out, w, e))
        write_numbered_part(out, w, e);
}

static void write_worded_part(text *out, const wording *w, const boundary_goal *e, phrase words)
{
    bool is_tight = e->kind == EDGE_TIGHT || e->kind == EDGE_TIGHT_BEYOND;
    if (e->kind >= EDGE_ODD_TIE && e->kind <= EDGE_ROUNDED_MOST) {
        text_format(out, "%s %s", words.text, rounding_phrases[e->kind]);
    } else {
        bool truth = phrase_is_true(w, words);
        bool is_barely = is_tight && !e->is_unproved && truth != words.negated;
        text_format(out, "%s is %s%s", words.text, is_barely ? "barely " : "",
                    truth ? "true" : "false");
    }
    write_read_elements(out, w, e->subject, words.text);
}

static void write_both_disjuncts(text *out, const wording *w, term disjunction)
{
    term_store *ts = w->problem->terms;
    bool positive = kind_of(ts, disjunction) != TERM_NOT;
    const term *sides = term_args(ts, positive ? disjunction : term_arg(ts, disjunction, 0));
    write_fact(out, w, term_signed(ts, sides[0], positive), NO_TERM);
    text_add(out, " and also ");
    write_fact(out, w, term_signed(ts, sides[1], positive), NO_TERM);
}

static void write_operation_edge(text *out, const wording *w, const boundary_goal *e)
{
    write_integer_term(out, w, e->subject);
    text_format(out, " %s", e->words);
}

static void write_constraint_edge(text *out, const wording *w, const boundary_goal *e)
{
    const constraint *c = &w->problem->constraints.items[e->constraint];
    if (e->kind == EDGE_OF_PATTERN && c->declared) {
        write_pattern_edge(out, w, e->subject, e->words);
        return;
    }
    if (c->name)
        text_add(out, c->name);
    else
        place_write_line(out, c->where);
    text_add(out, ": ");
    phrase words = problem_phrase(w->problem, e->subject);
    bool is_tight = e->kind == EDGE_TIGHT || e->kind == EDGE_TIGHT_BEYOND;
    if (e->kind == EDGE_BRANCH && e->when.label) {
        write_own_label(out, w, &e->when);
        return;
    }
    if (e->kind == EDGE_OF_PATTERN)
        write_pattern_edge(out, w, e->subject, e->words);
    else if (e->kind == EDGE_OF_OPERATION)
        write_operation_edge(out, w, e);
    else if (w->problem->phrases.count == 0 || (is_tight && !words.text))
        write_unworded_part(out, w, e);
    else if (e->kind == EDGE_BOTH_DISJUNCTS)
        write_both_disjuncts(out, w, e->subject);
    else if (words.text)
        write_worded_part(out, w, e, words);
    else
        write_fact(out, w, e->subject, NO_TERM);
    write_situation(out, w, &e->when);
    if (e->is_unproved)
        text_add(out, ", as near the edge as could be found");
}

void boundary_goal_write(text *out, const wording *w, const boundary_goal *e)
{
    if (e->kind < EDGE_TIGHT)
        write_slot_edge(out, w, e);
    else if (e->kind == EDGE_STATED)
        text_add(out, e->words);
    else
        write_constraint_edge(out, w, e);
}
