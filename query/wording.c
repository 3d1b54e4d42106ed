#include "query/wording.h"

#include "analysis/calls.h"
#include "base/sort.h"
#include "terms/bitvectors.h"
#include "terms/build.h"
#include "terms/plugin.h"
#include "terms/print.h"
#include "terms/slot_text.h"
#include "terms/strings.h"

/* A reason names so many slots at most, and looks for them in so many subterms. */
enum { MAX_NAMES = 4, MAX_VISITS = 512, MAX_ELEMENTS = 2 };

enum { MAX_QUOTED_BYTES = 100 };

wording wording_for(pool *p, const problem *pr)
{
    wording w = {pr, slot_facts_for(p, pr), linear_in(p, pr->terms),
                 .row = model_new(p, pr->terms)};
    vec_each (c, &pr->constraints)
        w.has_built_rule |= !c->structural && c->where.line == 0;
    return w;
}

void wording_set_row(wording *w, const value *row)
{
    w->has_row = row != NULL;
    model_clear(w->row);
    for (uint32_t i = 0; row && i < w->problem->slots.count; i++)
        model_set(w->row, w->problem->slots.items[i].variable, row[i]);
}

/* ---- Slots ---- */

/* The slots that a term reads, in their order. False if it is too large to find them all. */
static bool find_slots(pool *scratch, const wording *w, term t, index_vec *slots)
{
    const term_store *ts = w->problem->terms;
    map seen = {0};
    term_vec pending = {0};
    vec_push(scratch, &pending, t);
    for (uint32_t i = 0; i < pending.count && i < MAX_VISITS; i++) {
        term next = pending.items[i];
        if (map_get(&seen, next) != MAP_NONE)
            continue;
        map_put(scratch, &seen, next, 0);
        if (variable_slot(&w->facts, next) != NO_SLOT)
            vec_push(scratch, slots, variable_slot(&w->facts, next));
        if (kind_of(ts, next) == TERM_APPLY)
            vec_push(scratch, &pending, term_data(ts, next));
        if (is_recursive_call(ts, next))
            vec_push(scratch, &pending, term_definition(ts, term_data(ts, next))->body);
        for (uint32_t k = 0; k < term_arity(ts, next) && pending.count <= MAX_VISITS; k++)
            vec_push(scratch, &pending, term_arg(ts, next, k));
    }
    slots->count = sort_unique(slots->items, slots->count);
    return pending.count <= MAX_VISITS;
}

bool reads_slot(pool *p, const wording *w, term t, term variable)
{
    pool *scratch = pool_new(p);
    index_vec slots = {0};
    find_slots(scratch, w, t, &slots);
    bool found = false;
    vec_each (index, &slots)
        found |= *index == variable_slot(&w->facts, variable);
    pool_free(scratch);
    return found;
}

/* Turns `values(m)[2]` within the name into `m[KEY]`. The key's slot is called `keys(m)[2]`. */
static const char *with_key(pool *scratch, const wording *w, const char *name, uint32_t key)
{
    const slot *s = &w->problem->slots.items[key];
    const char *path = s->name + strlen("keys(");
    text entry = text_in(scratch), renamed = text_in(scratch);
    text_format(&entry, "values(%s", path);
    const char *start = strstr(name, text_string(&entry));
    if (!start || !model_holds(w->row, s->in_use))
        return name;
    text_format(&renamed, "%.*s%.*s[", (int)(start - name), name, (int)(strrchr(path, ')') - path),
                path);
    write_slot_plain(&renamed, w->problem, key, model_eval(w->row, s->variable));
    text_format(&renamed, "]%s", start + entry.length);
    return text_string(&renamed);
}

static const char *name_of(pool *scratch, const wording *w, uint32_t index)
{
    const char *name = w->problem->slots.items[index].name;
    for (uint32_t key = w->facts.of[index].key; w->has_row && key != NO_SLOT;
         key = w->facts.of[key].key)
        name = with_key(scratch, w, name, key);
    return name;
}

void write_slot_name(text *out, const wording *w, uint32_t index)
{
    pool *scratch = pool_new(out->pool);
    text_add(out, name_of(scratch, w, index));
    pool_free(scratch);
}

void write_slot_names(text *out, const wording *w, term t)
{
    pool *scratch = pool_new(out->pool);
    index_vec slots = {0};
    bool is_complete = find_slots(scratch, w, t, &slots);
    for (uint32_t i = 0; i < slots.count && i < MAX_NAMES; i++)
        text_format(out, "%s%s", i ? ", " : "", name_of(scratch, w, slots.items[i]));
    if (slots.count > MAX_NAMES || !is_complete)
        text_add(out, slots.count > 0 ? ", ..." : "...");
    pool_free(scratch);
}

void write_slot_owner(text *out, const wording *w, uint32_t index)
{
    pool *scratch = pool_new(out->pool);
    const char *start = strchr(name_of(scratch, w, index), '(') + 1;
    text_format(out, "%.*s", (int)strlen(start) - 1, start);
    pool_free(scratch);
}

/* How much of a slot's name is that of an element, such as `lines[2]`; or 0. */
static size_t element_length(const slot *s, const char *name)
{
    const char *end = strrchr(name, ']');
    return end && s->kind != SLOT_LENGTH && s->kind != SLOT_PRESENCE ? (size_t)(end - name) + 1 : 0;
}

/* The value of a map follows its key, and goes by it. */
static bool is_key(const wording *w, uint32_t index)
{
    return index + 1 < w->problem->slots.count && w->facts.of[index + 1].key == index;
}

void write_read_elements(text *out, const wording *w, term t, const char *words)
{
    pool *scratch = pool_new(out->pool);
    index_vec slots = {0};
    const char *names[MAX_ELEMENTS + 1];
    uint32_t count = find_slots(scratch, w, t, &slots) ? 0 : MAX_ELEMENTS + 1;
    bool are_there = true;
    arena copies = arena_in(scratch);
    for (uint32_t i = 0; i < slots.count && count <= MAX_ELEMENTS; i++) {
        const slot *s = &w->problem->slots.items[slots.items[i]];
        if (w->has_row && is_key(w, slots.items[i]) && i + 1 < slots.count &&
            w->facts.of[slots.items[i + 1]].key == slots.items[i])
            continue;
        const char *whole = name_of(scratch, w, slots.items[i]);
        const char *name = arena_string(&copies, whole, element_length(s, whole));
        if (!*name || strstr(words, name) || (count > 0 && strcmp(name, names[count - 1]) == 0))
            continue;
        names[count++] = name;
        are_there &= !w->has_row || model_holds(w->row, s->in_use);
    }
    for (uint32_t i = 0; are_there && count <= MAX_ELEMENTS && i < count; i++)
        text_format(out, " %s %s", i ? "and" : "for", names[i]);
    pool_free(scratch);
}

void write_slot_constant(text *out, const wording *w, uint32_t index, term constant)
{
    write_slot_plain(out, w->problem, index, value_of_constant(w->problem->terms, constant));
}

/* ---- Conditions ---- */

/* The library lowers bit operators on integers to terms that its caller has never seen. */
static bool is_lowered_by_library(pool *p, const wording *w, term t)
{
    if (!w->has_built_rule)
        return false;
    bool converts = false;
    pool *scratch = pool_new(p);
    walker walk = walker_in(scratch, w->problem->terms);
    walker_add(&walk, t);
    for (term part; !converts && (part = walker_next(&walk)) != NO_TERM;)
        converts = term_is_bits_op(w->problem->terms, part, BITS_FROM_INT);
    pool_free(scratch);
    return converts;
}

void write_quoted_term(text *out, const wording *w, term t)
{
    if (is_lowered_by_library(out->pool, w, t)) {
        bool is_formula = sort_of(w->problem->terms, t) == SORT_BOOL;
        text_format(out, "the %s the bits of ", is_formula ? "condition on" : "number made from");
        write_slot_names(out, w, t);
        return;
    }
    text quote = text_in(out->pool);
    smtlib_write_term(&quote, w->problem->terms, t, MAX_QUOTED_BYTES);
    text_add(out, text_string(&quote));
    text_free(&quote);
}

void write_integer_term(text *out, const wording *w, term word)
{
    term_store *ts = w->problem->terms;
    term number = word;
    if (term_is_bits_op(ts, word, BITS_FROM_INT))
        number = term_arg(ts, word, 0);
    else if (term_width(ts, word) > 0)
        number = term_bits_to_int(ts, word);
    const char *words = problem_phrase(w->problem, number).text;
    if (variable_slot(&w->facts, word) != NO_SLOT || variable_slot(&w->facts, number) != NO_SLOT)
        write_slot_names(out, w, word);
    else if (words)
        text_add(out, words);
    else
        write_quoted_term(out, w, word);
}

bool phrase_is_true(const wording *w, phrase words)
{
    return w->has_row ? model_holds(w->row, words.meaning) : !words.negated;
}

static void write_phrase(text *out, const wording *w, term formula)
{
    phrase words = problem_phrase(w->problem, formula);
    text_format(out, "%s is %s", words.text, phrase_is_true(w, words) ? "true" : "false");
    write_read_elements(out, w, formula, words.text);
}

uint32_t slot_of_equation(const wording *w, term t, term *constant)
{
    const term_store *ts = w->problem->terms;
    if (kind_of(ts, t) != TERM_EQ)
        return NO_SLOT;
    uint32_t at = term_is_constant(ts, term_arg(ts, t, 1));
    *constant = term_arg(ts, t, at);
    term other = term_arg(ts, t, 1 - at);
    return term_is_constant(ts, *constant) && sort_of(ts, other) == sort_of(ts, *constant)
               ? variable_slot(&w->facts, other)
               : NO_SLOT;
}

static void write_truth_of_slot(text *out, const wording *w, uint32_t index, bool truth)
{
    if (w->problem->slots.items[index].kind == SLOT_PRESENCE) {
        write_slot_owner(out, w, index);
        text_add(out, truth ? " is given" : " is missing");
    } else {
        write_slot_name(out, w, index);
        text_add(out, truth ? " is true" : " is false");
    }
}

static bool are_slots(const wording *w, const term pair[2])
{
    return variable_slot(&w->facts, pair[0]) != NO_SLOT &&
           variable_slot(&w->facts, pair[1]) != NO_SLOT;
}

void write_fact(text *out, const wording *w, term formula, term context)
{
    const term_store *ts = w->problem->terms;
    bool truth = kind_of(ts, formula) != TERM_NOT;
    term atom = truth ? formula : term_arg(ts, formula, 0), constant;
    uint32_t equated = slot_of_equation(w, atom, &constant);
    if (variable_slot(&w->facts, atom) != NO_SLOT) {
        write_truth_of_slot(out, w, variable_slot(&w->facts, atom), truth);
    } else if (equated != NO_SLOT) {
        write_slot_name(out, w, equated);
        text_add(out, truth ? " is " : " is not ");
        write_slot_constant(out, w, equated, constant);
    } else if (problem_phrase(w->problem, formula).text) {
        write_phrase(out, w, formula);
    } else if (kind_of(ts, atom) == TERM_STRING_OP && term_data(ts, atom) == STRING_IN_REGEX) {
        write_slot_names(out, w, term_arg(ts, atom, 0));
        text_add(out, truth ? " matches the pattern" : " does not match the pattern");
    } else if (kind_of(ts, atom) == TERM_DISTINCT) {
        text_add(out, truth ? "no two of " : "two of ");
        write_slot_names(out, w, atom);
        text_add(out, " are equal");
    } else if (kind_of(ts, atom) == TERM_EQ && are_slots(w, term_args(ts, atom))) {
        write_slot_names(out, w, term_arg(ts, atom, 0));
        text_add(out, truth ? " equals " : " differs from ");
        write_slot_names(out, w, term_arg(ts, atom, 1));
    } else if (context != NO_TERM) {
        write_phrase(out, w, context);
    } else if (kind_of(ts, atom) == TERM_PLUGIN) {
        text_format(out, "%s %s ", plugin_of(ts, atom)->name, truth ? "accepts" : "rejects");
        write_slot_names(out, w, atom);
    } else if (w->problem->phrases.count == 0) {
        write_quoted_term(out, w, atom);
        text_add(out, truth ? " is true" : " is false");
    } else {
        text_add(out, kind_of(ts, atom) == TERM_EQ ? "an equation on " : "a condition on ");
        write_slot_names(out, w, atom);
        text_add(out, truth ? " is true" : " is false");
    }
}

void write_pattern_edge(text *out, const wording *w, term test, const char *words)
{
    const term_store *ts = w->problem->terms;
    term string = term_arg(ts, kind_of(ts, test) == TERM_NOT ? term_arg(ts, test, 0) : test, 0);
    if (variable_slot(&w->facts, string) == NO_SLOT)
        text_add(out, "the string made from ");
    write_slot_names(out, w, string);
    text_format(out, " %s", words);
}

void write_own_label(text *out, const wording *w, const situation *s)
{
    const char *name = w->problem->slots.items[s->slot].name;
    if (is_key(w, s->slot) && w->facts.of[s->slot].key == NO_SLOT &&
        strstr(name, "keys(") == name) {
        name += strlen("keys(");
        text_format(out, "%.*s has ", (int)(strrchr(name, ')') - name), name);
    } else {
        write_slot_name(out, w, s->slot);
        text_add(out, " is ");
    }
    write_slot_constant(out, w, s->slot, s->label);
}

/* Whether the formula reads no slot but this one, so that its label says more. */
static bool reads_only(pool *p, const wording *w, term formula, uint32_t index)
{
    pool *scratch = pool_new(p);
    index_vec slots = {0};
    bool only =
        find_slots(scratch, w, formula, &slots) && slots.count == 1 && *slots.items == index;
    pool_free(scratch);
    return only;
}

/* A key that is no slot has no name, and only as a string is it sure to be what the user wrote. */
static void write_entry(text *out, const wording *w, const situation *s)
{
    const term_store *ts = w->problem->terms;
    term key = NO_TERM;
    if (slot_of_equation(w, s->branch, &key) != NO_SLOT && !s->is_shared) {
        text_add(out, " when ");
        write_fact(out, w, s->branch, NO_TERM);
        return;
    }
    text_add(out, " at entry ");
    if (key && kind_of(ts, key) == TERM_STRING)
        write_quoted_term(out, w, key);
    else
        text_format(out, "%u", s->entry + 1);
    text_format(out, " of %s", problem_phrase(w->problem, s->lookup).text);
}

void write_situation(text *out, const wording *w, const situation *s)
{
    if (s->lookup) {
        write_entry(out, w, s);
        return;
    }
    if (s->is_across_signs)
        text_add(out, " when just one side has its top bit set");
    if (s->label) {
        text_add(out, " when ");
        write_own_label(out, w, s);
    }
    if (s->branch && !(s->label && reads_only(out->pool, w, s->branch, s->slot))) {
        text_add(out, s->label ? " and " : " when ");
        write_fact(out, w, s->branch, NO_TERM);
    }
}

void write_label_test(text *out, const wording *w, term holds, const situation *s)
{
    write_own_label(out, w, s);
    phrase words = problem_phrase(w->problem, holds);
    const term_store *ts = w->problem->terms;
    if (words.text && kind_of(ts, holds) != TERM_EQ)
        text_format(out, ", so %s is %s", words.text, phrase_is_true(w, words) ? "true" : "false");
}
