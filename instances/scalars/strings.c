/* Deciding strings: a search through the derivatives of all that a case asks.
 *
 * Lengths and excluded values multiply the states, and seldom matter. So each joins the expression
 * only if the string that was found without it will not do.
 */
#include "formats/patterns/pattern.h"
#include "instances/scalars/internal.h"
#include "theories/strings/regular.h"

/* ---- Languages ---- */

static void drop_regexes(scalar_store *s)
{
    pool_free(s->regexes->pool);
    s->regexes = NULL;
}

bool with_regexes(scalar_store *s, void (*work)(void *), void *argument)
{
    enum { KEPT_WORDS_PER_STATE = 8 }; /* a quarter of the limit, so that each search has room */
    env *e = s->pool->env;
    if (s->regexes &&
        s->regexes->size > (uint64_t)e->options.max_regex_states * KEPT_WORDS_PER_STATE)
        drop_regexes(s);
    if (!s->regexes)
        s->regexes = regexes_new(pool_new(s->pool));
    if (env_protect(e, work, argument))
        return true;
    drop_regexes(s);
    if (e->failure.kind != FAILURE_LIMIT || limits_reached(e))
        env_fail_again(e);
    return false;
}

typedef struct {
    scalar_store *store;
    term language;
    value string;
    bool is_accepted;
} membership_test;

/* Expressions cannot name the planes past MAX_CODE_POINT, so those count as that. */
static void test_membership(void *argument)
{
    membership_test *t = argument;
    regexes *store = t->store->regexes;
    regex r = regex_of_term(store, t->store->terms, t->language);
    env_charge(store->pool->env, 4 + t->string.index);
    for (uint32_t i = 0; i < t->string.index && r != NO_STRING && r != ANY_STRING; i++) {
        uint32_t count, c = t->string.chars[i];
        const regex_move *move = regex_at(store, r)->moves;
        if (!move)
            move = regex_moves(store, r, &count);
        while (move->last < c && move->last < MAX_CODE_POINT)
            move++;
        r = move->target;
    }
    t->is_accepted = regex_at(store, r)->nullable;
}

truth language_has(scalar_store *s, term language, value string)
{
    membership_test t = {s, language, string, true};
    if (language != NO_TERM && !with_regexes(s, test_membership, &t))
        return TRUTH_UNKNOWN;
    return t.is_accepted ? TRUTH_TRUE : TRUTH_FALSE;
}

typedef struct {
    scalar_store *store;
    term language;
    uint32_t least, most;
    regex_path path;
} path_question;

static bool has_surrogate(regex_path path)
{
    for (uint32_t i = 0; i < path.length; i++)
        if (path.ranges[i].low <= 0xdfff && path.ranges[i].high >= 0xd800)
            return true;
    return false;
}

static void search_language(void *argument)
{
    path_question *x = argument;
    regexes *store = x->store->regexes;
    regex r =
        x->language == NO_TERM ? ANY_STRING : regex_of_term(store, x->store->terms, x->language);
    regex_path path = regex_search(store, r);
    if (path.found && (path.length < x->least || path.length > x->most)) {
        r = regex_and(store, r, regex_loop(store, ANY_CHAR, x->least, x->most));
        path = regex_search(store, r);
    }
    if (path.found && has_surrogate(path)) {
        regex sound = regex_or(store, regex_range(store, 0, 0xd7ff),
                               regex_range(store, 0xe000, MAX_CODE_POINT));
        path =
            regex_search(store, regex_and(store, r, regex_loop(store, sound, x->least, x->most)));
    }
    if (path.length > 0)
        path.ranges = arena_copy(&x->store->data, path.ranges, path.length * sizeof *path.ranges);
    x->path = path;
}

answer language_search(scalar_store *s, term language, uint32_t least, uint32_t most,
                       regex_path *found)
{
    path_question x = {s, language, least, .most = most};
    if (!with_regexes(s, search_language, &x))
        return ANSWER_UNKNOWN;
    if (x.path.found)
        *found = x.path;
    return x.path.found ? ANSWER_SAT : ANSWER_UNSAT;
}

value string_of_path(regex_path path, arena *out)
{
    uint32_t *chars = arena_array(out, uint32_t, path.length);
    for (uint32_t i = 0; i < path.length; i++)
        chars[i] = path.ranges[i].low;
    return value_string(chars, path.length);
}

term language_and(scalar_store *s, term a, term b)
{
    if (a == NO_TERM || b == NO_TERM)
        return a == NO_TERM ? b : a;
    return term_regex_binary(s->terms, REGEX_INTERSECTION, a, b);
}

static term language_not(scalar_store *s, term language)
{
    return term_regex_unary(s->terms, REGEX_COMPLEMENT, language);
}

term language_of_lengths(scalar_store *s, uint32_t least, uint32_t most)
{
    if (least == 0 && most == NO_SIZE_LIMIT)
        return NO_TERM;
    return term_regex_loop(s->terms, term_regex_constant(s->terms, REGEX_ANY_CHAR), least, most);
}

static bool can_be_named(value string)
{
    for (uint32_t i = 0; i < string.index; i++)
        if (string.chars[i] > MAX_CODE_POINT)
            return false;
    return true;
}

term language_not_excluded(scalar_store *s, const scalar_case *c)
{
    term_vec words = {0};
    vec_each (literal, &c->exclusions) {
        const claim_node *set = claim_at(s->claims, *literal);
        for (const value *v = set->values; v < set->values + set->count; v++) {
            if (!can_be_named(*v))
                continue;
            term word = term_string(s->terms, v->chars, v->index);
            vec_push(s->pool, &words, term_regex_unary(s->terms, REGEX_OF_STRING, word));
        }
    }
    if (words.count == 0)
        return NO_TERM;
    term any = term_regex_op(s->terms, REGEX_UNION, words.items, words.count);
    vec_free(s->pool, &words);
    return language_not(s, any);
}

term language_of_text(scalar_store *s, const char *pattern)
{
    term known = map_get(&s->term_of_text, (uintptr_t)pattern);
    if (known != MAP_NONE)
        return known;
    pattern_options options = {.dialect = DIALECT_ECMASCRIPT, .dot_matches_all = true};
    term read = pattern_read(s->terms, scanner_of_utf8(pattern, strlen(pattern)), options).regex;
    map_add(s->pool, &s->term_of_text, (uintptr_t)pattern, read);
    return read;
}

term language_of_format(scalar_store *s, const schema_format *format, const char *pattern)
{
    uint32_t most = format->longest ? format->longest : NO_SIZE_LIMIT;
    return language_and(s, language_of_text(s, pattern), language_of_lengths(s, 0, most));
}

/* ---- Formats ---- */

/* A language within the format's, or one around it. */
static term format_bound(scalar_store *s, const schema_format *format, bool is_outer)
{
    const char *pattern = is_outer && format->possible ? format->possible : format->certain;
    return language_of_format(s, format, pattern);
}

static truth string_has_format(scalar_store *s, const schema_format *format, value string)
{
    truth inner = language_has(s, format_bound(s, format, false), string);
    if (inner == TRUTH_TRUE || !format->possible)
        return inner;
    if (language_has(s, format_bound(s, format, true), string) == TRUTH_FALSE)
        return TRUTH_FALSE;
    /* No pattern can tell, as for the brackets of a regular expression. */
    text bytes = text_in(s->pool);
    for (uint32_t i = 0; i < string.index; i++)
        text_add_utf8(&bytes, string.chars[i]);
    datum given = {
        .kind = DATUM_STRING, .text = text_string(&bytes), .length = (uint32_t)bytes.length};
    bool has_it = schema_format_accepts(&s->scratch, format, &given);
    text_free(&bytes);
    return has_it ? TRUTH_TRUE : TRUTH_FALSE;
}

truth string_meets_atom(scalar_store *s, const claim_node *atom, value string)
{
    if (atom->kind == CLAIM_SIZE)
        return string.index <= atom->count ? TRUTH_TRUE : TRUTH_FALSE;
    if (atom->kind == CLAIM_FORMAT)
        return string_has_format(s, atom->format, string);
    return language_has(s, atom->regex, string);
}

/* ---- Cases ---- */

static void read_literal(scalar_store *s, string_case *t, claim literal)
{
    const claim_node *atom = claim_at(s->claims, literal);
    bool is_negated = claim_is_negated(literal);
    if (atom->kind == CLAIM_SIZE && is_negated) {
        if (atom->count == NO_SIZE_LIMIT)
            t->most = 0;
        if (atom->count >= t->least)
            t->least = atom->count + (atom->count < NO_SIZE_LIMIT);
    } else if (atom->kind == CLAIM_SIZE && atom->count < t->most) {
        t->most = atom->count;
    } else if (atom->kind == CLAIM_MATCHES) {
        term_vec *side = is_negated ? &t->unwanted : &t->wanted;
        vec_push(s->pool, side, atom->regex);
    } else if (atom->kind == CLAIM_FORMAT && is_negated) {
        t->lacked = atom->format;
    } else if (atom->kind == CLAIM_FORMAT) {
        t->has_format = true;
    }
}

/* Of the patterns and formats. It is exact, unless a format is not regular: then it is within the
 * true language, or around it. */
static term language_of_case(scalar_store *s, const scalar_case *c, bool is_outer)
{
    term all = NO_TERM;
    for (uint32_t i = 0; i < c->literal_count; i++) {
        const claim_node *atom = claim_at(s->claims, c->literals[i]);
        bool is_negated = claim_is_negated(c->literals[i]);
        if (atom->kind != CLAIM_MATCHES && atom->kind != CLAIM_FORMAT)
            continue;
        term one = atom->kind == CLAIM_MATCHES
                       ? atom->regex
                       : format_bound(s, atom->format, is_outer != is_negated);
        all = language_and(s, all, is_negated ? language_not(s, one) : one);
    }
    return all;
}

/* Changes the path's first string to one that is not excluded, if that is easy. */
static bool dodge_exclusions(scalar_store *s, const scalar_case *c, regex_path *path)
{
    enum { MOST_TRIES = 8 };
    if (!scalar_is_excluded(s, c, string_of_path(*path, &s->scratch)))
        return true;
    rng random = rng_seeded(c->index, 0);
    char_range *ranges = arena_array(&s->data, char_range, path->length);
    regex_path other = {ranges, path->length, true};
    for (uint32_t tries = 0; tries < MOST_TRIES; tries++) {
        for (uint32_t i = 0; i < path->length; i++) {
            ranges[i] = path->ranges[i];
            ranges[i].low += (uint32_t)rng_below(&random, ranges[i].high - ranges[i].low + 1);
        }
        if (!scalar_is_excluded(s, c, string_of_path(other, &s->scratch))) {
            *path = other;
            return true;
        }
    }
    return false;
}

static regex_path path_of_letters(scalar_store *s, uint32_t length)
{
    env_charge(s->pool->env, length);
    char_range *ranges = arena_array(&s->data, char_range, length);
    for (uint32_t i = 0; i < length; i++)
        ranges[i] = (char_range){'a', 'z'};
    return (regex_path){ranges, length, true};
}

static answer search_case(scalar_store *s, scalar_case *c, term language)
{
    enum { ROOM_TO_DODGE = 4 };
    string_case *t = &c->strings;
    for (uint32_t more = 0; more <= ROOM_TO_DODGE && more <= t->most - t->least; more += 2) {
        answer found = ANSWER_SAT;
        if (language == NO_TERM)
            t->path = path_of_letters(s, t->least + more);
        else
            found = language_search(s, language, t->least + more, t->most, &t->path);
        if (found != ANSWER_SAT && more == 0)
            return found;
        if (found == ANSWER_SAT && (c->exclusions.count == 0 || dodge_exclusions(s, c, &t->path)))
            return found;
    }
    language = language_and(s, language, language_not_excluded(s, c));
    return language_search(s, language, t->least, t->most, &t->path);
}

typedef struct {
    scalar_store *store;
    term language;
    uint32_t longest;
} length_question;

static void find_longest(void *argument)
{
    length_question *q = argument;
    regex r = regex_of_term(q->store->regexes, q->store->terms, q->language);
    q->longest = regex_at(q->store->regexes, r)->longest;
}

static answer decide_too_long(scalar_store *s, scalar_case *c)
{
    length_question q = {s, language_of_case(s, c, true), REGEX_UNBOUNDED};
    if (q.language != NO_TERM && with_regexes(s, find_longest, &q) && q.longest < c->strings.least)
        return ANSWER_UNSAT;
    c->reason = "a string would be too long";
    return ANSWER_UNKNOWN;
}

answer strings_decide(scalar_store *s, scalar_case *c)
{
    string_case *t = &c->strings;
    t->most = NO_SIZE_LIMIT;
    for (uint32_t i = 0; i < c->literal_count; i++)
        read_literal(s, t, c->literals[i]);
    if (t->least > t->most)
        return ANSWER_UNSAT;
    if (t->least > MAX_DECLARED_LENGTH)
        return decide_too_long(s, c);
    t->language = language_of_case(s, c, false);
    answer found = search_case(s, c, t->language);
    if (found == ANSWER_SAT)
        c->example = string_of_path(t->path, &s->data);
    if (found != ANSWER_UNSAT)
        return found;
    term outer = language_of_case(s, c, true);
    if (outer == t->language || search_case(s, c, outer) == ANSWER_UNSAT)
        return ANSWER_UNSAT;
    c->reason = "only rare forms of a format are left, which sonde does not make";
    return ANSWER_UNKNOWN;
}
