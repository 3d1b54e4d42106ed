/* Counts the graphs without a cycle on four named nodes. There are 543. */
#include "acyclic.h"

#include <stdio.h>

enum { NODES = 4 };

int main(void)
{
    static graph g;
    sonde_term chosen[NODES * NODES];
    sonde *s = sonde_new(NULL);
    for (size_t from = 0; from < NODES; from++) {
        for (size_t to = 0; to < NODES; to++) {
            char name[] = {(char)('a' + from), (char)('a' + to), 0};
            g.from[g.edge_count] = from;
            g.to[g.edge_count] = to;
            chosen[g.edge_count++] = sonde_bool_var(s, name);
        }
    }
    sonde_assert(s, acyclic(s, &g, chosen));

    int count = 0;
    sonde_status status = sonde_prepare(s, SONDE_EVERY);
    while (status == SONDE_SAT && (status = sonde_next(s)) == SONDE_SAT)
        count++;
    if (status == SONDE_END)
        printf("%d graphs\n", count);
    else
        fprintf(stderr, "%s\n", sonde_error(s));
    sonde_free(s);
    return status != SONDE_END;
}
