#include "query/rule_parts.h"

#include "analysis/calls.h"
#include "analysis/conjuncts.h"
#include "analysis/edges.h"
#include "query/bit_edges.h"

enum {
    MAX_SPLITTING_SLOTS = 4, /* whose labels split one situation */
    MAX_SITUATIONS = 64,     /* of one atom */
    MAX_TEST_SIZE = 128,     /* subterms of a label test, and conjuncts of a premise */
    MAX_REWRITTEN = 256,     /* subterms of an atom that is copied for each of its branches */
    REVISITS = 1 << 16,      /* after so many, a shared term counts only where it is met first */
    MAX_ENTRIES = 256,       /* of the tables of one atom, */
    MAX_LOOKUPS = 32,        /* and of the places where it reads them */
    MAX_DIVIDENDS = 4,       /* of one atom */
    EDGED_ELEMENTS = 2,      /* of a list, in which the edges of a pattern are sought */
    UNFOLDINGS = 2,          /* levels of recursive calls, */
    MAX_CALLS = 16,          /* and calls on each level */
};

rule_parts rule_parts_in(pool *p, const slot_facts *facts, formula_outcome outcome)
{
    term_store *ts = facts->problem->terms;
    return (rule_parts){.pool = p,
                        .terms = ts,
                        .facts = facts,
                        .walk = conditions_in(p, ts, outcome),
                        .revisits = REVISITS,
                        .rewrite = substitution_in(p, ts)};
}

static phrase words_for(const rule_parts *r, term t)
{
    return problem_phrase_in(r->facts->problem, r->rule, t);
}

static term with_replaced(rule_parts *r, term t, term from, term to)
{
    substitution_clear(&r->rewrite);
    substitution_bind(&r->rewrite, from, to);
    return substitute(&r->rewrite, t);
}

static term context_within(const rule_parts *r)
{
    return words_for(r, r->at.term).text ? term_signed(r->terms, r->at.term, r->at.positive)
                                         : r->at.context;
}

/* ---- Labels ---- */

static bool is_connective(const term_store *ts, term t)
{
    return kind_of(ts, t) == TERM_NOT || kind_of(ts, t) == TERM_AND || kind_of(ts, t) == TERM_OR;
}

/* The slot with labels that the atom compares with a constant, or NO_SLOT. */
static uint32_t compared_slot(const rule_parts *r, term atom)
{
    const term_store *ts = r->terms;
    if (kind_of(ts, atom) != TERM_EQ && kind_of(ts, atom) != TERM_LE)
        return NO_SLOT;
    const term *args = term_args(ts, atom);
    if (!term_is_constant(ts, args[0]) && !term_is_constant(ts, args[1]))
        return NO_SLOT;
    uint32_t index = variable_slot(r->facts, args[term_is_constant(ts, args[0])]);
    if (index == NO_SLOT || r->facts->of[index].label_count == 0)
        return NO_SLOT;
    return r->facts->of[index].declaration == r->rule ? NO_SLOT : index;
}

/* Puts the atoms of a formula in `tests`. False if it is too large. */
static bool list_tests(rule_parts *r, term formula)
{
    const term_store *ts = r->terms;
    r->tests.count = 0;
    vec_push(r->pool, &r->tests, formula);
    uint32_t atoms = 0;
    for (uint32_t i = 0; i < r->tests.count; i++) {
        term next = r->tests.items[i];
        if (!is_connective(ts, next))
            r->tests.items[atoms++] = next;
        else if (r->tests.count + term_arity(ts, next) > MAX_TEST_SIZE)
            return false;
        else
            vec_append(r->pool, &r->tests, term_args(ts, next), term_arity(ts, next));
    }
    r->tests.count = atoms;
    return true;
}

/* The slot that a label test is about, or NO_SLOT if the formula is none. */
static uint32_t tested_slot(rule_parts *r, term formula)
{
    if (r->facts->labels.count == 0 || !list_tests(r, formula))
        return NO_SLOT;
    uint32_t index = compared_slot(r, r->tests.items[0]);
    vec_each (test, &r->tests)
        if (compared_slot(r, *test) != index)
            return NO_SLOT;
    return index;
}

bool rule_parts_is_label_test(rule_parts *r, term formula)
{
    return tested_slot(r, formula) != NO_SLOT;
}

/* Splits a situation by the labels of a slot that the condition allows. Returns how many. */
static uint32_t add_labels(rule_parts *r, situation whole, uint32_t index, term condition)
{
    term variable = r->facts->problem->slots.items[index].variable;
    uint32_t before = r->situations.count;
    for (uint32_t i = 0; i < r->facts->of[index].label_count; i++) {
        term label = slot_labels(r->facts, index)[i];
        if (with_replaced(r, condition, variable, label) == FALSE_TERM)
            continue;
        term formula = term_and(r->terms, whole.formula, term_eq(r->terms, variable, label));
        vec_push(r->pool, &r->situations,
                 (situation){formula, whole.branch, .label = label, .slot = index});
    }
    return r->situations.count - before;
}

/* Splits a situation by each slot to which the atom's premise leaves several labels, or whose label
 * picks the branch. Returns whether there was any. */
static bool split_by_labels(rule_parts *r, situation whole)
{
    uint32_t picking = whole.branch ? tested_slot(r, whole.branch) : NO_SLOT;
    uint32_t before = r->situations.count;
    term premise = term_and(r->terms, r->at.premise, whole.formula);
    if (r->facts->labels.count == 0)
        return false;
    gather_operands(r->pool, r->terms, premise, TERM_AND, MAX_TEST_SIZE, &r->premises);
    uint32_t slots[MAX_SPLITTING_SLOTS], count = 0;
    vec_each (part, &r->premises) {
        if (count == MAX_SPLITTING_SLOTS || r->situations.count >= MAX_SITUATIONS)
            break;
        uint32_t index = tested_slot(r, *part);
        bool is_new = index != NO_SLOT;
        for (uint32_t k = 0; k < count; k++)
            is_new &= slots[k] != index;
        if (!is_new)
            continue;
        slots[count++] = index;
        if (add_labels(r, whole, index, premise) == 1 && index != picking)
            r->situations.count--;
    }
    return r->situations.count > before;
}

/* ---- Tables ---- */

/* The disjunction of the entries that a lookup in a constant table may read. NO_TERM for any other
 * term, and where the key has labels, since those make the situations. */
static term entries_of(const rule_parts *r, term t)
{
    phrase words = words_for(r, t);
    if (words.kind != PHRASE_OPERAND || words.meaning == t)
        return NO_TERM;
    return compared_slot(r, term_arg(r->terms, words.meaning, 0)) == NO_SLOT ? words.meaning
                                                                             : NO_TERM;
}

/* The columns of a table share their words, and differ in their first or last values. */
static uint64_t table_family(const rule_parts *r, term lookup)
{
    const char *words = words_for(r, lookup).text;
    uint64_t family = hash_bytes(words, strlen(words));
    for (uint32_t side = 1; side <= 2; side++) {
        term outermost = lookup;
        while (kind_of(r->terms, outermost) == TERM_ITE)
            outermost = term_arg(r->terms, outermost, side);
        family = hash_mix(family, outermost);
    }
    return family;
}

/* Where an atom reads a table several times, any of those lookups may read the entry. */
static void add_entries(rule_parts *r, const inner_term *lookup)
{
    term_store *ts = r->terms;
    uint64_t family = table_family(r, lookup->term);
    term entries = entries_of(r, lookup->term);
    uint32_t merged = 0;
    vec_each (known, &r->entries) {
        if (known->entry >= term_arity(ts, entries) || known->table != family)
            continue;
        term is_read = term_and(ts, lookup->path, term_arg(ts, entries, known->entry));
        known->formula = term_or(ts, known->formula, is_read);
        known->is_shared = true;
        merged++;
    }
    for (uint32_t i = merged; i < term_arity(ts, entries) && r->entries.count < MAX_ENTRIES; i++) {
        term is_read = term_arg(ts, entries, i);
        situation at_entry = {term_and(ts, lookup->path, is_read), .branch = is_read,
                              .lookup = lookup->term, .table = family, .entry = i};
        vec_push(r->pool, &r->entries, at_entry);
    }
}

/* ---- Within atoms ---- */

bool rule_parts_is_written(const rule_parts *r, term condition)
{
    bool negated = kind_of(r->terms, condition) == TERM_NOT;
    return !r->phrased || words_for(r, condition).text ||
           compared_slot(r, negated ? term_arg(r->terms, condition, 0) : condition) != NO_SLOT;
}

static void enter_later(rule_parts *r, inner_term next)
{
    if (term_is_leaf(r->terms, next.term) || term_map_has(&r->entered, next.term))
        return;
    term_map_set(r->pool, &r->entered, next.term, 0);
    vec_push(r->pool, &r->pending, next);
}

/* Whether the user wrote it as a quotient or a remainder by a positive constant. */
static bool is_division(const rule_parts *r, term t)
{
    const term_store *ts = r->terms;
    if (kind_of(ts, t) != TERM_MOD && kind_of(ts, t) != TERM_INT_DIV)
        return false;
    phrase words = words_for(r, t);
    term divisor = term_arg(ts, t, 1);
    return (!r->phrased || (words.text && words.kind != PHRASE_NEAREST)) &&
           kind_of(ts, divisor) == TERM_NUMBER && num_sign(term_number_value(ts, divisor)) > 0;
}

static void tell_divisor(rule_parts *r, const inner_term *division)
{
    term_store *ts = r->terms;
    term dividend = term_arg(ts, division->term, 0), divisor = term_arg(ts, division->term, 1);
    term above = term_le(ts, divisor, dividend);
    term is_large = term_or(ts, above, term_le(ts, dividend, term_neg(ts, divisor)));
    r->tells_divisors = term_and(ts, r->tells_divisors, term_implies(ts, division->path, is_large));
}

/* Fills in `choices`, `roundings`, `operations`, `lookups` and `tells_divisors`. Returns how many
 * terms it looked at. */
static uint32_t look_inside(rule_parts *r)
{
    term_store *ts = r->terms;
    if (r->revisits > 0)
        term_map_clear(&r->entered);
    vec_push(r->pool, &r->pending, (inner_term){r->at.term, TRUE_TERM, .depth = r->at.depth});
    uint32_t size = 0, divisions = 0;
    for (; r->pending.count > 0; size++) {
        inner_term at = vec_pop(&r->pending);
        const term *args = term_args(ts, at.term);
        phrase_kind written = words_for(r, at.term).kind;
        if (written == PHRASE_FLOOR || written == PHRASE_NEAREST)
            vec_push(r->pool, &r->roundings, at);
        if (may_have_operation_edges(ts, at.term))
            vec_push(r->pool, &r->operations, at);
        if (is_division(r, at.term) && divisions++ < MAX_DIVIDENDS)
            tell_divisor(r, &at);
        if (entries_of(r, at.term)) {
            if (r->lookups.count < MAX_LOOKUPS)
                vec_push(r->pool, &r->lookups, at);
            at.term = term_arg(ts, entries_of(r, at.term), 0); /* which has the key */
            enter_later(r, at);
        } else if (kind_of(ts, at.term) == TERM_ITE) {
            vec_push(r->pool, &r->choices, at);
            for (uint32_t i = 2; i > 0; i--) {
                term taken = term_and(ts, at.path, term_signed(ts, args[0], i == 1));
                enter_later(r, (inner_term){args[i], taken, at.depth + 1, i == 2});
            }
        } else if (sort_of(ts, at.term) != SORT_REGEX) {
            for (uint32_t i = term_arity(ts, at.term); i-- > 0;)
                enter_later(r, (inner_term){args[i], at.path, at.depth, at.is_else});
        }
    }
    r->revisits -= size < r->revisits ? size : r->revisits;
    env_charge(ts->env, size);
    return size;
}

/* One that only counts its condition has no limit of its own in either branch. */
static bool is_counting(term_store *ts, term ite)
{
    return term_arg(ts, ite, 1) == term_int(ts, 1) && term_arg(ts, ite, 2) == term_int(ts, 0);
}

/* A branch that is a further `if` of the user's is split by that one. */
static void add_branches(rule_parts *r, const inner_term *choice)
{
    term_store *ts = r->terms;
    const term *args = term_args(ts, choice->term);
    if (!rule_parts_is_written(r, args[0]) || is_counting(ts, choice->term))
        return;
    for (uint32_t i = 1; i <= 2; i++) {
        if (kind_of(ts, args[i]) == TERM_ITE && !is_counting(ts, args[i]) &&
            rule_parts_is_written(r, term_arg(ts, args[i], 0)))
            continue;
        term branch = term_signed(ts, args[0], i == 1);
        situation taken = {term_and(ts, choice->path, branch), .branch = branch};
        if (r->situations.count < MAX_SITUATIONS && !split_by_labels(r, taken))
            vec_push(r->pool, &r->situations, taken);
    }
}

/* The condition of an `if` decides the atom where one branch would make it hold, and the other
 * fail. A failing rule gets no parts from one whose atom is too large to say that. */
static void enter_condition(rule_parts *r, const inner_term *choice, bool is_small)
{
    term_store *ts = r->terms;
    const term *args = term_args(ts, choice->term);
    bool holds = r->walk.outcome == FORMULA_HOLDS;
    is_small = is_small && rule_parts_is_written(r, args[0]);
    /* Where an equation takes the wrong branch, a valid row shows that. */
    if (!holds && (!is_small || (kind_of(ts, r->at.term) == TERM_EQ && r->at.positive)))
        return;
    term helps[2] = {NO_TERM, NO_TERM};
    for (uint32_t i = 0; is_small && i < 2; i++)
        helps[i] = term_signed(ts, with_replaced(r, r->at.term, choice->term, args[i + 1]),
                               r->at.positive);
    for (uint32_t good = 2; good-- > 0;) {
        occurrence inner = {args[0],
                            term_and(ts, r->at.decides, choice->path),
                            .positive = good == 0,
                            .depth = choice->depth,
                            .two_sided = true,
                            .context = context_within(r),
                            .premise = term_and(ts, r->at.premise, choice->path)};
        if (holds)
            inner.decides = term_and(ts, inner.decides, term_signed(ts, args[0], good == 0));
        if (is_small)
            inner.decides = term_and(ts, inner.decides,
                                     term_and(ts, helps[good], term_not(ts, helps[1 - good])));
        conditions_enter(&r->walk, inner);
    }
}

/* Only here does a program that takes the wrong one of the two orders go wrong. */
static void add_across_signs(rule_parts *r)
{
    const term *sides = term_args(r->terms, r->at.term);
    situation across = {top_bits_differ(r->terms, sides[0], sides[1]), .is_across_signs = true};
    vec_push(r->pool, &r->situations, across);
}

static void open_atom(rule_parts *r)
{
    bool is_small = look_inside(r) <= MAX_REWRITTEN && r->revisits > 0;
    situation any = {.formula = TRUE_TERM};
    vec_each (choice, &r->choices)
        add_branches(r, choice);
    if (r->situations.count == 0)
        split_by_labels(r, any);
    for (uint32_t i = 0; i < r->lookups.count && rule_parts_is_written(r, r->at.term); i++)
        add_entries(r, &r->lookups.items[i]);
    if (kind_of(r->terms, r->at.term) == TERM_LE)
        vec_append(r->pool, &r->situations, r->entries.items, r->entries.count);
    if (is_bits_order(r->terms, r->at.term))
        add_across_signs(r);
    vec_push(r->pool, &r->situations, any);
    for (uint32_t i = r->choices.count; i-- > 0;)
        enter_condition(r, &r->choices.items[i], is_small);
}

/* ---- The walk ---- */

static term body_of_call(rule_parts *r, term call)
{
    const definition *called = term_definition(r->terms, term_data(r->terms, call));
    substitution_clear(&r->rewrite);
    for (uint32_t i = 0; i < term_arity(r->terms, call); i++)
        substitution_bind(&r->rewrite, called->parameters[i], term_arg(r->terms, call, i));
    return substitute(&r->rewrite, called->body);
}

/* The formula with its calls of recursive functions replaced by their bodies. A failing rule keeps
 * those that give numbers and the like, so that its reasons can name them. */
static term unfold(rule_parts *r, term formula)
{
    term_store *ts = r->terms;
    pool *scratch = pool_new(r->pool);
    substitution bodies = substitution_in(scratch, ts);
    walker subterms = walker_in(scratch, ts);
    walker_add(&subterms, formula);
    uint32_t calls = 0;
    for (term t; calls < MAX_CALLS && (t = walker_next(&subterms)) != NO_TERM;) {
        if (!is_recursive_call(ts, t) ||
            (r->walk.outcome == FORMULA_FAILS && sort_of(ts, t) != SORT_BOOL))
            continue;
        substitution_bind(&bodies, t, body_of_call(r, t));
        calls++;
    }
    formula = calls > 0 ? substitute(&bodies, formula) : formula;
    pool_free(scratch);
    return formula;
}

void rule_parts_start(rule_parts *r, const constraint *rule)
{
    r->rule = rule;
    r->phrased = words_for(r, rule->formula).text != NULL;
    if (r->revisits > 0 || r->walk.outcome == FORMULA_FAILS)
        conditions_forget(&r->walk);
    term formula = rule->formula;
    for (uint32_t level = 0; level < UNFOLDINGS && r->terms->definitions.count > 0; level++)
        formula = unfold(r, formula);
    r->unfolded = formula != rule->formula;
    conditions_start(&r->walk, formula);
}

bool rule_parts_next(rule_parts *r)
{
    if (!conditions_next(&r->walk, &r->at))
        return false;
    r->situations.count = r->choices.count = r->roundings.count = 0;
    r->lookups.count = r->entries.count = r->operations.count = 0;
    r->tells_divisors = TRUE_TERM;
    r->revisits -= r->revisits > 0;
    r->kind = r->walk.operands.count > 0 ? PART_CONNECTIVE : PART_ATOM;
    bool is_negation = kind_of(r->terms, r->at.term) == TERM_NOT;
    vec_each (operand, &r->walk.operands)
        operand->context = is_negation ? r->at.context : context_within(r);
    uint32_t tested = is_negation ? NO_SLOT : tested_slot(r, r->at.term);
    if (tested != NO_SLOT) {
        r->kind = PART_LABEL_TEST;
        conditions_keep_operands(&r->walk, 0);
        bool truth = r->at.positive == (r->walk.outcome == FORMULA_HOLDS);
        add_labels(r, (situation){.formula = TRUE_TERM}, tested,
                   term_signed(r->terms, r->at.term, truth));
    } else if (r->kind == PART_ATOM) {
        open_atom(r);
    }
    return true;
}

/* What a loop says of one element, without the test of whether that is there. */
static term loop_body(const rule_parts *r, uint32_t index)
{
    term operand = r->walk.operands.items[index].term;
    term_kind guarding = kind_of(r->terms, r->at.term) == TERM_AND ? TERM_OR : TERM_AND;
    bool is_guarded = kind_of(r->terms, operand) == guarding && !words_for(r, operand).text;
    return is_guarded ? term_arg(r->terms, operand, 1) : operand;
}

bool rule_parts_is_loop(const rule_parts *r)
{
    term_kind kind = kind_of(r->terms, r->at.term);
    if (r->kind != PART_CONNECTIVE || (kind != TERM_AND && kind != TERM_OR) ||
        !words_for(r, r->at.term).text || words_for(r, r->at.term).kind != PHRASE_CONDITION)
        return false;
    term first = loop_body(r, 0), second = loop_body(r, 1);
    const char *words[] = {words_for(r, first).text, words_for(r, second).text};
    if (words[0] && words[1] && !term_is_leaf(r->terms, first))
        return strcmp(words[0], words[1]) == 0;
    uint32_t slots[] = {variable_slot(r->facts, first), variable_slot(r->facts, second)};
    return slots[0] != NO_SLOT && slots[1] != NO_SLOT &&
           r->facts->of[slots[0]].first_element == r->facts->of[slots[1]].first_element;
}

/* ---- Families ---- */

/* A slot, or its length, as it would be in element 0. */
static uint64_t operand_family(const rule_parts *r, term t)
{
    uint32_t index = measured_slot(r->facts, t);
    if (index == NO_SLOT)
        return t;
    return map_pair(kind_of(r->terms, t), r->facts->of[index].first_element);
}

/* The user's words may stand for several bounds, as in `abs(x) <= 5`, so the shape counts too,
 * and so does a limit that depends on the element. */
uint64_t part_family(const rule_parts *r, term t, bool positive)
{
    const term_store *ts = r->terms;
    if (kind_of(ts, t) == TERM_NOT) {
        t = term_arg(ts, t, 0);
        positive = !positive;
    }
    const char *words = words_for(r, t).text;
    uint64_t family = hash_mix(hash_mix(0, kind_of(ts, t)), positive);
    if (words)
        family = hash_mix(family, hash_bytes(words, strlen(words)));
    if (term_is_leaf(ts, t))
        return hash_mix(family, operand_family(r, t));
    family = hash_mix(family, term_data(ts, t));
    if (words && kind_of(ts, t) != TERM_LE)
        return family;
    for (uint32_t i = 0; i < term_arity(ts, t); i++) {
        term operand = term_arg(ts, t, i);
        if (kind_of(ts, t) == TERM_EQ) /* whose operands are in no fixed order */
            family += hash_mix(0, operand_family(r, operand));
        else
            family = hash_mix(family, words && !term_is_constant(ts, operand)
                                          ? kind_of(ts, operand)
                                          : operand_family(r, operand));
    }
    return family;
}

uint64_t situation_family(const rule_parts *r, const situation *s)
{
    if (s->lookup)
        return hash_mix(s->table, s->entry);
    uint64_t family = s->branch ? part_family(r, s->branch, true) : s->is_across_signs;
    if (s->label)
        family = hash_mix(family, map_pair(r->facts->of[s->slot].first_element, s->label));
    return family;
}

bool count_edged_element(pool *p, map *counts, uint64_t family)
{
    uint32_t earlier = map_get(counts, family) + 1; /* MAP_NONE wraps to 0 */
    map_put(p, counts, family, earlier);
    return earlier < EDGED_ELEMENTS;
}
