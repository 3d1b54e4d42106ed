/* The observers that come with the SAT core; see events.h. */
#ifndef SONDE_SAT_OBSERVERS_H
#define SONDE_SAT_OBSERVERS_H

#include "base/trace.h"
#include "sat/events.h"

/* ---- traced.c ---- */

/* `sat_new` calls it if a trace is written. */
void sat_start_trace(sat *s);

/* `trace_begin` for an event that belongs to this core. */
void sat_trace_begin(tracer *t, const sat *s, const char *event);

void trace_literal(tracer *t, literal l);
void trace_check_start(tracer *t, uint32_t assertions, uint32_t assumptions);
void trace_check_end(tracer *t, answer result, const char *reason); /* which may be null */

/* ---- proof.c ---- */

/* Writes DRAT, in which variable k is k. The core must get no theory, scope or assumption. */
void sat_write_proof(sat *s, line_writer *proof);

/* ---- checked.c ---- */

/* Asserts that all that the core derives follows by unit propagation. `sat_new` calls it in a build
 * with assertions. */
void sat_start_checks(sat *s);

#endif
