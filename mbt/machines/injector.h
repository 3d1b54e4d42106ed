/* Puts one fault at a time into a copy of a system. */
#ifndef SONDE_MBT_MACHINES_INJECTOR_H
#define SONDE_MBT_MACHINES_INJECTOR_H

#include "mbt/machines/mutation.h"

typedef struct {
    pool *pool;
    const transition_system *sound;
    transition_system faulty; /* has its own moves and transitions, and shares the rest */
    substitution joining;
} injector;

injector *injector_new(pool *p, const transition_system *sys);

void injector_apply(injector *in, const mutant *m);
void injector_remove(injector *in, const mutant *m);

/* When the faulty transition would act otherwise than the sound one in the same state. */
term mutant_infection(const transition_system *sys, const mutant *m);

#endif
