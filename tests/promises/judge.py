"""What sonde promises of its answers to a generated problem, checked by brute force.

Each check yields a line for each broken promise.
"""
import json
import math
import os
import subprocess
from collections import Counter, defaultdict
from decimal import Decimal
from functools import cached_property
from random import Random

from kinds import Computed, Expr, Pattern, Range

SONDE = os.environ.get("SONDE", "build/sonde")
ROWS = 1000
DRAWS = 1500  # of rows in Python, to learn what a wide problem allows
LEAST_USES = 100
AMPLE_ROOM = 100


class Failure(Exception):
    """sonde gave no answer."""


def tally(problem, rows):
    """By column, its kind and how often it has each value."""
    kinds, counts = {}, defaultdict(Counter)
    for row in rows:
        for column, kind, value in problem.leaves(row):
            kinds[column] = kind
            counts[column][value] += 1
    return kinds, counts


class Trial:
    """`is_strict` also counts dull columns that sonde names itself."""

    def __init__(self, problem, is_strict=False):
        self.problem, self.is_strict = problem, is_strict
        self.random = Random(0)

    def run(self, command, *flags, stdin=""):
        words = [SONDE, command, "-e", self.problem.text(), "--timeout", "20", *flags]
        done = subprocess.run(words, input=stdin, capture_output=True, text=True)
        if done.returncode != 0 and (done.returncode != 1 or self.valid):
            raise Failure(f"{command} exits with {done.returncode}: {done.stderr[-300:]}")
        return done

    def rows(self, done):
        return [self.problem.decode(json.loads(line, parse_float=Decimal))
                for line in done.stdout.split("\n") if line]

    @cached_property
    def even(self):
        """Valid rows whose values were drawn evenly."""
        drawn = (self.problem.draw(self.random, "even") for _ in range(DRAWS))
        return list(filter(self.problem.is_valid, drawn))

    @cached_property
    def valid(self):
        """All the valid rows of a small problem, and some of a wide one."""
        if self.problem.is_small:
            return self.problem.every_row()
        drawn = (self.problem.draw(self.random, "even", "edgy") for _ in range(DRAWS))
        return self.even + list(filter(self.problem.is_valid, drawn))

    # ---- Exact answers ----

    def counts(self):
        if not self.problem.is_small:
            return
        counted = self.run("enumerate", "--count").stdout.strip() or "0"
        if int(counted) != len(self.valid):
            yield f"{counted} solutions are counted, but there are {len(self.valid)}"
        if Counter(self.rows(self.run("enumerate"))) != Counter(self.valid):
            yield "enumerate does not list each solution once"

    def extremes(self):
        p = self.problem
        for command, pick in ("min", min), ("max", max):
            rows = self.rows(self.run(command))
            if not all(map(p.is_valid, rows)):
                yield f"{command} gives an invalid row: {rows}"
            elif self.valid and [pick(rows + self.valid, key=p.key)] != rows:
                yield f"{command} gives {rows}, not {pick(self.valid, key=p.key)}"

    # ---- Random rows ----

    def starved(self, kinds, counts):
        _, possible = tally(self.problem, self.valid)
        for column, seen in counts.items():
            cases = {*seen, *possible[column]}
            due = sum(seen.values()) / len(cases) / 4
            for case in cases if kinds[column].is_choice else ():
                if seen[case] < due - 2 * math.sqrt(due) and sum(seen.values()) >= LEAST_USES:
                    yield column, f"{column} is {case} in {seen[case]} of {sum(seen.values())} rows"

    def crowded(self, kinds, counts):
        _, fair = tally(self.problem, self.even)
        for column, seen in counts.items():
            uses, (value, count) = sum(seen.values()), seen.most_common(1)[0]
            if isinstance(kinds[column], (Range, Pattern)) and len(fair[column]) >= AMPLE_ROOM \
                    and uses >= LEAST_USES and count > uses / 10 + 4 * math.sqrt(uses * 0.09):
                yield column, f"{column} is {value} in {count} of {uses} rows"

    def edges(self, rows):
        """Of the plain columns: the ends of their ranges appear, and edges are the minority."""
        for i, (column, kind) in enumerate(self.problem.columns.items()):
            if not isinstance(kind, Range):
                continue
            lacking = {kind.low, kind.high} & {row[i] for row in self.valid} - {r[i] for r in rows}
            if lacking:
                yield f"{column} is never {min(lacking)}"
            near = {mark + kind.unit * step for mark in kind.marks for step in (-1, 0, 1)}
            if len({row[i] for row in self.even}) >= AMPLE_ROOM \
                    and sum(row[i] in near for row in rows) > len(rows) / 2:
                yield f"most values of {column} are edges"

    def samples(self):
        if not self.valid:
            return
        done = self.run("sample", "-n", str(ROWS), "--seed", "1")
        rows = self.rows(done)
        if len(rows) != ROWS or not all(map(self.problem.is_valid, rows)):
            yield "sample gives too few rows, or an invalid one"
            return
        seen = tally(self.problem, rows)
        dull = [*self.starved(*seen), *self.crowded(*seen)]
        has_room = len(set(self.even)) >= max(0.99 * len(self.even), ROWS / 4)
        if has_room and len(set(rows)) < 0.9 * ROWS:
            dull.append(("the rows", f"only {len(set(rows))} rows differ"))
        for column, line in dull:
            shown = column[len("branch("):-1] if column.startswith("branch(") else column
            if f"{shown} is dull" not in done.stderr and "s are dull" not in done.stderr:
                yield f"{line}, and sample does not say so"
            elif self.is_strict:
                yield line
        if self.is_strict and not dull and "dull" in done.stderr:
            yield f"only sample finds the rows dull: {done.stderr}"
        yield from self.edges(rows)

    # ---- Boundary and invalid rows ----

    @cached_property
    def candidates(self):
        """Rows that break at most one constraint, each with those that it breaks."""
        p, r = self.problem, self.random
        rows = [p.draw(r, "even", "edgy", "edgy") for _ in range(DRAWS)]
        for row in rows[:DRAWS // 2]:
            at = r.randrange(len(row))
            kind = list(p.columns.values())[at]
            if isinstance(kind, Computed):
                rows.append((*row[:at], row[at] + 1, *row[at + 1:]))
            else:
                inputs = row[:len(p.inputs)]
                rows.append(p.completed((*inputs[:at], kind.draw(r, "stray"), *inputs[at + 1:])))
        judged = ((row, p.broken(row)) for row in rows + self.valid)
        return [(row, broken) for row, broken in judged if len(broken) <= 1]

    def exposing(self, index, faulty, judged):
        test = self.problem.function(faulty)
        return next((row for row, broken in judged
                     if broken in ([], [index]) and bool(test(*row)) == bool(broken)), None)

    def missed_slips(self, judged):
        for index, constraint in enumerate(self.problem.constraints):
            for faulty in Expr("true", "True"), *constraint.faulty():
                if not self.exposing(index, faulty, judged):
                    row = self.exposing(index, faulty, self.candidates)
                    if row:
                        yield (f"no row exposes `{faulty.written('text')}` for "
                               f"`{constraint.written('text')}`, as {row} would")

    def slips(self):
        if not self.valid:
            return
        p = self.problem
        runs = self.run("boundary"), self.run("invalid")
        judged = []
        for done, due in zip(runs, (0, 1)):
            for row in self.rows(done):
                judged.append((row, p.broken(row)))
                if len(judged[-1][1]) != due:
                    yield f"this row must break {due} constraints: {row}"
        yield from self.missed_slips(judged)

    def scores(self):
        """Given one row, `mutate` must print rows that expose every other slip."""
        if not self.valid:
            return
        p = self.problem
        first = self.run("min")
        done = self.run("mutate", "-", stdin=first.stdout)
        rows = self.rows(done)
        for row, line in zip(rows, done.stdout.split("\n")):
            if json.loads(line)["sonde"]["valid"] != p.is_valid(row):
                yield f"mutate gives the wrong verdict on {row}"
        judged = [(row, p.broken(row)) for row in self.rows(first) + rows]
        yield from (f"after mutate, {line}" for line in self.missed_slips(judged))

    CHECKS = "counts", "extremes", "samples", "slips", "scores"

    def findings(self, check):
        try:
            return list(getattr(self, check)())
        except Failure as failure:
            return [str(failure)]
