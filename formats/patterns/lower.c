/* Anchors and look-arounds as intersections, in the shape that the pattern has.
 *
 * Each function gives the strings that a part and then `after` match, from a position to the end
 * of the whole string. A look-ahead is then one more condition on those. `before` says what may
 * precede the position, which decides most of `^` and `\b`. NO_TERM means that it takes a larger
 * part to tell.
 */
#include "formats/patterns/parts.h"

enum { MAX_UNROLLED_ROUNDS = 8, MAX_UNROLLING_STEPS = 2000 };

typedef struct {
    subpattern_maker *maker;
    term_store *terms;
    term empty, anything, nothing, any_character;
    regexes *store; /* or null until it is needed */
    uint32_t steps;
} subpattern_lowering;

static term lower_subpattern(subpattern_lowering *l, const subpattern *p, uint32_t before,
                             term after);

static bool takes_empty_string(subpattern_lowering *l, term t)
{
    if (t == l->empty || t == l->anything)
        return true;
    if (!l->store)
        l->store = regexes_new(l->maker->pool);
    regex r = regex_of_term(l->store, l->terms, t);
    return regex_at(l->store, r)->nullable;
}

static term both_of(subpattern_lowering *l, term condition, term after)
{
    if (condition == l->empty || after == l->empty)
        return takes_empty_string(l, condition) && takes_empty_string(l, after) ? l->empty
                                                                                : l->nothing;
    return regex_term_pair(l->terms, REGEX_INTERSECTION, condition, after);
}

static uint32_t position_after(const subpattern *p, uint32_t before)
{
    return p->endings | (p->shortest == 0 ? before : 0);
}

static term lower_ahead(subpattern_lowering *l, const subpattern *look, uint32_t before, term after)
{
    const subpattern *body = look->first;
    if (look->is_negative && body->is_plain && body->relaxed == l->any_character)
        return both_of(l, l->empty, after);
    term seen = body->is_plain ? subpattern_then_anything(l->maker, body)
                               : lower_subpattern(l, body, before, l->anything);
    if (!seen)
        return NO_TERM;
    return both_of(l, regex_term_signed(l->terms, seen, look->is_negative), after);
}

static term lower_behind(subpattern_lowering *l, const subpattern *look, uint32_t before,
                         term after)
{
    const subpattern *body = look->first;
    if (!body->is_plain)
        return NO_TERM;
    uint32_t surely = body->relaxed == l->any_character       ? PAST_START
                      : body->relaxed == l->maker->word_class ? AFTER_WORD
                                                              : 0;
    bool is_seen = (before & ~surely) == 0 || takes_empty_string(l, body->relaxed);
    if (!is_seen && (before & body->endings) != 0)
        return NO_TERM;
    return is_seen != look->is_negative ? after : l->nothing;
}

static term lower_branches(subpattern_lowering *l, const subpattern *choice, uint32_t before,
                           term after)
{
    term_vec branches = {0};
    vec_each (branch, &choice->branches) {
        vec_push(l->maker->pool, &branches, lower_subpattern(l, *branch, before, after));
        if (!vec_last(&branches))
            return NO_TERM;
    }
    return term_regex_op(l->terms, REGEX_UNION, branches.items, branches.count);
}

/* As in (?:a|-(?=a)){1,99}$, where a round starts at every character that is left: none may fail.
 * Matching that takes quadratic time, so it is only for a bounded count. */
static term lower_steps_to_end(subpattern_lowering *l, const subpattern *repeat)
{
    term_store *ts = l->terms;
    term allowed = lower_subpattern(l, repeat->first, AT_START | PAST_START, l->anything);
    if (!allowed)
        return NO_TERM;
    term step = regex_term_pair(ts, REGEX_CONCAT, repeat->first->relaxed, l->anything);
    term fails = regex_term_pair(ts, REGEX_DIFFERENCE, step, allowed);
    term fails_somewhere = regex_term_pair(ts, REGEX_CONCAT, l->anything, fails);
    term wrong = regex_term_pair(ts, REGEX_INTERSECTION, fails_somewhere, repeat->relaxed);
    return regex_term_pair(ts, REGEX_INTERSECTION, regex_term_signed(ts, wrong, true),
                           repeat->relaxed);
}

/* Whether it is as (?!--)., which says no more than that the rest holds no `--`. */
static bool only_forbids(const subpattern *step)
{
    const subpattern *look = step->first;
    return step->kind == SUBPATTERN_PAIR && step->rest->is_plain &&
           look->kind == SUBPATTERN_AHEAD && look->is_negative && look->first->is_plain &&
           look->first->shortest > 0;
}

static term lower_forbidding_steps(subpattern_lowering *l, const subpattern *repeat)
{
    term_store *ts = l->terms;
    term forbidden = subpattern_then_anything(l->maker, repeat->first->first->first);
    term somewhere = regex_term_pair(ts, REGEX_CONCAT, l->anything, forbidden);
    return both_of(l, regex_term_signed(ts, somewhere, true), repeat->relaxed);
}

static term lower_rounds(subpattern_lowering *l, const subpattern *repeat, uint32_t before,
                         term after)
{
    const subpattern *body = repeat->first;
    bool steps_to_end =
        after == l->empty && body->shortest == 1 && body->longest == 1 && !body->looks_back;
    if (steps_to_end && only_forbids(body))
        return lower_forbidding_steps(l, repeat);
    if (steps_to_end && repeat->most != REGEX_UNBOUNDED)
        return lower_steps_to_end(l, repeat);
    if (repeat->most > MAX_UNROLLED_ROUNDS || (repeat->most > 1 && l->steps > MAX_UNROLLING_STEPS))
        return NO_TERM;
    term rest = after;
    for (uint32_t round = repeat->most; rest && round-- > 0;) {
        rest = lower_subpattern(l, body, round == 0 ? before : position_after(body, before), rest);
        if (rest && round >= repeat->least)
            rest = regex_term_pair(l->terms, REGEX_UNION, rest, after);
    }
    return rest;
}

/* For a `\b` after a plain part that may end either way: each way on its own. That doubles the
 * part, so it is only for large counts, which would make an automaton large. */
static term lower_by_ending(subpattern_lowering *l, const subpattern *pair, term after)
{
    term_store *ts = l->terms;
    term ends_word = regex_term_pair(ts, REGEX_CONCAT, l->anything, l->maker->word_class);
    term either = l->nothing;
    for (uint32_t ending = AFTER_WORD; ending <= AFTER_OTHER; ending *= 2) {
        term rest = lower_subpattern(l, pair->rest, ending, after);
        if (!rest)
            return NO_TERM;
        term condition = regex_term_signed(ts, ends_word, ending == AFTER_OTHER);
        term first = both_of(l, condition, pair->first->relaxed);
        either = regex_term_pair(ts, REGEX_UNION, either,
                                 regex_term_pair(ts, REGEX_CONCAT, first, rest));
    }
    return either;
}

static term lower_pair(subpattern_lowering *l, const subpattern *pair, uint32_t before, term after)
{
    const subpattern *first = pair->first;
    term rest = lower_subpattern(l, pair->rest, position_after(first, before), after);
    if (rest)
        return lower_subpattern(l, first, before, rest);
    bool may_split = l->maker->word_class && first->is_plain && first->shortest > 0 &&
                     first->endings == PAST_START && first->largest_count > MAX_UNROLLED_ROUNDS &&
                     l->steps <= MAX_UNROLLING_STEPS;
    return may_split ? lower_by_ending(l, pair, after) : NO_TERM;
}

static term lower_by_shape(subpattern_lowering *l, const subpattern *p, uint32_t before, term after)
{
    switch (p->kind) {
    case SUBPATTERN_PAIR:
        return lower_pair(l, p, before, after);
    case SUBPATTERN_CHOICE:
        return lower_branches(l, p, before, after);
    case SUBPATTERN_REPEAT:
        return lower_rounds(l, p, before, after);
    case SUBPATTERN_AHEAD:
        return lower_ahead(l, p, before, after);
    default:
        return lower_behind(l, p, before, after);
    }
}

/* An expression that comes from an automaton has no shape to draw by, or to find edges in. So it
 * only serves to take the wrong strings out of the relaxed one; see analysis/pattern_tree.c. */
static term lower_as_correction(subpattern_lowering *l, const subpattern *p, term after)
{
    term_store *ts = l->terms;
    term exact = subpattern_lower_by_automaton(l->maker, p, after == l->anything);
    term relaxed = regex_term_pair(ts, REGEX_CONCAT, p->relaxed, after);
    term inexact = regex_term_signed(ts, exact, true);
    term wrong = regex_term_pair(ts, REGEX_INTERSECTION, inexact, relaxed);
    return regex_term_pair(ts, REGEX_INTERSECTION, regex_term_signed(ts, wrong, true), relaxed);
}

static term lower_subpattern(subpattern_lowering *l, const subpattern *p, uint32_t before,
                             term after)
{
    l->steps++;
    env_charge(l->terms->env, 20);
    if (p->is_plain || after == l->nothing)
        return regex_term_pair(l->terms, REGEX_CONCAT, p->relaxed, after);
    term lowered = lower_by_shape(l, p, before, after);
    bool stands_alone =
        (before == AT_START || !p->looks_back) && (after == l->empty || after == l->anything);
    return !lowered && stands_alone ? lower_as_correction(l, p, after) : lowered;
}

static term lower_search(subpattern_lowering *l, const subpattern *sought)
{
    subpattern_maker *m = l->maker;
    term_store *ts = l->terms;
    term later = lower_subpattern(l, sought, PAST_START, l->anything);
    if (later && !sought->looks_back)
        return regex_term_pair(ts, REGEX_CONCAT, l->anything, later);
    const subpattern *any = subpattern_of_class(m, l->any_character, PAST_START);
    if (!later) {
        subpattern_vec items = {0};
        vec_push(m->pool, &items, subpattern_repeat(m, any, 0, REGEX_UNBOUNDED));
        vec_push(m->pool, &items, sought);
        return lower_as_correction(l, subpattern_sequence(m, &items), l->anything);
    }
    term skipped = regex_term_repeated(ts, any->relaxed, 1, REGEX_UNBOUNDED);
    later = regex_term_pair(ts, REGEX_CONCAT, skipped, later);
    return regex_term_pair(ts, REGEX_UNION, lower_subpattern(l, sought, AT_START, l->anything),
                           later);
}

term subpattern_lower(subpattern_maker *m, const subpattern *whole, bool is_search)
{
    if (whole->is_plain && !is_search)
        return whole->relaxed;
    subpattern_lowering l = {.maker = m, .terms = m->terms, .empty = regex_term_empty(m->terms)};
    l.anything = term_regex_op(m->terms, REGEX_ALL, NULL, 0);
    l.nothing = term_regex_op(m->terms, REGEX_NONE, NULL, 0);
    l.any_character = term_regex_op(m->terms, REGEX_ANY_CHAR, NULL, 0);
    return is_search ? lower_search(&l, whole) : lower_subpattern(&l, whole, AT_START, l.empty);
}
