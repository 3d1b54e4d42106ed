/* The elements that the rules read in an array, as slots of their own. */
#include "query/watch/review.h"

#include "terms/build.h"

enum { MOST_ELEMENTS = 256 }; /* of all arrays together */

typedef struct {
    term_vec reads;
    bool has_other_use;
} array_uses;

static bool is_plain_read(const term_store *ts, term t)
{
    if (kind_of(ts, t) != TERM_SELECT || sort_is_table(ts, sort_of(ts, t)))
        return false;
    term_kind index = kind_of(ts, term_arg(ts, t, 1));
    return index == TERM_BITS || index == TERM_NUMBER;
}

/* By slot. Null if none is an array. */
static array_uses *list_uses(const review *r)
{
    const problem *p = r->problem;
    term_store *ts = r->terms;
    term_map slot_of = {0};
    for (uint32_t i = 0; i < p->slots.count; i++)
        if (kind_of_sort(ts, sort_of(ts, column_variable(r, i))) == SORT_KIND_ARRAY)
            term_map_set(r->pool, &slot_of, column_variable(r, i), i);
    if (slot_of.cells.count == 0)
        return NULL;
    array_uses *uses = pool_array(r->pool, array_uses, p->slots.count);
    walker w = walker_in(r->pool, ts);
    vec_each (rule, &p->constraints)
        walker_add(&w, rule->formula);
    for (term t; (t = walker_next(&w)) != NO_TERM;) {
        for (uint32_t i = 0; i < term_arity(ts, t); i++) {
            uint32_t array = term_map_get(&slot_of, term_arg(ts, t, i), NO_SLOT);
            if (array != NO_SLOT && is_plain_read(ts, t))
                vec_push(r->pool, &uses[array].reads, t);
            else if (array != NO_SLOT)
                uses[array].has_other_use = true;
        }
    }
    return uses;
}

static term add_element(problem *p, const char *array, term read)
{
    term_store *ts = p->terms;
    text name = text_in(p->pool);
    text_format(&name, "%s[", array);
    num_write(&name, term_number_value(ts, term_arg(ts, read, 1)));
    text_add(&name, "]");
    term element = term_var(ts, sort_of(ts, read), NULL);
    problem_add_variable(p, element);
    vec_last(&p->slots).name = text_string(&name);
    return element;
}

static void extend_rows(review *r, const term_vec *reads)
{
    uint32_t width = r->problem->slots.count;
    arena kept = arena_in(r->pool);
    const value **rows = pool_array(r->pool, const value *, r->row_count);
    for (uint32_t row = 0; row < r->row_count; row++) {
        value *longer = arena_array(&kept, value, width + reads->count);
        rows[row] = memcpy(longer, r->rows[row], width * sizeof(value));
        model_clear(r->model);
        for (uint32_t i = 0; i < width; i++)
            model_set(r->model, column_variable(r, i), longer[i]);
        for (uint32_t i = 0; i < reads->count; i++)
            longer[width + i] = value_copy(&kept, model_eval(r->model, reads->items[i]));
    }
    r->rows = rows;
}

const bool *review_add_elements(review *r, const bool *shown)
{
    const problem *given = r->problem;
    const array_uses *uses = list_uses(r);
    if (!uses || r->given)
        return shown;
    problem *p = pool_make(r->pool, problem);
    *p = problem_in(r->pool, r->terms);
    vec_append(r->pool, &p->slots, given->slots.items, given->slots.count);
    vec_append(r->pool, &p->fields, given->fields.items, given->fields.count);
    vec_append(r->pool, &p->constraints, given->constraints.items, given->constraints.count);
    vec_append(r->pool, &p->target_frequencies, given->target_frequencies.items,
               given->target_frequencies.count);
    bool *is_shown = pool_array(r->pool, bool, given->slots.count + MOST_ELEMENTS);
    substitution elements = substitution_in(r->pool, r->terms);
    term_vec reads = {0};
    for (uint32_t i = 0; i < given->slots.count; i++) {
        is_shown[i] = !shown || shown[i];
        if (!is_shown[i] || uses[i].has_other_use || uses[i].reads.count == 0 ||
            reads.count + uses[i].reads.count > MOST_ELEMENTS)
            continue;
        is_shown[i] = false;
        vec_each (read, &uses[i].reads) {
            is_shown[p->slots.count] = true;
            substitution_bind(&elements, *read, add_element(p, given->slots.items[i].name, *read));
            vec_push(r->pool, &reads, *read);
        }
    }
    vec_each (rule, &p->constraints)
        rule->formula = substitute(&elements, rule->formula);
    extend_rows(r, &reads);
    r->problem = p;
    return is_shown;
}
