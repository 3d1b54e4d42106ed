/* Operations that apply to values of every type: converting, choosing and comparing. */
#include "terms/builder/union.h"
#include "terms/calendar.h"
#include "terms/strings.h"

term *symbolic_parts(problem_builder *pb, const data_type *type, place where)
{
    builder_spend(pb, type->width, where);
    return arena_array(&pb->memory, term, type->width + 1);
}

symbolic symbolic_scalar(problem_builder *pb, const data_type *type, term t)
{
    return (symbolic){type, arena_copy(&pb->memory, &t, sizeof t), TRUE_TERM};
}

symbolic symbolic_truth(problem_builder *pb, term formula)
{
    return symbolic_scalar(pb, type_plain(TYPE_BOOL), formula);
}

symbolic symbolic_test(problem_builder *pb, term defined, term formula)
{
    return symbolic_truth(pb, term_and(pb->terms, defined, formula));
}

symbolic symbolic_integer(problem_builder *pb, term t)
{
    return symbolic_scalar(pb, type_plain(TYPE_INT), t);
}

symbolic symbolic_requiring(problem_builder *pb, symbolic v, term condition)
{
    v.defined = term_and(pb->terms, v.defined, condition);
    return v;
}

symbolic symbolic_contents(symbolic v)
{
    if (v.type->kind != TYPE_OPTIONAL)
        return v;
    return (symbolic){v.type->element, v.parts + 1, v.defined};
}

symbolic symbolic_unwrap(problem_builder *pb, symbolic v)
{
    if (v.type->kind != TYPE_OPTIONAL)
        return v;
    return symbolic_requiring(pb, symbolic_contents(v), v.parts[0]);
}

symbolic symbolic_within(problem_builder *pb, symbolic holder, symbolic part, place where)
{
    if (holder.type->kind != TYPE_OPTIONAL)
        return part;
    term_store *ts = pb->terms;
    term is_there = holder.parts[0];
    if (type_has_label_none(part.type))
        return symbolic_requiring(pb, part, is_there);
    if (part.type->kind != TYPE_OPTIONAL)
        part = symbolic_convert(pb, part, type_optional(pb, part.type, where), where);
    /* An absent holder is pinned to its default, so only the flag needs to change. */
    term *parts = symbolic_parts(pb, part.type, where);
    memcpy(parts, part.parts, part.type->width * sizeof(term));
    parts[0] = term_and(ts, is_there, parts[0]);
    return (symbolic){part.type, parts,
                      term_and(ts, holder.defined, term_implies(ts, is_there, part.defined))};
}

symbolic symbolic_member(symbolic record, uint32_t index)
{
    record.parts += record.type->offsets[index];
    record.type = record.type->members[index];
    return record;
}

symbolic symbolic_choose(problem_builder *pb, term condition, symbolic then, symbolic otherwise,
                         place where)
{
    if (condition == TRUE_TERM || condition == FALSE_TERM)
        return condition == TRUE_TERM ? then : otherwise;
    term *parts = symbolic_parts(pb, then.type, where);
    for (uint32_t i = 0; i < then.type->width; i++)
        parts[i] = term_ite(pb->terms, condition, then.parts[i], otherwise.parts[i]);
    return (symbolic){then.type, parts,
                      term_ite(pb->terms, condition, then.defined, otherwise.defined)};
}

static _Noreturn void refuse_conversion(problem_builder *pb, symbolic v, const data_type *to,
                                        place where)
{
    const char *advice = "";
    if (type_is_number(v.type) && type_is_number(to) && !term_is_constant(pb->terms, v.parts[0]))
        advice = builder_format(pb, "; use round(..., %u)", to->places);
    builder_fail(pb, where, "expected %s, found %s%s", type_describe(to, &pb->memory),
                 symbolic_describe(pb, v), advice);
}

/* NO_TERM if digits could be lost. */
static term convert_number(problem_builder *pb, symbolic v, const data_type *to)
{
    term_store *ts = pb->terms;
    num factor =
        num_div(&pb->memory, power_of_ten(pb, to->places), power_of_ten(pb, v.type->places));
    term t = v.parts[0];
    if (kind_of(ts, t) == TERM_NUMBER) {
        num n = num_mul(&pb->memory, factor, term_number_value(ts, t));
        return to->kind == TYPE_REAL || num_is_int(n) ? term_number(ts, type_sort(to), n) : NO_TERM;
    }
    if (to->kind == TYPE_REAL)
        return term_scale(ts, factor, term_coerce(ts, t, SORT_REAL));
    return v.type->kind != TYPE_REAL && num_is_int(factor) ? term_scale(ts, factor, t) : NO_TERM;
}

static term convert_to_label(problem_builder *pb, symbolic v, const data_type *to, place where)
{
    uint32_t index = label_of_string(pb, to, v.parts[0]);
    if (index < to->count)
        return term_int(pb->terms, index);
    if (kind_of(pb->terms, v.parts[0]) != TERM_STRING)
        builder_fail(pb, where,
                     "only a constant string can stand for a label; take string(...) "
                     "of the label");
    builder_fail(pb, where, "this string is no label of %s, which starts with '%s'", to->name,
                 to->names[0]);
}

static term convert_scalar(problem_builder *pb, symbolic v, const data_type *to, place where)
{
    const data_type *from = v.type;
    if (from->kind == to->kind && from->places == to->places && from->names == to->names)
        return v.parts[0];
    if (from->kind == TYPE_STRING && to->takes_strings)
        return convert_to_label(pb, v, to, where);
    bool differs_in_places = from->kind == to->kind && from->places != to->places;
    if (differs_in_places ||
        ((type_is_number(from) || from->kind == TYPE_DAYS) && type_is_number(to))) {
        term t = convert_number(pb, v, to);
        if (t != NO_TERM)
            return t;
    } else if (type_common(pb, to, from, where) == to) {
        if (from->kind == TYPE_LABEL)
            return term_int(pb->terms, type_find(to, from->name));
        return term_scale(pb->terms, moment_units(pb, to, SECONDS_PER_DAY), v.parts[0]);
    }
    refuse_conversion(pb, v, to, where);
}

/* Writes `v` as a `to` where it is in use, and the default elsewhere. Returns when that works. */
static term place_part(problem_builder *pb, term *out, symbolic v, const data_type *to, term in_use,
                       place where)
{
    v.defined = TRUE_TERM;
    if (v.type != to) {
        v = symbolic_convert(pb, v, to, where);
        if (in_use != TRUE_TERM)
            v = symbolic_choose(pb, in_use, v, symbolic_default(pb, to), where);
    }
    memcpy(out, v.parts, to->width * sizeof(term));
    return v.defined;
}

static symbolic convert_container(problem_builder *pb, symbolic v, const data_type *to, place where)
{
    term_store *ts = pb->terms;
    term *parts = symbolic_parts(pb, to, where), *out = parts + 1;
    memcpy(parts, symbolic_default(pb, to).parts, to->width * sizeof(term));
    parts[0] = v.parts[0];
    if (to->kind == TYPE_OPTIONAL) {
        symbolic inner = {v.type->element, v.parts + 1, TRUE_TERM};
        term works = place_part(pb, out, inner, to->element, parts[0], where);
        return (symbolic){to, parts, term_and(ts, v.defined, works)};
    }
    term works = v.defined;
    if (v.type->capacity < to->capacity)
        vec_push(pb->pool, &pb->overrun_lengths, parts[0]);
    if (v.type->capacity > to->capacity && !pb->ignores_capacity)
        works = term_and(ts, works, term_le(ts, parts[0], term_int(ts, to->capacity)));
    for (uint32_t i = 0; i < v.type->capacity && i < to->capacity; i++) {
        term in_use = collection_holds(pb, v, i);
        if (to->key) {
            works = term_and(ts, works,
                             place_part(pb, out, collection_key(v, i), to->key, in_use, where));
            out += to->key->width;
        }
        works = term_and(ts, works,
                         place_part(pb, out, collection_element(v, i), to->element, in_use, where));
        out += to->element->width;
    }
    return (symbolic){to, parts, works};
}

symbolic symbolic_convert(problem_builder *pb, symbolic v, const data_type *type, place where)
{
    if (v.type == type || (v.type->members && v.type->names == type->names))
        return (symbolic){type, v.parts, v.defined};
    if (symbolic_is_none(v) && type_has_label_none(type))
        return symbolic_scalar(pb, type, term_int(pb->terms, type_find(type, "none")));
    if (v.type->kind == TYPE_NOTHING)
        return symbolic_requiring(pb, symbolic_default(pb, type), v.defined);
    if (v.type->kind == type->kind && type->element)
        return convert_container(pb, v, type, where);
    if (type->kind == TYPE_OPTIONAL) {
        term *parts = symbolic_parts(pb, type, where);
        parts[0] = TRUE_TERM;
        term works = place_part(pb, parts + 1, v, type->element, TRUE_TERM, where);
        return (symbolic){type, parts, term_and(pb->terms, v.defined, works)};
    }
    if (v.type->kind == TYPE_OPTIONAL && v.type->element->kind != TYPE_NOTHING)
        return symbolic_convert(pb, symbolic_unwrap(pb, v), type, where);
    if (v.type->kind == TYPE_UNION || type->kind == TYPE_UNION) {
        symbolic converted = union_convert(pb, v, type, where);
        if (converted.type)
            return converted;
    }
    if (!type_is_scalar(v.type) || !type_is_scalar(type))
        refuse_conversion(pb, v, type, where);
    symbolic result = symbolic_scalar(pb, type, convert_scalar(pb, v, type, where));
    return symbolic_requiring(pb, result, v.defined);
}

static const char *advice_on_mixing(const data_type *a, const data_type *b)
{
    if (a->kind == TYPE_STRING && b->kind == TYPE_ENUM)
        return "; write a label without quotes";
    if (a->kind == TYPE_STRING && b->kind >= TYPE_DATE && b->kind <= TYPE_DATETIME)
        return "; write a date or time without quotes";
    if (a->kind == TYPE_LABEL && b->kind == TYPE_LABEL)
        return "; several enumerations have them, so write Type.label";
    if (type_is_number(a) && (b->kind == TYPE_SECONDS || b->kind == TYPE_MONTHS))
        return "; give the number a unit, as in '90 minutes'";
    if (a->kind == TYPE_DATETIME && b->kind == TYPE_TIME)
        return "; take time(...) of the datetime";
    if (a->kind == TYPE_BOOL && type_is_number(b))
        return "; to count a condition, write 'if ... then 1 else 0'";
    return "";
}

const data_type *symbolic_unify(problem_builder *pb, symbolic *values, uint32_t count, place where)
{
    const data_type *common = type_plain(TYPE_NOTHING);
    for (uint32_t i = 0; i < count && common->kind == TYPE_NOTHING; i++)
        if (values[i].type->kind != TYPE_LABEL)
            common = values[i].type;
    for (uint32_t i = 0; i < count; i++) {
        const data_type *next = values[i].type, *both = type_common(pb, common, next, where);
        if (!both) {
            const char *advice = advice_on_mixing(common, next);
            builder_fail(pb, where, "%s and %s do not go together%s",
                         type_describe(common, &pb->memory), type_describe(next, &pb->memory),
                         *advice ? advice : advice_on_mixing(next, common));
        }
        common = both;
    }
    for (uint32_t i = 0; i < count; i++)
        values[i] = symbolic_convert(pb, values[i], common, where);
    return common;
}

term parts_equal(problem_builder *pb, const data_type *type, const term *a, const term *b)
{
    if (type->width == 1)
        return arithmetic_equal(pb, *a, *b);
    term *equalities = arena_array(&pb->memory, term, type->width + 1);
    for (uint32_t i = 0; i < type->width; i++)
        equalities[i] = term_eq(pb->terms, a[i], b[i]);
    return term_all(pb->terms, equalities, type->width);
}

static term scalar_less(problem_builder *pb, term a, term b)
{
    term_store *ts = pb->terms;
    if (sort_of(ts, a) == SORT_BOOL)
        return term_and(ts, term_not(ts, a), b);
    if (sort_of(ts, a) == SORT_STRING)
        return term_string_op(ts, STRING_LESS, (term[]){a, b}, 2);
    return term_not(ts, arithmetic_at_most(pb, b, a));
}

term parts_less(problem_builder *pb, const data_type *type, const term *a, const term *b)
{
    term less = FALSE_TERM;
    for (uint32_t i = type->width; i-- > 0;) {
        if (less != FALSE_TERM)
            less = term_and(pb->terms, term_eq(pb->terms, a[i], b[i]), less);
        less = term_or(pb->terms, scalar_less(pb, a[i], b[i]), less);
    }
    return less;
}

bool symbolic_is_none(symbolic v)
{
    return v.type->kind == TYPE_OPTIONAL && v.type->element->kind == TYPE_NOTHING;
}

static term compare_with_none(problem_builder *pb, const char *relation, symbolic v, place where)
{
    if (relation[0] != '=' && relation[0] != '!')
        builder_fail(pb, where, "only == and != can compare with none");
    if (v.type->kind != TYPE_OPTIONAL)
        builder_fail(pb, where, "%s is never none; declare it 'optional', or test a map with 'in'",
                     symbolic_describe(pb, v));
    term holds = relation[0] == '=' ? term_not(pb->terms, v.parts[0]) : v.parts[0];
    return term_and(pb->terms, v.defined, holds);
}

/* A moment compares with a date by its day, so that a range of dates includes all of the last. */
static symbolic comparable(problem_builder *pb, symbolic v, const data_type *other)
{
    if (v.type->kind != TYPE_DATETIME || other->kind != TYPE_DATE)
        return v;
    term date = moment_count(pb, v, SECONDS_PER_DAY);
    return symbolic_requiring(pb, symbolic_scalar(pb, other, date), v.defined);
}

term symbolic_compare(problem_builder *pb, const char *relation, symbolic a, symbolic b,
                      place where)
{
    term_store *ts = pb->terms;
    pb->compared = TRUE_TERM;
    if (symbolic_is_none(a) && type_has_label_none(b.type))
        a = symbolic_convert(pb, a, b.type, where);
    if (symbolic_is_none(b) && type_has_label_none(a.type))
        b = symbolic_convert(pb, b, a.type, where);
    if (symbolic_is_none(a) || symbolic_is_none(b))
        return compare_with_none(pb, relation, symbolic_is_none(a) ? b : a, where);
    a = symbolic_unwrap(pb, a);
    b = symbolic_unwrap(pb, b);
    if (a.type->kind == TYPE_UNION || b.type->kind == TYPE_UNION)
        return union_compare(pb, relation, a, b, where);
    symbolic sides[] = {comparable(pb, a, b.type), b};
    sides[1] = comparable(pb, b, a.type);
    const data_type *type = symbolic_unify(pb, sides, 2, where);
    builder_spend(pb, type->width + 1, where);
    term holds;
    if (relation[0] == '=' || relation[0] == '!') {
        holds = parts_equal(pb, type, sides[0].parts, sides[1].parts);
        holds = relation[0] == '=' ? holds : term_not(ts, holds);
    } else if (!type_is_scalar(type) || type->kind == TYPE_BOOL) {
        builder_fail(pb, where, "'%s' does not apply to %s", relation,
                     symbolic_describe(pb, sides[0]));
    } else {
        bool ascends = relation[0] == '<';
        const term *low = sides[ascends ? 0 : 1].parts, *high = sides[ascends ? 1 : 0].parts;
        if (relation[1] != '=')
            holds = scalar_less(pb, *low, *high);
        else if (type->kind == TYPE_STRING)
            holds = term_string_op(ts, STRING_LESS_EQUAL, (term[]){*low, *high}, 2);
        else
            holds = arithmetic_at_most(pb, *low, *high);
    }
    if (type_is_scalar(type))
        pb->compared = holds;
    return term_and(ts, term_and(ts, sides[0].defined, sides[1].defined), holds);
}
