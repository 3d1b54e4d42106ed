"""`boundary` and `invalid` for JSON Schemas, with Python's jsonschema as the referee."""

import copy
import json
import random
import tempfile
import unittest
from fractions import Fraction
from pathlib import Path

from jsonschema import Draft202012Validator as Referee
from support import run


def exact(text):
    return json.loads(text, parse_float=Fraction)


def rows_of(command, schema, *flags, pointer=""):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "schema.json"
        path.write_text(json.dumps(schema))
        status, out, err = run(command, f"{path}{pointer}", "--format", "jsonl", *flags)
    assert status == 0, (schema, err)
    return [exact(line) for line in out.splitlines()], err


def values_of(command, schema, *flags):
    return [row["value"] for row in rows_of(command, schema, *flags)[0]]


def record(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


def random_schema(rng, depth):
    """No keyword of it follows from the others, so each slip changes its meaning."""
    low = rng.randint(2, 4)
    high = low + rng.randint(1, 3)
    leaves = [
        {"type": "integer", "minimum": low, "exclusiveMaximum": high + 1},
        {"type": "number", "exclusiveMinimum": low, "maximum": high},
        {"type": "integer", "multipleOf": 2 * low},
        {"type": "string", "minLength": low, "maxLength": high},
        {"type": "string", "pattern": f"^[a-f]{{{low}}}-\\d$"},
        {"enum": ["red", "green", high]},
        {"type": "integer", "not": {"minimum": low, "maximum": high}},
        {"type": "integer", "oneOf": [{"minimum": low}, {"maximum": high}]},
        {"type": "integer", "anyOf": [{"minimum": 9 * high}, {"multipleOf": 2 * low}]},
        {"type": "array", "contains": {"const": 1}, "minContains": low, "maxContains": high},
        {"type": "array", "items": {"type": "integer"}, "uniqueItems": True},
    ]
    if depth == 0:
        return rng.choice(leaves)
    a, b = random_schema(rng, depth - 1), random_schema(rng, rng.randrange(depth))
    size = {"type": "integer"}
    return rng.choice(
        [
            {**record(a=a), "properties": {"a": a, "b": b}, "additionalProperties": False},
            {"type": "array", "items": a, "minItems": low, "maxItems": high},
            {"type": "array", "prefixItems": [a, b], "items": False},
            {"type": "object", "patternProperties": {"^x": a}, "additionalProperties": b},
            {"oneOf": [record(kind={"const": "a"}, a=a), record(kind={"const": "b"}, b=b)]},
            {"allOf": [record(a=a), {"dependentRequired": {"b": ["c"]}}]},
            {
                **record(size=size),
                "if": {"properties": {"size": {"minimum": low}}},
                "then": {"properties": {"a": a}, "required": ["a"]},
                "else": {"properties": {"b": b}, "required": ["b"]},
            },
        ]
    )


def slips_of_keyword(keyword, given):
    """What a keyword may be turned into."""
    if keyword not in ("type", "if"):
        yield {}
    if type(given) is int and keyword != "const":
        yield {keyword: given - 1}
        yield {keyword: given + 1}
    if keyword == "multipleOf":
        yield {keyword: given * 2}
        yield {keyword: given // 2}
    if keyword == "type" and given == "integer":
        yield {keyword: "string"}
    if keyword in ("enum", "required"):
        yield {keyword: given[1:]}
    if keyword == "pattern":
        edits = [("^", ""), ("$", ""), ("f", "e"), ("f", "g"), ("-\\", "-?\\"), ("}", ",}")]
        for old, new in edits:
            yield {keyword: given.replace(old, new)}
    if keyword in ("anyOf", "oneOf") and "type" not in given[0]:
        yield {"anyOf" if keyword == "oneOf" else "oneOf": given}


def slips_of(schema):
    """Each copy of the schema that has one slip in it."""
    if not isinstance(schema, dict):
        return
    for keyword, given in schema.items():
        rest = {k: v for k, v in schema.items() if k != keyword}
        for slip in slips_of_keyword(keyword, given):
            yield {**rest, **slip}
        if keyword in ("properties", "patternProperties"):
            places = list(given)
        elif keyword in ("allOf", "anyOf", "oneOf", "prefixItems"):
            places = range(len(given))
        else:
            places = []
            if keyword != "dependentRequired":
                yield from ({**rest, keyword: inner} for inner in slips_of(given))
        for place in places:
            for inner in slips_of(given[place]):
                changed = copy.copy(given)
                changed[place] = inner
                yield {**rest, keyword: changed}


class Slips(unittest.TestCase):
    def test_some_row_exposes_each_slip_in_a_random_schema(self):
        rng = random.Random(1)
        for number in range(24):
            schema = random_schema(rng, 1 + (number % 8 == 0))
            verdicts = [(value, True) for value in values_of("boundary", schema)]
            verdicts += [(value, False) for value in values_of("invalid", schema)]
            referee = Referee(schema)
            for value, is_valid in verdicts:
                self.assertEqual(referee.is_valid(value), is_valid, (schema, value))
            for slipped in slips_of(schema):
                judge = Referee(slipped).is_valid
                with self.subTest(schema=schema, slipped=slipped):
                    self.assertTrue(any(judge(value) != valid for value, valid in verdicts))


class Invalid(unittest.TestCase):
    def test_a_row_breaks_only_the_keyword_that_it_names(self):
        tags = {"type": "array", "items": {"type": "string", "minLength": 2}, "maxItems": 2}
        schema = record(age={"type": "integer", "minimum": 18}, tags=tags)
        rows, _ = rows_of("invalid", schema)
        for row in rows:
            (error,) = Referee(schema).iter_errors(row["value"])
            pointer = "#/" + "/".join(map(str, error.absolute_schema_path))
            self.assertTrue(row["sonde"]["breaks"].startswith(pointer), row)
        by_reason = {row["sonde"]["why"]: row["value"] for row in rows}
        self.assertEqual(by_reason["age is too low"]["age"], 17)
        self.assertEqual(len(by_reason["tags[0] is too short"]["tags"][0]), 1)
        self.assertNotIn("age", by_reason["age is missing"])

    def test_a_bound_is_passed_by_the_least_that_the_other_keywords_allow(self):
        found = values_of("invalid", {"type": "integer", "multipleOf": 7, "maximum": 100})
        self.assertIn(105, found)
        found = values_of("invalid", {"type": "number", "maximum": 1}, "--epsilon", "0.01")
        self.assertIn(Fraction("1.01"), found)

    def test_a_keyword_that_cannot_break_alone_lists_the_others(self):
        rows, _ = rows_of("invalid", {"type": "string", "enum": ["a", "b"]})
        self.assertIn("#/type; #/enum", [row["sonde"]["breaks"] for row in rows])

    def test_an_extra_key_is_found_even_where_another_must_be_there(self):
        schema = {"dependentSchemas": {"a": {"additionalProperties": False}}}
        (found,) = values_of("invalid", schema)
        self.assertIn("a", found)

    def test_formats_are_broken_only_if_they_are_asserted(self):
        schema = {"type": "string", "format": "date"}
        rows, notes = rows_of("invalid", schema)
        self.assertEqual({row["sonde"]["breaks"] for row in rows}, {"#/type"})
        self.assertIn("--assert-formats", notes)
        rows, _ = rows_of("invalid", schema, "--assert-formats")
        self.assertIn("#/format", {row["sonde"]["breaks"] for row in rows})

    def test_a_definition_is_broken_in_each_place_and_recursion_ends(self):
        code = {"$ref": "#/$defs/code"}
        schema = {"properties": {"a": code, "b": code, "next": {"$ref": "#"}}, "type": "object"}
        rows, _ = rows_of("invalid", {**schema, "$defs": {"code": {"maxLength": 2}}})
        reasons = {row["sonde"]["why"] for row in rows}
        self.assertLessEqual({"a is too long", "b is too long", "next has the wrong type"}, reasons)

    def test_a_keyword_that_is_reached_along_two_paths_is_broken_alone(self):
        base = {"$ref": "#/$defs/base"}
        schema = {"allOf": [{**base, "required": ["a"]}, {**base, "required": ["b"]}]}
        schema["$defs"] = {"base": {"properties": {"n": {"type": "integer"}}}}
        rows = {row["sonde"]["why"]: row for row in rows_of("invalid", schema)[0]}
        self.assertEqual(rows["n is null"]["sonde"]["breaks"], "#/$defs/base/properties/n/type")
        self.assertEqual(set(rows["n is null"]["value"]), {"a", "b", "n"})

    def test_an_inherited_property_is_broken_under_a_right_label(self):
        pet = record(kind={"type": "string"}, age={"type": "integer"})
        heir = {"allOf": [{"$ref": "#/components/schemas/Pet"}]}
        pet["discriminator"] = {"propertyName": "kind"}
        named = {"Pet": pet, "Cat": heir, "Dog": heir}
        document = {"openapi": "3.0.3", "components": {"schemas": named}}
        rows, _ = rows_of("invalid", document, pointer="#/components/schemas/Pet")
        rows = [row for row in rows if row["sonde"]["why"].startswith("age")]
        reasons = {row["sonde"]["why"] for row in rows}
        self.assertLessEqual({"age is null", "age is not a whole number"}, reasons)
        for row in rows:
            self.assertIn(row["value"]["kind"], ("Cat", "Dog"))
            self.assertNotIn("discriminator", row["sonde"]["breaks"])

    def test_a_read_only_member_is_right_apart_from_being_there(self):
        schema = {"properties": {"id": {"type": "integer", "enum": [7], "readOnly": True}}}
        self.assertEqual(values_of("invalid", schema, "--message", "request"), [{"id": 7}])

    def test_a_format_is_broken_in_its_usual_ways(self):
        for name, slips in [
            ("date-time", ["2024-03-15T10:30:00", "2023-02-29T10:30:00Z"]),
            ("email", ["ada.example.com", "ada@", "@example.com"]),
            ("int32", [2**31, -(2**31) - 1]),
        ]:
            found = values_of("invalid", {"format": name}, "--assert-formats")
            self.assertLessEqual(set(slips), set(found))

    def test_a_label_is_also_replaced_by_null(self):
        self.assertIn(None, values_of("invalid", {"type": "string", "enum": ["a", "b"]}))

    def test_a_broken_member_keeps_its_place(self):
        number = {"type": "integer"}
        schema = record(a=record(x=number, y=number), b=number, c=number)
        for found in values_of("invalid", schema):
            for part in (found, found.get("a")) if isinstance(found, dict) else ():
                if isinstance(part, dict):
                    self.assertEqual(list(part), sorted(part))


class Boundary(unittest.TestCase):
    def test_many_members_need_no_more_rows_than_one(self):
        digit = {"type": "integer", "minimum": 1, "maximum": 9}
        many = values_of("boundary", record(**{f"m{i}": digit for i in range(100)}))
        self.assertEqual(len(many), len(values_of("boundary", record(m=digit))))
        self.assertLessEqual({1, 2, 8, 9}, {value["m77"] for value in many})

    def test_members_that_exclude_each_other_get_rows_of_their_own(self):
        schema = {"properties": {name: {"enum": [1, 2]} for name in "abc"}, "maxProperties": 1}
        found = values_of("boundary", schema)
        for name in "abc":
            self.assertIn({name: 1}, found)
            self.assertIn({name: 2}, found)

    def test_a_label_that_no_value_can_have_is_reported(self):
        _, notes = rows_of("boundary", {"enum": ["a", "long"], "maxLength": 2})
        self.assertIn("cannot be met: the value is 'long'", notes)

    def test_an_address_stays_typical_unless_a_length_asks_otherwise(self):
        email = {"type": "string", "format": "email"}
        for schema in (email, {**email, "minLength": 1}):
            for found in values_of("boundary", schema):
                self.assertRegex(found, r"@example\.(com|org|net)$")
        self.assertIn(9, map(len, values_of("boundary", {**email, "minLength": 9})))

    def test_a_format_of_whole_numbers_has_its_ends(self):
        found = values_of("boundary", {"type": "integer", "format": "int32"})
        self.assertLessEqual({2**31 - 1, -(2**31)}, set(found))

    def test_huge_sizes_are_skipped_and_counted(self):
        schema = record(a={"maxLength": 2147483647}, b={"maxItems": 100000})
        for command in ("boundary", "invalid"):
            self.assertIn("2 skipped as too large", rows_of(command, schema)[1])


if __name__ == "__main__":
    unittest.main()
