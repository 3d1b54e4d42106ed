/* From the numbers of a family's strings back to strings. The strings of a class are
 * interchangeable but for their order, so giving uniform ones to uniform numbers keeps a row
 * uniform.
 */
#include "base/sort.h"
#include "sampler/recoding/string_families.h"

enum { CLASHES_PER_STRING = 16 }; /* redraws, after which a string may be a spreadsheet formula */

typedef struct {
    num number;
    uint32_t variable;
} drawn_number;

static int compare_numbers(const void *a, const void *b, void *context)
{
    (void)context;
    return num_compare(((const drawn_number *)a)->number, ((const drawn_number *)b)->number);
}

static const numbered_class *class_of_number(const string_family *f, num number)
{
    uint32_t low = 0, high = f->classes.count - 1;
    while (low < high) {
        uint32_t middle = (low + high + 1) / 2;
        if (num_less(number, f->classes.items[middle].first))
            high = middle - 1;
        else
            low = middle;
    }
    return &f->classes.items[low];
}

/* So many different strings of a class, in order. */
static value *draw_strings(const string_family *f, const numbered_class *c, uint32_t count,
                           rng *random, arena *a)
{
    value *strings = arena_array(a, value, count);
    for (uint32_t found = 0, draws = 0; found < count; draws++) {
        const string_preference *avoid =
            draws < CLASHES_PER_STRING * count ? f->tokens.avoid : NULL;
        value next = c->strings ? draw_string(c->strings, ANY_LENGTH, FOR_UNIFORM, avoid, random, a)
                                : c->single;
        uint32_t same = 0;
        while (same < found && !value_equal(a, strings[same], next))
            same++;
        if (same == found)
            strings[found++] = next;
    }
    sort_items(a->pool, strings, count, sizeof(value), compare_strings, NULL);
    return strings;
}

void spell_family(const string_family *f, rng *random, arena *a, value *values)
{
    drawn_number *numbers = arena_array(a, drawn_number, f->variables.count + 1);
    uint32_t count = 0;
    vec_each (variable, &f->variables)
        numbers[count++] = (drawn_number){values[*variable].number, *variable};
    sort_items(a->pool, numbers, count, sizeof *numbers, compare_numbers, NULL);
    for (uint32_t start = 0, end; start < count; start = end) {
        const numbered_class *c = class_of_number(f, numbers[start].number);
        uint32_t different = 1;
        for (end = start + 1; end < count && class_of_number(f, numbers[end].number) == c; end++)
            different += !num_equal(numbers[end - 1].number, numbers[end].number);
        const value *strings = draw_strings(f, c, different, random, a);
        for (uint32_t i = start, rank = 0; i < end; i++) {
            if (i > start && !num_equal(numbers[i - 1].number, numbers[i].number))
                rank++;
            values[numbers[i].variable] = strings[rank];
        }
    }
}
