/* Functions that a text defines, the files that it imports, and the standard module.
 *
 * Each file is read by a `spec` of its own, so it sees only its own names and those that it
 * imports. All share one builder. An import copies meanings; a function keeps the spec of its
 * definition, and its body is lowered there at each call.
 */
#ifndef SONDE_FORMATS_SONDE_MODULES_H
#define SONDE_FORMATS_SONDE_MODULES_H

#include "formats/sonde/spec.h"

/* ---- defined_functions.c ---- */

/* Reads what follows the name in `let vat(net, rate) = ...`. */
void spec_read_function(spec *s, const lexeme *name);

/* Reads any `where` and `typically` after the type that is being given this name. */
const data_type *spec_read_clauses(spec *s, const lexeme *name, const data_type *type);

/* The file's own function of this name or an imported one; or null. */
const defined_function *spec_find_function(spec *s, const char *name);

symbolic defined_function_lower(spec *s, const defined_function *f, const expression *call);

/* ---- functions.c ---- */

bool function_is_built_in(const char *name);
_Noreturn void function_refuse_unknown(spec *s, const lexeme *name);

/* ---- lower.c ---- */

symbolic spec_lower_name(spec *s, const char *name, place where);

/* ---- imports.c ---- */

/* Reads an `import` if one comes next. */
bool spec_read_import(spec *s);

/* The spec that has read a file, or the main one for null. */
const spec *spec_of_file(const spec *s, const loaded_file *file);

/* Whether `machine M {`, `machine M(...) {`, `system S =` or `purpose P {` starts here. */
bool lexeme_starts_section(const lexeme *t);

/* Moves past `( ... )` if it comes next. */
void spec_skip_parentheses(spec *s);

/* ---- standard.c. The first two give null unless the file imports the module. ---- */

/* Reports place its limits where the user names it. */
const data_type *standard_type(spec *s, const lexeme *name);

const defined_function *standard_function(spec *s, const char *name);

/* The tokens after the `=` of such a type, up to the end of their line: its form, without clauses.
 */
const lexeme *standard_form(spec *s, const lexeme *name, const lexeme **end);

/* Offers the module's types or functions, if the file imports it. Otherwise refuses a name that is
 * one of them, with the advice to import it. */
void standard_suggest(spec *s, const lexeme *name, spelling *guess, bool types);

#endif
