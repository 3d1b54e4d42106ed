#include "query/bit_edges.h"

#include "base/num_bits.h"
#include "terms/bitvectors.h"
#include "terms/build.h"

/* ---- Operations ---- */

typedef struct {
    term_store *terms;
    term result, left, right;
    bits_op op;
    uint32_t width;
    operation_edge *edges;
    uint32_t count;
} edge_list;

/* `slack` is a bit-vector or NO_TERM. */
static void add_edge_of(edge_list *l, term formula, term slack, const char *words)
{
    if (formula == FALSE_TERM)
        return;
    bool can_vary = slack != NO_TERM && !term_is_constant(l->terms, slack);
    l->edges[l->count++] =
        (operation_edge){formula, can_vary ? term_bits_to_int(l->terms, slack) : NO_TERM, words};
}

static term is_negative(term_store *ts, term word)
{
    return term_bit_is_set(ts, word, term_width(ts, word) - 1);
}

term top_bits_differ(term_store *ts, term a, term b)
{
    return term_xor(ts, is_negative(ts, a), is_negative(ts, b));
}

static term equals_small(const edge_list *l, term word, int64_t n)
{
    return term_eq(l->terms, word, term_bits(l->terms, l->width, num_of(n)));
}

/* A result that has wrapped round is least where it has only just done so. */
static void add_overflows(edge_list *l)
{
    term_store *ts = l->terms;
    term wraps = term_bits_overflow(ts, l->op, false, l->left, l->right);
    term room = term_bits_not(ts, l->result);
    bool is_difference = l->op == BITS_SUB;
    add_edge_of(l, term_not(ts, wraps), is_difference ? l->result : room, "barely fits");
    add_edge_of(l, wraps, is_difference ? room : l->result,
                is_difference ? "barely goes below zero" : "barely overflows");

    term wraps_signed = term_bits_overflow(ts, l->op, true, l->left, l->right);
    term negative = is_negative(ts, l->result);
    term low_bits = term_extract(ts, l->result, 0, l->width - 1);
    add_edge_of(l, term_and(ts, wraps_signed, negative), low_bits,
                "barely overflows as a signed number");
    add_edge_of(l, term_and(ts, wraps_signed, term_not(ts, negative)), term_bits_not(ts, low_bits),
                "barely underflows as a signed number");
}

/* The least product that overflows is a matter of factoring, unless a factor is constant. */
static void add_product_edges(edge_list *l)
{
    term_store *ts = l->terms;
    if (!term_is_constant(ts, l->right)) {
        add_edge_of(l, term_bits_overflow(ts, BITS_MUL, false, l->left, l->right), NO_TERM,
                    "overflows");
    } else {
        term ones = term_bits(ts, l->width, NUM_MINUS_ONE);
        term most = term_bits_op(ts, BITS_UDIV, ones, l->right);
        term fits = term_bits_op(ts, BITS_ULE, l->left, most);
        add_edge_of(l, fits, term_bits_op(ts, BITS_SUB, most, l->left), "barely fits");
        add_edge_of(l, term_not(ts, fits), l->left, "barely overflows");
    }
    add_edge_of(l, term_bits_overflow(ts, BITS_MUL, true, l->left, l->right), NO_TERM,
                "overflows as a signed number");
}

static void add_division_edges(edge_list *l)
{
    term_store *ts = l->terms;
    if (!term_is_constant(ts, l->right)) {
        add_edge_of(l, equals_small(l, l->right, 0), NO_TERM, "divides by zero");
        add_edge_of(l, equals_small(l, l->right, 1), NO_TERM, "divides by one");
    }
    if (!term_is_constant(ts, l->left))
        add_edge_of(l, is_negative(ts, l->left), NO_TERM, "divides a value with its top bit set");
    if (l->op >= BITS_SDIV)
        add_edge_of(l, term_bits_overflow(ts, BITS_SDIV, true, l->left, l->right), NO_TERM,
                    "divides the least signed number by -1");
}

static void add_shift_edges(edge_list *l)
{
    term_store *ts = l->terms;
    if (!term_is_constant(ts, l->right)) {
        term width = term_bits(ts, l->width, num_of(l->width));
        add_edge_of(l, equals_small(l, l->right, 0), NO_TERM, "shifts by nothing");
        add_edge_of(l, equals_small(l, l->right, l->width - 1), NO_TERM,
                    "shifts by one less than its width");
        add_edge_of(l, term_bits_op(ts, BITS_ULE, width, l->right), l->right,
                    "shifts by its width or more");
    }
    if (!term_is_constant(ts, l->left))
        add_edge_of(l, is_negative(ts, l->left), NO_TERM, "shifts a value with its top bit set");
}

/* A program whose mask is too wide shows that in the bits that should not matter. */
static void add_mask_edges(edge_list *l)
{
    term_store *ts = l->terms;
    if (l->op == BITS_XOR || !term_is_constant(ts, l->right)) {
        term both = term_bits_op(ts, BITS_AND, l->left, l->right);
        term overlap = term_not(ts, equals_small(l, both, 0));
        add_edge_of(l, term_and(ts, overlap, term_ne(ts, l->left, l->right)), NO_TERM,
                    "has operands that share some bits and not others");
        return;
    }
    term ignored = l->op == BITS_AND ? term_bits_not(ts, l->right) : l->right;
    add_edge_of(l, TRUE_TERM, term_bits_op(ts, BITS_AND, l->left, ignored),
                "has the bits that it ignores at their least");
    add_edge_of(l, TRUE_TERM, term_bits_op(ts, BITS_AND, term_bits_not(ts, l->left), ignored),
                "has the bits that it ignores at their greatest");
}

/* Such a value is an input, and has the ends that a variable has. */
static void add_ends_of_read(edge_list *l)
{
    term_store *ts = l->terms;
    term negative = is_negative(ts, l->result), room = term_bits_not(ts, l->result);
    add_edge_of(l, TRUE_TERM, l->result, "at its least");
    add_edge_of(l, TRUE_TERM, room, "at its greatest");
    add_edge_of(l, term_not(ts, negative), room, "at its greatest with the top bit clear");
    add_edge_of(l, negative, l->result, "at its least with the top bit set");
}

bool may_have_operation_edges(const term_store *ts, term t)
{
    term_kind kind = kind_of(ts, t);
    return term_width(ts, t) > 1 &&
           (kind == TERM_BITS_OP || kind == TERM_FIELD || operator_of(ts, t)->is_lookup);
}

uint32_t operation_edges(term_store *ts, term operation, operation_edge edges[MAX_OPERATION_EDGES])
{
    /* Without GMP, the complement of a wide value is no number. */
    uint32_t width = term_width(ts, operation);
    if (!may_have_operation_edges(ts, operation) || (width > 31 && !num_can_be_big()))
        return 0;
    edge_list l = {ts,
                   operation,
                   term_arg(ts, operation, 0),
                   term_arg(ts, operation, term_arity(ts, operation) - 1),
                   (bits_op)term_data(ts, operation),
                   width,
                   .edges = edges};
    if (kind_of(ts, operation) != TERM_BITS_OP) {
        add_ends_of_read(&l);
    } else if (l.op <= BITS_XOR) {
        add_mask_edges(&l);
    } else if (l.op == BITS_ADD || l.op == BITS_SUB) {
        add_overflows(&l);
    } else if (l.op == BITS_MUL) {
        add_product_edges(&l);
    } else if (l.op >= BITS_UDIV && l.op <= BITS_SMOD) {
        add_division_edges(&l);
    } else if (l.op >= BITS_SHL && l.op <= BITS_ASHR) {
        add_shift_edges(&l);
    } else if (l.op == BITS_NEG) {
        term zero = term_bits(ts, width, NUM_ZERO);
        add_edge_of(&l, term_bits_overflow(ts, BITS_SUB, true, zero, l.left), NO_TERM,
                    "negates the least signed number");
    } else if (l.op == BITS_SIGN_EXTEND) {
        add_edge_of(&l, is_negative(ts, l.left), NO_TERM, "extends a value with its top bit set");
    }
    return l.count;
}

/* ---- Tests of masks ---- */

static bool is_power_of_two(const term_store *ts, term t)
{
    return kind_of(ts, t) == TERM_NUMBER && sort_of(ts, t) == SORT_INT &&
           num_sign(term_number_value(ts, t)) > 0 && num_count_ones(term_number_value(ts, t)) == 1;
}

/* A mask of one run on an integer is lowered to `2^low * (word div 2^low mod 2^width)`. */
static bool read_field(term_store *ts, mask_test *test)
{
    term field = test->masked;
    term weight = kind_of(ts, field) == TERM_MUL ? term_arg(ts, field, 0) : term_int(ts, 1);
    term rest = kind_of(ts, field) == TERM_MUL ? term_arg(ts, field, 1) : field;
    if (kind_of(ts, rest) != TERM_MOD || !is_power_of_two(ts, weight) ||
        !is_power_of_two(ts, term_arg(ts, rest, 1)))
        return false;
    test->word = term_arg(ts, rest, 0);
    if (rest != field) {
        if (kind_of(ts, test->word) != TERM_INT_DIV || term_arg(ts, test->word, 1) != weight)
            return false;
        test->word = term_arg(ts, test->word, 0);
    }
    num ones = num_sub(&ts->data, term_number_value(ts, term_arg(ts, rest, 1)), NUM_ONE);
    test->mask = num_mul(&ts->data, ones, term_number_value(ts, weight));
    return true;
}

static bool read_conjunction(const term_store *ts, mask_test *test)
{
    term t = test->masked;
    if (term_is_bits_op(ts, t, BITS_TO_INT))
        t = term_arg(ts, t, 0);
    if (!term_is_bits_op(ts, t, BITS_AND) || !term_is_constant(ts, term_arg(ts, t, 1)))
        return false;
    test->word = term_arg(ts, t, 0);
    test->mask = term_number_value(ts, term_arg(ts, t, 1));
    return true;
}

bool mask_test_read(term_store *ts, term atom, mask_test *test)
{
    if (kind_of(ts, atom) != TERM_EQ)
        return false;
    uint32_t at = term_is_constant(ts, term_arg(ts, atom, 0));
    term wanted = term_arg(ts, atom, 1 - at);
    *test = (mask_test){.masked = term_arg(ts, atom, at)};
    if (!term_is_constant(ts, wanted) || sort_of(ts, wanted) != sort_of(ts, test->masked) ||
        !(read_conjunction(ts, test) || read_field(ts, test)))
        return false;
    test->wanted = term_number_value(ts, wanted);
    return num_equal(num_bit_and(&ts->data, test->wanted, test->mask), test->wanted);
}

uint32_t mask_test_bits(const mask_test *test, uint32_t bits[MAX_MASK_BITS])
{
    bool takes_all = num_count_ones(test->mask) <= MAX_MASK_BITS;
    uint32_t count = 0;
    for (uint32_t i = 0, end = num_bits(test->mask); i < end && count < MAX_MASK_BITS; i++) {
        bool is_inner = i > 0 && num_bit(test->mask, i - 1) && num_bit(test->mask, i + 1);
        if (num_bit(test->mask, i) && (takes_all || !is_inner))
            bits[count++] = i;
    }
    return count;
}

term mask_test_miss(term_store *ts, const mask_test *test, uint32_t bit)
{
    num missed = num_bit_xor(&ts->data, test->wanted, num_shift_left(&ts->data, NUM_ONE, bit));
    return term_eq(ts, test->masked, term_number(ts, sort_of(ts, test->masked), missed));
}
