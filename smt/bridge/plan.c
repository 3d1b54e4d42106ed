/* Which variables move into bit-vectors, and how wide they become. */
#include "analysis/conjuncts.h"
#include "base/num_bits.h"
#include "smt/bridge/sums.h"

/* A smaller power of two is likelier a parity or a leap year than a mask. */
enum { MIN_MASK_BITS = 4 };

/* A variable without bounds gets a word of at most this width. */
enum { MAX_GUESSED_BITS = 520 };

/* The exponent of the divisor of a `div` or `mod`, if that is a power of two; otherwise 0. */
static uint32_t divisor_exponent(const term_store *ts, term t)
{
    if (kind_of(ts, t) != TERM_INT_DIV && kind_of(ts, t) != TERM_MOD)
        return 0;
    if (kind_of(ts, term_arg(ts, t, 1)) != TERM_NUMBER)
        return 0;
    num divisor = term_number_value(ts, term_arg(ts, t, 1));
    return num_sign(divisor) > 0 && num_count_ones(divisor) == 1 ? num_trailing_zeros(divisor) : 0;
}

bit_use bit_use_of(const term_store *ts, term t)
{
    if (term_is_bits_op(ts, t, BITS_FROM_INT) || term_is_bits_op(ts, t, BITS_TO_INT))
        return BIT_USE_CONVERSION;
    /* Without big numbers, words could outgrow the limit where arithmetic does not. */
    bool is_mask = divisor_exponent(ts, t) >= MIN_MASK_BITS && num_can_be_big();
    return is_mask ? BIT_USE_MASK : BIT_USE_NONE;
}

bit_bridge *bridge_new(pool *p, term_store *ts, bits_rewriter *rewriter)
{
    bit_bridge *b = pool_make(p, bit_bridge);
    *b = (bit_bridge){p, ts, rewriter, arena_in(p), .sum = linear_in(p, ts)};
    return b;
}

void bridge_push(bit_bridge *b)
{
    scoped_map_push(b->pool, &b->moved);
    scoped_map_push(b->pool, &b->greatest);
    scoped_map_push(b->pool, &b->twin);
}

void bridge_pop(bit_bridge *b)
{
    scoped_map_pop(&b->moved);
    scoped_map_pop(&b->greatest);
    scoped_map_pop(&b->twin);
    term_map_clear(&b->plan);
}

term bridge_variable(bit_bridge *b, term variable)
{
    term replacement = term_map_get(&b->plan, variable, variable);
    if (replacement != variable) {
        scoped_set(b->pool, &b->moved, variable, 0);
        b->has_moved = true;
    }
    return replacement;
}

/* ---- Groups of integers that arithmetic links ---- */

typedef struct {
    uint32_t parent;
    uint32_t width; /* at a root: the most bits that a term of the group looks at */
    bool uses_bits; /* at a root */
    bool has_low, has_high;
    num low, high; /* of a variable */
} linked_integer;

typedef struct {
    bit_bridge *bridge;
    term_store *terms;
    pool *pool;
    walker walk;
    map index; /* by term */
    vec(linked_integer) members;
    term_vec variables;
} bridge_planner;

static uint32_t member_of(bridge_planner *p, term t)
{
    if (map_get(&p->index, t) == MAP_NONE) {
        map_put(p->pool, &p->index, t, p->members.count);
        linked_integer alone = {.parent = p->members.count};
        vec_push(p->pool, &p->members, alone);
    }
    return map_get(&p->index, t);
}

static linked_integer *leader_of(bridge_planner *p, uint32_t at)
{
    linked_integer *members = p->members.items;
    while (members[at].parent != at)
        at = members[at].parent = members[members[at].parent].parent;
    return &members[at];
}

static void widen_group(linked_integer *group, uint32_t width, bool uses_bits)
{
    group->width = width > group->width ? width : group->width;
    group->uses_bits |= uses_bits;
}

static uint32_t width_seen_by(const term_store *ts, term t)
{
    if (term_is_bits_op(ts, t, BITS_TO_INT))
        return term_width(ts, term_arg(ts, t, 0));
    uint32_t own = term_width(ts, t) + divisor_exponent(ts, t);
    return own > 0 ? own + divisor_exponent(ts, term_arg(ts, t, 0)) : 0;
}

static void link_operands_of(bridge_planner *p, term t)
{
    const term_store *ts = p->terms;
    bit_use use = bit_use_of(ts, t);
    if (kind_of(ts, t) == TERM_VAR && sort_of(ts, t) == SORT_INT) {
        uint32_t own = member_of(p, t);
        widen_group(leader_of(p, own), 1, scoped_has(&p->bridge->moved, t));
        vec_push(p->pool, &p->variables, t);
    } else if (use != BIT_USE_NONE) {
        widen_group(leader_of(p, member_of(p, t)), width_seen_by(ts, t), true);
    }
    for (uint32_t i = 0; (use || term_is_basic(ts, t)) && i < term_arity(ts, t); i++) {
        term operand = term_arg(ts, t, i);
        if (sort_of(ts, operand) != SORT_INT)
            continue;
        uint32_t own = member_of(p, t);
        if (kind_of(ts, operand) == TERM_NUMBER) {
            if (sort_of(ts, t) == SORT_BOOL)
                widen_group(leader_of(p, own), num_bits(term_number_value(ts, operand)), false);
            continue;
        }
        linked_integer *part = leader_of(p, member_of(p, operand)), *whole = leader_of(p, own);
        widen_group(whole, part->width, part->uses_bits);
        part->parent = whole->parent;
    }
}

static void link_formulas(bridge_planner *p, const term_vec *formulas)
{
    vec_each (formula, formulas) {
        walker_add(&p->walk, *formula);
        for (term t; (t = walker_next(&p->walk)) != NO_TERM; env_charge(p->pool->env, 8))
            link_operands_of(p, t);
    }
}

/* ---- Bounds and widths ---- */

static void read_bound(bridge_planner *p, term fact)
{
    const term_store *ts = p->terms;
    signed_term atom = with_sign(ts, fact, false);
    bool is_negated = atom & 1;
    if (kind_of(ts, atom >> 1) != TERM_LE)
        return;
    const term *sides = term_args(ts, atom >> 1);
    bool number_first = kind_of(ts, sides[0]) == TERM_NUMBER;
    term variable = sides[number_first], limit = sides[!number_first];
    if (kind_of(ts, variable) != TERM_VAR || sort_of(ts, variable) != SORT_INT ||
        kind_of(ts, limit) != TERM_NUMBER || sort_of(ts, limit) != SORT_INT)
        return;
    bool is_lower = number_first != is_negated;
    num n = num_add(&p->bridge->numbers, term_number_value(ts, limit),
                    num_of(is_lower ? is_negated : -is_negated));
    uint32_t at = member_of(p, variable);
    linked_integer *x = &p->members.items[at];
    if (is_lower) {
        x->low = x->has_low ? num_max(x->low, n) : n;
        x->has_low = true;
    } else {
        x->high = x->has_high ? num_min(x->high, n) : n;
        x->has_high = true;
    }
}

/* With a sign, the word is the two's complement with its highest bit flipped. */
static term new_word(bridge_planner *p, term variable, uint32_t width, bool is_signed)
{
    term_store *ts = p->terms;
    term word =
        term_bits_to_int(ts, term_skolem(ts, sort_bits(ts, width), SKOLEM_OTHER, variable, 1));
    if (!is_signed)
        return word;
    num offset = num_shift_left(&p->bridge->numbers, NUM_MINUS_ONE, width - 1);
    return term_add(ts, word, term_number(ts, SORT_INT, offset));
}

static term replacement_of(bridge_planner *p, term variable)
{
    term_store *ts = p->terms;
    arena *a = &p->bridge->numbers;
    uint32_t at = member_of(p, variable);
    linked_integer x = p->members.items[at];
    bool is_signed = !x.has_low || num_sign(x.low) < 0;
    if (x.has_low && x.has_high) {
        uint32_t width = num_bits(num_max(num_max(x.high, num_bit_not(a, x.low)), NUM_ZERO));
        if (width < MAX_WORD_BITS)
            return new_word(p, variable, width + is_signed, is_signed);
    }
    uint32_t width = leader_of(p, at)->width;
    width = (width < MAX_GUESSED_BITS ? width : MAX_GUESSED_BITS) + is_signed;
    term overflow = term_skolem(ts, SORT_INT, SKOLEM_OTHER, variable, 1 + width);
    overflow = term_scale(ts, num_shift_left(a, NUM_ONE, width), overflow);
    return term_add(ts, overflow, new_word(p, variable, width, is_signed));
}

void bridge_plan(bit_bridge *b, const term_vec *facts, const term_vec *assumptions)
{
    pool *scratch = pool_new(b->pool);
    bridge_planner p = {b, b->terms, scratch, .walk = walker_in(scratch, b->terms)};
    arena_clear(&b->numbers);
    term_map_clear(&b->plan);
    link_formulas(&p, facts);
    link_formulas(&p, assumptions);
    conjunct_splitter splitter = {.pool = scratch, .terms = b->terms};
    term_vec conjuncts = {0};
    vec_each (fact, facts)
        append_conjuncts(&splitter, *fact, &conjuncts);
    vec_each (conjunct, &conjuncts)
        read_bound(&p, *conjunct);
    vec_each (x, &p.variables)
        if (leader_of(&p, member_of(&p, *x))->uses_bits && !scoped_has(&b->moved, *x))
            term_map_set(b->pool, &b->plan, *x, replacement_of(&p, *x));
    pool_free(scratch);
}
