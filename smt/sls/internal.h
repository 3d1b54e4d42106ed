/* What the files of the local search share. */
#ifndef SONDE_SMT_SLS_INTERNAL_H
#define SONDE_SMT_SLS_INTERNAL_H

#include "smt/sls/sls.h"

static inline const sls_node *sls_at(const sls *s, sls_id id)
{
    return sls_node_at(s->graph, id);
}

static inline bool by_chance(const sls *s, uint64_t count)
{
    return rng_below(s->random, count) == 0;
}

static inline uint32_t random_below(const sls *s, uint64_t count)
{
    return (uint32_t)rng_below(s->random, count);
}

/* The branch of a choice that gives its value now: 1 or 2. */
static inline uint32_t active_branch(const sls *s, const sls_node *choice)
{
    return sls_holds(s, &choice->wires[0]) ? 1 : 2;
}

/* The node whose value this one has wherever it is not a constant. */
static inline sls_id unguarded(const sls *s, sls_id id)
{
    const sls_node *n = sls_at(s, id);
    for (uint32_t branch = 1; n->kind == SLS_CHOICE && branch <= 2; branch++)
        if (sls_at(s, n->wires[branch].node)->kind == SLS_CONSTANT)
            return n->wires[3 - branch].node;
    return id;
}

/* The same if that is an input, and else NO_SLS_ID. */
static inline sls_id input_behind(const sls *s, sls_id id)
{
    id = unguarded(s, id);
    return sls_at(s, id)->kind == SLS_INPUT ? id : NO_SLS_ID;
}

/* ---- given.c ---- */

void sls_find_given(sls *s);
value sls_given_value(const sls *s, uint32_t input);

/* Once the nodes have been evaluated. */
void sls_narrow_to_given(sls *s);

/* ---- state.c ---- */

/* Gives every other node its value, once the inputs have been written into their cells. */
void sls_evaluate(sls *s);

/* A move is begun, sets inputs, and is flushed. It can be undone until the next begins. */
void sls_begin(sls *s);
void sls_set(sls *s, sls_id id, value v);
void sls_flush(sls *s);
void sls_undo(sls *s);

/* Brings a constraint's cost up to date, after the frontier has moved. */
void sls_recost(sls *s, uint32_t constraint);

void sls_reweigh(sls *s, uint32_t constraint, uint32_t weight);

/* How many operands of an SLS_CLASHES node have the value. */
uint32_t sls_occurrences(const sls *s, sls_id clashes, value v);

/* Between moves: charges the work, and frees the values that are no longer held. */
void sls_tidy(sls *s);

/* ---- overflow.c ---- */

typedef void sls_action(sls *s, void *argument);

/* False if a value outgrew its limit. The inputs must then be set and evaluated afresh. */
bool sls_attempt(sls *s, sls_action *action, void *argument);

/* The same, but it takes back the move that failed, and the search can go on. */
bool sls_attempt_moves(sls *s, sls_action *action, void *argument);

/* Whether an input would get a far longer number than its domain suggests. Moves that chase a
 * square can double the length each time. */
bool sls_runs_away(const sls *s, const sls_change *change);

/* ---- dormancy.c ---- */

void sls_find_gates(sls *s);

static inline bool sls_is_asleep(const sls *s, sls_id id)
{
    return s->asleep[id / 64] >> id % 64 & 1;
}

/* Puts a clause to sleep if its gate is shut, and wakes it if not. Returns whether that was a
 * change. */
bool sls_follow_gate(sls *s, sls_id clause);
void sls_toggle_sleep(sls *s, sls_id clause);

/* ---- inputs.c ---- */

value sls_draw_input(sls *s, uint32_t input);

/* A number beside `n` that is on the input's stride and within the interval; or else `n`. */
num sls_snap(sls *s, uint32_t input, num n, interval within);

/* The values of a node that keep its own constraints, and those on its sums that hold now. */
interval sls_leeway(const sls *s, arena *a, sls_id id);

/* ---- families.c ---- */

void sls_find_families(sls *s);
void sls_choose_parts(sls *s);

/* False if the input should be drawn as usual. */
bool sls_draw_from_part(sls *s, uint32_t input, value *drawn);

/* ---- parities.c ---- */

/* Begins a move that meets the condition, or else returns false. Either way it may first flip bits
 * on which no cost depends. */
bool sls_flip_parities(sls *s, const sls_wire *condition);

/* ---- order.c ---- */

/* Finds runs of inputs that the constraints put in order, such as the keys of a map. */
void sls_find_runs(sls *s);

/* These sort the values of each run, or of the one that has the input, as part of the move in hand.
 */
void sls_sort_runs(sls *s);
void sls_sort_run_of(sls *s, sls_id input);

/* ---- languages.c ---- */

void sls_prepare_strings(sls *s);
bool sls_matches(sls *s, term pattern, value string);

#define ANY_STRING_LENGTH UINT32_MAX

/* These return false if they find no string. `pattern` may be NO_TERM, and a length that the
 * strings lack is ignored. */
bool sls_draw_string(sls *s, term pattern, automaton *strings, uint32_t length, value *drawn);
bool sls_draw_of_length(sls *s, uint32_t input, interval lengths, value *drawn);

/* ---- descent.c and invert_*.c ---- */

typedef enum {
    TARGET_RANGE,   /* a number in `range`, and congruent to `residue` unless `modulus` is 0 */
    TARGET_TEXT,    /* the string `text` */
    TARGET_LENGTH,  /* a string whose length is in `range` */
    TARGET_PATTERN, /* a string in `pattern` */
    TARGET_OTHER,   /* any other value */
} sls_target_kind;

/* What a descent asks of a node. */
typedef struct {
    sls_id node;
    sls_target_kind kind;
    bool is_dormant; /* the node is in a branch that the move is about to choose */
    interval range;
    union {
        struct {
            num modulus, residue;
        };
        value text;
        term pattern;
    };
} sls_target;

typedef struct sls_descent {
    vec(sls_target) pending; /* for nodes that are yet to be inverted */
    vec(sls_target) arrived; /* for inputs that are numbers: all that is asked of each */
    sls_move drafts;         /* for strings: the values that this descent has asked of them */
    sls_move move;
    bool is_timid;      /* it prefers values near the present ones to random ones */
    bool is_partial;    /* the move is meant to go only part of the way */
    bool is_lenient;    /* it changes many inputs, so a dead end for one of them is no failure */
    sls_target measure; /* the first number that was asked for, if its node is not NO_SLS_ID */
} sls_descent;

/* Fills in `descent->move` for a condition that does not hold. False at a dead end. */
bool sls_propose(sls *s, const sls_wire *condition, bool is_timid);

/* These ask something of a node, and return true for their callers' convenience. */
bool want(sls *s, sls_target t);
bool want_range(sls *s, sls_id id, interval range);
bool want_value(sls *s, sls_id id, value v);
bool want_other(sls *s, sls_id id);

bool meets_range_target(arena *a, const sls_target *t, num n);

/* A number that meets the target of a node, drawn as the descent prefers. False if there is none.
 */
bool pick_number(sls *s, const sls_target *t, num *picked);

/* The x with factor * x = rest, modulo `t->modulus`. False if there is none. */
bool divide_congruence(arena *a, sls_target *t, num factor, num rest);

/* Each passes a target on to operands, or returns false. */
bool invert_arithmetic(sls *s, const sls_target *t);
bool invert_bits(sls *s, const sls_target *t);
bool invert_clashes(sls *s, const sls_target *t);
bool invert_string_test(sls *s, const sls_target *t); /* a number that is read off strings */
bool invert_string(sls *s, const sls_target *t);

#endif
