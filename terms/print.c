#include "terms/print.h"

#include "terms/datatypes.h"
#include "terms/strings.h"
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

/* Works on the text, since making the parts of a big number would need an arena. */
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
    static const char *const built_in[] = {"Bool", "Int", "Real", "String", "RegLan"};
    if (s < FIRST_USER_SORT) {
        text_add(out, built_in[s]);
        return;
    }
    const sort_info *info = sort_describe(ts, s);
    if (info->name) {
        text_add(out, info->name);
        return;
    }
    text_add(out, info->kind == SORT_KIND_ARRAY ? "(Array" : "(->");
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

/* The operands alone may leave open which instance of a parametric datatype is meant. */
static void write_constructor(text *out, const term_store *ts, sort s, uint32_t index)
{
    const sort_info *info = sort_describe(ts, s);
    bool is_parametric = info->name[0] == '(';
    text_add(out, is_parametric ? "(as " : "");
    smtlib_write_symbol(out, info->datatype->constructors[index].name);
    if (is_parametric)
        text_format(out, " %s)", info->name);
}

static void write_const(text *out, const term_store *ts, sort array)
{
    text_add(out, "(as const ");
    smtlib_write_sort(out, ts, array);
    text_add_char(out, ')');
}

/* ---- Values ---- */

/* A compound value, of which `done` parts have been written. */
typedef struct {
    value value;
    sort sort;
    uint32_t done;
} value_frame;

/* Each of the next three writes what comes before the next part, and returns that part with its
 * sort. When there is none, it writes the end and returns null. */

static const value *next_field(text *out, const term_store *ts, const value_frame *f, sort *s)
{
    bool is_bare = sort_is_index_list(ts, f->sort);
    if (f->done == 0 && !is_bare) {
        text_add(out, f->value.part_count ? "(" : "");
        write_constructor(out, ts, f->sort, f->value.index);
    }
    if (f->done == f->value.part_count) {
        text_add(out, f->value.part_count && !is_bare ? ")" : "");
        return NULL;
    }
    const datatype *d = datatype_of(ts, f->sort);
    *s = d->fields[d->constructors[f->value.index].first_field + f->done].sort;
    text_add(out, is_bare && f->done == 0 ? "" : " ");
    return &f->value.parts[f->done];
}

/* (store (store ((as const SORT) default) key element) key element) */
static const value *next_of_array(text *out, const term_store *ts, const value_frame *f, sort *s)
{
    if (f->done == 0) {
        for (uint32_t i = value_table_size(f->value); i > 0; i--)
            text_add(out, "(store ");
        text_add_char(out, '(');
        write_const(out, ts, f->sort);
    }
    bool is_key = f->done % 2 == 1;
    text_add(out, is_key ? ")" : "");
    if (f->done == f->value.part_count)
        return NULL;
    *s = sort_describe(ts, f->sort)->parts[is_key ? 0 : 1];
    text_add_char(out, ' ');
    return &f->value.parts[f->done];
}

/* (ite (and (= x!0 key) (= x!1 key)) result default) */
static const value *next_of_function(text *out, const term_store *ts, const value_frame *f, sort *s)
{
    uint32_t width = f->value.index;
    uint32_t column = f->done % (width + 1);
    if (f->done == f->value.part_count) {
        for (uint32_t i = value_table_size(f->value); i > 0; i--)
            text_add_char(out, ')');
        return NULL;
    }
    text_add(out, column == 0 && f->done > 0 ? " " : "");
    if (f->done + 1 == f->value.part_count) {
        *s = sort_result(ts, f->sort);
        return &f->value.parts[0];
    }
    if (column == 0)
        text_add(out, width > 1 ? "(ite (and (= x!0 " : "(ite (= x!0 ");
    else if (column < width)
        text_format(out, ") (= x!%u ", column);
    else
        text_add(out, width > 1 ? ")) " : ") ");
    *s = sort_describe(ts, f->sort)->parts[column];
    return &f->value.parts[f->done + 1];
}

static const value *next_part(text *out, const term_store *ts, const value_frame *f, sort *s)
{
    if (f->value.kind == VALUE_DATA)
        return next_field(out, ts, f, s);
    if (kind_of_sort(ts, f->sort) == SORT_KIND_ARRAY)
        return next_of_array(out, ts, f, s);
    return next_of_function(out, ts, f, s);
}

/* Only one that repeats its parts can be much longer than the store. */
static void write_regex(text *out, const term_store *ts, term regex)
{
    size_t start = out->length, limit = MAX_VALUE_SIZE + 8 * (ts->data.held + terms_count(ts));
    smtlib_write_term(out, ts, regex, limit);
    if (out->length - start >= limit)
        env_fail(out->pool->env, FAILURE_LIMIT, "the regular expression is too long to print");
}

static bool write_if_simple(text *out, const term_store *ts, sort s, value v, bool old_escapes)
{
    if (v.kind == VALUE_BOOL)
        text_add(out, v.index ? "true" : "false");
    else if (v.kind == VALUE_NUMBER)
        smtlib_write_number(out, s, v.number);
    else if (v.kind == VALUE_STRING)
        write_string(out, v.chars, v.index, old_escapes);
    else if (v.kind == VALUE_ELEMENT)
        write_element(out, ts, s, v.index);
    else if (v.kind == VALUE_REGEX)
        write_regex(out, ts, v.index);
    return v.kind != VALUE_DATA && v.kind != VALUE_TABLE;
}

static void write_value(text *out, const term_store *ts, sort s, value v, bool old_escapes)
{
    if (write_if_simple(out, ts, s, v, old_escapes))
        return;
    vec(value_frame) stack = {0};
    vec_push(out->pool, &stack, (value_frame){v, s, 0});
    while (stack.count > 0) {
        env_charge(out->pool->env, 4);
        const value *part = next_part(out, ts, &vec_last(&stack), &s);
        vec_last(&stack).done++;
        if (!part)
            stack.count--;
        else if (!write_if_simple(out, ts, s, *part, old_escapes))
            vec_push(out->pool, &stack, (value_frame){*part, s, 0});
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

static const char *const kind_names[] = {
    [TERM_NOT] = "not",       [TERM_AND] = "and",
    [TERM_OR] = "or",         [TERM_ITE] = "ite",
    [TERM_EQ] = "=",          [TERM_DISTINCT] = "distinct",
    [TERM_LE] = "<=",         [TERM_ADD] = "+",
    [TERM_MUL] = "*",         [TERM_DIV] = "/",
    [TERM_INT_DIV] = "div",   [TERM_MOD] = "mod",
    [TERM_TO_INT] = "to_int", [TERM_TO_REAL] = "to_real",
    [TERM_SELECT] = "select", [TERM_STORE] = "store",
};

static const char *const string_names[] = {
    [STRING_CONCAT] = "str.++",
    [STRING_LENGTH] = "str.len",
    [STRING_AT] = "str.at",
    [STRING_SUBSTR] = "str.substr",
    [STRING_PREFIX] = "str.prefixof",
    [STRING_SUFFIX] = "str.suffixof",
    [STRING_CONTAINS] = "str.contains",
    [STRING_INDEX_OF] = "str.indexof",
    [STRING_REPLACE] = "str.replace",
    [STRING_LESS] = "str.<",
    [STRING_LESS_EQUAL] = "str.<=",
    [STRING_IS_DIGIT] = "str.is_digit",
    [STRING_TO_CODE] = "str.to_code",
    [STRING_FROM_CODE] = "str.from_code",
    [STRING_TO_INT] = "str.to_int",
    [STRING_FROM_INT] = "str.from_int",
    [STRING_IN_REGEX] = "str.in_re",
    [STRING_SAME_REGEX] = "=",
};

static const char *const regex_names[] = {
    [REGEX_NONE] = "re.none",        [REGEX_ALL] = "re.all",
    [REGEX_ANY_CHAR] = "re.allchar", [REGEX_OF_STRING] = "str.to_re",
    [REGEX_RANGE] = "re.range",      [REGEX_CONCAT] = "re.++",
    [REGEX_UNION] = "re.union",      [REGEX_INTERSECTION] = "re.inter",
    [REGEX_DIFFERENCE] = "re.diff",  [REGEX_COMPLEMENT] = "re.comp",
    [REGEX_STAR] = "re.*",           [REGEX_PLUS] = "re.+",
    [REGEX_OPTION] = "re.opt",
};

static void write_variable(text *out, const term_store *ts, term t)
{
    const char *name = term_var_name(ts, t);
    if (name)
        smtlib_write_symbol(out, name);
    else
        text_format(out, "k!%u", t);
}

static void write_loop(text *out, const term_store *ts, term t)
{
    text_add(out, "(_ re.loop");
    for (uint32_t i = 1; i < term_arity(ts, t); i++) {
        text_add_char(out, ' ');
        num_write(out, term_number_value(ts, term_arg(ts, t, i)));
    }
    text_add_char(out, ')');
}

static void write_operator(text *out, const term_store *ts, term t)
{
    uint32_t data = term_data(ts, t);
    switch (kind_of(ts, t)) {
    case TERM_VAR:
        write_variable(out, ts, t);
        break;
    case TERM_APPLY:
        write_variable(out, ts, data);
        break;
    case TERM_CONST_ARRAY:
        write_const(out, ts, sort_of(ts, t));
        break;
    case TERM_CONSTRUCT:
        write_constructor(out, ts, sort_of(ts, t), data);
        break;
    case TERM_FIELD:
        smtlib_write_symbol(out,
                            datatype_of(ts, sort_of(ts, term_arg(ts, t, 0)))->fields[data].name);
        break;
    case TERM_IS:
        text_add(out, "(_ is ");
        smtlib_write_symbol(
            out, datatype_of(ts, sort_of(ts, term_arg(ts, t, 0)))->constructors[data].name);
        text_add_char(out, ')');
        break;
    case TERM_STRING_OP:
        text_add(out, string_names[data]);
        break;
    case TERM_REGEX_OP:
        if (data == REGEX_LOOP)
            write_loop(out, ts, t);
        else
            text_add(out, regex_names[data]);
        break;
    default:
        if (term_is_constant(ts, t))
            smtlib_write_value(out, ts, sort_of(ts, t), value_of_constant(ts, t));
        else
            text_add(out, kind_names[kind_of(ts, t)]);
    }
}

static uint32_t written_operands(const term_store *ts, term t)
{
    bool is_loop = kind_of(ts, t) == TERM_REGEX_OP && term_data(ts, t) == REGEX_LOOP;
    return is_loop ? 1 : term_arity(ts, t);
}

void smtlib_write_term(text *out, const term_store *ts, term t, size_t limit)
{
    size_t start = out->length;
    vec(walk_frame) stack = {0};
    vec_push(out->pool, &stack, (walk_frame){t, 0});
    while (stack.count > 0 && out->length - start < limit) {
        env_charge(out->pool->env, 4);
        walk_frame top = vec_last(&stack);
        uint32_t count = written_operands(ts, top.term);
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
