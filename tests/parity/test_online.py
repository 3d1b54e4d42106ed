"""A machine is tested with the same steps through the program, Python and Ruby."""

import json
import os
import subprocess
import sys
import unittest
from datetime import date

import sonde

STACK = """machine Stack {
  var xs: list(0..4) of int = []
  input push(x: int)  input pop  output top(x: int)
  initial idle
  put:  idle -> idle on push(x) do xs = [x] + xs
  ask:  idle -> asked on pop when length(xs) > 0
  give: asked -> idle on top(x) when x == xs[0] do xs = remove(xs, 0)
}"""
PROGRAM = """
import json, sys
xs = []
for m in map(json.loads, sys.stdin):
    if "reset" in m:
        xs = []
        print(json.dumps(m), flush=True)
    elif m["gate"] == "push":
        xs.append(m["values"]["x"])
    else:
        print(json.dumps({"gate": "top", "values": {"x": xs.pop(0)}}), flush=True)
"""
RUBY = """
require "sonde"
class List
  def initialize(index) = (@index = index)
  def reset = (@xs = []; nil)
  def input(gate, values)
    return [:top, { x: @xs.delete_at(@index) }] if gate == "pop"
    @xs << values["x"]
    nil
  end
end
machine = Sonde::Machine.new(ARGV[0], seed: 3)
puts machine.run(List.new(-1), n: 200).totals.to_json
[List.new(0), List.new("x")].each do |adapter|
  machine.run(adapter)
rescue Sonde::Rejected => e
  puts e.log.to_json, e.cause.class
end
begin
  machine.step("top", x: 1)
rescue Sonde::Rejected => e
  puts e.message[/expected.*/]
end
"""


class List:
    def __init__(self, index):
        self.index = index

    def reset(self):
        self.xs = []

    def send(self, gate, values):
        if gate == "pop":
            return "top", {"x": self.xs.pop(self.index)}
        self.xs.append(values["x"])


class Online(unittest.TestCase):
    def rejection(self, adapter):
        with self.assertRaises(sonde.Rejected) as caught:
            sonde.Machine(STACK, seed=3).run(adapter)
        return caught.exception

    def test_every_door_ends_at_the_same_log(self):
        rejected = self.rejection(List(0))
        self.assertEqual([step["gate"] for step in rejected.log], ["push", "push", "pop", "top"])
        self.assertIn("expected: top(", str(rejected))
        self.assertIn("seed 3", str(rejected))
        done = subprocess.run([os.environ["SONDE"], "run", "-e", STACK, "--seed=3", "--",
                               sys.executable, "-S", "-c", PROGRAM], capture_output=True, text=True)
        self.assertEqual([json.loads(line) for line in done.stdout.splitlines()], rejected.log)
        ruby = subprocess.run(["ruby", "-w", "-e", RUBY, STACK], capture_output=True, text=True)
        self.assertEqual(ruby.stderr, "")
        totals, log, cause, _, crash, expected = ruby.stdout.splitlines()
        self.assertEqual(json.loads(totals),
                         sonde.Machine(STACK, seed=3).run(List(-1), n=200).totals)
        self.assertEqual(json.loads(log), rejected.log)
        self.assertEqual((cause, crash, expected), ("NilClass", "TypeError", "expected no output"))

    def test_an_exception_of_the_adapter_is_shrunk_and_is_the_cause(self):
        rejected = self.rejection(List(1))
        self.assertIsInstance(rejected.__cause__, IndexError)
        self.assertEqual([step["values"] for step in rejected.log], [{"x": 0}, {}])

    def test_an_adapter_gets_native_values_and_may_give_outputs_later(self):
        class Echo:
            def reset(self):
                self.due = None

            def send(self, gate, values):
                assert isinstance(values["d"], date)
                self.due = "again", values

            def receive(self, wait):
                due, self.due = self.due, None
                return due
        machine = sonde.Machine("""machine M {
          var last: date = 2020-01-01
          input day(d: date)  output again(d: date)  initial a
          hear: a -> b on day(d) do last = d
          say:  b -> a on again(d) when d == last
        }""", seed=1)
        self.assertGreaterEqual(machine.run(Echo(), n=50).totals["steps"], 50)

    def test_a_rejected_step_says_what_was_expected(self):
        machine = sonde.Machine(STACK)
        machine.step("push", x=7)
        machine.step("pop")
        with self.assertRaisesRegex(sonde.Rejected, r"expected top\(7\)"):
            machine.step("top", x=8)


if __name__ == "__main__":
    unittest.main()
