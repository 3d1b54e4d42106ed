/* The manual's first program. It is also built as C++, and against both libraries. */
#include <inttypes.h>
#include <sonde.h>
#include <stdio.h>

int main(void)
{
    sonde *s = sonde_new(NULL);
    sonde_term x = sonde_int_var(s, "x"), y = sonde_int_var(s, "y");
    sonde_assert(s, sonde_eq(s, sonde_add(s, x, y), sonde_int(s, 10)));
    sonde_assert(s, sonde_and(s, sonde_ge(s, x, sonde_int(s, 0)), sonde_ge(s, y, sonde_int(s, 0))));
    int64_t value;
    if (sonde_solve(s, SONDE_MIN) == SONDE_SAT && sonde_get_int64(s, x, &value) == SONDE_OK)
        printf("x = %" PRId64 " in %s\n", value, sonde_get_json(s, NULL));
    else if (sonde_error(s))
        fprintf(stderr, "%s\n", sonde_error(s));
    sonde_free(s);
    return 0;
}
