/* A *knob* is an option that tuning may turn, with the values that it tries.
 *
 * No knob sets when a search gives up, or how good a row is: those would save work by doing less.
 */
#ifndef SONDE_TUNE_KNOBS_H
#define SONDE_TUNE_KNOBS_H

#include "base/settings.h"

enum { MAX_KNOBS = 64, MAX_KNOB_VALUES = 4 };

typedef struct {
    size_t option;  /* an offset in `options` */
    size_t counter; /* an offset in `counters`. The knob is in use in a run that counts */
    uint32_t least; /* at least so many */
    uint32_t value_count;
    int32_t values[MAX_KNOB_VALUES]; /* beside the default */
} knob;

typedef struct {
    const knob *items;
    uint32_t count;
} knob_list;

/* In each, those that matter most often come first. */
extern const knob_list solver_knobs, machine_knobs, dataflow_knobs;

static inline int32_t *knob_field(options *o, const knob *k)
{
    return (int32_t *)((char *)o + k->option);
}

/* A bit for each knob that is in use in a run with these counters. */
uint64_t knobs_in_use(const knob_list *knobs, const counters *counted);

#endif
