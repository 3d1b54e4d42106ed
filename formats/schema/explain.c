/* Finds the keywords that a value breaks, by going down wherever the verdict is not SCHEMA_MET. */
#include "formats/schema/fault_text.h"
#include "formats/schema/uri.h"

typedef struct {
    schema_validator *validator;
    text path, sentence;
    uint32_t level;
    map visited; /* a node on a part of the value, so that each is explained once */
} explainer;

static void add_fault(explainer *x, const schema_keyword *k, const datum *given, bool is_undecided)
{
    schema_validator *v = x->validator;
    const char *path = arena_string(&v->scratch, text_string(&x->path), x->path.length);
    const char *message = arena_string(&v->scratch, text_string(&x->sentence), x->sentence.length);
    vec_push(v->pool, &v->faults, (schema_fault){k, given, path, message, x->level, is_undecided});
    x->sentence.length = 0;
}

static void report_keyword(explainer *x, const schema_keyword *k, const datum *given,
                           schema_verdict verdict)
{
    if (verdict == SCHEMA_UNDECIDED)
        fault_write_undecided(&x->sentence, k, given);
    else
        fault_write(&x->sentence, x->validator, k, given);
    add_fault(x, k, given, verdict == SCHEMA_UNDECIDED);
}

static bool is_false_schema(const schema_node *node)
{
    return node->keyword_count == 1 && node->keywords[0].kind == KEYWORD_TYPE &&
           node->keywords[0].count == 0;
}

static void explain_node(explainer *x, const schema_node *node, const datum *given);

/* For a keyword that applies its schema to this item or member, perhaps or for certain. */
static void explain_part(explainer *x, const schema_keyword *k, const datum *whole, uint32_t index,
                         schema_verdict applies)
{
    schema_validator *v = x->validator;
    const datum *part = &whole->items[index];
    const datum *judged = k->kind == KEYWORD_PROPERTY_NAMES ? validator_name(v, part) : part;
    if (applies == SCHEMA_BROKEN || validator_node(v, k->inner, judged, NULL) == SCHEMA_MET)
        return;
    size_t length = x->path.length;
    if (whole->kind == DATUM_LIST)
        text_format(&x->path, "/%u", index);
    else
        pointer_add_step(&x->path, part->name, part->name_length);
    if (applies == SCHEMA_UNDECIDED) {
        report_keyword(x, k, part, applies);
    } else if (is_false_schema(k->inner)) {
        fault_write_unwanted(&x->sentence, whole, index);
        add_fault(x, k, part, false);
    } else {
        explain_node(x, k->inner, judged);
    }
    x->path.length = length;
}

static void explain_members(explainer *x, const validation_plan *plan, const datum *object)
{
    for (uint32_t i = 0; i < object->count; i++) {
        const datum *member = &object->items[i];
        const planned_property *property = validator_property(plan, member);
        schema_verdict is_other = verdict_of(!property || !property->keyword);
        if (is_other == SCHEMA_BROKEN)
            explain_part(x, property->keyword, object, i, SCHEMA_MET);
        vec_each (pattern, &plan->patterns) {
            schema_verdict fits = validator_search(x->validator, (*pattern)->regex, member->name,
                                                   member->name_length);
            explain_part(x, *pattern, object, i, fits);
            is_other = verdict_both(is_other, verdict_not(fits));
        }
        if (plan->additional)
            explain_part(x, plan->additional, object, i, is_other);
    }
}

static void explain_unevaluated(explainer *x, const schema_node *node, const schema_keyword *k,
                                const datum *given)
{
    const uint8_t *marks = validator_marks(x->validator, node, given);
    for (uint32_t i = 0; i < given->count; i++)
        explain_part(x, k, given, i, verdict_unmarked(marks[i]));
}

/* ---- The nearest branch ---- */

static bool is_label_schema(const schema_node *node)
{
    node = node_past_references(node);
    for (uint32_t i = 0; i < node->keyword_count; i++) {
        if (node->keywords[i].kind == KEYWORD_ENUM)
            return true;
    }
    return false;
}

/* How unlikely it is that the value was meant for this schema. A wrong type says most, then a wrong
 * label, and each property that it knows speaks for it. `visits` bounds the work. */
static int64_t branch_distance(schema_validator *v, const schema_node *node, const datum *given,
                               uint32_t *visits)
{
    enum { WRONG_TYPE = 1000000, WRONG_LABEL = 1000, OTHER_FAULT = 2, MAX_VISITS = 200 };
    int64_t distance = 0;
    if (++*visits > MAX_VISITS)
        return 0;
    for (uint32_t i = 0; i < node->keyword_count; i++) {
        const schema_keyword *k = &node->keywords[i];
        if (k->kind == KEYWORD_APPLY) {
            distance += branch_distance(v, k->inner, given, visits);
        } else if (k->kind == KEYWORD_PROPERTY) {
            const datum *member = exact_member(given, k->name, k->name_length);
            if (member && validator_node(v, k->inner, member, NULL) != SCHEMA_BROKEN)
                distance -= OTHER_FAULT;
            else if (member)
                distance += is_label_schema(k->inner) ? WRONG_LABEL : -1;
        } else if (validator_keyword(v, k, given, NULL) == SCHEMA_BROKEN) {
            distance += k->kind == KEYWORD_TYPE ? WRONG_TYPE : OTHER_FAULT;
        }
    }
    return distance;
}

static void explain_choice(explainer *x, const schema_keyword *k, const datum *given,
                           schema_verdict verdict)
{
    schema_validator *v = x->validator;
    const schema_node *nearest = NULL;
    int64_t least = INT64_MAX;
    report_keyword(x, k, given, verdict);
    for (uint32_t i = 0; i < k->count; i++) {
        schema_verdict own = validator_node(v, k->branches[i], given, NULL);
        if (own == SCHEMA_MET && verdict == SCHEMA_BROKEN)
            return; /* too many hold */
        uint32_t visits = 0;
        int64_t distance =
            own == verdict ? branch_distance(v, k->branches[i], given, &visits) : least;
        if (distance < least) {
            least = distance;
            nearest = k->branches[i];
        }
    }
    x->level++;
    if (nearest)
        explain_node(x, nearest, given);
    x->level--;
}

/* ---- Nodes ---- */

static void explain_applied(explainer *x, const schema_keyword *k, const schema_node *inner,
                            const datum *given)
{
    if (is_false_schema(inner))
        report_keyword(x, k, given, SCHEMA_BROKEN);
    else
        explain_node(x, inner, given);
}

static void explain_keyword(explainer *x, const schema_keyword *k, const datum *given,
                            schema_verdict verdict)
{
    schema_verdict condition = SCHEMA_UNDECIDED;
    if (k->kind == KEYWORD_IF)
        condition = validator_node(x->validator, k->branches[0], given, NULL);
    if (condition != SCHEMA_UNDECIDED) {
        explain_applied(x, k, k->branches[condition == SCHEMA_MET ? 1 : 2], given);
    } else if (k->kind == KEYWORD_APPLY || k->kind == KEYWORD_DEPENDENT) {
        explain_applied(x, k, k->inner, given);
    } else if (k->kind == KEYWORD_ANY_OF || k->kind == KEYWORD_ONE_OF) {
        explain_choice(x, k, given, verdict);
    } else if (k->kind == KEYWORD_PREFIX_ITEM) {
        explain_part(x, k, given, k->count, SCHEMA_MET);
    } else if (k->kind == KEYWORD_ITEMS || k->kind == KEYWORD_PROPERTY_NAMES) {
        for (uint32_t i = k->count; i < given->count; i++)
            explain_part(x, k, given, i, SCHEMA_MET);
    } else {
        report_keyword(x, k, given, verdict);
    }
}

static void explain_node(explainer *x, const schema_node *node, const datum *given)
{
    schema_validator *v = x->validator;
    node = node_past_references(node);
    const validation_plan *plan = validator_plan(v, node);
    map_cursor cursor =
        map_find(&x->visited, hash_mix(hash_mix(x->level > 0, (uintptr_t)given), node->id));
    if (map_next(&cursor) != MAP_NONE)
        return;
    map_add(v->pool, &x->visited, cursor.key, 0);
    uint32_t depth = v->depth;
    if (plan->has_inner)
        validator_descend(v, given);
    for (uint32_t i = 0; i < node->keyword_count; i++) {
        const schema_keyword *k = &node->keywords[i];
        schema_verdict verdict = validator_keyword(v, k, given, NULL);
        if (verdict != SCHEMA_MET)
            explain_keyword(x, k, given, verdict);
    }
    if (given->kind == DATUM_OBJECT && plan->looks_at_members)
        explain_members(x, plan, given);
    if (plan_unevaluated(plan, given))
        explain_unevaluated(x, node, plan_unevaluated(plan, given), given);
    v->depth = depth;
}

schema_report schema_explain(schema_validator *v, const schema_node *node, const datum *given)
{
    schema_verdict verdict = schema_validate(v, node, given);
    if (verdict == SCHEMA_MET)
        return (schema_report){.verdict = verdict};
    validator_start(v, true);
    explainer x = {v, .path = text_in(v->pool), .sentence = text_in(v->pool)};
    explain_node(&x, node, given);
    text_free(&x.path);
    text_free(&x.sentence);
    map_free(v->pool, &x.visited);
    return (schema_report){verdict, v->faults.items, v->faults.count};
}
