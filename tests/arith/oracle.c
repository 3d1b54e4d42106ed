#include "tests/arith/oracle.h"

enum { MOST_ROWS = ORACLE_ROWS * ORACLE_ROWS };

inequality oracle_negation(inequality row)
{
    for (int v = 0; v < ORACLE_VARS; v++)
        row.coefficients[v] = -row.coefficients[v];
    row.constant = -row.constant;
    row.is_strict = !row.is_strict;
    return row;
}

static inequality cancel(const inequality *up, const inequality *down, int v)
{
    int64_t s = -down->coefficients[v];
    int64_t t = up->coefficients[v];
    inequality sum = {.constant = s * up->constant + t * down->constant,
                      .is_strict = up->is_strict || down->is_strict};
    for (int w = 0; w < ORACLE_VARS; w++)
        sum.coefficients[w] = s * up->coefficients[w] + t * down->coefficients[w];
    return sum;
}

static bool can_hold(const inequality *row, int first_real)
{
    for (int v = first_real; v < ORACLE_VARS; v++)
        if (row->coefficients[v])
            return true;
    return row->constant + row->is_strict <= 0;
}

/* Eliminates `v`, and keeps the rows that still have a later variable. Negative if one fails. */
static int eliminate(const inequality *rows, int count, int v, inequality *kept)
{
    int made = 0;
    for (int i = 0; i < count; i++) {
        for (int j = 0; j < count; j++) {
            bool is_free = i == j && rows[i].coefficients[v] == 0;
            if (!is_free && (rows[i].coefficients[v] <= 0 || rows[j].coefficients[v] >= 0))
                continue;
            inequality row = is_free ? rows[i] : cancel(&rows[i], &rows[j], v);
            if (!can_hold(&row, v + 1))
                return -1;
            if (kept)
                kept[made++] = row;
        }
    }
    return made;
}

static bool holds_at(const conjunction *c, int point)
{
    inequality rows[ORACLE_ROWS];
    for (int i = 0; i < c->count; i++) {
        rows[i] = c->rows[i];
        for (int v = 0, rest = point; v < c->integers; v++, rest /= 2 * ORACLE_BOX + 1)
            rows[i].constant +=
                rows[i].coefficients[v] * (rest % (2 * ORACLE_BOX + 1) - ORACLE_BOX);
        if (!can_hold(&rows[i], c->integers))
            return false;
    }
    if (c->reals == 0)
        return true;
    inequality kept[MOST_ROWS];
    int count = eliminate(rows, c->count, c->integers, kept);
    return count >= 0 && (c->reals == 1 || eliminate(kept, count, c->integers + 1, 0) >= 0);
}

bool oracle_is_feasible(const conjunction *c)
{
    int points = 1;
    for (int v = 0; v < c->integers; v++)
        points *= 2 * ORACLE_BOX + 1;
    for (int point = 0; point < points; point++)
        if (holds_at(c, point))
            return true;
    return false;
}
