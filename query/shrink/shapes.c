/* Fewer elements, absent optionals and earlier cases. The walks recurse on the nesting of types,
 * which the readers limit.
 */
#include "query/shrink/internal.h"

typedef void (*field_step)(row_shrinker *s, const field *f);

/* A step may change which children the field uses. */
static void visit_field(row_shrinker *s, const field *f, field_step step)
{
    if (s->trials.has_ended || (f->slot_count > 0 && !s->slots[f->slot].is_used))
        return;
    arena_clear(&s->scratch);
    step(s, f);
    for (uint32_t i = 0; i < f->child_count; i++)
        visit_field(s, &f->children[i], step);
}

static void visit_used_fields(row_shrinker *s, field_step step)
{
    vec_each (f, &s->problem->fields)
        visit_field(s, f, step);
}

/* ---- What a row uses ---- */

static void clear_unused_in(const problem *p, const field *f, value *row)
{
    child_range used = field_children_in_use(f, row);
    for (uint32_t i = 0; i < f->child_count; i++) {
        const field *child = &f->children[i];
        if (i >= used.first && i < used.end) {
            clear_unused_in(p, child, row);
            continue;
        }
        for (uint32_t at = child->slot; at < child->slot + child->slot_count; at++)
            if (p->slots.items[at].idle != NO_TERM)
                row[at] = value_of_constant(p->terms, p->slots.items[at].idle);
    }
}

static void note_used_in(row_shrinker *s, const field *f)
{
    if (f->kind != FIELD_RECORD)
        s->slots[f->slot].is_used = true;
    child_range used = field_children_in_use(f, s->best);
    for (uint32_t i = used.first; i < used.end; i++)
        note_used_in(s, &f->children[i]);
}

void shape_note_used(row_shrinker *s)
{
    for (uint32_t at = 0; at < s->slot_count; at++)
        s->slots[at].is_used = s->problem->slots.items[at].in_use == TRUE_TERM;
    vec_each (f, &s->problem->fields)
        note_used_in(s, f);
}

typedef struct {
    int64_t elements, optionals, cases;
} shape_size;

static void add_shape(shape_size *sum, const field *f, const value *row, int64_t sign)
{
    child_range used = field_children_in_use(f, row);
    if (f->kind == FIELD_LIST || f->kind == FIELD_MAP)
        sum->elements += sign * row[f->slot].number.top;
    else if (f->kind == FIELD_OPTIONAL)
        sum->optionals += sign * used.end;
    else if (f->kind == FIELD_UNION)
        sum->cases += sign * used.first;
    for (uint32_t i = used.first; i < used.end; i++)
        add_shape(sum, &f->children[i], row, sign);
}

int shape_compare(const row_shrinker *s, const value *row, const value *other)
{
    shape_size excess = {0};
    vec_each (f, &s->problem->fields) {
        add_shape(&excess, f, row, 1);
        add_shape(&excess, f, other, -1);
    }
    int64_t first = excess.elements    ? excess.elements
                    : excess.optionals ? excess.optionals
                                       : excess.cases;
    return (first > 0) - (first < 0);
}

/* Begins a draft in which the field has another length, presence or case. */
static void draft_shape(row_shrinker *s, const field *f, value shape)
{
    draft_begin(s);
    draft_pin(s, f->slot, shape);
    clear_unused_in(s->problem, f, s->draft);
}

/* ---- Elements ---- */

static uint32_t length_in_best(const row_shrinker *s, const field *f)
{
    uint32_t used = field_children_in_use(f, s->best).end;
    return f->kind == FIELD_MAP ? used / 2 : used;
}

/* How many slots an element, or an entry of a map, has. */
static uint32_t element_width(const field *f)
{
    return f->children[0].slot_count + (f->kind == FIELD_MAP ? f->children[1].slot_count : 0);
}

static uint32_t element_start(const field *f, uint32_t index)
{
    return f->children[0].slot + index * element_width(f);
}

static void copy_element(row_shrinker *s, const field *f, uint32_t to, uint32_t from)
{
    memcpy(s->draft + element_start(f, to), s->best + element_start(f, from),
           element_width(f) * sizeof *s->draft);
}

static void draft_without(row_shrinker *s, const field *f, uint32_t first, uint32_t count)
{
    uint32_t length = length_in_best(s, f) - count;
    draft_shape(s, f, value_number(num_of(length)));
    for (uint32_t i = first; i < length; i++)
        copy_element(s, f, i, i + count);
}

static void delete_elements(row_shrinker *s, const field *f)
{
    for (uint32_t size = length_in_best(s, f); size > 0; size /= 2)
        for (uint32_t end = length_in_best(s, f); end >= size && !s->trials.has_ended;
             end -= size) {
            draft_without(s, f, end - size, size);
            draft_fails(s, 0);
        }
}

static void simplify_shape(row_shrinker *s, const field *f)
{
    if (f->kind == FIELD_LIST || f->kind == FIELD_MAP) {
        delete_elements(s, f);
    } else if (f->kind == FIELD_OPTIONAL && s->best[f->slot].index) {
        draft_shape(s, f, value_bool(false));
        draft_fails(s, 0);
    } else if (f->kind == FIELD_UNION) {
        for (uint32_t i = 0; i < field_children_in_use(f, s->best).first; i++) {
            draft_shape(s, f, value_number(num_of(i)));
            draft_fails(s, 0);
        }
    }
}

void shrink_shapes(row_shrinker *s)
{
    visit_used_fields(s, simplify_shape);
}

/* ---- Merging, for a test that fails on a sum over the elements ---- */

/* Deletes an element, and has the solver keep the totals as they are. */
static bool delete_keeping_totals(row_shrinker *s, const field *f, uint32_t gone)
{
    draft_without(s, f, gone, 1);
    for (uint32_t at = 0; at < s->slot_count; at++)
        if (s->slots[at].is_defined && (at < f->slot || at >= f->slot + f->slot_count))
            s->slots[at].is_pinned = true;
    return draft_fails(s, 0);
}

/* Deletes an element, and adds a multiple of its amounts to a neighbour's, as far as the rules
 * allow. `only` is the offset of one amount in the element, or NO_SLOT for all. */
static bool delete_into_neighbour(row_shrinker *s, const field *f, uint32_t gone, uint32_t only,
                                  int64_t times)
{
    uint32_t from = element_start(f, gone), to = element_start(f, gone > 0 ? gone - 1 : 0);
    draft_without(s, f, gone, 1);
    for (uint32_t i = 0; i < element_width(f); i++) {
        if ((only != NO_SLOT && only != i) || !slot_is_amount(s, from + i) ||
            !s->slots[from + i].is_used || s->slots[from + i].is_defined)
            continue;
        num had = s->draft[to + i].number, found = had;
        num sum = num_add_product(&s->scratch, had, s->best[from + i].number, num_of(times));
        draft_nearest(s, to + i, sum, had, 0, &found);
        draft_pin(s, to + i, value_number(found));
    }
    return draft_fails(s, 0);
}

static bool merge_element(row_shrinker *s, const field *f, uint32_t gone)
{
    for (uint32_t i = 0; i < element_width(f); i++)
        if (slot_is_amount(s, element_start(f, gone) + i) &&
            delete_into_neighbour(s, f, gone, i, 1))
            return true;
    return delete_keeping_totals(s, f, gone) || delete_into_neighbour(s, f, gone, NO_SLOT, 1) ||
           delete_into_neighbour(s, f, gone, NO_SLOT, 1000);
}

static void merge_and_sort(row_shrinker *s, const field *f)
{
    if (f->kind != FIELD_LIST && f->kind != FIELD_MAP)
        return;
    for (uint32_t i = length_in_best(s, f); i-- > 0 && length_in_best(s, f) > 1;)
        merge_element(s, f, i);
    for (uint32_t i = 1; f->kind == FIELD_LIST && i < length_in_best(s, f); i++) {
        draft_begin(s);
        copy_element(s, f, i - 1, i);
        copy_element(s, f, i, i - 1);
        draft_fails(s, s->slot_count);
    }
}

void shrink_by_merging(row_shrinker *s)
{
    visit_used_fields(s, merge_and_sort);
}
