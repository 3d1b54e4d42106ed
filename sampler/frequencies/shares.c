#include "sampler/frequencies/shares.h"

#include "base/real.h"
#include "terms/model.h"

struct share_count {
    const problem *problem;
    model *model;
    uint64_t rows;
    uint64_t *hits; /* by target frequency */
};

share_count *share_count_new(pool *p, const problem *of)
{
    share_count *c = pool_make(p, share_count);
    *c = (share_count){of, model_new(p, of->terms), 0,
                       pool_array(p, uint64_t, of->target_frequencies.count + 1)};
    return c;
}

void share_count_clear(share_count *c)
{
    c->rows = 0;
    memset(c->hits, 0, c->problem->target_frequencies.count * sizeof *c->hits);
}

void share_count_add(share_count *c, const value *row)
{
    const problem *p = c->problem;
    if (p->target_frequencies.count == 0)
        return;
    model_clear(c->model);
    for (uint32_t i = 0; i < p->slots.count; i++)
        model_set(c->model, p->slots.items[i].variable, row[i]);
    for (uint32_t i = 0; i < p->target_frequencies.count; i++)
        c->hits[i] += model_holds(c->model, p->target_frequencies.items[i].formula);
    c->rows++;
}

void share_count_write_losses(const share_count *c, const double *drawn, text *out)
{
    enum { DEVIATIONS = 3 };
    for (uint32_t i = 0; i < c->problem->target_frequencies.count && c->rows > 0; i++) {
        const target_frequency *t = &c->problem->target_frequencies.items[i];
        double share = (double)c->hits[i] / (double)c->rows, loss = share - drawn[i];
        double variance = drawn[i] * (1 - drawn[i]) / (double)c->rows;
        if (fabs(loss) <= SHARE_TOLERANCE || fabs(share - t->share) <= SHARE_TOLERANCE ||
            loss * loss <= DEVIATIONS * DEVIATIONS * variance)
            continue;
        write_missed_share(out, t, share);
        text_format(out, ": the different rows in which it %s ran short\n",
                    loss < 0 ? "holds" : "fails");
    }
}

void write_missed_share(text *out, const target_frequency *t, double share)
{
    text_format(out, "`usually %s` holds in about %d%% of the rows, not %d%%", t->text,
                (int)real_round(100 * share), (int)real_round(100 * t->share));
}
