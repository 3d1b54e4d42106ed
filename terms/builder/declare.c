/* From a type to slots, and to the constraints that its declaration implies. */
#include "terms/builder/union.h"
#include "terms/strings.h"

static term scalar_default(term_store *ts, const data_type *t)
{
    if (t->limits && t->limits->example != NO_TERM)
        return t->limits->example;
    if (t->kind == TYPE_BOOL)
        return FALSE_TERM;
    if (t->kind == TYPE_STRING)
        return term_string(ts, &(uint32_t){0}, 0);
    return term_number(ts, type_sort(t), NUM_ZERO);
}

static void fill_default(term_store *ts, const data_type *t, term *out)
{
    if (type_is_scalar(t)) {
        *out = scalar_default(ts, t);
    } else if (t->members) {
        if (t->kind == TYPE_UNION)
            *out = term_int(ts, 0);
        for (uint32_t i = 0; i < t->count; i++)
            fill_default(ts, t->members[i], out + t->offsets[i]);
    } else if (t->element) {
        *out++ = t->kind == TYPE_OPTIONAL ? FALSE_TERM : term_int(ts, 0);
        if (t->width == 1)
            return;
        uint32_t stride = type_stride(t);
        if (t->key)
            fill_default(ts, t->key, out);
        fill_default(ts, t->element, out + stride - t->element->width);
        for (uint32_t i = stride; i + 1 < t->width; i++)
            out[i] = out[i - stride];
    }
}

symbolic symbolic_default(problem_builder *pb, const data_type *type)
{
    term *parts = symbolic_parts(pb, type, pb->latest);
    fill_default(pb->terms, type, parts);
    return (symbolic){type, parts, TRUE_TERM};
}

/* When a scalar is a value of its type at all. */
static term representable(problem_builder *pb, const data_type *type, term t)
{
    term_store *ts = pb->terms;
    extent all = moment_extent(pb, type);
    if (type->kind == TYPE_ENUM || type->kind == TYPE_UNION)
        all = (extent){true, NUM_ZERO, num_of((int64_t)type->count - 1), TRUE_TERM};
    if (!all.is_bounded)
        return TRUE_TERM;
    term above = term_le(ts, term_number(ts, SORT_INT, all.low), t);
    return term_and(ts, above, term_le(ts, t, term_number(ts, SORT_INT, all.high)));
}

static term stays_in_calendar(problem_builder *pb, symbolic v)
{
    term_store *ts = pb->terms;
    const data_type *t = v.type;
    if (type_is_scalar(t))
        return t->kind == TYPE_ENUM || kind_of(ts, *v.parts) == TERM_VAR
                   ? TRUE_TERM
                   : representable(pb, t, *v.parts);
    if (t->kind == TYPE_OPTIONAL)
        return stays_in_calendar(pb, (symbolic){t->element, v.parts + 1, TRUE_TERM});
    term all = TRUE_TERM;
    for (uint32_t i = 0; i < t->count; i++)
        all = term_and(ts, all, stays_in_calendar(pb, symbolic_member(v, i)));
    for (uint32_t i = 0; i < t->capacity; i++) {
        if (t->key)
            all = term_and(ts, all, stays_in_calendar(pb, collection_key(v, i)));
        all = term_and(ts, all, stays_in_calendar(pb, collection_element(v, i)));
    }
    return all;
}

symbolic symbolic_fit(problem_builder *pb, symbolic v, const data_type *type, place where)
{
    v = symbolic_convert(pb, v, type, where);
    return symbolic_requiring(pb, v, stays_in_calendar(pb, v));
}

/* One of the places at which a type occurs in a value, such as the `sku` of the third line. */
typedef struct {
    const term *parts;
    term in_use;
    term is_excused; /* from its limits; see `ignores_cases` */
} instance;

typedef vec(instance) instance_vec;

typedef enum {
    ALLOWS_FROM,
    ALLOWS_UP_TO,
    ALLOWS_LENGTH_FROM,
    ALLOWS_LENGTH_UP_TO,
    ALLOWS_SET,
    ALLOWS_PATTERN
} limit_kind;

static term bounded(term_store *ts, term low, term high)
{
    return low == NO_TERM || high == NO_TERM ? TRUE_TERM : term_le(ts, low, high);
}

static term in_set(problem_builder *pb, const type_limits *limits, term t)
{
    term_store *ts = pb->terms;
    builder_spend(pb, limits->range_count, limits->where);
    term *cases = arena_array(&pb->memory, term, limits->range_count);
    for (uint32_t i = 0; i < limits->range_count; i++) {
        type_range range = limits->ranges[i];
        cases[i] = range.low == range.high ? term_eq(ts, t, range.low) : bounded(ts, range.low, t);
        if (range.low != range.high)
            cases[i] = term_and(ts, cases[i], bounded(ts, t, range.high));
    }
    return term_any(ts, cases, limits->range_count);
}

static term meets_limit(problem_builder *pb, const type_limits *limits, limit_kind kind, term t)
{
    term_store *ts = pb->terms;
    bool is_interval = limits->range_count == 1 && sort_is_numeric(sort_of(ts, t));
    if (kind == ALLOWS_FROM && is_interval)
        return bounded(ts, limits->ranges->low, t);
    if (kind == ALLOWS_UP_TO && is_interval)
        return bounded(ts, t, limits->ranges->high);
    if (kind == ALLOWS_LENGTH_FROM && limits->length.low != NO_TERM)
        return term_le(ts, limits->length.low, term_string_op(ts, STRING_LENGTH, &t, 1));
    if (kind == ALLOWS_LENGTH_UP_TO && limits->length.high != NO_TERM)
        return term_le(ts, term_string_op(ts, STRING_LENGTH, &t, 1), limits->length.high);
    if (kind == ALLOWS_SET && !is_interval && limits->range_count > 0)
        return in_set(pb, limits, t);
    if (kind == ALLOWS_PATTERN && limits->pattern != NO_TERM)
        return term_string_op(ts, STRING_IN_REGEX, (term[]){t, limits->pattern}, 2);
    return TRUE_TERM;
}

/* A conjunction with one part for each kind of limit, over all instances. Unused instances hold the
 * default, so a limit that the default meets needs no guard, which gives the solver plain bounds.
 */
static term meets_limits(problem_builder *pb, const data_type *t, const instance_vec *instances)
{
    term_store *ts = pb->terms;
    term parts[ALLOWS_PATTERN + 1], *each = arena_array(&pb->memory, term, instances->count + 1);
    for (limit_kind kind = ALLOWS_FROM; kind <= ALLOWS_PATTERN; kind++) {
        bool default_meets = t->element
                                 ? meets_limit(pb, t->limits, kind, term_int(ts, 0)) == TRUE_TERM
                                 : t->limits->example != NO_TERM;
        for (uint32_t i = 0; i < instances->count; i++) {
            instance one = instances->items[i];
            each[i] = meets_limit(pb, t->limits, kind, *one.parts);
            if (!default_meets)
                each[i] = term_implies(ts, one.in_use, each[i]);
            each[i] = term_or(ts, one.is_excused, each[i]);
        }
        parts[kind] = term_all(ts, each, instances->count);
    }
    return term_all(ts, parts, ALLOWS_PATTERN + 1);
}

static const char *member_path_of(problem_builder *pb, const char *path, const char *member)
{
    return builder_format(pb, "%s.%s", path, builder_shown_name(pb, member));
}

static void add_clause(problem_builder *pb, problem *into, const char *path, const data_type *t,
                       const instance_vec *instances, const type_clause *clause)
{
    term *each = arena_array(&pb->memory, term, instances->count);
    const char *words = NULL;
    for (uint32_t i = 0; i < instances->count; i++) {
        term holds = clause->lower(clause, t, instances->items[i].parts, path, &words);
        each[i] = term_implies(pb->terms, instances->items[i].in_use, holds);
        each[i] = term_or(pb->terms, instances->items[i].is_excused, each[i]);
    }
    term all = term_all(pb->terms, each, instances->count);
    const char *name = builder_format(pb, "%s.%s", path, clause->name);
    if (clause->is_typical)
        vec_push(into->pool, &into->target_frequencies,
                 (target_frequency){all, 1, builder_format(pb, "%s is typical", name),
                                    .is_declared = true});
    else
        vec_push(into->pool, &into->constraints,
                 (constraint){all, name, words, .where = clause->where});
}

/* Rules come in the order in which they were written. Of what is typical, the latest comes first,
 * and so wins where they contradict each other. That matters only to a declaration. */
static void add_clauses(problem_builder *pb, problem *into, const char *path, const data_type *t,
                        const instance_vec *instances)
{
    vec(const type_clause *) clauses = {0};
    for (const type_clause *clause = t->clauses; clause; clause = clause->earlier) {
        if (!clause->is_typical)
            vec_push(pb->pool, &clauses, clause);
        else if (into == pb->problem)
            add_clause(pb, into, path, t, instances, clause);
    }
    while (clauses.count > 0)
        add_clause(pb, into, path, t, instances, vec_pop(&clauses));
    vec_free(pb->pool, &clauses);
}

static void add_limits(problem_builder *pb, problem *into, const char *path, const data_type *t,
                       const instance_vec *instances);

/* For the part of type `inner` at `offset` in each record, optional or entry of the instances. */
static void add_inner_limits(problem_builder *pb, problem *into, const char *path,
                             const data_type *outer, const instance_vec *instances,
                             const data_type *inner, uint32_t offset)
{
    instance_vec found = {0};
    for (uint32_t i = 0; i < instances->count; i++) {
        instance one = instances->items[i];
        if (outer->kind == TYPE_RECORD || outer->kind == TYPE_OPTIONAL)
            vec_push(pb->pool, &found,
                     (instance){one.parts + offset, outer->element ? *one.parts : one.in_use,
                                one.is_excused});
        for (size_t at = 0; at < outer->capacity; at++) {
            term in_use =
                collection_holds(pb, (symbolic){outer, one.parts, TRUE_TERM}, (uint32_t)at);
            vec_push(
                pb->pool, &found,
                (instance){one.parts + offset + at * type_stride(outer), in_use, one.is_excused});
        }
    }
    add_limits(pb, into, path, inner, &found);
    vec_free(pb->pool, &found);
}

static void add_case_limits(problem_builder *pb, problem *into, const char *path,
                            const data_type *t, const instance_vec *instances, uint32_t index)
{
    instance_vec found = {0};
    for (uint32_t i = 0; i < instances->count; i++) {
        instance one = instances->items[i];
        symbolic whole = {t, one.parts, TRUE_TERM};
        one.parts += t->offsets[index];
        one.in_use = term_and(pb->terms, one.in_use, union_has_case(pb, whole, index));
        if (pb->ignores_cases && into == pb->problem)
            one.is_excused = term_or(pb->terms, one.is_excused,
                                     union_fits_other_case(pb, whole, index, pb->latest));
        vec_push(pb->pool, &found, one);
    }
    add_limits(pb, into, path, t->members[index], &found);
    vec_free(pb->pool, &found);
}

static void add_limits(problem_builder *pb, problem *into, const char *path, const data_type *t,
                       const instance_vec *instances)
{
    if (instances->count == 0)
        return;
    if (t->limits) {
        const char *rule = t->limits->text;
        constraint c = {meets_limits(pb, t, instances), path,
                        t->element ? builder_format(pb, "length(%s) in %s", path, rule)
                                   : builder_format(pb, "%s%s", path, rule),
                        t->limits->where, .declared = true};
        if (c.formula != TRUE_TERM)
            vec_push(into->pool, &into->constraints, c);
    }
    add_clauses(pb, into, path, t, instances);
    for (uint32_t i = 0; t->kind == TYPE_UNION && i < t->count; i++)
        add_case_limits(pb, into, path, t, instances, i);
    for (uint32_t i = 0; t->kind == TYPE_RECORD && i < t->count; i++)
        add_inner_limits(pb, into, member_path_of(pb, path, t->names[i]), t, instances,
                         t->members[i], t->offsets[i]);
    if (t->key)
        add_inner_limits(pb, into, builder_format(pb, "keys(%s)", path), t, instances, t->key, 1);
    if (t->element)
        add_inner_limits(pb, into,
                         t->kind == TYPE_OPTIONAL ? path : builder_format(pb, "%s[]", path), t,
                         instances, t->element, 1 + (t->key ? t->key->width : 0));
}

static void add_all_limits(problem_builder *pb, problem *into, const char *name, symbolic v)
{
    instance whole = {v.parts, TRUE_TERM, FALSE_TERM};
    add_limits(pb, into, name, v.type, &(instance_vec){&whole, 1, 1});
}

term symbolic_allowed(problem_builder *pb, symbolic v)
{
    problem found = problem_in(pb->pool, pb->terms);
    add_all_limits(pb, &found, "", v);
    term all = TRUE_TERM;
    vec_each (c, &found.constraints)
        all = term_and(pb->terms, all, c->formula);
    vec_free(pb->pool, &found.constraints);
    return all;
}

typedef struct {
    problem_builder *builder;
    place where;
    term *next_part;
    const term *next_default;
} declaration;

static void add_structural(const declaration *d, term formula)
{
    if (formula != TRUE_TERM)
        vec_push(d->builder->problem->pool, &d->builder->problem->constraints,
                 (constraint){.formula = formula, .where = d->where, .structural = true});
}

static term add_slot(declaration *d, slot new_slot, sort of)
{
    term_store *ts = d->builder->terms;
    new_slot.variable = term_var(ts, of, new_slot.name);
    if (new_slot.in_use != TRUE_TERM) {
        new_slot.idle = *d->next_default;
        add_structural(d,
                       term_or(ts, new_slot.in_use, term_eq(ts, new_slot.variable, new_slot.idle)));
    }
    vec_push(d->builder->problem->pool, &d->builder->problem->slots, new_slot);
    d->next_default++;
    *d->next_part++ = new_slot.variable;
    return new_slot.variable;
}

static void note_string_limits(problem_builder *pb, term variable, const type_limits *limits)
{
    int64_t longest;
    if (limits->length.high &&
        num_to_int64(term_number_value(pb->terms, limits->length.high), &longest))
        builder_note_range(pb, variable, 0, longest);
    if (limits->pattern)
        map_put(pb->pool, &pb->pattern_of, variable, limits->pattern);
}

static void declare_scalar(declaration *d, const char *path, const data_type *t, term in_use)
{
    static const slot_kind kinds[TYPE_NOTHING] = {[TYPE_DECIMAL] = SLOT_DECIMAL,
                                                  [TYPE_ENUM] = SLOT_ENUM,
                                                  [TYPE_DATE] = SLOT_DATE,
                                                  [TYPE_TIME] = SLOT_TIME,
                                                  [TYPE_DATETIME] = SLOT_DATETIME};
    term_store *ts = d->builder->terms;
    slot new_slot = {.name = path, .in_use = in_use, .kind = kinds[t->kind], .places = t->places};
    new_slot.label_count = t->count;
    new_slot.labels = t->names;
    term variable = add_slot(d, new_slot, type_sort(t));
    add_structural(d, representable(d->builder, t, variable));

    const type_range *range = t->limits && t->limits->range_count == 1 ? t->limits->ranges : NULL;
    if (t->kind == TYPE_INT && range && range->low != NO_TERM && range->high != NO_TERM) {
        num low = term_number_value(ts, range->low), high = term_number_value(ts, range->high);
        if (num_is_small_int(low) && num_is_small_int(high))
            builder_note_range(d->builder, variable, low.top, high.top);
    }
    if (t->kind == TYPE_STRING && t->limits)
        note_string_limits(d->builder, variable, t->limits);
}

static field declare_part(declaration *d, const char *path, const data_type *t, term in_use);

static void declare_entries(declaration *d, const char *path, const data_type *t, term in_use,
                            field *children)
{
    problem_builder *pb = d->builder;
    term_store *ts = pb->terms;
    symbolic whole = {t, d->next_part, TRUE_TERM};
    slot size = {
        .name = builder_format(pb, "length(%s)", path), .in_use = in_use, .kind = SLOT_LENGTH};
    term length = add_slot(d, size, SORT_INT);
    add_structural(d, term_le(ts, term_int(ts, 0), length));
    /* Where the declared size already bounds the length, leave it to that rule, so that a conflict
     * names it. */
    if (pb->spare_elements > 0 || term_int(ts, t->capacity) != t->limits->ranges->high)
        add_structural(d, term_le(ts, length, term_int(ts, t->capacity)));
    for (uint32_t i = 0; i < t->capacity; i++) {
        term holds = collection_holds(pb, whole, i);
        if (t->key)
            *children++ =
                declare_part(d, builder_format(pb, "keys(%s)[%u]", path, i), t->key, holds);
        const char *name = t->key ? builder_format(pb, "values(%s)[%u]", path, i)
                                  : builder_format(pb, "%s[%u]", path, i);
        *children++ = declare_part(d, name, t->element, holds);
        if (t->key && i > 0) {
            term ascends = parts_less(pb, t->key, collection_key(whole, i - 1).parts,
                                      collection_key(whole, i).parts);
            add_structural(d, term_implies(ts, holds, ascends));
        }
    }
}

/* Whether the paths of the case's parts need its name to differ from those of other cases. */
static bool needs_case_in_path(const data_type *t, uint32_t index)
{
    const data_type *own = t->members[index];
    for (uint32_t i = 0; own->kind == TYPE_RECORD && i < t->count; i++) {
        const data_type *other = t->members[i];
        for (uint32_t k = 0; i != index && other->kind == TYPE_RECORD && k < own->count; k++)
            if (type_find(other, own->names[k]) < other->count)
                return true;
    }
    return own->kind != TYPE_RECORD;
}

static void declare_cases(declaration *d, const char *path, const data_type *t, term in_use,
                          field *children)
{
    problem_builder *pb = d->builder;
    term_store *ts = pb->terms;
    symbolic v = {t, d->next_part, TRUE_TERM};
    slot tag = {.name = builder_format(pb, "case(%s)", path),
                .in_use = in_use,
                .kind = SLOT_ENUM,
                .label_count = t->count,
                .labels = t->names,
                .is_case = true};
    add_structural(d, representable(pb, t, add_slot(d, tag, SORT_INT)));
    for (uint32_t i = 0; i < t->count; i++) {
        builder_spend(pb, t->count, d->where);
        term holds = term_and(ts, in_use, union_has_case(pb, v, i));
        const char *name =
            needs_case_in_path(t, i) ? builder_format(pb, "%s<%s>", path, t->names[i]) : path;
        children[i] = declare_part(d, name, t->members[i], holds);
    }
}

static field declare_part(declaration *d, const char *path, const data_type *t, term in_use)
{
    problem_builder *pb = d->builder;
    field f = {.slot = d->builder->problem->slots.count, .slot_count = t->width};
    if (type_is_scalar(t)) {
        declare_scalar(d, path, t, in_use);
        return f;
    }
    static const field_kind kinds[] = {[TYPE_RECORD] = FIELD_RECORD,
                                       [TYPE_OPTIONAL] = FIELD_OPTIONAL,
                                       [TYPE_LIST] = FIELD_LIST,
                                       [TYPE_MAP] = FIELD_MAP,
                                       [TYPE_UNION] = FIELD_UNION};
    f.kind = kinds[t->kind];
    f.omits_none = t->omits_none;
    f.child_count = f.kind == FIELD_OPTIONAL ? 1 : t->count + t->capacity * (t->key ? 2 : 1);
    field *children = arena_array(&pb->memory, field, f.child_count + 1);
    f.children = children;
    if (f.kind == FIELD_RECORD) {
        for (uint32_t i = 0; i < t->count; i++) {
            const char *member = member_path_of(pb, path, t->names[i]);
            children[i] = declare_part(d, member, t->members[i], in_use);
            children[i].name = t->names[i];
        }
    } else if (f.kind == FIELD_OPTIONAL) {
        slot flag = {.name = builder_format(pb, "present(%s)", path),
                     .in_use = in_use,
                     .kind = SLOT_PRESENCE};
        children[0] = declare_part(d, path, t->element, add_slot(d, flag, SORT_BOOL));
    } else if (f.kind == FIELD_UNION) {
        declare_cases(d, path, t, in_use, children);
    } else {
        declare_entries(d, path, t, in_use, children);
    }
    return f;
}

/* Keeps apart the cases of each union in the value. The builder made the fields, so it may change
 * them. */
static void separate_cases(declaration *d, field *f, symbolic v)
{
    problem_builder *pb = d->builder;
    for (uint32_t i = 0; v.type->has_union && i < f->child_count; i++) {
        field *child = (field *)&f->children[i];
        symbolic part = v.type->members             ? symbolic_member(v, i)
                        : f->kind == FIELD_OPTIONAL ? symbolic_contents(v)
                        : f->kind == FIELD_LIST     ? collection_element(v, i)
                        : i % 2 == 0                ? collection_key(v, i / 2)
                                                    : collection_element(v, i / 2);
        separate_cases(d, child, part);
        if (f->kind != FIELD_UNION)
            continue;
        child->allowed = symbolic_allowed(pb, part);
        if (child->slot_count == 0)
            continue; /* a front end's record without members, which has no like among the cases */
        term is_own = union_case_is_own(pb, v, i, &f->needs_json_types, d->where);
        term in_use = pb->problem->slots.items[child->slot].in_use;
        add_structural(d, term_implies(pb->terms, in_use, is_own));
    }
}

symbolic builder_declare(problem_builder *pb, const char *name, const data_type *type, place where)
{
    problem *into = pb->problem;
    if (into->slots.count + type->width > TYPE_MAX_WIDTH)
        builder_fail(pb, where, "a row can hold more than %d values; make its lists shorter",
                     TYPE_MAX_WIDTH);
    term *parts = symbolic_parts(pb, type, where);
    declaration d = {pb, where, parts, symbolic_default(pb, type).parts};
    const char *path = builder_shown_name(pb, name);
    field whole = declare_part(&d, path, type, TRUE_TERM);
    whole.name = name;
    vec_push(into->pool, &into->fields, whole);
    builder_refuse_clashes(pb, where);
    symbolic v = {type, parts, TRUE_TERM};
    builder_note_limits(pb, v);
    add_all_limits(pb, into, path, v);
    separate_cases(&d, &vec_last(&into->fields), v);
    return v;
}
