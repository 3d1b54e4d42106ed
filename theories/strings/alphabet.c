#include "theories/strings/alphabet.h"

#include "base/case_folding.h"
#include "theories/strings/regular.h"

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

static void add_literal(character_names *names, value literal)
{
    regexes *s = names->store;
    env_charge(s->pool->env, literal.index);
    for (const uint32_t *c = literal.chars; c < literal.chars + literal.index; c++)
        if (*c < ' ' || *c > '~')
            vec_push(s->pool, &names->literals, regex_range(s, *c, *c));
}

static void add_class(character_names *names, const term_store *ts, term t)
{
    regexes *s = names->store;
    regex set = regex_of_term(s, ts, t);
    if (set == NO_REGEX || regex_at(s, set)->shape != SHAPE_SET)
        return;
    if (!term_is_negated_class(ts, t))
        vec_push(s->pool, &names->ranges, set);
    else if (!has_printable(regex_at(s, set)))
        vec_push(s->pool, &names->ranges, regex_and(s, set, text_characters(s)));
}

/* The normal form will not do: it merges a named character with the wildcard beside it. */
void names_add(character_names *names, const term_store *ts, term root)
{
    pool *p = names->store->pool;
    index_vec stack = {0}; /* as the keys of `seen` */
    vec_push(p, &stack, 2 * root);
    while (stack.count > 0) {
        uint32_t item = vec_pop(&stack);
        if (map_get(&names->seen, item) != MAP_NONE)
            continue;
        map_add(p, &names->seen, item, 0);
        term t = item / 2;
        bool negated = item % 2 == 1;
        if (kind_of(ts, t) == TERM_STRING && !negated)
            add_literal(names, value_of_constant(ts, t));
        if (kind_of(ts, t) != TERM_REGEX_OP)
            continue;
        regex_op op = term_data(ts, t);
        bool is_class = op == REGEX_RANGE || term_is_negated_class(ts, t);
        if (is_class && !negated)
            add_class(names, ts, t);
        for (uint32_t i = 0; !is_class && i < term_arity(ts, t); i++) {
            bool flips = op == REGEX_COMPLEMENT || (op == REGEX_DIFFERENCE && i > 0);
            vec_push(p, &stack, 2 * term_arg(ts, t, i) + (negated != flips));
        }
    }
    vec_free(p, &stack);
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

regex alphabet_characters(const character_names *names, alphabet_choice alphabet)
{
    regexes *s = names->store;
    if (alphabet >= ALPHABET_UNICODE)
        return alphabet == ALPHABET_FULL ? ANY_CHAR : unicode_characters(s);
    regex named = regex_union(s, names->ranges.items, names->ranges.count);
    if (alphabet == ALPHABET_PRINTABLE)
        named = without_rare_variants(s, named);
    named = regex_or(s, named, regex_union(s, names->literals.items, names->literals.count));
    named = regex_and(s, named, unicode_characters(s));
    return regex_or(s, named,
                    alphabet == ALPHABET_TEXT ? text_characters(s) : regex_range(s, ' ', '~'));
}

/* The set is negated twice, since a negated class names no characters in its turn. */
term words_over(term_store *ts, const index_vec *set)
{
    term members = term_regex_constant(ts, REGEX_NONE);
    for (uint32_t i = 0; i < set->count; i += 2)
        members = term_regex_binary(ts, REGEX_UNION, members,
                                    term_regex_range(ts, set->items[i], set->items[i + 1] - 1));
    term any = term_regex_constant(ts, REGEX_ANY_CHAR);
    term others = term_regex_binary(ts, REGEX_DIFFERENCE, any, members);
    return term_regex_unary(ts, REGEX_STAR, term_regex_binary(ts, REGEX_DIFFERENCE, any, others));
}
