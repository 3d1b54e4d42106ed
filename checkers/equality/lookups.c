#include "checkers/equality/lookups.h"

#include "base/vec.h"

#ifndef NDEBUG

/* Sets of values have a bit for each. */
typedef struct {
    uint32_t unknown;
    uint32_t value; /* a set of one; empty for a literal that gives no unknown a value */
} value_meaning;

typedef struct {
    const uint32_t *cells;
    uint32_t result, first_operand, arity;
} checked_lookup;

struct lookup_checker {
    pool *pool;
    uint32_t width;
    vec(value_meaning) meanings; /* by literal */
    index_vec domains;           /* a set for each unknown */
    vec(checked_lookup) lookups;
    index_vec operands;
};

lookup_checker *lookup_checker_new(pool *p, uint32_t width)
{
    lookup_checker *ch = pool_make(p, lookup_checker);
    *ch = (lookup_checker){.pool = p, .width = width};
    return ch;
}

void lookup_declare_unknown(lookup_checker *ch, const uint32_t *literals)
{
    uint32_t domain = 0;
    for (uint32_t v = 0; v < ch->width; v++) {
        if (literals[v] != 1)
            domain |= 1U << v;
        if (literals[v] <= 1)
            continue;
        vec_extend(ch->pool, &ch->meanings, (size_t)literals[v] + 1);
        ch->meanings.items[literals[v]] = (value_meaning){ch->domains.count, 1U << v};
    }
    vec_push(ch->pool, &ch->domains, domain);
}

void lookup_declare(lookup_checker *ch, uint32_t result, const uint32_t *cells,
                    const uint32_t *operands, uint32_t arity)
{
    vec_push(ch->pool, &ch->lookups, (checked_lookup){cells, result, ch->operands.count, arity});
    vec_append(ch->pool, &ch->operands, operands, arity);
}

static value_meaning value_said_by(const lookup_checker *ch, uint32_t literal)
{
    return literal < ch->meanings.count ? ch->meanings.items[literal] : (value_meaning){0};
}

/* The values that the unknown can have if the literals are all false. */
static uint32_t values_left(const lookup_checker *ch, uint32_t unknown, const uint32_t *literals,
                            uint32_t count)
{
    uint32_t left = ch->domains.items[unknown];
    for (uint32_t i = 0; i < count; i++) {
        value_meaning denied = value_said_by(ch, literals[i]);
        value_meaning asserted = value_said_by(ch, literals[i] ^ 1);
        if (denied.value && denied.unknown == unknown)
            left &= ~denied.value;
        if (asserted.value && asserted.unknown == unknown)
            left &= asserted.value;
    }
    return left;
}

static bool breaks_lookup(const lookup_checker *ch, const checked_lookup *lookup,
                          const uint32_t *literals, uint32_t count)
{
    uint32_t index = 0;
    for (uint32_t i = 0; i < lookup->arity; i++) {
        uint32_t left =
            values_left(ch, ch->operands.items[lookup->first_operand + i], literals, count);
        if (__builtin_popcount(left) != 1)
            return false;
        index = index * ch->width + (uint32_t)__builtin_ctz(left);
    }
    return !(values_left(ch, lookup->cells[index], literals, count) &
             values_left(ch, lookup->result, literals, count));
}

bool lookup_admits_clause(lookup_checker *ch, uint32_t lookup, const uint32_t *literals,
                          uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        value_meaning m = value_said_by(ch, literals[i]);
        m = m.value ? m : value_said_by(ch, literals[i] ^ 1);
        if (literals[i] == 0 || (m.value && !values_left(ch, m.unknown, literals, count)))
            return true;
    }
    return lookup < ch->lookups.count &&
           breaks_lookup(ch, &ch->lookups.items[lookup], literals, count);
}

#endif
