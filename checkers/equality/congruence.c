#include "checkers/equality/congruence.h"

#ifndef NDEBUG

typedef struct {
    term a, b;
} equated_terms;

/* By term. All zeros is a class of its own. */
typedef struct {
    bool has_parent, has_constant; /* the second only for a constant that is not the root itself */
    uint32_t others;               /* in its class, at a root */
    term parent, constant;
} class_link;

typedef struct {
    term changed;
    class_link old;
} link_change;

typedef struct {
    bool is_atom, is_consequence;
    equated_terms equal; /* an atom is true just if they are equal */
} equality_meaning;

typedef struct {
    uint32_t changes;
    bool is_refuted;
} fact_mark;

struct congruence_checker {
    pool *pool;
    const term_store *terms;
    vec(equality_meaning) meanings; /* by literal */
    vec(class_link) links;
    vec(link_change) changes;
    vec(fact_mark) scopes;
    vec(equated_terms) hints;
    bool is_refuted; /* two different constants are in one class */
};

congruence_checker *congruence_checker_new(pool *p, const term_store *ts)
{
    congruence_checker *ch = pool_make(p, congruence_checker);
    *ch = (congruence_checker){.pool = p, .terms = ts};
    return ch;
}

/* ---- Classes, as trees that are joined by size and can be parted again ---- */

static term root_term(const congruence_checker *ch, term t)
{
    while (t < ch->links.count && ch->links.items[t].has_parent)
        t = ch->links.items[t].parent;
    return t;
}

static bool in_one_class(const congruence_checker *ch, term a, term b)
{
    return root_term(ch, a) == root_term(ch, b);
}

/* Or NO_TERM. */
static term constant_in_class(const congruence_checker *ch, term t)
{
    const term_store *ts = ch->terms;
    t = root_term(ch, t);
    if (term_is_constant(ts, t) || (kind_of(ts, t) == TERM_CONSTRUCT && term_arity(ts, t) == 0))
        return t;
    bool has_one = t < ch->links.count && ch->links.items[t].has_constant;
    return has_one ? ch->links.items[t].constant : NO_TERM;
}

static bool have_different_values(const congruence_checker *ch, term a, term b)
{
    const term_store *ts = ch->terms;
    a = constant_in_class(ch, a);
    b = constant_in_class(ch, b);
    return a != NO_TERM && b != NO_TERM && a != b && sort_of(ts, a) == sort_of(ts, b);
}

static class_link *link_to_change(congruence_checker *ch, term t)
{
    vec_push(ch->pool, &ch->changes, (link_change){t, ch->links.items[t]});
    return &ch->links.items[t];
}

static void make_equal(congruence_checker *ch, term a, term b)
{
    a = root_term(ch, a);
    b = root_term(ch, b);
    if (a == b)
        return;
    ch->is_refuted |= have_different_values(ch, a, b);
    vec_extend(ch->pool, &ch->links, (size_t)(a > b ? a : b) + 1);
    term smaller = ch->links.items[a].others < ch->links.items[b].others ? a : b;
    term larger = smaller == a ? b : a;
    term constant = constant_in_class(ch, smaller);
    class_link *child = link_to_change(ch, smaller), *root = link_to_change(ch, larger);
    child->has_parent = true;
    child->parent = larger;
    root->others += child->others + 1;
    if (constant != NO_TERM) {
        root->has_constant = true;
        root->constant = constant;
    }
}

static fact_mark mark_facts(const congruence_checker *ch)
{
    return (fact_mark){ch->changes.count, ch->is_refuted};
}

static void return_to(congruence_checker *ch, fact_mark mark)
{
    while (ch->changes.count > mark.changes) {
        link_change change = vec_pop(&ch->changes);
        ch->links.items[change.changed] = change.old;
    }
    ch->is_refuted = mark.is_refuted;
    ch->hints.count = 0;
}

void congruence_push(congruence_checker *ch)
{
    vec_push(ch->pool, &ch->scopes, mark_facts(ch));
}

void congruence_pop(congruence_checker *ch)
{
    return_to(ch, vec_pop(&ch->scopes));
}

/* ---- The laws ---- */

static bool operands_match(const congruence_checker *ch, term a, term b, bool is_crossed)
{
    const term_store *ts = ch->terms;
    for (uint32_t i = 0; i < term_arity(ts, a); i++)
        if (!in_one_class(ch, term_arg(ts, a, i), term_arg(ts, b, is_crossed ? 1 - i : i)))
            return false;
    return true;
}

static bool apply_one_function(const congruence_checker *ch, term a, term b)
{
    const term_store *ts = ch->terms;
    if (kind_of(ts, a) != kind_of(ts, b) || term_data(ts, a) != term_data(ts, b) ||
        sort_of(ts, a) != sort_of(ts, b) || term_arity(ts, a) != term_arity(ts, b) ||
        term_arity(ts, a) == 0)
        return false;
    return operands_match(ch, a, b, false) ||
           (kind_of(ts, a) == TERM_EQ && operands_match(ch, a, b, true));
}

static bool evaluates_to(const congruence_checker *ch, term formula, term truth)
{
    const term_store *ts = ch->terms;
    if (truth != TRUE_TERM && truth != FALSE_TERM)
        return false;
    const term *operands = term_args(ts, formula);
    if (kind_of(ts, formula) == TERM_NOT)
        return in_one_class(ch, operands[0], truth == TRUE_TERM ? FALSE_TERM : TRUE_TERM);
    if (kind_of(ts, formula) != TERM_EQ)
        return false;
    return truth == TRUE_TERM ? in_one_class(ch, operands[0], operands[1])
                              : have_different_values(ch, operands[0], operands[1]);
}

bool congruence_admits_fact(congruence_checker *ch, term a, term b)
{
    bool follows = ch->is_refuted || in_one_class(ch, a, b) || apply_one_function(ch, a, b) ||
                   evaluates_to(ch, a, b) || evaluates_to(ch, b, a);
    if (follows)
        make_equal(ch, a, b);
    return follows;
}

static void give_truth(congruence_checker *ch, term formula, bool is_true)
{
    const term_store *ts = ch->terms;
    make_equal(ch, formula, is_true ? TRUE_TERM : FALSE_TERM);
    if (is_true && kind_of(ts, formula) == TERM_EQ)
        make_equal(ch, term_arg(ts, formula, 0), term_arg(ts, formula, 1));
}

/* ---- Literals and clauses ---- */

static equality_meaning *meaning_at(congruence_checker *ch, uint32_t literal)
{
    vec_extend(ch->pool, &ch->meanings, (size_t)literal + 1);
    return &ch->meanings.items[literal];
}

void congruence_declare_atom(congruence_checker *ch, uint32_t literal, term formula)
{
    *meaning_at(ch, literal) = (equality_meaning){.is_atom = true, .equal = {formula, TRUE_TERM}};
    *meaning_at(ch, literal + 1) =
        (equality_meaning){.is_atom = true, .equal = {formula, FALSE_TERM}};
}

void congruence_declare_consequence(congruence_checker *ch, uint32_t literal, term a, term b)
{
    *meaning_at(ch, literal) = (equality_meaning){.is_consequence = true, .equal = {a, b}};
}

void congruence_forget_literals(congruence_checker *ch, uint32_t variables)
{
    if (ch->meanings.count > 2 * variables)
        ch->meanings.count = 2 * variables;
}

void congruence_assume(congruence_checker *ch, uint32_t literal)
{
    equality_meaning m = *meaning_at(ch, literal);
    if (m.is_atom)
        give_truth(ch, m.equal.a, m.equal.b == TRUE_TERM);
}

void congruence_hint(congruence_checker *ch, term a, term b)
{
    vec_push(ch->pool, &ch->hints, (equated_terms){a, b});
}

static void follow_hints(congruence_checker *ch)
{
    for (uint32_t before = UINT32_MAX; before != ch->changes.count;) {
        before = ch->changes.count;
        for (uint32_t i = ch->hints.count; i-- > 0;)
            congruence_admits_fact(ch, ch->hints.items[i].a, ch->hints.items[i].b);
    }
}

bool congruence_admits_clause(congruence_checker *ch, const uint32_t *literals, uint32_t count)
{
    fact_mark facts = mark_facts(ch);
    for (uint32_t i = 0; i < count; i++)
        congruence_assume(ch, literals[i] ^ 1);
    follow_hints(ch);
    bool holds = ch->is_refuted;
    for (uint32_t i = 0; i < count && !holds; i++) {
        equality_meaning m = *meaning_at(ch, literals[i]);
        holds = literals[i] == 0 || (m.is_consequence && in_one_class(ch, m.equal.a, m.equal.b));
    }
    return_to(ch, facts);
    return holds;
}

bool congruence_admits_formulas(congruence_checker *ch, const term *formulas, uint32_t count)
{
    const term_store *ts = ch->terms;
    fact_mark facts = mark_facts(ch);
    for (uint32_t i = 0; i < count; i++) {
        give_truth(ch, formulas[i], false);
        if (kind_of(ts, formulas[i]) == TERM_NOT)
            give_truth(ch, term_arg(ts, formulas[i], 0), true);
        else
            congruence_hint(ch, formulas[i], TRUE_TERM);
    }
    follow_hints(ch);
    bool holds = ch->is_refuted;
    return_to(ch, facts);
    return holds;
}

#endif
