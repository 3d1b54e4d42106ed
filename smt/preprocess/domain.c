#include "smt/preprocess/domain.h"

#include "analysis/conjuncts.h"

typedef struct {
    pool *pool;
    term_store *terms;
    finite_domain *domain;
    map unequal;      /* the pairs of variables that a fact tells apart */
    term_vec options; /* of the fact that was read last */
} domain_finder;

static bool is_declared_variable(const term_store *ts, term t)
{
    return kind_of(ts, t) == TERM_VAR && kind_of_sort(ts, sort_of(ts, t)) == SORT_KIND_DECLARED;
}

static uint64_t unordered_pair(term a, term b)
{
    return a < b ? map_pair(a, b) : map_pair(b, a);
}

static void note_unequal(domain_finder *f, term fact)
{
    const term_store *ts = f->terms;
    if (kind_of(ts, fact) == TERM_NOT && kind_of(ts, term_arg(ts, fact, 0)) == TERM_EQ)
        fact = term_arg(ts, fact, 0);
    else if (kind_of(ts, fact) != TERM_DISTINCT || term_arity(ts, fact) > MAX_TABLE_VALUES)
        return;
    const term *args = term_args(ts, fact);
    for (uint32_t i = 0; i < term_arity(ts, fact); i++)
        for (uint32_t j = 0; j < i; j++)
            if (is_declared_variable(ts, args[i]) && is_declared_variable(ts, args[j]))
                map_put(f->pool, &f->unequal, unordered_pair(args[i], args[j]), 0);
}

static term other_side(const term_store *ts, term equation, term side)
{
    if (kind_of(ts, equation) != TERM_EQ)
        return NO_TERM;
    const term *sides = term_args(ts, equation);
    if (sides[0] != side && sides[1] != side)
        return NO_TERM;
    return sides[sides[0] == side];
}

/* If the fact says that one term equals some variable of a list, returns the term and leaves the
 * list in `options`. Otherwise NO_TERM. */
static term read_choice(domain_finder *f, term fact)
{
    term_store *ts = f->terms;
    if (kind_of(ts, fact) != TERM_OR && kind_of(ts, fact) != TERM_EQ)
        return NO_TERM;
    gather_operands(f->pool, ts, fact, TERM_OR, 2 * MAX_TABLE_VALUES, &f->options);
    term *options = f->options.items;
    if (kind_of(ts, options[0]) != TERM_EQ)
        return NO_TERM;
    term subject = term_arg(ts, options[0], 0);
    if (f->options.count > 1 ? other_side(ts, options[1], subject) == NO_TERM
                             : term_map_has(&f->domain->positions, subject))
        subject = term_arg(ts, options[0], 1);
    vec_each (option, &f->options) {
        *option = other_side(ts, *option, subject);
        if (*option == NO_TERM || !is_declared_variable(ts, *option))
            return NO_TERM;
    }
    return subject;
}

static bool differs_from_members(const domain_finder *f, term variable)
{
    vec_each (member, &f->domain->members)
        if (sort_of(f->terms, *member) == sort_of(f->terms, variable) &&
            map_get(&f->unequal, unordered_pair(*member, variable)) == MAP_NONE)
            return false;
    return true;
}

/* Makes all the options members, or none of those that are new. */
static void admit_options(domain_finder *f)
{
    finite_domain *d = f->domain;
    uint32_t before = d->members.count;
    vec_each (option, &f->options) {
        if (term_map_has(&d->positions, *option))
            continue;
        if (d->members.count == MAX_TABLE_VALUES || !differs_from_members(f, *option)) {
            while (d->members.count > before)
                term_map_unset(&d->positions, vec_pop(&d->members));
            return;
        }
        term_map_set(f->pool, &d->positions, *option, d->members.count);
        vec_push(f->pool, &d->members, *option);
    }
}

/* False if the fact does not just confine a term. */
static bool note_confinement(domain_finder *f, term fact)
{
    finite_domain *d = f->domain;
    term subject = read_choice(f, fact);
    if (subject == NO_TERM || term_map_has(&d->positions, subject))
        return false;
    value_mask allowed = 0;
    vec_each (option, &f->options) {
        if (!term_map_has(&d->positions, *option))
            return false;
        allowed |= mask_of_value(term_map_get(&d->positions, *option, 0));
    }
    if (!term_map_has(&d->confined, subject))
        vec_push(f->pool, &d->subjects, subject);
    term_map_set(f->pool, &d->confined, subject,
                 allowed & term_map_get(&d->confined, subject, allowed));
    return true;
}

/* The bodies of recursive functions may mention the members too, and are no facts. */
bool may_have_finite_domain(const term_store *ts)
{
    vec_each (info, &ts->sorts)
        if (info->kind == SORT_KIND_DECLARED)
            return ts->definitions.count == 0;
    return false;
}

bool find_finite_domain(pool *p, term_store *ts, const term_vec *facts, finite_domain *result)
{
    *result = (finite_domain){0};
    domain_finder f = {.pool = p, .terms = ts, .domain = result};
    vec_each (fact, facts)
        note_unequal(&f, *fact);
    if (f.unequal.count == 0)
        return false;
    vec_each (fact, facts)
        if (kind_of(ts, *fact) == TERM_OR && read_choice(&f, *fact) != NO_TERM)
            admit_options(&f);
    if (result->members.count < 2)
        return false;
    vec_each (fact, facts)
        if (!note_confinement(&f, *fact))
            vec_push(p, &result->others, *fact);
    return true;
}
