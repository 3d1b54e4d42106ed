#include "formats/rows/columns.h"

bool field_may_be_blank(const field *f)
{
    if (f->kind != FIELD_RECORD)
        return f->kind == FIELD_OPTIONAL;
    for (uint32_t i = 0; i < f->child_count; i++)
        if (!field_may_be_blank(&f->children[i]))
            return false;
    return true;
}

const field *field_spread(const field *f)
{
    if (f->kind == FIELD_OPTIONAL && f->children->kind == FIELD_RECORD)
        return field_may_be_blank(f->children) ? NULL : f->children;
    return f->kind == FIELD_RECORD ? f : NULL;
}

uint32_t field_column_count(const field *f)
{
    const field *record = field_spread(f);
    uint32_t count = record ? 0 : 1;
    for (uint32_t i = 0; record && i < record->child_count; i++)
        count += field_column_count(&record->children[i]);
    return count;
}

static void add_names(pool *p, const field *f, const char *prefix, name_vec *names)
{
    const field *record = field_spread(f);
    text path = text_in(p);
    text_format(&path, "%s%s%s", prefix, f->name, record ? "." : "");
    const char *name = text_string(&path);
    if (!record)
        vec_push(p, names, name);
    for (uint32_t i = 0; record && i < record->child_count; i++)
        add_names(p, &record->children[i], name, names);
}

void field_column_names(pool *p, const field *f, name_vec *names)
{
    add_names(p, f, "", names);
}
