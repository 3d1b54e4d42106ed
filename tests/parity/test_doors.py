"""The program, C, Python and Ruby give the same rows, reasons and notes for each example.

Each door has two methods. `run` runs a command, in the way "text" on the text of a file, or in the
way "own" on a problem that the library already holds. `typed` asks through the other calls, and
gives a list of pairs: a row and its reasons.
"""

import datetime
import itertools
import json
import os
import re
import subprocess
import tempfile
import unittest
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import sonde

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
MOST_ROWS = 100  # as in ask.c and ask.rb
PATIENCE = 300  # seconds

# The questions that have a typed call, each with its command and flags.
QUESTIONS = {
    "min": ("min", {}),
    "max": ("max", {}),
    "spread": ("sample", {"n": MOST_ROWS}),
    "even": ("sample", {"n": MOST_ROWS, "mode": "even"}),
    "uniform": ("sample", {"n": MOST_ROWS, "mode": "uniform"}),
    "boundary": ("boundary", {}),
    "invalid": ("invalid", {}),
    "enumerate": ("enumerate", {"n": MOST_ROWS}),
}
SEEDED_COMMANDS = ("solve", "sample", "fill", "cover", "tests", "mutate", "tune")
SLOW_TO_SCORE = ("channel.sonde", "large.sonde", "store.sonde")


# ---- Examples ----

def read_examples():
    """The files of examples/, and those that the manual shows under a name."""
    found = {path.name: path.read_text(encoding="utf-8") for path in ROOT.glob("examples/**/*")
             if path.suffix in (".sonde", ".smt2", ".lus")}
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        whole = page.read_text(encoding="utf-8")
        blocks = re.findall(r"^```(?:sonde|smt2|lustre) (\S+)\n(.*?)^```", whole,
                            re.MULTILINE | re.DOTALL)
        # Rules that are added to a schema mean nothing alone; test_schemas.py has those.
        found.update({f"{page.name}: {name}": text for name, text in blocks
                      if f"--rules {name}" not in whole})
    return dict(sorted(found.items()))


EXAMPLES = read_examples()
MODELS = {name: text for name, text in EXAMPLES.items()
          if re.search(r"^(machine|node) ", text, re.MULTILINE)}
RULES = {name: text for name, text in EXAMPLES.items() if name not in MODELS}


def plain(value):
    """One form for a value, however a language or JSON holds it."""
    if isinstance(value, dict):
        return [(plain(key), plain(item)) for key, item in value.items()]
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    if isinstance(value, (datetime.date, datetime.time)):
        value = value.isoformat()
    if isinstance(value, str) and re.search(r"\d\d:\d\d:\d\d\.\d+$", value):
        return value.rstrip("0").rstrip(".")
    is_numeral = isinstance(value, str) and re.fullmatch(r"-?\d+([./]\d+)?", value, re.ASCII)
    return Fraction(value) if is_numeral or isinstance(value, Decimal) else value


def rows_of(text):
    return [json.loads(line, parse_float=Decimal) for line in text.split("\n")[:-1]]


# ---- Doors ----

def execute(arguments, source, data):
    """The files have the names that the library gives to texts, since notes may mention them."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "<source>").write_bytes(source.encode())
        Path(folder, "<data>").write_bytes((data or "").encode())
        done = subprocess.run(arguments, cwd=folder, capture_output=True, timeout=PATIENCE)
    assert done.returncode in (0, 1), done.stderr.decode()
    return done.stdout.decode(), done.stderr.decode().split("\n")[:-1], done.returncode == 0


def run_program(command, source, data=None, **flags):
    """Its output, its notes, and whether it has passed."""
    arguments = [os.environ["SONDE"], command, "<source>", *([] if data is None else ["<data>"])]
    for name, value in {**flags, **({"seed": 1} if command in SEEDED_COMMANDS else {})}.items():
        arguments.append(("-" if len(name) == 1 else "--") + name)
        arguments += [] if value is True else [str(value)]
    text, notes, passed = execute(arguments, source, data)
    return text, [note.removeprefix("sonde: ") for note in notes], passed


class C:
    def __init__(self, typed_way):
        self.typed_way = typed_way

    def run(self, way, command, source, data, flags):
        written = [name if value is True else f"{name}={value}" for name, value in flags.items()]
        files = ["<source>", "" if data is None else "<data>"]
        text, notes, passed = execute([os.environ["ASK"], way, command, *files, *written],
                                      source, data)
        return text, notes[:-1], passed, json.loads(notes[-1])

    def typed(self, question, source, names):
        text = execute([os.environ["ASK"], self.typed_way, question, "<source>", "", *names],
                       source, None)[0]
        answers = [block.split("\n") for block in text.split("\n\n")[:-1]]
        return [(json.loads(row, parse_float=Decimal), reasons) for row, *reasons in answers]


def number_named(solver, name):
    """The size of a list is a variable called `length(name)`. That of a string is a term."""
    try:
        return solver[name]
    except KeyError:
        return solver[name.removeprefix("length(").removesuffix(")")].length()


class Python:
    def run(self, way, command, source, data, flags):
        run = (sonde.Solver(source, seed=1).run(command, data, **flags) if way == "own"
               else sonde.run(command, source, data, seed=1, **flags))
        try:
            return run.text, run.notes, run.passed, run.totals
        except sonde.Unsatisfiable:
            return "", run.notes, False, {}

    def typed(self, question, source, names):
        solver = sonde.Solver(source, seed=1)
        if question == "bounds":
            numbers = [number_named(solver, name) for name in names]
            return [(bound, []) for number in numbers for bound in solver.bounds(number)]
        if question == "conflict":
            try:
                return [(solver.solve(), [])]
            except sonde.Unsatisfiable as error:
                return [(None, error.conflict)]
        if question in ("min", "max"):
            return [(solver.solve(choice=question), [])]
        if question == "boundary":
            return list(solver.boundary())
        if question == "cover":
            return [(row, []) for row in solver.cover()]
        if question == "invalid":
            return [(row, [breaks, how]) for row, breaks, how in solver.invalid()]
        rows = solver.solutions() if question == "enumerate" else solver.sample(mode=question)
        return [(row, []) for row in itertools.islice(rows, MOST_ROWS)]


class Ruby:
    """One process answers every question, since Ruby is slow to start."""

    def __init__(self):
        self.process = subprocess.Popen(["ruby", "-W0", HERE / "ask.rb"], encoding="utf-8",
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def ask(self, *question):
        print(json.dumps(question), file=self.process.stdin, flush=True)
        answer = json.loads(self.process.stdout.readline())
        assert isinstance(answer, list), answer
        return answer

    def run(self, way, command, source, data, flags):
        return tuple(self.ask(way, command, source, data, flags))

    def typed(self, question, source, names):
        return self.ask("typed", question, source, names)


# ---- What the typed calls should give, read off the program's output ----

def with_reasons(row):
    notes = row.pop("sonde", {})
    return row, [notes["breaks"], notes["why"]] if "breaks" in notes else notes.get("why", [])


def label_of(conflict_line):
    """A constraint is called by its name, or else by its line and its text."""
    named = re.match(r"  line \d+: ([\w.\[\]]+)(: | in )", conflict_line)
    return named[1] if named else conflict_line.strip()


def is_finite(source):
    """Without -n, the program refuses to list infinitely many rows."""
    with subprocess.Popen([os.environ["SONDE"], "enumerate", "-e", source], stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL) as listing:
        first = listing.stdout.readline()
        listing.kill()
    return first != b""


def without_solutions(name, source):
    """The rules, and one more that asks for a variable to be above its greatest value."""
    bounds = rows_of(run_program("bounds", source)[0])
    top = [row for row in bounds if row["max_attained"] and row["name"].isidentifier()]
    if not top:
        return source + "(assert false)\n" if name.endswith(".smt2") else source + "require false\n"
    width = re.search(rf"\(declare-const {top[-1]['name']} \(_ BitVec (\d+)\)", source)
    if width:
        return source + "(assert (! (bvugt {name} (_ bv{max} {0})) :named too_great))\n".format(
            width[1], **top[-1])
    if name.endswith(".smt2"):
        return source + "(assert (! (> {name} {max}) :named too_great))\n".format(**top[-1])
    return source + "require too_great: {name} > {max}\n".format(**top[-1])


class Doors(unittest.TestCase):
    maxDiff = 2000

    @classmethod
    def setUpClass(cls):
        cls.doors = {"C": C("typed"), "Python": Python(), "Ruby": Ruby()}
        cls.addClassCleanup(cls.doors["Ruby"].process.communicate)

    def compare_runs(self, name, ways, command, data=None, source=None, **flags):
        """Return the program's output and notes."""
        source = source or EXAMPLES[name]
        wanted = run_program(command, source, data, **flags)
        totals = []
        for (door_name, door), way in itertools.product(self.doors.items(), ways):
            with self.subTest(name, command=command, flags=flags, door=door_name, way=way):
                text, notes, passed, own_totals = door.run(way, command, source, data, flags)
                self.assertEqual(text.split("\n"), wanted[0].split("\n"))
                self.assertEqual((notes, passed), wanted[1:])
                totals.append(own_totals)
                self.assertEqual(own_totals, totals[0])
        return wanted[:2]

    def compare_typed(self, name, question, wanted, source=None, names=()):
        self.assertTrue(wanted, (name, question))
        wanted = [(plain(row), reasons) for row, reasons in wanted]
        for door_name, door in {**self.doors, "a copy in C": C("copy")}.items():
            with self.subTest(name, question=question, door=door_name):
                found = door.typed(question, source or EXAMPLES[name], names)
                self.assertEqual([(plain(row), reasons) for row, reasons in found], wanted)

    def test_there_are_examples_of_each_kind(self):
        self.assertEqual({Path(name).suffix for name in RULES}, {".sonde", ".smt2"})
        self.assertEqual({Path(name).suffix for name in MODELS}, {".sonde", ".lus"})
        self.assertGreater(len(RULES), 5)

    def test_rows_and_their_reasons_are_the_same(self):
        for name, (question, (command, flags)) in itertools.product(RULES, QUESTIONS.items()):
            text, _ = self.compare_runs(name, ["own"], command, **flags)
            if question != "enumerate" or is_finite(RULES[name]):
                self.compare_typed(name, question, [with_reasons(row) for row in rows_of(text)])

    def test_covering_rows_and_what_they_cover_are_the_same(self):
        for name in "subscription.sonde", "sum.smt2", "cover.md: checkout.sonde":
            text, _ = self.compare_runs(name, ["own"], "cover")
            self.compare_typed(name, "cover", [(with_reasons(row)[0], []) for row in rows_of(text)])
            some = "".join(text.splitlines(keepends=True)[:2])
            self.compare_runs(name, ["text"], "check", some, strength=2)
            self.compare_runs(name, ["text"], "cover", some, strength=3, effort=1)

    def test_filled_rows_and_unique_keys_are_the_same(self):
        name, keys = "subscription.sonde", {"unique-by": "seats,plan"}
        given = [{"own": n, **({"plan": "team"} if n % 2 else {"end": "2026-05-04"})}
                 for n in range(12)]
        data = "".join(json.dumps(row) + "\n" for row in given)
        self.compare_runs(name, ["text"], "fill", "own,seats\na,0\nb,5\n", format="csv")
        wanted = [rows_of(self.compare_runs(name, ["own"], "fill", data, n="0..3", **keys)[0]),
                  rows_of(self.compare_runs(name, ["own"], "sample", n=20, **keys)[0])]
        solver, key = sonde.Solver(EXAMPLES[name]), ["seats", "plan"]
        in_python = [list(solver.fill(given, count=(0, 3), seed=1, unique_by=key)),
                     list(solver.sample(count=20, seed=1, unique_by=key))]
        self.assertEqual(plain(in_python), plain(wanted))
        in_ruby = self.doors["Ruby"].ask("filled", EXAMPLES[name], given, key)
        self.assertEqual(plain(in_ruby), plain(wanted))

    def test_bounds_are_the_same(self):
        for name in RULES:
            rows = rows_of(self.compare_runs(name, ["text", "own"], "bounds")[0])
            wanted = [([row[end], row[end + "_attained"]], [])
                      for row in rows for end in ("min", "max")]
            self.compare_typed(name, "bounds", wanted, names=[row["name"] for row in rows])

    def test_conflicts_are_the_same(self):
        for name in RULES:
            source = without_solutions(name, RULES[name])
            _, notes = self.compare_runs(name, ["text", "own"], "min", source=source)
            members = [label_of(line) for line in notes[1:] if not line.startswith("  given ")]
            self.compare_typed(name, "conflict", [(None, members)], source)

    def test_good_and_bad_rows_get_the_same_verdicts(self):
        for name, source in RULES.items():
            good = run_program("sample", source)[0]
            bad = run_program("invalid", source, format="csv-raw")[0]
            self.compare_runs(name, ["text", "own"], "check", good, all=True)
            self.compare_runs(name, ["text", "own"], "check", bad, format="table")
            self.compare_runs(name, ["text"], "mutate", good, mutants=20)

    def test_a_solution_or_the_replies_to_a_script_are_the_same(self):
        for name in RULES:
            is_script = name.endswith(".smt2")
            self.compare_runs(name, ["text"] if is_script else ["text", "own"], "solve")

    def test_suites_and_their_replays_scores_and_drawings_are_the_same(self):
        for name in MODELS:
            suite, _ = self.compare_runs(name, ["text"], "tests")
            self.compare_runs(name, ["text"], "simulate", suite, cover="mcdc")
            if name not in SLOW_TO_SCORE:
                self.compare_runs(name, ["text"], "mutate", suite)
            if not name.endswith(".lus"):
                self.compare_runs(name, ["text"], "draw", suite)

    def test_tuned_flags_are_the_same(self):
        self.compare_runs("sum.smt2", ["text"], "tune", work=300000)
        self.compare_runs("vending.sonde", ["text"], "tune", work=30000000, format="jsonl")


if __name__ == "__main__":
    unittest.main(warnings="ignore")  # uniform samples come with some
