/* Strings that are one edit away from a valid one. */
#include "query/invalid/breaker.h"

#include "base/formula.h"

enum { MAX_EDITED_PLACES = 16 }; /* characters of a string at which a wrong one is tried */

/* A string for which an atom holds, and the formula that its other strings are as they were. */
typedef struct {
    value string;
    term others;
} example;

static bool try_string(breaker *b, const violation_case *s, breach_kind kind, example edited)
{
    optimizer *o = b->parts.optimizer;
    if (o->env->options.avoids_formulas && is_formula(edited.string.chars, edited.string.index))
        return false;
    term candidate = term_string(b->terms, edited.string.chars, edited.string.index);
    substitution_clear(&b->edit);
    substitution_bind(&b->edit, s->excess, candidate);
    uint32_t kept = o->assumed.count;
    if ((edited.others == TRUE_TERM && model_holds(o->best, substitute(&b->edit, s->at.term))) ||
        !optimizer_keep_if_possible(
            o, term_and(b->terms, edited.others, term_eq(b->terms, s->excess, candidate))))
        return false;
    show_row(b, s, kind);
    o->assumed.count = kept;
    return true;
}

static bool try_misspelling(breaker *b, const violation_case *s, example valid)
{
    uint32_t length = valid.string.index;
    uint32_t *chars = arena_copy(&b->values, valid.string.chars, length * sizeof *chars);
    example edited = {value_string(chars, length), valid.others};
    for (uint32_t i = 0; i < length && i < MAX_EDITED_PLACES; i++) {
        uint32_t own = chars[i];
        const uint32_t wrong[] = {own - 1, own + 1, '!', 'a', '0'};
        for (size_t k = 0; k < sizeof wrong / sizeof *wrong; k++) {
            chars[i] = wrong[k];
            if (chars[i] >= ' ' && chars[i] <= '~' && try_string(b, s, BREACH_MISSPELT, edited))
                return true;
        }
        chars[i] = own;
    }
    return false;
}

/* Drops the first character, or else the last. */
static bool try_shortening(breaker *b, const violation_case *s, example valid)
{
    for (uint32_t start = 2; start-- > 0 && valid.string.index > 0;) {
        value shorter = value_string(valid.string.chars + start, valid.string.index - 1);
        if (try_string(b, s, BREACH_TOO_SHORT, (example){shorter, valid.others}))
            return true;
    }
    return false;
}

/* Doubles the first character, or else the last. */
static bool try_lengthening(breaker *b, const violation_case *s, example valid)
{
    uint32_t length = valid.string.index;
    uint32_t *chars = arena_array(&b->values, uint32_t, length + 2);
    for (uint32_t i = 0; i < length; i++)
        chars[i + 1] = valid.string.chars[i];
    chars[0] = length ? chars[1] : 'a';
    chars[length + 1] = chars[length];
    for (uint32_t start = 0; start < 2; start++)
        if (try_string(b, s, BREACH_TOO_LONG,
                       (example){value_string(chars + start, length + 1), valid.others}))
            return true;
    return false;
}

/* The shortest or longest string for which the atom holds while the other constraints do. The last
 * assumption, that the constraint fails, is set aside meanwhile. */
static bool find_example(breaker *b, const violation_case *s, bool longest, example *found)
{
    optimizer *o = b->parts.optimizer;
    term_store *ts = b->terms;
    term fails = vec_pop(&o->assumed);
    uint32_t kept = o->assumed.count;
    bool holds = optimizer_keep_if_possible(o, term_and(ts, s->at.decides, s->at.term));
    if (holds) {
        b->order.greatest = longest;
        optimizer_settle_measure(o, s->excess, &b->order);
        optimizer_tidy(o);
        *found = (example){value_copy(&b->values, model_eval(o->best, s->excess)), TRUE_TERM};
    }
    for (uint32_t i = 0; holds && i < term_arity(ts, s->at.term); i++) {
        term other = term_arg(ts, s->at.term, i);
        if (other == s->excess || sort_of(ts, other) != SORT_STRING)
            continue;
        term same = term_eq(ts, other, value_to_term(ts, SORT_STRING, model_eval(o->best, other)));
        found->others = term_and(ts, found->others, same);
    }
    o->assumed.count = kept;
    return optimizer_keep_if_possible(o, fails) && holds;
}

/* An equation gets one row, and any other atom up to three. */
bool show_near_misses(breaker *b, const violation_case *s)
{
    example valid;
    if (!find_example(b, s, false, &valid) ||
        !optimizer_keep_if_possible(b->parts.optimizer, s->broken))
        return false;
    bool any = try_misspelling(b, s, valid);
    bool is_equation = kind_of(b->terms, s->at.term) == TERM_EQ;
    if (!any || !is_equation)
        any |= try_shortening(b, s, valid);
    if (is_equation)
        return any || try_lengthening(b, s, valid);
    b->parts.optimizer->assumed.count--;
    bool longer = find_example(b, s, true, &valid) &&
                  optimizer_keep_if_possible(b->parts.optimizer, s->broken) &&
                  try_lengthening(b, s, valid);
    return any || longer;
}
