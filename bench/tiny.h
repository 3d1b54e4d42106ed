/* What the tiny workloads need of a solver. tiny.c is linked with one implementation of it. */
#ifndef SONDE_BENCH_TINY_H
#define SONDE_BENCH_TINY_H

#include <stdbool.h>
#include <stdint.h>

typedef uint64_t handle;
typedef enum { TYPE_INT, TYPE_REAL, TYPE_STRING } value_type;
typedef enum { OP_AND, OP_OR, OP_EQ, OP_LT, OP_LE, OP_ADD } operation;

/* MODE_ROWS draws many random rows from one prepared problem. */
typedef enum { MODE_MIN, MODE_MAX, MODE_RANDOM, MODE_ROWS, MODE_COUNT } mode;

/* Whether an optimum under a strict bound is read as that bound, and not as a valid value. */
extern const bool subject_reads_bounds;

bool subject_supports(mode m);
void subject_open(void);
void subject_close(void);

/* Starts a new problem in the same, warm context. */
void subject_reset(void);

handle subject_variable(value_type type, const char *name);
handle subject_number(value_type type, int64_t n);
handle subject_string(const char *characters);
handle subject_apply(operation op, handle a, handle b);
void subject_assert(handle formula);

/* For MODE_ROWS it only prepares, and `subject_next` then draws. */
bool subject_solve(mode m);
bool subject_next(void);

int64_t subject_int(handle variable);
double subject_real(handle variable);
const char *subject_text(handle variable);

#endif
