/* From regular-expression terms to their normal form. */
#include "terms/strings/regex.h"

/* In `of_term`, where NO_REGEX cannot be stored. */
#define HAS_VARIABLE (NO_REGEX - 1)

typedef struct {
    regexes *store;
    const term_store *terms;
    term_vec stack, nested, operands;
    map merged; /* the nested unions that have been read */
} translation;

static bool is_operator(const term_store *ts, term t, uint32_t op)
{
    return kind_of(ts, t) == TERM_REGEX_OP && term_data(ts, t) == op;
}

/* Reads through nested unions at once: making each in turn would take quadratic time. */
static void list_operands(translation *x, term t)
{
    const term_store *ts = x->terms;
    pool *p = x->store->pool;
    x->operands.count = 0;
    if (kind_of(ts, t) != TERM_REGEX_OP)
        return;
    map_free(p, &x->merged);
    vec_push(p, &x->nested, t);
    while (x->nested.count > 0) {
        term outer = vec_pop(&x->nested);
        for (uint32_t i = 0; i < term_arity(ts, outer); i++) {
            term operand = term_arg(ts, outer, i);
            if (is_operator(ts, t, REGEX_UNION) && is_operator(ts, operand, REGEX_UNION)) {
                if (map_get(&x->merged, operand) == MAP_NONE)
                    vec_push(p, &x->nested, operand);
                map_put(p, &x->merged, operand, 0);
            } else if (sort_of(ts, operand) == SORT_REGEX) {
                vec_push(p, &x->operands, operand);
            }
        }
    }
}

static uint32_t loop_count(const term_store *ts, term number)
{
    num count = term_number_value(ts, number);
    if (!num_less(count, num_of(REGEX_UNBOUNDED)))
        env_fail(ts->env, FAILURE_LIMIT, "a regular expression repeats too many times");
    return (uint32_t)count.top;
}

static bool is_set(const regexes *s, regex r)
{
    return regex_at(s, r)->shape == SHAPE_SET;
}

/* Unlike a complement, this is a set again. */
static regex other_characters(regexes *s, regex set)
{
    regex_node n = *regex_at(s, set);
    regex_vec gaps = {0};
    for (uint32_t i = 0; i <= n.part_count; i += 2) {
        uint32_t first = i > 0 ? n.parts[i - 1] : 0;
        uint32_t end = i < n.part_count ? n.parts[i] : MAX_CODE_POINT + 1;
        if (first < end)
            vec_push(s->pool, &gaps, regex_range(s, first, end - 1));
    }
    regex others = regex_union(s, gaps.items, gaps.count);
    vec_free(s->pool, &gaps);
    return others;
}

static regex translate_operator(regexes *s, const term_store *ts, term t, regex *parts,
                                uint32_t count)
{
    const term *args = term_args(ts, t);
    switch ((regex_op)term_data(ts, t)) {
    case REGEX_NONE:
        return NO_STRING;
    case REGEX_ALL:
        return ANY_STRING;
    case REGEX_ANY_CHAR:
        return ANY_CHAR;
    case REGEX_OF_STRING:
        return regex_literal(s, value_of_constant(ts, args[0]));
    case REGEX_RANGE:
        return regex_range(s, term_string_chars(ts, args[0])[0], term_string_chars(ts, args[1])[0]);
    case REGEX_CONCAT:
        for (; count > 1; count--)
            parts[count - 2] = regex_concat(s, parts[count - 2], parts[count - 1]);
        return parts[0];
    case REGEX_UNION:
        return regex_union(s, parts, count);
    case REGEX_DIFFERENCE:
        for (uint32_t i = 1; i < count; i++)
            parts[i] = is_set(s, parts[0]) && is_set(s, parts[i]) ? other_characters(s, parts[i])
                                                                  : regex_not(s, parts[i]);
        return regex_intersection(s, parts, count);
    case REGEX_INTERSECTION:
        return regex_intersection(s, parts, count);
    case REGEX_COMPLEMENT:
        return regex_not(s, parts[0]);
    case REGEX_STAR:
        return regex_loop(s, parts[0], 0, REGEX_UNBOUNDED);
    case REGEX_PLUS:
        return regex_loop(s, parts[0], 1, REGEX_UNBOUNDED);
    case REGEX_OPTION:
        return regex_loop(s, parts[0], 0, 1);
    default:
        return regex_loop(s, parts[0], loop_count(ts, args[1]),
                          term_arity(ts, t) == 3 ? loop_count(ts, args[2]) : REGEX_UNBOUNDED);
    }
}

/* The operands have been listed and translated. */
static regex translate(translation *x, term t)
{
    const term_store *ts = x->terms;
    if (kind_of(ts, t) != TERM_REGEX_OP)
        return HAS_VARIABLE;
    for (uint32_t i = 0; i < term_arity(ts, t); i++) {
        term operand = term_arg(ts, t, i);
        if (sort_of(ts, operand) != SORT_REGEX && !term_is_constant(ts, operand))
            return HAS_VARIABLE;
    }
    vec_each (operand, &x->operands) {
        *operand = map_get(&x->store->of_term, *operand);
        if (*operand == HAS_VARIABLE)
            return HAS_VARIABLE;
    }
    return translate_operator(x->store, ts, t, x->operands.items, x->operands.count);
}

static void translate_all(regexes *s, const term_store *ts, term root)
{
    translation x = {.store = s, .terms = ts};
    vec_push(s->pool, &x.stack, root);
    while (x.stack.count > 0) {
        term t = vec_last(&x.stack);
        if (map_get(&s->of_term, t) != MAP_NONE) {
            x.stack.count--;
            continue;
        }
        list_operands(&x, t);
        env_charge(ts->env, 1 + x.operands.count);
        vec_each (operand, &x.operands) {
            if (map_get(&s->of_term, *operand) == MAP_NONE)
                vec_push(s->pool, &x.stack, *operand);
        }
        if (vec_last(&x.stack) == t)
            map_add(s->pool, &s->of_term, t, translate(&x, t));
    }
    vec_free(s->pool, &x.stack);
    vec_free(s->pool, &x.nested);
    vec_free(s->pool, &x.operands);
    map_free(s->pool, &x.merged);
}

regex regex_of_term(regexes *s, const term_store *ts, term t)
{
    if (map_get(&s->of_term, t) == MAP_NONE)
        translate_all(s, ts, t);
    regex r = map_get(&s->of_term, t);
    return r == HAS_VARIABLE ? NO_REGEX : r;
}
