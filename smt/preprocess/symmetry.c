#include "smt/preprocess/symmetry.h"

#include "analysis/conjuncts.h"
#include "base/sort.h"
#include "terms/walk.h"

enum {
    MAX_DOMAIN = 64,       /* the bits of a `domain_set` */
    MAX_DOMAINS_TRIED = 4, /* each takes two passes over the facts */
    MAX_FLATTENED = 4096,  /* operands of a nest of connectives that count as one list */
};

typedef uint64_t domain_set; /* a bit for each variable of the domain */

/* A fact that says: the subject equals one of these variables. */
typedef struct {
    term subject;
    term domain; /* the variables, in ascending order, as the operands of a term */
} domain_fact;

typedef struct {
    pool *pool;
    term_store *terms;
    const term_vec *facts;
    vec(domain_fact) domain_facts;
    term_map normal;
    term_vec stack, operands;
    walker walker;
} symmetry;

/* ---- Domains ---- */

static term other_side(const term_store *ts, term equation, term side)
{
    if (kind_of(ts, equation) != TERM_EQ)
        return NO_TERM;
    const term *sides = term_args(ts, equation);
    if (sides[0] != side && sides[1] != side)
        return NO_TERM;
    return sides[sides[0] == side];
}

static void note_domain(symmetry *s, term fact)
{
    term_store *ts = s->terms;
    gather_operands(s->pool, ts, fact, TERM_OR, 2 * MAX_DOMAIN, &s->operands);
    term *options = s->operands.items;
    uint32_t count = s->operands.count;
    if (count < 2 || count > MAX_DOMAIN || kind_of(ts, options[0]) != TERM_EQ)
        return;
    term subject = term_arg(ts, options[0], 0);
    if (other_side(ts, options[1], subject) == NO_TERM)
        subject = term_arg(ts, options[0], 1);
    if (kind_of_sort(ts, sort_of(ts, subject)) != SORT_KIND_DECLARED)
        return;
    for (uint32_t i = 0; i < count; i++) {
        options[i] = other_side(ts, options[i], subject);
        if (kind_of(ts, options[i]) != TERM_VAR)
            return;
    }
    if (sort_unique(options, count) == count)
        vec_push(
            s->pool, &s->domain_facts,
            (domain_fact){subject, term_intern(ts, TERM_DISTINCT, SORT_BOOL, 0, options, count)});
}

/* ---- Invariance, up to the order and nesting of operands ---- */

static bool is_connective(term_kind kind)
{
    return kind == TERM_AND || kind == TERM_OR;
}

/* The normal form, or NO_TERM after putting the operands that lack one on the stack. */
static term try_normal_form(symmetry *s, term t)
{
    term_store *ts = s->terms;
    term_kind kind = kind_of(ts, t);
    if (term_arity(ts, t) == 0)
        return t;
    s->operands.count = 0;
    if (is_connective(kind))
        gather_operands(s->pool, ts, t, kind, 2 * MAX_FLATTENED, &s->operands);
    else
        vec_append(s->pool, &s->operands, term_args(ts, t), term_arity(ts, t));
    uint32_t stack_size = s->stack.count;
    vec_each (operand, &s->operands) {
        if (!term_map_has(&s->normal, *operand))
            vec_push(s->pool, &s->stack, *operand);
        *operand = term_map_get(&s->normal, *operand, NO_TERM);
    }
    if (s->stack.count > stack_size)
        return NO_TERM;
    if (is_connective(kind) || kind == TERM_EQ || kind == TERM_DISTINCT)
        sort_indices(s->operands.items, s->operands.count);
    return term_intern(ts, kind, sort_of(ts, t), term_data(ts, t), s->operands.items,
                       s->operands.count);
}

static term normal_form(symmetry *s, term root)
{
    vec_push(s->pool, &s->stack, root);
    while (s->stack.count > 0) {
        term t = vec_last(&s->stack);
        term normal = term_map_has(&s->normal, t) ? term_map_get(&s->normal, t, NO_TERM)
                                                  : try_normal_form(s, t);
        if (normal != NO_TERM) {
            term_map_set(s->pool, &s->normal, t, normal);
            s->stack.count--;
        }
    }
    return term_map_get(&s->normal, root, NO_TERM);
}

/* Renames each of the first `length` variables to the next, in a cycle. */
static void rotate(symmetry *s, const term *variables, uint32_t length)
{
    term_map_clear(&s->normal);
    for (uint32_t i = 0; i < length; i++)
        term_map_set(s->pool, &s->normal, variables[i], variables[(i + 1) % length]);
}

/* A renaming that maps each fact to a fact maps the set onto itself, since it is injective. */
static bool maps_facts_to_facts(symmetry *s, const map *normal_facts)
{
    for (uint32_t i = s->facts->count; i-- > 0;)
        if (map_get(normal_facts, normal_form(s, s->facts->items[i])) == MAP_NONE)
            return false;
    return true;
}

/* One swap and one full cycle generate every permutation. */
static bool is_symmetric(symmetry *s, const map *normal_facts, term domain)
{
    rotate(s, term_args(s->terms, domain), 2);
    if (!maps_facts_to_facts(s, normal_facts))
        return false;
    rotate(s, term_args(s->terms, domain), term_arity(s->terms, domain));
    return maps_facts_to_facts(s, normal_facts);
}

/* ---- Breaking ---- */

static domain_set variables_in(symmetry *s, term t, term domain)
{
    domain_set found = 0;
    walker_forget(&s->walker);
    walker_add(&s->walker, t);
    for (term part; (part = walker_next(&s->walker)) != NO_TERM;)
        for (uint32_t i = 0; i < term_arity(s->terms, domain); i++)
            found |= (domain_set)(part == term_arg(s->terms, domain, i)) << i;
    return found;
}

typedef struct {
    term term;
    domain_set variables;
} confined_term;

typedef vec(confined_term) confined_vec;

/* Takes the subject that speaks for the fewest new variables. */
static confined_term take_cheapest(confined_vec *subjects, domain_set used)
{
    confined_term *best = subjects->items;
    vec_each (candidate, subjects)
        if (__builtin_popcountll(candidate->variables & ~used) <
            __builtin_popcountll(best->variables & ~used))
            best = candidate;
    confined_term taken = *best;
    *best = vec_pop(subjects);
    return taken;
}

static void confine_subjects(symmetry *s, term domain, term_vec *clauses)
{
    term_store *ts = s->terms;
    uint32_t size = term_arity(ts, domain);
    confined_vec subjects = {0};
    vec_each (r, &s->domain_facts)
        if (r->domain == domain)
            vec_push(s->pool, &subjects,
                     (confined_term){r->subject, variables_in(s, r->subject, domain)});
    for (domain_set used = 0; subjects.count > 0;) {
        confined_term next = take_cheapest(&subjects, used);
        used |= next.variables;
        used |= used + 1; /* the first that is still free */
        if ((uint32_t)__builtin_popcountll(used) >= size)
            return;
        s->operands.count = 0;
        for (uint32_t i = 0; i < size; i++)
            if (used >> i & 1)
                vec_push(s->pool, &s->operands, term_eq(ts, next.term, term_arg(ts, domain, i)));
        vec_push(s->pool, clauses, term_any(ts, s->operands.items, s->operands.count));
    }
}

static int larger_domain_first(const void *a, const void *b, void *terms)
{
    return (int)term_arity(terms, *(const term *)b) - (int)term_arity(terms, *(const term *)a);
}

/* Only one domain is broken: its clauses could spoil the symmetry of another. */
static void break_largest_domain(symmetry *s, term_vec *clauses)
{
    term_vec domains = {0};
    vec_each (r, &s->domain_facts)
        vec_push(s->pool, &domains, r->domain);
    domains.count = sort_unique(domains.items, domains.count);
    sort_items(s->pool, domains.items, domains.count, sizeof(term), larger_domain_first, s->terms);
    map normal_facts = {0};
    vec_each (fact, s->facts)
        map_put(s->pool, &normal_facts, normal_form(s, *fact), 0);
    for (uint32_t i = 0; i < domains.count && i < MAX_DOMAINS_TRIED && clauses->count == 0; i++)
        if (is_symmetric(s, &normal_facts, domains.items[i]))
            confine_subjects(s, domains.items[i], clauses);
}

bool break_symmetries(pool *p, term_store *ts, term_vec *facts)
{
    /* The bodies of recursive functions may mention the variables too. */
    if (ts->sorts.count == 0 || ts->definitions.count > 0)
        return false;
    pool *scratch = pool_new(p);
    symmetry s = {.pool = scratch, .terms = ts, .facts = facts, .walker = walker_in(scratch, ts)};
    vec_each (fact, facts)
        note_domain(&s, *fact);
    term_vec clauses = {0};
    if (s.domain_facts.count > 0)
        break_largest_domain(&s, &clauses);
    vec_append(p, facts, clauses.items, clauses.count);
    p->env->counters.symmetry_clauses += clauses.count;
    pool_free(scratch);
    return clauses.count > 0;
}
