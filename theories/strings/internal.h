/* The theory of strings.
 *
 * reduce.c rewrites every operator into concatenation, length, membership, negated containment and
 * conversion to a number. A candidate then fixes the classes and their lengths, and goes through:
 *
 *   languages.c  finds a regular language for each class. An empty one is a conflict, and a length
 *                that it lacks gives a lemma with those that it has (lengths.c).
 *   guess.c      tries to write down strings, each character shared as concatenations demand.
 *   repair.c     where that fails, looks for lemmas that hold at any length. Most come from
 *                solving the concatenations as equations of words (equations.c).
 *   spell.c      as a last resort, states the constraints character by character, for the search
 *                to solve. Lengths are bounded then, and the bound is widened step by step.
 */
#ifndef SONDE_THEORIES_STRINGS_INTERNAL_H
#define SONDE_THEORIES_STRINGS_INTERNAL_H

#include "terms/strings/regex.h"
#include "theories/candidate.h"

/* What the candidate implies about one term: that it is in a language. */
typedef struct {
    regex language;
    term subject;
    term because;       /* true in the candidate; NO_TERM if the subject is built from others */
    uint32_t fact_mark; /* then it rests on its operands' facts, those with lower numbers */
    uint32_t next;      /* the class's fact before, or 0 */
    bool explained;
} fact;

typedef struct string_class {
    term member;   /* not a literal, unless it has nothing else */
    term literal;  /* or NO_TERM */
    term measured; /* a member whose length is a term, or NO_TERM */
    num length;    /* if it has either */
    uint32_t last_fact;
    regex language;
    term_vec concats;
    term_vec replacements; /* its members that replace.c unfolds */
    term_vec rivals;       /* false equalities with classes that have no literal */
    enum { UNORDERED, ORDERING, ORDERED } order;
    struct string_class *group; /* union-find over concatenation; literals stay alone */
    bool failed;                /* of a group: the guess did not suit it */

    /* The guess. */
    uint32_t first_cell;
    regex sized; /* the language, given the lengths of the class and its parts */
    bool has_value;
    value value;
} string_class;

/* What is known about one candidate; it all lives in `pool`. */
typedef struct {
    pool *pool;
    implication lemma;
    vec(string_class) classes; /* never grows once filled */
    map class_of_root;
    vec(string_class *) order; /* the operands of a concatenation before it, but for cycles */
    vec(fact) facts;           /* from 1 */
    term_vec broken;           /* constraints on several groups that the guess breaks */
    uint32_t valued_letters;   /* `letters` has values up to here; the others are new */
    bool refined;              /* a new lemma has been added */
} string_candidate;

typedef struct {
    theory_host *host;
    term_store *terms;
    scoped_terms members;   /* of sort String */
    scoped_terms operators; /* those that reduce.c leaves */
    scoped_terms letters;   /* pairs of an application from `letter_at` and its position */
    pool *regex_pool;
    regexes *regexes;
    vec(struct layers) known_lengths; /* in `regex_pool`, for lengths.c */
    map lengths_of;                   /* an expression's index there */
    uint32_t retired_states;          /* how many expressions earlier stores had */
    uint32_t length_bound;
    uint32_t letter_lemmas; /* lemmas about letters in this check, */
    uint64_t letters_began; /* and the work count at the first */
    uint32_t word_lemmas;   /* from equations.c in this check */
    uint64_t next_search;   /* the work count at which it may next search through all lengths, */
    uint64_t search_ticks;  /* and for how long */
    string_candidate now;
} strings;

static inline bool is_string_op(const term_store *ts, term t, string_op op)
{
    return kind_of(ts, t) == TERM_STRING_OP && term_data(ts, t) == op;
}

static inline string_class *string_class_of(const strings *s, term t)
{
    return &s->now.classes.items[map_get(&s->now.class_of_root, candidate_class(s->host, t))];
}

static inline bool has_length(const string_class *c)
{
    return c->literal || c->measured;
}

/* Once the guess has found that the lengths fit in memory. */
static inline uint32_t size_of_term(const strings *s, term t)
{
    return (uint32_t)string_class_of(s, t)->length.top;
}

/* Ends the lemma in `now.lemma`. */
static inline bool refine_with(strings *s, term conclusion)
{
    bool is_new = conclude_lemma(&s->now.lemma, conclusion);
    s->now.refined |= is_new;
    return is_new;
}

/* reduce.c: adds the lemmas that define an operator; false if the checks must still see to it. */
bool reduce_string_op(strings *s, term t);

/* Where `part` occurs in `whole`, the text before and after its first occurrence. */
void cut_at_first(strings *s, term whole, term part, term *before, term *after);

/* Appends the strings and conditions on which the regular expressions of an operator depend.
 * False if it has a regular expression that is itself unknown. */
bool list_regex_leaves(strings *s, pool *p, term atom, term_vec *leaves);

/* replace.c, for `str.replace_all`, `str.replace_re` and `str.replace_re_all`. */
void outline_replacement(strings *s, term t); /* what holds however many matches there are */
bool suits_replacement(strings *s, term t);   /* whether the guess has it right */
void unfold_replacement(strings *s, term t);  /* after a guess that has it wrong */

/* languages.c */
void gather_classes(strings *s);
void check_languages(strings *s);
string_class *group_of(string_class *c);
void explain_language(strings *s, const string_class *c); /* as premises about `c->member` */

/* lengths.c: a formula that holds of just the lengths that the language has, or NO_TERM if they are
 * too costly to find; and whether it holds of `n`. */
term possible_lengths(strings *s, regex language, term length, num n, bool *has_n);

/* Ties the length of a numeral to the size of its number, if the candidate has them apart. */
void check_digit_count(strings *s, term conversion);

/* guess.c: gives each class a value. On failure, `failed` and `broken` say what is wrong. */
bool guess_strings(strings *s);

/* The operator with the guessed values in its regular expressions, or NO_TERM. If `lemma` is not
 * null, it gets those values as premises. */
term with_guessed_leaves(strings *s, term atom, implication *lemma);

/* repair.c */
void repair_guess(strings *s);

/* equations.c: adds a lemma if the failed groups contradict each other as equations of words. */
void refute_equations(strings *s);

/* spell.c */
enum { INSTANCE_COST = 100 }; /* of a lemma about one value or match, in lemmas about letters */
void spell_class(strings *s, const string_class *c);
void spell_constraint(strings *s, term t);
void count_letter_lemmas(strings *s, uint32_t cost); /* unwinds when the check's budget is gone */
term letter_at(strings *s, term string, uint32_t position);
uint32_t letter_value(strings *s, term application);
bool try_printable_letters(strings *s); /* true if the search has something new to decide */
void tie_codes_to_ranges(strings *s);   /* of single characters, so that languages see the codes */
term within_length_bound(strings *s);
bool limit_length(strings *s, const string_class *c); /* true if that gave a new lemma */

#endif
