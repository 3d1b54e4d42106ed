#!/usr/bin/env python3
"""Compares sonde's answers on random small JSON Schemas with brute force.

    SONDE=build/sonde tests/differential/random_schemas.py --first 0 --count 2000

Half of the schemas are confined to a frame, whose values are all known. For those, every answer is
checked exactly. For the others, each printed value must be valid, and "no solution" must hold in
all frames. `--confirm` also compares the reference with the package `jsonschema`.
"""
import argparse
import decimal
import itertools
import json
import os
import random
import subprocess
import sys
import tempfile

from schema_reference import FRAMES, TYPES, Validator, frozen, type_of

KEYS = ["a", "b", "c"]
PATTERNS = ["^a", "b$", "^[ab]$", "a", "^[bc]+$", "^$", "^(ab|c)$"]
CONSTANTS = [None, True, False, 0, 1, 2, 0.5, "", "a", "b", "ab", [], [0], [1, 1], [0, "a"], {},
             {"a": 0}, {"a": 1, "b": "a"}]
FOCUS = {"scalar": ["number", "string"], "array": ["array"], "object": ["object"],
         "nested object": ["object"], "nested array": ["array"]}


class SchemaMaker:
    def __init__(self, rng, is_nested, is_recursive):
        self.rng = rng
        self.is_nested = is_nested
        self.is_recursive = is_recursive

    def some(self, items, most=2):
        return self.rng.sample(items, self.rng.randint(1, most))

    def node(self, kind, depth):
        if self.rng.random() < 0.06:
            return self.rng.random() < 0.5
        schema = {}
        for _ in range(self.rng.choice([1, 1, 2, 2, 3])):
            draw = self.rng.random()
            if depth > 0 and draw < 0.4:
                schema.update(self.combinator(kind, depth - 1))
            elif draw > (0.9 if kind in ("array", "object") else 0.55):
                schema.update(self.any_keyword(kind))
            else:
                schema.update(getattr(self, kind + "_keyword")(depth))
        return schema

    def part(self, depth):
        if self.is_recursive and self.rng.random() < 0.3:
            return {"$ref": "#/$defs/main"}
        kinds = ["number", "number", "string"] + (["array", "object"] if self.is_nested else [])
        return self.node(self.rng.choice(kinds if depth >= 0 else kinds[:3]), depth - 1)

    def combinator(self, kind, depth):
        keyword = self.rng.choice(["allOf", "anyOf", "oneOf", "not", "not", "if"])
        if keyword == "not":
            return {keyword: self.node(kind, depth)}
        if keyword == "if":
            return {k: self.node(kind, depth) for k in ["if"] + self.some(["then", "else"])}
        return {keyword: [self.node(kind, depth) for _ in range(self.rng.randint(2, 3))]}

    def any_keyword(self, kind):
        return self.rng.choice([
            {"type": kind}, {"type": kind}, {"type": self.some(TYPES + ["integer"], 3)},
            {"const": self.rng.choice(CONSTANTS)}, {"enum": self.some(CONSTANTS, 7)}])

    def number_keyword(self, _):
        keyword = self.rng.choice(["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum",
                                   "multipleOf"])
        numbers = [0.5, 1, 1.5, 2, 3] + ([] if keyword == "multipleOf" else [0])
        return {keyword: self.rng.choice(numbers)}

    def string_keyword(self, _):
        return self.rng.choice([{"minLength": self.rng.randint(1, 2)},
                                {"maxLength": self.rng.randint(0, 2)},
                                {"pattern": self.rng.choice(PATTERNS)}])

    def array_keyword(self, depth):
        keyword = self.rng.choice(["minItems", "maxItems", "uniqueItems", "uniqueItems", "items",
                                   "prefixItems", "contains", "contains", "unevaluatedItems"])
        if keyword in ("minItems", "maxItems"):
            return {keyword: self.rng.randint(1, 3)}
        if keyword == "uniqueItems":
            return {keyword: True}
        if keyword == "prefixItems":
            return {keyword: [self.part(depth) for _ in range(self.rng.randint(1, 2))]}
        counts = [k for k in ("minContains", "maxContains")
                  if keyword == "contains" and self.rng.random() < 0.4]
        return {keyword: self.part(depth), **{k: self.rng.randint(0, 2) for k in counts}}

    def object_keyword(self, depth):
        keyword = self.rng.choice([
            "minProperties", "maxProperties", "required", "required", "properties", "properties",
            "properties", "patternProperties", "additionalProperties", "unevaluatedProperties",
            "propertyNames", "dependentRequired", "dependentSchemas"])
        arguments = {
            "minProperties": lambda: self.rng.randint(1, 3),
            "maxProperties": lambda: self.rng.randint(0, 2),
            "required": lambda: self.some(KEYS),
            "properties": lambda: {key: self.part(depth) for key in self.some(KEYS)},
            "patternProperties": lambda: {p: self.part(depth) for p in self.some(PATTERNS)},
            "propertyNames": lambda: self.node("string", depth - 1),
            "dependentRequired": lambda: {self.rng.choice(KEYS): self.some(KEYS)},
            "dependentSchemas": lambda: {self.rng.choice(KEYS): self.node("object", depth - 1)},
        }
        if keyword in arguments:
            return {keyword: arguments[keyword]()}
        return {keyword: False if self.rng.random() < 0.4 else self.part(depth)}


def random_schema(seed):
    """The schema, the values to try on it, and whether it has no other instances."""
    rng = random.Random(seed)
    name = rng.choice(sorted(FRAMES))
    frame, values = FRAMES[name]
    kind = rng.choice(FOCUS[name])
    maker = SchemaMaker(rng, name.startswith("nested"), rng.random() < 0.2)
    main = {"allOf": [maker.node(kind, rng.randint(1, 2)) for _ in range(rng.randint(1, 3))]}
    is_closed = seed % 2 == 0
    return ({"$schema": "https://json-schema.org/draft/2020-12/schema", "$defs": {"main": main},
             "allOf": [frame if is_closed else {"type": kind}, {"$ref": "#/$defs/main"}]},
            values, is_closed)


# ---- What the manual promises ----

def rank(value, greatest):
    """The order of `min` and `max`, where the members are declared as a, b, c."""
    kind = type_of(value)
    if kind == "object":
        shape = [key in value for key in KEYS] if greatest else [len(value), sorted(value)]
        return TYPES.index(kind), shape, [rank(value[key], greatest) for key in sorted(value)]
    if kind == "array":
        return TYPES.index(kind), len(value), [rank(item, greatest) for item in value]
    return TYPES.index(kind), len(value) if kind == "string" else 0, value or 0


def level_at(value, path):
    for index, key in enumerate(path):
        if not isinstance(value, dict) or key not in value:
            return "absent" if isinstance(value, dict) and index == len(path) - 1 else "unused"
        value = value[key]
    if isinstance(value, (dict, list)):
        return "object" if isinstance(value, dict) else len(value)
    return frozen(value)


def pairs_in(values):
    paths = ["", "a", "b", "c", "aa", "ab"]
    return {pair for value in values
            for pair in itertools.combinations([(p, level_at(value, p)) for p in paths], 2)}


class Trial:
    def __init__(self, sonde, path, seed):
        self.sonde, self.path, self.seed = sonde, path, seed
        self.schema, self.universe, self.is_closed = random_schema(seed)
        self.validator = Validator(self.schema)
        self.known = [value for value in self.universe if self.validator.accepts(value)]
        with open(path, "w", encoding="utf-8") as file:
            json.dump(self.schema, file)

    def run(self, command, *flags):
        """The printed values, which are valid; None for "no solution"."""
        arguments = [self.sonde, command, self.path, "--format", "jsonl", "--timeout", "10", *flags]
        done = subprocess.run(arguments, capture_output=True, encoding="utf-8", check=False)
        if done.returncode == 1:
            assert not self.known, f"{command} finds no solution, but there is {self.known[0]!r}"
            return None
        assert done.returncode == 0, f"{command} exits with {done.returncode}: {done.stderr}"
        lines = done.stdout.split("\n")[:-1]
        values = [json.loads(line, parse_float=decimal.Decimal) for line in lines]
        if command == "cover":
            values = [row["value"] for row in values]
        for value in [] if "--count" in flags else values:
            assert self.validator.accepts(value), f"{command} prints the invalid {value!r}"
        assert values, f"{command} prints nothing"
        return values

    def check(self):
        if self.run("sample", "-n", "8", "--seed", "1") is None:
            return
        listed = self.run("enumerate", *([] if self.is_closed else ["-n", "30"]))
        assert len(set(map(frozen, listed))) == len(listed), "enumerate repeats a value"
        least, greatest = self.run("min")[0], self.run("max")[0]
        suite = self.run("cover", "--seed", "1", "--effort", "0")
        if not self.is_closed:
            return
        assert set(map(frozen, listed)) == set(map(frozen, self.known)), "enumerate misses values"
        assert self.run("enumerate", "--count") == [len(listed)], "the count is wrong"
        best = max(self.known, key=lambda value: rank(value, True))
        assert frozen(greatest) == frozen(best), f"max prints {greatest!r}, not {best!r}"
        if "$ref" not in json.dumps(self.schema["$defs"]):
            best = min(self.known, key=lambda value: rank(value, False))
            assert frozen(least) == frozen(best), f"min prints {least!r}, not {best!r}"
        missing = pairs_in(self.known) - pairs_in(suite)
        assert not missing, f"cover lacks {missing.pop()}"

    def confirm(self):
        import jsonschema
        other = jsonschema.Draft202012Validator(self.schema)
        for value in random.Random(self.seed).sample(self.universe, 12):
            assert other.is_valid(value) == self.validator.accepts(value), f"unsure of {value!r}"


def failures(sonde, seeds, confirms=False):
    """A message for each seed that fails."""
    with tempfile.TemporaryDirectory() as folder:
        for seed in seeds:
            trial = Trial(sonde, os.path.join(folder, "schema.json"), seed)
            try:
                if confirms:
                    trial.confirm()
                trial.check()
            except AssertionError as error:
                yield f"seed {seed}: {str(error).strip()}\n  {json.dumps(trial.schema)}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.split("\n", maxsplit=1)[0])
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=40)
    parser.add_argument("--confirm", action="store_true")
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.count)
    failed = 0
    for message in failures(os.environ.get("SONDE", "build/sonde"), seeds, options.confirm):
        print(message, flush=True)
        failed += 1
    print(f"{failed} of {len(seeds)} schemas fail")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
