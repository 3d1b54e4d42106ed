/* Steering the string operators. Members of a language are proposed by its derivatives. */
#include "base/env.h"
#include "checkers/formulas/point.h"

#ifndef NDEBUG

enum { MOST_STEERED_LENGTH = 2000, MOST_WANDERED = 4 };

static value joined_texts(claim_point *p, value a, value b, value c)
{
    return string_apply(&p->values, STRING_CONCAT, (value[]){a, b, c}, 3);
}

/* The characters from `start` on, with new ones past the end. */
static value padded_text(claim_point *p, value whole, uint32_t start, uint32_t length)
{
    uint32_t *chars = arena_array(&p->values, uint32_t, length);
    env_charge(p->pool->env, length);
    for (uint32_t i = 0; i < length; i++)
        chars[i] = start + i < whole.index ? whole.chars[start + i] : point_draw_character(p);
    return value_string(chars, length);
}

static value rest_of_text(claim_point *p, value whole, uint32_t start)
{
    return padded_text(p, whole, start, start < whole.index ? whole.index - start : 0);
}

static bool read_size(num n, uint32_t *size)
{
    *size = (uint32_t)n.top;
    return num_sign(n) >= 0 && num_less(n, num_of(MOST_STEERED_LENGTH));
}

/* ---- Languages ---- */

static uint32_t draw_from_range(claim_point *p, uint32_t low, uint32_t high)
{
    uint32_t usual = point_draw_character(p);
    if (low <= usual && usual <= high && point_choose(p, 4) > 0)
        return usual;
    return rng_flip(&p->random) ? low : high;
}

/* A few steps at random, and then a short way to the end. False if there is no string. */
static bool want_member(claim_point *p, term string, regex language)
{
    regexes *store = p->regexes;
    if (!regex_search(store, language).found)
        return false;
    index_vec chars = {0};
    for (uint32_t steps = point_choose(p, MOST_WANDERED); steps > 0; steps--) {
        uint32_t count;
        const regex_move *moves = regex_moves(store, language, &count);
        uint32_t i = point_choose(p, count);
        if (moves[i].target == NO_STRING)
            i = (i + 1) % count;
        if (!regex_search(store, moves[i].target).found)
            break;
        vec_push(p->pool, &chars, draw_from_range(p, move_first(moves, i), moves[i].last));
        language = moves[i].target;
    }
    regex_path path = regex_search(store, language);
    for (uint32_t i = 0; i < path.length; i++)
        vec_push(p->pool, &chars, draw_from_range(p, path.ranges[i].low, path.ranges[i].high));
    point_want(p, string, value_copy(&p->values, value_string(chars.items, chars.count)));
    vec_free(p->pool, &chars);
    return true;
}

static regex of_length(claim_point *p, regex language, uint32_t length)
{
    return regex_and(p->regexes, language, regex_loop(p->regexes, ANY_CHAR, length, length));
}

/* It keeps the earlier memberships of the string and its length, as far as it can. */
static void steer_membership(claim_point *p, term t, bool holds)
{
    if (!p->regexes)
        p->regexes = regexes_new(pool_new(p->pool));
    regexes *store = p->regexes;
    term string = term_arg(p->terms, t, 0);
    regex own =
        regex_of_term(store, p->terms, model_eval(p->model, term_arg(p->terms, t, 1)).index);
    own = holds ? own : regex_not(store, own);
    regex earlier = map_get(&p->languages, string);
    regex all = earlier == MAP_NONE ? own : regex_and(store, own, earlier);
    uint32_t length = model_eval(p->model, string).index;
    if (model_holds(p->model, t) == holds ||
        (rng_flip(&p->random) && want_member(p, string, of_length(p, all, length))) ||
        want_member(p, string, all))
        map_put(p->pool, &p->languages, string, all);
    else
        want_member(p, string, own);
}

static void steer_length(claim_point *p, term string, uint32_t length)
{
    regex language = map_get(&p->languages, string);
    if (language == MAP_NONE || !want_member(p, string, of_length(p, language, length)))
        point_want(p, string, padded_text(p, point_value(p, string), 0, length));
}

/* ---- Parts ---- */

/* One operand takes up the change in length. */
static void steer_joined(claim_point *p, term t, value wanted)
{
    uint32_t elastic = point_pick_operand(p, t), start = 0;
    int64_t growth = (int64_t)wanted.index - model_eval(p->model, t).index;
    for (uint32_t i = 0; i < term_arity(p->terms, t); i++) {
        term part = term_arg(p->terms, t, i);
        int64_t length = model_eval(p->model, part).index;
        if (i >= elastic && !term_is_constant(p->terms, part)) {
            int64_t change = growth < -length ? -length : growth;
            length += change;
            growth -= change;
        }
        point_want(p, part, padded_text(p, wanted, start, (uint32_t)length));
        start += (uint32_t)length;
    }
}

/* Puts `wanted` in the place of so many characters. */
static void overwrite_text(claim_point *p, term string, uint32_t start, uint32_t length,
                           value wanted)
{
    value whole = point_value(p, string);
    value before = padded_text(p, whole, 0, start);
    point_want(p, string, joined_texts(p, before, wanted, rest_of_text(p, whole, start + length)));
}

static void plant_text(claim_point *p, string_op op, term whole, term part)
{
    uint32_t length = model_eval(p->model, whole).index;
    uint32_t start = op == STRING_SUFFIX ? length : point_choose(p, length + 1);
    overwrite_text(p, whole, op == STRING_PREFIX ? 0 : start, 0, point_value(p, part));
}

static void steer_numeral(claim_point *p, term string, value number)
{
    static const uint32_t zero = '0';
    value digits = string_apply(&p->values, STRING_FROM_INT, &number, 1);
    if (digits.index < model_eval(p->model, string).index)
        digits = joined_texts(p, value_string(&zero, 1), digits, value_string(NULL, 0));
    point_want(p, string, digits);
}

void steer_string_operator(claim_point *p, term t, value wanted)
{
    const term *args = term_args(p->terms, t);
    string_op op = term_data(p->terms, t);
    uint32_t size;
    if (op == STRING_IN_REGEX) {
        steer_membership(p, t, wanted.index);
    } else if (op == STRING_LENGTH && read_size(wanted.number, &size)) {
        steer_length(p, args[0], size);
    } else if (op == STRING_CONCAT) {
        steer_joined(p, t, wanted);
    } else if ((op == STRING_AT || op == STRING_SUBSTR) &&
               read_size(model_number(p->model, args[1]), &size)) {
        overwrite_text(p, args[0], size, model_eval(p->model, t).index, wanted);
    } else if (op == STRING_CONTAINS && wanted.index && !term_is_constant(p->terms, args[0])) {
        plant_text(p, op, args[0], args[1]);
    } else if ((op == STRING_PREFIX || op == STRING_SUFFIX) && wanted.index) {
        plant_text(p, op, args[1], args[0]);
    } else if (op == STRING_TO_INT) {
        steer_numeral(p, args[0], wanted);
    } else if (op == STRING_TO_CODE || op == STRING_FROM_CODE || op == STRING_FROM_INT) {
        string_op inverse = op == STRING_TO_CODE     ? STRING_FROM_CODE
                            : op == STRING_FROM_CODE ? STRING_TO_CODE
                                                     : STRING_TO_INT;
        point_want(p, args[0], string_apply(&p->values, inverse, &wanted, 1));
    } else {
        term operand = args[point_pick_operand(p, t)];
        point_want(p, operand, point_draw_value(p, sort_of(p->terms, operand)));
    }
}

#endif
