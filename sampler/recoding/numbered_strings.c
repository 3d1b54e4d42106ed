/* The uniform engine for strings that are ordered, or too many for tokens. It recodes each string
 * as an integer of any size, with one number for every string of each class of its family.
 *
 * The order of strings is that of their numbers, except between two classes of one band. There,
 * rejection decides.
 */
#include "sampler/recoding/enclosures.h"
#include "sampler/recoding/recoding.h"
#include "sampler/recoding/string_families.h"
#include "terms/build.h"

enum { REACH_TICKS = 1000000 };

typedef struct {
    recoding recoding;
    family_set *families;
} numbered_engine;

typedef struct {
    recoding *recoding;
    family_set *families;
    pool *pool;
    term_store *terms;
    term_map numbered; /* a term over the codes that equals it, if there is one */
    enclosures enclosures;
    term_vec operands;
    bool heeds_order; /* false in the first pass, which finds the classes within reach */
} numberer;

static bool spell(recoding *self, rng *random, arena *a, value *values)
{
    vec_each (f, &((numbered_engine *)self)->families->all)
        spell_family(f, random, a, values);
    return true;
}

/* That a code is in one of the classes from `first` to `last`. */
static term is_within(numberer *n, term code, const numbered_class *first,
                      const numbered_class *last)
{
    term_store *ts = n->terms;
    term start = term_number(ts, SORT_INT, last->first),
         count = term_number(ts, SORT_INT, last->count);
    return term_and(ts, term_le(ts, term_number(ts, SORT_INT, first->first), code),
                    term_lt(ts, code, term_add(ts, start, count)));
}

static void number_family(numberer *n, string_family *f)
{
    recoding *r = n->recoding;
    arena kept = arena_in(r->pool);
    num next = NUM_ZERO;
    vec_each (c, &f->classes) {
        c->first = next;
        next = num_add(&kept, next, c->count);
    }
    vec_each (variable, &f->variables) {
        term code = term_var(n->terms, SORT_INT, NULL);
        r->meanings.items[*variable] = code;
        term_map_set(n->pool, &n->numbered, r->part.variables[*variable], code);
        vec_push(r->pool, &r->formulas,
                 is_within(n, code, f->classes.items, &vec_last(&f->classes)));
    }
}

static term number_test(numberer *n, term atom)
{
    term subject = term_map_get(&n->families->subject, atom, NO_TERM), holds = FALSE_TERM;
    term code = term_map_get(&n->numbered, subject, NO_TERM);
    const string_family *f = family_of_strings(n->families, subject);
    uint64_t bit = bit_of_test(f, term_map_get(&n->families->test_of, atom, NO_TERM));
    const numbered_class *end = f->classes.items + f->classes.count;
    for (const numbered_class *c = f->classes.items; c < end; c++) {
        const numbered_class *first = c;
        if (!(c->matches & bit))
            continue;
        while (c + 1 < end && c[1].matches & bit)
            c++;
        holds = term_or(n->terms, holds, is_within(n, code, first, c));
    }
    return holds;
}

static term number_literal(const numberer *n, const string_family *f, term constant)
{
    value wanted = value_of_constant(n->terms, constant);
    uint32_t i = 0;
    while (f->classes.items[i].strings ||
           compare_strings(&f->classes.items[i].single, &wanted, NULL) != 0)
        i++;
    return term_number(n->terms, SORT_INT, f->classes.items[i].first);
}

/* Sets `operands`. False if one of them has no equal over the codes. */
static bool number_operands(numberer *n, term t)
{
    const term_store *ts = n->terms;
    n->operands.count = 0;
    for (uint32_t i = 0; i < term_arity(ts, t); i++) {
        term operand = term_arg(ts, t, i), numbered = term_map_get(&n->numbered, operand, NO_TERM);
        if (kind_of(ts, operand) == TERM_STRING && relates_strings(ts, t))
            numbered = number_literal(n, family_of_strings(n->families, t), operand);
        if (numbered == NO_TERM)
            return false;
        vec_push(n->pool, &n->operands, numbered);
    }
    return true;
}

static term are_within(numberer *n, const numbered_class *first, const numbered_class *last)
{
    return term_and(n->terms, is_within(n, n->operands.items[0], first, last),
                    is_within(n, n->operands.items[1], first, last));
}

/* That both operands are in this band, and their numbers do not tell their order. */
static term are_unordered(numberer *n, const numbered_class *first, const numbered_class *last)
{
    term_store *ts = n->terms;
    const numbered_class *next = first;
    while (next < last && !next[1].strings)
        next++;
    if (next == last)
        return FALSE_TERM;
    term ordered = are_within(n, first, next);
    while (++next <= last)
        ordered = term_or(ts, ordered, are_within(n, next, next));
    return term_and(ts, are_within(n, first, last), term_not(ts, ordered));
}

static enclosure enclose_order(numberer *n, term atom)
{
    if (!n->heeds_order)
        return ANY_TRUTH;
    term_store *ts = n->terms;
    const string_family *f = family_of_strings(n->families, atom);
    const numbered_class *end = f->classes.items + f->classes.count;
    term x = n->operands.items[0], y = n->operands.items[1], unordered = FALSE_TERM;
    term ascends = term_data(ts, atom) == STRING_LESS ? term_lt(ts, x, y) : term_le(ts, x, y);
    for (const numbered_class *c = f->classes.items; c < end; c++) {
        const numbered_class *first = c;
        while (c + 1 < end && c[1].band == first->band)
            c++;
        unordered = term_or(ts, unordered, are_unordered(n, first, c));
    }
    return (enclosure){term_and(ts, ascends, term_not(ts, unordered)),
                       term_or(ts, ascends, unordered)};
}

/* NO_TERM if it has no equal over the codes. */
static term number_term(numberer *n, term t)
{
    term_store *ts = n->terms;
    if (term_map_has(&n->families->test_of, t))
        return number_test(n, t);
    if (term_is_leaf(ts, t))
        return sort_of(ts, t) == SORT_STRING ? term_map_get(&n->numbered, t, NO_TERM) : t;
    if (!term_is_basic(ts, t) || !number_operands(n, t))
        return NO_TERM;
    return term_rebuild(ts, t, n->operands.items);
}

/* False if an atom does more with strings than compare them and test patterns. */
static bool number_formulas(numberer *n)
{
    recoding *r = n->recoding;
    r->formulas.count = 0;
    term_map_clear(&n->numbered);
    vec_each (f, &n->families->all)
        number_family(n, f);
    vec_each (t, &n->families->order) {
        term numbered = number_term(n, *t);
        if (numbered != NO_TERM)
            term_map_set(n->pool, &n->numbered, *t, numbered);
        if (sort_of(n->terms, *t) != SORT_BOOL)
            continue;
        if (numbered != NO_TERM)
            enclosures_set(&n->enclosures, *t, (enclosure){numbered, numbered});
        else if (orders_strings(n->terms, *t) && number_operands(n, *t))
            enclosures_set(&n->enclosures, *t, enclose_order(n, *t));
        else if (!enclosures_combine(&n->enclosures, *t))
            return false;
    }
    for (uint32_t i = 0; i < r->part.formula_count; i++)
        vec_push(r->pool, &r->formulas,
                 enclosures_get(&n->enclosures, r->part.formulas[i]).possibly);
    return true;
}

static bool is_reachable(numberer *n, solver *s, const string_family *f, const numbered_class *c)
{
    term reached = FALSE_TERM;
    vec_each (variable, &f->variables) {
        term code = n->recoding->meanings.items[*variable];
        reached = term_or(n->terms, reached, is_within(n, code, c, c));
    }
    return solver_check(s, &reached, 1) != ANSWER_UNSAT;
}

/* Usually one class of a band is left, so that numbers tell every order. False if none is. */
static bool drop_unreachable_classes(numberer *n)
{
    solver *s = solver_new(n->pool, n->terms);
    vec_each (formula, &n->recoding->formulas)
        solver_assert(s, *formula);
    solver_limit_work(s, REACH_TICKS);
    vec_each (f, &n->families->all) {
        uint32_t kept = 0;
        vec_each (c, &f->classes)
            if (!c->strings || is_reachable(n, s, f, c))
                f->classes.items[kept++] = *c;
        f->classes.count = kept;
        if (kept == 0 && f->variables.count > 0)
            return false;
    }
    return true;
}

preparation prepare_numbered(pool *p, const part *of, const sample_request *request)
{
    if (!part_has_string(of) || !num_can_be_big())
        return UNSUITED;
    numbered_engine *e = recoding_new(p, sizeof *e, "numbered strings", of, request);
    recoding *r = &e->recoding;
    e->families = find_families(r->pool, &r->part, request_max_length(request));
    pool *scratch = pool_new(r->pool);
    numberer n = {r, e->families, scratch, of->terms,
                  .enclosures = {.pool = scratch, .terms = of->terms}};
    if (!e->families || !number_formulas(&n) || !drop_unreachable_classes(&n))
        return recoding_abandon(r);
    n.heeds_order = true;
    number_formulas(&n);
    pool_free(scratch);
    r->engine.exact = !e->families->has_rough_count;
    r->finish = spell;
    return recoding_prepare(r);
}
