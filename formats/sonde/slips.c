#include "formats/sonde/slips.h"

#include "base/num_bits.h"
#include "base/sort.h"
#include "formats/sonde/lower.h"

#include <stdlib.h>

typedef struct {
    spec *spec;
    slip_catalog catalog;
    const lexeme *tokens; /* of the file that has the present passage */
} slip_finder;

/* Tokens from `first` up to but without `end`. */
typedef struct {
    const lexeme *first, *end;
} token_span;

#define format_words(f, ...) builder_format((f)->spec->builder, __VA_ARGS__)

static token_span span_of(const expression *e)
{
    return (token_span){e->first, e->end};
}

static token_span span_of_token(const lexeme *t)
{
    return (token_span){t, t + 1};
}

static const char *quote(const slip_finder *f, token_span span)
{
    return lexer_quote(&f->spec->in, span.first, span.end);
}

static void write_gap(text *out, const lexeme *t)
{
    text_add(out, t->starts_line ? "\n" : t->follows_space ? " " : "");
}

static void write_tokens(text *out, const lexeme *first, const lexeme *end)
{
    for (const lexeme *t = first; t != end && t->kind != LEXEME_END; t++) {
        write_gap(out, t);
        text_add(out, lexeme_written(t));
    }
}

/* Unlike a quote, it is never shortened. */
static const char *in_parentheses(const slip_finder *f, const expression *e)
{
    text whole = text_in(f->spec->pool);
    text_add(&whole, "(");
    write_tokens(&whole, e->first, e->end);
    text_add(&whole, ")");
    return text_string(&whole);
}

static void add(slip_finder *f, const char *kind, token_span span, const char *replacement,
                const char *words)
{
    vec_push(f->spec->pool, &f->catalog.slips,
             (text_slip){kind, words, span.first->where, span.first, span.end,
                         .replacement = replacement, .tokens = f->tokens});
}

static void add_swap(slip_finder *f, const char *kind, token_span span, const char *replacement,
                     token_span context)
{
    add(f, kind, span, replacement,
        format_words(f, "`%s` for `%s` in `%s`", replacement, quote(f, span), quote(f, context)));
}

static void add_omission(slip_finder *f, token_span deleted, token_span part, token_span context)
{
    add(f, "omission", deleted, "",
        format_words(f, "`%s` is left out of `%s`", quote(f, part), quote(f, context)));
}

/* Each operand, with the operator or comma that joins it to the others. */
static void omit_operands(slip_finder *f, const expression *e, token_span context)
{
    for (uint32_t i = 0; i < e->count && e->count > 1; i++) {
        const expression *part = e->operands[i];
        token_span deleted = i == 0 ? (token_span){part->first, e->operands[1]->first}
                                    : (token_span){e->operands[i - 1]->end, part->end};
        add_omission(f, deleted, span_of(part), context);
    }
}

/* ---- By the kind of expression ---- */

static void slip_pattern(slip_finder *f, const lexeme *pattern)
{
    pattern_slip_vec found = slips_of_pattern(&f->spec->memory, pattern->text);
    vec_each (slip, &found) {
        add(f, "pattern", span_of_token(pattern), slip->replacement,
            format_words(f, "%s in `%s`", slip->words, quote(f, span_of_token(pattern))));
        text_slip *added = &vec_last(&f->catalog.slips);
        added->where.column += slip->offset;
        added->head = slip->head;
        added->tail = slip->tail;
    }
}

/* By one in its last place, which keeps the number of places. */
static const char *moved_number(slip_finder *f, const lexeme *t, int64_t step)
{
    arena *a = &f->spec->memory;
    num units = num_mul(a, t->number, power_of_ten(f->spec->builder, t->places));
    units = num_add(a, units, num_of(step));
    text digits = text_in(f->spec->pool);
    num_write(&digits, num_abs(a, units));
    int whole = (int)digits.length - (int)t->places;
    text moved = text_in(f->spec->pool);
    text_format(&moved, "%s%.*s%s", num_sign(units) < 0 ? "-" : "", whole > 0 ? whole : 1,
                whole > 0 ? text_string(&digits) : "0", t->places > 0 ? "." : "");
    for (; whole < 0; whole++)
        text_add_char(&moved, '0');
    text_add(&moved, text_string(&digits) + whole);
    return text_string(&moved);
}

static bool is_bit_pattern(const lexeme *t)
{
    return t->kind == LEXEME_NUMBER && t->text[1] != '\0' && strchr("xXbB", t->text[1]);
}

/* In the base of the token, if the number is not negative. */
static const char *written_like(slip_finder *f, const lexeme *t, num n)
{
    text digits = text_in(f->spec->pool);
    if (num_sign(n) < 0) {
        num_write(&digits, n);
        return text_string(&digits);
    }
    uint32_t step = strchr("xX", t->text[1]) ? 4 : 1;
    text_add_bytes(&digits, t->text, 2);
    for (uint32_t i = (num_bits(n) + step - 1) / step; i-- > 0;)
        text_add_char(&digits,
                      "0123456789abcdef"[num_slice(&f->spec->memory, n, i * step, step).top]);
    return text_string(&digits);
}

/* A mask that is a bit too short or too long, at its high end. */
static void slip_mask(slip_finder *f, const expression *mask, token_span context)
{
    const lexeme *t = mask->token;
    if (mask->kind != SYNTAX_LITERAL || !is_bit_pattern(t) || num_bits(t->number) < 2)
        return;
    arena *a = &f->spec->memory;
    for (uint32_t bit = num_bits(t->number) - 1; bit <= num_bits(t->number); bit++) {
        num flipped = num_bit_xor(a, t->number, num_shift_left(a, NUM_ONE, bit));
        add_swap(f, "constant", span_of_token(t), written_like(f, t, flipped), context);
    }
}

static void slip_literal(slip_finder *f, const lexeme *t, token_span context)
{
    static const char *const units[] = {"second", "millisecond", "microsecond", "nanosecond"};
    token_span span = span_of_token(t);
    if (t->kind == LEXEME_PATTERN)
        slip_pattern(f, t);
    for (int step = -1; step <= 1; step += 2) {
        if (is_bit_pattern(t))
            add_swap(f, "constant", span,
                     written_like(f, t, num_add(&f->spec->memory, t->number, num_of(step))),
                     context);
        else if (t->kind == LEXEME_NUMBER)
            add_swap(f, "constant", span, moved_number(f, t, step), context);
        if (t->kind >= LEXEME_DATE && t->kind <= LEXEME_DATETIME)
            add_swap(f, "constant", span,
                     format_words(f, "(%s %c %.*s %s)", t->text, step < 0 ? '-' : '+',
                                  (int)(3 - (t->places + 2) % 3), "100",
                                  t->kind == LEXEME_DATE ? "day" : units[(t->places + 2) / 3]),
                     context);
    }
}

static bool is_arithmetic(const expression *e)
{
    return e->kind >= SYNTAX_SUM && e->kind <= SYNTAX_POWER;
}

/* Without types at hand, these are tried on any equation. The reader refuses them on numbers. */
static void slip_equivalence(slip_finder *f, const expression *left, const expression *right)
{
    token_span whole = {left->first, right->end};
    bool is_plain = is_arithmetic(left) || is_arithmetic(right) || right->kind == SYNTAX_LITERAL;
    const expression *sides[] = {left, right};
    for (int i = 0; i < 2 && !is_plain; i++) {
        const expression *from = sides[i], *to = sides[1 - i];
        add(f, "direction", whole,
            format_words(f, "(%s implies %s)", in_parentheses(f, from), in_parentheses(f, to)),
            format_words(f, "only `%s implies %s`, and not the reverse", quote(f, span_of(from)),
                         quote(f, span_of(to))));
    }
}

static void slip_comparisons(slip_finder *f, const expression *chain)
{
    static const char *const swaps[][2] = {{"<", "<="}, {"<=", "<"}, {">", ">="}, {">=", ">"}};
    expression *const *parts = chain->operands;
    for (uint32_t i = 1; i < chain->count; i++)
        for (size_t k = 0; k < sizeof swaps / sizeof *swaps; k++)
            if (lexeme_is(parts[i]->joint, swaps[k][0]))
                add_swap(f, "comparison", span_of_token(parts[i]->joint), swaps[k][1],
                         (token_span){parts[i - 1]->first, parts[i]->end});
    uint32_t last = chain->count - 1;
    if (last == 1 && lexeme_is(parts[1]->joint, "=="))
        slip_equivalence(f, parts[0], parts[1]);
    if (last > 1) {
        token_span head = {parts[0]->first, parts[1]->first};
        token_span tail = {parts[last]->joint, parts[last]->end};
        add_omission(f, head, head, span_of(chain));
        add_omission(f, tail, tail, span_of(chain));
    }
}

static void slip_connective(slip_finder *f, const expression *run)
{
    for (uint32_t i = 1; i < run->count; i++)
        add_swap(f, "connective", span_of_token(run->operands[i]->joint),
                 run->kind == SYNTAX_AND ? "or" : "and",
                 (token_span){run->operands[i - 1]->first, run->operands[i]->end});
    omit_operands(f, run, span_of(run));
}

static void slip_bitwise(slip_finder *f, const expression *run)
{
    static const char *const swaps[][2] = {{"&", "|"},   {"|", "&"},   {"|", "^"},  {"^", "|"},
                                           {"<<", ">>"}, {">>", "<<"}, {"**", "*"}, {"**", "^"}};
    for (uint32_t i = 1; i < run->count; i++)
        for (size_t k = 0; k < sizeof swaps / sizeof *swaps; k++)
            if (lexeme_is(run->operands[i]->joint, swaps[k][0]))
                add_swap(f, "operator", span_of_token(run->operands[i]->joint), swaps[k][1],
                         (token_span){run->operands[i - 1]->first, run->operands[i]->end});
    const lexeme *joint = run->operands[1]->joint;
    if (lexeme_is(joint, "<<") || lexeme_is(joint, ">>") || lexeme_is(joint, "**"))
        return;
    omit_operands(f, run, span_of(run));
    for (uint32_t i = 0; i < run->count; i++)
        slip_mask(f, run->operands[i], span_of(run));
}

static void slip_implication(slip_finder *f, const expression *run)
{
    for (uint32_t i = 0; i + 1 < run->count; i++) {
        token_span condition = {run->operands[i]->first, run->operands[i + 1]->first};
        add_omission(f, condition, condition, span_of(run));
    }
}

/* Each `if C then X else`; and the last branch, whose rows then get the result before it. */
static void slip_branches(slip_finder *f, const expression *e)
{
    expression *const *parts = e->operands;
    for (uint32_t i = 0; i + 1 < e->count; i += 2) {
        token_span branch = {parts[i]->first - 1, parts[i + 1]->end};
        add(f, "omission", (token_span){branch.first, branch.end + 1}, "",
            format_words(f, "the branch `%s` is left out", quote(f, branch)));
    }
    const expression *last = parts[e->count - 1];
    add(f, "omission", span_of(last), in_parentheses(f, parts[e->count - 2]),
        format_words(f, "the branch `else %s` is left out", quote(f, span_of(last))));
}

static void slip_range(slip_finder *f, const expression *range, token_span context)
{
    for (int i = 0; i < 2 && range->operands[0] && range->operands[1]; i++)
        add(f, "omission", span_of(range->operands[i]), "",
            format_words(f, "the %s end is left out of `%s`", i == 0 ? "lower" : "upper",
                         quote(f, context)));
}

/* Half of a tie, rounded and doubled, is its even neighbour. */
static void slip_ties(slip_finder *f, const expression *call)
{
    const char *x = in_parentheses(f, call->operands[0]);
    const char *places = call->count > 1 ? in_parentheses(f, call->operands[1]) : "0";
    const char *below = format_words(f, "floor(%s, %s)", x, places);
    const char *is_midway = format_words(f, "%s + ceil(%s, %s) == 2 * %s", below, x, places, x);
    add(f, "rounding", span_of(call),
        format_words(f, "(if %s and %s != %s then 2 * round(%s * 0.5, %s) else round(%s, %s))",
                     is_midway, below, x, x, places, x, places),
        format_words(f, "halves go to the even neighbour in `%s`", quote(f, span_of(call))));
}

static void slip_call(slip_finder *f, const expression *call)
{
    static const char *const swaps[][3] = {
        {"round", "floor", "rounding"}, {"round", "ceil", "rounding"},
        {"floor", "round", "rounding"}, {"floor", "ceil", "rounding"},
        {"ceil", "round", "rounding"},  {"ceil", "floor", "rounding"},
        {"all", "any", "connective"},   {"any", "all", "connective"},
    };
    const lexeme *name = call->token;
    if (call->count == 0) /* the user's own function, perhaps with a built-in name */
        return;
    for (size_t i = 0; i < sizeof swaps / sizeof *swaps; i++)
        if (lexeme_is(name, swaps[i][0]))
            add_swap(f, swaps[i][2], span_of_token(name), swaps[i][1], span_of(call));
    if (lexeme_is(name, "round"))
        slip_ties(f, call);
    if (lexeme_is(name, "wrap"))
        add(f, "omission", span_of(call), in_parentheses(f, call->operands[0]),
            format_words(f, "nothing is cut off in `%s`", quote(f, span_of(call))));
    if (call->count == 2 && (lexeme_is(name, "min") || lexeme_is(name, "max"))) {
        for (int i = 0; i < 2; i++)
            add(f, "omission", span_of(call), in_parentheses(f, call->operands[1 - i]),
                format_words(f, "`%s` is left out of `%s`", quote(f, span_of(call->operands[i])),
                             quote(f, span_of(call))));
    } else if (aggregate_named(name->text, NULL)) {
        omit_operands(f, call, span_of(call));
    }
}

static void slip_filters(slip_finder *f, const expression *each)
{
    for (uint32_t i = 1; i < each->count; i++) {
        token_span filter = {each->operands[i]->first - 1, each->operands[i]->end};
        if (each->operands[i]->kind != SYNTAX_FOR)
            add_omission(f, filter, filter, span_of(each));
    }
}

/* `context` is what a report quotes to show where a constant stands. */
static void slip_expression(slip_finder *f, const expression *e, token_span context)
{
    env_charge(f->spec->env, 1);
    switch (e->kind) {
    case SYNTAX_LITERAL:
        slip_literal(f, e->token, context);
        break;
    case SYNTAX_COMPARE:
        slip_comparisons(f, e);
        break;
    case SYNTAX_AND:
    case SYNTAX_OR:
        slip_connective(f, e);
        break;
    case SYNTAX_IMPLIES:
        slip_implication(f, e);
        break;
    case SYNTAX_BITWISE:
    case SYNTAX_POWER:
        slip_bitwise(f, e);
        break;
    case SYNTAX_INVERT:
        add_swap(f, "operator", span_of_token(e->token), "-", span_of(e));
        add_omission(f, span_of_token(e->token), span_of_token(e->token), span_of(e));
        break;
    case SYNTAX_IF:
        slip_branches(f, e);
        break;
    case SYNTAX_RANGE:
        slip_range(f, e, context);
        break;
    case SYNTAX_SET:
        omit_operands(f, e, context);
        break;
    case SYNTAX_CALL:
        slip_call(f, e);
        break;
    case SYNTAX_EACH:
        slip_filters(f, e);
        break;
    default:
        break;
    }
    if (e->kind == SYNTAX_COMPARE || e->kind == SYNTAX_CALL || e->kind == SYNTAX_FOR)
        context = span_of(e);
    for (uint32_t i = 0; i < e->count; i++) {
        const expression *part = e->operands[i];
        if (part && e->kind == SYNTAX_IF)
            context = (token_span){part->first - 1, part->end};
        if (part)
            slip_expression(f, part, context);
    }
}

/* ---- Passages ---- */

/* Starts at the name that the passage belongs to. */
static token_span declaration_of(const slip_finder *f, const lexeme *first, const lexeme *end)
{
    while (first > f->tokens && !lexeme_is_declared(first) && !lexeme_is(first + 1, "="))
        first--;
    if (lexeme_is(first, "?"))
        first--;
    return (token_span){first, lexeme_is(end, ")") ? end + 1 : end};
}

/* The other sign, and each end off by one. */
static void slip_width(slip_finder *f, const lexeme *type)
{
    token_span span = span_of_token(type), context = declaration_of(f, type, type + 1);
    bool is_signed = *type->text == 'i';
    const char *size = type->text + 1;
    add_swap(f, "sign", span, format_words(f, "%c%s", is_signed ? 'u' : 'i', size), context);
    arena *a = &f->spec->memory;
    num high = num_wrap(a, NUM_MINUS_ONE, (uint32_t)strtoul(size, NULL, 10) - is_signed);
    for (int change = 0; change < 4; change++) {
        num ends[] = {is_signed ? num_bit_not(a, high) : NUM_ZERO, high};
        ends[change / 2] = num_add(a, ends[change / 2], num_of(change % 2 ? 1 : -1));
        text range = text_in(f->spec->pool);
        for (int i = 0; i < 2; i++) {
            text_add(&range, i == 0 ? "int in " : "..");
            num_write(&range, ends[i]);
        }
        add_swap(f, "constant", span, text_string(&range), context);
    }
}

/* The user has not written its pattern, so a validator either lacks it or lacks its check digits.
 */
static void slip_standard_type(slip_finder *f, const lexeme *type)
{
    token_span span = span_of_token(type), context = declaration_of(f, type, type + 1);
    add_swap(f, "omission", span, "string", context);
    const lexeme *end, *first = standard_form(f->spec, type, &end);
    if (!lexeme_is(end, "where"))
        return;
    text form = text_in(f->spec->pool);
    write_tokens(&form, first, end);
    add(f, "omission", span, text_string(&form),
        format_words(f, "only the form is checked in `%s`", quote(f, context)));
}

static void slip_passage(slip_finder *f, const passage *at)
{
    f->tokens = spec_of_file(f->spec, at->first->where.file)->tokens;
    if (at->kind == PASSAGE_STANDARD) {
        slip_standard_type(f, at->first);
        return;
    }
    if (at->kind == PASSAGE_WIDTH) {
        slip_width(f, at->first);
        return;
    }
    token_span span = at->body ? span_of(at->body) : span_of_token(at->first);
    token_span context = span;
    if (at->kind == PASSAGE_RULE) {
        add(f, "omission", span, "true",
            format_words(f, "the rule `%s` is left out", quote(f, span)));
    } else if (at->kind != PASSAGE_BODY) {
        context = declaration_of(f, span.first - 1, span.end);
        token_span clause = {span.first - 1, span.end};
        if (lexeme_is(clause.first, "in") || at->kind == PASSAGE_PATTERN)
            add_omission(f, clause, clause, context);
    }
    if (at->body)
        slip_expression(f, at->body, context);
    else
        slip_pattern(f, at->first);
}

static int compare_places(const void *a, const void *b, void *context)
{
    (void)context;
    place x = ((const text_slip *)a)->where, y = ((const text_slip *)b)->where;
    if (x.file != y.file)
        return strcmp(x.file ? x.file->name : "", y.file ? y.file->name : "");
    uint64_t first = map_pair(x.line, x.column), second = map_pair(y.line, y.column);
    return (first > second) - (first < second);
}

slip_catalog slips_of_text(pool *p, const char *bytes, size_t length)
{
    problem *read = pool_make(p, problem);
    *read = problem_in(p, terms_new(p));
    passage_vec passages = {0};
    slip_finder f = {.spec = spec_new(p, read->terms, bytes, length)};
    f.spec->passages = &passages;
    spec_read_statements(f.spec, read);
    f.spec->passages = NULL;
    vec_each (at, &passages)
        slip_passage(&f, at);
    sort_items(p, f.catalog.slips.items, f.catalog.slips.count, sizeof(text_slip), compare_places,
               NULL);
    return f.catalog;
}

void slip_write_text(text *out, const text_slip *slip)
{
    write_tokens(out, slip->tokens, slip->first);
    text_add(out, slip->first->starts_line ? "\n" : " ");
    const char *token = slip->first->text;
    text_add_bytes(out, token, slip->head);
    text_format(out, "%s%s ", slip->replacement, token + strlen(token) - slip->tail);
    write_tokens(out, slip->end, NULL);
}
