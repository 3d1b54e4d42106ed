#include "sampler/recoding/string_families.h"

#include "base/sort.h"
#include "sampler/subterms.h"
#include "terms/build.h"

enum {
    MAX_SPELT_OUT = 256,      /* an ordered class up to this size becomes a class per string */
    MAX_CUTS = 8,             /* of a family; each can double its classes */
    MAX_COUNT_BITS = 1 << 16, /* of the number of strings in a class */
};

int compare_strings(const void *a, const void *b, void *context)
{
    (void)context;
    const value *x = a, *y = b;
    for (uint32_t i = 0; i < x->index && i < y->index; i++)
        if (x->chars[i] != y->chars[i])
            return x->chars[i] < y->chars[i] ? -1 : 1;
    return (x->index > y->index) - (x->index < y->index);
}

/* ---- What the part does with strings ---- */

bool orders_strings(const term_store *ts, term t)
{
    return kind_of(ts, t) == TERM_STRING_OP &&
           (term_data(ts, t) == STRING_LESS || term_data(ts, t) == STRING_LESS_EQUAL);
}

bool relates_strings(const term_store *ts, term t)
{
    term_kind kind = kind_of(ts, t);
    return orders_strings(ts, t) ||
           ((kind == TERM_EQ || kind == TERM_DISTINCT || kind == TERM_ITE) &&
            sort_of(ts, term_arg(ts, t, 1)) == SORT_STRING);
}

static void link_strings(family_set *set)
{
    const part *of = set->part;
    set->order = part_subterms(set->pool, of);
    set->subject = find_subjects(set->pool, set->terms, &set->order);
    for (uint32_t i = 0; i < of->variable_count; i++)
        components_add_variable(&set->links, of->variables[i]);
    vec_each (t, &set->order)
        if (relates_strings(set->terms, *t))
            components_link(&set->links, *t, *t);
    components_split(&set->links);
    vec_extend(set->pool, &set->all, set->links.groups.count);
    for (uint32_t i = 0; i < of->variable_count; i++)
        if (sort_of(set->terms, of->variables[i]) == SORT_STRING)
            vec_push(set->pool, &family_of_strings(set, of->variables[i])->variables, i);
}

static term first_variable(const family_set *set, const string_family *f)
{
    return set->part->variables[f->variables.items[0]];
}

static term test_pattern(family_set *set, string_family *f, term regex)
{
    term test = term_intern(set->terms, TERM_STRING_OP, SORT_BOOL, STRING_IN_REGEX,
                            (term[]){first_variable(set, f), regex}, 2);
    vec_push(set->pool, &f->tests, test);
    return test;
}

/* Only a literal well inside printable ASCII can be a cut. For another, the strings on one side of
 * it would bring in other characters. */
static void note_cut(family_set *set, string_family *f, term literal)
{
    bool is_usable = f->cuts.count < MAX_CUTS;
    for (uint32_t i = 0; i < term_data(set->terms, literal); i++) {
        uint32_t c = term_string_chars(set->terms, literal)[i];
        is_usable &= ' ' < c && c < '~';
    }
    vec_each (cut, &f->cuts)
        is_usable &= *cut != literal;
    if (is_usable)
        vec_push(set->pool, &f->cuts, literal);
}

static bool note_literals(family_set *set, term relation)
{
    term_store *ts = set->terms;
    if (components_group_of(&set->links, relation) == NO_GROUP ||
        family_of_strings(set, relation)->variables.count == 0)
        return false;
    string_family *f = family_of_strings(set, relation);
    f->is_ordered |= orders_strings(ts, relation);
    for (uint32_t i = 0; i < term_arity(ts, relation); i++) {
        term operand = term_arg(ts, relation, i);
        if (kind_of(ts, operand) != TERM_STRING)
            continue;
        vec_push(set->pool, &f->tests, term_eq(ts, first_variable(set, f), operand));
        note_cut(set, f, operand);
    }
    return true;
}

/* A test of one string against constants is a pattern, and so is a bound on its length. */
static void note_pattern(family_set *set, term atom)
{
    term_store *ts = set->terms;
    term subject = term_map_get(&set->subject, atom, NO_TERM);
    if (sort_of(ts, atom) != SORT_BOOL || term_is_leaf(ts, atom) ||
        operator_of(ts, atom)->role == OPERATOR_CONNECTIVE || subject == NO_TERM ||
        sort_of(ts, subject) != SORT_STRING ||
        (relates_strings(ts, atom) && !orders_strings(ts, atom)))
        return;
    term regex = regex_of_formula(set->pool, ts, atom, subject);
    if (regex == NO_TERM)
        return;
    term_map_set(set->pool, &set->test_of, atom,
                 test_pattern(set, family_of_strings(set, subject), regex));
}

static bool find_tests(family_set *set)
{
    vec_each (t, &set->order) {
        note_pattern(set, *t);
        if (!term_map_has(&set->test_of, *t) && relates_strings(set->terms, *t) &&
            !note_literals(set, *t))
            return false;
    }
    return true;
}

/* ---- Classes ---- */

static int compare_classes(const void *a, const void *b, void *context)
{
    const numbered_class *x = a, *y = b;
    if (x->band != y->band)
        return x->band < y->band ? -1 : 1;
    if (!x->strings && !y->strings)
        return compare_strings(&x->single, &y->single, context);
    if (x->strings && y->strings)
        return num_compare(x->count, y->count);
    return x->strings ? 1 : -1;
}

static bool add_classes(family_set *set, string_family *f, const token_class *of, arena *kept)
{
    numbered_class c = {of->strings, of->literal, of->matches, .count = NUM_ONE};
    if (c.strings && automaton_count_bits(c.strings) > MAX_COUNT_BITS)
        return false;
    if (c.strings && automaton_can_count(c.strings)) {
        c.count = automaton_count(c.strings);
    } else if (c.strings) {
        c.count = num_power(kept, num_of(2), automaton_count_bits(c.strings));
        set->has_rough_count = true;
    }
    if (!c.strings || !f->is_ordered || num_less(num_of(MAX_SPELT_OUT), c.count)) {
        vec_push(set->pool, &f->classes, c);
        return true;
    }
    for (int64_t rank = 0; rank < c.count.top; rank++) {
        value single = automaton_string(c.strings, kept, num_of(rank));
        vec_push(set->pool, &f->classes,
                 (numbered_class){NULL, single, c.matches, .count = NUM_ONE});
    }
    return true;
}

static uint32_t band_of(const family_set *set, const string_family *f, const numbered_class *c)
{
    uint32_t band = 0;
    for (uint32_t i = 0; i < f->cut_tests.count; i++) {
        value cut = value_of_constant(set->terms, f->cuts.items[i]);
        if (c->matches & bit_of_test(f, f->cut_tests.items[i]))
            band += 2;
        else if (!c->strings && compare_strings(&c->single, &cut, NULL) == 0)
            band++;
    }
    return band;
}

static bool add_cut_tests(family_set *set, string_family *f)
{
    term variable = first_variable(set, f);
    vec_each (cut, &f->cuts) {
        term above = term_intern(set->terms, TERM_STRING_OP, SORT_BOOL, STRING_LESS,
                                 (term[]){*cut, variable}, 2);
        term regex = regex_of_formula(set->pool, set->terms, above, variable);
        if (regex == NO_TERM)
            return false;
        term test = test_pattern(set, f, regex);
        vec_push(set->pool, &f->cut_tests, test);
    }
    return true;
}

static bool find_classes(family_set *set, string_family *f, uint32_t max_length)
{
    arena kept = arena_in(set->pool);
    if (f->is_ordered && !add_cut_tests(set, f))
        return false;
    term variable = first_variable(set, f);
    part tests = {set->terms, &variable, f->tests.items, 1, f->tests.count};
    if (!tokens_plan(&f->tokens, set->pool, &tests, FOR_UNIFORM, max_length))
        return false;
    vec_each (c, &f->tokens.classes)
        if (!add_classes(set, f, c, &kept))
            return false;
    vec_each (c, &f->classes)
        c->band = band_of(set, f, c);
    sort_items(set->pool, f->classes.items, f->classes.count, sizeof(numbered_class),
               compare_classes, NULL);
    return true;
}

family_set *find_families(pool *p, const part *of, uint32_t max_length)
{
    family_set *set = pool_make(p, family_set);
    *set = (family_set){p, of, of->terms, .links = components_in(p, of->terms)};
    link_strings(set);
    if (!find_tests(set))
        return NULL;
    vec_each (f, &set->all)
        if (f->variables.count > 0 && !find_classes(set, f, max_length))
            return NULL;
    return set;
}
