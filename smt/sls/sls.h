/* Stochastic local search (SLS) on a graph of formulas. It finds solutions, and proves nothing.
 *
 * A step picks a broken constraint, and follows it down to the inputs, asking at each node what an
 * operand would have to be (Niemetz, Preiner and Biere, 2016). That gives a *move*. The best of a
 * few moves is made, where constraints that stay broken count for more and more (Thornton and
 * others, 2004).
 *
 * Invariants: every input is in its domain. Between calls, each node that is awake has the value
 * that its operands give it, and `broken` lists the constraints that do not hold. What the search
 * does depends only on its inputs, its constraints and the random bits, and not on what it did
 * before.
 */
#ifndef SONDE_SMT_SLS_SLS_H
#define SONDE_SMT_SLS_SLS_H

#include "smt/sls/draws.h"
#include "smt/sls/graph.h"
#include "terms/strings/regex.h"
#include "theories/strings/automaton.h"
#include "theories/strings/preference.h"

/* What a constraint of weight 1 costs when it is only just broken. */
enum { SLS_UNIT_COST = 1 << 16 };

#define NO_CONSTRAINT UINT32_MAX

typedef struct {
    sls_wire condition;
    int64_t cost;       /* 0 if it holds; otherwise it grows with the distance */
    uint32_t weight;    /* times the cost */
    uint32_t next;      /* on the same node: its position plus one, or 0 */
    uint32_t broken_at; /* its position in `broken` plus one, or 0 */
} sls_constraint;

typedef struct {
    value now;           /* of a conjunction, the `index` counts the wires that fail */
    num pending;         /* of a node that adds or counts: the change that is still to be applied */
    uint32_t stamp;      /* the last move that changed it */
    uint32_t constraint; /* the newest on it: its position plus one, or 0 */
    uint32_t first_use, use_count;
    uint32_t level;  /* the last input that it depends on */
    uint32_t gate;   /* of a clause: see dormancy.c */
    bool may_sleep;  /* so its value may be old, and nothing should be demanded of it */
    bool is_counted; /* it is an operand of SLS_CLASHES */
    bool is_decided; /* by the given values alone */
    bool has_xor;    /* it is an exclusive or, or depends on one */
} sls_cell;

typedef struct {
    sls_id owner;
    sls_kind kind; /* of the owner */
    const sls_wire *wire;
} sls_use;

typedef struct {
    sls_id node;
    value to;
} sls_change;

typedef vec(sls_change) sls_move;

typedef struct {
    interval_set usual;  /* of a number: where it is drawn, unless a move needs it elsewhere */
    automaton *strings;  /* of a string: its domain, or null if that is too large */
    uint32_t reluctance; /* what a move pays for changing it, in quarters of a unit */
    bool has_moved;      /* by a search, since it was last drawn */
    bool is_pinned;      /* no move changes it */
    bool is_ordered;     /* it is in a long run: see order.c */
    bool is_clock;       /* a time, whose magnitude means nothing */
    struct sls_family *family; /* or null: see families.c */
} sls_input_state;

typedef struct {
    draw_style style;
    uint32_t max_length; /* of the strings that are drawn where no longest one is declared */
    /* Makes an automaton as `automaton_new` does. */
    automaton *(*language)(pool *p, term_store *ts, term regex, uint32_t max_length);
} sls_settings;

typedef struct sls {
    pool *pool;
    sls_graph *graph;
    sls_settings settings;
    rng *random;
    work_quota quota; /* for all searches */
    bool keeps_shape; /* no move changes an input that has a reluctance */
    sls_cell *cells;
    sls_use *uses;
    sls_input_state *inputs;
    vec(sls_constraint) constraints; /* the graph's needs, and then what was demanded */
    index_vec broken;
    uint32_t frontier;  /* constraints on nodes of a higher level do not count, during a sweep */
    index_vec by_level; /* the graph's needs */
    int64_t cost;       /* of all constraints, with their weights */
    uint64_t work, charged_work;

    arena values, spare; /* the values point into the first; it is copied now and then */
    uint64_t next_copy;  /* a value of `work` */
    uint64_t *asleep;    /* a bit for each node */
    bool has_gates;
    map occurrences; /* by an SLS_CLASHES node and a value: how many operands have it */
    value_vec operands;

    /* The move in hand */
    sls_move trail;    /* the values before it */
    index_vec toggled; /* the clauses that it has woken or put to sleep */
    uint32_t move;
    uint32_t worsened; /* the last constraint whose cost rose, or NO_CONSTRAINT */
    uint64_t *stale;   /* a bit for each node that waits for an update */
    uint32_t stale_count, first_stale;

    struct sls_descent *descent;
    struct sls_strings *strings;
    struct sls_runs *runs;
    struct sls_given *given; /* or null */
    struct sls_family *families;
    uint32_t family_count;
    sls_move best; /* of the present step */
    index_vec reweighted;
} sls;

/* It lives in the graph's pool. Set `random`, and then give it inputs. */
sls *sls_new(sls_graph *g, sls_settings settings);

/* False if the domain of some string has no automaton, or no string. The search is then useless. */
bool sls_can_draw_strings(const sls *s);

static inline value sls_value(const sls *s, sls_id id)
{
    return s->cells[id].now;
}

static inline num sls_number(const sls *s, sls_id id)
{
    return s->cells[id].now.number;
}

static inline bool sls_holds(const sls *s, const sls_wire *condition)
{
    return condition_holds(condition, sls_number(s, condition->node));
}

/* Whether no move can change the node. */
static inline bool sls_is_fixed(const sls *s, sls_id id)
{
    return s->cells[id].is_decided || sls_node_at(s->graph, id)->kind == SLS_CONSTANT;
}

/* Takes a value for each variable, and reads those of the given ones. They must last until the next
 * call, and count from the next `sls_draw_inputs`. False if a number is outside its domain. */
bool sls_give(sls *s, const value *variables);

/* ---- Three ways to give every input a value ---- */

/* At random, but for those that are pinned. With `are_alike`, the inputs of a family keep to a
 * random part of their domain. */
void sls_draw_inputs(sls *s, bool are_alike);

/* From a value for each input, as `sls_save_inputs` writes them. */
void sls_restore_inputs(sls *s, const value *saved);
void sls_save_inputs(const sls *s, arena *a, value *saved);

/* From a value for each variable. One outside its domain is drawn at random. */
void sls_adopt(sls *s, const value *variables);

/* The value of each variable, in the arena. */
void sls_read_variables(const sls *s, arena *a, value *variables);

/* ---- Searching ---- */

/* Adds a constraint. Its set must last until it is retracted. */
void sls_demand(sls *s, sls_wire condition);

/* Takes back all but the first `count` constraints. */
void sls_retract(sls *s, uint32_t count);

/* Moves until no constraint is broken. False once that much work has brought it no nearer. */
bool sls_search(sls *s, uint64_t patience);

/* The same, but it first takes the constraints one after the other, in the order of their last
 * inputs. That builds a chain, such as a journey of many legs, from its start. */
bool sls_sweep(sls *s, uint64_t patience);

/* Draws an input afresh among the values that break nothing. Nothing may be broken before. */
void sls_resample(sls *s, uint32_t input);

/* A search tends to stop as soon as it is past a limit, so this resamples the inputs that it has
 * moved, or all of them. Those that are pinned or reluctant stay. */
void sls_loosen(sls *s, bool all);

/* Gives an input a value of its domain, whatever that breaks, and pins it. The value must last
 * until the input is free again. */
void sls_pin(sls *s, uint32_t input, value v);

/* Draws an input afresh, whatever that breaks. */
void sls_kick(sls *s, uint32_t input);

/* Whether a spreadsheet would run the string, though no formula asks for that. */
bool sls_is_unwanted(const sls *s, value string);

#endif
