/* Variables by name, and their types. */
#include "api/context.h"

#include "formats/rows/cell.h"

/* ---- Names ---- */

static const char *slot_name(const problem *p, uint32_t index)
{
    return p->slots.items[index].name;
}

static const char *field_name(const problem *p, uint32_t index)
{
    return p->fields.items[index].name;
}

/* The last of the `count` items that has the name, or MAP_NONE. */
static uint32_t look_up(sonde *s, name_index *index, uint32_t count,
                        const char *(*name_of)(const problem *, uint32_t), const char *name)
{
    uint64_t hash = hash_bytes(name, api_require_text(s, name, "the name of a variable"));
    for (; index->count < count; index->count++) {
        const char *added = name_of(&s->stated.problem, index->count);
        map_put(s->pool, &index->indices, hash_bytes(added, strlen(added)), index->count);
    }
    /* Only the newest is kept for each hash, so after a collision the older ones are searched. */
    uint32_t found = map_get(&index->indices, hash);
    while (found != MAP_NONE && strcmp(name_of(&s->stated.problem, found), name) != 0)
        found = found > 0 ? found - 1 : MAP_NONE;
    return found;
}

void api_index_slots(sonde *s, const problem *p, uint32_t first)
{
    for (uint32_t i = first; i < p->slots.count; i++)
        term_map_set(s->pool, &s->slot_of, p->slots.items[i].variable, i);
}

const slot *api_slot_named(sonde *s, const char *name)
{
    uint32_t found = look_up(s, &s->slot_names, s->stated.problem.slots.count, slot_name, name);
    return found == MAP_NONE ? NULL : &s->stated.problem.slots.items[found];
}

const field *api_field_named(sonde *s, const char *name)
{
    uint32_t found = look_up(s, &s->field_names, s->stated.problem.fields.count, field_name, name);
    return found == MAP_NONE ? NULL : &s->stated.problem.fields.items[found];
}

bool api_is_hidden(sonde *s, uint32_t index)
{
    const field *f = &s->stated.problem.fields.items[index];
    return api_field_named(s, f->name) != f;
}

const field *api_require_field(sonde *s, const char *name)
{
    const field *found = api_field_named(s, name);
    if (!found)
        api_fail(s, "there is no variable '%s'", name);
    return found;
}

/* ---- Types. They nest only as deep as the reader allows, so they are walked by recursion. ---- */

static const char *scalar_type_name(const problem *p, const slot *of)
{
    static const char *const names[] = {
        [SLOT_DECIMAL] = "decimal",  [SLOT_ENUM] = "enum",  [SLOT_DATE] = "date",
        [SLOT_TIME] = "time",        [SLOT_LENGTH] = "int", [SLOT_PRESENCE] = "bool",
        [SLOT_DATETIME] = "datetime"};
    if (of->kind != SLOT_PLAIN)
        return names[of->kind];
    switch (sort_of(p->terms, of->variable)) {
    case SORT_BOOL:
        return "bool";
    case SORT_INT:
        return "int";
    case SORT_REAL:
        return "real";
    case SORT_STRING:
        return "string";
    default:
        return term_width(p->terms, of->variable) > 0 ? "bits" : "other";
    }
}

static void write_scalar_type(text *out, const problem *p, const slot *of)
{
    text_format(out, "{\"type\":\"%s\"", scalar_type_name(p, of));
    if (term_width(p->terms, of->variable) > 0)
        text_format(out, ",\"width\":%u", term_width(p->terms, of->variable));
    if (of->kind == SLOT_DECIMAL || of->places > 0)
        text_format(out, ",\"places\":%u", of->places);
    if (of->kind == SLOT_ENUM) {
        text_add(out, ",\"labels\":[");
        for (uint32_t i = 0; i < of->label_count; i++) {
            cell label = cell_text(of->labels[i]);
            text_add(out, i > 0 ? "," : "");
            cell_write_json(out, &label, false);
        }
        text_add_char(out, ']');
    }
    text_add_char(out, '}');
}

static void write_members(text *out, const problem *p, const field *members, uint32_t count);

/* A list or map that is always empty has no element to take a type from. */
static void write_type(text *out, const problem *p, const field *f)
{
    static const char *const names[] = {[FIELD_RECORD] = "record",
                                        [FIELD_LIST] = "list",
                                        [FIELD_MAP] = "map",
                                        [FIELD_OPTIONAL] = "optional",
                                        [FIELD_UNION] = "union"};
    if (f->kind == FIELD_SCALAR) {
        write_scalar_type(out, p, &p->slots.items[f->slot]);
        return;
    }
    text_format(out, "{\"type\":\"%s\"", names[f->kind]);
    if (f->kind == FIELD_RECORD) {
        api_write_key(out, "members");
        write_members(out, p, f->children, f->child_count);
    } else if (f->kind == FIELD_UNION) {
        api_write_key(out, "cases");
        text_add_char(out, '{');
        for (uint32_t i = 0; i < f->child_count; i++) {
            api_write_key(out, p->slots.items[f->slot].labels[i]);
            write_type(out, p, &f->children[i]);
        }
        text_add_char(out, '}');
    } else if (f->child_count > 0) {
        text_add(out, f->omits_none ? ",\"omitted\":true" : "");
        if (f->kind == FIELD_MAP) {
            api_write_key(out, "keys");
            write_type(out, p, &f->children[0]);
        }
        api_write_key(out, "of");
        write_type(out, p, &f->children[f->kind == FIELD_MAP]);
    }
    text_add_char(out, '}');
}

static void write_members(text *out, const problem *p, const field *members, uint32_t count)
{
    text_add_char(out, '{');
    for (uint32_t i = 0; i < count; i++) {
        api_write_key(out, members[i].name);
        write_type(out, p, &members[i]);
    }
    text_add_char(out, '}');
}

void api_write_types(text *out, const problem *p)
{
    write_members(out, p, p->fields.items, p->fields.count);
}

static void write_visible_types(text *out, sonde *s)
{
    const problem *p = &s->stated.problem;
    text_add_char(out, '{');
    for (uint32_t i = 0; i < p->fields.count; i++) {
        if (api_is_hidden(s, i))
            continue;
        api_write_key(out, p->fields.items[i].name);
        write_type(out, p, &p->fields.items[i]);
    }
    text_add_char(out, '}');
}

const char *sonde_describe(sonde *s, const char *name)
{
    RETURN_ON_FAILURE(s, NULL);
    const slot *part = name && !api_field_named(s, name) ? api_slot_named(s, name) : NULL;
    const field *whole = name && !part ? api_require_field(s, name) : NULL;
    text *out = api_start_text(s);
    if (part)
        write_scalar_type(out, &s->stated.problem, part);
    else if (whole)
        write_type(out, &s->stated.problem, whole);
    else
        write_visible_types(out, s);
    return text_string(out);
}
