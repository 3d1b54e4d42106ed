"""The SAT core alone, beside MiniSat, on generated DIMACS files.

If drat-trim is on PATH, it checks the proof of each file that sonde finds unsatisfiable.
"""
import itertools
import random
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from statistics import geometric_mean
from typing import Iterator

from common import PROGRAMS, SONDE, Failure, Run, measure, print_table

Clauses = list[list[int]]

# Only files on which MiniSat takes this many seconds count.
LEAST_SECONDS, MOST_SECONDS = 0.1, 10


def random_3sat(variables: int, seed: int) -> Clauses:
    """At 4.26 clauses a variable, where about half of the formulas have a solution."""
    chance = random.Random(seed)
    return [[v * chance.choice((1, -1)) for v in chance.sample(range(1, variables + 1), 3)]
            for _ in range(round(4.26 * variables))]


def pigeonhole(holes: int, seed: int) -> Clauses:
    """One pigeon too many. The seed shuffles the variables, since solvers depend on their order."""
    names = list(range(1, (holes + 1) * holes + 1))
    random.Random(seed).shuffle(names)
    places = [names[p * holes:(p + 1) * holes] for p in range(holes + 1)]
    return places + [[-a[h], -b[h]] for h in range(holes)
                     for a, b in itertools.combinations(places, 2)]


class Circuit:
    """Gates as clauses. A word is a list of literals, lowest bit first."""

    def __init__(self) -> None:
        self.count = 1
        self.true = 1
        self.clauses: Clauses = [[self.true]]

    def word(self, width: int) -> list[int]:
        self.count += width
        return list(range(self.count - width + 1, self.count + 1))

    def both(self, a: int, b: int) -> int:
        [out] = self.word(1)
        self.clauses += [[-out, a], [-out, b], [out, -a, -b]]
        return out

    def differ(self, a: int, b: int) -> int:
        [out] = self.word(1)
        self.clauses += [[-out, a, b], [-out, -a, -b], [out, -a, b], [out, a, -b]]
        return out

    def add(self, x: list[int], y: list[int]) -> list[int]:
        total, carry = [], -self.true
        for a, b in zip(x, y):
            half = self.differ(a, b)
            total.append(self.differ(half, carry))
            carry = -self.both(-self.both(a, b), -self.both(half, carry))
        return total

    def multiply(self, x: list[int], y: list[int]) -> list[int]:
        """A shift-and-add multiplier, unrolled for one cycle per bit."""
        total = [self.both(a, y[0]) for a in x]
        for cycle in range(1, len(y)):
            total[cycle:] = self.add(total[cycle:], [self.both(a, y[cycle]) for a in x[:-cycle]])
        return total

    def require_different(self, x: list[int], y: list[int]) -> Clauses:
        differences = [self.differ(a, b) for a, b in zip(x, y)]
        return self.clauses + [differences]


def multiplier_commutes(width: int) -> Clauses:
    c = Circuit()
    x, y = c.word(width), c.word(width)
    return c.require_different(c.multiply(x, y), c.multiply(y, x))


def accumulators_agree(width: int, steps: int) -> Clauses:
    """Two accumulators add the same inputs in opposite orders."""
    c = Circuit()
    inputs = [c.word(width) for _ in range(steps)]
    *_, forwards = itertools.accumulate(inputs, c.add)
    *_, backwards = itertools.accumulate(reversed(inputs), c.add)
    return c.require_different(forwards, backwards)


def machine_reaches(latches: int, steps: int, seed: int) -> Clauses:
    """Whether a random sequential circuit with one input can reach a random state in time."""
    chance = random.Random(seed)
    wiring = [[(chance.randrange(latches + 1), chance.choice((1, -1))) for _ in range(2)]
              for _ in range(latches)]
    c = Circuit()
    state = [c.true * chance.choice((1, -1)) for _ in range(latches)]
    for _ in range(steps):
        wires = state + c.word(1)
        state = [c.differ(wires[i - 1], c.both(*(wires[at] * sign for at, sign in taps)))
                 for i, taps in enumerate(wiring)]
    return c.clauses + [[bit * chance.choice((1, -1))] for bit in state]


def problems() -> Iterator[tuple[str, str, Clauses]]:
    for variables, seed in itertools.product((200, 225, 240), range(1, 4)):
        yield "random", f"random-{variables}-{seed}", random_3sat(variables, seed)
    for holes, seed in (8, 1), (8, 2), (9, 1), (9, 2):
        yield "pigeonhole", f"pigeonhole-{holes}-{seed}", pigeonhole(holes, seed)
    for width in 7, 8:
        yield "circuit", f"multiplier-{width}", multiplier_commutes(width)
    for width, steps in (8, 4), (12, 4), (5, 5):
        yield "circuit", f"accumulator-{width}-{steps}", accumulators_agree(width, steps)
    for steps, seed in (22, 1), (23, 1), (24, 1):
        yield "circuit", f"machine-{steps}-{seed}", machine_reaches(40, steps, seed)


def write(path: Path, clauses: Clauses) -> None:
    variables = max(abs(literal) for clause in clauses for literal in clause)
    lines = (" ".join(map(str, clause)) + " 0\n" for clause in clauses)
    path.write_text(f"p cnf {variables} {len(clauses)}\n" + "".join(lines))


def verdict(run: Run) -> str:
    found = re.search(r"^(?:s )?((?:UN)?SATISFIABLE)$", run.output, re.M)
    return found[1] if found else ""


def satisfies(output: str, clauses: Clauses) -> bool:
    true = {int(word) for line in re.findall(r"^v(.*)", output, re.M) for word in line.split()}
    consistent = not any(-literal in true for literal in true if literal)
    return consistent and all(true.intersection(clause) for clause in clauses)


def is_verified(formula: Path, proof: Path) -> bool:
    done = subprocess.run(["drat-trim", str(formula), str(proof)], capture_output=True, text=True)
    return "s VERIFIED" in done.stdout


def check_proof(path: Path) -> list[str]:
    """The damaged proof lacks the first half of its lines. No row if the file is not refuted."""
    with tempfile.TemporaryDirectory() as scratch:
        proof, damaged = Path(scratch, "whole.drat"), Path(scratch, "damaged.drat")
        run = measure([SONDE, "--proof", str(proof), str(path)], 3 * MOST_SECONDS)
        if verdict(run) != "UNSATISFIABLE":
            return []
        if not is_verified(path, proof):
            raise Failure(f"{path}: drat-trim rejects the proof")
        lines = proof.read_text().splitlines(True)
        damaged.write_text("".join(lines[len(lines) // 2:]))
        if is_verified(path, damaged):
            raise Failure(f"{path}: drat-trim accepts a damaged proof")
        return [path.stem, f"{run.cpu:.2f}", f"{proof.stat().st_size / 1e6:.1f}", "accepted",
                "rejected"]


def report_proofs(paths: list[Path]) -> None:
    if not shutil.which("drat-trim"):
        print("\nNo proof was checked: drat-trim is not on PATH.")
        return
    print_table("Proofs, and what drat-trim says",
                ["file", "CPU seconds", "MB", "proof", "damaged"],
                [row for row in map(check_proof, paths) if row])


def report() -> None:
    if not shutil.which("minisat"):
        raise Failure("minisat is not on PATH")
    folder = PROGRAMS / "dimacs"
    folder.mkdir(exist_ok=True)
    rows: list[list[str]] = []
    ratios: dict[str, list[float]] = {}
    provable = []
    for family, name, clauses in problems():
        path = folder / f"{name}.cnf"
        write(path, clauses)
        peer = measure(["minisat", "-verb=0", str(path)], MOST_SECONDS)
        if verdict(peer) != "SATISFIABLE":
            provable.append(path)
        if peer.cpu < LEAST_SECONDS or not verdict(peer):
            rows.append([name, "out of range", "", f"{peer.cpu:.2f}", ""])
            continue
        own = measure([SONDE, str(path)], 3 * MOST_SECONDS)
        if verdict(own) not in ("", verdict(peer)) or (
                verdict(own) == "SATISFIABLE" and not satisfies(own.output, clauses)):
            raise Failure(f"{path}: wrong answer")
        ratio = (own.cpu if verdict(own) else 6 * MOST_SECONDS) / peer.cpu
        ratios.setdefault(family, []).append(ratio)
        rows.append([name, verdict(own).lower() or "timeout", f"{own.cpu:.2f}", f"{peer.cpu:.2f}",
                     f"{ratio:.2f}"])
    ratios["all"] = [ratio for family in ratios.values() for ratio in family]
    rows += [[f"geometric mean, {family}", "", "", "", f"{geometric_mean(values):.2f}"]
             for family, values in ratios.items() if values]
    print_table(f"CPU seconds on the files in {folder}",
                ["file", "answer", "sonde", "MiniSat", "sonde / MiniSat"], rows)
    report_proofs(provable)
