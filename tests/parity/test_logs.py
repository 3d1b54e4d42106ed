"""The program, Python and Ruby write the same trace and the same proof."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import sonde

FORMULA = "p cnf 3 6  1 2 0  -1 2 3 0  1 -2 3 0  -1 -2 3 0  -3 -1 0  -3 -2 0"
IN_RUBY = """require "sonde"
require "pathname"
print Sonde.run(:solve, ARGV[0], trace: Pathname(ARGV[1]), proof: ARGV[2]).text"""

# It is interrupted while the trace grows, when most of its callbacks are to the writer.
CTRL_C_IN_RUBY = """require "sonde"
places = (1..14 * 13).each_slice(13).to_a
clauses = places + places.combination(2).flat_map { |a, b| a.zip(b).map { _1.map(&:-@) } }
formula = "p cnf 182 #{clauses.size} #{clauses.map { [*_1, 0] }.join(" ")}"
trap("INT", "DEFAULT")
Thread.new do
  sleep 0.001 until File.size?(ARGV[0])
  Process.kill("INT", Process.pid)
end
begin
  Sonde.run(:solve, formula, trace: ARGV[0], work: 10**9).text
rescue Interrupt, Sonde::Unknown => e
  print e.class
end"""


def by_program(trace, proof):
    return subprocess.check_output([os.environ["SONDE"], "-e", FORMULA, "--trace", trace,
                                    "--proof", proof], text=True)


def by_python(trace, proof):
    return sonde.run("solve", FORMULA, trace=trace, proof=str(proof)).text


def by_ruby(trace, proof):
    return subprocess.check_output(["ruby", "-w", "-e", IN_RUBY, FORMULA, trace, proof],
                                   text=True, stderr=subprocess.STDOUT)


class Logs(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.trace, self.proof = Path(folder.name, "trace"), Path(folder.name, "proof")

    def written(self, door):
        for path in self.trace, self.proof:
            path.write_text("stale\n")
        self.assertEqual(door(self.trace, self.proof), "s UNSATISFIABLE\n")
        return [json.loads(line) for line in self.trace.read_text().splitlines()], \
            self.proof.read_text()

    def test_each_door_writes_the_same(self):
        expected = self.written(by_program)
        self.assertIn("learn", [event["event"] for event in expected[0]])
        self.assertEqual(self.written(by_python), expected)
        self.assertEqual(self.written(by_ruby), expected)

    def test_a_file_that_cannot_be_made_is_an_input_error(self):
        missing = self.trace / "missing"
        with self.assertRaisesRegex(sonde.InputError, "cannot write .*missing: No such file"):
            by_python(missing, self.proof)
        with self.assertRaises(subprocess.CalledProcessError) as caught:
            by_ruby(missing, self.proof)
        self.assertRegex(caught.exception.output, "cannot write .*missing: No such file")

    def test_ctrl_c_comes_out_of_a_traced_run_in_ruby(self):
        said = subprocess.check_output(["ruby", "-w", "-e", CTRL_C_IN_RUBY, self.trace], text=True)
        self.assertEqual(said, "Interrupt")


if __name__ == "__main__":
    unittest.main()
