/* The symbolic states of a system, made as searches ask for them and kept for later searches.
 *
 * A *region* is exactly the set of states that a path can end in, but for variables that no longer
 * matter. It does not remember the path: parameters and overwritten values are projected away, so
 * a step costs the same however long the path is, and paths that end alike share a region.
 *
 * A region has a *cell* for each slot: a constant, a formula about that slot alone, or NO_TERM if
 * it may be anything. Locations are always constants. Its *relations* tie slots to each other and
 * to any earlier values that could not be projected. No region is empty.
 */
#ifndef SONDE_MBT_MACHINES_SPACE_H
#define SONDE_MBT_MACHINES_SPACE_H

#include "base/map.h"
#include "mbt/machines/facts.h"
#include "mbt/system.h"
#include "smt/solver.h"

typedef uint32_t region_id;

#define NO_REGION UINT32_MAX

enum { INITIAL_REGION };

typedef struct {
    pool *pool;
    const transition_system *sys;
    term_store *terms;
    facts *facts;
    solver *solver;   /* has no assertions between calls */
    term_map slot_of; /* by state variable, and by its `primed` twin */
    bool undecided;   /* set whenever a step is left out because a check failed */

    int64_t allowance; /* see `space_allow` */

    uint32_t width;
    arena memory;
    vec(const term *) regions; /* each the cells, the number of relations, and those */
    map by_hash, edges, steps, answers;
    bool **live;
    term *primed;
    term_vec spares; /* variables for earlier values */
    substitution constants, renaming;
    term_vec next, rest, pulled, parts;
    term_map is_pulled;
} space;

/* The variables of `watched` are kept even where no transition will read them again. */
space *space_new(pool *p, const transition_system *sys, const term_vec *watched);

/* Most steps are cheap, and counting visits bounds their work. A *dear* one takes the solver long.
 * This lets dear steps take so many more ticks in all; then searches give up. */
void space_allow(space *sp, int64_t ticks);

#define NO_ALLOWANCE INT64_MAX

/* Takes the work since then from the allowance, if it was dear. */
void space_bill(space *sp, uint64_t work_before);

static inline bool space_is_spent(const space *sp)
{
    return sp->allowance <= 0;
}

/* The most ticks for one check. */
uint64_t space_check_work(const space *sp);

/* Where a move leads, given a further condition on the state and its parameters. With NO_INDEX for
 * the move, the part of the region that meets the condition. NO_REGION if that is nothing. */
region_id space_step(space *sp, region_id from, uint32_t move_index, term condition);

/* Equations that fix the related slots at values that fit the region; TRUE_TERM if none are found.
 */
term space_pin(space *sp, region_id r);

/* True only if every state of `inner` is in `outer`. */
bool space_covers(space *sp, region_id outer, region_id inner);

/* Whether a formula has a solution. It is left in `facts`. */
answer space_check(space *sp, term formula);

/* Whether a term reads only the state, and no parameter. */
bool space_is_about_state(space *sp, term t);

/* Whether a term is a variable, of the state or of the transition's gate, that holds a label, or is
 * a choice of those. The order of labels means nothing, so comparisons of them have no edges and no
 * near misses. */
bool space_is_label(const space *sp, const transition *t, term operand);

static inline const term *region_cells(const space *sp, region_id r)
{
    return sp->regions.items[r];
}

static inline uint32_t region_relation_count(const space *sp, region_id r)
{
    return region_cells(sp, r)[sp->width];
}

static inline const term *region_relations(const space *sp, region_id r)
{
    return region_cells(sp, r) + sp->width + 1;
}

static inline uint32_t region_location(const space *sp, region_id r, uint32_t machine_index)
{
    term constant = region_cells(sp, r)[sp->sys->machines.items[machine_index].slot];
    return (uint32_t)term_number_value(sp->terms, constant).top;
}

/* Whether each part of the move starts where its machine is. */
bool region_allows(const space *sp, region_id r, const move *m);

/* Replaces `moves`, which grows in the space's pool, by those that the region allows. */
void region_moves(const space *sp, region_id r, index_vec *moves);

#endif
