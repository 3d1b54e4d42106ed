#include "query/reasons.h"

#include "analysis/edges.h"
#include "base/sort.h"
#include "terms/datatypes.h"
#include "terms/slot_text.h"
#include "terms/strings.h"

/* A reason names so many slots at most, and looks for them in so many subterms. */
enum { MAX_NAMES = 4, MAX_VISITS = 512, MAX_ELEMENTS = 2 };

wording wording_for(pool *p, const problem *pr)
{
    return (wording){pr, slot_facts_for(p, pr), linear_in(p, pr->terms)};
}

/* ---- Slots and conditions ---- */

/* The slots that a term reads, in their order. False if it is too large to find them all. */
static bool find_slots(pool *scratch, const wording *w, term t, index_vec *slots)
{
    const term_store *ts = w->problem->terms;
    map seen = {0};
    term_vec pending = {0};
    vec_push(scratch, &pending, t);
    for (uint32_t i = 0; i < pending.count && i < MAX_VISITS; i++) {
        term next = pending.items[i];
        if (map_get(&seen, next) != MAP_NONE)
            continue;
        map_put(scratch, &seen, next, 0);
        if (variable_slot(&w->facts, next) != NO_SLOT)
            vec_push(scratch, slots, variable_slot(&w->facts, next));
        if (kind_of(ts, next) == TERM_APPLY)
            vec_push(scratch, &pending, term_data(ts, next));
        for (uint32_t k = 0; k < term_arity(ts, next) && pending.count <= MAX_VISITS; k++)
            vec_push(scratch, &pending, term_arg(ts, next, k));
    }
    slots->count = sort_unique(slots->items, slots->count);
    return pending.count <= MAX_VISITS;
}

static const char *name_of(const wording *w, uint32_t index)
{
    return w->problem->slots.items[index].name;
}

static void write_slot_names(text *out, const wording *w, term t)
{
    pool *scratch = pool_new(out->pool);
    index_vec slots = {0};
    bool is_complete = find_slots(scratch, w, t, &slots);
    for (uint32_t i = 0; i < slots.count && i < MAX_NAMES; i++)
        text_format(out, "%s%s", i ? ", " : "", name_of(w, slots.items[i]));
    if (slots.count > MAX_NAMES || !is_complete)
        text_add(out, slots.count > 0 ? ", ..." : "...");
    pool_free(scratch);
}

/* The `xs` of `length(xs)` or `present(xs)`. */
static void write_owner(text *out, const char *name)
{
    const char *start = strchr(name, '(') + 1;
    text_format(out, "%.*s", (int)strlen(start) - 1, start);
}

/* How much of a slot's name is that of an element, such as `lines[2]`; or 0. */
static int element_length(const slot *s)
{
    const char *end = strrchr(s->name, ']');
    return end && s->kind != SLOT_LENGTH && s->kind != SLOT_PRESENCE ? (int)(end - s->name) + 1 : 0;
}

/* The user's words for a rule about every element do not say which. This adds " for lines[2]", if
 * the term reads one or two. */
static void write_elements(text *out, const wording *w, term t, const char *words)
{
    pool *scratch = pool_new(out->pool);
    index_vec slots = {0};
    const char *names[MAX_ELEMENTS + 1];
    uint32_t count = find_slots(scratch, w, t, &slots) ? 0 : MAX_ELEMENTS + 1;
    arena copies = arena_in(scratch);
    for (uint32_t i = 0; i < slots.count && count <= MAX_ELEMENTS; i++) {
        const slot *s = &w->problem->slots.items[slots.items[i]];
        const char *name = arena_string(&copies, s->name, (size_t)element_length(s));
        if (*name && !strstr(words, name) && (count == 0 || strcmp(name, names[count - 1]) != 0))
            names[count++] = name;
    }
    for (uint32_t i = 0; count <= MAX_ELEMENTS && i < count; i++)
        text_format(out, " %s %s", i ? "and" : "for", names[i]);
    pool_free(scratch);
}

static void write_label(text *out, const wording *w, uint32_t index, term constant)
{
    write_slot_plain(out, w->problem, index, value_of_constant(w->problem->terms, constant));
}

/* For an equation of a slot with a constant: the slot, or else NO_SLOT. */
static uint32_t equated_slot(const wording *w, term t, term *constant)
{
    const term_store *ts = w->problem->terms;
    if (kind_of(ts, t) != TERM_EQ)
        return NO_SLOT;
    uint32_t at = term_is_constant(ts, term_arg(ts, t, 1));
    *constant = term_arg(ts, t, at);
    term other = term_arg(ts, t, 1 - at);
    return term_is_constant(ts, *constant) && sort_of(ts, other) == sort_of(ts, *constant)
               ? variable_slot(&w->facts, other)
               : NO_SLOT;
}

static void write_truth_of_slot(text *out, const wording *w, uint32_t index, bool truth)
{
    if (w->problem->slots.items[index].kind == SLOT_PRESENCE) {
        write_owner(out, name_of(w, index));
        text_add(out, truth ? " is given" : " is missing");
    } else {
        text_format(out, "%s is %s", name_of(w, index), truth ? "true" : "false");
    }
}

static bool are_slots(const wording *w, const term pair[2])
{
    return variable_slot(&w->facts, pair[0]) != NO_SLOT &&
           variable_slot(&w->facts, pair[1]) != NO_SLOT;
}

/* Says that a formula holds: "weight <= 5 is false", "note is missing". */
static void write_fact(text *out, const wording *w, term formula)
{
    const term_store *ts = w->problem->terms;
    bool truth = kind_of(ts, formula) != TERM_NOT;
    term atom = truth ? formula : term_arg(ts, formula, 0), constant;
    phrase words = problem_phrase(w->problem, formula);
    uint32_t equated = equated_slot(w, atom, &constant);
    if (variable_slot(&w->facts, atom) != NO_SLOT) {
        write_truth_of_slot(out, w, variable_slot(&w->facts, atom), truth);
    } else if (equated != NO_SLOT) {
        text_format(out, "%s is %s", name_of(w, equated), truth ? "" : "not ");
        write_label(out, w, equated, constant);
    } else if (words.text) {
        text_format(out, "%s is %s", words.text, words.negated ? "false" : "true");
        write_elements(out, w, atom, words.text);
    } else if (kind_of(ts, atom) == TERM_STRING_OP && term_data(ts, atom) == STRING_IN_REGEX) {
        write_slot_names(out, w, term_arg(ts, atom, 0));
        text_add(out, truth ? " matches the pattern" : " does not match the pattern");
    } else if (kind_of(ts, atom) == TERM_DISTINCT) {
        text_add(out, truth ? "no two of " : "two of ");
        write_slot_names(out, w, atom);
        text_add(out, " are equal");
    } else if (kind_of(ts, atom) == TERM_EQ && are_slots(w, term_args(ts, atom))) {
        write_slot_names(out, w, term_arg(ts, atom, 0));
        text_add(out, truth ? " equals " : " differs from ");
        write_slot_names(out, w, term_arg(ts, atom, 1));
    } else {
        text_add(out, kind_of(ts, atom) == TERM_EQ ? "an equation on " : "a condition on ");
        write_slot_names(out, w, atom);
        text_add(out, truth ? " is true" : " is false");
    }
}

/* "voucher has one digit too few" */
static void write_pattern_edge(text *out, const wording *w, term test, const char *words)
{
    const term_store *ts = w->problem->terms;
    term string = term_arg(ts, kind_of(ts, test) == TERM_NOT ? term_arg(ts, test, 0) : test, 0);
    if (variable_slot(&w->facts, string) == NO_SLOT)
        text_add(out, "the string made from ");
    write_slot_names(out, w, string);
    text_format(out, " %s", words);
}

static void write_own_label(text *out, const wording *w, const situation *s)
{
    text_format(out, "%s is ", name_of(w, s->slot));
    write_label(out, w, s->slot, s->label);
}

/* Whether the formula reads no slot but this one, so that its label says more. */
static bool reads_only(pool *p, const wording *w, term formula, uint32_t index)
{
    pool *scratch = pool_new(p);
    index_vec slots = {0};
    bool only =
        find_slots(scratch, w, formula, &slots) && slots.count == 1 && *slots.items == index;
    pool_free(scratch);
    return only;
}

/* " when room is twin" */
static void write_situation(text *out, const wording *w, const situation *s)
{
    if (s->label) {
        text_add(out, " when ");
        write_own_label(out, w, s);
    }
    if (s->branch && !(s->label && reads_only(out->pool, w, s->branch, s->slot))) {
        text_add(out, s->label ? " and " : " when ");
        write_fact(out, w, s->branch);
    }
}

/* "os is linux, so os in {macos, ios} is false" */
static void write_label_test(text *out, const wording *w, term holds, const situation *s)
{
    write_own_label(out, w, s);
    phrase words = problem_phrase(w->problem, holds);
    const term_store *ts = w->problem->terms;
    if (words.text && kind_of(ts, holds) != TERM_EQ)
        text_format(out, ", so %s is %s", words.text, words.negated ? "false" : "true");
}

/* ---- Edges ---- */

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
    text_format(out, of_length ? "length(%s) %s" : "%s %s", s->name,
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

static void write_worded_part(text *out, const wording *w, const boundary_goal *e, phrase words)
{
    bool is_tight = e->kind == EDGE_TIGHT || e->kind == EDGE_TIGHT_BEYOND;
    if (e->kind >= EDGE_ODD_TIE && e->kind <= EDGE_ROUNDED_MOST)
        text_format(out, "%s %s", words.text, rounding_phrases[e->kind]);
    else
        text_format(out, "%s is %s%s", words.text, is_tight && !e->is_unproved ? "barely " : "",
                    words.negated ? "false" : "true");
    write_elements(out, w, e->subject, words.text);
}

static void write_both_disjuncts(text *out, const wording *w, term disjunction)
{
    term_store *ts = w->problem->terms;
    bool positive = kind_of(ts, disjunction) != TERM_NOT;
    const term *sides = term_args(ts, positive ? disjunction : term_arg(ts, disjunction, 0));
    write_fact(out, w, term_signed(ts, sides[0], positive));
    text_add(out, " and also ");
    write_fact(out, w, term_signed(ts, sides[1], positive));
}

static void write_constraint_edge(text *out, const wording *w, const boundary_goal *e)
{
    const constraint *c = &w->problem->constraints.items[e->constraint];
    if (e->kind == EDGE_OF_PATTERN && c->declared) {
        write_pattern_edge(out, w, e->subject, e->words);
        return;
    }
    if (c->name)
        text_format(out, "%s: ", c->name);
    else
        text_format(out, "line %u: ", c->where.line);
    phrase words = problem_phrase(w->problem, e->subject);
    bool is_tight = e->kind == EDGE_TIGHT || e->kind == EDGE_TIGHT_BEYOND;
    if (e->kind == EDGE_BRANCH && e->when.label) {
        write_own_label(out, w, &e->when);
        return;
    }
    if (e->kind == EDGE_OF_PATTERN)
        write_pattern_edge(out, w, e->subject, e->words);
    else if (w->problem->phrases.count == 0 || (is_tight && !words.text))
        write_numbered_part(out, w, e);
    else if (e->kind == EDGE_BOTH_DISJUNCTS)
        write_both_disjuncts(out, w, e->subject);
    else if (words.text)
        write_worded_part(out, w, e, words);
    else
        write_fact(out, w, e->subject);
    write_situation(out, w, &e->when);
    if (e->is_unproved)
        text_add(out, ", as near the edge as could be found");
}

void boundary_goal_write(text *out, const wording *w, const boundary_goal *e)
{
    if (e->kind < EDGE_TIGHT)
        write_slot_edge(out, w, e);
    else
        write_constraint_edge(out, w, e);
}

/* ---- Breaches ---- */

/* For a slot, or the length of a string. */
static void write_too(text *out, const wording *w, term measure, bool high)
{
    uint32_t index = measured_slot(&w->facts, measure);
    const slot *s = &w->problem->slots.items[index];
    if (s->variable != measure) {
        text_format(out, "%s is too %s", s->name, high ? "long" : "short");
    } else if (s->kind == SLOT_LENGTH) {
        write_owner(out, s->name);
        text_format(out, " has too %s elements", high ? "many" : "few");
    } else if (s->kind == SLOT_ENUM) {
        text_format(out, "%s is too %s in its enumeration", s->name, high ? "late" : "early");
    } else if (s->kind == SLOT_DATE || s->kind == SLOT_TIME || s->kind == SLOT_DATETIME) {
        text_format(out, "%s is too %s", s->name, high ? "late" : "early");
    } else {
        text_format(out, "%s is too %s", s->name, high ? "high" : "low");
    }
}

/* Blames a side of the comparison: a slot, the later declared of two, or else the user's words. */
static bool blame_operand(text *out, const wording *w, const breach *b)
{
    const term_store *ts = w->problem->terms;
    bool is_above = kind_of(ts, b->fails) == TERM_NOT;
    term order = is_above ? term_arg(ts, b->fails, 0) : b->fails, constant;
    if (kind_of(ts, order) != TERM_LE)
        return false;
    term sides[] = {without_scale(ts, term_arg(ts, order, 0)),
                    without_scale(ts, term_arg(ts, order, 1))};
    uint32_t slots[] = {measured_slot(&w->facts, sides[0]), measured_slot(&w->facts, sides[1])};
    uint32_t at = slots[1] != NO_SLOT && (slots[0] == NO_SLOT || slots[1] > slots[0]);
    if (slots[at] != NO_SLOT && equated_slot(w, b->atom, &constant) != NO_SLOT) {
        text_format(out, "%s is %s ", name_of(w, slots[at]), is_above == !at ? "above" : "below");
        write_label(out, w, slots[at], constant);
        return true;
    }
    if (slots[at] != NO_SLOT) {
        write_too(out, w, sides[at], is_above == !at);
        return true;
    }
    at = !problem_phrase(w->problem, sides[0]).text;
    const char *words = problem_phrase(w->problem, sides[at]).text;
    if (words) {
        text_format(out, "%s is too %s", words, is_above == !at ? "high" : "low");
        write_elements(out, w, sides[at], words);
    }
    return words != NULL;
}

/* Blames the last declared of the slots that the excess reads directly. */
static bool blame_addend(text *out, wording *w, term excess)
{
    linear_read(&w->sum, excess, NO_TERM);
    const linear_part *last = NULL;
    vec_each (part, &w->sum.parts)
        if (measured_slot(&w->facts, part->leaf) != NO_SLOT)
            last = part;
    if (last)
        write_too(out, w, last->leaf, num_sign(last->coefficient) > 0);
    return last != NULL;
}

static bool misses_declared_set(const wording *w, const breach *b)
{
    const constraint *c = &w->problem->constraints.items[b->constraint];
    term constant;
    uint32_t index = equated_slot(w, b->atom, &constant);
    return index != NO_SLOT && w->facts.of[index].declaration == c;
}

static void write_failure(text *out, wording *w, const breach *b)
{
    static const char *const edits[] = {
        [BREACH_TOO_SHORT] = " one character short",
        [BREACH_TOO_LONG] = " one character too long",
        [BREACH_MISSPELT] = " with one wrong character",
    };
    if (b->kind == BREACH_WHOLE) {
        text_add(out, "the rule on ");
        write_slot_names(out, w, w->problem->constraints.items[b->constraint].formula);
        text_add(out, " is false");
    } else if (b->kind > BREACH_AMOUNT && b->row) {
        write_slot_names(out, w, b->excess);
        text_add(out, edits[b->kind]);
    } else if (misses_declared_set(w, b)) {
        write_slot_names(out, w, b->atom);
        text_add(out, " is none of its allowed values");
    } else if (b->edge) {
        write_pattern_edge(out, w, b->atom, b->edge);
        if (kind_of(w->problem->terms, b->atom) == TERM_NOT)
            text_add(out, ", so it matches");
    } else if (b->is_label_test) {
        write_label_test(out, w, term_not(w->problem->terms, b->atom), &b->when);
    } else if (b->kind != BREACH_AMOUNT ||
               (!blame_operand(out, w, b) && !blame_addend(out, w, b->excess))) {
        write_fact(out, w, term_not(w->problem->terms, b->atom));
    }
}

void breach_write(text *out, wording *w, const breach *b)
{
    write_failure(out, w, b);
    if (!b->is_label_test)
        write_situation(out, w, &b->when);
    if (b->opposite) {
        text_add(out, ", but ");
        write_fact(out, w, b->opposite);
    }
}
