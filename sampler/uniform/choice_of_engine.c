/* The order in which engines are tried for uniform rows: the exact ones first, then a walk where it
 * moves freely, and last those whose rows are only varied. */
#include "sampler/uniform/arrangement.h"

/* Where a circuit gave no exact engine, one may yet be had in other variables. */
static preparation improve_by_recoding(pool *p, const part *of, const sample_request *request,
                                       preparation so_far)
{
    if (so_far.answer == ANSWER_UNSAT || (so_far.answer == ANSWER_SAT && so_far.engine->exact))
        return so_far;
    preparation recoded = prepare_flattened(p, of, request);
    if (!is_conclusive(recoded))
        recoded = prepare_numbered(p, of, request);
    bool has_circuit = is_conclusive(so_far) || so_far.reason;
    if (!is_conclusive(recoded) && !has_circuit)
        recoded = prepare_coarse(p, of, request);
    return is_conclusive(recoded) ? recoded : so_far;
}

/* Masks are arithmetic too, so bits get their turn only where that gave no exact engine. */
static preparation improve_by_bits(pool *p, const part *of, const sample_request *request,
                                   preparation so_far)
{
    if (so_far.answer == ANSWER_UNSAT || (so_far.answer == ANSWER_SAT && so_far.engine->exact))
        return so_far;
    sample_request exactly = *request;
    exactly.needs_exact = true;
    preparation blasted = prepare_bits(p, of, &exactly);
    return is_conclusive(blasted) ? blasted : so_far;
}

preparation prepare_uniform(pool *p, const part *of, const sample_request *request)
{
    part_features has = part_has_bit_vector(of) ? (part_features){0} : part_features_of(p, of);
    preparation result = has.bits ? prepare_bit_vectors(p, of, request) : UNSUITED;
    if (!is_conclusive(result))
        result = prepare_arrangement(p, of, request);
    if (!is_conclusive(result))
        result = prepare_restated(p, of, request);
    if (!is_conclusive(result) && (!has_large_distinct(p, of) || part_has_string(of)))
        result = improve_by_recoding(p, of, request, prepare_circuit(p, of, request));
    if (has.masks && !has.bits)
        result = improve_by_bits(p, of, request, result);
    if (!is_conclusive(result) && !result.reason)
        result = prepare_relaxed(p, of, request);
    if (is_conclusive(result) || request->needs_exact)
        return result;
    result = prepare_shapes(p, of, request);
    if (!is_conclusive(result))
        result = prepare_construction(p, of, request);
    return is_conclusive(result) ? result : prepare_search(p, of, request);
}
