/* Names and labels, which may be any text. */
#include "terms/builder/builder.h"

#include "base/escape.h"

const char *builder_shown_name(problem_builder *pb, const char *name)
{
    const char *at = name;
    while ((unsigned char)*at >= ' ')
        at++;
    if (*at == '\0')
        return name;
    text shown = text_in(pb->pool);
    text_add(&shown, name);
    escape_controls(&shown, 0);
    return text_string(&shown);
}

term builder_string(problem_builder *pb, const char *words)
{
    index_vec chars = {0};
    for (const char *at = words, *end = at + strlen(at); at < end;) {
        uint32_t c;
        at += next_character(at, (size_t)(end - at), &c);
        vec_push(pb->pool, &chars, c);
    }
    vec_push(pb->pool, &chars, 0);
    term string = term_string(pb->terms, chars.items, chars.count - 1);
    vec_free(pb->pool, &chars);
    return string;
}

term label_text(problem_builder *pb, symbolic v, place where)
{
    term_store *ts = pb->terms;
    term result = NO_TERM;
    builder_spend(pb, v.type->count, where);
    for (uint32_t i = v.type->count; i-- > 0;) {
        term label = builder_string(pb, v.type->names[i]);
        term is_it = term_eq(ts, *v.parts, term_int(ts, i));
        result = result == NO_TERM ? label : term_ite(ts, is_it, label, result);
    }
    return result;
}

uint32_t label_of_string(problem_builder *pb, const data_type *labels, term string)
{
    if (kind_of(pb->terms, string) != TERM_STRING)
        return labels->count;
    text words = text_in(pb->pool);
    add_characters(&words, term_string_chars(pb->terms, string), term_data(pb->terms, string));
    bool has_zero = strlen(text_string(&words)) < words.length;
    uint32_t index = has_zero ? labels->count : type_find(labels, text_string(&words));
    text_free(&words);
    return index;
}

/* Whether `path` is the field's name, or leads from it to one of its members. */
static bool is_path_from(const field *f, const char *path)
{
    size_t length = strlen(f->name);
    if (strncmp(f->name, path, length) != 0 || (path[length] != '.' && path[length] != '\0'))
        return false;
    const field *record = f->kind == FIELD_OPTIONAL ? f->children : f;
    for (uint32_t i = 0; path[length] && record->kind == FIELD_RECORD && i < record->child_count;
         i++)
        if (is_path_from(&record->children[i], path + length + 1))
            return true;
    return path[length] == '\0';
}

static void refuse_clash(problem_builder *pb, const field *dotted, const field *other, place where)
{
    env_charge(pb->env, 1);
    if (dotted != other && strcmp(dotted->name, other->name) != 0 &&
        is_path_from(other, dotted->name))
        builder_fail(pb, where,
                     "the name '%s' is also the path of a member of '%s', so rows could not tell "
                     "them apart; rename one",
                     dotted->name, other->name);
}

static void refuse_inner_clashes(problem_builder *pb, const field *f, place where)
{
    for (uint32_t i = 0; i < f->child_count; i++) {
        const field *child = &f->children[i];
        for (uint32_t k = 0; child->name && strchr(child->name, '.') && k < f->child_count; k++)
            refuse_clash(pb, child, &f->children[k], where);
        refuse_inner_clashes(pb, child, where);
    }
}

void builder_refuse_clashes(problem_builder *pb, place where)
{
    const field *added = &vec_last(&pb->problem->fields);
    refuse_inner_clashes(pb, added, where);
    vec_each (dotted, &pb->dotted_fields)
        if (*dotted < pb->problem->fields.count)
            refuse_clash(pb, &pb->problem->fields.items[*dotted], added, where);
    if (!strchr(added->name, '.'))
        return;
    vec_each (other, &pb->problem->fields)
        refuse_clash(pb, added, other, where);
    vec_push(pb->pool, &pb->dotted_fields, pb->problem->fields.count - 1);
}
