/* Keywords as formulas about the mentioned parts of a value.
 *
 * A keyword may also speak of other parts, so it has two formulas: a *loose* one that follows from
 * it, and a tight one from which it follows. Negation takes each to the other.
 */
#include "instances/rules/lowering.h"

#include "instances/json_values.h"
#include "instances/rules/row_values.h"
#include "terms/builder/union.h"
#include "terms/strings.h"

/* A value of one JSON type. A null has no symbolic value. */
typedef struct {
    const mention *mention;
    json_type type;
    symbolic value;
} typed_value;

typedef struct {
    lowered_rules *lowered;
    problem_builder *builder;
    term_store *terms;
    map known;     /* formulas of nodes, by `visit_key` */
    map is_stated; /* likewise */
    map position;  /* from a keyword's id to its constraint in `stated` */
    vec(constraint) stated;
} keyword_lowering;

static uint64_t visit_key(const schema_node *node, typed_value v, uint32_t more)
{
    uint64_t key = hash_mix(hash_mix(0, (uintptr_t)v.mention), (uintptr_t)v.value.parts);
    return hash_mix(hash_mix(key, map_pair(node->id, v.type)), more);
}

static term node_formula(keyword_lowering *w, const schema_node *node, typed_value v, bool loose);

static typed_value case_of_value(const mention *m, symbolic v, uint32_t index)
{
    return (typed_value){m, mention_case(m, index),
                         v.type->kind == TYPE_UNION ? symbolic_member(v, index) : v};
}

/* That a variable's value meets the node, or is absent. */
static term part_formula(keyword_lowering *w, const schema_node *node, const mention *m, symbolic v,
                         bool loose)
{
    symbolic inner = symbolic_contents(v);
    term holds = TRUE_TERM;
    for (uint32_t i = 0; i < mention_case_count(m); i++) {
        term own = node_formula(w, node, case_of_value(m, inner, i), loose);
        own = term_implies(w->terms, union_has_case(w->builder, inner, i), own);
        holds = term_and(w->terms, holds, own);
    }
    if (v.type->kind != TYPE_OPTIONAL)
        return holds;
    term if_none = TRUE_TERM;
    if (mention_allows(m, JSON_NULL) && !(loose && m->may_be_absent))
        if_none = node_formula(w, node, (typed_value){.mention = m, .type = JSON_NULL}, loose);
    holds = term_implies(w->terms, v.parts[0], holds);
    return term_and(w->terms, holds, term_or(w->terms, v.parts[0], if_none));
}

/* ---- Scalars ---- */

static term compare_number(keyword_lowering *w, symbolic v, num n, bool is_most, bool is_exclusive)
{
    term end = (is_most ? units_at_most : units_at_least)(w->builder, v.type, n, is_exclusive);
    bool is_strict = is_exclusive && v.type->kind == TYPE_REAL;
    return (is_strict ? term_lt : term_le)(w->terms, is_most ? *v.parts : end,
                                           is_most ? end : *v.parts);
}

static term is_multiple(keyword_lowering *w, symbolic v, num step)
{
    arena *a = &w->builder->memory;
    if (v.type->kind == TYPE_REAL)
        return term_is_int(w->terms, term_scale(w->terms, num_div(a, NUM_ONE, step), *v.parts));
    num units = num_numerator(a, num_mul(a, step, power_of_ten(w->builder, v.type->places)));
    if (num_is_one(units))
        return TRUE_TERM;
    term rest = term_divide(w->terms, TERM_MOD, *v.parts, term_number(w->terms, SORT_INT, units));
    return term_eq(w->terms, rest, term_int(w->terms, 0));
}

static term number_formula(keyword_lowering *w, const schema_keyword *k, symbolic v)
{
    num low, high;
    if (k->kind == KEYWORD_MULTIPLE_OF)
        return is_multiple(w, v, k->number);
    if (k->kind == KEYWORD_MINIMUM || k->kind == KEYWORD_MAXIMUM)
        return compare_number(w, v, k->number, k->kind == KEYWORD_MAXIMUM, k->is_exclusive);
    if (k->kind != KEYWORD_FORMAT || !format_ends(w->lowered, k->format, &low, &high))
        return TRUE_TERM;
    term above = compare_number(w, v, low, false, false);
    return term_and(w->terms, above, compare_number(w, v, high, true, false));
}

static term size_formula(keyword_lowering *w, term size, uint32_t count, bool is_most)
{
    return (is_most ? term_le : term_ge)(w->terms, size, term_int(w->terms, count));
}

static term string_formula(keyword_lowering *w, const schema_keyword *k, typed_value own,
                           bool loose)
{
    symbolic v = own.value;
    if (k->kind < KEYWORD_MIN_LENGTH || k->kind > KEYWORD_FORMAT)
        return TRUE_TERM;
    if (v.type->kind != TYPE_STRING && v.type->kind != TYPE_ENUM)
        return term_bool(loose);
    term string = v.type->kind == TYPE_ENUM ? label_text(w->builder, v, k->where) : *v.parts;
    if (k->kind == KEYWORD_MIN_LENGTH || k->kind == KEYWORD_MAX_LENGTH)
        return size_formula(w, term_length(w->terms, string), k->count,
                            k->kind == KEYWORD_MAX_LENGTH);
    if (k->kind == KEYWORD_FORMAT && (!loose || v.type->kind == TYPE_ENUM))
        return term_bool(loose);
    term strings =
        k->kind == KEYWORD_PATTERN ? k->regex : format_strings(w->lowered, own.mention, k->format);
    return strings == NO_TERM ? term_bool(loose) : term_in_regex(w->terms, string, strings);
}

static term enum_formula(keyword_lowering *w, const schema_keyword *k, typed_value v, bool loose)
{
    term *cases = arena_array(&w->builder->memory, term, k->count + 1);
    uint32_t count = 0;
    for (uint32_t i = 0; i < k->count; i++) {
        if (json_type_of(&k->values[i]) != v.type)
            continue;
        if (v.type == JSON_NULL || !type_is_scalar(v.value.type))
            return term_bool(loose || v.type == JSON_NULL);
        if (!loose && (v.value.type->kind == TYPE_TIME || v.value.type->kind == TYPE_DATETIME))
            return FALSE_TERM; /* an instant has many spellings */
        term constant = constant_of_json(w->builder, v.value.type, &k->values[i]);
        if (constant != NO_TERM)
            cases[count++] = term_eq(w->terms, *v.value.parts, constant);
    }
    bool lists_all = count > 0 && v.value.type->kind == TYPE_ENUM && count == v.value.type->count;
    for (uint32_t i = 1; lists_all && i < count; i++)
        lists_all = cases[i - 1] < cases[i];
    return lists_all ? TRUE_TERM : term_any(w->terms, cases, count);
}

/* ---- Arrays and objects ---- */

static bool covers_item(const schema_keyword *k, uint32_t index)
{
    return k->kind == KEYWORD_ITEMS ? index >= k->count
                                    : k->kind == KEYWORD_PREFIX_ITEM && index == k->count;
}

static term item_formula(keyword_lowering *w, const schema_node *node, typed_value v,
                         uint32_t index, bool loose)
{
    if (!v.mention->item)
        return term_bool(loose);
    return part_formula(w, node, v.mention->item, collection_element(v.value, index), loose);
}

static term contains_formula(keyword_lowering *w, const schema_keyword *k, typed_value v,
                             bool loose)
{
    term_store *ts = w->terms;
    term zero = term_int(ts, 0), one = term_int(ts, 1), holds = TRUE_TERM;
    for (uint32_t is_most = 0; is_most <= (k->most != NO_SIZE_LIMIT); is_most++) {
        term found = zero;
        for (uint32_t i = 0; i < v.value.type->capacity; i++) {
            term counts = item_formula(w, k->inner, v, i, loose != is_most);
            counts = term_and(ts, collection_holds(w->builder, v.value, i), counts);
            found = term_add(ts, found, term_ite(ts, counts, one, zero));
        }
        holds = term_and(ts, holds, size_formula(w, found, is_most ? k->most : k->count, is_most));
    }
    return holds;
}

static term unique_formula(keyword_lowering *w, const schema_keyword *k, typed_value v, bool loose)
{
    const data_type *list = v.value.type;
    if (!v.mention->item || !type_is_scalar(list->element) || list->capacity == 0)
        return loose ? TRUE_TERM : size_formula(w, *v.value.parts, 1, true);
    symbolic *items = arena_array(&w->builder->memory, symbolic, list->capacity);
    term *guards = arena_array(&w->builder->memory, term, list->capacity);
    for (uint32_t i = 0; i < list->capacity; i++) {
        items[i] = collection_element(v.value, i);
        guards[i] = collection_holds(w->builder, v.value, i);
    }
    return values_differ(w->builder, list->element,
                         (guarded_values){items, guards, .count = list->capacity}, k->where);
}

static term array_formula(keyword_lowering *w, const schema_keyword *k, typed_value v, bool loose)
{
    if (k->kind == KEYWORD_MIN_ITEMS || k->kind == KEYWORD_MAX_ITEMS)
        return size_formula(w, *v.value.parts, k->count, k->kind == KEYWORD_MAX_ITEMS);
    if (k->kind == KEYWORD_CONTAINS)
        return contains_formula(w, k, v, loose);
    if (k->kind == KEYWORD_UNIQUE_ITEMS)
        return unique_formula(w, k, v, loose);
    term holds = term_bool(loose || k->kind != KEYWORD_UNEVALUATED_ITEMS);
    for (uint32_t i = 0; i < v.value.type->capacity; i++) {
        if (!covers_item(k, i))
            continue;
        term own = item_formula(w, k->inner, v, i, loose);
        own = term_implies(w->terms, collection_holds(w->builder, v.value, i), own);
        holds = term_and(w->terms, holds, own);
    }
    return holds;
}

static term has_key(const schema_keyword *k, typed_value v, bool loose)
{
    uint32_t index = mention_find_member(v.mention, k->name, k->name_length);
    if (index == v.mention->members.count)
        return term_bool(loose);
    const mention *m = v.mention->members.items[index];
    if (!m->may_be_absent || (loose && mention_allows(m, JSON_NULL)))
        return TRUE_TERM;
    return *symbolic_member(v.value, index).parts;
}

static bool covers_member(keyword_lowering *w, const schema_node *node, const schema_keyword *k,
                          const mention *m)
{
    return keyword_covers_member(w->lowered->pool, w->lowered->source->schema, node, k, m->name);
}

static term object_formula(keyword_lowering *w, const schema_node *node, const schema_keyword *k,
                           typed_value v, bool loose)
{
    if (k->kind < KEYWORD_MIN_PROPERTIES || k->kind > KEYWORD_DEPENDENT)
        return TRUE_TERM;
    if (k->kind == KEYWORD_REQUIRED)
        return has_key(k, v, loose);
    if (k->kind == KEYWORD_DEPENDENT)
        return term_implies(w->terms, has_key(k, v, !loose), node_formula(w, k->inner, v, loose));
    term holds = term_bool(loose);
    for (uint32_t i = 0; i < v.mention->members.count; i++) {
        const mention *m = v.mention->members.items[i];
        if (!covers_member(w, node, k, m))
            continue;
        term own = part_formula(w, k->inner, m, symbolic_member(v.value, i), loose);
        holds = k->kind == KEYWORD_PROPERTY ? own : term_and(w->terms, holds, own);
    }
    return holds;
}

/* ---- Any keyword ---- */

static term choice_formula(keyword_lowering *w, const schema_keyword *k, typed_value v, bool loose)
{
    term_store *ts = w->terms;
    term some = FALSE_TERM, one = FALSE_TERM, two = FALSE_TERM;
    for (uint32_t i = 0; i < k->count; i++) {
        some = term_or(ts, some, node_formula(w, k->branches[i], v, loose));
        if (k->kind == KEYWORD_ANY_OF)
            continue;
        term counts = node_formula(w, k->branches[i], v, !loose);
        two = term_or(ts, two, term_and(ts, one, counts));
        one = term_or(ts, one, counts);
    }
    return term_and(ts, some, term_not(ts, two));
}

/* That the value takes the branch, which is 1 for `then` and 2 for `else`, and meets it. */
static term outcome_formula(keyword_lowering *w, const schema_keyword *k, uint32_t branch,
                            typed_value v, bool loose)
{
    bool is_then = branch == 1;
    term is_taken = node_formula(w, k->branches[0], v, loose == is_then);
    is_taken = term_signed(w->terms, is_taken, is_then);
    return term_and(w->terms, is_taken, node_formula(w, k->branches[branch], v, loose));
}

static term condition_formula(keyword_lowering *w, const schema_keyword *k, typed_value v,
                              bool loose)
{
    term then = outcome_formula(w, k, 1, v, loose);
    return term_or(w->terms, then, outcome_formula(w, k, 2, v, loose));
}

static term keyword_formula(keyword_lowering *w, const schema_node *node, const schema_keyword *k,
                            typed_value v, bool loose)
{
    switch (k->kind) {
    case KEYWORD_TYPE:
        if (v.type == JSON_NUMBER && (k->count & JSON_INTEGER_BIT) && !(k->count >> v.type & 1))
            return is_multiple(w, v.value, NUM_ONE);
        return term_bool(k->count >> v.type & 1);
    case KEYWORD_ENUM:
        return enum_formula(w, k, v, loose);
    case KEYWORD_APPLY:
        return node_formula(w, k->inner, v, loose);
    case KEYWORD_NOT:
        return term_not(w->terms, node_formula(w, k->inner, v, !loose));
    case KEYWORD_ANY_OF:
    case KEYWORD_ONE_OF:
        return choice_formula(w, k, v, loose);
    case KEYWORD_IF:
        return condition_formula(w, k, v, loose);
    default:
        break;
    }
    if (v.type == JSON_NUMBER)
        return k->kind == KEYWORD_FORMAT && !loose ? FALSE_TERM : number_formula(w, k, v.value);
    if (v.type == JSON_STRING)
        return string_formula(w, k, v, loose);
    if (v.type == JSON_ARRAY)
        return array_formula(w, k, v, loose);
    return v.type == JSON_OBJECT ? object_formula(w, node, k, v, loose) : TRUE_TERM;
}

static term node_formula(keyword_lowering *w, const schema_node *node, typed_value v, bool loose)
{
    if (!node)
        return TRUE_TERM;
    uint64_t key = visit_key(node, v, loose);
    term holds = map_get(&w->known, key);
    if (holds != MAP_NONE)
        return holds;
    env_charge(w->builder->env, node->keyword_count + 1);
    holds = TRUE_TERM;
    for (uint32_t i = 0; i < node->keyword_count && holds != FALSE_TERM; i++)
        holds = term_and(w->terms, holds, keyword_formula(w, node, &node->keywords[i], v, loose));
    map_put(w->lowered->pool, &w->known, key, holds);
    return holds;
}

/* ---- A constraint for each keyword that always applies ---- */

static void state_node(keyword_lowering *w, const schema_node *node, typed_value v, term in_use);

static void state_part(keyword_lowering *w, const schema_node *node, const mention *m, symbolic v,
                       term in_use)
{
    symbolic inner = symbolic_contents(v);
    if (v.type->kind == TYPE_OPTIONAL)
        in_use = v.parts[0];
    for (uint32_t i = 0; i < mention_case_count(m); i++)
        state_node(w, node, case_of_value(m, inner, i),
                   term_and(w->terms, in_use, union_has_case(w->builder, inner, i)));
}

static bool is_declared_limit(const schema_keyword *k, typed_value v)
{
    bool is_limit = k->kind == KEYWORD_MINIMUM || k->kind == KEYWORD_MAXIMUM ||
                    (k->kind >= KEYWORD_MIN_LENGTH && k->kind <= KEYWORD_MAX_ITEMS);
    return is_limit && v.value.type->limits;
}

static void state_keyword(keyword_lowering *w, const schema_keyword *k, term formula,
                          bool is_declared)
{
    if (formula == TRUE_TERM)
        return;
    uint32_t at = map_get(&w->position, k->id);
    if (at == MAP_NONE) {
        at = w->stated.count;
        map_put(w->lowered->pool, &w->position, k->id, at);
        vec_push(w->lowered->pool, &w->stated,
                 (constraint){TRUE_TERM, k->pointer, .where = k->where, .declared = true});
    }
    constraint *c = &w->stated.items[at];
    c->formula = term_and(w->terms, c->formula, formula);
    c->declared &= is_declared;
}

/* Otherwise a branch that leaves a member free would take all rows from one that limits it. */
static void name_branches(keyword_lowering *w, const schema_keyword *k, typed_value v, term in_use)
{
    problem_builder *pb = w->builder;
    name_list labels = {0};
    uint32_t count = k->kind == KEYWORD_IF ? 2 : k->count;
    term *cases = arena_array(&pb->memory, term, count + 1);
    bool limits_some = false;
    for (uint32_t i = 0; i < count; i++) {
        term holds = k->kind == KEYWORD_IF ? outcome_formula(w, k, i + 1, v, true)
                                           : node_formula(w, k->branches[i], v, true);
        if (holds == FALSE_TERM)
            continue;
        limits_some |= holds != TRUE_TERM;
        cases[labels.names.count] = holds;
        name_list_add(pb, &labels, builder_format(pb, "branch %u", i), k->where);
    }
    if (!limits_some || labels.names.count < 2)
        return;
    const data_type *type = type_enum(pb, "branch", labels, k->where);
    term chosen = *builder_declare(pb, k->pointer, type, k->where).parts;
    for (uint32_t i = 0; i < type->count; i++) {
        term is_chosen =
            term_and(w->terms, in_use, term_eq(w->terms, chosen, term_int(w->terms, i)));
        map_put(w->lowered->pool, &w->lowered->is_branch_link, pb->problem->constraints.count,
                true);
        vec_push(pb->problem->pool, &pb->problem->constraints,
                 (constraint){term_implies(w->terms, is_chosen, cases[i]), .structural = true});
    }
}

static void state_node(keyword_lowering *w, const schema_node *node, typed_value v, term in_use)
{
    uint64_t key = visit_key(node, v, in_use);
    if (map_get(&w->is_stated, key) != MAP_NONE)
        return;
    map_put(w->lowered->pool, &w->is_stated, key, true);
    const mention *m = v.mention;
    for (const schema_keyword *k = node->keywords; k < node->keywords + node->keyword_count; k++) {
        env_charge(w->builder->env, 1);
        if (k->kind == KEYWORD_APPLY) {
            state_node(w, k->inner, v, in_use);
        } else if (v.type == JSON_OBJECT && k->inner && k->kind < KEYWORD_DEPENDENT) {
            for (uint32_t i = 0; i < m->members.count; i++)
                if (covers_member(w, node, k, m->members.items[i]))
                    state_part(w, k->inner, m->members.items[i], symbolic_member(v.value, i),
                               in_use);
        } else if (v.type == JSON_ARRAY && m->item && covers_item(k, k->count)) {
            for (uint32_t i = 0; i < v.value.type->capacity; i++)
                if (covers_item(k, i))
                    state_part(w, k->inner, m->item, collection_element(v.value, i),
                               collection_holds(w->builder, v.value, i));
        } else {
            term holds = term_implies(w->terms, in_use, keyword_formula(w, node, k, v, true));
            state_keyword(w, k, holds, is_declared_limit(k, v));
            if (w->lowered->names_branches &&
                (k->kind == KEYWORD_ANY_OF || k->kind == KEYWORD_ONE_OF || k->kind == KEYWORD_IF))
                name_branches(w, k, v, in_use);
        }
    }
}

void state_keywords(lowered_rules *l, symbolic whole)
{
    keyword_lowering w = {.lowered = l, .builder = l->builder, .terms = l->problem.terms};
    state_part(&w, l->source->schema->root, l->source->root, whole, TRUE_TERM);
    vec_each (c, &w.stated) {
        if (c->declared)
            vec_push(l->pool, &l->declared, *c);
        else
            vec_push(l->pool, &l->problem.constraints, *c);
    }
}
