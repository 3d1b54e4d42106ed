/* Once the given slots count as constants, a problem falls into independent *pieces*. Each has some
 * free slots, and the given ones that its formulas read. How it is drawn depends on that:
 *
 *     no given slot     by a sampler, as in any sample
 *     no free variable  its formulas are only checked
 *     both              by a conditional construction; where that finds no row, and for uniform
 *                       rows, by a sampler of the piece as *specialised* to the given values
 */
#ifndef SONDE_SAMPLER_COMPLETION_PIECE_H
#define SONDE_SAMPLER_COMPLETION_PIECE_H

#include "sampler/completion/excerpt.h"
#include "sampler/row_set.h"
#include "sampler/sampler.h"

/* What the pieces of one problem share. */
typedef struct {
    const problem *problem;
    sample_request request;
    arena row_data;
    text warnings;
    const char *reason; /* after ANSWER_UNKNOWN */

    /* The samplers of specialised pieces, by a piece, a mode and the given values. */
    pool *specialised_pool;
    row_set specialisations;
    vec(sampler *) specialised;
    size_t specialised_bytes;
} piece_context;

typedef struct cut_piece cut_piece;

/* Of the chosen slots, the first `free_count` are the free ones. No two pieces that have been drawn
 * since `forget_specialised` may have the same `id`. It lives in `p`. */
cut_piece *piece_new(pool *p, piece_context *shared, const problem_selection *chosen,
                     uint32_t free_count, uint32_t id);

/* Reads its given slots from `row`, and writes its free ones. */
answer piece_draw(cut_piece *from, uint64_t number, value *row);

void forget_specialised(piece_context *shared);

#endif
