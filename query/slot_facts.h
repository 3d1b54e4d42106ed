/* What `boundary` and `invalid` look up about the slots of a problem. */
#ifndef SONDE_QUERY_SLOT_FACTS_H
#define SONDE_QUERY_SLOT_FACTS_H

#include "terms/problem.h"

/* A longer enumeration or set is treated like any other number or string in a rule. */
enum { MAX_LABELS = 32 };

/* The *labels* of a slot are the constants of its enumeration, or of the set that it is declared
 * to be in. */
typedef struct {
    uint32_t first_element;    /* the slot that it would be in element 0 of its lists */
    uint32_t earlier_elements; /* how many slots before it have the same `first_element` */
    uint32_t element_count;    /* of a first element: how many have it */
    uint32_t key; /* of the innermost map entry in whose value it is, if that key is a scalar */
    uint32_t first_label, label_count;
    const constraint *declaration; /* of the set, or null */
} slot_fact;

typedef struct {
    const problem *problem;
    map slot_of; /* by variable */
    slot_fact *of;
    term_vec labels;
} slot_facts;

slot_facts slot_facts_for(pool *p, const problem *pr);

/* The slot whose variable the term is, or NO_SLOT. */
static inline uint32_t variable_slot(const slot_facts *f, term t)
{
    uint32_t index = map_get(&f->slot_of, t);
    return index == MAP_NONE ? NO_SLOT : index;
}

/* The same, and also the string slot whose length it is. */
uint32_t measured_slot(const slot_facts *f, term t);

static inline const term *slot_labels(const slot_facts *f, uint32_t index)
{
    return f->labels.items + f->of[index].first_label;
}

#endif
