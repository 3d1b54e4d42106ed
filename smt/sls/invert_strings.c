/* What the operands of an operator on strings must be for it to meet a target. Most inversions
 * splice a few characters into a string, and leave the rest of it as it is. */
#include "smt/sls/internal.h"

#include "terms/build.h"

static sls_id operand_of(const sls *s, const sls_target *t, uint32_t i)
{
    return sls_at(s, t->node)->wires[i].node;
}

/* The string that this descent has asked of a node so far, so that two splices add up. */
static value draft_of(const sls *s, sls_id id)
{
    const sls_move *drafts = &s->descent->drafts;
    for (uint32_t i = drafts->count; i-- > 0;)
        if (drafts->items[i].node == id)
            return drafts->items[i].to;
    return sls_value(s, id);
}

static bool want_text(sls *s, sls_id id, value text)
{
    vec_push(s->pool, &s->descent->drafts, (sls_change){id, text});
    return want_value(s, id, text);
}

static bool want_length(sls *s, sls_id id, interval lengths)
{
    return want(s, (sls_target){id, TARGET_LENGTH, .range = lengths});
}

static bool want_pattern(sls *s, sls_id id, term pattern, bool matches)
{
    if (!matches)
        pattern = term_regex_op(s->graph->terms, REGEX_COMPLEMENT, &pattern, 1);
    return want(s, (sls_target){id, TARGET_PATTERN, .pattern = pattern});
}

static value slice(value string, uint32_t start, uint32_t length)
{
    start = start < string.index ? start : string.index;
    length = length < string.index - start ? length : string.index - start;
    return value_string(length ? string.chars + start : NULL, length);
}

/* The string with `length` characters from `start` replaced. */
static value spliced(sls *s, value string, uint32_t start, uint32_t length, value put)
{
    value parts[] = {slice(string, 0, start), put, slice(string, start + length, string.index)};
    s->work += string.index / 8;
    return string_apply(&s->values, STRING_CONCAT, parts, 3);
}

/* False unless it is a position that a string could have. */
static bool as_position(num n, uint32_t *position)
{
    *position = (uint32_t)n.top;
    return num_is_small_int(n) && n.top >= 0 && n.top <= MAX_STRING_LENGTH;
}

/* ---- Inputs ---- */

static bool put_string(sls *s, sls_id id, value v)
{
    vec_push(s->pool, &s->descent->move, (sls_change){id, v});
    return true;
}

static bool put_if_allowed(sls *s, sls_id id, value v)
{
    s->work += v.index / 2;
    return sls_matches(s, s->graph->inputs.items[sls_at(s, id)->input].language, v) &&
           put_string(s, id, v);
}

/* Cuts characters out, or repeats some, which keeps most of what other constraints need. */
static bool resize_input(sls *s, const sls_target *t)
{
    value now = draft_of(s, t->node);
    uint32_t length;
    if (now.index == 0 || !as_position(interval_clamp(t->range, num_of(now.index)), &length) ||
        length > 2 * now.index)
        return false;
    uint32_t kept = length < now.index ? length : 2 * now.index - length;
    uint32_t at = rng_flip(s->random) ? kept : random_below(s, kept + 1);
    if (length < now.index)
        return put_if_allowed(s, t->node,
                              spliced(s, now, at, now.index - length, slice(now, 0, 0)));
    return put_if_allowed(s, t->node, spliced(s, now, at, 0, slice(now, at, length - now.index)));
}

/* A new string of the same length, or just a stretch of one. */
static bool vary_input(sls *s, const sls_target *t)
{
    uint32_t input = sls_at(s, t->node)->input;
    value now = draft_of(s, t->node), drawn;
    if (!s->descent->is_timid || now.index == 0 || rng_flip(s->random) ||
        !sls_draw_of_length(s, input, interval_at(num_of(now.index)), &drawn))
        return false;
    uint32_t start = random_below(s, now.index), length = 1 + random_below(s, 2);
    return put_if_allowed(s, t->node,
                          spliced(s, now, start, length, slice(drawn, start, length))) ||
           put_string(s, t->node, drawn);
}

static bool invert_input(sls *s, const sls_target *t)
{
    uint32_t input = sls_at(s, t->node)->input;
    value drawn;
    if (t->kind == TARGET_TEXT)
        return put_if_allowed(s, t->node, t->text);
    if (t->kind == TARGET_OTHER)
        return vary_input(s, t);
    if (t->kind == TARGET_LENGTH)
        return (s->descent->is_timid && rng_flip(s->random) && resize_input(s, t)) ||
               (sls_draw_of_length(s, input, t->range, &drawn) && put_string(s, t->node, drawn));
    term both[] = {s->graph->inputs.items[input].language, t->pattern};
    term pattern = term_regex_op(s->graph->terms, REGEX_INTERSECTION, both, 2);
    uint32_t length = s->descent->is_timid ? sls_value(s, t->node).index : ANY_STRING_LENGTH;
    return sls_draw_string(s, pattern, NULL, length, &drawn) && put_string(s, t->node, drawn);
}

/* ---- Strings that are made from others ---- */

/* A random operand that is no constant, or the arity. */
static uint32_t pick_flexible(sls *s, const sls_node *n)
{
    for (uint32_t i = 0, start = random_below(s, n->arity); i < n->arity; i++)
        if (!sls_is_fixed(s, n->wires[(start + i) % n->arity].node))
            return (start + i) % n->arity;
    return n->arity;
}

/* One operand takes up the change in length. */
static bool invert_concatenation(sls *s, const sls_target *t)
{
    const sls_node *n = sls_at(s, t->node);
    uint32_t flexible = pick_flexible(s, n);
    if (flexible == n->arity)
        return false;
    int64_t others =
        (int64_t)sls_value(s, t->node).index - sls_value(s, operand_of(s, t, flexible)).index;
    if (t->kind == TARGET_LENGTH) {
        interval lengths = interval_shifted(&s->values, t->range, num_of(-others));
        num own = num_of(sls_value(s, t->node).index - others);
        bool shrinks = interval_is_below(&lengths, own);
        if (s->descent->is_timid && rng_flip(s->random))
            lengths = shrinks ? interval_between(NUM_ZERO, num_of(own.top - 1))
                              : (interval){num_of(own.top + 1), lengths.high,
                                           .high_end = lengths.high_end};
        return want_length(s, operand_of(s, t, flexible), lengths);
    }
    if (t->text.index < others)
        return false;
    for (uint32_t i = 0, at = 0; i < n->arity; i++) {
        value now = sls_value(s, operand_of(s, t, i));
        value part =
            slice(t->text, at, i == flexible ? t->text.index - (uint32_t)others : now.index);
        at += part.index;
        if (!value_equal(&s->values, part, now))
            want_text(s, operand_of(s, t, i), part);
    }
    return true;
}

static bool move_slice(sls *s, const sls_target *t)
{
    value whole = sls_value(s, operand_of(s, t, 0));
    value from = value_number(num_of(rng_flip(s->random) ? 0 : random_below(s, whole.index + 1)));
    value found = string_apply(&s->values, STRING_INDEX_OF, (value[]){whole, t->text, from}, 3);
    return num_sign(found.number) >= 0 && want_value(s, operand_of(s, t, 1), found);
}

static bool invert_slice(sls *s, const sls_target *t)
{
    const sls_node *n = sls_at(s, t->node);
    sls_id whole = operand_of(s, t, 0);
    uint32_t start, most = 1;
    if (t->kind == TARGET_TEXT && !sls_is_fixed(s, operand_of(s, t, 1)) &&
        (sls_is_fixed(s, whole) || by_chance(s, 4)))
        return move_slice(s, t);
    if (!as_position(sls_number(s, operand_of(s, t, 1)), &start))
        return want_other(s, operand_of(s, t, 1));
    if (t->kind == TARGET_LENGTH && n->arity == 3 && !sls_is_fixed(s, operand_of(s, t, 2)) &&
        rng_flip(s->random))
        return want_range(s, operand_of(s, t, 2), t->range);
    if (t->kind == TARGET_LENGTH)
        return want_length(s, whole, interval_shifted(&s->values, t->range, num_of(start)));
    value now = draft_of(s, whole);
    if (n->arity == 3 && !as_position(sls_number(s, operand_of(s, t, 2)), &most))
        most = num_sign(sls_number(s, operand_of(s, t, 2))) < 0 ? 0 : MAX_STRING_LENGTH;
    if (now.index < start)
        return want_length(s, whole,
                           (interval){num_of(start + t->text.index), .high_end = END_INFINITE});
    uint32_t replaced = t->text.index < most ? now.index : most;
    return want_text(s, whole, spliced(s, now, start, replaced, t->text));
}

static bool invert_numeral(sls *s, const sls_target *t)
{
    arena *a = &s->values;
    sls_id number = operand_of(s, t, 0);
    if (t->kind == TARGET_TEXT) {
        bool is_code = sls_at(s, t->node)->op == STRING_FROM_CODE;
        return want_value(s, number,
                          string_apply(a, is_code ? STRING_TO_CODE : STRING_TO_INT, &t->text, 1));
    }
    enum { MAX_DIGITS = 18 };
    interval digits = interval_meet(t->range, interval_between(NUM_ONE, num_of(MAX_DIGITS)));
    if (interval_is_void(digits))
        return false;
    num least = num_power(a, num_of(10), (uint32_t)digits.low.top - 1);
    num beyond = num_power(a, num_of(10), (uint32_t)digits.high.top);
    return want_range(
        s, number, (interval){num_is_one(least) ? NUM_ZERO : least, beyond, END_CLOSED, END_OPEN});
}

bool invert_string(sls *s, const sls_target *t)
{
    const sls_node *n = sls_at(s, t->node);
    if (n->kind == SLS_INPUT)
        return invert_input(s, t);
    if (t->kind == TARGET_OTHER)
        return false;
    if (t->kind == TARGET_PATTERN) {
        value drawn;
        uint32_t length = by_chance(s, 4) ? ANY_STRING_LENGTH : sls_value(s, t->node).index;
        if (rng_flip(s->random))
            return want_other(s, t->node);
        return sls_draw_string(s, t->pattern, NULL, length, &drawn) && want_text(s, t->node, drawn);
    }
    switch (n->op) {
    case STRING_CONCAT:
        return invert_concatenation(s, t);
    case STRING_AT:
    case STRING_SUBSTR:
        return invert_slice(s, t);
    case STRING_REPLACE:
    case STRING_REPLACE_ALL:
    case STRING_REPLACE_REGEX:
    case STRING_REPLACE_REGEX_ALL: {
        sls_target inner = *t;
        inner.node = operand_of(s, t, 0);
        return want(s, inner);
    }
    default:
        return invert_numeral(s, t);
    }
}

/* ---- Numbers and truths that are read off strings ---- */

/* For a check digit: only the digits from a random place upwards change, and as few as can. */
static bool change_few_digits(sls *s, const sls_target *t, uint32_t width, num *picked)
{
    arena *a = &s->values;
    enum { MAX_SHORT_DIGITS = 18 };
    num now = sls_number(s, t->node);
    if (num_is_zero(t->modulus) || width == 0 || num_sign(now) < 0 ||
        (width > MAX_SHORT_DIGITS && !num_can_be_big()))
        return false;
    num place = num_power(a, num_of(10), random_below(s, width));
    sls_target steps = *t;
    if (!divide_congruence(a, &steps, place, num_sub(a, t->residue, now)))
        return false;
    num count = rng_flip(s->random) ? steps.residue : num_sub(a, steps.residue, steps.modulus);
    *picked = num_add_product(a, now, count, place);
    return interval_has(&t->range, *picked);
}

static bool invert_reading(sls *s, const sls_target *t)
{
    arena *a = &s->values;
    static const uint32_t zero = '0';
    sls_id digits = operand_of(s, t, 0);
    uint32_t width = sls_value(s, digits).index;
    sls_target fitting = *t;
    if (width > 0 && width < 19 && !by_chance(s, 8))
        fitting.range = interval_meet(
            t->range, (interval){NUM_ZERO, num_power(a, num_of(10), width), END_CLOSED, END_OPEN});
    fitting.range = interval_rounded(a, fitting.range);
    num picked;
    if (!change_few_digits(s, t, width, &picked) && !pick_number(s, &fitting, &picked) &&
        !pick_number(s, t, &picked))
        return false;
    if (num_sign(picked) < 0)
        return want_other(s, digits);
    value number = value_number(picked), text = string_apply(a, STRING_FROM_INT, &number, 1);
    while (text.index < width && (width < 19 || text.index + 4 > width))
        text = spliced(s, text, 0, 0, value_string(&zero, 1));
    return want_text(s, digits, text);
}

/* The strings that hold a constant anywhere, at their start or at their end. */
static term pattern_of_part(sls *s, string_op op, value part)
{
    term_store *ts = s->graph->terms;
    term literal = term_string(ts, part.chars, part.index),
         any = term_regex_op(ts, REGEX_ALL, NULL, 0);
    term parts[] = {any, term_regex_op(ts, REGEX_OF_STRING, &literal, 1), any};
    return term_regex_op(ts, REGEX_CONCAT, parts + (op == STRING_PREFIX),
                         op == STRING_PREFIX || op == STRING_SUFFIX ? 2 : 3);
}

static bool invert_occurrence(sls *s, const sls_target *t, bool occurs)
{
    string_op op = sls_at(s, t->node)->op;
    bool part_is_first = op == STRING_PREFIX || op == STRING_SUFFIX;
    sls_id whole = operand_of(s, t, part_is_first), part = operand_of(s, t, !part_is_first);
    value text = draft_of(s, whole), piece = sls_value(s, part);
    if (sls_is_fixed(s, part) && rng_flip(s->random))
        return want_pattern(s, whole, pattern_of_part(s, op, piece), occurs);
    if (!occurs)
        return want_other(s, t->node);
    uint32_t room = text.index > piece.index ? text.index - piece.index : 0;
    uint32_t at = op == STRING_PREFIX ? 0 : op == STRING_SUFFIX ? room : random_below(s, room + 1);
    if (sls_is_fixed(s, whole) || (!sls_is_fixed(s, part) && by_chance(s, 4)))
        return want_text(s, part, slice(text, at, piece.index));
    return want_text(s, whole, spliced(s, text, at, piece.index, piece));
}

static bool invert_index(sls *s, const sls_target *t)
{
    sls_id whole = operand_of(s, t, 0);
    value text = draft_of(s, whole), piece = sls_value(s, operand_of(s, t, 1));
    sls_target inside = *t;
    inside.range = interval_meet(t->range, interval_between(NUM_ZERO, num_of(text.index)));
    num at;
    if (!pick_number(s, &inside, &at))
        return invert_occurrence(s, t, !interval_has(&t->range, NUM_MINUS_ONE));
    if (sls_is_fixed(s, whole))
        return want_text(s, operand_of(s, t, 1), slice(text, (uint32_t)at.top, piece.index));
    num now = sls_number(s, t->node);
    if (num_sign(now) >= 0 && num_less(now, at))
        return want_other(s, whole);
    return want_text(s, whole, spliced(s, text, (uint32_t)at.top, piece.index, piece));
}

static bool invert_equation(sls *s, const sls_target *t, bool is_equal)
{
    uint32_t side = pick_flexible(s, sls_at(s, t->node));
    if (side == 2)
        return false;
    if (!is_equal)
        return want_other(s, operand_of(s, t, side));
    return want_text(s, operand_of(s, t, side), sls_value(s, operand_of(s, t, !side)));
}

static bool invert_order(sls *s, const sls_target *t)
{
    sls_id first = operand_of(s, t, 0), second = operand_of(s, t, 1);
    if (sls_is_fixed(s, first) || sls_is_fixed(s, second) || rng_flip(s->random))
        return want_other(s, t->node);
    return want_text(s, first, sls_value(s, second)) && want_text(s, second, sls_value(s, first));
}

bool invert_string_test(sls *s, const sls_target *t)
{
    const sls_node *n = sls_at(s, t->node);
    bool truth = interval_has(&t->range, NUM_ONE);
    num picked;
    if (n->kind == SLS_SAME)
        return invert_equation(s, t, truth);
    if (n->kind == SLS_MATCH)
        return want_pattern(s, operand_of(s, t, 0), n->pattern, truth);
    switch (n->op) {
    case STRING_LENGTH:
        if (num_is_zero(t->modulus))
            return want_length(s, operand_of(s, t, 0), t->range);
        return pick_number(s, t, &picked) &&
               want_length(s, operand_of(s, t, 0), interval_at(picked));
    case STRING_TO_INT:
        return invert_reading(s, t);
    case STRING_TO_CODE:
        return pick_number(s, t, &picked) &&
               want_text(s, operand_of(s, t, 0),
                         string_apply(&s->values, STRING_FROM_CODE,
                                      &(value){VALUE_NUMBER, .number = picked}, 1));
    case STRING_CONTAINS:
    case STRING_PREFIX:
    case STRING_SUFFIX:
        return invert_occurrence(s, t, truth);
    case STRING_INDEX_OF:
        return invert_index(s, t);
    case STRING_LESS:
    case STRING_LESS_EQUAL:
        return invert_order(s, t);
    default:
        return want_other(s, t->node);
    }
}
