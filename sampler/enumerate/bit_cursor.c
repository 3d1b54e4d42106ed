/* Lists and counts the solutions of a part that bits can state. */
#include "sampler/bits/blasted.h"
#include "sampler/bits/count.h"
#include "sampler/bits/finder.h"
#include "sampler/enumerate/cursor.h"

typedef struct {
    part_cursor cursor;
    blasted_part *part;
    bit_lister lister;
    arena data;
} bit_cursor;

static bool next_solution(part_cursor *self, value *values)
{
    bit_cursor *c = (bit_cursor *)self;
    answer found = lister_next(&c->lister, (work_quota){0});
    if (found == ANSWER_UNKNOWN)
        env_fail(c->part->pool->env, FAILURE_LIMIT, "%s", limits_reason(c->part->pool->env));
    if (found == ANSWER_UNSAT)
        return false;
    arena_clear(&c->data);
    blasted_read(c->part, c->lister.finder->solution, &c->data, values);
    return true;
}

static bool count_solutions(part_cursor *self, work_quota quota, arena *a, num *total)
{
    return logic_count(((bit_cursor *)self)->part->logic, quota, a, total);
}

part_cursor *cursor_by_bits(pool *p, const part *of, const bool *wanted)
{
    blasted_part *b = blast_part(p, of, wanted, false);
    if (!b)
        return NULL;
    bit_cursor *c = pool_make(p, bit_cursor);
    *c = (bit_cursor){cursor_of(p, of, next_solution), b, lister_of_inputs(finder_new(p, b->logic)),
                      arena_in(p)};
    c->cursor.count = count_solutions;
    return &c->cursor;
}
