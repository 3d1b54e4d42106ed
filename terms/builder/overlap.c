/* Where the cases of a union overlap: what a value of one type is when its JSON is read as another.
 * This must agree with the reader of rows, formats/rows/decode_union.c.
 */
#include "terms/builder/union.h"

#include "terms/strings/regex.h"

typedef struct {
    problem_builder *builder;
    place where;
    bool trusts_limits; /* of the value that is read */
    bool has_met_number_and_text;
    const data_type *unclear[2]; /* two parts for which there is no formula, or nulls */
} overlap_test;

static symbolic reread(overlap_test *r, symbolic v, const data_type *to);

static symbolic never(const data_type *to)
{
    return (symbolic){to, NULL, FALSE_TERM};
}

/* Any value may then be one of the other type. */
static symbolic give_up(overlap_test *r, symbolic v, const data_type *to)
{
    r->unclear[0] = v.type;
    r->unclear[1] = to;
    return symbolic_default(r->builder, to);
}

/* `v` where the condition holds, and the default elsewhere. */
static symbolic only_where(overlap_test *r, term condition, symbolic v)
{
    problem_builder *pb = r->builder;
    symbolic idle = symbolic_default(pb, v.type);
    if (v.defined == FALSE_TERM)
        return symbolic_requiring(pb, idle, term_not(pb->terms, condition));
    return symbolic_choose(pb, condition, v, idle, r->where);
}

/* ---- Texts ---- */

/* Whether JSON has some of its values as strings of a fixed form. */
static bool is_coded(const data_type *t)
{
    return t->kind == TYPE_REAL || (t->kind >= TYPE_DATE && t->kind <= TYPE_DATETIME);
}

static bool is_free_text(const data_type *t)
{
    return t->kind == TYPE_STRING || t->kind == TYPE_ENUM;
}

static term regex_of_text(problem_builder *pb, const char *words)
{
    term string = builder_string(pb, words);
    return term_regex_op(pb->terms, REGEX_OF_STRING, &string, 1);
}

/* In `form`, 0 is a digit, and `+` and `?` are as in a pattern. */
static term regex_of_form(problem_builder *pb, const char *form)
{
    term_store *ts = pb->terms;
    term ends[] = {builder_string(pb, "0"), NO_TERM};
    ends[1] = builder_string(pb, "9");
    term *parts = arena_array(&pb->memory, term, strlen(form));
    uint32_t count = 0;
    for (; *form; form++) {
        if (count > 0 && (*form == '+' || *form == '?'))
            parts[count - 1] =
                term_regex_op(ts, *form == '+' ? REGEX_PLUS : REGEX_OPTION, &parts[count - 1], 1);
        else if (*form == '0')
            parts[count++] = term_regex_op(ts, REGEX_RANGE, ends, 2);
        else
            parts[count++] = regex_of_text(pb, (char[]){*form, '\0'});
    }
    return term_regex_op(ts, REGEX_CONCAT, parts, count);
}

static term regex_of_code(problem_builder *pb, const data_type *t)
{
    if (t->kind == TYPE_REAL || t->kind == TYPE_DATE)
        return regex_of_form(pb, t->kind == TYPE_REAL ? "-?0+/0+" : "0000-00-00");
    const char *whole = t->kind == TYPE_TIME ? "00:00:00" : "0000-00-00T00:00:00";
    term forms[] = {regex_of_form(pb, whole), NO_TERM};
    forms[1] = regex_of_form(pb, builder_format(pb, "%s.0+", whole));
    return term_regex_op(pb->terms, REGEX_UNION, forms, 2);
}

static uint32_t length_or(const term_store *ts, term length, uint32_t otherwise)
{
    int64_t n;
    bool fits = length != NO_TERM && num_to_int64(term_number_value(ts, length), &n);
    return fits && n < MAX_STRING_LENGTH ? (uint32_t)n : otherwise;
}

/* It has at least the strings that stand for valid values. */
static regex strings_of_type(problem_builder *pb, regexes *store, const data_type *t)
{
    term_store *ts = pb->terms;
    if (is_coded(t))
        return regex_of_term(store, ts, regex_of_code(pb, t));
    uint32_t count = t->kind == TYPE_ENUM ? t->count : t->limits ? t->limits->range_count : 0;
    regex *listed = pool_array(store->pool, regex, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        term one =
            t->kind == TYPE_ENUM ? builder_string(pb, t->names[i]) : t->limits->ranges[i].low;
        listed[i] = regex_literal(store, value_of_constant(ts, one));
    }
    if (count > 0 || !t->limits)
        return count > 0 ? regex_union(store, listed, count) : ANY_STRING;
    type_range length = t->limits->length;
    regex sized = regex_loop(store, ANY_CHAR, length_or(ts, length.low, 0),
                             length_or(ts, length.high, REGEX_UNBOUNDED));
    if (t->limits->pattern == NO_TERM)
        return sized;
    return regex_and(store, sized, regex_of_term(store, ts, t->limits->pattern));
}

static bool may_share_text(problem_builder *pb, const data_type *a, const data_type *b)
{
    pool *scratch = pool_new(pb->pool);
    regexes *store = regexes_new(scratch);
    regex first = strings_of_type(pb, store, a);
    bool shares = regex_search(store, regex_and(store, first, strings_of_type(pb, store, b))).found;
    pool_free(scratch);
    return shares;
}

static symbolic reread_as_label(overlap_test *r, symbolic v, const data_type *to)
{
    problem_builder *pb = r->builder;
    term_store *ts = pb->terms;
    term label = term_int(ts, 0), is_label = FALSE_TERM;
    builder_spend(pb, to->count, r->where);
    for (uint32_t i = 0; i < to->count; i++) {
        uint32_t own = type_find(v.type, to->names[i]);
        if (v.type->kind == TYPE_ENUM && own == v.type->count)
            continue;
        term wanted =
            v.type->kind == TYPE_ENUM ? term_int(ts, own) : builder_string(pb, to->names[i]);
        term is_it = term_eq(ts, v.parts[0], wanted);
        label = term_ite(ts, is_it, term_int(ts, i), label);
        is_label = term_or(ts, is_label, is_it);
    }
    return symbolic_requiring(pb, symbolic_scalar(pb, to, label), is_label);
}

/* One of the two is a string or a label, and the other is that or coded. */
static symbolic reread_text(overlap_test *r, symbolic v, const data_type *to)
{
    problem_builder *pb = r->builder;
    if (is_coded(v.type) || is_coded(to)) {
        if (may_share_text(pb, v.type, to))
            return give_up(r, v, to);
        if (r->trusts_limits || v.type->kind != TYPE_STRING)
            return never(to);
        term has_form = term_in_regex(pb->terms, v.parts[0], regex_of_code(pb, to));
        return symbolic_requiring(pb, symbolic_default(pb, to), has_form);
    }
    bool has_string = v.type->kind == TYPE_STRING || to->kind == TYPE_STRING;
    if (has_string && r->trusts_limits && !may_share_text(pb, v.type, to))
        return never(to);
    if (to->kind == TYPE_ENUM)
        return reread_as_label(r, v, to);
    return symbolic_scalar(pb, to,
                           v.type->kind == TYPE_ENUM ? label_text(pb, v, r->where) : *v.parts);
}

/* ---- Numbers ---- */

static num unscaled_end(problem_builder *pb, const data_type *t, term end)
{
    return num_div(&pb->memory, term_number_value(pb->terms, end), power_of_ten(pb, t->places));
}

static bool ends_before(problem_builder *pb, const data_type *a, term high, const data_type *b,
                        term low)
{
    return high != NO_TERM && low != NO_TERM &&
           num_less(unscaled_end(pb, a, high), unscaled_end(pb, b, low));
}

static bool may_share_number(overlap_test *r, const data_type *a, const data_type *b)
{
    problem_builder *pb = r->builder;
    if (!r->trusts_limits || !a->limits || !b->limits)
        return true;
    for (uint32_t i = 0; i < a->limits->range_count; i++) {
        builder_spend(pb, b->limits->range_count, r->where);
        for (uint32_t k = 0; k < b->limits->range_count; k++) {
            type_range x = a->limits->ranges[i], y = b->limits->ranges[k];
            if (!ends_before(pb, a, x.high, b, y.low) && !ends_before(pb, b, y.high, a, x.low))
                return true;
        }
    }
    return false;
}

/* Dates, times and the labels of one enumeration count as their numbers. */
static symbolic reread_number(overlap_test *r, symbolic v, const data_type *to)
{
    problem_builder *pb = r->builder;
    if (!may_share_number(r, v.type, to))
        return never(to);
    if (!type_is_number(v.type))
        v.type = type_decimal(pb, v.type->places);
    if (to->kind == TYPE_REAL)
        return symbolic_convert(pb, v, to, r->where);
    symbolic cut = arithmetic_round(pb, v, to->places, ROUND_DOWN, r->where);
    return (symbolic){to, cut.parts, symbolic_compare(pb, "==", cut, v, r->where)};
}

static symbolic reread_scalar(overlap_test *r, symbolic v, const data_type *to)
{
    const data_type *from = v.type;
    if (from->kind == TYPE_BOOL || to->kind == TYPE_BOOL)
        return from->kind == to->kind ? (symbolic){to, v.parts, TRUE_TERM} : never(to);
    r->has_met_number_and_text |= type_is_number(from) != type_is_number(to);
    bool is_alike = from->kind == to->kind && from->names == to->names && to->kind != TYPE_STRING;
    if (is_alike || (type_is_number(from) && type_is_number(to)))
        return reread_number(r, v, to);
    if (is_free_text(from) ? is_free_text(to) || is_coded(to) : is_coded(from) && is_free_text(to))
        return reread_text(r, v, to);
    return never(to);
}

/* ---- Compound values ---- */

static symbolic reread_optional(overlap_test *r, symbolic v, const data_type *to)
{
    problem_builder *pb = r->builder;
    term is_there = v.type->kind == TYPE_OPTIONAL ? v.parts[0] : TRUE_TERM;
    symbolic inner = reread(r, symbolic_contents(v), to->kind == TYPE_OPTIONAL ? to->element : to);
    if (to->kind != TYPE_OPTIONAL)
        return symbolic_requiring(pb, inner, is_there);
    inner = only_where(r, is_there, inner);
    term *parts = symbolic_parts(pb, to, r->where);
    parts[0] = is_there;
    memcpy(parts + 1, inner.parts, inner.type->width * sizeof(term));
    return (symbolic){to, parts, inner.defined};
}

/* A key that is null counts as missing. */
static symbolic reread_record(overlap_test *r, symbolic v, const data_type *to)
{
    problem_builder *pb = r->builder;
    term fits = TRUE_TERM;
    for (uint32_t i = 0; i < v.type->count; i++) {
        if (type_find(to, v.type->names[i]) < to->count)
            continue;
        if (v.type->members[i]->kind != TYPE_OPTIONAL)
            return never(to);
        fits = term_and(pb->terms, fits, term_not(pb->terms, symbolic_member(v, i).parts[0]));
    }
    term *parts = symbolic_parts(pb, to, r->where);
    for (uint32_t i = 0; i < to->count; i++) {
        uint32_t own = type_find(v.type, to->names[i]);
        if (own == v.type->count && to->members[i]->kind != TYPE_OPTIONAL)
            return never(to);
        symbolic member = own == v.type->count ? symbolic_default(pb, to->members[i])
                                               : reread(r, symbolic_member(v, own), to->members[i]);
        if (member.defined == FALSE_TERM)
            return never(to);
        memcpy(parts + to->offsets[i], member.parts, member.type->width * sizeof(term));
        fits = term_and(pb->terms, fits, member.defined);
    }
    return (symbolic){to, parts, fits};
}

/* Two lists, or two maps whose keys have the same order. */
static symbolic reread_entries(overlap_test *r, symbolic v, const data_type *to)
{
    problem_builder *pb = r->builder;
    term_store *ts = pb->terms;
    term *parts = symbolic_parts(pb, to, r->where), *out = parts + 1;
    memcpy(parts, symbolic_default(pb, to).parts, to->width * sizeof(term));
    parts[0] = v.parts[0];
    term fits = term_le(ts, parts[0], term_int(ts, to->capacity));
    for (uint32_t i = 0; i < v.type->capacity && i < to->capacity; i++) {
        for (int is_element = to->key ? 0 : 1; is_element < 2; is_element++) {
            symbolic part = is_element ? reread(r, collection_element(v, i), to->element)
                                       : reread(r, collection_key(v, i), to->key);
            part = only_where(r, collection_holds(pb, v, i), part);
            memcpy(out, part.parts, part.type->width * sizeof(term));
            out += part.type->width;
            fits = term_and(ts, fits, part.defined);
        }
    }
    return (symbolic){to, parts, fits};
}

static bool is_json_object(const data_type *t)
{
    return t->kind == TYPE_RECORD || (t->kind == TYPE_MAP && type_is_scalar(t->key));
}

static bool have_like_keys(const data_type *a, const data_type *b)
{
    if (!a->key || !b->key)
        return !a->key && !b->key;
    return a->key == b->key || (type_is_scalar(a->key) && a->key->kind == b->key->kind &&
                                a->key->names == b->key->names);
}

static symbolic reread_valid(overlap_test *r, symbolic v, const data_type *to)
{
    symbolic read = reread(r, v, to);
    if (read.defined == FALSE_TERM)
        return read;
    return symbolic_requiring(r->builder, read, symbolic_allowed(r->builder, read));
}

static symbolic reread_cases(overlap_test *r, symbolic v, const data_type *to)
{
    problem_builder *pb = r->builder;
    bool is_from_union = v.type->kind == TYPE_UNION;
    symbolic result = symbolic_requiring(pb, symbolic_default(pb, to), FALSE_TERM);
    for (uint32_t i = (is_from_union ? v.type : to)->count; i-- > 0;) {
        symbolic read = is_from_union ? reread(r, symbolic_member(v, i), to)
                                      : reread_valid(r, v, to->members[i]);
        if (read.defined == FALSE_TERM)
            continue;
        term applies = is_from_union ? union_has_case(pb, v, i) : read.defined;
        if (!is_from_union)
            read = union_with_case(pb, to, i, read, r->where);
        result = symbolic_choose(pb, applies, read, result, r->where);
    }
    return result;
}

static symbolic reread_by_kind(overlap_test *r, symbolic v, const data_type *to)
{
    const data_type *from = v.type;
    if (from->kind == TYPE_OPTIONAL || to->kind == TYPE_OPTIONAL)
        return reread_optional(r, v, to);
    if (from->kind == TYPE_UNION || to->kind == TYPE_UNION)
        return reread_cases(r, v, to);
    if (type_is_scalar(from) && type_is_scalar(to))
        return reread_scalar(r, v, to);
    if (type_is_scalar(from) || type_is_scalar(to) || is_json_object(from) != is_json_object(to))
        return never(to);
    if (from->kind == TYPE_RECORD && to->kind == TYPE_RECORD)
        return reread_record(r, v, to);
    if (from->kind == to->kind && have_like_keys(from, to))
        return reread_entries(r, v, to);
    return give_up(r, v, to);
}

/* It is defined where the JSON has the form of a `to`, and has no parts if that is nowhere. */
static symbolic reread(overlap_test *r, symbolic v, const data_type *to)
{
    builder_spend(r->builder, 1, r->where);
    v.defined = TRUE_TERM;
    if (v.type == to)
        return v;
    const data_type *unclear[] = {r->unclear[0], r->unclear[1]};
    symbolic read = reread_by_kind(r, v, to);
    if (read.defined == FALSE_TERM)
        memcpy(r->unclear, unclear, sizeof unclear);
    return read;
}

static const char *advice_on_unclear(const data_type *a, const data_type *b)
{
    if (!type_is_scalar(a))
        return "put each in a record, under a member of its own";
    if (a->kind == TYPE_REAL || b->kind == TYPE_REAL)
        return "a real such as 1/3 is a string there, so use a decimal, or rule out such strings "
               "with 'in' or 'matches'";
    return "rule out strings of that form with 'in' or 'matches'";
}

static symbolic reread_or_refuse(overlap_test *r, symbolic v, const data_type *to)
{
    problem_builder *pb = r->builder;
    symbolic read = reread_valid(r, v, to);
    if (r->unclear[0])
        builder_fail(pb, r->where,
                     "the cases of this union cannot be told apart, since %s and %s may look the "
                     "same in JSON; %s",
                     type_describe(r->unclear[1], &pb->memory),
                     type_describe(r->unclear[0], &pb->memory),
                     advice_on_unclear(r->unclear[0], r->unclear[1]));
    return read;
}

symbolic symbolic_reread(problem_builder *pb, symbolic v, const data_type *to, place where)
{
    return reread_or_refuse(&(overlap_test){pb, where, .trusts_limits = true}, v, to);
}

term union_fits_other_case(problem_builder *pb, symbolic whole, uint32_t index, place where)
{
    overlap_test wary = {.builder = pb, .where = where};
    symbolic own = symbolic_member(whole, index);
    term fits = FALSE_TERM;
    for (uint32_t i = 0; i < whole.type->count; i++)
        if (i != index)
            fits =
                term_or(pb->terms, fits, reread_valid(&wary, own, whole.type->members[i]).defined);
    return fits;
}

/* A variable of the formula that is no part of `v`, or NO_TERM. */
static term outside_variable(problem_builder *pb, term formula, symbolic v, place where)
{
    term_store *ts = pb->terms;
    pool *scratch = pool_new(pb->pool);
    map seen = {0};
    for (uint32_t i = 0; i < v.type->width; i++)
        map_put(scratch, &seen, v.parts[i], 0);
    term_vec open = {0};
    vec_push(scratch, &open, formula);
    term found = NO_TERM;
    while (open.count > 0 && found == NO_TERM) {
        term t = vec_pop(&open);
        if (map_get(&seen, t) != MAP_NONE)
            continue;
        map_put(scratch, &seen, t, 0);
        builder_spend(pb, 1, where);
        if (kind_of(ts, t) == TERM_VAR)
            found = t;
        for (uint32_t i = 0; i < term_arity(ts, t); i++)
            vec_push(scratch, &open, term_arg(ts, t, i));
    }
    pool_free(scratch);
    return found;
}

/* Among cases of one form a reader goes by their limits, and it has only the value for that. */
static void refuse_outside_limits(problem_builder *pb, symbolic whole, uint32_t index, place where)
{
    symbolic own = symbolic_member(whole, index);
    term outside = outside_variable(pb, symbolic_allowed(pb, own), own, where);
    if (outside != NO_TERM)
        builder_fail(pb, where,
                     "the cases of this union cannot be told apart, since %s looks like another "
                     "and its 'where' depends on '%s'; state that with 'require'",
                     whole.type->names[index], term_var_name(pb->terms, outside));
}

term union_case_is_own(problem_builder *pb, symbolic whole, uint32_t index, bool *needs_json_types,
                       place where)
{
    term_store *ts = pb->terms;
    symbolic own = symbolic_member(whole, index);
    overlap_test trusting = {pb, where, .trusts_limits = true},
                 wary = {.builder = pb, .where = where};
    term is_own = TRUE_TERM;
    bool has_lookalike = false;
    for (uint32_t i = 0; i < whole.type->count; i++) {
        const data_type *other = whole.type->members[i];
        has_lookalike |= i != index && reread(&wary, own, other).defined != FALSE_TERM;
        term is_taken = i < index ? reread_or_refuse(&trusting, own, other).defined : FALSE_TERM;
        if (i != index && pb->spare_elements > 0)
            is_taken = reread_valid(&wary, own, other).defined;
        if (i > index && is_taken != FALSE_TERM)
            is_taken = term_and(ts, is_taken, term_not(ts, symbolic_allowed(pb, own)));
        is_own = term_and(ts, is_own, term_not(ts, is_taken));
    }
    if (has_lookalike)
        refuse_outside_limits(pb, whole, index, where);
    *needs_json_types |= wary.has_met_number_and_text;
    return is_own;
}
