"""A JSON Schema gives the same values through the program, C, Python and Ruby."""

import json
import os
import subprocess
import tempfile
import unittest
import warnings
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from pathlib import Path

import sonde

API = Path(__file__).resolve().parents[2] / "examples" / "library-api.json"
POINTER = "#/components/schemas/Loan"
LOAN = f"{API}{POINTER}"
QUESTIONS = {"sample": ["n=5", "seed=1"], "min": [], "max": [], "enumerate": ["n=5"],
             "boundary": [], "invalid": [], "cover": ["seed=1"]}
EMPTY = {"type": "null", "const": 1}

IN_RUBY = """
require "sonde"
loan = Sonde::Schema.new(ARGV[0], message: :request, floats: true)
found = [loan.sample(5, seed: 1).to_a, [loan.min], [loan.max], loan.enumerate(5).to_a,
         loan.boundary.map(&:first), loan.invalid.map(&:first), loan.cover(seed: 1).to_a]
found << Sonde::Schema.new({ items: { maximum: 0.5 } }).check([[0.5], [0.75], nil])
begin
  Sonde::Schema.new('{"type": "null", "const": 1}').min
rescue Sonde::Unsatisfiable => e
  found << e.conflict
end
puts JSON.generate(found)
"""


def output(*arguments):
    done = subprocess.run(arguments, capture_output=True, timeout=120)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()


class Schemas(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.texts, cls.values = {}, []
        for command, flags in QUESTIONS.items():
            dashed = [("-" if flag[1] == "=" else "--") + flag for flag in flags]
            text = output(os.environ["SONDE"], command, LOAN, "--message=request", *dashed)
            rows = [json.loads(line) for line in text.split("\n")[:-1]]
            has_notes = command in ("boundary", "invalid", "cover")
            cls.texts[command] = text
            cls.values.append([row["value"] for row in rows] if has_notes else rows)
        assert all(cls.values)

    def test_c_prints_the_same_lines(self):
        for command, flags in QUESTIONS.items():
            self.assertEqual(output(os.environ["ASK"], "text", command, API, "", *flags,
                                    "message=request", f"pointer={POINTER}"), self.texts[command])

    def test_python_gives_the_same_values(self):
        loan = sonde.Schema(LOAN, message="request", floats=True)
        self.assertEqual([list(loan.sample(5, seed=1)), [loan.min()], [loan.max()],
                          list(loan.enumerate(5)), [row.value for row in loan.boundary()],
                          [row.value for row in loan.invalid()], list(loan.cover(seed=1))],
                         self.values)

    def test_python_takes_a_path_a_text_a_dict_or_a_source(self):
        text = API.read_text()
        for given in ([Path(LOAN)], [API, POINTER], [text, POINTER], [json.loads(text), POINTER],
                      [sonde.Source(text, LOAN)]):
            loan = sonde.Schema(*given, message="request")
            self.assertEqual(list(islice(loan.sample(seed=1), 5)), self.values[0])

    def test_python_keeps_numbers_exact_and_names_what_is_wrong(self):
        self.assertEqual(sonde.Schema({"const": 0.1}).min(), Decimal("0.1"))
        self.assertEqual(sonde.Schema({"items": {"maximum": 0.5}}).check([[0.5], [0.75], None]),
                         [(1, [0.75], ["#/items/maximum"])])
        self.assertEqual(sonde.Schema({"type": "array"}).check([[1, 2]]), [])
        with self.assertRaises(sonde.Unsatisfiable) as caught:
            sonde.Schema(EMPTY).min()
        self.assertEqual(caught.exception.conflict, ["#/type", "#/const"])
        with self.assertRaisesRegex(sonde.InputError, "found a JSON Schema"):
            sonde.Solver(json.dumps(EMPTY))

    def test_python_loads_further_rules(self):
        with tempfile.TemporaryDirectory() as folder:
            rules = Path(folder, "short.sonde")
            rules.write_text("require days == 3")
            days = {row["days"] for row in sonde.Schema(LOAN).sample(5, rules=rules)}
        self.assertEqual(days, {3})

    def test_python_warns_of_rows_that_fall_short(self):
        with warnings.catch_warnings(record=True) as heard:
            warnings.simplefilter("always")
            next(sonde.Schema(LOAN).sample(mode="uniform"))
        self.assertIn("far from uniform", str(heard[0].message))

    def test_rules_give_the_same_values_everywhere(self):
        with tempfile.TemporaryDirectory() as folder:
            schema, rules = Path(folder, "pair.json"), Path(folder, "pair.sonde")
            schema.write_text('{"properties": {"a": {"type": "integer"}, "b": {"enum": [1, 2]}}}')
            rules.write_text("require 0 < a - b < 99")
            text = output(os.environ["SONDE"], "sample", schema, "-n5", "--seed=1",
                          f"--rules={rules}")
            values = [json.loads(line) for line in text.splitlines()]
            self.assertTrue(len(values) == 5 and all(0 < v["a"] - v["b"] < 99 for v in values))
            self.assertEqual(list(sonde.Schema(schema).sample(5, seed=1, rules=rules)), values)
            script = ('require "sonde"; schema = Sonde::Schema.new(ARGV[0]);'
                      "puts JSON.generate(schema.sample(5, seed: 1, rules: ARGV[1]).to_a)")
            self.assertEqual(json.loads(output("ruby", "-w", "-e", script, schema, rules)), values)
            self.assertEqual(list(sonde.Schema(schema, rules=rules).sample(n=5, seed=1)), values)
            script = ('require "sonde"; schema = Sonde::Schema.new(ARGV[0], rules: ARGV[1]);'
                      "puts JSON.generate(schema.sample(n: 5, seed: 1).first(6))")
            self.assertEqual(json.loads(output("ruby", "-w", "-e", script, schema, rules)), values)

    def test_a_number_never_passes_for_a_string(self):
        self.assertEqual(sonde.Schema({"const": Fraction(1, 4)}).min(), Decimal("0.25"))
        for number in (float("nan"), Decimal("Infinity"), Fraction(1, 3)):
            with self.assertRaisesRegex(ValueError, "JSON has no number"):
                sonde.Schema({"items": {"type": "string"}}).check([[number]])
        said = output("ruby", "-rsonde", "-e", """
            puts Sonde::Schema.new({ const: 1/4r }, floats: true).min
            [Float::NAN, 1/3r].each do |number|
              Sonde::Schema.new({ type: "string" }).check([number])
            rescue ArgumentError => e
              puts e.message
            end""")
        self.assertEqual(said, "0.25\nJSON has no number NaN\nJSON has no number 1/3\n")

    def test_ruby_does_the_same(self):
        self.assertEqual(json.loads(output("ruby", "-w", "-e", IN_RUBY, LOAN)),
                         [*self.values, [[1, [0.75], ["#/items/maximum"]]], ["#/type", "#/const"]])


if __name__ == "__main__":
    unittest.main()
