/* Algebraic datatypes, by lemmas over the e-graph (Barrett, Shikanian and Tinelli, 2007).
 *
 * Congruence does most of the work: each constructor term is tied to its fields and its tester, and
 * a term that is taken apart equals some constructor applied to its own fields. The check finds
 * clashes and cycles. A class without a constructor has the smallest value, and is split into cases
 * only if that makes it equal to a class from which it must differ; so finite sorts need no
 * counting.
 */
#include "terms/datatypes.h"

#include "theories/candidate.h"

typedef enum { UNSEEN, ON_PATH, ACYCLIC, VALUED } class_progress;

typedef struct {
    term construction;
    class_progress progress;
    uint32_t next_arg;
    value value;
} built_class;

typedef struct {
    theory_host *host;
    term_store *terms;
    scoped_terms constructions, fields;

    /* For one candidate. */
    pool *pool;
    implication lemma;
    vec(built_class) classes;
    map index_of_root;
    index_vec path;
} datatypes;

static bool is_data(const term_store *ts, term t)
{
    return kind_of_sort(ts, sort_of(ts, t)) == SORT_KIND_DATATYPE;
}

static const constructor *constructor_of(const term_store *ts, term construction)
{
    return &datatype_of(ts, sort_of(ts, construction))->constructors[term_data(ts, construction)];
}

/* The constructor applied to the fields of `t`. */
static term rebuilt(datatypes *d, term t, uint32_t constructor_index)
{
    term_store *ts = d->terms;
    const constructor *c = &datatype_of(ts, sort_of(ts, t))->constructors[constructor_index];
    term_vec args = {0};
    for (uint32_t i = 0; i < c->field_count; i++)
        vec_push(d->host->pool, &args, term_field(ts, c->first_field + i, t));
    term result = term_construct(ts, sort_of(ts, t), constructor_index, args.items);
    vec_free(d->host->pool, &args);
    return result;
}

static void split_into_cases(datatypes *d, term t)
{
    term_store *ts = d->terms;
    theory_host *host = d->host;
    if (kind_of(ts, t) == TERM_CONSTRUCT)
        return;
    const datatype *type = datatype_of(ts, sort_of(ts, t));
    term_vec cases = {0};
    for (uint32_t c = 0; c < type->constructor_count; c++)
        vec_push(host->pool, &cases, term_is(ts, c, t));
    term some = cases.count == 1 ? term_eq(ts, t, rebuilt(d, t, 0))
                                 : term_any(ts, cases.items, cases.count);
    host->add_lemma(host, some);
    vec_free(host->pool, &cases);
}

/* The builders would fold these terms away, and congruence needs them. */
static void tie_to_parts(datatypes *d, term t)
{
    term_store *ts = d->terms;
    theory_host *host = d->host;
    const constructor *c = constructor_of(ts, t);
    for (uint32_t i = 0; i < c->field_count; i++) {
        term arg = term_arg(ts, t, i);
        term field = term_intern(ts, TERM_FIELD, sort_of(ts, arg), c->first_field + i, &t, 1);
        host->add_lemma(host, term_eq(ts, field, arg));
    }
    if (c->field_count > 0 && datatype_of(ts, sort_of(ts, t))->constructor_count > 1)
        host->add_lemma(host, term_intern(ts, TERM_IS, SORT_BOOL, term_data(ts, t), &t, 1));
}

static void register_term(void *self, term t)
{
    datatypes *d = self;
    term_store *ts = d->terms;
    term_kind kind = kind_of(ts, t);
    if (kind == TERM_CONSTRUCT) {
        vec_push(d->host->pool, &d->constructions.terms, t);
        tie_to_parts(d, t);
    } else if (kind == TERM_FIELD) {
        vec_push(d->host->pool, &d->fields.terms, t);
        split_into_cases(d, term_arg(ts, t, 0));
    } else if (kind == TERM_IS && kind_of(ts, term_arg(ts, t, 0)) != TERM_CONSTRUCT) {
        term whole = term_arg(ts, t, 0);
        term built = term_eq(ts, whole, rebuilt(d, whole, term_data(ts, t)));
        d->host->add_lemma(d->host, term_eq(ts, t, built));
        split_into_cases(d, whole);
    }
    const datatype *type = is_data(ts, t) ? datatype_of(ts, sort_of(ts, t)) : NULL;
    if (type && type->field_count == 0 &&
        type->constructor_count <= (uint32_t)ts->env->options.eager_cases)
        split_into_cases(d, t);
}

/* Null if the term is not of a datatype, or its class has no constructor. */
static built_class *built_class_of(const datatypes *d, term t)
{
    uint32_t i =
        is_data(d->terms, t) ? map_get(&d->index_of_root, candidate_class(d->host, t)) : MAP_NONE;
    return i == MAP_NONE ? NULL : &d->classes.items[i];
}

static void find_clashes(datatypes *d)
{
    vec_each (t, &d->constructions.terms) {
        const built_class *known = built_class_of(d, *t);
        if (!known) {
            map_add(d->pool, &d->index_of_root, candidate_class(d->host, *t), d->classes.count);
            vec_push(d->pool, &d->classes, (built_class){.construction = *t});
        } else if (term_data(d->terms, known->construction) != term_data(d->terms, *t)) {
            conclude_lemma(&d->lemma, term_ne(d->terms, known->construction, *t));
        }
    }
}

static void enter(datatypes *d, built_class *c)
{
    c->next_arg = 0;
    vec_push(d->pool, &d->path, (uint32_t)(c - d->classes.items));
}

/* The last operand taken on the path leads back to `start`. */
static void forbid_cycle(datatypes *d, const built_class *start)
{
    const built_class *inner = start;
    for (uint32_t i = d->path.count; i-- > 0;) {
        const built_class *outer = &d->classes.items[d->path.items[i]];
        term arg = term_arg(d->terms, outer->construction, outer->next_arg - 1);
        premise_equal(&d->lemma, arg, inner->construction);
        if (outer == start)
            break;
        inner = outer;
    }
    conclude_lemma(&d->lemma, FALSE_TERM);
}

static void find_cycles(datatypes *d, built_class *start)
{
    start->progress = ON_PATH;
    enter(d, start);
    while (d->path.count > 0) {
        built_class *c = &d->classes.items[vec_last(&d->path)];
        if (c->next_arg == term_arity(d->terms, c->construction)) {
            c->progress = ACYCLIC;
            d->path.count--;
            continue;
        }
        built_class *part = built_class_of(d, term_arg(d->terms, c->construction, c->next_arg++));
        if (part && part->progress == ON_PATH) {
            forbid_cycle(d, part);
        } else if (part && part->progress == UNSEEN) {
            part->progress = ON_PATH;
            enter(d, part);
        }
    }
}

static void check_classes(void *self)
{
    datatypes *d = self;
    pool *p = candidate_renew(d->host, d->pool);
    *d = (datatypes){d->host,   d->terms,  d->constructions,
                     d->fields, .pool = p, .lemma = {.pool = p, .host = d->host}};
    env_charge(p->env, 10 * (uint64_t)d->constructions.terms.count);
    find_clashes(d);
    vec_each (c, &d->classes) {
        if (c->progress == UNSEEN)
            find_cycles(d, c);
    }
}

/* Its parts that have constructors have their values. */
static void give_value(datatypes *d, built_class *c)
{
    uint32_t count = term_arity(d->terms, c->construction);
    value *parts = arena_array(d->host->values, value, count);
    for (uint32_t i = 0; i < count; i++)
        parts[i] = d->host->value_of(d->host, term_arg(d->terms, c->construction, i));
    c->value = value_data(d->terms->env, term_data(d->terms, c->construction), parts, count);
    c->progress = VALUED;
}

/* May be entered again through an array, but never for a class on the path. */
static value class_value(void *self, enode root)
{
    datatypes *d = self;
    term t = egraph_term(d->host->graph, root);
    built_class *wanted = built_class_of(d, t);
    if (!wanted)
        return value_default(d->host->values, d->terms, sort_of(d->terms, t));
    if (wanted->progress != VALUED)
        enter(d, wanted);
    while (wanted->progress != VALUED) {
        built_class *c = &d->classes.items[vec_last(&d->path)];
        if (c->next_arg == term_arity(d->terms, c->construction)) {
            d->path.count--;
            give_value(d, c);
            continue;
        }
        built_class *part = built_class_of(d, term_arg(d->terms, c->construction, c->next_arg++));
        if (part && part->progress != VALUED)
            enter(d, part);
    }
    return wanted->value;
}

static bool same_value(datatypes *d, term x, term y)
{
    theory_host *host = d->host;
    return value_equal(host->values, host->value_of(host, x), host->value_of(host, y));
}

/* The terms must differ, and have equal values. Hands the difference down to their fields. */
static void separate(datatypes *d, term x, term y)
{
    const built_class *cx = built_class_of(d, x);
    const built_class *cy = built_class_of(d, y);
    if (!cx || !cy) {
        /* The base case goes first, or the search could grow both values for ever. */
        term open = cx ? y : x;
        uint32_t base = datatype_of(d->terms, sort_of(d->terms, open))->base_constructor;
        d->host->split(d->host, term_is(d->terms, base, open));
        split_into_cases(d, open);
        return;
    }
    for (uint32_t i = 0; i < term_arity(d->terms, cx->construction); i++)
        premise_equal(&d->lemma, term_arg(d->terms, cx->construction, i),
                      term_arg(d->terms, cy->construction, i));
    conclude_lemma(&d->lemma, term_eq(d->terms, cx->construction, cy->construction));
}

static bool is_wrong_field(const datatypes *d, term t)
{
    const built_class *whole = built_class_of(d, term_arg(d->terms, t, 0));
    return !constructor_has_field(constructor_of(d->terms, whole->construction),
                                  term_data(d->terms, t));
}

/* A field of another constructor's value is unspecified, but still a function of that value. */
static void check_wrong_fields(datatypes *d)
{
    term_store *ts = d->terms;
    theory_host *host = d->host;
    value_numbers wholes = {.pool = d->pool, .scratch = host->values};
    map first = {0};
    vec_each (t, &d->fields.terms) {
        if (!is_wrong_field(d, *t))
            continue;
        term whole = term_arg(ts, *t, 0);
        uint32_t number = value_number_of(&wholes, sort_of(ts, whole), host->value_of(host, whole));
        uint64_t key = map_pair(number, term_data(ts, *t));
        term other = map_get(&first, key);
        if (other == MAP_NONE)
            map_add(d->pool, &first, key, *t);
        else if (!same_value(d, other, *t))
            host->split(host, term_eq(ts, term_arg(ts, other, 0), whole));
    }
}

static void check_values(void *self)
{
    datatypes *d = self;
    uint32_t count;
    const enode_pair *pairs = egraph_disequalities(d->host->graph, &count);
    for (uint32_t i = 0; i < count; i++) {
        term x = egraph_term(d->host->graph, pairs[i].a);
        term y = egraph_term(d->host->graph, pairs[i].b);
        if (is_data(d->terms, x) && same_value(d, x, y))
            separate(d, x, y);
    }
    check_wrong_fields(d);
}

typedef struct {
    term function;
    value_vec entries;
} wrong_field_table;

static void complete_model(void *self)
{
    datatypes *d = self;
    term_store *ts = d->terms;
    theory_host *host = d->host;
    vec(wrong_field_table) tables = {0};
    map table_of = {0};
    vec_each (t, &d->fields.terms) {
        if (!is_wrong_field(d, *t))
            continue;
        term whole = term_arg(ts, *t, 0);
        term function = wrong_field_function(ts, sort_of(ts, whole), term_data(ts, *t));
        if (map_get(&table_of, function) == MAP_NONE) {
            map_add(d->pool, &table_of, function, tables.count);
            vec_push(d->pool, &tables, (wrong_field_table){.function = function});
        }
        value entry[] = {host->value_of(host, whole), host->value_of(host, *t)};
        value_vec *entries = &tables.items[map_get(&table_of, function)].entries;
        vec_append(d->pool, entries, entry, 2);
    }
    vec_each (table, &tables) {
        sort result = sort_result(ts, sort_of(ts, table->function));
        host->set_value(host, table->function,
                        value_table(host->values, 1, value_default(host->values, ts, result),
                                    table->entries.items, table->entries.count / 2));
    }
}

static void *create(theory_host *host)
{
    datatypes *d = pool_make(host->pool, datatypes);
    d->host = host;
    d->terms = host->terms;
    return d;
}

static void push(void *self)
{
    datatypes *d = self;
    scoped_push(d->host->pool, &d->constructions);
    scoped_push(d->host->pool, &d->fields);
}

static void pop(void *self)
{
    datatypes *d = self;
    scoped_pop(&d->constructions);
    scoped_pop(&d->fields);
}

const extension datatype_extension = {
    .create = create,
    .register_term = register_term,
    .check_classes = check_classes,
    .check_values = check_values,
    .class_value = class_value,
    .complete_model = complete_model,
    .push = push,
    .pop = pop,
};
