#include "script/dimacs.h"

#include "formats/dimacs/dimacs.h"
#include "sat/observers.h"

#include <stdlib.h>

enum { MODEL_LINE_LENGTH = 72 };

static bool satisfies_every_clause(pool *p, const sat *s, dimacs_reader r)
{
    while (dimacs_next_clause(p, &r)) {
        bool holds = false;
        vec_each (l, &r.clause)
            holds |= (sat_truth(s, literal_of((bool_var)abs(*l))) == TRUTH_TRUE) == (*l > 0);
        if (!holds)
            return false;
    }
    return true;
}

static void write_model(text *out, const sat *s, uint32_t variable_count)
{
    size_t line_start = out->length;
    text_add_char(out, 'v');
    for (bool_var v = 1; v <= variable_count; v++) {
        text_add(out, sat_truth(s, literal_of(v)) == TRUTH_TRUE ? " " : " -");
        text_add_int(out, v);
        if (out->length - line_start > MODEL_LINE_LENGTH) {
            text_add(out, "\nv");
            line_start = out->length - 1;
        }
    }
    text_add(out, " 0\n");
}

answer dimacs_prove(pool *p, const char *bytes, size_t length, text *out, line_writer *proof)
{
    const dimacs_reader start = dimacs_open(p->env, bytes, length);
    sat *s = sat_new(p);
    if (proof)
        sat_write_proof(s, proof);
    for (uint32_t i = 0; i < start.variable_count; i++) {
        env_charge(p->env, 8);
        sat_new_var(s);
    }
    literal_vec clause = {0};
    uint32_t clause_count = 0;
    for (dimacs_reader r = start; dimacs_next_clause(p, &r); clause_count++) {
        if (proof && r.clauses_read > r.clause_count)
            env_fail_at(p->env, FAILURE_INPUT, r.clause_place,
                        "more clauses than the header announces; a checker of the proof would "
                        "not read them");
        clause.count = 0;
        vec_each (l, &r.clause)
            vec_push(p, &clause, negate_if(literal_of((bool_var)abs(*l)), *l < 0));
        sat_add_clause(s, clause.items, clause.count);
    }

    tracer *t = tracer_of(p->env);
    if (t)
        trace_check_start(t, clause_count, 0);
    trace_turn(p->env, "search");
    answer result = sat_solve(s, NULL, 0);
    if (result == ANSWER_SAT && !satisfies_every_clause(p, s, start))
        result = ANSWER_UNKNOWN;
    if (t)
        trace_check_end(t, result, limits_reached(p->env) ? limits_reason(p->env) : NULL);
    text_add(out, result == ANSWER_SAT     ? "s SATISFIABLE\n"
                  : result == ANSWER_UNSAT ? "s UNSATISFIABLE\n"
                                           : "s UNKNOWN\n");
    if (result == ANSWER_SAT)
        write_model(out, s, start.variable_count);
    return result;
}

answer dimacs_solve(pool *p, const char *bytes, size_t length, text *out)
{
    return dimacs_prove(p, bytes, length, out, NULL);
}
