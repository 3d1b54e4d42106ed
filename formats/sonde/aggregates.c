/* Functions of many values: `sum(l.price for l in lines)`, `max(xs)` and `distinct(a, b, c)`. */
#include "formats/sonde/lower.h"

#include "terms/strings.h"

/* The values that a function ranges over. Each counts only where its guard holds. */
typedef struct {
    spec *spec;
    const expression *call;
    place where;
    vec(symbolic) values;
    term_vec guards;
    term defined;
    bool has_gaps;            /* otherwise each guard implies those before it */
    bool enters_empty_ranges; /* for one turn that does not count, which shows the values' type */
    void (*visit)(void *user, term guard); /* if not null, it takes each turn in place of these */
    void *user;
} gathering;

struct aggregate {
    const char *name;
    symbolic (*lower)(gathering *g);
};

static void gather(gathering *g, term guard, symbolic v)
{
    builder_spend(g->spec->builder, 1, g->where);
    v = symbolic_unwrap(g->spec->builder, v);
    vec_push(g->spec->pool, &g->values, v);
    vec_push(g->spec->pool, &g->guards, guard);
}

static void require_under(gathering *g, term guard, term condition)
{
    term_store *ts = g->spec->terms;
    g->defined = term_and(ts, g->defined, term_implies(ts, guard, condition));
}

static int64_t string_capacity(spec *s, term string, const expression *e)
{
    int64_t capacity;
    if (!builder_string_capacity(s->builder, string, &capacity))
        spec_fail(s, e->first->where,
                  "a 'for' needs a string variable with a greatest length, as in string(0..20) or "
                  "/[a-z]{1,20}/; to test each character of any other, use 'matches'");
    return capacity;
}

/* The least or greatest value that an end of a range can have, by the declarations. */
static int64_t outermost(spec *s, term t, bool greatest, const expression *e)
{
    const term_store *ts = s->terms;
    linear_read(&s->builder->sum, t, NO_TERM);
    num extreme = s->builder->sum.constant;
    vec_each (part, &s->builder->sum.parts) {
        if (kind_of(ts, part->leaf) == TERM_STRING_OP && term_data(ts, part->leaf) == STRING_LENGTH)
            builder_note_range(s->builder, part->leaf, 0,
                               string_capacity(s, term_arg(ts, part->leaf, 0), e));
        uint32_t known = map_get(&s->builder->range_of, part->leaf);
        if (known == MAP_NONE)
            spec_fail(s, e->first->where,
                      "this end of the range needs a known limit: build it from numbers, "
                      "lengths of lists and strings, and variables that are declared with a range");
        declared_range range = s->builder->ranges.items[known];
        int64_t end = (num_sign(part->coefficient) > 0) == greatest ? range.high : range.low;
        extreme = num_add_product(&s->memory, extreme, part->coefficient, num_of(end));
    }
    if (!num_is_small_int(extreme) || num_bits(extreme) > 60)
        spec_fail(s, e->first->where, "this end of the range is too large to count to");
    return extreme.top;
}

static void gather_clauses(gathering *g, const expression *each, uint32_t next, term guard);

static void gather_bound(gathering *g, const expression *each, uint32_t at, term guard,
                         const symbolic *values)
{
    const expression *clause = each->operands[at];
    uint32_t scope = spec_enter_scope(g->spec);
    for (uint32_t i = 0; i + 1 < clause->count; i++) {
        const lexeme *name = clause->operands[i]->token;
        spec_bind(g->spec, name->text, name->where, values[i]);
    }
    gather_clauses(g, each, at + 1, guard);
    spec_leave_scope(g->spec, scope);
}

static void gather_range(gathering *g, const expression *each, uint32_t at, term guard)
{
    spec *s = g->spec;
    term_store *ts = s->terms;
    const expression *clause = each->operands[at], *range = clause->operands[clause->count - 1];
    if (clause->count > 2 || !range->operands[0] || !range->operands[1])
        spec_fail(s, clause->first->where, "over a range, write 'for i in FIRST..LAST'");
    symbolic low = spec_lower_kind(s, range->operands[0], TYPE_INT);
    symbolic high = spec_lower_kind(s, range->operands[1], TYPE_INT);
    int64_t first = outermost(s, *low.parts, false, range->operands[0]);
    int64_t last = outermost(s, *high.parts, true, range->operands[1]);
    g->has_gaps = true;
    require_under(g, guard, term_and(ts, low.defined, high.defined));
    require_under(g, guard, term_le(ts, term_int(ts, first), *low.parts));
    require_under(g, guard, term_le(ts, *high.parts, term_int(ts, last)));
    if (g->enters_empty_ranges && last < first)
        last = first;
    builder_spend(s->builder, last > first ? (uint64_t)(last - first) : 0, range->first->where);
    for (int64_t i = first; i <= last; i++) {
        symbolic index = symbolic_integer(s->builder, term_int(ts, i));
        term inside = term_and(ts, guard, term_le(ts, *low.parts, *index.parts));
        inside = term_and(ts, inside, term_le(ts, *index.parts, *high.parts));
        gather_bound(g, each, at, inside, &index);
    }
}

/* A string counts as the list of its characters. */
static void gather_characters(gathering *g, const expression *each, uint32_t at, term guard,
                              symbolic string)
{
    spec *s = g->spec;
    term_store *ts = s->terms;
    const expression *clause = each->operands[at], *source = clause->operands[clause->count - 1];
    int64_t capacity = string_capacity(s, *string.parts, source);
    term length = term_length(ts, *string.parts), one = term_int(ts, 1);
    require_under(g, guard, string.defined);
    require_under(g, guard, term_le(ts, length, term_int(ts, capacity)));
    builder_spend(s->builder, (uint64_t)capacity, source->first->where);
    for (int64_t i = 0; i < capacity; i++) {
        term index = term_int(ts, i);
        term character = term_string_op(ts, STRING_SUBSTR, (term[]){*string.parts, index, one}, 3);
        symbolic pair[] = {symbolic_integer(s->builder, index),
                           symbolic_scalar(s->builder, type_plain(TYPE_STRING), character)};
        term inside = term_and(ts, guard, term_le(ts, term_int(ts, i + 1), length));
        gather_bound(g, each, at, inside, clause->count == 2 ? pair + 1 : pair);
    }
}

/* One name takes a list's elements or a map's keys; two take the index or key, and the element. */
static void gather_collection(gathering *g, const expression *each, uint32_t at, term guard)
{
    spec *s = g->spec;
    const expression *clause = each->operands[at], *source = clause->operands[clause->count - 1];
    symbolic whole = symbolic_narrow(s->builder, spec_lower(s, source), COLLECTION_KINDS);
    whole = symbolic_narrow(s->builder, whole, KIND(TYPE_STRING));
    if (whole.type->kind == TYPE_STRING) {
        gather_characters(g, each, at, guard, whole);
        return;
    }
    if (whole.type->kind != TYPE_LIST && whole.type->kind != TYPE_MAP)
        spec_fail(s, source->first->where, "expected a list, a map, a string or a range, found %s",
                  symbolic_describe(s->builder, whole));
    require_under(g, guard, whole.defined);
    bool takes_element_alone = clause->count == 2 && !whole.type->key;
    for (uint32_t i = 0; i < whole.type->capacity; i++) {
        symbolic pair[] = {whole.type->key ? collection_key(whole, i)
                                           : symbolic_integer(s->builder, term_int(s->terms, i)),
                           collection_element(whole, i)};
        term inside = term_and(s->terms, guard, collection_holds(s->builder, whole, i));
        gather_bound(g, each, at, inside, takes_element_alone ? pair + 1 : pair);
    }
}

static void gather_clauses(gathering *g, const expression *each, uint32_t next, term guard)
{
    for (; next < each->count && each->operands[next]->kind != SYNTAX_FOR; next++) {
        guard =
            term_and(g->spec->terms, guard, spec_lower_condition(g->spec, each->operands[next]));
    }
    if (next == each->count && g->visit) {
        g->visit(g->user, guard);
        return;
    }
    if (next == each->count) {
        symbolic body = spec_lower(g->spec, each->operands[0]);
        if (body.type->kind == TYPE_BOOL)
            spec_note_operand(g->spec, body, each->operands[0]);
        gather(g, guard, body);
        return;
    }
    const expression *clause = each->operands[next];
    if (clause->operands[clause->count - 1]->kind == SYNTAX_RANGE)
        gather_range(g, each, next, guard);
    else
        gather_collection(g, each, next, guard);
}

void spec_each_turn(spec *s, const expression *each, void (*visit)(void *user, term guard),
                    void *user)
{
    gathering g = {.spec = s, .defined = TRUE_TERM, .visit = visit, .user = user};
    gather_clauses(&g, each, 1, TRUE_TERM);
}

static void gather_arguments(gathering *g, const expression *call)
{
    spec *s = g->spec;
    if (call->count == 1 && call->operands[0]->kind == SYNTAX_EACH) {
        g->has_gaps = call->operands[0]->count > 2;
        gather_clauses(g, call->operands[0], 1, TRUE_TERM);
        return;
    }
    for (uint32_t i = 0; i < call->count; i++)
        gather(g, TRUE_TERM, spec_lower(s, call->operands[i]));
    if (call->count > 1)
        return;
    if (call->count == 0 || g->values.items[0].type->kind != TYPE_LIST)
        spec_fail(s, g->where, "%s takes a list, several values, or '... for x in ...'%s",
                  call->token->text,
                  call->count && g->values.items[0].type->key ? "; use values(...) of a map" : "");
    symbolic list = vec_pop(&g->values);
    g->guards.count = 0;
    g->defined = list.defined;
    for (uint32_t i = 0; i < list.type->capacity; i++)
        gather(g, collection_holds(s->builder, list, i), collection_element(list, i));
}

static term as_condition(gathering *g, symbolic v)
{
    if (v.type->kind != TYPE_BOOL)
        spec_fail(g->spec, g->where, "expected conditions, found %s",
                  symbolic_describe(g->spec->builder, v));
    return term_and(g->spec->terms, v.defined, v.parts[0]);
}

static symbolic lower_all(gathering *g)
{
    term_store *ts = g->spec->terms;
    for (uint32_t i = 0; i < g->values.count; i++)
        g->guards.items[i] =
            term_implies(ts, g->guards.items[i], as_condition(g, g->values.items[i]));
    return symbolic_truth(g->spec->builder, term_all(ts, g->guards.items, g->guards.count));
}

static symbolic lower_any(gathering *g)
{
    term_store *ts = g->spec->terms;
    for (uint32_t i = 0; i < g->values.count; i++)
        g->guards.items[i] = term_and(ts, g->guards.items[i], as_condition(g, g->values.items[i]));
    return symbolic_truth(g->spec->builder, term_any(ts, g->guards.items, g->guards.count));
}

static symbolic lower_sum(gathering *g)
{
    spec *s = g->spec;
    for (uint32_t i = 0; i < g->values.count; i++) {
        symbolic *v = &g->values.items[i];
        *v = symbolic_narrow(s->builder, *v, NUMBER_KINDS);
        if (!type_is_scalar(v->type) || !sort_is_numeric(type_sort(v->type)))
            break;
        symbolic zero = symbolic_scalar(s->builder, v->type,
                                        term_number(s->terms, type_sort(v->type), NUM_ZERO));
        *v = symbolic_choose(s->builder, g->guards.items[i], *v, zero, g->where);
    }
    return arithmetic_sum(s->builder, g->values.items, g->values.count, g->where);
}

/* Counts the conditions that hold, or other values that are there. */
static symbolic lower_count(gathering *g)
{
    spec *s = g->spec;
    symbolic one = symbolic_integer(s->builder, term_int(s->terms, 1));
    for (uint32_t i = 0; i < g->values.count; i++) {
        symbolic v = g->values.items[i];
        term counts = v.type->kind == TYPE_BOOL ? as_condition(g, v) : v.defined;
        g->guards.items[i] = term_and(s->terms, g->guards.items[i], counts);
        g->values.items[i] = one;
    }
    return lower_sum(g);
}

static symbolic lower_distinct(gathering *g)
{
    problem_builder *pb = g->spec->builder;
    guarded_values all = {g->values.items, g->guards.items, g->values.count, g->has_gaps};
    const data_type *type = symbolic_unify(pb, g->values.items, all.count, g->where);
    for (uint32_t i = 0; i < all.count; i++)
        require_under(g, all.guards[i], all.values[i].defined);
    return symbolic_truth(pb, values_differ(pb, type, all, g->where));
}

/* `min(a, b)` is `if a > b then b else a`, and its condition gets those words. */
static void note_better(const gathering *g, uint32_t index, term better, bool greatest)
{
    spec *s = g->spec;
    expression *const *written = g->call->operands;
    if (index == 0 || g->call->count == 1)
        return;
    const char *next = lexer_quote(&s->in, written[index]->first, written[index]->end);
    const char *earlier = lexer_quote(&s->in, written[0]->first, written[index - 1]->end);
    if (index > 1)
        earlier = builder_format(s->builder, "%s(%s)", g->call->token->text, earlier);
    spec_note_phrase(s, better,
                     builder_format(s->builder, "%s %s %s", earlier, greatest ? "<" : ">", next));
}

static symbolic lower_extreme(gathering *g, bool greatest)
{
    spec *s = g->spec;
    term_store *ts = s->terms;
    if (g->values.count == 0) {
        g->enters_empty_ranges = true;
        gather_arguments(g, g->call);
    }
    const data_type *type = symbolic_unify(s->builder, g->values.items, g->values.count, g->where);
    if (!type_is_scalar(type) || type->kind == TYPE_BOOL)
        spec_fail(s, g->where, "values of type %s have no order", type_describe(type, &s->memory));
    term best = g->values.items[0].parts[0], found = FALSE_TERM;
    for (uint32_t i = 0; i < g->values.count; i++) {
        const term *next = g->values.items[i].parts;
        term guard = g->guards.items[i];
        require_under(g, guard, g->values.items[i].defined);
        term better =
            parts_less(s->builder, type, greatest ? &best : next, greatest ? next : &best);
        note_better(g, i, better, greatest);
        best = term_ite(ts, term_and(ts, guard, term_implies(ts, found, better)), *next, best);
        found = term_or(ts, found, guard);
    }
    return symbolic_requiring(s->builder, symbolic_scalar(s->builder, type, best), found);
}

static symbolic lower_min(gathering *g)
{
    return lower_extreme(g, false);
}

static symbolic lower_max(gathering *g)
{
    return lower_extreme(g, true);
}

const aggregate *aggregate_named(const char *name, spelling *guess)
{
    static const aggregate aggregates[] = {
        {"sum", lower_sum},           {"count", lower_count}, {"all", lower_all},
        {"any", lower_any},           {"min", lower_min},     {"max", lower_max},
        {"distinct", lower_distinct},
    };
    for (size_t i = 0; i < sizeof aggregates / sizeof *aggregates; i++) {
        if (strcmp(name, aggregates[i].name) == 0)
            return &aggregates[i];
        if (guess)
            spelling_consider(guess, aggregates[i].name);
    }
    return NULL;
}

symbolic aggregate_lower(spec *s, const aggregate *which, const expression *call)
{
    gathering g = {.spec = s, .call = call, .where = call->token->where, .defined = TRUE_TERM};
    gather_arguments(&g, call);
    symbolic result = which->lower(&g);
    vec_free(s->pool, &g.values);
    vec_free(s->pool, &g.guards);
    if (result.type->kind != TYPE_BOOL)
        return symbolic_requiring(s->builder, result, g.defined);
    spec_note_operand(s, result, call);
    return symbolic_test(s->builder, g.defined, result.parts[0]);
}
