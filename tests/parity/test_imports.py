"""A project of several files gives the same rows through the program, Python and Ruby."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import sonde

FILES = {
    "shop/order.sonde": 'import "../words.sonde"\nimport standard\nw: Word\nn: int in 0..9\n'
                        "money: CurrencyCode\nrequire few(n)\ngoal two: n == 2 and w == 'é'\n",
    "words.sonde": 'type Word = string in {"é", "z"}\r\nlet few(n) = n <= 5\r\n'
                   "machine M { input say(w: Word) initial a  go: a -> a on say(w) }",
}
ORDER = "shop/order.sonde"

IN_RUBY = """
require "json"
require "pathname"
require "sonde"
order = Pathname("shop/order.sonde")
solver = Sonde::Solver.new(order)
rows = [Sonde.run(:boundary, order).to_a, Sonde::Machine.new(order.dirname / "m.sonde").states.size]
File.write("words.sonde", "changed")
rows << solver.run(:boundary).to_a
files = { "a" => 'import "b" import "c"', "b" => "\\nconst x = y" }
[files["b"], "", nil].each do |b|
  Sonde::Solver.new(Sonde.read("a") { |path| path == "b" ? b || (1 / 0) : files[path] })
rescue Sonde::InputError => e
  rows << [e.file, e.line]
rescue ZeroDivisionError
  rows << "raised"
end
puts JSON.generate(rows)
"""


class Imports(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        (self.folder / "shop").mkdir()
        for name, text in {**FILES, "shop/m.sonde": 'import "../words.sonde"'}.items():
            (self.folder / name).write_bytes(text.encode("utf-16"))
        self.rows = [json.loads(line) for line in
                     self.output(os.environ["SONDE"], "boundary", ORDER).splitlines()]
        self.assertTrue(any("two" in row["sonde"]["why"] for row in self.rows))

    def output(self, *arguments):
        done = subprocess.run(arguments, cwd=self.folder, capture_output=True, timeout=120)
        self.assertEqual(done.returncode, 0, done.stderr.decode())
        return done.stdout.decode()

    def test_python_imports_beside_a_path_and_keeps_what_it_has_read(self):
        self.assertEqual(list(sonde.run("boundary", self.folder / ORDER)), self.rows)
        self.assertEqual(len(sonde.Machine(self.folder / "shop/m.sonde").states()), 1)
        solver = sonde.Solver(self.folder / ORDER)
        (self.folder / "words.sonde").write_text("changed")
        self.assertEqual(list(solver.run("boundary")), self.rows)
        with self.assertRaisesRegex(sonde.InputError, "given a loader"):
            solver.parse('import "../words.sonde"')

    def test_python_takes_a_loader(self):
        for loader in FILES.get, FILES.__getitem__:
            self.assertEqual(list(sonde.run("boundary", sonde.read(ORDER, loader=loader))),
                             self.rows)
            with self.assertRaisesRegex(sonde.InputError, "cannot read no: the loader"):
                sonde.Solver(sonde.Source('import "no"', loader=loader))
        with self.assertRaises(sonde.InputError) as caught:
            sonde.Solver(sonde.Source('import "b"', loader=lambda path: "\nconst x = y"))
        self.assertEqual((caught.exception.file, caught.exception.line), ("b", 2))
        with self.assertRaises(ZeroDivisionError):
            sonde.Solver(sonde.Source('import "b"', loader=lambda path: 1 / 0))

    def test_ruby_does_the_same(self):
        self.assertEqual(json.loads(self.output("ruby", "-w", "-e", IN_RUBY)),
                         [self.rows, 1, self.rows, ["b", 2], [None, 1], "raised"])


if __name__ == "__main__":
    unittest.main()
