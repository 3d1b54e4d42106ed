/* Interval propagation over formulas: a range for each term that holds in all of their models.
 *
 * A truth value is a number in 0..1, so a conjunction is a test of a sum. Sums that differ only in
 * scale and constant share a node. Whatever is not arithmetic or logic is a leaf, about which
 * nothing is known.
 *
 * Ranges only ever say less than the truth, so propagation may stop anywhere. It pays for its steps
 * from `credit`, which keeps n assumptions from costing n walks along a chain; `ranges_refresh`
 * then fetches what one node has missed.
 *
 * Invariant: the parts of a node are older than it, and the `reach` of a sum is up to date.
 */
#ifndef SONDE_ANALYSIS_RANGES_RANGES_H
#define SONDE_ANALYSIS_RANGES_RANGES_H

#include "terms/linear.h"
#include "terms/model.h"

#define NO_NODE UINT32_MAX
#define NO_LINK UINT32_MAX

typedef enum { LOW, HIGH } range_side;

typedef struct {
    num at;
    enum { RANGE_CLOSED, RANGE_OPEN, RANGE_ENDLESS } kind;
} range_end;

/* Two ends, by value. */
typedef struct {
    range_end ends[2];
} range_pair;

/* The runs ascend, and do not overlap. */
typedef struct {
    const range_pair *runs;
    uint32_t count;
} range_set;

typedef enum {
    NODE_LEAF,
    NODE_SUM,
    NODE_TEST,   /* whether its one part is within `passes` */
    NODE_SET,    /* whether its one part is in `set` */
    NODE_CHOICE, /* parts: a condition and two branches */
    NODE_DISTINCT,
    NODE_PRODUCT,  /* of two parts that are no constants; a square has one part twice */
    NODE_QUOTIENT, /* real or whole, by a divisor that is no constant */
} node_kind;

/* A sum with each part at one side, and how many of those ends are infinite or open. */
typedef struct {
    num finite;
    uint32_t infinite, open;
} range_total;

typedef struct {
    range_end ends[2];
    union {
        range_end at_root[2]; /* of a leaf: its ends before any assumption */
        range_total reach[2];
        range_end passes[2];
        range_set set;
    };
    term term;                       /* or NO_TERM */
    uint32_t first_part, part_count; /* in `links` */
    uint32_t last_use;               /* the newest link of which it is the part */
    node_kind kind;
    bool whole, dirty;
} range_node;

typedef struct {
    num coefficient;
    uint32_t owner, part;
    uint32_t earlier_use;
} range_link;

typedef struct {
    range_end before;
    uint32_t node;
    range_side side;
} range_change;

typedef struct {
    uint32_t nodes, links, changes;
    bool is_empty, may_lack_ends;
} ranges_mark;

typedef struct {
    pool *pool;
    term_store *terms;
    arena numbers;
    vec(range_node) nodes;
    vec(range_link) links;
    vec(range_change) changes;
    index_vec queue; /* the dirty nodes */
    map taken;       /* by a `distinct` and a value: the link that had that value last */
    int64_t credit;
    struct {
        uint32_t node, changes; /* since that many changes, parts of this `distinct` have */
        num ends[2];            /* all the integers between these */
    } run;

    /* How many there were when a sweep last found no more to narrow; no nodes if that is undone. */
    struct {
        uint32_t nodes, changes;
    } settled;

    bool is_empty;      /* there is no model */
    bool is_nonlinear;  /* it has had a product or a quotient */
    bool has_lost_ends; /* which were too long to keep */

    uint32_t difference_nodes; /* so many of the first nodes are variables or their differences */
    bool may_lack_ends;        /* a difference has not passed an end on to a part that has none */

    index_vec leaves;       /* that a dive fixes, by term */
    bool needs_eager_dives; /* a lazy one has failed */
    bool is_opaque;         /* some leaf is more than a variable */

    term_map node_of;
    linear sum;
    term_vec unbuilt, facts;
} ranges;

/* A numeric term as `scale * node + offset`. A constant has a scale of 0. */
typedef struct {
    uint32_t node;
    num scale, offset;
} range_view;

static inline ranges ranges_in(pool *p, term_store *ts)
{
    return (ranges){.pool = p,
                    .terms = ts,
                    .numbers = arena_in(p),
                    .run.node = NO_NODE,
                    .sum = linear_in(p, ts)};
}

static inline range_node *range_node_at(const ranges *r, uint32_t node)
{
    return &r->nodes.items[node];
}

static inline range_side range_side_times(range_side side, num coefficient)
{
    return (range_side)(side ^ (num_sign(coefficient) < 0));
}

static inline range_end closed_at(num at)
{
    return (range_end){at, RANGE_CLOSED};
}

/* The end of what lies beyond this one. */
static inline range_end beyond(range_end end)
{
    return (range_end){end.at, end.kind == RANGE_OPEN ? RANGE_CLOSED : RANGE_OPEN};
}

static inline bool is_single(const range_end ends[2])
{
    return ends[LOW].kind == RANGE_CLOSED && ends[HIGH].kind == RANGE_CLOSED &&
           num_equal(ends[LOW].at, ends[HIGH].at);
}

/* Whether a leaf is tied to its operands by facts, so that fixing those fixes it. */
static inline bool is_defined_leaf(const term_store *ts, term t)
{
    term_kind kind = kind_of(ts, t);
    return kind == TERM_INT_DIV || kind == TERM_MOD || kind == TERM_TO_INT;
}

/* ---- read.c ---- */

/* Makes the formula true. Its consequences wait for `ranges_propagate` or `ranges_sweep`. */
void ranges_assume(ranges *r, term formula);

/* Likewise. Many holes of one number, such as `x != 7`, become one set. Ends early at a limit. */
void ranges_assume_all(ranges *r, const term_vec *formulas);

uint32_t ranges_node(ranges *r, term t);
range_view ranges_view(ranges *r, term t);

/* ---- ranges.c ---- */

/* Completes the newest node, once its links have been added. */
void ranges_connect(ranges *r);

/* Does nothing unless the end says more than the one that the node has. */
void ranges_narrow(ranges *r, uint32_t node, range_side side, range_end end);
void ranges_fix(ranges *r, uint32_t node, num value);
bool ranges_allow(const ranges *r, uint32_t node, num value);

/* These return false if there is no model. A sweep takes time in proportion to the size. */
bool ranges_propagate(ranges *r);
bool ranges_refresh(ranges *r, uint32_t node);
bool ranges_sweep(ranges *r);

/* The nodes in the order in which a depth-first search along links in both directions meets them.
 * Two passes in that order settle a chain or a tree, however its constraints were listed. */
index_vec ranges_by_depth(ranges *r);

/* Whether a limit has been reached, even if limits are paused. Propagation then ends early. */
bool ranges_are_stopped(const ranges *r);

/* Allows propagation as much work as a few sweeps take. */
void ranges_give_credit(ranges *r);

ranges_mark ranges_here(const ranges *r);
void ranges_undo(ranges *r, ranges_mark mark);

/* ---- sets.c ---- */

/* The number that a disjunction tests for being in a set of runs. NO_TERM for any other formula. */
term subject_of_set(const term_store *ts, term t);

/* ---- cycles.c ---- */

/* True only if the ranges of some differences contradict each other. */
bool ranges_have_cycle(ranges *r);

/* ---- differences.c. These need a model of all that is assumed, and may miss what is true. ---- */

bool ranges_show_unbounded(const ranges *r, uint32_t node, range_side side);

/* Whether models come as close as one likes to an open end. */
bool ranges_show_approached(ranges *r, uint32_t node, range_side side, model *m);

/* ---- dive.c ---- */

/* Assumes each formula in turn that the ranges allow. False if no model is left even so. */
bool ranges_assume_hints(ranges *r, const term_vec *hints);

/* Fills in `leaves` and `is_opaque`. */
void ranges_list_leaves(ranges *r);

typedef struct {
    range_side side; /* at which each leaf goes, */
    bool inset;      /* or one step inside its end at the root, */
    bool central;    /* or in the middle */
} dive_aim;

/* Fixes the listed leaves in turn, from `first` if that is one, and never goes back. False if it
 * gets stuck. */
bool ranges_dive(ranges *r, dive_aim aim, uint32_t first);

/* Of a leaf that is fixed. */
value ranges_value(const ranges *r, uint32_t leaf);

/* After a dive without opaque leaves. The result may still break a formula. */
void ranges_fill_model(const ranges *r, model *m);

/* ---- search.c ---- */

typedef struct range_search range_search;

struct range_search {
    work_quota quota;
    range_side side; /* of a range, whose half is tried first where nothing else decides */
    bool minimizes;  /* otherwise the first model ends the search */
    range_view objective;

    /* Called when every leaf is fixed. For a better model, it sets `has_model` and `least`. */
    void (*consider)(range_search *self);
    bool has_model;
    num least;

    bool is_stuck; /* it has ended without a proof, and more work would not change that */
};

/* Over the listed leaves, none of which is opaque. True if there is no model, or no better one than
 * it has found. The ranges are left as they were. */
bool ranges_search(ranges *r, range_search *q);

#endif
