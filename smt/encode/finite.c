/* Problems whose terms all take their values in one small domain. They go to the solver for tables,
 * and need no e-graph.
 *
 * Such a problem has nothing but connectives, equality, and variables and functions of declared
 * sorts. Each variable is a member of the domain or is confined to it, and so is each cell that an
 * application can select.
 */
#include "analysis/conjuncts.h"
#include "smt/encode/traced.h"
#include "smt/engine.h"
#include "smt/preprocess/domain.h"

enum {
    MAX_PLANNED = 1 << 22,  /* cells looked at for all applications */
    MAX_COMPARED = 1 << 20, /* values, in all pairs of terms; each takes three clauses */
    MAX_TABLE_ARITY = 20,   /* follows from the greatest value of `smt.table-cells` */
    BOTH_TRUTHS = 3,        /* the values of a predicate */
    NO_UNKNOWN = INT32_MAX,
};

/* A term that has a value in the domain, or an application of a predicate. */
typedef struct {
    term term;
    value_mask values;
    uint32_t parent; /* in the union-find of terms that facts equate */
    table_unknown unknown;
    bool has_member; /* as a subterm */
} finite_term;

typedef struct {
    term function;
    uint32_t arity, size;
    term *applications;   /* by cell, or NO_TERM */
    table_unknown *cells; /* for those that have an application */
} finite_table;

struct finite_solver {
    engine *engine;
    pool *pool;
    term_store *terms;
    const finite_domain *domain; /* while encoding */
    uint32_t width;
    table_solver *solver;
    vec(finite_term) parts;
    term_map positions; /* in `parts`, and for a function in `tables` */
    vec(finite_table) tables;
    term_vec comparisons;
    uint64_t cell_count, planned, compared;
};

static finite_term *part_of(const finite_solver *f, term t)
{
    return &f->parts.items[term_map_get(&f->positions, t, 0)];
}

static void add_part(finite_solver *f, term t, value_mask values)
{
    term_map_set(f->pool, &f->positions, t, f->parts.count);
    vec_push(f->pool, &f->parts, (finite_term){t, values, f->parts.count, NO_UNKNOWN, false});
}

static bool has_declared_sort(const term_store *ts, term t)
{
    return kind_of_sort(ts, sort_of(ts, t)) == SORT_KIND_DECLARED;
}

/* ---- Which values each term can take ---- */

/* Null if the tables would get too large. */
static finite_table *table_of(finite_solver *f, term application)
{
    term function = term_data(f->terms, application);
    if (term_map_has(&f->positions, function))
        return &f->tables.items[term_map_get(&f->positions, function, 0)];
    finite_table table = {
        .function = function, .arity = term_arity(f->terms, application), .size = 1};
    uint32_t most_cells = (uint32_t)f->pool->env->options.table_cells;
    for (uint32_t i = 0; i < table.arity && table.size <= most_cells; i++)
        table.size *= f->width;
    f->cell_count += table.size;
    if (f->cell_count > most_cells)
        return NULL;
    table.applications = pool_array(f->pool, term, table.size);
    table.cells = pool_array(f->pool, table_unknown, table.size);
    term_map_set(f->pool, &f->positions, function, f->tables.count);
    vec_push(f->pool, &f->tables, table);
    return &vec_last(&f->tables);
}

/* Adds the application whose operands are the members with these positions. A function's must be
 * confined. */
static bool plan_cell(finite_solver *f, finite_table *table, uint32_t cell, const uint32_t *chosen)
{
    term operands[MAX_TABLE_ARITY];
    for (uint32_t i = 0; i < table->arity; i++)
        operands[i] = f->domain->members.items[chosen[i]];
    term t = term_apply(f->terms, table->function, operands);
    if (sort_of(f->terms, t) != SORT_BOOL && !term_map_has(&f->domain->confined, t))
        return false;
    table->applications[cell] = t;
    add_part(f, t, term_map_get(&f->domain->confined, t, BOTH_TRUTHS));
    return true;
}

/* Counts through the tuples of values like an odometer. False after the last. */
static bool choose_next(const value_mask *options, uint32_t *chosen, uint32_t arity)
{
    for (uint32_t i = arity; i-- > 0;) {
        value_mask above = options[i] >> chosen[i] >> 1;
        if (above) {
            chosen[i] += 1 + least_in_mask(above);
            return true;
        }
        chosen[i] = least_in_mask(options[i]);
    }
    return false;
}

/* The values of all the cells that the operands can select, or 0 if one is not confined. */
static value_mask plan_cells(finite_solver *f, finite_table *table, const value_mask *options)
{
    uint32_t chosen[MAX_TABLE_ARITY];
    for (uint32_t i = 0; i < table->arity; i++)
        chosen[i] = least_in_mask(options[i]);
    value_mask values = 0;
    do {
        uint32_t cell = 0;
        for (uint32_t i = 0; i < table->arity; i++)
            cell = cell * f->width + chosen[i];
        if (++f->planned > MAX_PLANNED ||
            (!table->applications[cell] && !plan_cell(f, table, cell, chosen)))
            return 0;
        values |= part_of(f, table->applications[cell])->values;
    } while (choose_next(options, chosen, table->arity));
    return values;
}

static bool plan_application(finite_solver *f, term t)
{
    const term_store *ts = f->terms;
    finite_table *table = table_of(f, t);
    if (!table)
        return false;
    value_mask options[MAX_TABLE_ARITY];
    for (uint32_t i = 0; i < table->arity; i++) {
        if (!has_declared_sort(ts, term_arg(ts, t, i)))
            return false;
        options[i] = part_of(f, term_arg(ts, t, i))->values;
    }
    value_mask values = plan_cells(f, table, options);
    values &= term_map_get(&f->domain->confined, t, values);
    if (!term_map_has(&f->positions, t))
        add_part(f, t, values);
    return values != 0;
}

/* False if the clauses would be too many. Comparing with a member takes none. */
static bool plan_comparison(finite_solver *f, term t)
{
    uint64_t open = 0;
    for (uint32_t i = 0; i < term_arity(f->terms, t); i++)
        open += !term_map_has(&f->domain->positions, term_arg(f->terms, t, i));
    if (open > 1)
        f->compared += open * (open - 1) / 2 * f->width;
    vec_push(f->pool, &f->comparisons, t);
    return term_arity(f->terms, t) <= MAX_TABLE_VALUES && f->compared <= MAX_COMPARED;
}

/* False if the term does not belong in a finite problem, or can take no value. Its operands have
 * been planned. */
static bool plan_term(finite_solver *f, term t)
{
    const term_store *ts = f->terms;
    bool is_formula = sort_of(ts, t) == SORT_BOOL;
    if (term_map_has(&f->positions, t))
        return part_of(f, t)->values != 0;
    if (!is_formula && !has_declared_sort(ts, t))
        return false;
    switch (kind_of(ts, t)) {
    case TERM_APPLY:
        return plan_application(f, t);
    case TERM_VAR:
        if (!is_formula)
            add_part(f, t, term_map_get(&f->domain->confined, t, 0));
        return is_formula || part_of(f, t)->values != 0;
    case TERM_EQ:
    case TERM_DISTINCT:
        return !has_declared_sort(ts, term_arg(ts, t, 0)) || plan_comparison(f, t);
    default:
        return is_formula &&
               (kind_of(ts, t) == TERM_BOOL || operator_of(ts, t)->role == OPERATOR_CONNECTIVE);
    }
}

static bool plan_subterms(finite_solver *f, walker *w, const term_vec *roots)
{
    vec_each (root, roots) {
        walker_add(w, *root);
        for (term t; (t = walker_next(w)) != NO_TERM;)
            if (!plan_term(f, t))
                return false;
    }
    return true;
}

static bool plan_terms(finite_solver *f)
{
    walker w = walker_in(f->pool, f->terms);
    const finite_domain *d = f->domain;
    for (uint32_t v = 0; v < f->width; v++)
        add_part(f, d->members.items[v], mask_of_value(v));
    return plan_subterms(f, &w, &d->subjects) && plan_subterms(f, &w, &d->others);
}

static bool is_cell(const finite_solver *f, term application)
{
    for (uint32_t i = 0; i < term_arity(f->terms, application); i++)
        if (!term_map_has(&f->domain->positions, term_arg(f->terms, application, i)))
            return false;
    return true;
}

/* Laws that are written out for the members make a search for a table. Applications to other
 * variables call for congruence instead, which tables would prove value by value. */
static bool is_mostly_about_members(finite_solver *f)
{
    const term_store *ts = f->terms;
    int64_t lead = 0;
    vec_each (part, &f->parts) {
        term t = part->term;
        part->has_member = term_map_has(&f->domain->positions, t);
        for (uint32_t i = 0; i < term_arity(ts, t); i++)
            part->has_member |= part_of(f, term_arg(ts, t, i))->has_member;
        if (kind_of(ts, t) == TERM_APPLY && !is_cell(f, t))
            lead += part->has_member ? 1 : -1;
    }
    return lead >= 0;
}

/* ---- Unknowns ---- */

static finite_term *class_of_part(finite_solver *f, term t)
{
    finite_term *parts = f->parts.items;
    uint32_t at = term_map_get(&f->positions, t, 0);
    for (; parts[at].parent != at; at = parts[at].parent)
        parts[at].parent = parts[parts[at].parent].parent;
    return &parts[at];
}

static bool is_finite_equation(const term_store *ts, term t)
{
    return kind_of(ts, t) == TERM_EQ && has_declared_sort(ts, term_arg(ts, t, 0));
}

/* The sides of an equation that is a fact share one unknown. */
static void merge_sides(finite_solver *f, term equation)
{
    finite_term *left = class_of_part(f, term_arg(f->terms, equation, 0));
    finite_term *right = class_of_part(f, term_arg(f->terms, equation, 1));
    left->values &= right->values;
    right->parent = left->parent;
}

static table_unknown unknown_of(finite_solver *f, term t)
{
    finite_term *part = class_of_part(f, t);
    if (part->unknown == NO_UNKNOWN)
        part->unknown = sort_of(f->terms, t) == SORT_BOOL
                            ? tables_add_boolean(f->solver)
                            : tables_add_unknown(f->solver, part->values);
    return part->unknown;
}

static void encode_application(finite_solver *f, term t)
{
    const term_store *ts = f->terms;
    table_unknown result = unknown_of(f, t);
    if (sort_of(ts, t) == SORT_BOOL)
        scoped_set(f->engine->pool, &f->engine->literals, t,
                   tables_literal(f->solver, result, 1).code);
    if (is_cell(f, t))
        return;
    table_unknown operands[MAX_TABLE_ARITY];
    for (uint32_t i = 0; i < term_arity(ts, t); i++)
        operands[i] = unknown_of(f, term_arg(ts, t, i));
    tables_add_lookup(f->solver, result, table_of(f, t)->cells, operands, term_arity(ts, t));
}

/* Variables and cells come first, so that they are decided first: they determine the rest. */
static void make_unknowns(finite_solver *f)
{
    vec_each (part, &f->parts)
        if (kind_of(f->terms, part->term) == TERM_VAR)
            unknown_of(f, part->term);
    vec_each (table, &f->tables)
        for (uint32_t cell = 0; cell < table->size; cell++)
            if (table->applications[cell])
                table->cells[cell] = unknown_of(f, table->applications[cell]);
    vec_each (part, &f->parts)
        if (kind_of(f->terms, part->term) == TERM_APPLY)
            encode_application(f, part->term);
}

/* ---- Comparisons ---- */

static void forbid_same_value(finite_solver *f, table_unknown a, table_unknown b, literal unless)
{
    for (uint32_t v = 0; v < f->width; v++) {
        literal x = tables_literal(f->solver, a, v);
        literal y = tables_literal(f->solver, b, v);
        sat_add_clause(f->engine->core, (literal[]){negate(x), negate(y), unless}, 3);
    }
}

static literal equality_literal(finite_solver *f, term left, term right)
{
    table_unknown a = unknown_of(f, left);
    table_unknown b = unknown_of(f, right);
    value_mask of_a = class_of_part(f, left)->values;
    value_mask of_b = class_of_part(f, right)->values;
    if (a == b || !(of_a & of_b))
        return a == b ? LITERAL_TRUE : LITERAL_FALSE;
    if (__builtin_popcount(of_a) == 1)
        return tables_literal(f->solver, b, least_in_mask(of_a));
    if (__builtin_popcount(of_b) == 1)
        return tables_literal(f->solver, a, least_in_mask(of_b));
    literal equal = literal_of(sat_new_var(f->engine->core));
    forbid_same_value(f, a, b, equal);
    for (uint32_t v = 0; v < f->width; v++) {
        literal x = tables_literal(f->solver, a, v);
        literal y = tables_literal(f->solver, b, v);
        sat_add_clause(f->engine->core, (literal[]){negate(x), y, negate(equal)}, 3);
        sat_add_clause(f->engine->core, (literal[]){x, negate(y), negate(equal)}, 3);
    }
    return equal;
}

/* A fact that terms differ needs no literal of its own. */
static void encode_difference(finite_solver *f, term fact)
{
    const term_store *ts = f->terms;
    bool is_unequal =
        kind_of(ts, fact) == TERM_NOT && is_finite_equation(ts, term_arg(ts, fact, 0));
    if (!is_unequal && kind_of(ts, fact) != TERM_DISTINCT)
        return;
    term comparison = is_unequal ? term_arg(ts, fact, 0) : fact;
    const term *args = term_args(ts, comparison);
    for (uint32_t i = 0; i < term_arity(ts, comparison); i++)
        for (uint32_t j = 0; j < i; j++)
            forbid_same_value(f, unknown_of(f, args[i]), unknown_of(f, args[j]), LITERAL_FALSE);
    if (!scoped_has(&f->engine->literals, comparison))
        scoped_set(f->engine->pool, &f->engine->literals, comparison,
                   negate_if(LITERAL_TRUE, is_unequal).code);
}

static literal comparison_literal(finite_solver *f, term comparison)
{
    const term *args = term_args(f->terms, comparison);
    if (kind_of(f->terms, comparison) == TERM_EQ)
        return equality_literal(f, args[0], args[1]);
    literal all_differ = LITERAL_TRUE;
    for (uint32_t i = 0; i < term_arity(f->terms, comparison); i++)
        for (uint32_t j = 0; j < i; j++)
            all_differ = gate_both(&f->engine->gates, all_differ,
                                   negate(equality_literal(f, args[i], args[j])));
    return all_differ;
}

/* Gives each atom its literal, and leaves the connectives to `encode_fact`. */
static void encode_planned(finite_solver *f)
{
    engine *e = f->engine;
    const term_vec *facts = &f->domain->others;
    vec_each (fact, facts)
        if (is_finite_equation(f->terms, *fact))
            merge_sides(f, *fact);
    f->solver = tables_new(f->pool, e->core, f->width);
    make_unknowns(f);
    vec_each (fact, facts)
        encode_difference(f, *fact);
    vec_each (comparison, &f->comparisons) {
        if (scoped_has(&e->literals, *comparison))
            continue;
        literal l = comparison_literal(f, *comparison);
        scoped_set(e->pool, &e->literals, *comparison, l.code);
        trace_atom(e, *comparison, l);
    }
    vec_each (fact, facts)
        if (kind_of(f->terms, *fact) != TERM_DISTINCT)
            encode_fact(e, *fact, LITERAL_TRUE);
}

bool encode_finite(engine *e, const finite_domain *domain)
{
    pool *p = pool_new(e->pool);
    finite_solver *f = pool_alloc(p, sizeof *f);
    *f = (finite_solver){.engine = e,
                         .pool = p,
                         .terms = e->terms,
                         .domain = domain,
                         .width = domain->members.count};
    bool suits_tables = plan_terms(f) && is_mostly_about_members(f);
    env_charge(e->env, f->planned + 8 * (uint64_t)f->parts.count);
    if (!suits_tables) {
        pool_free(p);
        return false;
    }
    encode_planned(f);
    f->domain = NULL;
    e->finite = f;
    e->env->counters.table_terms += f->parts.count;
    return true;
}

/* ---- The model ---- */

static value finite_value(finite_solver *f, term t)
{
    uint32_t v = tables_value(f->solver, unknown_of(f, t));
    return sort_of(f->terms, t) == SORT_BOOL ? value_bool(v) : value_element(v);
}

/* The last result serves as the default, which saves its entries. */
static value tabulate_cells(finite_solver *f, const finite_table *table)
{
    value_vec entries = {0};
    for (uint32_t cell = 0; cell < table->size; cell++) {
        term t = table->applications[cell];
        if (t == NO_TERM)
            continue;
        for (uint32_t i = 0; i < table->arity; i++)
            vec_push(f->pool, &entries, finite_value(f, term_arg(f->terms, t, i)));
        vec_push(f->pool, &entries, finite_value(f, t));
    }
    value result = value_table(&f->engine->values, table->arity, vec_last(&entries), entries.items,
                               entries.count / (table->arity + 1));
    vec_free(f->pool, &entries);
    return result;
}

void complete_finite_model(engine *e)
{
    finite_solver *f = e->finite;
    vec_each (part, &f->parts)
        if (kind_of(f->terms, part->term) == TERM_VAR)
            model_set(e->model, part->term, finite_value(f, part->term));
    vec_each (table, &f->tables)
        model_set(e->model, table->function, tabulate_cells(f, table));
}
