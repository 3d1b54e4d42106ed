/* The least and greatest values of bit-vectors, from the most significant bit down (after Nadel and
 * Ryvchin, 2016).
 *
 * A bit-vector is ordered by its unsigned number, so its measure is `(bv2nat x)`. Bounds on that
 * measure are stated on the bits, which keeps arithmetic out of the search.
 */
#include "base/num_bits.h"
#include "opt/internal.h"
#include "terms/bitvectors.h"

/* Neighbouring bit-vectors are settled together up to this many bits. */
enum { BLOCK_BITS = 512 };

/* ---- Bounds on a measure ---- */

term measured_bits(const term_store *ts, term t, bool *is_negated)
{
    *is_negated = kind_of(ts, t) == TERM_MUL && kind_of(ts, term_arg(ts, t, 0)) == TERM_NUMBER &&
                  num_equal(term_number_value(ts, term_arg(ts, t, 0)), NUM_MINUS_ONE);
    term number = *is_negated ? term_arg(ts, t, 1) : t;
    return term_is_bits_op(ts, number, BITS_TO_INT) ? term_arg(ts, number, 0) : NO_TERM;
}

static term bound_on_bits(term_store *ts, term word, num limit, bool is_upper)
{
    uint32_t width = term_width(ts, word);
    if (num_sign(limit) < 0)
        return term_bool(!is_upper);
    if (num_bits(limit) > width)
        return term_bool(is_upper);
    term constant = term_bits(ts, width, limit);
    return term_bits_op(ts, BITS_ULE, is_upper ? word : constant, is_upper ? constant : word);
}

static term bound_on(term_store *ts, term t, num limit, bool is_upper)
{
    bool is_negated;
    term word = num_is_int(limit) ? measured_bits(ts, t, &is_negated) : NO_TERM;
    if (word == NO_TERM)
        return (is_upper ? term_le : term_ge)(ts, t, term_constant(ts, limit));
    if (is_negated)
        return bound_on_bits(ts, word, num_neg(&ts->data, limit), !is_upper);
    return bound_on_bits(ts, word, limit, is_upper);
}

term term_at_most(term_store *ts, term t, num n)
{
    return bound_on(ts, t, n, true);
}

term term_at_least(term_store *ts, term t, num n)
{
    return bound_on(ts, t, n, false);
}

term term_equals(term_store *ts, term t, num n)
{
    bool is_negated;
    term word = num_is_int(n) ? measured_bits(ts, t, &is_negated) : NO_TERM;
    if (word == NO_TERM)
        return term_eq(ts, t, term_constant(ts, n));
    num own = is_negated ? num_neg(&ts->data, n) : n;
    if (num_sign(own) < 0 || num_bits(own) > term_width(ts, word))
        return FALSE_TERM;
    return term_eq(ts, word, term_bits(ts, term_width(ts, word), own));
}

term term_in_step(term_store *ts, term t, num stride, num rest)
{
    if (num_is_one(stride))
        return TRUE_TERM;
    if (!term_is_bits_op(ts, t, BITS_TO_INT) ||
        num_bits(stride) > term_width(ts, term_arg(ts, t, 0)))
        return term_equals(ts, term_divide(ts, TERM_MOD, t, term_constant(ts, stride)), rest);
    term word = term_arg(ts, t, 0);
    term remainder =
        num_count_ones(stride) == 1
            ? term_extract(ts, word, 0, num_trailing_zeros(stride))
            : term_bits_op(ts, BITS_UREM, word, term_bits(ts, term_width(ts, word), stride));
    return term_equals(ts, term_bits_to_int(ts, remainder), rest);
}

/* ---- The search ---- */

typedef struct {
    optimizer *owner;
    term_vec targets; /* for each bit, that it has the better value; the most significant first */
    uint32_t settled; /* so many of them are as in the optimum, and are assumed */
} bit_search;

static void add_targets(bit_search *s, term word, bool greatest)
{
    optimizer *o = s->owner;
    for (uint32_t i = term_width(o->terms, word); i-- > 0;) {
        term target = term_signed(o->terms, term_bit_is_set(o->terms, word, i), greatest);
        vec_push(o->pool, &s->targets, target);
    }
}

/* Settles the next targets that `best` meets. Returns whether any is left. */
static bool keep_met_targets(bit_search *s)
{
    optimizer *o = s->owner;
    for (; s->settled < s->targets.count; s->settled++) {
        if (!model_holds(o->best, s->targets.items[s->settled]))
            return true;
        optimizer_keep(o, s->targets.items[s->settled]);
    }
    return false;
}

static term beats_best(const bit_search *s)
{
    optimizer *o = s->owner;
    term better = FALSE_TERM;
    for (uint32_t i = s->targets.count; i-- > s->settled;) {
        term target = s->targets.items[i];
        better = (model_holds(o->best, target) ? term_and : term_or)(o->terms, target, better);
    }
    return better;
}

/* The solver decides the open targets first and in order, so its model is often the optimum. */
static answer move_towards_targets(bit_search *s, term formula)
{
    for (uint32_t i = s->targets.count; i-- > s->settled;)
        solver_prefer(s->owner->solver, s->targets.items[i]);
    return optimizer_move_to(s->owner, formula);
}

/* Asks for any better model, and then for single bits, twice as many in each round. So a value that
 * is forced takes one check, and no value takes many more than it has bits. False at a limit. */
static bool meet_targets(bit_search *s)
{
    for (uint32_t tries = 0; keep_met_targets(s); tries = 2 * tries + 1) {
        answer found = move_towards_targets(s, beats_best(s));
        if (found != ANSWER_SAT)
            return found == ANSWER_UNSAT;
        for (uint32_t i = 0; i < tries && keep_met_targets(s); i++) {
            term target = s->targets.items[s->settled];
            found = move_towards_targets(s, target);
            if (found == ANSWER_UNKNOWN)
                return false;
            optimizer_keep(s->owner, term_signed(s->owner->terms, target, found == ANSWER_SAT));
            s->settled++;
        }
    }
    return true;
}

/* Leaves the assumptions as they were. */
static bool run_search(bit_search *s)
{
    optimizer *o = s->owner;
    uint32_t kept = o->assumed.count;
    bool is_proved = meet_targets(s);
    o->assumed.count = kept;
    vec_free(o->pool, &s->targets);
    return is_proved;
}

/* The best that the bits below the settled ones could make of a value. */
static num best_completion(arena *a, num reached, uint32_t open, bool greatest)
{
    num least = num_shift_left(a, num_shift_right(a, reached, open), open);
    return greatest ? num_bit_or(a, least, num_wrap(a, NUM_MINUS_ONE, open)) : least;
}

optimum optimizer_extreme_bits(optimizer *o, term word, bool greatest)
{
    bit_search s = {.owner = o};
    add_targets(&s, word, greatest);
    bool is_proved = run_search(&s);
    optimum end = {is_proved ? OPTIMUM_ATTAINED : OPTIMUM_UNPROVED,
                   .value = optimizer_value(o, word)};
    uint32_t open = term_width(o->terms, word) - s.settled;
    end.has_bound = !is_proved && (num_can_be_big() || open < 64);
    if (end.has_bound)
        end.bound = best_completion(&o->numbers, end.value, open, greatest);
    return end;
}

uint32_t optimizer_settle_words(optimizer *o, const term *terms, uint32_t most, bool greatest)
{
    term_store *ts = o->terms;
    uint32_t count = 0;
    for (uint32_t bits = 0; count < most && bits < BLOCK_BITS && term_width(ts, terms[count]) > 0;)
        bits += term_width(ts, terms[count++]);
    if (count < 2 || o->reason)
        return 0;
    bit_search s = {.owner = o};
    for (uint32_t i = 0; i < count; i++)
        add_targets(&s, terms[i], greatest);
    if (!run_search(&s))
        return 0;
    for (uint32_t i = 0; i < count; i++)
        optimizer_keep(
            o, term_equals(ts, term_bits_to_int(ts, terms[i]), optimizer_value(o, terms[i])));
    return count;
}
