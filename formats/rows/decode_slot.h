/* The value of a single slot, for decode.c. */
#ifndef SONDE_FORMATS_ROWS_DECODE_SLOT_H
#define SONDE_FORMATS_ROWS_DECODE_SLOT_H

#include "formats/rows/decode.h"

decode_status decode_slot(decoder *d, uint32_t index, const datum *given, value *result);

/* Opens up a cell that holds JSON. Fails if a key is repeated, since either value may be meant. */
decode_status decode_unpack(decoder *d, const datum **given);

/* Makes the message of the quoted datum and the fault, and returns the status. */
decode_status decode_fault(decoder *d, decode_status status, const datum *given, const char *fault);

#endif
