"""The commands tests, simulate and mutate on Lustre models."""

import csv
import json
import re
import sys
import tempfile
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cli"))
from support import ROOT, run  # noqa: E402

PUMP = str(ROOT / "examples" / "pump.lus")
SUM = """type point = struct { x : real; on : bool };
node sum(p : point; k : subrange [0, 9] of int) returns (total : real);
var hidden : int;
let
  assert p.x >= 0.0;
  hidden = k + 1;
  total = (0.0 -> pre total) + (if p.on then p.x else 0.0);
tel
"""
HEADER = "sonde.test,sonde.step,p.x,p.on,k,total\n"
SUITE = HEADER + "1,1,0.5,true,0,0.5\n1,2,1.25,true,9,1.75\n2,1,3,false,1,0\n"


class Lustre(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.model = str(Path(folder.name, "sum.lus"))
        Path(self.model).write_text(SUM)

    def simulate(self, suite, *flags):
        command = "simulate", self.model, "-", "--format", "csv"
        status, out, notes = run(*command, *flags, stdin=suite)
        return status, out.replace("\r\n", "\n"), notes

    def test_columns_that_are_not_read_and_lost_steps_are_named(self):
        self.assertNotIn("ignored", self.simulate(SUITE)[2])
        self.assertIn("'totl' is no input", self.simulate(SUITE.replace("total", "totl"))[2])
        self.assertIn("has no step 2", self.simulate(SUITE.replace("1,2,", "1,3,"))[2])
        status, _, notes = self.simulate(SUITE.replace("1,2,", "1,1,"))
        self.assertEqual(status, 2)
        self.assertIn("a step with this number already, on line 2", notes)

    def test_a_row_without_a_number_is_no_lost_step(self):
        status, _, notes = self.simulate(HEADER + "1,1,1,true,0,1\n1,,1,true,0,2\n1,3,1,true,0,3\n")
        self.assertEqual(status, 0)
        self.assertNotIn("no step", notes)

    def test_a_row_continues_the_record_of_its_test(self):
        step = '"p":{"x":1,"on":true},"k":0,"total":'
        suite = f'{{"test":1,"steps":[{{{step}1}}]}}\n{{"test":1,"step":2,{step}2}}\n'
        status, _, notes = self.simulate(suite)
        self.assertEqual(status, 0, notes)

    def test_the_columns_for_test_and_step_need_no_prefix(self):
        self.assertEqual(self.simulate(SUITE.replace("sonde.", "")), self.simulate(SUITE))

    def test_a_suite_replays_and_its_claims_are_confirmed(self):
        for cover in "branch", "decision", "condition", "mcdc", "observable-mcdc":
            status, suite, notes = run("tests", PUMP, "--cover", cover, "--seed", "1")
            self.assertEqual(status, 0)
            covered = re.search(r"(\d+) covered", notes)[1]
            status, _, notes = run("simulate", PUMP, "-", stdin=suite)
            self.assertEqual(status, 0)
            self.assertIn(f"confirmed {covered} of the {covered} goals", notes)

    def test_a_false_claim_fails(self):
        test = json.loads(run("tests", PUMP, "--seed", "1")[1].splitlines()[0])
        del test["steps"][1:]
        status, _, notes = run("simulate", PUMP, "-", stdin=json.dumps(test))
        self.assertEqual(status, 1)
        self.assertIn("does not cover this goal", notes)

    def test_a_suite_outlives_a_new_layout_of_its_model(self):
        node = "node up(b : bool) returns (n : int); let n = if b then 1 else 0; tel\n"
        head = "node main(x, y : int) returns (p, q : int; r : bool); let\n"
        long = " and ".join(f"x <> {1000 + i}" for i in range(9))
        lines = ["p = up(x > 3);\n", "q = up(y = 77 and y > x);\n",
                 f"r = if x + (* old *) y > 0 then {long} else x > 3 or y < 0 and x > 3;\n"]
        moved = "".join(reversed(lines)).replace("(* old *)", "").replace(" > ", " -- new\n\t>")
        for cover in "branch", "decision", "mcdc":
            Path(self.model).write_text(node + head + "".join(lines) + "tel")
            suite = run("tests", self.model, "--cover", cover, "--seed", "1")[1]
            Path(self.model).write_text(f"\n{head}{moved}tel\n{node}")
            status, _, notes = run("simulate", self.model, "-", "--main", "main", stdin=suite)
            self.assertEqual(status, 0, notes)
            self.assertRegex(notes, r"confirmed (\d+) of the \1 goals")

    def test_each_claim_needs_a_goal_of_its_own(self):
        Path(self.model).write_text("node n(a, b : bool) returns (o : bool);\n"
                                    "let o = if b then not a else not a; tel")
        claims = ["2:23 in o: `a` is true", "2:34 in o: `a` is true"]
        for sides, goals, status in [([True], claims[:1], 0), ([True], claims, 1),
                                     ([True, False], claims, 0), ([True], ["in o"], 1),
                                     ([True], ["2:23 in o: `c` is true"], 1)]:
            test = {"steps": [{"a": True, "b": b} for b in sides], "goals": goals}
            self.assertEqual(self.simulate(json.dumps(test))[0], status)

    def test_a_seed_repeats_and_max_steps_holds(self):
        flags = "tests", PUMP, "--max-steps", "12", "--format", "csv", "--option"
        flags += "lustre.refine-work=5", "--seed"
        suite = run(*flags, "4")[1]
        self.assertEqual(suite, run(*flags, "4")[1])
        rows = list(csv.DictReader(suite.splitlines()))
        self.assertEqual(list(rows[0]),
                         ["sonde.test", "sonde.step", "level", "reset", "mode", "alarm"])
        self.assertLessEqual(len(rows), 12)
        self.assertIn("Locked", [row["mode"] for row in rows])

    def test_a_spreadsheet_may_rewrite_and_sort_the_suite(self):
        edited = ("\ufeffSuite for review\r\nK;P.X;p.on;Total;sonde.step;sonde.test;remark\r\n"
                  "9;1,25;TRUE;1,75;2;1;\r\n0;0,5;TRUE;;1;1,0;ok\r\n;;;;;;\r\n1;3;FALSE;0;1;2;\r\n")
        self.assertEqual(self.simulate(edited)[:2], (0, SUITE))

    def test_rows_without_a_name_start_a_test_where_the_step_does_not_rise(self):
        unnamed = "".join(line.partition(",")[2] for line in SUITE.splitlines(keepends=True))
        self.assertEqual(self.simulate(unnamed)[:2], (0, SUITE))

    def test_a_log_of_inputs_is_one_test(self):
        status, out, notes = self.simulate("p.x,p.on,k\n1,true,0\n2,true,0\n")
        self.assertIn("the suite expects nothing of total", notes)
        self.assertEqual((status, out), (0, HEADER + "1,1,1,true,0,1\n1,2,2,true,0,3\n"))

    def test_the_first_step_that_the_model_does_not_allow_is_named(self):
        for old, new, status, message in [
            ("1.75", "1.5", 1, "test 1, step 2: the model gives total = 1.75"),
            ("1.25", "-1", 1, "test 1, step 2: the inputs break the assertion on line 5"),
            (",9,", ",10,", 2, "k must be from 0 to 9"),
            (",9,", ",,", 2, "k has no value"),
            ("1,1,0.5", "one,1,0.5", 1, "test 1 has no step 1"),
            (SUITE, HEADER, 2, "has no steps"),
        ]:
            result = self.simulate(SUITE.replace(old, new))
            self.assertEqual(result[0], status)
            self.assertIn(message, result[2])

    def test_the_oracle_decides_which_mutants_survive(self):
        _, blind, _ = run("mutate", self.model, "-", "--seed", "1", stdin=SUITE)
        _, seeing, _ = run("mutate", self.model, "-", "--seed", "1", "--oracle", "all", stdin=SUITE)
        self.assertIn("in hidden: `k + 1` with `-` for `+`", blind)
        self.assertNotIn("in hidden", seeing)
        self.assertIn("1,2,1.25,true,9,1.75,10\n", self.simulate(SUITE, "--oracle", "all")[1])

    def test_an_unknown_value_is_neither_shown_nor_compared(self):
        Path(self.model).write_text("node n(k : int) returns (o, q : int); let\n"
                                    "assert k > pre k; o = pre k; q = 6 div k; tel")
        status, out, _ = self.simulate("k,o,q\n-1,44,-6\n0,-1,55\n")
        self.assertEqual((status, out), (0, "sonde.test,sonde.step,k,o,q\n1,1,-1,,-6\n1,2,0,-1,\n"))
        self.assertEqual(self.simulate("k,o\n1,\n2,0\n")[0], 1)
        self.assertEqual(self.simulate("k\n1\n1\n")[0], 1)
        long = self.simulate("k\n" + "".join(f"{k}\n" for k in range(9000)))
        self.assertEqual(long[1].splitlines()[1:3], ["1,1,0,,", "1,2,1,0,6"])
        first = json.loads(run("tests", self.model, "--seed", "1")[1])["steps"][0]
        self.assertNotIn("o", first)

    def test_no_run_and_no_step_are_no_success(self):
        for empty in "", HEADER, '{"test":1,"steps":[]}\n{"p.x":1,"p.on":true,"k":1}\n':
            self.assertEqual(self.simulate(empty)[0], 2)
        Path(self.model).write_text(SUM.replace(">= 0.0", "> p.x"))
        status, out, notes = run("tests", self.model, "--seed", "1")
        self.assertEqual((status, out), (1, ""))
        self.assertIn("the model has no run", notes)
        unproved = run("tests", self.model, "--seed", "1", "--option", "lustre.solve=0")
        self.assertEqual(unproved[0], 3)

    def test_a_contract_limits_the_inputs_and_adds_no_goal_or_column(self):
        Path(self.model).write_text(
            "node scale(x : int) returns (y : int);\n"
            "(*@contract var ok : bool = x >= 10 and x <= 20;\n assume ok; guarantee y > 99; *)\n"
            "let y = if x > 15 then x - 15 else x; tel")
        flags = "--seed", "1", "--values", "min", "--oracle", "all", "--format", "csv"
        status, out, notes = run("tests", self.model, *flags)
        rows = list(csv.DictReader(out.splitlines()))
        self.assertEqual((status, sorted(row["x"] for row in rows)), (0, ["10", "16"]))
        self.assertEqual(list(rows[0]), ["sonde.test", "sonde.step", "x", "y"])
        self.assertIn("2 goals: 2 covered", notes)
        status, _, notes = self.simulate("x\n21\n")
        self.assertEqual(status, 1)
        self.assertIn("break the assumption on line 3", notes)

    def suite_for(self, model, *flags):
        """The rows and notes of a suite, which `simulate` has confirmed."""
        Path(self.model).write_text(model)
        status, out, notes = run("tests", self.model, "--seed", "1", "--format", "csv", *flags)
        self.assertEqual(status, 0, notes)
        self.assertEqual(self.simulate(out)[0], 0)
        return list(csv.DictReader(out.splitlines())), notes

    def test_the_solver_finds_inputs_that_wrap(self):
        rows, notes = self.suite_for(
            "node n(x, y : uint16) returns (a, b, c : bool); let\n"
            "a = x * uint16 3 = uint16 1;\n"
            "b = (y rsh uint16 4) && uint16 4095 = uint16 2748;\n"
            "c = int x > 65535; tel")
        self.assertIn("6 goals: 5 covered, 1 proved unreachable", notes)
        self.assertEqual({row["x"] for row in rows if row["a"] == "true"}, {"43691"})
        self.assertEqual({int(row["y"]) >> 4 for row in rows if row["b"] == "true"}, {2748})
        self.assertEqual(self.simulate("x,y\n65536,0\n")[0], 2)

    def test_a_const_input_keeps_its_value_within_a_test(self):
        rows, notes = self.suite_for(
            "node n(const k : int; x : int) returns (o : bool); var t : int;\n"
            "let t = 0 -> pre t + 1; o = t > 3 and x > k; tel")
        self.assertIn("4 goals: 4 covered", notes)
        self.assertEqual(len({(row["sonde.test"], row["k"]) for row in rows}),
                         len({row["sonde.test"] for row in rows}))
        self.assertEqual(self.simulate("k,x\n1,0\n2,0\n")[0], 1)

    def test_a_function_is_unknown_but_can_meet_the_assertions(self):
        rows, _ = self.suite_for(
            "function f(i : int) returns (o : int);\n"
            "node n(x, y : subrange [0, 1] of int) returns (o : int); let\n"
            "assert f(x) > f(y) or f(y) > f(x); o = if x = 0 then 5 else f(x); tel")
        self.assertEqual({(row["x"], row["y"], row["o"]) for row in rows},
                         {("0", "1", "5"), ("1", "0", "")})

    def test_a_function_gives_the_same_result_at_every_step(self):
        rows, notes = self.suite_for(
            "function f(i : int) returns (o : int);\n"
            "node n(x : subrange [0, 2] of int; y : int) returns (o, late : bool); var t : int;\n"
            "let assert f(x) = y; t = 0 -> pre t + 1; late = t = 14;\n"
            "o = false -> x = pre x and y <> pre y; tel", "--depth", "40")
        self.assertIn("within depth 15", notes)
        self.assertEqual({row["o"] for row in rows}, {"false"})
        self.assertIn("true", {row["late"] for row in rows})
        self.assertEqual(len({(row["sonde.test"], row["x"], row["y"]) for row in rows}),
                         len({(row["sonde.test"], row["x"]) for row in rows}))

    def test_a_cycle_limits_nothing_while_its_node_does_not_run(self):
        rows, _ = self.suite_for(
            "node k(x : bool) returns (y : bool); let y = x and not y; tel\n"
            "node n(c, x : bool) returns (o, p : bool);\n"
            "let o = condact(c, k(x), false); p = x and not c; tel")
        self.assertEqual({row["c"] for row in rows if row["x"] == "true"}, {"false"})

    def test_a_condition_that_is_seen_round_a_cycle_is_not_called_unreachable(self):
        _, notes = self.suite_for(
            "node n(s, t, x, y : bool) returns (o, p : bool); var a, b, c : bool; let\n"
            "o = false and a; p = b; a = if s then x else c;\n"
            "b = if t then a else y; c = if t then y else b; tel",
            "--cover", "observable-mcdc", "--goals")
        self.assertRegex(notes, r"(covered|not reached) .* in a: `c` is true")

    def test_a_function_of_nothing_is_one_constant(self):
        rows, notes = self.suite_for(
            "function f() returns (o : int);\n"
            "node n(x : int) returns (o : bool); let assert x = f(); o = false -> x <> pre x; tel")
        self.assertEqual({row["o"] for row in rows}, {"false"})
        self.assertNotIn("`pre`", notes)

    def test_an_imported_node_is_tested_by_its_contract(self):
        rows, _ = self.suite_for(
            "node imported n(x : subrange [0, 9] of int) returns (y : int); (*@contract\n"
            "assume x = 2 or x = 7; guarantee x > 5 => y = x + 1; *)", "--cover", "condition")
        self.assertEqual({(row["x"], row["y"]) for row in rows}, {("2", ""), ("7", "8")})

    def test_a_guarantee_that_is_not_checked_gets_a_note(self):
        for header, body in ("node imported", ""), ("node", "let y = x; tel"):
            Path(self.model).write_text(
                f"{header} n(x : int) returns (y : int);\n(*@contract guarantee y >= 0; *) {body}")
            status, _, notes = self.simulate("x,y\n-5,-5\n")
            self.assertEqual(status, 0)
            self.assertIn(":2:13: guarantees are not checked", notes)

    def test_a_variable_cannot_have_the_name_of_its_nodes_constant(self):
        Path(self.model).write_text(
            "node n(x : int) returns (y : int); const a = 3; var a : int; let a = x; y = a; tel")
        status, _, notes = self.simulate("x\n1\n")
        self.assertEqual(status, 2)
        self.assertIn("`a` is declared twice", notes)

    def test_a_const_input_moves_to_its_extreme_in_a_test_of_several_steps(self):
        model = ("node n(const c : subrange [-9, 9] of int; x : bool) returns (y : int);"
                 "let y = if false -> pre x then c else 0; tel")
        for style, extreme in ("min", "-9"), ("max", "9"):
            rows, _ = self.suite_for(model, "--values", style)
            self.assertEqual({row["c"] for row in rows}, {extreme})

    def test_claims_in_modes_and_imported_contracts_are_confirmed(self):
        Path(self.model).write_text(
            "contract c(i : int) returns (o : int); let mode m (require i > 0; ensure o = i;); tel"
            " node imported n(x : int) returns (y : int); (*@contract import c(x) returns (y); *)")
        suite = run("tests", self.model, "--seed", "1")[1]
        self.assertIn("::m: `i > 0` is true", suite)
        status, _, notes = self.simulate(suite)
        self.assertEqual(status, 0, notes)

    def test_a_cycle_is_named_and_its_equations_must_have_a_solution(self):
        rows, notes = self.suite_for(
            "node n(x : int) returns (o : int); let o = if x > 0 then 1 else o + x; tel",
            "--faults")
        self.assertIn("`o` depends on itself", notes)
        self.assertEqual({(row["x"], row["o"]) for row in rows if row["o"] != "1"}, {("0", "")})

    def test_a_number_that_outgrows_the_simulator_is_an_error(self):
        squares = "node n(k : int) returns (o : int); let o = k -> pre (o * o); tel"
        Path(self.model).write_text(squares)
        status, out, notes = self.simulate("k\n" + "2\n" * 20)
        self.assertEqual(status, 3)
        self.assertIn("step 12: a number needs more than 4096 bits", notes)
        self.assertIn(f",{2 ** 1024}\n", out)


if __name__ == "__main__":
    unittest.main()
