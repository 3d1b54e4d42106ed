#include "theories/bitvectors/blast.h"

#include "theories/certify.h"

#include <assert.h>

void blaster_init(blaster *b, pool *p, term_store *ts, uint64_t eager_cost)
{
    *b = (blaster){.pool = p, .terms = ts, .eager_cost = eager_cost, .storage = arena_in(p)};
    net_graph_init(&b->nets, p);
}

static datapath datapath_for(blaster *b, term t)
{
    uint32_t width = term_width(b->terms, t);
    return (datapath){&b->nets, &b->storage, width > 0 ? width : 1};
}

static net *bus_of(const blaster *b, term t)
{
    return b->buses.items[scoped_get(&b->bus_index, t)].bus;
}

static net *operand(const blaster *b, term t, uint32_t i)
{
    return bus_of(b, term_arg(b->terms, t, i));
}

static bits_extent operand_extent(const blaster *b, term t, uint32_t i)
{
    term part = term_arg(b->terms, t, i);
    const blasted_term *known = &b->buses.items[scoped_get(&b->bus_index, part)];
    return extent_on_bus(known->extent, known->bus, term_width(b->terms, part));
}

static bool is_foreign(const term_store *ts, term t)
{
    const operator_info *op = operator_of(ts, t);
    if (kind_of(ts, t) == TERM_EQ)
        return !term_compares_bits(ts, t) && sort_of(ts, term_arg(ts, t, 0)) != SORT_BOOL;
    if (op->theory == THEORY_BITVECTORS)
        return term_is_bits_op(ts, t, BITS_FROM_INT);
    return op->role != OPERATOR_CONNECTIVE && op->role != OPERATOR_CONSTANT;
}

/* ---- One term, whose operands are done ---- */

static net blast_connective(blaster *b, term t)
{
    bool is_disjunction = kind_of(b->terms, t) == TERM_OR;
    net all = NET_TRUE;
    for (uint32_t i = 0; i < term_arity(b->terms, t); i++)
        all = net_and(&b->nets, all, net_not_if(*operand(b, t, i), is_disjunction));
    return net_not_if(all, is_disjunction);
}

static net blast_comparison(blaster *b, term t)
{
    const term_store *ts = b->terms;
    datapath d = datapath_for(b, term_arg(ts, t, 0));
    if (term_is_bits_op(ts, t, BITS_SLE))
        return bus_at_most(d, true, operand(b, t, 0), operand(b, t, 1));
    bool is_equation = kind_of(ts, t) == TERM_EQ;
    if (d.width > 1) {
        bits_extent left = operand_extent(b, t, 0), right = operand_extent(b, t, 1);
        if (extent_is_below(left, right) || extent_is_below(right, left))
            return !is_equation && extent_is_below(left, right) ? NET_TRUE : NET_FALSE;
    }
    return is_equation ? bus_equal(d, operand(b, t, 0), operand(b, t, 1))
                       : bus_at_most(d, false, operand(b, t, 0), operand(b, t, 1));
}

static net blast_formula(blaster *b, term t)
{
    const term_store *ts = b->terms;
    switch (kind_of(ts, t)) {
    case TERM_BOOL:
        return t == TRUE_TERM ? NET_TRUE : NET_FALSE;
    case TERM_NOT:
        return net_not(*operand(b, t, 0));
    case TERM_ITE:
        return net_ite(&b->nets, *operand(b, t, 0), *operand(b, t, 1), *operand(b, t, 2));
    case TERM_AND:
    case TERM_OR:
        return blast_connective(b, t);
    default:
        return blast_comparison(b, t);
    }
}

/* The operands side by side, and then copies of the highest bit, if that leaves room. */
static net *blast_layout(blaster *b, term t)
{
    datapath d = datapath_for(b, t);
    net *out = bus_new(d);
    uint32_t filled = 0;
    for (uint32_t i = term_arity(b->terms, t); i-- > 0;) {
        uint32_t width = term_width(b->terms, term_arg(b->terms, t, i));
        memcpy(out + filled, operand(b, t, i), width * sizeof *out);
        filled += width;
    }
    for (; filled < d.width; filled++)
        out[filled] = out[filled - 1];
    return out;
}

static net *blast_operator(blaster *b, term t)
{
    datapath d = datapath_for(b, t);
    bits_op op = (bits_op)term_data(b->terms, t);
    if (op == BITS_CONCAT || op == BITS_SIGN_EXTEND)
        return blast_layout(b, t);
    const net *left = operand(b, t, 0);
    if (op == BITS_NOT || op == BITS_NEG)
        return op == BITS_NOT ? bus_not(d, left) : bus_negate_if(d, left, NET_TRUE);
    if (bus_cost(d, op, left, operand(b, t, 1)) <= b->eager_cost)
        return bus_apply(d, op, left, operand(b, t, 1));
    vec_push(b->pool, &b->postponed, t);
    return bus_stand_in(d, op, left, operand(b, t, 1));
}

/* A pop undoes this. It may free the net again, and older gates still read it. */
static void fold_fixed_nets(blaster *b, net *bus, uint32_t width)
{
    for (net *x = bus; x < bus + width; x++) {
        net folded = net_folded(b->encoder, *x);
        if (folded != *x && b->scopes.count > 0)
            vec_push(b->pool, &b->folds, (folded_net){x, *x});
        *x = folded;
    }
}

/* The bus of an operand may be a slice of another, which then profits too. */
static void fold_fixed_operands(blaster *b, term t)
{
    for (uint32_t i = 0; b->encoder && i < term_arity(b->terms, t); i++) {
        term part = term_arg(b->terms, t, i);
        if (is_blasted(b, part) && term_width(b->terms, part) > 0)
            fold_fixed_nets(b, bus_of(b, part), term_width(b->terms, part));
    }
}

static void scatter_operands(blaster *b, term t, uint32_t salt)
{
    for (uint32_t i = 0; b->encoder && i < term_arity(b->terms, t); i++) {
        uint32_t width = term_width(b->terms, term_arg(b->terms, t, i));
        if (width > 0)
            net_scatter(b->encoder, operand(b, t, i), width, salt);
    }
}

/* Its operands are bit-vectors, but for the condition of an `ite`. */
static blasted_term blast_word(blaster *b, term t)
{
    const term_store *ts = b->terms;
    datapath d = datapath_for(b, t);
    bool is_ite = kind_of(ts, t) == TERM_ITE;
    uint32_t arity = term_arity(ts, t);
    bits_extent extent = ANY_EXTENT;
    if (arity - is_ite <= 2)
        extent =
            extent_of_term(ts, t, operand_extent(b, t, is_ite), operand_extent(b, t, arity - 1));
    if (kind_of(ts, t) == TERM_EXTRACT)
        return (blasted_term){operand(b, t, 0) + term_data(ts, t), extent};
    net *bus = is_ite ? bus_select(d, *operand(b, t, 0), operand(b, t, 1), operand(b, t, 2))
                      : blast_operator(b, t);
    extent_fix_bits(extent, bus, d.width);
    return (blasted_term){bus, extent};
}

static blasted_term blast_one(blaster *b, term t)
{
    const term_store *ts = b->terms;
    datapath d = datapath_for(b, t);
    env_charge(b->pool->env, 4 + d.width / 4);
    if (is_foreign(ts, t)) {
        vec_push(b->pool, &b->foreign, t);
        scatter_operands(b, t, 1);
        return (blasted_term){bus_of_inputs(d), ANY_EXTENT};
    }
    if (kind_of(ts, t) == TERM_BITS)
        return (blasted_term){bus_of_number(d, term_number_value(ts, t)), ANY_EXTENT};
    if (kind_of(ts, t) == TERM_ITE && net_is_constant(*operand(b, t, 0))) {
        term taken = term_arg(ts, t, *operand(b, t, 0) == NET_TRUE ? 1 : 2);
        return b->buses.items[scoped_get(&b->bus_index, taken)];
    }
    if (kind_of(ts, t) != TERM_EXTRACT)
        fold_fixed_operands(b, t);
    blasted_term result = {NULL, ANY_EXTENT};
    if (sort_of(ts, t) == SORT_BOOL) {
        result.bus = bus_new(d);
        *result.bus = blast_formula(b, t);
    } else {
        result = blast_word(b, t);
    }
    assert(circuit_is_right(b, t, result, b->postponed.count > 0 && vec_last(&b->postponed) == t));
    return result;
}

/* ---- The walk ---- */

/* An operand that must be blasted first, or NO_TERM. An `ite` may need only one branch.
 *
 * The indices of a read are scattered, since free ones would all be zero, and each two of them
 * would then need a lemma. */
static term next_operand(const blaster *b, walk_frame *frame)
{
    const term_store *ts = b->terms;
    term t = frame->term;
    bool is_opaque = is_foreign(ts, t);
    for (; frame->next_arg < term_arity(ts, t); frame->next_arg++) {
        uint32_t i = frame->next_arg;
        if (is_opaque && (!b->encoder || term_width(ts, term_arg(ts, t, i)) == 0))
            continue;
        bool is_dead = i > 0 && kind_of(ts, t) == TERM_ITE &&
                       *operand(b, t, 0) == (i == 1 ? NET_FALSE : NET_TRUE);
        if (!is_dead && !is_blasted(b, term_arg(ts, t, i)))
            return term_arg(ts, t, i);
    }
    return NO_TERM;
}

const net *blast(blaster *b, term t)
{
    if (!is_blasted(b, t))
        vec_push(b->pool, &b->stack, (walk_frame){t, 0});
    while (b->stack.count > 0) {
        term needed = next_operand(b, &vec_last(&b->stack));
        if (needed != NO_TERM) {
            vec_push(b->pool, &b->stack, (walk_frame){needed, 0});
            continue;
        }
        term done = vec_pop(&b->stack).term;
        blasted_term result = blast_one(b, done);
        scoped_set(b->pool, &b->bus_index, done, b->buses.count);
        vec_push(b->pool, &b->buses, result);
    }
    return bus_of(b, t);
}

net blaster_complete(blaster *b, term postponed)
{
    enum { GUESSES = 2, VERY_LARGE = 20000 };
    datapath d = datapath_for(b, postponed);
    bits_op op = (bits_op)term_data(b->terms, postponed);
    const net *left = operand(b, postponed, 0), *right = operand(b, postponed, 1);
    fold_fixed_operands(b, postponed);
    uint32_t guessed = map_get(&b->guesses, postponed) + 1; /* MAP_NONE wraps to 0 */
    if (guessed < GUESSES && bus_cost(d, op, left, right) > VERY_LARGE) {
        map_put(b->pool, &b->guesses, postponed, guessed);
        scatter_operands(b, postponed, 2 + guessed);
        return NET_TRUE;
    }
    scoped_set(b->pool, &b->completed, postponed, 0);
    b->pool->env->counters.bits_completed++;
    net *exact = bus_apply(d, op, left, right);
    assert(circuit_is_right(b, postponed, (blasted_term){exact, ANY_EXTENT}, false));
    return bus_equal(d, bus_of(b, postponed), exact);
}

/* ---- Scopes ---- */

void blaster_push(blaster *b)
{
    scoped_map_push(b->pool, &b->bus_index);
    scoped_map_push(b->pool, &b->completed);
    vec_push(b->pool, &b->scopes,
             (blaster_scope){b->nets.gates.count, b->buses.count, b->postponed.count,
                             b->folds.count, arena_here(&b->storage)});
}

void blaster_pop(blaster *b)
{
    blaster_scope scope = vec_pop(&b->scopes);
    scoped_map_pop(&b->bus_index);
    scoped_map_pop(&b->completed);
    while (b->folds.count > scope.folds) {
        folded_net fold = vec_pop(&b->folds);
        *fold.at = fold.original;
    }
    net_graph_truncate(&b->nets, scope.gates);
    CERTIFY(forget_dead_gates(b));
    map_clear(&b->guesses);
    if (b->encoder && b->encoder->leanings.count > scope.gates)
        b->encoder->leanings.count = scope.gates;
    b->buses.count = scope.buses;
    b->postponed.count = scope.postponed;
    arena_rewind(&b->storage, scope.storage);
}
