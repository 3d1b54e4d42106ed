"""What passes, what fails and what is left open."""

import json
import random
import tempfile
import unittest
from fractions import Fraction
from pathlib import Path
from typing import Any

from test_commands import ROOT, VENDING, records, run

PASS, FAIL, BAD_INPUT, OPEN = range(4)

PING = """machine M {
  input ping  output pong
  initial idle
  ask:    idle -> busy on ping
  answer: busy -> idle on pong
}"""

STACK = """machine M {
  var xs: list(0..2) of int = []
  input push(x: int)  input look
  output ok  output full  output show(ys: list(0..2) of int)
  initial idle
  put:     idle -> taken on push(x) do xs = xs + [x]
  confirm: taken -> idle on ok
  ask:     idle -> asked on look
  tell:    asked -> idle on show(ys) when ys == xs
}"""
REFUSING = STACK[:-1] + """
  refuse:  idle -> refused on push(x) when length(xs) == 2
  regret:  refused -> idle on full
}"""
FILL = "push 1; ok; push 2; ok; "

LOSSY = """machine Buffer {
  var xs: list(0..SIZE) of int in 0..3 = []
  var lost: int in 0..SIZE = 0
  var seen: map(0..SIZE) of int in 0..9 to bool = {}
  input put(x: int in 0..3)  input mark(k: int in 0..9)
  output get(x: int in 0..3)  output losses(n: int)  output marks(n: int)
  initial s
  keep:  s -> s on put(x) do xs = xs + [x]
  drop:  s -> s on put(x) when x == 0 do lost = lost + 1
  give:  s -> s on get(x) when length(xs) > 0 and x == xs[0] do xs = remove(xs, 0)
  tell:  s -> s on losses(n) when lost > 0 and n == lost do lost = 0
  note:  s -> noted on mark(k) do seen[k] = true
  count: noted -> s on marks(n) when n == length(seen)
}"""

HEATER = """machine M {
  input heat(t: real in 0..100)
  initial s
  warm: s -> s on heat(t) when GUARD
  rest: s -> s on heat(t) when not (GUARD)
}"""


def log_of(steps: str) -> str:
    """From `push 1; ok; silence` to JSON Lines."""
    lines = []
    for gate, *values in filter(None, map(str.split, steps.split(";"))):
        step = {"gate": gate, "values": [json.loads(v) for v in values]}
        lines.append(json.dumps({"direction": gate} if gate == "silence" else step) + "\n")
    return "".join(lines)


class ModelTest(unittest.TestCase):
    def sonde(self, command: str, model: str, *flags: str, stdin: str = "") -> Any:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "model.sonde"
            path.write_text(model)
            return run(command, str(path), *flags, stdin=stdin)

    def judge(self, model: str, log: str, expected: int, words: str = "") -> None:
        status, _, err = self.sonde("simulate", model, "-", stdin=log)
        self.assertEqual(status, expected, f"{log}\n{err}")
        self.assertIn(words, err)


class NothingChecked(ModelTest):
    def test_a_model_with_no_run_passes_no_command(self) -> None:
        model = PING.replace("on ping", "on ping when 1 > 2")
        self.judge(model, log_of("silence"), FAIL, "M has no run")
        self.assertEqual(self.sonde("tests", model)[0], FAIL)
        self.assertEqual(self.sonde("mutate", model, "-", stdin=log_of("silence"))[0], FAIL)

    def test_an_empty_log_does_not_pass(self) -> None:
        for log in "", "\n", "gate,direction\n", '{"test": 1, "steps": []}\n':
            self.judge(PING, log, OPEN, "nothing is checked")

    def test_an_empty_test_does_not_pass_beside_a_good_one(self) -> None:
        log = log_of("ping; pong") + '{"test": 2, "steps": []}\n'
        self.judge(PING, log, OPEN, "test 2 has no steps")

    def test_draw_and_mutate_leave_an_empty_test_open_too(self) -> None:
        log = log_of("ping; pong") + '{"test": 2, "steps": []}\n'
        for command in "draw", "mutate":
            status, _, err = self.sonde(command, PING, "-", stdin=log)
            self.assertEqual(status, OPEN)
            self.assertIn("test 2 has no steps, so nothing is checked", err)

    def test_a_name_that_looks_like_a_huge_number_is_kept(self) -> None:
        self.judge(PING, "test,gate\n1234e56,ping\n", OPEN, "test 1234e56")

    def test_a_step_without_a_number_follows_the_last_one_of_its_test(self) -> None:
        self.judge(PING, "test,step,gate\nA,1,ping\nB,1,ping\nA,,pong\nB,,pong\n", PASS)

    def test_a_lost_step_is_named(self) -> None:
        self.judge(PING, "step,gate\n1,ping\n2,pong\n5,ping\n6,pong\n", PASS, "has no step 3")
        by_time = self.sonde("simulate", PING, "-", stdin="step,gate\n10,ping\n20,pong\n")
        self.assertNotIn("no step", by_time[2])

    def test_a_suite_without_steps_is_no_success(self) -> None:
        self.assertEqual(self.sonde("tests", PING, "--depth", "0")[0], OPEN)


class EarlyEnds(ModelTest):
    def test_a_log_may_not_end_with_an_output_due(self) -> None:
        self.judge(PING, log_of("ping; pong"), PASS)
        self.judge(PING, log_of("ping; pong; ping"), OPEN, "expected output: pong")
        self.judge(PING, log_of("ping; silence"), FAIL)
        self.judge(PING, "gate\nping\n", OPEN, "ends while an output is due")

    def test_an_output_is_due_behind_hidden_steps_unless_one_may_lose_it(self) -> None:
        slow = PING.replace("answer: busy", "think: busy -> ready  answer: ready")
        self.judge(slow, log_of("ping"), OPEN)
        self.judge(slow[:-1] + "forget: busy -> idle }", log_of("ping"), PASS)

    def test_a_heartbeat_may_end_a_log_but_does_not_stand_in_for_a_reply(self) -> None:
        model = PING.replace("initial", "output beat initial")[:-1]
        model += "a: idle -> idle on beat  b: busy -> busy on beat }"
        self.judge(model, log_of("ping; beat; pong; beat"), PASS)
        self.judge(model, log_of("ping; beat"), OPEN)

    def test_an_output_that_repeats_must_come_once(self) -> None:
        model = PING.replace("busy -> idle", "busy -> busy")
        self.judge(model, log_of("ping"), OPEN)
        self.judge(model, log_of("ping; pong"), PASS)

    def test_a_log_may_end_in_a_circle_of_outputs_but_not_in_a_countdown(self) -> None:
        model = """machine M { var n: int = 3  output tick  initial s
                   t: s -> s on tick when n > 0 do n = NEXT }"""
        self.judge(model.replace("NEXT", "n mod 3 + 1"), log_of("tick"), PASS)
        self.judge(model.replace("NEXT", "n - 1"), log_of("tick; tick"), OPEN)
        self.judge(model.replace("NEXT", "n - 1"), log_of("tick; tick; tick"), PASS)

    def test_a_suite_may_end_early_but_a_copy_that_lost_a_step_may_not(self) -> None:
        for form in "jsonl", "csv", "csv-excel":
            self.judge(PING, self.sonde("tests", PING, "--max-steps=1", "--format", form)[1], PASS)
        rows = self.sonde("tests", PING, "--format", "csv")[1].splitlines(keepends=True)
        self.judge(PING, "".join(rows[:-1]), OPEN)
        test = records(self.sonde("tests", PING)[1])[0]
        self.judge(PING, json.dumps({**test, "steps": test["steps"][:-1]}), OPEN)

    def test_a_suite_that_does_not_count_its_steps_may_end_early(self) -> None:
        header = "sonde.test,sonde.step,sonde.direction,sonde.gate,sonde.transition,sonde.goals\n"
        self.judge(PING, header + "1,1,input,ping,M.ask,M.ask\n", PASS)
        self.judge(PING, header + "1,1,input,ping,,\n", OPEN)


class Bounds(ModelTest):
    def test_a_step_past_a_bound_is_open_and_names_the_variable(self) -> None:
        self.judge(STACK, log_of(FILL + "push 3; ok"), OPEN, "M.put would take M.xs past")

    def test_a_bound_that_is_written_as_a_guard_is_behaviour(self) -> None:
        guarded = STACK.replace("push(x) do", "push(x) when length(xs) < 2 do")
        self.judge(guarded, log_of(FILL + "push 3; ok"), FAIL)

    def test_a_wrong_output_at_the_bound_still_fails(self) -> None:
        self.judge(STACK, log_of(FILL + "look; show [2,1]"), FAIL)
        self.judge(STACK, log_of(FILL + "look; show [1,2,3]"), FAIL)

    def test_the_verdict_is_open_only_while_the_system_may_be_past_the_bound(self) -> None:
        self.judge(REFUSING, log_of(FILL + "push 3; full; look; show [1,2]"), PASS)
        self.judge(REFUSING, log_of(FILL + "push 3; full; look; show [1]"), FAIL)
        self.judge(REFUSING, log_of(FILL + "push 3; ok"), OPEN, "M.xs")
        self.judge(REFUSING, log_of(FILL + "push 3; show [1,2]"), FAIL)

    def test_a_list_that_is_too_long_for_its_parameter_is_open(self) -> None:
        model = STACK.replace("when ys == xs", "when length(ys) >= length(xs)")
        self.judge(model, log_of("look; show [1,2,3]"), OPEN, "ys")

    def test_a_hidden_step_past_a_bound_is_open(self) -> None:
        model = """machine M {
          var n: int in 0..1 = 0
          input add  output sum(n: int)
          initial idle
          take: idle -> busy on add
          work: busy -> done do n = n + 1
          tell: done -> idle on sum(k) when k == n
        }"""
        self.judge(model, log_of("add; sum 2"), FAIL)
        for end in "sum 2", "silence", "":
            self.judge(model, log_of("add; sum 1; add;" + end), OPEN, "M.n")

    def test_no_test_expects_an_input_past_a_bound_to_be_refused(self) -> None:
        model = """machine M { var xs: list(0..1) of bool = []  input push(x: bool)  initial s
                   put: s -> s on push(x) do xs = xs + [x] }"""
        out = self.sonde("tests", model, "--unspecified")[1]
        self.assertIn("push", out)
        self.assertNotIn("unspecified", out)

    def test_no_run_of_a_roomy_model_fails_against_a_tight_one(self) -> None:
        statuses = set()
        for seed in range(40):
            log = log_of(lossy_run(random.Random(seed)))
            self.judge(LOSSY.replace("SIZE", "9"), log, PASS)
            statuses.add(self.sonde("simulate", LOSSY.replace("SIZE", "2"), "-", stdin=log)[0])
        self.assertEqual(statuses, {PASS, OPEN})


def lossy_run(draw: random.Random) -> str:
    """What a correct buffer without bounds might do."""
    steps, held, lost, seen = [], [], 0, set()
    for _ in range(9):
        x = draw.choice([0, 0, 1, 2])
        if draw.random() < 0.2:
            seen.add(x)
            steps += [f"mark {x}", f"marks {len(seen)}"]
            continue
        steps.append(f"put {x}")
        if x == 0 and draw.random() < 0.5:
            lost += 1
        else:
            held.append(x)
        if held and draw.random() < 0.7:
            steps.append(f"get {held.pop(0)}")
    steps += [f"get {x}" for x in held] + ([f"losses {lost}"] if lost else [])
    return ";".join(steps)


class Reading(ModelTest):
    def test_a_parameter_in_the_record_is_not_taken_for_a_note(self) -> None:
        for name in "step", "test":
            model = f"""machine M {{ input go({name}: int)  initial a
                        first: a -> b on go(n) when n == 2  next: b -> a on go(n) when n == 1 }}"""
            self.judge(model, f"gate,{name}\ngo,2\ngo,1\n", PASS)
            self.judge(model, f"gate,{name}\ngo,1\ngo,2\n", FAIL)

    def test_a_misspelt_optional_parameter_is_not_taken_for_none(self) -> None:
        model = """machine M { input go(colour: optional int)  initial s
                   t: s -> s on go(c) when c == none }"""
        self.judge(model, '{"gate": "go", "values": {}}', PASS)
        self.judge(model, '{"gate": "go", "values": {"color": 1}}', BAD_INPUT, "color")


class MovedLines(ModelTest):
    def test_a_suite_outlives_moved_lines_and_renamed_transitions(self) -> None:
        model = (ROOT / VENDING).read_text()
        moved = "# A new comment.\n" + model.replace("\n", "\n\n").replace("refund", "repay")
        for form in "jsonl", "csv":
            flags = "--cover", "mcdc,boundary", "--format", form
            self.judge(moved, self.sonde("tests", model, *flags)[1], PASS)

    def test_a_suite_outlives_a_new_order_of_transitions(self) -> None:
        lines = REFUSING.splitlines()
        turned = "\n".join(lines[:5] + lines[-2:4:-1] + ["}"])
        self.judge(turned, self.sonde("tests", REFUSING, "--cover", "pairs")[1], PASS)


class RealEdges(ModelTest):
    def values(self, model: str, *flags: str) -> set[Fraction]:
        status, out, err = self.sonde("tests", model, "--seed", "1", *flags)
        self.assertEqual(status, PASS, err)
        tests = [json.loads(line, parse_float=Fraction) for line in out.splitlines()]
        return {step["values"]["t"] for test in tests for step in test["steps"]}

    def test_values_are_just_inside_strict_bounds(self) -> None:
        model = """machine M { input heat(t: real)  initial s
                   warm: s -> s on heat(t) when 2 * t < 75 and t > 2 }"""
        flags = "--values", "boundary", "--repeat", "16"
        self.assertEqual(self.values(model, *flags), fractions("2.000001 37.499999"))
        self.assertEqual(self.values(model, *flags, "--epsilon", "0.5"), fractions("2.5 37"))

    def test_goals_are_on_both_sides_of_an_edge_and_at_the_ends_of_the_range(self) -> None:
        for guard, edges in (
            ("t < 37.5", "0 37.499999 37.5 100"),
            ("t == 5", "4.999999 5 5.000001"),
            ("t > 1 and t < 1.0000001", "1 1.00000001 1.00000009 1.0000001"),
        ):
            found = self.values(HEATER.replace("GUARD", guard), "--cover", "boundary")
            self.assertLessEqual(fractions(edges), found)


def fractions(numbers: str) -> set[Fraction]:
    return set(map(Fraction, numbers.split()))


if __name__ == "__main__":
    unittest.main()
