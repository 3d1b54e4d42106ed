"""A decision heuristic for the queens puzzle.

"First fail" (Haralick and Elliott, 1980) places a queen in the row that has the fewest squares
left. It keeps no state.
"""

import itertools

import sonde

SIZE = 8


class FirstFail:
    def __init__(self, rows):
        self.rows = rows  # each has the indices of its formulas, of which one must be true
        self.decisions = 0

    def decide(self, view):
        left = [[index for index in row if view.truth(index) is None] for row in self.rows]
        tightest = min(filter(None, left), key=len, default=None)
        if tightest is None:
            return None
        self.decisions += 1
        return tightest[0], True


def attack(a, b):
    down, across = b // SIZE - a // SIZE, b % SIZE - a % SIZE
    return down == 0 or across == 0 or abs(down) == abs(across)


def main():
    queens = [sonde.Bool(f"q{square}") for square in range(SIZE * SIZE)]
    rows = [range(start, start + SIZE) for start in range(0, SIZE * SIZE, SIZE)]
    solver = sonde.Solver()
    solver.add(*(sonde.Any(queens[square] for square in row) for row in rows))
    for a, b in itertools.combinations(range(SIZE * SIZE), 2):
        if attack(a, b):
            solver.add(~(queens[a] & queens[b]))

    heuristic = FirstFail(rows)
    solver.add(sonde.Plugin(heuristic, queens))
    board = solver.solve()
    for row in rows:
        print("".join("Q" if board[f"q{square}"] else "." for square in row))
    print(heuristic.decisions, "decisions")


if __name__ == "__main__":
    main()
