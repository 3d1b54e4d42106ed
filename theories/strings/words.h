/* Systems of constraints on *words*: sequences of letters and of variables that stand for strings.
 *
 * A system is simplified by steps that keep its solutions, and split by Nielsen transformations,
 * which replace a variable by a word. Each constraint knows the *reason* for it, so a contradiction
 * comes with the premises that it rests on. Words are immutable, and live in the store's arena.
 */
#ifndef SONDE_THEORIES_STRINGS_WORDS_H
#define SONDE_THEORIES_STRINGS_WORDS_H

#include "base/env.h"
#include "terms/strings/regex.h"

/* A code point, or FIRST_WORD_VARIABLE plus the number of a variable. */
typedef uint32_t word_symbol;

enum { FIRST_WORD_VARIABLE = MAX_CODE_POINT + 1 };

typedef struct {
    const word_symbol *symbols;
    uint32_t count;
} symbolic_word;

/* An index in the store's `reasons`. */
typedef uint32_t word_reason;

enum { NO_REASON };

typedef struct {
    term premise;         /* or NO_TERM */
    word_reason parts[2]; /* earlier ones */
} reason_node;

typedef enum {
    WORDS_EQUAL,
    WORDS_DIFFER,
    WORD_LACKS_PART, /* the first does not contain the second */
    WORD_IN_LANGUAGE,
} word_relation;

typedef struct {
    word_relation relation;
    symbolic_word sides[2];
    regex language;
    word_reason reason;
    bool is_simplified;
    bool is_rewritten; /* by some substitution */
} word_constraint;

typedef struct {
    vec(word_constraint) constraints;
    uint64_t size;   /* symbols that substitutions have written */
    bool is_refuted; /* and then: */
    word_reason conflict;
} word_system;

typedef struct {
    pool *pool;
    arena words;
    vec(reason_node) reasons;
    vec(int32_t) balance; /* scratch, by variable; all zeros between calls */
    index_vec letters[2]; /* scratch */
} word_store;

word_store word_store_in(pool *p);

static inline bool is_word_variable(word_symbol symbol)
{
    return symbol >= FIRST_WORD_VARIABLE;
}

static inline symbolic_word word_part(symbolic_word w, uint32_t start, uint32_t end)
{
    return (symbolic_word){start < end ? w.symbols + start : NULL, end - start};
}

word_symbol new_word_variable(word_store *store);
symbolic_word copy_of_word(word_store *store, const word_symbol *symbols, uint32_t count);
symbolic_word word_followed_by(word_store *store, symbolic_word w, word_symbol last);

/* The first place at which `part` stands in `whole`, or UINT32_MAX. */
uint32_t word_find(word_store *store, symbolic_word whole, symbolic_word part);

word_reason reason_with(word_store *store, word_reason earlier, term premise);
word_reason reason_of_both(word_store *store, word_reason a, word_reason b);

/* Whether the conclusion rests on each reason of the store, as a new array in its pool. */
bool *reasons_behind(word_store *store, word_reason conclusion);

void substitute_word(word_store *store, word_system *system, word_symbol variable,
                     symbolic_word replacement, word_reason reason);

/* Cancels, splits and counts, and eliminates the variables that an equation defines. Unless the
 * system is then refuted, the sides of each equation that is left are not empty, and start with
 * different symbols of which one is a variable. Returns the first such equation, or null. */
word_constraint *simplify_words(word_store *store, word_system *system);

/* nielsen.c: whether a search within the quota shows that a system of equations has no solution. */
bool has_no_words(word_store *store, const word_system *equations, work_quota quota);

#endif
