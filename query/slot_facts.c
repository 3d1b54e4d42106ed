#include "query/slot_facts.h"

#include "analysis/conjuncts.h"
#include "terms/strings.h"

/* Recursion is on the depth of a type, which the reader limits. */
static void find_first_elements(slot_facts *f, const field *whole)
{
    for (uint32_t i = 0; i < whole->child_count; i++) {
        const field *part = &whole->children[i];
        find_first_elements(f, part);
        if (whole->kind != FIELD_LIST && whole->kind != FIELD_MAP)
            continue;
        const field *first = &whole->children[whole->kind == FIELD_MAP ? i % 2 : 0];
        for (uint32_t at = 0; at < part->slot_count && at < first->slot_count; at++)
            f->of[part->slot + at].first_element = f->of[first->slot + at].first_element;
    }
}

/* Likewise. Inner maps come last, and so have the last word. */
static void find_keys(slot_facts *f, const field *whole)
{
    for (uint32_t i = 0; i < whole->child_count; i++) {
        const field *part = &whole->children[i];
        bool has_key = whole->kind == FIELD_MAP && i % 2 == 1 && part[-1].kind == FIELD_SCALAR;
        for (uint32_t at = 0; has_key && at < part->slot_count; at++)
            f->of[part->slot + at].key = part[-1].slot;
        find_keys(f, part);
    }
}

/* Reads `x == 1 or x == 5`. */
static void read_set(pool *p, slot_facts *f, const constraint *declaration, term formula)
{
    const term_store *ts = f->problem->terms;
    if (kind_of(ts, formula) != TERM_OR || term_arity(ts, formula) > MAX_LABELS)
        return;
    term members[MAX_LABELS], variable = NO_TERM;
    uint32_t count = term_arity(ts, formula);
    for (uint32_t i = 0; i < count; i++) {
        term test = term_arg(ts, formula, i);
        if (kind_of(ts, test) != TERM_EQ)
            return;
        uint32_t constant = term_is_constant(ts, term_arg(ts, test, 1));
        term tested = term_arg(ts, test, 1 - constant);
        members[i] = term_arg(ts, test, constant);
        if (!term_is_constant(ts, members[i]) || (variable && tested != variable) ||
            sort_of(ts, members[i]) != sort_of(ts, tested))
            return;
        variable = tested;
    }
    uint32_t index = variable_slot(f, variable);
    if (index == NO_SLOT || f->of[index].label_count > 0)
        return;
    f->of[index].first_label = f->labels.count;
    f->of[index].label_count = count;
    f->of[index].declaration = declaration;
    vec_append(p, &f->labels, members, count);
}

static void read_declarations(pool *p, slot_facts *f)
{
    term_store *ts = f->problem->terms;
    term_vec parts = {0};
    vec_each (c, &f->problem->constraints) {
        if (!c->declared)
            continue;
        gather_operands(p, ts, c->formula, TERM_AND, f->problem->slots.count, &parts);
        vec_each (part, &parts)
            read_set(p, f, c, *part);
    }
    vec_free(p, &parts);
}

slot_facts slot_facts_for(pool *p, const problem *pr)
{
    slot_facts f = {.problem = pr, .of = pool_array(p, slot_fact, pr->slots.count + 1)};
    for (uint32_t i = 0; i < pr->slots.count; i++) {
        const slot *s = &pr->slots.items[i];
        map_put(p, &f.slot_of, s->variable, i);
        f.of[i].first_element = i;
        f.of[i].key = NO_SLOT;
        if (s->kind != SLOT_ENUM || s->label_count > MAX_LABELS)
            continue;
        f.of[i].label_count = s->label_count;
        while (f.labels.count < s->label_count) { /* all enumerations share them */
            term next = term_int(pr->terms, f.labels.count);
            vec_push(p, &f.labels, next);
        }
    }
    vec_each (whole, &pr->fields) {
        find_first_elements(&f, whole);
        find_keys(&f, whole);
    }
    for (uint32_t i = 0; i < pr->slots.count; i++)
        f.of[i].earlier_elements = f.of[f.of[i].first_element].element_count++;
    read_declarations(p, &f);
    return f;
}

uint32_t measured_slot(const slot_facts *f, term t)
{
    const term_store *ts = f->problem->terms;
    bool is_length = kind_of(ts, t) == TERM_STRING_OP && term_data(ts, t) == STRING_LENGTH;
    return variable_slot(f, is_length ? term_arg(ts, t, 0) : t);
}
