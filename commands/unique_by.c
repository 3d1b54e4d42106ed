#include "commands/unique_by.h"

#include "formats/rows/paths.h"

static bool is_path(const void *table, const char *name)
{
    return path_named(table, name) != NO_FIELD_PATH;
}

static uint32_t find_column(session *s, const problem *p, const field_path_table *table,
                            const char *name)
{
    uint32_t found = path_named(table, name);
    if (found != NO_FIELD_PATH)
        return found;
    uint32_t whole = mark_named_slots(p, name, pool_array(s->pool, bool, p->slots.count + 1));
    if (whole != NO_FIELD_PATH)
        env_fail(s->env, FAILURE_INPUT,
                 "--unique-by: '%s' is part of a union's case, which a key cannot be; use all of "
                 "'%s', or add an optional variable that a rule equates with it",
                 name, p->fields.items[whole].name);
    const char *near = path_near(table, name);
    env_fail(s->env, FAILURE_INPUT, "--unique-by: there is no variable '%s'%s%s%s", name,
             near ? "; did you mean '" : "", near ? near : "", near ? "'?" : "");
}

/* As in SQL, a key in which a column is none never counts as a repeat. */
static void mark_column(session *s, const field_path_table *table, uint32_t index, bool *is_in_key,
                        unique_key *key)
{
    const field_path *column = &table->paths.items[index];
    memset(is_in_key + column->field->slot, true,
           column->is_length ? 1 : column->field->slot_count);
    for (uint32_t at = index; at != NO_FIELD_PATH; at = table->paths.items[at].parent) {
        const field *f = table->paths.items[at].field;
        if (f->kind != FIELD_OPTIONAL)
            continue;
        is_in_key[f->slot] = true;
        vec_push(s->pool, &key->presences, f->slot);
    }
}

static unique_key read_key(session *s, const problem *p, const field_path_table *table,
                           const char *names)
{
    unique_key key = {.name = names};
    bool *is_in_key = pool_array(s->pool, bool, p->slots.count + 1);
    for (const char *next = names; next;) {
        const char *name = flag_take_name(s, &next, is_path, table);
        mark_column(s, table, find_column(s, p, table, name), is_in_key, &key);
    }
    for (uint32_t i = 0; i < p->slots.count; i++)
        if (is_in_key[i])
            vec_push(s->pool, &key.slots, i);
    return key;
}

void read_unique_by(session *s, const problem *p, query_request *request)
{
    if (!flag_given(s, "--unique-by"))
        return;
    field_path_table table = path_table_of(s->pool, p);
    vec(unique_key) keys = {0};
    for (const char *names; (names = flag_text_at(s, "--unique-by", keys.count));) {
        unique_key key = read_key(s, p, &table, names);
        vec_push(s->pool, &keys, key);
    }
    request->keys = keys.items;
    request->key_count = keys.count;
}
