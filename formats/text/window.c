#include "formats/text/window.h"

/* The bytes stay terminated, since the source may fail and have its line quoted. */
static void read_block(text_window *w)
{
    text *t = &w->bytes;
    text_grow(t, WINDOW_BLOCK);
    size_t end = t->length + WINDOW_BLOCK - t->length % WINDOW_BLOCK;
    while (t->length < end && !w->is_whole) {
        t->bytes[t->length] = '\0';
        size_t count = w->source.read(w->source.user, t->bytes + t->length, end - t->length);
        t->length += count;
        w->is_whole = count == 0;
        env_charge(t->pool->env, count / 4);
        if (w->is_prompt && count > 0 && t->bytes[t->length - 1] == '\n')
            return;
    }
}

static void double_bytes(text_window *w)
{
    size_t had = w->bytes.length;
    do
        read_block(w);
    while (!w->is_whole && w->bytes.length < 2 * had && had >= WINDOW_BLOCK);
}

void window_widen(text_window *w)
{
    double_bytes(w);
    w->text = scanner_of_utf8(text_string(&w->bytes), w->bytes.length);
}

void window_slide(text_window *w)
{
    w->bytes.length -= (size_t)(w->text.at - w->bytes.bytes);
    memmove(w->bytes.bytes, w->text.at, w->bytes.length);
    w->start = w->text.where;
    double_bytes(w);
    scanner_move(&w->text, text_string(&w->bytes), w->bytes.length);
}
