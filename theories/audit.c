/* In builds with assertions: which checker judges the lemmas of each extension. */
#include "checkers/formulas/formulas.h"
#include "theories/strings/internal.h"

#ifndef NDEBUG

bool extension_lemma_holds(const extension *source, const void *self, const term_store *ts,
                           term lemma)
{
    if (source == &array_extension || source == &datatype_extension)
        return axioms_imply(ts, lemma);
    if (source != &string_extension)
        return lemma_is_valid(ts, lemma);
    const strings *s = self;
    return string_lemma_is_valid(ts, lemma, s->regexes, s->retired_states);
}

#endif
