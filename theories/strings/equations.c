/* The concatenations of a candidate as equations of words, with a variable for each class.
 *
 * The candidate's lengths choose one Nielsen transformation at each step: if `x ... = y ...` and x
 * is the longer, then x starts with y. When that ends in a contradiction, the lemma needs only the
 * comparisons of lengths that led there, so it rules out strings of any size. The solved form also
 * shows strings that must differ but are the same word, a part that must be absent but is written
 * there, and a word that cannot be in its language.
 *
 * An equation such as `x a b = b b x` fails in another way at each length. So the equations of a
 * contradiction are now and then searched without regard to lengths (nielsen.c).
 */
#include "terms/linear.h"
#include "theories/strings/internal.h"
#include "theories/strings/regular.h"
#include "theories/strings/words.h"

enum {
    MAX_GUIDED_STEPS = 200,
    MAX_GUIDED_SYMBOLS = 1 << 18, /* written by substitutions */
    MAX_MEMBERSHIPS = 200,        /* each is compared with every other */
    MAX_MATCHED_WORD = 200,       /* symbols of a word whose language is built */
    FREE_WORD_LEMMAS = 2,         /* in a check, before lengths are limited as for spelling */
    WORD_LEMMA_COST = 5,          /* in lemmas about letters */
    MAX_COMPARED_CODES = 8,
    FIRST_SEARCH_TICKS = 20000,
    MAX_SEARCH_TICKS = 5000000,
};

typedef struct {
    term length; /* NO_TERM for a variable that no equation has */
    int64_t size;
} variable_length;

typedef struct {
    strings *strings;
    term_store *terms;
    pool *pool;
    word_store store;
    word_system system;
    word_system equations; /* as they were first stated */
    vec(variable_length) lengths;
    index_vec symbols;
    linear sum;
} word_problem;

/* ---- From classes to words ---- */

static term representative(const string_class *c)
{
    if (c->literal)
        return c->literal;
    return c->measured ? c->measured : c->member;
}

/* Appends what the term stands for to `symbols`, and to the reason why. */
static void read_string(word_problem *w, term t, word_reason *reason)
{
    const string_class *c = string_class_of(w->strings, t);
    *reason = reason_with(&w->store, *reason, term_eq(w->terms, t, representative(c)));
    if (c->literal)
        vec_append(w->pool, &w->symbols, term_string_chars(w->terms, c->literal),
                   term_data(w->terms, c->literal));
    else
        vec_push(w->pool, &w->symbols,
                 FIRST_WORD_VARIABLE + (uint32_t)(c - w->strings->now.classes.items));
}

static symbolic_word read_word(word_problem *w, const term *parts, uint32_t count,
                               word_reason *reason)
{
    w->symbols.count = 0;
    for (uint32_t i = 0; i < count; i++)
        read_string(w, parts[i], reason);
    return copy_of_word(&w->store, w->symbols.items, w->symbols.count);
}

/* A concatenation stands for itself as it was written, which needs no premise. */
static symbolic_word read_operand(word_problem *w, term t, word_reason *reason)
{
    if (is_string_op(w->terms, t, STRING_CONCAT))
        return read_word(w, term_args(w->terms, t), term_arity(w->terms, t), reason);
    return read_word(w, &t, 1, reason);
}

/* The reason of an equation is its own, so that a conflict shows whether it was used. */
static void add_equation(word_problem *w, term concat)
{
    word_constraint c = {WORDS_EQUAL, .reason = reason_with(&w->store, NO_REASON, NO_TERM)};
    c.sides[0] = read_word(w, &concat, 1, &c.reason);
    c.sides[1] = read_operand(w, concat, &c.reason);
    vec_push(w->pool, &w->system.constraints, c);
    vec_push(w->pool, &w->equations.constraints, c);
}

static bool has_failed(word_problem *w, term t)
{
    return group_of(string_class_of(w->strings, t))->failed;
}

static void add_denial(word_problem *w, word_relation relation, term a, term b, term atom)
{
    word_constraint c = {.relation = relation};
    c.reason = reason_with(&w->store, NO_REASON, term_not(w->terms, atom));
    c.sides[0] = read_operand(w, a, &c.reason);
    c.sides[1] = read_operand(w, b, &c.reason);
    vec_push(w->pool, &w->system.constraints, c);
}

static void add_languages(word_problem *w, const string_class *of)
{
    const fact *facts = w->strings->now.facts.items;
    for (uint32_t i = of->last_fact; i; i = facts[i].next) {
        if (!facts[i].because)
            continue;
        word_constraint c = {WORD_IN_LANGUAGE, .language = facts[i].language};
        c.reason = reason_with(&w->store, NO_REASON, facts[i].because);
        c.sides[0] = read_operand(w, facts[i].subject, &c.reason);
        vec_push(w->pool, &w->system.constraints, c);
    }
}

/* All that is known of a concatenation, which may be a part of a longer one. */
static void add_whole_language(word_problem *w, const string_class *of)
{
    if (of->concats.count == 0 || of->literal || !of->last_fact ||
        !w->strings->now.facts.items[of->last_fact].next)
        return;
    word_constraint c = {WORD_IN_LANGUAGE, .language = of->language};
    term_vec *denied = &w->strings->now.lemma.clause;
    explain_language(w->strings, of);
    env_charge(w->terms->env, 4 * (uint64_t)denied->count);
    vec_each (premise_denied, denied)
        c.reason = reason_with(&w->store, c.reason, term_not(w->terms, *premise_denied));
    denied->count = 0;
    c.sides[0] = read_word(w, &of->member, 1, &c.reason);
    vec_push(w->pool, &w->system.constraints, c);
}

static void add_denials(word_problem *w)
{
    strings *s = w->strings;
    term_store *ts = w->terms;
    vec_each (c, &s->now.classes) {
        vec_each (equality, &c->rivals) {
            const term *sides = term_args(ts, *equality);
            if (string_class_of(s, sides[0]) == c && has_failed(w, sides[0]) &&
                has_failed(w, sides[1]))
                add_denial(w, WORDS_DIFFER, sides[0], sides[1], *equality);
        }
    }
    vec_each (t, &s->operators.terms) {
        const term *args = term_args(ts, *t);
        if (term_data(ts, *t) == STRING_CONTAINS && !candidate_holds(s->host, *t) &&
            (has_failed(w, args[0]) || has_failed(w, args[1])))
            add_denial(w, WORD_LACKS_PART, args[0], args[1], *t);
    }
}

/* Characters with different codes differ, though no atom may say so. */
static void add_different_codes(word_problem *w)
{
    strings *s = w->strings;
    term_store *ts = w->terms;
    term_vec codes = {0};
    for (uint32_t i = 0; i < s->letters.terms.count && codes.count < MAX_COMPARED_CODES; i += 2) {
        term string = term_arg(ts, s->letters.terms.items[i], 0);
        if (s->letters.terms.items[i + 1] == 0 && has_failed(w, string) &&
            num_is_one(string_class_of(s, string)->length))
            vec_push(w->pool, &codes, s->letters.terms.items[i]);
    }
    vec_each (code, &codes) {
        for (const term *other = codes.items; other < code; other++) {
            term a = term_arg(ts, *other, 0);
            term b = term_arg(ts, *code, 0);
            if (letter_value(s, *other) != letter_value(s, *code))
                add_denial(w, WORDS_DIFFER, a, b, term_eq(ts, a, b));
        }
    }
}

static word_symbol add_variable(word_problem *w, term length, int64_t size)
{
    vec_push(w->pool, &w->lengths, (variable_length){length, size});
    return new_word_variable(&w->store);
}

static void read_failed_groups(word_problem *w)
{
    vec_each (c, &w->strings->now.classes) {
        add_variable(w, c->measured ? term_length(w->terms, c->measured) : NO_TERM, c->length.top);
        if (!group_of(c)->failed)
            continue;
        vec_each (concat, &c->concats)
            add_equation(w, *concat);
        add_languages(w, c);
    }
    uint32_t wholes = 0;
    vec_each (c, &w->strings->now.classes)
        if (group_of(c)->failed && wholes++ < MAX_MEMBERSHIPS)
            add_whole_language(w, c);
    add_denials(w);
    add_different_codes(w);
}

/* ---- Periods ---- */

static bool has_only_letters(symbolic_word word)
{
    for (uint32_t i = 0; i < word.count; i++)
        if (is_word_variable(word.symbols[i]))
            return false;
    return true;
}

static term regex_of_letters(term_store *ts, symbolic_word word)
{
    return term_regex_unary(ts, REGEX_OF_STRING, term_string(ts, word.symbols, word.count));
}

/* The x with `x u = v x`: v any number of times and then p, where v is p q and u is q p (Lyndon and
 * Schützenberger, 1962). */
static term conjugators(word_problem *w, symbolic_word u, symbolic_word v)
{
    term_store *ts = w->terms;
    term ends = term_regex_constant(ts, REGEX_NONE);
    for (uint32_t cut = 0; cut < v.count; cut++) {
        uint32_t rest = v.count - cut;
        if (word_find(&w->store, word_part(u, 0, rest), word_part(v, cut, v.count)) == 0 &&
            word_find(&w->store, word_part(u, rest, u.count), word_part(v, 0, cut)) == 0)
            ends = term_regex_binary(ts, REGEX_UNION, ends,
                                     regex_of_letters(ts, word_part(v, 0, cut)));
    }
    term repeats = term_regex_unary(ts, REGEX_STAR, regex_of_letters(ts, v));
    return term_regex_binary(ts, REGEX_CONCAT, repeats, ends);
}

static void premise_reason(word_problem *w, word_reason reason)
{
    const bool *is_used = reasons_behind(&w->store, reason);
    for (word_reason r = 0; r < w->store.reasons.count; r++)
        if (is_used[r] && w->store.reasons.items[r].premise != NO_TERM)
            premise(&w->strings->now.lemma, w->store.reasons.items[r].premise);
}

/* For a simplified equation, while every variable still is a class. */
static void state_period(word_problem *w, const word_constraint *c)
{
    int first = is_word_variable(c->sides[1].symbols[0]);
    symbolic_word xu = c->sides[first];
    symbolic_word vx = c->sides[!first];
    symbolic_word u = word_part(xu, 1, xu.count);
    symbolic_word v = word_part(vx, 0, vx.count - 1);
    if (u.count != v.count || u.count > MAX_MATCHED_WORD || xu.symbols[0] != vx.symbols[v.count] ||
        !has_only_letters(u) || !has_only_letters(v))
        return;
    const string_class *x = &w->strings->now.classes.items[xu.symbols[0] - FIRST_WORD_VARIABLE];
    premise_reason(w, c->reason);
    refine_with(w->strings, term_in_regex(w->terms, representative(x), conjugators(w, u, v)));
}

/* ---- Following the lengths ---- */

static variable_length length_of(word_problem *w, word_symbol variable)
{
    return w->lengths.items[variable - FIRST_WORD_VARIABLE];
}

static void erase_variable(word_problem *w, word_symbol x)
{
    term is_empty = term_le(w->terms, length_of(w, x).length, term_int(w->terms, 0));
    substitute_word(&w->store, &w->system, x, (symbolic_word){0},
                    reason_with(&w->store, NO_REASON, is_empty));
}

/* `x` starts with `prefix`, since the equation holds and x is at least as long. */
static void split_variable(word_problem *w, const word_constraint *equation, word_symbol x,
                           symbolic_word prefix, variable_length taken)
{
    term_store *ts = w->terms;
    variable_length whole = length_of(w, x);
    linear_read(&w->sum, whole.length, taken.length);
    term left = linear_to_term(&w->sum, ts);
    word_symbol rest = add_variable(w, left, whole.size - taken.size);
    substitute_word(&w->store, &w->system, x, word_followed_by(&w->store, prefix, rest),
                    reason_with(&w->store, equation->reason, term_ge(ts, left, term_int(ts, 0))));
}

/* Letters count as shorter than any variable that is not empty. */
static int64_t size_of_head(word_problem *w, symbolic_word side)
{
    return is_word_variable(side.symbols[0]) ? length_of(w, side.symbols[0]).size : 0;
}

static void follow_lengths(word_problem *w, const word_constraint *equation)
{
    const symbolic_word *sides = equation->sides;
    for (int side = 0; side < 2; side++) {
        if (is_word_variable(sides[side].symbols[0]) && size_of_head(w, sides[side]) == 0) {
            erase_variable(w, sides[side].symbols[0]);
            return;
        }
    }
    int longer = size_of_head(w, sides[1]) > size_of_head(w, sides[0]);
    word_symbol x = sides[longer].symbols[0];
    symbolic_word other = sides[!longer];
    if (is_word_variable(other.symbols[0])) {
        split_variable(w, equation, x, word_part(other, 0, 1), length_of(w, other.symbols[0]));
        return;
    }
    uint32_t letters = 1;
    while (letters < other.count && letters < length_of(w, x).size &&
           !is_word_variable(other.symbols[letters]))
        letters++;
    split_variable(w, equation, x, word_part(other, 0, letters),
                   (variable_length){term_int(w->terms, letters), letters});
}

static void solve_by_lengths(word_problem *w)
{
    for (uint32_t steps = 0; steps < MAX_GUIDED_STEPS; steps++) {
        const word_constraint *equation = simplify_words(&w->store, &w->system);
        if (!equation || w->system.size > MAX_GUIDED_SYMBOLS)
            return;
        for (uint32_t i = 0; steps == 0 && i < w->system.constraints.count; i++)
            if (w->system.constraints.items[i].relation == WORDS_EQUAL)
                state_period(w, &w->system.constraints.items[i]);
        follow_lengths(w, equation);
    }
}

static void erase_empty_variables(word_problem *w)
{
    for (uint32_t i = 0; i < w->system.constraints.count; i++) {
        for (int side = 0; side < 2; side++) {
            symbolic_word word = w->system.constraints.items[i].sides[side];
            for (uint32_t k = 0; k < word.count; k++) {
                word_symbol x = word.symbols[k];
                if (is_word_variable(x) && length_of(w, x).length && length_of(w, x).size == 0)
                    erase_variable(w, x);
            }
        }
    }
    simplify_words(&w->store, &w->system);
}

/* ---- Languages ---- */

static regex language_of_word(regexes *store, symbolic_word word, regex tail)
{
    for (uint32_t i = word.count; i-- > 0;) {
        word_symbol symbol = word.symbols[i];
        regex head = is_word_variable(symbol) ? ANY_STRING : regex_range(store, symbol, symbol);
        if (head != ANY_STRING || i == 0 || !is_word_variable(word.symbols[i - 1]))
            tail = regex_concat(store, head, tail);
    }
    return tail;
}

/* Whether no string fits both the letters of `outer` and its language, given that of a word inside
 * it, if `inner` is not null. languages.c has seen to words that are as they were written. */
static bool languages_clash(word_problem *w, const word_constraint *outer,
                            const word_constraint *inner)
{
    regexes *store = w->strings->regexes;
    symbolic_word word = outer->sides[0];
    if (!outer->is_rewritten && !(inner && inner->is_rewritten))
        return false;
    uint32_t start = inner ? word_find(&w->store, word, inner->sides[0]) : 0;
    if (start == UINT32_MAX || (inner && inner->sides[0].count == 0))
        return false;
    env_charge(w->terms->env, 20 + 10 * (uint64_t)word.count);
    regex shape = language_of_word(store, word, EMPTY_STRING);
    if (inner) {
        symbolic_word after = word_part(word, start + inner->sides[0].count, word.count);
        regex rest = language_of_word(store, after, EMPTY_STRING);
        regex around = language_of_word(store, word_part(word, 0, start),
                                        regex_concat(store, inner->language, rest));
        shape = regex_and(store, shape, around);
    }
    if (regex_search(store, regex_and(store, shape, outer->language)).found)
        return false;
    w->system.is_refuted = true;
    w->system.conflict =
        reason_of_both(&w->store, outer->reason, inner ? inner->reason : NO_REASON);
    return true;
}

static void check_memberships(word_problem *w)
{
    vec(const word_constraint *) all = {0};
    vec_each (c, &w->system.constraints)
        if (c->relation == WORD_IN_LANGUAGE && c->sides[0].count <= MAX_MATCHED_WORD &&
            all.count < MAX_MEMBERSHIPS)
            vec_push(w->pool, &all, c);
    vec_each (outer, &all)
        if (languages_clash(w, *outer, NULL))
            return;
    vec_each (outer, &all)
        vec_each (inner, &all)
            if (inner != outer && languages_clash(w, *outer, *inner))
                return;
}

/* ---- Lemmas ---- */

/* Replaces the conflict by one without lengths, if its equations have no solution at all. After a
 * search that fails, the next waits until other work has caught up, and may take twice as long. */
static void search_all_lengths(word_problem *w)
{
    strings *s = w->strings;
    env *e = w->terms->env;
    if (e->budget.work < s->next_search)
        return;
    const bool *is_used = reasons_behind(&w->store, w->system.conflict);
    word_system core = {0};
    word_reason reason = NO_REASON;
    vec_each (c, &w->equations.constraints) {
        if (!is_used[c->reason])
            continue;
        vec_push(w->pool, &core.constraints, *c);
        vec_last(&core.constraints).reason = NO_REASON;
        reason = reason_of_both(&w->store, reason, c->reason);
    }
    uint64_t began = e->budget.work;
    work_quota quota = quota_of(e, FIRST_SEARCH_TICKS + s->search_ticks);
    if (has_no_words(&w->store, &core, quota)) {
        w->system.conflict = reason;
        return;
    }
    s->next_search = e->budget.work + 2 * (e->budget.work - began);
    if (quota_is_spent(e, quota) && s->search_ticks < MAX_SEARCH_TICKS)
        s->search_ticks += FIRST_SEARCH_TICKS + s->search_ticks;
}

static void state_conflict(word_problem *w)
{
    strings *s = w->strings;
    premise_reason(w, w->system.conflict);
    if (!refine_with(s, FALSE_TERM) || ++s->word_lemmas <= FREE_WORD_LEMMAS)
        return;
    count_letter_lemmas(s, WORD_LEMMA_COST);
    vec_each (c, &s->now.classes)
        if (group_of(c)->failed)
            limit_length(s, c);
}

void refute_equations(strings *s)
{
    pool *p = pool_new(s->now.pool);
    word_problem w = {.strings = s,
                      .terms = s->terms,
                      .pool = p,
                      .store = word_store_in(p),
                      .sum = linear_in(p, s->terms)};
    read_failed_groups(&w);
    solve_by_lengths(&w);
    if (w.system.is_refuted)
        search_all_lengths(&w);
    if (!w.system.is_refuted)
        check_memberships(&w);
    if (!w.system.is_refuted)
        erase_empty_variables(&w);
    if (!w.system.is_refuted)
        check_memberships(&w);
    if (w.system.is_refuted)
        state_conflict(&w);
    pool_free(p);
}
