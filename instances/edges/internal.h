/* What `boundary` and `invalid` share for a schema.
 *
 * A *site* is a node of the schema, as reached by one path from the root. Its part of the value
 * must either hold or fail there. The root holds for `boundary` and fails for `invalid`; `not`
 * turns that round, and the condition of an `if` has a site of each kind.
 *
 * A *goal* is a predicate on the site's part. Where the site holds, the goals are edges of the
 * node (holding.c). Where it fails, each breaks one keyword and keeps the others (failing.c). To
 * *lift* a predicate is to restate it for the site's parent, and in the end for the whole value.
 *
 * Invariant: a site comes after its parent in `sites`, and a site's children are next to each
 * other.
 */
#ifndef SONDE_INSTANCES_EDGES_INTERNAL_H
#define SONDE_INSTANCES_EDGES_INTERNAL_H

#include "instances/edges/edge_instances.h"
#include "instances/json_values.h"
#include "instances/keywords.h"
#include "query/patterns/edges.h"

/* Goals past these are skipped, and counted. */
enum { LONGEST_EDGE_STRING = 10000, LARGEST_EDGE_COLLECTION = 1000, DEEPEST_EDGE = 64 };

#define NO_OWN_KEYWORD UINT32_MAX

/* The name of a member that the schema does not declare, where that name is allowed. */
#define EXTRA_KEY "extra"

typedef vec(predicate) predicate_vec;

typedef enum {
    STEP_IN_PLACE, /* to the same value */
    STEP_MEMBER,
    STEP_ITEM,
    STEP_KEY, /* to the name of a member */
} schema_step;

typedef struct schema_site {
    const schema_node *node;
    bool holds;
    bool has_overlaps; /* in its node or one above it; see sites.c */
    bool is_compared;  /* its node or one above it has `enum` or `uniqueItems` */
    bool is_brief;     /* its node has had its goals elsewhere, so here it has one at most */

    const struct schema_site *parent; /* null at the root */
    uint32_t via;                     /* the index of the parent's keyword that leads here */
    schema_step step;
    uint32_t at;      /* the key or the index */
    predicate beside; /* what the parent's part must meet for this site to decide that keyword, */
    predicate preferred; /* and what it should, so that nothing hides a slip at this site */

    const struct schema_site *owner; /* the first site on the path that has the same part */
    const struct schema_site *scope; /* above it, no keyword says more about that part */
    const char *name;                /* of the part: "tags[0]" */
    const char *condition;           /* of the last `not`, `if` or the like on the path, or null */
    uint32_t id, depth;              /* the depth is that of the part */
    uint32_t first_child, child_count;
} schema_site;

typedef enum {
    AIM_NEEDED,   /* it is reported if it cannot be met */
    AIM_EXTRA,    /* it is no goal if it cannot be met */
    AIM_FALLBACK, /* needed only if no earlier goal of its keyword is met */
} aim_rank;

typedef struct {
    const schema_site *site;
    uint32_t keyword; /* its index in the node, or NO_OWN_KEYWORD */
    aim_rank rank;
    predicate narrow;
    predicate wide;    /* will do if no value meets the narrow one; or NO_PREDICATE */
    const char *words; /* "tags[0] is too short" */
    bool is_unproved;  /* a value may be nearer to the edge */
} schema_goal;

typedef vec(schema_goal) schema_goal_vec;

typedef struct {
    uint32_t met, unproved, impossible, undecided, skipped, rows;
} schema_tally;

typedef struct {
    bool is_plain;
    index_vec keywords;
} plain_record;

typedef struct {
    const instance_question *question;
    pool *pool;
    env *env;
    claim_store *claims;
    arena data;    /* lasts */
    arena scratch; /* for the row in hand */
    text line;

    vec(schema_site *) sites;

    /* For rests.c. */
    map rests;        /* by a keyword and a site */
    map plain_rests;  /* by a keyword: the predicate of the others in its node */
    map nodes_apart;  /* by two nodes: 0, or 1 more than a predicate */
    map record_index; /* by node */
    vec(plain_record) records;

    pattern_edge_table patterns;
    map pattern_uses;      /* by regex */
    uint64_t pattern_work; /* in ticks, as is the next */
    uint64_t wasted;       /* by the checks that decided nothing */
    uint64_t forgot_at;    /* the count of work when the search was last emptied */
    uint32_t types_broken;
    bool skips_formats;

    schema_tally tally;
} edge_walk;

static inline const schema_keyword *keyword_into(const schema_site *s)
{
    return &s->parent->node->keywords[s->via];
}

static inline bool number_is_allowed(uint32_t types)
{
    return types & (1U << JSON_NUMBER | JSON_INTEGER_BIT);
}

/* ---- walk.c ---- */

/* Runs `work` on a new walk, whose address is its argument, and then notes the summary. */
query_outcome edge_walk_run(const instance_question *q, void (*work)(void *));

/* `instances_exist` within the budget of one check. */
answer edge_check(edge_walk *w, predicate p);

static inline bool edge_exists(edge_walk *w, predicate p)
{
    return edge_check(w, p) == ANSWER_SAT;
}

/* The same with a larger budget, while there is work in reserve. */
answer edge_check_harder(edge_walk *w, predicate p);

/* For a moment at which no instance is in use. */
void edge_make_room(edge_walk *w);

/* Every row is made here, from a predicate on the whole value that has instances. `is_valid` says
 * what the row is meant to be. The value lasts until `scratch` is cleared. */
answer edge_row_value(edge_walk *w, predicate whole, bool is_valid, datum *found);

/* Rules may keep a goal out, which the search cannot prove. */
static inline const char *edge_undecided_words(const edge_walk *w)
{
    return w->question->rules ? "not met within the rules" : "not decided";
}

/* A plain instance, which lasts until `edge_make_room`. False if none is found. */
bool edge_example(edge_walk *w, predicate p, datum *found);

/* Both last as long as the walk. */
const char *edge_words(edge_walk *w, const char *format, ...) PRINTF_LIKE(2);
const char *schema_goal_reason(edge_walk *w, const schema_goal *g);

void edge_note(edge_walk *w, const char *format, ...) PRINTF_LIKE(2);

/* Counts a goal that gets no row, and says whether it gets a note of its own. */
bool edge_count_unmet(edge_walk *w, const schema_goal *g, answer why);

predicate edge_all(edge_walk *w, const predicate *parts, uint32_t count);

/* ---- sites.c ---- */

void schema_sites_find(edge_walk *w, bool root_holds);

/* ---- rests.c ---- */

/* The keywords of the node that must hold while this one is in hand: all, if the site holds.
 * `last` is the last site on the path that has the same part. */
predicate schema_site_rest(edge_walk *w, const schema_site *s, uint32_t keyword,
                           const schema_site *last);

/* The `last` of the site's parent, given that of the site. */
static inline const schema_site *last_for_parent(const schema_site *s, const schema_site *last)
{
    return s->step == STEP_IN_PLACE ? last : s->parent;
}

/* ---- lifts.c ---- */

/* What the parent's part must meet for the site's part to be there and meet `p`. */
predicate schema_site_demand(edge_walk *w, const schema_site *s, predicate p, bool is_preferred);

/* Lifts a predicate from a site to one of its ancestors, or with null to the root. */
predicate schema_site_lift(edge_walk *w, const schema_site *from, const schema_site *to,
                           predicate p, bool is_preferred);

/* Whether the site's part can meet `p`, given what other sites ask of that part. */
answer schema_site_check(edge_walk *w, const schema_site *s, predicate p);

/* The first keyword of this kind that is sure to apply to the site's part, or null. */
const schema_keyword *schema_site_keyword(const schema_site *s, schema_keyword_kind kind);

/* ---- scales.c ---- */

typedef struct {
    predicate values; /* PREDICATE_NONE if there are none */
    num at;           /* their number or size */
    bool is_exact;    /* otherwise `values` may be anywhere on that side */
    bool is_too_large;
} scale_point;

/* The values of `within` whose number, or else size, is nearest to the limit on one side. They suit
 * the site too, unless that is null. */
scale_point scale_nearest(edge_walk *w, const schema_site *s, predicate within, json_type type,
                          num limit, bool upward, bool is_strict);

/* The values of the type that lie on that side. */
predicate scale_side(edge_walk *w, json_type type, num limit, bool upward, bool is_strict);

predicate scale_exactly(edge_walk *w, json_type type, num n);

typedef struct {
    json_type type;
    num limit;
    bool is_lower, is_exclusive;
} keyword_bound;

/* False if the keyword is no bound on a number or a size. */
bool bound_of_keyword(const schema_keyword *k, keyword_bound *bound);

/* ---- goals.c, format_slips.c, holding.c and failing.c ---- */

/* The goals of one keyword at one site, while they are being made. */
typedef struct {
    edge_walk *walk;
    const schema_site *site;
    const schema_keyword *keyword;
    uint32_t index;
    schema_goal_vec *goals;
} goal_draft;

/* Appends the goals of a keyword. Their predicates leave out what `schema_goal_base` has. */
void schema_goals_make(edge_walk *w, const schema_site *s, uint32_t keyword, schema_goal_vec *out);

/* What the node asks of the goals of this keyword. */
predicate schema_goal_base(edge_walk *w, const schema_site *s, uint32_t keyword);

/* The result is valid until the next call. */
schema_goal *goal_add(const goal_draft *m, aim_rank rank, predicate p, const char *words);

void goals_of_pattern(const goal_draft *m);
void goals_of_format_slips(const goal_draft *m);

/* The ends of a format such as int32, or where the site fails the numbers just past them. */
void goals_of_format_width(const goal_draft *m);

/* For values that meet two branches at once. */
void goals_of_branch_pairs(const goal_draft *m);

/* The arrays in which exactly so many items meet the keyword's schema. */
predicate containing_exactly(const goal_draft *m, uint32_t count);

/* A value for a reason: short, and in quotes if it is a string. */
const char *value_in_words(edge_walk *w, const datum *d);

/* "a string", or "null". */
const char *json_type_in_words(json_type type);

/* The name of a member of the site's part. */
const char *member_in_words(edge_walk *w, const schema_site *s, const char *key, uint32_t length);

void holding_goals(const goal_draft *m);
void failing_goals(const goal_draft *m);

#endif
