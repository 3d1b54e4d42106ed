/* Times, datetimes and spans, which count units of 10^-places seconds. */
#include "terms/builder/builder.h"
#include "terms/calendar.h"

const data_type *type_timed(problem_builder *pb, type_kind kind, uint32_t places)
{
    if (places == 0)
        return type_plain(kind);
    data_type draft = *type_plain(kind);
    draft.places = places;
    if (kind == TYPE_SECONDS)
        draft.name = "a span with a fraction of a second";
    else
        draft.name = builder_format(pb, "%s(%u)", draft.name, places);
    return type_make(pb, draft, pb->latest);
}

num moment_units(problem_builder *pb, const data_type *t, int64_t seconds)
{
    return num_mul(&pb->memory, num_of(seconds), power_of_ten(pb, t->places));
}

extent moment_extent(problem_builder *pb, const data_type *t)
{
    if (t->kind == TYPE_DATE)
        return (extent){true, num_of(FIRST_DATE), num_of(LAST_DATE), TRUE_TERM};
    if (t->kind != TYPE_TIME && t->kind != TYPE_DATETIME)
        return (extent){.premise = TRUE_TERM};
    int64_t first_day = t->kind == TYPE_TIME ? 0 : FIRST_DATE;
    int64_t last_day = t->kind == TYPE_TIME ? 0 : LAST_DATE;
    num low = moment_units(pb, t, first_day * SECONDS_PER_DAY);
    num end = moment_units(pb, t, (last_day + 1) * SECONDS_PER_DAY);
    return (extent){true, low, num_sub(&pb->memory, end, NUM_ONE), TRUE_TERM};
}

term moment_count(problem_builder *pb, symbolic v, int64_t seconds)
{
    term size = term_number(pb->terms, SORT_INT, moment_units(pb, v.type, seconds));
    return term_divide(pb->terms, TERM_INT_DIV, v.parts[0], size);
}

symbolic moment_within(problem_builder *pb, symbolic v, int64_t seconds)
{
    term size = term_number(pb->terms, SORT_INT, moment_units(pb, v.type, seconds));
    term rest = term_divide(pb->terms, TERM_MOD, v.parts[0], size);
    const data_type *type = type_timed(pb, TYPE_TIME, v.type->places);
    return symbolic_requiring(pb, symbolic_scalar(pb, type, rest), v.defined);
}

symbolic moment_shift(problem_builder *pb, symbolic point, symbolic span, place where)
{
    term_store *ts = pb->terms;
    type_kind kind = point.type->kind;
    uint32_t places =
        point.type->places > span.type->places ? point.type->places : span.type->places;
    const data_type *type = type_timed(pb, kind, places);
    point = symbolic_convert(pb, point, type, where);
    term start = point.parts[0], amount = span.parts[0];
    if (span.type->kind == TYPE_MONTHS && kind == TYPE_DATE) {
        amount = term_add_months(ts, start, amount);
        start = term_int(ts, 0);
    } else if (span.type->kind == TYPE_MONTHS) {
        amount = term_add_months(ts, moment_count(pb, point, SECONDS_PER_DAY), amount);
        start = moment_within(pb, point, SECONDS_PER_DAY).parts[0];
    }
    if (span.type->kind == TYPE_SECONDS)
        amount = symbolic_convert(pb, span, type_timed(pb, TYPE_SECONDS, places), where).parts[0];
    else if (kind == TYPE_DATETIME)
        amount = term_scale(ts, moment_units(pb, type, SECONDS_PER_DAY), amount);
    symbolic moved = symbolic_scalar(pb, type, term_add(ts, start, amount));
    return symbolic_requiring(pb, moved, term_and(ts, point.defined, span.defined));
}
