/* Maps whose keys are constants, which are built by sorting and read by binary search. */
#include "base/sort.h"
#include "terms/builder/builder.h"

/* A map of up to so many entries is read by testing each key in turn. */
enum { MAX_SCANNED_ENTRIES = 16 };

static bool are_constants(const term_store *ts, const term *parts, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (!term_is_constant(ts, parts[i]))
            return false;
    return true;
}

typedef struct {
    problem_builder *builder;
    const symbolic *keys;
} written_keys;

/* Of equal keys, the one that was written first is first. */
static int compare_keys(const void *a, const void *b, void *context)
{
    const written_keys *order = context;
    uint32_t i = *(const uint32_t *)a, j = *(const uint32_t *)b;
    symbolic x = order->keys[i], y = order->keys[j];
    if (memcmp(x.parts, y.parts, x.type->width * sizeof(term)) == 0)
        return (i > j) - (i < j);
    return parts_less(order->builder, x.type, x.parts, y.parts) == TRUE_TERM ? -1 : 1;
}

static symbolic sorted_map(problem_builder *pb, const data_type *type, const symbolic *keys,
                           const symbolic *elements, place where)
{
    uint32_t count = type->capacity, *order = arena_array(&pb->memory, uint32_t, count);
    size_t key_size = type->key->width * sizeof(term);
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    sort_items(pb->pool, order, count, sizeof *order, compare_keys, &(written_keys){pb, keys});

    term *parts = symbolic_parts(pb, type, where), defined = TRUE_TERM;
    memcpy(parts, symbolic_default(pb, type).parts, type->width * sizeof(term));
    uint32_t size = 0;
    for (uint32_t i = 0; i < count; i++) {
        defined = term_and(pb->terms, defined, keys[i].defined);
        defined = term_and(pb->terms, defined, elements[i].defined);
        if (i + 1 < count && memcmp(keys[order[i]].parts, keys[order[i + 1]].parts, key_size) == 0)
            continue;
        term *entry = parts + 1 + (size_t)size++ * type_stride(type);
        memcpy(entry, keys[order[i]].parts, key_size);
        memcpy(entry + type->key->width, elements[order[i]].parts,
               type->element->width * sizeof(term));
    }
    parts[0] = term_int(pb->terms, size);
    return (symbolic){type, parts, defined};
}

symbolic collection_map(problem_builder *pb, const symbolic *keys, const symbolic *elements,
                        uint32_t count, place where)
{
    data_type draft = {.kind = TYPE_MAP, .key = keys->type, .element = elements->type};
    const data_type *empty = type_make(pb, draft, where);
    bool is_table = true;
    for (uint32_t i = 0; i < count; i++)
        is_table &= are_constants(pb->terms, keys[i].parts, keys->type->width);
    if (is_table)
        return sorted_map(pb, type_resized(pb, empty, count, where), keys, elements, where);
    symbolic result = symbolic_default(pb, empty);
    for (uint32_t i = 0; i < count; i++)
        result = collection_put(pb, result, keys[i], elements[i], where);
    return result;
}

uint32_t table_size(const term_store *ts, symbolic collection)
{
    const data_type *type = collection.type;
    if (!type->key || kind_of(ts, collection.parts[0]) != TERM_NUMBER)
        return 0;
    num size = term_number_value(ts, collection.parts[0]);
    if (num_less(num_of(type->capacity), size) || size.top <= MAX_SCANNED_ENTRIES)
        return 0;
    for (uint32_t i = 0; i < size.top; i++)
        if (!are_constants(ts, collection_key(collection, i).parts, type->key->width))
            return 0;
    return (uint32_t)size.top;
}

typedef struct {
    problem_builder *builder;
    symbolic table, wanted;
    place where;
    bool is_ordered; /* the keys are numbers */
    bool is_stepped; /* and the wanted key is a whole number of the same units */
} table_search;

static term wanted_is(const table_search *s, const char *relation, uint32_t position)
{
    return symbolic_compare(s->builder, relation, s->wanted, collection_key(s->table, position),
                            s->where);
}

/* Whether the keys from `first` to `last` leave out no value between them. */
static bool is_unbroken(const table_search *s, uint32_t first, uint32_t last)
{
    const term_store *ts = s->builder->terms;
    if (!s->is_stepped)
        return false;
    num low = term_number_value(ts, *collection_key(s->table, first).parts);
    num high = term_number_value(ts, *collection_key(s->table, last).parts);
    return num_equal(num_sub(&s->builder->memory, high, low), num_of(last - first));
}

static table_search begin_search(problem_builder *pb, symbolic table, symbolic wanted, place where)
{
    const data_type *key = table.type->key;
    table_search s = {pb, table, symbolic_unwrap(pb, wanted), where, false, false};
    s.is_ordered = type_is_scalar(key) && sort_is_numeric(type_sort(key));
    s.is_stepped = s.is_ordered && key->kind != TYPE_REAL && s.wanted.type->kind == key->kind &&
                   s.wanted.type->places == key->places;
    return s;
}

term table_has(problem_builder *pb, symbolic table, symbolic wanted, place where)
{
    term_store *ts = pb->terms;
    table_search s = begin_search(pb, table, wanted, where);
    uint32_t size = table_size(ts, table), count = 0;
    term *runs = arena_array(&pb->memory, term, size);
    for (uint32_t first = 0, last = 0; first < size; first = ++last) {
        while (last + 1 < size && is_unbroken(&s, first, last + 1))
            last++;
        term inside = wanted_is(&s, first == last ? "==" : ">=", first);
        runs[count++] = first == last ? inside : term_and(ts, inside, wanted_is(&s, "<=", last));
    }
    return term_and(ts, table.defined, term_any(ts, runs, count));
}

/* The element of the wanted key, if that is among those from `first` to `last`. Keys that are no
 * numbers are only tested for equality, and `found` then tells whether one of these is it. */
static symbolic search_between(const table_search *s, uint32_t first, uint32_t last, term *found)
{
    if (first == last) {
        *found = s->is_ordered ? FALSE_TERM : wanted_is(s, "==", first);
        return collection_element(s->table, first);
    }
    uint32_t middle = first + (last - first) / 2;
    term goes_left = s->is_ordered ? wanted_is(s, "<=", middle) : NO_TERM;
    if (goes_left == TRUE_TERM)
        return search_between(s, first, middle, found);
    if (goes_left == FALSE_TERM)
        return search_between(s, middle + 1, last, found);
    term on_left, on_right;
    symbolic left = search_between(s, first, middle, &on_left);
    symbolic right = search_between(s, middle + 1, last, &on_right);
    *found = term_or(s->builder->terms, on_left, on_right);
    return symbolic_choose(s->builder, s->is_ordered ? goes_left : on_left, left, right, s->where);
}

symbolic table_get(problem_builder *pb, symbolic table, symbolic wanted, place where)
{
    table_search s = begin_search(pb, table, wanted, where);
    term has_key = table_has(pb, table, wanted, where), found;
    symbolic element = search_between(&s, 0, table_size(pb->terms, table) - 1, &found);
    return symbolic_requiring(pb, element, has_key);
}

term table_entries(problem_builder *pb, symbolic table, symbolic wanted, uint32_t most, place where)
{
    term_store *ts = pb->terms;
    if (!are_constants(ts, table.parts, table.type->width))
        return FALSE_TERM;
    wanted = symbolic_unwrap(pb, wanted);
    wanted.defined = TRUE_TERM;
    term *entries = arena_array(&pb->memory, term, most);
    uint32_t count = 0;
    for (; count < most && collection_holds(pb, table, count) == TRUE_TERM; count++) {
        symbolic key = table.type->key ? collection_key(table, count)
                                       : symbolic_integer(pb, term_int(ts, count));
        entries[count] = symbolic_compare(pb, "==", key, wanted, where);
    }
    return term_any(ts, entries, count);
}
