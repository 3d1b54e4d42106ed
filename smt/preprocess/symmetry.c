#include "smt/preprocess/symmetry.h"

#include "analysis/conjuncts.h"
#include "base/sort.h"

enum {
    MAX_FLATTENED = 4096,    /* operands of a nest of connectives that count as one list */
    SUBJECTS_PER_MEMBER = 3, /* later subjects would get long clauses that seldom propagate */
};

/* A subterm of the facts' normal forms. */
typedef struct {
    term term;
    term image;       /* under the permutation that is being tried */
    uint64_t context; /* a hash of where it occurs, which no symmetry changes */
    uint32_t parents;
    uint32_t mentioned; /* it has no member of the orbit but the first so many */
    bool is_fact;
    bool is_operand; /* of a function */
} subterm;

typedef struct {
    pool *pool;
    term_store *terms;
    const finite_domain *domain;
    term_map normal;
    vec(subterm) subterms; /* operands first */
    term_map positions;    /* in `subterms` */
    term_vec orbit;        /* the members that may be interchangeable */
    term_vec stack, operands;
} symmetry;

static subterm *subterm_of(const symmetry *s, term t)
{
    return &s->subterms.items[term_map_get(&s->positions, t, 0)];
}

/* ---- Normal forms, up to the order and nesting of operands ---- */

static bool is_connective(term_kind kind)
{
    return kind == TERM_AND || kind == TERM_OR;
}

static bool is_commutative(term_kind kind)
{
    return is_connective(kind) || kind == TERM_EQ || kind == TERM_DISTINCT;
}

/* The operator of `t`, applied to `operands`. */
static term with_operands(symmetry *s, term t)
{
    term_store *ts = s->terms;
    if (is_commutative(kind_of(ts, t)))
        sort_indices(s->operands.items, s->operands.count);
    env_charge(ts->env, 4 + s->operands.count);
    return term_intern(ts, kind_of(ts, t), sort_of(ts, t), term_data(ts, t), s->operands.items,
                       s->operands.count);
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
    if (is_connective(kind))
        s->operands.count = sort_unique(s->operands.items, s->operands.count);
    return with_operands(s, t);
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

static void list_subterms(symmetry *s, const term_vec *facts)
{
    walker w = walker_in(s->pool, s->terms);
    vec_each (fact, facts) {
        term normal = normal_form(s, *fact);
        walker_add(&w, normal);
        for (term t; (t = walker_next(&w)) != NO_TERM;) {
            term_map_set(s->pool, &s->positions, t, s->subterms.count);
            vec_push(s->pool, &s->subterms, (subterm){.term = t});
        }
        subterm_of(s, normal)->is_fact = true;
    }
}

/* ---- Finding interchangeable members ---- */

static void hash_contexts(symmetry *s)
{
    const term_store *ts = s->terms;
    for (uint32_t k = s->subterms.count; k-- > 0;) {
        const subterm *parent = &s->subterms.items[k];
        term t = parent->term;
        term_kind kind = kind_of(ts, t);
        uint64_t hash =
            hash_mix(parent->context + parent->is_fact, map_pair(kind, term_data(ts, t)));
        for (uint32_t i = 0; i < term_arity(ts, t); i++) {
            subterm *child = subterm_of(s, term_arg(ts, t, i));
            child->context += hash_mix(hash, is_commutative(kind) ? 0 : i);
            child->parents++;
            child->is_operand |= kind == TERM_APPLY;
        }
    }
}

/* Whether each fact becomes a fact when the first `length` members of the orbit are rotated. The
 * facts then imply their image, and since some power of the rotation is the identity, the reverse.
 */
static bool survives_rotation(symmetry *s, uint32_t length)
{
    const term_store *ts = s->terms;
    vec_each (part, &s->subterms)
        part->image = part->term;
    for (uint32_t i = 0; i < length; i++)
        subterm_of(s, s->orbit.items[i])->image = s->orbit.items[(i + 1) % length];
    vec_each (part, &s->subterms) {
        bool moves = false;
        s->operands.count = 0;
        for (uint32_t i = 0; i < term_arity(ts, part->term); i++) {
            const subterm *operand = subterm_of(s, term_arg(ts, part->term, i));
            vec_push(s->pool, &s->operands, operand->image);
            moves |= operand->image != operand->term;
        }
        if (moves)
            part->image = with_operands(s, part->term);
        if (!term_map_has(&s->positions, part->image) ||
            subterm_of(s, part->image)->is_fact != part->is_fact)
            return false;
    }
    return true;
}

static void list_lookalikes(symmetry *s, term member)
{
    s->orbit.count = 0;
    vec_each (other, &s->domain->members)
        if (subterm_of(s, *other)->context == subterm_of(s, member)->context &&
            sort_of(s->terms, *other) == sort_of(s->terms, member))
            vec_push(s->pool, &s->orbit, *other);
}

/* Takes the largest orbit, and only that: its clauses could spoil the symmetry of another. One swap
 * and one full rotation generate every permutation. */
static bool find_orbit(symmetry *s)
{
    term best = NO_TERM;
    uint32_t best_size = 1;
    hash_contexts(s);
    vec_each (member, &s->domain->members) {
        list_lookalikes(s, *member);
        if (s->orbit.items[0] == *member && s->orbit.count > best_size && survives_rotation(s, 2) &&
            survives_rotation(s, s->orbit.count)) {
            best = *member;
            best_size = s->orbit.count;
        }
    }
    if (best == NO_TERM)
        return false;
    list_lookalikes(s, best);
    return true;
}

/* ---- Breaking ---- */

static void count_mentions(symmetry *s)
{
    for (uint32_t i = 0; i < s->orbit.count; i++)
        subterm_of(s, s->orbit.items[i])->mentioned = i + 1;
    vec_each (part, &s->subterms) {
        for (uint32_t i = 0; i < term_arity(s->terms, part->term); i++) {
            uint32_t below = subterm_of(s, term_arg(s->terms, part->term, i))->mentioned;
            part->mentioned = below > part->mentioned ? below : part->mentioned;
        }
    }
}

/* A term that mentions no member is a variable or belongs to the goal. Of the others only the cells
 * of a function's table are worth ordering, since they determine the rest. */
static bool suits_as_subject(const symmetry *s, const subterm *part)
{
    const term_store *ts = s->terms;
    const finite_domain *d = s->domain;
    term t = part->term;
    if (sort_of(ts, t) != sort_of(ts, s->orbit.items[0]) || term_map_has(&d->positions, t) ||
        part->mentioned + 2 > s->orbit.count)
        return false;
    if (!term_map_has(&d->confined, t))
        return part->mentioned == 0 && kind_of(ts, t) == TERM_APPLY;
    value_mask last = mask_of_value(term_map_get(&d->positions, vec_last(&s->orbit), 0));
    return term_map_get(&d->confined, t, 0) & last;
}

/* Variables that functions are applied to, then applications, then the other variables. */
static int subject_rank(const term_store *ts, const subterm *part)
{
    if (kind_of(ts, part->term) != TERM_VAR)
        return 1;
    return part->is_operand ? 0 : 2;
}

static int better_subject_first(const void *a, const void *b, void *terms)
{
    const subterm *x = a;
    const subterm *y = b;
    if (x->mentioned != y->mentioned)
        return (int)x->mentioned - (int)y->mentioned;
    if (subject_rank(terms, x) != subject_rank(terms, y))
        return subject_rank(terms, x) - subject_rank(terms, y);
    return kind_of(terms, x->term) == TERM_VAR ? (int)y->parents - (int)x->parents : 0;
}

/* In a model where the subject breaks one of these clauses, swap its member with the first that no
 * subject so far mentions or equals. The facts, and the clauses of earlier subjects, still hold. */
static void order_subject(symmetry *s, const subterm *subjects, uint32_t k, term_vec *clauses)
{
    term_store *ts = s->terms;
    for (uint32_t i = subjects[k].mentioned + 1; i < s->orbit.count; i++) {
        s->operands.count = 0;
        vec_push(s->pool, &s->operands, term_ne(ts, subjects[k].term, s->orbit.items[i]));
        for (uint32_t j = 0; j < k; j++)
            vec_push(s->pool, &s->operands, term_eq(ts, subjects[j].term, s->orbit.items[i - 1]));
        vec_push(s->pool, clauses, term_any(ts, s->operands.items, s->operands.count));
    }
}

static void order_subjects(symmetry *s, term_vec *clauses)
{
    vec(subterm) subjects = {0};
    count_mentions(s);
    vec_each (part, &s->subterms)
        if (suits_as_subject(s, part))
            vec_push(s->pool, &subjects, *part);
    sort_items(s->pool, subjects.items, subjects.count, sizeof(subterm), better_subject_first,
               s->terms);
    for (uint32_t k = 0; k < subjects.count && k < SUBJECTS_PER_MEMBER * s->orbit.count; k++)
        order_subject(s, subjects.items, k, clauses);
}

void break_symmetries(pool *p, term_store *ts, const term_vec *facts, const finite_domain *domain,
                      term_vec *clauses)
{
    symmetry s = {.pool = pool_new(p), .terms = ts, .domain = domain};
    term_vec found = {0};
    list_subterms(&s, facts);
    if (find_orbit(&s))
        order_subjects(&s, &found);
    vec_append(p, clauses, found.items, found.count);
    p->env->counters.symmetry_clauses += found.count;
    pool_free(s.pool);
}
