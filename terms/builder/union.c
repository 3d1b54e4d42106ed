/* Making unions, and computing with their values case by case. */
#include "terms/builder/union.h"

/* ---- Types ---- */

typedef struct {
    problem_builder *builder;
    place where;
    name_list names;
    vec(const data_type *) members;
    bool is_optional;
} union_draft;

static const char *name_by_type(const data_type *t)
{
    if (t->kind == TYPE_LIST || t->kind == TYPE_MAP)
        return t->kind == TYPE_LIST ? "list" : "map";
    if (t->kind == TYPE_DECIMAL)
        return "decimal";
    return t->kind == TYPE_ENUM || t->kind == TYPE_RECORD ? t->name : type_plain(t->kind)->name;
}

static void add_case(union_draft *u, const data_type *type, const char *name)
{
    problem_builder *pb = u->builder;
    builder_spend(pb, u->members.count + 1, u->where);
    if (type->kind == TYPE_OPTIONAL) {
        u->is_optional = true;
        type = type->element;
    }
    if (type->kind == TYPE_UNION && type->clauses)
        builder_fail(
            pb, u->where,
            "a union with 'where' cannot be a case of another; give the condition to its cases");
    for (uint32_t i = 0; type->kind == TYPE_UNION && i < type->count; i++)
        add_case(u, type->members[i], type->names[i]);
    if (type->kind == TYPE_UNION || type->kind == TYPE_NOTHING)
        return;
    vec_each (known, &u->members)
        if (*known == type)
            return;
    const char *stem = name ? name : name_by_type(type);
    name = stem;
    for (uint32_t number = 2; name_list_has(&u->names, name); number++)
        name = builder_format(pb, "%s %u", stem, number);
    name_list_add(pb, &u->names, name, u->where);
    vec_push(pb->pool, &u->members, type);
}

static const data_type *finish_union(const union_draft *u)
{
    problem_builder *pb = u->builder;
    data_type draft = {TYPE_UNION, .count = u->members.count, .names = u->names.names.items,
                       .index = u->names.index, .members = u->members.items};
    uint32_t *offsets = arena_array(&pb->memory, uint32_t, draft.count);
    text name = text_in(pb->pool);
    for (uint32_t i = 0; i < draft.count; i++) {
        offsets[i] = i == 0 ? 1 : offsets[i - 1] + draft.members[i - 1]->width;
        text_format(&name, "%s%s", i == 0 ? "" : " | ", draft.names[i]);
    }
    draft.offsets = offsets;
    draft.name = text_string(&name);
    return type_make(pb, draft, u->where);
}

const data_type *type_union(problem_builder *pb, const union_case *cases, uint32_t count,
                            place where)
{
    union_draft u = {.builder = pb, .where = where};
    for (uint32_t i = 0; i < count; i++)
        add_case(&u, cases[i].type, cases[i].name);
    if (u.members.count == 0)
        builder_fail(pb, where, "a type needs a value other than none");
    const data_type *whole = u.members.count == 1 ? u.members.items[0] : finish_union(&u);
    return u.is_optional ? type_optional(pb, whole, where) : whole;
}

/* A value that is no union counts as one with a single case. */
static uint32_t case_count(const data_type *t)
{
    return t->kind == TYPE_UNION ? t->count : 1;
}

static const data_type *case_type(const data_type *t, uint32_t index)
{
    return t->kind == TYPE_UNION ? t->members[index] : t;
}

static bool type_converts(problem_builder *pb, const data_type *from, const data_type *to,
                          place where)
{
    const data_type *common = type_common(pb, to, from, where);
    if (!common || common->kind != to->kind || common->places != to->places)
        return false;
    if (!from->element || from->element->kind == TYPE_NOTHING || to->kind == TYPE_OPTIONAL)
        return true;
    return type_converts(pb, from->element, to->element, where);
}

static bool has_all_cases(problem_builder *pb, const data_type *whole, const data_type *part,
                          place where)
{
    for (uint32_t i = 0; i < case_count(part); i++) {
        uint32_t at = 0;
        while (at < whole->count &&
               !type_converts(pb, case_type(part, i), whole->members[at], where))
            at++;
        builder_spend(pb, at, where);
        if (at == whole->count)
            return false;
    }
    return true;
}

const data_type *union_common(problem_builder *pb, const data_type *a, const data_type *b,
                              place where)
{
    if (a->names == b->names || has_all_cases(pb, a, b, where))
        return a;
    return b->kind == TYPE_UNION && has_all_cases(pb, b, a, where) ? b : NULL;
}

/* ---- Cases ---- */

term union_has_case(problem_builder *pb, symbolic whole, uint32_t index)
{
    if (whole.type->kind != TYPE_UNION)
        return TRUE_TERM;
    return term_eq(pb->terms, whole.parts[0], term_int(pb->terms, index));
}

static symbolic case_value(symbolic whole, uint32_t index)
{
    whole.defined = TRUE_TERM;
    return whole.type->kind == TYPE_UNION ? symbolic_member(whole, index) : whole;
}

symbolic union_with_case(problem_builder *pb, const data_type *type, uint32_t index, symbolic v,
                         place where)
{
    term *parts = symbolic_parts(pb, type, where);
    memcpy(parts, symbolic_default(pb, type).parts, type->width * sizeof(term));
    parts[0] = term_int(pb->terms, index);
    memcpy(parts + type->offsets[index], v.parts, v.type->width * sizeof(term));
    return (symbolic){type, parts, v.defined};
}

/* Only a constant string can stand for a label. */
static bool mixes_labels_and_strings(const data_type *a, const data_type *b)
{
    return (a->kind == TYPE_ENUM && b->kind == TYPE_STRING) ||
           (a->kind == TYPE_STRING && b->kind == TYPE_ENUM);
}

/* The common type of the results, or else their union. Null if there are none. */
static const data_type *type_of_results(problem_builder *pb, const symbolic *results,
                                        uint32_t count, place where)
{
    union_case *cases = arena_array(&pb->memory, union_case, count);
    const data_type *common = type_plain(TYPE_NOTHING);
    uint32_t found = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!results[i].type)
            continue;
        cases[found++] = (union_case){results[i].type, NULL};
        const data_type *inner = symbolic_contents(results[i]).type;
        if (common && mixes_labels_and_strings(common->element ? common->element : common, inner))
            common = NULL;
        if (common)
            common = type_common(pb, common, results[i].type, where);
    }
    return found == 0 ? NULL : common ? common : type_union(pb, cases, found, where);
}

/* Where no case with a result holds, this is anything. `has_result` says where one does. */
static symbolic merge_results(problem_builder *pb, symbolic whole, const symbolic *results,
                              term *has_result, place where)
{
    uint32_t count = whole.type->count, found = 0;
    const data_type *type = type_of_results(pb, results, count, where);
    term *tests = arena_array(&pb->memory, term, count);
    symbolic merged = {0};
    for (uint32_t i = count; i-- > 0;) {
        if (!results[i].type)
            continue;
        symbolic own = symbolic_convert(pb, results[i], type, where);
        tests[found] = union_has_case(pb, whole, i);
        merged = found == 0 ? own : symbolic_choose(pb, tests[found], own, merged, where);
        found++;
    }
    *has_result = found == count ? TRUE_TERM : term_any(pb->terms, tests, found);
    return merged;
}

symbolic union_select(problem_builder *pb, symbolic whole, const symbolic *results, place where)
{
    term has_result;
    symbolic merged = merge_results(pb, whole, results, &has_result, where);
    if (!merged.type)
        return merged;
    return symbolic_requiring(pb, merged, term_and(pb->terms, whole.defined, has_result));
}

symbolic union_member(problem_builder *pb, symbolic whole, const char *name, place where)
{
    symbolic *members = arena_array(&pb->memory, symbolic, whole.type->count);
    uint32_t found = 0;
    for (uint32_t i = 0; i < whole.type->count; i++) {
        symbolic record = case_value(whole, i);
        uint32_t index = type_find(record.type, name);
        bool has_it = record.type->kind == TYPE_RECORD && index < record.type->count;
        members[i] = has_it ? symbolic_member(record, index) : (symbolic){0};
        found += has_it;
    }
    term is_there;
    symbolic member = merge_results(pb, whole, members, &is_there, where);
    if (found == 0)
        return member;
    if (found == whole.type->count)
        return symbolic_requiring(pb, member, whole.defined);
    /* The member of a single case is at its default already wherever that case does not hold. */
    if (found > 1)
        member = symbolic_choose(pb, is_there, member, symbolic_default(pb, member.type), where);
    symbolic holder = {type_optional(pb, type_plain(TYPE_NOTHING), where), &is_there, TRUE_TERM};
    return symbolic_requiring(pb, symbolic_within(pb, holder, member, where), whole.defined);
}

symbolic symbolic_narrow(problem_builder *pb, symbolic v, kind_set kinds)
{
    v = symbolic_unwrap(pb, v);
    if (v.type->kind != TYPE_UNION)
        return v;
    symbolic *kept = arena_array(&pb->memory, symbolic, v.type->count);
    for (uint32_t i = 0; i < v.type->count; i++)
        kept[i] = KIND(v.type->members[i]->kind) & kinds ? case_value(v, i) : (symbolic){0};
    symbolic narrowed = union_select(pb, v, kept, pb->latest);
    return narrowed.type ? narrowed : v;
}

/* ---- Converting ---- */

static bool is_string_but_no_label(problem_builder *pb, symbolic v, const data_type *other)
{
    return v.type->kind == TYPE_STRING && other->kind == TYPE_ENUM &&
           label_of_string(pb, other, v.parts[0]) == other->count;
}

static bool value_converts(problem_builder *pb, symbolic v, const data_type *to, place where)
{
    return type_converts(pb, v.type, to, where) && !is_string_but_no_label(pb, v, to);
}

/* A valid value of a case, as the first case that it is valid in. */
static symbolic in_first_case(problem_builder *pb, symbolic v, const data_type *to, uint32_t index,
                              place where)
{
    symbolic result = union_with_case(pb, to, index, v, where);
    while (index-- > 0) {
        symbolic earlier = symbolic_reread(pb, v, to->members[index], where);
        if (earlier.defined != FALSE_TERM)
            result = symbolic_choose(pb, earlier.defined,
                                     union_with_case(pb, to, index, earlier, where), result, where);
    }
    return result;
}

/* JSON has a date and its midnight as two values, so a date becomes a datetime only in a union that
 * has no dates. */
static bool goes_into_case(problem_builder *pb, symbolic v, const data_type *to, uint32_t index,
                           place where)
{
    bool would_widen = v.type->kind == TYPE_DATE && to->members[index]->kind == TYPE_DATETIME;
    for (uint32_t i = 0; would_widen && i < to->count; i++)
        if (to->members[i]->kind == TYPE_DATE)
            return false;
    return value_converts(pb, v, to->members[index], where);
}

/* A value that is valid in no case gets the first of its type, whose limits it then breaks. */
static symbolic into_union(problem_builder *pb, symbolic v, const data_type *to, place where)
{
    symbolic result = {0};
    for (uint32_t i = 0; i < to->count && !result.type; i++)
        if (goes_into_case(pb, v, to, i, where))
            result =
                union_with_case(pb, to, i, symbolic_convert(pb, v, to->members[i], where), where);
    for (uint32_t i = to->count; i-- > 0;) {
        if (!goes_into_case(pb, v, to, i, where))
            continue;
        symbolic own = symbolic_convert(pb, v, to->members[i], where);
        term is_valid = term_and(pb->terms, own.defined, symbolic_allowed(pb, own));
        result = symbolic_choose(pb, is_valid, in_first_case(pb, own, to, i, where), result, where);
    }
    return result;
}

symbolic union_convert(problem_builder *pb, symbolic v, const data_type *to, place where)
{
    if (v.type->kind != TYPE_UNION)
        return into_union(pb, v, to, where);
    symbolic *results = arena_array(&pb->memory, symbolic, v.type->count);
    for (uint32_t i = 0; i < v.type->count; i++) {
        symbolic own = case_value(v, i);
        if (to->kind == TYPE_UNION)
            results[i] = into_union(pb, own, to, where);
        else if (value_converts(pb, own, to, where))
            results[i] = symbolic_convert(pb, own, to, where);
        else
            results[i] = (symbolic){0};
    }
    return union_select(pb, v, results, where);
}

/* ---- Comparing ---- */

/* A string that spells a label of an earlier case is that label, so the two must be equal. NO_TERM
 * for a constant that spells none. */
static term label_equals_string(problem_builder *pb, symbolic label, symbolic string, place where)
{
    term_store *ts = pb->terms;
    if (!term_is_constant(ts, *string.parts))
        return term_eq(ts, label_text(pb, label, where), *string.parts);
    uint32_t index = label_of_string(pb, label.type, *string.parts);
    return index < label.type->count ? term_eq(ts, *label.parts, term_int(ts, index)) : NO_TERM;
}

/* NO_TERM if the relation does not apply to them. */
static term compare_cases(problem_builder *pb, const char *relation, symbolic a, symbolic b,
                          place where)
{
    bool is_equation = relation[0] == '=';
    if (is_equation && mixes_labels_and_strings(a.type, b.type))
        return a.type->kind == TYPE_ENUM ? label_equals_string(pb, a, b, where)
                                         : label_equals_string(pb, b, a, where);
    if (is_equation && a.type->kind == TYPE_ENUM && b.type->kind == TYPE_ENUM &&
        a.type->names != b.type->names) {
        a = symbolic_reread(pb, a, b.type, where);
        if (a.defined == FALSE_TERM)
            return NO_TERM;
    }
    const data_type *common = type_common(pb, a.type, b.type, where);
    if (!common || is_string_but_no_label(pb, a, b.type) || is_string_but_no_label(pb, b, a.type))
        return NO_TERM;
    if (!is_equation && (!type_is_scalar(common) || common->kind == TYPE_BOOL))
        return NO_TERM;
    return symbolic_compare(pb, relation, a, b, where);
}

term union_compare(problem_builder *pb, const char *relation, symbolic a, symbolic b, place where)
{
    term_store *ts = pb->terms;
    bool is_negated = relation[0] == '!';
    term holds = FALSE_TERM;
    uint32_t pairs = 0;
    for (uint32_t i = 0; i < case_count(a.type); i++) {
        builder_spend(pb, case_count(b.type), where);
        for (uint32_t k = 0; k < case_count(b.type); k++) {
            term here = compare_cases(pb, is_negated ? "==" : relation, case_value(a, i),
                                      case_value(b, k), where);
            if (here == NO_TERM)
                continue;
            here = term_and(ts, union_has_case(pb, a, i), here);
            holds = term_or(ts, holds, term_and(ts, union_has_case(pb, b, k), here));
            pairs++;
        }
    }
    if (pairs == 0)
        builder_fail(pb, where, "'%s' does not apply to %s and %s in any case", relation,
                     symbolic_describe(pb, a), symbolic_describe(pb, b));
    if (pairs > 1 || is_negated)
        pb->compared = TRUE_TERM;
    term defined = term_and(ts, a.defined, b.defined);
    return term_and(ts, defined, term_signed(ts, holds, !is_negated));
}
