/* Reads of arrays that bit-vectors index. */
#include "base/num_bits.h"
#include "base/sort.h"
#include "terms/arrays.h"
#include "terms/build.h"
#include "theories/bitvectors/rewrite.h"

enum {
    MAX_STORES = 1 << 12, /* that one read looks through */

    /* A run of stores at constant indices is a table. A shorter one is left to the array theory,
     * and so is any once the reads have opened so many entries in all. */
    LEAST_ENTRIES = 8,
    MAX_OPENED_ENTRIES = 1 << 17,
};

/* ---- Tables ---- */

typedef struct {
    num key;
    term element;
    uint32_t age; /* of two entries with one key, the younger counts */
} stored_entry;

typedef vec(stored_entry) stored_entry_vec;

static int by_key_and_age(const void *a, const void *b, void *context)
{
    (void)context;
    const stored_entry *x = a, *y = b;
    int order = num_compare(x->key, y->key);
    return order != 0 ? order : (x->age > y->age) - (x->age < y->age);
}

static void sort_entries(pool *p, stored_entry_vec *entries)
{
    sort_items(p, entries->items, entries->count, sizeof(stored_entry), by_key_and_age, NULL);
    uint32_t kept = 0;
    vec_each (entry, entries)
        if (kept == 0 || !num_equal(entries->items[kept - 1].key, entry->key))
            entries->items[kept++] = *entry;
    entries->count = kept;
}

/* The element, given that the index is one of the keys: a tree of tests of its bits. Keys can make
 * that as deep as they are wide, so below `depth` a part is halved by a comparison instead. */
static term select_entry(bits_rewriter *r, term index, const stored_entry *first,
                         const stored_entry *last, uint32_t depth)
{
    term_store *ts = r->terms;
    if (first == last)
        return first->element;
    const stored_entry *upper = first + (last - first + 1) / 2;
    term is_upper;
    if (depth > 0) {
        uint32_t bit = num_bits(num_bit_xor(&r->numbers, first->key, last->key)) - 1;
        for (upper = first; !num_bit(upper->key, bit);)
            upper++;
        is_upper = term_bit_is_set(ts, index, bit);
    } else {
        is_upper =
            term_bits_op(ts, BITS_ULE, term_number(ts, sort_of(ts, index), upper->key), index);
    }
    depth -= depth > 0;
    term low = select_entry(r, index, first, upper - 1, depth);
    return term_ite(ts, is_upper, select_entry(r, index, upper, last, depth), low);
}

static term is_a_key(bits_rewriter *r, term index, const stored_entry_vec *entries)
{
    term any = FALSE_TERM;
    for (uint32_t first = 0, last = 0; first < entries->count; first = ++last) {
        const stored_entry *at = entries->items;
        while (last + 1 < entries->count &&
               num_is_one(num_sub(&r->numbers, at[last + 1].key, at[last].key)))
            last++;
        any = term_or(r->terms, any, word_is_between(r->terms, index, at[first].key, at[last].key));
    }
    return any;
}

/* Lemmas on demand would try the entries one by one, for each read. */
static term read_table(bits_rewriter *r, term read)
{
    enum { MAX_BIT_TESTS = 32 };
    term_store *ts = r->terms;
    term array = term_arg(ts, read, 0), index = term_arg(ts, read, 1);
    stored_entry_vec entries = {0};
    while (entries.count < MAX_STORES && kind_of(ts, array) == TERM_STORE &&
           kind_of(ts, term_arg(ts, array, 1)) == TERM_BITS) {
        const term *args = term_args(ts, array);
        vec_push(r->pool, &entries,
                 (stored_entry){term_number_value(ts, args[1]), args[2], entries.count});
        array = args[0];
    }
    env_charge(ts->env, 4 * (uint64_t)entries.count);
    if (entries.count >= LEAST_ENTRIES) {
        r->opened_entries += entries.count;
        sort_entries(r->pool, &entries);
        term is_inside = is_a_key(r, index, &entries);
        term inside = select_entry(r, index, entries.items, &vec_last(&entries), MAX_BIT_TESTS);
        read = term_ite(ts, is_inside, inside, term_select(ts, array, index));
    }
    vec_free(r->pool, &entries);
    return read;
}

/* ---- Offsets ---- */

term rewrite_read(bits_rewriter *r, term read)
{
    term_store *ts = r->terms;
    term array = term_arg(ts, read, 0), index = term_arg(ts, read, 1);
    num offset;
    term base = without_offset(ts, index, &offset);
    uint32_t skipped = 0;
    for (; skipped < MAX_STORES && kind_of(ts, array) == TERM_STORE; skipped++) {
        term written = term_arg(ts, array, 1);
        if (written == index || without_offset(ts, written, &offset) != base)
            break;
        array = term_arg(ts, array, 0);
    }
    env_charge(ts->env, skipped);
    if (skipped > 0)
        return term_select(ts, array, index);
    bool may_open = term_width(ts, read) > 0 && r->opened_entries < MAX_OPENED_ENTRIES;
    return may_open ? read_table(r, read) : read;
}
