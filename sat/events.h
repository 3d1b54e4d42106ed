/* What the SAT core and its theories do, for those who only look: traces, proofs and checkers.
 *
 * An observer may read the core and the theories. It must change neither, nor the work counted, so
 * a search is the same with and without it. A checker therefore keeps its memory and counts its
 * work in a `pool_annex`. Without an observer, an event costs one test.
 *
 * Every clause that the core relies on is reported before it is used, as GIVEN, LEMMA, OBJECTION or
 * REASON, with one exception: no theory is asked for the reason of what it IMPLIED at the root.
 * Each LEARNED clause follows from those by unit propagation. Literals that are false at the root
 * may be missing from it, and from a theory's clauses.
 */
#ifndef SONDE_SAT_EVENTS_H
#define SONDE_SAT_EVENTS_H

#include "sat/sat.h"

/* The comments say what the literals are. */
typedef enum {
    SAT_EVENT_GIVEN,     /* a clause from `sat_add_clause`, as it came */
    SAT_EVENT_LEMMA,     /* a clause from `sat_add_lemma`, as it came */
    SAT_EVENT_OBJECTION, /* a theory's conflict as a clause, all false; nothing is undone yet */
    SAT_EVENT_IMPLIED,   /* the literal that a theory has just assigned; `number` is its hint */
    SAT_EVENT_REASON,    /* a theory's explanation as a clause: the implied literal comes last */
    SAT_EVENT_CONFLICT,  /* the false clause that is about to be analysed, whoever found it */
    SAT_EVENT_LEARNED,   /* the clause, before the backjump; `number` is its glue */
    SAT_EVENT_DELETED,   /* a learned clause, in any order */
    SAT_EVENT_DECIDED,   /* the literal, which is no assumption; its level is open */
    SAT_EVENT_RESTARTED,
    SAT_EVENT_PUSHED,
    SAT_EVENT_POPPED,  /* the variables from `number` on are gone, and the clauses that had one */
    SAT_EVENT_REFUTED, /* the core of a search that ends in ANSWER_UNSAT; there may be none */
} sat_event_kind;

/* Valid during the call. */
typedef struct {
    sat_event_kind kind;
    const literal *literals;
    uint32_t count;
    uint32_t number;
    const theory_methods *theory; /* from LEMMA to REASON, whose it is, and its id; else null */
    theory_id by;
} sat_event;

typedef void (*sat_observer)(void *self, const sat *s, const sat_event *event);

/* It sees all later events, for as long as the core lives. There is room for eight. */
void sat_observe(sat *s, sat_observer observer, void *self);

/* Whether the variable stands for an atom of this theory, and then for which. */
bool sat_find_atom(const sat *s, bool_var v, theory_id owner, uint32_t *atom);

#endif
