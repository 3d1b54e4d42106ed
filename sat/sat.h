/* Conflict-driven clause learning, with theories behind one small interface.
 *
 * Clients use the first half of this header and theories the second. The structure itself is in
 * internal.h; only its head is public, so that a theory can read the assignment cheaply. To watch
 * a search, see events.h.
 */
#ifndef SONDE_SAT_SAT_H
#define SONDE_SAT_SAT_H

#include "base/env.h"
#include "base/random.h"

typedef uint32_t bool_var;

/* A variable or its negation. It is a struct so that no term, variable or index passes for one. */
typedef struct {
    uint32_t code; /* twice the variable, plus one if negated; it indexes the tables by literal */
} literal;

typedef vec(literal) literal_vec;

/* Variable 0 is always true. */
#define LITERAL_TRUE ((literal){0})
#define LITERAL_FALSE ((literal){1})
#define NO_LITERAL ((literal){UINT32_MAX})

typedef enum { TRUTH_FALSE = -1, TRUTH_UNKNOWN, TRUTH_TRUE } truth;
typedef enum { ANSWER_UNKNOWN, ANSWER_SAT, ANSWER_UNSAT } answer;

static inline literal literal_of(bool_var v)
{
    return (literal){v << 1};
}

static inline bool_var var_of(literal l)
{
    return l.code >> 1;
}

static inline literal negate_if(literal l, bool condition)
{
    return (literal){l.code ^ condition};
}

static inline literal negate(literal l)
{
    return negate_if(l, true);
}

static inline bool is_negated(literal l)
{
    return l.code & 1;
}

static inline bool same_literal(literal a, literal b)
{
    return a.code == b.code;
}

static inline bool literal_exists(literal l)
{
    return !same_literal(l, NO_LITERAL);
}

typedef struct sat sat;

typedef struct {
    int8_t *truths; /* by literal */
    uint32_t level; /* the number of decisions; 0 is the root */
} sat_head;

/* The solver lives in `p`, and dies with it. */
sat *sat_new(pool *p);

bool_var sat_new_var(sat *s);

/* Adds a clause for good. At the root it takes effect at once. During a search it takes effect when
 * the theory that is running returns, and may cause a backjump. */
void sat_add_clause(sat *s, const literal *literals, uint32_t count);

/* After ANSWER_SAT the assignment stays in place, in the theories too, until the next call that
 * backtracks. ANSWER_UNKNOWN means a limit, or that a theory asked to stop. */
answer sat_solve(sat *s, const literal *assumptions, uint32_t count);

/* After ANSWER_UNSAT: assumptions that cannot hold together. */
const literal_vec *sat_core(const sat *s);

void sat_backtrack_to_root(sat *s);

/* A pop removes the variables made since the push, and every clause that has one of them. What was
 * learned about older variables stays, so a clause added in between must either define new
 * variables or be guarded by one. */
void sat_push(sat *s);
void sat_pop(sat *s);

/* The next decision on this variable will make `l` true. */
void sat_set_phase(sat *s, literal l);

/* Moves the variable to the front of the decision order. */
void sat_prioritize(sat *s, bool_var v);

/* Draws new phases and a new decision order. */
void sat_shuffle(sat *s, rng *random);

/* Searches give up once the quota is spent. */
void sat_limit_work(sat *s, work_quota quota);
bool sat_is_overdue(const sat *s);

static inline truth sat_truth(const sat *s, literal l)
{
    return (truth)((const sat_head *)s)->truths[l.code];
}

static inline uint32_t sat_level(const sat *s)
{
    return ((const sat_head *)s)->level;
}

/* The level at which an assigned variable got its value. */
uint32_t sat_level_of(const sat *s, bool_var v);

/* ---- Theories ---- */

typedef enum {
    FINAL_DONE,     /* the assignment has a model */
    FINAL_CONTINUE, /* the theory has reported a conflict or added a variable, clause or literal */
    FINAL_STOP,     /* the search should end with ANSWER_UNKNOWN */
} final_result;

/* The core calls `assign` for each literal of the theory's atoms in the order of the trail, the
 * theory's own implications included, and `propagate` when there are no more. Both return false
 * after `sat_conflict`. A theory that stops `propagate` early because the budget is spent returns
 * true; the core then ends the search.
 */
typedef struct {
    const char *name; /* for traces */

    bool (*assign)(void *self, literal l, uint32_t atom);
    bool (*propagate)(void *self);

    /* Appends true literals that imply `l`, all assigned before it. `hint` is from `sat_imply`. */
    void (*explain)(void *self, literal l, uint32_t hint, literal_vec *reasons);

    /* Every variable has a value. A theory is asked once those added before it are done. */
    final_result (*final_check)(void *self);

    /* An unassigned literal to decide next, or NO_LITERAL to leave that to the core. May be null.
     */
    literal (*decide)(void *self);

    /* Which way to decide an atom; `saved` is its last phase. May be null. */
    literal (*choose_phase)(void *self, literal saved, uint32_t atom);

    void (*open_level)(void *self);
    void (*backtrack)(void *self, uint32_t level); /* undoes every level above this one */

    /* Called at the root, after propagation. A pop undoes everything since its push: variables,
     * atoms and root assignments. The core assigns the root literals that survive once more. */
    void (*push)(void *self);
    void (*pop)(void *self);
} theory_methods;

typedef uint32_t theory_id;

/* At the root. Calls `push` once for each open scope. */
theory_id sat_add_theory(sat *s, const theory_methods *methods, void *self);

/* A new variable that stands for the theory's atom number `atom`. Allowed during a search. */
bool_var sat_new_atom(sat *s, theory_id owner, uint32_t atom);

/* `sat_add_clause` for a clause that holds in the theory. */
void sat_add_lemma(sat *s, theory_id by, const literal *literals, uint32_t count);

/* Assigns an unassigned literal, of any variable. Its reason is asked for only if needed. */
void sat_imply(sat *s, theory_id by, literal l, uint32_t hint);

/* Reports true literals that cannot hold together, from any levels. Returns false. */
bool sat_conflict(sat *s, const literal *reasons, uint32_t count);

/* The pool in which the vector given to `explain` grows. */
pool *sat_pool(const sat *s);

#endif
