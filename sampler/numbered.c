/* The uniform engine for strings that are ordered, or too many for tokens. It recodes each string
 * as an integer of any size, with one number for every string of its class (see tokens.h).
 *
 * Strings that are compared with each other form a *family*, which has its own classes. In each
 * row, the numbers that are drawn from a class get random strings of it, in the same order. So
 * within a class the order of strings is that of numbers. An ordered family is also cut at its
 * literals into *bands*, which are numbered in order. Between two classes of a band, rejection
 * decides.
 */
#include "base/sort.h"
#include "sampler/recoding.h"
#include "sampler/tokens.h"
#include "smt/solver.h"
#include "terms/build.h"

enum {
    MAX_SPELT_OUT = 256, /* an ordered class up to this size becomes a class per string */
    MAX_CUTS = 8,
    REACH_TICKS = 1000000,
    MAX_COUNT_BITS = 1 << 16,
    CLASHES_PER_STRING = 16,
};

typedef struct {
    automaton *strings; /* or null for a single one */
    value single;
    uint64_t matches; /* a bit per pattern */
    num count, first;
    uint32_t band; /* twice the number of cuts below it, plus one if it is a cut */
} numbered_class;

typedef struct {
    index_vec variables; /* of the part */
    term_vec tests;      /* of its first variable: one for each literal and pattern */
    bool is_ordered;
    term_vec cuts;      /* literals */
    term_vec cut_tests; /* that the first variable is above a cut */
    token_table tokens;
    vec(numbered_class) classes; /* in each band, the single strings in order and then by size */
} family;

typedef struct {
    num number;
    uint32_t variable;
} drawn_number;

typedef struct {
    recoding recoding;
    family *families; /* by group of the links; some have no variables */
    uint32_t family_count;
    drawn_number *numbers;
    value *strings;
} numbered_engine;

typedef struct {
    numbered_engine *engine;
    pool *pool;
    term_store *terms;
    structure links;
    term_vec order;    /* the subterms of the formulas, operands first */
    term_map subject;  /* the one variable that a term has, or TRUE_TERM if it has several */
    term_map test_of;  /* by atom that tests a pattern: the same test in its family */
    term_map numbered; /* a term over the codes that equals it, if there is one */
    enclosures enclosures;
    term_vec operands;
    bool heeds_order;
} numberer;

static int compare_strings(const void *a, const void *b, void *context)
{
    (void)context;
    const value *x = a, *y = b;
    for (uint32_t i = 0; i < x->index && i < y->index; i++)
        if (x->chars[i] != y->chars[i])
            return x->chars[i] < y->chars[i] ? -1 : 1;
    return (x->index > y->index) - (x->index < y->index);
}

/* ---- Decoding ---- */

static int compare_numbers(const void *a, const void *b, void *context)
{
    (void)context;
    return num_compare(((const drawn_number *)a)->number, ((const drawn_number *)b)->number);
}

static const numbered_class *class_of(const family *f, num number)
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

/* Leaves so many different strings of a class in `strings`, in order. */
static void draw_strings(numbered_engine *e, const family *f, const numbered_class *c,
                         uint32_t count, rng *random, arena *a)
{
    for (uint32_t found = 0, draws = 0; found < count; draws++) {
        const string_preference *avoid =
            draws < CLASHES_PER_STRING * count ? f->tokens.avoid : NULL;
        value next = c->strings
                         ? draw_string(c->strings, ANY_LENGTH, PURPOSE_UNIFORM, avoid, random, a)
                         : c->single;
        uint32_t same = 0;
        while (same < found && !value_equal(a, e->strings[same], next))
            same++;
        if (same == found)
            e->strings[found++] = next;
    }
    sort_items(e->recoding.pool, e->strings, count, sizeof(value), compare_strings, NULL);
}

static void spell_family(numbered_engine *e, const family *f, rng *random, arena *a, value *values)
{
    drawn_number *numbers = e->numbers;
    uint32_t count = 0;
    vec_each (variable, &f->variables)
        numbers[count++] = (drawn_number){values[*variable].number, *variable};
    sort_items(e->recoding.pool, numbers, count, sizeof *numbers, compare_numbers, NULL);
    for (uint32_t start = 0, end; start < count; start = end) {
        const numbered_class *c = class_of(f, numbers[start].number);
        uint32_t different = 1;
        for (end = start + 1; end < count && class_of(f, numbers[end].number) == c; end++)
            different += !num_equal(numbers[end - 1].number, numbers[end].number);
        draw_strings(e, f, c, different, random, a);
        for (uint32_t i = start, rank = 0; i < end; i++) {
            rank += i > start && !num_equal(numbers[i - 1].number, numbers[i].number);
            values[numbers[i].variable] = e->strings[rank];
        }
    }
}

static bool spell(recoding *self, rng *random, arena *a, value *values)
{
    numbered_engine *e = (numbered_engine *)self;
    for (uint32_t i = 0; i < e->family_count; i++)
        spell_family(e, &e->families[i], random, a, values);
    return true;
}

/* ---- What the part does with strings ---- */

static bool is_order(const term_store *ts, term t)
{
    return kind_of(ts, t) == TERM_STRING_OP &&
           (term_data(ts, t) == STRING_LESS || term_data(ts, t) == STRING_LESS_EQUAL);
}

/* Whether a term takes whole strings, for which their numbers can stand. */
static bool relates_strings(const term_store *ts, term t)
{
    term_kind kind = kind_of(ts, t);
    return is_order(ts, t) || ((kind == TERM_EQ || kind == TERM_DISTINCT || kind == TERM_ITE) &&
                               sort_of(ts, term_arg(ts, t, 1)) == SORT_STRING);
}

static void note_subject(numberer *n, term t)
{
    term subject = kind_of(n->terms, t) == TERM_VAR ? t : NO_TERM;
    for (uint32_t i = 0; i < term_arity(n->terms, t); i++) {
        term own = term_map_get(&n->subject, term_arg(n->terms, t, i), NO_TERM);
        if (own != NO_TERM && own != subject)
            subject = subject == NO_TERM ? own : TRUE_TERM;
    }
    term_map_set(n->pool, &n->subject, t, subject);
}

static family *family_of(const numberer *n, term t)
{
    return &n->engine->families[structure_group_of(&n->links, t)];
}

static void find_families(numberer *n)
{
    numbered_engine *e = n->engine;
    const part *of = &e->recoding.part;
    walker w = walker_in(n->pool, n->terms);
    for (uint32_t i = 0; i < of->variable_count; i++)
        structure_add_variable(&n->links, of->variables[i]);
    for (uint32_t i = 0; i < of->formula_count; i++) {
        walker_add(&w, of->formulas[i]);
        for (term t; (t = walker_next(&w)) != NO_TERM;) {
            vec_push(n->pool, &n->order, t);
            note_subject(n, t);
            if (relates_strings(n->terms, t))
                structure_link(&n->links, t, t);
        }
    }
    structure_split(&n->links);
    e->family_count = n->links.groups.count;
    e->families = pool_array(e->recoding.pool, family, e->family_count);
    for (uint32_t i = 0; i < of->variable_count; i++)
        if (sort_of(n->terms, of->variables[i]) == SORT_STRING)
            vec_push(e->recoding.pool, &family_of(n, of->variables[i])->variables, i);
}

static term first_variable(const numberer *n, const family *f)
{
    return n->engine->recoding.part.variables[f->variables.items[0]];
}

static term test_pattern(numberer *n, family *f, term regex)
{
    term test = term_intern(n->terms, TERM_STRING_OP, SORT_BOOL, STRING_IN_REGEX,
                            (term[]){first_variable(n, f), regex}, 2);
    vec_push(n->pool, &f->tests, test);
    return test;
}

/* The strings on one side of an end of printable ASCII would bring in other characters. */
static void note_cut(numberer *n, family *f, term literal)
{
    bool is_usable = f->cuts.count < MAX_CUTS;
    for (uint32_t i = 0; i < term_data(n->terms, literal); i++) {
        uint32_t c = term_string_chars(n->terms, literal)[i];
        is_usable &= ' ' < c && c < '~';
    }
    vec_each (cut, &f->cuts)
        is_usable &= *cut != literal;
    if (is_usable)
        vec_push(n->pool, &f->cuts, literal);
}

static bool note_literals(numberer *n, term relation)
{
    term_store *ts = n->terms;
    if (structure_group_of(&n->links, relation) == NO_GROUP ||
        family_of(n, relation)->variables.count == 0)
        return false;
    family *f = family_of(n, relation);
    f->is_ordered |= is_order(ts, relation);
    for (uint32_t i = 0; i < term_arity(ts, relation); i++) {
        term operand = term_arg(ts, relation, i);
        if (kind_of(ts, operand) != TERM_STRING)
            continue;
        vec_push(n->pool, &f->tests, term_eq(ts, first_variable(n, f), operand));
        note_cut(n, f, operand);
    }
    return true;
}

/* A test of one string against constants is a pattern, and so is a bound on its length. */
static void note_pattern(numberer *n, term atom)
{
    term_store *ts = n->terms;
    term subject = term_map_get(&n->subject, atom, NO_TERM);
    if (sort_of(ts, atom) != SORT_BOOL || kind_of(ts, atom) < TERM_EQ || subject == NO_TERM ||
        sort_of(ts, subject) != SORT_STRING || (relates_strings(ts, atom) && !is_order(ts, atom)))
        return;
    term regex = regex_of_formula(n->pool, ts, atom, subject);
    if (regex == NO_TERM)
        return;
    term_map_set(n->pool, &n->test_of, atom, test_pattern(n, family_of(n, subject), regex));
}

static bool find_tests(numberer *n)
{
    vec_each (t, &n->order) {
        note_pattern(n, *t);
        if (!term_map_has(&n->test_of, *t) && relates_strings(n->terms, *t) &&
            !note_literals(n, *t))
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
    return x->strings && y->strings ? num_compare(x->count, y->count) : x->strings ? 1 : -1;
}

static bool add_classes(recoding *r, family *f, const string_class *of, arena *kept)
{
    numbered_class c = {of->strings, of->literal, of->matches, .count = NUM_ONE};
    if (c.strings && automaton_count_bits(c.strings) > MAX_COUNT_BITS)
        return false;
    if (c.strings && automaton_can_count(c.strings)) {
        c.count = automaton_count(c.strings);
    } else if (c.strings) {
        c.count = num_power(kept, num_of(2), automaton_count_bits(c.strings));
        r->engine.exact = false;
    }
    if (!c.strings || !f->is_ordered || num_less(num_of(MAX_SPELT_OUT), c.count)) {
        vec_push(r->pool, &f->classes, c);
        return true;
    }
    for (int64_t rank = 0; rank < c.count.top; rank++) {
        value single = automaton_string(c.strings, kept, num_of(rank));
        vec_push(r->pool, &f->classes, (numbered_class){NULL, single, c.matches, .count = NUM_ONE});
    }
    return true;
}

static uint64_t bit_of_test(const family *f, term test)
{
    return (uint64_t)1 << term_map_get(&f->tokens.index_of, test, 0);
}

static uint32_t band_of(const numberer *n, const family *f, const numbered_class *c)
{
    uint32_t band = 0;
    for (uint32_t i = 0; i < f->cut_tests.count; i++) {
        value cut = value_of_constant(n->terms, f->cuts.items[i]);
        if (c->matches & bit_of_test(f, f->cut_tests.items[i]))
            band += 2;
        else if (!c->strings && compare_strings(&c->single, &cut, NULL) == 0)
            band++;
    }
    return band;
}

static bool add_cut_tests(numberer *n, family *f)
{
    term variable = first_variable(n, f);
    vec_each (cut, &f->cuts) {
        term above = term_intern(n->terms, TERM_STRING_OP, SORT_BOOL, STRING_LESS,
                                 (term[]){*cut, variable}, 2);
        term regex = regex_of_formula(n->pool, n->terms, above, variable);
        if (regex == NO_TERM)
            return false;
        term test = test_pattern(n, f, regex);
        vec_push(n->pool, &f->cut_tests, test);
    }
    return true;
}

static bool find_classes(numberer *n, family *f)
{
    recoding *r = &n->engine->recoding;
    arena kept = arena_in(r->pool);
    if (f->is_ordered && !add_cut_tests(n, f))
        return false;
    term variable = first_variable(n, f);
    part tests = {n->terms, &variable, f->tests.items, 1, f->tests.count};
    if (!tokens_plan(&f->tokens, r->pool, &tests, PURPOSE_UNIFORM, request_max_length(&r->request)))
        return false;
    vec_each (c, &f->tokens.classes)
        if (!add_classes(r, f, c, &kept))
            return false;
    vec_each (c, &f->classes)
        c->band = band_of(n, f, c);
    sort_items(n->pool, f->classes.items, f->classes.count, sizeof(numbered_class), compare_classes,
               NULL);
    return true;
}

/* ---- Formulas ---- */

/* That a code is in one of the classes from `first` to `last`. */
static term is_within(numberer *n, term code, const numbered_class *first,
                      const numbered_class *last)
{
    term_store *ts = n->terms;
    term start = term_number(ts, SORT_INT, last->first),
         count = term_number(ts, SORT_INT, last->count);
    return term_and(ts, term_le(ts, term_number(ts, SORT_INT, first->first), code),
                    term_lt(ts, code, term_add(ts, start, count)));
}

static void number_family(numberer *n, family *f)
{
    recoding *r = &n->engine->recoding;
    arena kept = arena_in(r->pool);
    num next = NUM_ZERO;
    vec_each (c, &f->classes) {
        c->first = next;
        next = num_add(&kept, next, c->count);
    }
    vec_each (variable, &f->variables) {
        term code = term_var(n->terms, SORT_INT, NULL);
        r->meanings.items[*variable] = code;
        term_map_set(n->pool, &n->numbered, r->part.variables[*variable], code);
        vec_push(r->pool, &r->formulas,
                 is_within(n, code, f->classes.items, &vec_last(&f->classes)));
    }
}

static term number_test(numberer *n, term atom)
{
    term subject = term_map_get(&n->subject, atom, NO_TERM), holds = FALSE_TERM;
    term code = term_map_get(&n->numbered, subject, NO_TERM);
    const family *f = family_of(n, subject);
    uint64_t bit = bit_of_test(f, term_map_get(&n->test_of, atom, NO_TERM));
    const numbered_class *end = f->classes.items + f->classes.count;
    for (const numbered_class *c = f->classes.items; c < end; c++) {
        const numbered_class *first = c;
        if (!(c->matches & bit))
            continue;
        while (c + 1 < end && c[1].matches & bit)
            c++;
        holds = term_or(n->terms, holds, is_within(n, code, first, c));
    }
    return holds;
}

static term number_literal(const numberer *n, const family *f, term constant)
{
    value wanted = value_of_constant(n->terms, constant);
    uint32_t i = 0;
    while (f->classes.items[i].strings ||
           compare_strings(&f->classes.items[i].single, &wanted, NULL) != 0)
        i++;
    return term_number(n->terms, SORT_INT, f->classes.items[i].first);
}

/* Sets `operands`. False if one of them has no equal over the codes. */
static bool number_operands(numberer *n, term t)
{
    const term_store *ts = n->terms;
    n->operands.count = 0;
    for (uint32_t i = 0; i < term_arity(ts, t); i++) {
        term operand = term_arg(ts, t, i), numbered = term_map_get(&n->numbered, operand, NO_TERM);
        if (kind_of(ts, operand) == TERM_STRING && relates_strings(ts, t))
            numbered = number_literal(n, family_of(n, t), operand);
        if (numbered == NO_TERM)
            return false;
        vec_push(n->pool, &n->operands, numbered);
    }
    return true;
}

static term are_within(numberer *n, const numbered_class *first, const numbered_class *last)
{
    return term_and(n->terms, is_within(n, n->operands.items[0], first, last),
                    is_within(n, n->operands.items[1], first, last));
}

/* That both operands are in the band of these classes, and their numbers do not tell their order.
 */
static term are_unordered(numberer *n, const numbered_class *first, const numbered_class *last)
{
    term_store *ts = n->terms;
    const numbered_class *next = first;
    while (next < last && !next[1].strings)
        next++;
    if (next == last)
        return FALSE_TERM;
    term ordered = are_within(n, first, next);
    while (++next <= last)
        ordered = term_or(ts, ordered, are_within(n, next, next));
    return term_and(ts, are_within(n, first, last), term_not(ts, ordered));
}

static enclosure enclose_order(numberer *n, term atom)
{
    if (!n->heeds_order)
        return ANY_TRUTH;
    term_store *ts = n->terms;
    const family *f = family_of(n, atom);
    const numbered_class *end = f->classes.items + f->classes.count;
    term x = n->operands.items[0], y = n->operands.items[1], unordered = FALSE_TERM;
    term ascends = term_data(ts, atom) == STRING_LESS ? term_lt(ts, x, y) : term_le(ts, x, y);
    for (const numbered_class *c = f->classes.items; c < end; c++) {
        const numbered_class *first = c;
        while (c + 1 < end && c[1].band == first->band)
            c++;
        unordered = term_or(ts, unordered, are_unordered(n, first, c));
    }
    return (enclosure){term_and(ts, ascends, term_not(ts, unordered)),
                       term_or(ts, ascends, unordered)};
}

/* NO_TERM if it has no equal over the codes. */
static term number_term(numberer *n, term t)
{
    term_store *ts = n->terms;
    if (term_map_has(&n->test_of, t))
        return number_test(n, t);
    if (kind_of(ts, t) <= TERM_VAR)
        return sort_of(ts, t) == SORT_STRING ? term_map_get(&n->numbered, t, NO_TERM) : t;
    if (kind_of(ts, t) > TERM_TO_REAL || !number_operands(n, t))
        return NO_TERM;
    return term_rebuild(ts, t, n->operands.items);
}

/* False if an atom does more with strings than compare them and test patterns. */
static bool number_formulas(numberer *n)
{
    recoding *r = &n->engine->recoding;
    r->formulas.count = 0;
    term_map_clear(&n->numbered);
    for (uint32_t i = 0; i < n->engine->family_count; i++)
        number_family(n, &n->engine->families[i]);
    vec_each (t, &n->order) {
        term numbered = number_term(n, *t);
        if (numbered != NO_TERM)
            term_map_set(n->pool, &n->numbered, *t, numbered);
        if (sort_of(n->terms, *t) != SORT_BOOL)
            continue;
        if (numbered != NO_TERM)
            enclosures_set(&n->enclosures, *t, (enclosure){numbered, numbered});
        else if (is_order(n->terms, *t) && number_operands(n, *t))
            enclosures_set(&n->enclosures, *t, enclose_order(n, *t));
        else if (!enclosures_combine(&n->enclosures, *t))
            return false;
    }
    for (uint32_t i = 0; i < r->part.formula_count; i++)
        vec_push(r->pool, &r->formulas,
                 enclosures_get(&n->enclosures, r->part.formulas[i]).possibly);
    return true;
}

static bool is_reachable(numberer *n, solver *s, const family *f, const numbered_class *c)
{
    term reached = FALSE_TERM;
    vec_each (variable, &f->variables) {
        term code = n->engine->recoding.meanings.items[*variable];
        reached = term_or(n->terms, reached, is_within(n, code, c, c));
    }
    return solver_check(s, &reached, 1) != ANSWER_UNSAT;
}

/* Usually one class of a band is left, so that numbers tell every order. False if none is. */
static bool drop_unreachable_classes(numberer *n)
{
    numbered_engine *e = n->engine;
    solver *s = solver_new(n->pool, n->terms);
    vec_each (formula, &e->recoding.formulas)
        solver_assert(s, *formula);
    solver_limit_work(s, REACH_TICKS);
    for (family *f = e->families; f < e->families + e->family_count; f++) {
        uint32_t kept = 0;
        vec_each (c, &f->classes)
            if (!c->strings || is_reachable(n, s, f, c))
                f->classes.items[kept++] = *c;
        f->classes.count = kept;
        if (kept == 0 && f->variables.count > 0)
            return false;
    }
    return true;
}

static bool recode_strings(numberer *n)
{
    numbered_engine *e = n->engine;
    find_families(n);
    if (!find_tests(n))
        return false;
    for (family *f = e->families; f < e->families + e->family_count; f++)
        if (f->variables.count > 0 && !find_classes(n, f))
            return false;
    if (!number_formulas(n) || !drop_unreachable_classes(n))
        return false;
    n->heeds_order = true;
    return number_formulas(n);
}

static bool has_string(const part *of)
{
    for (uint32_t i = 0; i < of->variable_count; i++)
        if (sort_of(of->terms, of->variables[i]) == SORT_STRING)
            return true;
    return false;
}

preparation prepare_numbered(pool *p, const part *of, const sample_request *request)
{
    if (!has_string(of) || !num_can_be_big())
        return UNSUITED;
    numbered_engine *e = recoding_new(p, sizeof *e, "numbered strings", of, request);
    recoding *r = &e->recoding;
    pool *scratch = pool_new(r->pool);
    numberer n = {e, scratch, of->terms, structure_in(scratch, of->terms),
                  .enclosures = {.pool = scratch, .terms = of->terms}};
    if (!recode_strings(&n))
        return recoding_abandon(r);
    pool_free(scratch);
    e->numbers = pool_array(r->pool, drawn_number, of->variable_count);
    e->strings = pool_array(r->pool, value, of->variable_count);
    r->finish = spell;
    return recoding_prepare(r);
}
