#include "sampler/frequencies/shares.h"

#include "base/real.h"
#include "terms/model.h"

/* A share that is off by no more than this is kept. */
#define SHARE_TOLERANCE 0.01

struct share_count {
    const problem *problem;
    model *model;
    uint64_t *rows, *hits; /* by target frequency: in which it is given, and in which it holds */
};

share_count *share_count_new(pool *p, const problem *of)
{
    share_count *c = pool_make(p, share_count);
    *c = (share_count){.problem = of, .model = model_new(p, of->terms)};
    c->rows = pool_array(p, uint64_t, of->target_frequencies.count + 1);
    c->hits = pool_array(p, uint64_t, of->target_frequencies.count + 1);
    return c;
}

void share_count_clear(share_count *c)
{
    memset(c->rows, 0, c->problem->target_frequencies.count * sizeof *c->rows);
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
    for (uint32_t i = 0; i < p->target_frequencies.count; i++) {
        const target_frequency *t = &p->target_frequencies.items[i];
        c->hits[i] += model_holds(c->model, t->formula);
        c->rows[i] += !t->given || model_holds(c->model, t->given);
    }
}

/* Starts a line, unless it has one for that text: all turns of a loop have the same. */
static bool start_missed_share(text *out, map *told, const target_frequency *t, double share)
{
    if (map_get(told, (uintptr_t)t->text) != MAP_NONE)
        return false;
    map_add(out->pool, told, (uintptr_t)t->text, 0);
    if (t->is_declared) {
        text_format(out, "%s in about %d%% of the rows in which it should be", t->text,
                    (int)real_round(100 * share));
        return true;
    }
    text_format(out, "`usually %s` holds%s in ", t->text, t->given ? " for some element" : "");
    if (t->table && share == 0)
        text_add(out, "no row");
    else
        text_format(out, "about %d%% of the rows, not %d%%", (int)real_round(100 * share),
                    (int)real_round(100 * t->share));
    return true;
}

void share_count_write_losses(const share_count *c, const double *drawn, text *out)
{
    map told = {0};
    for (uint32_t i = 0; i < c->problem->target_frequencies.count; i++) {
        const target_frequency *t = &c->problem->target_frequencies.items[i];
        if (c->rows[i] == 0)
            continue;
        double deviations = t->given || t->table ? 5 : 3; /* of many, some stray further */
        double share = (double)c->hits[i] / (double)c->rows[i], loss = share - drawn[i];
        double variance = drawn[i] * (1 - drawn[i]) / (double)c->rows[i];
        if (fabs(loss) <= SHARE_TOLERANCE || fabs(share - t->share) <= SHARE_TOLERANCE ||
            loss * loss <= deviations * deviations * variance)
            continue;
        if (start_missed_share(out, &told, t, share))
            text_format(out, ": the different rows in which it %s ran short\n",
                        loss < 0 ? "holds" : "fails");
    }
    map_free(out->pool, &told);
}

/* An entry of a table that gets more than its weight only makes up for another, which is named. */
static bool is_unfitted(const target_frequency *t, double share)
{
    if (!t->table)
        return fabs(share - t->share) > SHARE_TOLERANCE;
    return t->share - share > SHARE_TOLERANCE || (share == 0 && t->share > 0);
}

void write_unfitted_shares(const problem *of, const double *drawn, text *out)
{
    map told = {0};
    for (uint32_t i = 0; i < of->target_frequencies.count; i++) {
        const target_frequency *t = &of->target_frequencies.items[i];
        if (is_unfitted(t, drawn[i]) && start_missed_share(out, &told, t, drawn[i]))
            text_add(out,
                     t->is_declared
                         ? ": the rules or another `typically` leave no room\n"
                         : ": its share could not be fitted to the rules and the other shares\n");
    }
    map_free(out->pool, &told);
}
