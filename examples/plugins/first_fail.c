/* A decision heuristic for the queens puzzle: "first fail" (Haralick and Elliott, 1980) places a
 * queen in the row that has the fewest squares left. It keeps no state. */
#include <sonde.h>

#include <stdio.h>

enum { SIZE = 12, SQUARES = SIZE * SIZE };

static void decide_tightest_row(void *user, sonde *view)
{
    size_t fewest = SIZE + 1, best = SQUARES;
    for (size_t row = 0; row < SIZE; row++) {
        size_t open = 0, last = SQUARES;
        for (size_t square = row * SIZE; square < (row + 1) * SIZE; square++) {
            if (sonde_truth(view, square) < 0) {
                open++;
                last = square;
            }
        }
        if (open > 0 && open < fewest) {
            fewest = open;
            best = last;
        }
    }
    if (best < SQUARES && sonde_decide(view, best, 1) == SONDE_OK)
        ++*(int *)user;
}

static int attack(int a, int b)
{
    int down = b / SIZE - a / SIZE, across = b % SIZE - a % SIZE;
    return down == 0 || across == 0 || down == across || down == -across;
}

static void state_puzzle(sonde *s, sonde_term *queens)
{
    for (int square = 0; square < SQUARES; square++) {
        char name[16];
        snprintf(name, sizeof name, "q%d", square);
        queens[square] = sonde_bool_var(s, name);
        for (int other = 0; other < square; other++)
            if (attack(other, square))
                sonde_assert(s, sonde_not(s, sonde_and(s, queens[other], queens[square])));
    }
    for (size_t row = 0; row < SIZE; row++)
        sonde_assert(s, sonde_any(s, queens + row * SIZE, SIZE));
}

int main(void)
{
    sonde *s = sonde_new(NULL);
    sonde_term queens[SQUARES];
    state_puzzle(s, queens);

    int decisions = 0;
    sonde_plugin heuristic = {.size = sizeof heuristic,
                              .name = "first_fail",
                              .user = &decisions,
                              .decide = decide_tightest_row};
    sonde_assert(s, sonde_plug(s, &heuristic, queens, SQUARES));

    int is_solved = sonde_solve(s, SONDE_ANY) == SONDE_SAT;
    for (int square = 0, has_queen; is_solved && square < SQUARES; square++)
        if (sonde_get_bool(s, queens[square], &has_queen) == SONDE_OK)
            printf("%c%s", has_queen ? 'Q' : '.', square % SIZE == SIZE - 1 ? "\n" : "");
    if (is_solved)
        printf("%d decisions\n", decisions);
    sonde_free(s);
    return !is_solved;
}
