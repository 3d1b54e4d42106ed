/* In words: what an invalid row gets wrong. */
#include "query/invalid/invalid.h"

#include "analysis/edges.h"
#include "base/num_bits.h"
#include "query/bit_edges.h"
#include "terms/slot_text.h"

enum { MAX_SHOWN_CHARACTERS = 40 }; /* of a string that a reason repeats */

/* For a slot, or the length of a string. */
static void write_too(text *out, const wording *w, term measure, bool high)
{
    uint32_t index = measured_slot(&w->facts, measure);
    const slot *s = &w->problem->slots.items[index];
    if (s->kind == SLOT_LENGTH) {
        write_slot_owner(out, w, index);
        text_format(out, " has too %s elements", high ? "many" : "few");
        return;
    }
    write_slot_name(out, w, index);
    if (s->variable != measure) {
        text_format(out, " is too %s", high ? "long" : "short");
    } else if (s->kind == SLOT_ENUM && w->has_row) {
        text_add(out, " is ");
        write_slot_plain(out, w->problem, index, model_eval(w->row, measure));
        text_format(out, ", and should be %s label", high ? "an earlier" : "a later");
    } else if (s->kind == SLOT_ENUM) {
        text_format(out, " has too %s a label", high ? "late" : "early");
    } else if (s->kind == SLOT_DATE || s->kind == SLOT_TIME || s->kind == SLOT_DATETIME) {
        text_format(out, " is too %s", high ? "late" : "early");
    } else {
        text_format(out, " is too %s", high ? "high" : "low");
    }
}

/* Which of two sides is a slot or its length, and the later declared if both are. */
static bool pick_slot(const wording *w, const term sides[2], uint32_t *at)
{
    uint32_t slots[] = {measured_slot(&w->facts, sides[0]), measured_slot(&w->facts, sides[1])};
    *at = slots[1] != NO_SLOT && (slots[0] == NO_SLOT || slots[1] > slots[0]);
    return slots[*at] != NO_SLOT;
}

/* Whether the value is a label of the slot, or a short string. */
static bool is_worth_showing(const slot *s, value v)
{
    if (s->kind == SLOT_ENUM)
        return num_sign(v.number) >= 0 && num_less(v.number, num_of(s->label_count));
    return v.kind == VALUE_STRING && v.index <= MAX_SHOWN_CHARACTERS;
}

/* A string always gets quotes, since it may be several words. */
static void write_shown_value(text *out, const wording *w, uint32_t index, value v)
{
    text plain = text_in(out->pool);
    write_slot_plain(&plain, w->problem, index, v);
    bool needs_quotes = v.kind == VALUE_STRING && *text_string(&plain) != '"';
    text_format(out, needs_quotes ? "\"%s\"" : "%s", text_string(&plain));
    text_free(&plain);
}

/* "grade is B instead of A", for an equation of labels or strings. */
static bool blame_value(text *out, const wording *w, const breach *b)
{
    const term_store *ts = w->problem->terms;
    uint32_t at;
    if (!w->has_row || kind_of(ts, b->atom) != TERM_EQ ||
        !pick_slot(w, term_args(ts, b->atom), &at))
        return false;
    uint32_t index = variable_slot(&w->facts, term_arg(ts, b->atom, at));
    value found = model_eval(w->row, term_arg(ts, b->atom, at));
    value wanted = model_eval(w->row, term_arg(ts, b->atom, 1 - at));
    if (index == NO_SLOT || !is_worth_showing(&w->problem->slots.items[index], found) ||
        !is_worth_showing(&w->problem->slots.items[index], wanted))
        return false;
    write_slot_name(out, w, index);
    text_add(out, " is ");
    write_shown_value(out, w, index, found);
    text_add(out, " instead of ");
    write_shown_value(out, w, index, wanted);
    return true;
}

/* Blames the side that has the shorter words. */
static bool blame_expression(text *out, const wording *w, const term sides[2], bool is_above)
{
    const term_store *ts = w->problem->terms;
    const char *words[] = {problem_phrase(w->problem, sides[0]).text,
                           problem_phrase(w->problem, sides[1]).text};
    uint32_t at = !words[0] || (words[1] && strlen(words[1]) < strlen(words[0]));
    if (w->problem->phrases.count == 0) {
        at = term_is_constant(ts, sides[0]);
        write_quoted_term(out, w, sides[at]);
    } else if (words[at]) {
        text_add(out, words[at]);
    } else {
        return false;
    }
    text_format(out, " is too %s", is_above == (at == 0) ? "high" : "low");
    if (words[at])
        write_read_elements(out, w, sides[at], words[at]);
    return true;
}

/* "x is not a multiple of 5", for a remainder that should be zero. That is never "too high". */
static bool blame_remainder(text *out, const wording *w, const breach *b)
{
    term_store *ts = w->problem->terms;
    if (kind_of(ts, b->atom) != TERM_EQ)
        return false;
    uint32_t at = term_arg(ts, b->atom, 0) == term_int(ts, 0);
    term remainder = term_arg(ts, b->atom, at);
    if (kind_of(ts, remainder) != TERM_MOD || term_arg(ts, b->atom, 1 - at) != term_int(ts, 0))
        return false;
    uint32_t index = variable_slot(&w->facts, term_arg(ts, remainder, 0));
    term divisor = term_arg(ts, remainder, 1);
    if (index == NO_SLOT || w->problem->slots.items[index].kind > SLOT_DECIMAL ||
        (!w->has_row && !term_is_constant(ts, divisor))) {
        write_fact(out, w, term_not(ts, b->atom), NO_TERM);
        return true;
    }
    write_slot_name(out, w, index);
    text_add(out, " is not a multiple of ");
    write_slot_plain(out, w->problem, index, model_eval(w->row, divisor));
    return true;
}

/* The limit of a slot that the rule compares in several places, if that is a slot too. */
static void write_limit(text *out, const wording *w, const breach *b, term limit)
{
    uint32_t index = variable_slot(&w->facts, limit);
    if (index == NO_SLOT || w->problem->constraints.items[b->constraint].formula == b->atom)
        return;
    text_add(out, " for ");
    write_slot_name(out, w, index);
}

/* Whether the user wrote the operand first, in a comparison that is no equation. */
static bool is_subject(const wording *w, term atom, term operand)
{
    const char *whole = problem_phrase(w->problem, atom).text;
    const char *part = problem_phrase(w->problem, operand).text;
    return kind_of(w->problem->terms, atom) != TERM_EQ && whole && part &&
           strncmp(whole, part, strlen(part)) == 0;
}

/* Blames a side of the comparison. In `load <= 15 * strength`, the slot only sets the limit. */
static bool blame_operand(text *out, const wording *w, const breach *b)
{
    const term_store *ts = w->problem->terms;
    bool is_above = kind_of(ts, b->fails) == TERM_NOT; /* the left side is */
    term order = is_above ? term_arg(ts, b->fails, 0) : b->fails, constant;
    if (!is_any_order(ts, order))
        return false;
    term sides[] = {without_scale(ts, term_arg(ts, order, 0)),
                    without_scale(ts, term_arg(ts, order, 1))};
    uint32_t at, equated = slot_of_equation(w, b->atom, &constant);
    if (!pick_slot(w, sides, &at))
        return blame_expression(out, w, sides, is_above);
    bool is_high = is_above == (at == 0);
    if (kind_of(ts, term_arg(ts, order, at)) == TERM_MUL && is_subject(w, b->atom, sides[1 - at]))
        return blame_expression(out, w, sides, is_above);
    if (is_bits_order(ts, order) && reads_slot(out->pool, w, sides[1 - at], sides[at])) {
        write_integer_term(out, w, sides[1 - at]); /* in `a + b < a`, moving `a` may not help */
        text_add(out, is_high ? " is too low" : " is too high");
        return true;
    }
    if (equated == NO_SLOT) {
        write_too(out, w, sides[at], is_high);
        write_limit(out, w, b, sides[1 - at]);
        return true;
    }
    write_slot_name(out, w, equated);
    text_add(out, is_high ? " is above " : " is below ");
    write_slot_constant(out, w, equated, constant);
    return true;
}

/* Where the excess is that of one slot or the distance of two, blames the last declared. */
static bool blame_addend(text *out, wording *w, term excess)
{
    linear_read(&w->sum, excess, NO_TERM);
    if (w->sum.parts.count == 0 || w->sum.parts.count > 2)
        return false;
    vec_each (part, &w->sum.parts)
        if (measured_slot(&w->facts, part->leaf) == NO_SLOT)
            return false;
    const linear_part *last = &vec_last(&w->sum.parts);
    write_too(out, w, last->leaf, num_sign(last->coefficient) > 0);
    return true;
}

/* What an operand of `distinct` is in the row: one for an element of a list is a choice. */
static term chosen_operand(const wording *w, term operand)
{
    const term_store *ts = w->problem->terms;
    while (kind_of(ts, operand) == TERM_ITE)
        operand = term_arg(ts, operand, model_holds(w->row, term_arg(ts, operand, 0)) ? 1 : 2);
    return operand;
}

/* "ranks[0] equals ranks[2]", for slots that should be distinct. */
static bool blame_pair(text *out, const wording *w, const breach *b)
{
    term_store *ts = w->problem->terms;
    if (!w->has_row || kind_of(ts, b->atom) != TERM_DISTINCT)
        return false;
    map holders = {0}; /* of each value */
    uint32_t first = MAP_NONE, second = NO_SLOT;
    for (uint32_t i = 0; i < term_arity(ts, b->atom) && first == MAP_NONE; i++) {
        term operand = chosen_operand(w, term_arg(ts, b->atom, i));
        second = variable_slot(&w->facts, operand);
        if (second == NO_SLOT)
            continue;
        term held = value_to_term(ts, sort_of(ts, operand), model_eval(w->row, operand));
        first = map_get(&holders, held);
        map_put(out->pool, &holders, held, second);
    }
    map_free(out->pool, &holders);
    if (first == MAP_NONE)
        return false;
    write_slot_name(out, w, first);
    text_add(out, " equals ");
    write_slot_name(out, w, second);
    return true;
}

/* "bit 3 of flags is set", where a test of a mask fails by that bit alone. */
static bool blame_bit(text *out, const wording *w, const breach *b)
{
    term_store *ts = w->problem->terms;
    mask_test own, missed;
    if (!mask_test_read(ts, b->atom, &own) || !mask_test_read(ts, b->fails, &missed))
        return false;
    uint32_t bit = num_trailing_zeros(num_bit_xor(&ts->data, own.wanted, missed.wanted));
    text_format(out, "bit %u of ", bit);
    write_integer_term(out, w, own.word);
    text_add(out, num_bit(missed.wanted, bit) ? " is set" : " is clear");
    return true;
}

static bool blame_part(text *out, wording *w, const breach *b)
{
    const term_store *ts = w->problem->terms;
    if (blame_value(out, w, b) || blame_bit(out, w, b) || blame_remainder(out, w, b) ||
        blame_pair(out, w, b))
        return true;
    if (b->kind != BREACH_AMOUNT || !(blame_operand(out, w, b) || blame_addend(out, w, b->excess)))
        return false;
    term atom = kind_of(ts, b->atom) == TERM_NOT ? term_arg(ts, b->atom, 0) : b->atom;
    if (term_is_bits_op(ts, atom, BITS_SLE))
        text_add(out, " as a signed number");
    return true;
}

static bool misses_declared_set(const wording *w, const breach *b)
{
    const constraint *c = &w->problem->constraints.items[b->constraint];
    term constant;
    uint32_t index = slot_of_equation(w, b->atom, &constant);
    return index != NO_SLOT && w->facts.of[index].declaration == c;
}

/* Such as that it is given. */
static bool is_about_one_slot(const wording *w, term formula)
{
    const term_store *ts = w->problem->terms;
    term atom = kind_of(ts, formula) == TERM_NOT ? term_arg(ts, formula, 0) : formula;
    return variable_slot(&w->facts, atom) != NO_SLOT;
}

static void write_failure(text *out, wording *w, const breach *b)
{
    term_store *ts = w->problem->terms;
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
        if (blame_value(out, w, b))
            return;
        write_slot_names(out, w, b->excess);
        text_add(out, edits[b->kind]);
    } else if (misses_declared_set(w, b)) {
        write_slot_names(out, w, b->atom);
        text_add(out, " is none of its allowed values");
    } else if (b->edge) {
        write_pattern_edge(out, w, b->atom, b->edge);
        if (kind_of(ts, b->atom) == TERM_NOT)
            text_add(out, ", so it matches");
    } else if (b->is_machinery && b->context && !is_about_one_slot(w, b->atom)) {
        write_fact(out, w, term_not(ts, b->context), NO_TERM);
    } else if (b->is_label_test) {
        write_label_test(out, w, term_not(ts, b->atom), &b->when);
    } else if (!blame_part(out, w, b)) {
        write_fact(out, w, term_not(ts, b->atom), b->context ? term_not(ts, b->context) : NO_TERM);
    }
}

void breach_write(text *out, wording *w, const breach *b)
{
    write_failure(out, w, b);
    if (!b->is_label_test)
        write_situation(out, w, &b->when);
    if (b->circumstance) {
        text_add(out, " when ");
        write_fact(out, w, b->circumstance, NO_TERM);
    }
    if (b->opposite) {
        text_add(out, ", but ");
        write_fact(out, w, b->opposite, NO_TERM);
    }
}
