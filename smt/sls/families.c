/* The sum of many independent values is nearly always close to its mean. So now and then a *family*
 * of inputs with one domain, such as the prices of an order, is drawn from only a part of that
 * domain. Totals and counts then take all their values (swarm testing: Groce and others, 2012). */
#include "smt/sls/internal.h"

enum {
    LONG_SUM = 5, /* operands; without such a sum, there are no families */
    LEAST_FAMILY = 5,
};

typedef struct sls_family {
    uint32_t size;
    double from, to; /* the part of the domain for the present draw, between 0 and 1 */
} sls_family;

static bool has_long_sum(const sls_graph *g)
{
    vec_each (n, &g->nodes)
        if (n->kind == SLS_SUM && n->arity >= LONG_SUM)
            return true;
    return false;
}

/* Values that must differ need their whole domain. */
static bool is_counted(const sls *s, uint32_t input)
{
    const sls_graph *g = s->graph;
    return s->cells[g->variables.items[g->inputs.items[input].variable].node].is_counted;
}

void sls_find_families(sls *s)
{
    uint32_t count = s->graph->inputs.count;
    if (!has_long_sum(s->graph))
        return;
    s->families = pool_array(s->pool, sls_family, count + 1);
    map by_domain = {0};
    for (uint32_t i = 0; i < count; i++) {
        const sls_node *n = sls_at(s, i);
        interval hull = intervals_hull(n->reach);
        if (n->is_string || !n->is_whole || !(interval_width(hull) < 0x1p52) || is_counted(s, i))
            continue;
        uint64_t domain =
            hash_mix(hash_mix(n->reach.count, num_hash(hull.low)), num_hash(hull.high));
        if (map_get(&by_domain, domain) == MAP_NONE) {
            map_put(s->pool, &by_domain, domain, s->family_count);
            s->family_count++;
        }
        s->inputs[i].family = &s->families[map_get(&by_domain, domain)];
        s->inputs[i].family->size++;
    }
    for (uint32_t i = 0; i < count; i++)
        if (s->inputs[i].family && s->inputs[i].family->size < LEAST_FAMILY)
            s->inputs[i].family = NULL;
    map_free(s->pool, &by_domain);
}

void sls_choose_parts(sls *s)
{
    for (sls_family *f = s->families; f && f < s->families + s->family_count; f++) {
        double size = rng_unit(s->random);
        size *= rng_flip(s->random) ? size : 1;
        uint32_t place = random_below(s, 3); /* at the low end, at the high end, or anywhere */
        f->from = (1 - size) * (place < 2 ? place : rng_unit(s->random));
        f->to = f->from + size;
    }
}

bool sls_draw_from_part(sls *s, uint32_t input, value *drawn)
{
    const sls_family *f = s->inputs[input].family;
    if (!f || s->cells[input].constraint)
        return false;
    interval hull = intervals_hull(s->inputs[input].usual);
    double position = f->from + (f->to - f->from) * rng_unit(s->random);
    num n = num_add(&s->values, hull.low, num_of((int64_t)(position * (interval_width(hull) + 1))));
    *drawn = value_number(sls_snap(s, input, n, hull));
    s->work += 2;
    return set_holds(s->inputs[input].usual, drawn->number);
}
