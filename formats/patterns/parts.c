#include "formats/patterns/parts.h"

#include "formats/text/common.h"

static uint32_t capped_length(uint64_t length)
{
    return length < REGEX_UNBOUNDED ? (uint32_t)length : REGEX_UNBOUNDED;
}

static subpattern *new_subpattern(subpattern_maker *m, subpattern_kind kind)
{
    env_charge(m->pool->env, 10);
    subpattern *made = pool_make(m->pool, subpattern);
    *made = (subpattern){.kind = kind, .is_plain = true};
    return made;
}

static void take_in(subpattern_maker *m, subpattern *whole, const subpattern *member)
{
    if (whole->largest_count < member->largest_count)
        whole->largest_count = member->largest_count;
    if (member->is_plain)
        return;
    if (whole->is_plain)
        whole->where = member->where;
    whole->is_plain = false;
    whole->looks_back |= member->looks_back;
    if (whole->height <= member->height)
        whole->height = member->height + 1;
    if (whole->height > MAX_PART_HEIGHT)
        refuse(m, member->where, "too many anchors and look-arounds follow each other here");
}

term regex_term_repeated(term_store *ts, term body, uint32_t least, uint32_t most)
{
    if (least <= 1 && most == REGEX_UNBOUNDED)
        return term_regex_op(ts, least ? REGEX_PLUS : REGEX_STAR, &body, 1);
    if (least == 0 && most == 1)
        return term_regex_op(ts, REGEX_OPTION, &body, 1);
    return term_regex_loop(ts, body, least, most);
}

term regex_term_of_ranges(pool *p, term_store *ts, const char_set *set)
{
    term_vec ranges = {0};
    vec_each (range, set) {
        term ends[2];
        ends[0] = term_string(ts, &range->low, 1);
        ends[1] = term_string(ts, &range->high, 1);
        vec_push(p, &ranges, term_regex_op(ts, REGEX_RANGE, ends, 2));
    }
    term whole = term_regex_op(ts, REGEX_UNION, ranges.items, ranges.count);
    vec_free(p, &ranges);
    return whole;
}

uint32_t range_endings(char_range range)
{
    static const char_range word[] = {{'0', '9'}, {'A', 'Z'}, {'_', '_'}, {'a', 'z'}};
    for (size_t i = 0; i < COUNT_OF(word); i++)
        if (range.low <= word[i].high && word[i].low <= range.high)
            return word[i].low <= range.low && range.high <= word[i].high ? AFTER_WORD : PAST_START;
    return AFTER_OTHER;
}

const subpattern *subpattern_of_word(subpattern_maker *m, const uint32_t *chars, uint32_t count)
{
    subpattern *word = new_subpattern(m, SUBPATTERN_TERM);
    term string = term_string(m->terms, chars, count);
    word->relaxed = term_regex_op(m->terms, REGEX_OF_STRING, &string, 1);
    word->shortest = word->longest = count;
    if (count > 0)
        word->endings = range_endings((char_range){chars[count - 1], chars[count - 1]});
    return word;
}

const subpattern *subpattern_of_class(subpattern_maker *m, term class, uint32_t endings)
{
    subpattern *made = new_subpattern(m, SUBPATTERN_TERM);
    made->relaxed = class;
    made->shortest = made->longest = 1;
    made->endings = endings;
    return made;
}

const subpattern *subpattern_choice(subpattern_maker *m, subpattern_vec branches)
{
    if (branches.count == 1)
        return branches.items[0];
    subpattern *choice = new_subpattern(m, SUBPATTERN_CHOICE);
    term_vec terms = {0};
    choice->branches = branches;
    choice->shortest = REGEX_UNBOUNDED;
    for (uint32_t i = 0; i < branches.count; i++) {
        const subpattern *branch = branches.items[i];
        take_in(m, choice, branch);
        vec_push(m->pool, &terms, branch->relaxed);
        choice->endings |= branch->endings;
        if (branch->shortest < choice->shortest)
            choice->shortest = branch->shortest;
        if (branch->longest > choice->longest)
            choice->longest = branch->longest;
    }
    choice->relaxed = term_regex_op(m->terms, REGEX_UNION, terms.items, terms.count);
    vec_free(m->pool, &terms);
    return choice;
}

const subpattern *subpattern_repeat(subpattern_maker *m, const subpattern *body, uint32_t least,
                                    uint32_t most)
{
    subpattern *repeat = new_subpattern(m, SUBPATTERN_REPEAT);
    repeat->largest_count = most == REGEX_UNBOUNDED ? least : most;
    take_in(m, repeat, body);
    repeat->relaxed = regex_term_repeated(m->terms, body->relaxed, least, most);
    repeat->first = body;
    repeat->least = least;
    repeat->most = most;
    repeat->endings = body->endings;
    repeat->shortest = capped_length((uint64_t)body->shortest * least);
    repeat->longest = capped_length((uint64_t)body->longest * most);
    return repeat;
}

const subpattern *subpattern_look(subpattern_maker *m, subpattern_kind kind, bool is_negative,
                                  const subpattern *body, place where)
{
    subpattern *look = new_subpattern(m, kind);
    take_in(m, look, body);
    look->relaxed = regex_term_empty(m->terms);
    look->is_plain = false;
    look->is_negative = is_negative;
    look->looks_back |= kind == SUBPATTERN_BEHIND;
    look->first = body;
    look->where = where;
    return look;
}

term subpattern_then_anything(subpattern_maker *m, const subpattern *plain)
{
    term_store *ts = m->terms;
    term anything = term_regex_op(ts, REGEX_ALL, NULL, 0);
    if (plain->kind != SUBPATTERN_CHOICE)
        return regex_term_pair(ts, REGEX_CONCAT, plain->relaxed, anything);
    term_vec branches = {0};
    vec_each (branch, &plain->branches)
        vec_push(m->pool, &branches,
                 regex_term_pair(ts, REGEX_CONCAT, (*branch)->relaxed, anything));
    return term_regex_op(ts, REGEX_UNION, branches.items, branches.count);
}

/* ---- Sequences ---- */

static subpattern *concatenate(subpattern_maker *m, subpattern_kind kind,
                               const subpattern *const *items, uint32_t count)
{
    subpattern *whole = new_subpattern(m, kind);
    term_vec terms = {0};
    for (uint32_t i = 0; i < count; i++) {
        take_in(m, whole, items[i]);
        vec_push(m->pool, &terms, items[i]->relaxed);
        whole->shortest = capped_length((uint64_t)whole->shortest + items[i]->shortest);
        whole->longest = capped_length((uint64_t)whole->longest + items[i]->longest);
        whole->endings = items[i]->endings | (items[i]->shortest == 0 ? whole->endings : 0);
    }
    whole->relaxed = term_regex_op(m->terms, REGEX_CONCAT, terms.items, terms.count);
    vec_free(m->pool, &terms);
    return whole;
}

/* Whether the look-around sees nothing but its plain neighbour, as in (?!-)[a-z-]{1,63}. The two
 * are then one plain part, wherever they stand. */
static bool stays_within(const subpattern *look, subpattern_kind kind, const subpattern *neighbour)
{
    return look->kind == kind && look->first->is_plain && neighbour->is_plain &&
           look->first->longest <= neighbour->shortest && neighbour->shortest < REGEX_UNBOUNDED;
}

static const subpattern *absorb_look(subpattern_maker *m, const subpattern *look,
                                     const subpattern *neighbour)
{
    term_store *ts = m->terms;
    term anything = term_regex_op(ts, REGEX_ALL, NULL, 0);
    term seen = look->kind == SUBPATTERN_AHEAD
                    ? subpattern_then_anything(m, look->first)
                    : regex_term_pair(ts, REGEX_CONCAT, anything, look->first->relaxed);
    subpattern *both = concatenate(m, SUBPATTERN_TERM, &neighbour, 1);
    seen = regex_term_signed(ts, seen, look->is_negative);
    both->relaxed = regex_term_pair(ts, REGEX_INTERSECTION, seen, neighbour->relaxed);
    return both;
}

/* Makes one part of the plain ones at the end. */
static void join_plain_end(subpattern_maker *m, subpattern_vec *items)
{
    uint32_t first = items->count;
    while (first > 0 && items->items[first - 1]->is_plain)
        first--;
    if (items->count - first < 2)
        return;
    items->items[first] =
        concatenate(m, SUBPATTERN_TERM, items->items + first, items->count - first);
    items->count = first + 1;
}

static const subpattern *pair_of(subpattern_maker *m, const subpattern *first,
                                 const subpattern *rest)
{
    subpattern *pair = concatenate(m, SUBPATTERN_PAIR, (const subpattern *[]){first, rest}, 2);
    pair->first = first;
    pair->rest = rest;
    return pair;
}

static const subpattern *put_before(subpattern_maker *m, const subpattern *first,
                                    const subpattern *rest)
{
    if (stays_within(first, SUBPATTERN_AHEAD, rest))
        return absorb_look(m, first, rest);
    if (rest->kind == SUBPATTERN_PAIR && stays_within(first, SUBPATTERN_AHEAD, rest->first))
        return pair_of(m, absorb_look(m, first, rest->first), rest->rest);
    return pair_of(m, first, rest);
}

const subpattern *subpattern_sequence(subpattern_maker *m, const subpattern_vec *items)
{
    subpattern_vec joined = {0};
    vec_each (item, items) {
        if (!(*item)->is_plain)
            join_plain_end(m, &joined);
        if (joined.count > 0 && stays_within(*item, SUBPATTERN_BEHIND, vec_last(&joined)))
            vec_last(&joined) = absorb_look(m, *item, vec_last(&joined));
        else
            vec_push(m->pool, &joined, *item);
    }
    join_plain_end(m, &joined);
    const subpattern *whole = vec_pop(&joined);
    while (joined.count > 0)
        whole = put_before(m, vec_pop(&joined), whole);
    vec_free(m->pool, &joined);
    return whole;
}
