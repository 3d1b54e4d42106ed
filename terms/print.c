/* SMT-LIB text. What is particular to a theory comes from the tables of operators and sorts. */
#include "terms/print.h"

#include "terms/datatypes.h"
#include "terms/walk.h"

/* ---- Symbols, constants and sorts ---- */

static bool is_reserved(const char *name)
{
    static const char *const words[] = {"!", "_", "as", "let", "exists", "forall", "match", "par"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (strcmp(name, words[i]) == 0)
            return true;
    return false;
}

bool smtlib_is_simple_symbol(const char *name)
{
    for (const char *c = name; *c; c++) {
        bool is_letter = (unsigned)((*c | ' ') - 'a') < 26;
        bool is_digit = *c >= '0' && *c <= '9';
        if (is_digit ? c == name : !is_letter && !strchr("~!@$%^&*_-+=<>.?/", *c))
            return false;
    }
    return *name && !is_reserved(name);
}

void smtlib_write_symbol(text *out, const char *name)
{
    bool needs_bars = !smtlib_is_simple_symbol(name);
    text_add(out, needs_bars ? "|" : "");
    text_add(out, name);
    text_add(out, needs_bars ? "|" : "");
}

static void write_string(text *out, const uint32_t *code_points, uint32_t length, bool old_escapes)
{
    text_add_char(out, '"');
    for (uint32_t i = 0; i < length; i++) {
        uint32_t c = code_points[i];
        if (c == '"')
            text_add(out, "\"\"");
        else if (c >= ' ' && c <= '~' && c != '\\')
            text_add_char(out, (char)c);
        else if (old_escapes && c <= UINT8_MAX)
            text_format(out, "\\x%02x", c);
        else
            text_format(out, "\\u{%x}", c);
    }
    text_add_char(out, '"');
}

void smtlib_write_string(text *out, const uint32_t *code_points, uint32_t length)
{
    write_string(out, code_points, length, false);
}

/* Splits the digits of a fraction at its slash, since making the parts of a big number would need
 * an arena. */
void smtlib_write_number(text *out, sort s, num n)
{
    if (num_is_small_int(n)) {
        text_add(out, n.top < 0 ? "(- " : "");
        text_add_int(out, n.top < 0 ? -n.top : n.top);
        text_add(out, s == SORT_REAL ? ".0" : "");
        text_add(out, n.top < 0 ? ")" : "");
        return;
    }
    text digits = text_in(out->pool);
    num_write(&digits, n);
    const char *top = text_string(&digits) + (num_sign(n) < 0);
    const char *slash = strchr(top, '/');
    text_add(out, num_sign(n) < 0 ? "(- " : "");
    if (slash)
        text_format(out, "(/ %.*s.0 %s.0)", (int)(slash - top), top, slash + 1);
    else
        text_format(out, "%s%s", top, s == SORT_REAL ? ".0" : "");
    text_add(out, num_sign(n) < 0 ? ")" : "");
    text_free(&digits);
}

void smtlib_write_sort(text *out, const term_store *ts, sort s)
{
    const sort_info *info = sort_describe(ts, s);
    if (info->name) {
        text_add(out, info->name);
        return;
    }
    text_format(out, "(%s", methods_of_sort(ts, s)->name);
    for (uint32_t i = 0; i < info->part_count; i++) {
        text_add_char(out, ' ');
        smtlib_write_sort(out, ts, info->parts[i]);
    }
    text_add_char(out, ')');
}

/* The sort's name keeps the elements of different sorts apart. */
static void write_element(text *out, const term_store *ts, sort s, uint32_t index)
{
    const char *name = sort_describe(ts, s)->name;
    if (smtlib_is_simple_symbol(name))
        text_format(out, "(as @%s_%u %s)", name, index, name);
    else
        text_format(out, "(as @sort%u_%u %s)", s, index, name);
}

/* ---- Values ---- */

/* Shared parts are written out each time, which can take exponential space. The limit is well above
 * the length of any expression that shares nothing. */
static void write_regex(text *out, const term_store *ts, term regex)
{
    size_t start = out->length, limit = MAX_VALUE_SIZE + 8 * (ts->data.held + terms_count(ts));
    smtlib_write_term(out, ts, regex, limit);
    if (out->length - start >= limit)
        env_fail(out->pool->env, FAILURE_LIMIT, "the regular expression is too long to print");
}

void smtlib_write_scalar(text *out, const term_store *ts, sort s, value v)
{
    if (v.kind == VALUE_BOOL)
        text_add(out, v.index ? "true" : "false");
    else if (v.kind == VALUE_NUMBER)
        smtlib_write_number(out, s, v.number);
    else if (v.kind == VALUE_STRING)
        smtlib_write_string(out, v.chars, v.index);
    else if (v.kind == VALUE_ELEMENT)
        write_element(out, ts, s, v.index);
    else
        write_regex(out, ts, v.index);
}

/* False, with nothing written, for a sort whose values have parts. */
static bool write_whole(text *out, const term_store *ts, sort s, value v, bool old_escapes)
{
    const sort_methods *methods = methods_of_sort(ts, s);
    if (old_escapes && s == SORT_STRING)
        write_string(out, v.chars, v.index, true);
    else if (methods->write)
        methods->write(out, ts, s, v);
    return methods->write != NULL;
}

static void write_value(text *out, const term_store *ts, sort s, value v, bool old_escapes)
{
    if (write_whole(out, ts, s, v, old_escapes))
        return;
    vec(value_frame) stack = {0};
    vec_push(out->pool, &stack, (value_frame){v, s, 0});
    while (stack.count > 0) {
        env_charge(out->pool->env, 4);
        value_frame *whole = &vec_last(&stack);
        uint32_t next = methods_of_sort(ts, whole->sort)->write_to_part(out, ts, whole);
        whole->done++;
        if (next == NO_VALUE_PART) {
            stack.count--;
            continue;
        }
        value_frame part = value_part(ts, whole->sort, whole->value, next);
        if (!write_whole(out, ts, part.sort, part.value, old_escapes))
            vec_push(out->pool, &stack, part);
    }
    vec_free(out->pool, &stack);
}

void smtlib_write_value(text *out, const term_store *ts, sort s, value v)
{
    write_value(out, ts, s, v, false);
}

void smtlib_write_old_value(text *out, const term_store *ts, sort s, value v)
{
    write_value(out, ts, s, v, true);
}

void smtlib_write_signature(text *out, const term_store *ts, sort s)
{
    text_add_char(out, '(');
    if (kind_of_sort(ts, s) == SORT_KIND_FUNCTION) {
        const sort_info *info = sort_describe(ts, s);
        for (uint32_t i = 0; i + 1 < info->part_count; i++) {
            text_format(out, "%s(x!%u ", i > 0 ? " " : "", i);
            smtlib_write_sort(out, ts, info->parts[i]);
            text_add_char(out, ')');
        }
        s = sort_result(ts, s);
    }
    text_add(out, ") ");
    smtlib_write_sort(out, ts, s);
}

void smtlib_write_definition(text *out, const term_store *ts, const char *name, sort s, value v)
{
    text_add(out, "(define-fun ");
    smtlib_write_symbol(out, name);
    text_add_char(out, ' ');
    smtlib_write_signature(out, ts, s);
    text_add_char(out, ' ');
    smtlib_write_value(out, ts, s, v);
    text_add_char(out, ')');
}

/* ---- Terms ---- */

static void write_variable(text *out, const term_store *ts, term t)
{
    const char *name = term_var_name(ts, t);
    if (name)
        smtlib_write_symbol(out, name);
    else
        text_format(out, "k!%u", t);
}

static bool is_indexed(const term_store *ts, term t)
{
    const operator_variant *variants = operator_of(ts, t)->variants;
    return variants && variants[term_data(ts, t)].is_indexed;
}

static void write_operator(text *out, const term_store *ts, term t)
{
    const operator_info *op = operator_of(ts, t);
    const char *name = op->variants ? op->variants[term_data(ts, t)].name : op->name;
    if (op->write) {
        op->write(out, ts, t);
    } else if (is_indexed(ts, t)) {
        text_format(out, "(_ %s", name);
        for (uint32_t i = 1; i < term_arity(ts, t); i++) {
            text_add_char(out, ' ');
            num_write(out, term_number_value(ts, term_arg(ts, t, i)));
        }
        text_add_char(out, ')');
    } else if (name) {
        text_add(out, name);
    } else if (op->role == OPERATOR_CONSTANT) {
        smtlib_write_value(out, ts, sort_of(ts, t), value_of_constant(ts, t));
    } else {
        write_variable(out, ts, kind_of(ts, t) == TERM_APPLY ? term_data(ts, t) : t);
    }
}

void smtlib_write_term(text *out, const term_store *ts, term t, size_t limit)
{
    size_t start = out->length;
    vec(walk_frame) stack = {0};
    vec_push(out->pool, &stack, (walk_frame){t, 0});
    while (stack.count > 0 && out->length - start < limit) {
        env_charge(out->pool->env, 4);
        walk_frame top = vec_last(&stack);
        uint32_t count = is_indexed(ts, top.term) ? 1 : term_arity(ts, top.term);
        bool is_bare = sort_is_index_list(ts, sort_of(ts, top.term)) &&
                       kind_of(ts, top.term) == TERM_CONSTRUCT;
        if (top.next_arg == 0 && !is_bare) {
            text_add(out, count > 0 ? "(" : "");
            write_operator(out, ts, top.term);
        }
        if (top.next_arg == count) {
            text_add(out, count > 0 && !is_bare ? ")" : "");
            stack.count--;
            continue;
        }
        text_add(out, is_bare && top.next_arg == 0 ? "" : " ");
        vec_last(&stack).next_arg++;
        vec_push(out->pool, &stack, (walk_frame){term_arg(ts, top.term, top.next_arg), 0});
    }
    text_add(out, stack.count > 0 ? "..." : "");
    vec_free(out->pool, &stack);
}
