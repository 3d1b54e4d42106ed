/* `set-option`, `get-option` and `get-info`. */
#include "formats/smtlib/interpreter.h"

#include "formats/common.h"

#include <inttypes.h>

static const char *const model_names[] = {"any", "min", "max", "random", NULL};
static const char *const priority_names[] = {"lex", "box", "pareto", NULL};
static const char *const truth_names[] = {"false", "true", NULL};

/* The position in a list that ends with null, or -1. */
static int position_of(const char *name, size_t length, const char *const *names)
{
    for (int i = 0; names[i]; i++)
        if (strlen(names[i]) == length && memcmp(names[i], name, length) == 0)
            return i;
    return -1;
}

static bool is_among(const char *name, const char *const *names)
{
    return position_of(name, strlen(name), names) >= 0;
}

bool model_choice_named(const char *name, size_t length, model_choice *choice)
{
    int position = position_of(name, length, model_names);
    if (position >= 0)
        *choice = (model_choice)position;
    return position >= 0;
}

/* ---- Where each option is kept. Null if the name is not of that kind. ---- */

static bool *switch_named(script *s, const char *name)
{
    static const char *const minimize[] = {"smt.core.minimize", "sat.core.minimize",
                                           "minimal-unsat-cores", NULL};
    static const char *const global[] = {"global-declarations", "global-decls", NULL};
    static const char *const keep[] = {"produce-assertions", "interactive-mode", NULL};
    static const char *const cores[] = {"produce-unsat-cores", "unsat_core", NULL};
    static const char *const always_on[] = {"produce-models", "produce-assignments",
                                            "produce-unsat-assumptions", "incremental", NULL};
    _Static_assert(COUNT_OF(always_on) - 1 == COUNT_OF(s->settings.remembered), "one place each");
    if (strcmp(name, "print-success") == 0)
        return &s->settings.print_success;
    if (is_among(name, minimize))
        return &s->settings.minimize_cores;
    if (is_among(name, global))
        return &s->reader->global_declarations;
    if (is_among(name, keep))
        return &s->settings.keep_assertions;
    if (is_among(name, cores))
        return &s->settings.track_names;
    int position = position_of(name, strlen(name), always_on);
    return position >= 0 ? &s->settings.remembered[position] : NULL;
}

static uint64_t *number_named(script *s, const char *name)
{
    static const char *const seed[] = {"random-seed", "smt.random_seed", "sat.random_seed",
                                       "sonde.seed", NULL};
    static const char *const ticks[] = {"reproducible-resource-limit", "rlimit", NULL};
    if (is_among(name, seed))
        return &s->settings.seed;
    if (is_among(name, ticks))
        return &s->settings.check_ticks;
    if (strcmp(name, "verbosity") == 0)
        return &s->settings.verbosity;
    return strcmp(name, "timeout") == 0 ? &s->settings.check_milliseconds : NULL;
}

static bool has_prefix(const char *name, const char *prefix)
{
    return strncmp(name, prefix, strlen(prefix)) == 0;
}

static const option_info *heuristic_named(const char *name)
{
    return option_find(has_prefix(name, "sonde.") ? name + strlen("sonde.") : name);
}

/* Options that tune Z3, or ask for what sonde does anyway. Clients take `unsupported` badly. */
static bool is_harmless(const char *name)
{
    static const char *const names[] = {"diagnostic-output-channel",
                                        "produce-proofs",
                                        "produce-interpolants",
                                        "auto_config",
                                        "auto-config",
                                        "model",
                                        "model_validate",
                                        "model_compress",
                                        "proof",
                                        "well_sorted_check",
                                        "type_check",
                                        "smtlib2_compliant",
                                        "expand-definitions",
                                        NULL};
    return is_among(name, names) || (strchr(name, '.') && !has_prefix(name, "sonde."));
}

/* ---- set-option ---- */

static int read_choice(script *s, const char *const *names, const char *expected)
{
    smtlib_lexer *l = &s->reader->lexer;
    int position = position_of(l->token.bytes, l->token.length, names);
    if (position < 0)
        lex_unexpected(l, expected);
    reader_end_command(s->reader);
    return position;
}

static uint64_t read_amount(script *s)
{
    uint64_t amount = lex_numeral(&s->reader->lexer, UINT64_MAX);
    reader_end_command(s->reader);
    return amount;
}

static void set_heuristic(script *s, const option_info *option)
{
    smtlib_token token = s->reader->lexer.token;
    uint64_t amount = token.kind == LEX_NUMBER ? read_amount(s)
                                               : (uint64_t)read_choice(s, truth_names, "a number");
    if (amount > (uint64_t)option->greatest || (int64_t)amount < option->least)
        env_fail_at(s->env, FAILURE_INPUT, token.where, "expected %s to be from %d to %d",
                    option->name, option->least, option->greatest);
    *option_field(&s->env->options, option) = (int32_t)amount;
}

static const char *read_keyword(script *s)
{
    smtlib_reader *r = s->reader;
    lex_expect(&r->lexer, LEX_KEYWORD, "a keyword");
    return arena_string(&r->temporary, r->lexer.token.bytes + 1, r->lexer.token.length - 1);
}

static bool ignore_option(script *s, const char *name)
{
    smtlib_lexer *l = &s->reader->lexer;
    if (has_prefix(name, "sonde."))
        env_fail_at(s->env, FAILURE_INPUT, s->reader->command_place,
                    "unknown option :%s; sonde --list-options shows them all", name);
    bool is_met =
        is_harmless(name) || (strcmp(name, "regular-output-channel") == 0 && lex_is(l, "stdout"));
    reader_skip_command(s->reader);
    return is_met;
}

void run_set_option(script *s)
{
    const char *name = read_keyword(s);
    const smtlib_token *token = &s->reader->lexer.token;
    lex_next(&s->reader->lexer);
    bool *on = switch_named(s, name);
    uint64_t *number = number_named(s, name);
    const option_info *heuristic = heuristic_named(name);
    if (on) {
        *on = read_choice(s, truth_names, "true or false");
        s->reader->text_limit = s->settings.keep_assertions ? SIZE_MAX : 0;
    } else if (number) {
        *number = read_amount(s);
    } else if (strcmp(name, "opt.priority") == 0) {
        s->settings.priority = (priority)read_choice(s, priority_names, "lex, box or pareto");
    } else if (strcmp(name, "sonde.values") == 0) {
        s->settings.models = (model_choice)read_choice(s, model_names, "any, min, max or random");
    } else if (heuristic && (token->kind == LEX_NUMBER || has_prefix(name, "sonde.") ||
                             position_of(token->bytes, token->length, truth_names) >= 0)) {
        set_heuristic(s, heuristic);
    } else if (!ignore_option(s, name)) {
        text_add(&s->out, "unsupported\n");
        return;
    }
    script_succeed(s);
}

/* ---- Questions ---- */

void run_get_option(script *s)
{
    const char *name = read_keyword(s);
    reader_end_command(s->reader);
    const bool *on = switch_named(s, name);
    const uint64_t *number = number_named(s, name);
    const option_info *heuristic = heuristic_named(name);
    if (on)
        text_add(&s->out, truth_names[*on]);
    else if (number)
        text_format(&s->out, "%" PRIu64, *number);
    else if (strcmp(name, "opt.priority") == 0)
        text_add(&s->out, priority_names[s->settings.priority]);
    else if (strcmp(name, "sonde.values") == 0)
        text_add(&s->out, model_names[s->settings.models]);
    else if (heuristic)
        text_add_int(&s->out, *option_field(&s->env->options, heuristic));
    else if (strcmp(name, "regular-output-channel") == 0)
        text_add(&s->out, "\"stdout\"");
    else
        text_add(&s->out, "unsupported");
    text_add_char(&s->out, '\n');
}

static void write_statistics(script *s)
{
    text_format(&s->out, "(:work %" PRIu64 " :peak-memory %zu", s->env->budget.work,
                s->env->memory.peak);
    for (const counter_info *c = counter_table; c < counter_table + counter_count; c++)
        if (*counter_field(&s->env->counters, c) > 0)
            text_format(&s->out, " :%s %" PRIu64, c->name, *counter_field(&s->env->counters, c));
    text_add(&s->out, ")\n");
}

static void write_reason(script *s)
{
    bool is_unknown = s->checked && s->answer == ANSWER_UNKNOWN;
    text_add(&s->out, "(:reason-unknown \"");
    for (const char *c = is_unknown ? text_string(&s->reason) : ""; *c; c++)
        text_add_bytes(&s->out, *c == '"' ? "'" : c, 1);
    text_add(&s->out, "\")\n");
}

void run_get_info(script *s)
{
    const char *name = read_keyword(s);
    reader_end_command(s->reader);
    if (strcmp(name, "name") == 0)
        text_add(&s->out, "(:name \"sonde\")\n");
    else if (strcmp(name, "version") == 0)
        text_add(&s->out, "(:version \"" SONDE_VERSION "\")\n");
    else if (strcmp(name, "authors") == 0)
        text_add(&s->out, "(:authors \"the sonde project\")\n");
    else if (strcmp(name, "error-behavior") == 0)
        text_add(&s->out, "(:error-behavior continued-execution)\n");
    else if (strcmp(name, "assertion-stack-levels") == 0)
        text_format(&s->out, "(:assertion-stack-levels %u)\n", s->reader->scopes.count);
    else if (strcmp(name, "reason-unknown") == 0)
        write_reason(s);
    else if (strcmp(name, "all-statistics") == 0)
        write_statistics(s);
    else
        text_add(&s->out, "unsupported\n");
}
