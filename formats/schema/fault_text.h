/* The sentence for each keyword that a value breaks. */
#ifndef SONDE_FORMATS_SCHEMA_FAULT_TEXT_H
#define SONDE_FORMATS_SCHEMA_FAULT_TEXT_H

#include "formats/schema/validator.h"

void fault_write(text *out, schema_validator *v, const schema_keyword *k, const datum *given);
void fault_write_undecided(text *out, const schema_keyword *k, const datum *given);

/* For an item or member whose schema is `false`. */
void fault_write_unwanted(text *out, const datum *whole, uint32_t index);

#endif
