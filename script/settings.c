#include "script/settings.h"

#include "formats/text/common.h"

#include <inttypes.h>
#include <stddef.h>

/* ---- Limits ---- */

check_limits tighter_limits(check_limits a, check_limits b)
{
    return (check_limits){tighter_limit(a.milliseconds, b.milliseconds),
                          tighter_limit(a.ticks, b.ticks), tighter_limit(a.conflicts, b.conflicts)};
}

void check_limits_start(env *e, check_limits limits)
{
    budget *b = &e->budget;
    double deadline = b->deadline;
    uint64_t work_limit = b->work_limit;
    budget_start(b, (double)limits.milliseconds / 1000, limits.ticks);
    if (deadline > 0 && (b->deadline == 0 || deadline < b->deadline))
        b->deadline = deadline;
    b->work_limit = tighter_limit(b->work_limit, work_limit);
    b->conflicts_left = limits.conflicts;
}

check_limits settings_limits(const script_settings *s, bool has_objectives)
{
    check_limits limits = tighter_limits(s->limits, s->core_limits);
    return has_objectives ? tighter_limits(limits, s->objective_limits) : limits;
}

/* ---- Names ---- */

static char plain_letter(char c)
{
    if (c >= 'A' && c <= 'Z')
        return (char)(c - 'A' + 'a');
    return (char)(c == '_' ? '-' : c);
}

/* As in Z3, case does not count and `_` is `-`. A pattern may start or end with `*`. */
static bool matches(const char *name, const char *pattern)
{
    if (*pattern == '*') {
        pattern++;
        if (strlen(name) < strlen(pattern))
            return false;
        name += strlen(name) - strlen(pattern);
    }
    for (; *name && plain_letter(*name) == plain_letter(*pattern); name++)
        pattern++;
    return *pattern == '*' || (!*name && !*pattern);
}

/* The position of the first match in a list that ends with null, or -1. */
static int position_of(const char *name, const char *const *patterns)
{
    for (int i = 0; patterns[i]; i++)
        if (matches(name, patterns[i]))
            return i;
    return -1;
}

static const char *const model_names[] = {"any", "min", "max", "random", NULL};
static const char *const priority_names[] = {"lex", "box", "pareto", NULL};
static const char *const truth_names[] = {"false", "true", NULL};

bool model_choice_named(const char *name, model_choice *choice)
{
    int position = position_of(name, model_names);
    if (position >= 0)
        *choice = (model_choice)position;
    return position >= 0;
}

/* ---- Options that are obeyed ---- */

typedef enum { KEPT_SWITCH, KEPT_NUMBER, KEPT_CONFLICTS, KEPT_PRIORITY, KEPT_MODELS } kept_kind;

typedef struct {
    const char *name;
    kept_kind kind;
    size_t offset;
} kept_option;

#define AT(member) offsetof(script_settings, member)

static const kept_option kept_options[] = {
    {"print-success", KEPT_SWITCH, AT(print_success)},
    {"smtlib2_compliant", KEPT_SWITCH, AT(quote_echoes)},
    {"dump_models", KEPT_SWITCH, AT(dump_models)},
    {"stats", KEPT_SWITCH, AT(final_statistics)},
    {"global-declarations", KEPT_SWITCH, AT(global_declarations)},
    {"global-decls", KEPT_SWITCH, AT(global_declarations)},
    {"produce-assertions", KEPT_SWITCH, AT(keep_assertions)},
    {"interactive-mode", KEPT_SWITCH, AT(keep_assertions)},
    {"produce-unsat-cores", KEPT_SWITCH, AT(track_names)},
    {"unsat_core", KEPT_SWITCH, AT(track_names)},
    {"smt.core.minimize", KEPT_SWITCH, AT(minimize_cores)},
    {"sat.core.minimize", KEPT_SWITCH, AT(minimize_cores)},
    {"minimal-unsat-cores", KEPT_SWITCH, AT(minimize_cores)},
    {"produce-models", KEPT_SWITCH, AT(remembered[0])},
    {"produce-assignments", KEPT_SWITCH, AT(remembered[1])},
    {"produce-unsat-assumptions", KEPT_SWITCH, AT(remembered[2])},
    {"incremental", KEPT_SWITCH, AT(remembered[3])},
    {"verbosity", KEPT_NUMBER, AT(verbosity)},

    {"opt.priority", KEPT_PRIORITY, AT(priority)},
    {"sonde.values", KEPT_MODELS, AT(models)},
    {"random-seed", KEPT_NUMBER, AT(seed)},
    {"smt.random_seed", KEPT_NUMBER, AT(seed)},
    {"sat.random_seed", KEPT_NUMBER, AT(seed)},
    {"sonde.seed", KEPT_NUMBER, AT(seed)},

    {"timeout", KEPT_NUMBER, AT(limits.milliseconds)},
    {"solver.timeout", KEPT_NUMBER, AT(core_limits.milliseconds)},
    {"smt.timeout", KEPT_NUMBER, AT(core_limits.milliseconds)},
    {"opt.timeout", KEPT_NUMBER, AT(objective_limits.milliseconds)},
    {"reproducible-resource-limit", KEPT_NUMBER, AT(limits.ticks)},
    {"rlimit", KEPT_NUMBER, AT(limits.ticks)},
    {"smt.rlimit", KEPT_NUMBER, AT(core_limits.ticks)},
    {"opt.rlimit", KEPT_NUMBER, AT(objective_limits.ticks)},
    {"smt.max_conflicts", KEPT_CONFLICTS, AT(limits.conflicts)},
    {"sat.max_conflicts", KEPT_CONFLICTS, AT(core_limits.conflicts)},
};

static const kept_option *find_kept(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(kept_options); i++)
        if (matches(name, kept_options[i].name))
            return &kept_options[i];
    return NULL;
}

static const option_info *find_heuristic(const char *name)
{
    return option_find(matches(name, "sonde.*") ? name + strlen("sonde.") : name);
}

typedef struct {
    env *env;
    const char *name, *given;
    place where;
} assignment;

static _Noreturn void fail_value(const assignment *a, const char *expected)
{
    env_fail_at(a->env, FAILURE_INPUT, a->where, "expected %s for %s, found '%s'", expected,
                a->name, a->given);
}

static int given_choice(const assignment *a, const char *const *names, const char *expected)
{
    int position = position_of(a->given, names);
    if (position < 0)
        fail_value(a, expected);
    return position;
}

static uint64_t given_number(const assignment *a)
{
    uint64_t n = 0;
    const char *c = a->given;
    do {
        unsigned digit = (unsigned)(*c - '0');
        if (digit > 9 || n > (UINT64_MAX - digit) / 10)
            fail_value(a, "a whole number below 2^64");
        n = 10 * n + digit;
    } while (*++c);
    return n;
}

static void set_kept(script_settings *s, const kept_option *option, const assignment *a)
{
    void *member = (char *)s + option->offset;
    switch (option->kind) {
    case KEPT_SWITCH:
        *(bool *)member = given_choice(a, truth_names, "true or false");
        s->print_success |= member == &s->quote_echoes && s->quote_echoes;
        break;
    case KEPT_NUMBER:
        *(uint64_t *)member = given_number(a);
        break;
    case KEPT_CONFLICTS:
        *(uint64_t *)member = conflict_limit_allowing(given_number(a));
        break;
    case KEPT_PRIORITY:
        s->priority = (priority)given_choice(a, priority_names, "lex, box or pareto");
        break;
    case KEPT_MODELS:
        s->models = (model_choice)given_choice(a, model_names, "any, min, max or random");
    }
}

static void set_heuristic(const option_info *option, const assignment *a)
{
    int truth = position_of(a->given, truth_names);
    uint64_t amount = truth >= 0 ? (uint64_t)truth : given_number(a);
    if (amount > (uint64_t)option->greatest || (int64_t)amount < option->least)
        env_fail_at(a->env, FAILURE_INPUT, a->where, "expected %s to be from %d to %d",
                    option->name, option->least, option->greatest);
    *option_field(&a->env->options, option) = (int32_t)amount;
}

/* A script cannot lift the limit that it was started with. */
static void limit_memory(const assignment *a)
{
    uint64_t megabytes = given_number(a);
    if (megabytes <= SIZE_MAX >> 20)
        a->env->memory.limit = (size_t)tighter_limit(a->env->memory.limit, megabytes << 20);
}

/* ---- The rest of Z3's options ---- */

/* These change Z3's replies, stop it early or make it write files, unless they have this value. */
static const char *neutral_value(const char *name)
{
    static const char no_limit[] = "4294967295";
    static const char *const options[][2] = {
        {"regular-output-channel", "stdout"},
        {"error-behavior", "continued-execution"},
        {"encoding", "unicode"},
        {"pp.decimal", "false"},
        {"model.v1", "false"},
        {"model.v2", "false"},
        {"opt.dump_models", "false"},
        {"sat.dimacs.core", "false"},
        {"smt.arith.ignore_int", "false"},
        {"smt.array.extensional", "true"},
        {"smt.array.weak", "false"},
        {"tactic.default_tactic", "smt"},

        {"memory_high_watermark*", "0"},
        {"memory_max_alloc_count", "0"},
        {"sat.timeout", no_limit},
        {"sat.restart.max", no_limit},
        {"sat.inprocess.max", no_limit},
        {"smt.restart.max", no_limit},
        {"nlsat.max_conflicts", no_limit},
        {"*.max_memory", no_limit},
        {"rewriter.max_steps", no_limit},
        {"model_evaluator.max_steps", no_limit},

        {"trace", "false"},
        {"opt.dump_benchmarks", "false"},
        {"sat.drat.file", ""},
        {"solver.smtlib2_log", ""},
        {"solver.proof.log", ""},
        {"solver.cancel_backup_file", ""},
    };
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (matches(name, options[i][0]))
            return options[i][1];
    return NULL;
}

/* Options that tune Z3, or ask for what sonde does anyway, or for something that only a query would
 * show and that query refuses. Clients take `unsupported` badly. */
static bool is_harmless(const char *name)
{
    // clang-format off
    static const char *const names[] = {
        "auto_config", "ctrl_c", "debug_ref_count", "diagnostic-output-channel",
        "expand-definitions", "model", "model_compress", "model_validate", "print-warning",
        "produce-interpolants", "produce-proofs", "proof", "type_check", "verbose", "warning",
        "well_sorted_check",

        "ackermannization.*", "algebraic.*", "combined_solver.*", "fixedpoint.*", "fp.*",
        "model.*", "model_evaluator.*", "nlsat.*", "nnf.*", "parallel.*", "parser.*", "pi.*",
        "pp.*", "rcf.*", "rewriter.*", "sat.*", "sls.*", "smt.*", "solver.*", "tactic.*",

        /* Not all of `opt.*`, since a misspelt priority would change the result. */
        "opt.elim_01", "opt.enable_*", "opt.incremental", "opt.lns_*", "opt.maxlex.*",
        "opt.maxres.*", "opt.maxsat_engine", "opt.optsmt_engine", "opt.pb.*", "opt.pp.*",
        "opt.rc2.*", NULL};
    // clang-format on
    return position_of(name, names) >= 0;
}

/* ---- Setting and getting ---- */

bool settings_set(script_settings *s, env *e, const char *name, const char *given, place where)
{
    const assignment a = {e, name, given, where};
    const kept_option *kept = find_kept(name);
    const option_info *heuristic = kept ? NULL : find_heuristic(name);
    if (kept)
        set_kept(s, kept, &a);
    else if (heuristic)
        set_heuristic(heuristic, &a);
    else if (matches(name, "memory_max_size"))
        limit_memory(&a);
    else if (matches(name, "sonde.*"))
        env_fail_at(e, FAILURE_INPUT, where,
                    "unknown option :%s; sonde --list-options shows them all", name);
    else
        return neutral_value(name) ? matches(given, neutral_value(name)) : is_harmless(name);
    return true;
}

static void write_kept(text *out, const script_settings *s, const kept_option *option)
{
    const void *member = (const char *)s + option->offset;
    const uint64_t *number = member;
    switch (option->kind) {
    case KEPT_SWITCH:
        text_add(out, truth_names[*(const bool *)member]);
        break;
    case KEPT_NUMBER:
        text_format(out, "%" PRIu64, *number);
        break;
    case KEPT_CONFLICTS:
        text_format(out, "%" PRIu64, *number ? *number - 1 : Z3_NO_LIMIT);
        break;
    case KEPT_PRIORITY:
        text_add(out, priority_names[s->priority]);
        break;
    case KEPT_MODELS:
        text_add(out, model_names[s->models]);
    }
}

bool settings_write(text *out, const script_settings *s, env *e, const char *name)
{
    if (find_kept(name))
        write_kept(out, s, find_kept(name));
    else if (find_heuristic(name))
        text_add_int(out, *option_field(&e->options, find_heuristic(name)));
    else if (matches(name, "regular-output-channel"))
        text_add(out, "\"stdout\"");
    else
        return false;
    return true;
}
