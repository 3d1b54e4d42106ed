/* What solver.c, check.c and turns.c share. All others go by solver.h. */
#ifndef SONDE_SMT_SOLVER_STATE_H
#define SONDE_SMT_SOLVER_STATE_H

#include "smt/bridge/descend.h"
#include "smt/engine.h"
#include "smt/flat/flat_solver.h"

/* An engine that waits for its next turn in a check. */
typedef struct {
    engine *engine;
    uint32_t floor, encoded;
} parked_engine;

typedef struct {
    uint64_t work, conflicts, literals, branches;
} check_effort;

struct solver {
    pool *pool;
    env *env;
    term_store *terms;
    term_vec assertions;
    index_vec scopes; /* lengths of `assertions` */

    engine *engine;
    uint32_t engine_floor; /* it was made in this many scopes, and cannot pop them */
    uint32_t encoded;      /* how many assertions it has */
    bool has_checked;      /* so more checks are likely, and a push keeps the engine up to date */
    bool may_prune;
    uint64_t engine_age; /* how many checks have begun since it was made, or got assertions */
    uint64_t first_work; /* its work in the checks at age 0 */

    bool uses_bridge; /* the engine moves integers into bit-vectors */
    uint32_t crossings;
    bool restates;       /* the next engine is to; only during a check */
    parked_engine rival; /* the one that does the opposite in one of those two ways */

    flat_solver *flat; /* null until a string is read by position */
    bool keeps_words;

    uint64_t work_limit;
    uint32_t failed_dives;
    check_effort at_start; /* of this check */
    int32_t local_luck; /* 1 if the last local search found a model; lower with each that failed */
    uint32_t nonlinear_misses; /* checks in a row in which smt/nonlinear/ had turns in vain */
    rng *random;
    term_vec preferences;

    model *model;
    arena numbers; /* of the last `local_minimum` */
    term_vec assumptions, core;
    literal_vec literals; /* of the assumptions */
    text reason;
};

typedef struct {
    solver *solver;
    term objective;
    engine_request request;
    answer answer;
    split_objective split; /* the objective, as the engine has it */
    uint32_t rounds;       /* of turns between the engine and its rival */
    work_quota turn;       /* of the engine in such a round */
    bool has_given_up;     /* one of the two */
    bool crosses_bridge;   /* that is how they differ; otherwise one of them restates */
} check_call;

/* solver.c */
void drop_engine(solver *s);
void pass_on_lack_of_memory(solver *s);

/* `as_asserted` says that all that will be asked is whether the assertions have some model. */
void catch_up_engine(solver *s, bool as_asserted, const term_vec *assumptions);

/* Runs work on the engine. If it fails, the engine is dropped and the result is false. */
bool with_engine(solver *s, void (*work)(void *), void *argument);

/* check.c */
bool all_formulas_hold(model *m, const term_vec *formulas);
check_effort effort_so_far(const env *e);
bool is_too_early_to_guess(const solver *s);
void encode_check(check_call *c);
void search_or_renew(check_call *c); /* once it is encoded */

/* turns.c */
void run_check_in_turns(void *argument); /* a `check_call` */

#endif
