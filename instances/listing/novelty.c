#include "instances/listing/novelty.h"

novelty_finder novelty_finder_in(pool *p, const place_columns *found)
{
    index_vec **rows_with = pool_array(p, index_vec *, found->columns.count + 1);
    for (uint32_t i = 0; i < found->columns.count; i++)
        rows_with[i] = pool_array(p, index_vec, found->columns.items[i]->levels.count);
    return (novelty_finder){p, found, .rows_with = rows_with, .words = text_in(p)};
}

static uint32_t count_alike(const novelty_finder *f, uint32_t column, uint32_t level)
{
    if (f->words.length == 0)
        return f->rows_with[column][level].count;
    uint32_t count = 0;
    vec_each (start, &f->alike)
        count += f->rows.items[*start + column] == level;
    return count;
}

/* Where the fewest rows that are alike so far agree with this one. A gap wins no tie. */
static uint32_t rarest_column(const novelty_finder *f, const uint32_t *levels)
{
    uint32_t best = 0;
    uint64_t lowest = UINT64_MAX;
    for (uint32_t i = 0; i < f->found->columns.count; i++) {
        uint64_t cost = 2 * (uint64_t)count_alike(f, i, levels[i]) +
                        (levels[i] == f->found->columns.items[i]->unused);
        if (cost < lowest) {
            best = i;
            lowest = cost;
        }
    }
    return best;
}

static void keep_alike(novelty_finder *f, uint32_t column, uint32_t level)
{
    const index_vec *with = &f->rows_with[column][level];
    if (f->words.length == 0)
        vec_append(f->pool, &f->alike, with->items, with->count);
    uint32_t count = 0;
    vec_each (start, &f->alike)
        if (f->rows.items[*start + column] == level)
            f->alike.items[count++] = *start;
    f->alike.count = count;
}

const char *novelty_of_row(novelty_finder *f, const uint32_t *levels)
{
    uint32_t width = f->found->columns.count;
    f->words.length = f->alike.count = 0;
    do {
        uint32_t column = rarest_column(f, levels), level = levels[column];
        if (f->words.length > 0 && count_alike(f, column, level) == f->alike.count)
            break;
        keep_alike(f, column, level);
        text_format(&f->words, "%s%s", f->words.length > 0 ? ", " : "",
                    f->found->columns.items[column]->levels.items[level].words);
    } while (f->alike.count > 0);
    for (uint32_t i = 0; i < width; i++)
        vec_push(f->pool, &f->rows_with[i][levels[i]], f->rows.count);
    vec_append(f->pool, &f->rows, levels, width);
    return text_string(&f->words);
}
