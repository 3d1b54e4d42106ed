#include "theories/certify_gates.h"

#include <assert.h>

#ifndef NDEBUG

void certify_gate(gate_checker **ch, const sat *core, expected_gate kind, const literal *inputs,
                  uint32_t count)
{
    if (!*ch)
        *ch = gate_checker_new(pool_annex(sat_pool(core)));
    gate_checker_expect(*ch, kind);
    for (uint32_t i = 0; i < count; i++)
        certify_gate_input(*ch, core, inputs[i]);
}

void certify_gate_input(gate_checker *ch, const sat *core, literal input)
{
    truth now = sat_truth(core, input);
    bool is_fixed = now != TRUTH_UNKNOWN && sat_level_of(core, var_of(input)) == 0;
    gate_checker_add_input(ch, input.code, is_fixed ? now : TRUTH_UNKNOWN);
}

void certify_gate_output(gate_checker *ch, const sat *core, literal output)
{
    gate_ruling r = gate_checker_rule(ch, output.code);
    bool gate_has_its_clauses = r != GATE_IS_WRONG;
    assert(gate_has_its_clauses);
    counters *outcomes = &sat_pool(core)->env->counters;
    outcomes->checks_proved += r == GATE_IS_PROVED;
    outcomes->checks_tested += r == GATE_IS_TESTED;
}

#endif
