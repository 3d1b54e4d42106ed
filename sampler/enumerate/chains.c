#include "sampler/enumerate/chains.h"

#include "sampler/enumerate/cursor.h"
#include "sampler/enumerate/inequalities.h"

typedef struct {
    num ends[2]; /* the least and the greatest value */
    bool has_end[2], has_predecessor;
    uint32_t successor;
    num step; /* the successor is at least so much greater */
} chain_link;

typedef struct {
    chain_link *links; /* by variable */
    term_map index_of;
    linear sum;
    arena numbers;
} chain_reader;

static void note_end(chain_link *link, bool is_high, num at)
{
    if (!link->has_end[is_high] || num_less(at, link->ends[is_high]) == is_high)
        link->ends[is_high] = at;
    link->has_end[is_high] = true;
}

static bool note_step(chain_reader *c, uint32_t from, uint32_t to, num step)
{
    chain_link *link = &c->links[from];
    if (link->successor == to) {
        link->step = num_max(link->step, step);
        return true;
    }
    if (link->successor != NO_VARIABLE || c->links[to].has_predecessor)
        return false;
    link->successor = to;
    link->step = step;
    c->links[to].has_predecessor = true;
    return true;
}

/* Reads the formula as `plus - minus + excess <= 0`, where either variable may be missing. */
static bool read_formula(chain_reader *c, term formula)
{
    arena *a = &c->numbers;
    if (!read_integer_inequality(&c->sum, formula))
        return false;
    uint32_t plus = NO_VARIABLE, minus = NO_VARIABLE;
    vec_each (addend, &c->sum.parts) {
        uint32_t *side = num_sign(addend->coefficient) > 0 ? &plus : &minus;
        if (*side != NO_VARIABLE || !term_map_has(&c->index_of, addend->leaf) ||
            !num_is_one(num_abs(a, addend->coefficient)))
            return false;
        *side = term_map_get(&c->index_of, addend->leaf, 0);
    }
    num excess = num_copy(a, c->sum.constant);
    if (plus != NO_VARIABLE && minus != NO_VARIABLE)
        return note_step(c, plus, minus, excess);
    if (plus != NO_VARIABLE)
        note_end(&c->links[plus], true, num_neg(a, excess));
    else
        note_end(&c->links[minus], false, excess);
    return true;
}

/* Takes the steps out, which leaves a row that never descends, and makes its bounds do likewise.
 * False unless the links form one bounded row. */
static bool line_up(chain_reader *c, uint32_t count, num *lows, num *highs)
{
    arena *a = &c->numbers;
    uint32_t at = 0, length = 0;
    while (at < count && c->links[at].has_predecessor)
        at++;
    for (num offset = NUM_ZERO; at < count; at = c->links[at].successor, length++) {
        const chain_link *link = &c->links[at];
        if (!link->has_end[0] || !link->has_end[1])
            return false;
        lows[length] = num_sub(a, link->ends[0], offset);
        highs[length] = num_sub(a, link->ends[1], offset);
        offset = num_add(a, offset, link->step);
    }
    for (uint32_t i = 1; i < length; i++) {
        lows[i] = num_max(lows[i], lows[i - 1]);
        highs[length - 1 - i] = num_min(highs[length - 1 - i], highs[length - i]);
    }
    return length == count;
}

static num binomial(arena *a, num n, uint32_t k)
{
    num result = num_of(!num_less(n, num_of(k)));
    for (uint32_t i = 0; i < k && !num_is_zero(result); i++)
        result = num_div(a, num_mul(a, result, num_sub(a, n, num_of(i))), num_of(i + 1));
    return result;
}

/* By inclusion and exclusion: a valid row and any next value make a longer row, unless they end in
 * a run that strictly descends. Such a run keeps to its bounds if its two ends do. */
static num count_rows(pool *p, arena *a, const num *lows, const num *highs, uint32_t count)
{
    num *rows = pool_array(p, num, count + 1); /* by length */
    arena scratch = arena_in(p);
    rows[0] = NUM_ONE;
    for (uint32_t k = 0; k < count; k++) {
        num sum = NUM_ZERO;
        env_charge(p->env, (uint64_t)k * k);
        arena_clear(&scratch);
        for (uint32_t i = 0; i <= k; i++) {
            num room = num_add(&scratch, num_sub(&scratch, highs[i], lows[k]), NUM_ONE);
            num runs = binomial(&scratch, room, k - i + 1);
            sum = num_add_product(&scratch, sum, (k - i) % 2 ? num_neg(&scratch, runs) : runs,
                                  rows[i]);
        }
        rows[k + 1] = num_copy(a, sum);
    }
    return rows[count];
}

bool count_chain(pool *scratch, const part *of, arena *a, num *total)
{
    enum { MAX_LENGTH = 128 }; /* the time is cubic in it */
    uint32_t count = of->variable_count;
    if (count > MAX_LENGTH)
        return false;
    chain_reader c = {pool_array(scratch, chain_link, count), .sum = linear_in(scratch, of->terms),
                      .numbers = arena_in(scratch)};
    for (uint32_t i = 0; i < count; i++) {
        if (sort_of(of->terms, of->variables[i]) != SORT_INT)
            return false;
        c.links[i] = (chain_link){.successor = NO_VARIABLE, .step = NUM_ZERO};
        term_map_set(scratch, &c.index_of, of->variables[i], i);
    }
    for (uint32_t i = 0; i < of->formula_count; i++)
        if (!read_formula(&c, of->formulas[i]))
            return false;
    num *lows = pool_array(scratch, num, count), *highs = pool_array(scratch, num, count);
    if (!line_up(&c, count, lows, highs))
        return false;
    *total = num_copy(a, count_rows(scratch, &c.numbers, lows, highs, count));
    return true;
}
