/* The state of the SAT core, shared by its files.
 *
 * Invariants: the trail lists the true literals, level by level. A stored clause is watched by its
 * first two literals, and the literal that it implies comes first. Once propagation is done, no
 * clause is false. Binary clauses exist only as a pair of watches. Root literals have no reason.
 */
#ifndef SONDE_SAT_INTERNAL_H
#define SONDE_SAT_INTERNAL_H

#include "base/heap.h"
#include "sat/events.h"

typedef uint32_t clause_ref; /* an offset into `clauses` */

#define BINARY_CLAUSE UINT32_MAX

enum { MAX_THEORIES = 4, NO_OWNER = MAX_THEORIES, MAX_OBSERVERS = 8, MAX_GLUE = UINT16_MAX };

typedef struct {
    uint32_t size;
    uint16_t glue; /* the fewest levels that its literals have spanned; 0 if not redundant */
    bool garbage;
    uint8_t credit;     /* how many more reductions it survives unused */
    uint32_t last_used; /* a conflict number; during a collection, where the clause moves to */
    literal literals[];
} clause;

enum { CLAUSE_HEADER_WORDS = sizeof(clause) / sizeof(literal) };

typedef struct {
    literal blocker; /* another literal of the clause: while it is true there is nothing to do */
    clause_ref clause;
} watch;

typedef vec(watch) watch_list;

typedef enum {
    BY_DECISION,
    BY_BINARY, /* the reason is the code of the other literal */
    BY_CLAUSE, /* the reason is a clause_ref */
    BY_THEORY, /* plus the theory's id; the reason is its hint */
} cause;

typedef enum { UNMARKED, IN_CLAUSE, REMOVABLE, NEEDED } analysis_mark;

typedef struct {
    uint32_t level;
    union {
        uint32_t reason;
        literal partner; /* the reason BY_BINARY */
    };
    uint32_t atom;
    uint8_t cause;
    uint8_t mark;
    uint8_t owner;
    bool phase : 1;       /* the sign of its last literal */
    bool model_phase : 1; /* and of that in the last model, or the one asked for since */
    bool insisted : 1;    /* the phase was asked for, and holds until the next decision on it */
    bool active : 1;      /* it has an activity, and so a place in the heap while unassigned */
} sat_variable;

typedef struct {
    const theory_methods *methods;
    void *self;
} theory;

typedef struct {
    sat_observer observer;
    void *self;
} observer_entry;

typedef struct {
    uint32_t variables, trail;
    clause_ref clauses;
} sat_scope;

typedef struct {
    double fast_glue, slow_glue; /* moving averages */
    bool by_luby;
    bool is_paused; /* the last search gave no answer, and the next continues its turn */
    uint64_t began, last, turn_ends; /* conflict numbers */
    uint64_t value_conflicts;        /* since it began, in theories that choose phases */
    uint64_t turns;
    uint64_t luby_count, luby_term;
} restart_state;

struct sat {
    sat_head head;
    pool *pool;
    env *env;
    bool inconsistent;    /* without any assumption, and so for good */
    bool searching;       /* a theory may be running, so new clauses must wait */
    bool theory_objected; /* set by `sat_conflict` */

    vec(int8_t) truths;
    vec(sat_variable) variables;
    vec(watch_list) watches; /* by literal: the clauses to visit when it becomes false */
    index_vec clauses;
    index_vec waiting; /* added during a search: each is its size, then its literals */
    uint32_t waiting_done;

    literal_vec trail;
    index_vec level_starts; /* entry k is where level k + 1 starts on the trail */
    uint32_t propagated;    /* how much of the trail the clauses have seen, */
    uint32_t announced;     /* and the theories */
    literal_vec assumptions, core;

    theory theories[MAX_THEORIES];
    uint32_t theory_count;
    vec(sat_scope) scopes;

    vec(double) activity;
    double bump;
    heap order;
    bool_var first_idle; /* every inactive variable before this one is assigned */

    literal_vec conflict; /* false literals */
    literal_vec learned, explanation, pending;
    index_vec marked;
    index_vec level_stamps;
    uint32_t stamp;

    uint64_t conflicts;
    uint64_t next_reduction, reductions;
    uint64_t last_simplification; /* a work count */
    uint32_t simplified_trail;
    work_quota quota;
    restart_state restart;

    uint32_t observer_count;
    observer_entry observers[MAX_OBSERVERS];
    uint32_t traced_as; /* its number in a trace */
};

typedef struct {
    const literal *items;
    uint32_t count;
} literal_span;

/* Whether to use the heuristics that lead away from the last assignment. Most checks end near it,
 * within some hundred conflicts. And a theory that chooses phases has values of its own, which are
 * dear to move, so they do not pay where such a theory finds many of the conflicts. */
static inline bool may_roam(const sat *s)
{
    enum { SMALL_SHARE = 10 };
    uint64_t few = (uint64_t)s->env->options.sat_roam_after;
    uint64_t conflicts = s->conflicts - s->restart.began;
    return few > 0 && conflicts > few && SMALL_SHARE * s->restart.value_conflicts < conflicts;
}

static inline clause *clause_at(const sat *s, clause_ref ref)
{
    return (clause *)(s->clauses.items + ref);
}

static inline clause_ref clause_after(const sat *s, clause_ref ref)
{
    return ref + CLAUSE_HEADER_WORDS + clause_at(s, ref)->size;
}

static inline sat_variable *sat_variable_of(const sat *s, literal l)
{
    return &s->variables.items[var_of(l)];
}

static inline bool is_root_literal(const sat *s, literal l)
{
    return sat_truth(s, l) == TRUTH_TRUE && sat_variable_of(s, l)->level == 0;
}

/* As in DIMACS. */
static inline int64_t signed_variable(literal l)
{
    return is_negated(l) ? -(int64_t)var_of(l) : var_of(l);
}

/* The trail always has room for every variable. */
static inline void assign(sat *s, literal l, uint32_t why, uint32_t reason)
{
    sat_variable *v = sat_variable_of(s, l);
    s->head.truths[l.code] = TRUTH_TRUE;
    s->head.truths[negate(l).code] = TRUTH_FALSE;
    v->level = s->head.level;
    v->cause = (uint8_t)why;
    v->reason = reason;
    s->trail.items[s->trail.count++] = l;
}

/* events.c */
void tell_observers(const sat *s, sat_event event);
void tell_reason(sat *s, theory_id by, literal implied); /* the rest is in `explanation` */

static inline bool is_observed(const sat *s)
{
    return __builtin_expect(s->observer_count > 0, 0);
}

static inline void report_theory(const sat *s, sat_event_kind kind, theory_id by,
                                 const literal *literals, uint32_t count, uint32_t number)
{
    if (is_observed(s))
        tell_observers(s, (sat_event){kind, literals, count, number, .by = by});
}

static inline void report_event(const sat *s, sat_event_kind kind, const literal *literals,
                                uint32_t count, uint32_t number)
{
    report_theory(s, kind, NO_OWNER, literals, count, number);
}

/* trail.c */
void open_level(sat *s);
void backtrack(sat *s, uint32_t level);

/* clauses.c. A stored clause has at least two literals. */
clause_ref store_clause(sat *s, const literal *literals, uint32_t count, uint32_t glue);
void watch_clause(sat *s, clause_ref ref);
void imply_by_clause(sat *s, const literal *literals, clause_ref ref);
bool add_waiting_clauses(sat *s); /* false at a conflict */

/* propagate.c. False at a conflict, which is then in `conflict`. */
bool propagate_all(sat *s);
bool set_conflict(sat *s, const literal *false_literals, uint32_t count);
void report_objection(const sat *s, theory_id by);

/* analyze.c */
literal_span antecedents(sat *s, bool_var v);
void learn_from_conflict(sat *s);
void explain_failed_assumption(sat *s, literal assumption);

/* decide.c */
void bump_variable(sat *s, bool_var v);
void decay_activities(sat *s);
literal pick_decision(sat *s);
void save_model_phases(sat *s);
uint32_t reusable_level(sat *s, uint32_t floor);

/* restart.c */
void reset_restarts(sat *s);
void note_glue(sat *s, uint32_t glue);
bool restart_is_due(sat *s);

/* reduce.c */
void reduce_if_due(sat *s);
void simplify_if_due(sat *s);

#endif
