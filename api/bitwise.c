/* The bit operators of the .sonde language on the integers of a context. */
#include "api/context.h"

#include "analysis/conjuncts.h"
#include "terms/builder/builder.h"

static void note_range(problem_builder *pb, term variable, type_range range)
{
    data_type limited = *type_plain(TYPE_INT);
    limited.limits = &(type_limits){.ranges = &range, .range_count = 1};
    builder_note_limits(pb, symbolic_scalar(pb, &limited, variable));
}

/* A type states the low ends of its values first, and then the high ones. */
static void note_declared_ranges(problem_builder *pb, term declaration)
{
    term_store *ts = pb->terms;
    term_vec bounds = {0};
    map lows = {0};
    gather_operands(pb->pool, ts, declaration, TERM_AND, terms_count(ts), &bounds);
    vec_each (bound, &bounds) {
        if (kind_of(ts, *bound) != TERM_LE)
            continue;
        term below = term_arg(ts, *bound, 0), above = term_arg(ts, *bound, 1);
        if (term_is_constant(ts, below) && sort_of(ts, above) == SORT_INT)
            map_put(pb->pool, &lows, above, below);
        else if (term_is_constant(ts, above) && map_get(&lows, below) != MAP_NONE)
            note_range(pb, below, (type_range){map_get(&lows, below), above});
    }
}

/* The term serves invalid rows too, so it gets the room that those need. */
static problem_builder *builder_for_call(sonde *s)
{
    problem *limits = pool_make(s->call_pool = pool_new(s->pool), problem);
    *limits = problem_in(s->call_pool, s->terms);
    problem_builder *pb = builder_new(s->call_pool, s->terms, limits, 0);
    pb->spare_elements = 1;
    vec_each (c, &s->stated.problem.constraints)
        if (c->declared)
            note_declared_ranges(pb, c->formula);
    return pb;
}

static symbolic apply_symbol(problem_builder *pb, const char *name, symbolic a, symbolic b)
{
    place nowhere = {0};
    if (strcmp(name, "~") == 0)
        return bitwise_not(pb, a, nowhere);
    if (strcmp(name, "popcount") == 0)
        return bitwise_count(pb, a, nowhere);
    if (strcmp(name, "wrap") == 0)
        return bitwise_wrap(pb, a, b, nowhere);
    return bitwise_apply(pb, name, a, b, nowhere);
}

term api_lower_bitwise(sonde *s, const char *name, const term *operands, uint32_t count)
{
    term last = operands[count - 1];
    if (count == 2 && !strchr("&|^", *name) && kind_of(s->terms, last) == TERM_NUMBER &&
        num_sign(term_number_value(s->terms, last)) < 0)
        api_fail(s, "the second operand of '%s' cannot be negative", name);
    problem_builder *pb = builder_for_call(s);
    symbolic a = symbolic_integer(pb, operands[0]), b = symbolic_integer(pb, operands[count - 1]);
    symbolic result = apply_symbol(pb, name, a, b);
    vec_each (limit, &pb->problem->room_limits)
        stated_add(&s->stated, (api_statement){STATED_ROOM, limit->holds, .limit = *limit});
    term t = api_only_where(s, result.defined, *result.parts);
    api_free_call_pool(s);
    return t;
}
