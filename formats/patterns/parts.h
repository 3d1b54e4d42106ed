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
    SUBPATTERN_TERM,
    SUBPATTERN_PAIR, /* `first`, and then `rest` */
    SUBPATTERN_CHOICE,
    SUBPATTERN_REPEAT, /* of `first` */
    SUBPATTERN_AHEAD,  /* for `first`; `$` is the negative one for any character */
    SUBPATTERN_BEHIND, /* and so is `^` */
} subpattern_kind;

/* What may stand just before a position, as bits. */
enum { AT_START = 1, AFTER_WORD = 2, AFTER_OTHER = 4, PAST_START = AFTER_WORD | AFTER_OTHER };

typedef struct subpattern subpattern;
typedef vec(const subpattern *) subpattern_vec;

struct subpattern {
    subpattern_kind kind;
    term relaxed; /* its strings if every anchor and look-around held */
    bool is_plain, is_negative;
    bool looks_back;            /* somewhere within it */
    uint32_t endings;           /* what its last character may be: PAST_START or a part of that */
    uint32_t shortest, longest; /* bounds on the lengths of its strings */
    uint32_t least, most;       /* of a repeat; REGEX_UNBOUNDED if it has no most */
    uint32_t largest_count;     /* of the repeats within it */
    uint32_t height;
    const subpattern *first, *rest;
    subpattern_vec branches;
    place where; /* of its first anchor or look-around */
};

typedef struct {
    pool *pool;
    term_store *terms;
    term word_class; /* of `\b`, or NO_TERM if the pattern has none */
} subpattern_maker;

const subpattern *subpattern_of_word(subpattern_maker *m, const uint32_t *chars, uint32_t count);
const subpattern *subpattern_of_class(subpattern_maker *m, term class, uint32_t endings);
const subpattern *subpattern_sequence(subpattern_maker *m, const subpattern_vec *items);
const subpattern *subpattern_choice(subpattern_maker *m, subpattern_vec branches);
const subpattern *subpattern_repeat(subpattern_maker *m, const subpattern *body, uint32_t least,
                                    uint32_t most);
const subpattern *subpattern_look(subpattern_maker *m, subpattern_kind kind, bool is_negative,
                                  const subpattern *body, place where);

/* The `endings` of a class that has these characters. */
uint32_t range_endings(char_range range);

/* The strings that start with a match of a plain part. */
term subpattern_then_anything(subpattern_maker *m, const subpattern *plain);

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
term subpattern_lower(subpattern_maker *m, const subpattern *whole, bool is_search);

/* look_around.c: the strings that match the part, or if it `is_open_ended` start with a match. */
term subpattern_lower_by_automaton(subpattern_maker *m, const subpattern *whole,
                                   bool is_open_ended);

#endif
