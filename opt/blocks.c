/* Finding the extremes of many numbers at once. A check costs as much as its group is large, so a
 * check for each element of a long sorted list would take quadratic time.
 */
#include "opt/internal.h"

void optimizer_push_towards_ends(optimizer *o, const term *numbers, uint32_t count, bool greatest)
{
    term *weighted = pool_array(o->pool, term, count);
    for (uint32_t i = 0; i < count; i++) {
        int64_t weight = count - i;
        weighted[i] = term_scale(o->terms, num_of(greatest ? -weight : weight), numbers[i]);
    }
    term sum = term_sum(o->terms, weighted, count);
    pool_release(o->pool, weighted, count * sizeof *weighted);
    local_minimum found;
    if (optimizer_solve(o, o->assumed.count, 0, sum, &found) == ANSWER_SAT)
        optimizer_adopt(o);
}

bool optimizer_settle_block(optimizer *o, const term *numbers, uint32_t count, bool greatest)
{
    term_store *ts = o->terms;
    optimizer_push_towards_ends(o, numbers, count, greatest);
    term better = FALSE_TERM;
    term same = TRUE_TERM;
    for (uint32_t i = count; i-- > 0;) {
        term now = term_constant(ts, optimizer_value(o, numbers[i]));
        term low = greatest ? now : numbers[i];
        term high = greatest ? numbers[i] : now;
        better = term_and(ts, term_le(ts, low, high), term_or(ts, term_lt(ts, low, high), better));
        same = term_and(ts, term_eq(ts, numbers[i], now), same);
    }
    if (optimizer_check(o, better, 0) != ANSWER_UNSAT)
        return false;
    optimizer_keep(o, same);
    return true;
}
