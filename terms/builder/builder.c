/* The builder's budget and notes, and the statements of a problem other than declarations. */
#include "terms/builder/union.h"

#include "terms/strings/regex.h"

#include <stdarg.h>
#include <stdio.h>

/* Building may take this many steps, and a few more for each byte of the source. More would admit
 * longer lists under nested rules, but a hopeless input would take longer to refuse. */
enum { MAX_STEPS = 5000000, STEPS_PER_BYTE = 10 };

problem_builder *builder_new(pool *p, term_store *ts, problem *into, size_t source_size)
{
    problem_builder *pb = pool_make(p, problem_builder);
    *pb = (problem_builder){
        p, p->env, ts, into, arena_in(p), .preferences = MAP_NONE, .sum = linear_in(p, ts)};
    pb->steps_left = MAX_STEPS;
    builder_allow_source(pb, source_size);
    return pb;
}

void builder_allow_source(problem_builder *pb, size_t source_size)
{
    pb->steps_left += (uint64_t)STEPS_PER_BYTE * source_size;
}

void builder_spend(problem_builder *pb, uint64_t steps, place where)
{
    if (steps > pb->steps_left)
        builder_fail(pb, where, "this expands to more than %d operations; use shorter lists here",
                     MAX_STEPS);
    pb->steps_left -= steps;
    pb->latest = where;
    env_charge(pb->env, 10 * steps);
}

const char *builder_format(problem_builder *pb, const char *format, ...)
{
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    char *result = arena_alloc(&pb->memory, size);
    (void)vsnprintf(result, size, format, again);
    va_end(again);
    va_end(arguments);
    return result;
}

bool builder_string_capacity(problem_builder *pb, term string, int64_t *capacity)
{
    if (kind_of(pb->terms, string) == TERM_STRING) {
        *capacity = value_of_constant(pb->terms, string).index;
        return true;
    }
    uint32_t known = map_get(&pb->range_of, string);
    int64_t longest = known == MAP_NONE ? REGEX_UNBOUNDED : pb->ranges.items[known].high;
    term pattern = map_get(&pb->pattern_of, string);
    if (pattern != MAP_NONE) {
        pool *scratch = pool_new(pb->pool);
        regexes *store = regexes_new(scratch);
        regex whole = regex_of_term(store, pb->terms, pattern);
        if (regex_at(store, whole)->longest < longest)
            longest = regex_at(store, whole)->longest;
        pool_free(scratch);
    }
    if (longest >= REGEX_UNBOUNDED)
        return false;
    *capacity = longest + pb->spare_elements;
    return true;
}

void builder_note_range(problem_builder *pb, term t, int64_t low, int64_t high)
{
    if (map_get(&pb->range_of, t) != MAP_NONE)
        return;
    map_put(pb->pool, &pb->range_of, t, pb->ranges.count);
    vec_push(pb->pool, &pb->ranges, (declared_range){low, high});
}

void builder_require(problem_builder *pb, term formula, const char *name, const char *written,
                     place where)
{
    problem *p = pb->problem;
    vec_push(p->pool, &p->constraints, (constraint){formula, name, written, .where = where});
}

void builder_prefer(problem_builder *pb, term formula, num weight)
{
    problem *p = pb->problem;
    if (pb->preferences == MAP_NONE) {
        pb->preferences = p->objectives.count;
        vec_push(p->pool, &p->objectives,
                 (objective){.kind = OBJECTIVE_PREFERENCES, .name = "preferences"});
    }
    vec_push(p->pool, &p->objectives.items[pb->preferences].preferences,
             (preference){formula, weight});
}

void builder_optimize(problem_builder *pb, objective_kind kind, symbolic v, const char *name,
                      place where)
{
    v = symbolic_narrow(pb, v, NUMBER_KINDS | MOMENT_KINDS);
    if (!type_is_scalar(v.type) || v.type->kind == TYPE_STRING || v.type->kind == TYPE_LABEL)
        builder_fail(pb, where, "cannot %s %s%s",
                     kind == OBJECTIVE_MINIMIZE ? "minimize" : "maximize", symbolic_describe(pb, v),
                     v.type->members ? "" : "; perhaps its length(...)");
    term cost = *v.parts, zero = term_int(pb->terms, 0);
    if (v.type->kind == TYPE_BOOL)
        cost = term_ite(pb->terms, cost, term_int(pb->terms, 1), zero);
    problem_add_objective(pb->problem, (objective){kind, cost, .name = name}, v.defined);
}

void builder_aim_at_share(problem_builder *pb, term formula, double share, const char *written)
{
    vec_push(pb->problem->pool, &pb->problem->target_frequencies,
             (target_frequency){formula, share, .text = written});
}
