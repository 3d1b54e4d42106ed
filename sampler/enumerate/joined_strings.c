/* A concatenation is a one-to-one function of its parts if that of their languages is unambiguous.
 * It is enough to show this for wider languages, which are read off the terms.
 */
#include "analysis/ranges/ranges.h"
#include "sampler/enumerate/projection.h"
#include "sampler/enumerate/splits.h"
#include "sampler/subterms.h"
#include "terms/build.h"

enum { MAX_STATES = 2000, MAX_PARTS = 256 };

typedef struct {
    restatement *restatement;
    pool *pool;
    term_store *terms;
    regexes *regexes;
    ranges known;
    walker walk, inner_walk;
    term_map languages; /* by string term: a regex that has all its values */
} part_reader;

static bool has_operator(const term_store *ts, term t, string_op op)
{
    return kind_of(ts, t) == TERM_STRING_OP && term_data(ts, t) == op;
}

/* ---- Languages ---- */

static range_end range_end_of(part_reader *p, term number, range_side side)
{
    uint32_t node = ranges_node(&p->known, number);
    ranges_sweep(&p->known);
    return range_node_at(&p->known, node)->ends[side];
}

static bool is_natural(part_reader *p, term number)
{
    range_end low = range_end_of(p, number, LOW);
    return low.kind == RANGE_CLOSED && num_sign(low.at) >= 0;
}

static uint32_t digit_count(arena *a, num n)
{
    uint32_t count = 1;
    for (; !num_less(n, num_of(10)); count++)
        n = num_int_div(a, n, num_of(10));
    return count;
}

static regex language_of_numeral(part_reader *p, term number)
{
    arena *a = &p->known.numbers;
    range_end high = range_end_of(p, number, HIGH);
    uint32_t least = is_natural(p, number) ? digit_count(a, range_end_of(p, number, LOW).at) : 0;
    uint32_t most = high.kind == RANGE_CLOSED ? digit_count(a, high.at) : REGEX_UNBOUNDED;
    return regex_loop(p->regexes, regex_range(p->regexes, '0', '9'), least,
                      most < least ? least : most);
}

static regex operand_language(const part_reader *p, term t, uint32_t i)
{
    return term_map_get(&p->languages, term_arg(p->terms, t, i), ANY_STRING);
}

static regex language_from_operands(part_reader *p, term t)
{
    term_store *ts = p->terms;
    if (kind_of(ts, t) == TERM_VAR)
        return own_language(p->restatement, p->regexes, t);
    if (kind_of(ts, t) == TERM_STRING)
        return regex_of_term(p->regexes, ts, term_regex_op(ts, REGEX_OF_STRING, &t, 1));
    if (kind_of(ts, t) == TERM_ITE)
        return regex_or(p->regexes, operand_language(p, t, 1), operand_language(p, t, 2));
    if (has_operator(ts, t, STRING_FROM_INT))
        return language_of_numeral(p, term_arg(ts, t, 0));
    if (has_operator(ts, t, STRING_AT))
        return regex_loop(p->regexes, ANY_CHAR, 0, 1);
    if (!has_operator(ts, t, STRING_CONCAT))
        return ANY_STRING;
    regex whole = EMPTY_STRING;
    for (uint32_t i = term_arity(ts, t); i-- > 0;)
        whole = regex_concat(p->regexes, operand_language(p, t, i), whole);
    return whole;
}

static regex language_of_string(part_reader *p, term string)
{
    walker_add(&p->walk, string);
    for (term t; (t = walker_next(&p->walk)) != NO_TERM;)
        if (sort_of(p->terms, t) == SORT_STRING)
            term_map_set(p->pool, &p->languages, t, language_from_operands(p, t));
    return term_map_get(&p->languages, string, ANY_STRING);
}

/* ---- Ambiguity ---- */

/* What can be added to a string of the language to give another. That is the union of its
 * accepting derivatives; with too many of those, anything. */
static regex continuations(part_reader *p, regex language)
{
    regex_vec states = {0}, accepting = {0};
    term_map is_seen = {0};
    vec_push(p->pool, &states, language);
    term_map_set(p->pool, &is_seen, language, true);
    for (uint32_t i = 0; i < states.count; i++) {
        if (i == MAX_STATES)
            return ANY_STRING;
        if (regex_at(p->regexes, states.items[i])->nullable)
            vec_push(p->pool, &accepting, states.items[i]);
        uint32_t count;
        const regex_move *moves = regex_moves(p->regexes, states.items[i], &count);
        for (uint32_t k = 0; k < count; k++) {
            if (!term_map_has(&is_seen, moves[k].target))
                vec_push(p->pool, &states, moves[k].target);
            term_map_set(p->pool, &is_seen, moves[k].target, true);
        }
    }
    return regex_union(p->regexes, accepting.items, accepting.count);
}

/* Whether some characters could end the head as well as start the tail. */
static bool has_movable_border(part_reader *p, regex head, regex tail)
{
    regexes *s = p->regexes;
    regex overlap = regex_and(s, continuations(p, head), regex_not(s, EMPTY_STRING));
    return regex_search(s, regex_and(s, regex_concat(s, overlap, tail), tail)).found;
}

static bool is_unambiguous(part_reader *p, const term_vec *parts)
{
    regex tail = EMPTY_STRING;
    for (uint32_t i = parts->count; i-- > 0;) {
        regex head = language_of_string(p, parts->items[i]);
        if (tail != EMPTY_STRING && has_movable_border(p, head, tail))
            return false;
        tail = regex_concat(p->regexes, head, tail);
    }
    return true;
}

/* ---- The step ---- */

/* From left to right, through nested concatenations. False if there are too many. */
static bool list_parts(part_reader *p, term string, term_vec *parts)
{
    term_vec pending = {0};
    vec_push(p->pool, &pending, string);
    while (pending.count > 0 && parts->count < MAX_PARTS) {
        term t = vec_pop(&pending);
        if (!has_operator(p->terms, t, STRING_CONCAT))
            vec_push(p->pool, parts, t);
        else
            for (uint32_t i = term_arity(p->terms, t); i-- > 0;)
                vec_push(p->pool, &pending, term_arg(p->terms, t, i));
    }
    return pending.count == 0;
}

/* A numeral stands for its number, unless that may be negative: all those have the same. */
static void show_part(part_reader *p, term piece)
{
    restatement *r = p->restatement;
    if (has_operator(p->terms, piece, STRING_FROM_INT) &&
        is_natural(p, term_arg(p->terms, piece, 0)))
        piece = term_arg(p->terms, piece, 0);
    term shown = term_var(p->terms, sort_of(p->terms, piece), NULL);
    vec_push(r->pool, &r->variables, shown);
    vec_push(r->pool, &r->formulas, term_eq(p->terms, shown, piece));
}

static bool show_parts(part_reader *p, term variable, term body)
{
    term_store *ts = p->terms;
    term_vec parts = {0};
    bool is_joined =
        has_operator(ts, body, STRING_CONCAT) ||
        (has_operator(ts, body, STRING_FROM_INT) && is_natural(p, term_arg(ts, body, 0)));
    if (!is_joined || kind_of(ts, variable) != TERM_VAR || is_hidden(p->restatement, variable) ||
        is_subterm_of(&p->inner_walk, variable, body) || !list_parts(p, body, &parts) ||
        !is_unambiguous(p, &parts))
        return false;
    vec_each (piece, &parts)
        if (!term_is_constant(ts, *piece))
            show_part(p, *piece);
    substitution s = substitution_in(p->pool, ts);
    substitution_bind(&s, variable, body);
    restate_by(p->restatement, &s);
    return true;
}

bool show_parts_of_strings(restatement *r)
{
    term_store *ts = r->terms;
    pool *scratch = pool_new(r->pool);
    part_reader p = {r,
                     scratch,
                     ts,
                     regexes_new(scratch),
                     ranges_in(scratch, ts),
                     .walk = walker_in(scratch, ts),
                     .inner_walk = walker_in(scratch, ts)};
    vec_each (formula, &r->formulas)
        ranges_assume(&p.known, *formula);
    bool is_shown = false;
    for (uint32_t i = 0; i < r->formulas.count && !is_shown; i++) {
        term t = r->formulas.items[i];
        is_shown =
            kind_of(ts, t) == TERM_EQ && (show_parts(&p, term_arg(ts, t, 0), term_arg(ts, t, 1)) ||
                                          show_parts(&p, term_arg(ts, t, 1), term_arg(ts, t, 0)));
    }
    pool_free(scratch);
    return is_shown;
}
