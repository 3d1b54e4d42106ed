#include "opt/projection/pumping.h"

#include "terms/build.h"
#include "terms/strings/regex.h"
#include "theories/strings/automaton.h"

enum { MAX_STORE_SIZE = 1 << 19 };

pumping *pumping_new(pool *p, model *m)
{
    pumping *g = pool_make(p, pumping);
    *g = (pumping){.pool = p, .model = m, .terms = m->terms};
    return g;
}

static bool applies_string_op(const term_store *ts, term t, string_op op)
{
    return kind_of(ts, t) == TERM_STRING_OP && term_data(ts, t) == op;
}

static bool is_string_variable(const term_store *ts, term t)
{
    return kind_of(ts, t) == TERM_VAR && sort_of(ts, t) == SORT_STRING;
}

static void measure(pumping *g, term string)
{
    if (!term_map_has(&g->is_measured, string))
        vec_push(g->pool, &g->measured, string);
    term_map_set(g->pool, &g->is_measured, string, 0);
}

bool pumping_take_length(pumping *g, term t)
{
    if (!applies_string_op(g->terms, t, STRING_LENGTH) ||
        !is_string_variable(g->terms, term_arg(g->terms, t, 0)))
        return false;
    measure(g, term_arg(g->terms, t, 0));
    return true;
}

/* Whether the string is a variable that is not defined yet, and the parts are variables and
 * literals. Definitions in a cycle do no harm: their lengths leave all the other parts empty. */
static bool take_definition(pumping *g, term equation, term string, term whole)
{
    term_store *ts = g->terms;
    bool is_joined = applies_string_op(ts, whole, STRING_CONCAT);
    const term *parts = is_joined ? term_args(ts, whole) : &whole;
    uint32_t count = is_joined ? term_arity(ts, whole) : 1;
    if (!is_string_variable(ts, string) || term_map_has(&g->defined, string))
        return false;
    term length = term_int(ts, 0);
    for (uint32_t i = 0; i < count; i++) {
        if (is_string_variable(ts, parts[i]))
            measure(g, parts[i]);
        else if (!term_is_constant(ts, parts[i]))
            return false;
        length = term_add(ts, length, term_length(ts, parts[i]));
    }
    measure(g, string);
    term_map_set(g->pool, &g->defined, string, g->definitions.count);
    vec_push(g->pool, &g->definitions, (string_definition){string, equation, length});
    return true;
}

/* Reads the atom as one about its longest variable, with the other strings as they are. */
static bool take_regular(pumping *g, term atom, term_vec *held)
{
    term_store *ts = g->terms;
    const term *args = term_args(ts, atom);
    term subject = NO_TERM;
    for (uint32_t i = 0; i < term_arity(ts, atom); i++)
        if (is_string_variable(ts, args[i]) &&
            (!subject || model_eval(g->model, args[i]).index > model_eval(g->model, subject).index))
            subject = args[i];
    if (!subject)
        return false;
    term_vec operands = {0};
    for (uint32_t i = 0; i < term_arity(ts, atom); i++) {
        bool is_held = args[i] != subject && sort_of(ts, args[i]) == SORT_STRING;
        if (is_held)
            vec_push(g->pool, held, args[i]);
        vec_push(g->pool, &operands,
                 is_held ? value_to_term(ts, SORT_STRING, model_eval(g->model, args[i])) : args[i]);
    }
    term fact = term_rebuild(ts, atom, operands.items);
    if (!model_holds(g->model, atom)) {
        fact = term_not(ts, fact);
    } else if (kind_of(ts, atom) == TERM_DISTINCT) {
        fact = TRUE_TERM;
        vec_each (other, &operands)
            fact = *other == subject ? fact : term_and(ts, fact, term_ne(ts, subject, *other));
    }
    term both[] = {regex_of_formula(g->pool, ts, fact, subject),
                   term_map_get(&g->language, subject, NO_TERM)};
    if (both[0])
        term_map_set(g->pool, &g->language, subject,
                     both[1] ? term_regex_op(ts, REGEX_INTERSECTION, both, 2) : both[0]);
    return both[0] != NO_TERM;
}

bool pumping_take_atom(pumping *g, term atom, term_vec *held)
{
    const term *sides = term_args(g->terms, atom);
    if (kind_of(g->terms, atom) == TERM_EQ && model_holds(g->model, atom))
        return take_definition(g, atom, sides[1], sides[0]) ||
               take_definition(g, atom, sides[0], sides[1]);
    return take_regular(g, atom, held);
}

term pumping_next_stuck(pumping *g, const term_map *held)
{
    vec_each (d, &g->definitions) {
        term equation = d->equation;
        if (equation && (term_map_has(held, d->string) || term_map_has(&g->language, d->string))) {
            term_map_unset(&g->defined, d->string);
            d->equation = NO_TERM;
            return equation;
        }
    }
    return NO_TERM;
}

bool pumping_is_defined(const pumping *g, term string)
{
    return term_map_has(&g->defined, string);
}

uint32_t pumping_period(pumping *g, term string)
{
    if (!term_map_has(&g->language, string))
        return 1;
    pool *scratch = pool_new(g->pool);
    regexes *store = regexes_new(scratch);
    regex state = regex_of_term(store, g->terms, term_map_get(&g->language, string, NO_TERM));
    value now = model_eval(g->model, string);
    map places = {0};
    uint32_t period = 0;
    for (uint32_t at = 0; at < now.index && period == 0 && store->size < MAX_STORE_SIZE; at++) {
        map_put(scratch, &places, state, at);
        uint32_t count;
        const regex_move *move = regex_moves(store, state, &count);
        while (move->last < now.chars[at])
            move++;
        state = move->target;
        period = map_get(&places, state) == MAP_NONE ? 0 : at + 1 - map_get(&places, state);
    }
    pool_free(scratch);
    return period;
}
