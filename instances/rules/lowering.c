/* Only the reader of the rules knows which record a member belongs to. So the rules are read with
 * the mentions so far, and read again whenever they ask for one more.
 */
#include "instances/rules/lowering.h"

#include "formats/sonde/lower.h"
#include "terms/walk.h"

typedef struct {
    lowered_rules *lowered;
    bool has_grown;
} rule_reading;

/* A record is called by the very string that is its mention's path. */
static mention *mention_of_record(mention *m, const data_type *record)
{
    mention *found = m->path == record->name ? m : NULL;
    if (!found && m->item)
        found = mention_of_record(m->item, record);
    for (uint32_t i = 0; !found && i < m->members.count; i++)
        found = mention_of_record(m->members.items[i], record);
    return found;
}

static void supply_property(void *user, const data_type *owner, const char *name, place where)
{
    rule_reading *r = user;
    const rule_source *source = r->lowered->source;
    env *e = source->pool->env;
    if (!owner && !mention_is_root_object(source->root))
        env_fail_at(e, FAILURE_INPUT, where,
                    "unknown name '%s'; this schema is not just an object, so its value is 'it'",
                    name);
    mention *m = owner ? mention_of_record(source->root, owner) : source->root;
    if (!m || mention_find_member(m, name, (uint32_t)strlen(name)) < m->members.count)
        return;
    mention_add_member(source->pool, source->schema, m, name, where);
    r->has_grown = true;
    env_fail_at(e, FAILURE_INPUT, where, "the rules must be read again");
}

static void define_name(spec *s, const char *name, meaning_kind kind, symbolic v, place where)
{
    spec_define(s, &(lexeme){LEXEME_NAME, .where = where, .text = name}, kind, v);
}

/* A label needs no quotes, unless a property has its name. */
static void define_labels(lowered_rules *l, spec *s)
{
    property_names taken = mention_property_names(l->pool, l->source->root);
    name_list properties = {0};
    vec_each (name, &taken)
        if (!name_list_has(&properties, *name))
            name_list_add(l->builder, &properties, *name, (place){0});
    vec_each (type, &l->enums) {
        for (uint32_t i = 0; i < (*type)->count; i++) {
            symbolic label = symbolic_scalar(l->builder, *type, term_int(s->terms, i));
            if (!name_list_has(&properties, (*type)->names[i]))
                define_name(s, (*type)->names[i], MEANING_LABEL, label, (place){0});
        }
    }
}

static symbolic declare_variables(lowered_rules *l, spec *s)
{
    const mention *root = l->source->root;
    const data_type *type = mention_type(l, root);
    if (!mention_is_root_object(root)) {
        symbolic it = builder_declare(l->builder, root->path, type, root->where);
        define_name(s, root->path, MEANING_VALUE, it, root->where);
        l->whole = l->problem.fields.items[0];
        return it;
    }
    term *parts = symbolic_parts(l->builder, type, root->where);
    for (uint32_t i = 0; i < root->members.count; i++) {
        const mention *m = root->members.items[i];
        symbolic v = builder_declare(l->builder, m->name, type->members[i], m->where);
        define_name(s, m->name, MEANING_VALUE, v, m->where);
        memcpy(parts + type->offsets[i], v.parts, v.type->width * sizeof(term));
    }
    field *members = pool_array(l->pool, field, root->members.count + 1);
    for (uint32_t i = 0; i < root->members.count; i++)
        members[i] = l->problem.fields.items[i];
    l->whole = (field){FIELD_RECORD, .slot_count = l->problem.slots.count,
                       .child_count = root->members.count, .children = members};
    return (symbolic){type, parts, TRUE_TERM};
}

static void read_rules(void *reading)
{
    rule_reading *r = reading;
    lowered_rules *l = r->lowered;
    const loaded_file *file = l->source->file;
    l->problem = problem_in(l->pool, l->source->schema->terms);
    spec *s = spec_new(l->pool, l->problem.terms, "", 0);
    s->file = file;
    s->supplier = (variable_supplier){supply_property, r};
    spec_open_text(s, file->bytes, file->length);
    l->builder = s->builder;
    l->builder->problem = &l->problem;
    builder_allow_source(l->builder, file->length + l->source->schema->keyword_count);

    symbolic whole = declare_variables(l, s);
    define_labels(l, s);
    if (l->purpose == FOR_MAKING && !l->marks_rest)
        state_keywords(l, whole);
    l->first_rule = l->problem.constraints.count;
    spec_read_statements(s, &l->problem);
    if (l->marks_rest)
        make_room_for_constants(l->source->root, s->tokens);
    else if (l->purpose == FOR_MAKING)
        aim_at_ordinary_values(l, s->tokens);
}

static lowered_rules *start_lowering(const rule_source *source, rule_purpose purpose)
{
    pool *p = pool_new(source->pool);
    lowered_rules *l = pool_make(p, lowered_rules);
    *l = (lowered_rules){.pool = p, .source = source, .purpose = purpose};
    return l;
}

lowered_rules *rules_lower(const rule_source *source, rule_purpose purpose, bool names_branches)
{
    rule_reading r = {.lowered = start_lowering(source, purpose)};
    r.lowered->names_branches = names_branches;
    read_rules(&r);
    return r.lowered;
}

problem rules_copy_problem(const lowered_rules *l, pool *p)
{
    problem copy = l->problem;
    copy.constraints.items = NULL;
    copy.constraints.count = copy.constraints.capacity = 0;
    vec_append(p, &copy.constraints, l->problem.constraints.items, l->problem.constraints.count);
    return copy;
}

/* ---- Finding the mentions ---- */

/* A record has only the mentioned members, so two that are equal need not be equal objects. */
static void refuse_whole_objects(lowered_rules *l, term formula, place where)
{
    walker w = walker_in(l->pool, l->problem.terms);
    walker_add(&w, formula);
    for (term t; (t = walker_next(&w)) != NO_TERM;) {
        const char *name = kind_of(w.terms, t) == TERM_VAR ? term_var_name(w.terms, t) : NULL;
        const char *mark = name ? strstr(name, "." REST_OF_OBJECT) : NULL;
        if (mark)
            env_fail_at(l->pool->env, FAILURE_INPUT, where,
                        "a rule cannot compare whole objects such as %.*s; compare their members",
                        (int)(mark - name), name);
    }
}

rule_source *rule_source_new(pool *p, const json_schema *schema, const loaded_file *file)
{
    rule_source *source = pool_make(p, rule_source);
    *source = (rule_source){p, schema, file, .root = mention_root(p, schema)};
    source->root->where = (place){1, 1, file};
    if (mention_case_count(source->root) == 0)
        env_fail_at(p->env, FAILURE_INPUT, source->root->where,
                    "the schema has no type that a rule could use; state its \"type\"");
    for (bool is_read = false; !is_read;) {
        terms_mark mark = terms_here(schema->terms);
        rule_reading r = {.lowered = start_lowering(source, FOR_MAKING)};
        lowered_rules *l = r.lowered;
        l->marks_rest = true;
        is_read = env_protect(p->env, read_rules, &r);
        if (!is_read && !r.has_grown)
            env_fail_again(p->env);
        for (uint32_t i = l->first_rule; is_read && i < l->problem.constraints.count; i++)
            refuse_whole_objects(l, l->problem.constraints.items[i].formula,
                                 l->problem.constraints.items[i].where);
        vec_each (goal, &l->problem.goals)
            refuse_whole_objects(l, goal->formula, goal->where);
        pool_free(l->pool);
        terms_rewind(schema->terms, mark);
    }
    return source;
}
