/* A move for checks such as a CRC, where each input bit reaches the result along many paths and an
 * inversion goes astray. Such a function is linear over GF(2). So the move flips single bits of the
 * inputs to see what each does, and finds by Gaussian elimination which of them to flip together.
 */
#include "base/num_bits.h"
#include "smt/sls/internal.h"

enum {
    SPARE_PROBES = 24, /* in a row that teach nothing new, after which it gives up */
    WORD_BITS = 64,
};

typedef struct {
    sls_id input;
    uint32_t bit;
} input_bit;

typedef struct {
    uint64_t change; /* of the result */
    uint64_t flips;  /* the members of `bits` that make it */
} parity_row;

typedef struct {
    input_bit bits[WORD_BITS];
    uint32_t count;
    parity_row rows[WORD_BITS]; /* by the lowest bit of their change */
} parity_system;

static uint32_t flippable_bits(const sls *s, sls_id id)
{
    const sls_node *n = sls_at(s, id);
    interval hull = intervals_hull(n->reach);
    if (n->is_string || !n->is_whole || interval_is_point(hull) || s->inputs[n->input].is_pinned ||
        s->inputs[n->input].reluctance > 0)
        return 0;
    if (!interval_is_finite(hull))
        return num_bits(sls_number(s, id));
    return num_bits(hull.low) > num_bits(hull.high) ? num_bits(hull.low) : num_bits(hull.high);
}

/* The bits of the inputs on which the node depends now. */
static input_bit *list_input_bits(sls *s, sls_id root, uint32_t *count)
{
    size_t size = (size_t)root + 1;
    bool *is_read = memset(arena_array(&s->values, bool, size), 0, size);
    is_read[root] = true;
    *count = 0;
    for (sls_id id = root + 1; id-- > 0;) {
        const sls_node *n = sls_at(s, id);
        for (uint32_t i = 0; is_read[id] && i < n->arity; i++)
            is_read[n->wires[i].node] |=
                n->kind != SLS_CHOICE || i == 0 || i == active_branch(s, n);
        if (is_read[id] && n->kind == SLS_INPUT)
            *count += flippable_bits(s, id);
    }
    input_bit *bits = arena_array(&s->values, input_bit, *count + 1), *next = bits;
    for (sls_id id = 0; id <= root && id < s->graph->inputs.count; id++)
        for (uint32_t bit = is_read[id] ? flippable_bits(s, id) : 0; bit-- > 0;)
            *next++ = (input_bit){id, bit};
    s->work += root / 8 + *count / 8;
    return bits;
}

/* Of a difference that should be 0, the bits in which its sides differ. */
static uint64_t observed_bits(const sls *s, sls_id id, bool is_difference)
{
    if (!is_difference)
        return num_word(sls_number(s, id), 0);
    const sls_wire *sides = sls_at(s, id)->wires;
    return num_word(sls_number(s, sides[0].node), 0) ^ num_word(sls_number(s, sides[1].node), 0);
}

static num with_flip(sls *s, num n, uint32_t bit)
{
    return num_bit_xor(&s->values, n, num_shift_left(&s->values, NUM_ONE, bit));
}

static parity_row reduce_row(const parity_system *p, parity_row row)
{
    while (row.change != 0 && p->rows[__builtin_ctzll(row.change)].change != 0) {
        parity_row pivot = p->rows[__builtin_ctzll(row.change)];
        row = (parity_row){row.change ^ pivot.change, row.flips ^ pivot.flips};
    }
    return row;
}

/* Returns whether the bit does what those so far cannot. One that does nothing may stay flipped, or
 * the rows that start from small numbers would all end at a few solutions. */
static bool probe_bit(sls *s, parity_system *p, input_bit at, sls_id id, bool is_difference)
{
    num flipped = with_flip(s, sls_number(s, at.input), at.bit);
    if (!set_holds(sls_at(s, at.input)->reach, flipped))
        return false;
    uint64_t before = observed_bits(s, id, is_difference);
    int64_t cost = s->cost;
    sls_begin(s);
    sls_set(s, at.input, value_number(flipped));
    sls_flush(s);
    parity_row row = {before ^ observed_bits(s, id, is_difference), (uint64_t)1 << p->count};
    if (row.change != 0 || s->cost != cost || rng_flip(s->random))
        sls_undo(s);
    row = reduce_row(p, row);
    if (row.change == 0)
        return false;
    p->bits[p->count++] = at;
    p->rows[__builtin_ctzll(row.change)] = row;
    return true;
}

/* Makes the move, unless an input would leave its domain. */
static bool flip_bits(sls *s, const parity_system *p, uint64_t flips)
{
    sls_change changes[WORD_BITS];
    uint32_t count = 0;
    for (; flips != 0; flips &= flips - 1) {
        input_bit at = p->bits[__builtin_ctzll(flips)];
        sls_change *own = changes;
        while (own < changes + count && own->node != at.input)
            own++;
        if (own == changes + count)
            changes[count++] = (sls_change){at.input, sls_value(s, at.input)};
        own->to.number = with_flip(s, own->to.number, at.bit);
    }
    for (uint32_t i = 0; i < count; i++)
        if (!set_holds(sls_at(s, changes[i].node)->reach, changes[i].to.number))
            return false;
    sls_begin(s);
    for (uint32_t i = 0; i < count; i++)
        sls_set(s, changes[i].node, changes[i].to);
    sls_flush(s);
    return true;
}

static bool is_zero_difference(const sls_node *n, interval goal)
{
    return n->kind == SLS_SUM && n->arity == 2 && num_is_one(n->wires[0].factor) &&
           num_equal(n->wires[1].factor, NUM_MINUS_ONE) && interval_is_point(goal) &&
           num_is_zero(goal.low);
}

bool sls_flip_parities(sls *s, const sls_wire *condition)
{
    sls_id id = condition->node;
    const sls_node *n = sls_at(s, id);
    interval_set values = condition_values(s->graph, &s->values, condition, true);
    if (values.count == 0 || !n->is_whole)
        return false;
    interval goal = draw_interval(s->random, values, true, DRAW_EVEN);
    bool is_difference = is_zero_difference(n, goal);
    num wanted = draw_number(&s->values, s->random, goal, true, DRAW_EVEN, sls_number(s, id));
    parity_row missing = {num_word(wanted, 0) ^ observed_bits(s, id, is_difference), 0};
    parity_system p = {.count = 0};
    uint32_t left;
    input_bit *bits = list_input_bits(s, id, &left);
    for (uint32_t idle = 0; missing.change != 0; left--) {
        if (left == 0 || idle == SPARE_PROBES)
            return false;
        uint32_t at = random_below(s, left);
        idle = probe_bit(s, &p, bits[at], id, is_difference) ? 0 : idle + 1;
        bits[at] = bits[left - 1];
        missing = reduce_row(&p, missing);
    }
    if (!flip_bits(s, &p, missing.flips))
        return false;
    if (sls_holds(s, condition))
        return true;
    sls_undo(s);
    return false;
}
