/* Prints what a library without GMP answers, for small numbers and for ones that outgrow them. */
#include <sonde.h>
#include <stdio.h>

/* The library uses these names inside, and must keep them to itself. */
int pool_new, term_add, option_table;

static void show(sonde *s, const char *source, sonde_choice choice)
{
    sonde_reset(s);
    sonde_parse(s, source);
    sonde_status status = sonde_solve(s, choice);
    if (status == SONDE_SAT)
        printf("sat %s\n", sonde_get_json(s, NULL));
    else if (status == SONDE_UNKNOWN)
        printf("unknown %s\n", sonde_error(s));
    else
        printf("%s\n", status == SONDE_UNSAT ? "unsat" : sonde_error(s));
}

int main(int count, char **arguments)
{
    sonde *s = sonde_new(NULL);
    for (int i = 1; i < count; i++)
        for (sonde_choice choice = SONDE_ANY; choice <= SONDE_SPREAD; choice++)
            show(s, arguments[i], choice);
    sonde_free(s);
    return 0;
}
