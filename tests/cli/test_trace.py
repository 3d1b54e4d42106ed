"""--trace tells what the search did, and changes none of it."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from collections import Counter
from pathlib import Path

from support import ROOT, SONDE, SUM, pigeons, run

PIGEONS = pigeons(5) + "(check-sat)"
LINEAR = """(declare-const x Real) (declare-const y Real) (declare-const z Real)
(assert (or (> (+ x y) 7) (> (- x y) 7))) (assert (or (< (+ x z) 1) (< (+ x y) 9)))
(assert (or (< x 2) (> z (+ x y)))) (check-sat) (push 1) (assert (> (+ x y) 4))
(assert (> (- y x) (* 2 z))) (assert (> (- z y) 1)) (assert (> (+ x z) y))
(check-sat) (pop 1) (check-sat)""".replace("z", '|z"é\t|')
ARRAYS = """(declare-const a (Array Int Int)) (declare-const i Int) (declare-const j Int)
(assert (distinct i j)) (assert (distinct (select (store a i 1) j) (select a j))) (check-sat)"""
HARD_SUM = "x: int in 0..99  y: int in 0..99  z: int in 0..99  require x * y == z + 7 or x > y + z"


class Traces(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.file = self.folder / "trace.jsonl"

    def events(self, kind=None):
        events = [json.loads(line) for line in self.file.read_bytes().splitlines()]
        return [event for event in events if kind in (None, event["event"])]

    def trace(self, *arguments):
        """Gives the statistics, which must be those of a run without a trace."""
        outcomes = []
        for more in [], ["--trace", self.file]:
            status, out, err = run(*arguments, "--stats=json", *more)
            figures = json.loads(err.splitlines()[-1])
            outcomes.append((status, out, {name: value for name, value in figures.items()
                                           if name not in ("seconds", "memory.peak")}))
        self.assertEqual(outcomes[0], outcomes[1])
        events = self.events()
        self.assertEqual((events[0]["event"], events[-1]["event"]), ("start", "end"))
        self.assertEqual(events[-1]["status"], status)
        works = [event["work"] for event in events]
        self.assertEqual(works, sorted(works))
        return outcomes[0][2]

    def test_there_is_a_line_for_each_event_that_is_counted(self):
        counted = {"decide": "sat.decisions", "conflict": "sat.conflicts", "check": "smt.checks",
                   "restart": "sat.restarts", "propagate": "sat.theory-propagations",
                   "pivot": "arith.pivots"}
        seen = set()
        for script in PIGEONS, LINEAR:
            figures = self.trace("-e", script, "--option=sat.restarts=2",
                                 "--option=sat.luby-unit=9")
            counts = Counter(event["event"] for event in self.events())
            for kind, counter in counted.items():
                self.assertEqual(counts[kind], figures[counter], kind)
            seen.update(counts)
        self.assertLessEqual({*counted, "learn", "refute", "push", "pop"}, seen)

    def test_each_deleted_clause_is_counted(self):
        figures = self.trace("-e", pigeons(7) + "(check-sat)", "--option=sat.reduce=20")
        self.assertEqual(len(self.events("delete")), figures["sat.deleted"])
        self.assertGreater(figures["sat.deleted"], 0)

    def test_literals_and_numbers_are_named_before_they_are_used(self):
        self.trace("-e", LINEAR)
        named = set()
        for event in self.events():
            if event["event"] in ("atom", "bound"):
                named.add(abs(event["literal"]))
            if event["event"] in ("decide", "propagate"):
                self.assertIn(abs(event["literal"]), named)
        self.assertEqual({event["term"] for event in self.events("number")},
                         {"x", "y", '|z"é\t|'})
        self.assertIn("arithmetic", [event.get("theory") for event in self.events("conflict")])

    def test_a_lemma_names_its_theory(self):
        self.trace("-e", ARRAYS)
        self.assertEqual({event["theory"] for event in self.events("lemma")}, {"arrays"})

    def test_an_answer_names_its_engine(self):
        script = "(declare-const x Int) (assert (< 2 x 9)) (check-sat)"
        for arguments, engine in [(["-e", script], "search"), (["-e", "p cnf 1 0"], "search"),
                                  (["-e", script, "--option=smt.dive-after=0"], "dive"),
                                  (["min", "-e", SUM], "intervals")]:
            self.trace(*arguments)
            self.assertEqual([(event["answer"], event["engine"]) for event in self.events()
                              if "answer" in event], [("sat", engine)])

    def test_other_commands_are_traced_too(self):
        for command in "max", "bounds", "boundary", "invalid", "enumerate":
            self.trace(command, "-e", HARD_SUM.replace("99", "9"))
        self.trace("sample", "--seed=1", "-e", '{"type": "integer", "not": {"multipleOf": 2}}')

    def test_threads_give_the_same_rows_as_a_traced_run(self):
        arguments = ["sample", "-n", "3000", "--seed=1", "--jobs=2", "-e", SUM]
        self.assertEqual(run(*arguments, "--trace", self.file), run(*arguments))
        self.assertEqual(self.events("end")[0]["sample.rows"], 3000)

    def test_a_failure_ends_the_trace_with_its_reason(self):
        self.assertEqual(run("min", "-e", "x: nothing", "--trace", self.file)[0], 2)
        self.assertIn("nothing", self.events("end")[0]["reason"])

    def test_a_dash_is_standard_output(self):
        lines = run("-e", "(check-sat)", "--trace", "-")[1].splitlines()
        self.assertEqual([line for line in lines if not line.startswith('{"event"')], ["sat"])
        self.assertGreater(len(lines), 3)

    def test_a_file_that_cannot_be_made_is_refused_at_once(self):
        for name in self.folder, self.folder / "missing" / "trace":
            status, out, err = run("min", "-e", SUM, "--trace", name)
            self.assertEqual((status, out), (2, ""))
            self.assertIn(f"cannot write {name}: ", err)

    @unittest.skipUnless(os.path.exists("/dev/full"), "needs a device that is always full")
    def test_a_full_disk_loses_no_row(self):
        status, out, err = run("enumerate", "-e", SUM, "--trace", "/dev/full")
        self.assertEqual((status, len(out.splitlines())), (2, 11))
        self.assertIn("cannot write /dev/full: No space", err)

    def test_no_input_is_overwritten(self):
        rules, link, part = (self.folder / name for name in ("rules", "link", "part.sonde"))
        for path in rules, part:
            path.write_text(SUM)
        link.symlink_to(rules)
        for arguments in ([rules, "--trace", rules], [rules, "--trace", link], ["--trace", part],
                          ["check", part, rules, "--trace", link]):
            status, _, err = run(*arguments)
            self.assertEqual(status, 2)
            self.assertIn("--trace would overwrite", err)
        with rules.open() as piped:
            done = subprocess.run([SONDE, "--trace", rules], stdin=piped, capture_output=True)
        self.assertEqual((done.returncode, rules.read_text(), part.read_text()), (2, SUM, SUM))

    def test_a_schema_or_an_import_in_the_place_of_a_report_is_kept(self):
        schema, part = self.folder / "pet.json", self.folder / "part.sonde"
        for path, arguments in ((schema, ["--trace", schema]),
                                (part, ["run", "-e", SUM, "--junit", part, "--", "cat"])):
            path.write_text("kept")
            done = subprocess.run([SONDE, *arguments], input=SUM, capture_output=True, text=True)
            self.assertEqual((done.returncode, path.read_text()), (2, "kept"))
            self.assertIn("named like a problem", done.stderr)

    def test_the_script_counts_the_events_of_a_run(self):
        self.trace("-e", PIGEONS)
        done = subprocess.run([sys.executable, "-B", ROOT / "bench" / "plot_trace.py", self.file],
                              capture_output=True, text=True, check=True)
        self.assertRegex(done.stdout, rf"\| conflict +\| +{len(self.events('conflict'))} \|")


if __name__ == "__main__":
    unittest.main()
