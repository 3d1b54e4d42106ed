/* What the parts of the search for instances share.
 *
 * A function here that finds nothing returns false or null. That is a proof unless it has set
 * `doubt`, or has leant on a goal that is still being searched; search.c keeps track of both.
 */
#ifndef SONDE_INSTANCES_INTERNAL_H
#define SONDE_INSTANCES_INTERNAL_H

#include "instances/instances.h"
#include "instances/json_values.h"
#include "instances/scalars/scalars.h"

typedef enum { MEMBER_OPTIONAL, MEMBER_REQUIRED, MEMBER_FORBIDDEN } member_presence;

/* A key that some atom of a case names. */
typedef struct {
    json_key key;
    member_presence presence;
    bool is_declared; /* by `properties` */
    bool is_filler;   /* optional, but the example needs it to have enough members */
    predicate own;    /* what the atoms on this key alone ask */
    predicate whole;  /* with the atoms on many keys; NO_PREDICATE until `member_predicate` */
} named_member;

/* A member whose key no atom names. */
typedef struct {
    claim keys;
    predicate inner;
    const datum *example_key;
} fresh_member;

typedef struct {
    vec(named_member) named;     /* the declared ones first, as written */
    map index_of;                /* by key */
    index_vec universals;        /* the CLAIM_MEMBERS that hold */
    vec(fresh_member) witnesses; /* required by those that do not */
    vec(fresh_member) fillers;
    uint32_t least, most;
    index_vec key_sources;  /* for draws: claims on further keys, once `has_sources` */
    uint32_t extra_percent; /* of the draws that get such keys */
    bool has_sources;
} object_case;

/* Further items that count towards a `maxContains`, and how many it has room for. */
typedef struct {
    predicate item;
    uint32_t room;
} spare_items;

typedef struct {
    index_vec required;      /* a predicate for each of the first items */
    index_vec optional;      /* by index, for further items; the last one stands for all after it */
    vec(spare_items) spares; /* for indices after the tuple */
    uint32_t most;
    uint32_t first_movable; /* the items from here on may be shuffled; or NO_SIZE_LIMIT */
    bool is_unique, has_twins;
    uint32_t twins[2];  /* two required items that are equal */
    bool declares_rest; /* some atom speaks of the items after a tuple */
} array_case;

typedef struct {
    json_type type;
    datum example;
    uint32_t size, depth; /* of the example */
    union {
        scalar_case *scalar;
        array_case *array;
        object_case *object;
    };
} instance_case;

typedef enum {
    SEARCH_NEW,
    SEARCH_OPEN,        /* it is being searched */
    SEARCH_PROVISIONAL, /* it is empty if some open goals are */
    SEARCH_EMPTY,       /* or undecided, if it has a doubt */
    SEARCH_INHABITED,
} instance_goal_state;

typedef struct {
    json_type type;
    claim claim;
    instance_goal_state state;
    uint32_t leans_on; /* if open, its number; if provisional, the least that it depends on */
    const char *doubt;
    uint64_t spent_ticks;             /* the budget that its search ran out of, or 0 */
    vec(const instance_case *) cases; /* the result of each search so far, with repeats */
    struct case_finder *finder;       /* or null */
    uint32_t choice_count; /* alternatives that searches have met; 0 if it has one case */
    uint64_t draws, work;  /* of its later searches */
} instance_goal;

/* What is known of a predicate. */
typedef struct {
    const instance_case *witness; /* the first one found; the witnesses of its parts are older */
    instance_goal *goals[JSON_TYPE_COUNT];
    uint32_t weights[JSON_TYPE_COUNT]; /* for draws, as running sums; all 0 until the first */
    bool is_empty;                     /* or undecided; for draws */
    struct instance_list *listed;      /* or null */
} predicate_facts;

struct instance_search {
    pool *home; /* of the search itself, its claims and its scalars */
    pool *pool; /* of what it has found */
    env *env;
    claim_store *claims;
    scalar_store *scalars;
    arena data;
    rng random;

    vec(predicate_facts *) facts; /* by predicate */
    vec(instance_goal *) goals;
    map goal_index; /* by type and claim */
    vec(instance_case *) cases;
    map case_index; /* by the conjunction of a case's atoms, and its type */

    uint32_t depth; /* of the nested steps of a search, which the stack limits */
    instance_goal *base, *innermost, *postponed; /* see search.c; each may be null */
    uint32_t last_number;
    uint32_t leans_on; /* the least number of an open goal that has been taken for empty */
    const char *doubt;
    vec(instance_goal *) provisional;
    uint64_t ticks;
    work_quota quota;
    const char *reason;
    undecided_parts left_out;
};

/* ---- search.c ---- */

predicate_facts *facts_about(instance_search *s, predicate p);

/* The goal with its first case, or null. */
instance_goal *inhabited_goal(instance_search *s, json_type type, claim c);

const instance_case *witness_of(instance_search *s, predicate p);

/* For an inhabited goal: adds the result of one more search to its cases, if there is one. */
void search_again(instance_search *s, instance_goal *g);

/* Relative shares of the types in draws, without regard to whether they have instances. */
void type_weights(instance_search *s, predicate p, uint32_t weights[JSON_TYPE_COUNT]);

/* False, with a doubt, once the search has spent its work. */
bool has_work_left(instance_search *s);

/* The same for one more level of recursion. After true, the caller lowers `depth` again. */
bool may_go_deeper(instance_search *s);

/* Whether the goal's searches have cost more than its draws are worth. */
static inline bool is_costly_goal(const instance_goal *g)
{
    enum { FREE_TICKS = 1000000, TICKS_PER_DRAW = 1000 };
    return g->work > FREE_TICKS + g->draws * TICKS_PER_DRAW;
}

/* ---- cases.c ---- */

const instance_case *search_for_case(instance_search *s, instance_goal *g);
void forget_finder(instance_goal *g);

/* ---- The theories. A *cube* is an ascending list of signed atoms. ---- */

/* In cubes.c. `result` and `suspects` may be null; see below. */
bool theory_accepts(instance_search *s, json_type type, const index_vec *cube,
                    instance_case *result, index_vec *suspects);

/* For a cube that is refused: drops ever smaller runs of atoms while the rest is refused too. */
void minimize_cube(instance_search *s, json_type type, index_vec *core);

/* The case lives in `p`, and has an example if `result` is not null. After a failure, `suspects`
 * has been left alone or filled with a part of the cube that fails too; it grows in the search's
 * pool. */
bool solve_object(instance_search *s, pool *p, const index_vec *cube, instance_case *result,
                  index_vec *suspects);
bool solve_array(instance_search *s, pool *p, const index_vec *cube, instance_case *result);

/* Narrows the bounds by a signed CLAIM_SIZE. */
static inline void narrow_size(const claim_store *st, claim atom, uint32_t *least, uint32_t *most)
{
    uint32_t count = claim_at(st, atom)->count;
    if (claim_is_negated(atom) && count >= *least)
        *least = count + 1;
    if (!claim_is_negated(atom) && count < *most)
        *most = count;
}

/* Counts a part of a container's example towards its size and depth. */
static inline void count_example_part(instance_case *whole, const instance_case *part)
{
    whole->size += whole->size <= MOST_INSTANCE_VALUES ? part->size : 0;
    if (part->depth >= whole->depth)
        whole->depth = part->depth + 1;
}

predicate member_predicate(instance_search *s, const object_case *o, named_member *m);

/* What the atoms on many keys ask of this key's value. `key` is NO_JSON_KEY if none of them names
 * it. */
predicate key_predicate(instance_search *s, const object_case *o, json_key key, value spelling);

/* The case's entry for the key with this text, or null. */
named_member *find_named_member(const instance_search *s, const object_case *o, const datum *key);

/* ---- different.c ---- */

/* `instances_nth` within a search. */
const instance_case *nth_instance(instance_search *s, predicate p, uint32_t index);

/* Gives each predicate an instance of its own. */
bool match_different(instance_search *s, const index_vec *predicates, const instance_case **chosen);

#endif
