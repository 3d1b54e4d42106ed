/* The columns that stand for expressions over several others, as `qty * unit` does where a rule
 * compares it with 100 and 1000. Comparisons that differ only in a constant share a column. */
#include "query/cover/columns.h"

#include "terms/linear.h"

typedef struct {
    term subject;  /* a sum without a constant, or else the one comparison */
    term in_use;   /* all the slots that it reads */
    uint32_t slot; /* a wide one of those */
    term_vec tests;
} compared_expression;

typedef struct {
    rule_groups *groups;
    pool *scratch;
    column_vec *columns;
    term_map column_of; /* by the variable of a slot or flag */
    term_map required;  /* the comparisons that a rule simply states or denies */
    term_map index_of;  /* by subject */
    walker reads;
    linear sum;
    vec(compared_expression) found;
} expression_finder;

/* An equation with a computed side defines a value, and is no case distinction. */
static bool distinguishes_cases(const term_store *ts, term t)
{
    if (kind_of(ts, t) != TERM_EQ)
        return kind_of(ts, t) == TERM_LE;
    const term *sides = term_args(ts, t);
    if (!sort_is_numeric(sort_of(ts, sides[0])) && sort_of(ts, sides[0]) != SORT_STRING)
        return false;
    return term_is_constant(ts, sides[0]) || term_is_constant(ts, sides[1]) ||
           (term_is_leaf(ts, sides[0]) && term_is_leaf(ts, sides[1]));
}

/* False unless the test reads several columns, a wide one among them, and nothing else. */
static bool read_columns(expression_finder *f, term test, compared_expression *e)
{
    const problem *p = f->groups->problem;
    const cover_column *first = NULL;
    bool reads_several = false;
    walker_forget(&f->reads);
    walker_add(&f->reads, test);
    bool reads_other = false;
    for (term t; (t = walker_next(&f->reads)) != NO_TERM;) {
        env_charge(f->scratch->env, 1);
        if (kind_of(p->terms, t) != TERM_VAR)
            continue;
        if (!term_map_has(&f->column_of, t)) {
            reads_other = true;
            continue;
        }
        const cover_column *c = &f->columns->items[term_map_get(&f->column_of, t, 0)];
        reads_several |= first && first != c;
        first = first ? first : c;
        if (t != p->slots.items[c->slot].variable)
            continue;
        e->in_use = term_and(p->terms, e->in_use, p->slots.items[c->slot].in_use);
        if (column_has_class(c))
            e->slot = c->slot;
    }
    return reads_several && !reads_other && e->slot != NO_SLOT;
}

static term subject_of(expression_finder *f, term test)
{
    term_store *ts = f->groups->terms;
    const term *sides = term_args(ts, test);
    if (!sort_is_numeric(sort_of(ts, sides[0])))
        return test;
    linear_read(&f->sum, sides[0], sides[1]);
    if (f->sum.parts.count == 0)
        return test;
    if (num_sign(f->sum.parts.items[0].coefficient) < 0)
        linear_read(&f->sum, sides[1], sides[0]);
    f->sum.constant = NUM_ZERO;
    linear_make_primitive(&f->sum);
    return linear_to_term(&f->sum, ts);
}

static void note_comparison(expression_finder *f, term test)
{
    compared_expression e = {.in_use = TRUE_TERM, .slot = NO_SLOT};
    if (!read_columns(f, test, &e))
        return;
    e.subject = subject_of(f, test);
    if (!term_map_has(&f->index_of, e.subject)) {
        term_map_set(f->scratch, &f->index_of, e.subject, f->found.count);
        vec_push(f->scratch, &f->found, e);
    }
    vec_push(f->scratch, &f->found.items[term_map_get(&f->index_of, e.subject, 0)].tests, test);
}

/* In .sonde, a comparison without words comes from the lowering, as that of `round` does. */
static void find_comparisons(expression_finder *f)
{
    const problem *p = f->groups->problem;
    const term_store *ts = p->terms;
    vec_each (rule, &f->groups->components.formulas)
        term_map_set(f->scratch, &f->required,
                     kind_of(ts, *rule) == TERM_NOT ? term_arg(ts, *rule, 0) : *rule, 1);
    walker walk = walker_in(f->scratch, ts);
    vec_each (c, &p->constraints) {
        if (c->structural || c->declared)
            continue;
        bool has_words = c->where.line > 0 && p->phrases.count > 0;
        walker_add(&walk, c->formula);
        for (term t; (t = walker_next(&walk)) != NO_TERM;)
            if (distinguishes_cases(ts, t) && !term_map_has(&f->required, t) &&
                (!has_words || problem_phrase(p, t).kind == PHRASE_COMPARISON)) {
                note_comparison(f, t);
                limits_check(f->scratch->env);
            }
    }
}

static void mark_operands(expression_finder *f, term subject)
{
    walker_forget(&f->reads);
    walker_add(&f->reads, subject);
    for (term t; (t = walker_next(&f->reads)) != NO_TERM;)
        if (term_map_has(&f->column_of, t))
            f->columns->items[term_map_get(&f->column_of, t, 0)].is_operand = true;
}

/* False if the rules leave the expression a single class. */
static bool add_column(expression_finder *f, const compared_expression *e)
{
    rule_groups *r = f->groups;
    cover_column c = {.slot = e->slot, .flag = NO_SLOT, .subject = e->subject};
    vec_push(r->pool, &c.levels, (column_level){.kind = LEVEL_CLASS, .formula = e->in_use});
    survey_split(r, &c, &e->tests);
    if (c.levels.count < 2)
        return false;
    if (e->in_use != TRUE_TERM)
        vec_push(r->pool, &c.levels,
                 (column_level){.kind = LEVEL_CLASS, .formula = term_not(r->terms, e->in_use)});
    mark_operands(f, e->subject);
    vec_push(r->pool, f->columns, c);
    return true;
}

void add_expression_columns(rule_groups *r, column_vec *columns)
{
    pool *scratch = pool_new(r->pool);
    expression_finder f = {r, scratch, columns, .reads = walker_in(scratch, r->terms),
                           .sum = linear_in(scratch, r->terms)};
    const slot *slots = r->problem->slots.items;
    bool has_wide_column = false;
    for (uint32_t i = 0; i < columns->count; i++) {
        const cover_column *c = &columns->items[i];
        has_wide_column |= column_has_class(c);
        term_map_set(scratch, &f.column_of, slots[c->slot].variable, i);
        if (c->flag != NO_SLOT)
            term_map_set(scratch, &f.column_of, slots[c->flag].variable, i);
    }
    if (has_wide_column)
        find_comparisons(&f);
    uint32_t added = 0;
    vec_each (e, &f.found) {
        if (added == MAX_EXPRESSION_COLUMNS) {
            vec_last(columns).ends_expressions = true;
            break;
        }
        added += add_column(&f, e);
        limits_check(scratch->env);
    }
    pool_free(scratch);
}
