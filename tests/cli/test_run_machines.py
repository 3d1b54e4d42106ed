"""`sonde run` on machines, against small programs that are right or have one fault."""

import json
import os
import sys
import tempfile
import unittest
from pathlib import Path

from support import ROOT, run

PASS, FAIL, BAD_INPUT, OPEN = range(4)
IS_SANITIZED = os.environ.get("SONDE_SANITIZERS", "none") != "none"
STEPS = 100 if IS_SANITIZED else 400

# A test gives the body of `on`. `s` is the state, which a reset empties.
PROGRAM = """
import json, math, random, sys, time
random.seed(1)
def out(gate, **values): print(json.dumps({"gate": gate, "values": values}), flush=True)
def on(gate, s, n=None, m=None):
    %s
s = {}
for line in map(json.loads, sys.stdin):
    if "reset" in line:
        s = {}
        print(json.dumps(line), flush=True)
    else:
        on(line["gate"], s, **line["values"])
"""

ECHO = """machine M {
  var last: int = 0
  input say(n: int)  input nop  output echo(n: int)
  initial idle
  hear:   idle -> busy on say(n) do last = n
  rest:   idle -> idle on nop
  answer: busy -> idle on echo(n) when n == last
}"""

LOCK = """machine M {
  var secret: int = 0  var given: int = 0
  input ask  input prove(n: int)  input enter
  output challenge(n: int in 1..60000)  output yes  output no  output welcome
  initial idle
  start:  idle -> asked on ask
  pose:   asked -> posed on challenge(n) do secret = n
  take:   posed -> judging on prove(n) do given = n
  accept: judging -> open on yes when given == secret + 4711
  refuse: judging -> idle on no when given != secret + 4711
  knock:  open -> entering on enter
  greet:  entering -> idle on welcome
}"""
LOCKSMITH = """
    if gate == "ask": s["n"] = random.randint(1, 60000); out("challenge", n=s["n"])
    if gate == "prove": out("yes" if n == s["n"] + 4711 else "no")
    if gate == "enter": out("%s")"""

BOUNDED = """machine M {
  var xs: list(0..2) of int = []  var next: int = 0
  input push(n: int)  input clear  output size(n: int)
  initial idle
  take:  idle -> busy on push(n) do next = n
  add:   busy -> idle on size(n) when n == length(xs) + 1 do xs = xs + [next]
  empty: idle -> idle on clear do xs = []
}"""

CANCEL = """machine M {
  input start  input cancel  output done  output cancelled  output too_late
  initial idle
  begin:  idle -> busy on start
  end:    busy -> idle on done
  stop:   busy -> stopping on cancel
  agree:  stopping -> idle on cancelled
  miss:   idle -> late on cancel
  regret: late -> idle on too_late
}"""

WORKER = """machine P%d {
  var x: int in 0..1000 = 0  var y: int in 0..1000 = 0
  input job(n: int in 1..1000, m: int in 1..1000)  output finish(n: int)
  initial idle
  take:   idle -> work on job(a, b) do x = a, y = b
  euclid: work -> work when y > 0 do x = y, y = x mod y
  done:   work -> idle on finish(g) when y == 0 and g == x
}
"""
WORKERS = "".join(WORKER % i for i in range(4)) + "system S = P0 | P1 | P2 | P3"


def against(model, body, *flags):
    return run("run", "-e", model, "--seed=1", *flags, "--", sys.executable, "-S", "-c",
               PROGRAM % body)


def events(log):
    return [" ".join([step.get("gate", "silence"), *map(str, step.get("values", {}).values())])
            for step in map(json.loads, log.splitlines())]


class Online(unittest.TestCase):
    def failure(self, model, body, *flags):
        status, log, err = against(model, body, *flags)
        self.assertEqual(status, FAIL, err)
        return log, err

    def test_it_does_not_wait_where_the_model_allows_no_output(self):
        status, log, err = against(ECHO, 'if n is not None: out("echo", n=n)', f"-n{STEPS}",
                                   "--wait=60")
        self.assertEqual((status, log), (PASS, ""), err)
        self.assertRegex(err, rf"no failure in {STEPS // 10}\d steps")

    def test_a_wrong_value_is_shrunk_to_its_edge_and_simulate_reads_the_log(self):
        for form in ["csv"] if IS_SANITIZED else ["jsonl", "csv"]:
            log, err = self.failure(ECHO, 'if n is not None: out("echo", n=min(n, 999))',
                                    "--format", form)
            self.assertIn("steps: say(1000), echo(999)\n  expected: echo(1000)", err)
            self.assertEqual(run("simulate", "-e", ECHO, "-", stdin=log)[0], FAIL)

    def test_equal_values_are_tried_and_shrunk_together(self):
        body = """if n is not None:
        out("echo", n=n + (n > 5 and s.get("n") == n)); s["n"] = n"""
        self.assertEqual(events(self.failure(ECHO, body)[0]),
                         ["say 6", "echo 6", "say 6", "echo 7"])

    def test_an_output_that_comes_unasked_fails(self):
        log, err = self.failure(ECHO, 'out("echo", n=n or 0)')
        self.assertEqual(events(log), ["nop", "echo 0"])
        self.assertIn("expected: no output", err)

    def test_silence_fails_where_an_output_is_due(self):
        model = "machine M { input a  output b  initial s  t: s -> u on a  v: u -> s on b }"
        self.assertEqual(events(self.failure(model, "pass", "--wait=0.1")[0]), ["a", "silence"])

    def test_a_crash_and_rubbish_are_failures(self):
        for body, said in (("sys.exit(7)", "status 7"), ("print('hi', flush=True)", "no JSON"),
                           ("out('eco')", "no such output"), ("out('echo', n='x')", '"x"')):
            log, err = self.failure(ECHO, f"if n is not None: {body}")
            self.assertEqual(events(log), ["say 0"])
            self.assertIn(said, err)

    def test_inputs_follow_what_the_system_chose_also_while_shrinking(self):
        log, _ = self.failure(LOCK, LOCKSMITH % "no")
        steps = events(log)
        self.assertEqual(steps[3:], ["yes", "enter", "no"])
        self.assertEqual(int(steps[2].split()[1]), int(steps[1].split()[1]) + 4711)

    def test_a_number_in_quotes_is_wrong_unless_sonde_quotes_numbers(self):
        body = 'if n is not None: out("echo", n=str(n))'
        self.assertIn("parameter 'n': '0' is a string", self.failure(ECHO, body)[1])
        self.assertEqual(against(ECHO, body, "-n20", "--numbers=string")[0], PASS)

    def test_keys_dates_and_fractions_are_strings(self):
        model = """machine M { input a  output b(m: map(0..2) of int to real, d: date)
          initial s  t: s -> u on a  v: u -> s on b(_, _) }"""
        status, _, err = against(model, 'out("b", m={1: "1/3", 2: 5}, d="2024-01-01")', "-n4")
        self.assertEqual(status, PASS, err)

    def test_a_missing_parameter_is_named(self):
        _, err = self.failure(ECHO, 'if n is not None: out("echo", value=n)')
        self.assertIn("parameter 'n': there is no value", err)

    def test_an_incomplete_reset_is_named(self):
        body = """if n is not None:
        out("echo", n=n + (vars(on).setdefault("first", s) is not s))"""
        self.assertIn("the reset seems incomplete", self.failure(ECHO, body)[1])

    def test_an_input_that_repeats_a_random_output_follows_it_while_shrinking(self):
        body = """
    if gate == "ask": s["n"] = random.randint(1, 60000); out("challenge", n=s["n"])
    if gate == "prove": out("yes" if n - s["n"] in (0, 4711) else "no")
    if gate == "enter": out("welcome")"""
        log, err = self.failure(LOCK, body)
        chosen = events(log)[1].split()[1]
        self.assertEqual(events(log), ["ask", "challenge " + chosen, "prove " + chosen, "yes"])
        self.assertNotIn("flaky", err)

    def test_a_program_that_has_never_answered_gets_the_hint_to_flush(self):
        status, _, err = run("run", "-e", LOCK, "--wait=0.05", "--", "sh", "-c", "cat >/dev/null")
        self.assertEqual(status, FAIL, err)
        self.assertIn("does the program flush", err)

    def test_a_suite_before_its_model_is_told_the_order(self):
        with tempfile.TemporaryDirectory() as folder:
            suite, model = Path(folder, "suite.jsonl"), Path(folder, "m.sonde")
            suite.write_text('{"gate":"nop"}')
            model.write_text(ECHO)
            status, _, err = run("mutate", suite, model)
        self.assertEqual(status, BAD_INPUT)
        self.assertIn("m.sonde must come first", err)

    def test_a_stored_suite_is_fitted_to_what_the_system_chose(self):
        with tempfile.TemporaryDirectory() as folder:
            suite = Path(folder, "suite.csv")
            suite.write_text(run("tests", "-e", LOCK, "--format=csv", "--values=min")[1])
            status, _, err = against(LOCK, LOCKSMITH % "welcome", "--suite", suite)
            self.assertEqual(status, PASS, err)
            self.assertIn("7 of 7 goals covered", err)
            self.assertEqual(against(ECHO, "pass", "--suite", suite)[0], BAD_INPUT)

    def test_it_keeps_within_the_bounds_of_the_model(self):
        body = """s["n"] = s.get("n", 0) + 1 if gate == "push" else 0
    if gate == "push": out("size", n=s["n"])"""
        status, _, err = against(BOUNDED, body, f"-n{STEPS}")
        self.assertEqual(status, PASS, err)

    def test_a_system_that_goes_past_a_bound_leaves_the_verdict_open(self):
        model = """machine M { var n: int in 0..3 = 0  input a  output b(n: int)  output c
          initial s  t: s -> u on a  v: u -> w on b(k) do n = k  x: w -> s on c }"""
        status, _, err = against(model, 'out("b", n=9); out("c")', "-n20")
        self.assertEqual(status, OPEN, err)
        self.assertIn("past the bounds", err)

    def test_an_input_may_cross_an_output(self):
        status, _, err = against(CANCEL, 'out("done" if gate == "start" else "too_late")',
                                 f"-n{STEPS}")
        self.assertEqual(status, PASS, err)
        self.failure(CANCEL, 'out("done")')

    def test_a_program_may_refuse_an_input_that_crossed_into_an_unspecified_place(self):
        model = """machine M { input start  input hurry  output done  initial idle
          begin: idle -> busy on start  urge: busy -> busy on hurry  end: busy -> idle on done }"""
        body = """out("done") if gate == "start" else print('{"error":"idle"}', flush=True)"""
        status, _, err = against(model, body, "-n60")
        self.assertEqual(status, PASS, err)
        # A shell is gone before the next input is written, and its output has not been read yet.
        exits = """while read -r l; do case $l in
          *reset*) echo "$l";; *start*) echo '{"gate":"done"}';; *) exit 3;; esac; done"""
        status, _, err = run("run", "-e", model, "--seed=6", f"-n{STEPS}", "--", "sh", "-c", exits)
        self.assertEqual(status, PASS, err)

    def test_one_slow_answer_does_not_spoil_the_shrinking(self):
        body = """ever = vars(on)
    if n == 0 and "wrong" in ever and "slow" not in ever: ever["slow"] = time.sleep(0.3)
    if n and n > 999: ever["wrong"] = True
    if n is not None: out("echo", n=min(n, 999))"""
        self.assertEqual(events(self.failure(ECHO, body)[0]), ["say 1000", "echo 999"])

    def test_a_failure_says_what_was_awaited_when_it_first_came(self):
        model = "machine M { input a  output b  initial s  t: s -> u on a  v: u -> s on b }"
        for answer, said in (
                ("""print('{"gate":"b"}', flush=True); input()""",
                 "a, b\n  expected: the answer to the reset"),
                ("", "a\n  expected: b")):
            # After a restart it gets a reset first, and ends in another way.
            program = f'import sys\nif "reset" in input(): sys.exit(5)\n{answer}\nsys.exit(4)'
            status, _, err = run("run", "-e", model, "--seed=1", "--", sys.executable, "-Sc",
                                 program)
            self.assertEqual(status, FAIL, err)
            self.assertIn(f"steps: {said}\n  got: the program exited with status 4\n", err)

    def test_hidden_steps_that_commute_do_not_multiply_the_states(self):
        status, _, err = against(WORKERS, 'out("finish", n=math.gcd(n, m))', f"-n{STEPS // 4}",
                                 "--cover=transitions", "--option=tracked-states=2000")
        self.assertEqual(status, PASS, err)
        jobs = [{"gate": "job", "n": 987, "m": 610}] * 4 + [{"gate": "finish", "n": 1}] * 4
        log = "\n".join(map(json.dumps, jobs * 3))
        self.assertEqual(run("simulate", "-e", WORKERS, "-", stdin=log)[0], PASS)

    def test_an_input_may_be_unspecified_before_a_hidden_step_that_commutes(self):
        model = """machine A { input g  initial a  wake: a -> b  take: b -> b on g }
          machine B { var x: int in 0..100 = 0  input g  initial a
            count: a -> a when x < 100 do x = x + 1  take: a -> a on g when x < 100 }
          system S = A | B"""
        suite = {"test": 1, "steps": [{"gate": "g", "direction": "input", "unspecified": True}]}
        status, _, err = run("simulate", "-e", model, "-", stdin=json.dumps(suite))
        self.assertEqual(status, PASS, err)

    def test_the_adapter_for_redis_is_short(self):
        self.assertLess((ROOT / "examples/redis/adapter.py").read_text().count("\n"), 50)


if __name__ == "__main__":
    unittest.main()
