/* What the encoders of gates tell their checker (checkers/gates.h). Each call stands within
 * CERTIFY.
 */
#ifndef SONDE_THEORIES_CERTIFY_GATES_H
#define SONDE_THEORIES_CERTIFY_GATES_H

#include "checkers/gates.h"
#include "sat/sat.h"
#include "theories/certify.h"

/* Makes the checker, if it is null. */
void certify_gate(gate_checker **ch, const sat *core, expected_gate kind, const literal *inputs,
                  uint32_t count);

/* One more input of that gate. */
void certify_gate_input(gate_checker *ch, const sat *core, literal input);

void certify_gate_output(gate_checker *ch, const sat *core, literal output);

#endif
