/* What the files that decode values share among themselves. */
#ifndef SONDE_FORMATS_ROWS_DECODE_SLOT_H
#define SONDE_FORMATS_ROWS_DECODE_SLOT_H

#include "formats/rows/decode.h"

decode_status decode_slot(decoder *d, uint32_t index, const datum *given, value *result);

decode_status decode_union(decoder *d, const field *f, const datum *given, value *row);

/* Pins the slots from `first` to before `end`. */
void decode_leave_idle(const decoder *d, uint32_t first, uint32_t end, value *row);

/* Opens up a cell that holds JSON. Fails if a key is repeated, since either value may be meant. */
decode_status decode_unpack(decoder *d, const datum **given);

/* Makes the message of the quoted datum and the fault, and returns the status. */
decode_status decode_fault(decoder *d, decode_status status, const datum *given, const char *fault);

#endif
