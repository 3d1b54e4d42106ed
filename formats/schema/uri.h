/* URI references (RFC 3986) and JSON Pointers (RFC 6901), as far as schemas need them. A base may
 * itself be relative, as the name of a file is.
 */
#ifndef SONDE_FORMATS_SCHEMA_URI_H
#define SONDE_FORMATS_SCHEMA_URI_H

#include "base/text.h"

/* The length of its scheme and authority, such as "https://example.com"; 0 if it has neither. */
size_t uri_origin_length(const char *uri);

/* Adds what the reference means, less its fragment. */
void uri_resolve(text *out, const char *base, const char *reference);

/* Adds the relative path that leads from one to the other. False if there is none. */
bool uri_relative_path(text *out, const char *from, const char *to);

/* Adds the bytes with each %HH decoded. */
void uri_decode(text *out, const char *bytes, size_t length);

/* Adds a slash and a member's name, as a step of a pointer. */
void pointer_add_step(text *out, const char *name, size_t length);

/* Adds the name that a step stands for. */
void pointer_decode_step(text *out, const char *step, size_t length);

#endif
