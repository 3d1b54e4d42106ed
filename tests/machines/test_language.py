"""Instances, values in gates, several sources, warnings and diagrams, as a user meets them."""

import json
import os
import re
import subprocess
import tempfile
import unittest
import xml.etree.ElementTree as xml
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SONDE = os.path.abspath(os.environ.get("SONDE", ROOT / "build" / "sonde"))
BUFFER = """
let fits(n, most) = n < most
machine Buffer(SIZE: int in 1..5, FIRST = SIZE - 1) {
  var xs: list(0..SIZE) of int in 0..9 = []
  var taken: int = min(FIRST, 9)
  let held = length(xs)
  input put(x: int in 0..9), reset
  output get(x: int in 0..9)
  initial idle
  take: idle, busy -> busy on put(x) when fits(held, SIZE) do xs = xs + [x]
  give: busy -> idle on get(xs[0]) do xs = remove(xs, 0)
  clear: * -> idle on reset do xs = []
}
"""
PAIR = "system Pair = a: Buffer(1, get = mid) | b: Buffer(SIZE = 2, put = mid, reset = flush)\n"
GATES = """enum Reply { ok, full }
enum Key { k }
const LIMIT = 3
machine M {
  var c: int in 0..9 = 2
  input ask(r: Reply, n: int in 0..9), set(c: int in 0..9)
  initial s
  t: s -> s on %s
}
"""


class Models(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def run_on(self, model, command, *arguments, stdin=""):
        (self.folder / "m.sonde").write_text(model)
        done = subprocess.run([SONDE, command, "m.sonde", *arguments], input=stdin, cwd=self.folder,
                              capture_output=True, text=True, timeout=120)
        return done.returncode, done.stdout, done.stderr

    def goals(self, model, *arguments):
        status, _, err = self.run_on(model, "tests", "--goals", *arguments)
        self.assertEqual(status, 0, err)
        found = re.findall(r"^  (covered|proved unreachable): (.*)$", err, re.M)
        return {name: state == "covered" for state, name in found}

    def allows(self, model, *steps):
        log = "\n".join(json.dumps({"gate": gate, "values": values}) for gate, *values in steps)
        status, _, err = self.run_on(model, "simulate", "-", stdin=log)
        self.assertIn(status, (0, 1), err)
        return status == 0

    def warnings(self, model):
        status, _, err = self.run_on(model, "draw")
        self.assertEqual(status, 0, err)
        return re.findall(r"^m.sonde:(\d+:\d+): warning: (.*)$", err, re.M)

    def assert_refused(self, model, words):
        status, _, err = self.run_on(model, "draw")
        self.assertEqual(status, 2, model)
        self.assertRegex(err, r"^m.sonde:\d+:\d+: .*" + re.escape(words))

    def test_instances_have_their_own_state_constants_and_gates(self):
        goals = self.goals(BUFFER + PAIR)
        self.assertEqual([name for name in goals if not goals[name]], ["a.take[busy]"])
        self.assertIn("b.take[busy]", goals)
        self.assertTrue(self.allows(BUFFER + PAIR, ("put", 4), ("get", 4), ("flush",)))
        self.assertFalse(self.allows(BUFFER + PAIR, ("put", 4), ("get", 5)))

    def test_a_purpose_names_instances_of_an_imported_system(self):
        (self.folder / "lib.sonde").write_text(BUFFER + PAIR + "system One = c: Buffer(3)")
        model = """import "lib.sonde"
            purpose p { reach b.take[busy], not fits(b.taken, 1)  avoid a.clear }
            purpose other { reach c.busy }"""
        status, out, _ = self.run_on(model, "tests", "--main", "Pair", "--purpose", "p")
        self.assertEqual(status, 0)
        self.assertEqual(json.loads(out)["path"][-1], "b.take[busy]")

    def test_avoiding_a_transition_avoids_it_from_every_source(self):
        model = "machine M { initial a  go: a -> b  end: a, b -> c }\npurpose p { reach c %s }"
        for avoided, status in ("avoid end[a]", 0), ("avoid end", 1):
            self.assertEqual(self.run_on(model % avoided, "tests", "--purpose", "p")[0], status)

    def test_a_transition_is_reached_from_any_source(self):
        model = """machine M { var n: int in 0..1 = 0  input g, h  initial a
            go: a -> b on g do n = 1  end: a, b -> c on h when n == 1 }
            purpose p { %s }"""
        for wanted, path in (
            ("reach end", ["M.go", "M.end[b]"]),
            ("reach end[a]", None),
            ("reach end avoid go", None),
            ("reach end, end", None),
        ):
            status, out, _ = self.run_on(model % wanted, "tests", "--purpose", "p")
            self.assertEqual((status, json.loads(out)["path"] if out else None),
                             (0 if path else 1, path), wanted)

    def test_mistakes_in_instances_are_refused_at_their_place(self):
        for parts, words in (
            ("Buffer", "needs a value for 'SIZE'"),
            ("a: Buffer(9)", "does not allow this value"),
            ("a: Buffer(1, 2, 3)", "one too many"),
            ("a: Buffer(1, SIZE = 2)", "given twice"),
            ("a: Buffer(1, SIZE)", "unknown name 'SIZE'"),
            ("a: Buffer(1, gett = x)", "did you mean 'get'"),
            ("a: Buffer(1, get = 3)", "is a gate"),
            ("a: Buffer(1, get = put)", "two gates named 'put'"),
            ("Buffer(1) | Buffer(2)", "give each instance its own name"),
            ("a: S", "only a machine has instances"),
            ("a: Buffer(1)\npurpose p { reach a.take[idel] }", "did you mean 'idle'"),
        ):
            self.assert_refused(f"{BUFFER}system S = {parts}", words)

    def test_a_star_is_every_location_or_the_one_that_was_left(self):
        model = "machine M { input g, h initial a  ping: * except c -> * on g  x: a -> b on h %s }"
        model %= "y: b -> c on h"
        self.assertEqual(set(self.goals(model)), {"M.ping[a]", "M.ping[b]", "M.x", "M.y"})
        self.assertTrue(self.allows(model, ("g",), ("h",), ("g",), ("h",)))
        self.assertFalse(self.allows(model, ("h",), ("g",), ("h",), ("g",)))
        self.assert_refused("machine M { initial a t: a, a -> b }", "listed twice")
        self.assert_refused("machine M { initial a t: * except a -> * }", "leaves none")

    def test_values_in_a_gate_have_the_goals_and_faults_of_equalities(self):
        short = GATES % "ask(ok, c + 1)"
        long = GATES % "ask(r, n) when r == ok and n == c + 1"
        self.assertEqual(self.warnings(short), [])
        cover = "--cover", "mcdc,boundary", "--unspecified"
        statuses = [list(self.goals(model, *cover).values()) for model in (short, long)]
        self.assertEqual(*statuses)
        log = '{"gate": "ask", "values": ["ok", 3]}'
        faults = [self.run_on(model, "mutate", "-", stdin=log)[1] for model in (short, long)]
        self.assertEqual(len(faults[0].splitlines()), len(faults[1].splitlines()))
        self.assertIn("r == ok", faults[0])

    def test_no_name_in_a_gate_changes_its_meaning_without_a_warning(self):
        for trigger, takes_other_values, warning in (
            ("ask(ok, n)", False, "sonde 0.1.0 took any value"),
            ("ask(_, LIMIT)", False, "sonde 0.1.0 took any value"),
            ("ask(_, LIMIT) do c = LIMIT", True, "hides the constant of line 3"),
            ("ask(okk, _)", True, "did you mean 'ok'"),
            ("ask(k, ok)", True, None),
            ("ask((ok), _)", False, None),
            ("ask(Reply.ok, LIMIT) do c = LIMIT", False, None),
            ("ask(_, c)", False, None),
        ):
            with self.subTest(trigger):
                is_allowed = self.allows(GATES % trigger, ("ask", "full", 7))
                self.assertEqual(is_allowed, takes_other_values)
                said = [words for _, words in self.warnings(GATES % trigger)]
                self.assertEqual([warning in words for words in said], [True] if warning else [])
        self.assert_refused(GATES % "set(c)", "write '(c)'")

    def test_a_label_may_stand_twice_in_a_gate_but_a_new_name_may_not(self):
        model = "enum R { ok, full } machine M { input g(a: R, b: R) initial s t: s -> s on g(%s) }"
        self.assertTrue(self.allows(model % "ok, ok", ("g", "ok", "ok")))
        self.assertFalse(self.allows(model % "ok, ok", ("g", "ok", "full")))
        self.assert_refused(model % "r, r", "two parameters are named 'r'")

    def test_a_misspelt_location_gets_one_warning_with_a_suggestion(self):
        model = "machine M { initial idle\na: idle -> busy\nb: busy -> idle\nc: %s }\n"
        model += "system S = x: M | y: M"
        for ends, expected in (
            ("busy -> idel", [("4:12", "the location 'idel' is never left; did you mean 'idle'?")]),
            ("bsy -> idle", [("4:4", "the location 'bsy' is never entered; did you mean 'busy'?")]),
            ("lost -> lost", [("4:4", "the location 'lost' is never entered")]),
            ("busy -> stopped", []),
            ("busy -> busy2", []),
        ):
            self.assertEqual(self.warnings(model % ends), expected)

    def test_the_examples_give_no_warning(self):
        for name in "channel", "smartcard", "vending", "large":
            self.assertEqual(self.warnings((ROOT / "examples" / f"{name}.sonde").read_text()), [])

    def test_a_diagram_gathers_transitions_and_wraps_their_text(self):
        guard = " and ".join(f's != "<b>&lt;{i}"' for i in range(9))
        model = f"""machine M {{ input g(s: string) initial a
            stay: a -> a on g(s) when {guard}
            one: a -> b on g(s) when {guard}  two: a -> b }}"""
        out = self.run_on(model, "draw")[1]
        (edge,) = re.findall(r"n\d+ -> n\d+ .*", out)
        self.assertRegex(edge, "one.*two")
        self.assertEqual(edge.count(r"\"<b>&amp;lt;"), 9)
        lines = list(xml.fromstring(re.search(r"<table.*</table>", out, re.S)[0]).itertext())
        self.assertIn(guard, " ".join(line.strip() for line in lines))
        self.assertLess(max(map(len, lines)), 60)


if __name__ == "__main__":
    unittest.main()
