/* Regular expressions in a normal form, and their derivatives over ranges of code points
 * (Brzozowski, 1964; Stanford, Veanes and Bjørner, 2021).
 *
 * Invariants: equal structure gives an equal index. Unions and intersections are flat, sorted and
 * free of repeats, so an expression has finitely many derivatives. Loops keep their counts and are
 * never unrolled. Operands and derivatives never move.
 *
 * A store that outgrows the option `strings.max-states` unwinds with FAILURE_LIMIT.
 */
#ifndef SONDE_TERMS_STRINGS_REGEX_H
#define SONDE_TERMS_STRINGS_REGEX_H

#include "base/map.h"
#include "terms/strings.h"

typedef uint32_t regex;
typedef index_vec regex_vec;

enum { NO_STRING, EMPTY_STRING, ANY_CHAR, ANY_STRING };

#define NO_REGEX UINT32_MAX

typedef enum {
    SHAPE_NONE,
    SHAPE_EMPTY,
    SHAPE_SET,    /* parts: ascending code points, at each of which membership flips */
    SHAPE_CONCAT, /* parts: head, tail */
    SHAPE_UNION,
    SHAPE_INTERSECTION,
    SHAPE_NOT,
    SHAPE_LOOP, /* parts: the body, the least count, the greatest or REGEX_UNBOUNDED */
} regex_shape;

/* The characters after those of the move before, up to `last`, lead to `target`. */
typedef struct {
    uint32_t last;
    regex target;
} regex_move;

typedef struct {
    regex_shape shape;
    bool nullable;
    uint32_t shortest, longest; /* bounds on its strings' lengths, not always tight */
    uint32_t part_count, move_count;
    const uint32_t *parts;
    const regex_move *moves; /* null until asked for */
} regex_node;

typedef struct {
    pool *pool;
    arena data;
    vec(regex_node) nodes;
    map by_hash;
    map of_term;
    map examples; /* an expression's index in `paths`, once it has been searched */
    vec(struct regex_path) paths;
    uint64_t size;       /* of all parts and moves */
    uint64_t size_limit; /* a tighter one than the option's, or 0 */
    bool has_broad_set;
    index_vec members, flips, merged, targets, cursors, pieces, pending; /* scratch */
    vec(regex_move) moves;
} regexes;

/* A *broad* set, such as \p{L}, has more ranges than anyone writes out. */
static inline bool is_broad_set(uint32_t part_count)
{
    enum { MOST_WRITTEN_RANGES = 20 };
    return part_count > 2 * MOST_WRITTEN_RANGES;
}

/* The store lives in `p`, and dies with it. */
regexes *regexes_new(pool *p);

/* Valid until the next new expression. */
static inline const regex_node *regex_at(const regexes *s, regex r)
{
    return &s->nodes.items[r];
}

/* Counts towards the limit on the store's size. */
void regexes_grow(regexes *s, uint32_t words);

regex regex_range(regexes *s, uint32_t low, uint32_t high);
regex regex_literal(regexes *s, value string);
regex regex_concat(regexes *s, regex head, regex tail);
regex regex_loop(regexes *s, regex body, uint32_t least, uint32_t greatest);
regex regex_not(regexes *s, regex r);
regex regex_union(regexes *s, const regex *members, uint32_t count);
regex regex_intersection(regexes *s, const regex *members, uint32_t count);
regex regex_or(regexes *s, regex a, regex b);
regex regex_and(regexes *s, regex a, regex b);

/* The strings that are in just one of the two. */
regex regex_mismatch(regexes *s, regex a, regex b);

/* NO_REGEX if the term has a variable. Results are remembered: clear `of_term` when terms die. */
regex regex_of_term(regexes *s, const term_store *ts, term t);

/* The derivative by every character. The last move ends at MAX_CODE_POINT. */
const regex_move *regex_moves(regexes *s, regex r, uint32_t *count);

static inline uint32_t move_first(const regex_move *moves, uint32_t i)
{
    return i ? moves[i - 1].last + 1 : 0;
}

bool regex_accepts(regexes *s, regex r, value string);

/* Appends smaller expressions whose union is `r`, if there are any (Antimirov, 1996). A search that
 * follows them one by one never builds the subsets that make a deterministic automaton large. The
 * vector grows in the store's pool. */
bool regex_split(regexes *s, regex r, regex_vec *cases);

typedef struct {
    uint32_t low, high;
} char_range;

/* Strings of one length: any character of each range in turn. */
typedef struct regex_path {
    const char_range *ranges;
    uint32_t length;
    bool found;
} regex_path;

/* Some of the expression's strings: short ones, and printable where that is easy. */
regex_path regex_search(regexes *s, regex r);

/* False if the expression has no string. */
bool regex_example(regexes *s, regex r, arena *out, value *example);

#endif
