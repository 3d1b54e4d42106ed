#include "formats/rows/members.h"

#include "formats/text/spelling.h"

enum { STRANGE_KEYS_KEPT = 5, MOST_SLIPS = 2, LETTERS_PER_SLIP = 3 };

typedef struct {
    const field *fields;
    uint32_t count;
    datum *members; /* by field; one without a name is missing */
} matching;

/* Whether the object is as sonde writes it, which is the usual case. */
static bool is_in_order(const field *fields, uint32_t count, const datum *object)
{
    bool has_notes = object->count == count + 1 && strcmp(object->items[count].name, "sonde") == 0;
    if (object->count != count && !has_notes)
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(object->items[i].name, fields[i].name) != 0 ||
            object->items[i].name_length != strlen(fields[i].name))
            return false;
    return true;
}

static void put_member(matching *m, uint32_t index, datum member)
{
    member.name = m->fields[index].name;
    member.name_length = (uint32_t)strlen(member.name);
    m->members[index] = member;
}

/* False if the key is no spelling of any field's name. */
static bool match_alike(matching *m, const datum *member)
{
    bool is_matched = false;
    for (uint32_t i = 0; i < m->count; i++) {
        if (!names_alike(m->fields[i].name, member->name))
            continue;
        if (m->members[i].name)
            m->members[i].rival = member->name;
        else
            put_member(m, i, *member);
        is_matched = true;
    }
    return is_matched;
}

/* Whether the key is a path such as `size.width`. */
static bool names_part(const field *fields, uint32_t count, const char *key)
{
    for (const field *f = fields; f < fields + count; f++) {
        const field *record = field_spread(f);
        size_t length = strlen(f->name);
        if (names_alike(f->name, key) ||
            (record && strncmp(f->name, key, length) == 0 && key[length] == '.' &&
             names_part(record->children, record->child_count, key + length + 1)))
            return true;
    }
    return false;
}

static bool is_misspelling(const char *name, const char *key)
{
    spelling guess = {.word = name};
    spelling_consider(&guess, key);
    return guess.best && guess.distance <= MOST_SLIPS &&
           (size_t)guess.distance * LETTERS_PER_SLIP <= strlen(name);
}

void strange_keys_add(strange_keys *strangers, const char *key)
{
    if (!strangers || strangers->names.count == STRANGE_KEYS_KEPT)
        return;
    vec_each (known, &strangers->names)
        if (strcmp(*known, key) == 0)
            return;
    text copy = text_in(strangers->pool);
    text_add(&copy, key);
    vec_push(strangers->pool, &strangers->names, text_string(&copy));
}

static void consider_stranger(matching *m, const datum *member, strange_keys *strangers)
{
    if (strcmp(member->name, "sonde") == 0 || strncmp(member->name, "sonde.", 6) == 0)
        return;
    bool lacks_any = false;
    for (uint32_t i = 0; i < m->count; i++) {
        if (m->members[i].name)
            continue;
        if (field_may_be_blank(&m->fields[i]) && is_misspelling(m->fields[i].name, member->name)) {
            put_member(m, i, (datum){DATUM_NULL, member->where, .text = "", .rival = member->name});
            return;
        }
        lacks_any = true;
    }
    if (lacks_any)
        strange_keys_add(strangers, member->name);
}

const datum *match_members(arena *a, const field *fields, uint32_t count, const datum *object,
                           strange_keys *strangers)
{
    if (is_in_order(fields, count, object))
        return object;
    size_t room = (size_t)count + object->count + 1;
    matching m = {fields, count, arena_array(a, datum, room)};
    bool *is_taken = arena_array(a, bool, object->count + 1);
    memset(m.members, 0, room * sizeof(datum));
    memset(is_taken, 0, object->count);
    for (uint32_t i = 0; i < count; i++) {
        const datum *exact = datum_exact_member(object, fields[i].name);
        if (exact) {
            m.members[i] = *exact;
            is_taken[exact - object->items] = true;
        }
    }
    uint32_t end = count;
    for (uint32_t i = 0; i < object->count; i++) {
        const datum *member = &object->items[i];
        if (is_taken[i] || strlen(member->name) < member->name_length)
            continue;
        env_charge(a->pool->env, count);
        is_taken[i] = match_alike(&m, member);
        if (!is_taken[i] && strchr(member->name, '.') && names_part(fields, count, member->name)) {
            m.members[end++] = *member;
            is_taken[i] = true;
        }
    }
    for (uint32_t i = 0; i < object->count; i++)
        if (!is_taken[i])
            consider_stranger(&m, &object->items[i], strangers);

    datum matched = {DATUM_OBJECT, object->where, .text = "", .items = m.members};
    for (uint32_t i = 0; i < end; i++) {
        if (!m.members[i].name && !field_spread(&fields[i]))
            put_member(&m, i, (datum){DATUM_NULL, object->where, .text = ""});
        if (m.members[i].name)
            m.members[matched.count++] = m.members[i];
    }
    return arena_copy(a, &matched, sizeof matched);
}
