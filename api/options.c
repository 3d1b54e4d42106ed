/* `sonde_set_option` */
#include "api/context.h"

#include "query/covering_array/covering.h"

static _Noreturn void fail_value(sonde *s, const char *name, const char *expected,
                                 const char *given)
{
    api_fail(s, "expected %s for the option '%s', found '%s'", expected, name, given);
}

/* A big number stays in the context's pool. */
static bool parse(sonde *s, const char *digits, size_t length, num *result)
{
    arena storage = arena_in(s->pool);
    bool parsed = num_parse(&storage, digits, length, result);
    if (!parsed || !num_is_big(*result))
        arena_free(&storage);
    return parsed;
}

static num read_amount(sonde *s, const char *name, const char *given)
{
    num n;
    if (!parse(s, given, strlen(given), &n) || num_sign(n) < 0)
        fail_value(s, name, "a number that is not negative", given);
    return n;
}

static uint64_t read_count(sonde *s, const char *name, const char *given, uint64_t least,
                           uint64_t greatest)
{
    uint64_t count = 0;
    if (!num_to_uint64(read_amount(s, name, given), &count) || count < least || count > greatest)
        api_fail(s, "expected a whole number from %ju to %ju for the option '%s', found '%s'",
                 (uintmax_t)least, (uintmax_t)greatest, name, given);
    return count;
}

static void set_range(sonde *s, const char *given)
{
    const char *dots = strstr(given, "..");
    num low;
    num high;
    if (!dots || !parse(s, given, (size_t)(dots - given), &low) ||
        !parse(s, dots + 2, strlen(dots + 2), &high) || num_less(high, low))
        fail_value(s, "range", "two ascending numbers such as -100..100", given);
    s->settings.defaults.order.low = low;
    s->settings.defaults.order.high = high;
    s->settings.defaults.has_range = true;
}

static void set_priority(sonde *s, const char *given)
{
    static const char *const names[] = {"lex", "box", "pareto"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (strcmp(given, names[i]) == 0) {
            s->settings.priority = (priority)i;
            return;
        }
    }
    fail_value(s, "priority", "lex, box or pareto", given);
}

static void set_alphabet(sonde *s, const char *given)
{
    static const char *const names[] = {"ascii", "text", "any"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (strcmp(given, names[i]) == 0) {
            s->env.options.alphabet = REPERTOIRE_ASCII + (int32_t)i;
            return;
        }
    }
    fail_value(s, "alphabet", "ascii, text or any", given);
}

static void set_epsilon(sonde *s, const char *given)
{
    num epsilon = read_amount(s, "epsilon", given);
    if (num_is_zero(epsilon))
        fail_value(s, "epsilon", "a positive number", given);
    s->settings.defaults.order.epsilon = epsilon;
}

/* These leave the results alone, so that a limit can change between rows. */
static bool set_limit(sonde *s, const char *name, const char *given)
{
    if (strcmp(name, "timeout") == 0)
        s->settings.seconds = num_to_double(read_amount(s, name, given));
    else if (strcmp(name, "work") == 0)
        s->settings.ticks = read_count(s, name, given, 0, UINT64_MAX);
    else if (strcmp(name, "memory") == 0)
        s->env.memory.limit = (size_t)read_count(s, name, given, 0, SIZE_MAX >> 20) << 20;
    else
        return false;
    return true;
}

static void set_other(sonde *s, const char *name, const char *given)
{
    enum { MAX_SPARE_ELEMENTS = 1000 };
    const option_info *heuristic = option_find(name);
    if (strcmp(name, "seed") == 0) {
        s->settings.defaults.seed = read_count(s, name, given, 0, UINT64_MAX);
        s->sampler_count = 0;
        s->machine_needs_seed = true;
    } else if (strcmp(name, "priority") == 0) {
        set_priority(s, given);
    } else if (strcmp(name, "epsilon") == 0) {
        set_epsilon(s, given);
    } else if (strcmp(name, "range") == 0) {
        set_range(s, given);
    } else if (strcmp(name, "max-length") == 0) {
        s->settings.defaults.order.max_length =
            (uint32_t)read_count(s, name, given, 1, MAX_MAX_LENGTH);
        s->settings.defaults.has_max_length = true;
    } else if (strcmp(name, "alphabet") == 0) {
        set_alphabet(s, given);
    } else if (strcmp(name, "spare-elements") == 0) {
        s->settings.spare_elements = (uint32_t)read_count(s, name, given, 0, MAX_SPARE_ELEMENTS);
    } else if (strcmp(name, "name-cases") == 0) {
        s->settings.names_cases = read_count(s, name, given, 0, 1) == 1;
    } else if (strcmp(name, "strength") == 0) {
        s->settings.defaults.aim.strength = (uint32_t)read_count(s, name, given, 1, MAX_STRENGTH);
    } else if (strcmp(name, "effort") == 0) {
        s->settings.defaults.aim.effort = (uint32_t)read_count(s, name, given, 0, COVER_MAX_EFFORT);
    } else if (heuristic) {
        *option_field(&s->env.options, heuristic) = (int32_t)read_count(
            s, name, given, heuristic->least > 0 ? (uint64_t)heuristic->least : 0,
            (uint64_t)heuristic->greatest);
    } else {
        api_fail(s, "there is no option '%s'", name);
    }
    api_change(s);
}

sonde_status sonde_set_option(sonde *s, const char *name, const char *value_text)
{
    RETURN_STATUS_ON_FAILURE(s);
    api_require_text(s, name, "the name of an option");
    api_require_text(s, value_text, "the value of an option");
    if (!set_limit(s, name, value_text))
        set_other(s, name, value_text);
    return SONDE_OK;
}
