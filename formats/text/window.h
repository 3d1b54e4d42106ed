/* The part of a file of rows that is in hand. A reader works on a copy of `text`; if that may have
 * been cut short by the window's end, it slides the window and reads the same row again.
 */
#ifndef SONDE_FORMATS_TEXT_WINDOW_H
#define SONDE_FORMATS_TEXT_WINDOW_H

#include "formats/smtlib/lexer.h"
#include "formats/text/scanner.h"

enum { WINDOW_BLOCK = 1 << 16 };

typedef struct {
    byte_source source;
    bool is_whole;  /* it reaches the end of the file */
    text bytes;     /* unused if the whole file was in memory from the start */
    bool is_prompt; /* after a whole line, it does not wait for the rest of a block */
    place start;    /* of `bytes` in the file */
    scanner text;   /* at what has not been read */
} text_window;

/* Whether what has been read up to here may read differently once more of the file is in hand. */
static inline bool window_may_cut(const text_window *w, const scanner *s)
{
    enum { LONGEST_LOOK_AHEAD = 16 };
    return !w->is_whole && s->end - s->at < LONGEST_LOOK_AHEAD;
}

/* Adds to a window that has not slid, and goes back to the start of the file. A long one doubles.
 */
void window_widen(text_window *w);

/* Drops what has been read, and likewise adds to the rest. */
void window_slide(text_window *w);

#endif
