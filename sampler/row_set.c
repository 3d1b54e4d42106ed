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

bool row_set_add(row_set *set, const value *row, const bool *wanted, uint32_t count)
{
    set->packed.length = 0;
    for (uint32_t i = 0; i < count; i++)
        if (wanted[i])
            pack_value(set, row[i]);
    packed_row fresh = {text_string(&set->packed), set->packed.length};
    uint64_t hash = hash_bytes(fresh.bytes, fresh.size);
    map_cursor candidates = map_find(&set->by_hash, hash);
    for (uint32_t i; (i = map_next(&candidates)) != MAP_NONE;) {
        packed_row earlier = set->rows.items[i];
        if (earlier.size == fresh.size && memcmp(earlier.bytes, fresh.bytes, fresh.size) == 0)
            return false;
    }
    fresh.bytes = arena_string(&set->data, fresh.bytes, fresh.size);
    map_add(set->data.pool, &set->by_hash, hash, set->rows.count);
    vec_push(set->data.pool, &set->rows, fresh);
    return true;
}

void row_set_clear(row_set *set)
{
    arena_clear(&set->data);
    map_clear(&set->by_hash);
    set->rows.count = 0;
}
