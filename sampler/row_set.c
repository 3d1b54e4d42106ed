#include "sampler/row_set.h"

/* LEB128: seven bits to a byte, with the eighth set in all but the last. */
static void pack_word(text *out, uint64_t word)
{
    for (; word >= 0x80; word >>= 7)
        text_add_char(out, (char)(word | 0x80));
    text_add_char(out, (char)word);
}

static void pack_number(text *out, num n)
{
    if (num_is_big(n)) {
        pack_word(out, 0);
        num_write(out, n);
        text_add_char(out, ' ');
        return;
    }
    pack_word(out, (uint64_t)n.extra + 1);
    pack_word(out, n.top < 0 ? 2 * (uint64_t)-n.top - 1 : 2 * (uint64_t)n.top);
}

static void pack_value(row_set *set, value whole)
{
    pool *p = set->data.pool;
    text *out = &set->packed;
    vec_push(p, &set->pending, whole);
    while (set->pending.count > 0) {
        value v = vec_pop(&set->pending);
        env_charge(p->env, 1);
        if (v.kind == VALUE_NUMBER)
            pack_number(out, v.number);
        else
            pack_word(out, v.index);
        for (uint32_t i = 0; v.kind == VALUE_STRING && i < v.index; i++)
            pack_word(out, v.chars[i]);
        if (v.kind == VALUE_DATA || v.kind == VALUE_TABLE) {
            pack_word(out, v.part_count);
            vec_append(p, &set->pending, v.parts, v.part_count);
        }
    }
}

static packed_row pack_row(row_set *set, const value *row, const uint32_t *positions,
                           uint32_t count)
{
    set->packed.length = 0;
    for (uint32_t i = 0; i < count; i++)
        pack_value(set, row[positions ? positions[i] : i]);
    return (packed_row){text_string(&set->packed), set->packed.length};
}

static uint32_t find_packed(const row_set *set, packed_row sought, uint64_t hash)
{
    map_cursor candidates = map_find(&set->by_hash, hash);
    for (uint32_t i; (i = map_next(&candidates)) != MAP_NONE;) {
        packed_row earlier = set->rows.items[i];
        if (earlier.size == sought.size && memcmp(earlier.bytes, sought.bytes, sought.size) == 0)
            return i;
    }
    return MAP_NONE;
}

uint32_t row_set_number_bytes(row_set *set, const void *bytes, size_t size)
{
    uint64_t hash = hash_bytes(bytes, size);
    uint32_t found = find_packed(set, (packed_row){bytes, size}, hash);
    if (found != MAP_NONE)
        return found;
    map_add(set->data.pool, &set->by_hash, hash, set->rows.count);
    vec_push(set->data.pool, &set->rows, (packed_row){arena_string(&set->data, bytes, size), size});
    return set->rows.count - 1;
}

uint32_t row_set_number(row_set *set, const value *row, const uint32_t *positions, uint32_t count)
{
    packed_row packed = pack_row(set, row, positions, count);
    return row_set_number_bytes(set, packed.bytes, packed.size);
}

uint32_t row_set_find(row_set *set, const value *row, const uint32_t *positions, uint32_t count)
{
    packed_row packed = pack_row(set, row, positions, count);
    return find_packed(set, packed, hash_bytes(packed.bytes, packed.size));
}

bool row_set_add(row_set *set, const value *row, const bool *wanted, uint32_t count)
{
    set->packed.length = 0;
    for (uint32_t i = 0; i < count; i++)
        if (wanted[i])
            pack_value(set, row[i]);
    uint32_t fresh = set->rows.count;
    return row_set_number_bytes(set, text_string(&set->packed), set->packed.length) == fresh;
}

void row_set_clear(row_set *set)
{
    arena_clear(&set->data);
    map_clear(&set->by_hash);
    set->rows.count = 0;
}
