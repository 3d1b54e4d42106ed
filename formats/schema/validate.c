/* Follows the definition of each keyword, in a logic of three values.
 *
 * Branches that lead to the same schema could take exponential time. So once a value has taken
 * unusually long, the verdict of each node on each of its parts is remembered.
 */
#include "formats/schema/validator.h"

enum { USUAL_STEPS = 2000 };

schema_validator *schema_validator_new(pool *p, const json_schema *schema)
{
    schema_validator *v = pool_make(p, schema_validator);
    *v = (schema_validator){p, p->env, schema, .scratch = arena_in(p)};
    v->plans = pool_array(p, validation_plan *, schema->node_count);
    v->is_indexed = pool_array(p, bool, schema->keyword_count + 1);
    return v;
}

/* ---- Plans ---- */

static uint32_t find_planned(const validation_plan *plan, const char *name, uint32_t length)
{
    map_cursor cursor = map_find(&plan->property_index, hash_bytes(name, length));
    for (uint32_t i; (i = map_next(&cursor)) != MAP_NONE;) {
        const planned_property *property = &plan->properties.items[i];
        if (property->length == length && memcmp(property->name, name, length) == 0)
            return i;
    }
    return MAP_NONE;
}

const planned_property *validator_property(const validation_plan *plan, const datum *member)
{
    uint32_t index = find_planned(plan, member->name, member->name_length);
    return index == MAP_NONE ? NULL : &plan->properties.items[index];
}

static void plan_property(pool *p, validation_plan *plan, const schema_keyword *k)
{
    uint32_t index = find_planned(plan, k->name, k->name_length);
    if (index == MAP_NONE) {
        index = plan->properties.count;
        vec_push(p, &plan->properties, (planned_property){k->name, k->name_length, MAP_NONE, NULL});
        map_add(p, &plan->property_index, hash_bytes(k->name, k->name_length), index);
    }
    planned_property *property = &plan->properties.items[index];
    if (k->kind == KEYWORD_PROPERTY)
        property->keyword = k;
    else if (property->required_index == MAP_NONE)
        property->required_index = plan->required_count++;
}

static validation_plan *make_plan(pool *p, const schema_node *node)
{
    validation_plan *plan = pool_make(p, validation_plan);
    for (uint32_t i = 0; i < node->keyword_count; i++) {
        const schema_keyword *k = &node->keywords[i];
        plan->has_inner = plan->has_inner || k->inner || k->branches;
        if (k->kind == KEYWORD_PROPERTY || k->kind == KEYWORD_REQUIRED)
            plan_property(p, plan, k);
        else if (k->kind == KEYWORD_PATTERN_PROPERTY)
            vec_push(p, &plan->patterns, k);
        else if (k->kind == KEYWORD_ADDITIONAL_PROPERTIES)
            plan->additional = k;
        else if (k->kind == KEYWORD_UNEVALUATED_PROPERTIES)
            plan->unevaluated_properties = k;
        else if (k->kind == KEYWORD_UNEVALUATED_ITEMS)
            plan->unevaluated_items = k;
        else
            vec_push(p, &plan->direct, k);
    }
    plan->looks_at_members = plan->properties.count > 0 || plan->patterns.count || plan->additional;
    return plan;
}

const validation_plan *validator_plan(schema_validator *v, const schema_node *node)
{
    if (!v->plans[node->id])
        v->plans[node->id] = make_plan(v->pool, node);
    return v->plans[node->id];
}

/* ---- Marks ---- */

static uint8_t *new_marks(schema_validator *v, const datum *given)
{
    env_charge(v->env, given->count / 8);
    return memset(arena_alloc(&v->scratch, (size_t)given->count + 1), MARK_NO, given->count);
}

/* Marks an item as evaluated, as surely as the verdict is SCHEMA_MET. */
static void raise_mark(uint8_t *marks, uint32_t index, schema_verdict applies)
{
    if (marks && applies != SCHEMA_BROKEN && marks[index] != MARK_YES)
        marks[index] = applies == SCHEMA_MET ? MARK_YES : MARK_PERHAPS;
}

static void merge_marks(uint8_t *into, const uint8_t *from, uint32_t count, schema_verdict applies)
{
    for (uint32_t i = 0; into && i < count; i++) {
        if (from[i] != MARK_NO)
            raise_mark(into, i,
                       from[i] == MARK_YES ? applies : verdict_both(applies, SCHEMA_UNDECIDED));
    }
}

/* For a schema that may fail without harm: its marks count only if it holds and applies. */
static schema_verdict judge_branch(schema_validator *v, const schema_node *node, const datum *given,
                                   uint8_t *marks, schema_verdict applies)
{
    uint8_t *own = marks ? new_marks(v, given) : NULL;
    schema_verdict verdict = validator_node(v, node, given, own);
    merge_marks(marks, own, given->count, verdict_both(verdict, applies));
    return verdict;
}

/* Of a schema that need hold only if it applies. */
static schema_verdict judge_part(schema_validator *v, const schema_node *node, const datum *part,
                                 schema_verdict applies)
{
    if (applies == SCHEMA_BROKEN)
        return SCHEMA_MET;
    schema_verdict verdict = validator_node(v, node, part, NULL);
    return verdict == SCHEMA_BROKEN && applies == SCHEMA_UNDECIDED ? applies : verdict;
}

static bool is_settled(const schema_validator *v, schema_verdict verdict)
{
    return verdict == SCHEMA_BROKEN && !v->is_thorough;
}

/* ---- Keywords that apply schemas ---- */

typedef struct {
    uint32_t met, undecided;
} verdict_tally;

static void tally_verdict(verdict_tally *tally, schema_verdict verdict)
{
    if (verdict == SCHEMA_MET)
        tally->met++;
    else if (verdict == SCHEMA_UNDECIDED)
        tally->undecided++;
}

static schema_verdict tally_is_within(verdict_tally tally, uint32_t least, uint32_t most)
{
    if (tally.met > most || tally.met + tally.undecided < least || least > most)
        return SCHEMA_BROKEN;
    return tally.met >= least && tally.met + tally.undecided <= most ? SCHEMA_MET
                                                                     : SCHEMA_UNDECIDED;
}

static schema_verdict judge_choice(schema_validator *v, const schema_keyword *k, const datum *given,
                                   uint8_t *marks)
{
    bool is_any = k->kind == KEYWORD_ANY_OF;
    verdict_tally tally = {0};
    for (uint32_t i = 0; i < k->count && (marks || tally.met < (is_any ? 1 : 2)); i++)
        tally_verdict(&tally, judge_branch(v, k->branches[i], given, marks, SCHEMA_MET));
    return tally_is_within(tally, 1, is_any ? k->count : 1);
}

static schema_verdict judge_conditional(schema_validator *v, const schema_keyword *k,
                                        const datum *given, uint8_t *marks)
{
    schema_verdict condition = judge_branch(v, k->branches[0], given, marks, SCHEMA_MET);
    if (condition != SCHEMA_UNDECIDED) {
        const schema_node *taken = k->branches[condition == SCHEMA_MET ? 1 : 2];
        return taken ? validator_node(v, taken, given, marks) : SCHEMA_MET;
    }
    schema_verdict sides[2] = {SCHEMA_MET, SCHEMA_MET};
    for (uint32_t i = 0; i < 2; i++) {
        if (k->branches[i + 1])
            sides[i] = judge_branch(v, k->branches[i + 1], given, marks, SCHEMA_UNDECIDED);
    }
    return sides[0] == sides[1] ? sides[0] : SCHEMA_UNDECIDED;
}

static schema_verdict judge_items(schema_validator *v, const schema_keyword *k, const datum *list,
                                  uint8_t *marks)
{
    schema_verdict verdict = SCHEMA_MET;
    uint32_t end = k->kind == KEYWORD_PREFIX_ITEM ? k->count + 1 : list->count;
    for (uint32_t i = k->count; i < end && i < list->count && !is_settled(v, verdict); i++) {
        verdict = verdict_both(verdict, validator_node(v, k->inner, &list->items[i], NULL));
        raise_mark(marks, i, SCHEMA_MET);
    }
    return verdict;
}

static schema_verdict judge_contains(schema_validator *v, const schema_keyword *k,
                                     const datum *list, uint8_t *marks)
{
    verdict_tally tally = {0};
    for (uint32_t i = 0; i < list->count; i++) {
        schema_verdict verdict = validator_node(v, k->inner, &list->items[i], NULL);
        tally_verdict(&tally, verdict);
        raise_mark(k->evaluates_items ? marks : NULL, i, verdict);
    }
    return tally_is_within(tally, k->count, k->most);
}

const datum *validator_name(schema_validator *v, const datum *member)
{
    datum name = {DATUM_STRING, member->where, .text = member->name, .length = member->name_length};
    return arena_copy(&v->scratch, &name, sizeof name);
}

static schema_verdict judge_names(schema_validator *v, const schema_node *node, const datum *object)
{
    schema_verdict verdict = SCHEMA_MET;
    for (uint32_t i = 0; i < object->count && verdict != SCHEMA_BROKEN; i++)
        verdict = verdict_both(verdict,
                               validator_node(v, node, validator_name(v, &object->items[i]), NULL));
    return verdict;
}

schema_verdict validator_keyword(schema_validator *v, const schema_keyword *k, const datum *given,
                                 uint8_t *marks)
{
    switch (k->kind) {
    case KEYWORD_APPLY:
        return validator_node(v, k->inner, given, marks);
    case KEYWORD_ANY_OF:
    case KEYWORD_ONE_OF:
        return judge_choice(v, k, given, marks);
    case KEYWORD_NOT:
        return verdict_not(validator_node(v, k->inner, given, NULL));
    case KEYWORD_IF:
        return judge_conditional(v, k, given, marks);
    case KEYWORD_PREFIX_ITEM:
    case KEYWORD_ITEMS:
        return given->kind == DATUM_LIST ? judge_items(v, k, given, marks) : SCHEMA_MET;
    case KEYWORD_CONTAINS:
        return given->kind == DATUM_LIST ? judge_contains(v, k, given, marks) : SCHEMA_MET;
    case KEYWORD_PROPERTY_NAMES:
        return given->kind == DATUM_OBJECT ? judge_names(v, k->inner, given) : SCHEMA_MET;
    case KEYWORD_DEPENDENT:
        return exact_member(given, k->name, k->name_length)
                   ? validator_node(v, k->inner, given, marks)
                   : SCHEMA_MET;
    case KEYWORD_PROPERTY:
    case KEYWORD_PATTERN_PROPERTY:
    case KEYWORD_ADDITIONAL_PROPERTIES:
    case KEYWORD_UNEVALUATED_PROPERTIES:
    case KEYWORD_UNEVALUATED_ITEMS:
        return SCHEMA_MET;
    default:
        return validator_assertion(v, k, given);
    }
}

/* ---- Nodes ---- */

/* By `properties`, `patternProperties` and `additionalProperties`. Says whether one applies. */
static schema_verdict judge_member(schema_validator *v, const validation_plan *plan,
                                   const schema_keyword *own, const datum *member,
                                   schema_verdict *is_evaluated)
{
    schema_verdict verdict = own ? validator_node(v, own->inner, member, NULL) : SCHEMA_MET;
    schema_verdict is_other = verdict_of(!own);
    vec_each (pattern, &plan->patterns) {
        schema_verdict fits =
            validator_search(v, (*pattern)->regex, member->name, member->name_length);
        verdict = verdict_both(verdict, judge_part(v, (*pattern)->inner, member, fits));
        is_other = verdict_both(is_other, verdict_not(fits));
    }
    *is_evaluated = plan->additional ? SCHEMA_MET : verdict_not(is_other);
    if (plan->additional)
        verdict = verdict_both(verdict, judge_part(v, plan->additional->inner, member, is_other));
    return verdict;
}

static schema_verdict judge_members(schema_validator *v, const validation_plan *plan,
                                    const datum *object, uint8_t *marks)
{
    schema_verdict verdict = SCHEMA_MET;
    uint32_t missing = plan->required_count;
    if (is_settled(v, verdict_of(missing <= object->count)))
        return SCHEMA_BROKEN;
    bool *is_seen = memset(arena_alloc(&v->scratch, (size_t)missing + 1), false, missing);
    env_charge(v->env, 4 * (uint64_t)object->count);
    for (uint32_t i = 0; i < object->count && !is_settled(v, verdict); i++) {
        const datum *member = &object->items[i];
        const planned_property *property = validator_property(plan, member);
        if (property && property->required_index != MAP_NONE &&
            !is_seen[property->required_index]) {
            is_seen[property->required_index] = true;
            missing--;
        }
        schema_verdict is_evaluated;
        verdict = verdict_both(verdict, judge_member(v, plan, property ? property->keyword : NULL,
                                                     member, &is_evaluated));
        raise_mark(marks, i, is_evaluated);
    }
    return missing > 0 ? SCHEMA_BROKEN : verdict;
}

/* All but `unevaluated*`. */
static schema_verdict judge_plan(schema_validator *v, const validation_plan *plan,
                                 const datum *given, uint8_t *marks)
{
    schema_verdict verdict = SCHEMA_MET;
    for (uint32_t i = 0; i < plan->direct.count && !is_settled(v, verdict); i++)
        verdict = verdict_both(verdict, validator_keyword(v, plan->direct.items[i], given, marks));
    if (given->kind == DATUM_OBJECT && plan->looks_at_members && !is_settled(v, verdict))
        verdict = verdict_both(verdict, judge_members(v, plan, given, marks));
    return verdict;
}

const uint8_t *validator_marks(schema_validator *v, const schema_node *node, const datum *given)
{
    uint8_t *marks = new_marks(v, given);
    judge_plan(v, validator_plan(v, node), given, marks);
    return marks;
}

static schema_verdict judge_whole(schema_validator *v, const validation_plan *plan,
                                  const datum *given, uint8_t *marks)
{
    const schema_keyword *rest = plan_unevaluated(plan, given);
    if (!rest)
        return judge_plan(v, plan, given, marks);
    uint8_t *own = new_marks(v, given);
    schema_verdict verdict = judge_plan(v, plan, given, own);
    for (uint32_t i = 0; i < given->count && !is_settled(v, verdict); i++) {
        schema_verdict applies = verdict_unmarked(own[i]);
        verdict = verdict_both(verdict, judge_part(v, rest->inner, &given->items[i], applies));
        raise_mark(marks, i, SCHEMA_MET);
    }
    return verdict;
}

static schema_verdict judge_once(schema_validator *v, const schema_node *node, const datum *given,
                                 uint8_t *marks)
{
    uint64_t hash = hash_mix(hash_mix(0, (uintptr_t)given), node->id);
    map_cursor cursor = map_find(&v->past_index, hash);
    for (uint32_t i; (i = map_next(&cursor)) != MAP_NONE;) {
        const past_verdict *past = &v->past.items[i];
        if (past->node == node && past->given == given && (past->marks || !marks)) {
            merge_marks(marks, past->marks, given->count, SCHEMA_MET);
            return past->verdict;
        }
    }
    uint8_t *own = marks ? new_marks(v, given) : NULL;
    schema_verdict verdict = judge_whole(v, v->plans[node->id], given, own);
    merge_marks(marks, own, given->count, SCHEMA_MET);
    map_add(v->pool, &v->past_index, hash, v->past.count);
    vec_push(v->pool, &v->past, (past_verdict){node, given, verdict, own});
    return verdict;
}

void validator_descend(schema_validator *v, const datum *given)
{
    if (++v->depth > SCHEMA_MAX_NESTING)
        env_fail_at(v->env, FAILURE_LIMIT, given->where,
                    "at most %d schemas may apply within each other to one value",
                    SCHEMA_MAX_NESTING);
}

schema_verdict validator_node(schema_validator *v, const schema_node *node, const datum *given,
                              uint8_t *marks)
{
    node = node_past_references(node);
    const validation_plan *plan = validator_plan(v, node);
    env_charge(v->env, 2 + 2 * (uint64_t)plan->direct.count);
    if (!plan->has_inner)
        return judge_plan(v, plan, given, NULL);
    validator_descend(v, given);
    schema_verdict verdict = ++v->steps > USUAL_STEPS ? judge_once(v, node, given, marks)
                                                      : judge_whole(v, plan, given, marks);
    v->depth--;
    return verdict;
}

void validator_start(schema_validator *v, bool is_thorough)
{
    arena_clear(&v->scratch);
    if (v->past.count > 0)
        map_free(v->pool, &v->past_index);
    v->past.count = v->faults.count = v->depth = 0;
    v->steps = 0;
    v->is_thorough = is_thorough;
}

schema_verdict schema_validate(schema_validator *v, const schema_node *node, const datum *given)
{
    validator_start(v, false);
    return validator_node(v, node, given, NULL);
}
