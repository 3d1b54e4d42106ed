"""`sample` on JSON Schemas, and what all commands share for them."""

import csv
import io
import json
import tempfile
import unittest
from collections import Counter
from pathlib import Path

from support import ROOT, run

API = ROOT / "examples" / "library-api.json"
LOAN = f"{API}#/components/schemas/Loan"


def closed(**properties):
    return {"type": "object", "properties": properties, "required": list(properties),
            "additionalProperties": False}


def whole(low, high):
    return {"type": "integer", "minimum": low, "maximum": high}


def sample(schema, *flags):
    given = [schema] if isinstance(schema, str) else ["-e", json.dumps(schema)]
    status, rows, notes = run("sample", *given, "--seed", "1", *map(str, flags))
    return status, [json.loads(line) for line in rows.split("\n")[:-1]], notes


def conflict(schema):
    status, rows, notes = sample(schema)
    assert (status, rows) == (1, []), notes
    return [line.split(": ")[1] for line in notes.splitlines() if line.startswith("  ")], notes


class Naming(unittest.TestCase):
    def test_a_fragment_a_flag_and_standard_input_name_the_same_schema(self):
        status, rows, _ = sample(LOAN)
        self.assertEqual((status, len(rows)), (0, 10))
        self.assertEqual(sample(str(API), "--pointer", "/components/schemas/Loan")[1], rows)
        piped = run("sample", "-", "--seed=1", "--pointer=#/components/schemas/Loan",
                    stdin=API.read_text().encode("utf-16"))[1]
        self.assertEqual([json.loads(line) for line in piped.splitlines()], rows)

    def test_a_reference_is_found_beside_a_file_that_has_a_fragment(self):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "a.json").write_text('{"$defs": {"x": {"$ref": "b.json"}}}')
            Path(folder, "b.json").write_text('{"const": 7}')
            self.assertEqual(run(f"{folder}/a.json#/$defs/x"), (0, "7\n", ""))

    def test_a_request_has_no_read_only_property(self):
        self.assertTrue(all("id" in row for row in sample(LOAN, "--message=response")[1]))
        self.assertEqual([row for row in sample(LOAN, "--message=request")[1] if "id" in row], [])

    def test_what_does_not_fit_a_schema_is_refused(self):
        for arguments, message in [
            (["bounds", LOAN], "'bounds' does not take a JSON Schema"),
            (["sample", LOAN, "--summary"], "does not take --summary"),
            (["sample", LOAN, "--format=smt2"], "no --format smt2"),
            (["sample", LOAN, "--pointer=/a"], "not both"),
            (["sample", LOAN, "--unique-by=crad"], "no property 'crad'"),
            (["sample", "-e", "x: bool", "--draft=7"], "only for a JSON Schema"),
        ]:
            status, rows, notes = run(*arguments)
            self.assertEqual((status, rows), (2, ""), arguments)
            self.assertIn(message, notes)


class Rows(unittest.TestCase):
    def test_skip_and_jobs_keep_the_rows_of_a_seed(self):
        rows = sample(LOAN, "-n", 50)[1]
        self.assertEqual(sample(LOAN, "-n", 20, "--skip", 30, "--jobs", 3)[1], rows[30:])

    def test_a_short_run_has_no_repeats(self):
        self.assertEqual(len(set(sample(whole(1, 30), "-n", 20)[1])), 20)

    def test_cases_keep_their_shares_in_a_long_run(self):
        rows = sample({"type": ["string", "null"]}, "-n", 1000)[1]
        self.assertGreater(rows.count(None), 100)
        counts = Counter(sample({"enum": [1, 2, 3]}, "-n", 900)[1])
        self.assertGreater(min(counts[n] for n in (1, 2, 3)), 200)

    def test_uniform_rows_are_uniform_or_say_that_they_are_not(self):
        _, rows, notes = sample({"anyOf": [{"type": "null"}, whole(1, 9)]}, "--mode=uniform",
                                "-n", 2000)
        self.assertEqual(notes, "")
        self.assertTrue(140 < rows.count(None) < 260)
        self.assertIn("far from uniform", sample(LOAN, "--mode=uniform")[2])

    def test_unique_rows_run_until_there_are_no_more(self):
        status, rows, notes = sample(closed(a=whole(1, 20), b={"type": "boolean"}), "--unique",
                                     "-n", 99)
        self.assertEqual((status, len(rows), len(set(map(repr, rows)))), (0, 40, 40))
        self.assertIn("only 40 different values exist", notes)

    def test_keys_run_until_there_are_no_more(self):
        schema = closed(a=whole(1, 4), b=closed(c=whole(1, 5)), n={"type": "integer"})
        for key, count in ("b.c", 5), ("a,b.c", 20):
            status, rows, notes = sample(schema, "--unique-by", key, "-n", 99)
            self.assertEqual((status, len(rows)), (0, count), notes)
            self.assertEqual(len({(count > 5 and row["a"], row["b"]["c"]) for row in rows}), count)

    def test_a_timeout_leaves_whole_rows(self):
        status, rows, notes = sample(LOAN, "-n", "1e15", "--timeout", 0.02)
        self.assertEqual(status, 3)
        self.assertIn("timeout", notes)
        self.assertTrue(all("card" in row for row in rows))


class Output(unittest.TestCase):
    def printed(self, schema, *flags):
        return run("-e", json.dumps(schema), *flags)

    def test_json_escapes_what_could_steer_a_terminal(self):
        schema = {"const": {"\x1b": ["é\"\u202e\0", 1.5, None]}}
        self.assertEqual(self.printed(schema)[1], '{"\\u001b":["é\\"\\u202e\\u0000",1.5,null]}\n')
        self.assertEqual(self.printed({"const": [1, True]}, "--numbers=string")[1], '["1",true]\n')

    def test_csv_has_a_column_for_each_property(self):
        schema = {"properties": {"zip": {"type": "string"}, "any": {}, "n": {}, "gone": {}},
                  "const": {"zip": "012", "any": "12", "n": -0.5, "more": [None]}}
        self.assertEqual(list(csv.reader(io.StringIO(self.printed(schema, "--format=csv")[1]))),
                         [["zip", "any", "n", "gone", "sonde.rest"],
                          ["012", '"12"', "-0.5", "", '{"more":[null]}']])

    def test_a_formula_never_reaches_a_spreadsheet_unasked(self):
        self.assertEqual(run("sample", "-e", '{"type": "string"}', "-n500", "--format=csv",
                             "--seed=1")[0], 0)
        schema = {"const": "-a+1"}
        status, _, notes = self.printed(schema, "--format=csv")
        self.assertEqual(status, 2)
        self.assertIn("formula", notes)
        self.assertIn("'-a+1", self.printed(schema, "--format=csv-excel")[1])
        self.assertEqual(self.printed(schema, "--format=csv-raw")[1], "value\r\n-a+1\r\n")


class Conflicts(unittest.TestCase):
    def test_only_the_keywords_in_conflict_are_named(self):
        schema = closed(a=whole(1, 5), b={**whole(7, 3), "multipleOf": 2})
        self.assertEqual(conflict(schema)[0],
                         ["#/type", "#/properties/b/type", "#/properties/b/minimum",
                          "#/properties/b/maximum", "#/required/1"])

    def test_what_is_under_a_negation_is_not_left_out(self):
        schema = {"type": "string", "minLength": 3, "maxLength": 9, "not": {"minLength": 2}}
        self.assertEqual(conflict(schema)[0], ["#/minLength", "#/not"])
        shared = {"$ref": "#/$defs/a"}
        schema = {"$defs": {"a": {"const": 1}}, "allOf": [shared], "oneOf": [shared, {}]}
        self.assertEqual(conflict(schema)[0], ["#/allOf/0/$ref", "#/oneOf"])

    def test_endless_recursion_is_called_that(self):
        self.assertIn("nest without end", conflict(closed(next={"$ref": "#"}))[1])
        schema = closed(next={"anyOf": [{"$ref": "#"}, {}]}, n=whole(1, 0))
        self.assertNotIn("nest without end", conflict(schema)[1])


if __name__ == "__main__":
    unittest.main()
