"""`run` sends the same lines through the program, Python and Ruby, and exceptions come out."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import sonde

RULES = "x, y: int in 0..100 require x + y <= 150"
RUBY = """
require "sonde"
class Lenient
  def initialize(&step) = (@step = step)
  def send_line(line) = (@step.call(line); @answer = '{"accepted":true}')
  def receive(_wait) = @answer.tap { @answer = nil }
end
def on(**flags, &step) = Sonde.run(:run, ARGV[0], system: Lenient.new(&step), seed: 5, **flags)
on(valid_only: true, n: 30) { puts _1 }.passed? or abort
warn on(valid_only: true) { raise Sonde::Crash, "down" unless _1.include?('"x":0,') }.text
mine = Class.new(Exception).new("mine")
begin
  on { raise mine }.text
rescue mine.class => e
  warn e.equal?(mine)
end
begin
  catch(:out) { on { throw :out }.text }
rescue LocalJumpError
  warn "stopped"
end
"""


class Lenient:
    def __init__(self, step):
        self.step, self.answers, self.starts, self.stops = step, [], 0, 0

    def start(self):
        self.starts += 1

    def stop(self):
        self.stops += 1

    def send(self, line):
        self.step(line)
        self.answers.append('{"accepted":true}')

    def receive(self, wait):
        return self.answers.pop() if self.answers else None


class Run(unittest.TestCase):
    def test_every_door_sends_the_same_lines(self):
        lines = []
        self.assertTrue(sonde.run("run", RULES, system=Lenient(lines.append), seed=5, n=30,
                                  valid_only=True).passed)
        self.assertEqual(len(lines), 30)
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run([os.environ["SONDE"], "run", "-e", RULES, "--seed=5", "-n30",
                            "--valid-only", "--", "sed", "-u", "-e", "w sent", "-e",
                            's/.*/{"accepted":true}/'], cwd=folder, check=True, capture_output=True)
            self.assertEqual(Path(folder, "sent").read_text().splitlines(), lines)
        ruby = subprocess.run(["ruby", "-w", "-e", RUBY, RULES], capture_output=True, text=True)
        self.assertEqual(ruby.stderr, '{"x":1,"y":0}\ntrue\nstopped\n')
        self.assertEqual(ruby.stdout.splitlines(), lines)

    def test_a_crash_is_shrunk_and_reported_and_each_start_has_its_stop(self):
        def step(line):
            if json.loads(line)["x"] > 40:
                raise sonde.Crash("down")
        system = Lenient(step)
        with tempfile.TemporaryDirectory() as folder:
            report = Path(folder, "report.xml")
            outcome = sonde.run("run", RULES, system=system, valid_only=True, junit=report)
            self.assertEqual((outcome.text, outcome.passed), ('{"x":41,"y":0}\n', False))
            self.assertIn("got: down", report.read_text())
        self.assertGreater(system.starts, 1)
        self.assertEqual(system.starts, system.stops)

    def test_a_crash_after_the_last_answer_fails(self):
        class Dying(Lenient):
            def receive(self, wait):
                if not self.answers:
                    raise sonde.Crash("down")
                return self.answers.pop()
        outcome = sonde.run("run", RULES, system=Dying(len), valid_only=True, n=1)
        self.assertFalse(outcome.passed)
        self.assertIn('got: {"accepted":true} and then down', "".join(outcome.notes))

    def test_an_exception_comes_out_whole_and_the_system_is_stopped(self):
        mine = KeyboardInterrupt("mine")

        def step(line):
            raise mine
        system = Lenient(step)
        with self.assertRaises(KeyboardInterrupt) as caught:
            sonde.run("run", RULES, system=system).text
        self.assertIs(caught.exception, mine)
        self.assertEqual((system.starts, system.stops), (1, 1))

    def test_without_a_system_it_is_refused(self):
        with self.assertRaisesRegex(sonde.InputError, "needs a system"):
            sonde.run("run", RULES).text


if __name__ == "__main__":
    unittest.main()
