#include "formats/rows/paths.h"

#include "formats/rows/datum.h"
#include "formats/text/spelling.h"

static void add_path(pool *p, field_path_table *table, field_path added)
{
    map_add(p, &table->by_hash, hash_alike(added.name), table->paths.count);
    vec_push(p, &table->paths, added);
}

static void add_paths_of(pool *p, field_path_table *table, const field *f, uint32_t parent)
{
    text name = text_in(p);
    if (parent != NO_FIELD_PATH)
        text_format(&name, "%s.", table->paths.items[parent].name);
    text_add(&name, f->name);
    uint32_t own = table->paths.count;
    add_path(p, table, (field_path){text_string(&name), f, .parent = parent});
    const field *inner = f->kind == FIELD_OPTIONAL ? f->children : f;
    for (uint32_t i = 0; inner->kind == FIELD_RECORD && i < inner->child_count; i++)
        add_paths_of(p, table, &inner->children[i], own);
    if (inner->kind == FIELD_LIST || inner->kind == FIELD_MAP) {
        text length = text_in(p);
        text_format(&length, "length(%s)", text_string(&name));
        add_path(p, table, (field_path){text_string(&length), inner, own, true});
    }
}

field_path_table path_table_of(pool *p, const problem *of)
{
    field_path_table table = {0};
    vec_each (f, &of->fields)
        add_paths_of(p, &table, f, NO_FIELD_PATH);
    return table;
}

uint32_t path_named(const field_path_table *table, const char *name)
{
    uint32_t alike = NO_FIELD_PATH;
    map_cursor candidates = map_find(&table->by_hash, hash_alike(name));
    for (uint32_t i; (i = map_next(&candidates)) != MAP_NONE;) {
        if (strcmp(table->paths.items[i].name, name) == 0)
            return i;
        if (i < alike && names_alike(table->paths.items[i].name, name))
            alike = i;
    }
    return alike;
}

const char *path_near(const field_path_table *table, const char *name)
{
    spelling guess = {.word = name};
    vec_each (path, &table->paths)
        spelling_consider(&guess, path->name);
    return guess.best;
}

static bool mark_member(const field *f, const char *name, bool *is_marked);

/* `rest` is what follows the field's own name. Recursion is on the depth of a type. */
static bool mark_within(const field *f, const char *rest, bool *is_marked)
{
    if (*rest == '\0') {
        memset(is_marked + f->slot, true, f->slot_count);
        return true;
    }
    bool is_found = false;
    for (uint32_t i = 0; *rest == '.' && i < f->child_count; i++) {
        if (f->kind == FIELD_RECORD)
            is_found |= mark_member(&f->children[i], rest + 1, is_marked);
        else if (f->kind == FIELD_OPTIONAL || f->kind == FIELD_UNION)
            is_found |= mark_within(&f->children[i], rest, is_marked);
    }
    return is_found;
}

static bool mark_member(const field *f, const char *name, bool *is_marked)
{
    size_t length = strlen(f->name);
    return strncmp(f->name, name, length) == 0 && mark_within(f, name + length, is_marked);
}

uint32_t mark_named_slots(const problem *of, const char *name, bool *is_marked)
{
    for (uint32_t i = 0; i < of->fields.count; i++)
        if (strcmp(of->fields.items[i].name, name) == 0 &&
            mark_within(&of->fields.items[i], "", is_marked))
            return i;
    for (uint32_t i = 0; i < of->fields.count; i++)
        if (mark_member(&of->fields.items[i], name, is_marked))
            return i;
    return NO_FIELD_PATH;
}
