#include "mbt/faults.h"

#include "terms/bitvectors.h"
#include "terms/build.h"

typedef struct {
    pool *pool;
    term_store *terms;
    term original;
    term_vec *faulty;
} fault_list;

static void add(fault_list *list, term faulty)
{
    sort expected = sort_of(list->terms, list->original);
    if (expected == SORT_REAL)
        faulty = term_coerce(list->terms, faulty, expected);
    if (faulty != list->original && sort_of(list->terms, faulty) == expected)
        vec_push(list->pool, list->faulty, faulty);
}

/* Each operand of a sum negated, or each operand of a connective left out. */
static void add_operand_faults(fault_list *list)
{
    term_store *ts = list->terms;
    term t = list->original;
    term_vec args = {0};
    vec_append(list->pool, &args, term_args(ts, t), term_arity(ts, t));
    vec_each (arg, &args) {
        env_charge(ts->env, args.count);
        term kept = *arg;
        term_kind kind = kind_of(ts, t);
        *arg = kind == TERM_ADD ? term_neg(ts, kept) : term_bool(kind == TERM_AND);
        add(list, term_rebuild(ts, t, args.items));
        *arg = kept;
    }
    vec_free(list->pool, &args);
}

/* Operators on bit-vectors that are mistaken for each other. */
static const bits_op mistaken[][2] = {
    {BITS_AND, BITS_OR},    {BITS_OR, BITS_XOR},    {BITS_ADD, BITS_SUB},
    {BITS_UDIV, BITS_SDIV}, {BITS_UREM, BITS_SREM}, {BITS_SREM, BITS_SMOD},
    {BITS_SHL, BITS_LSHR},  {BITS_LSHR, BITS_ASHR}, {BITS_ULE, BITS_SLE},
};

static void add_operator_faults(fault_list *list)
{
    term_store *ts = list->terms;
    term t = list->original;
    const term *args = term_args(ts, t);
    bits_op op = (bits_op)term_data(ts, t);
    for (size_t i = 0; i < sizeof mistaken / sizeof *mistaken; i++)
        if (mistaken[i][0] == op || mistaken[i][1] == op)
            add(list, term_bits_op(ts, mistaken[i][mistaken[i][0] == op], args[0], args[1]));
    if (op == BITS_ULE || op == BITS_SLE) {
        add(list, term_not(ts, term_bits_op(ts, op, args[1], args[0])));
        add(list, term_eq(ts, args[0], args[1]));
        add(list, term_not(ts, t));
    } else if (op == BITS_NOT || op == BITS_NEG) {
        add(list, op == BITS_NOT ? term_bits_neg(ts, args[0]) : term_bits_not(ts, args[0]));
    } else if (op == BITS_SIGN_EXTEND) {
        add(list, term_zero_extend(ts, args[0], term_width(ts, t)));
    }
}

/* A slice that is one bit too low or too high. */
static void add_slice_faults(fault_list *list)
{
    term_store *ts = list->terms;
    term whole = term_arg(ts, list->original, 0);
    uint32_t low = term_data(ts, list->original), width = term_width(ts, list->original);
    if (low > 0)
        add(list, term_extract(ts, whole, low - 1, width));
    if (low + width < term_width(ts, whole))
        add(list, term_extract(ts, whole, low + 1, width));
}

static void add_constant_faults(fault_list *list)
{
    term_store *ts = list->terms;
    term one = term_bits(ts, term_width(ts, list->original), NUM_ONE);
    add(list, term_bits_op(ts, BITS_ADD, list->original, one));
    if (num_can_be_big() || term_width(ts, one) < 64 || !bits_are_zeros(ts, list->original))
        add(list, term_bits_op(ts, BITS_SUB, list->original, one));
}

void term_faults(pool *p, term_store *ts, term t, term_vec *faulty)
{
    fault_list list = {p, ts, t, faulty};
    const term *args = term_args(ts, t);
    switch (kind_of(ts, t)) {
    case TERM_NUMBER:
        add(&list, term_add(ts, t, term_int(ts, 1)));
        add(&list, term_add(ts, t, term_int(ts, -1)));
        break;
    case TERM_BITS:
        add_constant_faults(&list);
        break;
    case TERM_BITS_OP:
        add_operator_faults(&list);
        break;
    case TERM_EXTRACT:
        add_slice_faults(&list);
        break;
    case TERM_AND:
        add(&list, term_any(ts, args, term_arity(ts, t)));
        add_operand_faults(&list);
        break;
    case TERM_OR:
        add(&list, term_all(ts, args, term_arity(ts, t)));
        add_operand_faults(&list);
        break;
    case TERM_ADD:
        add_operand_faults(&list);
        break;
    case TERM_LE:
        add(&list, term_lt(ts, args[0], args[1]));
        add(&list, term_eq(ts, args[0], args[1]));
        add(&list, term_not(ts, t));
        break;
    case TERM_EQ:
        add(&list, term_not(ts, t));
        if (sort_is_numeric(sort_of(ts, args[0]))) {
            add(&list, term_le(ts, args[0], args[1]));
            add(&list, term_ge(ts, args[0], args[1]));
        } else if (term_width(ts, args[0]) > 1) {
            add(&list, term_bits_op(ts, BITS_ULE, args[0], args[1]));
            add(&list, term_bits_op(ts, BITS_ULE, args[1], args[0]));
        }
        break;
    case TERM_ITE:
        add(&list, args[1]);
        add(&list, args[2]);
        break;
    default:
        if (sort_of(ts, t) == SORT_BOOL && kind_of(ts, t) != TERM_NOT)
            add(&list, term_not(ts, t));
    }
}
