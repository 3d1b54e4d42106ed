#include "formats/patterns/parts.h"

#include "formats/text/common.h"

static uint32_t capped_length(uint64_t length)
{
    return length < REGEX_UNBOUNDED ? (uint32_t)length : REGEX_UNBOUNDED;
}

static piece *new_piece(piece_maker *m, piece_kind kind)
{
    env_charge(m->pool->env, 10);
    piece *made = pool_make(m->pool, piece);
    *made = (piece){.kind = kind, .is_plain = true};
    return made;
}

static void take_in(piece_maker *m, piece *whole, const piece *member)
{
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

const piece *piece_of_word(piece_maker *m, const uint32_t *chars, uint32_t count)
{
    piece *word = new_piece(m, PIECE_TERM);
    term string = term_string(m->terms, chars, count);
    word->relaxed = term_regex_op(m->terms, REGEX_OF_STRING, &string, 1);
    word->shortest = word->longest = count;
    if (count > 0)
        word->endings = range_endings((char_range){chars[count - 1], chars[count - 1]});
    return word;
}

const piece *piece_of_class(piece_maker *m, term class, uint32_t endings)
{
    piece *made = new_piece(m, PIECE_TERM);
    made->relaxed = class;
    made->shortest = made->longest = 1;
    made->endings = endings;
    return made;
}

const piece *piece_choice(piece_maker *m, piece_vec branches)
{
    if (branches.count == 1)
        return branches.items[0];
    piece *choice = new_piece(m, PIECE_CHOICE);
    term_vec terms = {0};
    choice->branches = branches;
    choice->shortest = REGEX_UNBOUNDED;
    for (uint32_t i = 0; i < branches.count; i++) {
        const piece *branch = branches.items[i];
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

const piece *piece_repeat(piece_maker *m, const piece *body, uint32_t least, uint32_t most)
{
    piece *repeat = new_piece(m, PIECE_REPEAT);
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

const piece *piece_look(piece_maker *m, piece_kind kind, bool is_negative, const piece *body,
                        place where)
{
    piece *look = new_piece(m, kind);
    take_in(m, look, body);
    look->relaxed = regex_term_empty(m->terms);
    look->is_plain = false;
    look->is_negative = is_negative;
    look->looks_back |= kind == PIECE_BEHIND;
    look->first = body;
    look->where = where;
    return look;
}

term piece_then_anything(piece_maker *m, const piece *plain)
{
    term_store *ts = m->terms;
    term anything = term_regex_op(ts, REGEX_ALL, NULL, 0);
    if (plain->kind != PIECE_CHOICE)
        return regex_term_pair(ts, REGEX_CONCAT, plain->relaxed, anything);
    term_vec branches = {0};
    vec_each (branch, &plain->branches)
        vec_push(m->pool, &branches,
                 regex_term_pair(ts, REGEX_CONCAT, (*branch)->relaxed, anything));
    return term_regex_op(ts, REGEX_UNION, branches.items, branches.count);
}

/* ---- Sequences ---- */

static piece *concatenate(piece_maker *m, piece_kind kind, const piece *const *items,
                          uint32_t count)
{
    piece *whole = new_piece(m, kind);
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
static bool stays_within(const piece *look, piece_kind kind, const piece *neighbour)
{
    return look->kind == kind && look->first->is_plain && neighbour->is_plain &&
           look->first->longest <= neighbour->shortest && neighbour->shortest < REGEX_UNBOUNDED;
}

static const piece *absorb_look(piece_maker *m, const piece *look, const piece *neighbour)
{
    term_store *ts = m->terms;
    term anything = term_regex_op(ts, REGEX_ALL, NULL, 0);
    term seen = look->kind == PIECE_AHEAD
                    ? piece_then_anything(m, look->first)
                    : regex_term_pair(ts, REGEX_CONCAT, anything, look->first->relaxed);
    piece *both = concatenate(m, PIECE_TERM, &neighbour, 1);
    seen = regex_term_signed(ts, seen, look->is_negative);
    both->relaxed = regex_term_pair(ts, REGEX_INTERSECTION, seen, neighbour->relaxed);
    return both;
}

/* Makes one part of the plain ones at the end. */
static void join_plain_end(piece_maker *m, piece_vec *items)
{
    uint32_t first = items->count;
    while (first > 0 && items->items[first - 1]->is_plain)
        first--;
    if (items->count - first < 2)
        return;
    items->items[first] = concatenate(m, PIECE_TERM, items->items + first, items->count - first);
    items->count = first + 1;
}

static const piece *pair_of(piece_maker *m, const piece *first, const piece *rest)
{
    piece *pair = concatenate(m, PIECE_PAIR, (const piece *[]){first, rest}, 2);
    pair->first = first;
    pair->rest = rest;
    return pair;
}

static const piece *put_before(piece_maker *m, const piece *first, const piece *rest)
{
    if (stays_within(first, PIECE_AHEAD, rest))
        return absorb_look(m, first, rest);
    if (rest->kind == PIECE_PAIR && stays_within(first, PIECE_AHEAD, rest->first))
        return pair_of(m, absorb_look(m, first, rest->first), rest->rest);
    return pair_of(m, first, rest);
}

const piece *piece_sequence(piece_maker *m, const piece_vec *items)
{
    piece_vec joined = {0};
    vec_each (item, items) {
        if (!(*item)->is_plain)
            join_plain_end(m, &joined);
        if (joined.count > 0 && stays_within(*item, PIECE_BEHIND, vec_last(&joined)))
            vec_last(&joined) = absorb_look(m, *item, vec_last(&joined));
        else
            vec_push(m->pool, &joined, *item);
    }
    join_plain_end(m, &joined);
    const piece *whole = vec_pop(&joined);
    while (joined.count > 0)
        whole = put_before(m, vec_pop(&joined), whole);
    vec_free(m->pool, &joined);
    return whole;
}
