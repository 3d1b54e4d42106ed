/* Lists and maps. Each position of a result is a choice among positions of the operands. */
#include "terms/builder/builder.h"

term collection_holds(problem_builder *pb, symbolic collection, uint32_t position)
{
    if (position >= collection.type->capacity)
        return FALSE_TERM;
    return term_le(pb->terms, term_int(pb->terms, position + 1), collection.parts[0]);
}

static const term *entry_at(symbolic collection, uint32_t position)
{
    return collection.parts + 1 + (size_t)position * type_stride(collection.type);
}

symbolic collection_key(symbolic dictionary, uint32_t position)
{
    return (symbolic){dictionary.type->key, entry_at(dictionary, position), TRUE_TERM};
}

symbolic collection_element(symbolic collection, uint32_t position)
{
    const data_type *t = collection.type;
    const term *parts = entry_at(collection, position) + (t->key ? t->key->width : 0);
    return (symbolic){t->element, parts, TRUE_TERM};
}

/* A collection under construction, whose entries start out unused. */
typedef struct {
    problem_builder *owner;
    const data_type *type;
    term *parts;
    place where;
} collection_draft;

static collection_draft begin(problem_builder *pb, const data_type *type, term length, place where)
{
    collection_draft b = {pb, type, symbolic_parts(pb, type, where), where};
    memcpy(b.parts, symbolic_default(pb, type).parts, type->width * sizeof(term));
    b.parts[0] = length;
    return b;
}

/* Where the condition holds, an entry takes these parts instead of what it has so far. */
static void override(collection_draft b, uint32_t position, term condition, const term *entry)
{
    uint32_t stride = type_stride(b.type);
    builder_spend(b.owner, stride, b.where);
    term *out = b.parts + 1 + (size_t)position * stride;
    for (uint32_t i = 0; i < stride && condition != FALSE_TERM; i++)
        out[i] = term_ite(b.owner->terms, condition, entry[i], out[i]);
}

static symbolic finish(collection_draft b, term defined)
{
    return (symbolic){b.type, b.parts, defined};
}

symbolic collection_list(problem_builder *pb, const data_type *type, const symbolic *items,
                         place where)
{
    collection_draft b = begin(pb, type, term_int(pb->terms, type->capacity), where);
    term defined = TRUE_TERM;
    for (uint32_t i = 0; i < type->capacity; i++) {
        override(b, i, TRUE_TERM, items[i].parts);
        defined = term_and(pb->terms, defined, items[i].defined);
    }
    return finish(b, defined);
}

static term plus(problem_builder *pb, term a, int64_t n)
{
    return term_add(pb->terms, a, term_int(pb->terms, n));
}

/* A balanced tree of choices among the elements from `first` to `last`. */
static symbolic select_between(problem_builder *pb, symbolic list, term index, uint32_t first,
                               uint32_t last, place where)
{
    if (first == last)
        return collection_element(list, first);
    uint32_t middle = first + (last - first) / 2;
    symbolic right = select_between(pb, list, index, middle + 1, last, where);
    symbolic left = select_between(pb, list, index, first, middle, where);
    term goes_left = term_le(pb->terms, index, term_int(pb->terms, middle));
    return symbolic_choose(pb, goes_left, left, right, where);
}

/* The element at an index that is in range; anything otherwise. */
static symbolic select_element(problem_builder *pb, symbolic list, term index, place where)
{
    term_store *ts = pb->terms;
    uint32_t capacity = list.type->capacity;
    if (kind_of(ts, index) == TERM_NUMBER || capacity == 0) {
        int64_t at;
        if (capacity > 0 && num_to_int64(term_number_value(ts, index), &at) && at >= 0 &&
            at < capacity)
            return collection_element(list, (uint32_t)at);
        vec_push(pb->pool, &pb->overrun_lengths, list.parts[0]);
        return symbolic_default(pb, list.type->element);
    }
    return select_between(pb, list, index, 0, capacity - 1, where);
}

/* The index as an int, not defined out of range. */
static symbolic checked_index(problem_builder *pb, symbolic list, symbolic index, place where)
{
    term_store *ts = pb->terms;
    index = symbolic_convert(pb, index, type_plain(TYPE_INT), where);
    index = symbolic_requiring(pb, index, list.defined);
    index = symbolic_requiring(pb, index, term_le(ts, term_int(ts, 0), index.parts[0]));
    return symbolic_requiring(pb, index, term_le(ts, plus(pb, index.parts[0], 1), list.parts[0]));
}

static term entry_compares(problem_builder *pb, symbolic dictionary, uint32_t position,
                           const char *relation, symbolic key, place where)
{
    term in_use = collection_holds(pb, dictionary, position);
    symbolic own = collection_key(dictionary, position);
    term holds = relation[0] == '<' ? parts_less(pb, own.type, own.parts, key.parts)
                                    : symbolic_compare(pb, relation, own, key, where);
    return term_and(pb->terms, in_use, holds);
}

term collection_contains(problem_builder *pb, symbolic collection, symbolic wanted, place where)
{
    term_store *ts = pb->terms;
    if (table_size(ts, collection) > 0)
        return table_has(pb, collection, wanted, where);
    uint32_t count = collection.type->capacity;
    term *cases = arena_array(&pb->memory, term, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        symbolic own = (collection.type->key ? collection_key : collection_element)(collection, i);
        term in_use = collection_holds(pb, collection, i);
        cases[i] = term_and(ts, in_use, symbolic_compare(pb, "==", own, wanted, where));
    }
    return term_and(ts, collection.defined, term_any(ts, cases, count));
}

symbolic collection_get(problem_builder *pb, symbolic collection, symbolic index, place where)
{
    if (!collection.type->key) {
        index = checked_index(pb, collection, index, where);
        symbolic element = select_element(pb, collection, index.parts[0], where);
        return symbolic_requiring(pb, element, index.defined);
    }
    if (table_size(pb->terms, collection) > 0)
        return table_get(pb, collection, index, where);
    symbolic result = symbolic_default(pb, collection.type->element);
    for (uint32_t i = collection.type->capacity; i-- > 0;) {
        bool is_last = i + 1 == collection.type->capacity;
        term here = is_last ? TRUE_TERM : entry_compares(pb, collection, i, "==", index, where);
        result = symbolic_choose(pb, here, collection_element(collection, i), result, where);
    }
    return symbolic_requiring(pb, result, collection_contains(pb, collection, index, where));
}

static term counted(problem_builder *pb, term length, term condition, int64_t change)
{
    return term_ite(pb->terms, condition, plus(pb, length, change), length);
}

static symbolic put_in_map(problem_builder *pb, symbolic old, symbolic key, symbolic element,
                           place where)
{
    term_store *ts = pb->terms;
    key = symbolic_convert(pb, key, old.type->key, where);
    term *entry = arena_array(&pb->memory, term, type_stride(old.type) + 1);
    memcpy(entry, key.parts, key.type->width * sizeof(term));
    memcpy(entry + key.type->width, element.parts, element.type->width * sizeof(term));

    uint32_t capacity = old.type->capacity;
    term found = collection_contains(pb, old, key, where);
    term length = counted(pb, old.parts[0], term_not(ts, found), 1);
    collection_draft b = begin(pb, type_resized(pb, old.type, capacity + 1, where), length, where);
    term previous_stays = TRUE_TERM;
    for (uint32_t i = 0; i <= capacity; i++) {
        term stays = i < capacity ? entry_compares(pb, old, i, "<", key, where) : FALSE_TERM;
        if (i < capacity)
            override(b, i, TRUE_TERM, entry_at(old, i));
        if (i > 0)
            override(b, i, term_not(ts, term_or(ts, found, previous_stays)), entry_at(old, i - 1));
        override(b, i, term_and(ts, previous_stays, term_not(ts, stays)), entry);
        previous_stays = stays;
    }
    return finish(b, term_and(ts, old.defined, term_and(ts, key.defined, element.defined)));
}

symbolic collection_put(problem_builder *pb, symbolic collection, symbolic index, symbolic element,
                        place where)
{
    if (collection.type->key)
        return put_in_map(pb, collection, index, element, where);
    term_store *ts = pb->terms;
    index = checked_index(pb, collection, index, where);
    collection_draft b = begin(pb, collection.type, collection.parts[0], where);
    for (uint32_t i = 0; i < collection.type->capacity; i++) {
        override(b, i, TRUE_TERM, entry_at(collection, i));
        override(b, i, term_eq(ts, index.parts[0], term_int(ts, i)), element.parts);
    }
    return finish(b, term_and(ts, index.defined, element.defined));
}

symbolic collection_remove(problem_builder *pb, symbolic collection, symbolic index, place where)
{
    term_store *ts = pb->terms;
    const data_type *type = collection.type;
    index = type->key ? symbolic_convert(pb, index, type->key, where)
                      : checked_index(pb, collection, index, where);
    term found = type->key ? collection_contains(pb, collection, index, where) : TRUE_TERM;
    collection_draft b = begin(pb, type, counted(pb, collection.parts[0], found, -1), where);
    for (uint32_t i = 0; i < type->capacity; i++) {
        term before = type->key ? entry_compares(pb, collection, i, "<", index, where)
                                : term_lt(ts, term_int(ts, i), index.parts[0]);
        if (i + 1 < type->capacity)
            override(b, i, TRUE_TERM, entry_at(collection, i + 1));
        override(b, i, term_implies(ts, found, before), entry_at(collection, i));
    }
    return finish(b, term_and(ts, collection.defined, index.defined));
}

symbolic collection_join(problem_builder *pb, symbolic first, symbolic second, place where)
{
    term_store *ts = pb->terms;
    uint32_t first_capacity = first.type->capacity, second_capacity = second.type->capacity;
    symbolic lists[] = {first, second};
    const data_type *type = symbolic_unify(pb, lists, 2, where);
    type = type_resized(pb, type, (uint64_t)first_capacity + second_capacity, where);
    collection_draft b = begin(pb, type, term_add(ts, first.parts[0], second.parts[0]), where);
    for (uint32_t i = 0; i < first_capacity; i++)
        override(b, i, TRUE_TERM, entry_at(lists[0], i));
    for (uint32_t start = 0; start <= first_capacity; start++) {
        term starts_here = term_eq(ts, first.parts[0], term_int(ts, start));
        for (uint32_t i = 0; i < second_capacity && starts_here != FALSE_TERM; i++)
            override(b, start + i, starts_here, entry_at(lists[1], i));
    }
    return finish(b, term_and(ts, lists[0].defined, lists[1].defined));
}

symbolic collection_slice(problem_builder *pb, symbolic list, term start, term length, place where)
{
    collection_draft b =
        begin(pb, type_resized(pb, list.type, list.type->capacity, where), length, where);
    for (uint32_t i = 0; i < list.type->capacity; i++) {
        symbolic element = select_element(pb, list, plus(pb, start, i), where);
        override(b, i, collection_holds(pb, finish(b, TRUE_TERM), i), element.parts);
    }
    return finish(b, list.defined);
}

symbolic collection_of_map(problem_builder *pb, symbolic dictionary, bool keys, place where)
{
    const data_type *from = dictionary.type;
    data_type draft = {
        .kind = TYPE_LIST, .capacity = from->capacity, .element = keys ? from->key : from->element};
    collection_draft b = begin(pb, type_make(pb, draft, where), dictionary.parts[0], where);
    for (uint32_t i = 0; i < from->capacity; i++)
        override(b, i, TRUE_TERM,
                 (keys ? collection_key : collection_element)(dictionary, i).parts);
    return finish(b, dictionary.defined);
}
