"""The commands on machines, as a user runs them."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SONDE = os.path.abspath(os.environ.get("SONDE", ROOT / "build" / "sonde"))
VENDING = "examples/vending.sonde"
ACCOUNT = "examples/account/account.sonde"
HIDDEN = """
machine Dice { output roll(n: int in 1..1000000) initial a t: a -> b on roll }
machine Board {
  var n: int = 0
  input roll(n: int)  output show(n: int)
  initial a
  take: a -> b on roll(k) when k mod 1000 == 77 do n = k
  show: b -> c on show(k) when k == n + 1
}
system Game = Dice | Board
"""


def run(*arguments, stdin=""):
    done = subprocess.run(
        [SONDE, *arguments], input=stdin, capture_output=True, text=True, cwd=ROOT, timeout=120
    )
    return done.returncode, done.stdout, done.stderr


def records(text):
    return [json.loads(line) for line in text.splitlines()]


class Suites(unittest.TestCase):
    def suite(self, *arguments):
        status, out, err = run("tests", *arguments)
        self.assertEqual(status, 0, err)
        return out, err

    def test_vending_covers_all_but_the_jackpot(self):
        _, err = self.suite(VENDING, "--cover", "transitions")
        self.assertIn("10 covered, 1 proved unreachable, 0 not reached", err)
        self.assertIn("proved unreachable: Till.jackpot", err)

    def test_a_purpose_gets_one_test_that_meets_it(self):
        flags = ["--purpose", "runs_out_without_change"]
        out, _ = self.suite(VENDING, *flags)
        (test,) = records(out)
        self.assertEqual(test["path"][-1], "Dispenser.run_dry")
        self.assertNotIn("Till.refund", test["path"])
        self.assertIn("1 of 1 goal", run("simulate", VENDING, "-", *flags, stdin=out)[2])
        self.assertEqual(run("tests", VENDING, *flags, "--depth", "24")[0], 3)

    def test_suites_replay_in_each_format(self):
        for name in "examples/smartcard", "examples/channel", "tests/machines/shop":
            model = name + ".sonde"
            for form, values in ("jsonl", "min"), ("csv", "random"), ("csv-excel", "boundary"):
                with self.subTest(model=model, form=form):
                    flags = ["--format", form, "--values", values, "--seed", "1", "--unspecified"]
                    out, err = self.suite(model, *flags)
                    self.assertNotIn("left open", err)
                    status, _, err = run("simulate", model, "-", stdin=out)
                    self.assertEqual(status, 0, err)
                    self.assertEqual(err.count("missed"), int("channel" in model), err)

    def test_a_free_output_carries_its_condition_on_to_later_steps(self):
        out, _ = self.suite("examples/smartcard.sonde", "--purpose", "signs_with_a_new_pin")
        steps = records(out)[0]["steps"]
        conditions = {s["gate"]: s["condition"] for s in steps if "condition" in s}
        self.assertEqual(set(conditions), {"challenge", "authenticate"})
        self.assertEqual(conditions["challenge"], "number >= 1 and number <= 65535")
        self.assertRegex(conditions["authenticate"], r"proof == step\d+\.number \+ 4711")

    def test_hidden_values_travel_with_the_suite(self):
        with tempfile.TemporaryDirectory() as folder:
            model = Path(folder) / "game.sonde"
            model.write_text(HIDDEN)
            out, _ = self.suite(str(model))
            self.assertEqual(run("simulate", str(model), "-", stdin=out)[0], 0)
            log = '{"gate": "show", "values": [5078]}'
            self.assertEqual(run("simulate", str(model), "-", stdin=log)[0], 3)
            model.write_text(HIDDEN.replace("k mod 1000 == 77", "abs(k - 1) + abs(k) == 153"))
            out, _ = self.suite(str(model))
            self.assertEqual(run("simulate", str(model), "-", stdin=out)[0], 0)

    def test_max_steps_bounds_the_whole_suite(self):
        out, err = self.suite(ACCOUNT, "--max-steps", "3")
        self.assertEqual(sum(len(test["path"]) for test in records(out)), 3)
        self.assertIn("did not fit", err)

    def test_a_log_is_rejected_at_its_first_wrong_step(self):
        log = "gate,value,amount,direction\ncoin,20,,\ncancel,,,\n,,,silence\nchange,,20,\n"
        status, out, err = run("simulate", VENDING, "-", stdin=log)
        self.assertEqual(status, 1)
        self.assertEqual([r["verdict"] for r in records(out)], ["allowed"] * 2 + ["not allowed"])
        self.assertIn("step 3: the model does not allow silence", err)
        self.assertIn("expected output: change(20)", err)

    def test_edges_expose_the_planted_fault_and_more_mutants(self):
        survivors = []
        for criterion, verdict in ("transitions", 0), ("boundary", 1):
            out, _ = self.suite(ACCOUNT, "--cover", criterion, "--values", "min")
            driver = [sys.executable, "-B", "examples/account/run.py"]
            log = subprocess.check_output(driver, input=out, text=True, cwd=ROOT)
            self.assertEqual(run("simulate", ACCOUNT, "-", stdin=log)[0], verdict)
            survivors.append(run("mutate", ACCOUNT, "-", stdin=out)[1])
        self.assertIn("amount <= 499", survivors[0])
        self.assertNotIn("amount <= 499", survivors[1])
        self.assertNotIn("amount <= 501", survivors[1])

    def test_another_machines_output_does_not_excuse_a_missing_one(self):
        out, _ = self.suite(VENDING)
        survivors = records(run("mutate", VENDING, "-", stdin=out)[1])
        faults = [s["fault"] for s in survivors if s["transition"] == "Dispenser.run_dry"]
        self.assertIn("when true", faults)
        self.assertNotIn("when Dispenser.cups == 1", faults)

    def test_edges_are_named_in_the_units_of_their_types(self):
        _, err = self.suite("tests/machines/shop.sonde", "--cover", "boundary", "--goals")
        for edge in "Shop.total == 30.26", "tip == 0.00", "Shop.due - by == 0 days":
            self.assertIn(f" at {edge}\n", err)

    def test_the_diagram_marks_what_a_suite_misses(self):
        out, _ = self.suite(VENDING)
        lines = run("draw", VENDING, "-", stdin=out)[1].splitlines()
        (marked,) = [line for line in lines if "color=red" in line]
        self.assertIn("jackpot", marked)


if __name__ == "__main__":
    unittest.main()
