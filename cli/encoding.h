/* Turns the bytes of a file into UTF-8 as they arrive. Nothing is guessed: a file is UTF-8 unless
 * its byte-order mark or the user names another encoding. A mark comes out as U+FEFF.
 */
#ifndef SONDE_CLI_ENCODING_H
#define SONDE_CLI_ENCODING_H

#include "base/text.h"

#include <iconv.h>

typedef struct {
    const char *file;      /* its name, for messages */
    text raw;              /* bytes that wait to be decoded; the owner appends to them */
    const char *encoding;  /* as `iconv` names it; null for UTF-8 */
    bool takes_surrogates; /* see `utf8_prefix` */
    bool has_started, has_mark, has_converter;
    iconv_t converter;
    place where; /* of the first byte of `raw` */
    bool follows_return;
} transcoder;

static inline transcoder transcoder_in(pool *p, const char *file)
{
    return (transcoder){.file = file, .raw = text_in(p), .where = {1, 1, NULL}};
}

/* Fails unless `iconv` knows the name. */
void require_encoding(env *e, const char *name);

/* Moves the whole characters of `raw` to `out`. False at a byte that does not decode, but only in a
 * call that adds nothing, so that all the text before it can be used first. */
bool transcode(transcoder *t, text *out, bool is_last);

/* Fails with the place of that byte, and what to do about it. */
_Noreturn void transcoder_refuse(const transcoder *t);

void transcoder_close(transcoder *t);

#endif
