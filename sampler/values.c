/* Drawing a value of each kind of sort, and changing one a little. */
#include "sampler/values.h"

#include "base/num_bits.h"
#include "terms/bitvectors.h"
#include "terms/datatypes.h"

enum {
    MAX_DEPTH = 6,   /* of the recursion here; deeper parts are defaults, or stay as they are */
    MAX_ENTRIES = 3, /* of a new table */
    REAL_STEPS = 1000000,
    MAGNITUDE_ONE_IN = 5, /* bit-vectors have a random length, unless the rows are uniform */
};

inventor inventor_for(term_store *ts, const sample_request *request, rng *random, arena *a)
{
    num low, high;
    request_range(request, a, &low, &high);
    span range = {wide_of_num(num_ceil(a, low)), wide_of_num(num_floor(a, high))};
    range.high = wide_max(range.low, range.high);
    return (inventor){ts,
                      random,
                      a,
                      span_tidy(range),
                      request_max_length(request),
                      request->mode == SAMPLE_UNIFORM};
}

static uint32_t below(const inventor *in, uint32_t bound)
{
    return (uint32_t)rng_below(in->random, bound);
}

static uint32_t invent_character(const inventor *in)
{
    return ' ' + below(in, '~' - ' ' + 1);
}

static value invent_truth(const inventor *in, sort s, uint32_t depth)
{
    (void)s, (void)depth;
    return value_bool(rng_flip(in->random));
}

static value invent_element(const inventor *in, sort s, uint32_t depth)
{
    (void)s, (void)depth;
    return value_element(below(in, LEAST_ELEMENTS));
}

static value take_default(const inventor *in, sort s, uint32_t depth)
{
    (void)depth;
    return value_default(in->arena, in->terms, s);
}

static value invent_number(const inventor *in, sort s, uint32_t depth)
{
    (void)depth;
    int64_t unit = s == SORT_REAL ? REAL_STEPS : 1;
    span steps = span_scale(in->range, unit);
    wide drawn =
        in->is_uniform ? span_draw(steps, in->random) : span_draw_spread(steps, unit, in->random);
    return value_number(wide_fraction(in->arena, drawn, unit));
}

static value invent_bits(const inventor *in, sort s, uint32_t depth)
{
    (void)depth;
    uint32_t width = sort_width(in->terms, s), count = width / 64 + 1;
    uint64_t *words = arena_array(in->arena, uint64_t, count);
    for (uint32_t i = 0; i < count; i++)
        words[i] = rng_bits(in->random);
    words[count - 1] &= ((uint64_t)1 << width % 64) - 1;
    num drawn = num_from_words(in->arena, words, count);
    if (!in->is_uniform && below(in, MAGNITUDE_ONE_IN) == 0)
        drawn = num_shift_right(in->arena, drawn, below(in, width));
    return value_number(drawn);
}

static value invent_string(const inventor *in, sort s, uint32_t depth)
{
    enum { SHORT = 8 };
    (void)s, (void)depth;
    uint32_t most = rng_flip(in->random) && in->max_length > SHORT ? SHORT : in->max_length;
    uint32_t length = below(in, most + 1), *chars = arena_array(in->arena, uint32_t, length + 1);
    for (uint32_t i = 0; i < length; i++)
        chars[i] = invent_character(in);
    return value_string(chars, length);
}

static value invent(const inventor *in, sort s, uint32_t depth);

static value invent_data(const inventor *in, sort s, uint32_t depth)
{
    if (depth >= MAX_DEPTH)
        return take_default(in, s, depth);
    const datatype *d = datatype_of(in->terms, s);
    uint32_t index = below(in, d->constructor_count);
    const constructor *c = &d->constructors[index];
    value *parts = arena_array(in->arena, value, c->field_count + 1);
    /* Wide constructors go less deep, which keeps a tree's size in bounds. */
    for (uint32_t i = 0; i < c->field_count; i++)
        parts[i] = invent(in, d->fields[c->first_field + i].sort, depth + 1 + (c->field_count > 3));
    return (value){
        .kind = VALUE_DATA, .index = index, .parts = parts, .part_count = c->field_count};
}

static value invent_table(const inventor *in, sort s, uint32_t depth)
{
    if (depth >= MAX_DEPTH)
        return take_default(in, s, depth);
    uint32_t count = below(in, MAX_ENTRIES + 1);
    uint32_t size = 1 + count * sort_describe(in->terms, s)->part_count;
    value *parts = arena_array(in->arena, value, size);
    for (uint32_t i = 0; i < size; i++)
        parts[i] = invent(in, table_part_sort(in->terms, s, i), depth + 2);
    return table_of_sort(in->arena, in->terms, s, parts[0], parts + 1, count);
}

typedef value (*invent_method)(const inventor *in, sort s, uint32_t depth);

static const invent_method invent_by_kind[] = {
    [SORT_KIND_BOOL] = invent_truth,    [SORT_KIND_INT] = invent_number,
    [SORT_KIND_REAL] = invent_number,   [SORT_KIND_STRING] = invent_string,
    [SORT_KIND_REGEX] = take_default,   [SORT_KIND_DECLARED] = invent_element,
    [SORT_KIND_ARRAY] = invent_table,   [SORT_KIND_FUNCTION] = invent_table,
    [SORT_KIND_DATATYPE] = invent_data, [SORT_KIND_BITS] = invent_bits,
};
REQUIRE_ALL_SORT_KINDS(invent_by_kind);

static value invent(const inventor *in, sort s, uint32_t depth)
{
    env_charge(in->terms->env, 4);
    return invent_by_kind[kind_of_sort(in->terms, s)](in, s, depth);
}

value invent_value(const inventor *in, sort s)
{
    return invent(in, s, 0);
}

/* Moves by a step of a random magnitude, unless that would leave the range. */
static value vary_number(const inventor *in, sort s, num n)
{
    enum { SMALL_BITS = 8, WORD_BITS = 62 };
    arena *a = in->arena;
    uint32_t far_bits = num_can_be_big() ? WORD_BITS : WORD_BITS / 2;
    wide reach = (wide)1 << below(in, rng_flip(in->random) ? SMALL_BITS : far_bits);
    num step = wide_fraction(a, span_draw((span){-reach, reach}, in->random),
                             s == SORT_REAL && rng_flip(in->random) ? REAL_STEPS : 1);
    num moved = num_add(a, n, step);
    bool leaves_range = span_has(in->range, wide_of_num(num_floor(a, n))) &&
                        !span_has(in->range, wide_of_num(num_floor(a, moved)));
    return value_number(leaves_range ? n : moved);
}

/* Draws a run of bits anew, so that rules on the other fields still hold. */
static value vary_bits(const inventor *in, sort s, num n)
{
    arena *a = in->arena;
    uint32_t width = sort_width(in->terms, s), length = 1 + below(in, width);
    num flips = num_wrap(a, invent_bits(in, s, 0).number, length);
    uint32_t low = rng_flip(in->random) ? 0 : below(in, width - length + 1);
    return value_number(num_bit_xor(a, n, num_shift_left(a, flips, low)));
}

/* Replaces, inserts or deletes a character. */
static value vary_string(const inventor *in, value v)
{
    uint32_t at = below(in, v.index + 1), dropped = at < v.index && below(in, 4) > 0;
    uint32_t added = (!dropped || below(in, 3) > 0) && v.index - dropped < in->max_length;
    uint32_t *chars = arena_array(in->arena, uint32_t, v.index + 2), length = 0;
    for (uint32_t i = 0; i <= v.index; i++) {
        if (i == at && added)
            chars[length++] = invent_character(in);
        if (i < v.index && !(i == at && dropped))
            chars[length++] = v.chars[i];
    }
    return value_string(chars, length);
}

static value vary(const inventor *in, sort s, value v, uint32_t depth)
{
    if (below(in, 4) == 0 && depth < MAX_DEPTH)
        return invent(in, s, depth);
    if (sort_is_numeric(s))
        return vary_number(in, s, v.number);
    if (sort_is_bits(in->terms, s))
        return vary_bits(in, s, v.number);
    if (v.kind == VALUE_STRING)
        return vary_string(in, v);
    if ((v.kind != VALUE_DATA && v.kind != VALUE_TABLE) || v.part_count == 0)
        return invent(in, s, depth);
    if (depth >= 4 * MAX_DEPTH)
        return v;
    value *parts = arena_copy(in->arena, v.parts, v.part_count * sizeof *parts);
    uint32_t at = below(in, v.part_count);
    parts[at] = vary(in, value_part(in->terms, s, v, at).sort, parts[at], depth + 1);
    if (v.kind == VALUE_TABLE)
        return table_of_sort(in->arena, in->terms, s, parts[0], parts + 1, value_table_size(v));
    v.parts = parts;
    return v;
}

value vary_value(const inventor *in, sort s, value v)
{
    return vary(in, s, v, 0);
}
