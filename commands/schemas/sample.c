/* `sonde sample` for a schema, and `sonde solve`, which prints one value. */
#include "commands/sample.h"

#include "commands/schemas/forms.h"
#include "formats/schema/property_names.h"
#include "instances/instance_sampler.h"
#include "instances/rules/rules.h"

/* ---- --unique-by ---- */

/* Whether `rest` names a property below one of these, with dots between the levels. A name may hold
 * dots itself. If so, the path gets the names. */
static bool find_property_path(const instance_question *q, const schema_keyword_vec *properties,
                               const char *rest, property_path *path)
{
    vec_each (each, properties) {
        const schema_keyword *k = *each;
        if (strlen(rest) < k->name_length || memcmp(rest, k->name, k->name_length) != 0)
            continue;
        env_charge(q->pool->env, q->schema->node_count);
        vec_push(q->pool, path, k->name);
        if (rest[k->name_length] == '\0')
            return true;
        schema_keyword_vec inner = {0};
        if (rest[k->name_length] == '.' && path->count < DATUM_MAX_DEPTH)
            schema_find_properties(q->pool, q->schema, k->inner, &inner);
        if (inner.count > 0 && find_property_path(q, &inner, rest + k->name_length + 1, path))
            return true;
        path->count--;
    }
    return false;
}

/* Empty if the schema declares no such member. */
static property_path property_path_named(const instance_question *q, const char *name)
{
    schema_keyword_vec properties = {0};
    schema_find_properties(q->pool, q->schema, q->schema->root, &properties);
    property_path path = {0};
    find_property_path(q, &properties, name, &path);
    return path;
}

static bool is_property_path(const void *asked, const char *name)
{
    return property_path_named(asked, name).count > 0;
}

static member_key read_member_key(session *s, const instance_question *q, const char *names)
{
    member_key key = {0};
    while (names) {
        const char *name = flag_take_name(s, &names, is_property_path, q);
        property_path path = property_path_named(q, name);
        if (path.count == 0)
            env_fail(s->env, FAILURE_INPUT, "--unique-by: the schema has no property '%s'", name);
        vec_push(s->pool, &key.paths, path);
    }
    return key;
}

/* ---- Properties without values ---- */

/* As with `false` and `{"not": {}}`, which are meant to have none. */
static bool is_plain_ban(const schema_node *node)
{
    for (uint32_t i = 0; i < node->keyword_count; i++) {
        const schema_keyword *k = &node->keywords[i];
        if ((k->kind == KEYWORD_TYPE && k->count == 0) ||
            (k->kind == KEYWORD_NOT && k->inner->keyword_count == 0))
            return true;
    }
    return node->keyword_count == 1 && node->keywords->kind == KEYWORD_APPLY &&
           is_plain_ban(node->keywords->inner);
}

/* It looks nearest the root first, for a short while. Its own search leaves the draws alone. */
static void note_empty_properties(session *s, const instance_question *q)
{
    enum { TICKS_FOR_ALL = 1 << 20, TICKS_FOR_ONE = 1 << 16, MOST_NOTES = 5 };
    instance_search *search = instances_new(q->pool, q->schema, &q->request, NULL);
    instances_limit_work(search, TICKS_FOR_ONE);
    work_quota quota = quota_of(s->env, TICKS_FOR_ALL);
    for (uint32_t n = 0, notes = 0; n < q->schema->node_count; n++) {
        const schema_node *node = q->schema->nodes[n];
        for (uint32_t i = 0; i < node->keyword_count && !quota_is_spent(s->env, quota); i++) {
            const schema_keyword *k = &node->keywords[i];
            if (k->kind != KEYWORD_PROPERTY || is_plain_ban(k->inner))
                continue;
            predicate values = predicate_of_node(instances_claims(search), k->inner);
            if (instances_exist(search, values) == ANSWER_UNSAT && notes++ < MOST_NOTES)
                note_at(s, k->where,
                        "warning: no value meets this property's schema, so it is "
                        "left out wherever that applies");
        }
    }
    instances_free(search);
}

/* ---- Rows ---- */

/* Each row depends on those before it, so one thread draws them, whatever --jobs says. */
static exit_status sample_schema(session *s)
{
    query_request request = session_request(s, session_mode(s));
    request.count = flag_count(s, "-n", 0, ALL_ROWS, DEFAULT_SAMPLE_ROWS);
    request.skip = flag_count(s, "--skip", 0, ALL_ROWS, 0);
    request.unique = flag_given(s, "--unique");
    flag_count(s, "--jobs", 1, MAX_SAMPLE_JOBS, 1);
    schema_printer *p = schema_printer_new(s, request);
    vec(member_key) keys = {0};
    for (const char *names; (names = flag_text_at(s, "--unique-by", keys.count));) {
        member_key key = read_member_key(s, &p->question, names);
        vec_push(s->pool, &keys, key);
    }
    if (!schema_printer_start(p))
        return schema_printer_finish(p, p->outcome);
    note_empty_properties(s, &p->question);
    p->state = instance_sampler_new(&p->question, keys.items, keys.count);
    return STATUS_UNFINISHED;
}

static exit_status print_next_instance(session *s)
{
    enum { ROWS_PER_PROGRESS = 32 };
    schema_printer *p = s->state;
    uint64_t count = p->question.request.count;
    if (!instance_sampler_step(p->state))
        return schema_printer_finish(p, instance_sampler_finish(p->state));
    if (p->row_count % ROWS_PER_PROGRESS == 1)
        progress(s, p->row_count, count == ALL_ROWS ? 0 : count, "rows");
    return STATUS_UNFINISHED;
}

const schema_form sample_for_schemas = {
    .command = "sample",
    .flags = "-n --seed --mode --unique --unique-by --skip --jobs --range --max-length --alphabet "
             "--rules",
    .run = sample_schema,
    .resume = print_next_instance,
};

static exit_status solve_schema(session *s)
{
    schema_printer *p = schema_printer_new(s, session_request(s, ASK_ANY));
    const instance_question *q = &p->question;
    if (schema_printer_start(p)) {
        if (q->rules)
            return schema_printer_finish(p, schema_rules_give(q->rules, ASK_ANY));
        arena data = arena_in(s->pool);
        datum found = instances_draw(q->search, q->root, INSTANCE_LEAN, &data);
        question_give_row(q, (instance_row){.value = &found});
    }
    return schema_printer_finish(p, p->outcome);
}

const schema_form solve_for_schemas = {
    .command = "solve", .flags = "--seed --rules", .run = solve_schema};
