/* Finds the number or size nearest to a limit that the other keywords allow.
 *
 * Candidates lie on a grid: whole numbers, or for fractions steps of --epsilon. Most edges are the
 * first point. Otherwise the distance is doubled until there is a value, and then halved.
 */
#include "instances/edges/internal.h"

#define FARTHEST_STEP ((int64_t)1 << 48)

bool bound_of_keyword(const schema_keyword *k, keyword_bound *bound)
{
    static const struct {
        schema_keyword_kind lower, upper;
        json_type type;
    } pairs[] = {
        {KEYWORD_MINIMUM, KEYWORD_MAXIMUM, JSON_NUMBER},
        {KEYWORD_MIN_LENGTH, KEYWORD_MAX_LENGTH, JSON_STRING},
        {KEYWORD_MIN_ITEMS, KEYWORD_MAX_ITEMS, JSON_ARRAY},
        {KEYWORD_MIN_PROPERTIES, KEYWORD_MAX_PROPERTIES, JSON_OBJECT},
    };
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
        if (k->kind != pairs[i].lower && k->kind != pairs[i].upper)
            continue;
        bool is_number = pairs[i].type == JSON_NUMBER;
        *bound = (keyword_bound){pairs[i].type, is_number ? k->number : num_of(k->count),
                                 k->kind == pairs[i].lower, is_number && k->is_exclusive};
        return true;
    }
    return false;
}

static claim size_at_most(claim_store *st, int64_t most)
{
    if (most < 0)
        return CLAIM_FALSE;
    return claim_size(st, 0, most < NO_SIZE_LIMIT ? (uint32_t)most : NO_SIZE_LIMIT);
}

predicate scale_side(edge_walk *w, json_type type, num limit, bool upward, bool is_strict)
{
    claim_store *st = w->claims;
    bool has_limit_below = upward == is_strict;
    claim below = type == JSON_NUMBER
                      ? claim_on_number(st, has_limit_below ? CLAIM_AT_MOST : CLAIM_BELOW, limit)
                      : size_at_most(st, has_limit_below ? limit.top : limit.top - 1);
    return predicate_only(st, type, upward ? claim_not(below) : below);
}

predicate scale_exactly(edge_walk *w, json_type type, num n)
{
    return predicate_and(w->claims, scale_side(w, type, n, true, false),
                         scale_side(w, type, n, false, false));
}

typedef struct {
    edge_walk *walk;
    const schema_site *site;
    predicate candidates;
    json_type type;
    bool upward;
    num first, step; /* the step has the sign of the direction */
} scale_grid;

static num grid_point(const scale_grid *g, int64_t steps)
{
    return num_add_product(&g->walk->data, g->first, g->step, num_of(steps));
}

static predicate no_further_than(const scale_grid *g, int64_t steps)
{
    return scale_side(g->walk, g->type, grid_point(g, steps), !g->upward, false);
}

static answer check_candidates(const scale_grid *g, predicate p)
{
    p = predicate_and(g->walk->claims, g->candidates, p);
    return g->site ? schema_site_check(g->walk, g->site, p) : edge_check(g->walk, p);
}

static void lay_grid(scale_grid *g, num limit, bool is_strict)
{
    edge_walk *w = g->walk;
    arena *a = &w->data;
    bool is_whole = g->type != JSON_NUMBER;
    if (!is_whole) {
        claim whole = claim_on_number(w->claims, CLAIM_MULTIPLE, NUM_ONE);
        is_whole = check_candidates(g, predicate_only(w->claims, JSON_NUMBER, claim_not(whole))) ==
                   ANSWER_UNSAT;
    }
    num step = is_whole ? NUM_ONE : w->question->request.order.epsilon;
    g->step = g->upward ? step : num_neg(a, step);
    g->first = !is_whole ? limit : g->upward ? num_ceil(a, limit) : num_floor(a, limit);
    if (is_strict && num_equal(g->first, limit))
        g->first = grid_point(g, 1);
}

/* The fewest steps within which there is a candidate; -1 if that is not found. */
static int64_t fewest_steps(const scale_grid *g)
{
    int64_t too_few = -1, enough = 0;
    for (answer found; (found = check_candidates(g, no_further_than(g, enough))) != ANSWER_SAT;) {
        if (found == ANSWER_UNKNOWN || enough >= FARTHEST_STEP)
            return -1;
        too_few = enough;
        enough = 2 * enough + 1;
    }
    while (enough - too_few > 1) {
        int64_t middle = too_few + (enough - too_few) / 2;
        answer found = check_candidates(g, no_further_than(g, middle));
        if (found == ANSWER_UNKNOWN)
            return -1;
        if (found == ANSWER_SAT)
            enough = middle;
        else
            too_few = middle;
    }
    return enough;
}

static bool is_too_large(json_type type, num size)
{
    num largest = num_of(type == JSON_STRING ? LONGEST_EDGE_STRING : LARGEST_EDGE_COLLECTION);
    return type != JSON_NUMBER && num_less(largest, size);
}

scale_point scale_nearest(edge_walk *w, const schema_site *s, predicate within, json_type type,
                          num limit, bool upward, bool is_strict)
{
    if (is_too_large(type, limit))
        return (scale_point){PREDICATE_NONE, .is_too_large = true};
    predicate side = scale_side(w, type, limit, upward, is_strict);
    scale_grid g = {w, s, predicate_and(w->claims, within, side), type, .upward = upward};
    lay_grid(&g, limit, is_strict);
    predicate first = scale_exactly(w, type, g.first);
    if (check_candidates(&g, first) == ANSWER_SAT)
        return (scale_point){first, g.first, .is_exact = true};
    if (check_candidates(&g, PREDICATE_ANY) == ANSWER_UNSAT)
        return (scale_point){.values = PREDICATE_NONE};
    int64_t steps = fewest_steps(&g);
    if (steps < 0)
        return (scale_point){.values = side};
    num at = grid_point(&g, steps);
    predicate values = scale_exactly(w, type, at);
    if (check_candidates(&g, values) != ANSWER_SAT)
        values = predicate_and(w->claims, side, no_further_than(&g, steps));
    return (scale_point){values, at, .is_exact = true};
}
