/* Asks a build of the core for what it has, and then for what it lacks. */
#include <sonde.h>
#include <stdio.h>

static void say_why(sonde *s, sonde_status status)
{
    int is_unsupported = sonde_error_cause(s, NULL, NULL) == SONDE_UNSUPPORTED;
    puts(status == SONDE_ERROR && is_unsupported ? sonde_error(s) : "it did not fail");
}

int main(void)
{
    sonde *s = sonde_new(NULL);
    sonde_term x = sonde_int_var(s, "x");
    sonde_assert(s, sonde_eq(s, sonde_mul(s, x, sonde_int(s, 3)), sonde_int(s, 12)));
    for (sonde_choice choice = SONDE_ANY; choice <= SONDE_SPREAD; choice++)
        puts(sonde_solve(s, choice) == SONDE_SAT ? sonde_get_json(s, NULL) : sonde_error(s));
    sonde_term byte = sonde_bits_var(s, "byte", 8);
    sonde_assert(s, sonde_binary(s, "bvsgt", byte, sonde_bits(s, 9, 8)));
    puts(sonde_solve(s, SONDE_MAX) == SONDE_SAT ? sonde_get_text(s, byte, NULL) : sonde_error(s));
    say_why(s, sonde_unary(s, "~", x) ? SONDE_OK : SONDE_ERROR);
    say_why(s, sonde_parse(s, "y: int"));
    say_why(s, sonde_prepare(s, SONDE_BOUNDARY));
    say_why(s, sonde_run(s, "min", NULL, NULL, NULL));
    say_why(s, sonde_machine_back(s));
    sonde_free(s);
    return 0;
}
