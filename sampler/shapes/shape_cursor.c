/* Lists the solutions of a part with data: the shapes by size, and for each the values of its
 * fields. No two shapes share a solution, so their counts add up.
 */
#include "sampler/enumerate/cursor.h"
#include "sampler/shapes/listing.h"

enum {
    SURVEYED_SHAPES = 16,     /* whose fields are asked at the start if they are finite */
    SURVEY_TICKS = 20000000,  /* likewise */
    COUNTING_TICKS = 5000000, /* for each unit of `sample.plan-effort` */
};

typedef struct {
    part_cursor cursor;
    narrowing *narrowing;
    const bool *wanted;
    shape_listing shapes;
    pool *of_shape; /* holds `fields`; null between shapes */
    terms_mark before_fields;
    enumerator *fields;
    arena data;
} shape_cursor;

/* The variable of the part that holds a variable of the shape at hand. */
static uint32_t owner_of(const narrowing *n, uint32_t listed)
{
    for (uint32_t i = 0; i < n->part.variable_count; i++)
        if (n->is_plain[i] && listed-- == 0)
            return i;
    const shape_step *step = &vec_last(&n->steps);
    while (step->before.fields > listed)
        step--;
    return n->roots.items[n->holes.items[step->hole].root];
}

static void leave_shape(shape_cursor *c)
{
    if (!c->of_shape)
        return;
    pool_free(c->of_shape);
    c->of_shape = NULL;
    terms_rewind(c->narrowing->part.terms, c->before_fields);
}

static void start_again(shape_cursor *c)
{
    leave_shape(c);
    c->shapes = shape_listing_of(c->narrowing, c->shapes.request);
}

static listing_outcome enter_next_shape(shape_cursor *c, work_quota quota)
{
    narrowing *n = c->narrowing;
    leave_shape(c);
    listing_outcome outcome = shape_listing_next(&c->shapes, quota);
    if (outcome != LISTING_SHAPE)
        return outcome;
    c->of_shape = pool_new(n->pool);
    c->before_fields = terms_here(n->part.terms);
    c->fields = shape_enumerator(c->of_shape, n, c->wanted, c->shapes.request);
    uint32_t endless = enumerator_endless_slot(c->fields);
    if (endless != NO_SLOT) {
        c->cursor.endless = owner_of(n, endless);
        c->cursor.is_unproved = enumerator_may_be_finite(c->fields);
    }
    if (c->cursor.omitting == NO_VARIABLE) {
        omission left_out = enumerator_omission(c->fields);
        if (left_out.slot != NO_SLOT)
            c->cursor.omitting = owner_of(n, left_out.slot);
    }
    return LISTING_SHAPE;
}

static bool next_solution(part_cursor *self, value *values)
{
    shape_cursor *c = (shape_cursor *)self;
    const value *listed;
    while (!c->of_shape || !(listed = enumerator_next(c->fields))) {
        listing_outcome outcome = enter_next_shape(c, (work_quota){0});
        if (outcome == LISTING_GAVE_UP)
            env_fail(c->data.pool->env, FAILURE_LIMIT,
                     "a recursive function needs too many unfoldings");
        if (outcome == LISTING_END) {
            start_again(c);
            return false;
        }
    }
    arena_clear(&c->data);
    shape_read(c->narrowing, listed, &c->data, values);
    return true;
}

static _Noreturn void stop_counting(const shape_cursor *c, num of_smaller)
{
    const narrowing *n = c->narrowing;
    text digits = text_in(n->pool);
    num_write(&digits, of_smaller);
    env_fail(n->pool->env, FAILURE_LIMIT,
             "the count of %s stops at size %u, below which there are %s solutions; to go on, "
             "raise the option sample.plan-effort",
             term_var_name(n->part.terms, n->part.variables[n->roots.items[0]]), c->shapes.size,
             text_string(&digits));
}

static bool count_solutions(part_cursor *self, work_quota quota, arena *a, num *total)
{
    shape_cursor *c = (shape_cursor *)self;
    env *e = a->pool->env;
    work_quota own = quota_of(e, (1 + (uint64_t)e->options.sample_plan_effort) * COUNTING_TICKS);
    own = quota_tighter(own, quota);
    num of_smaller = *total = NUM_ZERO, of_shape;
    start_again(c);
    for (uint32_t size = 0;; size = c->shapes.size) {
        listing_outcome outcome = enter_next_shape(c, own);
        if (outcome == LISTING_END)
            return true;
        if (c->shapes.size > size)
            of_smaller = *total;
        if (outcome == LISTING_GAVE_UP || enumerator_endless_slot(c->fields) != NO_SLOT ||
            !enumerator_count_within(c->fields, own, a, &of_shape))
            break;
        *total = num_add(a, *total, of_shape);
    }
    if (quota.end == 0)
        stop_counting(c, of_smaller);
    return false;
}

static void survey(shape_cursor *c)
{
    narrowing *n = c->narrowing;
    work_quota quota = quota_of(n->pool->env, SURVEY_TICKS);
    for (int i = 0; i < SURVEYED_SHAPES && c->cursor.endless == NO_VARIABLE; i++)
        if (enter_next_shape(c, quota) != LISTING_SHAPE)
            break;
    leave_shape(c);
    bool may_be_boundless = c->cursor.endless == NO_VARIABLE && c->shapes.request->max_length == 0;
    uint32_t root = may_be_boundless ? shape_boundless_root(n) : NO_HOLE;
    if (root != NO_HOLE) {
        c->cursor.endless = n->roots.items[root];
        c->cursor.is_unproved = true;
    }
    start_again(c);
}

part_cursor *cursor_by_shapes(pool *p, const part *of, const bool *wanted,
                              const sample_request *request)
{
    narrowing *n = narrowing_new(p, of, wanted);
    if (!n)
        return NULL;
    shape_cursor *c = pool_make(p, shape_cursor);
    *c = (shape_cursor){cursor_of(p, of, next_solution), n, wanted, shape_listing_of(n, request),
                        .data = arena_in(p)};
    c->cursor.count = count_solutions;
    survey(c);
    return &c->cursor;
}
