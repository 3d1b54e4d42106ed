#include "formats/patterns/properties.h"

#include "formats/text/common.h"
#include "formats/text/scanner.h"

/* One string each, since a pointer costs more than most entries do. */
static const char *const unicode_properties[] = {
#define PROPERTY(kind, names, members) (kind names " :" members),
#include "formats/patterns/properties.def"
#undef PROPERTY
};

typedef struct {
    const char *at, *end;
} property_name;

static char next_letter(property_name *name)
{
    while (name->at < name->end && (*name->at == ' ' || *name->at == '_' || *name->at == '-'))
        name->at++;
    if (name->at == name->end)
        return '\0';
    return ascii_lower(*name->at++);
}

static bool is_same_name(property_name a, property_name b)
{
    for (char c; (c = next_letter(&a)) == next_letter(&b);)
        if (c == '\0')
            return true;
    return false;
}

/* In the list, a space follows each name, and a colon the last. */
static bool is_listed_name(property_name name, const char *list)
{
    for (const char *end; *list != ':'; list = end + 1) {
        end = strchr(list, ' ');
        if (is_same_name(name, (property_name){list, end}))
            return true;
    }
    return false;
}

static void unpack_members(pool *p, const char *digit, char_set *members)
{
    enum { BASE = 26 };
    uint32_t flip = 0, distance = 0;
    for (bool is_inside = false; *digit; digit++) {
        distance = distance * BASE + (uint32_t)(ascii_lower(*digit) - 'a');
        if (*digit < 'a')
            continue;
        if (is_inside)
            vec_push(p, members, (char_range){flip, flip + distance - 1});
        flip += distance;
        distance = 0;
        is_inside = !is_inside;
    }
}

/* Adds every entry with that name, of the first of the kinds that has any. */
static bool add_entries(pool *p, const char *kinds, property_name name, char_set *members)
{
    uint32_t before = members->count;
    for (; *kinds && members->count == before; kinds++) {
        env_charge(p->env, COUNT_OF(unicode_properties));
        for (size_t i = 0; i < COUNT_OF(unicode_properties); i++) {
            const char *entry = unicode_properties[i];
            if (entry[0] == *kinds && is_listed_name(name, entry + 1))
                unpack_members(p, strchr(entry, ':') + 1, members);
        }
    }
    return members->count > before;
}

bool unicode_property_add(pool *p, const char *name, const char *end, char_set *members)
{
    const char *sign = memchr(name, '=', (size_t)(end - name));
    if (!sign) {
        bool has_prefix = end - name > 2 && name[0] == 'I' && name[1] == 's'; /* as in Java */
        return add_entries(p, "gbs", (property_name){has_prefix ? name + 2 : name, end}, members);
    }
    property_name key = {name, sign};
    const char *kinds = is_listed_name(key, "gc General_Category :")     ? "g"
                        : is_listed_name(key, "sc Script :")             ? "s"
                        : is_listed_name(key, "scx Script_Extensions :") ? "xs"
                                                                         : "";
    return add_entries(p, kinds, (property_name){sign + 1, end}, members);
}
