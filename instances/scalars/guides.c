/* Which of a pattern's strings make good data.
 *
 * Validators differ. In Python and others, `$` also matches before a final line feed, the dot
 * matches a carriage return, and \w, \d, \s and \b know Unicode. Where a case leaves the choice,
 * its strings are those on which they agree.
 */
#include "analysis/pattern_tree.h"
#include "instances/scalars/internal.h"
#include "theories/strings/regular.h"

/* Controls, and the spaces and marks that look like nothing or like a plain space. */
#define INVISIBLE                                                                                  \
    "\\x00-\\x1f\\x7f-\\xa0\\u1680\\u180e\\u2000-\\u200f\\u2028-\\u202f\\u205f-"                   \
    "\\u206f\\u3000\\ufeff"

static const char has_invisible[] = ".*[" INVISIBLE "].*";
static const char only_invisible[] = "[" INVISIBLE "]*";
static const char ends_line[] = ".*\\n";

/* Neither letters nor digits in any engine, and spaces in all or none. */
static const char only_agreed[] = "[ -~\\u{1f600}-\\u{1f64f}]*";
static const char only_agreed_or_lines[] = "([ -~\\n]*[ -~])?";

/* ---- Guides ---- */

typedef struct {
    scalar_store *store;
    string_guide guide;
    bool is_plain;
    map done; /* by twice a term, plus one if it is trimmed */
} guide_maker;

static bool is_operator(const term_store *ts, term t, regex_op op)
{
    return kind_of(ts, t) == TERM_REGEX_OP && term_data(ts, t) == op;
}

static bool is_any_text(const term_store *ts, term t)
{
    bool repeats = is_operator(ts, t, REGEX_PLUS) ||
                   (is_operator(ts, t, REGEX_LOOP) && term_arity(ts, t) == 2);
    return is_operator(ts, t, REGEX_ALL) ||
           (repeats && is_operator(ts, term_arg(ts, t, 0), REGEX_ANY_CHAR));
}

static regex regex_of(guide_maker *m, term t)
{
    return regex_of_term(m->store->regexes, m->store->terms, t);
}

static bool has_small_letters(const regex_node *set)
{
    for (uint32_t i = 0; i < set->part_count; i += 2)
        if (set->parts[i] <= 'a' && set->parts[i + 1] > 'z')
            return true;
    return false;
}

static bool is_invisible(scalar_store *s, uint32_t c)
{
    if (c >= ' ' && c <= '~')
        return false;
    regex all = regex_of_term(s->regexes, s->terms, language_of_text(s, only_invisible));
    return regex_accepts(s->regexes, all, value_string(&c, 1));
}

/* A negated class names no characters, so an automaton gives it printable ones anyway. */
static term guide_of_class(guide_maker *m, term t)
{
    term_store *ts = m->store->terms;
    regex_node set = *regex_at(m->store->regexes, regex_of(m, t));
    if (m->is_plain && has_small_letters(&set))
        return term_regex_range(ts, 'a', 'z');
    if (term_is_negated_class(ts, t) || is_broad_set(set.part_count) ||
        is_operator(ts, t, REGEX_ANY_CHAR))
        return t;
    term visible = NO_TERM;
    bool has_changed = false;
    for (uint32_t i = 0; i < set.part_count; i += 2) {
        uint32_t low = set.parts[i], high = set.parts[i + 1] - 1;
        while (low <= high && is_invisible(m->store, low))
            low++;
        while (low < high && is_invisible(m->store, high))
            high--;
        has_changed |= low != set.parts[i] || high != set.parts[i + 1] - 1;
        if (low > high)
            continue;
        term range = term_regex_range(ts, low, high);
        visible = visible == NO_TERM ? range : term_regex_binary(ts, REGEX_UNION, visible, range);
    }
    return has_changed && visible != NO_TERM ? visible : t;
}

static uint32_t count_positive(const term_store *ts, term t)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < term_arity(ts, t); i++)
        count += !is_operator(ts, term_arg(ts, t, i), REGEX_COMPLEMENT);
    return count;
}

static term guide_of_part(guide_maker *m, term t, bool trims, uint32_t depth);

static term guide_of_operands(guide_maker *m, term t, bool trims, uint32_t depth)
{
    term_store *ts = m->store->terms;
    pool *p = m->store->regexes->pool;
    regex_op op = term_data(ts, t);
    /* Each look-ahead needs the text after it. */
    if (op == REGEX_INTERSECTION && count_positive(ts, t) > 1)
        trims = false;
    term_vec operands = {0};
    for (uint32_t i = 0; i < term_arity(ts, t); i++) {
        term operand = term_arg(ts, t, i);
        if (op == REGEX_CONCAT && trims && is_any_text(ts, operand)) {
            *(i == 0 ? &m->guide.is_open_before : &m->guide.is_open_after) = true;
            operand = term_regex_unary(ts, REGEX_OF_STRING, term_string(ts, NULL, 0));
        } else if (sort_of(ts, operand) == SORT_REGEX && (op != REGEX_DIFFERENCE || i == 0)) {
            operand = guide_of_part(m, operand, trims, depth + 1);
        }
        vec_push(p, &operands, operand);
    }
    term made = term_regex_op(ts, op, operands.items, operands.count);
    vec_free(p, &operands);
    return made;
}

static term guide_of_part(guide_maker *m, term t, bool trims, uint32_t depth)
{
    term_store *ts = m->store->terms;
    if (depth > MAX_PATTERN_HEIGHT || is_operator(ts, t, REGEX_COMPLEMENT) ||
        is_operator(ts, t, REGEX_OF_STRING))
        return t;
    uint64_t key = 2 * (uint64_t)t + trims;
    term made = map_get(&m->done, key);
    if (made != MAP_NONE)
        return made;
    if (regex_at(m->store->regexes, regex_of(m, t))->shape == SHAPE_SET)
        made = guide_of_class(m, t);
    else
        made = term_arity(ts, t) > 0 ? guide_of_operands(m, t, trims, depth) : t;
    map_put(m->store->regexes->pool, &m->done, key, made);
    return made;
}

static void make_guide(void *argument)
{
    guide_maker *m = argument;
    m->guide.language = guide_of_part(m, m->guide.language, true, 0);
    map_free(m->store->regexes->pool, &m->done);
}

string_guide guide_of_pattern(scalar_store *s, term pattern, bool is_plain)
{
    guide_maker m = {s, {.language = pattern}, .is_plain = is_plain};
    with_regexes(s, make_guide, &m);
    return m.guide;
}

/* ---- Other engines ---- */

typedef struct {
    scalar_store *store;
    const term_vec *patterns;
    bool may_differ;
} dialect_question;

/* A wider \w only adds strings, unless it stands under a negation. A class such as \W shows by
 * having foreign letters but not those of ASCII. */
static void look_for_negations(void *argument)
{
    enum { FOREIGN_LETTER = 0xe9, ASCII_LETTER = 'q' };
    dialect_question *q = argument;
    regexes *store = q->store->regexes;
    regex_vec stack = {0};
    map seen = {0};
    vec_each (pattern, q->patterns) {
        regex r = regex_of_term(store, q->store->terms, *pattern);
        vec_push(store->pool, &stack, r);
    }
    while (stack.count > 0 && !q->may_differ) {
        regex r = vec_pop(&stack);
        if (map_get(&seen, r) != MAP_NONE)
            continue;
        map_add(store->pool, &seen, r, 0);
        const regex_node *n = regex_at(store, r);
        if (n->shape == SHAPE_SET)
            q->may_differ = character_set_has(n->parts, n->part_count, FOREIGN_LETTER) &&
                            !character_set_has(n->parts, n->part_count, ASCII_LETTER);
        else if (n->shape == SHAPE_NOT)
            q->may_differ = true;
        else
            vec_append(store->pool, &stack, n->parts, n->shape == SHAPE_LOOP ? 1 : n->part_count);
    }
    vec_free(store->pool, &stack);
    map_free(store->pool, &seen);
}

bool dialects_may_differ(scalar_store *s, const string_case *t)
{
    dialect_question q = {s, &t->wanted, t->unwanted.count > 0};
    if (q.may_differ || t->wanted.count == 0)
        return q.may_differ;
    return !with_regexes(s, look_for_negations, &q) || q.may_differ;
}

static bool is_printable(regex_path path)
{
    for (uint32_t i = 0; i < path.length; i++)
        if (path.ranges[i].low < ' ' || path.ranges[i].high > '~')
            return false;
    return true;
}

static term language_without(scalar_store *s, const char *pattern)
{
    return term_regex_unary(s->terms, REGEX_COMPLEMENT, language_of_text(s, pattern));
}

term agreed_language(scalar_store *s, const scalar_case *c, regex_path *path)
{
    const string_case *t = &c->strings;
    *path = t->path;
    term visible = language_without(s, has_invisible);
    if (is_printable(t->path))
        return language_and(s, t->language, visible);
    term_vec choices = {0};
    if (dialects_may_differ(s, t)) {
        vec_push(s->pool, &choices, language_of_text(s, only_agreed));
        vec_push(s->pool, &choices, language_of_text(s, only_agreed_or_lines));
    }
    vec_push(s->pool, &choices, visible);
    vec_push(s->pool, &choices, language_without(s, ends_line));
    term allowed = language_not_excluded(s, c);
    vec_each (choice, &choices) {
        term part = language_and(s, t->language, *choice);
        if (language_search(s, language_and(s, part, allowed), t->least, t->most, path) ==
            ANSWER_SAT)
            return part;
    }
    return t->language;
}
