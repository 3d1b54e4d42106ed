/* Declarations, hints and rulings. */
#include "checkers/arith/internal.h"

#ifndef NDEBUG

arith_checker *arith_checker_new(pool *p, is_fact_fn is_fact, void *context)
{
    arith_checker *ch = pool_make(p, arith_checker);
    *ch = (arith_checker){.pool = p, .is_fact = is_fact, .context = context, .total = NOBODY};
    ch->lasting = ch->scoped = ch->scratch = arena_in(p);
    return ch;
}

static void forget_hints(arith_checker *ch)
{
    ch->rows.count = ch->split.count = ch->weights.count = ch->equations.count = ch->counted.count =
        0;
    ch->total = NOBODY;
    arena_clear(&ch->scratch);
}

void checker_push(arith_checker *ch)
{
    vec_push(ch->pool, &ch->scopes,
             (checked_scope){ch->vars.count, ch->atoms.count, ch->members.count, ch->gaps.count,
                             ch->changes.count, ch->is_refuted, arena_here(&ch->scoped)});
}

void checker_pop(arith_checker *ch)
{
    checked_scope scope = vec_pop(&ch->scopes);
    forget_hints(ch);
    end_undo(ch, scope.changes);
    while (ch->gaps.count > scope.gaps) {
        const checked_gap *gap = &vec_pop(&ch->gaps);
        checked_var(ch, gap->var)->newest_gap = gap->previous;
    }
    ch->vars.count = scope.variables;
    ch->atoms.count = scope.atoms;
    ch->members.count = scope.members;
    ch->is_refuted = scope.is_refuted;
    arena_rewind(&ch->scoped, scope.numbers);
}

void checker_add_term(arith_checker *ch, num coefficient, uint32_t var)
{
    if (!num_is_zero(coefficient))
        vec_push(ch->pool, &ch->sum, (form_term){num_copy(&ch->scratch, coefficient), var});
}

void checker_subtract_term(arith_checker *ch, num coefficient, uint32_t var)
{
    checker_add_term(ch, num_neg(&ch->scratch, num_copy(&ch->scratch, coefficient)), var);
}

static checked_form take_terms(arith_checker *ch, arena *to, num constant)
{
    checked_form sum = form_copy(to, (checked_form){ch->sum.items, ch->sum.count, constant});
    ch->sum.count = 0;
    return sum;
}

/* ---- What literals mean ---- */

void checker_declare_variable(arith_checker *ch, bool is_integer)
{
    form_term itself = {NUM_ONE, ch->vars.count};
    checked_form definition = form_copy(&ch->scoped, (checked_form){.terms = &itself, .count = 1});
    vec_push(ch->pool, &ch->vars,
             (checked_variable){
                 .definition = definition, .is_integer = is_integer, .newest_gap = NOBODY});
}

void checker_define_variable(arith_checker *ch)
{
    checked_variable *x = &vec_last(&ch->vars);
    x->is_integer = true;
    vec_each (t, &ch->sum)
        x->is_integer &= checked_var(ch, t->var)->is_integer && num_is_int(t->coefficient);
    x->definition = take_terms(ch, &ch->scoped, NUM_ZERO);
}

static checked_end kept_end(arith_checker *ch, checked_end end)
{
    end.at = num_copy(&ch->scoped, end.at);
    return end;
}

void checker_declare_atom(arith_checker *ch, uint32_t literal, uint32_t var, num at, bool is_strict)
{
    vec_extend(ch->pool, &ch->atoms, literal / 2 + 1);
    ch->atoms.items[literal / 2] =
        (checked_atom){kept_end(ch, (checked_end){at, true, is_strict}), var};
}

void checker_declare_member(arith_checker *ch, uint32_t group, uint32_t holds, uint32_t in_use,
                            uint32_t var, num constant)
{
    checked_form value = take_terms(ch, &ch->scoped, constant);
    bool is_plain =
        value.count == 1 && num_is_one(value.terms[0].coefficient) && num_is_zero(constant);
    uint32_t addend = is_plain ? value.terms[0].var : NOBODY;
    vec_push(ch->pool, &ch->members, (checked_member){value, group, holds, in_use, var, addend});
}

void checker_declare_addend(arith_checker *ch, uint32_t var)
{
    vec_last(&ch->members).addend = var;
}

void checker_declare_gap(arith_checker *ch, uint32_t when, uint32_t var, checked_end first,
                         checked_end last)
{
    checked_gap gap = {kept_end(ch, first), kept_end(ch, last), when, var,
                       checked_var(ch, var)->newest_gap};
    checked_var(ch, var)->newest_gap = ch->gaps.count;
    vec_push(ch->pool, &ch->gaps, gap);
}

typedef struct {
    uint32_t var; /* NOBODY for a literal that is no atom */
    bool is_upper;
    checked_end end;
} stated_bound;

static stated_bound denial_of(stated_bound b)
{
    b.is_upper = !b.is_upper;
    b.end.is_strict = !b.end.is_strict;
    return b;
}

static stated_bound meaning_of(const arith_checker *ch, uint32_t literal)
{
    if (literal / 2 >= ch->atoms.count || !ch->atoms.items[literal / 2].upper.exists)
        return (stated_bound){.var = NOBODY};
    const checked_atom *atom = &ch->atoms.items[literal / 2];
    stated_bound b = {atom->var, true, atom->upper};
    return literal % 2 ? denial_of(b) : b;
}

static void add_fact(arith_checker *ch, stated_bound b)
{
    end_tighten(ch, b.var, b.is_upper, kept_end(ch, end_rounded(ch, b.var, b.is_upper, b.end)));
}

void checker_assume(arith_checker *ch, uint32_t literal)
{
    add_fact(ch, meaning_of(ch, literal));
}

/* ---- Hints ---- */

void checker_hint_row(arith_checker *ch, uint32_t order)
{
    vec_push(ch->pool, &ch->rows, (hinted_row){take_terms(ch, &ch->scratch, NUM_ZERO), order});
}

void checker_hint_split(arith_checker *ch, num divisor)
{
    ch->split = take_terms(ch, &ch->scratch, divisor);
    ch->weights.count = 0;
}

void checker_hint_weight(arith_checker *ch, uint32_t var, num weight, num at)
{
    hinted_weight w = {var, num_copy(&ch->scratch, weight), num_copy(&ch->scratch, at)};
    if (!num_is_zero(weight))
        vec_push(ch->pool, &ch->weights, w);
}

void checker_hint_equation(arith_checker *ch, uint32_t var)
{
    vec_push(ch->pool, &ch->equations, var);
}

void checker_hint_member(arith_checker *ch, uint32_t member)
{
    vec_push(ch->pool, &ch->counted, member);
}

void checker_hint_total(arith_checker *ch, uint32_t var)
{
    ch->total = var;
}

/* ---- Rulings ---- */

typedef struct {
    arith_checker *checker;
    stated_bound bound; /* for a fact or an atom */
    checked_form sum;   /* for an atom, which says that it is at most or at least zero */
    bool is_at_most;
    bool is_valid;
} inquiry;

static ruling run_inquiry(inquiry *q, void (*examine)(void *))
{
    if (!env_protect(q->checker->pool->env, examine, q))
        return RULING_UNDECIDED;
    return q->is_valid ? RULING_VALID : RULING_WRONG;
}

static void suppose_false(arith_checker *ch, stated_bound b)
{
    ch->subject = b.var;
    b = denial_of(b);
    if (b.var != NOBODY)
        end_tighten(ch, b.var, b.is_upper, b.end);
}

static void examine_denial(void *argument)
{
    static void (*const rules[])(arith_checker *) = {apply_rows, apply_split, apply_equations,
                                                     apply_distinct};
    inquiry *q = argument;
    arith_checker *ch = q->checker;
    suppose_false(ch, q->bound);
    for (uint32_t i = 0; i < ch->clause_size; i++) {
        ch->is_refuted |= ch->clause[i] == 0;
        suppose_false(ch, meaning_of(ch, ch->clause[i]));
    }
    for (size_t i = 0; i < sizeof rules / sizeof *rules && !ch->is_refuted; i++)
        rules[i](ch);
    q->is_valid = ch->is_refuted;
}

/* Whether the bound or one of the literals holds. */
static ruling rule_on(arith_checker *ch, stated_bound b, const uint32_t *literals, uint32_t count)
{
    uint32_t changes = ch->changes.count;
    bool was_refuted = ch->is_refuted;
    ch->clause = literals;
    ch->clause_size = count;
    ruling result = run_inquiry(&(inquiry){.checker = ch, .bound = b}, examine_denial);
    end_undo(ch, changes);
    ch->is_refuted = was_refuted;
    forget_hints(ch);
    return result;
}

ruling checker_rule_on_clause(arith_checker *ch, const uint32_t *literals, uint32_t count)
{
    return rule_on(ch, (stated_bound){.var = NOBODY}, literals, count);
}

ruling checker_rule_on_fact(arith_checker *ch, uint32_t var, bool is_upper, checked_end end)
{
    stated_bound b = {var, is_upper, kept_end(ch, end)};
    ruling result = rule_on(ch, b, NULL, 0);
    if (result != RULING_WRONG)
        add_fact(ch, b);
    return result;
}

ruling checker_rule_on_zero(arith_checker *ch, uint32_t var)
{
    bool is_zero = ends_meet(ch, var) && num_is_zero(checked_var(ch, var)->ends[0].at);
    if (!(is_zero || ch->is_refuted) ||
        (ch->scopes.count > 0 && var >= ch->scopes.items[0].variables))
        return RULING_WRONG;
    vec_push(ch->pool, &ch->zeros, var);
    return RULING_VALID;
}

static void examine_atom(void *argument)
{
    inquiry *q = argument;
    arith_checker *ch = q->checker;
    arena *n = &ch->scratch;
    stated_bound b = q->bound;
    num scale;
    if (!form_is_multiple(ch, q->sum, b.var, &scale))
        return;
    num at = num_neg(n, num_div(n, q->sum.constant, scale));
    checked_end wanted = end_rounded(ch, b.var, b.is_upper, closed_end(at));
    checked_end given = end_rounded(ch, b.var, b.is_upper, b.end);
    q->is_valid = b.is_upper == (q->is_at_most == (num_sign(scale) > 0)) &&
                  num_equal(given.at, wanted.at) && !given.is_strict;
}

ruling checker_rule_on_atom(arith_checker *ch, uint32_t literal, num constant, bool is_at_most)
{
    if (ch->sum.count == 0) {
        bool holds = is_at_most ? num_sign(constant) <= 0 : num_sign(constant) >= 0;
        return literal == (holds ? 0 : 1) ? RULING_VALID : RULING_WRONG;
    }
    arena_mark mark = arena_here(&ch->scratch);
    inquiry q = {ch, meaning_of(ch, literal), take_terms(ch, &ch->scratch, constant), is_at_most,
                 false};
    ruling result = run_inquiry(&q, examine_atom);
    arena_rewind(&ch->scratch, mark);
    return result;
}

#endif
