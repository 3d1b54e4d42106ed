/* Lists the strings of a part that is one string, by their ranks in its automaton. */
#include "sampler/enumerate/cursor.h"
#include "sampler/strings/language.h"

typedef struct {
    part_cursor cursor;
    automaton *strings;
    int64_t rank;
    arena data;
} pattern_cursor;

static bool next_string(part_cursor *self, value *values)
{
    pattern_cursor *c = (pattern_cursor *)self;
    if (!num_less(num_of(c->rank), automaton_count(c->strings))) {
        c->rank = 0;
        return false;
    }
    arena_clear(&c->data);
    *values = automaton_string(c->strings, &c->data, num_of(c->rank++));
    return true;
}

static bool count_strings(part_cursor *self, work_quota quota, arena *a, num *total)
{
    (void)quota;
    *total = num_copy(a, automaton_count(((pattern_cursor *)self)->strings));
    return true;
}

part_cursor *cursor_by_ranking(pool *p, const part *of, const sample_request *request)
{
    automaton *strings = part_automaton(p, of, request, FOR_LISTING);
    if (!strings)
        return NULL;
    pattern_cursor *c = pool_make(p, pattern_cursor);
    *c = (pattern_cursor){cursor_of(p, of, next_string), strings, 0, arena_in(p)};
    c->cursor.count = count_strings;
    c->cursor.unlisted[0] = outside_alphabet(of->terms, strings);
    if (automaton_is_cut(strings) && request->max_length == 0)
        c->cursor.endless = 0;
    c->cursor.is_too_long = !automaton_is_endless(strings);
    return &c->cursor;
}
