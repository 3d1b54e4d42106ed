/* Writes terms in the syntax of the language. A stack holds what is still to be written. */
#include "formats/machines/describe.h"

#include "base/escape.h"
#include "formats/rows/scalar.h"
#include "terms/print.h"
#include "terms/strings.h"

enum { MAX_FORMULA_BYTES = 20000 };

/* How tightly an operator binds. Patterns use the same scale. */
typedef enum {
    TIGHT_IF,
    TIGHT_OR,
    TIGHT_AND,
    TIGHT_NOT,
    TIGHT_COMPARE,
    TIGHT_SUM,
    TIGHT_PRODUCT,
    TIGHT_ATOM
} tightness;

typedef struct formula_piece {
    const char *words; /* or null for a term */
    term term;
    tightness least;  /* a looser operator needs parentheses */
    const slot *like; /* the term is a price, a label or a date as this slot is; or null */
    bool is_offset;   /* it is added to such a value; or it is a string inside a pattern */
    bool sign_written;
} formula_piece;

static void say(describer *d, const char *words)
{
    vec_push(d->pool, &d->stack, (formula_piece){.words = words});
}

static void show(describer *d, term t, tightness least, const slot *like)
{
    vec_push(d->pool, &d->stack, (formula_piece){NULL, t, least, .like = like});
}

static const slot *slot_for(const describer *d, term t)
{
    uint32_t index = map_get(&d->slot_of, t);
    return index == MAP_NONE ? NULL : &d->named.slots.items[index];
}

static bool has_own_form(const slot *s)
{
    return s && s->kind >= SLOT_DECIMAL && s->kind <= SLOT_DATETIME;
}

/* The form of a variable that is a side of a comparison, or is added to one. */
static const slot *form_of(const describer *d, term comparison)
{
    const term_store *ts = d->sys->terms;
    for (uint32_t i = 0; i < 2; i++) {
        term side = term_arg(ts, comparison, i);
        bool is_sum = kind_of(ts, side) == TERM_ADD;
        for (uint32_t j = 0; j < (is_sum ? term_arity(ts, side) : 1); j++)
            if (has_own_form(slot_for(d, is_sum ? term_arg(ts, side, j) : side)))
                return slot_for(d, is_sum ? term_arg(ts, side, j) : side);
    }
    return NULL;
}

static const char *unit_of(describer *d, const char *before, const slot *decimal)
{
    text t = text_in(d->pool);
    text_add(&t, before);
    for (uint32_t i = 0; i < decimal->places; i++)
        text_add_char(&t, '0');
    const char *kept = arena_string(&d->strings, t.bytes, t.length);
    text_free(&t);
    return kept;
}

static void write_constant(describer *d, formula_piece p)
{
    num n = term_number_value(d->sys->terms, p.term);
    n = p.sign_written ? num_neg(&d->strings, n) : n;
    const slot *like = num_is_int(n) ? p.like : NULL;
    bool is_time = like && like->kind >= SLOT_DATE;
    if (like &&
        (like->kind == SLOT_DECIMAL || (is_time && !p.is_offset) ||
         (like->kind == SLOT_ENUM && !p.is_offset && (uint64_t)n.top < like->label_count))) {
        write_slot(&d->out, &d->named, (uint32_t)(like - d->named.slots.items), value_number(n));
        return;
    }
    if (is_time)
        n = num_div(&d->strings, n, num_power(&d->strings, num_of(10), like->places));
    bool is_fraction = !num_write_decimal(&d->out, n, 0);
    if (is_fraction) {
        text_add_char(&d->out, '(');
        num_write(&d->out, n);
        text_add_char(&d->out, ')');
    }
    if (is_time && p.is_offset)
        text_add(&d->out, like->kind == SLOT_DATE ? " days" : " seconds");
}

static void write_string(describer *d, term t, bool in_pattern)
{
    const uint32_t *chars = term_string_chars(d->sys->terms, t);
    text_add(&d->out, in_pattern ? "" : "\"");
    size_t start = d->out.length;
    for (uint32_t i = 0; i < term_data(d->sys->terms, t); i++) {
        if (in_pattern && chars[i] > 0 && chars[i] < 0x80 &&
            strchr("\\/.^$|?*+()[]{}-", (int)chars[i]))
            text_add_char(&d->out, '\\');
        add_characters(&d->out, &chars[i], 1);
    }
    (in_pattern ? escape_controls : escape_json)(&d->out, start);
    text_add(&d->out, in_pattern ? "" : "\"");
}

/* ---- Each of these lists the pieces of a term in reading order, and returns its tightness ---- */

static tightness list_run(describer *d, term t, const char *between, tightness own,
                          tightness operands)
{
    for (uint32_t i = 0; i < term_arity(d->sys->terms, t); i++) {
        if (i > 0)
            say(d, between);
        show(d, term_arg(d->sys->terms, t, i), operands, NULL);
    }
    return own;
}

static tightness list_call(describer *d, term t, const char *opening)
{
    say(d, opening);
    list_run(d, t, ", ", TIGHT_ATOM, TIGHT_IF);
    say(d, ")");
    return TIGHT_ATOM;
}

static bool is_negative(const term_store *ts, term t)
{
    t = kind_of(ts, t) == TERM_MUL ? term_arg(ts, t, 0) : t;
    return kind_of(ts, t) == TERM_NUMBER && num_sign(term_number_value(ts, t)) < 0;
}

/* The difference of two dates is a number of days, not a date. */
static bool is_difference(const term_store *ts, term t)
{
    for (uint32_t i = 0; kind_of(ts, t) == TERM_ADD && i < term_arity(ts, t); i++)
        if (kind_of(ts, term_arg(ts, t, i)) == TERM_MUL && is_negative(ts, term_arg(ts, t, i)))
            return true;
    return false;
}

static tightness list_comparison(describer *d, term t, bool negated)
{
    static const char *const signs[2][2] = {{" <= ", " >= "}, {" > ", " < "}};
    const term_store *ts = d->sys->terms;
    bool swapped = term_is_constant(ts, term_arg(ts, t, 0));
    show(d, term_arg(ts, t, swapped), TIGHT_SUM, form_of(d, t));
    say(d, kind_of(ts, t) == TERM_LE ? signs[negated][swapped] : negated ? " != " : " == ");
    show(d, term_arg(ts, t, !swapped), TIGHT_SUM, form_of(d, t));
    vec_last(&d->stack).is_offset = is_difference(ts, term_arg(ts, t, swapped));
    return TIGHT_COMPARE;
}

static tightness list_sum(describer *d, formula_piece p)
{
    const term_store *ts = d->sys->terms;
    for (uint32_t i = 0; i < term_arity(ts, p.term); i++) {
        term part = term_arg(ts, p.term, i);
        bool is_subtracted = i > 0 && is_negative(ts, part);
        say(d, i == 0 ? "" : is_subtracted ? " - " : " + ");
        vec_push(d->pool, &d->stack,
                 (formula_piece){NULL, part, TIGHT_SUM, p.like, true, is_subtracted});
    }
    return TIGHT_SUM;
}

static tightness list_product(describer *d, formula_piece p)
{
    const term_store *ts = d->sys->terms;
    const term *args = term_args(ts, p.term);
    if (kind_of(ts, args[0]) == TERM_NUMBER &&
        num_equal(term_number_value(ts, args[0]), NUM_MINUS_ONE)) {
        say(d, p.sign_written ? "" : "-");
    } else {
        vec_push(d->pool, &d->stack,
                 (formula_piece){NULL, args[0], TIGHT_PRODUCT, .sign_written = p.sign_written});
        say(d, " * ");
    }
    show(d, args[1], TIGHT_ATOM, p.like);
    return TIGHT_PRODUCT;
}

/* False unless the term is a range or a union of ranges. */
static bool list_excluded(describer *d, term t)
{
    const term_store *ts = d->sys->terms;
    bool is_union = term_data(ts, t) == REGEX_UNION;
    const term *ranges = is_union ? term_args(ts, t) : &t;
    uint32_t count = is_union ? term_arity(ts, t) : 1;
    for (uint32_t i = 0; i < count; i++)
        if (kind_of(ts, ranges[i]) != TERM_REGEX_OP || term_data(ts, ranges[i]) != REGEX_RANGE)
            return false;
    say(d, "[^");
    for (uint32_t i = 0; i < count; i++) {
        const term *ends = term_args(ts, ranges[i]);
        vec_push(d->pool, &d->stack, (formula_piece){NULL, ends[0], .is_offset = true});
        if (ends[0] == ends[1])
            continue;
        say(d, "-");
        vec_push(d->pool, &d->stack, (formula_piece){NULL, ends[1], .is_offset = true});
    }
    say(d, "]");
    return true;
}

static tightness list_pattern(describer *d, term t)
{
    static const char *const repeats[] = {
        [REGEX_STAR] = "*", [REGEX_PLUS] = "+", [REGEX_OPTION] = "?", [REGEX_LOOP] = "{"};
    const term_store *ts = d->sys->terms;
    regex_op op = (regex_op)term_data(ts, t);
    const term *args = term_args(ts, t);
    if (term_is_negated_class(ts, t) && list_excluded(d, args[1]))
        return TIGHT_ATOM;
    switch (op) {
    case REGEX_ALL:
    case REGEX_ANY_CHAR:
        say(d, op == REGEX_ALL ? "[\\s\\S]*" : "[\\s\\S]");
        return op == REGEX_ALL ? TIGHT_PRODUCT : TIGHT_ATOM;
    case REGEX_OF_STRING:
    case REGEX_RANGE:
        say(d, op == REGEX_RANGE ? "[" : "");
        for (uint32_t i = 0; i < term_arity(ts, t); i++) {
            say(d, i > 0 ? "-" : "");
            vec_push(d->pool, &d->stack, (formula_piece){NULL, args[i], .is_offset = true});
        }
        say(d, op == REGEX_RANGE ? "]" : "");
        return op == REGEX_RANGE || term_data(ts, args[0]) == 1 ? TIGHT_ATOM : TIGHT_SUM;
    case REGEX_CONCAT:
        return list_run(d, t, "", TIGHT_SUM, TIGHT_SUM);
    case REGEX_UNION:
        return list_run(d, t, "|", TIGHT_OR, TIGHT_OR);
    case REGEX_STAR:
    case REGEX_PLUS:
    case REGEX_OPTION:
    case REGEX_LOOP:
        show(d, args[0], TIGHT_ATOM, NULL);
        say(d, repeats[op]);
        for (uint32_t i = 1; i < term_arity(ts, t); i++) {
            show(d, args[i], TIGHT_IF, NULL);
            say(d, i == 2 ? "}" : term_arity(ts, t) == 2 ? ",}" : ",");
        }
        return TIGHT_PRODUCT;
    default:
        smtlib_write_term(&d->out, ts, t, MAX_FORMULA_BYTES);
        return TIGHT_ATOM;
    }
}

static tightness list_string_op(describer *d, term t)
{
    const term_store *ts = d->sys->terms;
    switch ((string_op)term_data(ts, t)) {
    case STRING_CONCAT:
        return list_run(d, t, " + ", TIGHT_SUM, TIGHT_SUM);
    case STRING_LENGTH:
        return list_call(d, t, "length(");
    case STRING_LESS:
        return list_run(d, t, " < ", TIGHT_COMPARE, TIGHT_SUM);
    case STRING_LESS_EQUAL:
        return list_run(d, t, " <= ", TIGHT_COMPARE, TIGHT_SUM);
    case STRING_IN_REGEX:
        show(d, term_arg(ts, t, 0), TIGHT_SUM, NULL);
        say(d, " matches /");
        show(d, term_arg(ts, t, 1), TIGHT_IF, NULL);
        say(d, "/");
        return TIGHT_COMPARE;
    default:
        smtlib_write_term(&d->out, ts, t, MAX_FORMULA_BYTES);
        return TIGHT_ATOM;
    }
}

static tightness list_operator(describer *d, formula_piece p)
{
    const term_store *ts = d->sys->terms;
    term t = p.term;
    const term *args = term_args(ts, t);
    switch (kind_of(ts, t)) {
    case TERM_NOT:
        if (kind_of(ts, args[0]) == TERM_LE || kind_of(ts, args[0]) == TERM_EQ)
            return list_comparison(d, args[0], true);
        say(d, "not ");
        return list_run(d, t, "", TIGHT_NOT, TIGHT_ATOM);
    case TERM_AND:
        return list_run(d, t, " and ", TIGHT_AND, TIGHT_AND);
    case TERM_OR:
        return list_run(d, t, " or ", TIGHT_OR, TIGHT_OR);
    case TERM_ITE:
        for (uint32_t i = 0; i < 3; i++) {
            say(d, i == 0 ? "if " : i == 1 ? " then " : " else ");
            show(d, args[i], i == 2 ? TIGHT_IF : TIGHT_OR, i == 0 ? NULL : p.like);
        }
        return TIGHT_IF;
    case TERM_EQ:
    case TERM_LE:
        return list_comparison(d, t, false);
    case TERM_DISTINCT:
        return list_call(d, t, "distinct(");
    case TERM_ADD:
        return list_sum(d, p);
    case TERM_MUL:
        return list_product(d, p);
    case TERM_DIV:
        return list_run(d, t, " / ", TIGHT_PRODUCT, TIGHT_ATOM);
    case TERM_INT_DIV:
        return list_run(d, t, " div ", TIGHT_PRODUCT, TIGHT_ATOM);
    case TERM_MOD:
        return list_run(d, t, " mod ", TIGHT_PRODUCT, TIGHT_ATOM);
    case TERM_TO_INT:
        return list_call(d, t, "floor(");
    case TERM_TO_REAL:
        return list_run(d, t, "", TIGHT_ATOM, p.least);
    case TERM_STRING_OP:
        return list_string_op(d, t);
    case TERM_REGEX_OP:
        return list_pattern(d, t);
    default:
        smtlib_write_term(&d->out, ts, t, MAX_FORMULA_BYTES);
        return TIGHT_ATOM;
    }
}

/* A decimal counts in its smallest unit, so it is scaled wherever it meets other numbers. */
static tightness list_term(describer *d, formula_piece p)
{
    term_kind kind = kind_of(d->sys->terms, p.term);
    const slot *own = slot_for(d, p.term);
    bool is_decimal = own && own->kind == SLOT_DECIMAL && own->places > 0;
    bool wants_decimal = p.like && p.like->kind == SLOT_DECIMAL && p.like->places > 0;
    bool fits = kind == TERM_NUMBER || kind == TERM_ADD || kind == TERM_MUL || kind == TERM_ITE ||
                (is_decimal && wants_decimal && own->places == p.like->places);
    if (wants_decimal && !fits) {
        show(d, p.term, TIGHT_PRODUCT, NULL);
        say(d, unit_of(d, " / 1", p.like));
        return TIGHT_PRODUCT;
    }
    if (is_decimal && !fits) {
        say(d, own->name);
        say(d, unit_of(d, " * 1", own));
        return TIGHT_PRODUCT;
    }
    if (own)
        text_add(&d->out, own->name);
    else if (kind == TERM_NUMBER)
        write_constant(d, p);
    else if (kind == TERM_STRING)
        write_string(d, p.term, p.is_offset);
    else
        return list_operator(d, p);
    return TIGHT_ATOM;
}

void write_formula(describer *d, term t, const slot *like)
{
    size_t limit = d->out.length + MAX_FORMULA_BYTES;
    d->stack.count = 0;
    show(d, t, TIGHT_IF, has_own_form(like) ? like : NULL);
    while (d->stack.count > 0 && d->out.length < limit) {
        formula_piece p = vec_pop(&d->stack);
        if (p.words) {
            text_add(&d->out, p.words);
            continue;
        }
        uint32_t first = d->stack.count;
        if (list_term(d, p) < p.least) {
            text_add_char(&d->out, '(');
            say(d, ")");
        }
        for (uint32_t i = first, j = d->stack.count; i + 1 < j; i++, j--) {
            formula_piece last = d->stack.items[j - 1];
            d->stack.items[j - 1] = d->stack.items[i];
            d->stack.items[i] = last;
        }
    }
    text_add(&d->out, d->stack.count > 0 ? " ..." : "");
}
