/* Passes over all combinations: which are worth a search, and how many rows they need at least. */
#include "query/covering_array/internal.h"

/* Shrinking adds to a weight in steps of one. A greater start makes that gentler. */
enum { FIRST_WEIGHT = 4 };

/* Forbids each level that propagation refutes on its own, so that every later step strikes it. */
static void probe_levels(covering *c)
{
    nogoods *n = &c->oracle.nogoods;
    for (level_id l = 0; l < c->space.level_count && nogoods_restart(n); l++) {
        env_charge(c->env, 1);
        if (nogoods_allow(n, l) && !nogoods_fix(n, l))
            nogoods_forbid(n, &l, 1);
    }
    nogoods_restart(n);
}

/* The combinations whose later levels are fixed and add up to `base`, and whose others are of the
 * factors before `end`. Returns how many of them are open. */
static uint32_t survey_from(covering *c, uint32_t position, uint32_t end, uint32_t base)
{
    nogoods *n = &c->oracle.nogoods;
    uint32_t open = 0;
    env_charge(c->env, c->space.first[end]);
    for (uint32_t f = position; f < end; f++)
        for (level_id l = c->space.first[f]; l < c->space.first[f + 1]; l++) {
            uint32_t index = base + c->table.offsets[position][l];
            uint32_t before = n->trail.count, found = 0;
            if (position == 0 && nogoods_allow(n, l)) {
                c->table.entries[index].weight = FIRST_WEIGHT;
                found = 1;
            } else if (position > 0 && nogoods_fix(n, l)) {
                found = survey_from(c, position - 1, f, index);
                nogoods_undo(n, before);
            }
            c->open_with[l] += found;
            open += found;
        }
    return open;
}

void covering_survey(covering *c)
{
    probe_levels(c);
    if (!c->oracle.nogoods.is_unsatisfiable)
        c->tally.open = survey_from(c, c->table.strength - 1, c->space.factor_count, 0);
    c->tally.infeasible = c->tally.total - c->tally.open;
}

/* ---- A row has only one of the combinations of any `strength` factors. ---- */

static uint32_t count_weighted(const covering *c, const uint32_t *factors, uint32_t position,
                               uint32_t base)
{
    uint32_t count = 0;
    for (level_id l = c->space.first[factors[position]]; l < c->space.first[factors[position] + 1];
         l++) {
        uint32_t index = base + c->table.offsets[position][l];
        if (position > 0)
            count += count_weighted(c, factors, position - 1, index);
        else if (c->table.entries[index].weight > 0)
            count++;
    }
    return count;
}

/* Chooses the factors up to this position, the largest first, while they may raise the bound. */
static void raise_bound(const covering *c, uint32_t *factors, uint32_t position, uint32_t end,
                        uint64_t product, uint32_t *bound)
{
    for (uint32_t f = end; f-- > position;) {
        uint64_t most = product;
        for (uint32_t j = 0; j <= position; j++)
            most *= c->space.factors[f - j].level_count;
        if (most <= *bound)
            return;
        factors[position] = f;
        if (position > 0) {
            raise_bound(c, factors, position - 1, f, product * c->space.factors[f].level_count,
                        bound);
            continue;
        }
        uint32_t count = count_weighted(c, factors, c->table.strength - 1, 0);
        if (count > *bound)
            *bound = count;
    }
}

uint32_t covering_lower_bound(const covering *c)
{
    uint32_t factors[MAX_STRENGTH], bound = 0;
    raise_bound(c, factors, c->table.strength - 1, c->space.factor_count, 1, &bound);
    return bound;
}
