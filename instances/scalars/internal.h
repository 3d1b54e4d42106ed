/* The inside of the scalar store.
 *
 * A case that names its values, as `enum` does, is decided by testing each. The others are decided
 * by numbers.c and strings.c. Drawing is prepared apart, and only when needed.
 */
#ifndef SONDE_INSTANCES_SCALARS_INTERNAL_H
#define SONDE_INSTANCES_SCALARS_INTERNAL_H

#include "analysis/pattern_tree.h"
#include "formats/schema/known_formats.h"
#include "instances/scalars/scalars.h"
#include "sampler/strings/language.h"

/* ---- Cases ---- */

typedef struct {
    num at;
    bool exists, is_strict;
} number_bound;

typedef struct {
    number_bound low, high;
    num step;             /* they are its multiples; 0 if they are dense */
    vec(num) nondivisors; /* none is a multiple of these */
    struct number_plan *plan;
} number_case;

typedef struct {
    uint32_t least, most; /* `most` may be NO_SIZE_LIMIT */
    term_vec wanted, unwanted;
    const schema_format *lacked; /* a format that they must not have, or null */
    bool has_format;             /* the case's `format` is asserted */

    /* Without regard to lengths and excluded values. NO_TERM if any string will do. */
    term language;
    regex_path path; /* some strings of the case; the first is its example */
    struct string_plan *plan;
} string_case;

struct scalar_case {
    json_type type;
    uint32_t index, literal_count;
    const claim *literals;
    answer answer;
    const char *reason;

    const schema_format *format; /* that values must or should have, or null */
    index_vec exclusions;        /* its negated atoms of the kind CLAIM_AMONG */
    value_vec members;           /* all its values in order, if it names them */
    value example;
    bool has_settled_example;
    number_case numbers;
    string_case strings;
};

struct scalar_store {
    pool *pool;
    claim_store *claims;
    term_store *terms;
    arena data, scratch;
    sample_mode mode;
    value_order order;
    bool has_range, has_max_length;

    vec(scalar_case *) cases;
    map case_index; /* by hash */

    regexes *regexes; /* null until needed; dropped at a limit, so cases keep terms instead */
    map term_of_text; /* the patterns of formats, by address */
    pattern_nodes templates;
    map template_index; /* likewise */
    vec(automaton *) automata;
    map automaton_index; /* by term and length */
};

bool scalar_is_excluded(scalar_store *s, const scalar_case *c, value v);

static inline bool scalar_one_in(rng *random, uint64_t odds)
{
    return rng_below(random, odds) == 0;
}

/* ---- Numbers ---- */

bool number_meets_atom(scalar_store *s, const claim_node *atom, num x);
answer numbers_decide(scalar_store *s, scalar_case *c);
num numbers_extreme(scalar_store *s, scalar_case *c, bool greatest, arena *out, bool *is_limited);
num numbers_draw(scalar_store *s, scalar_case *c, scalar_style style, rng *random, arena *out);

/* The multiples of `step` from `low` times to `high` times, where those exist. */
typedef struct {
    num step, low, high;
    bool has_low, has_high;
} number_grid;

/* The multiples within the bounds of a case. */
number_grid grid_of_case(arena *a, const number_case *n, num step);

/* Whether a number that keeps the case's bounds and step has the rest of what it asks. */
bool number_is_left(scalar_store *s, const scalar_case *c, num x, arena *a);

/* Moves `index` to the first point from there on, in a direction of 1 or -1, that is in the case.
 */
bool grid_scan(scalar_store *s, const scalar_case *c, const number_grid *g, num *index,
               int direction, arena *a);

/* The same in either direction, and from the nearest end if `index` is outside. */
bool grid_find(scalar_store *s, const scalar_case *c, const number_grid *g, num *index, arena *a);

/* ---- Strings ---- */

truth string_meets_atom(scalar_store *s, const claim_node *atom, value string);
answer strings_decide(scalar_store *s, scalar_case *c);
value strings_extreme(scalar_store *s, scalar_case *c, bool greatest, arena *out, bool *is_limited);
value strings_draw(scalar_store *s, scalar_case *c, scalar_style style, rng *random, arena *out);

/* Runs `work` with `s->regexes` at hand. False if that outgrew its limit. */
bool with_regexes(scalar_store *s, void (*work)(void *), void *argument);

truth language_has(scalar_store *s, term language, value string);

/* Some of its strings that have these lengths; they last as long as the store. */
answer language_search(scalar_store *s, term language, uint32_t least, uint32_t most,
                       regex_path *found);

/* NO_TERM stands for all strings. */
term language_and(scalar_store *s, term a, term b);
term language_of_lengths(scalar_store *s, uint32_t least, uint32_t most);
term language_not_excluded(scalar_store *s, const scalar_case *c);

/* For a pattern that lives for ever. */
term language_of_text(scalar_store *s, const char *pattern);
term language_of_format(scalar_store *s, const schema_format *format, const char *pattern);

/* Null if it is empty or too large. Cases share it. See `language_automaton` for the length. */
automaton *automaton_of_language(scalar_store *s, term language, uint32_t length,
                                 string_purpose why);

/* A *template* is a format's pattern for typical values or near misses. Any way through it gives
 * one of its strings, so it needs no automaton. Null at a limit. */
const pattern_node *template_of_text(scalar_store *s, const char *pattern);
value template_draw(const pattern_node *root, rng *random, arena *out);

/* The path's first string. */
value string_of_path(regex_path path, arena *out);

/* A *guide* is a pattern as its author thought of it: without the text that a search lets stand
 * around the match, and without invisible characters in its classes. What is drawn from it must
 * still be tested. */
typedef struct {
    term language;
    bool is_open_before, is_open_after; /* text around the match was left out there */
} string_guide;

/* In a plain one, a class that has all the small letters has only those. */
string_guide guide_of_pattern(scalar_store *s, term pattern, bool is_plain);

/* Whether an engine whose \w and \b know Unicode could judge a string with foreign letters
 * differently. */
bool dialects_may_differ(scalar_store *s, const string_case *t);

/* The part of a case's language on which other engines are most likely to agree, and a path in it.
 */
term agreed_language(scalar_store *s, const scalar_case *c, regex_path *path);

#endif
