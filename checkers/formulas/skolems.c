/* What the Skolem terms of strings and of recursion mean. A theory tells them apart by their sorts
 * and keys, and those are stated here once more, with no look at the lemmas that define them. */
#include "base/env.h"
#include "checkers/formulas/claim.h"
#include "terms/build.h"

#ifndef NDEBUG

/* The second keys of parts: of a substring or an occurrence, and of a replacement. In a membership
 * in a concatenation, the part for each operand follows. */
enum { TEXT_BEFORE, TEXT_AFTER, FIRST_FACTOR };
enum { MATCH_PREFIX, MATCH_ITSELF, MATCH_SUFFIX, MATCH_TOTAL };

static term symbol_of(const term_store *ts, term t)
{
    return kind_of(ts, t) == TERM_APPLY ? term_data(ts, t) : t;
}

static const uint32_t *keys_of(const term_store *ts, term t)
{
    return ts->nodes.items[symbol_of(ts, t)].payload;
}

static skolem_meaning meaning_in_strings(const term_store *ts, term t)
{
    const uint32_t *keys = keys_of(ts, t);
    sort s = sort_of(ts, t);
    if (kind_of(ts, t) == TERM_APPLY)
        return s == SORT_INT ? MEANS_LETTER : s == SORT_REAL ? MEANS_RANK : MEANS_REPLACEMENT;
    if (s == SORT_BOOL)
        return keys[0] == NO_TERM ? MEANS_ASSUMPTION : MEANS_STATE;
    return s == SORT_INT && keys[0] < keys[1] ? MEANS_FORK : MEANS_PART;
}

skolem_meaning meaning_of_skolem(const solver_statement *statement, term t)
{
    const term_store *ts = statement->terms;
    term symbol = symbol_of(ts, t);
    if (!statement->is_lemma || kind_of(ts, symbol) != TERM_VAR)
        return MEANS_NOTHING;
    if (term_data(ts, symbol) == SKOLEM_STRING) {
        skolem_meaning meaning = meaning_in_strings(ts, t);
        return meaning == MEANS_STATE && !statement->states ? MEANS_NOTHING : meaning;
    }
    if (term_data(ts, symbol) != SKOLEM_OTHER)
        return MEANS_NOTHING;
    if (kind_of(ts, t) == TERM_APPLY)
        return MEANS_FUNCTION;
    const uint32_t *keys = keys_of(ts, t);
    bool is_depth_bound = sort_of(ts, t) == SORT_BOOL && keys[0] == NO_TERM && keys[1] > 0;
    return is_depth_bound ? MEANS_ASSUMPTION : MEANS_NOTHING;
}

void list_skolem_sources(pool *p, const solver_statement *statement, term t, term_vec *sources)
{
    const term_store *ts = statement->terms;
    const uint32_t *keys = keys_of(ts, t);
    switch (meaning_of_skolem(statement, t)) {
    case MEANS_PART:
        vec_append(p, sources, term_args(ts, keys[0]), term_arity(ts, keys[0]));
        break;
    case MEANS_FORK:
        vec_append(p, sources, keys, 2);
        break;
    case MEANS_STATE:
        vec_push(p, sources, keys_of(ts, keys[0])[0]);
        break;
    case MEANS_FUNCTION:
    case MEANS_REPLACEMENT:
        vec_push(p, sources, keys[0]);
        break;
    default:
        break;
    }
}

/* ---- Meanings that are terms ---- */

static term plain_op(term_store *ts, string_op op, const term *args, uint32_t count)
{
    return term_intern(ts, TERM_STRING_OP, string_operators[op].result, op, args, count);
}

static term text_before(term_store *ts, term whole, term end)
{
    return plain_op(ts, STRING_SUBSTR, (term[]){whole, term_int(ts, 0), end}, 3);
}

static term text_from(term_store *ts, term whole, term start)
{
    return plain_op(ts, STRING_SUBSTR, (term[]){whole, start, term_length(ts, whole)}, 3);
}

/* Past the end, any one letter will do. */
static term letter_meaning(term_store *ts, term string, uint32_t position)
{
    term at = term_int(ts, position);
    term character = plain_op(ts, STRING_AT, (term[]){string, at}, 2);
    term letter = term_sub(ts, plain_op(ts, STRING_TO_CODE, &character, 1), term_int(ts, 'a'));
    return term_ite(ts, term_lt(ts, at, term_length(ts, string)), letter, term_int(ts, 0));
}

static term computed_part(formula_claim *c, sort s, term subject, uint32_t part)
{
    term variable = term_var(c->terms, s, NULL);
    vec_push(c->pool, &c->computed, (computed_skolem){variable, subject, part});
    return variable;
}

static term part_meaning(formula_claim *c, sort s, term key, uint32_t part)
{
    const term_store *source = c->statement->terms;
    term_store *ts = c->terms;
    string_op op = term_data(source, key);
    term args[3] = {0};
    for (uint32_t i = 0; i < term_arity(source, key); i++)
        args[i] = claim_copy_of(c, term_arg(source, key, i));
    term subject = plain_op(ts, op, args, term_arity(source, key));
    if (op != STRING_AT && op != STRING_SUBSTR && op != STRING_CONTAINS)
        return computed_part(c, s, subject, part);
    bool occurs = op == STRING_CONTAINS;
    term start = occurs ? plain_op(ts, STRING_INDEX_OF, args, 2) : args[1];
    if (part == TEXT_BEFORE)
        return text_before(ts, args[0], start);
    term end = term_add(ts, start, term_length(ts, occurs ? args[1] : subject));
    term after = text_from(ts, args[0], end);
    return occurs ? term_ite(ts, subject, after, term_string(ts, NULL, 0)) : after;
}

static uint32_t operand_count(const regex_node *n)
{
    return n->shape == SHAPE_SET ? 0 : n->shape == SHAPE_LOOP ? 1 : n->part_count;
}

static term state_as_term(formula_claim *c, const regex_node *n)
{
    static const regex_op operators[] = {
        [SHAPE_NONE] = REGEX_UNION,     [SHAPE_EMPTY] = REGEX_CONCAT,
        [SHAPE_SET] = REGEX_UNION,      [SHAPE_CONCAT] = REGEX_CONCAT,
        [SHAPE_UNION] = REGEX_UNION,    [SHAPE_INTERSECTION] = REGEX_INTERSECTION,
        [SHAPE_NOT] = REGEX_COMPLEMENT,
    };
    term_store *ts = c->terms;
    if (n->shape == SHAPE_LOOP)
        return term_regex_loop(ts, map_get(&c->state_copies, n->parts[0]), n->parts[1],
                               n->parts[2]);
    term_vec operands = {0};
    for (uint32_t i = 0; i < operand_count(n); i++)
        vec_push(c->pool, &operands, map_get(&c->state_copies, n->parts[i]));
    for (uint32_t i = 0; n->shape == SHAPE_SET && i < n->part_count; i += 2) {
        uint32_t last = n->parts[i + 1] - 1;
        term ends[] = {term_string(ts, &n->parts[i], 1), term_string(ts, &last, 1)};
        vec_push(c->pool, &operands, term_regex_op(ts, REGEX_RANGE, ends, 2));
    }
    return term_regex_op(ts, operators[n->shape], operands.items, operands.count);
}

/* As a term, it is matched by the evaluator, and so without derivatives. */
static term language_of_state(formula_claim *c, regex state)
{
    regex_vec stack = {0};
    vec_push(c->pool, &stack, state);
    while (stack.count > 0) {
        regex r = vec_last(&stack);
        const regex_node *n = regex_at(c->statement->states, r);
        env_charge(c->pool->env, 4 + n->part_count);
        for (uint32_t i = 0; i < operand_count(n); i++)
            if (map_get(&c->state_copies, n->parts[i]) == MAP_NONE)
                vec_push(c->pool, &stack, n->parts[i]);
        if (vec_last(&stack) == r)
            map_put(c->pool, &c->state_copies, vec_pop(&stack), state_as_term(c, n));
    }
    return map_get(&c->state_copies, state);
}

static term state_meaning(formula_claim *c, const uint32_t *spot, uint32_t state)
{
    term_store *ts = c->terms;
    term rest = text_from(ts, claim_copy_of(c, spot[0]), term_int(ts, spot[1]));
    term language = language_of_state(c, state - c->statement->first_state);
    return plain_op(ts, STRING_IN_REGEX, (term[]){rest, language}, 2);
}

term define_skolem(formula_claim *c, term t, const term *args)
{
    const term_store *source = c->statement->terms;
    term_store *ts = c->terms;
    const uint32_t *keys = keys_of(source, t);
    switch (meaning_of_skolem(c->statement, t)) {
    case MEANS_FUNCTION:
        return term_apply(ts, claim_copy_of(c, keys[0]), args);
    case MEANS_PART:
        return part_meaning(c, sort_of(source, t), keys[0], keys[1]);
    case MEANS_FORK: {
        term strings[] = {claim_copy_of(c, keys[0]), claim_copy_of(c, keys[1])};
        return computed_part(c, SORT_INT, plain_op(ts, STRING_LESS, strings, 2), 0);
    }
    case MEANS_STATE:
        return state_meaning(c, keys_of(source, keys[0]), keys[1]);
    case MEANS_LETTER:
        return letter_meaning(ts, args[0], keys[1]);
    case MEANS_RANK: /* ranks are only compared, so the string can stand for its own */
        return args[0];
    case MEANS_REPLACEMENT:
        return plain_op(ts, keys[1], (term[]){args[0], claim_copy_of(c, keys[0]), args[1]}, 3);
    default:
        return FALSE_TERM;
    }
}

/* ---- Meanings that are computed ---- */

static value text_between(value whole, uint32_t start, uint32_t end)
{
    return value_string(start < end ? whole.chars + start : NULL, end - start);
}

static value fork_position(value a, value b)
{
    uint32_t same = 0;
    while (same < a.index && same < b.index && a.chars[same] == b.chars[same])
        same++;
    return value_number(num_of(same));
}

/* Each operand in turn takes the shortest text that leaves a match for the others. */
static value factor_of_member(model *m, value rest, term concat, uint32_t wanted)
{
    term_store *ts = m->terms;
    uint32_t count = term_arity(ts, concat);
    term *factors = arena_array(&m->results, term, count);
    for (uint32_t i = 0; i < count; i++)
        factors[i] = model_eval(m, term_arg(ts, concat, i)).index;
    for (uint32_t i = 0;; i++) {
        term others = term_regex_op(ts, REGEX_CONCAT, factors + i + 1, count - i - 1);
        uint32_t end = 0;
        while (end < rest.index &&
               !(regex_matches(&m->results, ts, factors[i], text_between(rest, 0, end)) &&
                 regex_matches(&m->results, ts, others, text_between(rest, end, rest.index))))
            end++;
        if (i == wanted)
            return text_between(rest, 0, end);
        rest = text_between(rest, end, rest.index);
    }
}

/* Where there is no match, all the parts are empty. */
static value part_of_replacement(model *m, string_op op, value subject, value pattern,
                                 uint32_t part)
{
    term_store *ts = m->terms;
    term language = pattern.index;
    if (op == STRING_REPLACE_ALL) {
        term word = value_to_term(ts, SORT_STRING, pattern);
        language = term_regex_op(ts, REGEX_OF_STRING, &word, 1);
    }
    bool repeats = op != STRING_REPLACE_REGEX;
    uint32_t total = 0;
    do {
        first_match match = regex_find(&m->results, ts, language, subject, repeats ? 1 : 0);
        if (!match.found)
            break;
        uint32_t cuts[] = {0, match.start, match.start + match.length, subject.index};
        if (part != MATCH_TOTAL)
            return text_between(subject, cuts[part], cuts[part + 1]);
        subject = text_between(subject, cuts[MATCH_SUFFIX], subject.index);
        total++;
    } while (repeats);
    return part == MATCH_TOTAL ? value_number(num_of(total)) : value_string(NULL, 0);
}

static value computed_value(model *m, computed_skolem skolem)
{
    const term *args = term_args(m->terms, skolem.subject);
    string_op op = term_data(m->terms, skolem.subject);
    value first = model_eval(m, args[0]);
    if (op == STRING_IN_REGEX)
        return factor_of_member(m, first, args[1], skolem.part - FIRST_FACTOR);
    value second = model_eval(m, args[1]);
    return op == STRING_LESS ? fork_position(first, second)
                             : part_of_replacement(m, op, first, second, skolem.part);
}

void compute_skolems(const formula_claim *c, model *m)
{
    vec_each (skolem, &c->computed)
        model_set(m, skolem->variable, computed_value(m, *skolem));
}

#endif
