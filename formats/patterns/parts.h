/* The parts of a pattern. One without anchors and look-arounds is *plain*: its term says it all.
 *
 * Invariant: no part is higher than MAX_PART_HEIGHT, so functions may recurse on parts.
 */
#ifndef SONDE_FORMATS_PATTERNS_PARTS_H
#define SONDE_FORMATS_PATTERNS_PARTS_H

#include "formats/patterns/properties.h"
#include "terms/build.h"

enum { MAX_PART_HEIGHT = 200 };

typedef enum {
    PIECE_TERM,
    PIECE_PAIR, /* `first`, and then `rest` */
    PIECE_CHOICE,
    PIECE_REPEAT, /* of `first` */
    PIECE_AHEAD,  /* for `first`; `$` is the negative one for any character */
    PIECE_BEHIND, /* and so is `^` */
} piece_kind;

/* What may stand just before a position, as bits. */
enum { AT_START = 1, AFTER_WORD = 2, AFTER_OTHER = 4, PAST_START = AFTER_WORD | AFTER_OTHER };

typedef struct piece piece;
typedef vec(const piece *) piece_vec;

struct piece {
    piece_kind kind;
    term relaxed; /* its strings if every anchor and look-around held */
    bool is_plain, is_negative;
    bool looks_back;            /* somewhere within it */
    uint32_t endings;           /* what its last character may be: PAST_START or a part of that */
    uint32_t shortest, longest; /* bounds on the lengths of its strings */
    uint32_t least, most;       /* of a repeat; REGEX_UNBOUNDED if it has no most */
    uint32_t height;
    const piece *first, *rest;
    piece_vec branches;
    place where; /* of its first anchor or look-around */
};

typedef struct {
    pool *pool;
    term_store *terms;
    term word_class; /* of `\b`, or NO_TERM if the pattern has none */
} piece_maker;

const piece *piece_of_word(piece_maker *m, const uint32_t *chars, uint32_t count);
const piece *piece_of_class(piece_maker *m, term class, uint32_t endings);
const piece *piece_sequence(piece_maker *m, const piece_vec *items);
const piece *piece_choice(piece_maker *m, piece_vec branches);
const piece *piece_repeat(piece_maker *m, const piece *body, uint32_t least, uint32_t most);
const piece *piece_look(piece_maker *m, piece_kind kind, bool is_negative, const piece *body,
                        place where);

/* The `endings` of a class that has these characters. */
uint32_t range_endings(char_range range);

/* The strings that start with a match of a plain part. */
term piece_then_anything(piece_maker *m, const piece *plain);

term regex_term_repeated(term_store *ts, term body, uint32_t least, uint32_t most);
term regex_term_of_ranges(pool *p, term_store *ts, const char_set *set);

static inline term regex_term_pair(term_store *ts, regex_op op, term a, term b)
{
    return term_regex_op(ts, op, (term[]){a, b}, 2);
}

static inline term regex_term_signed(term_store *ts, term t, bool is_negative)
{
    return is_negative ? term_regex_op(ts, REGEX_COMPLEMENT, &t, 1) : t;
}

static inline term regex_term_empty(term_store *ts)
{
    term string = term_string(ts, &(uint32_t){0}, 0);
    return term_regex_op(ts, REGEX_OF_STRING, &string, 1);
}

/* lower.c: the strings that match the part, or for a search those in which it is found. */
term piece_lower(piece_maker *m, const piece *whole, bool is_search);

/* look_around.c: the strings that match the part, or if it `is_open_ended` start with a match. */
term piece_lower_by_automaton(piece_maker *m, const piece *whole, bool is_open_ended);

#endif
