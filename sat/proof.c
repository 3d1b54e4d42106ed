/* A proof in the text form of DRAT (Wetzler, Heule and Hunt, 2014): the learned clauses in order,
 * their deletions, and at last the empty clause. */
#include "sat/internal.h"
#include "sat/observers.h"

static void write_proof_line(line_writer *proof, const char *prefix, const sat_event *event)
{
    line_writer_add(proof, prefix);
    for (uint32_t i = 0; i < event->count; i++) {
        line_writer_add_int(proof, signed_variable(event->literals[i]));
        line_writer_add(proof, " ");
    }
    line_writer_add(proof, "0");
    line_writer_end_line(proof);
}

/* Such a clause may be the reason of a root literal, which a checker would lose with it. */
static bool is_true_at_root(const sat *s, const sat_event *event)
{
    for (uint32_t i = 0; i < event->count; i++)
        if (is_root_literal(s, event->literals[i]))
            return true;
    return false;
}

static void add_to_proof(void *proof, const sat *s, const sat_event *event)
{
    if (event->kind == SAT_EVENT_LEARNED || event->kind == SAT_EVENT_REFUTED)
        write_proof_line(proof, "", event);
    else if (event->kind == SAT_EVENT_DELETED && !is_true_at_root(s, event))
        write_proof_line(proof, "d ", event);
}

void sat_write_proof(sat *s, line_writer *proof)
{
    sat_observe(s, add_to_proof, proof);
}
