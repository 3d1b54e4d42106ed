#include "instances/listing/extremes.h"

#include "base/sort.h"
#include "instances/json_values.h"
#include "instances/listing/outline.h"
#include "instances/listing/parts.h"

enum {
    STAND_IN_ITEMS = 3,       /* of an array or map that has no greatest size */
    MOST_BOUND_ITEMS = 100,   /* an array that can have more counts as such, */
    MOST_STATED_ITEMS = 1000, /* unless a keyword states its length */
    RECURSIVE_DEPTH = 4,      /* from this depth on, what could nest without end is kept lean */
    MOST_EXTREME_VALUES = 100000,
    MOST_SCALAR_CASES = 1 << 14,
};

/* What has stood in for a missing bound. */
enum {
    LIMITED_NUMBER = 1,
    LIMITED_STRING = 2,
    LIMITED_ARRAY = 4,
    LIMITED_DEPTH = 8,
    LIMITED_MAP = 16
};

typedef struct {
    datum value;
    uint64_t size; /* in values */
    uint32_t limits;
} settled_value;

typedef struct {
    predicate options;
    const place_outline *outline;
    uint32_t depth;
    settled_value found;
} settled_place;

typedef struct {
    inspector *inspector;
    claim_store *claims;
    outline_store *outlines;
    bool greatest;
    uint32_t full_depth; /* from this depth on, everything is kept lean */
    vec(settled_place) settled;
    map settled_index;
    settled_value result;
} extreme_finder;

static settled_value settle(extreme_finder *x, predicate options, const place_outline *outline,
                            uint32_t depth);

static bool is_possible(extreme_finder *x, json_type type, claim c)
{
    return inspect_exists(x->inspector, predicate_only(x->claims, type, c));
}

/* ---- Scalars ---- */

typedef struct {
    extreme_finder *search;
    json_type type;
    index_vec literals;
    claim atom, truth; /* the newest decision */
    uint32_t cases_left;
    bool has_best, is_limited;
    value best;
} scalar_search;

static claim decide_atom(void *user, claim atom)
{
    const scalar_search *s = user;
    return atom == s->atom ? s->truth : atom;
}

/* The literal that should be decided next; one that the claim forces if there is any. */
static claim next_literal(const claim_store *st, claim c)
{
    while (!claim_is_atom(st, c))
        c = claim_is_negated(c) ? claim_not(claim_at(st, c)->parts[0]) : claim_at(st, c)->parts[0];
    return c;
}

static void offer_case(scalar_search *s, const index_vec *sorted)
{
    inspector *in = s->search->inspector;
    bool greatest = s->search->greatest, is_limited = false;
    scalar_case *c = scalars_case(in->scalars, s->type, sorted->items, sorted->count);
    value v = scalar_extreme(in->scalars, c, greatest, &in->data, &is_limited);
    s->is_limited |= is_limited;
    if (!s->has_best || (value_compare(&in->data, v, s->best) > 0) == greatest)
        s->best = v;
    s->has_best = true;
}

static bool literals_agree(scalar_search *s, bool is_whole)
{
    inspector *in = s->search->inspector;
    index_vec sorted = {0};
    vec_append(in->pool, &sorted, s->literals.items, s->literals.count);
    sort_indices(sorted.items, sorted.count);
    const char *reason = NULL;
    answer found = scalars_check(in->scalars, s->type, sorted.items, sorted.count, &reason);
    if (found == ANSWER_UNKNOWN)
        in->doubt = reason;
    if (found == ANSWER_SAT && is_whole)
        offer_case(s, &sorted);
    vec_free(in->pool, &sorted);
    return found == ANSWER_SAT;
}

/* Goes through the cases of the claim. Recursion is on its atoms, of which the cases allow few. */
static void search_cases(scalar_search *s, claim c)
{
    inspector *in = s->search->inspector;
    if (c == CLAIM_FALSE)
        return;
    if (s->cases_left == 0) {
        in->doubt = "a number or string has too many cases";
        return;
    }
    s->cases_left--;
    if (!literals_agree(s, c == CLAIM_TRUE) || c == CLAIM_TRUE)
        return;
    claim literal = next_literal(in->claims, c);
    for (int side = 0; side < 2; side++, literal = claim_not(literal)) {
        s->atom = claim_is_negated(literal) ? claim_not(literal) : literal;
        s->truth = claim_is_negated(literal) ? CLAIM_FALSE : CLAIM_TRUE;
        if (s->truth == CLAIM_FALSE && claim_at(in->claims, literal)->kind == CLAIM_HINT)
            continue;
        vec_push(in->pool, &s->literals, literal);
        search_cases(s, claim_rewrite(in, c, decide_atom, s));
        s->literals.count--;
    }
}

static bool settle_scalar(extreme_finder *x, json_type type, claim c, settled_value *out)
{
    scalar_search s = {x, type, .cases_left = MOST_SCALAR_CASES};
    search_cases(&s, c);
    vec_free(x->inspector->pool, &s.literals);
    if (s.is_limited)
        out->limits |= type == JSON_NUMBER ? LIMITED_NUMBER : LIMITED_STRING;
    if (s.has_best)
        out->value = json_of_scalar(&x->inspector->data, s.best);
    return s.has_best;
}

/* ---- Lengths and keys ---- */

static claim with_size(extreme_finder *x, claim c, uint32_t least, uint32_t most)
{
    return claim_and(x->claims, c, claim_size(x->claims, least, most));
}

/* The claim has an instance of size `known`. */
static uint32_t least_size(extreme_finder *x, json_type type, claim c, uint32_t known)
{
    if (known == 0 || !is_possible(x, type, with_size(x, c, 0, known - 1)))
        return known;
    uint32_t low = 0, high = known - 1;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (is_possible(x, type, with_size(x, c, 0, middle)))
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* The greatest size up to `most`, or `known` if that is greater. */
static uint32_t greatest_size(extreme_finder *x, json_type type, claim c, uint32_t known,
                              uint32_t most)
{
    for (uint32_t high = most; known < high;) {
        uint32_t middle = high - (high - known) / 2;
        if (is_possible(x, type, with_size(x, c, middle, most)))
            known = middle;
        else
            high = middle - 1;
    }
    return known;
}

static uint32_t longest_to_fill(extreme_finder *x, claim c)
{
    index_vec atoms = {0};
    claim_collect_atoms(x->inspector, c, &atoms);
    uint32_t most = MOST_BOUND_ITEMS;
    vec_each (atom, &atoms) {
        const claim_node *node = claim_at(x->claims, *atom);
        if (node->count > most && node->count <= MOST_STATED_ITEMS)
            most = node->count;
    }
    vec_free(x->inspector->pool, &atoms);
    return most;
}

static uint32_t fullest_length(extreme_finder *x, claim c, const place_outline *outline,
                               uint32_t least, settled_value *out)
{
    uint32_t most = longest_to_fill(x, c);
    predicate longer =
        predicate_only(x->claims, JSON_ARRAY, with_size(x, c, most + 1, NO_SIZE_LIMIT));
    if (instances_exist(x->inspector->question->search, longer) == ANSWER_UNSAT)
        return greatest_size(x, JSON_ARRAY, c, least, most);
    out->limits |= LIMITED_ARRAY;
    uint32_t stand_in = STAND_IN_ITEMS;
    vec_each (k, &outline->wide)
        if ((*k)->kind == KEYWORD_PREFIX_ITEM && (*k)->count >= stand_in)
            stand_in = (*k)->count + 1;
    return greatest_size(x, JSON_ARRAY, c, least, stand_in);
}

/* Adds each wish that leaves instances, the earlier ones first. Halving takes few searches where
 * nearly all fit, or nearly none. */
static claim grant_wishes(extreme_finder *x, claim c, const claim *wishes, uint32_t count)
{
    if (count == 0)
        return c;
    claim with_all = claim_and(x->claims, c, claim_all(x->claims, wishes, count));
    if (is_possible(x, JSON_OBJECT, with_all))
        return with_all;
    if (count == 1 ||
        !is_possible(x, JSON_OBJECT, claim_and(x->claims, c, claim_any(x->claims, wishes, count))))
        return c;
    c = grant_wishes(x, c, wishes, count / 2);
    return grant_wishes(x, c, wishes + count / 2, count - count / 2);
}

static claim with_declared_keys(extreme_finder *x, claim c, const place_outline *outline)
{
    inspector *in = x->inspector;
    index_vec conjuncts = {0}, wishes = {0};
    claim_collect_conjuncts(in, c, &conjuncts);
    map settled = {0};
    uint32_t required = 0, most = NO_SIZE_LIMIT;
    vec_each (conjunct, &conjuncts) {
        const claim_node *node = claim_at(x->claims, *conjunct);
        map_put(in->pool, &settled, *conjunct, 0);
        if (claim_is_negated(*conjunct))
            continue;
        required += node->kind == CLAIM_HAS;
        if (node->kind == CLAIM_SIZE && node->count < most)
            most = node->count;
    }
    vec_each (key, &outline->keys) {
        claim has = claim_has_member(in, *key, PREDICATE_ANY);
        if (required < most && map_get(&settled, has) == MAP_NONE)
            vec_push(in->pool, &wishes, has);
    }
    c = grant_wishes(x, c, wishes.items, wishes.count);
    map_free(in->pool, &settled);
    vec_free(in->pool, &conjuncts);
    vec_free(in->pool, &wishes);
    return c;
}

static claim with_fewest_keys(extreme_finder *x, claim c)
{
    const datum *some = inspect_witness(x->inspector, predicate_only(x->claims, JSON_OBJECT, c));
    return some ? with_size(x, c, 0, least_size(x, JSON_OBJECT, c, some->count)) : c;
}

/* The keys that no name declares, but whose values the schema describes: the *entries* of a map. */
static claim keys_of_entries(extreme_finder *x, const place_outline *outline)
{
    claim_store *st = x->claims;
    claim keys = CLAIM_FALSE;
    vec_each (each, &outline->wide) {
        const schema_keyword *k = *each;
        if (k->kind < KEYWORD_PATTERN_PROPERTY ||
            predicate_is_none(st, predicate_of_node(st, k->inner)))
            continue;
        if (k->kind == KEYWORD_PATTERN_PROPERTY && k->regex != NO_TERM)
            keys =
                claim_or(st, keys, claim_atom(st, (claim_node){CLAIM_MATCHES, .regex = k->regex}));
        else if (k->kind != KEYWORD_PATTERN_PROPERTY && k->kind != KEYWORD_PROPERTY_NAMES &&
                 (k->inner->keyword_count > 0 || outline->keys.count == 0))
            return CLAIM_TRUE;
    }
    return keys;
}

/* Fills a map as an array is filled. The claim has settled the declared keys. */
static claim with_entries(extreme_finder *x, claim c, const place_outline *outline,
                          settled_value *out)
{
    inspector *in = x->inspector;
    claim entries = keys_of_entries(x, outline);
    if (entries == CLAIM_FALSE)
        return c;
    claim_node others = *claim_at(x->claims, claim_only_keys(in, &outline->keys));
    others.keys = claim_not(entries);
    claim map = entries == CLAIM_TRUE ? c : claim_and(x->claims, c, claim_atom(x->claims, others));
    const datum *some = inspect_witness(in, predicate_only(x->claims, JSON_OBJECT, map));
    if (!some)
        return c;
    uint32_t declared = 0;
    vec_each (key, &outline->keys)
        declared += member_with_key(in, some, *key) != NULL;
    uint32_t least = least_size(x, JSON_OBJECT, map, some->count);
    uint32_t most = declared + longest_to_fill(x, map);
    predicate larger =
        predicate_only(x->claims, JSON_OBJECT, with_size(x, map, most + 1, NO_SIZE_LIMIT));
    if (instances_exist(in->question->search, larger) != ANSWER_UNSAT) {
        out->limits |= LIMITED_MAP;
        most = declared + STAND_IN_ITEMS;
    }
    return with_size(x, map, greatest_size(x, JSON_OBJECT, map, least, most), NO_SIZE_LIMIT);
}

/* The keys of an object, the declared ones first. */
static index_vec keys_in_order(inspector *in, const datum *object, const place_outline *outline)
{
    index_vec keys = {0};
    map left = {0};
    for (uint32_t i = 0; i < object->count; i++) {
        const datum *member = &object->items[i];
        map_put(in->pool, &left, claims_key(in->claims, member->name, member->name_length), 0);
    }
    vec_each (key, &outline->keys)
        if (map_get(&left, *key) != MAP_NONE) {
            vec_push(in->pool, &keys, *key);
            map_remove(&left, *key, 0);
        }
    for (uint32_t i = 0; i < object->count; i++) {
        json_key key = claims_key(in->claims, object->items[i].name, object->items[i].name_length);
        if (map_get(&left, key) != MAP_NONE)
            vec_push(in->pool, &keys, key);
    }
    map_free(in->pool, &left);
    return keys;
}

/* ---- Items and members ---- */

/* `parts` are the keys or indices, which the claim fixes. False if some part found no value. */
static bool settle_parts(extreme_finder *x, json_type type, claim c, const index_vec *parts,
                         const place_outline *outline, uint32_t depth, settled_value *out)
{
    inspector *in = x->inspector;
    datum *items = arena_array(&in->data, datum, parts->count);
    part_settler settler;
    settler_init(&settler, in, type, c);
    uint32_t count = 0;
    vec_each (part, parts) {
        bool is_free;
        predicate options = settler_options(&settler, *part, items, &is_free);
        if (!inspect_exists(in, options))
            break;
        const place_outline *inner = type == JSON_ARRAY
                                         ? outline_of_item(x->outlines, outline, *part)
                                         : outline_of_member(x->outlines, outline, *part);
        settled_value best = settle(x, options, inner, depth + 1);
        if (!is_free)
            settler_choose(&settler, *part, &best.value);
        const key_spelling *name = type == JSON_OBJECT ? &x->claims->keys.items[*part] : NULL;
        items[count++] = name ? json_named(best.value, name->text, name->length) : best.value;
        out->limits |= best.limits;
        out->size += best.size <= MOST_EXTREME_VALUES ? best.size : MOST_EXTREME_VALUES;
    }
    settler_free(&settler);
    out->value =
        (datum){type == JSON_ARRAY ? DATUM_LIST : DATUM_OBJECT, .items = items, .count = count};
    return count == parts->count;
}

static bool settle_array(extreme_finder *x, claim c, const place_outline *outline, uint32_t depth,
                         bool is_lean, settled_value *out)
{
    uint32_t length = least_size(x, JSON_ARRAY, c, out->value.count);
    if (!is_lean)
        length = fullest_length(x, c, outline, length, out);
    index_vec indices = {0};
    for (uint32_t i = 0; i < length; i++)
        vec_push(x->inspector->pool, &indices, i);
    c = with_size(x, c, length, length);
    bool is_settled = settle_parts(x, JSON_ARRAY, c, &indices, outline, depth, out);
    vec_free(x->inspector->pool, &indices);
    return is_settled;
}

static bool settle_object(extreme_finder *x, claim c, const place_outline *outline, uint32_t depth,
                          bool is_lean, settled_value *out)
{
    inspector *in = x->inspector;
    if (is_lean)
        c = with_declared_keys(x, with_fewest_keys(x, c), outline);
    else
        c = with_fewest_keys(x, with_entries(x, with_declared_keys(x, c, outline), outline, out));
    const datum *some = inspect_witness(in, predicate_only(x->claims, JSON_OBJECT, c));
    if (!some)
        return false;
    index_vec keys = keys_in_order(in, some, outline), fixed = {0};
    vec_push(in->pool, &fixed, c);
    vec_each (key, &keys)
        vec_push(in->pool, &fixed, claim_has_member(in, *key, PREDICATE_ANY));
    c = with_size(x, claim_all(x->claims, fixed.items, fixed.count), 0, keys.count);
    bool is_settled = settle_parts(x, JSON_OBJECT, c, &keys, outline, depth, out);
    vec_free(in->pool, &keys);
    vec_free(in->pool, &fixed);
    return is_settled;
}

/* ---- Values ---- */

/* The options that nest least deeply. Without this step, a recursive schema may have no least. */
static predicate shallowest(extreme_finder *x, predicate options)
{
    claim_store *st = x->claims;
    predicate below = PREDICATE_NONE;
    for (uint32_t height = 0; height <= DEEPEST_INSTANCE; height++) {
        claim claims[JSON_TYPE_COUNT] = {CLAIM_TRUE};
        claims[JSON_ARRAY] = claim_atom(st, (claim_node){CLAIM_ITEMS, .inner = below});
        claims[JSON_OBJECT] =
            claim_atom(st, (claim_node){CLAIM_MEMBERS, .keys = CLAIM_TRUE, .inner = below});
        below = predicate_of_claims(st, claims);
        if (inspect_exists(x->inspector, predicate_and(st, options, below)))
            return predicate_and(st, options, below);
    }
    return options;
}

/* Where a search gives up, any instance stands in. */
static settled_value settle_anew(extreme_finder *x, predicate options, const place_outline *outline,
                                 uint32_t depth)
{
    inspector *in = x->inspector;
    predicate expected = predicate_and(x->claims, options, outline_types(x->outlines, outline));
    if (inspect_exists(in, expected))
        options = expected;
    bool is_deep = depth >= x->full_depth || (outline->is_recursive && depth >= RECURSIVE_DEPTH);
    bool is_lean = !x->greatest || is_deep;
    if (is_lean && outline->is_recursive)
        options = shallowest(x, options);
    for (json_type step = 0; step < JSON_TYPE_COUNT; step++) {
        json_type type = x->greatest ? JSON_TYPE_COUNT - 1 - step : step;
        claim c = predicate_claim(x->claims, options, type);
        const datum *some = inspect_witness(in, predicate_only(x->claims, type, c));
        if (!some)
            continue;
        settled_value found = {json_named(*some, NULL, 0), .size = 1}, stand_in = found;
        if (x->greatest && is_deep && type >= JSON_ARRAY)
            found.limits = LIMITED_DEPTH;
        bool is_settled = type == JSON_NULL;
        if (type == JSON_OBJECT && depth < DEEPEST_INSTANCE)
            is_settled = settle_object(x, c, outline, depth, is_lean, &found);
        else if (type == JSON_ARRAY && depth < DEEPEST_INSTANCE)
            is_settled = settle_array(x, c, outline, depth, is_lean, &found);
        else if (type != JSON_NULL && type < JSON_ARRAY)
            is_settled = settle_scalar(x, type, c, &found);
        if (!is_settled && !in->doubt)
            in->doubt = "the value nests too deeply";
        return is_settled ? found : stand_in;
    }
    env_fail(in->env, FAILURE_LIMIT, "%s", in->doubt ? in->doubt : "no instance was found");
}

static settled_value settle(extreme_finder *x, predicate options, const place_outline *outline,
                            uint32_t depth)
{
    uint64_t hash = hash_mix(map_pair(options, outline->id), depth);
    map_cursor cursor = map_find(&x->settled_index, hash);
    for (uint32_t i; (i = map_next(&cursor)) != MAP_NONE;) {
        const settled_place *known = &x->settled.items[i];
        if (known->options == options && known->outline == outline && known->depth == depth)
            return known->found;
    }
    settled_value found = settle_anew(x, options, outline, depth);
    map_add(x->inspector->pool, &x->settled_index, hash, x->settled.count);
    vec_push(x->inspector->pool, &x->settled, (settled_place){options, outline, depth, found});
    return found;
}

static void settle_root(void *argument)
{
    extreme_finder *x = argument;
    const instance_question *q = x->inspector->question;
    for (;;) {
        x->result = settle(x, q->root, outline_of_node(x->outlines, q->schema->root), 0);
        if (!x->greatest || x->result.size <= MOST_EXTREME_VALUES || x->full_depth == 0)
            return;
        uint32_t deepest = 0;
        vec_each (known, &x->settled)
            if (known->depth > deepest)
                deepest = known->depth;
        x->full_depth = (deepest < x->full_depth ? deepest : x->full_depth) - 1;
        x->settled.count = 0;
        map_clear(&x->settled_index);
    }
}

static void note_limits(const extreme_finder *x)
{
    const instance_question *q = x->inspector->question;
    const char *end = x->greatest ? "greatest" : "least";
    text line = text_in(q->pool);
    if (x->result.limits & LIMITED_NUMBER)
        text_format(&line, "a number has no %s value, so --range or --epsilon stands in\n", end);
    if (x->result.limits & LIMITED_STRING)
        text_add(&line, "a string has no greatest length, so --max-length stands in\n");
    if (x->result.limits & LIMITED_ARRAY)
        text_format(&line, "an array can be very long, so a length of %d stands in\n",
                    STAND_IN_ITEMS);
    if (x->result.limits & LIMITED_MAP)
        text_format(&line, "a map can be very large, so %d entries stand in\n", STAND_IN_ITEMS);
    if (x->result.limits & LIMITED_DEPTH && x->full_depth < DEEPEST_INSTANCE)
        text_format(&line, "the value would be too large, so it is lean from depth %u on\n",
                    x->full_depth);
    else if (x->result.limits & LIMITED_DEPTH)
        text_format(&line, "what can nest without end is lean from depth %d on\n", RECURSIVE_DEPTH);
    if (x->inspector->doubt)
        text_format(&line, "the value may not be the %s: %s\n", end, x->inspector->doubt);
    inspector_note_lines(x->inspector, &line);
}

query_outcome instances_find_extreme(const instance_question *q)
{
    inspector *in = inspector_new(q);
    extreme_finder x = {in, in->claims, outlines_new(in), q->request.question == ASK_MAX,
                        .full_depth = DEEPEST_INSTANCE};
    const datum *some = inspect_witness(in, q->root);
    if (!some)
        return (query_outcome){ANSWER_UNKNOWN, in->doubt};
    if (!env_protect(in->env, settle_root, &x)) {
        if (in->env->failure.kind != FAILURE_LIMIT)
            env_fail_again(in->env);
        const char *why = in->env->failure.message;
        in->doubt = arena_string(&in->data, why, strlen(why));
        x.result = (settled_value){.value = *some};
    }
    bool was_paused = limits_pause(in->env, true);
    question_give_row(q, (instance_row){.value = &x.result.value});
    note_limits(&x);
    limits_pause(in->env, was_paused);
    return (query_outcome){ANSWER_SAT, in->doubt};
}
