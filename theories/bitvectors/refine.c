/* Reading a candidate, and finding the postponed products and divisions that it has wrong. */
#include "base/num_bits.h"
#include "theories/bitvectors/blast.h"

num blasted_value(blaster *b, net_encoder *e, arena *a, term t)
{
    uint32_t width = term_width(b->terms, t), count = (width + 63) / 64;
    const net *bus = blast(b, t);
    uint64_t only = 0, *words = count == 1 ? &only : arena_array(a, uint64_t, count);
    memset(words, 0, count * sizeof *words);
    for (uint32_t i = 0; i < width; i++)
        words[i / 64] |= (uint64_t)net_truth(e, bus[i]) << i % 64;
    env_charge(b->pool->env, 1 + width / 4);
    return num_from_words(a, words, count);
}

void list_wrong_terms(blaster *b, net_encoder *e, arena *a, term_vec *wrong)
{
    const term_store *ts = b->terms;
    vec_each (t, &b->postponed) {
        if (scoped_has(&b->completed, *t))
            continue;
        num left = blasted_value(b, e, a, term_arg(ts, *t, 0));
        num right = blasted_value(b, e, a, term_arg(ts, *t, 1));
        num exact = bits_compute(a, (bits_op)term_data(ts, *t), term_width(ts, *t), left, right);
        if (!num_equal(exact, blasted_value(b, e, a, *t)))
            vec_push(b->pool, wrong, *t);
    }
}
