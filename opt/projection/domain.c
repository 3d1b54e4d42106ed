/* A *piece* is a strided interval that one projection gave, and a *run* one without a stride. */
#include "opt/projection/domain.h"

#include "base/sort.h"
#include "opt/internal.h"
#include "opt/projection/witness.h"
#include "terms/bitvectors.h"

enum {
    MAX_LISTED = 1 << 14, /* values of strided pieces that are written out to find the runs */
    LEAST_STRIDED = 3,    /* fewer values than this are shown one by one */
};

typedef vec(strided_interval) strided_vec;

typedef struct {
    optimizer *owner;
    pool *pool;
    arena numbers;
    term term;
    bool whole;
    bool has_bits;      /* it is an integer or bit-vector variable, and the formulas work on bits */
    interval_set solid; /* the pieces without a stride */
    strided_vec strided; /* the others */
    interval_set known;  /* where the pieces are the whole truth */
} domain_search;

static interval_set below(arena *a, num limit, end_kind end, bool whole)
{
    return intervals_of(a, (interval){.low_end = END_INFINITE, .high = limit, .high_end = end},
                        whole);
}

static bool is_finite(const interval *i)
{
    return i->low_end != END_INFINITE && i->high_end != END_INFINITE;
}

static bool is_point(const interval *i)
{
    return is_finite(i) && num_equal(i->low, i->high);
}

static bool is_on_lattice(arena *a, const strided_interval *s, num n)
{
    return num_is_int(num_div(a, num_sub(a, n, s->phase), s->stride));
}

/* ---- Finding pieces ---- */

static term membership(domain_search *v, const strided_interval *s)
{
    term_store *ts = v->owner->terms;
    term t = v->term;
    term parts[] = {TRUE_TERM, TRUE_TERM, TRUE_TERM};
    term low = term_constant(ts, s->range.low);
    term high = term_constant(ts, s->range.high);
    if (s->range.low_end != END_INFINITE)
        parts[0] =
            s->range.low_end == END_OPEN ? term_gt(ts, t, low) : term_at_least(ts, t, s->range.low);
    if (s->range.high_end != END_INFINITE)
        parts[1] = s->range.high_end == END_OPEN ? term_lt(ts, t, high)
                                                 : term_at_most(ts, t, s->range.high);
    if (!num_is_zero(s->stride) && v->whole) {
        parts[2] = term_in_step(ts, t, s->stride, num_mod(&v->numbers, s->phase, s->stride));
    } else if (!num_is_zero(s->stride)) {
        term from_phase = term_sub(ts, t, term_constant(ts, s->phase));
        num per_stride = num_div(&v->numbers, NUM_ONE, s->stride);
        parts[2] = term_is_int(ts, term_scale(ts, per_stride, from_phase));
    }
    return term_all(ts, parts, 3);
}

static bool is_covered(domain_search *v, const interval *range)
{
    arena *a = &v->numbers;
    interval_set rest = intervals_complement(a, v->solid, v->whole);
    return intervals_intersect(a, rest, (interval_set){range, 1}).count == 0;
}

/* Returns the formula for the values that the piece adds. */
static term add_piece(domain_search *v, strided_interval s)
{
    arena *a = &v->numbers;
    s = (strided_interval){
        {num_copy(a, s.range.low), num_copy(a, s.range.high), s.range.low_end, s.range.high_end},
        num_copy(a, s.stride),
        num_copy(a, s.phase)};
    if (is_point(&s.range) || (v->whole && num_is_one(s.stride)))
        s.stride = NUM_ZERO;
    if (is_covered(v, &s.range))
        return FALSE_TERM;
    if (num_is_zero(s.stride))
        v->solid = intervals_unite(a, v->solid, intervals_of(a, s.range, v->whole), v->whole);
    else
        vec_push(v->pool, &v->strided, s);
    return membership(v, &s);
}

static term add_pieces_around_best(domain_search *v, const term_vec *formulas, uint64_t work)
{
    pool *scratch = pool_new(v->pool);
    polyhedron *r = polyhedron_around(scratch, v->owner->best, formulas->items, formulas->count,
                                      v->term, false);
    term by_run = add_piece(v, polyhedron_project(r, PREFER_RUN, work));
    term by_stride =
        r->policy_mattered ? add_piece(v, polyhedron_project(r, PREFER_STRIDE, work)) : FALSE_TERM;
    pool_free(scratch);
    return term_or(v->owner->terms, by_run, by_stride);
}

static term add_witnessed_piece(domain_search *v, const term_vec *formulas, bool upwards,
                                uint64_t work)
{
    pool *scratch = pool_new(v->pool);
    term added =
        add_piece(v, witnessed_run(scratch, v->owner->best, formulas, v->term, upwards, work));
    pool_free(scratch);
    return added;
}

/* The best model has the least value that is not covered. A projection cannot see through bits, so
 * there a witness shows how far the values go on. That of the greatest value may show far more, as
 * for x in `x < y`, so it is tried once. */
static term add_next_pieces(domain_search *v, const term_vec *formulas, uint64_t work)
{
    optimizer *o = v->owner;
    bool is_first = v->solid.count + v->strided.count == 0;
    term added = FALSE_TERM;
    if (!is_measure_of_bits(o->terms, v->term))
        added = add_pieces_around_best(v, formulas, work);
    if (!v->has_bits)
        return added;
    added = term_or(o->terms, added, add_witnessed_piece(v, formulas, true, work));
    if (is_first && optimizer_extreme(o, v->term, true).kind == OPTIMUM_ATTAINED)
        added = term_or(o->terms, added, add_witnessed_piece(v, formulas, false, work));
    return added;
}

static bool works_on_bits(optimizer *o, const term_vec *formulas, term t)
{
    const term_store *ts = o->terms;
    if (kind_of(ts, t) != TERM_VAR || sort_of(ts, t) != SORT_INT)
        return term_is_bits_op(ts, t, BITS_TO_INT);
    bool found = false;
    walker_forget(&o->walker);
    vec_each (formula, formulas) {
        walker_add(&o->walker, *formula);
        for (term part; (part = walker_next(&o->walker)) != NO_TERM;)
            found |= term_is_bits_op(ts, part, BITS_FROM_INT);
    }
    return found;
}

static end_kind end_for(optimum x)
{
    return x.kind == OPTIMUM_ATTAINED ? END_CLOSED
           : x.kind == OPTIMUM_STRICT ? END_OPEN
                                      : END_INFINITE;
}

/* For a term without holes. False at a limit. */
static bool add_hull(domain_search *v)
{
    optimum low = optimizer_extreme(v->owner, v->term, false);
    optimum high = optimizer_extreme(v->owner, v->term, true);
    bool is_proved = low.kind != OPTIMUM_UNPROVED && high.kind != OPTIMUM_UNPROVED;
    if (is_proved)
        add_piece(
            v, (strided_interval){.range = {low.value, high.value, end_for(low), end_for(high)}});
    return is_proved;
}

/* Returns whether every value has been found. */
static bool find_pieces(domain_search *v, const term_vec *formulas, domain_limits limits)
{
    optimizer *o = v->owner;
    if (propagation_is_gapless(o, v->term) && add_hull(v))
        return true;
    v->has_bits = works_on_bits(o, formulas, v->term);
    work_quota quota = quota_of(o->env, limits.work);
    for (uint64_t rounds = limits.rounds;; rounds--) {
        optimum next = optimizer_extreme(o, v->term, false);
        if (next.kind == OPTIMUM_UNPROVED)
            return false;
        if (next.kind != OPTIMUM_UNBOUNDED)
            v->known = below(&v->numbers, num_copy(&v->numbers, next.value),
                             next.kind == OPTIMUM_STRICT ? END_CLOSED : END_OPEN, v->whole);
        if (rounds == 0 || quota_is_spent(o->env, quota))
            return false;
        term elsewhere = term_not(o->terms, add_next_pieces(v, formulas, limits.work));
        answer more = optimizer_move_to(o, elsewhere);
        if (more != ANSWER_SAT)
            return more == ANSWER_UNSAT;
        optimizer_keep(o, elsewhere);
    }
}

/* ---- Runs ---- */

/* The parts of a strided piece that the solid ones do not cover. */
static void add_uncovered(domain_search *v, const strided_interval *s, strided_vec *out)
{
    arena *a = &v->numbers;
    interval_set rest = intervals_complement(a, v->solid, v->whole);
    interval_set parts = intervals_intersect(a, rest, (interval_set){&s->range, 1});
    for (uint32_t i = 0; i < parts.count; i++) {
        interval steps = parts.items[i];
        steps.low = num_div(a, num_sub(a, steps.low, s->phase), s->stride);
        steps.high = num_div(a, num_sub(a, steps.high, s->phase), s->stride);
        interval_set whole = intervals_of(a, steps, true);
        if (whole.count == 0)
            continue;
        strided_interval part = {whole.items[0], s->stride, s->phase};
        part.range.low = num_add_product(a, s->phase, part.range.low, s->stride);
        part.range.high = num_add_product(a, s->phase, part.range.high, s->stride);
        vec_push(v->pool, out, part);
    }
}

/* Writes out the first values of a piece, and narrows `exact` if there are more. */
static interval_set list_values(domain_search *v, const strided_interval *s, uint32_t most,
                                interval_set *exact)
{
    arena *a = &v->numbers;
    if (s->range.low_end == END_INFINITE) {
        *exact = NO_NUMBERS;
        return NO_NUMBERS;
    }
    vec(interval) points = {0};
    num n = s->range.low;
    for (; s->range.high_end == END_INFINITE || !num_less(s->range.high, n);
         n = num_add(a, n, s->stride)) {
        if (points.count == most) {
            *exact = intervals_intersect(a, *exact, below(a, n, END_OPEN, v->whole));
            break;
        }
        vec_push(v->pool, &points, (interval){.low = n, .high = n});
    }
    return (interval_set){points.items, points.count};
}

static void find_runs(domain_search *v, domain *d)
{
    arena *a = &v->numbers;
    interval_set exact = d->complete ? intervals_everything() : v->known;
    interval_set runs = v->solid;
    strided_vec parts = {0};
    vec_each (s, &v->strided)
        add_uncovered(v, s, &parts);
    vec_each (s, &parts) {
        interval_set listed = list_values(v, s, MAX_LISTED / parts.count + 1, &exact);
        runs = intervals_unite(a, runs, listed, v->whole);
    }
    d->runs = intervals_intersect(a, runs, exact);
    d->runs_complete = exact.count > 0 && exact.items->high_end == END_INFINITE;
}

/* ---- Strided intervals ---- */

/* Single values at equal distances become one strided interval. */
static strided_vec compress(domain_search *v, interval_set runs)
{
    arena *a = &v->numbers;
    strided_vec out = {0};
    for (const interval *run = runs.items; runs.count > 0 && run < runs.items + runs.count;) {
        uint32_t left = (uint32_t)(runs.items + runs.count - run);
        uint32_t count = 1;
        num stride = left > 1 ? num_sub(a, run[1].low, run->high) : NUM_ZERO;
        while (count < left && is_point(run) && is_point(run + count) &&
               num_equal(num_sub(a, run[count].low, run[count - 1].low), stride))
            count++;
        strided_interval next = {.range = *run};
        if (count >= LEAST_STRIDED)
            next =
                (strided_interval){{.low = run->low, .high = run[count - 1].low}, stride, run->low};
        vec_push(v->pool, &out, next);
        run += count >= LEAST_STRIDED ? count : 1;
    }
    return out;
}

static int compare_starts(const void *a, const void *b, void *context)
{
    (void)context;
    const interval *x = &((const strided_interval *)a)->range;
    const interval *y = &((const strided_interval *)b)->range;
    if (x->low_end == END_INFINITE || y->low_end == END_INFINITE)
        return (y->low_end == END_INFINITE) - (x->low_end == END_INFINITE);
    return num_compare(x->low, y->low);
}

/* Makes `host` cover `guest` too, if that adds nothing else. */
static bool absorb(arena *a, strided_interval *host, const strided_interval *guest)
{
    if (num_is_zero(host->stride) || (num_is_zero(guest->stride) && !is_point(&guest->range)))
        return false;
    bool single = num_is_zero(guest->stride);
    if (!is_on_lattice(a, host, single ? guest->range.low : guest->phase) ||
        !num_is_int(num_div(a, guest->stride, host->stride)))
        return false;
    interval near = host->range;
    near.low = num_sub(a, near.low, host->stride);
    near.high = num_add(a, near.high, host->stride);
    interval_set wanted = {&guest->range, 1};
    interval_set beyond = intervals_complement(a, (interval_set){&near, 1}, false);
    bool inside = intervals_intersect(a, beyond, wanted).count == 0;
    bool touches = intervals_intersect(a, (interval_set){&near, 1}, wanted).count > 0;
    if (!inside && !(touches && num_equal(guest->stride, host->stride)))
        return false;
    interval_set both = intervals_unite(a, (interval_set){&host->range, 1}, wanted, false);
    const interval *last = &both.items[both.count - 1];
    host->range = (interval){both.items->low, last->high, both.items->low_end, last->high_end};
    return true;
}

static bool is_in_strided(domain_search *v, num n)
{
    vec_each (s, &v->strided)
        if (intervals_contain((interval_set){&s->range, 1}, n) && is_on_lattice(&v->numbers, s, n))
            return true;
    return false;
}

/* Drops the short runs that are only part of a repeating pattern. */
static void drop_patterned_runs(domain_search *v)
{
    interval *kept = arena_array(&v->numbers, interval, v->solid.count);
    uint32_t count = 0;
    vec_each (run, &v->solid) {
        bool needed = !is_point(run) && !(v->whole && is_finite(run));
        num n = run->low;
        for (uint32_t i = 0; !needed && !num_less(run->high, n); i++) {
            needed = i == v->strided.count || !is_in_strided(v, n);
            n = num_add(&v->numbers, n, NUM_ONE);
        }
        if (needed)
            kept[count++] = *run;
    }
    v->solid = (interval_set){kept, count};
}

/* The pieces themselves, joined where they can be. For sets with too many runs. */
static strided_vec join_pieces(domain_search *v)
{
    strided_vec out = {0};
    drop_patterned_runs(v);
    for (uint32_t i = 0; i < v->solid.count; i++)
        vec_push(v->pool, &out, (strided_interval){.range = v->solid.items[i]});
    vec_each (s, &v->strided)
        add_uncovered(v, s, &out);
    for (uint32_t before = 0; before != out.count;) {
        before = out.count;
        for (uint32_t guest = out.count; guest-- > 0;) {
            uint32_t host = 0;
            while (host < out.count &&
                   (host == guest || !absorb(&v->numbers, out.items + host, out.items + guest)))
                host++;
            if (host < out.count)
                out.items[guest] = vec_pop(&out);
        }
    }
    vec_each (s, &out)
        if (is_point(&s->range))
            s->stride = NUM_ZERO;
    sort_items(v->pool, out.items, out.count, sizeof *out.items, compare_starts, NULL);
    return out;
}

domain domain_find(pool *p, optimizer *o, const term_vec *formulas, term t, domain_limits limits)
{
    domain_search v = {.owner = o, .pool = p, .numbers = arena_in(p), .term = t};
    v.whole = sort_of(o->terms, t) == SORT_INT;
    uint32_t kept = o->assumed.count;
    uint32_t limit = limits.intervals;
    const char *reason = o->reason;
    o->check_ticks = limits.work;
    domain d = {.complete = find_pieces(&v, formulas, limits)};
    o->check_ticks = 0;
    if (!limits_reached(o->env))
        o->reason = reason; /* an incomplete domain says so itself */
    o->assumed.count = kept;
    find_runs(&v, &d);

    strided_vec shown = compress(&v, d.runs);
    if (!d.runs_complete || shown.count > limit) {
        strided_vec joined = join_pieces(&v);
        if ((d.complete && joined.count <= limit) || shown.count == 0)
            shown = joined;
        else
            d.complete = false;
    }
    d.complete &= shown.count <= limit;
    vec_append(p, &d.intervals, shown.items, shown.count < limit ? shown.count : limit);
    return d;
}
