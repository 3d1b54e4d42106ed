/* What the readers of numbers and of dates share. */
#ifndef SONDE_FORMATS_ROWS_NOTATION_TEXT_H
#define SONDE_FORMATS_ROWS_NOTATION_TEXT_H

#include "formats/rows/notation.h"
#include "formats/text/common.h"
#include "formats/text/scanner.h"

static inline noted_value wrong(const char *fault)
{
    return (noted_value){.fault = fault};
}

static inline noted_value doubtful(doubt cause, const char *fault)
{
    return (noted_value){.fault = fault, .doubt = cause};
}

static inline noted_value ambiguous(const char *fault)
{
    return doubtful(DOUBT_OTHER, fault);
}

static inline bool accept_any(scanner *s, const char *const *choices, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (scanner_accept(s, choices[i]))
            return true;
    return false;
}

static inline bool accept_space(scanner *s)
{
    static const char *const spaces[] = {" ", "\t", "\xc2\xa0", "\xe2\x80\xaf", "\xe2\x80\x89"};
    return accept_any(s, spaces, COUNT_OF(spaces));
}

static inline void skip_spaces(scanner *s)
{
    while (accept_space(s))
        continue;
}

static inline scanner open_text(const datum *given)
{
    scanner s = {given->text, given->text + given->length, given->where, false};
    skip_spaces(&s);
    scanner_accept(&s, "'"); /* a spreadsheet's mark for text */
    return s;
}

static inline bool is_finished(scanner *s)
{
    skip_spaces(s);
    return s->at == s->end;
}

static inline bool accept_word(scanner *s, const char *lower_case, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (ascii_lower(scanner_peek(s, i)) != lower_case[i])
            return false;
    scanner_skip(s, length);
    return true;
}

#endif
