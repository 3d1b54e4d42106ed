#include "theories/strings/alphabet.h"

#include "base/case_folding.h"

/* Without control codes, line separators, marks that reorder text, surrogates, the byte-order mark
 * and the ends of the planes. */
static const char_range text_ranges[] = {
    {' ', '~'},       {0xa0, 0x2027},   {0x202f, 0x2065},   {0x206a, 0xd7ff},
    {0xe000, 0xfefe}, {0xff00, 0xfffd}, {0x10000, 0x1fffd}, {0x20000, 0x2fffd},
};

static regex text_characters(regexes *s)
{
    regex set = NO_STRING;
    for (size_t i = 0; i < sizeof text_ranges / sizeof *text_ranges; i++)
        set = regex_or(s, set, regex_range(s, text_ranges[i].low, text_ranges[i].high));
    return set;
}

static regex unicode_characters(regexes *s)
{
    return regex_or(s, regex_range(s, 0, 0xd7ff), regex_range(s, 0xe000, MAX_CODE_POINT));
}

static bool has_printable(const regex_node *set)
{
    for (uint32_t i = 0; i < set->part_count; i += 2) {
        if (set->parts[i] <= '~' && set->parts[i + 1] > ' ')
            return true;
    }
    return false;
}

/* A set that reaches an end of the code points was most likely written as what it leaves out. */
static regex named_by_set(regexes *s, regex set)
{
    const regex_node *n = regex_at(s, set);
    bool reaches_last = n->parts[n->part_count - 1] > MAX_CODE_POINT;
    if ((reaches_last || n->parts[0] == 0) && has_printable(n))
        return NO_STRING;
    return reaches_last ? regex_and(s, set, text_characters(s)) : set;
}

/* Takes the sets that occur under an even number of complements. */
regex named_characters(regexes *s, regex root)
{
    regex_vec sets = {0};
    index_vec stack = {0}; /* twice an expression, plus one if it is negated */
    map seen = {0};
    vec_push(s->pool, &stack, 2 * root);
    while (stack.count > 0) {
        uint32_t item = vec_pop(&stack);
        if (map_get(&seen, item) != MAP_NONE)
            continue;
        map_add(s->pool, &seen, item, 0);
        regex_node n = *regex_at(s, item / 2);
        bool negated = (item & 1) != (n.shape == SHAPE_NOT);
        if (n.shape == SHAPE_SET && !negated)
            vec_push(s->pool, &sets, named_by_set(s, item / 2));
        uint32_t operands = n.shape == SHAPE_LOOP ? 1 : n.part_count;
        for (uint32_t i = 0; i < operands && n.shape != SHAPE_SET; i++)
            vec_push(s->pool, &stack, 2 * n.parts[i] + negated);
    }
    return regex_union(s, sets.items, sets.count);
}

/* Whether the set has two other cases of the character that come before it, as `K` and `k` do
 * before the Kelvin sign. Ignoring case brings these in, but nobody expects them of /[a-z]/i. */
static bool is_rare_variant(regexes *s, regex set, uint32_t c)
{
    index_vec variants = {0};
    case_variants_outside(s->pool, c, c, &variants);
    uint32_t earlier = 0;
    vec_each (other, &variants)
        earlier += *other < c && regex_accepts(s, set, value_string(other, 1));
    vec_free(s->pool, &variants);
    return earlier >= 2;
}

/* A range stays whole if any of its characters is of another kind. */
static regex without_rare_variants(regexes *s, regex set)
{
    regex_node n = *regex_at(s, set);
    regex_vec kept = {0};
    for (uint32_t i = 0; i < n.part_count; i += 2) {
        uint32_t c = n.parts[i];
        while (c > '~' && c < n.parts[i + 1] && is_rare_variant(s, set, c))
            c++;
        if (c < n.parts[i + 1])
            vec_push(s->pool, &kept, regex_range(s, n.parts[i], n.parts[i + 1] - 1));
    }
    return regex_union(s, kept.items, kept.count);
}

regex alphabet_characters(regexes *s, alphabet_choice alphabet, regex named)
{
    if (alphabet >= ALPHABET_UNICODE)
        return alphabet == ALPHABET_FULL ? ANY_CHAR : unicode_characters(s);
    named = regex_and(s, named, unicode_characters(s));
    if (alphabet == ALPHABET_PRINTABLE)
        named = without_rare_variants(s, named);
    return regex_or(s, named,
                    alphabet == ALPHABET_TEXT ? text_characters(s) : regex_range(s, ' ', '~'));
}
