/* Independent pieces multiply. For each, four ways take ever longer turns: a diagram, trying every
 * setting, listing the solutions, and adding up the two cases of an input. */
#include "sampler/bits/count.h"

#include "base/num_bits.h"
#include "sampler/bits/diagram.h"
#include "sampler/bits/finder.h"

enum {
    FIRST_EFFORT = 200000,     /* ticks for each way in the first round */
    EFFORT_GROWTH = 6,         /* from one round to the next */
    LEAST_CASE_EFFORT = 30000, /* for a piece within a case, */
    CASES_PER_EFFORT = 64,     /* unless this share of the round's effort is more */
    MAX_DEPTH = 256,           /* of cases; this bounds the recursion here */
    MAX_LISTED = 1 << 17,
    LANE_BITS = 6,
    MAX_TRIED_BITS = 48,
};

#define MAX_EFFORT ((uint64_t)1 << 50)

typedef struct {
    env *env;
    arena *numbers;
    work_quota quota;
    uint64_t case_effort;
    uint32_t depth; /* 0 outside the cases */
} logic_counter;

static bool count_pieces(logic_counter c, const bit_logic *l, num *total);

/* The first inputs run through the lanes, and the others through the rounds. */
static bool count_by_trying(const bit_logic *l, uint64_t effort, num *total)
{
    static const uint64_t patterns[LANE_BITS] = {0xaaaaaaaaaaaaaaaaU, 0xccccccccccccccccU,
                                                 0xf0f0f0f0f0f0f0f0U, 0xff00ff00ff00ff00U,
                                                 0xffff0000ffff0000U, 0xffffffff00000000U};
    uint32_t bits = l->inputs.count;
    if (logic_shown_count(l) < bits || bits < LANE_BITS || bits > MAX_TRIED_BITS ||
        (uint64_t)1 << (bits - LANE_BITS) > effort / logic_size(l))
        return false;
    uint64_t *words = logic_words(l->pool, l);
    memcpy(words + 1, patterns, sizeof patterns);
    int64_t hits = 0;
    for (uint64_t round = 0; round >> (bits - LANE_BITS) == 0; round++) {
        for (uint32_t i = LANE_BITS; i < bits; i++)
            words[i + 1] = 0 - (round >> (i - LANE_BITS) & 1);
        hits += __builtin_popcountll(logic_simulate(l, words));
    }
    *total = num_of(hits);
    return true;
}

static bool count_directly(logic_counter c, const bit_logic *l, uint64_t effort, num *total)
{
    return count_by_trying(l, effort, total) || logic_count_by_diagram(l, effort, c.numbers, total);
}

/* Goes on from the `listed` solutions so far. */
static bool count_by_listing(bit_finder *f, work_quota quota, int64_t *listed, num *total)
{
    answer found = ANSWER_UNKNOWN;
    while (*listed < MAX_LISTED && (found = finder_find_other(f, quota)) == ANSWER_SAT)
        ++*listed;
    *total = num_of(*listed);
    return found == ANSWER_UNSAT;
}

static bool count_by_cases(logic_counter c, const bit_logic *l, num *total)
{
    net pivot = logic_pivot(l, &l->required);
    if (pivot == NO_NET) {
        int64_t listed = 0;
        return count_by_listing(finder_new(l->pool, l), c.quota, &listed, total);
    }
    bool is_counted = ++c.depth <= MAX_DEPTH;
    *total = NUM_ZERO;
    for (int side = 0; side < 2 && is_counted; side++) {
        bit_logic *within = logic_reduced(l->pool, l, net_not_if(pivot, side == 1));
        num count = NUM_ZERO;
        is_counted = count_pieces(c, within, &count);
        *total = num_add(c.numbers, *total, count);
        pool_free(within->pool);
    }
    return is_counted;
}

static bool count_in_rounds(logic_counter c, const bit_logic *l, num *total)
{
    bit_finder *f = NULL;
    int64_t listed = 0;
    for (uint64_t effort = FIRST_EFFORT; !quota_is_spent(c.env, c.quota); effort *= EFFORT_GROWTH) {
        effort = effort < MAX_EFFORT ? effort : MAX_EFFORT;
        effort = quota_tighter(c.quota, quota_of(c.env, effort)).end - c.env->budget.work;
        if (count_directly(c, l, effort, total))
            return true;
        f = f ? f : finder_new(l->pool, l);
        if (count_by_listing(f, quota_tighter(c.quota, quota_of(c.env, effort)), &listed, total))
            return true;
        logic_counter within = c;
        within.quota = quota_tighter(c.quota, quota_of(c.env, effort));
        within.case_effort = effort / CASES_PER_EFFORT;
        if (within.case_effort < LEAST_CASE_EFFORT)
            within.case_effort = LEAST_CASE_EFFORT;
        if (count_by_cases(within, l, total))
            return true;
    }
    return false;
}

static bool count_piece(logic_counter c, const bit_logic *l, num *total)
{
    if (c.depth == 0)
        return count_in_rounds(c, l, total);
    return !quota_is_spent(c.env, c.quota) &&
           (count_directly(c, l, c.case_effort, total) || count_by_cases(c, l, total));
}

static bool count_pieces(logic_counter c, const bit_logic *l, num *total)
{
    *total = NUM_ZERO;
    if (logic_is_false(l))
        return true;
    pool *p = pool_new(l->pool);
    logic_piece_vec pieces = logic_pieces(p, l);
    uint32_t free_bits = logic_shown_count(l);
    bool is_counted = true;
    *total = NUM_ONE;
    for (uint32_t i = 0; i < pieces.count && is_counted && !num_is_zero(*total); i++) {
        num count = NUM_ZERO;
        is_counted = count_piece(c, pieces.items[i].logic, &count);
        *total = num_mul(c.numbers, *total, count);
        free_bits -= logic_shown_count(pieces.items[i].logic);
    }
    *total = is_counted ? num_shift_left(c.numbers, *total, free_bits) : NUM_ZERO;
    pool_free(p);
    return is_counted;
}

bool logic_count(const bit_logic *l, work_quota quota, arena *a, num *total)
{
    pool *p = pool_new(l->pool);
    arena numbers = arena_in(p);
    logic_counter c = {.env = p->env, .numbers = &numbers, .quota = quota};
    bool is_counted = count_pieces(c, l, total);
    *total = num_copy(a, *total);
    pool_free(p);
    return is_counted;
}
