/* Texts that a spreadsheet runs as a formula when it finds them in a CSV cell. */
#ifndef SONDE_BASE_FORMULA_H
#define SONDE_BASE_FORMULA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* After any spaces and line feeds, a formula starts with `=`, `@`, a tab or a carriage return, or
 * with a sign unless it is a number, such as -1.5e3 or -1/3, or a phone number, such as
 * +1 (555) 123-4567. */
bool is_formula(const uint32_t *code_points, size_t length);
bool is_formula_in_utf8(const char *bytes, size_t length);

#endif
