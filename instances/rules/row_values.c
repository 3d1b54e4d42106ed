#include "instances/rules/row_values.h"

#include "formats/text/scanner.h"
#include "instances/json_values.h"
#include "terms/calendar.h"
#include "terms/slot_text.h"

/* ---- RFC 3339. Texts are terminated, so a reader stops by itself. ---- */

/* So many digits, and then one of the marks if there are any. */
static bool read_part(const char **at, uint32_t digits, const char *marks, int32_t *part)
{
    for (*part = 0; digits > 0; digits--, ++*at) {
        if (!is_ascii_digit(**at))
            return false;
        *part = 10 * *part + (**at - '0');
    }
    if (*marks && (**at == '\0' || !strchr(marks, **at)))
        return false;
    *at += *marks != '\0';
    return true;
}

static bool read_full_date(const char **at, const char *marks, int64_t *days)
{
    civil_date d;
    if (!read_part(at, 4, "-", &d.year) || !read_part(at, 2, "-", &d.month) ||
        !read_part(at, 2, marks, &d.day) || d.year < 1 || d.month < 1 || d.month > 12 ||
        d.day < 1 || d.day > calendar_month_length(d.year, d.month))
        return false;
    *days = calendar_days(d);
    return true;
}

/* A leap second counts as the one before it, and digits past a nanosecond are dropped. */
static bool read_full_time(const char **at, int64_t *seconds, int64_t *nanoseconds)
{
    int32_t hour, minute, second, zone_hour = 0, zone_minute = 0;
    if (!read_part(at, 2, ":", &hour) || !read_part(at, 2, ":", &minute) ||
        !read_part(at, 2, "", &second) || hour > 23 || minute > 59 || second > 60)
        return false;
    if (**at == '.')
        for (int64_t unit = 100000000; is_ascii_digit(*++*at); unit /= 10)
            *nanoseconds += unit * (**at - '0');
    char zone = **at;
    if (zone == '\0' || !strchr("Zz+-", *(*at)++))
        return false;
    if ((zone == '+' || zone == '-') &&
        (!read_part(at, 2, ":", &zone_hour) || !read_part(at, 2, "", &zone_minute)))
        return false;
    int32_t offset = zone_hour * SECONDS_PER_HOUR + zone_minute * SECONDS_PER_MINUTE;
    *seconds = hour * SECONDS_PER_HOUR + minute * SECONDS_PER_MINUTE + (second < 60 ? second : 59) +
               (zone == '-' ? offset : -offset);
    return true;
}

/* In days, or in seconds. */
static bool read_moment(arena *a, slot_kind kind, const datum *given, num *moment)
{
    const char *at = given->text;
    int64_t days = 0, seconds = 0, nanoseconds = 0;
    if ((kind != SLOT_TIME && !read_full_date(&at, kind == SLOT_DATE ? "" : "Tt ", &days)) ||
        (kind != SLOT_DATE && !read_full_time(&at, &seconds, &nanoseconds)))
        return false;
    if (kind == SLOT_TIME)
        seconds = (seconds % SECONDS_PER_DAY + SECONDS_PER_DAY) % SECONDS_PER_DAY;
    num whole = num_of(kind == SLOT_DATE ? days : days * SECONDS_PER_DAY + seconds);
    *moment = num_add(a, whole, num_fraction(a, nanoseconds, 1000000000));
    return at == given->text + given->length;
}

/* ---- Scalars ---- */

static bool is_moment(slot_kind kind)
{
    return kind == SLOT_DATE || kind == SLOT_TIME || kind == SLOT_DATETIME;
}

/* A number comes in the slot's units, and need not be whole. */
static bool read_scalar(arena *a, const slot *like, const datum *given, value *v)
{
    for (uint32_t i = 0; like->kind == SLOT_ENUM && i < like->label_count; i++) {
        *v = value_number(num_of(i));
        if (strcmp(like->labels[i], given->text) == 0 && strlen(given->text) == given->length)
            return true;
    }
    if (like->kind == SLOT_ENUM)
        return false;
    *v = is_moment(like->kind) ? value_number(NUM_ZERO) : json_to_scalar(a, given);
    if (is_moment(like->kind) && !read_moment(a, like->kind, given, &v->number))
        return false;
    if (v->kind == VALUE_NUMBER)
        v->number = num_mul(a, v->number, num_power(a, num_of(10), like->places));
    return true;
}

term constant_of_json(problem_builder *pb, const data_type *type, const datum *given)
{
    static const slot_kind kinds[TYPE_NOTHING] = {
        [TYPE_DATE] = SLOT_DATE, [TYPE_TIME] = SLOT_TIME, [TYPE_DATETIME] = SLOT_DATETIME};
    if (type->kind == TYPE_ENUM) {
        uint32_t index = type_find(type, given->text);
        bool is_label = index < type->count && strlen(given->text) == given->length;
        return is_label ? term_int(pb->terms, index) : NO_TERM;
    }
    value v;
    if (!read_scalar(&pb->memory, &(slot){.kind = kinds[type->kind], .places = type->places}, given,
                     &v) ||
        (type_sort(type) == SORT_INT && !num_is_int(v.number)))
        return NO_TERM;
    return value_to_term(pb->terms, type_sort(type), v);
}

datum json_of_slot(arena *out, const problem *p, uint32_t index, value v)
{
    const slot *s = &p->slots.items[index];
    if (s->kind == SLOT_DECIMAL)
        v.number = num_div(out, v.number, num_power(out, num_of(10), s->places));
    if (s->kind == SLOT_DECIMAL || s->kind == SLOT_PLAIN)
        return json_of_scalar(out, v);
    text words = text_in(out->pool);
    write_slot(&words, p, index, v);
    if (s->kind == SLOT_TIME || s->kind == SLOT_DATETIME)
        text_add_char(&words, 'Z');
    datum d = {DATUM_STRING, .text = arena_string(out, text_string(&words), words.length),
               .length = (uint32_t)words.length};
    text_free(&words);
    return d;
}

json_type json_type_of_field(const problem *p, const field *f)
{
    if (f->kind != FIELD_SCALAR)
        return f->kind == FIELD_LIST ? JSON_ARRAY : JSON_OBJECT;
    const slot *s = &p->slots.items[f->slot];
    sort of = sort_of(p->terms, s->variable);
    if (of == SORT_BOOL)
        return JSON_BOOLEAN;
    return of == SORT_STRING || s->kind == SLOT_ENUM || is_moment(s->kind) ? JSON_STRING
                                                                           : JSON_NUMBER;
}

/* ---- Reading a value ---- */

const datum *mentioned_member(const datum *object, const mention *m)
{
    return object && object->kind == DATUM_OBJECT ? datum_exact_member(object, m->name) : NULL;
}

static bool row_read_field(row_reading *r, mention *m, const field *f, const datum *given);

static bool leave_unread(row_reading *r, const mention *m)
{
    if (!r->unread)
        r->unread = m;
    return false;
}

static bool grow_room(row_reading *r, const mention *m, uint32_t *room, uint32_t needed)
{
    if (needed <= *room || r->lowered->purpose != FOR_JUDGING)
        return leave_unread(r, m);
    *room = needed;
    r->has_grown = true;
    return false;
}

static bool read_slot(row_reading *r, mention *m, uint32_t index, const datum *given)
{
    const problem *p = &r->lowered->problem;
    const slot *s = &p->slots.items[index];
    mention_room *room = &m->room[r->lowered->purpose];
    value *v = &r->row[index];
    if (!read_scalar(r->memory, s, given, v))
        return leave_unread(r, m);
    if (sort_of(p->terms, s->variable) != SORT_INT || num_is_int(v->number))
        return true;
    uint32_t needed = s->places + decimal_places(r->memory, v->number);
    if (is_moment(s->kind))
        return grow_room(r, m, &room->second_places, needed);
    if (mention_has_all_places(m, r->lowered->purpose))
        return leave_unread(r, m);
    return grow_room(r, m, &room->places, needed);
}

static bool read_items(row_reading *r, mention *m, const field *f, const datum *given)
{
    if (given->count > f->child_count)
        return grow_room(r, m, &m->room[r->lowered->purpose].items,
                         given->count + given->count / 4);
    r->row[f->slot] = value_number(num_of(given->count));
    for (uint32_t i = 0; m->item && i < given->count; i++)
        if (!row_read_field(r, m->item, &f->children[i], &given->items[i]))
            return false;
    return true;
}

/* `given` is null for a missing key. */
static bool row_read_field(row_reading *r, mention *m, const field *f, const datum *given)
{
    const problem *p = &r->lowered->problem;
    for (uint32_t i = f->slot; i < f->slot + f->slot_count; i++)
        if (p->slots.items[i].idle != NO_TERM)
            r->row[i] = value_of_constant(p->terms, p->slots.items[i].idle);
    if (f->kind == FIELD_OPTIONAL) {
        r->row[f->slot] = value_bool(given && given->kind != DATUM_NULL);
        return !r->row[f->slot].index || row_read_field(r, m, f->children, given);
    }
    for (uint32_t i = 0; given && f->kind == FIELD_UNION && i < f->child_count; i++) {
        r->row[f->slot] = value_number(num_of(i));
        if (mention_case(m, i) == json_type_of(given))
            return row_read_field(r, m, &f->children[i], given);
    }
    if (!given || f->kind == FIELD_UNION || json_type_of(given) != json_type_of_field(p, f))
        return leave_unread(r, m);
    if (f->kind == FIELD_SCALAR)
        return read_slot(r, m, f->slot, given);
    if (f->kind == FIELD_LIST)
        return read_items(r, m, f, given);
    for (uint32_t i = 0; i < m->members.count; i++) {
        mention *member = m->members.items[i];
        if (!row_read_field(r, member, &f->children[i], mentioned_member(given, member)))
            return false;
    }
    return true;
}

void row_read_variables(row_reading *r, const datum *whole, bool *known)
{
    mention *root = r->lowered->source->root;
    const field *f = &r->lowered->whole;
    if (!mention_is_root_object(root)) {
        known[0] = row_read_field(r, root, f, whole);
        return;
    }
    if (whole->kind != DATUM_OBJECT)
        leave_unread(r, root);
    for (uint32_t i = 0; i < root->members.count; i++) {
        mention *m = root->members.items[i];
        known[i] = whole->kind == DATUM_OBJECT &&
                   row_read_field(r, m, &f->children[i], mentioned_member(whole, m));
    }
}
