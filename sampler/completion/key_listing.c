#include "sampler/completion/key_listing.h"

key_listing *key_listing_new(arena *data, const problem *whole, const problem_selection *chosen,
                             uint32_t count, const sample_request *request)
{
    key_listing *l = pool_make(data->pool, key_listing);
    pool *p = pool_new(data->pool);
    *l = (key_listing){data, .source_pool = p, .source_problem = problem_excerpt(p, whole, chosen)};
    vec_append(data->pool, &l->slots, chosen->slots.items, count);
    bool *wanted = pool_array(p, bool, chosen->slots.count);
    memset(wanted, true, count);
    l->source = enumerator_new(p, l->source_problem, wanted, request);
    return l;
}

static void close_source(key_listing *l)
{
    l->is_endless = enumerator_endless_slot(l->source) != NO_SLOT;
    omission left_out =
        l->is_endless ? (omission){.slot = NO_SLOT} : enumerator_omission(l->source);
    if (left_out.slot != NO_SLOT) {
        text words = text_in(l->data->pool);
        omission_write(&words, l->source_problem, left_out);
        l->omission = text_string(&words);
    }
    pool_free(l->source_pool);
    l->source_pool = NULL;
}

bool key_listing_advance(key_listing *l, value *row)
{
    const value *next = enumerator_next(l->source);
    if (!next) {
        close_source(l);
        return false;
    }
    for (uint32_t i = 0; i < l->slots.count; i++)
        row[l->slots.items[i]] = next[i];
    return true;
}

void key_listing_keep(key_listing *l, const value *row)
{
    vec_each (index, &l->slots)
        vec_push(l->data->pool, &l->candidates, value_copy(l->data, row[*index]));
}

void key_listing_load(const key_listing *l, uint32_t index, value *row)
{
    const value *next = l->candidates.items + (size_t)index * l->slots.count;
    vec_each (at, &l->slots)
        row[*at] = *next++;
}

void key_listing_remove(key_listing *l, uint32_t index)
{
    l->candidates.count -= l->slots.count;
    memmove(l->candidates.items + (size_t)index * l->slots.count,
            l->candidates.items + l->candidates.count, l->slots.count * sizeof(value));
}
