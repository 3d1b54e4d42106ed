/* The flags that commands share, and reading the values of flags. */
#include "commands/host.h"

#include "formats/rows/table.h"
#include "formats/text/exponent.h"

#include <inttypes.h>

static const struct {
    flag flag;
    unsigned needs; /* a bit of a command's `shared_flags`, or 0 if all take it */
    bool is_for_program;
} shared_table[] = {
    {{"--seed", "N", "the same seed gives the same output; by default one is picked"},
     .needs = TAKES_SEED},
    {{"--vars", "A,B", "only these variables, in this order; min and max take them first"},
     .needs = TAKES_VARS},
    {{"--range", "LOW..HIGH",
      "stands in for missing bounds (default: signed 32 bits; 64 for spread rows)"},
     .needs = TAKES_RANGE},
    {{"--max-length", "N", "of a string that has no longest form (default 64)"},
     .needs = TAKES_MAX_LENGTH},
    {{"--alphabet", "ascii|text|any",
      "of free strings: text has accents and emoji too, any also control characters"},
     .needs = TAKES_ALPHABET},
    {{"--pointer", "POINTER",
      "in a JSON Schema or OpenAPI file, the schema to use; or FILE#POINTER"},
     .needs = TAKES_SCHEMA},
    {{"--draft", "4|6|7|2019-09|2020-12", "of a JSON Schema that does not state its own"},
     .needs = TAKES_SCHEMA},
    {{"--message", "request|response",
      "leaves out a schema's readOnly or its writeOnly properties"},
     .needs = TAKES_SCHEMA},
    {{"--assert-formats", NULL, "a value that lacks a schema's format counts as invalid"},
     .needs = TAKES_SCHEMA},
    {{"--rules", "FILE", "a .sonde file with rules over a schema's properties"},
     .needs = TAKES_SCHEMA},
    {{"-e", "TEXT", "gives the problem in place of a file"}, .is_for_program = true},
    {{"--encoding", "NAME", "of files that are not UTF-8 and have no byte-order mark"},
     .is_for_program = true},
    {{"--format", "table|jsonl|csv|csv-excel|csv-raw|smt2",
      "by default a table on a terminal, else jsonl"},
     .needs = 0},
    {{"--numbers", "plain|string", "string quotes every number in JSON"}, .needs = 0},
    {{"--timeout", "SECONDS", "stops the work after this long"}, .is_for_program = true},
    {{"--memory", "MB", "stops the work at this much memory"}, .is_for_program = true},
    {{"--option", "NAME=VALUE", "sets a heuristic; see --list-options"}, .needs = 0},
    {{"--trace", "FILE", "writes the events of the search as JSON Lines"}, .needs = 0},
    {{"--stats", NULL, "prints counters on standard error; --stats=json for JSON"},
     .is_for_program = true},
    {{"--help", NULL, "prints the command's flags and an example"}, .is_for_program = true},
};

enum { SHARED_FLAG_COUNT = sizeof shared_table / sizeof *shared_table };

const flag *flag_at(const command *c, uint32_t index)
{
    for (const flag *f = c->flags; f && f->name; f++)
        if (index-- == 0)
            return f;
    for (uint32_t i = 0; i < SHARED_FLAG_COUNT; i++)
        if ((shared_table[i].needs & ~c->shared_flags) == 0 && index-- == 0)
            return &shared_table[i].flag;
    return NULL;
}

const flag *flag_named(const command *c, const char *name, size_t length)
{
    const flag *f;
    for (uint32_t i = 0; (f = flag_at(c, i)); i++)
        if (strlen(f->name) == length && memcmp(f->name, name, length) == 0)
            break;
    return f;
}

/* SHARED_FLAG_COUNT for a command's own flag. */
static uint32_t shared_index(const flag *f)
{
    uint32_t index = 0;
    while (index < SHARED_FLAG_COUNT && f != &shared_table[index].flag)
        index++;
    return index;
}

bool flag_is_common(const flag *f)
{
    return shared_index(f) < SHARED_FLAG_COUNT && shared_table[shared_index(f)].needs == 0;
}

bool flag_is_for_schemas(const flag *f)
{
    return shared_index(f) < SHARED_FLAG_COUNT &&
           shared_table[shared_index(f)].needs == TAKES_SCHEMA;
}

bool flag_is_for_program(const flag *f)
{
    return shared_index(f) < SHARED_FLAG_COUNT && shared_table[shared_index(f)].is_for_program;
}

void session_give(session *s, const flag *f, const char *given)
{
    vec_push(s->pool, &s->given, (given_flag){f, given});
}

/* ---- Values ---- */

static const given_flag *last_given(const session *s, const char *name)
{
    for (uint32_t i = s->given.count; i-- > 0;)
        if (strcmp(s->given.items[i].flag->name, name) == 0)
            return &s->given.items[i];
    return NULL;
}

bool flag_given(const session *s, const char *name)
{
    return last_given(s, name) != NULL;
}

const char *flag_text(const session *s, const char *name)
{
    const given_flag *given = last_given(s, name);
    return given ? given->value : NULL;
}

const char *flag_text_at(const session *s, const char *name, uint32_t index)
{
    vec_each (given, &s->given)
        if (strcmp(given->flag->name, name) == 0 && index-- == 0)
            return given->value;
    return NULL;
}

static _Noreturn void fail_value(session *s, const char *name, const char *expected)
{
    env_fail(s->env, FAILURE_INPUT, "expected %s after %s, found '%s'", expected, name,
             flag_text(s, name));
}

/* Takes an exponent too, as in 1e6. The digits last as long as the session's pool. */
static bool parse_number(session *s, const char *bytes, size_t length, num *result)
{
    enum { MOST_DIGITS = 4, MAX_EXPONENT = 1000 };
    arena digits = arena_in(s->pool);
    size_t mantissa = strcspn(bytes, "eE");
    if (mantissa >= length)
        return num_parse(&digits, bytes, length, result);
    scanner rest = {.at = bytes + mantissa, .end = bytes + length};
    int32_t exponent = scanner_exponent(&rest, MOST_DIGITS);
    if (rest.at < rest.end || exponent > MAX_EXPONENT || exponent < -MAX_EXPONENT ||
        !num_parse(&digits, bytes, mantissa, result))
        return false;
    *result = times_power_of_ten(&digits, *result, exponent);
    return true;
}

static num flag_number(session *s, const char *name, num if_absent)
{
    const char *given = flag_text(s, name);
    num n = if_absent;
    if (given && !parse_number(s, given, strlen(given), &n))
        fail_value(s, name, "a number");
    return n;
}

double flag_seconds(session *s, const char *name)
{
    num seconds = flag_number(s, name, NUM_ZERO);
    if (num_sign(seconds) < 0)
        fail_value(s, name, "a number of seconds");
    return num_to_double(seconds);
}

uint64_t flag_count(session *s, const char *name, uint64_t least, uint64_t greatest,
                    uint64_t if_absent)
{
    const char *given = flag_text(s, name);
    if (!given)
        return if_absent;
    num n = NUM_ZERO;
    uint64_t count;
    if (parse_number(s, given, strlen(given), &n) && num_to_uint64(n, &count) && count >= least &&
        count <= greatest)
        return count;
    text expected = text_in(s->pool);
    text_format(&expected, "a whole number from %" PRIu64, least);
    if (greatest < INT64_MAX || num_less(num_of(INT64_MAX), n))
        text_format(&expected, " to %" PRIu64, greatest);
    else
        text_add(&expected, " up");
    fail_value(s, name, text_string(&expected));
}

uint32_t flag_choice(session *s, const char *name, uint32_t if_absent)
{
    const given_flag *given = last_given(s, name);
    if (!given)
        return if_absent;
    uint32_t position = 0;
    for (const char *choice = given->flag->value; *choice; position++) {
        size_t length = strcspn(choice, "|");
        if (strlen(given->value) == length && memcmp(given->value, choice, length) == 0)
            return position;
        choice += length + (choice[length] == '|');
    }
    fail_value(s, name, given->flag->value);
}

/* ---- Shared flags ---- */

uint64_t session_seed(session *s)
{
    if (s->must_tell_seed && !flag_given(s, "--seed"))
        note(s, "using --seed %" PRIu64, s->defaults.seed);
    s->must_tell_seed = false;
    return flag_count(s, "--seed", 0, UINT64_MAX, s->defaults.seed);
}

static row_style style_asked_for(session *s)
{
    row_style style = {.format = s->out_is_terminal && !s->form ? FORMAT_TABLE : FORMAT_JSONL,
                       .quote_numbers = flag_choice(s, "--numbers", 0) == 1,
                       .to_terminal = s->out_is_terminal,
                       .names_cases = s->names_cases};
    const given_flag *format = last_given(s, "--format");
    if (format && !row_format_named(format->value, &style.format))
        fail_value(s, "--format", format->flag->value);
    return style;
}

row_style session_row_style(session *s)
{
    row_style style = style_asked_for(s);
    if (style.format == FORMAT_TABLE && !s->table) {
        output_flush(s);
        s->table = table_layout_new(s->pool);
    }
    return style;
}

query_request session_request(session *s, question asked)
{
    query_request r = s->defaults;
    r.question = asked;
    r.advises_flags = true;
    r.order.epsilon = flag_number(s, "--epsilon", r.order.epsilon);
    if (num_sign(r.order.epsilon) <= 0)
        fail_value(s, "--epsilon", "a number above 0");
    r.has_max_length |= flag_given(s, "--max-length");
    r.order.max_length =
        (uint32_t)flag_count(s, "--max-length", 0, MAX_MAX_LENGTH, r.order.max_length);
    const char *range = flag_text(s, "--range");
    if (!range)
        return r;
    const char *dots = strstr(range, "..");
    if (!dots || !parse_number(s, range, (size_t)(dots - range), &r.order.low) ||
        !parse_number(s, dots + 2, strlen(dots + 2), &r.order.high) ||
        num_less(r.order.high, r.order.low))
        fail_value(s, "--range", "two ascending numbers such as -100..100");
    r.has_range = true;
    return r;
}

const char *flag_take_name(session *s, const char **list, name_test is_known, const void *context)
{
    enum { MAX_LISTED_NAME = 1000 }; /* bytes, of one that has commas */
    arena words = arena_in(s->pool);
    const char *first = *list + strspn(*list, " ");
    const char *found = arena_string(&words, first, strcspn(first, ","));
    const char *after = first + strlen(found);
    bool is_found = is_known(context, found);
    for (const char *end = after; !is_found; end += 1 + strcspn(end + 1, ",")) {
        size_t length = (size_t)(end - first);
        bool has_quotes = length >= 2 && strchr("\"'`", *first) && end[-1] == *first;
        const char *forms[] = {arena_string(&words, first, length),
                               arena_string(&words, *list, (size_t)(end - *list)),
                               has_quotes ? arena_string(&words, first + 1, length - 2) : NULL};
        for (size_t i = 0; i < sizeof forms / sizeof *forms && !is_found; i++) {
            is_found = forms[i] && is_known(context, forms[i]);
            found = is_found ? forms[i] : found;
        }
        after = is_found ? end : after;
        if (*end == '\0' || length > MAX_LISTED_NAME)
            break;
    }
    *list = *after ? after + 1 : NULL;
    return found;
}

static uint32_t field_named(const problem *p, const char *name)
{
    uint32_t index = 0;
    while (index < p->fields.count && strcmp(p->fields.items[index].name, name) != 0)
        index++;
    return index;
}

static bool is_field_name(const void *context, const char *name)
{
    const problem *p = context;
    return field_named(p, name) < p->fields.count;
}

static uint32_t find_field(session *s, const problem *p, const char *name)
{
    uint32_t index = field_named(p, name);
    if (index < p->fields.count)
        return index;
    text known = text_in(s->pool);
    for (uint32_t i = 0; i < p->fields.count && known.length < FAILURE_MESSAGE_SIZE; i++)
        text_format(&known, "%s%s", i > 0 ? ", " : "; there are ", p->fields.items[i].name);
    env_fail(s->env, FAILURE_INPUT, "--vars: there is no variable '%s'%s", name,
             text_string(&known));
}

index_vec session_fields(session *s, const problem *p)
{
    index_vec chosen = {0};
    for (const char *list = flag_text(s, "--vars"); list;) {
        const char *name = flag_take_name(s, &list, is_field_name, p);
        uint32_t index = find_field(s, p, name);
        vec_each (earlier, &chosen)
            if (*earlier == index)
                env_fail(s->env, FAILURE_INPUT, "--vars names '%s' twice", name);
        vec_push(s->pool, &chosen, index);
    }
    return chosen;
}

static void apply_option(session *s, const char *given)
{
    arena names = arena_in(s->pool);
    size_t length = strcspn(given, "=");
    const option_info *option = option_find(arena_string(&names, given, length));
    if (!option)
        env_fail(s->env, FAILURE_INPUT, "there is no option '%.*s'; see 'sonde --list-options'",
                 (int)length, given);
    const char *amount = given + length + (given[length] == '=');
    num n = num_of(strcmp(amount, "true") == 0);
    bool is_word = strcmp(amount, "true") == 0 || strcmp(amount, "false") == 0;
    if (!(is_word || parse_number(s, amount, strlen(amount), &n)) || !num_is_small_int(n) ||
        n.top < option->least || n.top > option->greatest)
        env_fail(s->env, FAILURE_INPUT, "expected %s=N with N from %d to %d, found '%s'",
                 option->name, option->least, option->greatest, given);
    *option_field(&s->env->options, option) = (int32_t)n.top;
}

void apply_common_flags(session *s)
{
    s->env->options.avoids_formulas = style_asked_for(s).format == FORMAT_CSV;
    if (flag_given(s, "--alphabet"))
        s->env->options.alphabet = REPERTOIRE_ASCII + (int32_t)flag_choice(s, "--alphabet", 0);
    const char *option;
    for (uint32_t i = 0; (option = flag_text_at(s, "--option", i)); i++)
        apply_option(s, option);
}
