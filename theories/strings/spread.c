/* Spread draws: a draft proposes the characters, and the automaton has the last word on each. */
#include "theories/strings/automaton_internal.h"

enum {
    MAX_DRAFTS = 4,
    MAX_FILLS = 4,          /* of one draft, in the hope of a string that needs no repair */
    MAX_REFILLED = 256,     /* a longer string is repaired at once */
    BEYOND_ASCII_ODDS = 16, /* of a repair, where a broad class has ASCII characters too */
    NO_CHARACTER = MAX_CODE_POINT + 1,
};

static uint32_t draw_between(rng *random, uint32_t low, uint32_t high)
{
    return low == high ? low : low + (uint32_t)rng_below(random, high - low + 1);
}

static uint32_t propose(const draft_run *run, uint32_t offset, rng *random)
{
    if (run->word)
        return run->word[offset];
    if (run->members->ranges.count == 0)
        return NO_CHARACTER;
    char_range range = class_table_draw(run->members, random);
    return draw_between(random, range.low, range.high);
}

/* An edge that has the character, and after which `remaining` more can follow; or null. */
static const automaton_edge *edge_for(const automaton *a, rng *random, uint32_t state, uint32_t c,
                                      uint32_t remaining)
{
    const automaton_edge *edges = a->edges.items, *chosen = NULL;
    uint32_t first = a->states.items[state].first_edge, end = a->states.items[state].end_edge;
    for (uint32_t beyond = end; first < beyond;) {
        uint32_t middle = first + (beyond - first) / 2;
        if (edges[middle].high < c)
            first = middle + 1;
        else
            beyond = middle;
    }
    for (uint32_t found = 0; first < end && edges[first].low <= c; first++)
        if (automaton_finishes(a, edges[first].target, remaining) &&
            (++found == 1 || rng_below(random, found) == 0))
            chosen = &edges[first];
    return chosen;
}

static uint32_t weight_of(const automaton *a, const automaton_edge *edge, uint32_t remaining)
{
    if (!automaton_finishes(a, edge->target, remaining))
        return 0;
    return edge->high - edge->low < MAX_RANGE_WEIGHT ? edge->high - edge->low + 1
                                                     : MAX_RANGE_WEIGHT;
}

/* Each character after which `remaining` more can follow is about as likely as any other. */
static const automaton_edge *draw_edge(const automaton *a, rng *random, uint32_t state,
                                       uint32_t remaining)
{
    const automaton_state *from = &a->states.items[state];
    bool prefers_ascii =
        is_broad_set(a->alphabet.count) && rng_below(random, BEYOND_ASCII_ODDS) > 0;
    uint64_t total = 0;
    for (uint32_t e = from->first_edge; e < from->end_edge; e++) {
        if (prefers_ascii && a->edges.items[e].low > '~') {
            if (total > 0)
                break;
            prefers_ascii = false;
        }
        total += weight_of(a, &a->edges.items[e], remaining);
    }
    const automaton_edge *edge = &a->edges.items[from->first_edge];
    for (uint64_t pick = rng_below(random, total);; edge++) {
        uint32_t weight = weight_of(a, edge, remaining);
        if (pick < weight)
            return edge;
        pick -= weight;
    }
}

/* Where a proposed character leads to no string of the draft's length, it repairs that with another
 * character if it may, and otherwise returns false. */
static bool fill(const automaton *a, string_draft draft, bool repairs, uint32_t *chars, rng *random)
{
    uint32_t state = 0, remaining = (uint32_t)draft.length;
    for (const draft_run *run = draft.first; run; run = run->next) {
        for (uint32_t i = 0; i < run->length; i++) {
            uint32_t c = propose(run, i, random);
            const automaton_edge *edge = edge_for(a, random, state, c, --remaining);
            if (!edge) {
                if (!repairs)
                    return false;
                edge = draw_edge(a, random, state, remaining);
                c = draw_between(random, edge->low, edge->high);
            }
            *chars++ = c;
            state = edge->target;
        }
    }
    return true;
}

/* A repair comes as late as it can, which would put the digit that a password needs at its end. */
static bool fill_with_retries(const automaton *a, string_draft draft, bool repairs, uint32_t *chars,
                              rng *random)
{
    for (uint32_t i = 1; i < MAX_FILLS && draft.length <= MAX_REFILLED; i++)
        if (fill(a, draft, false, chars, random))
            return true;
    return fill(a, draft, repairs, chars, random);
}

static bool holds_length(const automaton *a, length_range lengths, uint64_t length)
{
    return lengths.least <= length && length <= lengths.most &&
           automaton_finishes(a, 0, (uint32_t)length);
}

/* Narrows `lengths` to one that the automaton has. Null if the drafts missed that length. */
static uint32_t *follow_drafts(const automaton *a, arena *out, rng *random, length_range *lengths)
{
    arena_mark mark = arena_here(out);
    for (uint32_t drafts = 1; drafts <= MAX_DRAFTS; drafts++) {
        string_draft draft = draft_string(a->drafts, *lengths, out, random);
        if (holds_length(a, *lengths, draft.length)) {
            uint32_t *chars = arena_array(out, uint32_t, draft.length);
            bool repairs = drafts == MAX_DRAFTS || !draft.has_branches;
            if (fill_with_retries(a, draft, repairs, chars, random)) {
                lengths->least = lengths->most = (uint32_t)draft.length;
                return chars;
            }
        } else if (lengths->least < lengths->most) {
            lengths->least = lengths->most = a->lengths.items[rng_below(random, a->lengths.count)];
        }
        arena_rewind(out, mark);
    }
    return NULL;
}

static uint32_t *walk_at_random(const automaton *a, arena *out, rng *random, uint32_t length)
{
    static const class_table no_proposals = {0};
    draft_run run = {.members = &no_proposals, .length = length};
    uint32_t *chars = arena_array(out, uint32_t, length);
    fill(a, (string_draft){.first = &run, .length = length}, true, chars, random);
    return chars;
}

static value draw_within(const automaton *a, arena *out, rng *random, length_range lengths)
{
    uint32_t *chars = follow_drafts(a, out, random, &lengths), length = lengths.least;
    if (!chars)
        chars = walk_at_random(a, out, random, length);
    if (a->twins)
        mix_in_scripts(a->twins, chars, length, random);
    return value_string(chars, length);
}

value automaton_draw_spread(const automaton *a, arena *out, rng *random)
{
    return draw_within(a, out, random, (length_range){a->lengths.items[0], vec_last(&a->lengths)});
}

value automaton_draw_spread_of_length(const automaton *a, arena *out, rng *random, uint32_t length)
{
    return draw_within(a, out, random, (length_range){length, length});
}
