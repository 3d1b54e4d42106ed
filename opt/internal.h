/* The inside of an optimiser, for the files of this folder.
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

enum { EARLIER_MODELS = 6 };

typedef struct shortcuts shortcuts;

/* A term to minimise, and the least value that any model of the session has given it. */
typedef struct {
    term term;
    num least;
} record;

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
    uint64_t patience; /* if not 0, a check gives up after this many ticks, and that is no reason */
    arena numbers;     /* lasts for the session */
    linear sum;
    num epsilon;

    shortcuts *shortcuts;           /* null in a small session */
    uint32_t unchanged;             /* the first assumptions, since the shortcuts last looked */
    model *earlier[EARLIER_MODELS]; /* of the assertions, most recently useful first */
    uint32_t earlier_count;
    struct {
        bool greatest, inset; /* numbers at this end of their ranges, or one step inside */
        term_vec wishes;      /* formulas, as many as fit, the first above all */
    } aim;                    /* what the next questions are likely to ask for */

    term growing;    /* a string with which the last descent went on and on, or NO_TERM */
    optimum settled; /* of the number that was settled last */
    vec(optimum) optima;
    vec(record) records; /* while box objectives are met */
    term_vec elements;   /* settled terms of declared sorts, all different */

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
answer optimizer_begin(optimizer *o, solver *s, const term *assumptions, uint32_t count);

/* Has the solver check the first `count` of `assumed`, which may reach past its end.
 * With a term, descends. */
answer optimizer_check(optimizer *o, uint32_t count, term lowered, descent *found);

/* Checks the assumptions and one more formula. A model becomes `best`. */
answer optimizer_probe(optimizer *o, term formula);

/* The same, but it leaves `best` alone. */
answer optimizer_peek(optimizer *o, term formula);

/* The same with a short search, which may end without a reason. */
answer optimizer_glance(optimizer *o, term formula);

static inline bool optimizer_refutes(optimizer *o, term formula)
{
    return optimizer_glance(o, formula) == ANSWER_UNSAT;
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

/* The value in `best`; it lasts for the session. */
static inline num optimizer_value(optimizer *o, term t)
{
    return num_copy(&o->numbers, model_number(o->best, t));
}

static inline term term_constant(term_store *ts, num n)
{
    return term_number(ts, num_is_int(n) ? SORT_INT : SORT_REAL, n);
}

static inline term term_equals(term_store *ts, term t, num n)
{
    return term_eq(ts, t, term_constant(ts, n));
}

/* ---- shortcuts.c. Before they are started, they answer nothing. ---- */

void shortcuts_start(optimizer *o);
void shortcuts_end(optimizer *o);
void shortcuts_adopt(optimizer *o);

/* About the first `count` of `assumed`. ANSWER_UNKNOWN means that it takes a check. */
answer shortcuts_decide(optimizer *o, uint32_t count);

/* Beside a check, some more propagation costs little. */
void shortcuts_note_check(optimizer *o);

/* `optimizer_descend`, if that takes no check. */
bool shortcuts_descend(optimizer *o, term t, num known, optimum *least);

/* May move `best` to where many of the wishes hold. */
void shortcuts_gather(optimizer *o);

/* Whether the term is seen to take every value of its sort between any two that it takes. */
bool shortcuts_is_gapless(optimizer *o, term t);

/* Reports some pairs of the formulas that cannot hold together. A pair may be one formula twice. */
typedef void (*clash_fn)(void *context, term a, term b);
void shortcuts_find_clashes(optimizer *o, const term *formulas, uint32_t count, clash_fn report,
                            void *context);

/* ---- descent.c ---- */

/* Minimises a term that is `known` in some model. Keeps nothing. If that model is `best`, then
 * `best` ends up with the optimum, or near it. */
optimum optimizer_descend(optimizer *o, term t, num known);

/* The optimum of a term in either direction, from `best`. */
optimum optimizer_extreme(optimizer *o, term t, bool greatest);

/* Moves `best` to where many terms are likely to be least, or greatest, the first above all. */
void optimizer_lean(optimizer *o, const term *terms, uint32_t count, bool greatest);

/* Settles numbers all at once, if leaning already gives their lexicographic extreme. */
bool optimizer_settle_block(optimizer *o, const term *terms, uint32_t count, bool greatest);

/* Keeps the term at the minimum that a descent has just found, or within the epsilon of it. */
void optimizer_hold(optimizer *o, term t, optimum least, num epsilon);

/* The optimum of a term, given that of its negation. */
optimum optimum_negated(arena *a, optimum x);

static inline optimum optimum_copy(arena *a, optimum x)
{
    return (optimum){x.kind, num_copy(a, x.value), x.has_bound, num_copy(a, x.bound)};
}

/* ---- soft.c ---- */

/* Minimises and keeps the total weight of the preferences that do not hold. */
optimum optimizer_satisfy(optimizer *o, const preference *preferences, uint32_t count);

/* The same for a term that is a weighted count of formulas. False if it is not one. */
bool optimizer_satisfy_sum(optimizer *o, term t, optimum *result);

/* ---- settle.c ---- */

/* The number by which a term is ordered first: itself, its length, or 0 or 1. Else NO_TERM. */
term term_measure(term_store *ts, term t);

/* `optimizer_settle` for the measure of a term alone. */
optimum_kind optimizer_settle_measure(optimizer *o, term t, const value_order *order);

/* The order for a slot's variable, which counts in the slot's own units. */
value_order value_order_for(arena *a, const value_order *order, const slot *s);

/* ---- tidy.c ---- */

/* That of the assertions and the given assumptions. */
const string_preference *optimizer_preference(optimizer *o);

/* Assumes that no string gets a worse rank than it has in `best`. */
void optimizer_keep_tidy(optimizer *o);

/* ---- spelling.c ---- */

/* Whether a string can be so long that it counts as having no longest form. */
bool optimizer_is_endless(optimizer *o, term string, uint32_t max_length);

/* Gives a string whose length is settled its least or greatest characters, and keeps them. */
optimum_kind optimizer_spell(optimizer *o, term t, bool greatest);

#endif
