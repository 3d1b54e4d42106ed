/* Simulated runs of the circuit of one operator, against the evaluator's meaning of it. */
#include "base/num_bits.h"
#include "checkers/formulas/formulas.h"
#include "checkers/formulas/judge.h"
#include "terms/bitvectors.h"

#ifndef NDEBUG

enum { ALL_RUNS = 64, FEW_RUNS = 2 };

typedef struct {
    term_store *terms;
    term term;
    const simulated_word *operands;
    simulated_word result;
} simulated_circuit;

/* A formula has the number 0 or 1. */
static num number_in_run(arena *a, const term_store *ts, term t, simulated_word word, uint32_t run)
{
    uint32_t width = sort_of(ts, t) == SORT_BOOL ? 1 : term_width(ts, t), count = (width + 63) / 64;
    uint64_t *words = arena_array(a, uint64_t, count);
    memset(words, 0, count * sizeof *words);
    for (uint32_t i = 0; i < width; i++)
        words[i / 64] |= (word.bits[i] >> run & 1) << i % 64;
    env_spend(a->pool->env, 4 + width / 2);
    return num_from_words(a, words, count);
}

static bool is_in_range(num n, simulated_word word)
{
    if (num_bits(n) > 64)
        return word.high == UINT64_MAX;
    return word.low <= num_word(n, 0) && num_word(n, 0) <= word.high;
}

static num true_result(model *m, term t, const value *args)
{
    const term_store *ts = m->terms;
    uint32_t arity = term_arity(ts, t), zeros = 0;
    for (uint32_t i = 0; i < arity; i++)
        zeros += num_is_zero(args[i].number);
    switch (kind_of(ts, t)) {
    case TERM_NOT:
        return num_of(zeros);
    case TERM_AND:
        return num_of(zeros == 0);
    case TERM_OR:
        return num_of(zeros < arity);
    case TERM_ITE:
        return args[num_is_zero(args[0].number) ? 2 : 1].number;
    case TERM_EQ:
        return num_of(num_equal(args[0].number, args[1].number));
    default: {
        value result = arity > 0 ? bits_eval(m, t, args) : value_of_constant(ts, t);
        return result.kind == VALUE_BOOL ? num_of(result.index) : result.number;
    }
    }
}

static claim_outcome try_run(model *m, const simulated_circuit *c, uint32_t run)
{
    const term_store *ts = c->terms;
    arena *a = &m->results;
    arena_clear(a);
    value *args = arena_array(a, value, term_arity(ts, c->term));
    for (uint32_t i = 0; i < term_arity(ts, c->term); i++) {
        args[i] = value_number(number_in_run(a, ts, term_arg(ts, c->term, i), c->operands[i], run));
        if (!is_in_range(args[i].number, c->operands[i]))
            return CLAIM_VACUOUS;
    }
    num expected = true_result(m, c->term, args);
    if (c->result.bits && !num_equal(expected, number_in_run(a, ts, c->term, c->result, run)))
        return CLAIM_REFUTED;
    return is_in_range(expected, c->result) ? CLAIM_TESTED : CLAIM_REFUTED;
}

static claim_outcome try_runs(pool *scratch, bool is_thorough, const void *argument)
{
    const simulated_circuit *c = argument;
    model *m = model_new(scratch, c->terms);
    uint32_t wanted = is_thorough ? ALL_RUNS : FEW_RUNS, tested = 0;
    work_quota quota = quota_of(scratch->env, (uint64_t)wanted * 1000);
    for (uint32_t i = 0; i < ALL_RUNS && tested < wanted; i++) {
        claim_outcome outcome = try_run(m, c, (c->term + i) % ALL_RUNS);
        if (outcome == CLAIM_REFUTED) {
            report_refuted(scratch, c->terms, c->term, "has a wrong circuit or range");
            return outcome;
        }
        tested += outcome == CLAIM_TESTED;
        if (quota_is_spent(scratch->env, quota))
            break;
    }
    return tested > 0 ? CLAIM_TESTED : CLAIM_VACUOUS;
}

bool circuit_computes(term_store *ts, term t, const simulated_word *operands, simulated_word result)
{
    return judge_claim(ts->env, try_runs, &(simulated_circuit){ts, t, operands, result});
}

#endif
