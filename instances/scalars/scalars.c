/* The store of cases, and the cases that name their values. */
#include "instances/scalars/internal.h"

#include "base/formula.h"

scalar_store *scalars_new(pool *p, claim_store *claims, const query_request *request)
{
    scalar_store *s = pool_make(p, scalar_store);
    s->pool = p;
    s->claims = claims;
    s->terms = claims->terms;
    s->data = arena_in(p);
    s->scratch = arena_in(p);
    s->mode = request->question == ASK_UNIFORM ? SAMPLE_UNIFORM
              : request->question == ASK_EVEN  ? SAMPLE_EVEN
                                               : SAMPLE_SPREAD;
    s->order = num_is_zero(request->order.epsilon) ? value_order_default(false) : request->order;
    s->order.epsilon = num_copy(&s->data, s->order.epsilon);
    s->order.low = num_copy(&s->data, s->order.low);
    s->order.high = num_copy(&s->data, s->order.high);
    s->has_range = request->has_range;
    s->has_max_length = request->has_max_length;
    return s;
}

/* ---- One value ---- */

static truth truth_of(bool holds)
{
    return holds ? TRUTH_TRUE : TRUTH_FALSE;
}

bool scalar_is_excluded(scalar_store *s, const scalar_case *c, value v)
{
    vec_each (literal, &c->exclusions)
        if (claim_find_value(&s->scratch, claim_at(s->claims, *literal), v) != NOT_AMONG)
            return true;
    return false;
}

static truth meets_atom(scalar_store *s, const claim_node *atom, value v)
{
    env_charge(s->pool->env, 4);
    if (atom->kind == CLAIM_AMONG)
        return truth_of(claim_find_value(&s->scratch, atom, v) != NOT_AMONG);
    if (atom->kind == CLAIM_HINT || atom->kind == CLAIM_OPAQUE)
        return atom->kind == CLAIM_HINT ? TRUTH_TRUE : TRUTH_UNKNOWN;
    if (v.kind == VALUE_NUMBER)
        return truth_of(number_meets_atom(s, atom, v.number));
    return string_meets_atom(s, atom, v);
}

static truth signed_truth(claim c, truth of_node)
{
    return claim_is_negated(c) ? (truth)-of_node : of_node;
}

/* Claims share their parts, so `known` keeps the verdict on each node, plus one. */
static truth meets_claim(scalar_store *s, claim c, value v, map *known)
{
    const claim_node *n = claim_at(s->claims, c);
    if (claim_is_atom(s->claims, c))
        return signed_truth(c, meets_atom(s, n, v));
    uint32_t kept = map_get(known, c >> 1);
    if (kept != MAP_NONE)
        return signed_truth(c, (truth)((int)kept - 1));
    truth decisive = n->kind == CLAIM_ALL ? TRUTH_FALSE : TRUTH_TRUE;
    truth result = (truth)-decisive;
    for (uint32_t i = 0; i < n->part_count && result != decisive; i++) {
        truth of_part = meets_claim(s, n->parts[i], v, known);
        if (of_part == decisive || of_part == TRUTH_UNKNOWN)
            result = of_part;
    }
    if (n->part_count > 0)
        map_put(s->pool, known, c >> 1, (uint32_t)(result + 1));
    return signed_truth(c, result);
}

truth scalars_string_meets(scalar_store *s, claim c, value string)
{
    map known = {0};
    truth result = meets_claim(s, c, string, &known);
    if (known.capacity > 0)
        map_free(s->pool, &known);
    return result;
}

/* ---- Deciding ---- */

static answer test_members(scalar_store *s, scalar_case *c, const value *values, uint32_t count)
{
    bool is_unsure = false;
    for (const value *v = values; v < values + count; v++) {
        truth all = TRUTH_TRUE;
        for (uint32_t i = 0; i < c->literal_count && all != TRUTH_FALSE; i++) {
            const claim_node *atom = claim_at(s->claims, c->literals[i]);
            if (atom->values == values && !claim_is_negated(c->literals[i]))
                continue;
            truth one = signed_truth(c->literals[i], meets_atom(s, atom, *v));
            all = one < all ? one : all;
        }
        is_unsure |= all == TRUTH_UNKNOWN;
        if (all == TRUTH_TRUE)
            vec_push(s->pool, &c->members, *v);
    }
    if (c->members.count == 0)
        return is_unsure ? ANSWER_UNKNOWN : ANSWER_UNSAT;
    c->example = c->members.items[0];
    return ANSWER_SAT;
}

static const char *opaque_reason(scalar_store *s, uint32_t keyword)
{
    const json_schema *schema = s->claims->schema;
    const char *name = "a keyword";
    for (uint32_t i = 0; schema && i < schema->node_count; i++)
        for (uint32_t k = 0; k < schema->nodes[i]->keyword_count; k++)
            if (schema->nodes[i]->keywords[k].id == keyword)
                name = schema->nodes[i]->keywords[k].pointer;
    text reason = text_in(s->pool);
    text_format(&reason, "sonde cannot honour %s", name);
    return text_string(&reason);
}

static answer decide_by_type(scalar_store *s, scalar_case *c, const claim_node *named)
{
    if (named)
        return test_members(s, c, named->values, named->count);
    if (c->type == JSON_NUMBER)
        return numbers_decide(s, c);
    if (c->type == JSON_STRING)
        return strings_decide(s, c);
    return test_members(s, c, (value[]){value_bool(false), value_bool(true)}, 2);
}

static answer decide(scalar_store *s, scalar_case *c)
{
    const claim_node *named = NULL, *opaque = NULL;
    for (const claim *literal = c->literals; literal < c->literals + c->literal_count; literal++) {
        const claim_node *atom = claim_at(s->claims, *literal);
        bool is_negated = claim_is_negated(*literal);
        if (is_negated && (atom->kind == CLAIM_HINT ||
                           (literal > c->literals && literal[-1] == claim_not(*literal))))
            return ANSWER_UNSAT;
        if (atom->kind == CLAIM_OPAQUE)
            opaque = atom;
        else if (atom->kind == CLAIM_AMONG && is_negated)
            vec_push(s->pool, &c->exclusions, *literal);
        else if (atom->kind == CLAIM_AMONG && (!named || atom->count < named->count))
            named = atom;
        else if ((atom->kind == CLAIM_FORMAT && !is_negated) ||
                 (atom->kind == CLAIM_HINT && !c->format))
            c->format = atom->format;
    }
    c->reason = "a regular expression has too many states";
    answer found = decide_by_type(s, c, named);
    if (found == ANSWER_UNSAT || !opaque)
        return found;
    c->reason = opaque_reason(s, opaque->count);
    return ANSWER_UNKNOWN;
}

scalar_case *scalars_case(scalar_store *s, json_type type, const claim *literals, uint32_t count)
{
    size_t size = count * sizeof *literals;
    uint64_t hash = type;
    for (uint32_t i = 0; i < count; i++)
        hash = hash_mix(hash + 1, literals[i]);
    env_charge(s->pool->env, 2 + count);
    map_cursor cursor = map_find(&s->case_index, hash);
    for (uint32_t i; (i = map_next(&cursor)) != MAP_NONE;) {
        scalar_case *old = s->cases.items[i];
        if (old->type == type && old->literal_count == count &&
            (count == 0 || memcmp(old->literals, literals, size) == 0))
            return old;
    }
    scalar_case *c = pool_make(s->pool, scalar_case);
    claim *kept = arena_array(&s->data, claim, count + 1);
    if (count > 0)
        memcpy(kept, literals, size);
    *c = (scalar_case){type, s->cases.count, count, .literals = kept};
    c->answer = decide(s, c);
    arena_clear(&s->scratch);
    vec_push(s->pool, &s->cases, c);
    map_add(s->pool, &s->case_index, hash, c->index);
    return c;
}

answer scalars_check(scalar_store *s, json_type type, const claim *literals, uint32_t count,
                     const char **reason)
{
    const scalar_case *c = scalars_case(s, type, literals, count);
    if (c->answer == ANSWER_UNKNOWN)
        *reason = c->reason;
    return c->answer;
}

/* ---- Values ---- */

/* The search knows nothing of hints or of other engines, but draws do. */
value scalar_example(scalar_store *s, scalar_case *c)
{
    if (c->has_settled_example || c->members.count > 0)
        return c->example;
    if (c->type == JSON_STRING && (c->format || c->strings.language != NO_TERM)) {
        rng random = rng_seeded(c->index, 0);
        c->example = strings_draw(s, c, SCALAR_PLAIN, &random, &s->data);
    }
    c->has_settled_example = true;
    return c->example;
}

/* CSV refuses a string that a spreadsheet would run. */
static value draw_harmless_string(scalar_store *s, scalar_case *c, scalar_style style, rng *random,
                                  arena *out)
{
    enum { MOST_TRIES = 32 };
    value drawn = strings_draw(s, c, style, random, out);
    for (uint32_t i = 0; s->pool->env->options.avoids_formulas && i < MOST_TRIES &&
                         is_formula(drawn.chars, drawn.index);
         i++)
        drawn = strings_draw(s, c, style, random, out);
    return drawn;
}

value scalar_draw(scalar_store *s, scalar_case *c, scalar_style style, rng *random, arena *out)
{
    if (c->members.count > 0)
        return c->members.items[rng_below(random, c->members.count)];
    if (c->type == JSON_NUMBER)
        return value_number(numbers_draw(s, c, style, random, out));
    return draw_harmless_string(s, c, style, random, out);
}

value scalar_extreme(scalar_store *s, scalar_case *c, bool greatest, arena *out, bool *is_limited)
{
    if (c->members.count > 0)
        return greatest ? vec_last(&c->members) : c->members.items[0];
    if (c->type == JSON_NUMBER)
        return value_number(numbers_extreme(s, c, greatest, out, is_limited));
    return strings_extreme(s, c, greatest, out, is_limited);
}
