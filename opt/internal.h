/* The inside of an optimiser, for the files of this folder and the questions built on it.
 *
 *   optimizer.c        sessions, checks, and the priorities among objectives
 *   minimize.c         the least value of one number, by linear and binary search
 *   bits.c             that of a bit-vector, bit by bit
 *   blocks.c           those of many numbers at once
 *   soft.c             soft constraints, by unsatisfiable cores
 *   settle.c           the least or greatest value of a term of any sort,
 *   extreme_strings.c  and of a string in particular
 *   string_hull.c      a regular language around the values of a string
 *   tidy.c             readable characters in the strings that the solver chose
 *   nonlinear.c        checks of products, by the solver and by branch and prune in turns
 *   propagation.c      answers for large problems that need no solver
 *   convex.c           more such answers, where there are only bounds on sums
 *   confirm.c          the evaluation of many assertions in one model after another
 *
 * Invariant: `best` satisfies the solver's assertions and everything in `assumed`. A caller may
 * drop assumptions from the end at any time, which keeps that true.
 *
 * Limits are paused between the solver's checks, so that nothing unwinds and loses `best`.
 */
#ifndef SONDE_OPT_INTERNAL_H
#define SONDE_OPT_INTERNAL_H

#include "opt/optimizer.h"
#include "terms/build.h"
#include "terms/linear.h"
#include "theories/strings/preference.h"

/* A string that gets longer than this in a search is suspected of having no longest form. */
enum { ENDLESS_LENGTH = 1 << 14 };

/* Models kept for later questions: more save checks, and each costs an evaluation per question. */
enum { EARLIER_MODELS = 6 };

/* Ticks for a check that only saves work if it refutes quickly. */
enum { QUICK_CHECK_TICKS = 1 << 22 };

typedef struct propagation_state propagation_state;

/* A term to minimise, and the least value that any model of the session has given it. */
typedef struct {
    term term;
    num least;
} box_record;

struct optimizer {
    pool *pool;
    term_store *terms;
    env *env;
    solver *solver;
    model *best, *spare;
    model *found; /* by the last check */
    bool has_best;
    term_vec assumed; /* grows only by `optimizer_keep` */
    const char *reason;
    uint64_t check_ticks; /* the ticks for a check that states none; 0 for no limit */
    work_quota quota;     /* for all checks together; a session begins without one */
    bool gave_up;         /* a check lacked the quota or was undecided; the caller resets it */
    arena numbers;        /* lasts for the session */
    linear sum;
    walker walker;
    num epsilon;

    propagation_state *propagation; /* null in a small session without products */
    uint32_t unchanged;             /* how many of `assumed` propagation has seen as they are now */
    model *earlier[EARLIER_MODELS]; /* of the assertions, most recently useful first */
    uint32_t earlier_count;
    int pruning_luck; /* how much more often branch and prune has answered than the solver */
    bool is_least;    /* the last `optimizer_decide` has proved that its model is an optimum */
    struct {
        bool greatest, inset; /* numbers at this end of their ranges, or one step inside */
        term_vec hints;       /* formulas to make true where they fit, earlier ones first */
        bool has_guess;
        num guess; /* of the least value that is being looked for */
    } aim;         /* guides dives to models that the next questions can use */

    term growing;    /* a string that kept growing in the last minimisation, or NO_TERM */
    optimum settled; /* of the number that was settled last */
    vec(optimum) optima;
    vec(box_record) records; /* while box objectives are met */
    term_vec elements;       /* settled terms of declared sorts, all different */

    term_vec given;                /* the assumptions with which the session began */
    string_preference *preference; /* null until a string is not plain */
    pool *preference_pool;
    term_vec strings; /* scratch of tidy.c */

    term_map definitions; /* what the first assertions say that terms are equal to */
    uint32_t definitions_read;

    vec(num) front; /* the points found, one after the other, as values to minimise */
    arena lasting;  /* for `front` */
};

/* `optimizer_start`, but it may do without the solver, and ANSWER_UNSAT then has no core. */
answer optimizer_start_coreless(optimizer *o, solver *s, const term *assumptions, uint32_t count);

/* Begins a session at a model of the assertions and assumptions, with no check. */
void optimizer_start_at(optimizer *o, solver *s, const term *assumptions, uint32_t count,
                        const model *known);

/* Announces a formula that the session will assume: its strings are among those that models may
 * have, and it counts towards the size. The caller has paused the limits. */
void optimizer_expect(optimizer *o, term formula);

/* Makes such a model `best`, and the solver's last one. */
void optimizer_return_to(optimizer *o, const model *known);

/* Whether the formula can hold with the assumptions. A model goes to `found`, and `best` stays.
 * A check gives up after `ticks`, or after `check_ticks` if that is 0. Giving up for lack of ticks
 * is expected, so it does not become the session's `reason`. */
answer optimizer_check(optimizer *o, term formula, uint64_t ticks);

/* The same, and a model becomes `best`. */
answer optimizer_move_to(optimizer *o, term formula);

/* The call of the solver behind every check, on the first `count` of `assumed`. Unless `lowered` is
 * NO_TERM, the solver makes it as small as it can without another search. */
answer optimizer_solve(optimizer *o, uint32_t count, uint64_t ticks, term lowered,
                       local_minimum *found);

/* The same, but branch and prune may answer instead, and there is no core. */
answer optimizer_decide(optimizer *o, uint32_t count, uint64_t ticks, term lowered,
                        local_minimum *found);

/* The operands of those two. */
typedef struct {
    uint32_t count;
    term lowered;
    local_minimum *found;
} optimizer_question;

/* One turn of the solver, which leaves the session's `reason` and `gave_up` alone. */
answer optimizer_call_solver(optimizer *o, const optimizer_question *q, work_quota allowed);

static inline bool optimizer_refutes(optimizer *o, term formula)
{
    return optimizer_check(o, formula, QUICK_CHECK_TICKS) == ANSWER_UNSAT;
}

/* Runs `work` in a scope of the solver. Questions about strings bring many atoms and lemmas, which
 * would slow every later check. `best` and the assumptions outlast the scope. */
void optimizer_in_scope(optimizer *o, void (*work)(void *), void *argument);

/* Looks at the limits though they are paused, and makes one that is reached the reason. */
bool optimizer_must_stop(optimizer *o);

/* Makes the model of the last check `best`. */
void optimizer_adopt(optimizer *o);

/* Assumes a formula that holds in `best`. */
static inline void optimizer_keep(optimizer *o, term formula)
{
    if (o->unchanged > o->assumed.count)
        o->unchanged = o->assumed.count;
    vec_push(o->pool, &o->assumed, formula);
}

/* Puts a formula just past the end of `assumed`, for one check. Returns the count that has it. */
static inline uint32_t optimizer_stage(optimizer *o, term formula)
{
    optimizer_keep(o, formula);
    o->assumed.count--;
    return o->assumed.count + 1;
}

/* The value in `best`; it lasts for the session. */
static inline num optimizer_value(optimizer *o, term t)
{
    return num_copy(&o->numbers, model_number(o->best, t));
}

static inline term term_constant(term_store *ts, num n)
{
    return term_number(ts, num_is_int(n) ? SORT_INT : SORT_REAL, n);
}

/* ---- bits.c ---- */

/* The bit-vector whose measure the term is, or whose measure it negates; otherwise NO_TERM. */
term measured_bits(const term_store *ts, term t, bool *is_negated);

static inline bool is_measure_of_bits(const term_store *ts, term t)
{
    bool is_negated;
    return measured_bits(ts, t, &is_negated) != NO_TERM;
}

/* Formulas on any numeric term. Those on such a measure are stated on its bits. */
term term_equals(term_store *ts, term t, num n);
term term_at_most(term_store *ts, term t, num n);
term term_at_least(term_store *ts, term t, num n);
term term_in_step(term_store *ts, term t, num stride, num rest); /* an Int has this remainder */

/* Moves `best` to the least or greatest value of a bit-vector. Keeps nothing. */
optimum optimizer_extreme_bits(optimizer *o, term word, bool greatest);

/* If the terms start with several bit-vectors, settles some of those in one search. Returns how
 * many. */
uint32_t optimizer_settle_words(optimizer *o, const term *terms, uint32_t most, bool greatest);

/* ---- propagation.c. Until it is started, it answers nothing. ---- */

void propagation_start(optimizer *o);
void propagation_end(optimizer *o);
void propagation_adopt(optimizer *o);

/* Works whether or not propagation has been started. */
bool satisfies_assertions(optimizer *o, model *m);

/* About the first `count` of `assumed`. ANSWER_UNKNOWN means that it takes a check. */
answer propagation_decide(optimizer *o, uint32_t count);

bool propagation_is_nonlinear(const optimizer *o);

/* One turn of branch and prune. It is stuck if a longer one would not answer either. */
answer propagation_search(optimizer *o, const optimizer_question *q, work_quota allowed,
                          bool *is_stuck);

/* After a call of the solver, allows about as much work again for propagation. */
void propagation_note_check(optimizer *o);

/* `optimizer_descend`, if that takes no check. */
bool propagation_minimize(optimizer *o, term t, num known, optimum *least);

/* May move `best` to where many of the formulas of `aim` hold. */
void propagation_follow_hints(optimizer *o);

/* Whether the term is seen to take every value of its sort between any two that it takes. */
bool propagation_is_gapless(optimizer *o, term t);

/* Reports some pairs of the formulas that cannot hold together. A pair may be one formula twice. */
typedef void (*conflict_pair_fn)(void *context, term a, term b);
void propagation_find_conflicts(optimizer *o, const term *formulas, uint32_t count,
                                conflict_pair_fn report, void *context);

/* ---- nonlinear.c ---- */

/* Whether the assertions or assumptions multiply or divide by what is no constant. */
bool optimizer_has_products(optimizer *o);

answer optimizer_take_turns(optimizer *o, const optimizer_question *q, work_quota allowed);

/* ---- minimize.c ---- */

/* Minimises a term that is `known` in some model. Keeps nothing. If that model is `best`, then
 * `best` ends up with the optimum, or near it. */
optimum optimizer_descend(optimizer *o, term t, num known);

/* The optimum of a term in either direction, from `best`. */
optimum optimizer_extreme(optimizer *o, term t, bool greatest);

/* Keeps the term at the minimum that `optimizer_descend` has just found, or within the epsilon of
 * it. */
void optimizer_hold(optimizer *o, term t, optimum least, num epsilon);

/* The optimum of a term, given that of its negation. */
optimum optimum_negated(arena *a, optimum x);

static inline optimum optimum_copy(arena *a, optimum x)
{
    return (optimum){x.kind, num_copy(a, x.value), x.has_bound, num_copy(a, x.bound)};
}

/* ---- blocks.c ---- */

/* Moves `best` to where many of the numbers are likely to be least or greatest, the first above
 * all: it lowers a weighted sum of them. */
void optimizer_push_towards_ends(optimizer *o, const term *numbers, uint32_t count, bool greatest);

/* Settles all the numbers with one more check, if that push has reached their lexicographic
 * extreme.
 */
bool optimizer_settle_block(optimizer *o, const term *numbers, uint32_t count, bool greatest);

/* ---- soft.c ---- */

/* Minimises and keeps the total weight of the preferences that do not hold. */
optimum optimizer_satisfy(optimizer *o, const preference *preferences, uint32_t count);

/* The same for a term that is a weighted count of formulas. False if it is not one. */
bool optimizer_satisfy_sum(optimizer *o, term t, optimum *result);

/* ---- settle.c ---- */

/* The number by which a term is ordered first: itself, its length, 0 or 1, or the unsigned number
 * of a bit-vector. Else NO_TERM. */
term term_measure(term_store *ts, term t);

/* `optimizer_settle` for the measure of a term alone. */
optimum_kind optimizer_settle_measure(optimizer *o, term t, const value_order *order);

/* The order for a slot's variable, which counts in the slot's own units. */
value_order value_order_for(arena *a, const value_order *order, const slot *s);

/* ---- tidy.c ---- */

/* The ranking of strings that the assertions and the given assumptions imply. */
const string_preference *optimizer_preference(optimizer *o);

/* Assumes that no string gets a worse rank than it has in `best`. */
void optimizer_keep_tidy(optimizer *o);

/* ---- string_hull.c ---- */

/* A regular expression with all the values that a string variable can take under the assumptions.
 * With `reads_parts`, it follows equations to other strings. Temporaries go in `p`. */
term optimizer_string_hull(optimizer *o, pool *p, term variable, bool reads_parts);

/* ---- extreme_strings.c ---- */

/* Whether a string can be so long that it counts as having no longest form. */
bool optimizer_is_endless(optimizer *o, term string, uint32_t max_length);

/* Gives a string whose length is settled its least or greatest characters, and keeps them. */
optimum_kind optimizer_spell(optimizer *o, term t, bool greatest);

#endif
