"""`min`, `max`, `enumerate` and `cover` for JSON Schemas."""

import itertools
import json
import tempfile
import unittest
from pathlib import Path

from support import run

BOOL = {"type": "boolean"}


def integer(low, high):
    return {"type": "integer", "minimum": low, "maximum": high}


def record(required=(), **properties):
    return {"type": "object", "properties": properties, "required": list(required),
            "additionalProperties": False}


TREE = record(["n"], n=integer(1, 2), kids={"type": "array", "items": {"$ref": "#"}})
PLAN = {
    **record(["age", "plan"], age=integer(0, 120), plan={"enum": ["free", "team", "site"]},
             to=record(["express"], express=BOOL)),
    "if": {"properties": {"age": {"maximum": 17}}},
    "then": {"properties": {"plan": {"const": "free"}}},
}


class SchemaCase(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.notes = ""

    def values(self, command, schema, *flags, status=0):
        path = self.folder / "schema.json"
        path.write_text(json.dumps(schema))
        code, out, self.notes = run(command, str(path), *flags)
        self.assertEqual(code, status, self.notes)
        rows = [json.loads(line) for line in out.split("\n")[:-1]]
        return [row["value"] for row in rows] if command == "cover" else rows

    def rows_file(self, rows):
        path = self.folder / "rows.jsonl"
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return str(path)


class Extremes(SchemaCase):
    def test_min_is_lean_and_max_is_full(self):
        self.assertEqual(self.values("min", PLAN), [{"age": 0, "plan": "free"}])
        self.assertEqual(self.values("max", PLAN),
                         [{"age": 120, "plan": "team", "to": {"express": True}}])
        self.assertEqual(self.notes, "")

    def test_a_format_of_numbers_speaks_of_numbers(self):
        self.assertEqual(self.values("max", {"format": "int32", "maximum": 7}), [7])

    def test_an_earlier_member_wins(self):
        schema = {**record(["a", "b"], a=integer(0, 9), b=integer(0, 9)),
                  "not": {"properties": {"a": {"minimum": 5}, "b": {"minimum": 3}}}}
        self.assertEqual(self.values("max", schema), [{"a": 9, "b": 2}])

    def test_limits_stand_in_for_missing_bounds_and_are_noted(self):
        schema = record(n={"type": "integer"}, s={"type": "string", "pattern": "^a*$"},
                        xs={"type": "array", "items": integer(0, 5), "uniqueItems": True},
                        ys={"type": "array", "items": BOOL})
        self.assertEqual(self.values("max", schema, "--range", "0..7", "--max-length", "2"),
                         [{"n": 7, "s": "aa", "xs": [5, 4, 3, 2, 1, 0], "ys": [True] * 3}])
        for words in ("--range", "--max-length", "a length of 3"):
            self.assertIn(words, self.notes)

    def test_maps_are_filled_as_arrays_are(self):
        entries = {"type": "object", "additionalProperties": integer(0, 7)}
        [bound] = self.values("max", {**entries, "maxProperties": 5})
        self.assertEqual((list(bound.values()), self.notes), ([7] * 5, ""))
        [free] = self.values("max", {**entries, "properties": {"on": BOOL}})
        self.assertEqual(list(free.values()), [True, 7, 7, 7])
        self.assertIn("3 entries stand in", self.notes)
        self.assertEqual(self.values("max", {"patternProperties": {"^[xy]$": BOOL}}),
                         [{"x": True, "y": True}])
        self.assertEqual(self.values("max", {"properties": {"on": BOOL},
                                             "additionalProperties": True}), [{"on": True}])

    def test_keywords_tell_the_type(self):
        self.assertEqual(self.values("min", {"properties": {"a": {"minimum": 3}},
                                             "required": ["a"]}), [{"a": 3}])

    def test_recursion_ends(self):
        [tree] = self.values("max", TREE)
        self.assertEqual(tree["kids"][2]["kids"], [{"n": 2}] * 3)
        self.assertIn("nest without end", self.notes)
        chain = {"anyOf": [record(["next"], next={"$ref": "#"}),
                           record(["a", "b"], a=BOOL, b=BOOL)]}
        self.assertEqual(self.values("min", chain), [{"a": False, "b": False}])

    def test_thousands_of_properties_are_all_filled(self):
        schema = record(**{f"p{i}": integer(0, i) for i in range(2000)})
        self.assertEqual(self.values("max", schema), [{f"p{i}": i for i in range(2000)}])


class Enumeration(SchemaCase):
    def test_a_count_needs_no_listing(self):
        codes = {"type": "string", "pattern": "^[A-Z]{2}[0-9]{9}$"}
        schema = {"type": "array", "items": codes, "minItems": 3, "maxItems": 3,
                  "uniqueItems": True}
        n = 26**2 * 10**9
        self.assertEqual(self.values("enumerate", schema, "--count"), [n * (n - 1) * (n - 2)])

    def test_multiples_are_counted_exactly(self):
        schema = {**integer(1, 10**12), "oneOf": [{"multipleOf": 2}, {"multipleOf": 5}]}
        self.assertEqual(self.values("enumerate", schema, "--count"), [5 * 10**11])
        self.assertEqual(self.values("enumerate", schema, "-n", "6"), [2, 4, 5, 6, 8, 12])

    def test_an_endless_set_needs_a_cap(self):
        self.values("enumerate", TREE, status=2)
        self.assertIn("-n", self.notes)
        trees = self.values("enumerate", TREE, "-n", "300")
        self.assertEqual(len({json.dumps(tree) for tree in trees}), 300)
        self.assertIn("infinitely many", self.notes)

    def test_no_member_starves_another(self):
        schema = record(["x", "y"], x={"type": "integer"}, y={"type": "number"})
        rows = self.values("enumerate", schema, "-n", "256")
        for key in "xy":
            self.assertGreaterEqual(len({row[key] for row in rows}), 10)

    def test_flags_bound_what_has_no_bound(self):
        self.assertEqual(self.values("enumerate", {"type": "integer"}, "--range", "1..3"),
                         [1, 2, 3])
        words = self.values("enumerate", {"type": "string", "pattern": "^a*$"}, "--max-length", "2")
        self.assertEqual(sorted(words), ["", "a", "aa"])

    def test_a_hole_is_no_bound(self):
        for hole, wanted in (({"const": 100}, [1, 2, 3]), ({"enum": [-50, 2]}, [1, 3]),
                             ({"minimum": 100, "maximum": 200}, [1, 2, 3])):
            schema = {"type": "integer", "not": hole}
            self.assertEqual(self.values("enumerate", schema, "--range", "1..3"), wanted)
        schema = {"type": "integer", "maximum": 5, "not": {"const": -9}}
        self.assertEqual(self.values("enumerate", schema, "--range", "3..4"), [3, 4, 5])

    def test_an_open_object_lists_its_named_members_and_says_so(self):
        rows = self.values("enumerate", {"type": "object", "properties": {"a": BOOL}})
        self.assertEqual(rows, [{}, {"a": False}, {"a": True}])
        self.assertIn("does not name", self.notes)

    def test_a_few_unnamed_keys_are_listed(self):
        schema = {"type": "object", "patternProperties": {"^[xyz]$": BOOL},
                  "additionalProperties": False}
        self.assertEqual(self.values("enumerate", schema, "--count"), [27])
        self.assertEqual(self.notes, "")


def levels(row):
    return [row["age"] < 18, row["plan"], row.get("to", {}).get("express")]


def pairs(rows):
    return {pair for row in rows for pair in itertools.combinations(enumerate(row), 2)}


class Cover(SchemaCase):
    def test_every_feasible_pair_is_covered(self):
        rows = self.values("cover", PLAN, "--seed", "1")
        every = itertools.product([False, True], ["free", "team", "site"], [None, False, True])
        self.assertEqual(pairs(map(levels, rows)),
                         pairs(row for row in every if not row[0] or row[1] == "free"))
        self.assertLessEqual(len(rows), 12)
        self.assertIn("proved infeasible", self.notes)

    def test_a_member_is_a_column_only_in_its_branch(self):
        def pet(kind, **more):
            return {"type": "object", "properties": {"t": {"const": kind}, **more},
                    "required": ["t"]}
        pets = {"oneOf": [pet("cat", lives=integer(1, 2)), pet("dog", good=BOOL)]}
        every = [{"t": "cat"}, {"t": "cat", "lives": 1}, {"t": "cat", "lives": 2},
                 {"t": "dog"}, {"t": "dog", "good": False}, {"t": "dog", "good": True}]
        self.assertCountEqual(self.values("cover", pets, "--seed", "1"), every)
        rows = self.values("cover", record(["pet"], pet=pets), "--seed", "1")
        self.assertCountEqual([row["pet"] for row in rows], every)

    def test_rows_under_rules_are_varied_and_their_conflicts_proved(self):
        line = record(["qty", "unit"], qty=integer(1, 99), unit={"enum": ["kg", "m", "l"]})
        order = record(["lines", "total", "unit", "sent", "done"], total=integer(0, 999),
                       lines={"type": "array", "items": line, "minItems": 1, "maxItems": 5},
                       unit={"enum": ["kg", "m", "l"]}, done=BOOL,
                       sent={"type": ["string", "null"], "format": "date-time"})
        rules = self.folder / "rules.sonde"
        rules.write_text("require total == sum(l.qty for l in lines)\n"
                         "require all(l.unit == unit for l in lines)\n"
                         "require done == (sent != none)\n")
        rows = self.values("cover", order, "--seed", "1", "--rules", str(rules))
        self.assertIn("2 proved infeasible", self.notes)
        self.assertGreaterEqual(len({row["total"] for row in rows}), 12)

    def test_a_column_that_makes_the_suite_large_is_named(self):
        rows = self.values("cover", record(["n", "on"], n=integer(1, 20), on=BOOL), "--seed", "1")
        self.assertEqual(len(rows), 40)
        self.assertIn("n has 20 levels", self.notes)

    def test_a_row_says_what_is_new_in_it(self):
        self.values("cover", record(["a", "b"], a=BOOL, b=BOOL), "--seed", "1")
        _, out, _ = run("cover", str(self.folder / "schema.json"), "--seed", "1")
        earlier = []
        for row in map(json.loads, out.splitlines()):
            facts = {f"{key} is {json.dumps(value)}" for key, value in row["value"].items()}
            new = set(row["sonde"]["why"][0].split(", "))
            self.assertLessEqual(new, facts)
            self.assertFalse(any(new <= other for other in earlier))
            earlier.append(facts)
        self.assertEqual(len(earlier), 4)

    def test_vars_pick_the_columns(self):
        rows = self.values("cover", PLAN, "--seed", "1", "--vars", "plan,to.express",
                           "--strength", "1")
        self.assertEqual(len(rows), 3)
        self.values("cover", PLAN, "--seed", "1", "--vars", "to.slow", status=2)
        self.assertIn("no property 'to.slow'", self.notes)

    def test_recursion_and_width_are_limited_and_noted(self):
        self.values("cover", record(on=BOOL, next={"$ref": "#"}), "--seed", "1")
        self.assertIn("repeats itself", self.notes)
        wide = record(**{f"p{i}": BOOL for i in range(150)})
        self.values("cover", wide, "--seed", "1", "--strength", "1")
        self.assertIn("only the first 100 columns", self.notes)

    def test_a_pattern_that_cannot_be_honoured_leaves_pairs_undecided(self):
        schema = record(twice={"type": "string", "pattern": "(a)\\1"}, on=BOOL)
        self.assertEqual(len(self.values("cover", schema, "--seed", "1", status=3)), 3)
        self.assertIn("3 not decided", self.notes)
        self.assertIn("not decided: twice is a string, on is true", self.notes)

    def test_a_long_unique_array_of_the_user_is_measured(self):
        schema = record(ids={"type": "array", "uniqueItems": True}, on=BOOL)
        rows = self.rows_file([{"ids": list(range(20000))}])
        self.values("check", schema, rows, "--strength", "2")
        self.assertIn("cover 1 of 12 feasible pairs", self.notes)

    def test_labels_keep_apart_only_the_branches_that_must_have_them(self):
        def pets(required):
            branches = [{"properties": {"kind": {"const": name}, name: BOOL}, "required": required}
                        for name in ("cat", "dog")]
            schema = record(["pet"], pet={"type": "object", "anyOf": branches})
            rows = self.values("cover", schema, "--seed", "1")
            return {(row["pet"].get("cat"), row["pet"].get("dog")) for row in rows}
        both = set(itertools.product([False, True], repeat=2))
        self.assertLessEqual(both, pets([]))
        self.assertLessEqual({(True, None), (False, None), (None, True), (None, False)},
                             pets(["kind"]))

    def test_given_rows_come_first(self):
        mine = [{"age": 30, "plan": "team"}, {"age": 3, "plan": "free", "to": {"express": True}}]
        rows = self.values("cover", PLAN, "--seed", "1", "--extend", self.rows_file(mine))
        self.assertEqual(rows[:2], mine)
        self.assertIn("2 of them given", self.notes)
        self.values("check", PLAN, self.rows_file(rows), "--strength", "2")
        self.assertIn("(100.0%)", self.notes)

    def test_an_invalid_row_cannot_be_kept(self):
        bad = self.rows_file([{"age": 3, "plan": "team"}])
        self.assertEqual(self.values("cover", PLAN, "--seed", "1", "--extend", bad, status=1), [])
        self.assertIn("row 1 cannot be kept", self.notes)

    def test_check_names_what_is_missing(self):
        mine = self.rows_file([{"age": 30, "plan": "team"}, {"age": 30, "plan": "site"}])
        self.values("check", PLAN, mine, "--strength", "2", "--vars", "age,plan")
        self.assertIn('missing: age is a number <= 17, plan is "free"', self.notes)
        self.assertIn("cover 2 of 4 feasible pairs", self.notes)


if __name__ == "__main__":
    unittest.main()
