/* The command line. */
#include "cli/flags.h"

#include "base/map.h"
#include "cli/encoding.h"
#include "cli/program.h"
#include "formats/rows/table.h"

#include <inttypes.h>
#include <time.h>
#include <unistd.h>

const flag program_flags[] = {
    {"--list-options", NULL, "the heuristics that --option sets"},
    {"--generate", "man|bash|zsh|fish", "the man page, or completion for a shell"},
    {"--version", NULL, "the version"},
    {NULL, NULL, NULL},
};

static const struct {
    flag flag;
    unsigned needs; /* a bit of a command's `shared_flags`, or 0 if all take it */
} shared_table[] = {
    {{"--seed", "N", "the same seed gives the same output; by default one is picked"}, TAKES_SEED},
    {{"--vars", "A,B", "only these variables, in this order"}, TAKES_VARS},
    {{"--range", "LOW..HIGH", "stands in for missing bounds (default: signed 32 bits)"},
     TAKES_RANGE},
    {{"--max-length", "N", "of a string that has no longest form (default 64)"}, TAKES_MAX_LENGTH},
    {{"-e", "TEXT", "gives the problem in place of a file"}, 0},
    {{"--encoding", "NAME", "of files that are not UTF-8 and have no byte-order mark"}, 0},
    {{"--format", "table|jsonl|csv|csv-excel|csv-raw|smt2",
      "by default a table on a terminal, else jsonl"},
     0},
    {{"--numbers", "plain|string", "string quotes every number in JSON"}, 0},
    {{"--timeout", "SECONDS", "stops the work after this long"}, 0},
    {{"--memory", "MB", "stops the work at this much memory"}, 0},
    {{"--option", "NAME=VALUE", "sets a heuristic; see --list-options"}, 0},
    {{"--stats", NULL, "prints counters on standard error; --stats=json for JSON"}, 0},
    {{"--help", NULL, "prints the command's flags and an example"}, 0},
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

bool is_common(const flag *f)
{
    for (uint32_t i = 0; i < SHARED_FLAG_COUNT; i++)
        if (f == &shared_table[i].flag)
            return shared_table[i].needs == 0;
    return false;
}

/* ---- Reading arguments ---- */

static const flag *find_flag(const command *c, const char *name, size_t length)
{
    const flag *f;
    for (uint32_t i = 0; (f = flag_at(c, i)); i++)
        if (strlen(f->name) == length && memcmp(f->name, name, length) == 0)
            break;
    return f;
}

static void give(session *s, const flag *f, const char *given)
{
    if (strcmp(f->name, "-e") == 0)
        add_operand(s, NULL, given);
    vec_push(s->pool, &s->given, (given_flag){f, given});
}

static void give_named(session *s, const char *name, const char *given)
{
    give(s, find_flag(s->command, name, strlen(name)), given);
}

static const char *after(const char *argument, const char *prefix)
{
    return strncmp(argument, prefix, strlen(prefix)) == 0 ? argument + strlen(prefix) : NULL;
}

/* Under another name than Z3's, `name=value` can only be a file. */
static bool read_z3_argument(session *s, const char *argument, bool speaks_z3)
{
    static const flag hard_limit = {"-T", "SECONDS", NULL};
    static const flag soft_limit = {"-t", "MS", NULL};
    static const flag final_model = {"-model", NULL, NULL};
    static const flag parameter = {Z3_PARAMETER, NULL, NULL};
    if (strcmp(argument, "-in") == 0)
        add_operand(s, "-", NULL);
    else if (after(argument, "-file:"))
        add_operand(s, after(argument, "-file:"), NULL);
    else if (after(argument, "-T:"))
        give(s, &hard_limit, after(argument, "-T:"));
    else if (after(argument, "-t:"))
        give(s, &soft_limit, after(argument, "-t:"));
    else if (after(argument, "-memory:"))
        give_named(s, "--memory", after(argument, "-memory:"));
    else if (strcmp(argument, "-model") == 0)
        give(s, &final_model, "");
    else if (strcmp(argument, "-st") == 0 && speaks_z3)
        give(s, &parameter, "stats=true");
    else if (strcmp(argument, "-st") == 0)
        give_named(s, "--stats", "");
    else if (speaks_z3 && *argument != '-' && strchr(argument, '=') && access(argument, F_OK) != 0)
        give(s, &parameter, argument);
    else
        return strcmp(argument, "-smt2") == 0 || strcmp(argument, "-dimacs") == 0 ||
               strcmp(argument, "-nw") == 0 || after(argument, "-v:");
    return true;
}

/* Takes `--name value`, `--name=value`, `-n value` and `-n5`. Returns the last argument used. */
static char *const *read_flag(session *s, char *const *at)
{
    const char *argument = strcmp(*at, "-h") == 0 ? "--help" : *at;
    size_t length = argument[1] == '-' ? strcspn(argument, "=") : 2;
    const flag *f = find_flag(s->command, argument, length);
    if (!f)
        env_fail(s->env, FAILURE_INPUT, "'sonde %s' has no flag %s; see 'sonde %s --help'",
                 s->command->name, argument, s->command->name);
    const char *given = argument + length + (argument[length] == '=');
    if (f->value && !argument[length])
        given = *++at;
    if (!given)
        env_fail(s->env, FAILURE_INPUT, "expected %s after %s", f->value, f->name);
    if (!f->value && *given && strcmp(argument, "--stats=json") != 0)
        env_fail(s->env, FAILURE_INPUT, "%s takes no value", f->name);
    give(s, f, given);
    return at;
}

void read_arguments(session *s, char *const *arguments, bool speaks_z3)
{
    bool flags_ended = false;
    for (char *const *at = arguments; *at; at++) {
        if (!flags_ended && s->command == &solve_command && read_z3_argument(s, *at, speaks_z3))
            continue;
        if (flags_ended || (*at)[0] != '-' || (*at)[1] == 0)
            add_operand(s, *at, NULL);
        else if (strcmp(*at, "--") == 0)
            flags_ended = true;
        else
            at = read_flag(s, at);
    }
}

void check_operand_count(session *s)
{
    uint32_t greatest = 1;
    uint32_t optional = 0;
    for (const char *c = s->command->operands; *c; c++) {
        greatest += *c == ' ';
        optional += *c == '[';
    }
    if (s->operand_count > greatest || s->operand_count + optional < greatest)
        env_fail(s->env, FAILURE_INPUT, "too %s operands; usage: sonde %s %s",
                 s->operand_count > greatest ? "many" : "few", s->command->name,
                 s->command->operands);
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
    enum { MAX_EXPONENT = 1000 };
    arena digits = arena_in(s->pool);
    size_t mantissa = strcspn(bytes, "eE");
    if (mantissa >= length)
        return num_parse(&digits, bytes, length, result);
    num exponent;
    if (!num_parse(&digits, bytes, mantissa, result) ||
        !num_parse(&digits, bytes + mantissa + 1, length - mantissa - 1, &exponent) ||
        !num_is_small_int(exponent) || exponent.top > MAX_EXPONENT || exponent.top < -MAX_EXPONENT)
        return false;
    num scale = num_power(&digits, num_of(10), (uint32_t)num_abs(&digits, exponent).top);
    *result =
        exponent.top < 0 ? num_div(&digits, *result, scale) : num_mul(&digits, *result, scale);
    return true;
}

num flag_number(session *s, const char *name, num if_absent)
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
    num n;
    if (parse_number(s, given, strlen(given), &n) && num_is_int(n) && num_sign(n) >= 0 &&
        num_bits(n) <= 64 && num_low_bits(n) >= least && num_low_bits(n) <= greatest)
        return num_low_bits(n);
    text expected = text_in(s->pool);
    text_format(&expected, "a whole number from %" PRIu64, least);
    text_format(&expected, greatest < INT64_MAX ? " to %" PRIu64 : " up", greatest);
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

uint64_t fresh_seed(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    uint64_t bits =
        hash_mix(hash_mix((uint64_t)now.tv_sec, (uint64_t)now.tv_nsec), (uint64_t)getpid());
    return bits % 1000000000; /* short enough to type again */
}

uint64_t session_seed(session *s)
{
    if (s->has_seed)
        return s->seed;
    s->has_seed = true;
    s->seed = flag_count(s, "--seed", 0, UINT64_MAX, fresh_seed());
    if (!flag_given(s, "--seed"))
        note(s, "using --seed %" PRIu64, s->seed);
    return s->seed;
}

static row_style style_asked_for(session *s)
{
    row_style style = {.format = s->out_is_terminal ? FORMAT_TABLE : FORMAT_JSONL,
                       .quote_numbers = flag_choice(s, "--numbers", 0) == 1,
                       .to_terminal = s->out_is_terminal};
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

void session_range(session *s, num *low, num *high)
{
    *low = num_of(INT32_MIN);
    *high = num_of(INT32_MAX);
    const char *given = flag_text(s, "--range");
    if (!given)
        return;
    const char *dots = strstr(given, "..");
    if (!dots || !parse_number(s, given, (size_t)(dots - given), low) ||
        !parse_number(s, dots + 2, strlen(dots + 2), high) || num_less(*high, *low))
        fail_value(s, "--range", "two ascending numbers such as -100..100");
}

uint32_t session_max_length(session *s)
{
    return (uint32_t)flag_count(s, "--max-length", 0, 1000000, 64);
}

static uint32_t find_field(session *s, const problem *p, const char *name, size_t length)
{
    text known = text_in(s->pool);
    for (uint32_t i = 0; i < p->fields.count; i++) {
        const char *candidate = p->fields.items[i].name;
        if (strncmp(candidate, name, length) == 0 && candidate[length] == 0)
            return i;
    }
    for (uint32_t i = 0; i < p->fields.count && known.length < FAILURE_MESSAGE_SIZE; i++)
        text_format(&known, "%s%s", i > 0 ? ", " : "; there are ", p->fields.items[i].name);
    env_fail(s->env, FAILURE_INPUT, "--vars: there is no variable '%.*s'%s", (int)length, name,
             text_string(&known));
}

index_vec session_fields(session *s, const problem *p)
{
    index_vec chosen = {0};
    const char *name = flag_text(s, "--vars");
    for (uint32_t i = 0; !name && i < p->fields.count; i++)
        if (!p->fields.items[i].is_auxiliary)
            vec_push(s->pool, &chosen, i);
    while (name) {
        name += strspn(name, " ");
        size_t length = strcspn(name, ",");
        uint32_t index = find_field(s, p, name, length);
        vec_each (earlier, &chosen)
            if (*earlier == index)
                env_fail(s->env, FAILURE_INPUT, "--vars names '%.*s' twice", (int)length, name);
        vec_push(s->pool, &chosen, index);
        name = name[length] ? name + length + 1 : NULL;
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

void apply_settings(session *s)
{
    s->env->options.avoids_formulas = style_asked_for(s).format == FORMAT_CSV;
    if (flag_given(s, "--encoding"))
        require_encoding(s->env, flag_text(s, "--encoding"));
    s->wants_stats = flag_given(s, "--stats");
    const char *option;
    for (uint32_t i = 0; (option = flag_text_at(s, "--option", i)); i++)
        apply_option(s, option);
    if (flag_given(s, "--memory"))
        s->env->memory.limit = (size_t)flag_count(s, "--memory", 1, SIZE_MAX >> 20, 0) << 20;
    /* No work has been done yet, so a work limit that the caller has set stays as it is. */
    budget_start(&s->env->budget, flag_seconds(s, "--timeout"), s->env->budget.work_limit);
    s->deadline = s->env->budget.deadline;
}
