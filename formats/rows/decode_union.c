/* Finds the case of a union that a datum has: the first whose form and declared limits it meets.
 * The forms here are exact, and agree with terms/builder/overlap.c. Only a datum that has the form
 * of no case is read in the looser ways that other values are. The functions recurse on the type.
 */
#include "formats/rows/decode_slot.h"

#include "formats/rows/json.h"
#include "formats/rows/scalar.h"
#include "terms/model.h"

/* ---- Forms ---- */

/* Moves past the form, in which 0 is a digit. */
static bool skip_form(const char **at, const char *form)
{
    for (; *form; form++, ++*at)
        if (*form == '0' ? **at < '0' || **at > '9' : **at != *form)
            return false;
    return true;
}

static bool skip_digits(const char **at)
{
    size_t count = strspn(*at, "0123456789");
    *at += count;
    return count > 0;
}

static bool is_fraction(const datum *given)
{
    const char *at = given->text + (given->text[0] == '-');
    return skip_digits(&at) && skip_form(&at, "/") && skip_digits(&at) &&
           at == given->text + given->length;
}

static bool is_moment(slot_kind kind, const datum *given)
{
    const char *at = given->text;
    if (!skip_form(&at, kind == SLOT_DATE   ? "0000-00-00"
                        : kind == SLOT_TIME ? "00:00:00"
                                            : "0000-00-00T00:00:00"))
        return false;
    if (kind != SLOT_DATE && *at == '.' && !(skip_form(&at, ".") && skip_digits(&at)))
        return false;
    return at == given->text + given->length;
}

typedef struct {
    const problem *problem;
    bool takes_quoted_numbers;
} form_test;

static bool scalar_has_form(form_test test, const slot *s, const datum *given)
{
    sort own = sort_of(test.problem->terms, s->variable);
    if (own == SORT_BOOL)
        return given->kind == DATUM_BOOL;
    if (own == SORT_STRING || s->kind == SLOT_ENUM)
        return given->kind == DATUM_STRING;
    if (s->kind >= SLOT_DATE && s->kind <= SLOT_DATETIME)
        return given->kind == DATUM_STRING && is_moment(s->kind, given);
    if (given->kind == DATUM_STRING)
        return test.takes_quoted_numbers || (own == SORT_REAL && is_fraction(given));
    return given->kind == DATUM_NUMBER;
}

static bool has_form(form_test test, const field *f, const datum *given);

/* A key that is null counts as missing. */
static bool record_has_form(form_test test, const field *f, const datum *given)
{
    uint32_t strangers = 0;
    for (uint32_t i = 0; i < given->count; i++)
        strangers += given->items[i].kind != DATUM_NULL;
    for (const field *member = f->children; member < f->children + f->child_count; member++) {
        const datum *found = datum_exact_member(given, member->name);
        if (found ? !has_form(test, member, found) : member->kind != FIELD_OPTIONAL)
            return false;
        strangers -= found && found->kind != DATUM_NULL;
    }
    return strangers == 0;
}

static bool entries_have_form(form_test test, const field *f, const datum *given)
{
    bool is_map = f->kind == FIELD_MAP;
    bool is_object = is_map && (f->child_count == 0 || f->children->kind == FIELD_SCALAR);
    if (given->kind != (is_object ? DATUM_OBJECT : DATUM_LIST))
        return false;
    for (uint32_t i = 0; f->child_count > 0 && i < given->count; i++) {
        const datum *item = &given->items[i];
        if (is_map && !is_object && (item->kind != DATUM_LIST || item->count != 2))
            return false;
        if (!has_form(test, &f->children[is_map], is_map && !is_object ? &item->items[1] : item))
            return false;
    }
    return true;
}

static bool has_form(form_test test, const field *f, const datum *given)
{
    switch (f->kind) {
    case FIELD_SCALAR:
        return scalar_has_form(test, &test.problem->slots.items[f->slot], given);
    case FIELD_OPTIONAL:
        return given->kind == DATUM_NULL || has_form(test, f->children, given);
    case FIELD_RECORD:
        return given->kind == DATUM_OBJECT && record_has_form(test, f, given);
    case FIELD_UNION:
        test.takes_quoted_numbers &= !f->needs_json_types;
        for (uint32_t i = 0; i < f->child_count; i++)
            if (has_form(test, &f->children[i], given))
                return true;
        return false;
    default:
        return entries_have_form(test, f, given);
    }
}

/* A cell holds JSON, or else a string without its quotes. */
static const datum *typed(decoder *d, const field *f, const datum *given)
{
    if (given->kind != DATUM_CELL)
        return given;
    scanner s = {given->text, given->text + given->length, given->where, false};
    const char *expected;
    bool has_only_texts = union_has_only_texts(d->problem, f);
    bool may_be_json = union_text_is_unclear(given->text, given->length, has_only_texts);
    const datum *inside = may_be_json ? json_read(&s, &d->values, &expected) : NULL;
    json_skip_space(&s);
    if (inside && s.at == s.end && (inside->kind >= DATUM_STRING || !has_only_texts))
        return inside;
    datum bare = {DATUM_STRING, given->where, .text = given->text, .length = given->length};
    if (datum_is_blank(given) && !(given->quoted && has_only_texts))
        bare.kind = DATUM_NULL;
    if (!has_only_texts && (cell_spells(given, "true") || cell_spells(given, "false"))) {
        const char *word = cell_spells(given, "true") ? "true" : "false";
        bare = (datum){DATUM_BOOL, given->where, .text = word, .length = (uint32_t)strlen(word)};
    }
    return arena_copy(&d->values, &bare, sizeof bare);
}

/* ---- Choosing ---- */

/* How badly a case fits. Below these, the number of its limits that the value breaks. */
enum { MISFIT_UNREADABLE = 1 << 28, MISFIT_TOTAL = 1 << 29 };

static uint32_t count_broken_limits(decoder *d, const field *f, const value *row)
{
    term_store *ts = d->problem->terms;
    if (f->allowed == TRUE_TERM)
        return 0;
    if (!d->limits_model)
        d->limits_model = model_new(d->pool, ts);
    model_clear(d->limits_model);
    for (uint32_t i = f->slot; i < f->slot + f->slot_count; i++)
        model_set(d->limits_model, d->problem->slots.items[i].variable, row[i]);
    if (kind_of(ts, f->allowed) != TERM_AND)
        return !model_holds(d->limits_model, f->allowed);
    uint32_t broken = 0;
    for (uint32_t i = 0; i < term_arity(ts, f->allowed); i++)
        broken += !model_holds(d->limits_model, term_arg(ts, f->allowed, i));
    return broken;
}

/* Of two cases that cannot be read, the one whose fault comes later was more likely meant. */
static uint32_t misfit(decoder *d, const field *f, const datum *given, value *row)
{
    decode_status status = decode_field(d, f, given, row);
    if (status == DECODE_OK)
        return count_broken_limits(d, f, row);
    if (status == DECODE_TOO_LONG)
        return 1;
    return MISFIT_UNREADABLE + (f->slot + f->slot_count - d->slot);
}

static uint32_t count_known_keys(const field *f, const datum *given)
{
    uint32_t known = 0;
    for (uint32_t i = 0; f->kind == FIELD_RECORD && i < f->child_count; i++)
        known += given->kind == DATUM_OBJECT && datum_member(given, f->children[i].name);
    return known;
}

/* The best of the cases whose form the datum has, or `child_count`. */
static uint32_t choose_by_form(decoder *d, const field *f, const datum *given, value *row)
{
    form_test test = {d->problem, !f->needs_json_types};
    uint32_t best = f->child_count, least = MISFIT_TOTAL;
    for (uint32_t i = 0; i < f->child_count && least > 0; i++) {
        if (!has_form(test, &f->children[i], given))
            continue;
        uint32_t own = misfit(d, &f->children[i], given, row);
        if (own < least) {
            best = i;
            least = own;
        }
    }
    return best;
}

/* An object goes to a record that knows most of its keys, and anything else to a case that can read
 * it. `json` is `given` with its type. */
static uint32_t choose_loosely(decoder *d, const field *f, const datum *given, const datum *json,
                               value *row)
{
    uint32_t most_keys = 0, best = f->child_count;
    for (uint32_t i = 0; i < f->child_count; i++)
        if (count_known_keys(&f->children[i], json) > most_keys)
            most_keys = count_known_keys(&f->children[i], json);
    uint32_t least = most_keys > 0 || json->kind == DATUM_LIST ? MISFIT_TOTAL : MISFIT_UNREADABLE;
    for (uint32_t i = 0; i < f->child_count && least > 0; i++) {
        const field *one = &f->children[i];
        bool is_compound = one->kind != FIELD_SCALAR;
        if (count_known_keys(one, json) < most_keys || is_compound != (json->kind >= DATUM_LIST))
            continue;
        uint32_t own = misfit(d, one, given, row);
        if (own < least) {
            best = i;
            least = own;
        }
    }
    return best;
}

decode_status decode_union(decoder *d, const field *f, const datum *given, value *row)
{
    const datum *json = typed(d, f, given);
    if (decode_unpack(d, &json) != DECODE_OK)
        return DECODE_WRONG;
    strange_keys *strangers = d->strangers;
    d->strangers = NULL;
    env_charge(d->pool->env, f->slot_count);
    uint32_t chosen = choose_by_form(d, f, json, row);
    if (chosen < f->child_count)
        given = json;
    else if (json->kind != DATUM_NULL)
        chosen = choose_loosely(d, f, given, json, row);
    d->strangers = strangers;
    if (chosen == f->child_count) {
        const slot *tag = &d->problem->slots.items[f->slot];
        d->slot = f->slot;
        decode_fault(d, DECODE_WRONG, given, "fits no case of ");
        for (uint32_t i = 0; i < tag->label_count && !datum_is_blank(given); i++)
            text_format(&d->message, "%s%s", i > 0 ? " | " : "", tag->labels[i]);
        return DECODE_WRONG;
    }
    row[f->slot] = value_number(num_of(chosen));
    decode_leave_idle(d, f->slot + 1, f->slot + f->slot_count, row);
    return decode_field(d, &f->children[chosen], given, row);
}
