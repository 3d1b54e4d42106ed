/* What is found out about the shapes of a part before its first row. */
#ifndef SONDE_SAMPLER_SHAPES_CENSUS_H
#define SONDE_SAMPLER_SHAPES_CENSUS_H

#include "sampler/shapes/listing.h"

/* A complete shape, as the steps that make it. */
typedef struct {
    uint32_t first_root;
    index_vec constructors;
    num up_to; /* in a census: the weight of this shape and those before it */
} shape_record;

shape_record shape_remember(pool *p, const narrowing *n);
void shape_replay(narrowing *n, const shape_record *shape);

typedef vec(shape_record) shape_census;

/* Every shape that has solutions, weighted by their number. Empty if the shapes are too many, or if
 * the fields of one cannot be counted and drawn uniformly. It lives in `p`. */
shape_census take_census(pool *p, const part *of, const sample_request *request);

/* The same shapes if they are few, weighted so that all sizes are equally likely. */
shape_census list_few_shapes(pool *p, narrowing *n, const sample_request *request);

typedef struct {
    uint32_t *least, *greatest; /* by root: the sizes that rows should have */
    shape_record witness;       /* its fields have a solution */
} size_survey;

/* False if it finds no shape with a solution. The results live in `p`. */
bool survey_sizes(pool *p, narrowing *n, const sample_request *request, size_survey *found);

#endif
