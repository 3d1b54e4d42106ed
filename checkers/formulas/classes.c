/* The rules of logic and equality, and the split into cases where they do not suffice. */
#include "checkers/formulas/classes.h"

#include "checkers/formulas/formulas.h"
#include "checkers/formulas/judge.h"
#include "terms/build.h"

#ifndef NDEBUG

enum {
    MOST_CONNECTED = 16, /* operands of a connective that is opened below the top */
    MOST_SPLITS = 12,
};

/* ---- Classes ---- */

uint32_t proof_class_of(proof_classes *p, term t)
{
    proof_node *nodes = p->nodes.items;
    uint32_t i = map_get(&p->node_of, t);
    env_charge(p->pool->env, 1);
    for (; nodes[i].parent != i; i = nodes[i].parent)
        nodes[i].parent = nodes[nodes[i].parent].parent;
    return i;
}

proof_node *proof_root(proof_classes *p, term t)
{
    return &p->nodes.items[proof_class_of(p, t)];
}

bool proved_equal(proof_classes *p, term a, term b)
{
    return proof_class_of(p, a) == proof_class_of(p, b);
}

static bool labels_clash(const term_store *ts, term a, term b)
{
    if (a == NO_TERM || b == NO_TERM)
        return false;
    if (kind_of(ts, a) == TERM_NUMBER)
        return !num_equal(term_number_value(ts, a), term_number_value(ts, b));
    return kind_of(ts, a) == TERM_CONSTRUCT ? term_data(ts, a) != term_data(ts, b) : a != b;
}

bool proved_unequal(proof_classes *p, term a, term b)
{
    return labels_clash(p->terms, proof_root(p, a)->label, proof_root(p, b)->label) ||
           map_get(&p->unequal, map_pair(proof_class_of(p, a), proof_class_of(p, b))) != MAP_NONE;
}

void proof_merge(proof_classes *p, term a, term b)
{
    proof_node *kept = proof_root(p, a), *joined = proof_root(p, b);
    if (kept == joined)
        return;
    p->has_merged = true;
    p->is_contradictory |= labels_clash(p->terms, kept->label, joined->label);
    joined->parent = kept->parent;
    if (kept->label == NO_TERM)
        kept->label = joined->label;
}

/* ---- Logic and equality ---- */

static bool is_proved(proof_classes *p, term formula, bool truth)
{
    return proved_equal(p, formula, term_bool(truth));
}

static void derive(proof_classes *p, term formula, bool truth)
{
    proof_merge(p, term_bool(truth), formula);
}

static void apply_connective(proof_classes *p, term t, bool deciding)
{
    uint32_t arity = term_arity(p->terms, t), others = 0;
    for (uint32_t i = 0; i < arity; i++) {
        term operand = term_arg(p->terms, t, i);
        if (is_proved(p, t, !deciding))
            derive(p, operand, !deciding);
        if (is_proved(p, operand, deciding))
            derive(p, t, deciding);
        others += is_proved(p, operand, !deciding);
    }
    if (others == arity)
        derive(p, t, !deciding);
}

static void apply_equation(proof_classes *p, term t, term a, term b)
{
    if (is_proved(p, t, true))
        proof_merge(p, a, b);
    if (proved_equal(p, a, b))
        derive(p, t, true);
    else if (proved_unequal(p, a, b))
        derive(p, t, false);
}

static void apply_logic(proof_classes *p, term t)
{
    const term *args = term_args(p->terms, t);
    term_kind kind = kind_of(p->terms, t);
    if (kind == TERM_AND || kind == TERM_OR)
        apply_connective(p, t, kind == TERM_OR);
    if (kind == TERM_EQ)
        apply_equation(p, t, args[0], args[1]);
    for (int truth = 0; truth < 2 && (kind == TERM_NOT || kind == TERM_ITE); truth++) {
        if (kind == TERM_NOT && is_proved(p, t, truth))
            derive(p, args[0], !truth);
        if (is_proved(p, args[0], truth))
            proof_merge(p, t, kind == TERM_NOT ? term_bool(!truth) : args[truth ? 1 : 2]);
    }
}

static bool are_congruent(proof_classes *p, term a, term b)
{
    const term_store *ts = p->terms;
    bool same = kind_of(ts, a) == kind_of(ts, b) && sort_of(ts, a) == sort_of(ts, b) &&
                term_data(ts, a) == term_data(ts, b) && term_arity(ts, a) == term_arity(ts, b);
    for (uint32_t i = 0; same && i < term_arity(ts, a); i++)
        same = proved_equal(p, term_arg(ts, a, i), term_arg(ts, b, i));
    return same;
}

static void apply_congruence(proof_classes *p, term t)
{
    uint64_t hash = map_pair(kind_of(p->terms, t), term_data(p->terms, t));
    for (uint32_t i = 0; i < term_arity(p->terms, t); i++)
        hash = hash_mix(hash, proof_class_of(p, term_arg(p->terms, t, i)));
    map_cursor alike = map_find(&p->signatures, hash);
    for (term other; (other = map_next(&alike)) != MAP_NONE;) {
        if (are_congruent(p, t, other)) {
            proof_merge(p, t, other);
            return;
        }
    }
    map_add(p->pool, &p->signatures, hash, t);
}

/* ---- Rounds ---- */

static void list_open_node(proof_classes *p, uint32_t i)
{
    proof_node *n = &p->nodes.items[i];
    const term *args = term_args(p->terms, n->term);
    proof_node *own = proof_root(p, n->term), *first = proof_root(p, args[0]);
    n->next_member = own->members;
    n->next_user = first->users;
    own->members = first->users = i;
    for (int side = 0; side < 2 && kind_of(p->terms, n->term) == TERM_EQ; side++)
        if (is_proved(p, n->term, false))
            map_put(p->pool, &p->unequal,
                    map_pair(proof_class_of(p, args[side]), proof_class_of(p, args[!side])), 0);
}

static void start_round(proof_classes *p)
{
    p->has_merged = false;
    map_clear(&p->unequal);
    map_clear(&p->exclusions);
    map_clear(&p->signatures);
    vec_each (n, &p->nodes)
        n->members = n->users = n->excluded = 0;
    for (uint32_t i = 1; i < p->nodes.count; i++)
        if (p->nodes.items[i].is_open)
            list_open_node(p, i);
}

/* Logic goes first, since it is cheap and the axioms need what it finds. */
static void saturate(proof_classes *p)
{
    do {
        start_round(p);
        for (uint32_t i = 1; i < p->nodes.count; i++) {
            if (p->nodes.items[i].is_open) {
                apply_logic(p, p->nodes.items[i].term);
                apply_congruence(p, p->nodes.items[i].term);
            }
        }
        for (uint32_t i = 1; i < p->nodes.count && !p->has_merged; i++)
            apply_theory_axioms(p, &p->nodes.items[i]);
    } while (p->has_merged && !p->is_contradictory);
    p->is_contradictory = p->is_contradictory || has_cyclic_datum(p);
}

/* ---- Cases ---- */

static void assume_negation(proof_classes *p, term lemma)
{
    p->is_contradictory = false;
    for (uint32_t i = 1; i < p->nodes.count; i++) {
        proof_node *n = &p->nodes.items[i];
        bool is_label =
            term_is_constant(p->terms, n->term) || kind_of(p->terms, n->term) == TERM_CONSTRUCT;
        n->parent = i;
        n->label = is_label ? n->term : NO_TERM;
    }
    derive(p, lemma, false);
}

static term open_formula(proof_classes *p)
{
    for (uint32_t i = 1; i < p->nodes.count; i++) {
        term t = p->nodes.items[i].term;
        if (sort_of(p->terms, t) == SORT_BOOL && proof_root(p, t)->label == NO_TERM)
            return t;
    }
    return NO_TERM;
}

/* Depth first. Each case starts afresh, and tries false before true. */
static claim_outcome close_all_cases(proof_classes *p, term lemma)
{
    term formulas[MOST_SPLITS];
    bool truths[MOST_SPLITS];
    for (uint32_t count = 0;;) {
        assume_negation(p, lemma);
        for (uint32_t i = 0; i < count; i++)
            derive(p, formulas[i], truths[i]);
        saturate(p);
        if (!p->is_contradictory) {
            term formula = open_formula(p);
            if (formula == NO_TERM || count == MOST_SPLITS)
                return formula == NO_TERM ? CLAIM_REFUTED : CLAIM_UNCHECKED;
            formulas[count] = formula;
            truths[count++] = false;
            continue;
        }
        while (count > 0 && truths[count - 1])
            count--;
        if (count == 0)
            return CLAIM_PROVED;
        truths[count - 1] = true;
    }
}

/* ---- The nodes ---- */

static void add_proof_node(proof_classes *p, term t, uint32_t depth)
{
    env_charge(p->pool->env, 4);
    if (map_get(&p->node_of, t) != MAP_NONE)
        return;
    map_put(p->pool, &p->node_of, t, p->nodes.count);
    vec_push(p->pool, &p->nodes, (proof_node){.term = t, .depth = depth});
}

static bool is_link(term_kind kind)
{
    return kind == TERM_STORE || kind == TERM_CONST_ARRAY || kind == TERM_CONSTRUCT;
}

static bool may_open(const term_store *ts, proof_node n, uint32_t reach)
{
    term_kind kind = kind_of(ts, n.term);
    uint32_t arity = term_arity(ts, n.term);
    if (kind == TERM_NOT || is_link(kind))
        return arity > 0 && (kind == TERM_NOT || n.depth < reach);
    if (kind == TERM_AND || kind == TERM_OR)
        return n.depth == 0 || (n.depth < LOGIC_DEPTH && arity <= MOST_CONNECTED);
    return arity > 0 && n.depth < LOGIC_DEPTH &&
           (kind == TERM_EQ || operator_of(ts, n.term)->role != OPERATOR_INTERPRETED);
}

/* Says whether a longer reach would open more. */
static bool gather_nodes(proof_classes *p, term lemma, uint32_t reach)
{
    bool has_more = false;
    vec_extend(p->pool, &p->nodes, 1);
    add_proof_node(p, FALSE_TERM, 0);
    add_proof_node(p, TRUE_TERM, 0);
    add_proof_node(p, lemma, 0);
    for (uint32_t i = 1; i < p->nodes.count; i++) {
        proof_node n = p->nodes.items[i];
        uint32_t arity = term_arity(p->terms, n.term);
        if (!may_open(p->terms, n, reach)) {
            has_more |= arity > 0 && is_link(kind_of(p->terms, n.term));
            continue;
        }
        p->nodes.items[i].is_open = true;
        for (uint32_t k = 0; k < arity; k++)
            add_proof_node(p, term_arg(p->terms, n.term, k), n.depth + 1);
    }
    return has_more;
}

typedef struct {
    const term_store *terms;
    term lemma;
} lemma_to_prove;

/* A lemma need not mention the stores that it passes, so the reach grows until there is a proof. */
static claim_outcome prove_lemma(pool *scratch, bool is_thorough, const void *argument)
{
    (void)is_thorough;
    const lemma_to_prove *goal = argument;
    for (uint32_t reach = LOGIC_DEPTH;; reach *= 4) {
        proof_classes p = {.pool = scratch, .terms = goal->terms};
        bool has_more = gather_nodes(&p, goal->lemma, reach);
        claim_outcome outcome = close_all_cases(&p, goal->lemma);
        if (outcome != CLAIM_PROVED && has_more)
            continue;
        if (outcome == CLAIM_REFUTED)
            report_refuted(scratch, goal->terms, goal->lemma, "does not follow from the axioms");
        return outcome;
    }
}

bool axioms_imply(const term_store *ts, term lemma)
{
    return judge_claim(ts->env, prove_lemma, &(lemma_to_prove){ts, lemma});
}

#endif
