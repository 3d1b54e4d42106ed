/* The files that a text refers to. */
#ifndef SONDE_BASE_FILES_H
#define SONDE_BASE_FILES_H

#include "base/text.h"

/* It lasts as long as its environment, so a place may point to it. */
typedef struct loaded_file {
    const char *name;
    const char *bytes; /* UTF-8, and terminated */
    size_t length;
} loaded_file;

/* "line 3", or "line 3 of money.sonde". */
static inline void place_write_line(text *out, place where)
{
    text_format(out, "line %u", where.line);
    if (where.file)
        text_format(out, " of %s", where.file->name);
}

#endif
