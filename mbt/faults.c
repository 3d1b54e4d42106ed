#include "mbt/faults.h"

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

void term_faults(pool *p, term_store *ts, term t, term_vec *faulty)
{
    fault_list list = {p, ts, t, faulty};
    const term *args = term_args(ts, t);
    switch (kind_of(ts, t)) {
    case TERM_NUMBER:
        add(&list, term_add(ts, t, term_int(ts, 1)));
        add(&list, term_add(ts, t, term_int(ts, -1)));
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
