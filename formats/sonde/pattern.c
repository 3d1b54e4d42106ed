#include "formats/sonde/pattern.h"

#include "formats/text/common.h"

lowered_pattern pattern_lower(term_store *ts, const lexeme *pattern)
{
    const char *closer = strrchr(pattern->text, '/');
    if (closer[strspn(closer, "/gimsu")] != '\0')
        refuse(ts, pattern->where, "unknown flag in '%s'; a pattern may end in i, m or s",
               closer + 1);
    pattern_options options = {.ignores_case = strchr(closer, 'i') != NULL,
                               .dot_matches_all = strchr(closer, 's') != NULL,
                               .is_multiline = strchr(closer, 'm') != NULL};
    scanner source = {pattern->text, closer, pattern->where, false};
    scanner_skip(&source, 1);
    return pattern_read(ts, source, options);
}
