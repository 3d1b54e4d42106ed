/* From terms to the nodes that hold their ranges. */
#include "analysis/ranges/internal.h"

#include "analysis/conjuncts.h"
#include "analysis/edges.h"
#include "base/num_bits.h"
#include "terms/bitvectors.h"

enum {
    MAX_CONJUNCTS = 64,
    MAX_BOUNDED_BITS = 255, /* a longer end would not be kept */
    MANY_HOLES = 32, /* so many are one set, since a move of an end visits each node that uses it */
};

/* A node, and the values of it for which a formula holds. */
typedef struct {
    uint32_t node;
    range_end passes[2];
} range_condition;

/* The node of an operand. If it has none yet, it waits to be built and the result is NO_NODE. */
static uint32_t operand_node(ranges *r, term t)
{
    if (!term_map_has(&r->node_of, t))
        vec_push(r->pool, &r->unbuilt, t);
    return term_map_get(&r->node_of, t, NO_NODE);
}

static range_node *add_node(ranges *r, node_kind kind, term t, uint32_t first_part)
{
    range_node n = {.term = t, .first_part = first_part, .last_use = NO_LINK, .kind = kind};
    n.whole = t == NO_TERM || sort_of(r->terms, t) != SORT_REAL;
    n.ends[LOW].kind = n.ends[HIGH].kind = RANGE_ENDLESS;
    if (t != NO_TERM && sort_of(r->terms, t) == SORT_BOOL) {
        n.ends[LOW] = closed_at(NUM_ZERO);
        n.ends[HIGH] = closed_at(NUM_ONE);
    }
    if (kind == NODE_LEAF)
        memcpy(n.at_root, n.ends, sizeof n.ends);
    if (t != NO_TERM)
        term_map_set(r->pool, &r->node_of, t, r->nodes.count);
    vec_push(r->pool, &r->nodes, n);
    return &vec_last(&r->nodes);
}

static void add_link(ranges *r, num coefficient, uint32_t part)
{
    vec_push(r->pool, &r->links, (range_link){num_copy(&r->numbers, coefficient), .part = part});
}

static void add_sum(ranges *r, term t, uint32_t first_part, num constant)
{
    range_node *n = add_node(r, NODE_SUM, t, first_part);
    n->reach[LOW].finite = n->reach[HIGH].finite = num_copy(&r->numbers, constant);
    ranges_connect(r);
}

static void add_test(ranges *r, term t, range_condition c)
{
    add_link(r, NUM_ONE, c.node);
    memcpy(add_node(r, NODE_TEST, t, r->links.count - 1)->passes, c.passes, sizeof c.passes);
    ranges_connect(r);
}

/* ---- Sums and comparisons ---- */

/* Writes `a - b` as a multiple of a term that is the same for all sums of its direction, plus a
 * constant. A constant is 0 times the term 0. */
static term normalize(ranges *r, term a, term b, range_view *view)
{
    linear *sum = &r->sum;
    linear_read(sum, a, b);
    *view = (range_view){.offset = num_copy(&r->numbers, sum->constant)};
    if (sum->parts.count == 0)
        return term_int(r->terms, 0);
    view->scale = num_copy(&r->numbers, sum->parts.items[0].coefficient);
    if (sum->parts.count == 1)
        return sum->parts.items[0].leaf;
    sum->constant = NUM_ZERO;
    linear_make_primitive(sum);
    vec_each (part, &sum->parts)
        if (num_sign(view->scale) < 0)
            part->coefficient = num_neg(&sum->numbers, part->coefficient);
    view->scale = num_div(&r->numbers, view->scale, sum->parts.items[0].coefficient);
    return linear_to_term(sum, r->terms);
}

static range_condition read_comparison(ranges *r, term t)
{
    range_view view;
    term core = normalize(r, term_arg(r->terms, t, 0), term_arg(r->terms, t, 1), &view);
    num scale = num_is_zero(view.scale) ? NUM_ONE : view.scale;
    range_end root = closed_at(num_div(&r->numbers, num_neg(&r->numbers, view.offset), scale));
    range_condition c = {operand_node(r, core), {root, root}};
    if (kind_of(r->terms, t) == TERM_LE)
        c.passes[range_side_times(LOW, scale)].kind = RANGE_ENDLESS;
    return c;
}

/* ---- Building. Each step adds a node, or else lists the operands that it lacks. ---- */

/* False, and no links, if some operand has no node yet. */
static bool link_operands(ranges *r, term t)
{
    uint32_t waiting = r->unbuilt.count;
    uint32_t arity = term_arity(r->terms, t);
    for (uint32_t i = arity; i-- > 0;)
        operand_node(r, term_arg(r->terms, t, i));
    for (uint32_t i = 0; i < arity && r->unbuilt.count == waiting; i++)
        add_link(r, NUM_ONE, operand_node(r, term_arg(r->terms, t, i)));
    return r->unbuilt.count == waiting;
}

static void build_sum(ranges *r, term t)
{
    uint32_t first_part = r->links.count;
    uint32_t waiting = r->unbuilt.count;
    range_view view;
    term core = normalize(r, t, NO_TERM, &view);
    if (core != t && !num_is_zero(view.scale))
        add_link(r, view.scale, operand_node(r, core));
    vec_each (part, &r->sum.parts)
        if (core == t)
            add_link(r, part->coefficient, operand_node(r, part->leaf));
    if (r->unbuilt.count == waiting)
        add_sum(r, t, first_part, view.offset);
    else
        r->links.count = first_part;
}

/* Counts the operands that hold; for an equivalence, the first less the second. */
static void build_connective(ranges *r, term t)
{
    uint32_t first_part = r->links.count;
    term_kind kind = kind_of(r->terms, t);
    if (!link_operands(r, t))
        return;
    if (kind == TERM_EQ || kind == TERM_NOT)
        vec_last(&r->links).coefficient = NUM_MINUS_ONE;
    add_sum(r, kind == TERM_NOT ? t : NO_TERM, first_part, num_of(kind == TERM_NOT));
    uint32_t arity = term_arity(r->terms, t);
    range_end least = closed_at(num_of(kind == TERM_AND ? arity : kind == TERM_OR));
    range_end most = closed_at(num_of(kind == TERM_EQ ? 0 : arity));
    if (kind != TERM_NOT)
        add_test(r, t, (range_condition){r->nodes.count - 1, {least, most}});
}

static void build_from_operands(ranges *r, term t, node_kind kind)
{
    uint32_t first_part = r->links.count;
    if (!link_operands(r, t))
        return;
    add_node(r, kind, t, first_part);
    ranges_connect(r);
}

/* A branch that is ruled out gets no nodes. That is safe, since whatever undoes the range of the
 * condition also removes this node, which is newer. */
static void build_choice(ranges *r, term t)
{
    uint32_t condition = operand_node(r, term_arg(r->terms, t, 0));
    if (condition == NO_NODE)
        return;
    const range_end *ends = range_node_at(r, condition)->ends;
    if (!is_single(ends)) {
        build_from_operands(r, t, NODE_CHOICE);
        return;
    }
    uint32_t taken = operand_node(r, term_arg(r->terms, t, is_surely(ends, true) ? 1 : 2));
    if (taken == NO_NODE)
        return;
    add_link(r, NUM_ONE, taken);
    add_sum(r, t, r->links.count - 1, NUM_ZERO);
}

static void build_set(ranges *r, term t)
{
    uint32_t subject = operand_node(r, subject_of_set(r->terms, t));
    if (subject == NO_NODE)
        return;
    add_link(r, NUM_ONE, subject);
    add_node(r, NODE_SET, t, r->links.count - 1)->set = read_range_set(r, t);
    ranges_connect(r);
}

static void define_rounding(ranges *r, term t)
{
    term_store *ts = r->terms;
    const term *args = term_args(ts, t);
    term zero = term_int(ts, 0), size = term_int(ts, 1), rest = NO_TERM, is_idle = FALSE_TERM;
    if (kind_of(ts, t) == TERM_TO_INT) {
        rest = term_sub(ts, args[0], t);
    } else {
        term quotient = term_divide(ts, TERM_INT_DIV, args[0], args[1]);
        rest = term_sub(ts, args[0], term_mul(ts, args[1], quotient));
        if (t != quotient)
            vec_push(r->pool, &r->facts, term_eq(ts, t, rest));
        rest = t == quotient ? rest : t;
        size = term_abs(ts, args[1]);
        is_idle = term_eq(ts, args[1], zero);
    }
    vec_push(r->pool, &r->facts, term_or(ts, is_idle, term_le(ts, zero, rest)));
    vec_push(r->pool, &r->facts, term_or(ts, is_idle, term_lt(ts, rest, size)));
}

/* For the number `t` of the result of an operator on two bit-vectors. */
static void bound_by_operands(ranges *r, term t, bits_op op, const term *operands)
{
    term_store *ts = r->terms;
    term first = term_bits_to_int(ts, operands[0]);
    if (op == BITS_LSHR || op == BITS_UREM) {
        vec_push(r->pool, &r->facts, term_le(ts, t, first));
        return;
    }
    term second = term_bits_to_int(ts, operands[1]);
    if (op == BITS_AND) {
        vec_push(r->pool, &r->facts, term_le(ts, t, first));
        vec_push(r->pool, &r->facts, term_le(ts, t, second));
        return;
    }
    if (op == BITS_OR) {
        vec_push(r->pool, &r->facts, term_ge(ts, t, first));
        vec_push(r->pool, &r->facts, term_ge(ts, t, second));
    }
    vec_push(r->pool, &r->facts, term_le(ts, t, term_add(ts, first, second)));
}

/* What the outermost operator of a bit-vector says about its number. */
static void bound_number_of_bits(ranges *r, term t)
{
    term_store *ts = r->terms;
    term bits = term_arg(ts, t, 0);
    uint32_t width = term_width(ts, bits);
    vec_push(r->pool, &r->facts, term_le(ts, term_int(ts, 0), t));
    if (width > MAX_BOUNDED_BITS || (width > 60 && !num_can_be_big()))
        return;
    term modulus = term_number(ts, SORT_INT, num_shift_left(&r->numbers, NUM_ONE, width));
    vec_push(r->pool, &r->facts, term_lt(ts, t, modulus));
    bits_op op = kind_of(ts, bits) == TERM_BITS_OP ? (bits_op)term_data(ts, bits) : BITS_OP_COUNT;
    if (op == BITS_FROM_INT) {
        term rest = term_divide(ts, TERM_MOD, term_arg(ts, bits, 0), modulus);
        vec_push(r->pool, &r->facts, term_eq(ts, t, rest));
    } else if (op <= BITS_XOR || op == BITS_LSHR || op == BITS_UREM) {
        bound_by_operands(r, t, op, term_args(ts, bits));
    }
}

static bool is_quotient_by_variable(const term_store *ts, term t)
{
    if (kind_of(ts, t) != TERM_DIV && kind_of(ts, t) != TERM_INT_DIV)
        return false;
    term divisor = term_arg(ts, t, 1);
    return kind_of(ts, divisor) != TERM_NUMBER || num_is_zero(term_number_value(ts, divisor));
}

static void build(ranges *r, term t)
{
    const term_store *ts = r->terms;
    term_kind kind = kind_of(ts, t);
    sort first = term_arity(ts, t) ? sort_of(ts, term_arg(ts, t, 0)) : NO_SORT;
    if (kind == TERM_BOOL) {
        add_sum(r, t, r->links.count, num_of(t == TRUE_TERM));
    } else if (kind == TERM_NUMBER || kind == TERM_ADD || kind == TERM_TO_REAL ||
               (kind == TERM_MUL && kind_of(ts, term_arg(ts, t, 0)) == TERM_NUMBER)) {
        build_sum(r, t);
    } else if (is_comparison(ts, t)) {
        range_condition c = read_comparison(r, t);
        if (c.node != NO_NODE)
            add_test(r, t, c);
    } else if (subject_of_set(ts, t) != NO_TERM) {
        build_set(r, t);
    } else if (kind == TERM_NOT || kind == TERM_AND || kind == TERM_OR ||
               (kind == TERM_EQ && first == SORT_BOOL)) {
        build_connective(r, t);
    } else if (kind == TERM_ITE) {
        build_choice(r, t);
    } else if (kind == TERM_DISTINCT && sort_is_numeric(first)) {
        build_from_operands(r, t, NODE_DISTINCT);
    } else if (kind == TERM_MUL || is_quotient_by_variable(ts, t)) {
        build_from_operands(r, t, kind == TERM_MUL ? NODE_PRODUCT : NODE_QUOTIENT);
        r->is_nonlinear = true;
    } else {
        add_node(r, NODE_LEAF, t, r->links.count);
        note_new_node(r);
        if (is_defined_leaf(ts, t))
            define_rounding(r, t);
        else if (term_is_bits_op(ts, t, BITS_TO_INT))
            bound_number_of_bits(r, t);
    }
}

static void build_all(ranges *r)
{
    while (r->unbuilt.count > 0) {
        term t = vec_last(&r->unbuilt);
        if (term_map_has(&r->node_of, t))
            r->unbuilt.count--;
        else
            build(r, t);
        r->pool->env->budget.work += 8 + term_arity(r->terms, t);
    }
}

static uint32_t node_for(ranges *r, term t)
{
    operand_node(r, t);
    build_all(r);
    return operand_node(r, t);
}

/* ---- Facts, most of which need no node of their own ---- */

static void assume_comparison(ranges *r, term t, bool truth)
{
    range_condition c = read_comparison(r, t);
    if (c.node == NO_NODE)
        c.node = node_for(r, vec_last(&r->unbuilt));
    for (range_side s = LOW; s <= HIGH; s++)
        if (c.passes[s].kind != RANGE_ENDLESS)
            ranges_narrow(r, c.node, truth ? s : !s, truth ? c.passes[s] : beyond(c.passes[s]));
}

/* One sum counts the operands that hold, where `not p` is `1 - p`. */
static void assume_disjunction(ranges *r, term t)
{
    const term_store *ts = r->terms;
    uint32_t arity = term_arity(ts, t);
    for (uint32_t i = 0; i < arity; i++)
        node_for(r, with_sign(ts, term_arg(ts, t, i), false) >> 1);
    uint32_t negated = 0;
    for (uint32_t i = 0; i < arity; i++) {
        signed_term operand = with_sign(ts, term_arg(ts, t, i), false);
        add_link(r, operand & 1 ? NUM_MINUS_ONE : NUM_ONE, operand_node(r, operand >> 1));
        negated += operand & 1;
    }
    add_sum(r, NO_TERM, r->links.count - arity, num_of(negated));
    ranges_narrow(r, r->nodes.count - 1, LOW, closed_at(NUM_ONE));
}

static bool is_new_clause(const ranges *r, term t)
{
    return kind_of(r->terms, t) == TERM_OR && !term_map_has(&r->node_of, t) &&
           subject_of_set(r->terms, t) == NO_TERM;
}

static void assume_facts(ranges *r)
{
    const term_store *ts = r->terms;
    while (r->facts.count > 0) {
        term t = vec_pop(&r->facts);
        bool truth = kind_of(ts, t) != TERM_NOT;
        t = truth ? t : term_arg(ts, t, 0);
        if (is_comparison(ts, t) && (truth || kind_of(ts, t) == TERM_LE))
            assume_comparison(r, t, truth);
        else if (truth && is_new_clause(r, t))
            assume_disjunction(r, t);
        else
            ranges_fix(r, node_for(r, t), num_of(truth));
    }
}

static bool is_set_of_holes(const term_store *ts, term formula)
{
    return kind_of(ts, formula) == TERM_NOT &&
           term_arity(ts, term_arg(ts, formula, 0)) >= MANY_HOLES &&
           subject_of_set(ts, term_arg(ts, formula, 0)) != NO_TERM;
}

void ranges_assume(ranges *r, term formula)
{
    if (is_set_of_holes(r->terms, formula))
        vec_push(r->pool, &r->facts, formula);
    else
        gather_operands(r->pool, r->terms, formula, TERM_AND, MAX_CONJUNCTS, &r->facts);
    assume_facts(r);
}

/* The variable in `x != 7`, or NO_TERM for any other formula. */
static term variable_with_hole(const term_store *ts, term formula)
{
    if (kind_of(ts, formula) != TERM_NOT || kind_of(ts, term_arg(ts, formula, 0)) != TERM_EQ)
        return NO_TERM;
    const term *sides = term_args(ts, term_arg(ts, formula, 0));
    for (uint32_t i = 0; i < 2; i++)
        if (kind_of(ts, sides[i]) == TERM_VAR && kind_of(ts, sides[1 - i]) == TERM_NUMBER)
            return sides[i];
    return NO_TERM;
}

void ranges_assume_all(ranges *r, const term_vec *formulas)
{
    term_store *ts = r->terms;
    pool *scratch = pool_new(r->pool);
    map list_of = {0};
    vec(term_vec) holes = {0};
    vec_each (formula, formulas) {
        term variable = variable_with_hole(ts, *formula);
        if (variable == NO_TERM) {
            if (!ranges_are_stopped(r))
                ranges_assume(r, *formula);
            continue;
        }
        if (map_get(&list_of, variable) == MAP_NONE) {
            map_put(scratch, &list_of, variable, holes.count);
            vec_push(scratch, &holes, (term_vec){0});
        }
        vec_push(scratch, &holes.items[map_get(&list_of, variable)], term_arg(ts, *formula, 0));
    }
    vec_each (list, &holes)
        if (!ranges_are_stopped(r))
            ranges_assume(r, term_not(ts, term_any(ts, list->items, list->count)));
    pool_free(scratch);
}

uint32_t ranges_node(ranges *r, term t)
{
    uint32_t node = node_for(r, t);
    assume_facts(r);
    return node;
}

range_view ranges_view(ranges *r, term t)
{
    range_view view;
    term core = normalize(r, t, NO_TERM, &view);
    view.node = ranges_node(r, core);
    return view;
}
