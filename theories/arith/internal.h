/* The state of the arithmetic theory.
 *
 * A variable is an *original*, which the encoder made, or a *slack*, which names a sum of originals
 * with coprime integer coefficients. Every atom is a bound on one variable.
 *
 * The simplex basis always has as many non-basic variables as there are originals. The tableau has
 * a row only for each basic *original*. The row of a basic slack is worked out from its definition
 * when the slack is out of bounds, so pivots never pay for the many that are not. Likewise only the
 * originals own their values; a slack's value is a cache.
 *
 * A non-basic variable that is 0 for good is *dropped*: the tableau leaves its column out.
 *
 * Invariants: the committed values satisfy the first `checked` bounds. Between calls from outside,
 * values are uncommitted only after a conflict, and `violated` is then not empty. Every big number
 * is in `numbers`, and `arith_collect_garbage` may move it, so no caller of that function may hold
 * one in a local variable.
 */
#ifndef SONDE_THEORIES_ARITH_INTERNAL_H
#define SONDE_THEORIES_ARITH_INTERNAL_H

#include "base/env.h"
#include "base/heap.h"
#include "base/map.h"
#include "theories/arith/matching.h"
#include "theories/arith/sparse.h"

#include <assert.h>

#define NO_VAR UINT32_MAX

typedef enum { LOWER, UPPER } bound_side;

/* An index in the trail of bounds, whose first entry is a dummy. */
typedef uint32_t bound_ref;
enum { NO_BOUND };

typedef enum {
    BOUND_ASSERTED, /* reason: the literal's code */
    BOUND_DERIVED,  /* reason: the slack from whose definition it follows, by earlier bounds */
    BOUND_WITNESS,  /* the same, but it only explains a literal: no variable refers to it */
    BOUND_PATH,     /* a witness too; reason: the newest edge of a path in the closure */
    BOUND_TRIAL,    /* no reason; it is gone before anything is explained */
} bound_kind;

typedef struct {
    num at;
    arith_var var;
    bound_ref previous; /* the weaker bound that it replaces */
    uint32_t reason;
    uint8_t side, kind;
    bool is_strict;
    bool is_cited : 1; /* in the explanation being built */
    uint8_t depth : 7; /* of the derivations behind it, above the root */
} arith_bound;

/* `var <= at`, or `var < at`. On an integer variable it is whole and not strict. */
typedef struct {
    num at;
    arith_var var;
    literal literal; /* never a negated one */
    uint32_t rank;   /* its index in the variable's atoms */
    bool is_strict;
    bool is_learned; /* made for a cut or a branch, not by the encoder */
} atom;

typedef struct {
    delta_num value;
    bound_ref bounds[2];
    bool is_integer, is_slack, is_basic;
    bool is_dropped;
    bool is_stale;     /* a slack whose `value` is out of date */
    bool is_suspect;   /* in `suspects` */
    bool is_saved;     /* in `saved` */
    bool moved_up;     /* in its last move without a pivot */
    bool is_queued[2]; /* in `rows_to_visit`, for this side */

    /* For a slack: its definition, then itself times -1, so that the terms sum to zero. For an
     * original: the slacks that mention it, oldest first, with its coefficient in each. */
    monomial_vec terms;

    index_vec atoms; /* the first `sorted_atoms` ascend, so each implies the next */
    uint32_t sorted_atoms;
    uint32_t moved_in;      /* the last check in which it moved without a pivot, */
    uint32_t move_count;    /* and how often */
    uint32_t derived_in;    /* the last round of propagation that gave it a bound, */
    uint32_t derived_count; /* and how many */
    uint32_t newest_gap;    /* its index in `gaps` plus one, or 0 */
} arith_variable;

typedef struct {
    arith_var var;
    delta_num value;
} saved_value;

typedef struct {
    uint32_t variables, atoms, bounds, groups, gaps;
} arith_scope;

/* `scale * var + offset`, or with NO_VAR a constant. */
typedef struct {
    num scale, offset;
    arith_var var;
    literal in_use;
    arith_var addend; /* an original that has the member's value while it is in use, or NO_VAR */
} distinct_member;

typedef struct {
    literal holds;
    uint32_t first_member, member_count;
} distinct_group;

/* Values that an integer does not take while a literal is true. */
typedef struct {
    value_run values;
    literal when;
    arith_var var;
    uint32_t previous; /* of the same variable, as `newest_gap` */
} value_gap;

/* When a costly method for integers may next run. */
typedef struct {
    uint64_t round, work;
} method_turn;

typedef struct closure closure;

struct arith {
    pool *pool;
    env *env;
    sat *core;
    theory_id id;
    struct arith_checker *checker; /* with assertions on; see certify.h */
    arena numbers;
    size_t collect_at; /* the size of `numbers` at which it is next compacted */
    vec(arith_scope) scopes;

    vec(arith_variable) vars;
    vec(atom) atoms;
    map slack_index, atom_index; /* by hash */
    index_vec unsorted;          /* variables with new atoms */
    combination sum;             /* scratch: the sum of a new atom */

    vec(arith_bound) bounds;
    index_vec level_starts;   /* the size of `bounds` when each decision was made */
    bound_ref lasting_bounds; /* earlier ones are at the root and outside all scopes */
    bound_ref propagated;     /* earlier bounds have had their rows queued */
    index_vec rows_to_visit;  /* twice the slack, plus the side */
    uint32_t round;
    uint64_t propagation_finds;
    uint64_t propagation_work, first_work; /* its ticks, and the count when `a` was made */
    index_vec cited;
    literal_vec cited_literals, reasons;

    sparse_matrix tableau; /* a row for each basic original, numbered as the variable is */
    combination row;       /* scratch: the row in hand, or after a failed check the conflict */
    combination rates;     /* scratch: see `moves_find_rates` */
    bound_ref checked;
    bound_ref dropped_under; /* the newest bound that a dropped variable rests on */
    bound_ref eliminated;    /* `eliminate_equations` has seen the bounds before it */
    uint32_t check_number;
    uint32_t moves_allowed; /* to each variable in this check, without a pivot */
    index_vec suspects;     /* basic variables that may have left their bounds */
    heap violated;          /* those that had, when last looked at */
    vec(saved_value) saved; /* the committed values of the originals that have moved since */
    rng random;
    uint64_t next_guess, failed_guesses;

    closure *closure;      /* or null */
    uint32_t closure_vars; /* it stands in for the simplex while there are this many variables */
    uint64_t next_closure; /* the work count at which one is next considered */

    index_vec fractions;
    uint32_t proof_count;
    method_turn lattice_turn, cube_turn, proof_turn, gomory_turn, thin_turn;
    uint32_t thin_turns;     /* that have reduced a basis */
    monomial_vec directions; /* thin sums with small coefficients, each ended by NO_VAR */
    uint64_t integer_rounds; /* final checks that found a fraction */
    num delta;               /* what `arith_fix_values` chose */

    vec(distinct_group) groups;
    vec(distinct_member) members;
    vec(value_gap) gaps, open_gaps;
    value_matching matching;
    index_vec matched;         /* the member for each variable of the matching */
    index_vec collisions;      /* pairs of members */
    map holders;               /* scratch: members by the hashes of their values */
    method_turn counting_turn; /* its round is a count of conflicts */
};

static inline bound_side opposite_side(bound_side s)
{
    return (bound_side)(s ^ 1);
}

/* The side of a variable at which its multiple is at side `s`. */
static inline bound_side side_times(bound_side s, num coefficient)
{
    return (bound_side)(s ^ (num_sign(coefficient) < 0));
}

static inline arith_variable *arith_var_at(const arith *a, arith_var v)
{
    return &a->vars.items[v];
}

/* Null if there is none. Valid until the next new bound. */
static inline const arith_bound *bound_of(const arith *a, arith_var v, bound_side s)
{
    bound_ref b = arith_var_at(a, v)->bounds[s];
    return b ? &a->bounds.items[b] : NULL;
}

static inline bool has_bounds(const arith_variable *x)
{
    return x->bounds[LOWER] | x->bounds[UPPER];
}

static inline bool is_fractional(const arith_variable *x)
{
    return x->is_integer && !x->is_slack && !delta_is_int(x->value);
}

static inline bool is_fixed_var(const arith *a, arith_var v)
{
    const arith_bound *lower = bound_of(a, v, LOWER);
    const arith_bound *upper = bound_of(a, v, UPPER);
    return lower && upper && num_equal(lower->at, upper->at);
}

/* The newer of its bounds, if they fix it and no backtracking or pop can undo them. */
static inline bound_ref lasting_value(const arith *a, arith_var v)
{
    const arith_variable *x = arith_var_at(a, v);
    bound_ref newer = x->bounds[x->bounds[UPPER] > x->bounds[LOWER] ? UPPER : LOWER];
    return newer < a->lasting_bounds && is_fixed_var(a, v) ? newer : NO_BOUND;
}

static inline delta_num bound_value(const arith_bound *b)
{
    return (delta_num){b->at, num_of(b->is_strict * (b->side == UPPER ? -1 : 1))};
}

/* Positive if `x` breaks the bound, zero if it is on it, negative if it is inside. */
static inline int excess_over(const arith_bound *b, delta_num x)
{
    int order = delta_compare(x, bound_value(b));
    return b->side == UPPER ? order : -order;
}

/* The sum of originals that a slack names. */
static inline arith_sum slack_sum(const arith_variable *slack)
{
    return (arith_sum){.monomials = slack->terms.items, .count = slack->terms.count - 1};
}

/* ---- arith.c ---- */

void arith_compact(arith *a);

static inline void arith_collect_garbage(arith *a)
{
    if (a->numbers.held > a->collect_at)
        arith_compact(a);
}

/* ---- atoms.c ---- */

/* The bound that an atom states when it is true (UPPER) or false (LOWER). */
static inline arith_bound atom_bound(arith *a, const atom *t, bound_side s)
{
    arith_bound b = {.at = t->at, .var = t->var, .side = s, .is_strict = t->is_strict};
    b.reason = negate_if(t->literal, s == LOWER).code;
    if (s == LOWER && arith_var_at(a, t->var)->is_integer)
        b.at = num_add(&a->numbers, b.at, NUM_ONE);
    else if (s == LOWER)
        b.is_strict = !b.is_strict;
    return b;
}

/* The literal for `v <= at`, or `v < at`. */
literal atoms_literal(arith *a, arith_var v, num at, bool is_strict);

/* Finds the variable of which the sum, without its constant, is a multiple. */
monomial atoms_normalize(arith *a, arith_sum sum);

/* Adds a multiple of an original, or of the sum that a slack names. */
void atoms_add_in_originals(arith *a, combination *c, num factor, arith_var v);

/* Sorts the new atoms into place, and assigns those that the bounds decide. */
void atoms_sort(arith *a);

/* The strongest atom whose truth value follows from the bound, or null. */
const atom *atoms_implied_by(const arith *a, const arith_bound *b);

/* The encoder's atoms that bound the variable most tightly on each side, or null. */
void atoms_find_stated(const arith *a, arith_var v, const atom *stated[2]);

/* Forgets the atoms and variables made since then. They must have no bounds and no part in the
 * tableau. */
void atoms_forget(arith *a, arith_scope since);

/* ---- bounds.c ---- */

/* Whether `b` says more than the bound that its variable has on that side. */
bool bound_is_news(const arith *a, const arith_bound *b);

bound_ref bound_push(arith *a, arith_bound b);

/* Narrows a variable until `bound_undo`. False, and no change, if that would leave it no value. */
bool bound_try(arith *a, arith_var v, bound_side s, num at, bool is_strict);

static inline bool bound_try_value(arith *a, arith_var v, num at)
{
    return bound_try(a, v, LOWER, at, false) && bound_try(a, v, UPPER, at, false);
}

void bound_undo(arith *a, bound_ref first_removed);

/* These return false after reporting a conflict. */
bool bound_assign(arith *a, literal l, uint32_t atom_index);
bool bound_propagate(arith *a, bool *implied_any);

/* Assigns the strongest atom that follows from a bound, if it has no value yet. */
bool bound_imply(arith *a, const atom *t, bound_ref b);

/* ---- explain.c ---- */

/* What `sat_imply` is given: a literal that implies the new one, or a bound that does. */
static inline uint32_t hint_of_literal(literal l)
{
    return l.code << 1 | 1;
}

static inline uint32_t hint_of_bound(bound_ref b)
{
    return b << 1;
}

/* An explanation is built by citing bounds, and ends as a conflict or a lemma. */
void explain_cite(arith *a, bound_ref b);
void explain_cite_fixed(arith *a, arith_var v);
void explain_cite_literal(arith *a, literal l);

/* Cites bounds under which the terms, which always sum to zero, would sum to more. */
void explain_cite_row(arith *a, const monomial_vec *terms);

/* Reports the cited bounds as a conflict. Returns false. */
bool explain_conflict(arith *a);

/* Adds the clause that the cited bounds imply `conclusion`. */
void explain_lemma(arith *a, literal conclusion);

void explain_literal(arith *a, literal l, uint32_t hint, literal_vec *reasons);

/* ---- tableau.c ---- */

delta_num simplex_evaluate(arith *a, arith_sum sum);

static inline delta_num simplex_value(arith *a, arith_var v)
{
    arith_variable *x = arith_var_at(a, v);
    if (x->is_stale) {
        x->value = simplex_evaluate(a, slack_sum(x));
        x->is_stale = false;
    }
    return x->value;
}

/* Whether the variable is short of its bound on that side. */
static inline bool simplex_has_room(arith *a, arith_var v, bound_side s)
{
    const arith_bound *b = bound_of(a, v, s);
    return !b || excess_over(b, simplex_value(a, v)) < 0;
}

static inline bool simplex_allows(const arith *a, arith_var v, delta_num x)
{
    const arith_bound *lower = bound_of(a, v, LOWER);
    const arith_bound *upper = bound_of(a, v, UPPER);
    return !(lower && excess_over(lower, x) > 0) && !(upper && excess_over(upper, x) > 0);
}

static inline void simplex_suspect(arith *a, arith_var v)
{
    arith_variable *x = arith_var_at(a, v);
    if (x->is_suspect || !has_bounds(x))
        return;
    x->is_suspect = true;
    vec_push(a->pool, &a->suspects, v);
}

void simplex_commit(arith *a);
void simplex_revert(arith *a);

/* Gives an original any value, whether or not it is basic. */
void simplex_set(arith *a, arith_var v, delta_num value);

/* Adds to a non-basic variable, and the basic ones follow. */
void simplex_move(arith *a, arith_var v, delta_num step);

/* Writes a sum of originals with integer coefficients, or any one variable, in terms of the
 * non-basic variables, into `a->row`. */
void simplex_expand(arith *a, arith_sum sum);
void simplex_expand_var(arith *a, arith_var v);

/* Swaps the roles of two variables. `a->row` must be the row of the one that leaves. */
void simplex_pivot(arith *a, arith_var leaving, arith_var entering);

/* Pivots until no variable from `first` on has a part in the tableau. */
void simplex_release(arith *a, arith_var first);

/* ---- simplex.c ---- */

typedef enum { SIMPLEX_FEASIBLE, SIMPLEX_INFEASIBLE, SIMPLEX_STOPPED } simplex_result;

/* Looks for values within all bounds, and leaves them uncommitted. If there are none, `a->row` is
 * left as `explain_cite_row` needs it. */
simplex_result simplex_check(arith *a);

/* Pivots fixed variables out of the basis, where they would block every move. */
void simplex_unblock(arith *a);

/* ---- difference.c ---- */

/* After a conflict: now and then, makes a closure if the problem suits one. The rest need one. */
void difference_consider(arith *a);

static inline bool difference_is_on(const arith *a)
{
    return a->closure && a->closure_vars == a->vars.count;
}

/* False after a conflict. May turn the closure off. */
bool difference_propagate(arith *a, bool *implied_any);

/* Sets the originals, uncommitted, to values that are yet to be checked against every bound. */
void difference_set_values(arith *a);

void difference_cite(arith *a, const arith_bound *b);
void difference_undo(arith *a, bound_ref first_removed);

/* At the root, where no literal needs its explanation any more. */
void difference_drop(arith *a);

/* ---- guess.c ---- */

/* May set the originals, uncommitted, to a solution in whole numbers. Otherwise it changes none.
 * After failures it tries ever more rarely. */
bool guess_solution(arith *a);

/* ---- moves.c ---- */

/* How far a non-basic variable can go one way before it breaks a bound that now holds. */
typedef struct {
    arith_var blocker; /* the first variable to meet a bound, or NO_VAR if none does */
    delta_num distance;
} headroom;

/* Fills `a->rates` with the non-basic `v` and each variable that it moves, but for slacks without
 * bounds, and how fast. The next two functions read that. */
void moves_find_rates(arith *a, arith_var v);
headroom moves_headroom(arith *a, bound_side direction);

static inline delta_num signed_step(arith *a, delta_num distance, bound_side direction)
{
    return direction == UPPER ? distance : delta_sub(&a->numbers, (delta_num){0}, distance);
}

/* Moves `v` up to its blocker, which leaves the basis. False if that was no distance at all. */
bool moves_advance(arith *a, arith_var v, bound_side direction, headroom room);

/* The least step that changes every integer by a whole amount; 0 if no integer moves. */
num moves_stride(arith *a);

/* ---- integers.c ---- */

/* An integer original whose value is not whole, or NO_VAR. */
arith_var integers_find_fraction(arith *a);

/* Commits the values if they are whole and within all bounds, and otherwise reverts them. */
bool integers_keep_if_solved(arith *a);

final_result integers_check(arith *a);

/* Has the core decide on which side of its fractional value a sum of integers lies. */
void integers_branch(arith *a, arith_sum sum);

/* ---- equalities.c ---- */

typedef enum {
    INTEGERS_STUCK,   /* the values are as they were */
    INTEGERS_REFINED, /* the core has a conflict, a lemma or a new atom */
    INTEGERS_SOLVED,  /* the values are whole */
} integer_progress;

integer_progress equalities_solve(arith *a, bool with_cube, bool with_proof);

/* ---- thin.c ---- */

/* If the problem is thin, finds directions to branch in, and perhaps a solution. */
integer_progress thin_solve(arith *a);

/* Branches in the thinnest of those in which the values are fractional. False if there is none. */
bool thin_branch(arith *a);

/* ---- cuts.c ---- */

/* Whether the coefficients are short enough to be worth a new slack. */
bool cuts_are_small(const arith *a, arith_sum sum);

/* These take a basic original with a fractional value. The first is false after a conflict. */
bool cuts_pass_gcd_test(arith *a, arith_var basic);
bool cuts_add_gomory(arith *a, arith_var basic);

/* ---- distinct.c ---- */

static inline bool distinct_member_counts(const arith *a, const distinct_member *m)
{
    return sat_truth(a->core, m->in_use) == TRUTH_TRUE;
}

static inline delta_num distinct_member_value(arith *a, const distinct_member *m)
{
    delta_num offset = delta_of(m->offset);
    return m->var == NO_VAR
               ? offset
               : delta_add_product(&a->numbers, offset, m->scale, simplex_value(a, m->var));
}

void distinct_forget(arith *a, arith_scope since);
bool distinct_all_hold(arith *a);

/* Cites that it is in use. */
void distinct_cite_member(arith *a, const distinct_member *m);

/* Counts now and then. False after a conflict. */
bool distinct_propagate(arith *a);

/* Once all the values are whole. */
final_result distinct_check(arith *a);

/* Looks for whole values within all bounds that make every group hold, and leaves what it reached
 * uncommitted. */
bool distinct_repair(arith *a);

typedef struct {
    arena numbers;
    delta_num *values; /* by variable; null if there is no group */
} value_snapshot;

/* Around committed moves. If those break a group beyond repair, they are taken back. */
value_snapshot distinct_before_moves(arith *a);
void distinct_after_moves(arith *a, value_snapshot *before);

/* ---- distinct_sums.c ---- */

/* False after a conflict: a sum of the members cannot reach its bound if they differ. */
bool distinct_check_sums(arith *a, const distinct_group *g);

/* ---- hall.c ---- */

/* The bound that the variable had at the end of a level of the search, or null. */
const arith_bound *bound_at_level(const arith *a, arith_var v, bound_side s, uint32_t level);
void cite_at_level(arith *a, arith_var v, bound_side s, uint32_t level);

/* Fills in `matching` and `matched`, but for members whose values are too large. False if there is
 * no matching, which the next function reports as a conflict. */
bool hall_match(arith *a, const distinct_group *g);
bool hall_report_conflict(arith *a, const distinct_group *g);

/* ---- audit.c: only with assertions on ---- */

/* Whether the invariants hold, with every bound checked. */
bool audit_state(arith *a);

#endif
